//! Least costs under `allow negative cost`, where a later move can make a state cheaper, so that no search may stop early.
//!
//! The whole graph of states is built first. States that no circle leads to are settled in topological order, in one pass.
//! The rest go through the Bellman–Ford algorithm with a queue. Its parents form a circle only if that circle earns, and
//! sooner or later they do so if there is one, so they are looked at from time to time.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{General, Next, Visit};
use crate::base::stop::Result;
use crate::data::value::CostUnit;
use crate::runtime::step::{Timing, negative_cycle};
use crate::search::engine::Packed;

/// The states by number, with their moves. Goals are not gone beyond.
#[derive(Default)]
struct SignedGraph {
    states: Vec<Packed>,
    goals: Vec<u32>,
    /// The target and the cost of each move, in the order of the states that they are made from.
    moves: Vec<(u32, i64)>,
    /// For each state, where its moves end.
    ends: Vec<usize>,
    /// For each state, the least cost so far, and the state before it on that way.
    labels: Vec<Option<(i64, Option<u32>)>>,
}

/// The number of each state, counted from 1. The first valuations have an array over the cells, and the rest are hashed.
struct StateNumbers {
    cells: usize,
    planes: Vec<Vec<u32>>,
    hashed: HashMap<Packed, u32>,
}

impl StateNumbers {
    fn new(cells: usize) -> Self {
        const MAX_SLOTS_IN_PLANES: usize = 1 << 24;
        const MAX_PLANES: usize = 64;
        let planes = vec![Vec::new(); (MAX_SLOTS_IN_PLANES / cells).clamp(1, MAX_PLANES)];
        Self { cells, planes, hashed: HashMap::new() }
    }

    /// It is 0 for a state that has no number yet.
    fn slot(&mut self, state: Packed) -> &mut u32 {
        match self.planes.get_mut(state.valuation as usize) {
            Some(plane) => {
                plane.resize(self.cells, 0);
                &mut plane[state.cell as usize]
            }
            None => self.hashed.entry(state).or_default(),
        }
    }
}

impl SignedGraph {
    fn moves_of(&self, state: u32) -> std::ops::Range<usize> {
        state.checked_sub(1).map_or(0, |before| self.ends[before as usize])..self.ends[state as usize]
    }

    fn cost(&self, state: u32) -> Option<i64> {
        self.labels[state as usize].map(|(cost, _)| cost)
    }

    fn parent(&self, state: u32) -> Option<u32> {
        self.labels[state as usize]?.1
    }

    /// Makes one move. Says whether that lowered the cost of its target, or gives `None` on overflow.
    fn relax(&mut self, from: u32, (to, cost): (u32, i64)) -> Option<bool> {
        let Some(before) = self.cost(from) else { return Some(false) };
        let after = before.checked_add(cost)?;
        let gains = self.cost(to).is_none_or(|known| after < known);
        if gains {
            self.labels[to as usize] = Some((after, Some(from)));
        }
        Some(gains)
    }

    /// Says for each state whether a goal can be reached from it.
    fn leading_to_goals(&self) -> Vec<bool> {
        let sources = 0..self.states.len() as u32;
        let mut backwards: Vec<(u32, u32)> =
            sources.flat_map(|from| self.moves[self.moves_of(from)].iter().map(move |&(to, _)| (to, from))).collect();
        backwards.sort_unstable();
        let (mut leads, mut pending) = (vec![false; self.states.len()], self.goals.clone());
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut leads[state as usize], true) {
                let arriving = &backwards[backwards.partition_point(|&(to, _)| to < state)..];
                pending.extend(arriving.iter().take_while(|&&(to, _)| to == state).map(|&(_, from)| from));
            }
        }
        leads
    }

    fn parents_form_a_circle(&self) -> bool {
        // Each state is marked with the first state from which a walk along the parents has come to it.
        let mut marks = vec![None; self.states.len()];
        (0..self.states.len() as u32).any(|first| {
            let mut walk = std::iter::successors(Some(first), |&state| self.parent(state));
            let met = walk.find_map(|state| {
                let mark = marks[state as usize];
                marks[state as usize] = mark.or(Some(first));
                mark
            });
            met == Some(first)
        })
    }
}

impl General<'_, '_> {
    pub(super) fn has_signed_costs(&self) -> bool {
        self.space.problem.rules.unit == CostUnit::Signed
    }

    /// Shows the visitor the states, cheapest first. If the search has a goal, it is shown only the goals.
    pub(super) fn explore_with_signed_costs(&mut self, visit: &mut dyn Visit) -> Result<()> {
        let starts: Vec<_> = self.space.starts()?.into_iter().map(|start| (start, 0)).collect();
        let graph = self.settled_graph(&starts)?;
        let has_goal = self.space.problem.search.has_goal();
        let mut shown = if has_goal { graph.goals.clone() } else { (0..graph.states.len() as u32).collect() };
        shown.sort_by_key(|&state| graph.cost(state));
        for (state, cost) in shown.into_iter().filter_map(|state| Some((state, graph.cost(state)?))) {
            if let Next::Stop = visit.state(&mut self.space, graph.states[state as usize], cost)? {
                break;
            }
        }
        Ok(())
    }

