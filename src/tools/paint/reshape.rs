//! Makes a grid larger, smaller or empty. A rim of one symbol, such as the wall round a level, stays its rim.

use crate::compile::program::Legend;
use crate::data::board::Symbol;

type Rows = Vec<Vec<Symbol>>;

/// The symbol of a line that has just one, unless that is the ground.
fn rim_of(mut line: impl Iterator<Item = Symbol>, ground: Symbol) -> Option<Symbol> {
    line.next().filter(|&first| first != ground && line.all(|it| it == first))
}

/// The commonest symbol that is not all of the first row, or else the legend's first.
pub(super) fn ground_of(legend: &Legend, rows: &[Vec<Symbol>]) -> Symbol {
    let top = rows.first().filter(|row| rows.len() > 2 && row.iter().all(|it| *it == row[0])).and_then(|it| it.first());
    let first_line = legend.lines.first().and_then(|line| line.symbols.first()).map(|range| range.first);
    let is_rim = |symbol: &Symbol| Some(symbol) == top && Some(*symbol) != first_line;
    let mut symbols = Vec::from_iter(rows.iter().flatten().copied().filter(|it| !is_rim(it)));
    // A level may have no bare floor at all.
    symbols.extend(first_line);
    symbols.sort_unstable();
    let is_first = |symbol: Symbol| first_line.is_some_and(|first| legend.share_a_line(first, symbol));
    // In a crowded level the walls may outnumber the floor, which a legend mostly names first.
    let weight = |same: &&[Symbol]| same.len() * if is_first(same[0]) { 4 } else { 1 };
    let commonest = symbols.chunk_by(|a, b| a == b).max_by_key(weight);
    commonest.map(|same| same[0]).or(first_line).unwrap_or(Symbol::Number(0))
}

/// Rows and columns come and go at the bottom and on the right.
pub(super) fn resized(rows: &Rows, [height, width]: [usize; 2], ground: Symbol) -> Rows {
    transposed(&with_height(transposed(&with_height(rows.clone(), height, ground)), width, ground))
}

fn with_height(mut rows: Rows, height: usize, ground: Symbol) -> Rows {
    let width = rows.first().map_or(0, Vec::len);
    let rim_of_column = |col: usize| rim_of(rows.iter().map(|row| row[col]), ground).filter(|_| rows.len() > 2);
    let new_row = (0..width).map(|col| if col == 0 || col + 1 == width { rim_of_column(col) } else { None });
    let new_row = Vec::from_iter(new_row.map(|rim| rim.unwrap_or(ground)));
    let may_have_rim = height > 1 && rows.len() > 1;
    let rim = rows.pop_if(|last| may_have_rim && rim_of(last.iter().copied(), ground).is_some());
    rows.resize(height - usize::from(rim.is_some()), new_row);
    rows.extend(rim);
    rows
}

/// Keeps only the rim.
pub(super) fn emptied(rows: &Rows, ground: Symbol) -> Rows {
    let rims = |lines: &Rows| {
        let rim = |(index, line): (usize, &Vec<Symbol>)| {
            rim_of(line.iter().copied(), ground).filter(|_| line.len() > 2 && (index == 0 || index + 1 == lines.len()))
        };
        Vec::from_iter(lines.iter().enumerate().map(rim))
    };
    let (of_rows, of_columns) = (rims(rows), rims(&transposed(rows)));
    of_rows.iter().map(|row| of_columns.iter().map(|column| row.or(*column).unwrap_or(ground)).collect()).collect()
}

fn transposed(rows: &Rows) -> Rows {
    (0..rows.first().map_or(0, Vec::len)).map(|col| rows.iter().map(|row| row[col]).collect()).collect()
}
