//! Comprehensions, stored as a list or fed straight into a fold.

use smallvec::SmallVec;

use super::bisection::Wanted;
use super::runner::Runner;
use super::sharing::Pace;
use super::{Evaluator, Scope};
use crate::base::stop::Result;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, Pattern, Program, With};
use crate::data::builtin::{Fold, Id, Operator};
use crate::data::value::{Layer, PlaceKind, Places, Type, Value};
use crate::runtime::machine::valued_layer;

/// Is given each item of a comprehension, and says whether that is enough.
pub(super) trait Take: FnMut(Value) -> Result<bool> + Send {}

impl<F: FnMut(Value) -> Result<bool> + Send> Take for F {}

/// The value that each clause gave its names.
type Round<'c> = Vec<(&'c Pattern, Value)>;
type Visit<'v, 'c, E> = &'v mut dyn FnMut(&mut E, &Round<'c>) -> Result<bool>;

/// What a `for` does with each member.
#[derive(Clone, Copy)]
pub(super) struct Body<'b> {
    pub names: &'b Pattern,
    /// The type of the collection whose members they are.
    pub source: &'b Type,
    pub clauses: &'b [Clause],
    pub item: &'b Expr,
}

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
        if let Some(total) = self.fold_of_early_states(fold, comprehension, scope)? {
            return Ok(total);
        }
        if let Some(total) = self.fold_of_values(fold, comprehension, scope)? {
            return Ok(total);
        }
        let (Comprehension { clauses, item }, mut total) = (comprehension, fold.start());
        let take = &mut |item: Value| total.add(item);
        match (fold, only_tried(comprehension)) {
            (Fold::First | Fold::Min, _)
                if let Some(is_enough) = self.first_by_bisection(fold, comprehension, scope, take)? =>
            {
                is_enough
            }
            (Fold::Count, _) if let Some(count) = self.count_by_planes(clauses, item, scope) => return Ok(count.into()),
            // Repeats make no difference to the least or the greatest, so trials that are alike can be left out.
            (Fold::Min | Fold::Max, Some((outer, place, body, with))) => {
                let (places, has_none) = self.places(outer, place, scope)?;
                // Picking among them takes a pass over the board.
                let are_many = places.len() > self.context.grid.board.frame() / 256;
                let shortcut = if are_many { self.shortcut(with, scope)? } else { None };
                let fewer = shortcut.and_then(|shortcut| shortcut.representatives(&self.context.grid.board, &places));
                self.repeat(&fewer.unwrap_or(places).into(), body, scope, take)?;
                has_none && self.once(Value::None, body, scope, take)?
            }
            _ => self.each(clauses, item, scope, take)?,
        };
        total.finish()
    }

    /// A fold that can stop early, over `states`: it is tried on ever longer beginnings of that list. `None` if the
    /// comprehension is another, or the whole list is at hand.
    fn fold_of_early_states(
        &mut self,
        fold: Fold,
        Comprehension { clauses, item }: &Comprehension,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let [Clause::For(names, source), clauses @ ..] = &clauses[..] else { return Ok(None) };
        if !(self.takes_short_cuts && matches!(fold, Fold::First | Fold::Any | Fold::All)) {
            return Ok(None);
        }
        // The test that a look-up stands for is still among the clauses, so the list itself will do.
        let list = looked_up_list(source).unwrap_or(source);
        let mut wanted = self.program.tuning.first_states;
        while let Some(states) = self.early_states(list, wanted, scope)? {
            let (mut total, body) = (fold.start(), Body { names, source: &source.ty, clauses, item });
            let before = self.context.meter.spent();
            let is_enough = self.repeat(&states, body, scope, &mut |item: Value| total.add(item))?;
            self.note_scan(list, self.context.meter.spent() - before, scope);
            if is_enough || states.len() < wanted as u64 {
                return total.finish().map(Some);
            }
            wanted = 8 * states.len() as usize;
        }
        Ok(None)
    }

    /// `fold(layer[c] for c in places)` with no loop in the evaluator. `None` if the comprehension is another.
    fn fold_of_values(
        &mut self,
        fold: Fold,
        Comprehension { clauses, item }: &Comprehension,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let ([Clause::For(Pattern::Name(name), places)], Some([place, layer])) =
            (&clauses[..], item.operands_of(Operator::ValueAt))
        else {
            return Ok(None);
        };
        let is_named =
            |expr: &Expr| expr.memo.is_some() || matches!(expr.kind, ExprKind::Global(_) | ExprKind::Local(_));
        if !(self.takes_short_cuts
            && scope.situation.is_none()
            && place.kind == ExprKind::Local(*name)
            && is_named(places)
            && !layer.uses(*name))
        {
            return Ok(None);
        }
        let Value::Layer(places) = self.eval(places, scope)? else { return Ok(None) };
        if places.is_empty() {
            return Ok(None);
        }
        let layer = self.eval(layer, scope)?.to_layer(places.kind());
        fold.over_values(&mut self.context, &layer, places.places()).map(Some)
    }

    /// A long `{place: value for …}` as one piece of code. `None` if it is short, or must be interpreted.
    pub(super) fn valued_layer(&mut self, layer: &Expr, each: &Comprehension, scope: &Scope) -> Result<Option<Value>> {
        let Some(Clause::For(_, source)) = each.clauses.first() else { return Ok(None) };
        let is_long = self.takes_short_cuts
            && scope.is_concrete()
            && is_cheap(self.program, source)
            && self.eval(source, scope)?.len() > self.program.tuning.loop_work_to_compile / 2
            && !self.program.reads(layer).searches;
        if is_long { valued_layer(self, scope, layer, each) } else { Ok(None) }
    }

    /// The set of the items, which are cells or edges, and whether one was `none`.
    #[inline(never)]
    pub(super) fn places(&mut self, clauses: &[Clause], item: &Expr, scope: &Scope) -> Result<(Layer, bool)> {
        let kind = if item.ty == Type::Edge { PlaceKind::Edge } else { PlaceKind::Cell };
        if let Some((places, has_none)) = self.places_by_planes(clauses, item, scope) {
            return Ok((Layer::plain(kind, places), has_none));
        }
        let (mut places, mut has_none) = (SmallVec::new(), false);
        self.each(clauses, item, scope, &mut |item: Value| {
            has_none |= item.is_none();
            places.extend(item.place().map(|(_, place)| place));
            Ok(false)
        })?;
        Ok((Layer::plain(kind, Places::from_unsorted(places)), has_none))
    }

    /// Gives each item to `take`. Both return whether no more items are wanted.
    #[inline]
    pub(super) fn each(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        scope: &Scope,
        take: &mut impl Take,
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
                    let (source_type, source) = (&source.ty, self.eval(source, scope)?);
                    if let (Value::List(list), Some([counted])) = (&source, item.arguments_of(Id::Count))
                        && index + 1 == clauses.len()
                        && matches!((names, &counted.kind), (Pattern::Name(name), ExprKind::Local(local)) if name == local)
                        && let Some(sizes) = list.sizes().filter(|_| self.takes_short_cuts)
                    {
                        self.context.meter.spend(sizes.len() / 4)?;
                        return sizes
                            .iter()
                            .try_fold(false, |enough, &size| Ok(enough || take(Value::Int(size.into()))?));
                    }
                    let body = Body { names, source: source_type, clauses: &clauses[index + 1..], item };
                    if let Some((passing, body)) = self.bisect(&source, body, Wanted::All, scope)? {
                        return self.repeat(&passing, body, scope, take);
                    }
                    let (source, clauses) = self.sifted(source, names, &clauses[index + 1..], scope);
                    return self.repeat(&source, Body { names, source: source_type, clauses, item }, scope, take);
                }
            }
        }
        take(self.eval(item, scope)?)
    }

    /// Binds the names of each round in turn, as written and with no short cut, until `visit` says that is enough.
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
            self.context.meter.spend(4)?;
            self.bind(names, value.clone());
            round.push((names, value));
            if self.later_rounds(&clauses[1..], scope, round, visit)? {
                return Ok(true);
            }
            round.pop();
        }
        Ok(false)
    }

    pub(super) fn repeat(&mut self, source: &Value, body: Body, scope: &Scope, take: &mut impl Take) -> Result<bool> {
        let (mut members, mut pace) = (source.items(), Pace::new(&self.context.meter));
        let mut runner = Runner::new(self, body, source.len(), scope);
        let records = if let Value::List(list) = source { list.int_records() } else { None };
        while let Some(member) = members.next() {
            if runner.run(self, member, scope, take)? {
                return Ok(true);
            }
            if let Some(records) = records.filter(|_| runner.takes_ints()) {
                return runner.run_on_ints(
                    self,
                    records.ints.chunks(records.width).skip(pace.members + 1),
                    scope,
                    take,
                );
            }
            if let Some(per_job) = pace.members_per_job(&self.context.meter, source)
                && let Some(pool) = self
                    .pool
                    .filter(|pool| scope.situation.is_none() && self.recursion.is_unused() && pool.has_idle_helper())
            {
                return self.share(pool, members, per_job, body, scope, take);
            }
        }
        Ok(false)
    }

    #[inline]
    pub(super) fn once(&mut self, member: Value, body: Body, scope: &Scope, take: &mut impl Take) -> Result<bool> {
        self.context.meter.spend(1)?;
        self.bind(body.names, member);
        self.each(body.clauses, body.item, scope, take)
    }
}

