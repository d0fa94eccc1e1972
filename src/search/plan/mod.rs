//! Picks how to answer each search. The general search answers everything; another plan replaces it only where
//! its conditions are proved from what each step does.

mod backward;
mod components;
mod dominance;
mod escalation;
mod flood;
mod general;
mod informed;
mod landmarks;
mod layer_flood;
mod links;
mod monotonicity;
mod needs;
mod prices;
mod resource;
mod routing;
mod simple_paths;
mod sizes;
mod space;
mod steiner_tree;
mod symmetry;
mod table_search;
mod tour;
mod what_if;
mod word_flood;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::base::diagnostic::Span;
use crate::base::meter::Effort;
use crate::base::pool::locked;
use crate::base::stop::Refusal;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::SearchKind::{self, Distances, Reachable, Regions, Shortest};
use crate::compile::program::{Expr, LocalId, Program, RouteDemand, RulesId, Search, With};
use crate::data::value::{Routes, Value};
use crate::runtime::eval::{Evaluator, FirstRun, Monotone, Request, Scope, Searched, Searcher, Shortcut};
use crate::runtime::step::{Problem, Trail};
use crate::search::table::hypothetical;
use crate::search::table::{ProbeCache, ReadSet, StepTable};
use crate::search::trend;

use backward::BACKWARD_SEARCH;
use components::COMPONENTS;
use resource::RESOURCE_DOMINANCE;
pub(crate) use sizes::Factor;
pub(crate) use what_if::{BY_DIFFERENCES, UNREAD_PLACES, span_of};

type Answer = (Value, Effort);
/// The way to the goal if there is one, and what finding that out took.
type Sketch = (Option<Trail>, Effort);

pub(crate) struct Plan {
    pub name: &'static str,
    answers: &'static [SearchKind],
    needs: &'static [needs::Need],
    /// Whether it runs the rules in states that the literal search may never come to, so that a fault is only a refusal.
    makes_up_states: bool,
    /// A refusal passes the search on to the next plan, and any other error ends it.
    run: Method<Answer>,
    /// For `shortest`: the way to the goal, if there is one.
    trail: Option<Method<Sketch>>,
}

type KeptProof = (usize, Arc<links::Proof>);

type Method<T> = fn(&Planner, &mut Evaluator, &Problem) -> Result<T>;

