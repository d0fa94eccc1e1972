//! The set of cells or edges behind a layer, in whichever form is cheap for it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::{Beginning, Labelling, ReadLog, RegionUnion};
use crate::data::board::{Bits, Cell, Members, SymbolIds, Symbols};

/// A cell with its eight neighbours needs no memory of its own.
pub(super) type PlaceList = SmallVec<[u32; 10]>;

#[derive(Clone, Debug)]
// A tag that is hidden in one of the fields would take several instructions to read.
#[repr(u8)]
pub(crate) enum Places {
    /// Ascending, without repeats.
    Listed(PlaceList),
    Plane {
        bits: Bits,
        count: usize,
    },
    /// The cells that hold certain symbols. Their plane is made when it is first needed.
    Symbols(Arc<SymbolSet>),
    /// One region of a labelling. A board can have too many regions for each to have a plane.
    Region(Arc<Labelling>, u32),
    /// Several regions of a labelling.
    Regions(Arc<RegionUnion>),
    /// The first cells of a ranking.
    Ranked(Arc<Beginning>),
    /// Other places, of which it is recorded what is asked.
    Traced(Arc<Places>, Arc<ReadLog>),
}

/// How places are gone through: by their indexes in a list, or by the places themselves.
pub(crate) enum Positions<'p> {
    Listed(&'p [u32]),
    Plane(&'p Bits),
}

#[derive(Debug)]
pub(crate) struct SymbolSet {
    pub symbols: Arc<Symbols>,
    /// By symbol id.
    pub chosen: Vec<bool>,
    plane: OnceLock<(Bits, usize)>,
}

impl SymbolSet {
    #[inline(always)]
    fn contains(&self, place: u32) -> bool {
        /// On a board of up to this many cells, making the plane costs less than a few hundred look-ups would lose.
        const SMALL_BOARD: usize = 1 << 14;
        match (self.plane.get(), &self.symbols.ids) {
            (Some((bits, _)), _) => bits.contains(place),
            (_, SymbolIds::Narrow(ids)) if ids.len() > SMALL_BOARD => self.chosen[usize::from(ids[place as usize])],
            // With many symbols, a look-up in their table would miss the cache.
            _ => self.plane().0.contains(place),
        }
    }

    #[inline]
    fn plane(&self) -> &(Bits, usize) {
        self.plane.get_or_init(|| {
            let bits = self.symbols.plane(&self.chosen);
            let count = bits.count();
            (bits, count)
        })
    }
}

impl Places {
    pub fn one(place: u32) -> Self {
        Self::Listed(SmallVec::from_slice(&[place]))
    }

    pub fn from_unsorted(mut places: PlaceList) -> Self {
        if places.spilled()
            && let Some(&last) = places.iter().max()
            && is_smaller_as_plane(places.len(), last)
        {
            return Self::plane_of(&places, last);
        }
        places.sort_unstable();
        places.dedup();
        Self::Listed(places)
    }

    /// The places must ascend, without repeats.
    #[inline]
    pub fn from_ascending(places: PlaceList) -> Self {
        match places.last() {
            Some(&last) if places.spilled() && is_smaller_as_plane(places.len(), last) => Self::plane_of(&places, last),
            _ => Self::Listed(places),
        }
    }

    fn plane_of(places: &[u32], last: u32) -> Self {
        let mut bits = Bits::with_room(last as usize + 1);
        let count = places.iter().filter(|&&place| bits.insert(place)).count();
        Self::Plane { bits, count }
    }

    /// Prepares for many look-ups. It gives the same places as a plane, if they are a list that is too long to scan.
    pub fn for_look_ups(&self) -> Option<Self> {
        match self {
            Self::Listed(places) if places.spilled() => Some(Self::plane_of(places, *places.last()?)),
            Self::Symbols(set) => {
                set.plane();
                None
            }
            _ => None,
        }
    }

    pub fn of_symbols(symbols: Arc<Symbols>, chosen: Vec<bool>) -> Self {
        Self::Symbols(Arc::new(SymbolSet { symbols, chosen, plane: OnceLock::new() }))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Listed(places) => places.len(),
            Self::Plane { count, .. } => *count,
            Self::Symbols(set) => set.plane().1,
            Self::Region(labelling, region) => labelling.size(*region),
            Self::Regions(union) => union.len(),
            Self::Ranked(beginning) => beginning.len(),
            Self::Traced(places, log) => log.read_all(places).len(),
        }
    }

    #[inline(always)]
    pub fn contains(&self, place: u32) -> bool {
        match self {
            Self::Plane { bits, .. } => bits.contains(place),
            Self::Symbols(set) => set.contains(place),
            _ => self.contains_in_any_form(place),
        }
    }

    #[inline(never)]
    fn contains_in_any_form(&self, place: u32) -> bool {
        match self {
            Self::Listed(places) if places.len() <= 8 => places.contains(&place),
            Self::Listed(places) => places.binary_search(&place).is_ok(),
            Self::Plane { .. } | Self::Symbols(_) => self.contains(place),
            Self::Region(labelling, region) => labelling.region_of(Cell(place)) == Some(*region),
            Self::Regions(union) => union.contains(place),
            Self::Ranked(beginning) => beginning.contains(place),
            Self::Traced(places, log) => log.read(places, place),
        }
    }

    #[inline(always)]
    pub fn positions(&self) -> Positions<'_> {
        match self {
            Self::Listed(places) => Positions::Listed(places),
            Self::Plane { bits, .. } => Positions::Plane(bits),
            _ => self.derived_positions(),
        }
    }

    fn derived_positions(&self) -> Positions<'_> {
        match self {
            Self::Listed(_) | Self::Plane { .. } => self.positions(),
            Self::Symbols(set) => Positions::Plane(&set.plane().0),
            Self::Region(labelling, region) if let Some(bits) = labelling.plane(*region) => Positions::Plane(bits),
            Self::Region(labelling, region) => Positions::Listed(labelling.cells(*region)),
            Self::Regions(union) => Positions::Listed(union.cells()),
            Self::Ranked(beginning) => Positions::Plane(beginning.plane()),
            Self::Traced(places, log) => log.read_all(places).positions(),
        }
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        match self.positions() {
            Positions::Listed(places) => Iter::Listed(places.iter()),
            Positions::Plane(bits) => Iter::Plane(bits.iter()),
        }
    }

    /// As [`Self::iter`], with a loop of its own for each form.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(u32)) {
        match self.positions() {
            Positions::Listed(places) => places.iter().for_each(|&place| visit(place)),
            Positions::Plane(bits) => bits.iter().for_each(visit),
        }
    }

    pub fn last(&self) -> Option<u32> {
        match self.positions() {
            Positions::Listed(places) => places.last().copied(),
            Positions::Plane(bits) => bits.last(),
        }
    }

    /// Sets bit `n` of the words for each place `first + n`. The words must be 0. Returns false, having done nothing,
    /// if the places are better asked one by one.
    pub fn copy_window(&self, first: i64, words: &mut [u64]) -> bool {
        match self {
            Self::Listed(places) => {
                let (inside, end) = (&places[places.partition_point(|&it| i64::from(it) < first)..], 64 * words.len());
                for bit in inside.iter().map(|&place| (i64::from(place) - first) as usize).take_while(|&bit| bit < end)
                {
                    words[bit / 64] |= 1 << (bit % 64);
                }
            }
            Self::Regions(_) | Self::Traced(..) => return false,
            Self::Region(..) if self.is_listed() => return false,
            Self::Plane { .. } | Self::Symbols(_) | Self::Region(..) | Self::Ranked(_) => {
                let bits = self.bits();
                words.iter_mut().zip((first..).step_by(64)).for_each(|(word, at)| *word = bits.word_from(at));
            }
        }
        true
    }

    /// The same places, listed if a plane would be mostly empty words.
    pub fn compacted(self) -> Self {
        match &self {
            Self::Plane { bits, count } if 4 * count < bits.words().len() => Self::Listed(bits.iter().collect()),
            _ => self,
        }
    }

    /// Adds a place or takes it out. Returns whether that has changed anything.
    #[inline]
    pub fn set(&mut self, place: u32, is_member: bool) -> bool {
        /// A longer list becomes a plane, so that a change never moves many places.
        const MAX_LISTED: usize = 64;
        match self {
            Self::Plane { bits, .. } if bits.contains(place) == is_member => return false,
            Self::Plane { bits, count } if is_member => *count += usize::from(bits.insert(place)),
            Self::Plane { bits, count } => {
                bits.remove(place);
                *count -= 1;
            }
            Self::Listed(places) if places.len() <= MAX_LISTED => match (places.binary_search(&place), is_member) {
                (Err(index), true) => places.insert(index, place),
                (Ok(index), false) => _ = places.remove(index),
                _ => return false,
            },
            _ => {
                *self = self.bits().into_owned().into();
                return self.set(place, is_member);
            }
        }
        true
    }

    #[inline]
    pub fn bits(&self) -> Cow<'_, Bits> {
        match self {
            Self::Plane { bits, .. } => Cow::Borrowed(bits),
            Self::Symbols(set) => Cow::Borrowed(&set.plane().0),
            Self::Ranked(beginning) => Cow::Borrowed(beginning.plane()),
            Self::Region(labelling, region) if let Some(bits) = labelling.plane(*region) => Cow::Borrowed(bits),
            Self::Listed(_) | Self::Region(..) | Self::Regions(_) => {
                let mut bits = Bits::with_room(self.last().map_or(0, |last| last as usize + 1));
                self.for_each(|place| _ = bits.insert(place));
                Cow::Owned(bits)
            }
            Self::Traced(places, log) => log.read_all(places).bits(),
        }
    }

    #[inline]
    pub fn is_listed(&self) -> bool {
        match self {
            Self::Listed(_) | Self::Regions(_) => true,
            Self::Region(labelling, region) => !labelling.is_large(*region),
            Self::Plane { .. } | Self::Symbols(_) | Self::Ranked(_) | Self::Traced(..) => false,
        }
    }

    pub fn is_traced(&self) -> bool {
        matches!(self, Self::Traced(..))
    }

    /// An operation that goes place by place reads nothing yet: what is asked of its result is recorded instead.
    fn traced_through(&self, other: &Self, operation: fn(&Self, &Self) -> Self) -> Option<Self> {
        let ((Self::Traced(_, log), _) | (_, Self::Traced(_, log))) = (self, other) else { return None };
        let [a, b] = [self, other].map(|side| if let Self::Traced(places, _) = side { &**places } else { side });
        Some(Self::Traced(Arc::new(operation(a, b)), log.clone()))
    }

    pub fn filter(&self, keeps: impl Fn(u32) -> bool) -> Self {
        let mut kept = SmallVec::new();
        self.for_each(|place| {
            if keeps(place) {
                kept.push(place);
            }
        });
        Self::from_ascending(kept)
    }

    /// The order of the two ascending lists of places.
    pub fn order(&self, other: &Self) -> Ordering {
        if self.is_listed() || other.is_listed() {
            return self.iter().cmp(other.iter());
        }
        let (a, b) = (self.bits(), other.bits());
        let differing = (0..a.words().len().max(b.words().len())).find(|&at| a.word(at) != b.word(at));
        differing.map_or(Ordering::Equal, |at| {
            let place = at as u32 * 64 + (a.word(at) ^ b.word(at)).trailing_zeros();
            a.first_from(place).cmp(&b.first_from(place))
        })
    }

    /// Each word of the plane that is not 0, with its index.
    pub fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        match self.iter() {
            Iter::Listed(places) => places.as_slice().chunk_by(|a, b| a / 64 == b / 64).for_each(|places| {
                visit(places[0] as usize / 64, places.iter().fold(0, |word, place| word | 1 << (place % 64)))
            }),
            Iter::Plane(_) => self
                .bits()
                .words()
                .iter()
                .enumerate()
                .filter(|(_, word)| **word != 0)
                .for_each(|(at, word)| visit(at, *word)),
        }
    }

    pub fn count_common(&self, other: &Self) -> usize {
        match (self.is_listed(), other.is_listed()) {
            (false, false) => self.bits().count_common(&other.bits()),
            (true, is_too) if !is_too || self.len() <= other.len() => {
                self.iter().filter(|&it| other.contains(it)).count()
            }
            _ => other.count_common(self),
        }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        if let (Self::Listed(own), Self::Listed(others)) = (self, other)
            && own.len() >= others.len()
        {
            return own == others;
        }
        if self.is_listed() || other.is_listed() {
            return self.iter().all(|place| other.contains(place));
        }
        self.bits().is_subset(&other.bits())
    }

    pub fn union(&self, other: &Self) -> Self {
        match (self.is_listed(), other.is_listed()) {
            _ if let Some(traced) = self.traced_through(other, Self::union) => traced,
            (true, true) => {
                let (mut merged, mut others) = (SmallVec::new(), other.iter().peekable());
                for place in self.iter() {
                    while let Some(earlier) = others.next_if(|&other| other < place) {
                        merged.push(earlier);
                    }
                    others.next_if_eq(&place);
                    merged.push(place);
                }
                merged.extend(others);
                Self::from_ascending(merged)
            }
            (true, false) => other.union(self),
            (false, true) => {
                let mut bits = self.bits().into_owned();
                let added = other.iter().filter(|&place| bits.insert(place)).count();
                Self::Plane { bits, count: self.len() + added }
            }
            (false, false) => self.combine(other, |a, b| a | b),
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        match (self.is_listed(), other.is_listed()) {
            (false, false) if let Some(traced) = self.traced_through(other, Self::intersection) => traced,
            (false, false) => self.combine(other, |a, b| a & b),
            (true, is_too) if !is_too || self.len() <= other.len() => self.filter(|place| other.contains(place)),
            _ => other.filter(|place| self.contains(place)),
        }
    }

    pub fn difference(&self, other: &Self) -> Self {
        match (self.is_listed(), other.is_listed()) {
            (true, _) => self.filter(|place| !other.contains(place)),
            _ if let Some(traced) = self.traced_through(other, Self::difference) => traced,
            (false, true) => {
                let mut bits = self.bits().into_owned();
                let removed = other.iter().filter(|&place| bits.contains(place)).count();
                other.iter().for_each(|place| bits.remove(place));
                let rest = Self::Plane { bits, count: self.len() - removed };
                // A few cells that are taken away one after another, as on a tour, are far quicker in a list.
                if rest.len() <= 32 { rest.compacted() } else { rest }
            }
            (false, false) => self.combine(other, |a, b| a & !b),
        }
    }

    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        if let (Self::Symbols(a), Self::Symbols(b)) = (self, other) {
            let chosen = a.chosen.iter().zip(&b.chosen).map(|(&a, &b)| operation(a.into(), b.into()) & 1 == 1);
            return Self::of_symbols(a.symbols.clone(), chosen.collect());
        }
        let mut bits = Bits::default();
        let count = bits.set_to_combination(&self.bits(), &other.bits(), operation);
        Self::Plane { bits, count }
    }

    /// Becomes the result of an operation on the words of two planes, in the memory of the plane that it is now. Returns
    /// false, having done nothing, for other forms.
    #[inline]
    pub fn combine_planes(&mut self, a: &Self, b: &Self, operation: impl Fn(u64, u64) -> u64) -> bool {
        let (
            Self::Plane { bits, count },
            (Self::Plane { .. }, Self::Plane { .. } | Self::Symbols(_)) | (Self::Symbols(_), Self::Plane { .. }),
        ) = (self, (a, b))
        else {
            return false;
        };
        *count = bits.set_to_combination(&a.bits(), &b.bits(), operation);
        true
    }
}

/// A plane is the smaller form once more than one place in 32 is a member.
fn is_smaller_as_plane(members: usize, last: u32) -> bool {
    members > last as usize / 32
}

impl From<Bits> for Places {
    /// A shift lengthens a plane, so without the trimming a long simulation would carry ever more empty words.
    fn from(mut bits: Bits) -> Self {
        bits.trim();
        Self::Plane { count: bits.count(), bits }
    }
}

impl FromIterator<u32> for Places {
    fn from_iter<I: IntoIterator<Item = u32>>(places: I) -> Self {
        Self::from_unsorted(places.into_iter().collect())
    }
}

pub(crate) enum Iter<'a> {
    Listed(std::slice::Iter<'a, u32>),
    Plane(Members<'a>),
}

impl Iterator for Iter<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        match self {
            Self::Listed(places) => places.next().copied(),
            Self::Plane(members) => members.next(),
        }
    }
}
