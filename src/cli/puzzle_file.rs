//! Loading a puzzle file, and the flags that go with one.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::files::{puzzles_in, read_puzzle};
use super::watch::Limits;
use crate::base::diagnostic::{Failure, Report, Sources};
use crate::base::plan::{Plan, PlanSet};
use crate::solve::puzzle::{Amendments, Puzzle};
use crate::solve::{Engine, Options};

#[derive(clap::Args)]
pub(super) struct Settings {
    /// Override a `let`, as in --set size=7
    #[arg(long = "set", value_name = "NAME=VALUE")]
    pub settings: Vec<String>,
}

impl Settings {
    /// `promises` are the texts of `--where`.
    pub fn compile(&self, path: &Path, promises: &[String]) -> Result<Puzzle, Vec<Report>> {
        self.compile_with(path, Amendments { promises, ..Amendments::default() })
    }

    /// Also shows the file's errors or its warnings.
    pub fn load(&self, path: &Path, promises: &[String], console: &Console) -> Result<Puzzle, Failure> {
        self.load_with(path, Amendments { promises, ..Amendments::default() }, console)
    }

    /// The same, with what other flags add.
    pub fn load_with(&self, path: &Path, others: Amendments, console: &Console) -> Result<Puzzle, Failure> {
        let puzzle = self.compile_with(path, others).map_err(|errors| console.fail_with(&errors))?;
        console.show_all(puzzle.warnings()).map(|()| puzzle)
    }

    fn compile_with(&self, path: &Path, others: Amendments) -> Result<Puzzle, Vec<Report>> {
        let source = read_puzzle(path).map_err(|error| vec![Report::new(error, Sources::default())])?;
        Puzzle::amended(source, Amendments { settings: &self.settings, ..others })
    }
}

/// Works on each of some files, or of the puzzle files in folders, and goes on after a failure.
pub(super) fn each_puzzle(paths: &[PathBuf], console: &Console, work: impl Fn(&Path) -> Status) -> Vec<Status> {
    let statuses = |path: &PathBuf| match puzzles_in(path) {
        Ok(files) => files.iter().map(|file| work(file)).collect(),
        Err(error) => vec![Err(console.fail(error))],
    };
    paths.iter().flat_map(statuses).collect()
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Jobs {
    /// Use at most this many threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Jobs {
    pub fn threads(self) -> Option<usize> {
        self.jobs.map(usize::from)
    }
}

/// The flags of the commands that answer whole inputs.
#[derive(clap::Args)]
pub(super) struct RunArguments {
    #[command(flatten)]
    pub settings: Settings,
    /// How searches are answered
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Switch off a plan, by the name that `explain` gives it, to see what it gains
    #[arg(long, value_name = "PLAN", value_parser = plan_named)]
    without_plan: Vec<Plan>,
    /// Make every warning about the input an error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    pub limits: Limits,
}

impl RunArguments {
    pub fn options(&self) -> Options {
        let plans = self.without_plan.iter().copied().fold(PlanSet::ALL, PlanSet::without);
        Options {
            engine: self.engine,
            plans,
            is_strict: self.strict,
            threads: self.jobs.threads(),
            ..Options::default()
        }
    }
}

fn plan_named(name: &str) -> std::result::Result<Plan, String> {
    let names = || Plan::ALL.iter().map(|plan| plan.name()).collect::<Vec<_>>().join(", ");
    Plan::ALL.iter().copied().find(|plan| plan.name() == name).ok_or_else(|| format!("the plans are: {}", names()))
}
