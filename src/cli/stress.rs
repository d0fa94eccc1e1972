//! `gridwright stress`.

use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::console::Console;
use super::contestant::{Allowance, Runnable, Tolerance};
use super::generate::Recipe;
use super::puzzle_file::Jobs;
use super::supervisor::Supervisor;
use super::watch::{Limits, MemoryLimit, Watch};
use super::{Status, contestant};
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, Source, brief, byte_size, grouped, listed, plural};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::solve::Subject;
use crate::tools::show::show;
use crate::tools::stress::{Contestant, Counterexample, Ending, Origin, Progress, Run, Schedule, Tally, stress};

/// Without `--runs`, it goes on for this long, and for at least so many runs.
const TIME_TO_HUNT: Duration = Duration::from_secs(25);
const MIN_RUNS: u64 = 10;
const MAX_TIME_TO_SHRINK: Duration = Duration::from_secs(120);
/// Each try at shrinking a time-out takes the whole time limit, and a large input may need all its size.
const MAX_TIME_TO_SHRINK_SLOWLY: Duration = Duration::from_secs(15);
const MAX_SMALL_CHARACTERS: usize = 2000;
const MAX_MUTANTS_LISTED: usize = 5;
const MAX_TIME_TO_DRAW: Duration = Duration::from_secs(5);
/// Of an output, or of standard error.
const MAX_LINES: usize = 20;
const MAX_COLUMNS: usize = 200;
/// A larger board would bury the rest.
const MAX_CHARACTERS_DRAWN: usize = 12_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    recipe: Recipe,
    /// How many inputs to try [default: as many as take 25 seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    #[command(flatten)]
    allowance: Allowance,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    memory: MemoryLimit,
    #[command(flatten)]
    jobs: Jobs,
    /// Your solution: a source file or a folder, which is built as a judge builds it, or a command, which is run without a shell
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(super) fn run(arguments: &Arguments, console: &Console) -> Status {
    let (Arguments { recipe, runs, memory, jobs, .. }, puzzle) = (arguments, arguments.recipe.load(console)?);
    let supervisor = &Supervisor::new(console, *memory)?;
    let schedule = Schedule {
        runs: *runs,
        seed: recipe.seed,
        size: recipe.size(),
        threads: jobs.threads(),
        counts: |_| true,
        tolerance: arguments.tolerance.of(&puzzle.program),
        shrinks_time_outs: true,
        ends_on_repeats: runs.is_none(),
    };
    console.progress("building the solution");
    let solution = Runnable::of_command(&arguments.command, arguments.allowance, supervisor).map_err(|error| {
        supervisor.signals.obey();
        console.fail(error)
    })?;
    let runner =
        Runner { arguments, solution, console, supervisor, started: Instant::now(), passed: AtomicU64::new(0) };
    let status = match stress(&puzzle, schedule, supervisor, &runner) {
        Ok((tally, Some(found))) => runner.tell_failure(&puzzle, &tally, &found),
        _ if supervisor.signals.has_one() => {
            let passed = plural(runner.passed.load(Relaxed) as usize, "run");
            console.note(&format!("interrupted after {passed}, so there is no verdict"));
            Err(Failure::Test)
        }
        Ok((tally, None)) => tell_success(console, &puzzle, &tally, schedule),
        Err(error) => Err(console.fail_with(&[Report::new(error, puzzle.sources(None))])),
    };
    console.clear_progress();
    let _ = console.flush();
    // A signal would end the process before the compiled solution is removed.
    drop(runner);
    supervisor.signals.obey();
    status
}

struct Runner<'r> {
    arguments: &'r Arguments,
    solution: Runnable,
    console: &'r Console,
    supervisor: &'r Supervisor<'r>,
    started: Instant,
    passed: AtomicU64,
}

