//! A winding trail whose values rise a step at a time. Where moves compare neighbours, chance would never draw a route.

use super::sketch::Sketch;
use crate::base::random::Rng;
use crate::data::board::{Bits, Cell, Symbol};

/// Fewer values than this line up by chance.
pub(super) const MIN_VALUES: usize = 4;

/// Lays `values` in their order, as many as there is room for. Gives the foot and the top.
pub(super) fn lay(sketch: &mut Sketch, values: &[Symbol], rng: &mut Rng) -> [Cell; 2] {
    let level_steps = if rng.bool() { 0 } else { rng.usize(..=values.len()) };
    let trail = trail(sketch, values.len() + level_steps, rng);
    for (nth, cell) in trail.iter().enumerate() {
        sketch.symbols[cell.index()] = values[nth * values.len() / trail.len().max(values.len())];
    }
    [trail[0], trail[trail.len() - 1]]
}

/// Never empty. Mostly takes the cell with the fewest ways on, and so seldom walls itself in.
fn trail(sketch: &Sketch, length: usize, rng: &mut Rng) -> Vec<Cell> {
    let (mut trail, mut taken) = (Vec::new(), Bits::default());
    let mut next = Some(sketch.nth(rng.usize(..sketch.area())));
    while let Some(here) = next.filter(|_| trail.len() < length) {
        trail.push(here);
        taken.insert(here.0);
        let ways_on = |cell: Cell| {
            let neighbours = sketch.board.ways().filter_map(move |way| sketch.board.step(cell, way));
            neighbours.filter(|&it| sketch.has(it) && !taken.contains(it.0))
        };
        next = ways_on(here).min_by_key(|&cell| 4 * ways_on(cell).count() + rng.usize(..6));
    }
    trail
}
