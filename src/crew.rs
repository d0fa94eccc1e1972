//! Spreads jobs over threads, so that their results and their first error are those that one thread would give.
//!
//! The earliest unfinished job is the *head*. What it finds is passed on at once, and what later jobs find waits for
//! its turn. A later job is only a guess that it will be needed, so it gives way when memory is short.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::diagnostic::{Code, Diagnostic, Result, Span};
use crate::meter::{Effort, Monitor};

/// Enough for the deepest program that the checker accepts.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 48 << 20 } else { 6 << 20 };
/// How far jobs may run ahead of the head, and how many finds one of them may hold back.
const MOST_AHEAD: usize = 256;

/// Runs `work` with stack enough, whatever thread this is.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work)
}

/// Nothing here panics while it holds a lock.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The helpers of the calling thread. They are started when they are first wanted.
pub(crate) struct Crew {
    /// With the calling thread; `None` for one a core.
    threads: Option<usize>,
    pool: OnceLock<Option<ThreadPool>>,
    idle: AtomicUsize,
}

impl Crew {
    pub const fn new(threads: Option<usize>) -> Self {
        Self { threads, pool: OnceLock::new(), idle: AtomicUsize::new(0) }
    }

    /// Only the calling thread hands out jobs, so no job ever waits for one that is below it on its own stack.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let threads = self.threads.or_else(|| Some(std::thread::available_parallelism().ok()?.get()))?;
            let helpers = threads.checked_sub(1).filter(|&helpers| helpers > 0)?;
            self.idle.store(helpers, SeqCst);
            ThreadPoolBuilder::new().num_threads(helpers).stack_size(2 * STACK_BYTES).build().ok()
        };
        self.pool.get_or_init(start).as_ref().filter(|pool| pool.current_thread_index().is_none())
    }

    pub fn has_idle_helper(&self) -> bool {
        self.pool().is_some() && self.idle.load(SeqCst) > 0
    }

    /// Calls `work` on this thread and on each idle helper. `take` is given what the jobs find, in their order, and
    /// says whether that is enough, which is also the result.
    pub fn share<J, F: Send>(
        &self,
        monitor: &dyn Monitor,
        jobs: &mut (dyn Iterator<Item = J> + Send),
        take: &mut (dyn FnMut(F) -> Result<bool> + Send),
        work: &(dyn Fn(&Hand<J, F>) + Sync),
    ) -> Result<bool> {
        let rota = Rota {
            monitor,
            jobs: Mutex::new((0, jobs)),
            queue: Mutex::new(Queue { take, head: 0, waiting: VecDeque::new(), sleepers: 0, outcome: None }),
            head_moved: Condvar::new(),
            is_over: AtomicBool::new(false),
        };
        let lend_a_hand =
            || work(&Hand { rota: &rota, job: AtomicUsize::new(0), has_given_way: AtomicBool::new(false) });
        match self.pool() {
            Some(pool) => pool.in_place_scope(|scope| {
                for _ in 0..self.idle.swap(0, SeqCst) {
                    scope.spawn(|_| {
                        lend_a_hand();
                        self.idle.fetch_add(1, SeqCst);
                    });
                }
                lend_a_hand();
            }),
            None => lend_a_hand(),
        }
        locked(&rota.queue).outcome.take().unwrap_or(Ok(false))
    }
}

struct Rota<'r, J, F> {
    monitor: &'r dyn Monitor,
    /// With the number of the next.
    jobs: Mutex<(usize, &'r mut (dyn Iterator<Item = J> + Send))>,
    queue: Mutex<Queue<'r, F>>,
    head_moved: Condvar,
    is_over: AtomicBool,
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
    rota: &'h Rota<'r, J, F>,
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
            self.wait_until_within(MOST_AHEAD);
        }
    }

    fn next_job(&self) -> Option<J> {
        let mut jobs = locked(&self.rota.jobs);
        self.job.store(jobs.0, SeqCst);
        jobs.0 += 1;
        if self.rota.is_over.load(SeqCst) { None } else { jobs.1.next() }
    }

    pub fn found(&self, find: F) -> Result<()> {
        let mut held = 0;
        if !self.has_given_way.load(SeqCst) {
            self.update(|entry| {
                entry.0.push(find);
                held = entry.0.len();
            });
        }
        if held > MOST_AHEAD {
            self.wait_until_within(0);
        }
        self.goes_on()
    }

    fn update(&self, change: impl FnOnce(&mut (Vec<F>, Option<Result<()>>))) {
        let mut queue = locked(&self.rota.queue);
        if queue.outcome.is_none() {
            change(queue.entry(self.job.load(SeqCst)));
            queue.outcome = Some(queue.pass_on()).filter(|outcome| !matches!(outcome, Ok(false)));
            self.rota.is_over.store(queue.outcome.is_some(), SeqCst);
            if queue.sleepers > 0 {
                self.rota.head_moved.notify_all();
            }
        }
    }

    /// Waits until this job is at most so far from the head. Returns whether jobs are still wanted.
    fn wait_until_within(&self, distance: usize) -> bool {
        let mut queue = locked(&self.rota.queue);
        while queue.outcome.is_none() && self.job.load(SeqCst) > queue.head + distance {
            queue.sleepers += 1;
            queue = self.rota.head_moved.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleepers -= 1;
        }
        queue.outcome.is_none()
    }

    /// The error never reaches a user.
    fn goes_on(&self) -> Result<()> {
        let is_called_off = self.rota.is_over.load(SeqCst) || self.has_given_way.load(SeqCst);
        if is_called_off { Err(Diagnostic::new(Code::TimeLimit, "called off")) } else { Ok(()) }
    }
}

impl<J, F: Send> Monitor for Hand<'_, '_, J, F> {
    fn poll(&self) -> Result<()> {
        self.rota.monitor.poll()?;
        if self.is_short_of_memory() {
            let (mut queue, job) = (locked(&self.rota.queue), self.job.load(SeqCst));
            if job > queue.head {
                queue.entry(job).0.clear();
                self.has_given_way.store(true, SeqCst);
            }
        }
        self.goes_on()
    }

    fn is_short_of_memory(&self) -> bool {
        self.rota.monitor.is_short_of_memory()
    }

    fn search_begins(&self) {
        self.rota.monitor.search_begins();
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.rota.monitor.search_ends(search, answered);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Memory {
        is_short: bool,
    }

    impl Monitor for Memory {
        fn is_short_of_memory(&self) -> bool {
            self.is_short
        }
    }

    #[test]
    fn finds_come_in_order_up_to_the_first_error_even_if_jobs_give_way() {
        for is_short in [false, true] {
            let mut taken = Vec::new();
            let take = &mut |find| {
                taken.push(find);
                Ok(false)
            };
            let result = Crew::new(Some(4)).share(&Memory { is_short }, &mut (0..), take, &|hand| {
                hand.do_jobs(|&job| {
                    hand.found(2 * job)?;
                    hand.poll()?;
                    hand.found(2 * job + 1)?;
                    if job < 2000 { Ok(()) } else { Err(Diagnostic::new(Code::Overflow, job.to_string())) }
                });
            });
            assert_eq!(result.unwrap_err().message, "2000");
            assert_eq!(taken, (0..4002).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_job_without_end_is_called_off_once_an_earlier_one_has_found_enough() {
        let result = Crew::new(Some(3)).share(&Memory { is_short: false }, &mut (0..), &mut |()| Ok(true), &|hand| {
            hand.do_jobs(|&job| if job == 0 { hand.found(()) } else { (0_u64..).try_for_each(|_| hand.poll()) });
        });
        assert!(result.unwrap());
    }
}
