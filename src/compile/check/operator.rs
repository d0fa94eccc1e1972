//! The types of the operators that stand between two operands.

use super::convert::{plain, real, widen};
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Expr, ExprKind, Logic};
use crate::compile::syntax::tree::Binary;
use crate::data::builtin::{Arithmetic, BitOperation, Comparison, Operator, SetOperation};
use crate::data::value::{RouteField, Type, Value};

/// An operator, the type of its result and its converted operands.
type Typed = Option<(Operator, Type, [Expr; 2])>;

impl Checker<'_> {
    pub(super) fn binary(&mut self, binary: Binary, operands: [Expr; 2], span: Span) -> Expr {
        let found = [0, 1].map(|side| (operands[side].ty.clone(), operands[side].span));
        let has_real = binary != Binary::Otherwise && operands.iter().any(|operand| operand.ty == Type::Real);
        let operands = if has_real { operands.map(real) } else { operands };
        let typed = match binary {
            Binary::And | Binary::Or if operands.iter().all(|operand| operand.ty.is_set()) => None,
            Binary::And | Binary::Or => {
                let logic = if binary == Binary::And { Logic::And } else { Logic::Or };
                return Expr::condition(logic, operands.map(|operand| self.as_condition(operand)).into(), span);
            }
            Binary::Otherwise => {
                let mut sides = Vec::from(operands);
                let ty = self.agree(&mut sides, "the sides of `otherwise`", true);
                return Expr::new(ExprKind::Logic(Logic::Otherwise, sides), ty, span);
            }
            _ if operands.iter().any(is_error) => return Expr::error(span),
            Binary::In | Binary::NotIn => membership(operands),
            Binary::Equal => comparison(Comparison::Equal, operands),
            Binary::NotEqual => comparison(Comparison::NotEqual, operands),
            Binary::Less => comparison(Comparison::Less, operands),
            Binary::AtMost => comparison(Comparison::AtMost, operands),
            Binary::Greater => comparison(Comparison::Greater, operands),
            Binary::AtLeast => comparison(Comparison::AtLeast, operands),
            Binary::Range => {
                let are_ints = operands.iter().all(|operand| operand.ty.fits(&Type::Int));
                are_ints.then(|| (Operator::Range, Type::list_of(Type::Int), operands))
            }
            Binary::Union if are_both(&Type::Int, &operands) => bits(BitOperation::Or, operands),
            Binary::Overlap if are_both(&Type::Int, &operands) => bits(BitOperation::And, operands),
            Binary::ShiftLeft => bits(BitOperation::ShiftLeft, operands),
            Binary::ShiftRight => bits(BitOperation::ShiftRight, operands),
            Binary::Plus if are_both(&Type::Text, &operands) => Some((Operator::MakeText, Type::Text, operands)),
            Binary::Plus | Binary::Minus if shifts_a_list(&operands) => {
                return self.shifted_list(binary, operands, span);
            }
            Binary::Union => sets(SetOperation::Union, operands),
            Binary::Overlap => sets(SetOperation::Intersection, operands),
            Binary::Minus if is_difference(&operands) => sets(SetOperation::Difference, operands),
            Binary::Minus => arithmetic(Arithmetic::Subtract, operands),
            Binary::Plus if let Some(ty) = combined(&operands) => Some((Operator::Combine, ty, operands)),
            Binary::Plus => arithmetic(Arithmetic::Add, operands),
            Binary::Times => arithmetic(Arithmetic::Multiply, operands),
            Binary::Divide => arithmetic(Arithmetic::Divide, operands),
            Binary::Remainder
                if let (Some(routes), Type::Int) =
                    (operands[0].operand_of(Operator::Route(RouteField::Count)), &operands[1].ty) =>
            {
                Some((Operator::CountModulo, Type::Int, [routes.clone(), operands[1].clone()]))
            }
            Binary::Remainder => arithmetic(Arithmetic::Remainder, operands),
        };
        let Some((operator, ty, operands)) = typed else { return self.fail(misfit(binary, &found)) };
        let expr = Expr::operator(operator, operands.into(), ty, span);
        if binary == Binary::NotIn { Expr::condition(Logic::Not, vec![expr], span) } else { expr }
    }
}

/// Whether one operand has this type, and the other has it too or is `none`.
fn are_both(ty: &Type, [a, b]: &[Expr; 2]) -> bool {
    a.ty.merge(&b.ty).as_ref() == Some(ty)
}

fn bits(operation: BitOperation, operands: [Expr; 2]) -> Typed {
    operands.iter().all(|operand| operand.ty.fits(&Type::Int)).then_some((
        Operator::Bits(operation),
        Type::Int,
        operands,
    ))
}

