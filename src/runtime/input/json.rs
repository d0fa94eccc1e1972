//! Grids, lists, cells and words written as JSON, as LeetCode shows them, or with braces as in C++ and Java.
//!
//! It is read here and not by a JSON library, so that a symbol that is not in the legend has a place to point at.

use super::alphabet::Alphabet;
use super::cursor::{Cursor, span};
use super::grid::{Filling, ListedRow};
use super::{JsonStyle, Reader};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::data::board::Symbol;

impl<'a> Reader<'a> {
    /// Among notes, a line such as `[solved]` is no JSON.
    pub(super) fn is_json_grid(&self, mut cursor: Cursor) -> bool {
        cursor.skip_space();
        let is_symbol = cursor.peek().is_some_and(|bracket| self.program.legend.has(bracket.into()));
        let mut inside = cursor;
        inside.at += usize::from(self.is_before_array(cursor));
        self.is_before_array(cursor)
            && !is_symbol
            && (!self.program.format.has_notes
                || inside.skip_space() && b"[{\"'".iter().any(|&it| inside.peek() == Some(it)))
    }

    pub(super) fn is_before_array(&self, cursor: Cursor) -> bool {
        !self.is_judging && (cursor.is_before("[") || cursor.is_before("{"))
    }

    /// Reads one JSON value with `read`, and notes how it is punctuated.
    pub(super) fn as_json<T>(&mut self, declared: Span, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor.skip_space();
        let (start, value) = (self.cursor.at, read(self)?);
        self.is_pasted = true;
        if let Some(layout) = &mut self.layout {
            // An empty array shows less than a later example may.
            let style = JsonStyle::of(&self.cursor.text[start..self.cursor.at]);
            if layout.json.get(&declared).is_none_or(|known| known.depth < style.depth) {
                layout.json.insert(declared, style);
            }
        }
        // An array that is copied from a program has the end of its statement.
        if self.array_depth == 0
            && self.cursor.text[..self.cursor.at].ends_with('}')
            && self.cursor.peek() == Some(b';')
        {
            self.cursor.at += 1;
        }
        Ok(value)
    }

