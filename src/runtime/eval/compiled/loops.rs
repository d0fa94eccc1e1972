//! Goes through the members of a loop, and decides at its pauses whether columns or threads take some of them over.

use super::code::{Kind, Loop, cursor};
use super::run::Run;
use crate::base::stop::Result;
use crate::data::value::{Layer, Positions, Value, copy_of, set};

/// The stop of a loop that has not paused yet. It is below every position.
pub(super) const FRESH: i64 = -1;

/// After blocks of columns that did not pay, up to 2 to this power members are run one by one before the next try.
const MAX_BACK_OFF: u32 = 24;

/// The positions of a loop's members.
pub(super) struct Extent {
    pub first: i64,
    pub end: i64,
    pub members: u64,
}

impl Extent {
    #[inline]
    pub fn of(collection: &Value) -> Self {
        match collection.unclipped() {
            Value::Layer(layer) if let Positions::Plane(bits) = layer.places().positions() => {
                let end = bits.last().map_or(0, |last| i64::from(last) + 1);
                Self { first: bits.first_from(0).map_or(0, i64::from), end, members: layer.len() as u64 }
            }
            other => Self::of_count(other.len()),
        }
    }

    #[inline]
    pub fn of_range(first: &Value, last: &Value) -> Self {
        match (first, last) {
            (&Value::Int(first), &Value::Int(last)) if first <= last => {
                Self::of_count(last.abs_diff(first).saturating_add(1))
            }
            _ => Self::of_count(0),
        }
    }

    /// No loop gets as far as the greatest position, so a longer one may as well end there.
    #[inline]
    fn of_count(members: u64) -> Self {
        Self { first: 0, end: members.try_into().unwrap_or(i64::MAX), members }
    }
}

/// The first member at or after a position, and the position after it. `None` if there is none before `stop`.
#[inline(never)]
pub(super) fn member_at(collection: &Value, position: i64, stop: i64) -> Option<(Value, i64)> {
    let member = match collection.unclipped() {
        Value::List(list) => match list.stored() {
            Some(items) => copy_of(items.get(position as usize)?),
            None => list.get(position as u64),
        },
        Value::Layer(layer) => {
            return place_at(layer, position, stop).map(|(place, after)| (layer.kind().value(place), after));
        }
        Value::Set(members) => copy_of(members.get(position as usize)?),
        Value::Tuple(parts) => copy_of(parts.get(position as usize)?),
        small @ Value::SmallSet(_) => small.items().nth(position as usize)?,
        Value::Text(text) => Value::character(text.char_at(position as usize)?),
        _ => return None,
    };
    Some((member, position + 1))
}

/// [`member_at`] for the places of a layer.
#[inline(always)]
pub(super) fn place_at(layer: &Layer, position: i64, stop: i64) -> Option<(u32, i64)> {
    match layer.places().positions() {
        Positions::Listed(places) => Some((*places.get(position as usize)?, position + 1)),
        Positions::Plane(bits) => {
            let place = bits.first_from(position as u32).filter(|&place| i64::from(place) < stop)?;
            Some((place, i64::from(place) + 1))
        }
    }
}

/// What is known about how one loop runs. It guides choices that change only the time.
#[derive(Clone, Default)]
pub(super) struct Pace {
    /// The reading of the meter and the position from which the present run of the loop is measured.
    pub began: (u64, i64),
    /// Whether the measurement has begun again since this run began, to leave out what only the first members pay for.
    pub is_warm: bool,
    /// Whether its columns need 64 bits.
    pub is_wide: bool,
    /// The number of blocks in a row that did not pay.
    setbacks: u32,
    /// The number of positions to run one by one before columns are tried again.
    rest: i64,
}

/// How some members that were taken over have ended.
pub(super) enum Progress {
    /// The loop goes on at this position.
    Reached(i64),
    /// A fold is settled, and the code goes on at this instruction.
    Settled(usize),
}

impl Run<'_, '_> {
    /// Does a `Next` that is at a stop, or that has found the meter due. Gives the next instruction.
    pub fn next_member(&mut self, at: usize, info: &Loop) -> Result<usize> {
        let op = &self.ops[at];
        let [mut position, mut stop, end] =
            [0, cursor::STOP, cursor::END].map(|it| self.frame.regs[op.b.plus(it).index()].int().unwrap_or_default());
        if stop == FRESH {
            let pace = &mut self.frame.paces[info.id];
            (pace.began, pace.is_warm) = ((self.evaluator.context.meter.spent(), position), false);
        }
        while position < end {
            if position >= stop {
                (position, stop) = match self.pause(at, info, position, end)? {
                    (Progress::Settled(target), _) => return Ok(target),
                    (Progress::Reached(reached), gap) => (reached, reached.saturating_add(gap).min(end)),
                };
                continue;
            }
            self.evaluator.context.meter.spend(1)?;
            let (regs, source) = (&mut self.frame.regs, op.a.index());
            let found = match op.kind {
                Kind::NextInRange => {
                    regs[source].int().map(|first| (first.wrapping_add(position).into(), position + 1))
                }
                _ => member_at(&regs[source], position, stop),
            };
            let Some((member, after)) = found else {
                position = stop;
                continue;
            };
            set(&mut regs[op.to.index()], member);
            set(&mut regs[op.b.index()], Value::Int(after));
            set(&mut regs[op.b.plus(cursor::STOP).index()], Value::Int(stop));
            return Ok(op.target as usize);
        }
        Ok(at + 1)
    }

    /// Lets threads or columns take some members over, and gives the number of positions to run one by one after them.
    fn pause(&mut self, at: usize, info: &Loop, position: i64, end: i64) -> Result<(Progress, i64)> {
        let Some(sink) = info.sink else { return Ok((Progress::Reached(position), i64::MAX)) };
        if let Some(progress) = self.share(at, info, sink, position..end)? {
            return Ok((progress, 0));
        }
        let pace = &mut self.frame.paces[info.id];
        // Doubling the gap keeps the pauses few, and a long loop soon comes to the one at which it is shared.
        let mut gap = if self.evaluator.pool.is_some() { (position - pace.began.1).max(1) } else { i64::MAX };
        if info.needs_scalar_code || ((end - position) as u64) < self.evaluator.program.tuning.members_for_columns {
            return Ok((Progress::Reached(position), gap));
        }
        if pace.rest > 0 {
            gap = gap.min(pace.rest).min(end - position);
            pace.rest -= gap;
            return Ok((Progress::Reached(position), gap));
        }
        let block = self.run_block(at, info, position..end)?;
        let pace = &mut self.frame.paces[info.id];
        pace.setbacks = if block.has_paid { 0 } else { (pace.setbacks + 1).min(MAX_BACK_OFF) };
        // The first setbacks are often just a value that the scalar code has to fetch.
        pace.rest = if pace.setbacks > 2 { block.size << (pace.setbacks - 2) } else { 0 };
        Ok((block.progress, block.is_cut_short.into()))
    }
}
