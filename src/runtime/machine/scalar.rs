//! Values that fit a register.

use std::fmt::Write;

use crate::base::interner::Interner;
use crate::data::board::{Cell, Direction, Edge};
use crate::data::value::{Type, Value};
use crate::data::value::{from_ordered_bits, ordered_bits};

/// Plain `none`. It is the greatest `i64`, so registers compare as the language does. That int has no encoding.
pub(super) const NONE: i64 = i64::MAX;

/// A direction is three signed fields of this many bits, added up. So directions add, scale and compare as ints.
const DIRECTION_BITS: u32 = 20;
/// Leaves room for the sum of two.
const MAX_DIRECTION_PART: u64 = 1 << (DIRECTION_BITS - 2);
/// A text of one character is its code point, and any other is this plus its number.
const FIRST_LONG_TEXT: i64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Int,
    /// See [`pack_real`].
    Real,
    Bool,
    Cell,
    Edge,
    Direction,
    Text,
}

impl Kind {
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Int => Self::Int,
            Type::Real => Self::Real,
            Type::Bool => Self::Bool,
            Type::Cell => Self::Cell,
            Type::Edge => Self::Edge,
            Type::Direction => Self::Direction,
            Type::Text => Self::Text,
            _ => return None,
        })
    }

    /// For any kind but [`Kind::Text`].
    #[inline]
    pub fn decode(self, scalar: i64) -> Value {
        match self {
            _ if scalar == NONE => Value::None,
            Self::Int | Self::Text => Value::Int(scalar),
            Self::Real => Value::Real(from_ordered_bits(scalar)),
            Self::Bool => Value::Bool(scalar != 0),
            Self::Cell => Value::Cell(Cell(scalar as u32)),
            Self::Edge => Value::Edge(Edge(scalar as u32)),
            Self::Direction => Value::Direction(unpack_direction(scalar)),
        }
    }
}

/// `None` for a text, and for a value without an encoding.
#[inline]
pub(super) fn encode(value: &Value) -> Option<i64> {
    match *value {
        Value::Int(int) => (int != NONE).then_some(int),
        Value::Cell(Cell(place)) | Value::Edge(Edge(place)) => Some(place.into()),
        Value::None => Some(NONE),
        Value::Real(real) => pack_real(real),
        Value::Bool(truth) => Some(truth.into()),
        Value::Direction(direction) => pack_direction(direction.parts()),
        _ => None,
    }
}

/// `None` unless the real is finite.
pub(super) fn pack_real(real: f64) -> Option<i64> {
    real.is_finite().then(|| ordered_bits(real))
}

#[inline]
pub(super) fn pack_direction(parts: [i64; 3]) -> Option<i64> {
    let fits = parts.iter().all(|part| part.unsigned_abs() < MAX_DIRECTION_PART);
    fits.then(|| parts.iter().fold(0, |packed, part| (packed << DIRECTION_BITS) + part))
}

#[inline]
pub(super) fn unpack_direction(packed: i64) -> Direction {
    let lowest = |fields: i64| fields << (64 - DIRECTION_BITS) >> (64 - DIRECTION_BITS);
    let col = lowest(packed);
    let rest = (packed - col) >> DIRECTION_BITS;
    let row = lowest(rest);
    Direction { level: ((rest - row) >> DIRECTION_BITS) as i32, row: row as i32, col: col as i32 }
}

/// Numbers texts, so that equal texts are equal scalars.
#[derive(Default)]
pub(super) struct Texts {
    long: Interner<Value>,
    /// By code point: the ASCII characters that have been decoded, so that each is allocated once.
    ascii: Vec<Value>,
}

impl Texts {
    #[inline]
    pub fn encode(&mut self, value: &Value) -> Option<i64> {
        if let Value::Text(text) = value { self.encode_text(text, value) } else { encode(value) }
    }

    #[inline(never)]
    fn encode_text(&mut self, text: &str, value: &Value) -> Option<i64> {
        Some(text.parse::<char>().map_or_else(|_| FIRST_LONG_TEXT + i64::from(self.long.id_of(value)), |c| c as i64))
    }

    /// For ints or texts.
    pub fn join(&self, scalars: &[i64], kind: Kind, separator: &str) -> Value {
        let mut text = String::with_capacity(scalars.len());
        for (index, &scalar) in scalars.iter().enumerate() {
            if index > 0 && !separator.is_empty() {
                text += separator;
            }
            match (kind, scalar) {
                (_, NONE) => return Value::None,
                (Kind::Text, FIRST_LONG_TEXT..)
                    if let Value::Text(long) = &self.long.items[(scalar - FIRST_LONG_TEXT) as usize] =>
                {
                    text += long
                }
                (Kind::Text, _) => text.extend(char::from_u32(scalar as u32)),
                // Writing to a string cannot fail.
                _ => _ = write!(text, "{scalar}"),
            }
        }
        Value::text(text)
    }

    /// An int as it prints. `none` stays.
    pub fn of_int(&mut self, int: i64) -> i64 {
        match int {
            NONE => NONE,
            0..10 => i64::from(b'0') + int,
            _ => FIRST_LONG_TEXT + i64::from(self.long.id(Value::text(int.to_string()))),
        }
    }

    #[inline]
    pub fn decode(&mut self, kind: Kind, scalar: i64) -> Value {
        if kind == Kind::Text && scalar != NONE { self.text(scalar) } else { kind.decode(scalar) }
    }

    fn text(&mut self, scalar: i64) -> Value {
        match scalar {
            FIRST_LONG_TEXT.. => self.long.items[(scalar - FIRST_LONG_TEXT) as usize].clone(),
            0..128 => {
                self.ascii.resize(128, Value::None);
                let known = &mut self.ascii[scalar as usize];
                if known.is_none() {
                    *known = Value::text(char::from(scalar as u8));
                }
                known.clone()
            }
            _ => char::from_u32(scalar as u32).map(Value::text).into(),
        }
    }
}
