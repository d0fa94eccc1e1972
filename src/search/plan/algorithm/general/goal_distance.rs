//! Guesses how far a state is from the goal, from the way in which the goal is written. It is no bound.

use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Logic};
use crate::data::board::{Board, Cell};
use crate::data::builtin::{Comparison, Id, Operator, SetOperation};
use crate::data::value::{PlaceKind, Type, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, State};
use crate::search::engine::Estimate;

/// Distances between two sets of cells are left out if they take more pairs than this.
const MAX_PAIRS: u64 = 1 << 10;

const ONE_PART: Estimate = Estimate { unmet: 1, distance: 0 };

/// A condition, taken apart into those that can be nearly true.
pub(super) enum Goal<'e> {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Each member of the first set that the second lacks is an unmet part.
    Subset(&'e Expr, &'e Expr),
    /// The same, both ways round.
    SameSet(&'e Expr, &'e Expr),
    /// Two sets or cells must meet.
    Overlap(&'e Expr, &'e Expr),
    /// Each step by which two ints miss their comparison is an unmet part.
    Ints(Comparison, &'e Expr, &'e Expr),
    /// Each item in which two lists differ is an unmet part.
    SameItems(&'e Expr, &'e Expr),
    /// Each bool of a list that is false is an unmet part.
    EachOf(&'e Expr),
    Other(&'e Expr),
}

impl<'e> Goal<'e> {
    pub fn of(condition: &'e Expr) -> Self {
        use SetOperation::{Difference, Intersection};
        let emptied = |condition: &'e Expr, operation| {
            let [count, zero] = condition.operands_of(Operator::Compare(Comparison::Equal))? else { return None };
            let set = count.arguments_of(Id::Count)?.first().filter(|_| zero.kind == ExprKind::Const(0.into()))?;
            set.operands_of(Operator::Sets(operation))
        };
        match &condition.kind {
            ExprKind::Logic(Logic::And, parts) => Self::All(parts.iter().map(Self::of).collect()),
            ExprKind::Logic(Logic::Or, parts) => Self::Any(parts.iter().map(Self::of).collect()),
            ExprKind::Logic(Logic::Not, inner) if let Some([a, b]) = emptied(&inner[0], Intersection) => {
                Self::Overlap(a, b)
            }
            _ if let Some([a, b]) = emptied(condition, Difference) => Self::Subset(a, b),
            ExprKind::Operator(Operator::Subset, sides) => Self::Subset(&sides[0], &sides[1]),
            ExprKind::Operator(Operator::In, sides) => Self::Overlap(&sides[0], &sides[1]),
            ExprKind::Operator(Operator::Compare(comparison), sides) => match (comparison, &sides[0].ty) {
                (_, Type::Int) => Self::Ints(*comparison, &sides[0], &sides[1]),
                (Comparison::Equal, Type::Cell) => Self::Overlap(&sides[0], &sides[1]),
                (Comparison::Equal, ty) if ty.is_set() => Self::SameSet(&sides[0], &sides[1]),
                (Comparison::Equal, Type::List(_)) => Self::SameItems(&sides[0], &sides[1]),
                _ => Self::Other(condition),
            },
            _ if let Some([tests]) = condition.arguments_of(Id::All) => Self::EachOf(tests),
            _ => Self::Other(condition),
        }
    }

    pub fn estimate(&self, evaluator: &mut Evaluator, problem: &Problem, state: &State) -> Result<Estimate> {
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
pub(super) fn gap(board: &Board, a: &Value, b: &Value) -> Estimate {
    let [a, b] = [a, b].map(|it| if it.cell().is_some() { it.to_layer(PlaceKind::Cell).into() } else { it.clone() });
    if b.has_member(&a) || a.items().any(|member| b.has_member(&member)) {
        return Estimate::default();
    }
    let pairs = a.items().flat_map(|a| b.items().filter_map(move |b| Some(steps(board, a.cell()?, b.cell()?))));
    Estimate { unmet: 1, distance: pairs.take(MAX_PAIRS as usize).min().unwrap_or(0) }
}

fn steps(board: &Board, a: Cell, b: Cell) -> u32 {
    board.shape.steps(board.direction(a, b)).min(u16::MAX.into()) as u32
}
