//! The operations on scalars that have no instruction of their own.

use super::scalar::{NONE, encode, pack_direction, pack_real, unpack_direction};
use crate::data::board::{Cell, Direction, Symbol};
use crate::data::builtin::{Arithmetic, Coordinate};
use crate::data::value::Grid;
use crate::data::value::from_ordered_bits;

/// An operation on two registers. Those with one operand ignore the second.
#[derive(Clone, Copy, Debug)]
pub(super) enum Calculation {
    Divide,
    Remainder,
    Abs,
    /// Of an int or a real.
    Sign,
    Real(Arithmetic),
    ToReal,
    Sqrt,
    /// `b - a` of two cells.
    Between,
    Manhattan,
    CellPart(Coordinate),
    DirectionPart(Coordinate),
    /// From a row and a column.
    MakeCell,
    MakeDirection,
    AddDirections,
    /// A direction times an int.
    Scale,
    Left,
    Right,
    Edge,
    /// The character on a cell.
    Symbol,
    /// On the bit mask of a set variable, and a member.
    MaskHas,
    MaskAdd,
    MaskRemove,
    MaskCount,
}

impl Calculation {
    /// `None` to bail out.
    #[inline(never)]
    pub fn apply(self, grid: &Grid, a: i64, b: i64) -> Option<i64> {
        let (board, cell) = (&grid.board, |scalar: i64| Cell(scalar as u32));
        let packed = |direction: Direction| pack_direction(direction.parts());
        let bit = || if (0..64).contains(&b) { 1 << b } else { 0 };
        Some(match self {
            Self::MaskHas => (a & bit() != 0).into(),
            Self::MaskAdd => (bit() != 0 || b == NONE).then(|| a | bit())?,
            Self::MaskRemove => a & !bit(),
            Self::MaskCount => a.count_ones().into(),
            // These would give a `none` with another sign.
            Self::Divide | Self::Remainder | Self::Real(_) if a == NONE || b == NONE => return None,
            _ if a == NONE || b == NONE => NONE,
            Self::Divide | Self::Remainder if (a | b) as u64 <= u64::from(u32::MAX) && b != 0 => {
                let (a, b) = (a as u32, b as u32);
                if matches!(self, Self::Divide) { a / b } else { a % b }.into()
            }
            Self::Divide => Arithmetic::Divide.on_ints(a, b).ok().filter(|&it| it != NONE)?,
            Self::Remainder => Arithmetic::Remainder.on_ints(a, b).ok()?,
            Self::Abs => a.checked_abs().filter(|&it| it != NONE)?,
            Self::Sign => a.signum(),
            Self::Real(operation) => encode(&operation.on_reals(from_ordered_bits(a), from_ordered_bits(b)).ok()?)?,
            Self::ToReal => pack_real(a as f64)?,
            Self::Sqrt => pack_real(from_ordered_bits(a).sqrt())?,
            Self::Between => packed(board.direction(cell(a), cell(b)))?,
            Self::Manhattan => board.shape.steps(board.direction(cell(a), cell(b))),
            Self::CellPart(axis) => board.position(cell(a))[axis as usize],
            Self::DirectionPart(axis) => unpack_direction(a).parts()[axis as usize],
            Self::MakeCell => board.cell([0, a, b]).map_or(NONE, |cell| cell.0.into()),
            Self::MakeDirection => pack_direction([0, a, b])?,
            Self::AddDirections => packed(unpack_direction(a + b))?,
            Self::Scale => pack_direction(unpack_direction(a).parts().map(|part| part.saturating_mul(b)))?,
            Self::Left => packed(board.shape.left(unpack_direction(a))?)?,
            Self::Right => packed(board.shape.right(unpack_direction(a))?)?,
            Self::Edge => board.edge(cell(a), unpack_direction(b)).map_or(NONE, |edge| edge.0.into()),
            Self::Symbol => match grid.symbol(cell(a)) {
                Some(Symbol::Char(c)) => c as i64,
                Some(Symbol::Number(digit @ 0..10)) => i64::from(b'0') + digit,
                Some(Symbol::Number(_)) => return None,
                None => NONE,
            },
        })
    }
}

/// `cell + direction`.
#[inline(never)]
pub(super) fn step(grid: &Grid, cell: i64, direction: i64) -> i64 {
    if cell == NONE || direction == NONE {
        return NONE;
    }
    let (cell, direction) = (Cell(cell as u32), unpack_direction(direction));
    let near = grid.board.near_offset(direction).map(|offset| Cell(cell.0.wrapping_add_signed(offset)));
    let next = match near {
        Some(next) if !grid.is_fence(next) => Some(next),
        Some(_) if !grid.board.shape.is_endless => None,
        _ => grid.board.step(cell, direction),
    };
    next.map_or(NONE, |cell| cell.0.into())
}
