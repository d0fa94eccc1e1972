//! Runs a contestant's program on the file's tests and on generated inputs, and shrinks the first that it gets wrong.

mod campaign;
mod compare;
mod judge;
mod schedule;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;

use crate::base::diagnostic::Span;
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::solve::puzzle::Puzzle;
use crate::tools::generate::{Generator, Size};
pub(crate) use campaign::{Campaign, Sample};
pub(crate) use compare::{Mismatch, first_mismatch, usual_tolerance};
pub(crate) use judge::{Answers, Ending, Fault, Judge, Ruling, Run};
pub(crate) use schedule::Purpose;

/// Without a number of runs, it ends after this many.
const MAX_RUNS: u64 = 20_000;
/// So many in a row show that the inputs are used up.
const MAX_REPEATS: u64 = 64;
const MAX_RUNS_TO_SHRINK: usize = 2000;

/// The program that is being tested, and whoever is watching.
pub(crate) trait Contestant: Sync {
    /// `None` if `monitor` has stopped it. Output beyond `most_output` bytes counts as endless.
    fn run(&self, input: &str, most_output: usize, monitor: &dyn Monitor) -> Result<Option<Run>>;

    fn progress(&self, progress: Progress);

    /// Whether the time is up. From then on, the monitor fails.
    fn is_over(&self) -> bool;
}

pub(crate) enum Progress<'p> {
    Passed(&'p Tally),
    Failed { run: u64, found: &'p Counterexample },
    Shrunk { characters: usize },
}

#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    /// `None` for as many as there is time for.
    pub runs: Option<u64>,
    pub seed: u64,
    pub size: Size,
    /// `None` for one a core.
    pub threads: Option<usize>,
    /// The failures to look for. Others count as passes.
    pub counts: fn(&Ending) -> bool,
    /// The error that a number in an answer may have.
    pub tolerance: f64,
    pub shrinks_time_outs: bool,
    /// Whether it ends early once it meets only inputs that it has tried.
    pub ends_on_repeats: bool,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub runs: u64,
    /// How many of those were the file's own, and how many were large.
    pub tests: u64,
    pub large: u64,
    /// The inputs that took too long to answer.
    pub skipped: u64,
    /// Whether the program ran out of time at a size for which the file states no limit.
    pub is_slow_without_limit: bool,
    /// How often each answer was that of an input's first case.
    pub answers: HashMap<String, u64>,
    /// The most rows, columns and cases.
    pub most: [usize; 3],
    /// The place and the change of each.
    pub mutants: Vec<(Span, String)>,
    /// The mutants for which an input was sought and run, and those of them that such an input tells from the puzzle.
    pub tried: BTreeSet<usize>,
    pub killed: BTreeSet<usize>,
    pub was_cut_short: bool,
}

pub(crate) struct Counterexample {
    pub input: String,
    pub expected: Answers,
    pub run: Run,
    pub fault: Fault,
    /// Before it was shrunk.
    pub first_length: usize,
    pub origin: Origin,
    /// Whether it is a time-out on a large input. That is not shrunk, since it would only become a marginal one.
    pub is_too_slow: bool,
}

#[derive(Clone)]
pub(crate) enum Origin {
    /// By name.
    Test(String),
    /// Counted from 1.
    Run(u64),
}

enum Outcome {
    Passed,
    Failed(Box<Counterexample>),
    NotRun,
}

pub(crate) fn stress(
    puzzle: &Puzzle,
    schedule: Schedule,
    monitor: &dyn Monitor,
    contestant: &dyn Contestant,
) -> Result<(Tally, Option<Counterexample>)> {
    Generator::with(puzzle, monitor, |generator| {
        let (trial, mut tally) = (Trial { puzzle, generator, schedule, contestant }, Tally::default());
        let mut found = trial.on_tests(&mut tally, monitor)?;
        if found.is_none() {
            found = trial.on_generated(&mut tally, monitor)?;
        }
        let is_kept =
            |found: &Counterexample| found.is_too_slow || found.run.ending.is_time_out() && !schedule.shrinks_time_outs;
        if let Some(found) = found.as_mut().filter(|found| !is_kept(found)) {
            contestant.progress(Progress::Failed { run: tally.runs, found });
            // A limit that is reached now must not cost what has been found.
            tally.was_cut_short = !matches!(trial.shrink(found, monitor), Ok(true));
        }
        Ok((tally, found))
    })
}

struct Trial<'t, 'g> {
    puzzle: &'t Puzzle,
    generator: &'t Generator<'g>,
    schedule: Schedule,
    contestant: &'t dyn Contestant,
}

impl Trial<'_, '_> {
    fn judge<'j>(&'j self, monitor: &'j dyn Monitor) -> Judge<'j> {
        Judge { program: &self.puzzle.program, monitor, patience: 1 }
    }

    fn on_tests(&self, tally: &mut Tally, monitor: &dyn Monitor) -> Result<Option<Counterexample>> {
        // Whoever asks for the largest inputs does not mean these.
        let most = if self.schedule.size == Size::Max { 0 } else { self.schedule.runs.unwrap_or(u64::MAX) };
        for (name, input) in self.puzzle.examples() {
            if tally.runs < most
                && let Ruling::Valid(expected) = self.judge(monitor).rule(&input)?
            {
                let outcome = self.run(&input, &expected, monitor)?;
                if !matches!(outcome, Outcome::NotRun) {
                    tally.tests += 1;
                    self.count(tally, &expected);
                }
                if let Outcome::Failed(found) = outcome {
                    return Ok(Some(Counterexample { origin: Origin::Test(name.to_owned()), ..*found }));
                }
            }
        }
        Ok(None)
    }

