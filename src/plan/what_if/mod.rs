//! What-if by differences: a trial that changes a few places of a layer, answered from the regions as they are.
//!
//! It applies to a fold over the regions of a `regions` search, where:
//!
//! 1. the search reads the changed layer place by place: only through `|`, `&` and `-`, in its area and its facts;
//! 2. the steps are two-way, and alike, both as things are and with every place of the layer changed;
//! 3. nothing else in the fold reads the changed layer.
//!
//! By 1, a changed place is in a trial just what it is when all are changed, and every other place is as it was. So a
//! trial that loses no cell and no link only joins some regions, and the fold is its old total less the joined regions
//! plus their unions. Any other trial, and any error, is left to be worked out in full.

mod joins;
mod totals;

use super::Planner;
use super::links::Links;
use crate::board::{Bits, Board, Edge};
use crate::builtin::Operator;
use crate::diagnostic::Result;
use crate::eval::{Env, Evaluator, Scope, Shortcut, Trial};
use crate::meter::Effort;
use crate::program::{Definition, Expr, ExprKind, GlobalId, Program, SearchKind, Update, With};
use crate::step::Game;
use crate::value::{Layer, PlaceKind, Value};
use joins::{Joins, Unions};
use totals::{Chain, Totals};

/// A trial that changes more places than this is worked out in full.
const MOST_PLACES: usize = 8;

pub(super) fn shortcut(
    planner: &Planner,
    evaluator: &mut Evaluator,
    with: &With,
    scope: &Scope,
) -> Result<Option<Box<dyn Shortcut>>> {
    let change = Change { program: planner.program, env: scope.env, target: with.target };
    let (mut folds, mut seen) = (Vec::new(), Bits::default());
    change.find_folds(&with.body, &mut folds, &mut seen);
    let monitor = evaluator.context.meter.monitor;
    let mut searches: Vec<(&Expr, Joins, Vec<Totals>)> = Vec::new();
    for chain in folds {
        if !searches.iter().any(|(search, ..)| *search == chain.search) {
            monitor.search_begins();
            let joins = change.joins(planner, evaluator, with, chain.search);
            let effort =
                Effort { plan: "what-if by differences", states: 0, bytes: evaluator.context.grid.board.frame() };
            monitor.search_ends(with.before.span.to(with.value.span), joins.as_ref().map(|_| effort));
            searches.extend(joins.map(|joins| (chain.search, joins, Vec::new())));
        }
        if let Some((_, joins, totals)) = searches.iter_mut().find(|(search, ..)| *search == chain.search) {
            totals.extend(Totals::new(evaluator, scope, chain, joins));
        }
    }
    let searches: Vec<_> =
        searches.into_iter().filter(|it| !it.2.is_empty()).map(|(_, joins, totals)| (joins, totals)).collect();
    let body = change.unfold(&with.body).memo;
    let is_whole_body =
        matches!(searches.as_slice(), [(_, totals)] if totals.len() == 1 && Some(totals[0].memo) == body);
    Ok((!searches.is_empty()).then(|| Box::new(RegionTrials { searches, is_whole_body }) as Box<dyn Shortcut>))
}

struct RegionTrials {
    searches: Vec<(Joins, Vec<Totals>)>,
    /// Whether the one fold is all that the `with` is asked for.
    is_whole_body: bool,
}

impl Shortcut for RegionTrials {
    fn trial(&self, evaluator: &mut Evaluator, with: &With, scope: &Scope) -> Result<Trial> {
        let (mut places, mut count) = ([0; MOST_PLACES], 0);
        match evaluator.eval(with.value.only_member().unwrap_or(&with.value), scope)? {
            Value::Layer(layer) if layer.len() > MOST_PLACES => return Ok(Trial::Knows(Vec::new())),
            Value::Layer(layer) => layer.places().iter().for_each(|place| (places[count], count) = (place, count + 1)),
            member => member.place().into_iter().for_each(|(_, place)| (places[0], count) = (place, 1)),
        }
        let mut known = Vec::new();
        for (joins, folds) in &self.searches {
            let mut unions = Unions::default();
            if joins.of_trial(&evaluator.context.grid.board, &places[..count], &mut unions).is_none() {
                continue;
            }
            for totals in folds {
                match totals.after(evaluator, scope, joins, &unions) {
                    Some(value) if self.is_whole_body => return Ok(Trial::Answered(value)),
                    value => known.extend(value.map(|value| (totals.memo, value))),
                }
            }
        }
        Ok(Trial::Knows(known))
    }

