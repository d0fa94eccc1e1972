//! From text to a tree with spans, by `grammar/puzzle.pest`. A statement that does not parse is reported and left out.

mod declaration;
pub(crate) mod expectation;
mod expression;
mod hints;
mod literal;
mod mistake;
mod nesting;
mod node;
mod rough;
mod rules;
pub(crate) mod tokens;
pub(crate) mod tree;

use pest::Parser;

use crate::base::diagnostic::{Code, Diagnostic, Source, SourceId, Span};
pub(crate) use hints::{keywords, out_of_scope};
use node::Node;
pub(crate) use rough::{comment_after, is_prose, is_word_char, words};

/// The most bytes in a puzzle file.
pub(crate) const MAX_PUZZLE_BYTES: usize = 4 << 20;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/puzzle.pest"]
struct Grammar;

/// Turns pest's pairs into the tree, and collects what is wrong on the way.
struct Builder<'t> {
    text: &'t str,
    source: SourceId,
    diagnostics: Vec<Diagnostic>,
    broken_words: Vec<String>,
    /// The operators of the chains that are being built.
    open_operators: usize,
    last_broken_end: Option<usize>,
    /// Where the last block without its `}` was found to end.
    last_unclosed: Option<usize>,
    /// Set where the shape of the file is in doubt, so that checking it would only mislead.
    is_beyond_repair: bool,
}

/// Gives no tree if too little of the file is understood to check it.
pub(crate) fn parse_file(source: &Source) -> (Option<tree::File>, Vec<Diagnostic>) {
    let mut builder = Builder::new(source, SourceId::Puzzle);
    let file = builder.parse(source, Rule::file).map(|root| builder.file(root));
    (file.filter(|_| !builder.is_beyond_repair), builder.diagnostics)
}

/// Parses the `name=value` of one `--set`.
pub(crate) fn parse_setting(source: &Source, id: SourceId) -> Result<tree::Setting, Vec<Diagnostic>> {
    parse_argument(source, id, Rule::one_setting, Builder::setting)
}

/// Parses one `--where`.
pub(crate) fn parse_condition(source: &Source, id: SourceId) -> Result<tree::Expr, Vec<Diagnostic>> {
    parse_argument(source, id, Rule::one_condition, Builder::expression)
}

/// Unlike a file, an argument is of no use in part.
fn parse_argument<'t, T>(
    source: &'t Source,
    id: SourceId,
    rule: Rule,
    build: impl FnOnce(&mut Builder<'t>, Node<'t>) -> T,
) -> Result<T, Vec<Diagnostic>> {
    let mut builder = Builder::new(source, id);
    let built = builder.parse(source, rule).map(|root| build(&mut builder, root.parts().pop()));
    built.filter(|_| builder.diagnostics.is_empty()).ok_or(builder.diagnostics)
}

impl<'t> Builder<'t> {
    fn new(source: &'t Source, id: SourceId) -> Self {
        let (diagnostics, broken_words) = Default::default();
        Self {
            text: &source.text,
            source: id,
            diagnostics,
            broken_words,
            open_operators: 0,
            last_broken_end: None,
            last_unclosed: None,
            is_beyond_repair: false,
        }
    }

