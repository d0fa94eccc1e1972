//! An `until`, taken apart by the way in which it is written.

use crate::compile::program::{Expr, ExprKind, Logic};
use crate::compile::rewrite::emptied;
use crate::data::builtin::{Comparison, Id, Operator, SetOperation};
use crate::data::value::Type;

pub(crate) enum Condition<'e> {
    All(Vec<Self>),
    Any(Vec<Self>),
    /// A collection must have no member.
    Empty(&'e Expr),
    /// The second set must have each member of the first.
    Subset(&'e Expr, &'e Expr),
    SameSet(&'e Expr, &'e Expr),
    /// Two sets or cells must meet.
    Overlap(&'e Expr, &'e Expr),
    Ints(Comparison, &'e Expr, &'e Expr),
    /// Two lists must be equal.
    SameItems(&'e Expr, &'e Expr),
    /// Each bool of a list must be true.
    EachOf(&'e Expr),
    Other(&'e Expr),
}

impl<'e> Condition<'e> {
    pub fn of(condition: &'e Expr) -> Self {
        let emptied_by = |condition: &'e Expr, operation| emptied(condition)?.operands_of(Operator::Sets(operation));
        match &condition.kind {
            ExprKind::Logic(Logic::And, parts) => Self::All(parts.iter().map(Self::of).collect()),
            ExprKind::Logic(Logic::Or, parts) => Self::Any(parts.iter().map(Self::of).collect()),
            ExprKind::Logic(Logic::Not, inner)
                if let Some([a, b]) = emptied_by(&inner[0], SetOperation::Intersection) =>
            {
                Self::Overlap(a, b)
            }
            _ if let Some([a, b]) = emptied_by(condition, SetOperation::Difference) => Self::Subset(a, b),
            _ if let Some(collection) = emptied(condition) => Self::Empty(collection),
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

    /// The parts that must all hold.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts.into_iter().flat_map(Self::conjuncts).collect(),
            single => vec![single],
        }
    }
}
