//! `gridwright package`.

mod archive;
mod existing;
mod folder;
mod groups;
mod own_tests;
mod solutions;
mod update;
mod verdicts;

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Status;
use super::console::Console;
use super::contestant::{Allowance, Tolerance};
use super::puzzle_file::{Jobs, Settings};
use super::supervisor::Supervisor;
use super::watch::MemoryLimit;
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, plural};
use crate::base::stop::{Result, Stop};
use crate::tools::package::{Content, Maker, Package, Statement, TestSet, Version};
use existing::Existing;
use groups::Groups;
use own_tests::OwnTests;
use update::Update;
use verdicts::{Jury, Outcome};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle file
    file: PathBuf,
    /// The folder to make or to update. Its name is the problem's short name, of small letters and digits
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The version of the problem package format [default: that of the package, or else legacy]
    #[arg(long, value_name = "VERSION")]
    format: Option<Version>,
    /// A folder with programs in `accepted`, `wrong_answer`, `time_limit_exceeded` and `run_time_error`
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// A folder with secret tests of your own, as NAME.in or GROUP/NAME.in
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    /// How many of the file's tests are public. The others are secret [default: all]
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    #[command(flatten)]
    groups: Groups,
    /// Also write DIR.zip, to upload to a judge
    #[arg(long)]
    zip: bool,
    /// The same seed gives the same package
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    allowance: Allowance,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    memory: MemoryLimit,
    #[command(flatten)]
    jobs: Jobs,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let puzzle = &arguments.settings.load(&arguments.file, &[], console)?;
    let (existing, version) = arguments.check(puzzle).map_err(|error| console.fail(error))?;
    let supervisor = &Supervisor::new(console, arguments.memory)?;
    let maker = Maker { seed: arguments.seed, threads: arguments.jobs.threads(), monitor: supervisor };
    let status = Job { arguments, puzzle, version, maker, supervisor, console }.run(&existing);
    console.clear_progress();
    let _ = console.flush();
    supervisor.signals.obey();
    status
}

impl Arguments {
    /// Finds what can be told before the work.
    fn check(&self, puzzle: &Puzzle) -> Result<(Existing, Version)> {
        if !puzzle.program.format.needs_text() {
            return Err(Diagnostic::new(Code::Usage, "this puzzle reads no input, so it can have no tests").into());
        }
        folder::require_writable(&self.output)?;
        let existing = Existing::read(&self.output)?;
        let version = existing.version.or(self.format).unwrap_or(Version::Legacy);
        if self.format.is_some_and(|asked| asked != version) {
            let message = format!("`{}` is a package in the {} format", self.output.display(), version.name());
            return Err(Diagnostic::new(Code::Usage, message).hint("name a new folder for another format").into());
        }
        self.groups.check(version)?;
        Ok((existing, version))
    }
}

/// One run of the command.
#[derive(Clone, Copy)]
struct Job<'j> {
    arguments: &'j Arguments,
    puzzle: &'j Puzzle,
    version: Version,
    maker: Maker<'j>,
    supervisor: &'j Supervisor<'j>,
    console: &'j Console,
}

