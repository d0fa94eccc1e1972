//! No text makes the product panic: the library's puzzles and inputs, damaged at random.

use std::path::Path;

use fastrand::Rng;

use super::{compile, pick, run, seeds};
use crate::Puzzle;
use crate::solve::Engine;

const SCRAPS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    "\"\"\"",
    "\n",
    "\r",
    ";",
    ",",
    ".",
    "..",
    "->",
    "=",
    "-",
    "|",
    "\\",
    "\0",
    "\t",
    "\u{1b}",
    "世",
    "é",
    "0",
    "-1",
    "64",
    "1000000",
    "9223372036854775807",
    " none ",
    " {} ",
    " [] ",
    " with ",
    " here ",
    " cells ",
    " stay ",
    " from ",
    " each ",
    " if ",
    "\n\n",
];

fn sources(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| match path.extension() {
        None => sources(path),
        Some(ending) => Vec::from_iter((ending == "puzzle").then(|| std::fs::read_to_string(path).unwrap())),
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

pub fn library() -> Vec<String> {
    ["puzzles", "tests/language"]
        .iter()
        .flat_map(|folder| sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)))
        .collect()
}

/// Works on whole words more often than on bytes, so that many of the results get past the parser.
fn damage(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut pieces: Vec<&str> = text
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .flat_map(|piece| {
            let (word, sign) = piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
            [word, sign]
        })
        .filter(|piece| !piece.is_empty())
        .chain([""])
        .collect();
    let words: Vec<&str> =
        pieces.iter().copied().filter(|piece| piece.starts_with(char::is_alphanumeric)).chain(["0"]).collect();
    for _ in 0..rng.usize(1..=2) {
        let at = rng.usize(..pieces.len());
        match rng.usize(..8) {
            0 => pieces[at] = "",
            1 => pieces.insert(at, pick(rng, SCRAPS)),
            2 => pieces[at] = pick(rng, SCRAPS),
            3 if rng.bool() => pieces.truncate(at + 1),
            _ => {
                let word = (at..pieces.len()).find(|&at| pieces[at].starts_with(char::is_alphanumeric)).unwrap_or(at);
                pieces[word] = if rng.usize(..4) == 0 { pick(rng, SCRAPS) } else { pick(rng, &words) };
            }
        }
    }
    let mut bytes = pieces.concat().into_bytes();
    if !bytes.is_empty() && rng.usize(..30) == 0 {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}

fn assert_presentable(report: &crate::Report, text: &[u8]) {
    let shown = report.to_string();
    let is_raw = |c: char| c.is_control() && c != '\n';
    assert!(!shown.contains(is_raw) && shown.lines().count() < 40, "{}\n{shown}", String::from_utf8_lossy(text));
}

fn solve(puzzle: &Puzzle, input: &[u8], text: &[u8]) {
    for engine in [Engine::Auto, Engine::Reference] {
        let (solution, _) = run(puzzle, input, engine, 2);
        solution.warnings.iter().chain(&solution.error).for_each(|report| assert_presentable(report, text));
    }
}

fn first_input(puzzle: &Puzzle) -> &str {
    puzzle.file.tests.first().and_then(|test| test.input.as_ref()).map_or("", |input| &input.text)
}

#[test]
fn a_damaged_puzzle_is_reported_or_runs() {
    let library: Vec<(String, Puzzle)> = library().into_iter().map(|text| (text.clone(), compile(&text))).collect();
    for mut rng in seeds(4000) {
        let (text, original) = &library[rng.usize(..library.len())];
        let rules = text.find("\ntest ").filter(|_| rng.usize(..8) > 0).map_or(&text[..], |end| &text[..end]);
        let damaged = damage(&mut rng, rules.split_once('\n').map_or(rules, |(_, rest)| rest));
        match Puzzle::compile("damaged", damaged.clone()) {
            Ok(puzzle) => solve(&puzzle, first_input(original).as_bytes(), &damaged),
            Err(errors) => errors.iter().for_each(|error| {
                assert!(error.position().is_some(), "{error}");
                assert_presentable(error, &damaged);
            }),
        }
    }
}

#[test]
fn a_damaged_input_is_reported_or_answered() {
    let library: Vec<Puzzle> = library().iter().map(|text| compile(text)).collect();
    for mut rng in seeds(4000) {
        let puzzle = &library[rng.usize(..library.len())];
        let damaged = damage(&mut rng, first_input(puzzle));
        solve(puzzle, &damaged, &damaged);
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_language_server_answers_on_any_text() {
    use lsp_server::{Notification, Request};
    use serde_json::json;

    let (library, mut server) = (library(), crate::tools::lsp::LanguageServer::default());
    for mut rng in seeds(400) {
        let original = &library[rng.usize(..library.len())];
        let text = String::from_utf8_lossy(&damage(&mut rng, original)).into_owned();
        let opened =
            Notification::new("textDocument/didOpen".into(), json!({ "textDocument": { "uri": "p", "text": text } }));
        let has_reports = json!(server.reply(opened.into()))["params"]["diagnostics"] != json!([]);
        assert_eq!(
            has_reports,
            !Puzzle::compile("p", text.as_str()).is_ok_and(|it| it.warnings().is_empty()),
            "{text}"
        );
        for method in ["hover", "hover", "hover", "definition", "completion", "codeAction", "formatting"] {
            let at = json!({ "line": rng.usize(..=text.lines().count()), "character": rng.usize(..30) });
            let params = json!({ "textDocument": { "uri": "p" }, "position": at, "range": { "start": at, "end": at }, "context": { "diagnostics": [] }, "options": { "tabSize": 2, "insertSpaces": true } });
            let response = server.reply(Request::new(1.into(), format!("textDocument/{method}"), params).into());
            let response = serde_json::to_value(response).unwrap();
            assert!(
                response.get("error").is_none() || method == "formatting" && has_reports,
                "{method}: {response} on\n{text}"
            );
        }
    }
}
