//! Searches on demand: a `distances` that runs in a loop goes only as far as its uses look.
//!
//! If it is read only for the nearest of some cells, it is a `shortest` to those. If every use compares a distance with one
//! limit, the cells beyond that *radius* may be left out: a cell that a layer lacks has the value `none`, which is above every
//! int, as those distances are above the limit.

use super::is_cheap;
use super::total::is_total;
use crate::compile::program::{
    Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program, SearchKind, Walkers,
};
use crate::data::builtin::{Arithmetic, Comparison, Id, Operator};
use crate::data::value::{CostUnit, PlaceKind, Type};

pub(super) fn narrow(program: &mut Program) {
    if program.roots().any(|root| root.any(|part| is_in_a_loop(program, part))) {
        let summaries = program.clone();
        program.for_each_root(&mut |root| root.transform(&mut |expr| rewrite(&summaries, expr)));
    }
}

/// Whether this is a `distances` of one walker that may be run many times. Inside rules, it is only given a radius.
fn is_in_a_loop(program: &Program, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Search(search)
        if search.kind == SearchKind::Distances && search.radius.is_none() && program[search.rules].walkers == Walkers::One
            && program[search.rules].unit != CostUnit::Signed)
        && !program.reads(expr).is_closed()
}

fn rewrite(program: &Program, expr: &mut Expr) {
    if let Some((&Pattern::Name(name), search, body)) =
        expr.as_let().filter(|(_, value, _)| is_in_a_loop(program, value))
    {
        let far = Expr::new(ExprKind::Local(name), search.ty.clone(), search.span);
        if let Some(nearest) = as_shortest(program, body, &far, search) {
            *expr = nearest;
        } else if let Some(radius) = radius_of(program, body, &far, &program.reads(expr).locals) {
            let written = search.clone();
            expr.transform(&mut |part| give_radius(part, &written, &radius));
        }
        return;
    }
    // A helper such as `let far(h) = distances from h` has been written out at each use.
    let is_loop = matches!(expr.kind, ExprKind::Comprehension(_)) || expr.arguments_of(Id::Min).is_some();
    let Some(search) = expr.find(&mut |part| is_loop && is_in_a_loop(program, part)).cloned() else { return };
    let (outside, reads) = (program.reads(expr).locals, program.reads(&search));
    if !reads.locals.iter().all(|name| outside.contains(name)) || expr.any(changes_meanings) {
        return;
    }
    if let Some(nearest) = as_shortest(program, expr, &search, &search) {
        *expr = nearest;
    } else if let Some(radius) = radius_of(program, expr, &search, &reads.locals) {
        expr.transform(&mut |part| give_radius(part, &search, &radius));
    }
}

/// Whether a name may stand for something else inside this.
fn changes_meanings(part: &Expr) -> bool {
    match &part.kind {
        ExprKind::Search(search) => search.until.is_some(),
        kind => matches!(kind, ExprKind::With(_) | ExprKind::OnBoard(_)),
    }
}

fn give_radius(part: &mut Expr, written: &Expr, radius: &Expr) {
    if let (true, ExprKind::Search(search)) = (part == written, &mut part.kind) {
        search.radius = Some(radius.clone());
    }
}

/// `min(far[c] for c in goal)` as a `shortest`, where `far` stands for the search.
fn as_shortest(program: &Program, fold: &Expr, far: &Expr, search: &Expr) -> Option<Expr> {
    let [Expr { kind: ExprKind::Comprehension(each), .. }] = fold.arguments_of(Id::Min)? else { return None };
    let ([Clause::For(Pattern::Name(cell), goal)], [place, layer]) =
        (&each.clauses[..], each.item.operands_of(Operator::ValueAt)?)
    else {
        return None;
    };
    let mut nearest = Expr { ty: Type::Int, ..search.clone() };
    let ExprKind::Search(own) = &mut nearest.kind else { return None };
    // A search that has no start never works its goal out, and this one would not be run for no goal.
    let are_total = own.start.iter().chain([goal]).all(|cells| is_total(program, cells));
    let applies =
        place.kind == ExprKind::Local(*cell) && layer == far && matches!(goal.ty, Type::Layer(PlaceKind::Cell, _));
    (own.kind, own.goal) = (SearchKind::Shortest, Some(goal.clone()));
    (applies && are_total && !goal.any(|part| part == far) && !program.reads(fold).state() && own.layers.is_empty())
        .then_some(nearest)
}

