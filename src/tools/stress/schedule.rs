//! Decides what to generate next, as a coverage-guided fuzzer does.
//!
//! The coverage of an input is the signatures of its cases and the mutant that it kills. Inputs that have a rare signature,
//! the most depth, or the best try at a mutant are kept, and later ones are varied from them. What a batch is to be depends
//! only on the batches before it, so the inputs are the same on any number of threads.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Sample;
use crate::base::random::Rng;
use crate::tools::generate::{
    Aim, Cases, Depth, KILLED, Look, Mutant, Outline, Rarity, Recipe, SLIGHT_EFFORT, Sides, Signature, Size,
};

const FIRST_BATCH: usize = 12;
const BATCH: usize = 32;
/// Some hundredths of a second. Where most new inputs take more, varying old ones gets through more.
const DEAR_WORK: u64 = 2_000_000;
/// The sides of small inputs, unless the promises need more. One side of a narrow input may be twice as long.
const LARGEST_SMALL: u32 = 14;
/// Large enough to pass a guessed bound such as 100 steps or 1,000 calls, and small enough for a slow program.
const MEDIUM: u32 = 50;
/// The batches that have large inputs. They come early, since a slow program gets through few.
const THIN_BATCH: u64 = 4;
const MEDIUM_BATCH: u64 = 6;
const FULL_BATCH: u64 = 10;
/// In a hunt, each later batch ends with some thin and medium inputs, and one in this many with a full one.
const BATCHES_PER_FULL_INPUT: u64 = 3;
/// How many measures of depth have a best input of their own.
const TASTES: usize = 3;
const MAX_SIGNATURES: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Smallest,
    /// A small one that stays as it was drawn.
    Random,
    /// The same, drawn again while its answer is a common one.
    Uncommon,
    Varied,
    Deepest(usize),
    Shallowest,
    Rare,
    /// By its place in the list.
    Mutant(usize),
    /// With what to call it.
    Large(&'static str),
}

#[derive(Clone)]
pub(super) struct Job {
    pub purpose: Purpose,
    pub seed: u64,
    size: Size,
    outline: Outline,
    look: Look,
    pub parent: Option<Arc<str>>,
}

impl Job {
    pub fn smallest(seed: u64, side: u32) -> Self {
        let outline = Outline { cases: Cases::Exactly(1), ..Outline::default() };
        Self { purpose: Purpose::Smallest, seed, size: Size::AtMost(side), outline, look: Look::Varied, parent: None }
    }
}

pub(super) struct Scheduler<'s> {
    rng: Rng,
    size: Size,
    mutants: &'s [Mutant],
    batches: u64,
    /// Whether it goes on making large and deep inputs. A package needs only one of each kind.
    pub is_hunt: bool,
    /// Smaller sides have been found not to keep the promises.
    pub least: u32,
    /// How many more of the inputs that were drawn anew were dear than were not.
    dearness: i64,
    /// Whether a large input has been too hard to answer, so that larger ones would only waste time.
    has_met_too_hard: bool,
    cases: u64,
    /// How many of those have had each hash of a signature.
    counts: HashMap<u64, u64>,
    /// The first few inputs with each situation.
    holders: Vec<(Signature, Arc<str>)>,
    /// The file's tests, which their author chose for what is tricky about them.
    examples: Vec<Arc<str>>,
    /// For each taste, and then for each mutant.
    best: Vec<Option<(Depth, Arc<str>)>>,
    shallowest: Option<(Depth, Arc<str>)>,
    /// The number of jobs that have been spent on each mutant.
    tries: Vec<u64>,
}

impl<'s> Scheduler<'s> {
    pub fn new(seed: u64, size: Size, mutants: &'s [Mutant], examples: Vec<Arc<str>>) -> Self {
        let (rng, best) = (Rng::with_seed(Rng::with_seed(seed).u64(..)), vec![None; TASTES + mutants.len()]);
        let (counts, holders, tries) = (HashMap::new(), Vec::new(), vec![0; mutants.len()]);
        Self {
            rng,
            size,
            mutants,
            batches: 0,
            is_hunt: false,
            shallowest: None,
            least: 1,
            dearness: 0,
            has_met_too_hard: false,
            cases: 0,
            counts,
            holders,
            examples,
            best,
            tries,
        }
    }

