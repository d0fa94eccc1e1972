//! Lists the faults that a puzzle has in any step. Where it has several, each engine may meet another one first.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::Budget;
use crate::Puzzle;
use crate::base::diagnostic::Source;
use crate::base::meter::Meter;
use crate::base::stop::{Result, Stop};
use crate::data::builtin::Context;
use crate::runtime::eval::{Env, Evaluator, Request, Scope, Searched, Searcher};
use crate::runtime::input::Reader;
use crate::runtime::reference::Reference;
use crate::runtime::step::{Problem, State};

/// The codes of the faults in the steps and the goal tests of every state that the queries' searches can reach.
pub fn in_any_step(puzzle: &Puzzle, input: &str) -> BTreeSet<&'static str> {
    let (program, searcher, budget) = (&puzzle.program, PastFaults::default(), Budget::new(100));
    let input = Source::decode("input", input.into());
    let case = Reader::new(program, &input, &Reference, &budget).next_case().unwrap().unwrap();
    let context = Context { grid: &case.grid, case: 1, meter: Meter::new(&budget) };
    let (mut evaluator, env) = (Evaluator::new(program, context, &searcher), Env::new(program, case.values.clone()));
    for query in &program.queries {
        searcher.note(evaluator.eval(&query.value, &Scope::of(&env)).err());
    }
    drop(evaluator);
    searcher.0.into_inner().unwrap()
}

#[derive(Default)]
struct PastFaults(Mutex<BTreeSet<&'static str>>);

impl PastFaults {
    fn note(&self, stop: Option<Stop>) {
        self.0.lock().unwrap().extend(stop.map(|stop| stop.into_report().code.name()));
    }
}

impl Searcher for PastFaults {
    fn search(&self, evaluator: &mut Evaluator, request: Request) -> Result<Searched> {
        let (start, goal, overlay) = (request.start.clone(), request.goal.clone(), request.overlay.clone());
        let problem = Problem::new(evaluator, Request { start, goal, overlay, ..request })?;
        let (mut pending, mut seen): (Vec<State>, _) = (problem.starts().collect(), BTreeSet::new());
        while let Some(state) = pending.pop().filter(|_| seen.len() < 10_000) {
            if !seen.insert(state.clone()) {
                continue;
            }
            self.note(problem.is_goal(evaluator, &state).err());
            let (mut moves, walkers) = (Vec::new(), state.walkers.len());
            for mover in (0..walkers).map(Some).chain((walkers == 0).then_some(None)) {
                for line in 0..problem.rules.lines.len() {
                    let choices = problem.for_each_choice(evaluator, &state, mover, line, |evaluator, choice| {
                        self.note(problem.make_move(evaluator, &state, choice, &mut moves).err());
                        Ok(())
                    });
                    self.note(choices.err());
                }
            }
            pending.extend(moves.into_iter().map(|made| made.state));
        }
        Reference.search(evaluator, request)
    }

    fn is_literal(&self) -> bool {
        true
    }
}
