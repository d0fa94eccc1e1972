//! Writes changed symbols into an input, and leaves the rest of its text as it is.

use std::ops::Range;

use crate::data::board::Symbol;
use crate::runtime::input::{WrittenGrid, WrittenRow};

pub(super) fn rewritten(text: &str, grid: &WrittenGrid, wanted: &[Vec<Symbol>]) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for (place, new) in grid.rows.iter().zip(wanted).flat_map(|(row, wanted)| edits(text, row, wanted, grid.is_json)) {
        out += &text[copied..place.start];
        out += &new;
        copied = place.end;
    }
    out + &text[copied..]
}

fn edits(text: &str, row: &WrittenRow, wanted: &[Symbol], is_json: bool) -> Vec<(Range<usize>, String)> {
    let Some(last) = row.cells.iter().zip(wanted).rposition(|((old, _), new)| old != new) else { return Vec::new() };
    let texts = wanted.iter().map(Symbol::to_string);
    match row.whole.map(|span| span.start..span.end) {
        Some(place) if is_json => vec![(place.clone(), json_row(&text[place], wanted))],
        Some(place) => vec![(place, texts.collect())],
        None => {
            let length = row.cells.iter().rposition(|(old, _)| *old != Symbol::Char(' ')).map_or(0, |last| last + 1);
            // The spaces at a row's end need not be written at all, so what takes their place goes after its last symbol.
            let end = length.checked_sub(1).map_or(row.cells[0].1.start, |last| row.cells[last].1.end);
            let edit = |(column, new): (usize, String)| match row.cells[column].1 {
                span if column < length => (span.start..span.end, new),
                _ => (end..end, new),
            };
            texts.take(last + 1).enumerate().map(edit).collect()
        }
    }
}

/// The place of a grid's rows, and other rows to stand there in the same style.
pub(super) fn redrawn(text: &str, grid: &WrittenGrid, wanted: &[Vec<Symbol>]) -> (Range<usize>, String) {
    let place = |row: &WrittenRow| match (row.whole, row.cells.iter().rfind(|(it, _)| *it != Symbol::Char(' '))) {
        (Some(whole), _) => whole.start..whole.end,
        (None, last) => row.cells[0].1.start..last.map_or(row.cells[0].1.start, |(_, span)| span.end),
    };
    let first = &grid.rows[0];
    let between_rows = match grid.rows.get(1) {
        _ if !grid.is_json => "\n",
        Some(second) => &text[place(first).end..place(second).start],
        None => ",",
    };
    let between_cells = match &first.cells[..] {
        [(_, a), (_, b), ..] if first.whole.is_none() && a.end < b.start => &text[a.end..b.start],
        [(Symbol::Number(_), _), ..] => " ",
        _ => "",
    };
    let written = |row: &Vec<Symbol>| match grid.is_json {
        true => json_row(&text[place(first)], row),
        false => Vec::from_iter(row.iter().map(Symbol::to_string)).join(between_cells).trim_end().to_owned(),
    };
    let rows = Vec::from_iter(wanted.iter().map(written)).join(between_rows);
    (place(first).start..place(&grid.rows[grid.rows.len() - 1]).end, rows)
}

/// In the style of the row that it replaces.
fn json_row(old: &str, wanted: &[Symbol]) -> String {
    let quote = old.chars().find(|c| ['"', '\''].contains(c));
    let quoted = |text: String| match quote {
        Some(quote) => format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"))),
        None if text.parse::<i64>().is_ok() => text,
        None => serde_json::json!(text).to_string(),
    };
    let texts = wanted.iter().map(Symbol::to_string);
    if old.starts_with(['[', '{']) {
        let items = texts.map(quoted).collect::<Vec<_>>().join(if old.contains(", ") { ", " } else { "," });
        return if old.starts_with('[') { format!("[{items}]") } else { format!("{{{items}}}") };
    }
    quoted(texts.collect::<Vec<_>>().join(if matches!(wanted, [Symbol::Number(_), ..]) { " " } else { "" }))
}