    /// Where only sizes count, two trials are alike if their unions are equally large and both leave the best
    /// region alone, or both take it in and leave the next best alone.
    fn representatives(&self, board: &Board, places: &Layer) -> Option<Layer> {
        let (joins, folds) =
            self.searches.first().filter(|_| self.is_whole_body && places.kind() == PlaceKind::Edge)?;
        let [best, second] = folds.first()?.best_by_size()?;
        let (labelling, places) = (joins.labelling.as_ref()?, places.bits());
        let idle = places.combine(&joins.joining, |a, b| a & !b).combine(&joins.parting, |a, b| a & !b);
        let mut kept: Vec<u32> =
            places.combine(&joins.parting, |a, b| a & b).iter().chain(idle.iter().next()).collect();
        let mut seen = Bits::default();
        for edge in places.combine(&joins.joining, |a, b| a & b).iter() {
            let sides = board.sides_or_fence(Edge(edge));
            let (a, b) = (labelling.region_of(sides[0])?, labelling.region_of(sides[1])?);
            let (has_best, has_second) = ((a == best) | (b == best), (a == second) | (b == second));
            let likeness = 4 * (labelling.size(a) + labelling.size(b)) as u32
                + 2 * u32::from(has_best)
                + u32::from(has_best & has_second);
            if seen.insert(likeness * u32::from(a != b)) {
                kept.push(edge);
            }
        }
        Some(Layer::plain(PlaceKind::Edge, kept.into_iter().collect()))
    }
}

/// One `with`, in the environment that it changes.
struct Change<'c> {
    program: &'c Program,
    env: &'c Env<'c>,
    target: GlobalId,
}

impl<'c> Change<'c> {
    fn touches(&self, expr: &Expr) -> bool {
        self.program.reads(expr).global(self.target)
    }

    /// The formula that a name stands for, or else the expression itself.
    fn unfold(&self, expr: &'c Expr) -> &'c Expr {
        match expr.kind {
            ExprKind::Global(id) if id != self.target && !self.env.replaces(id) => match &self.program[id].definition {
                Definition::Formula(formula) => self.unfold(formula),
                _ => expr,
            },
            _ => expr,
        }
    }

    /// `seen` holds the globals and the memos that have been looked into.
    fn find_folds(&self, written: &'c Expr, folds: &mut Vec<Chain<'c>>, seen: &mut Bits) {
        let expr = self.unfold(written);
        let id = if let ExprKind::Global(id) = written.kind { expr.memo.or(Some(id)) } else { expr.memo };
        if id.is_some_and(|id| !seen.insert(id.0))
            || matches!(expr.kind, ExprKind::With(_) | ExprKind::Search(_))
            || !self.touches(expr)
        {
            return;
        }
        match Chain::of(self, expr) {
            Some(chain) => folds.push(chain),
            None => expr.for_each_child(&mut |child| self.find_folds(child, folds, seen)),
        }
    }

    /// Whether a layer has at each place what depends on the changed layer at that place alone.
    fn is_read_by_place(&self, layer: &'c Expr, budget: &mut usize) -> bool {
        let layer = self.unfold(layer);
        *budget = budget.saturating_sub(1);
        match &layer.kind {
            _ if *budget == 0 => false,
            ExprKind::Global(_) => true,
            ExprKind::Operator(Operator::Sets(_) | Operator::DropValues, parts) => {
                parts.iter().all(|part| self.is_read_by_place(part, budget))
            }
            _ => !self.touches(layer),
        }
    }

    /// Checks the first two conditions.
    fn joins(&self, planner: &Planner, evaluator: &mut Evaluator, with: &With, regions: &'c Expr) -> Option<Joins> {
        /// Formulas that share their parts could otherwise make the check take for ever.
        const MOST_PARTS: usize = 1000;
        let ExprKind::Search(search) = &regions.kind else { return None };
        let (survey, area) = (planner.survey(search.rules), search.start.as_ref()?);
        let (kind, mut budget) = (with.before.ty.place_kind()?, MOST_PARTS);
        let facts_are_sound = survey.facts.iter().filter(|fact| self.touches(fact.layer)).all(|fact| {
            self.is_read_by_place(fact.layer, &mut budget) && (fact.is_on_edges() || !fact.is_read_elsewhere)
        });
        let area_is_sound =
            !self.touches(area) || area.ty.carried().is_none() && self.is_read_by_place(area, &mut budget);
        let rest_is_untouched = survey.is_portable && !survey.constants.iter().any(|constant| self.touches(constant));
        (search.kind == SearchKind::Regions && facts_are_sound && area_is_sound && rest_is_untouched).then_some(())?;

        let grid = evaluator.context.grid;
        let everything = match (with.update, kind) {
            (Update::Remove, _) => Layer::empty(kind),
            (Update::Add, _) if with.before.ty.carried().is_some() => return None,
            (Update::Add, PlaceKind::Cell) => grid.cells.union(&grid.outside),
            (Update::Add, PlaceKind::Edge) => Layer::plain(kind, grid.board.all_edges().into()),
            (Update::Set, _) => return None,
        };
        let all_changed = self.env.with(self.program, (self.target, everything.into()), Vec::new());
        let [before, after] = [self.env, &all_changed].map(|env| {
            let request = evaluator.request(search, regions.span, &Scope::of(env)).ok()?;
            let game = Game::new(evaluator, request).ok()?;
            let table = planner.table(evaluator, &game)?;
            Links::prove(evaluator, &game, &table)
        });
        Joins::new(&grid.board, kind, before?, after?, evaluator.eval(regions, &Scope::of(self.env)).ok()?)
    }
}
