//! Generates inputs on all threads, has each checked there, and passes them on in an order that the seed alone decides.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashSet;

use super::judge::{Answers, Judge, Ruling};
use super::schedule::{Job, Purpose, Scheduler};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::meter::Monitor;
use crate::base::pool::Pool;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::solve::puzzle::Puzzle;
use crate::tools::generate::{Generated, Generator, KILLED, Mutant, Size};

/// After this many jobs in a row without an input, the promises are taken to be too hard.
const MAX_MISSES: usize = 16;
const MAX_EXAMPLE_BYTES: usize = 2000;
/// The sides to try, until one keeps the promises.
const SMALLEST_SIDES: [u32; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 40];

pub(crate) struct Campaign<'c, 'g> {
    pub puzzle: &'c Puzzle,
    pub generator: &'c Generator<'g>,
    pub mutants: &'c [Mutant],
    pub seed: u64,
    pub size: Size,
    /// `None` for one a core.
    pub threads: Option<usize>,
    /// About how many seconds answering one input may take.
    pub patience: usize,
    /// See [`Scheduler::is_hunt`].
    pub is_hunt: bool,
}

pub(crate) struct Sample {
    pub input: Arc<str>,
    pub purpose: Purpose,
    /// `None` if they take too long.
    pub answers: Option<Answers>,
    /// Without its text.
    pub generated: Generated,
    pub is_repeat: bool,
}

impl Sample {
    pub fn killed_mutant(&self) -> Option<usize> {
        if let (Purpose::Mutant(nth), KILLED) = (self.purpose, self.generated.depth) { Some(nth) } else { None }
    }
}

type Check<'c, T> = &'c (dyn Fn(&Sample, &dyn Monitor) -> Result<T> + Sync);
type Take<'t, T> = &'t mut (dyn FnMut(&Sample, T) -> Result<bool> + Send);

impl Campaign<'_, '_> {
    /// Goes on until `take` says that it has had enough, or for `most` samples.
    pub fn run<T: Send>(&self, monitor: &dyn Monitor, mut most: usize, check: Check<T>, take: Take<T>) -> Result<()> {
        // A test may be larger than a size that was asked for.
        let is_fit = |input: &String| self.size == Size::Modest && input.len() <= MAX_EXAMPLE_BYTES;
        let examples = self.puzzle.examples().map(|(_, input)| input).filter(is_fit).map(Arc::from).collect();
        let (mut scheduler, pool) =
            (Scheduler::new(self.seed, self.size, self.mutants, examples), Pool::new(self.threads));
        scheduler.is_hunt = self.is_hunt;
        let (mut seen, mut misses) = (HashSet::new(), 0);
        let mut jobs = Vec::from_iter(self.smallest(&mut scheduler, monitor)?);
        while most > 0 {
            jobs.truncate(most);
            let mut done: Vec<(usize, Option<Sample>)> = Vec::new();
            let take = &mut |(nth, found): (usize, Result<(Sample, T)>)| match found {
                Ok((sample, checked)) => {
                    (most, misses) = (most - 1, 0);
                    let is_enough = take(&sample, checked)?;
                    done.push((nth, Some(sample)));
                    Ok(is_enough)
                }
                Err(error) => {
                    misses += 1;
                    done.push((nth, None));
                    if misses > MAX_MISSES { Err(error) } else { Ok(false) }
                }
            };
            let is_enough = pool.share(monitor, &mut (0..jobs.len()), take, &|hand| {
                hand.do_jobs(|&nth| match self.sample(&scheduler, &jobs[nth], &seen, hand) {
                    Ok(sample) => check(&sample, hand).and_then(|checked| hand.found((nth, Ok((sample, checked))))),
                    Err(error) if ends_campaign(&error) => Err(error),
                    Err(error) => hand.found((nth, Err(error))),
                });
            })?;
            if is_enough {
                break;
            }
            for (nth, sample) in done {
                seen.extend(sample.as_ref().map(|it| hash(&it.input)));
                scheduler.learn(&jobs[nth], sample.as_ref());
            }
            jobs = scheduler.batch();
        }
        Ok(())
    }

    /// Finds the least size at which the promises can be kept.
    fn smallest(&self, scheduler: &mut Scheduler, monitor: &dyn Monitor) -> Result<Option<Job>> {
        let sides: Vec<u32> = match self.size {
            Size::Modest => SMALLEST_SIDES.into(),
            Size::AtMost(most) => SMALLEST_SIDES.into_iter().filter(|&side| side < most).chain([most]).collect(),
            Size::Max => return Ok(None),
        };
        let mut failure = Stop::from(Diagnostic::new(Code::CannotGenerate, "found no input"));
        for side in sides {
            let job = Job::smallest(self.seed, side);
            match self.generator.afresh(monitor, |generator| generator.input(scheduler.recipe(&job))) {
                Ok(_) => {
                    scheduler.least = side;
                    return Ok(Some(job));
                }
                Err(error) if error.has_code(Code::CannotGenerate) => failure = error,
                Err(error) => return Err(error),
            }
        }
        Err(failure)
    }

    /// Prefers an input that has not been seen, since small ones soon repeat.
    fn sample(&self, scheduler: &Scheduler, job: &Job, seen: &HashSet<u64>, monitor: &dyn Monitor) -> Result<Sample> {
        const MAX_REPEATS: usize = 3;
        let (mut job, mut repeats) = (job.clone(), 0..MAX_REPEATS);
        loop {
            let mut generated = match self.generator.afresh(monitor, |it| it.input(scheduler.recipe(&job))) {
                // A test of the file need not keep the promises.
                Err(error) if !ends_campaign(&error) && job.parent.take().is_some() => continue,
                generated => generated?,
            };
            let is_repeat = seen.contains(&hash(&generated.text));
            if is_repeat && repeats.next().is_some() {
                (job.seed, job.parent) = (job.seed.wrapping_add(1), None);
                continue;
            }
            let judge = Judge { program: &self.puzzle.program, monitor, patience: self.patience };
            let answers = if let Ruling::Valid(answers) = judge.rule(&generated.text)? { Some(answers) } else { None };
            let input = std::mem::take(&mut generated.text).into();
            return Ok(Sample { input, purpose: job.purpose, answers, generated, is_repeat });
        }
    }
}

/// Each input has the limits to itself, so reaching one only loses that input.
fn ends_campaign(stop: &Stop) -> bool {
    stop.is_fatal() && !stop.is_limit()
}

fn hash(input: &str) -> u64 {
    FixedState::default().hash_one(input)
}
