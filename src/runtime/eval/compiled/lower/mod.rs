//! Lowers typed expressions and rules to instructions. All of them can be lowered.
//!
//! Operands are worked out in the order in which the tree walker does it, so the same error comes first. Within that
//! order, constants are folded, an operation that has been done on the way to a place is not done again, and what does
//! not change in a loop is worked out at its first use.

mod action;
mod call;
mod condition;
mod draft;
mod expr;
mod finish;
mod kept;
mod liveness;
mod loose;
mod members;
mod moves;
mod plans;
mod sink;
mod slide;
mod source;
mod state;
mod step;

use smallvec::SmallVec;

pub(super) use call::{formula, recurrence, repeat};
pub(super) use moves::{Unit, param, unit};

use super::code::{Code, Detail, Kind, Op, Operand, Reg, Role};
use super::meaning::Meaning;
use crate::base::diagnostic::Span;
use crate::base::meter::{Meter, Unwatched};
use crate::compile::program::{Expr, FunctionId, LocalId, Pattern, Program, RuleSet};
use crate::data::board::Direction;
use crate::data::builtin::{Arithmetic, Context, Operator};
use crate::data::value::{Grid, Type, Value};
use call::Subroutine;
use draft::Draft;
use kept::{Invariant, Likeness};

/// Constants with more items than this are not operated on while compiling.
const MAX_FOLDED_ITEMS: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Label(u32);

/// A place in the code that is filled in later, by its number among [`Lowerer::gaps`].
#[derive(Clone, Copy, PartialEq)]
struct Gap(usize);

enum Piece {
    Op(Op, Detail),
    Label(Label),
    Gap(Gap),
}

/// An operation that has been done on every way to the place that is being lowered.
struct Fact {
    /// Facts are numbered in the order in which they arise.
    number: usize,
    key: FactKey,
    result: Reg,
}

#[derive(PartialEq)]
enum FactKey {
    Applied(Meaning, SmallVec<[Reg; 4]>),
    Called(FunctionId, SmallVec<[Reg; 4]>),
    Fetched(Reg),
    /// An instruction on the state, with its flag, the version of what it reads, and its operand.
    Read(Kind, bool, [Reg; 2]),
    Computed(Likeness),
}

/// The arms of an expression whose value comes from one of several places.
struct Join {
    end: Label,
    arms: Vec<(Gap, Operand)>,
}

struct Lowerer<'p> {
    program: &'p Program,
    /// An empty board of the program's shape, on which constants are folded.
    grid: &'p Grid,
    code: Code,
    pieces: Vec<Piece>,
    gaps: Vec<Vec<Piece>>,
    /// For each label: the number of facts that had arisen at the earliest jump to it, if there is one.
    labels: Vec<Option<usize>>,
    /// Whether each register holds a constant.
    is_constant: Vec<bool>,
    scalar_constants: Vec<Reg>,
    bindings: Vec<(LocalId, Operand)>,
    facts: Vec<Fact>,
    facts_so_far: usize,
    /// The register of each name, memo or part of the state that has been read, and whether the rules were in sight.
    fetches: Vec<(&'p Expr, bool, Reg)>,
    /// What is run once at the start.
    prologue: Gap,
    /// For each loop that is open, outermost first: what is run just before it.
    preheaders: Vec<Gap>,
    /// While an invariant is being lowered: its depth, and the number of loops that were open at its start.
    invariant: Option<(u32, u32)>,
    /// One for each of [`Code::recurrences`].
    entries: Vec<Subroutine>,
    /// The number of expressions that have been lowered, which bounds inlining.
    size: usize,
    /// The number of times that unrolling copies the code that is being lowered.
    copies: usize,
    /// The number of loops, calls and services so far.
    heavy_parts: usize,
    /// The number of calls, services and collections so far, outside invariants.
    scalar_parts: usize,
    /// Whether the next instruction can be reached.
    is_live: bool,
    /// Whether the code as a whole is kept for each component, so that no part of it need be.
    is_per_component: bool,
    /// The recurrence whose body is being lowered.
    subroutine: Option<FunctionId>,
    span: Span,
    sees_rules: bool,
    on_overflow: Option<Label>,
    /// The loops and `let`s of the rules that are kept in registers, so that other uses can share them.
    invariants: Vec<Invariant>,
    /// The rules whose state the code works on, if any, and the step as far as it has been lowered.
    rules: Option<&'p RuleSet>,
    draft: Draft,
}

