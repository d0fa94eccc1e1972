//! A declarative language for grid puzzles, and an interpreter that finds the fast algorithm.
//!
//! ```
//! let puzzle = gridwright::Puzzle::compile(
//!     "maze.puzzle",
//!     "legend { '.' = floor; '#' = wall }
//!      rules { move orthogonal; wall -> block }
//!      query shortest from top_left to bottom_right",
//! )
//! .expect("the puzzle has no mistakes");
//!
//! let solution = puzzle.solve("input", "..#\n#..\n");
//! assert_eq!(solution.output, "3\n");
//! assert_eq!(solution.answers[0].value, gridwright::Value::Int(3));
//! assert!(solution.error.is_none());
//! ```
//!
//! Start from a [`Puzzle`]. [`Puzzle::on`] gives a [`Run`] for one input, which takes [`Limits`] and can also find a
//! [`Route`], draw a [`Picture`], start a [`Game`] and paint. Every mistake is a [`Report`].
//!
//! The default feature `cli` is the command. Without it, nothing here needs files, a terminal or threads, and the crate
//! also runs on `wasm32-unknown-unknown`, through `wasm-bindgen`; there it reads only UTF-8, and not UTF-16.
//! The feature `lsp` adds `LanguageServer`.
//!
//! In the examples, `maze` is the puzzle above, with its query named `steps`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Some flags, statistics and kinds of generated input are reached only through the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod data;
#[cfg(test)]
#[path = "../tests/properties/mod.rs"]
mod properties;
mod runtime;
mod search;
mod solve;
mod tools;

pub use api::{Game, Limits, Move, Pack, Progress, Route, Run, Test, format};
pub use base::diagnostic::place::{Label, Place};
pub use base::diagnostic::{Report, SlowLine};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use solve::answer::{Answer, Position, Value};
pub use solve::puzzle::Puzzle;
pub use solve::{Engine, Solution};
pub use tools::audit::{Audit, DeadEnds, RuleLine, Thing};
pub use tools::generate::Size;
#[cfg(feature = "lsp")]
pub use tools::lsp::LanguageServer;
pub use tools::paint::{Canvas, Edit, Swatch};
pub use tools::picture::Picture;
pub use tools::play::{Key, Outlook, View};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
