//! Every way that a step can go between two kinds of cell, found by probing it with each answer in turn.
//!
//! The state here is bits and marks. A bit is a bool, an int with two values, or one member of a set. A mark is what
//! a changing layer has at `next`, so changing it changes that cell's kind.

use std::rc::Rc;

use hashbrown::HashMap;

use super::{Cost, Effect, Oracle, Probe, Question, Source, Spot, Survey, Write};
use crate::board::Direction;
use crate::engine::Interner;
use crate::eval::Evaluator;
use crate::program::{SlotId, SlotKind};
use crate::step::{Game, Timing};
use crate::value::{Type, Value};

/// A set of bits, numbered in the order that they are met.
pub(crate) type Mask = u128;
const MOST_ROWS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// The row is for the states that have all of `on` and none of `off`.
    pub on: Mask,
    pub off: Mask,
    /// `None` if the step is blocked.
    pub outcome: Option<Outcome>,
    pub cost: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outcome {
    pub sets: Mask,
    pub clears: Mask,
    /// The kind of `next` after the step.
    pub kind: u32,
}

/// A step, as far as the rules can tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StepKind {
    pub line: usize,
    pub heading: Direction,
    pub here: u32,
    pub next: u32,
    /// One bit for each fact: whether the edge that is crossed is in it.
    pub edges: u64,
}

/// What rows are worked out with: the constants, and the ranges of the ints.
type Assumptions = (Vec<Value>, Vec<Option<(i64, i64)>>);

/// The rows that are known for one rule set. They outlive a board if the survey says that they may.
#[derive(Default)]
pub(crate) struct RowCache {
    pub(super) assumed: Assumptions,
    /// A kind is what a cell has of each fact, and then of each slot.
    pub(super) kinds: Interner<Vec<Value>>,
    bits: Interner<(SlotId, u8)>,
    rows: HashMap<StepKind, Option<Rc<[Row]>>>,
}

impl RowCache {
    pub(super) fn assuming(assumed: Assumptions) -> Self {
        Self { assumed, ..Self::default() }
    }

    /// `None` if the step is more than rows can tell.
    pub(super) fn rows(
        &mut self,
        evaluator: &mut Evaluator,
        game: &Game,
        survey: &Survey,
        step: StepKind,
    ) -> Option<Rc<[Row]>> {
        if let Some(rows) = self.rows.get(&step) {
            return rows.clone();
        }
        let rows = self.explore(evaluator, game, survey, step);
        self.rows.insert(step, rows.clone());
        rows
    }

    fn explore(
        &mut self,
        evaluator: &mut Evaluator,
        game: &Game,
        survey: &Survey,
        step: StepKind,
    ) -> Option<Rc<[Row]>> {
        let (mut rows, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((on, off)) = pending.pop() {
            let mut oracle =
                Supposing { cache: self, game, facts: survey.facts.len(), step, on, off, untried: &mut pending };
            let effect = Probe::new(game, survey, &mut oracle).step(evaluator, Some(step.line), step.heading)?;
            rows.push(oracle.row(effect)?);
            (rows.len() <= MOST_ROWS).then_some(())?;
        }
        Some(rows.into())
    }

    /// The bits that are on before the first move, of those met so far.
    pub(super) fn initial(&self, game: &Game) -> Option<Mask> {
        (0..).zip(&self.bits.items).take(Mask::BITS as usize).try_fold(0, |mask, (index, &(slot, member)): (u32, _)| {
            let value = &game.initial[slot.index()];
            let is_on = match game.rules.slot(slot).kind {
                SlotKind::Set => value.to_mask() >> member & 1 == 1,
                _ => two_values(game, slot)?.iter().position(|it| it == value)? == 1,
            };
            Some(mask | Mask::from(is_on) << index)
        })
    }
}

/// The values of a variable for "off" and "on", if it is a bit.
fn two_values(game: &Game, slot: SlotId) -> Option<[Value; 2]> {
    match game.ranges[slot.index()] {
        Some((least, most)) => (least.checked_add(1) == Some(most)).then(|| [least.into(), most.into()]),
        None => (game.rules.slot(slot).ty == Type::Bool).then(|| [false.into(), true.into()]),
    }
}

/// Answers "off" for each new bit, and notes that "on" is still to be tried.
struct Supposing<'s> {
    cache: &'s mut RowCache,
    game: &'s Game<'s>,
    facts: usize,
    step: StepKind,
    on: Mask,
    off: Mask,
    untried: &'s mut Vec<(Mask, Mask)>,
}

