//! Why a plan does not apply. `explain` shows these; otherwise they only send the planner on to the next plan.

use crate::diagnostic::{Code, Diagnostic, Result, Span};

/// The reason is a whole sentence without its full stop.
pub(crate) fn refusal(reason: impl Into<String>, rule: Option<Span>) -> Diagnostic {
    rule.into_iter().fold(Diagnostic::new(Code::NoPlan, reason), Diagnostic::at)
}

pub(crate) fn refuse<T>(reason: impl Into<String>, rule: Option<Span>) -> Result<T> {
    Err(refusal(reason, rule))
}

pub(crate) fn require(holds: bool, reason: &str, rule: Option<Span>) -> Result<()> {
    if holds { Ok(()) } else { refuse(reason, rule) }
}
