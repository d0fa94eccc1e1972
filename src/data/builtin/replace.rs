//! A list, a text or a map with one entry changed, for `xs with [i] = v` and `xs[i] = v`.

use triomphe::Arc;

use super::Context;
use super::collections::{join, store};
use crate::base::diagnostic::{Code, Diagnostic, plural};
use crate::base::stop::Result;
use crate::data::value::Value;

/// `change` is a pair of the index or the key, and the new value.
pub(super) fn replaced(context: &mut Context, whole: &Value, change: &Value) -> Result<Value> {
    if whole.is_none() || change.part(0).is_none() {
        return Ok(Value::None);
    }
    let mut items = store(context, whole.items())?;
    if !matches!(whole, Value::List(_) | Value::Text(_)) {
        set_entry(&mut items, change);
        return Ok(Value::Set(Arc::new(items)));
    }
    if !set_item(&mut items, change) {
        let index = change.part(0).describe(&context.grid.board);
        let message = format!("there is no item {index} to change among {}", plural(items.len(), "item"));
        return Err(Diagnostic::new(Code::OutOfRange, message)
            .hint("indexes count from 0; `xs + [x]` adds an item")
            .into());
    }
    match whole {
        Value::Text(_) => join(context, &[Value::list(items), Value::text("")]),
        _ => Ok(Value::list(items)),
    }
}

/// Does the same in the memory of a list or a map that nothing else holds. Returns false, having done nothing, for all else.
pub(super) fn replace_in_place(whole: &mut Value, change: &Value) -> bool {
    match whole {
        Value::List(list) => list.stored_mut().is_some_and(|items| set_item(items, change)),
        Value::Set(pairs) if !change.part(0).is_none() => Arc::get_mut(pairs).map(|it| set_entry(it, change)).is_some(),
        _ => false,
    }
}

/// Returns false if there is no item with that index.
fn set_item(items: &mut [Value], change: &Value) -> bool {
    let item = change.part(0).int().and_then(|index| items.get_mut(usize::try_from(index).ok()?));
    item.map(|item| item.clone_from(change.part(1))).is_some()
}

/// The value `none` takes the key out.
fn set_entry(pairs: &mut Vec<Value>, change: &Value) {
    let key = change.part(0);
    let start = pairs.partition_point(|pair| pair.part(0).cmp_as_member(key).is_lt());
    let old_pairs = pairs[start..].iter().take_while(|pair| pair.part(0).same(key)).count();
    pairs.splice(start..start + old_pairs, (!change.part(1).is_none()).then(|| change.clone()));
}
