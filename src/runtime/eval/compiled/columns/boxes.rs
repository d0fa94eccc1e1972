//! The rectangles between the cells of two columns: their areas, and their totals in a summed-area table.

use super::block::{Block, Outcome};
use super::column::{Tag, fits};
use super::kernels::{self, Divisor, Lane};
use super::places::row_length;
use crate::data::board::Board;
use crate::data::value::{IntRecords, Value};
use crate::runtime::eval::compiled::code::{Op, Reg};

/// Finds the rectangle between two cell indexes of a flat, finite board.
#[derive(Clone, Copy)]
struct Corners<T> {
    divisor: Divisor,
    row_length: T,
}

impl<T: Lane> Corners<T> {
    fn of(board: &Board) -> Option<Self> {
        let is_plain = !board.shape.has_levels && !board.shape.is_endless;
        let divisor = Divisor::new(row_length(board)).filter(|_| is_plain)?;
        Some(Self { divisor, row_length: T::cut(row_length(board)) })
    }

    /// The first row and column of the rectangle, and those just after it, counted from 0. The fence comes before those.
    #[inline(always)]
    fn between(self, a: T, b: T) -> [[T; 2]; 2] {
        let (row_of_a, row_of_b) = (self.divisor.quotient(a), self.divisor.quotient(b));
        let ends = |a: T, b: T| [a.min(b).minus(1.into()), a.max(b)];
        let col = |cell: T, row: T| cell.minus(row.times(self.row_length));
        [ends(row_of_a, row_of_b), ends(col(a, row_of_a), col(b, row_of_b))]
    }
}

impl<T: Lane> Block<'_, '_, '_, T> {
    /// These kernels return false if the operands do not suit them.
    pub fn areas_of_boxes(&mut self, op: &Op) -> bool {
        let (board, width) = (&self.run.evaluator.context.grid.board, self.width);
        [op.a, op.b].into_iter().for_each(|reg| self.file.column_mut(reg).fill(width));
        let (result, a, b) = self.file.split(op.a, op.b);
        let (Some(a), Some(b), Some(corners)) = (a.numbers(), b.numbers(), Corners::<T>::of(board)) else {
            return false;
        };
        let out = result.set_lanes(Tag::Int, (0, board.frame() as i64), *a.nones | *b.nones, width);
        kernels::combine(out, a.ints, b.ints, |a, b| {
            let [[top, bottom], [left, right]] = corners.between(a, b);
            bottom.minus(top).times(right.minus(left))
        });
        true
    }

    /// The table is the first of the operands or the last.
    pub fn totals_in_boxes(&mut self, operands: &[Reg]) -> Outcome<bool> {
        let (board, width) = (&self.run.evaluator.context.grid.board, self.width);
        let table_at = |index: usize| match self.file.column(operands[index]).same() {
            Some(Value::List(table)) => Some(table.clone()),
            _ => None,
        };
        let (table, cells) = match table_at(0) {
            Some(table) => (Some(table), &operands[1..]),
            None => (table_at(2), &operands[..2]),
        };
        cells.iter().for_each(|&reg| self.file.column_mut(reg).fill(width));
        let (result, a, b) = self.file.split(cells[0], cells[1]);
        let (Some(IntRecords { width: stride, ints }), Some(a), Some(b), Some(corners)) =
            (table.as_ref().and_then(|it| it.int_records()), a.numbers(), b.numbers(), Corners::<T>::of(board))
        else {
            return Ok(false);
        };
        let (nones, mut bounds) = (*a.nones | *b.nones, (0, 0));
        let out = result.set_lanes(Tag::Int, bounds, nones, width);
        (self.active - nones).for_each(|lane| {
            let [[top, bottom], [left, right]] = corners.between(a.ints.at(lane), b.ints.at(lane));
            let at = |row: T, col: T| ints[row.into() as usize * stride + col.into() as usize];
            let total = (at(bottom, right) - at(bottom, left)) - (at(top, right) - at(top, left));
            (out[lane], bounds) = (T::cut(total), (bounds.0.min(total), bounds.1.max(total)));
        });
        result.bounds = bounds;
        self.require_width(fits::<T>(bounds))
    }
}
