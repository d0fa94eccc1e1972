//! Where in a puzzle file the time has gone, and how often each line has run.
//!
//! The times come from samples, which are taken each time that the limits are looked at. The runs are counted only on
//! request, since counting slows the compiled code down.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::{Sources, Span, brief, listed, plural};
use crate::base::pool::locked;
use crate::base::width::clamped;

/// A line that has less of the time than this is not worth naming.
const LEAST_SHARE: f64 = 0.02;

/// One line of a puzzle file that has taken a good part of the time.
///
/// ```
/// let puzzle = gridwright::Puzzle::compile("slow.puzzle", "input { n: int }\nquery count(i for i in 1..n if gcd(i, n) == 1)").unwrap();
/// let line = puzzle.on("input", "1000000").count_runs(true).solve().slow_lines.remove(0);
/// assert_eq!((line.number, line.runs), (2, Some(1_000_000)));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SlowLine {
    /// The number of the line, counted from 1.
    pub number: usize,
    /// The start of its text.
    pub text: String,
    /// The time that samples have found in it.
    pub time: Duration,
    /// That time as a part of all the sampled time, from 0 to 1.
    pub share: f64,
    /// How often its busiest operation has run, if [runs are counted](crate::Run::count_runs). It is `None` for a line whose
    /// time went into a plan, and not into its own formulas.
    pub runs: Option<u64>,
}

/// The place of each instruction that has run, and how often it has, by the id of its code and its index there.
#[derive(Debug, Default)]
pub(crate) struct RunCounts(Mutex<BTreeMap<(usize, usize), (Span, u64)>>);

impl RunCounts {
    pub fn add(&self, code: usize, counts: impl Iterator<Item = (usize, Span, u64)>) {
        let mut known = locked(&self.0);
        for (index, place, runs) in counts {
            known.entry((code, index)).or_insert((place, 0)).1 += runs;
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    times: BTreeMap<Span, Duration>,
    runs: Vec<(Span, u64)>,
}

impl Profile {
    pub fn add(&mut self, place: Span, time: Duration) {
        *self.times.entry(place).or_default() += time;
    }

    pub fn with_runs(self, counts: &RunCounts) -> Self {
        Self { runs: locked(&counts.0).values().copied().collect(), ..self }
    }

    /// The lines that took the most time, with the slowest first. There are none for a run that was too short to be sampled.
    pub fn slow_lines(&self, sources: Sources) -> Vec<SlowLine> {
        let line_of = |place: Span| sources.line_around(Span { end: place.start, ..place });
        let mut times = BTreeMap::<Span, Duration>::new();
        for (&place, &time) in &self.times {
            *times.entry(line_of(place)).or_default() += time;
        }
        let total: Duration = times.values().sum();
        let slow_line = |(line, time): (Span, Duration)| SlowLine {
            number: sources.line_number(line),
            text: brief(sources.text(line).trim()),
            time,
            share: time.div_duration_f64(total),
            runs: self.runs.iter().filter(|(place, _)| line_of(*place) == line).map(|&(_, runs)| runs).max(),
        };
        let is_slow = |(_, time): &(Span, Duration)| time.div_duration_f64(total) >= LEAST_SHARE;
        let mut lines: Vec<SlowLine> = times.into_iter().filter(is_slow).map(slow_line).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.time));
        lines
    }

    /// One entry for each slow line, under a heading.
    pub fn table(&self, sources: Sources) -> Vec<String> {
        let entry = |SlowLine { number, text, time, share, runs }| {
            let runs = runs.map_or(String::new(), |runs| plural(clamped(runs), "run"));
            format!(
                "  {:3.0}%  {:7.1} ms  {runs:>18}  line {number}: {text}",
                100.0 * share,
                time.as_secs_f64() * 1000.0
            )
        };
        let entries: Vec<String> = self.slow_lines(sources).into_iter().map(entry).collect();
        entries.first().map(|_| "time by line:".to_owned()).into_iter().chain(entries).collect()
    }

    /// A clause that names the slowest few lines, for a report.
    pub fn summary(&self, sources: Sources) -> Option<String> {
        let lines = self.slow_lines(sources);
        let named = lines.iter().take(3).map(|line| format!("line {} ({:.0}%)", line.number, 100.0 * line.share));
        (!lines.is_empty()).then(|| format!("the time went to {}", listed(named, "and")))
    }
}
