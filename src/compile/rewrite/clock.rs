//! Takes `time` out of rules that read it only as a deadline or by a small period, so that the other plans apply to them.
//!
//! Every move must cost 1 and wait for nothing, so that the total after a move is `time + 1`. Then `require time + k < t` is
//! `arrive before t + 1 - k`, and a search need keep only the first arrival in each state. And `(time + c) % p` needs only a
//! variable that counts the moves modulo `p`. Rules that read `time` in any other way keep their clock.
//!
//! This merges states, so it is only for the searches that ask for least costs or for cells.

use super::inline::name_times;
use super::normal::is_never_none;
use super::total::is_total;
use crate::compile::program::{
    Action, ActionKind, Expr, ExprKind, Influence, Logic, Program, Rule, RuleSet, SearchKind, SlotId, SlotKind,
    StepName, Target, Update, Walkers,
};
use crate::data::builtin::{Arithmetic, Builtin, Comparison, Id, Operator, lcm};
use crate::data::value::{Type, Value};

/// With a longer period, no table would have room for the variable.
const MAX_PERIOD: i64 = 64;

/// No search comes near this time, and a small int can be added to it.
const NEVER: i64 = 1 << 62;

pub(super) fn remove_clocks(program: &mut Program) {
    for index in 0..program.rule_sets.len() {
        let Some(slot) = program.rule_sets[index].clock else { continue };
        let clock = Clock { program, slot };
        let needs_clock = |part: &Expr| match &part.kind {
            ExprKind::Search(search) if search.rules.index() == index => {
                !matches!(search.kind, SearchKind::Shortest | SearchKind::Reachable | SearchKind::Distances)
                    || search.until.as_ref().is_some_and(|until| clock.is_read_by(until))
            }
            _ => false,
        };
        if !program.roots().any(|root| root.any(needs_clock))
            && let Some(rules) = clock.removed_from(&program.rule_sets[index])
        {
            program.rule_sets[index] = rules;
        }
    }
}

struct Clock<'p> {
    program: &'p Program,
    slot: SlotId,
}

