//! A* on a task, with iterative deepening once memory runs short.
//!
//! A long search takes its states in batches with the same total bound. The states of a batch are expanded against the graph as
//! it was before the batch, by all threads, and their successors are then entered in order. The size of a batch depends only on
//! the work so far, so the route is the same on any number of threads. A task without walks has no batches: most of its time
//! goes to entering successors, which one thread does, and batches would make it slower to dive to a goal.
//!
//! When no more may be kept, the cheapest open state is searched depth first, up to its bound, and goes back on the
//! frontier with the least bound that was cut off. That is as exact, but slower, so it is given up in the end.

use std::ops::Range;
use std::sync::Mutex;

use super::Progress;
use super::expander::{Expander, Successor, Successors};
use super::graph::{End, Found, NO_PARENT, SearchNode, TaskGraph};
use crate::base::meter::Meter;
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::search::engine::{BucketQueue, Frontier};

const MAX_DEPTH: usize = 1 << 9;

/// `None` if it has not ended after `patience` expansions.
pub(super) fn search(
    evaluator: &mut Evaluator,
    graph: &mut TaskGraph,
    patience: u64,
    progress: Progress,
) -> Result<Option<Found>> {
    let (expander, spare) = (Expander::new(graph), Mutex::default());
    let mut astar = AStar { graph, expander, spare, open: BucketQueue::default(), deepening_ends: None };
    astar.expander.find_starts(astar.graph);
    enter(astar.graph, &mut astar.open, &astar.expander.found, 0);
    let (mut batch, mut next_look) = (Vec::new(), 0);
    while let Some((first, total)) = astar.open.pop() {
        if astar.graph.expansions > patience {
            return Ok(None);
        }
        if astar.graph.expansions >= next_look {
            next_look = astar.graph.expansions + astar.graph.problem.tuning.expansions_per_memory_check;
            progress(evaluator, total)?;
            astar.look_at_memory(&evaluator.context.meter);
        }
        let end = match astar.is_deepening() {
            true => astar.deepen_from(evaluator, first, total)?,
            false => astar.expand_batch(evaluator, first, total, &mut batch)?,
        };
        if let Some(end) = end {
            return Ok(Some(Some(astar.graph.way(end))));
        }
    }
    Ok(Some(None))
}

/// A state's cost when it was queued, with the state's own number as the parent.
type Open = SearchNode;

/// A state of a batch, with its part of the closed lists.
type Entry = (Open, Range<usize>);

struct AStar<'g, 's> {
    graph: &'g mut TaskGraph<'s>,
    expander: Expander<'s>,
    /// Those that threads have used for earlier batches.
    spare: Mutex<Vec<Expander<'s>>>,
    open: BucketQueue<Open>,
    /// Once memory has run short: the number of expansions at which iterative deepening is given up.
    deepening_ends: Option<u64>,
}

/// Queues each successor at its total bound, or at `least_total` if that is more, unless it is known at no more cost.
fn enter(graph: &mut TaskGraph, open: &mut BucketQueue<Open>, found: &Successors, least_total: i64) {
    for (&Successor { node, bound }, row) in found.with_rows(graph.packing.words) {
        let state = graph.states.id(row);
        match graph.nodes.get_mut(state as usize) {
            Some(known) if known.cost <= node.cost => continue,
            Some(known) => *known = node,
            None => graph.nodes.push(node),
        }
        open.push_if(true, Open { parent: state, ..node }, least_total.max(i64::from(node.cost) + bound));
    }
}

/// Expands some states of a batch, and gives their closed lists as they then are, end to end.
fn expand_all(graph: &TaskGraph, expander: &mut Expander, entries: &[Entry], meter: &mut Meter) -> Result<Vec<u16>> {
    let mut lists = Vec::with_capacity(entries.len() * entries.first().map_or(0, |(_, closed)| closed.len()));
    expander.found.clear();
    entries.iter().for_each(|(_, closed)| lists.extend_from_slice(&graph.closed[closed.clone()]));
    for (index, (open, closed)) in entries.iter().enumerate() {
        let list = &mut lists[index * closed.len()..][..closed.len()];
        expander.expand(graph, graph.states.row(open.parent), *open, list, meter)?;
    }
    Ok(lists)
}

impl AStar<'_, '_> {
    fn is_stale(&self, open: Open) -> bool {
        self.graph.nodes[open.parent as usize].cost < open.cost
    }

