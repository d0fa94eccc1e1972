//! Lines of coloured text.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::diagnostic::printable;
use crate::picture::palette::Colour;

/// `None` is the terminal's own colour.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Style {
    pub ink: Option<Colour>,
    pub fill: Option<Colour>,
    pub is_bold: bool,
}

impl Style {
    pub const BOLD: Self = Self { ink: None, fill: None, is_bold: true };
    pub const FAINT: Self = Self { ink: Some(Colour::FAINT), fill: None, is_bold: false };

    pub fn on(fill: Option<Colour>) -> Self {
        Self { ink: fill.map(Colour::ink), fill, is_bold: false }
    }
}

#[derive(Default)]
pub(super) struct Line {
    pieces: Vec<(Style, String)>,
    /// In columns.
    pub width: usize,
}

impl Line {
    pub fn of(text: &str, style: Style) -> Self {
        let mut line = Self::default();
        line.push(text, style);
        line
    }

    pub fn push(&mut self, text: &str, style: Style) {
        let text = visible(text);
        self.width += text.width();
        match self.pieces.last_mut() {
            Some((last, before)) if *last == style => *before += &text,
            _ => self.pieces.push((style, text)),
        }
    }

    pub fn append(&mut self, other: Self) {
        other.pieces.iter().for_each(|(style, text)| self.push(text, *style));
    }

    pub fn pad_to(&mut self, width: usize, style: Style) {
        self.push(&" ".repeat(width.saturating_sub(self.width)), style);
    }

    pub fn finish(self, in_colour: bool) -> String {
        let mut out = String::new();
        for (style, text) in self.pieces.into_iter().filter(|(_, text)| !text.is_empty()) {
            let colours =
                [(38, style.ink), (48, style.fill)].map(|(role, it)| Some(format!("{role};5;{}", it?.indexed())));
            let codes: Vec<String> =
                style.is_bold.then(|| "1".into()).into_iter().chain(colours.into_iter().flatten()).collect();
            let _ = if in_colour && !codes.is_empty() {
                write!(out, "\x1b[{}m{text}\x1b[0m", codes.join(";"))
            } else {
                out.write_str(&text)
            };
        }
        out.truncate(out.trim_end().len());
        out
    }
}

/// On one line, and with nothing that a terminal would act on.
pub(in crate::picture) fn visible(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Breaks a text at spaces, or else anywhere, into lines of at most this many columns. Its indent goes on each.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    let text = visible(text);
    let (indent, words) = text.split_at(text.len() - text.trim_start().len());
    let room = width.saturating_sub(indent.len()).max(2);
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    // The numbers in `cell(1, 2)` stay together.
    let (mut before, mut is_in_brackets) = ([' '; 2], false);
    let may_break = |c: char| {
        let [second_last, last] = before;
        before = [last, c];
        is_in_brackets = c == '(' || is_in_brackets && c != ')';
        c == ' ' && !(is_in_brackets && last == ',' && second_last.is_ascii_digit())
    };
    for word in words.split_inclusive(may_break) {
        let needs = word.trim_end().width();
        for (index, c) in word.char_indices() {
            let ahead = if index == 0 && needs <= room { needs } else { c.width().unwrap_or(0) };
            if used + ahead > room && c != ' ' {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            line.push(c);
            used += c.width().unwrap_or(0);
        }
    }
    lines.into_iter().chain([line]).map(|line| format!("{indent}{}", line.trim_end())).collect()
}

#[cfg(test)]
mod tests {
    use super::wrap;

    #[test]
    fn texts_break_at_spaces_and_long_words_anywhere() {
        assert_eq!(wrap("one two three", 7), ["one two", "three"]);
        assert_eq!(wrap("  a 열쇠열쇠열쇠", 8), ["  a 열쇠", "  열쇠열", "  쇠"]);
        assert_eq!(wrap("at cell(1, 2)", 11), ["at", "cell(1, 2)"]);
        assert_eq!(wrap("", 8), [""]);
    }
}
