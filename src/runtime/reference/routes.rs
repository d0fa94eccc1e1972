//! `routes`, by following every way to be in a state at a total cost no greater than the best.

use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::{AtGoal, Literal};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::ActionKind;
use crate::data::value::CostUnit;
use crate::data::value::{Layer, Places, RouteCount, Routes, Value};
use crate::runtime::step::{Move, Problem, State, Trail, first_route};

/// A state at a total cost, and the moves that lead there, each with the moment that it is made from.
struct Moment {
    state: State,
    total: i64,
    arrivals: Vec<(usize, Move)>,
    is_goal: bool,
}

impl Literal<'_, '_> {
    pub(super) fn routes(&mut self) -> Result<Routes> {
        if self.problem.rules.unit == CostUnit::Signed {
            return self.route_with_signed_costs();
        }
        let starts: Vec<State> = self.problem.starts().collect();
        let reached = self.explore(starts.iter().map(|state| (state.clone(), 0)).collect(), AtGoal::Finish)?;
        let Some(best) = reached.iter().find(|it| it.is_goal).map(|it| it.cost) else { return Ok(Routes::none()) };
        let least = reached.into_iter().map(|it| (it.state, it.cost)).collect();
        let mut moments = self.moments(&starts, &least, best)?;
        // The first arrival is the one that found the moment, so following those leads back to a start.
        let way_to = |moments: &[Moment], goal: usize| -> Vec<usize> {
            let before =
                |&index: &usize| moments[index].arrivals.first().filter(|_| index >= starts.len()).map(|it| it.0);
            std::iter::successors(Some(goal), before).collect()
        };
        let cheapest_goal = |moments: &[Moment]| {
            let found = moments.iter().position(|moment| moment.is_goal && moment.total == best);
            found.ok_or_else(|| internal_error("no route leads to the goal that was found"))
        };
        let horizon = self.problem.rules.unit.last_tie(best, way_to(&moments, cheapest_goal(&moments)?).len() - 1);
        if horizon > best {
            moments = self.moments(&starts, &least, horizon)?;
        }
        let goals: Vec<usize> = (0..moments.len()).filter(|&index| moments[index].is_goal).collect();

        let (mut on_route, mut pending) = (vec![false; moments.len()], goals.clone());
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut on_route[index], true) {
                pending.extend(moments[index].arrivals.iter().map(|(from, _)| *from));
            }
        }
        let mut used: Vec<usize> = (0..moments.len()).filter(|&index| on_route[index]).collect();
        used.sort_by_key(|&index| moments[index].total);
        let cells: Places = used.iter().flat_map(|&index| moments[index].state.cells()).map(|cell| cell.0).collect();

        let way = way_to(&moments, cheapest_goal(&moments)?);
        let moves: Vec<&Move> = way.iter().rev().skip(1).map(|&index| &moments[index].arrivals[0].1).collect();
        let start = &moments[way[way.len() - 1]].state;
        let path = start.cells().into_iter().chain(moves.iter().filter_map(|made| made.landing));
        let on_routes: HashMap<&State, i64> =
            used.iter().map(|&index| (&moments[index].state, moments[index].total)).collect();
        let first = match self.problem.search.demand.first_route {
            true => first_route(self.evaluator, self.problem, used.len(), &mut |state| on_routes.get(state).copied()),
            false => Ok(Value::None),
        };
        let trail = Trail::through(way.iter().rev().map(|&index| moments[index].state.clone()));
        let trail = trail.filter(|_| self.problem.search.demand.one_route);
        let route = trail.map(|trail| self.problem.follow_from_start(self.evaluator, &trail)).transpose()?;
        Ok(Routes {
            first,
            movers: Ok(route.map(|route| route.movers()).into()),
            cost: best.into(),
            count: count(self.problem, &moments, &used, starts.len(), best..=horizon),
            cells: Ok(Layer::of_cells(cells)),
            path: Ok(Value::list(path.map(Value::from).collect())),
            moves: Value::list(moves.iter().map(|made| made.label.value()).collect()),
        })
    }

    /// The moments up to the total `horizon`. The starts come first.
    fn moments(&mut self, starts: &[State], least: &HashMap<State, i64>, horizon: i64) -> Result<Vec<Moment>> {
        // Only a wait, or the rounding of reals, can make up for reaching a state later than need be.
        let has_slack = self.problem.rules.unit == CostUnit::Real
            || self.problem.rules.has_action(|action| matches!(action, ActionKind::WaitUntil(_)));
        let moment =
            |state: &State, total: i64| Moment { state: state.clone(), total, arrivals: Vec::new(), is_goal: false };
        let mut moments: Vec<Moment> = starts.iter().map(|state| moment(state, 0)).collect();
        let mut indexes: HashMap<(State, i64), usize> =
            starts.iter().map(|state| (state.clone(), 0)).zip(0..).collect();
        for from in 0.. {
            let Some(Moment { state, total, is_goal, .. }) = moments.get_mut(from) else { break };
            *is_goal = self.problem.is_goal(self.evaluator, state)?;
            for (made, total) in if *is_goal { Vec::new() } else { self.moves(state, *total)? } {
                if total <= horizon && (has_slack || least.get(&made.state) == Some(&total)) {
                    let to = *indexes.entry((made.state.clone(), total)).or_insert(moments.len());
                    moments.extend((to == moments.len()).then(|| moment(&made.state, total)));
                    moments[to].arrivals.push((from, made));
                }
            }
        }
        Ok(moments)
    }
}

/// `used` lists the moments that are on a cheapest route, earliest first.
fn count(
    problem: &Problem,
    moments: &[Moment],
    used: &[usize],
    starts: usize,
    cheapest: RangeInclusive<i64>,
) -> Result<RouteCount> {
    let mut links = Vec::new();
    for &index in used {
        for (from, made) in &moments[index].arrivals {
            problem.check_countable(&made.timing, moments[*from].total, &cheapest)?;
            links.push((*from as u32, index as u32));
        }
    }
    let goals = used.iter().filter(|&&index| moments[index].is_goal).map(|&index| index as u32);
    Ok(RouteCount::of((0..moments.len()).map(|index| index < starts).collect(), links, goals.collect()))
}
