//! The public library, behind one function that takes and gives JSON. `src/engine/protocol.ts` has the same messages.

#![forbid(unsafe_code)]

mod replies;

use std::time::Duration;

use gridwright::{Game, Key, LanguageServer, Limits, Puzzle, Report, Size};
use replies::Failure;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

/// As in the terminal. It bounds a hint, and any other work that the player would wait for.
const TIME_FOR_A_KEY: Duration = Duration::from_secs(5);

/// As for the command.
const TIME_FOR_AN_AUDIT: Duration = Duration::from_secs(5);

#[wasm_bindgen(raw_module = "../../src/engine/events.ts")]
extern "C" {
    fn progressed(bytes: f64);
    fn answered(text: &str);
    fn panicked(message: &str);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Language { message: String },
    Solve(Subject),
    SolveCounting(Subject),
    Show(Subject),
    Explain(Subject),
    Audit(Subject),
    Cases(Subject),
    Tests(Subject),
    Test { subject: Subject, index: usize },
    Generate { subject: Subject, seed: u64, size: Option<u32>, max: bool },
    Canvas(Subject),
    Paint { subject: Subject, brush: usize, cells: Vec<(usize, usize)> },
    Play { subject: Subject, window: [usize; 2] },
    Press { key: String, window: [usize; 2] },
    LookAhead {},
}

#[derive(Deserialize)]
struct Subject {
    name: String,
    puzzle: String,
    settings: Vec<String>,
    case: u64,
    memory: u64,
}

#[wasm_bindgen]
pub struct Engine {
    server: LanguageServer,
    game: Option<Game>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    #[allow(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
        Self { server: LanguageServer::default(), game: None }
    }

    /// Gives `{"value": …}` or `{"reports": […]}`. The subject's input comes apart, since it is slow to pass as JSON.
    pub fn answer(&mut self, request: &[u8], input: Vec<u8>) -> Result<String, String> {
        let parsed = serde_json::from_slice(request).map_err(|error| error.to_string())?;
        let reply = match self.value(parsed, input) {
            Ok(value) => json!({ "value": value }),
            Err(Failure(reports)) => json!({ "reports": replies::reports(&reports) }),
        };
        Ok(reply.to_string())
    }
}

impl Engine {
    fn value(&mut self, request: Request, input: Vec<u8>) -> Result<Value, Failure> {
        Ok(match request {
            Request::Language { message } => json!(self.server.handle(&message)),
            Request::Solve(subject) => subject.solve(input, false)?,
            Request::SolveCounting(subject) => subject.solve(input, true)?,
            Request::Show(subject) => json!(subject.work(input, |run| run.show())?.html()),
            Request::Explain(subject) => {
                match (input.trim_ascii().is_empty(), subject.work(input, |run| run.explain())) {
                    (true, Err(_)) => json!(subject.compile()?.explain()),
                    (_, explained) => json!(explained?),
                }
            }
            Request::Audit(subject) => json!(subject.work(input, |run| run.audit(TIME_FOR_AN_AUDIT))?.picture.html()),
            Request::Cases(subject) => json!(subject.work(input, |run| run.cases())?),
            Request::Tests(subject) => subject.compile()?.tests().map(replies::test).collect(),
            Request::Test { subject, index } => {
                let puzzle = subject.compile()?;
                let failure = puzzle.tests().nth(index).and_then(|test| test.run(&subject.limits()).err());
                replies::reports(&failure.unwrap_or_default())
            }
            Request::Generate { subject, seed, size, max } => {
                let size = if max { Size::Max } else { size.map_or(Size::Modest, Size::AtMost) };
                json!(subject.compile()?.generate(seed, size, &subject.limits())?)
            }
            Request::Canvas(subject) => replies::canvas(&subject.work(input, |run| run.canvas())?),
            Request::Paint { subject, brush, cells } => json!(subject.work(input, |run| run.paint(brush, &cells))?),
            Request::Play { subject, window } => {
                self.game = None;
                let limits = subject.limits().time(TIME_FOR_A_KEY);
                replies::game(self.game.insert(subject.work(input, |run| run.limits(limits).play())?), window)
            }
            Request::Press { key, window } => match (&mut self.game, key_named(&key)) {
                (Some(game), Some(key)) => game.press(key).map(|()| replies::game(game, window))?,
                _ => Value::Null,
            },
            Request::LookAhead {} => match &mut self.game {
                Some(game) => game.look_ahead().map(|()| replies::outlook(game))?,
                None => Value::Null,
            },
        })
    }
}

impl Subject {
    fn compile(&self) -> Result<Puzzle, Failure> {
        let settings: Vec<&str> = self.settings.iter().map(String::as_str).collect();
        Puzzle::compile_with(&self.name, self.puzzle.as_str(), &settings).map_err(Failure)
    }

    fn limits(&self) -> Limits {
        Limits::new().memory(self.memory).on_progress(|so_far| progressed(so_far.memory as f64))
    }

    fn solve(&self, input: Vec<u8>, counts_runs: bool) -> Result<Value, Failure> {
        let puzzle = self.compile()?;
        let run = puzzle.on("input", input).limits(self.limits()).count_runs(counts_runs);
        let solution = run.solve_each(|it| answered(&it.text));
        let reports = [puzzle.warnings(), &solution.warnings, solution.error.as_slice()].concat();
        Ok(json!({ "reports": replies::reports(&reports), "slowLines": replies::slow_lines(&solution.slow_lines) }))
    }

    fn work<T>(&self, input: Vec<u8>, work: impl FnOnce(gridwright::Run) -> Result<T, Report>) -> Result<T, Failure> {
        Ok(work(self.compile()?.on("input", input).case(self.case).limits(self.limits()))?)
    }
}

fn key_named(name: &str) -> Option<Key> {
    Some(match name {
        "up" => Key::Up,
        "down" => Key::Down,
        "left" => Key::Left,
        "right" => Key::Right,
        "more" => Key::MoreMoves,
        "next" => Key::NextWalker,
        "undo" => Key::Undo,
        "restart" => Key::Restart,
        "hint" => Key::Hint,
        "action" => Key::Action,
        "details" => Key::Details,
        number => Key::Number(number.parse().ok()?),
    })
}
