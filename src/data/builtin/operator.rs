//! The operations that have syntax of their own. Each needs all of its operands.

use std::cmp::Ordering;

use triomphe::Arc;

use super::collections::{combine, slice, sort_by_key, store, transpose_numbers, with_key};
use super::numbers::fixed;
use super::replace::replaced;
use super::{Arithmetic, BitOperation, Context, overflow};
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::data::value::{CostUnit, Layer, List, PlaceKind, Places, RouteCount, RouteField, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    /// `-int`.
    Negate,
    /// `-direction`.
    Opposite,
    /// On ints.
    Arithmetic(Arithmetic),
    RealArithmetic(Arithmetic),
    Bits(BitOperation),
    /// An int as a real. A real stays.
    ToReal,
    /// A number as text, with so many decimals.
    Fixed(u8),
    /// A cost as the int that searches add up, and back.
    ToCost(CostUnit),
    FromCost(CostUnit),
    /// `+` on lists or on tuples.
    Combine,
    /// `list[first..last]` and the same of a text.
    Slice,
    /// `map[key]`.
    LookUp,
    /// A list, a text or a map with one entry changed. The second operand is a pair of the index or key and the value.
    Replace,
    /// A value with its named values as texts. The second operand is its naming: see `value/enumeration.rs`.
    Named,
    /// From a list of pairs of a key and a value.
    MakeMap,
    /// `.lead` and `.period` of a sequence.
    Lead,
    Period,
    /// `+`, `-` or `*` with a direction as an operand or as the result.
    Geometry(Arithmetic),
    Compare(Comparison),
    Sets(SetOperation),
    Subset,
    /// `member in collection`.
    In,
    Range,
    /// `list[index]` and `text[index]`.
    Index,
    /// `layer[place]`, with the place first, as for `In`.
    ValueAt,
    /// `layer(value)`.
    Part,
    /// A part of a tuple or a field of a record.
    Item(usize),
    Coordinate(Coordinate),
    /// `edge.cells`.
    Sides,
    Route(RouteField),
    /// `routes.count % modulus`, which does not overflow however many the routes are.
    CountModulo,
    MakeList,
    MakeSet,
    MakeTuple,
    /// From a list of pairs of a place and a value.
    MakeLayer,
    /// The operands as they print, one after another.
    MakeText,
    /// A member, or a list of members, as a set. `none` stays.
    ToSet,
    DropValues,
    /// `transpose` of the rows that `draw` gives for a grid of numbers.
    TransposeNumbers,
    /// Sorts a list of pairs by their first parts alone. Only rewriting makes it, for the next.
    SortByKey,
    /// From such a list, the second parts of the pairs that have one first part.
    WithKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SetOperation {
    Union,
    Intersection,
    Difference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coordinate {
    Level,
    Row,
    Col,
}

impl Operator {
    /// Whether it takes any number of operands, through [`Self::make`].
    pub fn is_maker(self) -> bool {
        matches!(self, Self::MakeList | Self::MakeSet | Self::MakeTuple | Self::MakeText)
    }

    pub fn make(self, context: &mut Context, operands: Vec<Value>) -> Result<Value> {
        Ok(match self {
            Self::MakeList => Value::list(operands),
            Self::MakeSet => Value::set(operands),
            Self::MakeTuple => Value::tuple(operands),
            _ if operands.iter().any(Value::is_none) => Value::None,
            _ => {
                let mut text = String::new();
                for operand in operands {
                    operand.write(&mut text, &context.grid.board, &mut |bytes| context.meter.spend(1 + bytes))?;
                }
                Value::text(text)
            }
        })
    }

    #[inline]
    pub fn unary(self, context: &mut Context, operand: &Value) -> Result<Value> {
        context.meter.spend(operand.bulk())?;
        let board = &context.grid.board;
        Ok(match (self, operand) {
            (Self::Negate, &Value::Int(int)) => int.checked_neg().ok_or_else(|| overflow(format!("-({int})")))?.into(),
            (Self::Negate, none) => Arithmetic::Subtract.on_numbers(&Value::Int(0), none)?,
            (Self::ToReal, _) => operand.number().map_or_else(|| operand.clone(), Value::Real),
            (Self::Fixed(decimals), _) => fixed(operand, decimals),
            (Self::ToCost(unit), _) => unit.encode(operand)?,
            (Self::FromCost(unit), _) => operand.int().map_or_else(|| operand.clone(), |code| unit.decode(code)),
            (Self::MakeMap, _) => {
                Value::map(operand.items().map(|pair| (pair.part(0).clone(), pair.part(1).clone())).collect())
            }
            (Self::Lead, Value::List(list)) => Value::Int(list.cycle().map_or(list.len(), |it| it.lead) as i64),
            (Self::Period, _) => operand.cycle().map(|cycle| cycle.period() as i64).into(),
            (Self::Opposite, Value::Direction(direction)) => direction.opposite().into(),
            (Self::ToSet | Self::DropValues, Value::Clipped(rest)) => self.unary(context, rest)?.clipped(),
            (Self::Item(index), Value::Tuple(items)) => items.get(index).cloned().into(),
            (Self::Coordinate(axis), &Value::Cell(cell)) => board.position(cell)[axis as usize].into(),
            (Self::Coordinate(axis), Value::Direction(direction)) => direction.parts()[axis as usize].into(),
            (Self::Sides, &Value::Edge(edge)) => Value::tuple(board.sides(edge).map(Value::from).into()),
            (Self::Route(field), Value::Routes(routes)) => match field {
                RouteField::Cost => routes.cost.clone(),
                RouteField::Count => match routes.count.as_ref().map_err(Clone::clone)? {
                    RouteCount::Int(count) => Value::Int(*count),
                    RouteCount::Huge(_) => return Err(overflow("the number of routes".into())),
                },
                RouteField::Cells => routes.cells.clone()?.into(),
                RouteField::Path => routes.path.clone()?,
                RouteField::Moves => routes.moves.clone(),
                RouteField::Movers => routes.movers.clone()?,
                RouteField::First => routes.first.clone()?,
            },
            (Self::TransposeNumbers, Value::List(_)) => transpose_numbers(context, operand)?,
            (Self::SortByKey, pairs) => sort_by_key(context, pairs)?,
            (Self::MakeLayer, pairs) => make_layer(pairs),
            (Self::ToSet, Value::List(list)) if let Some(items) = list.stored() => Value::set_of(items),
            (Self::ToSet, Value::List(_)) => Value::set(store(context, operand.items())?),
            (Self::ToSet, none) if none.is_none() => Value::None,
            (Self::ToSet | Self::DropValues, Value::Set(_) | Value::SmallSet(_)) => operand.clone(),
            (Self::ToSet, Value::Layer(_)) => operand.clone(),
            (Self::ToSet, member) => match member.place() {
                Some((kind, place)) => Layer::plain(kind, Places::one(place)).into(),
                None => Value::set(vec![member.clone()]),
            },
            (Self::DropValues, Value::Layer(layer)) => layer.without_values().into(),
            _ => Value::None,
        })
    }

    #[inline]
    pub fn binary(self, context: &mut Context, a: &Value, b: &Value) -> Result<Value> {
        context.meter.spend(match (self, a, b) {
            (Self::Index | Self::LookUp, ..) => 1,
            (Self::Sets(operation), Value::Layer(a), Value::Layer(b)) => operation.work(a, b),
            (Self::Sets(_), ..) => a.bulk() + b.bulk(),
            _ => a.bulk(),
        })?;
        Ok(match (self, a, b) {
            (Self::Arithmetic(operation) | Self::RealArithmetic(operation), ..) => operation.on_numbers(a, b)?,
            (Self::CountModulo, Value::Routes(routes), _) => {
                let count = routes.count.as_ref().map_err(Clone::clone)?.congruent(b.int().unwrap_or(1));
                Arithmetic::Remainder.on_numbers(&Value::Int(count), b)?
            }
            (Self::CountModulo, ..) => Arithmetic::Remainder.on_numbers(&Value::None, b)?,
            (Self::Bits(operation), ..) => operation.on_values(a, b)?,
            (Self::Replace, ..) => replaced(context, a, b)?,
            (Self::Named, ..) => a.named(b),
            (Self::Combine, ..) => combine(context, a, b)?,
            (Self::LookUp, ..) => a.look_up(b),
            (Self::Slice, _, Value::List(range)) if let Some(ends) = range.bounds() => slice(context, a, ends)?,
            (Self::Geometry(operation), ..) => operation.on_places(context, a, b)?,
            (Self::Compare(comparison), Value::List(_), Value::List(_)) => {
                comparison.holds_of_lists(context, a, b)?.into()
            }
            (Self::Compare(comparison), ..) => comparison.holds(a, b)?.into(),
            (Self::In, ..) => contains(context, b.unclipped(), a)?.into(),
            (Self::ValueAt, ..) if let Value::Layer(layer) = b.unclipped() => {
                a.place().map(|(_, place)| layer.get(place)).into()
            }
            (Self::Sets(operation), ..) => operation.apply(a, b),
            (Self::Subset, ..) => is_subset(a, b.unclipped()).into(),
            (Self::Range, &Value::Int(first), &Value::Int(last)) => List::range(first, last).into(),
            (Self::Index, Value::List(list), &Value::Int(index @ 0..)) => list.item(index as u64)?,
            (Self::Index, Value::Text(text), &Value::Int(index @ 0..)) => {
                text.char_at(clamped(index)).map(Value::character).into()
            }
            (Self::WithKey, Value::List(pairs), key) => with_key(pairs, key),
            (Self::Part, ..) if b.is_none() => Value::None,
            (Self::Part, Value::Clipped(rest), _) => self.binary(context, rest, b)?.clipped(),
            (Self::Part, Value::Layer(layer), _) => layer.part(b).into(),
            (Self::Part, Value::Set(_), _) => a.clone(),
            _ => Value::None,
        })
    }
}

impl Comparison {
    /// A list that is not stored may be far too long to go through, so this heeds the limits.
    fn holds_of_lists(self, context: &mut Context, a: &Value, b: &Value) -> Result<bool> {
        let is_equality = matches!(self, Self::Equal | Self::NotEqual);
        if let (true, Value::List(own), Value::List(other)) = (is_equality, a, b)
            && let Some((own, other)) = own.stored().zip(other.stored())
        {
            context.meter.spend(own.len().min(other.len()) / 8)?;
            return self.holds(a, b);
        }
        for (a, b) in a.items().zip(b.items()) {
            context.meter.spend(1)?;
            if !a.same(&b) || !is_equality && a.is_none() && a.order(&b)?.is_ne() {
                return self.holds(&a, &b);
            }
        }
        let [a, b] = [a, b].map(|list| Value::Int(list.len().try_into().unwrap_or(i64::MAX)));
        self.holds(&a, &b)
    }

    #[inline]
    fn holds(self, a: &Value, b: &Value) -> Result<bool> {
        Ok(match self {
            Self::Equal => a.same(b),
            Self::NotEqual => !a.same(b),
            Self::Less => a.order(b)?.is_lt(),
            Self::AtMost => a.order(b)?.is_le(),
            Self::Greater => a.order(b)?.is_gt(),
            Self::AtLeast => a.order(b)?.is_ge(),
        })
    }
}

impl SetOperation {
    pub const ALL: [Self; 3] = [Self::Union, Self::Intersection, Self::Difference];

    fn on_layers(self, a: &Layer, b: &Layer) -> Layer {
        match self {
            Self::Union => a.union(b),
            Self::Intersection => a.intersection(b),
            Self::Difference => a.difference(b),
        }
    }

    #[inline]
    pub fn on_words(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Union => a | b,
            Self::Intersection => a & b,
            Self::Difference => a & !b,
        }
    }

    /// Takes plain `none` as empty.
    pub fn apply(self, a: &Value, b: &Value) -> Value {
        let (a, b) = (a.unclipped(), b.unclipped());
        match (a, b) {
            (Value::Layer(a), Value::Layer(b)) => return self.on_layers(a, b).into(),
            (Value::Layer(layer), _) | (_, Value::Layer(layer)) => {
                return self.on_layers(&a.to_layer(layer.kind()), &b.to_layer(layer.kind())).into();
            }
            (Value::SmallSet(_), _) | (_, Value::SmallSet(_)) if let Some((a, b)) = a.as_mask().zip(b.as_mask()) => {
                return Value::SmallSet(self.on_words(a, b));
            }
            _ => {}
        }
        let kept = |is_in_b: bool| a.items().filter(|member| b.has_member(member) == is_in_b).collect();
        match (self, a, b) {
            (_, Value::Set(a), Value::Set(b)) => Value::Set(Arc::new(self.merge(a, b))),
            (Self::Union, ..) => Value::set(a.items().chain(b.items()).collect()),
            (Self::Intersection, ..) => Value::Set(Arc::new(kept(true))),
            (Self::Difference, ..) => Value::Set(Arc::new(kept(false))),
        }
    }

    /// Merges the members of two sets. It gallops over each run that only one has, so a small set costs a few comparisons
    /// for each of its members. Members that are the same may be layers with different values, and that of `a` counts.
    fn merge(self, mut a: &[Value], mut b: &[Value]) -> Vec<Value> {
        let (keeps_only_a, keeps_only_b) = (self != Self::Intersection, self == Self::Union);
        let mut merged = Vec::with_capacity(usize::from(keeps_only_a) * a.len() + usize::from(keeps_only_b) * b.len());
        let mut take = |members: &mut &[Value], count: usize, is_kept: bool| {
            Value::copy_all(&members[..if is_kept { count } else { 0 }], &mut merged);
            *members = &members[count..];
        };
        while let Some((first, other)) = a.first().zip(b.first()) {
            match first.cmp_as_member(other) {
                Ordering::Less => {
                    let run = count_below(a, other);
                    take(&mut a, run, keeps_only_a);
                }
                Ordering::Greater => {
                    let run = count_below(b, first);
                    take(&mut b, run, keeps_only_b);
                }
                Ordering::Equal => {
                    take(&mut a, 1, self != Self::Difference);
                    take(&mut b, 1, false);
                }
            }
        }
        let rests = (a.len(), b.len());
        take(&mut a, rests.0, keeps_only_a);
        take(&mut b, rests.1, keeps_only_b);
        merged
    }
}

/// The number of members that are less than a bound, of which the first is known to be one.
fn count_below(members: &[Value], bound: &Value) -> usize {
    let (is_below, mut end) = (|member: &Value| member.cmp_as_member(bound).is_lt(), 1);
    while members.get(end).is_some_and(is_below) {
        end *= 2;
    }
    let start = end / 2 + 1;
    start + members[start..end.min(members.len())].partition_point(is_below)
}

#[inline]
fn contains(context: &mut Context, collection: &Value, member: &Value) -> Result<bool> {
    match (collection, member) {
        (Value::Text(text), Value::Text(part)) => Ok(text.contains(&***part)),
        (Value::List(list), _) => {
            if let Some((first, last)) = list.bounds() {
                return Ok(member.int().is_some_and(|int| (first..=last).contains(&int)));
            }
            if let Some(items) = list.stored() {
                context.meter.spend(items.len() / 4)?;
                return Ok(match *member {
                    Value::Int(int) => items.iter().any(|item| item.int() == Some(int)),
                    Value::Cell(cell) => items.iter().any(|item| item.cell() == Some(cell)),
                    _ => items.iter().any(|item| item.same(member)),
                });
            }
            for item in collection.items() {
                context.meter.spend(1)?;
                if item.same(member) {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        _ => Ok(collection.has_member(member)),
    }
}

fn is_subset(a: &Value, b: &Value) -> bool {
    match (a, b) {
        _ if a.is_none() => false,
        (Value::Layer(a), _) if a.overhangs() => false,
        (Value::Layer(a), Value::Layer(b)) => a.is_shared_with(b) || a.places().is_subset(b.places()),
        (Value::SmallSet(a), Value::SmallSet(b)) => a & !b == 0,
        _ => a.items().all(|member| b.has_member(&member)),
    }
}

fn make_layer(pairs: &Value) -> Value {
    let mut kind = PlaceKind::Cell;
    let entry = |pair: Value| {
        let mut parts = pair.items();
        let place = parts.next()?.place()?;
        kind = place.0;
        Some((place.1, parts.next()?))
    };
    let entries: Vec<_> = pairs.items().filter_map(entry).collect();
    if entries.is_empty() { Value::set(Vec::new()) } else { Layer::valued(kind, entries).into() }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{SetOperation, Value};

    #[test]
    fn merging_two_sets_gives_what_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| BTreeSet::from_iter((0..1 << random.u32(..7)).map(|_| random.i64(0..80))));
            let values = |set: &BTreeSet<i64>| Vec::from_iter(set.iter().map(|&int| Value::Int(int)));
            for (operation, expected) in SetOperation::ALL.into_iter().zip([&a | &b, &a & &b, &a - &b]) {
                assert_eq!(operation.merge(&values(&a), &values(&b)), values(&expected));
            }
        }
    }
}
