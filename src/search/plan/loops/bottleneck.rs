//! The bottleneck search: a search that is run for many values of a threshold is answered for all of them at once.
//!
//! `rewrite/threshold.rs` has given each step a *level*, from which on it is open. A route is open from the highest level of
//! its steps on, so a cell is reached from the least such level among its routes. Dijkstra's algorithm finds that with
//! `max` in place of `+`, since making a route longer never lowers its level. If the starts vary and the goal does not, it
//! runs from the goal along the steps turned round.

use super::cell_graph::{CellGraph, CellSteps};
use crate::base::stop::{Result, internal_error};
use crate::compile::program::Search;
use crate::data::value::{Layer, Ranking};
use crate::runtime::eval::{Evaluator, Levels, Request};
use crate::runtime::step::Problem;
use crate::search::engine::{self, BucketQueue, Costs, Flow, Offer, Space};
use crate::search::model::{refusal, speculate};

pub(in crate::search::plan) fn levels(evaluator: &mut Evaluator, request: Request) -> Result<Levels> {
    let threshold = request.search.threshold.ok_or_else(|| internal_error("a bottleneck search has no threshold"))?;
    let search = Search { rules: threshold.rules, ..request.search.clone() };
    let problem = Problem::new(evaluator, Request { search: &search, ..request })?;
    speculate(evaluator, |evaluator| {
        if threshold.is_backward {
            return towards_goal(evaluator, &problem);
        }
        let mut steps = CellSteps::new(evaluator, &problem)?;
        least_levels(&problem, &problem.start, |cell, visit| steps.from(cell, visit))
    })
}

/// The least level at which the goal can be reached from each cell. It is 0 throughout if no step waits.
pub(super) fn towards_goal(evaluator: &mut Evaluator, problem: &Problem) -> Result<Levels> {
    let goal = problem.goal.as_ref().ok_or_else(|| refusal("the search has no goal", None))?;
    let graph = CellGraph::new(evaluator, problem)?.reversed();
    least_levels(problem, goal, |cell, visit| {
        graph.steps(cell).for_each(|(target, level)| visit(target, level));
        evaluator.context.meter.spend(1)
    })
}

fn least_levels(
    problem: &Problem,
    sources: &Layer,
    steps: impl FnMut(u32, &mut dyn FnMut(u32, i64)) -> Result<()>,
) -> Result<Levels> {
    let frame = problem.board.frame();
    let mut search = engine::Search::new(Costs::<u64>::new(frame), BucketQueue::default());
    sources.places().for_each(|cell| search.offer(cell, 0, true));
    let mut rising = Rising { steps, cells: Vec::new(), levels: Vec::new() };
    search.run(&mut rising)?;
    drop(search);
    Ok(Levels::new(Ranking::new(rising.cells, frame), rising.levels))
}

/// Lists the cells as they are settled, with their levels.
struct Rising<F> {
    steps: F,
    cells: Vec<u32>,
    levels: Vec<i64>,
}

impl<F: FnMut(u32, &mut dyn FnMut(u32, i64)) -> Result<()>> Space<u32> for Rising<F> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, level: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.cells.push(cell);
        self.levels.push(level);
        (self.steps)(cell, &mut |target, own| search.offer(target, level.max(own), true))?;
        Ok(Flow::GoOn)
    }
}
