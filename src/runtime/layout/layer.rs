//! A changing layer in a row: one small field for each place that can change.
//!
//! The fields lie in the row itself if they take few words. Otherwise they lie in a trie, and the row has its root and
//! the number of members. Either way a step costs what it changes, and not what the layer holds.

use smallvec::SmallVec;

use super::palette::Palette;
use super::trie::Trie;
use super::{Allocator, Field, FieldWidth, bits_for};
use crate::base::width::clamped;
use crate::compile::program::SlotId;
use crate::data::board::Bits;
use crate::data::value::{Grid, Layer, LayerBuilder, PlaceKind, Places, Value, copy_of};
use crate::runtime::step::Problem;

/// The index and the old value of each word of the row that a step has changed.
pub(crate) type UndoLog = Vec<(usize, u64)>;

/// The most codes of a layer whose values can be renamed.
const MAX_RELABELLED: usize = 64;

/// Which values of a changing layer may stand for one another.
pub(crate) struct Relabelling {
    pub(super) layer: usize,
    /// For each code: the first code of its class, and the next.
    first: [u8; MAX_RELABELLED],
    next: [u8; MAX_RELABELLED],
}

#[derive(Clone, Debug)]
pub(crate) struct LayerField {
    kind: PlaceKind,
    /// The place of each field, unless each place is its own number.
    places: Option<Vec<u32>>,
    /// The number of each place's field, plus 1.
    numbers: Vec<u32>,
    /// For a layer with `numbers`: the bit of the row at which each place's field starts, or one past the row's end.
    bit_in_row: Vec<u16>,
    /// The number of places, if the layer lies in the row as its own bitset, and else 0.
    bits_by_place: u64,
    /// The logarithm of the bits in a field.
    log_bits: u32,
    code_mask: u64,
    values: Values,
    /// The first word in the row, and the number of words in the array.
    field: Field,
    words: usize,
    trie: Option<Trie>,
}

#[derive(Clone, Debug)]
enum Values {
    None,
    /// The layer only shrinks, so each member has the value that it started with.
    Initial(Layer),
    Palette(Palette),
}

impl LayerField {
    pub(super) fn new(problem: &Problem, grid: &Grid, id: SlotId, width: FieldWidth, row: &mut Allocator) -> Self {
        let (ty, only_shrinks) = (&problem.rules.slot(id).ty, problem.rules.only_shrinks(id));
        let kind = ty.place_kind().unwrap_or(PlaceKind::Cell);
        let initial = problem.initial[id.index()].to_layer(kind);
        let (bits, values) = match ty.carried() {
            None => (1, Values::None),
            Some(_) if only_shrinks => (1, Values::Initial(initial.clone())),
            Some(_) => {
                let distinct = Value::set(initial.entries().map(|(_, value)| value).collect()).len();
                let bits = bits_for(distinct).next_power_of_two().clamp(width as usize, FieldWidth::Wide as usize);
                (bits, Values::Palette(Palette::new(bits as u32)))
            }
        };
        let upper_bound = only_shrinks.then_some(initial);
        let possible = upper_bound.or_else(|| (kind == PlaceKind::Cell).then(|| grid.whole()));
        let possible =
            possible.filter(|layer| layer.len().saturating_mul(bits) <= 64 * problem.tuning.layer_words_in_row);
        let places: Option<Vec<u32>> = possible.map(|layer| layer.places().iter().collect());
        let mut numbers = vec![0; places.as_ref().and_then(|it| it.last()).map_or(0, |&last| last as usize + 1)];
        (1..).zip(places.iter().flatten()).for_each(|(number, &place)| numbers[place as usize] = number);
        let per_cell = if kind == PlaceKind::Edge { grid.board.edges_per_cell() as usize } else { 1 };
        let total = bits.saturating_mul(places.as_ref().map_or(grid.board.frame() * per_cell, Vec::len));
        let words = total.div_ceil(64).max(1);
        let trie = (words > problem.tuning.layer_words_in_row).then(|| Trie::new(words));
        let field = row.field(if trie.is_some() { 64 } else { total });
        let first_bit = field.word * 64 + field.shift as usize;
        let bit_of =
            |&number: &u32| if number == 0 { u16::MAX } else { (first_bit + (number as usize - 1) * bits) as u16 };
        let is_indexed = problem.rules.slots.len() * (problem.tuning.layer_words_in_row + 1) + problem.start.len()
            < usize::from(u16::MAX) / 64;
        let bit_in_row = numbers.iter().filter(|_| is_indexed).map(bit_of).collect();
        let bits_by_place =
            if places.is_none() && trie.is_none() && bits == 1 && field.shift == 0 { total as u64 } else { 0 };
        let (log_bits, code_mask) = (bits.ilog2(), (1 << bits) - 1);
        Self { kind, places, numbers, bit_in_row, bits_by_place, log_bits, code_mask, values, field, words, trie }
    }

    /// Whether going over its members may take long.
    pub fn is_large(&self) -> bool {
        self.trie.is_some()
    }