    pub(super) fn json_grid(&mut self, sides: Option<[u64; 3]>, declared: Span) -> Result<Filling<'a>> {
        let before = self.cursor;
        if self.written.is_none()
            && let Some(filling) = self.json_grid_of_numbers(sides, declared)
        {
            return Ok(filling);
        }
        self.cursor = before;
        let (start, mut rows, mut heights) = (self.cursor.at, Vec::new(), Vec::new());
        let mut level = |reader: &mut Self| {
            let before = rows.len();
            reader.array(declared, |reader| reader.json_row(declared).map(|row| rows.push(row)))?;
            heights.push(rows.len() - before);
            Ok(())
        };
        if self.shape.has_levels { self.array(declared, level) } else { level(self) }?;
        let place = span(start, self.cursor.at);
        let filling = self.listed_grid(&rows, sides, place, declared)?;
        if heights.iter().any(|&height| height != filling.board.sides[1] as usize) {
            let error =
                Diagnostic::new(Code::BadJson, format!("each level should have {} rows", filling.board.sides[1]));
            return Err(error
                .at(place)
                .label(declared, "while reading this")
                .hint("the sizes before the grid must match it")
                .into());
        }
        Ok(filling)
    }

    /// The fast path for rows of one length, with bare numbers that are in the legend. `None` at anything else.
    fn json_grid_of_numbers(&mut self, sides: Option<[u64; 3]>, declared: Span) -> Option<Filling<'a>> {
        (self.program.legend.is_numeric && !self.shape.has_levels && self.eat(b'[')).then_some(())?;
        let (mut alphabet, mut ids, mut row_starts) = (Alphabet::new(&self.program.legend), Vec::new(), Vec::new());
        let mut width = None;
        while row_starts.is_empty() || self.eat(b',') {
            self.eat(b'[').then_some(())?;
            row_starts.push(self.cursor.at - 1);
            let first = ids.len();
            while ids.len() == first || self.eat(b',') {
                self.cursor.skip_blanks();
                ids.push(alphabet.id_of_number(self.cursor.int().ok()?)?);
            }
            (self.eat(b']') && *width.get_or_insert(ids.len()) == ids.len() - first).then_some(())?;
        }
        let found = [1, row_starts.len() as u64, width? as u64];
        (self.eat(b']') && sides.is_none_or(|sides| sides == found)).then_some(())?;
        let mut filling =
            Filling { alphabet, row_starts, ..self.filling(self.board(self.shape, found, declared).ok()?, declared) };
        filling.board.rows(false).flatten().zip(ids).for_each(|(cell, id)| filling.ids.set(cell, id));
        Some(filling)
    }

    /// Reads with `read` inside one pair of brackets, where commas part the values.
    pub(super) fn bracketed<T>(&mut self, declared: Span, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let closing = self.open(declared)?;
        self.array_depth += 1;
        let value = read(self)?;
        self.array_depth -= 1;
        if self.eat(closing) { Ok(value) } else { Err(self.not_json(&format!("`{}`", char::from(closing)), declared)) }
    }

    /// Calls `item` at each item of the array that starts here.
    pub(super) fn array(&mut self, declared: Span, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let closing = self.open(declared)?;
        while !self.eat(closing) {
            self.meter.spend(4)?;
            item(self)?;
            if !self.eat(b',') && self.cursor.peek() != Some(closing) {
                return Err(self.not_json(&format!("`,` or `{}`", char::from(closing)), declared));
            }
        }
        Ok(())
    }

    /// Moves past the bracket that opens an array, and gives the one that must close it.
    fn open(&mut self, declared: Span) -> Result<u8> {
        let pair = [b"[]", b"{}"].into_iter().find(|[opening, _]| self.eat(*opening));
        pair.map(|[_, closing]| *closing).ok_or_else(|| self.not_json("`[`", declared))
    }

    /// Leaves the cursor at the next thing to read, or past it if it is `byte`.
    fn eat(&mut self, byte: u8) -> bool {
        while self.cursor.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
            self.cursor.at += 1;
        }
        let is_there = self.cursor.peek() == Some(byte);
        self.cursor.at += usize::from(is_there);
        is_there
    }

    fn json_row(&mut self, declared: Span) -> Result<ListedRow> {
        let (start, mut symbols) = (self.cursor.at, Vec::new());
        if self.is_before_array(self.cursor) {
            self.array(declared, |reader| {
                let (at, mut found) = (reader.cursor.at, Vec::new());
                reader.json_symbols(&mut found, declared)?;
                let [symbol] = found[..] else {
                    let error = Diagnostic::new(Code::BadJson, format!("expected one symbol, found {}", found.len()));
                    return Err(error
                        .at(span(at, reader.cursor.at))
                        .hint("each item of a row is the symbol of one cell")
                        .into());
                };
                symbols.push(symbol);
                Ok(())
            })?;
        } else if matches!(self.cursor.peek(), Some(b'"' | b'\'')) {
            self.json_symbols(&mut symbols, declared)?;
        } else {
            return Err(self.not_json("a row, as a string or an array", declared));
        }
        Ok((symbols, span(start, self.cursor.at)))
    }

    /// Adds the symbols of the string or the number that starts here.
    fn json_symbols(&mut self, symbols: &mut Vec<(Symbol, usize)>, declared: Span) -> Result<()> {
        let start = self.cursor.at;
        let (text, offset) = match self.cursor.peek() {
            Some(quote @ (b'"' | b'\'')) => (self.json_string(quote, declared)?, 1),
            _ => (self.cursor.int().map_err(|_| self.not_json("a string or a number", declared))?.to_string(), 0),
        };
        if !self.program.legend.is_numeric {
            symbols.extend(self.symbols_of(&text).map(|(at, c)| (Symbol::Char(c), start + offset + at)));
            return Ok(());
        }
        for word in text.split_whitespace() {
            let error = || Diagnostic::new(Code::BadJson, format!("expected a number, found `{}`", brief(word)));
            let hint = "the legend's symbols are numbers";
            let mut digits = Cursor::new(word, None);
            let number = digits.int().ok().filter(|_| digits.is_at_end());
            let number = number.ok_or_else(|| error().at(span(start, self.cursor.at)).hint(hint))?;
            symbols.push((Symbol::Number(number), start + offset));
        }
        Ok(())
    }

    pub(super) fn json_string(&mut self, quote: u8, declared: Span) -> Result<String> {
        self.cursor.string(quote).ok_or_else(|| self.not_json("a closed string", declared))
    }

    fn not_json(&self, wanted: &str, declared: Span) -> Stop {
        let found = self.cursor.rest().chars().next().map_or("the end of the input".to_owned(), |c| format!("`{c}`"));
        Diagnostic::new(Code::BadJson, format!("expected {wanted}, found {found}"))
            .at(span(self.cursor.at, self.cursor.at + 1))
            .label(declared, "while reading this")
            .hint("a value that starts with `[` is read as JSON, such as `[\"#.\", \"..\"]` or `[[1, 0], [0, 0]]`")
            .into()
    }
}
