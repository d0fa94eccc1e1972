//! Places in a text, for those who have no span.

use super::{Position, Sources, Span};

/// A stretch of a puzzle file, a setting or an input.
///
/// ```
/// let errors = gridwright::Puzzle::compile("a.puzzle", "query 1 + two").unwrap_err();
/// let place = &errors[0].labels()[0].place;
/// assert_eq!((place.file.as_str(), place.start, place.end), ("a.puzzle", (1, 11), (1, 14)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name that the text was given.
    pub file: String,
    /// The line and the column, counted from 1. Columns count characters.
    pub start: (usize, usize),
    /// Just past the last character.
    pub end: (usize, usize),
}

/// A place, and a text that belongs there: a remark on it, or for a fix what to write instead.
///
/// ```
/// let errors = gridwright::Puzzle::compile("a.puzzle", "query (1 + 2").unwrap_err();
/// let remarks: Vec<&str> = errors[0].labels().iter().map(|label| label.text.as_str()).collect();
/// assert_eq!(remarks, ["opened here", "expected `)`"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// Where it belongs.
    pub place: Place,
    /// It may be empty.
    pub text: String,
}

impl Place {
    /// A place past the last word is just after it.
    pub(crate) fn of(span: Span, sources: Sources) -> Option<Self> {
        let source = sources.get(span.source)?;
        let [start, end] = [span.start, span.end].map(|offset| {
            let Position { line, column } = Position::of(&source.text, offset.min(source.text.trim_end().len()));
            (line, column)
        });
        Some(Self { file: source.name.clone(), start, end })
    }
}
