//! Seeded property tests, which generate rule sets as well as boards.
//!
//! They are compiled into the library's own tests, since they look at plans and at work, which its public interface hides.

#![allow(clippy::disallowed_methods)]

mod algorithms;
mod audit;
mod boards;
mod contexts;
mod faults;
mod formatting;
mod formulas;
mod informed;
mod language;
mod less_work;
mod meanings;
mod mutations;
mod plans;
mod proofs;
mod routes;
mod sequences;
mod short_forms;
mod threads;
mod tunings;
mod what_ifs;
mod wordings;

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;

use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::base::meter::{Effort, Monitor};
use crate::base::stop::Result;
use crate::base::tuning::Tuning;
use crate::compile::program::Program;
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

type Plans = BTreeSet<&'static str>;

fn run(puzzle: &Puzzle, input: &[u8], engine: Engine, polls: u32) -> (Solution, Plans) {
    run_tuned(puzzle, input, engine, puzzle.program.tuning, polls)
}

fn run_tuned(puzzle: &Puzzle, input: &[u8], engine: Engine, tuning: Tuning, polls: u32) -> (Solution, Plans) {
    let (budget, program) = (Budget::new(polls), Program { tuning, ..puzzle.program.clone() });
    let options = Options { engine, threads: Some(1), ..Options::default() };
    let solution = puzzle.collect(&program, &Source::decode("input", input.to_vec()), options, &budget);
    (solution, budget.plans.into_inner().unwrap())
}

/// The puzzle has the small thresholds, unless it is run with others.
fn compile(text: &str) -> Puzzle {
    let mut puzzle = Puzzle::compile("generated", text).unwrap_or_else(|errors| panic!("{text}\n{}", errors[0]));
    puzzle.program.tuning = tunings::SMALL;
    puzzle
}

/// Asserts that the engines agree with the oracle, with both the small thresholds and the shipped ones. Gives the plans
/// that `auto` used with the small ones, unless the oracle had no answer.
///
/// The oracle is the reference engine without its analyses. Where that does not end, it is the reference with them.
fn agree(puzzle: &Puzzle, text: &str, input: &str) -> Option<Plans> {
    let code = |solution: &Solution| solution.error.as_ref().map(|error| error.code().to_owned());
    let oracle = |tuning| run_tuned(puzzle, input.as_bytes(), Engine::Reference, tuning, 2).0;
    let has_ended = |solution: &Solution| code(solution).as_deref() != Some("time-limit");
    let expected = [tunings::UNANALYSED, Tuning::SHIPPED].into_iter().map(oracle).find(has_ended)?;
    let runs = [(Engine::General, tunings::SMALL), (Engine::Auto, Tuning::SHIPPED), (Engine::Auto, tunings::SMALL)];
    let [.., plans] = runs.map(|(engine, tuning)| {
        let (found, plans) = run_tuned(puzzle, input.as_bytes(), engine, tuning, 1000);
        let errors = [&found, &expected].map(|it| it.error.as_ref().map(|error| error.message()));
        let context = format!("{engine:?} with {plans:?} on\n{text}\n{input}\n{errors:?}");
        match code(&expected) {
            // An error in a step that the answer does not need may go unreported.
            Some(code) if found.error.is_none() && code != "uncountable" => {
                assert!(found.output.starts_with(&expected.output), "{context}");
            }
            // Of several faults in the steps of one search, any may be met first.
            Some(first) if let Some(own) = code(&found).filter(|own| *own != first) => {
                assert_eq!(found.output, expected.output, "{context}");
                assert!(faults::in_any_step(puzzle, input).contains(own.as_str()), "{context}");
            }
            _ => assert_eq!((&found.output, code(&found)), (&expected.output, code(&expected)), "{context}"),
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
