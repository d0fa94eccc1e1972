//! What each step does, looked up by its direction and the class of `next`, and probed when first met.

use super::memory::{Field, Memories};
use super::tree::{Asked, Class, NodeId, Recorder, Target, Trees, View};
use crate::board::{Cell, Direction, Stride};
use crate::engine::Interner;
use crate::eval::Evaluator;
use crate::program::SlotId;
use crate::step::{Game, Timing};
use crate::table::{Classes, Column, Cost, Effect, Probe, Question, Source, Spot, Survey, Write};
use crate::value::{Grid, Layer, PlaceKind, Value};

/// The most roots: one for each kind of step and class.
const MOST_ROOTS: usize = 1 << 22;

pub(crate) enum Outcome {
    Blocked,
    Taken(Taken),
    /// More than a probe can tell.
    Literal,
}

pub(crate) struct Taken {
    /// The timing, if the step is a whole move that changes nothing but where the walker stands.
    pub as_plain_move: Option<Timing>,
    pub changes: Vec<Change>,
    pub cost: Cost,
    pub timing: Timing,
    /// The kind of step that the slide goes on with.
    pub slide: Option<usize>,
}

pub(crate) enum Change {
    /// The field's code becomes `code & keep | add`.
    Code {
        field: Field,
        keep: u64,
        add: u64,
    },
    Place {
        slot: SlotId,
        at: Target,
        value: Value,
    },
    /// Only for a layer that has a roster.
    Places {
        slot: SlotId,
        places: Layer,
        value: Value,
    },
}

pub(crate) struct Steps<'s> {
    pub survey: &'s Survey<'s>,
    /// By fact; `None` if working it out failed.
    pub facts: Vec<Option<Layer>>,
    /// What the classes go by, and what each class has of those.
    columns: Vec<Source>,
    meanings: Vec<Vec<Value>>,
    pub class_of: Vec<u16>,
    pub classes: usize,
    /// Each kind of step: its `move` line, or `None` in a slide, and its direction.
    kinds: Interner<(Option<usize>, Direction)>,
    /// By kind.
    pub strides: Vec<Stride>,
    /// By kind and then class.
    roots: Vec<NodeId>,
    trees: Trees<Outcome>,
}

impl<'s> Steps<'s> {
    pub fn new(evaluator: &mut Evaluator, game: &Game, survey: &'s Survey<'s>) -> Self {
        let layer = |expr| evaluator.eval(expr, &game.fixed_scope()).ok().map(|value| value.to_layer(PlaceKind::Cell));
        let facts: Vec<Option<Layer>> = survey.facts.iter().map(|fact| fact.layer).map(layer).collect();
        let of_facts = survey.facts.iter().zip(&facts).enumerate().filter(|(_, (fact, _))| !fact.is_on_edges());
        let mut columns: Vec<(Source, Column)> = of_facts
            .filter_map(|(index, (fact, layer))| {
                Some((
                    Source::Fact(index),
                    Column { layer: layer.clone()?, wants_value: fact.wants_value || fact.is_timer },
                ))
            })
            .collect();
        // A layer that only shrinks is known to lack every cell that it starts without.
        for (slot, _) in game.rules.layers().filter(|&(slot, _)| game.rules.only_shrinks(slot)) {
            let layer = game.initial[slot.index()].to_layer(PlaceKind::Cell);
            columns.extend(
                (layer.kind() == PlaceKind::Cell).then_some((Source::Slot(slot), Column { layer, wants_value: false })),
            );
        }
        let mut classes = loop {
            match Classes::new(evaluator.context.grid, &columns.iter().map(|it| it.1.clone()).collect::<Vec<_>>()) {
                Ok(classes) => break classes,
                Err(too_varied) => _ = columns.remove(too_varied),
            }
        };
        Self {
            survey,
            facts,
            columns: columns.into_iter().map(|(source, _)| source).collect(),
            classes: classes.meanings.len(),
            meanings: std::mem::take(&mut classes.meanings),
            class_of: classes.into_cells(),
            kinds: Interner::default(),
            strides: Vec::new(),
            roots: Vec::new(),
            trees: Trees::new(),
        }
    }

    pub fn has_room_for(&self, kinds: u64) -> bool {
        self.roots.len() as u64 + kinds * self.classes as u64 <= MOST_ROOTS as u64
    }

