//! The tables that answer a fold over a ray, a rectangle or a whole layer in constant time, and the look-ups in them.
//!
//! Only `rewrite/tables/` calls these. Each gives `none` for whatever it does not cover, such as a board with levels or a
//! sum that could overflow, and the fold as it is written then gives the value.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::{Context, Fold};
use crate::base::stop::Result;
use crate::data::board::{Bits, Board, Cell, Direction};
use crate::data::value::{DenseInts, IntRecords, Layer, LayerValues, List, PlaceKind, Places, Sequence, Value};

/// What a table says about the ray from each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RayFold {
    /// The number of its cells that a layer has.
    Members,
    /// The number of steps to the first of those, or 0 if there is none.
    StepsToMember,
    /// The sum, the least or the greatest of a layer's values on it.
    Values(Fold),
}

impl RayFold {
    const ALL: [Self; 5] =
        [Self::Members, Self::StepsToMember, Self::Values(Fold::Sum), Self::Values(Fold::Min), Self::Values(Fold::Max)];

    /// The int that stands for it as an argument.
    pub fn code(self) -> Option<i64> {
        Self::ALL.iter().position(|&fold| fold == self).map(|index| index as i64)
    }
}

pub(super) fn is_flat_and_finite(board: &Board) -> bool {
    !board.shape.has_levels && !board.shape.is_endless
}

/// A table for each of the steps to a neighbour, which is made when it is first wanted.
#[derive(Debug)]
struct RayTables {
    board: Board,
    whole: Layer,
    /// The cells of the board that are no obstacles.
    open: Bits,
    fold: RayFold,
    layer: Layer,
    tables: [OnceLock<Option<Layer>>; 9],
}

impl Sequence for RayTables {
    fn len(&self) -> u64 {
        self.tables.len() as u64
    }

    fn get(&self, index: u64) -> Value {
        let direction = Direction::flat(index as i32 / 3 - 1, index as i32 % 3 - 1);
        self.tables[index as usize].get_or_init(|| self.table(direction)).clone().into()
    }
}

impl RayTables {
    fn table(&self, direction: Direction) -> Option<Layer> {
        let offset = self.board.near_offset(direction).filter(|&offset| offset != 0)? as isize;
        let members = self.layer.bits();
        let (totals, places) = match self.fold {
            RayFold::Members => (self.run(offset, 0, |next, rest| rest + i32::from(members.contains(next))), None),
            RayFold::StepsToMember => {
                let steps = |next: u32, rest: i32| if members.contains(next) { 1 } else { rest + i32::from(rest > 0) };
                (self.run(offset, 0, steps), None)
            }
            RayFold::Values(fold) => {
                let ints = self.layer.dense_ints().filter(|_| self.open.is_subset(&members))?;
                let ((least, most), value) = (ints.bounds(), |next: u32| ints.values()[next as usize]);
                let longest_ray = i64::from(self.board.sides[1].max(self.board.sides[2])) + 2;
                // The least and the greatest of an empty ray are `none`.
                let with_a_ray = || Some(self.board.cells_before(&self.open, direction).into());
                match fold {
                    Fold::Min => (self.run(offset, i32::MAX, |next, rest| rest.min(value(next))), with_a_ray()),
                    Fold::Max => (self.run(offset, i32::MIN, |next, rest| rest.max(value(next))), with_a_ray()),
                    _ if i64::from(most).max(-i64::from(least)) * longest_ray > i64::from(i32::MAX) => return None,
                    _ => (self.run(offset, 0, |next, rest| rest + value(next)), None),
                }
            }
        };
        let places = places.map_or_else(|| self.whole.places().clone(), |it| self.whole.places().intersection(&it));
        Some(Layer::new(PlaceKind::Cell, places, Some(LayerValues::Ints(DenseInts::new(totals)))))
    }

    /// Goes against the direction, so that the total of each cell follows from the next cell and its total.
    #[inline(always)]
    fn run(&self, offset: isize, empty: i32, add: impl Fn(u32, i32) -> i32) -> Vec<i32> {
        let mut totals = vec![empty; self.board.frame()];
        let distance = offset.unsigned_abs().min(totals.len());
        let (first, end) = if offset > 0 { (0, totals.len() - distance) } else { (distance, totals.len()) };
        let visit = |cell: usize| {
            let next = cell.wrapping_add_signed(offset);
            totals[cell] = if self.open.contains(next as u32) { add(next as u32, totals[next]) } else { empty };
        };
        if offset > 0 {
            (first..end).rev().for_each(visit)
        } else {
            (first..end).for_each(visit)
        }
        totals
    }
}

