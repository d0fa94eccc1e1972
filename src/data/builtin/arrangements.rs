//! The lists of all the ways to pick or to order some items. They may be very long, so each item is worked out from its
//! index when it is needed.

use super::collections::store;
use super::{Context, overflow};
use crate::base::stop::Result;
use crate::data::value::{List, Sequence, Value, copy_of, set};

pub(super) fn combinations(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let items = store(context, arguments[0].items())?;
    let Some(size) = arguments[1].int().and_then(|size| usize::try_from(size).ok()).filter(|&size| size <= items.len())
    else {
        return Ok(Value::list(Vec::new()));
    };
    let too_many = || overflow(format!("the number of ways to choose {size} of {}", items.len()));
    let spare = items.len() - size;
    let mut ways = vec![vec![1_u64; spare + 1]];
    for chosen in 0..size {
        context.meter.spend(spare + 1)?;
        let mut total = 0_u64;
        let sums = ways[chosen].iter().map(|&fewer| total.checked_add(fewer).inspect(|&sum| total = sum));
        ways.push(sums.collect::<Option<_>>().ok_or_else(too_many)?);
    }
    Ok(List::computed(Combinations { items, ways }).into())
}

/// Every choice of some number of the items, in dictionary order.
#[derive(Debug)]
struct Combinations {
    items: Vec<Value>,
    /// `ways[k][s]` is the number of ways to choose `k` of `k + s` items.
    ways: Vec<Vec<u64>>,
}

impl Sequence for Combinations {
    fn len(&self) -> u64 {
        self.ways.last().and_then(|ways| ways.last()).copied().unwrap_or(0)
    }

    fn get(&self, index: u64) -> Value {
        Value::list(self.chosen(index).collect())
    }

    fn get_into(&self, index: u64, item: &mut Value) {
        match if let Value::List(list) = item { list.stored_mut() } else { None } {
            Some(items) if items.len() == self.ways.len() - 1 => {
                items.iter_mut().zip(self.chosen(index)).for_each(|(item, chosen)| set(item, chosen));
            }
            _ => *item = self.get(index),
        }
    }
}

impl Combinations {
    /// The items of one choice. Counted from the end, its index is a sum of one binomial for each of them.
    #[inline]
    fn chosen(&self, index: u64) -> impl Iterator<Item = Value> {
        let (mut rest, mut spare) = (self.len() - 1 - index, self.ways[0].len());
        let choose = move |wanted: usize| {
            // The spare items only become fewer, and most often by little.
            let ways = &self.ways[wanted][..spare];
            spare = match ways.iter().rev().take(8).position(|&ways| ways <= rest) {
                Some(skipped) => spare - skipped,
                None => ways.partition_point(|&ways| ways <= rest),
            };
            rest -= spare.checked_sub(1).map_or(0, |fewer| ways[fewer]);
            copy_of(&self.items[self.items.len() - wanted - spare])
        };
        (1..self.ways.len()).rev().map(choose)
    }
}

pub(super) fn permutations(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let items = store(context, arguments[0].items())?;
    let size = arguments.get(1).map_or(Some(items.len() as i64), Value::int);
    Arrangements::list(items, size, false)
}

pub(super) fn choices(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let items = store(context, arguments[0].items())?;
    // A single item gives just one list, however long, so its length is not bounded by the number of lists.
    if let ([only], Some(size @ 0..)) = (&items[..], arguments[1].int()) {
        return Ok(Value::list(vec![Value::list(store(context, (0..size).map(|_| only.clone()))?)]));
    }
    Arrangements::list(items, arguments[1].int(), true)
}

/// Every list of some number of the items, in dictionary order. An index is a number in a mixed radix, with one digit
/// for each place of the list.
#[derive(Debug)]
struct Arrangements {
    items: Vec<Value>,
    size: usize,
    may_repeat: bool,
    count: u64,
}

impl Arrangements {
    fn list(items: Vec<Value>, size: Option<i64>, may_repeat: bool) -> Result<Value> {
        let options = items.len() as u64;
        let is_possible = |size: &u64| *size <= options || may_repeat && options > 0;
        let Some(size) = size.and_then(|size| u64::try_from(size).ok()).filter(is_possible) else {
            return Ok(Value::list(Vec::new()));
        };
        let radix = |place: u64| if may_repeat { options } else { options - place };
        let count = (0..size).map(radix).try_fold(1, u64::checked_mul);
        let count = count.ok_or_else(|| overflow(format!("the number of ways to arrange {size} of {options}")))?;
        Ok(List::computed(Self { items, size: size as usize, may_repeat, count }).into())
    }
}

impl Sequence for Arrangements {
    fn len(&self) -> u64 {
        self.count
    }

    fn get(&self, mut index: u64) -> Value {
        let mut weight = self.count;
        let mut taken = smallvec::SmallVec::<[usize; 16]>::new();
        let mut list = Vec::with_capacity(self.size);
        for _ in 0..self.size {
            weight /= (self.items.len() - taken.len()) as u64;
            // The digit counts only the items that are left, so it moves past each one that has been taken.
            let mut at = (index / weight) as usize;
            index %= weight;
            let mut passed = 0;
            while taken.get(passed).is_some_and(|&earlier| earlier <= at) {
                at += 1;
                passed += 1;
            }
            if !self.may_repeat {
                taken.insert(passed, at);
            }
            list.push(copy_of(&self.items[at]));
        }
        Value::list(list)
    }
}
