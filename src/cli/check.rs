//! `gridwright check`.

use std::path::{Path, PathBuf};

use super::console::{Console, status_of};
use super::{Status, read_puzzle};
use crate::diagnostic::{Report, Sources};
use crate::puzzle::{Amendments, Puzzle};
use crate::solve::Format;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How to give the reports; JSON goes to standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Override a `let`, as in --set size=7
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
}

/// Checks every file, and fails as the first faulty one does.
pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let check = |path: &PathBuf| {
        let reports = reports(path, &arguments.settings);
        if arguments.format == Format::Text {
            return console.show_all(&reports);
        }
        let mut lines = reports.iter().map(|report| format!("{}\n", report.to_json()));
        lines.try_for_each(|line| console.print(&line)).map_err(|error| console.fail(error))?;
        status_of(&reports)
    };
    let statuses: Vec<Status> = arguments.files.iter().map(check).collect();
    statuses.into_iter().collect()
}

fn reports(path: &Path, settings: &[String]) -> Vec<Report> {
    match read_puzzle(path) {
        Ok(source) => Puzzle::compile_with(source, Amendments { settings, promises: &[] })
            .map_or_else(|errors| errors, |it| it.warnings().to_vec()),
        Err(error) => vec![Report::new(error, Sources::default())],
    }
}
