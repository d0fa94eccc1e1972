//! The built-ins on ints and reals.

use std::num::IntErrorKind::{NegOverflow, PosOverflow};

use super::{Arithmetic, Context, overflow};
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
    if let [Value::Int(base), Value::Int(exponent), Value::Int(modulus)] = *arguments {
        return pow_modulo(base, exponent, modulus);
    }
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

/// `a * b % modulus`, where the product need not fit.
fn times_modulo(a: i64, b: i64, modulus: i64) -> Result<i64> {
    let rest = (i128::from(a) * i128::from(b)).checked_rem(modulus.into()).map_or(a, |rest| rest as i64);
    Arithmetic::Remainder.on_ints(rest, modulus)
}

fn pow_modulo(base: i64, exponent: i64, modulus: i64) -> Result<Value> {
    let mut power = times_modulo(1, 1, modulus)?;
    let Some(mut base) = (if exponent < 0 { inverse(base, modulus) } else { Some(base) }) else {
        return Ok(Value::None);
    };
    let mut exponent = exponent.unsigned_abs();
    while exponent > 0 {
        if exponent % 2 == 1 {
            power = times_modulo(power, base, modulus)?;
        }
        base = times_modulo(base, base, modulus)?;
        exponent /= 2;
    }
    Ok(Value::Int(power))
}

/// By the extended Euclidean algorithm. There is no inverse if the two have a common factor.
fn inverse(int: i64, modulus: i64) -> Option<i64> {
    let modulus = i128::from(modulus).abs();
    // Each pair is a remainder, and the factor of `int` that leaves it.
    let (mut earlier, mut later) = ((modulus, 0), (i128::from(int).rem_euclid(modulus), 1));
    while later.0 != 0 {
        let quotient = earlier.0 / later.0;
        (earlier, later) = (later, (earlier.0 - quotient * later.0, earlier.1 - quotient * later.1));
    }
    (earlier.0 == 1).then_some(earlier.1 as i64)
}

pub(super) fn product_modulo(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let Value::Int(modulus) = arguments[1] else { return Ok(Value::None) };
    let mut product = times_modulo(1, 1, modulus)?;
    for item in arguments[0].items() {
        context.meter.spend(2)?;
        let Value::Int(factor) = item else { return Ok(Value::UnorderedNone) };
        product = times_modulo(product, factor, modulus)?;
    }
    Ok(Value::Int(product))
}

fn checked_base(base: i64) -> Result<i64> {
    if base < 2 {
        let error = Diagnostic::new(Code::OutOfRange, format!("there are no digits in base {base}"));
        return Err(error.hint("a base is 2 or more").into());
    }
    Ok(base)
}

pub(super) fn digits(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let argument = |index: usize| arguments.get(index).and_then(Value::int);
    let (base, width) = (checked_base(argument(1).unwrap_or(10))?, argument(2).unwrap_or(1));
    let Some(mut rest) = argument(0).filter(|&int| int >= 0) else {
        let error = Diagnostic::new(Code::OutOfRange, "a negative int has no digits");
        return Err(error.hint("take those of `abs(n)`").into());
    };
    let mut digits = Vec::new();
    while rest > 0 || (digits.len() as i64) < width {
        context.meter.spend(1)?;
        digits.push(Value::Int(rest % base));
        rest /= base;
    }
    digits.reverse();
    Ok(Value::list(digits))
}

/// The digits are a list of ints, or a text in which the letters stand for 10 to 35.
fn from_digits(context: &mut Context, digits: &Value, base: i64) -> Result<Value> {
    let (sign, digits) = match digits {
        Value::Text(text) => {
            text.trim().strip_prefix('-').map_or((1, Value::text(text.trim())), |it| (-1, Value::text(it)))
        }
        list => (1, list.clone()),
    };
    let (mut total, mut fits) = (0_i64, true);
    for digit in digits.items() {
        context.meter.spend(1)?;
        let digit = match &digit {
            Value::Text(character) => character.chars().next().and_then(|it| it.to_digit(36)).map(i64::from),
            _ => digit.int(),
        };
        let Some(digit) = digit.filter(|digit| (0..base).contains(digit)) else { return Ok(Value::None) };
        match total.checked_mul(base).and_then(|shifted| shifted.checked_add(sign * digit)) {
            Some(sum) => total = sum,
            None => fits = false,
        }
    }
    if fits {
        Ok((digits.len() > 0).then_some(total).into())
    } else {
        Err(overflow("the int with these digits".into()))
    }
}

pub(super) fn code(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    let Value::Text(text) = &arguments[0] else { return Ok(Value::None) };
    Ok(text.parse::<char>().ok().map(|character| character as i64).into())
}

pub(super) fn character(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    Ok(arguments[0].int().and_then(|code| char::from_u32(code.try_into().ok()?)).map(Value::character).into())
}

pub(super) fn int(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    if let [digits, Value::Int(base)] = arguments {
        return from_digits(context, digits, checked_base(*base)?);
    }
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
