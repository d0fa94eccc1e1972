//! `generate`.

use std::collections::BTreeSet;

use crate::{CASTLE, JAILBREAK, KEYS, MAZE, Output, ZELDA, library, run, solve};

fn generate(puzzle: &str, flags: &[&str]) -> Output {
    run(puzzle, "", &[&["generate", "p.puzzle"], flags].concat())
}

/// Asserts that `solve --strict` accepts the input, and gives it with its answers.
#[track_caller]
fn solved(puzzle: &str, seed: u32, flags: &[&str]) -> (String, String) {
    let input = generate(puzzle, &[&["--seed", &seed.to_string()], flags].concat());
    let settings = flags.chunks(2).filter(|pair| pair[0] == "--set").flatten();
    let answers = solve(puzzle, &input.shows(&[]).out, &settings.copied().chain(["--strict"]).collect::<Vec<_>>());
    assert!(answers.status == 0 && answers.err.is_empty(), "{puzzle}\n{}\n{}", input.out, answers.err);
    (input.out, answers.out)
}

#[test]
fn every_library_puzzle_gets_inputs_that_it_accepts() {
    for path in library::puzzles() {
        let puzzle = std::fs::read_to_string(&path).unwrap();
        let settings = library::lighter_settings(&path);
        solved(&puzzle, 1, settings);
        // A climb from `a` to `z` takes 26 cells.
        let size = if path.ends_with("hill-climbing.puzzle") { "7" } else { "5" };
        solved(&puzzle, 2, &[settings, &["--size", size]].concat());
    }
}

#[test]
fn a_seed_gives_the_same_bytes_and_seeds_give_varied_answers() {
    assert_eq!(solved(KEYS, 7, &[]), solved(KEYS, 7, &[]));
    for puzzle in [KEYS, JAILBREAK, CASTLE] {
        let answers: BTreeSet<String> = (0..12).map(|seed| solved(puzzle, seed, &[]).1).collect();
        assert!(answers.len() >= 8, "{answers:?}");
    }
}

#[test]
fn slopes_words_and_equal_records_turn_up() {
    let slope = "legend { 'a'..'p' = height }\nrules { move orthogonal; height(h) -> require h == height[here] + 1 }\n\
        query (shortest from height(0) to height(15)) != none";
    let word = "legend { 'A'..'Z' = letter }\n\
        query any(join([symbol(c) for c in take(ray(s, east), 3)], \"\") == \"OWL\" for s in letter)";
    let twins = "input { xs: list 4 { x: int in 1..1000 } }\nquery count({r.x for r in xs if r.x in 2..999}) in 1..2";
    for puzzle in [slope, word, twins] {
        let answers: BTreeSet<String> = (0..16).map(|seed| solved(puzzle, seed, &[]).1).collect();
        assert_eq!(answers.len(), 2, "{puzzle}");
    }
}

#[test]
fn tracks_and_loops_are_drawn_where_each_cell_must_have_two_neighbours() {
    let loops = "legend { '.' = paper; 'o' = ink }\nquery count(ink) >= 40\nexpect rows == 20 and cols == 20\n\
        let beside(c) = count(d for d in orthogonal if c + d in ink)\nexpect all(beside(c) == 2 for c in ink)";
    assert!((0..8).any(|seed| solved(loops, seed, &[]).1 == "true\n"));
    let track = "legend { '.' = road; '#' = rock; 'A' = from_here; 'B' = to_here }\nquery count(road) > 1000\n\
        expect count(from_here) == 1 and count(to_here) == 1\n\
        expect all(count(around(c, king) - rock) == (if c in road then 2 else 1) for c in cells - rock)";
    assert_eq!(solved(track, 1, &["--size", "max"]).1, "true\n");
}

#[test]
fn promises_about_places_values_and_records_are_built_in_together() {
    let max = ["--size", "max"];
    let gates = "legend { '.' = floor; '#' = wall; 'G' = gate; 'a'..'z' = key }\nquery (rows, cols)\n\
        expect count(gate) == 3 and border == wall | gate and count({k for k in values(key)}) == count(key)";
    assert_eq!(solved(gates, 1, &max).1, "100 100\n");
    let either = "legend { '.' = floor; '#' = wall }\nquery rows\nexpect wall == border or floor == border";
    assert_eq!(solved(either, 1, &max).1, "100\n");
    let distinct = "input { rs: list { x: int in 1..600 } }\nquery count(rs)\n\
        expect count(rs) >= 400 and count({r.x for r in rs}) == count(rs)";
    assert_eq!(solved(distinct, 1, &[]).1, "400\n");
}

