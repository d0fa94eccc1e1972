//! The reference engine: each search word for word as the language defines it, on literal states.
//!
//! It is slow on purpose. Every other way to answer a search is tested against it.

mod routes;
mod signed;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use hashbrown::HashMap;

use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::SearchKind;
use crate::data::board::Cell;
use crate::data::value::{CostUnit, Layer, PlaceKind, Places, Value};
use crate::runtime::eval::{Evaluator, Request, Searched, Searcher};
use crate::runtime::step::{Move, Problem, State, Walker};

pub(crate) struct Reference;

impl Searcher for Reference {
    fn search(&self, evaluator: &mut Evaluator, request: Request) -> Result<Searched> {
        Problem::new(evaluator, request)?.solve(evaluator, |evaluator, problem| {
            let mut search = Literal { evaluator, problem, states: 0 };
            let value = search.answer()?;
            Ok(Searched { value, plan: "reference", effort: Effort::of(search.states) })
        })
    }

    fn is_literal(&self) -> bool {
        true
    }
}

/// The least total cost of a goal, from states that have been reached at these costs.
#[cfg(test)]
pub(crate) fn least_cost_from(
    evaluator: &mut Evaluator,
    problem: &Problem,
    starts: Vec<(State, i64)>,
) -> Result<Option<i64>> {
    Literal { evaluator, problem, states: 0 }.least_cost_of_goal(starts)
}

struct Literal<'l, 'a> {
    evaluator: &'l mut Evaluator<'a>,
    problem: &'l Problem<'l>,
    states: u64,
}

/// What a search does on meeting a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AtGoal {
    /// The search has no goal.
    Ignore,
    GoNoFurther,
    /// Also finishes the other states of the same cost, and then ends.
    Finish,
}

struct Reached {
    state: State,
    cost: i64,
    is_goal: bool,
}

impl Literal<'_, '_> {
    fn answer(&mut self) -> Result<Value> {
        let starts = || self.problem.starts().map(|state| (state, 0)).collect();
        let records = |reached: Vec<Reached>| {
            Value::list(State::records(
                reached.into_iter().map(|it| (it.state, it.cost)),
                (self.problem.rules.walkers, self.problem.rules.unit),
            ))
        };
        Ok(match self.problem.search.kind {
            SearchKind::Shortest => self.least_cost_of_goal(starts())?.into(),
            SearchKind::Routes => self.routes()?.into(),
            SearchKind::Reachable => distances(&self.explore(starts(), AtGoal::Ignore)?).without_values().into(),
            SearchKind::Distances => distances(&self.explore(starts(), AtGoal::Ignore)?).into(),
            SearchKind::States => records(self.explore(starts(), AtGoal::Ignore)?),
            SearchKind::Deadends => {
                let mut dead = Vec::new();
                for reached in self.explore(starts(), AtGoal::GoNoFurther)? {
                    if self.least_cost_of_goal(vec![(reached.state.clone(), reached.cost)])?.is_none() {
                        dead.push(reached);
                    }
                }
                records(dead)
            }
            SearchKind::Regions => self.regions()?,
            SearchKind::Longest => self.longest()?.into(),
            SearchKind::Run => return Err(internal_error("a `run` is taken for a search").into()),
        })
    }

    /// The states that can be reached, cheapest first, each at its least cost.
    fn explore(&mut self, starts: Vec<(State, i64)>, at_goal: AtGoal) -> Result<Vec<Reached>> {
        let needs_costs = self.problem.search.kind != SearchKind::Reachable;
        if self.problem.rules.unit == CostUnit::Signed && needs_costs {
            return self.explore_with_signed_costs(starts, at_goal).map(|(reached, _)| reached);
        }
        let mut heap: BinaryHeap<_> = starts.into_iter().map(|(state, cost)| Reverse((cost, state))).collect();
        let (mut seen, mut reached, mut last_cost) = (hashbrown::HashSet::new(), Vec::new(), i64::MAX);
        while let Some(Reverse((cost, state))) = heap.pop().filter(|Reverse((cost, _))| *cost <= last_cost) {
            if !seen.insert(state.clone()) {
                continue;
            }
            self.states += 1;
            let is_goal = at_goal != AtGoal::Ignore && self.problem.is_goal(self.evaluator, &state)?;
            if !is_goal {
                heap.extend(self.moves(&state, cost)?.into_iter().map(|(made, total)| Reverse((total, made.state))));
            } else if at_goal == AtGoal::Finish {
                last_cost = cost;
            }
            reached.push(Reached { state, cost, is_goal });
        }
        Ok(reached)
    }

