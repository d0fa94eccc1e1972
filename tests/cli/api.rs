//! The Rust library, through its public items alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gridwright::{Game, Key, LanguageServer, Limits, Outlook, Position, Puzzle, Report, Size, Value};
use serde_json::json;

use crate::{KEYS, ROOT};

const LEGEND: &str = "legend { '.' = floor; '#' = wall; ' ' = floor; '\\\\' = wall }\nquery count(wall)";

fn library() -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(format!("{ROOT}/puzzles")).into_iter().map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.is_file())
        .map(|it| (it.display().to_string(), std::fs::read_to_string(it).unwrap()))
        .collect()
}

fn named(name: &str) -> Puzzle {
    let (_, text) = library().into_iter().find(|(path, _)| path.ends_with(&format!("{name}.puzzle"))).unwrap();
    Puzzle::compile(name, text).unwrap()
}

/// Each library puzzle with the settings and the input of its first test.
fn examples() -> impl Iterator<Item = (String, Puzzle, String)> {
    library().into_iter().map(|(path, text)| {
        let plain = Puzzle::compile("p", text.as_str()).unwrap();
        let test = plain.tests().next().unwrap();
        let puzzle = Puzzle::compile_with("p", text.as_str(), &test.settings()).unwrap();
        (path, puzzle, test.input().unwrap_or_default().to_owned())
    })
}

#[test]
fn the_main_items_can_go_to_other_threads() {
    fn shared<T: Send + Sync + 'static>(item: T) -> T {
        item
    }
    let puzzle = shared(named("maze"));
    let input = puzzle.tests().next().unwrap().input().unwrap().to_owned();
    let game: Game = shared(puzzle.on("input", input).limits(shared(Limits::new())).play().unwrap());
    assert_eq!(std::thread::spawn(move || game.view().moves).join().unwrap(), 0);
    let errors: Vec<Report> = shared(Puzzle::compile("p", "query").unwrap_err());
    assert_eq!(errors[0].code(), "syntax");
}

#[test]
fn answers_have_the_types_of_their_queries() {
    let text = "input { xs: list 1 { a: int; b: word }; grid }\nlegend { '0'..'9' = digit }
        query xs; query digit; query (east, 0.5, true, top_left + north); query edge(top_left, north)";
    let solution = Puzzle::compile("p", text).unwrap().solve("input", "4 x\n7");
    let (origin, east) = (Position::default(), Position { col: 1, ..Position::default() });
    let expected = [
        Value::List(vec![Value::Record(vec![("a".into(), Value::Int(4)), ("b".into(), Value::Text("x".into()))])]),
        Value::Layer(vec![(Value::Cell(origin), Value::Int(7))]),
        Value::List(vec![Value::Direction(east), Value::Real(0.5), Value::Bool(true), Value::None]),
        Value::Edge([None, Some(origin)].into()),
    ];
    assert_eq!(solution.answers.iter().map(|it| it.value.clone()).collect::<Vec<_>>(), expected);
    assert_eq!(solution.answers.iter().map(|it| it.text.as_str()).collect::<String>(), solution.output);
}

#[test]
fn a_limit_keeps_the_answers_before_it() {
    let text = "input { cases { n: int } }\nquery count({i * 7 for i in 1..n})";
    let puzzle = Puzzle::compile("p", text).unwrap();
    let run = puzzle.on("input", "3 300000000");
    let solution = run.clone().limits(Limits::new().memory(32 << 20)).solve();
    assert_eq!((solution.output.as_str(), solution.error.unwrap().code()), ("3\n", "memory-limit"));

    let flag = Arc::new(AtomicBool::new(false));
    let run = run.limits(Limits::new().cancelled_by(flag.clone()));
    let solution = run.solve_each(|_| flag.store(true, Ordering::Relaxed));
    assert_eq!((solution.output.as_str(), solution.error.unwrap().code()), ("3\n", "cancelled"));
    assert_eq!(run.clone().case(2).show().unwrap_err().code(), "cancelled");
}

