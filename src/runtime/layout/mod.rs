//! The layout of a state in words. It is decided once for each search.
//!
//! A state is one walker's cell and a *valuation*: a row of words with the variables, the changing layers, and the
//! walkers if there are several.

mod features;
mod layer;
mod palette;
mod trie;

use smallvec::SmallVec;

use crate::base::interner::Interner;
use crate::base::stop::{Refusal, Stop};
use crate::compile::program::{SearchKind, Slot, SlotId, SlotKind, StepName, Walkers};
use crate::data::board::Cell;
use crate::data::value::{Grid, Type, Value, copy_of};
use crate::runtime::step::{Problem, State, Walker};
pub(crate) use layer::{LayerField, Relabelling, UndoLog};
use palette::Palette;

/// How many bits a field gets whose values are not known beforehand. A search starts again if that proves too few.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FieldWidth {
    Narrow = 4,
    Medium = 8,
    Wide = 32,
}

impl FieldWidth {
    pub fn wider(self) -> Option<Self> {
        [Self::Medium, Self::Wide].into_iter().find(|&wider| wider as u8 > self as u8)
    }
}

/// Some bits of one word of a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    #[inline]
    pub fn get(self, row: &[u64]) -> u64 {
        row[self.word] >> self.shift & self.mask
    }

    #[inline]
    pub fn set(self, row: &mut [u64], code: u64) {
        row[self.word] = row[self.word] & !(self.mask << self.shift) | code << self.shift;
    }
}

/// Hands out the bits of a row.
#[derive(Default)]
struct Allocator {
    bits: usize,
}

impl Allocator {
    /// A field lies within one word, or else starts at the start of one.
    fn field(&mut self, bits: usize) -> Field {
        let bits = bits.max(1);
        let first = if self.bits % 64 + bits > 64 { self.bits.next_multiple_of(64) } else { self.bits };
        self.bits = if bits > 64 { (first + bits).next_multiple_of(64) } else { first + bits };
        Field { word: first / 64, shift: (first % 64) as u32, mask: u64::MAX >> (64 - bits.min(64)) }
    }
}

/// How a variable's values become codes.
#[derive(Clone, Debug)]
enum Coding {
    /// As the distance from the least value.
    Int(i64),
    Mask,
    /// For these two, `none` is 0, and any other value is its number plus 1.
    Bool,
    Cell,
    Palette(Palette),
    /// As its number among [`Layout::compounds`].
    Compound,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// The field of each variable. The changing layers have the slots after these.
    variables: Vec<(Field, Coding)>,
    layers: Vec<LayerField>,
    /// Empty where the cell is kept beside the row. Each code is the rank of a value and then a cell, and they ascend.
    walkers: Vec<Field>,
    /// The values that walkers carry, ascending; just `none` if they carry none that matters.
    carried: Vec<Value>,
    cell_bits: u32,
    /// Whether there is one walker, whose cell is kept beside the row.
    pub has_own_cell: bool,
    /// How many bits of a row are in use.
    pub bits: usize,
    /// The number of cell indexes on the board.
    cells: usize,
    /// The values that compound variables have had.
    compounds: Interner<Value>,
}

impl Layout {
    /// `walkers` may be `One` where the problem has several, to move them one at a time.
    pub fn new(problem: &Problem, grid: &Grid, walkers: Walkers, until_reads_walkers: bool, width: FieldWidth) -> Self {
        Self::of_slots(problem, grid, walkers, until_reads_walkers, width, &problem.rules.slots)
    }

    /// For a `run`, which has one state, and keeps its variables and layers whole.
    pub fn of_walkers(problem: &Problem, grid: &Grid) -> Self {
        Self::of_slots(problem, grid, problem.rules.walkers, true, FieldWidth::Narrow, &[])
    }

