//! Gives equal things equal small numbers, counted from 0.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

fn hash(item: &(impl Hash + ?Sized)) -> u64 {
    FixedState::default().hash_one(item)
}

#[derive(Debug)]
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

impl<T: Hash + Eq> Interner<T> {
    pub fn id(&mut self, item: T) -> u32 {
        let hash = hash(&item);
        let is_same = |&(known, id): &(u64, u32)| known == hash && self.items[id as usize] == item;
        let id = self.table.entry(hash, is_same, |entry| entry.0).or_insert((hash, self.items.len() as u32)).get().1;
        self.items.extend((id as usize == self.items.len()).then_some(item));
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
#[derive(Debug)]
pub(crate) struct RowInterner {
    width: usize,
    words: Vec<u64>,
    table: HashTable<u32>,
}

impl RowInterner {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), table: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn row(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    pub fn id(&mut self, row: &[u64]) -> u32 {
        // A row is a word or two, for which a loop is faster than the library calls that slices use.
        let hash = |row: &[u64]| row.iter().fold(0, |so_far: u64, &word| hash(&(so_far ^ word)));
        let (fresh, words) = (self.table.len() as u32, &self.words);
        let stored = |id: &u32| &words[*id as usize * self.width..][..self.width];
        let is_same = |id: &u32| stored(id).iter().zip(row).all(|(a, b)| a == b);
        let id = *self.table.entry(hash(row), is_same, |id| hash(stored(id))).or_insert(fresh).get();
        if id == fresh {
            self.words.extend(row);
        }
        id
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<u64>() + self.table.allocation_size()
    }
}
