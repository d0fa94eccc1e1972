//! The visited set of the general search.

use hashbrown::HashMap;

use crate::runtime::layout::Layout;
use crate::search::engine::{Packed, Seen};

/// One bit for each cell of each valuation: in one flat array for the first valuations, and by hashing for the rest.
pub(super) struct SeenStates {
    cells: usize,
    flat: Vec<u64>,
    most_flat_words: usize,
    /// The number of valuations at which to look how full the flat array is.
    next_census: usize,
    hashed: HashMap<u64, u64>,
}

impl SeenStates {
    pub fn new(layout: &Layout, frame: usize) -> Self {
        const FLAT_WORDS: usize = 1 << 22;
        let cells = if layout.has_own_cell { frame } else { 1 };
        Self {
            cells,
            flat: vec![0; cells.div_ceil(64)],
            most_flat_words: FLAT_WORDS.max(cells),
            next_census: 256,
            hashed: HashMap::new(),
        }
    }

    #[inline(always)]
    fn word(&mut self, state: Packed) -> (&mut u64, usize) {
        let index = u64::from(state.valuation) * self.cells as u64 + u64::from(state.cell);
        let (word, bit) = (index / 64, (index % 64) as usize);
        (if word < self.flat.len() as u64 { &mut self.flat[word as usize] } else { self.rare_word(word) }, bit)
    }

    #[inline(never)]
    fn rare_word(&mut self, index: u64) -> &mut u64 {
        // Where nearly every state has a valuation of its own, a plane for each is mostly waste.
        let valuations = self.flat.len().saturating_mul(64) / self.cells;
        if self.cells > 1 && valuations >= self.next_census {
            self.next_census = 4 * valuations;
            if self.flat.iter().map(|word| word.count_ones() as usize).sum::<usize>() < self.flat.len() / 16 {
                self.most_flat_words = self.flat.len();
            }
        }
        if index >= self.most_flat_words as u64 {
            return self.hashed.entry(index).or_insert(0);
        }
        let index = index as usize;
        self.flat.resize((index + 1 + self.cells / 64).min(self.most_flat_words), 0);
        &mut self.flat[index]
    }
}

impl Seen<Packed> for SeenStates {
    #[inline(always)]
    fn has(&mut self, state: Packed) -> bool {
        let (word, bit) = self.word(state);
        *word >> bit & 1 == 1
    }

    #[inline(always)]
    fn mark_if(&mut self, is_wanted: bool, state: Packed) -> bool {
        let (word, bit) = self.word(state);
        let added = u64::from(is_wanted) << bit & !*word;
        *word |= added;
        added != 0
    }
}
