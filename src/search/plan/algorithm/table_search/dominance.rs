//! Dominance: a walker that comes to a cell no sooner, and with a valuation that is no better, has nothing to add.
//!
//! Valuation `a` *covers* `b` if `a` is a goal wherever `b` is, and each step that `b` can take, `a` can take in the same
//! direction, at no more cost and no less in time, to a valuation that covers the one that `b` gets. Then any walk that
//! follows `b` can be copied from `a`, cell for cell, and is never dearer. So the least cost of each cell, and of the
//! goal, is the same without `b`. This is a visited set for the table search, not another search.
//!
//! With few valuations, the largest such relation is found by striking out pairs until all that are left hold. With
//! more, one int is taken to be better the higher it is, or the lower, and each valuation is checked against the next.

use super::Table;
use crate::base::interner::Interner;
use crate::base::stop::{Result, Stop};
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::engine::{Packed, Seen, Width};
use crate::search::model::{Transition, Way, refusal, require};
use crate::search::plan::{Answer, Sketch};

/// The covers of this many valuations fit one word each.
pub(super) const FEW_VALUATIONS: usize = 64;
const MAX_RANK_BYTES: usize = 1 << 28;

/// Says which valuations cover which.
pub(super) enum Dominance {
    /// For each valuation, one bit for each that it covers.
    Covers(Vec<u64>),
    Ladders(Ladders),
}

impl Dominance {
    /// Each of a few valuations covers only itself.
    pub fn none(table: &Table) -> Self {
        Self::Covers((0..table.valuations()).map(|itself| 1 << itself).collect())
    }

    /// The largest relation that can be proved. It is refused only for a table with many valuations.
    pub fn prove(table: &Table) -> Result<Self> {
        Ok(match table.valuations() {
            ..=FEW_VALUATIONS => Self::Covers(all_covers(table)),
            _ => Self::Ladders(Ladders::fewest(table, table.problem)?),
        })
    }

    /// Passes the relation on, and refuses it if no valuation covers another.
    pub fn if_it_prunes(self, table: &Table) -> Result<Self> {
        if self.prunes() { Ok(self) } else { Err(none_better(table.problem)) }
    }

    fn prunes(&self) -> bool {
        match self {
            Self::Covers(covers) => covers.iter().any(|covered| covered.count_ones() > 1),
            Self::Ladders(_) => true,
        }
    }

    pub fn covers(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Covers(covers) => covers[a] >> b & 1 == 1,
            Self::Ladders(ladders) => ladders.covers(a, b),
        }
    }

    /// Searches the table with this relation as its visited set. A narrow word for each cell means fewer cache misses.
    pub fn search(self, table: &Table, evaluator: &mut Evaluator) -> Result<Answer> {
        let (cells, prunes) = (table.problem.board.frame(), self.prunes());
        match self {
            Self::Covers(few) if few.len() <= 16 => table.search(evaluator, Covered::<u16>::new(&few, cells), prunes),
            Self::Covers(covers) => table.search(evaluator, Covered::<u64>::new(&covers, cells), prunes),
            Self::Ladders(ladders) => table.search(evaluator, ladders, prunes),
        }
    }

    pub fn trail(self, table: &Table, evaluator: &mut Evaluator) -> Result<Sketch> {
        let cells = table.problem.board.frame();
        match self {
            Self::Covers(few) if few.len() <= 16 => table.trail(evaluator, Covered::<u16>::new(&few, cells)),
            Self::Covers(covers) => table.trail(evaluator, Covered::<u64>::new(&covers, cells)),
            Self::Ladders(ladders) => table.trail(evaluator, ladders),
        }
    }
}

fn none_better(problem: &Problem) -> Stop {
    let reason = "no values of the variables are always at least as good as others";
    refusal(reason, problem.rules.slots.first().map(|slot| slot.span))
}

/// Whether `a` covers `b`, supposing that `covers` is right about the valuations that they lead to.
fn keeps_up(table: &Table, a: usize, b: usize, covers: impl Fn(usize, usize) -> bool) -> bool {
    let is_as_good = |a: &Transition, b: &Transition| {
        a.is_open
            && covers(a.valuation as usize, b.valuation as usize)
            && (a.timing.cost <= b.timing.cost || !table.cost_matters)
            && (a.timing.earliest <= b.timing.earliest && a.timing.latest >= b.timing.latest)
            && (!a.is_timed[0] || b.is_timed[0] && a.plus[0] <= b.plus[0])
            && (!a.is_timed[1] || b.is_timed[1] && a.plus[1] >= b.plus[1])
    };
    let can_copy = |ways: &[Way], way: &Way| {
        table.transitions(way).iter().enumerate().filter(|(_, step)| step.is_open).all(|(index, step)| {
            ways.iter().any(|own| own.stride == way.stride && is_as_good(&table.transitions(own)[index], step))
        })
    };
    // Mostly both have the same moves, and each run of those shares its transitions.
    let can_copy_all = |own: &[Way], ways: &[Way]| {
        let mut last = None;
        let is_same_move = |(own, way): (&Way, &Way)| {
            own.stride == way.stride
                && (last.replace((own.first, way.first)) == Some((own.first, way.first)) || can_copy(&[*own], way))
        };
        own.len() == ways.len() && own.iter().zip(ways).all(is_same_move) || ways.iter().all(|way| can_copy(own, way))
    };
    table.is_goal[a] >= table.is_goal[b]
        && table.ways(a).iter().zip(table.ways(b)).all(|(own, ways)| can_copy_all(own, ways))
}

