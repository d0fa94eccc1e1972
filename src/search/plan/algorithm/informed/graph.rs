//! The states of a task and their successors, with walks folded into the step that follows them.
//!
//! The states that are kept are those just after a piece has moved. Those with the same pieces share a closed list of
//! controls, so that no walk is followed twice.

use super::packing::{Packing, Pieces};
use super::patterns::Heuristic;
use super::task::{EMPTY, Operator, PieceKind, Site, Task, Unpacked};
use super::walks::{NOT_CLOSED, Walks};
use crate::base::interner::RowInterner;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::search::model::require;

const MAX_CLOSED_CONTROLS: usize = 512;
pub(super) const NO_PARENT: u32 = u32::MAX;

pub(super) type PackedState = smallvec::SmallVec<[u64; 8]>;

/// The cost and the states along a way to a goal, if there is one.
pub(super) type Found = Option<(i64, Vec<Unpacked>)>;

#[derive(Clone, Copy)]
pub(super) struct SearchNode {
    pub cost: u32,
    pub parent: u32,
}

/// What an expansion has led to. Its row is in [`TaskGraph::successor_rows`].
#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub cost: u32,
    pub bound: i64,
}

/// A goal has been reached.
pub(super) struct End {
    /// The last state on the way that is kept.
    pub state: u32,
    /// The rows after it.
    pub rows: Vec<Vec<u64>>,
    pub cost: u32,
}

pub(super) struct TaskGraph<'s, 'm> {
    task: &'s Task,
    heuristic: &'s Heuristic,
    pub meter: &'s mut Meter<'m>,
    pub packing: Packing,

    pub states: RowInterner,
    pub nodes: Vec<SearchNode>,
    /// The loaded state: the kind at each site and at one more that is always empty, and its pieces.
    pub kinds: Vec<PieceKind>,
    pieces: Pieces,
    walks: Walks<'s>,
    /// The arrangements of the pieces that have been expanded, unless there are no walks or too many controls.
    arrangements: Option<RowInterner>,
    /// The least cost at which each arrangement has been expanded with each control. See [`Walks::from`].
    pub closed: Vec<u16>,
    pub successors: Vec<Successor>,
    pub successor_rows: Vec<u64>,
    pub expansions: u64,
}

impl<'s, 'm> TaskGraph<'s, 'm> {
    pub fn new(task: &'s Task, heuristic: &'s Heuristic, meter: &'s mut Meter<'m>) -> Self {
        let packing = Packing::new(task);
        let has_walks = task.controls.iter().flat_map(|control| &control.operators).any(|it| !it.moves_a_piece());
        Self {
            task,
            heuristic,
            meter,
            states: RowInterner::new(packing.words),
            arrangements: (has_walks && task.controls.len() <= MAX_CLOSED_CONTROLS)
                .then(|| RowInterner::new(packing.words)),
            closed: Vec::new(),
            packing,
            nodes: Vec::new(),
            kinds: vec![EMPTY; task.sites.len() + 1],
            pieces: Pieces::new(task),
            walks: Walks::new(task),
            successors: Vec::new(),
            successor_rows: Vec::new(),
            expansions: 0,
        }
    }

    /// The row and the bound of each start that is not dead.
    pub fn starts(&mut self) -> Vec<(Vec<u64>, i64)> {
        let (task, heuristic) = (self.task, self.heuristic);
        let alive = |control| {
            let row = self.packing.pack(control, &task.initial);
            self.load(&row);
            let is_dead =
                (0..).zip(&task.initial).any(|(site, &kind)| heuristic.is_dead(control, &self.pieces, site, kind));
            Some((row, heuristic.bound(control, &self.pieces).filter(|_| !is_dead)?))
        };
        (0..task.starts as u32).filter_map(alive).collect()
    }

    pub fn load(&mut self, row: &[u64]) {
        self.kinds.fill(EMPTY);
        self.pieces.clear();
        self.packing.for_each_piece(row, |site, kind| {
            self.kinds[usize::from(site)] = kind;
            self.pieces.add(site, kind);
        });
    }

    fn is_goal(&self, control: u32) -> bool {
        let goals = &self.task.goals[self.task.controls[control as usize].goals.clone()];
        goals.iter().any(|goal| goal.iter().all(|&(site, kind)| self.kinds[usize::from(site)] == kind))
    }

    /// The part of `closed` for the pieces of a row.
    pub fn closed_list(&mut self, row: &[u64]) -> std::ops::Range<usize> {
        let Some(arrangements) = &mut self.arrangements else { return 0..0 };
        let mut pieces = PackedState::from_slice(row);
        self.packing.set_control(&mut pieces, 0);
        let (controls, number) = (self.task.controls.len(), arrangements.id(&pieces) as usize);
        self.closed.resize(arrangements.len() * controls, NOT_CLOSED);
        number * controls..(number + 1) * controls
    }

