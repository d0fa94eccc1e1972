//! Checks an expression by its kind.

use super::cost::decoded;
use super::names::Meaning;
use super::part::Change;
use super::search::RouteUse;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span, listed, nearest};
use crate::base::width::clamped;
use crate::compile::program::{Expr, ExprKind, Logic, Update, With};
use crate::compile::syntax::tree::{self, ExprKind as Written, Name};
use crate::data::builtin::{Coordinate, Operator};
use crate::data::value::{CostUnit, RouteField, Type, Value};

impl<'t> Checker<'t> {
    pub(super) fn expr(&mut self, tree: &'t tree::Expr) -> Expr {
        self.deeper(tree.span, |checker| checker.by_kind(&tree.kind, tree.span))
    }

    fn by_kind(&mut self, kind: &'t Written, span: Span) -> Expr {
        match kind {
            Written::Error => Expr::error(span),
            Written::None => Expr::constant(Value::None, Type::Unknown, span),
            Written::Int(int) => Expr::constant(*int, Type::Int, span),
            Written::Real(real) => Expr::constant(Value::Real(*real), Type::Real, span),
            Written::Bool(truth) => Expr::constant(*truth, Type::Bool, span),
            Written::Text(text) => Expr::constant(Value::text(text), Type::Text, span),
            Written::Template(pieces) => self.template(pieces, span),
            Written::Fixed(number, decimals) => {
                let number = self.expr(number);
                self.as_number(number).wrapped(Operator::Fixed(*decimals), Type::Text)
            }
            Written::Let(names, parts) => self.local_name(names, parts, span),
            Written::Repeat(repeat) => self.repeat(repeat, span),
            // These searches need no other word, so only their names can tell them from a name.
            Written::Name(name) if name == "run" && self.lookup(name).is_none() => self.search(&tree::BARE_RUN, span),
            Written::Name(name) if name == "states" && self.lookup(name).is_none() => {
                self.search(&tree::BARE_STATES, span)
            }
            Written::Name(name) => self.name(name, span),
            Written::Negate(operand) => self.negation(operand, span),
            Written::Not(operand) => Expr::condition(Logic::Not, vec![self.condition(operand)], span),
            Written::Binary(operator, operands) => {
                let operands = [self.expr(&operands[0]), self.expr(&operands[1])];
                self.binary(*operator, operands, span)
            }
            Written::If(parts) => self.conditional(parts, span),
            Written::With(body, name, update, value) => self.what_if(body, name, *update, value, span),
            Written::WithPart(whole, path, update, value) => {
                let (whole, value) = (self.expr(whole), self.expr(value));
                self.changed(whole, path, Change { update: *update, value, span })
            }
            Written::Typed(value, stated) => self.typed(value, stated),
            Written::Keyed(pairs, by) => {
                self.expr(pairs);
                let error = Diagnostic::new(Code::Misplaced, "`by` belongs in `min`, `max`, `sort` or `group`").at(*by);
                self.fail(
                    error.hint("write the comprehension directly in the call, as in `sort(x for x in xs by key)`"),
                )
            }
            Written::Call(callee, arguments) => {
                let call = self.call(callee, arguments, span);
                self.on_demand(call)
            }
            Written::Index(parts) => {
                let (owner, index) = (self.expr(&parts[0]), self.expr(&parts[1]));
                let item = self.index(owner, index, span);
                self.on_demand(item)
            }
            Written::Field(owner, name) => {
                let owner = self.expr(owner);
                self.field(owner, name, span)
            }
            Written::Tuple(items) => self.tuple(items, span),
            Written::List(items) => self.list(items, span),
            Written::Comprehension(item, clauses) => self.comprehension(item, clauses, span),
            Written::Set(members) => self.set(members),
            Written::Layer(pairs) => self.valued_layer(pairs),
            Written::Search(search) => self.search(search, span),
        }
    }

    pub(super) fn condition(&mut self, tree: &'t tree::Expr) -> Expr {
        let condition = self.expr(tree);
        self.as_condition(condition)
    }

