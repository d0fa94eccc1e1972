//! The planner goes by meaning: another wording of the same puzzle gets the same plan.

use super::run_tuned;
use super::{compile, run};
use crate::base::tuning::Tuning;
use crate::solve::Engine;

/// A wording is some edits, each a text to find in the puzzle and its replacement.
fn check(puzzle: &str, plan: &str, wordings: &[&[(&str, &str)]]) {
    let original = compile(puzzle);
    let test = &original.file.tests[0];
    for edits in wordings {
        let text = edits.iter().fold(puzzle.to_owned(), |text, (old, new)| {
            assert!(text.contains(old), "no `{old}` in the puzzle");
            text.replace(old, new)
        });
        let (solution, plans) = run(&compile(&text), test.input.as_ref().unwrap().text.as_bytes(), Engine::Auto, 100);
        assert_eq!(solution.output.trim(), test.output.as_ref().unwrap().text, "{edits:?}");
        assert!(plans.contains(plan) && !plans.contains("general search"), "{edits:?} gets {plans:?}");
    }
}

#[test]
fn keys_gets_the_growing_flood() {
    const DOOR: &str = "door(k) -> require k in keys";
    const KEY: &str = "key(k)  -> keys += k";
    let wordings: &[&[(&str, &str)]] = &[
        &[],
        &[("keys", "ring"), ("door", "gate")],
        &[(DOOR, ""), ("move orthogonal", "door(k) if k not in keys -> block\nmove orthogonal")],
        &[(KEY, "key(k) -> keys = keys | {k}, remove key")],
        &[(DOOR, "door(k) -> { require {k} <= keys; remove door }")],
        &[(DOOR, "let opens(c) = c not in door or door[c] in keys\nstep -> require opens(next)")],
        &[(KEY, "step -> { let there = here + dir; keys += key[there] }")],
        &[
            ("wall    -> block", "step if solid(next) -> block"),
            ("board outside", "board outside; let solid(c) = c in wall"),
        ],
        &[("wall    -> block", "step if symbol(next) == '*' -> block")],
        &[("-> block", "-> cost = none")],
        &[("k in keys", "keys & {k} != {}")],
        &[("k in keys", "0 < count({k} & keys)")],
        &[("k in keys", "any(held == k for held in keys)")],
        &[("k in keys", "keys | {k} == keys")],
        &[("k in keys", "count({k} - keys) < 1")],
        &[("k in keys", "(k not in keys) == false")],
        &[("var keys = owned", "var keys = owned; var last_key: 0..25 = 0"), ("keys += k", "keys += k, last_key = k")],
        &[("move orthogonal", "move north; move south; move {east, west}")],
        &[("var keys = owned", "var keys = {}"), ("require k in keys", "require k in keys | owned")],
        &[
            ("var keys = owned", "var locked = {k for k in 0..25} - owned"),
            ("keys += k", "locked -= k"),
            ("k in keys", "k not in locked"),
        ],
        &[("count(document & reachable from outside)", "count(c for c in document if c in reachable from outside)")],
        &[(
            "count(document & reachable from outside)",
            "count(document) - count(document - seen)\nlet seen = reachable from outside",
        )],
    ];
    check(include_str!("../../puzzles/keys.puzzle"), "growing flood", wordings);
}

#[test]
fn jailbreak_gets_the_meeting_tree() {
    const DOOR: &str = "door -> cost = 1, remove door";
    const SEARCH: &str = "shortest from each prisoner to outside";
    let wordings: &[&[(&str, &str)]] = &[
        &[],
        &[(DOOR, "door -> { door -= next; cost += 1 }")],
        &[(DOOR, "door -> remove door"), ("cost = 0", "cost = if next in door then 1 else 0")],
        &[(DOOR, "door if next not in open -> cost = 1, put open"), ("board outside", "board outside; let open = {}")],
        &[("wall -> block", "let solid = wall - door\nstep -> require next not in solid")],
        &[(SEARCH, "(routes from each prisoner to outside).cost")],
        &[(SEARCH, "best.cost\nlet best = routes from each prisoner to outside")],
        &[("to outside", "until walkers <= outside")],
        &[("to outside", "until all(w in outside for w in walkers)")],
        &[("to outside", "until count(walkers & cells) == 0")],
        &[("to outside", "until 0 == count(walkers & cells)")],
        &[("to outside", "until {} == walkers - outside")],
        &[("to outside", "until not any(w in cells for w in walkers)")],
        &[("to outside", "until count(w for w in walkers if w not in outside) < 1")],
    ];
    check(include_str!("../../puzzles/jailbreak.puzzle"), "meeting tree", wordings);
}

