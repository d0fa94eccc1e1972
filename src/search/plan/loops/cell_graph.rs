//! The steps of a rule set without state, written out as a graph on the cells.

use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::FieldWidth;
use crate::runtime::step::{Problem, Timing};
use crate::search::engine::Packed;
use crate::search::model::{refusal, refuse, require};
use crate::search::plan::algorithm::space::StateSpace;

/// Rules with more steps than this for each cell go to whole sets of cells, and a search does better with those.
const MAX_STEPS_PER_CELL: usize = 32;

/// Finds the steps from a cell by running the rules.
pub(super) struct CellSteps<'s, 'a> {
    space: StateSpace<'s, 'a>,
    valuation: u32,
}

impl<'s, 'a> CellSteps<'s, 'a> {
    /// Is refused unless a state is nothing but the cell of one walker.
    pub fn new(evaluator: &'s mut Evaluator<'a>, problem: &'s Problem<'s>) -> Result<Self> {
        if let Some(slot) = problem.rules.slots.first() {
            return refuse(format!("`{}` is a part of the search's state", slot.name), Some(slot.span));
        }
        if let Some(opening) = problem.rules.opening() {
            return refuse("the rules act before the first move", Some(opening.head));
        }
        let is_valued = problem.search.start.as_ref().is_some_and(|start| start.ty.carried().is_some());
        require(problem.rules.walkers == Walkers::One && !is_valued, "it is for one walker without a value", None)?;
        let mut space = StateSpace::new(evaluator, problem, Walkers::One, FieldWidth::Narrow);
        let start = space.starts()?.first().copied().filter(|_| space.layout().has_own_cell);
        let valuation =
            start.ok_or_else(|| refusal("there is no start, or the walkers move together", None))?.valuation;
        Ok(Self { space, valuation })
    }

    /// Gives `visit` the target of each step, and the time that the step waits for.
    #[inline(always)]
    pub fn from(&mut self, cell: u32, mut visit: impl FnMut(u32, i64)) -> Result<()> {
        let state = Packed { valuation: self.valuation, cell };
        self.space.moves(state, &mut |target: Packed, timing: &Timing| visit(target.cell, timing.earliest))
    }
}

/// The steps from each cell, end to end.
pub(super) struct CellGraph {
    /// For each index of the frame, and one more: where its steps begin.
    firsts: Vec<u32>,
    targets: Vec<u32>,
    /// The time that each step waits for. It is empty if none waits.
    waits: Vec<i64>,
}

impl CellGraph {
    pub fn new(evaluator: &mut Evaluator, problem: &Problem) -> Result<Self> {
        let (grid, frame) = (evaluator.context.grid, problem.board.frame());
        let has_waits = problem.rules.has_action(|action| action.is_timed());
        let mut steps = CellSteps::new(evaluator, problem)?;
        let (mut firsts, mut targets, mut waits) = (Vec::with_capacity(frame + 1), Vec::new(), Vec::new());
        let most_steps = MAX_STEPS_PER_CELL.saturating_mul(frame).min(u32::MAX as usize / 2);
        for cell in grid.whole_places().iter() {
            firsts.resize(cell as usize + 1, targets.len() as u32);
            steps.from(cell, |target, wait| {
                targets.push(target);
                if has_waits {
                    waits.push(wait);
                }
            })?;
            require(targets.len() <= most_steps, "there are too many steps from each cell", None)?;
        }
        firsts.resize(frame + 1, targets.len() as u32);
        Ok(Self { firsts, targets, waits })
    }

    /// The graph with every step turned round.
    pub fn reversed(&self) -> Self {
        let mut firsts = vec![0; self.firsts.len()];
        self.targets.iter().for_each(|&target| firsts[target as usize] += 1);
        (1..firsts.len()).for_each(|cell| firsts[cell] += firsts[cell - 1]);
        let (mut targets, mut waits) = (vec![0; self.targets.len()], vec![0; self.waits.len()]);
        for cell in 0..self.firsts.len() as u32 - 1 {
            for (target, wait) in self.steps(cell) {
                firsts[target as usize] -= 1;
                let index = firsts[target as usize] as usize;
                targets[index] = cell;
                if let Some(own) = waits.get_mut(index) {
                    *own = wait;
                }
            }
        }
        Self { firsts, targets, waits }
    }

    #[inline]
    pub fn targets(&self, cell: u32) -> &[u32] {
        &self.targets[self.firsts[cell as usize] as usize..self.firsts[cell as usize + 1] as usize]
    }

    /// The target of each step from a cell, and the time that it waits for.
    #[inline]
    pub fn steps(&self, cell: u32) -> impl Iterator<Item = (u32, i64)> {
        let indexes = self.firsts[cell as usize] as usize..self.firsts[cell as usize + 1] as usize;
        indexes.map(|index| (self.targets[index], self.waits.get(index).copied().unwrap_or(0)))
    }
}
