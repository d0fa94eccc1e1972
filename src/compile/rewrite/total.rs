//! Which expressions may be worked out before it is known that they are needed.

use super::normal::is_never_none;
use crate::compile::program::{Definition, Expr, ExprKind, Logic, Program};
use crate::data::builtin::{Arithmetic, BitOperation, Code, Comparison, Fold, Id, Operator};
use crate::data::value::Type;

/// Formulas that share their parts could otherwise make the check take for ever.
const MAX_PARTS: usize = 1000;

/// Whether an expression cannot fail, and takes no more than a few passes over the board.
pub(crate) fn is_total(program: &Program, expr: &Expr) -> bool {
    is_total_within(program, expr, &mut { MAX_PARTS })
}

fn is_total_within(program: &Program, expr: &Expr, budget: &mut usize) -> bool {
    *budget = budget.saturating_sub(1);
    let mut is_so = match &expr.kind {
        _ if *budget == 0 => false,
        ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::State(..) | ExprKind::Step(_) => true,
        ExprKind::Global(id) => match &program[*id].definition {
            Definition::Formula(formula) | Definition::RuleFormula(formula) => {
                is_total_within(program, formula, budget)
            }
            Definition::Thing | Definition::Field | Definition::Memo => true,
        },
        ExprKind::Operator(operator, operands) => match operator {
            Operator::Arithmetic(_) | Operator::Negate => is_small(expr, true),
            Operator::Geometry(_) => operands.iter().any(|it| it.ty.place_kind().is_some()),
            Operator::Compare(comparison) => {
                matches!(comparison, Comparison::Equal | Comparison::NotEqual)
                    || operands.iter().all(|operand| is_small(operand, false) || is_stored_int(program, operand))
            }
            // The cost of a state that is many laps into a `run` may overflow.
            Operator::Index => !matches!(expr.ty, Type::Record(_)),
            Operator::Range | Operator::Route(_) | Operator::CountModulo => false,
            Operator::RealArithmetic(_) | Operator::ToCost(_) | Operator::Combine | Operator::Slice => false,
            Operator::Replace | Operator::Named => false,
            Operator::Bits(operation) => matches!(operation, BitOperation::And | BitOperation::Or),
            Operator::Opposite
            | Operator::ToReal
            | Operator::Fixed(_)
            | Operator::FromCost(_)
            | Operator::LookUp
            | Operator::MakeMap
            | Operator::Lead
            | Operator::Period
            | Operator::Sets(_)
            | Operator::Subset
            | Operator::In
            | Operator::ValueAt
            | Operator::Part
            | Operator::Item(_)
            | Operator::Coordinate(_)
            | Operator::Sides
            | Operator::MakeList
            | Operator::MakeSet
            | Operator::MakeTuple
            | Operator::MakeLayer
            | Operator::MakeText
            | Operator::ToSet
            | Operator::DropValues
            | Operator::TransposeNumbers
            | Operator::SortByKey
            | Operator::WithKey => true,
        },
        ExprKind::Builtin(builtin, _) => match builtin.code {
            Code::Constant(_) => true,
            // A list may be a sequence that has no last item.
            Code::Fold(Fold::Last) => expr.arguments_of(builtin.id).is_some_and(|of| of[0].ty.is_set()),
            Code::Fold(fold) => matches!(fold, Fold::Count | Fold::First),
            Code::Expanded => false,
            Code::Function(_) if builtin.id == Id::TurnedPlaces => false,
            Code::Function(_) => matches!(expr.ty, Type::Cell | Type::Edge | Type::Layer(..)),
        },
        ExprKind::Logic(Logic::Not | Logic::And | Logic::Or, operands) => operands.iter().all(is_never_none),
        ExprKind::Logic(logic, _) => *logic == Logic::Otherwise,
        ExprKind::Call(..) | ExprKind::Comprehension(_) | ExprKind::With(_) | ExprKind::Search(_) => false,
        ExprKind::Recur(..) | ExprKind::Repeat(_) | ExprKind::Demand(_) | ExprKind::OnBoard(_) => false,
    };
    expr.for_each_child(&mut |child| is_so = is_so && is_total_within(program, child, budget));
    is_so
}

/// Whether an int is made from the board's sides and small constants, and so is far from overflow. With
/// `may_be_none` it may be made from coordinates too, which are `none` off the board.
fn is_small(expr: &Expr, may_be_none: bool) -> bool {
    let is_small = |expr: &Expr| is_small(expr, may_be_none);
    match &expr.kind {
        ExprKind::Operator(Operator::Coordinate(_), _) => may_be_none,
        ExprKind::Const(value) => value.int().is_some_and(|int| int.unsigned_abs() < 1 << 32),
        ExprKind::Builtin(_, arguments) => arguments.is_empty(),
        ExprKind::Operator(
            Operator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) | Operator::Negate,
            operands,
        ) => operands.iter().all(is_small),
        ExprKind::Operator(Operator::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder), sides) => {
            is_small(&sides[0]) && matches!(&sides[1].kind, ExprKind::Const(divisor) if divisor.int() > Some(0))
        }
        _ => false,
    }
}

/// Whether an int is read from a layer or from the input. It may be `none`, but not the one that has no order.
fn is_stored_int(program: &Program, expr: &Expr) -> bool {
    let is_stored = match &expr.kind {
        ExprKind::Operator(operator, _) => matches!(operator, Operator::ValueAt | Operator::Coordinate(_)),
        ExprKind::Global(id) => matches!(program[*id].definition, Definition::Field) && !program.is_varied(*id),
        _ => false,
    };
    is_stored && expr.ty == Type::Int
}
