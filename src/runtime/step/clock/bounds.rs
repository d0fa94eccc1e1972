//! Interval analysis: bounds on every number that a value can hold, however deep inside it the number lies.

use super::{Analysis, Frame};
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::compile::program::{
    Action, ActionKind, Clause, Definition, Expr, ExprKind, Influence, Logic, SlotId, StepName, Target, Update,
};
use crate::data::builtin::{Arithmetic, Id, Operator};
use crate::data::value::{Carries, Type, Value};

/// Both ends are included. An interval whose ends are crossed is empty, as for a value that can only be `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub least: i64,
    pub most: i64,
}

impl Interval {
    const EMPTY: Self = Self { least: i64::MAX, most: i64::MIN };

    fn of(int: i64) -> Self {
        Self { least: int, most: int }
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn is_empty(self) -> bool {
        self.least > self.most
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> Option<i64> {
        if self.is_empty() { Some(0) } else { Some(self.least.checked_abs()?.max(self.most.checked_abs()?)) }
    }

    /// The bounds of a result whose operands have these bounds.
    fn apply(self, operation: Arithmetic, other: Self) -> Option<Self> {
        let checked = match operation {
            _ if self.is_empty() || other.is_empty() => return Some(Self::EMPTY),
            Arithmetic::Add => i64::checked_add,
            Arithmetic::Subtract => i64::checked_sub,
            Arithmetic::Multiply => i64::checked_mul,
            Arithmetic::Divide => return self.magnitude().map(|most| Self { least: -most, most }),
            Arithmetic::Remainder => return Some(other.remainders()),
        };
        let corners = [self.least, self.most].into_iter().flat_map(|a| [(a, other.least), (a, other.most)]);
        corners.map(|(a, b)| checked(a, b)).try_fold(Self::EMPTY, |all, it| Some(all.union(Self::of(it?))))
    }

    /// The remainders that divisors in this interval can leave.
    fn remainders(self) -> Self {
        Self { least: self.least.saturating_add(1).min(0), most: self.most.saturating_sub(1).max(0) }
    }

    /// `None` for the states of a `run` that comes round, whose costs grow for ever, and for `routes`.
    fn of_value(value: &Value, meter: &mut Meter) -> Result<Option<Self>> {
        meter.spend(1)?;
        let mut of_all = |items: &mut dyn Iterator<Item = Value>| {
            let mut all = Self::EMPTY;
            for item in items {
                let Some(bounds) = Self::of_value(&item, meter)? else { return Ok(None) };
                all = all.union(bounds);
            }
            Ok(Some(all))
        };
        Ok(match value {
            Value::Int(int) => Some(Self::of(*int)),
            Value::Real(real) => Some(Self { least: real.floor() as i64, most: real.ceil() as i64 }),
            Value::Clipped(rest) => return Self::of_value(rest, meter),
            Value::Layer(layer) => return of_all(&mut layer.entries().map(|(_, value)| value)),
            Value::List(list) if let Some((least, most)) = list.bounds() => Some(Self { least, most }),
            Value::List(list) if list.cycle().is_some_and(|cycle| cycle.lap.is_some()) => None,
            Value::List(_) | Value::Set(_) | Value::SmallSet(_) | Value::Tuple(_) => return of_all(&mut value.items()),
            Value::Routes(_) => None,
            Value::None
            | Value::MinusNone
            | Value::UnorderedNone
            | Value::Bool(_)
            | Value::Cell(_)
            | Value::Direction(_)
            | Value::Edge(_)
            | Value::Text(_) => Some(Self::EMPTY),
        })
    }
}

impl Analysis<'_, '_> {
    pub(super) fn bounds(&mut self, expr: &Expr, frame: &Frame) -> Option<Interval> {
        let (program, board) = (self.evaluator.program, self.problem.board);
        self.count_part()?;
        if !may_hold_numbers(&expr.ty) {
            return Some(Interval::EMPTY);
        }
        if self.is_fixed(expr) {
            let value = self.fixed(expr, frame)?;
            return self.bounds_of_value(&value);
        }
        match &expr.kind {
            ExprKind::Local(local) => frame.find(*local).and_then(|(name, frame)| self.bounds(name.source, frame)),
            ExprKind::State(slot, _) => self.bounds_of_slot(*slot),
            ExprKind::Step(StepName::Cost) if !self.problem.rules.may(Influence::SetsCost) => Some(Interval::of(1)),
            ExprKind::Step(StepName::Walkers | StepName::Others) => {
                self.bounds_of_value(&self.problem.start.clone().into())
            }
            ExprKind::Global(id) if let Definition::RuleFormula(formula) = &program[*id].definition => {
                self.bounds(formula, frame)
            }
            ExprKind::Call(function, arguments) => {
                self.bounds(&program[*function].body, &frame.of_call(&program[*function], arguments))
            }
            ExprKind::Comprehension(each) => {
                let mut inner = frame.inner(frame.scope);
                for clause in &each.clauses {
                    if let Clause::For(names, source) | Clause::Let(names, source) = clause {
                        inner.bind(names, source);
                    }
                }
                self.bounds(&each.item, &inner)
            }
            ExprKind::Logic(Logic::Tabulated(_) | Logic::Replaced(_), parts) => self.bounds(&parts[1], frame),
            ExprKind::Logic(Logic::If | Logic::Otherwise | Logic::UnlessOverflow, parts) => self.union(parts, frame),
            ExprKind::Operator(operator, operands) => match operator {
                Operator::Arithmetic(Arithmetic::Remainder) => Some(self.bounds(&operands[1], frame)?.remainders()),
                Operator::Arithmetic(operation) => {
                    self.bounds(&operands[0], frame)?.apply(*operation, self.bounds(&operands[1], frame)?)
                }
                Operator::Negate => Interval::of(0).apply(Arithmetic::Subtract, self.bounds(&operands[0], frame)?),
                Operator::Coordinate(axis) if operands[0].ty == Type::Cell && !board.shape.is_endless => {
                    let range = board.range(*axis as usize);
                    Some(Interval { least: range.start, most: range.end - 1 })
                }
                // These pick from their first operand.
                Operator::Index | Operator::Slice | Operator::LookUp | Operator::Part | Operator::WithKey => {
                    self.bounds(&operands[0], frame)
                }
                // These only move the numbers of their operands about.
                Operator::ValueAt
                | Operator::Item(_)
                | Operator::Range
                | Operator::Sets(_)
                | Operator::ToReal
                | Operator::ToSet
                | Operator::SortByKey
                | Operator::MakeList
                | Operator::MakeSet
                | Operator::MakeTuple
                | Operator::MakeMap
                | Operator::MakeLayer => self.union(operands, frame),
                _ => None,
            },
            ExprKind::Builtin(builtin, arguments) => match builtin.id {
                Id::Min | Id::Max | Id::First | Id::Last | Id::Only | Id::Sort | Id::Reverse | Id::Values => {
                    self.union(arguments, frame)
                }
                Id::Abs => Some(Interval { least: 0, most: self.bounds(&arguments[0], frame)?.magnitude()? }),
                _ => None,
            },
            _ => None,
        }
    }

    fn union(&mut self, exprs: &[Expr], frame: &Frame) -> Option<Interval> {
        exprs.iter().try_fold(Interval::EMPTY, |all, expr| Some(all.union(self.bounds(expr, frame)?)))
    }

    fn bounds_of_value(&mut self, value: &Value) -> Option<Interval> {
        self.speculate(|evaluator| Interval::of_value(value, &mut evaluator.context.meter))?
    }

    fn bounds_of_slot(&mut self, slot: SlotId) -> Option<Interval> {
        if self.slots.is_none() {
            self.bound_slots();
        }
        self.slots.as_ref()?[slot.index()]
    }

    /// An int variable is within its range between steps, but its assignments may take it outside during one. Any other
    /// slot has no range, so its bounds must hold whatever is assigned to it, for any number of steps.
    fn bound_slots(&mut self) {
        const TRIES: usize = 3;
        let (problem, frame) = (self.problem, self.frame_of_rules());
        let writes: Vec<(SlotId, &Expr)> = problem.rules.actions().into_iter().filter_map(write_of).collect();
        let is_looped = |action: &Action| {
            action.kind.influence() == Some(Influence::Loops)
                && Action::flattened(action.inner()).into_iter().any(|inner| write_of(inner).is_some())
        };
        // A step runs each assignment at most once for each walker, unless it stands in a loop.
        let has_loops = problem.rules.actions().into_iter().any(is_looped);
        let turns = if problem.rules.lines.iter().any(|line| line.moves_all) { problem.start.len() } else { 1 };
        let is_reset = |slot: usize| problem.ranges[slot].is_some() && !has_loops;

        let mut before: Vec<Option<Interval>> = (0..problem.initial.len())
            .map(|slot| match problem.ranges[slot] {
                _ if slot == self.clock.slot.index() => None,
                Some((least, most)) => Some(Interval { least, most }),
                None => self.bounds_of_value(&problem.initial[slot]),
            })
            .collect();
        for tries in 1.. {
            let mut during = before.clone();
            for _ in 0..writes.len() * turns {
                self.slots = Some(during.clone());
                for &(slot, value) in &writes {
                    let assigned = self.bounds(value, &frame);
                    during[slot.index()] = during[slot.index()].zip(assigned).map(|(held, new)| held.union(new));
                }
                if self.slots.as_ref() == Some(&during) {
                    break;
                }
            }
            let grown: Vec<usize> = (0..before.len()).filter(|&it| !is_reset(it) && during[it] != before[it]).collect();
            for &slot in &grown {
                before[slot] = if tries < TRIES { during[slot] } else { None };
            }
            if grown.is_empty() {
                self.slots = Some(during);
                return;
            }
        }
    }
}

/// The slot that an action may give new numbers, and the expression that they come from.
fn write_of(action: &Action) -> Option<(SlotId, &Expr)> {
    match &action.kind {
        ActionKind::Assign(Target::Slot(slot), Update::Set | Update::Add, value) => Some((*slot, value)),
        ActionKind::Put { slot, value, .. } => value.as_ref().map(|value| (*slot, value)),
        ActionKind::Assign(Target::Slot(_), Update::Remove, _)
        | ActionKind::Assign(Target::Step(_), ..)
        | ActionKind::Require(_)
        | ActionKind::Remove { .. }
        | ActionKind::Jump(_)
        | ActionKind::Slide
        | ActionKind::ArriveBefore(_)
        | ActionKind::WaitUntil(_)
        | ActionKind::Choose(..)
        | ActionKind::Let(..)
        | ActionKind::If(..)
        | ActionKind::For(..)
        | ActionKind::While(..)
        | ActionKind::Jobs(..)
        | ActionKind::Schedule(_)
        | ActionKind::Halt => None,
    }
}

fn may_hold_numbers(ty: &Type) -> bool {
    ty.any(&mut |part| {
        part.is_open() || matches!(part, Type::Int | Type::Real | Type::Layer(_, Carries::Int) | Type::Routes(_))
    })
}
