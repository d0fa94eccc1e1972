//! The tests of a contest problem: the file's own as samples, and secret ones that are chosen for their coverage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::choice::Choice;
use crate::base::diagnostic::{Code, Diagnostic, brief};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::solve::puzzle::Puzzle;
use crate::tools::generate::{Generator, Mutant, Size};
use crate::tools::stress::{Answers, Campaign, Judge, Purpose, Ruling, Sample};
use crate::tools::validate::compare;

/// About how many seconds answering one test may take.
pub(crate) const PATIENCE: usize = 30;
/// The inputs from which the usual tests are chosen, and from which each test of a group is.
const CANDIDATES: usize = 700;
const CANDIDATES_PER_TEST: usize = 8;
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

/// A folder of secret tests, with limits and a score of its own.
#[derive(Default)]
pub(crate) struct Group {
    pub name: String,
    /// What its tests keep, beyond the file's own promises.
    pub promises: Vec<String>,
    pub score: u32,
    pub tests: Vec<Test>,
}

#[derive(Default)]
pub(crate) struct TestSet {
    pub samples: Vec<Test>,
    /// The small ones come first, so that a wrong answer shows before a time-out does.
    pub secret: Vec<Test>,
    pub groups: Vec<Group>,
    /// The group that takes the tests in `secret`, where every test must be in one.
    pub common_group: Option<String>,
    /// The setter's own tests, each with its path below `data`, less the ending.
    pub own: BTreeMap<String, Test>,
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
    /// The first `samples` of the file's tests are public, and the others secret.
    pub fn new(puzzle: &Puzzle, own: BTreeMap<String, Test>, samples: usize, maker: Maker) -> Result<Self> {
        let mut set = Self { own, ..Self::default() };
        Generator::with(puzzle, maker.monitor, |generator| {
            set.add_samples(puzzle, generator, maker.monitor)?;
            for test in set.samples.split_off(samples.min(set.samples.len())) {
                set.add_secret(Test { name: "written", ..test });
            }
            Ok(())
        })?;
        Ok(set)
    }

    /// Adds the tests that belong to no group. They come last, so that they take no input from a group that has few.
    pub fn add_usual(&mut self, puzzle: &Puzzle, maker: Maker) -> Result<()> {
        Generator::with(puzzle, maker.monitor, |generator| {
            let mutants = generator.mutants(puzzle);
            let (mut tests, _) = self.candidates(puzzle, generator, &mutants, Size::Modest, CANDIDATES, maker)?;
            let (largest, rest) = self.candidates(puzzle, generator, &[], Size::Max, LARGEST_TESTS, maker)?;
            tests.extend(largest.into_iter().chain(rest));
            tests.into_iter().for_each(|test| self.add_secret(test));
            if generator.has_open_size() {
                self.notes
                    .push("the file states no limit for some size, so the largest tests have up to 100 there".into());
            }
            Ok(())
        })
    }

    /// In the order in which a judge runs them, each with its path in the package, less the ending.
    pub fn all(&self) -> Vec<(String, &Test)> {
        let mut folders = BTreeMap::from([("sample".to_owned(), Vec::from_iter(&self.samples))]);
        folders.insert(Self::folder(self.common_group.as_deref()), Vec::from_iter(&self.secret));
        for group in &self.groups {
            folders.entry(Self::folder(Some(&group.name))).or_default().extend(&group.tests);
        }
        let mut all = BTreeMap::from_iter(self.own.iter().map(|(path, test)| (path.clone(), test)));
        for (folder, tests) in folders {
            let (digits, mut numbers) = (tests.len().to_string().len().max(2), 1..);
            for test in tests {
                // A test that the setter has changed keeps its name, and its number is passed over.
                let mut paths = numbers.by_ref().map(|number| format!("{folder}/{number:0digits$}-{}", test.name));
                all.extend(paths.find(|path| !self.own.contains_key(path)).map(|path| (path, test)));
            }
        }
        all.into_iter().collect()
    }

    /// The path of a group below `data`, or that of the secret tests that are in none.
    pub fn folder(group: Option<&str>) -> String {
        group.map_or("secret".to_owned(), |name| format!("secret/{name}"))
    }

    /// The sum of the groups' scores, if they have any.
    pub fn full_score(&self) -> Option<u32> {
        Some(self.groups.iter().map(|group| group.score).sum()).filter(|&score| score > 0)
    }

    fn has(&self, input: &str) -> bool {
        let others = self.groups.iter().flat_map(|group| &group.tests).chain(self.own.values());
        self.samples.iter().chain(&self.secret).chain(others).any(|test| *test.input == *input)
    }

    pub fn add_secret(&mut self, test: Test) {
        if !self.has(&test.input) {
            let size = |test: &Test| test.input.len().max(1).ilog(8);
            self.secret.insert(self.secret.partition_point(|other| size(other) <= size(&test)), test);
        }
    }

    /// Makes the tests of the next group. `puzzle` has the group's condition among its promises.
    pub fn for_group(
        &mut self,
        puzzle: &Puzzle,
        name: &str,
        count: usize,
        size: Size,
        maker: Maker,
    ) -> Result<Vec<Test>> {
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
        Ok(tests)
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
        let mut choice = Choice::new(mutants, puzzle.sources(None));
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
        Campaign { puzzle, generator, mutants, seed, size, threads, patience: PATIENCE, is_hunt: false }.run(
            monitor,
            count,
            &|_, _| Ok(()),
            take,
        )?;
        if skipped > 0 {
            self.notes.push(format!("{skipped} of the large inputs are left out, since their answers take too long"));
        }
        Ok(choice.into_tests())
    }
}
