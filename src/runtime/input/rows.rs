//! A grid written as lines of characters or of numbers.

use std::fmt;
use std::ops::Range;

use super::Reader;
use super::cursor::{Cursor, MINUS_SIGNS, NotAnInt, is_blank, span};
use super::field::{MISSING_COUNT, TITLE};
use super::grid::{Filling, ListedRow};
use super::quick_rows::{copy_known_bytes, copy_known_digits, copy_known_pairs, copy_numbers};
use crate::base::diagnostic::{Code, Diagnostic, Span, plural};
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::board::{Board, Symbol};

impl<'a> Reader<'a> {
    pub(super) fn text_grid(&mut self, sides: Option<[u64; 3]>, declared: Span) -> Result<Filling<'a>> {
        let (is_sized, is_numeric) = (sides.is_some(), self.program.legend.is_numeric);
        let sides = sides.map_or_else(|| self.measure(declared), Ok)?;
        let board = self.board(self.shape, sides, declared)?;
        let start = self.cursor;

        if is_sized && let Some(rows) = self.rows_on_one_line(sides).or_else(|| self.rows_in_one_word(sides)) {
            self.cursor.at = rows.last().map_or(start.at, |row| row.1.end);
            return self.listed_grid(&rows, Some(sides), span(start.at, self.cursor.at), declared);
        }
        // A board gets its memory only once there is text enough to fill it. Otherwise the rows are only checked.
        let least_text = sides[0] * sides[1] * if self.spaces_count() { 1 } else { sides[2] };
        let has_text = least_text <= self.cursor.rest().len() as u64 + 1;
        let mut filling = self.filling(if has_text { board.clone() } else { Board::empty() }, declared);
        for (index, cells) in board.rows(false).enumerate() {
            let row = Row { index, cells, is_stored: has_text, total: (sides[0] * sides[1]) as usize };
            let starts_level = board.shape.has_levels && index % sides[1] as usize == 0;
            let read = match is_numeric {
                true => self.number_row(&mut filling, &row, is_sized),
                false => self.char_row(&mut filling, &row, starts_level),
            };
            let explain = |fault| {
                if is_sized { self.with_likely_cause(fault, start, sides) } else { self.with_title(fault, start) }
            };
            read.map_err(|stop| stop.map_fault(explain))?;
        }
        Ok(filling)
    }

    /// The error for a grid of numbers that starts here, if it has as many lines as columns, each as long as a column.
    pub(super) fn swapped_sides(&self, [levels, rows, cols]: [u64; 3], declared: Span) -> Option<Diagnostic> {
        let mut cursor = self.cursor;
        let is_as_long_as_a_column = |_| {
            cursor.skip_blank_lines();
            if !cursor.is_at_line_start() {
                return false;
            }
            let numbers = cursor.line().split_ascii_whitespace().take(clamped(rows).saturating_add(1)).count();
            cursor.next_line();
            numbers as u64 == rows
        };
        (self.program.legend.is_numeric && rows != cols && (0..levels * cols).all(is_as_long_as_a_column))
            .then_some(())?;
        let mut first = self.cursor;
        first.skip_space();
        let [found, wanted] = [(cols, rows), (rows, cols)]
            .map(|(lines, numbers)| format!("{} of {}", plural(lines, "row"), plural(numbers, "number")));
        let error = Diagnostic::new(Code::RowLength, format!("the grid has {found}, expected {wanted}"));
        let error = error.at(span(first.at, first.at + first.line().len())).label(declared, "while reading this");
        Some(error.hint("are the height and the width swapped?"))
    }

    /// The rows of a sized grid of characters, if they are the words of one line: a paste often loses its line breaks.
    fn rows_on_one_line(&self, [levels, rows, cols]: [u64; 3]) -> Option<Vec<ListedRow>> {
        let mut cursor = self.cursor;
        let may_be =
            !self.program.legend.is_numeric && !self.spaces_count() && levels * rows > 1 && cursor.skip_space();
        // Most first rows end just where they should.
        (may_be && cursor.rest().as_bytes().get(cols as usize) != Some(&b'\n')).then_some(())?;
        let is_whole_line = cursor.is_at_line_start();
        let next_row = |_| {
            cursor.skip_blanks();
            let (start, word) = (cursor.at, cursor.word());
            cursor.at += word.len();
            let symbols: Vec<_> = self.symbols_of(word).map(|(at, c)| (Symbol::Char(c), start + at)).collect();
            (symbols.len() as u64 == cols).then(|| (symbols, span(start, cursor.at)))
        };
        let found: Vec<ListedRow> = (0..levels * rows).map(next_row).collect::<Option<_>>()?;
        // Otherwise this is more likely one row that is too long, with blanks in it.
        let length = cursor.at - found[0].1.start;
        let has_twin = Self::paragraph(self.cursor).nth(1).is_some_and(|line| line.trim_start().len() == length);
        (!is_whole_line || cols > 1 && !has_twin).then_some(found)
    }

    /// The rows of a sized grid of characters, if all its cells are one word, as in collections of Rush Hour boards.
    fn rows_in_one_word(&self, [levels, rows, cols]: [u64; 3]) -> Option<Vec<ListedRow>> {
        let mut cursor = self.cursor;
        if self.program.legend.is_numeric || self.spaces_count() || self.is_judging || levels * rows < 2 {
            return None;
        }
        cursor.skip_space();
        let (start, word) = (cursor.at, cursor.word());
        if (word.len() as u64) < levels * rows * cols {
            return None;
        }
        let symbols: Vec<_> = self.symbols_of(word).map(|(at, c)| (Symbol::Char(c), start + at)).collect();
        // Unless each line is a case, a second line of this length shows that these are rows, and the sizes are wrong.
        let has_twin = Self::paragraph(self.cursor).nth(1).is_some_and(|line| line.trim().len() == word.len());
        let is_one_a_line = self.program.format.cases.is_some() && self.program.format.body().len() == 1;
        if symbols.len() as u64 != levels * rows * cols || has_twin && !is_one_a_line {
            return None;
        }
        let ends = symbols.iter().step_by(clamped(cols)).skip(1).map(|(_, at)| *at).chain([start + word.len()]);
        Some(symbols.chunks(clamped(cols)).zip(ends).map(|(row, end)| (row.to_vec(), span(row[0].1, end))).collect())
    }

    fn spaces_count(&self) -> bool {
        self.program.legend.has(' ')
    }

    /// The number of symbols or numbers on a line.
    fn width(&self, line: &str) -> usize {
        match self.program.legend.is_numeric {
            true => line.split_ascii_whitespace().count(),
            false => self.symbols_of(line).count(),
        }
    }

    pub(super) fn symbols_of<'t>(&self, line: &'t str) -> impl Iterator<Item = (usize, char)> + use<'t> {
        let spaces_count = self.spaces_count();
        let counts = move |c: char| c != Symbol::EMOJI_STYLE && (spaces_count || !c.is_ascii() || !is_blank(c as u8));
        line.char_indices().filter(move |&(_, c)| counts(c))
    }

    /// The lines from here up to a blank line, a comment or the end.
    pub(super) fn paragraph(mut cursor: Cursor<'a>) -> impl Iterator<Item = &'a str> {
        cursor.skip_blank_lines();
        std::iter::from_fn(move || {
            let line = Some(cursor.line()).filter(|line| !line.is_empty() && !cursor.is_at_comment())?;
            cursor.next_line();
            Some(line)
        })
    }

    /// The lines of the grid that starts here, if it states no size.
    pub(super) fn row_lines(&self) -> Vec<&'a str> {
        if self.program.format.has_notes && !self.is_judging {
            self.rows_among_notes(self.cursor)
        } else {
            Self::paragraph(self.cursor).collect()
        }
    }

    /// Finds the size of a grid that states none.
    fn measure(&mut self, declared: Span) -> Result<[u64; 3]> {
        self.cursor.skip_blank_lines();
        let lines = self.row_lines();
        if let [line] = lines[..] {
            self.is_one_row(line, declared)?;
        }
        let measured = lines.iter().take(if self.spaces_count() { usize::MAX } else { 1 });
        match measured.map(|line| self.width(line)).max() {
            Some(width) => Ok([1, lines.len() as u64, width as u64]),
            None => Err(self.ended("the grid", declared).into()),
        }
    }

    /// Fails if a grid's only line could as well be several rows that have lost their line breaks.
    fn is_one_row(&self, line: &str, declared: Span) -> Result<()> {
        let widths: Vec<usize> = line.split_ascii_whitespace().map(|word| self.width(word)).collect();
        let is_known = |word: &str| self.symbols_of(word).all(|(_, c)| self.program.legend.has(c));
        match widths[..] {
            [width, _, ..]
                if width > 1 && !self.spaces_count() && widths.iter().all(|&it| it == width) && is_known(line) =>
            {
                let message = format!(
                    "this line is either one row, or {} rows of {width} without their line breaks",
                    widths.len()
                );
                Err(Diagnostic::new(Code::RowLength, message)
                    .at(span(self.cursor.at, self.cursor.at + line.len()))
                    .label(declared, "while reading this")
                    .hint("put each row on a line of its own, or leave out the blanks inside the one row")
                    .into())
            }
            _ => Ok(()),
        }
    }

    fn char_row(&mut self, filling: &mut Filling, row: &Row, starts_level: bool) -> Result<()> {
        if starts_level || !self.spaces_count() {
            self.cursor.skip_blank_lines();
        } else if !self.cursor.is_at_line_start() && self.cursor.is_at_line_end() {
            self.cursor.next_line();
        }
        while self.cursor.is_at_comment() {
            self.cursor.next_line();
        }
        if self.cursor.is_at_end() {
            return Err(self.ended(&row.name(), filling.declared).into());
        }
        let (start, rest) = (self.cursor.at, self.cursor.rest().as_bytes());
        filling.row_starts.push(start);
        // Most rows end just where they should, so their end need not be searched for.
        if row.is_stored
            && rest.get(row.cells.len()) == Some(&b'\n')
            && copy_known_bytes(filling, &rest[..row.cells.len()], row.cells.clone())
        {
            self.cursor.at += row.cells.len() + 1;
            return Ok(());
        }
        let line = self.cursor.line();
        if !(row.is_stored && copy_known_bytes(filling, line.as_bytes(), row.cells.clone())) {
            let padding = std::iter::repeat_n((line.len(), ' '), if self.spaces_count() { row.cells.len() } else { 0 });
            let width = self.width(line);
            for (column, (offset, c)) in
                self.symbols_of(line).chain(padding).take(width.max(row.cells.len())).enumerate()
            {
                row.store(filling, column, Symbol::Char(c), span(start + offset, start + offset + c.len_utf8()))?;
            }
            if width > row.cells.len() || width < row.cells.len() && !self.spaces_count() {
                return Err(row
                    .wrong_length(width, "symbol", span(start, start + line.len()), filling.declared)
                    .into());
            }
        }
        self.cursor.at += line.len();
        self.cursor.next_line();
        Ok(())
    }

    /// Without `is_sized`, the row must be one whole line.
    fn number_row(&mut self, filling: &mut Filling, row: &Row, is_sized: bool) -> Result<()> {
        self.begin(&fmt::from_fn(|out| out.write_str(&row.name())), filling.declared)?;
        let first = self.cursor;
        filling.row_starts.push(first.at);
        let mut column = 0;
        while column < row.cells.len() {
            if row.is_stored && filling.written.is_empty() && !self.is_judging {
                for copy in [copy_known_digits, copy_known_pairs, copy_numbers] {
                    column += copy(filling, &mut self.cursor, row.cells.start + column..row.cells.end);
                }
            }
            if column == row.cells.len() || !is_sized && self.cursor.is_at_line_end() {
                break;
            }
            self.begin(&fmt::from_fn(|out| write!(out, "number {} of {}", column + 1, row.name())), filling.declared)?;
            let start = self.cursor.at;
            let number = self.grid_number(filling.declared)?;
            row.store(filling, column, Symbol::Number(number), span(start, self.cursor.at))?;
            column += 1;
        }
        if is_sized || column == row.cells.len() && self.cursor.is_at_line_end() {
            return Ok(());
        }
        let line = first.line();
        Err(row
            .wrong_length(self.width(line), "number", span(first.at, first.at + line.len()), filling.declared)
            .into())
    }

    fn grid_number(&mut self, declared: Span) -> Result<i64> {
        let (mut after, word) = (self.cursor, self.cursor.word());
        let hint = match after.int() {
            Ok(number)
                if !after
                    .word()
                    .starts_with(|c: char| c.is_alphanumeric() || ".,;+".contains(c) || MINUS_SIGNS.contains(&c)) =>
            {
                let start = std::mem::replace(&mut self.cursor, after).at;
                return self.check_spelling(start, Some(number), declared).map(|()| number);
            }
            _ if word.contains([',', ';']) => "separate the numbers with spaces, or put the grid in `[[ ]]` as JSON",
            Err(NotAnInt::TooLarge) => "it does not fit in 64 bits; for a grid of digits, quote the legend's symbols",
            _ => "the legend's symbols are numbers, so the grid holds whole numbers with spaces between them",
        };
        Err(self.unexpected("a number", declared).hint(hint).into())
    }

    /// Notices a first line that is words, where a grid without a size should start.
    fn with_title(&self, error: Diagnostic, start: Cursor) -> Diagnostic {
        let is_first_line = error.span().is_some_and(|at| !start.text[..at.start].trim_start().contains('\n'));
        let strangers = start.line().chars().filter(|&c| c.is_alphabetic() && !self.program.legend.has(c));
        error.maybe_hint((is_first_line && strangers.count() >= 3).then(|| TITLE.to_owned()))
    }

    /// Looks at the shape of the text for what may really be wrong with a sized grid.
    fn with_likely_cause(&self, error: Diagnostic, start: Cursor<'a>, [_, rows, cols]: [u64; 3]) -> Diagnostic {
        let widths = || Self::paragraph(start).map(|line| self.width(line) as u64);
        let is_packed = self.program.legend.is_numeric
            && cols > 1
            && Self::paragraph(start).next().is_some_and(|line| {
                line.trim().len() as u64 == cols && line.trim().bytes().all(|byte| byte.is_ascii_digit())
            });
        let is_one_short =
            error.code != Code::InputEnded && widths().take_while(|&it| it == cols).count() as u64 + 1 == rows;
        let cause = if rows != cols && widths().take_while(|&width| width == rows).count() as u64 >= cols {
            format!("the text has {} of {rows}: are the height and the width swapped?", plural(cols, "row"))
        } else if is_packed {
            "the digits stand side by side; to read them one by one, quote the legend's symbols, as in `'0'`".to_owned()
        } else if self.number <= 1 && self.counts_cases() && self.first_line_has_several_numbers() {
            MISSING_COUNT.to_owned()
        } else if is_one_short && error.code == Code::UnknownSymbol && widths().nth(rows as usize - 1) != Some(cols) {
            "this line does not look like a row; is one missing above it?".to_owned()
        } else {
            return error;
        };
        error.hint(cause)
    }

    fn first_line_has_several_numbers(&self) -> bool {
        self.program.format.header.len() == 1
            && self.cursor.text.trim_start().lines().next().is_some_and(|it| it.split_whitespace().count() > 1)
    }
}

pub(super) struct Row {
    pub index: usize,
    pub total: usize,
    pub cells: Range<usize>,
    pub is_stored: bool,
}

impl Row {
    fn name(&self) -> String {
        format!("row {} of {}", self.index + 1, self.total)
    }

    pub fn store(&self, filling: &mut Filling, column: usize, symbol: Symbol, at: Span) -> Result<()> {
        let id = filling.alphabet.id(symbol).ok_or_else(|| filling.alphabet.unknown(symbol, Some(at)))?;
        if self.is_stored && column < self.cells.len() {
            filling.ids.set(self.cells.start + column, id);
            filling.written.get_mut(self.index).into_iter().for_each(|row| row.cells.push((symbol, at)));
        }
        Ok(())
    }

    pub fn wrong_length(&self, found: usize, unit: &str, at: Span, declared: Span) -> Diagnostic {
        let message = format!("row {} has {}, expected {}", self.index + 1, plural(found, unit), self.cells.len());
        let hint = if found < self.cells.len() {
            "is something missing from this row, or a whole row above it?"
        } else {
            "every row has the same length"
        };
        Diagnostic::new(Code::RowLength, message).at(at).label(declared, "while reading this").hint(hint)
    }
}
