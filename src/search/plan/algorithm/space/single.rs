//! One move at a time, for the plans that treat the steps that touch the state apart from the others.

use super::StateSpace;
use crate::base::stop::{Result, unless_fatal};
use crate::data::board::{Cell, Direction, Stride};
use crate::runtime::eval::MoveCode;
use crate::search::engine::Packed;
use crate::search::model::{is_fixed, require};

/// Each is tried from every cell.
const MAX_FIXED_MOVES: u64 = 1 << 10;

/// One direction of a `move` line whose directions never change.
pub(super) struct FixedMove {
    line: usize,
    stride: Stride,
    code: MoveCode,
    stateless_code: MoveCode,
}

/// What a move from a cell is in every state.
pub(crate) enum Terms {
    Blocked,
    /// To this cell at this cost, without reading or changing the state.
    Plain(Cell, i64),
    WithState(Cell),
}

impl StateSpace<'_, '_> {
    /// Numbers the moves. Is refused unless they are the same in every state. The walker must have its own cell.
    pub fn list_fixed_moves(&mut self) -> Result<()> {
        const VARYING: &str = "the moves cannot be listed beforehand";
        for (line, moves) in self.problem.rules.lines.iter().enumerate() {
            require(is_fixed(self.evaluator.program, &moves.targets) && !moves.goes_to_cells, VARYING, None)?;
            let targets = self.evaluator.eval(&moves.targets, &self.problem.fixed_scope())?;
            require(targets.len() <= MAX_FIXED_MOVES, VARYING, None)?;
            for heading in targets.items().filter_map(|target| target.direction()) {
                let code = self.code.one_move(self.evaluator, line, heading, false)?;
                let stateless_code = self.code.one_move(self.evaluator, line, heading, true)?;
                self.fixed_moves.push(FixedMove {
                    line,
                    stride: self.grid.board.stride(heading),
                    code,
                    stateless_code,
                });
            }
        }
        Ok(())
    }

    pub fn fixed_move_count(&self) -> usize {
        self.fixed_moves.len()
    }

    /// The `move` line and the direction of a fixed move.
    pub fn move_of(&self, index: usize) -> (usize, Direction) {
        (self.fixed_moves[index].line, self.fixed_moves[index].stride.direction)
    }

    /// Any valuation will do.
    pub fn terms_of_step(&mut self, state: Packed, index: usize) -> Result<Terms> {
        self.load(state.valuation);
        let (FixedMove { stride, stateless_code, .. }, here) = (&self.fixed_moves[index], Cell(state.cell));
        let next = self.grid.board.step_or_fence(here, stride);
        if self.grid.is_fence(next) {
            return Ok(Terms::Blocked);
        }
        // Some state may block the step before it comes to a fault, so a fault is left for the search to meet.
        if unless_fatal(self.code.make_move(self.evaluator, *stateless_code, here))? != Some(true) {
            return Ok(Terms::WithState(next));
        }
        let made = self.code.successors().first();
        Ok(made.map_or(Terms::Blocked, |made| Terms::Plain(next, made.timing.cost)))
    }

    /// Makes a move without numbering the valuation that it leads to, which takes longer than the move. `land` is given
    /// that row unless it is unchanged, the walker's cell, and the cost.
    #[inline(always)]
    pub fn move_unnumbered(
        &mut self,
        state: Packed,
        index: usize,
        mut land: impl FnMut(Option<&[u64]>, Cell, i64),
    ) -> Result<()> {
        self.load(state.valuation);
        self.code.make_move(self.evaluator, self.fixed_moves[index].code, Cell(state.cell))?;
        for made in self.code.successors() {
            land(self.code.row_of(made), made.landing, made.timing.cost);
        }
        Ok(())
    }
}
