//! Numbers, words, lines, cells and sets.

use super::cursor::{MINUS_SIGNS, NotAnInt, span};
use super::{Reader, line_start};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief, listed};
use crate::base::stop::Result;
use crate::compile::program::Reading;
use crate::compile::program::{Expr, ExprKind, Field, FieldKind, Listing, Store, SymbolRange};
use crate::data::board::{Board, Cell, Symbol};
use crate::data::value::Value;

/// A cell that is read before its grid. Until then its value is its index in the list of these.
#[derive(Clone)]
pub(super) struct Unplaced {
    written: [i64; 2],
    origin: i64,
    span: Span,
    declared: Span,
}

impl Unplaced {
    pub fn on(&self, board: &Board) -> Result<Cell> {
        let [row, col] = self.written.map(|part| part.saturating_sub(self.origin));
        board.cell([0, row, col]).ok_or_else(|| {
            let ([row, col], [_, rows, cols]) = (self.written, board.sides);
            let hint = format!("a cell is a row and then a column, here counted from {}", self.origin);
            Diagnostic::new(Code::OffBoard, format!("row {row}, column {col} is off the board of {rows} by {cols}"))
                .at(self.span)
                .label(self.declared, "while reading this")
                .hint(if self.origin == 0 { hint + "; `cell from 1` counts from 1" } else { hint })
                .into()
        })
    }
}

