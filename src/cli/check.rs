//! `gridwright check`.

use std::path::PathBuf;

use super::Status;
use super::console::{Console, status_of};
use super::files::files_in;
use super::puzzle_file::Settings;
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
    let check = |path: &PathBuf| {
        let reports = arguments.settings.compile(path, &[]).map_or_else(|errors| errors, |it| it.warnings().to_vec());
        if arguments.format == OutputFormat::Text {
            return console.show_all(&reports);
        }
        let mut lines = reports.iter().map(|report| format!("{}\n", report.to_json()));
        lines.try_for_each(|line| console.print(&line)).map_err(|error| console.fail(error))?;
        status_of(&reports)
    };
    let mut statuses = Vec::new();
    for path in &arguments.files {
        match files_in(path, "puzzle") {
            Ok(files) => statuses.extend(files.iter().map(check)),
            Err(error) => statuses.push(Err(console.fail(error))),
        }
    }
    statuses.into_iter().collect()
}
