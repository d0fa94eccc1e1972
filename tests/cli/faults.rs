//! Faults while running point at the expression, and name the case and the values, on every engine.

use crate::solve;

#[test]
fn each_fault_has_its_place_and_its_values() {
    const HEAD: &str = "input { cases { n: int; grid 1 by 2 blank } }\n";
    const ASK: &str = "; query shortest from top_left to bottom_right";
    for (body, ask, phrases) in [
        ("query 7 / n", "", ["7 / 0", "p.puzzle:2:7"]),
        ("query 7 % n", "", ["7 % 0", "p.puzzle:2:7"]),
        ("query 9223372036854775807 + (1 - n)", "", ["9223372036854775807 + 1", "p.puzzle:2:7"]),
        ("query only(n..1)", "", ["found 2", "p.puzzle:2:7"]),
        ("query if [true][n - 1] then 1 else 0", "", ["neither true nor false", "p.puzzle:2:10"]),
        ("rules { move east -> cost = n - 1 }", ASK, ["costs -1", "p.puzzle:2:22"]),
        ("rules { move east -> cost = 1 / n }", ASK, ["1 / 0", "p.puzzle:2:29"]),
        ("rules { var x: 1..2 = n; move east -> x += 1 }", ASK, ["starts at 0", "p.puzzle:2:23"]),
        ("rules { var s = {}; move east -> s += 64 - n, require 63 in s }", ASK, ["cannot hold 64", "p.puzzle:2:39"]),
        (
            "rules { move east -> cost = n }",
            "; query (routes from top_left to bottom_right).count",
            ["costs nothing", "p.puzzle:2:40"],
        ),
    ] {
        for engine in ["auto", "general", "reference"] {
            let output = solve(format!("{HEAD}{body}{ask}"), "1 0", &["--engine", engine]);
            assert_eq!(output.reports(4, &phrases).reports(4, &["in case 2"]).out.lines().count(), 1);
        }
    }
}

#[test]
fn the_queries_before_a_fault_are_answered() {
    assert_eq!(solve("query 1; query 1 / 0; query 3", "", &[]).reports(4, &["division"]).out, "1\n");
}
