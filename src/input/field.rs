//! Ints, words, cells, sets and lists of records.

use std::sync::Arc;

use super::cursor::{NotAnInt, span};
use super::{Reader, endless};
use crate::board::{Board, Cell, Symbol};
use crate::diagnostic::{Code, Diagnostic, Result, Span, brief, listed};
use crate::program::{Expr, Field, FieldKind, Reading, Store, SymbolRange};
use crate::value::Value;

/// A cell that is read before its grid. Until then its value is its index in the list of these.
#[derive(Clone)]
pub(super) struct Unplaced {
    written: [i64; 2],
    origin: i64,
    span: Span,
    declared: Span,
}

impl Unplaced {
    fn on(&self, board: &Board) -> Result<Cell> {
        let [row, col] = self.written.map(|part| part.saturating_sub(self.origin));
        board.cell([0, row, col]).ok_or_else(|| {
            let ([row, col], [_, rows, cols]) = (self.written, board.sides);
            let hint = format!("a cell is a row and then a column, here counted from {}", self.origin);
            Diagnostic::new(Code::OffBoard, format!("row {row}, column {col} is off the board of {rows} by {cols}"))
                .at(self.span)
                .label(self.declared, "while reading this")
                .hint(if self.origin == 0 { hint + "; `cell from 1` counts from 1" } else { hint })
        })
    }
}

