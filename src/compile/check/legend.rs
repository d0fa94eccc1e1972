//! The legend.

use super::Checker;
use super::names::Meaning;
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest};
use crate::compile::program::constant;
use crate::compile::program::{Definition, EdgeClaim, LegendLine, SymbolRange, Thing};
use crate::compile::syntax::tree::{self, Name};
use crate::data::board::{Direction, Symbol};
use crate::data::builtin::{Builtin, Id};
use crate::data::value::{Carries, PlaceKind, Type, Value};

/// One place where the legend names a thing.
struct Mention<'t> {
    name: &'t Name,
    kind: PlaceKind,
    /// With its type.
    value: Option<(Value, Type)>,
    /// Whether the line has several symbols, which makes its things valued.
    has_several_symbols: bool,
}

impl Mention<'_> {
    /// What a valued thing would carry by this line. A line that gives no value leaves that to its symbols, which have ints.
    fn carries(&self) -> Carries {
        self.value.as_ref().and_then(|(_, ty)| Carries::of(ty)).unwrap_or(Carries::Int)
    }
}

impl<'t> Checker<'t> {
    /// Runs before any name but those of the `enum`s is declared, so that a value such as `east` has its built-in meaning.
    pub(super) fn legend(&mut self) {
        let legends = &self.file.legends;
        self.only_once("`legend`", "put all the symbols in one", legends.iter().map(|legend| legend.1));
        let lines: Vec<&'t tree::LegendLine> = legends.iter().flat_map(|legend| &legend.0.items).collect();
        self.program.legend.span = legends.first().map(|legend| legend.1).unwrap_or_default();
        if !self.has_room_for_statements(lines.len(), self.program.legend.span) {
            return;
        }
        self.symbols_are_distinct(&lines);
        let mut things: Vec<Vec<Mention<'t>>> = Vec::new();
        let mut indexes = hashbrown::HashMap::new();
        let mut mention = |mention: Mention<'t>| {
            let index = *indexes.entry(mention.name.text.as_str()).or_insert(things.len());
            things.resize_with(things.len().max(index + 1), Vec::new);
            things[index].push(mention);
            index
        };
        for tree in lines {
            let symbols = tree.symbols.clone().unwrap_or_default();
            let has_several_symbols = !tree.is_other && !matches!(symbols.as_slice(), [only] if !only.is_range);
            let mut line = LegendLine { symbols, things: Vec::new(), edges: Vec::new() };
            for tree::Thing { name, value } in &tree.things {
                let value = value.as_ref().map(|value| self.legend_value(value));
                let thing = mention(Mention { name, kind: PlaceKind::Cell, value: value.clone(), has_several_symbols });
                line.things.push((thing, value.map(|(value, _)| value)));
            }
            for (name, sides) in &tree.edges {
                let thing = mention(Mention { name, kind: PlaceKind::Edge, value: None, has_several_symbols: false });
                self.symbols_have_bits(&line.symbols);
                self.suits_hexagons(Builtin::of(Id::Edge), name.span);
                line.edges.extend(
                    sides
                        .iter()
                        .filter_map(|(side, mask)| Some(EdgeClaim { thing, side: self.side(side)?, mask: *mask })),
                );
            }
            self.program.legend.lines.push(line);
        }
        things.iter().for_each(|mentions| self.declare_thing(mentions));
    }

    fn symbols_are_distinct(&mut self, lines: &[&tree::LegendLine]) {
        let open_lines = lines.iter().filter(|line| line.symbols.is_none());
        self.only_once(
            "legend line for `int` or `other`",
            "a symbol has one line",
            open_lines.clone().map(|line| line.symbols_span),
        );
        let mut ranges: Vec<&SymbolRange> = lines.iter().flat_map(|line| line.symbols.iter().flatten()).collect();
        let is_number = |range: &&&SymbolRange| matches!(range.first, Symbol::Number(_));
        let number = ranges
            .iter()
            .find(is_number)
            .map(|range| range.span)
            .or(open_lines.filter(|it| !it.is_other).map(|it| it.symbols_span).next());
        self.program.legend.is_numeric = number.is_some();
        if let Some((number, character)) = number.zip(ranges.iter().find(|range| !is_number(range))) {
            let mut labels = [(number, "a number"), (character.span, "a character")];
            labels.sort();
            let error = Diagnostic::new(Code::BadLegend, "the legend mixes characters and numbers");
            let error = error.label(labels[1].0, labels[1].1).label(labels[0].0, labels[0].1);
            self.report(error.hint("quote every symbol for a grid of characters, or none for a grid of numbers"));
        }
        ranges.sort_by_key(|range| range.first);
        let mut furthest: Option<&SymbolRange> = None;
        for range in ranges {
            if let Some(other) = furthest.filter(|other| other.last >= range.first) {
                let error =
                    Diagnostic::new(Code::BadLegend, format!("{} is in the legend twice", range.first.quoted()));
                let error = error
                    .label(range.span.max(other.span), "again here")
                    .label(range.span.min(other.span), "first here");
                self.report(
                    error.hint("a symbol has one line, which may put several things on its cell: `'*' = box, goal`"),
                );
            }
            furthest = furthest.filter(|other| other.last >= range.last).or(Some(range));
        }
    }

    fn symbols_have_bits(&mut self, symbols: &[SymbolRange]) {
        let has_bits = |symbol: Symbol| !matches!(symbol, Symbol::Char(c) if !c.is_ascii_digit());
        if let Some(range) = symbols.iter().find(|range| !has_bits(range.first) || !has_bits(range.last)) {
            let error = Diagnostic::new(Code::BadLegend, format!("`edges` cannot read the bits of {}", range.quoted()));
            self.report(error.at(range.span).hint("`edges` goes with numbers and digits"));
        }
    }

    fn side(&mut self, name: &Name) -> Option<Direction> {
        let side = Direction::named(&name.text).filter(|side| side.axis().is_some());
        if side.is_none() {
            let error =
                Diagnostic::new(Code::BadLegend, format!("`{}` is not a side of a cell", name.text)).at(name.span);
            let error = error.hint("the sides are `north`, `south`, `east`, `west`, `up` and `down`");
            self.report(error.suggest(nearest(&name.text, Direction::NAMED.map(|(name, _)| name))));
        }
        side
    }

    fn legend_value(&mut self, tree: &'t tree::Expr) -> (Value, Type) {
        let reported = self.diagnostics.len();
        let expr = self.expr(tree);
        self.diagnostics.truncate(reported);
        if let Some(value @ (Value::Int(_) | Value::Direction(_))) = constant(&expr, self.program.shape) {
            return (value, expr.ty);
        }
        if tree.name().is_some_and(|name| self.file.broken_words.iter().any(|word| word == name)) {
            return (Value::None, Type::Error);
        }
        let named = self.file.enums.iter().flat_map(|(_, values)| values).map(|value| value.text.as_str());
        let near = tree.name().and_then(|name| nearest(name, named.chain(Direction::NAMED.map(|(name, _)| name))));
        let hint = match tree.name() {
            Some(name) => {
                format!("write a number or a direction, or declare the name as in `enum kind = {name} | other`")
            }
            None => "write it out, as in `heat(3)`, `slope(east)` or `drift(offset(-1, 1))`".to_owned(),
        };
        let error = Diagnostic::new(Code::BadLegend, "a value in the legend is a number, a direction or a named value");
        self.report(error.at(tree.span).hint(hint).suggest(near));
        (Value::None, Type::Error)
    }

    fn declare_thing(&mut self, mentions: &[Mention<'t>]) {
        let Mention { name, kind, .. } = mentions[0];
        let clash = |problem: &str, other: Span, hint: &str| {
            let error = Diagnostic::new(Code::BadLegend, format!("`{}` {problem}", name.text));
            error.at(other).label(name.span, "first named here").hint(hint)
        };
        let error = if let Some(other) = mentions.iter().find(|other| other.kind != kind) {
            Some(clash("is both on cells and on edges", other.name.span, "give the two things different names"))
        } else {
            mentions.iter().find(|other| other.carries() != mentions[0].carries()).map(|other| {
                let special = [&mentions[0], other].into_iter().map(Mention::carries).find(|it| *it != Carries::Int);
                let value = special.and_then(|carries| carries.ty()).unwrap_or(Type::Int).with_article();
                clash(
                    &format!("has {value} on one line but not on another"),
                    other.name.span,
                    &format!("give it {value} on every line"),
                )
            })
        };
        let valued = mentions.iter().find(|mention| mention.value.is_some() || mention.has_several_symbols);
        let carries = valued.map_or(Carries::Nothing, Mention::carries);
        let is_in_doubt =
            mentions.iter().any(|mention| mention.value.as_ref().is_some_and(|(value, _)| value.is_none()));
        let is_sound = error.is_none() && !is_in_doubt;
        error.filter(|_| !is_in_doubt).into_iter().for_each(|error| self.report(error));
        if self.has_room_for_name(name.span) {
            let global = self.program.add_global(
                name.text.clone(),
                Type::Layer(kind, carries.clone()),
                name.span,
                Definition::Thing,
            );
            self.program.legend.things.push(Thing { global, kind, carries });
            self.declare(name, if is_sound { Meaning::Global(global) } else { Meaning::Broken });
        }
    }
}
