//! Picks the generated inputs that add to the coverage of a set of tests.

use std::collections::BTreeSet;

use super::Test;
use crate::base::diagnostic::Sources;
use crate::tools::generate::Mutant;
use crate::tools::stress::{Answers, Purpose, Sample};

const MAX_DISTINCT_ANSWERS: usize = 10;

#[derive(Default)]
pub(super) struct Choice<'c> {
    mutants: &'c [Mutant],
    sources: Sources<'c>,
    chosen: Vec<Test>,
    rest: Vec<Test>,
    killed: BTreeSet<usize>,
    signatures: BTreeSet<u64>,
    /// For each measure of depth, the most so far.
    deepest: Vec<(usize, i128, Test)>,
}

impl<'c> Choice<'c> {
    pub fn new(mutants: &'c [Mutant], sources: Sources<'c>) -> Self {
        Self { mutants, sources, ..Self::default() }
    }

    /// The tests that add to the coverage, and the others.
    pub fn into_tests(mut self) -> (Vec<Test>, Vec<Test>) {
        self.chosen.extend(self.deepest.into_iter().map(|(_, _, test)| test));
        (self.chosen, self.rest)
    }

    pub fn offer(&mut self, sample: &Sample, answers: &Answers) {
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
