//! Runs the body of a loop for a block of members at once, with one lane for each.
//!
//! The instructions are those of the scalar code. Each is done for all the lanes that have come to it, by a kernel if its
//! operands suit one, and otherwise lane by lane by its meaning. So an unusual operation costs only itself. A test splits
//! the lanes; those that are furthest back in the code always go first, so they all meet again where the branches join.
//!
//! Scalar code alone defines the meaning. Nothing reaches the loop's sink until the block has ended. A lane that fails, or
//! needs what columns cannot do, *cuts* the block: the lanes before it count, and the scalar code goes on with that member.

mod arithmetic;
mod block;
mod boxes;
mod column;
mod kernels;
mod mask;
mod members;
mod places;
mod sinks;

use std::ops::Range;

use super::code::{Kind, Loop};
use super::loops::Progress;
use super::run::Run;
use crate::base::stop::Result;
use block::{Block, File, Setback};
use kernels::Lane;
use mask::LANES;

/// The work after which a block is given up. A member that the scalar code would never come to may have no end.
const BUDGET_PER_BLOCK: u64 = 1 << 21;

/// The columns of both widths. No block runs inside another, so all loops share them.
#[derive(Default)]
pub(super) struct Files {
    narrow: File<i32>,
    wide: File<i64>,
}

pub(super) struct BlockEnd {
    pub progress: Progress,
    /// The number of lanes that were tried.
    pub size: i64,
    /// Whether the scalar code must run the next member.
    pub is_cut_short: bool,
    /// Whether it seems to have been faster than scalar code.
    pub has_paid: bool,
}

impl Run<'_, '_> {
    /// Runs the first members of the rest of the loop whose `Next` is at this place.
    pub fn run_block(&mut self, at: usize, info: &Loop, rest: Range<i64>) -> Result<BlockEnd> {
        let body = &self.ops[self.ops[at].target as usize..at];
        let may_end_early =
            body.iter().any(|op| matches!(op.kind, Kind::Fold | Kind::Divert) && Some(op.to) == info.sink);
        let tuning = &self.evaluator.program.tuning;
        // A loop that may end early starts with small blocks, so that it never does much more than twice the work.
        let so_far = (rest.start - self.frame.paces[info.id].began.1) as usize;
        let lanes = if may_end_early { so_far.max(64) } else { LANES }.min(tuning.lanes_per_block).min(LANES);
        let given_up = BlockEnd {
            progress: Progress::Reached(rest.start),
            size: lanes as i64,
            is_cut_short: true,
            has_paid: false,
        };
        // On an endless board, a lane past the end of the loop could make the window grow for nothing.
        if may_end_early && self.evaluator.context.grid.board.shape.is_endless {
            return Ok(given_up);
        }
        let mut files = self.evaluator.compiled.columns.take().unwrap_or_default();
        let mut end = Err(Setback::TooNarrow);
        if !self.frame.paces[info.id].is_wide {
            end = self.run_lanes(&mut files.narrow, at, info, &rest, lanes);
        }
        if let Err(Setback::TooNarrow) = end {
            self.frame.paces[info.id].is_wide = true;
            end = self.run_lanes(&mut files.wide, at, info, &rest, lanes);
        }
        self.evaluator.compiled.columns = Some(files);
        match end {
            Ok(end) => Ok(end),
            Err(Setback::TooNarrow | Setback::Unsuited) => Ok(given_up),
            Err(Setback::Stopped(stop)) => Err(stop),
        }
    }

    fn run_lanes<T: Lane>(
        &mut self,
        file: &mut File<T>,
        at: usize,
        info: &Loop,
        rest: &Range<i64>,
        lanes: usize,
    ) -> std::result::Result<BlockEnd, Setback> {
        let mut block = Block::new(self, file, at, info);
        let outer = block.run.evaluator.context.meter.begin_budget(BUDGET_PER_BLOCK);
        let (stop, end) = match block.run_members(rest, lanes) {
            Err(Setback::Stopped(stop)) => (Err(stop), Err(Setback::Unsuited)),
            end => (Ok(()), end),
        };
        let budget = block.run.evaluator.context.meter.end_budget(outer, stop);
        let end = budget.map_err(Setback::Stopped).and(end).and_then(|()| block.commit(rest));
        file.clear();
        end
    }
}
