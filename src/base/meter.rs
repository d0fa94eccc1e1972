//! Counts work, so that whoever runs the core can stop it without the core reading a clock.

use crate::base::diagnostic::{Code, Diagnostic, Result, Span};

/// Units of work between two polls. A unit is some nanoseconds, or some bytes of new memory.
const POLL_INTERVAL: usize = 1 << 16;

/// The outside world's view of a run.
pub(crate) trait Monitor: Sync {
    /// Called often during long work. An error ends the run.
    fn poll(&self) -> Result<()> {
        Ok(())
    }

    /// Whether work that may turn out not to be needed should make room.
    fn is_short_of_memory(&self) -> bool {
        false
    }

    /// Starts the limits of a case afresh, where each has its own. Fails if those of the whole run are reached.
    fn restart_case(&self) -> Result<()> {
        Ok(())
    }

    fn search_begins(&self) {}

    /// Pairs with the latest unfinished [`Self::search_begins`] of this thread. A search that failed has no plan.
    fn search_ends(&self, _search: Span, _answered: Option<(&'static str, Effort)>) {}
}

/// What one search took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    pub states: u64,
}

pub(crate) struct Meter<'a> {
    pub monitor: &'a dyn Monitor,
    until_poll: usize,
    spent_before_poll: u64,
    /// The total at which work that can be done without is given up.
    pub budget_ends: u64,
}

impl<'a> Meter<'a> {
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, until_poll: POLL_INTERVAL, spent_before_poll: 0, budget_ends: u64::MAX }
    }

    #[inline]
    pub fn spend(&mut self, units: usize) -> Result<()> {
        match self.until_poll.checked_sub(units) {
            Some(rest) => {
                self.until_poll = rest;
                Ok(())
            }
            None => self.poll(units),
        }
    }

    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent_before_poll.saturating_add((POLL_INTERVAL - self.until_poll) as u64)
    }

    #[cold]
    fn poll(&mut self, units: usize) -> Result<()> {
        self.spent_before_poll = self.spent().saturating_add(units as u64);
        self.until_poll = POLL_INTERVAL;
        self.monitor.poll()?;
        if self.spent() > self.budget_ends { Err(budget_spent()) } else { Ok(()) }
    }
}

/// For work that was given so many units, and needs more.
pub(crate) fn budget_spent() -> Diagnostic {
    Diagnostic::new(Code::TimeLimit, "this takes too long")
}

/// For work that is small by its nature.
pub(crate) struct Unwatched;

impl Monitor for Unwatched {}