    pub(super) fn int(&mut self, tree: &'t tree::Expr) -> Expr {
        let int = self.expr(tree);
        self.as_type(int, &Type::Int)
    }

    fn template(&mut self, pieces: &'t [tree::Expr], span: Span) -> Expr {
        let piece = |piece: &'t tree::Expr| {
            let piece = self.expr(piece);
            self.as_shown(piece)
        };
        Expr::operator(Operator::MakeText, pieces.iter().map(piece).collect(), Type::Text, span)
    }

    fn negation(&mut self, operand: &'t tree::Expr, span: Span) -> Expr {
        let operand = self.expr(operand);
        if operand.ty == Type::Real {
            return self.binary(tree::Binary::Minus, [Expr::constant(0, Type::Int, span), operand], span);
        }
        if !operand.ty.fits(&Type::Int) && operand.ty != Type::Direction {
            let hint = (operand.ty == Type::Bool).then_some("the opposite of a bool is `not`");
            return self.mismatch(&operand, "an int or a direction", hint);
        }
        let ty = operand.ty.clone();
        let operator = if ty == Type::Direction { Operator::Opposite } else { Operator::Negate };
        Expr::operator(operator, vec![operand], ty, span)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'t [tree::Expr; 3], span: Span) -> Expr {
        let mut parts = vec![self.condition(condition), self.expr(then), self.expr(otherwise)];
        let ty = self.agree(&mut parts[1..], "the branches of `if`", true);
        Expr::new(ExprKind::Logic(Logic::If, parts), ty, span)
    }

    fn what_if(
        &mut self,
        body: &'t tree::Expr,
        name: &Name,
        update: Update,
        value: &'t tree::Expr,
        span: Span,
    ) -> Expr {
        let (body, value) = (self.expr(body), self.expr(value));
        let before = match self.lookup(&name.text) {
            None if name.text == "board" => return self.on_board(body, name, update, value, span),
            Some((Meaning::Template(_) | Meaning::Procedure(_), _)) => None,
            _ => Some(self.name(&name.text, name.span)),
        };
        match before.as_ref().map(|before| (before, &before.kind)) {
            Some((before, _)) if is_error(before) => body,
            Some((before, &(ExprKind::Global(target) | ExprKind::State(_, Some(target))))) => {
                self.what_ifs.push((target, name.span));
                let ((update, value), ty) = (self.assigned(name, before, update, value), body.ty.clone());
                let with = With { body, target, before: before.clone(), update, value, site: None };
                Expr::new(ExprKind::With(Box::new(with)), ty, span)
            }
            _ => {
                let error = Diagnostic::new(Code::CannotChange, format!("`with` cannot change `{}`", name.text));
                self.report(
                    error
                        .at(name.span)
                        .hint("it can change a legend thing, an input field, or a `let` without parameters"),
                );
                body
            }
        }
    }

    pub(super) fn what_ifs_leave_the_board_alone(&mut self) {
        let board = self.program.board.as_ref().map(|rows| (self.program.reads(rows), rows.span));
        for (target, span) in self.what_ifs.clone() {
            if let Some((_, size)) = self.sizes.iter().find(|(reads, _)| reads.contains(target.0)) {
                let message = format!("`with` cannot change `{}`, which sizes the input", self.program[target].name);
                let error = Diagnostic::new(Code::CannotChange, message).at(span).label(*size, "this size needs it");
                self.report(
                    error.hint("the input is read once; a test's `with` and `--set` can change a `let` before that"),
                );
            }
            // Inside `board =`, a thing is that of the input's grid, and so not the one that a `with` changes.
            let is_thing = self.program.legend.thing_named(target).is_some();
            if let Some((_, rows)) = board.as_ref().filter(|(reads, _)| reads.global(target) && !is_thing) {
                let name = &self.program[target].name;
                let message = format!("`with` cannot change `{name}`, which the board is made from");
                let error = Diagnostic::new(Code::CannotChange, message).at(span).label(*rows, "this board needs it");
                self.report(error.hint(format!(
                    "the board is made once; make its rows with a `let` that takes `{name}`, and write `with board = rows(…)`"
                )));
            }
        }
    }

    pub(super) fn index(&mut self, owner: Expr, index: Expr, span: Span) -> Expr {
        match (&owner.ty, &index.kind) {
            (Type::Error, _) => Expr::error(span),
            (Type::Layer(kind, _), _) => {
                let Some(ty) = self.carried_by(&owner) else { return Expr::error(span) };
                let place = self.as_type(index, &kind.ty());
                Expr::operator(Operator::ValueAt, vec![place, owner], ty, span)
            }
            (Type::Unknown | Type::Set(_), _) if owner.ty.fits(&Type::CELLS) && index.ty.place_kind().is_some() => {
                Expr::operator(Operator::ValueAt, vec![index, owner], Type::Unknown, span)
            }
            (ty, _) if let Some([key, value]) = ty.map_parts().cloned() => {
                let key = self.as_type(index, &key);
                Expr::operator(Operator::LookUp, vec![owner, key], value, span)
            }
            (Type::List(_) | Type::Text | Type::Unknown, ExprKind::Operator(Operator::Range, _)) => {
                let ty = owner.ty.clone();
                Expr::operator(Operator::Slice, vec![owner, index], ty, span)
            }
            (Type::List(_) | Type::Text | Type::Unknown, _) => {
                let (ty, index) = (owner.ty.item().unwrap_or(Type::Error), self.as_type(index, &Type::Int));
                Expr::operator(Operator::Index, vec![owner, index], ty, span)
            }
            (Type::Tuple(parts), &ExprKind::Const(Value::Int(at @ 0..))) if clamped(at) < parts.len() => {
                let ty = parts[at as usize].clone();
                Expr::operator(Operator::Item(at as usize), vec![owner], ty, span)
            }
            (ty, _) => {
                let hint = match ty {
                    Type::Set(_) => Some("`sort` makes a list of a set"),
                    Type::Tuple(_) => {
                        Some("a tuple's index is a number less than its length; or use `let (a, b) = pair`")
                    }
                    _ => None,
                };
                self.mismatch(&owner, "a list, a text, a map or a valued layer", hint)
            }
        }
    }

    /// The type of the layer's values. Reports a layer that has none.
    pub(super) fn carried_by(&mut self, layer: &Expr) -> Option<Type> {
        let carried = layer.ty.carried();
        if carried.is_none() {
            let error = Diagnostic::new(Code::Type, format!("{} has no values", self.describe(layer, "this layer")));
            let hint = "a thing has values if the legend gives it one, as in `'#' = wall(1)`, or lists it under a \
                range of symbols; `c in layer` tests a cell";
            self.report(error.label(layer.span, "a plain layer").hint(hint));
        }
        carried
    }

    /// The expression's name in backticks if it has one, for messages.
    pub(super) fn describe(&self, expr: &Expr, otherwise: &str) -> String {
        match &expr.kind {
            ExprKind::Global(id) | ExprKind::State(_, Some(id)) => format!("`{}`", self.program[*id].name),
            ExprKind::Step(name) => format!("`{}`", name.name()),
            ExprKind::Builtin(builtin, arguments) if arguments.is_empty() => format!("`{}`", builtin.name),
            _ => otherwise.to_owned(),
        }
    }

    pub(super) fn field(&mut self, owner: Expr, name: &Name, span: Span) -> Expr {
        let fields = fields_of(&owner.ty);
        if let Some((_, operator, ty)) = fields.iter().find(|(field, ..)| *field == name.text) {
            let mut unit = CostUnit::Int;
            if let (Operator::Route(field), Type::Routes(searches)) = (operator, &owner.ty) {
                for search in searches.iter() {
                    let RouteUse { demand, unit: own_unit, .. } = &mut self.demands[search.0 as usize];
                    demand.all_routes |= matches!(field, RouteField::Count | RouteField::Cells);
                    demand.one_route |= matches!(field, RouteField::Path | RouteField::Moves | RouteField::Movers);
                    demand.first_route |= *field == RouteField::First;
                    unit = if *field == RouteField::Cost { *own_unit } else { unit };
                }
                let needs_every_route = matches!(field, RouteField::Count | RouteField::Cells | RouteField::First);
                let has_only_one = searches.iter().find_map(|it| match self.demands[it.0 as usize] {
                    RouteUse { is_any_route: true, .. } => Some(("`any route` has", "`routes` has all the cheapest")),
                    RouteUse { unit: CostUnit::Signed, .. } => Some((
                        "routes whose costs may be negative have",
                        "they have `.cost`, and `.path`, `.moves` and `.movers` of one of them",
                    )),
                    _ => None,
                });
                if let Some((subject, hint)) = has_only_one.filter(|_| needs_every_route) {
                    let error = Diagnostic::new(Code::BadSearch, format!("{subject} no `.{}`", name.text));
                    return self.fail(error.at(name.span).hint(hint));
                }
                if *field == RouteField::Cost && searches.iter().any(|it| self.demands[it.0 as usize].unit != unit) {
                    let error =
                        Diagnostic::new(Code::Type, "these routes have costs of different types").at(owner.span);
                    return self.fail(error.hint("take the `.cost` of each by itself"));
                }
            }
            let field = decoded(Expr::operator(*operator, vec![owner.clone()], ty.clone(), span), unit);
            self.note_member(name, &field.ty, &owner.ty);
            return field;
        }
        if let (Type::List(_), "lead" | "period") = (&owner.ty, name.text.as_str()) {
            return Expr::operator(
                if name.text == "lead" { Operator::Lead } else { Operator::Period },
                vec![owner],
                Type::Int,
                span,
            );
        }
        if owner.ty.is_open() {
            return Expr::constant(Value::None, owner.ty.clone(), span);
        }
        let names = || fields.iter().map(|(field, ..)| *field);
        let hint = match fields.is_empty() {
            true if owner.ty.item().is_some() => {
                "its size is `count(xs)`; `only(xs)` and `first(xs)` give one item".into()
            }
            true if matches!(owner.ty, Type::Tuple(_)) => "take it apart with `let (a, b) = pair`, or `pair[0]`".into(),
            true => "cells, directions, edges, routes, states and records have fields".into(),
            false => format!("it has {}", listed(names().map(|field| format!("`.{field}`")), "and")),
        };
        let message = format!("`.{}` is not a field of {}", name.text, owner.ty.with_article());
        self.fail(Diagnostic::new(Code::Type, message).at(name.span).hint(hint).suggest(nearest(&name.text, names())))
    }
}

