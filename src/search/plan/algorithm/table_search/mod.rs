//! The table search: one walker whose variables take few values, with every step looked up and no rule run.
//!
//! The automaton holds every step that can occur on the board, so this is the search of the language itself. It is
//! for `shortest`, `distances` and `reachable`, where `until` reads no place. It has three names, for what it may leave out:
//! nothing, the states that others dominate (`dominance.rs`), or the changes to layers as well (`simple_paths.rs`).

pub(crate) mod bfs;
mod deferred;
mod dominance;
mod gatherer;
mod hops;
mod simple_paths;

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::stop::Result;
use crate::compile::program::SearchKind;
use crate::data::board::Cell;
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, State, Trail, Waypoint};
use crate::search::engine::{BfsQueue, BucketQueue, Costs, OnOffer, OnSettle, Packed, Search, Seen, Traced, Visited};
use crate::search::model::hypothetical;
use crate::search::model::{Automaton, Terrain, Transition, Way, refusal, refuse};
use crate::search::plan::Sketch;
use crate::search::plan::{Answer, Facts, Planner};
use dominance::{Dominance, FEW_VALUATIONS};

pub(crate) fn search(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let table = facts.automaton(evaluator)?;
    if table.valuations() > FEW_VALUATIONS {
        let reason = format!("the variables take over {FEW_VALUATIONS} combinations of values");
        return refuse(reason, problem.rules.slots.first().map(|slot| slot.span));
    }
    if let Some(ways_in) = bfs::ways_in(table) {
        return bfs::search_table(table, ways_in, &mut evaluator.context.meter);
    }
    if let Some(groups) = deferred::groups(table) {
        return deferred::search(table, &groups, &mut evaluator.context.meter);
    }
    Dominance::none(table).search(table, evaluator)
}

pub(crate) fn search_with_dominance(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let table = facts.automaton(evaluator)?;
    Dominance::prove(table)?.if_it_prunes(table)?.search(table, evaluator)
}

pub(crate) fn search_simple_paths(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let table = facts.automaton(evaluator)?;
    simple_paths::prove(table)?.search(table, evaluator)
}

/// Finds a route under any of the three names.
pub(crate) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    let table = facts.automaton(evaluator)?;
    let changes_layers = facts.problem.rules.layers().next().is_some();
    let dominance = if changes_layers { simple_paths::prove(table)? } else { Dominance::prove(table)? };
    dominance.trail(table, evaluator)
}

pub(crate) fn automaton(
    planner: &Planner,
    evaluator: &mut Evaluator,
    problem: &Problem,
) -> Result<(Terrain, Arc<Automaton>)> {
    // More than a few valuations are of use only if the values of one int can be put in order.
    let widest = problem.ranges.iter().flatten().map(|&(least, most)| most.abs_diff(least)).max().unwrap_or(0);
    let most = widest.saturating_add(1).saturating_mul(FEW_VALUATIONS as u64).min(u64::from(u16::MAX) - 1) as usize;
    planner.knowing(evaluator, problem, |evaluator, read_set, known| {
        Automaton::new(evaluator, problem, read_set, known, most)
    })
}

pub(crate) struct Table<'t> {
    problem: &'t Problem<'t>,
    terrain: Terrain,
    pub automaton: Arc<Automaton>,
    /// Whether `until` holds in each valuation.
    pub is_goal: Vec<bool>,
    /// The layer of each timer.
    timers: [Option<Layer>; 2],
    pub cost_matters: bool,
}

impl<'t> Table<'t> {
    pub fn new(planner: &Planner, evaluator: &mut Evaluator, problem: &'t Problem<'t>) -> Result<Self> {
        let (read_set, (terrain, automaton)) =
            (planner.read_set(problem.search.rules), automaton(planner, evaluator, problem)?);
        let holds = |valuation: &Vec<Value>| problem.until_holds(evaluator, &State::new([], valuation.iter().cloned()));
        let is_goal = hypothetical(automaton.valuations.iter().map(holds).collect())?;
        let mut timers = [None, None];
        for (time, fixed_layer) in timers.iter_mut().zip(automaton.timers).filter_map(|it| Some((it.0, it.1?))) {
            *time = Some(
                evaluator
                    .eval(read_set.fixed_layers[fixed_layer].layer, &problem.fixed_scope())?
                    .to_layer(PlaceKind::Cell),
            );
        }
        let has_deadline = automaton.transitions.iter().any(|it| it.is_timed[1] || it.timing.latest < i64::MAX);
        let cost_matters = problem.search.kind != SearchKind::Reachable || has_deadline;
        Ok(Self { problem, terrain, automaton, is_goal, timers, cost_matters })
    }

