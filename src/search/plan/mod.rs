//! Picks how to answer each search, by the policy in `policy.rs`. The general search answers everything; another plan
//! replaces it only where its conditions are proved from what each step does.

mod algorithm;
mod escalation;
mod facts;
mod incumbent;
mod loops;
mod needs;
mod policy;
mod routing;
mod sizes;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::base::diagnostic::Span;
use crate::base::meter::Effort;
use crate::base::plan::{Plan, PlanSet};
use crate::base::pool::locked;
use crate::base::stop::Refusal;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::SearchKind::{self, Shortest};
use crate::compile::program::{Expr, LocalId, Program, RouteDemand, RulesId, Search, With};
use crate::data::value::{Routes, Value};
use crate::runtime::eval::{Evaluator, FirstRun, Levels, Monotone, Request, Scope, Searched, Searcher, Shortcut};
use crate::runtime::step::{Problem, Trail};
use crate::search::model::{ProbeCache, ReadSet, StepTable, hypothetical, refusal};
use crate::search::proof::trend;

pub(crate) use algorithm::general::census;
use algorithm::{general, resource};
use facts::Facts;
pub(crate) use loops::what_if::span_of;
use loops::{bottleneck, what_if};
pub(crate) use policy::{Candidate, candidates_for};
pub(crate) use sizes::Factor;

type Answer = (Value, Effort);
/// The way to the goal if there is one, and what finding that out took.
type Sketch = (Option<Trail>, Effort);

/// In units of the meter: about a millisecond.
const DEAR_PLANNING: usize = 1 << 14;

/// In the same units.
const WORK_PER_PROBE: usize = 16;

/// A plan sorts the cells of the whole board into classes, at about this many cells for each unit of the meter.
const CELLS_PER_UNIT: usize = 4;

/// The search of open cells is set up this many times as fast, since it goes over words and not over cells.
const SPEED_OF_OPEN_CELLS: usize = 32;

/// Sorting the cells takes longer than the general search for a search that visits less than one state for this many cells.
const CELLS_PER_STATE: usize = 256;

pub(crate) const GENERAL_SEARCH: &str = "general search";

/// Is told what the planner does, as it does it.
pub(crate) trait Observer: Sync {
    /// A search or a `with` begins. `factors` works out what its states are made of.
    fn begins(&self, at: Span, factors: &mut dyn FnMut() -> Vec<Factor>);

    fn tries(&self, at: Span, plan: &'static str);

    /// Gives up the plan that it tried there last.
    fn refuses(&self, at: Span, refusal: &Refusal);

    /// A search has met a limit.
    fn is_stopped(&self, at: Span);
}

/// Keeps what it learns about each rule set from one search to the next.
pub(crate) struct Planner<'p> {
    program: &'p Program,
    /// The plans that may be used. Without any, every search is the general one.
    plans: PlanSet,
    pub observer: Option<&'p dyn Observer>,
    /// The read set of each rule set, computed on first use.
    read_sets: Vec<OnceLock<ReadSet<'p>>>,
    /// What probes have found out about each rule set, with one cache for each thread that has used it at the same time.
    known: Vec<Mutex<Vec<ProbeCache>>>,
    /// The work, in units of the meter, that planning took the last time for each rule set.
    planning_costs: Vec<AtomicUsize>,
}

impl<'p> Planner<'p> {
    /// The program must have been rewritten.
    pub fn new(program: &'p Program) -> Self {
        let (read_sets, known, planning_costs) = program.rule_sets.iter().map(|_| Default::default()).collect();
        Self { program, plans: program.tuning.plans, observer: None, read_sets, known, planning_costs }
    }

    /// A planner that always takes the general search.
    fn without_plans(program: &'p Program) -> Self {
        Self { plans: PlanSet::NONE, ..Self::new(program) }
    }

