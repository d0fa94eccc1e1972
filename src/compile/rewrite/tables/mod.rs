//! Running folds: a fold over a ray or a rectangle that is asked from many cells becomes a look-up in a table.
//!
//! The fold over the ray from a cell follows from that of the next cell, and the total of a rectangle from four totals of
//! rectangles that start in the board's corner. Likewise the distance to the nearest member of a layer follows from those
//! of a cell's neighbours. So one pass over the board answers every such fold.
//!
//! The layers that a table is made from must stay the same throughout a case, so that the pass is made once and costs no
//! more than reading the board. A look-up is `none` wherever the table does not apply, and the fold as written then runs.

mod nearest;
mod rays;
mod rectangles;

use super::inline::substitute;
use super::membership::{is_present, whole_board};
use super::total::is_total;
use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program, constant};
use crate::data::board::Bits;
use crate::data::builtin::{Builtin, Comparison, Fold, Id, Operator};
use crate::data::value::{Carries, PlaceKind, Type, Value};

const INT_LAYER: Type = Type::Layer(PlaceKind::Cell, Carries::Int);

pub(super) fn look_up_folds(program: &mut Program) {
    let is_foldable = |part: &Expr| {
        [Id::Ray, Id::Bounds, Id::Manhattan, Id::Cell, Id::Offset].iter().any(|&id| part.arguments_of(id).is_some())
    };
    if program.shape.is_endless || program.shape.has_levels || !program.roots().any(|root| root.any(is_foldable)) {
        return;
    }
    let (summaries, changing) = (program.clone(), changing_globals(program));
    let (few_values, locals) = (names_with_few_values(program), program.locals);
    let mut tabulator = Tabulator { program: &summaries, changing, few_values, locals, span: Span::default() };
    program.for_each_root(&mut |root| root.transform(&mut |expr| tabulator.rewrite(expr)));
    program.locals = tabulator.locals;
}

/// The names that go through a few constant ints or bools, each with those.
fn names_with_few_values(program: &Program) -> Vec<(LocalId, Vec<Value>)> {
    const MAX_VALUES: i64 = 8;
    let values_of = |source: &Expr| {
        let constants =
            |items: &[Expr]| items.iter().map(|item| constant(item, program.shape)).collect::<Option<Vec<_>>>();
        let values = match &source.kind {
            ExprKind::Operator(Operator::MakeList | Operator::MakeSet, items) => constants(items)?,
            ExprKind::Operator(Operator::Range, ends)
                if let [Value::Int(first), Value::Int(last)] = constants(ends)?[..] =>
            {
                (first..=last.min(first.saturating_add(MAX_VALUES))).map(Value::Int).collect()
            }
            _ => return None,
        };
        let are_plain = values.iter().all(|value| matches!(value, Value::Int(_) | Value::Bool(_)));
        (are_plain && values.len() as i64 <= MAX_VALUES).then_some(values)
    };
    let mut names = Vec::new();
    let mut note = |part: &Expr| {
        let ExprKind::Comprehension(each) = &part.kind else { return };
        for clause in &each.clauses {
            if let Clause::For(Pattern::Name(name), source) = clause {
                names.extend(values_of(source).map(|values| (*name, values)));
            }
        }
    };
    program.roots().for_each(|root| root.for_each_part(&mut note));
    names
}

/// The globals that a `with` replaces, or that a search inside rules sees as they are then.
pub(super) fn changing_globals(program: &Program) -> Bits {
    let mut changing = Bits::default();
    for root in program.roots() {
        root.for_each_part(&mut |part| match &part.kind {
            ExprKind::With(with) => _ = changing.insert(with.target.0),
            ExprKind::Search(search) => search.layers.iter().for_each(|(global, _)| _ = changing.insert(global.0)),
            _ => {}
        });
    }
    changing
}

struct Tabulator<'p> {
    program: &'p Program,
    changing: Bits,
    few_values: Vec<(LocalId, Vec<Value>)>,
    locals: u32,
    /// The place of the fold that is being rewritten.
    span: Span,
}

/// A fold over the cells of a ray or a rectangle.
struct CellFold<'e> {
    fold: Fold,
    cells: &'e Expr,
    /// The name of each cell, unless the cells themselves are folded.
    name: Option<LocalId>,
    test: Option<&'e Expr>,
    item: Option<&'e Expr>,
}

