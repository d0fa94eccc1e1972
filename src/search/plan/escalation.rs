//! The general search, with a look from time to time for what would shorten it. So a small search pays for no analysis.
//!
//! Its parts combine: resource dominance prunes from the start, symmetry reduction is added to that once it is seen to merge
//! states, the walking bound is added where there are no resources, and informed search takes over from them all.
//! Where any route will do, the search turns greedy, with or without those.

use super::algorithm::general;
use super::algorithm::general::{Options, Review};
use super::algorithm::informed;
use super::algorithm::informed::{Solution, Task};
use super::algorithm::resource::relaxed;
use super::algorithm::space::StateSpace;
use super::algorithm::symmetry;
use super::algorithm::symmetry::Symmetry;
use super::algorithm::walking_bound::WalkingBound;
use super::incumbent::Incumbent;
use super::{Answer, Facts, GENERAL_SEARCH, Planner, Sketch, needs, question};
use crate::base::meter::Effort;
use crate::base::plan::Plan;
use crate::base::stop::{Interrupt, Result, Stop};
use crate::compile::program::SearchKind;
use crate::data::value::CostUnit;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::hypothetical;
use crate::search::proof::trend::Resource;

const GROWTH: u64 = 4;

/// The greedy search has no dominance, so it is not used where the resources take more values than this in all.
const MAX_RESOURCE_VALUES: u64 = 64;

/// Gives the name of the last plan to be added, with the answer.
pub(super) fn answer(
    facts: &Facts,
    evaluator: &mut Evaluator,
    resources: &[Resource],
) -> Result<(&'static str, Answer)> {
    let informed = |solution: Solution| (solution.cost.into(), solution.effort);
    search(facts, evaluator, resources, question(facts.problem.search), general::answer, informed)
}

/// A cheapest route to the goal.
pub(super) fn trail(
    facts: &Facts,
    evaluator: &mut Evaluator,
    resources: &[Resource],
) -> Result<(&'static str, Sketch)> {
    let blind = |evaluator: &mut Evaluator, problem: &Problem, options: Options| {
        general::trail(evaluator, problem, None, options)
    };
    search(facts, evaluator, resources, SearchKind::Shortest, blind, |solution| (solution.trail, solution.effort))
}

fn search<T>(
    facts: &Facts,
    evaluator: &mut Evaluator,
    resources: &[Resource],
    kind: SearchKind,
    blind: impl Fn(&mut Evaluator, &Problem, Options) -> Result<(T, Effort)>,
    informed: impl Fn(Solution) -> (T, Effort),
) -> Result<(&'static str, (T, Effort))> {
    let mut reviewer = Reviewer::new(facts, evaluator, resources, kind);
    let result = search_with(&mut reviewer, evaluator, resources, blind, informed);
    result.map_err(|stop| stop.map_fault(|fault| reviewer.incumbent.iter().fold(fault, |fault, it| it.add_to(fault))))
}

fn search_with<T>(
    reviewer: &mut Reviewer,
    evaluator: &mut Evaluator,
    resources: &[Resource],
    blind: impl Fn(&mut Evaluator, &Problem, Options) -> Result<(T, Effort)>,
    informed: impl Fn(Solution) -> (T, Effort),
) -> Result<(&'static str, (T, Effort))> {
    let (planner, problem) = (reviewer.planner, reviewer.problem);
    let (relaxed, scales) = relaxed(problem, resources)?;
    let (mut merged, mut bound, mut is_greedy) = (None, None, false);
    loop {
        // The planner has announced resource dominance itself.
        if resources.is_empty() || reviewer.has_looked {
            reviewer.resume();
        }
        reviewer.note_due = if reviewer.incumbent.is_some() { problem.tuning.states_per_note } else { u64::MAX };
        let (asked, resources) = if is_greedy { (problem, &[][..]) } else { (&relaxed, &scales[..]) };
        let (symmetry, review) = (merged.as_ref(), Some(&mut *reviewer as &mut dyn Review));
        let result = blind(evaluator, asked, Options { resources, symmetry, bound: bound.as_ref(), is_greedy, review });
        match reviewer.upgrade.take() {
            // The greedy search may come to states that the literal one does not, so its faults are not the user's.
            None if is_greedy => match planner.attempt(problem.span, Plan::GreedySearch, || hypothetical(result))? {
                Some(found) => return Ok(named(Some(Plan::GreedySearch), found)),
                None => (reviewer.plan, is_greedy) = (None, false),
            },
            None => return result.map(|found| named(reviewer.plan, found)),
            Some(Upgrade::Greedy) => (reviewer.plan, is_greedy) = (Some(Plan::GreedySearch), true),
            Some(Upgrade::Merge(symmetry)) => (reviewer.plan, merged) = (Some(Plan::Symmetry), Some(symmetry)),
            Some(Upgrade::Bound(found)) => (reviewer.plan, bound) = (Some(Plan::WalkingBound), Some(found)),
            Some(Upgrade::Inform(task, states)) => {
                let progress = &mut |evaluator: &mut Evaluator, bound| reviewer.note(evaluator, bound);
                let solve = || hypothetical(informed::solve(evaluator, problem, *task, (states, is_greedy), progress));
                if let Some(solution) = planner.attempt(problem.span, Plan::InformedSearch, solve)? {
                    let plan = if is_greedy { Plan::GreedySearch } else { Plan::InformedSearch };
                    return Ok(named(Some(plan), informed(solution)));
                }
            }
        }
    }
}

