//! Each proof by itself: rules for which it must hold, and rules for which it must fail with a certain reason.
//!
//! The other properties compare answers, and so cannot see a proof that gives up too soon or blames the wrong thing.

use super::compile;

const LEGEND: &str = "legend { '.' = floor; '#' = wall; '@' = start; 'k' = key; 'D' = door; 'o' = odd; 'x' = goal }";
const BOARD: &str = "@.ko.\n.#D#o\n.o..x\n";

/// Each case is a rule to add to the usual ones, and a part of the reason for the refusal, which is empty if the proof holds.
fn check(plan: &str, usual: &str, query: &str, cases: &[(&str, &str)]) {
    for (rule, reason) in cases {
        let text = format!("{LEGEND}\nrules {{\n{usual}\n{rule}\n}}\nquery {query}");
        let explained = compile(&text).on("board", BOARD).explain().unwrap();
        let has_line = |start: &str, rest: &str| {
            explained
                .lines()
                .map(str::trim)
                .any(|line| line.starts_with(start) && line.contains(plan) && line.contains(rest))
        };
        assert!(
            if reason.is_empty() { has_line("plan:", "") } else { has_line("not ", reason) },
            "{text}\n{explained}"
        );
    }
}

const KEYS: &str = "var has = false; move orthogonal; wall -> block; key -> has = true; door -> require has";

#[test]
fn steps_are_proved_reversible() {
    let cases = [
        ("odd -> cost = 5", ""),
        ("move diagonal", ""),
        ("move stay", ""),
        ("move southeast", "and none"),
        ("odd -> require dir != west", "walked back"),
        ("leave odd -> block", "walked back"),
        ("move stay -> has = true", "staying in place changes the state"),
    ];
    check("growing flood", KEYS, "reachable from start", &cases);
}

#[test]
fn the_state_is_proved_to_only_help() {
    let cases = [
        ("odd -> has = true", ""),
        ("odd -> remove odd", ""),
        ("odd -> has = false", "takes away"),
        ("odd -> require not has", "is shut to a walker that has gained more"),
        ("odd -> put wall", "not the same the second time"),
    ];
    check("growing flood", KEYS, "reachable from start", &cases);
}

#[test]
fn marks_are_proved_to_change_only_prices() {
    let cases = [
        ("odd -> cost = 3", ""),
        ("odd -> cost = 3, remove odd", ""),
        ("odd -> put wall", "more than make it cheaper"),
        ("odd -> put door", "more than make it cheaper"),
        ("odd -> cost = 1000000000", "costs too much"),
    ];
    let usual = "move orthogonal -> cost = 0; wall -> block; door -> cost = 1, remove door";
    check("meeting tree", usual, "shortest from each (start | key) to goal", &cases);
}

#[test]
fn valuations_are_proved_to_dominate() {
    let cases = [
        ("wall -> n -= 1", ""),
        ("wall -> n -= 1\nodd -> n = 2", ""),
        ("wall -> n -= 1\nodd -> require n == 1\ndoor -> require n == 2\nkey -> require n == 0", "at least as good"),
    ];
    check("dominance", "var n: 0..2 = 2; move orthogonal", "shortest from start to goal", &cases);
}

#[test]
fn paths_are_proved_simple() {
    let cases = [("door -> n -= 1", ""), ("odd -> n = 2", "may make the variables better")];
    let usual = "var n: 0..2 = 2; move orthogonal; wall -> n -= 1, remove wall";
    check("simple paths", usual, "shortest from start to goal", &cases);
}

#[test]
fn an_int_is_proved_a_resource() {
    let cases = [
        ("door -> require fuel > 3", ""),
        ("door -> fuel = min(fuel, 5)", ""),
        ("door -> require fuel == 97", "a better value may block a step"),
        ("door -> fuel = 100 - fuel", "better"),
    ];
    let usual = "var fuel: 0..100 = 100; move orthogonal -> fuel -= 1; odd -> jump to key";
    check("resource dominance", usual, "distances from start", &cases);
}

#[test]
fn changes_are_proved_to_only_close_steps() {
    let cases = [
        ("step -> require next not in wall", ""),
        ("wall -> block\nstep -> put wall at here", ""),
        ("key -> energy = 1", "more than close steps"),
        ("odd -> put key at here", "more than close steps"),
        ("odd -> require here not in key", "more than close steps"),
        ("step -> require next.col < 3 or energy > 5", "needs a place twice"),
    ];
    let usual = "var energy: 0..20 = 2; move orthogonal -> energy -= 1; move stay -> require here in key, energy += 4, remove key";
    check("delete relaxation", usual, "shortest from start to goal", &cases);
}

#[test]
fn a_step_is_proved_to_depend_on_its_target_alone() {
    let cases = [
        ("odd | door -> block", ""),
        ("step -> require next.row * next.col != 4", ""),
        ("odd -> require dir == east", "does more than test the cell"),
        ("odd -> cost = 2", "does more than test the cell"),
        ("wall -> require 1 / 0 > 0\nstep -> require 6 / next.col > 0 or true", "division by zero"),
    ];
    check("open cells", "move {east, south}; wall -> block", "shortest from key to goal", &cases);
}
