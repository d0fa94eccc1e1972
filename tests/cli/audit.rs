//! `audit`, and the questions that take any route.

use serde_json::{Value, json};

use crate::{SOKOBAN, check, run, solve};

const DOORS: &str = "\
input { comments \";\"; cases { grid } }
legend { '.' = floor; '#' = wall; '@' = hero; 'E' = exit; 'a' | 'b' = key; 'A' | 'B' = door }
rules {
  var keys = {}
  move orthogonal
  wall    -> block
  key(k)  -> keys += k
  door(k) -> require k in keys
}
query shortest from hero to exit
";

const PACK: &str = "; Spare\nba@AE\n\n; Shut\nb.@AE\n";

/// Has some ten thousand million states, and its best route takes far longer to find than any.
const HARD: &str = "\
############
#@         #
# $ $ $ $  #
#          #
#  $ $ $ $ #
#          #
#  . . . . #
# . . . .  #
#          #
############
";

fn audit(puzzle: &str, input: &str, flags: &[&str]) -> crate::Output {
    run(puzzle, input, &[&["audit", "p.puzzle", "case.in"], flags].concat())
}

#[test]
fn json_has_one_object_a_level() {
    let output = audit(DOORS, PACK, &["--format", "json"]);
    let levels: Vec<Value> = output.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((output.status, levels.len()), (0, 2), "{}", output.err);
    let at = |col: u8| json!({ "row": 0, "col": col });
    assert_eq!(levels[0]["least_cost"], 4);
    assert_eq!(levels[0]["not_needed"], json!([{ "thing": "door", "at": at(3) }, { "thing": "key", "at": at(0) }]));
    assert_eq!(
        json!([levels[1]["winnable"], levels[1]["least_cost"], levels[1]["not_needed"]]),
        json!([false, null, []])
    );
    assert_eq!(levels[1]["floor_not_reached"], json!([at(3), at(4)]));
}

#[test]
fn a_thing_that_the_rules_cannot_do_without_is_needed() {
    let output = audit(&DOORS.replace("to exit", "until here == only(exit)"), "@.E\n", &["--format", "json"]);
    let level: Value = serde_json::from_str(&output.out).unwrap();
    assert_eq!(json!([level["not_needed"], level["not_reached"]]), json!([[], []]));
}

#[test]
fn a_pack_gets_a_table_and_a_level_a_picture() {
    audit(DOORS, PACK, &[]).shows(&["winnable  least cost", "1 (Spare)\n", "      no           -"]);
    let one = ["case 1 (Spare): can be won, at a least cost of 4", "b✗", "The only best route: LRRR"];
    audit(DOORS, PACK, &["--case", "1"]).shows(&one);
    audit(DOORS, "; Spare\nba@AE\n", &[]).shows(&one);
}

#[test]
fn what_the_time_does_not_allow_is_named() {
    let output = audit(SOKOBAN, HARD, &["--time-limit", "0.3", "--format", "json"]);
    let level: Value = serde_json::from_str(&output.out).unwrap();
    assert!(level["not_reached"].as_array().unwrap().contains(&json!("dead_ends")) && level["dead_ends"].is_null());
    audit(SOKOBAN, &format!("{HARD}\n{HARD}"), &["--time-limit", "0.1"]).shows(&["? was not finished"]);
}

#[test]
fn a_file_without_a_goal_and_a_faulty_level_get_reports() {
    let flood = DOORS.replace("shortest from hero to exit", "count(reachable from hero)");
    audit(&flood, PACK, &[]).reports(2, &["nothing to audit"]);
    let output = audit(DOORS, "ba@AE\n\nb?@AE\n", &[]);
    assert!(output.status == 4 && output.out.contains("yes"), "{output:?}");
}

#[test]
fn any_route_is_found_where_the_best_is_out_of_reach() {
    let head = SOKOBAN.split("query moves").next().unwrap();
    let output = solve(format!("{head}query winnable from player until box <= goal"), HARD, &["--stats"]);
    assert!(output.out == "true\n" && output.err.contains("greedy search"), "{output:?}");
    let moves =
        solve(format!("{head}query join((any route from player until box <= goal).moves, \"\")"), HARD, &[]).out;
    run(SOKOBAN.replace("expect moves != none", ""), HARD, &["play", "p.puzzle", "case.in", "--moves", moves.trim()])
        .shows(&["goal"]);
}

#[test]
fn mistakes_with_any_route_get_their_fixes() {
    for (query, phrase) in [
        ("(any route from hero to exit).count", "`any route` has no `.count`"),
        ("winnable from hero", "`winnable` needs a goal"),
        ("solvable from hero to exit", "did you mean `winnable`?"),
        ("winnable", "ask it as a search"),
    ] {
        check(DOORS.replace("shortest from hero to exit", query)).reports(3, &[phrase]);
    }
}
