//! What one step out of one cell asks of the gains and adds to them, found by probing it with each answer in turn.

use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::data::board::{Bits, Cell, Direction};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::{Effect, Oracle, Probe, Question, ReadSet, Source, Write, refuse, require};

/// A place that has joined a layer that grows, or left one that shrinks.
pub(super) type Gain = (SlotId, u32);

const MAX_ASKED: usize = 8;

#[derive(Default)]
pub(super) struct StepTerms {
    pub asked: Vec<Gain>,
    /// With one bit for each of `asked`: the step is allowed with all the gains of any one of these.
    needs: Vec<u32>,
    pub gains: Vec<Gain>,
    /// What blocks it.
    pub cause: Option<Span>,
}

impl StepTerms {
    pub fn free() -> Self {
        Self { needs: vec![0], ..Self::default() }
    }

    /// The gains are by slot.
    pub fn allows(&self, gains: &[Bits]) -> bool {
        let has = |&(slot, place): &Gain| u32::from(gains[slot.index()].contains(place));
        self.admits(self.asked.iter().rev().fold(0, |held, gain| held << 1 | has(gain)))
    }

    fn admits(&self, held: u32) -> bool {
        self.needs.iter().any(|needs| needs & !held == 0)
    }
}

pub(super) struct Prober<'p> {
    problem: &'p Problem<'p>,
    read_set: &'p ReadSet<'p>,
    facts: Vec<Layer>,
    /// The layer of each slot before the first move, and whether it shrinks.
    layers: Vec<(Layer, bool)>,
}

impl<'p> Prober<'p> {
    pub fn new(evaluator: &mut Evaluator, problem: &'p Problem, read_set: &'p ReadSet) -> Result<Self> {
        let fixed_layer = |layer| Ok(evaluator.eval(layer, &problem.fixed_scope())?.to_layer(PlaceKind::Cell));
        let facts = read_set
            .fixed_layers
            .iter()
            .map(|fixed_layer| fixed_layer.layer)
            .map(fixed_layer)
            .collect::<Result<_>>()?;
        let layer = |(id, _): (SlotId, _)| {
            (problem.initial[id.index()].to_layer(PlaceKind::Cell), problem.rules.only_shrinks(id))
        };
        Ok(Self { problem, read_set, facts, layers: problem.rules.layers().map(layer).collect() })
    }

    /// Checks the first two conditions.
    pub fn terms(&self, evaluator: &mut Evaluator, here: Cell, line: usize, heading: Direction) -> Result<StepTerms> {
        let (mut terms, mut pending) = (StepTerms::default(), vec![(0, 0)]);
        let (mut ways_in, mut refusals) = (Vec::new(), Vec::new());
        while let Some((on, off)) = pending.pop() {
            evaluator.context.meter.spend(16)?;
            let mut oracle = GainOracle { prober: self, here, asked: &mut terms.asked, on, off, untried: &mut pending };
            let effect = Probe::new(self.problem, self.read_set, &mut oracle).step(evaluator, line, heading)?;
            match effect.is_blocked {
                true => refusals.push((oracle.off, effect.cause)),
                false => ways_in.push((oracle.on, self.gains(here, &effect)?, effect.cause)),
            }
        }
        terms.needs = ways_in.iter().map(|(on, ..)| *on).collect();
        terms.gains = ways_in.iter().flat_map(|(_, gains, _)| gains).copied().collect();
        for (on, gains, _) in &ways_in {
            let is_held =
                |gain: &Gain| terms.asked.iter().position(|it| it == gain).is_some_and(|bit| on >> bit & 1 == 1);
            let gains_it_all = terms.gains.iter().all(|gain| gains.binary_search(gain).is_ok() || is_held(gain));
            let giving = ways_in.iter().find(|(_, gains, _)| !gains.is_empty()).and_then(|(.., cause)| *cause);
            require(gains_it_all, "what a step changes depends on the state", giving)?;
        }
        for (off, cause) in refusals {
            require(!terms.admits(!off), "a step is shut to a walker that has changed more", cause)?;
            terms.cause = cause;
        }
        Ok(terms)
    }

    /// In ascending order.
    fn gains(&self, here: Cell, effect: &Effect) -> Result<Vec<Gain>> {
        effect.plain_cost()?;
        let mut gains = Vec::new();
        for write in &effect.writes {
            let (slot, places, is_gain): (_, Vec<u32>, _) = match write {
                Write::Place { slot, spot, value } => {
                    let wanted = if self.layers[slot.index()].1 { Value::None } else { true.into() };
                    (*slot, spot.from(self.problem.board, here).into_iter().collect(), *value == wanted)
                }
                Write::Places { slot, places, are_added } => {
                    (*slot, places.places().iter().collect(), *are_added != self.layers[slot.index()].1)
                }
                Write::Variable(..) | Write::Members { .. } => continue,
            };
            if !is_gain {
                return refuse(
                    format!("`{}` does more than grow or shrink", self.problem.rules.slot(slot).name),
                    effect.cause,
                );
            }
            gains.extend(places.into_iter().map(|place| (slot, place)).filter(|&gain| !self.is_held_at_first(gain)));
        }
        gains.sort_unstable();
        Ok(gains)
    }

    fn is_held_at_first(&self, (slot, place): Gain) -> bool {
        let (layer, shrinks) = &self.layers[slot.index()];
        layer.contains(place) != *shrinks
    }
}

/// Answers that a gain is missing, and notes that having it is still to be tried.
struct GainOracle<'s> {
    prober: &'s Prober<'s>,
    here: Cell,
    asked: &'s mut Vec<Gain>,
    on: u32,
    off: u32,
    untried: &'s mut Vec<(u32, u32)>,
}

impl GainOracle<'_> {
    fn holds(&mut self, gain: Gain) -> Result<bool> {
        if self.prober.is_held_at_first(gain) {
            return Ok(true);
        }
        let index = self.asked.iter().position(|known| *known == gain).unwrap_or(self.asked.len());
        require(index < MAX_ASKED, "one step asks too many things of the state", None)?;
        self.asked.extend((index == self.asked.len()).then_some(gain));
        if (self.on | self.off) >> index & 1 == 0 {
            self.untried.push((self.on | 1 << index, self.off));
            self.off |= 1 << index;
        }
        Ok(self.on >> index & 1 == 1)
    }
}

impl Oracle for GainOracle<'_> {
    fn answer(&mut self, question: &Question) -> Result<Value> {
        let (prober, Question::Place { source, spot, wants_value }) = (self.prober, question) else {
            return Ok(self.here.into());
        };
        let Some(place) = spot.from(prober.problem.board, self.here) else {
            return Ok((!wants_value).then_some(false).into());
        };
        let (layer, has) = match source {
            Source::Board => return Ok(true.into()),
            Source::FixedLayer(fixed_layer) => {
                (&prober.facts[*fixed_layer], prober.facts[*fixed_layer].contains(place))
            }
            Source::Layer(layer) => (layer, layer.contains(place)),
            Source::Slot(slot) => {
                let (layer, shrinks) = &prober.layers[slot.index()];
                (layer, self.holds((*slot, place))? != *shrinks)
            }
            Source::Walkers | Source::Others => return refuse("a rule looks at the walkers", None),
        };
        Ok(if *wants_value { has.then(|| layer.get(place)).into() } else { has.into() })
    }
}
