//! What a search remembers of the states that it has met.

use super::Visited;

/// One bit a state.
pub(crate) trait Seen<S> {
    fn has(&mut self, state: S) -> bool;

    /// Returns whether it was wanted and is new.
    fn mark_if(&mut self, is_wanted: bool, state: S) -> bool;
}

/// Keeps the first offer of each state: right where a later offer is never cheaper.
pub(crate) struct OnOffer<M>(pub M);

impl<S, M: Seen<S>> Visited<S> for OnOffer<M> {
    #[inline(always)]
    fn admit(&mut self, state: S, _: i64, is_open: bool) -> bool {
        self.0.mark_if(is_open, state)
    }

    #[inline(always)]
    fn settle(&mut self, _: S, _: i64) -> bool {
        true
    }
}

/// Lets the frontier sort the offers of a state, and keeps the first to come off it: right for any costs.
pub(crate) struct OnSettle<M>(pub M);

impl<S, M: Seen<S>> Visited<S> for OnSettle<M> {
    #[inline(always)]
    fn admit(&mut self, state: S, _: i64, is_open: bool) -> bool {
        is_open & !self.0.has(state)
    }

    #[inline(always)]
    fn settle(&mut self, state: S, _: i64) -> bool {
        self.0.mark_if(true, state)
    }
}

/// A bit for each of the states `0..n`.
pub(crate) struct Marks(pub Vec<u64>);

impl Marks {
    pub fn new(states: usize) -> Self {
        Self(vec![0; states.div_ceil(64)])
    }
}

impl Seen<u32> for Marks {
    #[inline(always)]
    fn has(&mut self, state: u32) -> bool {
        self.0[state as usize / 64] >> (state % 64) & 1 == 1
    }

    #[inline(always)]
    fn mark_if(&mut self, is_wanted: bool, state: u32) -> bool {
        let word = &mut self.0[state as usize / 64];
        let added = u64::from(is_wanted) << (state % 64) & !*word;
        *word |= added;
        added != 0
    }
}

/// The least cost so far of each of the states `0..n`.
///
/// Costs are stored inverted, so that "not reached" is zero and a page that is never reached is never touched.
pub(crate) struct Costs(Vec<u64>);

impl Costs {
    pub fn new(states: usize) -> Self {
        Self(vec![0; states])
    }

    #[inline]
    pub fn get(&self, state: u32) -> Option<i64> {
        i64::try_from(!self.0[state as usize]).ok()
    }
}

impl Visited<u32> for Costs {
    #[inline(always)]
    fn admit(&mut self, state: u32, cost: i64, is_open: bool) -> bool {
        let (stored, offered) = (&mut self.0[state as usize], !(cost as u64) * u64::from(is_open));
        let is_better = offered > *stored;
        *stored = offered.max(*stored);
        is_better
    }

    #[inline(always)]
    fn settle(&mut self, state: u32, cost: i64) -> bool {
        self.0[state as usize] == !(cost as u64)
    }
}
