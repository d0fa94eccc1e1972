//! Counts work, so that whoever runs the core can stop it without the core reading a clock.

use std::sync::Arc;

use crate::base::diagnostic::{RunCounts, Span};
use crate::base::plan::Plan;
use crate::base::stop::Interrupt;
use crate::base::stop::Result;

/// Units of work between two polls. A unit is some nanoseconds, or some bytes of new memory.
const POLL_INTERVAL: usize = 1 << 16;

/// The outside world's view of a run.
pub(crate) trait Monitor: Sync {
    /// Called often during long work. An error ends the run.
    fn poll(&self) -> Result<()> {
        Ok(())
    }

    /// Is told, just before a poll, where in the file the work has come to.
    fn sample(&self, _place: Span) {}

    /// Where to note how often each instruction runs, if that is wanted.
    fn run_counts(&self) -> Option<Arc<RunCounts>> {
        None
    }

    /// Whether work that may turn out not to be needed should make room.
    fn is_short_of_memory(&self) -> bool {
        false
    }

    /// Whether a limit on time or memory is about to be reached.
    fn is_near_a_limit(&self) -> bool {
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
    /// A plan that was added to the one that began the search, or that took over from it.
    pub refined_by: Option<Plan>,
}

impl Effort {
    pub fn of(states: u64) -> Self {
        Self { states, refined_by: None }
    }
}

pub(crate) struct Meter<'a> {
    pub monitor: &'a dyn Monitor,
    /// The part of the file that is being worked on.
    pub place: Option<Span>,
    until_poll: usize,
    spent_before_poll: u64,
    /// The total at which work that can be done without is given up.
    budget_ends: u64,
}

/// The end of the budget that was in force before [`Meter::begin_budget`].
pub(crate) struct OuterBudget(u64);

impl<'a> Meter<'a> {
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, place: None, until_poll: POLL_INTERVAL, spent_before_poll: 0, budget_ends: u64::MAX }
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

    /// Counts the work, unless the limits are due to be looked at first.
    #[inline(always)]
    pub fn try_spend(&mut self, units: usize) -> Option<()> {
        self.until_poll = self.until_poll.checked_sub(units)?;
        Some(())
    }

    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent_before_poll.saturating_add((POLL_INTERVAL - self.until_poll) as u64)
    }

    /// Gives the work that follows a budget of about so many units, within any that it has already.
    pub fn begin_budget(&mut self, units: u64) -> OuterBudget {
        let outer = self.budget_ends;
        self.budget_ends = outer.min(self.spent().saturating_add(units));
        OuterBudget(outer)
    }

    /// Ends that budget, and gives `None` if it was what ended the work.
    pub fn end_budget<T>(&mut self, OuterBudget(outer): OuterBudget, result: Result<T>) -> Result<Option<T>> {
        let is_own = std::mem::replace(&mut self.budget_ends, outer) < outer;
        match result {
            Err(stop) if is_own && stop.is_interrupt(Interrupt::BudgetSpent) => Ok(None),
            result => result.map(Some),
        }
    }

    /// A meter for a part of this work that is done on another thread or board. It may use all that is left of the budget.
    pub fn branch<'b>(&self, monitor: &'b dyn Monitor) -> Meter<'b> {
        Meter { place: self.place, budget_ends: self.budget_ends.saturating_sub(self.spent()), ..Meter::new(monitor) }
    }

    #[cold]
    fn poll(&mut self, units: usize) -> Result<()> {
        // With a fixed interval, the samples of a loop could all fall on the same one of its lines.
        let spent = self.spent().saturating_add(units as u64);
        let early = (spent.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54).min(spent);
        (self.spent_before_poll, self.until_poll) = (spent - early, POLL_INTERVAL - early as usize);
        self.place.inspect(|&place| self.monitor.sample(place));
        self.monitor.poll()?;
        if self.spent() > self.budget_ends { Err(Interrupt::BudgetSpent.into()) } else { Ok(()) }
    }
}

/// For work that is small by its nature.
pub(crate) struct Unwatched;

impl Monitor for Unwatched {}
