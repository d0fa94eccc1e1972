//! Floods a plane 64 cells at a time, as a search whose states are the plane's words.

use std::collections::BTreeMap;

use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Bits, Board, Cell, Stride};
use crate::search::engine::{BfsQueue, Flow, Offer, Search, Space, Trusting};

/// The moves, as distances between cell indexes.
pub(crate) struct Shifts {
    /// Whether every cell may step to both its neighbours in reading order. Those two are then not among `others`.
    runs_along_rows: bool,
    others: Vec<Shift>,
    words: usize,
}

struct Shift {
    /// The distance, as whole words and then bits upwards.
    words: isize,
    bits: u32,
    /// The cells that may move by it, unless the fence is all that stops it.
    origins: Option<Bits>,
}

impl Shifts {
    /// `barriers` has the edges that block.
    pub fn new(board: &Board, strides: &[Stride], barriers: &Bits) -> Self {
        let shift = |distance: i64, origins: Option<Bits>| Shift {
            words: distance.div_euclid(64) as isize,
            bits: distance.rem_euclid(64) as u32,
            origins,
        };
        let (mut shifts, has_barriers) = (Vec::new(), !barriers.is_empty());
        for stride in strides {
            if let Some(offset) = stride.offset.filter(|_| !has_barriers) {
                shifts.push(shift(offset.into(), None));
                continue;
            }
            // Across the seam of a board that wraps, one direction is several distances.
            let mut origins: BTreeMap<i64, Bits> = BTreeMap::new();
            for from in board.rows(true).flatten().map(|cell| Cell(cell as u32)) {
                let is_barred = board.edge(from, stride.direction).is_some_and(|edge| barriers.contains(edge.0));
                if let Some(to) = board.step(from, stride.direction).filter(|_| !is_barred) {
                    origins.entry(i64::from(to.0) - i64::from(from.0)).or_default().insert(from.0);
                }
            }
            shifts.extend(origins.into_iter().map(|(distance, origins)| shift(distance, Some(origins))));
        }
        let is_free_step =
            |shift: &Shift| shift.origins.is_none() && matches!((shift.words, shift.bits), (0, 1) | (-1, 63));
        let runs_along_rows = shifts.iter().filter(|shift| is_free_step(shift)).count() == 2;
        shifts.retain(|shift| !(runs_along_rows && is_free_step(shift)));
        Self { runs_along_rows, others: shifts, words: board.frame().div_ceil(64) }
    }
}

/// Spreads over plain cells by itself, and hands each special cell that it meets to its user to decide on.
pub(crate) struct WordFlood<'s> {
    plane: Plane<'s>,
    search: Search<Trusting, BfsQueue<u32>>,
}

struct Plane<'s> {
    shifts: &'s Shifts,
    words: Vec<Word>,
    /// The first and the last word that may have cells in this flood.
    span: (usize, usize),
}

#[derive(Clone, Copy)]
struct Word {
    plain: u64,
    special: u64,
    /// The cells, plain or special, that have been met.
    met: u64,
    reached: u64,
    /// Those that have been met and are still to be dealt with.
    pending: u64,
}

impl<'s> WordFlood<'s> {
    pub fn new(shifts: &'s Shifts, plain: &Bits, special: &Bits) -> Self {
        let word =
            |index| Word { plain: plain.word(index), special: special.word(index), met: 0, reached: 0, pending: 0 };
        let plane = Plane { shifts, words: (0..shifts.words).map(word).collect(), span: (usize::MAX, 0) };
        Self { plane, search: Search::new(Trusting, BfsQueue::default()) }
    }

    /// Starts an empty flood at those of the cells that are plain.
    pub fn enter_plain(&mut self, cells: &Bits) {
        for (index, word) in (0..).zip(&mut self.plane.words) {
            word.pending = cells.word(index as usize) & word.plain;
            word.met = word.pending;
            self.search.offer(index, 0, word.pending != 0);
        }
    }

