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

/// For a space that itself offers only what is new.
pub(crate) struct Trusting;

impl<S> Visited<S> for Trusting {
    #[inline(always)]
    fn admit(&mut self, _: S, _: i64, is_open: bool) -> bool {
        is_open
    }

    #[inline(always)]
    fn settle(&mut self, _: S, _: i64) -> bool {
        true
    }
}

/// The least cost so far of each of the states `0..n`.
///
/// Costs are stored inverted, so that "not reached" is zero and a page that is never reached is never touched.
pub(crate) struct Costs<W>(Vec<W>);

/// An unsigned int that holds every cost of a search. A narrow one means fewer cache misses.
pub(crate) trait Width: Copy + Ord + Default + Into<u64> {
    const MAX: u64;

    fn truncated(value: u64) -> Self;
}

impl Width for u32 {
    const MAX: u64 = Self::MAX as u64;

    fn truncated(value: u64) -> Self {
        value as Self
    }
}

impl Width for u64 {
    const MAX: u64 = Self::MAX;

    fn truncated(value: u64) -> Self {
        value
    }
}

impl<W: Width> Costs<W> {
    pub fn new(states: usize) -> Self {
        Self(vec![W::default(); states])
    }

    #[inline]
    pub fn get(&self, state: u32) -> Option<i64> {
        let stored: u64 = self.0[state as usize].into();
        (stored != 0).then(|| (W::MAX - stored) as i64)
    }
}

impl<W: Width> Visited<u32> for Costs<W> {
    #[inline(always)]
    fn admit(&mut self, state: u32, cost: i64, is_open: bool) -> bool {
        let offered = W::truncated(!(cost as u64));
        let is_better = is_open && offered > self.0[state as usize];
        if is_better {
            self.0[state as usize] = offered;
        }
        is_better
    }

    #[inline(always)]
    fn settle(&mut self, state: u32, cost: i64) -> bool {
        self.0[state as usize] == W::truncated(!(cost as u64))
    }
}
