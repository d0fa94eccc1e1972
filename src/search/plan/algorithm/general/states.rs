//! The list that `states` and `deadends` give. It is often only counted, so its records are made when they are read.

use std::sync::Mutex;

use crate::base::interner::RowInterner;
use crate::base::pool::locked;
use crate::compile::program::{SlotId, Walkers};
use crate::data::board::Cell;
use crate::data::value::{CostUnit, List, Sequence, Value};
use crate::runtime::layout::Layout;
use crate::runtime::step::State;
use crate::search::engine::Packed;

/// The states are in the order of their costs.
pub(super) fn list(
    (layout, rows): (Layout, RowInterner),
    form: (Walkers, CostUnit),
    states: Vec<(Packed, i64)>,
) -> Value {
    List::computed(States { layout, rows, form, states, level: Mutex::default() }).into()
}

#[derive(Debug)]
struct States {
    layout: Layout,
    rows: RowInterner,
    form: (Walkers, CostUnit),
    states: Vec<(Packed, i64)>,
    /// The records of the states that have one cost, and where those start. Sorting the ties needs them all at once.
    level: Mutex<(usize, Vec<Value>)>,
}

impl Sequence for States {
    fn len(&self) -> u64 {
        self.states.len() as u64
    }

    fn get(&self, index: u64) -> Value {
        let (index, mut level) = (index as usize, locked(&self.level));
        if !(level.0..level.0 + level.1.len()).contains(&index) {
            let cost = self.states[index].1;
            let first = self.states.partition_point(|state| state.1 < cost);
            let ties = self.states[first..].iter().take_while(|state| state.1 == cost);
            let unpack = |state: Packed| self.layout.unpack(self.rows.row(state.valuation), Cell(state.cell));
            *level = (first, State::records(ties.map(|&(state, _)| (unpack(state), cost)), self.form));
        }
        level.1[index - level.0].clone()
    }

    fn field_in_any_order(&self, index: u64, field: usize) -> Value {
        let ((state, cost), (walkers, unit)) = (self.states[index as usize], self.form);
        let (row, cell) = (self.rows.row(state.valuation), Cell(state.cell));
        // A record has the walkers' cells, if there are any, then the cost, and then the slots.
        match (field + usize::from(walkers == Walkers::None), walkers) {
            (0, Walkers::One) => self.layout.walker(0, row, cell).0.into(),
            (0, _) => self.layout.unpack(row, cell).record(walkers, Value::None).part(0).clone(),
            (1, _) => unit.decode(cost),
            (slot, _) => self.layout.value(SlotId(slot as u32 - 2), row),
        }
    }
}
