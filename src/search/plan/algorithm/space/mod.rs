//! The state space of one search: packed states, and the moves between them, which compiled code finds.

mod ahead;
mod single;

pub(crate) use single::Terms;

use hashbrown::HashMap;

use crate::base::interner::RowInterner;
use crate::base::stop::Result;
use crate::compile::program::{SlotId, StepName, Walkers};
use crate::data::board::{Bits, Cell};
use crate::data::value::{Grid, Value};
use crate::runtime::eval::CompiledRules;
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::{FieldWidth, Layout, Relabelling, too_narrow};
use crate::runtime::step::{Problem, State, Timing, first_route};
use crate::search::engine::Packed;
use crate::search::model::refusal;
use ahead::Ahead;
use single::FixedMove;

/// Is given the target and the timing of each move.
pub(crate) trait Emit: FnMut(Packed, &Timing) {}

impl<F: FnMut(Packed, &Timing)> Emit for F {}

pub(crate) struct StateSpace<'s, 'a> {
    pub evaluator: &'s mut Evaluator<'a>,
    pub problem: &'s Problem<'s>,
    pub grid: &'a Grid,
    /// The row of each valuation.
    pub rows: RowInterner,
    code: CompiledRules<'s>,
    /// The valuation that the code has loaded.
    loaded: Option<u32>,
    skips_repeated_moves: bool,
    /// See [`Self::list_fixed_moves`].
    fixed_moves: Vec<FixedMove>,
    goal: Option<Bits>,
    pub until_reads_cell: bool,
    /// Whether `until` holds in each valuation. It is kept only if `until` does not read the walker's cell.
    until_holds: Option<Vec<Option<bool>>>,
    /// See [`Self::merge`].
    relabelling: Option<Relabelling>,
    /// See [`Self::look_ahead`].
    ahead: Option<Ahead>,
}

impl<'s, 'a> StateSpace<'s, 'a> {
    /// `walkers` is that of the problem, or `One` to move each by itself.
    pub fn new(
        evaluator: &'s mut Evaluator<'a>,
        problem: &'s Problem<'s>,
        walkers: Walkers,
        width: FieldWidth,
    ) -> Self {
        let grid = evaluator.context.grid;
        let until = problem.search.until.as_ref().map(|until| evaluator.program.reads(until)).unwrap_or_default();
        let layout = Layout::new(problem, grid, walkers, until.step(StepName::Walkers), width);
        let until_reads_cell = until.step(StepName::Here) || until.step(StepName::Walkers);
        Self {
            evaluator,
            problem,
            grid,
            rows: RowInterner::of_bits(layout.bits),
            until_reads_cell,
            until_holds: (layout.has_own_cell && !until_reads_cell).then(Vec::new),
            code: CompiledRules::new(problem, layout),
            loaded: None,
            skips_repeated_moves: false,
            fixed_moves: Vec::new(),
            goal: problem.goal.as_ref().map(|goal| goal.bits().into_owned()),
            relabelling: None,
            ahead: None,
        }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.code.layout()
    }

    pub fn into_valuations(self) -> (Layout, RowInterner) {
        (self.code.into_layout(), self.rows)
    }

    /// Says that from now on states are expanded cheapest first, and only for the least cost of what they lead to.
    pub fn skip_repeated_moves(&mut self) {
        (self.skips_repeated_moves, self.loaded) = (true, None);
    }

    /// Fails if the layout is too narrow.
    pub fn pack(&mut self, state: &State) -> Result<Packed> {
        let mut row = vec![0; self.rows.width()];
        let cell = self.code.layout_mut().pack(state, &mut row).ok_or_else(too_narrow)?;
        self.relabelling.iter().for_each(|relabelling| self.code.layout().canonicalise(relabelling, &mut row));
        Ok(Packed { valuation: self.rows.id(&row), cell: cell.0 })
    }

    pub fn unpack(&self, state: Packed) -> State {
        self.layout().unpack(self.rows.row(state.valuation), Cell(state.cell))
    }

    /// The cells of a state's walkers.
    #[inline]
    pub fn cells(&self, state: Packed) -> impl Iterator<Item = Cell> {
        (0..self.layout().walker_count()).map(move |walker| self.cell_of(state, walker))
    }

    #[inline(always)]
    fn cell_of(&self, state: Packed, walker: usize) -> Cell {
        match self.layout().walkers_in_row() {
            0 => Cell(state.cell),
            _ => self.layout().walker(walker, self.rows.row(state.valuation), Cell(state.cell)).0,
        }
    }

    pub fn starts(&mut self) -> Result<Vec<Packed>> {
        match self.problem.starts().next() {
            // They all share one valuation, and there may be millions.
            Some(first) if self.layout().has_own_cell && self.problem.opened.is_none() => {
                let valuation = self.pack(&State::new(first.walkers.into_iter().take(1), first.slots))?.valuation;
                Ok(self.problem.start.cells().map(|cell| Packed { valuation, cell: cell.0 }).collect())
            }
            _ => self.problem.starts().map(|start| self.pack(&start)).collect(),
        }
    }

    #[inline(always)]
    fn has_arrived(&self, state: Packed) -> bool {
        self.goal.as_ref().is_none_or(|goal| match self.layout().has_own_cell {
            true => goal.contains(state.cell),
            false => self.cells(state).all(|cell| goal.contains(cell.0)),
        })
    }

    #[inline(always)]
    pub fn is_goal(&mut self, state: Packed) -> Result<bool> {
        Ok(self.has_arrived(state) && (self.problem.search.until.is_none() || self.until_holds(state)?))
    }

