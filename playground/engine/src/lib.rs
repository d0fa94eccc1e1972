//! The public library, behind one function that takes and gives JSON.

#![forbid(unsafe_code)]

mod convert;
mod messages;
mod work;

use gridwright::LanguageServer;
use messages::{Canvas, Change, FindRoute, Generate, Language, Locate, Outlook, Pack, Paint, Play, Report, Route};
use messages::{RunTest, Show, Solution, Solve, Subject, Test, View};
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../../src/engine/events.ts")]
extern "C" {
    fn progressed(bytes: f64);
    fn answered(case: f64, text: &str);
    fn panicked(message: &str);
}

#[wasm_bindgen]
pub struct Engine {
    server: LanguageServer,
    /// The input of the request that is being answered.
    input: Vec<u8>,
    game: Option<work::KeptGame>,
}

/// Why a request has no value.
pub struct Failure(Vec<Report>);

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
enum Outcome<T> {
    Value(T),
    Reports(Vec<Report>),
}

/// Declares each request with its parameters and its value, for the page, and hands it to the method of its name.
macro_rules! requests {
    ($($name:ident($params:ty) -> $value:ty;)*) => {
        #[derive(Tsify)]
        #[allow(dead_code, reason = "it is here for the type that the page gets")]
        struct Requests {
            $($name: ($params, $value),)*
        }

        impl Engine {
            fn dispatch(&mut self, name: &str, params: &[u8]) -> serde_json::Result<String> {
                match name {
                    $(stringify!($name) => {
                        let result: Result<$value, Failure> = self.$name(serde_json::from_slice::<$params>(params)?);
                        serde_json::to_string(&result.map_or_else(|it| Outcome::Reports(it.0), Outcome::Value))
                    })*
                    _ => Err(serde::de::Error::custom("there is no such request")),
                }
            }
        }
    };
}

requests! {
    language(Language) -> Option<String>;
    solve(Solve) -> Solution;
    show(Show) -> String;
    explain(Subject) -> String;
    audit(Subject) -> String;
    pack(Subject) -> Pack;
    warnings(Subject) -> Vec<Report>;
    tests(Subject) -> Vec<Test>;
    test(RunTest) -> Vec<Report>;
    generate(Generate) -> String;
    canvas(Subject) -> Canvas;
    paint(Paint) -> String;
    edit(Change) -> String;
    route(FindRoute) -> Option<Route>;
    play(Play) -> View;
    locate(Locate) -> Option<(i64, i64, i64)>;
    outlook(Play) -> Outlook;
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    #[allow(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
        Self { server: LanguageServer::default(), input: Vec::new(), game: None }
    }

    /// Gives an `Outcome` as JSON.
    pub fn answer(&mut self, name: &str, params: &[u8], input: Vec<u8>) -> Result<String, String> {
        self.input = input;
        self.dispatch(name, params).map_err(|error| error.to_string())
    }
}