    /// The states of a cheapest way to the wanted state, or else to a goal. It is empty if there is none.
    pub(super) fn way_with_signed_costs(
        &mut self,
        starts: &[(Packed, i64)],
        wanted: Option<Packed>,
    ) -> Result<Vec<Packed>> {
        let graph = self.settled_graph(starts)?;
        let end = match wanted {
            Some(wanted) => graph.states.iter().position(|&state| state == wanted).map(|index| index as u32),
            None => graph.goals.iter().copied().min_by_key(|&goal| graph.cost(goal)),
        };
        let way: Vec<u32> = std::iter::successors(end, |&state| graph.parent(state)).collect();
        Ok(way.into_iter().rev().map(|state| graph.states[state as usize]).collect())
    }

    fn settled_graph(&mut self, starts: &[(Packed, i64)]) -> Result<SignedGraph> {
        let mut graph = self.signed_graph(starts)?;
        let unsettled = self.settle_in_order(&mut graph)?;
        if !unsettled.is_empty() {
            self.settle_circles(&mut graph, unsettled)?;
        }
        Ok(graph)
    }

    fn signed_graph(&mut self, starts: &[(Packed, i64)]) -> Result<SignedGraph> {
        let mut graph = SignedGraph { states: starts.iter().map(|start| start.0).collect(), ..Default::default() };
        let mut numbers = StateNumbers::new(if self.space.layout().has_own_cell { self.frame() } else { 1 });
        (1..).zip(&graph.states).for_each(|(number, &start)| *numbers.slot(start) = number);
        while let Some(&state) = graph.states.get(graph.ends.len()) {
            self.effort.states += 1;
            if self.space.problem.search.has_goal() && self.space.is_goal(state)? {
                graph.goals.push(graph.ends.len() as u32);
            } else {
                self.space.moves(state, &mut |target, timing: &Timing| {
                    let number = numbers.slot(target);
                    if *number == 0 {
                        graph.states.push(target);
                        *number = graph.states.len() as u32;
                    }
                    graph.moves.push((*number - 1, timing.cost));
                })?;
            }
            graph.ends.push(graph.moves.len());
        }
        graph.labels = (0..graph.states.len()).map(|index| starts.get(index).map(|start| (start.1, None))).collect();
        Ok(graph)
    }

    /// Kahn's algorithm. Gives the states that are left, which lie on a circle or behind one.
    fn settle_in_order(&mut self, graph: &mut SignedGraph) -> Result<VecDeque<u32>> {
        let mut arriving = vec![0_u32; graph.states.len()];
        graph.moves.iter().for_each(|&(to, _)| arriving[to as usize] += 1);
        let states = 0..graph.states.len() as u32;
        let mut ready: Vec<u32> = states.clone().filter(|&state| arriving[state as usize] == 0).collect();
        while let Some(state) = ready.pop() {
            self.space.evaluator.context.meter.spend(2)?;
            for index in graph.moves_of(state) {
                let made @ (to, _) = graph.moves[index];
                graph.relax(state, made).ok_or_else(|| self.space.problem.cost_overflow())?;
                arriving[to as usize] -= 1;
                if arriving[to as usize] == 0 {
                    ready.push(to);
                }
            }
        }
        Ok(states.filter(|&state| arriving[state as usize] > 0).collect())
    }

    fn settle_circles(&mut self, graph: &mut SignedGraph, mut queue: VecDeque<u32>) -> Result<()> {
        let (problem, count) = (self.space.problem, graph.states.len());
        // A circle from which no goal can be reached is on no route, whatever it earns.
        let matters = if problem.search.has_goal() { graph.leading_to_goals() } else { vec![true; count] };
        let mut is_queued = vec![false; count];
        queue.iter().for_each(|&state| is_queued[state as usize] = true);
        let mut turns = 0;
        while let Some(state) = queue.pop_front() {
            self.space.evaluator.context.meter.spend(4)?;
            is_queued[state as usize] = false;
            for index in graph.moves_of(state) {
                let made @ (to, _) = graph.moves[index];
                let gains = matters[to as usize] && graph.relax(state, made).ok_or_else(|| problem.cost_overflow())?;
                if gains && !std::mem::replace(&mut is_queued[to as usize], true) {
                    queue.push_back(to);
                }
            }
            turns += 1;
            if turns % count == 0 && graph.parents_form_a_circle() {
                return Err(negative_cycle().at(problem.span).into());
            }
        }
        Ok(())
    }
}
