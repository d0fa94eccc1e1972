//! Comprehensions, stored as a list or fed straight into a fold.

use super::{Evaluator, Scope};
use crate::builtin::Fold;
use crate::diagnostic::Result;
use crate::program::{Clause, Comprehension, Expr};
use crate::value::Value;

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn collect(&mut self, comprehension: &Comprehension, scope: &Scope) -> Result<Value> {
        let mut items = Vec::new();
        self.each(&comprehension.clauses, &comprehension.item, scope, &mut |item| {
            items.push(item);
            Ok(false)
        })?;
        Ok(Value::list(items))
    }

    pub(super) fn fold(&mut self, fold: Fold, comprehension: &Comprehension, scope: &Scope) -> Result<Value> {
        let mut total = fold.start();
        self.each(&comprehension.clauses, &comprehension.item, scope, &mut |item| total.add(item))?;
        total.finish()
    }

    /// Gives each item to `take`. Both return whether no more items are wanted.
    #[inline]
    pub fn each(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        scope: &Scope,
        take: &mut impl FnMut(Value) -> Result<bool>,
    ) -> Result<bool> {
        for (index, clause) in clauses.iter().enumerate() {
            match clause {
                Clause::If(test) if self.condition(test, scope)? => {}
                Clause::If(_) => return Ok(false),
                Clause::Let(names, value) => {
                    let value = self.eval(value, scope)?;
                    self.bind(names, value);
                }
                Clause::For(..) => return self.repeat(&clauses[index..], item, scope, take),
            }
        }
        take(self.eval(item, scope)?)
    }

    /// The first of the clauses is a `for`.
    fn repeat(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        scope: &Scope,
        take: &mut impl FnMut(Value) -> Result<bool>,
    ) -> Result<bool> {
        let [Clause::For(names, source), inner @ ..] = clauses else { return Ok(false) };
        let source = self.eval(source, scope)?;
        for member in source.items() {
            self.context.meter.spend(1)?;
            self.bind(names, member);
            if self.each(inner, item, scope, take)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
