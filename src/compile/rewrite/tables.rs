//! Running folds: a fold over a ray or a rectangle that is asked from many cells becomes a look-up in a table.
//!
//! The fold over the ray from a cell follows from that of the next cell, and the total of a rectangle from four totals of
//! rectangles that start in the board's corner. Likewise the distance to the nearest member of a layer follows from those
//! of a cell's neighbours. So one pass over the board answers every such fold.
//!
//! The layers that a table is made from must stay the same throughout a case, so that the pass is made once and costs no
//! more than reading the board. A look-up is `none` wherever the table does not apply, and the fold as written then runs.

use super::inline::substitute;
use super::membership::{is_present, whole_board};
use super::total::is_total;
use crate::base::diagnostic::Span;
use crate::base::plan::Plan;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, LocalId, Logic, Pattern, Program};
use crate::data::board::Bits;
use crate::data::builtin::{Arithmetic, Builtin, Comparison, Fold, Id, Operator, RayFold, SetOperation};
use crate::data::value::{Carries, PlaceKind, Type, Value};

const INT_LAYER: Type = Type::Layer(PlaceKind::Cell, Carries::Int);

pub(super) fn look_up_folds(program: &mut Program) {
    let is_foldable =
        |part: &Expr| [Id::Ray, Id::Bounds, Id::Manhattan, Id::Cell].iter().any(|&id| part.arguments_of(id).is_some());
    if program.shape.is_endless || program.shape.has_levels || !program.roots().any(|root| root.any(is_foldable)) {
        return;
    }
    let (summaries, changing) = (program.clone(), changing_globals(program));
    let mut tabulator = Tabulator { program: &summaries, changing, locals: program.locals, span: Span::default() };
    program.for_each_root(&mut |root| root.transform(&mut |expr| tabulator.rewrite(expr)));
    program.locals = tabulator.locals;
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
        if !matches!(expr.kind, ExprKind::Builtin(..) | ExprKind::Operator(Operator::Subset, _)) {
            return;
        }
        self.span = expr.span;
        let running = self.over_ray(expr).or_else(|| self.over_rectangle(expr)).or_else(|| self.over_ranges(expr));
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

    fn over_ray(&mut self, expr: &Expr) -> Option<Expr> {
        let fold = CellFold::of(expr)?;
        let (start, direction, obstacles) = match fold.cells.arguments_of(Id::Ray)? {
            [start, direction] => (start, direction, Expr::constant(Value::set(Vec::new()), Type::CELLS, self.span)),
            [start, direction, obstacles] if self.is_at_hand(obstacles) => (start, direction, obstacles.clone()),
            _ => return None,
        };
        // The look-up works the direction out first, and some look-ups work these out twice.
        (super::is_cheap(self.program, start) && is_total(self.program, start)).then_some(())?;
        let (kind, layer) = match (fold.fold, fold.item) {
            (Fold::Count, None) => (RayFold::Members, self.passing(fold.name, fold.test)?),
            (Fold::Last, None) if fold.test.is_none() => (RayFold::Members, self.passing(None, None)?),
            (Fold::First, None) if fold.test.is_some() => (RayFold::StepsToMember, self.passing(fold.name, fold.test)?),
            (Fold::Any, Some(item)) if fold.test.is_none() => (RayFold::Members, self.passing(fold.name, Some(item))?),
            (Fold::All, Some(item)) if fold.test.is_none() && super::normal::is_never_none(item) => {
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

    fn over_rectangle(&mut self, expr: &Expr) -> Option<Expr> {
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

    /// A `count` of some cells of a rectangle, or the `sum` of a layer at all of them.
    fn over_box(&mut self, fold: &CellFold, corners: &[Expr; 2]) -> Option<Expr> {
        match (fold.fold, fold.item) {
            (Fold::Count, None) if fold.test.is_none() => Some(self.call(Id::AreaOfBox, corners.to_vec(), Type::Int)),
            (Fold::Count, None) => {
                let passing = self.passing(fold.name, fold.test)?;
                Some(self.total_in_box(corners, self.call(Id::MemberTable, vec![passing], Type::Unknown)))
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

    /// The same folds where they are written `for r in top..bottom for c in left..right`, about `cell(r, c)`.
    fn over_ranges(&mut self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else { return None };
        let [Expr { kind: ExprKind::Comprehension(each), .. }] = &arguments[..] else { return None };
        let [Clause::For(Pattern::Name(outer), first), Clause::For(Pattern::Name(inner), second), rest @ ..] =
            &each.clauses[..]
        else {
            return None;
        };
        let ranges = [
            first.operands_of(Operator::Range)?,
            second.operands_of(Operator::Range).filter(|_| !second.uses(*outer))?,
        ];
        let (name, fold) = (LocalId(self.locals), builtin.fold()?);
        let mut about = match (fold, rest) {
            (Fold::Count, [Clause::If(test)]) if is_total(self.program, &each.item) => test.clone(),
            (Fold::Sum, []) => each.item.clone(),
            _ => return None,
        };
        let are_named = |parts: &[Expr], names: [&LocalId; 2]| {
            parts.iter().map(|it| &it.kind).eq(&names.map(|it| ExprKind::Local(*it)))
        };
        let rows_first =
            about.any(|part| part.arguments_of(Id::Cell).is_some_and(|parts| are_named(parts, [outer, inner])));
        about.transform(&mut |part| {
            let names = if rows_first { [outer, inner] } else { [inner, outer] };
            if part.arguments_of(Id::Cell).is_some_and(|parts| are_named(parts, names)) {
                part.kind = ExprKind::Local(name);
            }
        });
        let [rows, cols] = if rows_first { ranges } else { [ranges[1], ranges[0]] };
        let corners = [0, 1].map(|end| self.call(Id::Cell, vec![rows[end].clone(), cols[end].clone()], Type::Cell));
        let (test, item) = if fold == Fold::Count { (Some(&about), None) } else { (None, Some(&about)) };
        self.locals += 1;
        let total = self.over_box(&CellFold { fold, cells: first, name: Some(name), test, item }, &corners)?;
        // The ends are tested in the order in which the loops work them out.
        let has_members = |ends: &[Expr]| {
            self.compare(Comparison::AtMost, self.or_int(&ends[0], 1 << 40), self.or_int(&ends[1], -1 << 40))
        };
        let has_cells = self.logic(Logic::And, ranges.map(has_members).into(), Type::Bool);
        Some(self.logic(Logic::If, vec![has_cells, total, self.none(Type::Int)], Type::Int))
    }

    /// `min(manhattan(cell, member) for member in layer)`.
    fn nearest(&self, expr: &Expr) -> Option<Expr> {
        let fold = CellFold::of(expr).filter(|fold| fold.fold == Fold::Min && fold.test.is_none())?;
        let (name, ends) = (fold.name?, fold.item?.arguments_of(Id::Manhattan).filter(|ends| ends.len() == 2)?);
        let cell = &ends[1 - ends.iter().position(|end| end.kind == ExprKind::Local(name))?];
        let applies = fold.cells.ty.place_kind() == Some(PlaceKind::Cell) && matches!(fold.cells.ty, Type::Layer(..));
        (applies && self.is_fixed(fold.cells) && !cell.uses(name) && is_total(self.program, cell)).then_some(())?;
        let table = self.call(Id::DistanceTransform, vec![fold.cells.clone()], INT_LAYER);
        Some(self.operator(Operator::ValueAt, vec![cell.clone(), table], Type::Int))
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
        self.table(Id::MemberTable, layer)?;
        let sides = vec![whole_board(self.span)?, layer.clone()];
        let others = self.operator(Operator::Sets(SetOperation::Difference), sides, Type::CELLS);
        Some(self.total_in_box(corners, self.table(Id::MemberTable, &others)?))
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

/// The two cells, if this is `bounds({a, b})`.
fn corners(cells: &Expr) -> Option<&[Expr; 2]> {
    let corners: &[Expr; 2] = cells.arguments_of(Id::Bounds)?[0].operands_of(Operator::MakeSet)?.as_array()?;
    corners.iter().all(|corner| corner.ty == Type::Cell).then_some(corners)
}
