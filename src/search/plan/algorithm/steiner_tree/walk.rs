//! One group of walkers on its way together.

use super::{GroupCosts, PricedBoard};
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::data::board::Cell;
use crate::search::engine::{
    BucketQueue, Costs, Flow, Frontier, Offer, Search, Space, Tolls, Unvisited, Visited, Width,
};

pub(super) struct GroupSearch<'w, 'm> {
    pub map: &'w PricedBoard<'w>,
    pub walkers: i64,
    pub done: i64,
    /// How far beyond `done` the search must go for the sake of larger groups.
    pub slack: i64,
    /// The search gives up at this cost.
    pub ceiling: i64,
    pub meter: &'w mut Meter<'m>,
}

impl GroupSearch<'_, '_> {
    /// The search has the cells on which the group can meet. `None` if it reaches the ceiling.
    pub fn run<W: Width>(
        mut self,
        mut search: Search<Costs<W>, BucketQueue<u32>>,
        starts: &[Cell],
        effort: &mut Effort,
    ) -> Result<Option<GroupCosts<W>>> {
        let (map, walkers) = (self.map, self.walkers);
        let Some(open) = &map.open else { return self.run_by_setting(&mut search, starts, effort) };
        let by_byte: [i64; 256] = std::array::from_fn(|byte| {
            map.class_of_byte.get(byte).and_then(|&class| map.price(walkers, class, 0)).unwrap_or(0)
        });
        let tolls = Tolls::new(search, |cell: u32| by_byte[usize::from(map.bytes[cell as usize])]);
        let mut search = Search::new(Unvisited::new(open.clone(), map.board.frame()), tolls);
        let offsets = ByCell(map.table.moves.iter().filter_map(|stride| stride.offset).collect());
        let fits = self.spread(&mut search, starts, effort, offsets)?;
        Ok(fits.then_some(GroupCosts { at: search.frontier.paid.visited, done: self.done }))
    }

    /// The slower way, which takes any table and any frontier.
    pub fn run_by_setting<W: Width>(
        mut self,
        search: &mut Search<Costs<W>, impl Frontier<u32>>,
        starts: &[Cell],
        effort: &mut Effort,
    ) -> Result<Option<GroupCosts<W>>> {
        let fits = self.spread(search, starts, effort, BySetting { map: self.map, walkers: self.walkers })?;
        Ok(fits.then(|| GroupCosts { at: std::mem::take(&mut search.visited), done: self.done }))
    }

    fn spread(
        &mut self,
        search: &mut Search<impl Visited<u32>, impl Frontier<u32>>,
        starts: &[Cell],
        effort: &mut Effort,
        steps: impl StepSource,
    ) -> Result<bool> {
        starts.iter().for_each(|&start| steps.offer_from(start, 0, search));
        let mut walking = GroupSpace { walk: self, steps, fits: true };
        search.run(&mut walking)?;
        effort.states += search.states;
        Ok(walking.fits)
    }
}

trait StepSource {
    fn offer_from(&self, here: Cell, spent: i64, search: &mut impl Offer<u32>);
}

/// The offsets of the moves. The search itself knows which cells are open, and their prices.
struct ByCell(Vec<i32>);

impl StepSource for ByCell {
    #[inline(always)]
    fn offer_from(&self, here: Cell, spent: i64, search: &mut impl Offer<u32>) {
        for &offset in &self.0 {
            search.offer(here.0.wrapping_add_signed(offset), spent, true);
        }
    }
}

struct BySetting<'b> {
    map: &'b PricedBoard<'b>,
    walkers: i64,
}

impl StepSource for BySetting<'_> {
    #[inline(always)]
    fn offer_from(&self, here: Cell, spent: i64, search: &mut impl Offer<u32>) {
        for (next, price) in self.map.steps_from(here, self.walkers) {
            search.offer(next.0, spent + price.unwrap_or(0), price.is_some());
        }
    }
}

struct GroupSpace<'v, 'w, 'm, S> {
    walk: &'v mut GroupSearch<'w, 'm>,
    steps: S,
    fits: bool,
}

impl<S: StepSource> Space<u32> for GroupSpace<'_, '_, '_, S> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        let walk = &mut *self.walk;
        walk.meter.spend(1)?;
        if walk.map.goal.contains(cell) {
            walk.done = walk.done.min(cost);
        }
        if cost >= walk.ceiling.min(walk.done + walk.slack) {
            self.fits = cost >= walk.done + walk.slack;
            return Ok(Flow::Stop);
        }
        self.steps.offer_from(Cell(cell), cost, search);
        Ok(Flow::GoOn)
    }
}
