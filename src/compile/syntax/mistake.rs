//! Says why a statement does not parse, in the language's own words.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::rough::{code_of, is_word_char};
use super::{Grammar, Rule, hints, nesting};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief, listed};

/// A statement that does not parse, and where the parser gave up.
pub(super) struct Mistake<'t> {
    /// The statement alone.
    pub text: &'t str,
    pub rule: Rule,
    pub at: usize,
    pub expected: Vec<Rule>,
    span: Span,
    /// Whether the statement ends at a `}`, and not with its line.
    is_before_brace: bool,
}

pub(super) fn explain(file: &str, rule: Rule, span: Span) -> Diagnostic {
    let text = &file[span.start..span.end];
    let (at, expected) = match failure(rule, text) {
        Some(Failure::TooDeep) => return nesting::error(span),
        Some(Failure::At(at, expected)) => (at, expected),
        None => (0, Vec::new()),
    };
    let is_before_brace = file[span.end..].starts_with('}');
    let mistake = Mistake { text, rule, at, expected, span, is_before_brace };
    hints::recognise(&mistake).or_else(|| mistake.unclosed()).unwrap_or_else(|| mistake.plain())
}

pub(super) enum Failure {
    At(usize, Vec<Rule>),
    /// pest's own guard on the stack.
    TooDeep,
}

pub(super) fn failure(rule: Rule, text: &str) -> Option<Failure> {
    let error = Grammar::parse(rule, text).err()?;
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    Some(match error.variant {
        ErrorVariant::ParsingError { positives, .. } => Failure::At(at, positives),
        ErrorVariant::CustomError { .. } => Failure::TooDeep,
    })
}

impl<'t> Mistake<'t> {
    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn before(&self) -> &'t str {
        code_of(&self.text[..self.at])
    }

    pub fn span(&self, start: usize, length: usize) -> Span {
        Span::new(self.span.source, self.span.start + start, self.span.start + start + length)
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// The word or the sign at which the parser gave up.
    pub fn found(&self) -> &'t str {
        let rest = self.rest();
        let is_sign = |c: char| "=<>!&|+-*/%^:.".contains(c);
        let length = match rest.chars().next() {
            None | Some('\n') => 0,
            Some(c) if is_word_char(c) => rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()),
            Some(c) if is_sign(c) => rest.find(|c| !is_sign(c)).unwrap_or(rest.len()),
            Some(c) => c.len_utf8(),
        };
        &rest[..length]
    }

    fn unclosed(&self) -> Option<Diagnostic> {
        let (opener, closer) = self.open_bracket()?;
        let is_on_later_line = self.text[self.before().len()..self.at].contains('\n');
        if !(self.found().is_empty() || is_on_later_line || self.rest().starts_with([')', ']', '}', '\''])) {
            return None;
        }
        let sign = &self.text[opener..=opener];
        let hint = match (closer, self.found()) {
            ('}', _) if self.text[..opener].contains('"') => {
                "close it with `}`, or write `{{` for the brace itself".into()
            }
            ('\'', _) if self.rest().starts_with("'\\'") => "a backslash is written `'\\\\'`".into(),
            _ => format!("add the missing `{closer}`"),
        };
        let error = Diagnostic::new(Code::Unclosed, format!("this `{sign}` is never closed"));
        let (end, mut error) = (self.before().len(), error.label(self.span(opener, 1), "opened here").hint(hint));
        if end > opener + 1 {
            error = error.label(self.span(end, 0), format!("expected `{closer}`"));
        }
        let is_mended = failure(self.rule, &format!("{}{closer}", self.before())).is_none();
        let is_last = self.found().is_empty() || is_on_later_line;
        Some(if is_mended && is_last { error.fixed_by_adding(&closer.to_string(), self.span(end, 0)) } else { error })
    }

    /// The innermost bracket or quote that is open where the parser gave up, and what would close it.
    fn open_bracket(&self) -> Option<(usize, char)> {
        if self.rest().starts_with('\'') && !self.rest()[1..].replace("\\'", "").lines().next()?.contains('\'') {
            return Some((self.at, '\''));
        }
        let closers = [(Rule::QUOTE, '"'), (Rule::CLOSE_PAREN, ')'), (Rule::CLOSE_BRACKET, ']')];
        let closers = closers.into_iter().chain([(Rule::CLOSE_SET, '}'), (Rule::CLOSE_BLOCK, '}')]);
        let closer = closers.into_iter().find(|&(rule, _)| self.expects(rule))?.1;
        let opener = match closer {
            ')' => '(',
            ']' => '[',
            '}' => '{',
            _ => return Some((self.text[..self.at].rfind('"')?, closer)),
        };
        let mut depth = 0;
        let is_match = |&(_, c): &(usize, char)| {
            depth += i32::from(c == closer) - i32::from(c == opener);
            depth < 0
        };
        self.text[..self.at].char_indices().rev().find(is_match).map(|(at, _)| (at, closer))
    }

    fn plain(&self) -> Diagnostic {
        let wanted = self.wanted();
        let found = match self.found() {
            "" if self.is_before_brace && self.rest().is_empty() => "`}`".to_owned(),
            "" => "the end of the line".to_owned(),
            word if hints::RESERVED.contains(&word) && self.expects(Rule::name) => {
                format!("the reserved word `{word}`")
            }
            word => format!("`{}`", brief(word)),
        };
        let place = if self.found().is_empty() { self.before().len() } else { self.at };
        Diagnostic::new(Code::Syntax, format!("expected {wanted}, found {found}"))
            .at(self.span(place, self.found().len()))
            .hint(hints::example(self))
    }

    /// What could have come next. Operators could nearly always, so they are named only if nothing else could.
    fn wanted(&self) -> String {
        if self.at == 0 || self.expected.is_empty() {
            return statement_name(self.rule).to_owned();
        }
        let mut phrases: Vec<String> = Vec::new();
        let could_go_on = self.expects(Rule::TIMES) || self.expects(Rule::field);
        for phrase in self.expected.iter().filter_map(|&rule| phrase(rule, could_go_on)) {
            if !phrases.contains(&phrase) {
                phrases.push(phrase);
            }
        }
        if self.expects(Rule::BLOCK) {
            return statement_name(Rule::one_actions).to_owned();
        }
        if phrases.iter().any(|phrase| phrase == "a value") {
            return "a value".to_owned();
        }
        if phrases.is_empty() { "an operator".to_owned() } else { listed(phrases, "or") }
    }
}

