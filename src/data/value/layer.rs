//! Layers: a set of cells or of edges, perhaps with a value at each.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use smallvec::SmallVec;
use triomphe::Arc;

use super::{DenseInts, Grid, PlaceKind, Places, Value};
use crate::data::board::{Bits, Cell, Direction, Edge, SymbolIds, Symbols};

#[derive(Clone, Debug)]
pub(crate) struct Layer(Arc<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    kind: PlaceKind,
    places: Places,
    /// Covers at least `places`, so that `&` and `-` can share it.
    values: Option<Arc<LayerValues>>,
    /// Whether one of the places that it was made from is off the board. Then it is a subset of nothing.
    overhangs: bool,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum LayerValues {
    /// By symbol id. The same by place is worked out when a loop first wants it, if the values are small ints.
    OfSymbols(std::sync::Arc<Symbols>, Vec<Value>, OnceLock<Option<DenseInts>>),
    Ints(DenseInts),
    /// By place.
    Dense(Vec<Value>),
    /// In ascending order of place.
    Listed(Vec<(u32, Value)>),
}

impl LayerValues {
    #[inline(always)]
    fn read<T>(&self, place: u32, read: impl FnOnce(&Value) -> T) -> T {
        let value = match self {
            Self::OfSymbols(symbols, values, _) => &values[symbols.id(Cell(place))],
            Self::Ints(ints) => {
                return read(&std::mem::ManuallyDrop::new(Value::Int(ints.values()[place as usize].into())));
            }
            Self::Dense(values) => &values[place as usize],
            Self::Listed(pairs) => {
                pairs.binary_search_by_key(&place, |pair| pair.0).map_or(&Value::None, |index| &pairs[index].1)
            }
        };
        read(value)
    }

    /// Sets the value of one place. `places` are those that have a value so far.
    #[inline]
    fn set(&mut self, place: u32, value: &Value, places: &Places) {
        /// A longer list becomes an array, so that a change never moves many values.
        const MAX_LISTED: usize = 64;
        match (&mut *self, small(value)) {
            (Self::Ints(ints), Some(int)) => ints.set(place, int),
            (Self::Dense(values), _) => {
                values.resize(values.len().max(place as usize + 1), Value::None);
                values[place as usize] = value.clone();
            }
            (Self::Listed(pairs), _) if pairs.len() <= MAX_LISTED => {
                match pairs.binary_search_by_key(&place, |it| it.0) {
                    Ok(index) => pairs[index].1 = value.clone(),
                    Err(index) => pairs.insert(index, (place, value.clone())),
                }
            }
            (_, own) => {
                let are_small = own.is_some() && places.iter().all(|place| self.read(place, small).is_some());
                let mut array = if are_small { Self::Ints(DenseInts::default()) } else { Self::Dense(Vec::new()) };
                places.iter().for_each(|place| self.read(place, |value| array.set(place, value, places)));
                array.set(place, value, places);
                *self = array;
            }
        }
    }
}

#[inline]
fn small(value: &Value) -> Option<i32> {
    value.int()?.try_into().ok()
}

impl Layer {
    pub fn new(kind: PlaceKind, places: Places, values: Option<LayerValues>) -> Self {
        Self(Arc::new(Parts { kind, places, values: values.map(Arc::new), overhangs: false }))
    }

    pub fn plain(kind: PlaceKind, places: Places) -> Self {
        Self::new(kind, places, None)
    }

    pub fn of_cells(places: impl Into<Places>) -> Self {
        Self::plain(PlaceKind::Cell, places.into())
    }

    pub fn empty(kind: PlaceKind) -> Self {
        Self::plain(kind, Places::from_iter([]))
    }

    /// Where a place is given twice, its first value counts.
    pub fn valued(kind: PlaceKind, mut pairs: Vec<(u32, Value)>) -> Self {
        pairs.retain(|(_, value)| !value.is_none());
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            pairs.sort_by_key(|pair| pair.0);
            pairs.dedup_by_key(|pair| pair.0);
        }
        let places = Places::from_ascending(pairs.iter().map(|pair| pair.0).collect());
        let end = pairs.last().map_or(0, |pair| pair.0 as usize + 1);
        if pairs.len() < end / 16 {
            return Self::new(kind, places, Some(LayerValues::Listed(pairs)));
        }
        if pairs.iter().all(|(_, value)| small(value).is_some()) {
            let mut values = vec![0; end];
            pairs.iter().for_each(|(place, value)| values[*place as usize] = small(value).unwrap_or(0));
            return Self::new(kind, places, Some(LayerValues::Ints(DenseInts::new(values))));
        }
        if pairs.len() < 64 || pairs.len() < end / 4 {
            return Self::new(kind, places, Some(LayerValues::Listed(pairs)));
        }
        let mut values = vec![Value::None; end];
        pairs.into_iter().for_each(|(place, value)| values[place as usize] = value);
        Self::new(kind, places, Some(LayerValues::Dense(values)))
    }

    #[inline]
    pub fn kind(&self) -> PlaceKind {
        self.0.kind
    }

    #[inline(always)]
    pub fn places(&self) -> &Places {
        &self.0.places
    }

    #[inline]
    pub fn values(&self) -> Option<&LayerValues> {
        self.0.values.as_deref()
    }

    /// The values as an array by place, if they are small ints and that form is at hand or worth making.
    pub fn dense_ints(&self) -> Option<&DenseInts> {
        match self.values()? {
            LayerValues::Ints(ints) => Some(ints),
            LayerValues::OfSymbols(symbols, values, by_place) => {
                let int = |value: &Value| if value.is_none() { Some(0) } else { small(value) };
                let make = || Some(DenseInts::new(symbols.map(&values.iter().map(int).collect::<Option<Vec<_>>>()?)));
                by_place.get_or_init(make).as_ref()
            }
            LayerValues::Dense(_) | LayerValues::Listed(_) => None,
        }
    }

    /// The value at a place, if it has one and that is an int.
    #[inline(always)]
    pub fn int_at(&self, place: u32) -> Option<i64> {
        if !self.contains(place) {
            return None;
        }
        let ints = match self.values()? {
            LayerValues::Ints(ints) => ints,
            // With many symbols, a look-up in their table would miss the cache.
            LayerValues::OfSymbols(symbols, _, by_place) if let SymbolIds::Wide(_) = symbols.ids => {
                match by_place.get() {
                    Some(Some(ints)) => ints,
                    _ => return self.int_at_first(place),
                }
            }
            values => return values.read(place, Value::int),
        };
        Some(ints.values()[place as usize].into())
    }

    #[inline(never)]
    fn int_at_first(&self, place: u32) -> Option<i64> {
        self.dense_ints();
        self.read(place, Value::int)
    }

    pub fn bits(&self) -> std::borrow::Cow<'_, Bits> {
        self.places().bits()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.places().len()
    }

    /// See [`Value::bulk`].
    pub fn bulk(&self) -> usize {
        match self.places() {
            Places::Plane { bits, count } => bits.words().len() + if self.values().is_some() { *count } else { 0 },
            Places::Symbols(set) => set.symbols.frame() / 64,
            Places::Ranked(beginning) => beginning.frame() / 64,
            Places::Traced(..) => 1,
            listed => listed.len(),
        }
    }

    /// Whether both are copies of one layer.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn contains(&self, place: u32) -> bool {
        self.places().contains(place)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.places().iter().map(Cell)
    }

    /// The value at a place, or `none`.
    #[inline]
    pub fn get(&self, place: u32) -> Value {
        if self.contains(place) { self.value_of_member(place) } else { Value::None }
    }

    /// As [`Self::get`], without a copy of the value.
    #[inline(always)]
    pub fn read<T>(&self, place: u32, read: impl FnOnce(&Value) -> T) -> T {
        match self.values().filter(|_| self.contains(place)) {
            Some(values) => values.read(place, read),
            None => read(&Value::None),
        }
    }

    #[inline]
    fn value_of_member(&self, place: u32) -> Value {
        self.values().map_or(Value::None, |values| values.read(place, Value::clone))
    }

    /// Each place with its value, which is `none` on a plain layer.
    pub fn entries(&self) -> impl Iterator<Item = (u32, Value)> {
        self.places().iter().map(|place| (place, self.value_of_member(place)))
    }

    /// As [`Self::entries`], without a copy of each value or a search for it. It ends when `visit` gives `None`.
    #[inline]
    pub fn try_for_each_entry(&self, mut visit: impl FnMut(u32, &Value) -> Option<()>) -> Option<()> {
        let mut places = self.places().iter();
        match self.values() {
            None => places.try_for_each(|place| visit(place, &Value::None)),
            Some(LayerValues::Listed(pairs)) => {
                let mut pairs = pairs.iter();
                places.try_for_each(|place| {
                    visit(place, pairs.find(|pair| pair.0 == place).map_or(&Value::None, |it| &it.1))
                })
            }
            Some(values) => places.try_for_each(|place| values.read(place, |value| visit(place, value))),
        }
    }

    /// Some of this layer's places, with their values.
    pub fn restricted_to(&self, places: Places) -> Self {
        Self(Arc::new(Parts { kind: self.kind(), places, values: self.0.values.clone(), overhangs: false }))
    }

    #[inline]
    pub fn overhangs(&self) -> bool {
        self.0.overhangs
    }

    /// The same places and values, with or without the mark of a place that is off the board.
    pub fn overhanging(self, overhangs: bool) -> Self {
        if overhangs == self.overhangs() {
            return self;
        }
        let Parts { kind, places, values, .. } = &*self.0;
        Self(Arc::new(Parts { kind: *kind, places: places.clone(), values: values.clone(), overhangs }))
    }

    pub fn without_values(&self) -> Self {
        match self.values() {
            Some(_) => Self::plain(self.kind(), self.places().clone()).overhanging(self.overhangs()),
            None => self.clone(),
        }
    }

    pub fn part(&self, value: &Value) -> Self {
        self.restricted_to(match (self.places(), self.values()) {
            (Places::Symbols(set), Some(LayerValues::OfSymbols(_, values, _))) => {
                let chosen = set.chosen.iter().zip(values).map(|(&is, found)| is && found == value);
                Places::of_symbols(set.symbols.clone(), chosen.collect())
            }
            (Places::Plane { bits, .. }, Some(LayerValues::Ints(ints))) if let Some(wanted) = small(value) => {
                let mut equal = Bits::pack(ints.values(), |int| int == wanted);
                equal.keep_common(bits);
                equal.into()
            }
            _ => {
                let mut places = SmallVec::new();
                self.try_for_each_entry(|place, own| {
                    if own == value {
                        places.push(place);
                    }
                    Some(())
                });
                Places::from_ascending(places)
            }
        })
    }

    /// An empty layer need not have values to count as valued, so it leaves those of the other side alone.
    pub fn union(&self, other: &Self) -> Self {
        let union = match (self.values(), other.values()) {
            (Some(_), Some(_)) if let Some(union) = self.union_of_small(other) => union,
            (Some(_), Some(_)) => Self::valued(self.kind(), self.entries().chain(other.entries()).collect()),
            (Some(_), None) if other.is_empty() => self.clone(),
            (None, Some(_)) if self.is_empty() => other.clone(),
            _ => Self::plain(self.kind(), self.places().union(other.places())),
        };
        union.overhanging(self.overhangs() || other.overhangs())
    }

    /// Writes the smaller layer into a copy of the larger one's array, if all the values fit there.
    fn union_of_small(&self, other: &Self) -> Option<Self> {
        let is_larger = self.len() >= other.len();
        let (large, little) = if is_larger { (self, other) } else { (other, self) };
        let (mut ints, values) = (large.dense_ints()?.clone(), little.values()?);
        let written = if is_larger { &little.places().difference(large.places()) } else { little.places() };
        for place in written.iter() {
            ints.set(place, values.read(place, small)?);
        }
        Some(Self::new(self.kind(), self.places().union(other.places()), Some(LayerValues::Ints(ints))))
    }

    /// Whether nothing else holds this layer, so that changing it copies nothing.
    pub fn is_unshared(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// The places, to be replaced by some of another layer's, if this has that layer's values and nothing else holds it.
    #[inline]
    pub(super) fn places_with_values_of(&mut self, other: &Self) -> Option<&mut Places> {
        let Parts { places, values, overhangs, .. } = Arc::get_mut(&mut self.0)?;
        (values.as_ref().map(Arc::as_ptr) == other.0.values.as_ref().map(Arc::as_ptr) && !*overhangs).then_some(places)
    }

    /// Takes the kind and the values of another layer, and gives the places for the caller to replace by some of that
    /// layer's. `None` if something else holds this layer.
    #[inline]
    pub fn remake_from(&mut self, other: &Self, overhangs: bool) -> Option<&mut Places> {
        let parts = Arc::get_mut(&mut self.0)?;
        (parts.kind, parts.overhangs) = (other.kind(), overhangs);
        if parts.values.as_ref().map(Arc::as_ptr) != other.0.values.as_ref().map(Arc::as_ptr) {
            parts.values.clone_from(&other.0.values);
        }
        Some(&mut parts.places)
    }

    pub(super) fn set_to_cells(&mut self, places: Places) {
        *Arc::make_mut(&mut self.0) = Parts { kind: PlaceKind::Cell, places, values: None, overhangs: false };
    }

    /// Whether nothing else holds this layer or its values, so that [`Self::put_at`] copies neither.
    #[inline]
    pub fn is_wholly_unshared(&self) -> bool {
        self.is_unshared() && self.0.values.as_ref().is_none_or(|values| Arc::strong_count(values) == 1)
    }

    /// Adds a place, with its value if the layer has values. `none` takes the place out instead. Whatever else holds the
    /// layer keeps the old one.
    #[inline]
    pub fn put_at(&mut self, place: u32, value: Option<&Value>) {
        let Parts { places, values, .. } = Arc::make_mut(&mut self.0);
        if let Some(value) = value.filter(|value| !value.is_none()) {
            Arc::make_mut(values.get_or_insert_with(|| Arc::new(LayerValues::Listed(Vec::new()))))
                .set(place, value, places);
        }
        places.set(place, !value.is_some_and(Value::is_none));
    }

    /// `self | other` or `self - other`, in place. Returns false, having done nothing, unless that saves a copy.
    pub fn update(&mut self, other: &Self, adds: bool) -> bool {
        let is_little = other.places().is_listed() || 64 * other.len() <= self.len();
        let keeps_form = !adds || self.values().is_some() == other.values().is_some();
        if !(self.is_unshared() && is_little && keeps_form && !self.places().is_traced() && !other.places().is_traced())
            || !adds && self.places().is_listed() && self.len() < other.len()
        {
            return false;
        }
        for (place, value) in other.entries() {
            match adds {
                true if self.contains(place) => {}
                true => self.put_at(place, other.values().map(|_| &value)),
                false => self.put_at(place, Some(&Value::None)),
            }
        }
        Arc::make_mut(&mut self.0).overhangs = adds && (self.overhangs() || other.overhangs());
        true
    }

    /// The number of places that both layers have.
    pub fn count_common(&self, other: &Self) -> usize {
        let by_ranks = |ranked: &Self, other: &Self| match ranked.places() {
            Places::Ranked(beginning) if !other.places().is_listed() => beginning.count_in(other),
            _ => None,
        };
        let known = by_ranks(self, other).or_else(|| by_ranks(other, self));
        known.unwrap_or_else(|| self.places().count_common(other.places()))
    }

    /// The same layer, in the form in which a place is looked up fastest. Going over its members may take far longer.
    pub fn for_look_ups(self) -> Self {
        match self.places().for_look_ups() {
            Some(places) => Self(Arc::new(Parts { places, values: self.0.values.clone(), ..*self.0 })),
            None => self,
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let valued = if self.values().is_some() { self } else { other };
        valued.restricted_to(self.places().intersection(other.places()))
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.restricted_to(self.places().difference(other.places()))
    }

    /// Adds the places, overwriting their values with `value` if there is one. A layer drops `none`.
    pub fn put(&self, places: &Places, value: Option<&Value>) -> Self {
        if value.is_some_and(Value::is_none) {
            return self.restricted_to(self.places().difference(places));
        }
        let Some(value) = value else { return Self::plain(self.kind(), self.places().union(places)) };
        Self::valued(self.kind(), places.iter().map(|place| (place, value.clone())).chain(self.entries()).collect())
    }

    /// The places that stay on the board, each moved by a direction.
    pub fn shifted(&self, grid: &Grid, by: Direction) -> Self {
        let shift = |place: u32| match self.kind() {
            PlaceKind::Cell => grid.neighbour(Cell(place), by).map(|cell| cell.0),
            PlaceKind::Edge => grid.board.shift_edge(Edge(place), by).map(|edge| edge.0),
        };
        if self.values().is_none() {
            return Self::plain(self.kind(), self.places().iter().filter_map(shift).collect());
        }
        Self::valued(self.kind(), self.entries().filter_map(|(place, value)| Some((shift(place)?, value))).collect())
    }
}

impl Ord for Layer {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Ordering::Equal;
        }
        let by_values = || match self.values().or(other.values()) {
            Some(_) => self.entries().cmp(other.entries()),
            None => Ordering::Equal,
        };
        self.places().order(other.places()).then_with(by_values).then(self.overhangs().cmp(&other.overhangs()))
    }
}

impl PartialOrd for Layer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        let has_same_values = || match (self.values(), other.values()) {
            (None, None) => true,
            (Some(LayerValues::Ints(own)), Some(LayerValues::Ints(others))) => {
                self.places().iter().all(|place| own.values()[place as usize] == others.values()[place as usize])
            }
            _ => self.try_for_each_entry(|place, own| (*own == other.value_of_member(place)).then_some(())).is_some(),
        };
        self.is_shared_with(other)
            || (self.len(), self.overhangs()) == (other.len(), other.overhangs())
                && self.places().is_subset(other.places())
                && has_same_values()
    }
}

impl Eq for Layer {}

impl Hash for Layer {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self.values() {
            Some(_) => {
                self.try_for_each_entry(|place, value| {
                    match *value {
                        Value::Int(int) => hasher.write_u64(u64::from(place) << 32 ^ int as u64),
                        _ => (place, value).hash(hasher),
                    }
                    Some(())
                });
            }
            None => self.places().for_each_word(|at, word| (at, word).hash(hasher)),
        }
    }
}
