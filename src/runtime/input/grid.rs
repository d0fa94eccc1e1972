//! Reads a grid: finds its size, and then its symbols.

use std::sync::Arc;

use super::alphabet::Alphabet;
use super::cursor::span;
use super::rows::Row;
use super::things::{self, Disagreement};
use super::{MAX_WRITTEN_CELLS, Reader, WrittenGrid, WrittenRow};
use crate::base::diagnostic::{Code, Diagnostic, Span, plural};
use crate::base::stop::Result;
use crate::compile::program::{Expr, Legend};
use crate::data::board::{Board, Cell, MAX_CELLS, Shape, Symbol, SymbolIds, Symbols};
use crate::data::value::{Grid, Layer, PlaceKind, Value};

/// A grid's symbols on their way in.
pub(super) struct Filling<'l> {
    pub board: Board,
    pub ids: SymbolIds,
    pub alphabet: Alphabet<'l>,
    /// Where in the text each row starts, to find a cell again for a warning.
    pub row_starts: Vec<usize>,
    /// Empty unless the reader keeps them, which rules out the fast paths.
    pub written: Vec<WrittenRow>,
    pub declared: Span,
}

/// A row's symbols, each with where it starts, and the place of the row.
pub(super) type ListedRow = (Vec<(Symbol, usize)>, Span);

