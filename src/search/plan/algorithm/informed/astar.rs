//! A* on a task, with iterative deepening once memory runs short.
//!
//! When no more may be kept, the cheapest open state is searched depth first, up to its bound, and goes back on the
//! frontier with the least bound that was cut off. That is as exact, but slower, so it is given up in the end.

use super::graph::{End, Found, NO_PARENT, PackedState, SearchNode, Successor, TaskGraph};
use super::patterns::Heuristic;
use super::task::Task;
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::base::tuning::Tuning;
use crate::search::engine::{BucketQueue, Flow, Offer, Search, Space, Trusting};

const MAX_DEPTH: usize = 1 << 9;

/// `None` if it has not ended after `patience` expansions.
pub(super) fn search(
    task: &Task,
    heuristic: &Heuristic,
    patience: u64,
    tuning: &Tuning,
    meter: &mut Meter,
    effort: &mut Effort,
) -> Result<Option<Found>> {
    let mut astar =
        AStar { graph: TaskGraph::new(task, heuristic, meter), tuning, patience, deepening_ends: None, end: None };
    let mut search = Search::new(Trusting, BucketQueue::default());
    for (row, bound) in astar.graph.starts() {
        astar.keep(&row, SearchNode { cost: 0, parent: NO_PARENT }, bound, &mut search);
    }
    search.run(&mut astar)?;
    effort.states += astar.graph.expansions;
    Ok(match astar.end.take() {
        Some(end) => Some(Some(astar.graph.way(end))),
        None => (astar.graph.expansions <= patience).then_some(None),
    })
}

/// A state's number, and the cost with which it was queued.
type Open = (u32, u32);

struct AStar<'s, 'm> {
    graph: TaskGraph<'s, 'm>,
    tuning: &'s Tuning,
    patience: u64,
    /// Once memory has run short: the number of expansions at which iterative deepening is given up.
    deepening_ends: Option<u64>,
    end: Option<End>,
}

impl AStar<'_, '_> {
    /// Queues a state at its total bound, unless it is known at no more cost.
    #[inline]
    fn keep(&mut self, row: &[u64], node: SearchNode, total: i64, search: &mut impl Offer<Open>) {
        let state = self.graph.states.id(row);
        match self.graph.nodes.get_mut(state as usize) {
            Some(known) if known.cost <= node.cost => return,
            Some(known) => *known = node,
            None => self.graph.nodes.push(node),
        }
        search.offer((state, node.cost), total, true);
    }

    fn is_deepening(&mut self) -> bool {
        let is_due = self.deepening_ends.is_none()
            && self.graph.expansions.is_multiple_of(self.tuning.expansions_per_memory_check);
        if is_due && self.graph.meter.monitor.is_short_of_memory() {
            self.deepening_ends = Some(
                (self.graph.expansions + self.tuning.expansions_per_memory_check) * self.tuning.deepening_patience,
            );
        }
        self.deepening_ends.is_some_and(|end| self.graph.expansions < end)
    }

    /// Searches depth first below the last of `way`. Leaves the way to a goal there, if one is within `limit`.
    fn deepen(&mut self, way: &mut Vec<Vec<u64>>, cost: u32, limit: i64) -> Result<Deepened> {
        let (row, first) = (way[way.len() - 1].clone(), self.graph.successors.len());
        if way.len() > MAX_DEPTH || !self.is_deepening() {
            return Ok(Deepened::GivenUp);
        }
        if self.graph.find_successors(&row, cost, 0..0)? {
            return Ok(Deepened::Goal(cost));
        }
        let mut least = None::<i64>;
        while self.graph.successors.len() > first
            && let Some(Successor { cost, bound }) = self.graph.successors.pop()
        {
            let row = self.graph.successor_rows.split_off(self.graph.successor_rows.len() - row.len());
            let total = i64::from(cost) + bound;
            let is_kept =
                || self.graph.states.find(&row).is_some_and(|state| self.graph.nodes[state as usize].cost <= cost);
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
        if self.graph.nodes[state as usize].cost < cost {
            return Ok(Flow::GoOn);
        }
        if self.graph.expansions > self.patience {
            return Ok(Flow::Stop);
        }
        let row = PackedState::from_slice(self.graph.states.row(state));
        self.graph.successors.clear();
        self.graph.successor_rows.clear();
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
        let closed = self.graph.closed_list(&row);
        if self.graph.find_successors(&row, cost, closed)? {
            self.end = Some(End { state, rows: Vec::new(), cost });
            return Ok(Flow::Stop);
        }
        let rows = std::mem::take(&mut self.graph.successor_rows);
        for (index, row) in rows.chunks(row.len()).enumerate() {
            let Successor { cost, bound } = self.graph.successors[index];
            self.keep(row, SearchNode { cost, parent: state }, total.max(i64::from(cost) + bound), search);
        }
        self.graph.successor_rows = rows;
        Ok(Flow::GoOn)
    }
}
