//! Cells in some order, each beginning of which is a layer. A bottleneck search gives one for each value of its threshold.

use std::sync::{Arc, Mutex, OnceLock};

use super::Layer;
use crate::base::pool::locked;
use crate::data::board::Bits;

/// A loop counts the members of only a few layers in each beginning.
const MAX_COUNTED_LAYERS: usize = 4;

#[derive(Debug)]
pub(crate) struct Ranking {
    order: Vec<u32>,
    /// The place of each cell of the frame in that order, or [`u32::MAX`].
    ranks: Vec<u32>,
    /// The layers that have been counted, each with the number of its members in each beginning.
    running_counts: Mutex<Vec<(Layer, Vec<u32>)>>,
}

impl Ranking {
    pub fn new(order: Vec<u32>, frame: usize) -> Self {
        let mut ranks = vec![u32::MAX; frame];
        (0..).zip(&order).for_each(|(rank, &cell)| ranks[cell as usize] = rank);
        Self { order, ranks, running_counts: Mutex::default() }
    }

    #[inline]
    pub fn rank(&self, cell: u32) -> Option<u32> {
        self.ranks.get(cell as usize).copied().filter(|&rank| rank != u32::MAX)
    }
}

/// The first so many cells of a ranking. Counting them and testing one need no plane.
#[derive(Debug)]
pub(crate) struct Beginning {
    ranking: Arc<Ranking>,
    length: u32,
    plane: OnceLock<Bits>,
}

impl Beginning {
    pub fn new(ranking: Arc<Ranking>, length: u32) -> Self {
        Self { ranking, length, plane: OnceLock::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.length as usize
    }

    pub(super) fn frame(&self) -> usize {
        self.ranking.ranks.len()
    }

    pub(super) fn contains(&self, cell: u32) -> bool {
        self.ranking.rank(cell).is_some_and(|rank| rank < self.length)
    }

    pub(super) fn plane(&self) -> &Bits {
        self.plane.get_or_init(|| match self.len() < self.frame() / 16 {
            true => self.ranking.order[..self.len()].iter().copied().collect(),
            false => Bits::pack(&self.ranking.ranks, |rank| rank < self.length),
        })
    }

    /// The number of its cells that a layer has. That takes constant time if another beginning has been asked the same.
    /// `None` once too many different layers have been counted.
    pub(super) fn count_in(&self, layer: &Layer) -> Option<usize> {
        let mut counted = locked(&self.ranking.running_counts);
        let index = counted.iter().position(|(known, _)| known.is_shared_with(layer)).unwrap_or(counted.len());
        if index == counted.len() && index < MAX_COUNTED_LAYERS {
            let counts = self.ranking.order.iter().scan(0, |count, &cell| {
                *count += u32::from(layer.contains(cell));
                Some(*count)
            });
            counted.push((layer.clone(), [0].into_iter().chain(counts).collect()));
        }
        counted.get(index).map(|(_, counts)| counts[self.len()] as usize)
    }
}
