//! Routes. A plan sketches one as a trail, and following that by the literal rules both checks it and fills it in.

use hashbrown::HashSet;

use super::{Move, Position, Problem, State, Turn};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::{Influence, SearchKind};
use crate::data::board::Cell;
use crate::data::value::{Routes, Value};
use crate::runtime::eval::Evaluator;

/// What a plan knows about one move.
pub(crate) enum Waypoint {
    /// The state after it, perhaps without the walkers' values.
    State(State),
    /// Where some walker was before and after it, and perhaps the first slots after it.
    Step([Cell; 2], Option<Vec<Value>>),
}

pub(crate) struct Trail {
    pub start: State,
    pub waypoints: Vec<Waypoint>,
}

#[derive(Clone)]
pub(crate) struct Route<'g> {
    pub start: Position,
    pub turns: Vec<Turn<'g>>,
}

impl Trail {
    /// The first is the start. `None` if there are no states.
    pub fn through(states: impl IntoIterator<Item = State>) -> Option<Self> {
        let mut states = states.into_iter();
        Some(Self { start: states.next()?, waypoints: states.map(Waypoint::State).collect() })
    }
}

impl<'g> Route<'g> {
    pub fn end(&self) -> &Position {
        self.turns.last().map_or(&self.start, |turn| &turn.after)
    }

    /// Fills in the fields of a `routes` that one route gives.
    pub fn describe(self, routes: &mut Routes) {
        let path = self.start.state.cells().into_iter().chain(self.turns.iter().filter_map(Turn::landing));
        routes.cost = self.end().total.into();
        routes.path = Ok(Value::list(path.map(Value::from).collect()));
        routes.movers = Ok(self.movers());
        routes.moves = Value::list(self.turns.into_iter().map(|turn| turn.label).collect());
    }

    /// For each move, the cell on which its walker started, or `none` if there is no walker.
    pub fn movers(&self) -> Value {
        Value::list(self.turns.iter().map(|turn| self.start.cell_of(turn.walker).into()).collect())
    }

    /// Each turn, with the position before it.
    pub fn moves(&self) -> impl Iterator<Item = (&Position, &Turn<'g>)> {
        [&self.start].into_iter().chain(self.turns.iter().map(|turn| &turn.after)).zip(&self.turns)
    }
}

impl<'g> Problem<'g> {
    /// The state in which a walker starts on this cell, with any others that start beside it.
    pub fn start_on(&self, cell: Cell) -> State {
        let has_it = |start: &State| start.walkers.iter().any(|walker| walker.cell == cell);
        self.starts().find(has_it).unwrap_or_else(|| State::new([], self.initial.iter().cloned()))
    }

    pub fn follow_from_start(&self, evaluator: &mut Evaluator, trail: &Trail) -> Result<Route<'g>> {
        let start = self.starts().find(|start| start.fits(&trail.start)).unwrap_or_else(|| trail.start.clone());
        self.follow(evaluator, Position::new(start), &trail.waypoints)
    }

    /// Takes the cheapest move that fits each waypoint, or for `longest` the dearest, and stops at the first goal if the search has one.
    pub fn follow(&self, evaluator: &mut Evaluator, start: Position, waypoints: &[Waypoint]) -> Result<Route<'g>> {
        let mut route = Route { start, turns: Vec::new() };
        for waypoint in waypoints {
            let (position, mut best) = (route.end(), None::<Turn>);
            if self.search.has_goal() && self.is_goal(evaluator, &position.state)? {
                break;
            }
            // Where two walkers share a cell, the one that came last goes on.
            for walker in position.movers(route.turns.last().map_or(0, |turn| turn.walker)) {
                if matches!(waypoint, Waypoint::Step([from, _], _) if position.cell_of(walker) != Some(*from)) {
                    continue;
                }
                let fits = |turn: &Turn| match waypoint {
                    Waypoint::State(state) => turn.after.state.fits(state),
                    Waypoint::Step([_, to], slots) => {
                        turn.landing() == Some(*to)
                            && slots.as_ref().is_none_or(|it| turn.after.state.slots.starts_with(it))
                    }
                };
                let turns = self.prospects(evaluator, position, walker)?.turns.into_iter().filter(fits);
                let sign = if self.search.kind == SearchKind::Longest { -1 } else { 1 };
                best = best.into_iter().chain(turns).min_by_key(|turn| sign * turn.after.total);
            }
            route.turns.push(best.ok_or_else(|| {
                let message = format!("move {} of the route that was found breaks the rules", route.turns.len() + 1);
                internal_error(&message).at(self.span)
            })?);
        }
        Ok(route)
    }
}

/// `.first` of a `routes`: the record of the route whose labels sort first.
///
/// `latest` gives the latest total at which a state is on a cheapest route, and `states` is the number of such states.
pub(crate) fn first_route(
    evaluator: &mut Evaluator,
    problem: &Problem,
    states: usize,
    latest: &mut dyn FnMut(&State) -> Option<i64>,
) -> Result<Value> {
    let unordered = |kind: &str| {
        Diagnostic::new(Code::Uncountable, format!("no route is the first, since {kind}"))
            .hint("give every move a cost of at least 1, and write waiting as a move of its own: `move stay`")
    };
    if problem.rules.may(Influence::Waits) {
        return Err(unordered("the rules wait").into());
    }
    /// A state that the first labels so far lead to, its total, and the entry and the move that led to it.
    type Entry = (State, i64, Option<(usize, Move)>);
    let mut entries: Vec<Entry> =
        problem.starts().filter(|start| latest(start).is_some()).map(|start| (start, 0, None)).collect();
    let mut frontier = 0..entries.len();
    for _ in 0..states {
        let mut onward: Vec<(Value, i64, usize, Move)> = Vec::new();
        for index in frontier {
            let (state, cost, _) = &entries[index];
            if problem.is_goal(evaluator, state)? {
                let way: Vec<_> =
                    std::iter::successors(Some(&entries[index]), |entry| Some(&entries[entry.2.as_ref()?.0])).collect();
                let moves = || way.iter().rev().filter_map(|entry| Some(&entry.2.as_ref()?.1));
                let path = way[way.len() - 1].0.cells().into_iter().chain(moves().filter_map(|made| made.landing));
                let fields = [path.map(Value::from).collect(), moves().map(|made| made.label.value()).collect()];
                return Ok(Value::tuple(fields.map(Value::list).into()));
            }
            for made in problem.moves(evaluator, state)? {
                let total = problem.total_after(&made.timing, *cost)?;
                if total <= made.timing.latest && Some(total) <= latest(&made.state) {
                    onward.push((made.label.value(), total, index, made));
                }
            }
        }
        let (label, mut seen, first) = (onward.iter().map(|it| it.0.clone()).min(), HashSet::new(), entries.len());
        onward.retain(|(own, .., made)| Some(own) == label.as_ref() && seen.insert(made.state.clone()));
        entries
            .extend(onward.into_iter().map(|(_, total, from, made)| (made.state.clone(), total, Some((from, made)))));
        frontier = first..entries.len();
    }
    Err(unordered("moves that cost nothing lead round in a circle").into())
}
