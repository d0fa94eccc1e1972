//! What-if by differences: a trial that changes a few places of a layer, answered from what is known without it.
//!
//! It applies to a search that the `with` reaches, where:
//!
//! 1. the search reads the changed layer place by place: only through `|`, `&` and `-`, and only where a step goes;
//! 2. its steps have no state, both as things are and with every place of the layer changed.
//!
//! By 1, a changed place is in a trial just what it is when all are changed, and every other place is as it was. So two
//! step tables describe every trial. `joins.rs` says what follows for `regions`, `replacement_paths.rs` for `shortest`,
//! and `floods.rs` and `openings.rs` for `reachable`. Any other trial is left to `unread.rs`, or worked out in full.

mod change;
mod floods;
mod joins;
mod openings;
mod replacement_paths;
mod totals;
mod unread;

use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::base::stop::Result;
use crate::compile::program::{Clause, Expr, ExprKind, GlobalId, Search, SearchKind, With};
use crate::data::board::{Bits, Board};
use crate::data::value::{Layer, Value};
use crate::runtime::eval::{Evaluator, Known, Scope, Shortcut};
use crate::search::model::{refusal, refuse, speculate};
use crate::search::plan::{Planner, as_asked, question};
use change::{Change, MAX_PARTS};
use floods::Floods;
use joins::{Joins, Unions};
use openings::Openings;
use replacement_paths::ReplacementPaths;
use totals::{Chain, RegionFold};
pub(in crate::search::plan) use unread::first_run;

/// Where a `with` is reported: from its layer's name to its value.
pub(crate) fn span_of(with: &With) -> Span {
    with.before.span.to(with.value.span)
}

pub(in crate::search::plan) fn shortcut(
    planner: &Planner,
    evaluator: &mut Evaluator,
    with: &With,
    scope: &Scope,
) -> Result<Option<Box<dyn Shortcut>>> {
    let change = Change::new(planner, scope.env, with);
    let mut touched = Vec::new();
    find_searches(&change, &with.body, &mut touched, &mut Bits::default());
    let mut differences = Vec::new();
    planner.observer.inspect(|observer| observer.begins(span_of(with), &mut Vec::new));
    for (search, folds) in touched {
        let is_certain = is_always_needed(&change, &with.body, search, &mut { MAX_PARTS });
        differences.extend(planner.prepare(evaluator, span_of(with), Plan::Differences, |evaluator| {
            let prepare = |evaluator: &mut Evaluator| Difference::new(evaluator, &change, with, search, folds, scope);
            if is_certain { prepare(evaluator) } else { speculate(evaluator, prepare) }
        })?);
    }
    let body = change.unfold(&with.body).memo;
    Ok((!differences.is_empty()).then(|| Box::new(Trials { differences, body }) as Box<dyn Shortcut>))
}

/// Whether working out `expr` always works out `search`.
fn is_always_needed(change: &Change, expr: &Expr, search: &Expr, budget: &mut usize) -> bool {
    let expr = change.unfold(expr);
    *budget = budget.saturating_sub(1);
    let mut needs = |part: &Expr| is_always_needed(change, part, search, budget);
    match &expr.kind {
        _ if expr == search => true,
        ExprKind::Logic(_, operands) => needs(&operands[0]),
        ExprKind::Comprehension(each) => matches!(&each.clauses[0], Clause::For(_, source) if needs(source)),
        ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands) | ExprKind::Call(_, operands) => {
            operands.iter().any(|operand| *budget > 0 && is_always_needed(change, operand, search, budget))
        }
        _ => false,
    }
}

/// Each search that the change reaches, with the folds over it. `seen` holds the globals and memos looked into.
fn find_searches<'c>(
    change: &Change<'c, '_>,
    written: &'c Expr,
    found: &mut Vec<(&'c Expr, Vec<Chain<'c>>)>,
    seen: &mut Bits,
) {
    let expr = change.unfold(written);
    let id = if let ExprKind::Global(id) = written.kind { expr.memo.or(Some(id)) } else { expr.memo };
    if id.is_some_and(|id| !seen.insert(id.0))
        || matches!(expr.kind, ExprKind::With(_))
        || expr.is_opaque()
        || !change.touches(expr)
    {
        return;
    }
    let (search, fold) = match (Chain::of(change, expr), &expr.kind) {
        (Some(chain), _) => (chain.search, Some(chain)),
        (None, ExprKind::Search(_)) => (expr, None),
        (None, _) => return expr.for_each_child(&mut |child| find_searches(change, child, found, seen)),
    };
    match found.iter_mut().find(|(known, _)| *known == search) {
        Some((_, folds)) => folds.extend(fold),
        None => found.push((search, fold.into_iter().collect())),
    }
}

