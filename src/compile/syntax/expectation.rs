//! What the grammar allows at a cursor, found by parsing the statement so far with each word after it.
//!
//! Most keywords are also names. So a word counts as a keyword only if the parser then wants something else than after a name.

use super::mistake::{Failure, failure};
use super::rough::open_brackets;
use super::{Rule, keywords, words};

/// No rule takes it, so the parser gives up there at the latest.
const STOP: &str = " §";
/// Bounds on the work, since the statement is parsed some hundred times.
const MAX_STATEMENT_BYTES: usize = 4000;
const MAX_STATEMENT_LINES: usize = 12;

/// The kind of block that a statement is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    File,
    Input,
    Legend,
    Rules,
    Actions,
    Look,
    Test,
}

pub(crate) struct Expectation<'t> {
    pub section: Section,
    /// Up to the cursor.
    pub statement: &'t str,
    pub keywords: Vec<&'static str>,
    /// Where a name fits and a value does not, the name is declared, assigned, or that of a layer or a rule set.
    pub takes_name: bool,
    pub takes_value: bool,
}

/// `before` is the file up to the word at the cursor. `None` if the statement has a mistake before that, or is very long.
pub(crate) fn expectation(before: &str) -> Option<Expectation<'_>> {
    let (mut section, mut body) = (Section::File, 0);
    for opener in open_brackets(before).into_iter().take_while(|&at| before[at..].starts_with('{')) {
        let head = statement(section, &before[body..opener]);
        // A block recovers from what is in it, and a set does not.
        if head.is_some_and(|head| outcome(section, head, "{").is_some_and(|(at, _)| at == Some(0))) {
            break;
        }
        let head =
            head.unwrap_or_else(|| before[body..opener].trim_end().rsplit(['\n', ';']).next().unwrap_or_default());
        section = match (section, words(head).next().map(|(_, word)| word)) {
            (Section::File, Some("input" | "answer")) | (Section::Input, _) => Section::Input,
            (Section::File, Some("legend")) => Section::Legend,
            (Section::File, Some("rules")) => Section::Rules,
            (Section::File, Some("look")) => Section::Look,
            (Section::File, Some("test")) => Section::Test,
            (Section::Rules | Section::Actions, _) => Section::Actions,
            _ => return None,
        };
        body = opener + 1;
    }
    let statement = statement(section, &before[body..])?;
    // `separated` is a keyword only before a text, and `not` follows a value only before `in`.
    let outcomes = |word: &str| ["", " \"\"", " in"].map(|rest| outcome(section, statement, &format!("{word}{rest}")));
    let as_name = outcomes("a_name");
    let is_keyword = |word: &&str| outcomes(word).iter().zip(&as_name).any(|(it, name)| it.is_some() && it != name);
    let takes_name = as_name[0].is_some();
    let takes_value = takes_name && ["[1]", "{1}"].iter().all(|value| outcome(section, statement, value).is_some());
    let is_constant = |word: &&str| takes_value && ["true", "false", "none"].contains(word);
    let keywords = keywords().filter(|word| is_constant(word) || is_keyword(word)).collect();
    Some(Expectation { section, statement, keywords, takes_name, takes_value })
}

/// The statement that is open at the end of a block's text: the longest tail that parses up to there.
fn statement(section: Section, text: &str) -> Option<&str> {
    let open = open_brackets(text).first().copied().unwrap_or(text.len());
    let starts = text[..open].rmatch_indices(['\n', ';']).map(|(at, _)| at + 1).chain([0]).take(MAX_STATEMENT_LINES);
    let tails = starts.map(|start| &text[start..]).take_while(|tail| tail.len() <= MAX_STATEMENT_BYTES);
    let is_open = |tail: &&str| match failure(section.rule(), &format!("{tail}{STOP}")) {
        Some(Failure::At(at, _)) => at >= tail.trim_end_matches([' ', '\t']).len(),
        _ => false,
    };
    tails.map(str::trim_start).filter(is_open).last()
}

/// `None` if the parser refuses a word after the statement. Otherwise how far past [`STOP`] it gives up, if it does, and
/// what it wants there.
fn outcome(section: Section, statement: &str, word: &str) -> Option<(Option<usize>, Vec<Rule>)> {
    let text = format!("{statement}{word}{STOP}");
    match failure(section.rule(), &text) {
        Some(Failure::At(at, wanted)) if at >= statement.len() + word.len() => {
            Some((Some(at.saturating_sub(text.len() - '§'.len_utf8())), wanted))
        }
        Some(_) => None,
        None => Some((None, Vec::new())),
    }
}

impl Section {
    fn rule(self) -> Rule {
        match self {
            Self::File => Rule::one_declaration,
            Self::Input => Rule::one_reading,
            Self::Legend => Rule::one_legend_line,
            Self::Rules => Rule::one_rules_line,
            Self::Actions => Rule::one_actions,
            Self::Look => Rule::one_look_line,
            Self::Test => Rule::one_test_line,
        }
    }
}
