//! A search problem as a planning task.

use smallvec::SmallVec;

use crate::compile::program::Walkers;
use crate::data::board::Cell;
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::step::{Problem, State, Walker};

/// A place of one changing layer at which a piece can be, by its number.
pub(super) type Site = u16;
/// A layer and a value, by its number. [`EMPTY`] is no piece.
pub(super) type PieceKind = u8;
pub(super) const EMPTY: PieceKind = 0;

/// A state is a *control*, which is the walker's cell and the variables, and a kind at each site.
pub(crate) struct Task {
    /// The layer, counted from 0, and the cell of each site.
    pub(super) sites: Vec<(usize, Cell)>,
    pub(super) kinds: Vec<KindFacts>,
    pub(super) controls: Vec<Control>,
    /// The first controls are those of the starts.
    pub(super) starts: usize,
    /// The kind of piece at each site before the first move.
    pub(super) initial: Vec<PieceKind>,
    pub(super) goals: Vec<Goal>,
    /// The row and the column of each site, to tell which are near one another.
    pub(super) positions: Vec<[i64; 3]>,
}

pub(super) struct KindFacts {
    /// `none` on a plain layer.
    pub value: Value,
    /// How many there are at the start.
    pub count: usize,
    pub may_appear: bool,
    pub may_vanish: bool,
}

impl KindFacts {
    /// Whether there is never more than one such piece.
    pub fn is_unique(&self) -> bool {
        self.count == 1 && !self.may_appear
    }
}

pub(super) struct Control {
    pub cell: Cell,
    pub variables: Vec<Value>,
    pub operators: Vec<Operator>,
    /// For each site, one bit for each kind that can be there.
    pub possible: Vec<u64>,
    /// The numbers of the goals that can hold here.
    pub goals: std::ops::Range<usize>,
}

/// One way that a move can go.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Operator {
    /// The control after it.
    pub to: u32,
    pub cost: u32,
    pub facts: SmallVec<[Atom; 4]>,
}

/// What a site must have before a move, and what it has after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Atom {
    pub site: Site,
    pub before: PieceKind,
    pub after: PieceKind,
}

/// One way that `until` can hold: what some sites must have.
pub(super) type Goal = Vec<(Site, PieceKind)>;

/// A control, and the kind at each site.
pub(super) type Unpacked = (u32, Vec<PieceKind>);

impl Operator {
    pub fn moves_a_piece(&self) -> bool {
        self.facts.iter().any(|fact| fact.before != fact.after)
    }

    /// For each fact: the index of the fact whose piece ends up there, if one does. Pieces of one kind are paired in order;
    /// one that is left over before has vanished, and one that is left over after has appeared.
    pub fn origins(&self) -> SmallVec<[Option<usize>; 4]> {
        let (facts, mut origins) = (&self.facts, SmallVec::<[Option<usize>; 4]>::new());
        for (index, fact) in facts.iter().enumerate() {
            let is_free = |&from: &usize| {
                facts[from].before == fact.after && facts[from].after != fact.after && !origins.contains(&Some(from))
            };
            origins.push(match fact.after {
                EMPTY => None,
                kind if kind == fact.before => Some(index),
                _ => (0..facts.len()).find(is_free),
            });
        }
        origins
    }
}

impl Task {
    pub(super) fn unpacked(&self, problem: &Problem, (control, kinds): &Unpacked) -> State {
        let Control { cell, variables, .. } = &self.controls[*control as usize];
        let layer = |(index, (slot, _))| {
            let pieces = self.sites.iter().zip(kinds).filter(|((layer, _), kind)| *layer == index && **kind != EMPTY);
            let pieces = pieces.map(|((_, cell), &kind)| (cell.0, self.kinds[usize::from(kind)].value.clone()));
            Value::from(match problem.rules.slot(slot).ty.carried() {
                Some(_) => Layer::valued(PlaceKind::Cell, pieces.collect()),
                None => Layer::plain(PlaceKind::Cell, pieces.map(|(cell, _)| cell).collect()),
            })
        };
        let walker = (problem.rules.walkers == Walkers::One).then_some(Walker { value: Value::None, cell: *cell });
        State::new(walker, variables.iter().cloned().chain(problem.rules.layers().enumerate().map(layer)))
    }

    /// The logarithm to base 2 of a bound on the arrangements of a changing layer, if no piece of it appears or vanishes.
    pub fn arrangements(&self, layer: usize) -> Option<f64> {
        let sites = || self.sites.iter().zip(&self.initial).filter(|((own, _), _)| *own == layer);
        let mut kinds: Vec<PieceKind> = sites().map(|(_, &kind)| kind).collect();
        kinds.sort_unstable();
        let is_conserved = self.kinds.iter().all(|kind| !kind.may_appear && !kind.may_vanish);
        let log_factorial = |count: usize| (2..=count).map(|it| (it as f64).log2()).sum::<f64>();
        let repeats: f64 = kinds.chunk_by(|a, b| a == b).map(|same| log_factorial(same.len())).sum();
        is_conserved.then(|| log_factorial(kinds.len()) - repeats)
    }
}
