//! The state that a step works on, the log by which its changes are undone, and the moves that have come of it.
//!
//! In a search the state is a packed row, and a layer is made whole only when some instruction needs it so. In a `run` the
//! variables and layers are whole values, and the row has only the walkers.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::choices::ChoicePoint;
use super::rays::Sweeps;
use crate::base::diagnostic::Span;
use crate::compile::program::SlotId;
use crate::data::board::Cell;
use crate::data::value::{CostUnit, Layer, PlaceKind, Places, Value};
use crate::runtime::eval::compiled::code::StepEnd;
use crate::runtime::layout::{LayerField, Layout, UndoLog};
use crate::runtime::step::{Problem, Timing};

/// Where a move has led.
#[derive(Clone, Copy)]
pub(crate) struct Successor {
    pub landing: Cell,
    /// Where its row starts in [`Workspace::rows`], or [`Self::SAME_ROW`].
    pub(super) row: u32,
    pub timing: Timing,
}

impl Successor {
    pub(super) const SAME_ROW: u32 = u32::MAX;
}

/// What a slot or one of its places holds. The log has the values from before each change.
#[derive(Clone)]
pub(super) enum Change {
    Whole(usize, Value),
    /// A place that a plain layer has holds `true`.
    Place(usize, u32, Value),
    /// The latest of [`Workspace::turns`] has been added.
    Turn,
}

/// All that decides how a loop or a slide goes on: the values of some registers and the whole slots, and the row.
pub(super) type Position = (Vec<Value>, Vec<u64>);

pub(in crate::runtime::eval::compiled) struct Workspace {
    pub(super) layout: Layout,
    pub(super) row: Vec<u64>,
    row_log: UndoLog,
    /// Whether `slots` is the state, and not a cache of the layers in the row.
    pub(super) is_in_place: bool,
    /// The value of each slot. In a cache, `none` stands for a layer that has not been made.
    pub(super) slots: Vec<Value>,
    has_cached_layers: bool,
    is_valued: Vec<bool>,
    pub(super) log: Vec<Change>,
    /// The length of the part of the log that stays, since its move is the one that a `run` makes.
    pub(super) kept: usize,
    /// The walker that `others` leaves out, and the cell that it has come to.
    pub mover: Option<(usize, Cell)>,

    pub(super) choices: Vec<ChoicePoint>,
    /// The registers that the choice points will restore, end to end.
    pub(super) saved: Vec<Value>,
    /// The turns that the slides of this move have taken.
    pub(super) turns: IndexSet<Position, foldhash::fast::FixedState>,
    /// The position of each `while` at the last power of two of its rounds, by the place of its instruction.
    pub(super) milestones: HashMap<usize, Position>,

    pub(super) successors: Vec<Successor>,
    /// The rows of those successors that have changed it, end to end.
    pub(super) rows: Vec<u64>,
    /// In a `run`: the changes that each successor makes, as a range of `outcomes`.
    pub(super) outcome_ranges: Vec<Range<usize>>,
    pub(super) outcomes: Vec<Change>,
    /// In a `run`: the total cost so far, and whether no other walker is tried after this one.
    pub(super) total: i64,
    pub(super) is_last_mover: bool,
    pub(super) unit: CostUnit,
    /// The place of the search in the file.
    pub(super) span: Span,

    /// Whether states are expanded cheapest first, and only for the least cost of what they lead to.
    pub(super) wants_least_costs: bool,
    /// The number of the row, if that is so and the row does not hold the walker's cell.
    pub(super) valuation: Option<u32>,
    /// How many states have passed each site with each key, cost and valuation.
    repeats: HashMap<(u16, [Value; 2], u32), u8>,
    pub(super) sweeps: Sweeps,
    /// The slot and the place of each read and write of a changing layer, if they are recorded.
    pub(super) accesses: Option<Vec<(usize, u32)>>,
}

impl Workspace {
    pub(super) fn new(problem: &Problem, layout: Layout) -> Self {
        let slots = &problem.rules.slots;
        Self {
            row: vec![0; layout.width()],
            layout,
            row_log: UndoLog::new(),
            is_in_place: false,
            slots: vec![Value::None; slots.len()],
            has_cached_layers: false,
            is_valued: slots.iter().map(|slot| slot.ty.carried().is_some()).collect(),
            log: Vec::new(),
            kept: 0,
            mover: None,
            choices: Vec::new(),
            saved: Vec::new(),
            turns: IndexSet::default(),
            milestones: HashMap::new(),
            successors: Vec::new(),
            rows: Vec::new(),
            outcome_ranges: Vec::new(),
            outcomes: Vec::new(),
            total: 0,
            is_last_mover: false,
            unit: problem.rules.unit,
            span: problem.span,
            wants_least_costs: false,
            valuation: None,
            repeats: HashMap::new(),
            sweeps: Sweeps::default(),
            accesses: None,
        }
    }