pub(crate) fn fields_of(ty: &Type) -> Vec<(&str, Operator, Type)> {
    let route = |name, field, ty| (name, Operator::Route(field), ty);
    match ty {
        Type::Cell | Type::Direction | Type::Unknown => {
            [("row", Coordinate::Row), ("col", Coordinate::Col), ("level", Coordinate::Level)]
                .map(|(name, axis)| (name, Operator::Coordinate(axis), Type::Int))
                .into()
        }
        Type::Edge => vec![("cells", Operator::Sides, Type::Tuple([Type::Cell, Type::Cell].into()))],
        Type::Routes(_) => vec![
            route("cost", RouteField::Cost, Type::Int),
            route("count", RouteField::Count, Type::Int),
            route("cells", RouteField::Cells, Type::CELLS),
            route("path", RouteField::Path, Type::list_of(Type::Cell)),
            route("moves", RouteField::Moves, Type::list_of(Type::Text)),
            route("movers", RouteField::Movers, Type::list_of(Type::Cell)),
            route(
                "first",
                RouteField::First,
                Type::Record(
                    [("path", Type::Cell), ("moves", Type::Text)]
                        .map(|(name, item)| (name.to_owned(), Type::list_of(item)))
                        .into(),
                ),
            ),
        ],
        Type::Record(fields) => {
            fields.iter().enumerate().map(|(at, (name, ty))| (name.as_str(), Operator::Item(at), ty.clone())).collect()
        }
        _ => Vec::new(),
    }
}
