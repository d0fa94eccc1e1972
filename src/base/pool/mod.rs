//! Spreads jobs over threads, so that their results and their first error are those that one thread would give.

mod ordered_queue;
mod placement;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::meter::Monitor;
use crate::base::stop::Result;
use ordered_queue::{Hand, OrderedQueue};

/// Enough for the deepest program that the checker accepts.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 48 << 20 } else { 6 << 20 };

/// Runs `work` with stack enough, whatever thread this is.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work)
}

/// Nothing here panics while it holds a lock.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The helpers of the calling thread. They are started when they are first wanted.
pub(crate) struct Pool {
    /// With the calling thread; `None` for one a core.
    threads: Option<usize>,
    pool: OnceLock<Option<ThreadPool>>,
    idle: AtomicUsize,
}

impl Pool {
    pub const fn new(threads: Option<usize>) -> Self {
        Self { threads, pool: OnceLock::new(), idle: AtomicUsize::new(0) }
    }

    /// Only the calling thread hands out jobs, so no job ever waits for one that is below it on its own stack.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let threads = self.threads.or_else(|| Some(std::thread::available_parallelism().ok()?.get()))?;
            let helpers = threads.checked_sub(1).filter(|&helpers| helpers > 0)?;
            self.idle.store(helpers, SeqCst);
            placement::build(ThreadPoolBuilder::new().num_threads(helpers).stack_size(2 * STACK_BYTES))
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
        let ordered_queue = OrderedQueue::new(monitor, jobs, take);
        let lend_a_hand = || work(&ordered_queue.hand());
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
        ordered_queue.outcome()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::{Code, Diagnostic};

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
            let result = Pool::new(Some(4)).share(&Memory { is_short }, &mut (0..), take, &|hand| {
                hand.do_jobs(|&job| {
                    hand.found(2 * job)?;
                    hand.poll()?;
                    hand.found(2 * job + 1)?;
                    if job < 2000 { Ok(()) } else { Err(Diagnostic::new(Code::Overflow, job.to_string()).into()) }
                });
            });
            assert_eq!(result.unwrap_err().into_report().message, "2000");
            assert_eq!(taken, (0..4002).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_job_without_end_is_called_off_once_an_earlier_one_has_found_enough() {
        let result = Pool::new(Some(3)).share(&Memory { is_short: false }, &mut (0..), &mut |()| Ok(true), &|hand| {
            hand.do_jobs(|&job| if job == 0 { hand.found(()) } else { (0_u64..).try_for_each(|_| hand.poll()) });
        });
        assert!(result.unwrap());
    }
}
