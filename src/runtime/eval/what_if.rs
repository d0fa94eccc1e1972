//! `with`.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::{Evaluator, Scope};
use crate::base::stop::Result;
use crate::compile::program::{Expr, GlobalId, Update, With};
use crate::data::board::{Bits, Board, Cell};
use crate::data::builtin::SetOperation;
use crate::data::value::{Layer, Value};

/// A trial that changes more places than this is worked out in full.
const MAX_PLACES: usize = 16;

/// What a shortcut knows of a trial, short of its result.
#[derive(Default)]
pub(crate) struct Known {
    pub memos: SmallVec<[(GlobalId, Value); 2]>,
    /// The results of searches that read local names, by their sites.
    pub searches: Vec<(usize, Value)>,
}

impl Known {
    fn is_empty(&self) -> bool {
        self.memos.is_empty() && self.searches.is_empty()
    }
}

/// The result of a `with`'s body as things are. A trial that changes none of the places that were read has it too.
pub(crate) struct FirstRun {
    pub result: Value,
    pub read: Bits,
}

type FewPlaces = SmallVec<[u32; MAX_PLACES]>;

/// A way to answer the trials of one `with` from what is known without it.
pub(crate) trait Shortcut: Send + Sync {
    /// The result of changing these places; or else what is known towards it.
    fn trial(
        &self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        places: &[u32],
        known: &mut Known,
    ) -> Result<Option<Value>>;

    /// For trials that are starts: a number that two starts share only if they have the same result. `None` for a start
    /// that is better worked out by itself.
    fn component_of(&self, _start: Cell) -> Option<u32> {
        None
    }

    /// Some of the places, whose trials between them have every result that the trial of any one has.
    fn representatives(&self, _board: &Board, _places: &Layer) -> Option<Layer> {
        None
    }
}

impl Evaluator<'_> {
    #[inline]
    pub(super) fn what_if(&mut self, with: &With, scope: &Scope) -> Result<Value> {
        let is_by_places = with.update != Update::Set && with.before.ty.place_kind().is_some();
        let Some(site) = with.site.filter(|_| !scope.is_in_rules()) else {
            return self.try_out(with, None, Known::default(), scope);
        };
        let shortcut = self.shortcut(with, scope)?;
        if !is_by_places {
            return self.try_out(with, None, Known::default(), scope);
        }
        self.context.meter.spend(8)?;
        let member = with.value.only_member();
        let value = self.eval(member.unwrap_or(&with.value), scope)?;
        let mut known = Known::default();
        if let Some(places) = few_places_of(&value) {
            if let Some(shortcut) = shortcut
                && let Some(result) = shortcut.trial(self, scope, &places, &mut known)?
            {
                return Ok(result);
            }
            if known.is_empty()
                && let Some(first) = self.first_run(with, site, scope)?
                && !places.iter().any(|&place| first.read.contains(place))
            {
                return Ok(first.result.clone());
            }
        }
        self.try_out(with, member.is_none().then_some(value), known, scope)
    }

    /// The places of a layer, unless they are many. One place need not be made into a layer.
    #[inline]
    pub fn few_places(&mut self, layer: &Expr, scope: &Scope) -> Result<Option<FewPlaces>> {
        Ok(few_places_of(&self.eval(layer.only_member().unwrap_or(layer), scope)?))
    }

    /// It is tried after 8 trials in full, after 64 and so on, each time with as much work as has been done.
    fn first_run<'s>(&mut self, with: &With, site: usize, scope: &Scope<'s>) -> Result<Option<&'s FirstRun>> {
        let site = scope.env.site(self.program, site);
        if site.first_run.get().is_none() {
            let runs = site.runs.fetch_add(1, Ordering::Relaxed);
            if runs >= self.program.tuning.trials_to_trace
                && runs.is_power_of_two()
                && runs.ilog2().is_multiple_of(3)
                && let Some(first) = self.searcher.first_run(self, with, scope, self.context.meter.spent())?
            {
                site.first_run.get_or_init(|| first);
            }
        }
        Ok(site.first_run.get())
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

    /// `value` is that of the `with`, if it has been worked out.
    #[inline(never)]
    fn try_out(&mut self, with: &With, value: Option<Value>, known: Known, scope: &Scope) -> Result<Value> {
        let copying = if known.is_empty() { self.context.grid.board.frame() / 64 } else { 0 };
        self.context.meter.spend(self.program.globals.len() + copying)?;
        let value = value.map_or_else(|| self.eval(&with.value, scope), Ok)?;
        if !known.is_empty() {
            let update = (self.eval(&with.before, scope)?, with.update, value);
            return self.eval(&with.body, &Scope::of(&scope.env.with_update(self.program, with.target, update, known)));
        }
        self.under(with, value, scope, &mut |evaluator, scope| evaluator.eval(&with.body, scope))
    }

    /// Does some work with the change made. `value` is that of the `with`.
    pub(super) fn under(
        &mut self,
        with: &With,
        value: Value,
        scope: &Scope,
        work: &mut dyn FnMut(&mut Self, &Scope) -> Result<Value>,
    ) -> Result<Value> {
        let value = match with.update {
            Update::Set => updated(&Value::None, Update::Set, &value),
            update => updated(self.operand(&with.before, scope)?.get(&self.locals), update, &value),
        };
        let mut overlay = Vec::new();
        if scope.is_in_rules() {
            overlay.extend(scope.overlay.iter().cloned().chain([(with.target, value.clone())]));
        }
        let env = scope.env.with(self.program, with.target, value);
        work(self, &Scope { env: &env, overlay: &overlay, situation: scope.situation })
    }
}

#[inline]
fn few_places_of(value: &Value) -> Option<FewPlaces> {
    let mut places = FewPlaces::new();
    match value.unclipped() {
        Value::Layer(layer) if layer.len() > MAX_PLACES => return None,
        Value::Layer(layer) => layer.places().iter().for_each(|place| places.push(place)),
        member => member.place().into_iter().for_each(|(_, place)| places.push(place)),
    }
    Some(places)
}

/// The result of `=`, `+=` or `-=`. A layer takes only the places that are on the board.
pub(crate) fn updated(before: &Value, update: Update, value: &Value) -> Value {
    let after = match update {
        Update::Set => value.clone(),
        Update::Add => SetOperation::Union.apply(before, value),
        Update::Remove => SetOperation::Difference.apply(before, value),
    };
    if let Value::Layer(layer) = after { layer.overhanging(false).into() } else { after }
}