#[test]
fn size_caps_sides_and_counts_as_far_as_the_limits_allow() {
    let puzzle = "input { t: int in 1..99; cases t { n: int in 1..99; m: int in 5..99; grid 2 * n + 1 by m blank; xs: list { x: int } } }\n\
        query (t, rows, cols, count(xs))";
    for seed in 0..8 {
        for line in solved(puzzle, seed, &["--size", "4"]).1.lines() {
            let sizes: Vec<u32> = line.split(' ').map(|it| it.parse().unwrap()).collect();
            assert!(sizes[0] <= 4 && sizes[1] == 3 && sizes[2] == 5 && sizes[3] <= 4, "{line}");
        }
    }
}

#[test]
fn size_max_goes_to_the_limits() {
    assert!(solved(CASTLE, 1, &["--size", "max"]).0.starts_with("50 50\n"));
    assert!(solved(MAZE, 1, &["--size", "max"]).0.starts_with("100 100\n"));
    let promised = "legend { '.' = floor }\nquery (rows, cols)\nexpect rows in 2..30 and cols <= 40";
    assert_eq!(solved(promised, 1, &["--size", "max"]).1, "30 40\n");
    let joint = "input { h, w: int in 1..1000000; grid h by w blank }\nquery h * w\nexpect h * w <= 100000";
    solved(joint, 1, &["--size", "max"]);
    let pairs = "input { h, w: int in 2..300; grid h by w }\nlegend { '.' = floor; 'A'..'Z' = chute }\n\
        query count(floor)\nexpect all(count(chute(k)) == 2 for k in values(chute))";
    solved(pairs, 0, &["--size", "max"]);
}

#[test]
fn where_adds_a_promise_and_prefers_a_route_to_none() {
    for seed in 0..3 {
        assert!(
            solved(JAILBREAK, seed, &["--where", "opened >= 3"]).1.lines().all(|it| it.parse::<u32>().unwrap() >= 3)
        );
        let (_, answers) = solved(ZELDA, seed, &["--where", "best.cost >= 12", "--where", "count(lock) > 0"]);
        assert!(answers.lines().next().is_some_and(|moves| moves.len() >= 12 && !moves.contains(' ')), "{answers}");
    }
    generate(JAILBREAK, &["--where", "opend >= 3"]).reports(2, &["--where", "did you mean `opened`?"]);
    generate(JAILBREAK, &["--where", "opened >="]).reports(2, &["--where"]);
    generate(JAILBREAK, &["--where", "opened"]).reports(2, &["--where"]);
}

#[test]
fn a_promise_that_cannot_be_kept_is_pointed_at() {
    generate(JAILBREAK, &["--size", "3", "--where", "opened >= 50"])
        .reports(5, &["opened >= 50", "at best, the left side is"]);
    generate("input { n: int in 1..5 }\nquery n\nexpect n > 7", &[]).reports(5, &["leave no value for `n`"]);
    generate("input { n: int in 0..0 }\nquery 1 / n", &[]).reports(5, &["division by zero"]);
}

#[test]
fn every_kind_of_reading_is_written() {
    let puzzle = r#"input {
          comments ";"
          "map"; name: word; k: int in 1..3
          cases {
            mode: word
            stop if mode == "END"
            start: cell from 1
            d, h: int in 1..4
            grid d by h by k
            owned: set of 'a'..'c' | '0'..'1'
            pairs: list h { a: int in -5..5; ","; b: int in a..9; c: char }
          }
          "done"
        }
        legend { ';' = mark; '.' = floor; '0'..'3' = heat, edges wall(west: 1, east: 2) }
        query (name, start, count(mark), count(floor), count(heat), count(wall), owned, count(pairs))
        expect all(p.a != p.b for p in pairs)
        expect start in floor"#;
    for seed in 0..10 {
        assert!(solved(puzzle, seed, &[]).0.ends_with("END\ndone\n"));
    }
}

