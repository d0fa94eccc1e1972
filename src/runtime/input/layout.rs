//! How an input was written, so that generated inputs can be written alike.

use hashbrown::HashMap;

use crate::base::diagnostic::Span;

#[derive(Default)]
pub(crate) struct Layout {
    /// For each field, text and grid in turn: its declaration, and the offset of its first character.
    pub readings: Vec<(Span, usize)>,
    /// For each grid that is not JSON: the offset of each row, and the number of rows in a level.
    pub grids: Vec<(Vec<usize>, usize)>,
    /// By declaration: what stands before a named argument, such as `, k = `.
    pub names: HashMap<Span, String>,
    /// By declaration: the grids, lists, cells and words that are JSON.
    pub json: HashMap<Span, JsonStyle>,
}

/// How a JSON value is punctuated.
#[derive(Clone, Default)]
pub(crate) struct JsonStyle {
    /// The white space after the first `[`, between two outer items, between two inner ones, and before the last `]`.
    pub opening: String,
    pub outer_gap: String,
    pub inner_gap: String,
    pub closing: String,
    /// The quote around a string; empty if there is no string.
    pub quote: String,
    /// How deep the arrays are nested.
    pub depth: usize,
}

impl JsonStyle {
    /// `text` is one whole JSON value.
    pub(super) fn of(text: &str) -> Self {
        let space = |text: &str| text[..text.len() - text.trim_start().len()].to_owned();
        let (mut style, mut gaps) = (Self::default(), [None, None]);
        let (mut depth, mut open_quote, mut is_escaped) = (0, None, false);
        for (at, c) in text.char_indices() {
            match (c, open_quote) {
                (_, Some(_)) if is_escaped || c == '\\' => is_escaped = !is_escaped,
                (_, Some(quote)) => open_quote = (c != quote).then_some(quote),
                ('"' | '\'', _) => (open_quote, style.quote) = (Some(c), c.into()),
                ('[' | '{', _) => depth += 1,
                (']' | '}', _) => depth -= 1,
                (',', _) => _ = gaps[usize::from(depth > 1)].get_or_insert_with(|| space(&text[at + 1..])),
                _ => {}
            }
            style.depth = style.depth.max(depth);
        }
        let inside = text.strip_prefix(['[', '{']).and_then(|rest| rest.strip_suffix([']', '}'])).unwrap_or_default();
        let [outer, inner] = gaps;
        style.inner_gap = inner.or(outer.clone().filter(|gap| !gap.contains('\n'))).unwrap_or_default();
        style.outer_gap = outer.unwrap_or_else(|| style.inner_gap.clone());
        Self { opening: space(inside), closing: inside[inside.trim_end().len()..].to_owned(), ..style }
    }
}
