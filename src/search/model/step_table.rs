//! The rows of every step that can occur on one board. Plans test these rows, and never the rules' wording.

use super::hypothetical;
use super::probe_cache::{Entries, StepKind};
use super::{Mask, ProbeCache, ReadSet, Row, Terrain, is_fixed, require};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Program, RuleSet, SlotId};
use crate::data::board::{Board, Cell, Stride};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;

/// Probing more kinds of step than this would cost more than a plan is likely to save.
const MAX_ENTRIES: usize = 1 << 16;

pub(crate) struct StepTable {
    pub moves: Vec<Stride>,
    /// The place in the file of each move.
    pub lines: Vec<Span>,
    /// Its kinds go on with those that only a mark leads to.
    pub terrain: Terrain,
    /// The bits that are on before the first move.
    pub initial: Mask,
    /// The rows of the steps into each class, leaving out the fence.
    rows: Vec<Entries>,
}

impl StepTable {
    /// Is refused if some step that can occur is more than rows can tell.
    pub fn new(
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        known: &mut ProbeCache,
    ) -> Result<Self> {
        require_fixed_moves(evaluator.program, problem.rules)?;
        let mut moves = Vec::new();
        for (line, written) in problem.rules.lines.iter().enumerate() {
            let targets = hypothetical(evaluator.eval(&written.targets, &problem.fixed_scope()))?;
            moves.extend(targets.items().filter_map(|target| Some((line, target.direction()?))));
        }
        let mut table = Self {
            moves: moves.iter().map(|&(_, direction)| problem.board.stride(direction)).collect(),
            lines: moves.iter().map(|&(line, _)| problem.rules.lines[line].targets.span).collect(),
            terrain: Terrain::new(evaluator, problem, read_set, known)?,
            initial: 0,
            rows: Vec::new(),
        };
        let step_of = |approach: usize| {
            let (index, origin, edge_class) = table.parts_of(approach);
            let ((line, heading), here) = (moves[index], table.terrain.origin_kinds[origin]);
            StepKind { line, heading, here, next: 0, edges: table.terrain.layers_of(edge_class) }
        };
        let approaches: Vec<StepKind> = (0..table.approaches().min(MAX_ENTRIES)).map(step_of).collect();
        if known.approaches != approaches {
            (known.approaches, known.by_kind) = (approaches, Vec::new());
        }
        while let Some(&next) = table.terrain.kinds.get(table.rows.len() + 1) {
            require(
                table.terrain.kinds.len() * table.approaches() <= MAX_ENTRIES,
                "there are too many kinds of step",
                None,
            )?;
            let entries = known.entries(evaluator, problem, read_set, next)?;
            for outcome in entries.iter().flat_map(|rows| rows.iter()).filter_map(|row| row.outcome) {
                if outcome.kind != next && table.class_of_kind(outcome.kind) == 0 {
                    table.terrain.kinds.push(outcome.kind);
                }
            }
            table.rows.push(entries);
        }
        table.initial = known.initial(problem)?;
        Ok(table)
    }

    /// How many members of a set some step on this board adds or takes away.
    pub fn changing_members(&self, known: &ProbeCache, set: SlotId) -> u32 {
        let outcomes = self
            .rows
            .iter()
            .flat_map(|entries| entries.iter())
            .flat_map(|rows| rows.iter())
            .filter_map(|row| row.outcome);
        let changed = outcomes.fold(0, |changed, it| changed | it.sets | it.clears);
        (0..Mask::BITS)
            .zip(&known.bits.items)
            .filter(|&(bit, &(owner, _))| owner == set && changed >> bit & 1 == 1)
            .count() as u32
    }

    /// The classes of the cells that can be stepped into.
    pub fn real_classes(&self) -> std::ops::Range<usize> {
        1..self.terrain.kinds.len()
    }

    pub fn kind(&self, class: usize) -> u32 {
        self.terrain.kinds[class]
    }

    pub fn class_of_kind(&self, kind: u32) -> usize {
        self.real_classes().find(|&class| self.kind(class) == kind).unwrap_or(0)
    }

    /// An approach is all that decides a step besides the class of `next` and the state: the move, the origin,
    /// and which layers the edge between them is in.
    #[inline]
    pub fn approaches(&self) -> usize {
        self.moves.len() * self.terrain.origins() * self.terrain.edge_classes()
    }

    /// An approach's move, origin, and edge class.
    pub fn parts_of(&self, approach: usize) -> (usize, usize, usize) {
        let (index, rest) = (approach % self.moves.len(), approach / self.moves.len());
        (index, rest % self.terrain.origins(), rest / self.terrain.origins())
    }

    pub fn approach(&self, board: &Board, here: Cell, index: usize) -> usize {
        let edge_class = self.terrain.edge_class(board, here, self.moves[index].direction);
        let origin = self.terrain.origin_of_class[self.terrain.classes.of(here)];
        (edge_class * self.terrain.origins() + origin) * self.moves.len() + index
    }

    pub fn rows(&self, class: usize, approach: usize) -> &[Row] {
        &self.rows[class - 1][approach]
    }
}

pub(crate) fn require_fixed_moves(program: &Program, rules: &RuleSet) -> Result<()> {
    rules.lines.iter().try_for_each(|line| {
        require(!line.goes_to_cells, "a move goes straight to a cell", Some(line.targets.span))?;
        require(is_fixed(program, &line.targets), "the moves depend on the place or the state", Some(line.targets.span))
    })
}
