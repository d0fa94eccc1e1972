//! Lends the threads of the pool to a search, each with an evaluator of its own.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Evaluator, Searcher};
use crate::base::meter::Monitor;
use crate::base::pool::Pool;
use crate::base::stop::{Result, internal_error};
use crate::base::width::clamped;
use crate::compile::program::Program;
use crate::data::builtin::Context;
use crate::data::value::Value;

/// Does one job, with what its thread has set up for all its jobs.
type Work<'w, S, J, R> = &'w (dyn Fn(&mut Evaluator, &mut S, &J) -> Result<R> + Sync);

/// The parts of an evaluator from which other threads make theirs.
pub(super) struct Seed<'s> {
    program: &'s Program,
    searcher: &'s dyn Searcher,
    locals: &'s [Value],
    context: &'s Context<'s>,
}

impl Seed<'_> {
    /// It has the local names of the original, and what is left of its budget.
    pub fn evaluator<'e>(&'e self, monitor: &'e dyn Monitor) -> Evaluator<'e> {
        let Context { grid, case, meter } = self.context;
        let context = Context { grid, case: *case, meter: meter.branch(monitor) };
        Evaluator { locals: self.locals.to_vec(), ..Evaluator::new(self.program, context, self.searcher) }
    }
}

impl Evaluator<'_> {
    /// It is false once a recurrence has a table, since each thread would fill one of its own.
    pub fn has_idle_helper(&self) -> bool {
        self.recursion.is_unused() && !self.compiled.has_tables() && self.pool.is_some_and(Pool::has_idle_helper)
    }

    pub(super) fn seed(&self) -> Seed<'_> {
        Seed { program: self.program, searcher: self.searcher, locals: &self.locals, context: &self.context }
    }

    /// Gives the results of some jobs in their order, or the first error.
    pub fn on_all_threads<S, J: Sync, R: Send>(
        &mut self,
        jobs: &[J],
        set_up: &(dyn Fn() -> S + Sync),
        work: Work<S, J, R>,
    ) -> Result<Vec<R>> {
        let pool = self.pool.ok_or_else(|| internal_error("work is shared without a pool"))?;
        let (mut results, spent, seed) = (Vec::new(), AtomicU64::new(0), self.seed());
        let take = &mut |result| {
            results.push(result);
            Ok(false)
        };
        pool.share(self.context.meter.monitor, &mut jobs.iter(), take, &|hand| {
            let (mut helper, mut own) = (seed.evaluator(hand), set_up());
            hand.do_jobs(|job| hand.found(work(&mut helper, &mut own, job)?));
            spent.fetch_add(helper.context.meter.spent(), Ordering::Relaxed);
        })?;
        self.context.meter.spend(clamped(spent.into_inner()))?;
        Ok(results)
    }
}
