//! The general search with dominance on some ints: a label-approach search, as for resource-constrained shortest paths.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{General, Next, Review, Visit};
use crate::base::interner::RowInterner;
use crate::base::stop::Result;
use crate::runtime::layout::Field;
use crate::runtime::step::Timing;
use crate::search::engine::{Flow, Frontier, Offer, Packed, Search, Space, Trusting};
use crate::search::plan::algorithm::resource::MeritScale;
use crate::search::plan::algorithm::space::StateSpace;

/// Where states are ordered by what they have lost, no step counts as losing more than this, so that no total overflows.
const MAX_LOSS: u64 = 1 << 16;

impl General<'_, '_> {
    /// If the cost does not matter, states come in the order of what they have lost of the resources. The best label of a
    /// place then tends to come first, and beats the others.
    #[inline(never)]
    pub(super) fn run_labels(
        &mut self,
        search: &mut Search<Trusting, impl Frontier<Packed>>,
        cost_matters: bool,
        starts: impl Iterator<Item = (Packed, i64)>,
        visit: impl Visit,
    ) -> Result<()> {
        let layout = self.space.layout();
        let mut labels = Labels {
            resources: self.resources.iter().map(|&it| (it, layout.field_of(it.slot))).collect(),
            cost_matters,
            rests: RowInterner::new(layout.width()),
            rest_of: Vec::new(),
            merits: Merits { width: self.resources.len(), all: Vec::new() },
            cells: if layout.has_own_cell { self.frame() } else { 1 },
            flat: Vec::new(),
            hashed: HashMap::new(),
            fronts: vec![(0, 0)],
            offers: starts.collect(),
            expanded: 0,
            review: self.review.as_mut().map(|review| &mut **review as &mut dyn Review),
            space: &mut self.space,
            visit,
        };
        let result = labels.offer_all(search, None).and_then(|()| search.run(&mut labels));
        self.effort.states += labels.expanded;
        result
    }
}

/// How good each valuation is in each resource. A greater *merit* is better.
struct Merits {
    width: usize,
    all: Vec<u64>,
}

impl Merits {
    #[inline]
    fn pairs(&self, a: u32, b: u32) -> impl Iterator<Item = (&u64, &u64)> {
        let of = |valuation: u32| &self.all[valuation as usize * self.width..][..self.width];
        of(a).iter().zip(of(b))
    }

    #[inline]
    fn is_no_worse(&self, a: u32, b: u32) -> bool {
        a == b || self.pairs(a, b).all(|(a, b)| a >= b)
    }

    fn loss(&self, before: u32, after: u32) -> i64 {
        self.pairs(before, after).map(|(before, after)| before.saturating_sub(*after).min(MAX_LOSS) as i64).sum()
    }
}

/// What is known of a *place*, which is the states that differ only in the resources.
#[derive(Clone, Copy, Default)]
struct LabelSet {
    /// Where the list of its settled valuations starts in [`Labels::fronts`].
    front: u32,
    /// One more than the best valuation that has been offered, or 0.
    offered: u32,
    cost_of_offer: i64,
}

struct Labels<'l, 's, 'a, V> {
    space: &'l mut StateSpace<'s, 'a>,
    review: Option<&'l mut dyn Review>,
    visit: V,
    resources: Vec<(MeritScale, Field)>,
    cost_matters: bool,
    /// The rows with the resources left out.
    rests: RowInterner,
    /// The number in `rests` of each valuation.
    rest_of: Vec<u32>,
    merits: Merits,
    cells: usize,
    /// The labels for each rest and then each cell.
    flat: Vec<LabelSet>,
    hashed: HashMap<usize, LabelSet>,
    /// The Pareto fronts of the places, as linked lists of a valuation and the next index. Index 0 ends a list.
    fronts: Vec<(u32, u32)>,
    offers: Vec<(Packed, i64)>,
    expanded: u64,
}

