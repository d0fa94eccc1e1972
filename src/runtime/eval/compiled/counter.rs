//! Counts how often each instruction of one frame runs, for `--stats`.

use std::sync::Arc;

use super::code::{Code, Kind};
use crate::base::diagnostic::{RunCounts, Span};

/// Hands its counts over when its frame is dropped.
pub(super) struct Counter {
    /// The number of runs of each instruction.
    pub runs: Vec<u64>,
    /// The place of each instruction, unless it may be begun more often than it is done.
    places: Vec<Option<Span>>,
    code: usize,
    totals: Arc<RunCounts>,
}

impl Counter {
    pub fn new(code: &Code, totals: Arc<RunCounts>) -> Self {
        let is_exact = |kind: Kind| !matches!(kind, Kind::Next | Kind::NextInRange | Kind::Call | Kind::End);
        let places = code.ops.iter().zip(&code.details).map(|(op, detail)| is_exact(op.kind).then_some(detail.span));
        Self { runs: vec![0; code.ops.len()], places: places.collect(), code: code.id, totals }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        let counted = self.places.iter().zip(&self.runs).enumerate().filter(|(_, (_, runs))| **runs > 0);
        self.totals.add(self.code, counted.filter_map(|(index, (place, &runs))| Some((index, (*place)?, runs))));
    }
}
