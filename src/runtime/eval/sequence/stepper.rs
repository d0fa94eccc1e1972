//! Goes through a sequence from its start. Brent's algorithm finds its cycle while keeping one earlier item.

use std::hash::Hash;

use hashbrown::HashMap;

use super::Need;
use crate::base::stop::{Result, Stop};
use crate::compile::program::LocalId;
use crate::data::value::{Cycle, Lap, List, Value, never_settles};
use crate::runtime::eval::Evaluator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::runtime::eval) enum Step {
    Changed,
    /// Only the time has passed, so it will go on like this.
    Same,
    Ended,
}

/// Stands at one item of a sequence.
pub(super) trait Stepper<'a> {
    /// What decides all later items.
    type Key: Hash + Eq;

    fn advance(&mut self, evaluator: &mut Evaluator<'a>) -> Result<Step>;

    /// False if it takes one step for each item of a list.
    fn may_cycle(&self) -> bool;

    fn key(&self) -> Self::Key;

    /// The item that a key stands for at this total cost.
    fn item_of(&self, key: &Self::Key, total: i64) -> Value;

    /// Whether this is the present key, without making that.
    fn is_at(&self, mark: &Self::Key) -> bool;

    fn total(&self) -> i64 {
        0
    }

    /// What has passed since an earlier total, if the items show it.
    fn lap(&self, _since: i64) -> Option<Lap> {
        None
    }

    fn item(&self) -> Value {
        self.item_of(&self.key(), self.total())
    }
}

/// `locals` are set again after each item that a scan takes.
pub(super) fn satisfy<'a, S: Stepper<'a>>(
    stepper: &mut S,
    evaluator: &mut Evaluator<'a>,
    need: &mut Need,
    locals: &[(LocalId, Value)],
) -> Result<Value> {
    match need {
        &mut Need::Item(index) => item(stepper, evaluator, index).map_err(|stop| explained(stop, index)),
        Need::Last => last(stepper, evaluator),
        &mut Need::Prefix { wanted, required } => prefix(stepper, evaluator, wanted, required),
        Need::All => {
            let mut items = Vec::new();
            let cycle = distinct(stepper, evaluator, &mut |_, item| {
                items.push(item);
                Ok(false)
            })?;
            Ok(match cycle {
                Some((lead, lap)) => List::computed(Cycle { items, lead, lap }).into(),
                None => Value::list(items),
            })
        }
        Need::Scan(take) => {
            let take = &mut |evaluator: &mut Evaluator, item: Value| {
                let is_enough = take(evaluator, item)?;
                locals.iter().for_each(|(local, value)| evaluator.set_local(*local, value.clone()));
                Ok(is_enough)
            };
            // A state that comes again has another cost, so a scan must not meet it.
            if stepper.lap(0).is_some() {
                return distinct(stepper, evaluator, take).map(|_| Value::None);
            }
            let mut brent = Brent::new(stepper);
            while !take(evaluator, stepper.item())?
                && stepper.advance(evaluator)? == Step::Changed
                && brent.period(stepper).is_none()
            {}
            Ok(Value::None)
        }
    }
}

/// An index so far out can only be reached through a cycle, so a limit on the way means that none was found.
fn explained(stop: Stop, index: u64) -> Stop {
    const FAR_INDEX: u64 = 1_000_000_000;
    let hint = "no value has come again so far, and a pattern that drifts or grows is not skipped; \
        repeat only the part that comes round, and add the drift by arithmetic";
    if stop.is_limit() && index >= FAR_INDEX { stop.map_fault(|fault| fault.hint(hint)) } else { stop }
}

struct Brent<M> {
    mark: Option<M>,
    total_at_mark: i64,
    steps: u64,
    next_mark: u64,
}

