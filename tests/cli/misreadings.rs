//! Puzzles and inputs that could pass for something else get the right answer, or a report that names the cause.

use crate::{check, folder_with, run_in, solve};

const FLOOR: &str = "legend { '.' = floor; '#' = wall; 'S' = start }\n";
const WALLS: &str = "legend { '.' = floor; '#' = wall }\n";

fn on_each_engine(puzzle: &str, input: &str, status: i32, phrases: &[&str]) {
    for engine in ["auto", "general", "reference"] {
        solve(puzzle, input, &["--engine", engine]).reports(status, phrases);
    }
}

#[test]
fn a_period_that_is_dear_to_work_out_still_makes_time_finite() {
    let puzzle = "input { grid 1 by 3 blank }
        let beat = [k % 2 for k in 0..599 if count([j for j in 0..3000 if j % 2 == k]) >= 0]
        rules { move orthogonal | stay; step -> require next != bottom_right and (beat[time % count(beat)] == 1 or next == here) }
        query shortest from top_left to bottom_right";
    for jobs in ["1", "2"] {
        solve(puzzle, "", &["--jobs", jobs]).prints("none\n");
    }
}

#[test]
fn a_period_that_no_step_needs_may_have_no_end() {
    let puzzle = format!(
        "{WALLS}let never = sum(i % 3 for i in 0..1_000_000_000_000_000)
        rules {{ move orthogonal; wall -> require time % never == 0 }}
        query shortest from top_left to bottom_right"
    );
    for jobs in ["1", "2"] {
        solve(&puzzle, "...", &["--jobs", jobs]).prints("2\n");
    }
}

#[test]
fn with_cannot_change_what_the_board_is_made_from() {
    let head = "input { n: int }; legend { '.' = floor }; let m = n + 1; board = [join([\".\" for _ in 1..m], \"\")]\n";
    for name in ["n", "m"] {
        check(format!("{head}query count(floor) with {name} = 5")).reports(3, &["cannot-change", "board is made from"]);
    }
    solve(format!("{head}query count(floor) with floor -= top_left"), "2", &[]).prints("2\n");
}

#[test]
fn no_cell_is_lost_on_its_way_back_from_another_board() {
    let head = format!("input {{ maps: list {{ grid }} }}\n{FLOOR}rules {{ move orthogonal }}\n");
    for query in [
        "[first(start) with board = map for map in maps]",
        "count((wall with board = maps[0]) | (start with board = maps[0]))",
        "[r.path for r in [routes from start to wall with board = map for map in maps]]",
    ] {
        on_each_engine(
            &format!("{head}query {query}"),
            "..#\n#S.\n",
            4,
            &["off-board", "comes back from another board"],
        );
    }
    let costs = "[r.cost for r in [routes from start to wall with board = map for map in maps]]";
    solve(format!("{head}query {costs}"), "..#\n#S.\n", &[]).prints("1\n");
}

#[test]
fn an_endless_plane_has_no_other_level() {
    for query in ["count({cell(0, 0, 0), cell(1, 0, 0)})", "count(around(cell(0, 0), {up, east}))"] {
        on_each_engine(&format!("board endless\nquery {query}"), "", 4, &["level"]);
    }
}

#[test]
fn overflow_is_an_error_and_never_none() {
    let dear = |cost: &str, query: &str| format!("{FLOOR}rules {{ move east -> cost = {cost} }}\nquery {query}");
    let row = ".".repeat(100);
    for puzzle in [
        dear("100_000_000_000_000_000", "last([shortest from c to bottom_right for c in reverse(cells)])"),
        dear("1_000_000_000", "(run from top_left)[100_000_000_000].cost") + "\nboard wraps",
        dear("(1_000_000_000 / 200, 1)", "[q[10_000_000_000_000].cost for q in [run from top_left]]") + "\nboard wraps",
        dear("1.0e307", "shortest from top_left to bottom_right"),
        dear("1", "int(\"99999999999999999999\")"),
    ] {
        on_each_engine(&puzzle, &row, 4, &["overflow"]);
    }
}

