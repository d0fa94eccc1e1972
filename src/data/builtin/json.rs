//! `json`: a value as the arrays that a problem's page shows, which the input can read back.

use super::Context;
use crate::base::stop::Result;
use crate::data::value::Value;

pub(super) fn json(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut text = String::new();
    write(context, &arguments[0], &mut text)?;
    Ok(Value::text(text))
}

fn write(context: &mut Context, value: &Value, out: &mut String) -> Result<()> {
    context.meter.spend(4)?;
    let board = &context.grid.board;
    let coordinates = |parts: [i64; 3]| {
        let shown = &parts[usize::from(!board.shape.has_levels && parts[0] == 0)..];
        Value::list(shown.iter().map(|&part| part.into()).collect())
    };
    match value {
        _ if value.is_none() => *out += "null",
        Value::Text(text) => *out += &serde_json::Value::from(&***text).to_string(),
        Value::Cell(cell) => write(context, &coordinates(board.position(*cell)), out)?,
        Value::Direction(direction) => write(context, &coordinates(direction.parts()), out)?,
        Value::Edge(edge) => write_array(context, &mut board.sides(*edge).into_iter().map(Value::from), out)?,
        Value::Layer(layer) if layer.values().is_some() => {
            let pair = |(place, value)| Value::tuple(vec![layer.kind().value(place), value]);
            write_array(context, &mut layer.entries().map(pair), out)?;
        }
        Value::Tuple(_) => write_array(context, &mut value.items(), out)?,
        _ if value.is_collection() => write_array(context, &mut value.items(), out)?,
        _ => value.write_inline(out, board, &mut |_| Ok(()))?,
    }
    Ok(())
}

fn write_array(context: &mut Context, items: &mut dyn Iterator<Item = Value>, out: &mut String) -> Result<()> {
    out.push('[');
    for (index, item) in items.enumerate() {
        *out += if index > 0 { "," } else { "" };
        write(context, &item, out)?;
    }
    out.push(']');
    Ok(())
}
