//! Draws records without replacement. Drawing again until one is new would never fill a whole board.

use hashbrown::HashMap;

use super::draft::{Item, Part};
use crate::base::random::Rng;

/// The values that one reading of a record can have.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    /// It is a fixed text, or is left to be drawn in the usual way.
    Open,
    /// The least and the greatest.
    Int(i64, i64),
    /// The rows and the columns.
    Cell(i64, i64),
}

impl Axis {
    fn len(self) -> u64 {
        match self {
            Self::Open => 1,
            Self::Int(least, most) => most.abs_diff(least) + 1,
            Self::Cell(rows, cols) => (rows * cols) as u64,
        }
    }
}

/// A Fisher–Yates shuffle of the records' numbers, which keeps only those that it has moved.
pub(super) struct Urn {
    axes: Vec<Axis>,
    left: u64,
    moved: HashMap<u64, u64>,
}

impl Urn {
    /// Half the time the ints are narrowed until `count` records lie close together. `None` if there are too many to number.
    pub fn new(mut axes: Vec<Axis>, count: u64, rng: &mut Rng) -> Option<Self> {
        let volume = |axes: &[Axis]| axes.iter().try_fold(1_u64, |product, axis| product.checked_mul(axis.len()));
        let room = if rng.bool() { u64::MAX } else { count.max(1) << rng.u32(1..4) };
        while volume(&axes).is_none_or(|volume| volume > room)
            && let Some(Axis::Int(least, most)) = axes.iter_mut().max_by_key(|axis| axis.len())
            && least < most
        {
            *most = least.midpoint(*most).min(*most - 1);
        }
        Some(Self { left: volume(&axes)?, axes, moved: HashMap::new() })
    }

    pub fn len(&self) -> u64 {
        self.left
    }

    /// A record with the fields of each urn, which is empty if there is none.
    pub fn draw_from_all(urns: &mut [Self], rng: &mut Rng) -> Part {
        let merged = |a: Part, b: Part| {
            Part(a.0.into_iter().zip(b.0).map(|(a, b)| if matches!(a, Item::Open) { b } else { a }).collect())
        };
        urns.iter_mut().filter_map(|urn| urn.draw(rng)).reduce(merged).unwrap_or_default()
    }

    fn draw(&mut self, rng: &mut Rng) -> Option<Part> {
        self.left = self.left.checked_sub(1)?;
        let (place, last) = (rng.u64(..=self.left), self.moved.get(&self.left).copied().unwrap_or(self.left));
        let mut number = self.moved.insert(place, last).unwrap_or(place);
        let item = |axis: &Axis| {
            let digit = (number % axis.len()) as i64;
            number /= axis.len();
            match *axis {
                Axis::Open => Item::Open,
                Axis::Int(least, _) => Item::Int(least + digit),
                Axis::Cell(_, cols) => Item::Cell([digit / cols, digit % cols]),
            }
        };
        Some(Part(self.axes.iter().map(item).collect()))
    }
}
