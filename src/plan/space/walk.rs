//! One move through the decision trees, step by step where it slides.

use super::StateSpace;
use super::memory::{Memories, Words};
use super::steps::{Change, Outcome, Standpoint, Taken};
use crate::board::Cell;
use crate::diagnostic::Result;
use crate::engine::{Packed, is_same};
use crate::program::Walkers;
use crate::step::Timing;
use crate::table::{Classes, Cost};
use crate::value::Grid;

/// A longer slide is left to `step/`, which heeds the limits on time and memory.
const MOST_SLIDE_STEPS: usize = 1 << 22;

/// How far the trees got with a move.
pub(crate) enum Walked {
    Blocked,
    Made(Packed, Timing),
    NeedsLiteral,
}

pub(crate) enum Terms {
    Blocked,
    /// To this cell at this cost, without reading or changing the state.
    Plain(Cell, i64),
    WithState(Cell),
}

impl StateSpace<'_, '_> {
    /// What a step from a cell is in every state, as far as one memory shows. It must have the walker's own cell.
    pub fn terms_of_step(&mut self, state: Packed, kind: usize) -> Terms {
        let (here, words) = (Cell(state.cell), self.memories.words(state.memory));
        let next = self.grid.board.step_or_fence(here, &self.steps.strides[kind]);
        let (class, at) = (self.steps.class_of[next.index()], Standpoint { words: &words, here, mover: 0 });
        if class == Classes::FENCE {
            return Terms::Blocked;
        }
        loop {
            match self.steps.find(self.grid, &self.memories, at, kind, class) {
                Some((Outcome::Blocked, asked)) if !asked.state => return Terms::Blocked,
                Some((&Outcome::Taken(Taken { as_plain_move: Some(timing), .. }), asked)) if !asked.state => {
                    return Terms::Plain(next, timing.cost);
                }
                Some(_) => return Terms::WithState(next),
                None => {}
            }
            if !self.steps.learn(self.evaluator, self.game, &mut self.memories, at, kind, class) {
                return Terms::WithState(next);
            }
        }
    }

    /// Makes a move without numbering the memory that it leads to, which takes longer than the move. `land` is given
    /// that memory unless it is unchanged, the walker's own cell, and the cost.
    #[inline(always)]
    pub fn move_unnumbered(
        &mut self,
        state: Packed,
        kind: usize,
        mut land: impl FnMut(Option<&[u64]>, Cell, i64),
    ) -> Result<()> {
        let at = Standpoint { words: self.memories.rows.row(state.memory), here: Cell(state.cell), mover: 0 };
        let next = self.grid.board.step_or_fence(at.here, &self.steps.strides[kind]);
        match self.steps.find(self.grid, &self.memories, at, kind, self.steps.class_of[next.index()]) {
            Some((Outcome::Blocked, _)) => {}
            Some((Outcome::Taken(taken @ Taken { cost: Cost::Becomes(cost @ 0..), slide: None, .. }), _))
                if taken.is_idle(at.words) =>
            {
                land(None, next, *cost)
            }
            Some((Outcome::Taken(taken @ Taken { cost: Cost::Becomes(cost @ 0..), slide: None, .. }), _)) => {
                let mut words = self.memories.words(state.memory);
                taken.apply(self.grid, &mut self.memories, &mut words, Cell(state.cell));
                land((!is_same(&words, self.memories.rows.row(state.memory))).then_some(&words), next, *cost);
            }
            _ => {
                let mut landings = Vec::new();
                self.make_move(state, 0, kind, None, &mut |to, timing: &Timing, _| landings.push((to, timing.cost)))?;
                for (to, cost) in landings {
                    land((to.memory != state.memory).then(|| self.memories.rows.row(to.memory)), Cell(to.cell), cost);
                }
            }
        }
        Ok(())
    }

