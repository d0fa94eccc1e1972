//! The registers and stacks of one run of some code. An evaluator keeps its frames, since most code is run many times.

use hashbrown::HashMap;

use super::code::{Code, Collection, Kind, Op, Role};
use super::counter::Counter;
use super::loops::Pace;
use super::table::{Calls, Tables};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::Program;
use crate::data::builtin::Total;
use crate::data::value::{LayerBuilder, PlacesBuilder, Value, set};
use crate::runtime::eval::{Evaluator, Scope};

/// The planner makes expressions of its own for a while, and the frames of those must not pile up.
const MAX_CODES_KEPT: usize = 1 << 10;

pub(super) struct Frame {
    pub regs: Vec<Value>,
    /// The collections that are being built, innermost last.
    pub builders: Vec<Builder>,
    pub calls: Calls,
    /// By loop.
    pub paces: Vec<Pace>,
    pub counter: Option<Box<Counter>>,
    /// The serial number of the environment that the fetched values belong to, if they may be used again.
    env: Option<usize>,
    /// The next idle frame of the same code.
    next: Option<Box<Frame>>,
}

pub(super) enum Builder {
    List(Vec<Value>),
    Places(PlacesBuilder),
    ValuedLayer(LayerBuilder),
}

/// The idle frames, by the id of their code.
#[derive(Default)]
pub(super) struct Frames(HashMap<usize, Option<Box<Frame>>>);

impl Frame {
    pub fn new(program: &Program, code: &Code, regs: Vec<Value>) -> Self {
        let (calls, paces) = (Calls::new(code), vec![Pace::default(); code.loops]);
        let counter = program.run_counts.clone().map(|totals| Box::new(Counter::new(code, totals)));
        Self { regs, builders: Vec::new(), calls, paces, counter, env: None, next: None }
    }

    /// Forgets the collections and the calls that were under way at the end of a run.
    #[inline]
    pub fn abandon(&mut self, code: &Code, tables: &mut Tables) {
        self.builders.clear();
        if !code.recurrences.is_empty() {
            self.calls.release(code, tables);
        }
    }

    /// Does what a sink does with an item, or with a place and its value. Returns whether a fold is settled by it.
    pub fn take_item(&mut self, op: &Op, role: &Role, item: Value, value: Value) -> Result<bool> {
        match (op.kind, role, self.builders.last_mut()) {
            (Kind::Push, _, Some(builder)) => builder.push(item, value),
            (_, &Role::Fold(fold), _) => {
                let [so_far, count] = [op.to.index(), op.to.plus(1).index()];
                let items = self.regs[count].int().filter(|_| fold.counts_items()).unwrap_or_default();
                let mut total = Total::resume(fold, std::mem::take(&mut self.regs[so_far]), items as u64);
                let is_settled = total.add(item)?;
                (self.regs[so_far], self.regs[count]) = (total.into_value(), Value::Int(items + 1));
                return Ok(is_settled);
            }
            _ => return Err(internal_error("an item has no sink").into()),
        }
        Ok(false)
    }
}

impl Builder {
    /// `cells` is the number of cell indexes on the board.
    pub fn new(collection: Collection, cells: usize) -> Self {
        match collection {
            Collection::List => Self::List(Vec::new()),
            Collection::Places(kind) => Self::Places(PlacesBuilder::new(kind)),
            Collection::ValuedLayer(kind) => Self::ValuedLayer(LayerBuilder::new(kind, cells)),
        }
    }

    #[inline]
    pub fn push(&mut self, item: Value, value: Value) {
        match self {
            Self::List(items) => items.push(item),
            Self::Places(places) => places.add(&item),
            Self::ValuedLayer(layer) => layer.add(&item, &value),
        }
    }

    pub fn finish(self) -> Value {
        match self {
            Self::List(items) => Value::list(items),
            Self::Places(places) => places.finish().into(),
            Self::ValuedLayer(layer) => layer.finish(),
        }
    }
}

impl Evaluator<'_> {
    /// A frame with the code's inputs in place.
    #[inline]
    pub(super) fn take_frame(&mut self, code: &Code, scope: &Scope) -> Box<Frame> {
        let idle = self.compiled.frames.0.get_mut(&code.id).and_then(|first| {
            let mut frame = first.take()?;
            *first = frame.next.take();
            Some(frame)
        });
        let mut frame = idle.unwrap_or_else(|| Box::new(Frame::new(self.program, code, code.initial.clone())));
        // The layers of an outer search are not a part of the environment, and change from one run to the next.
        let env = scope.overlay.is_empty().then(|| scope.env.serial());
        if env.is_none() || frame.env != env {
            code.fetched.iter().for_each(|reg| set(&mut frame.regs[reg.index()], Value::None));
            frame.env = env;
        }
        code.inputs.iter().for_each(|&(local, reg)| set(&mut frame.regs[reg.index()], self.local(local).clone()));
        frame
    }

    #[inline]
    pub(super) fn return_frame(&mut self, code: &Code, mut frame: Box<Frame>) {
        let inputs = code.inputs.iter().map(|(_, reg)| reg);
        code.temporaries.iter().chain(inputs).for_each(|reg| set(&mut frame.regs[reg.index()], Value::None));
        frame.abandon(code, &mut self.compiled.tables);
        let Frames(frames) = &mut self.compiled.frames;
        if frames.len() == MAX_CODES_KEPT {
            frames.clear();
        }
        let first = frames.entry(code.id).or_default();
        frame.next = first.take();
        *first = Some(frame);
    }
}
