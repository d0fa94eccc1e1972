//! `explain` names the plan, and points at what rules the faster ones out.

use crate::{CASTLE, KEYS, Output, ROOT, run, run_in};

const LEGEND: &str = "legend { '.' = floor; '#' = wall; '>' = ledge; '@' = start; 'a' = key(0); 'A' = door }\n";
const REACH: &str = "query count(reachable from start)";
const ROUTE: &str = "query shortest from start to top_left";

#[track_caller]
fn says(output: &Output, phrases: &[&str]) {
    assert!(phrases.iter().all(|it| output.out.contains(it)), "{phrases:?}\n{}{}", output.out, output.err);
}

/// The rules start on line 3.
fn explain(rules: &str, query: &str) -> Output {
    let puzzle = format!("{LEGEND}rules {{\n{rules}\nmove orthogonal\n}}\n{query}");
    let output = run(puzzle, ".@>a\n#.A.\n", &["explain", "p.puzzle", "case.in"]);
    assert_eq!(output.status, 0, "{}", output.err);
    output
}

#[test]
fn each_refusal_points_at_its_rule_and_its_cell() {
    const KEPT: &str = "\nvar keys = {}; key(k) -> keys += k";
    let door = |action: &str| format!("door -> {action}{KEPT}");
    let cases = [
        (
            "ledge -> require dir == east".to_owned(),
            REACH,
            "a step into `ledge` at cell(0, 2) depends on its direction",
        ),
        ("leave ledge -> block".to_owned(), REACH, "a step out of `ledge` at cell(0, 2)"),
        ("move 2 * south; key -> cost = 2".to_owned(), REACH, "there is a move offset(2, 0) and none offset(-2, 0)"),
        ("ledge -> slide".to_owned(), REACH, "a step slides"),
        ("ledge -> jump to key".to_owned(), REACH, "a step jumps"),
        ("ledge -> put wall; wall -> block".to_owned(), REACH, "`ledge` at cell(0, 2) is not the same the second time"),
        (door("require 0 in keys, keys -= 0"), REACH, "`door` at cell(1, 2) takes away"),
        (door("require 0 not in keys"), REACH, "`door` at cell(1, 2) is shut to a walker that has gained more"),
        (door("require count(keys) > 0"), REACH, "a rule reads all of `keys`"),
        ("wall -> cost = 0, remove wall".to_owned(), ROUTE, "entering `wall` at cell(1, 0) does more than"),
        (
            "var n: 0..3 = 0; wall -> n = (n + 1) % 4; door -> require n == 2; key -> require n != 2".to_owned(),
            ROUTE,
            "at least as good",
        ),
        ("others -> block".to_owned(), "query shortest from each (start | key) to floor", "looks at the other walkers"),
    ];
    for (rules, query, reason) in cases {
        let output = explain(&rules, query);
        let after = output.out.split_once(reason).unwrap_or_else(|| panic!("{reason}\n{}", output.out)).1;
        assert!(after.lines().nth(1).unwrap().trim_start().starts_with("p.puzzle:3:"), "{}", output.out);
    }
}

#[test]
fn it_shows_the_rules_as_compiled_and_the_size_of_the_state() {
    let rules =
        "var fuel: 0..9 = 4; let solid = wall | door; step -> require beyond not in solid or fuel > 2, fuel -= 1";
    let compiled = "step -> require beyond not in wall | door or fuel > 2, fuel = fuel - 1";
    says(&explain(rules, ROUTE), &["var fuel: 0..9 = 4", compiled, "cell (8) × `fuel` (10)", "states: at most 80"]);
}

#[test]
fn without_an_input_it_takes_the_first_test_or_else_the_rules_alone() {
    says(&run(CASTLE, "", &["explain", "p.puzzle"]), &["on the test", "linked regions", "what-if by differences"]);
    let untested = KEYS.split("\ntest ").next().unwrap();
    says(
        &run(untested, "", &["explain", "p.puzzle"]),
        &["from the rules alone", "growing flood", "if the board allows"],
    );
    says(&run("query 1", "", &["explain", "p.puzzle"]), &["There is no search"]);
}

#[test]
fn a_search_without_end_is_explained_all_the_same() {
    let puzzle = "input { grid 9 by 9 blank }; let paint = {}; rules { move orthogonal -> put paint }
        query count(states from top_left) + shortest from top_left to bottom_right";
    let output = run(puzzle, "", &["explain", "p.puzzle"]);
    says(&output, &["`paint` (2.5 × 10^24)", "general search", "meeting tree"]);
    assert_eq!(output.status, 0);
}