impl Job<'_> {
    fn run(self, existing: &Existing) -> Status {
        let Self { arguments, puzzle, maker, console, .. } = self;
        let groups = self.planned_groups()?;
        let own = OwnTests::gather(self, existing, &groups)?;
        let solutions = solutions::gather(self, existing).map_err(|error| self.fail(error))?;

        let tests = TestSet::new(puzzle, own.tests.clone(), arguments.samples.unwrap_or(usize::MAX), maker);
        let mut tests = tests.map_err(|error| self.fail(error))?;
        self.add_groups(&groups, &mut tests)?;
        own.check_limits(self, &tests)?;
        console.progress("choosing the tests");
        tests.add_usual(puzzle, maker).map_err(|error| self.fail(error))?;
        let outcomes = Jury { job: self }.judge(&solutions, &mut tests).map_err(|error| self.fail(error))?;

        let conflicts = self.write(&tests, &own, &outcomes).map_err(|error| self.fail(error))?;
        let status = verdicts::tell(&outcomes, &tests, self.version, console);
        conflicts.into_iter().fold(status, |_, conflict| Err(console.fail(conflict)))
    }

    fn tolerance(self) -> f64 {
        self.arguments.tolerance.of(&self.puzzle.program)
    }

    fn fail(self, error: impl Into<Stop>) -> Failure {
        self.fail_on(self.puzzle, error)
    }

    /// For an error that may point into a group's promises.
    fn fail_on(self, puzzle: &Puzzle, error: impl Into<Stop>) -> Failure {
        match self.supervisor.signals.has_one() {
            true => self.console.fail(Diagnostic::new(Code::File, "interrupted, so no package is written")),
            false => self.console.fail_with(&[Report::new(error.into(), puzzle.sources(None))]),
        }
    }

    /// Gives a report for each file that both the setter and this run have changed.
    fn write(self, tests: &TestSet, own: &OwnTests, outcomes: &[Outcome]) -> Result<Vec<Diagnostic>> {
        let Self { arguments, puzzle, version, supervisor, console, .. } = self;
        // The setter may have gone on writing while the tests were made.
        let existing = &Existing::read(&arguments.output)?;
        let package = Package {
            version,
            puzzle,
            settings: &arguments.settings.settings,
            tests,
            stem: &arguments.file.file_stem().unwrap_or_default().to_string_lossy(),
            uuid: existing.uuid.as_deref(),
            time_limit_seconds: arguments.allowance.time_limit.as_secs_f64(),
            memory_bytes: arguments.allowance.solution_memory,
            tolerance: self.tolerance(),
        };
        let mut files: BTreeMap<String, Content> = package.files();
        files.retain(|path, _| !own.in_place.contains(path));
        files.extend(existing.with_statement(version, |written| Statement::new(&package, written, supervisor)).files);
        let has_page = files.contains_key(Statement::PAGE);
        files.extend(outcomes.iter().flat_map(|outcome| outcome.solution.copies(outcome.folder(version))));
        let is_kept = |path: &str| {
            own.in_place.contains(path) || arguments.solutions.is_none() && path.starts_with("submissions/")
        };
        let update = Update::plan(existing, files, &is_kept)?;
        folder::apply(&arguments.output, &update.changes, supervisor)?;

        let samples = tests.all().iter().filter(|(path, _)| path.starts_with("sample/")).count();
        let (verb, secret) =
            (if existing.version.is_some() { "updated" } else { "wrote" }, tests.all().len() - samples);
        let counts = format!("{} and {}", plural(samples, "sample"), plural(secret, "secret test"));
        console.note(&format!("{verb} `{}`, with {counts}", arguments.output.display()));
        if arguments.zip {
            console.note(&format!("wrote `{}`", archive::write(&arguments.output, version)?.display()));
        }
        tests.notes.iter().chain(&update.notes).for_each(|note| console.note(note));
        if !has_page && !["problem.pdf", "problem.html", "problem.txt"].iter().any(|name| existing.is_setters(name)) {
            console.note("DOMjudge will show no statement until there is a `problem.pdf`, such as `problem2pdf` makes");
        }
        if version == Version::Current && tests.full_score().is_some() {
            console.note("BAPCtools reads no package with scores; for that, leave out `--score`");
        }
        let folder = arguments.output.canonicalize().unwrap_or_default();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()) {
            console.note(&format!(
                "rename `{name}` before you hand it in: the format allows only small letters and digits"
            ));
        }
        Ok(update.conflicts)
    }
}

/// Whether both versions of the format allow this name for a file or a folder.
fn is_allowed_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let is_python_module = ["__init__.py", "__main__.py"].contains(&name);
    is_python_module
        || name.starts_with(is_plain)
            && name.ends_with(is_plain)
            && name.chars().all(|c| is_plain(c) || "-_.".contains(c))
}
