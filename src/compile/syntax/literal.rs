//! Numbers, texts and symbols.

use super::node::Node;
use super::tree::{Expr, ExprKind, Name};
use super::{Builder, Rule};
use crate::base::diagnostic::{Code, Diagnostic, Span, brief};
use crate::compile::program::SymbolRange;
use crate::data::board::Symbol;

impl Builder<'_> {
    pub(super) fn int(&mut self, digits: &str, span: Span) -> i64 {
        let (mantissa, exponent) = digits.split_once('e').unwrap_or((digits, "0"));
        let scaled =
            || mantissa.replace('_', "").parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(exponent.parse().ok()?)?);
        scaled().unwrap_or_else(|| {
            let error = Diagnostic::new(Code::BadLiteral, format!("{} does not fit in 64 bits", brief(digits)));
            let as_real = digits.contains('e').then(|| format!(", and a real is written `{mantissa}.0e{exponent}`"));
            self.report(error.at(span).hint(format!(
                "ints lie in {}..{}{}",
                i64::MIN,
                i64::MAX,
                as_real.unwrap_or_default()
            )));
            1
        })
    }

    pub(super) fn number(&mut self, node: &Node) -> i64 {
        self.int(node.text(), node.span())
    }

    pub(super) fn real(&mut self, node: &Node) -> f64 {
        node.text().parse().ok().filter(|real: &f64| real.is_finite()).unwrap_or_else(|| {
            let error = Diagnostic::new(Code::BadLiteral, format!("{} does not fit in 64 bits", brief(node.text())));
            self.report(error.at(node.span()).hint("reals go up to about 10^308"));
            1.0
        })
    }

    /// Replaces each backslash and the character after it.
    fn unescape(&mut self, raw: &str, span: Span) -> String {
        let (mut text, mut chars) = (String::new(), raw.chars());
        while let Some(c) = chars.next() {
            text.push(match (c == '\\').then(|| chars.next()).flatten() {
                None => c,
                Some('n') => '\n',
                Some(escaped @ ('\\' | '"' | '\'')) => escaped,
                Some(other) => {
                    let error = Diagnostic::new(Code::BadLiteral, format!("`\\{other}` is not an escape")).at(span);
                    self.report(
                        error.hint(r#"the escapes are `\\`, `\"`, `\'` and `\n`, and `{{` and `}}` for braces"#),
                    );
                    other
                }
            });
        }
        text
    }

    fn character(&mut self, node: &Node) -> String {
        self.unescape(&node.text()[1..node.text().len() - 1], node.span())
    }

    /// A text as an expression, which may insert values.
    pub(super) fn text(&mut self, node: &Node, depth: usize) -> ExprKind {
        let mut pieces: Vec<Expr> = Vec::new();
        for part in node.parts() {
            let text = match part.rule() {
                Rule::insertion => {
                    let mut parts = part.parts();
                    let value = self.nested(parts.pop(), depth + 1);
                    pieces.push(match parts.next().and_then(|decimals| decimals.text()[2..].parse().ok()) {
                        Some(decimals) => Expr { span: value.span, kind: ExprKind::Fixed(Box::new(value), decimals) },
                        None => value,
                    });
                    continue;
                }
                Rule::long_text => dedent(&part.text()[3..part.text().len() - 3]),
                Rule::character => self.character(&part),
                Rule::escape if !part.text().starts_with('\\') => part.text()[1..].to_owned(),
                _ => self.unescape(part.text(), part.span()),
            };
            pieces.push(Expr { kind: ExprKind::Text(text), span: part.span() });
        }
        if node.children().any(|part| part.rule() == Rule::insertion) {
            return ExprKind::Template(pieces);
        }
        let text = |piece: Expr| if let ExprKind::Text(text) = piece.kind { text } else { String::new() };
        ExprKind::Text(pieces.into_iter().map(text).collect())
    }

    /// A text where no value can be inserted.
    pub(super) fn fixed_text(&mut self, node: &Node) -> Name {
        let text = match self.text(node, 0) {
            ExprKind::Text(text) => text,
            _ => {
                let error = Diagnostic::new(Code::BadLiteral, "this text cannot insert a value").at(node.span());
                self.report(error.hint("write `{{` and `}}` for the braces themselves"));
                node.text().to_owned()
            }
        };
        Name { text, span: node.span() }
    }

    /// Leaves out the ranges that it reports.
    pub(super) fn symbols(&mut self, node: &Node) -> Vec<SymbolRange> {
        node.parts().filter(|part| part.rule() == Rule::symbol_range).filter_map(|part| self.range(&part)).collect()
    }

    fn range(&mut self, node: &Node) -> Option<SymbolRange> {
        let (mut parts, span) = (node.parts(), node.span());
        let first = self.symbol(&parts.pop())?;
        let last = parts.pop_after(Rule::DOTS).map_or(Some(first), |last| self.symbol(&last))?;
        let (message, hint) = if std::mem::discriminant(&first) != std::mem::discriminant(&last) {
            ("this range mixes a character and a number", "quote both ends, or neither".into())
        } else if first > last {
            ("this range runs backwards", format!("write `{}..{}`", last.quoted(), first.quoted()))
        } else {
            return Some(SymbolRange { first, last, is_range: node.only_child().is_none(), span });
        };
        self.report(Diagnostic::new(Code::BadLegend, message).at(span).hint(hint));
        None
    }

    fn symbol(&mut self, node: &Node) -> Option<Symbol> {
        if node.rule() == Rule::signed_number {
            return Some(Symbol::Number(self.number(node)));
        }
        let text = self.character(node).replace(Symbol::EMOJI_STYLE, "");
        let mut chars = text.chars();
        if let (Some(c), None) = (chars.next(), chars.next()) {
            return Some(Symbol::Char(c));
        }
        let hint = match text.is_empty() {
            true => "a space is written `' '`".to_owned(),
            false => "write several as `'a' | 'b'` or `'a'..'z'`, and a number without quotes".to_owned(),
        };
        self.report(Diagnostic::new(Code::BadLegend, "a symbol is one character").at(node.span()).hint(hint));
        None
    }
}

/// Whether the inside of a `"""` text has both sets of quotes on lines of their own.
pub(super) fn is_indented(raw: &str) -> bool {
    [raw.split_once('\n').map(|it| it.0), raw.rsplit_once('\n').map(|it| it.1)]
        .iter()
        .all(|it| it.is_some_and(|it| it.trim().is_empty()))
}

/// Takes the indentation of the closing quotes off each line, and the line ends next to both sets of quotes.
pub(super) fn dedent(raw: &str) -> String {
    let body = raw.split_once('\n').filter(|(first, _)| first.trim().is_empty()).map_or(raw, |(_, rest)| rest);
    let (lines, last) = body.rsplit_once('\n').unwrap_or(("", body));
    if !last.trim().is_empty() || !raw.contains('\n') {
        return body.to_owned();
    }
    let unindented = |line: &'_ str| {
        let indentation = line.bytes().take(last.len()).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        line[indentation..].to_owned()
    };
    lines.split('\n').map(unindented).collect::<Vec<_>>().join("\n")
}
