//! Examples that are pasted whole from a problem's page, with their headings, their output and their explanation.

use std::ops::Range;

use crate::compile::program::{Format, Reading};

/// The words of each kind of heading, on the English and the Chinese sites.
const EXAMPLE: [&str; 3] = ["Example", "Sample", "示例"];
const INPUT: [&str; 2] = ["Input", "输入"];
const AFTER_INPUT: [&str; 5] = ["Output", "Explanation", "Constraints", "输出", "解释"];

/// The input of each example in a text. There are none if the text is a plain input.
pub(super) fn inputs_of_examples(format: &Format, text: &str) -> Vec<Range<usize>> {
    let start = text.len() - text.trim_start().len();
    let has_title = after_heading(text, start, &EXAMPLE).is_some();
    if !(has_title || after_heading(text, start, &INPUT).is_some() || starts_with_name(&text[start..])) {
        return Vec::new();
    }
    // A format that spells out such a heading reads it itself.
    let is_heading = |word: &str| EXAMPLE.iter().chain(&INPUT).chain(&AFTER_INPUT).any(|it| word.contains(it));
    let texts = format.readings().into_iter().chain(&format.footer).filter_map(|reading| match reading {
        Reading::Text(text, _) => Some(text),
        _ => None,
    });
    if texts.chain(&format.comments).any(|text| is_heading(text))
        || !has_title && find(text, start, &AFTER_INPUT).is_none()
    {
        return Vec::new();
    }
    let (mut inputs, mut next) = (Vec::new(), Some(start));
    while let Some(at) = next {
        let at = after_heading(text, at, &EXAMPLE).unwrap_or(at);
        let at = text.len() - text[at..].trim_start().len();
        let first = after_heading(text, at, &INPUT).unwrap_or(at);
        next = [&EXAMPLE[..], &INPUT].into_iter().filter_map(|words| find(text, first, words)).min();
        let end = find(text, first, &AFTER_INPUT).into_iter().chain(next).min().unwrap_or(text.len());
        inputs.push(first..end);
    }
    // Notes among levels may have such words too, but then no `Input` follows.
    if format.has_notes && find(text, start, &INPUT).is_none() { Vec::new() } else { inputs }
}

/// Whether a text starts with `name =`.
fn starts_with_name(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || "_[]".contains(c));
    text.starts_with(char::is_alphabetic) && rest.trim_start_matches(' ').starts_with('=')
}

/// Where the first heading with one of these words starts, from an offset on.
fn find(text: &str, from: usize, words: &[&str]) -> Option<usize> {
    let mut starts = text[from..].char_indices().map(|(at, _)| from + at);
    starts.find(|&at| {
        (at == 0 || text.as_bytes()[at - 1].is_ascii_whitespace()) && after_heading(text, at, words).is_some()
    })
}

/// The offset after a heading such as `Example 1:`, `Sample Input`, `**Output:**` or `输入：`, if one starts here.
fn after_heading(text: &str, at: usize, words: &[&str]) -> Option<usize> {
    let mut rest = text[at..].trim_start_matches('*');
    let without = |rest: &'_ str, word: &str| rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    if without(rest, "Sample ") && words != EXAMPLE {
        rest = &rest["Sample ".len()..];
    }
    let word = words.iter().find(|word| without(rest, word))?;
    let rest = rest[word.len()..].trim_start_matches(|c: char| c.is_ascii_digit() || " #*".contains(c));
    let rest = match rest.strip_prefix([':', '：']) {
        Some(rest) => rest.strip_prefix("**").unwrap_or(rest),
        // Without a colon, a heading has its line to itself.
        None if rest.starts_with('\n')
            && text[..at].trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n') =>
        {
            rest
        }
        None => return None,
    };
    Some(text.len() - rest.len())
}
