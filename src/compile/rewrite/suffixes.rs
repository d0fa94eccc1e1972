//! Running folds inside recurrences: a fold of a recurrence's results along a ray becomes a recurrence of its own.
//!
//! `sum(ways(x) for x in ray(c, d, wall))` is `ways` of the first cell plus the same sum from there on, and likewise for
//! `min` and `max`. With a table of those *suffixes*, each entry takes constant time. The items are worked out in the order
//! in which they are written, but combined from the far end. So a sum is kept only while its items are too small to
//! overflow in any order. Otherwise the suffix is `none`, and the fold as written gives the value. A `none` without an order
//! is met by `min` or `max` only after the later items of its ray, so that a fault in one of those is reported in its place.

use super::inline::substitute;
use super::membership::is_present;
use super::tables::changing_globals;
use super::total::is_total;
use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, FunctionId, LocalId, Logic, Pattern, Program};
use crate::data::board::Bits;
use crate::data::builtin::{Arithmetic, Builtin, Comparison, Fold, Id, Operator};
use crate::data::value::{Type, Value};

/// No board has so many cells that items within this could overflow.
const LARGEST_ITEM: i64 = 1 << 33;

pub(super) fn keep_suffixes(program: &mut Program) {
    if program.shape.is_endless || program.shape.wraps {
        return;
    }
    for function in (0..program.functions.len() as u32).map(FunctionId) {
        let body = &program[function].body;
        if program[function].results.is_some() && body.any(|it| it.arguments_of(Id::Ray).is_some()) {
            let (mut body, changing) = (body.clone(), changing_globals(program));
            body.transform(&mut |expr| {
                if let Some(rewritten) = RayFold::of(program, expr, &changing).map(|it| it.rewritten(program, function))
                {
                    *expr = rewritten;
                }
            });
            program[function].body = body;
        }
    }
}

/// A fold whose last loop is over a ray, and whose item depends on nothing that would make the table much larger than those
/// of the recurrences in it.
struct RayFold<'e> {
    whole: &'e Expr,
    builtin: &'static Builtin,
    each: &'e Comprehension,
    cell: LocalId,
    /// The arguments of `ray`.
    ray: &'e [Expr],
    /// The other names that the item reads.
    others: Vec<Expr>,
}

impl<'e> RayFold<'e> {
    fn of(program: &Program, whole: &'e Expr, changing: &Bits) -> Option<Self> {
        let ExprKind::Builtin(builtin, arguments) = &whole.kind else { return None };
        let [Expr { kind: ExprKind::Comprehension(each), .. }] = &arguments[..] else { return None };
        let (Clause::For(Pattern::Name(cell), ray), Some(Fold::Sum | Fold::Min | Fold::Max), Type::Int) =
            (each.clauses.last()?, builtin.fold(), &whole.ty)
        else {
            return None;
        };
        let ray = ray.arguments_of(Id::Ray)?;
        let is_plain = |part: &Expr| super::is_cheap(program, part) && is_total(program, part);
        let is_fixed = |part: &Expr| {
            let reads = program.reads(part);
            reads.is_closed() && !reads.globals.intersects(changing) && is_total(program, part)
        };
        let (reads, mut handed_on) = (program.reads(&each.item), Vec::new());
        each.item.for_each_part(&mut |part| {
            if let ExprKind::Recur(_, arguments) = &part.kind {
                handed_on.extend(arguments);
            }
        });
        let argument =
            |name: &LocalId| handed_on.iter().find(|it| it.kind == ExprKind::Local(*name)).map(|&it| it.clone());
        let others = reads.locals.iter().filter(|&name| name != cell).map(argument).collect::<Option<Vec<_>>>()?;
        let binds_names = each.item.any(|part| !part.binders().is_empty() || matches!(part.kind, ExprKind::Search(_)));
        let applies = argument(cell).is_some()
            && !binds_names
            && !reads.locals.iter().any(|&name| ray[0].uses(name))
            && ray[..2].iter().all(is_plain)
            && ray[2..].iter().all(is_fixed);
        applies.then_some(Self { whole, builtin, each, cell: *cell, ray, others })
    }

    fn rewritten(&self, program: &mut Program, caller: FunctionId) -> Expr {
        let (suffix, [start, direction]) = (self.add_recurrence(program, caller), [&self.ray[0], &self.ray[1]]);
        let (first_cell, has_cells) = self.step(start, direction);
        let item = self.call(suffix, first_cell, direction);
        let clauses = [&self.each.clauses[..self.each.clauses.len() - 1], &[Clause::If(has_cells)]].concat();
        let items =
            self.expr(ExprKind::Comprehension(Box::new(Comprehension { clauses, item })), Type::list_of(Type::Int));
        let total = self.expr(ExprKind::Builtin(self.builtin, vec![items]), Type::Int);
        let among = |total: Expr, obstacles: &Expr| {
            self.expr(ExprKind::Logic(Logic::If, vec![is_present(obstacles), total, self.whole.clone()]), Type::Int)
        };
        let total = self.ray[2..].iter().fold(total, among);
        // A `min` or a `max` of the suffixes is exact, even where it is `none`.
        let logic = if self.builtin.fold() == Some(Fold::Sum) { Logic::Tabulated } else { Logic::Replaced };
        self.expr(ExprKind::Logic(logic(Plan::RunningFold), vec![total, self.whole.clone()]), Type::Int)
    }

