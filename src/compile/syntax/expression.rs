//! Builds expressions.

use super::nesting::{self, MAX_NESTING};
use super::node::{Node, Parts};
use super::tree::{Binary, Clause, Expr, ExprKind, Name, Pattern, Repeat, Search, Selector, TypeName, TypeWord};
use super::{Builder, Rule};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{SearchKind, Update};

/// The most operators in a chain and the chains around it. Each makes the tree one level deeper.
const MAX_CHAIN: usize = 1000;

impl Builder<'_> {
    pub(super) fn expression(&mut self, node: Node) -> Expr {
        self.nested(node, 0)
    }

    /// The last of the parts, with the type that the first one states, if it does.
    pub(super) fn declared_value(&mut self, mut parts: Parts) -> Expr {
        let value = self.expression(parts.pop_last());
        match parts.pop_if(Rule::annotation) {
            Some(stated) => {
                Expr { span: value.span, kind: ExprKind::Typed(Box::new(value), type_name(&stated.parts().pop())) }
            }
            None => value,
        }
    }

    /// Takes the indexes and the fields that the parts start with.
    pub(super) fn selectors(&mut self, parts: &mut Parts, depth: usize) -> Vec<Selector> {
        let mut path = Vec::new();
        while let Some(part) = parts.pop_if(Rule::index).or_else(|| parts.pop_if(Rule::field)) {
            if path.len() == MAX_NESTING {
                self.refuse(nesting::error(part.span()), part.span());
            } else if part.rule() == Rule::index {
                path.push(Selector::Index(self.nested(part.parts().pop(), depth + 1)));
            } else {
                path.push(Selector::Field(part.parts().pop().name()));
            }
        }
        path
    }

    /// A comprehension between the brackets is one argument.
    pub(super) fn arguments(&mut self, node: &Node, depth: usize) -> Vec<Expr> {
        match self.items(node.parts(), |builder, item| builder.nested(item, depth + 1), depth + 1) {
            ExprKind::List(arguments) => arguments,
            kind => vec![Expr { kind, span: self.span(node.span().start + 1, node.span().end - 1) }],
        }
    }

    /// `depth` counts the expressions around this one that nest without an operator.
    pub(super) fn nested(&mut self, mut node: Node, depth: usize) -> Expr {
        while let Some(child) = node.only_child().filter(|_| node.rule() != Rule::text) {
            node = child;
        }
        let span = node.span();
        if depth > MAX_NESTING {
            return self.refuse(nesting::error(span), span);
        }
        let (mut parts, inner) = (node.parts(), depth + 1);
        let kind = match node.rule() {
            Rule::name => ExprKind::Name(node.text().to_owned()),
            Rule::number => ExprKind::Int(self.number(&node)),
            Rule::real => ExprKind::Real(self.real(&node)),
            Rule::named => {
                let (_, names) = (parts.pop(), pattern(&parts.pop()));
                ExprKind::Let(
                    names,
                    Box::new([Rule::IS, Rule::THEN].map(|keyword| {
                        parts.pop_if(keyword);
                        self.nested(parts.pop(), inner)
                    })),
                )
            }
            Rule::repeat => ExprKind::Repeat(Box::new(self.repeat(&node, inner))),
            Rule::text => self.text(&node, depth),
            Rule::TRUE | Rule::FALSE => ExprKind::Bool(node.rule() == Rule::TRUE),
            Rule::NONE => ExprKind::None,
            Rule::parens => match <[Expr; 1]>::try_from(self.all(parts, inner)) {
                Ok([only]) => only.kind,
                Err(several) => ExprKind::Tuple(several),
            },
            Rule::list => self.items(parts, |builder, item| builder.nested(item, inner), inner),
            Rule::set => self.set(&node, inner),
            Rule::conditional => ExprKind::If(Box::new([Rule::IF, Rule::THEN, Rule::ELSE].map(|keyword| {
                parts.pop_if(keyword);
                self.nested(parts.pop(), inner)
            }))),
            Rule::search => ExprKind::Search(Box::new(self.search(&node, inner))),
            _ => return self.operators(&node, parts, depth),
        };
        Expr { kind, span }
    }

    fn operators(&mut self, node: &Node, parts: Parts, depth: usize) -> Expr {
        let is_infix = !matches!(node.rule(), Rule::negation | Rule::operand | Rule::access);
        let outer = self.open_operators;
        self.open_operators += node.children().count() >> usize::from(is_infix);
        let expr = match node.rule() {
            _ if self.open_operators > MAX_CHAIN => self.refuse(too_long(node.span()), node.span()),
            Rule::negation | Rule::operand => self.prefixed(parts, depth),
            Rule::access => self.access(parts, depth),
            _ => self.chain(parts, depth),
        };
        self.open_operators = outer;
        expr
    }

    fn refuse(&mut self, error: Diagnostic, span: Span) -> Expr {
        if !std::mem::replace(&mut self.is_beyond_repair, true) {
            self.report(error);
        }
        Expr { kind: ExprKind::Error, span }
    }

    fn all(&mut self, parts: Parts, depth: usize) -> Vec<Expr> {
        parts.map(|part| self.nested(part, depth)).collect()
    }

    /// Operands with operators of one level between them, grouping to the left.
    fn chain(&mut self, mut parts: Parts, depth: usize) -> Expr {
        let mut left = self.nested(parts.pop(), depth);
        while let Some(operator) = parts.next() {
            let start = left.span;
            let (kind, end) = if operator.rule() == Rule::what_if {
                let mut parts = operator.parts_after_keyword();
                let names = parts.pop_if(Rule::pattern).map(|names| pattern(&names));
                let path = self.selectors(&mut parts, depth);
                let (update, value) = (update(&parts.pop()), self.nested(parts.pop(), depth));
                let kind = match names {
                    Some(names) => what_if(left, names, update, value),
                    None => ExprKind::WithPart(Box::new(left), path, update, Box::new(value)),
                };
                (kind, operator.span())
            } else {
                let right = self.nested(parts.pop(), depth);
                let end = right.span;
                (ExprKind::Binary(binary(operator.rule()), Box::new([left, right])), end)
            };
            left = Expr { kind, span: start.to(end) };
        }
        left
    }

    fn prefixed(&mut self, mut parts: Parts, depth: usize) -> Expr {
        let operand = parts.pop_last();
        let mut prefixes: Vec<Node> = parts.collect();
        // The least int has no positive twin, so a minus sign is read together with its digits.
        let digits = operand.only_child().filter(|child| child.rule() == Rule::number);
        let mut expr = match digits.and_then(|digits| Some((digits, prefixes.pop_if(|it| it.rule() == Rule::MINUS)?))) {
            Some((digits, minus)) => {
                let span = minus.span().to(digits.span());
                Expr { kind: ExprKind::Int(self.int(&format!("-{}", digits.text()), span)), span }
            }
            None => self.nested(operand, depth),
        };
        for prefix in prefixes.into_iter().rev() {
            let span = prefix.span().to(expr.span);
            let wrap = if prefix.rule() == Rule::NOT { ExprKind::Not } else { ExprKind::Negate };
            expr = Expr { kind: wrap(Box::new(expr)), span };
        }
        expr
    }

    fn access(&mut self, mut parts: Parts, depth: usize) -> Expr {
        let mut expr = self.nested(parts.pop(), depth);
        for suffix in parts {
            let (span, mut inside) = (expr.span.to(suffix.span()), suffix.parts());
            let kind = match suffix.rule() {
                Rule::field => ExprKind::Field(Box::new(expr), inside.pop().name()),
                Rule::index => ExprKind::Index(Box::new([expr, self.nested(inside.pop(), depth + 1)])),
                _ => ExprKind::Call(Box::new(expr), self.arguments(&suffix, depth)),
            };
            expr = Expr { kind, span };
        }
        expr
    }

    /// A list, or a comprehension.
    fn items(&mut self, parts: Parts, mut build: impl FnMut(&mut Self, Node) -> Expr, depth: usize) -> ExprKind {
        let mut items = Vec::new();
        for part in parts {
            match items.pop_if(|_| part.rule() == Rule::clauses) {
                Some(_) if part.children().count() > MAX_NESTING => {
                    return self.refuse(nesting::error(part.span()), part.span()).kind;
                }
                Some(item) => {
                    let mut clauses: Vec<Node> = part.parts().collect();
                    let by = clauses.pop_if(|last| last.rule() == Rule::by_clause);
                    let clauses = clauses.iter().map(|clause| self.clause(clause, depth)).collect();
                    let Some(by) = by else { return ExprKind::Comprehension(Box::new(item), clauses) };
                    let (key, span) = (self.nested(by.parts().pop_last(), depth), item.span.to(part.span()));
                    let pair = Expr { span: item.span, kind: ExprKind::Tuple(vec![key, item]) };
                    let pairs = Expr { kind: ExprKind::Comprehension(Box::new(pair), clauses), span };
                    return ExprKind::Keyed(Box::new(pairs), by.span());
                }
                None => items.push(build(self, part)),
            }
        }
        ExprKind::List(items)
    }

    fn clause(&mut self, node: &Node, depth: usize) -> Clause {
        let mut parts = node.parts_after_keyword();
        let source = self.nested(parts.pop_last(), depth);
        match parts.next() {
            // Naming a value is a loop over a list of one.
            Some(names) if node.rule() == Rule::let_clause => {
                Clause::For(pattern(&names), Expr { span: source.span, kind: ExprKind::List(vec![source]) })
            }
            Some(names) => Clause::For(pattern(&names), source),
            None => Clause::If(source),
        }
    }

    fn set(&mut self, node: &Node, depth: usize) -> ExprKind {
        let has_value = |entry: &Node| entry.parts().count() == 2;
        let is_layer = node.parts().next().is_some_and(|entry| has_value(&entry));
        let entry = |builder: &mut Self, entry: Node| {
            let (span, mut parts) = (entry.span(), builder.all(entry.parts(), depth));
            if has_value(&entry) != is_layer {
                let error = Diagnostic::new(Code::Syntax, "either every member has a value after `:`, or none has");
                builder.report(error.at(span).hint("write `{a, b}` for a set, or `{a: 1, b: 2}` for a valued layer"));
                return Expr { kind: ExprKind::Error, span };
            }
            if is_layer { Expr { kind: ExprKind::Tuple(parts), span } } else { parts.swap_remove(0) }
        };
        let members = Box::new(Expr { kind: self.items(node.parts(), entry, depth), span: node.span() });
        if is_layer { ExprKind::Layer(members) } else { ExprKind::Set(members) }
    }

    fn search(&mut self, node: &Node, depth: usize) -> Search {
        let mut parts = node.parts();
        let word = parts.pop();
        let named = SearchKind::NAMED.iter().find(|(name, _)| *name == word.text()).map(|it| it.1);
        let kind =
            named.unwrap_or(if word.rule() == Rule::any_route { SearchKind::Routes } else { SearchKind::Shortest });
        let is_each = node.children().flat_map(|part| part.children()).any(|word| word.rule() == Rule::EACH);
        let parts: Vec<Node> = parts.collect();
        let find = |rule: Rule| parts.iter().find(|part| part.rule() == rule).map(|part| part.parts().pop_last());
        let [start, area, goal, mut until, orders] = [Rule::start, Rule::area, Rule::goal, Rule::until, Rule::orders]
            .map(|rule| find(rule).map(|part| self.nested(part, depth)));
        let using = parts.iter().find(|part| part.rule() == Rule::using).map(|using| {
            let mut parts = using.parts_after_keyword();
            (parts.pop().name(), parts.next().map_or(Vec::new(), |arguments| self.arguments(&arguments, depth)))
        });
        let using = using.or_else(|| take_using(until.as_mut()?));
        Search { kind, takes_any_route: named.is_none(), start, is_each, area, goal, until, using, orders }
    }

    fn repeat(&mut self, node: &Node, depth: usize) -> Repeat {
        let mut parts = node.parts();
        let is_fold = parts.pop().rule() == Rule::FOLD;
        let (names, _, first) = (pattern(&parts.pop()), parts.pop(), self.nested(parts.pop(), depth));
        let driver = parts.pop_if(Rule::for_clause).map(|clause| {
            let mut parts = clause.parts_after_keyword();
            (pattern(&parts.pop()), self.nested(parts.pop_last(), depth))
        });
        let condition = parts.pop_if(Rule::while_clause).map(|clause| self.nested(clause.parts().pop_last(), depth));
        Repeat { is_fold, names, first, driver, condition, next: self.nested(parts.pop_last(), depth) }
    }

    pub(super) fn bounds(&mut self, node: &Node) -> Box<[Expr; 2]> {
        let mut parts = node.parts();
        Box::new([parts.pop(), parts.pop_last()].map(|bound| self.expression(bound)))
    }
}

