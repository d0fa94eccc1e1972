//! From an input's cases to their answers, in order.

use std::borrow::Cow;

use crate::builtin::{Context, Operator, SetOperation};
use crate::diagnostic::{Code, Diagnostic, Report, Result, Source, Span, listed, plural};
use crate::eval::{Env, Evaluator, Scope, Searcher};
use crate::input::{Case, Reader};
use crate::meter::{Meter, Monitor, Unwatched};
use crate::plan::Planner;
use crate::program::{Expr, ExprKind, Program, Query};
use crate::puzzle::{Puzzle, with_deep_stack};
use crate::reference::Reference;
use crate::rewrite::rewrite;
use crate::value::Value;

/// How searches are answered. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Engine {
    /// The fastest plan that is proved to apply
    #[default]
    Auto,
    /// The general search, without plans
    General,
    /// The rules word for word: slow, for checking the others
    Reference,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    #[default]
    Text,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub engine: Engine,
    pub format: Format,
    /// Whether every warning about the input is an error.
    pub is_strict: bool,
    /// The only query to answer, by its place in the file.
    pub query: Option<usize>,
    /// The only case to answer, counted from 1.
    pub case: Option<i64>,
}

/// Takes the results as they are worked out.
pub(crate) trait Listener {
    /// Whole lines.
    fn answer(&mut self, lines: &str) -> Result<()>;

    fn warning(&mut self, warning: Diagnostic);
}

/// What [`Puzzle::solve`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Solution {
    /// The answers, as `gridwright solve` prints them. After an error, those that came before it.
    pub output: String,
    /// What is odd about the input.
    pub warnings: Vec<Report>,
    /// What ended the run early, if anything did.
    pub error: Option<Report>,
}

impl Puzzle {
    /// Answers every query for each case of an input. `name` stands for the input in reports.
    pub fn solve(&self, name: &str, input: impl Into<Vec<u8>>) -> Solution {
        self.collect(&self.program, &Source::decode(name, input.into()), Options::default(), &Unwatched)
    }

    pub(crate) fn collect(
        &self,
        program: &Program,
        input: &Source,
        options: Options,
        monitor: &dyn Monitor,
    ) -> Solution {
        let mut collected = (String::new(), Vec::new());
        let error = solve(program, input, options, monitor, &mut collected).err();
        let report = |diagnostic: Diagnostic| Report::new(diagnostic, self.sources(Some(input)));
        Solution {
            output: collected.0,
            warnings: collected.1.into_iter().map(report).collect(),
            error: error.map(report),
        }
    }
}

impl Listener for (String, Vec<Diagnostic>) {
    fn answer(&mut self, lines: &str) -> Result<()> {
        self.0.push_str(lines);
        Ok(())
    }

    fn warning(&mut self, warning: Diagnostic) {
        self.1.push(warning);
    }
}

pub(crate) fn solve(
    written: &Program,
    input: &Source,
    options: Options,
    monitor: &dyn Monitor,
    listener: &mut dyn Listener,
) -> Result<()> {
    with_deep_stack(|| {
        let program =
            if options.engine == Engine::Reference { Cow::Borrowed(written) } else { Cow::Owned(rewrite(written)) };
        let planner = Planner::new(&program, options.engine == Engine::Auto);
        let searcher: &dyn Searcher = if options.engine == Engine::Reference { &Reference } else { &planner };
        let mut run = Run { program: &program, options, monitor, searcher, listener, warned: Vec::new() };
        run.all_cases(Reader::new(&program, input, searcher, monitor))
    })
}

struct Run<'r> {
    program: &'r Program,
    options: Options,
    monitor: &'r dyn Monitor,
    searcher: &'r dyn Searcher,
    listener: &'r mut dyn Listener,
    /// The declarations that have had their one warning.
    warned: Vec<(Code, Option<Span>)>,
}