/// For each valuation, one bit for each that it covers.
fn all_covers(table: &Table) -> Vec<u64> {
    let mut covers = vec![u64::MAX >> (64 - table.valuations()); table.valuations()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (a, b) in (0..table.valuations()).rev().flat_map(|a| (0..table.valuations()).map(move |b| (a, b))) {
            let holds = |a: usize, b: usize| covers[a] >> b & 1 == 1;
            if a != b && holds(a, b) && !keeps_up(table, a, b, holds) {
                (covers[a], has_changed) = (covers[a] & !(1 << b), true);
            }
        }
    }
    covers
}

/// A visited set that has, for each cell, one bit for each valuation that has been there or is covered by one that has.
struct Covered<W> {
    /// The valuations that each one covers. Those past the last cover nothing, not even themselves.
    covers: [W; 2 * FEW_VALUATIONS],
    words: Vec<W>,
}

impl<W: Width> Covered<W> {
    pub fn new(covers: &[u64], cells: usize) -> Self {
        let covers = std::array::from_fn(|valuation| W::truncated(covers.get(valuation).copied().unwrap_or(0)));
        Self { covers, words: vec![W::default(); cells] }
    }
}

impl<W: Width> Seen<Packed> for Covered<W> {
    #[inline(always)]
    fn has(&mut self, state: Packed) -> bool {
        self.covers[state.valuation as usize % self.covers.len()].into() & !self.words[state.cell as usize].into() == 0
    }

    #[inline(always)]
    fn mark_if(&mut self, is_wanted: bool, state: Packed) -> bool {
        let (covered, word) =
            (self.covers[state.valuation as usize % self.covers.len()], &mut self.words[state.cell as usize]);
        let new = covered.into() & u64::from(is_wanted).wrapping_neg() & !(*word).into();
        *word = W::truncated((*word).into() | new);
        new != 0
    }
}

/// The valuations that differ only in one int make a ladder, on which each covers all that are below it.
pub(super) struct Ladders {
    /// The ladder of each valuation, and its rung, counted from 1. The one past the last has rung 0.
    places: Vec<(u16, u16)>,
    ladders: usize,
    /// The highest rung that has been reached, for each cell and then each ladder.
    best: Vec<u16>,
}

impl Ladders {
    pub fn fewest(table: &Table, problem: &Problem) -> Result<Self> {
        let ints = (0..problem.ranges.len()).filter(|&slot| problem.ranges[slot].is_some());
        let ladders = ints.flat_map(|slot| [true, false].map(|more_is_better| Self::new(table, slot, more_is_better)));
        let ranks = ladders.flatten().min_by_key(|it| it.ladders).ok_or_else(|| none_better(problem))?;
        let entries = ranks.ladders.saturating_mul(problem.board.frame());
        require(entries <= MAX_RANK_BYTES / 2, "the other variables take too many values", None)?;
        Ok(Self { best: vec![0; entries], ..ranks })
    }

    fn new(table: &Table, slot: usize, more_is_better: bool) -> Option<Self> {
        let (valuations, mut rests) = (&table.automaton.valuations, Interner::default());
        let place = |(index, valuation): (usize, &Vec<Value>)| {
            let mut rest = valuation.clone();
            let int = rest.remove(slot).int()?;
            Some((rests.id(rest) as u16, if more_is_better { int } else { !int }, index))
        };
        let mut sorted: Vec<_> = valuations.iter().enumerate().map(place).collect::<Option<_>>()?;
        sorted.sort_unstable();
        let mut places = vec![(0, 0); valuations.len() + 1];
        (1..).zip(&sorted).for_each(|(rung, &(ladder, _, valuation))| places[valuation] = (ladder, rung));
        let ladders = Self { places, ladders: rests.items.len(), best: Vec::new() };
        let covers = |a: usize, b: usize| ladders.covers(a, b);
        let holds = sorted.array_windows().all(|[low, high]| low.0 != high.0 || keeps_up(table, high.2, low.2, covers));
        (holds && ladders.ladders < valuations.len()).then_some(ladders)
    }

    pub fn covers(&self, a: usize, b: usize) -> bool {
        self.places[a].0 == self.places[b].0 && self.places[a].1 >= self.places[b].1
    }

    #[inline(always)]
    fn entry(&mut self, state: Packed) -> (&mut u16, u16) {
        let (ladder, rung) = self.places[state.valuation as usize];
        (&mut self.best[state.cell as usize * self.ladders + usize::from(ladder)], rung)
    }
}

impl Seen<Packed> for Ladders {
    #[inline(always)]
    fn has(&mut self, state: Packed) -> bool {
        let (best, rung) = self.entry(state);
        *best >= rung
    }

    #[inline(always)]
    fn mark_if(&mut self, is_wanted: bool, state: Packed) -> bool {
        let (best, rung) = self.entry(state);
        let is_new = is_wanted & (rung > *best);
        *best = if is_new { rung } else { *best };
        is_new
    }
}
