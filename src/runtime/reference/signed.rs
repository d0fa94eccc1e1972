//! Searches under `allow negative cost`, by the Bellman–Ford algorithm in its plainest form.

use hashbrown::HashMap;

use super::{AtGoal, Literal, Reached};
use crate::base::stop::Result;
use crate::data::value::Routes;
use crate::runtime::step::{State, Trail, negative_cycle};

impl Literal<'_, '_> {
    pub(super) fn route_with_signed_costs(&mut self) -> Result<Routes> {
        let starts = self.problem.starts().map(|state| (state, 0)).collect();
        let (reached, parents) = self.explore_with_signed_costs(starts, AtGoal::Finish)?;
        let goal = reached.iter().find(|it| it.is_goal).map(|it| &it.state);
        let way: Vec<&State> = std::iter::successors(goal, |&state| parents.get(state)).collect();
        let mut routes = Routes::none();
        if let Some(trail) = Trail::through(way.into_iter().rev().cloned()) {
            self.problem.follow_from_start(self.evaluator, &trail)?.describe(&mut routes);
        }
        Ok(routes)
    }

    /// The states, cheapest first, and the state before each on a cheapest way there. If there is a goal, the states
    /// that lead to none are left out, so a circle among those does no harm.
    pub(super) fn explore_with_signed_costs(
        &mut self,
        starts: Vec<(State, i64)>,
        at_goal: AtGoal,
    ) -> Result<(Vec<Reached>, HashMap<State, State>)> {
        let mut states: Vec<State> = starts.iter().map(|(state, _)| state.clone()).collect();
        let (mut links, mut is_goal) = (Vec::new(), Vec::new());
        while let Some(state) = states.get(is_goal.len()).cloned() {
            let from = is_goal.len();
            self.states += 1;
            is_goal.push(at_goal != AtGoal::Ignore && self.problem.is_goal(self.evaluator, &state)?);
            for (made, _) in if is_goal[from] { Vec::new() } else { self.moves(&state, 0)? } {
                self.evaluator.context.meter.spend(states.len())?;
                let to = states.iter().position(|known| *known == made.state).unwrap_or(states.len());
                if to == states.len() {
                    states.push(made.state);
                }
                links.push((from, to, made.timing));
            }
        }
        let mut matters: Vec<bool> = is_goal.iter().map(|&is_goal| is_goal || at_goal == AtGoal::Ignore).collect();
        for _ in 0..states.len() {
            self.evaluator.context.meter.spend(links.len())?;
            links.iter().for_each(|&(from, to, _)| matters[from] |= matters[to]);
        }
        links.retain(|&(_, to, _)| matters[to]);

        let mut costs: Vec<Option<i64>> = (0..states.len()).map(|index| starts.get(index).map(|it| it.1)).collect();
        let mut parents = HashMap::new();
        // A cheapest way has fewer moves than there are states, so only a circle that earns can gain in the last round.
        for round in 0..=states.len() {
            self.evaluator.context.meter.spend(links.len())?;
            for (from, to, timing) in &links {
                let Some(before) = costs[*from] else { continue };
                let after = self.problem.total_after(timing, before)?;
                if costs[*to].is_none_or(|known| after < known) {
                    if round == states.len() {
                        return Err(negative_cycle().at(self.problem.span).into());
                    }
                    costs[*to] = Some(after);
                    parents.insert(states[*to].clone(), states[*from].clone());
                }
            }
        }
        let reached = |((state, cost), is_goal)| Option::map(cost, |cost| Reached { state, cost, is_goal });
        let mut reached: Vec<Reached> = states.into_iter().zip(costs).zip(is_goal).filter_map(reached).collect();
        reached.sort_by_key(|it| it.cost);
        Ok((reached, parents))
    }
}
