//! Persistent arrays of words, for layers that are too large to copy.
//!
//! Nodes are hash-consed, so equal arrays have the same root, and a change makes only the nodes above one word.

use crate::base::interner::RowInterner;

/// A leaf has this many words of the array, and any other node twice as many 32-bit children.
const NODE_WORDS: usize = 4;
const CHILD_BITS: u32 = 3;

type Node = [u64; NODE_WORDS];

/// Node 0 is all zeros, which stands for a part of zeros at any height.
#[derive(Clone, Debug)]
pub(super) struct Trie {
    nodes: RowInterner,
    /// The number of levels above the leaves.
    height: u32,
}

#[inline]
fn child(node: &[u64], index: usize) -> u32 {
    (node[index / 2] >> (index % 2 * 32)) as u32
}

/// Which child of a node at this height holds a word.
#[inline]
fn branch(word: usize, height: u32) -> usize {
    (word / NODE_WORDS) >> (CHILD_BITS * (height - 1)) & ((1 << CHILD_BITS) - 1)
}

impl Trie {
    pub fn new(words: usize) -> Self {
        let mut nodes = RowInterner::new(NODE_WORDS);
        nodes.id(&Node::default());
        Self { nodes, height: words.div_ceil(NODE_WORDS).next_power_of_two().ilog2().div_ceil(CHILD_BITS) }
    }

    #[inline]
    pub fn get(&self, root: u32, word: usize) -> u64 {
        let leaf = (1..=self.height).rev().fold(root, |node, height| child(self.nodes.row(node), branch(word, height)));
        self.nodes.row(leaf)[word % NODE_WORDS]
    }

    /// The root of the array with one word changed.
    pub fn set(&mut self, root: u32, word: usize, value: u64) -> u32 {
        self.set_below(root, self.height, word, value)
    }

    fn set_below(&mut self, id: u32, height: u32, word: usize, value: u64) -> u32 {
        let mut node: Node = std::array::from_fn(|index| self.nodes.row(id)[index]);
        if height == 0 {
            node[word % NODE_WORDS] = value;
        } else {
            let index = branch(word, height);
            let old = child(&node, index);
            node[index / 2] ^= u64::from(old ^ self.set_below(old, height - 1, word, value)) << (index % 2 * 32);
        }
        self.nodes.id(&node)
    }

    pub fn build(&mut self, words: &[u64]) -> u32 {
        let mut intern = |words: &[u64]| {
            let node: Node = std::array::from_fn(|index| words.get(index).copied().unwrap_or(0));
            if node == Node::default() { 0 } else { self.nodes.id(&node) }
        };
        let mut level: Vec<u32> = words.chunks(NODE_WORDS).map(&mut intern).collect();
        for _ in 0..self.height {
            let pair = |ids: &[u32]| ids.iter().rev().fold(0, |word, &id| word << 32 | u64::from(id));
            level = level.chunks(2).map(pair).collect::<Vec<_>>().chunks(NODE_WORDS).map(&mut intern).collect();
        }
        level.first().copied().unwrap_or(0)
    }

    /// Visits the words that may not be zero, each with its index, in order.
    pub fn for_each_word(&self, root: u32, visit: &mut impl FnMut(usize, u64)) {
        self.visit_below(root, self.height, 0, visit);
    }

    fn visit_below(&self, id: u32, height: u32, position: usize, visit: &mut impl FnMut(usize, u64)) {
        let node = self.nodes.row(id);
        if height == 0 {
            return (position * NODE_WORDS..).zip(node).for_each(|(index, &word)| visit(index, word));
        }
        for index in (0..1 << CHILD_BITS).filter(|&index| child(node, index) != 0) {
            self.visit_below(child(node, index), height - 1, position << CHILD_BITS | index, visit);
        }
    }
}
