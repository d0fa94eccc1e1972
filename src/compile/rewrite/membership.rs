//! Turns tests on sets that are built during a step into tests on their parts.
//!
//! `beyond in wall | box` becomes `beyond in wall or beyond in box`, which builds no layer and reads one place.

use super::is_cheap;
use crate::base::diagnostic::Span;
use crate::compile::program::{Expr, ExprKind, Logic, Program, StepName};
use crate::data::builtin::{Builtin, Comparison, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};

pub(super) fn push_down(program: &Program, expr: &mut Expr) {
    let ExprKind::Operator(operator, operands) = &expr.kind else { return };
    let (span, is_closed) = (expr.span, |expr: &Expr| program.reads(expr).is_closed());
    let rewritten = match (operator, operands.as_slice()) {
        (Operator::In, [member, set]) if is_cheap(program, member) && !is_closed(set) => {
            Some(test(program, member, set, span))
        }
        (Operator::Subset, [part, set]) => part.only_member().filter(|it| is_cheap(program, it)).map(|member| {
            let is_in = test(program, member, set, span);
            match part.operand_of(Operator::MakeSet) {
                // `{none}` is empty, and so a subset of anything, unless the `none` is a place off the board.
                Some(_) if member.ty.place_kind().is_none() || member.ty.is_set() => {
                    Expr::condition(Logic::Or, vec![not(is_present(member)), is_in], span)
                }
                _ => is_in,
            }
        }),
        (Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)), [a, b]) => {
            let is_equal = place_test(a, b, is_closed, span).or_else(|| place_test(b, a, is_closed, span));
            is_equal.map(|is_equal| if *comparison == Comparison::Equal { is_equal } else { not(is_equal) })
        }
        _ => None,
    };
    if let Some(rewritten) = rewritten {
        *expr = Expr { span, ..rewritten };
    }
}

fn test(program: &Program, member: &Expr, set: &Expr, span: Span) -> Expr {
    let part = |set: &Expr| test(program, member, set, span);
    match &set.kind {
        ExprKind::Operator(..) if program.reads(set).is_closed() => is_in(member, set.clone(), span),
        ExprKind::Operator(Operator::Sets(operation), sides) => {
            let (left, right) = (part(&sides[0]), part(&sides[1]));
            match operation {
                SetOperation::Union => Expr::condition(Logic::Or, vec![left, right], span),
                SetOperation::Intersection => Expr::condition(Logic::And, vec![left, right], span),
                SetOperation::Difference => Expr::condition(Logic::And, vec![left, not(right)], span),
            }
        }
        ExprKind::Operator(Operator::DropValues, layer) => part(&layer[0]),
        ExprKind::Operator(Operator::Part, operands) if is_cheap(program, &operands[1]) => {
            let (layer, wanted) = (&operands[0], &operands[1]);
            let found = Expr::operator(Operator::ValueAt, vec![member.clone(), layer.clone()], wanted.ty.clone(), span);
            Expr::condition(
                Logic::And,
                vec![is_present(wanted), compare(Comparison::Equal, found, wanted.clone())],
                span,
            )
        }
        _ => is_in(member, set.clone(), span),
    }
}

/// `place == other` as a test of a layer, where `place` moves with the step and `other` does not.
fn place_test(place: &Expr, other: &Expr, is_closed: impl Fn(&Expr) -> bool, span: Span) -> Option<Expr> {
    let is_never_none = place.is_step(StepName::Here) || place.is_step(StepName::Next);
    if is_never_none && other.ty == Type::Cell && is_closed(other) {
        return Some(is_in(place, other.clone().wrapped(Operator::ToSet, Type::CELLS), span));
    }
    let is_on_board = place.ty == Type::Cell && other.kind == ExprKind::Const(Value::None);
    let moves = place.any(|part| matches!(part.kind, ExprKind::Step(_)));
    (is_on_board && moves).then(|| Some(not(is_in(place, whole_board(span)?, span)))).flatten()
}

/// Every cell that a walker can stand on.
pub(super) fn whole_board(span: Span) -> Option<Expr> {
    let layer = |id: Id| Some(Expr::new(ExprKind::Builtin(Builtin::of(id), Vec::new()), Type::CELLS, span));
    Some(Expr::of_cells(SetOperation::Union, layer(Id::Cells)?, layer(Id::Outside)?))
}

fn is_in(member: &Expr, set: Expr, span: Span) -> Expr {
    Expr::operator(Operator::In, vec![member.clone(), set], Type::Bool, span)
}

pub(super) fn is_present(expr: &Expr) -> Expr {
    expr.clone().compared_with_none(Comparison::NotEqual)
}

fn compare(comparison: Comparison, a: Expr, b: Expr) -> Expr {
    let span = a.span;
    Expr::operator(Operator::Compare(comparison), vec![a, b], Type::Bool, span)
}

fn not(condition: Expr) -> Expr {
    let span = condition.span;
    Expr::condition(Logic::Not, vec![condition], span)
}
