//! Pattern databases: the distances to a goal in projections of a task onto a few pieces.
//!
//! A projection follows its pieces and the control. It takes any other place to hold whatever an operator needs there, so
//! it allows every real step. A step costs the share of those of its pieces that move or vanish.

use smallvec::SmallVec;

use super::counts::{Counts, Tally};
use super::packing::Pieces;
use super::task::{Atom, EMPTY, Goal, KindFacts, Kinds, Operator, PieceKind, Site, Task, has};
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::search::engine::{BucketQueue, Costs, Flow, Offer, Search, Space};

const MAX_ENTRIES: u64 = 1 << 27;
/// Pieces that are alike are looked at in subsets of at most this many, since a state has many such subsets.
const MAX_ALIKE: usize = 3;
const MAX_UNIQUE: usize = 6;
/// A longer distance counts as this, which keeps it a bound.
const MAX_DISTANCE: i64 = 60_000;

/// The site of each piece of a pattern. One past the last site is for a piece that has vanished.
type Sites = SmallVec<[Site; MAX_UNIQUE]>;

pub(super) struct Heuristic {
    /// For disjoint sets of unique pieces.
    additive: Vec<Database>,
    /// For each other kind: the database of one piece, which is added for each.
    singles: Vec<Database>,
    /// For the same kinds: the database of several pieces, which only tells dead states.
    subsets: Vec<Database>,
    counts: Option<Counts>,
}

impl Heuristic {
    /// How many entries the tables have for patterns of this size. `None` if that is too many, or adds nothing.
    pub fn entries(task: &Task, size: usize) -> Option<u64> {
        let entries =
            |pieces: usize| radix(task).saturating_pow(pieces as u32).saturating_mul(task.controls.len()) as u64;
        let unique = task.kinds[1..].iter().filter(|kind| kind.is_unique()).count();
        let alike = task.kinds[1..].iter().filter(|kind| !kind.is_unique()).map(largest_subset);
        let largest = alike.clone().chain([unique.min(MAX_UNIQUE)]).max()?;
        let of_unique =
            entries(size.min(unique).min(MAX_UNIQUE)).saturating_mul(unique.div_ceil(size.min(MAX_UNIQUE)) as u64);
        let total = alike.map(|count| entries(size.min(count))).fold(of_unique, u64::saturating_add);
        (size <= largest && total <= MAX_ENTRIES).then_some(total)
    }

    pub fn new(task: &Task, size: usize, meter: &mut Meter) -> Result<Self> {
        let (mut singles, mut subsets) = (Vec::new(), Vec::new());
        for (kind, facts) in (0..).zip(&task.kinds).skip(1).filter(|(_, facts)| !facts.is_unique()) {
            let single = Database::new(task, vec![kind], meter)?;
            singles.extend(single.tells_something(task).then_some(single));
            if let count @ 2.. = size.min(largest_subset(facts)) {
                subsets.push(Database::new(task, vec![kind; count], meter)?);
            }
        }
        let groups = groups(task, size.min(MAX_UNIQUE)).into_iter();
        let additive = groups.map(|kinds| Database::new(task, kinds, meter)).collect::<Result<_>>()?;
        Ok(Self { additive, singles, subsets, counts: Counts::new(task, meter)? })
    }

    /// What a piece of each kind adds to the tally of a state. It is empty if no counts are kept.
    pub fn weights(&self) -> &[Tally] {
        self.counts.as_ref().map_or(&[], |counts| &counts.weights)
    }

    /// A bound on the cost to a goal, or `None` if the state is dead.
    #[inline]
    pub fn bound(&self, control: u32, pieces: &Pieces) -> Option<i64> {
        let (by_counts, mut total) = (self.counts.as_ref().map_or(Some(0), |it| it.distance(pieces.tally))?, 0);
        for database in &self.additive {
            total += database.distance(control, database.kinds.iter().map(|&kind| pieces.site_of_unique(kind)))?;
        }
        for database in &self.singles {
            for &site in pieces.sites_of_alike(database.kinds[0]) {
                total += database.distance(control, [site].into_iter())?;
            }
        }
        Some(total.max(by_counts))
    }

