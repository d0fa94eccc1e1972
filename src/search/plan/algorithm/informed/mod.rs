//! Informed search: A* with a bound that is derived from the rules, for puzzles whose pieces move about.
//!
//! 1. `ground.rs` runs the compiled rules on every way that the places they read can be filled. That gives a planning task:
//!    operators with conditions and effects on single places, and goals of the same kind. It is exact on reachable states.
//!    `goals.rs` finds the goals.
//! 2. `patterns.rs` projects the task onto a few pieces at a time, and searches each projection backwards from its goals.
//!    A projection allows every real step, so a state that is dead in one is dead. The cost of each step is divided among
//!    the pieces that it moves, so the distances of disjoint projections add up to a bound that is never too high.
//!    `counts.rs` has one more projection, onto the number of pieces of each kind.
//! 3. `astar.rs` searches the task, or `greedy.rs` where any route will do. Steps that move no piece are folded into the next
//!    that does (`expander.rs`).
//!
//! It starts with small projections, and goes on to larger ones once the search has had more work than they will take.

mod astar;
mod counts;
mod expander;
mod goals;
mod graph;
mod greedy;
mod ground;
mod packing;
mod patterns;
mod task;
mod walks;

use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, Trail};
use graph::TaskGraph;
use patterns::Heuristic;
pub(crate) use task::Task;

pub(crate) struct Solution {
    pub cost: Option<i64>,
    pub trail: Option<Trail>,
    pub effort: Effort,
}

/// Is told from time to time that no route costs less than this.
pub(crate) type Progress<'p> = &'p mut dyn FnMut(&mut Evaluator, i64) -> Result<()>;

/// `blind_states` is the work that has been done so far.
pub(crate) fn solve(
    evaluator: &mut Evaluator,
    problem: &Problem,
    mut task: Task,
    (blind_states, is_greedy): (u64, bool),
    progress: Progress,
) -> Result<Solution> {
    task.drop_dead_ends();
    let (task, mut effort) = (&task, Effort::of(blind_states));
    let entries = |size: usize| Heuristic::entries(task, size);
    let mut size = (2..)
        .take_while(|&size| entries(size).is_some_and(|it| it <= blind_states * problem.tuning.entries_per_state))
        .last()
        .unwrap_or(1);
    loop {
        let heuristic = Heuristic::new(task, size, &mut evaluator.context.meter)?;
        let patience = entries(size + 1).map_or(u64::MAX, |entries| entries / problem.tuning.entries_per_expansion);
        let graph = &mut TaskGraph::new(problem, task, &heuristic);
        let ended = match is_greedy {
            true => greedy::search(evaluator, graph, patience)?,
            false => astar::search(evaluator, graph, patience, progress)?,
        };
        effort.states += graph.expansions;
        if let Some(found) = ended {
            let states = found.as_ref().map(|(_, way)| way.iter().map(|state| task.unpacked(problem, state)));
            return Ok(Solution {
                cost: found.as_ref().map(|it| it.0),
                trail: states.and_then(Trail::through),
                effort,
            });
        }
        size += 1;
    }
}
