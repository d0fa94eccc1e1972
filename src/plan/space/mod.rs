//! The moves from a packed state, by the quickest of three ways that applies:
//!
//! 1. a flat table by memory, move and the classes of `here` and `next`, for a step that looks at nothing else;
//! 2. the decision trees of `steps.rs`, step by step through a slide (`walk.rs`);
//! 3. `step/`, on the unpacked state.

mod lines;
mod memory;
mod roster;
mod steps;
mod tree;
mod walk;

pub(super) use memory::Memories;
pub(super) use walk::Terms;

use crate::board::{Bits, Cell, Direction};
use crate::diagnostic::Result;
use crate::engine::{Interner, Packed};
use crate::eval::Evaluator;
use crate::program::{StepName, Walkers};
use crate::step::{Choice, Game, Move, State, Timing};
use crate::table::{Classes, Survey, is_fixed, require};
use crate::value::Grid;
use lines::VaryingLines;
use memory::Field;
use steps::{Outcome, Standpoint, Steps, Taken};
use walk::Walked;

/// The most entries in the flat table. Later memories do without.
const MOST_FLAT_ENTRIES: usize = 1 << 20;

/// Is given each move: its target, its timing, and whether it is a move at all.
pub(crate) trait Emit: FnMut(Packed, &Timing, bool) {}

impl<F: FnMut(Packed, &Timing, bool)> Emit for F {}

#[derive(Clone, Copy, Default)]
struct Entry {
    memory: u32,
    /// An index into `timings`, or one of the three below.
    timing: u32,
}

const UNKNOWN: u32 = 0;
const BLOCKED: u32 = 1;
const IN_TREES: u32 = 2;

pub(crate) struct StateSpace<'s, 'a> {
    pub evaluator: &'s mut Evaluator<'a>,
    pub game: &'s Game<'s>,
    pub memories: Memories,
    pub grid: &'a Grid,
    steps: Steps<'s>,
    /// The `move` lines whose directions never change have the first kinds of step.
    pub fixed_moves: usize,
    varying: VaryingLines,
    /// Whether states are expanded cheapest first, and only for the least cost of what they lead to.
    pub skips_repeated_moves: bool,
    /// By memory, then the class of `here` if the rules read it, then that of `next`, then fixed move.
    flat: Vec<Entry>,
    flat_memories: usize,
    classes_of_here: usize,
    timings: Interner<Timing>,
    goal: Option<Bits>,
    /// By memory, where `until` does not read the walker's cell.
    until_holds: Option<Vec<Option<bool>>>,
    literal_moves: Vec<Move>,
}

impl<'s, 'a> StateSpace<'s, 'a> {
    /// `walkers` is that of the game, or `One` to move each by itself.
    pub fn new(evaluator: &'s mut Evaluator<'a>, game: &'s Game<'s>, survey: &'s Survey<'s>, walkers: Walkers) -> Self {
        let (grid, program) = (evaluator.context.grid, evaluator.program);
        let until = game.search.until.as_ref().map(|until| program.reads(until)).unwrap_or_default();
        let memories = Memories::new(game, grid, walkers, until.step(StepName::Walkers));
        let (mut steps, mut varying) = (Steps::new(evaluator, game, survey), VaryingLines::new());
        for (index, line) in game.rules.lines.iter().enumerate() {
            let is_fixed = is_fixed(program, &line.targets) && !line.goes_to_cells;
            match is_fixed.then(|| evaluator.eval(&line.targets, &game.fixed_scope()).ok()).flatten() {
                Some(targets) if steps.has_room_for(targets.len()) => {
                    targets
                        .items()
                        .for_each(|target| _ = target.direction().and_then(|it| steps.kind(grid, Some(index), it)));
                }
                _ => varying.add(program, game.rules, index),
            }
        }
        let fixed_moves = steps.strides.len();
        let is_flat = memories.has_own_cell && game.rules.layers().all(|(slot, _)| game.rules.only_shrinks(slot));
        let reads_here = survey.facts.iter().any(|fact| fact.is_read_elsewhere && !fact.is_on_edges());
        let classes_of_here = if reads_here { steps.classes } else { 1 };
        let mut timings = Interner::default();
        timings.items.extend([Timing::FREE; 3]);
        let reads_cell = until.step(StepName::Here) || until.step(StepName::Walkers);
        Self {
            flat_memories: if is_flat {
                MOST_FLAT_ENTRIES / (fixed_moves * steps.classes * classes_of_here).max(1)
            } else {
                0
            },
            classes_of_here,
            goal: game.goal.as_ref().map(|goal| goal.bits().into_owned()),
            until_holds: (memories.has_own_cell && !reads_cell).then(Vec::new),
            evaluator,
            game,
            memories,
            grid,
            steps,
            fixed_moves,
            varying,
            skips_repeated_moves: false,
            flat: Vec::new(),
            timings,
            literal_moves: Vec::new(),
        }
    }

