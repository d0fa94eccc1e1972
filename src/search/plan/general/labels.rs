//! The general search with dominance on one int: a label-setting search, as for resource-constrained shortest paths.

use hashbrown::HashMap;

use super::{General, Next, Visit};
use crate::base::interner::RowInterner;
use crate::base::stop::Result;
use crate::runtime::layout::Field;
use crate::runtime::step::Timing;
use crate::search::engine::{Flow, Frontier, Offer, Packed, Search, Space, Trusting};
use crate::search::plan::resource::Ranking;
use crate::search::plan::space::StateSpace;

impl General<'_, '_> {
    #[inline(never)]
    pub(super) fn run_labels(
        &mut self,
        search: &mut Search<Trusting, impl Frontier<Packed>>,
        resource: Ranking,
        starts: impl Iterator<Item = (Packed, i64)>,
        visit: impl Visit,
    ) -> Result<()> {
        let layout = self.space.layout();
        let mut labels = Labels {
            field: layout.field_of(resource.slot),
            resource,
            rests: RowInterner::new(layout.width()),
            parts: Vec::new(),
            cells: if layout.has_own_cell { self.frame() } else { 1 },
            flat: Vec::new(),
            hashed: HashMap::new(),
            offers: starts.collect(),
            expanded: 0,
            space: &mut self.space,
            visit,
        };
        let result = labels.offer_all(search).and_then(|()| search.run(&mut labels));
        self.effort.states += labels.expanded;
        result
    }
}

/// What is known of the states that differ only in the resource. A greater *merit* is better, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Best {
    settled: u64,
    offered: u64,
    cost_of_offer: i64,
}

struct Labels<'l, 's, 'a, V> {
    space: &'l mut StateSpace<'s, 'a>,
    visit: V,
    resource: Ranking,
    field: Field,
    /// The rows with the resource left out.
    rests: RowInterner,
    /// By valuation: the number of its rest, and its merit.
    parts: Vec<(u32, u64)>,
    cells: usize,
    /// By rest and then cell.
    flat: Vec<Best>,
    hashed: HashMap<usize, Best>,
    offers: Vec<(Packed, i64)>,
    expanded: u64,
}

impl<V> Labels<'_, '_, '_, V> {
    /// Splits the valuations that are new.
    fn split_valuations(&mut self) -> Result<()> {
        let mut rest = smallvec::SmallVec::<[u64; 8]>::new();
        for valuation in self.parts.len()..self.space.rows.len() {
            rest.clear();
            rest.extend_from_slice(self.space.rows.row(valuation as u32));
            let merit = self.resource.merit(self.field.get(&rest))?;
            self.field.set(&mut rest, 0);
            self.parts.push((self.rests.id(&rest), merit));
        }
        Ok(())
    }

    #[inline]
    fn best(&mut self, state: Packed) -> (&mut Best, u64) {
        let (rest, merit) = self.parts[state.valuation as usize];
        let index = rest as usize * self.cells + state.cell as usize;
        if index >= self.space.problem.tuning.flat_states {
            return (self.hashed.entry(index).or_default(), merit);
        }
        if index >= self.flat.len() {
            self.flat.resize(index + 1, Best::default());
        }
        (&mut self.flat[index], merit)
    }

    fn offer_all(&mut self, search: &mut impl Offer<Packed>) -> Result<()> {
        self.split_valuations()?;
        while let Some((state, cost)) = self.offers.pop() {
            let (best, merit) = self.best(state);
            if merit > best.settled && (merit > best.offered || cost < best.cost_of_offer) {
                if merit >= best.offered {
                    (best.offered, best.cost_of_offer) = (merit, cost);
                }
                search.offer(state, cost, true);
            }
        }
        Ok(())
    }
}

impl<V: Visit> Space<Packed> for Labels<'_, '_, '_, V> {
    fn expand(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        let (best, merit) = self.best(state);
        if merit <= best.settled || merit < best.offered && cost >= best.cost_of_offer {
            return Ok(Flow::GoOn);
        }
        best.settled = merit;
        self.expanded += 1;
        match self.visit.state(self.space, state, cost)? {
            Next::Expand => {}
            Next::Skip => return Ok(Flow::GoOn),
            Next::Stop => return Ok(Flow::Stop),
        }
        let (mut overflows, unit) = (false, self.space.problem.rules.unit);
        self.space.moves(state, &mut |target, timing: &Timing| match timing.after(cost, unit) {
            Some(total) if total <= timing.latest => self.offers.push((target, total)),
            total => overflows |= total.is_none(),
        })?;
        self.offer_all(search)?;
        if overflows { Err(self.space.problem.cost_overflow()) } else { Ok(Flow::GoOn) }
    }
}
