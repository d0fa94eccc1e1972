//! The first version of a statement, in Markdown: what the puzzle file says about the input, its limits and the output.

use super::pictures::SamplePicture;
use crate::base::diagnostic::{Sources, Span, listed};
use crate::compile::program::{Expr, Field, FieldKind, Listing, Program, Reading, SymbolRange};
use crate::data::board::Symbol;
use crate::tools::package::Package;

pub(super) fn markdown(package: &Package, pictures: &[SamplePicture]) -> String {
    let program = &package.puzzle.program;
    let writer = Writer { program, sources: package.puzzle.sources(None) };
    let story = [package.heading().1, program.appearance.instructions.as_deref().unwrap_or("")];
    let mut blocks = vec!["<!-- Tell the story and the rules here. -->".to_owned()];
    blocks.extend(story.into_iter().filter(|text| !text.is_empty()).map(sentence));
    blocks.extend(writer.input());
    blocks.extend(writer.output(package.tolerance));
    if package.tests.full_score().is_some() {
        let mut table = "| Group | Points | Further limits |\n| --- | --- | --- |".to_owned();
        for group in &package.tests.groups {
            let limits = Vec::from_iter(group.promises.iter().map(|promise| code(promise).replace('|', "\\|")));
            let limits = if limits.is_empty() { "none".to_owned() } else { limits.join(", ") };
            table += &format!("\n| {} | {} | {limits} |", escaped(&group.name), group.score);
        }
        blocks.extend(["## Scoring".into(), "A group gives its points if all of its tests are passed.".into(), table]);
    }
    if !pictures.is_empty() {
        blocks.push("## Pictures of the samples".into());
    }
    for SamplePicture { number, name, .. } in pictures {
        let case = if program.format.cases.is_some() { ", its first case" } else { "" };
        blocks.extend([format!("Sample {number}{case}:"), format!("![Sample {number}]({name})")]);
    }
    blocks.join("\n\n") + "\n"
}

fn escaped(text: &str) -> String {
    text.chars().map(|c| if "\\`*_{}[]<>#|$&~!".contains(c) { format!("\\{c}") } else { c.into() }).collect()
}

fn sentence(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    escaped(&(first.to_uppercase() + rest))
}

fn code(text: &str) -> String {
    let fence = "`".repeat(1 + text.matches('`').count());
    let blank = if text.contains('`') { " " } else { "" };
    format!("{fence}{blank}{text}{blank}{fence}")
}

fn symbols(ranges: &[SymbolRange]) -> String {
    let one =
        |symbol: Symbol| if symbol == Symbol::Char(' ') { "a space".to_owned() } else { code(&symbol.to_string()) };
    let range = |it: &SymbolRange| {
        if it.first == it.last { one(it.first) } else { format!("{} to {}", one(it.first), one(it.last)) }
    };
    listed(ranges.iter().map(range), "or")
}

struct Writer<'w> {
    program: &'w Program,
    sources: Sources<'w>,
}

