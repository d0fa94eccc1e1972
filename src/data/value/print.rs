//! Values as text.

use std::fmt::Write;

use super::Value;
use crate::base::diagnostic::brief;
use crate::base::stop::Result;
use crate::data::board::Board;

/// Told the size of each piece that is written, so that a limit can stop a text that has no end.
pub(crate) type OnWrite<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

impl Value {
    /// Whether this is a list, set or layer, which is written one item a line.
    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::SmallSet(_) | Self::Layer(_))
    }

    /// Writes the value as a query prints it, without the last line's end.
    pub fn write(&self, out: &mut String, board: &Board, on_write: OnWrite) -> Result<()> {
        if !self.is_collection() {
            return self.write_inline(out, board, on_write);
        }
        for (index, item) in self.items().enumerate() {
            *out += if index > 0 { "\n" } else { "" };
            item.write_inline(out, board, on_write)?;
        }
        Ok(())
    }

    /// Writes the value on one line, with spaces between its parts.
    pub fn write_inline(&self, out: &mut String, board: &Board, on_write: OnWrite) -> Result<()> {
        let before = out.len();
        // Writing to a string cannot fail.
        let _ = match self {
            Self::None | Self::MinusNone | Self::UnorderedNone | Self::Clipped(_) => out.write_str("none"),
            Self::Int(int) => write!(out, "{int}"),
            Self::Real(real) if real.fract() == 0.0 => write!(out, "{real:.1}"),
            Self::Real(real) => write!(out, "{real}"),
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Text(text) => out.write_str(text),
            Self::Direction(direction) => match (board.shape.name_of(*direction), direction.parts()) {
                (Some(name), _) => out.write_str(name),
                (None, [0, row, col]) => write!(out, "offset({row}, {col})"),
                (None, _) => write!(out, "{direction}"),
            },
            Self::Cell(cell) => match board.position(*cell) {
                [level, row, col] if board.shape.has_levels => write!(out, "{level} {row} {col}"),
                [_, row, col] => write!(out, "{row} {col}"),
            },
            Self::Edge(edge) => {
                return Self::tuple(board.sides(*edge).map(Self::from).into()).write_inline(out, board, on_write);
            }
            Self::Routes(routes) => return routes.cost.write_inline(out, board, on_write),
            Self::Set(_) | Self::SmallSet(_) | Self::Layer(_) | Self::List(_) | Self::Tuple(_) => {
                on_write(0)?;
                for (index, item) in self.items().filter(|item| !item.is_collection() || item.len() > 0).enumerate() {
                    *out += if index > 0 { " " } else { "" };
                    item.write_inline(out, board, on_write)?;
                }
                return Ok(());
            }
        };
        on_write(out.len() - before)
    }

    /// The value as it might be written in a puzzle file, cut short: for messages.
    pub fn describe(&self, board: &Board) -> String {
        const MAX_ITEMS: usize = 4;
        let items = |open: &str, close: &str| {
            let shown: Vec<String> = self.items().take(MAX_ITEMS).map(|item| item.describe(board)).collect();
            format!("{open}{}{}{close}", shown.join(", "), if self.len() > MAX_ITEMS as u64 { ", …" } else { "" })
        };
        let inline = || {
            let mut text = String::new();
            let _ = self.write_inline(&mut text, board, &mut |_| Ok(()));
            text
        };
        match self {
            Self::Text(text) => format!("{:?}", brief(text)),
            Self::Cell(_) => format!("cell({})", inline().replace(' ', ", ")),
            Self::Edge(edge) => {
                let [first, second] = board.sides(*edge).map(|side| Self::from(side).describe(board));
                format!("the edge between {first} and {second}")
            }
            Self::List(_) => items("[", "]"),
            Self::Set(_) | Self::SmallSet(_) | Self::Layer(_) => items("{", "}"),
            Self::Tuple(_) => items("(", ")"),
            _ => inline(),
        }
    }
}