    pub fn valuations(&self) -> usize {
        self.is_goal.len()
    }

    /// The open moves of a valuation, from each origin.
    pub fn ways(&self, valuation: usize) -> &[Vec<Way>] {
        &self.automaton.ways[valuation * self.terrain.origins()..][..self.terrain.origins()]
    }

    pub fn transitions(&self, way: &Way) -> &[Transition] {
        &self.automaton.transitions[way.first..][..self.terrain.edge_classes() * self.terrain.kinds.len()]
    }

    /// A timer's layer by cell, empty if there is no such timer.
    fn times(&self, timer: usize) -> Result<Cow<'_, [u32]>> {
        let Some(layer) = &self.timers[timer] else { return Ok(Cow::default()) };
        if let Some(times) = layer.dense_ints().filter(|times| times.bounds().0 >= 0) {
            return Ok(bytemuck::cast_slice(times.values()).into());
        }
        let mut times = vec![0; self.problem.board.frame()];
        for (cell, time) in layer.entries() {
            let time = time.int().and_then(|time| u32::try_from(time).ok());
            times[cell as usize] = time.ok_or_else(|| refusal("a time is negative, or over 32 bits", None))?;
        }
        Ok(times.into())
    }

    pub fn trail(&self, evaluator: &mut Evaluator, seen: impl Seen<Packed>) -> Result<Sketch> {
        let mut search = Search::new(OnSettle(seen), Traced::default());
        let (least, effort) = hops::search(self, &mut search, &mut evaluator.context.meter)?;
        let way = search.frontier.way_to_last();
        let Some(start) = way.first().filter(|_| !least.is_none()) else { return Ok((None, effort)) };
        let step = |[from, to]: &[Packed; 2]| {
            Waypoint::Step(
                [Cell(from.cell), Cell(to.cell)],
                Some(self.automaton.valuations[to.valuation as usize].clone()),
            )
        };
        let waypoints = way.array_windows().map(step).collect();
        Ok((Some(Trail { start: self.problem.start_on(Cell(start.cell)), waypoints }), effort))
    }

    /// Picks the frontier from the costs. Where a state alone decides what a step into it costs and waits for, its offers
    /// come in the order of their costs, so the first is the best. With `is_covering`, its cell alone must decide.
    pub fn search(&self, evaluator: &mut Evaluator, seen: impl Seen<Packed>, is_covering: bool) -> Result<Answer> {
        let (classes, frame, meter) =
            (self.terrain.kinds.len(), self.problem.board.frame(), &mut evaluator.context.meter);
        let open = || self.automaton.transitions.iter().enumerate().filter(|(_, it)| it.is_open && self.cost_matters);
        let waits = open().any(|(_, it)| it.is_timed[0] || it.timing.earliest > 0);
        let mut prices = vec![None; if is_covering { classes } else { classes * self.valuations() }];
        let is_priced_by_state = open().all(|(at, it)| {
            let price = (it.timing.cost, it.timing.earliest, it.is_timed[0], it.plus[0]);
            let valuation = if is_covering { 0 } else { it.valuation as usize };
            *prices[valuation * classes + at % classes].get_or_insert(price) == price
        });
        if !waits && open().all(|(_, it)| it.timing.cost == 1) {
            hops::search(self, &mut Search::new(OnOffer(seen), BfsQueue::default()), meter)
        } else if is_priced_by_state {
            hops::search(self, &mut Search::new(OnOffer(seen), BucketQueue::default()), meter)
        } else if !waits
            && self.valuations() == 1
            && open().all(|(_, it)| (it.timing.cost as u64).saturating_mul(frame as u64) < u64::from(u32::MAX))
        {
            hops::search(self, &mut Search::new(CellCosts(Costs::new(frame)), BucketQueue::default()), meter)
        } else {
            hops::search(self, &mut Search::new(OnSettle(seen), BucketQueue::default()), meter)
        }
    }
}

/// The least cost so far of each cell, for a table with one valuation. It keeps offers that are no better off the frontier.
struct CellCosts(Costs<u32>);

impl Visited<Packed> for CellCosts {
    #[inline(always)]
    fn admit(&mut self, state: Packed, cost: i64, is_open: bool) -> bool {
        self.0.admit(state.cell, cost, is_open & (state.valuation == 0))
    }

    #[inline(always)]
    fn settle(&mut self, state: Packed, cost: i64) -> bool {
        self.0.settle(state.cell, cost)
    }
}
