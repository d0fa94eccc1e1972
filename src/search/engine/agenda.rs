//! The open list of a greedy search, which is that of best-first width search (Lipovetzky and Geffner).
//!
//! A state has the *novelty* 1 if it is the first with some fact, among the states with the same estimate. It has the novelty 2
//! if it is the first with some pair of facts, and otherwise 3. Taking the most novel states first keeps a search from
//! filling a plateau of the estimate with states that differ in nothing new.
//!
//! There are two queues, and each has every state. The *dive* goes for the estimate, and breaks ties at random. The *sweep*
//! is a weighted A*, which finds the ways that first lead away from the goal. They take turns, unless the dive is alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::random::Rng;

/// The facts that have been seen are bits in a table of 2 to this power, by their hashes. A collision only makes a state
/// look less novel.
const LOG_TABLE_BITS: u32 = 26;

/// Bounds on the work for a state in which much has changed.
const MAX_NEW_FACTS: usize = 16;
const MAX_FACTS: usize = 128;

/// The weight of the estimate against the depth in the sweep.
const WEIGHT: u32 = 2;

/// A guess at how far a state is from a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Estimate {
    /// How many parts of the goal do not hold.
    pub unmet: u32,
    /// About how many steps those need.
    pub distance: u32,
}

impl std::iter::Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            unmet: all.unmet.saturating_add(part.unmet),
            distance: all.distance.saturating_add(part.distance),
        })
    }
}

/// The facts that hold in a state, each as a number.
#[derive(Default)]
pub(crate) struct Features {
    /// Those that did not hold in the state before. Only pairs with one of these are looked at.
    pub new: Vec<u64>,
    pub all: Vec<u64>,
}

/// Each entry has its key, and the number of its state last.
type Queue = BinaryHeap<Reverse<[u32; 4]>>;

pub(crate) struct Agenda {
    dive: Queue,
    sweep: Queue,
    seen: Vec<u64>,
    has_sweep: bool,
    is_turn_of_sweep: bool,
    rng: Rng,
}

impl Agenda {
    pub fn new(has_sweep: bool) -> Self {
        let (seen, rng) = (vec![0; 1 << (LOG_TABLE_BITS - 6)], Rng::with_seed(1));
        Self { dive: Queue::new(), sweep: Queue::new(), seen, has_sweep, is_turn_of_sweep: false, rng }
    }

    /// `depth` is the number of states on the way to this one.
    pub fn push(&mut self, state: u32, depth: u32, Estimate { unmet, distance }: Estimate, features: &Features) {
        const MAX_UNMET: u32 = (1 << 30) - 1;
        let novelty = self.novelty(unmet.into(), features);
        self.dive.push(Reverse([novelty << 30 | unmet.min(MAX_UNMET), distance, self.rng.u32(..), state]));
        if self.has_sweep {
            let novelty = self.novelty(1 << 60 | u64::from(unmet) << 30 | u64::from(distance), features);
            let total = unmet.saturating_add(distance).saturating_mul(WEIGHT).saturating_add(depth);
            self.sweep.push(Reverse([novelty, total, 0, state]));
        }
    }

    /// The next state that `claim` accepts. It may be asked about a state twice, and must refuse one that it has had.
    pub fn pop(&mut self, mut claim: impl FnMut(u32) -> bool) -> Option<u32> {
        self.is_turn_of_sweep = self.has_sweep && !self.is_turn_of_sweep;
        let queue = if self.is_turn_of_sweep { &mut self.sweep } else { &mut self.dive };
        std::iter::from_fn(|| queue.pop()).map(|Reverse([.., state])| state).find(|&state| claim(state))
    }

    /// Also notes the state's facts as seen in its class.
    fn novelty(&mut self, class: u64, features: &Features) -> u32 {
        let mut is_new = |hash: u64| {
            let bit = mix(hash) >> (u64::BITS - LOG_TABLE_BITS);
            let word = &mut self.seen[(bit / 64) as usize];
            std::mem::replace(word, *word | 1 << (bit % 64)) >> (bit % 64) & 1 == 0
        };
        let (class, mut novelty) = (mix(class), 3);
        for fact in features.new.iter().take(MAX_NEW_FACTS).map(|fact| mix(fact ^ class)) {
            novelty = if is_new(fact) { 1 } else { novelty };
            for other in features.all.iter().take(MAX_FACTS) {
                novelty = if is_new(fact.wrapping_add(mix(other ^ class))) { novelty.min(2) } else { novelty };
            }
        }
        novelty
    }
}

/// A hash that is the same on every machine, so that the route is too.
fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (number ^ number >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}
