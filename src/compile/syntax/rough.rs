//! What can be told about a text that may not parse: its words, and where its comments and texts are.

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each word of a text, with where it starts.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).map(move |word| (offset_in(text, word), word))
}

/// Whether an offset is in a comment, or in a text but not in a value that it inserts.
pub(crate) fn is_prose(text: &str, offset: usize) -> bool {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    let (mut quotes, mut chars) = (Vec::new(), line.chars().peekable());
    while let Some(c) = chars.next() {
        match (quotes.last(), c) {
            (None, '/') if chars.peek() == Some(&'/') => return true,
            (Some('"' | '\''), '\\') => _ = chars.next(),
            (Some('"'), '"') | (Some('\''), '\'') | (Some('{'), '}') => _ = quotes.pop(),
            (None | Some('{'), '"' | '\'') | (Some('"' | '{'), '{') => quotes.push(c),
            _ => {}
        }
    }
    quotes.last().is_some_and(|&it| it != '{') || text[..offset].matches("\"\"\"").count() % 2 == 1
}

/// Where the brackets are that are still open at the end of a text, the outermost first.
pub(super) fn open_brackets(text: &str) -> Vec<usize> {
    let (mut open, mut at) = (Vec::<usize>::new(), 0);
    while let Some(c) = text[at..].chars().next() {
        let (rest, innermost) = (&text[at..], open.last().map(|&it| text.as_bytes()[it]));
        let past =
            |skipped: usize, end: &str| rest[skipped..].find(end).map_or(rest.len(), |it| skipped + it + end.len());
        let chars = |count: usize| rest.char_indices().nth(count).map_or(rest.len(), |(it, _)| it);
        let mut length = c.len_utf8();
        match (innermost, c) {
            (Some(b'"'), '\\') => length = chars(2),
            (Some(b'"'), '{') if rest.starts_with("{{") => length = 2,
            (Some(b'"'), '"' | '\n') | (Some(b'('), ')') | (Some(b'['), ']') => _ = open.pop(),
            (_, '{') => open.push(at),
            (Some(b'"'), _) => {}
            (_, '"') if rest.starts_with("\"\"\"") => length = past(3, "\"\"\""),
            (_, '/') if rest.starts_with("//") => length = past(0, "\n"),
            (_, '\'') => length = chars(if rest[1..].starts_with('\\') { 4 } else { 3 }),
            (_, '(' | '[' | '"') => open.push(at),
            // It also ends what was left open inside its block.
            (_, '}') => open.truncate(open.iter().rposition(|&it| text[it..].starts_with('{')).unwrap_or(0)),
            _ => {}
        }
        at += length;
    }
    open
}

/// Where the comment starts in the rest of the line from an offset.
pub(crate) fn comment_after(text: &str, offset: usize) -> Option<usize> {
    /// Each is a pass over the text.
    const MAX_TRIES: usize = 16;
    let slashes = text[offset..].lines().next()?.match_indices("//").map(|(at, _)| offset + at);
    slashes.take(MAX_TRIES).find(|&at| !is_prose(text, at))
}

/// Without the white space and the comments at its end.
pub(super) fn code_of(text: &str) -> &str {
    let last = text.rsplit('\n').find(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//"));
    let Some(last) = last else { return "" };
    let start = offset_in(text, last);
    text[..comment_after(text, start).unwrap_or(start + last.len())].trim_end()
}

fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}