impl<V> Labels<'_, '_, '_, V> {
    /// Splits the valuations that are new.
    fn split_valuations(&mut self) -> Result<()> {
        let mut rest = SmallVec::<[u64; 8]>::new();
        for valuation in self.rest_of.len()..self.space.rows.len() {
            rest.clear();
            rest.extend_from_slice(self.space.rows.row(valuation as u32));
            for (resource, field) in &self.resources {
                self.merits.all.push(resource.merit(field.get(&rest))?);
                field.set(&mut rest, 0);
            }
            self.rest_of.push(self.rests.id(&rest));
        }
        Ok(())
    }

    #[inline]
    fn place(&mut self, state: Packed) -> &mut LabelSet {
        let index = self.rest_of[state.valuation as usize] as usize * self.cells + state.cell as usize;
        if index >= self.space.problem.tuning.flat_states {
            return self.hashed.entry(index).or_default();
        }
        if index >= self.flat.len() {
            self.flat.resize(index + 1, LabelSet::default());
        }
        &mut self.flat[index]
    }

    /// Whether a state that has been expanded is no worse.
    #[inline]
    fn is_beaten(&self, place: LabelSet, valuation: u32) -> bool {
        let next = |&(_, next): &(u32, u32)| (next != 0).then(|| self.fronts[next as usize]);
        std::iter::successors(next(&(0, place.front)), next).any(|(known, _)| self.merits.is_no_worse(known, valuation))
    }

    /// The best valuation that has been offered, if that is no worse than this one and costs no more.
    #[inline]
    fn better_offer(&self, place: LabelSet, valuation: u32, cost: i64) -> Option<u32> {
        place.offered.checked_sub(1).filter(|&it| place.cost_of_offer <= cost && self.merits.is_no_worse(it, valuation))
    }

    /// Adds a valuation to the front of its place. It takes the entry of the latest one if it beats that, as it always does
    /// with one resource.
    fn settle(&mut self, state: Packed, front: u32) {
        if front != 0 && self.merits.is_no_worse(state.valuation, self.fronts[front as usize].0) {
            self.fronts[front as usize].0 = state.valuation;
        } else {
            self.place(state).front = self.fronts.len() as u32;
            self.fronts.push((state.valuation, front));
        }
    }

    /// `origin` is the valuation of the state that the offers come from.
    fn offer_all(&mut self, search: &mut impl Offer<Packed>, origin: Option<u32>) -> Result<()> {
        self.split_valuations()?;
        while let Some((state, cost)) = self.offers.pop() {
            let loss = origin.filter(|_| !self.cost_matters).map(|origin| self.merits.loss(origin, state.valuation));
            let (place, cost) = (*self.place(state), cost + loss.unwrap_or(0));
            if self.better_offer(place, state.valuation, cost).is_none() && !self.is_beaten(place, state.valuation) {
                if place.offered == 0 || self.merits.is_no_worse(state.valuation, place.offered - 1) {
                    *self.place(state) = LabelSet { offered: state.valuation + 1, cost_of_offer: cost, ..place };
                }
                search.offer(state, cost, true);
            }
        }
        Ok(())
    }
}

impl<V: Visit> Space<Packed> for Labels<'_, '_, '_, V> {
    fn expand(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        let place = *self.place(state);
        let is_outbid = self.better_offer(place, state.valuation, cost).is_some_and(|it| it != state.valuation);
        if is_outbid || self.is_beaten(place, state.valuation) {
            return Ok(Flow::GoOn);
        }
        self.settle(state, place.front);
        self.expanded += 1;
        if let Some(review) = self.review.as_mut().filter(|review| self.expanded >= review.due()) {
            review.review(self.space, cost)?;
        }
        match self.visit.state(self.space, state, cost)? {
            Next::Expand => {}
            Next::Skip => return Ok(Flow::GoOn),
            Next::Stop => return Ok(Flow::Stop),
        }
        let (mut overflows, unit) = (false, self.space.problem.rules.unit);
        self.space.moves(state, &mut |target, timing: &Timing| match timing.after(cost, unit) {
            _ if !self.cost_matters => self.offers.push((target, cost)),
            Some(total) if total <= timing.latest => self.offers.push((target, total)),
            total => overflows |= total.is_none(),
        })?;
        self.offer_all(search, Some(state.valuation))?;
        if overflows { Err(self.space.problem.cost_overflow()) } else { Ok(Flow::GoOn) }
    }
}