/// With several names, the value is taken apart first, so that no part sees another name's change.
fn what_if(body: Expr, names: Pattern, update: Update, value: Expr) -> ExprKind {
    // No file can write a name with a blank in it.
    let given = |name: &Name| format!("new {}", name.text);
    fn renamed(pattern: &Pattern, given: fn(&Name) -> String) -> Pattern {
        match pattern {
            Pattern::Name(name) => Pattern::Name(Name { text: given(name), span: name.span }),
            Pattern::Tuple(parts, span) => {
                Pattern::Tuple(parts.iter().map(|part| renamed(part, given)).collect(), *span)
            }
        }
    }
    if let Pattern::Name(name) = names {
        return ExprKind::With(Box::new(body), name, update, Box::new(value));
    }
    let changed = names.names().into_iter().fold(body, |body, name| {
        let (span, part) = (body.span, Expr { kind: ExprKind::Name(given(name)), span: value.span });
        Expr { kind: ExprKind::With(Box::new(body), name.clone(), update, Box::new(part)), span }
    });
    ExprKind::Let(renamed(&names, given), Box::new([value, changed]))
}

/// In `until 3 < run using ice`, `run` is a name and the `using` belongs to the search around it.
fn take_using(condition: &mut Expr) -> Option<(Name, Vec<Expr>)> {
    match &mut condition.kind {
        ExprKind::Binary(_, parts) => take_using(&mut parts[1]),
        ExprKind::If(parts) => take_using(&mut parts[2]),
        ExprKind::Not(operand) | ExprKind::Negate(operand) => take_using(operand),
        ExprKind::Search(search) if matches!(search.kind, SearchKind::Run | SearchKind::Longest) => {
            let is_bare = [&search.start, &search.goal, &search.until, &search.orders].iter().all(|it| it.is_none());
            let (word, using) = (search.kind.name(), search.using.take_if(|_| is_bare)?);
            condition.span.end = condition.span.start + word.len();
            condition.kind = ExprKind::Name(word.to_owned());
            Some(using)
        }
        _ => None,
    }
}

