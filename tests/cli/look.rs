//! The `look` block, and how things are drawn without one.

use crate::{check, folder_with, run, run_in};

const GAME: &str = "\
legend {
  '.' = floor
  '#' = wall
  '@' = hero
  '$' = box
  'x' = goal
  'Z' = guard
}

rules {
  move orthogonal -> shift guard at guard by -dir
  wall | guard -> block
  box          -> require beyond not in wall | box, shift box
}

query shortest from hero until box <= goal
";

const LOOK: &str = r##"
look {
  title "<b>Push & Shove</b>"
  instructions "Push the box."

  wall: colour "#123456"
  box: colour red "#0f0", sprite """
    01
    .0
    """
  box & goal: colour yellow, glyph "<"
  walkers: colour purple, glyph "P"
}
"##;

const LEVEL: &str = "#####\n@$.x.\n...Z.\n";

fn svg(puzzle: &str, level: &str) -> String {
    let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", level.as_bytes())]);
    run_in(folder.path(), &["show", "p.puzzle", "case.in", "--output", "p.svg"], b"").prints("");
    std::fs::read_to_string(folder.path().join("p.svg")).unwrap()
}

fn board_after(puzzle: &str, moves: &str) -> crate::Output {
    run(puzzle, LEVEL, &["play", "p.puzzle", "case.in", "--moves", moves, "--board"])
}

#[test]
fn one_declaration_serves_the_figure_and_the_terminal_and_its_text_stays_text() {
    let (puzzle, figure) = (GAME.to_owned() + LOOK, svg(&(GAME.to_owned() + LOOK), LEVEL));
    for part in ["&lt;b&gt;Push &amp; Shove", "fill=\"#123456\"", "<path d=\"M1 0h1v1h-1z\" fill=\"#00ff00\"/>"] {
        assert!(figure.contains(part), "{part}\n{figure}");
    }
    assert!(!figure.contains("<b>") && !figure.contains("><</text>"));
    board_after(&puzzle, "RR").shows(&["P <", "the goal is reached"]);
    run(&puzzle, "", &["fmt", "--check", "p.puzzle"]).prints("");
}

#[test]
fn the_board_is_drawn_where_the_moves_fall_short_too() {
    let output = board_after(GAME, "RU");
    assert!(output.status == 1 && output.out.contains("@ $ x") && output.err.contains("move-refused"), "{output:?}");
}

#[test]
fn without_a_look_what_moves_is_no_wall_and_hides_nothing() {
    // The box stands on the goal, and no symbol says both.
    board_after(GAME, "RR").shows(&["@ $x"]);
    let figure = svg(GAME, LEVEL);
    // A figure letters its walls only if there are several kinds.
    assert!(figure.contains(">Z</text>") && figure.contains("stroke-width=\".7\""), "{figure}");
    assert_eq!(figure.matches("<rect width=\"20\" height=\"20\" fill=\"#4a505c\"").count(), 1, "only the key has one");
}

#[test]
fn each_mistake_gets_one_report_with_its_fix() {
    for (old, new, phrase) in [
        ("colour purple", "colour purpel", "did you mean `purple`?"),
        ("\"#123456\"", "\"#12345\"", "this is not a colour"),
        ("purple, glyph", "purple glyph", "put a comma before `glyph`"),
        ("glyph \"P\"", "glyph \"Player\"", "one or two columns wide"),
        ("glyph \"P\"", "colour red", "says this twice"),
        ("    .0\n", "    .2\n", "no colour for `2`"),
        ("    .0\n", "    .00\n", "not a small rectangle"),
        ("wall:", "wal:", "did you mean `wall`?"),
        ("wall:", "count(wall):", "expected a cell or some cells"),
        ("wall:", "wall =", "expected `:`"),
        ("instructions", "title", "a second `title`"),
    ] {
        let output = check(GAME.to_owned() + &LOOK.replacen(old, new, 1));
        let reports = output.reports(3, &[phrase]).err.matches("error[").count();
        assert!(reports == 1 || new.contains("purple glyph"), "{}", output.err);
    }
}
