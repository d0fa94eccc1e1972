//! Goes through a draft as the reader would go through its text, and makes it fit the `input` block on the way: what is
//! open is drawn, ints are kept to their limits, and grids and lists are cut to their sizes.

use hashbrown::HashMap;

use super::Generator;
use super::draft::{Draft, Item, Part};
use super::extents::{Extent, Quantity};
use super::facts::Facts;
use super::sampler::Sampler;
use super::sketch::Sketch;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::{Expr, Field, FieldKind, Reading, Store};
use crate::data::board::{Board, Shape};
use crate::data::value::Value;

/// A sketch takes 16 bytes a cell.
const MAX_CELLS: u64 = 1 << 25;
/// How far the cells of an input lie from the origin of an endless board without a grid.
const REACH_WITHOUT_GRID: i64 = 16;
pub(super) const MAX_RECORDS: i64 = 1 << 22;
/// Where a grid or a list that is too large loses its surplus.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub sides: [usize; 3],
    pub records: usize,
}

impl Generator<'_> {
    pub(super) fn announced_cases(&self, facts: &Facts) -> Result<Option<i64>> {
        let count = self.program.format.cases.as_ref().and_then(|(count, ..)| count.as_ref());
        count.map(|count| self.size(facts, count)).transpose()
    }

    pub(super) fn size(&self, facts: &Facts, size: &Expr) -> Result<i64> {
        let int = self.value(facts, size)?.int().filter(|int| (0..=MAX_RECORDS).contains(int));
        int.ok_or_else(|| misfit("a size is negative, or too large", size.span))
    }

    pub(super) fn bind_header(&self, header: &mut Part, cut: Cut) -> Result<Facts> {
        let mut binder = Binder {
            generator: self,
            sampler: None,
            cut,
            facts: Facts::none(),
            board: Board::empty(),
            has_early_cell: false,
            spreads: false,
            fixed_limits: HashMap::new(),
        };
        binder.part(&self.program.format.header, header).map(|()| binder.facts)
    }

    /// Without an sampler, nothing may be open or too small.
    pub(super) fn bind(
        &self,
        draft: &mut Draft,
        number: i64,
        mut sampler: Option<&mut Sampler>,
        cut: Cut,
    ) -> Result<Facts> {
        let (format, mut board) = (&self.program.format, Board::empty());
        loop {
            let facts = Facts { number, ..Facts::none() };
            let mut binder = Binder {
                generator: self,
                sampler: sampler.as_deref_mut(),
                cut,
                facts,
                board: board.clone(),
                has_early_cell: false,
                spreads: false,
                fixed_limits: HashMap::new(),
            };
            binder.part(&format.header, &mut draft.header)?;
            binder.part(format.body(), &mut draft.case)?;
            if self.program.places_cells_late() {
                self.finish_board(&mut binder.facts)?;
                binder.board = binder.facts.grid.board.clone();
            }
            // A cell that comes before its grid is placed in a second pass.
            if !binder.has_early_cell || binder.board == board {
                return Ok(binder.facts);
            }
            board = binder.board;
        }
    }
}

pub(super) fn misfit(message: &str, at: Span) -> Stop {
    Diagnostic::new(Code::BadSize, message).at(at).into()
}

pub(super) struct Binder<'b, 'g> {
    pub generator: &'b Generator<'g>,
    sampler: Option<&'b mut Sampler>,
    pub cut: Cut,
    pub facts: Facts,
    pub board: Board,
    has_early_cell: bool,
    /// Whether ints are drawn evenly from all of their limits, as they are in records that must differ.
    pub spreads: bool,
    /// Those that are the same on every input, and need not be worked out for each record.
    fixed_limits: HashMap<*const Expr, i64>,
}

impl Binder<'_, '_> {
    pub(super) fn sampler(&mut self, at: Span) -> Result<&mut Sampler> {
        self.sampler.as_deref_mut().ok_or_else(|| misfit("this would have to grow", at))
    }

