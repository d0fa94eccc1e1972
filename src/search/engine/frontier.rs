//! The states that wait to be expanded.

use super::Frontier;
use super::radix_heap::RadixHeap;

/// A stack on which a push can be called off without a branch.
pub(super) struct Stack<S> {
    slots: Vec<S>,
    length: usize,
}

impl<S> Default for Stack<S> {
    fn default() -> Self {
        Self { slots: Vec::new(), length: 0 }
    }
}

impl<S: Copy> Stack<S> {
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, state: S) {
        match self.slots.get_mut(self.length) {
            Some(slot) => *slot = state,
            None => self.grow(state),
        }
        self.length += usize::from(is_wanted);
    }

    #[cold]
    fn grow(&mut self, state: S) {
        self.slots.resize(self.length + self.length.clamp(4, 64), state);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<S> {
        self.length = self.length.checked_sub(1)?;
        Some(self.slots[self.length])
    }

    fn top_first(&self) -> impl Iterator<Item = S> {
        self.slots[..self.length].iter().rev().copied()
    }
}

/// Breadth first: for moves that all cost 1, or whose cost does not matter. It ignores the costs that it is given.
pub(crate) struct BfsQueue<S> {
    now: Stack<S>,
    later: Stack<S>,
    level: i64,
}

impl<S> Default for BfsQueue<S> {
    fn default() -> Self {
        Self::starting_at(0)
    }
}

impl<S> BfsQueue<S> {
    /// The first states that are pushed have this cost.
    pub fn starting_at(cost: i64) -> Self {
        Self { now: Stack::default(), later: Stack::default(), level: cost - 1 }
    }
}

impl<S: Copy> Frontier<S> for BfsQueue<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S, _: i64) {
        self.later.push_if(is_wanted, state);
    }

    /// Keeps the length in a register.
    #[inline(always)]
    fn push_each(&mut self, states: impl ExactSizeIterator<Item = (bool, S)>, _: i64) {
        let (Some(room), mut added) =
            (self.later.slots.get_mut(self.later.length..self.later.length + states.len()), 0)
        else {
            // Not a second `for`: a build for size inlines `next` only where it has one caller.
            return states.for_each(|(is_wanted, state)| {
                self.later.slots.push(state);
                self.later.push_if(is_wanted, state);
            });
        };
        for (is_wanted, state) in states {
            room[added] = state;
            added += usize::from(is_wanted);
        }
        self.later.length += added;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(S, i64)> {
        if self.now.length == 0 {
            std::mem::swap(&mut self.now, &mut self.later);
            self.level += 1;
        }
        self.now.pop().map(|state| (state, self.level))
    }

    fn upcoming(&self) -> impl Iterator<Item = S> {
        self.now.top_first()
    }
}

/// How far ahead of the current cost there is a bucket ready.
const RING: usize = 64;
/// The latest states of a bucket are near one another, which suits the cache. Taking several at once lets the processor
/// work on the next before it knows what this one leads to.
const BATCH: usize = 16;

/// Cheapest first, for any costs: a ring of buckets for those that are near, and a radix heap for the rest.
pub(crate) struct BucketQueue<S> {
    /// The batch that is being taken.
    now: Stack<S>,
    ring: Box<[Stack<S>; RING]>,
    /// No bucket of the ring has a state that costs more.
    dearest_near: i64,
    far: RadixHeap<S>,
    cost: i64,
}

impl<S> Default for BucketQueue<S> {
    fn default() -> Self {
        Self {
            now: Stack::default(),
            ring: Box::new(std::array::from_fn(|_| Stack::default())),
            dearest_near: 0,
            far: RadixHeap::default(),
            cost: 0,
        }
    }
}

impl<S: Copy> BucketQueue<S> {
    /// The current cost, if the next state to be taken may be a dearer one.
    #[inline(always)]
    pub(super) fn cost_of_finished_batch(&self) -> Option<i64> {
        (self.now.length == 0).then_some(self.cost)
    }

    /// Another state that costs as much as the last one that was taken.
    #[inline]
    pub fn pop_tie(&mut self) -> Option<S> {
        let has_tie = self.now.length > 0 || self.ring[self.cost as usize % RING].length > 0;
        if has_tie { self.pop().map(|(state, _)| state) } else { None }
    }

