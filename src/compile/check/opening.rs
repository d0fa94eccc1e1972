//! `at start`, whose actions set the state up and are no move.

use super::Checker;
use super::action::Matched;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compile::program::{Action, ActionKind, Expr, MoveLine, RulesId, StepName, Target, Walkers};
use crate::compile::syntax::tree;
use crate::data::value::{Type, Value};

impl<'t> Checker<'t> {
    /// The actions of every `at start`, in the order written, as one line without directions.
    pub(super) fn opening(&mut self, id: RulesId, tree: &'t tree::Rules) -> Option<MoveLine> {
        let head = tree.openings.first()?.0;
        let actions: Vec<Action> = tree.openings.iter().flat_map(|(_, it)| self.actions(it, Matched::Here)).collect();
        let has_one_walker = self.program[id].walkers == Walkers::One;
        for action in Action::flattened(&actions) {
            let (message, hint) = match action.kind {
                ActionKind::Assign(Target::Step(_), ..) | ActionKind::ArriveBefore(_) | ActionKind::WaitUntil(_) => (
                    "`at start` is no move, so it has no cost, direction or label",
                    "add the start's cost to the search's result",
                ),
                ActionKind::Slide | ActionKind::Halt => (
                    "`at start` takes no step",
                    "`jump to` puts the walker somewhere else, and `block` rules the start out",
                ),
                ActionKind::Jump(_) if self.program[id].walkers == Walkers::Each => (
                    "`at start` runs once for all the walkers, so it cannot jump",
                    "start them where they belong with `from each`",
                ),
                _ => {
                    let is_missing = |name| name != StepName::Walkers && !(name == StepName::Here && has_one_walker);
                    let hint = "it sees the variables, the layers, `walkers`, and `here` after a `from` without `each`";
                    action.for_each_expr(&mut |expr| self.refuse_steps(expr, is_missing, "in `at start`", hint));
                    continue;
                }
            };
            self.report(Diagnostic::new(Code::Misplaced, message).at(action.span).hint(hint));
        }
        let targets = Expr::constant(Value::set(Vec::new()), Type::set_of(Type::Direction), head);
        Some(MoveLine {
            head,
            targets,
            goes_to_cells: false,
            moves_all: false,
            is_opening: true,
            is_per_walker: true,
            actions,
        })
    }
}
