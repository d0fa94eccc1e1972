//! Flags, streams and exit statuses.

use serde_json::{Value, json};

use crate::{CASTLE, KEYS, folder_with, run, run_in, solve};

const TWO_CASES: &str = "2\n2 2\n$*\n**\n0\n2 2\n$$\n$*\n0\n";
const TWO_ROOMS: &str = "3 1\n11 14 15\n";

#[test]
fn the_input_comes_from_a_file_or_from_standard_input() {
    solve(KEYS, TWO_CASES, &[]).prints("1\n3\n");
    let folder = folder_with(&[("p.puzzle", KEYS.as_bytes())]);
    run_in(folder.path(), &["solve", "p.puzzle"], TWO_CASES.as_bytes()).prints("1\n3\n");
    run_in(folder.path(), &["solve", "p.puzzle", "-"], TWO_CASES.as_bytes()).prints("1\n3\n");
}

#[test]
fn one_case_or_one_query_can_be_picked() {
    solve(KEYS, TWO_CASES, &["--case", "2"]).prints("3\n");
    solve(KEYS, TWO_CASES, &["--case", "3"]).reports(2, &["no case 3", "2 cases"]);
    solve(CASTLE, TWO_ROOMS, &["--query", "merged"]).prints("3\n");
    solve(CASTLE, TWO_ROOMS, &["--query", "mergd"]).reports(2, &["did you mean `merged`?"]);
}

#[test]
fn a_setting_overrides_a_let() {
    let puzzle = "let n = 2; let name = \"a\"; query (n, name)";
    solve(puzzle, "", &["--set", "n=n * 5", "--set", "name=\"b c\""]).prints("10 b c\n");
    solve(puzzle, "", &["--set", "n=true"]).reports(2, &["--set:1:3", "an int"]);
    solve(puzzle, "", &["--set", "m=1"]).reports(2, &["`n` and `name`"]);
    solve(puzzle, "", &["--set", "n"]).reports(2, &["name=value"]);
}

#[test]
fn json_has_typed_values() {
    let puzzle = r#"legend { '.' = floor; '1'..'9' = heat }
        rules { var n: 0..1 = 0; move east -> n = 1 }
        query far = (bottom_right, east, "a\n\"", none, {2, 1})
        query heat
        query edge(top_left, west)
        query last(states from top_left)"#;
    let found: Value = serde_json::from_str(&solve(puzzle, ".7", &["--format", "json"]).out).unwrap();
    let (origin, right) = (json!({"row": 0, "col": 0}), json!({"row": 0, "col": 1}));
    let expected = json!([
        {"name": "far", "type": "tuple (cell, direction, text, none, set of ints)", "value": [right, right, "a\n\"", null, [1, 2]]},
        {"name": null, "type": "layer of cells with ints", "value": [{"at": right, "value": 7}]},
        {"name": null, "type": "edge", "value": [null, origin]},
        {"name": null, "type": "record", "value": {"at": right, "cost": 1, "n": 1}},
    ]);
    assert_eq!(found, json!({"case": 1, "queries": expected}));
}

#[test]
fn stats_name_the_plan_of_each_engine() {
    for (engine, plan) in [("auto", "growing flood: 2 runs"), ("general", "general search"), ("reference", "reference")]
    {
        let output = solve(KEYS, TWO_CASES, &["--stats", "--engine", engine]);
        assert_eq!(output.reports(0, &["reachable from outside", plan, "states", " ms, "]).out, "1\n3\n");
    }
}

#[test]
fn stats_and_a_time_limit_name_the_line_that_took_the_time() {
    let puzzle =
        "let dear(n) = count(k for k in 1..1000000 if gcd(k, n) == 1)\nquery sum(dear(n) for n in 1..1000000000)";
    solve(puzzle, "", &["--stats", "--time-limit", "0.3"])
        .reports(5, &["time by line:", "runs line 1: let dear", "went to line 1 ("]);
}

#[test]
fn stats_count_how_often_a_line_runs() {
    let in_columns = "query sum(\n  gcd(k, 1 + k / 3)\n  for k in 1..3000000)";
    let one_by_one = "query last(repeat n = 1 for k in 1..3000000 then\n  gcd(n + k, 360360))";
    for (puzzle, jobs) in [(in_columns, "1"), (in_columns, "2"), (one_by_one, "1")] {
        let stats = solve(puzzle, "", &["--stats", "--jobs", jobs]).err;
        assert!(stats.contains("3,000,000 runs  line 2: gcd("), "{stats}");
    }
}

#[test]
fn a_plan_can_be_switched_off() {
    let output = solve(KEYS, TWO_CASES, &["--stats", "--without-plan", "growing flood"]);
    assert_eq!((output.out.as_str(), output.err.contains("growing flood:")), ("1\n3\n", false));
    solve(KEYS, TWO_CASES, &["--without-plan", "magic"]).reports(2, &["growing flood"]);
}

#[test]
fn a_declaration_warns_once_and_strict_makes_it_an_error() {
    let input = "2\n1 2\n$$\n0\n1 2\n$*\n0\n";
    let output = solve(KEYS, input, &[]);
    assert_eq!((output.status, output.out.as_str(), output.err.matches("warning").count()), (0, "2\n1\n", 1));
    assert_eq!(solve(KEYS, input, &["--strict"]).reports(4, &["error[outside-limits]", "case.in:2:1"]).out, "");
}

#[test]
fn test_counts_and_shows_what_differs() {
    run(KEYS, "", &["test", "p.puzzle"]).prints("2 passed, 0 failed\n");
    let output = run(KEYS.replace("output \"2\"", "output \"3\""), "", &["test", "."]);
    assert_eq!(output.reports(1, &["expected `3`, found `2`"]).out, "1 passed, 1 failed\n");
    assert_eq!(run("query x", "", &["test", "p.puzzle"]).reports(3, &["`x`"]).out, "0 passed, 1 failed\n");
    run("query 1", "", &["test", "p.puzzle"]).prints("0 passed, 0 failed\n");
}

#[test]
fn wrong_usage_and_missing_files_have_status_2() {
    run(KEYS, "", &["solve"]).reports(2, &["<FILE>"]);
    run(KEYS, "", &["solve", "p"]).reports(2, &["no such file", "did you mean `p.puzzle`?"]);
    run(KEYS, "", &["solve", "p.puzzle", "."]).reports(2, &["cannot read"]);
    run("query nothing", "", &["check", "."]).reports(3, &["p.puzzle", "unknown name"]);
    solve(KEYS, "", &["--memory-limit", "lots"]).reports(2, &["512M"]);
    assert!(run(KEYS, "", &["--version"]).out.starts_with("gridwright "));
}
