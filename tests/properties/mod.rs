//! Seeded property tests, which generate rule sets as well as boards.
//!
//! They are compiled into the library's own tests, since they look at plans and at work, which its public interface hides.

#![allow(clippy::disallowed_methods)]

mod algorithms;
mod boards;
mod formatting;
mod formulas;
mod informed;
mod language;
mod mutations;
mod plans;
mod routes;
mod sequences;
mod threads;
mod what_ifs;
mod wordings;

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;

use crate::base::diagnostic::{Code, Diagnostic, Result, Source, Span};
use crate::base::meter::{Effort, Monitor};
use crate::solve::{Engine, Options};
use crate::{Puzzle, Solution};

/// Stops a run after a fixed amount of work, so that no test depends on the clock, and notes the plans used.
struct Budget {
    polls: Mutex<u32>,
    plans: Mutex<BTreeSet<&'static str>>,
}

impl Budget {
    fn new(polls: u32) -> Self {
        Self { polls: Mutex::new(polls), plans: Mutex::default() }
    }
}

impl Monitor for Budget {
    fn poll(&self) -> Result<()> {
        let mut polls = self.polls.lock().unwrap();
        *polls = polls.checked_sub(1).ok_or_else(|| Diagnostic::new(Code::TimeLimit, "over budget"))?;
        Ok(())
    }

    fn search_ends(&self, _: Span, answered: Option<(&'static str, Effort)>) {
        self.plans.lock().unwrap().extend(answered.map(|(plan, _)| plan));
    }
}

fn run(puzzle: &Puzzle, input: &[u8], engine: Engine, polls: u32) -> (Solution, BTreeSet<&'static str>) {
    let budget = Budget::new(polls);
    let options = Options { engine, threads: Some(1), ..Options::default() };
    (
        puzzle.collect(&puzzle.program, &Source::decode("input", input.to_vec()), options, &budget),
        budget.plans.into_inner().unwrap(),
    )
}

fn compile(text: &str) -> Puzzle {
    Puzzle::compile("generated", text).unwrap_or_else(|errors| panic!("{text}\n{}", errors[0]))
}

/// Asserts that all three engines agree. Gives the plans that `auto` used, unless the reference had no answer.
fn agree(puzzle: &Puzzle, text: &str, input: &str) -> Option<BTreeSet<&'static str>> {
    let (expected, _) = run(puzzle, input.as_bytes(), Engine::Reference, 2);
    if expected.error.as_ref().is_some_and(|error| error.code() == "time-limit") {
        return None;
    }
    let [_, plans] = [Engine::General, Engine::Auto].map(|engine| {
        let (found, plans) = run(puzzle, input.as_bytes(), engine, 1000);
        let context =
            format!("{engine:?} with {plans:?} on\n{text}\n{input}\n{:?}", found.error.as_ref().map(|it| it.message()));
        match &expected.error {
            // An error in a step that the answer does not need may go unreported.
            Some(error) if found.error.is_none() && error.code() != "uncountable" => {
                assert!(found.output.starts_with(&expected.output), "{context}");
            }
            _ => assert_eq!(
                (&found.output, found.error.is_some()),
                (&expected.output, expected.error.is_some()),
                "{context}"
            ),
        }
        plans
    });
    expected.error.is_none().then_some(plans)
}

/// `GRIDWRIGHT_SEEDS=100` runs each property on a hundred times as many seeds.
fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    let factor = std::env::var("GRIDWRIGHT_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    (0..count * factor).map(Rng::with_seed)
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Replaces each `«a¦b¦c»`, innermost first, with one of its options.
fn vary(rng: &mut Rng, template: &str) -> String {
    let mut text = template.to_owned();
    while let Some(end) = text.find('»') {
        let start = text[..end].rfind('«').unwrap();
        let option = pick(rng, &text[start + '«'.len_utf8()..end].split('¦').collect::<Vec<_>>()).to_owned();
        text.replace_range(start..end + '»'.len_utf8(), &option);
    }
    text
}
