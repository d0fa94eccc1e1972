//! Packs states. A state is one walker's cell and a *memory*: the number of everything else, packed into words.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::roster::Roster;
use crate::board::Cell;
use crate::engine::{Interner, Packed, RowInterner};
use crate::program::{SearchKind, SlotId, SlotKind, StepName, Walkers};
use crate::step::{Game, State, Walker};
use crate::value::{Grid, PlaceKind, Places, Type, Value};

/// How many changes of one place of a layer are remembered, to save making the same layer again.
const MOST_REMEMBERED_CHANGES: usize = 1 << 20;

const INLINE_WORDS: usize = 8;

pub(crate) type Words = SmallVec<[u64; INLINE_WORDS]>;

/// Some bits of a memory's words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    /// One bit, which may be in a later word.
    #[inline]
    fn bit(self, number: usize) -> Self {
        let at = self.shift as usize + number;
        Self { word: self.word + at / 64, shift: (at % 64) as u32, mask: 1 }
    }

    #[inline]
    pub fn get(self, words: &[u64]) -> u64 {
        words[self.word] >> self.shift & self.mask
    }

    #[inline]
    pub fn set(self, words: &mut [u64], code: u64) {
        words[self.word] = words[self.word] & !(self.mask << self.shift) | code << self.shift;
    }
}

/// How a slot's values become codes.
#[derive(Debug)]
enum Coding {
    /// As the distance from the least value.
    Int(i64),
    Mask,
    /// The field may go on into later words.
    Roster(Roster),
    /// In the order met.
    Palette(Interner<Value>),
}

#[derive(Debug)]
pub(crate) struct Memories {
    slots: Vec<(Field, Coding)>,
    /// Empty where the cell is kept beside the memory. Each code is a value's rank and then a cell, and they ascend.
    pub walkers: Vec<Field>,
    /// The values that walkers carry, ascending; just `none` if they carry none that matters.
    pub carried: Vec<Value>,
    pub cell_bits: u32,
    pub has_own_cell: bool,
    pub rows: RowInterner,
    /// The work of slides and of making layers that has not been charged to the meter yet.
    pub unmetered: usize,
    changes: HashMap<(SlotId, u32, u32, bool), u32>,
}

impl Memories {
    /// `walkers` may be `One` where the game has several, to move them one at a time.
    pub fn new(game: &Game, grid: &Grid, walkers: Walkers, until_reads_walkers: bool) -> Self {
        let (rules, frame) = (game.rules, grid.board.frame());
        let values_matter = rules.reads.step(StepName::Walkers)
            || rules.reads.step(StepName::Others)
            || until_reads_walkers
            || matches!(game.search.kind, SearchKind::States | SearchKind::Deadends);
        let is_valued = values_matter && game.start.values().is_some() && game.search.kind != SearchKind::Regions;
        let mut carried: Vec<Value> =
            if is_valued { game.start.entries().map(|it| it.1).collect() } else { vec![Value::None] };
        carried.sort();
        carried.dedup();
        let has_own_cell = walkers == Walkers::One && carried.len() <= 1;
        let mut used = 0_usize;
        // A field lies within one word, or else starts at the start of one.
        let mut field = |bits: u32| {
            let first = if used % 64 + bits.max(1) as usize > 64 { used.next_multiple_of(64) } else { used };
            used = first + bits as usize;
            Field { word: first / 64, shift: (first % 64) as u32, mask: u64::MAX.unbounded_shr(64 - bits.min(64)) }
        };
        let cell_bits = bits_for(frame as u64);
        let count = if walkers == Walkers::Each {
            game.start.len()
        } else {
            usize::from(walkers == Walkers::One && !has_own_cell)
        };
        let walkers = (0..count).map(|_| field(cell_bits + bits_for(carried.len().saturating_sub(1) as u64))).collect();
        let mut coding = |id: SlotId| match (game.ranges[id.index()], &rules.slot(id).kind) {
            (Some((least, most)), _) => (field(bits_for(most.abs_diff(least))), Coding::Int(least)),
            (_, SlotKind::Set) => (field(64), Coding::Mask),
            _ if let Some(roster) = Roster::of(game, grid, id) => (field(roster.len() as u32), Coding::Roster(roster)),
            _ => (field(if rules.slot(id).ty == Type::Bool { 2 } else { 32 }), Coding::Palette(Interner::default())),
        };
        let slots: Vec<(Field, Coding)> = (0..rules.slots.len() as u32).map(|id| coding(SlotId(id))).collect();
        let width = slots.iter().map(|(field, _)| field.word + 1).fold(used.div_ceil(64).max(1), usize::max);
        let (rows, changes) = (RowInterner::new(width), HashMap::new());
        Self { slots, walkers, carried, cell_bits, has_own_cell, rows, unmetered: 0, changes }
    }

