//! `gridwright test`.

use std::path::{Path, PathBuf};

use super::Status;
use super::cases::{Case, cases_in};
use super::console::Console;
use super::files::puzzles_in;
use super::puzzle_file::RunArguments;
use super::watch::Watch;
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, SourceId, Span};
use crate::base::stop::Result;
use crate::compile::syntax::tree::Test;
use crate::tools::stress::{Mismatch, first_mismatch};
use crate::tools::test::{contrast, failure_of, why_rejected, with_causes};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Puzzle files, or folders to look through for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Run a judge's data instead: each input in DIR against its answer, such as `1.in` and `1.ans`
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    run: RunArguments,
}

struct Tester<'t> {
    arguments: &'t Arguments,
    console: &'t Console,
    passed: usize,
    failed: usize,
    /// A file that could not be run at all says more than a test that failed.
    status: Status,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let files = arguments.paths.iter().map(|path| puzzles_in(path)).collect::<Result<Vec<_>>>();
    let files = files.map_err(|error| console.fail(error))?.concat();
    if arguments.cases.is_some() && files.len() != 1 {
        let error = Diagnostic::new(Code::Usage, "`--cases` goes with one puzzle file");
        return Err(console.fail(error.hint("write `gridwright test FILE --cases DIR`")));
    }
    let mut tester = Tester { arguments, console, passed: 0, failed: 0, status: Ok(()) };
    for file in &files {
        let result = arguments.run.settings.load(file, &[], console).and_then(|puzzle| match &arguments.cases {
            Some(folder) => tester.judge_data(&puzzle, folder).map_err(|error| console.fail(error)),
            None => {
                puzzle.file.tests.iter().for_each(|test| tester.own_test(&puzzle, test));
                Ok(())
            }
        });
        tester.failed += usize::from(result.is_err());
        tester.status = tester.status.and(result);
    }
    console
        .print(&format!("{} passed, {} failed\n", tester.passed, tester.failed))
        .map_err(|error| console.fail(error))?;
    tester.status.and(if tester.failed == 0 { Ok(()) } else { Err(Failure::Test) })
}

impl Tester<'_> {
    fn watch(&self) -> Watch<'_> {
        Watch::new(self.console, self.arguments.run.limits, false)
    }

    fn own_test(&mut self, puzzle: &Puzzle, test: &Test) {
        let reports = failure_of(puzzle, test, self.arguments.run.options(), || self.watch());
        reports.iter().for_each(|report| self.console.show(report));
        self.count(reports.is_empty());
    }

    fn judge_data(&mut self, puzzle: &Puzzle, folder: &Path) -> Result<()> {
        for case in cases_in(folder)? {
            let (path, missing) = match case {
                Case::Paired { input, answer } => {
                    self.judge_case(puzzle, &input, &answer)?;
                    continue;
                }
                Case::NoAnswer(input) => (input, "answer"),
                Case::NoInput(answer) => (answer, "input"),
            };
            let error = Diagnostic::new(Code::TestFailed, format!("`{}` has no {missing} file", path.display()));
            self.console.fail(error.hint("name the two files of a case alike, as in `1.in` and `1.ans`"));
            self.count(false);
        }
        Ok(())
    }

    fn judge_case(&mut self, puzzle: &Puzzle, input: &Path, answer: &Path) -> Result<()> {
        let limits = self.arguments.run.limits;
        let (input, expected) = (limits.read_input(input)?, limits.read_input(answer)?);
        let (solution, name) =
            (puzzle.collect(&puzzle.program, &input, self.arguments.run.options(), &self.watch()), &input.name);
        let failure = match (&solution.error, first_mismatch(&expected.text, &solution.output, 0.0)) {
            (Some(_), _) => Some(Diagnostic::new(Code::TestFailed, format!("`{name}` ends in the error below"))),
            (None, Some(_)) if !puzzle.program.accepts.is_empty() => {
                why_rejected(&puzzle.program, &input, &expected, &self.watch())
                    .map(|reason| reason.into_report().within(&format!("the answer to `{name}`")))
            }
            (None, Some(Mismatch { word, offset, expected, found })) => {
                let place = Span::new(SourceId::Input, offset, offset + expected.map_or(0, str::len));
                let error = Diagnostic::new(Code::TestFailed, format!("`{name}` fails on word {word} of its output"));
                Some(error.label(place, contrast(expected, found, "no more words")))
            }
            (None, None) => {
                // Whoever checks a judge's data wants to hear of the promises that it breaks.
                solution.warnings.iter().for_each(|warning| self.console.show(warning));
                None
            }
        };
        let reports =
            with_causes(failure.map(|failure| Report::new(failure, puzzle.sources(Some(&expected)))), solution);
        reports.iter().for_each(|report| self.console.show(report));
        self.count(reports.is_empty());
        Ok(())
    }

    fn count(&mut self, has_passed: bool) {
        *(if has_passed { &mut self.passed } else { &mut self.failed }) += 1;
    }
}
