//! `gridwright solve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::console::Console;
use super::watch::Watch;
use super::{RunArguments, Status, load};
use crate::Puzzle;
use crate::crew::locked;
use crate::diagnostic::{Code, Diagnostic, Report, Result, Source, Sources, did_you_mean, listed};
use crate::solve::{Format, Listener, Options, solve};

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
    /// How to print the answers
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Say on standard error how each search was answered: plan, states, time and memory
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    run: RunArguments,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let Arguments { format, case, run, .. } = arguments;
    let puzzle = load(&arguments.file, &run.settings, console)?;
    let query = arguments
        .query
        .as_ref()
        .map(|name| query_named(&puzzle, name))
        .transpose()
        .map_err(|error| console.fail(error))?;
    let input = read_input(arguments, &puzzle, console).map_err(|error| console.fail(error))?;
    let options = Options { format: *format, query, case: *case, ..run.options() };
    let (watch, sources) = (Watch::new(console, run.limits, arguments.stats), puzzle.sources(Some(&input)));
    let result = solve(&puzzle.program, &input, options, &watch, &mut Printer { console, sources });
    for line in watch.stats.iter().flat_map(|stats| locked(stats).lines(sources)) {
        console.note(&line);
    }
    result.or_else(|error| console.show_all(&[Report::new(error, sources)]))
}

fn query_named(puzzle: &Puzzle, wanted: &str) -> Result<usize> {
    let queries = &puzzle.program.queries;
    queries.iter().position(|query| query.name.as_deref() == Some(wanted)).ok_or_else(|| {
        let names = || queries.iter().filter_map(|query| query.name.as_deref());
        let hint = did_you_mean(wanted, names()).unwrap_or_else(|| match names().next() {
            Some(_) => format!("the named queries are {}", listed(names().map(|name| format!("`{name}`")), "and")),
            None => "give a query a name with `query name = …`".to_owned(),
        });
        Diagnostic::new(Code::Usage, format!("the puzzle has no query named `{wanted}`")).hint(hint)
    })
}

fn read_input(arguments: &Arguments, puzzle: &Puzzle, console: &Console) -> Result<Source> {
    let (path, format) = (arguments.input.as_deref().unwrap_or(Path::new("-")), &puzzle.program.format);
    if path == Path::new("-") {
        if !format.needs_text() {
            return Ok(Source::decode("<stdin>", Vec::new()));
        }
        if std::io::stdin().is_terminal() {
            let keys = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            console.note(&format!("waiting for the input on standard input: type or paste it, then press {keys}"));
        }
    }
    arguments.run.limits.read_input(path)
}

struct Printer<'p> {
    console: &'p Console,
    sources: Sources<'p>,
}

impl Listener for Printer<'_> {
    fn answer(&mut self, lines: &str) -> Result<()> {
        self.console.print(lines)
    }

    fn warning(&mut self, warning: Diagnostic) {
        self.console.show(&Report::new(warning, self.sources));
    }
}