impl<M> Brent<M> {
    fn new<'a>(stepper: &impl Stepper<'a, Key = M>) -> Self {
        Self {
            mark: stepper.may_cycle().then(|| stepper.key()),
            total_at_mark: stepper.total(),
            steps: 0,
            next_mark: 1,
        }
    }

    /// Is called after each step. Gives the period once the stepper has come round.
    #[inline]
    fn period<'a>(&mut self, stepper: &impl Stepper<'a, Key = M>) -> Option<u64> {
        let mark = self.mark.as_mut()?;
        self.steps += 1;
        if stepper.is_at(mark) {
            return Some(self.steps);
        }
        if self.steps == self.next_mark {
            // Growing by less than double wastes fewer steps where the lead is far longer than the period.
            (*mark, self.total_at_mark) = (stepper.key(), stepper.total());
            (self.steps, self.next_mark) = (0, self.next_mark + self.next_mark / 4 + 1);
        }
        None
    }
}

fn item<'a>(stepper: &mut impl Stepper<'a>, evaluator: &mut Evaluator<'a>, index: u64) -> Result<Value> {
    let mut brent = Brent::new(stepper);
    for left in (0..index).rev() {
        if stepper.advance(evaluator)? == Step::Ended {
            return Ok(Value::None);
        }
        if let Some(period) = brent.period(stepper).filter(|_| evaluator.program.tuning.skips_cycles) {
            let lap = stepper.lap(brent.total_at_mark);
            (0..left % period).try_for_each(|_| stepper.advance(evaluator).map(drop))?;
            return lap.map_or_else(|| Ok(stepper.item()), |lap| lap.applied(&stepper.item(), left / period));
        }
    }
    Ok(stepper.item())
}

fn last<'a>(stepper: &mut impl Stepper<'a>, evaluator: &mut Evaluator<'a>) -> Result<Value> {
    let mut brent = Brent::new(stepper);
    loop {
        let total = stepper.total();
        if stepper.advance(evaluator)? != Step::Changed {
            return Ok(stepper.item_of(&stepper.key(), total));
        }
        match brent.period(stepper) {
            // A stepper need not notice that a step has changed nothing.
            Some(1) if stepper.lap(0).is_none() => return Ok(stepper.item()),
            Some(period) => return Err(never_settles(period).into()),
            None => {}
        }
    }
}

fn prefix<'a>(
    stepper: &mut impl Stepper<'a>,
    evaluator: &mut Evaluator<'a>,
    wanted: u64,
    required: u64,
) -> Result<Value> {
    let mut items = Vec::from_iter((wanted > 0).then(|| stepper.item()));
    while (items.len() as u64) < wanted {
        match stepper.advance(evaluator) {
            Ok(Step::Ended) => break,
            Ok(_) => items.push(stepper.item()),
            Err(error) if error.is_fatal() || (items.len() as u64) < required => return Err(error),
            Err(_) => break,
        }
        evaluator.context.meter.spend(4 + items.last().map_or(0, weight))?;
    }
    Ok(Value::list(items))
}

/// Gives each item to `take`, up to the first that has come before. Then gives the lead, and what a lap adds.
fn distinct<'a, S: Stepper<'a>>(
    stepper: &mut S,
    evaluator: &mut Evaluator<'a>,
    take: &mut dyn FnMut(&mut Evaluator, Value) -> Result<bool>,
) -> Result<Option<(u64, Option<Lap>)>> {
    let mut seen = HashMap::<S::Key, (u64, i64)>::new();
    for index in 0.. {
        let (key, total) = (stepper.key(), stepper.total());
        let item = stepper.item_of(&key, total);
        evaluator.context.meter.spend(4 + weight(&item))?;
        if let Some((lead, earlier)) = stepper.may_cycle().then(|| seen.insert(key, (index, total))).flatten() {
            return Ok(Some((lead, stepper.lap(earlier))));
        }
        if take(evaluator, item)? || stepper.advance(evaluator)? == Step::Ended {
            break;
        }
    }
    Ok(None)
}

/// What keeping an item takes, in the units of the meter.
fn weight(item: &Value) -> usize {
    if let Value::Tuple(parts) = item { parts.iter().map(Value::bulk).sum() } else { item.bulk() }
}