/// From the obstacles, a layer and the [code](RayFold::code) of a fold.
pub(super) fn ray_tables(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (board, whole) = (&context.grid.board, context.grid.whole());
    let fold = arguments[2].int().and_then(|code| RayFold::ALL.get(code as usize));
    let Some(&fold) = fold.filter(|_| is_flat_and_finite(board)) else {
        return Ok(Value::None);
    };
    context.meter.spend(board.frame() / 4)?;
    let [obstacles, layer] = [0, 1].map(|index| arguments[index].to_layer(PlaceKind::Cell));
    let open = whole.bits().combine(&obstacles.bits(), |cell, obstacle| cell & !obstacle);
    Ok(List::computed(RayTables { board: board.clone(), whole, open, fold, layer, tables: Default::default() }).into())
}

/// From such tables and a direction: the layer that has the fold of each cell's ray.
pub(super) fn ray_table(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    Ok(match arguments {
        [Value::List(tables), Value::Direction(Direction { level: 0, row: row @ -1..=1, col: col @ -1..=1 })] => {
            tables.get((3 * (row + 1) + col + 1) as u64)
        }
        _ => Value::None,
    })
}

/// From some starts, a direction or several, and perhaps obstacles: the cells of all their rays. A ray that comes to a cell
/// of an earlier one in its direction has nothing more to add.
pub(super) fn union_of_rays(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (grid, starts) = (context.grid, arguments[0].to_layer(PlaceKind::Cell));
    let obstacles = arguments.get(2).map(|it| it.to_layer(PlaceKind::Cell));
    let directions: Option<Vec<Direction>> = match &arguments[1] {
        &Value::Direction(only) => Some(vec![only]),
        several => several.items().map(|it| it.direction()).collect(),
    };
    let Some(directions) = directions.filter(|all| !grid.board.shape.wraps && !all.contains(&Direction::STAY)) else {
        return Ok(Value::None);
    };
    let mut union = Bits::default();
    for stride in directions.into_iter().map(|direction| grid.board.stride(direction)) {
        let mut covered = Bits::default();
        for mut cell in starts.cells() {
            while let Some(next) = grid.step(cell, &stride)
                && !obstacles.as_ref().is_some_and(|it| it.contains(next.0))
                && covered.insert(next.0)
            {
                cell = next;
            }
        }
        context.meter.spend(starts.len() + covered.count())?;
        union.add_all(&covered);
    }
    Ok(Layer::of_cells(union).into())
}

/// The summed-area table of an int for each cell: the total of the cells above and to the left of each corner.
fn summed_area(context: &mut Context, int_at: impl Fn(u32) -> i64) -> Result<Value> {
    let board = &context.grid.board;
    if !is_flat_and_finite(board) {
        return Ok(Value::None);
    }
    context.meter.spend(board.frame() / 4)?;
    let width = board.range(2).count() + 1;
    let mut ints = Vec::with_capacity(width * (board.range(1).count() + 1));
    ints.resize(width, 0);
    for row in board.rows(true) {
        let mut in_row = 0;
        ints.push(0);
        for cell in row {
            in_row += int_at(cell as u32);
            ints.push(ints[ints.len() - width] + in_row);
        }
    }
    Ok(List::computed(IntRecords { width, ints }).into())
}

/// The summed-area table of the number of a layer's members.
pub(super) fn member_table(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let layer = arguments[0].to_layer(PlaceKind::Cell);
    let members = layer.bits();
    summed_area(context, |cell| members.contains(cell).into())
}

/// The summed-area table of a layer's values. These have 32 bits, so no sum of them overflows in any order.
pub(super) fn value_table(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let layer = arguments[0].to_layer(PlaceKind::Cell);
    let (members, Some(ints)) = (layer.bits(), layer.dense_ints()) else { return Ok(Value::None) };
    summed_area(context, |cell| if members.contains(cell) { ints.values()[cell as usize].into() } else { 0 })
}

/// The rectangle that has two cells for its corners: its first row and column, and those just after it, counted from 0.
#[inline]
pub(super) fn rectangle(board: &Board, a: Cell, b: Cell) -> [[usize; 2]; 2] {
    let (a, b) = (board.position(a), board.position(b));
    let along = |axis: usize| {
        [a[axis].min(b[axis]), a[axis].max(b[axis]) + 1].map(|at| (at - board.range(axis).start) as usize)
    };
    [along(1), along(2)]
}

