//! Marks each `shortest` whose cost nothing reads, so that the greedy search may answer it.
//!
//! That is one which is only compared with `none`, where it stands or through every use of its `let`.

use crate::compile::program::{Definition, Expr, ExprKind, Program, SearchKind};
use crate::data::builtin::{Comparison, Operator};
use crate::data::value::Value;

pub(super) fn mark(program: &mut Program) {
    let has_many_parts = Vec::from_iter(program.rule_sets.iter().map(|rules| rules.has_many_parts()));
    if !has_many_parts.contains(&true) {
        return;
    }
    let mark = |expr: &mut Expr| {
        if let ExprKind::Search(search) = &mut source_of(expr).kind {
            search.takes_any_route |= search.kind == SearchKind::Shortest && has_many_parts[search.rules.index()];
        }
    };
    // For each global: how often it is read, and how many of those reads are such a test.
    let mut reads = vec![(0, 0); program.globals.len()];
    program.for_each_root(&mut |root| {
        root.transform(&mut |expr| {
            if let ExprKind::Global(id) = expr.kind {
                reads[id.index()].0 += 1;
            }
            let Some(tested) = tested_for_none(expr) else { return };
            match source_of(tested).kind {
                ExprKind::Global(id) => reads[id.index()].1 += 1,
                _ => mark(tested),
            }
        });
    });
    for (global, (all, tests)) in program.globals.iter_mut().zip(reads) {
        if let Definition::Formula(formula) = &mut global.definition
            && (tests > 0 && tests == all)
        {
            mark(formula);
        }
    }
}

/// The left side of `x == none` or `x != none`.
pub(super) fn tested_for_none(expr: &mut Expr) -> Option<&mut Expr> {
    let ExprKind::Operator(Operator::Compare(Comparison::Equal | Comparison::NotEqual), sides) = &mut expr.kind else {
        return None;
    };
    (sides[1].kind == ExprKind::Const(Value::None)).then(|| &mut sides[0])
}

/// The part of an expression that decides whether it is `none`.
fn source_of(expr: &mut Expr) -> &mut Expr {
    if !matches!(expr.kind, ExprKind::With(_) | ExprKind::Operator(Operator::FromCost(_), _)) {
        return expr;
    }
    match &mut expr.kind {
        ExprKind::With(with) => source_of(&mut with.body),
        ExprKind::Operator(_, cost) => source_of(&mut cost[0]),
        _ => unreachable!("the kind has just been tested"),
    }
}