    pub fn starts(&mut self) -> Vec<Packed> {
        let starts = self.game.start.cells().map(|cell| cell.0);
        match self.game.starts().next() {
            // They all share one memory, and there may be millions.
            Some(first) if self.memories.has_own_cell => {
                let memory = self.memories.pack(&State::new(first.walkers.into_iter().take(1), first.slots)).memory;
                starts.map(|cell| Packed { memory, cell }).collect()
            }
            _ => self.game.starts().map(|start| self.memories.pack(&start)).collect(),
        }
    }

    #[inline(always)]
    pub fn is_goal(&mut self, state: Packed) -> Result<bool> {
        let has_arrived = self.goal.as_ref().is_none_or(|goal| match self.memories.has_own_cell {
            true => goal.contains(state.cell),
            false => self.memories.cells(state).all(|cell| goal.contains(cell.0)),
        });
        Ok(has_arrived && (self.game.search.until.is_none() || self.until_holds(state)?))
    }

    pub fn until_holds(&mut self, state: Packed) -> Result<bool> {
        let memory = state.memory as usize;
        if let Some(&Some(holds)) = self.until_holds.as_ref().and_then(|known| known.get(memory)) {
            return Ok(holds);
        }
        let holds = self.game.until_holds(self.evaluator, &self.memories.unpack(state))?;
        if let Some(known) = &mut self.until_holds {
            known.resize(known.len().max(memory + 1), None);
            known[memory] = Some(holds);
        }
        Ok(holds)
    }

    #[inline(always)]
    pub fn moves(&mut self, state: Packed, emit: &mut impl Emit) -> Result<()> {
        self.evaluator.context.meter.spend(1)?;
        if state.memory as usize >= self.flat_memories {
            return self.moves_by_trees(state, emit);
        }
        let here = if self.classes_of_here > 1 { self.steps.class_of[state.cell as usize] } else { 0 };
        let row = (state.memory as usize * self.classes_of_here + usize::from(here)) * self.steps.classes;
        for kind in 0..self.fixed_moves {
            let next = self.grid.board.step_or_fence(Cell(state.cell), &self.steps.strides[kind]);
            let index = (row + usize::from(self.steps.class_of[next.index()])) * self.fixed_moves + kind;
            match self.flat.get(index).copied().unwrap_or_default() {
                Entry { timing: UNKNOWN, .. } => self.make_move(state, 0, kind, Some(index), emit)?,
                Entry { timing: IN_TREES, .. } => self.move_by_trees(state, 0, kind, emit)?,
                Entry { memory, timing } => {
                    emit(Packed { memory, cell: next.0 }, &self.timings.items[timing as usize], timing != BLOCKED)
                }
            }
        }
        if self.varying.is_empty() { Ok(()) } else { self.varying_moves(state, 0, emit) }
    }

    #[inline(never)]
    fn moves_by_trees(&mut self, state: Packed, emit: &mut impl Emit) -> Result<()> {
        for mover in 0..self.memories.walkers.len().max(1) {
            for kind in 0..self.fixed_moves {
                self.move_by_trees(state, mover, kind, emit)?;
            }
            if !self.varying.is_empty() {
                self.varying_moves(state, mover, emit)?;
            }
        }
        Ok(())
    }

