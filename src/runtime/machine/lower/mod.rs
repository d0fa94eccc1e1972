//! Lowering: from typed expressions and rules to instructions.
//!
//! Every expression can be lowered. What has no instructions of its own becomes a callout to the evaluator.

mod action;
mod collection;
mod condition;
mod expr;
mod fold;
mod joint;
mod loops;
mod step;
mod stored;

use hashbrown::HashMap;

use super::Layout;
use super::code::{Boxed, Buffer, Callout, Code, Label, Op, Operand, REGISTERS, Reg};
use super::run::Storage;
use super::scalar::{Kind, NONE};
use crate::base::stop::Stop;
use crate::compile::program::{Expr, LocalId, Pattern, SlotId, StepName};
use crate::data::value::{Type, Value};
use crate::runtime::eval::{Evaluator, Scope};
use step::Draft;
pub(super) use step::{Inputs, Unit};

/// Unrolling and inlining stop here, and the work is done without the machine.
const MAX_OPS: usize = 1 << 15;
/// The most expressions to lower, since folding constants takes time and makes no instructions.
const MAX_VISITS: usize = 1 << 18;

pub(super) struct Lowerer<'l, 'p, 'a> {
    evaluator: &'l mut Evaluator<'a>,
    scope: Scope<'l>,
    code: &'l mut Code<'p>,
    storage: &'l mut Storage,
    /// The step so far, and the layout of its state. Without one, the state is a constant of the scope.
    step: Option<(Draft<'p>, &'l Layout)>,
    locals: HashMap<LocalId, Operand>,

    /// By label: its instruction, and whether anything jumps to it.
    labels: Vec<(u32, bool)>,
    first_op: usize,
    /// The next free register, and the most that have been in use.
    free: u16,
    max_free: u16,
    visits: usize,
    /// Whether the next instruction can be reached.
    is_live: bool,
    /// Whether the code stands in a top-level `let`, which sees no state.
    is_top_level: bool,
    /// How many times the code that is being made is copied by the loops that are unrolled around it.
    copies: usize,
    /// Whether reading or changing the state is to bail out.
    is_stateless: bool,
    /// Whether the code is to record each place of a changing layer that it reads or writes.
    pub is_recording: bool,
    /// Whether the code is only for the moves in the direction that [`Inputs::ORDER`] has.
    is_ordered: bool,
    /// Whether the code is for an `until`.
    is_until: bool,
    /// By variable: its operand when the step begins.
    variables_at_start: Vec<Operand>,
    /// Whether the code is for a later step of a slide.
    is_slide: bool,
    bail: Label,
    failure: Option<Stop>,
}

/// The code of one entry point.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub start: u32,
    pub length: u32,
}