    pub(super) fn palette_codes(&self) -> usize {
        if let Values::Palette(palette) = &self.values { palette.len() } else { 0 }
    }

    pub(super) fn is_too_narrow(&self) -> bool {
        matches!(&self.values, Values::Palette(palette) if palette.is_full)
    }

    /// The index of a place's first bit, unless the layer can never have the place.
    #[inline(always)]
    fn position(&self, place: u32) -> Option<usize> {
        let place = place as usize;
        let number = if self.places.is_some() { (*self.numbers.get(place)? as usize).checked_sub(1)? } else { place };
        Some(number << self.log_bits)
    }

    #[inline(always)]
    fn word(&self, row: &[u64], index: usize) -> u64 {
        match &self.trie {
            None => Field { word: self.field.word + index, ..self.field }.get(row),
            Some(trie) => trie.get(row[self.field.word] as u32, index),
        }
    }

    /// 0 where the layer lacks the place.
    #[inline(always)]
    pub fn code(&self, row: &[u64], place: u32) -> u64 {
        match self.bit_in_row.get(place as usize) {
            Some(&at) => row.get(usize::from(at) / 64).map_or(0, |word| word >> (at % 64) & self.code_mask),
            None if u64::from(place) < self.bits_by_place => {
                row[self.field.word + place as usize / 64] >> (place % 64) & 1
            }
            None => self.code_elsewhere(row, place),
        }
    }

    #[inline(never)]
    fn code_elsewhere(&self, row: &[u64], place: u32) -> u64 {
        self.position(place).map_or(0, |at| self.word(row, at / 64) >> (at % 64) & self.code_mask)
    }

    /// The value at a place, or `none`.
    #[inline(always)]
    pub fn value(&self, row: &[u64], place: u32) -> Value {
        match (&self.values, self.code(row, place)) {
            (Values::Palette(palette), code) => copy_of(palette.value(code)),
            (Values::Initial(initial), 1) => initial.get(place),
            _ => Value::None,
        }
    }

    /// Gives a place a value, or for `none` takes it out. `None` if the fields are too narrow.
    #[inline(never)]
    pub fn write(&mut self, row: &mut [u64], place: u32, value: &Value, undo: &mut UndoLog) -> Option<()> {
        let Some(at) = self.position(place) else { return Some(()) };
        let code = match &mut self.values {
            _ if value.is_none() => 0,
            Values::Palette(palette) => palette.code(value)?,
            _ => 1,
        };
        let word = self.word(row, at / 64);
        let old = word >> (at % 64) & self.code_mask;
        let change = (old ^ code) << (at % 64);
        if change != 0 {
            let index = self.field.word + if self.trie.is_some() { 0 } else { at / 64 };
            undo.push((index, row[index]));
            row[index] = match &mut self.trie {
                None => row[index] ^ change << self.field.shift,
                Some(trie) => {
                    let count = (row[index] >> 32) + u64::from(code != 0) - u64::from(old != 0);
                    count << 32 | u64::from(trie.set(row[index] as u32, at / 64, word ^ change))
                }
            };
        }
        Some(())
    }

    pub fn clear(&self, row: &mut [u64], undo: &mut UndoLog) {
        for word in self.field.word..self.field.word + self.words_in_row() {
            undo.push((word, row[word]));
            Field { word, ..self.field }.set(row, 0);
        }
    }

    fn words_in_row(&self) -> usize {
        if self.trie.is_some() { 1 } else { self.words }
    }

    pub(super) fn identity(&self, row: &[u64]) -> Vec<u64> {
        (0..self.words_in_row()).map(|index| Field { word: self.field.word + index, ..self.field }.get(row)).collect()
    }

    /// Stores a whole layer. `None` if the fields are too narrow.
    pub fn replace(&mut self, row: &mut [u64], layer: &Layer, undo: &mut UndoLog) -> Option<()> {
        let mut words = SmallVec::<[u64; 32]>::from_elem(0, self.words);
        if self.is_bitset() {
            layer.places().for_each_word(|index, word| words[index] = word);
        } else {
            layer.try_for_each_entry(|place, value| {
                let code = if let Values::Palette(palette) = &mut self.values { palette.code(value)? } else { 1 };
                if let Some(at) = self.position(place) {
                    words[at / 64] |= code << (at % 64);
                }
                Some(())
            })?;
        }
        self.clear(row, undo);
        match &mut self.trie {
            Some(trie) => row[self.field.word] = (layer.len() as u64) << 32 | u64::from(trie.build(&words)),
            None => (self.field.word..).zip(words).for_each(|(word, code)| Field { word, ..self.field }.set(row, code)),
        }
        Some(())
    }

    /// Whether the array is the layer's own bitset.
    fn is_bitset(&self) -> bool {
        self.places.is_none() && self.log_bits == 0
    }

