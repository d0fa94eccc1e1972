//! Actions.

use super::names::{Hiding, Meaning};
use super::part::Change;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, Influence, SlotId, StepName, Target, Update};
use crate::compile::syntax::tree::{self, ActionKind as Tree, Name};
use crate::data::builtin::Operator;
use crate::data::value::{Carries, CostUnit, PlaceKind, Type};

/// The cell that a rule is about.
#[derive(Clone, Copy)]
pub(super) enum Matched {
    Next,
    Here,
}

impl Matched {
    /// Where a layer of this kind is tested, and by default changed.
    pub fn place(self, kind: PlaceKind, span: Span) -> Expr {
        let name = match (kind, self) {
            (PlaceKind::Edge, _) => StepName::Crossed,
            (_, Self::Next) => StepName::Next,
            (_, Self::Here) => StepName::Here,
        };
        Expr::new(ExprKind::Step(name), kind.ty(), span)
    }
}

/// The actions that have been written so far, and the place of the one in the file that they now stand for.
pub(super) struct Written {
    pub actions: Vec<Action>,
    pub span: Span,
}

impl Written {
    pub fn at(span: Span) -> Self {
        Self { actions: Vec::new(), span }
    }

    pub fn push(&mut self, kind: ActionKind) {
        self.actions.push(Action { kind, span: self.span });
    }
}

impl<'t> Checker<'t> {
    pub(super) fn actions(&mut self, actions: &'t [tree::Action], matched: Matched) -> Vec<Action> {
        self.in_block(|checker| {
            let mut out = Written::at(Span::default());
            for tree in actions {
                out.span = tree.span;
                checker.deeper(tree.span, |checker| {
                    if let Some(kind) = checker.action(tree, matched, &mut out) {
                        out.push(kind);
                    }
                    Expr::error(tree.span)
                });
            }
            out.actions
        })
    }

    /// Gives the one action that stands for this one. Where that takes several, they go to `out` instead.
    fn action(&mut self, tree: &'t tree::Action, matched: Matched, out: &mut Written) -> Option<ActionKind> {
        Some(match &tree.kind {
            Tree::Block => ActionKind::Require(Expr::constant(false, Type::Bool, tree.span)),
            Tree::Require(condition) => ActionKind::Require(self.condition(condition)),
            Tree::Assign(name, path, update, value) => {
                let value = self.expr(value);
                if name.text == "cost" && path.is_empty() {
                    return self.set_cost(name, *update, value);
                }
                let (target, before) = self.target(name)?;
                if !path.is_empty() {
                    return self.assign_part(
                        name,
                        (target, before),
                        path,
                        Change { update: *update, value, span: tree.span },
                        out,
                    );
                }
                let (update, value) = self.assigned(name, &before, *update, value);
                ActionKind::Assign(target, update, value)
            }
            Tree::Call(name, arguments) => {
                self.call_action(name, arguments, matched, out);
                return None;
            }
            Tree::Shift(shift) => {
                self.shift(shift, matched, out);
                return None;
            }
            Tree::Put(tree::Thing { name, value }, at) => {
                let value = value.as_ref().map(|value| self.expr(value));
                let (slot, layer, at) = self.layer_change(name, at.as_ref(), matched)?;
                let value = match (layer.ty.carried(), value) {
                    (Some(carried), Some(value)) => Some(self.as_type(value, &carried)),
                    (Some(carried), None) => {
                        let message =
                            format!("`{}` is a valued layer, so `put` needs {}", name.text, carried.with_article());
                        let hint = self.why_put_needs_a_value(name);
                        Some(self.fail(Diagnostic::new(Code::Type, message).at(name.span).hint(hint)))
                    }
                    (None, _) => None,
                };
                ActionKind::Put { slot, at, value }
            }
            Tree::Remove(name, at) => {
                let (slot, _, at) = self.layer_change(name, at.as_ref(), matched)?;
                ActionKind::Remove { slot, at }
            }
            Tree::Jump(cells) => {
                let cells = self.expr(cells);
                ActionKind::Jump(self.as_layer(cells, PlaceKind::Cell))
            }
            Tree::Slide => ActionKind::Slide,
            Tree::Halt => ActionKind::Halt,
            Tree::ArriveBefore(time) => ActionKind::ArriveBefore(self.time(time)),
            Tree::WaitUntil(time) => ActionKind::WaitUntil(self.time(time)),
            Tree::For(names, source, body) => self.in_block(|checker| {
                let (names, source) = checker.each_of(names, source, Hiding::Allowed);
                ActionKind::For(names, source, checker.loop_body(body, matched))
            }),
            Tree::While(condition, body) => ActionKind::While(self.condition(condition), self.loop_body(body, matched)),
            Tree::Choose(names, source) => {
                let (names, source) = self.each_of(names, source, Hiding::Refused);
                ActionKind::Choose(names, source)
            }
            Tree::Let(names, value) => {
                let value = self.expr(value);
                ActionKind::Let(self.bind(names, &value.ty, Hiding::Refused), value)
            }
            Tree::If(condition, then, otherwise) => {
                ActionKind::If(self.condition(condition), self.actions(then, matched), self.actions(otherwise, matched))
            }
        })
    }

