//! Where one walker can stop next, from one landmark and with one valuation.

use smallvec::SmallVec;

use super::MAX_COST;
use super::distances::DistanceCache;
use crate::base::stop::Result;
use crate::data::board::Cell;
use crate::search::engine::Packed;
use crate::search::model::refuse;
use crate::search::plan::algorithm::space::StateSpace;

pub(super) struct Stop {
    pub landmark: u32,
    pub cost: i64,
}

/// A search of its own, over so few entrances that looking through them all beats any queue. It runs for every state.
pub(super) struct LocalDijkstra {
    pub distances: DistanceCache,
    /// Whether a walker goes on past a step that changes nothing.
    passes: bool,
    /// What the last look found.
    pub stops: Vec<Stop>,
    /// The words of their valuations, end to end.
    pub valuations: Vec<u64>,
    /// The least cost of being about to take each entrance.
    costs: Vec<i64>,
    /// The entrances that have been met, those that have been taken first.
    met: Vec<u32>,
}

impl LocalDijkstra {
    pub fn new(distances: DistanceCache, passes: bool) -> Self {
        Self { distances, passes, stops: Vec::new(), valuations: Vec::new(), costs: Vec::new(), met: Vec::new() }
    }

    /// Gives the cost of ending on a goal cell instead.
    pub fn look_from(&mut self, space: &mut StateSpace, valuation: u32, landmark: u32) -> Result<Option<i64>> {
        self.met.drain(..).for_each(|entrance| self.costs[entrance as usize] = i64::MAX);
        self.stops.clear();
        self.valuations.clear();
        let (mut finish, mut taken) = (self.walk_on(space, landmark, 0)?, 0);
        let unchanged = (!self.passes).then(|| SmallVec::<[u64; 8]>::from_slice(space.rows.row(valuation)));
        let mut landings = SmallVec::<[(bool, Cell, i64); 2]>::new();
        while let Some(nearest) = (taken..self.met.len()).min_by_key(|&at| self.costs[self.met[at] as usize]) {
            self.met.swap(taken, nearest);
            let (entrance, so_far) =
                (self.distances.entrances[self.met[taken] as usize], self.costs[self.met[taken] as usize]);
            taken += 1;
            space.move_unnumbered(
                Packed { valuation, cell: entrance.from.0 },
                entrance.kind,
                |changed, cell, price| {
                    let stops_with = changed.or(unchanged.as_deref());
                    stops_with.inspect(|words| words.iter().for_each(|&word| self.valuations.push(word)));
                    landings.push((stops_with.is_some(), cell, price));
                },
            )?;
            for &(stops, cell, price) in &landings {
                if price > MAX_COST {
                    return refuse("a step costs too much", None);
                }
                let landmark = if cell == entrance.next { entrance.landmark } else { self.distances.landmark(cell)? };
                match stops {
                    true => self.stops.push(Stop { landmark, cost: so_far + price }),
                    false => finish = finish.min(self.walk_on(space, landmark, so_far + price)?),
                }
            }
            landings.clear();
        }
        space.evaluator.context.meter.spend(4 + taken * (2 + taken / 16))?;
        Ok((finish < i64::MAX).then_some(finish))
    }

    /// Meets the entrances that a landmark leads to. Gives the cost of ending on a goal cell from there.
    #[inline]
    fn walk_on(&mut self, space: &mut StateSpace, landmark: u32, so_far: i64) -> Result<i64> {
        let (page, entrances) = self.distances.page(space, landmark)?;
        if self.costs.len() < entrances {
            self.costs.resize(entrances, i64::MAX);
        }
        for &(entrance, cost) in &page.ways {
            let known = &mut self.costs[entrance as usize];
            if *known == i64::MAX {
                self.met.push(entrance);
            }
            *known = (so_far + cost).min(*known);
        }
        Ok(page.to_goal.map_or(i64::MAX, |cost| so_far + cost))
    }
}
