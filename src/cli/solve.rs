//! `gridwright solve`.

use std::path::PathBuf;
use std::time::Duration;

use super::Status;
use super::console::Console;
use super::puzzle_file::RunArguments;
use super::watch::{Watch, parse_seconds};
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, Sources};
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::solve::{Listener, Options, OutputFormat, solve};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The puzzle file
    file: PathBuf,
    /// The input; standard input for `-` or none
    input: Option<PathBuf>,
    /// Answer only the query with this name
    #[arg(long, value_name = "NAME")]
    query: Option<String>,
    /// Answer only this case, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
    case: Option<i64>,
    /// Give up on a case after this long, mark it, and go on with the next
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    case_time_limit: Option<Duration>,
    /// How to print the answers
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// Say on standard error which lines took the time and how often they ran, and how each search was answered
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    run: RunArguments,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let Arguments { format, case, run, .. } = arguments;
    let puzzle = run.settings.load(&arguments.file, &[], console)?;
    let query = puzzle.query_named(arguments.query.as_deref()).map_err(|error| console.fail(error))?;
    let input =
        run.limits.read_input_for(&puzzle, arguments.input.as_deref(), console).map_err(|error| console.fail(error))?;
    let limits_each_case = arguments.case_time_limit.is_some();
    let options = Options { format: *format, query, case: *case, limits_each_case, ..run.options() };
    let (mut watch, sources) = (Watch::new(console, run.limits, arguments.stats), puzzle.sources(Some(&input)));
    watch.case_time_limit = arguments.case_time_limit;
    watch.run_counts = arguments.stats.then(Default::default);
    let mut printer = Printer { console, sources, failure: None };
    let result = solve(&puzzle.program, &input, options, &watch, &mut printer);
    if let Some(stats) = &watch.host.stats {
        watch.profile().table(sources).iter().chain(&locked(stats).lines(sources)).for_each(|line| console.note(line));
    }
    match result {
        Err(error) if error.has_code(Code::File) && console.is_closed() => Ok(()),
        Err(error) => console.show_all(&[Report::new(error, sources)]),
        Ok(()) => printer.failure.map_or(Ok(()), Err),
    }
}

struct Printer<'p> {
    console: &'p Console,
    sources: Sources<'p>,
    /// That of the first case that was given up.
    failure: Option<Failure>,
}

impl Listener for Printer<'_> {
    fn answer(&mut self, lines: &str) -> Result<()> {
        self.console.print(lines).and_then(|()| self.console.require_reader())
    }

    fn warning(&mut self, warning: Diagnostic) {
        if warning.is_error {
            self.failure.get_or_insert(warning.code.failure());
        }
        self.console.show(&Report::new(warning, self.sources));
    }
}
