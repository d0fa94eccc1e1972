//! Recognises the expressions that look at one place near the walker.

use crate::compile::program::{Expr, ExprKind, StepName};
use crate::data::board::{Board, Cell, Direction};
use crate::data::builtin::{Arithmetic, Id, Operator};

/// A place as seen from `here`: a cell, or a side of `here` itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    Cell(Direction),
    Side(Direction),
}

impl Spot {
    pub fn from(self, board: &Board, here: Cell) -> Option<u32> {
        match self {
            Self::Cell(offset) => board.step(here, offset).map(|cell| cell.0),
            Self::Side(side) => board.edge(here, side).map(|edge| edge.0),
        }
    }

    /// Whether both are one place. On a board that wraps, two different offsets may be, and then they are so from every cell.
    pub fn coincides_with(self, other: Self, board: &Board) -> bool {
        match (self, other) {
            _ if self == other || !board.shape.wraps => self == other,
            (Self::Cell(own), Self::Cell(other)) => (0..3).all(|axis| {
                let apart = own.parts()[axis] - other.parts()[axis];
                apart == 0 || board.shape.wraps_along(axis) && apart % i64::from(board.sides[axis].max(1)) == 0
            }),
            _ => board.cell([0; 3]).is_some_and(|corner| self.from(board, corner) == other.from(board, corner)),
        }
    }
}

/// An expression for a place that moves with the step.
#[derive(Clone, Copy)]
pub(super) enum Place<'e> {
    /// `here`, `next`, `beyond`, or the edge that is crossed.
    Named(StepName),
    /// `here` or `next`, plus or minus a direction.
    Shifted(StepName, Arithmetic, &'e Expr),
    /// `edge(here, d)` or `edge(next, d)`.
    Side(StepName, &'e Expr),
}

impl<'e> Place<'e> {
    pub fn of(expr: &'e Expr) -> Option<Self> {
        let on_board = |expr: &Expr| [StepName::Here, StepName::Next].into_iter().find(|&name| expr.is_step(name));
        match &expr.kind {
            ExprKind::Step(name @ (StepName::Here | StepName::Next | StepName::Beyond | StepName::Crossed)) => {
                Some(Self::Named(*name))
            }
            ExprKind::Operator(Operator::Geometry(sign), sides) if expr.ty.place_kind().is_some() => {
                Some(Self::Shifted(on_board(&sides[0])?, *sign, &sides[1]))
            }
            _ => expr.arguments_of(Id::Edge).and_then(|sides| Some(Self::Side(on_board(&sides[0])?, &sides[1]))),
        }
    }

    /// The direction that the place is worked out from.
    pub fn operand(self) -> Option<&'e Expr> {
        match self {
            Self::Named(_) => None,
            Self::Shifted(_, _, operand) | Self::Side(_, operand) => Some(operand),
        }
    }
}

/// `place in layer` or `layer[place]`.
#[derive(Clone, Copy)]
pub(super) struct Look<'e> {
    pub place: Place<'e>,
    pub layer: &'e Expr,
    pub wants_value: bool,
}

impl<'e> Look<'e> {
    pub fn is_at_next(&self) -> bool {
        matches!(self.place, Place::Named(StepName::Next))
    }

    pub fn of(expr: &'e Expr) -> Option<Self> {
        let ExprKind::Operator(operator @ (Operator::In | Operator::ValueAt), operands) = &expr.kind else {
            return None;
        };
        let layer = Some(&operands[1]).filter(|layer| layer.ty.is_set())?;
        Some(Self { place: Place::of(&operands[0])?, layer, wants_value: *operator == Operator::ValueAt })
    }
}
