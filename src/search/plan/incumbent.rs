//! What a search for a cheapest route has to show if a limit ends it: a bound, and the best route that is known.
//!
//! The search itself meets no route before the best one. So when a limit is near, the greedy search is given a little time to
//! find some route, and the search then goes on. One that ends well within its limits pays nothing for this.

use super::{Facts, Planner, escalation};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Search, SearchKind};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;

/// The greedy search gets one part in this many of the work so far.
const SHARE: u64 = 8;

pub(super) struct Incumbent<'i, 'p> {
    planner: &'i Planner<'p>,
    problem: &'i Problem<'i>,
    /// Whether the greedy search may be run, and has not been yet.
    may_look: bool,
    work_before: u64,
    /// No route costs less.
    bound: i64,
    /// The cost of a route, and its moves.
    route: Option<(i64, String)>,
}

impl<'i, 'p> Incumbent<'i, 'p> {
    pub fn new(planner: &'i Planner<'p>, problem: &'i Problem<'i>, evaluator: &Evaluator, may_be_greedy: bool) -> Self {
        let (may_look, work_before) = (may_be_greedy && planner.observer.is_none(), evaluator.context.meter.spent());
        Self { planner, problem, may_look, work_before, bound: 0, route: None }
    }

    /// Notes that no route costs less than this.
    pub fn note(&mut self, evaluator: &mut Evaluator, bound: i64) -> Result<()> {
        self.bound = self.bound.max(bound);
        if !self.may_look || !evaluator.context.meter.monitor.is_near_a_limit() {
            return Ok(());
        }
        self.may_look = false;
        let search = Search { kind: SearchKind::Shortest, takes_any_route: true, ..self.problem.search.clone() };
        let (problem, work) = (self.problem.asking(&search), evaluator.context.meter.spent() - self.work_before);
        let found = evaluator.within_budget(work / SHARE, |evaluator| {
            let (_, (trail, _)) = escalation::trail(&Facts::new(self.planner, &problem), evaluator, &[])?;
            trail.map(|trail| problem.follow_from_start(evaluator, &trail)).transpose()
        });
        // A limit that has ended the greedy search is reported for the search that the user asked for.
        if found.is_err() {
            evaluator.context.meter.monitor.poll()?;
        }
        let route = unless_fatal(found)?.flatten().flatten();
        self.route = route.map(|route| (route.end().total, problem.moves_text(&route.turns)));
        Ok(())
    }

    /// Adds what is known to the report of a limit.
    pub fn add_to(&self, report: Diagnostic) -> Diagnostic {
        if !matches!(report.code, Code::MemoryLimit | Code::TimeLimit) || self.bound == 0 {
            return report;
        }
        let cost = |code| self.problem.rules.unit.decode(code).describe(self.problem.board);
        let route = match &self.route {
            Some((total, moves)) => format!("the best that was found costs {}: {moves}", cost(*total)),
            None => "none was found".to_owned(),
        };
        let rest = report.hint.as_deref().unwrap_or_default();
        let hint = format!("no route costs less than {}, and {route}\n{rest}", cost(self.bound));
        report.at(self.problem.span).hint(hint.trim_end())
    }
}
