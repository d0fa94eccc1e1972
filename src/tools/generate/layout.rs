//! From a draft to its text.

use std::fmt::Write;

use super::Generator;
use super::bind::Cut;
use super::draft::{Item, Part};
use super::facts::Facts;
use super::sketch::Sketch;
use crate::base::diagnostic::Span;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Field, FieldKind, Listing, Reading};
use crate::data::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Space,
    Line,
    BlankLine,
}

impl Gap {
    pub fn before(text: &str, at: usize) -> Self {
        let space = &text[text[..at].trim_end().len()..at];
        match space.matches('\n').count() {
            0 if space.is_empty() => Self::None,
            0 => Self::Space,
            1 => Self::Line,
            _ => Self::BlankLine,
        }
    }

    fn text(self) -> &'static str {
        ["", " ", "\n", "\n\n"][self as usize]
    }
}

pub(super) struct Writer<'w, 'g> {
    generator: &'w Generator<'g>,
    text: String,
    last: Option<&'w Reading>,
    /// The gap that is usual here, if a case or a record has just begun or ended.
    usual: Option<Gap>,
    /// What the reader needs here.
    least: Gap,
    /// The separator that is due before the next reading.
    separator: Option<&'w str>,
    /// Whether a record of `lines` has begun, so that no line may end.
    is_in_line: bool,
}

impl<'w, 'g> Writer<'w, 'g> {
    pub fn new(generator: &'w Generator<'g>) -> Self {
        Self {
            generator,
            text: String::new(),
            last: None,
            usual: None,
            least: Gap::None,
            separator: None,
            is_in_line: false,
        }
    }

    pub fn part(&mut self, readings: &'w [Reading], part: &Part) {
        self.usual = Some(Gap::Line);
        self.items(readings, part);
    }

    fn items(&mut self, readings: &'w [Reading], part: &Part) {
        for (reading, item) in readings.iter().zip(&part.0) {
            let (examples, declared) = (&self.generator.examples, reading.declaration());
            let json = declared.and_then(|declared| examples.json.get(&declared));
            let name = declared.and_then(|declared| examples.names.get(&declared));
            if json.is_some() || name.is_some() {
                self.begin_argument(reading, name.map_or("", String::as_str));
                self.text += &self.generator.as_json(reading, item);
                continue;
            }
            self.begin(reading);
            match (reading, item) {
                (Reading::Text(text, _), _) => self.text += text.trim(),
                (_, Item::Grid(sketch) | Item::Rows(sketch)) => self.grid(sketch),
                (Reading::Either { alternatives, .. }, Item::Choice(form, part)) => {
                    self.items(&alternatives[*form], part)
                }
                (Reading::Field(Field { kind, .. }), _) => match (kind, item) {
                    (FieldKind::List(_, listing, record), Item::List(records)) => self.list(listing, record, records),
                    (FieldKind::Set { empty: Some(empty), .. }, Item::Text(text)) if text.is_empty() => {
                        self.text += empty
                    }
                    (FieldKind::Cell { origin }, Item::Cell([row, col])) => {
                        self.text += &format!("{} {}", row + origin, col + origin)
                    }
                    (_, Item::Text(text)) => self.text += text,
                    (_, Item::Int(int)) => self.text += &int.to_string(),
                    _ => {}
                },
                _ => {}
            }
            self.least = if reading.is_open_ended() { Gap::BlankLine } else { self.least };
        }
    }

    fn list(&mut self, listing: &'w Listing, record: &'w [Reading], records: &[Part]) {
        let between = match record {
            [Reading::Field(Field { kind: FieldKind::Char(_), .. })] => Gap::None,
            [Reading::Field(Field { kind: FieldKind::Int(_) | FieldKind::Real, .. })] => Gap::Space,
            _ => Gap::Line,
        };
        let was_in_line = self.is_in_line;
        for (index, part) in records.iter().enumerate() {
            self.usual = Some(if index == 0 { Gap::Line } else { between });
            match listing {
                Listing::Separated(separator) if index > 0 => {
                    (self.separator, self.usual) = (Some(separator.as_str()), None)
                }
                Listing::Lines if !was_in_line => {
                    let first = record.first().and_then(Reading::written_part).filter(|_| index == 0);
                    if let Some(last) = self.last.take() {
                        self.text += self.shown(last, first).unwrap_or(Gap::Line).max(self.least).max(Gap::Line).text();
                    }
                    self.is_in_line = true;
                }
                _ => {}
            }
            self.items(record, part);
            if self.is_in_line != was_in_line {
                (self.least, self.is_in_line) = (Gap::Line, was_in_line);
            }
        }
        self.usual = Some(Gap::Line);
    }

