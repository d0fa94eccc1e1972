//! The values of a `repeat`.

use super::stepper::{Step, Stepper};
use crate::base::stop::Result;
use crate::compile::program::Repeat;
use crate::data::value::{Type, Value};
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::machine::CompiledBody;

pub(super) struct Repeating<'r> {
    repeat: &'r Repeat,
    scope: &'r Scope<'r>,
    value: Value,
    /// The items of its `for`.
    driver: Option<Value>,
    steps: u64,
    code: Option<CompiledBody<'r>>,
}

impl<'r> Repeating<'r> {
    pub fn new(evaluator: &mut Evaluator, repeat: &'r Repeat, scope: &'r Scope<'r>) -> Result<Self> {
        let value = evaluator.eval(&repeat.first, scope)?;
        let driver = repeat.driver.as_ref().map(|(_, source)| evaluator.eval(source, scope)).transpose()?;
        let driver =
            driver.map(|items| if let Value::List(_) = items { items } else { Value::list(items.items().collect()) });
        Ok(Self { repeat, scope, value, driver, steps: 0, code: None })
    }

    fn compile<'a: 'r>(&mut self, evaluator: &mut Evaluator<'a>) -> Result<()> {
        let Repeat { names, first, driver, next, .. } = self.repeat;
        // A step on whole layers spends its time in loops of its own.
        if evaluator.takes_short_cuts
            && self.scope.is_concrete()
            && !first.ty.any(&mut |ty| matches!(ty, Type::Layer(..)))
        {
            let of_driver =
                driver.iter().map(|(names, source)| (names.clone(), source.ty.item().unwrap_or(Type::Unknown)));
            let params: Vec<_> = [(names.clone(), first.ty.clone())].into_iter().chain(of_driver).collect();
            self.code = CompiledBody::of_function(evaluator, self.scope, &params, next)?;
        }
        Ok(())
    }
}

impl<'r, 'a: 'r> Stepper<'a> for Repeating<'r> {
    type Key = Value;
    type Mark = Value;

    fn advance(&mut self, evaluator: &mut Evaluator<'a>) -> Result<Step> {
        let Repeat { names, driver, condition, next, .. } = self.repeat;
        evaluator.context.meter.spend(2)?;
        let member = match &self.driver {
            Some(Value::List(list)) if self.steps < list.len() => list.get(self.steps),
            Some(_) => return Ok(Step::Ended),
            None => Value::None,
        };
        if self.steps == evaluator.program.tuning.repeat_steps_to_compile {
            self.compile(evaluator)?;
        }
        let arguments = [self.value.clone(), member];
        let bind = |evaluator: &mut Evaluator| {
            evaluator.bind(names, arguments[0].clone());
            driver.iter().for_each(|(names, _)| evaluator.bind(names, arguments[1].clone()));
        };
        if let Some(condition) = condition {
            bind(evaluator);
            if !evaluator.condition(condition, self.scope)? {
                return Ok(Step::Ended);
            }
        }
        let compiled = self.code.as_mut().map(|code| code.value(evaluator, self.scope, &arguments)).transpose()?;
        self.value = match compiled.flatten() {
            Some(value) => value,
            None => {
                bind(evaluator);
                evaluator.eval(next, self.scope)?
            }
        };
        self.steps += 1;
        Ok(if self.may_cycle() && self.value == arguments[0] { Step::Same } else { Step::Changed })
    }

    fn may_cycle(&self) -> bool {
        self.driver.is_none()
    }

    fn key(&self) -> Value {
        self.value.clone()
    }

    fn item_of(&self, key: &Value, _: i64) -> Value {
        key.clone()
    }

    fn mark(&self) -> Value {
        self.value.clone()
    }

    fn is_at(&self, mark: &Value) -> bool {
        self.value == *mark
    }
}
