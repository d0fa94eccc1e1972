//! What an instruction means for any operands. Nearly all of it is the operators and the built-ins themselves.

use super::code::Kind;
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::data::board::Symbol;
use crate::data::builtin::{Arithmetic, Builtin, Context, Fold, Id, Operator, SetOperation, slice, with_item};
use crate::data::value::{Grid, List, PlaceKind, Sequence, Type, Value};
use crate::runtime::eval::marked;
use crate::runtime::step::{Label, as_time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Operator(Operator),
    Builtin(&'static Builtin),
    /// The layer of the operands, which remembers whether one was off the board.
    LayerOfOperands(PlaceKind),
    /// The same for the items of a list.
    LayerOfItems(PlaceKind),
    /// `count(a & b)` and the like, without making the set.
    CountOf(SetOperation),
    /// The items of a collection as a list. Plain `none` stays.
    Items,
    /// The number of items of a list, or the greatest int if it has more.
    Length,
    /// The collection that a clipped `none` stands for. Any other value stays.
    Unclipped,
    /// The `count` of each item of a collection.
    Sizes,
    /// One field of the record of a list that has an index, with the records in any order.
    FieldInAnyOrder(usize),
    /// The code point of the symbol on a cell, and that of a text's character at an index. Comparing those makes no text.
    CodeOfSymbol,
    CodeAt,
    /// `cell + factor * direction`.
    Leap,
    /// A slice, from the list and the two ends of the range.
    SliceBetween,
    /// `list + [item]`, or else `[item] + list`, from the list and the item.
    WithItem {
        is_last: bool,
    },
    /// The label that a move in a direction starts with.
    UsualLabel,
    /// The edge that a step from a cell in a direction crosses.
    Crossed,
    /// The time that a move waits for, from that so far and that of a `wait until`. It is `none` for a wait without end.
    Wait,
    /// The deadline of a move, from that so far, that of an `arrive before`, and the time that the move waits for.
    Deadline,
}

impl Meaning {
    pub fn builtin(id: Id) -> Self {
        Self::Builtin(Builtin::of(id))
    }

    pub fn apply(self, context: &mut Context, operands: &[&Value]) -> Result<Value> {
        let copies = || operands.iter().map(|&operand| operand.clone());
        match (self, operands) {
            (Self::Operator(Operator::MakeText), [Value::Int(digit @ 0..10)]) => {
                Ok(Value::character((b'0' + *digit as u8).into()))
            }
            (Self::Operator(operator), _) if operator.is_maker() => operator.make(context, copies().collect()),
            (Self::Operator(operator), [a]) => operator.unary(context, a),
            (Self::Operator(operator), [a, b]) => operator.binary(context, a, b),
            (Self::Builtin(builtin), [a]) => builtin.call(context, std::slice::from_ref(a)),
            (Self::Builtin(builtin), [a, b]) => builtin.call(context, &[(*a).clone(), (*b).clone()]),
            (Self::Builtin(builtin), [a, b, c]) => builtin.call(context, &[(*a).clone(), (*b).clone(), (*c).clone()]),
            (Self::Builtin(builtin), _) => builtin.call(context, &copies().collect::<smallvec::SmallVec<[Value; 3]>>()),
            (Self::LayerOfOperands(kind), _) => {
                Ok(marked(Value::set(copies().collect()), kind, operands.iter().any(|member| member.is_none())))
            }
            (Self::LayerOfItems(kind), [Value::List(list)]) if let Some(items @ [_, ..]) = list.stored() => {
                context.meter.spend(items.len())?;
                Ok(marked(Value::set_of(items), kind, items.iter().any(Value::is_none)))
            }
            (Self::LayerOfItems(kind), [list]) => {
                let set = Operator::ToSet.unary(context, list)?;
                Ok(marked(set, kind, !list.is_none() && list.items().any(|item| item.is_none())))
            }
            (Self::CountOf(operation), [a, b]) => match (a.unclipped(), b.unclipped()) {
                (Value::Layer(a), Value::Layer(b)) => {
                    context.meter.spend(a.bulk().min(b.bulk()))?;
                    let common = a.count_common(b);
                    Ok(Value::Int(match operation {
                        SetOperation::Intersection => common,
                        SetOperation::Difference => a.len() - common,
                        SetOperation::Union => a.len() + b.len() - common,
                    } as i64))
                }
                _ => Ok(Value::Int(operation.apply(a, b).len() as i64)),
            },
            (Self::Items, [collection]) => Ok(match collection.unclipped() {
                same if same.is_none() || matches!(same, Value::List(_)) => same.clone(),
                other => {
                    context.meter.spend(other.bulk())?;
                    Value::list(other.items().collect())
                }
            }),
            (Self::Length, [list]) => Ok(Value::Int(list.len().try_into().unwrap_or(i64::MAX))),
            (Self::Unclipped, [value]) => Ok(value.unclipped().clone()),
            (Self::Sizes, [Value::List(list)]) if list.sizes().is_some() => {
                Ok(List::computed(Sizes(list.clone())).into())
            }
            (Self::Sizes, [collection]) => {
                let count = |item: Value| Builtin::of(Id::Count).call(context, &[item]);
                collection.items().map(count).collect::<Result<_>>().map(Value::list)
            }
            (Self::FieldInAnyOrder(field), [Value::List(list), Value::Int(index)]) => {
                Ok(list.field_in_any_order(*index as u64, field))
            }
            (Self::CodeOfSymbol, [cell]) => Ok(code_of_symbol(context.grid, cell).into()),
            (Self::CodeAt, [text, index]) => Ok(code_at(text, index).into()),
            (Self::Leap, [cell, factor, direction]) => {
                let offset = Operator::Geometry(Arithmetic::Multiply).binary(context, factor, direction)?;
                Operator::Geometry(Arithmetic::Add).binary(context, cell, &offset)
            }
            (Self::SliceBetween, [items, first, last]) => {
                first.int().zip(last.int()).map_or(Ok(Value::None), |ends| slice(context, items, ends))
            }
            (Self::WithItem { is_last }, [list, item]) => with_item(context, list, item, is_last),
            (Self::UsualLabel, [direction]) => {
                Ok(direction.direction().map(|it| Label::usual(context.grid.board.shape, it).value()).into())
            }
            (Self::Crossed, [cell, side]) => Ok(cell
                .cell()
                .zip(side.direction())
                .and_then(|(cell, side)| context.grid.board.edge(cell, side))
                .into()),
            (Self::Wait, [Value::Int(so_far), time]) => Ok(as_time(time)?.map(|time| time.max(*so_far)).into()),
            (Self::Deadline, [so_far, time, Value::Int(_)]) => {
                Ok(so_far.int().into_iter().chain(as_time(time)?).min().into())
            }
            (Self::Wait | Self::Deadline, _) => Ok(Value::None),
            _ => Err(internal_error("an instruction has the wrong number of operands").into()),
        }
    }

    /// The instruction that has a quick path for this meaning, with the number that it keeps in its `target`.
    pub fn instruction(self, types: &[&Type]) -> (Kind, u32) {
        let kind = match (self, types) {
            (Self::Operator(Operator::Arithmetic(operation) | Operator::RealArithmetic(operation)), _) => {
                match operation {
                    Arithmetic::Add => Kind::Add,
                    Arithmetic::Subtract => Kind::Subtract,
                    Arithmetic::Multiply => Kind::Multiply,
                    Arithmetic::Divide => Kind::Divide,
                    Arithmetic::Remainder => Kind::Remainder,
                }
            }
            (Self::Operator(Operator::Geometry(Arithmetic::Add)), [Type::Cell, _]) => Kind::Step,
            (Self::Operator(Operator::Geometry(Arithmetic::Add)), [Type::Direction, Type::Direction]) => {
                Kind::AddOffsets
            }
            (Self::Operator(Operator::Geometry(Arithmetic::Multiply)), [Type::Int, _]) => Kind::Scale,
            (Self::Operator(Operator::Opposite), _) => Kind::Opposite,
            (Self::Operator(Operator::ValueAt), _) => Kind::ValueAt,
            (Self::Operator(Operator::Index), _) => Kind::Index,
            (Self::Operator(Operator::Item(part)), _) => return (Kind::Part, part as u32),
            (Self::Operator(Operator::Coordinate(axis)), _) => return (Kind::Coordinate, axis as u32),
            (Self::Operator(Operator::Sets(operation)), _) => return (Kind::Update, operation as u32),
            (Self::Operator(Operator::Bits(operation)), _) => return (Kind::Bits, operation as u32),
            (Self::Operator(Operator::Combine | Operator::Replace) | Self::WithItem { .. }, _) => Kind::Update,
            (Self::FieldInAnyOrder(field), _) => return (Kind::Field, field as u32),
            (Self::Operator(Operator::LookUp), _) => Kind::LookUp,
            (Self::Operator(Operator::ToSet | Operator::MakeSet), [Type::Int]) => Kind::Singleton,
            (Self::CodeOfSymbol, _) => Kind::CodeOfSymbol,
            (Self::CodeAt, _) => Kind::CodeAt,
            (Self::Length, _) => Kind::Count,
            (Self::Leap, _) => Kind::Leap,
            (Self::Wait, _) => Kind::Greatest,
            (Self::Deadline, _) => Kind::Least,
            (Self::Builtin(builtin), _) => match (builtin.id, builtin.fold(), types.len()) {
                (_, Some(Fold::Min), 2) => Kind::Least,
                (_, Some(Fold::Max), 2) => Kind::Greatest,
                (Id::Count, _, 1) => Kind::Count,
                (Id::Abs, _, 1) => Kind::Abs,
                (Id::Left, _, 1) => Kind::TurnLeft,
                (Id::Right, _, 1) => Kind::TurnRight,
                (Id::Cell, _, count) => return (Kind::MakeCell, count as u32),
                (Id::Offset, _, count) => return (Kind::MakeOffset, count as u32),
                (Id::Edge, _, 2) => Kind::MakeEdge,
                (Id::Manhattan, _, 2) => Kind::Distance,
                (Id::Take, _, 2) => Kind::Update,
                _ => Kind::Apply,
            },
            _ => Kind::Apply,
        };
        (kind, 0)
    }

    /// Whether it gives the same on every board of one shape, and is quick for short operands that are not places.
    pub fn is_foldable(self) -> bool {
        use Operator::*;
        match self {
            Self::Operator(operator) => matches!(
                operator,
                Negate
                    | Opposite
                    | Arithmetic(_)
                    | RealArithmetic(_)
                    | Bits(_)
                    | ToReal
                    | ToCost(_)
                    | Combine
                    | LookUp
                    | MakeMap
                    | Geometry(_)
                    | Compare(_)
                    | Sets(_)
                    | In
                    | Range
                    | Index
                    | Item(_)
                    | Coordinate(_)
                    | MakeList
                    | MakeSet
                    | MakeTuple
                    | ToSet
            ),
            Self::Builtin(builtin) => {
                builtin.is_direction_constant()
                    || matches!(builtin.id, Id::Offset | Id::Left | Id::Right | Id::Abs | Id::Min | Id::Max | Id::Count)
            }
            Self::UsualLabel | Self::WithItem { .. } => true,
            _ => false,
        }
    }
}

#[inline]
pub(super) fn code_of_symbol(grid: &Grid, cell: &Value) -> Option<i64> {
    if let Symbol::Char(character) = grid.symbol(cell.cell()?)? { Some(character as i64) } else { None }
}

#[inline]
pub(super) fn code_at(text: &Value, index: &Value) -> Option<i64> {
    let Value::Text(text) = text else { return None };
    text.char_at(index.int()?.try_into().ok()?).map(|character| character as i64)
}

/// The sizes of the items of a list that knows them.
#[derive(Debug)]
struct Sizes(List);

impl Sequence for Sizes {
    fn len(&self) -> u64 {
        self.0.len()
    }

    fn get(&self, index: u64) -> Value {
        self.0.sizes().map(|sizes| i64::from(sizes[index as usize])).into()
    }
}
