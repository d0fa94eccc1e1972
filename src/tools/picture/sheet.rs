//! Where each cell is drawn. Levels lie side by side, and then below one another, each under a row for its caption.

use std::ops::Range;

use crate::base::diagnostic::{Code, Diagnostic, grouped};
use crate::base::stop::Result;
use crate::data::board::{Board, Cell, Direction, Edge};

/// Beyond this a cell would be a dot, and a figure many megabytes.
const MAX_CELLS: usize = 512 * 512;
/// The window of an endless board, of which only a part is drawn.
const MAX_WINDOW: usize = 1 << 23;
/// Levels lie side by side up to this many squares.
const WIDTH_OF_LEVELS: usize = 36;

#[derive(Clone, PartialEq)]
pub(crate) struct Sheet {
    pub board: Board,
    /// In squares.
    pub width: usize,
    pub height: usize,
    /// Along each axis: the first position that is drawn, and how many are.
    first: [i64; 3],
    sides: [usize; 3],
    across: usize,
}

/// The upper or the left side of the square at `x`, `y`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Side {
    pub y: usize,
    pub x: usize,
    pub is_upright: bool,
}

impl Sheet {
    pub fn new(board: Board) -> Result<Self> {
        let ranges = [0, 1, 2].map(|axis| board.range(axis));
        match board.shape.is_endless {
            true => check_size(ranges.iter().map(|it| it.end - it.start), MAX_WINDOW)?,
            false => check_size(board.sides.map(i64::from), MAX_CELLS)?,
        }
        Ok(Self::of_ranges(board, ranges))
    }

    /// The part with the grid and these cells, and one more cell to each side.
    pub fn around(&self, cells: impl Iterator<Item = Cell>) -> Result<Self> {
        let corners = [[0; 3], self.board.sides.map(|side| i64::from(side) - 1)];
        let corners = corners.into_iter().filter(|_| !self.board.sides.contains(&0));
        let wider = |[least, most]: [[i64; 3]; 2], at: [i64; 3]| {
            [[0, 1, 2].map(|axis| least[axis].min(at[axis])), [0, 1, 2].map(|axis| most[axis].max(at[axis]))]
        };
        let positions = cells.map(|cell| self.board.position(cell)).chain(corners);
        let Some([least, most]) = positions.fold(None, |known, at| Some(wider(known.unwrap_or([at; 2]), at))) else {
            return Ok(Self::of_ranges(self.board.clone(), [0..1, 0..0, 0..0]));
        };
        let ranges = [0, 1, 2].map(|axis| {
            let whole = self.board.range(axis);
            whole.start.max(least[axis] - 1)..whole.end.min(most[axis] + 2)
        });
        check_size(ranges.iter().map(|it| it.end - it.start), MAX_CELLS)?;
        Ok(Self::of_ranges(self.board.clone(), ranges))
    }

    /// At most so many rows and columns around a cell. Levels stay whole.
    pub fn window(&self, centre: Option<Cell>, rows: usize, cols: usize) -> Self {
        let middle = centre.map_or([0; 3], |cell| self.board.position(cell));
        let ranges = [0, 1, 2].map(|axis| {
            let (whole, side) = (self.range(axis), [1, rows, cols][axis].clamp(1, MAX_CELLS.isqrt()) as i64);
            let first = (middle[axis] - side / 2).min(whole.end - side).max(whole.start);
            if self.board.shape.has_levels { whole } else { first..whole.end.min(first + side) }
        });
        Self::of_ranges(self.board.clone(), ranges)
    }

    fn of_ranges(board: Board, ranges: [Range<i64>; 3]) -> Self {
        let (first, sides) = (ranges.clone().map(|it| it.start), ranges.map(|it| (it.end - it.start) as usize));
        let gap = usize::from(board.shape.has_levels);
        let squarest = (sides[0] * (sides[1] + 1) / (sides[2] + 1)).isqrt();
        let across = (WIDTH_OF_LEVELS / (sides[2] + 1)).max(squarest).min(sides[0]).max(1);
        let (width, height) = (across * (sides[2] + gap) - gap, sides[0].div_ceil(across) * (sides[1] + gap));
        Self { board, width, height: if width == 0 { 0 } else { height }, first, sides, across }
    }

