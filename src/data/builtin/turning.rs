//! Turns and mirrors shapes, which are collections of directions, and cells and layers within rectangles.

use std::ops::Range;

use super::Context;
use super::arithmetic::direction_overflow;
use super::geometry::box_of;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::board::{Board, Cell, Direction, Shape};
use crate::data::value::{Layer, PlaceKind, Places, Value};

/// The second argument of each function here is one of these, as an int.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    Left,
    Right,
    /// Swaps east and west.
    Mirror,
    /// Swaps north and south.
    Flip,
}

impl Turn {
    fn of(argument: &Value) -> Self {
        [Self::Left, Self::Right, Self::Mirror, Self::Flip][argument.int().unwrap_or_default() as usize]
    }

    /// Any value but a direction stays as it is.
    fn of_value(self, value: Value, shape: Shape) -> Result<Value> {
        let Value::Direction(direction) = value else { return Ok(value) };
        let turned = match self {
            Self::Left => shape.left(direction),
            Self::Right => shape.right(direction),
            Self::Mirror => Some(Direction { col: -direction.col, ..direction }),
            Self::Flip => Some(Direction { row: -direction.row, ..direction }),
        };
        turned.map(Value::from).ok_or_else(direction_overflow)
    }
}

pub(super) fn shape(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let (turn, shape) = (Turn::of(&arguments[1]), context.grid.board.shape);
    if !arguments[0].is_collection() {
        return turn.of_value(arguments[0].clone(), shape);
    }
    context.meter.spend(arguments[0].bulk())?;
    let turned = arguments[0].items().map(|item| turn.of_value(item, shape)).collect::<Result<_>>()?;
    Ok(if let Value::List(_) = arguments[0] { Value::list(turned) } else { Value::set(turned) })
}

/// Turns a cell, a list of cells or a layer. The third argument is a list of blocks, each a layer that stands for the
/// rectangle around it. Without it, the grid is the only block. What lies in no block stays where it is.
pub(super) fn places(context: &mut Context, arguments: &[Value]) -> Result<Value> {
    let board = &context.grid.board;
    let turning = Turning::new(context, Turn::of(&arguments[1]), arguments.get(2))?;
    let turned = |value: Value| value.cell().map(|cell| turning.destination(board, cell).unwrap_or(cell)).into();
    let layer = match &arguments[0] {
        Value::Cell(_) => return Ok(turned(arguments[0].clone())),
        Value::List(_) => return Ok(Value::list(arguments[0].items().map(turned).collect())),
        layer => layer.to_layer(PlaceKind::Cell),
    };
    context.meter.spend(2 * layer.len())?;
    if layer.values().is_none() {
        let cells = layer.cells().map(|cell| turning.destination(board, cell).unwrap_or(cell).0);
        return Ok(Layer::of_cells(Places::from_unsorted(cells.collect())).into());
    }
    let entry = |(place, value)| match turning.destination(board, Cell(place)) {
        Some(cell) => Ok((cell.0, turning.turn.of_value(value, board.shape)?)),
        None => Ok((place, value)),
    };
    Ok(Layer::valued(PlaceKind::Cell, layer.entries().map(entry).collect::<Result<_>>()?).into())
}

struct Turning {
    turn: Turn,
    blocks: Vec<[Range<i64>; 3]>,
    /// For each cell, the number of its block, counted from 1. It is empty if there is at most one block.
    numbers: Vec<u32>,
}

impl Turning {
    fn new(context: &mut Context, turn: Turn, blocks: Option<&Value>) -> Result<Self> {
        let board = &context.grid.board;
        let mut turning = Self { turn, blocks: Vec::new(), numbers: Vec::new() };
        for block in blocks.into_iter().flat_map(Value::items) {
            let cells = block.to_layer(PlaceKind::Cell);
            context.meter.spend(1 + cells.len())?;
            turning.blocks.push(box_of(board, cells.cells()));
        }
        if blocks.is_none() {
            turning.blocks.push(board.sides.map(|side| 0..side.into()));
        }
        let sides = |[_, rows, cols]: &[Range<i64>; 3]| (rows.end - rows.start, cols.end - cols.start);
        let oblong = turning.blocks.iter().map(sides).find(|(height, width)| height != width);
        if let (Turn::Left | Turn::Right, Some((height, width))) = (turn, oblong) {
            let message = format!("a quarter turn needs a square, and this is {height} by {width}");
            let hint = "turn the whole board with `with board = right(draw())`; a half turn is `flip(mirror(layer))`";
            return Err(Diagnostic::new(Code::OffBoard, message).hint(hint).into());
        }
        if turning.blocks.len() > 1 {
            context.meter.spend(board.frame())?;
            turning.number_cells(board)?;
        }
        Ok(turning)
    }

    fn number_cells(&mut self, board: &Board) -> Result<()> {
        self.numbers = vec![0; board.frame()];
        for (number, [levels, rows, cols]) in (1..).zip(&self.blocks) {
            let lines = levels.clone().flat_map(|level| rows.clone().map(move |row| (level, row)));
            let positions = lines.flat_map(|(level, row)| cols.clone().map(move |col| [level, row, col]));
            for cell in positions.filter_map(|position| board.cell(position)) {
                if std::mem::replace(&mut self.numbers[cell.index()], number) != 0 {
                    let message = format!("two of these blocks have {}", Value::from(cell).describe(board));
                    let hint = "turn blocks that overlap one after another, with `fold`";
                    return Err(Diagnostic::new(Code::OutOfRange, message).hint(hint).into());
                }
            }
        }
        Ok(())
    }

    /// `None` for a cell in no block.
    fn destination(&self, board: &Board, cell: Cell) -> Option<Cell> {
        let index = self.numbers.get(cell.index()).map_or(Some(0), |number| number.checked_sub(1))?;
        let position @ [level, row, col] = board.position(cell);
        let has_it = |block: &&[Range<i64>; 3]| (0..3).all(|axis| block[axis].contains(&position[axis]));
        let [_, rows, cols] = self.blocks.get(index as usize).filter(has_it)?;
        let (down, across) = (row - rows.start, col - cols.start);
        board.cell(match self.turn {
            Turn::Left => [level, rows.end - 1 - across, cols.start + down],
            Turn::Right => [level, rows.start + across, cols.end - 1 - down],
            Turn::Mirror => [level, row, cols.end - 1 - across],
            Turn::Flip => [level, rows.end - 1 - down, col],
        })
    }
}
