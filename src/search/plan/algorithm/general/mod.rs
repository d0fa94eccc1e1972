//! The general search, which answers everything: the shared engine over packed states.

pub(crate) mod census;
mod goal_distance;
mod graph;
mod greedy;
mod labels;
mod longest;
mod regions;
mod routes;
mod seen;
mod signed;
mod sizes;
mod states;
mod trails;

use super::resource::MeritScale;
use super::space::StateSpace;
use super::symmetry::Symmetry;
use super::walking_bound::WalkingBound;
use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::base::tuning::MAX_BATCH;
use crate::compile::program::{ActionKind, ExprKind, Influence, SearchKind, StepName, Target};
use crate::data::board::Bits;
use crate::data::value::CostUnit;
use crate::data::value::{DenseInts, Layer, LayerValues, PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::FieldWidth;
use crate::runtime::step::{Problem, Timing};
use crate::search::engine::{
    BfsQueue, BucketQueue, Flow, FreeFirst, Frontier, Offer, OnLevel, OnOffer, OnSettle, Packed, Search, Space,
    Trusting, Visited,
};
use crate::search::plan::{Answer, question};
use seen::SeenStates;
pub(crate) use trails::trail;

/// What a plan adds to the general search.
#[derive(Default)]
pub(crate) struct Options<'o> {
    pub resources: &'o [MeritScale],
    pub symmetry: Option<&'o Symmetry>,
    /// Only for a search that ends at its first goal, and has no resources.
    pub bound: Option<&'o WalkingBound>,
    /// Whether the search for a goal is the one of `greedy.rs`.
    pub is_greedy: bool,
    pub review: Option<&'o mut dyn Review>,
}

/// Looks at a long search from time to time, and may end it in favour of a better one.
pub(crate) trait Review {
    /// After how many states of one run it is to be called next.
    fn due(&self) -> u64;

    /// No goal costs less than `reached`. An error ends the search.
    fn review(&mut self, space: &mut StateSpace, reached: i64) -> Result<()>;
}

pub(crate) fn answer(evaluator: &mut Evaluator, problem: &Problem, options: Options) -> Result<Answer> {
    let question = question(problem.search);
    let find = |general: &mut General| {
        if general.is_greedy {
            return Ok(Findings::Value(general.any_way()?.map(|_| 0).into()));
        }
        if matches!(question, SearchKind::Shortest | SearchKind::Reachable | SearchKind::Distances) {
            general.space.skip_repeated_moves();
        }
        match question {
            SearchKind::Shortest => general.shortest().map(Findings::Value),
            SearchKind::Routes => general.routes().map(|routes| Findings::Value(routes.into())),
            SearchKind::Reachable => general.reachable().map(Findings::Value),
            SearchKind::Distances => general.distances().map(Findings::Value),
            SearchKind::States => general.states().map(Findings::States),
            SearchKind::Deadends => general.deadends().map(Findings::States),
            SearchKind::Regions => general.regions().map(Findings::Value),
            SearchKind::Longest => general.longest().map(|way| Findings::Value(way.map(|way| way.cost).into())),
            SearchKind::Run => Err(internal_error("a `run` is taken for a search").into()),
        }
    };
    widening(evaluator, problem, options, find, |general, found| {
        let effort = general.effort;
        match found {
            Findings::Value(value) => (value, effort),
            Findings::States(states) => (
                states::list(general.space.into_valuations(), (problem.rules.walkers, problem.rules.unit), states),
                effort,
            ),
        }
    })
}

/// The least cost from a start on each cell to a goal. The rules must have no waits and no deadlines.
pub(crate) fn costs_to_goal(evaluator: &mut Evaluator, problem: &Problem) -> Result<Vec<Option<i64>>> {
    widening(evaluator, problem, Options::default(), |general| general.costs_to_goal(), |_, costs| costs)
}

/// Searches with narrow fields, and starts again with wider ones for as long as they prove too narrow.
fn widening<T, U>(
    evaluator: &mut Evaluator,
    problem: &Problem,
    mut options: Options,
    search: impl Fn(&mut General) -> Result<T>,
    finish: impl FnOnce(General, T) -> U,
) -> Result<U> {
    let mut width = FieldWidth::Narrow;
    loop {
        let space = StateSpace::new(evaluator, problem, problem.rules.walkers, width);
        let review = options.review.as_mut().map(|review| &mut **review as &mut dyn Review);
        let Options { resources, is_greedy, .. } = options;
        let bound = options.bound.filter(|_| space.layout().has_own_cell);
        let mut general = General { space, resources, bound, is_greedy, review, effort: Effort::default() };
        let merged = options.symmetry.map_or(Ok(()), |it| general.space.merge(it.slot, &it.classes));
        match (merged.and_then(|()| search(&mut general)), width.wider()) {
            (Ok(found), _) => return Ok(finish(general, found)),
            (Err(error), Some(wider)) if error.refusal().is_some() && general.space.layout().is_too_narrow() => {
                width = wider
            }
            (Err(error), _) => return Err(error.map_fault(|fault| general.with_sizes(fault))),
        }
    }
}

