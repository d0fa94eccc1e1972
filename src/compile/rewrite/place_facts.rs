//! A test of one cell's symbol or coordinates becomes a layer, so that it sorts cells into classes as things do.
//!
//! `symbol(next) == '#'` becomes `next in {c for c in cells | outside if symbol(c) == '#'}`. The layer is worked out
//! for cells that no step may ever reach, so a test is rewritten only if it fails nowhere or everywhere.

use super::is_total;
use super::membership::whole_board;
use super::normal::is_never_none;
use super::tables::changing_globals;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, LocalId, Pattern, Program, StepName};
use crate::data::builtin::{Arithmetic, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};

pub(super) fn as_layer(program: &Program, expr: &mut Expr, locals: &mut u32) {
    let ExprKind::Operator(Operator::Compare(_) | Operator::In, sides) = &expr.kind else { return };
    let is_about = |place: StepName| {
        let is_safe = |side: &Expr| is_measure_of(place, side) || program.reads(side).is_closed();
        sides.iter().all(is_safe)
            && sides.iter().any(|side| is_measure_of(place, side) && !program.reads(side).is_closed())
    };
    let Some((place, board)) =
        [StepName::Next, StepName::Here].into_iter().find(|&it| is_about(it)).zip(whole_board(expr.span))
    else {
        return;
    };
    let (span, name, mut test) = (expr.span, LocalId(*locals), expr.clone());
    *locals += 1;
    let cell = Expr::new(ExprKind::Local(name), Type::Cell, span);
    // The other side may hold a search, whose `here` is its own.
    test.for_each_child_mut(&mut |side| {
        if is_measure_of(place, side) {
            side.transform(&mut |part| {
                if part.is_step(place) {
                    *part = cell.clone();
                }
            });
        }
    });
    let each = Comprehension { clauses: vec![Clause::For(Pattern::Name(name), board), Clause::If(test)], item: cell };
    let cells = Expr::new(ExprKind::Comprehension(Box::new(each)), Type::list_of(Type::Cell), span);
    let operands =
        vec![Expr::new(ExprKind::Step(place), Type::Cell, span), cells.wrapped(Operator::ToSet, Type::CELLS)];
    *expr = Expr::operator(Operator::In, operands, Type::Bool, span);
}

/// Turns `{c for c in layer if test}` into an intersection, if the layer varies and the test reads only the cell and what is
/// fixed for the case. The test then runs once for each cell of the board, however often the formula does.
pub(super) fn tabulate_filters(program: &mut Program) {
    let changing = changing_globals(program);
    if changing.is_empty() || program.shape.is_endless {
        return;
    }
    let summaries = program.clone();
    let rewrite = |expr: &Expr| {
        let list = expr.operand_of(Operator::ToSet).filter(|_| expr.ty == Type::CELLS)?;
        let ExprKind::Comprehension(each) = &list.kind else { return None };
        let [Clause::For(Pattern::Name(name), layer), Clause::If(test)] = &each.clauses[..] else { return None };
        let varies = matches!(layer.kind, ExprKind::Global(id) if summaries[id].reads.globals.intersects(&changing));
        let reads = summaries.reads(test);
        let is_fixed = reads.locals == [*name] && !reads.state() && !reads.globals.intersects(&changing);
        let is_safe = is_total(&summaries, test) && is_never_none(test);
        if !(varies && is_fixed && is_safe && layer.ty == Type::CELLS && each.item.kind == ExprKind::Local(*name)) {
            return None;
        }
        let clauses = vec![Clause::For(Pattern::Name(*name), whole_board(expr.span)?), Clause::If(test.clone())];
        let passing = ExprKind::Comprehension(Box::new(Comprehension { clauses, item: each.item.clone() }));
        let passing = Expr::new(passing, list.ty.clone(), list.span).wrapped(Operator::ToSet, Type::CELLS);
        let both = vec![layer.clone(), passing];
        Some(Expr::operator(Operator::Sets(SetOperation::Intersection), both, Type::CELLS, expr.span))
    };
    program.for_each_root(&mut |root| {
        root.transform(&mut |expr| {
            if let Some(rewritten) = rewrite(expr) {
                *expr = rewritten;
            }
        });
    });
}

/// The place's symbol, or sums and remainders of its coordinates and small numbers.
fn is_measure_of(place: StepName, expr: &Expr) -> bool {
    let is_small = |expr: &Expr, least: i64| matches!(expr.kind, ExprKind::Const(Value::Int(int)) if (least..1 << 32).contains(&int));
    match &expr.kind {
        ExprKind::Operator(Operator::Coordinate(_), of) => of[0].is_step(place),
        ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), sides) => {
            sides.iter().all(|side| is_measure_of(place, side) || is_small(side, 0))
        }
        ExprKind::Operator(Operator::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder), sides) => {
            is_measure_of(place, &sides[0]) && is_small(&sides[1], 1)
        }
        _ => expr.arguments_of(Id::Symbol).is_some_and(|of| of[0].is_step(place)),
    }
}
