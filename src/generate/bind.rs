//! Goes through a draft as the reader would go through its text, and makes it fit the `input` block on the way: what is
//! open is drawn, ints are kept to their limits, and grids and lists are cut to their sizes.

use std::sync::Arc;

use super::Generator;
use super::artist::Artist;
use super::draft::{Draft, Item, Part};
use super::extents::{Extent, Quantity};
use super::sketch::Sketch;
use crate::board::{Board, Symbol};
use crate::builtin::Context;
use crate::diagnostic::{Code, Diagnostic, Result, Span};
use crate::eval::{Env, Evaluator, Scope};
use crate::input::grid_of;
use crate::meter::Meter;
use crate::program::{Definition, Expr, ExprKind, Field, FieldKind, GlobalId, Legend, Program, Reading, Store};
use crate::value::{Grid, Value};

/// A sketch takes 16 bytes a cell.
const MOST_CELLS: u64 = 1 << 25;
const MOST_REDRAWS: usize = 50;
const MOST_RECORDS: i64 = 1 << 22;
/// The work that any one evaluation gets, and what each cell adds to that.
const RATION: (usize, usize) = (4_000_000, 300);
/// What setting one up is counted as.
const WORK_PER_EVALUATION: usize = 400;

/// What formulas can know about a draft.
#[derive(Clone)]
pub(super) struct Facts {
    pub grid: Arc<Grid>,
    values: Vec<(Store, Value)>,
    pub number: i64,
    pub edges_agree: bool,
}

/// Where a grid or a list that is too large loses its surplus.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub sides: [usize; 3],
    pub records: usize,
}

impl Facts {
    pub fn none() -> Self {
        Self { grid: Arc::new(Grid::blank(Board::empty())), values: Vec::new(), number: 1, edges_agree: true }
    }

    /// A board of one cell.
    pub fn of_symbol(program: &Program, symbol: Symbol) -> Option<Self> {
        let (board, mut facts) = (Board::new(program.shape, [1; 3])?, Self::none());
        facts.set_grid(&program.legend, &Sketch { board, symbols: vec![symbol; board.frame()] });
        Some(facts)
    }

    fn set_grid(&mut self, legend: &Legend, sketch: &Sketch) {
        let (grid, layers, edges_agree) = grid_of(legend, sketch.board, &sketch.symbols);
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

/// A fault in one draft is no fault of the run.
pub(super) fn unless_fatal<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.ends_run() { Err(error) } else { Ok(None) })
}

impl Generator<'_> {
    /// Work that takes too long fails with [`Code::CannotGenerate`].
    pub(super) fn evaluating<T>(
        &self,
        facts: &Facts,
        work: impl FnOnce(&mut Evaluator, &Scope) -> Result<T>,
    ) -> Result<T> {
        let context = Context { grid: &facts.grid, case: facts.number, meter: Meter::new(self.monitor) };
        let (mut evaluator, mut globals) = (Evaluator::new(self.program, context, self.planner), Vec::new());
        for (store, value) in facts.values.iter().cloned() {
            match store {
                Store::Global(id) => globals.push((id, value)),
                Store::Local(local) => evaluator.set_local(local, value),
            }
        }
        let (env, ration) = (Env::new(self.program, globals), RATION.0 + RATION.1 * facts.grid.board.frame());
        let result = evaluator.rationed(ration, |evaluator| work(evaluator, &Scope::of(&env)));
        self.spend(WORK_PER_EVALUATION + evaluator.context.meter.spent())?;
        result?.ok_or_else(|| Diagnostic::new(Code::CannotGenerate, "it takes too long to work out"))
    }

    pub(super) fn spend(&self, work: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(work));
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
        let is_field = |id: u32| matches!(self.program[GlobalId(id)].definition, Definition::Field);
        !reads.grid && !reads.case && !reads.globals.iter().any(is_field)
    }

    pub(super) fn announced_cases(&self, facts: &Facts) -> Result<Option<i64>> {
        let count = self.program.format.cases.as_ref().and_then(|(count, ..)| count.as_ref());
        count.map(|count| self.size(facts, count)).transpose()
    }

    fn size(&self, facts: &Facts, size: &Expr) -> Result<i64> {
        let int = self.value(facts, size)?.int().filter(|int| (0..=MOST_RECORDS).contains(int));
        int.ok_or_else(|| misfit("a size is negative, or too large", size.span))
    }

    pub(super) fn bind_header(&self, header: &mut Part, cut: Cut) -> Result<Facts> {
        let mut binder = Binder {
            generator: self,
            artist: None,
            cut,
            facts: Facts::none(),
            board: Board::empty(),
            has_early_cell: false,
        };
        binder.part(&self.program.format.header, header).map(|()| binder.facts)
    }

    /// Without an artist, nothing may be open or too small.
    pub(super) fn bind(
        &self,
        draft: &mut Draft,
        number: i64,
        mut artist: Option<&mut Artist>,
        cut: Cut,
    ) -> Result<Facts> {
        let (format, mut board) = (&self.program.format, Board::empty());
        loop {
            let facts = Facts { number, ..Facts::none() };
            let mut binder =
                Binder { generator: self, artist: artist.as_deref_mut(), cut, facts, board, has_early_cell: false };
            binder.part(&format.header, &mut draft.header)?;
            binder.part(format.body(), &mut draft.case)?;
            // A cell that comes before its grid is placed in a second pass.
            if !binder.has_early_cell || binder.board == board {
                return Ok(binder.facts);
            }
            board = binder.board;
        }
    }
}

