//! Geometry: cells, directions and edges, and the symbols that stand on a board.
//!
//! A cell is an index into a frame that is one cell larger than the board on every side. Indexes ascend in reading
//! order, and a step to a neighbour is one addition that at worst lands on that fence.

mod bits;
mod direction;
mod edge;
mod symbols;
mod window;

use crate::base::tuning::Tuning;
use std::sync::Arc;

pub(crate) use bits::{Bits, Members};
pub(crate) use direction::Direction;
pub(crate) use edge::Edge;
pub(crate) use symbols::{Symbol, SymbolIds, Symbols};
pub(crate) use window::Confined;
use window::Misses;

/// The most cells that a board may have.
pub(crate) const MAX_CELLS: u64 = 1 << 27;
/// A very thin board is mostly frame. This keeps the index of every edge within 32 bits.
const MAX_FRAME: u64 = 1 << 29;
/// The most levels that the first window of an endless board has above the grid, and below it.
const FIRST_OUTER_LEVELS: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell(pub u32);

impl Cell {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a puzzle file says about its boards, whatever their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub has_levels: bool,
    pub has_outside: bool,
    /// Whether opposite sides are joined, along one axis or all.
    pub wraps: bool,
    /// The one axis along which it wraps, if it is not all: 1 for the rows and 2 for the columns.
    pub only_wrapping_axis: Option<usize>,
    /// Whether the plane goes on around the grid. See `window.rs`.
    pub is_endless: bool,
    /// Whether an endless board goes on above and below the grid too.
    pub has_endless_levels: bool,
    /// Whether an endless board is tiled with copies of the grid.
    pub repeats: bool,
    /// In axial coordinates: each row lies half a cell to the right of the row above it.
    pub is_hex: bool,
}

impl Shape {
    /// Whether there are cells around the grid.
    pub fn has_surroundings(self) -> bool {
        self.has_outside || self.is_endless
    }

    /// The axes are numbered as the parts of a position: level, row, column.
    #[inline]
    pub fn wraps_along(self, axis: usize) -> bool {
        self.wraps && self.only_wrapping_axis.map_or(axis > 0 || self.has_levels, |only| only == axis)
    }

    /// The name of a direction on such a board, if it has one.
    pub fn name_of(self, direction: Direction) -> Option<&'static str> {
        let names: &[_] = if self.is_hex { &Direction::HEX } else { &Direction::NAMED };
        let name = names.iter().find(|(_, known)| *known == direction).map(|(name, _)| *name);
        name.or((direction == Direction::STAY).then_some("stay"))
    }

    /// A quarter turn anticlockwise, or on hexagons a sixth.
    #[inline]
    pub fn left(self, direction: Direction) -> Option<Direction> {
        let [level, row, col] = direction.parts();
        if self.is_hex { Direction::new([level, -col, row + col]) } else { Some(direction.turned_left()) }
    }

    #[inline]
    pub fn right(self, direction: Direction) -> Option<Direction> {
        let [level, row, col] = direction.parts();
        if self.is_hex { Direction::new([level, row + col, -row]) } else { Some(direction.turned_right()) }
    }

    /// The number of steps to a neighbour that a direction is made of.
    #[inline]
    pub fn steps(self, direction: Direction) -> i64 {
        let [level, row, col] = direction.parts();
        let flat = row.abs() + col.abs();
        level.abs() + if self.is_hex { (flat + (row + col).abs()) / 2 } else { flat }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub shape: Shape,
    /// Levels, rows and columns, without the outside.
    pub sides: [u32; 3],
    /// Along each axis: the first position that has a cell, and the number of such positions.
    first: [i64; 3],
    extent: [u32; 3],
    /// The position of index 0.
    origin: [i64; 3],
    row_stride: u32,
    level_stride: u32,
    frame: u32,
    /// Only on an endless board.
    misses: Option<Arc<Misses>>,
}

/// Two boards are equal if their cells have the same indexes.
impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        (self.shape, self.sides, self.first, self.extent) == (other.shape, other.sides, other.first, other.extent)
    }
}

/// A direction prepared for many steps on one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stride {
    pub direction: Direction,
    /// What to add to an index, where the fence is enough to catch a step off the board.
    pub offset: Option<i32>,
    /// The same for a longer step within a level, which must be checked against the ends of the row.
    leap: Option<i32>,
}

impl Stride {
    /// What the step adds to the index of a cell in the [`Interior`].
    pub fn interior_offset(&self) -> i32 {
        self.offset.or(self.leap).unwrap_or(0)
    }
}

/// See [`Board::interior`].
pub(crate) struct Interior {
    is_everywhere: bool,
    indexes: std::ops::Range<u32>,
    cols: std::ops::Range<u32>,
    row_stride: u32,
}

impl Interior {
    #[inline(always)]
    pub fn contains(&self, cell: u32) -> bool {
        self.is_everywhere || self.indexes.contains(&cell) && self.cols.contains(&(cell % self.row_stride))
    }
}