    fn expand_batch(
        &mut self,
        evaluator: &mut Evaluator,
        first: Open,
        total: i64,
        batch: &mut Vec<Entry>,
    ) -> Result<Option<End>> {
        let tuning = self.graph.problem.tuning;
        let (size, mut next) =
            (if self.graph.has_walks { tuning.batch_after(self.graph.expansions) } else { 1 }, Some(first));
        batch.clear();
        while let Some(open @ Open { cost, parent: state }) = next {
            if !self.is_stale(open) {
                // The bound of a goal is 0.
                if i64::from(cost) == total && self.graph.is_goal(evaluator, self.graph.states.row(state))? {
                    return Ok(Some(End { state, rows: Vec::new(), cost }));
                }
                batch.push((open, self.graph.closed_list(state)));
            }
            next = if batch.len() < size { self.open.pop_tie() } else { None };
        }
        self.graph.expansions += batch.len() as u64;
        if batch.len() < 2 * tuning.states_per_job || !evaluator.has_idle_helper() {
            let lists = expand_all(self.graph, &mut self.expander, batch, &mut evaluator.context.meter)?;
            self.close(batch, &lists);
            enter(self.graph, &mut self.open, &self.expander.found, total);
            return Ok(None);
        }
        let (graph, spare, jobs) = (&*self.graph, &self.spare, Vec::from_iter(batch.chunks(tuning.states_per_job)));
        let results = evaluator.on_all_threads(&jobs, &|| (), &|helper, (), entries| {
            let mut expander = { locked(spare).pop() }.unwrap_or_else(|| Expander::new(graph));
            expander.drops_known = true;
            let lists = expand_all(graph, &mut expander, entries, &mut helper.context.meter)?;
            let found = Successors { each: expander.found.each.clone(), rows: expander.found.rows.clone() };
            locked(spare).push(expander);
            Ok((lists, found))
        })?;
        for (entries, (lists, found)) in jobs.into_iter().zip(results) {
            self.close(entries, &lists);
            enter(self.graph, &mut self.open, &found, total);
        }
        Ok(None)
    }

    fn close(&mut self, entries: &[Entry], lists: &[u16]) {
        for (index, (_, closed)) in entries.iter().enumerate() {
            let list = &lists[index * closed.len()..];
            self.graph.closed[closed.clone()].iter_mut().zip(list).for_each(|(known, new)| *known = (*known).min(*new));
        }
    }

    fn look_at_memory(&mut self, meter: &Meter) {
        let tuning = self.graph.problem.tuning;
        if self.deepening_ends.is_none() && meter.monitor.is_short_of_memory() {
            self.deepening_ends =
                Some((self.graph.expansions + tuning.expansions_per_memory_check) * tuning.deepening_patience);
        }
    }

    fn is_deepening(&self) -> bool {
        self.deepening_ends.is_some_and(|end| self.graph.expansions < end)
    }

    fn deepen_from(&mut self, evaluator: &mut Evaluator, open: Open, total: i64) -> Result<Option<End>> {
        if self.is_stale(open) {
            return Ok(None);
        }
        let mut way = vec![self.graph.states.row(open.parent).to_vec()];
        self.expander.found.clear();
        match self.deepen(evaluator, &mut way, open.cost, total)? {
            Deepened::Goal(cost) => return Ok(Some(End { state: open.parent, rows: way.split_off(1), cost })),
            Deepened::CutOff(next) => self.open.push_if(next.is_some(), open, next.unwrap_or(total)),
            Deepened::GivenUp => {
                self.deepening_ends = Some(0);
                self.open.push_if(true, open, total);
            }
        }
        Ok(None)
    }

    /// Searches depth first below the last of `way`. Leaves the way to a goal there, if one is within `limit`.
    fn deepen(
        &mut self,
        evaluator: &mut Evaluator,
        way: &mut Vec<Vec<u64>>,
        cost: u32,
        limit: i64,
    ) -> Result<Deepened> {
        let (row, first) = (way[way.len() - 1].clone(), self.expander.found.each.len());
        if way.len() > MAX_DEPTH || !self.is_deepening() {
            return Ok(Deepened::GivenUp);
        }
        if self.graph.is_goal(evaluator, &row)? {
            return Ok(Deepened::Goal(cost));
        }
        self.graph.expansions += 1;
        let from = SearchNode { cost, parent: NO_PARENT };
        self.expander.expand(self.graph, &row, from, &mut [], &mut evaluator.context.meter)?;
        let mut least = None::<i64>;
        while self.expander.found.each.len() > first
            && let Some(Successor { node: SearchNode { cost, .. }, bound }) = self.expander.found.each.pop()
        {
            let rows = &mut self.expander.found.rows;
            let (row, total) = (rows.split_off(rows.len() - row.len()), i64::from(cost) + bound);
            let is_kept =
                || self.graph.states.find(&row).is_some_and(|state| self.graph.nodes[state as usize].cost <= cost);
            let cut_off = if way.contains(&row) || is_kept() {
                None
            } else if total > limit {
                Some(total)
            } else {
                way.push(row);
                let deepened = self.deepen(evaluator, way, cost, limit)?;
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