fn named<T>(plan: Option<Plan>, (found, effort): (T, Effort)) -> (&'static str, (T, Effort)) {
    (plan.map_or(GENERAL_SEARCH, Plan::name), (found, Effort { refined_by: plan, ..effort }))
}

enum Upgrade {
    Merge(Symmetry),
    Bound(WalkingBound),
    Greedy,
    /// With the states that the blind search had come to.
    Inform(Box<Task>, u64),
}

struct Reviewer<'w, 'p> {
    planner: &'w Planner<'p>,
    /// As it is written, with the whole range of each resource.
    problem: &'w Problem<'w>,
    /// The last to be added.
    plan: Option<Plan>,
    has_looked: bool,
    symmetry_due: u64,
    informed_due: u64,
    bound_due: u64,
    greedy_due: u64,
    note_due: u64,
    /// Only for a search for the least cost of a goal.
    incumbent: Option<Incumbent<'w, 'p>>,
    /// Proved, but not yet seen to merge any states.
    symmetry: Option<Symmetry>,
    upgrade: Option<Upgrade>,
}

impl<'w, 'p> Reviewer<'w, 'p> {
    fn new(facts: &Facts<'w, 'p>, evaluator: &Evaluator, resources: &[Resource], kind: SearchKind) -> Self {
        let (planner, problem) = (facts.planner, facts.problem);
        let Problem { rules, search, tuning, .. } = *problem;
        let is_timeless =
            needs::a_finite_board(problem).is_ok() && needs::no_times(planner.program, rules, search).is_ok();
        let due = |plan: Plan, applies: bool, states: u64| {
            if is_timeless && applies && planner.plans.has(plan) { states } else { u64::MAX }
        };
        let (has_layers, is_shortest) = (rules.layers().next().is_some(), kind == SearchKind::Shortest);
        let may_merge = matches!(kind, SearchKind::Shortest | SearchKind::Reachable | SearchKind::Distances)
            && has_layers
            && rules.is_classical();
        let has_int_goal = is_shortest && rules.unit == CostUnit::Int;
        let may_have_bound = has_int_goal
            && rules.has_many_parts()
            && problem.goal.is_some()
            && resources.is_empty()
            && !search.takes_any_route;
        let values =
            |it: &Resource| problem.ranges[it.slot.index()].map_or(1, |(a, b)| a.abs_diff(b).saturating_add(1));
        let may_be_greedy = rules.has_many_parts()
            && rules.unit != CostUnit::Signed
            && resources.iter().map(values).fold(1, u64::saturating_mul) <= MAX_RESOURCE_VALUES;
        let greedy_due = due(Plan::GreedySearch, may_be_greedy, tuning.states_to_greedy);
        let cells = evaluator.context.grid.cells.len() as u64;
        Self {
            planner,
            problem,
            plan: (!resources.is_empty()).then_some(Plan::ResourceDominance),
            has_looked: false,
            symmetry_due: due(Plan::Symmetry, may_merge, tuning.states_to_symmetry),
            informed_due: due(Plan::InformedSearch, has_int_goal && has_layers, tuning.states_to_informed),
            bound_due: due(
                Plan::WalkingBound,
                may_have_bound,
                (cells * tuning.states_per_cell_to_bound).max(tuning.states_per_note),
            ),
            greedy_due: if search.takes_any_route { greedy_due } else { u64::MAX },
            note_due: u64::MAX,
            incumbent: (is_shortest && !search.takes_any_route && rules.unit != CostUnit::Signed)
                .then(|| Incumbent::new(planner, problem, evaluator, greedy_due != u64::MAX)),
            symmetry: None,
            upgrade: None,
        }
    }

