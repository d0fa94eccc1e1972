//! The tests of a contest problem: the file's own as samples, and secret ones that are chosen for their coverage.

mod kattis;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Sources, brief};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::solve::puzzle::Puzzle;
use crate::tools::generate::{Generator, Mutant, Size};
use crate::tools::stress::{Answers, Campaign, Judge, Purpose, Ruling, Sample};
use crate::tools::validate::compare;
pub(crate) use kattis::{Content, Package};

/// About how many seconds answering one test may take.
const PATIENCE: usize = 30;
/// The inputs from which the usual tests are chosen, and from which each test of a group is.
const CANDIDATES: usize = 700;
const CANDIDATES_PER_TEST: usize = 8;
const MAX_DISTINCT_ANSWERS: usize = 10;
const LARGEST_TESTS: usize = 3;

#[derive(Clone)]
pub(crate) struct Test {
    /// Fit for a file's name.
    pub name: &'static str,
    /// Why it is there.
    pub description: String,
    pub input: Arc<str>,
    pub answers: Answers,
}

#[derive(Default)]
pub(crate) struct TestSet {
    pub samples: Vec<Test>,
    /// The small ones come first, so that a wrong answer shows before a time-out does.
    pub secret: Vec<Test>,
    /// By name, ascending.
    pub groups: Vec<(String, Vec<Test>)>,
    /// What the setter should know.
    pub notes: Vec<String>,
}

/// How tests are made.
#[derive(Clone, Copy)]
pub(crate) struct Maker<'m> {
    pub seed: u64,
    /// `None` for one a core.
    pub threads: Option<usize>,
    pub monitor: &'m dyn Monitor,
}

impl TestSet {
    pub fn new(puzzle: &Puzzle, maker: Maker) -> Result<Self> {
        let mut set = Self::default();
        Generator::with(puzzle, maker.monitor, |generator| {
            set.add_samples(puzzle, generator, maker.monitor)?;
            let mutants = generator.mutants(puzzle);
            let (mut tests, _) = set.candidates(puzzle, generator, &mutants, Size::Modest, CANDIDATES, maker)?;
            let (largest, rest) = set.candidates(puzzle, generator, &[], Size::Max, LARGEST_TESTS, maker)?;
            tests.extend(largest.into_iter().chain(rest));
            tests.into_iter().for_each(|test| set.add_secret(test));
            if generator.has_open_size() {
                set.notes
                    .push("the file states no limit for some size, so the largest tests have up to 100 there".into());
            }
            Ok(())
        })?;
        Ok(set)
    }

    /// In the order in which a judge runs them, each with its path in the package, less the ending.
    pub fn all(&self) -> Vec<(String, &Test)> {
        let groups = self.groups.iter().map(|(name, tests)| (format!("secret/{name}"), tests));
        let folders =
            [("sample".to_owned(), &self.samples), ("secret".to_owned(), &self.secret)].into_iter().chain(groups);
        let mut all = Vec::new();
        for (folder, tests) in folders {
            let digits = tests.len().to_string().len().max(2);
            all.extend((1..).zip(tests).map(|(nth, test)| (format!("{folder}/{nth:0digits$}-{}", test.name), test)));
        }
        all
    }

    fn has(&self, input: &str) -> bool {
        let groups = self.groups.iter().flat_map(|(_, tests)| tests);
        self.samples.iter().chain(&self.secret).chain(groups).any(|test| *test.input == *input)
    }

    pub fn add_secret(&mut self, test: Test) {
        if !self.has(&test.input) {
            let size = |test: &Test| test.input.len().max(1).ilog(8);
            self.secret.insert(self.secret.partition_point(|other| size(other) <= size(&test)), test);
        }
    }

    /// `puzzle` has the group's condition among its promises.
    pub fn add_group(&mut self, puzzle: &Puzzle, name: &str, count: usize, size: Size, maker: Maker) -> Result<()> {
        // Another seed than that of the other tests, whose inputs would be left out as repeats.
        let maker = Maker { seed: maker.seed ^ (self.groups.len() as u64 + 1) << 32, ..maker };
        let (chosen, rest) = Generator::with(puzzle, maker.monitor, |generator| match size {
            Size::Max => self.candidates(puzzle, generator, &[], size, count, maker),
            _ => self.candidates(
                puzzle,
                generator,
                &generator.mutants(puzzle),
                size,
                100 + count * CANDIDATES_PER_TEST,
                maker,
            ),
        })?;
        // Half of a group is as large as it may be, if there are that many.
        let (mut large, small): (Vec<Test>, Vec<Test>) =
            chosen.into_iter().partition(|test| test.name.starts_with("medium"));
        large
            .iter_mut()
            .for_each(|test| (test.name, test.description) = ("large", "as large as the group allows".into()));
        let spare = large.split_off(large.len().min(count.div_ceil(2)));
        let mut tests: Vec<Test> = [large, small, spare, rest].into_iter().flatten().take(count).collect();
        tests.sort_by_key(|test| test.input.len());
        if tests.len() < count {
            let message = format!("found only {} of {count} different tests for the group `{name}`", tests.len());
            return Err(Diagnostic::new(Code::CannotGenerate, message)
                .hint("ask for fewer, or for a larger size")
                .into());
        }
        self.groups.push((name.to_owned(), tests));
        self.groups.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(())
    }

