//! Lists, stored or worked out an item at a time.

use std::cmp::Ordering;
use std::fmt::Debug;

use triomphe::Arc;

use super::{Cycle, Items, Tuple, Value};
use crate::base::stop::Result;

#[derive(Clone, Debug)]
pub(crate) struct List(Arc<Form>);

#[derive(Debug)]
#[repr(u8)]
enum Form {
    Stored(Vec<Value>),
    Range(Range),
    Computed(Box<dyn Sequence>),
}

impl Drop for Form {
    /// Most items own no memory, and testing for that here saves a call for each.
    fn drop(&mut self) {
        if let Self::Stored(items) = self
            && items.iter().all(Value::is_inline)
        {
            items.drain(..).for_each(std::mem::forget);
        }
    }
}

/// A list that would be too long or too dear to store.
pub(crate) trait Sequence: Debug + Send + Sync {
    fn len(&self) -> u64;

    /// `index` is less than the length.
    fn get(&self, index: u64) -> Value;

    /// As [`Self::get`], but it may use the memory of an earlier item again.
    fn get_into(&self, index: u64, item: &mut Value) {
        *item = self.get(index);
    }

    /// The number of members of each item, if that is known without making them.
    fn sizes(&self) -> Option<&[u32]> {
        None
    }

    /// One field of one record, with the records in some order that need not be the list's.
    fn field_in_any_order(&self, index: u64, field: usize) -> Value {
        self.get(index).part(field).clone()
    }

    fn int_records(&self) -> Option<&IntRecords> {
        None
    }

    fn cycle(&self) -> Option<&Cycle> {
        None
    }
}

/// Records whose fields are all ints, stored end to end.
#[derive(Debug)]
pub(crate) struct IntRecords {
    /// At least 1.
    pub width: usize,
    pub ints: Vec<i64>,
}

impl Sequence for IntRecords {
    fn len(&self) -> u64 {
        (self.ints.len() / self.width) as u64
    }

    fn get(&self, index: u64) -> Value {
        Value::Tuple(Tuple::new(self.ints[index as usize * self.width..][..self.width].iter().map(|&int| int.into())))
    }

    fn field_in_any_order(&self, index: u64, field: usize) -> Value {
        self.ints[index as usize * self.width..][..self.width].get(field).copied().into()
    }

    fn int_records(&self) -> Option<&IntRecords> {
        Some(self)
    }
}

#[derive(Debug)]
struct Range {
    first: i64,
    last: i64,
}

impl Sequence for Range {
    fn len(&self) -> u64 {
        if self.first > self.last { 0 } else { self.last.abs_diff(self.first).saturating_add(1) }
    }

    fn get(&self, index: u64) -> Value {
        Value::Int(self.first.wrapping_add_unsigned(index))
    }
}

impl List {
    pub fn new(items: Vec<Value>) -> Self {
        Self(Arc::new(Form::Stored(items)))
    }

    pub fn range(first: i64, last: i64) -> Self {
        Self(Arc::new(Form::Range(Range { first, last })))
    }

    pub fn computed(sequence: impl Sequence + 'static) -> Self {
        Self(Arc::new(Form::Computed(Box::new(sequence))))
    }

    #[inline]
    pub fn len(&self) -> u64 {
        match &*self.0 {
            Form::Stored(items) => items.len() as u64,
            Form::Range(range) => range.len(),
            Form::Computed(sequence) => sequence.len(),
        }
    }

    /// The language's index: `none` past the end, unless the list comes round.
    #[inline]
    pub fn item(&self, index: u64) -> Result<Value> {
        self.cycle().map_or_else(|| Ok(self.get(index)), |cycle| cycle.item(index))
    }

    /// One of the [`Self::len`] items, or else `none`.
    pub fn get(&self, index: u64) -> Value {
        match &*self.0 {
            _ if index >= self.len() => Value::None,
            Form::Stored(items) => items[index as usize].clone(),
            Form::Range(range) => range.get(index),
            Form::Computed(sequence) => sequence.get(index),
        }
    }

    /// See [`Sequence::get_into`]. The list must have the item.
    #[inline(never)]
    pub fn get_into(&self, index: u64, item: &mut Value) {
        match &*self.0 {
            Form::Computed(sequence) => sequence.get_into(index, item),
            _ => *item = self.get(index),
        }
    }

    /// See [`Sequence::sizes`].
    pub fn sizes(&self) -> Option<&[u32]> {
        if let Form::Computed(sequence) = &*self.0 { sequence.sizes() } else { None }
    }

    /// See [`Sequence::field_in_any_order`].
    pub fn field_in_any_order(&self, index: u64, field: usize) -> Value {
        match &*self.0 {
            Form::Computed(sequence) => sequence.field_in_any_order(index, field),
            _ => self.get(index).part(field).clone(),
        }
    }

    /// Whether both are copies of one list.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn int_records(&self) -> Option<&IntRecords> {
        if let Form::Computed(sequence) = &*self.0 { sequence.int_records() } else { None }
    }

    pub fn cycle(&self) -> Option<&Cycle> {
        if let Form::Computed(sequence) = &*self.0 { sequence.cycle() } else { None }
    }

    #[inline]
    pub fn stored(&self) -> Option<&[Value]> {
        if let Form::Stored(items) = &*self.0 { Some(items) } else { None }
    }

    /// The items, if they are stored and nothing else holds this list.
    pub fn stored_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Form::Stored(items) = Arc::get_mut(&mut self.0)? { Some(items) } else { None }
    }

    /// The first and last member, if the list is a range.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        if let Form::Range(range) = &*self.0 { Some((range.first, range.last)) } else { None }
    }

    /// Two ranges are ordered without going through them.
    pub(super) fn cmp_ranges(&self, other: &Self) -> Option<Ordering> {
        let key = |list: &Self| list.bounds().map(|bounds| (list.len() > 0).then_some(bounds));
        Some(key(self)?.cmp(&key(other)?))
    }

    pub(super) fn items(&self) -> Items<'_> {
        match &*self.0 {
            Form::Stored(items) => Items::Stored(items.iter()),
            Form::Range(range) => Items::Computed(range, 0..range.len()),
            Form::Computed(sequence) => Items::Computed(&**sequence, 0..sequence.len()),
        }
    }
}
