//! A grid written as a JSON array of strings or of arrays, as LeetCode shows one.
//!
//! It is read here and not by a JSON library, so that a symbol that is not in the legend has a place to point at.

use super::Reader;
use super::cursor::span;
use super::grid::Filling;
use super::rows::Row;
use crate::board::Symbol;
use crate::diagnostic::{Code, Diagnostic, Result, Span, brief, plural};

/// A row's symbols, each with where it starts, and the place of the row.
type JsonRow = (Vec<(Symbol, usize)>, Span);

impl<'a> Reader<'a> {
    pub(super) fn json_grid(&mut self, sides: Option<[u64; 3]>, declared: Span) -> Result<Filling<'a>> {
        self.cursor.skip_space();
        let (start, mut rows, mut heights) = (self.cursor.at, Vec::new(), Vec::new());
        let mut level = |reader: &mut Self| {
            let before = rows.len();
            reader.array(declared, |reader| reader.json_row(declared).map(|row| rows.push(row)))?;
            heights.push(rows.len() - before);
            Ok(())
        };
        if self.program.shape.has_levels { self.array(declared, level) } else { level(self) }?;
        let is_padded = self.program.legend.has(' ');
        let widest = rows.iter().take(if is_padded { usize::MAX } else { 1 }).map(|row| row.0.len()).max();
        let sides = sides.unwrap_or([1, rows.len() as u64, widest.unwrap_or(0) as u64]);
        let board = self.board(sides, declared)?;
        if heights.len() as u64 != sides[0] || heights.iter().any(|&height| height as u64 != sides[1]) {
            let message = format!("the array has {}, expected {}", plural(rows.len(), "row"), sides[0] * sides[1]);
            let error = Diagnostic::new(Code::BadJson, message).at(span(start, self.cursor.at));
            return Err(error.label(declared, "while reading this").hint("the sizes before the grid must match it"));
        }
        let mut filling = self.filling(board, declared);
        for (index, (cells, (symbols, at))) in board.rows(false).zip(&rows).enumerate() {
            let row = Row { index, total: rows.len(), cells, is_stored: true };
            if symbols.len() > row.cells.len() || symbols.len() < row.cells.len() && !is_padded {
                return Err(row.wrong_length(symbols.len(), "symbol", *at, declared));
            }
            filling.row_starts.push(at.start);
            let padded = symbols.iter().copied().chain(std::iter::repeat((Symbol::Char(' '), at.end)));
            for (column, (symbol, start)) in padded.take(row.cells.len()).enumerate() {
                row.store(&mut filling, column, symbol, span(start, start + 1))?;
            }
        }
        Ok(filling)
    }

    /// Calls `item` at each item of the array that starts here.
    fn array(&mut self, declared: Span, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if !self.eat(b'[') {
            return Err(self.not_json("`[`", declared));
        }
        while !self.eat(b']') {
            self.meter.spend(4)?;
            item(self)?;
            if !self.eat(b',') && self.cursor.peek() != Some(b']') {
                return Err(self.not_json("`,` or `]`", declared));
            }
        }
        Ok(())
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

    fn json_row(&mut self, declared: Span) -> Result<JsonRow> {
        let (start, mut symbols) = (self.cursor.at, Vec::new());
        if self.cursor.peek() == Some(b'[') {
            self.array(declared, |reader| {
                let (at, mut found) = (reader.cursor.at, Vec::new());
                reader.json_symbols(&mut found, declared)?;
                let [symbol] = found[..] else {
                    let error = Diagnostic::new(Code::BadJson, format!("expected one symbol, found {}", found.len()));
                    return Err(error
                        .at(span(at, reader.cursor.at))
                        .hint("each item of a row is the symbol of one cell"));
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
            Some(quote @ (b'"' | b'\'')) => {
                (self.string(quote).ok_or_else(|| self.not_json("a closed string", declared))?, 1)
            }
            _ => (self.cursor.int().map_err(|_| self.not_json("a string or a number", declared))?.to_string(), 0),
        };
        if !self.program.legend.is_numeric {
            symbols.extend(self.symbols_of(&text).map(|(at, c)| (Symbol::Char(c), start + offset + at)));
            return Ok(());
        }
        for word in text.split_whitespace() {
            let error = |_| Diagnostic::new(Code::BadJson, format!("expected a number, found `{}`", brief(word)));
            let hint = "the legend's symbols are numbers";
            let number = word.parse().map_err(|problem| error(problem).at(span(start, self.cursor.at)).hint(hint))?;
            symbols.push((Symbol::Number(number), start + offset));
        }
        Ok(())
    }

    /// Python shows its lists with single quotes, so those are taken too.
    fn string(&mut self, quote: u8) -> Option<String> {
        let (rest, mut is_escaped) = (self.cursor.rest(), false);
        let is_end = |byte: u8| {
            let is_plain = !is_escaped;
            is_escaped = is_plain && byte == b'\\';
            is_plain && byte == quote
        };
        let inside = &rest[1..1 + rest.bytes().skip(1).position(is_end)?];
        let text = match quote {
            b'"' => serde_json::from_str(&rest[..inside.len() + 2]).ok()?,
            _ => inside.replace("\\\\", "\\").replace("\\'", "'"),
        };
        self.cursor.at += inside.len() + 2;
        Some(text)
    }

    fn not_json(&self, wanted: &str, declared: Span) -> Diagnostic {
        let found = self.cursor.rest().chars().next().map_or("the end of the input".to_owned(), |c| format!("`{c}`"));
        Diagnostic::new(Code::BadJson, format!("expected {wanted}, found {found}"))
            .at(span(self.cursor.at, self.cursor.at + 1))
            .label(declared, "while reading this")
            .hint("a grid that starts with `[` is read as JSON, such as `[\"#.\", \"..\"]` or `[[1, 0], [0, 0]]`")
    }
}
