//! What a rule set's steps read, whatever the board.

use smallvec::SmallVec;

use super::look::{Look, Place};
use crate::compile::program::{ActionKind, Definition, Expr, ExprKind, Program, RuleSet, StepName, Target};
use crate::data::builtin::{Arithmetic, Operator};
use crate::data::value::{PlaceKind, Type};

pub(crate) struct ReadSet<'p> {
    pub fixed_layers: Vec<FixedLayer<'p>>,
    /// The other values that stay the same throughout a search.
    pub constants: Vec<&'p Expr>,
    /// Whether a step depends on the board through the fixed layers and the changing layers alone.
    /// Then what is learned about it holds on every board on which the constants are the same.
    pub is_portable: bool,
}

/// A layer that stays the same throughout a search, and that steps look at.
pub(crate) struct FixedLayer<'p> {
    pub layer: &'p Expr,
    /// Whether its values are read as more than [`Timer`]s.
    pub wants_value: bool,
    pub is_timer: bool,
    /// Whether it is looked at anywhere but at `next`.
    pub is_read_elsewhere: bool,
}

/// A time that is a fixed layer's value at `next`, plus an int that does not depend on it. Times differ from cell to cell far more than things do, so
/// they are better looked up than sorted into classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timer {
    pub fixed_layer: usize,
    pub plus: i32,
}

impl FixedLayer<'_> {
    pub fn is_on_edges(&self) -> bool {
        self.layer.ty.place_kind() == Some(PlaceKind::Edge)
    }
}

impl<'p> ReadSet<'p> {
    pub fn of(program: &'p Program, rules: &'p RuleSet) -> Self {
        let mut read_set = Self { fixed_layers: Vec::new(), constants: Vec::new(), is_portable: true };
        rules.choosing_exprs().for_each(|expr| read_set.visit(program, expr));
        for action in rules.actions() {
            if let ActionKind::ArriveBefore(time) | ActionKind::WaitUntil(time) = &action.kind
                && let Some((look, addend)) = as_timer(time).filter(|(look, _)| is_fixed(program, look.layer))
            {
                read_set.add_fixed_layer(&Look { wants_value: false, ..look }).is_timer = true;
                addend.into_iter().for_each(|(_, addend)| read_set.visit(program, addend));
                continue;
            }
            // A probe skips the label, and takes the place of a change without working it out.
            if !matches!(action.kind, ActionKind::Assign(Target::Step(StepName::Label), ..)) {
                action.for_each_expr(&mut |expr| match expr.only_member().and_then(Place::of) {
                    Some(place) => place.operand().into_iter().for_each(|operand| read_set.visit(program, operand)),
                    None => read_set.visit(program, expr),
                });
            }
        }
        read_set
    }

    /// The fixed layer that answers a look. A look inside a helper that was not written out may ask more than it covers.
    pub(super) fn fixed_layer_for(&self, look: &Look) -> Option<usize> {
        let covers = |fixed_layer: &FixedLayer| {
            (fixed_layer.wants_value || fixed_layer.is_timer || !look.wants_value)
                && (fixed_layer.is_read_elsewhere || look.is_at_next())
        };
        self.fixed_layer(look.layer).filter(|&index| covers(&self.fixed_layers[index]))
    }

    /// The fixed layer that a time is read from, the look at it, and what is added.
    pub(super) fn timer<'e>(&self, time: &'e Expr) -> Option<(usize, Look<'e>, Addend<'e>)> {
        let (look, addend) = as_timer(time)?;
        Some((self.fixed_layer(look.layer)?, look, addend))
    }

    fn fixed_layer(&self, layer: &Expr) -> Option<usize> {
        let is_twin = |fixed_layer: &FixedLayer| match (layer.memo, &layer.kind) {
            (Some(memo), _) => fixed_layer.layer.memo == Some(memo),
            (None, kind) => matches!(kind, ExprKind::Global(_)) && fixed_layer.layer == layer,
        };
        self.fixed_layers.iter().position(is_twin)
    }

    fn visit(&mut self, program: &Program, expr: &'p Expr) {
        if let Some(look) = Look::of(expr) {
            look.place.operand().into_iter().for_each(|operand| self.visit(program, operand));
            if is_fixed(program, look.layer) {
                self.add_fixed_layer(&look);
                return;
            } else if matches!(look.layer.kind, ExprKind::State(..)) {
                return;
            }
        }
        let is_of_board = expr.ty.any(&mut |ty: &Type| ty.place_kind().is_some());
        if is_fixed(program, expr) {
            self.is_portable &= !is_of_board;
            return self.constants.push(expr);
        }
        let is_opaque = expr.is_opaque()
            || matches!(expr.kind, ExprKind::Global(_) | ExprKind::Call(..) | ExprKind::With(_) | ExprKind::Search(_));
        let is_unkept = matches!(&expr.kind, ExprKind::Builtin(_, arguments) if arguments.is_empty());
        self.is_portable &= !(is_of_board || is_opaque || is_unkept);
        if !is_opaque {
            expr.for_each_child(&mut |child| self.visit(program, child));
        }
    }

    fn add_fixed_layer(&mut self, look: &Look<'p>) -> &mut FixedLayer<'p> {
        let index = self.fixed_layer(look.layer).unwrap_or_else(|| {
            self.fixed_layers.push(FixedLayer {
                layer: look.layer,
                wants_value: false,
                is_timer: false,
                is_read_elsewhere: false,
            });
            self.fixed_layers.len() - 1
        });
        self.fixed_layers[index].wants_value |= look.wants_value;
        self.fixed_layers[index].is_read_elsewhere |= !look.is_at_next();
        &mut self.fixed_layers[index]
    }
}

/// What is added to a time, each part with its sign.
type Addend<'e> = SmallVec<[(i64, &'e Expr); 2]>;

/// Takes a sum apart into a value at `next`, and the rest.
fn as_timer<'e>(time: &'e Expr) -> Option<(Look<'e>, Addend<'e>)> {
    let with = |(look, mut addend): (Look<'e>, Addend<'e>), part| {
        addend.push(part);
        (look, addend)
    };
    match &time.kind {
        ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add), sides) => {
            [0, 1].into_iter().find_map(|side| Some(with(as_timer(&sides[side])?, (1, &sides[1 - side]))))
        }
        ExprKind::Operator(Operator::Arithmetic(Arithmetic::Subtract), sides) => {
            Some(with(as_timer(&sides[0])?, (-1, &sides[1])))
        }
        _ => Some((Look::of(time).filter(Look::is_at_next)?, Addend::new())),
    }
}

/// Rewriting gives a memo to whatever is worth keeping, so what has none and is not a plain global may vary.
pub(crate) fn is_fixed(program: &Program, expr: &Expr) -> bool {
    expr.memo.is_some()
        || matches!(expr.kind, ExprKind::Global(id) if !matches!(program[id].definition, Definition::RuleFormula(_)))
}