impl Writer<'_> {
    /// Part of the file, on one line. A plain number needs no other type.
    fn quote(&self, span: Span) -> String {
        let text = Vec::from_iter(self.sources.text(span).split_whitespace()).join(" ");
        text.replace('_', "").parse::<i64>().map_or_else(|_| code(&text), |number| number.to_string())
    }

    fn input(&self) -> Vec<String> {
        let (format, legend) = (&self.program.format, &self.program.legend);
        let mut items = self.items(&format.header);
        if let Some((count, readings, _)) = &format.cases {
            let count = count.as_ref().map_or("any number of".to_owned(), |count| self.quote(count.span));
            items.extend(nested(format!("{count} cases, each with:"), self.items(readings)));
        }
        items.extend(self.items(&format.footer));
        let mut blocks = vec!["## Input".into(), "The input has, in this order:".into(), items.join("\n")];
        let meanings = Vec::from_iter(legend.lines.iter().filter(|line| !line.things.is_empty()).map(|line| {
            let things =
                line.things.iter().map(|(thing, _)| self.program[legend.things[*thing].global].name.replace('_', " "));
            let written = if line.symbols.is_empty() { "any other".to_owned() } else { symbols(&line.symbols) };
            format!("- {written}: {}", listed(things, "and"))
        }));
        if !meanings.is_empty() {
            blocks.extend(["The symbols of the grid are:".into(), meanings.join("\n")]);
        }
        let promises = Vec::from_iter(self.program.expects.iter().map(|it| format!("- {}", self.quote(it.span))));
        if !promises.is_empty() {
            blocks.extend(["It is guaranteed that:".into(), promises.join("\n")]);
        }
        blocks
    }

    fn output(&self, tolerance: f64) -> Vec<String> {
        let names =
            self.program.queries.iter().map(|it| it.name.as_deref().map_or_else(|| self.quote(it.value.span), code));
        let start = if self.program.format.cases.is_some() { "For each case, print" } else { "Print" };
        let mut text = format!("{start} {}.", listed(names, "and then"));
        if !self.program.accepts.is_empty() {
            text += " If several answers are right, print any of them.";
        }
        if tolerance > 0.0 {
            text += &format!(" A number may have an absolute or relative error of {tolerance}.");
        }
        vec!["## Output".into(), text]
    }

    /// The lines of a list with an item for each reading.
    fn items(&self, readings: &[Reading]) -> Vec<String> {
        let item = |reading: &Reading| match reading {
            Reading::Field(field) => self.field(field),
            Reading::Text(text, _) => vec![format!("- the text {}", code(text))],
            Reading::Grid { is_blank: true, .. } => Vec::new(),
            Reading::Grid { sizes, .. } => vec![format!("- {}", self.grid(sizes))],
            Reading::StopIf(test) => vec![format!("- nothing more if {}, which ends the input", self.quote(test.span))],
            Reading::Either { alternatives, .. } => {
                let heads = std::iter::once("either:").chain(std::iter::repeat("or:"));
                heads.zip(alternatives).flat_map(|(head, form)| nested(head.into(), self.items(form))).collect()
            }
        };
        readings.iter().flat_map(item).collect()
    }

    fn grid(&self, sizes: &[Expr]) -> String {
        let nouns = &["levels", "rows", "columns"][3 - sizes.len()..];
        let sides = sizes.iter().zip(nouns).map(|(size, noun)| format!("{} {noun}", self.quote(size.span)));
        if sizes.is_empty() { "a grid, row by row".to_owned() } else { format!("a grid of {}", listed(sides, "and")) }
    }

    fn field(&self, Field { name, kind, .. }: &Field) -> Vec<String> {
        let name = if name.is_empty() { String::new() } else { format!("{}, ", code(name)) };
        let what = match kind {
            FieldKind::Int(None) => "an integer".to_owned(),
            FieldKind::Int(Some(limits)) => {
                format!("an integer from {} to {}", self.quote(limits[0].span), self.quote(limits[1].span))
            }
            FieldKind::Real => "a real number".into(),
            FieldKind::Word(words) if words.is_empty() => "a word".into(),
            FieldKind::Word(words) => format!("the word {}", listed(words.iter().map(|word| code(word)), "or")),
            FieldKind::Line => "a line of text".into(),
            FieldKind::Grid(sizes) => self.grid(sizes),
            FieldKind::Char(ranges) if ranges.is_empty() => "a character".into(),
            FieldKind::Char(ranges) => format!("one of the characters {}", symbols(ranges)),
            FieldKind::Cell { origin } => format!("the row and the column of a cell, counted from {origin}"),
            FieldKind::Set { symbols: ranges, empty } => {
                let empty = empty.as_ref().map_or(String::new(), |word| format!(", or {} for none", code(word)));
                format!("some of the characters {}{empty}", symbols(ranges))
            }
            FieldKind::List(count, listing, record) => {
                let count = count.as_ref().map_or("any number of".to_owned(), |count| self.quote(count.span));
                let items = match listing {
                    Listing::Plain => "items".to_owned(),
                    Listing::Separated(sign) => format!("items with {} between them", code(sign)),
                    Listing::Lines => "lines".to_owned(),
                };
                return nested(format!("{name}{count} {items}, each with:"), self.items(record));
            }
        };
        vec![format!("- {name}{what}")]
    }
}

fn nested(head: String, items: Vec<String>) -> Vec<String> {
    std::iter::once(format!("- {head}")).chain(items.iter().map(|line| format!("  {line}"))).collect()
}