#[test]
fn a_faulty_input_is_reported_after_what_the_rules_tell() {
    says(
        run(KEYS, "1\n2 2\n.?\n", &["explain", "p.puzzle", "case.in"]).reports(4, &["unknown-symbol"]),
        &["cannot be read", "move orthogonal"],
    );
    run(KEYS, "", &["explain", "p.puzzle", "--case", "9"]).reports(2, &["no case 9"]);
}

#[test]
fn each_library_puzzle_is_explained() {
    for path in crate::library::puzzles() {
        let output = run_in(ROOT.as_ref(), &["explain", path.to_str().unwrap()], b"");
        assert!(output.status == 0 && output.err.is_empty() && !output.out.contains("plan:   none"), "{output:?}");
    }
}

#[test]
fn a_bound_on_the_states_knows_that_boxes_only_move() {
    let level = "######\n#@ $.#\n# $ .#\n######";
    run(crate::SOKOBAN, level, &["explain", "p.puzzle", "case.in"]).shows(&["`box` (28)"]);
}

#[test]
fn loops_over_searches_have_plans() {
    let rules = "legend { '.' = floor; '#' = wall }; let time = 0\nrules { move orthogonal; wall -> block; step -> arrive before time }";
    let explain =
        |query: &str| run(format!("{rules}\n{query}"), "....\n.##.\n....", &["explain", "p.puzzle", "case.in"]);
    let least = "query first(t for t in 0..99 if (shortest from top_left to bottom_right with time = t) != none)";
    explain(least).shows(&["plan:   bisection"]);
    explain(&least.replace("= t)", "= t % 9)")).shows(&["each member of the loop is tested", "not bisection"]);
    explain("query [count(reachable from top_left) with wall += c for c in cells] with time = 2")
        .shows(&["what-if on unread places"]);
}

#[test]
fn a_search_that_does_not_end_is_said_to_be_slow() {
    let painting = "input { grid 9 by 9 blank }; let paint = {}
        rules { move orthogonal -> put paint }
        query shortest from top_left until count(paint) == 81";
    run(painting, "", &["explain", "p.puzzle", "case.in"]).shows(&["slow:", "most come from `paint`"]);
}

#[test]
fn each_plan_for_a_loop_has_a_line() {
    let explain = |rest: &str| run(format!("{LEGEND}{rest}"), ".@>a\n#.A.\n", &["explain", "p.puzzle", "case.in"]);
    explain("query max(count(ray(c, east, wall)) for c in cells)").shows(&["plan:   running fold"]);
    explain("query [min(manhattan(c, w) for w in wall) for c in cells]").shows(&["plan:   distance transform"]);
    explain("query last(repeat s = start then s | (around(s, king) - wall))").shows(&["step:   frontier"]);
    explain("query last(repeat s = start then s | {c for c in cells if c.col < count(s)})").shows(&["not frontier"]);
    explain(&format!("rules {{ move to ray(here, east, wall) }}; {ROUTE}")).shows(&["plan:   swept rays"]);
    explain("rules { move orthogonal }; query [count(states from c) for c in cells]").shows(&["runs:   8 so far"]);
}

#[test]
fn a_with_of_several_names_is_quoted_whole() {
    let puzzle = format!(
        "{LEGEND}let low = 0; let high = 0; rules {{ move orthogonal -> require next.col in low..high }}
        query [count(reachable from start) with (low, high) = (1, b) for b in 1..3]"
    );
    run(puzzle, ".@>a\n", &["explain", "p.puzzle", "case.in"]).shows(&["with `high` from (1, b)"]);
}

#[test]
fn a_long_search_is_said_to_become_an_informed_one() {
    let level =
        "###########\n#@   #   .#\n# $   $ $ #\n#  #   # .#\n#.  $   . #\n# #  $  # #\n#  $  .  .#\n###########";
    run(crate::SOKOBAN, level, &["explain", "p.puzzle", "case.in"]).shows(&["informed search"]);
}

#[test]
fn a_loop_says_what_it_asks_for_and_how_it_runs() {
    let puzzle = "input { n: int; grid n by n blank }
        rules { move orthogonal }
        let ways(c) = if c.row == 0 then 1 else ways(c + north) + 1
        query count(c for c in cells if c.row == c.col)
        query sum(ways(c) for c in cells)
        query max(max(distances from c) for c in cells)";
    let output = run(puzzle, "500", &["explain", "p.puzzle", "case.in"]);
    let parts = [
        "a formula for each of 250,000 cells of `cells` plan: as columns",
        "a formula for each of 250,000 cells of `cells` plan: one member at a time",
        "a formula with a search for each of 250,000 cells of `cells`",
        "the recurrence `ways`",
        "was not solved in this moment",
    ];
    let words = output.out.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(words.contains(part), "{part}\n{}", output.out));
}
