//! A state of a task: in words, to be stored, and by kind, to be looked up in pattern databases.

use super::counts::Tally;
use super::task::{EMPTY, PieceKind, Site, Task};

/// A state in words: a field for each site, and then the control.
pub(super) struct Packing {
    /// The logarithm of the bits in a field.
    log_bits: u32,
    pub words: usize,
}

impl Packing {
    /// The control has the top bits of the last word.
    const CONTROL_SHIFT: u32 = 52;

    pub fn new(task: &Task) -> Self {
        let log_bits = (task.kinds.len().max(2).next_power_of_two().ilog2()).next_power_of_two().ilog2();
        Self { log_bits, words: ((task.sites.len() << log_bits) + (64 - Self::CONTROL_SHIFT as usize)).div_ceil(64) }
    }

    #[inline(always)]
    pub fn flip(&self, row: &mut [u64], site: Site, bits: PieceKind) {
        let at = usize::from(site) << self.log_bits;
        row[at / 64] ^= u64::from(bits) << (at % 64);
    }

    #[inline(always)]
    pub fn kind_at(&self, row: &[u64], site: Site) -> PieceKind {
        let at = usize::from(site) << self.log_bits;
        (row[at / 64] >> (at % 64) & ((1 << (1 << self.log_bits)) - 1)) as PieceKind
    }

    #[inline(always)]
    pub fn control(&self, row: &[u64]) -> u32 {
        (row[self.words - 1] >> Self::CONTROL_SHIFT) as u32
    }

    #[inline(always)]
    pub fn set_control(&self, row: &mut [u64], control: u32) {
        row[self.words - 1] ^= u64::from(self.control(row) ^ control) << Self::CONTROL_SHIFT;
    }

    pub fn pack(&self, control: u32, kinds: &[PieceKind]) -> Vec<u64> {
        let mut row = vec![0; self.words];
        (0..).zip(kinds).for_each(|(site, &kind)| self.flip(&mut row, site, kind));
        self.set_control(&mut row, control);
        row
    }

    #[inline(always)]
    pub fn for_each_piece(&self, row: &[u64], mut visit: impl FnMut(Site, PieceKind)) {
        let mask = (1 << (1 << self.log_bits)) - 1;
        for (index, &word) in row.iter().enumerate() {
            let mut rest = if index + 1 == self.words { word & ((1 << Self::CONTROL_SHIFT) - 1) } else { word };
            while rest != 0 {
                let shift = rest.trailing_zeros() >> self.log_bits << self.log_bits;
                visit(((index * 64 + shift as usize) >> self.log_bits) as Site, (rest >> shift & mask) as PieceKind);
                rest &= !(mask << shift);
            }
        }
    }
}

/// Where the pieces of each kind are.
pub(super) struct Pieces {
    /// One bit for each kind that is unique.
    unique_kinds: u64,
    /// The site of each kind that has only one piece. It is one past the last site if the piece has vanished.
    unique: [Site; 64],
    gone: Site,
    /// The sites of each kind that has several pieces, up to the last such kind.
    alike: Vec<Vec<Site>>,
    /// What a piece of each kind adds to the tally.
    weights: [Tally; 64],
    pub tally: Tally,
}

impl Pieces {
    pub fn new(task: &Task, weights: &[Tally]) -> Self {
        let unique_kinds =
            (0..).zip(&task.kinds).skip(1).map(|(kind, facts)| u64::from(facts.is_unique()) << kind).sum();
        let alike = task.kinds[1..].iter().rposition(|facts| !facts.is_unique()).map_or(0, |last| last + 2);
        let gone = task.sites.len() as Site;
        let weights = std::array::from_fn(|kind| weights.get(kind).copied().unwrap_or(0));
        Self { unique_kinds, unique: [gone; 64], gone, alike: vec![Vec::new(); alike], weights, tally: 0 }
    }

    #[inline(always)]
    pub fn site_of_unique(&self, kind: PieceKind) -> Site {
        self.unique[usize::from(kind) % 64]
    }

    #[inline(always)]
    pub fn sites_of_alike(&self, kind: PieceKind) -> &[Site] {
        &self.alike[usize::from(kind)]
    }

    pub fn clear(&mut self) {
        self.tally = 0;
        self.unique.fill(self.gone);
        self.alike.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub fn add(&mut self, site: Site, kind: PieceKind) {
        self.tally = self.tally.wrapping_add(self.weights[usize::from(kind) % 64]);
        if self.unique_kinds >> kind & 1 == 1 {
            self.unique[usize::from(kind) % 64] = site;
        } else if kind != EMPTY {
            self.alike[usize::from(kind)].push(site);
        }
    }

    /// A unique piece may have been added at its next site already.
    #[inline(always)]
    pub fn remove(&mut self, site: Site, kind: PieceKind) {
        self.tally = self.tally.wrapping_sub(self.weights[usize::from(kind) % 64]);
        if self.site_of_unique(kind) == site {
            self.unique[usize::from(kind) % 64] = self.gone;
        } else if let Some(sites) = self.alike.get_mut(usize::from(kind))
            && let Some(index) = sites.iter().position(|&it| it == site)
        {
            sites.swap_remove(index);
        }
    }
}
