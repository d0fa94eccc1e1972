//! The small facts that hold in a row, by which a greedy search tells how new a state is.

use super::{Coding, Layout};
use crate::data::value::Value;

/// A variable that is a long list gives only its first items.
const MAX_ITEMS: usize = 32;

impl Layout {
    /// Adds a number for each fact that holds in `row` and not in `other`: what one place of a layer has, the value of a
    /// variable, a member of a collection, or where a walker stands. Two facts may share a number.
    pub fn add_differences(&self, row: &[u64], other: &[u64], facts: &mut Vec<u64>) {
        let fact = |slot: usize, part: u64, code: u64| ((slot as u64 + 1) << 56 ^ part << 32).wrapping_add(code);
        for (slot, (field, coding)) in self.variables.iter().enumerate() {
            let (code, before) = (field.get(row), field.get(other));
            match coding {
                _ if code == before => {}
                Coding::Mask => {
                    let changed = (0..64).filter(|bit| (code ^ before) >> bit & 1 == 1);
                    facts.extend(changed.map(|bit| fact(slot, bit, code >> bit & 1)));
                }
                Coding::Compound => {
                    let [now, before] = [code, before].map(|code| item_numbers(&self.compounds.items[code as usize]));
                    facts.extend(now.iter().filter(|item| !before.contains(item)).map(|&item| fact(slot, 0, item)));
                }
                _ => facts.push(fact(slot, 0, code)),
            }
        }
        for (slot, layer) in (self.variables.len()..).zip(&self.layers) {
            layer.for_each_difference(row, other, |part, code| facts.push(fact(slot, part as u64, code)));
        }
        let has_moved = |code: &u64| self.walkers.iter().all(|field| field.get(other) != *code);
        facts.extend(self.walkers.iter().map(|field| field.get(row)).filter(has_moved));
    }
}

/// A number for each item of a value, which is the same on every machine.
fn item_numbers(value: &Value) -> smallvec::SmallVec<[u64; MAX_ITEMS]> {
    fn number(value: &Value) -> u64 {
        match (value.int(), value.place(), value.direction()) {
            (Some(int), ..) => int as u64,
            (_, Some((_, place)), _) => place.into(),
            (.., Some(way)) => (i64::from(way.row) * 1021 + i64::from(way.col)) as u64,
            _ if matches!(value, Value::Text(_)) => value.len(),
            _ => value.items().take(MAX_ITEMS).fold(1, |all, item| all.wrapping_mul(1_000_003) ^ number(&item)),
        }
    }
    value.items().take(MAX_ITEMS).map(|item| number(&item)).collect()
}
