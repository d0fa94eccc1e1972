//! The successors of packed states, for a search.

use super::workspace::Successor;
use super::{Loaded, Workspace, scope_of};
use crate::base::stop::Result;
use crate::data::board::{Cell, Direction};
use crate::runtime::eval::compiled::lower::Unit;
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::layout::{Layout, Relabelling};
use crate::runtime::step::Problem;

pub(crate) struct CompiledRules<'g> {
    problem: &'g Problem<'g>,
    scope: Scope<'g>,
    work: Workspace,
    /// These two are loaded when they are first needed.
    all_moves: Option<Loaded>,
    until: Option<Loaded>,
    single_moves: Vec<(Unit, Loaded)>,
    moves_all: bool,
    movers: usize,
}

/// See [`CompiledRules::one_move`].
#[derive(Clone, Copy)]
pub(crate) struct MoveCode {
    /// Among [`CompiledRules::single_moves`].
    unit: usize,
    heading: Direction,
}

impl<'g> CompiledRules<'g> {
    pub fn new(problem: &'g Problem<'g>, layout: Layout) -> Self {
        let lines = &problem.rules.lines;
        let (moves_all, movers) = (lines.iter().any(|line| line.moves_all), movers(problem, &layout));
        let (scope, work) = (scope_of(problem), Workspace::new(problem, layout));
        Self { problem, scope, work, all_moves: None, until: None, single_moves: Vec::new(), moves_all, movers }
    }

    /// With a record of the places of changing layers that the code touches.
    pub fn recording(problem: &'g Problem<'g>, layout: Layout) -> Self {
        let mut this = Self::new(problem, layout);
        this.work.accesses = Some(Vec::new());
        this
    }

    /// The layer and the place of each access since the last call, in order. Layers are counted from 0.
    pub fn take_accesses(&mut self) -> impl Iterator<Item = (usize, u32)> {
        let variables = self.problem.rules.slots.len() - self.problem.rules.layers().count();
        self.work.accesses.iter_mut().flat_map(|all| all.drain(..)).map(move |(slot, place)| (slot - variables, place))
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.work.layout
    }

    pub fn layout_mut(&mut self) -> &mut Layout {
        &mut self.work.layout
    }

    pub fn into_layout(self) -> Layout {
        self.work.layout
    }

    /// The number of walkers for which [`Self::all_moves`] must be called.
    #[inline]
    pub fn movers(&self) -> usize {
        self.movers
    }

    /// Takes the row whose states are expanded next. With its number, a `move to` or a `jump to` whose targets cheaper
    /// states have stepped into already is skipped.
    #[inline]
    pub fn load(&mut self, row: &[u64], valuation: Option<u32>) {
        self.work.load(row);
        self.work.wants_least_costs = valuation.is_some();
        self.work.valuation = valuation.filter(|_| self.work.layout.has_own_cell);
    }

    /// The cell of a walker that is kept in the loaded row.
    #[inline(always)]
    pub fn cell_in_row(&self, walker: usize) -> Cell {
        self.work.walker_cell(walker)
    }

    /// What the last moves led to.
    #[inline(always)]
    pub fn successors(&self) -> &[Successor] {
        &self.work.successors
    }

    #[inline(never)]
    pub fn canonicalise_successors(&mut self, relabelling: &Relabelling) {
        let Workspace { layout, rows, row, .. } = &mut self.work;
        rows.chunks_mut(row.len()).for_each(|row| layout.canonicalise(relabelling, row));
    }

    /// `None` if the successor has the row that was loaded.
    #[inline(always)]
    pub fn row_of(&self, successor: &Successor) -> Option<&[u64]> {
        (successor.row != Successor::SAME_ROW).then(|| &self.work.rows[successor.row as usize..][..self.work.row.len()])
    }

