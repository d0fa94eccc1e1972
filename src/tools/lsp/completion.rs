//! What may be typed at a place.

use std::collections::BTreeMap;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation};

use super::document::Document;
use super::glossary;
use super::names::{described, markdown, mention_at, visible, word_at};
use crate::base::diagnostic::Span;
use crate::compile::check::{Mention, NameKind, fields_of};
use crate::compile::program::StepName;
use crate::compile::syntax::expectation::{Expectation, Section, expectation};
use crate::compile::syntax::{is_prose, keywords, words};
use crate::data::builtin::BUILTINS;
use crate::data::value::Type;

const MAX_WORDS: usize = 2000;

struct Item<'d> {
    label: &'d str,
    kind: Kind,
    detail: String,
    doc: String,
    /// The file's own names are listed first, or after `move` the sets of directions.
    is_first: bool,
}

impl<'d> Item<'d> {
    fn plain(kind: Kind, label: &'d str) -> Self {
        let doc = glossary::doc(label).unwrap_or_default().to_owned();
        Self { label, kind, detail: label.to_owned(), doc, is_first: false }
    }

    fn declared(document: &'d Document, mention: &Mention) -> Self {
        let (detail, doc) = described(document, mention);
        let kind = match mention.kind {
            NameKind::Function | NameKind::Action => Kind::FUNCTION,
            NameKind::Constant => Kind::CONSTANT,
            _ => Kind::VARIABLE,
        };
        Self { label: document.quote(mention.span), kind, detail, doc, is_first: true }
    }

    fn to_protocol(&self) -> CompletionItem {
        CompletionItem {
            label: self.label.to_owned(),
            kind: Some(self.kind),
            detail: Some(self.detail.clone()),
            documentation: Some(Documentation::MarkupContent(markdown(self.doc.clone()))),
            sort_text: Some(format!("{}{}", u8::from(!self.is_first), self.label)),
            ..Default::default()
        }
    }
}

pub(super) fn completions(document: &Document, offset: usize) -> Vec<CompletionItem> {
    let (text, word) = (&document.source.text, word_at(&document.source.text, offset));
    let before = &text[..word.start];
    let items: Vec<Item> = match before.strip_suffix('.') {
        _ if is_prose(text, offset) => Vec::new(),
        // A range's dots are no reason to open the list.
        Some(owner) if owner.ends_with('.') && word.start == offset => Vec::new(),
        Some(owner) if !owner.ends_with('.') => fields(document, owner.len()),
        _ => expectation(before).map_or_else(|| anything(document, word), |it| fitting(document, word, &it)),
    };
    // Later ones replace earlier ones, as a file's own names hide the built-in ones.
    let items: BTreeMap<&str, &Item> = items.iter().map(|item| (item.label, item)).collect();
    items.into_values().map(Item::to_protocol).collect()
}

/// Those of the name that ends at `dot`, or all that there are if its type is not known.
fn fields(document: &Document, dot: usize) -> Vec<Item<'_>> {
    let names_of = |ty| fields_of(ty).into_iter().map(|(name, ..)| Item::plain(Kind::FIELD, name));
    let owner = mention_at(document, dot).and_then(|it| it.ty.as_ref());
    if let Some(owner) = owner.filter(|ty| !ty.is_open()) {
        return names_of(owner).collect();
    }
    let items = document.mentions.iter().filter_map(|it| match &it.ty {
        Some(Type::List(item)) => Some(&**item),
        _ => None,
    });
    // A state has its variables, and the layers that its rules change.
    let is_call = document.source.text[..dot].ends_with([')', ']']);
    let is_layer = |it: &Mention| it.declared == Some(it.span) && it.ty.as_ref().is_some_and(Type::is_set);
    let is_of_state = |it: &&Mention| it.kind == NameKind::Variable || is_call && is_layer(it);
    let of_states = document.mentions.iter().filter(is_of_state).map(|it| document.quote(it.span));
    items
        .flat_map(names_of)
        .chain(of_states.chain(glossary::FIELDS).map(|name| Item::plain(Kind::FIELD, name)))
        .collect()
}