impl<'p> Lowerer<'p> {
    fn new(program: &'p Program, grid: &'p Grid, span: Span) -> Self {
        Self {
            program,
            grid,
            code: Code { initial: vec![Value::None], depths: vec![0], ..Code::default() },
            pieces: vec![Piece::Gap(Gap(0))],
            gaps: vec![Vec::new()],
            labels: Vec::new(),
            is_constant: vec![true],
            scalar_constants: vec![Reg::NONE],
            bindings: Vec::new(),
            facts: Vec::new(),
            facts_so_far: 0,
            fetches: Vec::new(),
            prologue: Gap(0),
            preheaders: Vec::new(),
            invariant: None,
            entries: Vec::new(),
            size: 0,
            copies: 1,
            heavy_parts: 0,
            scalar_parts: 0,
            is_live: true,
            is_per_component: false,
            subroutine: None,
            span,
            sees_rules: true,
            on_overflow: None,
            invariants: Vec::new(),
            rules: None,
            draft: Draft::default(),
        }
    }

    fn depth(&self) -> u32 {
        self.preheaders.len() as u32
    }

    fn register_at(&mut self, depth: u32) -> Reg {
        self.code.initial.push(Value::None);
        self.code.depths.push(depth);
        self.is_constant.push(false);
        Reg(self.is_constant.len() as u32 - 1)
    }

    fn register(&mut self) -> Reg {
        self.register_at(self.depth())
    }

    /// The first of so many registers in a row.
    fn registers(&mut self, count: u32) -> Reg {
        let first = Reg(self.is_constant.len() as u32);
        (0..count).for_each(|_| _ = self.register());
        first
    }

    fn constant(&mut self, value: impl Into<Value>) -> Reg {
        const MAX_COMPARED: usize = 64;
        let value = value.into();
        let mut recent = self.scalar_constants.iter().take(MAX_COMPARED);
        if let Some(&known) = recent.find(|reg| value.is_inline() && self.code.initial[reg.index()] == value) {
            return known;
        }
        let reg = self.register_at(0);
        self.scalar_constants.extend(value.is_inline().then_some(reg));
        (self.code.initial[reg.index()], self.is_constant[reg.index()]) = (value, true);
        reg
    }

    fn constant_in(&self, reg: Reg) -> Option<&Value> {
        self.is_constant[reg.index()].then(|| &self.code.initial[reg.index()])
    }

    fn emit_with(&mut self, op: Op, role: Role, operands: &[Reg]) {
        if !self.is_live {
            return;
        }
        let on_overflow = self.on_overflow.filter(|_| matches!(role, Role::Meaning(_))).map(|label| label.0);
        for label in op.kind.jumps().then_some(op.target).into_iter().chain(on_overflow) {
            self.labels[label as usize].get_or_insert(self.facts_so_far);
        }
        self.is_live = op.kind.falls_through();
        let detail =
            Detail { role, operands: operands.into(), span: self.span, sees_rules: self.sees_rules, on_overflow };
        self.pieces.push(Piece::Op(op, detail));
    }

    fn emit(&mut self, op: Op) {
        self.emit_with(op, Role::Plain, &[]);
    }

    /// Sets a register that other instructions set too.
    fn assign(&mut self, to: Reg, value: Reg) {
        self.emit(Op { merges: true, ..Op::new(Kind::Move, to, value, Reg::NONE) });
    }

