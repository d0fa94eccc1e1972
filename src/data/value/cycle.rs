//! A sequence that comes round. As a list it has each of its values once, and an index goes on through the cycle.

use super::{Sequence, Value};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::builtin::{Arithmetic, overflow};

#[derive(Debug)]
pub(crate) struct Cycle {
    pub items: Vec<Value>,
    /// The number of items before the first that comes again.
    pub lead: u64,
    pub lap: Option<Lap>,
}

/// What going once round the cycle of a `run` adds to the `.cost` of its states.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lap {
    /// The position of `.cost` in a state's record.
    pub field: usize,
    pub cost: Value,
}

impl Lap {
    /// A state so many laps later.
    pub fn applied(&self, state: &Value, laps: u64) -> Result<Value> {
        let mut fields: Vec<Value> = state.items().collect();
        let too_large = || overflow("the total cost".into());
        let laps = Value::Int(laps.try_into().map_err(|_| too_large())?);
        let later = |before: &Value, lap: &Value| {
            let added = Arithmetic::Multiply.on_numbers(lap, &laps);
            added.and_then(|added| Arithmetic::Add.on_numbers(before, &added)).map_err(|_| too_large())
        };
        fields[self.field] = match (&fields[self.field], &self.cost) {
            (Value::Tuple(parts), Value::Tuple(lap)) => Value::tuple(
                parts.iter().zip(lap.iter()).map(|(before, lap)| later(before, lap)).collect::<Result<_>>()?,
            ),
            (before, lap) => later(before, lap)?,
        };
        Ok(Value::tuple(fields))
    }
}

impl Cycle {
    pub fn period(&self) -> u64 {
        self.items.len() as u64 - self.lead
    }

    /// The item at any index, going on through the cycle.
    pub fn item(&self, index: u64) -> Result<Value> {
        if index < self.len() {
            return Ok(self.get(index));
        }
        let (laps, rest) = ((index - self.lead) / self.period(), (index - self.lead) % self.period());
        let item = self.get(self.lead + rest);
        self.lap.as_ref().map_or(Ok(item.clone()), |lap| lap.applied(&item, laps))
    }
}

impl Sequence for Cycle {
    fn len(&self) -> u64 {
        self.items.len() as u64
    }

    fn get(&self, index: u64) -> Value {
        self.items[index as usize].clone()
    }

    fn cycle(&self) -> Option<&Cycle> {
        Some(self)
    }
}

pub(crate) fn never_settles(period: u64) -> Diagnostic {
    Diagnostic::new(Code::NeverSettles, format!("this sequence has no last value: it comes round every {period} steps"))
        .hint("pick a time with an index, or end it with `while` or `until`; `.lead` and `.period` describe the cycle")
}
