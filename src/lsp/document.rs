//! An open file. The editor counts lines and UTF-16 units in its own text; the checker counts bytes in the tidied one.

use serde_json::{Value, json};

use super::names::unparsed_declarations;
use crate::check::{Mention, check_for_editor};
use crate::diagnostic::{Diagnostic, Source, Span, tidied};
use crate::puzzle::worth_telling;
use crate::syntax::parse_file;

/// A line and a column, counted from 0.
type Position = [u32; 2];

pub(super) struct Document {
    /// As the editor has it.
    pub text: String,
    pub source: Source,
    pub diagnostics: Vec<Diagnostic>,
    pub mentions: Vec<Mention>,
    /// For each character of the source, and for its end: its offset, and where the editor has it.
    places: Vec<(usize, Position)>,
}

impl Document {
    pub fn new(text: String) -> Self {
        let source = Source::decode("the file", text.clone().into());
        let (file, mut diagnostics) = parse_file(&source);
        let (mut mentions, found) = file.as_ref().map(check_for_editor).unwrap_or_default();
        if !diagnostics.is_empty() {
            mentions.extend(unparsed_declarations(&source.text, &mentions));
        }
        diagnostics.extend(found);
        let (mut all, mut places, mut offset) = (positions(&text), Vec::new(), 0);
        for (from, length) in tidied(&text).map(|(from, c)| (from, c.len_utf8())).chain([(text.len(), 0)]) {
            places.extend(all.find(|(at, _)| *at == from).map(|(_, position)| (offset, position)));
            offset += length;
        }
        drop(all);
        Self { text, source, diagnostics: worth_telling(diagnostics), mentions, places }
    }

    /// In the source. A column past its line's end is that end.
    pub fn offset(&self, position: &Value) -> Option<usize> {
        let wanted = parsed(position)?;
        let after = self.places.partition_point(|(_, known)| *known <= wanted);
        Some(self.places[after.saturating_sub(1)].0.min(self.source.text.len()))
    }

    /// As in a report, a place past the last word is just after it.
    pub fn range(&self, span: Span) -> Value {
        let last = self.source.text.trim_end().len();
        let position = |offset: usize| self.places[self.places.partition_point(|(at, _)| *at < offset.min(last))].1;
        range([position(span.start), position(span.end)])
    }

    pub fn whole_range(&self) -> Value {
        range([[0, 0], self.places[self.places.len() - 1].1])
    }

    pub fn quote(&self, span: Span) -> &str {
        self.source.text.get(span.start..span.end).unwrap_or_default()
    }
}

/// Applies one change. The server asks for whole texts, but takes ranges too.
pub(super) fn changed(mut text: String, change: &Value) -> String {
    let offset = |end: &str| {
        let wanted = parsed(&change["range"][end])?;
        positions(&text).take_while(|(_, known)| *known <= wanted).last().map(|(at, _)| at)
    };
    let (start, end) = offset("start").zip(offset("end")).unwrap_or((0, text.len()));
    text.replace_range(start..end.max(start), change["text"].as_str().unwrap_or_default());
    text
}

/// The offset and the position of each character, and of the end. The LF of a CRLF has none.
fn positions(text: &str) -> impl Iterator<Item = (usize, Position)> {
    let kept = text.char_indices().filter(|&(at, c)| c != '\n' || !text[..at].ends_with('\r'));
    kept.chain([(text.len(), ' ')]).scan([0, 0], |[line, column], (at, c)| {
        let position = [*line, *column];
        (*line, *column) =
            if matches!(c, '\n' | '\r') { (*line + 1, 0) } else { (*line, *column + c.len_utf16() as u32) };
        Some((at, position))
    })
}

fn parsed(position: &Value) -> Option<Position> {
    let part = |name: &str| position[name].as_u64().map(|it| it.min(u32::MAX.into()) as u32);
    Some([part("line")?, part("character")?])
}

fn range(ends: [Position; 2]) -> Value {
    let [start, end] = ends.map(|[line, character]| json!({ "line": line, "character": character }));
    json!({ "start": start, "end": end })
}