impl Reader<'_> {
    pub(super) fn field(&mut self, field: &Field) -> Result<()> {
        if !matches!(field.kind, FieldKind::List(..)) {
            self.begin(&format_args!("`{}`", field.name), field.span)?;
        }
        let value = match &field.kind {
            FieldKind::Int(limits) => self.limited_int(field, limits.as_deref())?.into(),
            FieldKind::Word => Value::text(self.take(self.cursor.word().len())),
            FieldKind::Char => Value::text(self.take(self.cursor.rest().chars().next().map_or(0, char::len_utf8))),
            FieldKind::Cell { origin } => self.cell(field, *origin)?.into(),
            FieldKind::Set { symbols, empty } => self.set(field, symbols, empty.as_deref())?,
            FieldKind::List(count, record) => self.list(field, count.as_ref(), record)?,
        };
        match field.store {
            Store::Global(id) => self.read.values.push((id, value)),
            Store::Local(local) => self.record_fields.push((local, value)),
        }
        Ok(())
    }

    fn take(&mut self, length: usize) -> &str {
        self.cursor.at += length;
        &self.cursor.text[self.cursor.at - length..self.cursor.at]
    }

    fn int(&mut self, field: &Field) -> Result<i64> {
        self.cursor.int().map_err(|problem| {
            let error = self.unexpected(&format!("an int for `{}`", field.name), field.span);
            let found = self.cursor.word();
            let is_grid_row = found.chars().all(|c| self.program.legend.has(c));
            error.maybe_hint(match problem {
                NotAnInt::TooLarge => Some("it does not fit in 64 bits; is a space missing?".into()),
                _ if found.starts_with('.')
                    && self.cursor.text[..self.cursor.at].ends_with(|c: char| c.is_ascii_digit()) =>
                {
                    Some("numbers are whole".into())
                }
                _ if self.cursor.text[..self.cursor.at].trim().is_empty() && found.starts_with(char::is_alphabetic) => {
                    Some(TITLE.into())
                }
                _ if is_grid_row && self.number <= 1 && self.counts_cases() => Some(MISSING_COUNT.into()),
                _ if is_grid_row => Some("this looks like a row of the grid; is a size missing, or too small?".into()),
                _ if found.starts_with([',', ';']) => Some(format!(
                    "separate the numbers with spaces, or put `\"{}\"` between the fields in the `input` block",
                    &found[..1]
                )),
                _ => None,
            })
        })
    }

    pub(super) fn counts_cases(&self) -> bool {
        matches!(self.program.format.cases, Some((Some(_), ..)))
    }

    fn limited_int(&mut self, field: &Field, limits: Option<&[Expr; 2]>) -> Result<i64> {
        let (start, int) = (self.cursor.at, self.int(field)?);
        let Some([least, most]) = limits else { return Ok(int) };
        let declared = least.span.to(most.span);
        let (least, most) = (self.evaluate(least)?, self.evaluate(most)?);
        let is_known =
            || self.warnings.iter().any(|warning| warning.labels.last().is_some_and(|it| it.span == declared));
        if !(&least..=&most).contains(&&Value::Int(int)) && !is_known() {
            let [least, most] = [least, most].map(|limit| limit.describe(&Board::empty()));
            let message = format!("`{}` is {int}, outside the problem's limits of {least}..{most}", field.name);
            let warning = Diagnostic::new(Code::OutsideLimits, message).at(span(start, self.cursor.at));
            self.warnings
                .push(warning.label(declared, "the limits").hint("if such inputs are allowed, widen the limits"));
        }
        Ok(int)
    }

    fn cell(&mut self, field: &Field, origin: i64) -> Result<Cell> {
        let (start, row) = (self.cursor.at, self.int(field)?);
        self.begin(&format_args!("the column of `{}`", field.name), field.span)?;
        let cell = Unplaced {
            written: [row, self.int(field)?],
            origin,
            span: span(start, self.cursor.at),
            declared: field.span,
        };
        if let Some(grid) = &self.read.grid {
            return cell.on(&grid.board);
        }
        self.read.unplaced.push(cell);
        Ok(Cell(self.read.unplaced.len() as u32 - 1))
    }

    /// Once the grid is there, gives the cells that came before it their real values.
    pub(super) fn place_cells(&mut self) -> Result<()> {
        fn place(value: &mut Value, cells: &[Cell]) {
            let placed = |mut item: Value| {
                place(&mut item, cells);
                item
            };
            match value {
                Value::Cell(index) => *index = cells[index.index()],
                Value::List(_) => *value = Value::list(value.items().map(placed).collect()),
                Value::Tuple(_) => *value = Value::Tuple(Arc::new(value.items().map(placed).collect())),
                _ => {}
            }
        }
        if let Some(grid) = self.read.grid.as_ref().filter(|_| !self.read.unplaced.is_empty()) {
            let cells: Vec<Cell> =
                self.read.unplaced.drain(..).map(|cell| cell.on(&grid.board)).collect::<Result<_>>()?;
            self.read.values.iter_mut().for_each(|(_, value)| place(value, &cells));
        }
        Ok(())
    }

    fn set(&mut self, field: &Field, symbols: &[SymbolRange], empty: Option<&str>) -> Result<Value> {
        let (start, word) = (self.cursor.at, self.cursor.word());
        self.cursor.at += word.len();
        let is_allowed = |symbol: Symbol| symbols.iter().any(|range| range.contains(symbol));
        let member = |(offset, c): (usize, char)| {
            let digit = c.to_digit(10).map(|digit| Symbol::Number(digit.into()));
            if is_allowed(Symbol::Char(c)) || digit.is_some_and(is_allowed) {
                return Ok(Symbol::Char(c).value().into());
            }
            let allowed =
                symbols.iter().map(SymbolRange::quoted).chain(empty.map(|it| format!("`{}` for none", brief(it))));
            let is_grid_row =
                word.chars().all(|c| self.program.legend.has(c)) && !word.chars().all(char::is_alphabetic);
            let cause =
                if is_grid_row { "; this looks like a row of the grid, so is the height too small?" } else { "" };
            Err(Diagnostic::new(Code::BadField, format!("{} cannot be in `{}`", Symbol::Char(c).quoted(), field.name))
                .at(span(start + offset, start + offset + c.len_utf8()))
                .label(field.span, "while reading this")
                .hint(format!("it takes {}{cause}", listed(allowed, "or"))))
        };
        word.char_indices().filter(|_| empty != Some(word)).map(member).collect::<Result<_>>().map(Value::set)
    }

    fn list(&mut self, field: &Field, count: Option<&Expr>, record: &[Reading]) -> Result<Value> {
        let (count, mut records) = (self.count(count)?, Vec::new());
        if count.is_none() {
            self.cursor.skip_blank_lines();
        }
        while count.map_or_else(|| !self.cursor.is_before_gap(), |count| (records.len() as i64) < count) {
            let (start, outer_fields) = (self.cursor.at, self.record_fields.len());
            self.meter.spend(8).map_err(|error| error.at(field.span))?;
            self.readings(record)
                .map_err(|error| error.within(&format!("record {} of `{}`", records.len() + 1, field.name)))?;
            if count.is_none() && self.cursor.at == start {
                return Err(endless("record", field.span));
            }
            records.push(Value::tuple(self.record_fields.drain(outer_fields..).map(|(_, value)| value).collect()));
        }
        Ok(Value::list(records))
    }
}

pub(super) const TITLE: &str = "if this line is a title, remove it, or skip it with `comments` in the `input` block";
pub(super) const MISSING_COUNT: &str = "is the number of cases missing from the first line?";
