//! Small codes for the values that a field turns out to take.

use hashbrown::HashMap;

use crate::data::value::Value;

/// Up to this many values are found quicker by looking through them than by hashing.
const MAX_SCANNED: usize = 16;

/// Numbers values in the order in which they are met. Code 0 is `none`.
#[derive(Debug)]
pub(super) struct Palette {
    /// The value of each code.
    values: Vec<Value>,
    codes: HashMap<Value, u64>,
    capacity: u64,
    /// Whether a value has been turned away.
    pub is_full: bool,
}

impl Palette {
    pub fn new(bits: u32) -> Self {
        Self { values: vec![Value::None], codes: HashMap::new(), capacity: 1 << bits, is_full: false }
    }

    #[inline]
    pub fn value(&self, code: u64) -> &Value {
        &self.values[code as usize]
    }

    /// The code of a value, if it has one already.
    #[inline]
    pub fn find(&self, value: &Value) -> Option<u64> {
        let mut values = self.values.iter();
        let code = match *value {
            Value::None => Some(0),
            _ if values.len() > MAX_SCANNED => return self.codes.get(value).copied(),
            Value::Int(int) => values.position(|known| known.int() == Some(int)),
            Value::Direction(direction) => values.position(|known| known.direction() == Some(direction)),
            _ => values.position(|known| known == value),
        };
        code.map(|code| code as u64)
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
        self.codes.insert(value.clone(), code);
        Some(code)
    }
}
