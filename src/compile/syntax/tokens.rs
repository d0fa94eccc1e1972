//! A sound file as a row of tokens, each with the part that it plays in the layout. Comments lie between them.

use std::ops::Range;

use pest::Parser;

use super::node::Node;
use super::{Grammar, Rule, literal};
use crate::base::diagnostic::SourceId;

pub(crate) struct Token {
    pub place: Range<usize>,
    pub role: Role,
    /// If it is the first of a statement, or of an action.
    pub starts: Option<Statement>,
    /// For [`Role::Lines`], without the quotes and the indentation.
    pub text: String,
    /// The rules of the grammar that end and begin before it. Two files with the same texts and turns mean the same.
    pub turns: Vec<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// With whether the block has several statements.
    OpenBlock(bool),
    CloseBlock,
    /// With whether it belongs to what is before it, as in a call.
    OpenBracket(bool),
    CloseBracket,
    /// A comma or a colon.
    Separator,
    /// `.` and `..`.
    Joiner,
    /// A minus with one operand.
    Prefix,
    /// The `=` or the `->` of a statement.
    Pivot,
    /// The `else` between two blocks.
    Else,
    /// A `"""` text whose lines may be indented anew.
    Lines,
    Other,
}

/// Those that are alike are aligned with one another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Statement(Rule);

impl Statement {
    /// Whether it is a top-level declaration with a block.
    pub fn is_section(self) -> bool {
        matches!(self.0, Rule::input | Rule::answer | Rule::legend | Rule::rules | Rule::look | Rule::test)
    }
}

/// `None` if the text does not parse. It must have been parsed before, which limits its depth.
pub(crate) fn tokens(text: &str) -> Option<Vec<Token>> {
    let file = Node::new(Grammar::parse(Rule::file, text).ok()?.next()?, SourceId::Puzzle);
    let mut tokens = Vec::new();
    add_children(&file, &mut Vec::new(), &mut None, &mut tokens);
    Some(tokens)
}

/// `opened` has the rules that have begun since the last token.
fn add_children(parent: &Node, opened: &mut Vec<u16>, starts: &mut Option<Statement>, tokens: &mut Vec<Token>) {
    let holds_statements = matches!(
        parent.rule(),
        Rule::file | Rule::readings | Rule::legend | Rule::rules | Rule::block | Rule::look | Rule::test_body
    );
    let is_statement = |node: &Node| {
        !node.is_punctuation()
            && !matches!(
                node.rule(),
                Rule::OPEN_BLOCK | Rule::LEGEND | Rule::LOOK | Rule::RULES | Rule::name | Rule::parameters
            )
    };
    let mut follows_comma = false;
    for node in parent.children().filter(|node| node.rule() != Rule::EOI) {
        if holds_statements && is_statement(&node) && !follows_comma {
            *starts = Some(Statement(node.rule()));
        }
        follows_comma = node.rule() == Rule::COMMA;
        opened.push(node.rule() as u16);
        if node.rule() != Rule::text && node.children().next().is_some() {
            add_children(&node, opened, starts, tokens);
            opened.push(u16::MAX);
            continue;
        }
        let lines = node
            .text()
            .strip_prefix("\"\"\"")
            .and_then(|it| it.strip_suffix("\"\"\""))
            .filter(|it| literal::is_indented(it));
        let role = match (node.rule(), parent.rule()) {
            (Rule::OPEN_BLOCK, _) => {
                let commas = parent.children().filter(|it| it.rule() == Rule::COMMA).count();
                Role::OpenBlock(parent.children().filter(is_statement).count() > commas + 1)
            }
            (Rule::CLOSE_BLOCK, _) => Role::CloseBlock,
            (Rule::OPEN_PAREN | Rule::OPEN_BRACKET | Rule::OPEN_SET, outer) => Role::OpenBracket(matches!(
                outer,
                Rule::arguments | Rule::index | Rule::parameters | Rule::thing | Rule::edges
            )),
            (Rule::CLOSE_PAREN | Rule::CLOSE_BRACKET | Rule::CLOSE_SET, _) => Role::CloseBracket,
            (Rule::COMMA | Rule::COLON, _) => Role::Separator,
            (Rule::DOT | Rule::DOTS, _) => Role::Joiner,
            (Rule::MINUS, Rule::operand) => Role::Prefix,
            (
                Rule::IS,
                Rule::formula
                | Rule::enumeration
                | Rule::query
                | Rule::legend_line
                | Rule::variable
                | Rule::assign
                | Rule::local,
            ) => Role::Pivot,
            (Rule::ELSE, Rule::branch) => Role::Else,
            (Rule::ARROW, _) => Role::Pivot,
            _ if lines.is_some() => Role::Lines,
            _ => Role::Other,
        };
        let text = match lines {
            Some(lines) => literal::dedent(lines),
            None if node.rule() == Rule::NOT_IN => "not in".to_owned(),
            None => node.text().to_owned(),
        };
        let start = node.span().start;
        tokens.push(Token {
            place: start..start + node.text().len(),
            role,
            starts: starts.take(),
            text,
            turns: std::mem::take(opened),
        });
    }
}
