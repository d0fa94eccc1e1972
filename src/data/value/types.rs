//! The types of values.

use std::fmt;
use std::sync::Arc;

use super::{Enumeration, Value};
use crate::data::board::{Cell, Edge};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// The type of `none`, and of the items of `{}` and `[]`: it takes the type of what it meets.
    Unknown,
    /// Stands in after a mistake, and fits everywhere, so that the mistake is reported once.
    Error,
    Int,
    Real,
    Bool,
    Text,
    Cell,
    Direction,
    Edge,
    /// One of the names of an `enum`. Only the checker and the code that shows values know it: all else sees an int.
    Enum(Arc<Enumeration>),
    /// Never of cells or edges: see [`Type::set_of`].
    Set(Arc<Type>),
    Layer(PlaceKind, Carries),
    List(Arc<Type>),
    Tuple(Arc<[Type]>),
    Record(Arc<[(String, Type)]>),
    /// Knows the searches that it may come from, so that each works out only the fields that are read.
    Routes(Arc<[SearchId]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PlaceKind {
    Cell,
    Edge,
}

/// What a layer has at each of its places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Carries {
    Nothing,
    Int,
    Direction,
    Enum(Arc<Enumeration>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SearchId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RouteField {
    Cost,
    Count,
    Cells,
    Path,
    Moves,
    First,
    Movers,
}

impl PlaceKind {
    #[inline]
    pub fn value(self, place: u32) -> Value {
        match self {
            Self::Cell => Value::Cell(Cell(place)),
            Self::Edge => Value::Edge(Edge(place)),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Cell => Type::Cell,
            Self::Edge => Type::Edge,
        }
    }
}

impl Carries {
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Int => Some(Self::Int),
            Type::Direction => Some(Self::Direction),
            Type::Enum(names) => Some(Self::Enum(names.clone())),
            _ => None,
        }
    }

    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Nothing => None,
            Self::Int => Some(Type::Int),
            Self::Direction => Some(Type::Direction),
            Self::Enum(names) => Some(Type::Enum(names.clone())),
        }
    }
}

impl Type {
    pub const CELLS: Self = Self::Layer(PlaceKind::Cell, Carries::Nothing);
    pub const EDGES: Self = Self::Layer(PlaceKind::Edge, Carries::Nothing);

    pub fn set_of(member: Self) -> Self {
        match member {
            Self::Cell => Self::CELLS,
            Self::Edge => Self::EDGES,
            Self::Error => Self::Error,
            _ => Self::Set(Arc::new(member)),
        }
    }