    pub fn has_subsets(&self) -> bool {
        !self.subsets.is_empty()
    }

    /// Whether the piece on a site makes a dead subset with others like it.
    pub fn is_dead(&self, control: u32, pieces: &Pieces, site: Site, kind: PieceKind) -> bool {
        let Some(database) = self.subsets.iter().find(|database| database.kinds[0] == kind) else { return false };
        let sites = pieces.sites_of_alike(kind);
        let is_dead = |sites: &[Site]| database.distance(control, sites.iter().copied()).is_none();
        sites.iter().enumerate().filter(|(_, other)| **other != site).any(|(index, &second)| {
            match database.kinds.len() {
                2 => is_dead(&[site, second]),
                _ => sites[..index].iter().any(|&third| third != site && is_dead(&[site, second, third])),
            }
        })
    }
}

/// Only pieces that move can block one another for good, and those that keep appearing seldom do.
fn largest_subset(kind: &KindFacts) -> usize {
    if kind.may_move && !kind.may_appear { kind.count.min(MAX_ALIKE) } else { 1 }
}

/// The places that one piece can have.
fn radix(task: &Task) -> usize {
    task.sites.len() + usize::from(task.kinds.iter().any(|kind| kind.may_vanish))
}

/// Parts the unique kinds into groups that are near one another in a goal, or else at the start: those get in each
/// other's way most.
fn groups(task: &Task, size: usize) -> Vec<Vec<PieceKind>> {
    let position = |kind: PieceKind| {
        let in_goal = task.goals.iter().flatten().find(|it| it.1 == 1 << kind).map(|(site, _)| usize::from(*site));
        task.positions[in_goal.or_else(|| task.initial.iter().position(|&found| found == kind)).unwrap_or(0)]
    };
    let unique = (0..).zip(&task.kinds).skip(1).filter(|(_, facts)| facts.is_unique());
    let mut left: Vec<([i64; 3], PieceKind)> = unique.map(|(kind, _)| (position(kind), kind)).collect();
    left.sort_unstable();
    let mut groups = Vec::new();
    while let Some(first) = left.pop() {
        let mut group = vec![first];
        while group.len() < size && !left.is_empty() {
            let spread = |at: &[i64; 3]| {
                group.iter().flat_map(|(own, _)| own.iter().zip(at)).map(|(a, b)| (a - b).pow(2)).sum::<i64>()
            };
            let nearest = (0..left.len()).rev().min_by_key(|&index| spread(&left[index].0)).unwrap_or(0);
            group.push(left.remove(nearest));
        }
        groups.push(group.into_iter().map(|(_, kind)| kind).collect());
    }
    groups
}

struct Database {
    kinds: Vec<PieceKind>,
    radix: usize,
    controls: usize,
    /// The entries for each placing of the pieces and then each control, so that a step which moves no piece stays in one cache line.
    distances: Costs<u16>,
}

impl Database {
    fn new(task: &Task, kinds: Vec<PieceKind>, meter: &mut Meter) -> Result<Self> {
        let (radix, controls) = (radix(task), task.controls.len());
        let mut database = Self { distances: Costs::default(), kinds, radix, controls };
        let entries = controls * radix.pow(database.kinds.len() as u32);
        meter.spend(entries / 64)?;
        let mut search = Search::new(Costs::new(entries), BucketQueue::default());
        for (control, own) in (0..).zip(&task.controls) {
            for goal in &task.goals[own.goals.clone()] {
                meter.spend(task.sites.len())?;
                let options: Vec<Vec<Site>> =
                    database.kinds.iter().map(|&kind| sites_in_goal(task, &own.possible, goal, kind)).collect();
                each_placement(&options, &mut Sites::new(), task.sites.len() as Site, &mut |sites| {
                    search.offer(database.index(control, sites.iter().copied()), 0, true);
                    meter.spend(1)
                })?;
            }
        }
        let mut regression = Regression::new(task, &database, meter);
        search.run(&mut regression)?;
        database.distances = search.visited;
        Ok(database)
    }