#[test]
fn the_castle_gets_the_what_if_by_differences() {
    const MERGED: &str = "max(largest with wall -= gap for gap in wall)";
    const LARGEST: &str = "max(count(room) for room in regions of floor)";
    let wordings: &[&[(&str, &str)]] = &[
        &[],
        &[("wall -> block", "step if edge(here, dir) in wall -> block")],
        &[
            ("wall -> block", "barrier -> block"),
            ("expect rooms", "let barrier = wall | boundary(cells)\nexpect rooms"),
        ],
        &[("regions of floor", "regions of cells")],
        &[("wall -= gap", "wall = wall - {gap}")],
        &[(MERGED, "max(without(gap) for gap in wall)\nlet without(e) = largest with wall -= e")],
        &[(MERGED, "max(count(room) for gap in wall for room in regions of floor with wall -= gap)")],
        &[(
            MERGED,
            "max(max(count(r) for r in after(gap)) for gap in wall)\nlet after(e) = regions of floor with wall -= e",
        )],
        &[(MERGED, "max(largest with wall -= edge(c, d) for c in cells for d in {east, south})")],
        &[(MERGED, "max([(largest, gap) with wall -= gap for gap in wall])[0]")],
        &[(
            MERGED,
            "max(max(without(edge(c, d)) for d in {east, south}) for c in cells)\nlet without(e) = largest with wall -= e",
        )],
        &[(MERGED, "max(options)\nlet options = [largest with wall -= gap for gap in wall]")],
        &[(LARGEST, "max({count(room) for room in regions of floor})")],
        &[(LARGEST, "reverse(sort([count(room) for room in regions of floor]))[0]")],
        &[(LARGEST, "last(sort(sizes))\nlet sizes = [count(room) for room in regions of floor]")],
        &[(LARGEST, "biggest(regions of floor)\nlet biggest(xs) = max(size(x) for x in xs)\nlet size(x) = count(x)")],
    ];
    check(include_str!("../../puzzles/castle.puzzle"), "what-if by differences", wordings);
}

#[test]
fn switches_get_the_flood_over_a_layer() {
    const RULE: &str = "step -> require next in lit, lit += lamps(next)";
    let wordings: &[&[(&str, &str)]] = &[
        &[],
        &[(RULE, "step -> require next in lit\nmove stay -> lit = lit | lamps(here)")],
        &[(RULE, "step -> { put lit at lamps(here); require next in lit }")],
        &[(RULE, "dark -> block\nstep -> dark -= lamps(next)"), ("rules {", "let dark = cells - lit\nrules {")],
    ];
    check(include_str!("../../puzzles/keys-and-state/lights-on.puzzle"), "growing flood over a layer", wordings);
}

#[test]
fn collecting_keys_gets_the_landmarks() {
    const ALL: &str = "count(keys) == count(key)";
    let wordings: &[&[(&str, &str)]] = &[
        &[],
        &[("keys += k", "keys += k, remove key"), (ALL, "count(key) == 0")],
        &[(ALL, "all(k in keys for k in values(key))")],
    ];
    check(include_str!("../../puzzles/keys-and-state/many-worlds.puzzle"), "landmarks", wordings);
}

#[test]
fn each_library_puzzle_keeps_its_plans() {
    let (library, mut table) = (concat!(env!("CARGO_MANIFEST_DIR"), "/puzzles"), String::new());
    for entry in walkdir::WalkDir::new(library).sort_by_file_name().into_iter().map(Result::unwrap) {
        let Some(name) = entry.file_name().to_str().and_then(|name| name.strip_suffix(".puzzle")) else { continue };
        let puzzle = compile(&std::fs::read_to_string(entry.path()).unwrap());
        let input = puzzle.file.tests[0].input.as_ref().map_or("", |input| &input.text);
        let (_, plans) = run_tuned(&puzzle, input.as_bytes(), Engine::Auto, Tuning::SHIPPED, 1000);
        table += format!("{name}: {}", Vec::from_iter(plans).join(", ")).trim_end();
        table += "\n";
    }
    insta::assert_snapshot!(table);
}
