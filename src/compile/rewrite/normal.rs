//! The normal form of conditions: small rules that are applied until none applies.
//!
//! In it a constant stands on the right, `!=` on a count is `not ==`, and a set is empty if `count(set) == 0`.

use super::total::is_total;
use super::{is_cheap, membership::is_present};
use crate::compile::program::{Clause, Expr, ExprKind, Logic, Pattern, Program};
use crate::data::builtin::{Builtin, Comparison, Id, Operator, SetOperation};
use crate::data::value::{Carries, Type, Value};

type Rule = fn(&Program, &Expr) -> Option<Expr>;

const RULES: &[Rule] = &[
    constant_on_the_right,
    without_double_negation,
    without_truth_constants,
    count_against_zero,
    emptiness_as_count,
    absorption_as_subset,
    quantifier_as_emptiness,
    singleton_as_membership,
];

/// The parts of the expression must be in normal form already.
pub(super) fn normalise(program: &Program, expr: &mut Expr) {
    if expr.ty == Type::Bool
        && let Some(rewritten) = RULES.iter().find_map(|rule| rule(program, expr))
    {
        *expr = Expr { span: expr.span, ..rewritten };
        expr.transform(&mut |part| normalise(program, part));
    }
}

/// `0 < x` is `x > 0`.
fn constant_on_the_right(_: &Program, expr: &Expr) -> Option<Expr> {
    let (comparison, [a, b]) = compared(expr)?;
    let is_constant = |side: &Expr| matches!(side.kind, ExprKind::Const(_)) || is_empty_set(side);
    let mirrored = match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::Greater => Comparison::Less,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::AtMost,
        symmetric => symmetric,
    };
    (is_constant(a) && !is_constant(b)).then(|| test(Operator::Compare(mirrored), b, a))
}

/// `not not x` is `x`.
fn without_double_negation(_: &Program, expr: &Expr) -> Option<Expr> {
    negated(negated(expr)?).filter(|inner| is_never_none(inner)).cloned()
}

/// `x == true` is `x`, and `x == false` is `not x`.
fn without_truth_constants(_: &Program, expr: &Expr) -> Option<Expr> {
    let (is_equal, [condition, Expr { kind: ExprKind::Const(Value::Bool(truth)), .. }]) = equated(expr)? else {
        return None;
    };
    is_never_none(condition).then(|| holds_if(is_equal == *truth, condition.clone()))
}

/// `count(s) > 0`, `>= 1` and `!= 0` are `not count(s) == 0`; `< 1` and `<= 0` are `== 0`. `none` is greater than any int.
fn count_against_zero(_: &Program, expr: &Expr) -> Option<Expr> {
    let (comparison, [count, Expr { kind: ExprKind::Const(Value::Int(int)), .. }]) = compared(expr)? else {
        return None;
    };
    let is_zero = match (comparison, int) {
        (Comparison::Greater | Comparison::NotEqual, 0) | (Comparison::AtLeast, 1) => false,
        (Comparison::AtMost, 0) | (Comparison::Less, 1) => true,
        _ => return None,
    };
    Some(holds_if(is_zero, is_empty(count.arguments_of(Id::Count)?.first()?)?))
}

/// `a & b == {}` is `count(a & b) == 0`.
fn emptiness_as_count(_: &Program, expr: &Expr) -> Option<Expr> {
    let (is_equal, [set, nothing]) = equated(expr)?;
    let is_plain = matches!(
        set.kind,
        ExprKind::Operator(Operator::Sets(SetOperation::Intersection | SetOperation::Difference), _)
    );
    (is_plain && is_empty_set(nothing)).then(|| Some(holds_if(is_equal, is_empty(set)?)))?
}

/// `keys & {k} == {k}` and `keys | {k} == keys` are `{k} <= keys`.
fn absorption_as_subset(program: &Program, expr: &Expr) -> Option<Expr> {
    let (is_equal, [a, b]) = equated(expr)?;
    [(a, b), (b, a)].into_iter().find_map(|(combined, result)| {
        let ExprKind::Operator(Operator::Sets(operation), sides) = &combined.kind else { return None };
        let at = sides.iter().position(is_set_variable)?;
        let (whole, part) = (&sides[at], &sides[1 - at]);
        part.operand_of(Operator::MakeSet).filter(|member| is_cheap(program, member))?;
        let is_absorbed = match operation {
            SetOperation::Intersection => result == part,
            SetOperation::Union => result == whole,
            SetOperation::Difference => false,
        };
        is_absorbed.then(|| holds_if(is_equal, test(Operator::Subset, part, whole)))
    })
}

