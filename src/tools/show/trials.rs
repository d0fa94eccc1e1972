//! Finds the round of a comprehension that gave a fold its result, and gathers the evidence for that round.

use super::gather::{Found, Gatherer};
use crate::base::stop::Result;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind};
use crate::data::builtin::Fold;
use crate::data::value::Value;
use crate::runtime::eval::Scope;
use crate::tools::picture::Mark;

impl Gatherer<'_, '_> {
    /// `whole` is the fold, or the comprehension itself if there is none.
    pub(super) fn trials(
        &mut self,
        fold: Option<Fold>,
        whole: &Expr,
        each: &Comprehension,
        scope: &Scope,
    ) -> Result<Found> {
        let mut parts: Vec<&Expr> =
            each.clauses.iter().map(|(Clause::For(_, it) | Clause::If(it) | Clause::Let(_, it))| it).collect();
        parts.push(&each.item);
        let (program, searches) = (self.program(), parts.iter().any(|part| self.searches(part)));
        let picks_one =
            matches!(fold, Some(Fold::Min | Fold::Max | Fold::Any | Fold::All | Fold::First | Fold::Last | Fold::Only));
        if !searches && !(self.bears_on_answer(whole) && (picks_one || fold == Some(Fold::Count))) {
            return Ok(None);
        }
        let (result, mut chosen, mut counted) = (self.value(whole, scope)?, None, Vec::new());
        self.stage.evaluator.rounds(&each.clauses, scope, &mut |evaluator, round| {
            let item = evaluator.eval(&each.item, scope)?;
            let is_it = match fold {
                Some(Fold::Any | Fold::All) => item == Value::Bool(fold == Some(Fold::Any)),
                _ => !picks_one || item.same(&result),
            };
            if is_it && chosen.is_none() {
                chosen = Some(round.clone());
            }
            if fold == Some(Fold::Count) {
                let place = [&item, &round[0].1].into_iter().find(|it| it.place().is_some());
                counted.extend(place.filter(|&it| counted.last() != Some(it)).cloned());
            }
            Ok(is_it && fold != Some(Fold::Count))
        })?;
        let Some(round) = chosen else {
            let outer = program.reads(whole).locals;
            let is_fixed = |part: &&Expr| program.reads(part).locals.iter().all(|local| outer.contains(local));
            return self.all(parts.into_iter().take(1).filter(is_fixed), scope);
        };
        round.iter().for_each(|(names, value)| self.stage.evaluator.bind(names, value.clone()));
        let tries = parts.iter().any(|part| part.any(|it| matches!(it.kind, ExprKind::With(_))));
        let is_run_again = |it: &Expr| {
            matches!(it.kind, ExprKind::With(_) | ExprKind::Search(_) | ExprKind::Call(..))
                && !program.reads(it).is_closed()
        };
        let varies = parts[1..].iter().any(|part| part.any(is_run_again));
        // A trial has the evidence for the answer; what it is drawn from would only stand in front of that.
        let found =
            self.all(parts.into_iter().filter(|it| searches && (!tries || !program.reads(it).is_closed())), scope)?;
        match fold {
            Some(Fold::Count) => {
                self.note(found.filter(|_| varies), "This is for the first of those counted.".to_owned());
                self.mark(found, &Value::list(counted), Mark::Counted, "counted", scope)
            }
            _ if !picks_one => {
                self.note(found.filter(|_| varies), "This is for the first item.".to_owned());
                Ok(found)
            }
            _ if tries => Ok(found),
            _ => self.mark(found, &round[0].1, Mark::Chosen, "gives the answer", scope),
        }
    }
}
