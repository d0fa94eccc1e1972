//! A `repeat` over a growing set takes each step from the new members alone. Datalog calls this semi-naive evaluation.
//!
//! The step `f` must *distribute* over unions: `f(a | b)` is `f(a) | f(b)`. If the set `now = f(before)` has all of `before`,
//! then `f(now)` is `now | f(now - before)`, which in turn has all of `now`. The old members met no fault in their step, so
//! the first fault is the same too. Whether the set grows is seen as it runs, in `eval/sequence/new_members.rs`.

use crate::compile::program::{Clause, Expr, ExprKind, LocalId, Pattern, Program, Repeat};
use crate::data::builtin::{Operator, SetOperation};
use crate::data::value::Type;

pub(super) fn distributes(program: &Program, repeat: &Repeat) -> bool {
    let Pattern::Name(set) = repeat.names else { return false };
    let reads = program.reads(&repeat.next);
    let reads_driver = repeat.driver.iter().any(|(names, _)| reads.locals.iter().any(|&local| names.binds(local)));
    // Without a loop, a step on the whole set takes no longer than finding the new members does.
    let has_loop = repeat.next.any(|part| matches!(part.kind, ExprKind::Comprehension(_)) && part.uses(set));
    let is_plain = matches!(repeat.next.ty, Type::Set(_)) || repeat.next.ty == Type::CELLS;
    is_plain && has_loop && !reads_driver && is_distributive(&repeat.next, set)
}

fn is_distributive(expr: &Expr, set: LocalId) -> bool {
    match &expr.kind {
        _ if !expr.uses(set) => true,
        ExprKind::Local(_) => true,
        ExprKind::Operator(Operator::Sets(operation), sides) => match operation {
            SetOperation::Union => sides.iter().all(|side| is_distributive(side, set)),
            SetOperation::Intersection if !sides[0].uses(set) => is_distributive(&sides[1], set),
            SetOperation::Intersection | SetOperation::Difference => {
                is_distributive(&sides[0], set) && !sides[1].uses(set)
            }
        },
        ExprKind::Operator(Operator::ToSet, list) if let ExprKind::Comprehension(each) = &list[0].kind => {
            let mut using = each.clauses.iter().filter(|clause| {
                let (Clause::For(_, part) | Clause::If(part) | Clause::Let(_, part)) = clause;
                part.uses(set)
            });
            let is_a_loop_over_it = matches!(using.next(), Some(Clause::For(_, source)) if source.ty.is_set() && is_distributive(source, set));
            is_a_loop_over_it && using.next().is_none() && !each.item.uses(set)
        }
        _ => false,
    }
}