impl Contestant for Runner<'_> {
    fn run(&self, input: &str, most_output: usize, monitor: &dyn Monitor) -> Result<Option<Run>> {
        contestant::run(&self.solution.command, input, self.arguments.allowance, most_output, monitor)
    }

    fn progress(&self, progress: Progress) {
        match progress {
            Progress::Passed(&Tally { runs, ref answers, .. }) => {
                self.passed.store(runs, Relaxed);
                let (passed, seconds) = (grouped(runs), self.started.elapsed().as_secs());
                let line = match self.arguments.runs {
                    Some(most) => format!("{passed} of {} runs passed", grouped(most)),
                    None => format!("{passed} runs passed in {seconds} of {} s", TIME_TO_HUNT.as_secs()),
                };
                let line = format!("{line}, with {}", plural(answers.len(), "different answer"));
                self.console.progress_or_note(&line, runs % 1000 == 0 && Some(runs) != self.arguments.runs);
                if runs == MIN_RUNS && self.arguments.runs.is_none() {
                    self.supervisor.stop_at(self.started, TIME_TO_HUNT);
                }
            }
            Progress::Failed { run, found } => {
                let is_slow = found.run.ending.is_time_out() || found.first_length > MAX_SMALL_CHARACTERS;
                self.console.note(&format!("run {run} failed; shrinking its input\n"));
                self.supervisor
                    .stop_at(Instant::now(), if is_slow { MAX_TIME_TO_SHRINK_SLOWLY } else { MAX_TIME_TO_SHRINK });
            }
            Progress::Shrunk { characters } => {
                self.console.progress(&format!("down to {}", plural(characters, "character")))
            }
        }
    }

    fn is_over(&self) -> bool {
        self.supervisor.is_over()
    }
}

fn tell_success(console: &Console, puzzle: &Puzzle, tally: &Tally, schedule: Schedule) -> Status {
    let Tally { runs, tests, skipped, answers, .. } = tally;
    let Some((commonest, times)) = answers.iter().max_by_key(|(answer, times)| (**times, std::cmp::Reverse(*answer)))
    else {
        let error = Diagnostic::new(Code::CannotGenerate, "nothing was tested: every input took too long to answer");
        return Err(console.fail(error.hint("try a smaller `--size`")));
    };
    let commonest = brief(&commonest.split_whitespace().collect::<Vec<_>>().join(" "));
    let (inputs, generated) = (plural(*runs as usize, "input"), grouped((runs - tests) as usize));
    console.note(&format!(
        "no failure in {inputs}: {tests} from the file's tests, and {generated} from seed {}",
        schedule.seed
    ));
    console.note(&format!(
        "their first cases had {}; the commonest, `{commonest}`, in {}% of them",
        plural(answers.len(), "different answer"),
        100 * times / runs
    ));
    tell_coverage(console, puzzle, tally);
    if *skipped > 0 {
        console.note(&format!("skipped {} that outgrew our own limits", plural(*skipped as usize, "more input")));
    }
    if answers.len() == 1 && *runs > 1 {
        let warning = Diagnostic::new(
            Code::SameAnswers,
            format!("every input had the same answer, `{commonest}`, so this shows little"),
        );
        console.show(&Report::new(warning.hint("ask for other inputs with `--where` or `--size`"), Default::default()));
    }
    Ok(())
}

fn tell_coverage(console: &Console, puzzle: &Puzzle, tally: &Tally) {
    let (Tally { large, most: [rows, cols, cases], mutants, tried, killed, .. }, sources) =
        (tally, puzzle.sources(None));
    let sizes =
        [(rows, "row"), (cols, "column"), (cases, "case")].map(|(&most, noun)| (most > 1).then(|| plural(most, noun)));
    if sizes.iter().any(Option::is_some) {
        console.note(&format!("they had up to {}; {large} were large", listed(sizes.into_iter().flatten(), "and")));
    }
    if tally.is_slow_without_limit {
        console.note("the command ran out of time on a large input, which is no failure, since the file states no limit for its size");
    }
    if !tried.is_empty() {
        let alive: Vec<_> = tried.difference(killed).map(|&nth| &mutants[nth]).collect();
        let ending = if alive.is_empty() { "" } else { ", but none was found to matter if:" };
        let versions = plural(tried.len(), "slightly wrong version");
        console.note(&format!("they tell the puzzle from {} of {versions} of it{ending}", killed.len()));
        for (place, change) in alive.iter().take(MAX_MUTANTS_LISTED) {
            console.note(&format!("  {}: `{}` {change}", sources.place(*place), brief(sources.text(*place))));
        }
    }
    if tried.len() < mutants.len() {
        let untried = plural(mutants.len() - tried.len(), "slightly wrong version");
        console.note(&format!("the runs were too few to try {untried} of the puzzle"));
    }
}

