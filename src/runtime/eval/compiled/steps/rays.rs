//! Swept rays: a `move to` along rays passes over the cells that the rays of earlier states have covered.
//!
//! It applies where what a step does is the same from wherever it comes, and where states are expanded cheapest first. A
//! step into a cell that an earlier state with the same valuation has stepped into then leads to the same state, at no
//! less cost. A run of covered cells along one direction has no obstacle in it, so a ray can leap over the whole run. The
//! lengths of the runs are a disjoint-set forest with path compression, and so all the rays of a search take about one
//! pass over the board for each direction.

use smallvec::SmallVec;

use crate::base::stop::Result;
use crate::data::board::{Bits, Cell};
use crate::data::builtin::Context;
use crate::data::value::{Layer, Places, Value};

/// The most run lengths that a search keeps, at two bytes each. The rays of further valuations are walked in full.
const MAX_ENTRIES: usize = 1 << 26;

/// The rays from one cell, as the rules give them.
pub(super) struct Rays<'r> {
    pub start: Cell,
    /// One direction, or some.
    pub directions: &'r Value,
    pub obstacles: &'r Value,
    pub length: i64,
}

#[derive(Default)]
pub(super) struct Sweeps {
    /// By the site of a `move to` and the valuation.
    covers: hashbrown::HashMap<(u16, u32), Option<Cover>>,
    entries: usize,
}

/// What the rays of one site and valuation have covered.
struct Cover {
    stepped_into: Bits,
    /// For each direction: what a step adds to a cell's index.
    offsets: Vec<i32>,
    /// By cell and then direction: the length of a covered run that starts there, which is 0 if the cell is not covered.
    runs: Vec<u16>,
}

impl Sweeps {
    pub fn is_unused(&self) -> bool {
        self.covers.is_empty()
    }

    /// The cells on the rays that are not covered yet, or `none` if the rays must be walked in full.
    pub fn new_targets(&mut self, context: &mut Context, key: (u16, u32), rays: &Rays) -> Result<Value> {
        let grid = context.grid;
        let cover = self.covers.entry(key).or_insert_with(|| {
            let offset = |step: Value| grid.board.stride(step.direction()?).offset.filter(|&offset| offset != 0);
            let offsets: Vec<i32> = match rays.directions {
                _ if rays.obstacles.is_none() => return None,
                Value::Direction(_) => vec![offset(rays.directions.clone())?],
                directions => directions.items().map(offset).collect::<Option<_>>()?,
            };
            self.entries += offsets.len() * grid.board.frame();
            let length = offsets.len() * grid.board.frame();
            (self.entries <= MAX_ENTRIES).then(|| Cover {
                stepped_into: Bits::default(),
                offsets,
                runs: vec![0; length],
            })
        });
        let Some(Cover { stepped_into, offsets, runs }) = cover else { return Ok(Value::None) };
        let obstacles = if let Value::Layer(layer) = rays.obstacles { Some(layer) } else { None };
        let is_open = |cell: u32| !grid.is_fence(Cell(cell)) && !obstacles.is_some_and(|it| it.contains(cell));
        let mut targets = SmallVec::new();
        for (direction, &offset) in offsets.iter().enumerate() {
            let cell_at = |steps: i64| (i64::from(rays.start.0) + steps * i64::from(offset)) as u32;
            let entry_at = |steps: i64| cell_at(steps) as usize * offsets.len() + direction;
            // Only a ray that has gone on from one run to another has anything to compress.
            let (mut end, mut pieces) = (1, 0);
            while end <= rays.length && is_open(cell_at(end)) {
                let run = &mut runs[entry_at(end)];
                if *run == 0 {
                    *run = 1;
                    targets.extend(stepped_into.insert(cell_at(end)).then_some(cell_at(end)));
                }
                (end, pieces) = (end + i64::from(*run), pieces + 1);
            }
            let mut steps = 1;
            while pieces > 1 && steps < end {
                let whole_run = u16::try_from(end - steps).unwrap_or(u16::MAX);
                steps += i64::from(std::mem::replace(&mut runs[entry_at(steps)], whole_run));
            }
        }
        context.meter.spend(targets.len())?;
        Ok(Layer::of_cells(Places::from_unsorted(targets)).into())
    }
}
