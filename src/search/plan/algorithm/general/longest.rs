//! `longest`: a depth-first search over the ways that enter no cell twice.
//!
//! Without a state, a cell with two neighbours can only be passed straight through, so each corridor is contracted to one
//! arc between junctions. A way is given up once it could not beat the best even by entering every cell that is left by
//! its dearest arc, or once it has used every cell from which a goal is entered.
//!
//! That needs the graph of all states. With a variable, such as a counter, the graph can be far larger than the set of
//! ways, since it also has the states that only going in circles leads to. So there, building the graph takes turns with
//! trying the ways one by one, each with a growing budget.

use smallvec::SmallVec;

use super::General;
use super::graph::{Graph, GraphExtent};
use crate::base::interner::Interner;
use crate::base::stop::Result;
use crate::data::value::CostUnit;
use crate::runtime::step::Timing;
use crate::search::engine::Packed;

pub(super) struct LongestRoute {
    pub cost: i64,
    pub states: Vec<Packed>,
}

#[derive(Clone, Copy)]
struct Arc {
    /// A state of the graph, and the number of its cell among those of the junctions.
    to: u32,
    cell: u32,
    cost: i64,
    /// The state after the first move.
    via: u32,
}

/// The graph's moves by state, and which states only lie in a corridor.
struct Corridors {
    onward: Vec<SmallVec<[(u32, i64); 4]>>,
    is_corridor: Vec<bool>,
}

impl Corridors {
    /// The states from `via` to the next junction, each with the cost of the move there. It ends early at a one-way move.
    fn from(&self, mut before: u32, via: (u32, i64)) -> impl Iterator<Item = (u32, i64)> {
        std::iter::successors(Some(via), move |&(state, _)| {
            let from = std::mem::replace(&mut before, state);
            self.onward[state as usize].iter().copied().find(|&(to, _)| self.is_corridor[state as usize] && to != from)
        })
    }
}

impl General<'_, '_> {
    pub(super) fn longest(&mut self) -> Result<Option<LongestRoute>> {
        // The graph and its bounds rest on least costs, which rules that earn need not have.
        if self.has_signed_costs() {
            return self.try_every_way();
        }
        if self.space.problem.rules.slots.is_empty() {
            let graph = self.graph(GraphExtent::Whole)?;
            return self.longest_in(&graph);
        }
        let mut budget = self.space.evaluator.speculation_budget();
        loop {
            match self.within_budget(budget, |general| general.graph(GraphExtent::Whole)) {
                Ok(Some(graph)) => return self.longest_in(&graph),
                Ok(None) if !self.space.evaluator.context.meter.monitor.is_short_of_memory() => {}
                // A fault may lie in a step that no way takes.
                Err(stop) if stop.is_fatal() || stop.refusal().is_some() => return Err(stop),
                Ok(None) | Err(_) => return self.try_every_way(),
            }
            budget = budget.saturating_mul(4);
            if let Some(way) = self.within_budget(budget, Self::try_every_way)? {
                return Ok(way);
            }
        }
    }

    fn within_budget<T>(&mut self, units: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let outer = self.space.evaluator.context.meter.begin_budget(units);
        let result = work(self);
        self.space.evaluator.context.meter.end_budget(outer, result)
    }

    fn try_every_way(&mut self) -> Result<Option<LongestRoute>> {
        let (problem, mut is_used) = (self.space.problem, vec![false; self.frame()]);
        let (mut way, mut best) = (Vec::<Packed>::new(), None::<LongestRoute>);
        // Each option has the number of states before it on its way.
        let mut options: Vec<(usize, Packed, i64)> = self.space.starts()?.into_iter().map(|it| (0, it, 0)).collect();
        let mut moves: Vec<(Packed, Timing)> = Vec::new();
        while let Some((depth, state, total)) = options.pop() {
            way.drain(depth..).flat_map(|left| self.space.cells(left)).for_each(|cell| is_used[cell.index()] = false);
            way.push(state);
            self.space.cells(state).for_each(|cell| is_used[cell.index()] = true);
            self.effort.states += 1;
            if self.space.is_goal(state)? {
                if best.as_ref().is_none_or(|best| total > best.cost) {
                    best = Some(LongestRoute { cost: total, states: way.clone() });
                }
                continue;
            }
            self.space.moves(state, &mut |target, timing: &Timing| moves.push((target, *timing)))?;
            for (target, timing) in moves.drain(..) {
                if self.space.cells(target).all(|cell| !is_used[cell.index()]) {
                    options.push((depth + 1, target, problem.total_after(&timing, total)?));
                }
            }
        }
        Ok(best)
    }

