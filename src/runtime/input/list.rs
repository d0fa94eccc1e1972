//! Lists of records: parted by white space or by a separator, one a line, or as JSON.

use std::ops::RangeInclusive;

use super::cursor::Cursor;
use super::cursor::span;
use super::{Reader, endless};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief, plural};
use crate::base::stop::Result;
use crate::compile::program::{Expr, Field, FieldKind, Listing, Reading};
use crate::data::value::{IntRecords, List, Value};

impl Reader<'_> {
    pub(super) fn list(
        &mut self,
        field: &Field,
        count: Option<&Expr>,
        listing: &Listing,
        record: &[Reading],
    ) -> Result<Value> {
        let (count, mut records) = (self.count(count)?, Vec::new());
        if count.is_none() {
            self.cursor.skip_blank_lines();
            if self.cursor.is_at_end() && self.is_empty() {
                return Err(self.ended(&field.title(), field.span).into());
            }
        }
        if let Some(records) =
            (*listing == Listing::Plain && !Reading::is_bare(record)).then(|| self.int_records(count, record)).flatten()
        {
            self.meter.spend(records.ints.len()).map_err(|error| error.at(field.span))?;
            return Ok(List::computed(records).into());
        }
        let format = &self.program.format;
        let is_last = format.cases.is_none() && format.header.last().and_then(Reading::declaration) == Some(field.span);
        let (first, has_gaps) = (self.cursor.at, has_gaps(record) || *listing == Listing::Lines && is_last);
        while count.is_none_or(|count| (records.len() as i64) < count) {
            let start = self.cursor.at;
            if let (Listing::Separated(separator), false) = (listing, records.is_empty()) {
                if count.is_none() && !separator.split_whitespace().next().is_some_and(|it| self.cursor.is_before(it)) {
                    break;
                }
                if self.is_judging {
                    self.check_token_start(&Reading::Text(separator.clone(), field.span))?;
                }
                self.text(separator, field.span)?;
            }
            if count.is_none() && if has_gaps { !self.cursor.clone().skip_space() } else { self.cursor.is_before_gap() }
            {
                break;
            }
            let read = if *listing == Listing::Lines { Self::line_record } else { Self::record };
            records.push(
                read(self, field, record, records.len())
                    .map_err(|stop| stop.map_fault(|fault| self.with_list_hint(fault, first, record)))?,
            );
            if count.is_none() && self.cursor.at == start && !matches!(listing, Listing::Separated(_)) {
                return Err(endless("record", field.span).into());
            }
        }
        Ok(Value::list(records))
    }

    /// Reads a record as if the input ended with its line.
    fn line_record(&mut self, field: &Field, record: &[Reading], index: usize) -> Result<Value> {
        self.cursor.skip_blank_lines();
        if self.cursor.is_at_end() {
            return Err(self.ended(&format!("line {} of {}", index + 1, field.title()), field.span).into());
        }
        let (whole, was_in_line) = (self.cursor.text, std::mem::replace(&mut self.is_in_line, true));
        self.cursor.text = &whole[..self.cursor.at + self.cursor.line().len()];
        let value = self.record(field, record, index).and_then(|value| match self.cursor.skip_space() {
            true => Err(self
                .unexpected("the end of the line", field.span)
                .hint("each line holds one record, and nothing more")
                .into()),
            false => Ok(value),
        });
        (self.cursor.text, self.is_in_line) = (whole, was_in_line);
        value
    }

    /// Notices a separator that is written as a part of each record, and blanks that were meant as characters.
    fn with_list_hint(&self, error: Diagnostic, first: usize, record: &[Reading]) -> Diagnostic {
        let is_about = |declared: Span| error.labels.iter().any(|label| label.span == declared);
        let read = &self.cursor.text[first..self.cursor.at.max(first)];
        let hint = record.iter().enumerate().find_map(|(index, reading)| match reading {
            Reading::Text(text, declared)
                if index + 1 == record.len() && index > 0 && is_about(*declared) && read.contains(text.trim()) =>
            {
                Some(format!(
                    "if `{0}` only stands between the records, write `list separated \"{0}\" {{ … }}`",
                    brief(text)
                ))
            }
            Reading::Field(Field { kind: FieldKind::Char(_), span, .. })
                if record.len() == 1 && is_about(*span) && read.trim().contains(' ') =>
            {
                Some("a `char` passes over blanks; to keep them, read the text as a `line`".to_owned())
            }
            _ => None,
        });
        error.maybe_hint(hint)
    }

    /// The fast path for records of ints within their limits. At anything else it reads nothing.
    fn int_records(&mut self, count: Option<i64>, record: &[Reading]) -> Option<IntRecords> {
        enum Part<'t> {
            Int(RangeInclusive<i64>),
            Text(&'t str),
        }
        (self.layout.is_none() && self.array_depth == 0 && !self.is_judging).then_some(())?;
        let mut parts = Vec::new();
        for reading in record {
            match reading {
                Reading::Field(Field { kind: FieldKind::Int(limits), .. }) => {
                    let mut limit = |expr: &Expr| {
                        self.program.reads(expr).locals.is_empty().then(|| self.evaluate(expr).ok()?.int())?
                    };
                    parts.push(Part::Int(match limits.as_deref() {
                        Some([least, most]) => limit(least)?..=limit(most)?,
                        None => i64::MIN..=i64::MAX,
                    }));
                }
                Reading::Text(text, _) => parts.extend(text.split_whitespace().map(Part::Text)),
                _ => return None,
            }
        }
        let width = Some(parts.iter().filter(|part| matches!(part, Part::Int(_))).count()).filter(|&it| it > 0)?;
        let (mut cursor, mut ints, mut records) = (self.cursor, Vec::new(), 0);
        while count.map_or_else(|| !cursor.is_before_gap(), |count| records < count) {
            for part in &parts {
                cursor.skip_space();
                match part {
                    Part::Int(limits) => ints.push(cursor.int().ok().filter(|int| limits.contains(int))?),
                    Part::Text(text) => cursor.eat(text).then_some(())?,
                }
            }
            records += 1;
        }
        self.cursor = cursor;
        Some(IntRecords { width, ints })
    }

    fn record(&mut self, field: &Field, record: &[Reading], index: usize) -> Result<Value> {
        let outer_fields = self.record_fields.len();
        self.meter.spend(8).map_err(|error| error.at(field.span))?;
        self.readings(record).map_err(|stop| {
            stop.map_fault(|fault| fault.within(&format!("record {} of {}", index + 1, field.title())))
        })?;
        let mut values = self.record_fields.drain(outer_fields..).map(|(_, value)| value);
        Ok(if Reading::is_bare(record) { values.next().into() } else { Value::tuple(values.collect()) })
    }

    /// A record that starts with a text, a word or a character may itself start with `[`.
    pub(super) fn is_json_list(&mut self, record: &[Reading]) -> bool {
        if self.array_depth > 0 {
            self.cursor.eat(",");
        }
        let Some(Reading::Field(first)) = record.first() else {
            return self.is_before_array(self.cursor) && (self.is_named || self.array_depth > 0);
        };
        let (mut inside, mut depth) = (self.cursor, 0);
        while self.is_before_array(inside) {
            inside.skip_space();
            (inside.at, depth) = (inside.at + 1, depth + 1);
        }
        let is_empty = inside.is_before("]") || inside.is_before("}");
        match &first.kind {
            _ if depth == 0 => false,
            // In `[0, 1] [2, 3]` the brackets belong to the cells.
            FieldKind::Cell { .. } => depth > 1 || is_empty,
            _ if self.is_named || self.array_depth > 0 => true,
            // In `[1, 2] [3, 4]` they belong to the inner lists.
            FieldKind::List(.., inner) => depth > array_depth_of(inner) && starts_item(innermost(inner), inside),
            kind => is_empty && depth == 1 && matches!(kind, FieldKind::Word(_)) || starts_item(Some(kind), inside),
        }
    }

    /// Each record is an array of its fields, or the value of its only field.
    pub(super) fn json_list(&mut self, field: &Field, count: Option<&Expr>, record: &[Reading]) -> Result<Value> {
        let (count, start, mut records) = (self.count(count)?, self.cursor.at, Vec::new());
        let is_bare = record.iter().filter(|reading| matches!(reading, Reading::Field(_))).count() == 1;
        self.array(field.span, |reader| {
            let read = |reader: &mut Self| reader.record(field, record, records.len());
            reader.array_depth += 1;
            let value = if is_bare || !reader.is_before_array(reader.cursor) {
                read(reader)
            } else {
                reader.bracketed(field.span, read)
            };
            reader.array_depth -= 1;
            value.map(|value| records.push(value))
        })?;
        if let Some(count) = count.filter(|&count| count != records.len() as i64) {
            let message = format!("`{}` has {}, expected {count}", field.name, plural(records.len(), "record"));
            let error = Diagnostic::new(Code::BadJson, message).at(span(start, self.cursor.at));
            return Err(error
                .label(field.span, "while reading this")
                .hint("the count before the list must match it")
                .into());
        }
        Ok(Value::list(records))
    }
}