/// The frame around a board without cells still takes memory.
const MAX_SIDE_WITHOUT_CELLS: u64 = 1 << 12;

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
    /// Also gives the error for a grid whose sides seem swapped.
    fn symbols(&mut self, sizes: &[Expr], is_blank: bool, declared: Span) -> Result<(Filling<'a>, Option<Diagnostic>)> {
        let mut sides = [1; 3];
        for (side, size) in sides[3 - sizes.len()..].iter_mut().zip(sizes) {
            *side = self.size(size)? as u64;
        }
        let sides = (!sizes.is_empty()).then_some(sides);
        let has_text = !is_blank && sides.is_none_or(|sides| !sides.contains(&0));
        if has_text {
            self.skip_notes();
        }
        let is_json = !is_blank && self.is_json_grid(self.cursor) && (has_text || self.is_named);
        let swapped = sides.filter(|_| has_text && !is_json).and_then(|sides| self.swapped_sides(sides, declared));
        let mut filling = match sides {
            _ if is_json => self.as_json(declared, |reader| reader.json_grid(sides, declared))?,
            Some(sides) if !has_text => self.filling(self.board(self.shape, sides, declared)?, declared),
            _ if let Some(encoding) = self.run_length_in_use().filter(|_| !self.is_judging) => {
                self.run_length_grid(encoding, sides, declared)?
            }
            _ => self.text_grid(sides, declared)?,
        };
        self.meter.spend(filling.board.frame() / 8)?;
        if let Some(layout) = self.layout.as_mut().filter(|_| !is_json) {
            layout.grids.push((filling.row_starts.clone(), filling.board.sides[1] as usize));
        }
        if let Some(grids) = self.written.as_mut().filter(|_| has_text) {
            grids.push(WrittenGrid {
                rows: std::mem::take(&mut filling.written),
                sides: filling.board.sides,
                is_json,
                declared,
            });
        }
        Ok((filling, swapped))
    }

    /// A grid with a name: its rows as texts, or as lists of ints.
    pub(super) fn rows(&mut self, sizes: &[Expr], declared: Span) -> Result<Value> {
        let shape = std::mem::take(&mut self.shape);
        let read = self.symbols(sizes, false, declared);
        self.shape = shape;
        let (Filling { board, ids, alphabet, .. }, swapped) = read?;
        swapped.map_or(Ok(()), Err)?;
        let symbols = Symbols { ids, alphabet: Arc::new(alphabet.symbols) };
        let row = |cells: std::ops::Range<usize>| {
            let row = cells.filter_map(|cell| symbols.alphabet[symbols.id(Cell(cell as u32))]);
            match self.program.legend.is_numeric {
                true => Value::list(row.map(|symbol| symbol.own_value().into()).collect()),
                false => Value::text(
                    row.filter_map(|symbol| if let Symbol::Char(c) = symbol { Some(c) } else { None })
                        .collect::<String>(),
                ),
            }
        };
        Ok(Value::list(board.rows(false).map(row).collect()))
    }

    pub(super) fn grid(&mut self, sizes: &[Expr], is_blank: bool, declared: Span) -> Result<()> {
        let (Filling { board, ids, alphabet, row_starts, .. }, swapped) = self.symbols(sizes, is_blank, declared)?;
        let grid = Arc::new(Grid::new(board.clone(), Symbols { ids, alphabet: Arc::new(alphabet.symbols) }));
        let layers = things::layers(&self.program.legend, &grid);
        // Neighbours that agree about their edges show that the sizes are right, however the lines break.
        let is_confirmed = layers.iter().any(|(layer, _)| layer.kind() == PlaceKind::Edge)
            && layers.iter().all(|(_, disagreement)| disagreement.is_none());
        if let Some(error) = swapped.filter(|_| !is_confirmed) {
            return Err(error.into());
        }
        for (index, (layer, disagreement)) in layers.into_iter().enumerate() {
            self.read.values.push((self.program.legend.things[index].global, layer.into()));
            let warning = disagreement.map(|found| self.disagreement(found, &board, &row_starts, index));
            self.warnings.extend(warning);
        }
        self.read.grid = Some(grid);
        Ok(())
    }

    pub(super) fn board(&self, shape: Shape, sides: [u64; 3], declared: Span) -> Result<Board> {
        let is_vast_and_empty = sides.contains(&0) && sides.iter().any(|&side| side > MAX_SIDE_WITHOUT_CELLS);
        Board::tuned(shape, sides, &self.program.tuning).filter(|_| !is_vast_and_empty).ok_or_else(|| {
            let shown = &sides[usize::from(!shape.has_levels)..];
            let size = shown.iter().map(u64::to_string).collect::<Vec<_>>().join(" by ");
            let limit = match is_vast_and_empty {
                true => format!("{MAX_SIDE_WITHOUT_CELLS} a side for a board without cells"),
                false => format!("{MAX_CELLS} cells"),
            };
            let message = format!("a board of {size} is past the limit of {limit}");
            let error = self.pointing_at_last_line(Diagnostic::new(Code::BoardTooLarge, message));
            error.label(declared, "while reading this").hint("are these numbers really the sizes?").into()
        })
    }

    pub(super) fn filling(&self, board: Board, declared: Span) -> Filling<'a> {
        let alphabet = Alphabet::new(&self.program.legend);
        let [levels, rows, cols] = board.sides.map(|side| side as usize);
        let is_kept = self.written.is_some() && levels * rows * cols.max(1) <= MAX_WRITTEN_CELLS;
        let written = vec![WrittenRow::default(); if is_kept { levels * rows } else { 0 }];
        Filling { ids: SymbolIds::blank(&board), board, alphabet, row_starts: Vec::new(), written, declared }
    }

    /// A grid from rows that have been taken apart already. `place` is that of them all.
    pub(super) fn listed_grid(
        &self,
        rows: &[ListedRow],
        sides: Option<[u64; 3]>,
        place: Span,
        declared: Span,
    ) -> Result<Filling<'a>> {
        let is_padded = self.program.legend.has(' ');
        let widest = rows.iter().take(if is_padded { usize::MAX } else { 1 }).map(|row| row.0.len()).max();
        let sides = sides.unwrap_or([1, rows.len() as u64, widest.unwrap_or(0) as u64]);
        let board = self.board(self.shape, sides, declared)?;
        if rows.len() as u64 != sides[0] * sides[1] {
            let message = format!("the grid has {}, expected {}", plural(rows.len(), "row"), sides[0] * sides[1]);
            let code =
                if self.cursor.text[place.start..].starts_with(['[', '{']) { Code::BadJson } else { Code::RowLength };
            let error = Diagnostic::new(code, message).at(place).label(declared, "while reading this");
            return Err(error.hint("the sizes before the grid must match it").into());
        }
        let mut filling = self.filling(board.clone(), declared);
        for (index, (cells, (symbols, at))) in board.rows(false).zip(rows).enumerate() {
            let row = Row { index, total: rows.len(), cells, is_stored: true };
            if symbols.len() > row.cells.len() || symbols.len() < row.cells.len() && !is_padded {
                return Err(row.wrong_length(symbols.len(), "symbol", *at, declared).into());
            }
            filling.row_starts.push(at.start);
            filling.written.get_mut(index).into_iter().for_each(|row| row.whole = Some(*at));
            let padded = symbols.iter().copied().chain(std::iter::repeat((Symbol::Char(' '), at.end)));
            for (column, (symbol, start)) in padded.take(row.cells.len()).enumerate() {
                row.store(&mut filling, column, symbol, span(start, start + 1))?;
            }
        }
        Ok(filling)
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
