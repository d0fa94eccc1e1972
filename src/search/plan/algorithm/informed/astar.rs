//! A* on a task, with walks folded into the step that follows them, and iterative deepening once memory runs short.
//!
//! The states that are kept are those just after a piece has moved. Those with the same pieces share a closed list of
//! controls, so that no walk is followed twice.
//!
//! When no more may be kept, the cheapest open state is searched depth first, up to its bound, and goes back on the
//! frontier with the least bound that was cut off. That is as exact, but slower, so it is given up in the end.

use super::packing::{Packing, Pieces};
use super::patterns::Heuristic;
use super::task::{EMPTY, Operator, PieceKind, Site, Task, Unpacked};
use super::walks::{NOT_CLOSED, Walks};
use crate::base::interner::RowInterner;
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::base::tuning::Tuning;
use crate::search::engine::{BucketQueue, Flow, Offer, Search, Space, Trusting};
use crate::search::model::require;

const MAX_DEPTH: usize = 1 << 9;
const MAX_CLOSED_CONTROLS: usize = 512;
const NO_PARENT: u32 = u32::MAX;

type PackedState = smallvec::SmallVec<[u64; 8]>;

/// The least cost and the states along a cheapest way, if there is one.
type Found = Option<(i64, Vec<Unpacked>)>;

/// `None` if it has not ended after `patience` expansions.
pub(super) fn search(
    task: &Task,
    heuristic: &Heuristic,
    patience: u64,
    tuning: &Tuning,
    meter: &mut Meter,
    effort: &mut Effort,
) -> Result<Option<Found>> {
    let mut astar = AStar::new(task, heuristic, patience, tuning, meter);
    let mut search = Search::new(Trusting, BucketQueue::default());
    for control in 0..task.starts as u32 {
        let row = astar.packing.pack(control, &task.initial);
        astar.load(&row);
        let is_dead =
            (0..).zip(&task.initial).any(|(site, &kind)| heuristic.is_dead(control, &astar.pieces, site, kind));
        if let Some(bound) = heuristic.bound(control, &astar.pieces).filter(|_| !is_dead) {
            astar.keep(&row, SearchNode { cost: 0, parent: NO_PARENT }, bound, &mut search);
        }
    }
    search.run(&mut astar)?;
    effort.states += astar.expansions;
    Ok(match astar.end.take() {
        Some(end) => Some(Some(astar.way(end))),
        None => (astar.expansions <= patience).then_some(None),
    })
}

#[derive(Clone, Copy)]
struct SearchNode {
    cost: u32,
    parent: u32,
}

/// A state's number, and the cost with which it was queued.
type Open = (u32, u32);

/// What an expansion has led to. Its row is in [`AStar::successor_rows`].
#[derive(Clone, Copy)]
struct Successor {
    cost: u32,
    bound: i64,
}

/// A goal has been reached.
struct End {
    /// The last state on the way that is kept.
    state: u32,
    /// The rows after it.
    rows: Vec<Vec<u64>>,
    cost: u32,
}

struct AStar<'s, 'm> {
    task: &'s Task,
    heuristic: &'s Heuristic,
    tuning: &'s Tuning,
    meter: &'s mut Meter<'m>,
    packing: Packing,

    states: RowInterner,
    nodes: Vec<SearchNode>,
    /// The loaded state: the kind at each site and at one more that is always empty, and its pieces.
    kinds: Vec<PieceKind>,
    pieces: Pieces,
    walks: Walks<'s>,
    /// The arrangements of the pieces that have been expanded, unless there are no walks or too many controls.
    arrangements: Option<RowInterner>,
    /// The least cost at which each arrangement has been expanded with each control. See [`Walks::from`].
    closed: Vec<u16>,
    successors: Vec<Successor>,
    successor_rows: Vec<u64>,
    expansions: u64,
    patience: u64,
    /// Once memory has run short: the number of expansions at which iterative deepening is given up.
    deepening_ends: Option<u64>,
    end: Option<End>,
}

impl<'s, 'm> AStar<'s, 'm> {
    fn new(
        task: &'s Task,
        heuristic: &'s Heuristic,
        patience: u64,
        tuning: &'s Tuning,
        meter: &'s mut Meter<'m>,
    ) -> Self {
        let packing = Packing::new(task);
        let has_walks = task.controls.iter().flat_map(|control| &control.operators).any(|it| !it.moves_a_piece());
        Self {
            task,
            heuristic,
            tuning,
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
            patience,
            deepening_ends: None,
            end: None,
        }
    }