/// The total of a summed-area table in the rectangle between two cells. The table may come first or last, since the
/// arguments are worked out in the order in which the fold was written.
pub(super) fn total_in_box(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (&[Value::List(ref table), Value::Cell(a), Value::Cell(b)]
    | &[Value::Cell(a), Value::Cell(b), Value::List(ref table)]) = arguments
    else {
        return Ok(Value::None);
    };
    Ok(table.int_records().map(|table| total_in(table, rectangle(&context.grid.board, a, b))).into())
}

#[inline]
fn total_in(IntRecords { width, ints }: &IntRecords, [[top, bottom], [left, right]]: [[usize; 2]; 2]) -> i64 {
    let in_rows_above = |row: usize| ints[row * width + right] - ints[row * width + left];
    in_rows_above(bottom) - in_rows_above(top)
}

/// From a cell and the summed-area table of some obstacles: the opposite corners of its rectangles that hold no obstacle.
/// They form a staircase, which can only get narrower with each row further from the cell.
pub(super) fn clear_corners(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (&[Value::Cell(corner), Value::List(ref table)], board) = (arguments, &context.grid.board) else {
        return Ok(Value::None);
    };
    let (Some(table), Some(down)) = (table.int_records(), board.offset_of(Direction::SOUTH)) else {
        return Ok(Value::None);
    };
    let ([[row, _], [col, _]], [rows, cols]) =
        (rectangle(board, corner, corner), [1, 2].map(|it| board.range(it).count()));
    let is_clear = |other: usize, cols: [usize; 2]| total_in(table, [[row.min(other), row.max(other) + 1], cols]) == 0;
    let mut widest = [col, col + 1];
    while widest[0] > 0 && is_clear(row, [widest[0] - 1, col + 1]) {
        widest[0] -= 1;
    }
    while widest[1] < cols && is_clear(row, [col, widest[1] + 1]) {
        widest[1] += 1;
    }
    let (mut corners, mut work) = (SmallVec::new(), widest[1] - widest[0]);
    for others in [&mut (0..row).rev() as &mut dyn Iterator<Item = usize>, &mut (row..rows)] {
        let [mut left, mut right] = widest;
        for other in others.take_while(|&other| is_clear(other, [col, col + 1])) {
            while !is_clear(other, [left, col + 1]) {
                left += 1;
            }
            while !is_clear(other, [col, right]) {
                right -= 1;
            }
            let first_of_row = i64::from(corner.0) + (other as i64 - row as i64) * down - col as i64;
            corners.extend((left..right).map(|at| (first_of_row + at as i64) as u32));
            work += right - left;
        }
    }
    context.meter.spend(work / 4)?;
    Ok(Layer::of_cells(Places::from_unsorted(corners)).into())
}

pub(super) fn area_of_box(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let board = &context.grid.board;
    let (&[Value::Cell(a), Value::Cell(b)], true) = (arguments, is_flat_and_finite(board)) else {
        return Ok(Value::None);
    };
    let [[top, bottom], [left, right]] = rectangle(board, a, b);
    Ok(Value::Int(((bottom - top) * (right - left)) as i64))
}

/// The Manhattan distance from each cell to the nearest member of a layer. Any shortest way can be made of steps right and
/// down followed by steps left and up, or has a corner in a cell from which it is, so one pass each way finds it.
pub(super) fn distance_transform(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    const FAR: i32 = i32::MAX / 2;
    let (board, members) = (&context.grid.board, arguments[0].to_layer(PlaceKind::Cell));
    let Some(down) = board.near_offset(Direction::SOUTH) else { return Ok(Value::None) };
    if !is_flat_and_finite(board) || board.shape.is_hex || members.is_empty() {
        return Ok(Value::None);
    }
    context.meter.spend(board.frame() / 2)?;
    let (mut distances, rows, down) = (vec![FAR; board.frame()], Vec::from_iter(board.rows(true)), down as usize);
    members.places().for_each(|cell| distances[cell as usize] = 0);
    for cell in rows.iter().cloned().flatten() {
        distances[cell] = distances[cell].min(1 + distances[cell - 1].min(distances[cell - down]));
    }
    for cell in rows.iter().cloned().flatten().rev() {
        distances[cell] = distances[cell].min(1 + distances[cell + 1].min(distances[cell + down]));
    }
    distances.iter_mut().for_each(|distance| *distance = if *distance == FAR { 0 } else { *distance });
    let values = LayerValues::Ints(DenseInts::new(distances));
    Ok(Layer::new(PlaceKind::Cell, context.grid.whole_places().clone(), Some(values)).into())
}