/// What the grammar allows there, and of the names those of a kind that makes sense.
fn fitting<'d>(document: &'d Document, word: Span, expected: &Expectation) -> Vec<Item<'d>> {
    use NameKind::{Action, Constant, Field, Formula, RuleSet, Thing, Variable};
    let Expectation { section, statement, takes_name, takes_value, .. } = *expected;
    let (is_in_rules, last) = (matches!(section, Section::Rules | Section::Actions), words(statement).last());
    let previous = last.filter(|(at, it)| statement[at + it.len()..].trim().is_empty()).map(|(_, it)| it);
    let is_in_until = !is_in_rules && words(statement).any(|(_, it)| it == "until");
    let step_names =
        |names: &[&'static str]| Vec::from_iter(names.iter().map(|name| Item::plain(Kind::VARIABLE, name)));
    let declared = |is_wanted: &dyn Fn(NameKind) -> bool| -> Vec<Item> {
        let is_variable = |it: &&Mention| is_in_until && it.kind == Variable && it.declared == Some(it.span);
        let known = visible(document, word.start).chain(document.mentions.iter().filter(is_variable));
        known.filter(|it| it.span != word && is_wanted(it.kind)).map(|it| Item::declared(document, it)).collect()
    };
    let mut items = Vec::new();
    match previous {
        _ if takes_value && section == Section::Legend && document.mentions.iter().any(|it| it.kind == Constant) => {
            items = declared(&|kind| kind == Constant);
        }
        _ if takes_value => {
            items.extend(unparsed_words(document, word).chain(builtins()));
            items.extend(earlier_fields(document, word).filter(|_| section == Section::Input));
            items.extend(match (is_in_rules, is_in_until) {
                (true, _) => step_names(&[&StepName::NAMED.map(|(name, _)| name)[..], &["time"]].concat()),
                (_, true) => step_names(&["here", "walkers"]),
                _ => Vec::new(),
            });
            items.extend(declared(&|kind| !matches!(kind, RuleSet | Action)));
            if previous == Some("move") {
                items
                    .iter_mut()
                    .for_each(|it| it.is_first = it.detail.ends_with("directions") && it.kind != Kind::FUNCTION);
            }
        }
        _ if !takes_name => {}
        Some("using") => items = declared(&|kind| kind == RuleSet),
        Some("with") if statement.starts_with("test") => items = declared(&|kind| kind == Formula),
        Some("with") => {
            items = declared(&|kind| matches!(kind, Thing | Field | Formula));
            items.push(Item::plain(Kind::KEYWORD, "board"));
        }
        Some("put" | "remove" | "shift") => items = declared(&|kind| matches!(kind, Thing | Formula)),
        _ if section == Section::Legend && statement.rfind('(') > statement.rfind(')') => {
            items
                .extend(["north", "south", "east", "west", "up", "down"].map(|side| Item::plain(Kind::CONSTANT, side)));
        }
        _ if section == Section::Legend => items = declared(&|kind| kind == Thing),
        // Where an action starts, a name is assigned to.
        _ if expected.keywords.contains(&"block") => {
            items = declared(&|kind| matches!(kind, Variable | Thing | Formula | Action));
            items.extend(step_names(&["cost", "dir", "label"]));
        }
        _ => {}
    }
    let is_taken = |word: &&&str| items.iter().any(|it| it.label == **word && it.kind != Kind::TEXT);
    let keywords = expected.keywords.iter().filter(|it| !is_taken(it)).map(|name| Item::plain(Kind::KEYWORD, name));
    let keywords: Vec<Item> = keywords.collect();
    items.into_iter().chain(keywords).collect()
}

/// For a statement that has gone wrong before the cursor.
fn anything(document: &Document, word: Span) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = unparsed_words(document, word).collect();
    items.extend(keywords().map(|name| Item::plain(Kind::KEYWORD, name)));
    items.extend(StepName::NAMED.map(|(name, _)| Item::plain(Kind::VARIABLE, name)));
    items.extend(builtins());
    items.extend(visible(document, word.start).filter(|it| it.span != word).map(|it| Item::declared(document, it)));
    items
}

/// What does not parse may still declare names: this line, or the whole file.
fn unparsed_words(document: &Document, word: Span) -> impl Iterator<Item = Item<'_>> {
    let text = &document.source.text;
    let unparsed = match document.mentions.iter().all(|it| it.ty.is_none()) {
        true => 0..text.len(),
        false => text[..word.start].rfind('\n').unwrap_or(0)..word.start,
    };
    let loose = words(&text[unparsed.clone()]).take(MAX_WORDS).map(move |(at, it)| (unparsed.start + at, it));
    let is_name = |it: &str| !it.starts_with(char::is_numeric) && keywords().all(|keyword| keyword != it);
    let loose = loose.filter(move |&(at, it)| at != word.start && is_name(it) && !is_prose(text, at));
    loose.map(|(_, it)| Item { is_first: true, ..Item::plain(Kind::TEXT, it) })
}

/// The checker's index lacks the declarations of a record's fields, which the rest of that record can use.
fn earlier_fields(document: &Document, word: Span) -> impl Iterator<Item = Item<'_>> {
    let before = &document.source.text[..word.start];
    let record = &before[before.rfind('{').unwrap_or(0)..];
    let fields = words(record).take(MAX_WORDS).filter(|(at, it)| record[at + it.len()..].starts_with([':', ',']));
    fields.map(|(_, it)| Item { is_first: true, ..Item::plain(Kind::VARIABLE, it) })
}

fn builtins<'d>() -> impl Iterator<Item = Item<'d>> {
    BUILTINS.iter().map(|builtin| Item {
        label: builtin.name,
        kind: if builtin.forms.is_empty() { Kind::CONSTANT } else { Kind::FUNCTION },
        detail: builtin.signature.to_owned(),
        doc: builtin.doc.to_owned(),
        is_first: false,
    })
}