    /// Takes the row of another state.
    #[inline]
    pub(super) fn load(&mut self, row: &[u64]) {
        self.row.iter_mut().zip(row).for_each(|(word, new)| *word = *new);
        if std::mem::take(&mut self.has_cached_layers) {
            self.slots.fill(Value::None);
        }
    }

    /// Forgets a move that an error has cut short.
    #[cold]
    pub(super) fn abandon(&mut self) {
        self.choices.clear();
        self.saved.clear();
        self.undo_to(0);
    }

    #[inline(always)]
    pub fn variable(&self, slot: usize) -> Value {
        if self.is_in_place { self.slots[slot].clone() } else { self.layout.value(SlotId(slot as u32), &self.row) }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, slot: usize, place: u32) {
        if let Some(accesses) = &mut self.accesses {
            accesses.push((slot, place));
        }
    }

    #[inline(always)]
    pub fn has(&mut self, slot: usize, place: u32) -> bool {
        if self.is_in_place {
            return matches!(&self.slots[slot], Value::Layer(layer) if layer.contains(place));
        }
        self.record(slot, place);
        self.layout.layer(slot).code(&self.row, place) != 0
    }

    #[inline(always)]
    pub fn value_at(&mut self, slot: usize, place: u32) -> Value {
        match &self.slots[slot] {
            Value::Layer(layer) if self.is_in_place => layer.int_at(place).map_or_else(|| layer.get(place), Value::Int),
            _ => {
                self.record(slot, place);
                self.layout.layer(slot).value(&self.row, place)
            }
        }
    }

    /// Whether making a layer whole takes far longer than reading so many of its places.
    pub fn is_dear_to_load(&self, slot: usize, reads: u64) -> bool {
        const MEMBERS_PER_READ: u64 = 4;
        let is_large =
            |field: &LayerField| field.is_large() && field.count(&self.row) as u64 / MEMBERS_PER_READ >= reads;
        self.accesses.is_some() || self.slots[slot].is_none() && is_large(self.layout.layer(slot))
    }

    /// A changing layer as a whole.
    pub fn layer(&mut self, slot: usize) -> &Value {
        if self.slots[slot].is_none() {
            // A layer that is made before any change holds for every move from this state.
            if !self.row_log.is_empty() {
                self.log.push(Change::Whole(slot, Value::None));
            }
            (self.slots[slot], self.has_cached_layers) = (self.layout.value(SlotId(slot as u32), &self.row), true);
        }
        &self.slots[slot]
    }

    /// Whether a write to this layer would copy it, because something else holds it.
    #[inline(always)]
    pub fn is_shared(&self, slot: usize) -> bool {
        self.is_in_place && !matches!(&self.slots[slot], Value::Layer(layer) if layer.is_wholly_unshared())
    }

    /// Gives a place a value, or for `none` takes it out. `None` if the fields are too narrow.
    #[inline(never)]
    pub fn write(&mut self, slot: usize, place: u32, value: &Value) -> Option<()> {
        if self.is_in_place {
            let before = self.piece(slot, place);
            if before != *value {
                self.put(slot, place, value);
                self.log.push(Change::Place(slot, place, before));
            }
            return Some(());
        }
        self.record(slot, place);
        self.layout.layer_mut(slot).write(&mut self.row, place, value, &mut self.row_log)?;
        if !self.slots[slot].is_none() {
            self.set_whole(slot, Value::None);
        }
        Some(())
    }

    /// What a whole layer has at a place, in the form of a [`Change::Place`].
    #[inline]
    fn piece(&self, slot: usize, place: u32) -> Value {
        match &self.slots[slot] {
            Value::Layer(layer) if self.is_valued[slot] => {
                layer.int_at(place).map_or_else(|| layer.get(place), Value::Int)
            }
            Value::Layer(layer) if layer.contains(place) => Value::Bool(true),
            _ => Value::None,
        }
    }

    #[inline]
    fn put(&mut self, slot: usize, place: u32, piece: &Value) {
        if let Value::Layer(layer) = &mut self.slots[slot] {
            layer.put_at(place, (self.is_valued[slot] || piece.is_none()).then_some(piece));
        }
    }

