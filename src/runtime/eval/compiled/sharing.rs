//! Shares the rest of a long loop, such as the trials of a what-if, among threads.
//!
//! Each thread runs the loop's own code on a range of positions. What its sinks are given reaches the owner of the loop in
//! order, so the result and the first error are those of one thread.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};

use super::code::{Kind, Loop, Op, Reg, cursor};
use super::frame::Frame;
use super::loops::{FRESH, Progress};
use super::run::Run;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::value::Value;
use crate::runtime::eval::Scope;

/// If each item has to be handed over, then a member that takes less work than this gains nothing from another thread.
const MIN_WORK_PER_MEMBER: u64 = 8;
const ITEMS_PER_FIND: usize = 1 << 10;

/// Items, each with its value if it is a place of a valued layer.
type Items = Vec<(Value, Value)>;

/// Takes the items of a helper thread, and passes them on in batches.
pub(super) struct Outlet<'o> {
    items: Items,
    batch: usize,
    pass_on: &'o dyn Fn(Items) -> Result<()>,
}

impl Outlet<'_> {
    pub fn add(&mut self, item: Value, value: Value) -> Result<()> {
        self.items.push((item, value));
        if self.items.len() == self.batch { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        (self.pass_on)(std::mem::take(&mut self.items))
    }
}

impl Run<'_, '_> {
    /// `None` if the rest of the loop is not worth sharing, or not yet known to be.
    pub fn share(&mut self, at: usize, info: &Loop, sink: Reg, rest: Range<i64>) -> Result<Option<Progress>> {
        let evaluator = &*self.evaluator;
        let (pace, spent) = (&mut self.frame.paces[info.id], evaluator.context.meter.spent());
        let (work, positions, work_per_job) =
            (spent - pace.began.0, rest.start - pace.began.1, evaluator.program.tuning.work_per_job);
        let Some(pool) = evaluator.pool.filter(|_| work >= work_per_job && positions > 0) else { return Ok(None) };
        // One of the first of many members often pays for what they all share, such as a search.
        if !pace.is_warm && rest.end - rest.start > ITEMS_PER_FIND as i64 {
            (pace.began, pace.is_warm) = ((spent, rest.start), true);
            return Ok(None);
        }
        let positions_per_job = |positions: i64, work: u64| {
            (u128::from(work_per_job) * positions as u128).div_ceil(work.max(1).into()).clamp(1, i64::MAX as u128)
                as i64
        };
        let per_job = positions_per_job(positions, work);
        let body = self.ops[at].target as usize..at;
        let sinks: Vec<usize> =
            body.clone().filter(|&it| self.ops[it].kind.is_sink() && self.ops[it].to == sink).collect();
        let Some(&first_sink) = sinks.first() else { return Ok(None) };
        let is_count = |op: &Op| op.kind == Kind::Sum && self.code.initial[op.a.index()] == Value::Int(1);
        // The total of a job can stand for its items only if the order of the items makes no difference, even to an overflow.
        let folds_itself =
            sinks.iter().all(|&it| matches!(self.ops[it].kind, Kind::Min | Kind::Max) || is_count(&self.ops[it]));
        let is_in_inner_loop = |op: &Op| op.kind.jumps() && (body.start..=first_sink).contains(&(op.target as usize));
        let has_few_items = info.needs_scalar_code || !self.ops[first_sink..at].iter().any(is_in_inner_loop);
        let pays = folds_itself || has_few_items && work / positions as u64 >= MIN_WORK_PER_MEMBER;
        let is_long = (rest.end - rest.start) / 2 >= per_job;
        if !(pays && is_long && self.scope.situation.is_none() && evaluator.has_idle_helper()) {
            return Ok(None);
        }

        let mut ops = self.ops.to_vec();
        ops[at + 1].kind = Kind::End;
        sinks.iter().filter(|_| !folds_itself).for_each(|&it| ops[it].kind = Kind::Divert);
        let (code, (env, overlay), regs) = (self.code, (self.scope.env, self.scope.overlay), self.frame.regs.clone());
        let (sink_op, sink_detail, frame) = (&self.ops[first_sink], &code.details[first_sink], &mut *self.frame);
        let (program, seed) = (evaluator.program, evaluator.seed());
        // Each job corrects the size of later ones, since members may turn out far cheaper or dearer than the first.
        let per_job = AtomicI64::new(per_job);
        let job_from = |start: i64| {
            (start < rest.end).then(|| start..start.saturating_add(per_job.load(Ordering::Relaxed)).min(rest.end))
        };
        let jobs = &mut std::iter::successors(job_from(rest.start), |job| job_from(job.end));
        let take = &mut |items: Items| {
            let take = |(item, value)| frame.take_item(sink_op, &sink_detail.role, item, value);
            items
                .into_iter()
                .map(take)
                .find(|it| !matches!(it, Ok(false)))
                .unwrap_or(Ok(false))
                .map_err(|it| it.at(sink_detail.span))
        };
        let spent = AtomicU64::new(0);
        let is_settled = pool.share(evaluator.context.meter.monitor, jobs, take, &|hand| {
            let mut helper = seed.evaluator(hand);
            let (scope, frame) =
                (&Scope { env, overlay, situation: None }, &mut Frame::new(program, code, regs.clone()));
            let batch = if sink_op.kind == Kind::Fold { 1 } else { ITEMS_PER_FIND };
            let outlet = Some(Outlet { items: Vec::new(), batch, pass_on: &|items| hand.found(items) });
            let mut run = Run { evaluator: &mut helper, scope, code, ops: &ops, frame, outlet, work: None };
            hand.do_jobs(|job| {
                let (before, size) = (run.evaluator.context.meter.spent(), job.end - job.start);
                run.do_job(at, job, folds_itself.then_some(sink_op))?;
                let fitting = positions_per_job(size, run.evaluator.context.meter.spent() - before);
                per_job.store(fitting.min(size.saturating_mul(2)), Ordering::Relaxed);
                Ok(())
            });
            spent.fetch_add(helper.context.meter.spent(), Ordering::Relaxed);
        })?;
        // A budget must run out whichever threads do the work.
        self.evaluator.context.meter.spend(clamped(spent.into_inner()))?;
        Ok(Some(if is_settled { Progress::Settled(sink_op.target as usize) } else { Progress::Reached(rest.end) }))
    }

    /// Runs the loop on a range of positions. With `own_sink`, the job's total is its one item.
    fn do_job(&mut self, at: usize, job: &Range<i64>, own_sink: Option<&Op>) -> Result<()> {
        let regs = &mut self.frame.regs;
        for (offset, position) in [(0, job.start), (cursor::STOP, FRESH), (cursor::END, job.end)] {
            regs[self.ops[at].b.plus(offset).index()] = Value::Int(position);
        }
        if let Some(op) = own_sink {
            regs[op.to.index()] = (op.kind == Kind::Sum).then_some(0).into();
            regs[op.to.plus(1).index()] = Value::Int(0);
        }
        self.frame.builders.clear();
        let end = self.from(at).map(drop);
        let (regs, Some(outlet)) = (&self.frame.regs, &mut self.outlet) else { return end };
        let has_total =
            |op: &&Op| end.is_ok() && (op.kind == Kind::Sum || regs[op.to.plus(1).index()] != Value::Int(0));
        outlet.items.extend(own_sink.filter(has_total).map(|op| (regs[op.to.index()].clone(), Value::None)));
        outlet.flush().and(end)
    }
}
