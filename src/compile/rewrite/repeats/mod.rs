//! Chooses a plan for each `repeat`.

mod frontier;
mod new_members;

use crate::base::plan::Plan;
use crate::compile::program::{ExprKind, LocalId, Program, Repeat, RepeatPlan};
use crate::data::value::Type;

pub(super) fn plan(program: &mut Program) {
    let has_repeats = program.roots().any(|root| root.any(|part| matches!(part.kind, ExprKind::Repeat(_))));
    if !has_repeats || program.shape.is_endless {
        return;
    }
    let (summaries, plans) = (program.clone(), program.tuning.plans);
    let (mut locals, mut orbits) = (program.locals, 0);
    program.for_each_root(&mut |root| {
        root.transform(&mut |expr| {
            let ExprKind::Repeat(repeat) = &mut expr.kind else { return };
            repeat.plan = if plans.has(Plan::Frontier)
                && let Some(frontier) = frontier::frontier_of(&summaries, repeat, LocalId(locals))
            {
                locals += 1;
                Some(RepeatPlan::Frontier(frontier))
            } else if plans.has(Plan::NewMembers) && new_members::distributes(&summaries, repeat) {
                Some(RepeatPlan::NewMembers)
            } else if plans.has(Plan::KeptOrbits) && has_orbits(&summaries, repeat) {
                orbits += 1;
                Some(RepeatPlan::Orbits(orbits - 1))
            } else {
                None
            };
        });
    });
    program.locals = locals;
}

/// Whether a `repeat` moves about the board from many starts, by a step that depends on its last value alone. Its runs
/// are then paths in one functional graph, and are likely to meet. See `eval/sequence/orbits.rs`.
fn has_orbits(program: &Program, repeat: &Repeat) -> bool {
    let is_scalar = |ty: &Type| matches!(ty, Type::Int | Type::Bool | Type::Cell | Type::Direction);
    let is_small = match &repeat.next.ty {
        Type::Tuple(parts) => parts.iter().all(is_scalar) && parts.contains(&Type::Cell),
        whole => *whole == Type::Cell,
    };
    let is_autonomous = repeat.condition.iter().chain([&repeat.next]).all(|part| {
        let reads = program.reads(part);
        !reads.state() && reads.locals.iter().all(|&name| repeat.names.binds(name))
    });
    is_small && is_autonomous && repeat.driver.is_none() && !program.reads(&repeat.first).is_closed()
}
