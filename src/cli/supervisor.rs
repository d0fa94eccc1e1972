//! Watches work that goes over many inputs: each has the memory limit to itself, and a signal or a deadline ends them all.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::console::Console;
use super::signals::Signals;
use super::watch::{Limits, MemoryLimit, Watch};
use crate::base::diagnostic::{Code, Diagnostic, Failure};
use crate::base::meter::Monitor;
use crate::base::pool::locked;
use crate::base::stop::Interrupt;
use crate::base::stop::Result;

pub(super) struct Supervisor<'s> {
    watch: Watch<'s>,
    pub signals: Signals,
    deadline: Mutex<Option<Instant>>,
}

impl<'s> Supervisor<'s> {
    pub fn new(console: &'s Console, memory: MemoryLimit) -> std::result::Result<Self, Failure> {
        let (signals, watch) = (Signals::default(), Watch::new(console, Limits { memory, time_limit: None }, false));
        signals.hold().map_err(|error| console.fail(Diagnostic::new(Code::File, error.to_string())))?;
        watch.restart_quietly();
        Ok(Self { watch, signals, deadline: Mutex::new(None) })
    }

    pub fn stop_at(&self, start: Instant, time: Duration) {
        *locked(&self.deadline) = Some(start + time);
    }

    pub fn is_over(&self) -> bool {
        self.signals.has_one() || locked(&self.deadline).is_some_and(|deadline| Instant::now() > deadline)
    }
}

impl Monitor for Supervisor<'_> {
    fn poll(&self) -> Result<()> {
        if self.is_over() {
            return Err(Interrupt::Cancelled.into());
        }
        // An input that outgrows the memory limit is skipped, so the limit must not stay reached.
        self.watch.poll().inspect_err(|_| self.watch.restart_quietly())
    }
}
