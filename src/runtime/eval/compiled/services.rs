//! The instructions that turn to the evaluator: for a name, a search, a sequence, a `with`, or a planner's advice.

use smallvec::SmallVec;

use super::code::{Detail, Kind, Op, Service, Task};
use super::run::Run;
use super::steps::Glimpse;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::compile::program::With;
use crate::data::value::{PlaceKind, Value, copy_of};
use crate::runtime::eval::{Evaluator, Scope};

impl Run<'_, '_> {
    #[inline(never)]
    pub fn serve(&mut self, op: &Op, detail: &Detail, service: &Service) -> Result<Value> {
        let (evaluator, regs) = (&mut *self.evaluator, &self.frame.regs);
        let values: SmallVec<[&Value; 8]> =
            detail.operands[service.locals.len()..].iter().map(|reg| &regs[reg.index()]).collect();
        let glimpse = Glimpse { slots: &service.slots, steps: &service.steps, values: &values };
        let scope = &match (detail.sees_rules, &self.work) {
            (true, Some(_)) => Scope { situation: Some(&glimpse), ..*self.scope },
            (true, None) => *self.scope,
            (false, _) => Scope::of(self.scope.env),
        };
        for (local, reg) in service.locals.iter().zip(&detail.operands) {
            evaluator.set_local(*local, copy_of(&regs[reg.index()]));
        }
        let operand = &regs[op.a.index()];
        let number = || operand.int().unwrap_or_default();
        match &service.task {
            Task::Compute(expr) => evaluator.walk(expr, scope),
            Task::Look(expr) => match evaluator.eval(expr, scope)? {
                Value::Layer(layer) if op.kind == Kind::Fetch && op.when => Ok(layer.for_look_ups().into()),
                value => Ok(value),
            },
            Task::PerComponent(formula, site) => evaluator.per_component(formula, *site, operand, scope),
            Task::Bisect { names, test, wants_first } => {
                evaluator.bisect(operand, names, test, *wants_first, scope).map(Value::from)
            }
            Task::Representatives(with) => representatives(evaluator, with, operand, scope),
            Task::EarlyStates(list) => evaluator.early_states(list, clamped(number()), scope).map(Value::from),
            Task::ReadMeter => Ok(Value::Int(evaluator.context.meter.spent() as i64)),
            Task::NoteScan(list) => {
                evaluator.note_scan(list, evaluator.context.meter.spent() - number() as u64, scope);
                Ok(Value::None)
            }
        }
    }
}

/// The places whose trials must be made. If one of them is off the board, its trial comes last, as that of `none`.
fn representatives(evaluator: &mut Evaluator, with: &With, places: &Value, scope: &Scope) -> Result<Value> {
    let (places, board) = (places.to_layer(PlaceKind::Cell), &evaluator.context.grid.board);
    // Picking among them takes a pass over the board.
    let shortcut = if places.len() > board.frame() / 256 { evaluator.shortcut(with, scope)? } else { None };
    let has_none = places.overhangs();
    let fewer = Value::from(shortcut.and_then(|shortcut| shortcut.representatives(board, &places)).unwrap_or(places));
    Ok(if has_none { Value::list(fewer.items().chain([Value::None]).collect()) } else { fewer })
}
