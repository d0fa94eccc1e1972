//! An answer as data that needs no board, for the library and for `--format json`.

use serde_json::{Value as Json, json};

use crate::base::stop::Result;
use crate::data::board::Board;
use crate::data::value::{self, Carries, OnWrite, Type};

/// What one query gives for one case.
///
/// ```
/// let puzzle = gridwright::Puzzle::compile("sum.puzzle", "input { cases { a, b: int } }\nquery sum = a + b").unwrap();
/// let second = &puzzle.solve("input", "1 2\n3 4").answers[1];
/// assert_eq!((second.case, second.query.as_deref(), second.text.as_str()), (2, Some("sum"), "7\n"));
/// assert_eq!(second.value, gridwright::Value::Int(7));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// Counted from 1.
    pub case: u64,
    /// The query's name, if it has one.
    pub query: Option<String>,
    /// The whole lines that `gridwright solve` prints for it.
    pub text: String,
    /// The answer itself.
    pub value: Value,
}

/// A value of the puzzle language.
///
/// ```
/// use gridwright::{Puzzle, Value};
///
/// let puzzle = Puzzle::compile("a.puzzle", "input { n: int }\nquery [n, 2 * n]").unwrap();
/// assert_eq!(puzzle.solve("input", "4").answers[0].value, Value::List(vec![Value::Int(4), Value::Int(8)]));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `none`, as for a goal that cannot be reached.
    None,
    /// An int.
    Int(i64),
    /// A real, which is finite.
    Real(f64),
    /// A bool.
    Bool(bool),
    /// A text.
    Text(String),
    /// A cell of the board.
    Cell(Position),
    /// A direction, as what it adds to a position.
    Direction(Position),
    /// The cells on the two sides of an edge; `None` beyond the rim.
    Edge(Box<[Option<Position>; 2]>),
    /// A list, a set, a tuple or a plain layer.
    List(Vec<Value>),
    /// A layer with values: each place, and its value.
    Layer(Vec<(Value, Value)>),
    /// A record or a state: each field's name, and its value.
    Record(Vec<(String, Value)>),
}

/// Where a cell is. All three count from 0 at the top left of the grid.
///
/// ```
/// use gridwright::{Position, Puzzle, Value};
///
/// let puzzle = Puzzle::compile("a.puzzle", "legend { '.' = floor }\nquery bottom_right").unwrap();
/// assert_eq!(puzzle.solve("input", "...\n...").answers[0].value, Value::Cell(Position { level: 0, row: 1, col: 2 }));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// 0 on a board without levels.
    pub level: i64,
    /// Downwards.
    pub row: i64,
    /// To the right.
    pub col: i64,
}

impl Position {
    pub(crate) fn of([level, row, col]: [i64; 3]) -> Self {
        Self { level, row, col }
    }
}

impl Value {
    /// The type supplies the names of a record's fields, and says whether a layer has values.
    pub(crate) fn of(value: &value::Value, ty: &Type, board: &Board, on_write: OnWrite) -> Result<Self> {
        use value::Value as Inner;
        on_write(size_of::<Self>())?;
        let position = |cell| Position::of(board.position(cell));
        let mut convert = |value: Inner, ty: &Type| Self::of(&value, ty, board, on_write);
        Ok(match (value, ty) {
            (Inner::None | Inner::MinusNone | Inner::UnorderedNone | Inner::Clipped(_) | Inner::Routes(_), _) => {
                Self::None
            }
            (Inner::Int(int), _) => Self::Int(*int),
            (Inner::Real(real), _) => Self::Real(*real),
            (Inner::Bool(truth), _) => Self::Bool(*truth),
            (Inner::Text(text), _) => Self::Text(text.to_string()),
            (Inner::Cell(cell), _) => Self::Cell(position(*cell)),
            (Inner::Direction(direction), _) => Self::Direction(Position::of(direction.parts())),
            (Inner::Edge(edge), _) => Self::Edge(board.sides(*edge).map(|side| side.map(position)).into()),
            (Inner::Layer(layer), Type::Layer(_, Carries::Int | Carries::Direction | Carries::Enum(_))) => {
                let entry = |(place, value): (u32, Inner)| {
                    Ok((convert(layer.kind().value(place), &Type::Unknown)?, convert(value, &Type::Unknown)?))
                };
                Self::Layer(layer.entries().map(entry).collect::<Result<_>>()?)
            }
            (_, Type::Record(fields)) => {
                let field = |(value, (name, ty)): (Inner, &(String, Type))| Ok((name.clone(), convert(value, ty)?));
                Self::Record(value.items().zip(fields.iter()).map(field).collect::<Result<_>>()?)
            }
            (_, Type::Tuple(types)) => {
                Self::List(value.items().zip(types.iter()).map(|(item, ty)| convert(item, ty)).collect::<Result<_>>()?)
            }
            _ => {
                let ty = ty.item().unwrap_or(Type::Unknown);
                Self::List(value.items().map(|item| convert(item, &ty)).collect::<Result<_>>()?)
            }
        })
    }

    pub(crate) fn into_json(self, has_levels: bool, on_write: OnWrite) -> Result<Json> {
        on_write(1)?;
        let position = |Position { level, row, col }| match has_levels || level != 0 {
            true => json!({ "level": level, "row": row, "col": col }),
            false => json!({ "row": row, "col": col }),
        };
        let mut convert = |value: Self| value.into_json(has_levels, on_write);
        Ok(match self {
            Self::None => Json::Null,
            Self::Int(int) => json!(int),
            Self::Real(real) => json!(real),
            Self::Bool(truth) => json!(truth),
            Self::Text(text) => json!(text),
            Self::Cell(at) | Self::Direction(at) => position(at),
            Self::Edge(sides) => json!(sides.map(|side| side.map(position))),
            Self::List(items) => items.into_iter().map(convert).collect::<Result<_>>()?,
            Self::Layer(entries) => {
                let entry = |(at, value)| Ok(json!({ "at": convert(at)?, "value": convert(value)? }));
                entries.into_iter().map(entry).collect::<Result<_>>()?
            }
            Self::Record(fields) => {
                Json::Object(fields.into_iter().map(|(name, it)| Ok((name, convert(it)?))).collect::<Result<_>>()?)
            }
        })
    }
}
