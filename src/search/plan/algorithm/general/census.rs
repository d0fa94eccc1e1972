//! What an audit asks about a level's states, beyond what a query can.

use super::graph::GraphExtent;
use super::{General, Next, Options, widening};
use crate::base::stop::Result;
use crate::compile::program::{ActionKind, SlotId};
use crate::data::board::{Bits, Cell};
use crate::data::value::CostUnit;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, Trail};
use crate::search::engine::Packed;
use crate::search::plan::algorithm::space::StateSpace;

/// About all the states that are reached without passing a goal.
pub(crate) struct Census {
    pub states: usize,
    pub dead_ends: usize,
    /// The cells on which a walker stands in some state.
    pub cells: Bits,
    pub into_dead_end: Option<Trail>,
}

pub(crate) fn census(evaluator: &mut Evaluator, problem: &Problem) -> Result<Census> {
    let take = |general: &mut General| {
        let graph = general.graph(GraphExtent::Whole)?;
        let latest = general.latest_at_all(&graph)?;
        let first_dead = latest.iter().position(Option::is_none);
        Ok(Census {
            states: graph.states.len(),
            dead_ends: latest.iter().filter(|latest| latest.is_none()).count(),
            cells: graph.states.iter().flat_map(|(state, _)| general.space.cells(*state)).map(|it| it.0).collect(),
            into_dead_end: first_dead.map_or(Ok(None), |index| general.trail_to(&graph, index as u32))?,
        })
    };
    widening(evaluator, problem, Options::default(), take, |_, census| census)
}

/// The number of states whose least cost is below a total.
pub(crate) fn states_below(evaluator: &mut Evaluator, problem: &Problem, total: i64) -> Result<u64> {
    let count = |general: &mut General| {
        let mut count = 0;
        general.explore(|_: &mut StateSpace, _, cost| {
            count += u64::from(cost < total);
            Ok(if cost < total { Next::Expand } else { Next::Stop })
        })?;
        Ok(count)
    };
    widening(evaluator, problem, Options::default(), count, |_, count| count)
}

/// Whether there is a route on which a changing layer has the same at this cell after every move as at the start.
pub(crate) fn has_route_keeping(
    evaluator: &mut Evaluator,
    problem: &Problem,
    layer: SlotId,
    cell: Cell,
) -> Result<bool> {
    let find = |general: &mut General| {
        let code = |space: &StateSpace, state: Packed| {
            space.layout().layer(layer.index()).code(space.rows.row(state.valuation), cell.0)
        };
        let first = general.space.starts()?.first().map(|&start| code(&general.space, start));
        let is_kept = |space: &StateSpace, state| Some(code(space, state)) == first;
        if problem.rules.unit == CostUnit::Signed || !problem.rules.has_action(ActionKind::is_timed) {
            return Ok(general.any_way_among(&is_kept)?.is_some());
        }
        let mut is_found = false;
        general.explore(|space: &mut StateSpace, state, _| {
            is_found = is_kept(space, state) && space.is_goal(state)?;
            Ok(match (is_found, is_kept(space, state)) {
                (true, _) => Next::Stop,
                (_, true) => Next::Expand,
                (_, false) => Next::Skip,
            })
        })?;
        Ok(is_found)
    };
    widening(evaluator, problem, Options::default(), find, |_, is_found| is_found)
}
