//! One case, made ready for a tool that wants more from it than the answers.

use super::case::on_wide_enough_board;
use super::{broken_promise, find_case};
use crate::base::diagnostic::{Diagnostic, Source, Sources, Span};
use crate::base::meter::{Meter, Monitor};
use crate::base::stop::Interrupt;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, Program, Search};
use crate::compile::rewrite::rewrite;
use crate::data::builtin::Context;
use crate::runtime::eval::{Env, Evaluator, Scope};
use crate::runtime::input::{Case, Reader};
use crate::runtime::step::Problem;
use crate::search::plan::{Observer, Planner};

/// A promise may need a search that the tool itself does not, so it gets about a second.
const WORK_PER_PROMISE: u64 = 30_000_000;

/// Which case of which input.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'s> {
    /// As written.
    pub program: &'s Program,
    pub sources: Sources<'s>,
    pub input: &'s Source,
    pub case: i64,
    pub monitor: &'s dyn Monitor,
}

pub(crate) struct Stage<'a> {
    pub evaluator: Evaluator<'a>,
    pub planner: &'a Planner<'a>,
    pub scope: Scope<'a>,
    pub sources: Sources<'a>,
    /// See [`crate::runtime::input::Case::name`].
    pub case_name: String,
    pub has_title: bool,
    from_reading: &'a [Diagnostic],
}

impl Subject<'_> {
    /// Work that has had a miss on an endless board is done again on a wider window, if it ends with that interrupt.
    pub fn on_stage<T>(self, work: impl FnMut(&mut Stage) -> Result<T>) -> Result<T> {
        let program = rewrite(self.program);
        self.observe(&program, self.case_for(&program)?, None, work)
    }

    /// The case in a window of its endless board that has all that the queries need.
    fn with_room_for_answers(self, program: &Program, case: &Case) -> Result<Case> {
        let planner = Planner::new(program);
        on_wide_enough_board(program, case, self.monitor, &mut |case, monitor| {
            let context = Context { grid: &case.grid, case: case.number, meter: Meter::new(monitor) };
            let (mut evaluator, env) =
                (Evaluator::new(program, context, &planner), Env::new(program, case.values.iter().cloned()));
            for query in &program.queries {
                unless_fatal(evaluator.eval(&query.value, &Scope::of(&env)))?;
            }
            Ok(case.moved_to(program, case.grid.board.clone()))
        })
    }

    /// `program` is this subject's, rewritten.
    pub fn observe<T>(
        self,
        program: &Program,
        mut case: Case,
        observer: Option<&dyn Observer>,
        mut work: impl FnMut(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        loop {
            let env = Env::new(program, case.values.iter().cloned());
            match self.stage_for(program, (&case, &env), observer, &mut work) {
                Err(error) if error.is_interrupt(Interrupt::WindowTooSmall) => self.monitor.poll()?,
                result => return result,
            }
            case = case.moved_to(program, case.grid.board.widened()?);
        }
    }

    /// `program` is this subject's, rewritten.
    pub fn case_for(self, program: &Program) -> Result<Case> {
        let case = self.first_window(program)?;
        if program.shape.is_endless { self.with_room_for_answers(program, &case) } else { Ok(case) }
    }

    /// The case as it is read, before any query has made its endless board grow.
    pub fn first_window(self, program: &Program) -> Result<Case> {
        find_case(&mut Reader::new(program, self.input, &Planner::new(program), self.monitor), self.case)
    }

    /// The environment keeps the case's formulas from one call to the next.
    pub fn stage_for<T>(
        self,
        program: &Program,
        (case, env): (&Case, &Env),
        observer: Option<&dyn Observer>,
        work: impl FnOnce(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        let mut planner = Planner::new(program);
        planner.observer = observer;
        let (case_name, has_title) = (case.name(), case.title.is_some());
        let meter = Meter::new(self.monitor);
        let evaluator = Evaluator::new(program, Context { grid: &case.grid, case: case.number, meter }, &planner);
        let (scope, sources, from_reading) = (Scope::of(env), self.sources, &case.warnings);
        work(&mut Stage { evaluator, planner: &planner, scope, sources, case_name, has_title, from_reading })
    }
}

impl<'a> Stage<'a> {
    /// Does some work on the board of a `with board =`.
    pub fn on_other_board<T>(
        &mut self,
        parts: &[Expr; 2],
        scope: &Scope,
        mut work: impl FnMut(&mut Stage) -> Result<T>,
    ) -> Result<T> {
        let (program, sources) = (self.evaluator.program, self.sources);
        self.evaluator.visit_other_board(parts, scope, &mut |inner, scope| {
            let context = Context { meter: Meter::new(inner.context.meter.monitor), ..inner.context };
            let planner = &Planner::new(program);
            let mut evaluator = Evaluator::new(program, context, planner);
            program.reads(&parts[1]).locals.into_iter().for_each(|it| evaluator.set_local(it, inner.local(it).clone()));
            let (case_name, has_title) = (self.case_name.clone(), self.has_title);
            work(&mut Stage { evaluator, planner, scope: *scope, sources, case_name, has_title, from_reading: &[] })
        })
    }

    /// What is odd about the case, and the promises that it breaks.
    pub fn warnings(&mut self) -> Vec<Diagnostic> {
        let (mut warnings, scope) = (self.from_reading.to_vec(), self.scope);
        for promise in &self.evaluator.program.expects {
            if let Ok(Some(false)) = self.evaluator.within_budget(WORK_PER_PROMISE, |it| it.condition(promise, &scope))
            {
                warnings.push(broken_promise(&mut self.evaluator, promise, &scope));
            }
        }
        warnings
    }

    pub fn game<'g>(&mut self, search: &'g Search, span: Span, scope: &Scope<'g>) -> Result<Problem<'g>>
    where
        'a: 'g,
    {
        let request = self.evaluator.request(search, span, scope)?;
        Problem::new(&mut self.evaluator, request)
    }
}