    /// Writes what stands before a value that is JSON or has a name.
    fn begin_argument(&mut self, next: &'w Reading, name: &str) {
        let (usual, least) = (self.usual.take(), std::mem::replace(&mut self.least, Gap::None));
        if let Some(last) = self.last.replace(next) {
            self.text += self.shown(last, next.declaration()).or(usual).unwrap_or(Gap::Line).max(least).text();
        }
        self.text += name;
    }

    /// The gap that the tests have between a reading and the one with this declaration.
    fn shown(&self, last: &Reading, next: Option<Span>) -> Option<Gap> {
        self.generator.examples.gaps.get(&last.declaration().zip(next)?).copied()
    }

    /// Writes the gap before a reading.
    fn begin(&mut self, next: &'w Reading) {
        let Some(declared) = next.written_part() else { return };
        let (usual, least) = (self.usual.take(), std::mem::replace(&mut self.least, Gap::None));
        let Some(last) = self.last.replace(next) else { return };
        let shown = self.shown(last, Some(declared));
        if let Some(separator) = self.separator.take() {
            // The tests show the blank after it. A word or an arrow has one before it too, and a comma does not.
            let is_spaced = shown == Some(Gap::Space) || separator.contains(char::is_alphanumeric);
            let after = if is_spaced || separator.ends_with(' ') { " " } else { "" };
            let before = if separator.starts_with([',', ';', ':']) { "" } else { after };
            self.text += &[before, separator.trim(), after].concat();
            return;
        }
        let kind = |reading: &'w Reading| if let Reading::Field(field) = reading { Some(&field.kind) } else { None };
        let is_grid = |reading: &'w Reading| {
            matches!(reading, Reading::Grid { .. }) || matches!(kind(reading), Some(FieldKind::Grid(_)))
        };
        let follows_json = last.declaration().is_some_and(|it| self.generator.examples.json.contains_key(&it));
        let (needed, between) = match (last, next) {
            _ if follows_json => (Gap::None, Gap::Line),
            _ if is_grid(last) || is_grid(next) || matches!(kind(last), Some(FieldKind::Line)) => {
                (Gap::Line, Gap::Line)
            }
            _ if matches!(kind(last), Some(FieldKind::Word(words)) if !words.is_empty()) => (Gap::None, Gap::Space),
            _ if matches!(kind(last), Some(FieldKind::Word(_) | FieldKind::Set { .. })) => (Gap::Space, Gap::Space),
            _ if matches!(kind(next), Some(FieldKind::Line)) => (Gap::None, Gap::Line),
            (Reading::Text(text, _), _) if text.ends_with(char::is_whitespace) => (Gap::None, Gap::Space),
            (Reading::Text(text, _), _) if !text.ends_with(char::is_alphanumeric) => (Gap::None, Gap::None),
            (_, Reading::Text(text, _)) if text.starts_with(|c: char| c.is_ascii_punctuation()) => {
                (Gap::None, Gap::None)
            }
            (Reading::Text(..), _) | (_, Reading::Text(..)) => (Gap::None, Gap::Space),
            _ if [last, next].into_iter().any(|it| matches!(kind(it), Some(FieldKind::Char(_)))) => {
                (Gap::None, Gap::Space)
            }
            _ => (Gap::Space, Gap::Space),
        };
        let gap = match self.is_in_line {
            true => shown.filter(|gap| *gap < Gap::Line).or(usual).unwrap_or(between).max(needed).min(Gap::Space),
            false => shown.or(usual).unwrap_or(between).max(needed).max(least),
        };
        self.text += gap.text();
    }

    fn grid(&mut self, sketch: &Sketch) {
        let (examples, rows) = (&self.generator.examples, sketch.sides()[1]);
        let between = if self.generator.program.legend.is_numeric || examples.is_spaced { " " } else { "" };
        for (index, row) in sketch.board.rows(false).enumerate().take_while(|_| !sketch.symbols.is_empty()) {
            let gap = if index % rows == 0 { examples.between_levels.unwrap_or(Gap::Line) } else { Gap::Line };
            self.text += if index > 0 { gap.max(Gap::Line).text() } else { "" };
            for (col, symbol) in sketch.symbols[row].iter().enumerate() {
                let _ = write!(self.text, "{}{symbol}", if col > 0 { between } else { "" });
            }
        }
    }

    /// Ends the cases as `stop if` says, and writes what follows them.
    pub fn finish(mut self, header: &Part) -> Result<String> {
        let format = &self.generator.program.format;
        if let Some((None, body, _)) = &format.cases
            && let Some(end) = self.generator.end_of_cases(header, body)?
        {
            self.part(body, &end);
        }
        self.part(&format.footer, &Part(vec![Item::Open; format.footer.len()]));
        self.text += if self.text.is_empty() { "" } else { "\n" };
        Ok(self.text)
    }
}

