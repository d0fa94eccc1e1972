//! What a step does on a board, found by running it once for each kind of place instead of once for each cell.

mod classes;
mod look;
mod probe;
mod rows;
mod step_table;
mod survey;
mod two_way;

pub(crate) use classes::{Classes, Column};
pub(crate) use look::Spot;
pub(crate) use probe::{Cost, Effect, Oracle, Probe, Question, Source, Write};
pub(crate) use rows::{Mask, Row, RowCache};
pub(crate) use step_table::StepTable;
pub(crate) use survey::{Survey, is_fixed};
pub(crate) use two_way::TwoWay;
