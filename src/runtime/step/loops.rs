//! The loops among actions: `for`, `while`, and that of an `action` which calls itself. Their bodies have one outcome, so they need no agenda.

use super::Problem;
use super::draft::Draft;
use super::trace::Cause;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::compile::program::{Action, ActionKind, Expr, Pattern};
use crate::runtime::eval::Evaluator;

pub(crate) const MAX_ROUNDS: u32 = 1 << 22;
pub(crate) const MAX_JOBS: u32 = 1 << 20;

impl<'g> Problem<'g> {
    /// Runs an action that has one outcome, with those inside it. Gives the cause if it blocks the step.
    pub(super) fn perform(
        &self,
        evaluator: &mut Evaluator,
        action: &'g Action,
        draft: &mut Draft<'_, 'g>,
    ) -> Result<Option<Cause>> {
        match &action.kind {
            ActionKind::If(condition, then, otherwise) => {
                let branch = if evaluator.condition(condition, &self.scope(draft))? { then } else { otherwise };
                self.perform_all(evaluator, branch, draft)
            }
            ActionKind::For(names, source, body) => {
                for member in evaluator.eval(source, &self.scope(draft))?.items() {
                    evaluator.bind(names, member);
                    if let Some(cause) = self.perform_all(evaluator, body, draft)? {
                        return Ok(Some(cause));
                    }
                }
                Ok(None)
            }
            ActionKind::While(condition, body) => self.perform_while(evaluator, action, condition, body, draft),
            ActionKind::Jobs(name, first, body) => self.perform_jobs(evaluator, name, first, body, draft),
            _ if self.act(evaluator, action, draft)? => Ok(None),
            ActionKind::Require(_) => Ok(Some(Cause::Blocked)),
            _ => Ok(Some(Cause::NoPlace)),
        }
    }

    fn perform_all(
        &self,
        evaluator: &mut Evaluator,
        actions: &'g [Action],
        draft: &mut Draft<'_, 'g>,
    ) -> Result<Option<Cause>> {
        evaluator.context.meter.spend(8 + draft.state.bulk())?;
        for action in actions {
            draft.note_action(action);
            if let Some(cause) = self.perform(evaluator, action, draft)? {
                return Ok(Some(cause));
            }
        }
        Ok(None)
    }

    fn perform_jobs(
        &self,
        evaluator: &mut Evaluator,
        name: &Pattern,
        first: &Expr,
        body: &'g [Action],
        draft: &mut Draft<'_, 'g>,
    ) -> Result<Option<Cause>> {
        let first_job = evaluator.eval(first, &self.scope(draft))?;
        let outer_jobs = std::mem::replace(&mut draft.jobs, vec![first_job]);
        for _ in 0..MAX_JOBS {
            let Some(job) = draft.jobs.pop() else {
                draft.jobs = outer_jobs;
                return Ok(None);
            };
            evaluator.bind(name, job);
            if let Some(cause) = self.perform_all(evaluator, body, draft)? {
                return Ok(Some(cause));
            }
        }
        Err(too_many_calls().at(first.span).into())
    }

    /// Brent's algorithm tells a loop that has come round, and so never ends.
    fn perform_while(
        &self,
        evaluator: &mut Evaluator,
        action: &'g Action,
        condition: &Expr,
        body: &'g [Action],
        draft: &mut Draft<'_, 'g>,
    ) -> Result<Option<Cause>> {
        let position = |draft: &Draft| {
            let cost = self.rules.observes_cost.then(|| draft.cost.clone());
            (draft.state.clone(), draft.dir.clone(), cost, self.rules.observes_label.then(|| draft.label.value()))
        };
        let mut milestone = None;
        for round in 1..=MAX_ROUNDS {
            if !evaluator.condition(condition, &self.scope(draft))? {
                return Ok(None);
            }
            if milestone.as_ref().is_some_and(|known| *known == position(draft)) {
                draft.note_action(action);
                return Ok(Some(Cause::EndlessLoop));
            }
            if round.is_power_of_two() {
                milestone = Some(position(draft));
            }
            if let Some(cause) = self.perform_all(evaluator, body, draft)? {
                return Ok(Some(cause));
            }
        }
        Err(loop_too_long().at(condition.span).into())
    }
}

pub(crate) fn loop_too_long() -> Diagnostic {
    Diagnostic::new(Code::LoopTooLong, format!("this loop has not ended after {MAX_ROUNDS} rounds, which is the limit"))
        .hint("does each round bring it nearer to its end? For a longer one, make each round a move of a `run`")
}

pub(crate) fn too_many_calls() -> Diagnostic {
    let message = format!("this action has not ended after {MAX_JOBS} calls and returns, which is the limit");
    Diagnostic::new(Code::LoopTooLong, message)
        .hint("an action that calls itself needs an `if` that ends the chain, and each call must come nearer to that")
}