    /// A time-out on a large input is held back, since a wrong answer tells more.
    fn on_generated(&self, tally: &mut Tally, monitor: &dyn Monitor) -> Result<Option<Counterexample>> {
        let Self { puzzle, generator, schedule: Schedule { runs, seed, size, threads, .. }, .. } = *self;
        let mutants = &if size == Size::Max { Vec::new() } else { generator.mutants(puzzle) };
        tally.mutants = mutants.iter().map(|mutant| (mutant.place, mutant.change.clone())).collect();
        let is_large = |sample: &Sample| matches!(sample.purpose, Purpose::Large(_));
        // After a time-out, only the large inputs that are much shorter are still tried.
        let shortest_too_slow = AtomicUsize::new(usize::MAX);
        let check = |sample: &Sample, monitor: &dyn Monitor| match &sample.answers {
            Some(_) if is_large(sample) && sample.input.len() > shortest_too_slow.load(Relaxed) / 8 => {
                Ok(Outcome::NotRun)
            }
            Some(expected) => self.run(&sample.input, expected, monitor),
            None => Ok(Outcome::NotRun),
        };
        let (mut found, mut repeats, most) = (None, 0, runs.unwrap_or(MAX_RUNS) - tally.runs);
        let take = &mut |sample: &Sample, outcome: Outcome| {
            tally.skipped += u64::from(sample.answers.is_none());
            repeats = if sample.is_repeat { repeats + 1 } else { 0 };
            match (outcome, &sample.answers) {
                (Outcome::Failed(failure), _) if is_large(sample) && failure.run.ending.is_time_out() => {
                    let is_unfair = size == Size::Modest && generator.has_open_size();
                    tally.is_slow_without_limit |= is_unfair;
                    if shortest_too_slow.fetch_min(sample.input.len(), Relaxed) == usize::MAX && !is_unfair {
                        found =
                            Some(Counterexample { origin: Origin::Run(tally.runs + 1), is_too_slow: true, ..*failure });
                    }
                    return Ok(size == Size::Max);
                }
                (Outcome::Failed(failure), _) => {
                    tally.runs += 1;
                    found = Some(Counterexample { origin: Origin::Run(tally.runs), ..*failure });
                    return Ok(true);
                }
                (Outcome::Passed, Some(expected)) => {
                    let ([rows, cols], cases) = (sample.generated.sides, expected.cases.len());
                    tally.most = [0, 1, 2].map(|nth| tally.most[nth].max([rows as usize, cols as usize, cases][nth]));
                    tally.large += u64::from(is_large(sample));
                    if let Purpose::Mutant(nth) = sample.purpose {
                        tally.tried.insert(nth);
                    }
                    tally.killed.extend(sample.killed_mutant());
                    self.count(tally, expected);
                }
                _ => {}
            }
            Ok(self.schedule.ends_on_repeats && repeats > MAX_REPEATS || self.contestant.is_over())
        };
        let campaign = Campaign { puzzle, generator, mutants, seed, size, threads, patience: 1, is_hunt: true };
        match campaign.run(monitor, usize::try_from(most).unwrap_or(usize::MAX), &check, take) {
            Err(error) if found.is_none() && !self.contestant.is_over() => Err(error),
            _ => Ok(found),
        }
    }

    fn count(&self, tally: &mut Tally, answers: &Answers) {
        tally.runs += 1;
        *tally.answers.entry(answers.cases.first().cloned().unwrap_or_default()).or_default() += 1;
        self.contestant.progress(Progress::Passed(tally));
    }

    fn run(&self, input: &str, expected: &Answers, monitor: &dyn Monitor) -> Result<Outcome> {
        let Some(run) = self.contestant.run(input, expected.most_output(), monitor)? else {
            return Ok(Outcome::NotRun);
        };
        let fault = self
            .judge(monitor)
            .fault_of(input, expected, &run, self.schedule.tolerance)?
            .filter(|_| (self.schedule.counts)(&run.ending));
        Ok(fault.map_or(Outcome::Passed, |fault| {
            let (input, first_length, expected) = (input.to_owned(), input.chars().count(), expected.clone());
            let (origin, is_too_slow) = (Origin::Run(0), false);
            Outcome::Failed(Box::new(Counterexample { input, expected, run, fault, first_length, origin, is_too_slow }))
        }))
    }

    /// Returns whether it got to the end.
    fn shrink(&self, best: &mut Counterexample, monitor: &dyn Monitor) -> Result<bool> {
        let mut runs = 0..MAX_RUNS_TO_SHRINK;
        self.generator.shrink(&best.input.clone(), &mut |input| {
            let Ruling::Valid(expected) = self.judge(monitor).rule(input)? else { return Ok(Some(false)) };
            if runs.next().is_none() {
                return Ok(None);
            }
            match self.run(input, &expected, monitor)? {
                Outcome::Failed(found) if found.run.ending == best.run.ending => {
                    *best = Counterexample { first_length: best.first_length, origin: best.origin.clone(), ..*found };
                    self.contestant.progress(Progress::Shrunk { characters: input.chars().count() });
                    Ok(Some(true))
                }
                _ => monitor.poll().map(|()| Some(false)),
            }
        })?;
        Ok(!runs.is_empty())
    }
}
