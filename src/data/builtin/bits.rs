//! `& | << >>` on ints, which are in two's complement.

use super::overflow;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitOperation {
    And,
    Or,
    ShiftLeft,
    ShiftRight,
}

impl BitOperation {
    pub const ALL: [Self; 4] = [Self::And, Self::Or, Self::ShiftLeft, Self::ShiftRight];

    /// `None` on overflow, and for a shift by a negative number.
    #[inline]
    pub fn checked(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            _ if b < 0 => None,
            Self::ShiftLeft => (i128::from(a) << b.min(64)).try_into().ok(),
            Self::ShiftRight => Some(a >> b.min(63)),
        }
    }

    /// The bits of `none` are not known, so the result has no order.
    pub(super) fn on_values(self, a: &Value, b: &Value) -> Result<Value> {
        let Some((a, b)) = a.int().zip(b.int()) else { return Ok(Value::UnorderedNone) };
        match self.checked(a, b) {
            Some(result) => Ok(Value::Int(result)),
            None if b < 0 => Err(Diagnostic::new(Code::OutOfRange, format!("a shift by {b} bits is negative"))
                .hint("shift by 0 bits or more; `<<` and `>>` go opposite ways")
                .into()),
            None => Err(overflow(format!("{a} << {b}"))),
        }
    }
}
