//! Cells and layers in lanes. Members that are cells in reading order are a window of the board, and a step only moves that
//! window. Memberships and values are then read a word or a vector at a time.

use std::hint::select_unpredictable;

use super::block::{Block, Outcome};
use super::column::{Column, Form, Tag, fits};
use super::kernels::{self, Divisor, Ints, Lane};
use super::mask::Mask;
use crate::data::board::{Board, Cell, Direction, Symbol, SymbolIds};
use crate::data::value::{Places, Value};
use crate::runtime::eval::compiled::code::{Op, Reg};
use crate::runtime::eval::compiled::meaning::code_of_symbol;

/// The lanes of a window whose places are among these. Only the `wanted` lanes need be right.
pub fn window_of(places: &Places, first: i64, wanted: Mask, width: usize) -> Mask {
    let mut mask = Mask::EMPTY;
    if places.copy_window(first, &mut mask.0[..width / 64]) {
        return mask;
    }
    wanted.filter(|lane| places.contains((first + lane as i64) as u32))
}

/// The lanes whose cells or edges are among some places. `None` unless the column has cells or edges.
fn members_of<T: Lane>(column: &Column<T>, places: &Places, active: Mask, width: usize) -> Option<Mask> {
    let present = active - column.nones;
    match column.form {
        Form::Run(Tag::Cell | Tag::Edge, first) => Some(window_of(places, first, present, width) & present),
        Form::Lanes(Tag::Cell | Tag::Edge) => {
            Some(present.filter(|lane| places.contains(column.lanes[lane].into() as u32)))
        }
        _ => None,
    }
}

/// The lanes of a window of cells from which a step stays on the board without wrapping.
fn stay_on_board(board: &Board, first: i64, direction: Direction, width: usize) -> Mask {
    let (mut mask, [levels, rows, cols]) = (Mask::EMPTY, direction.parts());
    let mut lane = (-first).max(0);
    while lane < width as i64 && first + lane < board.frame() as i64 {
        let [level, row, col] = board.position(Cell((first + lane) as u32));
        if board.range(0).contains(&(level + levels)) && board.range(1).contains(&(row + rows)) {
            let (targets, own) = (board.range(2), board.range(2));
            let lane_of = |at: i64| (lane + at - col).clamp(lane, width as i64) as usize;
            let (start, end) =
                (lane_of((targets.start - cols).max(own.start)), lane_of((targets.end - cols).min(own.end)));
            mask.insert_range(start..end.max(start));
        }
        lane += board.range(2).end + 1 - col;
    }
    mask
}

/// The number of cell indexes in a row, with the fence on both sides.
pub fn row_length(board: &Board) -> i64 {
    board.range(2).end - board.range(2).start + 2
}

/// The lanes to which a kernel has given the first cell of the fence, because they are off the board.
fn fence_lanes<T: Lane>(cells: &[T]) -> Mask {
    kernels::compare(Ints::Each(cells), Ints::Same(T::default()), |cell, fence| cell == fence)
}

