//! Tests a list of cells against a layer one cell at a time, so that no layer has to be made of the list.
//!
//! `count(cells & layer) == 0` becomes `not any(c in layer for c in cells)`, and `cells <= layer` becomes
//! `cells != none and all(c in layer for c in cells)`. A `none` among the cells is in no layer, just as the set would
//! drop it and then be a subset of nothing. The loop may end early, so what it then skips must not be able to fail.

use super::membership::is_present;
use super::normal::{emptied, is_never_none};
use super::{is_cheap, is_total};
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program};
use crate::data::builtin::{Builtin, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};

pub(super) fn as_loop(program: &Program, expr: &mut Expr, locals: &mut u32) {
    if let Some(test) = rewritten(program, expr, locals) {
        *expr = test;
    }
}

fn rewritten(program: &Program, test: &Expr, locals: &mut u32) -> Option<Expr> {
    let span = test.span;
    if let Some([part, layer]) = test.operands_of(Operator::Subset) {
        let list = changing_list(program, part).filter(|list| is_cheap(program, list))?;
        let all = over_members(program, Id::All, list, layer, locals)?;
        return Some(Expr::condition(Logic::And, vec![is_present(list), all], span));
    }
    let sides = emptied(test)?.operands_of(Operator::Sets(SetOperation::Intersection))?;
    let (list, layer) = (0..2).find_map(|side| Some((changing_list(program, &sides[side])?, &sides[1 - side])))?;
    Some(Expr::condition(Logic::Not, vec![over_members(program, Id::Any, list, layer, locals)?], span))
}

/// The list of cells that a layer is made of, unless that layer is the same throughout and so is made just once.
fn changing_list<'e>(program: &Program, layer: &'e Expr) -> Option<&'e Expr> {
    layer
        .operand_of(Operator::ToSet)
        .filter(|list| list.ty == Type::list_of(Type::Cell) && !program.reads(list).is_closed())
}

/// `any` or `all` of `c in layer`, over the cells of the list.
fn over_members(program: &Program, fold: Id, list: &Expr, layer: &Expr, locals: &mut u32) -> Option<Expr> {
    if !is_total(program, layer) || layer.any(|part| part.ty == Type::list_of(Type::Cell)) {
        return None;
    }
    let (name, span) = (LocalId(*locals), list.span);
    *locals += 1;
    let clauses = match mapped(program, list) {
        Some((clauses, item)) => [clauses, vec![Clause::Let(Pattern::Name(name), item.clone())]].concat(),
        None => vec![Clause::For(Pattern::Name(name), list.clone())],
    };
    let cell = Expr::new(ExprKind::Local(name), Type::Cell, span);
    let mut item = Expr::operator(Operator::In, vec![cell, layer.clone()], Type::Bool, span);
    super::membership::push_down(program, &mut item);
    let tests =
        Expr::new(ExprKind::Comprehension(Box::new(Comprehension { clauses, item })), Type::list_of(Type::Bool), span);
    Some(Expr::new(ExprKind::Builtin(Builtin::of(fold), vec![tests]), Type::Bool, span))
}

/// The clauses and the item, if a list is made from another item by item, so that it need not be made either. Where the
/// list is `none` under some condition, a clause leaves all the items out under that condition.
fn mapped<'e>(program: &Program, list: &'e Expr) -> Option<(Vec<Clause>, &'e Expr)> {
    match &list.kind {
        ExprKind::Comprehension(each)
            if matches!(each.clauses[..], [Clause::For(..)]) && is_total(program, &each.item) =>
        {
            Some((each.clauses.clone(), &each.item))
        }
        ExprKind::Logic(Logic::If, parts) if parts[1].kind == ExprKind::Const(Value::None) => {
            let (mut clauses, item) = mapped(program, &parts[2])?;
            let Clause::For(_, source) = &clauses[0] else { return None };
            let is_safe = is_total(program, source) && is_total(program, &parts[0]) && is_never_none(&parts[0]);
            clauses.push(Clause::If(Expr::condition(Logic::Not, vec![parts[0].clone()], parts[0].span)));
            is_safe.then_some((clauses, item))
        }
        _ => None,
    }
}
