//! The built-ins that reduce many items to one value.

use super::{Arithmetic, Context, overflow};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::value::{Layer, Value, never_settles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    Count,
    Sum,
    Product,
    Lcm,
    Gcd,
    Xor,
    Min,
    Max,
    /// The first pair with the least first part.
    MinByKey,
    /// The first pair with the greatest first part.
    MaxByKey,
    Any,
    All,
    First,
    Last,
    Only,
}

/// A fold part of the way through its items.
#[derive(Clone)]
pub(crate) struct Total {
    fold: Fold,
    value: Value,
    items: u64,
}

impl Fold {
    pub fn start(self) -> Total {
        let value = match self {
            Self::Sum | Self::Gcd | Self::Xor => Value::Int(0),
            Self::Product | Self::Lcm => Value::Int(1),
            Self::Any | Self::All => Value::Bool(self == Self::All),
            _ => Value::None,
        };
        Total { fold: self, value, items: 0 }
    }

    /// Whether the result depends on the number of items, or on whether there has been one.
    pub fn counts_items(self) -> bool {
        matches!(self, Self::Count | Self::Min | Self::Max | Self::MinByKey | Self::MaxByKey | Self::Only)
    }

    pub(super) fn over_collection(self, context: &mut Context, collection: &Value) -> Result<Value> {
        match (self, collection) {
            _ if collection.is_none() => Ok(Value::None),
            (Self::Count, _) => as_count(collection.len()),
            (Self::Last, Value::Layer(layer)) => Ok(layer.places().last().map(|at| layer.kind().value(at)).into()),
            (Self::Last, _) if let Some(cycle) = collection.cycle().filter(|cycle| cycle.period() > 1) => {
                Err(never_settles(cycle.period()).into())
            }
            (Self::Last, Value::List(list)) => Ok(list.get(list.len().wrapping_sub(1))),
            (Self::Only, _) if collection.len() != 1 => Err(not_exactly_one(collection.len()).into()),
            (
                Self::Sum | Self::Product | Self::Lcm | Self::Gcd | Self::Xor | Self::Min | Self::Max,
                Value::Layer(layer),
            ) => self.over_values(context, layer),
            _ => self.over(context, collection.items()),
        }
    }

    fn over_values(self, context: &mut Context, layer: &Layer) -> Result<Value> {
        if let (Self::Min | Self::Max | Self::Sum, Some(ints)) = (self, layer.dense_ints()) {
            context.meter.spend(layer.len() / 8)?;
            let ints = layer.places().iter().map(|place| i64::from(ints.values()[place as usize]));
            return Ok(match self {
                Self::Min => ints.min().into(),
                Self::Max => ints.max().into(),
                _ => ints.sum::<i64>().into(),
            });
        }
        self.over(context, layer.entries().map(|(_, value)| value))
    }

    pub(super) fn over(self, context: &mut Context, items: impl Iterator<Item = Value>) -> Result<Value> {
        let mut total = self.start();
        for item in items {
            context.meter.spend(1)?;
            if total.add(item)? {
                break;
            }
        }
        total.finish()
    }
}

impl Total {
    /// A fold that has come to this value with so many items.
    pub fn resume(fold: Fold, value: Value, items: u64) -> Self {
        Self { fold, value, items }
    }

    /// The value so far, which is the result unless the fold is `count`.
    pub fn into_value(self) -> Value {
        self.value
    }

    /// Returns whether the result is settled, whatever items follow.
    #[inline]
    pub fn add(&mut self, item: Value) -> Result<bool> {
        self.items += 1;
        let replaces = match (self.fold, &self.value, &item) {
            (Fold::Count, ..) => false,
            (Fold::Max, Value::Int(best), Value::Int(int)) => int > best,
            (Fold::Min, Value::Int(best), Value::Int(int)) => int < best,
            (Fold::Max, ..) => self.items == 1 || item.order(&self.value)?.is_gt(),
            (Fold::Min, ..) => self.items == 1 || item.order(&self.value)?.is_lt(),
            (Fold::MaxByKey, best, _) => self.items == 1 || item.part(0).order(best.part(0))?.is_gt(),
            (Fold::MinByKey, best, _) => self.items == 1 || item.part(0).order(best.part(0))?.is_lt(),
            (Fold::Last | Fold::Only, ..) => true,
            (Fold::Sum | Fold::Product | Fold::Lcm | Fold::Gcd | Fold::Xor, &Value::Int(total), &Value::Int(int)) => {
                self.value = Value::Int(self.combine(total, int)?);
                false
            }
            // The items after a `none` still decide its sign.
            (Fold::Sum | Fold::Product, ..) => {
                let operation = if self.fold == Fold::Sum { Arithmetic::Add } else { Arithmetic::Multiply };
                self.value = operation.on_numbers(&self.value, &item)?;
                false
            }
            (Fold::Lcm | Fold::Gcd | Fold::Xor, ..) => {
                self.value = Value::None;
                return Ok(true);
            }
            // A `none` decides `any` and `all` only if no other item does.
            (Fold::Any | Fold::All, _, Value::None) => true,
            (Fold::Any | Fold::All, _, &Value::Bool(truth)) if truth != (self.fold == Fold::Any) => false,
            _ => {
                self.value = item;
                return Ok(true);
            }
        };
        if replaces {
            self.value = item;
        }
        Ok(false)
    }

    fn combine(&self, total: i64, int: i64) -> Result<i64> {
        match self.fold {
            Fold::Sum => total.checked_add(int).ok_or_else(|| overflow(format!("{total} + {int}"))),
            Fold::Product => total.checked_mul(int).ok_or_else(|| overflow(format!("{total} * {int}"))),
            Fold::Xor => Ok(total ^ int),
            Fold::Gcd => gcd(total, int).try_into().map_err(|_| overflow(format!("gcd({total}, {int})"))),
            _ => lcm(total, int).ok_or_else(|| overflow(format!("lcm({total}, {int})"))),
        }
    }

    #[inline]
    pub fn finish(self) -> Result<Value> {
        match self.fold {
            Fold::Count => as_count(self.items),
            Fold::Only if self.items != 1 => Err(not_exactly_one(self.items).into()),
            _ => Ok(self.value),
        }
    }
}

pub(super) fn gcd(a: i64, b: i64) -> u64 {
    let (mut divisor, mut rest) = (a.unsigned_abs(), b.unsigned_abs());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    divisor
}

/// `None` on overflow.
pub(crate) fn lcm(a: i64, b: i64) -> Option<i64> {
    a.unsigned_abs().checked_div(gcd(a, b)).unwrap_or(0).checked_mul(b.unsigned_abs())?.try_into().ok()
}

#[inline]
fn as_count(items: u64) -> Result<Value> {
    i64::try_from(items).map(Value::Int).map_err(|_| overflow("the number of items".into()))
}

fn not_exactly_one(items: u64) -> Diagnostic {
    let hint = match items {
        0 => "`first` gives `none` where there is no item",
        _ => "`first` takes the first of several",
    };
    Diagnostic::new(Code::NotExactlyOne, format!("`only` expected one item, found {items}")).hint(hint)
}
