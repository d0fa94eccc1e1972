//! `show`.

use std::path::Path;

use crate::{
    CASTLE, JAILBREAK, KEYS, MAZE, Output, ROOT, SOKOBAN, ZELDA, assert_is_current, folder_with, library, run, run_in,
};

fn show(puzzle: &str, input: &str, flags: &[&str]) -> Output {
    run(puzzle, input, &[&["show", "p.puzzle", "case.in"], flags].concat())
}

fn drawn(puzzle: &str, input: &str, name: &str, flags: &[&str]) -> String {
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", input.as_bytes())]);
    run_in(folder.path(), &[&["show", "p.puzzle", "case.in", "--output", name], flags].concat(), b"").prints("");
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn the_pictures_in_the_readme_are_current() {
    let folder = folder_with(&[]);
    for (name, flags) in [("keys", &[][..]), ("jailbreak", &[]), ("castle", &["--query", "merged"])] {
        let (puzzle, input) = (format!("puzzles/{name}.puzzle"), format!("docs/examples/{name}.in"));
        let (output, kept) = (folder.path().join("figure.svg"), format!("docs/pictures/{name}.svg"));
        run_in(Path::new(ROOT), &[&["show", &puzzle, &input, "-o", output.to_str().unwrap()], flags].concat(), b"")
            .prints("");
        assert_is_current(&kept, &std::fs::read_to_string(output).unwrap());
        assert!(include_str!("../../README.md").contains(&kept));
    }
}

#[test]
fn every_library_puzzle_is_drawn_on_its_first_test() {
    for path in library::puzzles() {
        let output = run_in(Path::new(ROOT), &["show", path.to_str().unwrap()], b"");
        assert!(
            output.shows(&[" = "]).err.starts_with("no input is given") && !output.out.contains('\x1b'),
            "{path:?}"
        );
    }
}

#[test]
fn a_route_tells_what_was_picked_up_and_opened() {
    show(ZELDA, "@kL>", &["--query", "solution"]).shows(&[
        "solution = RRR\n",
        "0 @→k✦L✦>●\n",
        "move 1, key at cell(0, 1): keys = 1, key removed",
        "move 2, lock at cell(0, 2): keys = 0, lock removed",
    ]);
    show(SOKOBAN, "@$ .", &[]).shows(&["box moved to cell(0, 3)", "▫ where things end up"]);
}

#[test]
fn a_route_comes_from_the_fast_plan_where_no_other_would_finish() {
    let row = |row: usize| (0..100).map(|col| if row == 50 && [40, 60].contains(&col) { '$' } else { '#' }).collect();
    let board = (0..100).map(row).collect::<Vec<String>>().join("\n");
    let output = show(JAILBREAK, &format!("1\n100 100\n{board}"), &["--memory-limit", "256M"]);
    assert_eq!(output.shows(&["opened = 58\n", "and 46 more such moves"]).out.matches("#✦").count(), 58);
}

#[test]
fn reach_shows_what_is_counted_and_missed_and_why() {
    show(KEYS, "1\n3 5\n*****\n.$A$*\n*****\n0", &[])
        .shows(&["$✓A⊘$✗", "`door(k) -> require k in keys`, at cell(1, 2)"]);
}

#[test]
fn distances_are_a_heat_map() {
    let puzzle = "legend { '.' = floor; '#' = wall }\nrules { move orthogonal; wall -> block }\nquery max(distances from top_left)";
    show(puzzle, ".#.\n...", &[]).shows(&["0 0 # 4•\n1 1 2 3\n"]);
    show(puzzle, &".".repeat(70), &[]).shows(&["0 0 0 0 1 1 1", "0: cost 0 to 9", "6: 60 to 69"]);
}

#[test]
fn a_what_if_shows_the_change_that_won() {
    show(CASTLE, "3 1\n11 14 15", &["--query", "merged"]).shows(&[
        "merged = 3\n",
        "with wall -= the edge between cell(0, 1) and cell(0, 2)",
        "0 │ a•  a•╳ a•│",
    ]);
    show(CASTLE, "3 1\n11 14 15", &["--query", "rooms"]).shows(&["0 │ a   a │ b │", "a 2 cells   b 1 cell"]);
}

#[test]
fn dead_ends_come_with_the_shortest_way_into_one() {
    show(ZELDA, ".Lk@\n##L#\n##>#", &["--query", "stuck"]).shows(&["▒", "The shortest way into one has 2 moves: LL"]);
}

#[test]
fn without_a_route_it_says_how_far_and_what_stopped_the_walker() {
    show(ZELDA, "@.L>\n.###", &["--query", "solution"]).shows(&[
        "There is no route. The walker reaches 3 cells, and none is the goal.",
        "`wall -> block`, at cell(1, 1)",
        "`lock -> keys -= 1`, as `keys` would leave its range, at cell(0, 2)",
        "The nearest approach has 1 move: R",
    ]);
    show(SOKOBAN, "$@.", &[]).shows(&["but `box <= goal` never holds"]);
    show(JAILBREAK, "1\n3 5\n*****\n*$.*$\n*****", &[]).shows(&["The walker from cell(1, 1) reaches 2 cells"]);
}

#[test]
fn levels_and_wide_symbols_line_up() {
    let puzzle = "input { grid 2 by 2 by 2 }\nlegend { '.' = floor; '벽' = wall; '🔑' = key }\n\
        rules { move orthogonal; wall -> block }\nquery shortest from top_left to key";
    show(puzzle, ".벽\n..\n\n벽벽\n.🔑", &[]).shows(&["0  ↓ 벽    벽 벽\n1 "]);
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    assert!(!show(MAZE, "2 2\n11\n01", &[]).out.contains('\x1b'));
    assert!(show(MAZE, "2 2\n11\n01", &["--color", "always"]).out.contains("\x1b[38;5;"));
}

#[test]
fn symbols_names_and_labels_are_escaped() {
    let puzzle = "legend { '<' = a; '&' = b; '\x1b' = c; '.' = floor }\nrules { c -> cost = 1; move east -> label = \"</script><!--\x07\" }\n\
        query \"<b>\\\"{shortest from a to b}\"";
    let page = drawn(puzzle, "<\x1b.&", "x.html", &[]);
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
    for form in [page, drawn(puzzle, "<\x1b.&", "x.SVG", &[])] {
        assert!(
            form.contains("&lt;b&gt;&quot;3") && form.contains(">&amp;</text>") && !form.contains(['\x1b', '\x07'])
        );
    }
    assert!(!show(puzzle, "<\x1b.&", &[]).shows(&["␛"]).out.contains(['\x1b', '\x07']));
}

#[test]
fn the_page_holds_each_move_and_needs_nothing_else() {
    let page = drawn(ZELDA, "@kL>", "x.html", &["--query", "solution"]);
    let film = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let film: serde_json::Value = serde_json::from_str(film).unwrap();
    assert_eq!(
        (&film[1]["variables"], &film[1]["rules"]),
        (&"keys = 1".into(), &"key -> keys += 1, remove key".into())
    );
    assert_eq!((film.as_array().unwrap().len(), &film[3]["cost"]), (4, &"3".into()));
    for setting in film.as_array().unwrap().iter().flat_map(|frame| frame["settings"].as_array().unwrap()) {
        let names = [setting[0].as_str(), setting[2].as_str().unwrap().strip_prefix('#')];
        assert!(names.into_iter().flatten().all(|name| page.contains(&format!(" id=\"{name}\""))), "{setting}");
    }
    assert!(!page.contains("http"));
}

#[test]
fn flags_pick_the_case_the_query_and_settings() {
    let puzzle = "input { cases { n: int } }\nlet k = 1\nquery a = n\nquery b = n * k";
    let output = show(puzzle, "3 4", &["--case", "2", "--query", "b", "--set", "k=5"]);
    assert!(output.shows(&[]).out.starts_with("b = 20\n"));
    show(puzzle, "3 4", &["--case", "3"]).reports(2, &["there is no case 3"]);
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes())]);
    run_in(folder.path(), &["show", "p.puzzle"], b"7").shows(&["a = 7\nb = 7\n"]);
}