/// The list in which rewriting has made this expression look up a key, if it is such a look-up.
fn looked_up_list(expr: &Expr) -> Option<&Expr> {
    let pairs = expr.operands_of(Operator::WithKey)?[0].operand_of(Operator::SortByKey)?;
    match &pairs.kind {
        ExprKind::Comprehension(each) if let [Clause::For(_, list)] = &each.clauses[..] => Some(list),
        _ => None,
    }
}

/// Whether it is kept, or has no loop of its own, so that it may be worked out once more to learn its size.
fn is_cheap(program: &Program, expr: &Expr) -> bool {
    let mut is_so = match &expr.kind {
        _ if expr.memo.is_some() => return true,
        ExprKind::Call(function, _) => is_cheap(program, &program[*function].body),
        ExprKind::Comprehension(_) | ExprKind::With(_) | ExprKind::Search(_) => false,
        _ => !expr.is_opaque(),
    };
    expr.for_each_child(&mut |child| is_so = is_so && is_cheap(program, child));
    is_so
}

/// Where each item is a trial that depends on one place alone, rewriting has named that place. Gives the clauses before
/// that, the place, and the rest.
fn only_tried(comprehension: &Comprehension) -> Option<(&[Clause], &Expr, Body<'_>, &With)> {
    let Comprehension { clauses, item } = comprehension;
    let (index, trial) = comprehension.trial()?;
    let (outer, [Clause::Let(names, place), rest @ ..]) = clauses.split_at(index.checked_sub(1)?) else { return None };
    let ExprKind::With(with) = &trial.kind else { return None };
    let is_named = matches!(with.value.only_member()?.kind, ExprKind::Local(local) if names.binds(local));
    is_named.then_some((outer, place, Body { names, source: &Type::Unknown, clauses: rest, item }, with))
}
