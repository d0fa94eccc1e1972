//! Says why a plan does not apply. `explain` shows the reason; otherwise it only sends the planner on to the next plan.

use crate::base::diagnostic::Span;
use crate::base::stop::{Refusal, Result, Stop};
use crate::runtime::eval::Evaluator;

/// The reason is a whole sentence without its full stop.
pub(crate) fn refusal(reason: impl Into<String>, rule: Option<Span>) -> Stop {
    Refusal { reason: reason.into(), place: rule }.into()
}

pub(crate) fn refuse<T>(reason: impl Into<String>, rule: Option<Span>) -> Result<T> {
    Err(refusal(reason, rule))
}

pub(crate) fn require(holds: bool, reason: &str, rule: Option<Span>) -> Result<()> {
    if holds { Ok(()) } else { refuse(reason, rule) }
}

/// Marks the result of work that the literal search may never do, such as a step in a state that cannot be reached. A
/// fault in that work is not the user's to see, so it becomes a refusal. If it is real, the general search meets it too.
pub(crate) fn hypothetical<T>(result: Result<T>) -> Result<T> {
    result.map_err(|stop| match stop.fault() {
        Some(fault) if !stop.is_fatal() => refusal(fault.message.clone(), fault.span()),
        _ => stop,
    })
}

/// Does [`hypothetical`] work within the budget of [`Evaluator::speculate`], and is refused if that runs out.
pub(crate) fn speculate<T>(evaluator: &mut Evaluator, work: impl FnOnce(&mut Evaluator) -> Result<T>) -> Result<T> {
    hypothetical(evaluator.speculate(work))?.ok_or_else(|| refusal("a formula that may not be needed takes long", None))
}
