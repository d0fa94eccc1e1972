//! `time` is a part of the state, so a search for a goal that cannot be reached would never end.
//!
//! But most rules only compare the time with values below some *horizon*, or read its remainder by some *period*. Two
//! times past the horizon with one remainder then behave alike for ever, so the state keeps the least of them.
//! `uses.rs` finds the horizon and the period, with the help of the intervals in `bounds.rs`. Both list the forms that
//! they understand and give up on any other, in which case the state keeps the time itself.

mod bounds;
mod frame;
mod uses;

use super::{Problem, Timing};
use crate::base::stop::{Result, Stop, unless_fatal};
use crate::compile::program::{Expr, Influence, SlotId};
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;
use bounds::Interval;
use frame::Frame;

/// Formulas that share their parts could otherwise make the analysis take for ever.
const MAX_PARTS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub slot: SlotId,
    horizon: i64,
    period: i64,
    /// Whether the analysis gave up only because a formula took longer than its budget.
    pub is_provisional: bool,
}

impl Clock {
    /// Each formula that the analysis needs gets `budget` units of work, since the search itself may never need it.
    pub(super) fn new(evaluator: &mut Evaluator, problem: &Problem, slot: SlotId, budget: u64) -> Result<Self> {
        let exact = Self { slot, horizon: i64::MAX - 1, period: 1, is_provisional: false };
        if !problem.tuning.reduces_time {
            return Ok(exact);
        }
        let clock = Self { horizon: 0, ..exact };
        let mut analysis = Analysis { evaluator, problem, clock, budget, parts: MAX_PARTS, slots: None, setback: None };
        let is_bounded = analysis.note_rules().is_some();
        match analysis.setback {
            Some(Setback::Stopped(stop)) => return Err(stop),
            Some(Setback::OverBudget) => return Ok(Self { is_provisional: true, ..exact }),
            None => {}
        }
        let clock = analysis.clock;
        // A wait is for a time of its own, which a remainder does not tell from the others.
        let is_sound = is_bounded && (clock.period == 1 || !problem.rules.may(Influence::Waits));
        let fits = clock.horizon.checked_add(clock.period).is_some_and(|end| end < i64::MAX);
        Ok(if is_sound && fits { clock } else { exact })
    }

    /// The greatest time that a state can hold.
    pub fn most(&self) -> i64 {
        self.horizon + (self.period - 1)
    }

    /// The time after a move.
    #[inline]
    pub fn after(&self, time: i64, timing: &Timing) -> i64 {
        match time.saturating_add(timing.cost).max(timing.earliest) {
            time if time <= self.most() => time,
            time => self.horizon + (time - self.horizon) % self.period,
        }
    }
}

/// The analysis of one search. Each of its methods gives `None` for what it cannot prove.
struct Analysis<'u, 'a> {
    evaluator: &'u mut Evaluator<'a>,
    problem: &'u Problem<'u>,
    /// The horizon and the period that the uses so far need.
    clock: Clock,
    budget: u64,
    /// The number of expressions that may still be looked at.
    parts: usize,
    /// The ints that each variable and changing layer can hold at any point of a step, once that has been asked.
    slots: Option<Vec<Option<Interval>>>,
    setback: Option<Setback>,
}

/// Why a formula has no value, if that is not its own doing.
enum Setback {
    OverBudget,
    Stopped(Stop),
}

impl Analysis<'_, '_> {
    fn count_part(&mut self) -> Option<()> {
        self.parts = self.parts.checked_sub(1)?;
        Some(())
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        self.evaluator.program.reads(expr).is_closed()
    }

    /// The value of an expression that is the same in every step.
    fn fixed(&mut self, expr: &Expr, frame: &Frame) -> Option<Value> {
        if self.is_fixed(expr) { self.speculate(|evaluator| evaluator.eval(expr, &frame.scope)) } else { None }
    }

    fn speculate<T>(&mut self, work: impl FnOnce(&mut Evaluator) -> Result<T>) -> Option<T> {
        if self.setback.is_some() {
            return None;
        }
        match unless_fatal(self.evaluator.speculate_within(self.budget, work)) {
            Ok(Some(Some(value))) => return Some(value),
            Ok(Some(None)) => self.setback = Some(Setback::OverBudget),
            Ok(None) => {}
            Err(stop) => self.setback = Some(Setback::Stopped(stop)),
        }
        None
    }
}
