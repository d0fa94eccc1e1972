//! Hands out jobs, and passes on what they find in the order of the jobs.
//!
//! The earliest unfinished job is the *head*. What it finds is passed on at once, and what later jobs find waits for
//! its turn. A later job is only a guess that it will be needed, so it gives way when memory is short.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, PoisonError};

use super::locked;
use crate::base::diagnostic::Span;
use crate::base::meter::{Effort, Monitor};
use crate::base::stop::Interrupt;
use crate::base::stop::Result;

/// How far jobs may run ahead of the head, and how many finds one of them may hold back.
const MAX_AHEAD: usize = 256;
const MAX_SPINS: usize = 1000;

pub(super) struct OrderedQueue<'r, J, F> {
    monitor: &'r dyn Monitor,
    /// With the number of the next.
    jobs: Mutex<(usize, &'r mut (dyn Iterator<Item = J> + Send))>,
    queue: Mutex<Queue<'r, F>>,
    head_moved: Condvar,
    is_over: AtomicBool,
}

impl<'r, J, F> OrderedQueue<'r, J, F> {
    pub fn new(
        monitor: &'r dyn Monitor,
        jobs: &'r mut (dyn Iterator<Item = J> + Send),
        take: &'r mut (dyn FnMut(F) -> Result<bool> + Send),
    ) -> Self {
        let queue = Mutex::new(Queue { take, head: 0, waiting: VecDeque::new(), sleepers: 0, outcome: None });
        Self {
            monitor,
            jobs: Mutex::new((0, jobs)),
            queue,
            head_moved: Condvar::new(),
            is_over: AtomicBool::new(false),
        }
    }

    pub fn hand(&self) -> Hand<'_, 'r, J, F> {
        Hand { ordered_queue: self, job: AtomicUsize::new(0), has_given_way: AtomicBool::new(false) }
    }

    pub fn outcome(self) -> Result<bool> {
        locked(&self.queue).outcome.take().unwrap_or(Ok(false))
    }
}

struct Queue<'q, F> {
    take: &'q mut (dyn FnMut(F) -> Result<bool> + Send),
    head: usize,
    /// From the head on: what each job has found and not passed on yet, and how it ended.
    waiting: VecDeque<(Vec<F>, Option<Result<()>>)>,
    sleepers: usize,
    outcome: Option<Result<bool>>,
}

impl<F> Queue<'_, F> {
    fn entry(&mut self, job: usize) -> &mut (Vec<F>, Option<Result<()>>) {
        self.waiting.resize_with(self.waiting.len().max(job - self.head + 1), Default::default);
        &mut self.waiting[job - self.head]
    }

    /// Passes on all whose turn has come. Returns whether no more is wanted.
    fn pass_on(&mut self) -> Result<bool> {
        while let Some((finds, end)) = self.waiting.front_mut() {
            for find in finds.drain(..) {
                if (self.take)(find)? {
                    return Ok(true);
                }
            }
            let Some(end) = end.take() else { break };
            end?;
            self.waiting.pop_front();
            self.head += 1;
        }
        Ok(false)
    }
}

/// One thread's part in the jobs, and the monitor of its work.
pub(crate) struct Hand<'h, 'r, J, F> {
    ordered_queue: &'h OrderedQueue<'r, J, F>,
    job: AtomicUsize,
    has_given_way: AtomicBool,
}

impl<J, F> Hand<'_, '_, J, F> {
    /// Does jobs until there are no more. One that has given way is done again, once it is the head.
    pub fn do_jobs(&self, mut work: impl FnMut(&J) -> Result<()>) {
        while let Some(job) = self.next_job() {
            let mut end = work(&job);
            if self.has_given_way.swap(false, SeqCst) && self.wait_until_within(0) {
                end = work(&job);
            }
            self.update(|entry| entry.1 = Some(end));
            self.wait_until_within(MAX_AHEAD);
        }
    }

    fn next_job(&self) -> Option<J> {
        // A job is soon fetched, and a core that has gone to sleep can take a millisecond to wake.
        let try_lock = |_| self.ordered_queue.jobs.try_lock().inspect_err(|_| std::thread::yield_now()).ok();
        let mut jobs = (0..MAX_SPINS).find_map(try_lock).unwrap_or_else(|| locked(&self.ordered_queue.jobs));
        self.job.store(jobs.0, SeqCst);
        jobs.0 += 1;
        if self.ordered_queue.is_over.load(SeqCst) { None } else { jobs.1.next() }
    }

    pub fn found(&self, find: F) -> Result<()> {
        let mut held = 0;
        if !self.has_given_way.load(SeqCst) {
            self.update(|entry| {
                entry.0.push(find);
                held = entry.0.len();
            });
        }
        if held > MAX_AHEAD {
            self.wait_until_within(0);
        }
        self.goes_on()
    }

    fn update(&self, change: impl FnOnce(&mut (Vec<F>, Option<Result<()>>))) {
        let mut queue = locked(&self.ordered_queue.queue);
        if queue.outcome.is_none() {
            change(queue.entry(self.job.load(SeqCst)));
            queue.outcome = Some(queue.pass_on()).filter(|outcome| !matches!(outcome, Ok(false)));
            self.ordered_queue.is_over.store(queue.outcome.is_some(), SeqCst);
            if queue.sleepers > 0 {
                self.ordered_queue.head_moved.notify_all();
            }
        }
    }

    /// Waits until this job is at most so far from the head. Returns whether jobs are still wanted.
    fn wait_until_within(&self, distance: usize) -> bool {
        let mut queue = locked(&self.ordered_queue.queue);
        while queue.outcome.is_none() && self.job.load(SeqCst) > queue.head + distance {
            queue.sleepers += 1;
            queue = self.ordered_queue.head_moved.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        queue.outcome.is_none()
    }

    fn goes_on(&self) -> Result<()> {
        let is_called_off = self.ordered_queue.is_over.load(SeqCst) || self.has_given_way.load(SeqCst);
        if is_called_off { Err(Interrupt::CalledOff.into()) } else { Ok(()) }
    }
}

impl<J, F: Send> Monitor for Hand<'_, '_, J, F> {
    fn poll(&self) -> Result<()> {
        self.ordered_queue.monitor.poll()?;
        if self.is_short_of_memory() {
            let (mut queue, job) = (locked(&self.ordered_queue.queue), self.job.load(SeqCst));
            if job > queue.head {
                queue.entry(job).0.clear();
                self.has_given_way.store(true, SeqCst);
            }
        }
        self.goes_on()
    }

    fn is_short_of_memory(&self) -> bool {
        self.ordered_queue.monitor.is_short_of_memory()
    }

    fn is_near_a_limit(&self) -> bool {
        self.ordered_queue.monitor.is_near_a_limit()
    }

    fn sample(&self, place: Span) {
        self.ordered_queue.monitor.sample(place);
    }

    fn search_begins(&self) {
        self.ordered_queue.monitor.search_begins();
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.ordered_queue.monitor.search_ends(search, answered);
    }
}
