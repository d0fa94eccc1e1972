//! The way to one state, for pictures and hints.

use super::seen::SeenStates;
use super::{General, Next, Options, widening};
use crate::base::stop::Result;
use crate::compile::program::SearchKind;
use crate::data::board::Cell;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Position, Problem, Trail};
use crate::search::engine::{OnSettle, Packed, Search, Traced, Trusting};
use crate::search::plan::Sketch;
use crate::search::plan::algorithm::space::StateSpace;

/// The way to the goal; for `deadends` to the first of them, and for `states` to one of the dearest.
pub(crate) fn trail(
    evaluator: &mut Evaluator,
    problem: &Problem,
    origin: Option<&Position>,
    options: Options,
) -> Result<Sketch> {
    widening(evaluator, problem, options, |general| general.trail(origin), |general, trail| (trail, general.effort))
}

impl General<'_, '_> {
    fn trail(&mut self, origin: Option<&Position>) -> Result<Option<Trail>> {
        let search = self.space.problem.search;
        if self.is_greedy {
            let way = self.any_way()?.unwrap_or_default();
            let way = self.with_walks(&way)?;
            return self.trail_through(&way, origin);
        }
        let wanted = match search.kind {
            _ if origin.is_some() => None,
            // It must be the route that `.path` and `.moves` give.
            SearchKind::Routes if search.demand.one_route && search.demand.all_routes => {
                let graph = self.graph(self.extent_of_routes())?;
                return self.one_trail(&graph);
            }
            SearchKind::Longest => {
                let states = self.longest()?.map(|way| way.states).unwrap_or_default();
                return Ok(Trail::through(states.into_iter().map(|state| self.space.unpack(state))));
            }
            SearchKind::Deadends => Some(self.deadends()?.first().map(|(state, _)| *state)),
            SearchKind::States => Some(self.states()?.last().map(|(state, _)| *state)),
            _ => None,
        };
        let starts = match origin {
            Some(position) => vec![(self.space.pack(&position.state)?, position.total)],
            None if wanted == Some(None) => return Ok(None),
            None => self.space.starts()?.into_iter().map(|start| (start, 0)).collect(),
        };
        if self.has_signed_costs() {
            let way = self.way_with_signed_costs(&starts, wanted.flatten())?;
            return Ok(Trail::through(way.into_iter().map(|state| self.space.unpack(state))));
        }
        let mut is_found = false;
        self.space.skip_repeated_moves();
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
        let way = if !self.resources.is_empty() {
            let mut search = Search::new(Trusting, Traced::default());
            self.run_labels(&mut search, true, starts.into_iter(), visit)?;
            search.frontier.way_to_last()
        } else {
            let mut search =
                Search::new(OnSettle(SeenStates::new(self.space.layout(), self.frame())), Traced::default());
            self.run(&mut search, starts.into_iter(), visit)?;
            search.frontier.way_to_last()
        };
        self.trail_through(if is_found { &way } else { &[] }, origin)
    }

    fn trail_through(&mut self, way: &[Packed], origin: Option<&Position>) -> Result<Option<Trail>> {
        let Some(&first) = way.first() else { return Ok(None) };
        if self.space.is_merged() {
            let start = origin.map_or_else(|| self.space.problem.start_on(Cell(first.cell)), |it| it.state.clone());
            return self.space.unmerged(start, way).map(Trail::through);
        }
        Ok(Trail::through(way.iter().map(|&state| self.space.unpack(state))))
    }
}
