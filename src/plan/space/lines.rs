//! The `move` lines whose targets depend on the state or on the walker's cell.

use std::rc::Rc;

use hashbrown::HashMap;

use super::steps::Standpoint;
use super::tree::{NodeId, Recorder, Trees};
use super::{Emit, StateSpace};
use crate::board::Direction;
use crate::diagnostic::Result;
use crate::engine::Packed;
use crate::program::{Program, RuleSet, Walkers};
use crate::table::Probe;
use crate::value::{Layer, Value};

pub(super) struct VaryingLines {
    lines: Vec<Line>,
    trees: Trees<Targets>,
    layers: u32,
    /// By a layer's number and a memory: how many states have moved to all its cells.
    repeats: HashMap<(u32, u32), u8>,
}

#[derive(Clone, Copy)]
struct Line {
    index: usize,
    root: NodeId,
    /// Whether what a step by this line does is the same from wherever it comes.
    ignores_origin: bool,
}

#[derive(Clone)]
enum Targets {
    Kinds(Rc<[usize]>),
    /// Those of a `move to`, with a number of their own.
    Cells(Layer, u32),
    /// More than a probe can tell.
    Literal,
}

impl VaryingLines {
    pub fn new() -> Self {
        Self { lines: Vec::new(), trees: Trees::new(), layers: 0, repeats: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn add(&mut self, program: &Program, rules: &RuleSet, index: usize) {
        let ignores_origin = rules.lines[index].goes_to_cells && program.ignores_origin(rules);
        self.lines.push(Line { index, root: 0, ignores_origin });
    }
}

impl StateSpace<'_, '_> {
    #[inline(never)]
    pub(super) fn varying_moves(&mut self, state: Packed, mover: usize, emit: &mut impl Emit) -> Result<()> {
        for at in 0..self.varying.lines.len() {
            let line = self.varying.lines[at];
            match self.targets(state, mover, at) {
                Targets::Kinds(kinds) => {
                    kinds.iter().try_for_each(|&kind| self.move_by_trees(state, mover, kind, emit))?
                }
                Targets::Cells(cells, number) if line.ignores_origin && self.is_repeat(number, state) => {
                    if cells.contains(state.cell) {
                        self.literal_move(state, mover, line.index, Direction::STAY, emit)?;
                    }
                }
                Targets::Cells(cells, _) => {
                    for cell in cells.cells() {
                        let direction = self.grid.board.direction(self.here(state, mover), cell);
                        self.literal_move(state, mover, line.index, direction, emit)?;
                    }
                }
                Targets::Literal => {
                    let (unpacked, has_walker) =
                        (self.memories.unpack(state), self.game.rules.walkers != Walkers::None);
                    let mover = has_walker.then_some(mover);
                    self.game.moves_of_line(self.evaluator, &unpacked, mover, line.index, &mut self.literal_moves)?;
                    self.emit_literal_moves(emit);
                }
            }
        }
        Ok(())
    }

    /// Whether cheaper states have stepped into all these cells already. That takes two of them, since a move to the
    /// walker's own cell is no step into it.
    fn is_repeat(&mut self, layer: u32, state: Packed) -> bool {
        self.skips_repeated_moves && self.memories.has_own_cell && {
            let times = self.varying.repeats.entry((layer, state.memory)).or_insert(0);
            *times = times.saturating_add(1);
            *times > 2
        }
    }

    fn targets(&mut self, state: Packed, mover: usize, at: usize) -> Targets {
        let Line { index, root, .. } = self.varying.lines[at];
        let standpoint =
            Standpoint { words: self.memories.rows.row(state.memory), here: self.here(state, mover), mover };
        let view = standpoint.view(self.grid, &self.memories, &self.steps.facts);
        match self.varying.trees.find(root, &view) {
            Some((targets, _)) => return targets.clone(),
            None if self.varying.trees.is_full(&self.evaluator.context.meter) => return Targets::Literal,
            None => {}
        }
        let mut recorder = Recorder::new(&view, &|_| None);
        let found = Probe::new(self.game, self.steps.survey, &mut recorder).targets(self.evaluator, index);
        let path = recorder.path;
        let kind = |target: Value| self.steps.kind(self.grid, Some(index), target.direction()?);
        let targets = match found {
            Ok(Value::Layer(cells)) if self.game.rules.walkers != Walkers::None => {
                self.varying.layers += 1;
                Targets::Cells(cells, self.varying.layers)
            }
            Ok(directions) => {
                directions.items().map(kind).collect::<Option<_>>().map_or(Targets::Literal, Targets::Kinds)
            }
            Err(_) => Targets::Literal,
        };
        self.varying.trees.add(&mut self.varying.lines[at].root, path, targets.clone());
        targets
    }
}