#[test]
fn rows_of_numbers_are_not_taken_apart_by_character() {
    let puzzle = "legend { int = h }\nquery values(h) with board = [reverse(row) for row in draw()]";
    solve(puzzle, "1 2", &[]).prints("2\n1\n");
    solve(puzzle, "12 3", &[]).reports(4, &["by character", "split(row)"]);
}

#[test]
fn an_order_that_no_move_can_have_is_reported() {
    let puzzle = |rules: &str, orders: &str| {
        format!("{WALLS}rules {{ move {rules} }}\nquery last(run from top_left following {orders}).blocked")
    };
    for (rules, orders, phrase) in [
        ("orthogonal", "\"R>v\"", "order 2 is \">\""),
        ("orthogonal -> label = lower(label)", "\"x\"", "\"r\""),
        ("orthogonal", "[east, southeast]", "the moves go"),
        ("orthogonal", "[{'R': east}[o] for o in \"Rx\"]", "order 2 is none"),
    ] {
        on_each_engine(&puzzle(rules, orders), "..\n..", 4, &["unknown-order", phrase]);
    }
    solve(puzzle("orthogonal; wall -> label = \"dig\"", "[\"U\", \"dig\", \"R\"]"), "..", &[]).prints("2\n");
}

#[test]
fn recursion_through_another_board_heeds_the_limit() {
    let puzzle =
        format!("{FLOOR}let f(n) = if n < 0 then 0 else (f(n + 1) with board = [\".\"]) + count(floor)\nquery f(0)");
    solve(puzzle, ".", &[]).reports(5, &["too-deep"]);
}

#[test]
fn first_over_states_stops_early_for_every_member_of_a_loop() {
    let puzzle = "input { grid 1 by 3 blank }
        rules { var n: 0..1_000_000_000_000 = 0; move orthogonal -> n += 1 }
        let all_states = states from top_left
        query [first(s.cost for s in all_states if s.at == c) for c in cells]";
    solve(puzzle, "", &[]).prints("0\n1\n2\n");
}

#[test]
fn a_mistyped_real_is_not_read_as_two() {
    let puzzle = "input { xs: list { real } }\nquery xs";
    for input in ["1.2.3 4", "1e999", "--1", "1-2", "2.5e1.5"] {
        solve(puzzle, input, &[]).reports(4, &["bad-field", "case.in:1:"]);
    }
    solve(puzzle, "+1 -.5 2. 1E2", &[]).prints("1.0\n-0.5\n2.0\n100.0\n");
    solve("input { n: int; x: real }\nquery x", "1.5", &[]).reports(4, &["bad-field"]);
    solve("input { a: real; \"..\"; b: real; \"-\"; c: real }\nquery a + b + c", "1..2-3", &[]).prints("6.0\n");
}

#[test]
fn a_row_may_start_with_a_comments_sign() {
    let puzzle = "input { comments \";\"; grid }\nlegend { '.' = floor; ';' = sand }\nquery (rows, count(sand))";
    for input in ["...\n;..\n", "; a remark\n;..\n...\n; 2\n", "; . .\n. . .\n"] {
        solve(puzzle, input, &[]).prints("2 1\n");
    }
    solve(puzzle, "...\n;.x\n", &[]).reports(4, &["'x'"]);
}

