//! The built-ins that make lists and texts.

use super::{Arithmetic, Context};
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::value::{Cycle, Layer, List, Value, unordered_none};

/// Stores items one by one, so that a limit can stop a list that would never fit.
pub(super) fn store(context: &mut Context, items: impl Iterator<Item = Value>) -> Result<Vec<Value>> {
    let mut stored = Vec::with_capacity(items.size_hint().0.min(1 << 16));
    for item in items {
        context.meter.spend(1)?;
        stored.push(item);
    }
    Ok(stored)
}

/// A list of the items of some stored ones.
fn joined<const N: usize>(context: &mut Context, pieces: [&[Value]; N]) -> Result<Value> {
    let length = pieces.iter().map(|piece| piece.len()).sum();
    context.meter.spend(length)?;
    // A list that has been made from another often gets one more item in place.
    let mut items = Vec::with_capacity(length + 1);
    pieces.into_iter().for_each(|piece| Value::copy_all(piece, &mut items));
    Ok(Value::list(items))
}

/// `list + [item]`, or without `is_last` `[item] + list`.
pub(crate) fn with_item(context: &mut Context, list: &Value, item: &Value, is_last: bool) -> Result<Value> {
    let one = std::slice::from_ref(item);
    match list {
        Value::List(list) if let Some(items) = list.stored() => {
            joined(context, if is_last { [items, one] } else { [one, items] })
        }
        _ if is_last => combine(context, list, &Value::list(one.to_vec())),
        _ => combine(context, &Value::list(one.to_vec()), list),
    }
}

pub(super) fn sort(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut items = store(context, arguments[0].items())?;
    if items.len() > 1 && items.iter().any(Value::has_unordered_none) {
        return Err(unordered_none().into());
    }
    items.sort();
    Ok(Value::list(items))
}

/// Every form of `none` is equal to every other, so as a key it has just one.
fn as_key(value: Value) -> Value {
    if value.is_none() { Value::None } else { value }
}

pub(super) fn sort_by_key(context: &mut Context, pairs: &Value) -> Result<Value> {
    let mut pairs = store(context, pairs.items())?;
    pairs.sort_by_cached_key(|pair| as_key(pair.part(0).clone()));
    Ok(Value::list(pairs))
}

pub(super) fn with_key(pairs: &List, key: &Value) -> Value {
    let pairs = pairs.stored().unwrap_or_default();
    let key = as_key(key.clone());
    let from_key = &pairs[pairs.partition_point(|pair| as_key(pair.part(0).clone()) < key)..];
    Value::list(from_key.iter().take_while(|pair| pair.part(0).same(&key)).map(|pair| pair.part(1).clone()).collect())
}

pub(super) fn reverse(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut items = store(context, arguments[0].items())?;
    items.reverse();
    Ok(Value::list(items))
}

pub(super) fn take(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let Value::Int(count) = arguments[1] else { return Ok(Value::None) };
    let wanted = count.max(0) as u64;
    match arguments[0].cycle() {
        Some(cycle) => through_cycle(context, cycle, 0..wanted),
        None if let Value::List(list) = &arguments[0]
            && let Some(items) = list.stored() =>
        {
            joined(context, [&items[..items.len().min(clamped(wanted))]])
        }
        None => store(context, arguments[0].items().take(clamped(wanted))).map(Value::list),
    }
}

fn through_cycle(context: &mut Context, cycle: &Cycle, indexes: std::ops::Range<u64>) -> Result<Value> {
    indexes.map(|index| context.meter.spend(1).and_then(|()| cycle.item(index))).collect::<Result<_>>().map(Value::list)
}

pub(super) fn values(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    match &arguments[0] {
        Value::Layer(layer) => store(context, layer.entries().map(|(_, value)| value)).map(Value::list),
        map => store(context, map.items().map(|pair| pair.part(1).clone())).map(Value::list),
    }
}

/// The items of a list, or the characters of a text, from one index to another. Those that it lacks are left out.
pub(crate) fn slice(context: &mut Context, items: &Value, (first, last): (i64, i64)) -> Result<Value> {
    let end = u64::try_from(last).map_or(0, |last| last + 1);
    let indexes = first.max(0) as u64..if items.cycle().is_some() { end } else { end.min(items.len()) };
    match items {
        _ if let Some(cycle) = items.cycle() => through_cycle(context, cycle, indexes),
        Value::List(list) if let Some(items) = list.stored() => {
            joined(context, [items.get(clamped(indexes.start)..clamped(indexes.end)).unwrap_or_default()])
        }
        Value::List(list) => store(context, indexes.map(|index| list.get(index))).map(Value::list),
        Value::Text(text) => {
            let part = text.slice(clamped(indexes.start)..clamped(indexes.end));
            context.meter.spend(1 + text.bytes_passed(part.len()) / 8)?;
            Ok(Value::text(part))
        }
        _ => Ok(Value::None),
    }
}

