//! Judges a setter's programs on all the tests, and hunts for a test that rejects each bad one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::Job;
use super::solutions::{Build, Kind, Solution};
use crate::base::diagnostic::{Code, Diagnostic, Failure, listed};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::cli::console::Console;
use crate::cli::contestant::Runnable;
use crate::cli::{Status, contestant};
use crate::tools::generate::Size;
use crate::tools::package::{Test, TestSet, Version};
use crate::tools::stress::{Contestant, Ending, Judge, Progress, Run, Schedule, stress};

/// A hunt is counted in runs and not in time, so that the same seed finds the same test.
const RUNS_OF_A_HUNT: u64 = 3000;
const RUNS_AT_THE_LIMITS: u64 = 18;

/// From the mildest to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimitExceeded,
    RunTimeError,
}

impl Verdict {
    /// For a run that has failed.
    fn of(ending: &Ending) -> Self {
        match ending {
            Ending::Finished | Ending::EndlessOutput => Self::WrongAnswer,
            Ending::TimedOut | Ending::Stalled => Self::TimeLimitExceeded,
            Ending::Crashed(_) | Ending::OutOfMemory => Self::RunTimeError,
        }
    }

    fn name(self) -> String {
        Kind::of_verdict(self).folder.replace('_', " ")
    }
}

/// How a solution has done.
pub(super) struct Outcome<'o> {
    pub solution: &'o Solution,
    /// The tests that it fails, in order.
    failures: Vec<(String, Verdict)>,
    score: u32,
    /// The most CPU time on one test.
    slowest: Duration,
}

/// The verdict and the CPU time for each input that a solution has been run on.
type Results = HashMap<Arc<str>, (Verdict, Duration)>;

pub(super) struct Jury<'j> {
    pub job: Job<'j>,
}

impl Jury<'_> {
    pub fn judge<'o>(&self, solutions: &'o [Solution], tests: &mut TestSet) -> Result<Vec<Outcome<'o>>> {
        let mut results = vec![Results::new(); solutions.len()];
        for (solution, results) in solutions.iter().zip(&mut results) {
            if let Build::Ready(runnable) = &solution.build
                && !self.outcome(solution, tests, results)?.has_its_failure()
            {
                let entrant = Entrant { job: self.job, name: &solution.name, runnable };
                entrant.hunt(solution.kind)?.into_iter().for_each(|test| tests.add_secret(test));
            }
        }
        solutions.iter().zip(&mut results).map(|(solution, results)| self.outcome(solution, tests, results)).collect()
    }

    fn outcome<'o>(&self, solution: &'o Solution, tests: &TestSet, results: &mut Results) -> Result<Outcome<'o>> {
        let mut outcome = Outcome { solution, failures: Vec::new(), score: 0, slowest: Duration::ZERO };
        let Build::Ready(runnable) = &solution.build else { return Ok(outcome) };
        for (path, test) in tests.all() {
            if !results.contains_key(&test.input) {
                self.job.console.progress(&format!("running {} on {path}", solution.name));
                results.insert(
                    test.input.clone(),
                    Entrant { job: self.job, name: &solution.name, runnable }.verdict(test)?,
                );
            }
            let (verdict, time) = results[&test.input];
            outcome.slowest = outcome.slowest.max(time);
            if verdict != Verdict::Accepted {
                outcome.failures.push((path, verdict));
            }
        }
        let is_passed =
            |name: &str| !outcome.failures.iter().any(|(path, _)| path.starts_with(&format!("secret/{name}/")));
        outcome.score = tests.groups.iter().filter(|group| is_passed(&group.name)).map(|group| group.score).sum();
        Ok(outcome)
    }
}

struct Entrant<'e> {
    job: Job<'e>,
    name: &'e str,
    runnable: &'e Runnable,
}

