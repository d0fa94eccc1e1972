//! Hands searches to an engine.

use std::sync::atomic::Ordering;

use super::env::Prefix;
use super::{Env, Evaluator, FirstRun, Known, Levels, Monotone, Scope, Shortcut};
use crate::base::diagnostic::Span;
use crate::base::meter::Effort;
use crate::base::plan::Plan;
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::compile::program::{Expr, ExprKind, GlobalId, LocalId, Search, SearchKind, With};
use crate::data::value::{Layer, PlaceKind, Value};

/// An engine. Rules hold expressions and expressions hold searches; this trait cuts that cycle.
pub(crate) trait Searcher: Sync {
    fn search(&self, evaluator: &mut Evaluator, request: Request) -> Result<Searched>;

    /// Whether all is done just as it is written: formulas and steps by the tree walker, and every formula anew under each
    /// `with`. The reference engine is like that, so that it shares no analysis with the others.
    fn is_literal(&self) -> bool;

    /// Asked once for each environment, at the first trial.
    fn shortcut(&self, _: &mut Evaluator, _: &With, _: &Scope) -> Result<Option<Box<dyn Shortcut>>> {
        Ok(None)
    }

    /// For a search that has been run from several starts: a shortcut whose trials are starts.
    fn shortcut_from_starts(&self, _: &mut Evaluator, _: Request) -> Result<Option<Box<dyn Shortcut>>> {
        Ok(None)
    }

    /// For a search that has been run for several values of its threshold: what answers it for any value.
    fn levels(&self, _: &mut Evaluator, _: Request) -> Result<Option<Levels>> {
        Ok(None)
    }

    /// Works out the body of a `with` as things are, within a budget.
    fn first_run(&self, _: &mut Evaluator, _: &With, _: &Scope, _budget: u64) -> Result<Option<FirstRun>> {
        Ok(None)
    }

    /// Proves a test monotone in a local int. With `may_watch`, the proof may rest on bounds that are watched.
    fn monotone(
        &self,
        _: &mut Evaluator,
        _: LocalId,
        _test: &Expr,
        _may_watch: bool,
        _: &Scope,
    ) -> Result<Option<Monotone>> {
        Ok(None)
    }
}

pub(crate) struct Searched {
    pub value: Value,
    pub plan: &'static str,
    pub effort: Effort,
}