impl Supposing<'_> {
    fn bit(&mut self, slot: SlotId, member: u8) -> Option<Mask> {
        Mask::checked_shl(1, self.cache.bits.id((slot, member)))
    }

    fn is_on(&mut self, slot: SlotId, member: u8) -> Option<bool> {
        let bit = self.bit(slot, member)?;
        if (self.on | self.off) & bit == 0 {
            self.untried.push((self.on | bit, self.off));
            self.off |= bit;
        }
        Some(self.on & bit != 0)
    }

    fn row(mut self, effect: Option<Effect>) -> Option<Row> {
        let (on, off) = (self.on, self.off);
        let Some(effect) = effect else { return Some(Row { on, off, outcome: None, cost: 0 }) };
        let (Cost::Becomes(cost @ 0..), Timing::FREE, None) = (effect.cost, effect.timing, effect.slide) else {
            return None;
        };
        let (mut sets, mut clears, mut kind) = (0, 0, self.cache.kinds.items[self.step.next as usize].clone());
        let mut write_bit = |bit: Mask, is_on: bool| {
            (sets, clears) = if is_on { (sets | bit, clears & !bit) } else { (sets & !bit, clears | bit) };
        };
        for write in effect.writes {
            match write {
                Write::Variable(slot, value) => {
                    write_bit(
                        self.bit(slot, 0)?,
                        two_values(self.game, slot)?.iter().position(|it| *it == value)? == 1,
                    );
                }
                Write::Members { slot, keep, add } => {
                    for member in (0..64).filter(|member| (add | !keep) >> member & 1 == 1) {
                        write_bit(self.bit(slot, member)?, add >> member & 1 == 1);
                    }
                }
                Write::Place { slot, spot, value } if spot == Spot::Cell(self.step.heading) => {
                    kind[self.facts + slot.index()] = value
                }
                Write::Place { .. } => return None,
            }
        }
        Some(Row { on, off, outcome: Some(Outcome { sets, clears, kind: self.cache.kinds.id(kind) }), cost })
    }
}

impl Oracle for Supposing<'_> {
    fn answer(&mut self, question: &Question) -> Option<Value> {
        let (source, spot, wants_value) = match question {
            Question::Member(slot, member) => return self.is_on(*slot, *member).map(Value::from),
            Question::Variable(slot) => {
                let values = two_values(self.game, *slot)?;
                return Some(values[usize::from(self.is_on(*slot, 0)?)].clone());
            }
            Question::Place { source, spot, wants_value } => (source, *spot, *wants_value),
        };
        let StepKind { heading, here, next, edges, .. } = self.step;
        let (kind, column) = match (source, spot) {
            (Source::Fact(fact), Spot::Side(side)) if side == heading && !wants_value => {
                return Some((edges >> fact & 1 == 1).into());
            }
            (Source::Fact(fact), Spot::Cell(to)) if to == heading => (next, *fact),
            (Source::Fact(fact), Spot::Cell(Direction::STAY)) => (here, *fact),
            (Source::Slot(slot), Spot::Cell(to)) if to == heading => (next, self.facts + slot.index()),
            _ => return None,
        };
        let found = &self.cache.kinds.items[kind as usize][column];
        Some(if wants_value { found.clone() } else { Value::Bool(!found.is_none()) })
    }
}