    fn of_slots(
        problem: &Problem,
        grid: &Grid,
        walkers: Walkers,
        until_reads_walkers: bool,
        width: FieldWidth,
        slots: &[Slot],
    ) -> Self {
        let rules = problem.rules;
        // Under `move all`, the values decide the order in which the walkers step. After `at start`, they may be all that
        // tells two starts apart.
        let values_matter = rules.reads.step(StepName::Walkers)
            || rules.lines.iter().any(|line| line.moves_all || line.is_opening)
            || rules.reads.step(StepName::Others)
            || until_reads_walkers
            || matches!(problem.search.kind, SearchKind::States | SearchKind::Deadends);
        let is_valued = values_matter && problem.start.values().is_some() && problem.search.kind != SearchKind::Regions;
        let mut carried: Vec<Value> =
            if is_valued { problem.start.entries().map(|it| it.1).collect() } else { vec![Value::None] };
        carried.sort();
        carried.dedup();
        let has_own_cell = walkers == Walkers::One && carried.len() <= 1;
        let count = if walkers == Walkers::Each {
            problem.start.len()
        } else {
            usize::from(walkers == Walkers::One && !has_own_cell)
        };

        let mut row = Allocator::default();
        let cell_bits = bits_for(grid.board.frame() as u64);
        let walker_bits = cell_bits + bits_for(carried.len().saturating_sub(1) as u64);
        let walkers = (0..count).map(|_| row.field(walker_bits)).collect();
        let (mut variables, mut layers) = (Vec::new(), Vec::new());
        for (id, slot) in (0..).map(SlotId).zip(slots) {
            let (bits, coding) = match (&slot.kind, problem.ranges[id.index()], &slot.ty) {
                (SlotKind::Layer(_), ..) => {
                    layers.push(LayerField::new(problem, grid, id, width, &mut row));
                    continue;
                }
                (_, Some((least, most)), _) => (bits_for(most.abs_diff(least)), Coding::Int(least)),
                (SlotKind::Set, ..) => (64, Coding::Mask),
                (SlotKind::Compound, ..) => (32, Coding::Compound),
                (.., Type::Bool) => (2, Coding::Bool),
                (.., Type::Cell) => (cell_bits, Coding::Cell),
                _ => (width as usize, Coding::Palette(Palette::new(width as u32))),
            };
            variables.push((row.field(bits), coding));
        }
        Self {
            variables,
            layers,
            walkers,
            carried,
            cell_bits: cell_bits as u32,
            has_own_cell,
            bits: row.bits,
            cells: grid.board.frame(),
            compounds: Interner::default(),
        }
    }