    pub fn recipe<'r>(&'r self, job: &'r Job) -> Recipe<'r> {
        let aim = match job.purpose {
            Purpose::Smallest | Purpose::Random => Aim::Nothing,
            Purpose::Large(_) if job.look != Look::Varied => Aim::Nothing,
            Purpose::Varied | Purpose::Large(_) => Aim::Varied,
            Purpose::Deepest(taste) => Aim::Deepest(taste as u64),
            Purpose::Shallowest => Aim::Shallowest,
            Purpose::Uncommon => Aim::Rare(Rarity::Uncommon(&self.counts, self.cases / 6)),
            Purpose::Rare => Aim::Rare(Rarity::Novel(&self.counts)),
            Purpose::Mutant(nth) => Aim::Kill(&self.mutants[nth]),
        };
        let Job { seed, size, outline, look, .. } = *job;
        Recipe { seed, size, outline, look, aim, parent: job.parent.as_deref(), effort: SLIGHT_EFFORT }
    }

    pub fn batch(&mut self) -> Vec<Job> {
        self.batches += 1;
        match (self.size, self.batches) {
            (Size::Max, _) => self.at_the_limits(),
            (_, 1) => (0..FIRST_BATCH).map(|_| self.small()).collect(),
            (_, THIN_BATCH) => self.thin(),
            (_, MEDIUM_BATCH) if !self.has_met_too_hard => self.medium(),
            (Size::Modest, FULL_BATCH) if !self.has_met_too_hard => self.full(),
            _ => {
                let mut jobs = Vec::from_iter((0..BATCH).map(|_| self.small()));
                if self.is_hunt && self.size == Size::Modest && self.batches > FULL_BATCH {
                    jobs.extend(self.more_large());
                }
                jobs
            }
        }
    }

    /// A full board, a winding one and one of the greatest numbers each give the greatest answers in some puzzle.
    fn more_large(&mut self) -> Vec<Job> {
        let mut outlines = vec![(Size::Max, Sides::Thin(1)), (Size::Max, Sides::Thin(2))];
        if !self.has_met_too_hard {
            outlines.push((self.medium_size(), Sides::Full));
        }
        if !self.has_met_too_hard && self.batches.is_multiple_of(BATCHES_PER_FULL_INPUT) {
            outlines.push((Size::Max, Sides::Full));
        }
        let looks =
            [Look::Uniform, Look::Uniform, Look::Winding, Look::Winding, Look::Plain, Look::Empty, Look::Varied];
        let job = |(size, sides)| {
            let look = looks[self.rng.usize(..looks.len())];
            self.large("large", size, Cases::Exactly(1), sides, look)
        };
        outlines.into_iter().map(job).collect()
    }

    fn large(&mut self, name: &'static str, size: Size, cases: Cases, sides: Sides, look: Look) -> Job {
        let outline = Outline { cases, sides, has_long_lists: self.size == Size::Modest };
        Job { purpose: Purpose::Large(name), seed: self.rng.u64(..), size, outline, look, parent: None }
    }

    fn at_the_limits(&mut self) -> Vec<Job> {
        let looks = [Look::Varied, Look::Plain, Look::Winding, Look::Empty, Look::Varied, Look::Uniform];
        looks.map(|look| self.large("largest", Size::Max, Cases::Any, Sides::Any, look)).into()
    }

    fn medium_size(&self) -> Size {
        if self.size == Size::Modest { Size::AtMost(MEDIUM.max(self.least)) } else { self.size }
    }

