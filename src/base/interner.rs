//! Gives equal things equal small numbers, counted from 0.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

fn hash(item: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(item)
}

#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    pub items: Vec<T>,
    /// Each id with its item's hash, since hashing a large item again as the table grows would be slow.
    table: HashTable<(u64, u32)>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new() }
    }
}

impl<T: PartialEq> PartialEq for Interner<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn with_room(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), table: HashTable::with_capacity(items) }
    }

    pub fn id(&mut self, item: T) -> u32 {
        let hash = hash(&item);
        let is_same = |&(known, id): &(u64, u32)| known == hash && self.items[id as usize] == item;
        let id = self.table.entry(hash, is_same, |entry| entry.0).or_insert((hash, self.items.len() as u32)).get().1;
        if id as usize == self.items.len() {
            self.items.push(item);
        }
        id
    }
}

impl<T: Hash + Eq + Clone> Interner<T> {
    /// Copies the item only if it is new.
    pub fn id_of(&mut self, item: &T) -> u32 {
        let hash = hash(item);
        let found = self.table.find(hash, |&(known, id)| known == hash && self.items[id as usize] == *item);
        found.map(|&(_, id)| id).unwrap_or_else(|| self.id(item.clone()))
    }
}

/// For rows of words that all have one width, stored end to end.
#[derive(Clone, Debug)]
pub(crate) struct RowInterner {
    width: usize,
    words: Vec<u64>,
    /// Each id with half of its row's hash, so that growing the table and most failed comparisons read no row.
    table: HashTable<(u32, u32)>,
    /// Takes the place of the table once short rows are dense enough: each id plus 1, by the row itself.
    direct: Vec<u32>,
    /// How many rows there can be, if that is few enough for `direct`.
    possible: usize,
}

impl RowInterner {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), table: HashTable::new(), direct: Vec::new(), possible: usize::MAX }
    }

    /// For rows that use only their first bits.
    pub fn of_bits(bits: usize) -> Self {
        const MAX_DIRECT_BITS: usize = 26;
        let possible = if bits <= MAX_DIRECT_BITS { 1 << bits } else { usize::MAX };
        Self { possible, ..Self::new(bits.div_ceil(64).max(1)) }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.width
    }

    #[inline]
    pub fn row(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn id(&mut self, row: &[u64]) -> u32 {
        match self.direct.get_mut(row[0] as usize) {
            Some(id) => {
                if *id == 0 {
                    self.words.push(row[0]);
                    *id = self.words.len() as u32;
                }
                *id - 1
            }
            None => self.id_by_hash(row),
        }
    }

    /// The id of a row, if it has one.
    pub fn find(&self, row: &[u64]) -> Option<u32> {
        self.direct.get(row[0] as usize).map_or_else(|| self.find_by_hash(row, tag(row)), |id| id.checked_sub(1))
    }

    #[inline(always)]
    fn find_by_hash(&self, row: &[u64], tag: u32) -> Option<u32> {
        self.table.find(spread(tag), |&(id, known)| known == tag && is_same(self.row(id), row)).map(|&(id, _)| id)
    }

    #[inline(never)]
    fn id_by_hash(&mut self, row: &[u64]) -> u32 {
        const MAX_SLOTS_PER_ROW: usize = 32;
        let tag = tag(row);
        if let Some(id) = self.find_by_hash(row, tag) {
            return id;
        }
        let fresh = self.table.len() as u32;
        self.words.extend(row);
        self.table.insert_unique(spread(tag), (fresh, tag), |entry| spread(entry.1));
        if self.possible / MAX_SLOTS_PER_ROW <= self.table.len() + 64 {
            (self.direct, self.table) = (vec![0; self.possible], HashTable::new());
            (1..).zip(&self.words).for_each(|(id, &word)| self.direct[word as usize] = id);
        }
        fresh
    }
}

#[inline(always)]
fn tag(row: &[u64]) -> u32 {
    row.iter().fold(0, |so_far: u64, &word| hash(&(so_far ^ word))) as u32
}

/// The table takes its slot from the low bits of a hash, and its own check from the high ones.
#[inline(always)]
fn spread(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}

/// For rows of one width. They are a word or two, for which a loop is faster than the library call that slices use.
#[inline]
pub(crate) fn is_same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}
