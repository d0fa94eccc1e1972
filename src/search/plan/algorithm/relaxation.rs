//! The delete relaxation: a `shortest` is first answered as if no layer changed, and the route is then tried for real.
//!
//! `rewrite/relaxation.rs` has shown that every real route is a route of the relaxation, at the same cost. So if the
//! relaxation has no route, there is none, and if its cheapest route keeps the real rules, no real one is cheaper. That is
//! the usual outcome where using a pickup or a floor tile a second time could never help. Otherwise the plan is refused.

use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::compile::program::{Search, SearchKind};
use crate::runtime::eval::{Evaluator, Request};
use crate::runtime::step::{Position, Problem, Trail, Turn};
use crate::search::model::{refusal, require, speculate};
use crate::search::plan::{Answer, Facts, Planner, Sketch};

/// The range of an int may be as wide as this, or as the board has cells.
const MIN_WIDEST: u64 = 1 << 12;

pub(crate) fn shortest(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let (route, effort) = route(facts, evaluator)?;
    Ok((route.and_then(|route| Some(route.last()?.total)).into(), effort))
}

pub(crate) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    let (route, effort) = route(facts, evaluator)?;
    Ok((route.and_then(|route| Trail::through(route.into_iter().map(|position| position.state))), effort))
}

/// The positions along a cheapest real route, if there is one.
fn route(facts: &Facts, evaluator: &mut Evaluator) -> Result<(Option<Vec<Position>>, Effort)> {
    let real = facts.problem;
    let rules = real.rules.relaxation.ok_or_else(|| refusal("the rules have no relaxation", None))?;
    require(
        real.search.layers.is_empty() && real.fixed_scope().overlay.is_empty(),
        "it runs inside other rules",
        None,
    )?;
    let search = Search { rules, kind: SearchKind::Shortest, ..real.search.clone() };
    let (start, goal) = (Some(real.start.clone()), real.goal.clone());
    let (span, env, overlay, states_wanted) = (real.span, real.env, Vec::new(), usize::MAX);
    let request = Request { search: &search, span, start, goal, env, overlay, states_wanted, radius: None };
    let mut relaxed = Problem::new(evaluator, request)?;
    // A hint resumes a problem in the middle. Its layers have then only closed more steps, but its variables count.
    relaxed.initial = real.initial[..relaxed.initial.len()].to_vec();
    // An int that the real pickups can raise only a few times would go through all of its range in the relaxation.
    let widest = real.ranges.iter().flatten().map(|&(least, most)| most.abs_diff(least)).max().unwrap_or(0);
    require(widest <= MIN_WIDEST.max(real.board.frame() as u64), "an int has a very wide range", None)?;
    let planner = Planner::new(facts.planner.program);
    let (_, (trail, Effort { states, .. })) = speculate(evaluator, |it| planner.trail(it, &relaxed, None))?;
    let Some(trail) = trail else { return Ok((None, Effort::of(states))) };
    let route = relaxed.follow_from_start(evaluator, &trail)?;
    let start = route.start.cell_of(0).ok_or_else(|| refusal("the route has no walker", None))?;
    let (mut position, mut earlier) = (Position::new(real.start_on(start)), Vec::new());
    for Turn { after: wanted, .. } in &route.turns {
        let fits = |after: &Position| {
            (after.total, after.cell_of(0)) == (wanted.total, wanted.cell_of(0))
                && after.state.slots.starts_with(&wanted.state.slots)
        };
        let after = real.prospects(evaluator, &position, 0)?.turns.into_iter().map(|turn| turn.after).find(fits);
        let after = after.ok_or_else(|| refusal("the best route without changes needs a place twice", None))?;
        earlier.push(std::mem::replace(&mut position, after));
    }
    earlier.push(position);
    Ok((Some(earlier), Effort::of(states)))
}