/// Whether blank lines may part the records, so that only the end of the input ends the list.
fn has_gaps(record: &[Reading]) -> bool {
    record.iter().any(|reading| {
        matches!(
            reading,
            Reading::Field(Field { kind: FieldKind::Grid(_) | FieldKind::List(None, Listing::Lines, _), .. })
        )
    })
}

/// The number of brackets that stand before the first value, where a list of these records is an array.
fn array_depth_of(record: &[Reading]) -> usize {
    let mut fields =
        record.iter().filter_map(|it| if let Reading::Field(field) = it { Some(&field.kind) } else { None });
    let of_first = match fields.next() {
        Some(FieldKind::List(.., inner)) => array_depth_of(inner),
        Some(FieldKind::Cell { .. }) => 1,
        _ => 0,
    };
    1 + of_first + usize::from(fields.next().is_some())
}

/// The kind of the first value of a record, inside any lists. `None` if the record starts with something else.
fn innermost(record: &[Reading]) -> Option<&FieldKind> {
    match record.first()? {
        Reading::Field(Field { kind: FieldKind::List(.., inner), .. }) => innermost(inner),
        Reading::Field(field) => Some(&field.kind),
        _ => None,
    }
}

/// Whether an array's first item of this kind starts here, after the brackets. A word may itself start with a bracket,
/// so it takes a whole string to tell. A line may be anything, so the array must also be all that is left.
fn starts_item(kind: Option<&FieldKind>, mut inside: Cursor) -> bool {
    let is_last = || {
        let mut lines = inside.rest().trim_end().lines().map(str::trim_end).rev();
        lines.next().is_some_and(|line| line.ends_with([']', '}'])) && !lines.any(|line| line.ends_with([']', '}']))
    };
    match kind {
        Some(FieldKind::Int(_) | FieldKind::Real | FieldKind::Cell { .. }) => true,
        Some(FieldKind::Line) if !is_last() => false,
        Some(FieldKind::Word(_) | FieldKind::Char(_) | FieldKind::Set { .. } | FieldKind::Line) => {
            inside.skip_space();
            let quote = inside.peek().filter(|quote| matches!(quote, b'"' | b'\''));
            quote.and_then(|quote| inside.string(quote)).is_some()
                && [",", "]", "}"].iter().any(|it| inside.is_before(it))
        }
        Some(FieldKind::Grid(_) | FieldKind::List(..)) | None => false,
    }
}
