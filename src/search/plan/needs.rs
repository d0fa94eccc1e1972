//! What each plan needs of a search, as far as the rules alone can tell.

use crate::base::stop::Result;
use crate::compile::program::{ActionKind, Expr, Program, RuleSet, Search, SlotKind, StepName, Walkers};
use crate::data::value::CostUnit;
use crate::runtime::step::Problem;
use crate::search::model::{refuse, require, require_fixed_moves};

pub(super) type Need = fn(&Program, &RuleSet, &Search) -> Result<()>;

pub(super) fn a_walker(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.walkers != Walkers::None, "there is no walker", None)
}

pub(super) fn one_walker(program: &Program, rules: &RuleSet, search: &Search) -> Result<()> {
    a_walker(program, rules, search)?;
    require(rules.walkers == Walkers::One, "it is for one walker, and this search has `from each`", None)
}

pub(super) fn some_state(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(!rules.slots.is_empty(), "there is no variable or changing layer for it to work on", None)
}

pub(super) fn state_or_team(program: &Program, rules: &RuleSet, search: &Search) -> Result<()> {
    if rules.walkers == Walkers::Each { Ok(()) } else { some_state(program, rules, search) }
}

pub(super) fn only_variables(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    let layer = rules.layers().next().map(|(slot, _)| rules.slot(slot));
    layer.map_or(Ok(()), |slot| refuse(format!("the layer `{}` is a part of the state", slot.name), Some(slot.span)))
}

pub(super) fn only_layers(program: &Program, rules: &RuleSet, search: &Search) -> Result<()> {
    some_layer(program, rules, search)?;
    let variable = rules.slots.iter().find(|slot| !matches!(slot.kind, SlotKind::Layer(_)));
    variable.map_or(Ok(()), |slot| refuse(format!("`{}` is a variable, not a layer", slot.name), Some(slot.span)))
}

pub(super) fn only_next(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.open_cells.is_some(), "a step does more than test the cell that it enters", None)
}

pub(super) fn a_relaxation(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.relaxation.is_some(), "a change to a layer may do more than close steps", None)
}

pub(super) fn only_a_goal(_: &Program, _: &RuleSet, search: &Search) -> Result<()> {
    let until = search.until.as_ref();
    require(until.is_none(), "the goal is more than a set of cells", until.map(|until| until.span))
}

pub(super) fn placeless_until(program: &Program, _: &RuleSet, search: &Search) -> Result<()> {
    let Some(until) = &search.until else { return Ok(()) };
    let reads = program.reads(until);
    let reads_place = reads.step(StepName::Here) || reads.step(StepName::Walkers);
    require(!reads_place, "`until` mixes where the walkers stand with the rest of the state", Some(until.span))
}

pub(super) fn no_times(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    let timed = rules.find_action(&ActionKind::is_timed);
    require(timed.is_none(), "a step waits or has a deadline", timed.map(|action| action.span))
}

pub(super) fn lone_walkers(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    if !rules.reads.step(StepName::Walkers) && !rules.reads.step(StepName::Others) {
        return Ok(());
    }
    let looks = &mut |part: &Expr| part.is_step(StepName::Walkers) || part.is_step(StepName::Others);
    let found = rules.move_exprs().into_iter().find_map(|expr| expr.find(looks));
    refuse("a rule looks at the other walkers", found.map(|part| part.span))
}

pub(super) fn fixed_moves(program: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require_fixed_moves(program, rules)
}

pub(super) fn some_layer(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.layers().next().is_some(), "no rule changes a layer", None)
}

pub(super) fn until_without_layers(program: &Program, rules: &RuleSet, search: &Search) -> Result<()> {
    let Some(until) = &search.until else { return Ok(()) };
    let reads = program.reads(until);
    require(
        rules.layers().all(|(slot, _)| !reads.slots.contains(slot.0)),
        "`until` reads a layer that changes",
        Some(until.span),
    )
}

pub(super) fn an_until(_: &Program, _: &RuleSet, search: &Search) -> Result<()> {
    require(search.until.is_some(), "there is no `until` that asks for things to be collected", None)
}

pub(super) fn an_int(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.slots.iter().any(|slot| matches!(slot.kind, SlotKind::Int(_))), "no variable is an int", None)
}

/// For the plans that add costs up in an order of their own, which for reals would round differently.
pub(super) fn int_costs(_: &Program, rules: &RuleSet, _: &Search) -> Result<()> {
    require(rules.unit == CostUnit::Int, "the costs are not ints", Some(rules.span))
}

pub(super) fn classical_rules(rules: &RuleSet) -> Result<()> {
    rules.beyond_analysis().map_or(Ok(()), |(reason, at)| refuse(reason, Some(at)))
}

/// Every analysis goes over all the cells, and knows only the classical actions.
pub(super) fn can_be_analysed(problem: &Problem) -> Result<()> {
    a_finite_board(problem).and_then(|()| classical_rules(problem.rules))
}

pub(super) fn a_finite_board(problem: &Problem) -> Result<()> {
    require(!problem.board.shape.is_endless, "the board is endless", None)
}