/// The one limit with which all the uses of `far` compare it, if that reads no names but the given ones.
fn radius_of(program: &Program, body: &Expr, far: &Expr, names: &[LocalId]) -> Option<Expr> {
    let mut limits = Vec::new();
    (!body.any(changes_meanings)).then_some(())?;
    gather_limits(body, far, &mut limits)?;
    let limit = *limits.first().filter(|&first| limits.iter().all(|limit| limit == first))?;
    let is_known =
        program.reads(limit).locals.iter().all(|name| names.contains(name)) && !limit.any(|part| part == far);
    (is_known && limit.ty == Type::Int && is_cheap(program, limit) && can_only_overflow(program, limit))
        .then(|| Expr::new(ExprKind::Logic(Logic::UnlessOverflow, vec![limit.clone()]), Type::Int, limit.span))
}

fn can_only_overflow(program: &Program, expr: &Expr) -> bool {
    use Arithmetic::{Add, Multiply, Subtract};
    match &expr.kind {
        ExprKind::Operator(Operator::Arithmetic(Add | Subtract | Multiply) | Operator::Index, operands)
            if expr.ty == Type::Int =>
        {
            operands.iter().all(|operand| can_only_overflow(program, operand))
        }
        _ => is_total(program, expr),
    }
}

/// `None` if `far` is used in any other way.
fn gather_limits<'e>(expr: &'e Expr, far: &Expr, limits: &mut Vec<&'e Expr>) -> Option<()> {
    if let Some((cell, limit, _)) = as_comparison(expr, far) {
        limits.push(limit);
        return gather_limits(cell, far, limits);
    }
    let harmless = match &expr.kind {
        ExprKind::Comprehension(each) => filtered_sources(each, far),
        _ => Vec::new(),
    };
    let mut found = (expr != far).then_some(());
    expr.for_each_child(&mut |child| {
        if !harmless.iter().any(|&source| std::ptr::eq(source, child)) {
            found = found.and_then(|()| gather_limits(child, far, limits));
        }
    });
    found
}

/// The cell, the limit, and whether the test holds for the near cells, if this orders a distance against a limit.
fn as_comparison<'e>(test: &'e Expr, far: &Expr) -> Option<(&'e Expr, &'e Expr, bool)> {
    let ExprKind::Operator(Operator::Compare(comparison), sides) = &test.kind else { return None };
    let cell_of = |side: &'e Expr| side.operands_of(Operator::ValueAt).filter(|it| it[1] == *far).map(|it| &it[0]);
    let side = sides.iter().position(|side| cell_of(side).is_some())?;
    let is_first_less = match comparison {
        Comparison::Less | Comparison::AtMost => true,
        Comparison::Greater | Comparison::AtLeast => false,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    Some((cell_of(&sides[side])?, &sides[1 - side], is_first_less == (side == 0)))
}

/// The places where `far` is looped over, and its far cells are dropped at once.
fn filtered_sources<'e>(each: &'e Comprehension, far: &Expr) -> Vec<&'e Expr> {
    let filtered = |pair: &'e [Clause]| {
        let [Clause::For(Pattern::Name(name), source), Clause::If(test)] = pair else { return None };
        let first_test = std::iter::successors(Some(test), |test| match &test.kind {
            ExprKind::Logic(Logic::And, sides) => sides.first(),
            _ => None,
        });
        let (cell, _, holds_when_near) = as_comparison(first_test.last()?, far)?;
        (source == far && cell.kind == ExprKind::Local(*name) && holds_when_near).then_some(source)
    };
    each.clauses.windows(2).filter_map(filtered).collect()
}
