//! Reads a grid: finds its size, and then its symbols.

use std::sync::Arc;

use super::Reader;
use super::alphabet::Alphabet;
use super::cursor::span;
use super::things::{self, Disagreement};
use crate::board::{Board, Cell, MAX_CELLS, Symbol, SymbolIds, Symbols};
use crate::diagnostic::{Code, Diagnostic, Result, Span};
use crate::program::{Expr, Legend};
use crate::value::{Grid, Layer, Value};

/// A grid's symbols on their way in.
pub(super) struct Filling<'l> {
    pub board: Board,
    pub ids: SymbolIds,
    pub alphabet: Alphabet<'l>,
    /// Where in the text each row starts, to find a cell again for a warning.
    pub row_starts: Vec<usize>,
    pub declared: Span,
}

/// A grid that is not read from text, from its symbols by cell; without any, a blank one. Also gives each thing's
/// layer, and whether all neighbours agree about their edges.
pub(crate) fn grid_of(legend: &Legend, board: Board, symbols: &[Symbol]) -> (Grid, Vec<Layer>, bool) {
    let (mut ids, mut alphabet) = (SymbolIds::blank(&board), Alphabet::new(legend));
    for cell in board.rows(false).flatten().take_while(|_| !symbols.is_empty()) {
        ids.set(cell, alphabet.id(symbols[cell]).unwrap_or(Symbols::BLANK));
    }
    let grid = Grid::new(board, Symbols { ids, alphabet: Arc::new(alphabet.symbols) });
    let (layers, disagreements): (Vec<_>, Vec<_>) = things::layers(legend, &grid).into_iter().unzip();
    (grid, layers, disagreements.iter().all(Option::is_none))
}

impl<'a> Reader<'a> {
    pub(super) fn grid(&mut self, sizes: &[Expr], is_blank: bool, declared: Span) -> Result<()> {
        let mut sides = [1; 3];
        for (side, size) in sides[3 - sizes.len()..].iter_mut().zip(sizes) {
            *side = self.size(size)? as u64;
        }
        let sides = (!sizes.is_empty()).then_some(sides);
        let mut ahead = self.cursor;
        let is_json = ahead.skip_space() && ahead.peek() == Some(b'[') && !self.program.legend.has('[');
        let filling = match sides {
            Some(sides) if is_blank || sides.contains(&0) => self.filling(self.board(sides, declared)?, declared),
            _ if is_json => self.json_grid(sides, declared)?,
            _ => self.text_grid(sides, declared)?,
        };
        self.meter.spend(filling.board.frame() / 8)?;
        let Filling { board, ids, alphabet, row_starts, .. } = filling;
        let grid = Arc::new(Grid::new(board, Symbols { ids, alphabet: Arc::new(alphabet.symbols) }));
        for (index, (layer, disagreement)) in things::layers(&self.program.legend, &grid).into_iter().enumerate() {
            self.read.values.push((self.program.legend.things[index].global, layer.into()));
            let warning = disagreement.map(|found| self.disagreement(found, &board, &row_starts, index));
            self.warnings.extend(warning);
        }
        if let Some(whereabouts) = self.whereabouts.as_mut().filter(|_| !is_json) {
            whereabouts.grids.push((row_starts, board.sides[1] as usize));
        }
        self.read.grid = Some(grid);
        Ok(())
    }

    pub(super) fn board(&self, sides: [u64; 3], declared: Span) -> Result<Board> {
        Board::new(self.program.shape, sides).ok_or_else(|| {
            let shown = &sides[usize::from(!self.program.shape.has_levels)..];
            let size = shown.iter().map(u64::to_string).collect::<Vec<_>>().join(" by ");
            let message = format!("a board of {size} is past the limit of {MAX_CELLS} cells");
            let error = self.pointing_at_last_line(Diagnostic::new(Code::BoardTooLarge, message));
            error.label(declared, "while reading this").hint("are these numbers really the sizes?")
        })
    }

    pub(super) fn filling(&self, board: Board, declared: Span) -> Filling<'a> {
        let alphabet = Alphabet::new(&self.program.legend);
        Filling { board, ids: SymbolIds::blank(&board), alphabet, row_starts: Vec::new(), declared }
    }

    fn disagreement(&self, found: Disagreement, board: &Board, row_starts: &[usize], thing: usize) -> Diagnostic {
        let thing = &self.program[self.program.legend.things[thing].global];
        let [with, without] = [found.with, found.without].map(|cell| Value::from(cell).describe(board));
        let message = format!("{with} has `{}` towards {without}, which has none on that side", thing.name);
        Diagnostic::new(Code::EdgesDisagree, message)
            .label(self.place_of(found.with, board, row_starts), "has it")
            .label(self.place_of(found.without, board, row_starts), "lacks it")
            .label(thing.span, "read by this")
            .hint(format!("`{}` is taken to be there", thing.name))
    }

    /// Where the number or digit of a cell is written.
    fn place_of(&self, cell: Cell, board: &Board, row_starts: &[usize]) -> Span {
        let [level, row, col] = board.position(cell).map(|part| part as usize);
        let start = row_starts[level * board.sides[1] as usize + row];
        let (text, legend) = (&self.cursor.text[start..], &self.program.legend);
        let place = match legend.is_numeric {
            true => text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|it| !it.is_empty()).nth(col),
            false => text.matches(|c: char| legend.has(c)).nth(col),
        };
        let place = place.unwrap_or(&text[..0]);
        let offset = start + (place.as_ptr() as usize - text.as_ptr() as usize);
        span(offset, offset + place.len())
    }
}