    /// Moves the loaded pieces from what each site has in one of its two states to what it has in the other.
    #[inline(always)]
    fn shift(&mut self, changes: impl Iterator<Item = (Site, PieceKind, PieceKind)>) {
        for (site, old, new) in changes.filter(|(_, old, new)| old != new) {
            self.pieces.remove(site, old);
            self.pieces.add(site, new);
        }
    }

    /// Appends the successors of a state that are not dead, and any goal that a walk leads to. Returns whether the state
    /// is a goal itself.
    pub fn find_successors(&mut self, row: &[u64], cost: u32, closed: std::ops::Range<usize>) -> Result<bool> {
        self.expansions += 1;
        require(cost < u32::MAX / 2, "a route costs too much", None)?;
        self.load(row);
        let control = self.packing.control(row);
        if self.is_goal(control) {
            return Ok(true);
        }
        self.walks.from(control, cost, &self.kinds, &mut self.closed[closed]);
        self.meter.spend(16 + self.walks.reached.len() + 8 * self.walks.pushes.len())?;
        if self.walks.reached.len() > 1 && self.heuristic.bound(control, &self.pieces) == Some(0) {
            let goals = self.walks.reached.iter().copied().filter(|&it| self.is_goal(it));
            if let Some(goal) = goals.min_by_key(|&goal| self.walks.cost(goal)) {
                self.add_successor(row, goal, Successor { cost: self.walks.cost(goal), bound: 0 });
            }
        }
        for index in 0..self.walks.pushes.len() {
            let (from, operator) = self.walks.pushes[index];
            self.shift(operator.facts.iter().map(|fact| (fact.site, fact.before, fact.after)));
            if let Some(bound) = self.heuristic.bound(operator.to, &self.pieces) {
                self.add_push(row, operator, Successor { cost: self.walks.cost(from) + operator.cost, bound });
            }
            self.shift(operator.facts.iter().map(|fact| (fact.site, fact.after, fact.before)));
        }
        Ok(false)
    }

    /// The pieces must have been shifted.
    #[inline(always)]
    fn add_push(&mut self, row: &[u64], operator: &Operator, successor: Successor) {
        let first = self.add_successor(row, operator.to, successor);
        let row = &mut self.successor_rows[first..];
        operator.facts.iter().for_each(|fact| self.packing.flip(row, fact.site, fact.before ^ fact.after));
        // One look-up of the state often spares those of many subsets.
        let is_useless = self.heuristic.has_subsets()
            && match self.states.find(row) {
                Some(known) => self.nodes[known as usize].cost <= successor.cost,
                None => (operator.facts.iter().filter(|fact| fact.after != fact.before))
                    .any(|fact| self.heuristic.is_dead(operator.to, &self.pieces, fact.site, fact.after)),
            };
        if is_useless {
            self.successors.pop();
            self.successor_rows.truncate(first);
        }
    }

    /// Gives where its row starts.
    #[inline]
    fn add_successor(&mut self, row: &[u64], control: u32, successor: Successor) -> usize {
        let first = self.successor_rows.len();
        row.iter().for_each(|&word| self.successor_rows.push(word));
        self.packing.set_control(&mut self.successor_rows[first..], control);
        self.successors.push(successor);
        first
    }

    /// Every state from a start to the goal, with the walks filled in.
    pub fn way(&mut self, end: End) -> (i64, Vec<Unpacked>) {
        let kept = std::iter::successors(Some(end.state), |&it| {
            Some(self.nodes[it as usize].parent).filter(|&it| it != NO_PARENT)
        });
        let mut rows: Vec<Vec<u64>> = kept.map(|state| self.states.row(state).to_vec()).collect();
        rows.reverse();
        rows.extend(end.rows);
        let mut way = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            self.load(row);
            let (start, kinds) = (self.packing.control(row), self.kinds[..self.task.sites.len()].to_vec());
            way.push((start, kinds.clone()));
            let Some(next) = rows.get(index + 1) else { break };
            self.walks.from(start, 0, &self.kinds, &mut []);
            let leads_on = |(_, operator): &&(u32, &Operator)| {
                let mut after = kinds.clone();
                operator.facts.iter().for_each(|fact| after[usize::from(fact.site)] = fact.after);
                self.packing.pack(operator.to, &after) == *next
            };
            let push =
                self.walks.pushes.iter().filter(leads_on).min_by_key(|(from, it)| self.walks.cost(*from) + it.cost);
            // Without a push, the next state is a goal that is walked to, which is added in its turn.
            let last = push.map_or_else(|| self.walks.before(self.packing.control(next)), |(from, _)| *from);
            let back =
                std::iter::successors(Some(last), |&it| Some(self.walks.before(it))).take_while(|&it| it != start);
            way.extend(back.collect::<Vec<u32>>().into_iter().rev().map(|control| (control, kinds.clone())));
        }
        (end.cost.into(), way)
    }
}
