//! The operations that can change a collection which nothing else holds, rather than copy it. Each returns false, having
//! done nothing, if the usual operation must be done instead.

use triomphe::Arc;

use super::replace::replace_in_place;
use super::{Context, Operator, SetOperation};
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::value::{Layer, Value};

/// A set takes up to this many members one by one. More are better merged with it.
const MAX_MEMBERS: u64 = 8;

impl Operator {
    /// Makes `a` the result of this operator on `a` and `b`.
    pub fn apply_in_place(self, context: &mut Context, a: &mut Value, b: &Value) -> Result<bool> {
        let adds = self == Self::Sets(SetOperation::Union);
        match (self, a, b) {
            (Self::Combine, Value::List(list), Value::List(more)) => {
                let Some((items, more)) = list.stored_mut().zip(more.stored()) else { return Ok(false) };
                items.extend_from_slice(more);
            }
            (Self::Replace, whole, change) => {
                context.meter.spend(if let Value::Set(pairs) = whole { 4 + pairs.len() / 64 } else { 1 })?;
                return Ok(replace_in_place(whole, change));
            }
            (Self::Sets(SetOperation::Intersection), ..) => return Ok(false),
            (Self::Sets(_), Value::Layer(layer), Value::Layer(other)) => {
                if !layer.update(other, adds) {
                    return Ok(false);
                }
            }
            (Self::Sets(_), Value::Set(set), Value::Set(_) | Value::SmallSet(_))
                if !set.is_empty() && b.len() <= MAX_MEMBERS =>
            {
                let Some(members) = Arc::get_mut(set) else { return Ok(false) };
                context.meter.spend(members.len() / 64)?;
                for other in b.items() {
                    match (members.binary_search_by(|member| member.cmp_as_member(&other)), adds) {
                        (Err(index), true) => members.insert(index, other),
                        (Ok(index), false) => _ = members.remove(index),
                        _ => {}
                    }
                }
            }
            _ => return Ok(false),
        }
        context.meter.spend(clamped(b.len())).map(|()| true)
    }

    /// Makes `b` the list `a + b`.
    pub fn prepend_in_place(context: &mut Context, a: &Value, b: &mut Value) -> Result<bool> {
        let (Value::List(first), Value::List(list)) = (a, b) else { return Ok(false) };
        let Some((first, items)) = first.stored().zip(list.stored_mut()) else { return Ok(false) };
        items.splice(..0, first.iter().cloned());
        context.meter.spend(first.len() + items.len() / 16).map(|()| true)
    }
}

impl SetOperation {
    /// In units of the meter. A short list of places is only looked up in the other layer.
    #[inline]
    pub fn work(self, a: &Layer, b: &Layer) -> usize {
        match self {
            Self::Intersection | Self::Difference if a.places().is_listed() => 1 + a.len(),
            Self::Intersection if b.places().is_listed() => 1 + b.len(),
            _ => a.bulk() + b.bulk(),
        }
    }

    /// Puts the result for two layers in the memory of a third, such as the result of the same operation a moment ago.
    pub fn apply_into(self, result: &mut Layer, a: &Layer, b: &Layer) -> bool {
        let with_values = match self {
            Self::Union if a.values().is_some() || b.values().is_some() => return false,
            Self::Intersection if a.values().is_none() => b,
            _ => a,
        };
        let overhangs = self == Self::Union && (a.overhangs() || b.overhangs());
        let (Some(places), a, b) = (result.remake_from(with_values, overhangs), a.places(), b.places()) else {
            return false;
        };
        match self {
            Self::Union if !places.combine_planes(a, b, |a, b| a | b) => *places = a.union(b),
            Self::Intersection if !places.combine_planes(a, b, |a, b| a & b) => *places = a.intersection(b),
            Self::Difference if !places.combine_planes(a, b, |a, b| a & !b) => *places = a.difference(b),
            _ => {}
        }
        true
    }
}

/// Makes `list` the result of `take(list, count)`.
pub(crate) fn take_in_place(list: &mut Value, count: &Value) -> bool {
    let (Value::List(list), &Value::Int(count)) = (list, count) else { return false };
    list.stored_mut().map(|items| items.truncate(clamped(count.max(0)))).is_some()
}

/// Makes `list` the result of `list + [item]`, or without `is_last` of `[item] + list`.
pub(crate) fn add_item_in_place(context: &mut Context, list: &mut Value, item: &Value, is_last: bool) -> Result<bool> {
    let Some(items) = (if let Value::List(list) = list { list.stored_mut() } else { None }) else { return Ok(false) };
    items.insert(if is_last { items.len() } else { 0 }, item.clone());
    context.meter.spend(if is_last { 1 } else { 1 + items.len() / 16 }).map(|()| true)
}
