//! How large things are: which fields size what, and the limits that promises put on them.

use super::repair::Order;
use super::{Cases, Generator, Outline, Sides};
use crate::base::random::Rng;
use crate::base::stop::Result;
use crate::compile::program::{Expr, ExprKind, Field, FieldKind, Reading, Store};
use crate::data::builtin::{Arithmetic, Comparison, Id, Operator};

/// For `--size max`, where the problem states no limit.
const WITHOUT_LIMIT: i64 = 100;
/// The same for a full board that nobody has asked for, which a right program should still manage.
const FULL_WITHOUT_LIMIT: i64 = 40;
const CASES_WITHOUT_LIMIT: i64 = 10;
/// Short of `--size max`.
const MAX_CASES: i64 = 6;
const MAX_LEVELS: i64 = 3;
/// After these, `--size max` tries a smaller board.
pub(super) const ATTEMPTS_AT_THE_LIMITS: usize = 10;
/// After these, it halves the lists with every second attempt.
const ATTEMPTS_WITH_FULL_LISTS: usize = 4;

/// How large a generated input is.
///
/// ```
/// # use gridwright::{Limits, Size};
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let input = maze.generate(1, Size::AtMost(3), &Limits::new()).unwrap();
/// assert!(input.lines().count() <= 3);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Size {
    /// Small, unless the promises need more.
    Modest,
    /// No side of the board and no count is larger, as far as the problem's limits allow.
    AtMost(u32),
    /// At the problem's limits.
    Max,
}

/// What an int is the size of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// Of the board: 0 for levels, 1 for rows and 2 for columns.
    Side(usize),
    Records,
    Cases,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Field(Store),
    /// Of a list.
    Length(Store),
    Side(usize),
}

#[derive(Default)]
pub(super) struct Extents {
    /// Each size in the `input` block.
    sizes: Vec<(Extent, Expr)>,
    /// From promises such as `rows in 2..50`.
    limits: Vec<(Quantity, i64, i64)>,
    /// From a promise such as `rows * cols <= 100000`.
    pub most_cells: Option<i64>,
    /// Whether `rows == cols` is promised.
    pub is_square: bool,
    /// Whether the grid's text alone gives its size.
    pub is_unsized: bool,
    has_cases: bool,
    /// Whether some side or some list has no limit.
    pub has_open_size: bool,
}

impl Extents {
    pub fn of(generator: &Generator) -> Result<Self> {
        let format = &generator.program.format;
        let mut extents = Self { has_cases: format.cases.is_some(), ..Self::default() };
        for reading in format.readings() {
            match reading {
                Reading::Grid { sizes, .. } => {
                    extents.is_unsized |= sizes.is_empty();
                    extents.sizes.extend((3 - sizes.len()..).map(Extent::Side).zip(sizes.iter().cloned()))
                }
                Reading::Field(Field { kind: FieldKind::Grid(sizes), .. }) => {
                    extents.sizes.extend((3 - sizes.len()..).map(Extent::Side).zip(sizes.iter().cloned()))
                }
                Reading::Field(Field { kind: FieldKind::List(Some(count), ..), .. }) => {
                    extents.sizes.push((Extent::Records, count.clone()))
                }
                _ => {}
            }
        }
        extents.sizes.extend(format.cases.iter().filter_map(|(count, ..)| Some((Extent::Cases, count.clone()?))));
        for promise in &generator.promises {
            let range = generator.fixed_range(promise, &|it| extents.quantity(it).is_some())?;
            let limit = range.and_then(|(it, least, most)| Some((extents.quantity(it)?, least, most)));
            let sides = promise.operands_of(Operator::Compare(Comparison::Equal));
            extents.is_square |= sides.is_some_and(|it| {
                [Id::Rows, Id::Cols].iter().all(|&name| it.iter().any(|side| side.arguments_of(name).is_some()))
            });
            extents.limits.extend(limit);
            let area = generator.fixed_range(promise, &|it| extents.is_area(it))?;
            extents.most_cells =
                area.map(|(_, _, most)| most).filter(|most| (1..i64::MAX).contains(most)).or(extents.most_cells);
        }
        extents.has_open_size = format.readings().into_iter().any(|reading| extents.is_open(generator, reading));
        Ok(extents)
    }

