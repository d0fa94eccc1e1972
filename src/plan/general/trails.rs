//! The way to one state, for pictures and hints.

use super::seen::SeenStates;
use super::{General, Next, Visiting};
use crate::diagnostic::Result;
use crate::engine::{Offer, OnSettle, Packed, Search, Traced};
use crate::eval::Evaluator;
use crate::meter::Effort;
use crate::plan::space::StateSpace;
use crate::program::SearchKind;
use crate::step::{Game, Position, Trail};
use crate::table::Survey;

/// The way to the goal; for `deadends` to the first of them, and for `states` to one of the dearest.
pub(in crate::plan) fn trail(
    evaluator: &mut Evaluator,
    game: &Game,
    survey: &Survey,
    origin: Option<&Position>,
) -> Result<Option<Trail>> {
    let space = StateSpace::new(evaluator, game, survey, game.rules.walkers);
    let mut general = General { space, effort: Effort::default() };
    general.trail(origin).map_err(|error| general.with_sizes(error))
}

impl General<'_, '_> {
    fn trail(&mut self, origin: Option<&Position>) -> Result<Option<Trail>> {
        let search = self.space.game.search;
        let wanted = match search.kind {
            _ if origin.is_some() => None,
            // It must be the route that `.path` and `.moves` give.
            SearchKind::Routes if search.demand.one_route => {
                let graph = self.graph(self.extent_of_routes())?;
                return Ok(self.one_trail(&graph));
            }
            SearchKind::Deadends => Some(self.deadends()?.first().map(|(state, _)| *state)),
            SearchKind::States => Some(self.states()?.last().map(|(state, _)| *state)),
            _ => None,
        };
        let seen = OnSettle(SeenStates::new(&self.space.memories, self.frame()));
        let (mut traced, mut is_found) = (Search::new(seen, Traced::default()), false);
        match origin {
            Some(position) => traced.offer(self.space.memories.pack(&position.state), position.total, true),
            None if wanted == Some(None) => return Ok(None),
            None => self.space.starts().into_iter().for_each(|start| traced.offer(start, 0, true)),
        }
        self.space.skips_repeated_moves = true;
        let visit = |space: &mut StateSpace, state: Packed, _| {
            let is_goal = search.has_goal() && space.is_goal(state)?;
            is_found = wanted.map_or(is_goal, |wanted| wanted == Some(state));
            Ok(if is_found {
                Next::Stop
            } else if is_goal {
                Next::Skip
            } else {
                Next::Expand
            })
        };
        traced.run(&mut Visiting { space: &mut self.space, visit })?;
        let way = traced.frontier.way_to_last().into_iter().filter(|_| is_found);
        Ok(Trail::through(way.map(|state| self.space.memories.unpack(state))))
    }
}
