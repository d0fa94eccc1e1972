//! `notes`: tells the rows of a level from the titles, remarks and solutions around it.
//!
//! A row with a wrong symbol must not pass for a note, or the level would be misread. So only the lines at either end
//! of a block are judged by themselves, and those between two rows are rows.

use super::cursor::Cursor;
use super::{Reader, line_start};
use crate::base::diagnostic::Source;
use crate::compile::program::Program;
use crate::data::board::Symbol;

/// A line that starts with this many symbols is a row, whatever follows them.
const MIN_LEADING_SYMBOLS: usize = 3;

/// What a line is made of, blanks aside.
struct Census {
    leading_symbols: usize,
    symbols: usize,
    others: usize,
    has_two_kinds: bool,
}

impl Census {
    fn of(program: &Program, line: &str) -> Self {
        let run_length = program.format.run_length;
        let is_markup = |c: char| run_length.is_some_and(|it| "()".contains(c) || it.separator == Some(c));
        let (mut census, mut first) = (Self { leading_symbols: 0, symbols: 0, others: 0, has_two_kinds: false }, None);
        for (at, c) in line.char_indices().filter(|&(_, c)| !c.is_whitespace() && c != Symbol::EMOJI_STYLE) {
            let is_count = || {
                let mut after = line[at..].chars().take(8).skip_while(char::is_ascii_digit);
                run_length.is_some()
                    && c.is_ascii_digit()
                    && after.next().is_some_and(|it| it == '(' || program.legend.has(it))
            };
            if program.legend.has(c) {
                census.symbols += 1;
                census.leading_symbols += usize::from(census.others == 0);
                census.has_two_kinds |= *first.get_or_insert(c) != c;
            } else if !is_markup(c) && !is_count() {
                census.others += 1;
            }
        }
        census
    }

    fn is_mostly_symbols(&self) -> bool {
        self.symbols > self.others
    }

    fn is_row(&self) -> bool {
        self.is_mostly_symbols() || self.leading_symbols >= MIN_LEADING_SYMBOLS
    }
}

impl<'a> Reader<'a> {
    pub(super) fn skip_notes(&mut self) {
        self.cursor = self.after_notes(self.cursor);
    }

    /// The start of the next level, or the end.
    pub(super) fn after_notes(&self, mut cursor: Cursor<'a>) -> Cursor<'a> {
        if !self.program.format.has_notes || self.is_judging {
            return cursor;
        }
        loop {
            cursor.skip_blank_lines();
            if cursor.is_at_end() || self.is_json_grid(cursor) {
                return cursor;
            }
            // A rule of dashes is all symbols too, but of one kind.
            let rows = self.rows_among_notes(cursor);
            let census = rows.iter().map(|row| Census::of(self.program, row));
            if census.clone().any(|row| row.is_mostly_symbols() && (row.has_two_kinds || rows.len() > 2)) {
                return cursor;
            }
            (0..rows.len().max(1)).for_each(|_| cursor.next_line());
        }
    }

    /// The rows from here up to a note. There are none if a note starts here.
    pub(super) fn rows_among_notes(&self, cursor: Cursor<'a>) -> Vec<&'a str> {
        let (mut rows, mut length) = (Vec::new(), 0);
        for line in Self::paragraph(cursor) {
            let census = Census::of(self.program, line);
            rows.push(line);
            if census.is_row() {
                length = rows.len();
            } else if length == 0 || census.leading_symbols == 0 {
                break;
            }
        }
        rows.truncate(length);
        rows
    }
}

/// Where the first bytes are that are not text. Those in a comment or a note do no harm.
pub(super) fn first_undecodable(program: &Program, source: &Source) -> Option<usize> {
    let mut cursor = Cursor::new(&source.text, Some(program));
    let mut at = source.undecodable()?;
    loop {
        cursor.at = line_start(&source.text, at);
        let is_skipped =
            cursor.is_at_comment() || program.format.has_notes && !Census::of(program, cursor.line()).is_row();
        if !is_skipped || source.text[at..].starts_with('\0') {
            return Some(at);
        }
        cursor.next_line();
        at = cursor.at + cursor.rest().find(char::REPLACEMENT_CHARACTER)?;
    }
}
