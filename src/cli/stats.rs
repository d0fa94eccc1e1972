//! `--stats`: how each search was answered.

use std::collections::{BTreeMap, HashMap};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::memory;
use crate::base::diagnostic::{Sources, Span, brief, byte_size, plural};
use crate::base::meter::Effort;

/// Reading the peak of memory takes far longer than a small search, and the peak rises little in this time.
const MEMORY_INTERVAL: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Stats {
    /// The searches that are under way on each thread: when each began, and the time spent in searches inside it.
    open: HashMap<ThreadId, Vec<(Instant, Duration)>>,
    totals: BTreeMap<(Span, &'static str), Totals>,
}

#[derive(Default)]
struct Totals {
    runs: usize,
    states: u64,
    time: Duration,
    /// Of the whole process, by the end of the latest run; and when that was read.
    peak_memory: u64,
    measured: Option<Instant>,
}

impl Stats {
    pub fn begin(&mut self) {
        self.open.entry(thread::current().id()).or_default().push((Instant::now(), Duration::ZERO));
    }

    pub fn end(&mut self, search: Span, answered: Option<(&'static str, Effort)>) {
        let open = self.open.entry(thread::current().id()).or_default();
        let Some((began, inside)) = open.pop() else { return };
        let elapsed = began.elapsed();
        open.last_mut().into_iter().for_each(|outer| outer.1 += elapsed);
        if let Some((plan, effort)) = answered {
            let totals = self.totals.entry((search, plan)).or_default();
            totals.runs += 1;
            totals.states += effort.states;
            totals.time += elapsed.saturating_sub(inside);
            if totals.measured.is_none_or(|measured| measured.elapsed() > MEMORY_INTERVAL) {
                (totals.peak_memory, totals.measured) = (memory::peak(), Some(Instant::now()));
            }
        }
    }

    /// Two lines for each search and plan, in source order, and one for the whole run.
    pub fn lines(&self, sources: Sources) -> Vec<String> {
        let describe = |(&(span, plan), totals): (&(Span, &str), &Totals)| {
            let (place, text) = (sources.place(span), brief(sources.text(span)));
            let (runs, states) = (plural(totals.runs, "run"), plural(totals.states, "state"));
            let (time, memory) = (totals.time.as_secs_f64() * 1000.0, byte_size(totals.peak_memory));
            format!("{place}: {text}\n  {plan}: {runs}, {states}, {time:.1} ms, {memory}")
        };
        self.totals.iter().map(describe).chain([format!("peak memory: {}", byte_size(memory::peak()))]).collect()
    }
}
