//! Bisection in place of a scan, for a `for` over ascending ints whose `if` runs a search and is proved monotone.

use super::{Evaluator, Scope};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Expr, Pattern, SlotId};
use crate::data::value::{List, SearchId, Value};

/// The proof that a test changes its truth at most once as an int grows.
#[derive(Clone)]
pub(crate) struct Monotone {
    /// Whether it goes from false to true.
    pub is_rising: bool,
    /// If there are any, the proof shows only that the test fails below an int at which it was seen to fail.
    pub watched_bounds: Vec<WatchedBound>,
}

/// The end of a variable's range that blocks a step for having too good a value.
#[derive(Clone, Copy)]
pub(crate) struct WatchedBound {
    pub search: SearchId,
    pub slot: SlotId,
    pub is_upper: bool,
}

/// The address and the place of a test, the serial number of its environment and whether it may watch bounds, with what was proved.
pub(super) type KeptProof = ((usize, Span, usize, bool), Option<Monotone>);

impl Evaluator<'_> {
    /// The members that pass a test, or just the first of them. `None` if they must be tried in turn.
    pub(super) fn bisect(
        &mut self,
        members: &Value,
        names: &Pattern,
        test: &Expr,
        wants_first: bool,
        scope: &Scope,
    ) -> Result<Option<List>> {
        let may_apply = members.len() >= self.program.tuning.members_to_bisect && !scope.is_in_rules();
        let (&Pattern::Name(name), Some(members)) = (names, may_apply.then(|| ascending(members)).flatten()) else {
            return Ok(None);
        };
        let key = (std::ptr::from_ref(test).addr(), test.span, scope.env.serial(), wants_first);
        let proof = match &self.last_proof {
            Some((known, proof)) if *known == key => proof.clone(),
            _ => self.searcher.monotone(self, name, test, wants_first, scope)?,
        };
        self.last_proof = Some((key, proof.clone()));
        let Some(proof) = proof else { return Ok(None) };
        let (is_rising, is_watched) = (proof.is_rising, !proof.watched_bounds.is_empty());
        // Searches inside an outer bisection have bounds to watch too, and helpers would watch none.
        let (outer, pool) = (self.watched_bounds.clone(), self.pool);
        self.watched_bounds.iter_mut().for_each(|bounds| bounds.extend(&proof.watched_bounds));
        self.pool = pool.filter(|_| !is_watched);
        let switch = self.switching_point(&members, names, test, is_rising, scope);
        let is_sound = self.watched_bounds.is_some();
        let has_outer = outer.as_ref().is_none_or(|bounds| !bounds.is_empty());
        (self.watched_bounds, self.pool) = (outer.filter(|_| is_sound || !has_outer), pool);
        let switch = match switch {
            Err(error) if error.is_fatal() => return Err(error),
            Ok(switch) if is_sound => switch,
            // A scan may never come to the member that failed.
            _ => return Ok(None),
        };
        let (start, end) = if is_rising { (switch, members.len()) } else { (0, switch) };
        let end = if wants_first { end.min(start.saturating_add(1)) } else { end };
        let passing = match (members.get(start), members.get(end.wrapping_sub(1))) {
            (Value::Int(first), Value::Int(last)) if members.bounds().is_some() => List::range(first, last),
            _ => List::new((start..end).map(|index| members.get(index)).collect()),
        };
        Ok(Some(passing))
    }

    /// The index of the first member at which the test has this truth, or the length. It gallops from the start, since a
    /// search for a member far beyond the answer may take far longer.
    fn switching_point(
        &mut self,
        members: &List,
        names: &Pattern,
        test: &Expr,
        truth: bool,
        scope: &Scope,
    ) -> Result<u64> {
        const GALLOP: u64 = 8;
        let (mut low, mut high) = (0, members.len());
        let mut guesses = Vec::new();
        self.likely_switch = None;
        while low < high && self.watched_bounds.is_some() {
            // A guess only decides which members are tried, so a wrong one costs three trials and no more.
            if let (Some(value), Some((first, _)), []) = (self.likely_switch, members.bounds(), &guesses[..]) {
                let index = if value > first { value.abs_diff(first) } else { 0 }.min(high - 1);
                guesses = vec![index, index.saturating_sub(1), index + 1];
            }
            let usual =
                if high == members.len() { low.saturating_mul(GALLOP).min(high - 1) } else { low.midpoint(high) };
            let index = guesses.iter().copied().find(|index| (low..high).contains(index)).unwrap_or(usual);
            self.bind(names, members.get(index));
            if self.condition(test, scope)? == truth {
                high = index;
            } else {
                low = index + 1;
            }
        }
        Ok(low)
    }
}

/// The members as a list, if they are ints in ascending order.
fn ascending(members: &Value) -> Option<List> {
    match members {
        Value::List(list) if list.bounds().is_some() => Some(list.clone()),
        _ => {
            let ints: Vec<Value> = members.items().collect();
            (ints.is_sorted() && ints.iter().all(|it| it.int().is_some())).then(|| List::new(ints))
        }
    }
}
