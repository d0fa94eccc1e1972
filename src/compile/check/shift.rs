//! `shift`, which the checker writes as the `remove` and the `put` that it stands for.

use super::action::{Matched, Written};
use super::build::{called, is_name};
use super::convert::plain;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, Logic, SlotId, StepName, Target, Update};
use crate::compile::syntax::tree::{Binary, Shift};
use crate::data::board::Direction;
use crate::data::builtin::{Comparison, Id, Operator};
use crate::data::value::{PlaceKind, Type};

/// A layer that is shifted: its slot, and the expression that reads it.
type Moved = (SlotId, Expr);

impl<'t> Checker<'t> {
    pub(super) fn shift(&mut self, shift: &'t Shift, matched: Matched, out: &mut Written) -> Option<()> {
        let span = out.span;
        self.distinct(&shift.layers);
        let layers: Vec<Option<Moved>> = shift.layers.iter().map(|name| self.changing_layer(name)).collect();
        let [at, to, by, against] =
            [&shift.at, &shift.to, &shift.by, &shift.against].map(|part| part.as_ref().map(|part| self.expr(part)));
        let layers: Vec<Moved> = layers.into_iter().collect::<Option<_>>()?;
        let kind = layers[0].1.ty.place_kind()?;
        if let Some((_, other)) = layers.iter().find(|(_, layer)| layer.ty.place_kind() != Some(kind)) {
            self.mismatch(
                other,
                &Type::set_of(kind.ty()).with_article(),
                Some("shift cells and edges one after the other"),
            );
            return None;
        }
        let at = at.unwrap_or_else(|| matched.place(kind, span));
        let is_one_cell = at.ty == Type::Cell && kind == PlaceKind::Cell;
        let at = if is_one_cell { at } else { self.as_layer(at, kind) };
        if let Some(to) = to {
            let to = self.as_type(to, &Type::Cell);
            if !is_one_cell && !is_error(&at) {
                let hint = "several things move `by` a direction; the one cell of a layer is `only(layer)`";
                self.mismatch(&at, "the cell of one thing", Some(hint));
                return None;
            }
            let [from, to] = [at, to].map(|cell| self.held(cell, out));
            self.shift_one(&layers, from, to, out);
            return Some(());
        }
        let by = by.map_or_else(
            || Expr::new(ExprKind::Step(StepName::Dir), Type::Direction, span),
            |by| self.as_type(by, &Type::Direction),
        );
        match against {
            _ if is_error(&at) || is_error(&by) => return None,
            Some(obstacles) if kind == PlaceKind::Edge => {
                let error = Diagnostic::new(Code::Type, "only things on cells can be shifted `against` others");
                self.report(error.at(obstacles.span).hint("shift edges `by` a direction, in a `while` if need be"));
            }
            Some(obstacles) => {
                let obstacles = self.as_layer(obstacles, kind);
                let [at, by] = [at, by].map(|part| self.held(part, out));
                self.slide_to_rest(&layers, [at, by, obstacles], out);
            }
            None if is_one_cell => {
                let from = self.held(at, out);
                let to = self.binary(Binary::Plus, [from.clone(), by], span);
                let to = self.held(to, out);
                self.shift_one(&layers, from, to, out);
            }
            None => self.shift_all(&layers, at, by, out),
        }
        Some(())
    }

    /// Gives a value a name among the actions, so that it stays the same while the layers change.
    pub(super) fn held(&mut self, value: Expr, out: &mut Written) -> Expr {
        let is_global_layer = matches!(value.kind, ExprKind::Global(_)) && value.ty.place_kind().is_some();
        let follows_layers = is_global_layer || matches!(value.kind, ExprKind::State(_, Some(_)));
        if is_name(&value) && !follows_layers {
            return value;
        }
        let (name, held) = self.hidden_name(value.ty.clone(), value.span);
        out.push(ActionKind::Let(name, value));
        held
    }