pub(super) fn pattern(node: &Node) -> Pattern {
    match node.only_child() {
        Some(name) => Pattern::Name(name.name()),
        None => Pattern::Tuple(node.parts().map(|part| pattern(&part)).collect(), node.span()),
    }
}

pub(super) fn parameters(node: &Node) -> Vec<Pattern> {
    node.parts().map(|param| pattern(&param)).collect()
}

fn type_name(node: &Node) -> TypeName {
    let word = |part: Node| match part.rule() {
        Rule::type_tuple => TypeWord::Tuple(part.parts().map(|part| type_name(&part)).collect()),
        _ => TypeWord::Word(part.name()),
    };
    TypeName { words: node.parts().map(word).collect(), span: node.span() }
}

pub(super) fn update(node: &Node) -> Update {
    match node.rule() {
        Rule::PLUS_IS => Update::Add,
        Rule::MINUS_IS => Update::Remove,
        _ => Update::Set,
    }
}

fn binary(rule: Rule) -> Binary {
    match rule {
        Rule::OR => Binary::Or,
        Rule::AND => Binary::And,
        Rule::EQUAL => Binary::Equal,
        Rule::NOT_EQUAL => Binary::NotEqual,
        Rule::LESS => Binary::Less,
        Rule::AT_MOST => Binary::AtMost,
        Rule::GREATER => Binary::Greater,
        Rule::AT_LEAST => Binary::AtLeast,
        Rule::IN => Binary::In,
        Rule::NOT_IN => Binary::NotIn,
        Rule::DOTS => Binary::Range,
        Rule::BAR => Binary::Union,
        Rule::AMPERSAND => Binary::Overlap,
        Rule::PLUS => Binary::Plus,
        Rule::MINUS => Binary::Minus,
        Rule::TIMES => Binary::Times,
        Rule::DIVIDE => Binary::Divide,
        Rule::REMAINDER => Binary::Remainder,
        Rule::SHIFT_LEFT => Binary::ShiftLeft,
        Rule::SHIFT_RIGHT => Binary::ShiftRight,
        _ => Binary::Otherwise,
    }
}

fn too_long(span: Span) -> Diagnostic {
    Diagnostic::new(Code::TooDeep, format!("this chain has more than {MAX_CHAIN} operators, which is the limit"))
        .at(span)
        .hint("put the operands in a list, and use `sum`, `any` or the like")
}