    fn is_open(&self, generator: &Generator, reading: &Reading) -> bool {
        let is_open = |quantity: Quantity| self.limited(quantity, (0, i64::MAX)).1 == i64::MAX;
        match reading {
            Reading::Grid { sizes, .. } | Reading::Field(Field { kind: FieldKind::Grid(sizes), .. }) => {
                sizes.is_empty() && (is_open(Quantity::Side(1)) || is_open(Quantity::Side(2)))
            }
            Reading::Field(Field { kind: FieldKind::List(None, ..), store, .. }) => is_open(Quantity::Length(*store)),
            Reading::Field(Field { kind: FieldKind::Int(None), store, .. }) => {
                is_open(Quantity::Field(*store))
                    && self.sized_by(generator, *store).iter().any(|it| it.0 != Extent::Cases)
            }
            _ => false,
        }
    }

    fn is_area(&self, expr: &Expr) -> bool {
        let is_side = |factor: &Expr| match self.quantity(factor) {
            Some(Quantity::Field(Store::Global(id))) => self
                .sizes
                .iter()
                .any(|(extent, size)| matches!(extent, Extent::Side(_)) && size.named_global() == Some(id)),
            quantity => matches!(quantity, Some(Quantity::Side(_))),
        };
        expr.operands_of(Operator::Arithmetic(Arithmetic::Multiply)).is_some_and(|factors| factors.iter().all(is_side))
    }

    /// A side that is just a field counts as that field.
    fn quantity(&self, expr: &Expr) -> Option<Quantity> {
        if let ExprKind::Global(id) = expr.kind {
            return Some(Quantity::Field(Store::Global(id)));
        }
        if let Some([list]) = expr.arguments_of(Id::Count) {
            return list.named_global().map(|id| Quantity::Length(Store::Global(id)));
        }
        let axis = [Id::Levels, Id::Rows, Id::Cols].iter().position(|&name| expr.arguments_of(name).is_some())?;
        let size = self.sizes.iter().find(|(extent, _)| *extent == Extent::Side(axis));
        size.map_or(Some(Quantity::Side(axis)), |(_, size)| {
            size.named_global().map(|id| Quantity::Field(Store::Global(id)))
        })
    }

    /// Narrows a range to what is promised.
    pub fn limited(&self, quantity: Quantity, range: (i64, i64)) -> (i64, i64) {
        let limits = self.limits.iter().filter(|(it, ..)| {
            *it == quantity || self.is_square && matches!((it, quantity), (Quantity::Side(1..), Quantity::Side(1..)))
        });
        limits.fold(range, |(least, most), limit| (least.max(limit.1), most.min(limit.2)))
    }

    /// The sizes that a field is a part of.
    pub fn sized_by<'e>(&'e self, generator: &Generator, store: Store) -> Vec<&'e (Extent, Expr)> {
        let reads_it = |(_, size): &&(Extent, Expr)| match store {
            Store::Global(id) => generator.program.reads(size).global(id),
            Store::Local(local) => size.uses(local),
        };
        self.sizes.iter().filter(reads_it).collect()
    }

    /// How many cases to write, where the input does not say.
    pub fn open_cases(&self, rng: &mut Rng, order: Order) -> i64 {
        if self.has_cases {
            Scale::new(rng, order.size, order.outline, 0).draw(rng, Extent::Cases, (1, i64::MAX), |it| it)
        } else {
            1
        }
    }
}

/// The size and the proportions of one attempt at a case.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// `None` to go to the limits.
    pub cap: Option<i64>,
    outline: Outline,
    /// Whether the sides at the limits are as long as they may be.
    is_at_limits: bool,
    /// How often the lists at the limits are halved.
    halvings: usize,
    /// The side that has been drawn first, which limits the other where the area has a limit.
    first_side: Option<i64>,
    /// Whether something that was to be at its limit has been drawn smaller.
    pub is_short: bool,
}