    /// Moves whichever of the things stand on one cell to another.
    fn shift_one(&mut self, layers: &[Moved], from: Expr, to: Expr, out: &mut Written) {
        let span = out.span;
        let [source, target] = [&from, &to].map(|cell| cell.clone().wrapped(Operator::ToSet, Type::CELLS));
        for (slot, layer) in layers {
            let mut then = Written::at(span);
            let read = |ty| Expr::operator(Operator::ValueAt, vec![from.clone(), layer.clone()], ty, span);
            let value = layer.ty.carried().map(|ty| self.held(read(ty), &mut then));
            then.push(ActionKind::Remove { slot: *slot, at: source.clone() });
            then.push(ActionKind::Put { slot: *slot, at: target.clone(), value });
            let is_there = self.binary(Binary::In, [from.clone(), layer.clone()], span);
            out.push(ActionKind::If(is_there, then.actions, Vec::new()));
        }
    }

    /// Moves the things on some places all at once.
    fn shift_all(&mut self, layers: &[Moved], at: Expr, by: Expr, out: &mut Written) {
        let span = out.span;
        // In `shift car at car(id)` all have one value, and a `put` of that is what the plans know as moving a piece.
        if let (Some([whole, value]), [(slot, layer)]) = (at.operands_of(Operator::Part), layers)
            && whole == layer
        {
            let value = self.held(value.clone(), out);
            let piece = Expr::operator(Operator::Part, vec![whole.clone(), value.clone()], at.ty.clone(), at.span);
            let [piece, by] = [piece, by].map(|part| self.held(part, out));
            let landed = self.binary(Binary::Plus, [piece.clone(), by], span);
            out.push(ActionKind::Remove { slot: *slot, at: piece });
            return out.push(ActionKind::Put { slot: *slot, at: landed, value: Some(value) });
        }
        let [at, by] = [plain(at), by].map(|part| self.held(part, out));
        for (slot, layer) in layers {
            let lifted = self.binary(Binary::Overlap, [layer.clone(), at.clone()], span);
            let lifted = self.held(lifted, out);
            let landed = self.binary(Binary::Plus, [lifted.clone(), by.clone()], span);
            let landed = self.held(landed, out);
            out.push(ActionKind::Remove { slot: *slot, at: lifted });
            if layer.ty.carried().is_none() {
                out.push(ActionKind::Put { slot: *slot, at: landed, value: None });
            } else {
                out.push(ActionKind::Remove { slot: *slot, at: landed.clone() });
                out.push(ActionKind::Assign(Target::Slot(*slot), Update::Add, landed));
            }
        }
    }

    /// Moves each thing as far as it can go, the foremost first, so that those behind it come to rest against it.
    fn slide_to_rest(&mut self, layers: &[Moved], [at, by, obstacles]: [Expr; 3], out: &mut Written) {
        let span = out.span;
        if at.ty != Type::Cell {
            let things = layers.iter().map(|(_, layer)| plain(layer.clone()));
            let things =
                things.reduce(|a, b| self.binary(Binary::Union, [a, b], span)).unwrap_or_else(|| Expr::error(span));
            let movers = self.binary(Binary::Overlap, [plain(at), things], span);
            let (name, cell) = self.hidden_name(Type::Cell, span);
            let mut body = Written::at(span);
            self.slide_to_rest(layers, [cell, by.clone(), obstacles], &mut body);
            return out.push(ActionKind::For(name, foremost_first(movers, by, span), body.actions));
        }
        let add = |all, (_, layer): &Moved| self.binary(Binary::Union, [all, plain(layer.clone())], span);
        let obstacles = layers.iter().fold(plain(obstacles), add);
        let way = called(Id::Ray, vec![at.clone(), by, obstacles], Type::list_of(Type::Cell), span);
        let rest = self.held(called(Id::Last, vec![way], Type::Cell, span), out);
        let mut then = Written::at(span);
        self.shift_one(layers, at, rest.clone(), &mut then);
        out.push(ActionKind::If(rest.compared_with_none(Comparison::NotEqual), then.actions, Vec::<Action>::new()));
    }
}

/// Directions are ordered as cells are, so the cells that lie ahead in a forward direction are the last in reading order.
fn foremost_first(cells: Expr, direction: Expr, span: Span) -> Expr {
    let stay = Expr::constant(Direction::STAY, Type::Direction, span);
    let is_forward = Expr::operator(Operator::Compare(Comparison::Greater), vec![direction, stay], Type::Bool, span);
    let [backwards, forwards] =
        [Id::Reverse, Id::Sort].map(|id| called(id, vec![cells.clone()], Type::list_of(Type::Cell), span));
    Expr::new(ExprKind::Logic(Logic::If, vec![is_forward, backwards, forwards]), Type::list_of(Type::Cell), span)
}