    /// For the database of one piece: whether that is ever dead, or at some distance from a goal.
    fn tells_something(&self, task: &Task) -> bool {
        (0..).zip(&task.controls).any(|(control, own)| {
            let mut sites = (0..).zip(&own.possible).filter(|(_, kinds)| has(**kinds, self.kinds[0]));
            sites.any(|(site, _)| self.distance(control, [site].into_iter()) != Some(0))
        })
    }

    #[inline(always)]
    fn index(&self, control: u32, sites: impl Iterator<Item = Site>) -> u32 {
        (sites.fold(0, |index, site| index * self.radix + usize::from(site)) * self.controls) as u32 + control
    }

    #[inline(always)]
    fn distance(&self, control: u32, sites: impl Iterator<Item = Site>) -> Option<i64> {
        self.distances.get(self.index(control, sites))
    }
}

/// Where a piece of a kind can be in a goal.
fn sites_in_goal(task: &Task, possible: &[Kinds], goal: &Goal, kind: PieceKind) -> Vec<Site> {
    let facts = &task.kinds[usize::from(kind)];
    let placed: Vec<Site> = goal.iter().filter(|(_, kinds)| *kinds == 1 << kind).map(|(site, _)| *site).collect();
    if !facts.may_appear && placed.len() >= facts.count {
        return placed;
    }
    let mut is_open: Vec<bool> = possible.iter().map(|&kinds| has(kinds, kind)).chain([facts.may_vanish]).collect();
    goal.iter().for_each(|&(site, kinds)| is_open[usize::from(site)] &= has(kinds, kind));
    (0..).zip(is_open).filter(|(_, is_open)| *is_open).map(|(site, _)| site).collect()
}

/// Visits each way to pick one option for each piece, with no two on one site.
fn each_placement(
    options: &[Vec<Site>],
    sites: &mut Sites,
    gone: Site,
    visit: &mut dyn FnMut(&Sites) -> Result<()>,
) -> Result<()> {
    let Some(own) = options.get(sites.len()) else { return visit(sites) };
    for &site in own {
        if site == gone || !sites.contains(&site) {
            sites.push(site);
            each_placement(options, sites, gone, visit)?;
            sites.pop();
        }
    }
    Ok(())
}

/// An operator as one pattern sees it, backwards.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Projected {
    from: u32,
    /// The cost for each piece that moves or vanishes.
    share: u32,
    /// Each site that it reads: the kind that a piece there must have after it, and where that piece was before. The kind is
    /// [`EMPTY`] where no piece of the pattern can be. With the `bool`, one must be.
    sites: SmallVec<[(Site, PieceKind, Site, bool); 4]>,
    /// The pieces of the pattern's kinds that vanish.
    vanished: Vec<(Site, PieceKind)>,
}

impl Projected {
    fn new(task: &Task, kinds: &[PieceKind], from: u32, operator: &Operator) -> Self {
        let (facts, origins) = (&operator.facts, operator.origins());
        let movers = facts.iter().filter(|fact| fact.before != EMPTY && fact.before != fact.after).count() as u32;
        let site = |(fact, origin): (&Atom, &Option<usize>)| match origin.filter(|_| kinds.contains(&fact.after)) {
            Some(origin) => {
                (fact.site, fact.after, facts[origin].site, task.kinds[usize::from(fact.after)].is_unique())
            }
            None => (fact.site, EMPTY, fact.site, false),
        };
        let sites: SmallVec<[_; 4]> = facts.iter().zip(&origins).map(site).collect();
        let gone = facts
            .iter()
            .enumerate()
            .filter(|(index, fact)| kinds.contains(&fact.before) && !origins.contains(&Some(*index)));
        let vanished: Vec<_> = gone.map(|(_, fact)| (fact.site, fact.before)).collect();
        let moves_own = !vanished.is_empty() || sites.iter().any(|(site, _, origin, _)| site != origin);
        Self { from, share: if moves_own { operator.cost / movers } else { 0 }, sites, vanished }
    }
}