impl Board {
    /// `None` if the board is too large.
    pub fn new(shape: Shape, sides: [u64; 3]) -> Option<Self> {
        Self::tuned(shape, sides, &Tuning::SHIPPED)
    }

    /// As [`Self::new`], with the first window of an endless board as wide as the tuning says.
    pub fn tuned(shape: Shape, sides: [u64; 3], tuning: &Tuning) -> Option<Self> {
        let margin = if shape.is_endless { tuning.first_margin } else { shape.has_outside.into() };
        let has_outer_levels = shape.has_levels && (shape.has_outside || shape.has_endless_levels);
        let margins = [if has_outer_levels { margin.min(FIRST_OUTER_LEVELS) } else { 0 }, margin, margin];
        let extent = [0, 1, 2].map(|axis| sides[axis].saturating_add(2 * margins[axis]));
        Self::framed(shape, sides, margins.map(|margin| -(margin as i64)), extent)
    }

    fn framed(shape: Shape, sides: [u64; 3], first: [i64; 3], extent: [u64; 3]) -> Option<Self> {
        let fences = [u64::from(shape.has_levels), 1, 1];
        let framed = [0, 1, 2].map(|axis| extent[axis].saturating_add(2 * fences[axis]));
        // An empty board with a vast side would still have a vast frame.
        let volume =
            |sides: [u64; 3]| sides.into_iter().fold(1, |volume: u64, side| volume.saturating_mul(side.max(1)));
        let cells = volume(if shape.is_endless { extent } else { sides });
        (cells <= MAX_CELLS && volume(framed) <= MAX_FRAME).then(|| Self {
            shape,
            sides: sides.map(|side| side as u32),
            first,
            extent: extent.map(|extent| extent as u32),
            origin: [0, 1, 2].map(|axis| first[axis] - fences[axis] as i64),
            row_stride: framed[2] as u32,
            level_stride: (framed[1] * framed[2]) as u32,
            frame: volume(framed) as u32,
            misses: shape.is_endless.then(Arc::default),
        })
    }

    /// The board of a puzzle that has no grid, or whose grid is still to be read.
    pub fn empty() -> Self {
        Self::empty_of(Shape::default())
    }

    /// The same, with the directions of a shape.
    pub fn empty_of(shape: Shape) -> Self {
        Self {
            shape: Shape { is_hex: shape.is_hex, ..Shape::default() },
            sides: [1, 0, 0],
            first: [0; 3],
            extent: [1, 0, 0],
            origin: [0, -1, -1],
            row_stride: 2,
            level_stride: 4,
            frame: 4,
            misses: None,
        }
    }

    /// The number of cell indexes, those of the fence included.
    pub fn frame(&self) -> usize {
        self.frame as usize
    }

