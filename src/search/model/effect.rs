//! What a probe asks, and what it finds.

use super::{Spot, Timer};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::data::value::{Layer, Value};
use crate::runtime::step::Timing;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    /// The value of a variable.
    Variable(SlotId),
    /// Whether a set variable has this member.
    Member(SlotId, u8),
    /// The walker's own cell.
    Here,
    /// Whether a layer has this place; or with `wants_value`, its value there or `none`.
    Place { source: Source, spot: Spot, wants_value: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// The index of the layer in [`super::ReadSet::fixed_layers`].
    FixedLayer(usize),
    /// A layer that the rules picked or made.
    Layer(Layer),
    Slot(SlotId),
    Walkers,
    Others,
    /// Has every place that is on the board.
    Board,
}

/// Answers as things were before the step. An error gives up on the step.
pub(crate) trait Oracle {
    fn answer(&mut self, question: &Question) -> Result<Value>;

    /// Whether a time that is read from a layer is to be left unread, as a [`Timer`].
    fn takes_timers(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Effect {
    /// If so, only `cause` means anything.
    pub is_blocked: bool,
    /// The action that blocked the step, or else the last that changed the state, or else the last.
    pub cause: Option<Span>,
    /// In the order made.
    pub writes: Vec<Write>,
    pub cost: i64,
    /// The waits and the deadlines; its own `cost` is 0.
    pub timing: Timing,
    /// A further wait and a further deadline.
    pub timers: [Option<Timer>; 2],
}

#[derive(Clone, Debug)]
pub(crate) enum Write {
    Variable(SlotId, Value),
    /// The set becomes `set & keep | add`.
    Members {
        slot: SlotId,
        keep: u64,
        add: u64,
    },
    /// The value is `true` on a plain layer, and `none` to take the place out.
    Place {
        slot: SlotId,
        spot: Spot,
        value: Value,
    },
    /// Places that are not at a fixed offset from the walker go into a plain layer, or out of any.
    Places {
        slot: SlotId,
        places: Layer,
        are_added: bool,
    },
}
