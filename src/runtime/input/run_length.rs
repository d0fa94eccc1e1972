//! `run_length`: rows in which a count repeats a symbol or a group, as in `7#|#@2(-$).#`.

use super::Reader;
use super::cursor::span;
use super::grid::{Filling, ListedRow};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::stop::Result;
use crate::compile::program::RunLength;
use crate::data::board::Symbol;

/// A few digits can ask for any number of symbols, and each is listed before it is stored.
const MAX_SYMBOLS: usize = 1 << 22;

impl<'a> Reader<'a> {
    /// The format's `run_length`, if the rows that start here make use of it.
    pub(super) fn run_length_in_use(&self) -> Option<RunLength> {
        let encoding = self.program.format.run_length?;
        let is_markup = |c: char| c.is_ascii_digit() || encoding.separator == Some(c);
        self.row_lines().iter().any(|line| line.contains(is_markup)).then_some(encoding)
    }

    pub(super) fn run_length_grid(
        &mut self,
        encoding: RunLength,
        sides: Option<[u64; 3]>,
        declared: Span,
    ) -> Result<Filling<'a>> {
        let (lines, mut rows, mut room) = (self.row_lines(), Vec::new(), MAX_SYMBOLS);
        self.cursor.skip_blank_lines();
        let start = self.cursor.at;
        for line in lines {
            if sides.is_some_and(|[levels, height, _]| rows.len() as u64 >= levels * height) {
                break;
            }
            let mut at = self.cursor.at;
            for text in line.split_terminator(|c| encoding.separator == Some(c)) {
                let row = self.expanded(text, at, room, declared)?;
                room -= row.0.len();
                at += text.len() + encoding.separator.map_or(0, char::len_utf8);
                rows.push(row);
            }
            self.cursor.next_line();
        }
        self.listed_grid(&rows, sides, span(start, self.cursor.at), declared)
    }

    /// `text` is one row, which starts at `start` and may have `room` symbols.
    fn expanded(&self, text: &str, start: usize, room: usize, declared: Span) -> Result<ListedRow> {
        let place = span(start, start + text.len());
        let malformed = |problem: &str| {
            let error = Diagnostic::new(Code::RowLength, format!("this row has {problem}")).at(place);
            error.label(declared, "while reading this").hint("a count repeats what follows it, as in `3#` or `2(#-)`")
        };
        let (mut symbols, mut count, mut groups) = (Vec::new(), None::<usize>, Vec::new());
        for (offset, c) in self.symbols_of(text) {
            let (from, times) = match (c, c.to_digit(10)) {
                (_, Some(digit)) => {
                    count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
                    continue;
                }
                ('(', _) if !self.program.legend.has(c) => {
                    groups.push((symbols.len(), count.take().unwrap_or(1)));
                    continue;
                }
                (')', _)
                    if count.is_none()
                        && let Some(group) = groups.pop() =>
                {
                    group
                }
                _ => {
                    symbols.push((Symbol::Char(c), start + offset));
                    (symbols.len() - 1, count.take().unwrap_or(1))
                }
            };
            let length = symbols.len() - from;
            if length.saturating_mul(times).saturating_add(from) > room {
                let message = format!("these rows are past the limit of {MAX_SYMBOLS} cells for a run-length grid");
                return Err(Diagnostic::new(Code::BoardTooLarge, message).at(place).hint("write the rows out").into());
            }
            (length..length * times).for_each(|index| symbols.push(symbols[from + index - length]));
            symbols.truncate(from + length * times);
        }
        match (count, groups.is_empty()) {
            (Some(_), _) => Err(malformed("a count with nothing after it").into()),
            (_, false) => Err(malformed("a `(` that is never closed").into()),
            _ => Ok((symbols, place)),
        }
    }
}
