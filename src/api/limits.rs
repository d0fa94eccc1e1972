//! A caller's limits, and the memory that counts against them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::base::meter::Monitor;
use crate::base::stop::Interrupt;
use crate::base::stop::Result;
use crate::base::watch::{Host, Usage, Watch};

/// When work is to stop. Each call has the limits to itself, and checks them every few milliseconds.
///
/// A call that reaches one ends with the report `time-limit`, `memory-limit` or `cancelled`.
///
/// ```
/// use std::time::Duration;
/// use gridwright::{Limits, Puzzle};
///
/// let slow = Puzzle::compile("slow.puzzle", "input { n: int }\nquery count(i for i in 1..n if i % 7 == i % 5)").unwrap();
/// let limits = Limits::new().time(Duration::from_millis(20)).memory(256 << 20);
/// let solution = slow.on("input", "1000000000000000").limits(limits).solve();
/// assert_eq!(solution.error.unwrap().code(), "time-limit");
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Limits {
    time: Option<Duration>,
    memory: Option<u64>,
    cancel: Option<Arc<AtomicBool>>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far a call has come.
///
/// ```
/// use std::time::Duration;
/// use gridwright::{Limits, Puzzle};
///
/// let slow = Puzzle::compile("slow.puzzle", "input { n: int }\nquery count(i for i in 1..n if i % 7 == i % 5)").unwrap();
/// let limits = Limits::new().on_progress(|so_far| println!("{:?}, {} bytes", so_far.time, so_far.memory));
/// assert!(slow.on("input", "1000000000000000").limits(limits.time(Duration::from_millis(300))).solve().error.is_some());
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Since it began.
    pub time: Duration,
    /// In bytes, as [`Limits::memory`] counts them.
    pub memory: u64,
}

impl Limits {
    /// No limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after this long.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Stops once the process has this many bytes more than when the call began: resident memory, or in WebAssembly
    /// linear memory. What other threads take meanwhile counts too, and a table that doubles may overshoot.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Stops once this flag is set, as by another thread.
    ///
    /// ```
    /// use std::sync::{Arc, atomic::AtomicBool, atomic::Ordering};
    /// use gridwright::{Limits, Puzzle};
    ///
    /// let slow = Puzzle::compile("slow.puzzle", "input { n: int }\nquery count(i for i in 1..n if i % 7 == i % 5)").unwrap();
    /// let flag = Arc::new(AtomicBool::new(false));
    /// let limits = Limits::new().cancelled_by(flag.clone());
    /// let solver = std::thread::spawn(move || slow.on("input", "1000000000000000").limits(limits).solve());
    /// flag.store(true, Ordering::Relaxed);
    /// assert_eq!(solver.join().unwrap().error.unwrap().code(), "cancelled");
    /// ```
    pub fn cancelled_by(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel: Some(flag), ..self }
    }

    /// Has a function called about five times a second, on a thread that does the work.
    pub fn on_progress(self, call: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(call)), ..self }
    }

    pub(super) fn watch(&self) -> Watch<Caller<'_>> {
        let is_measured = self.memory.is_some() || self.on_progress.is_some();
        Watch::start(Caller { limits: self, memory_before: is_measured.then(memory_in_use) }, self.memory, self.time)
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Limits").field("time", &self.time).field("memory", &self.memory).finish_non_exhaustive()
    }
}

pub(super) struct Caller<'c> {
    limits: &'c Limits,
    memory_before: Option<u64>,
}

impl Host for Caller<'_> {
    fn memory(&self) -> Usage {
        Usage { resident: self.memory_before.map_or(0, |it| memory_in_use().saturating_sub(it)), ..Usage::default() }
    }

    fn progress(&self, time: Duration, memory: u64) {
        self.limits.on_progress.iter().for_each(|call| call(Progress { time, memory }));
    }
}

impl Monitor for Caller<'_> {
    fn poll(&self) -> Result<()> {
        match self.limits.cancel.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            true => Err(Interrupt::Cancelled.into()),
            false => Ok(()),
        }
    }
}

#[cfg(target_family = "wasm")]
fn memory_in_use() -> u64 {
    const PAGE_BYTES: u64 = 1 << 16;
    std::arch::wasm32::memory_size::<0>() as u64 * PAGE_BYTES
}

#[cfg(target_os = "linux")]
fn memory_in_use() -> u64 {
    use procfs::FromRead;
    procfs::process::StatM::from_file("/proc/self/statm").map_or(0, |pages| pages.resident * procfs::page_size())
}

#[cfg(not(any(target_family = "wasm", target_os = "linux")))]
fn memory_in_use() -> u64 {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64)
}