    /// The cell indexes of each row.
    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.range(0).flat_map(move |level| self.range(1).map(move |row| [level, row, self.first[2]]));
        starts.filter_map(|start| self.board.cell(start)).map(|cell| cell.index()..cell.index() + self.sides[2])
    }

    fn range(&self, axis: usize) -> Range<i64> {
        self.first[axis]..self.first[axis] + self.sides[axis] as i64
    }

    /// The positions that get a number and lines: all but those of `board outside`.
    pub fn ruled(&self, axis: usize) -> Range<i64> {
        let Range { start, end } = self.range(axis);
        if self.board.shape.is_endless { start..end } else { start.max(0)..end.min(self.board.sides[axis].into()) }
    }

    /// The number of characters of the longest of those numbers.
    pub fn digits(&self, axis: usize) -> usize {
        let Range { start, end } = self.ruled(axis);
        start.to_string().len().max((end - 1).max(start).to_string().len())
    }

    /// Where a side of another part of the same levels lies in this one.
    pub fn side_from(&self, other: &Self, side: Side) -> Option<Side> {
        let moved = |at: usize, axis: usize| usize::try_from(at as i64 + other.first[axis] - self.first[axis]).ok();
        let (x, y) = (moved(side.x, 2)?, moved(side.y, 1)?);
        let is_inside =
            x < self.width + usize::from(side.is_upright) && y < self.height + usize::from(!side.is_upright);
        is_inside.then_some(Side { x, y, ..side })
    }

    fn gap(&self) -> usize {
        self.board.shape.has_levels.into()
    }

    /// `x` and `y`.
    pub fn spot(&self, cell: Cell) -> (usize, usize) {
        let position = self.board.position(cell);
        let [level, row, col] = [0, 1, 2].map(|axis| (position[axis] - self.first[axis]) as usize);
        let gap = self.gap();
        (level % self.across * (self.sides[2] + gap) + col, level / self.across * (self.sides[1] + gap) + gap + row)
    }

    pub fn cell_at(&self, x: usize, y: usize) -> Option<Cell> {
        let (row, col) = (self.row_at(y)?, self.column_at(x)?);
        let level = y / (self.sides[1] + self.gap()).max(1) * self.across + x / (self.sides[2] + self.gap()).max(1);
        self.board.cell([level as i64 + self.first[0], row, col])
    }

    pub fn column_at(&self, x: usize) -> Option<i64> {
        let col = x.checked_rem(self.sides[2] + self.gap())?;
        (x < self.width && col < self.sides[2]).then(|| col as i64 + self.first[2])
    }

    pub fn row_at(&self, y: usize) -> Option<i64> {
        let row = y.checked_rem(self.sides[1] + self.gap())?.checked_sub(self.gap())?;
        (y < self.height).then(|| row as i64 + self.first[1])
    }

    /// The caption of the level whose first square is just below this one.
    pub fn caption_at(&self, x: usize, y: usize) -> Option<String> {
        let is_corner = self.row_at(y).is_none() && self.column_at(x) == Some(self.first[2]);
        let level = self.board.position(self.cell_at(x, y + 1).filter(|_| is_corner)?)[0];
        Some(format!("level {level}"))
    }

    /// Where an edge is drawn: twice if the board wraps there, and nowhere if it lies between levels.
    pub fn sides_of(&self, edge: Edge) -> Vec<Side> {
        let mut sides = Vec::new();
        for cell in self.board.sides(edge).into_iter().flatten() {
            for way in [Direction::NORTH, Direction::SOUTH, Direction::WEST, Direction::EAST] {
                let (x, y) = self.spot(cell);
                let side =
                    Side { x: x + usize::from(way.col > 0), y: y + usize::from(way.row > 0), is_upright: way.col != 0 };
                sides.extend((self.board.edge(cell, way) == Some(edge)).then_some(side));
            }
        }
        sides
    }
}

fn check_size(sides: impl IntoIterator<Item = i64>, limit: usize) -> Result<()> {
    let cells = sides.into_iter().map(|side| side.max(1) as u64).product::<u64>();
    if cells <= limit as u64 {
        return Ok(());
    }
    let message = format!("the board has {} cells, too many to draw: the limit is {}", grouped(cells), grouped(limit));
    let hint = "solving and replaying moves take any board; try the rules on a smaller one to see them at work";
    Err(Diagnostic::new(Code::PictureTooLarge, message).hint(hint).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::board::Shape;

    #[test]
    fn each_cell_has_a_square_of_its_own() {
        for (has_levels, has_outside) in [(false, false), (false, true), (true, false), (true, true)] {
            let shape = Shape { has_levels, has_outside, ..Shape::default() };
            let board = Board::new(shape, [if has_levels { 7 } else { 1 }, 3, 9]).unwrap();
            let sheet = Sheet::new(board.clone()).unwrap();
            let cells: Vec<Cell> = board.rows(true).flatten().map(|index| Cell(index as u32)).collect();
            for &cell in &cells {
                let (x, y) = sheet.spot(cell);
                assert_eq!(sheet.cell_at(x, y), Some(cell));
            }
            let squares = (0..sheet.height + 1).flat_map(|y| (0..sheet.width + 1).map(move |x| (x, y)));
            assert_eq!(squares.filter_map(|(x, y)| sheet.cell_at(x, y)).count(), cells.len());
        }
    }
}