impl Runner<'_> {
    fn tell_failure(&self, puzzle: &Puzzle, tally: &Tally, found: &Counterexample) -> Status {
        let (Self { arguments, console, .. }, Counterexample { input, expected, run, first_length, .. }) =
            (self, found);
        let origin = match &found.origin {
            Origin::Test(name) => format!("the test \"{}\"", brief(name)),
            Origin::Run(run) => format!("run {run}"),
        };
        let length = input.chars().count();
        let shrinking = match (length < *first_length, tally.was_cut_short) {
            (true, false) => format!(", and shrunk from {} characters to {length}", grouped(*first_length)),
            (true, true) => {
                format!(", and shrunk from {} characters to {length} in the time there was", grouped(*first_length))
            }
            (false, _) if found.is_too_slow => {
                format!("; {} gave no wrong answer", plural(tally.runs, "other input"))
            }
            (false, _) => String::new(),
        };
        let hint = format!("found in {origin} with `--seed {}`{shrinking}", arguments.recipe.seed);
        console.fail(Diagnostic::new(Code::Counterexample, verdict(found, arguments.allowance)).hint(hint));
        console.note(&excerpt("expected", &expected.cases.concat(), false));
        console.note(&excerpt("found", &run.output, false));
        if !run.errors.trim().is_empty() {
            console.note(&excerpt("its standard error", &run.errors, true));
        }
        if length <= MAX_CHARACTERS_DRAWN && !self.supervisor.signals.has_one() {
            let (input, limits) = (
                &Source::decode("the input", input.clone().into()),
                Limits { memory: arguments.memory, time_limit: Some(MAX_TIME_TO_DRAW) },
            );
            let (monitor, sources) = (&Watch::new(console, limits, false), puzzle.sources(Some(input)));
            let subject = Subject { program: &puzzle.program, sources, input, case: found.fault.case as i64, monitor };
            // The failure stands without its picture.
            if let Ok((picture, _)) = subject.on_stage(|stage| show(stage, None, &[])) {
                console.note_drawn(&(console.terminal_for_notes().draw(&picture) + "\n"));
            }
        }
        if console.out_is_terminal && length > MAX_CHARACTERS_DRAWN {
            console.note(&excerpt("the input starts", input, false));
            console.note("add `> bad.in` to the command to keep all of it");
            return Err(Failure::Test);
        }
        console.note(if console.out_is_terminal { "the input:" } else { "the input goes to standard output" });
        console.print(input).map_err(|error| console.fail(error)).and(Err(Failure::Test))
    }
}

fn verdict(found: &Counterexample, Allowance { time_limit, solution_memory }: Allowance) -> String {
    let (kind, place) = if found.is_too_slow { ("too slow", " on a large input") } else { ("time-out", "") };
    match &found.run.ending {
        Ending::Finished => found.fault.describe(found.expected.cases.len()),
        Ending::Crashed(how) => format!("crash: the command ended with {how}"),
        Ending::TimedOut => {
            format!("{kind}: the command was still running after {} s of CPU time{place}", time_limit.as_secs_f64())
        }
        Ending::Stalled => {
            let seconds = contestant::wall_limit(time_limit).as_secs_f64();
            format!("{kind}: the command had not ended after {seconds:.1} s on the clock; it may sleep or be blocked")
        }
        Ending::OutOfMemory => format!("out of memory: the command took more than {}", byte_size(solution_memory)),
        Ending::EndlessOutput => "endless output: the command was ended after printing far more than the answer".into(),
    }
}

/// The first lines of a text under a heading. A trace gets its last lines too: Java names the error first, and Python last.
fn excerpt(heading: &str, text: &str, is_trace: bool) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    if lines.is_empty() {
        return format!("{heading}: nothing\n");
    }
    let shortened = |line: &&str| {
        line.char_indices().nth(MAX_COLUMNS).map_or(format!("  {line}\n"), |(end, _)| format!("  {}…\n", &line[..end]))
    };
    let left_out = lines.len().saturating_sub(MAX_LINES);
    let (start, rest) = lines.split_at(lines.len().min(if is_trace { MAX_LINES / 2 } else { MAX_LINES }));
    let [start, end] = [start, &rest[left_out..]].map(|lines| String::from_iter(lines.iter().map(shortened)));
    let gap = if left_out > 0 { format!("  ({} left out)\n", plural(left_out, "line")) } else { String::new() };
    format!("{heading}:\n{start}{gap}{end}")
}
