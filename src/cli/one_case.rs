//! What the commands that look at one case share: their flags, and where the input comes from.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::puzzle_file::Settings;
use super::watch::Limits;
use crate::Puzzle;
use crate::base::diagnostic::{Failure, Report, Source, brief};
use crate::base::meter::Monitor;
use crate::compile::program::Program;
use crate::solve::{Stage, Subject};

#[derive(clap::Args)]
pub(super) struct CaseArguments {
    /// The puzzle file
    pub file: PathBuf,
    /// The input [default: standard input, or the file's first test if that is a terminal or empty]
    pub input: Option<PathBuf>,
    /// The case to take, counted from 1 [default: 1, or in a game the first that has not been won]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    pub case: Option<i64>,
    /// Take only the query with this name
    #[arg(long, value_name = "NAME")]
    pub query: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub limits: Limits,
}

pub(super) struct Loaded {
    puzzle: Puzzle,
    /// With the settings of the test, if the input is a test's.
    program: Program,
    input: Source,
    case: i64,
    pub query: Option<usize>,
}

impl CaseArguments {
    pub fn load(&self, console: &Console) -> Result<Loaded, Failure> {
        let puzzle = self.settings.load(&self.file, &[], console)?;
        let query = puzzle.query_named(self.query.as_deref()).map_err(|error| console.fail(error))?;
        let read =
            || self.limits.read_input_for(&puzzle, self.input.as_deref(), console).map_err(|error| console.fail(error));
        let may_use_test = self.input.is_none() && puzzle.program.format.needs_text();
        let piped = if may_use_test && std::io::stdin().is_terminal() { None } else { Some(read()?) };
        // With nothing on standard input, as under a script, an error about it would help nobody.
        let test =
            puzzle.first_example().filter(|_| may_use_test && piped.as_ref().is_none_or(|it| it.bytes_read == 0));
        let (program, input) = match test {
            Some(test) => {
                console.note(&format!("no input is given, so this is the test \"{}\"", brief(&test.name.text)));
                let program = puzzle.program_for(test).map_err(|errors| console.fail_with(&errors))?;
                (program, test.input_source())
            }
            None => (puzzle.program.clone(), piped.map_or_else(read, Ok)?),
        };
        Ok(Loaded { puzzle, program, input, case: self.case.unwrap_or(1), query })
    }

    /// Whether a path names the puzzle file or the input.
    pub fn reads(&self, path: &Path) -> bool {
        let is_it =
            |own: &PathBuf| own.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|path| path == own));
        self.input.iter().chain([&self.file]).any(is_it)
    }
}

impl Loaded {
    /// Shows the input's warnings before the work, and its error after.
    pub fn on_stage(
        &self,
        console: &Console,
        monitor: &dyn Monitor,
        mut work: impl FnMut(&mut Stage) -> crate::base::stop::Result<()>,
    ) -> Status {
        let (subject, mut has_warned) = (self.subject(monitor), false);
        let result = subject.on_stage(|stage| {
            if !std::mem::replace(&mut has_warned, true) {
                stage.warnings().into_iter().for_each(|warning| console.show(&Report::new(warning, subject.sources)));
            }
            work(stage)
        });
        result.map_err(|error| console.fail_with(&[Report::new(error, subject.sources)]))
    }

    pub fn subject<'s>(&'s self, monitor: &'s dyn Monitor) -> Subject<'s> {
        let Self { puzzle, program, input, case, .. } = self;
        Subject { program, sources: puzzle.sources(Some(input)), input, case: *case, monitor }
    }
}
