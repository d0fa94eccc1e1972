//! The best route, with the walks between its landmarks filled in.

use super::LandmarkSearch;
use crate::base::interner::Interner;
use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::data::board::Cell;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Timing, Trail, Waypoint};
use crate::search::engine::{Flow, Growing, Offer, Packed, Search, Space, Traced};
use crate::search::plan::Facts;
use crate::search::plan::Sketch;
use crate::search::plan::algorithm::space::StateSpace;

pub(crate) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    let problem = facts.problem;
    let mut search = Search::new(Growing::default(), Traced::default());
    let mut plan = LandmarkSearch::make(facts, evaluator, &mut search)?;
    let effort = Effort::of(search.states);
    let Some((_, last)) = plan.best else { return Ok((None, effort)) };
    let walkers_at = |stop: u32| {
        let (valuation, team) = plan.unpack(stop);
        team.iter()
            .map(|&landmark| Packed { valuation, cell: plan.dijkstra.distances.cell(landmark.into()).0 })
            .collect()
    };
    let stops: Vec<Vec<Packed>> = search.frontier.way_to(|state| state == last).into_iter().map(walkers_at).collect();
    let mut waypoints = Vec::new();
    for [before, after] in stops.array_windows() {
        let (from, to) = (mover(before, after), mover(after, before));
        let stands_still = || before.iter().zip(after).map(|(from, to)| (*from, *to)).collect();
        let mut walks = Vec::new();
        for (from, to) in from.zip(to).map_or_else(stands_still, |both| vec![both]) {
            walks.extend(walk(&mut plan.space, from, |state| state == to)?);
        }
        waypoints.extend(walks.into_iter().min_by_key(|(cost, _)| *cost).into_iter().flat_map(|(_, walk)| walk));
    }
    for &from in stops.last().into_iter().flatten() {
        let is_home = |it: Packed| {
            it.valuation == from.valuation && problem.goal.as_ref().is_none_or(|goal| goal.contains(it.cell))
        };
        waypoints.extend(walk(&mut plan.space, from, is_home)?.into_iter().flat_map(|(_, walk)| walk));
    }
    Ok((Some(Trail { start: problem.start_on(Cell(stops[0][0].cell)), waypoints }), effort))
}

/// The walker whose cell has more walkers in this team than in the other. There is none if it came back to its cell.
fn mover(team: &[Packed], other: &[Packed]) -> Option<Packed> {
    let count = |team: &[Packed], cell: u32| team.iter().filter(|walker| walker.cell == cell).count();
    team.iter().copied().find(|walker| count(team, walker.cell) > count(other, walker.cell))
}

/// The cheapest walk to a wanted state that changes the valuation in its last step at most, and its cost.
fn walk(space: &mut StateSpace, from: Packed, is_end: impl Fn(Packed) -> bool) -> Result<Option<(i64, Vec<Waypoint>)>> {
    let mut leg = Leg { space, valuation: from.valuation, is_end, states: Interner::default(), cost: None };
    let mut search = Search::new(Growing::default(), Traced::default());
    search.offer(leg.states.id(from), 0, true);
    search.run(&mut leg)?;
    let step = |pair: &[u32; 2]| {
        let [from, to] = pair.map(|state| leg.states.items[state as usize]);
        Waypoint::Step([Cell(from.cell), Cell(to.cell)], Some(leg.space.unpack(to).slots.into_vec()))
    };
    Ok(leg.cost.map(|cost| (cost, search.frontier.way_to_last().array_windows().map(step).collect())))
}

struct Leg<'l, 's, 'a, F> {
    space: &'l mut StateSpace<'s, 'a>,
    valuation: u32,
    is_end: F,
    states: Interner<Packed>,
    cost: Option<i64>,
}

impl<F: Fn(Packed) -> bool> Space<u32> for Leg<'_, '_, '_, F> {
    fn expand(&mut self, state: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        let state = self.states.items[state as usize];
        if (self.is_end)(state) {
            self.cost = Some(cost);
            return Ok(Flow::Stop);
        }
        if state.valuation == self.valuation {
            self.space.moves(state, &mut |target, timing: &Timing| {
                search.offer(self.states.id(target), cost.saturating_add(timing.cost), true);
            })?;
        }
        Ok(Flow::GoOn)
    }
}