#[test]
fn an_array_needs_no_name() {
    for (fields, input, output) in [
        ("xs: list { word }", r#"["ab","cd"]"#, "ab\ncd\n"),
        ("xs: list { word }", "[]", ""),
        ("xs: list { word }", "[ab] [cd]", "[ab]\n[cd]\n"),
        ("xs: list { char }", "['a', 'b']", "a\nb\n"),
        ("xs: list { line }", r#"["a b", "c"]"#, "a b\nc\n"),
        ("xs: lines { line }", "[\"a\"]\n[\"b\"]", "[\"a\"]\n[\"b\"]\n"),
        ("xs: list { real }", "[0.5, 2]", "0.5\n2.0\n"),
        ("xs: list { int }", "{1, 2};", "1\n2\n"),
        ("xs: list { list { word } }", r#"[["a","b"],["c"]]"#, "a b\nc\n"),
        ("xs: lines { list { int } }", "[1, 2]\n[3]", "1 2\n3\n"),
        ("ys: list { int }; xs: word", "[1]\n\"abc\"", "abc\n"),
        ("xs: word", "\"abc\"", "\"abc\"\n"),
    ] {
        solve(format!("input {{ {fields} }}\nquery xs"), input, &[]).prints(output);
    }
}

#[test]
fn an_example_may_be_pasted_whole() {
    let body = "legend { 0 = floor; 1 = wall }\nquery count(wall) * k";
    let (one, many) =
        (format!("input {{ grid; k: int }}\n{body}"), format!("input {{ cases {{ grid; k: int }} }}\n{body}"));
    for input in [
        "Example 1:\n\nInput: grid = [[0,1],[1,1]], k = 2\nOutput: 6\nExplanation: 3 walls,\nand k = 2.\n",
        "Input: grid = [[0,1],[1,1]], k = 2 Output: 6",
        "grid = [[0,1],[1,1]], k = 2\nOutput: 6",
        "**Input:** grid[][] = {{0, 1}, {1, 1}}, k = 2\n**Output:** 6",
        "Sample Input 1\n0 1\n1 1\n\n2\nSample Output 1\n6\n",
        "示例 1：\n输入：grid = [[0,1],[1,1]], k = 2\n输出：6\n",
    ] {
        solve(&one, input, &[]).prints("6\n");
    }
    let two =
        "Example 1:\nInput: grid = [[1]], k = 2\nOutput: 2\n\nExample 2:\nInput: grid = [[1]], k = 3\nOutput: 3\n";
    solve(&many, two, &[]).prints("2\n3\n");
    assert_eq!(solve(&one, two, &[]).reports(0, &["several examples"]).out, "2\n");
}

#[test]
fn a_sized_grid_may_be_one_word() {
    let puzzle = format!("input {{ cases {{ grid 2 by 3 }} }}\n{WALLS}query first(wall)");
    solve(puzzle, "...#..\n.#....\n", &[]).prints("1 0\n0 1\n");
    solve(format!("input {{ grid 2 by 2 }}\n{FLOOR}query 1"), "....\n....\n", &[]).reports(4, &["row-length"]);
}

#[test]
fn a_pack_in_xml_is_named_as_such() {
    let puzzle = format!("input {{ notes; cases {{ grid }} }}\n{FLOOR}query rows");
    for input in ["<?xml version=\"1.0\"?>\n<Level>\n<L>#####.S####</L>\n</Level>\n", "<pre>\n##.S#\n</pre>"] {
        solve(&puzzle, input, &[]).reports(4, &["XML", "one row a line"]);
    }
}

#[test]
fn an_output_is_read_by_its_tokens() {
    let puzzle = "input { n: int }\nquery \"1 2 -3 ab\"\nanswer { xs: list 3 { int }; w: word }\naccept sum(xs) == n and w == \"ab\"";
    let judge = |output: &str| {
        let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("in", b"0\n"), ("out", output.as_bytes())]);
        run_in(folder.path(), &["validate", "p.puzzle", "in", "--answer", "out"], b"").status
    };
    for output in ["2 1 -3 ab", " 2\r\n1\n\n-3\tab \n"] {
        assert_eq!(judge(output), 0, "{output}");
    }
    for output in [
        "[2, 1, -3] ab",
        "xs = [2, 1, -3] ab",
        "2 1-3 ab",
        "2 1 -3ab",
        "+2 1 -3 ab",
        "02 1 -3 ab",
        "2 1 −3 ab",
        "2 1 -3 w = \"ab\"",
        "\u{feff}2 1 -3 ab",
    ] {
        assert_eq!(judge(output), 1, "{output}");
    }
}

#[test]
fn the_limits_of_a_library_puzzle_allow_its_real_inputs() {
    let wires = include_str!("../../puzzles/simulations/crossed-wires.puzzle");
    solve(wires, "R1005,U2\nU1,R1006\n", &[]).prints("1006\n2012\n");
}

#[test]
fn stats_count_the_states_of_a_route() {
    let puzzle = format!("{FLOOR}rules {{ move east }}\nquery (routes from top_left to bottom_right).moves");
    for engine in ["auto", "general"] {
        solve(&puzzle, "....", &["--stats", "--engine", engine]).reports(0, &["4 states"]);
    }
}
