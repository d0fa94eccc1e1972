//! A route as data that needs no board.

use crate::base::stop::Result;
use crate::compile::program::Search;
use crate::data::value::Type;
use crate::runtime::step::{self, Problem};
use crate::solve::Stage;
use crate::solve::answer::{Position, Value};

/// A way from a start to a goal, from [`Run::route`](crate::Run::route). It has been checked against the rules.
///
/// ```
/// # use gridwright::{Position, Value};
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
/// let route = maze.on("input", "..#\n#..").route()?.unwrap();
/// assert_eq!((route.start, route.cost), (vec![Position::default()], Value::Int(3)));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The cell of each walker before the first move.
    pub start: Vec<Position>,
    /// In order.
    pub moves: Vec<Move>,
    /// The total: an int, a real, or a list for a tuple.
    pub cost: Value,
    /// The moves as [`Run::replay`](crate::Run::replay) reads them.
    pub text: String,
}

/// One move of a [`Route`].
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
/// let second = &maze.on("input", "..#\n#..").route()?.unwrap().moves[1];
/// assert_eq!((second.label.as_str(), second.walkers[0].row), ("D", 1));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// As in `.moves`.
    pub label: String,
    /// The cell of each walker after it, in the order of [`Route::start`].
    pub walkers: Vec<Position>,
    /// The total cost after it.
    pub cost: Value,
}

impl Route {
    pub(super) fn find(stage: &mut Stage, game: &Problem, takes_any_route: bool) -> Result<Option<Self>> {
        let search = Search { takes_any_route, ..game.search.clone() };
        let game = &game.asking(&search);
        let route = if search.has_goal() { stage.planner.route(&mut stage.evaluator, game)? } else { None };
        game.board.check_window()?;
        let Some(route) = route else { return Ok(None) };
        let cells =
            |it: &step::Position| it.walkers.iter().map(|it| Position::of(game.board.position(it.cell))).collect();
        let cost = |total: i64| Value::of(&game.rules.unit.decode(total), &Type::Unknown, game.board, &mut |_| Ok(()));
        let made = |turn: &step::Turn| {
            Ok(Move { label: game.label_text(&turn.label), walkers: cells(&turn.after), cost: cost(turn.after.total)? })
        };
        let (moves, text) = (route.turns.iter().map(made).collect::<Result<_>>()?, game.moves_text(&route.turns));
        Ok(Some(Self { start: cells(&route.start), moves, cost: cost(route.end().total)?, text }))
    }
}
