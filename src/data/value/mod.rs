//! Values and their types, the forms that a layer or a list takes, and printing.

mod builder;
mod copying;
mod cost;
mod cycle;
mod dense;
mod enumeration;
mod grid;
mod labelling;
mod layer;
mod list;
mod places;
mod print;
mod ranking;
mod read_log;
mod routes;
mod text;
mod translate;
mod tuple;
mod types;

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

// Unlike the standard one, this has no weak count, so changing a value in place needs no atomic operation.
use triomphe::Arc;

pub(crate) use builder::{LayerBuilder, PlacesBuilder};
pub(crate) use copying::{copy_of, set, set_to_result};
pub(crate) use cost::CostUnit;
pub(crate) use cycle::{Cycle, Lap, never_settles};
pub(crate) use dense::DenseInts;
pub(crate) use enumeration::Enumeration;
pub(crate) use grid::Grid;
pub(crate) use labelling::{Labelling, RegionUnion};
pub(crate) use layer::{Layer, LayerValues};
pub(crate) use list::{IntRecords, List, Sequence};
pub(crate) use places::{Places, Positions};
pub(crate) use print::OnWrite;
pub(crate) use ranking::{Beginning, Ranking};
pub(crate) use read_log::ReadLog;
pub(crate) use routes::{RouteCount, Routes};
pub(crate) use tuple::Tuple;
pub(crate) use types::{Carries, PlaceKind, RouteField, SearchId, Type};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::board::{Cell, Direction, Edge};

