//! `at start`: the actions that run once in each starting state, before the first move.

use super::Problem;
use super::draft::{Draft, Phase};
use super::moves::Choice;
use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::Direction;
use crate::runtime::eval::Evaluator;

impl Problem<'_> {
    /// Replaces the starts with the states that the actions lead to. A start in which they block is dropped.
    pub(super) fn open(&mut self, evaluator: &mut Evaluator) -> Result<()> {
        let Some(line) = self.rules.lines.iter().position(|line| line.is_opening) else { return Ok(()) };
        let mover = (self.rules.walkers == Walkers::One).then_some(0);
        let choice = Choice { mover, line, direction: Direction::STAY };
        let mut opened = Vec::new();
        for start in self.starts() {
            let mut draft = Draft { phase: Phase::Line, ..self.draft(&evaluator.context.grid.board, start, choice) };
            draft.aim(Direction::STAY);
            for Draft { mut state, landing, .. } in self.step(evaluator, &self.rules.lines[line].actions, draft)?.taken
            {
                if let Some(landing) = landing {
                    state.walkers[0].cell = landing;
                }
                if state.slots.iter().enumerate().all(|(slot, value)| self.is_in_range(slot, value)) {
                    opened.push(state);
                }
            }
        }
        opened.sort();
        opened.dedup();
        // Pictures start from these values, so they are the opened ones wherever all starts agree.
        if let Some(first) = opened.first().filter(|first| opened.iter().all(|other| other.slots == first.slots)) {
            self.initial = first.slots.to_vec();
        }
        self.opened = Some(opened);
        Ok(())
    }
}