    fn parse(&mut self, source: &Source, rule: Rule) -> Option<Node<'t>> {
        let too_large = || {
            Diagnostic::new(
                Code::PuzzleTooLarge,
                format!("`{}` is past the limit of 4 MiB for a puzzle file", source.name),
            )
            .hint("keep large inputs in files of their own, and run them with `test FILE --cases DIR`")
        };
        let refusal = (source.bytes_read > MAX_PUZZLE_BYTES).then(too_large);
        let refusal = refusal.or_else(|| source.encoding_error(self.source));
        let error = match refusal.or_else(|| nesting::refusal(self.text, self.source)) {
            Some(refusal) => refusal,
            None => match Grammar::parse(rule, self.text) {
                Ok(mut pairs) => return pairs.next().map(|pair| Node::new(pair, self.source)),
                Err(_) => mistake::explain(self.text, rule, self.span(0, self.text.len())),
            },
        };
        self.diagnostics.push(error);
        None
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.source, start, end)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Builds each statement of a block, and reports those that did not parse.
    fn block<T>(&mut self, node: Node<'t>, mut build: impl FnMut(&mut Self, Node<'t>) -> T) -> tree::Block<T> {
        let mut block = tree::Block { items: Vec::new(), is_broken: false };
        let mut opener = None;
        for part in node.children() {
            match part.rule() {
                Rule::OPEN_BLOCK => opener = Some(part.span()),
                Rule::unclosed => {
                    block.is_broken = true;
                    self.unclosed(opener.unwrap_or(part.span()), part.span());
                }
                _ if opener.is_none() || part.is_punctuation() => {}
                _ if self.report_if_broken(&part) => block.is_broken = true,
                _ => block.items.push(build(self, part)),
            }
        }
        block
    }

    fn unclosed(&mut self, opener: Span, end: Span) {
        // The block has taken in what was meant to follow it, which is not to be held against that.
        self.diagnostics
            .retain(|it| it.code != Code::Misplaced || it.span().is_none_or(|span| span.start < opener.start));
        self.broken_words.extend(words(&self.text[opener.start..end.start]).map(|(_, word)| word.to_owned()));
        // One missing brace leaves every block around it open too.
        if self.last_unclosed.replace(end.start) != Some(end.start) {
            let last = self.text[..end.start].trim_end().len();
            let last = self.span(last, last);
            let error = Diagnostic::new(Code::Unclosed, "this `{` is never closed")
                .label(opener, "opened here")
                .label(last, "expected `}` by here");
            self.report(error.hint("add the missing `}`").fixed_by_adding("\n}", last));
        }
    }

    /// The block that seemed to end at `start` has its `}` after all, so what starts there is out of place.
    fn declaration_in_block(&mut self, start: usize) {
        let unclosed = self.diagnostics.iter().rposition(|it| it.code == Code::Unclosed && it.labels.len() > 1);
        self.diagnostics.truncate(unclosed.unwrap_or(self.diagnostics.len()));
        let line = self.span(start, start + self.text[start..].lines().next().map_or(0, str::len));
        let error = Diagnostic::new(Code::Misplaced, "this belongs at the top level of the file").at(line);
        self.report(error.hint("move it out of the block"));
        self.is_beyond_repair = true;
    }

    fn report_if_broken(&mut self, node: &Node) -> bool {
        /// Explaining an error means parsing its statement several times, and nobody reads this many.
        const MAX_EXPLAINED: usize = 100;
        let strict = match node.rule() {
            Rule::broken_declaration => Rule::one_declaration,
            Rule::broken_reading => Rule::one_reading,
            Rule::broken_legend_line => Rule::one_legend_line,
            Rule::broken_rules_line => Rule::one_rules_line,
            Rule::broken_actions => Rule::one_actions,
            Rule::broken_look_line => Rule::one_look_line,
            Rule::broken_test_line => Rule::one_test_line,
            _ => return false,
        };
        if self.diagnostics.len() >= MAX_EXPLAINED {
            self.is_beyond_repair = true;
            return true;
        }
        if let Some(start) = self.last_unclosed.take_if(|_| node.text().starts_with('}')) {
            self.declaration_in_block(start);
            return true;
        }
        let (span, error) = (node.span(), mistake::explain(self.text, strict, node.span()));
        let before = self.last_broken_end.replace(span.end);
        let follows_broken =
            before.is_some_and(|end| self.text.get(end..span.start).is_some_and(|gap| gap.trim().is_empty()));
        // After a block's first line fails, its other lines are all out of place.
        if !(follows_broken && error.code == Code::Misplaced) {
            self.report(error);
        }
        // The statement above has lost its end, and would be reported for that.
        self.is_beyond_repair |= hints::continues_a_statement(node.text())
            .is_some_and(|word| word != "for" || strict == Rule::one_declaration);
        self.broken_words.extend(words(node.text()).map(|(_, word)| word.to_owned()));
        true
    }
}