/// The fastest first.
#[rustfmt::skip]
const PLANS: &[Plan] = &[
    Plan {
        name: LINKED_REGIONS, answers: &[Regions], run: links::regions, trail: None,
        needs: &[needs::fixed_moves],
        makes_up_states: false,
    },
    Plan {
        name: "growing flood", answers: &[Reachable], run: flood::reachable, trail: None,
        needs: &[needs::one_walker, needs::fixed_moves],
        makes_up_states: false,
    },
    Plan {
        name: "growing flood over a layer", answers: &[Reachable], run: layer_flood::reachable, trail: None,
        needs: &[needs::one_walker, needs::only_layers, needs::no_times, needs::lone_walkers, needs::fixed_moves],
        makes_up_states: true,
    },
    Plan {
        name: "meeting tree", answers: &[Shortest], run: steiner_tree::shortest, trail: Some(steiner_tree::trail),
        needs: &[
            needs::a_walker, needs::state_or_team, needs::only_a_goal, needs::fixed_moves,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Plan {
        name: "dominance", answers: &[Shortest, Distances, Reachable], run: dominance::search,
        trail: Some(dominance::trail),
        needs: &[
            needs::one_walker, needs::some_state, needs::only_variables, needs::placeless_until,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Plan {
        name: "table search", answers: &[Shortest, Distances, Reachable], run: table_search::search,
        trail: Some(dominance::trail),
        needs: &[
            needs::one_walker, needs::only_variables, needs::placeless_until,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Plan {
        name: "simple paths", answers: &[Shortest, Distances, Reachable], run: simple_paths::search,
        trail: Some(simple_paths::trail),
        needs: &[
            needs::one_walker, needs::some_layer, needs::placeless_until, needs::until_without_layers,
            needs::int_costs,
        ],
        makes_up_states: false,
    },
    Plan {
        name: "tour", answers: &[Shortest], run: tour::shortest, trail: None,
        needs: &[
            needs::one_walker, needs::some_state, needs::placeless_until, needs::an_until, needs::no_times,
            needs::fixed_moves, needs::int_costs,
        ],
        makes_up_states: true,
    },
    Plan {
        name: "landmarks", answers: &[Shortest], run: landmarks::shortest, trail: Some(landmarks::trail),
        needs: &[
            needs::a_walker, needs::some_state, needs::placeless_until, needs::no_times, needs::lone_walkers,
            needs::fixed_moves, needs::int_costs,
        ],
        makes_up_states: true,
    },
    Plan {
        name: RESOURCE_DOMINANCE, answers: &[Shortest, Distances, Reachable], run: resource::search,
        trail: Some(resource::trail), needs: &[needs::an_int],
        makes_up_states: true,
    },
];

impl Plan {
    /// Runs one of this plan's methods, if the rules allow it.
    fn apply<T>(
        &self,
        method: Method<T>,
        planner: &Planner,
        evaluator: &mut Evaluator,
        problem: &Problem,
    ) -> Result<T> {
        needs::can_be_analysed(problem)?;
        self.may_answer(planner.program, problem.search)?;
        let result = method(planner, evaluator, problem);
        if self.makes_up_states { hypothetical(result) } else { result }
    }

    /// Whether the rules allow it, on some board.
    pub fn may_answer(&self, program: &Program, search: &Search) -> Result<()> {
        needs::classical_rules(&program[search.rules])?;
        self.needs.iter().try_for_each(|need| need(program, &program[search.rules], search))
    }
}

/// In units of the meter: about a millisecond.
const DEAR_PLANNING: usize = 1 << 14;

/// In the same units.
const WORK_PER_PROBE: usize = 16;

const LINKED_REGIONS: &str = "linked regions";
pub(crate) const BISECTION: &str = "bisection";
pub(crate) const GENERAL_SEARCH: &str = "general search";

/// The plans that are tried on a search, in order.
pub(crate) fn plans_for(search: &Search) -> impl Iterator<Item = &'static Plan> {
    PLANS.iter().filter(|plan| plan.answers.contains(&question(search)))
}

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
    /// Without this, every search is the general one.
    uses_plans: bool,
    pub observer: Option<&'p dyn Observer>,
    /// By rule set.
    read_sets: Vec<OnceLock<ReadSet<'p>>>,
    /// By rule set: one for each thread that has used it at the same time.
    known: Vec<Mutex<Vec<ProbeCache>>>,
    /// By rule set: the work, in units of the meter, that probing its steps took the last time.
    planning_costs: Vec<AtomicUsize>,
    /// The latest proof for the regions of each rule set, with the serial number of the environment that it holds in.
    link_proofs: Vec<Mutex<Option<KeptProof>>>,
}

impl<'p> Planner<'p> {
    /// The program must have been rewritten.
    pub fn new(program: &'p Program, uses_plans: bool) -> Self {
        let (read_sets, known, planning_costs, link_proofs) =
            program.rule_sets.iter().map(|_| Default::default()).collect();
        Self { program, uses_plans, observer: None, read_sets, known, planning_costs, link_proofs }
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
        self.planning_costs[problem.search.rules.index()]
            .fetch_add(known.probes().abs_diff(before) * WORK_PER_PROBE, Ordering::Relaxed);
        locked(shelf).push(known);
        result
    }

    fn table(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<StepTable> {
        self.knowing(evaluator, problem, |evaluator, read_set, known| {
            StepTable::new(evaluator, problem, read_set, known)
        })
    }

    /// `None` if the plan does not apply.
    fn attempt<T>(&self, at: Span, plan: &'static str, run: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.observer.inspect(|observer| observer.tries(at, plan));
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

    /// For a search with a bound that a bisection watches. Where it is not seen to keep clear of that, the bisection is void.
    fn answer_watched(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<Option<Answer>> {
        let mut bounds =
            evaluator.watched_bounds.iter().flatten().filter(|bound| bound.search == problem.search.id).copied();
        let Some(bound) = bounds.next() else { return Ok(None) };
        let can_watch = bounds.all(|other| (other.slot, other.is_upper) == (bound.slot, bound.is_upper))
            && question(problem.search) != SearchKind::Routes;
        let answer = match can_watch {
            true => self.attempt(problem.span, RESOURCE_DOMINANCE, || {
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
        plan: &'static str,
        run: impl FnOnce(&mut Evaluator) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.uses_plans || evaluator.context.grid.board.shape.is_endless {
            return Ok(None);
        }
        let monitor = evaluator.context.meter.monitor;
        monitor.search_begins();
        let found = self.attempt(at, plan, || hypothetical(run(evaluator)));
        monitor.search_ends(at, matches!(found, Ok(Some(_))).then_some((plan, Effort::default())));
        found
    }

    pub fn answer(&self, evaluator: &mut Evaluator, problem: &Problem) -> Result<(&'static str, Answer)> {
        self.observer
            .inspect(|observer| observer.begins(problem.span, &mut || sizes::factors(self, evaluator, problem)));
        if problem.search.kind == Regions
            && self.observer.is_none()
            && let Some(answer) = links::regions_again(self, evaluator, problem)?
        {
            return Ok((LINKED_REGIONS, answer));
        }
        if let Some(answer) = self.answer_watched(evaluator, problem)? {
            return Ok((RESOURCE_DOMINANCE, answer));
        }
        if problem.search.wants_only_one_route() {
            return self.answer_with_one_route(evaluator, problem);
        }
        if let Some(answer) = self.answer_unplanned(evaluator, problem)? {
            return Ok((GENERAL_SEARCH, answer));
        }
        for plan in plans_for(problem.search).filter(|_| self.uses_plans) {
            let run = || plan.apply(plan.run, self, evaluator, problem);
            if let Some(answer) = self.attempt(problem.span, plan.name, run)? {
                return Ok((plan.name, answer));
            }
        }
        escalation::answer(self, evaluator, problem)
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
        if self.uses_plans && !self.program.shape.is_endless {
            what_if::shortcut(self, evaluator, with, scope)
        } else {
            Ok(None)
        }
    }

    fn shortcut_from_starts(&self, evaluator: &mut Evaluator, request: Request) -> Result<Option<Box<dyn Shortcut>>> {
        let problem = Problem::new(evaluator, request)?;
        self.observer.inspect(|observer| observer.begins(problem.span, &mut Vec::new));
        match problem.search.kind {
            Shortest => self.prepare(evaluator, problem.span, BACKWARD_SEARCH, |it| backward::shortcut(it, &problem)),
            _ => self.prepare(evaluator, problem.span, COMPONENTS, |it| components::shortcut(self, it, &problem)),
        }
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
        self.prepare(evaluator, span_of(with), UNREAD_PLACES, |evaluator| {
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
        self.prepare(evaluator, test.span, BISECTION, |_| {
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