    fn add_samples(&mut self, puzzle: &Puzzle, generator: &Generator, monitor: &dyn Monitor) -> Result<()> {
        let judge = Judge { program: &puzzle.program, monitor, patience: PATIENCE };
        for (name, mut input) in puzzle.examples() {
            let Ruling::Valid(answers) = judge.rule(&input)? else {
                self.notes
                    .push(format!("the test \"{}\" is no sample, since its input is not a legal one", brief(name)));
                continue;
            };
            let exact = generator.laid_out(&input)?.filter(|exact| compare(&puzzle.program, &input, exact).is_err());
            input = exact.unwrap_or(input);
            if !self.has(&input) {
                self.samples.push(Test { name: "sample", description: name.to_owned(), input: input.into(), answers });
            }
        }
        Ok(())
    }

    /// Generates inputs. Gives those that add to the coverage, and then the others.
    fn candidates(
        &mut self,
        puzzle: &Puzzle,
        generator: &Generator,
        mutants: &[Mutant],
        size: Size,
        count: usize,
        Maker { seed, threads, monitor }: Maker,
    ) -> Result<(Vec<Test>, Vec<Test>)> {
        let mut choice = Choice { mutants, sources: puzzle.sources(None), ..Choice::default() };
        let (mut inputs, mut skipped) = (BTreeSet::new(), 0);
        let take = &mut |sample: &Sample, ()| {
            match &sample.answers {
                Some(answers) if !self.has(&sample.input) && inputs.insert(sample.input.clone()) => {
                    choice.offer(sample, answers)
                }
                Some(_) => {}
                None => skipped += usize::from(matches!(sample.purpose, Purpose::Large(_))),
            }
            Ok(false)
        };
        Campaign { puzzle, generator, mutants, seed, size, threads, patience: PATIENCE }.run(
            monitor,
            count,
            &|_, _| Ok(()),
            take,
        )?;
        if skipped > 0 {
            self.notes.push(format!("{skipped} of the large inputs are left out, since their answers take too long"));
        }
        choice.chosen.extend(choice.deepest.into_iter().map(|(_, _, test)| test));
        Ok((choice.chosen, choice.rest))
    }
}

#[derive(Default)]
struct Choice<'c> {
    mutants: &'c [Mutant],
    sources: Sources<'c>,
    chosen: Vec<Test>,
    rest: Vec<Test>,
    killed: BTreeSet<usize>,
    signatures: BTreeSet<u64>,
    /// For each measure of depth, the most so far.
    deepest: Vec<(usize, i128, Test)>,
}

impl Choice<'_> {
    fn offer(&mut self, sample: &Sample, answers: &Answers) {
        let test = |name: &'static str, description: String| Test {
            name,
            description,
            input: sample.input.clone(),
            answers: answers.clone(),
        };
        let signature = sample.generated.signatures.first().map_or(0, |signature| signature.answers);
        let chosen = match (sample.purpose, sample.killed_mutant()) {
            (Purpose::Smallest, _) => test("smallest", "as small as the limits and the promises allow".into()),
            (Purpose::Large(name), _) => test(name, name.replace('-', " ")),
            (_, Some(nth)) if self.killed.insert(nth) => {
                let Mutant { place, change, .. } = &self.mutants[nth];
                let (quoted, line) = (self.sources.quote(*place), self.sources.line_number(*place));
                test("rule", format!("the answer differs if `{quoted}` in line {line} {change}"))
            }
            (Purpose::Deepest(taste), _) => {
                let depth = sample.generated.depth;
                if self.deepest.iter().all(|it| it.0 != taste || it.1 < depth) {
                    self.deepest.retain(|it| it.0 != taste && it.2.answers.cases != answers.cases);
                    self.deepest.push((
                        taste,
                        depth,
                        test("deep", "a long route or a great answer for its size".into()),
                    ));
                }
                return;
            }
            _ if self.signatures.len() < MAX_DISTINCT_ANSWERS && self.signatures.insert(signature) => {
                test("random", "a small input with a new answer".into())
            }
            _ => return self.rest.push(test("random", "a random input".into())),
        };
        self.chosen.push(chosen);
    }
}
