//! The short forms of the language in each tool, and the reports for their likely mistakes.

use crate::{run, solve};

pub(crate) const GAME: &str = "\
enum job = fighter | thief

legend {
  '.' = floor
  '#' = wall
  '@' = hero
  'C' = crate
  'F' = shrine(fighter)
  'E' = exit
}

let marks: cells = {}

rules walking(strength) {
  var class = thief
  var seen  = [0, 0]

  action push(c, n) {
    require c not in wall and n <= strength
    if c in crate { push(c + dir, n + 1), shift crate at c }
  }

  at start -> shift crate at crate by south against wall | hero
  move orthogonal
  wall      -> block
  shrine(j) -> class = j, seen[int(j)] = 1
  crate     -> require class == fighter, push(next, 0)
  exit      -> require seen[0] & 1 == 1 and marks == {}
}

query moves = shortest from hero to exit using walking(2)
query near  = min(c for c in crate by manhattan(c, only(hero)))
query total = fold t = 0 for c in crate then t + c.col << 1
";

/// The crates fall into the hero's row, and must be pushed off the exit.
const LEVEL: &str = "########\n###CC###\n#@FE...#\n########\n";

#[test]
fn the_formatter_keeps_them() {
    run(GAME, "", &["fmt", "--check", "p.puzzle"]).prints("");
    let untidy = GAME.replace("push(c, n) {", "push( c,n ){").replace("seen[int(j)] = 1", "seen [int(j)]=1");
    let untidy = untidy.replace("fighter | thief", "fighter|thief").replace("marks: cells", "marks :cells");
    let folder = crate::folder_with(&[("p.puzzle", untidy.replace("col << 1", "col<<1").as_bytes())]);
    assert_eq!(crate::run_in(folder.path(), &["fmt", "p.puzzle"], b"").status, 0);
    assert_eq!(std::fs::read_to_string(folder.path().join("p.puzzle")).unwrap(), GAME);
}

#[test]
fn explain_writes_them_out() {
    run(GAME, LEVEL, &["explain", "p.puzzle", "case.in"]).shows(&[
        "var class = thief",
        "at start -> ",
        "seen = seen with [j] = 1",
        "remove crate at c, put crate at",
        "the rules act before the first move",
    ]);
}

#[test]
fn show_names_the_values_and_follows_the_shifted_things() {
    run(GAME, LEVEL, &["show", "p.puzzle", "case.in"]).shows(&[
        "moves = 2",
        "F shrine(fighter)",
        "class = fighter, seen = [1, 0]",
        "crate moved to cell(2, 5)",
    ]);
}

#[test]
fn play_takes_the_parameter_and_quotes_the_action_that_refuses() {
    let play = |puzzle: &str, moves| run(puzzle, LEVEL, &["play", "p.puzzle", "case.in", "--moves", moves]);
    assert_eq!(play(GAME, "RR").status, 0);
    let refused =
        ["move 2, `R`, to cell(2, 3) is blocked", "require c not in wall and n <= strength", "class = fighter"];
    play(&GAME.replace("walking(2)", "walking(1)"), "RR").reports(1, &refused);
}

#[test]
fn distances_below_zero_are_drawn() {
    let puzzle = "legend { '.' = floor; '$' = coin }\nrules { allow negative cost; move east; coin -> cost = -5 }\nquery distances from top_left";
    run(puzzle, ".$$.\n", &["show", "p.puzzle", "case.in"]).shows(&["-9", "the farthest at a cost of 0"]);
}

