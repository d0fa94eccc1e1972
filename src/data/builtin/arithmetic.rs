//! `+ - * / %`, on ints and on what has a place or a direction.

use super::Context;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::data::board::Direction;
use crate::data::value::{Layer, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    /// On ints, either of which may be `none`.
    #[inline]
    pub fn on_numbers(self, a: &Value, b: &Value) -> Result<Value> {
        match (a, b) {
            (&Value::Int(a), &Value::Int(b)) => self.on_ints(a, b).map(Value::Int),
            _ => match a.number().zip(b.number()) {
                Some((a, b)) => self.on_reals(a, b),
                None => Ok(self.on_infinities(a, b)),
            },
        }
    }

    pub fn on_reals(self, a: f64, b: f64) -> Result<Value> {
        self.checked_on_reals(a, b).ok_or_else(|| self.failure(a, b))
    }

    /// `None` unless the result is finite.
    #[inline(always)]
    pub fn checked_on_reals(self, a: f64, b: f64) -> Option<Value> {
        Value::real(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a - b * (a / b).floor(),
        })
    }

    #[inline]
    pub fn on_ints(self, a: i64, b: i64) -> Result<i64> {
        self.checked(a, b).ok_or_else(|| self.failure(a, b))
    }

    /// `None` on overflow or division by zero. Division rounds down.
    #[inline(always)]
    pub fn checked(self, a: i64, b: i64) -> Option<i64> {
        let rounds_up = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b).map(|quotient| quotient - i64::from(rounds_up(a.wrapping_rem(b)))),
            Self::Remainder if b == 0 => None,
            Self::Remainder => Some(a.wrapping_rem(b)).map(|rest| if rounds_up(rest) { rest + b } else { rest }),
        }
    }

    /// The `none` that an operation on a `none` gives. Floating point already has the rules for signed infinities.
    fn on_infinities(self, a: &Value, b: &Value) -> Value {
        let [a, b] = [a, b].map(|operand| match operand {
            Value::Int(int) => *int as f64,
            Value::Real(real) => *real,
            Value::MinusNone => f64::NEG_INFINITY,
            Value::UnorderedNone => f64::NAN,
            _ => f64::INFINITY,
        });
        let result = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
        };
        match result {
            f64::INFINITY => Value::None,
            f64::NEG_INFINITY => Value::MinusNone,
            _ => Value::UnorderedNone,
        }
    }

    #[cold]
    fn failure<N: std::fmt::Display + Default + PartialEq>(self, a: N, b: N) -> Stop {
        let sum = format!("{a} {} {b}", ["+", "-", "*", "/", "%"][self as usize]);
        if b == N::default() {
            Diagnostic::new(Code::DivisionByZero, format!("division by zero: {sum}"))
                .hint("test the divisor first, as in `if b == 0 then none else a / b`")
                .into()
        } else {
            overflow(sum)
        }
    }

    /// On cells, directions and layers.
    pub(super) fn on_places(self, context: &mut Context, a: &Value, b: &Value) -> Result<Value> {
        let board = &context.grid.board;
        let signed = |direction: Direction| if self == Self::Subtract { direction.opposite() } else { direction };
        Ok(match (a.unclipped(), b) {
            (&Value::Cell(cell), &Value::Direction(by)) | (&Value::Direction(by), &Value::Cell(cell)) => {
                board.step(cell, signed(by)).into()
            }
            (&Value::Cell(to), &Value::Cell(from)) => board.direction(from, to).into(),
            (Value::Direction(a), &Value::Direction(b)) => a.plus(signed(b)).ok_or_else(direction_overflow)?.into(),
            (&Value::Int(factor), Value::Direction(direction)) | (Value::Direction(direction), &Value::Int(factor)) => {
                direction.times(factor).ok_or_else(direction_overflow)?.into()
            }
            (Value::Layer(layer), &Value::Direction(by)) => {
                let plane = layer
                    .values()
                    .is_none()
                    .then(|| context.grid.stepped_plane(layer, [signed(by)].into_iter()))
                    .flatten();
                context.meter.spend(if plane.is_some() { layer.bulk() } else { layer.len() })?;
                let shifted = plane.map_or_else(|| layer.shifted(context.grid, signed(by)), Layer::of_cells);
                if shifted.len() < layer.len() || a.is_none() {
                    Value::from(shifted).clipped()
                } else {
                    shifted.overhanging(layer.overhangs()).into()
                }
            }
            (Value::Set(_), Value::Direction(_)) => a.clone(),
            _ => Value::None,
        })
    }
}

#[cold]
pub(crate) fn overflow(what: String) -> Stop {
    Diagnostic::new(Code::Overflow, format!("overflow: {what} does not fit in 64 bits"))
        .hint(
            "each result on the way must stay below about 9.2 * 10^18, even where only its remainder is wanted; \
             `pow(a, b, m)` and `product([a, b], m)` give remainders without that limit",
        )
        .into()
}

#[cold]
pub(super) fn direction_overflow() -> Stop {
    Diagnostic::new(Code::Overflow, format!("overflow: a direction reaches at most {} cells along an axis", i32::MAX))
        .into()
}
