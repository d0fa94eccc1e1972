//! Runs the compiled code of a rule set: for a search, on packed states, and for a `run`, on one state in place.
//!
//! The code holds the variables and the parts of the step in registers. The changing layers and the walkers lie in a
//! [`Workspace`], which logs each change so that it can be undone for the next move. A `choose` leaves a choice point, to
//! which the code backtracks when the rest of the move has been made or blocked.

mod choices;
mod in_place;
mod instructions;
mod rays;
mod successors;
mod workspace;

use std::sync::{Arc, Mutex};

pub(in crate::runtime::eval) use in_place::{CompiledRun, Outcome};
pub(crate) use successors::{CompiledRules, MoveCode};
pub(super) use workspace::Workspace;

use super::blank_grid;
use super::code::{Code, Setting};
use super::frame::Frame;
use super::lower::{self, Unit};
use super::run::Run;
use crate::base::pool::locked;
use crate::base::stop::{Result, internal_error};
use crate::compile::program::{Expr, SlotId, StepName};
use crate::data::value::{Value, copy_of, set};
use crate::runtime::eval::{Evaluator, Scope, Situation};
use crate::runtime::step::Problem;

/// How the code of a unit ends.
pub(super) mod ending {
    pub const DONE: u32 = 0;
    /// An `until` is false, or stateless code has come to something that needs the state.
    pub const REFUSED: u32 = 1;
}

/// The units of a rule set that have been compiled, each with the `until` that it tests, if any.
type Compiled = Mutex<Vec<(Unit, Option<Expr>, Arc<Code>)>>;

/// One unit of a rule set, with the registers that it keeps for the length of a search.
struct Loaded {
    code: Arc<Code>,
    frame: Frame,
    /// The first run also reads what is fixed for the search, and later ones begin after that.
    entry: usize,
}

impl Loaded {
    #[cold]
    fn new(evaluator: &Evaluator, problem: &Problem, unit: Unit) -> Result<Self> {
        let (program, rules) = (evaluator.program, problem.rules);
        let until = problem.search.until.as_ref().filter(|_| unit == Unit::Until);
        let mut compiled = locked(rules.code.get_or_init(Compiled::default)?);
        let is_same = |known: &Option<Expr>| known.as_ref().map(|it| (it.span, it)) == until.map(|it| (it.span, it));
        let code = match compiled.iter().find(|(known, test, _)| *known == unit && is_same(test)) {
            Some((.., code)) => code.clone(),
            None => {
                let code = Arc::new(lower::unit(program, &blank_grid(program), rules, unit, until));
                compiled.push((unit, until.cloned(), code.clone()));
                code
            }
        };
        let mut frame = Frame::new(program, &code, code.initial.clone());
        for &(local, reg) in &code.inputs {
            frame.regs[reg.index()] = evaluator.local(local).clone();
        }
        for &(setting, reg) in &code.settings {
            let range = |slot: SlotId| problem.ranges[slot.index()];
            frame.regs[reg.index()] = match setting {
                Setting::Least(slot) => range(slot).map(|(least, _)| least).into(),
                Setting::Most(slot) => range(slot).map(|(_, most)| most).into(),
                Setting::Initial(slot) => problem.initial[slot.index()].clone(),
                Setting::LastWalker => Value::Int(problem.start.len() as i64 - 1),
            };
        }
        Ok(Self { code, frame, entry: 0 })
    }

    /// Sets one of the code's [params](lower::param).
    #[inline(always)]
    fn give(&mut self, param: usize, value: Value) {
        set(&mut self.frame.regs[self.code.params[param].index()], value);
    }

    /// Gives the walker that moves, by its place in the state, and its cell.
    #[inline(always)]
    fn give_mover(&mut self, mover: usize, here: crate::data::board::Cell) {
        self.give(lower::param::MOVER, Value::Int(mover as i64));
        self.give(lower::param::HERE, Value::Cell(here));
    }

    fn give_order(&mut self, order: &Value) {
        self.give(lower::param::ORDER, copy_of(order));
    }

    /// Runs the code on the state in the workspace. Returns whether it has come to its end without being refused.
    #[inline(always)]
    fn run(&mut self, evaluator: &mut Evaluator, scope: &Scope, work: &mut Workspace) -> Result<bool> {
        let code = &*self.code;
        evaluator.context.meter.spend(1 + code.ops.len() / 16)?;
        let frame = &mut self.frame;
        match (Run { evaluator, scope, code, ops: &code.ops, frame, outlet: None, work: Some(work) }).from(self.entry) {
            Ok(end) => {
                self.entry = code.resume;
                self.frame.abandon(code, &mut evaluator.compiled.tables);
                Ok(code.ops[end].target == ending::DONE)
            }
            Err(stop) => {
                self.frame.abandon(code, &mut evaluator.compiled.tables);
                work.abandon();
                Err(stop)
            }
        }
    }

    /// Lets go of the layers that the registers still hold, so that the next step can change them in place.
    #[inline]
    fn release_layers(&mut self) {
        if self.code.loads_layers {
            self.code.temporaries.iter().for_each(|reg| set(&mut self.frame.regs[reg.index()], Value::None));
        }
    }
}

/// The scope of a rule set's code.
fn scope_of<'g>(problem: &'g Problem<'g>) -> Scope<'g> {
    problem.scope(&Glimpse::NOTHING)
}

/// The parts of the state and the step that a search, a sequence or a `with` inside a rule reads.
pub(super) struct Glimpse<'g> {
    pub slots: &'g [SlotId],
    pub steps: &'g [StepName],
    /// The values of the slots, and then those of the names of the step.
    pub values: &'g [&'g Value],
}

impl Glimpse<'_> {
    const NOTHING: Self = Self { slots: &[], steps: &[], values: &[] };

    fn value(&self, index: Option<usize>) -> Result<Value> {
        let index =
            index.ok_or_else(|| internal_error("an expression reads a part of the state that it was not given"))?;
        Ok(self.values[index].clone())
    }
}

impl Situation for Glimpse<'_> {
    fn slot(&self, slot: SlotId) -> Result<Value> {
        self.value(self.slots.iter().position(|&known| known == slot))
    }

    fn step(&self, name: StepName) -> Result<Value> {
        self.value(self.steps.iter().position(|&known| known == name).map(|index| self.slots.len() + index))
    }
}