    /// Takes up the cheapest states that are left, if there are any.
    #[inline]
    fn refill(&mut self) -> Option<()> {
        if self.ring[self.cost as usize % RING].length == 0 {
            self.advance()?;
        }
        let bucket = &mut self.ring[self.cost as usize % RING];
        let (end, taken) = (bucket.length, bucket.length.min(BATCH));
        bucket.length -= taken;
        self.now.slots.clear();
        self.now.slots.extend_from_slice(&bucket.slots[bucket.length..end]);
        self.now.length = taken;
        Some(())
    }

    #[inline(never)]
    fn advance(&mut self) -> Option<()> {
        let has_states = |cost: &i64| self.ring[*cost as usize % RING].length > 0;
        let near = (self.cost..=self.dearest_near).skip(1).find(has_states);
        let next = near.into_iter().chain(self.far.least()).min()?;
        // A large bucket's memory is wanted again soon just ahead, rather than a whole turn of the ring later.
        if self.ring[self.cost as usize % RING].slots.len() > 4 * BATCH {
            let emptied = std::mem::take(&mut self.ring[self.cost as usize % RING]);
            let is_small = |&it: &usize| self.ring[it].length == 0 && self.ring[it].slots.len() <= 4 * BATCH;
            let ahead = (1..RING).map(|ahead| (next as usize + ahead) % RING).find(is_small);
            self.ring[ahead.unwrap_or(self.cost as usize % RING)] = emptied;
        }
        self.cost = next;
        if self.far.least() == Some(next) {
            self.far.take_least(|state| self.ring[next as usize % RING].push_if(true, state));
        }
        Some(())
    }

    #[inline(never)]
    fn push_far(&mut self, state: S, cost: i64) {
        self.far.push(cost, state);
    }
}

impl<S: Copy> Frontier<S> for BucketQueue<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64) {
        if (cost.wrapping_sub(self.cost) as u64) < RING as u64 {
            self.ring[cost as usize % RING].push_if(is_wanted, state);
            self.dearest_near = self.dearest_near.max(cost);
        } else if is_wanted {
            self.push_far(state, cost);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(S, i64)> {
        if self.now.length == 0 {
            self.refill()?;
        }
        self.now.pop().map(|state| (state, self.cost))
    }

    fn upcoming(&self) -> impl Iterator<Item = S> {
        self.now.top_first().chain(self.ring[self.cost as usize % RING].top_first())
    }
}

/// A [`BucketQueue`] for searches in which most moves are free: what those lead to needs no bucket.
pub(crate) struct FreeFirst<S> {
    /// At the current cost: the states that are being taken, and those that they have led to.
    now: Stack<S>,
    next: Stack<S>,
    dearer: BucketQueue<S>,
    /// How many more states are taken up with one that comes from the buckets.
    company: usize,
}

impl<S> Default for FreeFirst<S> {
    fn default() -> Self {
        Self::in_batches_of(1)
    }
}

impl<S> FreeFirst<S> {
    /// The free moves of so many states are followed together, so that many upcoming states are known.
    pub fn in_batches_of(states: usize) -> Self {
        Self { now: Stack::default(), next: Stack::default(), dearer: BucketQueue::default(), company: states - 1 }
    }
}

impl<S: Copy> Frontier<S> for FreeFirst<S> {
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, state: S, cost: i64) {
        if cost == self.dearer.cost {
            self.next.push_if(is_wanted, state)
        } else {
            self.dearer.push_if(is_wanted, state, cost)
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(S, i64)> {
        if self.now.length == 0 {
            std::mem::swap(&mut self.now, &mut self.next);
        }
        self.now.pop().map(|state| (state, self.dearer.cost)).or_else(|| {
            let first = self.dearer.pop();
            std::iter::from_fn(|| self.dearer.pop_tie()).take(self.company).for_each(|it| self.now.push_if(true, it));
            first
        })
    }

    fn upcoming(&self) -> impl Iterator<Item = S> {
        self.now.top_first()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BinaryHeap;

    use super::*;

    #[test]
    fn buckets_give_the_cheapest_first_however_far_apart_the_costs_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut buckets, mut expected) = (BucketQueue::default(), BinaryHeap::new());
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
