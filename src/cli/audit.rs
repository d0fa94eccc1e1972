//! `gridwright audit`.

use std::path::PathBuf;
use std::time::Duration;

use super::Status;
use super::console::Console;
use super::one_case::CaseArguments;
use super::puzzle_file::Settings;
use super::watch::{Limits, MemoryLimit, Watch, parse_seconds};
use crate::base::diagnostic::Report;
use crate::solve::OutputFormat;
use crate::tools::audit::{Audit, Auditor, Table};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle file
    file: PathBuf,
    /// A level or a pack [default: standard input, or the file's first test if that is a terminal or empty]
    input: Option<PathBuf>,
    /// Audit only this level, counted from 1, and draw it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    case: Option<i64>,
    /// Take the search of the query with this name
    #[arg(long, value_name = "NAME")]
    query: Option<String>,
    /// Go on to the next level after this long, and say which findings are missing
    #[arg(long, alias = "case-time-limit", value_name = "SECONDS", default_value = "5", value_parser = parse_seconds)]
    time_limit: Duration,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    memory: MemoryLimit,
}

pub(super) fn run(arguments: Arguments, console: &Console) -> Status {
    let Arguments { file, input, case, query, time_limit, format, settings, memory } = arguments;
    let limits = Limits { memory, time_limit: None };
    let loaded = CaseArguments { file, input, case, query, settings, limits }.load(console)?;
    let watch = Watch::new(console, limits, false);
    let (subject, mut table) = (loaded.subject(&watch), Table::default());
    let mut print = |audit: Audit, is_alone: bool| {
        console.clear_progress();
        match format {
            OutputFormat::Json => console.print(&(audit.json() + "\n")),
            _ if is_alone => console.print_drawn(&console.terminal_for_answers().draw(&audit.picture)),
            _ => console.print_drawn(&table.row(&audit)),
        }?;
        console.require_reader()
    };
    let result = Auditor::new(subject, loaded.query, time_limit).and_then(|auditor| match case {
        Some(_) => print(auditor.one()?, true),
        None => auditor.each(print),
    });
    match result.and_then(|()| console.print(table.footing())) {
        Err(_) if console.is_closed() => Ok(()),
        result => result.map_err(|error| console.fail_with(&[Report::new(error, subject.sources)])),
    }
}
