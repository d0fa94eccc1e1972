//! The register machine that runs steps and long loops.
//!
//! Code is compiled for one board and one environment, so whatever those fix is a constant. It handles the usual cases
//! only. Where it meets an error, or a value that a register cannot hold, it *bails out*: the caller repeats that piece of
//! work in the evaluator or in `step/`, which define the language and write the reports.

mod calculation;
mod code;
mod in_place;
mod layout;
mod lower;
mod peephole;
mod run;
mod scalar;
mod steps;
mod workspace;

pub(crate) use in_place::{InPlace, Outcome, Snapshot};
pub(crate) use layout::{Field, FieldWidth, Layout, Relabelling};
pub(crate) use steps::{CompiledRules, MoveCode};
