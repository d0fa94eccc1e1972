//! A frontier that remembers how each state was reached.

use std::collections::VecDeque;

use super::Frontier;
use super::radix_heap::RadixHeap;

/// Cheapest first, and among equals by the fewest moves, so that a route does not wander where moves are free.
pub(crate) struct Traced<S> {
    cost: i64,
    /// What was waiting at this cost when it was reached, the next last.
    level: Vec<Entry<S>>,
    /// What free moves have led to since. They come in the order of their moves.
    free: VecDeque<Entry<S>>,
    dearer: RadixHeap<Entry<S>>,
    /// In the order in which they were taken. The last is being expanded.
    taken: Vec<Entry<S>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry<S> {
    moves: u32,
    /// A place in `taken`, counted from 1; 0 for a state that the search began with.
    parent: u32,
    state: S,
}

impl<S: Ord> Default for Traced<S> {
    fn default() -> Self {
        Self { cost: 0, level: Vec::new(), free: VecDeque::new(), dearer: RadixHeap::default(), taken: Vec::new() }
    }
}

impl<S: Copy + Ord> Frontier<S> for Traced<S> {
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64) {
        if is_wanted {
            let (moves, parent) = (self.taken.last().map_or(0, |it| it.moves + 1), self.taken.len() as u32);
            let entry = Entry { moves, parent, state };
            if cost > self.cost { self.dearer.push(cost, entry) } else { self.free.push_back(entry) }
        }
    }

    fn pop(&mut self) -> Option<(S, i64)> {
        if self.level.is_empty() && self.free.is_empty() {
            self.cost = self.dearer.least()?;
            self.dearer.take_least(|entry| self.level.push(entry));
            self.level.sort_by(|a, b| b.cmp(a));
        }
        let entry = self
            .level
            .pop_if(|entry| self.free.front().is_none_or(|free| *entry <= *free))
            .or_else(|| self.free.pop_front())?;
        self.taken.push(entry);
        Some((entry.state, self.cost))
    }

    fn upcoming(&self) -> impl Iterator<Item = S> {
        let has_as_many_moves = |entry: &&Entry<S>| self.taken.last().is_some_and(|last| last.moves == entry.moves);
        let (level, free) = (self.level.iter().rev(), self.free.iter());
        level.take_while(has_as_many_moves).chain(free.take_while(has_as_many_moves)).map(|entry| entry.state)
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