pub(super) fn split(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    match arguments {
        [Value::Text(text)] => store(context, text.split_whitespace().map(Value::text)),
        [Value::Text(text), Value::Text(separator)] if !separator.is_empty() => {
            store(context, text.split(&***separator).map(Value::text))
        }
        _ => store(context, arguments[0].items()),
    }
    .map(Value::list)
}

pub(super) fn zip(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let pairs = arguments[0].items().zip(arguments[1].items()).map(|(a, b)| Value::tuple(vec![a, b]));
    store(context, pairs).map(Value::list)
}

/// Rows that are texts stay texts. A short row has nothing in the columns that it lacks.
pub(super) fn transpose(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (mut columns, mut are_texts) = (Vec::<Vec<Value>>::new(), false);
    for row in arguments[0].items() {
        are_texts |= matches!(row, Value::Text(_));
        for (index, item) in row.items().enumerate() {
            context.meter.spend(4)?;
            columns.resize_with(columns.len().max(index + 1), Vec::new);
            columns[index].push(item);
        }
    }
    let column = |items: Vec<Value>| match Value::list(items) {
        items if are_texts => join(context, &[items, Value::text("")]),
        items => Ok(items),
    };
    columns.into_iter().map(column).collect::<Result<_>>().map(Value::list)
}

/// [`transpose`] for rows of numbers with blanks between them.
pub(super) fn transpose_numbers(context: &mut Context, rows: &Value) -> Result<Value> {
    let rows = rows.items().map(|row| split(context, &[row])).collect::<Result<_>>()?;
    let columns = transpose(context, &[Value::list(rows)])?;
    columns.items().map(|column| join(context, &[column, Value::text(" ")])).collect::<Result<_>>().map(Value::list)
}

pub(super) fn tally(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    if let Some((kind, _)) = arguments[0].items().find(|item| !item.is_none()).and_then(|item| item.place()) {
        let mut places = Vec::with_capacity(clamped(arguments[0].len()).min(1 << 16));
        for (_, place) in arguments[0].items().filter_map(|item| item.place()) {
            context.meter.spend(1)?;
            places.push(place);
        }
        places.sort_unstable();
        let counts = places.chunk_by(u32::eq).map(|run| (run[0], Value::Int(run.len() as i64)));
        return Ok(Layer::valued(kind, counts.collect()).into());
    }
    let mut items = store(context, arguments[0].items().filter(|item| !item.is_none()))?;
    Value::sort_as_members(&mut items);
    Ok(Value::map(items.chunk_by(Value::same).map(|run| (run[0].clone(), Value::Int(run.len() as i64))).collect()))
}

/// `+` on two lists joins them, and on two tuples adds their parts.
pub(super) fn combine(context: &mut Context, a: &Value, b: &Value) -> Result<Value> {
    match (a, b) {
        (Value::List(a), Value::List(b)) if let Some((a, b)) = a.stored().zip(b.stored()) => joined(context, [a, b]),
        (Value::List(_), Value::List(_)) => store(context, a.items().chain(b.items())).map(Value::list),
        (Value::Tuple(a), Value::Tuple(b)) => a
            .iter()
            .zip(b.iter())
            .map(|(a, b)| Arithmetic::Add.on_numbers(a, b))
            .collect::<Result<_>>()
            .map(Value::tuple),
        _ => Ok(Value::None),
    }
}

pub(super) fn join(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (board, mut text) = (&context.grid.board, String::new());
    let on_write = &mut |bytes: usize| context.meter.spend(1 + bytes);
    let separator = Some(&arguments[1]).filter(|it| !matches!(it, Value::Text(separator) if separator.is_empty()));
    let mut add = |index: usize, item: &Value| -> Result<bool> {
        if !item.is_none() {
            separator.filter(|_| index > 0).map_or(Ok(()), |it| it.write_inline(&mut text, board, on_write))?;
            item.write_inline(&mut text, board, on_write)?;
        }
        Ok(!item.is_none())
    };
    let is_stopped = |added: &Result<bool>| !matches!(added, Ok(true));
    let stop = match &arguments[0] {
        // Copying a text takes longer than writing it.
        Value::List(list) if let Some(items) = list.stored() => {
            items.iter().enumerate().map(|(index, item)| add(index, item)).find(is_stopped)
        }
        other => other.items().enumerate().map(|(index, item)| add(index, &item)).find(is_stopped),
    };
    if let Some(stop) = stop {
        return stop.map(|_| Value::None);
    }
    Ok(Value::text(text))
}

pub(super) fn recase(context: &mut Context, text: &Value, change: fn(&str) -> String) -> Result<Value> {
    let Value::Text(text) = text else { return Ok(Value::None) };
    context.meter.spend(text.len())?;
    Ok(Value::text(change(text)))
}

pub(super) fn index(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    if let [Value::Text(text), Value::Text(part)] = arguments {
        context.meter.spend(text.len() / 8)?;
        return Ok(text.find(&***part).map(|at| text[..at].chars().count() as i64).into());
    }
    for (index, item) in (0..).zip(arguments[0].items()) {
        context.meter.spend(1)?;
        if item.same(&arguments[1]) {
            return Ok(Value::Int(index));
        }
    }
    Ok(Value::None)
}
