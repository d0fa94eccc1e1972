//! A move that is under way.

use super::state::Standing;
use super::trace::Trace;
use super::{State, Timing};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Rule, SlotId, StepName};
use crate::data::board::{Board, Cell, Direction, Shape};
use crate::data::value::Value;
use crate::runtime::eval::Situation;

#[derive(Clone)]
pub(super) struct Draft<'b, 'g> {
    pub board: &'b Board,
    pub state: State,
    pub mover: Option<usize>,
    /// The direction of this step, which stays when the rules change `dir`.
    pub heading: Direction,
    pub next: Option<Cell>,
    /// Where the step ends: `next`, unless it jumps.
    pub landing: Option<Cell>,
    pub slides: bool,
    pub has_halted: bool,
    pub phase: Phase,
    /// The number of the `move` line.
    pub line: usize,
    pub dir: Value,
    pub cost: Value,
    /// The action that last set the cost.
    pub cost_set_at: Span,
    pub label: Label,
    /// The waits and the deadlines so far, or `None` after a wait that never ends.
    pub timing: Option<Timing>,
    /// The stack of the innermost [`ActionKind::Jobs`](crate::compile::program::ActionKind::Jobs) that is running.
    pub jobs: Vec<Value>,
    pub trace: Option<Box<Trace<'b, 'g>>>,
}

/// Which rules a step selects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// All of them.
    Whole,
    /// None: these are the actions of a `move all` line.
    Line,
    /// Those that fire for each walker of a `move all`.
    Walker,
    /// Those that fire once, after all the walkers of a `move all`.
    Closing,
}

impl Phase {
    pub fn selects(self, rule: &Rule) -> bool {
        self == Self::Whole || self == if rule.is_per_walker { Self::Walker } else { Self::Closing }
    }
}

/// Most labels are never looked at, so the usual one is not spelled out.
#[derive(Clone, Debug)]
pub(crate) enum Label {
    Usual(Direction),
    Changed(Value),
}

impl Label {
    /// On hexagons, `U` and `D` would mislead.
    pub fn usual(shape: Shape, direction: Direction) -> Self {
        match shape.is_hex.then(|| shape.name_of(direction)).flatten() {
            Some(name) => Self::Changed(Value::text(name)),
            None => Self::Usual(direction),
        }
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Usual(direction) => Value::text(direction.label()),
            Self::Changed(value) => value.clone(),
        }
    }
}

impl Draft<'_, '_> {
    pub fn here(&self) -> Option<Cell> {
        self.mover.map(|mover| self.state.walkers[mover].cell)
    }

    /// Begins a step. Returns false if it would leave the board.
    pub fn aim(&mut self, direction: Direction) -> bool {
        self.next = self.here().and_then(|here| self.board.step(here, direction));
        (self.heading, self.landing, self.slides) = (direction, self.next, false);
        self.next.is_some() || self.mover.is_none()
    }
}

impl Situation for Draft<'_, '_> {
    fn slot(&self, slot: SlotId) -> Result<Value> {
        Ok(self.state.slots[slot.index()].clone())
    }

    fn step(&self, name: StepName) -> Result<Value> {
        Ok(match name {
            StepName::Next => self.next.into(),
            StepName::Beyond => self.next.and_then(|next| self.board.step(next, self.heading)).into(),
            StepName::Crossed => self.here().and_then(|here| self.board.edge(here, self.heading)).into(),
            StepName::Dir => self.dir.clone(),
            StepName::Cost => self.cost.clone(),
            StepName::Label => self.label.value(),
            StepName::Here | StepName::Walkers | StepName::Others => {
                return Standing { state: &self.state, mover: self.mover }.step(name);
            }
        })
    }
}
