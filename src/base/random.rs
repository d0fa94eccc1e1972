//! Random numbers that depend on the seed alone. `fastrand` draws a `usize` differently where that has 32 bits.

use std::ops::{Deref, DerefMut, RangeBounds};

#[derive(Clone)]
pub(crate) struct Rng(fastrand::Rng);

impl Rng {
    pub fn with_seed(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn fork(&mut self) -> Self {
        Self(self.0.fork())
    }

    pub fn usize(&mut self, range: impl RangeBounds<usize>) -> usize {
        let [start, end] = [range.start_bound(), range.end_bound()].map(|bound| bound.map(|&it| it as u64));
        self.0.u64((start, end)) as usize
    }

    pub fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(&mut self, items: I) -> Option<I::Item> {
        let mut items = items.into_iter();
        let index = (items.len() > 0).then(|| self.usize(..items.len()))?;
        items.nth(index)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.usize(..=index)));
    }
}

impl Deref for Rng {
    type Target = fastrand::Rng;

    fn deref(&self) -> &fastrand::Rng {
        &self.0
    }
}

impl DerefMut for Rng {
    fn deref_mut(&mut self) -> &mut fastrand::Rng {
        &mut self.0
    }
}
