//! Costs that are reals or tuples, which the rules turn into ints and the searches' results turn back.

use super::Checker;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compile::program::{ActionKind, Expr, ExprKind, StepName, Target, Update};
use crate::compile::syntax::tree::{Binary, Name};
use crate::data::builtin::Operator;
use crate::data::value::{CostUnit, Type};

/// An int that a search has added up, as the cost that it stands for.
pub(super) fn decoded(total: Expr, unit: CostUnit) -> Expr {
    if unit.ty() == Type::Int { total } else { total.wrapped(Operator::FromCost(unit), unit.ty()) }
}

impl Checker<'_> {
    /// That of the rule set that is being checked.
    pub(super) fn unit(&self) -> CostUnit {
        self.scope.rules().map_or(CostUnit::Int, |rules| self.program[rules].unit)
    }

    /// `cost = value`, `+=` or `-=`.
    pub(super) fn set_cost(&mut self, name: &Name, update: Update, value: Expr) -> Option<ActionKind> {
        let (unit, before) = (self.unit(), Expr::new(ExprKind::Step(StepName::Cost), Type::Int, name.span));
        let (update, value) = match (unit, CostUnit::of(&value.ty), update) {
            (CostUnit::Int, Some(wanted @ (CostUnit::Real | CostUnit::Tuple(_))), _) => {
                self.instances[self.scope.rules()?.index()].wanted.unit = wanted;
                return None;
            }
            (CostUnit::Int, None, _) if matches!(value.ty, Type::Tuple(_)) => {
                let message = format!("a cost that is a tuple has at most {} parts, all ints", CostUnit::MAX_PARTS);
                let error = Diagnostic::new(Code::Type, message).at(value.span);
                (Update::Set, self.fail(error.hint("write it as in `cost = (1, 0)`")))
            }
            (CostUnit::Int | CostUnit::Signed, ..) => self.assigned(name, &before, update, value),
            (_, _, Update::Set) => (update, self.encoded(value)),
            (CostUnit::Tuple(_), _, Update::Remove) => {
                let error = Diagnostic::new(Code::Type, "a cost that is a tuple can be set or added to").at(name.span);
                (Update::Set, self.fail(error.hint("write `cost = (…)`")))
            }
            _ => {
                let (sign, span) = (if update == Update::Add { Binary::Plus } else { Binary::Minus }, value.span);
                let total = self.binary(sign, [decoded(before, unit), value], span);
                (Update::Set, self.encoded(total))
            }
        };
        Some(ActionKind::Assign(Target::Step(StepName::Cost), update, value))
    }

    /// A cost or a time, as an int.
    pub(super) fn encoded(&mut self, cost: Expr) -> Expr {
        let unit = self.unit();
        if matches!(unit, CostUnit::Tuple(_)) && !cost.ty.fits(&unit.ty()) {
            let hint = "another rule's cost is such a tuple, so each must be";
            return self.mismatch(&cost, &unit.ty().with_article(), Some(hint));
        }
        let cost = self.as_type(cost, &unit.ty());
        if unit.ty() == Type::Int { cost } else { cost.wrapped(Operator::ToCost(unit), Type::Int) }
    }
}
