//! From an input's cases to their answers, in order.

pub(crate) mod answer;
mod case;
pub(crate) mod puzzle;
mod stage;
mod verdict;

use std::borrow::Cow;

use crate::base::diagnostic::{Code, Diagnostic, Report, Source, Sources, Span, plural};
use crate::base::meter::Monitor;
use crate::base::plan::PlanSet;
use crate::base::pool::{Pool, with_deep_stack};
use crate::base::stop::Result;
use crate::compile::program::Program;
use crate::compile::rewrite::rewrite_for_answers;
use crate::runtime::eval::Searcher;
use crate::runtime::input::{Case, Reader};
use crate::runtime::reference::Reference;
use crate::search::plan::Planner;
use crate::solve::puzzle::Puzzle;
use answer::Answer;
use case::{Finding, Solver};
pub(crate) use case::{broken_promise, on_wide_enough_board};
pub(crate) use stage::{Stage, Subject};
pub(crate) use verdict::rejection;

/// How searches are answered. All give the same answers.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
/// let run = maze.on("input", "..#\n#..").engine(gridwright::Engine::Reference);
/// assert_eq!(run.solve().output, "3\n");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Engine {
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
pub(crate) enum OutputFormat {
    #[default]
    Text,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub engine: Engine,
    /// The plans that [`Engine::Auto`] may use.
    pub plans: PlanSet,
    pub format: OutputFormat,
    /// Whether every warning about the input is an error.
    pub is_strict: bool,
    /// The only query to answer, by its place in the file.
    pub query: Option<usize>,
    /// The only case to answer, counted from 1.
    pub case: Option<i64>,
    /// `None` for one a core.
    pub threads: Option<usize>,
    /// Whether each case has limits of its own: one that reaches a limit is marked, and the run goes on.
    pub limits_each_case: bool,
    /// Whether the listener takes the values of the answers too.
    pub is_typed: bool,
}

/// Takes the results as they are worked out.
pub(crate) trait Listener: Send {
    /// Whole lines.
    fn answer(&mut self, lines: &str) -> Result<()>;

    /// See [`Options::is_typed`].
    fn typed(&mut self, answer: Answer) -> Result<()> {
        self.answer(&answer.text)
    }

    /// Also an error that has ended only one case.
    fn warning(&mut self, warning: Diagnostic);
}

/// What [`Puzzle::solve`] found.
///
/// ```
/// let puzzle = gridwright::Puzzle::compile("a.puzzle", "input { cases { n: int } }\nquery 12 / n").unwrap();
/// let solution = puzzle.solve("input", "3 0 4");
/// assert_eq!((solution.output.as_str(), solution.answers.len()), ("4\n", 1));
/// assert_eq!(solution.error.unwrap().code(), "division-by-zero");
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Solution {
    /// The answers, as `gridwright solve` prints them. After an error, those that came before it.
    pub output: String,
    /// The same answers as data, case by case.
    pub answers: Vec<Answer>,
    /// What is odd about the input.
    pub warnings: Vec<Report>,
    /// What ended the run early, if anything did.
    pub error: Option<Report>,
    /// The lines that took the most time in [`Run::solve`](crate::Run::solve), with the slowest first.
    pub slow_lines: Vec<crate::SlowLine>,
}

impl Puzzle {
    pub(crate) fn collect(
        &self,
        program: &Program,
        input: &Source,
        options: Options,
        monitor: &dyn Monitor,
    ) -> Solution {
        let mut collector =
            Collector { solution: Solution::default(), sources: self.sources(Some(input)), on_answer: &mut |_| {} };
        let result = solve(program, input, options, monitor, &mut collector);
        collector.finish(result)
    }
}

pub(crate) struct Collector<'c> {
    pub solution: Solution,
    pub sources: Sources<'c>,
    pub on_answer: &'c mut (dyn FnMut(&Answer) + Send),
}

impl Collector<'_> {
    pub fn finish(self, result: Result<()>) -> Solution {
        Solution { error: result.err().map(|error| Report::new(error, self.sources)), ..self.solution }
    }
}

