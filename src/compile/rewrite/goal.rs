//! An `until` that only says where the walkers must stand is a `to`.
//!
//! A `to` is worked out before the search, and a part of an `until` only in a state that passes the tests before it.
//! So a part becomes a `to` only if it cannot fail, or if the first state would work it out.

use super::membership::whole_board;
use super::normal::emptied;
use super::total::is_total;
use crate::compile::program::{Clause, Expr, ExprKind, Logic, Pattern, Program, StepName};
use crate::data::builtin::{Comparison, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};

pub(super) fn from_until(program: &Program, expr: &mut Expr) {
    let ExprKind::Search(search) = &mut expr.kind else { return };
    let Some(until) = search.until.take_if(|_| search.start.is_some()) else { return };
    // The tests so far, for as long as they have the same result in every state.
    let mut guards = search.goal.is_none().then(Vec::<Expr>::new);
    let mut pending = vec![until];
    while let Some(condition) = pending.pop() {
        if let ExprKind::Logic(Logic::And, sides) = condition.kind {
            pending.extend(sides.into_iter().rev());
            continue;
        }
        let cells = allowed_cells(program, &condition).filter(|cells| !program.reads(cells).state());
        let cells = cells.and_then(|cells| match &guards {
            _ if is_total(program, &cells) => Some(cells),
            guards => guards.as_ref().map(|guards| guards.iter().rev().fold(cells, guarded)),
        });
        match guards.as_mut().filter(|_| !program.reads(&condition).state()) {
            Some(guards) => guards.push(condition.clone()),
            None => guards = None,
        }
        if let Some(cells) = cells {
            search.goal = search
                .goal
                .take()
                .into_iter()
                .chain([cells])
                .reduce(|a, b| Expr::of_cells(SetOperation::Intersection, a, b));
        } else {
            let span = condition.span;
            let both = |a, b| Expr::condition(Logic::And, vec![a, b], span);
            search.until = search.until.take().into_iter().chain([condition]).reduce(both);
        }
    }
}

/// `if guard then cells else none`.
fn guarded(cells: Expr, guard: &Expr) -> Expr {
    let span = cells.span;
    let nowhere = Expr::constant(Value::None, Type::CELLS, span);
    Expr::new(ExprKind::Logic(Logic::If, vec![guard.clone(), cells, nowhere]), Type::CELLS, span)
}

/// The layer `L`, if the condition says that every walker is in `L`.
fn allowed_cells(program: &Program, condition: &Expr) -> Option<Expr> {
    let is_walkers = |expr: &Expr| expr.operand_of(Operator::DropValues).unwrap_or(expr).is_step(StepName::Walkers);
    if let Some([walkers, cells]) = condition.operands_of(Operator::Subset) {
        return is_walkers(walkers).then(|| cells.clone());
    }
    if let Some([Expr { kind: ExprKind::Comprehension(each), .. }]) = condition.arguments_of(Id::All)
        && let [Clause::For(Pattern::Name(walker), walkers)] = each.clauses.as_slice()
    {
        let is_walker = |expr: &Expr| expr.kind == ExprKind::Local(*walker);
        return cells_for(program, &each.item, &is_walker).filter(|cells| is_walkers(walkers) && !cells.any(is_walker));
    }
    match emptied(condition).map(|set| &set.kind) {
        Some(ExprKind::Operator(Operator::Sets(SetOperation::Difference), sides)) if is_walkers(&sides[0]) => {
            Some(sides[1].clone())
        }
        Some(ExprKind::Operator(Operator::Sets(SetOperation::Intersection), sides)) => {
            complement(sides[1 - sides.iter().position(is_walkers)?].clone())
        }
        _ => cells_for(program, condition, &|expr| expr.is_step(StepName::Here)),
    }
}

/// The cells that make the condition true of a walker.
fn cells_for(program: &Program, condition: &Expr, is_walker: &dyn Fn(&Expr) -> bool) -> Option<Expr> {
    let as_layer = |cells: &Expr| cells.clone().wrapped(Operator::ToSet, Type::CELLS);
    match &condition.kind {
        ExprKind::Logic(Logic::Not, inner) => complement(cells_for(program, &inner[0], is_walker)?),
        ExprKind::Logic(Logic::Or, sides) => {
            let right = cells_for(program, &sides[1], is_walker).filter(|cells| is_total(program, cells))?;
            Some(Expr::of_cells(SetOperation::Union, cells_for(program, &sides[0], is_walker)?, right))
        }
        ExprKind::Operator(Operator::In, sides) if is_walker(&sides[0]) => Some(as_layer(&sides[1])),
        ExprKind::Operator(Operator::Compare(Comparison::Equal), sides) => {
            Some(as_layer(&sides[1 - sides.iter().position(is_walker)?]))
        }
        _ => None,
    }
}

fn complement(cells: Expr) -> Option<Expr> {
    Some(Expr::of_cells(SetOperation::Difference, whole_board(cells.span)?, cells))
}
