//! A changing layer in a row: one small field for each place that can change.
//!
//! The fields lie in the row itself if they take few words. Otherwise they lie in a trie, and the row has its root and
//! the number of members. Either way a step costs what it changes, and not what the layer holds.

use super::palette::Palette;
use super::trie::Trie;
use super::{Allocator, Field, FieldWidth, bits_for};
use crate::base::width::clamped;
use crate::compile::program::{SearchKind, SlotId};
use crate::data::board::Bits;
use crate::data::value::{Grid, Layer, PlaceKind, Value};
use crate::runtime::machine::scalar::{Kind, NONE, encode};
use crate::runtime::step::Problem;

/// The index and the old value of each word of the row that a step has changed.
pub(in crate::runtime::machine) type UndoLog = Vec<(usize, u64)>;

/// The most codes of a layer whose values can be renamed.
const MAX_RELABELLED: usize = 64;

/// Which values of a changing layer may stand for one another.
pub(crate) struct Relabelling {
    pub(super) layer: usize,
    /// By code: the first code of its class, and the next.
    first: [u8; MAX_RELABELLED],
    next: [u8; MAX_RELABELLED],
}

#[derive(Debug)]
pub(in crate::runtime::machine) struct LayerField {
    kind: PlaceKind,
    pub carried: Option<Kind>,
    /// What it starts as, if it only shrinks.
    pub upper_bound: Option<Layer>,
    /// By field, unless each place is its own number.
    places: Option<Vec<u32>>,
    /// By place: the number of its field, plus 1.
    numbers: Vec<u32>,
    /// By place, for a layer with `numbers`: where its field starts in the row, or a bit past the row's end.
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
    is_large: bool,
    trie: Option<Trie>,
}

