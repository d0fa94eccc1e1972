//! What the form of a promise tells: the range that it gives to a number, and how far a draft is from keeping it.

use super::Generator;
use super::facts::Facts;
use crate::base::diagnostic::SourceId;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, Logic, Program, Store};
use crate::data::builtin::{Comparison, Id, Operator, SetOperation};
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Scope};

/// The distance of a comparison with `none`, or of any other that gives no measure.
const FAR: u64 = 8;

/// The promises, parted at each `and`.
pub(super) fn parts(program: &Program) -> Vec<&Expr> {
    let (mut parts, mut pending): (_, Vec<&Expr>) = (Vec::new(), program.expects.iter().rev().collect());
    while let Some(promise) = pending.pop().map(|promise| unnamed(program, promise)) {
        match &promise.kind {
            ExprKind::Logic(Logic::And, sides) => pending.extend(sides.iter().rev()),
            _ => parts.push(promise),
        }
    }
    parts
}

/// The formula that a name stands for, or else the expression itself.
pub(super) fn unnamed<'p>(program: &'p Program, mut expr: &'p Expr) -> &'p Expr {
    while let ExprKind::Global(id) = expr.kind
        && let Some(formula) = program[id].formula()
    {
        expr = formula;
    }
    expr
}

/// The comprehension, if the promise is that all of its items are true.
pub(super) fn each_of(promise: &Expr) -> Option<&Comprehension> {
    if let [Expr { kind: ExprKind::Comprehension(each), .. }] = promise.arguments_of(Id::All)? {
        Some(each)
    } else {
        None
    }
}

impl<'g> Generator<'g> {
    /// As [`range_of`], for bounds that are the same on every input.
    pub(super) fn fixed_range(
        &self,
        promise: &'g Expr,
        is_subject: &dyn Fn(&Expr) -> bool,
    ) -> Result<Option<(&'g Expr, i64, i64)>> {
        let range = self.evaluating(&Facts::none(), |evaluator, scope| {
            range_of(evaluator, scope, promise, is_subject, &|bound| self.is_constant(bound))
        });
        Ok(unless_fatal(range)?.flatten())
    }

    /// Those that go over a list's records, and look at one at a time.
    pub(super) fn promises_about_each(&self, list: Store) -> Vec<&'g Expr> {
        let Store::Global(list) = list else { return Vec::new() };
        let is_alone = |each: &Comprehension| match &each.clauses[..] {
            [Clause::For(_, source)] => {
                source.named_global() == Some(list) && !self.program.reads(&each.item).global(list)
            }
            _ => false,
        };
        self.promises.iter().copied().filter(|promise| each_of(promise).is_some_and(is_alone)).collect()
    }
}

/// The subject, with its least and greatest value, if the promise compares a subject with bounds.
pub(super) fn range_of<'p>(
    evaluator: &mut Evaluator,
    scope: &Scope,
    promise: &'p Expr,
    is_subject: &dyn Fn(&'p Expr) -> bool,
    is_bound: &dyn Fn(&Expr) -> bool,
) -> Result<Option<(&'p Expr, i64, i64)>> {
    let ExprKind::Operator(operator @ (Operator::Compare(_) | Operator::In), sides) = &promise.kind else {
        return Ok(None);
    };
    let Some(left) = [0, 1].into_iter().find(|&side| is_subject(&sides[side]) && is_bound(&sides[1 - side])) else {
        return Ok(None);
    };
    let range = match (operator, evaluator.eval(&sides[1 - left], scope)?) {
        (Operator::In, Value::List(list)) => list.bounds(),
        (Operator::Compare(comparison), Value::Int(int)) => match (comparison, left == 0) {
            (Comparison::Equal, _) => Some((int, int)),
            (Comparison::NotEqual, _) => None,
            (Comparison::AtMost, true) | (Comparison::AtLeast, false) => Some((i64::MIN, int)),
            (Comparison::AtLeast, true) | (Comparison::AtMost, false) => Some((int, i64::MAX)),
            (Comparison::Less, true) | (Comparison::Greater, false) => Some((i64::MIN, int.saturating_sub(1))),
            (Comparison::Greater, true) | (Comparison::Less, false) => Some((int.saturating_add(1), i64::MAX)),
        },
        _ => None,
    };
    Ok(range.map(|(least, most)| (&sides[left], least, most)))
}

