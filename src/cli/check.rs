//! `gridwright check`.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::{Console, status_of};
use super::puzzle_file::{Settings, each_puzzle};
use crate::solve::OutputFormat;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Puzzle files, or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How to give the reports; JSON goes to standard output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    #[command(flatten)]
    settings: Settings,
}

/// Checks every file, and fails as the first faulty one does.
pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let check = |path: &Path| {
        let reports = arguments.settings.compile(path, &[]).map_or_else(|errors| errors, |it| it.warnings().to_vec());
        if arguments.format == OutputFormat::Text {
            return console.show_all(&reports);
        }
        let mut lines = reports.iter().map(|report| format!("{}\n", report.to_json()));
        lines.try_for_each(|line| console.print(&line)).map_err(|error| console.fail(error))?;
        status_of(&reports)
    };
    each_puzzle(&arguments.files, console, check).into_iter().collect()
}
