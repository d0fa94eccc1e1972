//! The texts that diagnostics point into, decoded and tidied once so that no later phase meets a CR or a BOM.

use super::{Code, Diagnostic, Position};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SourceId {
    #[default]
    Puzzle,
    /// The text of one `--set` or `--where`.
    Flag(u32),
    Input,
}

/// A range of bytes in a source's tidied text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub source: SourceId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(source: SourceId, start: usize, end: usize) -> Self {
        Self { source, start, end }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// The size before it was decoded and tidied.
    pub bytes_read: usize,
    /// Where the first bytes were that are not text; they have been replaced.
    undecodable: Option<usize>,
}

impl Source {
    /// Reads UTF-8, or UTF-16 with a BOM.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        let bytes_read = bytes.len();
        let (text, is_sound) = decoded(bytes);
        let text = tidy(text);
        // UTF-16 without its BOM is valid UTF-8, with a NUL beside every letter.
        let nul = || text.bytes().take(4).position(|byte| byte == 0);
        let undecodable = if is_sound { nul() } else { text.find(char::REPLACEMENT_CHARACTER) };
        Self { name: name.into(), text, bytes_read, undecodable }
    }

    /// Takes a program's output as a judge does. Only its line ends are tidied, and what cannot be seen still counts.
    pub fn of_output(name: impl Into<String>, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.into(), text, bytes_read: bytes.len(), undecodable: None }
    }

    pub fn undecodable(&self) -> Option<usize> {
        self.undecodable
    }

    pub fn encoding_error(&self, id: SourceId) -> Option<Diagnostic> {
        self.undecodable.map(|at| self.encoding_error_at(id, at))
    }

    pub fn encoding_error_at(&self, id: SourceId, at: usize) -> Diagnostic {
        let code = if id == SourceId::Input { Code::InputEncoding } else { Code::PuzzleEncoding };
        let cause = if self.text[at..].starts_with('\0') {
            "a zero byte, as in UTF-16 without a BOM"
        } else {
            "these bytes are in another encoding"
        };
        let error = Diagnostic::new(code, "the file is not UTF-8 text").label(Span::new(id, at, at + 1), cause);
        error.hint("save the file as UTF-8")
    }
}

/// The text before it is tidied, and whether every byte could be decoded. Valid UTF-8 is not copied.
pub(crate) fn decoded(bytes: Vec<u8>) -> (String, bool) {
    String::from_utf8(bytes).map(|text| (text, true)).unwrap_or_else(|error| {
        // The library's tables would add 80 kB to the download, and a browser has decoded its text already.
        if cfg!(target_family = "wasm") {
            return (String::from_utf8_lossy(error.as_bytes()).into_owned(), false);
        }
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(error.as_bytes());
        (text.into_owned(), !has_errors)
    })
}

/// Ends lines in LF, makes every kind of space a plain one, and drops what cannot be seen.
fn tidy(mut text: String) -> String {
    // Most inputs need nothing more, and both tests go by whole words.
    if !text.is_ascii() || text.contains('\r') {
        let mut kept = String::with_capacity(text.len());
        kept.extend(tidied(&text).map(|(_, c)| c));
        text = kept;
    }
    if let Some(before) = text.trim_end().strip_suffix('\u{1A}') {
        text.truncate(before.len());
    }
    text
}

/// The characters that tidying keeps, each with the offset that it comes from.
pub(crate) fn tidied(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter_map(|(at, c)| match c {
        '\n' if text[..at].ends_with('\r') => None,
        '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some((at, '\n')),
        '\u{FEFF}' | '\u{200B}' | '\u{2060}' | '\u{200E}' | '\u{200F}' => None,
        _ if !c.is_ascii() && c.is_whitespace() => Some((at, ' ')),
        _ => Some((at, c)),
    })
}

/// Every text that the diagnostics of one run can point into.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sources<'a> {
    pub puzzle: Option<&'a Source>,
    pub flags: &'a [Source],
    pub input: Option<&'a Source>,
}

impl<'a> Sources<'a> {
    pub fn get(&self, id: SourceId) -> Option<&'a Source> {
        match id {
            SourceId::Puzzle => self.puzzle,
            SourceId::Flag(index) => self.flags.get(index as usize),
            SourceId::Input => self.input,
        }
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.get(span.source).and_then(|source| source.text.get(span.start..span.end)).unwrap_or_default()
    }

    /// The text on one line.
    pub fn quote(&self, span: Span) -> String {
        self.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// `file:line:column`.
    pub fn place(&self, span: Span) -> String {
        self.get(span.source).map_or(String::new(), |source| {
            let Position { line, column } = Position::of(&source.text, span.start);
            format!("{}:{line}:{column}", source.name)
        })
    }

    pub fn line_number(&self, span: Span) -> usize {
        self.get(span.source).map_or(0, |source| Position::of(&source.text, span.start).line)
    }

    /// The whole of the line on which a span starts.
    pub fn line_around(&self, span: Span) -> Span {
        let text = self.get(span.source).map_or("", |source| &source.text);
        let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Span { start, end: before.len() + after.find('\n').unwrap_or(after.len()), ..span }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_invisible_characters_are_tidied() {
        let source = Source::decode("x", "\u{FEFF}a\r\nb\rc\u{200B}\u{A0}d\n\u{1A}".into());
        assert_eq!(source.text, "a\nb\nc d\n");
        assert_eq!(source.undecodable(), None);
    }

    #[test]
    fn utf16_is_read_in_both_byte_orders() {
        assert_eq!(Source::decode("x", vec![0xFF, 0xFE, b'a', 0, 0x16, 0x4E]).text, "a世");
        assert_eq!(Source::decode("x", vec![0xFE, 0xFF, 0, b'a', 0x4E, 0x16]).text, "a世");
    }

    #[test]
    fn other_encodings_are_noticed() {
        assert_eq!(Source::decode("x", b"caf\xE9".to_vec()).undecodable(), Some(3));
        assert_eq!(Source::decode("x", b"1\0\n\0".to_vec()).undecodable(), Some(1));
    }
}
