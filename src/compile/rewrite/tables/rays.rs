//! The look-ups for folds over rays.

use super::{CellFold, INT_LAYER, Tabulator};
use crate::compile::program::{Clause, Expr, ExprKind, LocalId, Logic, Pattern};
use crate::compile::rewrite::is_cheap;
use crate::compile::rewrite::normal::is_never_none;
use crate::compile::rewrite::total::is_total;
use crate::data::builtin::{Arithmetic, Comparison, Fold, Id, Operator, RayFold, SetOperation};
use crate::data::value::{Type, Value};

impl Tabulator<'_> {
    /// `{c for start in layer for d in directions for c in ray(start, d, obstacles)}`, whose rays may well overlap. It is
    /// swept afresh each time, so its layers need not be fixed.
    pub(super) fn union_of_rays(&self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Comprehension(each) = &expr.operand_of(Operator::ToSet)?.kind else { return None };
        let (Clause::For(Pattern::Name(cell), ray), loops) = each.clauses.split_last()? else { return None };
        let [start, direction, obstacles @ ..] = ray.arguments_of(Id::Ray)? else { return None };
        let source_of = |name: &Expr| {
            loops.iter().find_map(|clause| match clause {
                Clause::For(Pattern::Name(own), source) if name.kind == ExprKind::Local(*own) => Some(source),
                _ => None,
            })
        };
        let (starts, directions) = (source_of(start)?, source_of(direction));
        let arguments: Vec<Expr> =
            [starts, directions.unwrap_or(direction)].into_iter().chain(obstacles).cloned().collect();
        let names: Vec<LocalId> =
            expr.operand_of(Operator::ToSet)?.binders().into_iter().flat_map(Pattern::locals).collect();
        let is_first_source = |part: &Expr| matches!(&loops[0], Clause::For(_, first) if first == part);
        let is_at_hand = |part: &Expr| {
            (is_first_source(part) || is_total(self.program, part)) && !names.iter().any(|&it| part.uses(it))
        };
        let applies = each.item.kind == ExprKind::Local(*cell)
            && loops.len() == 1 + usize::from(directions.is_some())
            && matches!(starts.ty, Type::Layer(..))
            && arguments.iter().all(is_at_hand)
            && !self.program.reads(expr).state();
        applies.then(|| self.call(Id::UnionOfRays, arguments, Type::CELLS))
    }

    pub(super) fn over_ray(&mut self, expr: &Expr) -> Option<Expr> {
        let fold = CellFold::of(expr)?;
        let overlap = fold.cells.operands_of(Operator::Sets(SetOperation::Intersection));
        let (ray, among) = match overlap.filter(|_| fold.fold == Fold::Count && fold.name.is_none()) {
            Some([a, b]) => [(a, b), (b, a)].into_iter().find_map(|(ray, layer)| {
                let is_layer = matches!(layer.ty, Type::Layer(..)) && self.is_at_hand(layer);
                Some((ray.operand_of(Operator::ToSet).filter(|_| is_layer)?, Some(layer.clone())))
            })?,
            _ => (fold.cells, None),
        };
        let (start, direction, obstacles) = match ray.arguments_of(Id::Ray)? {
            [start, direction] => (start, direction, Expr::constant(Value::set(Vec::new()), Type::CELLS, self.span)),
            [start, direction, obstacles] if self.is_at_hand(obstacles) => (start, direction, obstacles.clone()),
            _ => return None,
        };
        // The look-up works the direction out first, and some look-ups work these out twice.
        (is_cheap(self.program, start) && is_total(self.program, start)).then_some(())?;
        let (kind, layer) = match (fold.fold, fold.item) {
            (Fold::Count, None) => (RayFold::Members, among.or_else(|| self.passing(fold.name, fold.test))?),
            (Fold::Last, None) if fold.test.is_none() => (RayFold::Members, self.passing(None, None)?),
            (Fold::First, None) if fold.test.is_some() => (RayFold::StepsToMember, self.passing(fold.name, fold.test)?),
            (Fold::Any, Some(item)) if fold.test.is_none() => (RayFold::Members, self.passing(fold.name, Some(item))?),
            (Fold::All, Some(item)) if fold.test.is_none() && is_never_none(item) => {
                let fails = self.logic(Logic::Not, vec![item.clone()], Type::Bool);
                (RayFold::Members, self.passing(fold.name, Some(&fails))?)
            }
            (Fold::Sum | Fold::Min | Fold::Max, _) => {
                (RayFold::Values(fold.fold), fold.values().filter(|layer| self.is_at_hand(layer))?.clone())
            }
            _ => return None,
        };
        // A ray among clipped obstacles is clipped too, which only the fold as written knows how to take.
        let tables = self.call(Id::RayTables, vec![obstacles.clone(), layer, self.int(kind.code()?)], Type::Unknown);
        let tables = self.if_known(&obstacles, tables);
        let table = self.call(Id::RayTable, vec![tables, direction.clone()], INT_LAYER);
        let total = self.operator(Operator::ValueAt, vec![start.clone(), table], Type::Int);
        let is_zero = self.compare(Comparison::Equal, total.clone(), self.int(0));
        Some(match fold.fold {
            Fold::All => self.if_known(&total, is_zero),
            Fold::Any => self.if_known(&total, self.logic(Logic::Not, vec![is_zero], Type::Bool)),
            // With no steps, the fold as written gives its `none`. For `last` that takes no time.
            Fold::First | Fold::Last => {
                let multiply = Operator::Geometry(Arithmetic::Multiply);
                let steps = self.operator(multiply, vec![total, direction.clone()], Type::Direction);
                let cell = self.operator(Operator::Geometry(Arithmetic::Add), vec![start.clone(), steps], Type::Cell);
                self.logic(Logic::If, vec![is_zero, self.none(Type::Cell), cell], Type::Cell)
            }
            _ => total,
        })
    }
}