#[derive(Debug)]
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
        let carried = ty.carried().as_ref().and_then(Kind::of);
        let (bits, values) = match carried {
            None => (1, Values::None),
            Some(_) if only_shrinks => (1, Values::Initial(initial.clone())),
            Some(carried) => {
                let distinct = Value::set(initial.entries().map(|(_, value)| value).collect()).len();
                let bits = bits_for(distinct).next_power_of_two().clamp(width as usize, FieldWidth::Wide as usize);
                (bits, Values::Palette(Palette::new(carried, bits as u32)))
            }
        };
        let upper_bound = only_shrinks.then_some(initial);
        let possible = upper_bound.clone().or_else(|| (kind == PlaceKind::Cell).then(|| grid.whole()));
        let possible =
            possible.filter(|layer| layer.len().saturating_mul(bits) <= 64 * problem.tuning.layer_words_in_row);
        let places: Option<Vec<u32>> = possible.map(|layer| layer.places().iter().collect());
        let mut numbers = vec![0; places.as_ref().and_then(|it| it.last()).map_or(0, |&last| last as usize + 1)];
        (1..).zip(places.iter().flatten()).for_each(|(number, &place)| numbers[place as usize] = number);
        let per_cell = if kind == PlaceKind::Edge { grid.board.edges_per_cell() as usize } else { 1 };
        let total = bits.saturating_mul(places.as_ref().map_or(grid.board.frame() * per_cell, Vec::len));
        let words = total.div_ceil(64).max(1);
        // A `run` has one state, which it changes in place.
        let is_run = problem.search.kind == SearchKind::Run;
        let trie = (words > problem.tuning.layer_words_in_row && !is_run).then(|| Trie::new(words));
        let field = row.field(if trie.is_some() { 64 } else { total });
        let first_bit = field.word * 64 + field.shift as usize;
        let bit_of =
            |&number: &u32| if number == 0 { u16::MAX } else { (first_bit + (number as usize - 1) * bits) as u16 };
        let is_indexed = !is_run
            && problem.rules.slots.len() * (problem.tuning.layer_words_in_row + 1) + problem.start.len()
                < usize::from(u16::MAX) / 64;
        let bit_in_row = numbers.iter().filter(|_| is_indexed).map(bit_of).collect();
        let bits_by_place =
            if places.is_none() && trie.is_none() && bits == 1 && field.shift == 0 { total as u64 } else { 0 };
        let (log_bits, code_mask) = (bits.ilog2(), (1 << bits) - 1);
        Self {
            kind,
            carried,
            upper_bound,
            places,
            numbers,
            bit_in_row,
            bits_by_place,
            log_bits,
            code_mask,
            values,
            field,
            words,
            is_large: words > problem.tuning.layer_words_in_row,
            trie,
        }
    }

    /// Whether going over its members may take long.
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    pub(super) fn is_too_narrow(&self) -> bool {
        matches!(&self.values, Values::Palette(palette) if palette.is_full)
    }

    /// The index of a place's first bit, unless the layer can never have the place.
    #[inline(always)]
    fn position(&self, place: i64) -> Option<usize> {
        let place = u32::try_from(place).ok()? as usize;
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
    pub fn code(&self, row: &[u64], place: i64) -> u64 {
        match self.bit_in_row.get(clamped(place)) {
            Some(&at) => row.get(usize::from(at) / 64).map_or(0, |word| word >> (at % 64) & self.code_mask),
            None if (place as u64) < self.bits_by_place => {
                row[self.field.word + place as usize / 64] >> (place % 64) & 1
            }
            None => self.code_elsewhere(row, place),
        }
    }

    #[inline(never)]
    fn code_elsewhere(&self, row: &[u64], place: i64) -> u64 {
        self.position(place).map_or(0, |at| self.word(row, at / 64) >> (at % 64) & self.code_mask)
    }

    /// `None` if the value has no encoding.
    #[inline(never)]
    pub fn scalar(&self, row: &[u64], place: i64) -> Option<i64> {
        match (&self.values, self.code(row, place)) {
            (Values::Palette(palette), code) => palette.scalar(code),
            (Values::Initial(initial), 1) => encode(&initial.get(place as u32)),
            _ => Some(NONE),
        }
    }

    /// Gives a place a value, or for `none` takes it out. `None` if the fields are too narrow.
    #[inline(never)]
    pub fn write(&mut self, row: &mut [u64], place: i64, scalar: i64, undo: &mut UndoLog) -> Option<()> {
        let Some(at) = self.position(place) else { return Some(()) };
        let code = match &mut self.values {
            Values::Palette(palette) => palette.code_of_scalar(scalar)?,
            _ => (scalar != NONE).into(),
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
    pub fn replace(&mut self, row: &mut [u64], value: &Value, undo: &mut UndoLog) -> Option<()> {
        let layer = value.to_layer(self.kind);
        let mut words = if self.is_bitset() { layer.bits().into_owned().into_words() } else { Vec::new() };
        words.resize(self.words, 0);
        for (place, value) in layer.entries().take(if self.is_bitset() { 0 } else { usize::MAX }) {
            let code = if let Values::Palette(palette) = &mut self.values { palette.code(&value)? } else { 1 };
            self.position(place.into()).inspect(|at| words[at / 64] |= code << (at % 64));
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

    /// Appends the members, or unless `wanted` is `none` those that have that value.
    #[inline]
    pub fn list(&self, row: &[u64], wanted: i64, places: &mut Vec<i64>) {
        match &self.values {
            Values::Palette(palette) if wanted != NONE => {
                let Some(code) = palette.find(wanted) else { return };
                // All the fields of a word are compared at once: the top bit of each that differs gets set.
                let lows = u64::MAX / self.code_mask;
                let tops = lows << ((1 << self.log_bits) - 1);
                self.for_each_word(row, |index, word| {
                    let differences = word ^ (lows * code);
                    let mut same = !(((differences & !tops) + !tops) | differences) & tops;
                    while same != 0 {
                        places.push(self.place((index * 64 + same.trailing_zeros() as usize) >> self.log_bits).into());
                        same &= same - 1;
                    }
                });
            }
            Values::Initial(initial) if wanted != NONE => self.for_each_member(row, |place, _| {
                if encode(&initial.get(place)) == Some(wanted) {
                    places.push(place.into());
                }
            }),
            _ => self.for_each_member(row, |place, _| places.push(place.into())),
        }
    }

    /// Values are interchangeable within each class. `None` unless the layer lies in the row, with few values.
    pub(super) fn relabelling(&self, layer: usize, classes: &[Vec<Value>]) -> Option<Relabelling> {
        let (Values::Palette(palette), None) = (&self.values, &self.trie) else { return None };
        let identity = std::array::from_fn(|code| code as u8);
        let mut relabelling = Relabelling { layer, first: identity, next: identity };
        for class in classes {
            let code = |value: &Value| palette.find(encode(value)?).filter(|&code| code < MAX_RELABELLED as u64);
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

    pub fn layer(&self, row: &[u64]) -> Layer {
        if let Values::Palette(palette) = &self.values {
            let mut pairs = Vec::new();
            self.for_each_member(row, |place, code| pairs.push((place, palette.value(code))));
            return Layer::valued(self.kind, pairs);
        }
        let places = if self.is_bitset() {
            let mut words = vec![0; self.words.next_multiple_of(4)];
            self.for_each_word(row, |index, word| words[index] = word);
            Bits::from_words(words).into()
        } else {
            let mut places = Vec::new();
            self.for_each_member(row, |place, _| places.push(place));
            places.into_iter().collect()
        };
        if let Values::Initial(initial) = &self.values {
            initial.restricted_to(places)
        } else {
            Layer::plain(self.kind, places)
        }
    }
}