impl Generator<'_> {
    /// Values that make the first `stop if` true: zeros, or else the constants that it has. Without any, the end of the
    /// text ends the cases just as well.
    fn end_of_cases(&self, header: &Part, body: &[Reading]) -> Result<Option<Part>> {
        const MAX_TRIES: usize = 2000;
        let stop = body
            .iter()
            .enumerate()
            .find_map(|(at, it)| if let Reading::StopIf(test) = it { Some((at, test)) } else { None });
        let Some((length, test)) = stop else { return Ok(None) };
        let options: Vec<Vec<Item>> = body[..length].iter().map(|reading| endings(reading, test)).collect();
        let facts = unless_fatal(self.bind_header(&mut header.clone(), Cut::default()))?.unwrap_or_else(Facts::none);
        let alike = (0..4).map(|nth| options.iter().map(|it| nth.min(it.len().saturating_sub(1))).collect::<Vec<_>>());
        let digit = |rest: &mut usize, options: &Vec<Item>| {
            Some(std::mem::replace(rest, *rest / options.len().max(1)) % options.len().max(1))
        };
        let mixed = (0..MAX_TRIES).map(|nth| options.iter().scan(nth, digit).collect());
        for choice in alike.chain(mixed) {
            let Some(items) =
                options.iter().zip(choice).map(|(it, nth)| it.get(nth).cloned()).collect::<Option<Vec<_>>>()
            else {
                break;
            };
            let with_item = |facts: Facts, (reading, item): (&Reading, &Item)| match reading {
                Reading::Field(field) => {
                    let value = item.value(&self.program.legend, &field.kind, &facts.grid.board);
                    facts.with(field.store, value)
                }
                _ => facts,
            };
            let facts = body.iter().zip(&items).fold(facts.clone(), with_item);
            if unless_fatal(self.value(&facts, test))? == Some(Value::Bool(true)) {
                return Ok(Some(Part(items)));
            }
        }
        Ok(None)
    }
}

/// What to try for one reading before a `stop if`.
fn endings(reading: &Reading, test: &Expr) -> Vec<Item> {
    let (mut ints, mut texts) = (vec![0, -1], Vec::new());
    test.for_each_part(&mut |part| match &part.kind {
        ExprKind::Const(Value::Int(int)) => ints.extend([*int, int.wrapping_neg(), int.wrapping_add(1)]),
        ExprKind::Const(Value::Text(text)) => texts.push(Item::Text(text.to_string())),
        _ => {}
    });
    match reading {
        Reading::Field(Field { kind: FieldKind::Int(_), .. }) => ints.into_iter().map(Item::Int).collect(),
        Reading::Field(Field {
            kind: FieldKind::Word(_) | FieldKind::Char(_) | FieldKind::Line | FieldKind::Real,
            ..
        }) => texts.into_iter().chain([Item::Text("0".into())]).collect(),
        Reading::Text(..) => vec![Item::Open],
        _ => Vec::new(),
    }
}