impl Clock<'_> {
    fn is_read_by(&self, expr: &Expr) -> bool {
        self.program.reads(expr).slots.contains(self.slot.0)
    }

    fn removed_from(&self, written: &RuleSet) -> Option<RuleSet> {
        let mut rules = RuleSet { clock: None, ..written.clone() };
        let upsets_count = |action: &ActionKind| {
            matches!(action, ActionKind::Jump(_))
                || matches!(action.influence(), Some(Influence::SetsCost | Influence::Waits | Influence::Slides))
        };
        let is_plain = rules.is_classical() && rules.walkers == Walkers::One && !rules.has_action(upsets_count);
        if !is_plain || rules.has_inner_until() {
            return None;
        }
        self.make_deadlines(&mut rules);
        let mut period = Some(1);
        rules
            .setup_exprs()
            .chain(rules.move_exprs())
            .for_each(|expr| period = period.and_then(|it| self.period_of(expr, it)));
        let (period, span) = (period?, rules.span);
        let int = |int: i64| Expr::constant(int, Type::Int, span);
        rules.slots[self.slot.index()].kind = SlotKind::Int(Box::new([int(0), int(period - 1)]));
        if period > 1 {
            let time = Expr::new(ExprKind::State(self.slot, None), Type::Int, span);
            let later = arithmetic(Arithmetic::Remainder, arithmetic(Arithmetic::Add, time, int(1)), int(period));
            rules.rules.push(Rule {
                head: span,
                is_for_every_step: true,
                is_per_walker: false,
                bindings: Vec::new(),
                condition: Expr::constant(true, Type::Bool, span),
                actions: vec![Action { kind: ActionKind::Assign(Target::Slot(self.slot), Update::Set, later), span }],
            });
        }
        rules.rules.iter_mut().for_each(|rule| name_times(self.program, rule));
        rules.reads = self.program.reads_of_rules(&rules);
        Some(rules)
    }

    /// The least common multiple of `so_far` and the periods that an expression reads. `None` if it reads more of the time.
    fn period_of(&self, expr: &Expr, so_far: i64) -> Option<i64> {
        match &expr.kind {
            _ if !self.is_read_by(expr) => Some(so_far),
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Remainder), sides)
                if let ExprKind::Const(Value::Int(period @ 1..)) = sides[1].kind
                    && self.is_shifted_time(&sides[0]) =>
            {
                lcm(so_far, period).filter(|&both| both <= MAX_PERIOD)
            }
            ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands) | ExprKind::Logic(_, operands) => {
                operands.iter().try_fold(so_far, |so_far, operand| self.period_of(operand, so_far))
            }
            _ => None,
        }
    }

    /// Whether this is a sum of the time and other ints.
    fn is_shifted_time(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), sides) => {
                sides.iter().all(|side| !self.is_read_by(side) || self.is_shifted_time(side))
            }
            kind => *kind == ExprKind::State(self.slot, None),
        }
    }

    /// A step that misses a deadline goes on to its end, where a `require` would have stopped it. So this goes backwards
    /// through the rules, and only for as long as the later actions cannot fail.
    fn make_deadlines(&self, rules: &mut RuleSet) {
        let make_in = |actions: &mut [Action]| {
            actions.iter_mut().rev().all(|action| match &action.kind {
                ActionKind::Require(test) if let Some(deadline) = self.deadline_of(test, true) => {
                    action.kind = ActionKind::ArriveBefore(deadline);
                    self.cannot_fail(action)
                }
                _ => self.cannot_fail(action),
            })
        };
        let are_all_safe = rules.rules.iter_mut().rev().all(|rule| {
            self.make_deadline_of_guard(rule);
            make_in(&mut rule.actions)
        });
        // The actions of a `move` line come before the conditions of the rules are tested.
        let is_certain = |rule: &Rule| {
            let is_total = |expr: &Expr| is_total(self.program, expr);
            is_total(&rule.condition)
                && is_never_none(&rule.condition)
                && rule.bindings.iter().all(|it| is_total(&it.1))
        };
        if are_all_safe && rules.rules.iter().all(is_certain) {
            rules.lines.iter_mut().for_each(|line| _ = make_in(&mut line.actions));
        }
    }

    fn cannot_fail(&self, action: &Action) -> bool {
        match &action.kind {
            ActionKind::Require(test) => is_total(self.program, test) && is_never_none(test),
            ActionKind::ArriveBefore(time) => is_total(self.program, time),
            _ => false,
        }
    }

    /// For `trigger if too_late -> block`. A guard is tested before any action, so it must read nothing that those change.
    fn make_deadline_of_guard(&self, rule: &mut Rule) -> Option<()> {
        let [action @ Action { kind: ActionKind::Require(_), .. }] = &mut rule.actions[..] else { return None };
        let (trigger, guard) = match &rule.condition.kind {
            ExprKind::Logic(Logic::And, sides) => (sides[0].clone(), &sides[1]),
            _ => (Expr::constant(true, Type::Bool, rule.head), &rule.condition),
        };
        let deadline = self.deadline_of(guard, false)?;
        let reads = self.program.reads(&deadline);
        let is_steady = reads.slots.is_empty() && [StepName::Dir, StepName::Label].iter().all(|&it| !reads.step(it));
        if is_steady && matches!(&action.kind, ActionKind::Require(test) if test.kind == ExprKind::Const(false.into()))
        {
            (action.kind, rule.condition) = (ActionKind::ArriveBefore(deadline), trigger);
        }
        Some(())
    }

    /// The time before which a move must arrive for a test to have this truth, if that is all that the test asks.
    fn deadline_of(&self, test: &Expr, truth: bool) -> Option<Expr> {
        use Comparison::{AtLeast, AtMost, Greater, Less};
        let (comparison, sides) = match &test.kind {
            ExprKind::Logic(Logic::Not, inner) => return self.deadline_of(&inner[0], !truth),
            ExprKind::Operator(Operator::Compare(comparison @ (Less | AtMost | Greater | AtLeast)), sides) => {
                (*comparison, sides)
            }
            _ => return None,
        };
        let lesser = usize::from(matches!(comparison, Less | AtMost) != truth);
        let (ahead, bound) = (self.moves_ahead(&sides[lesser])?, &sides[1 - lesser]);
        let (is_strict, span) = (matches!(comparison, Less | Greater) == truth, test.span);
        let int = |int: i64| Expr::constant(int, Type::Int, span);
        let clamped = |id: Id, limit: i64| {
            Expr::new(ExprKind::Builtin(Builtin::of(id), vec![bound.clone(), int(limit)]), Type::Int, span)
        };
        (bound.ty == Type::Int && !self.is_read_by(bound)).then(|| match 1 - ahead + i64::from(!is_strict) {
            0 => bound.clone(),
            later @ 1.. => arithmetic(Arithmetic::Add, clamped(Id::Min, NEVER), int(later)),
            earlier => arithmetic(Arithmetic::Add, clamped(Id::Max, 0), int(earlier)),
        })
    }

    /// The constant `k`, if this is `time + k`.
    fn moves_ahead(&self, expr: &Expr) -> Option<i64> {
        let small = |side: &Expr| match side.kind {
            ExprKind::Const(Value::Int(int)) if int.unsigned_abs() < 1 << 32 => Some(int),
            _ => None,
        };
        match &expr.kind {
            ExprKind::State(slot, _) if *slot == self.slot => Some(0),
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add), sides) => {
                [0, 1].into_iter().find_map(|side| Some(self.moves_ahead(&sides[side])? + small(&sides[1 - side])?))
            }
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Subtract), sides) => {
                Some(self.moves_ahead(&sides[0])? - small(&sides[1])?)
            }
            _ => None,
        }
    }
}

fn arithmetic(operation: Arithmetic, a: Expr, b: Expr) -> Expr {
    let span = a.span;
    Expr::operator(Operator::Arithmetic(operation), vec![a, b], Type::Int, span)
}
