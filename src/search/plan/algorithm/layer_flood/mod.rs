//! The growing flood over a layer: `reachable` in one pass, where steps light rooms or lift bars anywhere on the board.
//!
//! The state is layers that only grow or only shrink. A place that has joined the one or left the other is a *gain*,
//! and `S` is the set of gains. What a step gains may depend on its very cell, so the conditions are checked for each
//! step out of each flooded cell, as the flood meets it:
//!
//! 1. wherever the step is allowed, it gains the same places, and loses none;
//! 2. more gains never block it;
//! 3. if it is the first into its cell, the step back is allowed after it.
//!
//! By 1 and 2, no walk leaves the flood or gains more than it does. By 2 and 3, the walker can get from any flooded
//! cell to any other, so one walk can take every step that the flood takes. A refused step waits for a gain that it
//! asked about. Each start has a flood of its own, unless an earlier one covered it, and so did at least as well.

mod terms;

use hashbrown::HashMap;

use super::space::{StateSpace, Terms};
use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::{Bits, Cell, Direction};
use crate::data::value::{Layer, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::FieldWidth;
use crate::search::engine::{BfsQueue, Flow, Offer, Packed, Search, Space, Trusting};
use crate::search::model::refuse;
use crate::search::plan::{Answer, Facts};
use terms::{Gain, Prober, StepTerms};

pub(crate) fn reachable(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let read_set = facts.read_set();
    let prober = Prober::new(evaluator, problem, read_set)?;
    let mut space = StateSpace::new(evaluator, problem, Walkers::One, FieldWidth::Medium);
    space.list_fixed_moves()?;
    let mut covered = Bits::default();
    for start in space.starts()? {
        if !covered.contains(start.cell) {
            let (cells, gains, waiting) = (Bits::from_iter([start.cell]), Vec::new(), HashMap::new());
            let mut flood =
                LayerFlood { space: &mut space, prober: &prober, valuation: start.valuation, cells, gains, waiting };
            flood.gains.resize(problem.rules.slots.len(), Bits::default());
            let mut search = Search::new(Trusting, BfsQueue::default());
            flood.offer_steps(Cell(start.cell), &mut search);
            search.run(&mut flood)?;
            flood.space.evaluator.context.meter.spend(flood.cells.words().len())?;
            covered.add_all(&flood.cells);
        }
    }
    let cells = Layer::of_cells(covered);
    let effort = Effort::of(cells.len() as u64);
    Ok((cells.into(), effort))
}

/// A cell, and a kind of step out of it.
type PendingStep = (Cell, u32);

struct LayerFlood<'f, 's, 'a> {
    /// Tells the plain steps, which are most of them, without a probe.
    space: &'f mut StateSpace<'s, 'a>,
    prober: &'f Prober<'f>,
    valuation: u32,
    cells: Bits,
    /// The places of each slot that have changed so far.
    gains: Vec<Bits>,
    waiting: HashMap<Gain, Vec<PendingStep>>,
}

impl LayerFlood<'_, '_, '_> {
    fn offer_steps(&self, cell: Cell, search: &mut impl Offer<PendingStep>) {
        (0..self.space.fixed_move_count() as u32).for_each(|kind| search.offer((cell, kind), 0, true));
    }

    /// `None` if the step is never allowed.
    fn terms(&mut self, (here, kind): PendingStep) -> Result<Option<(Cell, StepTerms)>> {
        Ok(match self.space.terms_of_step(Packed { valuation: self.valuation, cell: here.0 }, kind as usize)? {
            Terms::Blocked => None,
            Terms::Plain(next, _) => Some((next, StepTerms::free())),
            Terms::WithState(next) => {
                let (line, heading) = self.space.move_of(kind as usize);
                Some((next, self.prober.terms(self.space.evaluator, here, line, heading)?))
            }
        })
    }

    fn check_way_back(&mut self, from: Cell, heading: Direction) -> Result<()> {
        let mut cause = None;
        for kind in 0..self.space.fixed_move_count() {
            if self.space.move_of(kind).1 == heading.opposite() {
                match self.terms((from, kind as u32))? {
                    Some((_, terms)) if terms.allows(&self.gains) => return Ok(()),
                    terms => cause = terms.and_then(|(_, terms)| terms.cause),
                }
            }
        }
        refuse(
            format!("a step into {} cannot be walked back", Value::from(from).describe(self.space.problem.board)),
            cause,
        )
    }
}

impl Space<PendingStep> for LayerFlood<'_, '_, '_> {
    fn expand(&mut self, step: PendingStep, _: i64, search: &mut impl Offer<PendingStep>) -> Result<Flow> {
        self.space.evaluator.context.meter.spend(2)?;
        let Some((next, terms)) = self.terms(step)? else { return Ok(Flow::GoOn) };
        if !terms.allows(&self.gains) {
            let missing = terms.asked.into_iter().filter(|(slot, place)| !self.gains[slot.index()].contains(*place));
            missing.for_each(|gain| self.waiting.entry(gain).or_default().push(step));
            return Ok(Flow::GoOn);
        }
        for gain @ (slot, place) in terms.gains {
            self.gains[slot.index()].insert(place);
            self.waiting.remove(&gain).into_iter().flatten().for_each(|step| search.offer(step, 0, true));
        }
        if self.cells.insert(next.0) {
            self.check_way_back(next, self.space.move_of(step.1 as usize).1)?;
            self.offer_steps(next, search);
        }
        Ok(Flow::GoOn)
    }
}
