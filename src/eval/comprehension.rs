//! Comprehensions, stored as a list or fed straight into a fold.

use super::{Evaluator, Scope};
use crate::builtin::Fold;
use crate::diagnostic::Result;
use crate::program::{Clause, Comprehension, Expr, ExprKind, Pattern, With};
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
        let take = &mut |item: Value| total.add(item);
        match (comprehension.clauses.split_first(), only_tried(comprehension)) {
            // Repeats make no difference to the least or the greatest, so trials that are alike can be left out.
            (Some((Clause::For(names, source), inner)), Some(with)) if matches!(fold, Fold::Min | Fold::Max) => {
                let mut source = self.eval(source, scope)?;
                if let Value::Layer(places) = &source
                    && let Some(shortcut) = self.shortcut(with, scope)?
                {
                    source = shortcut.representatives(&self.context.grid.board, places).map_or(source, Value::from);
                }
                self.repeat(names, &source, inner, &comprehension.item, scope, take)?
            }
            _ => self.each(&comprehension.clauses, &comprehension.item, scope, take)?,
        };
        total.finish()
    }

    /// Gives each item to `take`. Both return whether no more items are wanted.
    #[inline]
    fn each(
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
                Clause::For(names, source) => {
                    let source = self.eval(source, scope)?;
                    return self.repeat(names, &source, &clauses[index + 1..], item, scope, take);
                }
            }
        }
        take(self.eval(item, scope)?)
    }

    fn repeat(
        &mut self,
        names: &Pattern,
        source: &Value,
        inner: &[Clause],
        item: &Expr,
        scope: &Scope,
        take: &mut impl FnMut(Value) -> Result<bool>,
    ) -> Result<bool> {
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

/// The `with` that changes the place of the only `for`, if nothing else uses that place.
fn only_tried(comprehension: &Comprehension) -> Option<&With> {
    let (name, trial) = match comprehension.clauses.as_slice() {
        [Clause::For(Pattern::Name(name), _)] => (name, &comprehension.item),
        [Clause::For(Pattern::Name(name), _), Clause::Let(best, trial), Clause::If(_)] => {
            (name, Some(trial).filter(|_| matches!(comprehension.item.kind, ExprKind::Local(it) if best.binds(it)))?)
        }
        _ => return None,
    };
    let ExprKind::With(with) = &trial.kind else { return None };
    (with.value.only_member()?.kind == ExprKind::Local(*name)).then_some(with)
}
