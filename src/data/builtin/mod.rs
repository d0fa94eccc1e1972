//! What can be done with values: the table of built-ins, and the operators.

mod arithmetic;
mod arrangements;
mod bits;
mod blocks;
mod collections;
mod drawing;
mod extremes;
mod fold;
mod geometry;
mod in_place;
mod json;
mod keyed;
mod numbers;
mod operator;
mod replace;
mod running;
mod table;
mod turning;

pub(crate) use arithmetic::{Arithmetic, overflow};
pub(crate) use bits::BitOperation;
pub(crate) use collections::{slice, with_item};
pub(crate) use fold::{Fold, Total, lcm};
pub(crate) use geometry::both_ways;
pub(crate) use in_place::{add_item_in_place, take_in_place};
pub(crate) use operator::{Comparison, Coordinate, Operator, SetOperation};
pub(crate) use running::RayFold;
pub(crate) use table::{BUILTINS, Id};
pub(crate) use turning::Turn;

use crate::base::meter::Meter;
use crate::base::stop::{Result, internal_error};
use crate::data::value::{Grid, Type, Value};

/// What a built-in can see besides its arguments.
pub(crate) struct Context<'a> {
    pub grid: &'a Grid,
    /// Counted from 1.
    pub case: i64,
    pub meter: Meter<'a>,
}

#[derive(Debug)]
pub(crate) struct Builtin {
    pub id: Id,
    pub name: &'static str,
    /// How it is written, with its type.
    pub signature: &'static str,
    pub doc: &'static str,
    /// The lists of parameters that it accepts. A constant has none.
    pub forms: &'static [&'static [Param]],
    pub result: fn(&[Type]) -> Type,
    pub needs: Needs,
    pub code: Code,
}

/// What must exist before a built-in has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    Case,
    Grid,
    Outside,
    /// A board that is not of hexagons.
    Squares,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    Int,
    /// One int or more, as the last parameter.
    MoreInts,
    /// An int or a real. If one such argument is a real, all are.
    Number,
    /// One or more, as the last parameter.
    MoreNumbers,
    /// A text, a number or a bool.
    Convertible,
    /// Layers, each followed by a text or a map to texts, as the only parameter.
    Marks,
    /// A list of texts or of lists.
    Rows,
    /// A list of lists of such rows.
    Blocks,
    /// A text or a list of ints.
    Digits,
    Text,
    Cell,
    Direction,
    Cells,
    Directions,
    Valued,
    /// Any list, set, layer or text.
    Items,
    /// Items that are not bools, since counting those is always a slip.
    Countable,
    /// Ints, or a layer with ints.
    Ints,
    /// The same, or reals.
    Numbers,
    Bools,
    /// Items that have an order, or a layer with values.
    Ordered,
    Any,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Code {
    Constant(fn(&Context) -> Value),
    /// Never given `none`: that is passed on before the call.
    Function(fn(&mut Context, &[Value]) -> Result<Value>),
    /// Takes its items one at a time, so a comprehension need not be stored.
    Fold(Fold),
    /// The checker writes each call as other operations, so that it gets their plans. See `check/expansion.rs`.
    Expanded,
}

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    pub fn of(id: Id) -> &'static Self {
        BUILTINS.get(id as usize).unwrap_or_else(|| &table::UNNAMED[id as usize - BUILTINS.len()])
    }

    pub fn fold(&self) -> Option<Fold> {
        if let Code::Fold(fold) = self.code { Some(fold) } else { None }
    }

    /// Whether it is a direction or a set of them, which is the same on all boards of one shape.
    pub fn is_direction_constant(&self) -> bool {
        matches!(self.code, Code::Constant(_)) && matches!(self.needs, Needs::Nothing | Needs::Squares)
    }

    pub fn call(&self, context: &mut Context, arguments: &[Value]) -> Result<Value> {
        match (self.code, arguments) {
            (Code::Constant(constant), _) => Ok(constant(context)),
            (Code::Function(function), _) if arguments.iter().any(Value::is_none) => {
                let rests: Vec<Value> = arguments.iter().map(|argument| argument.unclipped().clone()).collect();
                if rests.iter().any(Value::is_none) {
                    Ok(Value::None)
                } else {
                    function(context, &rests).map(Value::clipped)
                }
            }
            (Code::Function(function), _) => function(context, arguments),
            (Code::Expanded, _) => Err(internal_error("a built-in that the checker writes out is called").into()),
            (Code::Fold(fold), [collection]) => fold.over_collection(context, collection),
            (Code::Fold(fold), several) => fold.over(context, several.iter().cloned()),
        }
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_id_is_its_place_in_the_table() {
        assert!(
            super::BUILTINS
                .iter()
                .chain(super::table::UNNAMED)
                .enumerate()
                .all(|(index, builtin)| builtin.id as usize == index)
        );
    }

    #[test]
    fn the_language_reference_lists_the_table() {
        let row = |builtin: &super::Builtin| format!("| `{}` | {} |\n", builtin.signature, builtin.doc);
        let page = include_str!("../../../docs/language/built-ins.md");
        let missing: String = super::BUILTINS.iter().map(row).filter(|row| !page.contains(row)).collect();
        assert!(missing.is_empty(), "the page lacks these rows:\n{missing}");
    }
}