impl<T: Lane> Block<'_, '_, '_, T> {
    /// Each of these kernels returns false, or `None`, if the operands do not suit it.
    pub fn step_cells(&mut self, op: &Op) -> bool {
        let (grid, width) = (self.run.evaluator.context.grid, self.width);
        let (result, cells, direction) = self.file.split(op.a, op.b);
        let Some(direction) = direction.same().and_then(Value::direction) else {
            let step = |lane| {
                cells
                    .get(lane)
                    .cell()
                    .zip(direction.get(lane).direction())
                    .and_then(|(cell, by)| grid.neighbour(cell, by))
            };
            self.effort.1 += self.active.count() / 4;
            return result.gather(&self.active, width, |lane| step(lane).into());
        };
        self.step_cells_by(op.a, direction)
    }

    fn step_cells_by(&mut self, cells: Reg, direction: Direction) -> bool {
        let (grid, width) = (self.run.evaluator.context.grid, self.width);
        let (board, (result, cells, _)) = (&grid.board, self.file.split(cells, cells));
        let present = self.active - cells.nones;
        let mut strays = present;
        match (&cells.form, board.offset_of(direction)) {
            (&Form::Run(Tag::Cell, first), Some(offset)) => {
                let arriving = match direction.reach() <= 1 && direction.level == 0 {
                    true => window_of(grid.whole_places(), first + offset, present, width),
                    false => stay_on_board(board, first, direction, width),
                };
                strays = present - arriving;
                result.set_run(Tag::Cell, first + offset, cells.nones | strays, width);
                // A step off the window wraps around, or must be made known to an endless board.
                if strays.is_empty() || !(board.shape.wraps || board.shape.is_endless) {
                    return true;
                }
                result.fill(width);
            }
            (Form::Run(Tag::Cell, _) | Form::Lanes(Tag::Cell), _) => {}
            _ => return false,
        }
        let (mut nones, anywhere) = (cells.nones, (0, board.frame() as i64));
        let out = result.set_lanes(Tag::Cell, anywhere, nones, width);
        let cell_at = |lane: usize| match cells.form {
            Form::Run(_, first) => Cell((first + lane as i64) as u32),
            _ => Cell(cells.lanes[lane].into() as u32),
        };
        strays.for_each(|lane| match grid.neighbour(cell_at(lane), direction) {
            Some(cell) => out[lane] = T::cut(cell.0.into()),
            None => nones.insert(lane),
        });
        result.nones = nones;
        true
    }

    pub fn memberships(&mut self, op: &Op) -> Option<Mask> {
        self.file.column(op.a).same().is_none().then_some(())?;
        match self.file.column(op.b).same()?.unclipped() {
            Value::Layer(layer) => members_of(self.file.column(op.a), layer.places(), self.active, self.width),
            Value::List(list) => {
                let (first, last) = list.bounds()?;
                self.file.column_mut(op.a).fill(self.width);
                let ints = self.file.column(op.a).numbers().filter(|it| it.tag == Tag::Int && fits::<T>(it.bounds))?;
                (fits::<T>((first, first)) && fits::<T>((last, last))).then_some(())?;
                let [first, last] = [first, last].map(|end| Ints::Same(T::cut(end)));
                let is_less = |a, b| kernels::compare(a, b, |a: T, b: T| a < b);
                Some(self.active - is_less(ints.ints, first) - is_less(last, ints.ints) - *ints.nones)
            }
            set @ (Value::Set(_) | Value::SmallSet(_)) => {
                Some(self.active.filter(|lane| set.has_member(&self.file.column(op.a).get(lane))))
            }
            _ => None,
        }
    }

    pub fn values_at(&mut self, op: &Op) -> Outcome<bool> {
        let (active, width, (result, places, layer)) = (self.active, self.width, self.file.split(op.a, op.b));
        let Some(Value::Layer(layer)) = layer.same().map(Value::unclipped) else { return Ok(false) };
        let Some(members) = members_of(places, layer.places(), active, width) else { return Ok(false) };
        let Some(dense) = layer.dense_ints() else {
            let value_at = |lane| places.get(lane).place().map(|(_, place)| layer.get(place)).into();
            let all_fit = result.gather(&active, width, value_at);
            return self.require_width(all_fit).map(|_| true);
        };
        let ((least, most), values) = (dense.bounds(), dense.values());
        let out = result.set_lanes(Tag::Int, (least.into(), most.into()), active - members, width);
        if let Form::Run(_, first) = places.form {
            let skipped = (-first).clamp(0, width as i64) as usize;
            kernels::map(&mut out[skipped..], values.get(first.max(0) as usize..).unwrap_or_default(), T::from);
        } else {
            members.for_each(|lane| out[lane] = values[places.lanes[lane].into() as usize].into());
        }
        Ok(true)
    }

    pub fn coordinates(&mut self, op: &Op) -> Outcome<bool> {
        let (board, axis, width) = (&self.run.evaluator.context.grid.board, op.target as usize, self.width);
        self.file.column_mut(op.a).fill(width);
        let (result, cells, _) = self.file.split(op.a, op.a);
        let (range, row_length) = (board.range(axis), row_length(board));
        let level_size = row_length * (board.range(1).end - board.range(1).start + 2);
        // A coordinate is a digit of the cell's index, in a number system whose bases are the sides of the frame.
        let [unit, whole] = [[level_size, board.frame() as i64], [row_length, level_size], [1, row_length]][axis];
        let (Some(Tag::Cell), Some(by_unit), Some(by_whole), true) =
            (cells.tag(), Divisor::new(unit), Divisor::new(whole), board.shape.has_levels || axis > 0)
        else {
            return Ok(false);
        };
        let (origin, whole) = (T::cut(range.start - 1), T::cut(whole));
        let out = result.set_lanes(Tag::Int, (range.start, range.end), cells.nones, width);
        let rest = |cell: T| cell.minus(by_whole.quotient(cell).times(whole));
        match axis {
            2 => kernels::map(out, &cells.lanes, |cell: T| rest(cell).plus(origin)),
            1 if board.shape.has_levels => {
                kernels::map(out, &cells.lanes, |it: T| by_unit.quotient(rest(it)).plus(origin))
            }
            _ => kernels::map(out, &cells.lanes, |cell: T| by_unit.quotient(cell).plus(origin)),
        }
        self.require_width(fits::<T>((range.start - 1, range.end)))
    }

    pub fn codes_of_symbols(&mut self, op: &Op) -> bool {
        const NO_CODE: i32 = -1;
        let (grid, (result, cells, _)) = (self.run.evaluator.context.grid, self.file.split(op.a, op.a));
        let (&Form::Run(Tag::Cell, first @ 0..), SymbolIds::Narrow(ids)) = (&cells.form, &grid.symbols.ids) else {
            return result.gather(&self.active, self.width, |lane| code_of_symbol(grid, &cells.get(lane)).into());
        };
        let mut codes = [NO_CODE; 256];
        for (code, symbol) in codes.iter_mut().zip(grid.symbols.alphabet.iter()) {
            if let Some(Symbol::Char(character)) = *symbol {
                *code = character as i32;
            }
        }
        let out = result.set_lanes(Tag::Int, (0, char::MAX as i64), cells.nones, self.width);
        kernels::map(out, ids.get(first as usize..).unwrap_or_default(), |id| codes[usize::from(id)].into());
        let lacking = kernels::compare(Ints::Each(&result.lanes), Ints::Same(NO_CODE.into()), |a: T, b| a == b);
        result.nones |= lacking & self.active;
        true
    }

    /// The edges on one side of some cells. Unless the board wraps, their numbers are a linear function of the cells'.
    pub fn make_edges(&mut self, op: &Op) -> bool {
        let (board, width) = (&self.run.evaluator.context.grid.board, self.width);
        self.file.column_mut(op.a).fill(width);
        let (result, cells, side) = self.file.split(op.a, op.b);
        let (slots, last_cell) = (i64::from(board.edges_per_cell()), Cell(board.frame() as u32 - 1));
        let bounds = (0, slots * board.frame() as i64);
        let side = side.same().and_then(Value::direction).filter(|_| !board.shape.wraps && fits::<T>(bounds));
        let last_edge = side.and_then(|side| board.edge(last_cell, side));
        let (Some(cells), Some(last_edge)) = (cells.numbers().filter(|it| it.tag == Tag::Cell), last_edge) else {
            return false;
        };
        let offset = T::cut(i64::from(last_edge.0) - slots * i64::from(last_cell.0));
        let out = result.set_lanes(Tag::Edge, bounds, *cells.nones, width);
        kernels::combine(out, cells.ints, Ints::Same(T::cut(slots)), |cell: T, slots| cell.times(slots).plus(offset));
        true
    }

    /// Cells plus multiples of one direction.
    pub fn leaps(&mut self, op: &Op, direction: Reg) -> bool {
        let (board, width, active) = (&self.run.evaluator.context.grid.board, self.width, self.active);
        let Some(direction) = self.file.column(direction).same().and_then(Value::direction) else { return false };
        if let Some(factor) = self.file.column(op.b).same() {
            return factor
                .int()
                .and_then(|factor| direction.times(factor))
                .is_some_and(|by| self.step_cells_by(op.a, by));
        }
        [op.a, op.b].into_iter().for_each(|reg| self.file.column_mut(reg).fill(width));
        let (result, cells, factors) = self.file.split(op.a, op.b);
        let (Some(cells), Some(factors)) = (cells.numbers(), factors.numbers()) else { return false };
        let ([rows, cols], row_length) = ([1, 2].map(|axis| board.range(axis)), row_length(board));
        // With these sizes nothing below wraps, even in narrow lanes.
        let reach = factors
            .bounds
            .0
            .saturating_abs()
            .max(factors.bounds.1.saturating_abs())
            .saturating_mul(direction.reach().into());
        let is_plain = !(board.shape.wraps || board.shape.is_endless || board.shape.has_levels) && direction.level == 0;
        let Some(divisor) =
            Divisor::new(row_length).filter(|_| is_plain && reach.saturating_mul(row_length + 1) < 1 << 30)
        else {
            return false;
        };
        let [by_row, by_col, length, height, breadth] =
            [direction.row.into(), direction.col.into(), row_length, rows.end - rows.start, cols.end - cols.start]
                .map(T::cut);
        let (fence, nones) = (T::default(), *cells.nones | *factors.nones);
        let out = result.set_lanes(Tag::Cell, (0, board.frame() as i64), nones, width);
        kernels::combine(out, cells.ints, factors.ints, |cell: T, factor: T| {
            let row = divisor.quotient(cell);
            let (row, col) = (row.plus(factor.times(by_row)), cell.minus(row.times(length)).plus(factor.times(by_col)));
            let is_on_board = (row > fence) & (row <= height) & (col > fence) & (col <= breadth);
            select_unpredictable(is_on_board, row.times(length).plus(col), fence)
        });
        result.nones |= fence_lanes(&result.lanes) & active;
        true
    }

    pub fn make_cells(&mut self, op: &Op) -> Outcome<bool> {
        let (board, width, active) = (&self.run.evaluator.context.grid.board, self.width, self.active);
        // An endless board must learn of each cell that its window lacks.
        if board.shape.is_endless || board.shape.has_levels || self.number_operands([op.a, op.b])?.is_none() {
            return Ok(false);
        }
        let (result, rows, cols) = self.file.split(op.a, op.b);
        let ([row_range, col_range], nones) = ([1, 2].map(|axis| board.range(axis)), cols.nones);
        if let (Some(&Value::Int(row)), &Form::Run(_, first)) = (rows.same(), &cols.form)
            && let Some(cell) = board.cell([0, row, first]).filter(|_| col_range.contains(&cols.bounds.1))
        {
            result.set_run(Tag::Cell, cell.0.into(), nones, width);
            return Ok(true);
        }
        let (Some(rows), Some(cols)) = (rows.numbers(), cols.numbers()) else { return Ok(false) };
        let [top, bottom, left, right, length] =
            [row_range.start - 1, row_range.end, col_range.start - 1, col_range.end, row_length(board)].map(T::cut);
        let out = result.set_lanes(Tag::Cell, (0, board.frame() as i64), *rows.nones | *cols.nones, width);
        kernels::combine(out, rows.ints, cols.ints, |row: T, col: T| {
            let is_on_board = (row > top) & (row < bottom) & (col > left) & (col < right);
            select_unpredictable(is_on_board, row.minus(top).times(length).plus(col.minus(left)), T::default())
        });
        result.nones |= fence_lanes(&result.lanes) & active;
        Ok(true)
    }

    pub fn make_cells_on_levels(&mut self, operands: &[Reg]) -> bool {
        let (board, width, active) = (&self.run.evaluator.context.grid.board, self.width, self.active);
        operands.iter().for_each(|&reg| self.file.column_mut(reg).fill(width));
        let (result, columns) = self.file.split_many([0, 1, 2].map(|axis| operands[axis]));
        let [Some(levels), Some(rows), Some(cols)] = columns.map(|it| it.numbers().filter(|it| fits::<T>(it.bounds)))
        else {
            return false;
        };
        let mut nones = *levels.nones | *rows.nones | *cols.nones;
        let out = result.set_lanes(Tag::Cell, (0, board.frame() as i64), nones, width);
        (active - nones).for_each(|lane| {
            match board.cell([levels.ints.at(lane).into(), rows.ints.at(lane).into(), cols.ints.at(lane).into()]) {
                Some(cell) => out[lane] = T::cut(cell.0.into()),
                None => nones.insert(lane),
            }
        });
        result.nones = nones;
        true
    }

    /// `manhattan` of two cells.
    pub fn distances(&mut self, op: &Op) -> Outcome<bool> {
        let (board, width) = (&self.run.evaluator.context.grid.board, self.width);
        let is_flat = !board.shape.has_levels && !board.shape.is_hex;
        let Some(divisor) = Divisor::new(row_length(board)).filter(|_| is_flat) else { return Ok(false) };
        self.number_operands([op.a, op.b])?;
        let (result, from, to) = self.file.split(op.a, op.b);
        let (Some(from), Some(to), length) = (from.numbers(), to.numbers(), T::cut(row_length(board))) else {
            return Ok(false);
        };
        let longest = row_length(board) + board.range(1).end - board.range(1).start;
        let out = result.set_lanes(Tag::Int, (0, longest), *from.nones | *to.nones, width);
        kernels::combine(out, from.ints, to.ints, |from: T, to: T| {
            let rows = divisor.quotient(from).minus(divisor.quotient(to));
            let size = |int: T| int.max(T::default().minus(int));
            size(rows).plus(size(from.minus(to).minus(rows.times(length))))
        });
        Ok(true)
    }
}
