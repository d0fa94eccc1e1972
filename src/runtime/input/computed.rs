//! Boards that are worked out rather than read: `board = rows`, and the window of an endless one.

use std::sync::Arc;

use super::alphabet::Alphabet;
use super::{Reader, things};
use crate::base::diagnostic::{Code, Diagnostic, brief, plural};
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::compile::program::{GlobalId, Legend, Program};
use crate::data::board::{Board, MAX_CELLS, Symbol, SymbolIds, Symbols};
use crate::data::value::{Grid, Value};

pub(crate) fn thing_values(legend: &Legend, grid: &Grid) -> Vec<(GlobalId, Value)> {
    legend
        .things
        .iter()
        .zip(things::layers(legend, grid))
        .map(|(thing, (layer, _))| (thing.global, layer.into()))
        .collect()
}

/// From a text of lines, or a list of rows. A row is a text, or a list of texts or ints. `origin` is the grid on
/// which the rows were worked out.
pub(crate) fn grid_of_rows(program: &Program, rows: &Value, origin: &Grid, meter: &mut Meter) -> Result<Grid> {
    let is_long = |symbol: &&Symbol| matches!(symbol, Symbol::Number(..0 | 10..));
    if let Some(cut) = program.cut_numbers
        && let Some(long) = origin.symbols.alphabet.iter().flatten().find(is_long)
    {
        let message =
            format!("this takes a row of numbers apart by character, so a board would lose the number {long}");
        let hint = "take the row's numbers with `split(row)`";
        return Err(Diagnostic::new(Code::UnknownSymbol, message).at(cut).hint(hint).into());
    }
    let (legend, mut alphabet) = (&program.legend, Alphabet::new(&program.legend));
    let lines =
        if let Value::Text(text) = rows { Value::list(text.lines().map(Value::text).collect()) } else { rows.clone() };
    let (mut rows, mut symbols) = (Vec::<Vec<u32>>::new(), Vec::new());
    for row in lines.items() {
        symbols.clear();
        add_symbols(legend, &row, &mut symbols, meter)?;
        let ids = symbols.iter().map(|&symbol| alphabet.id(symbol).ok_or_else(|| alphabet.unknown(symbol, None)));
        rows.push(ids.collect::<Result<_>>()?);
    }
    let (padding, widest) = (legend.has(' '), rows.iter().map(Vec::len).max().unwrap_or(0));
    if let Some(short) = rows.iter().position(|row| row.len() < widest).filter(|_| !padding) {
        let message = format!(
            "row {} of this board has {}, and another has {widest}",
            short + 1,
            plural(rows[short].len(), "symbol")
        );
        return Err(Diagnostic::new(Code::RowLength, message)
            .hint("every row has the same length, unless `' '` is in the legend")
            .into());
    }
    let board =
        Board::tuned(program.shape, [1, rows.len() as u64, widest as u64], &program.tuning).ok_or_else(|| {
            Diagnostic::new(
                Code::BoardTooLarge,
                format!("a board of {} by {widest} is past the limit of {MAX_CELLS} cells", rows.len()),
            )
        })?;
    let mut ids = SymbolIds::blank(&board);
    for (cells, row) in board.rows(false).zip(&rows) {
        for (column, cell) in cells.enumerate() {
            ids.set(
                cell,
                row.get(column).copied().or_else(|| alphabet.id(Symbol::Char(' '))).unwrap_or(Symbols::BLANK),
            );
        }
    }
    meter.spend(board.frame() / 8)?;
    Ok(Grid::new(board, Symbols { ids, alphabet: Arc::new(alphabet.symbols) }))
}

fn add_symbols(legend: &Legend, part: &Value, symbols: &mut Vec<Symbol>, meter: &mut Meter) -> Result<()> {
    meter.spend(1 + part.bulk())?;
    let no_symbol = |what: String| {
        Diagnostic::new(Code::UnknownSymbol, format!("a row of this board has {what}, which is no symbol"))
            .hint("each cell needs one of the legend's symbols")
    };
    match part {
        Value::List(_) => return part.items().try_for_each(|item| add_symbols(legend, &item, symbols, meter)),
        Value::Int(int) if legend.is_numeric => symbols.push(Symbol::Number(*int)),
        Value::Int(digit @ 0..10) => symbols.push(Symbol::Char((b'0' + *digit as u8).into())),
        Value::Text(text) if legend.is_numeric => {
            for word in text.split_whitespace() {
                symbols.push(Symbol::Number(word.parse().map_err(|_| no_symbol(format!("`{}`", brief(word))))?));
            }
        }
        Value::Text(text) => {
            let counts = |c: &char| *c != Symbol::EMOJI_STYLE && (*c != ' ' || legend.has(' '));
            symbols.extend(text.chars().filter(counts).map(Symbol::Char));
        }
        _ => return Err(no_symbol(part.describe(&Board::empty())).into()),
    }
    Ok(())
}

impl Reader<'_> {
    /// Once a case has been read: works out its board, and makes room on an endless one for the cells of the input.
    pub(super) fn finish_board(&mut self) -> Result<()> {
        let program = self.program;
        let mut grid = match (&program.board, self.read.grid.clone()) {
            (Some(rows), _) => {
                let (given, origin) = (self.evaluate(rows)?, self.grid_so_far());
                Arc::new(grid_of_rows(program, &given, &origin, &mut self.meter).map_err(|error| error.at(rows.span))?)
            }
            // The grid of a header is shared by the cases, and each has misses of its own.
            (None, Some(grid)) => Arc::new(grid.moved_to(self.board(
                program.shape,
                grid.board.sides.map(u64::from),
                program.legend.span,
            )?)),
            (None, None) => Arc::new(Grid::blank(self.board(program.shape, [1, 0, 0], program.legend.span)?)),
        };
        self.read.unplaced.iter().for_each(|cell| _ = cell.on(&grid.board));
        if grid.board.has_missed() {
            grid = Arc::new(grid.moved_to(
                grid.board.widened().map_err(|stop| stop.map_fault(|fault| self.pointing_at_last_line(fault)))?,
            ));
        }
        self.read.values.retain(|(id, _)| program.legend.thing_named(*id).is_none());
        self.read.values.extend(thing_values(&program.legend, &grid));
        self.read.grid = Some(grid);
        Ok(())
    }
}
