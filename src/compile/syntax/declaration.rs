//! Builds the declarations of a file, except rule sets.

use super::expression::{parameters, pattern};
use super::node::Node;
use super::tree::{
    Block, BoardKind, Expr, FieldKind, File, Formula, Garment, LegendLine, LookLine, Pattern, Query, Reading,
    ReadingKind, Setting, Test, Thing,
};
use super::{Builder, Rule};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compile::program::Listing;

impl<'t> Builder<'t> {
    pub(super) fn file(&mut self, root: Node<'t>) -> File {
        let mut file = File::default();
        for node in root.parts() {
            if self.report_if_broken(&node) {
                file.is_broken = true;
                continue;
            }
            let mut parts = node.parts();
            let keyword = parts.pop().span();
            match node.rule() {
                Rule::input => file.inputs.push((self.readings(parts.pop()), keyword)),
                Rule::answer => file.answers.push((self.readings(parts.pop()), keyword)),
                Rule::board if parts.pop_if(Rule::IS).is_some() => {
                    file.computed_boards.push(self.expression(parts.pop()))
                }
                Rule::board => file.boards.push((parts.map(|word| board_kind(word.rule())).collect(), node.span())),
                Rule::accept => file.accepts.push(self.expression(parts.pop())),
                Rule::legend => file.legends.push((self.block(node, Self::legend_line), keyword)),
                Rule::look => file.looks.push((self.block(node, |builder, line| builder.look_line(&line)), keyword)),
                Rule::rules => file.rule_sets.push(self.rules(node)),
                Rule::formula => file.formulas.push(self.formula(&node)),
                Rule::enumeration => {
                    let mut names = parts.filter(|part| part.rule() == Rule::name).map(|name| name.name());
                    file.enums.extend(names.next().map(|name| (name, names.collect())));
                }
                Rule::expect => file.expects.push(self.expression(parts.pop())),
                Rule::query => {
                    let name = parts.pop_if(Rule::name).map(|name| name.name());
                    file.queries.push(Query { name, value: self.expression(parts.pop_last()) });
                }
                _ => file.tests.push(self.test(&node)),
            }
        }
        file.broken_words = std::mem::take(&mut self.broken_words);
        file
    }

    pub(super) fn formula(&mut self, node: &Node) -> Formula {
        let mut parts = node.parts_after_keyword();
        let head = parts.pop();
        let params = parts.pop_if(Rule::parameters).map(|params| parameters(&params));
        let pattern = if params.is_some() { Pattern::Name(head.name()) } else { pattern(&head) };
        Formula { pattern, params, value: self.declared_value(parts) }
    }

    fn readings(&mut self, node: Node<'t>) -> Block<Reading> {
        self.block(node, |builder, node| builder.reading(&node))
    }

    fn reading(&mut self, node: &Node<'t>) -> Reading {
        let (mut parts, mut span) = (node.parts(), node.span());
        let kind = match node.rule() {
            Rule::fields => {
                let kind = self.field_kind(&parts.pop_last());
                ReadingKind::Fields(parts.map(|name| name.name()).collect(), kind)
            }
            Rule::item => ReadingKind::Item(self.field_kind(&parts.pop())),
            Rule::either => ReadingKind::Either(
                parts.filter(|part| part.rule() == Rule::readings).map(|it| self.readings(it)).collect(),
            ),
            Rule::grid => {
                let sizes = self.sizes(node);
                ReadingKind::Grid { sizes, is_blank: node.children().any(|part| part.rule() == Rule::BLANK) }
            }
            Rule::cases => {
                let (keyword, body) = (parts.pop().span(), parts.pop_last());
                let count = parts.next().map(|count| self.expression(count));
                span = keyword.to(count.as_ref().map_or(keyword, |count| count.span));
                ReadingKind::Cases(count, self.readings(body))
            }
            Rule::stop => ReadingKind::StopIf(self.expression(parts.pop_last())),
            Rule::comments => ReadingKind::Comments(parts.skip(1).map(|text| self.fixed_text(&text)).collect()),
            Rule::NOTES => ReadingKind::Notes,
            Rule::run_length => ReadingKind::RunLength(parts.nth(1).map(|text| self.fixed_text(&text))),
            _ => ReadingKind::Text(self.fixed_text(node).text),
        };
        Reading { kind, span }
    }

    fn sizes(&mut self, grid: &Node) -> Vec<Expr> {
        grid.parts().filter(|part| part.rule() == Rule::sum).map(|size| self.expression(size)).collect()
    }