    #[inline]
    fn for_each_word(&self, row: &[u64], mut visit: impl FnMut(usize, u64)) {
        match &self.trie {
            None => (0..self.words).for_each(|index| visit(index, self.word(row, index))),
            Some(trie) => trie.for_each_word(row[self.field.word] as u32, &mut visit),
        }
    }

    /// Visits each member with its code, in order.
    #[inline]
    fn for_each_member(&self, row: &[u64], mut visit: impl FnMut(u32, u64)) {
        self.for_each_word(row, |index, mut word| {
            while word != 0 {
                let shift = word.trailing_zeros() >> self.log_bits << self.log_bits;
                visit(self.place((index * 64 + shift as usize) >> self.log_bits), word >> shift & self.code_mask);
                word &= !(self.code_mask << shift);
            }
        });
    }

    #[inline]
    fn place(&self, number: usize) -> u32 {
        self.places.as_ref().map_or(number as u32, |places| places[number])
    }

    #[inline]
    pub fn count(&self, row: &[u64]) -> i64 {
        let mut count = 0;
        match (&self.trie, self.log_bits) {
            (Some(_), _) => count = (row[self.field.word] >> 32) as i64,
            (_, 0) => self.for_each_word(row, |_, word| count += i64::from(word.count_ones())),
            _ => self.for_each_member(row, |_, _| count += 1),
        }
        count
    }

    /// Visits the number and the code of each field in which a row differs from another. A large layer has none.
    #[inline]
    pub(super) fn for_each_difference(&self, row: &[u64], other: &[u64], mut visit: impl FnMut(usize, u64)) {
        for index in (0..self.words).filter(|_| !self.is_large()) {
            let word = self.word(row, index);
            let mut changed = word ^ self.word(other, index);
            while changed != 0 {
                let shift = changed.trailing_zeros() >> self.log_bits << self.log_bits;
                visit(index * 64 + shift as usize, word >> shift & self.code_mask);
                changed &= !(self.code_mask << shift);
            }
        }
    }

    /// Whether some member passes a test.
    pub fn has_member_that(&self, row: &[u64], mut test: impl FnMut(u32) -> bool) -> bool {
        let mut has = false;
        self.for_each_member(row, |place, _| has = has || test(place));
        has
    }

    /// Values are interchangeable within each class. `None` unless the layer lies in the row, with few values.
    pub(super) fn relabelling(&self, layer: usize, classes: &[Vec<Value>]) -> Option<Relabelling> {
        let (Values::Palette(palette), None) = (&self.values, &self.trie) else { return None };
        let identity = std::array::from_fn(|code| code as u8);
        let mut relabelling = Relabelling { layer, first: identity, next: identity };
        for class in classes {
            let code = |value: &Value| palette.find(value).filter(|&code| code < MAX_RELABELLED as u64);
            let codes: Vec<u8> = class.iter().map(|value| Some(code(value)? as u8)).collect::<Option<_>>()?;
            codes.iter().for_each(|&code| relabelling.first[usize::from(code)] = codes[0]);
            codes.array_windows().for_each(|&[code, next]| relabelling.next[usize::from(code)] = next);
        }
        Some(relabelling)
    }

    /// Hands out the values of each class in the order in which they first stand on the board.
    pub(super) fn canonicalise(&self, relabelling: &Relabelling, row: &mut [u64]) {
        let (mut renamed, mut unused) = ([0_u8; MAX_RELABELLED], relabelling.first);
        for word in self.field.word..self.field.word + self.words {
            let field = Field { word, ..self.field };
            let (mut rest, mut canonical) = (field.get(row), 0);
            while rest != 0 {
                let shift = rest.trailing_zeros() >> self.log_bits << self.log_bits;
                let code = rest >> shift & self.code_mask;
                if let Some(new @ 0) = renamed.get_mut(clamped(code)) {
                    let class = usize::from(relabelling.first[code as usize]);
                    *new = unused[class];
                    unused[class] = relabelling.next[usize::from(*new)];
                }
                canonical |= renamed.get(clamped(code)).map_or(code, |&new| new.into()) << shift;
                rest ^= code << shift;
            }
            field.set(row, canonical);
        }
    }

    /// The whole layer. `cells` is the number of cell indexes on the board.
    pub fn layer(&self, row: &[u64], cells: usize) -> Layer {
        if let Values::Palette(palette) = &self.values {
            let mut layer = LayerBuilder::new(self.kind, cells);
            self.for_each_member(row, |place, code| layer.add_at(place, palette.value(code)));
            return layer.finish_layer();
        }
        let places = if self.is_bitset() {
            let mut words = vec![0; self.words.next_multiple_of(4)];
            self.for_each_word(row, |index, word| words[index] = word);
            Bits::from_words(words).into()
        } else {
            let mut places = SmallVec::new();
            self.for_each_member(row, |place, _| places.push(place));
            Places::from_ascending(places)
        };
        if let Values::Initial(initial) = &self.values {
            initial.restricted_to(places)
        } else {
            Layer::plain(self.kind, places)
        }
    }

    pub fn kind(&self) -> PlaceKind {
        self.kind
    }
}
