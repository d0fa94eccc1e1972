//! `with`.

use super::{Evaluator, Scope};
use crate::board::Board;
use crate::builtin::SetOperation;
use crate::diagnostic::Result;
use crate::program::{GlobalId, Update, With};
use crate::value::{Layer, Value};

/// A way to answer the trials of one `with` from what is known without it.
pub(crate) trait Shortcut: Send + Sync {
    fn trial(&self, evaluator: &mut Evaluator, with: &With, scope: &Scope) -> Result<Trial>;

    /// Some of the places, whose trials between them have every result that the trial of any one has.
    fn representatives(&self, board: &Board, places: &Layer) -> Option<Layer>;
}

pub(crate) enum Trial {
    Answered(Value),
    /// The values of some memos, or of none, as they are under the `with`.
    Knows(Vec<(GlobalId, Value)>),
}

impl Evaluator<'_> {
    #[inline]
    pub(super) fn what_if(&mut self, with: &With, scope: &Scope) -> Result<Value> {
        let Some(shortcut) = self.shortcut(with, scope)? else { return self.try_out(with, Vec::new(), scope) };
        match shortcut.trial(self, with, scope)? {
            Trial::Answered(value) => Ok(value),
            Trial::Knows(known) => self.try_out(with, known, scope),
        }
    }

    #[inline]
    pub(super) fn shortcut<'s>(&mut self, with: &With, scope: &Scope<'s>) -> Result<Option<&'s dyn Shortcut>> {
        let Some(site) = with.site.filter(|_| !scope.is_in_rules()) else { return Ok(None) };
        let site = &scope.env.site(self.program, site).shortcut;
        if let Some(shortcut) = site.get() {
            return Ok(shortcut.as_deref());
        }
        let shortcut = self.searcher.shortcut(self, with, scope)?;
        Ok(site.get_or_init(|| shortcut).as_deref())
    }

    #[inline(never)]
    fn try_out(&mut self, with: &With, known: Vec<(GlobalId, Value)>, scope: &Scope) -> Result<Value> {
        self.context.meter.spend(self.program.globals.len() + self.context.grid.board.frame() / 64)?;
        let value = self.eval(&with.value, scope)?;
        let value = match with.update {
            Update::Set => value,
            update => updated(&self.eval(&with.before, scope)?, update, value),
        };
        let mut overlay = Vec::new();
        if scope.is_in_rules() {
            overlay.extend(scope.overlay.iter().cloned().chain([(with.target, value.clone())]));
        }
        let env = scope.env.with(self.program, (with.target, value), known);
        self.eval(&with.body, &Scope { env: &env, overlay: &overlay, situation: scope.situation })
    }
}

pub(crate) fn updated(before: &Value, update: Update, value: Value) -> Value {
    match update {
        Update::Set => value,
        Update::Add => SetOperation::Union.apply(before, &value),
        Update::Remove => SetOperation::Difference.apply(before, &value),
    }
}
