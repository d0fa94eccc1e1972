//! Sequences: lists whose items are worked out one from another, and only as far as they are wanted.

use super::{CodeCell, Definition, Expr, ExprKind, LocalId, Logic, Pattern, Program, SearchKind};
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
    /// It is proved from the other fields, so it is dropped whenever one of those is changed.
    pub plan: Option<RepeatPlan>,
}

/// A way to go through a `repeat` with less work. `rewrite/repeats/` has the arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RepeatPlan {
    Frontier(Frontier),
    /// While a set grows, a step is taken from its new members alone.
    NewMembers,
    /// The steps are kept from one start to the next, under this number.
    Orbits(usize),
}

/// How a `repeat` over a layer can take a step at some of the cells alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frontier {
    /// The name of the layer.
    pub layer: LocalId,
    /// The name of the cells that are looked at.
    pub cells: LocalId,
    /// Those of the cells that the next layer has.
    pub next: Expr,
    /// Each path is a series of sets of directions. The step reads the layer only at cells to which some path leads, by at
    /// most one step from each of its sets, forwards or backwards.
    pub paths: Vec<Vec<Expr>>,
    /// Whether a whole step goes over the cells one by one, and not only over the words of planes.
    pub has_loop: bool,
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
