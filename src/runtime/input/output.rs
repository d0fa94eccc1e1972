//! Reads another program's output as a judge does: by tokens, with nothing forgiven but white space.
//!
//! The fields are read by the same code as an input's. `Reader::is_judging` turns off every other form that a pasted
//! input may have, and the checks here add what a judge asks on top.

use super::cursor::{Cursor, span};
use super::{Case, Read, Reader};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief};
use crate::base::stop::Result;
use crate::compile::program::{Field, FieldKind, GlobalId, Reading};
use crate::data::value::Value;

/// How the end of one thing in an output may touch the start of the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joint {
    /// A character, or a text that ends or starts with a sign, needs no white space beside it.
    Open,
    /// One of a list of words may touch another such word.
    Listed,
    Token,
}

impl Reader<'_> {
    /// Reads one case's `answer` from another program's output, at an offset. Gives its fields, and the offset after it.
    pub fn answer(mut self, case: &Case, at: usize) -> Result<(Vec<(GlobalId, Value)>, usize)> {
        self.read = Read { grid: Some(case.grid.clone()), values: case.values.clone(), unplaced: Vec::new() };
        self.cursor = Cursor::new(&self.source.text, None);
        self.cursor.at = at;
        self.number = case.number;
        self.places_cells_late = false;
        self.is_judging = true;
        self.is_pasted = false;
        self.readings(&self.program.answer)?;
        if let Some(warning) = self.warnings.pop() {
            return Err(warning.into_error().into());
        }
        self.check_joint(Joint::Token, self.program.answer.last().and_then(Reading::declaration).unwrap_or_default())?;
        Ok((self.read.values.split_off(case.values.len()), self.cursor.at))
    }

    /// Is called before each field or text of an output. Fails if that would start in the middle of a token.
    pub(super) fn check_token_start(&mut self, reading: &Reading) -> Result<()> {
        let of_sign = |c: Option<char>| if c.is_some_and(char::is_alphanumeric) { Joint::Token } else { Joint::Open };
        let (start, end, declared) = match reading {
            Reading::Text(text, declared) => {
                (of_sign(text.trim().chars().next()), of_sign(text.trim().chars().next_back()), *declared)
            }
            Reading::Field(Field { kind, span, .. }) => {
                let joint = match kind {
                    FieldKind::List(..) => return Ok(()),
                    FieldKind::Char(_) => Joint::Open,
                    FieldKind::Word(words) if !words.is_empty() => Joint::Listed,
                    _ => Joint::Token,
                };
                (joint, joint, *span)
            }
            Reading::Grid { .. } | Reading::StopIf(_) | Reading::Either { .. } => return Ok(()),
        };
        self.check_joint(start, declared)?;
        self.cursor.last_joint = end;
        Ok(())
    }

    fn check_joint(&self, next: Joint, declared: Span) -> Result<()> {
        let Cursor { text, at, last_joint, .. } = self.cursor;
        let is_part = |c: char| !c.is_ascii_whitespace();
        let touches = text[..at].ends_with(is_part) && text[at..].starts_with(is_part);
        let may_touch =
            last_joint == Joint::Open || next == Joint::Open || (last_joint, next) == (Joint::Listed, Joint::Listed);
        if !touches || may_touch {
            return Ok(());
        }
        let (start, end) = (text[..at].trim_end_matches(is_part).len(), at + self.cursor.word().len());
        let message = format!("`{}` is one word, where white space should part it", brief(&text[start..end]));
        Err(Diagnostic::new(Code::BadField, message).at(span(start, end)).label(declared, "while reading this").into())
    }

    /// Fails if the number that has been read from `start` on is not spelled as a program prints it.
    pub(super) fn check_spelling(&self, start: usize, int: Option<i64>, declared: Span) -> Result<()> {
        let written = &self.cursor.text[start..self.cursor.at];
        if !self.is_judging || int.map_or(written.is_ascii(), |int| written == int.to_string()) {
            return Ok(());
        }
        let error = Diagnostic::new(Code::BadField, format!("`{}` is not a plain number", brief(written)));
        Err(error.at(span(start, self.cursor.at)).label(declared, "while reading this").into())
    }
}
