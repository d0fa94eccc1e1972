//! Searches compare and store ints, so a cost that is a real or a tuple is encoded as one.
//!
//! The code of a real is its own bits, which are ordered as the reals are. So nothing is rounded on the way, and a total
//! is exactly what adding the costs along the route gives. Only [`CostUnit::add`] may add codes.

use super::{Type, Value};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;

/// A cost may itself be off by this many units in the last place, for example where it is a difference of two heights.
const ULPS_OF_COSTS: i64 = 1 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CostUnit {
    #[default]
    Int,
    /// An int that may be negative, under `allow negative cost`.
    Signed,
    Real,
    /// With the number of ints. They share the bits evenly, the first highest.
    Tuple(u8),
}

impl CostUnit {
    pub const MAX_PARTS: usize = 3;

    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Int => Some(Self::Int),
            Type::Real => Some(Self::Real),
            Type::Tuple(parts) if parts.len() <= Self::MAX_PARTS && parts.iter().all(|it| it.fits(&Type::Int)) => {
                Some(Self::Tuple(parts.len() as u8))
            }
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Int | Self::Signed => Type::Int,
            Self::Real => Type::Real,
            Self::Tuple(parts) => Type::Tuple(vec![Type::Int; parts.into()].into()),
        }
    }

    /// The cost of a move that sets none: 1, or for a tuple 1 in its last part.
    pub fn one(self) -> i64 {
        if self == Self::Real { ordered_bits(1.0) } else { 1 }
    }

    /// The total after a move of this cost, or `None` if that overflows. Only signed ones may be negative.
    #[inline]
    pub fn add(self, total: i64, cost: i64) -> Option<i64> {
        match self {
            Self::Int | Self::Signed | Self::Tuple(_) => total.checked_add(cost),
            Self::Real => {
                let sum = f64::from_bits(total as u64) + f64::from_bits(cost as u64);
                sum.is_finite().then_some(sum.to_bits() as i64)
            }
        }
    }

    /// The greatest total from which a move of this cost ends at `limit` or before. It is negative if there is none.
    #[inline]
    pub fn latest_before(self, limit: i64, cost: i64) -> i64 {
        if self != Self::Real {
            return limit - cost;
        }
        // Subtracting reals does not undo adding them, so this bisects.
        let (mut fits, mut fails) = (-1, limit.min(ordered_bits(f64::MAX)) + 1);
        while fails - fits > 1 {
            let middle = fits.midpoint(fails);
            if self.add(middle, cost).is_some_and(|total| total <= limit) { fits = middle } else { fails = middle }
        }
        fits
    }

    /// The greatest total that is a tie with this one, which so many moves have added up. Each addition of reals may
    /// round, so two routes with the same costs in another order can end a little apart.
    pub fn last_tie(self, total: i64, moves: usize) -> i64 {
        match self {
            Self::Int | Self::Signed | Self::Tuple(_) => total,
            Self::Real if total == 0 => 0,
            Self::Real => total + ULPS_OF_COSTS + 2 * moves as i64,
        }
    }

    /// The cost that lies between two totals.
    pub fn between(self, earlier: i64, later: i64) -> Value {
        match self {
            Self::Int | Self::Signed | Self::Tuple(_) => self.decode(later - earlier),
            Self::Real => Value::Real(from_ordered_bits(later) - from_ordered_bits(earlier)),
        }
    }

    /// The top bit of each part of a tuple. No move sets it, so a total has it before one part can carry into the next.
    #[inline]
    pub fn guard_bits(self) -> i64 {
        match self {
            Self::Tuple(2) => 1 << 61 | 1 << 30,
            Self::Tuple(_) => 1 << 62 | 1 << 41 | 1 << 20,
            _ => 0,
        }
    }

    /// `none` stays, and so does a tuple with `none` in it.
    pub fn encode(self, cost: &Value) -> Result<Value> {
        let beyond = |limit: i64| {
            Diagnostic::new(Code::Overflow, format!("overflow: a cost of this kind must be less than {limit}"))
                .hint("scale the costs down, or make them ints")
        };
        match (self, cost.number()) {
            (Self::Real, Some(real)) => Ok(Value::Int(ordered_bits(real))),
            (Self::Tuple(parts), _) if !cost.is_none() => {
                let (bits, mut code) = (63 / parts, 0);
                for part in cost.items() {
                    code = match part.int() {
                        None => return Ok(Value::None),
                        Some(negative @ ..0) => {
                            let message = format!("a part of this cost is {negative}, which is negative");
                            return Err(Diagnostic::new(Code::NegativeCost, message)
                                .hint("each part is 0 or more")
                                .into());
                        }
                        Some(int) if int >> (bits - 1) > 0 => return Err(beyond(1 << (bits - 1)).into()),
                        Some(int) => code << bits | int,
                    };
                }
                Ok(Value::Int(code))
            }
            _ => Ok(cost.clone()),
        }
    }

    pub fn decode(self, code: i64) -> Value {
        match self {
            Self::Int | Self::Signed => Value::Int(code),
            Self::Real => Value::Real(from_ordered_bits(code)),
            Self::Tuple(parts) => {
                let bits = 63 / parts;
                Value::tuple(
                    (0..parts).rev().map(|part| Value::Int(code >> (part * bits) & ((1 << bits) - 1))).collect(),
                )
            }
        }
    }
}

/// The bits of a finite real, changed so that they are ordered as the reals are.
#[inline]
pub(crate) fn ordered_bits(real: f64) -> i64 {
    flip_if_negative((real + 0.0).to_bits() as i64)
}

#[inline]
pub(crate) fn from_ordered_bits(bits: i64) -> f64 {
    f64::from_bits(flip_if_negative(bits) as u64)
}

#[inline]
fn flip_if_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