    /// A new register with the same value.
    fn copy(&mut self, value: Reg) -> Reg {
        let to = self.register();
        self.emit(Op::new(Kind::Move, to, value, Reg::NONE));
        to
    }

    fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    fn place(&mut self, label: Label) {
        self.pieces.push(Piece::Label(label));
        if let Some(at_jump) = self.labels[label.0 as usize] {
            // A fact that is still here, and is older than every jump, held at each of them.
            self.facts.truncate(self.facts.partition_point(|fact| fact.number < at_jump));
            self.is_live = true;
        }
    }

    /// Lowers something that may jump to a label just after itself.
    fn with_label<T>(&mut self, lower: impl FnOnce(&mut Self, Label) -> T) -> T {
        let label = self.label();
        let result = lower(self, label);
        self.place(label);
        result
    }

    fn jump(&mut self, label: Label) {
        self.emit(Op { target: label.0, ..Op::new(Kind::Jump, Reg::NONE, Reg::NONE, Reg::NONE) });
    }

    fn jump_if_none(&mut self, value: Reg, when: bool, label: Label) {
        match self.constant_in(value).map(Value::is_none) {
            Some(is_none) if is_none == when => self.jump(label),
            Some(_) => {}
            None => self.emit(Op { when, target: label.0, ..Op::new(Kind::IfNone, Reg::NONE, value, Reg::NONE) }),
        }
    }

    fn gap(&mut self) -> Gap {
        self.gaps.push(Vec::new());
        self.pieces.push(Piece::Gap(Gap(self.gaps.len() - 1)));
        Gap(self.gaps.len() - 1)
    }