    /// Adds the function that folds the items from a cell on, in a direction.
    fn add_recurrence(&self, program: &mut Program, caller: FunctionId) -> FunctionId {
        let suffix = FunctionId(program.functions.len() as u32);
        let mut local = |ty: &Type| self.expr(ExprKind::Local(program.add_local()), ty.clone());
        let [cell, direction, own, rest] = [Type::Cell, Type::Direction, Type::Int, Type::Int].map(|ty| local(&ty));
        let others: Vec<Expr> = self.others.iter().map(|other| local(&other.ty)).collect();
        let mut item = self.each.item.clone();
        substitute(&mut item, &[self.cell], std::slice::from_ref(&cell));
        substitute(&mut item, &names_of(&self.others), &others);

        let (next, goes_on) = self.step(&cell, &direction);
        let both = vec![own.clone(), rest.clone()];
        let combined = match self.builtin.fold() {
            Some(Fold::Sum) => self.expr(ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add), both), Type::Int),
            _ => self.expr(ExprKind::Builtin(self.builtin, both), Type::Int),
        };
        let from_next =
            self.expr(ExprKind::Recur(suffix, [&[next, direction.clone()], &others[..]].concat()), Type::Int);
        let arms = vec![goes_on, self.naming(&rest, from_next, combined), own.clone()];
        let mut total = self.expr(ExprKind::Logic(Logic::If, arms), Type::Int);
        if self.builtin.fold() == Some(Fold::Sum) {
            let int = |value: Value| self.expr(ExprKind::Const(value), Type::Int);
            let ends = vec![int((-LARGEST_ITEM).into()), int(LARGEST_ITEM.into())];
            let small = self.expr(ExprKind::Operator(Operator::Range, ends), Type::list_of(Type::Int));
            let is_small = self.expr(ExprKind::Operator(Operator::In, vec![own.clone(), small]), Type::Bool);
            total = self.expr(ExprKind::Logic(Logic::If, vec![is_small, total, int(Value::None)]), Type::Int);
        }
        let body = self.naming(&own, item, total);

        // It reads no more than its caller does, and a fault in it is reported under that name.
        let name = program[caller].results.map_or(String::new(), |results| program[results].name.clone());
        let params = names_of(&[&[cell, direction], &others[..]].concat());
        program.add_recurrence(name, params, body, program[caller].reads.clone())
    }

    /// The next cell from a cell, and whether the ray goes on to it.
    fn step(&self, cell: &Expr, direction: &Expr) -> (Expr, Expr) {
        let operator =
            |operator, a: &Expr, b: &Expr, ty| self.expr(ExprKind::Operator(operator, vec![a.clone(), b.clone()]), ty);
        let next = operator(Operator::Geometry(Arithmetic::Add), cell, direction, Type::Cell);
        let mut tests =
            vec![is_present(&next), operator(Operator::Compare(Comparison::NotEqual), &next, cell, Type::Bool)];
        if let Some(obstacles) = self.ray.get(2) {
            let is_blocked = operator(Operator::In, &next, obstacles, Type::Bool);
            tests.push(Expr::condition(Logic::Not, vec![is_blocked], self.span()));
        }
        let always = self.expr(ExprKind::Const(Value::Bool(true)), Type::Bool);
        (next, tests.into_iter().reduce(|a, b| Expr::condition(Logic::And, vec![a, b], self.span())).unwrap_or(always))
    }

    fn call(&self, suffix: FunctionId, cell: Expr, direction: &Expr) -> Expr {
        self.expr(ExprKind::Recur(suffix, [&[cell, direction.clone()], &self.others[..]].concat()), Type::Int)
    }

    /// `let name = value then body`.
    fn naming(&self, name: &Expr, value: Expr, body: Expr) -> Expr {
        let clauses = names_of(std::slice::from_ref(name)).into_iter().zip([value]);
        let clauses = clauses.map(|(name, value)| Clause::Let(Pattern::Name(name), value)).collect();
        let each = self
            .expr(ExprKind::Comprehension(Box::new(Comprehension { clauses, item: body })), Type::list_of(Type::Int));
        let first = Builtin::of(Id::First);
        self.expr(ExprKind::Builtin(first, vec![each]), Type::Int)
    }

    fn expr(&self, kind: ExprKind, ty: Type) -> Expr {
        Expr::new(kind, ty, self.span())
    }

    fn span(&self) -> Span {
        self.whole.span
    }
}

fn names_of(locals: &[Expr]) -> Vec<LocalId> {
    locals.iter().filter_map(|local| if let ExprKind::Local(name) = local.kind { Some(name) } else { None }).collect()
}