    pub(super) fn part(&mut self, readings: &[Reading], part: &mut Part) -> Result<()> {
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
                Reading::Either { alternatives, stores, span } => self.either(alternatives, stores, *span, item)?,
                Reading::StopIf(_) | Reading::Text(..) => {}
            }
        }
        Ok(())
    }

    fn either(&mut self, forms: &[Vec<Reading>], stores: &[Store], declared: Span, item: &mut Item) -> Result<()> {
        let (form, mut part) = match std::mem::replace(item, Item::Open) {
            Item::Choice(form, part) => (form, part),
            _ => (self.sampler(declared)?.rng.usize(..forms.len()), Part::default()),
        };
        let outer = self.facts.values.len();
        self.part(&forms[form], &mut part)?;
        let read = self.facts.values.split_off(outer);
        let value = |store: Store| read.iter().find(|it| it.0 == store).map(|it| it.1.clone()).into();
        self.facts.values.extend(stores.iter().map(|&store| (store, value(store))));
        *item = Item::Choice(form, part);
        Ok(())
    }

    fn field(&mut self, field: &Field, item: &mut Item) -> Result<Value> {
        let (generator, [_, mut rows, mut cols]) = (self.generator, self.board.sides.map(i64::from));
        if self.board.shape.is_endless && rows.min(cols) == 0 {
            (rows, cols) = (REACH_WITHOUT_GRID, REACH_WITHOUT_GRID);
        }
        let is_early = self.facts.grid.cells.is_empty() || generator.program.places_cells_late();
        self.has_early_cell |= matches!(field.kind, FieldKind::Cell { .. }) && is_early;
        match (&field.kind, &mut *item) {
            (FieldKind::List(count, _, record), _) => return self.list(field, count.as_ref(), record, item),
            (FieldKind::Int(limits), _) => *item = Item::Int(self.int(field, limits.as_deref(), item)?),
            (FieldKind::Grid(sizes), _) => {
                *item = Item::Rows(self.sketch(sizes, Shape::default(), false, field.span, item)?)
            }
            (FieldKind::Cell { .. }, _) if rows.min(cols) == 0 => {}
            (FieldKind::Cell { .. }, Item::Cell([row, col])) => {
                (*row, *col) = ((*row).clamp(0, rows - 1), (*col).clamp(0, cols - 1))
            }
            (FieldKind::Cell { .. }, _) => *item = Item::Cell(self.sampler(field.span)?.cell(rows, cols)),
            (_, Item::Open) => {
                let ints: Vec<i64> = self.facts.values.iter().filter_map(|(_, value)| value.int()).collect();
                *item = Item::Text(self.sampler(field.span)?.text(generator, field, &ints));
            }
            _ => {}
        }
        Ok(item.value(&self.generator.program.legend, &field.kind, &self.board))
    }

    pub(super) fn limit(&mut self, limit: &Expr) -> Result<i64> {
        if let Some(&int) = self.fixed_limits.get(&std::ptr::from_ref(limit)) {
            return Ok(int);
        }
        let int = self.generator.value(&self.facts, limit)?.int().unwrap_or(i64::MAX);
        if self.generator.is_constant(limit) && self.generator.program.reads(limit).is_closed() {
            self.fixed_limits.insert(limit, int);
        }
        Ok(int)
    }

    fn int(&mut self, field: &Field, limits: Option<&[Expr; 2]>, item: &Item) -> Result<i64> {
        let (generator, mut range) = (self.generator, (i64::MIN, i64::MAX));
        if let Some([least, most]) = limits {
            range = (self.limit(least)?, self.limit(most)?);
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
        let spreads = self.spreads && least > i64::MIN && most < i64::MAX;
        let sampler = self.sampler(field.span)?;
        let Some((extent, _)) = sizes.first() else {
            if spreads {
                return Ok(sampler.rng.i64(least..=most));
            }
            return Ok(sampler.int(
                (least, most),
                &generator.stock.thresholds,
                matches!(field.store, Store::Global(_)),
            ));
        };
        let is_within = |int: i64, cap: i64| {
            let facts = facts.clone().with(field.store, int.into());
            sizes
                .iter()
                .all(|(_, size)| generator.value(&facts, size).ok().and_then(|it| it.int()).is_none_or(|it| it <= cap))
        };
        let least = if least == i64::MIN { 1.min(most) } else { least };
        Ok(sampler.size(&generator.extents, *extent, (least, most), |cap| largest(cap, |int| is_within(int, cap))))
    }

    fn grid(&mut self, sizes: &[Expr], is_blank: bool, declared: Span, item: &mut Item) -> Result<()> {
        let program = self.generator.program;
        let sketch = self.sketch(sizes, program.written_shape(), is_blank, declared, item)?;
        self.facts.set_grid(&program.legend, &sketch);
        if program.board.is_none() {
            self.board = sketch.board.clone();
        }
        *item = Item::Grid(sketch);
        Ok(())
    }

    /// Takes the item's own, cut to its sizes, or else draws one.
    fn sketch(
        &mut self,
        sizes: &[Expr],
        shape: Shape,
        is_blank: bool,
        declared: Span,
        item: &mut Item,
    ) -> Result<Sketch> {
        let (generator, mut sides) = (self.generator, [1; 3]);
        let extents = &generator.extents;
        match &*item {
            Item::Grid(sketch) | Item::Rows(sketch) if sizes.is_empty() => sides = sketch.board.sides.map(u64::from),
            _ if sizes.is_empty() => {
                for axis in [1, 2] {
                    let range = extents.limited(Quantity::Side(axis), (1, i64::MAX));
                    sides[axis] = self.sampler(declared)?.size(extents, Extent::Side(axis), range, |cap| cap) as u64;
                }
                sides[2] = sides[if extents.is_square { 1 } else { 2 }];
            }
            _ => {
                for (side, size) in sides[3 - sizes.len()..].iter_mut().zip(sizes) {
                    *side = generator.size(&self.facts, size)? as u64;
                }
            }
        }
        let is_small = |board: &Board| board.frame() as u64 <= MAX_CELLS;
        let board =
            Board::new(shape, sides).filter(is_small).ok_or_else(|| misfit("the board is too large", declared))?;
        generator.spend(8 * board.frame() as u64)?;
        Ok(match std::mem::replace(item, Item::Open) {
            Item::Grid(sketch) | Item::Rows(sketch) if sketch.board == board => sketch,
            Item::Grid(sketch) | Item::Rows(sketch)
                if (0..3).all(|axis| board.sides[axis] <= sketch.board.sides[axis]) =>
            {
                sketch.cut(board, self.cut.sides)
            }
            _ if is_blank => Sketch::filled(board, None),
            _ => self.sampler(declared)?.grid(generator, board),
        })
    }
}

/// The largest int up to `most` that passes a test which small ones pass; or else 0.
pub(super) fn largest(most: i64, passes: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = if high == most { most } else { (low + high + 1) / 2 };
        if passes(middle) { low = middle } else { high = middle - 1 }
    }
    low
}
