//! A line on each keyword that begins something, and on each name of a step.

pub(super) const FIELDS: [&str; 9] = ["row", "col", "level", "cells", "cost", "count", "path", "moves", "at"];

#[rustfmt::skip]
const ENTRIES: &[(&str, &str)] = &[
    ("input", "`input { … }` says how the input is laid out. In a test, `input \"…\"` is its text."),
    ("cases", "`cases n { … }` reads `n` cases, and `cases { … }` reads them to the end."),
    ("grid", "`grid`, `grid h by w` or `grid d by h by w` reads the board; with `blank`, it has nothing on it."),
    ("list", "`xs: list n { fields }` reads `n` records; without `n`, up to a blank line."),
    ("stop", "`stop if condition` ends the cases early."),
    ("comments", "`comments \";\"` skips the input's lines that start so."),
    ("board", "`board outside` surrounds the grid with empty cells, and `board wraps` joins its opposite sides."),
    ("legend", "`legend { '#' = wall }` says which things each symbol puts on its cell."),
    ("edges", "`edges wall(west: 1, north: 2)` reads a number's bits as things on the cell's sides."),
    ("rules", "`rules { … }` is the default rule set; `rules name { … }` is picked with `using name`."),
    ("var", "`var name = value` is a part of the state. An int needs a range: `var fuel: 0..9 = 9`."),
    ("let", "`let name = value` and `let name(a, b) = value` are formulas, worked out when needed."),
    ("move", "`move directions` or `move to cells` says where the walker may step."),
    ("leave", "`leave layer -> actions` is a rule for a step out of such a cell."),
    ("step", "`step -> actions` is a rule for every step."),
    ("block", "The step does not happen."),
    ("require", "`require condition` blocks the step unless the condition holds."),
    ("put", "`put layer at cells` adds to a layer; by default where the rule matched."),
    ("remove", "`remove layer at cells` takes from a layer; by default where the rule matched."),
    ("jump", "`jump to cells` ends the step on any one of these cells instead."),
    ("slide", "After this step, takes another in `dir` as a part of the same move."),
    ("arrive", "`arrive before t` allows the move only if the total cost after it is less than `t`."),
    ("wait", "`wait until t` raises the total cost after the move to at least `t`."),
    ("choose", "`choose x in xs` makes each choice a move of its own."),
    ("shortest", "`shortest from start to goal until condition` is the least total cost of a goal, or `none`."),
    ("routes", "The cheapest routes: `.cost`, `.count`, `.cells`, and for one of them `.path` and `.moves`."),
    ("reachable", "`reachable from start` is the layer of the cells on which a walker can stand."),
    ("distances", "`distances from start` is the reachable cells, each with its least cost."),
    ("states", "`states from start` is the list of the reachable states, cheapest first."),
    ("deadends", "`deadends from start to goal` is the list of the states from which no goal can be reached."),
    ("regions", "`regions of layer` is the list of its parts whose cells reach one another."),
    ("each", "`from each cells` puts one walker on each cell, and not one on any."),
    ("until", "`until condition` must hold in a goal state."),
    ("with", "`value with name = other` is the value as it would be if the name had the other value."),
    ("otherwise", "`a otherwise b` is `b` when `a` is `none`."),
    ("none", "No such value. It is larger than every int."),
    ("expect", "`expect condition` is a promise of the problem, which generated inputs keep."),
    ("query", "`query value` or `query name = value` prints its value for each case."),
    ("test", "`test \"name\" { input \"…\"; output \"…\" }` is run by `gridwright test`."),
    ("here", "The cell that the walker stands on."),
    ("next", "The cell that this step goes to."),
    ("beyond", "The cell after `next`, in the step's direction."),
    ("dir", "The direction of this step."),
    ("cost", "What this move costs: 1, unless a rule changes it."),
    ("label", "The name of this move in `.moves` and in `play`."),
    ("walkers", "The layer of all the walkers' cells."),
    ("others", "The layer of the walkers' cells, without the one that moves."),
];

pub(super) fn doc(word: &str) -> Option<&'static str> {
    ENTRIES.iter().find(|(known, _)| *known == word).map(|(_, doc)| *doc)
}
