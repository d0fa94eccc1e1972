//! Named arguments, as LeetCode shows an example: `Input: grid = [[0,1]], k = 1`.

use super::Reader;
use super::cursor::{Cursor, span};
use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::stop::Result;
use crate::compile::program::{Field, FieldKind, Reading, Store};

impl Reader<'_> {
    /// Moves past the name before a value, if there is one. Nothing that would be read without this is skipped.
    #[inline]
    pub(super) fn skip_argument_name(&mut self, reading: &Reading) -> Result<()> {
        self.is_named = false;
        let is_argument = match reading {
            Reading::Field(field) => matches!(field.store, Store::Global(_)),
            Reading::Grid { is_blank, .. } => !is_blank,
            Reading::Text(..) | Reading::StopIf(_) | Reading::Either { .. } => false,
        };
        if is_argument { self.skip_name(reading) } else { Ok(()) }
    }

    fn skip_name(&mut self, reading: &Reading) -> Result<()> {
        let mut first = self.cursor;
        if !first.skip_space() || first.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Ok(());
        }
        let mut ahead = first;
        let has_heading = HEADINGS.iter().any(|heading| ahead.eat(heading));
        ahead.eat(",");
        ahead.skip_space();
        let (name_start, name) = (ahead.at, name_before_equals(&mut ahead));
        ahead.skip_space();
        if name.is_none() && !has_heading || !self.starts_value(reading, ahead) {
            return Ok(());
        }
        let declared = reading.declaration().unwrap_or_default();
        if let Some(other) = name.and_then(|name| self.field_named(name)).filter(|other| other.span != declared) {
            let wanted =
                if let Reading::Field(field) = reading { format!("`{}`", field.name) } else { "the grid".into() };
            return Err(Diagnostic::new(Code::BadField, format!("expected {wanted}, found `{}`", other.name))
                .at(span(name_start, name_start + other.name.len()))
                .label(declared, "while reading this")
                .hint("the values come in the order of the `input` block")
                .into());
        }
        if let Some(layout) = &mut self.layout {
            layout.names.entry(declared).or_insert_with(|| first.text[first.at..ahead.at].to_owned());
        }
        (self.cursor, self.is_named) = (ahead, true);
        Ok(())
    }

    /// Whether the value of a reading starts here, in the form that a named argument has.
    fn starts_value(&self, reading: &Reading, mut cursor: Cursor) -> bool {
        match reading {
            Reading::Field(field) => match field.kind {
                FieldKind::Int(_) | FieldKind::Real => cursor.int().is_ok(),
                FieldKind::Grid(_) => self.is_json_grid(cursor),
                FieldKind::Cell { .. } | FieldKind::List(..) => self.is_before_array(cursor),
                FieldKind::Word(_) | FieldKind::Line | FieldKind::Char(_) | FieldKind::Set { .. } => {
                    matches!(cursor.peek(), Some(b'"' | b'\''))
                }
            },
            _ => self.is_json_grid(cursor),
        }
    }

    /// For an array or a named argument that stands where a number is wanted.
    pub(super) fn hint_for_arguments(&self) -> Option<String> {
        let (mut ahead, format) = (self.cursor, &self.program.format);
        let has_heading = HEADINGS.iter().any(|heading| ahead.eat(heading));
        ahead.skip_space();
        let is_named = name_before_equals(&mut ahead).is_some();
        ahead.skip_space();
        let name = |reading: &Reading| match reading {
            Reading::Field(field) => Some(field.title()),
            Reading::Grid { is_blank: false, .. } => Some("the grid".to_owned()),
            _ => None,
        };
        let wanted = listed(format.header.iter().chain(format.body()).filter_map(name), "and");
        (has_heading || is_named || self.is_json_grid(ahead)).then(|| {
            format!(
                "this file reads {wanted}, in that order; to take the input as it is, give the `input` block a plain `grid` \
                 without sizes, and the other fields in the order of the input"
            )
        })
    }

    fn field_named(&self, name: &str) -> Option<&Field> {
        let format = &self.program.format;
        format.header.iter().chain(format.body()).find_map(|reading| match reading {
            Reading::Field(field) if field.name == name => Some(field),
            _ => None,
        })
    }
}

/// What stands before the arguments, on the English and the Chinese site.
const HEADINGS: [&str; 5] = ["Input:", "input:", "Input\n", "输入：", "输入:"];

/// Moves past `name =`, if that comes next.
fn name_before_equals<'t>(cursor: &mut Cursor<'t>) -> Option<&'t str> {
    let (rest, mut ahead) = (cursor.rest(), *cursor);
    let name = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
    ahead.at += name.len();
    // An array's name may have its brackets, as in `grid[][] =`.
    while ahead.rest().starts_with("[]") {
        ahead.at += 2;
    }
    (name.starts_with(char::is_alphabetic) && ahead.eat("=")).then(|| {
        *cursor = ahead;
        name
    })
}
