//! The reasons for which a piece of work can end without its result.
//!
//! Only a fault is ever shown to the user. A refusal and an interrupt are control flow: each has a handler further up
//! the stack, and whoever is in between must pass it on untouched.

use crate::base::diagnostic::{Code, Diagnostic, Failure, Span};

pub(crate) type Result<T> = std::result::Result<T, Stop>;

/// Why some work has no result. It is boxed so that a `Result` of a value stays two words wide.
#[derive(Clone, Debug)]
pub(crate) struct Stop(Box<Why>);

#[derive(Clone, Debug)]
enum Why {
    /// A mistake in the puzzle or the input, or a limit that has been reached.
    Fault(Diagnostic),
    /// A plan or an analysis does not apply, so the planner tries the next one.
    Refusal(Refusal),
    /// With the innermost expression that was being worked out, once that is known.
    Interrupt(Interrupt, Option<Span>),
}

/// Why a plan or an analysis does not apply. `explain` shows this.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Refusal {
    /// A whole sentence without its full stop.
    pub reason: String,
    /// The rule or the expression that stands in the way, if one does.
    pub place: Option<Span>,
}

/// Ends work that is not wrong, because its result is no longer wanted or it must be started again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interrupt {
    /// Optional work has used the budget that it was given. Whoever set the budget handles this.
    BudgetSpent,
    /// A cell beyond the window of an endless board was needed, so the work is done again on a wider one.
    WindowTooSmall,
    /// A job on a helper thread is no longer needed, or has given way because memory is short.
    CalledOff,
    /// A call of a recurrence is too deep for the stack, so it is worked out first and its callers start again.
    CallDeferred,
    /// A long search hands over to a better one.
    Superseded,
    /// The user or the calling program has asked for the end, as with Ctrl-C.
    Cancelled,
}

impl Stop {
    pub fn fault(&self) -> Option<&Diagnostic> {
        match &*self.0 {
            Why::Fault(fault) => Some(fault),
            Why::Refusal(_) | Why::Interrupt(..) => None,
        }
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        match &*self.0 {
            Why::Refusal(refusal) => Some(refusal),
            Why::Fault(_) | Why::Interrupt(..) => None,
        }
    }

    pub fn has_code(&self, code: Code) -> bool {
        self.fault().is_some_and(|fault| fault.code == code)
    }

    pub fn is_interrupt(&self, wanted: Interrupt) -> bool {
        matches!(&*self.0, Why::Interrupt(found, _) if *found == wanted)
    }

    /// Whether this is the fault of reaching one of the documented limits.
    pub fn is_limit(&self) -> bool {
        self.fault().is_some_and(|fault| fault.code.failure() == Failure::Limit)
    }

    /// Whether this says nothing about the work that it ended, so that it must be passed on even if that work was
    /// optional, and must not be remembered as its outcome.
    pub fn is_fatal(&self) -> bool {
        match &*self.0 {
            Why::Fault(fault) => {
                matches!(fault.code, Code::MemoryLimit | Code::TimeLimit | Code::File | Code::Internal)
            }
            Why::Refusal(_) => false,
            Why::Interrupt(..) => true,
        }
    }

    /// The place that it is about, if it has one.
    pub fn span(&self) -> Option<Span> {
        match &*self.0 {
            Why::Fault(fault) => fault.span(),
            Why::Refusal(Refusal { place, .. }) | Why::Interrupt(_, place) => *place,
        }
    }

    /// Gives it a place, unless it has one already.
    pub fn at(mut self, span: Span) -> Self {
        if let Why::Refusal(Refusal { place, .. }) | Why::Interrupt(_, place) = &mut *self.0 {
            place.get_or_insert(span);
        }
        self.map_fault(|fault| fault.at(span))
    }

    /// Changes the report of a fault, and leaves control flow as it is.
    pub fn map_fault(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        *self.0 = match *self.0 {
            Why::Fault(fault) => Why::Fault(change(fault)),
            other => other,
        };
        self
    }

    /// What to tell the user once nothing is left to handle it. Control flow that comes this far is a bug.
    pub fn into_report(self) -> Diagnostic {
        match *self.0 {
            Why::Fault(fault) => fault,
            Why::Interrupt(Interrupt::Cancelled, _) => Diagnostic::new(Code::Cancelled, "the work is cancelled"),
            Why::Interrupt(other, _) => internal_error(&format!("nothing handles the interrupt {other:?}")),
            Why::Refusal(Refusal { reason, place }) => {
                place.into_iter().fold(internal_error(&format!("no plan applies, since {reason}")), Diagnostic::at)
            }
        }
    }
}

impl From<Diagnostic> for Stop {
    #[cold]
    fn from(fault: Diagnostic) -> Self {
        Self(Box::new(Why::Fault(fault)))
    }
}

impl From<Refusal> for Stop {
    #[cold]
    fn from(refusal: Refusal) -> Self {
        Self(Box::new(Why::Refusal(refusal)))
    }
}

impl From<Interrupt> for Stop {
    #[cold]
    fn from(interrupt: Interrupt) -> Self {
        Self(Box::new(Why::Interrupt(interrupt, None)))
    }
}

/// For work that can be done without: it gives `None` if it fails, unless what stopped it [is fatal](Stop::is_fatal).
pub(crate) fn unless_fatal<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(stop) if stop.is_fatal() => Err(stop),
        Err(_) => Ok(None),
    }
}

/// The report for an invariant of the interpreter that has turned out not to hold.
#[cold]
pub(crate) fn internal_error(what: &str) -> Diagnostic {
    Diagnostic::new(Code::Internal, what).hint("this is a fault in gridwright; please report it")
}
