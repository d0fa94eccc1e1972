//! The look-ups for folds over rectangles, which are written with `bounds` or as loops over ranges.

use super::{CellFold, INT_LAYER, Tabulator};
use crate::compile::program::{Clause, Expr, ExprKind, LocalId, Logic, Pattern, constant};
use crate::compile::rewrite::inline::substitute;
use crate::compile::rewrite::is_cheap;
use crate::compile::rewrite::membership::whole_board;
use crate::compile::rewrite::total::is_total;
use crate::data::builtin::{Arithmetic, Comparison, Fold, Id, Operator, SetOperation};
use crate::data::value::{PlaceKind, Type};

/// Loops over constant ranges with fewer members than this, in all, are faster as they are written.
const LEAST_AREA: i64 = 32;

impl Tabulator<'_> {
    pub(super) fn over_rectangle(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some([cells, layer]) = expr.operands_of(Operator::Subset) {
            let missing = self.missing(corners(cells)?, layer)?;
            return Some(self.if_known(&missing, self.compare(Comparison::Equal, missing.clone(), self.int(0))));
        }
        let fold = CellFold::of(expr)?;
        match (fold.fold, &fold.cells.kind) {
            (Fold::Count, _) if fold.item.is_some() => None,
            (Fold::Count, ExprKind::Operator(Operator::Sets(SetOperation::Difference), sides))
                if fold.test.is_none() =>
            {
                self.missing(corners(&sides[0])?, &sides[1])
            }
            (Fold::Count | Fold::Sum, ExprKind::Operator(Operator::Sets(SetOperation::Intersection), sides))
                if fold.name.is_none() =>
            {
                let side = sides.iter().position(|side| corners(side).is_some())?;
                let layer = Some(&sides[1 - side]).filter(|it| fold.fold == Fold::Count || it.ty == INT_LAYER)?;
                let kind = if fold.fold == Fold::Count { Id::MemberTable } else { Id::ValueTable };
                let mut arguments = corners(&sides[side])?.to_vec();
                arguments.insert(if side == 0 { 2 } else { 0 }, self.table(kind, layer)?);
                Some(self.call(Id::TotalInBox, arguments, Type::Int))
            }
            _ => self.over_box(&fold, corners(fold.cells)?),
        }
    }

    /// Cuts `for b in cells if bounds({a, b}) <= layer` down to the cells that pass, without a look at the others.
    pub(super) fn narrow_to_clear_corners(&self, clauses: &mut [Clause]) -> Option<()> {
        let [Clause::For(Pattern::Name(name), source), Clause::If(test), ..] = clauses else { return None };
        let first_test = std::iter::successors(Some(&*test), |test| match &test.kind {
            ExprKind::Logic(Logic::And, sides) => sides.first(),
            ExprKind::Logic(Logic::Tabulated(_), sides) => sides.last(),
            _ => None,
        });
        let [cells, layer] = first_test.last()?.operands_of(Operator::Subset)? else { return None };
        let corners = corners(cells)?;
        let other = &corners[1 - corners.iter().position(|corner| corner.kind == ExprKind::Local(*name))?];
        let is_known = matches!(other.kind, ExprKind::Local(own) if own != *name) && self.is_at_hand(layer);
        (is_known && matches!(source.ty, Type::Layer(PlaceKind::Cell, _))).then_some(())?;
        let clear = self.call(Id::ClearCorners, vec![other.clone(), self.table_of_missing(layer)?], Type::CELLS);
        let clear = self.logic(Logic::Otherwise, vec![clear, whole_board(self.span)?], Type::CELLS);
        let (ty, span) = (source.ty.clone(), source.span);
        *source = Expr::operator(Operator::Sets(SetOperation::Intersection), vec![source.clone(), clear], ty, span);
        Some(())
    }

    /// A fold of a test, or of a layer's values, over all the cells of a rectangle.
    fn over_box(&mut self, fold: &CellFold, corners: &[Expr; 2]) -> Option<Expr> {
        match (fold.fold, fold.item) {
            (Fold::Count, None) if fold.test.is_none() => Some(self.call(Id::AreaOfBox, corners.to_vec(), Type::Int)),
            (Fold::Count, None) => {
                let passing = self.passing(fold.name, fold.test)?;
                Some(self.total_in_box(corners, self.call(Id::MemberTable, vec![passing], Type::Unknown)))
            }
            (Fold::Any | Fold::All, Some(test)) if fold.test.is_none() => {
                let passing = self.passing(fold.name, Some(test))?;
                let total = self.total_in_box(corners, self.call(Id::MemberTable, vec![passing], Type::Unknown));
                let holds = match fold.fold {
                    Fold::Any => self.compare(Comparison::NotEqual, total.clone(), self.int(0)),
                    _ => self.compare(
                        Comparison::Equal,
                        total.clone(),
                        self.call(Id::AreaOfBox, corners.to_vec(), Type::Int),
                    ),
                };
                Some(self.if_known(&total, holds))
            }
            (Fold::Min | Fold::Max, _) => {
                let layer = fold.values().filter(|layer| self.is_at_hand(layer))?;
                let is_max = Expr::constant(fold.fold == Fold::Max, Type::Bool, self.span);
                let tables = self.call(Id::ExtremeTables, vec![layer.clone(), is_max], Type::Unknown);
                let extreme =
                    self.call(Id::ExtremeInBox, vec![corners[0].clone(), corners[1].clone(), tables], Type::Int);
                let is_whole = self.compare(Comparison::Equal, self.missing(corners, layer)?, self.int(0));
                Some(self.logic(Logic::If, vec![is_whole, extreme, self.none(Type::Int)], Type::Int))
            }
            (Fold::Sum, _) => {
                // The layer is worked out only for a rectangle that has cells, and a cell that it lacks makes the sum `none`.
                let layer = fold.values()?;
                let is_whole = self.compare(Comparison::Equal, self.missing(corners, layer)?, self.int(0));
                let sum = self.total_in_box(corners, self.table(Id::ValueTable, layer)?);
                let sum = self.logic(Logic::If, vec![is_whole, sum, self.none(Type::Int)], Type::Int);
                Some(self.if_known(&self.call(Id::AreaOfBox, corners.to_vec(), Type::Int), sum))
            }
            _ => None,
        }
    }

    /// The same folds where they are loops over one range or two, about a cell such as `cell(r, c + j)` or
    /// `corner + offset(i, j)`. Each range moves that cell along an axis of its own, so its ends give the corners.
    pub(super) fn over_ranges(&mut self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else { return None };
        let [Expr { kind: ExprKind::Comprehension(each), .. }] = &arguments[..] else { return None };
        let (names, ranges): (Vec<LocalId>, Vec<&[Expr]>) = each.clauses.iter().map_while(as_range).unzip();
        let (fold, is_free) = (builtin.fold()?, |part: &Expr| !names.iter().any(|&name| part.uses(name)));
        let length = |ends: &&[Expr]| {
            let [first, last] = [0, 1].map(|end| constant(&ends[end], self.program.shape)?.int());
            last.zip(first).map_or(LEAST_AREA, |(last, first)| last.saturating_sub(first).clamp(-1, LEAST_AREA) + 1)
        };
        let is_worth_it = (1..=2).contains(&names.len()) && ranges.iter().map(length).product::<i64>() >= LEAST_AREA;
        (is_worth_it && ranges.iter().copied().flatten().all(is_free)).then_some(())?;
        let mut about = match (fold, &each.clauses[names.len()..]) {
            (Fold::Count, [Clause::If(test)]) if is_total(self.program, &each.item) => test.clone(),
            (Fold::Count, _) | (_, [_, ..]) => return None,
            (_, []) => each.item.clone(),
        };
        let cell = about.find(&mut |part| self.sweeps_a_rectangle(part, &names))?.clone();
        let name = LocalId(self.locals);
        self.locals += 1;
        about.transform(&mut |part| {
            if *part == cell {
                part.kind = ExprKind::Local(name);
            }
        });
        let corners = [0, 1].map(|end| {
            let (mut corner, ends) = (cell.clone(), Vec::from_iter(ranges.iter().map(|ends| ends[end].clone())));
            substitute(&mut corner, &names, &ends);
            self.logic(Logic::UnlessOverflow, vec![corner], Type::Cell)
        });
        let (test, item) = if fold == Fold::Count { (Some(&about), None) } else { (None, Some(&about)) };
        let total = self.over_box(&CellFold { fold, cells: &cell, name: Some(name), test, item }, &corners)?;
        // The ends are tested in the order in which the loops work them out.
        let has_members = |ends: &&[Expr]| {
            self.compare(Comparison::AtMost, self.or_int(&ends[0], 1 << 40), self.or_int(&ends[1], -1 << 40))
        };
        let has_cells = ranges.iter().map(has_members).reduce(|a, b| self.logic(Logic::And, vec![a, b], Type::Bool))?;
        let are_plain = ranges.iter().copied().flatten().all(|end| is_cheap(self.program, end));
        are_plain.then(|| self.logic(Logic::If, vec![has_cells, total, self.none(expr.ty.clone())], expr.ty.clone()))
    }

    /// Whether each name moves this cell by one step for each of its own, along an axis that no other name moves it along.
    fn sweeps_a_rectangle(&self, cell: &Expr, names: &[LocalId]) -> bool {
        let is_free = |part: &Expr| {
            !names.iter().any(|&name| part.uses(name)) && is_cheap(self.program, part) && is_total(self.program, part)
        };
        let coordinates = match &cell.kind {
            ExprKind::Operator(Operator::Geometry(Arithmetic::Add | Arithmetic::Subtract), sides)
                if cell.ty == Type::Cell && is_free(&sides[0]) && !self.program.shape.wraps =>
            {
                sides[1].arguments_of(Id::Offset)
            }
            _ => cell.arguments_of(Id::Cell),
        };
        let moved_by = |coordinate: &Expr| {
            let moving = match &coordinate.kind {
                ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), sides) => {
                    &sides[1 - sides.iter().position(is_free)?]
                }
                _ => coordinate,
            };
            names.iter().position(|&name| moving.kind == ExprKind::Local(name))
        };
        let Some([row, col]) = coordinates else { return false };
        match (moved_by(row), moved_by(col)) {
            (Some(first), Some(second)) => first != second,
            (Some(_), None) => names.len() == 1 && is_free(col),
            (None, Some(_)) => names.len() == 1 && is_free(row),
            (None, None) => false,
        }
    }

    fn table(&self, kind: Id, layer: &Expr) -> Option<Expr> {
        let is_layer = matches!(layer.ty, Type::Layer(PlaceKind::Cell, _));
        (is_layer && self.is_fixed(layer)).then(|| self.call(kind, vec![layer.clone()], Type::Unknown))
    }

    fn total_in_box(&self, [a, b]: &[Expr; 2], table: Expr) -> Expr {
        self.call(Id::TotalInBox, vec![a.clone(), b.clone(), table], Type::Int)
    }

    /// The number of cells of a rectangle that a layer lacks.
    fn missing(&self, corners: &[Expr; 2], layer: &Expr) -> Option<Expr> {
        Some(self.total_in_box(corners, self.table_of_missing(layer)?))
    }

    fn table_of_missing(&self, layer: &Expr) -> Option<Expr> {
        self.table(Id::MemberTable, layer)?;
        let sides = vec![whole_board(self.span)?, layer.clone()];
        self.table(Id::MemberTable, &self.operator(Operator::Sets(SetOperation::Difference), sides, Type::CELLS))
    }
}

/// The name and the ends, if this is a loop over a range.
fn as_range(clause: &Clause) -> Option<(LocalId, &[Expr])> {
    let Clause::For(Pattern::Name(name), range) = clause else { return None };
    Some((*name, range.operands_of(Operator::Range)?))
}

/// The two cells, if this is `bounds({a, b})`.
fn corners(cells: &Expr) -> Option<&[Expr; 2]> {
    let corners: &[Expr; 2] = cells.arguments_of(Id::Bounds)?[0].operands_of(Operator::MakeSet)?.as_array()?;
    corners.iter().all(|corner| corner.ty == Type::Cell).then_some(corners)
}