impl Scale {
    /// Later attempts differ more from what was asked, in case that is why the first failed.
    pub fn new(rng: &mut Rng, size: Size, mut outline: Outline, attempt: usize) -> Self {
        const MODEST: i64 = 8;
        const MAX_GROWTH: i64 = 32;
        const ATTEMPTS_IN_OUTLINE: usize = 3;
        if outline.sides != Sides::Full && attempt >= ATTEMPTS_IN_OUTLINE && size != Size::Max {
            outline.sides = Sides::Any;
        }
        if outline.sides == Sides::Any && size != Size::Max {
            outline.sides = match rng.usize(..24) {
                axis @ (1 | 2) => Sides::Thin(axis),
                3..10 => Sides::Full,
                _ => Sides::Any,
            };
        }
        let cap = match size {
            Size::Modest => Some(MODEST + MAX_GROWTH.min(attempt as i64 / 2)),
            Size::AtMost(cap) => Some(cap.into()),
            Size::Max => None,
        };
        let halvings = (attempt + 2).saturating_sub(ATTEMPTS_WITH_FULL_LISTS) / 2;
        Self {
            cap,
            outline,
            is_at_limits: attempt < ATTEMPTS_AT_THE_LIMITS,
            halvings,
            first_side: None,
            is_short: false,
        }
    }

    /// Draws a side of a board that may have only so many cells. Unless it is to be thin, such a board is square.
    pub fn draw_side(&mut self, rng: &mut Rng, axis: usize, (least, most): (i64, i64), most_cells: i64) -> i64 {
        let room = match (self.first_side, self.outline.sides) {
            (Some(other), _) => most_cells / other.max(1),
            (None, Sides::Thin(_)) => most_cells / least.max(1),
            (None, _) => most_cells.isqrt(),
        };
        let side = self.draw(rng, Extent::Side(axis), (least, most.min(room).max(least)), |cap| cap);
        self.first_side = Some(side);
        side
    }

    /// `largest_within` gives the largest value that makes no size larger than its argument.
    pub fn draw(
        &mut self,
        rng: &mut Rng,
        extent: Extent,
        (least, most): (i64, i64),
        largest_within: impl FnOnce(i64) -> i64,
    ) -> i64 {
        let Outline { cases, sides, has_long_lists } = self.outline;
        let cap = match extent {
            // No cases at all test nothing.
            Extent::Cases if let Cases::Exactly(count) = cases => return least.max(count).min(most),
            Extent::Cases if cases == Cases::Most => None,
            Extent::Side(axis) if sides == Sides::Thin(axis) => return least,
            Extent::Cases => self.cap.map(|cap| cap.min(MAX_CASES)),
            Extent::Side(0) => self.cap.map(|cap| cap.min(MAX_LEVELS)),
            Extent::Records if has_long_lists => self.cap.map(|cap| cap.saturating_mul(cap)),
            _ => self.cap,
        };
        let Some(cap) = cap else { return least.max(self.at_limit(rng, extent, most)) };
        let most = most.min(largest_within(cap)).max(least);
        match (extent, sides) {
            (Extent::Cases, _) => rng.i64(least.max(1).min(most)..=most),
            (Extent::Side(axis), Sides::Narrow(narrow)) if axis == narrow => rng.i64(2..=4).clamp(least, most),
            (Extent::Side(_), Sides::Full) => most,
            (Extent::Records, Sides::Full) if has_long_lists && self.is_at_limits => most,
            _ => rng.i64(least..=most).max(rng.i64(least..=most)),
        }
    }

    fn at_limit(&mut self, rng: &mut Rng, extent: Extent, most: i64) -> i64 {
        let most = match extent {
            _ if most < i64::MAX => most,
            Extent::Cases => CASES_WITHOUT_LIMIT,
            Extent::Side(_) if self.outline.sides == Sides::Full => FULL_WITHOUT_LIMIT,
            _ => WITHOUT_LIMIT,
        };
        let size = match extent {
            Extent::Records if self.is_at_limits => most >> self.halvings,
            _ if self.is_at_limits => most,
            _ => {
                // Something else must limit the sizes together, so each is tried at any order of magnitude.
                let top = most >> (rng.u32(..=most.max(1).ilog2()) * rng.u32(..2));
                rng.i64(top / 2..=top)
            }
        };
        self.is_short |= size < most;
        size
    }
}