enum Findings {
    Value(Value),
    States(Vec<(Packed, i64)>),
}

struct General<'s, 'a> {
    space: StateSpace<'s, 'a>,
    resources: &'s [MeritScale],
    bound: Option<&'s WalkingBound>,
    is_greedy: bool,
    review: Option<&'s mut dyn Review>,
    effort: Effort,
}

/// What to do with a state that has been reached.
enum Next {
    Expand,
    Skip,
    Stop,
}

/// Is shown each state once, cheapest first, with its least cost.
trait Visit {
    fn state(&mut self, space: &mut StateSpace, state: Packed, cost: i64) -> Result<Next>;

    /// Is shown each move from the last state that is in time.
    #[inline(always)]
    fn link(&mut self, _target: Packed, _timing: &Timing) {}
}

impl<F: FnMut(&mut StateSpace, Packed, i64) -> Result<Next>> Visit for F {
    #[inline(always)]
    fn state(&mut self, space: &mut StateSpace, state: Packed, cost: i64) -> Result<Next> {
        self(space, state, cost)
    }
}

impl General<'_, '_> {
    fn shortest(&mut self) -> Result<Value> {
        let mut least = None;
        self.explore(|space: &mut StateSpace, state, cost| {
            least = space.is_goal(state)?.then_some(cost);
            Ok(if least.is_some() { Next::Stop } else { Next::Expand })
        })?;
        Ok(least.into())
    }

    fn reachable(&mut self) -> Result<Value> {
        let (mut cells, mut unreached) = (Bits::with_room(self.frame()), self.space.grid.whole_places().len());
        self.explore(|space: &mut StateSpace, state, _| {
            unreached -= space.cells(state).filter(|cell| cells.insert(cell.0)).count();
            Ok(if unreached == 0 && !space.grid.board.shape.is_endless { Next::Stop } else { Next::Expand })
        })?;
        Ok(Layer::of_cells(cells).into())
    }

    fn distances(&mut self) -> Result<Value> {
        let (mut cells, mut costs, radius) = (Bits::with_room(self.frame()), Vec::new(), self.space.problem.radius);
        self.explore(|space: &mut StateSpace, state, cost: i64| {
            if radius.is_some_and(|radius| cost > radius) {
                return Ok(Next::Stop);
            }
            costs.extend(space.cells(state).filter(|cell| cells.insert(cell.0)).map(|cell| (cell.0, cost)));
            Ok(Next::Expand)
        })?;
        // The costs ascend, so the first and the last tell whether all fit the array.
        let mut ends = costs.first().into_iter().chain(costs.last());
        if costs.len() < self.frame() / 64 || ends.any(|&(_, cost)| i32::try_from(cost).is_err()) {
            return Ok(Layer::valued(
                PlaceKind::Cell,
                costs.into_iter().map(|(cell, cost)| (cell, cost.into())).collect(),
            )
            .into());
        }
        let mut by_cell = vec![0; self.frame()];
        costs.into_iter().for_each(|(cell, cost)| by_cell[cell as usize] = cost as i32);
        Ok(Layer::new(PlaceKind::Cell, cells.into(), Some(LayerValues::Ints(DenseInts::new(by_cell)))).into())
    }

    fn states(&mut self) -> Result<Vec<(Packed, i64)>> {
        let (mut states, wanted) = (Vec::<(Packed, i64)>::new(), self.space.problem.states_wanted);
        self.explore(|_: &mut StateSpace, state, cost| {
            if states.len() >= wanted && states.last().is_some_and(|&(_, last)| last < cost) {
                return Ok(Next::Stop);
            }
            states.push((state, cost));
            Ok(Next::Expand)
        })?;
        Ok(states)
    }

    fn frame(&self) -> usize {
        self.space.evaluator.context.grid.board.frame()
    }

