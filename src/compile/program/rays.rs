//! Recognises a `move to` whose targets are the cells of rays from `here`. `compiled/steps/rays.rs` sweeps those.

use super::{Clause, Expr, ExprKind, Pattern, Program, RuleSet, StepName};
use crate::base::plan::Plan;
use crate::data::builtin::{Id, Operator};
use crate::data::value::Value;

/// The parts of such targets. None of them depends on where the walker stands.
pub(crate) struct SweptRays<'e> {
    /// One direction, or some.
    pub directions: &'e Expr,
    pub obstacles: Option<&'e Expr>,
    /// The count of a `take`.
    pub length: Option<&'e Expr>,
}

impl Program {
    /// The rays of a `move` line, if they may be swept.
    pub fn swept_rays<'e>(&self, rules: &'e RuleSet, line: usize) -> Option<SweptRays<'e>> {
        let applies = self.tuning.plans.has(Plan::SweptRays) && !self.shape.is_endless && !self.shape.wraps;
        let line =
            Some(&rules.lines[line]).filter(|line| applies && line.goes_to_cells && self.ignores_origin(rules))?;
        let cells = line.targets.operand_of(Operator::ToSet)?;
        let (ray, turning) = match &cells.kind {
            ExprKind::Comprehension(each) => match &each.clauses[..] {
                [Clause::For(Pattern::Name(direction), directions), Clause::For(Pattern::Name(cell), ray)]
                    if each.item.kind == ExprKind::Local(*cell) =>
                {
                    (ray, Some((*direction, directions)))
                }
                _ => return None,
            },
            _ => (cells, None),
        };
        let (ray, length) = ray.arguments_of(Id::Take).map_or((ray, None), |take| (&take[0], Some(&take[1])));
        let [start, direction, obstacles @ ..] = ray.arguments_of(Id::Ray)? else { return None };
        let directions = match turning {
            Some((name, directions)) => (direction.kind == ExprKind::Local(name)).then_some(directions)?,
            None => direction,
        };
        // With no directions, the rest is never worked out, and so it must not be able to fail.
        let is_name = |expr: &Expr| matches!(expr.kind, ExprKind::Const(_) | ExprKind::State(..));
        let is_given = |expr: &Expr| matches!(expr.kind, ExprKind::Global(id) if self[id].formula().is_none());
        let has_directions = turning.is_none() || matches!(&directions.kind, ExprKind::Builtin(_, of) if of.is_empty());
        let is_safe = |expr: &Expr| has_directions || is_name(expr) || is_given(expr);
        let is_shared = |expr: &Expr| Some(self.reads(expr)).is_some_and(|it| !it.any_step() && it.locals.is_empty());
        let are_shared = is_shared(directions) && obstacles.iter().chain(length).all(|it| is_shared(it) && is_safe(it));
        let is_short =
            |it: &Expr| matches!(it.kind, ExprKind::Const(Value::Int(int)) if int < self.tuning.length_to_sweep);
        (start.is_step(StepName::Here) && are_shared && !length.is_some_and(is_short)).then(|| SweptRays {
            directions,
            obstacles: obstacles.first(),
            length,
        })
    }
}