fn shifts_a_list([a, b]: &[Expr; 2]) -> bool {
    matches!(&a.ty, Type::List(item) if **item == Type::Cell) && b.ty == Type::Direction
}

/// The type of `+` on two lists, or on two tuples of numbers.
fn combined([a, b]: &[Expr; 2]) -> Option<Type> {
    a.ty.merge(&b.ty).filter(|ty| match ty {
        Type::Tuple(parts) => parts.iter().all(|part| matches!(part, Type::Int | Type::Real | Type::Unknown)),
        _ => matches!(ty, Type::List(_)),
    })
}

fn membership([member, collection]: [Expr; 2]) -> Typed {
    if let Some([key, value]) = collection.ty.map_parts().cloned()
        && member.ty.fits(&key)
        && !member.ty.fits(&collection.ty.item()?)
    {
        let (span, none) = (member.span, Expr::constant(Value::None, Type::Unknown, member.span));
        let found = Expr::operator(Operator::LookUp, vec![collection, member], value, span);
        return Some((Operator::Compare(Comparison::NotEqual), Type::Bool, [found, none]));
    }
    let fits = member.ty.without_values().fits(&collection.ty.item()?.without_values());
    fits.then_some((Operator::In, Type::Bool, [member, collection]))
}

fn comparison(comparison: Comparison, operands: [Expr; 2]) -> Typed {
    let on_sets = operands.iter().any(|operand| operand.ty.is_set());
    let [a, b] = if on_sets { operands.map(widen) } else { operands };
    let shared = a.ty.without_values().merge(&b.ty.without_values())?;
    let has_none = a.ty == Type::Unknown || b.ty == Type::Unknown;
    match comparison {
        _ if shared.any(&mut |ty| matches!(ty, Type::Routes(_))) && !has_none => None,
        Comparison::AtMost if on_sets => Some((Operator::Subset, Type::Bool, [a, b])),
        Comparison::AtLeast if on_sets => Some((Operator::Subset, Type::Bool, [b, a])),
        Comparison::Less | Comparison::Greater if on_sets && !has_none => None,
        _ => Some((Operator::Compare(comparison), Type::Bool, [a, b])),
    }
}

/// `-` takes members away if a set is involved, except that a direction shifts a layer.
fn is_difference([a, b]: &[Expr; 2]) -> bool {
    b.ty.is_set() || a.ty.is_set() && !(matches!(a.ty, Type::Layer(..)) && b.ty == Type::Direction)
}

fn sets(operation: SetOperation, operands: [Expr; 2]) -> Typed {
    // `a | b` of two cells is `{a, b}`, which remembers a cell that is off the board.
    let as_set = |operand: Expr| match &operand.ty {
        ty @ (Type::Cell | Type::Edge) if operation == SetOperation::Union => {
            let ty = Type::set_of(ty.clone());
            operand.wrapped(Operator::MakeSet, ty)
        }
        _ => widen(operand),
    };
    let [a, b] = operands.map(as_set);
    let shared = a.ty.without_values().merge(&b.ty.without_values())?.merge(&Type::set_of(Type::Unknown))?;
    let valued = |expr: &Expr| expr.ty.carried().map(|_| expr.ty.clone());
    let (ty, operands) = match operation {
        SetOperation::Difference => (valued(&a).unwrap_or(shared), [a, b]),
        SetOperation::Intersection => (valued(&a).or(valued(&b)).unwrap_or(shared), [a, b]),
        SetOperation::Union => match a.ty.merge(&b.ty) {
            Some(same) => (same.merge(&Type::set_of(Type::Unknown))?, [a, b]),
            None => (shared, [plain(a), plain(b)]),
        },
    };
    Some((Operator::Sets(operation), ty, operands))
}

fn arithmetic(operation: Arithmetic, [a, b]: [Expr; 2]) -> Typed {
    use Type::{Cell, Direction, Int};
    if a.ty.merge(&b.ty) == Some(Type::Real) {
        return Some((Operator::RealArithmetic(operation), Type::Real, [a, b]));
    }
    let layer = if matches!(a.ty, Type::Layer(..)) { a.ty.clone() } else { Type::CELLS };
    let shifts = [[Direction, Direction, Direction], [Cell, Direction, Cell], [layer.clone(), Direction, layer]];
    let mut forms = vec![[Int, Int, Int]];
    match operation {
        Arithmetic::Add => forms.extend(shifts.into_iter().chain([[Direction, Cell, Cell]])),
        Arithmetic::Subtract => forms.extend(shifts.into_iter().chain([[Cell, Cell, Direction]])),
        Arithmetic::Multiply => forms.extend([[Int, Direction, Direction], [Direction, Int, Direction]]),
        Arithmetic::Divide | Arithmetic::Remainder => {}
    }
    forms.retain(|[left, right, _]| a.ty.fits(left) && b.ty.fits(right));
    // Beside `none`, several forms may fit.
    let ty = match forms.as_slice() {
        [] => return None,
        [[.., result]] => result.clone(),
        _ => Type::Unknown,
    };
    let is_on_ints = forms[0] == [Int, Int, Int];
    Some((if is_on_ints { Operator::Arithmetic(operation) } else { Operator::Geometry(operation) }, ty, [a, b]))
}

