//! What the name at a place stands for, and its hover.

use hashbrown::HashSet;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::document::Document;
use super::glossary;
use crate::base::diagnostic::{SourceId, Span};
use crate::compile::check::{Mention, NameKind};
use crate::compile::syntax::{comment_after, is_prose, is_word_char, words};
use crate::data::builtin::Builtin;

/// Telling code from prose takes a pass over the file for each.
const MAX_UNPARSED: usize = 200;

pub(super) fn word_at(text: &str, offset: usize) -> Span {
    let (start, rest) = (text[..offset].trim_end_matches(is_word_char).len(), &text[offset..]);
    Span::new(SourceId::Puzzle, start, text.len() - rest.trim_start_matches(is_word_char).len())
}

/// The names after `let`, `var`, `rules`, `action` and `enum`, and those of queries, that the checker has not seen for a syntax error.
pub(super) fn unparsed_declarations(text: &str, known: &[Mention]) -> Vec<Mention> {
    let known: HashSet<usize> = known.iter().map(|it| it.span.start).collect();
    let pairs = words(text).zip(words(text).skip(1)).filter(|(_, (at, _))| !known.contains(at));
    let declaration = |((start, keyword), (at, name)): ((usize, &str), (usize, &str))| {
        let kind = match (keyword, text[at + name.len()..].trim_start_matches(' ').chars().next()?) {
            ("let", '(') => NameKind::Function,
            ("let" | "query", '=') | ("let", ':') => NameKind::Formula,
            ("var", '=' | ':') => NameKind::Variable,
            ("rules", '{' | '(') => NameKind::RuleSet,
            ("action", '(') => NameKind::Action,
            ("enum", '=') => NameKind::Constant,
            _ => return None,
        };
        let span = Span::new(SourceId::Puzzle, at, at + name.len());
        let is_next = text[start + keyword.len()..at].trim_matches(' ').is_empty();
        is_next.then_some(Mention { span, kind, ty: None, declared: Some(span), rules: None })
    };
    pairs.filter_map(declaration).take(MAX_UNPARSED).filter(|it| !is_prose(text, it.span.start)).collect()
}

/// In a statement that does not parse, a word is taken for the nearest declaration of it.
pub(super) fn mention_at(document: &Document, offset: usize) -> Option<&Mention> {
    let (text, word) = (&document.source.text, word_at(&document.source.text, offset));
    let here = document.mentions.iter().filter(|it| it.span == word).max_by_key(|it| it.ty.is_some());
    let is_name = !is_prose(text, offset) && (!text[..word.start].ends_with('.') || text[..word.start].ends_with(".."));
    let alike = visible(document, offset).filter(|it| is_name && document.quote(it.span) == document.quote(word));
    here.or_else(|| alike.min_by_key(|it| it.span.start.abs_diff(offset)))
}

/// The declarations that may be in scope, as far as the text's shape tells: it may well not parse just now.
pub(super) fn visible(document: &Document, offset: usize) -> impl Iterator<Item = &Mention> {
    let between = move |at: usize| &document.source.text[at.min(offset)..at.max(offset)];
    let is_in = move |rules: Span| {
        rules.start < offset && between(rules.start).matches('{').count() > between(rules.start).matches('}').count()
    };
    let is_near =
        move |it: &Mention| !between(it.span.start).contains("\n\n") && !between(it.span.start).contains("\n}");
    let declarations = document.mentions.iter().filter(|it| it.declared == Some(it.span));
    declarations.filter(move |it| if it.kind == NameKind::Local { is_near(it) } else { it.rules.is_none_or(is_in) })
}

pub(super) fn hover(document: &Document, offset: usize) -> Option<Hover> {
    let (text, word) = (&document.source.text, word_at(&document.source.text, offset));
    let mut starts = (offset.saturating_sub(2)..=offset).rev().filter(|_| word.start == word.end);
    let arrow = starts.find(|&start| text.get(start..start + 2) == Some("->"));
    let word = arrow.map_or(word, |start| Span::new(SourceId::Puzzle, start, start + 2));
    let is_called = text[word.end..].starts_with('(');
    let name = Some(document.quote(word)).filter(|_| !is_prose(&document.source.text, offset))?;
    let (head, doc) = match mention_at(document, offset) {
        Some(mention) => described(document, mention),
        None if let Some(doc) = glossary::doc(name).filter(|_| !is_called || Builtin::named(name).is_none()) => {
            (name.to_owned(), doc.to_owned())
        }
        None => Builtin::named(name).map(|builtin| (builtin.signature.to_owned(), builtin.doc.to_owned()))?,
    };
    let contents = HoverContents::Markup(markdown(format!("```puzzle\n{head}\n```\n\n{doc}")));
    Some(Hover { contents, range: Some(document.range(word)) })
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// The name with its type, and what there is to say about it.
pub(super) fn described(document: &Document, mention: &Mention) -> (String, String) {
    let name = document.quote(mention.span);
    let what = match mention.kind {
        NameKind::Builtin(builtin) => return (builtin.signature.to_owned(), builtin.doc.to_owned()),
        NameKind::Step => glossary::doc(name).unwrap_or_default(),
        NameKind::Thing => "a thing of the legend",
        NameKind::Field => "a field of the input",
        NameKind::Formula => "a formula",
        NameKind::Function => "a formula with parameters",
        NameKind::Variable => "a variable of the state",
        NameKind::Local => "a local name",
        NameKind::Member => "a field",
        NameKind::RuleSet => "a rule set",
        NameKind::Parameter => "a parameter of the rules",
        NameKind::Action => "an action",
        NameKind::Constant => "declared by an `enum`",
    };
    let (before, after) = document.source.text.split_at(mention.declared.map_or(0, |it| it.end));
    let has_params =
        matches!(mention.kind, NameKind::Function | NameKind::Action | NameKind::RuleSet) && after.starts_with('(');
    let params = after.split(['=', '{', ':']).next().filter(|_| has_params).map(str::trim_end);
    let head = format!(
        "{name}{}{}",
        params.unwrap_or_default(),
        mention.ty.as_ref().map_or(String::new(), |ty| format!(": {ty}"))
    );
    // Its doc is the comment above its line, or at the end of that.
    let has_doc = mention.declared.is_some() && mention.kind != NameKind::Local;
    let mut comments: Vec<&str> =
        before.lines().rev().skip(1).map_while(|line| line.trim().strip_prefix("//")).collect();
    comments.reverse();
    let text = &document.source.text;
    comments.extend(comment_after(text, before.len()).and_then(|at| text[at + 2..].lines().next()));
    let doc = comments.iter().map(|line| line.trim()).filter(|_| has_doc).collect::<Vec<_>>().join("\n");
    (head, format!("{what}\n\n{doc}").trim_end().to_owned())
}
