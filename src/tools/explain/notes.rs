//! Runs one case for a while, and notes what the planner does.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::loops;
use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::base::pool::locked;
use crate::base::stop::{Interrupt, Refusal, Result};
use crate::base::watch::Patience;
use crate::compile::program::{Expr, ExprKind, Program};
use crate::search::plan::{Factor, GENERAL_SEARCH, Observer};
use crate::solve::{Stage, Subject};

/// A plan is chosen before it runs, so a search that would never end can be explained all the same.
const WORK_PER_FORMULA: u64 = 25_000_000;

/// The size of a collection is only for the text, so it gets little work.
const WORK_PER_SIZE: u64 = 1_000_000;

/// Some work is far dearer than the meter can tell, so the time has a bound too.
const PATIENCE: Duration = Duration::from_secs(1);

/// To see whether a long search would become an informed one, it is run again and made to try after this many states.
const HASTY_STATES: u64 = 1 << 10;

#[derive(Default)]
pub(super) struct Notes {
    searches: Mutex<BTreeMap<Span, Note>>,
    /// The number of members of each collection that a loop goes over, if that is quick to work out.
    sizes: Mutex<BTreeMap<Span, u64>>,
    is_unfinished: AtomicBool,
}

/// About the first run of a search, or the first environment of a `with`.
#[derive(Default)]
pub(super) struct Note {
    pub factors: Vec<Factor>,
    pub attempts: Vec<Attempt>,
    /// Other plans that answered it later on.
    pub later_plans: Vec<&'static str>,
    /// Whether its first run was given up for taking too long.
    pub is_unfinished: bool,
    /// The plan that it would have tried if it had gone on.
    pub to_come: Option<Attempt>,
    pub runs: usize,
    /// The plan that a later run has tried last.
    latest: Option<&'static str>,
}

pub(super) struct Attempt {
    pub plan: &'static str,
    pub refusal: Option<Refusal>,
}

impl Notes {
    /// Fails if the case cannot be read. The inner error is one in solving it.
    pub fn take_on(&self, program: &Program, sites: &[&Expr], subject: Subject) -> Result<Result<()>> {
        let work_on = |notes: &Self, program: &Program, time: Duration| {
            let case = subject.first_window(program)?;
            let patience = Patience::new(subject.monitor, time);
            let work = |stage: &mut Stage| Ok(notes.work_out(stage, sites));
            match (Subject { monitor: &patience, ..subject }).observe(program, case, Some(notes), work) {
                Err(stop) if stop.is_interrupt(Interrupt::BudgetSpent) => Ok(Ok(())),
                result => result,
            }
        };
        let result = work_on(self, program, PATIENCE)?;
        if locked(&self.searches).values().any(Note::awaits_informed_search) {
            let (mut hasty, later) = (program.clone(), Self::default());
            hasty.tuning.grounding_work_per_state *= hasty.tuning.states_to_informed / HASTY_STATES;
            hasty.tuning.states_to_informed = HASTY_STATES;
            // This run only looks ahead, so no fault in it counts.
            let _ = work_on(&later, &hasty, PATIENCE / 2);
            for (at, note) in locked(&self.searches).iter_mut().filter(|(_, note)| note.awaits_informed_search()) {
                note.to_come = later.at(*at).and_then(|it| it.attempts.into_iter().find(Attempt::is_informed_search));
            }
        }
        Ok(result)
    }

    fn work_out(&self, stage: &mut Stage, sites: &[&Expr]) -> Result<()> {
        let (program, scope) = (stage.evaluator.program, stage.scope);
        for source in loops::outermost(program).into_iter().flat_map(loops::sources) {
            if Some(program.reads(source)).is_some_and(|reads| reads.is_closed() && !reads.searches)
                && let Ok(Some(members)) = stage.evaluator.speculate_within(WORK_PER_SIZE, |it| it.eval(source, &scope))
            {
                locked(&self.sizes).insert(source.span, members.len());
            }
        }
        let mut work_out = |expr: &Expr| stage.evaluator.within_budget(WORK_PER_FORMULA, |it| it.eval(expr, &scope));
        let results: Vec<_> = program.queries.iter().map(|query| work_out(&query.value)).collect();
        let is_cut_short = |result: &Result<Option<_>>| match result {
            Ok(answer) => answer.is_none(),
            Err(stop) => stop.is_interrupt(Interrupt::BudgetSpent),
        };
        self.is_unfinished.store(results.iter().any(is_cut_short), Relaxed);
        for site in sites.iter().filter(|site| matches!(site.kind, ExprKind::Search(_))) {
            if !locked(&self.searches).contains_key(&site.span) && program.reads(site).is_closed() {
                // No query needed it, so no fault in it counts.
                let _ = work_out(site);
            }
        }
        results.into_iter().try_for_each(|result| result.map(drop))
    }

    /// Whether some query was given up for taking too long.
    pub fn is_unfinished(&self) -> bool {
        self.is_unfinished.load(Relaxed)
    }

    pub fn size_of(&self, source: Span) -> Option<u64> {
        locked(&self.sizes).get(&source).copied()
    }

    pub fn at(&self, span: Span) -> Option<Note> {
        let mut note = locked(&self.searches).remove(&span)?;
        note.end_run();
        Some(note)
    }
}

impl Attempt {
    fn is_informed_search(&self) -> bool {
        self.plan == Plan::InformedSearch.name()
    }
}

impl Note {
    fn awaits_informed_search(&self) -> bool {
        let is_blind = |attempt: &Attempt| {
            [GENERAL_SEARCH, Plan::Symmetry.name(), Plan::WalkingBound.name()].contains(&attempt.plan)
        };
        self.is_unfinished
            && self.attempts.last().is_some_and(is_blind)
            && !self.attempts.iter().any(Attempt::is_informed_search)
    }

    fn end_run(&mut self) {
        let is_known =
            |plan: &&str| self.later_plans.contains(plan) || self.attempts.last().is_some_and(|it| it.plan == *plan);
        let new = self.latest.take().filter(|plan| !is_known(plan));
        self.later_plans.extend(new);
    }
}

impl Observer for Notes {
    fn begins(&self, at: Span, factors: &mut dyn FnMut() -> Vec<Factor>) {
        let is_first = !locked(&self.searches).contains_key(&at);
        // Working them out may run other searches, so nothing is locked meanwhile.
        let factors = if is_first { factors() } else { Vec::new() };
        let mut notes = locked(&self.searches);
        let note = notes.entry(at).or_insert_with(|| Note { factors, ..Note::default() });
        note.end_run();
        note.runs += 1;
    }

    fn tries(&self, at: Span, plan: &'static str) {
        let mut notes = locked(&self.searches);
        match notes.entry(at).or_default() {
            Note { runs: ..=1, attempts, .. } => attempts.push(Attempt { plan, refusal: None }),
            note => note.latest = Some(plan),
        }
    }

    fn is_stopped(&self, at: Span) {
        let mut notes = locked(&self.searches);
        let note = notes.entry(at).or_default();
        note.is_unfinished |= note.runs <= 1;
    }

    fn refuses(&self, at: Span, refusal: &Refusal) {
        match locked(&self.searches).entry(at).or_default() {
            Note { runs: ..=1, attempts, .. } => {
                attempts.last_mut().into_iter().for_each(|it| it.refusal = Some(refusal.clone()))
            }
            note => note.latest = None,
        }
    }
}
