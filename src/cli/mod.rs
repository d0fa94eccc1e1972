//! The command line: the only part that touches files, the terminal or the clock.

#![allow(clippy::disallowed_methods)]

mod check;
mod console;
mod explain;
mod solve;
mod stats;
mod test;
mod watch;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use crate::Puzzle;
use crate::crew::with_deep_stack;
use crate::diagnostic::{Code, Diagnostic, Failure, Result, Source, did_you_mean};
use crate::solve::{Engine, Options};
use crate::syntax::MAX_PUZZLE_BYTES;
use console::Console;
use watch::Limits;

/// Solves grid puzzles from their rules.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  gridwright solve puzzles/keys.puzzle input.txt")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to colour reports
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Print the answers for an input
    #[command(after_help = "Example:\n  gridwright solve puzzles/keys.puzzle input.txt")]
    Solve(solve::Arguments),
    /// Report the mistakes in puzzle files, without running them
    #[command(after_help = "Example:\n  gridwright check maze.puzzle")]
    Check(check::Arguments),
    /// Run the tests in puzzle files, or a judge's data against one
    #[command(
        after_help = "Examples:\n  gridwright test puzzles\n  gridwright test puzzles/keys.puzzle --cases judge-data"
    )]
    Test(test::Arguments),
    /// Show the compiled rules, each search's plan, and why the faster plans do not apply
    #[command(after_help = "Example:\n  gridwright explain puzzles/keys.puzzle input.txt")]
    Explain(explain::Arguments),
}

/// The flags of every command that runs a puzzle.
#[derive(clap::Args)]
struct RunArguments {
    /// Override a `let`, as in --set size=7
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
    /// How searches are answered
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Make every warning about the input an error
    #[arg(long)]
    strict: bool,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    limits: Limits,
}

impl RunArguments {
    fn options(&self) -> Options {
        let threads = self.jobs.map(usize::from);
        Options { engine: self.engine, is_strict: self.strict, threads, ..Options::default() }
    }
}

/// How a command ends. What went wrong has been reported already.
type Status = std::result::Result<(), Failure>;

/// Runs the `gridwright` command. Not a part of the library's interface.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let console = Console::new(arguments.color);
    let status = with_deep_stack(|| match arguments.command {
        Command::Solve(arguments) => solve::run(&arguments, &console),
        Command::Check(arguments) => check::run(&arguments, &console),
        Command::Test(arguments) => test::run(&arguments, &console),
        Command::Explain(arguments) => explain::run(&arguments, &console),
    });
    match status.and(console.flush().map_err(|error| console.fail(error))) {
        Err(failure) if !console.is_closed() => ExitCode::from(failure as u8),
        _ => ExitCode::SUCCESS,
    }
}

/// Compiles a puzzle file, and shows its errors or its warnings.
fn load(path: &Path, settings: &[String], console: &Console) -> std::result::Result<Puzzle, Failure> {
    let source = read_puzzle(path).map_err(|error| console.fail(error))?;
    let puzzle = Puzzle::compile_with(source, settings);
    console.show_all(puzzle.as_ref().map_or_else(Vec::as_slice, Puzzle::warnings))?;
    puzzle.map_err(|_| Failure::Puzzle)
}

fn read_puzzle(path: &Path) -> Result<Source> {
    // Enough to be past the limit, without reading a device that has no end.
    read(path, MAX_PUZZLE_BYTES as u64 + 1)
}

/// Reads at most `most` bytes of a file, or of standard input for `-`.
fn read(path: &Path, most: u64) -> Result<Source> {
    let (is_standard_input, mut bytes) = (path == Path::new("-"), Vec::new());
    let read = match is_standard_input {
        true => std::io::stdin().lock().take(most).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes)
        }),
    };
    read.map_err(|error| unreadable(path, &error))?;
    Ok(Source::decode(if is_standard_input { "<stdin>".into() } else { path.display().to_string() }, bytes))
}

fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let with_ending = Some(format!("{name}.puzzle"))
        .filter(|name| names.contains(name))
        .map(|name| format!("did you mean `{name}`?"));
    let hint = with_ending.or_else(|| did_you_mean(&name, names.iter().map(String::as_str)));
    let reason = if error.kind() == std::io::ErrorKind::NotFound {
        "there is no such file".into()
    } else {
        error.kind().to_string()
    };
    Diagnostic::new(Code::File, format!("cannot read `{}`: {reason}", path.display()))
        .maybe_hint(hint.filter(|_| !path.exists()))
}