/// `any(w in a for w in walkers)` is `not count(walkers & a) == 0`, and so on for `all`, `count` and `==`.
fn quantifier_as_emptiness(program: &Program, expr: &Expr) -> Option<Expr> {
    // Whether the condition says that the test passes for no member; and whether it is the test's negation that counts.
    let (each, is_none, is_negated) = match (expr.arguments_of(Id::Any), expr.arguments_of(Id::All), emptied(expr)) {
        (Some([each]), ..) => (each, false, false),
        (_, Some([each]), _) => (each, true, true),
        (.., each) => (each?, true, false),
    };
    let ExprKind::Comprehension(each) = &each.kind else { return None };
    let (name, source, condition) = match (&each.clauses[..], emptied(expr).is_some()) {
        ([Clause::For(Pattern::Name(name), source)], false) => (name, source, &each.item),
        ([Clause::For(Pattern::Name(name), source), Clause::If(test)], true) if is_total(program, &each.item) => {
            (name, source, test)
        }
        _ => return None,
    };
    let (is_negated, condition) = negated(condition).map_or((is_negated, condition), |inner| (!is_negated, inner));
    let is_member = |side: &Expr| side.kind == ExprKind::Local(*name);
    let (is_negated, others) = match (condition.operands_of(Operator::In), equated(condition)) {
        (Some([member, others]), _) if is_member(member) && others.ty.is_set() => (is_negated, others.clone()),
        (_, Some((is_equal, sides))) if is_set_variable(source) => {
            let other = &sides[1 - sides.iter().position(is_member)?];
            (is_negated == is_equal, other.clone().wrapped(Operator::MakeSet, source.ty.clone()))
        }
        _ => return None,
    };
    let ty = match (&source.ty, &others.ty) {
        (&Type::Layer(kind, _), Type::Layer(..)) => Type::Layer(kind, Carries::Nothing),
        _ => Some(source.ty.clone()).filter(|_| is_set_variable(source))?,
    };
    (!others.uses(*name) && is_total(program, &others)).then_some(())?;
    let operation = if is_negated { SetOperation::Difference } else { SetOperation::Intersection };

    Some(holds_if(
        is_none,
        is_empty(&Expr::operator(Operator::Sets(operation), vec![source.clone(), others], ty, expr.span))?,
    ))
}

/// `count(a & {k}) == 0` is `not k in a`, and `count({k} - a) == 0` is `k == none or k in a`.
fn singleton_as_membership(program: &Program, expr: &Expr) -> Option<Expr> {
    let ExprKind::Operator(Operator::Sets(operation), sides) = &emptied(expr)?.kind else { return None };
    let at = sides.iter().position(|side| side.only_member().is_some())?;
    let member = sides[at].only_member().filter(|member| matches!(member.ty, Type::Int | Type::Cell))?;
    let is_in = test(Operator::In, member, &sides[1 - at]);
    match operation {
        SetOperation::Intersection => Some(holds_if(false, is_in)),
        SetOperation::Difference if at == 0 && is_cheap(program, member) => {
            Some(Expr::condition(Logic::Or, vec![is_in, holds_if(false, is_present(member))], expr.span))
        }
        _ => None,
    }
}

fn compared(expr: &Expr) -> Option<(Comparison, &[Expr; 2])> {
    let ExprKind::Operator(Operator::Compare(comparison), sides) = &expr.kind else { return None };
    Some((*comparison, sides.as_array()?))
}

/// The sides of `==`, with true, or of `!=`.
fn equated(expr: &Expr) -> Option<(bool, &[Expr; 2])> {
    let (comparison, sides) = compared(expr)?;
    matches!(comparison, Comparison::Equal | Comparison::NotEqual).then_some((comparison == Comparison::Equal, sides))
}

fn negated(expr: &Expr) -> Option<&Expr> {
    if let ExprKind::Logic(Logic::Not, inner) = &expr.kind { inner.first() } else { None }
}

/// The collection `s`, if the condition is `count(s) == 0`.
pub(crate) fn emptied(condition: &Expr) -> Option<&Expr> {
    let (true, [count, zero]) = equated(condition)? else { return None };
    count.arguments_of(Id::Count)?.first().filter(|_| zero.kind == ExprKind::Const(Value::Int(0)))
}

pub(super) fn is_never_none(condition: &Expr) -> bool {
    matches!(
        condition.kind,
        ExprKind::Const(Value::Bool(_))
            | ExprKind::Logic(Logic::Not | Logic::And | Logic::Or, _)
            | ExprKind::Operator(Operator::Compare(_) | Operator::In | Operator::Subset, _)
    )
}

fn is_empty_set(expr: &Expr) -> bool {
    expr.operands_of(Operator::MakeSet).is_some_and(<[Expr]>::is_empty)
}

fn is_set_variable(expr: &Expr) -> bool {
    matches!((&expr.kind, &expr.ty), (ExprKind::State(..), Type::Set(_)))
}

fn is_empty(set: &Expr) -> Option<Expr> {
    let count = Expr::new(ExprKind::Builtin(Builtin::of(Id::Count), vec![set.clone()]), Type::Int, set.span);
    Some(test(Operator::Compare(Comparison::Equal), &count, &Expr::constant(0, Type::Int, set.span)))
}

fn test(operator: Operator, a: &Expr, b: &Expr) -> Expr {
    Expr::operator(operator, vec![a.clone(), b.clone()], Type::Bool, a.span)
}

fn holds_if(truth: bool, condition: Expr) -> Expr {
    let span = condition.span;
    if truth { condition } else { Expr::condition(Logic::Not, vec![condition], span) }
}
