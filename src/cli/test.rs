//! `gridwright test`.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::files::files_in;
use super::puzzle_file::RunArguments;
use super::watch::Watch;
use crate::diagnostic::{Code, Diagnostic, Failure, Report, Result, Source, SourceId, Span, brief};
use crate::program::Program;
use crate::syntax::tree::Test;
use crate::{Puzzle, Solution};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Puzzle files, or folders to look through for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Run a judge's data instead: each `.in` file in DIR against its `.ans` or `.out`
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
    let files = arguments.paths.iter().map(|path| files_in(path, "puzzle")).collect::<Result<Vec<_>>>();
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
    fn solve(&self, puzzle: &Puzzle, program: &Program, input: &Source) -> Solution {
        let run = &self.arguments.run;
        puzzle.collect(program, input, run.options(), &Watch::new(self.console, run.limits, false))
    }

    /// A test without an output is an example, and passes if it runs.
    fn own_test(&mut self, puzzle: &Puzzle, test: &Test) {
        let program = match puzzle.program_for(test) {
            Ok(program) => program,
            Err(errors) => return self.count(self.console.show_all(&errors).is_ok()),
        };
        let solution = self.solve(puzzle, &program, &test.input_source());
        let name = brief(&test.name.text);
        let difference = test.output.as_ref().and_then(|output| difference(&output.text, &solution.output));
        let failure = match (&solution.error, difference) {
            (Some(_), _) => Some(
                Diagnostic::new(Code::TestFailed, format!("the test \"{name}\" ends in the error below"))
                    .at(test.name.span),
            ),
            (None, Some(difference)) => Some(difference.report(&format!("the test \"{name}\""), test.name.span)),
            (None, None) => None,
        };
        self.conclude(failure.map(|failure| Report::new(failure, puzzle.sources(None))), &solution);
    }

    fn judge_data(&mut self, puzzle: &Puzzle, folder: &Path) -> Result<()> {
        for path in files_in(folder, "in")? {
            let input = self.arguments.run.limits.read_input(&path)?;
            let Some(answer) =
                ["ans", "out"].map(|ending| path.with_extension(ending)).into_iter().find(|it| it.exists())
            else {
                self.console.fail(Diagnostic::new(
                    Code::TestFailed,
                    format!("`{}` has no `.ans` or `.out` file beside it", path.display()),
                ));
                self.count(false);
                continue;
            };
            let (expected, solution) =
                (self.arguments.run.limits.read_input(&answer)?, self.solve(puzzle, &puzzle.program, &input));
            let failure =
                difference(&expected.text, &solution.output).filter(|_| solution.error.is_none()).map(|difference| {
                    let start = expected.text.split_inclusive('\n').take(difference.line).map(str::len).sum();
                    let place = Span::new(
                        SourceId::Input,
                        start,
                        start + expected.text[start..].lines().next().map_or(0, str::len),
                    );
                    Report::new(
                        difference.report(&format!("`{}`", path.display()), place),
                        puzzle.sources(Some(&expected)),
                    )
                });
            // Whoever checks a judge's data wants to hear of the promises that it breaks.
            if failure.is_none() && solution.error.is_none() {
                solution.warnings.iter().for_each(|warning| self.console.show(warning));
            }
            self.conclude(failure, &solution);
        }
        Ok(())
    }

    fn conclude(&mut self, failure: Option<Report>, solution: &Solution) {
        let has_passed = failure.is_none() && solution.error.is_none();
        if !has_passed {
            failure
                .iter()
                .chain(&solution.error)
                .chain(&solution.warnings)
                .for_each(|report| self.console.show(report));
        }
        self.count(has_passed);
    }

    fn count(&mut self, has_passed: bool) {
        *(if has_passed { &mut self.passed } else { &mut self.failed }) += 1;
    }
}

/// The first line on which two outputs differ.
struct Difference<'t> {
    /// Counted from 0.
    line: usize,
    expected: Option<&'t str>,
    found: Option<&'t str>,
}

/// White space at the ends of lines, and at the very end, does not count.
fn difference<'t>(expected: &'t str, found: &'t str) -> Option<Difference<'t>> {
    let [mut expected, mut found] = [expected, found].map(|text| text.trim_end().lines().map(str::trim_end));
    let pairs = std::iter::from_fn(|| Some((expected.next(), found.next())).filter(|pair| *pair != (None, None)));
    pairs.enumerate().find(|(_, (a, b))| a != b).map(|(line, (expected, found))| Difference { line, expected, found })
}

impl Difference<'_> {
    fn report(&self, what: &str, span: Span) -> Diagnostic {
        // A long line is quoted from just before the first character that differs.
        let pairs = self.expected.unwrap_or_default().chars().zip(self.found.unwrap_or_default().chars());
        let skipped = pairs.take_while(|(a, b)| a == b).count().saturating_sub(20);
        let quote = |line: Option<&str>| match line {
            Some(line) => format!(
                "`{}{}`",
                if skipped > 0 { "…" } else { "" },
                brief(&line.chars().skip(skipped).collect::<String>())
            ),
            None => "no more lines".to_owned(),
        };
        Diagnostic::new(Code::TestFailed, format!("{what} fails on line {} of its output", self.line + 1))
            .label(span, format!("expected {}, found {}", quote(self.expected), quote(self.found)))
    }
}
