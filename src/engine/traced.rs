//! A frontier that remembers how each state was reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Frontier;

/// Cheapest first, and among equals by the fewest moves, so that a route does not wander where moves are free.
pub(crate) struct Traced<S> {
    waiting: BinaryHeap<Reverse<Entry<S>>>,
    /// In the order in which they were taken. The last is being expanded.
    taken: Vec<Entry<S>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry<S> {
    cost: i64,
    moves: u32,
    /// A place in `taken`, counted from 1; 0 for a state that the search began with.
    parent: u32,
    state: S,
}

impl<S: Ord> Default for Traced<S> {
    fn default() -> Self {
        Self { waiting: BinaryHeap::new(), taken: Vec::new() }
    }
}

impl<S: Copy + Ord> Frontier<S> for Traced<S> {
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64) {
        if is_wanted {
            let (moves, parent) = (self.taken.last().map_or(0, |it| it.moves + 1), self.taken.len() as u32);
            self.waiting.push(Reverse(Entry { cost, moves, parent, state }));
        }
    }

    fn pop(&mut self) -> Option<(S, i64)> {
        let Reverse(entry) = self.waiting.pop()?;
        self.taken.push(entry);
        Some((entry.state, entry.cost))
    }
}

impl<S: Copy + Ord> Traced<S> {
    /// The way to the state that was taken last, from one that the search began with.
    pub fn way_to_last(&self) -> Vec<S> {
        self.way(self.taken.len())
    }

    /// The way to the cheapest state that was offered and is wanted; empty if there is none.
    pub fn way_to(&mut self, is_wanted: impl Fn(S) -> bool) -> Vec<S> {
        while self.pop().is_some() {}
        self.way(self.taken.iter().position(|entry| is_wanted(entry.state)).map_or(0, |index| index + 1))
    }

    fn way(&self, last: usize) -> Vec<S> {
        let entry = |place: usize| self.taken.get(place.checked_sub(1)?);
        let mut way: Vec<S> =
            std::iter::successors(entry(last), |it| entry(it.parent as usize)).map(|it| it.state).collect();
        way.reverse();
        way
    }
}
