//! The named values of an `enum`.
//!
//! While a puzzle runs, such a value is the int of its place in the declaration, so that every plan can take it. The
//! names come back only where a value is shown. A *naming* says where in a value they belong. It is a value itself, so
//! that an expression can hold it as a constant: a list of the names for one named value, a tuple with the naming of each
//! part or of the items for a tuple or a collection, and `none` where there is nothing to name.

use std::sync::Arc;

use super::{Carries, Layer, Type, Value};
use crate::data::board::Board;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Enumeration {
    pub name: String,
    pub values: Vec<String>,
}

impl Type {
    /// The naming for the values of this type.
    pub fn naming(&self) -> Value {
        let parts: Vec<Value> = match self {
            Self::Enum(names) => return Value::list(names.values.iter().map(Value::text).collect()),
            Self::Layer(..) => self.carried().iter().map(Self::naming).collect(),
            Self::Set(item) | Self::List(item) => vec![item.naming()],
            Self::Tuple(parts) => parts.iter().map(Self::naming).collect(),
            Self::Record(fields) => fields.iter().map(|(_, ty)| ty.naming()).collect(),
            _ => Vec::new(),
        };
        if parts.iter().all(Value::is_none) { Value::None } else { Value::tuple(parts) }
    }

    /// This type with an int in the place of each named value.
    pub fn without_enums(&self) -> Self {
        match self {
            Self::Enum(_) => Self::Int,
            Self::Layer(kind, Carries::Enum(_)) => Self::Layer(*kind, Carries::Int),
            Self::Set(item) => Self::Set(Arc::new(item.without_enums())),
            Self::List(item) => Self::List(Arc::new(item.without_enums())),
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(Self::without_enums).collect()),
            Self::Record(fields) => {
                Self::Record(fields.iter().map(|(name, ty)| (name.clone(), ty.without_enums())).collect())
            }
            _ => self.clone(),
        }
    }
}

impl Value {
    /// This value with a text in the place of each named value. A set becomes a list, and so keeps its order.
    pub fn named(&self, naming: &Self) -> Self {
        match (self, naming) {
            _ if self.is_none() || naming.is_none() => self.clone(),
            (&Self::Int(index), Self::List(names)) => names.get(index as u64),
            (Self::Tuple(parts), _) => {
                Self::tuple(parts.iter().enumerate().map(|(index, part)| part.named(naming.part(index))).collect())
            }
            (Self::Layer(layer), _) => {
                let entries = layer.entries().map(|(place, value)| (place, value.named(naming.part(0))));
                Layer::valued(layer.kind(), entries.collect()).into()
            }
            _ => Self::list(self.items().map(|item| item.named(naming.part(0))).collect()),
        }
    }

    /// As [`Self::describe`], with named values by their names. `ty` is the type that the file gives the value.
    pub fn describe_as(&self, ty: &Type, board: &Board) -> String {
        let described = self.named(&ty.naming()).describe(board);
        if ty.any(&mut |part| *part == Type::Text) { described } else { described.replace('"', "") }
    }
}
