//! The greedy search on a task, whose walks are faster than those of the rules, and whose bound knows dead states.

use super::graph::{End, Found, NO_PARENT, PackedState, SearchNode, TaskGraph};
use super::patterns::Heuristic;
use super::task::{EMPTY, Task};
use super::walks::NOT_CLOSED;
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::search::engine::{Agenda, Estimate, Features};

/// A state is compared with only so many of the ways in which `until` can hold.
const MAX_GOALS: usize = 4;

/// `None` if it has not ended after `patience` expansions. The cost that it gives means nothing.
pub(super) fn search(
    task: &Task,
    heuristic: &Heuristic,
    patience: u64,
    meter: &mut Meter,
    effort: &mut Effort,
) -> Result<Option<Found>> {
    let (mut graph, mut agenda, mut features) =
        (TaskGraph::new(task, heuristic, meter), Agenda::new(true), Features::default());
    // For each state: its depth, until it has been expanded.
    let mut depths = Vec::<Option<u32>>::new();
    let (mut reached, mut parent, mut depth) = (Vec::new(), NO_PARENT, 0);
    reached.extend(graph.starts().into_iter().map(|(row, bound)| (PackedState::from_vec(row), bound)));
    let mut kinds = graph.kinds.clone();
    let found = loop {
        for (row, bound) in reached.drain(..) {
            let state = graph.states.id(&row);
            if state as usize == graph.nodes.len() {
                features.new.clear();
                features.all.clear();
                kinds.fill(EMPTY);
                graph.packing.for_each_piece(&row, |site, kind| {
                    let fact = u64::from(site) << 8 | u64::from(kind);
                    kinds[usize::from(site)] = kind;
                    features.all.push(fact);
                    features.new.extend((graph.kinds[usize::from(site)] != kind).then_some(fact));
                });
                let unmet =
                    task.goals.iter().take(MAX_GOALS).map(|goal| {
                        goal.iter().filter(|&&(site, kind)| kinds[usize::from(site)] != kind).count() as u32
                    });
                agenda.push(
                    state,
                    depth,
                    Estimate { unmet: unmet.min().unwrap_or(0), distance: bound as u32 },
                    &features,
                );
                graph.nodes.push(SearchNode { cost: 0, parent });
                depths.push(Some(depth));
            }
        }
        let next = agenda.pop(|state| depths[state as usize].take().inspect(|own| depth = own + 1).is_some());
        let Some(state) = next else { break Some(None) };
        if graph.expansions > patience {
            break None;
        }
        let row = PackedState::from_slice(graph.states.row(state));
        let closed = graph.closed_list(&row);
        if graph.find_successors(&row, 0, closed.clone())? {
            break Some(Some(graph.way(End { state, rows: Vec::new(), cost: 0 })));
        }
        // A cheaper walk to the same control leads to nothing new.
        graph.closed[closed].iter_mut().filter(|cost| **cost != NOT_CLOSED).for_each(|cost| *cost = 0);
        let rows = graph.successor_rows.chunks(row.len()).map(PackedState::from_slice);
        reached.extend(rows.zip(graph.successors.drain(..).map(|successor| successor.bound)));
        graph.successor_rows.clear();
        parent = state;
    };
    effort.states += graph.expansions;
    Ok(found)
}
