//! Works out the puzzle's formulas on a draft, and counts the work.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Generator;
use super::sketch::Sketch;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::meter::{Meter, Monitor};
use crate::base::stop::Result;
use crate::compile::program::{Definition, Expr, ExprKind, GlobalId, Legend, Program, Store};
use crate::data::board::{Board, Symbol};
use crate::data::builtin::Context;
use crate::data::value::{Grid, Value};
use crate::runtime::eval::{Env, Evaluator, Scope};
use crate::runtime::input::{Case, grid_of, grid_of_rows, thing_values};
use crate::solve::on_wide_enough_board;

/// The work that any one evaluation gets, and what each cell adds to that.
const RATION: (u64, u64) = (4_000_000, 300);
/// What setting one up is counted as.
const WORK_PER_EVALUATION: u64 = 400;

/// What formulas can know about a draft.
#[derive(Clone)]
pub(super) struct Facts {
    pub grid: Arc<Grid>,
    pub values: Vec<(Store, Value)>,
    pub number: i64,
    pub edges_agree: bool,
}

impl Facts {
    pub fn none() -> Self {
        Self { grid: Arc::new(Grid::blank(Board::empty())), values: Vec::new(), number: 1, edges_agree: true }
    }

    /// A board of one cell.
    pub fn of_symbol(program: &Program, symbol: Symbol) -> Option<Self> {
        let (board, mut facts) = (Board::new(program.shape, [1; 3])?, Self::none());
        facts.set_grid(&program.legend, &Sketch::filled(board, Some(symbol)));
        Some(facts)
    }

    pub fn set_grid(&mut self, legend: &Legend, sketch: &Sketch) {
        let (grid, layers, edges_agree) = grid_of(legend, sketch.board.clone(), &sketch.symbols);
        let things = legend.things.iter().map(|thing| Store::Global(thing.global));
        self.values.extend(things.zip(layers.into_iter().map(Value::from)));
        (self.grid, self.edges_agree) = (Arc::new(grid), edges_agree);
    }

    /// The number of cells and records.
    pub fn bulk(&self) -> usize {
        let records =
            self.values.iter().filter(|(_, value)| matches!(value, Value::List(_))).map(|(_, it)| it.len() as usize);
        self.grid.cells.len() + records.sum::<usize>()
    }

    pub fn with(mut self, store: Store, value: Value) -> Self {
        self.values.push((store, value));
        self
    }
}

impl Generator<'_> {
    /// Work that takes too long fails with [`Code::CannotGenerate`].
    pub(super) fn evaluating<T>(
        &self,
        facts: &Facts,
        mut work: impl FnMut(&mut Evaluator, &Scope) -> Result<T>,
    ) -> Result<T> {
        let global = |(store, value): &(Store, Value)| {
            if let Store::Global(id) = store { Some((*id, value.clone())) } else { None }
        };
        let case = Case {
            number: facts.number,
            title: None,
            grid: facts.grid.clone(),
            written_grid: facts.grid.clone(),
            values: facts.values.iter().filter_map(global).collect(),
            warnings: Vec::new(),
        };
        on_wide_enough_board(self.program, &case, self.monitor, &mut |case, monitor| {
            self.on_case(facts, case, monitor, &mut work)
        })
    }

    fn on_case<T>(
        &self,
        facts: &Facts,
        case: &Case,
        monitor: &dyn Monitor,
        work: impl FnOnce(&mut Evaluator, &Scope) -> Result<T>,
    ) -> Result<T> {
        let context = Context { grid: &case.grid, case: case.number, meter: Meter::new(monitor) };
        let mut evaluator = Evaluator::new(self.program, context, self.planner);
        for (store, value) in &facts.values {
            if let Store::Local(local) = store {
                evaluator.set_local(*local, value.clone());
            }
        }
        self.spend(if case.grid.board.shape.is_endless { case.grid.board.frame() as u64 / 64 } else { 0 })?;
        let (env, ration) = (
            Env::new(self.program, case.values.iter().cloned()),
            RATION.0 + RATION.1 * facts.grid.board.frame() as u64,
        );
        let result = evaluator.within_budget(ration, |evaluator| work(evaluator, &Scope::of(&env)));
        self.spend(WORK_PER_EVALUATION + evaluator.context.meter.spent())?;
        result?.ok_or_else(|| Diagnostic::new(Code::CannotGenerate, "it takes too long to work out").into())
    }

    /// As the reader does at the end of a case: works out `board =`, or lays out an endless board that has no grid.
    pub(super) fn finish_board(&self, facts: &mut Facts) -> Result<()> {
        let (program, legend) = (self.program, &self.program.legend);
        let grid = match (&program.board, Board::new(program.shape, [1, 0, 0])) {
            (Some(rows), _) => {
                grid_of_rows(program, &self.value(facts, rows)?, &facts.grid, &mut Meter::new(self.monitor))?
            }
            (None, Some(board)) if !facts.grid.board.shape.is_endless => Grid::blank(board),
            _ => return Ok(()),
        };
        facts.values.retain(|(store, _)| !matches!(store, Store::Global(id) if legend.thing_named(*id).is_some()));
        facts.values.extend(thing_values(legend, &grid).into_iter().map(|(id, value)| (Store::Global(id), value)));
        facts.grid = Arc::new(grid);
        Ok(())
    }

    pub(super) fn spend(&self, work: u64) -> Result<()> {
        self.spent.store(self.spent().saturating_add(work), Relaxed);
        self.monitor.poll()
    }

    pub(super) fn value(&self, facts: &Facts, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Const(value) => Ok(value.clone()),
            _ => self.evaluating(facts, |evaluator, scope| evaluator.eval(expr, scope)),
        }
    }

    /// Whether an expression has the same value on every input, but for its local names.
    pub(super) fn is_constant(&self, expr: &Expr) -> bool {
        let reads = self.program.reads(expr);
        !reads.grid && !reads.case && !self.reads_a_field(expr)
    }

    pub(super) fn reads_a_field(&self, expr: &Expr) -> bool {
        let is_field = |id: u32| matches!(self.program[GlobalId(id)].definition, Definition::Field);
        self.program.reads(expr).globals.iter().any(is_field)
    }
}
