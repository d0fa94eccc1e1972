//! Judges a setter's programs on the tests, and hunts for a test that rejects each bad one.

use std::time::Duration;

use super::solutions::{Expectation, Solution};
use crate::Puzzle;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::cli::console::Console;
use crate::cli::{Status, contestant};
use crate::tools::generate::Size;
use crate::tools::package::{Maker, Test, TestSet};
use crate::tools::stress::{Contestant, Ending, Judge, Progress, Run, Schedule, stress};

/// A hunt is counted in runs and not in time, so that the same seed finds the same test.
const RUNS_OF_A_HUNT: u64 = 3000;
const RUNS_AT_THE_LIMITS: u64 = 18;

pub(super) struct Jury<'j> {
    pub puzzle: &'j Puzzle,
    pub maker: Maker<'j>,
    pub time_limit: Duration,
    pub console: &'j Console,
}

pub(super) struct Verdict<'v> {
    solution: &'v Solution,
    got: Expectation,
    /// The first test that it fails.
    test: Option<String>,
    /// The most CPU time on one test.
    slowest: Duration,
}

impl Jury<'_> {
    pub fn verdicts<'v>(&self, solutions: &'v [Solution], tests: &mut TestSet) -> Result<Vec<Verdict<'v>>> {
        for solution in solutions.iter().filter(|solution| solution.expectation != Expectation::Accepted) {
            if self.verdict(solution, tests)?.got != solution.expectation {
                self.hunt(solution)?.into_iter().for_each(|test| tests.add_secret(test));
            }
        }
        solutions.iter().map(|solution| self.verdict(solution, tests)).collect()
    }

    /// Stops at the first failure, as a judge does.
    fn verdict<'v>(&self, solution: &'v Solution, tests: &TestSet) -> Result<Verdict<'v>> {
        let (monitor, mut slowest) = (self.maker.monitor, Duration::ZERO);
        for (path, Test { input, answers, .. }) in tests.all() {
            self.console.progress(&format!("running {} on {path}", solution.name));
            let run = Entrant { jury: self, solution }.run(input, answers.most_output(), monitor)?;
            let run = run.ok_or_else(|| {
                monitor.poll().err().unwrap_or(Diagnostic::new(Code::MemoryLimit, "the memory limit is reached").into())
            })?;
            slowest = slowest.max(run.cpu_time);
            if (Judge { program: &self.puzzle.program, monitor, patience: 1 }).fault_of(input, answers, &run)?.is_some()
            {
                return Ok(Verdict { solution, got: Expectation::of(&run.ending), test: Some(path), slowest });
            }
        }
        Ok(Verdict { solution, got: Expectation::Accepted, test: None, slowest })
    }

    fn hunt(&self, solution: &Solution) -> Result<Option<Test>> {
        let (small, large) = ((Size::Modest, RUNS_OF_A_HUNT), (Size::Max, RUNS_AT_THE_LIMITS));
        let (counts, rounds): (fn(&Ending) -> bool, _) = match solution.expectation {
            Expectation::TimeLimitExceeded => (Ending::is_time_out, [large, small]),
            Expectation::RunTimeError => {
                (|ending| Expectation::of(ending) == Expectation::RunTimeError, [small, large])
            }
            _ => (|ending| Expectation::of(ending) == Expectation::WrongAnswer, [small, large]),
        };
        for (size, runs) in rounds {
            let schedule = Schedule {
                runs: Some(runs),
                seed: self.maker.seed.wrapping_add(1),
                size,
                threads: self.maker.threads,
                counts,
                shrinks_time_outs: false,
                ends_on_repeats: true,
            };
            if let (_, Some(found)) =
                stress(self.puzzle, schedule, self.maker.monitor, &Entrant { jury: self, solution })?
            {
                let description = format!("found to reject {}", solution.name);
                return Ok(Some(Test {
                    name: "hunted",
                    description,
                    input: found.input.into(),
                    answers: found.expected,
                }));
            }
        }
        Ok(None)
    }
}

struct Entrant<'e> {
    jury: &'e Jury<'e>,
    solution: &'e Solution,
}

impl Contestant for Entrant<'_> {
    fn run(&self, input: &str, most_output: usize, monitor: &dyn Monitor) -> Result<Option<Run>> {
        contestant::run(&self.solution.command, input, (self.jury.time_limit, most_output), monitor)
    }

    fn progress(&self, progress: Progress) {
        if let Progress::Passed(tally) = progress {
            self.jury
                .console
                .progress(&format!("hunting for a test that rejects {}: {} runs", self.solution.name, tally.runs));
        }
    }

    fn is_over(&self) -> bool {
        false
    }
}

/// Prints the table, and fails if a bad program has survived or a good one has not.
pub(super) fn tell(verdicts: &[Verdict], console: &Console) -> Status {
    let row = |Verdict { solution, got, test, slowest }: &Verdict| {
        [solution.name.clone(), got.name(), format!("{:.2} s", slowest.as_secs_f64()), test.clone().unwrap_or_default()]
    };
    let heading = ["solution", "verdict", "time", "first failed test"].map(str::to_owned);
    let rows: Vec<[String; 4]> =
        verdicts.first().map(|_| heading).into_iter().chain(verdicts.iter().map(row)).collect();
    let [a, b, c] = [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for [name, verdict, time, test] in &rows {
        let line = format!("{name:a$}  {verdict:b$}  {time:>c$}  {test}");
        console.print(&format!("{}\n", line.trim_end())).map_err(|error| console.fail(error))?;
    }
    let mut status = Ok(());
    for Verdict { solution: Solution { name, expectation, .. }, got, test, .. } in verdicts {
        let unexpected =
            |message: String, hint: String| Err(console.fail(Diagnostic::new(Code::TestFailed, message).hint(hint)));
        match (test, expectation) {
            _ if got == expectation => {}
            (None, _) => {
                let hint = "if it is wrong only on rare inputs, describe them in a `--group`, or try another `--seed`";
                status = unexpected(
                    format!("`{name}` passes every test, and no input was found that rejects it"),
                    hint.into(),
                );
            }
            (Some(test), Expectation::Accepted) => {
                let hint =
                    format!("its input is `data/{test}.in`; `gridwright stress` finds a small one for a wrong answer");
                status = unexpected(format!("`{name}` gets {}", got.name()), hint);
            }
            _ => console.note(&format!(
                "`{name}` is rejected, but with {}; `verifyproblem` wants it in that folder",
                got.name()
            )),
        }
    }
    status
}
