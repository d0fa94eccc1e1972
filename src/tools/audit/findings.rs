//! The result of an audit, as data that needs no board.

use crate::solve::answer::{Position, Value};
use crate::tools::picture::Picture;

/// What [`Run::audit`](crate::Run::audit) has found out about a level.
///
/// A finding is `None` or empty if it does not apply, as for a level that cannot be won, or if it is among
/// [`Self::not_reached`]. A list that is named there has what was found in time.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let audit = maze.on("input", "..#\n#..").audit(std::time::Duration::from_secs(5))?;
/// assert_eq!((audit.winnable, audit.best_routes), (Some(true), Some(1)));
/// assert!(audit.not_reached.is_empty());
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Counted from 1.
    pub case: u64,
    /// Such as `case 2 (The Bridge)`.
    pub name: String,
    /// Whether the level can be won.
    pub winnable: Option<bool>,
    /// The cost of a best route.
    pub least_cost: Option<Value>,
    /// The moves of a best route, or of any if the least cost was not reached, as `play --moves` reads them.
    pub route: Option<String>,
    /// How many best routes there are, or `u64::MAX` for more than an int can hold.
    pub best_routes: Option<u64>,
    /// The things without any one of which the level can still be won.
    pub not_needed: Vec<Thing>,
    /// The things that can move, and whose cell some route leaves as it is throughout.
    pub never_moved: Vec<Thing>,
    /// The rules and the `move` lines that some route does not use.
    pub rules_not_needed: Vec<RuleLine>,
    /// The cells without a wall on which no walker ever stands.
    pub floor_not_reached: Vec<Position>,
    /// The states from which the level can no longer be won.
    pub dead_ends: Option<DeadEnds>,
    /// The logarithm to base 2 of the number of states that cost less than a best route.
    pub difficulty: Option<f64>,
    /// The names of the fields above for which the time or the memory ran out.
    pub not_reached: Vec<&'static str>,
    /// The board with the findings marked on it and written below it.
    pub picture: Picture,
    /// The least cost as the rules write it.
    pub(super) cost_text: String,
    pub(super) has_levels: bool,
}

/// One thing of the legend on one cell.
///
/// ```
/// let text = "legend { '.' = floor; 'o' = coin }\nrules { move east; coin -> cost = 2 }\nquery shortest from top_left to bottom_right";
/// let puzzle = gridwright::Puzzle::compile("a.puzzle", text).unwrap();
/// let audit = puzzle.on("input", ".o.").audit(std::time::Duration::from_secs(5))?;
/// assert_eq!((audit.not_needed[0].name.as_str(), audit.not_needed[0].at.col), ("coin", 1));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Thing {
    /// As in the legend.
    pub name: String,
    /// Its cell at the start.
    pub at: Position,
}

/// A rule, or a `move` line.
///
/// ```
/// let text = "legend { '.' = floor }\nrules { move east\nmove west }\nquery shortest from top_left to bottom_right";
/// let puzzle = gridwright::Puzzle::compile("a.puzzle", text).unwrap();
/// let audit = puzzle.on("input", "...").audit(std::time::Duration::from_secs(5))?;
/// assert_eq!((audit.rules_not_needed[0].line, audit.rules_not_needed[0].text.as_str()), (3, "move west"));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct RuleLine {
    /// In the puzzle file, counted from 1.
    pub line: usize,
    /// What stands before its arrow.
    pub text: String,
}

/// The dead ends among the states that are reached without passing a goal.
///
/// ```
/// let text = "legend { '.' = floor }\nrules { move {east, south} }\nquery shortest from top_left to cell(0, 1)";
/// let puzzle = gridwright::Puzzle::compile("a.puzzle", text).unwrap();
/// let dead = puzzle.on("input", "..\n..").audit(std::time::Duration::from_secs(5))?.dead_ends.unwrap();
/// assert_eq!((dead.count, dead.states, dead.quickest.as_deref()), (2, 4, Some("D")));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeadEnds {
    /// How many are dead ends.
    pub count: u64,
    /// How many there are in all.
    pub states: u64,
    /// The moves of a cheapest way into one.
    pub quickest: Option<String>,
}
