//! `either`: the first of several forms that fits.

use super::Reader;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::stop::Result;
use crate::compile::program::{Reading, Store};
use crate::data::value::Value;

impl Reader<'_> {
    pub(super) fn either(&mut self, alternatives: &[Vec<Reading>], stores: &[Store], declared: Span) -> Result<()> {
        let (start, mut furthest) = (self.cursor, None::<Diagnostic>);
        let (fields, values, unplaced, warnings) =
            (self.record_fields.len(), self.read.values.len(), self.read.unplaced.len(), self.warnings.len());
        let laid_out = self.layout.as_ref().map_or((0, 0), |layout| (layout.readings.len(), layout.grids.len()));
        let written = self.written.as_ref().map_or(0, Vec::len);
        for alternative in alternatives {
            let Err(error) = self.readings(alternative) else {
                self.fill_in(stores, fields, values);
                return Ok(());
            };
            let Some(error) = error.fault().filter(|_| !error.is_limit() && !error.is_fatal()).cloned() else {
                return Err(error);
            };
            self.cursor = start;
            self.record_fields.truncate(fields);
            self.read.values.truncate(values);
            self.read.unplaced.truncate(unplaced);
            self.warnings.truncate(warnings);
            self.written.iter_mut().for_each(|grids| grids.truncate(written));
            if let Some(layout) = &mut self.layout {
                layout.readings.truncate(laid_out.0);
                layout.grids.truncate(laid_out.1);
            }
            let reach = |error: &Diagnostic| error.span().map(|span| span.start);
            furthest = furthest.filter(|other| reach(other) >= reach(&error)).or(Some(error));
        }
        furthest.map_or(Ok(()), |error| {
            Err(error
                .hint("no form of the `either` fits here, and this one fits furthest")
                .label(Span { end: declared.start + "either".len(), ..declared }, "one of these")
                .into())
        })
    }

    /// Puts the fields that have been read since there were so many in their order, with `none` for those of other forms.
    fn fill_in(&mut self, stores: &[Store], fields: usize, values: usize) {
        let (locals, globals) = (self.record_fields.split_off(fields), self.read.values.split_off(values));
        for store in stores {
            match *store {
                Store::Local(local) => self.record_fields.push((local, value_of(&locals, local))),
                Store::Global(id) => self.read.values.push((id, value_of(&globals, id))),
            }
        }
    }
}

fn value_of<K: PartialEq>(read: &[(K, Value)], key: K) -> Value {
    read.iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone()).into()
}
