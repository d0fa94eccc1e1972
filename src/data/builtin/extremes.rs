//! The least or the greatest value of a layer in any rectangle, from a two-dimensional sparse table.
//!
//! A *level* has the extreme of the block of 2^i by 2^j cells from each cell. Four such blocks cover a rectangle. A level is
//! made when it is first wanted, so a window of one size takes only one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Context;
use super::running::{is_flat_and_finite, rectangle};
use crate::base::stop::Result;
use crate::data::value::{List, PlaceKind, Sequence, Value};

/// The most values that the levels of one table hold between them. Other rectangles are gone over cell by cell.
const MAX_ENTRIES: usize = 1 << 26;

/// No side of a board has more bits than this.
const BITS: u64 = 28;

/// As a list, it has the extreme of each block, by its level and then by the cell at its top left.
#[derive(Debug)]
struct SparseTable {
    /// Row by row.
    values: Vec<i32>,
    width: usize,
    is_max: bool,
    levels: Vec<OnceLock<Option<Vec<i32>>>>,
    entries: AtomicUsize,
}

impl SparseTable {
    fn level(&self, [down, across]: [u64; 2]) -> Option<Vec<i32>> {
        (self.entries.fetch_add(self.values.len(), Ordering::Relaxed) < MAX_ENTRIES).then_some(())?;
        let mut blocks = self.values.clone();
        // A block that runs over the end of its row gets a value of no meaning, and is never asked for.
        for shift in (0..down).map(|bit| self.width << bit).chain((0..across).map(|bit| 1 << bit)) {
            for index in 0..blocks.len().saturating_sub(shift) {
                let (own, other) = (blocks[index], blocks[index + shift]);
                blocks[index] = if self.is_max { own.max(other) } else { own.min(other) };
            }
        }
        Some(blocks)
    }
}

impl Sequence for SparseTable {
    fn len(&self) -> u64 {
        (BITS * BITS) << 32
    }

    fn get(&self, index: u64) -> Value {
        let level = index >> 32;
        let blocks = self.levels[level as usize].get_or_init(|| self.level([level / BITS, level % BITS]));
        blocks.as_ref().map(|blocks| i64::from(blocks[index as u32 as usize])).into()
    }
}

/// From a layer, and whether its greatest values are wanted. The result is the table with that choice.
pub(super) fn tables(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (board, layer) = (&context.grid.board, arguments[0].to_layer(PlaceKind::Cell));
    let Some(ints) = layer.dense_ints().filter(|_| is_flat_and_finite(board)) else { return Ok(Value::None) };
    context.meter.spend(board.frame())?;
    let values = board.rows(true).flatten().map(|cell| ints.values().get(cell).copied().unwrap_or(0)).collect();
    let (width, is_max) = (board.range(2).count(), arguments[1] == Value::Bool(true));
    let levels = (0..BITS * BITS).map(|_| OnceLock::new()).collect();
    let table = List::computed(SparseTable { values, width, is_max, levels, entries: AtomicUsize::new(0) });
    Ok(Value::tuple(vec![table.into(), is_max.into()]))
}

/// From two corners, and such a table of a layer that has all the cells between them.
pub(super) fn in_box(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let &[Value::Cell(a), Value::Cell(b), ref table] = arguments else { return Ok(Value::None) };
    let (Value::List(blocks), &Value::Bool(is_max)) = (table.part(0), table.part(1)) else { return Ok(Value::None) };
    let (board, sides) = (&context.grid.board, rectangle(&context.grid.board, a, b));
    let bits = sides.map(|[first, end]| (end - first).ilog2());
    let [rows, cols] = [0, 1].map(|axis| [sides[axis][0], sides[axis][1] - (1 << bits[axis])]);
    let (level, width) = (u64::from(bits[0]) * BITS + u64::from(bits[1]), board.range(2).count());
    let corners = rows.into_iter().flat_map(|row| cols.map(|col| (row * width + col) as u64));
    let extremes = corners.filter_map(|corner| blocks.get(level << 32 | corner).int());
    Ok(if is_max { extremes.max() } else { extremes.min() }.into())
}
