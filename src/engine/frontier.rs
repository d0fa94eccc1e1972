//! The states that wait to be expanded.

use std::collections::BTreeMap;

use super::Frontier;

/// A queue on which a push can be called off without a branch.
struct Queue<S> {
    slots: Vec<S>,
    first: usize,
    end: usize,
}

impl<S> Default for Queue<S> {
    fn default() -> Self {
        Self { slots: Vec::new(), first: 0, end: 0 }
    }
}

impl<S: Copy> Queue<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S) {
        let end = if self.end < self.slots.len() { self.end } else { self.make_room(state) };
        self.slots[end] = state;
        self.end = end + usize::from(is_wanted);
    }

    /// Returns the new end.
    #[cold]
    fn make_room(&mut self, filler: S) -> usize {
        if self.first > self.end / 2 {
            self.slots.copy_within(self.first.., 0);
            return self.end - std::mem::take(&mut self.first);
        }
        self.slots.resize(2 * self.end + 16, filler);
        self.end
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.first == self.end
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<S> {
        let state = *self.slots[..self.end].get(self.first)?;
        self.first += 1;
        Some(state)
    }
}

/// Breadth first: for moves that all cost 1, or whose cost does not matter. It ignores the costs that it is given.
pub(crate) struct Levels<S> {
    queue: Queue<S>,
    level: i64,
    left_on_level: usize,
}

impl<S> Default for Levels<S> {
    fn default() -> Self {
        Self { queue: Queue::default(), level: -1, left_on_level: 0 }
    }
}

impl<S: Copy> Frontier<S> for Levels<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S, _: i64) {
        self.queue.push_if(is_wanted, state);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(S, i64)> {
        if self.left_on_level == 0 {
            (self.level, self.left_on_level) = (self.level + 1, self.queue.end - self.queue.first);
        }
        self.left_on_level = self.left_on_level.checked_sub(1)?;
        self.queue.pop().map(|state| (state, self.level))
    }
}

/// How far ahead of the current cost there is a bucket ready.
const RING: usize = 64;

/// Cheapest first, for any costs: a ring of buckets for those that are near, and a sorted map for the rest.
pub(crate) struct Buckets<S> {
    ring: Box<[Queue<S>; RING]>,
    far: BTreeMap<i64, Vec<S>>,
    cost: i64,
}

impl<S> Default for Buckets<S> {
    fn default() -> Self {
        Self { ring: Box::new(std::array::from_fn(|_| Queue::default())), far: BTreeMap::new(), cost: 0 }
    }
}

impl<S: Copy> Buckets<S> {
    /// Moves on to the next cost that has states, if there is one.
    #[inline(never)]
    fn advance(&mut self) -> Option<()> {
        let has_states = |cost: &i64| !self.ring[*cost as usize % RING].is_empty();
        let near = (1..RING as i64).filter_map(|ahead| self.cost.checked_add(ahead)).find(has_states);
        let next = near.into_iter().chain(self.far.keys().next().copied()).min()?;
        // The emptied bucket's memory is wanted again soon just ahead, rather than a whole turn of the ring later.
        let emptied = std::mem::take(&mut self.ring[self.cost as usize % RING]);
        let ahead = (1..RING).map(|ahead| (next as usize + ahead) % RING).find(|&it| self.ring[it].slots.is_empty());
        self.ring[ahead.unwrap_or(self.cost as usize % RING)] = emptied;
        self.cost = next;
        for state in self.far.remove(&next).into_iter().flatten() {
            self.ring[next as usize % RING].push_if(true, state);
        }
        Some(())
    }

    #[inline(never)]
    fn push_far(&mut self, state: S, cost: i64) {
        self.far.entry(cost).or_default().push(state);
    }
}

impl<S: Copy> Frontier<S> for Buckets<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64) {
        if (cost.wrapping_sub(self.cost) as u64) < RING as u64 {
            self.ring[cost as usize % RING].push_if(is_wanted, state);
        } else if is_wanted {
            self.push_far(state, cost);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(S, i64)> {
        if self.ring[self.cost as usize % RING].is_empty() {
            self.advance()?;
        }
        self.ring[self.cost as usize % RING].pop().map(|state| (state, self.cost))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_give_the_cheapest_first_however_far_apart_the_costs_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut buckets, mut expected) = (Buckets::default(), std::collections::BinaryHeap::new());
        let mut now = 0;
        for _ in 0..5000 {
            for _ in 0..rng.usize(..3) {
                let cost = now + [rng.i64(0..3), rng.i64(0..200), rng.i64(0..1 << 40)][rng.usize(..3)];
                buckets.push_if(true, cost, cost);
                buckets.push_if(false, -1, cost);
                expected.push(-cost);
            }
            let cheapest = expected.pop().map(|cost| (-cost, -cost));
            assert_eq!(buckets.pop(), cheapest);
            now = cheapest.map_or(now, |(_, cost)| cost);
        }
    }
}