    /// Starts an empty flood at some cells, which need be neither plain nor special.
    pub fn enter_all(&mut self, cells: &Bits) {
        for ((index, word), &bits) in (0..).zip(&mut self.plane.words).zip(cells.words()) {
            (word.met, word.reached, word.pending) = (bits, bits, bits);
            self.search.offer(index, 0, bits != 0);
        }
    }

    /// Puts a plain or a special cell into the flood.
    pub fn enter(&mut self, cell: Cell) {
        let word = &mut self.plane.words[cell.index() / 64];
        let bit = 1 << (cell.0 % 64) & !word.reached;
        self.search.offer(cell.0 / 64, 0, word.pending == 0 && bit != 0);
        (word.met, word.reached, word.pending) = (word.met | bit, word.reached | bit, word.pending | bit);
    }

    /// Spreads as far as it can, and adds the special cells that it meets to `met`.
    pub fn spread(&mut self, met: &mut Vec<Cell>, meter: &mut Meter) -> Result<()> {
        self.search.run(&mut Spreading { plane: &mut self.plane, met, meter })
    }

    /// Adds the flood to `cells`, and starts afresh.
    pub fn move_into(&mut self, cells: &mut Bits) {
        let (first, last) = std::mem::replace(&mut self.plane.span, (usize::MAX, 0));
        for index in first..=last {
            let word = &mut self.plane.words[index];
            cells.words_mut()[index] |= word.reached;
            (word.met, word.reached) = (0, 0);
        }
    }
}

struct Spreading<'s, 'p, 'm> {
    plane: &'s mut Plane<'p>,
    met: &'s mut Vec<Cell>,
    meter: &'s mut Meter<'m>,
}

impl Space<u32> for Spreading<'_, '_, '_> {
    #[inline(always)]
    fn expand(&mut self, index: u32, _: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(4)?;
        let (Plane { shifts, words, span }, at) = (&mut *self.plane, index as usize);
        *span = (span.0.min(at), span.1.max(at));
        let word = &mut words[at];
        let pending = std::mem::take(&mut word.pending);
        let mut from = pending & (word.plain | word.reached);
        let mut undecided = pending & !from;
        if shifts.runs_along_rows {
            from = fill_runs(from, word.plain & !word.met);
            undecided |= (from << 1 | from >> 1) & word.special & !word.met;
        }
        (word.met, word.reached) = (word.met | from | undecided, word.reached | from);
        while undecided != 0 {
            self.met.push(Cell(index * 64 + undecided.trailing_zeros()));
            undecided &= undecided - 1;
        }
        let mut arrive = |target: usize, arriving: u64| {
            if let Some(word) = words.get_mut(target) {
                let new = arriving & (word.plain | word.special) & !word.met;
                search.offer(target as u32, 0, (word.pending == 0) & (new != 0));
                (word.met, word.pending) = (word.met | new, word.pending | new);
            }
        };
        if shifts.runs_along_rows && from & (1 << 63 | 1) != 0 {
            arrive(at.wrapping_sub(1), from << 63);
            arrive(at + 1, from >> 63);
        }
        for shift in &shifts.others {
            let moving =
                u128::from(shift.origins.as_ref().map_or(from, |origins| from & origins.word(at))) << (shift.bits % 64);
            let first = at.wrapping_add_signed(shift.words);
            arrive(first, moving as u64);
            arrive(first.wrapping_add(1), (moving >> 64) as u64);
        }
        Ok(Flow::GoOn)
    }
}

/// The seeds, and the runs of open bits that touch one.
#[inline]
fn fill_runs(seeds: u64, open: u64) -> u64 {
    // Upwards, a carry runs through them. Downwards, they are crossed in strides that double.
    let runs = open | seeds;
    let (mut filled, mut open) = (seeds | runs & !runs.wrapping_add(seeds), open);
    for distance in [1, 2, 4, 8, 16, 32] {
        (filled, open) = (filled | open & filled >> distance, open & open >> distance);
    }
    filled
}
