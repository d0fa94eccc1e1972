//! Routes are found by searches of their own, so that an answer alone keeps nothing for them.

use super::Sketch;
use super::algorithm::general;
use super::{Answer, Facts, GENERAL_SEARCH, Planner, escalation, needs, policy};
use crate::base::stop::Result;
use crate::compile::program::Search;
use crate::compile::program::SearchKind::{self, Shortest};
use crate::data::value::Routes;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Position, Problem, Route};

impl Planner<'_> {
    /// A cheapest route to the goal; for `deadends` one into the first of them, and for `states` one to the dearest.
    pub fn route<'g>(&self, evaluator: &mut Evaluator, problem: &Problem<'g>) -> Result<Option<Route<'g>>> {
        let (_, (trail, _)) = self.trail(evaluator, problem, None)?;
        trail.map(|trail| problem.follow_from_start(evaluator, &trail)).transpose()
    }

    /// A route to the goal from the middle of a problem. It is a cheapest one, unless any will do.
    pub fn route_from<'g>(
        &self,
        evaluator: &mut Evaluator,
        problem: &Problem<'g>,
        position: &Position,
        takes_any_route: bool,
    ) -> Result<Option<Route<'g>>> {
        let search = Search { kind: Shortest, takes_any_route, ..problem.search.clone() };
        // Plans start with no cost spent, and with each walker on a cell of its own.
        let is_timeless = position.total == 0 || needs::no_times(self.program, problem.rules, &search).is_ok();
        let (_, (trail, _)) = match problem.resumed(&position.state).filter(|_| is_timeless) {
            Some(resumed) => self.trail(evaluator, &resumed.asking(&search), None)?,
            None => self.trail(evaluator, problem, Some(position))?,
        };
        trail.map(|trail| problem.follow(evaluator, position.clone(), &trail.waypoints)).transpose()
    }

    pub(super) fn answer_with_one_route(
        &self,
        evaluator: &mut Evaluator,
        problem: &Problem,
    ) -> Result<(&'static str, Answer)> {
        let (plan, (trail, effort)) = self.trail(evaluator, problem, None)?;
        let mut routes = Routes::none();
        if let Some(trail) = trail {
            problem.follow_from_start(evaluator, &trail)?.describe(&mut routes);
        }
        Ok((plan, (routes.into(), effort)))
    }

    /// With the name of the plan that found it.
    pub(super) fn trail(
        &self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        origin: Option<&Position>,
    ) -> Result<(&'static str, Sketch)> {
        let search = problem.search;
        let is_any_cheapest = search.kind == Shortest
            || search.kind == SearchKind::Routes && !(search.demand.one_route && search.demand.all_routes);
        let may_plan = is_any_cheapest && origin.is_none() && !problem.board.shape.is_endless;
        let facts = &Facts::new(self, problem);
        for candidate in policy::FOR_ONE_SEARCH.iter().filter(|_| may_plan) {
            let Some(find) = candidate.trail else { continue };
            let run = || candidate.apply(find, facts, evaluator);
            if let Some(trail) = self.attempt(problem.span, candidate.plan, run)? {
                return Ok((trail.1.refined_by.unwrap_or(candidate.plan).name(), trail));
            }
        }
        if is_any_cheapest && origin.is_none() {
            return escalation::trail(facts, evaluator, &[]);
        }
        self.observer.inspect(|observer| observer.tries(problem.span, GENERAL_SEARCH));
        Ok((GENERAL_SEARCH, general::trail(evaluator, problem, origin, Default::default())?))
    }
}
