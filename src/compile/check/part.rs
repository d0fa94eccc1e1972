//! A value with one part changed: `whole with [i].field = value`, and `name[i].field = value` among actions.

use super::build::{or_else, unless_none};
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Expr, ExprKind, Update};
use crate::compile::syntax::tree::{Binary, Name, Selector};
use crate::data::builtin::Operator;
use crate::data::value::{Carries, Type, Value};

/// What is done to the part at the end of the path.
pub(super) struct Change {
    pub update: Update,
    pub value: Expr,
    pub span: Span,
}

impl<'t> Checker<'t> {
    /// `whole` with the change made to its part at the end of the path.
    pub(super) fn changed(&mut self, whole: Expr, path: &'t [Selector], change: Change) -> Expr {
        let Some((selector, rest)) = path.split_first() else { return self.updated(whole, change) };
        if is_error(&whole) {
            return whole;
        }
        self.sharing(whole, |checker, whole| match selector {
            Selector::Field(name) => {
                let part = checker.field(whole.clone(), name, change.span);
                checker.with_item(whole, part, rest, change)
            }
            Selector::Index(index) if matches!(whole.ty, Type::Tuple(_)) => {
                let index = checker.expr(index);
                let part = checker.index(whole.clone(), index, change.span);
                checker.with_item(whole, part, rest, change)
            }
            Selector::Index(key) => {
                let key = checker.expr(key);
                checker.sharing(key, |checker, key| checker.with_entry(whole, key, rest, change))
            }
        })
    }

    /// The new value of an entry of a list, a text, a map or a valued layer.
    pub(super) fn changed_entry(&mut self, whole: &Expr, key: Expr, rest: &'t [Selector], change: Change) -> Expr {
        let span = change.span;
        let mut entry = match whole.ty.is_set() && whole.ty.item() == Some(Type::Unknown) {
            true => Expr::constant(Value::None, Type::Unknown, span),
            false => self.index(whole.clone(), key, span),
        };
        if entry.operands_of(Operator::Slice).is_some() {
            let error = Diagnostic::new(Code::CannotChange, "a slice cannot be changed").at(span);
            return self.fail(error.hint("join the pieces, as in `xs[0..a - 1] + new + xs[b + 1..n]`"));
        }
        // Counting into a map or a layer starts from 0, and collecting starts from the empty list.
        if whole.ty.is_set() && rest.is_empty() && change.update != Update::Set {
            let ty = if entry.ty == Type::Unknown { change.value.ty.clone() } else { entry.ty.clone() };
            let nothing = match ty {
                Type::Int => Value::Int(0),
                Type::Real => Value::Real(0.0),
                Type::Text => Value::text(""),
                Type::List(_) => Value::list(Vec::new()),
                _ => Value::None,
            };
            entry = or_else(entry, Expr::constant(nothing, ty, span));
        }
        self.changed(entry, rest, change)
    }

    fn updated(&mut self, part: Expr, Change { update, value, span }: Change) -> Expr {
        if is_error(&part) {
            return part;
        }
        let (update, value) = self.assigned(&Name { text: String::new(), span }, &part, update, value);
        match update {
            Update::Set => value,
            Update::Add => self.binary(Binary::Union, [part, value], span),
            Update::Remove => self.binary(Binary::Minus, [part, value], span),
        }
    }

    /// A tuple or a record is made anew from its parts. `part` is the one that is changed.
    fn with_item(&mut self, whole: Expr, part: Expr, rest: &'t [Selector], change: Change) -> Expr {
        let span = change.span;
        let (&ExprKind::Operator(Operator::Item(at), _), Some(types)) = (&part.kind, whole.ty.parts()) else {
            let hint = "a cell or a direction is changed by adding a direction, as in `c + east`";
            return if is_error(&part) { part } else { self.mismatch(&whole, "a tuple or a record", Some(hint)) };
        };
        let new = self.changed(part, rest, change);
        let item = |(index, ty): (usize, Type)| whole.clone().wrapped(Operator::Item(index), ty);
        let mut parts: Vec<Expr> = types.into_iter().enumerate().map(item).collect();
        parts[at] = new;
        let ty = match &whole.ty {
            _ if is_error(&parts[at]) => Type::Error,
            Type::Tuple(_) => {
                Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect()).merge(&whole.ty).unwrap_or(Type::Error)
            }
            record => record.clone(),
        };
        unless_none(whole, Expr::operator(Operator::MakeTuple, parts, ty, span))
    }

    fn with_entry(&mut self, whole: Expr, key: Expr, rest: &'t [Selector], change: Change) -> Expr {
        let span = change.span;
        let new = self.changed_entry(&whole, key.clone(), rest, change);
        if is_error(&new) || is_error(&key) {
            return Expr::error(span);
        }
        let kind = key.ty.place_kind().filter(|_| !key.ty.is_set());
        let carries = Carries::of(&new.ty);
        let as_layer = kind.zip(carries).map(|(kind, carries)| Type::Layer(kind, carries));
        let ty = match &whole.ty {
            Type::Layer(..) | Type::Text | Type::Unknown => Some(whole.ty.clone()),
            Type::List(_) => whole.ty.merge(&Type::list_of(new.ty.clone())),
            Type::Set(item) if item.is_open() && as_layer.is_some() => as_layer,
            _ => whole.ty.merge(&Type::map_of(key.ty.clone(), new.ty.clone())),
        };
        let ty = ty.unwrap_or(Type::Error);
        let pair_type = Type::Tuple([key.ty.clone(), new.ty.clone()].into());
        let pair = Expr::operator(Operator::MakeTuple, vec![key.clone(), new], pair_type.clone(), span);
        if !matches!(ty, Type::Layer(..)) {
            return Expr::operator(Operator::Replace, vec![whole, pair], ty, span);
        }
        // A layer becomes `(layer - key) | {key: new}`. The pair comes first, so that the layer can be changed in place.
        self.sharing(pair, |checker, pair| {
            let added =
                pair.wrapped(Operator::MakeList, Type::list_of(pair_type)).wrapped(Operator::MakeLayer, ty.clone());
            let rest = checker.binary(Binary::Minus, [Expr { ty, ..whole }, key], span);
            checker.binary(Binary::Union, [rest, added], span)
        })
    }
}
