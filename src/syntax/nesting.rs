//! Refuses text that is nested too deeply, before the parser recurses into it.

use crate::diagnostic::{Code, Diagnostic, SourceId, Span};

/// How deeply brackets, blocks and expressions inside one another may nest.
pub(super) const MAX_NESTING: usize = 100;

pub(super) fn too_deep(text: &str, source: SourceId) -> Option<Diagnostic> {
    let bytes = text.as_bytes();
    let end_of =
        |from: usize, closer: &str| text[from..].find(closer).map_or(text.len(), |at| from + at + closer.len());
    // Each open bracket, and `"` for each text that has been entered.
    let mut open: Vec<u8> = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (rest, in_text) = (&bytes[at..], open.last() == Some(&b'"'));
        let mut next = at + 1;
        match byte {
            b'\\' | b'{' if in_text && (byte == b'\\' || rest.starts_with(b"{{")) => next += 1,
            b'"' | b'\n' if in_text => _ = open.pop(),
            b'{' => open.push(byte),
            _ if in_text => {}
            b'"' if rest.starts_with(b"\"\"\"") => next = end_of(at + 3, "\"\"\""),
            b'/' if rest.starts_with(b"//") => next = end_of(at, "\n"),
            b'\'' if rest.get(2) == Some(&b'\'') => next += 2,
            b'\'' if rest.get(1) == Some(&b'\\') => next += 3,
            b'(' | b'[' | b'"' => open.push(byte),
            // A closer that does not match closes nothing, just as for the parser.
            b')' | b']' | b'}' => {
                _ = open.pop_if(|opener| matches!((*opener, byte), (b'(', b')') | (b'[', b']') | (b'{', b'}')))
            }
            _ => {}
        }
        if open.len() > MAX_NESTING {
            return Some(error(Span::new(source, at, at + 1)));
        }
        at = next;
    }
    None
}

pub(super) fn error(span: Span) -> Diagnostic {
    Diagnostic::new(Code::TooDeep, format!("this is nested more than {MAX_NESTING} deep, which is the limit"))
        .at(span)
        .hint("give the inner part a name with `let`")
}
