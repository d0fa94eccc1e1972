//! The symbol on each cell, as a small id.

use std::fmt;
use std::sync::Arc;

use super::{Bits, Board, Cell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Symbol {
    Char(char),
    Number(i64),
}

impl Symbol {
    /// Follows some emoji unseen, and is no symbol of its own.
    pub const EMOJI_STYLE: char = '\u{FE0F}';

    /// An ASCII letter's place in the alphabet, a digit's or number's own value, and otherwise 0. The letters of other
    /// scripts get their values from the legend.
    pub fn own_value(self) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Char(c) if c.is_ascii_alphabetic() => i64::from(c.to_ascii_lowercase() as u8 - b'a'),
            Self::Char(c) => c.to_digit(10).map_or(0, i64::from),
        }
    }

    /// As it is written in a legend.
    pub fn quoted(self) -> String {
        match self {
            Self::Char(c @ ('\'' | '\\')) => format!("'\\{c}'"),
            Self::Char(c) if c.is_control() => format!("{c:?}"),
            Self::Char(c) => format!("'{c}'"),
            Self::Number(number) => number.to_string(),
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Char(c) => c.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}

/// One id for each index of the frame.
#[derive(Debug)]
pub(crate) enum SymbolIds {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

impl SymbolIds {
    /// The fence and the outside, around a grid with nothing on it.
    pub fn blank(board: &Board) -> Self {
        let mut ids = vec![Symbols::FENCE as u8; board.frame()];
        if board.shape.has_surroundings() {
            board.rows(true).for_each(|row| ids[row].fill(Symbols::OUTSIDE as u8));
        }
        board.rows(false).for_each(|row| ids[row].fill(Symbols::BLANK as u8));
        Self::Narrow(ids)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, id: u32) {
        match (&mut *self, u8::try_from(id)) {
            (Self::Narrow(ids), Ok(id)) => ids[index] = id,
            (Self::Wide(ids), _) => ids[index] = id,
            (Self::Narrow(ids), Err(_)) => *self = Self::widened(ids, index, id),
        }
    }

    #[cold]
    fn widened(ids: &[u8], index: usize, id: u32) -> Self {
        let mut wide: Vec<u32> = ids.iter().map(|&id| id.into()).collect();
        wide[index] = id;
        Self::Wide(wide)
    }
}

#[derive(Debug)]
pub(crate) struct Symbols {
    pub ids: SymbolIds,
    /// The symbol of each id. The fence, the outside and a blank cell have none.
    pub alphabet: Arc<Vec<Option<Symbol>>>,
}

impl Symbols {
    pub const FENCE: u32 = 0;
    pub const OUTSIDE: u32 = 1;
    pub const BLANK: u32 = 2;
    /// The start of every alphabet.
    pub const RESERVED: [Option<Symbol>; 3] = [None; 3];

    pub fn blank(board: &Board) -> Self {
        Self { ids: SymbolIds::blank(board), alphabet: Arc::new(Self::RESERVED.to_vec()) }
    }

    pub fn frame(&self) -> usize {
        match &self.ids {
            SymbolIds::Narrow(ids) => ids.len(),
            SymbolIds::Wide(ids) => ids.len(),
        }
    }

    /// The symbols of the grid in another window of the same board.
    pub fn moved(&self, from: &Board, to: &Board) -> Self {
        let mut ids = SymbolIds::blank(to);
        for (old, new) in from.rows(false).flatten().zip(to.rows(false).flatten()) {
            ids.set(new, self.id(Cell(old as u32)) as u32);
        }
        Self { ids, alphabet: self.alphabet.clone() }
    }

    /// Fills the window with copies of the grid.
    pub fn tile(&mut self, board: &Board) {
        for index in board.rows(true).flatten().take_while(|_| !board.sides.contains(&0)) {
            let at = board.position(Cell(index as u32));
            let original = board.cell([0, 1, 2].map(|axis| at[axis].rem_euclid(board.sides[axis].into())));
            self.ids.set(index, original.map_or(Self::OUTSIDE, |cell| self.id(cell) as u32));
        }
    }

    #[inline(always)]
    pub fn id(&self, cell: Cell) -> usize {
        match &self.ids {
            SymbolIds::Narrow(ids) => ids[cell.index()].into(),
            SymbolIds::Wide(ids) => ids[cell.index()] as usize,
        }
    }

    /// `table[id]` for every index of the frame.
    pub fn map<T: Copy + Default>(&self, table: &[T]) -> Vec<T> {
        match &self.ids {
            SymbolIds::Narrow(ids) => {
                let table = by_byte(table);
                ids.iter().map(|&id| table[usize::from(id)]).collect()
            }
            SymbolIds::Wide(ids) => ids.iter().map(|&id| table[id as usize]).collect(),
        }
    }

    /// The cells whose id is chosen.
    pub fn plane(&self, chosen: &[bool]) -> Bits {
        let Some(first) = chosen.iter().position(|&is| is) else { return Bits::default() };
        let run = chosen[first..].iter().take_while(|&&is| is).count();
        match &self.ids {
            // A range test needs no table, so it runs on many cells at once.
            SymbolIds::Narrow(ids) if chosen.len() < 256 && !chosen[first + run..].contains(&true) => {
                Bits::pack(ids, |id| id.wrapping_sub(first as u8) < run as u8)
            }
            _ => {
                let [cells] = self.planes(&chosen.iter().map(|&is| is.into()).collect::<Vec<_>>());
                cells
            }
        }
    }

    /// For each of the lowest `N` bits of the ids' flags, the cells that have it.
    pub fn planes<const N: usize>(&self, flags: &[u8]) -> [Bits; N] {
        match &self.ids {
            SymbolIds::Narrow(ids) => {
                let table = by_byte(flags);
                Bits::pack_each(ids, |id| table[usize::from(id)])
            }
            SymbolIds::Wide(ids) => Bits::pack_each(ids, |id| flags[id as usize]),
        }
    }
}

/// A table that any byte can index without a bounds check.
fn by_byte<T: Copy + Default>(table: &[T]) -> [T; 256] {
    std::array::from_fn(|id| table.get(id).copied().unwrap_or_default())
}