    fn read_set(&self, rules: RulesId) -> &ReadSet<'p> {
        self.read_sets[rules.index()].get_or_init(|| ReadSet::of(self.program, &self.program[rules]))
    }

    fn knowing<T>(
        &self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        work: impl FnOnce(&mut Evaluator, &ReadSet, &mut ProbeCache) -> Result<T>,
    ) -> Result<T> {
        needs::can_be_analysed(problem)?;
        let (shelf, read_set) = (&self.known[problem.search.rules.index()], self.read_set(problem.search.rules));
        let mut known = locked(shelf).pop().unwrap_or_default();
        let before = known.probes();
        let result = known.extend(evaluator, problem, read_set, |evaluator, known| work(evaluator, read_set, known));
        self.note_planning(problem, known.probes().abs_diff(before) * WORK_PER_PROBE);
        locked(shelf).push(known);
        result
    }

    /// Counts work that the general search would have saved.
    fn note_planning(&self, problem: &Problem, work: usize) {
        self.planning_costs[problem.search.rules.index()].fetch_add(work, Ordering::Relaxed);
    }

    fn table(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<StepTable> {
        self.knowing(evaluator, problem, |evaluator, read_set, known| {
            StepTable::new(evaluator, problem, read_set, known)
        })
    }

    /// Runs a plan. Gives `None` if it is switched off or does not apply.
    fn attempt<T>(&self, at: Span, plan: Plan, run: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        if !self.plans.has(plan) {
            return Ok(None);
        }
        self.observer.inspect(|observer| observer.tries(at, plan.name()));
        let result = run();
        let Some(refusal) = result.as_ref().err().and_then(Stop::refusal) else { return result.map(Some) };
        self.observer.inspect(|observer| observer.refuses(at, refusal));
        Ok(None)
    }

    /// Where planning was dear the last time, the general search is given as much work first. So a search that is run for
    /// many trials spends at most twice what the better of the two would.
    fn answer_unplanned(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<Option<Answer>> {
        let planning_cost = &self.planning_costs[problem.search.rules.index()];
        let budget = planning_cost.load(Ordering::Relaxed);
        let answer = match budget >= DEAR_PLANNING && self.observer.is_none() {
            true => evaluator
                .within_budget(budget as u64, |evaluator| general::answer(evaluator, problem, Default::default()))?,
            false => None,
        };
        if answer.is_none() {
            planning_cost.store(0, Ordering::Relaxed);
        }
        Ok(answer)
    }

    /// The general search stops at a radius, and needs no pass over the board. It is used if the cells within that many steps of the
    /// starts are a small part of the board, until it has taken about as long as a plan would.
    fn answer_within_radius(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<Option<Answer>> {
        // The search of open cells stops at a radius too, so only its set-up is to be saved.
        let speed = if problem.rules.open_cells.is_some() { SPEED_OF_OPEN_CELLS } else { 1 };
        let budget = problem.board.frame() as f64 * problem.tuning.share_of_board_on_demand / speed as f64;
        if problem.radius.is_none_or(|radius| (radius as f64).powi(2) * problem.start.len() as f64 > budget) {
            return Ok(None);
        }
        self.attempt(problem.span, Plan::OnDemand, || {
            let search = |evaluator: &mut Evaluator| general::answer(evaluator, problem, Default::default());
            let answer = evaluator.within_budget(8 * budget as u64, search)?;
            answer.ok_or_else(|| refusal("there are many states within the radius", None))
        })
    }

    /// For a search with a bound that a bisection watches. Where it is not seen to keep clear of that, the bisection is void.
    fn answer_watched(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<Option<Answer>> {
        let mut bounds =
            evaluator.watched_bounds.iter().flatten().filter(|bound| bound.search == problem.search.id).copied();
        let Some(bound) = bounds.next() else { return Ok(None) };
        let can_watch = bounds.all(|other| (other.slot, other.is_upper) == (bound.slot, bound.is_upper))
            && question(problem.search) != SearchKind::Routes;
        let answer = match can_watch {
            true => self.attempt(problem.span, Plan::ResourceDominance, || {
                hypothetical(resource::search_watching(bound, evaluator, problem))
            })?,
            false => None,
        };
        if answer.is_none() {
            evaluator.watched_bounds = None;
        }
        Ok(answer)
    }

    /// Tries to prepare a shortcut for trials that may yet come, and tells the monitor if it applies.
    fn prepare<T>(
        &self,
        evaluator: &mut Evaluator,
        at: Span,
        plan: Plan,
        run: impl FnOnce(&mut Evaluator) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.plans.has(plan) || evaluator.context.grid.board.shape.is_endless {
            return Ok(None);
        }
        let monitor = evaluator.context.meter.monitor;
        monitor.search_begins();
        let found = self.attempt(at, plan, || hypothetical(run(evaluator)));
        monitor.search_ends(at, matches!(found, Ok(Some(_))).then_some((plan.name(), Effort::default())));
        found
    }

    pub fn answer(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<(&'static str, Answer)> {
        self.observer
            .inspect(|observer| observer.begins(problem.span, &mut || sizes::factors(self, evaluator, problem)));
        let facts = &Facts::new(self, problem);
        if let Some(answer) = self.answer_watched(evaluator, problem)? {
            return Ok((Plan::ResourceDominance.name(), answer));
        }
        if problem.search.wants_only_one_route() {
            return self.answer_with_one_route(evaluator, problem);
        }
        if let Some(answer) = self.answer_within_radius(evaluator, problem)? {
            return Ok((Plan::OnDemand.name(), answer));
        }
        if let Some(answer) = self.answer_unplanned(evaluator, problem)? {
            return Ok((GENERAL_SEARCH, answer));
        }
        for candidate in candidates_for(problem.search) {
            let run = || candidate.apply(candidate.run, facts, evaluator);
            if let Some(answer) = self.attempt(problem.span, candidate.plan, run)? {
                if answer.1.states < (problem.board.frame() / CELLS_PER_STATE) as u64 {
                    let speed = if candidate.plan == Plan::OpenCells { SPEED_OF_OPEN_CELLS } else { 1 };
                    self.note_planning(problem, problem.board.frame() / CELLS_PER_UNIT / speed);
                }
                return Ok((answer.1.refined_by.unwrap_or(candidate.plan).name(), answer));
            }
        }
        // Each plan that was refused may have gone over the board first.
        self.note_planning(problem, problem.board.frame());
        escalation::answer(facts, evaluator, &[])
    }
}

impl Searcher for Planner<'_> {
    fn search(&self, evaluator: &mut Evaluator, request: Request) -> Result<Searched> {
        let Request { search, span, .. } = request;
        let answer =
            Problem::new(evaluator, request)?.solve(evaluator, |evaluator, problem| self.answer(evaluator, problem));
        let (plan, (value, effort)) = answer.inspect_err(|stop| {
            self.observer.filter(|_| stop.is_limit() || stop.is_fatal()).inspect(|observer| observer.is_stopped(span));
        })?;
        Ok(Searched { value: as_asked(search, value), plan, effort })
    }

    fn is_literal(&self) -> bool {
        false
    }

    fn shortcut(&self, evaluator: &mut Evaluator, with: &With, scope: &Scope) -> Result<Option<Box<dyn Shortcut>>> {
        if self.plans.has(Plan::Differences) && !self.program.shape.is_endless {
            what_if::shortcut(self, evaluator, with, scope)
        } else {
            Ok(None)
        }
    }

    fn shortcut_from_starts(&self, evaluator: &mut Evaluator, request: Request) -> Result<Option<Box<dyn Shortcut>>> {
        let problem = Problem::new(evaluator, request)?;
        self.observer.inspect(|observer| observer.begins(problem.span, &mut Vec::new));
        let facts = &Facts::new(self, &problem);
        for &(plan, _, prepare) in policy::FOR_MANY_STARTS.iter().filter(|(_, kind, _)| *kind == problem.search.kind) {
            let shortcut = self.prepare(evaluator, problem.span, plan, |evaluator| prepare(facts, evaluator))?;
            if shortcut.is_some() {
                return Ok(shortcut);
            }
        }
        Ok(None)
    }

    fn levels(&self, evaluator: &mut Evaluator, request: Request) -> Result<Option<Levels>> {
        self.observer.inspect(|observer| observer.begins(request.span, &mut Vec::new));
        self.prepare(evaluator, request.span, Plan::BottleneckSearch, |it| bottleneck::levels(it, request))
    }

    fn first_run(
        &self,
        evaluator: &mut Evaluator,
        with: &With,
        scope: &Scope,
        budget: u64,
    ) -> Result<Option<FirstRun>> {
        if !self.program.reads(&with.body).searches {
            return Ok(None);
        }
        self.prepare(evaluator, span_of(with), Plan::UnreadPlaces, |evaluator| {
            what_if::first_run(evaluator, with, scope, budget)
        })
    }

    fn monotone(
        &self,
        evaluator: &mut Evaluator,
        name: LocalId,
        test: &Expr,
        may_watch: bool,
        scope: &Scope,
    ) -> Result<Option<Monotone>> {
        self.observer.inspect(|observer| observer.begins(test.span, &mut Vec::new));
        self.prepare(evaluator, test.span, Plan::Bisection, |_| {
            trend::monotone(self.program, scope.env, name, test, may_watch)
        })
    }
}

/// `routes` is `shortest` where only its `.cost` is read.
fn question(search: &Search) -> SearchKind {
    if search.kind == SearchKind::Routes && search.demand == RouteDemand::default() { Shortest } else { search.kind }
}

/// The value of a search, from the answer to its [`question`].
fn as_asked(search: &Search, answer: Value) -> Value {
    if question(search) == search.kind { answer } else { Routes { cost: answer, ..Routes::none() }.into() }
}