    fn field_kind(&mut self, node: &Node<'t>) -> FieldKind {
        let mut parts = node.parts();
        parts.next();
        match node.rule() {
            Rule::REAL => FieldKind::Real,
            Rule::LINE => FieldKind::Line,
            Rule::grid => {
                if let Some(blank) = node.children().find(|part| part.rule() == Rule::BLANK) {
                    let error = Diagnostic::new(Code::Misplaced, "a grid with a name is read, so it cannot be `blank`");
                    self.report(error.at(blank.span()).hint("leave out the name, to make it the board"));
                }
                FieldKind::Grid(self.sizes(node))
            }
            Rule::word_field => {
                FieldKind::Word(parts.filter(|part| part.rule() == Rule::text).map(|it| self.fixed_text(&it)).collect())
            }
            Rule::char_field => {
                FieldKind::Char(parts.pop_after(Rule::OF).map_or(Vec::new(), |symbols| self.symbols(&symbols)))
            }
            Rule::int_field => FieldKind::Int(parts.pop_after(Rule::IN).map(|bounds| self.bounds(&bounds))),
            Rule::cell_field => {
                FieldKind::Cell { origin: parts.pop_after(Rule::FROM).map_or(0, |origin| self.number(&origin)) }
            }
            Rule::set_field => FieldKind::Set {
                symbols: parts.pop_after(Rule::OF).map_or(Vec::new(), |symbols| self.symbols(&symbols)),
                empty: parts.pop_after(Rule::EMPTY).map(|text| self.fixed_text(&text).text),
            },
            _ => {
                let count = parts.pop_if(Rule::expression).map(|count| self.expression(count));
                let listing = match parts.pop_if(Rule::separator) {
                    Some(separator) => Listing::Separated(self.fixed_text(&separator.parts().pop_last()).text),
                    None if node.parts().pop().rule() == Rule::LINES => Listing::Lines,
                    None => Listing::Plain,
                };
                FieldKind::List(count, listing, self.readings(parts.pop()))
            }
        }
    }

    fn legend_line(&mut self, node: Node) -> LegendLine {
        let mut parts = node.parts();
        let head = parts.pop();
        let symbols = (head.rule() == Rule::symbols).then(|| self.symbols(&head));
        let mut line = LegendLine {
            symbols,
            is_other: head.rule() == Rule::OTHER,
            symbols_span: head.span(),
            things: Vec::new(),
            edges: Vec::new(),
        };
        for part in parts.skip(1) {
            if part.rule() == Rule::thing {
                line.things.push(self.thing(&part));
                continue;
            }
            let mut parts = part.parts_after_keyword();
            let name = parts.pop().name();
            let sides = parts.map(|side| (side.parts().pop().name(), self.number(&side.parts().pop_last())));
            line.edges.push((name, sides.collect()));
        }
        line
    }

    pub(super) fn thing(&mut self, node: &Node) -> Thing {
        let mut parts = node.parts();
        Thing { name: parts.pop().name(), value: parts.next().map(|value| self.expression(value)) }
    }

    fn look_line(&mut self, node: &Node<'t>) -> LookLine {
        let mut parts = node.parts();
        let first = parts.pop();
        match first.rule() {
            Rule::TITLE => LookLine::Title(self.fixed_text(&parts.pop())),
            Rule::INSTRUCTIONS => LookLine::Instructions(self.fixed_text(&parts.pop())),
            _ => {
                let wearer = self.expression(first);
                let garments = parts.filter(|part| part.rule() == Rule::garment);
                LookLine::Costume(wearer, garments.map(|garment| (self.garment(&garment), garment.span())).collect())
            }
        }
    }

    fn garment(&mut self, node: &Node<'t>) -> Garment {
        let mut parts = node.parts();
        match parts.pop().rule() {
            Rule::GLYPH => Garment::Glyph(self.fixed_text(&parts.pop())),
            Rule::SPRITE => Garment::Sprite(self.fixed_text(&parts.pop())),
            _ => Garment::Colours(
                parts.map(|it| if it.rule() == Rule::text { self.fixed_text(&it) } else { it.name() }).collect(),
            ),
        }
    }

    fn test(&mut self, node: &Node<'t>) -> Test {
        let mut parts = node.parts_after_keyword();
        let (name, body) = (self.fixed_text(&parts.pop()), parts.pop_last());
        let settings = parts.filter(|part| part.rule() == Rule::setting).map(|part| self.setting(part)).collect();
        let mut test = Test { name, settings, input: None, output: None, verdicts: Vec::new() };
        self.block(body, |builder, line| {
            let mut parts = line.parts();
            let (keyword, text) = (parts.pop(), builder.fixed_text(&parts.pop()));
            if matches!(keyword.rule(), Rule::ACCEPTS | Rule::REJECTS) {
                return test.verdicts.push((text, keyword.rule() == Rule::ACCEPTS));
            }
            let slot = if keyword.rule() == Rule::INPUT { &mut test.input } else { &mut test.output };
            if let Some(first) = slot.replace(text) {
                let error = Diagnostic::new(Code::Duplicate, format!("this test has a second `{}`", keyword.text()));
                let error = error.at(keyword.span()).label(first.span, "the first");
                builder.report(error.hint("start another `test` for it"));
            }
        });
        test
    }

    pub(super) fn setting(&mut self, node: Node) -> Setting {
        let (span, mut parts) = (node.span(), node.parts());
        Setting { name: parts.pop().name(), value: self.expression(parts.pop_last()), span }
    }
}

fn board_kind(word: Rule) -> BoardKind {
    match word {
        Rule::WRAPS => BoardKind::Wraps,
        Rule::ENDLESS => BoardKind::Endless,
        Rule::REPEATS => BoardKind::Repeats,
        Rule::HEX => BoardKind::Hex,
        Rule::HORIZONTALLY => BoardKind::Horizontally,
        Rule::VERTICALLY => BoardKind::Vertically,
        Rule::LEVELS => BoardKind::Levels,
        _ => BoardKind::Outside,
    }
}