    /// Lowers something into a gap that was left earlier. The facts of this place do not hold there.
    fn fill<T>(&mut self, Gap(gap): Gap, lower: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.pieces, &mut self.gaps[gap]);
        let (facts, is_live) = (std::mem::take(&mut self.facts), std::mem::replace(&mut self.is_live, true));
        let result = lower(self);
        (self.facts, self.is_live) = (facts, is_live);
        std::mem::swap(&mut self.pieces, &mut self.gaps[gap]);
        result
    }

    fn known(&self, key: &FactKey) -> Option<Reg> {
        const MAX_COMPARED: usize = 256;
        self.facts.iter().rev().take(MAX_COMPARED).find(|fact| fact.key == *key).map(|fact| fact.result)
    }

    fn note(&mut self, key: FactKey, result: Reg) {
        if self.is_live {
            self.facts.push(Fact { number: self.facts_so_far, key, result });
            self.facts_so_far += 1;
        }
    }

    /// The result of an operation on constants, unless it fails or depends on the board.
    fn folded(&self, meaning: Meaning, operands: &[&Value]) -> Option<Value> {
        let is_small = |value: &&Value| {
            value.place().is_none() && !matches!(value.unclipped(), Value::Layer(_)) && value.len() <= MAX_FOLDED_ITEMS
        };
        (meaning.is_foldable() && operands.iter().all(is_small)).then_some(())?;
        meaning.apply(&mut Context { grid: self.grid, case: 0, meter: Meter::new(&Unwatched) }, operands).ok()
    }

    fn folded_registers(&self, meaning: Meaning, operands: &[Reg]) -> Option<Value> {
        let constants: Option<SmallVec<[&Value; 4]>> = operands.iter().map(|&reg| self.constant_in(reg)).collect();
        self.folded(meaning, &constants?)
    }

    /// The register with the result of an operation. `types` are those of the operands, as far as they choose the
    /// instruction.
    fn apply(&mut self, meaning: Meaning, operands: &[Reg], types: &[&Type]) -> Reg {
        if let Some(value) = self.folded_registers(meaning, operands) {
            return self.constant(value);
        }
        if meaning == Meaning::Operator(Operator::Geometry(Arithmetic::Add))
            && matches!(types, [Type::Cell, _])
            && self.constant_in(operands[1]) == Some(&Direction::STAY.into())
        {
            return operands[0];
        }
        let key = FactKey::Applied(meaning, operands.into());
        if let Some(result) = self.known(&key) {
            return result;
        }
        let ((kind, target), to) = (meaning.instruction(types), self.register());
        let [a, b] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(Reg::NONE));
        self.emit_with(Op { target, ..Op::new(kind, to, a, b) }, Role::Meaning(meaning), operands);
        self.note(key, to);
        to
    }

    fn operate(&mut self, operator: Operator, operands: &[Reg]) -> Reg {
        self.apply(Meaning::Operator(operator), operands, &[])
    }

    /// The register with the whole of a value.
    fn boxed(&mut self, operand: &Operand) -> Reg {
        let (maker, parts) = match operand {
            Operand::Reg(reg) => return *reg,
            Operand::Tuple(parts) => (Operator::MakeTuple, parts),
            Operand::List(items) => (Operator::MakeList, items),
        };
        let parts: Vec<Reg> = parts.iter().map(|part| self.boxed(part)).collect();
        self.operate(maker, &parts)
    }

    fn part(&mut self, tuple: &Operand, index: usize) -> Operand {
        match tuple {
            Operand::Tuple(parts) => parts.get(index).cloned().unwrap_or(Operand::Reg(Reg::NONE)),
            whole => {
                let whole = self.boxed(whole);
                Operand::Reg(self.operate(Operator::Item(index), &[whole]))
            }
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Operand) {
        match pattern {
            Pattern::Name(local) => self.bindings.push((*local, value)),
            Pattern::Tuple(parts) => {
                for (index, names) in parts.iter().enumerate() {
                    let part = self.part(&value, index);
                    self.bind(names, part);
                }
            }
        }
    }

    /// Lowers something whose names mean nothing after it.
    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let bound = self.bindings.len();
        let result = lower(self);
        self.bindings.truncate(bound);
        result
    }

    fn bound(&self, local: LocalId) -> Option<&Operand> {
        self.bindings.iter().rev().find(|(name, _)| *name == local).map(|(_, value)| value)
    }

    /// A name that the code does not bind is one of its inputs.
    fn local(&mut self, local: LocalId) -> Operand {
        if let Some(value) = self.bound(local) {
            return value.clone();
        }
        let known = self.code.inputs.iter().find(|(name, _)| *name == local).map(|&(_, reg)| reg);
        Operand::Reg(known.unwrap_or_else(|| {
            let reg = self.register_at(0);
            self.code.inputs.push((local, reg));
            reg
        }))
    }

    /// Lowers something with the place of an expression as that of its errors.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = lower(self);
        self.span = outer;
        result
    }

    fn join(&mut self) -> Join {
        Join { end: self.label(), arms: Vec::new() }
    }

    /// Ends one arm with its value.
    fn arrive(&mut self, join: &mut Join, value: Operand) {
        if self.is_live {
            join.arms.push((self.gap(), value));
            self.jump(join.end);
        }
    }

    fn merge(&mut self, join: Join) -> Operand {
        self.place(join.end);
        self.merged(&join.arms)
    }

    fn merged(&mut self, arms: &[(Gap, Operand)]) -> Operand {
        let Some((_, first)) = arms.first() else { return Operand::Reg(Reg::NONE) };
        if arms.iter().all(|(_, value)| value == first) {
            return first.clone();
        }
        if let Operand::Tuple(parts) = first
            && arms.iter().all(|(_, value)| matches!(value, Operand::Tuple(_)))
        {
            let part = |index: usize| {
                let arms: Vec<_> = arms.iter().map(|(gap, value)| (*gap, self.part(value, index))).collect();
                self.merged(&arms)
            };
            return Operand::Tuple((0..parts.len()).map(part).collect());
        }
        let to = self.register();
        for (gap, value) in arms {
            self.fill(*gap, |this| {
                let value = this.boxed(value);
                this.assign(to, value);
            });
        }
        Operand::Reg(to)
    }
}
