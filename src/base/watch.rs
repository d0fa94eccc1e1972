//! Holds a run to its limits on time and memory. This is the only part of the core that reads a clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use web_time::Instant;

use crate::base::diagnostic::{Code, Diagnostic, Profile, RunCounts, Span, byte_size};
use crate::base::meter::{Effort, Monitor};
use crate::base::pool::locked;
use crate::base::stop::{Interrupt, Result, Stop};

/// Asking the system for the memory in use takes some microseconds, and the first time far longer.
const CHECK_INTERVAL: Duration = Duration::from_millis(5);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// Whoever has started the run. Its own `poll` is called at each check, and may end the run too.
pub(crate) trait Host: Monitor {
    fn memory(&self) -> Usage;

    fn progress(&self, elapsed: Duration, bytes: u64);

    /// Says how to raise a limit.
    fn hint(_limit: Limit) -> Option<String> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Usage {
    /// The bytes that count against the limit.
    pub resident: u64,
    /// Whether half of some limit of the system is needed.
    pub is_short: bool,
    /// The report, if going on could break a limit of the system.
    pub exhausted: Option<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Memory(u64),
    Time(Duration),
    CaseTime(Duration),
}

impl Limit {
    pub fn reached<H: Host>(self) -> Diagnostic {
        let (code, limit) = match self {
            Self::Memory(bytes) => (Code::MemoryLimit, format!("memory limit of {}", byte_size(bytes))),
            Self::Time(time) => (Code::TimeLimit, format!("time limit of {} s", time.as_secs_f64())),
            Self::CaseTime(time) => (Code::TimeLimit, format!("time limit of {} s for each case", time.as_secs_f64())),
        };
        Diagnostic::new(code, format!("the {limit} is reached")).maybe_hint(H::hint(self))
    }
}

/// Watches the run of one input.
pub(crate) struct Watch<H> {
    pub host: H,
    memory_limit: Option<u64>,
    time_limit: Option<Duration>,
    pub case_time_limit: Option<Duration>,
    pub run_counts: Option<Arc<RunCounts>>,
    checks: Mutex<Checks>,
}

struct Checks {
    started: Instant,
    /// As times since the start.
    case_began: Duration,
    next: Duration,
    next_progress: Duration,
    is_short_of_memory: bool,
    /// A limit that is reached stays so, even if giving up on some part of the work frees memory.
    reached: Option<Stop>,
    profile: Profile,
    last_sample: Duration,
}

impl Checks {
    #[allow(clippy::disallowed_methods)]
    fn new(next_progress: Duration) -> Self {
        Self {
            started: Instant::now(),
            case_began: Duration::ZERO,
            next: CHECK_INTERVAL,
            next_progress,
            is_short_of_memory: false,
            reached: None,
            profile: Profile::default(),
            last_sample: Duration::ZERO,
        }
    }
}

impl<H: Host> Watch<H> {
    pub fn start(host: H, memory_limit: Option<u64>, time_limit: Option<Duration>) -> Self {
        let checks = Mutex::new(Checks::new(PROGRESS_INTERVAL));
        Self { host, memory_limit, time_limit, case_time_limit: None, run_counts: None, checks }
    }

    /// Counts the time from now, and tells no progress from here on.
    pub fn restart(&self) {
        *locked(&self.checks) = Checks::new(Duration::MAX);
    }

    pub fn profile(&self) -> Profile {
        let profile = locked(&self.checks).profile.clone();
        match &self.run_counts {
            Some(counts) => profile.with_runs(counts),
            None => profile,
        }
    }

    fn check_whole_time(&self, checks: &Checks, elapsed: Duration) -> Result<()> {
        let passed = self.time_limit.filter(|&limit| elapsed > limit);
        passed
            .map_or(Ok(()), |limit| Err(Limit::Time(limit).reached::<H>().with_profile(checks.profile.clone()).into()))
    }

    fn check(&self, checks: &mut Checks, elapsed: Duration) -> Result<()> {
        self.host.poll()?;
        let (Usage { resident, is_short, exhausted }, most) =
            (self.host.memory(), self.memory_limit.unwrap_or(u64::MAX));
        checks.is_short_of_memory = is_short || resident > most / 2;
        if resident > most {
            return Err(Limit::Memory(most).reached::<H>().into());
        }
        exhausted.map_or(Ok(()), Err)?;
        self.check_whole_time(checks, elapsed)?;
        if let Some(limit) = self.case_time_limit.filter(|&limit| elapsed - checks.case_began > limit) {
            return Err(Limit::CaseTime(limit).reached::<H>().with_profile(checks.profile.clone()).into());
        }
        if elapsed >= checks.next_progress {
            checks.next_progress = elapsed + PROGRESS_INTERVAL;
            self.host.progress(elapsed, resident);
        }
        Ok(())
    }
}

impl<H: Host> Monitor for Watch<H> {
    fn poll(&self) -> Result<()> {
        let mut checks = locked(&self.checks);
        let elapsed = checks.started.elapsed();
        if checks.reached.is_none() && elapsed >= checks.next {
            checks.next = elapsed + CHECK_INTERVAL;
            checks.reached = self.check(&mut checks, elapsed).err();
        }
        checks.reached.clone().map_or(Ok(()), Err)
    }

    fn run_counts(&self) -> Option<Arc<RunCounts>> {
        self.run_counts.clone()
    }

    fn sample(&self, place: Span) {
        let mut checks = locked(&self.checks);
        let now = checks.started.elapsed();
        // The first sample would otherwise be charged with reading the input.
        let time = if checks.last_sample.is_zero() { Duration::ZERO } else { now.saturating_sub(checks.last_sample) };
        checks.profile.add(place, time);
        checks.last_sample = now;
    }

    fn is_short_of_memory(&self) -> bool {
        locked(&self.checks).is_short_of_memory
    }

    fn is_near_a_limit(&self) -> bool {
        let checks = locked(&self.checks);
        // The time of the next check stands for the present, which saves reading the clock.
        let is_near =
            |limit: Option<Duration>, began| limit.is_some_and(|it| checks.next.saturating_sub(began) > it - it / 8);
        checks.is_short_of_memory
            || is_near(self.time_limit, Duration::ZERO)
            || is_near(self.case_time_limit, checks.case_began)
    }

    fn restart_case(&self) -> Result<()> {
        let mut checks = locked(&self.checks);
        (checks.case_began, checks.reached, checks.is_short_of_memory) = (checks.started.elapsed(), None, false);
        self.check_whole_time(&checks, checks.case_began)
    }

    fn search_begins(&self) {
        self.host.search_begins();
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.host.search_ends(search, answered);
    }
}

/// Ends work that can be done without after some time, as if its budget were spent.
pub(crate) struct Patience<'p> {
    monitor: &'p dyn Monitor,
    ends: Instant,
}

impl<'p> Patience<'p> {
    #[allow(clippy::disallowed_methods)]
    pub fn new(monitor: &'p dyn Monitor, time: Duration) -> Self {
        Self { monitor, ends: Instant::now() + time.min(Duration::from_secs(1 << 30)) }
    }

    pub fn is_over(&self) -> bool {
        !self.ends.elapsed().is_zero()
    }
}

impl Monitor for Patience<'_> {
    fn poll(&self) -> Result<()> {
        self.monitor.poll()?;
        if self.is_over() { Err(Interrupt::BudgetSpent.into()) } else { Ok(()) }
    }

    fn is_short_of_memory(&self) -> bool {
        self.monitor.is_short_of_memory()
    }
}
