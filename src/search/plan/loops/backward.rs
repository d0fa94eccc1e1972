//! `shortest` from many starts in turn to one goal, from one search backwards.
//!
//! Without waits and deadlines, what it costs to go on from a state does not depend on how it was reached. So the states that
//! any cell leads to are listed once, with their moves, and Dijkstra's algorithm runs from the goals along those in reverse.

use super::bottleneck;
use crate::base::stop::Result;
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Known, Scope, Shortcut};
use crate::search::model::{require, speculate};
use crate::search::plan::algorithm::general;
use crate::search::plan::{Facts, needs};

/// The least cost from each cell to a goal. Where only the existence of a route is asked, it is 0 or nothing.
struct CostsToGoal(Vec<Option<i64>>);

pub(in crate::search::plan) fn shortcut(facts: &Facts, evaluator: &mut Evaluator) -> Result<Box<dyn Shortcut>> {
    let problem = facts.problem;
    let (program, search) = (evaluator.program, problem.search);
    needs::can_be_analysed(problem)?;
    needs::one_walker(program, problem.rules, search)?;
    needs::no_times(program, problem.rules, search)?;
    needs::int_costs(program, problem.rules, search)?;
    for goal in search.goal.iter().chain(&search.until) {
        require(program.reads(goal).locals.is_empty(), "the goal differs from one run to the next", Some(goal.span))?;
    }
    let is_valued = search.start.as_ref().is_some_and(|start| start.ty.carried().is_some());
    require(!is_valued && !problem.start.is_empty(), "the walker carries a value, or there is none", None)?;
    if search.takes_any_route && problem.rules.slots.is_empty() && search.until.is_none() {
        let levels = speculate(evaluator, |evaluator| bottleneck::towards_goal(evaluator, problem))?;
        return Ok(Box::new(CostsToGoal((0..problem.board.frame() as u32).map(|cell| levels.of(cell)).collect())));
    }
    let mut everywhere = problem.clone();
    everywhere.start = evaluator.context.grid.whole();
    Ok(Box::new(CostsToGoal(speculate(evaluator, |evaluator| general::costs_to_goal(evaluator, &everywhere))?)))
}

impl Shortcut for CostsToGoal {
    fn trial(&self, _: &mut Evaluator, _: &Scope, starts: &[u32], _: &mut Known) -> Result<Option<Value>> {
        Ok(Some(starts.iter().filter_map(|&start| self.0[start as usize]).min().into()))
    }
}
