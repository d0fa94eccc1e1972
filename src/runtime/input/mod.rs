//! From an input's text to its cases, by the `input` block and the legend.

mod alphabet;
mod argument;
mod computed;
mod cursor;
mod either;
mod example;
mod field;
mod grid;
mod json;
mod layout;
mod list;
mod notes;
mod output;
mod quick_rows;
mod rows;
mod run_length;
mod things;
mod title;
mod written;

use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Source, SourceId, Span, brief, plural};
use crate::base::meter::{Meter, Monitor};
use crate::base::stop::Result;
use crate::compile::program::{Expr, ExprKind, Field, FieldKind, GlobalId, LocalId, Program, Reading};
use crate::data::board::{Board, Shape};
use crate::data::builtin::Context;
use crate::data::value::{Grid, Value};
use crate::runtime::eval::{Env, Evaluator, Scope, Searcher};
pub(crate) use computed::{grid_of_rows, thing_values};
use cursor::{Cursor, span};
pub(crate) use grid::grid_of;
pub(crate) use layout::{JsonStyle, Layout};
pub(crate) use written::{MAX_WRITTEN_CELLS, WrittenGrid, WrittenRow};

/// All that one case's answers can depend on.
pub(crate) struct Case {
    /// Counted from 1.
    pub number: i64,
    /// That of a level in a pack.
    pub title: Option<String>,
    pub grid: Arc<Grid>,
    /// The grid in the input, which `board =` may have replaced.
    pub written_grid: Arc<Grid>,
    /// The legend's things and the input's fields.
    pub values: Vec<(GlobalId, Value)>,
    /// Each has the declaration that it is about as its last label.
    pub warnings: Vec<Diagnostic>,
}

impl Case {
    /// Such as `case 3` or `case 3 (The Bridge)`.
    pub fn name(&self) -> String {
        let title = self.title.as_ref().filter(|title| **title != self.number.to_string());
        format!("case {}{}", self.number, title.map_or(String::new(), |title| format!(" ({title})")))
    }

    /// The same case in another window of its endless board.
    pub fn moved_to(&self, program: &Program, board: Board) -> Self {
        let grid = Arc::new(self.grid.moved_to(board));
        let fields = self.values.iter().filter(|(id, _)| program.legend.thing_named(*id).is_none());
        let moved = fields.map(|(id, value)| match program[*id].ty.has_places() {
            true => (*id, value.translated(&self.grid.board, &grid.board)),
            false => (*id, value.clone()),
        });
        let values = moved.chain(thing_values(&program.legend, &grid)).collect();
        let (written_grid, title, warnings) = (self.written_grid.clone(), self.title.clone(), self.warnings.clone());
        Self { grid, written_grid, values, title, warnings, ..*self }
    }
}

/// Reads one case at a time, so that those before a mistake are still answered.
pub(crate) struct Reader<'a> {
    program: &'a Program,
    source: &'a Source,
    cursor: Cursor<'a>,
    searcher: &'a dyn Searcher,
    meter: Meter<'a>,
    read: Read,
    /// What the header gave, and the number of cases if the input states it.
    header: Option<(Read, Option<i64>)>,
    /// The fields so far of the records that are being read.
    record_fields: Vec<(LocalId, Value)>,
    warnings: Vec<Diagnostic>,
    number: i64,
    /// Where the first bytes are that are not text, outside the lines that are skipped.
    undecodable: Option<usize>,
    /// Whether the current reading comes after its name, as in `k = 1`.
    is_named: bool,
    /// Whether the input has shown that it is pasted from a problem's page, where words stand in quotes.
    is_pasted: bool,
    /// The inputs of the pasted examples that are still to be read, the next one last.
    examples: Vec<Range<usize>>,
    /// Whether the text is another program's output: see `output.rs`.
    is_judging: bool,
    /// The offset at which the last int or real ended.
    last_number_end: usize,
    /// How many JSON arrays are open around the current reading.
    array_depth: usize,
    /// Those of the lists that are being read. A word ends at one.
    separators: Vec<String>,
    /// That of the grid that is being read.
    shape: Shape,
    /// Whether the text has been cut off at the end of a line, for a record of `lines`.
    is_in_line: bool,
    /// Whether a cell that is read must wait for its board.
    places_cells_late: bool,
    /// Whether the titles of this pack stand after their levels.
    titles_follow: Option<bool>,
    /// Kept only if it is set before reading.
    pub layout: Option<Layout>,
    /// The same.
    pub written: Option<Vec<WrittenGrid>>,
}

/// What has been read so far.
#[derive(Clone)]
struct Read {
    grid: Option<Arc<Grid>>,
    values: Vec<(GlobalId, Value)>,
    /// The positions that were read before there was a board to place them on: see `field.rs`.
    unplaced: Vec<field::Unplaced>,
}

