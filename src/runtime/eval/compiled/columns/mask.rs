//! A set of lanes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use crate::base::vectors::vectorised;

/// The most members that one block has. The columns that an instruction touches then fit in the first-level cache.
pub const LANES: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask(pub [u64; LANES / 64]);

impl Mask {
    pub const EMPTY: Self = Self([0; LANES / 64]);

    #[inline]
    pub fn below(end: usize) -> Self {
        let mut mask = Self::EMPTY;
        mask.0[..end / 64].fill(u64::MAX);
        if let Some(word) = mask.0.get_mut(end / 64) {
            *word = (1 << (end % 64)) - 1;
        }
        mask
    }

    pub fn insert_range(&mut self, lanes: Range<usize>) {
        for word in lanes.start / 64..lanes.end.div_ceil(64) {
            let below = |end: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word).min(64) as u32);
            self.0[word] |= below(lanes.end) & !below(lanes.start);
        }
    }

    #[inline]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        vectorised!(self.0.iter().map(|word| word.count_ones() as usize).sum())
    }

    pub fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    /// Calls `visit` on each lane in ascending order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * index + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// The lanes that pass a test.
    #[inline(always)]
    pub fn filter(&self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut passing = Self::EMPTY;
        self.for_each(|lane| passing.0[lane / 64] |= u64::from(test(lane)) << (lane % 64));
        passing
    }

    #[inline(always)]
    fn combine(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for word in 0..LANES / 64 {
            self.0[word] = operation(self.0[word], other.0[word]);
        }
        self
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Mask {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}