    /// Follows a move through the trees. Clears `is_flat` unless it is one step that looks at no other place.
    #[inline]
    pub(super) fn walk(&mut self, state: Packed, mover: usize, mut kind: usize, is_flat: &mut bool) -> Walked {
        let has_walker = self.game.rules.walkers != Walkers::None;
        let (mut words, mut here) = (self.memories.words(state.memory), self.here(state, mover));
        let (mut timing, mut is_changed, mut steps_taken) = (Timing::FREE, false, 0_usize);
        // Where the slide was at the last power of two of its steps: if it comes round, it comes round to there.
        let mut milestone = None;
        loop {
            let next = if has_walker { self.grid.board.step_or_fence(here, &self.steps.strides[kind]) } else { here };
            let class = self.steps.class_of[next.index()];
            if has_walker && class == Classes::FENCE {
                break;
            }
            let at = Standpoint { words: &words, here, mover };
            let Some((outcome, asked)) = self.steps.find(self.grid, &self.memories, at, kind, class) else {
                if self.steps.learn(self.evaluator, self.game, &mut self.memories, at, kind, class) {
                    continue;
                }
                return Walked::NeedsLiteral;
            };
            *is_flat &= !asked.places;
            let taken = match outcome {
                Outcome::Blocked => break,
                Outcome::Literal => return Walked::NeedsLiteral,
                Outcome::Taken(taken) => taken,
            };
            *is_flat = *is_flat && taken.changes.iter().all(|change| matches!(change, Change::Code { .. }));
            taken.apply(self.grid, &mut self.memories, &mut words, here);
            let Some(longer) = taken.added_to(timing) else { return Walked::NeedsLiteral };
            timing = longer;
            (here, is_changed, steps_taken) = (next, is_changed || !taken.changes.is_empty(), steps_taken + 1);
            self.memories.unmetered += 1;
            let Some(onward) = taken.slide else { break };
            (kind, *is_flat) = (onward, false);
            if milestone.as_ref().is_some_and(|(cell, by, memory)| (*cell, *by) == (here, kind) && *memory == words) {
                return Walked::Blocked;
            }
            if steps_taken >= 8 && steps_taken.is_power_of_two() {
                milestone = Some((here, kind, words.clone()));
            }
            if steps_taken > MOST_SLIDE_STEPS {
                return Walked::NeedsLiteral;
            }
        }
        match (steps_taken, timing.cost) {
            (0, _) => return Walked::Blocked,
            (_, ..0) => return Walked::NeedsLiteral,
            _ => {}
        }
        if !self.memories.walkers.is_empty() {
            self.memories.move_walker(&mut words, mover, here);
            is_changed = true;
        }
        is_changed = is_changed && !is_same(&words, self.memories.rows.row(state.memory));
        let memory = if is_changed { self.memories.rows.id(&words) } else { state.memory };
        Walked::Made(Packed { memory, cell: if self.memories.has_own_cell { here.0 } else { 0 } }, timing)
    }
}

impl Taken {
    /// Whether it only gives variables the values that they have.
    #[inline]
    fn is_idle(&self, words: &[u64]) -> bool {
        self.changes.iter().all(|change| matches!(change, Change::Code { field, keep, add } if field.get(words) & keep | add == field.get(words)))
    }

    #[inline]
    fn apply(&self, grid: &Grid, memories: &mut Memories, words: &mut Words, here: Cell) {
        for change in &self.changes {
            match change {
                Change::Code { field, keep, add } => {
                    let code = field.get(words) & keep | add;
                    field.set(words, code);
                }
                Change::Place { slot, at, value } => {
                    at.from(grid, here).into_iter().for_each(|place| memories.change_place(*slot, words, place, value));
                }
                Change::Places { slot, places, value } => {
                    memories.unmetered += places.len();
                    places.places().iter().for_each(|place| memories.change_place(*slot, words, place, value));
                }
            }
        }
    }

    /// The timing of a move with this step added to it, or `None` on overflow.
    #[inline]
    fn added_to(&self, so_far: Timing) -> Option<Timing> {
        let cost = match self.cost {
            Cost::Becomes(cost) => cost,
            Cost::Grows(more) => so_far.cost.checked_add(more)?,
        };
        Some(Timing {
            cost,
            earliest: so_far.earliest.max(self.timing.earliest),
            latest: so_far.latest.min(self.timing.latest),
        })
    }
}
