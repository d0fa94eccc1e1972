//! The compiled steps of a `repeat`. Its value stays in registers from one step to the next, a tuple in its parts.

use smallvec::SmallVec;

use super::code::{Code, Reg};
use super::frame::Frame;
use super::run::Run;
use super::{code_in, lower};
use crate::base::stop::Result;
use crate::compile::program::{Pattern, Repeat};
use crate::data::value::{Value, copy_of, set};
use crate::runtime::eval::sequence::Step;
use crate::runtime::eval::{Evaluator, Scope};

/// How the code of a step ends.
pub(super) mod outcome {
    /// The `while` does not hold.
    pub const ENDED: u32 = 0;
    pub const WHOLE: u32 = 1;
    pub const PARTS: u32 = 2;
}

pub(in crate::runtime::eval) struct CompiledRepeat<'r> {
    code: &'r Code,
    frame: Box<Frame>,
    /// The registers of the value, or of its parts.
    state: &'r [Reg],
    is_tuple: bool,
    /// The value, if it is a `none` in place of a tuple.
    absent: Option<Value>,
    /// The value before the latest step, in the same form.
    before: SmallVec<[Value; 4]>,
    entry: usize,
}

impl<'r> CompiledRepeat<'r> {
    pub fn new(evaluator: &mut Evaluator, repeat: &'r Repeat, first: Value, scope: &Scope) -> Result<Self> {
        let program = evaluator.program;
        let code: &Code = code_in(&repeat.code, program, |grid| lower::repeat(program, grid, repeat))?;
        let (frame, is_tuple) = (evaluator.take_frame(code, scope), matches!(repeat.names, Pattern::Tuple(_)));
        let mut this =
            Self { code, frame, state: &code.params[1..], is_tuple, absent: None, before: SmallVec::new(), entry: 0 };
        this.load(first);
        Ok(this)
    }

    pub fn finish(self, evaluator: &mut Evaluator) {
        evaluator.return_frame(self.code, self.frame);
    }

    fn load(&mut self, value: Value) {
        if !self.is_tuple {
            return set(&mut self.frame.regs[self.state[0].index()], value);
        }
        for (index, reg) in self.state.iter().enumerate() {
            set(&mut self.frame.regs[reg.index()], copy_of(value.part(index)));
        }
        self.absent = value.is_none().then_some(value);
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.state.iter().map(|reg| &self.frame.regs[reg.index()])
    }

    pub fn value(&self) -> Value {
        match &self.absent {
            Some(none) => none.clone(),
            None if self.is_tuple => Value::tuple(self.parts().cloned().collect()),
            None => self.frame.regs[self.state[0].index()].clone(),
        }
    }

    #[inline]
    pub fn is_at(&self, value: &Value) -> bool {
        match (&self.absent, value) {
            (Some(none), _) => none == value,
            (None, Value::Tuple(parts)) if self.is_tuple => self.parts().eq(parts.iter()),
            (None, _) => !self.is_tuple && self.frame.regs[self.state[0].index()] == *value,
        }
    }

    /// `member` is that of the `for`, if there is one. Otherwise a step that changes nothing is told from the others,
    /// unless the code changes the value in place: keeping the old one would then force a copy at each step.
    #[inline]
    pub fn advance(&mut self, evaluator: &mut Evaluator, member: Option<Value>, scope: &Scope) -> Result<Step> {
        let (code, compares) = (self.code, member.is_none() && !self.code.updates_params && self.absent.is_none());
        self.before.clear();
        self.before.extend(self.state.iter().filter(|_| compares).map(|reg| copy_of(&self.frame.regs[reg.index()])));
        set(&mut self.frame.regs[code.params[0].index()], member.unwrap_or_default());
        let entry = std::mem::replace(&mut self.entry, code.resume);
        let end = Run { evaluator, scope, code, ops: &code.ops, frame: &mut self.frame, outlet: None, work: None }
            .from(entry)?;
        let regs = &mut self.frame.regs;
        match code.ops[end].target {
            outcome::ENDED => return Ok(Step::Ended),
            outcome::WHOLE => {
                let value = std::mem::take(&mut regs[code.ops[end].a.index()]);
                self.load(value);
            }
            _ => {
                for (to, from) in self.state.iter().zip(&code.details[end].operands) {
                    let part = std::mem::take(&mut regs[from.index()]);
                    set(&mut regs[to.index()], part);
                }
                self.absent = None;
            }
        }
        Ok(if compares && self.absent.is_none() && self.parts().eq(&self.before) { Step::Same } else { Step::Changed })
    }
}
