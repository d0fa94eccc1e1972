//! An input as a list of levels, each with its place in the text.

use std::ops::Range;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::stop::Result;
use crate::runtime::input::{Layout, Reader, WrittenGrid, line_start};
use crate::search::plan::Planner;
use crate::solve::Subject;

pub(crate) struct Pack {
    /// Those before the first that cannot be read.
    pub levels: Vec<Level>,
    /// The warnings of reading, and last the error that ended it, if one did.
    pub reports: Vec<Diagnostic>,
    pub titles_follow: bool,
    /// The declaration and the offset of each field, text and grid.
    pub readings: Vec<(Span, usize)>,
}

pub(crate) struct Level {
    pub title: Option<String>,
    /// Its fields and its grid, without the comments and the notes around them.
    pub body: Range<usize>,
    /// The largest that it has. Only [`Pack::with_grids`] keeps it.
    pub grid: Option<WrittenGrid>,
}

impl Level {
    /// Its title, unless that only repeats its number.
    pub fn name(&self, number: i64) -> Option<&str> {
        self.title.as_deref().filter(|title| *title != number.to_string())
    }
}

impl Pack {
    /// Fails only at a limit.
    pub fn read(subject: Subject) -> Result<Self> {
        Self::read_keeping(subject, false)
    }

    /// Fails unless every level can be read.
    pub(super) fn with_grids(subject: Subject) -> Result<Self> {
        let mut pack = Self::read_keeping(subject, true)?;
        pack.reports.pop_if(|report| report.is_error).map_or(Ok(pack), |error| Err(error.into()))
    }

    fn read_keeping(Subject { program, input, monitor, .. }: Subject, keeps_grids: bool) -> Result<Self> {
        let (planner, text) = (Planner::new(program), &input.text);
        let mut reader = Reader::new(program, input, &planner, monitor);
        let mut pack = Self { levels: Vec::new(), reports: Vec::new(), titles_follow: false, readings: Vec::new() };
        let cases = program.format.cases.as_ref().map(|(_, body, _)| body);
        let first = cases.and_then(|body| body.iter().find_map(|reading| reading.declaration()));
        let ending = loop {
            (reader.layout, reader.written) = (Some(Layout::default()), keeps_grids.then(Vec::new));
            let case = match reader.next_case() {
                Ok(Some(case)) => case,
                Ok(None) => break reader.finish(),
                Err(error) => break Err(error),
            };
            let readings = reader.layout.take().unwrap_or_default().readings;
            let start = readings.iter().find(|(declared, _)| Some(*declared) == first).or(readings.first());
            let end = text[..reader.offset()].trim_end().len();
            let start = start.map_or(end, |&(_, at)| at.min(end));
            let start =
                if text[line_start(text, start)..start].trim().is_empty() { line_start(text, start) } else { start };
            let grid = reader.written.take().into_iter().flatten().max_by_key(WrittenGrid::area);
            pack.levels.push(Level { title: case.title, body: start..end, grid });
            pack.titles_follow = reader.titles_follow();
            pack.readings.extend(readings);
            pack.add(case.warnings);
        };
        match ending {
            Ok(warnings) => pack.add(warnings),
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => pack.reports.push(error.into_report()),
        }
        Ok(pack)
    }

    /// Each declaration gets one warning of each kind, as when the input is solved.
    fn add(&mut self, warnings: Vec<Diagnostic>) {
        let kind = |warning: &Diagnostic| (warning.code, warning.labels.last().map(|label| label.span));
        for warning in warnings {
            if !self.reports.iter().any(|known| kind(known) == kind(&warning)) {
                self.reports.push(warning);
            }
        }
    }
}