    /// The number of words in a row.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(64).max(1)
    }

    /// Whether each place of each changing layer has bits of its own in the row.
    pub fn is_flat(&self) -> bool {
        !self.layers.iter().any(LayerField::is_large)
    }

    /// A copy for another thread, which has met no compound values yet. `None` unless it [is flat](Self::is_flat).
    pub fn fork(&self) -> Option<Self> {
        self.is_flat().then(|| Self {
            variables: self.variables.clone(),
            layers: self.layers.clone(),
            walkers: self.walkers.clone(),
            carried: self.carried.clone(),
            compounds: Interner::default(),
            ..*self
        })
    }

    /// The number of codes that the palettes have handed out. A fork means the same by its codes until it hands out another.
    pub fn palette_codes(&self) -> usize {
        let of_variable = |(_, coding): &(Field, Coding)| if let Coding::Palette(it) = coding { it.len() } else { 0 };
        self.variables.iter().map(of_variable).chain(self.layers.iter().map(LayerField::palette_codes)).sum()
    }

    pub fn has_compounds(&self) -> bool {
        self.variables.iter().any(|(_, coding)| matches!(coding, Coding::Compound))
    }

    /// The values that compound variables have had, by their codes.
    pub fn compounds(&self) -> &[Value] {
        &self.compounds.items
    }

    /// The same, and forgets them.
    pub fn take_compounds(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.compounds).items
    }

    /// Gives this layout's codes to a row from one whose [compounds](Self::compounds) are these.
    pub fn adopt(&mut self, row: &mut [u64], compounds: &[Value]) {
        for (field, _) in self.variables.iter().filter(|(_, coding)| matches!(coding, Coding::Compound)) {
            field.set(row, self.compounds.id_of(&compounds[field.get(row) as usize]).into());
        }
    }

    /// The field of a changing layer.
    #[inline(always)]
    pub fn layer(&self, slot: usize) -> &LayerField {
        &self.layers[slot - self.variables.len()]
    }

    #[inline(always)]
    pub fn layer_mut(&mut self, slot: usize) -> &mut LayerField {
        &mut self.layers[slot - self.variables.len()]
    }

    /// Whether some field has met more values than it has room for.
    pub fn is_too_narrow(&self) -> bool {
        self.layers.iter().any(LayerField::is_too_narrow)
            || self.variables.iter().any(|(_, coding)| matches!(coding, Coding::Palette(palette) if palette.is_full))
    }

    /// Gives a variable a value, which for an int must be in its range. `None` if the field is too narrow.
    #[inline]
    pub fn store(&mut self, slot: usize, row: &mut [u64], value: &Value) -> Option<()> {
        let (field, coding) = &mut self.variables[slot];
        let code = match (coding, value) {
            (Coding::Int(least), _) => value.int()?.abs_diff(*least),
            (Coding::Mask, _) => value.to_mask(),
            (Coding::Bool, &Value::Bool(truth)) => u64::from(truth) + 1,
            (Coding::Cell, Value::Cell(cell)) => u64::from(cell.0) + 1,
            (Coding::Bool | Coding::Cell, _) => 0,
            (Coding::Palette(palette), _) => palette.code(value)?,
            (Coding::Compound, _) => self.compounds.id_of(value).into(),
        };
        field.set(row, code);
        Some(())
    }

    /// What a changing layer has at a place: its value, or `true` on a plain layer. Layers are counted from 0.
    pub fn piece(&self, row: &[u64], layer: usize, place: u32) -> Option<Value> {
        let field = &self.layers[layer];
        let value = Some(field.value(row, place)).filter(|value| !value.is_none());
        (field.code(row, place) != 0).then(|| value.unwrap_or(Value::Bool(true)))
    }

    /// `None` if the fields are too narrow.
    pub fn put_piece(&mut self, row: &mut [u64], layer: usize, place: u32, piece: &Value) -> Option<()> {
        self.layers[layer].write(row, place, piece, &mut UndoLog::new())
    }

    /// The field of an int variable, which holds its distance from the least value of its range.
    pub fn field_of(&self, slot: SlotId) -> Field {
        self.variables[slot.index()].0
    }

    pub fn clear_layers(&self, row: &mut [u64]) {
        self.layers.iter().for_each(|layer| layer.clear(row, &mut UndoLog::new()));
    }

    /// See [`LayerField::relabelling`].
    pub fn relabelling(&self, slot: SlotId, classes: &[Vec<Value>]) -> Option<Relabelling> {
        let layer = slot.index() - self.variables.len();
        self.layers[layer].relabelling(layer, classes)
    }

    /// Brings a row to the form that it shares with all that differ only by such a renaming of values.
    #[inline]
    pub fn canonicalise(&self, relabelling: &Relabelling, row: &mut [u64]) {
        self.layers[relabelling.layer].canonicalise(relabelling, row);
    }

    #[inline(always)]
    pub fn value(&self, slot: SlotId, row: &[u64]) -> Value {
        let Some((field, coding)) = self.variables.get(slot.index()) else {
            return self.layer(slot.index()).layer(row, self.cells).into();
        };
        match (coding, field.get(row)) {
            (Coding::Int(least), code) => least.wrapping_add_unsigned(code).into(),
            (Coding::Mask, mask) => Value::SmallSet(mask),
            (Coding::Bool | Coding::Cell, 0) => Value::None,
            (Coding::Bool, code) => Value::Bool(code == 2),
            (Coding::Cell, code) => Value::Cell(Cell(code as u32 - 1)),
            (Coding::Palette(palette), code) => copy_of(palette.value(code)),
            (Coding::Compound, code) => self.compounds.items[code as usize].clone(),
        }
    }

    /// The words of a row that tell one slot's values apart.
    pub fn words_of(&self, slot: SlotId, row: &[u64]) -> Vec<u64> {
        match self.variables.get(slot.index()) {
            Some((field, _)) => vec![field.get(row)],
            None => self.layers[slot.index() - self.variables.len()].identity(row),
        }
    }

    /// The number of walkers that are kept in the row.
    #[inline]
    pub fn walkers_in_row(&self) -> usize {
        self.walkers.len()
    }

    /// The cell and the value of a walker. `own_cell` is the cell that is kept beside the row, if there is one.
    #[inline]
    pub fn walker(&self, index: usize, row: &[u64], own_cell: Cell) -> (Cell, &Value) {
        let code = self.walkers.get(index).map_or(own_cell.0.into(), |field| field.get(row));
        (
            Cell((code & ((1 << self.cell_bits) - 1)) as u32),
            self.carried.get((code >> self.cell_bits) as usize).unwrap_or(&Value::None),
        )
    }

    #[inline]
    pub fn walker_count(&self) -> usize {
        self.walkers.len() + usize::from(self.has_own_cell)
    }

    /// Moves one of the walkers that are kept in the row, and puts them in order again.
    #[inline]
    pub fn move_walker(&self, row: &mut [u64], mut index: usize, to: Cell) {
        let fields = &self.walkers;
        let code = fields[index].get(row) >> self.cell_bits << self.cell_bits | u64::from(to.0);
        while index > 0 && fields[index - 1].get(row) > code {
            fields[index].set(row, fields[index - 1].get(row));
            index -= 1;
        }
        while index + 1 < fields.len() && fields[index + 1].get(row) < code {
            fields[index].set(row, fields[index + 1].get(row));
            index += 1;
        }
        fields[index].set(row, code);
    }

    /// Moves a walker that is kept in the row, and leaves it in its place there.
    #[inline]
    pub fn place_walker(&self, row: &mut [u64], index: usize, to: Cell, undo: &mut UndoLog) {
        let field = self.walkers[index];
        undo.push((field.word, row[field.word]));
        field.set(row, field.get(row) >> self.cell_bits << self.cell_bits | u64::from(to.0));
    }

    #[inline]
    pub fn sort_walkers(&self, row: &mut [u64]) {
        for unsorted in 1..self.walkers.len() {
            for [before, after] in self.walkers[..=unsorted].array_windows().rev() {
                let (first, second) = (before.get(row), after.get(row));
                before.set(row, first.min(second));
                after.set(row, first.max(second));
            }
        }
    }

    /// Fills a row from a state, and gives the cell beside it. `None` if a field is too narrow.
    pub fn pack(&mut self, state: &State, row: &mut [u64]) -> Option<Cell> {
        row.fill(0);
        for (slot, value) in state.slots.iter().enumerate().take(self.variables.len()) {
            self.store(slot, row, value)?;
        }
        for (layer, value) in self.layers.iter_mut().zip(&state.slots[self.variables.len()..]) {
            layer.replace(row, &value.to_layer(layer.kind()), &mut UndoLog::new())?;
        }
        let code = |walker: &Walker| {
            (self.carried.binary_search(&walker.value).unwrap_or(0) as u64) << self.cell_bits | u64::from(walker.cell.0)
        };
        let mut codes: SmallVec<[u64; 8]> = state.walkers.iter().map(code).collect();
        codes.sort_unstable();
        self.walkers.iter().zip(codes).for_each(|(field, code)| field.set(row, code));
        Some(if self.has_own_cell { state.walkers[0].cell } else { Cell(0) })
    }

    pub fn unpack(&self, row: &[u64], own_cell: Cell) -> State {
        let walker = |index: usize| {
            let (cell, value) = self.walker(index, row, own_cell);
            Walker { value: value.clone(), cell }
        };
        let slots = (0..(self.variables.len() + self.layers.len()) as u32).map(|slot| self.value(SlotId(slot), row));
        State { walkers: (0..self.walker_count()).map(walker).collect(), slots: slots.collect() }
    }
}

/// The bits that the numbers up to `most` need.
fn bits_for(most: u64) -> usize {
    (u64::BITS - most.leading_zeros()) as usize
}

/// Ends a search whose fields have no room for a value. It starts again with wider ones, if there are any.
#[cold]
pub(crate) fn too_narrow() -> Stop {
    Refusal { reason: "the state takes too many values".into(), place: None }.into()
}
