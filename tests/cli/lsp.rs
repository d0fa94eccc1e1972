//! `lsp`, through the real protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::{KEYS, ROOT, command, run};

const URI: &str = "file:///p.puzzle";

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    text: String,
    diagnostics: Value,
}

impl Editor {
    fn start(flags: &[&str]) -> Self {
        let mut server = command(Path::new(ROOT), &[&["lsp"], flags].concat()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        Self { server, replies, text: String::new(), diagnostics: Value::Null }
    }

    fn open(text: &str) -> Self {
        let mut editor = Self { text: text.into(), ..Self::start(&[]) };
        assert_eq!(editor.ask("initialize", json!({ "capabilities": {} }))["capabilities"]["hoverProvider"], true);
        editor.send(json!({ "method": "initialized", "params": {} }));
        editor.edit(
            "didOpen",
            json!({ "textDocument": { "uri": URI, "languageId": "puzzle", "version": 1, "text": text } }),
        );
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_body(message.to_string().as_bytes());
    }

    fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn receive(&mut self) -> Value {
        let header: Vec<String> =
            (&mut self.replies).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
        let mut body = vec![0; header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.replies.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    fn edit(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": format!("textDocument/{method}"), "params": params }));
        self.diagnostics = self.receive()["params"]["diagnostics"].take();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.receive()["result"].take()
    }

    /// The position of the `^` in a piece of the text.
    fn position(&self, piece: &str) -> Value {
        let before = &self.text[..self.text.find(&piece.replace('^', "")).unwrap() + piece.find('^').unwrap()];
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
    }

    fn at(&mut self, method: &str, piece: &str) -> Value {
        let position = self.position(piece);
        let params = json!({ "textDocument": { "uri": URI }, "position": position, "range": { "start": position, "end": position } });
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn hover(&mut self, piece: &str) -> String {
        self.at("hover", piece)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    fn offers(&mut self, piece: &str, name: &str) -> bool {
        self.at("completion", piece).as_array().unwrap().iter().any(|item| item["label"] == name)
    }
}

#[test]
fn diagnostics_are_those_of_check_and_follow_each_change() {
    let text = KEYS.replace("wall    ->", "wal ->").replace("query stolen =", "query stolen ==");
    let (mut editor, checked) = (Editor::open(&text), run(&text, "", &["check", "p.puzzle", "--format", "json"]).out);
    let expected: Vec<Value> = checked.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((editor.diagnostics.as_array().unwrap().len(), expected.len()), (2, 2));
    for (found, expected) in editor.diagnostics.as_array().unwrap().iter().zip(expected) {
        let start = ["line", "character"].map(|part| found["range"]["start"][part].as_u64().unwrap() + 1);
        assert_eq!(json!([found["code"], start]), json!([expected["code"], [expected["line"], expected["column"]]]));
        assert!(found["message"].as_str().unwrap().starts_with(expected["message"].as_str().unwrap()));
    }
    editor.edit(
        "didChange",
        json!({ "textDocument": { "uri": URI, "version": 2 }, "contentChanges": [{ "text": KEYS }] }),
    );
    assert_eq!(editor.diagnostics, json!([]));
}

#[test]
fn positions_count_utf16_units_in_the_editors_own_text() {
    let mut editor = Editor::open(
        "\u{FEFF}legend { '🔑' = 열쇠고리; '\u{200B}.' = 바닥 }\r\n\r\nquery (\"😀\", count(열쇠고러), count(바닥))\r\n",
    );
    let range = json!({ "start": editor.position("^열쇠고러"), "end": editor.position("열쇠고러^") });
    assert_eq!(editor.diagnostics[0]["range"], range);
    assert_eq!(
        editor.at("codeAction", "열^쇠고러")[0]["edit"]["changes"][URI],
        json!([{ "range": range, "newText": "열쇠고리" }])
    );
    assert_eq!(editor.at("definition", "count(바^닥)")["range"]["start"], editor.position("= ^바닥"));
    editor.edit(
        "didChange",
        json!({ "textDocument": { "uri": URI }, "contentChanges": [{ "range": range, "text": "열쇠고리" }] }),
    );
    assert_eq!(editor.diagnostics, json!([]));
}

#[test]
fn syntax_errors_have_fixes_too() {
    let mut editor =
        Editor::open("legend { # = wall }\nrules { move king; wall => block }\nqeury 1\nlet a = !true\nlet b = a&&a");
    for (piece, fix) in [("^!", "not "), ("^&&", " and "), ("^#", "'#'"), ("^=>", "->"), ("^qeury", "query")] {
        assert_eq!(editor.at("codeAction", piece)[0]["edit"]["changes"][URI][0]["newText"], fix);
    }
}

#[test]
fn a_fix_leaves_a_file_without_mistakes() {
    let legend = "legend { '.' = floor }\n";
    for (faulty, piece) in [
        ("query max(1, 2\nquery 3", "max^("),
        ("query [1, 2 // two\n", "^["),
        ("rules { move king // all eight\nquery 1", "rules ^{"),
        ("# a note\nquery 1", "^#"),
        ("query 1...3", "1^..."),
        ("query 3 − 1", "^−"),
        ("size = 3\nquery size", "^size"),
        ("query count(outside)", "^outside"),
    ] {
        let mut editor = Editor::open(&format!("{legend}{faulty}"));
        let edit = editor.at("codeAction", piece)[0]["edit"]["changes"][URI][0].take();
        assert!(edit.is_object(), "{faulty}: {}", editor.diagnostics);
        let change = json!({ "range": edit["range"], "text": edit["newText"] });
        editor.edit("didChange", json!({ "textDocument": { "uri": URI }, "contentChanges": [change] }));
        assert!(editor.diagnostics.as_array().unwrap().iter().all(|it| it["severity"] == 2), "{faulty}: {edit}");
    }
}

#[test]
fn names_are_known_where_their_own_statement_does_not_parse() {
    let mut editor = Editor::open("// Twice.\nlet double = 2 * * 3\n// let other = 1\nquery double + other");
    assert!(editor.hover("query ^double").contains("Twice."));
    assert_eq!(editor.at("definition", "query ^double")["range"]["start"], editor.position("let ^double"));
    assert_eq!(editor.at("definition", "+ ^other"), Value::Null);
}

#[test]
fn fields_after_a_dot_have_hover_and_definition() {
    let mut editor = Editor::open(
        "input { grid 2 by 2 blank; as: list 1 { x: word }; bs: list 1 { x, y: int } }\n\
         rules { var fuel: 0..1 = 1; move king }\nquery (bs[0].x, top_left.row, [s.fuel for s in states from top_left])",
    );
    assert!(editor.hover("].^x").contains("x: int") && editor.hover(".^row").contains("row: int"));
    for (piece, declared) in [("].^x", "^x, y"), ("s.^fuel", "var ^fuel")] {
        assert_eq!(editor.at("definition", piece)["range"]["start"], editor.position(declared));
    }
}

#[test]
fn hover_and_definition_work_in_a_file_with_mistakes() {
    let text = KEYS.replace("query stolen", "// The loot.\nquery stolen")
        + "let broken = count(door +\nlet twice(n) = 2 * n\nquery twice(t)";
    let mut editor = Editor::open(&text.replace("count(door +\n", "count(door + )\n"));
    for (piece, phrases) in [
        ("query st^olen", ["stolen: int", "The loot."]),
        ("require ^k in", ["k: int", "local"]),
        ("in ^keys\n", ["keys: set of int", "variable"]),
        ("^count(document", ["count(", "int"]),
        ("query ^twice", ["twice(n): int", "parameters"]),
        ("count(^door + )", ["door: ", "legend"]),
        ("^reachable", ["reachable from start", "layer"]),
        ("reachable ^from", ["from cells", "start"]),
        ("t: ^int", ["name: int", "reads"]),
        ("wall    -^>", ["trigger -> actions", "rule"]),
    ] {
        let hover = editor.hover(piece);
        assert!(phrases.iter().all(|it| hover.contains(it)), "{piece}: {hover}");
    }
    assert_eq!(editor.hover("test \"^keys and"), "");
    for (piece, declared) in
        [("require ^k in", "door(^k)"), ("keys = ^owned", "^owned: set"), ("count(^door + )", "= ^door")]
    {
        assert_eq!(editor.at("definition", piece)["range"]["start"], editor.position(declared));
    }
    assert_eq!(editor.at("definition", "^count(document"), Value::Null);
}

#[test]
fn actions_parameters_and_named_values_are_known() {
    let mut editor = Editor::open(crate::short_forms::GAME);
    assert_eq!(editor.diagnostics, json!([]));
    for (used, declared) in [
        ("^push(next, 0)", "action ^push"),
        ("<= ^strength", "walking(^strength)"),
        ("class == ^fighter", "job = ^fighter"),
        ("shift ^crate at c ", "'C' = ^crate"),
    ] {
        assert_eq!(editor.at("definition", used)["range"]["start"], editor.position(declared), "{used}");
        assert!(!editor.hover(used).is_empty(), "{used}");
    }
    assert!(editor.hover("var ^class").contains("job") && editor.hover("-> ^shift").contains("moves things"));
    assert!(editor.offers("fighter, ^push(next", "push") && editor.offers("fighter, ^push(next", "shift"));
    assert!(editor.offers("class == ^fighter", "thief") && editor.offers("n <= ^strength", "strength"));
}

#[test]
fn completion_offers_what_is_in_scope() {
    let mut editor =
        Editor::open(&KEYS.replace("-> block", "-> require ke").replace("from outside)", "from outside) + top_left."));
    assert!(["keys", "key", "owned", "next", "count"].iter().all(|name| editor.offers("require ke^", name)));
    assert!(editor.offers("count(^document", "document") && !editor.offers("count(^document", "keys"));
    assert!(editor.offers("top_left.^", "row") && !editor.offers("top_left.^", "wall"));
    assert!(!editor.offers("// Ke^ys", "keys"));
}

#[test]
fn completion_goes_by_what_stands_before() {
    let text = "board w\nlegend { 'a'..'f' = key }\nlet spot = top_left\nquery spot.r\nrules {\nkey(which) -> cost = max(wh\n}";
    let mut editor = Editor::open(text);
    assert!(editor.offers("board w^", "wraps") && !editor.offers("board w^", "wait"));
    assert!(editor.offers("spot.r^", "row") && !editor.offers("spot.r^", "path"));
    assert!(editor.offers("max(wh^", "which"));
    let mut editor = Editor::open("rules horse { move knight }\nquery reachable from top_left using h");
    assert!(editor.offers("using h^", "horse") && !editor.offers("using h^", "here"));
}

#[test]
fn completion_offers_only_what_fits() {
    let offered = |rest: &str| {
        let text = format!("legend {{ '#' = wall }}\nlet n = 1\n{rest}");
        let items = Editor::open(&text.replace('^', "")).at("completion", &text);
        Vec::from_iter(items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()))
            .join(" ")
    };
    for (text, expected) in [
        ("^", "accept answer board enum expect input legend let look query rules test"),
        ("let ^", ""),
        ("input { a: ^ }", "cell char grid int line lines list real set word"),
        ("input { cases { grid n ^ } }", "by"),
        ("test \"a\" {\n  ^\n}", "accepts input output rejects"),
        ("test \"a\" with ^", "n"),
        (
            "rules { var v = 0; wall -> ^ }",
            "arrive block choose cost dir for halt if jump label let n put remove require shift slide v wait wall while",
        ),
        ("rules { wall -> {\n  if n in {1, 2} { jump ^", "to"),
        ("rules { wall -> put ^ }", "n wall"),
        ("query shortest from wall ^", "and following in not of or otherwise to until using with"),
        ("query if n > 1\n  ^", "otherwise then with"),
    ] {
        assert_eq!(offered(text), expected, "{text}");
    }
    let has = |text: &str, word: &str| offered(text).split(' ').any(|it| it == word);
    assert!(["wall", "n", "count", "shortest", "not", "true"].iter().all(|word| has("query 1 + (^", word)));
    assert!(["block", "rules", "next", "then", "grid"].iter().all(|word| !has("query 1 + (^", word)));
    assert!(["move", "var", "step", "wall", "next"].iter().all(|word| has("rules {\n  ^\n}", word)));
}

#[test]
fn formatting_replaces_the_text_unless_it_has_a_syntax_error() {
    let edits = Editor::open("query  1 // 😀").at("formatting", "^query");
    assert_eq!(
        (&edits[0]["newText"], &edits[0]["range"]["end"]["character"]),
        (&json!("query 1  // 😀\n"), &json!(14))
    );
    assert_eq!(Editor::open("query  (").at("formatting", "^query"), Value::Null);
}

#[test]
fn odd_requests_are_answered_and_the_server_ends_as_asked() {
    let mut editor = Editor::open("");
    let far = json!({ "textDocument": { "uri": URI }, "position": { "line": 99, "character": 99 } });
    for params in [far, json!({ "textDocument": { "uri": "file:///other" } }), json!(7)] {
        assert_eq!(editor.ask("textDocument/hover", params), Value::Null);
    }
    editor.send(json!({ "id": 2, "method": "textDocument/rename", "params": {} }));
    assert_eq!(editor.receive()["error"]["code"], -32601);
    editor.ask("shutdown", Value::Null);
    editor.send(json!({ "method": "exit" }));
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn formatting_keeps_unusual_spaces_and_line_ends() {
    let edits = Editor::open("query  \"a\u{A0}\u{200B}\" //\u{3000}b\r\n").at("formatting", "^query");
    assert_eq!(edits[0]["newText"], "query \"a\u{A0}\u{200B}\"  //\u{3000}b\r\n");
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let start = Editor::open("query 1\rquery x").diagnostics[0]["range"]["start"].take();
    assert_eq!(start, json!({ "line": 1, "character": 6 }));
}

#[test]
fn requests_before_initialize_are_refused() {
    for flags in [&["--stdio", "--clientProcessId=1"][..], &["--clientProcessId", "1"]] {
        let mut editor = Editor::start(flags);
        editor.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": URI, "text": "" } } }),
        );
        editor.send(json!({ "id": 1, "method": "textDocument/hover", "params": {} }));
        assert_eq!(editor.receive()["error"]["code"], -32002);
        assert_eq!(editor.ask("initialize", json!({}))["serverInfo"]["name"], "gridwright");
        editor.send(json!({ "method": "exit" }));
        assert_eq!(editor.server.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::open("let a = 1\nquery a");
    let no_position = json!({ "id": 4, "method": "textDocument/hover", "params": { "textDocument": { "uri": URI } } });
    for (body, id, code) in [
        (b"{oops".as_slice(), Value::Null, -32700),
        (b"\xFF", Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"id": 3, "method": 5}"#, json!(3), -32600),
        (no_position.to_string().as_bytes(), json!(4), -32602),
    ] {
        editor.send_body(body);
        let reply = editor.receive();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)));
    }
    for bytes in ["noise\n", "Content-Length: many\r\n\r\n{}", "Content-Type: text\r\n\r\n{}"] {
        editor.send_bytes(bytes.as_bytes());
        assert!(editor.hover("query ^a").contains("a: int"));
    }
}

#[test]
fn code_actions_are_only_of_the_kinds_asked_for() {
    let mut editor = Editor::open("qeury 1");
    let range = editor.diagnostics[0]["range"].clone();
    for (only, count) in [(json!(["refactor", "quickfix"]), 1), (json!(["source.fixAll"]), 0), (Value::Null, 1)] {
        let params =
            json!({ "textDocument": { "uri": URI }, "range": range, "context": { "diagnostics": [], "only": only } });
        assert_eq!(editor.ask("textDocument/codeAction", params).as_array().unwrap().len(), count);
    }
}

#[test]
fn the_textmate_grammar_has_every_keyword() {
    let grammar = include_str!("../../editors/vscode/puzzle.tmLanguage.json");
    let words: Vec<&str> = grammar.split(|c: char| !c.is_alphabetic() && c != '_').collect();
    let keywords =
        include_str!("../../grammar/puzzle.pest").lines().filter_map(|line| line.strip_suffix("\" ~ !name_char }"));
    for keyword in keywords.filter_map(|line| line.rsplit('"').next()) {
        assert!(words.contains(&keyword), "{keyword}");
    }
}

#[test]
fn an_editor_that_shows_only_plain_text_gets_no_markdown() {
    let mut server = gridwright::LanguageServer::default();
    let mut ask = |id: Option<u32>, method: &str, params: serde_json::Value| {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        id.into_iter().for_each(|id| message["id"] = id.into());
        server.handle(&message.to_string()).unwrap()
    };
    let abilities = json!({ "capabilities": { "textDocument": { "hover": { "contentFormat": ["plaintext"] } } } });
    ask(Some(1), "initialize", abilities);
    ask(None, "textDocument/didOpen", json!({ "textDocument": { "uri": "p", "text": "query abs(1)" } }));
    let at = json!({ "textDocument": { "uri": "p" }, "position": { "line": 0, "character": 7 } });
    let hover = ask(Some(2), "textDocument/hover", at);
    assert!(hover.contains(r#""kind":"plaintext","value":"abs("#) && !hover.contains("```"), "{hover}");
}