    fn note(&mut self, evaluator: &mut Evaluator, bound: i64) -> Result<()> {
        self.incumbent.as_mut().map_or(Ok(()), |incumbent| incumbent.note(evaluator, bound))
    }

    fn resume(&self) {
        let plan = self.plan.map_or(GENERAL_SEARCH, Plan::name);
        self.planner.observer.inspect(|observer| observer.tries(self.problem.span, plan));
    }

    fn note_refusal(&self, plan: Plan, reason: Stop) -> Result<()> {
        self.planner.attempt(self.problem.span, plan, || hypothetical(Err::<(), _>(reason)))?;
        self.resume();
        Ok(())
    }

    fn try_symmetry(&mut self, space: &mut StateSpace) -> Result<()> {
        let due = std::mem::replace(&mut self.symmetry_due, u64::MAX);
        match self.symmetry.take().map_or_else(|| symmetry::prove(space.evaluator, self.problem), Ok) {
            Ok(symmetry) if space.would_merge(symmetry.slot, &symmetry.classes) => {
                self.upgrade = Some(Upgrade::Merge(symmetry))
            }
            Ok(symmetry) => (self.symmetry, self.symmetry_due) = (Some(symmetry), due.saturating_mul(GROWTH)),
            Err(reason) => self.note_refusal(Plan::Symmetry, reason)?,
        }
        Ok(())
    }

    fn try_bound(&mut self, space: &mut StateSpace) -> Result<()> {
        let (due, problem) = (std::mem::replace(&mut self.bound_due, u64::MAX), self.problem);
        let budget = due.saturating_mul(problem.tuning.grounding_work_per_state);
        match space.evaluator.within_budget(budget, |evaluator| WalkingBound::new(evaluator, problem)) {
            Ok(Some(bound)) => self.upgrade = Some(Upgrade::Bound(bound)),
            Ok(None) => self.bound_due = due.saturating_mul(GROWTH),
            Err(reason) => self.note_refusal(Plan::WalkingBound, reason)?,
        }
        Ok(())
    }

    fn try_informed(&mut self, space: &mut StateSpace) -> Result<()> {
        let (due, problem) = (std::mem::replace(&mut self.informed_due, u64::MAX), self.problem);
        let budget = due.saturating_mul(problem.tuning.grounding_work_per_state);
        match space.evaluator.within_budget(budget, |evaluator| Task::ground(evaluator, problem)) {
            Ok(Some(task)) => self.upgrade = Some(Upgrade::Inform(Box::new(task), due)),
            Ok(None) => self.informed_due = due.saturating_mul(GROWTH),
            Err(reason) => self.note_refusal(Plan::InformedSearch, reason)?,
        }
        Ok(())
    }
}

impl Review for Reviewer<'_, '_> {
    fn due(&self) -> u64 {
        self.symmetry_due.min(self.greedy_due).min(self.bound_due).min(self.informed_due).min(self.note_due)
    }

    fn review(&mut self, space: &mut StateSpace, reached: i64) -> Result<()> {
        if self.due() == self.note_due {
            self.note_due += self.problem.tuning.states_per_note;
            return self.note(space.evaluator, reached);
        }
        self.has_looked = true;
        match self.due() {
            due if due == self.bound_due => self.try_bound(space)?,
            due if due == self.symmetry_due => self.try_symmetry(space)?,
            due if due == self.greedy_due => (self.upgrade, self.greedy_due) = (Some(Upgrade::Greedy), u64::MAX),
            _ => self.try_informed(space)?,
        }
        if self.upgrade.is_some() { Err(Interrupt::Superseded.into()) } else { Ok(()) }
    }
}
