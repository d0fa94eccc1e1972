//! `cargo bench [-- WORD… --seed N --runs N]` times the release binary, and prints the tables of `docs/performance.md`.
//!
//! A word picks the rows whose name or table has it: `race`, `wide`, `practice`, `tricks`, `plans`, `wordings`, `scaling`,
//! or a part of a row's name. The races need a C++ compiler (`c++`, or what `CXX` names), and most need `python3`.

#![allow(clippy::disallowed_methods)]

mod boards;
mod plans;
mod suites;
mod timing;
mod wordings;
mod workloads;

use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use fastrand::Rng;
use plans::Problem;
use suites::{PRACTICE, Suite, WIDE};
use timing::{Timed, Words, peak, time};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
/// For searches that may be exponential.
const PATIENCE_SECONDS: &str = "10";
const COLUMNS: &str =
    "Workload | C++ ms | One thread, ms | Ratio | All threads, ms | Ratio | C++ MiB | MiB, one | MiB, all";
/// The problems of the first practice suite that are also timed in the browser.
const BROWSER_SAMPLE: [&str; 5] =
    ["boj-12100-2048", "boj-14500-tetromino", "boj-1520-downhill", "boj-17144-fine-dust", "boj-2573-iceberg"];

#[derive(Parser)]
struct Bench {
    words: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Time nothing, and write the puzzle and the input of each row of `race`, and of some practice problems, into this folder.
    #[arg(long)]
    save: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let arguments: Words = std::env::args_os().collect();
    let result = match arguments.get(1).is_some_and(|first| first == timing::WEIGH) {
        true => timing::weigh(&arguments[2..]),
        false => Bench::parse().all(),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

impl Bench {
    /// `cargo test --all-targets` runs this too, on a build that is not worth timing.
    fn all(&self) -> Result<()> {
        if let Some(folder) = &self.save {
            for name in BROWSER_SAMPLE {
                std::fs::copy(PRACTICE[0].puzzle(name), folder.join(name).with_extension("puzzle"))?;
                std::fs::write(folder.join(name).with_extension("in"), PRACTICE[0].input(name, self.seed)?)?;
            }
            return workloads::RACED.iter().try_for_each(|workload| {
                let path = folder.join(workload.name);
                std::fs::copy(library(workload.puzzle), path.with_extension("puzzle"))?;
                std::fs::write(path.with_extension("in"), (workload.input)(&mut Rng::with_seed(self.seed)))
            });
        }
        [Self::races, Self::practice, Self::plans, Self::wordings, Self::scaling]
            .iter()
            .filter(|_| self.bench)
            .try_for_each(|table| table(self))
    }

    /// The rows of a table that are asked for. Prints its heading, if there are any.
    fn rows<T>(
        &self,
        table: &str,
        columns: &str,
        rows: impl IntoIterator<Item = T>,
        name: impl Fn(&T) -> &str,
    ) -> Vec<T> {
        let is_wanted =
            |row: &T| self.words.is_empty() || self.words.iter().any(|it| it == table || name(row).contains(it));
        let rows: Vec<T> = rows.into_iter().filter(is_wanted).collect();
        if !rows.is_empty() {
            println!("\n| {columns} |\n| --- |{}", " ---: |".repeat(columns.matches('|').count()));
        }
        rows
    }

    fn input(&self, name: &str, make: impl FnOnce(&mut Rng) -> String) -> Result<PathBuf> {
        scratch(&format!("{name}.in"), &make(&mut Rng::with_seed(self.seed)))
    }

    /// Both suites against C++, and then the mean over the two.
    fn races(&self) -> Result<()> {
        let mut tuned = Vec::new();
        for workload in self.rows("race", COLUMNS, workloads::RACED, |it| it.name) {
            let input = self.input("race", workload.input)?;
            tuned.push(self.race(
                workload.name,
                &library(workload.puzzle),
                &Path::new(ROOT).join("benches/baselines"),
                &input,
            )?);
        }
        print_means("geometric mean", &tuned);
        let wide: Vec<[f64; 2]> = self.suite(&WIDE)?.into_iter().map(|(_, ratios)| ratios).collect();
        if !tuned.is_empty() && !wide.is_empty() {
            print_means("geometric mean of both suites", &[tuned, wide].concat());
        }
        Ok(())
    }

    /// Prints the table of a suite, and gives the name and the ratios of each row.
    fn suite(&self, suite: &Suite) -> Result<Vec<(String, [f64; 2])>> {
        let mut rows = Vec::new();
        for name in self.rows(suite.name, COLUMNS, suite.names()?, String::as_str) {
            let input = scratch("suite.in", &suite.input(&name, self.seed)?)?;
            let ratios = self.race(&name, &suite.puzzle(&name), &suite.baselines(), &input)?;
            rows.push((name, ratios));
        }
        print_means("geometric mean", &rows.iter().map(|(_, ratios)| *ratios).collect::<Vec<_>>());
        Ok(rows)
    }

    fn practice(&self) -> Result<()> {
        let (mut all, mut alike) = (Vec::new(), Vec::new());
        for suite in &PRACTICE {
            for (name, ratios) in self.suite(suite)?.into_iter().filter(|_| suite.name == "practice") {
                all.push(ratios);
                alike.extend(suite.has_same_algorithm(&name)?.then_some(ratios));
            }
        }
        print_means("geometric mean of both practice suites", &all);
        print_means("geometric mean where the algorithm is the same", &alike);
        Ok(())
    }

    /// Prints one row, and gives its ratios on one thread and on all. A run that is out of time counts with that time.
    fn race(&self, name: &str, puzzle: &Path, baselines: &Path, input: &Path) -> Result<[f64; 2]> {
        let ours = |flags: &[&str]| solve(puzzle, &[&["--time-limit", PATIENCE_SECONDS], flags].concat());
        let programs = [&baseline(puzzle, baselines)?, &ours(&["--jobs", "1"]), &ours(&[])];
        let [theirs, one, all] = time(programs, input, self.runs.into())?;
        let is_out_of_time = |ours: &Timed| {
            ours.output.is_none() && PATIENCE_SECONDS.parse().is_ok_and(|limit: f64| ours.median() >= 1000.0 * limit)
        };
        check(name, [&one, &all].iter().all(|ours| ours.agrees_with(&theirs) || is_out_of_time(ours)))?;
        let shown = |ours: &Timed| match ours.output {
            Some(_) => format!("{:.1} | {:.2}", ours.median(), ours.ratio_to(&theirs)),
            None => format!("no answer | over {:.0}", ours.ratio_to(&theirs)),
        };
        let memory = match one.output {
            Some(_) => programs.map(|words| peak(words, input)).into_iter().collect::<Result<Vec<_>>>()?.join(" | "),
            None => "| |".to_owned(),
        };
        println!("| {name} | {:.1} | {} | {} | {memory} |", theirs.median(), shown(&one), shown(&all));
        Ok([one.ratio_to(&theirs), all.ratio_to(&theirs)])
    }

    fn plans(&self) -> Result<()> {
        for (plan, problem) in
            self.rows("plans", "Plan, and problem | With it, ms | Without, ms", plans::PLANS, |it| it.0)
        {
            let (puzzle, input) = match *problem {
                Problem::Raced(name) => {
                    let workload = workloads::RACED.iter().find(|it| it.name == name).ok_or(Error::other(name))?;
                    (library(workload.puzzle), self.input("plan", workload.input)?)
                }
                Problem::Row(suite, name) => (suite.puzzle(name), scratch("plan.in", &suite.input(name, self.seed)?)?),
                Problem::Library(name, input) => (library(name), self.input("plan", input)?),
                Problem::Own(_, text, input) => (scratch("plan.puzzle", text)?, self.input("plan", input)?),
            };
            let without = solve(&puzzle, &["--jobs", "1", "--without-plan", plan, "--time-limit", PATIENCE_SECONDS]);
            let [with, without] = time([&solve(&puzzle, &["--jobs", "1"]), &without], &input, self.runs.min(3).into())?;
            check(plan, with.output.is_some() && (without.output.is_none() || with.agrees_with(&without)))?;
            let slow = without.output.as_ref().map_or("no answer".to_owned(), |_| format!("{:.0}", without.median()));
            println!("| {plan}: {} | {:.0} | {slow} |", problem.name(), with.median());
        }
        Ok(())
    }

    fn wordings(&self) -> Result<()> {
        for (problem, name, edits) in
            self.rows("wordings", "Wording | ms | Against the library's", wordings::WORDINGS, |it| it.0)
        {
            let input = self.input("wording", |rng| workloads::founding(problem, rng, 1500))?;
            let mut text = std::fs::read_to_string(library(problem))?;
            for (old, new) in *edits {
                check(name, text.contains(old))?;
                text = text.replace(old, new);
            }
            let programs = [library(problem), scratch("wording.puzzle", &text)?].map(|puzzle| solve(&puzzle, &[]));
            let [usual, reworded] = time(programs.each_ref(), &input, self.runs.into())?;
            check(name, reworded.agrees_with(&usual))?;
            println!("| {problem}: {name} | {:.0} | {:.2} |", reworded.median(), reworded.ratio_to(&usual));
        }
        Ok(())
    }

    fn scaling(&self) -> Result<()> {
        const COLUMNS: &str = "Problem | 474 by 474, ms | 1500 by 1500, ms | Ratio | 4743 by 4743, ms | Ratio";
        for problem in self.rows("scaling", COLUMNS, ["keys", "jailbreak", "castle"], |it| it) {
            let mut times = Vec::new();
            for side in [474, 1500, 4743] {
                let input = self.input("scaling", |rng| workloads::founding(problem, rng, side))?;
                let [timed] = time([&solve(&library(problem), &[])], &input, self.runs.into())?;
                check(problem, timed.output.is_some())?;
                times.push(timed.median());
            }
            let larger = times.array_windows().map(|[before, time]| format!(" {time:.0} | {:.1} |", time / before));
            println!("| {problem} | {:.0} |{}", times[0], larger.collect::<String>());
        }
        Ok(())
    }
}

fn print_means(title: &str, ratios: &[[f64; 2]]) {
    if ratios.len() > 1 {
        let mean = |at: usize| (ratios.iter().map(|ratio| ratio[at].ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("| {title} | | | {:.2} | | {:.2} | | | |", mean(0), mean(1));
    }
}

fn check(name: &str, is_right: bool) -> Result<()> {
    if is_right {
        Ok(())
    } else {
        Err(Error::other(format!("{name}: a wrong answer, or none; the input is in {SCRATCH}")))
    }
}

fn scratch(name: &str, text: &str) -> Result<PathBuf> {
    let path = Path::new(SCRATCH).join(name);
    std::fs::write(&path, text).map(|()| path)
}

fn library(puzzle: &str) -> PathBuf {
    Path::new(ROOT).join(format!("puzzles/{puzzle}.puzzle"))
}

fn solve(puzzle: &Path, flags: &[&str]) -> Words {
    let command = [env!("CARGO_BIN_EXE_gridwright").into(), "solve".into(), puzzle.into()];
    command.into_iter().chain(flags.iter().map(Into::into)).collect()
}

/// Compiles the C++ solution of a puzzle.
fn baseline(puzzle: &Path, baselines: &Path) -> Result<Words> {
    let (name, compiler) = (puzzle.file_stem().unwrap_or_default(), std::env::var("CXX").unwrap_or("c++".into()));
    let source = baselines.join(name).with_extension("cpp");
    let binary = Path::new(SCRATCH).join(name).with_extension(std::env::consts::EXE_EXTENSION);
    let headers = Path::new(ROOT).join("benches/baselines");
    match Command::new(&compiler)
        .args(["-O2", "-std=c++17", "-I"])
        .arg(headers)
        .arg("-o")
        .args([&binary, &source])
        .status()
    {
        Ok(status) if status.success() => Ok(vec![binary.into()]),
        _ => {
            Err(Error::other(format!("`{compiler}` did not compile {}; set CXX to a C++17 compiler", source.display())))
        }
    }
}
