//! Where the cells of a grid stand in the input, so that painting changes nothing else of its text.

use crate::base::diagnostic::Span;
use crate::data::board::Symbol;

/// A larger grid is not recorded, since nobody paints one by hand.
pub(crate) const MAX_WRITTEN_CELLS: usize = 1 << 14;

pub(crate) struct WrittenGrid {
    /// Those of all levels. Empty if the grid is too large.
    pub rows: Vec<WrittenRow>,
    pub sides: [u32; 3],
    pub is_json: bool,
    pub declared: Span,
}

#[derive(Clone, Default)]
pub(crate) struct WrittenRow {
    /// The spaces that pad a short row stand at the end of its line.
    pub cells: Vec<(Symbol, Span)>,
    /// Its place, if its cells have none of their own: in JSON, or with run lengths.
    pub whole: Option<Span>,
}

impl WrittenGrid {
    pub fn area(&self) -> u64 {
        self.sides.iter().map(|&side| u64::from(side)).product()
    }

    pub fn symbols(&self) -> Vec<Vec<Symbol>> {
        self.rows.iter().map(|row| row.cells.iter().map(|(symbol, _)| *symbol).collect()).collect()
    }
}