impl Reader<'_> {
    /// `next` is what the format has after the field.
    pub(super) fn field(&mut self, field: &Field, next: Option<&Reading>) -> Result<()> {
        let before = self.cursor;
        if !matches!(field.kind, FieldKind::List(..) | FieldKind::Grid(_)) && !self.is_blank_char(field, next) {
            self.begin(&std::fmt::from_fn(|out| out.write_str(&field.title())), field.span).map_err(|error| {
                let meets_blank = matches!(field.kind, FieldKind::Char(_)) && before.rest().starts_with(' ');
                let hint = "a `char` passes over blanks; to keep them, read the text as a `line`";
                error.map_fault(|fault| fault.maybe_hint(meets_blank.then(|| hint.into())))
            })?;
        }
        let value = match &field.kind {
            FieldKind::Int(limits) => self.limited_int(field, limits.as_deref())?.into(),
            FieldKind::Real => self.real(field)?,
            FieldKind::Word(words) if words.is_empty() => Value::text(self.word(field, Self::word_length)?),
            FieldKind::Word(words) => self.one_of(field, words)?,
            FieldKind::Line => {
                // A line that is read whole keeps the blanks at its start.
                let start = if self.cursor.is_at_line_start() {
                    line_start(self.cursor.text, self.cursor.at)
                } else {
                    self.cursor.at
                };
                self.cursor.at = start;
                Value::text(self.word(field, |this| this.cursor.line().len())?)
            }
            FieldKind::Grid(sizes) => self.rows(sizes, field.span)?,
            FieldKind::Char(symbols) => self.character(field, symbols)?,
            FieldKind::Cell { origin } if self.is_before_array(self.cursor) => {
                let read = |reader: &mut Self| {
                    reader.begin(&field.name, field.span).and_then(|()| reader.cell(field, *origin))
                };
                self.as_json(field.span, |reader| reader.bracketed(field.span, read))?.into()
            }
            FieldKind::Cell { origin } => self.cell(field, *origin)?.into(),
            FieldKind::Set { symbols, empty } => self.set(field, symbols, empty.as_deref())?,
            FieldKind::List(count, _, record) if self.is_json_list(record) => {
                self.as_json(field.span, |reader| reader.json_list(field, count.as_ref(), record))?
            }
            FieldKind::List(count, listing, record) => {
                let separator =
                    if let Listing::Separated(text) = listing { text.split_whitespace().next() } else { None };
                let outer = self.separators.len();
                self.separators.extend(separator.map(str::to_owned));
                let list = self.list(field, count.as_ref(), listing, record);
                self.separators.truncate(outer);
                list?
            }
        };
        match field.store {
            Store::Global(id) => self.read.values.push((id, value)),
            Store::Local(local) => self.record_fields.push((local, value)),
        }
        Ok(())
    }

    /// Whether a `char` must be the blank that stands here, because only then does the text that is to follow it fit.
    fn is_blank_char(&self, field: &Field, next: Option<&Reading>) -> bool {
        let (FieldKind::Char(_), Some(Reading::Text(text, _))) = (&field.kind, next) else { return false };
        let Some(text) = text.split_whitespace().next() else { return false };
        let mut after = self.cursor;
        after.skip_space();
        after.at += after.rest().chars().next().map_or(0, char::len_utf8);
        self.cursor.rest().strip_prefix(' ').is_some_and(|rest| rest.starts_with(text)) && !after.is_before(text)
    }

    /// The next `length` bytes, or the string that stands here in a pasted example.
    fn word(&mut self, field: &Field, length: impl FnOnce(&Self) -> usize) -> Result<String> {
        if let Some(quote) = self.opening_quote(field) {
            return self.as_json(field.span, |reader| reader.json_string(quote, field.span));
        }
        let length = length(self);
        self.cursor.at += length;
        Ok(self.cursor.text[self.cursor.at - length..self.cursor.at].to_owned())
    }

    /// The quote that stands here, unless it is a part of the word. Without a name or an array around it, a word is
    /// taken to be quoted only among other values that are written as in a program.
    fn opening_quote(&self, field: &Field) -> Option<u8> {
        let quote = self.cursor.peek().filter(|quote| matches!(quote, b'"' | b'\'') && !self.is_judging)?;
        if self.is_named || self.array_depth > 0 {
            return Some(quote);
        }
        let mut after = self.cursor;
        let text = after.string(quote)?;
        let is_whole =
            after.word().is_empty() && (!matches!(field.kind, FieldKind::Char(_)) || text.chars().count() == 1);
        (is_whole && (self.is_pasted || after.is_before("["))).then_some(quote)
    }

    fn word_length(&self) -> usize {
        let rest = self.cursor.rest();
        let ends = |&(at, c): &(usize, char)| {
            c.is_ascii_whitespace() || self.separators.iter().any(|it| rest[at..].starts_with(it))
        };
        if self.separators.is_empty() {
            self.cursor.word().len()
        } else {
            rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
        }
    }

    /// The longest of the words that stands here. It needs no blank after it.
    fn one_of(&mut self, field: &Field, words: &[String]) -> Result<Value> {
        let (start, found) =
            (self.cursor, words.iter().filter(|word| self.cursor.rest().starts_with(*word)).map(String::len).max());
        let word = self.word(field, |_| found.unwrap_or(0))?;
        if words.contains(&word) {
            return Ok(Value::text(word));
        }
        self.cursor = start;
        let allowed = listed(words.iter().map(|word| format!("`{}`", brief(word))), "or");
        Err(self.unexpected(&field.title(), field.span).hint(format!("it takes {allowed}")).into())
    }

    fn real(&mut self, field: &Field) -> Result<Value> {
        let (start, rest) = (self.cursor.at, self.cursor.rest());
        let unsigned = rest.strip_prefix(MINUS_SIGNS);
        let sign = if unsigned.is_some() { -1.0 } else { 1.0 };
        let unsigned = unsigned.or(rest.strip_prefix('+')).unwrap_or(rest);
        let (number, after) = unsigned.split_at(length_of_real(unsigned));
        let is_digit = |c: char| c.is_ascii_digit();
        // In `1.2.3` or `1-2`, what looks like a second number is the rest of a mistyped one.
        let runs_on = after.strip_prefix('.').is_some_and(|it| it.starts_with(is_digit))
            || self.cursor.text[..start].ends_with(is_digit) && self.last_number_end == start;
        let problem = match number.parse::<f64>().map(|size| Value::real(sign * size)) {
            Ok(Some(real)) if !runs_on => {
                self.cursor.at += rest.len() - after.len();
                self.last_number_end = self.cursor.at;
                return self.check_spelling(start, None, field.span).map(|()| real);
            }
            Ok(None) => "it is too large for a real, which goes up to about 1.8e308",
            _ => "a real is written as in `3`, `-0.25` or `1e-9`, with white space between it and the next number",
        };
        Err(self.unexpected(&format!("a number for {}", field.title()), field.span).hint(problem).into())
    }

    fn character(&mut self, field: &Field, symbols: &[SymbolRange]) -> Result<Value> {
        let (start, length) = (self.cursor.at, self.cursor.rest().chars().next().map_or(0, char::len_utf8));
        let text = self.word(field, |_| length)?;
        if text.parse().is_ok_and(|c| symbols.is_empty() || is_among(symbols, c)) {
            return Ok(Value::text(text));
        }
        let allowed = if symbols.is_empty() {
            "one character".into()
        } else {
            listed(symbols.iter().map(SymbolRange::quoted), "or")
        };
        Err(Diagnostic::new(Code::BadField, format!("{} cannot be '{}'", field.title(), brief(&text)))
            .at(span(start, self.cursor.at))
            .label(field.span, "while reading this")
            .hint(format!("it takes {allowed}"))
            .into())
    }

    fn int(&mut self, field: &Field) -> Result<i64> {
        let start = self.cursor.at;
        let int = self.cursor.int().map_err(|problem| {
            let error = self.unexpected(&format!("an int for {}", field.title()), field.span);
            let found = self.cursor.word();
            let is_grid_row = found.chars().all(|c| self.program.legend.has(c));
            error.maybe_hint(match problem {
                NotAnInt::TooLarge => Some("it does not fit in 64 bits; is a space missing?".into()),
                _ if let Some(hint) = self.hint_for_arguments() => Some(hint),
                _ if found.starts_with('.')
                    && self.cursor.text[..self.cursor.at].ends_with(|c: char| c.is_ascii_digit()) =>
                {
                    Some("an `int` is whole; read a fraction as a `real`".into())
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
        })?;
        self.last_number_end = self.cursor.at;
        self.check_spelling(start, Some(int), field.span).map(|()| int)
    }

    pub(super) fn counts_cases(&self) -> bool {
        matches!(self.program.format.cases, Some((Some(_), ..)))
    }

    fn limited_int(&mut self, field: &Field, limits: Option<&[Expr; 2]>) -> Result<i64> {
        let (start, int) = (self.cursor.at, self.int(field)?);
        let Some([least, most]) = limits else { return Ok(int) };
        if let (ExprKind::Const(Value::Int(least)), ExprKind::Const(Value::Int(most))) = (&least.kind, &most.kind)
            && (*least..=*most).contains(&int)
        {
            return Ok(int);
        }
        let declared = least.span.to(most.span);
        let (least, most) = (self.evaluate(least)?, self.evaluate(most)?);
        let is_known =
            || self.warnings.iter().any(|warning| warning.labels.last().is_some_and(|it| it.span == declared));
        if !(&least..=&most).contains(&&Value::Int(int)) && !is_known() {
            let [least, most] = [least, most].map(|limit| limit.describe(&Board::empty()));
            let message = format!("{} is {int}, outside the problem's limits of {least}..{most}", field.title());
            let warning = Diagnostic::new(Code::OutsideLimits, message).at(span(start, self.cursor.at));
            self.warnings
                .push(warning.label(declared, "the limits").hint("if such inputs are allowed, widen the limits"));
        }
        Ok(int)
    }

    fn cell(&mut self, field: &Field, origin: i64) -> Result<Cell> {
        let (start, row) = (self.cursor.at, self.int(field)?);
        if self.is_judging && !self.cursor.word().is_empty() {
            return Err(self.unexpected("white space after the row", field.span).into());
        }
        self.begin(&format_args!("the column of `{}`", field.name), field.span)?;
        let cell = Unplaced {
            written: [row, self.int(field)?],
            origin,
            span: span(start, self.cursor.at),
            declared: field.span,
        };
        if let Some(grid) = self.read.grid.as_ref().filter(|_| !self.places_cells_late) {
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
                Value::List(list) if list.int_records().is_none() => {
                    *value = Value::list(value.items().map(placed).collect())
                }
                Value::Tuple(_) => *value = Value::tuple(value.items().map(placed).collect()),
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
        let (start, word) = (self.cursor.at, self.word(field, |this| this.cursor.word().len())?);
        let member = |(offset, c): (usize, char)| {
            if is_among(symbols, c) {
                return Ok(self.program.legend.value_of(Symbol::Char(c)).into());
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
                .hint(format!("it takes {}{cause}", listed(allowed, "or")))
                .into())
        };
        word.char_indices().filter(|_| empty != Some(&word)).map(member).collect::<Result<_>>().map(Value::set)
    }
}

/// The length of the digits, the fraction and the exponent at the start of a text. In `1..5`, the points are no fraction.
fn length_of_real(text: &str) -> usize {
    let after_digits = |at: usize| at + text[at..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = after_digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = after_digits(end + 1);
    }
    let exponent = text[end..].strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    match exponent.filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit())) {
        Some(digits) => after_digits(text.len() - digits.len()),
        None => end,
    }
}

/// A digit may be listed as a number.
fn is_among(symbols: &[SymbolRange], c: char) -> bool {
    let is_listed = |symbol: Symbol| symbols.iter().any(|range| range.contains(symbol));
    is_listed(Symbol::Char(c)) || c.to_digit(10).is_some_and(|digit| is_listed(Symbol::Number(digit.into())))
}

pub(super) const TITLE: &str = "if this line is a title, remove it, or skip it with `comments` in the `input` block";
pub(super) const MISSING_COUNT: &str = "is the number of cases missing from the first line?";