#[test]
fn lines_break_where_the_tests_break_them() {
    let puzzle =
        "input { h, w: int in 2..2; grid h by w; k: int in 7..7 }\nlegend { '.' = floor }\nquery k + count(floor)\n";
    generate(puzzle, &[]).prints("2 2\n..\n..\n7\n");
    generate(&format!("{puzzle}test \"t\" {{ input \"1\\n2\\n. .\\n\\n5\" }}"), &[]).prints("2\n2\n. .\n. .\n\n7\n");
}

#[test]
fn promises_about_each_value_record_or_letter_hold_at_any_size() {
    let grid = |promise: &str| {
        format!(
            "input {{ h, w: int in 1..30; grid h by w }}\nlegend {{ int = v }}\nquery (min(v), max(v))\nexpect {promise}"
        )
    };
    let max = ["--size", "max"];
    let (_, ends) = solved(&grid("all(x in -1000000..1000000 for x in values(v))"), 1, &max);
    assert!(ends.starts_with('-') && ends.split_whitespace().all(|end| end.len() >= 6), "{ends}");
    solved(&grid("all(x in 5000..9000 for x in values(v))"), 1, &max);
    solved(&grid("min(v) < 0"), 1, &[]);
    let pairs =
        "input { n: int in 1..500; rs: list n { a, b: int in 0..100 } }\nquery n\nexpect all(r.a < r.b for r in rs)";
    assert_eq!(solved(pairs, 1, &max).1, "500\n");
    let word =
        "input { n: int in 1..20; s: word }\nquery n\nexpect count(s) == n\nexpect all(c in \"UDLR\" for c in s)";
    assert_eq!(solved(word, 1, &max).1, "20\n");
    let area = "input { h, w: int in 1..1000; grid h by w blank }\nquery h * w > 1000\nexpect h * w <= 2000";
    assert_eq!(solved(area, 1, &max).1, "true\n");
}

#[test]
fn a_condition_on_a_length_is_not_met_without_a_route() {
    let puzzle = "legend { '.' = floor; '#' = wall }; rules { move orthogonal; wall -> block }
        query steps = shortest from top_left to bottom_right";
    let generate = |condition: &str, size: &str| generate(puzzle, &["--where", condition, "--size", size]);
    for condition in ["steps >= 20", "not (steps < 20)", "0 > 19 - steps"] {
        let input = generate(condition, "9").out;
        assert!(solve(puzzle, &input, &[]).out.trim().parse::<i64>().unwrap() >= 20, "{input}");
    }
    generate("steps >= 20", "2").reports(5, &["cannot-generate"]);
    solve(puzzle, generate("steps == none", "4").out, &[]).prints("none\n");
}

