//! Every way that a step can go between two kinds of cell, found by probing it with each answer in turn.
//!
//! The state here is bits and marks. A bit is a bool, an int with two values, or one member of a set. A mark is what
//! a changing layer has at `next`, so changing it changes that cell's kind.

use std::sync::Arc;

use super::probe_cache::{Entries, StepKind};
use super::{Effect, Oracle, Probe, ProbeCache, Question, ReadSet, Write, refusal, refuse, require};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{SlotId, SlotKind};
use crate::data::value::{Type, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, Timing};

/// A set of bits, numbered in the order that they are met.
pub(crate) type Mask = u128;
const MAX_ROWS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    /// The row is for the states that have all of `on` and none of `off`.
    pub on: Mask,
    pub off: Mask,
    /// `None` if the step is blocked.
    pub outcome: Option<Outcome>,
    pub cost: i64,
    /// See [`Effect::cause`].
    pub cause: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outcome {
    pub sets: Mask,
    pub clears: Mask,
    /// The kind of `next` after the step.
    pub kind: u32,
}

impl ProbeCache {
    /// For the current approaches.
    pub(super) fn entries(
        &mut self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        next: u32,
    ) -> Result<Entries> {
        if let Some(Some(entries)) = self.by_kind.get(next as usize) {
            return Ok(entries.clone());
        }
        let entries = self
            .approaches
            .clone()
            .into_iter()
            .map(|step| self.rows(evaluator, problem, read_set, StepKind { next, ..step }));
        let entries = entries.collect::<Result<Entries>>()?;
        self.by_kind.resize(self.kinds.items.len(), None);
        Ok(self.by_kind[next as usize].insert(entries).clone())
    }

    fn rows(
        &mut self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        step: StepKind,
    ) -> Result<Arc<[Row]>> {
        if let Some(rows) = self.rows.get(&step) {
            return rows.clone();
        }
        let rows = self.explore(evaluator, problem, read_set, step);
        if !rows.as_ref().is_err_and(|error| error.is_fatal()) {
            self.rows.insert(step, rows.clone());
        }
        rows
    }

    fn explore(
        &mut self,
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        step: StepKind,
    ) -> Result<Arc<[Row]>> {
        let (mut rows, mut pending) = (Vec::new(), vec![(0, 0)]);
        while let Some((on, off)) = pending.pop() {
            let mut oracle = BitOracle { known: self, problem, read_set, step, on, off, untried: &mut pending };
            let effect = Probe::new(problem, read_set, &mut oracle).step(evaluator, step.line, step.heading)?;
            let cause = effect.cause;
            rows.push(oracle.row(effect).map_err(|error| cause.into_iter().fold(error, |error, it| error.at(it)))?);
            require(rows.len() <= MAX_ROWS, "one step asks too many things of the state", cause)?;
        }
        Ok(rows.into())
    }

    /// The bits that are on before the first move, of those met so far.
    pub(super) fn initial(&self, problem: &Problem) -> Result<Mask> {
        (0..).zip(&self.bits.items).take(Mask::BITS as usize).try_fold(0, |mask, (index, &(slot, member)): (u32, _)| {
            let value = &problem.initial[slot.index()];
            let is_on = match problem.rules.slot(slot).kind {
                SlotKind::Set => value.to_mask() >> member & 1 == 1,
                _ => as_bit(problem, slot, value)?,
            };
            Ok(mask | Mask::from(is_on) << index)
        })
    }
}

impl Effect {
    /// The cost, if the step takes no heed of the time.
    pub fn plain_cost(&self) -> Result<i64> {
        require(self.timing == Timing::FREE, "a step waits or has a deadline", self.cause)?;
        self.checked_cost()
    }

    pub fn checked_cost(&self) -> Result<i64> {
        require(self.cost >= 0, "a step has a negative cost", self.cause).map(|()| self.cost)
    }
}

/// The values of a variable for "off" and "on".
fn two_values(problem: &Problem, id: SlotId) -> Result<[Value; 2]> {
    let slot = problem.rules.slot(id);
    match (problem.ranges[id.index()], &slot.kind) {
        (Some((least, most)), _) if least.checked_add(1) == Some(most) => Ok([least.into(), most.into()]),
        _ if slot.ty == Type::Bool => Ok([false.into(), true.into()]),
        (_, SlotKind::Set) => refuse(format!("a rule reads all of `{}`, not one member", slot.name), None),
        _ => refuse(format!("a step reads or changes `{}`, which is no bool and no set", slot.name), Some(slot.span)),
    }
}

fn as_bit(problem: &Problem, slot: SlotId, value: &Value) -> Result<bool> {
    let found = two_values(problem, slot)?.iter().position(|it| it == value);
    Ok(found.ok_or_else(|| refusal(format!("`{}` can be `none`", problem.rules.slot(slot).name), None))? == 1)
}

/// Answers "off" for each new bit, and notes that "on" is still to be tried.
struct BitOracle<'s> {
    known: &'s mut ProbeCache,
    problem: &'s Problem<'s>,
    read_set: &'s ReadSet<'s>,
    step: StepKind,
    on: Mask,
    off: Mask,
    untried: &'s mut Vec<(Mask, Mask)>,
}

impl BitOracle<'_> {
    fn bit(&mut self, slot: SlotId, member: u8) -> Result<Mask> {
        let bit = Mask::checked_shl(1, self.known.bits.id((slot, member)));
        bit.ok_or_else(|| refusal(format!("the variables have over {} bits", Mask::BITS), None))
    }

    fn is_on(&mut self, slot: SlotId, member: u8) -> Result<bool> {
        let bit = self.bit(slot, member)?;
        if (self.on | self.off) & bit == 0 {
            self.untried.push((self.on | bit, self.off));
            self.off |= bit;
        }
        Ok(self.on & bit != 0)
    }

    fn row(mut self, effect: Effect) -> Result<Row> {
        let blocked = Row { on: self.on, off: self.off, outcome: None, cost: 0, cause: effect.cause };
        if effect.is_blocked {
            return Ok(blocked);
        }
        let cost = effect.plain_cost()?;
        let (mut sets, mut clears, mut kind) = (0, 0, self.known.kinds.items[self.step.next as usize].clone());
        let mut write_bit = |bit: Mask, is_on: bool| {
            (sets, clears) = if is_on { (sets | bit, clears & !bit) } else { (sets & !bit, clears | bit) };
        };
        for write in effect.writes {
            match write {
                Write::Variable(slot, value) => {
                    let is_on = as_bit(self.problem, slot, &value)?;
                    write_bit(self.bit(slot, 0)?, is_on);
                }
                Write::Members { slot, keep, add } => {
                    for member in (0..64).filter(|member| (add | !keep) >> member & 1 == 1) {
                        write_bit(self.bit(slot, member)?, add >> member & 1 == 1);
                    }
                }
                Write::Place { .. } | Write::Places { .. } => {
                    self.step.mark(&mut kind, &write, self.problem, self.read_set)?
                }
            }
        }
        Ok(Row { outcome: Some(Outcome { sets, clears, kind: self.known.kinds.id(kind) }), cost, ..blocked })
    }
}

impl Oracle for BitOracle<'_> {
    fn answer(&mut self, question: &Question) -> Result<Value> {
        match *question {
            Question::Member(slot, member) => self.is_on(slot, member).map(Value::from),
            Question::Variable(slot) => Ok(two_values(self.problem, slot)?[usize::from(self.is_on(slot, 0)?)].clone()),
            _ => self.step.answer(&self.known.kinds.items, self.read_set, question),
        }
    }
}