    /// Picks the frontier from what the rules can do to the cost.
    fn explore(&mut self, visit: impl Visit) -> Result<()> {
        if self.has_signed_costs() && self.space.problem.search.kind != SearchKind::Reachable {
            return self.explore_with_signed_costs(&mut { visit });
        }
        let (problem, seen) = (self.space.problem, SeenStates::new(self.space.layout(), self.frame()));
        let sets_cost = problem.rules.unit.one() != 1
            || problem.rules.may(Influence::SetsCost)
            || problem.rules.may(Influence::Waits);
        let may_be_free = |action: &ActionKind| matches!(action, ActionKind::Assign(Target::Step(StepName::Cost), _, cost) if cost.kind == ExprKind::Const(0.into()));
        let has_deadline = problem.rules.may(Influence::HasDeadline);
        let cost_matters = problem.search.kind != SearchKind::Reachable || has_deadline;
        let starts = self.space.starts()?.into_iter().map(|start| (start, 0));
        match (self.resources, cost_matters && sets_cost) {
            ([_, ..], _) => {
                let search = &mut Search::new(Trusting, BucketQueue::default());
                self.run_labels(search, cost_matters || problem.clock.is_some(), starts, visit)
            }
            // Under a bound, a move towards the goal leaves the total as it is.
            (_, has_costs) if self.bound.is_some() || has_costs && problem.rules.has_action(may_be_free) => {
                let claimed = SeenStates::new(self.space.layout(), self.frame());
                let frontier = FreeFirst::in_batches_of(if self.bound.is_some() { MAX_BATCH } else { 1 });
                self.run(&mut Search::new(OnLevel::new(claimed, seen), frontier), starts, visit)
            }
            (_, true) => self.run(&mut Search::new(OnSettle(seen), BucketQueue::default()), starts, visit),
            (_, false) => self.run(&mut Search::new(OnOffer(seen), BfsQueue::default()), starts, visit),
        }
    }

    #[inline(never)]
    fn run(
        &mut self,
        search: &mut Search<impl Visited<Packed>, impl Frontier<Packed>>,
        starts: impl Iterator<Item = (Packed, i64)>,
        visit: impl Visit,
    ) -> Result<()> {
        for (start, cost) in starts {
            let to_go = self.bound.map_or(Some(0), |bound| bound.at(start.cell));
            search.offer(start, cost + to_go.unwrap_or(0), to_go.is_some());
        }
        let mut visiting = Visiting {
            guard_bits: self.space.problem.rules.unit.guard_bits(),
            unit: self.space.problem.rules.unit,
            work_before: self.space.evaluator.context.meter.spent(),
            next_batch: 2 * self.space.problem.tuning.states_per_job as u64 * self.space.problem.tuning.batches_so_far,
            general: self,
            visit,
            states: 0,
            due: 0,
        };
        let result = search.run(&mut visiting);
        self.space.stop_looking_ahead();
        self.effort.states += search.states;
        result
    }
}

struct Visiting<'v, 's, 'a, V> {
    general: &'v mut General<'s, 'a>,
    visit: V,
    states: u64,
    /// The number of states at which the review or the next batch is due, whichever comes first.
    due: u64,
    next_batch: u64,
    /// What the meter had spent at the start.
    work_before: u64,
    /// See [`crate::data::value::CostUnit::guard_bits`].
    guard_bits: i64,
    unit: CostUnit,
}

impl<V> Visiting<'_, '_, '_, V> {
    #[inline(never)]
    fn pause(&mut self, cost: i64, upcoming: &mut dyn FnMut(usize) -> Vec<Packed>) -> Result<()> {
        let General { space, review, .. } = self.general;
        if let Some(review) = review.as_mut().filter(|review| self.states >= review.due()) {
            review.review(space, cost)?;
        }
        if self.states >= self.next_batch {
            let tuning = space.problem.tuning;
            let work_per_state = (space.evaluator.context.meter.spent() - self.work_before) / self.states;
            let size = tuning.batch_after(self.states);
            space.stop_looking_ahead();
            let covered = match work_per_state >= tuning.work_per_state_to_share && space.may_look_ahead() {
                true => match upcoming(size) {
                    few if few.len() < 2 * tuning.states_per_job => few.len().max(tuning.states_per_job / 4),
                    batch => space.look_ahead(batch, work_per_state)?,
                },
                false => size,
            };
            self.next_batch = self.states + covered as u64 + 1;
        }
        self.due = review.as_ref().map_or(u64::MAX, |review| review.due()).min(self.next_batch);
        Ok(())
    }
}

impl<V: Visit> Space<Packed> for Visiting<'_, '_, '_, V> {
    /// Under a bound, `cost` includes the bound of the state, which is 0 for a goal.
    #[inline(always)]
    fn expand(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        self.states += 1;
        if cost & self.guard_bits != 0 {
            return Err(self.general.space.problem.cost_overflow());
        }
        if self.states >= self.due {
            self.pause(cost, &mut |most| search.upcoming(most))?;
        }
        let General { space, bound, .. } = self.general;
        match self.visit.state(space, state, cost)? {
            Next::Expand => {}
            Next::Skip => return Ok(Flow::GoOn),
            Next::Stop => return Ok(Flow::Stop),
        }
        let mut overflows = false;
        space.moves(state, &mut |target, timing: &Timing| match timing.after(cost, self.unit) {
            Some(total) if let Some(bound) = bound => match bound.total_after(total, state.cell, target.cell) {
                Some((total, is_alive)) => search.offer(target, total, is_alive),
                None => overflows = true,
            },
            Some(total) if total <= timing.latest => {
                self.visit.link(target, timing);
                search.offer(target, total, true);
            }
            Some(_) => {}
            None => overflows = true,
        })?;
        if overflows { Err(space.problem.cost_overflow()) } else { Ok(Flow::GoOn) }
    }
}