fn misfit(binary: Binary, [(a, left), (b, right)]: &[(Type, Span); 2]) -> Diagnostic {
    let either = |test: fn(&Type) -> bool| test(a) || test(b);
    let hint = match binary {
        _ if either(|ty| matches!(ty, Type::Routes(_))) => "pick a field of the routes, such as `.cost`",
        _ if a.place_kind().zip(b.place_kind()).is_some_and(|(a, b)| a != b) => {
            "cells and edges do not mix; `edge(c, d)` and `e.cells` go from one to the other"
        }
        Binary::And | Binary::Or => "layers and sets are combined with `&` and `|`",
        Binary::In | Binary::NotIn if a.is_set() => "`a <= b` tests whether every member of `a` is in `b`",
        Binary::In | Binary::NotIn if b.carried().is_some() => "`x in values(layer)` looks among a layer's values",
        Binary::In | Binary::NotIn if b.item().is_none() => "`in` looks in a collection; `==` compares two values",
        Binary::Union | Binary::Overlap if either(|ty| *ty == Type::Bool) => "bools are combined with `and` and `or`",
        Binary::Plus if either(|ty| *ty == Type::Text) => {
            "`+` joins two texts; insert any other value, as in `\"{a}{b}\"`"
        }
        _ if either(|ty| matches!(ty, Type::Enum(_))) => {
            "a named value goes with the others of its `enum`; `int(x)` is its place there, and `\"{x}\"` its name"
        }
        Binary::Plus if either(|ty| matches!(ty, Type::List(_))) => {
            "`+` joins two lists of one type; one item is `[x]`"
        }
        Binary::Plus if a.is_set() && (b.is_set() || a.item().is_some_and(|item| item == *b)) => {
            "`|` puts sets and layers together"
        }
        Binary::Less | Binary::Greater if a.is_set() && b.is_set() => "`<=` tests for a subset",
        _ if either(|ty| *ty == Type::Cell) && either(|ty| *ty == Type::Text) => {
            "test a cell with `c in wall`, or its text with `symbol(c) == '#'`"
        }
        _ if either(|ty| matches!(ty, Type::Layer(..))) && either(|ty| *ty == Type::Int) => {
            "`count(layer)` is its number of cells, and `layer[c]` its value at one"
        }
        _ if matches!(a, Type::Set(_)) && a.item().is_some_and(|item| item == *b) => "the set of one member is `{x}`",
        _ if either(|ty| *ty == Type::Cell) && either(|ty| *ty == Type::Int) => {
            "a cell moves by a direction, and has `.row` and `.col`"
        }
        _ if either(|ty| *ty == Type::Bool) => "`if condition then 1 else 0` makes an int of a bool",
        Binary::Union | Binary::Overlap if either(|ty| *ty == Type::Real) => {
            "bits belong to ints; `int(x)` rounds a real down"
        }
        Binary::Union | Binary::Overlap => {
            "it takes two ints, or two sets of one type; `{x for x in xs}` makes a set of a list"
        }
        Binary::ShiftLeft | Binary::ShiftRight => {
            "it shifts the bits of an int; a layer is shifted by adding a direction"
        }
        Binary::Range => "both ends of a range are ints; `bounds({a, b})` has the cells between two corners",
        _ if either(|ty| *ty == Type::Text) && either(|ty| *ty == Type::Int) => {
            "`int(text)` reads the number in a text, `code(text)` is a character's code, and `\"{n}\"` makes a text"
        }
        Binary::In | Binary::NotIn => "the left side must have the type of the collection's items",
        Binary::Minus if either(|ty| matches!(ty, Type::List(_))) => {
            "leave items out with `[x for x in xs if x not in ys]`"
        }
        Binary::Plus | Binary::Minus | Binary::Times | Binary::Divide | Binary::Remainder => {
            "arithmetic takes numbers, a cell and a direction, or an int and a direction; go through a collection with `for`"
        }
        _ => "only two values of one type can be compared",
    };
    let (a, b) = (a.with_article(), b.with_article());
    Diagnostic::new(Code::Type, format!("`{}` does not work on {a} and {b}", binary.symbol()))
        .label(*left, a)
        .label(*right, b)
        .hint(hint)
}