    /// Most moves are blocked, or change only the walker's own cell. Those need no copy of the memory.
    #[inline(always)]
    fn move_by_trees(&mut self, state: Packed, mover: usize, kind: usize, emit: &mut impl Emit) -> Result<()> {
        if self.memories.has_own_cell {
            let at = Standpoint { words: self.memories.rows.row(state.memory), here: Cell(state.cell), mover };
            let next = self.grid.board.step_or_fence(at.here, &self.steps.strides[kind]);
            let class = self.steps.class_of[next.index()];
            match self.steps.find(self.grid, &self.memories, at, kind, class) {
                _ if class == Classes::FENCE => return Ok(()),
                Some((Outcome::Blocked, _)) => return Ok(()),
                Some((Outcome::Taken(Taken { as_plain_move: Some(timing), .. }), _)) => {
                    emit(Packed { cell: next.0, ..state }, timing, true);
                    return Ok(());
                }
                _ => {}
            }
        }
        self.make_move(state, mover, kind, None, emit)
    }

    /// The `move` line and the direction of a kind of step that starts a move.
    pub fn move_of(&self, kind: usize) -> (usize, Direction) {
        (self.steps.line(kind), self.steps.strides[kind].direction)
    }

    pub fn require_fixed_moves(&self) -> Result<()> {
        require(self.varying.is_empty(), "the moves cannot be listed beforehand", None)
    }

    #[inline]
    pub fn here(&self, state: Packed, mover: usize) -> Cell {
        let in_memory = |field: &Field| self.memories.cell_of(field.get(self.memories.rows.row(state.memory)));
        self.memories.walkers.get(mover).map_or(Cell(state.cell), in_memory)
    }

    /// `flat_index` is where to note the move, if it turns out to depend on nothing else.
    #[inline(never)]
    fn make_move(
        &mut self,
        state: Packed,
        mover: usize,
        kind: usize,
        flat_index: Option<usize>,
        emit: &mut impl Emit,
    ) -> Result<()> {
        self.evaluator.context.meter.spend(2 + std::mem::take(&mut self.memories.unmetered))?;
        let mut is_flat = flat_index.is_some();
        let entry = match self.walk(state, mover, kind, &mut is_flat) {
            Walked::Blocked => Entry { memory: state.memory, timing: BLOCKED },
            Walked::Made(target, timing) => {
                emit(target, &timing, true);
                Entry { memory: target.memory, timing: if is_flat { self.timings.id(timing) } else { UNKNOWN } }
            }
            Walked::NeedsLiteral => {
                let (line, direction) = self.move_of(kind);
                return self.literal_move(state, mover, line, direction, emit);
            }
        };
        if let Some(index) = flat_index {
            self.flat.resize(self.flat.len().max(index + 1), Entry::default());
            self.flat[index] = if is_flat { entry } else { Entry { timing: IN_TREES, ..entry } };
        }
        Ok(())
    }

    fn literal_move(
        &mut self,
        state: Packed,
        mover: usize,
        line: usize,
        direction: Direction,
        emit: &mut impl Emit,
    ) -> Result<()> {
        let choice = Choice { mover: (self.game.rules.walkers != Walkers::None).then_some(mover), line, direction };
        self.game.make_move(self.evaluator, &self.memories.unpack(state), choice, &mut self.literal_moves)?;
        self.emit_literal_moves(emit);
        Ok(())
    }

    fn emit_literal_moves(&mut self, emit: &mut impl Emit) {
        for made in self.literal_moves.drain(..) {
            emit(self.memories.pack(&made.state), &made.timing, true);
        }
    }

    pub fn bytes(&self) -> usize {
        self.memories.rows.bytes() + self.steps.class_of.len() * size_of::<u16>() + self.flat.len() * size_of::<Entry>()
    }
}