    fn longest_in(&mut self, graph: &Graph) -> Result<Option<LongestRoute>> {
        let (is_start, mut is_goal) = (self.starts_among(graph)?, vec![false; graph.states.len()]);
        graph.goals.iter().for_each(|&goal| is_goal[goal as usize] = true);
        let corridors = self.corridors(graph, |state| is_start[state] || is_goal[state])?;
        let (mut cells, mut arcs) = (Interner::default(), vec![Vec::<Arc>::new(); graph.states.len()]);
        let mut cell_of = |state: u32| cells.id(self.space.cells(graph.states[state as usize].0).next());
        let starts: Vec<Arc> = (0..graph.states.len() as u32)
            .filter(|&state| is_start[state as usize])
            .map(|to| Arc { to, cell: cell_of(to), cost: 0, via: to })
            .collect();
        for (from, arcs) in (0..).zip(&mut arcs).filter(|(from, _)| !corridors.is_corridor[*from as usize]) {
            for &via in &corridors.onward[from as usize] {
                let end = corridors
                    .from(from, via)
                    .try_fold((from, 0_i64), |(_, total), (to, cost)| Some((to, total.checked_add(cost)?)));
                let (to, cost) = end.ok_or_else(|| self.space.problem.cost_overflow())?;
                arcs.extend((!corridors.is_corridor[to as usize]).then(|| Arc {
                    to,
                    cell: cell_of(to),
                    cost,
                    via: via.0,
                }));
            }
            arcs.sort_by_key(|arc| -arc.cost);
        }
        let Some((cost, way)) = self.deepest(&starts, &arcs, &is_goal, cells.items.len())? else { return Ok(None) };
        let passed =
            way.array_windows().flat_map(|[before, arc]| corridors.from(before.to, (arc.via, 0)).map(|it| it.0));
        Ok(Some(LongestRoute {
            cost,
            states: [way[0].to].into_iter().chain(passed).map(|state| graph.states[state as usize].0).collect(),
        }))
    }

    /// Leaves out the states that lead to no goal, and of several moves between two states keeps the dearest.
    fn corridors(&mut self, graph: &Graph, is_end: impl Fn(usize) -> bool) -> Result<Corridors> {
        let leads_on = self.latest_at_all(graph)?;
        let mut onward = vec![SmallVec::<[(u32, i64); 4]>::new(); graph.states.len()];
        let mut neighbours = vec![SmallVec::<[u32; 3]>::new(); graph.states.len()];
        for link in graph.links.iter().filter(|link| link.from != link.to && leads_on[link.to as usize].is_some()) {
            onward[link.from as usize].push((link.to, graph.timings[link.timing as usize].cost));
            for (state, other) in [(link.from, link.to), (link.to, link.from)] {
                let known = &mut neighbours[state as usize];
                known.extend((known.len() < 3 && !known.contains(&other)).then_some(other));
            }
        }
        for moves in &mut onward {
            moves.sort_unstable_by_key(|&(to, cost)| (to, -cost));
            moves.dedup_by_key(|(to, _)| *to);
        }
        // Reals must be added in the order of the way, so their corridors cannot be added up beforehand.
        let may_contract = self.space.problem.rules.slots.is_empty()
            && self.space.layout().has_own_cell
            && graph.unit != CostUnit::Real;
        let is_corridor =
            (0..onward.len()).map(|state| may_contract && neighbours[state].len() == 2 && !is_end(state)).collect();
        Ok(Corridors { onward, is_corridor })
    }

    /// The cost and the arcs of the longest way.
    fn deepest(
        &mut self,
        starts: &[Arc],
        arcs: &[Vec<Arc>],
        is_goal: &[bool],
        cells: usize,
    ) -> Result<Option<(i64, Vec<Arc>)>> {
        let (mut dearest, mut is_entrance) = (vec![0; cells], vec![false; cells]);
        for arc in arcs.iter().flatten().chain(starts) {
            dearest[arc.cell as usize] = arc.cost.max(dearest[arc.cell as usize]);
            is_entrance[arc.cell as usize] |= arcs[arc.to as usize].iter().any(|onward| is_goal[onward.to as usize]);
        }
        // The bound is the sum of the dearest arcs into the cells that are left. There is none if that cannot be added up.
        let unit = self.space.problem.rules.unit;
        let sum = dearest.iter().try_fold(0_i64, |sum, &cost| sum.checked_add(cost)).filter(|_| unit != CostUnit::Real);
        let has_bound = sum.is_some();
        if !has_bound {
            dearest.fill(0);
        }
        let mut left = sum.unwrap_or(0);
        let mut entrances = is_entrance.iter().filter(|&&is| is).count();
        let (mut is_used, mut way) = (vec![false; cells], Vec::<(Arc, i64, std::slice::Iter<Arc>)>::new());
        let (mut options, mut total, mut best) = (starts.iter(), 0, None::<(i64, Vec<Arc>)>);
        let (mut to_beat, guard_bits) = (-1, self.space.problem.rules.unit.guard_bits());
        loop {
            let Some(&arc) = options.next() else {
                let Some((arc, before, rest)) = way.pop() else { return Ok(best) };
                let cell = arc.cell as usize;
                (is_used[cell], options, total, left) = (false, rest, before, left + dearest[cell]);
                entrances += usize::from(is_entrance[cell]);
                continue;
            };
            let cell = arc.cell as usize;
            if is_used[cell] || has_bound && total + arc.cost + (left - dearest[cell]) <= to_beat {
                continue;
            }
            self.space.evaluator.context.meter.spend(2)?;
            let Some(after) = unit.add(total, arc.cost).filter(|after| after & guard_bits == 0) else {
                return Err(self.space.problem.cost_overflow());
            };
            if is_goal[arc.to as usize] {
                if after > to_beat {
                    (to_beat, best) = (after, Some((after, way.iter().map(|(arc, ..)| *arc).chain([arc]).collect())));
                }
            } else if entrances > 0 {
                way.push((arc, total, std::mem::replace(&mut options, arcs[arc.to as usize].iter())));
                (is_used[cell], total, left) = (true, after, left - dearest[cell]);
                entrances -= usize::from(is_entrance[cell]);
                self.effort.states += 1;
            }
        }
    }
}