fn statement_name(rule: Rule) -> &'static str {
    match rule {
        Rule::one_reading => "something to read",
        Rule::one_legend_line => "a symbol",
        Rule::one_rules_line => "a rule, `move`, `var` or `let`",
        Rule::one_actions => "an action",
        Rule::one_look_line => "`title`, `instructions` or something to draw",
        Rule::one_test_line => "`input`, `output`, `accepts` or `rejects`",
        Rule::one_setting => "the name of a `let`",
        Rule::one_condition => "a condition",
        _ => "a declaration",
    }
}

/// A rule of the grammar in a user's words, unless it is not worth naming.
fn phrase(rule: Rule, could_go_on: bool) -> Option<String> {
    let text = match rule {
        Rule::LINE_END | Rule::EOI => "the end of the line",
        Rule::name | Rule::pattern | Rule::thing | Rule::setting => "a name",
        Rule::number => "a number",
        Rule::text => "a text in quotes",
        Rule::character | Rule::signed_number | Rule::symbol_range | Rule::symbols => "a symbol",
        Rule::expression | Rule::disjunction | Rule::negation | Rule::comparison | Rule::range | Rule::union => {
            "a value"
        }
        Rule::type_name => "a type",
        Rule::conjunction
        | Rule::shifted
        | Rule::overlap
        | Rule::sum
        | Rule::product
        | Rule::operand
        | Rule::access => "a value",
        Rule::entry | Rule::conditional | Rule::parens => "a value",
        Rule::actions | Rule::assign => "an action",
        Rule::bounds => "a range",
        Rule::side => "a side",
        Rule::OPEN_BLOCK | Rule::block | Rule::readings | Rule::test_body => "`{`",
        Rule::CLOSE_BLOCK | Rule::CLOSE_SET => "`}`",
        Rule::CLOSE_PAREN => "`)`",
        Rule::CLOSE_BRACKET => "`]`",
        Rule::COMMA => "`,`",
        Rule::COLON => "`:`",
        Rule::ARROW => "`->`",
        Rule::IS => "`=`",
        Rule::PLUS_IS => "`+=`",
        Rule::MINUS_IS => "`-=`",
        Rule::QUOTE => "`\"`",
        Rule::DOTS if !could_go_on => "`..`",
        Rule::OPEN_PAREN if !could_go_on => "`(`",
        Rule::AND | Rule::OR | Rule::IN | Rule::OTHERWISE | Rule::WITH if could_go_on => return None,
        _ => return keyword(rule).map(|word| format!("`{word}`")),
    };
    Some(text.to_owned())
}

fn keyword(rule: Rule) -> Option<&'static str> {
    let name = format!("{rule:?}");
    let in_grammar = |word: &&str| word.to_uppercase() == name;
    hints::keywords().find(in_grammar)
}
