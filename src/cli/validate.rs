//! `gridwright validate`.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::contestant::Tolerance;
use super::files::{bytes, name_of};
use super::puzzle_file::Settings;
use super::watch::{Limits, Watch};
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Report, Source};
use crate::base::stop::Result;
use crate::solve::Options;
use crate::tools::stress::{Answers, Judge, Run};
use crate::tools::validate::validate;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle file
    file: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// Judge this output for the input, in place of the input itself; `-` for standard input
    #[arg(long, value_name = "OUTPUT", requires = "input")]
    answer: Option<PathBuf>,
    /// Add a promise, as in --where "rows <= 10"
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true, conflicts_with = "answer")]
    promises: Vec<String>,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    limits: Limits,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let Arguments { file, input, answer, promises, tolerance, settings, limits } = arguments;
    let (puzzle, path) = (settings.load(file, promises, console)?, input.as_deref().unwrap_or(Path::new("-")));
    console.ask_for_input(path);
    let bytes = limits.read_bytes(path).map_err(|error| console.fail(error))?;
    let (input, watch) = (Source::decode(name_of(path), bytes.clone()), Watch::new(console, *limits, false));
    match answer {
        Some(answer) => judge(&puzzle, &input, answer, tolerance.of(&puzzle.program), &watch),
        None => validate(&puzzle, &bytes, &input, &watch),
    }
    .map_err(|error| console.fail_with(&[Report::new(error, puzzle.sources(Some(&input)))]))
}

fn judge(puzzle: &Puzzle, input: &Source, answer: &Path, tolerance: f64, monitor: &Watch) -> Result<()> {
    let expected = Answers::of(&puzzle.program, input, Options::default(), monitor)?;
    let output = Source::of_output("", &bytes(answer, expected.most_output() as u64 + 1)?);
    let fault = match output.bytes_read > expected.most_output() {
        true => Some("wrong answer: the output is far longer than the answer".to_owned()),
        false => {
            let run = Run::with_output(output.text);
            let fault = Judge { program: &puzzle.program, monitor, patience: 1 }.fault_of(
                &input.text,
                &expected,
                &run,
                tolerance,
            )?;
            fault.map(|fault| fault.describe(expected.cases.len()))
        }
    };
    fault.map_or(Ok(()), |message| Err(Diagnostic::new(Code::TestFailed, message).into()))
}
