//! Kept results: a dear formula that depends on little is worked out once for each value of that little.
//!
//! `count(x for x in server if x.row == c.row)` goes over a whole layer for each `c`, but depends only on `c.row`. Likewise a
//! test in a rule that reads only `next` is the same from every side and in every state. Such *keys* are taken out, and the
//! rest becomes a function whose results are kept, as those of a recurrence are. The function is called where the formula
//! stood, so nothing is worked out that would not have been.

use super::tables::changing_globals;
use super::total::is_total;
use crate::base::plan::Plan;
use crate::compile::program::{Clause, Expr, ExprKind, LocalId, Logic, Program, StepName};
use crate::data::board::Bits;
use crate::data::builtin::{Id, Operator};
use crate::data::value::Type;

pub(super) fn keep_results(program: &mut Program) {
    if !program.roots().any(|root| root.any(|part| is_dear(program, part))) {
        return;
    }
    // The horizon of a clock is proved from the rules as they are written.
    let may_keep_steps = program.rule_sets.iter().all(|rules| rules.clock.is_none());
    let mut keeper = Keeper { changing: changing_globals(program), program: program.clone(), may_keep_steps };
    let (functions, globals) = (program.functions.len(), program.globals.len());
    program.for_each_root(&mut |root| keeper.rewrite(root));
    program.functions.extend(keeper.program.functions.drain(functions..));
    program.globals.extend(keeper.program.globals.drain(globals..));
    program.locals = keeper.program.locals;
}

/// Whether this is a search, a look-up in a summed-area table, or a loop over some of the input, that varies.
fn is_dear(program: &Program, expr: &Expr) -> bool {
    let is_long = |source: &Expr| {
        let reads = program.reads(source);
        reads.is_closed() && (reads.grid || !reads.globals.is_empty()) && source.ty.item() != Some(Type::Direction)
            || source.operands_of(Operator::WithKey).is_some()
    };
    let takes_long = match &expr.kind {
        ExprKind::Comprehension(each) => {
            each.clauses.iter().any(|it| matches!(it, Clause::For(_, source) if is_long(source)))
        }
        ExprKind::Search(_) => true,
        _ => expr.arguments_of(Id::TotalInBox).is_some(),
    };
    takes_long && !program.reads(expr).is_closed()
}

struct Keeper {
    /// A copy of the program, to which the new functions are added.
    program: Program,
    changing: Bits,
    may_keep_steps: bool,
}

impl Keeper {
    /// Takes the largest parts that it can.
    fn rewrite(&mut self, expr: &mut Expr) {
        if !expr.any(|part| is_dear(&self.program, part)) {
            return;
        }
        match (self.keys_of(expr), &mut expr.kind) {
            (Some(keys), _) => self.keep(expr, keys),
            // The state that an `until` sees is its own, and the second operand of a plan is only for the analyses.
            (None, ExprKind::Search(_) | ExprKind::Logic(Logic::Replaced(_), _)) => {}
            (None, _) => expr.for_each_child_mut(&mut |child| self.rewrite(child)),
        }
    }

    fn keys_of(&self, expr: &Expr) -> Option<Vec<Expr>> {
        let reads = self.program.reads(expr);
        let has_own_state = |part: &Expr| matches!(&part.kind, ExprKind::Search(search) if search.until.is_some());
        let is_small = matches!(expr.ty, Type::Int | Type::Bool | Type::Real | Type::Cell);
        if !is_small || !reads.slots.is_empty() || reads.globals.intersects(&self.changing) || expr.any(has_own_state) {
            return None;
        }
        let (mut keys, steps) = (Vec::new(), Vec::from_iter(reads.step_names()));
        match (&steps[..], &reads.locals[..]) {
            ([StepName::Here | StepName::Next], []) if self.may_keep_steps => {
                keys.extend(expr.find(&mut |part| part.is_step(steps[0])).cloned());
            }
            ([], names) => self.gather(expr, names, &mut keys)?,
            _ => return None,
        }
        // All the coordinates of a cell are as many as the cells.
        let coordinates = keys.iter().filter(|key| matches!(key.kind, ExprKind::Operator(Operator::Coordinate(_), _)));
        (!keys.is_empty() && coordinates.count() <= 1).then_some(keys)
    }

    /// Finds the keys through which some names are read. `None` if one is read in any other way.
    fn gather(&self, expr: &Expr, names: &[LocalId], keys: &mut Vec<Expr>) -> Option<()> {
        let is_name = |part: &Expr| matches!(part.kind, ExprKind::Local(name) if names.contains(&name));
        let is_key = match &expr.kind {
            ExprKind::Operator(Operator::Coordinate(_), of) => is_name(&of[0]),
            ExprKind::Operator(Operator::ValueAt, sides) => {
                is_name(&sides[0]) && self.program.reads(&sides[1]).is_closed() && is_total(&self.program, &sides[1])
            }
            _ => expr.arguments_of(Id::Symbol).is_some_and(|of| is_name(&of[0])),
        };
        if is_key && matches!(expr.ty, Type::Int | Type::Text | Type::Direction) {
            keys.extend((!keys.contains(expr)).then(|| expr.clone()));
            return Some(());
        }
        let mut found = (!is_name(expr)).then_some(());
        expr.for_each_child(&mut |child| found = found.and_then(|()| self.gather(child, names, keys)));
        found
    }

    fn keep(&mut self, expr: &mut Expr, keys: Vec<Expr>) {
        let (program, mut body) = (&mut self.program, expr.clone());
        let params: Vec<LocalId> = keys.iter().map(|_| program.add_local()).collect();
        body.transform(&mut |part| {
            if let Some(index) = keys.iter().position(|key| key == part) {
                part.kind = ExprKind::Local(params[index]);
            }
        });
        let mut reads = program.reads(&body);
        reads.locals.retain(|name| !params.contains(name));
        // A helper of the rules that was too large to be written out may still read the step.
        if !reads.is_closed() {
            return;
        }
        // A cycle through it is reported under the name of the recurrence that it calls.
        let called = body.find(&mut |part| matches!(part.kind, ExprKind::Recur(..))).and_then(|call| match call.kind {
            ExprKind::Recur(function, _) => program[function].results,
            _ => None,
        });
        let name = called.map_or(String::new(), |results| program[results].name.clone());
        let call = Expr::new(
            ExprKind::Recur(program.add_recurrence(name, params, body, reads), keys),
            expr.ty.clone(),
            expr.span,
        );
        expr.kind = ExprKind::Logic(Logic::Replaced(Plan::KeptResults), vec![call, expr.clone()]);
    }
}
