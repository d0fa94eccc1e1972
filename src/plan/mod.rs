//! Picks how to answer each search. The general search answers everything; another plan replaces it only where
//! its conditions are proved from the rows of the step table.

mod flood;
mod general;
mod links;
mod meeting_tree;
mod what_if;
mod word_flood;

use std::cell::{OnceCell, RefCell};

use crate::diagnostic::Result;
use crate::eval::{Evaluator, Request, Scope, Searcher, Shortcut};
use crate::meter::Effort;
use crate::program::{Program, RouteDemand, RulesId, SearchKind, With};
use crate::step::Game;
use crate::table::{RowCache, StepTable, Survey};
use crate::value::{Routes, Value};

type Answer = (Value, Effort);

/// Keeps what it learns about each rule set from one search to the next.
pub(crate) struct Planner<'p> {
    program: &'p Program,
    /// Without this, every search is the general one.
    uses_plans: bool,
    /// By rule set.
    surveys: Vec<OnceCell<Survey<'p>>>,
    rows: Vec<RefCell<RowCache>>,
}

impl<'p> Planner<'p> {
    /// The program must have been rewritten.
    pub fn new(program: &'p Program, uses_plans: bool) -> Self {
        let (surveys, rows) = program.rule_sets.iter().map(|_| Default::default()).unzip();
        Self { program, uses_plans, surveys, rows }
    }

    fn survey(&self, rules: RulesId) -> &Survey<'p> {
        self.surveys[rules.index()].get_or_init(|| Survey::of(self.program, &self.program[rules]))
    }

    fn table(&self, evaluator: &mut Evaluator, game: &Game) -> Option<StepTable> {
        // A rule set never depends on a search with itself, so its cache is free.
        let rules = game.search.rules;
        StepTable::new(evaluator, game, self.survey(rules), &mut *self.rows[rules.index()].try_borrow_mut().ok()?)
    }

    /// `None` if no plan applies.
    fn by_plan(&self, evaluator: &mut Evaluator, game: &Game) -> Result<Option<Answer>> {
        match question(game) {
            SearchKind::Reachable if flood::may_apply(game) => {
                self.table(evaluator, game).map_or(Ok(None), |table| flood::reachable(evaluator, game, &table))
            }
            SearchKind::Shortest if meeting_tree::may_apply(game) => {
                self.table(evaluator, game).map_or(Ok(None), |table| meeting_tree::shortest(evaluator, game, &table))
            }
            SearchKind::Regions => {
                let links = self.table(evaluator, game).and_then(|table| links::Links::prove(evaluator, game, &table));
                links
                    .map(|links| links.regions(&evaluator.context.grid.board, &mut evaluator.context.meter))
                    .transpose()
            }
            _ => Ok(None),
        }
    }
}

/// `routes` is `shortest` where only its `.cost` is read.
fn question(game: &Game) -> SearchKind {
    match game.search.kind {
        SearchKind::Routes if game.search.demand == RouteDemand::default() => SearchKind::Shortest,
        kind => kind,
    }
}

impl Searcher for Planner<'_> {
    fn search(&self, evaluator: &mut Evaluator, request: Request) -> Result<Answer> {
        let game = Game::new(evaluator, request)?;
        let planned = if self.uses_plans { self.by_plan(evaluator, &game)? } else { None };
        let by_general_search = || general::answer(evaluator, &game, self.survey(game.search.rules), question(&game));
        let (value, effort) = planned.map_or_else(by_general_search, Ok)?;
        let is_cost_of_routes = question(&game) != game.search.kind;
        Ok((if is_cost_of_routes { Routes { cost: value, ..Routes::none() }.into() } else { value }, effort))
    }

    fn shares_between_trials(&self) -> bool {
        true
    }

    fn shortcut(&self, evaluator: &mut Evaluator, with: &With, scope: &Scope) -> Result<Option<Box<dyn Shortcut>>> {
        if self.uses_plans { what_if::shortcut(self, evaluator, with, scope) } else { Ok(None) }
    }
}
