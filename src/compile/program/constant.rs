//! Works out the few expressions whose values are needed before there is an input.

use super::{Expr, ExprKind};
use crate::base::meter::{Meter, Unwatched};
use crate::data::board::{Board, Shape};
use crate::data::builtin::{Context, Needs};
use crate::data::value::{Grid, Type, Value};

/// The value of an expression that is plain arithmetic on numbers, bools and directions.
pub(crate) fn constant(expr: &Expr, shape: Shape) -> Option<Value> {
    fn value(context: &mut Context, expr: &Expr) -> Option<Value> {
        let mut operands = Vec::new();
        expr.for_each_child(&mut |child| operands.push(value(context, child)));
        let operands: Vec<Value> = operands.into_iter().collect::<Option<_>>()?;
        match (&expr.kind, operands.as_slice()) {
            _ if !matches!(expr.ty, Type::Int | Type::Enum(_) | Type::Bool | Type::Direction | Type::Set(_)) => None,
            (ExprKind::Const(value), _) => Some(value.clone()),
            (ExprKind::Builtin(builtin, _), _) if matches!(builtin.needs, Needs::Nothing | Needs::Squares) => {
                builtin.call(context, &operands).ok()
            }
            (ExprKind::Operator(operator, _), _) if operator.is_maker() => operator.make(context, operands).ok(),
            (ExprKind::Operator(operator, _), [operand]) => operator.unary(context, operand).ok(),
            (ExprKind::Operator(operator, _), [a, b]) => operator.binary(context, a, b).ok(),
            _ => None,
        }
    }
    value(&mut Context { grid: &Grid::blank(Board::empty_of(shape)), case: 1, meter: Meter::new(&Unwatched) }, expr)
}
