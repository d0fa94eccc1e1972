//! The level editor's changes, and pointing, through the library.

use gridwright::{Edit, Game, Key, Limits, Position, Puzzle, Size};

use crate::{JAILBREAK, KEYS, SOKOBAN};

const PACK: &str = "; A pack\n\n; One\n#####\n#@$.#\n#####\n\n; Two\n#####\n#.$@#\n#####\n";

fn edited(puzzle: &str, input: &str, case: u64, edit: Edit) -> String {
    let puzzle = Puzzle::compile("p", puzzle).unwrap();
    puzzle.on("input", input).case(case).edit(&edit).unwrap_or_else(|report| report.message().to_owned())
}

#[test]
fn levels_are_added_copied_moved_named_and_deleted() {
    let (one, two) = ("; One\n#####\n#@$.#\n#####", "; Two\n#####\n#.$@#\n#####");
    for (case, edit, levels) in [
        (1, Edit::Add, vec![one, "#####\n#   #\n#####", two]),
        (2, Edit::Copy, vec![one, two, &two.replace("Two", "Two, copy")]),
        (2, Edit::MoveTo(1), vec![two, one]),
        (1, Edit::MoveTo(9), vec![two, one]),
        (1, Edit::Delete, vec![two]),
        (2, Edit::Rename("The\n end".into()), vec![one, &two.replace("Two", "The end")]),
        (2, Edit::Rename("Part 2: back".into()), vec![one, &two.replace("Two", "Title: Part 2: back")]),
        (2, Edit::Rename(String::new()), vec![one, &two[6..]]),
        (2, Edit::Insert("#@$ .#\n".into()), vec![one, two, "#@$ .#"]),
        (1, Edit::Resize { rows: 4, cols: 6 }, vec!["; One\n######\n#@$. #\n#    #\n######", two]),
        (1, Edit::Resize { rows: 3, cols: 4 }, vec!["; One\n####\n#@$#\n####", two]),
    ] {
        assert_eq!(edited(SOKOBAN, PACK, case, edit), format!("; A pack\n\n{}\n", levels.join("\n\n")));
    }
}

#[test]
fn titles_stay_with_their_levels_and_numbers_with_their_places() {
    let numbered = "; 1\n\n#@$.#\n\n; 2\n\n#.$@#\n";
    assert_eq!(edited(SOKOBAN, numbered, 2, Edit::MoveTo(1)), "; 1\n\n#.$@#\n\n; 2\n\n#@$.#\n");
    let after = "#@$.#\nTitle: One\nAuthor: me\n\n#.$@#\nTitle: Two\n";
    assert_eq!(edited(SOKOBAN, after, 1, Edit::MoveTo(2)), "#.$@#\nTitle: Two\n\n#@$.#\nTitle: One\nAuthor: me\n");
    assert!(edited(SOKOBAN, after, 1, Edit::Rename("First".into())).starts_with("#@$.#\n; Title: First\nAuthor: me\n"));
}

#[test]
fn sizes_and_counts_follow_the_change() {
    let input = "2\n2 2\n..\n.$\n0\n2 3\n*.*\n*$*\nab\n";
    assert_eq!(edited(KEYS, input, 1, Edit::Delete), "1\n2 3\n*.*\n*$*\nab\n");
    assert!(
        edited(KEYS, input, 1, Edit::Resize { rows: 3, cols: 10 })
            .starts_with("2\n3 10\n..........\n.$........\n..........\n0\n2 3")
    );
    let square = "input { n: int; grid n by n }; legend { 0..9 = height }; query sum(height)";
    assert_eq!(edited(square, "2\n0 1\n0 2", 1, Edit::Resize { rows: 2, cols: 3 }), "3\n0 1 0\n0 2 0\n0 0 0");
    let json = "input { grid; k: int }; legend { 0..9 = height }; query k";
    assert_eq!(
        edited(json, "grid = [[0,1],[0,0]], k = 1", 1, Edit::Resize { rows: 3, cols: 1 }),
        "grid = [[0],[0],[0]], k = 1"
    );
}

