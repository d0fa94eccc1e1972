//! A search problem as a planning task.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::data::board::Cell;
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::step::{Problem, State};

/// A place of one changing layer at which a piece can be, by its number.
pub(super) type Site = u16;
/// A layer and a value, by its number. [`EMPTY`] is no piece.
pub(super) type PieceKind = u8;
pub(super) const EMPTY: PieceKind = 0;
/// A set of kinds, with one bit for each.
pub(super) type Kinds = u64;

/// A state is a *control*, which is the walkers and the variables, and a kind at each site.
pub(crate) struct Task {
    /// The layer, counted from 0, and the cell of each site.
    pub(super) sites: Vec<(usize, Cell)>,
    pub(super) kinds: Vec<KindFacts>,
    pub(super) controls: Vec<Control>,
    /// The first controls are those of the starts.
    pub(super) starts: usize,
    /// The kind of piece at each site before the first move.
    pub(super) initial: Vec<PieceKind>,
    /// Every state that is a goal fits one of these.
    pub(super) goals: Vec<Goal>,
    /// Whether every state that fits one of them is a goal. If not, `until` has the last word.
    pub(super) are_goals_exact: bool,
    /// The row and the column of each site, to tell which are near one another.
    pub(super) positions: Vec<[i64; 3]>,
}

pub(super) struct KindFacts {
    /// `none` on a plain layer.
    pub value: Value,
    /// How many there are at the start.
    pub count: usize,
    pub may_move: bool,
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
    /// Its changing layers are empty.
    pub state: State,
    pub operators: Vec<Operator>,
    /// What can be at each site.
    pub possible: Vec<Kinds>,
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

/// One way that `until` can hold: the kinds that some sites may have.
pub(super) type Goal = Vec<(Site, Kinds)>;

#[inline(always)]
pub(super) fn has(kinds: Kinds, kind: PieceKind) -> bool {
    kinds >> kind & 1 == 1
}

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
        let State { walkers, slots } = &self.controls[*control as usize].state;
        let layer = |(index, (slot, _))| {
            let pieces = self.sites.iter().zip(kinds).filter(|((layer, _), kind)| *layer == index && **kind != EMPTY);
            let pieces = pieces.map(|((_, cell), &kind)| (cell.0, self.kinds[usize::from(kind)].value.clone()));
            Value::from(match problem.rules.slot(slot).ty.carried() {
                Some(_) => Layer::valued(PlaceKind::Cell, pieces.collect()),
                None => Layer::plain(PlaceKind::Cell, pieces.map(|(cell, _)| cell).collect()),
            })
        };
        let variables = slots[..slots.len() - problem.rules.layers().count()].iter().cloned();
        State::new(walkers.iter().cloned(), variables.chain(problem.rules.layers().enumerate().map(layer)))
    }

    /// Drops the operators that give a site a kind from which it can never change to one that a goal allows there.
    pub(super) fn drop_dead_ends(&mut self) {
        let (mut allowed, mut mentions) = (vec![0; self.sites.len()], vec![0; self.sites.len()]);
        for &(site, kinds) in self.goals.iter().flatten() {
            allowed[usize::from(site)] |= kinds;
            mentions[usize::from(site)] += 1;
        }
        let of_site = |(kinds, mentions)| if mentions == self.goals.len() { kinds } else { Kinds::MAX };
        let allowed: Vec<Kinds> = allowed.into_iter().zip(mentions).map(of_site).collect();
        loop {
            let changes = self.operators().flat_map(|it| &it.facts).filter(|fact| fact.before != fact.after);
            let (changes, mut alive) = (changes.copied().collect::<BTreeSet<Atom>>(), allowed.clone());
            for of_site in Vec::from_iter(changes).chunk_by(|a, b| a.site == b.site) {
                let kinds = &mut alive[usize::from(of_site[0].site)];
                while let Some(change) = of_site.iter().find(|it| has(*kinds, it.after) && !has(*kinds, it.before)) {
                    *kinds |= 1 << change.before;
                }
            }
            if self.initial.iter().zip(&alive).any(|(&kind, &kinds)| !has(kinds, kind)) {
                return self.starts = 0;
            }
            let before = self.operators().count();
            for control in &mut self.controls {
                control.operators.retain(|it| it.facts.iter().all(|it| has(alive[usize::from(it.site)], it.after)));
            }
            if self.operators().count() == before {
                return;
            }
        }
    }

    pub(super) fn operators(&self) -> impl Iterator<Item = &Operator> {
        self.controls.iter().flat_map(|control| &control.operators)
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