impl Run<'_> {
    fn all_cases(&mut self, mut reader: Reader) -> Result<()> {
        let mut cases = 0;
        while let Some(case) = reader.next_case()? {
            cases = case.number;
            match self.options.case {
                Some(wanted) if wanted == case.number => return self.case(case),
                Some(_) => {}
                None => self.case(case)?,
            }
        }
        if let Some(wanted) = self.options.case {
            let message = format!("there is no case {wanted}: the input has {}", plural(cases as usize, "case"));
            return Err(Diagnostic::new(Code::Usage, message).hint("`--case` counts from 1"));
        }
        reader.finish()?.into_iter().try_for_each(|warning| self.warn(warning))
    }

    fn warn(&mut self, warning: Diagnostic) -> Result<()> {
        if self.options.is_strict {
            return Err(warning.into_error());
        }
        let declaration = (warning.code, warning.labels.last().map(|label| label.span));
        if !self.warned.contains(&declaration) {
            self.warned.push(declaration);
            self.listener.warning(warning);
        }
        Ok(())
    }

    fn case(&mut self, case: Case) -> Result<()> {
        let Case { number, grid, values, warnings } = case;
        let has_cases = self.program.format.cases.is_some();
        let in_case =
            |diagnostic: Diagnostic| if has_cases { diagnostic.within(&format!("case {number}")) } else { diagnostic };
        let mut keeps_promises = warnings.is_empty();
        warnings.into_iter().try_for_each(|warning| self.warn(in_case(warning)))?;
        let context = Context { grid: &grid, case: number, meter: Meter::new(self.monitor) };
        let (mut evaluator, env) =
            (Evaluator::new(self.program, context, self.searcher), Env::new(self.program, values));
        let scope = Scope::of(&env);

        let mut failure = None;
        for promise in &self.program.expects {
            match evaluator.condition(promise, &scope) {
                Ok(true) => {}
                Ok(false) => {
                    keeps_promises = false;
                    self.warn(in_case(broken_promise(&mut evaluator, promise, &scope)))?;
                }
                Err(error) if error.is_limit() => return Err(in_case(error)),
                // A promise may well rely on those before it.
                Err(error) => failure = failure.or(keeps_promises.then_some(error)),
            }
        }
        self.queries(&mut evaluator, &scope).and(failure.map_or(Ok(()), Err)).map_err(in_case)
    }

    fn queries(&mut self, evaluator: &mut Evaluator, scope: &Scope) -> Result<()> {
        let is_wanted = |(index, _): &(usize, &Query)| self.options.query.is_none_or(|wanted| wanted == *index);
        let queries: Vec<&Query> =
            self.program.queries.iter().enumerate().filter(is_wanted).map(|(_, query)| query).collect();
        let (board, mut objects) = (&evaluator.context.grid.board, Vec::new());
        let result = queries.into_iter().try_for_each(|query| {
            let value = evaluator.eval(&query.value, scope)?;
            let on_write = &mut |bytes: usize| {
                evaluator.context.meter.spend(1 + bytes).map_err(|error| error.at(query.value.span))
            };
            if self.options.format == Format::Json {
                let (ty, value) = (query.value.ty.to_string(), value.to_json(&query.value.ty, board, on_write)?);
                objects.push(serde_json::json!({ "name": query.name, "type": ty, "value": value }));
                return Ok(());
            }
            let mut lines = String::new();
            value.write(&mut lines, board, on_write)?;
            lines += if value.is_collection() && value.len() == 0 { "" } else { "\n" };
            self.listener.answer(&lines)
        });
        if !objects.is_empty() {
            self.listener
                .answer(&format!("{}\n", serde_json::json!({ "case": evaluator.context.case, "queries": objects })))?;
        }
        result
    }
}

/// Where the promise compares something that is worked out, says what that came to.
fn broken_promise(evaluator: &mut Evaluator, promise: &Expr, scope: &Scope) -> Diagnostic {
    let board = &evaluator.context.grid.board;
    let mut value = |expr: &Expr| evaluator.eval(expr, scope).unwrap_or(Value::None);
    let found = match &promise.kind {
        ExprKind::Operator(Operator::Subset, sides) if !value(&sides[0]).is_none() => {
            let missing = SetOperation::Difference.apply(&value(&sides[0]), &value(&sides[1]));
            missing.items().next().map(|first| format!("not so for {}", first.describe(board)))
        }
        ExprKind::Operator(_, sides) if sides.len() == 2 => {
            Some(format!("the left side is {}", value(&sides[0]).describe(board)))
        }
        _ => None,
    };
    let mut names: Vec<String> = Vec::new();
    promise.for_each_part(&mut |part| {
        if let ExprKind::Global(id) = part.kind {
            names.push(format!("`{}`", evaluator.program[id].name));
        }
    });
    names.sort();
    names.dedup();
    let about = if names.is_empty() { "of the problem".to_owned() } else { format!("about {}", listed(names, "and")) };
    Diagnostic::new(Code::BrokenPromise, format!("the input breaks a promise {about}"))
        .label(promise.span, found.unwrap_or_else(|| "this is false".to_owned()))
        .hint("if such inputs are allowed, loosen the `expect`")
}
