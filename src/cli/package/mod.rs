//! `gridwright package`.

mod folder;
mod solutions;
mod verdicts;

use std::path::PathBuf;
use std::time::Duration;

use super::Status;
use super::console::Console;
use super::generate::parse_size;
use super::puzzle_file::{Jobs, Settings};
use super::supervisor::Supervisor;
use super::watch::{MemoryLimit, parse_seconds};
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, plural};
use crate::base::stop::Stop;
use crate::tools::generate::Size;
use crate::tools::package::{Maker, Package, TestSet};
use solutions::Expectation;
use verdicts::Jury;

const MAX_TESTS_IN_A_GROUP: usize = 1000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle file
    file: PathBuf,
    /// The folder to make. Its name is the problem's short name, of small letters and digits
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// A folder with programs in `accepted`, `wrong_answer`, `time_limit_exceeded` and `run_time_error`
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// Add a group of secret tests, as in --group small:5:8 or --group "hard:3:max:steps >= 100"
    #[arg(long = "group", value_name = "NAME:COUNT:SIZE[:CONDITION]", value_parser = parse_group)]
    groups: Vec<Group>,
    /// The same seed gives the same package
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How much CPU time a solution may take on one test
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    time_limit: Duration,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    memory: MemoryLimit,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone)]
struct Group {
    name: String,
    count: usize,
    size: Size,
    condition: Option<String>,
}

fn parse_group(text: &str) -> Result<Group, String> {
    let [name, count, size, ref condition @ ..] = text.splitn(4, ':').collect::<Vec<_>>()[..] else {
        return Err("expected a name, a count and a size, such as `small:5:8`".into());
    };
    if !name.starts_with(|c: char| c.is_ascii_lowercase())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Err("a group's name starts with a small letter, and has letters, digits, `-` and `_`".into());
    }
    let count = count.parse().ok().filter(|count| (1..=MAX_TESTS_IN_A_GROUP).contains(count));
    let count = count.ok_or(format!("a group has 1 to {MAX_TESTS_IN_A_GROUP} tests"))?;
    Ok(Group { name: name.into(), count, size: parse_size(size)?, condition: condition.first().map(|&it| it.into()) })
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let puzzle = arguments.settings.load(&arguments.file, &[], console)?;
    arguments.check(&puzzle).map_err(|error| console.fail(error))?;
    let supervisor = Supervisor::new(console, arguments.memory)?;
    let status = arguments.build(&puzzle, &supervisor, console);
    console.clear_progress();
    let _ = console.flush();
    supervisor.signals.obey();
    status
}

impl Arguments {
    /// Finds what can be told before the work.
    fn check(&self, puzzle: &Puzzle) -> Result<(), Stop> {
        let mut names: Vec<String> = self.groups.iter().map(|group| group.name.to_lowercase()).collect();
        names.sort();
        if let Some([name, _]) = names.array_windows().find(|[a, b]| a == b) {
            return Err(Diagnostic::new(Code::Usage, format!("two groups have the name `{name}`")).into());
        }
        if !puzzle.program.format.needs_text() {
            return Err(Diagnostic::new(Code::Usage, "this puzzle reads no input, so it can have no tests").into());
        }
        folder::require_free(&self.output)
    }

    fn build(&self, puzzle: &Puzzle, supervisor: &Supervisor, console: &Console) -> Status {
        let fail = |puzzle: &Puzzle, error: Stop| match supervisor.signals.has_one() {
            true => console.fail(Diagnostic::new(Code::File, "interrupted, so no package is written")),
            false => console.fail_with(&[Report::new(error, puzzle.sources(None))]),
        };
        let with_condition = |group: &Group| {
            self.settings.compile(&self.file, group.condition.as_slice()).map_err(|errors| console.fail_with(&errors))
        };
        let of_groups = self.groups.iter().map(with_condition).collect::<Result<Vec<_>, Failure>>()?;
        let solutions = solutions::compiled(self.solutions.as_deref(), console).map_err(|error| fail(puzzle, error))?;

        let maker = Maker { seed: self.seed, threads: self.jobs.threads(), monitor: supervisor };
        console.progress("choosing the tests");
        let mut tests = TestSet::new(puzzle, maker).map_err(|error| fail(puzzle, error))?;
        for (Group { name, count, size, .. }, puzzle) in self.groups.iter().zip(&of_groups) {
            console.progress(&format!("choosing the tests of `{name}`"));
            tests.add_group(puzzle, name, *count, *size, maker).map_err(|error| fail(puzzle, error))?;
        }
        let jury = Jury { puzzle, maker, time_limit: self.time_limit, console };
        let verdicts = jury.verdicts(&solutions, &mut tests).map_err(|error| fail(puzzle, error))?;

        let package = Package {
            puzzle,
            settings: &self.settings.settings,
            tests: &tests,
            stem: &self.file.file_stem().unwrap_or_default().to_string_lossy(),
            time_limit_seconds: self.time_limit.as_secs_f64(),
            needs_solution: !solutions.iter().any(|solution| solution.expectation == Expectation::Accepted),
        };
        folder::write(&self.output, package.files(), &solutions, supervisor).map_err(|error| fail(puzzle, error))?;
        self.tell(&tests, console);
        verdicts::tell(&verdicts, console)
    }

    fn tell(&self, tests: &TestSet, console: &Console) {
        let (samples, name) = (tests.samples.len(), self.output.file_name().unwrap_or_default().to_string_lossy());
        let secret = plural(tests.all().len() - samples, "secret test");
        console.note(&format!("wrote `{}`, with {} and {secret}", self.output.display(), plural(samples, "sample")));
        tests.notes.iter().for_each(|note| console.note(note));
        if !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()) {
            console.note(&format!(
                "rename `{name}` before you hand it in: the format allows only small letters and digits"
            ));
        }
    }
}
