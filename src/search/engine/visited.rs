//! What a search remembers of the states that it has met.

use super::Visited;
use crate::data::board::Bits;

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

    fn is_settled(&mut self, state: S) -> bool {
        self.0.has(state)
    }
}

/// [`OnSettle`] where many moves are free. An offer at the current cost is final, so no later one is queued.
pub(crate) struct OnLevel<M> {
    /// The states whose least cost is known.
    claimed: M,
    settled: M,
    level: i64,
}

impl<M> OnLevel<M> {
    pub fn new(claimed: M, settled: M) -> Self {
        Self { claimed, settled, level: 0 }
    }
}

impl<S: Copy, M: Seen<S>> Visited<S> for OnLevel<M> {
    #[inline(always)]
    fn admit(&mut self, state: S, cost: i64, is_open: bool) -> bool {
        if cost == self.level { self.claimed.mark_if(is_open, state) } else { is_open & !self.claimed.has(state) }
    }

    #[inline(always)]
    fn settle(&mut self, state: S, cost: i64) -> bool {
        self.level = cost;
        self.claimed.mark_if(true, state);
        self.settled.mark_if(true, state)
    }

    fn is_settled(&mut self, state: S) -> bool {
        self.settled.has(state)
    }
}

/// The states that may still be entered, where neither that nor the cost depends on the way in. One bit does for both
/// "open" and "new", so a step touches nothing else.
pub(crate) struct Unvisited(Vec<u64>);

impl Unvisited {
    pub fn new(open: Bits, states: usize) -> Self {
        let mut words = open.into_words();
        words.resize(states.div_ceil(64), 0);
        Self(words)
    }
}

impl Visited<u32> for Unvisited {
    #[inline(always)]
    fn admit(&mut self, state: u32, _: i64, is_open: bool) -> bool {
        let word = &mut self.0[state as usize / 64];
        let bit = *word & u64::from(is_open) << (state % 64);
        *word ^= bit;
        bit != 0
    }

    #[inline(always)]
    fn settle(&mut self, _: u32, _: i64) -> bool {
        true
    }
}

/// [`Unvisited`] with a byte for each state, so that steps to neighbours do not wait for one another's word.
pub(crate) struct UnvisitedBytes(Vec<u8>);

impl UnvisitedBytes {
    pub fn new(open: &Bits, states: usize) -> Self {
        // Copies a byte into each of eight, keeps one bit in each, and carries that bit to the top.
        let spread = |bits: u8| {
            (((u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201) + 0x7F7F_7F7F_7F7F_7F7F)
                & 0x8080_8080_8080_8080
        };
        let words =
            (0..states.div_ceil(64)).map(|index| open.word(index).to_le_bytes().map(|bits| spread(bits).to_le_bytes()));
        Self(words.collect::<Vec<_>>().into_flattened().into_flattened())
    }

    #[inline(always)]
    pub fn has_any(&self, states: impl Iterator<Item = u32>) -> bool {
        states.fold(0, |any, state| any | self.0[state as usize]) != 0
    }
}

impl Visited<u32> for UnvisitedBytes {
    #[inline(always)]
    fn admit(&mut self, state: u32, _: i64, is_open: bool) -> bool {
        is_open && std::mem::take(&mut self.0[state as usize]) != 0
    }

    #[inline(always)]
    fn settle(&mut self, _: u32, _: i64) -> bool {
        true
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
#[derive(Default)]
pub(crate) struct Costs<W>(Vec<W>);

/// An unsigned int that is kept for each state. A narrow one means fewer cache misses.
pub(crate) trait Width: Copy + Ord + Default + Into<u64> {
    const MAX: u64;

    fn truncated(value: u64) -> Self;
}

impl Width for u16 {
    const MAX: u64 = Self::MAX as u64;

    fn truncated(value: u64) -> Self {
        value as Self
    }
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

    /// The states that both have reached, each with the sum of its costs.
    pub fn sums_with(&self, other: &Self) -> impl Iterator<Item = (u32, i64)> {
        let both = (0..).zip(self.0.iter().zip(&other.0)).map(|(state, (&a, &b))| (state, a.into(), b.into()));
        both.filter(|&(_, a, b): &(u32, u64, u64)| a.min(b) != 0)
            .map(|(state, a, b)| (state, (W::MAX - a + (W::MAX - b)) as i64))
    }
}

impl<W: Width> Visited<u32> for Costs<W> {
    #[inline(always)]
    fn admit(&mut self, state: u32, cost: i64, is_open: bool) -> bool {
        let (offered, known) =
            (W::truncated(!(cost as u64) & u64::from(is_open).wrapping_neg()), &mut self.0[state as usize]);
        let is_better = offered > *known;
        *known = offered.max(*known);
        is_better
    }

    #[inline(always)]
    fn settle(&mut self, state: u32, cost: i64) -> bool {
        self.0[state as usize] == W::truncated(!(cost as u64))
    }
}

/// [`Costs`] for states that are numbered as they are met.
#[derive(Default)]
pub(crate) struct Growing(Costs<u64>);

impl Visited<u32> for Growing {
    #[inline(always)]
    fn admit(&mut self, state: u32, cost: i64, is_open: bool) -> bool {
        self.0.0.resize(self.0.0.len().max(state as usize + 1), 0);
        self.0.admit(state, cost, is_open)
    }

    #[inline(always)]
    fn settle(&mut self, state: u32, cost: i64) -> bool {
        self.0.settle(state, cost)
    }
}
