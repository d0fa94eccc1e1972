//! A board together with what the input put on it.

use std::sync::Arc;

use super::{Layer, PlaceKind, Places};
use crate::data::board::{Bits, Board, Cell, Direction, Stride, Symbol, Symbols};

#[derive(Debug)]
pub(crate) struct Grid {
    pub board: Board,
    pub symbols: Arc<Symbols>,
    /// Without the outside.
    pub cells: Layer,
    pub outside: Layer,
    whole: Layer,
    /// The cells of `whole`, which is the quickest form in which to tell one from the fence.
    on_board: Bits,
}

impl Grid {
    pub fn new(board: Board, mut symbols: Symbols) -> Self {
        if board.shape.repeats {
            symbols.tile(&board);
        }
        let symbols = Arc::new(symbols);
        let layer = |is_member: fn(u32) -> bool| {
            let chosen = (0..symbols.alphabet.len() as u32).map(is_member).collect();
            Layer::of_cells(Places::of_symbols(symbols.clone(), chosen))
        };
        let (mut cells, mut outside) = (layer(|id| id >= Symbols::BLANK), layer(|id| id == Symbols::OUTSIDE));
        let whole = if board.shape.has_surroundings() { layer(|id| id != Symbols::FENCE) } else { cells.clone() };
        if board.shape.repeats {
            cells = Layer::of_cells(board.rows(false).flatten().map(|cell| cell as u32).collect::<Places>());
            outside = whole.difference(&cells);
        }
        let mut on_board = Bits::with_room(board.frame());
        board.rows(true).for_each(|row| on_board.insert_range(row.start as u32..row.end as u32));
        Self { board, symbols, cells, outside, whole, on_board }
    }

    pub fn blank(board: Board) -> Self {
        let symbols = Symbols::blank(&board);
        Self::new(board, symbols)
    }

    /// The same grid in another window of its endless board.
    pub fn moved_to(&self, board: Board) -> Self {
        let symbols = self.symbols.moved(&self.board, &board);
        Self::new(board, symbols)
    }

    /// One step, or `None` off the board.
    #[inline]
    pub fn step(&self, cell: Cell, stride: &Stride) -> Option<Cell> {
        match self.board.step_or_fence(cell, stride) {
            next if !self.is_fence(next) => Some(next),
            // The board must learn of the miss.
            _ if self.board.shape.is_endless => self.board.step(cell, stride.direction),
            _ => None,
        }
    }

    /// [`Board::step`], which is quicker for a step to a neighbour.
    #[inline(always)]
    pub fn neighbour(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        match self.board.near_offset(direction).map(|offset| Cell(cell.0.wrapping_add_signed(offset))) {
            Some(next) if !self.is_fence(next) => Some(next),
            Some(_) if !self.board.shape.is_endless => None,
            _ => self.far_neighbour(cell, direction.level, direction.row, direction.col),
        }
    }

    /// Takes the parts of the direction, since handing over a whole one would make the caller store it first.
    #[inline(never)]
    fn far_neighbour(&self, cell: Cell, level: i32, row: i32, col: i32) -> Option<Cell> {
        self.board.step(cell, Direction { level, row, col })
    }

    /// Where one step in any of some directions leads from these cells, a word at a time. `None` if that would not pay, or
    /// would not tell an endless board of a miss.
    pub fn stepped_plane(&self, cells: &Layer, directions: impl Iterator<Item = Direction>) -> Option<Places> {
        let (board, shape) = (&self.board, self.board.shape);
        if cells.kind() != PlaceKind::Cell || cells.len() <= 8 + board.frame() / 1024 || shape.wraps {
            return None;
        }
        let (from, mut reached) = (cells.bits(), Bits::with_room(board.frame()));
        for direction in directions {
            match (board.stride(direction).offset, board.offset_of(direction)) {
                (Some(offset), _) => reached.add_shifted(&from, offset.into()),
                _ if shape.is_endless || shape.has_levels => return None,
                (None, None) => {}
                (None, Some(offset)) if direction.col == 0 => reached.add_shifted(&from, offset),
                (None, Some(offset)) => {
                    // The fence is too thin to catch a longer step, so the cells that it takes out of their rows go first.
                    let (mut staying, cols) = (Bits::with_room(board.frame()), direction.col);
                    for row in board.rows(true) {
                        staying.insert_range(
                            row.start as u32 + cols.min(0).unsigned_abs()
                                ..(row.end as u32).saturating_sub(cols.max(0) as u32),
                        );
                    }
                    staying.keep_common(&from);
                    reached.add_shifted(&staying, offset);
                }
            }
        }
        if shape.is_endless && !reached.is_subset(&self.on_board) {
            return None;
        }
        reached.keep_common(&self.on_board);
        Some(reached.into())
    }

    /// Every cell that a walker can stand on.
    pub fn whole(&self) -> Layer {
        self.whole.clone()
    }

    pub fn whole_places(&self) -> &Places {
        self.whole.places()
    }

    pub fn symbol(&self, cell: Cell) -> Option<Symbol> {
        self.symbols.alphabet[self.symbols.id(cell)]
    }

    /// Whether some cell of the board has this symbol id. An alphabet holds only the symbols that were met.
    pub fn has_symbol(&self, id: usize) -> bool {
        match id as u32 {
            Symbols::FENCE => false,
            Symbols::OUTSIDE => self.board.shape.has_surroundings() && !self.board.shape.repeats,
            Symbols::BLANK => self.symbols.alphabet.len() == Symbols::RESERVED.len(),
            _ => true,
        }
    }

    #[inline]
    pub fn is_fence(&self, cell: Cell) -> bool {
        !self.on_board.contains(cell.0)
    }
}