    /// With the first medium ones, which show whether such inputs can be answered.
    fn thin(&mut self) -> Vec<Job> {
        let (limits, mut jobs) = (if self.size == Size::Modest { Size::Max } else { self.size }, Vec::new());
        for (name, look) in [("medium-random", Look::Plain), ("medium-winding", Look::Winding)] {
            jobs.push(self.large(name, self.medium_size(), Cases::Exactly(1), Sides::Full, look));
        }
        for (axis, name) in [(1, "fewest-rows"), (2, "fewest-columns")] {
            jobs.extend(
                [Look::Empty, Look::Plain, Look::Uniform]
                    .map(|look| self.large(name, limits, Cases::Exactly(1), Sides::Thin(axis), look)),
            );
        }
        if limits == Size::Max {
            jobs.push(self.large("most-cases", Size::AtMost(self.least.max(6)), Cases::Most, Sides::Any, Look::Plain));
        }
        jobs
    }

    fn medium(&mut self) -> Vec<Job> {
        let looks = [
            ("medium-empty", Look::Empty),
            ("medium-chain", Look::Chain),
            ("medium-uniform", Look::Uniform),
            ("medium-uniform", Look::Uniform),
            ("medium", Look::Varied),
        ];
        looks.map(|(name, look)| self.large(name, self.medium_size(), Cases::Exactly(1), Sides::Full, look)).into()
    }

    fn full(&mut self) -> Vec<Job> {
        let looks = [
            ("full-winding", Look::Winding),
            ("full-empty", Look::Empty),
            ("full-random", Look::Plain),
            ("full-uniform", Look::Uniform),
        ];
        looks.map(|(name, look)| self.large(name, Size::Max, Cases::Exactly(1), Sides::Full, look)).into()
    }

    fn small(&mut self) -> Job {
        let purpose = match self.rng.u32(..100) {
            55..58 if self.batches > 2 => Purpose::Shallowest,
            58..64 if self.is_hunt && self.batches > FULL_BATCH => Purpose::Deepest(self.rng.usize(..TASTES)),
            ..55 if self.dearness > 0 && self.rng.u32(..5) > 0 => Purpose::Rare,
            ..10 => Purpose::Random,
            10..42 => Purpose::Uncommon,
            _ if self.batches == 1 => Purpose::Varied,
            42..52 => Purpose::Varied,
            52..55 => Purpose::Deepest(self.rng.usize(..TASTES)),
            82.. if let Some(mutant) = self.mutant() => Purpose::Mutant(mutant),
            _ => Purpose::Rare,
        };
        let look = match (purpose, self.rng.u32(..100)) {
            (Purpose::Random, ..15) => [Look::Empty, Look::Uniform, Look::Winding][self.rng.usize(..3)],
            (_, ..10) => Look::Chain,
            (Purpose::Random | Purpose::Uncommon, _) | (Purpose::Mutant(_), ..60) => Look::Plain,
            _ => Look::Varied,
        };
        let is_narrow = self.rng.u32(..3) == 0;
        let sides = if is_narrow { Sides::Narrow(self.rng.usize(1..=2)) } else { Sides::Any };
        let cases = if matches!(purpose, Purpose::Deepest(_) | Purpose::Shallowest | Purpose::Mutant(_)) {
            Cases::Exactly(1)
        } else {
            Cases::Any
        };
        let outline = Outline { cases, sides, has_long_lists: self.size == Size::Modest && self.rng.u32(..3) == 0 };
        let size = Size::AtMost(self.side(is_narrow));
        Job { purpose, seed: self.rng.u64(..), size, outline, look, parent: self.parent(purpose) }
    }

    /// Tiny at first, so that a gross fault gets a tiny input.
    fn side(&mut self, is_narrow: bool) -> u32 {
        let largest = if let Size::AtMost(most) = self.size { most } else { LARGEST_SMALL.max(self.least + 4) };
        let least = self.least.max(if self.batches == 1 { 2 } else { 4 }).min(largest);
        let most = if self.batches == 1 { largest.min(least + 3) } else { largest };
        let side = self.rng.u32(least..=most).min(self.rng.u32(least..=most) + 2);
        if is_narrow && self.size == Size::Modest && self.batches > 1 { 2 * side } else { side }
    }