    /// Replaces a changing layer. `None` if the fields are too narrow.
    pub(super) fn replace(&mut self, slot: usize, layer: Layer) -> Option<()> {
        if !self.is_in_place {
            self.layout.layer_mut(slot).replace(&mut self.row, &layer, &mut self.row_log)?;
            self.has_cached_layers = true;
        }
        self.set_whole(slot, layer.into());
        Some(())
    }

    #[inline]
    pub(super) fn set_whole(&mut self, slot: usize, value: Value) {
        self.log.push(Change::Whole(slot, std::mem::replace(&mut self.slots[slot], value)));
    }

    /// The lengths of both logs, as one int.
    #[inline]
    pub fn mark(&self) -> i64 {
        (self.row_log.len() as i64) << 32 | self.log.len() as i64
    }

    #[inline(always)]
    pub fn undo_to(&mut self, mark: i64) {
        while self.row_log.len() > (mark >> 32) as usize
            && let Some((index, word)) = self.row_log.pop()
        {
            self.row[index] = word;
        }
        if !self.log.is_empty() {
            self.undo_changes((mark as u32 as usize).max(self.kept));
        }
    }

    #[inline(never)]
    fn undo_changes(&mut self, length: usize) {
        while self.log.len() > length
            && let Some(change) = self.log.pop()
        {
            match change {
                Change::Whole(slot, before) => self.slots[slot] = before,
                Change::Place(slot, place, before) => self.put(slot, place, &before),
                Change::Turn => _ = self.turns.pop(),
            }
        }
    }

    /// Whether the changes in the log, taken together, leave the slots as they were.
    pub(super) fn is_as_before(&self) -> bool {
        // Only the first change of each slot or place has the value from before the move.
        let (mut places, mut wholes) = (HashSet::new(), SmallVec::<[usize; 8]>::new());
        let is_replaced = |slot: usize| self.log.iter().any(|it| matches!(*it, Change::Whole(own, _) if own == slot));
        let replaced: SmallVec<[bool; 16]> = (0..self.slots.len()).map(is_replaced).collect();
        self.log.iter().enumerate().all(|(index, change)| match *change {
            Change::Whole(slot, ref before) if !wholes.contains(&slot) => {
                wholes.push(slot);
                let mut before = before.clone();
                for earlier in self.log[..index].iter().rev() {
                    if let (Change::Place(own, place, piece), Value::Layer(layer)) = (earlier, &mut before)
                        && *own == slot
                    {
                        layer.put_at(*place, (self.is_valued[slot] || piece.is_none()).then_some(piece));
                    }
                }
                before == self.slots[slot]
            }
            Change::Place(slot, place, ref before) if !replaced[slot] && !places.contains(&(slot, place)) => {
                *before == self.piece(slot, place) && places.insert((slot, place))
            }
            _ => true,
        })
    }

    pub(super) fn position(&self, registers: impl Iterator<Item = Value>) -> Position {
        (registers.chain(self.slots.iter().filter(|_| self.is_in_place).cloned()).collect(), self.row.clone())
    }

    #[inline]
    pub fn walker_cell(&self, walker: usize) -> Cell {
        self.layout.walker(walker, &self.row, Cell(0)).0
    }

    #[inline]
    pub fn walker_count(&self) -> usize {
        self.layout.walker_count()
    }

    /// Moves a walker under `move all`.
    #[inline]
    pub fn place_walker(&mut self, walker: usize, cell: Cell) {
        self.layout.place_walker(&mut self.row, walker, cell, &mut self.row_log);
    }

    /// The walkers where they stand now, the mover first. The others ascend by value, so the first on a cell is the one
    /// whose value `walkers` has there.
    #[inline]
    fn walkers(&self, with_mover: bool) -> impl Iterator<Item = (Cell, &Value)> {
        let walker = |index: usize| self.layout.walker(index, &self.row, Cell(0));
        let mover = self.mover.filter(|&(index, _)| with_mover && index < self.walker_count());
        let others = (0..self.walker_count()).filter(|&index| self.mover.is_none_or(|(mover, _)| mover != index));
        mover.map(move |(index, cell)| (cell, walker(index).1)).into_iter().chain(others.map(walker))
    }

    /// The value of the walker on a cell, `true` if it has no value, or `none` if there is no walker.
    #[inline(never)]
    pub fn walker_at(&self, cell: Cell, with_mover: bool) -> Value {
        match self.walkers(with_mover).find(|(own, _)| *own == cell) {
            Some((_, Value::None)) => Value::Bool(true),
            found => found.map(|(_, value)| value.clone()).into(),
        }
    }