/// A search with its start and its goal worked out.
pub(crate) struct Request<'r> {
    pub search: &'r Search,
    pub span: Span,
    pub start: Option<Layer>,
    pub goal: Option<Layer>,
    pub env: &'r Env<'r>,
    pub overlay: Vec<(GlobalId, Value)>,
    /// For `states`: the list may end with the first cost at which it has this many.
    pub states_wanted: usize,
    /// See [`Search::radius`].
    pub radius: Option<i64>,
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn search(&mut self, search: &Search, span: Span, scope: &Scope) -> Result<Value> {
        match &search.threshold {
            Some(threshold) if !scope.is_in_rules() => self.search_with_threshold(search, threshold, span, scope),
            _ => self.search_at_site(search, span, scope),
        }
    }

    /// Works out a formula whose local names all stand in the start of one `reachable`, which is a single cell. Starts in
    /// one component reach the same cells, so they share the value. `number` tells the formula from others around that site.
    pub(super) fn per_component(
        &mut self,
        formula: &Expr,
        [site, number]: [usize; 2],
        start: &Value,
        scope: &Scope,
    ) -> Result<Value> {
        let site = scope.env.site(self.program, site);
        let shortcut = site.shortcut.get().and_then(Option::as_ref).filter(|_| scope.overlay.is_empty());
        let Some(component) = shortcut.zip(start.cell()).and_then(|(shortcut, start)| shortcut.component_of(start))
        else {
            return self.compute(formula, scope);
        };
        if let Some(known) = locked(&site.per_component).get(&(number, component)) {
            return Ok(known.clone());
        }
        let value = self.compute(formula, scope)?;
        locked(&site.per_component).insert((number, component), value.clone());
        Ok(value)
    }

    /// Answers a search from what its earlier runs in this environment have left at its site, or else runs it.
    pub(super) fn search_at_site(&mut self, search: &Search, span: Span, scope: &Scope) -> Result<Value> {
        let Some((site, names)) = search.site.as_ref().filter(|_| scope.overlay.is_empty()) else {
            return self.run_search(search, span, scope);
        };
        if let Some(result) = scope.env.answer_at(*site) {
            return Ok(result.clone());
        }
        if matches!(search.kind, SearchKind::Reachable | SearchKind::Shortest)
            && let Some(result) = self.by_shortcut(search, *site, span, scope)?
        {
            return Ok(result);
        }
        // An inner loop often repeats the search of an outer one, as in `(distances from a)[b] for a … for b …`.
        let (program, thread) = (self.program, std::thread::current().id());
        let last = || locked(&scope.env.site(program, *site).last_search);
        let given: Vec<Value> = names.iter().map(|name| self.locals[name.index()].clone()).collect();
        if let Some((_, result)) = last().get(&thread).filter(|(known, _)| *known == given) {
            return Ok(result.clone());
        }
        let before = self.context.meter.spent();
        let result = self.between_cells(search, *site, span, scope)?;
        scope.env.site(program, *site).work.fetch_add(self.context.meter.spent() - before, Ordering::Relaxed);
        last().insert(thread, (given, result.clone()));
        Ok(result)
    }

    /// Keeps the results of a search from one cell, to one cell or to all. A loop over the orders in which some
    /// cells may be visited asks for the same few again and again.
    fn between_cells(&mut self, search: &Search, site: usize, span: Span, scope: &Scope) -> Result<Value> {
        /// The room for them at one site, in cells of a layer of distances.
        const ROOM: usize = 1 << 23;
        /// What a cost takes of that room.
        const ROOM_OF_A_COST: usize = 8;
        let (request, program) = (self.request(search, span, scope)?, self.program);
        let only_cell = |cells: &Layer| cells.places().last().filter(|_| cells.len() == 1 && cells.values().is_none());
        let goal = request.goal.as_ref().map_or(Some(u32::MAX), only_cell);
        let may_keep = program.tuning.plans.has(Plan::KeptResults) && search.until.is_none() && search.radius.is_none();
        let key = request.start.as_ref().and_then(only_cell).zip(goal).filter(|_| may_keep);
        let (Some(key), SearchKind::Shortest | SearchKind::Distances) = (key, search.kind) else {
            return self.answer(request);
        };
        let kept = || locked(&scope.env.site(program, site).between_cells);
        if let Some(Some(known)) = kept().get(&key) {
            return Ok(known.clone());
        }
        let result = self.answer(request)?;
        // A layer is kept only once it has been asked for twice, since most loops ask for each just once.
        let size = if search.kind == SearchKind::Shortest { ROOM_OF_A_COST } else { self.context.grid.board.frame() };
        let mut kept = kept();
        if kept.len() < ROOM / size {
            let is_wanted = search.kind == SearchKind::Shortest || kept.contains_key(&key);
            kept.insert(key, is_wanted.then(|| result.clone()));
        }
        Ok(result)
    }

    /// `None` until the search has run often enough to repay a shortcut, and where there is none.
    fn by_shortcut(&mut self, search: &Search, site: usize, span: Span, scope: &Scope) -> Result<Option<Value>> {
        let site = scope.env.site(self.program, site);
        let has_covered_board = site.work.load(Ordering::Relaxed) > self.context.grid.board.frame() as u64;
        let runs_before_shortcut = match search.kind {
            SearchKind::Reachable if has_covered_board => self.program.tuning.floods_to_share.min(2),
            SearchKind::Reachable => self.program.tuning.floods_to_share,
            _ => self.program.tuning.searches_to_share,
        };
        if site.shortcut.get().is_none() && site.runs.fetch_add(1, Ordering::Relaxed) >= runs_before_shortcut {
            let request = self.request(search, span, scope)?;
            let shortcut = self.searcher.shortcut_from_starts(self, request)?;
            site.shortcut.get_or_init(|| shortcut);
        }
        let (Some(Some(shortcut)), Some(start)) = (site.shortcut.get(), &search.start) else { return Ok(None) };
        let Some(starts) = self.few_places(start, scope)? else { return Ok(None) };
        shortcut.trial(self, scope, &starts, &mut Known::default())
    }

    /// A beginning of the list that a `states` gives: at least `wanted` of them, or else all. `None` if the expression is
    /// no such search, or may have been worked out already.
    pub(super) fn early_states(&mut self, expr: &Expr, wanted: usize, scope: &Scope) -> Result<Option<Value>> {
        /// Finding one more state takes about this many times the work of looking at one that has been found.
        const SCANS_PER_STATE: u64 = 256;
        let Some((keeper, memo)) = self.keeper_of(expr, scope) else { return Ok(None) };
        let formula = self.program[memo].formula().unwrap_or(expr);
        let ExprKind::Search(search) = &formula.kind else { return Ok(None) };
        if search.kind != SearchKind::States || keeper.known(memo).is_some() || !self.program.reads(formula).is_closed()
        {
            return Ok(None);
        }
        let Prefix { items, demands } = keeper.with_prefix(memo, |prefix| prefix.clone());
        // A beginning that is scanned again and again grows, since the whole list could be indexed instead.
        let is_worn = demands > SCANS_PER_STATE * items.len();
        if items.len() >= wanted as u64 && !is_worn {
            return Ok(Some(items));
        }
        let states_wanted = wanted.max(clamped(items.len().saturating_mul(4)));
        let request = Request { states_wanted, ..self.request(search, formula.span, &Scope::of(keeper))? };
        let states = self.answer(request).map_err(|error| error.at(formula.span))?;
        if states.len() < states_wanted as u64 {
            keeper.give(memo, states.clone());
        } else {
            keeper.with_prefix(memo, |prefix| *prefix = Prefix { items: states.clone(), demands: 0 });
        }
        Ok(Some(states))
    }

    /// Records the work of going over the beginning that [`Self::early_states`] gave.
    pub(super) fn note_scan(&self, expr: &Expr, work: u64, scope: &Scope) {
        if let Some((keeper, memo)) = self.keeper_of(expr, scope) {
            keeper.with_prefix(memo, |prefix| prefix.demands += work);
        }
    }

    /// Where the value of a global or a memo is kept, outside any search.
    fn keeper_of<'s>(&self, expr: &Expr, scope: &Scope<'s>) -> Option<(&'s Env<'s>, GlobalId)> {
        let memo = if let ExprKind::Global(id) = expr.kind { id } else { expr.memo? };
        scope.overlay.is_empty().then(|| (scope.env.keeper(self.program, memo, true), memo))
    }

    fn run_search(&mut self, search: &Search, span: Span, scope: &Scope) -> Result<Value> {
        let request = self.request(search, span, scope)?;
        self.answer(request)
    }

    fn answer(&mut self, request: Request) -> Result<Value> {
        let span = request.span;
        let monitor = self.context.meter.monitor;
        self.context.meter.spend(64 + self.context.grid.board.frame() / 16)?;
        monitor.search_begins();
        let answer = self.searcher.search(self, request);
        monitor.search_ends(span, answer.as_ref().ok().map(|it| (it.plan, it.effort)));
        answer.map(|it| it.value)
    }

    pub fn request<'r>(&mut self, search: &'r Search, span: Span, scope: &Scope<'r>) -> Result<Request<'r>> {
        let mut overlay = scope.overlay.to_vec();
        for (global, layer) in &search.layers {
            overlay.push((*global, self.eval(layer, scope)?));
        }
        for (local, value) in &search.captures {
            let value = self.eval(value, scope)?;
            self.set_local(*local, value);
        }
        let inner = Scope { overlay: &overlay, ..*scope };
        let mut cells = |expr: &Option<Expr>| {
            expr.as_ref().map(|expr| self.eval(expr, &inner).map(|it| it.to_layer(PlaceKind::Cell))).transpose()
        };
        let start = cells(&search.start)?;
        // With no cell to start on, no goal is ever tested.
        let is_hopeless = start.as_ref().is_some_and(Layer::is_empty) && search.goal.is_some();
        let goal = if is_hopeless { Some(Layer::empty(PlaceKind::Cell)) } else { cells(&search.goal)? };
        let radius = search.radius.as_ref().map(|radius| self.eval(radius, scope)).transpose()?.and_then(|it| it.int());
        Ok(Request { search, span, start, goal, env: scope.env, overlay, states_wanted: usize::MAX, radius })
    }
}
