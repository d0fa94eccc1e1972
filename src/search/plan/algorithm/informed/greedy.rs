//! The greedy search on a task, whose walks are faster than those of the rules, and whose bound knows dead states.

use super::expander::Expander;
use super::graph::{End, Found, SearchNode, TaskGraph};
use super::task::{EMPTY, Goal, has};
use super::walks::NOT_CLOSED;
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::search::engine::{Agenda, Estimate, Features};

/// A state is compared with only so many of the ways in which `until` can hold.
const MAX_GOALS: usize = 4;

/// `None` if it has not ended after `patience` expansions. The cost that it gives means nothing.
pub(super) fn search(evaluator: &mut Evaluator, graph: &mut TaskGraph, patience: u64) -> Result<Option<Found>> {
    let (mut expander, mut agenda, mut features) = (Expander::new(graph), Agenda::new(true), Features::default());
    // For each state: its depth, until it has been expanded.
    let (mut depths, mut depth) = (Vec::<Option<u32>>::new(), 0);
    let (mut kinds, mut closed) = (expander.kinds.clone(), Vec::new());
    expander.find_starts(graph);
    loop {
        for (successor, row) in expander.found.with_rows(graph.packing.words) {
            let state = graph.states.id(row);
            if state as usize == graph.nodes.len() {
                features.new.clear();
                features.all.clear();
                kinds.fill(EMPTY);
                graph.packing.for_each_piece(row, |site, kind| {
                    let fact = u64::from(site) << 8 | u64::from(kind);
                    kinds[usize::from(site)] = kind;
                    features.all.push(fact);
                    features.new.extend((expander.kinds[usize::from(site)] != kind).then_some(fact));
                });
                let unmet = |goal: &Goal| goal.iter().filter(|it| !has(it.1, kinds[usize::from(it.0)])).count() as u32;
                let unmet = graph.task.goals.iter().take(MAX_GOALS).map(unmet).min().unwrap_or(0);
                agenda.push(state, depth, Estimate { unmet, distance: successor.bound as u32 }, &features);
                graph.nodes.push(SearchNode { cost: 0, ..successor.node });
                depths.push(Some(depth));
            }
        }
        expander.found.clear();
        let next = agenda.pop(|state| depths[state as usize].take().inspect(|own| depth = own + 1).is_some());
        let Some(state) = next else { return Ok(Some(None)) };
        if graph.expansions > patience {
            return Ok(None);
        }
        if graph.is_goal(evaluator, graph.states.row(state))? {
            return Ok(Some(Some(graph.way(End { state, rows: Vec::new(), cost: 0 }))));
        }
        graph.expansions += 1;
        let (list, from) = (graph.closed_list(state), SearchNode { cost: 0, parent: state });
        graph.closed[list.clone()].clone_into(&mut closed);
        expander.expand(graph, graph.states.row(state), from, &mut closed, &mut evaluator.context.meter)?;
        // A cheaper walk to the same control leads to nothing new.
        graph.closed[list].iter_mut().zip(&closed).filter(|(_, cost)| **cost != NOT_CLOSED).for_each(|it| *it.0 = 0);
    }
}
