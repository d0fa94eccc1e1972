//! Where in a puzzle file the time has gone, from samples that are taken each time that the limits are looked at.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Sources, Span, brief, listed};

/// A line that has less of the time than this is not worth naming.
const LEAST_SHARE: f64 = 0.02;

#[derive(Clone, Debug, Default)]
pub(crate) struct Profile(BTreeMap<Span, Duration>);

impl Profile {
    pub fn add(&mut self, place: Span, time: Duration) {
        *self.0.entry(place).or_default() += time;
    }

    /// The lines that took the most time, the dearest first, each with its share of the time.
    fn by_line(&self, sources: Sources) -> Vec<(Span, Duration, f64)> {
        let mut lines = Self::default();
        self.0
            .iter()
            .for_each(|(&place, &time)| lines.add(sources.line_around(Span { end: place.start, ..place }), time));
        let total: Duration = lines.0.values().sum();
        let shares = lines.0.into_iter().map(|(line, time)| (line, time, time.div_duration_f64(total)));
        let mut shares: Vec<_> = shares.filter(|&(.., share)| share >= LEAST_SHARE).collect();
        shares.sort_by_key(|&(_, time, _)| std::cmp::Reverse(time));
        shares
    }

    /// One entry for each of those lines, under a heading. There are none for a run that was too short to be sampled.
    pub fn table(&self, sources: Sources) -> Vec<String> {
        let entry = |(line, time, share): (Span, Duration, f64)| {
            let (number, text) = (sources.line_number(line), brief(sources.text(line).trim()));
            format!("  {:3.0}%  {:7.1} ms  line {number}: {text}", 100.0 * share, time.as_secs_f64() * 1000.0)
        };
        let entries: Vec<String> = self.by_line(sources).into_iter().map(entry).collect();
        entries.first().map(|_| "time by line:".to_owned()).into_iter().chain(entries).collect()
    }

    /// A clause that names the dearest few, for a report.
    pub fn summary(&self, sources: Sources) -> Option<String> {
        let lines = self.by_line(sources);
        let named = lines
            .iter()
            .take(3)
            .map(|&(line, _, share)| format!("line {} ({:.0}%)", sources.line_number(line), 100.0 * share));
        (!lines.is_empty()).then(|| format!("the time went to {}", listed(named, "and")))
    }
}
