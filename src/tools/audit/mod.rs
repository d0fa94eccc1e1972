//! What a designer wants to know about a level, found by searches on it and on levels that differ from it by one thing.
//!
//! Any of these searches may have no end in sight. So they take turns, with budgets that grow, until the time is up.

mod findings;
mod questions;
mod report;

use std::cell::OnceCell;
use std::time::Duration;

pub use findings::{Audit, DeadEnds, RuleLine, Thing};
use questions::{Level, Question};
pub(crate) use report::Table;

use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::stop::{Interrupt, Result};
use crate::base::watch::Patience;
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, Program, RulesId};
use crate::compile::rewrite::rewrite;
use crate::data::value::{Layer, PlaceKind, Type};
use crate::runtime::eval::{Env, Scope};
use crate::runtime::input::{Case, Reader};
use crate::runtime::step::Problem;
use crate::search::plan::Planner;
use crate::solve::{Stage, Subject};
use crate::tools::play::with_game;

/// The work that each question gets in the first round, in units of the meter. That is some tens of milliseconds.
const FIRST_BUDGET: u64 = 1 << 20;
const GROWTH: u64 = 4;

/// The questions about one thing or one rule share a single budget, and none gets more than this part of it.
const SHARE_OF_A_DETAIL: usize = 4;

pub(crate) struct Auditor<'s> {
    subject: Subject<'s>,
    query: Option<usize>,
    time_limit: Duration,
    program: Program,
    /// For each rule and each `move` line: the program in which it blocks every step that it would act on.
    variants: Vec<(RulesId, Span, OnceCell<Program>)>,
}

impl<'s> Auditor<'s> {
    /// `time_limit` is for each level.
    pub fn new(subject: Subject<'s>, query: Option<usize>, time_limit: Duration) -> Result<Self> {
        if subject.program.shape.is_endless {
            let error = Diagnostic::new(Code::Usage, "a level on an endless board cannot be audited");
            return Err(error.hint("give the board a size, or ask `winnable` and `shortest` in queries").into());
        }
        let mut variants = Vec::new();
        for (id, rules) in (0..).map(RulesId).zip(&subject.program.rule_sets) {
            let heads = rules.lines.iter().map(|line| line.head).chain(rules.rules.iter().map(|rule| rule.head));
            variants.extend(heads.map(|head| (id, head, OnceCell::new())));
        }
        Ok(Self { subject, query, time_limit, program: rewrite(subject.program), variants })
    }

    /// Audits the subject's own case.
    pub fn one(&self) -> Result<Audit> {
        self.audit(&self.subject.first_window(&self.program)?)
    }

    /// Audits each case of the input in turn. `take` is also told whether that is the only one.
    pub fn each(&self, mut take: impl FnMut(Audit, bool) -> Result<()>) -> Result<()> {
        let planner = Planner::new(&self.program);
        let mut reader = Reader::new(&self.program, self.subject.input, &planner, self.subject.monitor);
        let mut next = reader.next_case();
        while let Some(case) = next? {
            next = reader.next_case();
            take(self.audit(&case)?, case.number == 1 && matches!(next, Ok(None)))?;
        }
        Ok(())
    }

    fn audit(&self, case: &Case) -> Result<Audit> {
        let env = Env::new(&self.program, case.values.iter().cloned());
        let patience = Patience::new(self.subject.monitor, self.time_limit);
        let mut level = self.on_game(self.subject, &self.program, (case, &env), |stage, game, scope| {
            Level::survey(stage, game, scope, &case.grid)
        })?;
        let mut budget = FIRST_BUDGET;
        'rounds: while !level.open.is_empty() {
            // An answer may raise further questions, which join the same round.
            let mut index = 0;
            while let Some(&question) = level.open.get(index) {
                let sharers = if question.is_detail() { level.open.len().max(SHARE_OF_A_DETAIL) } else { 1 };
                let work = budget / sharers as u64;
                match self.ask(Subject { monitor: &patience, ..self.subject }, (case, &env), &mut level, question, work)
                {
                    Ok(true) => _ = level.open.remove(index),
                    Ok(false) => index += 1,
                    Err(stop) if stop.is_interrupt(Interrupt::BudgetSpent) => break 'rounds,
                    // A thing is needed if the rules make no sense without it, as where they read `only(target)`.
                    Err(stop) if matches!(question, Question::Without(..)) && !stop.is_fatal() && !stop.is_limit() => {
                        level.open.remove(index);
                    }
                    // The other questions may need less memory, or never come to the step that has a fault.
                    Err(stop)
                        if stop.has_code(Code::MemoryLimit) || !stop.is_fatal() && !question.is_about_the_goal() =>
                    {
                        self.subject.monitor.restart_case()?;
                        level.given_up.push(level.open.remove(index));
                    }
                    Err(stop) => return Err(stop),
                }
                if patience.is_over() {
                    break 'rounds;
                }
            }
            budget = budget.saturating_mul(GROWTH);
        }
        Ok(level.finish())
    }

    /// Returns whether the question has been answered within this much work.
    fn ask(
        &self,
        subject: Subject,
        (case, env): (&Case, &Env),
        level: &mut Level,
        question: Question,
        work: u64,
    ) -> Result<bool> {
        let answer = |stage: &mut Stage, game: &Problem, _: &Scope| {
            let (planner, sources) = (stage.planner, stage.sources);
            let answered = stage.evaluator.within_budget(work, |it| level.answer(question, it, planner, game, sources));
            Ok(answered?.is_some())
        };
        match question {
            Question::Without(thing, cell) => {
                let global = self.program.legend.things[thing].global;
                let read = Expr::new(ExprKind::Global(global), Type::CELLS, Span::default());
                let layer =
                    subject.stage_for(&self.program, (case, env), None, |it| it.evaluator.eval(&read, &it.scope))?;
                let rest = layer
                    .to_layer(PlaceKind::Cell)
                    .difference(&Layer::plain(PlaceKind::Cell, [cell.0].into_iter().collect()));
                self.on_game(subject, &self.program, (case, &env.with(&self.program, global, rest.into())), answer)
            }
            Question::Rule(rules, head)
                if let Some((.., variant)) = self.variants.iter().find(|it| (it.0, it.1) == (rules, head)) =>
            {
                let program = variant.get_or_init(|| rewrite(&blocking(self.subject.program, rules, head)));
                self.on_game(subject, program, (case, &Env::new(program, case.values.iter().cloned())), answer)
            }
            _ => self.on_game(subject, &self.program, (case, env), answer),
        }
    }

    fn on_game<T>(
        &self,
        subject: Subject,
        program: &Program,
        case: (&Case, &Env),
        mut work: impl FnMut(&mut Stage, &Problem, &Scope) -> Result<T>,
    ) -> Result<T> {
        subject.stage_for(program, case, None, |stage| with_game(stage, self.query, &mut work))
    }
}

/// The program in which the rule or the `move` line with this head starts with `block`.
fn blocking(written: &Program, rules: RulesId, head: Span) -> Program {
    let mut program = written.clone();
    let rules = &mut program.rule_sets[rules.index()];
    rules.code = Default::default();
    let of_lines = rules.lines.iter_mut().map(|line| (line.head, &mut line.actions));
    let of_rules = rules.rules.iter_mut().map(|rule| (rule.head, &mut rule.actions));
    for (_, actions) in of_lines.chain(of_rules).filter(|(own, _)| *own == head) {
        actions.insert(0, Action { kind: ActionKind::Require(Expr::constant(false, Type::Bool, head)), span: head });
    }
    program
}