    pub fn axes(&self) -> &'static [Direction] {
        &Direction::AXES[..if self.shape.has_levels { 3 } else { 2 }]
    }

    /// Both ways along each axis: the directions of a cell's sides.
    pub fn ways(&self) -> impl Iterator<Item = Direction> + use<> {
        self.axes().iter().flat_map(|&axis| [axis, axis.opposite()])
    }

    /// The cell at a level, row and column, which may be in the outside.
    #[inline]
    pub fn cell(&self, position: [i64; 3]) -> Option<Cell> {
        let has = |axis: usize| (position[axis].wrapping_sub(self.first[axis]) as u64) < u64::from(self.extent[axis]);
        if (0..3).all(has) {
            return Some(self.index(position));
        }
        if let Some(misses) =
            self.misses.as_ref().filter(|_| has(0) || !self.shape.has_levels || self.shape.has_endless_levels)
        {
            misses.note(position);
        }
        None
    }

    #[inline]
    fn index(&self, position: [i64; 3]) -> Cell {
        let [level, row, col] = [0, 1, 2].map(|axis| (position[axis] - self.origin[axis]) as u32);
        Cell(level * self.level_stride + row * self.row_stride + col)
    }

    /// The level, row and column.
    #[inline]
    pub fn position(&self, cell: Cell) -> [i64; 3] {
        let (level, rest) = match self.shape.has_levels {
            true => (cell.0 / self.level_stride, cell.0 % self.level_stride),
            false => (0, cell.0),
        };
        let (row, col) = (rest / self.row_stride, rest % self.row_stride);
        [i64::from(level) + self.origin[0], i64::from(row) + self.origin[1], i64::from(col) + self.origin[2]]
    }

    /// Whether the position is on the grid proper, and not in the outside.
    pub fn is_inside(&self, position: [i64; 3]) -> bool {
        (0..3).all(|axis| (0..i64::from(self.sides[axis])).contains(&position[axis]))
    }

    #[inline]
    pub fn step(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        let (from, by) = (self.position(cell), direction.parts());
        let to = [0, 1, 2].map(|axis| from[axis] + by[axis]);
        if self.shape.wraps {
            let wrapped = |axis: usize| to[axis].rem_euclid(i64::from(self.sides[axis].max(1)));
            return self
                .cell([0, 1, 2].map(|axis| if self.shape.wraps_along(axis) { wrapped(axis) } else { to[axis] }));
        }
        self.cell(to)
    }

    #[inline]
    pub fn direction(&self, from: Cell, to: Cell) -> Direction {
        let (from, to) = (self.position(from), self.position(to));
        Direction { level: (to[0] - from[0]) as i32, row: (to[1] - from[1]) as i32, col: (to[2] - from[2]) as i32 }
    }

    pub fn stride(&self, direction: Direction) -> Stride {
        let reach = [i64::from(self.shape.has_levels), 1, 1];
        let is_caught = !self.shape.wraps && (0..3).all(|axis| direction.parts()[axis].abs() <= reach[axis]);
        let is_leap = !self.shape.wraps
            && !self.shape.is_endless
            && !self.shape.has_levels
            && direction.level == 0
            && (1..3).all(|axis| direction.parts()[axis].abs() <= i64::from(self.sides[axis]));
        let [offset, leap] = [is_caught, is_leap].map(|applies| applies.then(|| self.index_offset(direction)));
        Stride { direction, offset, leap }
    }

    /// What to add to an index for a step to a neighbour within a level, unless the board wraps.
    #[inline]
    pub fn near_offset(&self, direction: Direction) -> Option<i32> {
        let is_near = matches!(direction, Direction { level: 0, row: -1..=1, col: -1..=1 });
        (is_near && !self.shape.wraps).then(|| direction.row * self.row_stride as i32 + direction.col)
    }

    /// What a step adds to the index of a cell if it stays on the board, unless it is longer than the board.
    pub fn offset_of(&self, direction: Direction) -> Option<i64> {
        let is_short = |axis: usize| direction.parts()[axis].abs() < i64::from(self.extent[axis]) + i64::from(axis > 0);
        (0..3).all(is_short).then(|| self.index_offset(direction).into())
    }

    fn index_offset(&self, direction: Direction) -> i32 {
        direction.level * self.level_stride as i32 + direction.row * self.row_stride as i32 + direction.col
    }

    /// As [`Self::step`], but a step off the board gives a cell of the fence.
    #[inline]
    pub fn step_or_fence(&self, cell: Cell, stride: &Stride) -> Cell {
        match stride.offset {
            Some(offset) => Cell(cell.0.wrapping_add_signed(offset)),
            None => self.far_step_or_fence(cell, stride),
        }
    }

    /// The cells from which each of these steps is just an offset of the index.
    pub fn interior(&self, strides: impl Iterator<Item = Stride>) -> Interior {
        let (mut reach, mut cols) = (0, 0);
        for stride in strides.filter(|stride| stride.offset.is_none()) {
            reach = reach.max(stride.leap.map_or(self.frame, i32::unsigned_abs));
            cols = cols.max(stride.direction.col.unsigned_abs());
        }
        let [indexes, cols] = [reach..self.frame.saturating_sub(reach), cols..self.row_stride.saturating_sub(cols)];
        Interior { is_everywhere: reach == 0 && !self.shape.wraps, indexes, cols, row_stride: self.row_stride }
    }

    #[inline(never)]
    fn far_step_or_fence(&self, cell: Cell, stride: &Stride) -> Cell {
        let Some(leap) = stride.leap else { return self.step(cell, stride.direction).unwrap_or(Cell(0)) };
        let (index, col) =
            (cell.0.wrapping_add_signed(leap), (cell.0 % self.row_stride).wrapping_add_signed(stride.direction.col));
        Cell(if (index < self.frame) & (col < self.row_stride) { index } else { 0 })
    }

    /// The positions along an axis that have cells.
    pub fn range(&self, axis: usize) -> std::ops::Range<i64> {
        self.first[axis]..self.first[axis] + i64::from(self.extent[axis])
    }

    /// The index ranges of the grid's rows, in reading order; with `outside`, those of the whole board.
    pub fn rows(&self, outside: bool) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let board = self.clone();
        let [levels, rows, cols] =
            [0, 1, 2].map(|axis| if outside { self.range(axis) } else { 0..self.sides[axis].into() });
        let (first, length) = (cols.start, (cols.end - cols.start) as usize);
        levels
            .take_while(move |_| length > 0)
            .flat_map(move |level| rows.clone().map(move |row| [level, row, first]))
            .map(move |start| board.index(start).index())
            .map(move |start| start..start + length)
    }

    /// The outermost cells of the grid.
    pub fn border(&self) -> Vec<u32> {
        let first_axis = usize::from(!self.shape.has_levels);
        let mut cells = Vec::new();
        for row in self.rows(false).filter(|row| !row.is_empty()) {
            let (first, last) = (row.start as u32, row.end as u32 - 1);
            let at = self.position(Cell(first));
            if (first_axis..2).any(|axis| at[axis] == 0 || at[axis] == i64::from(self.sides[axis]) - 1) {
                cells.extend(first..=last);
            } else {
                cells.extend([first, last]);
            }
        }
        cells
    }
}