    /// Sets a register to the layer `walkers`, or without the mover to `others`.
    #[inline(never)]
    pub fn load_walkers(&self, with_mover: bool, register: &mut Value) {
        if !self.layout.walker(0, &self.row, Cell(0)).1.is_none() {
            let pairs = self.walkers(with_mover).map(|(cell, value)| (cell.0, value.clone()));
            return *register = Layer::valued(PlaceKind::Cell, pairs.collect()).into();
        }
        let mut cells = SmallVec::new();
        self.walkers(with_mover).for_each(|(cell, _)| cells.push(cell.0));
        register.set_to_cells(Places::from_unsorted(cells));
    }

    pub(super) fn remembers_moves(&self) -> bool {
        !self.repeats.is_empty() || !self.sweeps.is_unused()
    }

    /// Two states must pass, since a move to the walker's own cell is no step into it.
    pub(super) fn is_repeat(&mut self, site: u16, key_and_cost: [Value; 2]) -> bool {
        self.valuation.is_some_and(|valuation| {
            let times = self.repeats.entry((site, key_and_cost, valuation)).or_insert(0);
            *times = times.saturating_add(1);
            *times > 2
        })
    }

    /// Ends a move that has changed nothing but the walker's cell. Returns false, having done nothing, for any other.
    #[inline(always)]
    pub fn emit_plain(&mut self, landing: Cell, cost: i64) -> bool {
        let is_plain = self.row_log.is_empty() & !self.is_in_place;
        if is_plain {
            self.successors.push(Successor {
                landing,
                row: Successor::SAME_ROW,
                timing: Timing { cost, ..Timing::FREE },
            });
        }
        is_plain
    }

    /// Ends a move, unless its cost or its wait is `none`. `None` if the cost is negative or a field is too narrow.
    #[inline(never)]
    pub fn emit(&mut self, end: &StepEnd, regs: &[Value]) -> Option<()> {
        let (Some(cost), Some(earliest)) = (regs[end.cost.index()].int(), regs[end.earliest.index()].int()) else {
            return Some(());
        };
        let latest = regs[end.deadline.index()].int().map_or(i64::MAX, |deadline| deadline.saturating_sub(1));
        let timing = (cost >= 0 || self.unit == CostUnit::Signed).then_some(Timing { cost, earliest, latest })?;
        if self.is_in_place && timing.after(self.total, self.unit).is_some_and(|total| total > latest) {
            return Some(());
        }
        let start = self.rows.len();
        self.row.iter().for_each(|&word| self.rows.push(word));
        let mut is_changed = !self.row_log.is_empty();
        if self.is_in_place {
            self.note_outcome(end, regs);
        } else {
            for &(slot, reg) in &end.variables {
                self.layout.store(slot.index(), &mut self.rows[start..], &regs[reg.index()])?;
            }
            is_changed = is_changed || !crate::base::interner::is_same(&self.rows[start..], &self.row);
        }
        if !is_changed {
            self.rows.truncate(start);
        }
        let landing = regs[end.landing.index()].cell().unwrap_or_default();
        self.successors.push(Successor {
            landing,
            row: if is_changed { start as u32 } else { Successor::SAME_ROW },
            timing,
        });
        Some(())
    }

    /// Notes what a move of a `run` has made of the slots. If no other move can be open, its layers simply stay.
    fn note_outcome(&mut self, end: &StepEnd, regs: &[Value]) {
        let start = self.outcomes.len();
        if end.is_last && self.is_last_mover && self.choices.is_empty() && self.successors.is_empty() {
            self.kept = self.log.len();
        } else {
            for change in &self.log {
                let outcome = match *change {
                    Change::Whole(slot, _) => Change::Whole(slot, self.slots[slot].clone()),
                    Change::Place(slot, place, _) => Change::Place(slot, place, self.piece(slot, place)),
                    Change::Turn => continue,
                };
                self.outcomes.push(outcome);
            }
        }
        for &(slot, reg) in &end.variables {
            self.outcomes.push(Change::Whole(slot.index(), regs[reg.index()].clone()));
        }
        self.outcome_ranges.push(start..self.outcomes.len());
    }

    /// Gives a successor's row the walker's new cell, where that is kept there.
    #[inline]
    pub(super) fn move_walker_of(&mut self, successor: usize, mover: usize, moves_all: bool) -> &mut [u64] {
        let successor = &mut self.successors[successor];
        if successor.row == Successor::SAME_ROW {
            successor.row = self.rows.len() as u32;
            self.row.iter().for_each(|&word| self.rows.push(word));
        }
        let row = &mut self.rows[successor.row as usize..][..self.row.len()];
        if self.layout.walkers_in_row() > 0 {
            self.layout.move_walker(row, mover, successor.landing);
        }
        if moves_all {
            self.layout.sort_walkers(row);
        }
        row
    }
}
