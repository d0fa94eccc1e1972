//! What a step does on a board, found by running it once for each kind of place instead of once for each cell.

mod automaton;
mod classes;
mod condition;
mod effect;
mod look;
mod outline;
mod probe;
mod probe_cache;
mod read_set;
mod refusal;
mod rows;
mod step_table;
mod terrain;

pub(crate) use automaton::{Automaton, Transition, Way};
pub(crate) use classes::{Classes, Feature};
pub(crate) use condition::Condition;
pub(crate) use effect::{Effect, Oracle, Question, Source, Write};
pub(crate) use look::Spot;
pub(crate) use outline::outline_of_moves;
pub(crate) use probe::Probe;
pub(crate) use probe_cache::ProbeCache;
use read_set::Timer;
pub(crate) use read_set::{ReadSet, is_fixed};
pub(crate) use refusal::{hypothetical, refusal, refuse, require, speculate};
pub(crate) use rows::{Mask, Row};
pub(crate) use step_table::{StepTable, require_fixed_moves};
pub(crate) use terrain::Terrain;
