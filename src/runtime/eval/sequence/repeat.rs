//! The values of a `repeat`.

use super::stepper::{Step, Stepper};
use crate::base::stop::Result;
use crate::compile::program::Repeat;
use crate::data::value::Value;
use crate::runtime::eval::compiled::CompiledRepeat;
use crate::runtime::eval::{Evaluator, Scope};

pub(super) struct Repeating<'r> {
    repeat: &'r Repeat,
    scope: &'r Scope<'r>,
    current: Current<'r>,
    /// The items of its `for`.
    driver: Option<Value>,
    steps: u64,
}

/// The value that the sequence has come to.
enum Current<'r> {
    Walked(Value),
    Compiled(CompiledRepeat<'r>),
}

impl<'r> Repeating<'r> {
    pub fn new(evaluator: &mut Evaluator, repeat: &'r Repeat, scope: &'r Scope<'r>) -> Result<Self> {
        let first = evaluator.eval(&repeat.first, scope)?;
        let driver = repeat.driver.as_ref().map(|(_, source)| evaluator.eval(source, scope)).transpose()?;
        let driver =
            driver.map(|items| if let Value::List(_) = items { items } else { Value::list(items.items().collect()) });
        let current = match evaluator.compiles(scope) {
            true => Current::Compiled(CompiledRepeat::new(evaluator, repeat, first, scope)?),
            false => Current::Walked(first),
        };
        Ok(Self { repeat, scope, current, driver, steps: 0 })
    }

    pub fn finish(self, evaluator: &mut Evaluator) {
        if let Current::Compiled(code) = self.current {
            code.finish(evaluator);
        }
    }
}

impl<'r, 'a: 'r> Stepper<'a> for Repeating<'r> {
    type Key = Value;

    #[inline]
    fn advance(&mut self, evaluator: &mut Evaluator<'a>) -> Result<Step> {
        let Repeat { names, driver, condition, next, .. } = self.repeat;
        evaluator.context.meter.spend(2)?;
        let member = match &self.driver {
            Some(Value::List(list)) if self.steps < list.len() => Some(list.get(self.steps)),
            Some(_) => return Ok(Step::Ended),
            None => None,
        };
        self.steps += 1;
        let value = match &mut self.current {
            Current::Compiled(code) => return code.advance(evaluator, member, self.scope),
            Current::Walked(value) => value,
        };
        evaluator.bind(names, value.clone());
        driver.iter().zip(member).for_each(|((names, _), member)| evaluator.bind(names, member));
        if let Some(condition) = condition
            && !evaluator.condition(condition, self.scope)?
        {
            return Ok(Step::Ended);
        }
        let before = std::mem::replace(value, evaluator.eval(next, self.scope)?);
        Ok(if driver.is_none() && *value == before { Step::Same } else { Step::Changed })
    }

    fn may_cycle(&self) -> bool {
        self.driver.is_none()
    }

    fn key(&self) -> Value {
        match &self.current {
            Current::Walked(value) => value.clone(),
            Current::Compiled(code) => code.value(),
        }
    }

    fn item_of(&self, key: &Value, _: i64) -> Value {
        key.clone()
    }

    #[inline]
    fn is_at(&self, mark: &Value) -> bool {
        match &self.current {
            Current::Walked(value) => value == mark,
            Current::Compiled(code) => code.is_at(mark),
        }
    }
}