/// A text of the game, what is written in its place, and a phrase of the report.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("shift crate at c", "shift crates at c", "did you mean `crate`?"),
    ("shift crate at c", "shift crate at c to dir", "expected a cell"),
    ("shift crate at c", "shift crate at c by next", "expected a direction"),
    ("shift crate at c", "shift crate from c to next", "place with `at`"),
    ("shift crate at c", "shift crate at crate to c", "several things move `by` a direction"),
    ("shift crate at c", "shift crate to c against wall", "`against` goes with a direction"),
    ("shift crate at c", "shift crate until wall", "did you mean `against`?"),
    ("shift crate at c", "shift class", "change layers"),
    ("shift crate at c", "move crate to c", "`shift box at a to b` moves a thing"),
    ("shift crate at c", "move to c", "`jump to cells`"),
    ("shift crate at c", "return", "has no `return`"),
    ("shift crate at c", "c = c + dir", "cannot change `c`"),
    ("push(next, 0)", "push(next)", "write `push(c, n)`"),
    ("push(next, 0)", "push(next, 0), psuh(next, 0)", "did you mean `push`?"),
    ("push(next, 0)", "push(next, 0), require push(next, 0)", "is an action, and has no value"),
    ("action push(c, n)", "action push(c: cell, n)", "without a type"),
    ("action push(c, n)", "def push(c, n)", "did you mean `action`?"),
    ("at start -> shift", "start -> shift", "`at start -> actions`"),
    ("at start -> shift", "at start -> cost = 3, shift", "is no move"),
    ("at start -> shift", "at start -> slide, shift", "takes no step"),
    ("walking(2)", "walking", "write `using walking(strength)`"),
    ("walking(2)", "walking(2, 3)", "take 1 argument, found 2"),
    ("walking(strength)", "walking(strength: int)", "without a type"),
    ("class = j,", "strength += 1, class = j,", "cannot change `strength`"),
    ("fighter | thief", "fighter, thief", "have `|` between them"),
    ("fighter | thief", "fighter | thief | wall", "declared twice"),
    ("class = j,", "class = 1,", "is a value of `job`"),
    ("class == fighter", "class == figther", "did you mean `fighter`?"),
    ("class == fighter", "class + 1 > 0", "`int(x)` is its place"),
    ("marks: cells", "marks: cels", "unknown type"),
    ("marks: cells", "marks: list", "`list of cells`"),
    ("seen[int(j)] = 1", "seen[int(j)] = \"a\"", "this part is an int"),
    ("c for c in crate by", "crate by", "follows the `for`"),
    ("c for c in crate by", "crate, key =", "a key is given with `by`"),
    ("min(c for", "sum(1 for", "`by` belongs in"),
    ("min(c for", "argmin(c for", "`min(x for x in xs by key)`"),
    ("only(hero)))", "only(hero)) if c.row > 0)", "comes last"),
    ("only(hero)))", "only(hero)) descending)", "`by -key`"),
    ("crate then t +", "crate t +", "a fold is"),
    ("t + c.col << 1", "\"a\"", "must have one type"),
    ("seen[0] & 1", "seen[0] ^ 1", "`xor(a, b)`"),
    ("seen[0] & 1 == 1", "seen[0] & (1 == 1)", "`and` and `or`"),
    ("seen[0] & 1", "count([true, false])", "`length(xs)` counts all"),
    ("seen[0] & 1", "md5(\"a\")", "has no hashes"),
    ("seen[0] & 1", "polygon(wall)", "not values of the language"),
    ("seen[0] & 1", "max_flow(wall)", "has no flows"),
    ("seen[0] & 1", "minimax(wall)", "no adversary"),
];

#[test]
fn each_mistake_gets_one_report_with_its_fix() {
    let mut wrong = String::new();
    for (old, new, phrase) in MISTAKES {
        assert!(GAME.contains(old), "{old}");
        let output = crate::check(GAME.replacen(old, new, 1));
        let says_it = output.err.split_whitespace().collect::<Vec<_>>().join(" ").contains(phrase);
        if output.status != 3 || output.err.matches("error[").count() != 1 || !says_it {
            wrong += &format!("{new:?} should say {phrase:?}\n{}", output.err);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_help_gives_a_way_out() {
    let walk = "legend { '.' = floor; 'C' | 'L' = crate }\nrules { move orthogonal; RULE }\nquery shortest from top_left to crate";
    for (puzzle, status, phrase) in [
        (walk.replace("RULE", "crate -> put crate at here"), 3, "give each symbol a line of its own"),
        (walk.replace("RULE", "crate -> cost = -1"), 4, "add the line `allow negative cost`"),
        (
            walk.replace("RULE", "allow negative cost; crate -> cost = -2")
                .replace("shortest", "distances")
                .replace(" to crate", ""),
            4,
            "a circle that earns",
        ),
        (walk.replace("RULE", "action push() { push() }; crate -> push()"), 5, "needs an `if` that ends the chain"),
        ("query 4000000000 * 4000000000 % 7".into(), 4, "`product([a, b], m)`"),
        ("query [1, 2] with [2] = 3".into(), 4, "`xs + [x]` adds an item"),
        ("let f(n) = if n == 0 then \"\" else \"{f(n - 1)}a\"\nquery f(3) + 1".into(), 3, "on text and an int"),
    ] {
        let input = if puzzle.starts_with("legend") { ".C\n" } else { "" };
        solve(puzzle, input, &[]).reports(status, &[phrase]);
    }
    let drifts = "query (repeat x = 0 then x + 1)[1000000000000]";
    solve(drifts, "", &["--time-limit", "0.2"]).reports(5, &["a pattern that drifts or grows is not skipped"]);
}
