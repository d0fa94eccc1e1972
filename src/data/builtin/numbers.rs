//! The built-ins on ints and reals.

use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use super::{Context, overflow};
use crate::base::diagnostic::brief;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::value::Value;

pub(super) fn abs(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    match arguments[0] {
        Value::Int(int) => int.checked_abs().map(Value::Int).ok_or_else(|| overflow(format!("abs({int})"))),
        ref real => Ok(real.number().map(|real| Value::Real(real.abs())).into()),
    }
}

pub(super) fn sign(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    Ok(arguments[0].number().map(|number| i64::from(number > 0.0) - i64::from(number < 0.0)).into())
}

pub(super) fn sqrt(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    Ok(arguments[0].number().and_then(|number| Value::real(number.sqrt())).into())
}

pub(super) fn pow(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    let too_large = || overflow("this power".into());
    match (&arguments[0], &arguments[1]) {
        (Value::Int(base), Value::Int(exponent @ ..0)) => {
            Err(Diagnostic::new(Code::OutOfRange, format!("pow({base}, {exponent}) is not an int"))
                .hint("for a real, write the base as one, as in `pow(2.0, -1)`")
                .into())
        }
        (&Value::Int(base), &Value::Int(exponent)) => {
            // Only 0, 1 and -1 have a power past 64 that fits, and for them its parity decides.
            let exponent = if exponent > 64 { 64 + exponent % 2 } else { exponent };
            base.checked_pow(exponent as u32).map(Value::Int).ok_or_else(too_large)
        }
        (base, exponent) => match base.number().zip(exponent.number()).map(|(base, exponent)| base.powf(exponent)) {
            Some(power) if power.is_infinite() => Err(too_large()),
            power => Ok(power.and_then(Value::real).into()),
        },
    }
}

pub(super) fn int(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    match &arguments[0] {
        Value::Text(text) => match text.trim().parse::<i64>() {
            Ok(int) => Ok(int.into()),
            Err(error) if matches!(error.kind(), PosOverflow | NegOverflow) && spells_an_int(text.trim()) => {
                Err(overflow(format!("int(\"{}\")", brief(text))))
            }
            Err(_) => Ok(Value::None),
        },
        Value::Real(real) if real.abs() < i64::MAX as f64 => Ok(Value::Int(real.floor() as i64)),
        Value::Real(real) => Err(overflow(format!("int({real:e})"))),
        Value::Bool(truth) => Ok(Value::Int((*truth).into())),
        int => Ok(int.clone()),
    }
}

/// The parser reports overflow as soon as it meets it, even if the rest is no number.
fn spells_an_int(text: &str) -> bool {
    text.bytes().skip(1).all(|byte| byte.is_ascii_digit())
}

/// A number with so many decimals.
pub(super) fn fixed(number: &Value, decimals: u8) -> Value {
    let decimals = usize::from(decimals);
    let text = match number {
        Value::Int(int) if decimals > 0 => format!("{int}.{:0<decimals$}", ""),
        Value::Int(int) => int.to_string(),
        Value::Real(real) => format!("{real:.decimals$}"),
        _ => return Value::None,
    };
    let is_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    Value::text(if is_zero { text.trim_start_matches('-') } else { &text })
}