/// `Eq`, `Ord` and `Hash` tell apart layers that differ only in their values, sequences that differ only in their
/// cycles, and the forms of `none`, as states and caches must. The language's `==` is [`Value::same`], and its `<` is [`Value::order`].
#[derive(Clone, Debug, Default)]
// With a tag of one byte, a value would be copied in unaligned pieces, which stalls the processor.
#[repr(u32)]
pub(crate) enum Value {
    Int(i64),
    /// Finite, and never negative zero.
    Real(f64),
    Bool(bool),
    Cell(Cell),
    Direction(Direction),
    Edge(Edge),
    /// A set of ints in 0..63, with one bit for each. It is the same value as a [`Self::Set`] with those members.
    SmallSet(u64),
    /// `none`, which is ordered above every value.
    #[default]
    None,
    /// The `none` of `-none` or `5 - none`, which is ordered below every int.
    MinusNone,
    /// The `none` of `none - none` or `1 / none`, which has no order.
    UnorderedNone,
    /// The `none` of a layer that was shifted over the rim, or of a collection made from one. It holds what the cells
    /// that stay on the board give, for the operations that need a collection.
    Clipped(Arc<Value>),
    Text(Arc<text::Text>),
    /// Ascending, without repeats. A set of cells or edges is a layer instead, unless it is empty.
    Set(Arc<Vec<Value>>),
    Layer(Layer),
    List(List),
    /// Records too: the checker turns a field's name into its position.
    Tuple(Tuple),
    Routes(Arc<Routes>),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Arc::new(text::Text::new(text.into())))
    }

    /// A text of one character. Those of ASCII are made once for each thread, since a loop over a text needs many.
    pub fn character(character: char) -> Self {
        thread_local! {
            static ASCII: [OnceCell<Value>; 128] = const { [const { OnceCell::new() }; 128] };
        }
        let make = || Self::text(character);
        ASCII.with(|known| known.get(character as usize).map_or_else(make, |text| text.get_or_init(make).clone()))
    }

    /// `None` unless the number is finite.
    pub fn real(real: f64) -> Option<Self> {
        real.is_finite().then_some(Self::Real(real + 0.0))
    }

    /// A map: pairs in the order of their keys. Of several with one key the first counts, and a pair with `none` is left out.
    pub fn map(mut pairs: Vec<(Self, Self)>) -> Self {
        pairs.retain(|(key, value)| !key.is_none() && !value.is_none());
        pairs.sort_by(|a, b| a.0.cmp_as_member(&b.0));
        pairs.dedup_by(|a, b| a.0.same(&b.0));
        Self::Set(Arc::new(
            pairs.into_iter().map(|(key, value)| Self::Tuple(Tuple::new([key, value].into_iter()))).collect(),
        ))
    }

    /// In a set of pairs: the second part of the first pair that has this key, or `none`.
    #[inline(never)]
    pub fn look_up(&self, key: &Self) -> Self {
        let Self::Set(pairs) = self else { return Self::None };
        let at = match *key {
            Self::Int(int) => pairs.partition_point(|pair| matches!(*pair.part(0), Self::Int(own) if own < int)),
            Self::Cell(cell) => pairs.partition_point(|pair| matches!(*pair.part(0), Self::Cell(own) if own < cell)),
            _ => pairs.partition_point(|pair| pair.part(0).cmp_as_member(key).is_lt()),
        };
        pairs.get(at).filter(|pair| pair.part(0).same(key)).map(|pair| pair.part(1).clone()).into()
    }

    /// One part of a tuple, or `none`.
    #[inline]
    pub fn part(&self, index: usize) -> &Self {
        if let Self::Tuple(parts) = self { parts.get(index).unwrap_or(&Self::None) } else { &Self::None }
    }

    /// Appends copies of some values.
    #[inline]
    pub fn copy_all(values: &[Self], copies: &mut Vec<Self>) {
        copies.extend(values.iter().map(copy_of));
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::List(List::new(items))
    }

    pub fn tuple(items: Vec<Self>) -> Self {
        Self::Tuple(Tuple::new(items.into_iter()))
    }

    /// The set of these members, without `none`.
    pub fn set(mut members: Vec<Self>) -> Self {
        members.retain(|member| !member.is_none());
        if let Some((kind, _)) = members.first().and_then(Self::place) {
            let places = members.iter().filter_map(|member| Some(member.place()?.1)).collect();
            return Layer::plain(kind, Places::from_unsorted(places)).into();
        }
        if let Some(mask) = members.iter().try_fold(0, |mask, member| Some(mask | 1 << member.mask_bit()?))
            && mask != 0
        {
            return Self::SmallSet(mask);
        }
        Self::sort_as_members(&mut members);
        members.dedup_by(|a, b| a.same(b));
        Self::Set(Arc::new(members))
    }

    /// Sorts values of one type, none of which is `none`, by [`Self::cmp_as_member`].
    pub fn sort_as_members(members: &mut [Self]) {
        match members.first() {
            Some(Self::Int(_)) => members.sort_unstable_by_key(Self::int),
            Some(Self::Cell(_)) => members.sort_unstable_by_key(Self::cell),
            _ => members.sort_by(Self::cmp_as_member),
        }
    }

    /// [`Self::set`] for members that are to be copied.
    pub fn set_of(members: &[Self]) -> Self {
        let Some((kind, _)) = members.first().and_then(Self::place) else { return Self::set(members.to_vec()) };
        let mut places = smallvec::SmallVec::with_capacity(members.len());
        members.iter().filter_map(Self::place).for_each(|(_, place)| places.push(place));
        Layer::plain(kind, Places::from_unsorted(places)).into()
    }

    /// The bits of a set, if it is a small one or empty.
    #[inline]
    pub fn as_mask(&self) -> Option<u64> {
        match self {
            Self::SmallSet(mask) => Some(*mask),
            Self::Set(members) if members.is_empty() => Some(0),
            _ => None,
        }
    }

    /// One bit for each member in 0..63.
    #[inline]
    pub fn to_mask(&self) -> u64 {
        let by_members = || self.items().filter_map(|member| member.mask_bit()).fold(0, |mask, bit| mask | 1 << bit);
        self.as_mask().unwrap_or_else(by_members)
    }

    /// The bit that stands for this value in a set variable, if it can be a member of one.
    #[inline]
    pub fn mask_bit(&self) -> Option<u8> {
        self.int().filter(|member| (0..64).contains(member)).map(|member| member as u8)
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None | Self::MinusNone | Self::UnorderedNone | Self::Clipped(_))
    }

    /// Whether the value owns no memory.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        use Value::*;
        matches!(self, Int(_) | Real(_) | Bool(_) | Cell(_) | Direction(_) | Edge(_) | SmallSet(_))
            || matches!(self, None | MinusNone | UnorderedNone)
    }

    /// Whether this is a set or a layer that has the member.
    #[inline]
    pub fn has_member(&self, member: &Self) -> bool {
        match self {
            Self::Layer(layer) => member.place().is_some_and(|(_, place)| layer.contains(place)),
            Self::SmallSet(mask) => member.mask_bit().is_some_and(|bit| mask >> bit & 1 == 1),
            Self::Set(members) => members.binary_search_by(|other| other.cmp_as_member(member)).is_ok(),
            _ => false,
        }
    }

    /// The `none` that stands for this collection where a collection is needed. Any other value gives plain `none`.
    pub fn clipped(self) -> Self {
        if self.is_collection() { Self::Clipped(Arc::new(self)) } else { Self::None }
    }

    /// The collection that a clipped `none` stands for, or else the value itself.
    #[inline]
    pub fn unclipped(&self) -> &Self {
        if let Self::Clipped(rest) = self { rest } else { self }
    }

    #[inline]
    pub fn int(&self) -> Option<i64> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    /// A real, or an int as one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Real(real) = self { Some(*real) } else { self.int().map(|int| int as f64) }
    }

    /// How a list goes on past its end, if it is a sequence that comes round.
    pub fn cycle(&self) -> Option<&Cycle> {
        if let Self::List(list) = self { list.cycle() } else { None }
    }

    #[inline]
    pub fn cell(&self) -> Option<Cell> {
        if let Self::Cell(cell) = self { Some(*cell) } else { None }
    }

    #[inline]
    pub fn direction(&self) -> Option<Direction> {
        if let Self::Direction(direction) = self { Some(*direction) } else { None }
    }

    #[inline]
    pub fn place(&self) -> Option<(PlaceKind, u32)> {
        match self {
            Self::Cell(cell) => Some((PlaceKind::Cell, cell.0)),
            Self::Edge(edge) => Some((PlaceKind::Edge, edge.0)),
            _ => None,
        }
    }

    /// The layer, taking `{}` and plain `none` as an empty one.
    pub fn to_layer(&self, kind: PlaceKind) -> Layer {
        if let Self::Layer(layer) = self.unclipped() { layer.clone() } else { Layer::empty(kind) }
    }

    /// Makes this a plain layer of cells, in the memory of the layer that it is now if nothing else holds that.
    #[inline]
    pub fn set_to_cells(&mut self, cells: Places) {
        match self {
            Self::Layer(layer) if layer.is_unshared() => layer.set_to_cells(cells),
            _ => *self = Layer::of_cells(cells).into(),
        }
    }

    /// The number of [`Self::items`].
    pub fn len(&self) -> u64 {
        match self.unclipped() {
            Self::Set(items) => items.len() as u64,
            Self::Tuple(items) => items.len() as u64,
            Self::SmallSet(mask) => mask.count_ones().into(),
            Self::Layer(layer) => layer.len() as u64,
            Self::List(list) => list.len(),
            Self::Text(text) => text.char_count() as u64,
            _ => 0,
        }
    }

    /// Roughly the work of going over a set, a layer or a text once, in the units of the meter.
    #[inline]
    pub fn bulk(&self) -> usize {
        match self.unclipped() {
            Self::Layer(layer) => layer.bulk(),
            Self::Set(members) => members.len(),
            Self::Text(text) => text.len() / 8,
            _ => 0,
        }
    }

    /// The members of a collection or the characters of a text, in order. Anything else has none.
    pub fn items(&self) -> Items<'_> {
        match self.unclipped() {
            Self::Set(items) => Items::Stored(items.iter()),
            Self::Tuple(items) => Items::Stored(items.iter()),
            Self::Layer(layer) => Items::Places(layer.kind(), layer.places().iter()),
            Self::SmallSet(mask) => Items::Bits(*mask),
            Self::List(list) => list.items(),
            Self::Text(text) => Items::Chars(text.chars()),
            _ => Items::Stored([].iter()),
        }
    }

    /// The language's `==`, in which the values of a layer do not count.
    #[inline(always)]
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Cell(a), Self::Cell(b)) => a == b,
            (Self::Direction(a), Self::Direction(b)) => a == b,
            _ => self.same_compound(other),
        }
    }

    fn same_compound(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Layer(a), Self::Layer(b)) => a.len() == b.len() && a.places().is_subset(b.places()),
            (Self::List(a), Self::List(b)) if let Some(order) = a.cmp_ranges(b) => order.is_eq(),
            _ if let Some((a, b)) = self.stored_items().zip(other.stored_items()) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
            }
            (Self::List(_), Self::List(_)) | (Self::Set(_), Self::Set(_)) => {
                self.len() == other.len() && self.items().zip(other.items()).all(|(a, b)| a.same(&b))
            }
            _ if self.is_none() => other.is_none(),
            _ => self == other,
        }
    }

    /// The order of the members of a set and of the keys of a map. As in `==`, the values of a layer, the cycle of a
    /// sequence and the form of a `none` do not count.
    #[inline(always)]
    pub fn cmp_as_member(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Cell(a), Self::Cell(b)) => a.cmp(b),
            (Self::Direction(a), Self::Direction(b)) => a.cmp(b),
            _ => self.cmp_as_compound_member(other),
        }
    }

    fn cmp_as_compound_member(&self, other: &Self) -> Ordering {
        match (self, other) {
            _ if let Some((a, b)) = self.stored_items().zip(other.stored_items()) => {
                let mut orders = a.iter().zip(b).map(|(a, b)| a.cmp_as_member(b));
                orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
            }
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Layer(a), Self::Layer(b)) => a.places().order(b.places()),
            (Self::List(a), Self::List(b)) if let Some(order) = a.cmp_ranges(b) => order,
            (Self::List(_), Self::List(_)) | (Self::Set(_), Self::Set(_)) => {
                let mut orders = self.items().zip(other.items()).map(|(a, b)| a.cmp_as_member(&b));
                orders.find(|order| order.is_ne()).unwrap_or_else(|| self.len().cmp(&other.len()))
            }
            _ if self.is_none() || other.is_none() => self.is_none().cmp(&other.is_none()),
            _ => self.cmp(other),
        }
    }

    /// The language's `<`. Fails if an unordered `none` would decide it.
    #[inline]
    pub fn order(&self, other: &Self) -> Result<Ordering> {
        if let (Self::Int(a), Self::Int(b)) = (self, other) { Ok(a.cmp(b)) } else { self.order_of_others(other) }
    }

    fn order_of_others(&self, other: &Self) -> Result<Ordering> {
        match (self, other) {
            (Self::UnorderedNone, _) | (_, Self::UnorderedNone) => Err(unordered_none().into()),
            (Self::None | Self::Clipped(_), Self::None | Self::Clipped(_)) => Ok(Ordering::Equal),
            _ if let Some((items, others)) = self.stored_items().zip(other.stored_items()) => {
                let mut orders = items.iter().zip(others).map(|(a, b)| a.order(b));
                orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(items.len().cmp(&others.len())))
            }
            (Self::List(_), Self::List(_)) => Ok(self.cmp_as_member(other)),
            _ => Ok(self.cmp(other)),
        }
    }

    /// The items of a tuple or of a stored list. No other collection holds a `none`.
    #[inline]
    fn stored_items(&self) -> Option<&[Self]> {
        match self {
            Self::Tuple(items) => Some(items),
            Self::List(list) => list.stored(),
            _ => None,
        }
    }

    /// Whether [`Self::order`] may fail on this value.
    pub fn has_unordered_none(&self) -> bool {
        matches!(self, Self::UnorderedNone)
            || self.stored_items().is_some_and(|it| it.iter().any(Self::has_unordered_none))
    }

    /// Orders values of different types, which meet only where one is `none`.
    fn rank(&self) -> i8 {
        match self {
            Self::MinusNone => -2,
            Self::Int(_) => -1,
            Self::Real(_) => 0,
            Self::Bool(_) => 1,
            Self::Cell(_) => 2,
            Self::Direction(_) => 3,
            Self::Edge(_) => 4,
            Self::Text(_) => 5,
            Self::Set(_) | Self::SmallSet(_) | Self::Layer(_) => 6,
            Self::List(_) => 7,
            Self::Tuple(_) => 8,
            Self::Routes(_) => 9,
            Self::None => 10,
            Self::Clipped(_) => 11,
            Self::UnorderedNone => 12,
        }
    }
}

