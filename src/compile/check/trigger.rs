//! Turns a rule's trigger and its `if` into one condition.

use super::action::Matched;
use super::convert::widen;
use super::names::{Hiding, Meaning};
use super::{Checker, is_error};
use crate::compile::program::{Expr, ExprKind, LocalId, Logic, Rule};
use crate::compile::syntax::tree::{self, Binary, Trigger};
use crate::data::board::Direction;
use crate::data::builtin::Operator;
use crate::data::value::{PlaceKind, Type};

impl<'t> Checker<'t> {
    pub(super) fn rule(&mut self, tree: &'t tree::Rule) -> Rule {
        let (trigger, matched) = match &tree.trigger {
            Trigger::Step => (None, Matched::Next),
            Trigger::Enter(trigger) => (Some(trigger), Matched::Next),
            Trigger::Leave(trigger) => (Some(trigger), Matched::Here),
        };
        let mut named: Vec<(&'t tree::Expr, Vec<Expr>)> = Vec::new();
        let mut tests = Vec::new();
        for alternative in trigger.map(alternatives).unwrap_or_default() {
            let (layer, binding) = self.trigger_layer(alternative);
            let place = matched.place(layer.ty.place_kind().unwrap_or(PlaceKind::Cell), alternative.span);
            if let Some(binding) = binding {
                let ty = layer.ty.carried().unwrap_or(Type::Error);
                let value = Expr::operator(Operator::ValueAt, vec![place.clone(), layer.clone()], ty, binding.span);
                match named.iter_mut().find(|(known, _)| known.name() == binding.name()) {
                    Some((_, values)) => values.push(value),
                    None => named.push((binding, vec![value])),
                }
            }
            tests.push(Expr::operator(Operator::In, vec![place, layer], Type::Bool, alternative.span));
        }
        let bindings = named.into_iter().map(|(name, values)| self.trigger_binding(name, values)).collect();
        let matches = tests.into_iter().reduce(|a, b| Expr::condition(Logic::Or, vec![a, b], tree.span));
        let guard = tree.guard.as_ref().map(|guard| self.condition(guard));
        let condition =
            matches.into_iter().chain(guard).reduce(|a, b| Expr::condition(Logic::And, vec![a, b], tree.span));
        Rule {
            head: tree.span,
            is_for_every_step: trigger.is_none(),
            is_per_walker: true,
            bindings,
            condition: condition.unwrap_or_else(|| Expr::constant(true, Type::Bool, tree.span)),
            actions: self.actions(&tree.actions, matched),
        }
    }

    /// One alternative of a trigger, and the name that it gives to the value found there.
    fn trigger_layer(&mut self, tree: &'t tree::Expr) -> (Expr, Option<&'t tree::Expr>) {
        let is_function = |callee: &tree::Expr| {
            matches!(
                self.lookup(callee.name().unwrap_or_default()),
                Some((Meaning::Template(_) | Meaning::Builtin(_), _))
            )
        };
        // A file may use a diagonal's name for the value, as long as the layer has no directions.
        let carries_directions = |callee: &tree::Expr| matches!(self.lookup(callee.name().unwrap_or_default()), Some((Meaning::Global(id), _)) if self.program[id].ty.carried() == Some(Type::Direction));
        let is_slanted = matches!(&tree.kind, tree::ExprKind::Call(callee, _) if carries_directions(callee));
        let is_direction = |name: &str| Direction::named(name).is_some() || is_slanted && Direction::is_name(name);
        let is_named_value = |name: &str| matches!(self.lookup(name), Some((Meaning::Enum(..), _)));
        let is_new_name =
            |argument: &tree::Expr| argument.name().is_some_and(|name| !is_direction(name) && !is_named_value(name));
        let (tree, binding) = match &tree.kind {
            tree::ExprKind::Call(callee, arguments)
                if !is_function(callee) && arguments.len() == 1 && is_new_name(&arguments[0]) =>
            {
                (&**callee, arguments.first())
            }
            _ => (tree, None),
        };
        let found = self.expr(tree);
        let layer = widen(found.clone());
        if !matches!(layer.ty, Type::Layer(..)) && !layer.ty.fits(&Type::CELLS) {
            let hint = (found.ty == Type::Bool).then_some("a rule for a condition is `step if condition -> …`");
            return (self.mismatch(&found, "a layer", hint), binding);
        }
        if binding.is_some() && !is_error(&layer) && self.carried_by(&layer).is_none() {
            return (Expr::error(layer.span), binding);
        }
        (layer, binding)
    }

    /// Where several alternatives give one name, it takes the first value that is there.
    fn trigger_binding(&mut self, name: &'t tree::Expr, mut values: Vec<Expr>) -> (LocalId, Expr) {
        let ty = self.agree(&mut values, "the values under one name", false);
        let first_found = |a, b| Expr::new(ExprKind::Logic(Logic::Otherwise, vec![a, b]), ty.clone(), name.span);
        let value = values.into_iter().reduce(first_found).unwrap_or_else(|| Expr::error(name.span));
        (self.declare_local(name.name().unwrap_or_default(), name.span, ty, Hiding::Refused), value)
    }
}

/// The operands of the outermost `|`s.
fn alternatives(mut trigger: &tree::Expr) -> Vec<&tree::Expr> {
    let mut later = Vec::new();
    while let tree::ExprKind::Binary(Binary::Union, sides) = &trigger.kind {
        later.extend(alternatives(&sides[1]).into_iter().rev());
        trigger = &sides[0];
    }
    [trigger].into_iter().chain(later.into_iter().rev()).collect()
}
