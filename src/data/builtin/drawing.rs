//! `draw` and `matrix`: the board as rows of text with layers over it, and a layer as rows of values.

use std::ops::Range;

use super::{Context, geometry};
use crate::base::stop::Result;
use crate::data::board::{Cell, Symbol};
use crate::data::value::{Layer, PlaceKind, Value};

/// The arguments are layers, each followed by its mark: a text, or a map from the layer's values to texts.
pub(super) fn draw(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (grid, mut rows) = (context.grid, Vec::new());
    let marks: Vec<(Layer, &Value)> =
        arguments.as_chunks().0.iter().rev().map(|[layer, mark]| (layer.to_layer(PlaceKind::Cell), mark)).collect();
    let is_numeric = grid.symbols.alphabet.iter().flatten().any(|symbol| matches!(symbol, Symbol::Number(_)));
    let [levels, row_range, col_range] = extent(context, &marks);
    for start in levels.flat_map(|level| row_range.clone().map(move |row| [level, row, col_range.start])) {
        let first = grid.board.cell(start).map_or(0, |cell| cell.0);
        let mut row = String::new();
        context.meter.spend(8 + col_range.clone().count())?;
        for cell in (first..).take(col_range.clone().count()) {
            let covering = marks.iter().filter(|(layer, _)| layer.contains(cell));
            let mut texts = covering.map(|(layer, mark)| match mark {
                Value::Text(_) => (*mark).clone(),
                map => map.look_up(&layer.get(cell)),
            });
            if is_numeric && cell > first {
                row.push(' ');
            }
            match (texts.find(|text| !text.is_none()), grid.symbol(Cell(cell))) {
                (Some(Value::Text(text)), _) => row += &text,
                (_, Some(Symbol::Char(c))) => row.push(c),
                (_, Some(Symbol::Number(number))) => row += &number.to_string(),
                (_, None) => row.push('.'),
            }
        }
        rows.push(Value::text(row));
    }
    Ok(Value::list(rows))
}

/// The grid; on an endless board, the least rectangle that has the layers too.
fn extent(context: &Context, marks: &[(Layer, &Value)]) -> [Range<i64>; 3] {
    let board = &context.grid.board;
    let drawn = marks.iter().filter(|_| board.shape.is_endless).flat_map(|(layer, _)| layer.cells());
    let corners = [context.grid.cells.places().iter().next(), context.grid.cells.places().last()];
    geometry::box_of(board, corners.into_iter().flatten().map(Cell).chain(drawn))
}

/// The second argument stands where the layer has no value. The checker gives a plain layer a 0 for that, and a 1 as
/// the third argument, which stands where it has a cell.
pub(super) fn matrix(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let layer = arguments[0].to_layer(PlaceKind::Cell);
    let value_at = |cell: usize| match layer.contains(cell as u32) {
        true => arguments.get(2).cloned().unwrap_or_else(|| layer.get(cell as u32)),
        false => arguments.get(1).cloned().into(),
    };
    let rows = context.grid.board.rows(false).map(|row| super::collections::store(context, row.map(value_at)));
    rows.map(|row| row.map(Value::list)).collect::<Result<_>>().map(Value::list)
}
