//! `regions` in one scan of the board, where every step can be walked back.
//!
//! With no state and a two-way table, two neighbours reach one another exactly if both can be entered and no edge
//! blocks between them. A cell that cannot be entered is a region by itself. So the regions are the connected parts
//! of those links, which a union-find gives without a search.

use std::sync::Arc;

use super::{Answer, Planner};
use crate::board::{Bits, Board, Cell, Direction};
use crate::diagnostic::Result;
use crate::eval::Evaluator;
use crate::meter::{Effort, Meter};
use crate::step::Game;
use crate::table::{StepTable, TwoWay};
use crate::value::{Labelling, Layer};

pub(super) fn regions(planner: &Planner, evaluator: &mut Evaluator, game: &Game) -> Result<Answer> {
    let table = planner.table(evaluator, game)?;
    Links::prove(evaluator, game, &table)?.regions(game.board, &mut evaluator.context.meter)
}

/// The cells that can be entered, under rules without state.
pub(super) fn enterable(table: &StepTable, two_way: &TwoWay) -> Bits {
    let can_enter = |class: usize| class > 0 && two_way.rows(table, class).iter().all(|row| row.outcome.is_some());
    let by_class: Vec<bool> = (0..table.terrain.kinds.len()).map(can_enter).collect();
    table.terrain.classes.plane(|class| by_class[class])
}

pub(super) struct Links {
    pub area: Layer,
    /// The cells of the area that can be entered.
    pub open: Bits,
    pub two_way: TwoWay,
}

impl Links {
    pub fn prove(evaluator: &Evaluator, game: &Game, table: &StepTable) -> Result<Self> {
        let two_way = TwoWay::prove(evaluator, table)?;
        let open = enterable(table, &two_way).combine(&game.start.bits(), |a, b| a & b);
        Ok(Self { area: game.start.clone(), open, two_way })
    }

    /// The open cells from which this step leads to another, barriers aside.
    pub fn open_pairs(&self, board: &Board, step: Direction) -> Bits {
        self.open.combine(&board.cells_before(&self.open, step), |a, b| a & b)
    }

    fn regions(&self, board: &Board, meter: &mut Meter) -> Result<Answer> {
        // Each cell's parent is an earlier cell of its region, or itself.
        let mut parents = vec![Labelling::NONE; board.frame()];
        self.area.places().iter().for_each(|cell| parents[cell as usize] = cell);
        for stride in self.two_way.strides.iter().filter(|stride| stride.direction > Direction::STAY) {
            meter.spend(board.frame())?;
            let mut linked = self.open_pairs(board, stride.direction);
            linked =
                linked.combine(&board.cells_behind(&self.two_way.barriers, stride.direction), |a, barred| a & !barred);
            match stride.offset {
                // East comes first, while every cell is still alone, so a run simply takes its first cell as parent.
                Some(1) => linked.iter().for_each(|cell| parents[cell as usize + 1] = parents[cell as usize]),
                Some(offset) => {
                    linked.iter().for_each(|cell| join(&mut parents, cell, cell.wrapping_add_signed(offset)))
                }
                None => {
                    linked.iter().for_each(|cell| join(&mut parents, cell, board.step_or_fence(Cell(cell), stride).0))
                }
            }
        }
        let effort = Effort { states: self.area.len() as u64, bytes: 4 * board.frame() };
        Ok((Arc::new(Labelling::from_parents(parents)).into_list(self.area.clone()), effort))
    }
}

/// Rem's union, with splicing: climbs from both cells at once, and leaves shorter paths behind.
#[inline]
fn join(parents: &mut [u32], mut a: u32, mut b: u32) {
    loop {
        let (above_a, above_b) = (parents[a as usize], parents[b as usize]);
        if above_a == above_b {
            return;
        }
        let (later, other) = if above_a > above_b { (a, b) } else { (b, a) };
        parents[later as usize] = above_a.min(above_b);
        if later == above_a.max(above_b) {
            return;
        }
        (a, b) = (above_a.max(above_b), other);
    }
}
