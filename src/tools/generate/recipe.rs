//! What kind of input to make.

use hashbrown::HashMap;

use super::{Mutant, Size};

#[derive(Clone, Copy)]
pub(crate) struct Recipe<'r> {
    pub seed: u64,
    pub size: Size,
    pub outline: Outline,
    pub look: Look,
    pub aim: Aim<'r>,
    /// A valid input to change, in place of drawing one.
    pub parent: Option<&'r str>,
    /// The work that keeping the promises of one case may take.
    pub effort: u64,
}

impl Recipe<'_> {
    pub fn usual(seed: u64, size: Size, effort: u64) -> Self {
        Self { seed, size, outline: Outline::default(), look: Look::Varied, aim: Aim::Varied, parent: None, effort }
    }
}

/// The proportions of an input, within its size.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Outline {
    pub cases: Cases,
    pub sides: Sides,
    /// Whether a list may have as many records as the board has cells, and not only as it has rows.
    pub has_long_lists: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Cases {
    #[default]
    Any,
    /// As far as the limits allow.
    Exactly(i64),
    /// As many as the limits allow, whatever the size.
    Most,
}

/// An axis is 1 for rows and 2 for columns.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Sides {
    #[default]
    Any,
    /// Two to four cells along this axis.
    Narrow(usize),
    /// The least along this axis, and the most along the other.
    Thin(usize),
    Full,
}

/// What a board is like. Where the promises rule a look out, the board is a varied one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Look {
    /// Mazes, caves, pockets and others.
    Varied,
    /// Each cell drawn by itself.
    Plain,
    /// Ground, with only what the promises and the searches need.
    Empty,
    /// The same, all of some other symbol.
    Uniform,
    /// One corridor that winds through the whole board.
    Winding,
    /// See `chain`.
    Chain,
}

/// What a case is changed towards, once it keeps the promises.
#[derive(Clone, Copy)]
pub(crate) enum Aim<'a> {
    /// It stays as it was drawn.
    Nothing,
    /// Nothing, or more or less depth.
    Varied,
    /// As much depth as can be had, by the measure that this number picks.
    Deepest(u64),
    /// The shortest route or the least answer, where a program's special cases lie.
    Shallowest,
    Rare(Rarity<'a>),
    /// A designer's level. It is mended if it breaks a promise, and if it `grows`, it is changed for some seconds towards the
    /// greatest value of the program's objective, or else of its first route's cost.
    Designed {
        grows: bool,
    },
    /// Another answer than the mutant's.
    Kill(&'a Mutant),
}

/// Each has the number of cases so far by the hashes of their signatures.
#[derive(Clone, Copy)]
pub(crate) enum Rarity<'r> {
    /// It is drawn again while more cases than this have had its answers.
    Uncommon(&'r HashMap<u64, u64>, u64),
    /// It is changed towards a situation that few have had.
    Novel(&'r HashMap<u64, u64>),
}
