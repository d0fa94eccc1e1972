//! The command line: the only part that touches files, the terminal or the clock.

#![allow(clippy::disallowed_methods)]

mod animation;
mod audit;
mod cases;
mod check;
mod colour;
mod console;
mod contestant;
mod explain;
mod files;
mod fmt;
mod generate;
mod keyboard;
mod library;
mod lsp;
mod memory;
mod new;
mod one_case;
mod package;
mod play;
mod puzzle_file;
mod screen;
mod show;
mod signals;
mod solve;
mod stats;
mod stress;
mod supervisor;
mod test;
mod trophies;
mod validate;
mod watch;
mod write;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use crate::base::diagnostic::Failure;
use crate::base::pool::with_deep_stack;
use console::Console;

/// Solves grid puzzles from their rules.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example:\n  gridwright new keys.puzzle --from keys\n  gridwright solve keys.puzzle input.txt"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
// Only the flags of the command that is given are built, which is a part of every start.
#[command(defer = true)]
enum Command {
    /// Print the answers for an input
    #[command(after_help = "Example:\n  gridwright solve keys.puzzle input.txt")]
    Solve(solve::Arguments),
    /// Report the mistakes in puzzle files, without running them
    #[command(after_help = "Example:\n  gridwright check maze.puzzle")]
    Check(check::Arguments),
    /// Run the tests in puzzle files, or a judge's data against one
    #[command(after_help = "Examples:\n  gridwright test puzzles\n  gridwright test keys.puzzle --cases judge-data")]
    Test(test::Arguments),
    /// Show the compiled rules, each search's plan, and why the faster plans do not apply
    #[command(after_help = "Example:\n  gridwright explain keys.puzzle input.txt")]
    Explain(explain::Arguments),
    /// Draw the board, with the evidence for each answer
    #[command(
        after_help = "Examples:\n  gridwright show jailbreak.puzzle input.txt\n  gridwright show castle.puzzle input.txt --output castle.svg"
    )]
    Show(show::Arguments),
    /// Play a puzzle in the terminal, or check a list of moves
    #[command(
        after_help = "Examples:\n  gridwright play sokoban.puzzle level.txt\n  gridwright play maze.puzzle input.txt --moves DDRR"
    )]
    Play(play::Arguments),
    /// Say for each level whether it can be won, how hard it is, and what it could do without
    #[command(
        after_help = "Examples:\n  gridwright audit sokoban.puzzle pack.txt\n  gridwright audit sokoban.puzzle pack.txt --case 3"
    )]
    Audit(audit::Arguments),
    /// Print a random input that keeps the problem's limits and promises
    #[command(
        after_help = "Examples:\n  gridwright generate keys.puzzle --size max > big.in\n  gridwright generate jailbreak.puzzle --seed 7 --where \"opened >= 3\""
    )]
    Generate(generate::Arguments),
    /// Find a small input on which your own program is wrong
    #[command(
        after_help = "Examples:\n  gridwright stress keys.puzzle -- solution.cpp\n  gridwright stress jailbreak.puzzle -- python3 mine.py > bad.in"
    )]
    Stress(stress::Arguments),
    /// Check that an input keeps the limits and promises, in exactly the layout of the file's tests
    #[command(
        after_help = "Examples:\n  gridwright validate keys.puzzle 01.in\n  gridwright validate pac-man.puzzle 01.in --answer mine.out"
    )]
    Validate(validate::Arguments),
    /// Build a contest problem in the Kattis format, with tests, answers and validators
    #[command(
        after_help = "Examples:\n  gridwright package keys.puzzle --output keys --solutions mine --zip\n  gridwright package keys.puzzle --output keys --format 2025-09 --group small:10:8 --score small=30"
    )]
    Package(package::Arguments),
    /// Write a starter puzzle file, or a copy of one from the library
    #[command(
        after_help = "Examples:\n  gridwright new maze.puzzle\n  gridwright new keys.puzzle --from keys\n  gridwright new --list"
    )]
    New(new::Arguments),
    /// Rewrite puzzle files in the standard style
    #[command(after_help = "Examples:\n  gridwright fmt maze.puzzle\n  gridwright fmt --check puzzles")]
    Fmt(fmt::Arguments),
    /// Serve an editor, over standard input and output
    #[command(after_help = "Example, as the command in an editor's settings:\n  gridwright lsp")]
    Lsp(lsp::Arguments),
    /// Print a script with which a shell completes commands and flags
    #[command(
        after_help = "Example:\n  gridwright completions bash > ~/.local/share/bash-completion/completions/gridwright"
    )]
    Completions { shell: clap_complete::Shell },
}

/// How a command ends. What went wrong has been reported already.
type Status = std::result::Result<(), Failure>;

/// Runs the `gridwright` command. Not a part of the library's interface.
pub fn main() -> ExitCode {
    let arguments = Arguments::try_parse().unwrap_or_else(|error| {
        colour::choose(colour::flag_among(std::env::args_os()));
        error.exit()
    });
    colour::choose(arguments.color);
    #[cfg(target_os = "linux")]
    memory::exit_on_failed_allocation();
    let console = Console::new();
    let status = with_deep_stack(|| match arguments.command {
        Command::Solve(arguments) => solve::run(&arguments, &console),
        Command::Check(arguments) => check::run(&arguments, &console),
        Command::Test(arguments) => test::run(&arguments, &console),
        Command::Explain(arguments) => explain::run(&arguments, &console),
        Command::Show(arguments) => show::run(&arguments, &console),
        Command::Play(arguments) => play::run(&arguments, &console),
        Command::Audit(arguments) => audit::run(arguments, &console),
        Command::Generate(arguments) => generate::run(&arguments, &console),
        Command::Stress(arguments) => stress::run(&arguments, &console),
        Command::Validate(arguments) => validate::run(&arguments, &console),
        Command::Package(arguments) => package::run(&arguments, &console),
        Command::New(arguments) => new::run(&arguments, &console),
        Command::Fmt(arguments) => fmt::run(&arguments, &console),
        Command::Lsp(_) => lsp::run(&console),
        Command::Completions { shell } => completions(shell, &console),
    });
    match status.and(console.flush().map_err(|error| console.fail(error))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => ExitCode::from(failure as u8),
    }
}

fn completions(shell: clap_complete::Shell, console: &Console) -> Status {
    // The library panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    console.print(&String::from_utf8_lossy(&script)).map_err(|error| console.fail(error))
}
