//! Cuts rows or a layer into blocks, and puts blocks of rows together again.

use std::collections::BTreeMap;

use super::Context;
use super::collections::{join, slice, store};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::value::{PlaceKind, Places, Value};

/// The height and the width, which follow what is cut.
fn size(arguments: &[Value]) -> Result<[i64; 2]> {
    match *arguments {
        [_, Value::Int(height @ 1..), Value::Int(width @ 1..)] => Ok([height, width]),
        _ => Err(Diagnostic::new(Code::OutOfRange, "a block has a height and a width of at least 1")
            .hint("write it as in `blocks(rows, 3, 3)`")
            .into()),
    }
}

/// The blocks at the bottom and at the right are smaller if the size does not fit.
pub(super) fn of_rows(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let [height, width] = size(arguments)?;
    let rows = store(context, arguments[0].items())?;
    let widest = rows.iter().map(Value::len).max().unwrap_or(0) as i64;
    let mut bands = Vec::new();
    for band in rows.chunks(clamped(height)) {
        let mut blocks = Vec::new();
        for first in (0..widest).step_by(clamped(width)) {
            let parts = band.iter().map(|row| slice(context, row, (first, first.saturating_add(width - 1))));
            blocks.push(Value::list(parts.collect::<Result<_>>()?));
        }
        bands.push(Value::list(blocks));
    }
    Ok(Value::list(bands))
}

/// The layer's part in each block that has one, in reading order. The blocks start at the grid's top left.
pub(super) fn of_layer(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let [height, width] = size(arguments)?;
    let layer = arguments[0].to_layer(PlaceKind::Cell);
    context.meter.spend(4 * layer.len())?;
    let mut parts = BTreeMap::<[i64; 3], Vec<u32>>::new();
    for cell in layer.cells() {
        let [level, row, col] = context.grid.board.position(cell);
        parts.entry([level, row.div_euclid(height), col.div_euclid(width)]).or_default().push(cell.0);
    }
    Ok(Value::list(parts.into_values().map(|cells| layer.restricted_to(Places::from_iter(cells)).into()).collect()))
}

pub(super) fn stitch(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut rows = Vec::new();
    for band in arguments[0].items() {
        // Each row of the band, as its piece from each block.
        let mut pieces = Vec::<Vec<Value>>::new();
        for block in band.items() {
            if block.is_none() {
                return Ok(Value::None);
            }
            for (index, piece) in block.items().enumerate() {
                context.meter.spend(2)?;
                pieces.resize_with(pieces.len().max(index + 1), Vec::new);
                pieces[index].push(piece);
            }
        }
        for row in pieces {
            rows.push(match row[0] {
                _ if row.iter().any(Value::is_none) => Value::None,
                Value::Text(_) => join(context, &[Value::list(row), Value::text("")])?,
                _ => Value::list(store(context, row.iter().flat_map(Value::items))?),
            });
        }
    }
    Ok(Value::list(rows))
}