    pub fn field(&self, slot: SlotId) -> Field {
        self.slots[slot.index()].0
    }

    pub fn has_roster(&self, slot: SlotId) -> bool {
        matches!(self.slots[slot.index()].1, Coding::Roster(_))
    }

    /// For a slot without a roster.
    pub fn code(&mut self, slot: SlotId, value: &Value) -> u64 {
        match (&mut self.slots[slot.index()].1, value) {
            (Coding::Int(least), _) => value.int().map_or(0, |int| int.abs_diff(*least)),
            (Coding::Mask | Coding::Roster(_), _) => value.to_mask(),
            // A few boxes on a large board are kept, compared and changed far quicker as a list than as a plane.
            (Coding::Palette(palette), Value::Layer(layer)) if palette.items.is_empty() => {
                palette.id(layer.restricted_to(layer.places().iter().collect()).into()).into()
            }
            (Coding::Palette(palette), _) => palette.id(value.clone()).into(),
        }
    }

    pub fn value(&self, slot: SlotId, words: &[u64]) -> Value {
        let (field, coding) = &self.slots[slot.index()];
        match (coding, field.get(words)) {
            (Coding::Int(least), code) => least.wrapping_add_unsigned(code).into(),
            (Coding::Roster(roster), _) => roster.layer(|number| field.bit(number).get(words) == 1).into(),
            (Coding::Mask, mask) => Value::from_mask(mask),
            (Coding::Palette(palette), code) => palette.items[code as usize].clone(),
        }
    }

    /// Whether a changing layer has a place, in these words.
    #[inline]
    pub fn has(&self, slot: SlotId, words: &[u64], place: u32) -> bool {
        match &self.slots[slot.index()] {
            (field, Coding::Roster(roster)) => roster.number(place).is_some_and(|it| field.bit(it).get(words) == 1),
            (field, Coding::Palette(palette)) => {
                matches!(&palette.items[field.get(words) as usize], Value::Layer(layer) if layer.contains(place))
            }
            _ => false,
        }
    }

    /// A changing layer's value at a place, in these words.
    pub fn value_at(&self, slot: SlotId, words: &[u64], place: u32) -> Value {
        match &self.slots[slot.index()] {
            (_, Coding::Roster(roster)) if self.has(slot, words, place) => roster.initial.get(place),
            (field, Coding::Palette(palette))
                if let Value::Layer(layer) = &palette.items[field.get(words) as usize] =>
            {
                layer.get(place)
            }
            _ => Value::None,
        }
    }

    /// The value is `true` on a plain layer, and `none` to take the place out.
    #[inline]
    pub fn change_place(&mut self, slot: SlotId, words: &mut [u64], place: u32, value: &Value) {
        match &self.slots[slot.index()] {
            (field, Coding::Roster(roster)) => {
                roster.number(place).into_iter().for_each(|it| field.bit(it).set(words, (!value.is_none()).into()));
            }
            _ => self.change_palette(slot, words, place, value),
        }
    }

    fn change_palette(&mut self, slot: SlotId, words: &mut [u64], place: u32, value: &Value) {
        let (field, is_plain) = (self.field(slot), matches!(value, Value::None | Value::Bool(_)));
        let key = (slot, field.get(words) as u32, place, value.is_none());
        if let Some(&code) = self.changes.get(&key).filter(|_| is_plain) {
            return field.set(words, code.into());
        }
        let (layer, at) = (self.value(slot, words).to_layer(PlaceKind::Cell), Places::one(place));
        let changed = layer.put(&at, Some(value).filter(|value| **value != Value::Bool(true)));
        self.unmetered += changed.bulk();
        let code = self.code(slot, &changed.into());
        field.set(words, code);
        if is_plain && self.changes.len() < MOST_REMEMBERED_CHANGES {
            self.changes.insert(key, code as u32);
        }
    }

