//! `move all`: each walker in turn takes its step, all as one move.

use super::draft::{Draft, Phase};
use super::{Problem, moves::Move};
use crate::base::stop::Result;
use crate::compile::program::MoveLine;
use crate::data::board::Direction;
use crate::runtime::eval::Evaluator;

/// The walker of a state that has this turn. Of those that are alike and in one line, the foremost goes first.
#[inline]
pub(crate) fn walker_of_turn(turn: usize, walkers: usize, direction: Direction) -> usize {
    if direction > Direction::STAY { walkers - 1 - turn } else { turn }
}

impl<'g> Problem<'g> {
    pub(super) fn make_joint_move(
        &self,
        evaluator: &mut Evaluator,
        line: &'g MoveLine,
        first: Draft<'_, 'g>,
        moves: &mut Vec<Move>,
    ) -> Result<()> {
        let (direction, walkers) = (first.heading, first.state.walkers.len());
        let (once, each) = if line.is_per_walker { (&[][..], &line.actions[..]) } else { (&line.actions[..], &[][..]) };
        let mut drafts =
            self.step(evaluator, once, Draft { mover: None, phase: Phase::Line, ..first })?.taken.into_vec();
        for walker in (0..walkers).map(|turn| walker_of_turn(turn, walkers, direction)) {
            for mut draft in std::mem::take(&mut drafts) {
                (draft.mover, draft.dir, draft.phase, draft.has_halted) =
                    (Some(walker), direction.into(), Phase::Line, false);
                draft.aim(direction);
                draft.note_new_walker();
                for draft in self.step(evaluator, each, draft)?.taken {
                    self.enter(evaluator, draft, &mut drafts)?;
                }
            }
        }
        for mut draft in drafts {
            (draft.mover, draft.dir, draft.phase) = (None, direction.into(), Phase::Closing);
            draft.note_new_walker();
            for draft in self.step(evaluator, &[], draft)?.taken {
                let cells = draft.state.walkers.iter().map(|walker| walker.cell).collect();
                moves.extend(self.finish(Draft { mover: Some(0), ..draft })?.map(|made| Move { cells, ..made }));
            }
        }
        Ok(())
    }

    /// The rest of one walker's step, after the actions of the line. At the rim it stays.
    fn enter<'b>(
        &self,
        evaluator: &mut Evaluator,
        mut draft: Draft<'b, 'g>,
        ends: &mut Vec<Draft<'b, 'g>>,
    ) -> Result<()> {
        let slides = draft.slides;
        if draft.has_halted || !draft.dir.direction().is_some_and(|direction| draft.aim(direction)) {
            ends.push(draft);
            return Ok(());
        }
        for draft in self.step(evaluator, &[], Draft { phase: Phase::Walker, slides, ..draft })?.taken {
            self.slide_on(evaluator, draft, &mut |draft| {
                ends.push(draft);
                Ok(())
            })?;
        }
        Ok(())
    }
}
