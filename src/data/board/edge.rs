//! The sides of cells.
//!
//! An edge is numbered by its first side in reading order, which may be on the fence, and then by its second side.
//! So edges, like cells, ascend in the order that the language gives them.

use super::{Bits, Board, Cell, Direction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge(pub u32);

impl Board {
    /// The edges that one cell can be the first side of: one an axis, and on a wrapping board the seam too.
    #[inline]
    pub fn edges_per_cell(&self) -> u32 {
        (2 + u32::from(self.shape.has_levels)) << u32::from(self.shape.wraps)
    }

    /// Whether the board wraps along an axis, which is given by its index in [`Direction::AXES`].
    #[inline]
    fn has_seam(&self, axis: usize) -> bool {
        self.shape.wraps_along(2 - axis)
    }

    /// `None` unless the direction is one cell along an axis of this board.
    #[inline]
    pub fn edge(&self, cell: Cell, side: Direction) -> Option<Edge> {
        let axis = side.axis().filter(|&axis| axis < self.axes().len())? as u32;
        if !self.has_seam(axis as usize) {
            let first = cell.0.wrapping_add_signed(self.index_offset(side).min(0));
            return Some(Edge(first * self.edges_per_cell() + (axis << u32::from(self.shape.wraps))));
        }
        let other = self.step(cell, side)?;
        let is_seam = if side > Direction::STAY { other <= cell } else { other >= cell };
        Some(Edge(cell.min(other).0 * self.edges_per_cell() + 2 * axis + u32::from(is_seam)))
    }

    /// The two sides in reading order. Beyond the rim they are cells of the fence.
    #[inline]
    pub fn sides_or_fence(&self, edge: Edge) -> [Cell; 2] {
        let (first, slot) = self.first_side(edge);
        let axis = slot >> usize::from(self.shape.wraps);
        match self.has_seam(axis) {
            false => [first, Cell(first.0 + [1, self.row_stride, self.level_stride][axis])],
            true => [first, self.step(first, self.second_side(slot)).unwrap_or(first)],
        }
    }

    /// The two sides in reading order, with `None` beyond the rim.
    pub fn sides(&self, edge: Edge) -> [Option<Cell>; 2] {
        self.sides_or_fence(edge).map(|side| self.cell(self.position(side)))
    }

    /// `None` if the edge would leave the board.
    pub fn shift_edge(&self, edge: Edge, by: Direction) -> Option<Edge> {
        let side = self.second_side(self.first_side(edge).1);
        let [first, second] = self.sides(edge);
        let moved = |cell: Option<Cell>, side: Direction| self.edge(self.step(cell?, by)?, side);
        moved(first, side)
            .or_else(|| moved(second, side.opposite()))
            .or_else(|| self.edge(self.step(first?, by.plus(side)?)?, side.opposite()))
            .or_else(|| self.edge(self.step(second?, by.plus(side.opposite())?)?, side))
    }

    #[inline]
    fn first_side(&self, edge: Edge) -> (Cell, usize) {
        // Spelling out the usual divisor turns the division into a shift.
        let (cell, slot) = match self.edges_per_cell() {
            2 => (edge.0 / 2, edge.0 % 2),
            slots => (edge.0 / slots, edge.0 % slots),
        };
        (Cell(cell), slot as usize)
    }

    /// The way from an edge's first side to its second.
    fn second_side(&self, slot: usize) -> Direction {
        match (self.shape.wraps, slot % 2) {
            (false, _) => Direction::AXES[slot],
            (true, 0) => Direction::AXES[slot / 2],
            (true, _) => Direction::AXES[slot / 2].opposite(),
        }
    }

    /// The cells from which a step leads to one of `cells`; for a step to a neighbour, those of the fence too.
    pub fn cells_before(&self, cells: &Bits, step: Direction) -> Bits {
        let meets_rim = step.axis().is_some_and(|axis| axis < self.axes().len() && !self.has_seam(axis));
        match self.stride(step).offset.or(meets_rim.then(|| self.index_offset(step))) {
            Some(offset @ 0..) => cells.shifted_down(offset as usize),
            Some(offset) => cells.shifted_up(offset.unsigned_abs() as usize),
            None => cells.iter().filter_map(|cell| Some(self.step(Cell(cell), step.opposite())?.0)).collect(),
        }
    }

    /// The cells from which a step forward in reading order crosses one of `edges`.
    pub fn cells_behind(&self, edges: &Bits, forward: Direction) -> Bits {
        match (self.edges_per_cell(), forward.axis()) {
            (2, Some(axis @ 0..2)) => edges.halved(axis as u32),
            _ if edges.is_empty() => Bits::default(),
            _ => {
                let is_behind = |&cell: &u32| self.edge(Cell(cell), forward).is_some_and(|edge| edges.contains(edge.0));
                self.rows(true).flatten().map(|cell| cell as u32).filter(is_behind).collect()
            }
        }
    }

    /// The edge on this side of each of `cells`, which may be on the fence.
    pub fn edges_ahead(&self, cells: &Bits, forward: Direction) -> Bits {
        match (self.edges_per_cell(), forward.axis()) {
            (2, Some(axis)) => cells.doubled(axis as u32),
            _ => cells.iter().filter_map(|cell| Some(self.edge(Cell(cell), forward)?.0)).collect(),
        }
    }

    pub fn all_edges(&self) -> Bits {
        let (cells, mut edges): (Bits, _) =
            (self.rows(true).flatten().map(|cell| cell as u32).collect(), Bits::default());
        for &forward in self.axes() {
            edges
                .add_all(&self.edges_ahead(&cells.combine(&self.cells_before(&cells, forward), |a, b| a | b), forward));
        }
        edges
    }

    /// The edges that have one of `cells` on one side only.
    pub fn boundary(&self, cells: &Bits) -> Bits {
        let mut edges = Bits::default();
        for &forward in self.axes() {
            let differs = cells.combine(&self.cells_before(cells, forward), |a, b| a ^ b);
            edges.add_all(&self.edges_ahead(&differs, forward));
        }
        edges
    }
}

#[cfg(test)]
mod tests {
    use super::super::Shape;
    use super::*;

    #[test]
    fn edges_ascend_with_their_sides_and_are_shared_by_neighbours() {
        let rims = [(false, None), (true, None), (true, Some(1)), (true, Some(2))];
        for (has_levels, (wraps, only_wrapping_axis)) in rims.into_iter().flat_map(|rim| [(false, rim), (true, rim)]) {
            let shape = Shape { has_levels, wraps, only_wrapping_axis, ..Shape::default() };
            let board = Board::new(shape, [if has_levels { 3 } else { 1 }, 3, 4]).unwrap();
            let mut edges = Vec::new();
            for cell in board.rows(false).flatten().map(|index| Cell(index as u32)) {
                for side in board.ways() {
                    let edge = board.edge(cell, side).unwrap();
                    assert!(board.sides(edge).contains(&Some(cell)));
                    assert!(board.sides(edge).contains(&board.step(cell, side)));
                    edges.push(edge);
                }
            }
            edges.sort();
            edges.dedup();
            assert!(edges.is_sorted_by(|&a, &b| board.sides_or_fence(a) < board.sides_or_fence(b)));
        }
    }
}
