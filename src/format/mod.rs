//! Writes a puzzle file in the one style. Where a long statement breaks its lines is left to its author.

mod align;
mod lines;

use crate::diagnostic::{Code, Diagnostic, Source};
use crate::syntax::parse_file;
use crate::syntax::tokens::{Token, tokens};

/// Fails with the file's syntax errors.
pub(crate) fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let (_, errors) = parse_file(source);
    let before = tokens(&source.text).filter(|_| errors.is_empty()).ok_or(errors)?;
    let text = align::aligned(&lines::lines(&source.text, &before));
    let meaning = |tokens: Vec<Token>| tokens.into_iter().map(|token| (token.turns, token.text));
    if tokens(&text).is_some_and(|after| meaning(after).eq(meaning(before))) {
        return Ok(text);
    }
    let error = Diagnostic::new(Code::Internal, format!("formatting `{}` would change its meaning", source.name));
    Err(vec![error.hint("this is a fault in gridwright; please report it")])
}

/// With CRLF for LF, if that is how the original's first line ends.
pub(crate) fn with_line_ends_of(original: &[u8], text: String) -> String {
    let first_end = original.iter().position(|&byte| byte == b'\n').filter(|&at| original[..at].ends_with(b"\r"));
    if first_end.is_some() { text.replace('\n', "\r\n") } else { text }
}
