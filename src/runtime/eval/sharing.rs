//! Shares the rest of a long `for`, such as the trials of a what-if, among threads.

use std::sync::atomic::{AtomicU64, Ordering};

use super::comprehension::{Body, Take};
use super::runner::Runner;
use super::{Evaluator, Scope};
use crate::base::meter::Meter;
use crate::base::pool::Pool;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::builtin::Context;
use crate::data::value::{Items, Value};

/// In the meter's units: a job is worth far more than handing it out, and a loop is shared once it has done one.
const WORK_PER_JOB: u64 = 1 << 15;
/// A member that takes less is mostly fetching and folding, which one thread has to do.
const MIN_WORK_PER_MEMBER: u64 = 4;
const ITEMS_PER_FIND: usize = 1 << 10;

/// How fast a loop has gone so far.
pub(super) struct Pace {
    began: u64,
    next_look: u64,
    /// Those that have been run, and how many of them came before `began`.
    pub members: usize,
    uncounted: usize,
}

impl Pace {
    #[inline]
    pub fn new(meter: &Meter) -> Self {
        Self { began: meter.spent(), next_look: meter.spent().saturating_add(WORK_PER_JOB), members: 0, uncounted: 0 }
    }

    /// Is called after each member of `source`. `None` unless the rest is worth sharing.
    #[inline]
    pub fn members_per_job(&mut self, meter: &Meter, source: &Value) -> Option<usize> {
        self.members += 1;
        (meter.spent() >= self.next_look).then(|| self.look(meter.spent(), source))?
    }

    #[cold]
    fn look(&mut self, spent: u64, source: &Value) -> Option<usize> {
        self.next_look = spent.saturating_add(WORK_PER_JOB);
        // The first of many members often pays for what they all share.
        if self.members == 1 && source.len() > ITEMS_PER_FIND as u64 {
            (self.began, self.uncounted) = (spent, 1);
            return None;
        }
        let per_member = (spent - self.began) / (self.members - self.uncounted) as u64;
        let per_job = WORK_PER_JOB.div_ceil(per_member.max(1)) as usize;
        (per_member >= MIN_WORK_PER_MEMBER && source.len() >= (self.members + 2 * per_job) as u64).then_some(per_job)
    }
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn share(
        &mut self,
        pool: &Pool,
        mut members: Items,
        per_job: usize,
        body: Body,
        scope: &Scope,
        take: &mut dyn Take,
    ) -> Result<bool> {
        let (Self { program, searcher, locals, .. }, Context { grid, case, meter }) = (&*self, &self.context);
        let (env, overlay) = (scope.env, scope.overlay);
        let next_job = || Some(members.by_ref().take(per_job).collect::<Vec<_>>()).filter(|job| !job.is_empty());
        let take_all = &mut |items: Vec<Value>| items.into_iter().try_fold(false, |enough, it| Ok(enough || take(it)?));
        let spent = AtomicU64::new(0);
        let is_enough = pool.share(meter.monitor, &mut std::iter::from_fn(next_job), take_all, &|hand| {
            let mut helper =
                Evaluator::new(program, Context { grid, case: *case, meter: meter.branch(hand) }, *searcher);
            helper.locals.clone_from(locals);
            let scope = Scope { env, overlay, situation: None };
            let mut runner = Runner::new(&helper, body, per_job as u64, &scope);
            hand.do_jobs(|job| {
                let mut items = Vec::new();
                let keep = &mut |item: Value| {
                    items.push(item);
                    let full = (items.len() == ITEMS_PER_FIND).then(|| std::mem::take(&mut items));
                    full.map_or(Ok(()), |full| hand.found(full)).map(|()| false)
                };
                let end =
                    job.iter().try_for_each(|member| runner.run(&mut helper, member.clone(), &scope, keep).map(drop));
                hand.found(items).and(end)
            });
            spent.fetch_add(helper.context.meter.spent(), Ordering::Relaxed);
        })?;
        // A budget must run out whichever threads do the work.
        self.context.meter.spend(clamped(spent.into_inner()))?;
        Ok(is_enough)
    }
}
