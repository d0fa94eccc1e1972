//! Guesses how far a state is from the goal, from the way in which the goal is written. It is no bound.

use crate::base::stop::{Result, unless_fatal};
use crate::data::board::{Board, Cell};
use crate::data::builtin::Comparison;
use crate::data::value::Value;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, State};
use crate::search::engine::Estimate;
use crate::search::model::Condition;

/// Distances between two sets of cells are left out if they take more pairs than this.
const MAX_PAIRS: u64 = 1 << 10;

const ONE_PART: Estimate = Estimate { unmet: 1, distance: 0 };

impl Condition<'_> {
    /// Each stray member of a set, each step by which two ints miss their comparison, and each wrong item of a list is an
    /// unmet part.
    pub(super) fn estimate(&self, evaluator: &mut Evaluator, problem: &Problem, state: &State) -> Result<Estimate> {
        // A part may fail where an earlier test would have kept the real `until` from it.
        let mut value =
            |part| Result::Ok(unless_fatal(problem.part_of_until(evaluator, state, part))?.unwrap_or(Value::None));
        let mut both = |a, b| Result::Ok((value(a)?, value(b)?));
        let unmet = |count: usize| Estimate { unmet: count as u32, distance: 0 };
        Ok(match self {
            Self::All(parts) | Self::Any(parts) => {
                let estimates = parts.iter().map(|part| part.estimate(evaluator, problem, state));
                let estimates = estimates.collect::<Result<Vec<_>>>()?.into_iter();
                if let Self::All(_) = self { estimates.sum() } else { estimates.min().unwrap_or_default() }
            }
            Self::Empty(collection) => unmet(value(collection)?.len().min(u16::MAX.into()) as usize),
            Self::Subset(a, b) => both(a, b).map(|(a, b)| strays(problem.board, &a, &b))?,
            Self::SameSet(a, b) => {
                both(a, b).map(|(a, b)| strays(problem.board, &a, &b).max(strays(problem.board, &b, &a)))?
            }
            Self::Overlap(a, b) => both(a, b).map(|(a, b)| gap(problem.board, &a, &b))?,
            Self::Ints(comparison, a, b) => {
                let (a, b) = both(a, b)?;
                a.int().zip(b.int()).map_or(ONE_PART, |(a, b)| shortfall(*comparison, a, b))
            }
            Self::SameItems(a, b) => {
                let (a, b) = both(a, b)?;
                unmet(a.items().zip(b.items()).filter(|(a, b)| a != b).count() + a.len().abs_diff(b.len()) as usize)
            }
            Self::EachOf(tests) => unmet(value(tests)?.items().filter(|it| *it != Value::Bool(true)).count()),
            Self::Other(condition) => unmet(usize::from(value(condition)? != Value::Bool(true))),
        })
    }
}

fn shortfall(comparison: Comparison, a: i64, b: i64) -> Estimate {
    let excess = i128::from(a) - i128::from(b);
    let steps = match comparison {
        Comparison::Equal => excess.abs(),
        Comparison::NotEqual => i128::from(excess == 0),
        Comparison::Less => excess + 1,
        Comparison::AtMost => excess,
        Comparison::Greater => 1 - excess,
        Comparison::AtLeast => -excess,
    };
    Estimate { unmet: steps.clamp(0, u16::MAX.into()) as u32, distance: 0 }
}

/// The members of one set that another lacks. Such a cell is as far away as the nearest that only the other set has.
pub(super) fn strays(board: &Board, set: &Value, other: &Value) -> Estimate {
    let lacking = |set: &Value, other: &Value| Vec::from_iter(set.items().filter(|it| !other.has_member(it)));
    let strays = lacking(set, other);
    let places = if strays.len() as u64 * other.len() <= MAX_PAIRS { lacking(other, set) } else { Vec::new() };
    let nearest =
        |stray: &Value| places.iter().filter_map(|place| Some(steps(board, stray.cell()?, place.cell()?))).min();
    Estimate { unmet: strays.len() as u32, distance: strays.iter().filter_map(nearest).sum() }
}

/// Between the nearest cells of two values, each of which is a cell or a collection.
fn gap(board: &Board, a: &Value, b: &Value) -> Estimate {
    fn members(value: &Value) -> impl Iterator<Item = Value> {
        value
            .cell()
            .map(Value::from)
            .into_iter()
            .chain(value.is_collection().then(|| value.items()).into_iter().flatten())
    }
    let is_in_b = |member: &Value| if b.cell().is_some() { member == b } else { b.has_member(member) };
    if is_in_b(a) || members(a).any(|member| is_in_b(&member)) {
        return Estimate::default();
    }
    let pairs = members(a).flat_map(|a| members(b).filter_map(move |b| Some(steps(board, a.cell()?, b.cell()?))));
    Estimate { unmet: 1, distance: pairs.take(MAX_PAIRS as usize).min().unwrap_or(0) }
}

fn steps(board: &Board, a: Cell, b: Cell) -> u32 {
    board.shape.steps(board.direction(a, b)).min(u16::MAX.into()) as u32
}
