//! The built-ins about cells, directions and edges.

use std::ops::Range;

use super::{Context, arithmetic::direction_overflow};
use crate::base::stop::Result;
use crate::data::board::{Bits, Board, Cell, Direction, Symbol};
use crate::data::value::{Layer, PlaceKind, Places, Value};

/// `around` makes a pass over the board for each of up to this many directions without looking at the limits.
const MAX_DIRECTIONS_UNMETERED: u64 = 1 << 10;

pub(super) fn side(context: &Context, axis: usize) -> Value {
    Value::Int(context.grid.board.sides[axis].into())
}

pub(super) fn corner(context: &Context, coordinate: fn(i64) -> i64) -> Value {
    let board = &context.grid.board;
    let position = board.sides.map(|side| coordinate(side.into()));
    board.is_inside(position).then(|| board.cell(position)).flatten().into()
}

pub(super) fn symbol(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let symbol = arguments[0].cell().and_then(|cell| context.grid.symbol(cell));
    Ok(match symbol {
        Some(Symbol::Char(character)) => Value::character(character),
        Some(Symbol::Number(digit @ 0..10)) => Value::character((b'0' + digit as u8).into()),
        other => other.map(|symbol| Value::text(symbol.to_string())).into(),
    })
}

/// A level, a row and a column; the level is 0 if it is left out.
fn coordinates(arguments: &[Value]) -> [i64; 3] {
    let mut parts = [0; 3];
    parts.iter_mut().rev().zip(arguments.iter().rev()).for_each(|(part, value)| *part = value.int().unwrap_or(0));
    parts
}

pub(super) fn cell(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    Ok(context.grid.board.cell(coordinates(arguments)).into())
}

pub(super) fn offset(_: &mut Context, arguments: &[Value]) -> Result<Value> {
    Direction::new(coordinates(arguments)).map(Value::from).ok_or_else(direction_overflow)
}

pub(super) fn edge(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let sides = arguments[0].cell().zip(arguments[1].direction());
    Ok(sides.and_then(|(cell, side)| context.grid.board.edge(cell, side)).into())
}

pub(super) fn orthogonal(context: &Context) -> Value {
    let board = &context.grid.board;
    let slanted = Direction::HEX.iter().filter(|_| board.shape.is_hex).map(|(_, direction)| *direction);
    Value::set(board.ways().chain(slanted).map(Value::from).collect())
}

/// A diagonal direction. On hexagons, two of the four lie along the columns.
pub(super) fn slanted(context: &Context, row: i32, col: i32) -> Value {
    Direction::flat(row, if context.grid.board.shape.is_hex && row == col { 0 } else { col }).into()
}

pub(super) fn left(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let turned = arguments[0].direction().and_then(|direction| context.grid.board.shape.left(direction));
    turned.map(Value::from).ok_or_else(direction_overflow)
}

pub(super) fn right(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let turned = arguments[0].direction().and_then(|direction| context.grid.board.shape.right(direction));
    turned.map(Value::from).ok_or_else(direction_overflow)
}

/// Along each axis, the least range that has all the cells.
pub(super) fn box_of(board: &Board, cells: impl Iterator<Item = Cell>) -> [Range<i64>; 3] {
    let ranges = cells.map(|cell| board.position(cell).map(|at| at..at + 1));
    let both = |a: [Range<i64>; 3], b: [Range<i64>; 3]| {
        [0, 1, 2].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end))
    };
    ranges.reduce(both).unwrap_or_default()
}

pub(super) fn bounds(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (board, cells) = (&context.grid.board, arguments[0].to_layer(PlaceKind::Cell));
    let [levels, rows, cols] = box_of(board, cells.cells());
    let starts = levels.flat_map(|level| rows.clone().filter_map(move |row| board.cell([level, row, cols.start])));
    let runs: Vec<Range<u32>> = starts.map(|start| start.0..start.0 + (cols.end - cols.start) as u32).collect();
    let area = runs.len() * cols.count();
    context.meter.spend(cells.len() + area / 32)?;
    if area < board.frame() / 256 {
        return Ok(Layer::of_cells(Places::Listed(runs.into_iter().flatten().collect())).into());
    }
    let mut bits = Bits::default();
    runs.into_iter().for_each(|run| bits.insert_range(run));
    Ok(Layer::of_cells(bits).into())
}

/// The directions within a level whose squared length is one of these.
pub(super) fn leaps(squared_lengths: &[i32]) -> Value {
    let nearby = (-2..=2).flat_map(|row| (-2..=2).map(move |col| Direction::flat(row, col)));
    Value::set(nearby.filter(|d| squared_lengths.contains(&(d.row * d.row + d.col * d.col))).map(Value::from).collect())
}