/// The search backwards from the goals of a projection.
struct Regression<'r, 'm> {
    database: &'r Database,
    /// The operators that lead to each control.
    arriving: Vec<Vec<Projected>>,
    /// What a site adds to an index, for each piece.
    strides: Vec<usize>,
    /// The piece at each site, counted from 1.
    occupants: Vec<u8>,
    gone: Site,
    meter: &'r mut Meter<'m>,
}

impl<'r, 'm> Regression<'r, 'm> {
    fn new(task: &Task, database: &'r Database, meter: &'r mut Meter<'m>) -> Self {
        let mut arriving: Vec<Vec<Projected>> = task.controls.iter().map(|_| Vec::new()).collect();
        for (from, control) in (0..).zip(&task.controls) {
            for operator in &control.operators {
                arriving[operator.to as usize].push(Projected::new(task, &database.kinds, from, operator));
            }
        }
        for operators in &mut arriving {
            operators.sort_unstable();
            operators.dedup();
        }
        let strides =
            (0..database.kinds.len() as u32).rev().map(|later| database.controls * database.radix.pow(later)).collect();
        Self {
            database,
            arriving,
            strides,
            occupants: vec![0; task.sites.len() + 1],
            gone: task.sites.len() as Site,
            meter,
        }
    }

    /// Offers a state as it is, and with each choice of vanished pieces put back.
    fn restore(
        &self,
        operator: &Projected,
        next: usize,
        sites: &mut Sites,
        (index, cost): (usize, i64),
        search: &mut impl Offer<u32>,
    ) {
        let Some(&(site, kind)) = operator.vanished.get(next) else {
            return search.offer(index as u32, cost.min(MAX_DISTANCE), true);
        };
        self.restore(operator, next + 1, sites, (index, cost), search);
        for piece in 0..sites.len() {
            if sites[piece] == self.gone && self.database.kinds[piece] == kind {
                sites[piece] = site;
                let restored = index - usize::from(self.gone - site) * self.strides[piece];
                self.restore(operator, next + 1, sites, (restored, cost + i64::from(operator.share)), search);
                sites[piece] = self.gone;
            }
        }
    }
}

impl Space<u32> for Regression<'_, '_> {
    fn expand(&mut self, state: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        let Database { kinds, radix, controls, .. } = self.database;
        let (control, mut rest) = (state % *controls as u32, state / *controls as u32);
        let mut sites = Sites::from_elem(0, kinds.len());
        for (piece, site) in sites.iter_mut().enumerate().rev() {
            (*site, rest) = ((rest % *radix as u32) as Site, rest / *radix as u32);
            self.occupants[usize::from(*site)] = piece as u8 + 1;
        }
        self.meter.spend(4)?;
        'operators: for operator in &self.arriving[control as usize] {
            let (mut index, mut total) = ((state - control + operator.from) as usize, cost);
            for &(site, kind, origin, is_needed) in &operator.sites {
                match usize::from(self.occupants[usize::from(site)]).checked_sub(1) {
                    Some(piece) if kinds[piece] == kind => {
                        index =
                            index + usize::from(origin) * self.strides[piece] - usize::from(site) * self.strides[piece];
                        total += i64::from(operator.share) * i64::from(origin != site);
                    }
                    None if !is_needed => {}
                    _ => continue 'operators,
                }
            }
            match operator.vanished.is_empty() {
                true => search.offer(index as u32, total.min(MAX_DISTANCE), true),
                false => self.restore(operator, 0, &mut sites, (index, total), search),
            }
        }
        sites.iter().for_each(|&site| self.occupants[usize::from(site)] = 0);
        Ok(Flow::GoOn)
    }
}
