//! Goes over a dense layer a word at a time, where the loop only tests and shifts its places.
//!
//! Each function here gives `None` for what it does not recognise, and on any error. The loop is then run as written.

use super::{Evaluator, Scope};
use crate::compile::program::{Clause, Expr, ExprKind, LocalId, Logic, Pattern};
use crate::data::board::{Bits, Cell, Direction};
use crate::data::builtin::{Arithmetic, Comparison, Coordinate, Id, Operator, SetOperation};
use crate::data::value::{Layer, LayerValues, PlaceKind, Places, Type, Value};

/// Each other loop around or inside the dense one repeats its work.
const MAX_REPEATS: u64 = 32;

/// A loop's name, and the places that it stands for.
#[derive(Clone, Copy)]
struct Plane<'p> {
    name: LocalId,
    kind: PlaceKind,
    places: &'p Places,
}

/// How a place is made from the loop's.
#[derive(Clone, Copy)]
enum Shift {
    By(Direction),
    Side(Direction),
}

/// What cells are alike in, for a test that looks at nothing else.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Coordinate(Coordinate),
    Symbol,
}

type Visit<'v> = &'v mut dyn FnMut(&mut Evaluator, Plane) -> Option<()>;

impl Evaluator<'_> {
    /// Applies the `if`s that follow a `for` to its source, as far as they can be. Gives the clauses that are left.
    #[inline]
    pub(super) fn sifted<'c>(
        &mut self,
        mut source: Value,
        names: &Pattern,
        mut clauses: &'c [Clause],
        scope: &Scope,
    ) -> (Value, &'c [Clause]) {
        while let ([Clause::If(test), rest @ ..], Pattern::Name(name)) = (clauses, names)
            && let Some(layer) = self.dense(&source, scope)
            && let Some(kept) =
                self.passing(test, Plane { name: *name, kind: layer.kind(), places: layer.places() }, scope)
        {
            (source, clauses) = (Layer::plain(layer.kind(), kept).into(), rest);
        }
        (source, clauses)
    }

    pub(super) fn count_by_planes(&mut self, clauses: &[Clause], item: &Expr, scope: &Scope) -> Option<i64> {
        let mut count = 0;
        let can_fail = item.any(|part| {
            !matches!(part.kind, ExprKind::Local(_) | ExprKind::Const(_) | ExprKind::Operator(Operator::MakeTuple, _))
        });
        let add = &mut |_: &mut Evaluator, plane: Plane| {
            count += plane.places.len() as i64;
            Some(())
        };
        (!can_fail).then(|| self.planes(clauses, None, 1, scope, add))??;
        Some(count)
    }

    /// See [`Self::places`].
    pub(super) fn places_by_planes(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        scope: &Scope,
    ) -> Option<(Places, bool)> {
        let (mut places, mut has_none) = (None::<Places>, false);
        self.planes(clauses, None, 1, scope, &mut |evaluator, plane| {
            let grid = evaluator.context.grid;
            let made = match evaluator.shift(item, plane, scope)? {
                Shift::By(Direction::STAY) => plane.places.clone(),
                Shift::By(by) => {
                    let shifted = grid.board.cells_before(&plane.places.bits(), by.opposite());
                    Places::from(shifted).intersection(grid.whole().places())
                }
                Shift::Side(side) => grid.board.edges_of(&plane.places.bits(), side).into(),
            };
            has_none |= made.len() < plane.places.len();
            // An endless board must learn of the cells that it lacks.
            (!has_none || !grid.board.shape.is_endless).then_some(())?;
            places = Some(places.take().map_or_else(|| made.clone(), |so_far| so_far.union(&made)));
            Some(())
        })?;
        Some((places.unwrap_or_else(|| Places::from_iter([])), has_none))
    }

    fn dense<'v>(&self, source: &'v Value, scope: &Scope) -> Option<&'v Layer> {
        let Value::Layer(layer) = source else { return None };
        let board = &self.context.grid.board;
        // Most of an endless board is empty. A board that repeats has things beyond its window, which no plane shows.
        let least = board.frame() / if board.shape.is_endless { 256 } else { 16 };
        (self.takes_short_cuts && scope.is_concrete() && layer.len() > least && !board.shape.repeats).then_some(layer)
    }

    /// Visits what is left of the dense loop's places, for each member of the other loops, in no particular order.
    fn planes(
        &mut self,
        clauses: &[Clause],
        plane: Option<Plane>,
        repeats: u64,
        scope: &Scope,
        visit: Visit,
    ) -> Option<()> {
        if plane.is_some_and(|plane| plane.places.len() == 0) {
            return Some(());
        }
        let Some((clause, rest)) = clauses.split_first() else { return visit(self, plane?) };
        let (Clause::For(_, expr) | Clause::If(expr) | Clause::Let(_, expr)) = clause;
        match (clause, plane.filter(|plane| expr.uses(plane.name))) {
            (Clause::If(test), Some(plane)) => {
                let places = &self.passing(test, plane, scope)?;
                self.planes(rest, Some(Plane { places, ..plane }), repeats, scope, visit)
            }
            (Clause::For(names, source), None) if is_light(source) => {
                let source = self.eval(source, scope).ok()?;
                if let (Pattern::Name(name), Some(layer), None) = (names, self.dense(&source, scope), plane) {
                    let plane = Plane { name: *name, kind: layer.kind(), places: layer.places() };
                    return self.planes(rest, Some(plane), repeats, scope, visit);
                }
                let repeats = repeats.checked_mul(source.len()).filter(|&repeats| repeats <= MAX_REPEATS)?;
                source.items().try_for_each(|member| {
                    self.bind(names, member);
                    self.planes(rest, plane, repeats, scope, visit)
                })
            }
            _ => None,
        }
    }

    /// The places for which a test holds.
    fn passing(&mut self, test: &Expr, plane: Plane, scope: &Scope) -> Option<Places> {
        // The loop would not work this test out at all, and a formula in it may take for ever.
        if plane.places.len() == 0 {
            return Some(plane.places.clone());
        }
        let grid = self.context.grid;
        self.context.meter.spend(grid.board.frame() / 64).ok()?;
        let without = |other: Places| plane.places.difference(&other);
        let within = |place: &Expr, places: &Layer, evaluator: &mut Self| {
            let origins = match evaluator.shift(place, plane, scope)? {
                Shift::By(Direction::STAY) => places.places().clone(),
                Shift::By(by) => grid.board.cells_before(&places.bits(), by).into(),
                Shift::Side(side) => grid.board.cells_with(&places.bits(), side).into(),
            };
            Some(plane.places.intersection(&origins))
        };
        match &test.kind {
            ExprKind::Logic(Logic::Not, inner) => self.passing(&inner[0], plane, scope).map(without),
            ExprKind::Logic(Logic::And, sides) => {
                let places = &self.passing(&sides[0], plane, scope)?;
                self.passing(&sides[1], Plane { places, ..plane }, scope)
            }
            ExprKind::Logic(Logic::Or, sides) => {
                let left = self.passing(&sides[0], plane, scope)?;
                let right = self.passing(&sides[1], Plane { places: &without(left.clone()), ..plane }, scope)?;
                Some(left.union(&right))
            }
            ExprKind::Operator(Operator::In, sides)
                if sides[1].ty.is_set() && matches!(sides[0].ty, Type::Cell | Type::Edge) =>
            {
                let layer = self.fixed(&sides[1], plane, scope)?.to_layer(PlaceKind::Cell);
                within(&sides[0], &layer, self)
            }
            ExprKind::Operator(Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)), sides)
                if sides[0].ty == Type::Cell
                    && sides[1].kind == ExprKind::Const(Value::None)
                    && !grid.board.shape.is_endless =>
            {
                let present = within(&sides[0], &grid.whole(), self)?;
                Some(if *comparison == Comparison::Equal { without(present) } else { present })
            }
            ExprKind::Operator(Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)), sides)
                if sides[0].ty == Type::Bool =>
            {
                let (a, b) = (self.passing(&sides[0], plane, scope)?, self.passing(&sides[1], plane, scope)?);
                let differing = a.union(&b).difference(&a.intersection(&b));
                Some(if *comparison == Comparison::Equal { without(differing) } else { differing })
            }
            ExprKind::Operator(operator @ (Operator::Compare(_) | Operator::In), sides)
                if sides[0].ty == Type::Int
                    && let Some(passing) = self.passing_by_count(*operator, sides, plane, scope) =>
            {
                Some(passing)
            }
            ExprKind::Call(..) => self.in_call(test, plane, scope, Self::passing),
            _ => self.passing_by_likeness(test, plane, scope),
        }
    }

    /// Works on the body of a function that is given the loop's name once, and otherwise fixed values.
    fn in_call<T>(
        &mut self,
        call: &Expr,
        plane: Plane,
        scope: &Scope,
        work: fn(&mut Self, &Expr, Plane, &Scope) -> Option<T>,
    ) -> Option<T> {
        let ExprKind::Call(function, arguments) = &call.kind else { return None };
        let (function, place) =
            (&self.program[*function], arguments.iter().position(|it| it.kind == ExprKind::Local(plane.name))?);
        let others = arguments.iter().zip(&function.params).enumerate().filter(|(index, _)| *index != place);
        let values: Vec<_> =
            others.map(|(_, (it, param))| Some((*param, self.fixed(it, plane, scope)?))).collect::<Option<_>>()?;
        values.into_iter().for_each(|(param, value)| self.set_local(param, value));
        let scope = if function.sees_state { *scope } else { Scope::of(scope.env) };
        work(self, &function.body, Plane { name: function.params[place], ..plane }, &scope)
    }

    /// The places at which a neighbour count passes a test against a fixed value.
    fn passing_by_count(&mut self, test: Operator, sides: &[Expr], plane: Plane, scope: &Scope) -> Option<Places> {
        let at_least = self.counts(&sides[0], plane, scope)?;
        let (other, mut passing) = (self.fixed(&sides[1], plane, scope)?, Bits::default());
        for (count, places) in at_least.iter().enumerate() {
            if test.binary(&mut self.context, &Value::Int(count as i64), &other).ok()? == Value::Bool(true) {
                passing
                    .add_all(&places.combine(at_least.get(count + 1).unwrap_or(&Bits::default()), |a, more| a & !more));
            }
        }
        Some(passing.into())
    }

    /// For an int that counts neighbours: the places at which it is at least 0, at least 1, and so on.
    fn counts(&mut self, count: &Expr, plane: Plane, scope: &Scope) -> Option<Vec<Bits>> {
        if let ExprKind::Call(..) = count.kind {
            return self.in_call(count, plane, scope, Self::counts);
        }
        let (board, mut at_least) = (&self.context.grid.board, vec![plane.places.bits().into_owned()]);
        let mut add = |places: &Bits| {
            at_least.push(Bits::default());
            for count in (1..at_least.len()).rev() {
                let (fewer, more) = at_least.split_at_mut(count);
                more[0].add_common(&fewer[count - 1], places);
            }
        };
        let counted = &count.arguments_of(Id::Count)?[0];
        if let ExprKind::Comprehension(each) = &counted.kind {
            let ([Clause::For(names, source), Clause::If(test)], ExprKind::Local(_) | ExprKind::Const(_)) =
                (&each.clauses[..], &each.item.kind)
            else {
                return None;
            };
            if let (Pattern::Name(name), Some(steps)) = (names, self.steps_around(source, plane, scope)) {
                (!test.uses(plane.name) && !board.shape.is_endless).then_some(())?;
                let neighbours = steps.iter().fold(Bits::default(), |all, by| {
                    all.combine(&board.cells_before(&plane.places.bits(), by.opposite()), |a, b| a | b)
                });
                let places = &Places::from(neighbours).intersection(self.context.grid.whole().places());
                let passing = self.passing(test, Plane { name: *name, places, ..plane }, scope)?;
                steps.into_iter().for_each(|by| add(&board.cells_before(&passing.bits(), by)));
            } else {
                let members = self.fixed(source, plane, scope).filter(|members| members.len() <= MAX_REPEATS)?;
                for member in members.items() {
                    self.bind(names, member);
                    add(&self.passing(test, plane, scope)?.bits());
                }
            }
        } else {
            let sides = counted.operands_of(Operator::Sets(SetOperation::Intersection))?;
            let near = sides.iter().position(|side| side.uses(plane.name))?;
            let steps = self.steps_around(&sides[near], plane, scope)?;
            let layer = self.fixed(&sides[1 - near], plane, scope)?.to_layer(PlaceKind::Cell);
            let bits = layer.bits();
            steps.into_iter().for_each(|by| add(&board.cells_before(&bits, by)));
        }
        self.context.meter.spend(at_least.len().pow(2).saturating_mul(board.frame()) / 2048).ok()?;
        Some(at_least)
    }

    /// The directions of `around(c, directions)`. They lead to distinct cells, unless the board wraps.
    fn steps_around(&mut self, cells: &Expr, plane: Plane, scope: &Scope) -> Option<Vec<Direction>> {
        let [center, directions] = cells.arguments_of(Id::Around)? else { return None };
        let is_center = center.operand_of(Operator::ToSet)?.kind == ExprKind::Local(plane.name);
        (is_center && !self.context.grid.board.shape.wraps).then_some(())?;
        let directions =
            self.fixed(directions, plane, scope).filter(|it| matches!(it, Value::Set(_)) && it.len() <= MAX_REPEATS)?;
        directions.items().map(|direction| direction.direction()).collect()
    }

    /// Tries a test on one cell of each row, column or symbol, if that is all that it looks at.
    fn passing_by_likeness(&mut self, test: &Expr, plane: Plane, scope: &Scope) -> Option<Places> {
        let (grid, mut likeness) = (self.context.grid, None);
        (plane.kind == PlaceKind::Cell && is_light(test))
            .then(|| self.find_likeness(test, plane, scope, &mut likeness))??;
        self.context.meter.spend(grid.board.frame() / 16).ok()?;
        let mut holds = |cell: Cell| {
            self.set_local(plane.name, cell.into());
            self.condition(test, scope).ok()
        };
        let Some(Likeness::Coordinate(axis)) = likeness else {
            let mut is_there = vec![false; grid.symbols.alphabet.len()];
            match plane.places {
                Places::Symbols(set) => {
                    (0..is_there.len()).for_each(|id| is_there[id] = set.chosen[id] && grid.has_symbol(id))
                }
                places => places.iter().for_each(|cell| is_there[grid.symbols.id(Cell(cell))] = true),
            }
            let examples = grid.symbols.last_cells().into_iter().enumerate();
            let chosen = examples
                .map(|(id, cell)| if is_there[id] { holds(cell) } else { Some(false) })
                .collect::<Option<_>>()?;
            return Some(plane.places.intersection(&Places::of_symbols(grid.symbols.clone(), chosen)));
        };
        let range = grid.board.range(axis as usize);
        let (mut verdicts, mut kept) = (vec![None; range.clone().count()], Bits::default());
        let mut verdict = |cell: u32, coordinate: i64| {
            let known = &mut verdicts[(coordinate - range.start) as usize];
            *known = Some(known.map_or_else(|| holds(Cell(cell)), Some)?);
            *known
        };
        let places = plane.places.bits();
        for row in grid.board.rows(true).map(|row| row.start as u32..row.end as u32) {
            let Some(first) = places.first_from(row.start).filter(|first| row.contains(first)) else { continue };
            let coordinate = grid.board.position(Cell(first))[axis as usize];
            if axis as usize == 2 {
                for cell in (first..row.end).filter(|&cell| places.contains(cell)) {
                    if verdict(cell, coordinate + i64::from(cell - first))? {
                        kept.insert(cell);
                    }
                }
            } else if verdict(first, coordinate)? {
                kept.insert_range(row);
            }
        }
        Some(kept.combine(&places, |a, b| a & b).into())
    }

    fn find_likeness(&mut self, expr: &Expr, plane: Plane, scope: &Scope, found: &mut Option<Likeness>) -> Option<()> {
        let is_name = |expr: &Expr| expr.kind == ExprKind::Local(plane.name);
        let likeness = match &expr.kind {
            _ if is_name(expr) => return None,
            ExprKind::Operator(Operator::Coordinate(axis), of) if is_name(&of[0]) => Likeness::Coordinate(*axis),
            ExprKind::Builtin(builtin, of) if builtin.id == Id::Symbol && is_name(&of[0]) => Likeness::Symbol,
            ExprKind::Operator(Operator::ValueAt, sides) if is_name(&sides[0]) => {
                // It may stand in a branch that no cell takes.
                self.may_have_needed(&sides[1], scope).then_some(())?;
                let layer = self.fixed(&sides[1], plane, scope)?.to_layer(PlaceKind::Cell);
                matches!((layer.places(), layer.values()?), (Places::Symbols(_), LayerValues::OfSymbols(..)))
                    .then_some(Likeness::Symbol)?
            }
            _ => {
                let mut result = Some(());
                expr.for_each_child(&mut |child| {
                    result = result.and_then(|()| self.find_likeness(child, plane, scope, found))
                });
                return result;
            }
        };
        (*found.get_or_insert(likeness) == likeness).then_some(())
    }

    fn shift(&mut self, place: &Expr, plane: Plane, scope: &Scope) -> Option<Shift> {
        let (operands, shift): (&[Expr], fn(Direction) -> Shift) = match &place.kind {
            ExprKind::Local(local) => return (*local == plane.name).then_some(Shift::By(Direction::STAY)),
            ExprKind::Operator(Operator::Geometry(Arithmetic::Add), sides) => (sides, Shift::By),
            ExprKind::Operator(Operator::Geometry(Arithmetic::Subtract), sides) => {
                (sides, |by| Shift::By(by.opposite()))
            }
            _ => (place.arguments_of(Id::Edge)?, Shift::Side),
        };
        (plane.kind == PlaceKind::Cell && operands[0].kind == ExprKind::Local(plane.name)).then_some(())?;
        self.fixed(&operands[1], plane, scope)?.direction().map(shift)
    }

    /// The value of an expression that is the same for all the places.
    fn fixed(&mut self, expr: &Expr, plane: Plane, scope: &Scope) -> Option<Value> {
        (!expr.uses(plane.name) && is_light(expr)).then(|| self.eval(expr, scope).ok())?
    }
}

/// Whether it is kept or quick, so that little is lost if it has to be worked out again.
fn is_light(expr: &Expr) -> bool {
    let mut is_so =
        !matches!(expr.kind, ExprKind::Call(..) | ExprKind::Comprehension(_) | ExprKind::With(_) | ExprKind::Search(_))
            && !expr.is_opaque();
    expr.for_each_child(&mut |child| is_so = is_so && is_light(child));
    is_so || expr.memo.is_some()
}