pub(super) fn around(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (grid, from) = (context.grid, arguments[0].to_layer(PlaceKind::Cell));
    let directions = || arguments[1].items().filter_map(|item| item.direction());
    if arguments[1].len() <= MAX_DIRECTIONS_UNMETERED
        && let Some(plane) = grid.stepped_plane(&from, directions())
    {
        context.meter.spend(arguments[1].bulk() * (1 + grid.board.frame() / 256))?;
        return Ok(Layer::of_cells(plane).into());
    }
    let mut reached = smallvec::SmallVec::new();
    if let Places::Listed(cells) = from.places()
        && let [cell] = cells[..]
    {
        context.meter.spend(arguments[1].bulk())?;
        directions()
            .filter_map(|direction| grid.neighbour(Cell(cell), direction))
            .for_each(|cell| reached.push(cell.0));
        return Ok(Layer::of_cells(Places::from_unsorted(reached)).into());
    }
    for stride in directions().map(|direction| grid.board.stride(direction)) {
        context.meter.spend(1 + from.len())?;
        from.cells().filter_map(|cell| grid.step(cell, &stride)).for_each(|cell| reached.push(cell.0));
    }
    Ok(Layer::of_cells(Places::from_unsorted(reached)).into())
}

/// A direction, or some of them, with their opposites and `stay`.
pub(crate) fn both_ways(steps: &Value) -> Vec<Direction> {
    let forwards = steps.direction().into_iter().chain(steps.items().filter_map(|item| item.direction()));
    let mut all: Vec<Direction> = forwards.flat_map(|step| [step, step.opposite()]).chain([Direction::STAY]).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Some cells, and those that are one of the given steps from them, forwards or backwards.
pub(super) fn widened(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    around(
        context,
        &[arguments[0].clone(), Value::list(both_ways(&arguments[1]).into_iter().map(Value::from).collect())],
    )
}

pub(super) fn ray(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let Some((start, direction)) = arguments[0].cell().zip(arguments[1].direction()) else { return Ok(Value::None) };
    let (grid, stride) = (context.grid, context.grid.board.stride(direction));
    let is_obstacle = |place: u32| matches!(arguments.get(2), Some(Value::Layer(layer)) if layer.contains(place));
    let cells = std::iter::successors(Some(start), |&cell| grid.step(cell, &stride)).skip(1);
    let open = cells.take_while(|&cell| cell != start && !is_obstacle(cell.0));
    super::collections::store(context, open.map(Value::from)).map(Value::list)
}

pub(super) fn boundary(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (board, cells) = (&context.grid.board, arguments[0].to_layer(PlaceKind::Cell));
    // A small region is not worth a pass over the board.
    if cells.len() < board.frame() / 64 {
        context.meter.spend(2 * cells.len())?;
        let sides = cells.cells().flat_map(|cell| board.ways().map(move |side| (cell, side)));
        let outward = sides.filter(|&(cell, side)| !cells.contains(board.step_or_fence(cell, &board.stride(side)).0));
        let edges = outward.filter_map(|(cell, side)| Some(board.edge(cell, side)?.0));
        return Ok(Layer::plain(PlaceKind::Edge, edges.collect()).into());
    }
    let edges = board.boundary(&cells.bits());
    context.meter.spend(context.grid.board.frame() / 16)?;
    Ok(Layer::plain(PlaceKind::Edge, edges.into()).into())
}

pub(super) fn manhattan(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let board = &context.grid.board;
    let between = match arguments {
        [from, to] => from.cell().zip(to.cell()).map(|(from, to)| board.direction(from, to)),
        _ => arguments[0].direction(),
    };
    Ok(between.map(|direction| board.shape.steps(direction)).into())
}

/// Directions along one line get exactly the same angle, since each is first divided by the gcd of its parts.
pub(super) fn angle(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let Some([_, row, col]) = arguments[0].direction().map(Direction::parts) else { return Ok(Value::None) };
    let divisor = super::fold::gcd(row, col) as i64;
    if divisor == 0 {
        return Ok(Value::None);
    }
    let [row, col] = [row, col].map(|part| (part / divisor) as f64);
    let (east, north) = match context.grid.board.shape.is_hex {
        true => (col + row / 2.0, -row * 0.75_f64.sqrt()),
        false => (col, -row),
    };
    Ok(Value::Real(east.atan2(north).to_degrees().rem_euclid(360.0)))
}

pub(super) fn sum_of_directions(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let mut total = Direction::STAY;
    for item in arguments[0].items() {
        context.meter.spend(1)?;
        let Some(direction) = item.direction() else { return Ok(Value::None) };
        total = total.plus(direction).ok_or_else(direction_overflow)?;
    }
    Ok(total.into())
}