fn misfit(message: &str, at: Span) -> Diagnostic {
    Diagnostic::new(Code::BadSize, message).at(at)
}

struct Binder<'b, 'g> {
    generator: &'b Generator<'g>,
    artist: Option<&'b mut Artist>,
    cut: Cut,
    facts: Facts,
    board: Board,
    has_early_cell: bool,
}

impl Binder<'_, '_> {
    fn artist(&mut self, at: Span) -> Result<&mut Artist> {
        self.artist.as_deref_mut().ok_or_else(|| misfit("this would have to grow", at))
    }

    fn part(&mut self, readings: &[Reading], part: &mut Part) -> Result<()> {
        part.0.resize(readings.len(), Item::Open);
        for (reading, item) in readings.iter().zip(&mut part.0) {
            match reading {
                Reading::Field(field) => {
                    let value = self.field(field, item)?;
                    self.facts.values.push((field.store, value));
                }
                Reading::Grid { sizes, is_blank, span } => self.grid(sizes, *is_blank, *span, item)?,
                Reading::StopIf(test) if self.generator.value(&self.facts, test)? != Value::Bool(false) => {
                    return Err(misfit("each case would end the input", test.span));
                }
                Reading::StopIf(_) | Reading::Text(..) => {}
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field, item: &mut Item) -> Result<Value> {
        let (generator, [_, rows, cols]) = (self.generator, self.board.sides.map(i64::from));
        self.has_early_cell |= matches!(field.kind, FieldKind::Cell { .. }) && self.facts.grid.cells.is_empty();
        match (&field.kind, &mut *item) {
            (FieldKind::List(count, record), _) => return self.list(field, count.as_ref(), record, item),
            (FieldKind::Int(limits), _) => *item = Item::Int(self.int(field, limits.as_deref(), item)?),
            (FieldKind::Cell { .. }, _) if rows.min(cols) == 0 => {}
            (FieldKind::Cell { .. }, Item::Cell([row, col])) => {
                (*row, *col) = ((*row).clamp(0, rows - 1), (*col).clamp(0, cols - 1))
            }
            (FieldKind::Cell { .. }, _) => *item = Item::Cell(self.artist(field.span)?.cell(rows, cols)),
            (_, Item::Open) => {
                let ints: Vec<i64> = self.facts.values.iter().filter_map(|(_, value)| value.int()).collect();
                *item = Item::Text(self.artist(field.span)?.text(generator, field, &ints));
            }
            _ => {}
        }
        Ok(item.value(&field.kind, &self.board))
    }

    fn int(&mut self, field: &Field, limits: Option<&[Expr; 2]>, item: &Item) -> Result<i64> {
        let (generator, mut range) = (self.generator, (i64::MIN, i64::MAX));
        if let Some([least, most]) = limits {
            let bound = |expr: &Expr| Ok(generator.value(&self.facts, expr)?.int().unwrap_or(i64::MAX));
            range = (bound(least)?, bound(most)?);
        }
        let (least, most) = generator.extents.limited(Quantity::Field(field.store), range);
        if least > most {
            return Err(misfit(
                &format!("the limits and the promises leave no value for `{}`", field.name),
                field.span,
            ));
        }
        if let Item::Int(int) = item {
            return Ok((*int).clamp(least, most));
        }
        let (sizes, facts) = (generator.extents.sized_by(generator, field.store), self.facts.clone());
        let artist = self.artist(field.span)?;
        let Some((extent, _)) = sizes.first() else {
            return Ok(artist.int(least, most, matches!(field.store, Store::Global(_))));
        };
        let is_within = |int: i64, cap: i64| {
            let facts = facts.clone().with(field.store, int.into());
            sizes
                .iter()
                .all(|(_, size)| generator.value(&facts, size).ok().and_then(|it| it.int()).is_none_or(|it| it <= cap))
        };
        let least = if least == i64::MIN { 1.min(most) } else { least };
        Ok(artist.extent(*extent, (least, most), |cap| largest(cap, |int| is_within(int, cap))))
    }

    fn list(&mut self, field: &Field, count: Option<&Expr>, record: &[Reading], item: &mut Item) -> Result<Value> {
        let count = match (count, &*item) {
            (Some(count), _) => self.generator.size(&self.facts, count)? as usize,
            (None, Item::List(records)) => records.len(),
            (None, _) => self.artist(field.span)?.extent(Extent::Records, (1, i64::MAX), |cap| cap) as usize,
        };
        let mut records = if let Item::List(records) = item { std::mem::take(records) } else { Vec::new() };
        let first = self.cut.records.min(count).min(records.len());
        records.drain(first..first + records.len().saturating_sub(count));
        records.resize(count, Part::default());
        self.generator.spend(20 * count)?;
        let (mut values, outer) = (Vec::new(), self.facts.values.len());
        let promises = self.generator.promises_about_each(field.store);
        for part in &mut records {
            // A new record is drawn again until it keeps the promises that are about each record by itself.
            let mut redraws = 0..if part.0.is_empty() { MOST_REDRAWS } else { 0 };
            values.push(loop {
                self.part(record, part)?;
                let value = Value::tuple(self.facts.values.drain(outer..).map(|(_, value)| value).collect());
                let alone = || self.facts.clone().with(field.store, Value::list(vec![value.clone()]));
                let is_broken =
                    |promise: &&Expr| self.generator.value(&alone(), promise).is_ok_and(|it| it == Value::Bool(false));
                if redraws.next().is_none() || !promises.iter().any(is_broken) {
                    break value;
                }
                part.0.clear();
            });
        }
        *item = Item::List(records);
        Ok(Value::list(values))
    }

    fn grid(&mut self, sizes: &[Expr], is_blank: bool, declared: Span, item: &mut Item) -> Result<()> {
        let (generator, mut sides) = (self.generator, [1; 3]);
        let (program, extents) = (generator.program, &generator.extents);
        match &*item {
            Item::Grid(sketch) if sizes.is_empty() => sides = sketch.board.sides.map(u64::from),
            _ if sizes.is_empty() => {
                for axis in [1, 2] {
                    let range = extents.limited(Quantity::Side(axis), (1, i64::MAX));
                    sides[axis] = self.artist(declared)?.extent(Extent::Side(axis), range, |cap| cap) as u64;
                }
                sides[2] = sides[if extents.is_square { 1 } else { 2 }];
            }
            _ => {
                for (side, size) in sides[3 - sizes.len()..].iter_mut().zip(sizes) {
                    *side = generator.size(&self.facts, size)? as u64;
                }
            }
        }
        let is_small = |board: &Board| board.frame() as u64 <= MOST_CELLS;
        let board = Board::new(program.shape, sides)
            .filter(is_small)
            .ok_or_else(|| misfit("the board is too large", declared))?;
        generator.spend(8 * board.frame())?;
        let sketch = match std::mem::replace(item, Item::Open) {
            Item::Grid(sketch) if sketch.board == board => sketch,
            Item::Grid(sketch) if (0..3).all(|axis| board.sides[axis] <= sketch.board.sides[axis]) => {
                sketch.cut(board, self.cut.sides)
            }
            _ if is_blank => Sketch { board, symbols: Vec::new() },
            _ => self.artist(declared)?.grid(generator, board),
        };
        self.facts.set_grid(&program.legend, &sketch);
        (self.board, *item) = (board, Item::Grid(sketch));
        Ok(())
    }
}

/// The largest int up to `most` that passes a test which small ones pass; or else 0.
fn largest(most: i64, passes: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = if high == most { most } else { (low + high + 1) / 2 };
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    low
}
