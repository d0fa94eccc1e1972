//! The shared search: one loop, generic over the state space, the visited set and the frontier.
//!
//! Whether a move is open is a coin toss on most boards, so it is passed along as a flag. Each visited set
//! and frontier decides whether to branch on it.

mod agenda;
mod frontier;
mod listed;
mod radix_heap;
mod tarjan;
mod tolls;
mod traced;
mod visited;

pub(crate) use agenda::{Agenda, Estimate, Features};
pub(crate) use frontier::{BfsQueue, BucketQueue, FreeFirst};
pub(crate) use listed::least_costs;
pub(crate) use tarjan::strong_components;
pub(crate) use tolls::Tolls;
pub(crate) use traced::Traced;
pub(crate) use visited::{
    Costs, Growing, OnLevel, OnOffer, OnSettle, Seen, Trusting, Unvisited, UnvisitedBytes, Width,
};

use crate::base::stop::Result;

/// The usual state: one walker's cell, and the number of its *valuation*, which holds everything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Packed {
    pub valuation: u32,
    /// 0 where the valuation holds the walkers too.
    pub cell: u32,
}

pub(crate) trait Space<S> {
    /// Is told that a state has been reached at its least cost, and offers the states that it leads to.
    fn expand(&mut self, state: S, cost: i64, search: &mut impl Offer<S>) -> Result<Flow>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    GoOn,
    Stop,
}

pub(crate) trait Offer<S> {
    /// Does nothing unless `is_open`. The state must be one that the visited set has room for, even then.
    fn offer(&mut self, state: S, cost: i64, is_open: bool);

    /// Offers several open states at one cost.
    fn offer_all(&mut self, states: impl ExactSizeIterator<Item = S>, cost: i64);

    /// Up to so many states that are likely to be expanded next. A state may be listed twice.
    fn upcoming(&mut self, most: usize) -> Vec<S>;
}

pub(crate) trait Visited<S> {
    /// Whether an offer is worth putting on the frontier.
    fn admit(&mut self, state: S, cost: i64, is_open: bool) -> bool;

    /// Whether a state that comes off the frontier is still to be expanded.
    fn settle(&mut self, state: S, cost: i64) -> bool;

    /// Whether a state on the frontier is sure to be passed over. `false` is always right.
    fn is_settled(&mut self, _state: S) -> bool {
        false
    }
}

pub(crate) trait Frontier<S> {
    /// The cost is never less than that of the last state taken.
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64);

    /// [`Self::push_if`] for several states at one cost.
    #[inline(always)]
    fn push_each(&mut self, states: impl ExactSizeIterator<Item = (bool, S)>, cost: i64) {
        states.for_each(|(is_wanted, state)| self.push_if(is_wanted, state, cost));
    }

    /// A cheapest state.
    fn pop(&mut self) -> Option<(S, i64)>;

    /// Some of the states that will be taken next, in that order, unless free moves put others before them.
    fn upcoming(&self) -> impl Iterator<Item = S> {
        std::iter::empty()
    }
}

pub(crate) struct Search<V, F> {
    pub visited: V,
    pub frontier: F,
    /// How many states have been expanded.
    pub states: u64,
}

impl<V, F> Search<V, F> {
    pub fn new(visited: V, frontier: F) -> Self {
        Self { visited, frontier, states: 0 }
    }

    /// Expands the states that have been offered, and all that follow from them, cheapest first.
    pub fn run<S: Copy>(&mut self, space: &mut impl Space<S>) -> Result<()>
    where
        V: Visited<S>,
        F: Frontier<S>,
    {
        while self.expand_some(space)? == Flow::GoOn {}
        Ok(())
    }

    /// A browser optimises a function while it runs, but only later calls gain. So there it returns now and then.
    #[cfg_attr(target_family = "wasm", inline(never))]
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn expand_some<S: Copy>(&mut self, space: &mut impl Space<S>) -> Result<Flow>
    where
        V: Visited<S>,
        F: Frontier<S>,
    {
        const STATES_PER_CALL: u64 = 1024;
        while let Some((state, cost)) = self.frontier.pop() {
            if self.visited.settle(state, cost) {
                self.states += 1;
                if space.expand(state, cost, self)? == Flow::Stop {
                    break;
                }
                if cfg!(target_family = "wasm") && self.states.is_multiple_of(STATES_PER_CALL) {
                    return Ok(Flow::GoOn);
                }
            }
        }
        Ok(Flow::Stop)
    }
}

impl<S: Copy, V: Visited<S>, F: Frontier<S>> Offer<S> for Search<V, F> {
    #[inline(always)]
    fn offer(&mut self, state: S, cost: i64, is_open: bool) {
        let is_wanted = self.visited.admit(state, cost, is_open);
        self.frontier.push_if(is_wanted, state, cost);
    }

    #[inline(always)]
    fn offer_all(&mut self, states: impl ExactSizeIterator<Item = S>, cost: i64) {
        self.frontier.push_each(
            states.map(
                #[inline(always)]
                |state| (self.visited.admit(state, cost, true), state),
            ),
            cost,
        );
    }

    fn upcoming(&mut self, most: usize) -> Vec<S> {
        self.frontier.upcoming().filter(|&state| !self.visited.is_settled(state)).take(most).collect()
    }
}
