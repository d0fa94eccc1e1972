//! Says how the loops run whose plans follow from the file alone.

use crate::base::plan::Plan;
use crate::compile::program::{Expr, ExprKind, Logic, Program, RepeatPlan};
use crate::data::value::Type;

/// `None` unless this is a `repeat`, or a fold that has a table.
pub(super) fn plan_of(program: &Program, site: &Expr) -> Option<String> {
    let repeat = match &site.kind {
        ExprKind::Logic(Logic::Replaced(plan @ Plan::KeptResults), _) => {
            return Some(format!(
                "{}: it is worked out once for each value of the few things that it reads",
                plan.name()
            ));
        }
        ExprKind::Logic(Logic::Tabulated(plan) | Logic::Replaced(plan), _) => {
            return Some(format!("{}: one pass over the board, and then a look-up for each cell", plan.name()));
        }
        ExprKind::Repeat(repeat) => repeat,
        _ => return None,
    };
    let steps = match repeat.driver {
        Some(_) => "one step for each item, as far as is asked for",
        None => "steps as far as is asked for; a cycle is found as it goes, and skipped",
    };
    let frontier = Plan::Frontier.name();
    let work = match repeat.plan {
        Some(RepeatPlan::Frontier(_)) => {
            format!("\n  step:   {frontier}: while few cells change, only those near a change are looked at")
        }
        Some(RepeatPlan::NewMembers) => {
            format!(
                "\n  step:   {}: while the set grows, only its latest members are gone over",
                Plan::NewMembers.name()
            )
        }
        Some(RepeatPlan::Orbits(_)) => {
            format!(
                "\n  step:   {}: runs from different starts share the steps where they meet",
                Plan::KeptOrbits.name()
            )
        }
        None if program.reads(&repeat.next).searches => "\n  step:   it has a search in it".to_owned(),
        None if repeat.next.ty == Type::CELLS => {
            format!(
                "\n  not {frontier}: the step is not seen to depend only on the last layer at fixed offsets from each cell"
            )
        }
        None => String::new(),
    };
    Some(format!("{steps}{work}"))
}
