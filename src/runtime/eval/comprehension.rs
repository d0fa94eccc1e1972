//! Comprehensions as the tree walker runs them: one round after another, into a list or straight into a fold.

use super::{Evaluator, Scope};
use crate::base::stop::Result;
use crate::compile::program::{Clause, Comprehension, Pattern};
use crate::data::builtin::Fold;
use crate::data::value::Value;

/// The value that each clause gave its names.
type Round<'c> = Vec<(&'c Pattern, Value)>;
/// Is called in each round, and says whether that is enough.
type Visit<'v, 'c, E> = &'v mut dyn FnMut(&mut E, &Round<'c>) -> Result<bool>;

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn collect(&mut self, Comprehension { clauses, item }: &Comprehension, scope: &Scope) -> Result<Value> {
        let mut items = Vec::new();
        self.rounds(clauses, scope, &mut |this, _| {
            items.push(this.eval(item, scope)?);
            Ok(false)
        })?;
        Ok(Value::list(items))
    }

    pub(super) fn fold(&mut self, fold: Fold, each: &Comprehension, scope: &Scope) -> Result<Value> {
        let mut total = fold.start();
        self.rounds(&each.clauses, scope, &mut |this, _| total.add(this.eval(&each.item, scope)?))?;
        total.finish()
    }

    /// Binds the names of each round in turn, until `visit` says that is enough. Returns whether it has.
    pub fn rounds<'c>(&mut self, clauses: &'c [Clause], scope: &Scope, visit: Visit<'_, 'c, Self>) -> Result<bool> {
        self.later_rounds(clauses, scope, &mut Vec::new(), visit)
    }

    fn later_rounds<'c>(
        &mut self,
        clauses: &'c [Clause],
        scope: &Scope,
        round: &mut Round<'c>,
        visit: Visit<'_, 'c, Self>,
    ) -> Result<bool> {
        let (names, values) = match clauses.first() {
            None => return visit(self, round),
            Some(Clause::If(test)) => {
                return Ok(self.condition(test, scope)? && self.later_rounds(&clauses[1..], scope, round, visit)?);
            }
            Some(Clause::For(names, source)) => (names, self.eval(source, scope)?),
            Some(Clause::Let(names, value)) => (names, Value::tuple(vec![self.eval(value, scope)?])),
        };
        for value in values.items() {
            self.context.meter.spend(2)?;
            self.bind(names, value.clone());
            round.push((names, value));
            if self.later_rounds(&clauses[1..], scope, round, visit)? {
                return Ok(true);
            }
            round.pop();
        }
        Ok(false)
    }
}
