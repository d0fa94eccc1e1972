//! Offsets between cells.

use std::fmt;

/// Ordered by level, then row, then column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Direction {
    pub level: i32,
    pub row: i32,
    pub col: i32,
}

impl Direction {
    pub const STAY: Self = Self::flat(0, 0);
    pub const NORTH: Self = Self::flat(-1, 0);
    pub const SOUTH: Self = Self::flat(1, 0);
    pub const WEST: Self = Self::flat(0, -1);
    pub const EAST: Self = Self::flat(0, 1);
    pub const UP: Self = Self { level: -1, row: 0, col: 0 };
    pub const DOWN: Self = Self { level: 1, row: 0, col: 0 };

    /// The forward direction of each axis, nearest neighbour in reading order first.
    pub const AXES: [Self; 3] = [Self::EAST, Self::SOUTH, Self::DOWN];
    /// The sides of a square, clockwise.
    pub const SIDES: [Self; 4] = [Self::NORTH, Self::EAST, Self::SOUTH, Self::WEST];

    pub const NAMED: [(&str, Self); 7] = [
        ("north", Self::NORTH),
        ("south", Self::SOUTH),
        ("east", Self::EAST),
        ("west", Self::WEST),
        ("up", Self::UP),
        ("down", Self::DOWN),
        ("stay", Self::STAY),
    ];

    /// The six neighbours of a hexagon.
    pub const HEX: [(&str, Self); 6] = [
        ("northwest", Self::flat(-1, 0)),
        ("northeast", Self::flat(-1, 1)),
        ("west", Self::WEST),
        ("east", Self::EAST),
        ("southwest", Self::flat(1, -1)),
        ("southeast", Self::flat(1, 0)),
    ];

    pub const fn flat(row: i32, col: i32) -> Self {
        Self { level: 0, row, col }
    }

    /// `None` if a part is too large. The range is symmetric, so that every direction has an opposite.
    pub fn new(parts: [i64; 3]) -> Option<Self> {
        let narrow = |part: i64| i32::try_from(part).ok().filter(|&part| part != i32::MIN);
        Some(Self { level: narrow(parts[0])?, row: narrow(parts[1])?, col: narrow(parts[2])? })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| *known == name).map(|&(_, direction)| direction)
    }

    /// Whether a direction has this name on some board.
    pub fn is_name(name: &str) -> bool {
        Self::NAMED.iter().chain(&Self::HEX).any(|(known, _)| *known == name)
    }

    pub fn parts(self) -> [i64; 3] {
        [self.level, self.row, self.col].map(i64::from)
    }

    /// The most cells that it goes along one axis.
    pub fn reach(self) -> u32 {
        self.level.unsigned_abs().max(self.row.unsigned_abs()).max(self.col.unsigned_abs())
    }

    #[inline]
    pub fn plus(self, other: Self) -> Option<Self> {
        let (a, b) = (self.parts(), other.parts());
        Self::new([a[0] + b[0], a[1] + b[1], a[2] + b[2]])
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Self::new(self.parts().map(|part| part.saturating_mul(factor)))
    }

    pub fn opposite(self) -> Self {
        Self { level: -self.level, row: -self.row, col: -self.col }
    }

    pub fn turned_left(self) -> Self {
        Self { row: -self.col, col: self.row, ..self }
    }

    pub fn turned_right(self) -> Self {
        Self { row: self.col, col: -self.row, ..self }
    }

    /// The index in [`Self::AXES`], if this is one cell along an axis: the only kind of step that crosses an edge.
    #[inline]
    pub fn axis(self) -> Option<usize> {
        match (self.level, self.row, self.col) {
            (0, 0, 1 | -1) => Some(0),
            (0, 1 | -1, 0) => Some(1),
            (1 | -1, 0, 0) => Some(2),
            _ => None,
        }
    }

    pub fn is_up_or_down(self) -> bool {
        self == Self::UP || self == Self::DOWN
    }

    /// The label of a move in this direction, unless the rules change it.
    pub fn label(self) -> String {
        let letters = [(Self::NORTH, "U"), (Self::SOUTH, "D"), (Self::WEST, "L"), (Self::EAST, "R")];
        letters.iter().find(|(known, _)| *known == self).map_or_else(|| self.to_string(), |(_, text)| (*text).into())
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match Self::NAMED.iter().find(|(_, known)| known == self) {
            Some((name, _)) => out.write_str(name),
            None if self.level == 0 => write!(out, "offset({}, {})", self.row, self.col),
            None => write!(out, "offset({}, {}, {})", self.level, self.row, self.col),
        }
    }
}
