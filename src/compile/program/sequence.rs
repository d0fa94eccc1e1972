//! Sequences: lists whose items are worked out one from another, and only as far as they are wanted.

use super::{CodeCell, Definition, Expr, ExprKind, Logic, Pattern, Program, SearchKind};
use crate::data::builtin::Fold;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Repeat {
    pub names: Pattern,
    pub first: Expr,
    /// A `for`: one step for each of its items.
    pub driver: Option<(Pattern, Expr)>,
    /// A `while`.
    pub condition: Option<Expr>,
    pub next: Expr,
    pub code: CodeCell,
}

/// A use of a sequence that does not need all of it at once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Demand {
    pub sequence: Expr,
    pub wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wanted {
    /// With its index.
    Item(Expr),
    /// With its length.
    Prefix(Expr),
    Last,
    /// A fold that can stop early, over the lists that the expression gives for each item.
    Scan(Fold, Pattern, Expr),
}

impl Program {
    /// Whether an expression may stand for a `repeat` or a `run` that has not been worked out.
    pub fn is_sequence(&self, expr: &Expr) -> bool {
        let (mut pending, mut budget) = (vec![expr], 1000);
        while let Some(expr) = pending.pop().filter(|_| budget > 0) {
            budget -= 1;
            match &expr.kind {
                ExprKind::Repeat(_) => return true,
                ExprKind::Search(search) if search.kind == SearchKind::Run => return true,
                ExprKind::Global(id) => match &self[*id].definition {
                    Definition::Formula(formula) | Definition::RuleFormula(formula) => pending.push(formula),
                    _ => {}
                },
                ExprKind::Call(function, _) => pending.push(&self[*function].body),
                ExprKind::With(with) => pending.push(&with.body),
                ExprKind::OnBoard(parts) => pending.push(&parts[1]),
                ExprKind::Logic(Logic::If, parts) => pending.extend(&parts[1..]),
                _ => {}
            }
        }
        false
    }
}
