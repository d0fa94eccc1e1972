//! Where the walkers stand, the variables, and the layers that rules change.

use smallvec::SmallVec;

use crate::base::stop::Result;
use crate::compile::program::{SlotId, StepName, Walkers};
use crate::data::board::Cell;
use crate::data::value::{CostUnit, Layer, PlaceKind, Places, Value};
use crate::runtime::eval::Situation;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct State {
    /// Sorted between moves, so that walkers with equal values are interchangeable.
    pub walkers: SmallVec<[Walker; 1]>,
    pub slots: SmallVec<[Value; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Walker {
    /// That of the cell that it started on, or `none`.
    pub value: Value,
    pub cell: Cell,
}

impl State {
    pub fn new(walkers: impl IntoIterator<Item = Walker>, slots: impl IntoIterator<Item = Value>) -> Self {
        let mut state = Self { walkers: walkers.into_iter().collect(), slots: slots.into_iter().collect() };
        state.walkers.sort();
        state
    }

    /// See [`Value::bulk`].
    pub fn bulk(&self) -> usize {
        self.walkers.len() + self.slots.iter().map(Value::bulk).sum::<usize>()
    }

    /// In reading order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self.walkers.iter().map(|walker| walker.cell).collect();
        cells.sort();
        cells
    }

    /// Whether this is the other state, which may lack the walkers' values: plans drop those that no rule reads.
    pub fn fits(&self, other: &Self) -> bool {
        let lacks_values = other.walkers.iter().all(|walker| walker.value.is_none());
        self.slots == other.slots
            && if lacks_values { self.cells() == other.cells() } else { self.walkers == other.walkers }
    }

    pub fn record(self, walkers: Walkers, cost: Value) -> Value {
        let at = match walkers {
            Walkers::None => None,
            Walkers::One => Some(self.walkers[0].cell.into()),
            Walkers::Each => Some(Value::list(self.cells().into_iter().map(Value::from).collect())),
        };
        Value::tuple(at.into_iter().chain([cost]).chain(self.slots).collect())
    }

    /// The list that `states` gives: cheapest first, and then by the fields in their order.
    pub fn records(states: impl IntoIterator<Item = (Self, i64)>, (walkers, unit): (Walkers, CostUnit)) -> Vec<Value> {
        let record = |(state, cost): (Self, i64)| (cost, state.record(walkers, unit.decode(cost)));
        let mut records: Vec<(i64, Value)> = states.into_iter().map(record).collect();
        records.sort_unstable();
        records.into_iter().map(|(_, record)| record).collect()
    }
}

/// A state, and the walker that is about to move.
pub(super) struct Standing<'s> {
    pub state: &'s State,
    pub mover: Option<usize>,
}

impl Standing<'_> {
    /// Where walkers share a cell, it has the value of the mover, or else the least.
    pub fn layer(&self, with_mover: bool) -> Layer {
        let walkers = &self.state.walkers;
        let others = walkers.iter().enumerate().filter(|(index, _)| Some(*index) != self.mover).map(|it| it.1);
        let chosen = self.mover.filter(|_| with_mover).map(|mover| &walkers[mover]).into_iter().chain(others);
        match walkers.first().is_some_and(|walker| !walker.value.is_none()) {
            true => Layer::valued(PlaceKind::Cell, chosen.map(|it| (it.cell.0, it.value.clone())).collect()),
            false => Layer::of_cells(chosen.map(|walker| walker.cell.0).collect::<Places>()),
        }
    }
}

impl Situation for Standing<'_> {
    fn slot(&self, slot: SlotId) -> Result<Value> {
        Ok(self.state.slots[slot.index()].clone())
    }

    fn step(&self, name: StepName) -> Result<Value> {
        Ok(match name {
            StepName::Here => self.mover.map(|mover| self.state.walkers[mover].cell).into(),
            StepName::Walkers | StepName::Others => self.layer(name == StepName::Walkers).into(),
            _ => Value::None,
        })
    }
}