#[cold]
pub(crate) fn unordered_none() -> Diagnostic {
    Diagnostic::new(Code::UnorderedNone, "this orders a `none` that is neither above nor below a number")
        .hint("`none - none`, `0 * none`, `/ none` and `%` give one; test for `none` first, or use `otherwise`")
}

pub(crate) enum Items<'a> {
    Stored(std::slice::Iter<'a, Value>),
    Places(PlaceKind, places::Iter<'a>),
    Bits(u64),
    Chars(std::str::Chars<'a>),
    Computed(&'a dyn Sequence, std::ops::Range<u64>),
}

impl Iterator for Items<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        match self {
            Self::Stored(items) => items.next().map(copy_of),
            Self::Places(kind, places) => places.next().map(|place| kind.value(place)),
            Self::Bits(0) => None,
            Self::Bits(mask) => {
                let least = mask.trailing_zeros();
                *mask &= *mask - 1;
                Some(Value::Int(least.into()))
            }
            Self::Chars(chars) => chars.next().map(Value::character),
            Self::Computed(sequence, indexes) => indexes.next().map(|index| sequence.get(index)),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Stored(items) => items.size_hint(),
            Self::Computed(_, indexes) => indexes.size_hint(),
            Self::Places(..) | Self::Bits(_) | Self::Chars(_) => (0, None),
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.total_cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Cell(a), Self::Cell(b)) => a.cmp(b),
            (Self::Direction(a), Self::Direction(b)) => a.cmp(b),
            (Self::Edge(a), Self::Edge(b)) => a.cmp(b),
            (&Self::SmallSet(a), &Self::SmallSet(b)) => {
                // The members below the first difference are the same, and a set with no further member comes first.
                let next = |mask: u64| mask.checked_shr((a ^ b).trailing_zeros()).filter(|&rest| rest != 0);
                next(a).map(u64::trailing_zeros).cmp(&next(b).map(u64::trailing_zeros))
            }
            (Self::Text(a), Self::Text(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Tuple(a), Self::Tuple(b)) => a[..].cmp(b),
            (Self::Layer(a), Self::Layer(b)) => a.cmp(b),
            (Self::Clipped(a), Self::Clipped(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) if let Some(order) = a.cmp_ranges(b) => order,
            (Self::Routes(a), Self::Routes(b)) => {
                let key = |Routes { cost, count, cells, path, moves, first, movers }: &Routes| {
                    let fallible = (count.clone().ok(), cells.clone().ok(), path.clone().ok(), first.clone().ok());
                    (cost.clone(), fallible, moves.clone(), movers.clone().ok())
                };
                key(a).cmp(&key(b))
            }
            (Self::List(a), Self::List(b)) if let Some((a, b)) = a.stored().zip(b.stored()) => a.cmp(b),
            (Self::List(a), Self::List(b)) => {
                let [own, others] = [a, b].map(|list| list.cycle().map(|cycle| (cycle.lead, &cycle.lap)));
                self.items().cmp(other.items()).then_with(|| own.cmp(&others))
            }
            _ => self.rank().cmp(&other.rank()).then_with(|| self.items().cmp(other.items())),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Cell(a), Self::Cell(b)) => a == b,
            (Self::Direction(a), Self::Direction(b)) => a == b,
            (Self::None, _) | (_, Self::None) => self.rank() == other.rank(),
            (Self::Layer(a), Self::Layer(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) => a[..] == b[..],
            (Self::Set(a), Self::Set(b)) => a == b,
            (Self::List(a), Self::List(b)) if let Some((a, b)) = a.stored().zip(b.stored()) => {
                std::ptr::eq(a, b) || a == b
            }
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::None | Self::MinusNone | Self::UnorderedNone | Self::Clipped(_) | Self::Routes(_) => {
                hasher.write_u8(2)
            }
            Self::Int(int) => int.hash(hasher),
            Self::Real(real) => real.to_bits().hash(hasher),
            Self::Bool(truth) => truth.hash(hasher),
            Self::Cell(cell) => cell.hash(hasher),
            Self::Direction(direction) => direction.hash(hasher),
            Self::Edge(edge) => edge.hash(hasher),
            Self::Text(text) => text.hash(hasher),
            Self::Layer(layer) => layer.hash(hasher),
            Self::Set(items) => items.iter().for_each(|item| item.hash(hasher)),
            Self::Tuple(items) => items.iter().for_each(|item| item.hash(hasher)),
            Self::List(list) if let Some(items) = list.stored() => items.iter().for_each(|item| item.hash(hasher)),
            Self::List(_) | Self::SmallSet(_) => self.items().for_each(|item| item.hash(hasher)),
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

value_from!(i64 => Int, bool => Bool, Cell => Cell, Direction => Direction, Edge => Edge, Layer => Layer, List => List);

impl From<Routes> for Value {
    fn from(routes: Routes) -> Self {
        Self::Routes(Arc::new(routes))
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