#[test]
fn what_was_drawn_before_a_fault_is_kept() {
    let output = show("legend { '.' = floor }\nquery a = count(floor)\nquery b = 1 / (a - 2)", "..", &[]);
    assert!(output.reports(4, &["division by zero"]).out.starts_with("a = 2\n"));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_and_nothing_is_lost() {
    show(MAZE, "2 2\n11\n01", &["-o", "x.png"]).reports(2, &["`.svg` or `.html`"]);
    show(MAZE, "2 2\n11\n01", &["-o", "nowhere/x.svg"]).reports(2, &["its folder does not exist"]);
    let folder = folder_with(&[("p.puzzle", MAZE.as_bytes()), ("old.svg", b"2 2\n1x\n01")]);
    run_in(folder.path(), &["show", "p.puzzle", "old.svg", "-o", "old.svg"], b"").reports(2, &["reads that file"]);
    run_in(folder.path(), &["show", "p.puzzle", "-o", "old.svg"], b"2 2\n1x\n01").reports(4, &["'x'"]);
    assert_eq!(std::fs::read(folder.path().join("old.svg")).unwrap(), b"2 2\n1x\n01");
}

#[test]
fn each_use_of_a_helper_is_drawn_and_says_where() {
    let puzzle = "legend { '.' = floor; 'K' = key }\nrules { move orthogonal }\nlet d(a, b) = shortest from a to b\n\
        query d(top_left, key) + d(key, bottom_right)";
    show(puzzle, "..K\n...", &[]).shows(&["here from cell(0, 0) to cell(0, 2)", "2 moves: RR", "1 move: D"]);
}

#[test]
fn a_layer_that_a_rule_names_is_drawn() {
    let puzzle = "input { grid 1 by 2 blank }\nlet gate = {edge(top_left, east)}\nrules { move east; gate -> cost = 5 }\n\
        query shortest from top_left to bottom_right";
    show(puzzle, "", &[]).shows(&["┊ gate"]);
}

#[test]
fn a_simulation_is_drawn_at_its_end_and_its_page_has_each_step() {
    let spread = "legend { '.' = dry; '~' = wet }\nquery count(last(repeat x = wet then x | around(x, orthogonal)))";
    show(spread, "~...", &[]).shows(&["answer = 4", "The last picture is after 3 steps."]);
    assert_eq!(drawn(spread, "~...", "x.html", &[]).matches("\"caption\":").count(), 4);
}

#[test]
fn hexagons_are_drawn_as_hexagons() {
    let comb = "input { grid 2 by 2 blank }\nboard hex\nrules { move orthogonal }\nquery shortest from top_left to bottom_right";
    show(comb, "", &[]).shows(&["\n1  ", "2 moves"]);
    assert!(drawn(comb, "", "x.svg", &[]).matches("v11.34l").count() == 4);
}

#[test]
fn an_endless_board_is_cut_to_the_route() {
    let round = "board endless\nlegend { '.' = floor; '#' = wall }\nrules { move orthogonal; wall -> block }\n\
        query shortest from top_left to bottom_right";
    let output = show(round, ".#.", &[]);
    assert!(output.shows(&["\n-1 ", "4 moves"]).out.lines().count() < 16, "{}", output.out);
}