#[test]
fn json_and_names_are_written_as_in_the_tests() {
    const FIELDS: &str = "k: int in 1..1; start: cell; xs: list 2 { a, b: int in 0..0 }";
    for (fields, legend, example) in [
        ("", "0", "[[0,0],[0,0]]"),
        ("", "0", "[\n  [0, 0],\n  [0, 0]\n]"),
        ("", "'.'", r#"["..", ".."]"#),
        ("", "'1'", r#"[["1","1"],["1","1"]]"#),
        ("", "'.'", "['..', '..']"),
        (FIELDS, "0", "Input: grid = [[0,0],[0,0]], k = 1, start = [0,0], xs = [[0,0],[0,0]]"),
        (FIELDS, "0", "[[0,0],[0,0]]\n1\n[0,0]\n[[0,0],[0,0]]"),
    ] {
        let promise = if fields.is_empty() { "" } else { "expect start == top_left" };
        let puzzle = format!(
            "input {{ grid 2 by 2; {fields} }}; legend {{ {legend} = floor }}; query count(floor); {promise}
            test \"t\" {{ input \"\"\"{example}\"\"\" }}"
        );
        generate(&puzzle, &[]).prints(&format!("{example}\n"));
    }
}

#[test]
fn distinct_coordinates_fill_a_whole_board() {
    let field = "input { w, h: int in 1..50; k: int in 1..2500; grid h by w blank; plants: list k { x, y: int in 0..49 } }\n\
        let planted = {cell(p.y, p.x) for p in plants}\nquery count(planted)\nexpect count(planted) == k";
    assert_eq!(solved(field, 1, &["--size", "max"]).1, "2500\n");
}

#[test]
fn the_last_value_but_one_of_a_long_range_turns_up() {
    let heights = "legend { 1..100000 = height }\nquery count(height(99999)) > 0";
    assert_eq!(solved(heights, 1, &["--size", "max"]).1, "true\n");
}

const VAULT: &str = include_str!("../../docs/examples/vault.puzzle");

fn moves(levels: &str) -> Vec<i64> {
    crate::solve(VAULT, levels, &["--strict"]).out.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_pack_has_as_many_levels_as_asked_for() {
    let pack = moves(&crate::run(VAULT, "", &["generate", "p.puzzle", "--count", "4", "--where", "moves >= 5"]).out);
    assert!(pack.len() == 4 && pack.iter().all(|&moves| moves >= 5), "{pack:?}");
    crate::run(crate::MAZE, "", &["generate", "p.puzzle", "--count", "2"]).reports(2, &["cannot have 2 levels"]);
}

#[test]
fn a_designers_own_level_is_mended_or_made_harder() {
    let own = "#####\n#@Co#\n#G###\n#$..#\n#####\n";
    let from =
        |flags: &[&str]| crate::run(VAULT, own, &[&["generate", "p.puzzle", "--from", "case.in"], flags].concat());
    let harder = from(&["--maximize", "moves"]).out;
    assert!(moves(own) == [4] && moves(&harder)[0] > 6 && harder.lines().count() == 5, "{harder}");
    assert_eq!(moves(&from(&["--where", "moves == 6"]).out), [6]);
    from(&["--maximize", "moves > 3"]).reports(2, &["expected an int"]);
    crate::run(VAULT, "#?#\n", &["generate", "p.puzzle", "--from", "case.in"]).reports(4, &["case.in:1:2"]);
}

#[test]
fn tidying_takes_away_only_the_inner_walls_that_change_no_answer() {
    let own = "#######\n#@.#.$#\n#.....#\n#.#..##\n#######\n";
    let tidy = crate::run(VAULT, own, &["generate", "p.puzzle", "--from", "case.in", "--tidy"]);
    tidy.prints("#######\n#@.#.$#\n#.....#\n#.....#\n#######\n");
}

#[test]
fn the_largest_input_keeps_promises_about_areas_order_distinct_fields_and_regions() {
    let largest = |puzzle: &str| {
        let output = run(puzzle, "", &["generate", "p.puzzle", "--size", "max"]);
        assert!(output.status == 0 && !output.err.contains("not-full-size"), "{puzzle}: {}", output.err);
        solve(puzzle, &output.out, &["--strict"]).reports(0, &[]).out.trim().to_owned()
    };
    let board = "legend { '.' = sea; '#' = ice }; rules { move orthogonal }";
    let area = format!("input {{ h, w: int in 1..9000; grid h by w }}; {board}; expect h * w <= 10000; query h * w");
    assert_eq!(largest(&area), "10000");
    let ascending = "input { n: int in 1..100; xs: list n { int in 1..10000 } }; query n
        expect all(xs[i] < xs[i + 1] for i in 0..n - 2)";
    assert_eq!(largest(ascending), "100");
    let distinct =
        "input { grid 20 by 20 blank; m: int in 0..400; rs: list m { a, b: cell; size: int in 1..400 } }; query m
        expect count({r.a for r in rs}) == m and count({r.size for r in rs}) == m and all(r.a != r.b for r in rs)";
    assert_eq!(largest(distinct), "400");
    let joined = format!(
        "input {{ h, w: int in 3..90; grid h by w }}; {board}; query (h, w, count(ice) > 100)
         expect border <= sea and count(regions of ice) == 1"
    );
    assert_eq!(largest(&joined), "90 90 true");
}

#[test]
fn an_input_that_falls_short_of_the_limits_says_so() {
    let puzzle =
        "input { n: int in 1..1000; xs: list n { int in 1..300 } }; expect count({x for x in xs}) == n; query n";
    run(puzzle, "", &["generate", "p.puzzle", "--size", "max"]).reports(0, &["smaller than the limits allow"]);
}
