//! The look-ups in a distance transform.

use super::{CellFold, INT_LAYER, Tabulator};
use crate::compile::program::{Expr, ExprKind};
use crate::compile::rewrite::total::is_total;
use crate::data::builtin::{Comparison, Fold, Id, Operator};
use crate::data::value::{PlaceKind, Type};

impl Tabulator<'_> {
    /// `min(manhattan(cell, member) for member in layer)`, or whether any such distance is within a limit, or all are beyond it.
    pub(super) fn nearest(&self, expr: &Expr) -> Option<Expr> {
        let fold = CellFold::of(expr).filter(|fold| fold.test.is_none())?;
        let (name, item) = (fold.name?, fold.item?);
        let ExprKind::Operator(Operator::Compare(comparison), sides) = &item.kind else {
            return self.least_distance(&fold, item).filter(|_| fold.fold == Fold::Min);
        };
        let side = sides.iter().position(|side| side.uses(name)).filter(|&side| !sides[1 - side].uses(name))?;
        let is_within = match comparison {
            Comparison::Less | Comparison::AtMost => side == 0,
            Comparison::Greater | Comparison::AtLeast => side == 1,
            Comparison::Equal | Comparison::NotEqual => return None,
        };
        let least = self
            .least_distance(&fold, &sides[side])
            .filter(|_| fold.fold == if is_within { Fold::Any } else { Fold::All })?;
        let mut sides = sides.clone();
        sides[side] = least.clone();
        Some(self.if_known(&least, self.operator(Operator::Compare(*comparison), sides, Type::Bool)))
    }

    fn least_distance(&self, fold: &CellFold, distance: &Expr) -> Option<Expr> {
        let (name, ends) = (fold.name?, distance.arguments_of(Id::Manhattan).filter(|ends| ends.len() == 2)?);
        let cell = &ends[1 - ends.iter().position(|end| end.kind == ExprKind::Local(name))?];
        let applies = matches!(fold.cells.ty, Type::Layer(PlaceKind::Cell, _)) && self.is_fixed(fold.cells);
        (applies && !cell.uses(name) && is_total(self.program, cell)).then_some(())?;
        let table = self.call(Id::DistanceTransform, vec![fold.cells.clone()], INT_LAYER);
        Some(self.operator(Operator::ValueAt, vec![cell.clone(), table], Type::Int))
    }
}