    pub fn list_of(item: Self) -> Self {
        if item == Self::Error { item } else { Self::List(Arc::new(item)) }
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Set(_) | Self::Layer(..))
    }

    /// Whether nothing is known, so that anything is allowed.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown | Self::Error)
    }

    pub fn fits(&self, wanted: &Self) -> bool {
        self.merge(wanted).is_some()
    }

    pub fn place_kind(&self) -> Option<PlaceKind> {
        match self {
            Self::Cell => Some(PlaceKind::Cell),
            Self::Edge => Some(PlaceKind::Edge),
            Self::Layer(kind, _) => Some(*kind),
            _ => None,
        }
    }

    /// The type of a valued layer's values.
    pub fn carried(&self) -> Option<Self> {
        if let Self::Layer(_, carries) = self { carries.ty() } else { None }
    }

    /// The types of the parts of a tuple or a record.
    pub fn parts(&self) -> Option<Vec<Self>> {
        match self {
            Self::Tuple(parts) => Some(parts.to_vec()),
            Self::Record(fields) => Some(fields.iter().map(|(_, ty)| ty.clone()).collect()),
            _ => None,
        }
    }

    /// A set of pairs, which is what a map is.
    pub fn map_of(key: Self, value: Self) -> Self {
        Self::set_of(Self::Tuple([key, value].into()))
    }

    /// The types of the keys and of the values, if this is a set of pairs.
    pub fn map_parts(&self) -> Option<&[Self; 2]> {
        let Self::Set(pair) = self else { return None };
        if let Self::Tuple(parts) = &**pair { parts.as_array() } else { None }
    }

    /// Whether a value of this type may hold a cell or an edge, and so belongs to one board.
    pub fn has_places(&self) -> bool {
        self.any(&mut |ty| ty.place_kind().is_some() || matches!(ty, Self::Routes(_)))
    }

    pub fn without_values(&self) -> Self {
        if let Self::Layer(kind, _) = self { Self::Layer(*kind, Carries::Nothing) } else { self.clone() }
    }

    /// What `for` gets from a value of this type.
    pub fn item(&self) -> Option<Self> {
        match self {
            Self::Set(item) | Self::List(item) => Some((**item).clone()),
            Self::Layer(kind, _) => Some(kind.ty()),
            Self::Text | Self::Unknown | Self::Error => Some(self.clone()),
            _ => None,
        }
    }

    /// The type that both are, with no value converted.
    pub fn merge(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Error, _) | (_, Self::Error) => Some(Self::Error),
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known.clone()),
            (Self::Set(item), layer @ Self::Layer(..)) | (layer @ Self::Layer(..), Self::Set(item)) => {
                item.is_open().then(|| layer.clone())
            }
            (Self::Set(a), Self::Set(b)) => a.merge(b).map(Self::set_of),
            (Self::List(a), Self::List(b)) => a.merge(b).map(Self::list_of),
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).map(|(a, b)| a.merge(b)).collect::<Option<_>>().map(Self::Tuple)
            }
            (Self::Routes(a), Self::Routes(b)) => {
                Some(Self::Routes(a.iter().chain(b.iter().filter(|id| !a.contains(id))).copied().collect()))
            }
            _ => (self == other).then(|| self.clone()),
        }
    }

    /// Whether this type, or one inside it, passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Set(item) | Self::List(item) => item.any(test),
                Self::Tuple(items) => items.iter().any(|item| item.any(test)),
                Self::Record(fields) => fields.iter().any(|(_, ty)| ty.any(test)),
                _ => false,
            }
    }

    /// "an int", "a list of cells".
    pub fn with_article(&self) -> String {
        let name = self.to_string();
        match self {
            Self::Unknown | Self::Error => "`none`".into(),
            Self::Text | Self::Routes(_) => name,
            Self::Enum(_) => format!("a value of `{name}`"),
            _ if name.starts_with(['e', 'i']) => format!("an {name}"),
            _ => format!("a {name}"),
        }
    }

    fn plural(&self) -> String {
        let name = self.to_string();
        match name.split_once(' ') {
            _ if matches!(self, Self::Routes(_)) => name,
            _ if matches!(self, Self::Enum(_)) => name,
            Some((noun, rest)) => format!("{noun}s {rest}"),
            None => name + "s",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown | Self::Error => out.write_str("none"),
            Self::Int => out.write_str("int"),
            Self::Real => out.write_str("real"),
            Self::Bool => out.write_str("bool"),
            Self::Text => out.write_str("text"),
            Self::Cell => out.write_str("cell"),
            Self::Direction => out.write_str("direction"),
            Self::Edge => out.write_str("edge"),
            Self::Enum(names) => out.write_str(&names.name),
            Self::Set(item) if item.is_open() => out.write_str("set"),
            Self::List(item) if item.is_open() => out.write_str("list"),
            Self::Set(item) => write!(out, "set of {}", item.plural()),
            Self::List(item) => write!(out, "list of {}", item.plural()),
            Self::Layer(kind, carries) => {
                write!(out, "layer of {}", kind.ty().plural())?;
                carries.ty().map_or(Ok(()), |value| write!(out, " with {}", value.plural()))
            }
            Self::Tuple(items) => {
                write!(out, "tuple ({})", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Record(_) => out.write_str("record"),
            Self::Routes(_) => out.write_str("routes"),
        }
    }
}