    /// The moves that are allowed at this total cost, each with the total after it.
    fn moves(&mut self, state: &State, total: i64) -> Result<Vec<(Move, i64)>> {
        let mut allowed = Vec::new();
        for made in self.problem.moves(self.evaluator, state)? {
            let after = self.problem.total_after(&made.timing, total)?;
            if after <= made.timing.latest {
                allowed.push((made, after));
            }
        }
        Ok(allowed)
    }

    fn least_cost_of_goal(&mut self, starts: Vec<(State, i64)>) -> Result<Option<i64>> {
        Ok(self.explore(starts, AtGoal::Finish)?.iter().find(|reached| reached.is_goal).map(|goal| goal.cost))
    }

    /// Tries every way that enters no cell twice.
    fn longest(&mut self) -> Result<Option<i64>> {
        let mut ways: Vec<(State, i64, Vec<Cell>)> =
            self.problem.starts().map(|start| (start.clone(), 0, start.cells())).collect();
        let mut longest = None;
        while let Some((state, total, cells)) = ways.pop() {
            self.states += 1;
            if self.problem.is_goal(self.evaluator, &state)? {
                longest = longest.max(Some(total));
                continue;
            }
            for (made, total) in self.moves(&state, total)? {
                let landing = made.landing.filter(|landing| !cells.contains(landing));
                ways.extend(landing.map(|landing| (made.state, total, [&cells[..], &[landing]].concat())));
            }
        }
        Ok(longest)
    }

    fn regions(&mut self) -> Result<Value> {
        let area = &self.problem.start;
        let (mut onward, mut backward) = (Links::new(), Links::new());
        for cell in area.cells() {
            self.states += 1;
            let moves = self.moves(&State::new([Walker { value: Value::None, cell }], []), 0)?;
            for landing in moves.iter().filter_map(|(made, _)| made.landing).filter(|to| area.contains(to.0)) {
                onward.entry(cell).or_default().push(landing);
                backward.entry(landing).or_default().push(cell);
            }
        }
        let (mut regions, mut rest) = (Vec::new(), area.cells().collect::<BTreeSet<Cell>>());
        while let Some(&first) = rest.first() {
            let (ahead, behind) = (closure(first, &onward), closure(first, &backward));
            self.evaluator.context.meter.spend(ahead.len() + behind.len())?;
            let region = ahead.intersection(&behind).inspect(|cell| _ = rest.remove(cell)).map(|cell| cell.0);
            regions.push(area.restricted_to(region.collect::<Places>()).into());
        }
        Ok(Value::list(regions))
    }
}

type Links = HashMap<Cell, Vec<Cell>>;

fn closure(first: Cell, links: &Links) -> BTreeSet<Cell> {
    let (mut reached, mut pending) = (BTreeSet::from([first]), vec![first]);
    while let Some(cell) = pending.pop() {
        pending.extend(links.get(&cell).into_iter().flatten().filter(|&&next| reached.insert(next)));
    }
    reached
}

/// The states come cheapest first, and a layer keeps the first value that it is given for a cell.
fn distances(reached: &[Reached]) -> Layer {
    let pairs = reached.iter().flat_map(|it| it.state.walkers.iter().map(|walker| (walker.cell.0, it.cost.into())));
    Layer::valued(PlaceKind::Cell, pairs.collect())
}
