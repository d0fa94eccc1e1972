//! The distances to a goal in the projection of a task that knows only how many pieces of each kind there are.
//!
//! It takes the pieces to be wherever an operator needs them, so it allows every real step. It tells what no pattern of a few
//! pieces can: that too many of some kind have been used up, and how many must still be changed.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::task::{Goal, Kinds, Operator, PieceKind, Task, has};
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::search::engine::least_costs;

/// The most sets of counts that are looked at, times the ways in which an operator can change them.
const MAX_LINKS: usize = 1 << 21;

/// The counts of all kinds as one number, with a digit for each kind of which pieces appear or vanish.
pub(super) type Tally = u64;

pub(super) struct Counts {
    /// The value of each kind's digit, which is 0 for a kind whose count never changes.
    pub weights: Vec<Tally>,
    /// Lacks the counts that are dead.
    distances: HashMap<Tally, u32>,
}

/// For each kind that an operator reads or writes: how many such pieces it sees before, and how many after.
type Change = SmallVec<[(PieceKind, u64, u64); 4]>;

impl Counts {
    /// `None` if no count changes, or if there are too many sets of counts.
    pub fn new(task: &Task, meter: &mut Meter) -> Result<Option<Self>> {
        let possible: Vec<Kinds> = (0..task.sites.len())
            .map(|site| task.controls.iter().fold(0, |kinds, control| kinds | control.possible[site]))
            .collect();
        let room = |kind: PieceKind| possible.iter().filter(|&&kinds| has(kinds, kind)).count() as u64;
        let (mut weights, mut radices, mut next) = (vec![0; task.kinds.len()], vec![1; task.kinds.len()], 1_u64);
        for (kind, facts) in task.kinds.iter().enumerate().filter(|(_, it)| it.may_appear || it.may_vanish) {
            radices[kind] = 1 + if facts.may_appear { room(kind as PieceKind) } else { facts.count as u64 };
            let Some(after) = next.checked_mul(radices[kind]) else { return Ok(None) };
            weights[kind] = std::mem::replace(&mut next, after);
        }
        let count = |tally: Tally, kind: usize| tally / weights[kind] % radices[kind];
        let changes = task.operators().map(|operator| (change_of(operator, &weights), operator.cost));
        let changes: BTreeSet<_> = changes.filter(|(change, _)| change.iter().any(|it| it.1 != it.2)).collect();
        if changes.is_empty() {
            return Ok(None);
        }
        let first = task.kinds.iter().zip(&weights).map(|(facts, weight)| facts.count as u64 * weight).sum();
        let (mut tallies, mut arriving) = (IndexSet::<Tally>::from([first]), vec![Vec::new()]);
        for from in 0.. {
            let Some(&tally) = tallies.get_index(from) else { break };
            if tallies.len() * changes.len() > MAX_LINKS {
                return Ok(None);
            }
            meter.spend(changes.len())?;
            for (change, cost) in &changes {
                let after = change.iter().try_fold(tally, |changed, &(kind, before, after)| {
                    let kind = usize::from(kind);
                    (count(tally, kind).checked_sub(before)? + after < radices[kind])
                        .then(|| changed - before * weights[kind] + after * weights[kind])
                });
                let Some((to, _)) = after.map(|after| tallies.insert_full(after)) else { continue };
                arriving.resize(tallies.len(), Vec::new());
                arriving[to].push((from as u32, i64::from(*cost)));
            }
        }
        let counted = || (0..weights.len()).filter(|&kind| weights[kind] != 0);
        meter.spend(task.goals.len() * task.sites.len())?;
        let ranges = |goal| Vec::from_iter(counted().map(|kind| range_in_goal(&possible, goal, kind as PieceKind)));
        let goals: BTreeSet<Vec<[u64; 2]>> = task.goals.iter().map(ranges).collect();
        meter.spend(goals.len() * tallies.len())?;
        let fits = |tally: Tally, goal: &Vec<[u64; 2]>| {
            counted().zip(goal).all(|(kind, &[least, most])| (least..=most).contains(&count(tally, kind)))
        };
        let ends = (0..).zip(&tallies).filter(|(_, tally)| goals.iter().any(|goal| fits(**tally, goal)));
        let costs = least_costs(&arriving, ends.map(|(index, _)| index))?;
        let distances =
            tallies.into_iter().zip(costs).filter_map(|(tally, cost)| Some((tally, cost?.min(1 << 24) as u32)));
        Ok(Some(Self { distances: distances.collect(), weights }))
    }

    #[inline]
    pub fn distance(&self, tally: Tally) -> Option<i64> {
        self.distances.get(&tally).map(|&distance| distance.into())
    }
}

fn change_of(operator: &Operator, weights: &[Tally]) -> Change {
    let facts = || operator.facts.iter();
    let mut kinds: SmallVec<[PieceKind; 8]> = facts().flat_map(|fact| [fact.before, fact.after]).collect();
    kinds.retain(|kind| weights[usize::from(*kind)] != 0);
    kinds.sort_unstable();
    kinds.dedup();
    let before = |kind| facts().filter(|fact| fact.before == kind).count() as u64;
    let after = |kind| facts().filter(|fact| fact.after == kind).count() as u64;
    kinds.into_iter().map(|kind| (kind, before(kind), after(kind))).collect()
}

/// The fewest and the most pieces of a kind that a goal can have.
fn range_in_goal(possible: &[Kinds], goal: &Goal, kind: PieceKind) -> [u64; 2] {
    let forbidden = goal.iter().filter(|&&(site, kinds)| has(possible[usize::from(site)], kind) && !has(kinds, kind));
    let most = possible.iter().filter(|&&kinds| has(kinds, kind)).count() - forbidden.count();
    [goal.iter().filter(|(_, kinds)| *kinds == 1 << kind).count() as u64, most as u64]
}
