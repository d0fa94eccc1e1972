//! Builds a layer from places that come in any order, one by one or a window of them at a time.

use super::places::PlaceList;
use super::{DenseInts, Layer, LayerValues, PlaceKind, Places, Value};
use crate::data::board::Bits;

/// A layer's values go into an array once it has one place in this many.
const MAX_PLACES_PER_VALUE: usize = 32;

pub(crate) struct PlacesBuilder {
    kind: PlaceKind,
    listed: PlaceList,
    plane: Bits,
    /// Whether one of the places was `none`.
    pub overhangs: bool,
}

impl PlacesBuilder {
    pub fn new(kind: PlaceKind) -> Self {
        Self { kind, listed: PlaceList::new(), plane: Bits::default(), overhangs: false }
    }

    #[inline]
    pub fn add(&mut self, place: &Value) {
        match place.place() {
            Some((_, place)) => self.add_place(place),
            None => self.overhangs = true,
        }
    }

    #[inline]
    pub fn add_place(&mut self, place: u32) {
        /// Past this many places, a list that is as long as the plane would be is not worth keeping.
        const FEW: usize = 32;
        if self.listed.len() < FEW.max(place as usize / 256) {
            self.listed.push(place);
        } else {
            self.plane.insert(place);
        }
    }

    /// Adds the places `first + n` for each bit `n` of the words.
    pub fn add_window(&mut self, first: i64, words: &[u64]) {
        self.plane.add_window(first, words);
    }

    pub fn finish(mut self) -> Layer {
        let places = if self.plane.words().is_empty() {
            Places::from_unsorted(self.listed)
        } else {
            self.listed.into_iter().for_each(|place| _ = self.plane.insert(place));
            Places::from(self.plane).compacted()
        };
        Layer::plain(self.kind, places).overhanging(self.overhangs)
    }
}

/// Where a place is given twice, its first value that is not `none` counts.
pub(crate) struct LayerBuilder {
    kind: PlaceKind,
    /// The number of cell indexes on the board.
    cells: usize,
    /// The places and their values, for as long as all of those are small ints. The array is empty until it pays.
    plane: Bits,
    ints: Vec<i32>,
    /// The pairs that are not in the array. They came later than those that are.
    pairs: Vec<(u32, Value)>,
    has_place: bool,
}

impl LayerBuilder {
    pub fn new(kind: PlaceKind, cells: usize) -> Self {
        Self { kind, cells, plane: Bits::default(), ints: Vec::new(), pairs: Vec::new(), has_place: false }
    }

    #[inline]
    pub fn add(&mut self, place: &Value, value: &Value) {
        if let Some((_, place)) = place.place() {
            self.add_at(place, value);
        }
    }

    #[inline]
    pub fn add_at(&mut self, place: u32, value: &Value) {
        self.has_place = true;
        match (value.int().map(i32::try_from), self.ints.get_mut(place as usize)) {
            (Some(Ok(int)), Some(slot)) if self.pairs.is_empty() => {
                if self.plane.insert(place) {
                    *slot = int;
                }
            }
            _ if value.is_none() => {}
            _ => self.add_pair(place, value.clone()),
        }
    }

    fn add_pair(&mut self, place: u32, value: Value) {
        self.pairs.push((place, value));
        if self.pairs.len() == (self.cells / MAX_PLACES_PER_VALUE).max(8)
            || !self.ints.is_empty() && self.pairs.len() == 1
        {
            self.make_dense(0);
        }
    }

    /// Moves the pairs to an array with at least so many places. Returns false if one of their values is no small int.
    fn make_dense(&mut self, places: usize) -> bool {
        let small = |(place, value): &(u32, Value)| Some((*place, i32::try_from(value.int()?).ok()?));
        if !self.pairs.iter().all(|pair| small(pair).is_some()) {
            return false;
        }
        let end = self.pairs.iter().map(|(place, _)| *place as usize + 1).fold(places.max(self.cells), usize::max);
        if self.ints.is_empty() {
            // The system gives zeroed memory for nothing until it is touched.
            self.ints = vec![0; end];
        }
        self.ints.resize(end.max(self.ints.len()), 0);
        for (place, int) in self.pairs.drain(..).filter_map(|pair| small(&pair)) {
            if self.plane.insert(place) {
                self.ints[place as usize] = int;
            }
        }
        true
    }

    /// Adds the places `first + n` for each bit `n` of the words, and clears the bits of those that it has already. Gives
    /// the window's values for the caller to set, unless the places must be added one by one.
    pub fn claim_window(&mut self, first: i64, words: &mut [u64]) -> Option<&mut [i32]> {
        let (start, length) = (usize::try_from(first).ok()?, 64 * words.len());
        let count: u32 = words.iter().map(|word| word.count_ones()).sum();
        let pays = !self.ints.is_empty() || count as usize * MAX_PLACES_PER_VALUE >= self.cells.min(length);
        (pays && self.make_dense(start + length)).then_some(())?;
        for (word, at) in words.iter_mut().zip((first..).step_by(64)) {
            *word &= !self.plane.word_from(at);
        }
        self.plane.add_window(first, words);
        self.has_place = true;
        Some(&mut self.ints[start..start + length])
    }

    /// Without any place it is `{}`, which is not even known to be a layer.
    pub fn finish(self) -> Value {
        if self.has_place { self.finish_layer().into() } else { Value::set(Vec::new()) }
    }

    pub fn finish_layer(self) -> Layer {
        if self.ints.is_empty() {
            return Layer::valued(self.kind, self.pairs);
        }
        let dense = Layer::new(self.kind, self.plane.into(), Some(LayerValues::Ints(DenseInts::new(self.ints))));
        if self.pairs.is_empty() {
            dense
        } else {
            Layer::valued(self.kind, dense.entries().chain(self.pairs).collect())
        }
    }
}