    /// The number of a kind of step, unless there are too many.
    pub fn kind(&mut self, grid: &Grid, line: Option<usize>, direction: Direction) -> Option<usize> {
        let kind = self.kinds.id((line, direction)) as usize;
        if kind == self.strides.len() && self.has_room_for(1) {
            self.strides.push(grid.board.stride(direction));
            self.roots.resize(self.roots.len() + self.classes, 0);
        }
        (kind < self.strides.len()).then_some(kind)
    }

    /// The `move` line of a kind of step that starts a move.
    pub fn line(&self, kind: usize) -> usize {
        self.kinds.items[kind].0.unwrap_or(0)
    }

    /// The outcome of a step into a cell of this class, if it has been learned.
    #[inline(always)]
    pub fn find(
        &self,
        grid: &Grid,
        memories: &Memories,
        at: Standpoint,
        kind: usize,
        class: u16,
    ) -> Option<(&Outcome, Asked)> {
        self.trees.find(self.roots[kind * self.classes + usize::from(class)], &at.view(grid, memories, &self.facts))
    }

    /// Probes the step from this state, and adds the outcome to its tree. Returns false if the trees are full.
    #[inline(never)]
    pub fn learn(
        &mut self,
        evaluator: &mut Evaluator,
        game: &Game,
        memories: &mut Memories,
        at: Standpoint,
        kind: usize,
        class: u16,
    ) -> bool {
        if self.trees.is_full(&evaluator.context.meter) {
            return false;
        }
        let (grid, (line, heading)) = (evaluator.context.grid, self.kinds.items[kind]);
        let view = at.view(grid, memories, &self.facts);
        let known_by = |question: &Question| {
            let Question::Place { source, spot: Spot::Cell(offset), .. } = question else { return None };
            let column = self.columns.iter().position(|known| known == source)?;
            match source {
                Source::Fact(_) if *offset == heading => Some(Class::Next),
                Source::Fact(_) => (*offset == Direction::STAY).then_some(Class::Here),
                _ => (*offset == heading && self.meanings[usize::from(class)].get(column)?.is_none())
                    .then_some(Class::Next),
            }
        };
        let mut recorder = Recorder::new(&view, &known_by);
        let found = Probe::new(game, self.survey, &mut recorder).step(evaluator, line, heading);
        let path = recorder.path;
        let outcome = match found {
            Ok(effect) if effect.is_blocked => Outcome::Blocked,
            Ok(effect) => self.taken(grid, memories, game, effect).map_or(Outcome::Literal, Outcome::Taken),
            Err(_) => Outcome::Literal,
        };
        self.trees.add(&mut self.roots[kind * self.classes + usize::from(class)], path, outcome);
        true
    }

    fn taken(&mut self, grid: &Grid, memories: &mut Memories, game: &Game, effect: Effect) -> Option<Taken> {
        // An int may leave its range during a step, but its last value has been found to be inside.
        let is_storable =
            |write: &Write| !matches!(write, Write::Variable(slot, value) if !game.is_in_range(slot.index(), value));
        let change = |write: Write| {
            Some(match write {
                Write::Variable(slot, value) => {
                    Change::Code { field: memories.field(slot), keep: 0, add: memories.code(slot, &value) }
                }
                Write::Members { slot, keep, add } => Change::Code { field: memories.field(slot), keep, add },
                Write::Place { slot, spot, value } => Change::Place { slot, at: Target::new(grid, spot), value },
                Write::Places { slot, places, are_added } => memories.has_roster(slot).then(|| Change::Places {
                    slot,
                    places,
                    value: are_added.then_some(true).into(),
                })?,
            })
        };
        let plain_cost = effect.writes.is_empty().then(|| effect.whole_cost().ok()).flatten();
        let slide = effect.slide.map_or(Some(None), |direction| self.kind(grid, None, direction).map(Some))?;
        let changes = effect.writes.into_iter().filter(is_storable).map(change).collect::<Option<_>>()?;
        let as_plain_move = plain_cost.map(|cost| Timing { cost, ..effect.timing });
        Some(Taken { as_plain_move, changes, cost: effect.cost, timing: effect.timing, slide })
    }
}

/// The part of a [`View`] that changes from step to step.
#[derive(Clone, Copy)]
pub(crate) struct Standpoint<'w> {
    pub words: &'w [u64],
    pub here: Cell,
    pub mover: usize,
}

impl<'w> Standpoint<'w> {
    #[inline]
    pub fn view(self, grid: &'w Grid, memories: &'w Memories, facts: &'w [Option<Layer>]) -> View<'w> {
        View { grid, memories, facts, words: self.words, here: self.here, mover: self.mover }
    }
}