/// 0 exactly if the condition has the wanted truth, and otherwise larger the more would have to change.
pub(super) fn distance(evaluator: &mut Evaluator, scope: &Scope, condition: &Expr, wanted: bool) -> Result<u64> {
    if evaluator.condition(condition, scope)? == wanted {
        return Ok(0);
    }
    let condition = unnamed(evaluator.program, condition);
    // A part that the whole did not need may have no value.
    let mut of =
        |part: &Expr, wanted: bool| unless_fatal(distance(evaluator, scope, part, wanted)).map(|it| it.unwrap_or(FAR));
    let measure = match (&condition.kind, wanted) {
        (ExprKind::Logic(Logic::Not, inner), _) => of(&inner[0], !wanted)?,
        (ExprKind::Logic(Logic::And, sides), true) | (ExprKind::Logic(Logic::Or, sides), false) => {
            of(&sides[0], wanted)?.saturating_add(of(&sides[1], wanted)?)
        }
        (ExprKind::Logic(Logic::And | Logic::Or, sides), _) => of(&sides[0], wanted)?.min(of(&sides[1], wanted)?),
        (ExprKind::Operator(operator, sides), _) if sides.len() == 2 => {
            gap(*operator, &evaluator.eval(&sides[0], scope)?, &evaluator.eval(&sides[1], scope)?)
        }
        (_, true) if let Some(each) = each_of(condition) => of_each(evaluator, scope, &each.clauses, &each.item)?,
        _ => 1,
    };
    Ok(measure.max(1))
}

/// The sum of the items' distances from being true.
fn of_each(evaluator: &mut Evaluator, scope: &Scope, clauses: &[Clause], item: &Expr) -> Result<u64> {
    let mut sum: u64 = 0;
    evaluator.rounds(clauses, scope, &mut |evaluator, _| {
        sum = sum.saturating_add(unless_fatal(distance(evaluator, scope, item, true))?.unwrap_or(FAR));
        Ok(false)
    })?;
    Ok(sum)
}

/// How far apart the sides of a test are that came out wrong.
fn gap(operator: Operator, left: &Value, right: &Value) -> u64 {
    let surplus = |a: &Value, b: &Value| SetOperation::Difference.apply(a, b).len();
    match (operator, left, right) {
        (Operator::Compare(Comparison::Less | Comparison::Greater), Value::Int(a), Value::Int(b)) => {
            a.abs_diff(*b).saturating_add(1)
        }
        (Operator::Compare(_), Value::Int(a), Value::Int(b)) => a.abs_diff(*b),
        (Operator::In, Value::Int(int), Value::List(list)) if let Some((least, most)) = list.bounds() => {
            int.abs_diff(least).min(int.abs_diff(most))
        }
        (Operator::Subset, ..) if !left.is_none() && !right.is_none() => surplus(left, right),
        (
            Operator::Compare(Comparison::Equal),
            Value::Layer(_) | Value::Set(_) | Value::SmallSet(_),
            Value::Layer(_) | Value::Set(_) | Value::SmallSet(_),
        ) => surplus(left, right) + surplus(right, left),
        (Operator::Compare(Comparison::Equal), Value::List(_), Value::List(_))
            if left.len().max(right.len()) < 1 << 20 =>
        {
            let [a, b] = [left, right].map(|list| Value::set(list.items().collect()));
            1 + left.len().abs_diff(right.len()) + surplus(&a, &b) + surplus(&b, &a)
        }
        _ => FAR,
    }
}

/// Whether the promise is the `x != none` that a comparison in a `--where` implies.
pub(super) fn asks_for_a_value(promise: &Expr) -> bool {
    let sides = promise.operands_of(Operator::Compare(Comparison::NotEqual));
    promise.span.source != SourceId::Puzzle && sides.is_some_and(|sides| sides[1].kind == ExprKind::Const(Value::None))
}
