//! A position in the input's text, and the small things that are read there.

use super::output::Joint;
use crate::base::diagnostic::{SourceId, Span};
use crate::compile::program::{Legend, Program};
use crate::data::board::Symbol;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    /// In another program's output: how the last thing that was read may touch the next.
    pub last_joint: Joint,
    /// The program whose `comments` are skipped, if it has any.
    commented: Option<&'t Program>,
}

/// The hyphen, and what typesetting and word processors put in its place.
pub(super) const MINUS_SIGNS: [char; 7] = ['-', '\u{2212}', '\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{FF0D}'];

pub(super) enum NotAnInt {
    NoDigits,
    TooLarge,
}

pub(super) fn span(start: usize, end: usize) -> Span {
    Span::new(SourceId::Input, start, end)
}

/// White space within a line. Other scripts' spaces were made plain when the text was tidied.
#[inline]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str, program: Option<&'t Program>) -> Self {
        Self { text, at: 0, last_joint: Joint::Open, commented: program.filter(|it| !it.format.comments.is_empty()) }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn is_at_end(&self) -> bool {
        self.at == self.text.len()
    }

    /// Whether nothing but blanks comes before this point on its line.
    pub fn is_at_line_start(&self) -> bool {
        self.text.as_bytes()[..self.at].iter().rev().find(|&&byte| !is_blank(byte)).is_none_or(|&byte| byte == b'\n')
    }

    /// The rest of the line, without the blanks at its end.
    pub fn line(&self) -> &'t str {
        let rest = self.rest();
        rest[..rest.find('\n').unwrap_or(rest.len())].trim_end_matches(|c: char| c.is_ascii() && is_blank(c as u8))
    }

    pub fn next_line(&mut self) {
        self.at = self.rest().find('\n').map_or(self.text.len(), |length| self.at + length + 1);
    }

    pub fn is_at_comment(&self) -> bool {
        let Some(Program { format, legend, .. }) = self.commented else { return false };
        let mut first = *self;
        first.skip_blanks();
        let sign = format.comments.iter().find(|sign| first.rest().starts_with(sign.as_str()));
        sign.is_some_and(|sign| self.is_at_line_start() && !is_row(legend, sign, first.line()))
    }

    /// Whether the rest of this line is blank.
    pub fn is_at_line_end(&self) -> bool {
        let mut ahead = *self;
        ahead.skip_blanks();
        matches!(ahead.peek(), None | Some(b'\n'))
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        while self.peek().is_some_and(is_blank) {
            self.at += 1;
        }
    }

    /// Moves to the start of a line with something on it, unless more follows on this one.
    pub fn skip_blank_lines(&mut self) {
        while !self.is_at_end() && (self.is_at_line_end() || self.is_at_comment()) {
            self.next_line();
        }
    }

    /// Moves to the next thing to read. Returns false at the end of the text.
    #[inline]
    pub fn skip_space(&mut self) -> bool {
        if self.commented.is_none() {
            while self.peek().is_some_and(|byte| byte == b'\n' || is_blank(byte)) {
                self.at += 1;
            }
            return !self.is_at_end();
        }
        self.skip_blank_lines();
        self.skip_blanks();
        !self.is_at_end()
    }

    /// Whether a blank line or the end comes before the next thing to read.
    pub fn is_before_gap(&self) -> bool {
        let mut ahead = *self;
        if !ahead.is_at_line_start() && ahead.is_at_line_end() {
            ahead.next_line();
        }
        while ahead.is_at_comment() {
            ahead.next_line();
        }
        ahead.is_at_line_end()
    }

    /// The text from here to the next white space.
    pub fn word(&self) -> &'t str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|byte| byte == b'\n' || is_blank(byte)).unwrap_or(rest.len())]
    }

    pub fn word_span(&self) -> Span {
        span(self.at, self.at + self.word().len())
    }

    /// Reads up to the last digit. Does not move if it fails.
    #[inline]
    pub fn int(&mut self) -> Result<i64, NotAnInt> {
        // Up to 18 digits cannot overflow.
        let digits = self.text.as_bytes()[self.at..].iter().take(19).take_while(|byte| byte.is_ascii_digit());
        match digits.fold((0, 0_u64), |(length, int), digit| (length + 1, 10 * int + u64::from(digit - b'0'))) {
            (length @ 1..=18, int) => {
                self.at += length;
                Ok(int as i64)
            }
            _ => self.signed_int(),
        }
    }

    fn signed_int(&mut self) -> Result<i64, NotAnInt> {
        let rest = self.rest();
        let unsigned = rest.strip_prefix(MINUS_SIGNS);
        let (is_negative, unsigned) = (unsigned.is_some(), unsigned.or(rest.strip_prefix('+')).unwrap_or(rest));
        let digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
        let size: u64 = unsigned[..digits]
            .parse()
            .map_err(|_| if digits == 0 { NotAnInt::NoDigits } else { NotAnInt::TooLarge })?;
        let int = if is_negative { 0_i64.checked_sub_unsigned(size) } else { size.try_into().ok() };
        let int = int.ok_or(NotAnInt::TooLarge)?;
        self.at += rest.len() - unsigned.len() + digits;
        Ok(int)
    }

    /// Reads the string that this quote opens. Python shows its lists with single quotes, so those are taken too.
    pub fn string(&mut self, quote: u8) -> Option<String> {
        let (rest, mut is_escaped) = (self.rest(), false);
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
        self.at += inside.len() + 2;
        Some(text)
    }

    /// Moves past a text if it is the next thing to read.
    pub fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.skip_space() && ahead.rest().starts_with(text);
        if is_there {
            self.at = ahead.at + text.len();
        }
        is_there
    }

    /// Whether this text is the next thing to read.
    pub fn is_before(mut self, text: &str) -> bool {
        self.eat(text)
    }

    pub fn end_span(&self) -> Span {
        span(self.text.len(), self.text.len())
    }
}

/// Whether a line that starts with a comment's sign is a row all the same, because that sign is a symbol too. A row with
/// a few wrong symbols is still a row, so that it gets a report and is not dropped.
fn is_row(legend: &Legend, sign: &str, line: &str) -> bool {
    let is_named = |symbol: Symbol| legend.line_of(symbol).is_some_and(|it| !it.symbols.is_empty());
    let words = || line.split_ascii_whitespace();
    if legend.is_numeric {
        return words().all(|word| word.parse().is_ok_and(|number| legend.line_of(Symbol::Number(number)).is_some()));
    }
    let symbols = line.chars().filter(|&c| c != ' ' && legend.has(c)).count();
    let others = line.chars().filter(|&c| c != ' ' && !legend.has(c)).count();
    let is_prose = !legend.has(' ') && words().count() > 1 && words().any(|word| word.chars().count() > 1);
    sign.trim_end().chars().all(|c| is_named(Symbol::Char(c))) && symbols > others && !is_prose
}