    fn load(&mut self, row: &[u64]) {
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
    fn closed_list(&mut self, row: &[u64]) -> std::ops::Range<usize> {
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
    fn find_successors(&mut self, row: &[u64], cost: u32, closed: std::ops::Range<usize>) -> Result<bool> {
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

    /// Queues a state at its total bound, unless it is known at no more cost.
    #[inline]
    fn keep(&mut self, row: &[u64], node: SearchNode, total: i64, search: &mut impl Offer<Open>) {
        let state = self.states.id(row);
        match self.nodes.get_mut(state as usize) {
            Some(known) if known.cost <= node.cost => return,
            Some(known) => *known = node,
            None => self.nodes.push(node),
        }
        search.offer((state, node.cost), total, true);
    }

    fn is_deepening(&mut self) -> bool {
        let is_due =
            self.deepening_ends.is_none() && self.expansions.is_multiple_of(self.tuning.expansions_per_memory_check);
        if is_due && self.meter.monitor.is_short_of_memory() {
            self.deepening_ends =
                Some((self.expansions + self.tuning.expansions_per_memory_check) * self.tuning.deepening_patience);
        }
        self.deepening_ends.is_some_and(|end| self.expansions < end)
    }

    /// Searches depth first below the last of `way`. Leaves the way to a goal there, if one is within `limit`.
    fn deepen(&mut self, way: &mut Vec<Vec<u64>>, cost: u32, limit: i64) -> Result<Deepened> {
        let (row, first) = (way[way.len() - 1].clone(), self.successors.len());
        if way.len() > MAX_DEPTH || !self.is_deepening() {
            return Ok(Deepened::GivenUp);
        }
        if self.find_successors(&row, cost, 0..0)? {
            return Ok(Deepened::Goal(cost));
        }
        let mut least = None::<i64>;
        while self.successors.len() > first
            && let Some(Successor { cost, bound }) = self.successors.pop()
        {
            let row = self.successor_rows.split_off(self.successor_rows.len() - row.len());
            let total = i64::from(cost) + bound;
            let is_kept = || self.states.find(&row).is_some_and(|state| self.nodes[state as usize].cost <= cost);
            let cut_off = if way.contains(&row) || is_kept() {
                None
            } else if total > limit {
                Some(total)
            } else {
                way.push(row);
                let deepened = self.deepen(way, cost, limit)?;
                let Deepened::CutOff(total) = deepened else { return Ok(deepened) };
                way.pop();
                total
            };
            least = least.into_iter().chain(cut_off).min();
        }
        Ok(Deepened::CutOff(least))
    }

    /// Every state from a start to the goal, with the walks filled in.
    fn way(&mut self, end: End) -> (i64, Vec<Unpacked>) {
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

#[derive(Clone, Copy)]
enum Deepened {
    /// At this cost.
    Goal(u32),
    /// With the least total bound above the limit, unless everything below is dead or kept.
    CutOff(Option<i64>),
    GivenUp,
}

impl Space<Open> for AStar<'_, '_> {
    fn expand(&mut self, (state, cost): Open, total: i64, search: &mut impl Offer<Open>) -> Result<Flow> {
        if self.nodes[state as usize].cost < cost {
            return Ok(Flow::GoOn);
        }
        if self.expansions > self.patience {
            return Ok(Flow::Stop);
        }
        let row = PackedState::from_slice(self.states.row(state));
        self.successors.clear();
        self.successor_rows.clear();
        if self.is_deepening() {
            let mut way = vec![row.to_vec()];
            match self.deepen(&mut way, cost, total)? {
                Deepened::Goal(cost) => {
                    self.end = Some(End { state, rows: way.split_off(1), cost });
                    return Ok(Flow::Stop);
                }
                Deepened::CutOff(next) => search.offer((state, cost), next.unwrap_or(total), next.is_some()),
                Deepened::GivenUp => {
                    self.deepening_ends = Some(0);
                    search.offer((state, cost), total, true);
                }
            }
            return Ok(Flow::GoOn);
        }
        let closed = self.closed_list(&row);
        if self.find_successors(&row, cost, closed)? {
            self.end = Some(End { state, rows: Vec::new(), cost });
            return Ok(Flow::Stop);
        }
        let rows = std::mem::take(&mut self.successor_rows);
        for (index, row) in rows.chunks(row.len()).enumerate() {
            let Successor { cost, bound } = self.successors[index];
            self.keep(row, SearchNode { cost, parent: state }, total.max(i64::from(cost) + bound), search);
        }
        self.successor_rows = rows;
        Ok(Flow::GoOn)
    }
}
