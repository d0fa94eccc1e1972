//! The walking bound: A* on the general search, guided by how far the walker is from its `to`.
//!
//! `model/outline.rs` lists, for each cell, every cell to which a move can lead in any state, at no more than its cost. The
//! distances to the goal in that graph are therefore a consistent bound, and a cell without one is dead. The rules may do
//! anything to the rest of the state, in loops too.

use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::engine::least_costs;
use crate::search::model::{outline_of_moves, refusal, require};

pub(crate) struct WalkingBound {
    by_cell: Vec<Option<i64>>,
}

impl WalkingBound {
    /// The costs must be ints that are not negative, and no step may wait or have a deadline.
    pub fn new(evaluator: &mut Evaluator, problem: &Problem) -> Result<Self> {
        require(problem.rules.walkers == Walkers::One, "it is for one walker", None)?;
        let goal = problem.goal.as_ref().ok_or_else(|| refusal("the walker may end anywhere", None))?;
        let mut arriving = vec![Vec::new(); problem.board.frame()];
        for here in evaluator.context.grid.whole().cells() {
            for (landing, cost) in outline_of_moves(evaluator, problem, here)? {
                arriving[landing.index()].push((here.0, cost.min(u32::MAX.into())));
            }
        }
        let by_cell = least_costs(&arriving, goal.cells().map(|cell| cell.0))?;
        let tells_something = problem.starts().flat_map(|it| it.cells()).any(|it| by_cell[it.index()] != Some(0));
        require(tells_something, "the walker may come to its goal for free", None).map(|()| Self { by_cell })
    }

    /// `None` for a dead cell.
    #[inline(always)]
    pub fn at(&self, cell: u32) -> Option<i64> {
        self.by_cell[cell as usize]
    }

    /// Exchanges the bound of one cell, in a total, for that of another, and says whether that cell is alive. `None` on overflow.
    #[inline(always)]
    pub fn total_after(&self, total: i64, from: u32, to: u32) -> Option<(i64, bool)> {
        match self.at(from).zip(self.at(to)) {
            Some((before, after)) => Some(((total - before).checked_add(after)?, true)),
            None => Some((total, false)),
        }
    }
}
