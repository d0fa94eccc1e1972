//! `gridwright fmt`.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Console;
use super::files::{name_of, puzzle_bytes};
use super::puzzle_file::each_puzzle;
use super::write::replace;
use crate::base::diagnostic::Failure;
use crate::format;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Puzzle files, or folders of them; `-` formats standard input to standard output
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Change nothing; the status is 1 if a file would change
    #[arg(long)]
    check: bool,
}

/// Goes on after a faulty file. A fault counts for more than a file that would change.
pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let statuses = each_puzzle(&arguments.files, console, |file| format_file(file, arguments.check, console));
    statuses.into_iter().filter_map(Result::err).min_by_key(|&failure| failure == Failure::Test).map_or(Ok(()), Err)
}

fn format_file(path: &Path, only_checks: bool, console: &Console) -> Status {
    let bytes = puzzle_bytes(path).map_err(|error| console.fail(error))?;
    let name = name_of(path);
    let text = format(&name, bytes.clone()).map_err(|errors| console.fail_with(&errors))?;
    let written = match (text.as_bytes() == bytes, only_checks) {
        (false, true) => {
            console.note(&format!("{name} is not formatted"));
            return Err(Failure::Test);
        }
        (_, false) if path == Path::new("-") => console.print(&text),
        (false, false) => replace(path, text.as_bytes()),
        (true, _) => Ok(()),
    };
    written.map_err(|error| console.fail(error))
}
