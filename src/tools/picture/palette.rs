//! The colours. Lines and marks are from Okabe and Ito's set, fills from Paul Tol's light scheme, and the heat map is
//! ColorBrewer's yellow to blue: all made for colour-blind readers. Marks differ in shape too.

use std::fmt;

use super::{Look, Mark, Tint, Wall};

pub(crate) const HEAT_BANDS: usize = HEAT.len();
pub(crate) const REGION_COLOURS: usize = REGIONS.len();
/// Their number is a multiple of that of the colours.
pub(crate) const REGION_LETTERS: &[u8] = b"abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ";

const WALKERS: [u32; 6] = [0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x000000];
const THINGS: [u32; 8] = [0xEEDD88, 0xEE8866, 0x99DDFF, 0x44BB99, 0xFFAABB, 0xBBCC33, 0x77AADD, 0xCCCCCC];
const REGIONS: [u32; 8] = [0x99DDFF, 0xEEDD88, 0xFFAABB, 0x44BB99, 0xEE8866, 0x77AADD, 0xBBCC33, 0xDDDDDD];
const HEAT: [u32; 7] = [0xFFFFCC, 0xEDF8B1, 0xC7E9B4, 0x7FCDBB, 0x41B6C4, 0x1D91C0, 0x225EA8];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Colour(u32);

impl Colour {
    pub const INK: Self = Self(0x1F2430);
    pub const PAPER: Self = Self(0xFFFFFF);
    pub const FAINT: Self = Self(0x767C88);
    pub const GROUND: Self = Self(0xF6F6F2);
    pub const SOLID: Self = Self(0x4A505C);
    pub const ON_SOLID: Self = Self(0xA9AFBB);
    /// For a thing that covers the ground and is worn away, such as snow.
    pub const COVER: Self = Self(0xDCE6F0);

    pub fn of(rgb: u32) -> Self {
        Self(rgb)
    }

    pub fn of_walker(number: usize) -> Self {
        Self(WALKERS[number % WALKERS.len()])
    }

    pub fn of_look(look: Look) -> Option<Self> {
        match look {
            Look::Outside | Look::Ground | Look::Plain => None,
            Look::Hazard => Some(Self(0xFFD7D7)),
            Look::Thing(number) => Some(Self(THINGS[number % THINGS.len()])),
            Look::Solid => Some(Self::SOLID),
            Look::Walker(number) => Some(Self::of_walker(number)),
        }
    }

    pub fn of_tint(tint: Tint) -> Self {
        Self(match tint {
            Tint::Reached => 0xCFE5F7,
            Tint::DeadEnd => 0xF8CDBB,
            Tint::Region(shade) => REGIONS[shade % REGIONS.len()],
            Tint::Heat(band, _) => HEAT[band],
        })
    }

    pub fn of_mark(mark: Mark) -> Self {
        Self(match mark {
            Mark::Counted => 0x00805E,
            Mark::Missed | Mark::Refused | Mark::Changed => 0xD55E00,
            Mark::Chosen => 0x0072B2,
            Mark::Event | Mark::Placed | Mark::Goal => return Self::INK,
        })
    }

    /// A dark fill would look like a hole in a terminal's board.
    pub fn behind_mark(mark: Mark) -> Self {
        Some(Self::of_mark(mark)).filter(|colour| *colour != Self::INK).unwrap_or(Self(0xF0E442))
    }

    pub fn of_wall(wall: Wall) -> Self {
        match wall {
            Wall::Solid => Self::INK,
            Wall::Thing(number) => Self::of_walker(number + 2),
            Wall::Marked(mark) => Self::of_mark(mark),
        }
    }

    fn parts(self) -> [u32; 3] {
        [16, 8, 0].map(|shift| self.0 >> shift & 0xFF)
    }

    /// The colour in which to write on this one.
    pub fn ink(self) -> Self {
        let [red, green, blue] = self.parts();
        match self {
            Self::SOLID => Self::ON_SOLID,
            _ if 3 * red + 6 * green + blue < 1300 => Self::PAPER,
            _ => Self::INK,
        }
    }

    /// The nearest of the 256 colours that nearly every terminal has.
    pub fn indexed(self) -> u32 {
        const LEVELS: [u32; 6] = [0, 95, 135, 175, 215, 255];
        let parts = self.parts();
        let (least, most) = (parts.into_iter().min().unwrap_or(0), parts.into_iter().max().unwrap_or(0));
        if most - least < 24 && most < 0xF0 {
            return 232 + ((least + most) / 2).saturating_sub(8) / 10;
        }
        let level = |part: u32| (0..6).min_by_key(|&level| LEVELS[level as usize].abs_diff(part)).unwrap_or(0);
        16 + 36 * level(parts[0]) + 6 * level(parts[1]) + level(parts[2])
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_of_one_scheme_differ_in_a_terminal_too() {
        for scheme in [&WALKERS[..], &THINGS, &REGIONS, &HEAT] {
            let indexed: std::collections::BTreeSet<u32> = scheme.iter().map(|&it| Colour(it).indexed()).collect();
            assert_eq!(indexed.len(), scheme.len());
        }
        assert_eq!(REGION_LETTERS.len() % REGION_COLOURS, 0);
    }
}