    /// `name[i] = value` and the like. On a valued layer, that is a `put`.
    fn assign_part(
        &mut self,
        name: &Name,
        (target, before): (Target, Expr),
        path: &'t [tree::Selector],
        change: Change,
        out: &mut Written,
    ) -> Option<ActionKind> {
        if let (Target::Slot(slot), Type::Layer(kind, _), [tree::Selector::Index(place), rest @ ..]) =
            (target, &before.ty, path)
        {
            let place = self.expr(place);
            let place = self.held(place, out);
            let value = self.changed_entry(&before, place.clone(), rest, change);
            let at = if is_error(&value) { value.clone() } else { self.as_layer(place, *kind) };
            return Some(ActionKind::Put { slot, at, value: Some(value) });
        }
        let value = self.changed(before.clone(), path, change);
        if name.text == "cost" {
            return self.set_cost(name, Update::Set, value);
        }
        let (update, value) = self.assigned(name, &before, Update::Set, value);
        Some(ActionKind::Assign(target, update, value))
    }

    /// A thing may have values only because several symbols share its line, which the file's author need not know.
    fn why_put_needs_a_value(&self, name: &Name) -> String {
        let lines = self.file.legends.iter().flat_map(|legend| &legend.0.items);
        let mut things = lines.flat_map(|line| &line.things).filter(|thing| thing.name.text == name.text).peekable();
        match things.peek().is_some() && things.all(|thing| thing.value.is_none()) {
            true => format!(
                "several symbols share a legend line of `{0}`, so each gives it its own value; \
                 give each symbol a line of its own to make it plain, or write `put {0}(0)`, or move one with `shift {0}`",
                name.text
            ),
            false => format!("write `put {0}(value)`, or move one with its value by `shift {0}`", name.text),
        }
    }

    fn time(&mut self, tree: &'t tree::Expr) -> Expr {
        let time = self.expr(tree);
        // Before the rules' costs are known to be reals, a time may be one already.
        if let (Type::Real, CostUnit::Int, Some(rules)) = (&time.ty, self.unit(), self.scope.rules()) {
            self.instances[rules.index()].wanted.unit = CostUnit::Real;
            return Expr::error(time.span);
        }
        self.encoded(time)
    }

    fn loop_body(&mut self, body: &'t [tree::Action], matched: Matched) -> Vec<Action> {
        let body = self.actions(body, matched);
        let leaves = |action: &&Action| matches!(action.kind.influence(), Some(Influence::Branches | Influence::Halts));
        for action in Action::flattened(&body).into_iter().filter(leaves) {
            let error =
                Diagnostic::new(Code::Misplaced, "a loop cannot hold `choose`, `jump to` or `halt`").at(action.span);
            self.report(error.hint("move it before or after the loop"));
        }
        body
    }

    /// What an action changes, and its value before the change.
    fn target(&mut self, name: &Name) -> Option<(Target, Expr)> {
        let meaning = self.lookup(&name.text).map(|(meaning, _)| meaning);
        let before = match meaning {
            Some(Meaning::Template(_) | Meaning::Builtin(_) | Meaning::Procedure(_)) => {
                Expr { ty: Type::Unknown, ..Expr::error(name.span) }
            }
            _ => self.name(&name.text, name.span),
        };
        let hint = match (&before.kind, meaning) {
            _ if is_error(&before) => return None,
            (ExprKind::State(slot, _), _)
                if self.scope.rules().is_some_and(|it| self.program[it].clock == Some(*slot)) =>
            {
                "`time` is the total so far; change `cost`, or write `wait until`"
            }
            (ExprKind::State(slot, _), _) => return Some((Target::Slot(*slot), before)),
            (ExprKind::Step(step @ (StepName::Cost | StepName::Dir | StepName::Label)), _) => {
                return Some((Target::Step(*step), before));
            }
            (ExprKind::Local(_), _) if matches!(before.ty, Type::Layer(..)) => {
                "this name holds the layer's cells as they were; an action changes a layer by the layer's own name"
            }
            (ExprKind::Global(_) | ExprKind::Local(_), Some(Meaning::Formula(_) | Meaning::Local(..))) => {
                "a `let` is a formula; what changes from step to step is a `var`"
            }
            (ExprKind::Step(_), _) => "to end the step somewhere else, write `jump to`",
            (_, Some(Meaning::Builtin(_))) => "declare a copy with `let` outside the rules, and change that",
            _ => "rules can change a `var`, a layer of the legend or of a top-level `let`, `cost`, `dir` and `label`",
        };
        self.report(
            Diagnostic::new(Code::CannotChange, format!("rules cannot change `{}`", name.text))
                .at(name.span)
                .hint(hint),
        );
        None
    }

    /// The slot of a layer that an action changes, and the expression that reads it.
    pub(super) fn changing_layer(&mut self, name: &Name) -> Option<(SlotId, Expr)> {
        let (target, layer) = self.target(name)?;
        let (Target::Slot(slot), Type::Layer(..)) = (target, &layer.ty) else {
            let hint = format!("`put`, `remove` and `shift` change layers; write `{0} += …` or `{0} -= …`", name.text);
            self.mismatch(&layer, "a layer", Some(&hint));
            return None;
        };
        Some((slot, layer))
    }

    /// The layer of a `put` or a `remove`, and the places as a layer.
    fn layer_change(
        &mut self,
        name: &Name,
        at: Option<&'t tree::Expr>,
        matched: Matched,
    ) -> Option<(SlotId, Expr, Expr)> {
        let (changing, at) = (self.changing_layer(name), at.map(|at| self.expr(at)));
        let (slot, layer) = changing?;
        let kind = layer.ty.place_kind()?;
        let by_default =
            || matched.place(kind, name.span).wrapped(Operator::ToSet, Type::Layer(kind, Carries::Nothing));
        Some((slot, layer, at.map_or_else(by_default, |at| self.as_layer(at, kind))))
    }
}