#[test]
fn wrong_usage_gets_a_report() {
    let puzzle = Puzzle::compile("keys", KEYS).unwrap();
    let run = puzzle.on("input", "1\n2 2\n..\n.$\n0");
    assert_eq!(run.clone().query("stolne").solve().error.unwrap().hint(), Some("did you mean `stolen`?"));
    for case in [0, 2, u64::MAX] {
        let run = run.clone().case(case);
        let errors = [run.solve().error, run.show().err(), run.play().err(), run.canvas().err(), run.route().err()];
        assert!(errors.iter().all(|error| error.as_ref().unwrap().code() == "usage"), "{case}: {errors:?}");
    }
    assert_eq!(run.paint(0, &[(2, 0)]).unwrap_err().code(), "usage");
    assert_eq!(run.paint(999, &[(0, 0)]).unwrap_err().code(), "usage");
    let mut game = run.play().unwrap();
    for number in [0, usize::MAX] {
        game.press(Key::Number(number)).unwrap();
        assert!(game.view().message[0].starts_with("There is no move"));
    }
    assert!(puzzle.generate(1, Size::AtMost(0), &Limits::new()).is_ok());
}

#[test]
fn each_route_of_the_library_replays_and_hints_lead_to_its_goal() {
    let mut routes = 0;
    for (path, puzzle, input) in examples() {
        let run = puzzle.on("input", input);
        let Ok(Some(route)) = run.route() else { continue };
        assert!(run.replay(&route.text).is_ok(), "{path}: {}", route.text);
        let mut game = run.play().unwrap();
        if game.view().has_other_starts {
            continue;
        }
        for _ in 0..500 {
            game.press(Key::Hint).unwrap();
            let Some(hint) = game.view().message[0].strip_prefix("Hint: press ") else { break };
            let arrow = "↑↓←→".chars().position(|arrow| hint.starts_with(arrow));
            let key = arrow.map(|at| [Key::Up, Key::Down, Key::Left, Key::Right][at]);
            game.press(key.unwrap_or_else(|| Key::Number(hint[..1].parse().unwrap()))).unwrap();
        }
        assert_eq!(game.view().outlook, Outlook::Won, "{path}");
        assert!(game.picture(3, 2).svg().len() <= game.picture(100, 100).svg().len() + 2000, "{path}");
        routes += 1;
    }
    assert!(routes > 30, "{routes}");
}

#[test]
fn a_game_shows_a_list_of_cells_and_tells_apart_moves_without_a_walker() {
    let game_of = |name: &str| {
        let puzzle = named(name);
        puzzle.on("input", puzzle.tests().next().unwrap().input().unwrap()).play().unwrap()
    };
    assert!(game_of("/snake").picture(20, 20).text().contains("o body"));
    let choices = game_of("cracking-the-safe").view().choices.clone();
    assert_eq!(choices.iter().collect::<std::collections::BTreeSet<_>>().len(), 9, "{choices:?}");
}