impl Entrant<'_> {
    fn verdict(&self, Test { input, answers, .. }: &Test) -> Result<(Verdict, Duration)> {
        let monitor = self.job.maker.monitor;
        let run = self.run(input, answers.most_output(), monitor)?.ok_or_else(|| {
            monitor.poll().err().unwrap_or(Diagnostic::new(Code::MemoryLimit, "the memory limit is reached").into())
        })?;
        let judge = Judge { program: &self.job.puzzle.program, monitor, patience: 1 };
        let fault = judge.fault_of(input, answers, &run, self.job.tolerance())?;
        Ok((fault.map_or(Verdict::Accepted, |_| Verdict::of(&run.ending)), run.cpu_time))
    }

    fn hunt(&self, kind: Kind) -> Result<Option<Test>> {
        let (small, large) = ((Size::Modest, RUNS_OF_A_HUNT), (Size::Max, RUNS_AT_THE_LIMITS));
        let (counts, rounds): (fn(&Ending) -> bool, _) = match kind.failures {
            [Verdict::WrongAnswer] => (|ending| Verdict::of(ending) == Verdict::WrongAnswer, [small, large]),
            [Verdict::RunTimeError] => (|ending| Verdict::of(ending) == Verdict::RunTimeError, [small, large]),
            [Verdict::TimeLimitExceeded, ..] => (Ending::is_time_out, [large, small]),
            _ => (|_| true, [small, large]),
        };
        let Job { puzzle, maker, .. } = self.job;
        for (size, runs) in rounds {
            let schedule = Schedule {
                runs: Some(runs),
                seed: maker.seed.wrapping_add(1),
                size,
                threads: maker.threads,
                counts,
                tolerance: self.job.tolerance(),
                shrinks_time_outs: false,
                ends_on_repeats: true,
            };
            if let (_, Some(found)) = stress(puzzle, schedule, maker.monitor, self)? {
                let description = format!("found to reject {}", self.name);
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

impl Contestant for Entrant<'_> {
    fn run(&self, input: &str, most_output: usize, monitor: &dyn Monitor) -> Result<Option<Run>> {
        contestant::run(&self.runnable.command, input, self.job.arguments.allowance, most_output, monitor)
    }

    fn progress(&self, progress: Progress) {
        if let Progress::Passed(tally) = progress {
            self.job.console.progress(&format!("hunting for a test that rejects {}: {} runs", self.name, tally.runs));
        }
    }

    fn is_over(&self) -> bool {
        false
    }
}

impl Outcome<'_> {
    fn has_its_failure(&self) -> bool {
        let kind = self.solution.kind;
        kind == Kind::ACCEPTED || self.failures.iter().any(|(_, verdict)| kind.failures.contains(verdict))
    }

    /// The folder that this version of the format has for it. The legacy one counts a program that earns any points as partly right.
    pub fn folder(&self, version: Version) -> &'static str {
        let kind = self.solution.kind;
        let first = self.failures.first().map_or(Verdict::WrongAnswer, |(_, verdict)| *verdict);
        match version {
            _ if kind == Kind::ACCEPTED || self.solution.is_in_place => kind,
            Version::Legacy if self.score > 0 && !self.failures.is_empty() => Kind::PARTIAL,
            Version::Legacy if kind.failures.len() > 1 => Kind::of_verdict(first),
            Version::Current if kind == Kind::PARTIAL => Kind::REJECTED,
            _ => kind,
        }
        .folder
    }

    /// What a judge's tools would object to.
    fn objection(&self, version: Version) -> Option<Diagnostic> {
        let Solution { name, kind, build, is_in_place, .. } = self.solution;
        let add = |report: &Diagnostic, line: &str| {
            report.clone().hint(format!("{}\n{line}", report.hint.as_deref().unwrap_or("")).trim())
        };
        let is_graded = self.folder(version) == Kind::PARTIAL.folder;
        // `verifyproblem` goes by the first failure alone.
        let first = self
            .failures
            .first()
            .filter(|it| version == Version::Legacy && !is_graded && !kind.failures.contains(&it.1));
        let unexpected =
            self.failures.iter().find(|(_, verdict)| !is_graded && !kind.permits(*verdict, version)).or(first);
        match (build, unexpected) {
            (Build::Unknown(report), _) => Some(add(report, "it is in the package, but has not been judged")),
            (Build::Unfit(report), _) if *is_in_place => Some(add(report, "take it out of the package")),
            (Build::Unfit(report), _) => Some(add(report, "it is left out of the package")),
            (_, Some((test, verdict))) => {
                let allowed = listed(kind.failures.iter().map(|it| it.name()), "or");
                let hint = match kind.failures {
                    [] => "`gridwright stress` finds a small one for a wrong answer".to_owned(),
                    _ => format!("a program in this folder fails with {allowed}"),
                };
                let error = Diagnostic::new(Code::TestFailed, format!("`{name}` gets {}", verdict.name()));
                Some(error.hint(format!("its input is `data/{test}.in`; {hint}")))
            }
            _ if self.failures.is_empty() && *kind != Kind::ACCEPTED => {
                let message = format!("`{name}` passes every test, and no input was found that rejects it");
                let hint = "if it is wrong only on rare inputs, describe them in a `--group`, or try another `--seed`";
                Some(Diagnostic::new(Code::TestFailed, message).hint(hint))
            }
            _ => None,
        }
    }

    fn row(&self) -> [String; 5] {
        let (test, verdict) = self.failures.first().cloned().unwrap_or((String::new(), Verdict::Accepted));
        let (name, time) = (self.solution.name.clone(), format!("{:.2} s", self.slowest.as_secs_f64()));
        let not_run = |why: &str| [name.clone(), why.to_owned(), String::new(), String::new(), String::new()];
        match &self.solution.build {
            Build::Ready(_) => [name, verdict.name(), self.score.to_string(), time, test],
            Build::Unfit(report) if report.code == Code::CompileError => not_run("compile error"),
            Build::Unfit(_) => not_run("not allowed"),
            Build::Unknown(_) => not_run("not built"),
        }
    }
}

/// Prints the table, and fails if some program is not what its folder says.
pub(super) fn tell(outcomes: &[Outcome], tests: &TestSet, version: Version, console: &Console) -> Status {
    let heading = ["solution", "verdict", "score", "time", "first failed test"].map(str::to_owned);
    let rows = Vec::from_iter(outcomes.first().map(|_| heading).into_iter().chain(outcomes.iter().map(Outcome::row)));
    let [a, b, c] = [0, 1, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for [name, verdict, score, time, test] in &rows {
        let score = tests.full_score().map_or(String::new(), |_| format!("{score:>5}  "));
        let line = format!("{name:a$}  {verdict:b$}  {score}{time:>c$}  {test}");
        console.print(&format!("{}\n", line.trim_end())).map_err(|error| console.fail(error))?;
    }
    if !outcomes.iter().any(|outcome| outcome.solution.kind == Kind::ACCEPTED) {
        console.note("the format requires an accepted solution: add one with `--solutions`");
    }
    let mut status = Ok(());
    for objection in outcomes.iter().filter_map(|outcome| outcome.objection(version)) {
        console.fail(objection);
        status = Err(Failure::Test);
    }
    status
}
