//! The general search, with a look from time to time for what would shorten it. So a small search pays for no analysis.

use super::Sketch;
use super::general::{self, Options, Review};
use super::informed::{self, INFORMED_SEARCH, Solution, Task};
use super::space::StateSpace;
use super::symmetry::{self, SYMMETRY, Symmetry};
use super::{Answer, GENERAL_SEARCH, Planner, needs, question};
use crate::base::stop::Interrupt;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::SearchKind;
use crate::data::value::CostUnit;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::table::hypothetical;

const GROWTH: u64 = 4;

pub(super) fn answer(
    planner: &Planner,
    evaluator: &mut Evaluator,
    problem: &Problem,
) -> Result<(&'static str, Answer)> {
    let blind = |evaluator: &mut Evaluator, options: Options| general::answer(evaluator, problem, options);
    let informed = |solution: Solution| (solution.cost.into(), solution.effort);
    search(planner, evaluator, problem, question(problem.search), blind, informed)
}

/// A cheapest route to the goal.
pub(super) fn trail(planner: &Planner, evaluator: &mut Evaluator, problem: &Problem) -> Result<(&'static str, Sketch)> {
    let blind = |evaluator: &mut Evaluator, options: Options| general::trail(evaluator, problem, None, options);
    search(planner, evaluator, problem, SearchKind::Shortest, blind, |solution| (solution.trail, solution.effort))
}

fn search<T>(
    planner: &Planner,
    evaluator: &mut Evaluator,
    problem: &Problem,
    kind: SearchKind,
    blind: impl Fn(&mut Evaluator, Options) -> Result<T>,
    informed: impl Fn(Solution) -> T,
) -> Result<(&'static str, T)> {
    let may_escalate = planner.uses_plans
        && matches!(kind, SearchKind::Shortest | SearchKind::Reachable | SearchKind::Distances)
        && problem.rules.layers().next().is_some()
        && needs::can_be_analysed(problem).is_ok()
        && needs::no_times(planner.program, problem.rules, problem.search).is_ok();
    let due = |applies: bool, states: u64| if may_escalate && applies { states } else { u64::MAX };
    let mut watch = Watch {
        planner,
        plan: GENERAL_SEARCH,
        symmetry_due: due(true, problem.tuning.states_to_symmetry),
        informed_due: due(
            kind == SearchKind::Shortest && problem.rules.unit == CostUnit::Int,
            problem.tuning.states_to_informed,
        ),
        symmetry: None,
        upgrade: None,
    };
    let mut merged = None;
    loop {
        watch.resume(problem);
        let result = blind(evaluator, Options { resource: None, symmetry: merged.as_ref(), review: Some(&mut watch) });
        match watch.upgrade.take() {
            None => return result.map(|found| (watch.plan, found)),
            Some(Upgrade::Merge(symmetry)) => (watch.plan, merged) = (SYMMETRY, Some(symmetry)),
            Some(Upgrade::Inform(task, states)) => {
                let solve = || hypothetical(informed::solve(evaluator, problem, &task, states));
                if let Some(solution) = planner.attempt(problem.span, INFORMED_SEARCH, solve)? {
                    return Ok((INFORMED_SEARCH, informed(solution)));
                }
            }
        }
    }
}

enum Upgrade {
    Merge(Symmetry),
    /// With the states that the blind search had come to.
    Inform(Box<Task>, u64),
}

struct Watch<'w, 'p> {
    planner: &'w Planner<'p>,
    plan: &'static str,
    symmetry_due: u64,
    informed_due: u64,
    /// Proved, but not yet seen to merge any states.
    symmetry: Option<Symmetry>,
    upgrade: Option<Upgrade>,
}

impl Watch<'_, '_> {
    fn resume(&self, problem: &Problem) {
        self.planner.observer.inspect(|observer| observer.tries(problem.span, self.plan));
    }

    fn note_refusal(&self, problem: &Problem, plan: &'static str, reason: Stop) -> Result<()> {
        self.planner.attempt(problem.span, plan, || hypothetical(Err::<(), _>(reason)))?;
        self.resume(problem);
        Ok(())
    }

    fn try_symmetry(&mut self, space: &mut StateSpace) -> Result<()> {
        let due = std::mem::replace(&mut self.symmetry_due, u64::MAX);
        match self.symmetry.take().map_or_else(|| symmetry::prove(space.evaluator, space.problem), Ok) {
            Ok(symmetry) if space.would_merge(symmetry.slot, &symmetry.classes) => {
                self.upgrade = Some(Upgrade::Merge(symmetry))
            }
            Ok(symmetry) => (self.symmetry, self.symmetry_due) = (Some(symmetry), due.saturating_mul(GROWTH)),
            Err(reason) => self.note_refusal(space.problem, SYMMETRY, reason)?,
        }
        Ok(())
    }

    fn try_informed(&mut self, space: &mut StateSpace) -> Result<()> {
        let (due, problem) = (std::mem::replace(&mut self.informed_due, u64::MAX), space.problem);
        let budget = due.saturating_mul(problem.tuning.grounding_work_per_state);
        match space.evaluator.within_budget(budget, |evaluator| Task::ground(evaluator, problem)) {
            Ok(Some(task)) => self.upgrade = Some(Upgrade::Inform(Box::new(task), due)),
            Ok(None) => self.informed_due = due.saturating_mul(GROWTH),
            Err(reason) => self.note_refusal(problem, INFORMED_SEARCH, reason)?,
        }
        Ok(())
    }
}

impl Review for Watch<'_, '_> {
    fn due(&self) -> u64 {
        self.symmetry_due.min(self.informed_due)
    }

    fn review(&mut self, space: &mut StateSpace) -> Result<()> {
        if self.symmetry_due <= self.informed_due { self.try_symmetry(space) } else { self.try_informed(space) }?;
        if self.upgrade.is_some() { Err(Interrupt::Superseded.into()) } else { Ok(()) }
    }
}