#[test]
fn painting_changes_only_the_cells() {
    let painted = |format: &str, input: &str, symbol: &str, cell: (usize, usize)| {
        let puzzle = Puzzle::compile("p", format!("{format}\n{LEGEND}")).unwrap();
        let run = puzzle.on("input", input).case(if format.contains("cases") { 2 } else { 1 });
        let brush = run.canvas().unwrap().brushes.iter().position(|brush| brush.symbol == symbol).unwrap();
        run.paint(brush, &[cell]).unwrap()
    };
    assert_eq!(painted("", "#\n###", "#", (0, 2)), "# #\n###");
    assert_eq!(painted("", "# \n####", "#", (0, 3)), "#  # \n####");
    assert_eq!(painted("", "#\n###", " ", (1, 2)), "#\n## ");
    assert_eq!(painted("", r#"["..", ".."]"#, "\\", (1, 0)), r#"["..", "\\."]"#);
    assert_eq!(painted("", "[['.', '.']]", "#", (0, 1)), "[['.', '#']]");
    assert_eq!(painted("input { run_length \"|\"; grid }", "3#|3.", ".", (0, 1)), "#.#|3.");
    assert_eq!(
        painted("input { comments \";\"; cases { grid } }", "; a\n..\n\n; b\n..\n", "#", (0, 0)),
        "; a\n..\n\n; b\n#.\n"
    );
    assert_eq!(painted("input { grid 1 by 2; cases { n: int } }", "..\n1 2", "#", (0, 1)), ".#\n1 2");

    let numbers = Puzzle::compile("p", "legend { int = height }\nquery 1").unwrap();
    assert_eq!(numbers.on("input", "10  -20\n3 4").paint(0, &[(1, 1)]).unwrap(), "10  -20\n3 -20");
    assert_eq!(numbers.on("input", "[[10,20],[3,4]]").paint(5, &[(0, 0)]).unwrap(), "[[5,20],[3,4]]");
}

#[test]
fn a_painted_wall_is_on_both_of_its_cells() {
    let castle = named("castle");
    let run = castle.on("input", "2 1\n11 14");
    let east = run.canvas().unwrap().brushes.iter().position(|brush| brush.sides[1]).unwrap();
    let parted = run.paint(east, &[(0, 0)]).unwrap();
    assert_eq!(parted, "2 1\n15 15");
    assert_eq!(castle.on("input", parted).paint(east, &[(0, 0)]).unwrap(), "2 1\n11 14");
}

#[test]
fn each_grid_of_the_library_can_be_painted() {
    let mut grids = 0;
    for (path, puzzle, input) in examples() {
        let run = puzzle.on("input", input);
        let Ok(canvas) = run.canvas() else { continue };
        let (brush, cell) = (canvas.brushes.len() - 1, (canvas.rows.len() / 2, canvas.rows[0].len() / 2));
        let painted = run.paint(brush, &[cell]).unwrap_or_else(|error| panic!("{path}: {error}"));
        let (after, brush) = (puzzle.on("input", painted).canvas().unwrap(), &canvas.brushes[brush]);
        assert!(brush.symbol.is_empty() || after.rows[cell.0][cell.1].symbol == brush.symbol, "{path}");
        grids += 1;
    }
    assert!(grids > 60, "{grids}");
}

/// Narrowing must never hide the word that belongs at a place.
#[test]
fn completion_offers_each_word_that_the_library_uses() {
    let mut missing = Vec::new();
    let step = if std::env::var_os("GRIDWRIGHT_SEEDS").is_some() { 1 } else { 8 };
    for (path, text) in library().into_iter().step_by(step) {
        let mut server = LanguageServer::default();
        let mut ask = |method: &str, params: serde_json::Value| {
            let mut message = json!({ "method": format!("textDocument/{method}"), "params": params });
            if method != "didOpen" {
                message["id"] = json!(1);
            }
            serde_json::from_str::<serde_json::Value>(&server.handle(&message.to_string()).unwrap()).unwrap()["result"]
                .take()
        };
        ask("didOpen", json!({ "textDocument": { "uri": "p", "text": text } }));
        for (number, line) in text.lines().enumerate().filter(|(_, line)| line.is_ascii()) {
            for word in
                line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| it.starts_with(char::is_alphabetic))
            {
                let start = word.as_ptr().addr() - line.as_ptr().addr();
                let position = json!({ "line": number, "character": start + 1 });
                let at = json!({ "textDocument": { "uri": "p" }, "position": position });
                let is_used = !ask("hover", at.clone()).is_null()
                    && ask("definition", at.clone())["range"]["start"] != json!({ "line": number, "character": start });
                if is_used && !ask("completion", at).as_array().unwrap().iter().any(|item| item["label"] == word) {
                    missing.push(format!("{path}: `{word}` in `{line}`"));
                }
            }
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}