#[test]
fn a_change_that_the_format_does_not_allow_says_why() {
    let fixed = "input { grid 2 by 2 }; legend { '.' = floor }; query count(floor)";
    for (puzzle, input, edit, reason) in [
        (fixed, "..\n..", Edit::Resize { rows: 3, cols: 2 }, "does not state its size"),
        (fixed, "..\n..", Edit::Copy, "holds just one level"),
        (SOKOBAN, "#@$.#", Edit::Delete, "at least one level"),
        (SOKOBAN, "#@$.#", Edit::Resize { rows: 0, cols: usize::MAX }, "from 1 to 16,384 cells"),
        (SOKOBAN, "#@$.#\n\n###\n#x#\n###", Edit::Copy, "case 2"),
        (KEYS, "1\n2 2\n..\n..\n0", Edit::Rename("x".into()), "no place for a title"),
    ] {
        let message = edited(puzzle, input, 1, edit);
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn painting_the_player_moves_it_and_a_space_can_fill_a_board() {
    let puzzle = Puzzle::compile("p", SOKOBAN).unwrap();
    let run = puzzle.on("input", "#+$ #\n# $.#\n#####\n");
    let brushes = run.canvas().unwrap().brushes;
    let brush = |symbol: &str| brushes.iter().position(|it| it.symbol == symbol).unwrap();
    assert_eq!(run.paint(brush("@"), &[(1, 1), (0, 3)]).unwrap(), "#.$@#\n# $.#\n#####\n");
    let all = Vec::from_iter((0..15).map(|index| (index / 5, index % 5)));
    assert_eq!(run.paint(brush(" "), &all).unwrap(), "-----\n-----\n-----\n");
}

#[test]
fn a_generated_level_is_one_case_of_the_size_that_is_asked_for() {
    let puzzle = Puzzle::compile("p", SOKOBAN).unwrap();
    for seed in 1..4 {
        let run = puzzle.on("input", puzzle.generate_level(seed, Size::AtMost(7), &Limits::new()).unwrap());
        let rows = run.canvas().unwrap().rows;
        assert_eq!((run.pack().unwrap().titles.len(), rows.len(), rows[0].len()), (1, 7, 7));
    }
}

fn pointed(puzzle: &str, input: &str, cells: &[(i64, i64)]) -> Game {
    let mut game = Puzzle::compile("p", puzzle).unwrap().on("input", input).play().unwrap();
    cells.iter().for_each(|&(row, col)| game.press(Key::Point(Position { level: 0, row, col })).unwrap());
    game
}

#[test]
fn pointing_picks_a_walker_or_makes_the_move_that_is_about_the_cell() {
    assert_eq!(pointed(SOKOBAN, "#@$.#", &[(0, 2)]).view().played, "R");
    assert_eq!(pointed(SOKOBAN, "#@$.#", &[(0, 3)]).view().message, ["No move goes there."]);
    assert_eq!(pointed(JAILBREAK, "1\n3 4\n****\n#$$.\n****", &[(1, 2), (1, 3)]).view().played, "2:R");
    let tiles = include_str!("../../puzzles/sliding-and-pushing/eight-puzzle.puzzle");
    assert_eq!(pointed(tiles, "1 2 3\n4 5 6\n7 0 8", &[(2, 2)]).view().outlook, gridwright::Outlook::Won);
    let lights = "legend { '.' = dark; '*' = lit }
        rules { move stay -> { choose c in cells; let near = around(c, orthogonal) | c; lit = (lit | near) - (lit & near) } }
        query shortest until count(lit) == 0";
    assert_eq!(pointed(lights, "**.\n*..\n...", &[(0, 0)]).view().outlook, gridwright::Outlook::Won);
}

#[test]
fn a_piece_stays_picked_while_it_moves_and_has_one_outline() {
    let cars = "legend { '.' = floor; 'A'..'B' = car }
        rules { move {east, west} -> { choose nose in car; let id = car[nose]; require car[nose - dir] == id
          choose n in 1..count(ray(nose, dir, car)); shift car at car(id) by n * dir } }
        query shortest until car[bottom_right] == 1 and car[top_left] == 0";
    let mut game = pointed(cars, "AA...\nBB...", &[(1, 0), (1, 3)]);
    assert!(game.picture(9, 9).text().contains(". . B•B•."), "{}", game.picture(9, 9).text());
    game.press(Key::Right).unwrap();
    assert_eq!((game.view().moves, game.view().outlook), (2, gridwright::Outlook::Won));
    let picture = game.picture(9, 9);
    assert!(picture.svg().contains(r#"<rect x="2" y="2" width="26" height="16""#));
    assert_eq!(
        (picture.cell_at(22.0 + 54.0, 22.0 + 10.0).map(|it| (it.row, it.col)), picture.cell_at(0.0, 0.0)),
        (Some((0, 1)), None)
    );
}

#[test]
fn keys_are_shown_by_their_letters() {
    let moonlight = include_str!("../../puzzles/keys-and-state/moonlight.puzzle");
    assert_eq!(pointed(moonlight, "1 3\n0b1", &[(0, 1)]).view().variables, ["keys = {b}"]);
}

#[test]
fn a_place_in_a_tests_input_is_found_in_the_file() {
    let text =
        "legend { '.' = floor }\nquery count(floor)\ntest \"a\" {\n  input \"\"\"\n    ...\n    .x.\n    \"\"\"\n}";
    let puzzle = Puzzle::compile("p", text).unwrap();
    let test = puzzle.tests().next().unwrap();
    let reports = test.run(&Limits::new()).unwrap_err();
    let place = test.place_in_file(&reports[1].labels()[0].place);
    assert_eq!((place.file.as_str(), place.start, place.end), ("p", (6, 6), (6, 7)));
}

#[test]
fn arguments_in_a_file_that_reads_sizes_first_are_told_its_fields() {
    let puzzle = Puzzle::compile("p", include_str!("../../puzzles/keys-and-state/wall-breaker.puzzle")).unwrap();
    for input in ["grid = [[0,0],[1,0]], k = 1", "Input: grid = [[0]], k = 1", "[[0,0]]\n1"] {
        let error = puzzle.solve("input", input).error.unwrap();
        assert!(error.hint().unwrap().contains("reads `h`, `w`, `k` and the grid"), "{error}");
    }
}