enum Difference {
    Regions(Box<Joins>, Vec<RegionFold>),
    Shortest(GlobalId, Box<(Search, ReplacementPaths)>),
    Reachable(GlobalId, Box<Floods>),
    Openings(Box<Openings>),
}

impl Difference {
    fn new(
        evaluator: &mut Evaluator,
        change: &Change,
        with: &With,
        expr: &Expr,
        folds: Vec<Chain>,
        scope: &Scope,
    ) -> Result<Self> {
        let at = Some(expr.span);
        if let (ExprKind::Search(search), None) = (&expr.kind, expr.memo)
            && search.kind == SearchKind::Reachable
        {
            return Ok(Self::Openings(Box::new(Openings::new(evaluator, change, with, search, expr)?)));
        }
        let (ExprKind::Search(search), Some(memo)) = (&expr.kind, expr.memo) else {
            return refuse("the search itself differs from one trial to the next", at);
        };
        Ok(match question(search) {
            SearchKind::Shortest => Self::Shortest(
                memo,
                Box::new(((**search).clone(), ReplacementPaths::new(evaluator, change, search, expr.span)?)),
            ),
            SearchKind::Reachable => Self::Reachable(memo, Box::new(Floods::new(evaluator, change, search, expr)?)),
            SearchKind::Regions => {
                let joins = Joins::new(evaluator, change, search, expr)?;
                let totals: Vec<_> =
                    folds.into_iter().filter_map(|fold| RegionFold::new(evaluator, scope, fold, &joins)).collect();
                let reason =
                    "the regions go into no `count`, `sum`, `min`, `max`, `any` or `all` that the rest leaves alone";
                totals.first().ok_or_else(|| refusal(reason, at))?;
                Self::Regions(Box::new(joins), totals)
            }
            _ => {
                return refuse(
                    format!("it is for `regions`, `shortest` and `reachable`, not `{}`", search.kind.name()),
                    at,
                );
            }
        })
    }
}

struct Trials {
    differences: Vec<Difference>,
    /// The memo of all that the `with` is asked for.
    body: Option<GlobalId>,
}

impl Shortcut for Trials {
    fn trial(
        &self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        places: &[u32],
        known: &mut Known,
    ) -> Result<Option<Value>> {
        let board = &evaluator.context.grid.board;
        for difference in &self.differences {
            match difference {
                Difference::Shortest(memo, parts) => {
                    known.memos.extend(parts.1.trial(board, places).map(|cost| (*memo, as_asked(&parts.0, cost))));
                }
                Difference::Reachable(memo, floods) => {
                    known.memos.push((*memo, floods.trial(places, &mut evaluator.context.meter)?.into()));
                }
                Difference::Openings(openings) => {
                    if let Some(result) = openings.trial(evaluator, scope, places, known) {
                        return Ok(Some(result));
                    }
                }
                Difference::Regions(joins, folds) => {
                    let mut unions = Unions::default();
                    let only_joins = joins.of_trial(board, places, &mut unions).is_some();
                    for totals in folds.iter().filter(|_| only_joins) {
                        known
                            .memos
                            .extend(totals.after(evaluator, scope, joins, &unions).map(|value| (totals.memo, value)));
                    }
                }
            }
        }
        Ok(known
            .memos
            .iter()
            .position(|(memo, _)| Some(*memo) == self.body)
            .map(|index| known.memos.swap_remove(index).1))
    }

    fn representatives(&self, board: &Board, places: &Layer) -> Option<Layer> {
        let [Difference::Regions(joins, folds)] = self.differences.as_slice() else { return None };
        joins.representatives(board, places, folds.iter().find(|it| Some(it.memo) == self.body)?.best_by_size()?)
    }
}
