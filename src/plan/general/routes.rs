//! The fields of `routes` that the program reads.

use super::General;
use super::graph::{Extent, Graph, Link};
use crate::board::Bits;
use crate::builtin::overflow;
use crate::diagnostic::Result;
use crate::program::ActionKind;
use crate::step::uncountable;
use crate::value::{Layer, Routes, Value};

impl General<'_, '_> {
    pub(super) fn routes(&mut self) -> Result<Routes> {
        let game = self.space.game;
        // Only a wait can make up for reaching a state later than need be.
        let may_wait = game.rules.has_action(|action| matches!(action, ActionKind::WaitUntil(_)));
        let graph =
            self.graph(if may_wait && game.search.demand.all_routes { Extent::Cheapest } else { Extent::Tight })?;
        let Some(&goal) = graph.goals.first() else { return Ok(Routes::none()) };
        let best = graph.states[goal as usize].1;
        let starts: hashbrown::HashSet<_> = self.space.starts().into_iter().collect();
        let is_start: Vec<bool> =
            graph.states.iter().map(|(state, cost)| *cost == 0 && starts.contains(state)).collect();
        let mut routes = Routes { cost: best.into(), ..Routes::none() };
        if game.search.demand.all_routes {
            let latest = graph.latest(best, &mut self.space.evaluator.context.meter)?;
            let on_route = graph.states.iter().zip(&latest).filter(|(_, latest)| latest.is_some());
            let cells = on_route.flat_map(|((state, _), _)| self.space.memories.cells(*state));
            routes.cells = Layer::of_cells(cells.map(|cell| cell.0).collect::<Bits>());
            routes.count = count(&graph, &latest, &is_start);
        }
        if game.search.demand.one_route {
            (routes.path, routes.moves) = self.one_route(&graph, goal, &is_start)?;
        }
        Ok(routes)
    }

    /// The path and the labels of one route, which is replayed literally to learn them.
    fn one_route(&mut self, graph: &Graph, goal: u32, is_start: &[bool]) -> Result<(Value, Value)> {
        // Each state was found from one before it, so going back through the links ends at a start.
        let mut visited = vec![goal];
        for link in graph.links.iter().rev() {
            let first = visited[visited.len() - 1];
            let is_tight = || graph.total_after(link) == Some(graph.states[first as usize].1);
            if link.to == first && link.from < first && !is_start[first as usize] && is_tight() {
                visited.push(link.from);
            }
        }
        visited.reverse();
        let space = &mut self.space;
        let mut path: Vec<Value> =
            space.memories.unpack(graph.states[visited[0] as usize].0).cells().into_iter().map(Value::from).collect();
        let mut labels = Vec::new();
        for pair in visited.windows(2) {
            let [(from, before), (to, after)] = [pair[0], pair[1]].map(|index| graph.states[index as usize]);
            let mut moves = space.game.moves(space.evaluator, &space.memories.unpack(from))?.into_iter();
            let made = moves.find(|made| {
                made.timing.after(before) == Some(after)
                    && after <= made.timing.latest
                    && space.memories.pack(&made.state) == to
            });
            path.extend(made.as_ref().and_then(|made| made.landing).map(Value::from));
            labels.extend(made.map(|made| made.label.value()));
        }
        Ok((Value::list(path), Value::list(labels)))
    }
}

impl Graph {
    fn total_after(&self, link: &Link) -> Option<i64> {
        self.timings[link.timing as usize].after(self.states[link.from as usize].1)
    }
}

/// Without free or waiting moves, each move of a cheapest route leads to a later state, so one pass adds them up.
fn count(graph: &Graph, latest: &[Option<i64>], is_start: &[bool]) -> Result<i64> {
    let add = |a: i64, b: i64| a.checked_add(b).ok_or_else(|| overflow("the number of routes".into()));
    let is_on_route =
        |link: &&Link| latest[link.to as usize].is_some() && graph.total_after(link) <= latest[link.to as usize];
    let mut ways: Vec<i64> = is_start.iter().map(|&is| is.into()).collect();
    for link in graph.links.iter().filter(is_on_route) {
        let (timing, before) = (graph.timings[link.timing as usize], graph.states[link.from as usize].1);
        if timing.cost == 0 || before + timing.cost < timing.earliest {
            return Err(uncountable(timing.cost == 0));
        }
        ways[link.to as usize] = add(ways[link.to as usize], ways[link.from as usize])?;
    }
    graph.goals.iter().try_fold(0, |routes, &goal| add(routes, ways[goal as usize]))
}
