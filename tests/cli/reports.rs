//! One example of every report. `docs/reports.md` is their snapshot.

use crate::{assert_is_current, run};

const INTRODUCTION: &str = "# Reports

Every error and warning has a stable code, shown in brackets. Each example here is the real output for a puzzle file
`p.puzzle` and an input `case.in`. The page is made by `tests/cli/reports.rs`.
";

const SOLVE: &str = "solve p.puzzle case.in";
const MAZE: &str = "input {\n  h, w: int in 1..9\n  grid h by w\n}\nlegend { '.' = floor; '#' = wall }\nquery count(wall)\nexpect count(wall) <= 1";
const ROUTE: &str = "query shortest from top_left to bottom_right";

const WALK: &str = "input { grid 1 by 3 blank }\nrules {\n  var fuel: 0..2 = 2\n  move orthogonal -> fuel -= 1\n}\nquery shortest from top_left to bottom_right";

pub const COMPILE_ERROR: &str = "error[compile-error]\n\n  × `mine.py` does not compile";

enum Item {
    Heading(&'static str),
    /// The start of a report whose rest is another program's.
    Quoted(&'static str),
    /// The code, the puzzle file, the input and the command.
    Example(&'static str, Vec<u8>, Vec<u8>, &'static str),
}

fn example(code: &'static str, puzzle: impl AsRef<[u8]>, input: impl AsRef<[u8]>) -> Item {
    Item::Example(code, puzzle.as_ref().into(), input.as_ref().into(), SOLVE)
}

fn with_command(code: &'static str, puzzle: &str, command: &'static str) -> Item {
    Item::Example(code, puzzle.into(), Vec::new(), command)
}

/// A maze with these lines in its rules.
fn with_rules(code: &'static str, lines: &str, query: &str) -> Item {
    example(
        code,
        format!("legend {{ '.' = floor; '#' = wall }}\nrules {{\n  move orthogonal\n{lines}\n}}\n{query}"),
        ".#",
    )
}

fn items() -> Vec<Item> {
    let belt = "input { grid 1 by 2 blank }\nboard wraps\nrules { move east; step if cost > 0 -> cost += 1, slide }";
    vec![
        Item::Heading("Mistakes in a puzzle file (status 3)"),
        with_rules("syntax", "  wall => block", ROUTE),
        example("unclosed", "query max(1, 2", ""),
        example("bad-literal", r#"query "a\tb""#, ""),
        example("puzzle-encoding", b"query \"caf\xE9\"", ""),
        with_rules("unknown-name", "  wal -> block", ROUTE),
        example("duplicate", "let size = 1\nlet size = 2\nquery size", ""),
        example("missing", "legend { '.' = floor }\nquery count(outside)", ""),
        with_rules("misplaced", "  query count(wall)", ROUTE),
        with_rules("type", "  wall -> block", "query 1 + reachable from top_left"),
        example("arguments", "query abs(1, 2)", ""),
        example("cycle", "let least = most - 2\nlet most = least + 2\nquery most", ""),
        with_rules("cannot-change", "  wall -> next = here", ROUTE),
        example("bad-legend", "legend {\n  'a'..'z' = key\n  'x' = exit\n}\nquery key | exit", ""),
        with_rules("bad-variable", "  var hammers = 3", ROUTE),
        with_rules("bad-search", "  wall -> block", "query shortest from top_left"),
        Item::Heading("Warnings about a puzzle file"),
        with_rules("unused-things", "", ROUTE),
        with_rules("idle-variable", "  var armed = false\n  wall -> require armed", ROUTE),
        with_rules("dead-rule", "  wall -> block\n  wall -> cost = 5", ROUTE),
        with_rules("stale-board", "  solid -> remove wall", &format!("let solid = wall\n{ROUTE}")),
        with_rules("blocked-regions", "  wall -> block", "query count(regions of wall)"),
        Item::Heading("Mistakes in an input (status 4)"),
        example("input-ended", MAZE, "3 2\n..\n..\n"),
        example("input-encoding", MAZE, b"1 2\n.\xE9\n"),
        example("bad-field", MAZE, "2 two\n"),
        example("bad-size", MAZE, "-1 2\n"),
        example("bad-json", MAZE, "2 2\n[\"..\" \".#\"]"),
        example("unknown-symbol", MAZE, "1 3\n.*.\n"),
        example("row-length", MAZE, "3 2\n...\n.#.\n"),
        example("off-board", "input { grid 8 by 8 blank; start: cell }\nquery start", "8 8"),
        Item::Example("layout", MAZE.into(), "1  2\n..\n".into(), "validate p.puzzle case.in"),
        Item::Heading("Warnings about an input (errors with `--strict`)"),
        example("left-over", MAZE, "1 2\n..\n.#\n"),
        example("outside-limits", MAZE, "1 10\n..........\n"),
        example("broken-promise", MAZE, "1 2\n##\n"),
        example("edges-disagree", "legend { 0..3 = floor, edges wall(west: 1, east: 2) }\nquery count(wall)", "3 2"),
        Item::Heading("Faults while solving (status 4)"),
        example("overflow", "query product(1..21)", ""),
        example("division-by-zero", "input { cases { n: int } }\nquery 12 / n", "3 0"),
        with_rules("negative-cost", "  wall -> cost -= 2", ROUTE),
        with_rules(
            "not-exactly-one",
            "  wall -> block",
            "query only(cells)\nexpect (shortest from wall to floor) == 1",
        ),
        example("none-as-condition", "query if [true][1] then 1 else 2", ""),
        example("unordered-none", "let far = [1][9]\nquery far - far < 1", ""),
        with_rules("out-of-range", "  var fuel: 0..3 = 5\n  wall -> fuel -= 1", ROUTE),
        with_rules("uncountable", "  wall -> cost = 0", "query (routes from top_left to wall).count"),
        example("never-settles", "query last(repeat n = 1 then 3 - n)", ""),
        with_rules("several-moves", "  move stay\n  wall -> cost = 2", "query last(run from top_left).at"),
        with_rules("unknown-order", "  wall -> block", "query last(run from top_left following \">>v\").at"),
        example("circular", "let steps(n) = if n == 1 then 0 else 1 + steps(n % 5 + 2)\nquery steps(2)", ""),
        Item::Heading("Limits (status 5)"),
        with_command("memory-limit", "query sort(1..1000000000000)", "solve p.puzzle --memory-limit 64M"),
        with_command("time-limit", "query sum(n % 2 for n in 1..1000000000000)", "solve p.puzzle --time-limit 0.1"),
        example("board-too-large", MAZE, "100000 100000\n"),
        with_command("picture-too-large", "input { grid 999 by 999 blank }\nquery rows", "show p.puzzle"),
        with_command("cannot-generate", "input { n: int in 1..9 }\nquery n\nexpect n * n == 50", "generate p.puzzle"),
        example("puzzle-too-large", " ".repeat(5 << 20), ""),
        example("too-deep", format!("query {}", "(".repeat(101)), ""),
        example("slide-too-long", format!("{belt}\n{ROUTE}"), ""),
        example("loop-too-long", "rules {\n  var n = 0\n  move stay -> while n >= 0 { n += 1 }\n}\nquery run[1].n", ""),
        Item::Heading("Tests and moves (status 1)"),
        with_command("test-failed", "query 1 + 1\ntest \"sum\" { output \"3\" }", "test p.puzzle"),
        with_command("move-refused", WALK, "play p.puzzle --moves RLR"),
        with_command("no-such-move", WALK, "play p.puzzle --moves N"),
        with_command("goal-not-reached", WALK, "play p.puzzle --moves R"),
        with_command("counterexample", "input { n: int in 1..9 }\nquery n / 3", "stress p.puzzle -- echo 0"),
        Item::Heading("Usage (status 2)"),
        with_command("usage", "query total = 1", "solve p.puzzle --query totl"),
        with_command("file", "query 1", "solve p.puzle"),
        Item::Quoted(COMPILE_ERROR),
        Item::Heading("Warnings from `stress` and `generate` (status 0)"),
        with_command(
            "not-full-size",
            "input { n: int; xs: list n { \"x\"; int in 0..0 } }\nquery n",
            "generate p.puzzle --size max",
        ),
        with_command("same-answers", "input { n: int }\nquery n - n", "stress p.puzzle --runs 9 -- echo 0"),
    ]
}

#[test]
fn the_page_of_reports_is_true() {
    let section = |item: Item| match item {
        Item::Heading(heading) => format!("\n## {heading}\n"),
        Item::Quoted(start) => format!("\n```text\n{start}\n```\n"),
        Item::Example(code, puzzle, input, command) => {
            let report = run(puzzle, input, &command.split(' ').collect::<Vec<_>>()).err;
            assert!(
                report.contains(&format!("[{code}]\n")) && report.matches("]\n\n").count() == 1,
                "{code}:\n{report}"
            );
            format!("\n```text\n{}\n```\n", report.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
        }
    };
    let page = INTRODUCTION.to_owned() + &items().into_iter().map(section).collect::<String>();
    assert_is_current("docs/reports.md", &page);
}
