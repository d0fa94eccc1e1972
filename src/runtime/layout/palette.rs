//! Small codes for the values that a field turns out to take.

use hashbrown::HashMap;

use crate::data::board::Direction;
use crate::data::value::Value;

/// The ints from 0 up to this have their codes in an array.
const MAX_INDEXED: i64 = 1 << 12;

/// Numbers values in the order in which they are met. Code 0 is `none`.
#[derive(Clone, Debug)]
pub(super) struct Palette {
    /// The value of each code.
    values: Vec<Value>,
    /// The codes of the values that have an [`index`], or 0. It grows as far as the values that have been met.
    by_index: Vec<u64>,
    others: HashMap<Value, u64>,
    capacity: u64,
    /// Whether a value has been turned away.
    pub is_full: bool,
}

impl Palette {
    pub fn new(bits: u32) -> Self {
        Self {
            values: vec![Value::None],
            by_index: Vec::new(),
            others: HashMap::new(),
            capacity: 1 << bits,
            is_full: false,
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn value(&self, code: u64) -> &Value {
        &self.values[code as usize]
    }

    /// The code of a value, if it has one already.
    #[inline]
    pub fn find(&self, value: &Value) -> Option<u64> {
        match index(value) {
            Some(index) => self.by_index.get(index).copied().filter(|&code| code != 0),
            None if matches!(value, Value::None) => Some(0),
            None => self.others.get(value).copied(),
        }
    }

    /// The code of a value, or `None` if there is no room for another.
    #[inline]
    pub fn code(&mut self, value: &Value) -> Option<u64> {
        self.find(value).or_else(|| self.add(value))
    }

    #[cold]
    fn add(&mut self, value: &Value) -> Option<u64> {
        let code = self.values.len() as u64;
        if code == self.capacity {
            self.is_full = true;
            return None;
        }
        self.values.push(value.clone());
        if let Some(index) = index(value) {
            self.by_index.resize(self.by_index.len().max(index + 1), 0);
            self.by_index[index] = code;
        } else {
            self.others.insert(value.clone(), code);
        }
        Some(code)
    }
}

/// A small number for the commonest values: the nine steps within a level, and small ints.
#[inline(always)]
fn index(value: &Value) -> Option<usize> {
    match *value {
        Value::Direction(Direction { level: 0, row: row @ -1..=1, col: col @ -1..=1 }) => {
            Some((3 * row + col + 4) as usize)
        }
        Value::Int(int @ 0..MAX_INDEXED) => Some(9 + int as usize),
        _ => None,
    }
}