impl<'e> CellFold<'e> {
    fn of(expr: &'e Expr) -> Option<Self> {
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else { return None };
        let (fold, [items]) = (builtin.fold()?, &arguments[..]) else { return None };
        let ExprKind::Comprehension(each) = &items.kind else {
            return Some(Self { fold, cells: items, name: None, test: None, item: None });
        };
        let (name, cells, test) = match &each.clauses[..] {
            [Clause::For(Pattern::Name(name), cells)] => (*name, cells, None),
            [Clause::For(Pattern::Name(name), cells), Clause::If(test)] => (*name, cells, Some(test)),
            _ => return None,
        };
        let item = Some(&each.item).filter(|item| item.kind != ExprKind::Local(name));
        Some(Self { fold, cells, name: Some(name), test, item })
    }

    /// The layer, if the item is its value at each cell and no test leaves a cell out.
    fn values(&self) -> Option<&'e Expr> {
        let [cell, layer] = self.item.filter(|_| self.test.is_none())?.operands_of(Operator::ValueAt)? else {
            return None;
        };
        (cell.kind == ExprKind::Local(self.name?) && layer.ty == INT_LAYER).then_some(layer)
    }
}

impl Tabulator<'_> {
    fn rewrite(&mut self, expr: &mut Expr) {
        let plans = self.program.tuning.plans;
        if let (ExprKind::Comprehension(each), true) = (&mut expr.kind, plans.has(Plan::RunningFold)) {
            self.span = expr.span;
            return (1..each.clauses.len())
                .for_each(|test| _ = self.narrow_to_clear_corners(&mut each.clauses[test - 1..]));
        }
        if !matches!(expr.kind, ExprKind::Builtin(..) | ExprKind::Operator(Operator::Subset | Operator::ToSet, _)) {
            return;
        }
        self.span = expr.span;
        if let Some(cells) = self.union_of_rays(expr).filter(|_| plans.has(Plan::RunningFold)) {
            *expr = self.logic(Logic::Tabulated(Plan::RunningFold), vec![cells, expr.clone()], Type::CELLS);
            return;
        }
        let running = self.over_cells(expr).or_else(|| self.over_last_loop(expr)).or_else(|| self.for_each_value(expr));
        let found =
            running.map(|it| (Plan::RunningFold, it)).or_else(|| Some((Plan::DistanceTransform, self.nearest(expr)?)));
        // The proofs about a search's variables know the folds only as they are written.
        let pays = || Some(self.program.reads(expr)).is_some_and(|reads| !reads.is_closed() && reads.slots.is_empty());
        if let Some((plan, look_up)) = found.filter(|(plan, _)| plans.has(*plan) && pays()) {
            *expr = self.logic(Logic::Tabulated(plan), vec![look_up, expr.clone()], expr.ty.clone());
        }
    }

    /// Whether an expression has one value throughout a case.
    fn is_fixed(&self, expr: &Expr) -> bool {
        let reads = self.program.reads(expr);
        reads.is_closed() && !reads.globals.intersects(&self.changing)
    }

    /// Whether a fixed layer may be worked out where the fold might not have come to it.
    fn is_at_hand(&self, layer: &Expr) -> bool {
        self.is_fixed(layer) && is_total(self.program, layer)
    }

    /// The layer of the cells that pass a test, if that reads nothing but the cell and cannot fail.
    fn passing(&mut self, name: Option<LocalId>, test: Option<&Expr>) -> Option<Expr> {
        let (Some(name), Some(test)) = (name, test) else { return whole_board(self.span) };
        let reads = self.program.reads(test);
        let is_plain = reads.locals == [name] && !reads.state() && !reads.globals.intersects(&self.changing);
        (is_plain && is_total(self.program, test) && super::normal::is_never_none(test)).then_some(())?;
        let (own_name, mut test) = (LocalId(self.locals), test.clone());
        self.locals += 1;
        let cell = Expr::new(ExprKind::Local(own_name), Type::Cell, self.span);
        substitute(&mut test, &[name], std::slice::from_ref(&cell));
        let clauses = vec![Clause::For(Pattern::Name(own_name), whole_board(self.span)?), Clause::If(test)];
        let each = ExprKind::Comprehension(Box::new(Comprehension { clauses, item: cell }));
        Some(Expr::new(each, Type::list_of(Type::Cell), self.span).wrapped(Operator::ToSet, Type::CELLS))
    }

    fn over_cells(&mut self, expr: &Expr) -> Option<Expr> {
        self.over_ray(expr).or_else(|| self.over_rectangle(expr)).or_else(|| self.over_ranges(expr))
    }

    /// A fold whose test also reads a name with few values, such as a colour, gets a table for each of those.
    fn for_each_value(&mut self, expr: &Expr) -> Option<Expr> {
        CellFold::of(expr)?;
        let names = self.program.reads(expr).locals;
        self.few_values.clone().into_iter().filter(|(name, _)| names.contains(name)).find_map(|(name, values)| {
            let named = expr.find(&mut |part| part.kind == ExprKind::Local(name))?;
            values.into_iter().try_fold(self.none(expr.ty.clone()), |otherwise, value| {
                let (value, mut fold) = (Expr::constant(value, named.ty.clone(), self.span), expr.clone());
                substitute(&mut fold, &[name], std::slice::from_ref(&value));
                let arms =
                    vec![self.compare(Comparison::Equal, named.clone(), value), self.over_cells(&fold)?, otherwise];
                Some(self.logic(Logic::If, arms, expr.ty.clone()))
            })
        })
    }

    /// A fold with several loops is a fold of the totals of its last one. A total that is `none` makes a sum `none`, and
    /// decides `any` or `all` only if no other total does.
    fn over_last_loop(&mut self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else { return None };
        let [list @ Expr { kind: ExprKind::Comprehension(each), .. }] = &arguments[..] else { return None };
        let of_totals = match builtin.fold()? {
            Fold::Count | Fold::Sum => Id::Sum,
            Fold::Any | Fold::All => builtin.id,
            _ => return None,
        };
        let last_loop = each.clauses.iter().rposition(|it| matches!(it, Clause::For(..))).filter(|&at| at > 0)?;
        let (outer, inner) = each.clauses.split_at(last_loop);
        let looping = |clauses: &[Clause], item: Expr| {
            let each = Box::new(Comprehension { clauses: clauses.to_vec(), item });
            vec![Expr::new(ExprKind::Comprehension(each), list.ty.clone(), list.span)]
        };
        let total = self.over_cells(&self.call(builtin.id, looping(inner, each.item.clone()), expr.ty.clone()))?;
        let mut totals = looping(outer, total);
        totals[0].ty = Type::list_of(expr.ty.clone());
        Some(self.call(of_totals, totals, expr.ty.clone()))
    }

    /// `if known != none then value else none`.
    fn if_known(&self, known: &Expr, value: Expr) -> Expr {
        let ty = value.ty.clone();
        self.logic(Logic::If, vec![is_present(known), value, self.none(ty.clone())], ty)
    }

    fn or_int(&self, int: &Expr, otherwise: i64) -> Expr {
        self.logic(Logic::Otherwise, vec![int.clone(), self.int(otherwise)], Type::Int)
    }

    fn call(&self, id: Id, arguments: Vec<Expr>, ty: Type) -> Expr {
        Expr::new(ExprKind::Builtin(Builtin::of(id), arguments), ty, self.span)
    }

    fn operator(&self, operator: Operator, operands: Vec<Expr>, ty: Type) -> Expr {
        Expr::operator(operator, operands, ty, self.span)
    }

    fn compare(&self, comparison: Comparison, a: Expr, b: Expr) -> Expr {
        self.operator(Operator::Compare(comparison), vec![a, b], Type::Bool)
    }

    fn logic(&self, logic: Logic, operands: Vec<Expr>, ty: Type) -> Expr {
        Expr::new(ExprKind::Logic(logic, operands), ty, self.span)
    }

    fn int(&self, int: i64) -> Expr {
        Expr::constant(int, Type::Int, self.span)
    }

    fn none(&self, ty: Type) -> Expr {
        Expr::constant(Value::None, ty, self.span)
    }
}
