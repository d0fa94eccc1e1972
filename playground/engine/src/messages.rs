//! What the page and the engine say to each other. The page's types are made from these, in the engine's bindings.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

/// Declares the data that goes to the page, or comes from it.
macro_rules! messages {
    ($direction:ident: $($item:item)*) => {
        $(
            #[derive($direction, Tsify, Clone, PartialEq)]
            #[serde(rename_all = "camelCase")]
            $item
        )*
    };
}

messages! { Deserialize:
    pub struct Subject {
        pub name: String,
        pub puzzle: String,
        pub settings: Vec<String>,
        /// It reaches the engine apart from the rest, since it is slow to pass as JSON.
        #[tsify(type = "string")]
        pub input: IgnoredAny,
        /// Counted from 1.
        pub case: u64,
        /// The limit, in bytes.
        pub memory: u64,
    }

    pub struct Language { pub message: String }

    pub struct Solve { pub subject: Subject, pub counts_runs: bool }

    /// `answers` has what each query has printed for the case, as far as that is known.
    pub struct Show { pub subject: Subject, pub answers: Vec<String> }

    pub struct RunTest { pub subject: Subject, pub index: usize }

    pub struct Generate { pub subject: Subject, pub seed: u64, pub size: Size, pub is_one_level: bool }

    pub enum Size { Modest, AtMost(u32), Max }

    pub struct Paint { pub subject: Subject, pub brush: usize, pub cells: Vec<(usize, usize)> }

    pub struct Change { pub subject: Subject, pub edit: Edit }

    pub enum Edit { Resize(usize, usize), Add, Copy, Insert(String), MoveTo(usize), Rename(String), Delete }

    pub struct FindRoute { pub subject: Subject, pub is_best: bool }

    /// A game is its subject and all the keys so far, so an engine that is started afresh can go on with it.
    pub struct Play { pub subject: Subject, pub keys: Vec<Key>, pub window: (usize, usize) }

    /// A point of the board's picture, in the units of its `viewBox`.
    pub struct Locate { pub game: Play, pub x: f64, pub y: f64 }

    pub enum Key { Up, Down, Left, Right, More, Next, Undo, Restart, Hint, Action, Details, Number(usize), Point(i64, i64, i64) }
}

messages! { Serialize:
    /// Lines and columns count from 1, and columns count code points.
    pub struct Place { pub file: String, pub start: (usize, usize), pub end: (usize, usize) }

    pub struct Label { pub place: Place, pub text: String }

    pub struct Report {
        pub code: String,
        pub is_error: bool,
        pub message: String,
        pub hint: Option<String>,
        pub labels: Vec<Label>,
        /// What to write in place of some text.
        pub fix: Option<Label>,
    }

    pub struct Solution { pub reports: Vec<Report>, pub slow_lines: Vec<SlowLine> }

    /// `share` goes from 0 to 1.
    pub struct SlowLine { pub number: usize, pub text: String, pub milliseconds: f64, pub share: f64, pub runs: Option<u64> }

    pub struct Test { pub name: String, pub input: Option<String>, pub settings: Vec<String> }

    /// `titles` has an entry for each level before the first that cannot be read.
    pub struct Pack { pub titles: Vec<Option<String>>, pub takes_levels: bool, pub reports: Vec<Report> }

    /// The colours are the fill and the ink, and the sides go clockwise from the north.
    pub struct Swatch { pub symbol: String, pub meaning: String, pub colours: [String; 2], pub sides: [bool; 4] }

    pub struct Canvas { pub rows: Vec<Vec<Swatch>>, pub rows_per_level: usize, pub is_hex: bool, pub brushes: Vec<Swatch> }

    pub struct Route { pub moves: usize, pub text: String }

    pub enum Outlook { Unknown, Winnable, Won, Lost }

    /// `walker` and `page` are each a number from 1, and how many there are.
    pub struct View {
        /// A page, as for `show`.
        pub picture: String,
        pub title: Option<String>,
        pub instructions: Option<String>,
        pub shows_details: bool,
        pub has_action: bool,
        pub has_pieces: bool,
        pub has_goal: bool,
        pub moves: usize,
        pub cost: String,
        pub variables: Vec<String>,
        pub walker: (usize, usize),
        pub has_other_starts: bool,
        pub outlook: Outlook,
        pub message: Vec<String>,
        pub blocked_by: Option<Place>,
        pub choices: Vec<String>,
        pub page: (usize, usize),
        pub played: String,
    }
}