    /// Finds every move of one walker.
    #[inline(always)]
    pub fn all_moves(&mut self, evaluator: &mut Evaluator, mover: usize, here: Cell) -> Result<()> {
        let code = match &mut self.all_moves {
            Some(code) => code,
            absent => absent.insert(Loaded::new(evaluator, self.problem, Unit::AllMoves)?),
        };
        self.work.successors.clear();
        self.work.rows.clear();
        code.give_mover(mover, here);
        code.run(evaluator, &self.scope, &mut self.work)?;
        self.finish_rows(mover);
        Ok(())
    }

    /// The code of one `move` line in one direction. If stateless, it is refused where it would touch the state.
    pub fn one_move(
        &mut self,
        evaluator: &mut Evaluator,
        line: usize,
        heading: Direction,
        is_stateless: bool,
    ) -> Result<MoveCode> {
        let wanted = Unit::Move { line, is_stateless };
        let unit = self.single_moves.iter().position(|(unit, _)| *unit == wanted).unwrap_or(self.single_moves.len());
        if unit == self.single_moves.len() {
            self.single_moves.push((wanted, Loaded::new(evaluator, self.problem, wanted)?));
        }
        Ok(MoveCode { unit, heading })
    }

    /// Finds the moves of one line and direction, for the only walker. Returns false if stateless code is refused.
    #[inline(always)]
    pub fn make_move(&mut self, evaluator: &mut Evaluator, code: MoveCode, here: Cell) -> Result<bool> {
        self.make_move_from(evaluator, code, 0, here)
    }

    /// The same for any walker. `own_cell` is the cell that is kept beside the row.
    pub fn make_move_of(
        &mut self,
        evaluator: &mut Evaluator,
        code: MoveCode,
        mover: usize,
        own_cell: Cell,
    ) -> Result<()> {
        let here = self.work.layout.walker(mover, &self.work.row, own_cell).0;
        self.make_move_from(evaluator, code, mover, here).map(drop)
    }

    #[inline(always)]
    fn make_move_from(&mut self, evaluator: &mut Evaluator, code: MoveCode, mover: usize, here: Cell) -> Result<bool> {
        let (_, unit) = &mut self.single_moves[code.unit];
        self.work.successors.clear();
        self.work.rows.clear();
        unit.give_mover(mover, here);
        unit.give_order(&code.heading.into());
        let is_done = unit.run(evaluator, &self.scope, &mut self.work)?;
        self.finish_rows(mover);
        Ok(is_done)
    }

    /// Whether the moves of a state may have depended on which states were expanded before it. See [`Self::load`].
    pub fn remembers_moves(&self) -> bool {
        self.work.remembers_moves()
    }

    /// Moves the walker, where it is kept in the row, and the clock.
    #[inline(always)]
    fn finish_rows(&mut self, mover: usize) {
        if self.layout().walkers_in_row() == 0 && self.problem.clock.is_none() {
            return;
        }
        let clock = self.problem.clock.map(|clock| (clock, self.layout().field_of(clock.slot)));
        for index in 0..self.work.successors.len() {
            let timing = self.work.successors[index].timing;
            let row = self.work.move_walker_of(index, mover, self.moves_all);
            if let Some((clock, field)) = clock {
                field.set(row, clock.after(field.get(row) as i64, &timing) as u64);
            }
        }
    }

    /// Whether the search's `until` holds in the loaded row. Without one, it does.
    pub fn until_holds(&mut self, evaluator: &mut Evaluator, own_cell: Cell) -> Result<bool> {
        let code = match &mut self.until {
            Some(code) => code,
            absent => absent.insert(Loaded::new(evaluator, self.problem, Unit::Until)?),
        };
        code.give_mover(0, self.work.layout.walker(0, &self.work.row, own_cell).0);
        code.run(evaluator, &self.scope, &mut self.work)
    }
}

/// The number of walkers that have moves of their own. A move of all the walkers, or of none, counts as the first one's.
pub(super) fn movers(problem: &Problem, layout: &Layout) -> usize {
    if problem.rules.lines.iter().all(|line| line.moves_all) { 1 } else { layout.walker_count().max(1) }
}
