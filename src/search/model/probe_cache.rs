//! What probes have found out about one rule set. It outlives a board if the read set says that it may.

use std::sync::Arc;

use hashbrown::HashMap;

use super::automaton::Transitions;
use super::{Question, ReadSet, Row, Source, Spot, Write, refuse};
use crate::base::interner::Interner;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::data::board::Direction;
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;

#[derive(Default)]
pub(crate) struct ProbeCache {
    /// What it was found with: each constant that had been worked out by then, the ranges of the ints, and the sides of
    /// a board that wraps, since those decide which offsets are one place.
    constants: Vec<Option<Value>>,
    ranges: Vec<Option<(i64, i64)>>,
    sides: Option<[u32; 3]>,
    /// A kind is what a cell has of each fixed layer, and then of each slot.
    pub(super) kinds: Interner<Vec<Value>>,
    pub(super) bits: Interner<(SlotId, u8)>,
    pub(super) rows: HashMap<StepKind, Result<Arc<[Row]>>>,
    /// The approaches of the last table, as steps into any one kind; and by kind, the rows of each of those.
    pub(super) approaches: Vec<StepKind>,
    pub(super) by_kind: Vec<Option<Entries>>,
    pub(super) transitions: Transitions,
}

/// The rows of a step into one kind of cell, by approach.
pub(super) type Entries = Arc<[Arc<[Row]>]>;

/// A step, as far as the rules can tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StepKind {
    pub line: usize,
    pub heading: Direction,
    pub here: u32,
    pub next: u32,
    /// One bit for each fixed layer: whether the edge that is crossed is in it.
    pub edges: u64,
}

impl ProbeCache {
    /// How many kinds of step have been probed.
    pub fn probes(&self) -> usize {
        self.rows.len() + self.transitions.probes()
    }

    /// Forgets all that may not hold in this problem, and lets `work` find out more.
    pub fn extend<T>(
        &mut self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        work: impl FnOnce(&mut Evaluator, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let (scope, sides) = (problem.fixed_scope(), problem.board.shape.wraps.then_some(problem.board.sides));
        let mut assumed =
            read_set.constants.iter().zip(&self.constants).filter_map(|(expr, it)| Some((expr, it.as_ref()?)));
        let still_holds = read_set.is_portable
            && (&self.ranges, self.sides) == (&problem.ranges, sides)
            && assumed.all(|(constant, value)| evaluator.eval(constant, &scope).is_ok_and(|found| found == *value));
        if !still_holds {
            *self = Self { ranges: problem.ranges.clone(), sides, ..Self::default() };
        }
        let result = work(evaluator, self);
        // A constant that no step has needed may take for ever.
        let needed = read_set
            .constants
            .iter()
            .map(|it| evaluator.may_have_needed(it, &scope).then(|| evaluator.eval(it, &scope)));
        match needed.map(Option::transpose).collect() {
            Ok(constants) => self.constants = constants,
            Err(_) => *self = Self::default(),
        }
        result
    }
}

impl StepKind {
    /// Applies a change of a layer to the kind of `next`. Is refused for a change anywhere else.
    pub fn mark(&self, kind: &mut [Value], write: &Write, problem: &Problem, read_set: &ReadSet) -> Result<()> {
        match write {
            Write::Place { slot, spot, value } if *spot == Spot::Cell(self.heading) => {
                kind[read_set.fixed_layers.len() + slot.index()] = value.clone();
            }
            Write::Place { slot, .. } | Write::Places { slot, .. } => {
                let name = &problem.rules.slot(*slot).name;
                return refuse(format!("a rule changes `{name}` elsewhere than at the cell that it steps into"), None);
            }
            Write::Variable(..) | Write::Members { .. } => {}
        }
        Ok(())
    }

    /// Answers a question about the board.
    pub fn answer(&self, kinds: &[Vec<Value>], read_set: &ReadSet, question: &Question) -> Result<Value> {
        let &Question::Place { ref source, spot, wants_value } = question else {
            return refuse("a rule works with the walker's own position", None);
        };
        let (kind, column) = match (source, spot) {
            (Source::FixedLayer(fixed_layer), _) if wants_value && !read_set.fixed_layers[*fixed_layer].wants_value => {
                // The classes know only whether a timer has the cell, which is enough where it has not.
                let is_absent = spot == Spot::Cell(self.heading) && kinds[self.next as usize][*fixed_layer].is_none();
                return if is_absent { Ok(Value::None) } else { refuse("a time depends on the cell", None) };
            }
            (Source::FixedLayer(fixed_layer), Spot::Side(side)) if side == self.heading && !wants_value => {
                return Ok((self.edges >> fixed_layer & 1 == 1).into());
            }
            (Source::FixedLayer(fixed_layer), Spot::Cell(to)) if to == self.heading => (self.next, *fixed_layer),
            (Source::FixedLayer(fixed_layer), Spot::Cell(Direction::STAY)) => (self.here, *fixed_layer),
            (Source::Slot(slot), Spot::Cell(to)) if to == self.heading => {
                (self.next, read_set.fixed_layers.len() + slot.index())
            }
            (Source::Walkers | Source::Others, _) => return refuse("a rule looks at the other walkers", None),
            (Source::Layer(_), _) => return refuse("the state decides which layer a rule looks at", None),
            _ => return refuse("a rule looks further than the cell that it steps into", None),
        };
        let found = kinds[kind as usize].get(column).unwrap_or(&Value::None);
        Ok(if wants_value { found.clone() } else { Value::Bool(!found.is_none()) })
    }
}