impl<'l, 'p, 'a: 'p> Lowerer<'l, 'p, 'a> {
    /// The first `inputs` registers are the caller's.
    pub fn new(
        evaluator: &'l mut Evaluator<'a>,
        scope: Scope<'l>,
        code: &'l mut Code<'p>,
        storage: &'l mut Storage,
        inputs: u16,
    ) -> Self {
        Self {
            first_op: code.ops.len(),
            evaluator,
            scope,
            code,
            storage,
            step: None,
            locals: HashMap::new(),

            labels: vec![(0, false)],
            free: inputs,
            max_free: inputs,
            visits: 0,
            is_live: true,
            is_top_level: false,
            copies: 1,
            is_stateless: false,
            is_recording: false,
            is_ordered: false,
            is_until: false,
            variables_at_start: Vec::new(),
            is_slide: false,
            bail: Label(0),
            failure: None,
        }
    }

    /// `Ok(None)` if the code is too large. Fails only where the whole run has reached a limit.
    pub fn finish(mut self) -> Result<Option<Entry>, Stop> {
        self.emit(Op::End);
        self.place(self.bail);
        self.emit(Op::Bail);
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        if self.is_too_large() {
            self.code.ops.truncate(self.first_op);
            return Ok(None);
        }
        for label in self.code.ops[self.first_op..].iter_mut().filter_map(Op::label_mut) {
            *label = Label(self.labels[label.0 as usize].0 - self.first_op as u32);
        }
        super::peephole::optimise(self.code, self.first_op, self.storage);
        self.evaluator.context.meter.spend(8 * self.visits)?;
        Ok(Some(Entry { start: self.first_op as u32, length: (self.code.ops.len() - self.first_op) as u32 }))
    }

    /// Half of the registers are kept for constants, which later entry points may add to.
    fn is_too_large(&self) -> bool {
        let storage = &self.storage;
        self.code.ops.len() - self.first_op > MAX_OPS
            || self.visits > MAX_VISITS
            || usize::from(self.max_free).max(storage.constants.len() + 1) > REGISTERS / 2
            || storage.boxes.len().max(storage.buffers.len()).max(storage.bitsets.len()) > usize::from(u16::MAX)
    }

    /// Counts one more piece of lowering, and says whether it is of any use.
    fn goes_on(&mut self) -> bool {
        self.visits += 1;
        self.is_live && self.failure.is_none() && !self.is_too_large()
    }

    fn emit(&mut self, mut op: Op) {
        if self.is_live {
            op.label_mut().inspect(|label| self.labels[label.0 as usize].1 = true);
            self.is_live = !matches!(op, Op::Jump(_) | Op::End | Op::Bail);
            self.code.ops.push(op);
        }
    }

    fn label(&mut self) -> Label {
        self.labels.push((0, false));
        Label(self.labels.len() as u32 - 1)
    }

    fn place(&mut self, label: Label) {
        self.labels[label.0 as usize].0 = self.code.ops.len() as u32;
        self.is_live |= self.labels[label.0 as usize].1;
    }

    /// Lowers something that may jump to a label just after itself.
    fn with_label<T>(&mut self, lower: impl FnOnce(&mut Self, Label) -> T) -> T {
        let label = self.label();
        let result = lower(self, label);
        self.place(label);
        result
    }

    /// Lowers something whose registers are not needed after it.
    fn with_scratch<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let free = self.free;
        let result = lower(self);
        self.free = free;
        result
    }

    fn register(&mut self) -> Reg {
        self.free = self.free.saturating_add(1);
        self.max_free = self.max_free.max(self.free);
        Reg(self.free - 1)
    }

    /// Emits an instruction that writes a new register.
    fn computed(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let to = self.register();
        self.emit(op(to));
        to
    }

    fn constant(&mut self, scalar: i64) -> Reg {
        let count = self.storage.constants.len();
        if count >= REGISTERS / 2 {
            // The code is too large now, so `finish` throws it away and no instruction reads this register.
            return self.storage.constants.get(&scalar).copied().unwrap_or(Reg::UNREACHED);
        }
        let reg = *self.storage.constants.entry(scalar).or_insert(Reg((REGISTERS - 1 - count) as u16));
        self.storage.registers[reg] = scalar;
        reg
    }

    fn new_box(&mut self, value: Value) -> Boxed {
        self.storage.boxes.push(value);
        Boxed((self.storage.boxes.len() - 1) as u16)
    }

    fn buffer(&mut self) -> Buffer {
        self.storage.buffers.push(Vec::new());
        Buffer((self.storage.buffers.len() - 1) as u16)
    }

    /// A buffer with the items of a short list of scalars.
    fn constant_buffer(&mut self, list: &Value) -> Option<Buffer> {
        const MAX_ITEMS: u64 = 256;
        (list.len() <= MAX_ITEMS && list.cycle().is_none()).then_some(())?;
        let scalars = list.items().map(|item| self.storage.texts.encode(&item)).collect::<Option<_>>()?;
        let buffer = self.buffer();
        self.storage.buffers[usize::from(buffer.0)] = scalars;
        Some(buffer)
    }

    fn jump_if_none(&mut self, scalar: Reg, label: Label) {
        let none = self.constant(NONE);
        if !scalar.is_constant() {
            self.emit(Op::JumpEqual(scalar, none, true, label));
        } else if scalar == none {
            self.emit(Op::Jump(label));
        }
    }

    /// The register of an operand whose type is a scalar.
    fn register_of(&mut self, operand: &Operand) -> Reg {
        match *operand {
            Operand::Scalar(reg, _) | Operand::Mask(reg) => reg,
            Operand::Boxed(boxed) => self.computed(|to| Op::Unbox(to, boxed)),
            Operand::Const(ref value) if let Some(scalar) = self.storage.texts.encode(value) => self.constant(scalar),
            _ => {
                self.emit(Op::Bail);
                Reg::UNREACHED
            }
        }
    }

    fn scalar(&mut self, expr: &'p Expr) -> Reg {
        let operand = self.operand(expr);
        self.register_of(&operand)
    }

    /// Makes the names of a pattern stand for the parts of a value of this type.
    pub fn bind(&mut self, pattern: &Pattern, operand: Operand, ty: &Type) {
        match pattern {
            Pattern::Name(local) => _ = self.locals.insert(*local, operand),
            Pattern::Tuple(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let part_type = part_type(ty, index);
                    let operand = self.part(&operand, index, &part_type);
                    self.bind(part, operand, &part_type);
                }
            }
        }
    }

    /// One part of a tuple or a record.
    fn part(&mut self, tuple: &Operand, index: usize, ty: &Type) -> Operand {
        match tuple {
            Operand::Tuple(parts) => parts[index].clone(),
            Operand::Const(tuple) => Operand::Const(tuple.items().nth(index).into()),
            &Operand::Boxed(tuple) => {
                let index = self.constant(index as i64);
                self.boxed_item(tuple, index, ty)
            }
            _ => self.bailed_out(),
        }
    }

    fn boxed_item(&mut self, from: Boxed, index: Reg, ty: &Type) -> Operand {
        if let Some(kind) = Kind::of(ty) {
            return Operand::Scalar(self.computed(|to| Op::ScalarItem(to, from, index)), kind);
        }
        let to = self.new_box(Value::None);
        self.emit(Op::Item(to, from, index));
        Operand::Boxed(to)
    }

    /// Stands for the value of code that always bails out.
    fn bailed_out(&mut self) -> Operand {
        self.emit(Op::Bail);
        Operand::Const(Value::None)
    }

    /// Works out an expression now, unless that fails or takes long: the code may never need it.
    fn speculate(&mut self, expr: &Expr) -> Option<Value> {
        let scope = if self.is_top_level { Scope::of(self.scope.env) } else { self.scope };
        match self.evaluator.speculate(|evaluator| evaluator.eval(expr, &scope)) {
            Err(error) if error.is_fatal() => {
                self.failure = Some(error);
                None
            }
            result => result.ok().flatten(),
        }
    }

    /// The value of an expression, if all that it reads is constant and it can be worked out now.
    fn evaluated_now(&mut self, expr: &Expr) -> Option<Value> {
        let reads = self.evaluator.program.reads(expr);
        (!reads.state() || self.step.is_none()).then_some(())?;
        for local in &reads.locals {
            match self.locals.get(local) {
                Some(Operand::Const(value)) => self.evaluator.set_local(*local, value.clone()),
                Some(_) => return None,
                None => {}
            }
        }
        self.speculate(expr)
    }

    /// Leaves an expression to the evaluator.
    fn call_out(&mut self, expr: &'p Expr) -> Operand {
        let reads = self.evaluator.program.reads(expr);
        let locals = reads.locals.iter().filter_map(|local| Some((*local, self.locals.get(local)?.clone()))).collect();
        let mut callout =
            Callout { expr, locals, slots: Vec::new(), steps: Vec::new(), is_top_level: self.is_top_level };
        if self.step.is_some() {
            callout.slots = reads.slots.iter().map(SlotId).map(|slot| (slot, self.variable(slot))).collect();
            if self.is_recording && callout.slots.iter().any(|(_, operand)| operand.is_none()) {
                return self.bailed_out();
            }
            let names = StepName::NAMED.iter().map(|(_, name)| *name).chain([StepName::Crossed]);
            callout.steps = names.filter(|&name| reads.step(name)).map(|name| (name, self.step_name(name))).collect();
        }
        self.code.callouts.push(callout);
        let to = self.new_box(Value::None);
        self.emit(Op::Evaluate(to, self.code.callouts.len() as u32 - 1));
        Operand::Boxed(to)
    }
}

fn part_type(tuple: &Type, index: usize) -> Type {
    match tuple {
        Type::Tuple(parts) => parts[index].clone(),
        Type::Record(fields) => fields[index].1.clone(),
        _ => Type::Unknown,
    }
}

/// The kinds of the parts of a small tuple or record, if all of them are scalars.
fn scalar_parts(tuple: &Type) -> Option<Vec<Kind>> {
    const MAX_PARTS: usize = 8;
    let count = match tuple {
        Type::Tuple(parts) => parts.len(),
        Type::Record(fields) => fields.len(),
        _ => return None,
    };
    (count <= MAX_PARTS).then(|| (0..count).map(|index| Kind::of(&part_type(tuple, index))).collect())?
}
