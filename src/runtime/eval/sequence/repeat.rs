//! The values of a `repeat`.

use super::frontier::FrontierSteps;
use super::new_members::NewMembers;
use super::stepper::{Step, Stepper};
use crate::base::stop::Result;
use crate::compile::program::{Repeat, RepeatPlan};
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
    shortcut: Option<Shortcut<'r>>,
}

/// A way to take a step from what the last one has changed.
enum Shortcut<'r> {
    Frontier(Box<FrontierSteps<'r>>),
    NewMembers(NewMembers),
}

/// The value that the sequence has come to.
enum Current<'r> {
    /// Each step is a formula by itself.
    Held(Value),
    Compiled(CompiledRepeat<'r>),
}

impl<'r> Repeating<'r> {
    pub fn new(evaluator: &mut Evaluator, repeat: &'r Repeat, scope: &'r Scope<'r>) -> Result<Self> {
        let first = evaluator.eval(&repeat.first, scope)?;
        let driver = repeat.driver.as_ref().map(|(_, source)| evaluator.eval(source, scope)).transpose()?;
        let driver =
            driver.map(|items| if let Value::List(_) = items { items } else { Value::list(items.items().collect()) });
        let shortcut = match repeat.plan.as_ref().filter(|_| evaluator.compiles(scope)) {
            Some(RepeatPlan::Frontier(frontier)) => {
                FrontierSteps::new(evaluator, frontier, scope)?.map(Box::new).map(Shortcut::Frontier)
            }
            Some(RepeatPlan::NewMembers) => Some(Shortcut::NewMembers(NewMembers::default())),
            Some(RepeatPlan::Orbits(_)) | None => None,
        };
        let current = match evaluator.compiles(scope) && shortcut.is_none() {
            true => Current::Compiled(CompiledRepeat::new(evaluator, repeat, first, scope)?),
            false => Current::Held(first),
        };
        Ok(Self { repeat, scope, current, driver, steps: 0, shortcut })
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
            Current::Held(value) => value,
        };
        evaluator.bind(names, value.clone());
        driver.iter().zip(member).for_each(|((names, _), member)| evaluator.bind(names, member));
        if let Some(condition) = condition
            && !evaluator.condition(condition, self.scope)?
        {
            return Ok(Step::Ended);
        }
        let has_changed = match &mut self.shortcut {
            Some(Shortcut::Frontier(frontier)) => frontier.advance(evaluator, value, self.scope)?,
            Some(Shortcut::NewMembers(members)) => members.advance(evaluator, self.repeat, value, self.scope)?,
            None => None,
        };
        if let Some(has_changed) = has_changed {
            return Ok(if has_changed || driver.is_some() { Step::Changed } else { Step::Same });
        }
        evaluator.bind(names, value.clone());
        let before = std::mem::replace(value, evaluator.eval(next, self.scope)?);
        match &mut self.shortcut {
            Some(Shortcut::Frontier(frontier)) => frontier.follow(&before, value),
            Some(Shortcut::NewMembers(members)) => members.follow(&before, value),
            None => {}
        }
        Ok(if driver.is_none() && *value == before { Step::Same } else { Step::Changed })
    }

    fn may_cycle(&self) -> bool {
        self.driver.is_none()
    }

    fn key(&self) -> Value {
        match &self.current {
            Current::Held(value) => value.clone(),
            Current::Compiled(code) => code.value(),
        }
    }

    fn item_of(&self, key: &Value, _: i64) -> Value {
        key.clone()
    }

    #[inline]
    fn is_at(&self, mark: &Value) -> bool {
        match &self.current {
            Current::Held(value) => value == mark,
            Current::Compiled(code) => code.is_at(mark),
        }
    }
}
