//! The fields of `routes` that the program reads.

use crate::data::value::CostUnit;
use crate::runtime::step::Problem;
use std::ops::RangeInclusive;

use super::General;
use super::graph::{Graph, GraphExtent, Link};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::Influence;
use crate::data::board::Bits;
use crate::data::value::{Layer, RouteCount, Routes};
use crate::runtime::step::Trail;

impl General<'_, '_> {
    pub(super) fn routes(&mut self) -> Result<Routes> {
        let problem = self.space.problem;
        let mut graph = self.graph(self.extent_of_routes())?;
        let Some(&goal) = graph.goals.first() else { return Ok(Routes::none()) };
        let best = graph.states[goal as usize].1;
        let mut routes = Routes { cost: best.into(), ..Routes::none() };
        if problem.search.demand.all_routes || problem.search.demand.first_route {
            let horizon = graph.unit.last_tie(best, self.cheapest_way(&graph, goal)?.len() - 1);
            graph.goals.retain(|&goal| graph.states[goal as usize].1 <= horizon);
            let latest = match graph.is_acyclic() {
                true => graph.on_routes(),
                false => graph.latest(horizon, &mut self.space.evaluator.context.meter)?,
            };
            let on_route = graph.states.iter().zip(&latest).filter(|(_, latest)| latest.is_some());
            let cells = on_route.flat_map(|((state, _), _)| self.space.cells(*state));
            routes.cells = Ok(Layer::of_cells(cells.map(|cell| cell.0).collect::<Bits>()));
            if problem.search.demand.first_route {
                let on_route =
                    graph.states.iter().zip(&latest).filter_map(|(&(state, _), latest)| Some((state, (*latest)?)));
                routes.first = self.space.first_route(&on_route.collect());
                unless_fatal(routes.first.clone())?;
            }
            routes.count = count(problem, &graph, &latest, self.starts_among(&graph)?, best..=horizon);
        }
        if problem.search.demand.one_route
            && let Some(trail) = self.one_trail(&graph)?
        {
            problem.follow_from_start(self.space.evaluator, &trail)?.describe(&mut routes);
        }
        Ok(routes)
    }

    pub(super) fn extent_of_routes(&self) -> GraphExtent {
        let (rules, demand) = (self.space.problem.rules, self.space.problem.search.demand);
        // Only a wait, or the rounding of reals, can make up for reaching a state later than need be.
        let has_slack = rules.may(Influence::Waits) || rules.unit == CostUnit::Real;
        if has_slack && (demand.all_routes || demand.first_route) { GraphExtent::Cheapest } else { GraphExtent::Tight }
    }

    /// Says for each state of the graph whether it is a start.
    pub(super) fn starts_among(&mut self, graph: &Graph) -> Result<Vec<bool>> {
        let starts: hashbrown::HashSet<_> = self.space.starts()?.into_iter().collect();
        Ok(graph.states.iter().map(|(state, cost)| *cost == 0 && starts.contains(state)).collect())
    }

    pub(super) fn one_trail(&mut self, graph: &Graph) -> Result<Option<Trail>> {
        graph.goals.first().map_or(Ok(None), |&goal| self.trail_to(graph, goal))
    }

    pub(super) fn trail_to(&mut self, graph: &Graph, state: u32) -> Result<Option<Trail>> {
        let way = self.cheapest_way(graph, state)?;
        Ok(Trail::through(way.into_iter().rev().map(|index| self.space.unpack(graph.states[index as usize].0))))
    }

    /// The states of one cheapest route, from this goal back to a start.
    fn cheapest_way(&mut self, graph: &Graph, goal: u32) -> Result<Vec<u32>> {
        // Each state was found from one before it, so going back through the links ends at a start.
        let (mut visited, is_start) = (vec![goal], self.starts_among(graph)?);
        for link in graph.links.iter().rev() {
            let first = visited[visited.len() - 1];
            let is_tight = || graph.total_after(link) == Some(graph.states[first as usize].1);
            if link.to == first && link.from < first && !is_start[first as usize] && is_tight() {
                visited.push(link.from);
            }
        }
        Ok(visited)
    }
}

impl Graph {
    /// Whether each link of a graph of cheapest routes leads to a later state, at exactly its least cost.
    fn is_acyclic(&self) -> bool {
        self.is_tight && self.timings.iter().all(|timing| timing.cost > 0)
    }

    /// [`Self::latest`] for such a graph, in one pass.
    fn on_routes(&self) -> Vec<Option<i64>> {
        let mut latest = vec![None; self.states.len()];
        self.goals.iter().for_each(|&goal| latest[goal as usize] = Some(self.states[goal as usize].1));
        for link in self.links.iter().rev() {
            if latest[link.to as usize].is_some() {
                latest[link.from as usize] = Some(self.states[link.from as usize].1);
            }
        }
        latest
    }

    fn total_after(&self, link: &Link) -> Option<i64> {
        self.timings[link.timing as usize].after(self.states[link.from as usize].1, self.unit)
    }
}

/// Without free or waiting moves, each move of a cheapest route leads to a later state, so one pass adds them up.
fn count(
    problem: &Problem,
    graph: &Graph,
    latest: &[Option<i64>],
    is_start: Vec<bool>,
    cheapest: RangeInclusive<i64>,
) -> Result<RouteCount> {
    let is_on_route =
        |link: &&Link| latest[link.to as usize].is_some() && graph.total_after(link) <= latest[link.to as usize];
    let mut links = Vec::with_capacity(graph.links.len());
    for link in graph.links.iter().filter(is_on_route) {
        problem.check_countable(&graph.timings[link.timing as usize], graph.states[link.from as usize].1, &cheapest)?;
        links.push((link.from, link.to));
    }
    Ok(RouteCount::of(is_start, links, graph.goals.clone()))
}