    /// Mostly the living one that has had the fewest tries.
    fn mutant(&mut self) -> Option<usize> {
        let alive: Vec<usize> = (0..self.mutants.len()).filter(|&nth| !self.has_killed(nth)).collect();
        let least_tried = alive.iter().copied().min_by_key(|&nth| self.tries[nth]);
        // Some mutants cannot be killed, so they get fewer tries as time goes on.
        let due = least_tried.filter(|&nth| self.rng.u64(..self.tries[nth] + 10) < 8);
        let killed: Vec<usize> = (0..self.mutants.len()).filter(|&nth| self.has_killed(nth)).collect();
        due.or_else(|| self.rng.choice(killed)).inspect(|&nth| self.tries[nth] += 1)
    }

    fn has_killed(&self, mutant: usize) -> bool {
        matches!(self.best[TASTES + mutant], Some((KILLED, _)))
    }

    fn parent(&mut self, purpose: Purpose) -> Option<Arc<str>> {
        let best = match (purpose, self.rng.u32(..3)) {
            (Purpose::Deepest(taste), 1..) => &self.best[taste],
            (Purpose::Shallowest, 1..) if self.shallowest.is_some() => &self.shallowest,
            (Purpose::Mutant(nth), 1) => &self.best[TASTES + nth],
            (Purpose::Mutant(_), 2) | (Purpose::Rare | Purpose::Shallowest, _) => {
                if let Some(example) = self.rng.choice(&self.examples).filter(|_| self.rng.u32(..5) == 0) {
                    return Some(example.clone());
                }
                let drawn = [(); 6].map(|()| self.rng.choice(&self.holders));
                let count = |hash: &u64| self.counts.get(hash).copied().unwrap_or(0);
                let rarest =
                    drawn.into_iter().flatten().min_by_key(|(it, _)| 8 * count(&it.situation) + count(&it.answers));
                return rarest.map(|(_, input)| input.clone());
            }
            _ => return None,
        };
        best.as_ref().map(|(_, input)| input.clone())
    }

    /// `None` if no input was found for the job.
    pub fn learn(&mut self, job: &Job, sample: Option<&Sample>) {
        const RARE: u64 = 8;
        match (job.purpose, &job.parent) {
            (Purpose::Large(_), _) if job.outline.sides == Sides::Full => {
                self.has_met_too_hard |= sample.is_some_and(|it| it.answers.is_none());
            }
            (Purpose::Large(_), _) | (_, Some(_)) => {}
            _ => self.dearness += if sample.is_none_or(|it| it.generated.work > DEAR_WORK) { 1 } else { -1 },
        }
        let Some(Sample { generated, input, .. }) = sample else {
            let is_at_least = matches!(job.size, Size::AtMost(side) if side <= self.least);
            self.least += u32::from(is_at_least && job.parent.is_none());
            return;
        };
        let best = match job.purpose {
            Purpose::Large(_) => return,
            Purpose::Deepest(taste) => Some(&mut self.best[taste]),
            Purpose::Shallowest => Some(&mut self.shallowest),
            Purpose::Mutant(nth) => Some(&mut self.best[TASTES + nth]),
            _ => None,
        };
        if let Some(best) = best.filter(|best| best.as_ref().is_none_or(|(depth, _)| generated.depth >= *depth)) {
            *best = Some((generated.depth, input.clone()));
        }
        self.cases += generated.signatures.len() as u64;
        for &Signature { answers, situation } in &generated.signatures {
            let has_room = self.counts.len() < MAX_SIGNATURES;
            for hash in [answers, situation] {
                if has_room || self.counts.contains_key(&hash) {
                    *self.counts.entry(hash).or_default() += 1;
                }
            }
            if self.counts.get(&situation).is_some_and(|&count| count <= RARE) {
                self.holders.push((Signature { answers, situation }, input.clone()));
            }
        }
    }
}