    #[inline]
    pub fn words(&self, memory: u32) -> Words {
        let (row, mut words) = (self.rows.row(memory), [0; INLINE_WORDS]);
        if row.len() > INLINE_WORDS {
            return Words::from_slice(row);
        }
        // A word or two, which are not worth a call to the library's copy.
        words.iter_mut().enumerate().for_each(|(index, word)| *word = row.get(index).copied().unwrap_or(0));
        Words::from_buf_and_len(words, row.len())
    }

    #[inline]
    pub fn cell_of(&self, walker_code: u64) -> Cell {
        Cell((walker_code & ((1 << self.cell_bits) - 1)) as u32)
    }

    /// The cells of a state's walkers.
    #[inline]
    pub fn cells(&self, state: Packed) -> impl Iterator<Item = Cell> {
        let in_memory = self.walkers.iter().map(move |field| self.cell_of(field.get(self.rows.row(state.memory))));
        self.has_own_cell.then_some(Cell(state.cell)).into_iter().chain(in_memory)
    }

    /// Moves one of the walkers that are kept in the memory, and puts them in order again.
    #[inline]
    pub fn move_walker(&self, words: &mut [u64], mut index: usize, to: Cell) {
        let fields = &self.walkers;
        let code = fields[index].get(words) >> self.cell_bits << self.cell_bits | u64::from(to.0);
        while index > 0 && fields[index - 1].get(words) > code {
            fields[index].set(words, fields[index - 1].get(words));
            index -= 1;
        }
        while index + 1 < fields.len() && fields[index + 1].get(words) < code {
            fields[index].set(words, fields[index + 1].get(words));
            index += 1;
        }
        fields[index].set(words, code);
    }

    pub fn pack(&mut self, state: &State) -> Packed {
        let mut words = Words::from_elem(0, self.rows.width());
        for (slot, value) in (0..).map(SlotId).zip(&state.slots) {
            match value {
                Value::Layer(layer) if self.has_roster(slot) => {
                    layer.places().iter().for_each(|place| self.change_place(slot, &mut words, place, &true.into()));
                }
                _ => {
                    let code = self.code(slot, value);
                    self.field(slot).set(&mut words, code);
                }
            }
        }
        let code = |walker: &Walker| {
            (self.carried.binary_search(&walker.value).unwrap_or(0) as u64) << self.cell_bits | u64::from(walker.cell.0)
        };
        let mut codes: Words = state.walkers.iter().map(code).collect();
        codes.sort_unstable();
        self.walkers.iter().zip(codes).for_each(|(field, code)| field.set(&mut words, code));
        Packed { memory: self.rows.id(&words), cell: if self.has_own_cell { state.walkers[0].cell.0 } else { 0 } }
    }

    pub fn unpack(&self, state: Packed) -> State {
        let words = self.rows.row(state.memory);
        let ranks = self.walkers.iter().map(|field| (field.get(words) >> self.cell_bits) as usize).chain([0]);
        let walkers =
            self.cells(state).zip(ranks).map(|(cell, rank)| Walker { value: self.carried[rank].clone(), cell });
        let slots = (0..self.slots.len() as u32).map(|slot| self.value(SlotId(slot), words));
        State { walkers: walkers.collect(), slots: slots.collect() }
    }

    /// How many values a slot has taken, among at most `most` memories.
    pub fn variety(&self, slot: SlotId, most: usize) -> usize {
        match &self.slots[slot.index()] {
            (_, Coding::Palette(palette)) => palette.items.len(),
            (field, coding) => {
                let words = if let Coding::Roster(roster) = coding { roster.len().div_ceil(64).max(1) } else { 1 };
                let code = |row: &[u64]| (field.get(row), Words::from_slice(&row[field.word + 1..field.word + words]));
                let memories = (0..self.rows.len() as u32).rev().take(most);
                memories.map(|memory| code(self.rows.row(memory))).collect::<HashSet<_>>().len()
            }
        }
    }
}

/// The bits that the numbers up to `most` need.
fn bits_for(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}