enum Flow {
    GoOn,
    Stop,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a Program, source: &'a Source, searcher: &'a dyn Searcher, monitor: &'a dyn Monitor) -> Self {
        // The cases before any bytes that are not text can still be answered.
        let undecodable = notes::first_undecodable(program, source);
        let text = &source.text[..undecodable.map_or(source.text.len(), |at| line_start(&source.text, at))];
        Self {
            program,
            source,
            cursor: Cursor::new(text, Some(program)),
            searcher,
            meter: Meter::new(monitor),
            read: Read { grid: None, values: Vec::new(), unplaced: Vec::new() },
            header: None,
            record_fields: Vec::new(),
            warnings: Vec::new(),
            number: 0,
            undecodable,
            is_named: false,
            is_pasted: false,
            examples: Vec::new(),
            is_judging: false,
            last_number_end: 0,
            array_depth: 0,
            shape: program.written_shape(),
            separators: Vec::new(),
            is_in_line: false,
            places_cells_late: program.places_cells_late(),
            titles_follow: None,
            layout: None,
            written: None,
        }
    }

    /// `None` after the last case; then call [`Self::finish`].
    pub fn next_case(&mut self) -> Result<Option<Case>> {
        let case = self.read_case();
        // Whatever reached the end of the text was cut short by the bytes that are not text.
        let is_cut_short = self.cursor.is_at_end() && (case.is_err() || self.last_read_is_open_ended());
        match self.encoding_error().filter(|_| is_cut_short) {
            Some(error) => Err(error.into()),
            None if self.program.format.cases.is_some() && self.header.is_some() => {
                case.map_err(|stop| stop.map_fault(|fault| fault.within(&format!("case {}", self.number))))
            }
            None => case,
        }
    }

    /// How far the text has been read.
    pub fn offset(&self) -> usize {
        self.cursor.at
    }

    /// Whether the titles of this pack stand after their levels.
    pub fn titles_follow(&self) -> bool {
        self.titles_follow == Some(true)
    }

    fn encoding_error(&self) -> Option<Diagnostic> {
        self.undecodable.map(|at| self.source.encoding_error_at(SourceId::Input, at))
    }

    fn last_read_is_open_ended(&self) -> bool {
        let format = &self.program.format;
        format.cases.as_ref().map_or(&format.header, |cases| &cases.1).last().is_some_and(Reading::is_open_ended)
    }

    fn read_case(&mut self) -> Result<Option<Case>> {
        let format = &self.program.format;
        if self.header.is_none() {
            self.refuse_markup()?;
            self.examples = example::inputs_of_examples(format, self.cursor.text);
            self.examples.reverse();
            self.open_next_example();
            if !format.is_optional || self.cursor.clone().skip_space() {
                self.readings(&format.header)?;
            }
            let count = format.cases.as_ref().map_or(Ok(Some(1)), |(count, ..)| self.count(count.as_ref()))?;
            self.header = Some((self.read.clone(), count));
        }
        let Some((header, count)) = self.header.clone() else { return Ok(None) };
        if count.is_none() && !self.cursor.clone().skip_space() {
            self.open_next_example();
        }
        let before_notes = self.cursor;
        if matches!(format.body().first(), Some(Reading::Grid { is_blank: false, .. })) {
            self.skip_notes();
        }
        let start = self.cursor.at;
        if count.map_or_else(|| self.is_after_cases(), |count| self.number >= count) {
            return match &format.cases {
                Some((None, _, declared)) if self.number == 0 && self.is_empty() => {
                    Err(self.ended("a case", *declared).into())
                }
                _ => Ok(None),
            };
        }
        (self.read, self.number) = (header, self.number + 1);
        self.meter.spend(64)?;
        if let Some((_, body, declared)) = &format.cases {
            let earlier_warnings = self.warnings.len();
            let flow = self
                .readings(body)
                .map_err(|stop| stop.map_fault(|fault| self.with_missing_cases(fault, start, count)))?;
            if matches!(flow, Flow::Stop) {
                self.warnings.truncate(earlier_warnings);
                return Ok(None);
            }
            if count.is_none() && self.cursor.at == start {
                return Err(endless("case", *declared).into());
            }
        }
        let written_grid = self.grid_so_far();
        if self.places_cells_late {
            self.finish_board()?;
        }
        self.place_cells()?;
        let grid = self.grid_so_far();
        let (values, warnings) = (std::mem::take(&mut self.read.values), std::mem::take(&mut self.warnings));
        Ok(Some(Case { number: self.number, title: self.title(before_notes), grid, written_grid, values, warnings }))
    }

    fn grid_so_far(&self) -> Arc<Grid> {
        self.read.grid.clone().unwrap_or_else(|| Arc::new(Grid::blank(Board::empty_of(self.program.shape))))
    }

    /// Makes the input of the next pasted example the whole text, if there is one.
    fn open_next_example(&mut self) {
        if let Some(input) = self.examples.pop() {
            self.cursor.text = &self.source.text[..input.end];
            self.cursor.at = input.start;
            self.is_pasted = true;
        }
    }

    /// Rows that stand between tags would be misread as notes, or as rows with wrong symbols.
    fn refuse_markup(&self) -> Result<()> {
        let (text, legend) = (self.cursor.text.trim(), &self.program.legend);
        let is_grid = |reading: &&Reading| {
            matches!(
                reading,
                Reading::Grid { is_blank: false, .. } | Reading::Field(Field { kind: FieldKind::Grid(_), .. })
            )
        };
        let is_markup = text.starts_with("<?xml")
            || text.starts_with('<') && text.ends_with('>') && text.contains("</") && !legend.has('/');
        if !is_markup || !self.program.format.readings().iter().any(is_grid) {
            return Ok(());
        }
        let start = self.cursor.text.len() - self.cursor.text.trim_start().len();
        let error = Diagnostic::new(Code::UnknownSymbol, "the input is XML or HTML, and grids are read as plain text");
        let hint = "export the levels as text, with one row a line and a blank line between levels; for a `.slc` pack, \
                    `sed -n 's|.*<L>\\(.*\\)</L>.*|\\1|p; s|.*</Level>.*||p'` does that";
        Err(error.at(span(start, start + 1)).hint(hint).into())
    }

    /// Whether the input ends here, or goes on with the text that is to follow the cases.
    fn is_after_cases(&self) -> bool {
        let mut ahead = self.cursor;
        let is_next = |ahead: Cursor, text: &str| {
            text.split_whitespace().next().is_some_and(|word| ahead.rest().starts_with(word))
        };
        !ahead.skip_space()
            || matches!(self.program.format.footer.first(), Some(Reading::Text(text, _)) if is_next(ahead, text))
    }

    fn with_missing_cases(&self, error: Diagnostic, case_start: usize, count: Option<i64>) -> Diagnostic {
        let count =
            count.filter(|_| error.code == Code::InputEnded && self.cursor.text[case_start..].trim().is_empty());
        error.maybe_hint(
            count.map(|count| format!("the input announces {}, and holds {}", plural(count, "case"), self.number - 1)),
        )
    }

    /// Reads what follows the cases, and returns the warnings that belong to no case.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>> {
        self.readings(&self.program.format.footer)?;
        if let Some(error) = self.encoding_error() {
            return Err(error.into());
        }
        self.skip_notes();
        if self.cursor.skip_space() {
            let line = self.cursor.line();
            let hint = match &self.program.format.cases {
                Some((Some(_), ..)) => "is the number of cases right?",
                Some(_) => "`stop if` ended the cases before this",
                None => "are the sizes right? For several boards in one input, use `cases`",
            };
            let warning = Diagnostic::new(Code::LeftOver, "text is left over after the last case").hint(hint);
            self.warnings.push(warning.label(span(self.cursor.at, self.cursor.at + line.len()), "not read"));
        }
        if let Some(input) = self.examples.last() {
            let warning =
                Diagnostic::new(Code::LeftOver, "the input has several examples, and only the first is answered");
            let hint = "give them one at a time, or put the `input` block's fields inside `cases { … }`";
            self.warnings.push(warning.label(span(input.start, input.start), "not read").hint(hint));
        }
        Ok(self.warnings)
    }

    fn readings(&mut self, readings: &[Reading]) -> Result<Flow> {
        for (index, reading) in readings.iter().enumerate() {
            let mut start = self.cursor;
            if self.is_judging {
                self.check_token_start(reading)?;
            } else {
                self.skip_argument_name(reading)?;
            }
            if self.layout.is_some() && self.array_depth == 0 {
                let is_json_list = matches!(reading, Reading::Field(Field { kind: FieldKind::List(.., record), .. }) if self.is_json_list(record));
                let declared = if is_json_list { reading.declaration() } else { reading.written_part() };
                start.skip_space();
                self.layout.iter_mut().for_each(|layout| layout.readings.extend(declared.map(|it| (it, start.at))));
            }
            match reading {
                Reading::Field(field) => self.field(field, readings.get(index + 1))?,
                Reading::Text(..) if self.array_depth > 0 => {}
                Reading::Text(text, declared) => self.text(text, *declared)?,
                Reading::Grid { sizes, is_blank, span } => {
                    self.grid(sizes, *is_blank, *span)?;
                    if !self.places_cells_late {
                        self.place_cells()?;
                    }
                }
                Reading::Either { alternatives, stores, span } => self.either(alternatives, stores, *span)?,
                Reading::StopIf(condition) => {
                    if self.with_evaluator(|evaluator, scope| evaluator.condition(condition, scope))? {
                        return Ok(Flow::Stop);
                    }
                }
            }
        }
        Ok(Flow::GoOn)
    }

    /// Any white space may stand where the text has some.
    fn text(&mut self, text: &str, declared: Span) -> Result<()> {
        for word in text.split_whitespace() {
            self.begin(&format!("`{}`", brief(word)), declared)?;
            if !self.cursor.rest().starts_with(word) {
                return Err(self.unexpected(&format!("`{}`", brief(word)), declared).into());
            }
            self.cursor.at += word.len();
        }
        Ok(())
    }

    /// Moves to the next thing to read, which must be there.
    fn begin(&mut self, what: &dyn std::fmt::Display, declared: Span) -> Result<()> {
        if self.array_depth > 0 {
            self.cursor.eat(",");
        }
        if self.cursor.skip_space() { Ok(()) } else { Err(self.ended(&what.to_string(), declared).into()) }
    }

    /// Whether the input has nothing but lines that are skipped.
    fn is_empty(&self) -> bool {
        let mut cursor = self.cursor;
        cursor.at = 0;
        !self.after_notes(cursor).skip_space()
    }

    fn ended(&self, what: &str, declared: Span) -> Diagnostic {
        let error = match self.is_empty() {
            _ if self.is_in_line => Diagnostic::new(Code::InputEnded, format!("the line ends before {what}"))
                .label(self.cursor.end_span(), "it ends here")
                .hint("each line holds one whole record; for records that may span lines, write `list` in place of `lines`"),
            true if self.cursor.text.trim().is_empty() => {
                Diagnostic::new(Code::InputEnded, format!("the input is empty; expected {what}"))
                    .hint("name an input file after the puzzle file, or send one to standard input")
            }
            true => Diagnostic::new(Code::InputEnded, format!("the input is empty but for comments; expected {what}"))
                .label(self.cursor.end_span(), "it ends here")
                .hint("is this the right file, and does the legend have its symbols?"),
            false => Diagnostic::new(Code::InputEnded, format!("the input ends before {what}"))
                .label(self.cursor.end_span(), "it ends here")
                .hint("is a line missing, or a size too large?"),
        };
        error.label(declared, "while reading this")
    }

    fn unexpected(&self, wanted: &str, declared: Span) -> Diagnostic {
        Diagnostic::new(Code::BadField, format!("expected {wanted}, found `{}`", brief(self.cursor.word())))
            .at(self.cursor.word_span())
            .label(declared, "while reading this")
            .hint("is a line before this one missing, or one too many?")
    }

    fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        // Most sizes and limits are a number or a field, and an input may have a million of them.
        let known = match &expr.kind {
            ExprKind::Const(value) => Some(value),
            ExprKind::Global(id) => self.read.values.iter().find(|(field, _)| field == id).map(|(_, value)| value),
            _ => None,
        };
        known.cloned().map_or_else(|| self.with_evaluator(|evaluator, scope| evaluator.eval(expr, scope)), Ok)
    }

    fn with_evaluator<T>(&self, work: impl FnOnce(&mut Evaluator, &Scope) -> Result<T>) -> Result<T> {
        let grid = self.grid_so_far();
        let context = Context { grid: &grid, case: self.number.max(1), meter: Meter::new(self.meter.monitor) };
        let mut evaluator = Evaluator::new(self.program, context, self.searcher);
        self.record_fields.iter().for_each(|(local, value)| evaluator.set_local(*local, value.clone()));
        work(&mut evaluator, &Scope::of(&Env::new(self.program, self.read.values.iter().cloned())))
    }

    /// The number of records or cases, if the format states one.
    fn count(&mut self, count: Option<&Expr>) -> Result<Option<i64>> {
        count.map(|count| self.size(count)).transpose()
    }

    fn size(&mut self, size: &Expr) -> Result<i64> {
        let value = self.evaluate(size)?;
        value.int().filter(|&int| int >= 0).ok_or_else(|| {
            let error = Diagnostic::new(Code::BadSize, format!("a size cannot be {}", value.describe(&Board::empty())));
            self.pointing_at_last_line(error)
                .label(size.span, "this size")
                .hint("a size or a count is 0 or more")
                .into()
        })
    }

    /// Points at the line that was read last, which is where a size comes from.
    fn pointing_at_last_line(&self, error: Diagnostic) -> Diagnostic {
        let end = self.cursor.text[..self.cursor.at].trim_end().len();
        if end == 0 { error } else { error.label(span(line_start(self.cursor.text, end), end), "read from here") }
    }
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

fn endless(what: &str, declared: Span) -> Diagnostic {
    Diagnostic::new(Code::BadSize, format!("each {what} reads nothing, so they would never end"))
        .at(declared)
        .hint(format!("give each {what} a field, or say how many there are"))
}
