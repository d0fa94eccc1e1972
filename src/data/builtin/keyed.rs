//! `sort` and `group` with `by`. Each takes a list of pairs of a key and an item.

use super::Context;
use super::collections::store;
use crate::base::stop::Result;
use crate::data::value::{Value, unordered_none};

/// Items with equal keys keep their order.
pub(super) fn sort(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut pairs = store(context, arguments[0].items())?;
    if pairs.len() > 1 && pairs.iter().any(|pair| pair.part(0).has_unordered_none()) {
        return Err(unordered_none().into());
    }
    pairs.sort_by(|a, b| a.part(0).cmp(b.part(0)));
    Ok(items_of(&pairs))
}

/// An item whose key is `none` is in no group, since a map has no such key.
pub(super) fn group(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut pairs = store(context, arguments[0].items())?;
    pairs.sort_by(|a, b| a.part(0).cmp_as_member(b.part(0)));
    let groups = pairs.chunk_by(|a, b| a.part(0).same(b.part(0)));
    Ok(Value::map(groups.map(|group| (group[0].part(0).clone(), items_of(group))).collect()))
}

fn items_of(pairs: &[Value]) -> Value {
    Value::list(pairs.iter().map(|pair| pair.part(1).clone()).collect())
}