    #[inline(always)]
    pub fn until_holds(&mut self, state: Packed) -> Result<bool> {
        match self.until_holds.as_ref().and_then(|known| *known.get(state.valuation as usize)?) {
            Some(holds) => Ok(holds),
            None => self.test_until(state),
        }
    }

    #[inline(never)]
    fn test_until(&mut self, state: Packed) -> Result<bool> {
        let valuation = state.valuation as usize;
        let holds = match self.ahead.as_ref().and_then(|ahead| ahead.until_holds(state)) {
            Some(holds) => holds,
            None => {
                self.load(state.valuation);
                self.code.until_holds(self.evaluator, Cell(state.cell))?
            }
        };
        if let Some(known) = &mut self.until_holds {
            known.resize(known.len().max(self.rows.len()), None);
            known[valuation] = Some(holds);
        }
        Ok(holds)
    }

    /// For a row that has no number.
    pub fn until_holds_in(&mut self, row: &[u64], cell: Cell) -> Result<bool> {
        self.code.load(row, None);
        self.loaded = None;
        self.code.until_holds(self.evaluator, cell)
    }

    /// From now on, states that differ only by a renaming within these classes of a layer's values are one state.
    pub fn merge(&mut self, slot: SlotId, classes: &[Vec<Value>]) -> Result<()> {
        // Packing a start gives each value of the layer its code.
        self.starts()?;
        self.relabelling = self.layout().relabelling(slot, classes);
        Ok(())
    }

    /// Whether two of the latest valuations differ only by such a renaming.
    pub fn would_merge(&self, slot: SlotId, classes: &[Vec<Value>]) -> bool {
        const SAMPLE: usize = 1 << 12;
        let Some(relabelling) = self.layout().relabelling(slot, classes) else { return false };
        let (mut canonical, mut row) = (RowInterner::new(self.rows.width()), Vec::new());
        (0..self.rows.len() as u32).rev().take(SAMPLE).enumerate().any(|(earlier, valuation)| {
            self.rows.row(valuation).clone_into(&mut row);
            self.layout().canonicalise(&relabelling, &mut row);
            (canonical.id(&row) as usize) < earlier
        })
    }

    /// The real states along a way through merged ones, under rules without waits or deadlines.
    pub fn unmerged(&mut self, start: State, way: &[Packed]) -> Result<Vec<State>> {
        let mut states = vec![start];
        for (index, &wanted) in way.iter().enumerate().skip(1) {
            let (before, mut moves) = (states[index - 1].clone(), Vec::new());
            let movers = (0..before.walkers.len()).map(Some).chain(before.walkers.is_empty().then_some(None));
            for (mover, line) in movers.flat_map(|it| (0..self.problem.rules.lines.len()).map(move |line| (it, line))) {
                self.problem.moves_of_line(self.evaluator, &before, mover, line, &mut moves)?;
            }
            moves.sort_by_key(|made| made.timing.cost);
            let found = moves.into_iter().find(|made| self.pack(&made.state).is_ok_and(|packed| packed == wanted));
            states.push(found.ok_or_else(|| refusal("a merged state has no move to the next", None))?.state);
        }
        Ok(states)
    }

    /// See [`first_route`]. `latest` has the states on the cheapest routes, each with the latest total at which it is on one.
    pub fn first_route(&mut self, latest: &HashMap<Packed, i64>) -> Result<Value> {
        let mut row = vec![0; self.rows.width()];
        first_route(self.evaluator, self.problem, latest.len(), &mut |state| {
            let cell = self.code.layout_mut().pack(state, &mut row)?.0;
            latest.get(&Packed { valuation: self.rows.find(&row)?, cell }).copied()
        })
    }

    pub fn is_merged(&self) -> bool {
        self.relabelling.is_some()
    }

    #[inline(always)]
    fn load(&mut self, valuation: u32) {
        if self.loaded != Some(valuation) {
            self.code.load(self.rows.row(valuation), self.skips_repeated_moves.then_some(valuation));
            self.loaded = Some(valuation);
        }
    }

    #[inline(always)]
    pub fn moves(&mut self, state: Packed, emit: &mut impl Emit) -> Result<()> {
        if self.ahead.is_some() && self.moves_found_ahead(state, emit) {
            return Ok(());
        }
        self.load(state.valuation);
        let (rows, relabelling) = (&mut self.rows, self.relabelling.as_ref());
        each_successor(
            self.evaluator,
            &mut self.code,
            relabelling,
            Cell(state.cell),
            #[inline(always)]
            |row, cell, timing| {
                emit(Packed { valuation: row.map_or(state.valuation, |row| rows.id(row)), cell }, timing)
            },
        )
    }
}

/// Makes every move from the row that the code has loaded. `take` is given the row after it unless that is unchanged, the cell
/// that is kept beside the row, and the timing.
#[inline(always)]
fn each_successor(
    evaluator: &mut Evaluator,
    code: &mut CompiledRules,
    relabelling: Option<&Relabelling>,
    own_cell: Cell,
    mut take: impl FnMut(Option<&[u64]>, u32, &Timing),
) -> Result<()> {
    let has_own_cell = code.layout().has_own_cell;
    for mover in 0..code.movers() {
        code.all_moves(evaluator, mover, if has_own_cell { own_cell } else { code.cell_in_row(mover) })?;
        if let Some(relabelling) = relabelling {
            code.canonicalise_successors(relabelling);
        }
        for successor in code.successors() {
            take(code.row_of(successor), if has_own_cell { successor.landing.0 } else { 0 }, &successor.timing);
        }
    }
    Ok(())
}
