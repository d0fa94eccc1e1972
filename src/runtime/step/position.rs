//! Moves as a person sees them: by walkers that keep their numbers, at a total cost, and with reasons.

use super::trace::{Account, Cause, Log, Refusal};
use super::{Move, Problem, State, Walker};
use crate::base::stop::Result;
use crate::data::board::{Cell, Direction};
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;

#[derive(Clone, PartialEq)]
pub(crate) struct Position {
    pub state: State,
    pub total: i64,
    /// Those of the state, each in the place that it had at the start.
    pub walkers: Vec<Walker>,
}

/// A move that is allowed.
#[derive(Clone)]
pub(crate) struct Turn<'g> {
    /// 0 if there is no walker.
    pub walker: usize,
    /// The number of the `move` line.
    pub line: usize,
    pub label: Value,
    pub heading: Direction,
    pub account: Account<'g>,
    pub after: Position,
}

/// All that one walker can try in one position.
#[derive(Default)]
pub(crate) struct Prospects<'g> {
    pub turns: Vec<Turn<'g>>,
    pub refusals: Vec<Refusal>,
}

impl Position {
    /// Numbers the walkers by their values, and then in reading order.
    pub fn new(start: State) -> Self {
        Self { walkers: start.walkers.to_vec(), state: start, total: 0 }
    }

    pub fn cell_of(&self, walker: usize) -> Option<Cell> {
        self.walkers.get(walker).map(|walker| walker.cell)
    }

    /// The number of each walker, starting from `first`; just 0 if there is no walker.
    pub fn movers(&self, first: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.walkers.len().max(1);
        (first..first + count).map(move |walker| walker % count)
    }
}

impl Turn<'_> {
    /// Without the actions that ran, so that it can outlive the rules.
    pub fn without_account(self) -> Turn<'static> {
        let Self { walker, line, label, heading, after, .. } = self;
        Turn { walker, line, label, heading, account: Account::default(), after }
    }

    pub fn landing(&self) -> Option<Cell> {
        self.after.cell_of(self.walker)
    }
}

impl<'g> Problem<'g> {
    pub fn prospects(&self, evaluator: &mut Evaluator, position: &Position, walker: usize) -> Result<Prospects<'g>> {
        let (state, mut prospects) = (&position.state, Prospects::default());
        let mover = state.walkers.iter().position(|it| *it == position.walkers[walker]);
        for line in 0..self.rules.lines.len() {
            self.for_each_choice(evaluator, state, mover, line, |evaluator, choice| {
                let (log, mut moves, heading) =
                    (Log { line: self.rules.lines[line].head, ..Log::default() }, Vec::new(), choice.direction);
                self.make_logged_move(evaluator, state, choice, Some(&log), &mut moves)?;
                prospects.refusals.append(&mut log.refusals.take());
                for (Move { state: after, timing, label, landing, cells, .. }, account) in
                    moves.into_iter().zip(log.accounts.take())
                {
                    let (label, total) = (label.value(), self.total_after(&timing, position.total)?);
                    if total > timing.latest {
                        let cause = Cause::TooLate { arrival: total, latest: timing.latest };
                        let action = account.deadline.unwrap_or(log.line);
                        prospects.refusals.push(Refusal { label, heading, next: landing, cause, action });
                        continue;
                    }
                    let mut walkers = position.walkers.clone();
                    if cells.is_empty() {
                        walkers.get_mut(walker).into_iter().zip(landing).for_each(|(walker, cell)| walker.cell = cell);
                    } else {
                        let mut in_state_order: Vec<&mut Walker> = walkers.iter_mut().collect();
                        in_state_order.sort();
                        in_state_order.into_iter().zip(cells).for_each(|(walker, cell)| walker.cell = cell);
                    }
                    prospects.turns.push(Turn {
                        walker,
                        line,
                        label,
                        heading,
                        account,
                        after: Position { state: after, total, walkers },
                    });
                }
                Ok(())
            })?;
        }
        Ok(prospects)
    }
}
