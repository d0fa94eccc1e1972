//! What probes have found out about one rule set. It outlives a board if the survey says that it may.

use std::sync::Arc;

use hashbrown::HashMap;

use super::automaton::Transitions;
use super::{Question, Row, Source, Spot, Survey, refuse};
use crate::board::Direction;
use crate::diagnostic::Result;
use crate::engine::Interner;
use crate::eval::Evaluator;
use crate::program::SlotId;
use crate::step::Game;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Known {
    /// What it was found with: the constants, and the ranges of the ints.
    assumed: (Vec<Value>, Vec<Option<(i64, i64)>>),
    /// A kind is what a cell has of each fact, and then of each slot.
    pub(super) kinds: Interner<Vec<Value>>,
    pub(super) bits: Interner<(SlotId, u8)>,
    pub(super) rows: HashMap<StepKind, Result<Arc<[Row]>>>,
    pub(super) transitions: Transitions,
}

/// A step, as far as the rules can tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StepKind {
    pub line: usize,
    pub heading: Direction,
    pub here: u32,
    pub next: u32,
    /// One bit for each fact: whether the edge that is crossed is in it.
    pub edges: u64,
}

impl Known {
    /// Forgets all that may not hold in this game.
    pub fn refresh(&mut self, evaluator: &mut Evaluator, game: &Game, survey: &Survey) -> Result<()> {
        let scope = game.fixed_scope();
        let constants = survey.constants.iter().map(|constant| evaluator.eval(constant, &scope));
        // On a board that wraps, its size decides which offsets are one place.
        let sides = game.board.sides.into_iter().filter(|_| game.board.shape.wraps).map(|it| Ok(Value::Int(it.into())));
        let assumed = (constants.chain(sides).collect::<Result<_>>()?, game.ranges.clone());
        if !survey.is_portable || self.assumed != assumed {
            *self = Self { assumed, ..Self::default() };
        }
        Ok(())
    }
}

impl StepKind {
    /// Answers a question about the board.
    pub fn answer(&self, kinds: &[Vec<Value>], survey: &Survey, question: &Question) -> Result<Value> {
        let &Question::Place { ref source, spot, wants_value } = question else {
            return refuse("a rule works with the walker's own position", None);
        };
        let (kind, column) = match (source, spot) {
            (Source::Fact(fact), _) if wants_value && !survey.facts[*fact].wants_value => {
                return refuse("a time depends on the cell", None);
            }
            (Source::Fact(fact), Spot::Side(side)) if side == self.heading && !wants_value => {
                return Ok((self.edges >> fact & 1 == 1).into());
            }
            (Source::Fact(fact), Spot::Cell(to)) if to == self.heading => (self.next, *fact),
            (Source::Fact(fact), Spot::Cell(Direction::STAY)) => (self.here, *fact),
            (Source::Slot(slot), Spot::Cell(to)) if to == self.heading => {
                (self.next, survey.facts.len() + slot.index())
            }
            (Source::Walkers | Source::Others, _) => return refuse("a rule looks at the other walkers", None),
            (Source::Layer(_), _) => return refuse("the state decides which layer a rule looks at", None),
            _ => return refuse("a rule looks further than the cell that it steps into", None),
        };
        let found = kinds[kind as usize].get(column).unwrap_or(&Value::None);
        Ok(if wants_value { found.clone() } else { Value::Bool(!found.is_none()) })
    }
}