impl Listener for Collector<'_> {
    fn answer(&mut self, lines: &str) -> Result<()> {
        self.solution.output.push_str(lines);
        Ok(())
    }

    fn typed(&mut self, answer: Answer) -> Result<()> {
        (self.on_answer)(&answer);
        self.answer(&answer.text).map(|()| self.solution.answers.push(answer))
    }

    fn warning(&mut self, warning: Diagnostic) {
        self.solution.warnings.push(Report::new(warning, self.sources));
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
        let program = if options.engine == Engine::Reference {
            Cow::Borrowed(written)
        } else {
            let plans = if options.engine == Engine::Auto { options.plans } else { PlanSet::NONE };
            Cow::Owned(Program { run_counts: monitor.run_counts(), ..rewrite_for_answers(written, plans) })
        };
        let planner = Planner::new(&program);
        let searcher: &dyn Searcher = if options.engine == Engine::Reference { &Reference } else { &planner };
        let solver = Solver { program: &program, options, searcher, pool: Pool::new(options.threads) };
        let mut output = Output { listener, is_strict: options.is_strict, warned: Vec::new() };
        let mut reader = Reader::new(&program, input, searcher, monitor);
        match options.case {
            Some(wanted) => solver.case(&find_case(&mut reader, wanted)?, monitor, &mut |it| output.take(it)).map(drop),
            None => {
                all_cases(&solver, &mut reader, input.text.len() as u64, monitor, &mut output)?;
                reader.finish()?.into_iter().try_for_each(|warning| output.take(Finding::Warning(warning)))
            }
        }
    })
}

pub(crate) fn find_case(reader: &mut Reader, wanted: i64) -> Result<Case> {
    let mut cases = 0;
    while let Some(case) = reader.next_case()? {
        if case.number == wanted {
            return Ok(case);
        }
        cases += 1;
    }
    let message = format!("there is no case {wanted}: the input has {}", plural(cases, "case"));
    Err(Diagnostic::new(Code::Usage, message).hint("cases count from 1").into())
}

/// One case after another, until the size of the input or the work so far shows that threads would repay starting them.
fn all_cases(
    solver: &Solver,
    reader: &mut Reader,
    input_bytes: u64,
    monitor: &dyn Monitor,
    output: &mut Output,
) -> Result<()> {
    const WORK_WORTH_SHARING: u64 = 1 << 16;
    /// Handing out a smaller case takes as long as answering it.
    const MIN_WORK_PER_CASE: u64 = 256;
    let (mut work, mut cases) = (0, 0);
    let is_worth_sharing = |work: u64, cases: u64| {
        solver.program.format.cases.is_some()
            && !solver.options.limits_each_case
            && work.saturating_add(input_bytes) >= WORK_WORTH_SHARING
            && work >= cases * MIN_WORK_PER_CASE
    };
    while !(is_worth_sharing(work, cases) && solver.pool.has_idle_helper()) {
        let Some(case) = reader.next_case()? else { return Ok(()) };
        work = solver.case(&case, monitor, &mut |finding| output.take(finding))?.saturating_add(work);
        cases += 1;
    }
    let mut has_ended = false;
    let read = || {
        let case = if has_ended { None } else { reader.next_case().transpose() };
        has_ended = !matches!(case, Some(Ok(_)));
        case
    };
    let take = &mut |finding: Finding| output.take(finding).map(|()| false);
    let shared = solver.pool.share(monitor, &mut std::iter::from_fn(read), take, &|hand| {
        hand.do_jobs(|case| {
            solver.case(case.as_ref().map_err(Clone::clone)?, hand, &mut |it| hand.found(it)).map(drop)
        });
    });
    shared.map(drop)
}

struct Output<'o> {
    listener: &'o mut dyn Listener,
    is_strict: bool,
    /// The declarations that have had their one warning.
    warned: Vec<(Code, Option<Span>)>,
}

impl Output<'_> {
    fn take(&mut self, finding: Finding) -> Result<()> {
        match finding {
            Finding::Answer(lines) => return self.listener.answer(&lines),
            Finding::Typed(answer) => return self.listener.typed(answer),
            Finding::Limit(error) => self.listener.warning(error),
            Finding::Warning(warning) if self.is_strict => return Err(warning.into_error().into()),
            Finding::Warning(warning) => {
                let declaration = (warning.code, warning.labels.last().map(|label| label.span));
                if !self.warned.contains(&declaration) {
                    self.warned.push(declaration);
                    self.listener.warning(warning);
                }
            }
        }
        Ok(())
    }
}
