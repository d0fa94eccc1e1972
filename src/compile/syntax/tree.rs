//! A puzzle file as it is written, with the place of every part.

use crate::base::diagnostic::{Source, Span};
use crate::compile::program::{Listing, SearchKind, SymbolRange, Update};

#[derive(Debug, Default)]
pub(crate) struct File {
    pub inputs: Vec<(Block<Reading>, Span)>,
    pub answers: Vec<(Block<Reading>, Span)>,
    /// The words of each `board` line.
    pub boards: Vec<(Vec<BoardKind>, Span)>,
    /// The rows of each `board = …`.
    pub computed_boards: Vec<Expr>,
    pub legends: Vec<(Block<LegendLine>, Span)>,
    pub rule_sets: Vec<Rules>,
    pub formulas: Vec<Formula>,
    /// The name of each `enum`, and its values.
    pub enums: Vec<(Name, Vec<Name>)>,
    pub expects: Vec<Expr>,
    pub accepts: Vec<Expr>,
    pub queries: Vec<Query>,
    pub looks: Vec<(Block<LookLine>, Span)>,
    pub tests: Vec<Test>,
    /// What `generate --maximize` has added.
    pub objective: Option<Expr>,
    /// Whether a declaration did not parse, so that what seems to be missing may be there.
    pub is_broken: bool,
    /// The words of the statements that did not parse, any of which they may have declared.
    pub broken_words: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum LookLine {
    Title(Name),
    Instructions(Name),
    Costume(Expr, Vec<(Garment, Span)>),
}

#[derive(Debug)]
pub(crate) enum Garment {
    Glyph(Name),
    /// Each is a name, or a text such as `#ff8800`.
    Colours(Vec<Name>),
    Sprite(Name),
}

#[derive(Debug)]
pub(crate) struct Block<T> {
    pub items: Vec<T>,
    /// Whether a statement that did not parse was left out.
    pub is_broken: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BoardKind {
    Outside,
    Wraps,
    Endless,
    Repeats,
    Hex,
    /// These three narrow or widen the word before them.
    Horizontally,
    Vertically,
    Levels,
}

#[derive(Debug)]
pub(crate) struct Formula {
    pub pattern: Pattern,
    pub params: Option<Vec<Pattern>>,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

/// A type after a colon, such as `list of cells`.
#[derive(Debug)]
pub(crate) struct TypeName {
    /// The words in their order, with `of`, `to` and `with` among them.
    pub words: Vec<TypeWord>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum TypeWord {
    Word(Name),
    Tuple(Vec<TypeName>),
}

#[derive(Debug)]
pub(crate) struct Query {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub name: Name,
    pub settings: Vec<Setting>,
    pub input: Option<Name>,
    pub output: Option<Name>,
    /// Other outputs, each with whether `accept` is to take it.
    pub verdicts: Vec<(Name, bool)>,
}

/// `name = value`, from a test or from `--set`.
#[derive(Debug)]
pub(crate) struct Setting {
    pub name: Name,
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Reading {
    pub kind: ReadingKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ReadingKind {
    Fields(Vec<Name>, FieldKind),
    /// A field without a name, which is all that each item of its list is.
    Item(FieldKind),
    Either(Vec<Block<Reading>>),
    Text(String),
    Grid {
        sizes: Vec<Expr>,
        is_blank: bool,
    },
    Cases(Option<Expr>, Block<Reading>),
    StopIf(Expr),
    Comments(Vec<Name>),
    Notes,
    /// With the text that ends a row.
    RunLength(Option<Name>),
}

#[derive(Debug)]
pub(crate) enum FieldKind {
    Int(Option<Box<[Expr; 2]>>),
    Real,
    /// With the words that it may be, if it states them.
    Word(Vec<Name>),
    Line,
    /// With its sizes.
    Grid(Vec<Expr>),
    Char(Vec<SymbolRange>),
    Cell {
        origin: i64,
    },
    Set {
        symbols: Vec<SymbolRange>,
        empty: Option<String>,
    },
    List(Option<Expr>, Listing, Block<Reading>),
}

#[derive(Debug)]
pub(crate) struct LegendLine {
    /// `None` for `int` and `other`.
    pub symbols: Option<Vec<SymbolRange>>,
    pub is_other: bool,
    pub symbols_span: Span,
    pub things: Vec<Thing>,
    pub edges: Vec<(Name, Vec<(Name, i64)>)>,
}

#[derive(Debug)]
pub(crate) struct Thing {
    pub name: Name,
    pub value: Option<Expr>,
}

#[derive(Debug, Default)]
pub(crate) struct Rules {
    pub name: Option<Name>,
    /// The keyword and the name.
    pub span: Span,
    pub params: Vec<Pattern>,
    pub variables: Vec<Variable>,
    pub formulas: Vec<Formula>,
    pub procedures: Vec<Procedure>,
    /// The head and the actions of each `at start`.
    pub openings: Vec<(Span, Vec<Action>)>,
    /// Where it says `allow negative cost`.
    pub signed_costs: Option<Span>,
    pub lines: Vec<MoveLine>,
    pub rules: Vec<Rule>,
    pub is_broken: bool,
}

/// `action name(params) { … }`.
#[derive(Debug)]
pub(crate) struct Procedure {
    pub name: Name,
    pub params: Vec<Pattern>,
    pub actions: Vec<Action>,
    /// What stands before the brace.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Name,
    pub range: Option<Box<[Expr; 2]>>,
    pub initial: Expr,
}

#[derive(Debug)]
pub(crate) struct MoveLine {
    pub goes_to_cells: bool,
    pub moves_all: bool,
    pub targets: Expr,
    pub actions: Vec<Action>,
    /// What stands before the arrow.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub trigger: Trigger,
    pub guard: Option<Expr>,
    pub actions: Vec<Action>,
    /// What stands before the arrow.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Step,
    Enter(Expr),
    Leave(Expr),
}

#[derive(Debug)]
pub(crate) struct Action {
    pub kind: ActionKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ActionKind {
    Block,
    Require(Expr),
    /// With the way to the part that is changed, if that is not the whole.
    Assign(Name, Vec<Selector>, Update, Expr),
    Call(Name, Vec<Expr>),
    Shift(Box<Shift>),
    Put(Thing, Option<Expr>),
    Remove(Name, Option<Expr>),
    Jump(Expr),
    Slide,
    ArriveBefore(Expr),
    WaitUntil(Expr),
    Choose(Pattern, Expr),
    Let(Pattern, Expr),
    If(Expr, Vec<Action>, Vec<Action>),
    For(Pattern, Expr, Vec<Action>),
    While(Expr, Vec<Action>),
    Halt,
}

#[derive(Debug)]
pub(crate) struct Shift {
    pub layers: Vec<Name>,
    pub at: Option<Expr>,
    pub to: Option<Expr>,
    pub by: Option<Expr>,
    pub against: Option<Expr>,
}

/// One step from a value to a part of it.
#[derive(Debug)]
pub(crate) enum Selector {
    Index(Expr),
    Field(Name),
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    /// Has been reported already.
    Error,
    None,
    Int(i64),
    Real(f64),
    Bool(bool),
    Text(String),
    /// A text with insertions, in pieces.
    Template(Vec<Expr>),
    /// An inserted number, with its decimals.
    Fixed(Box<Expr>, u8),
    Name(String),
    /// The names, their value, and the expression that sees them.
    Let(Pattern, Box<[Expr; 2]>),
    Repeat(Box<Repeat>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    With(Box<Expr>, Name, Update, Box<Expr>),
    /// `whole with [i].field = value`.
    WithPart(Box<Expr>, Vec<Selector>, Update, Box<Expr>),
    /// The value of a `let` or a `var` that states its type.
    Typed(Box<Expr>, TypeName),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<[Expr; 2]>),
    Field(Box<Expr>, Name),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Comprehension(Box<Expr>, Vec<Clause>),
    /// A comprehension with `by`, as a comprehension of pairs of the key and the item. It has the place of the `by`.
    Keyed(Box<Expr>, Span),
    /// Of a list or a comprehension.
    Set(Box<Expr>),
    /// Of a list or a comprehension, of pairs.
    Layer(Box<Expr>),
    Search(Box<Search>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Otherwise,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
    Range,
    Union,
    Overlap,
    Plus,
    Minus,
    Times,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 21] = [
            "otherwise",
            "or",
            "and",
            "==",
            "!=",
            "<",
            "<=",
            ">",
            ">=",
            "in",
            "not in",
            "..",
            "|",
            "&",
            "+",
            "-",
            "*",
            "/",
            "%",
            "<<",
            ">>",
        ];
        SYMBOLS[self as usize]
    }
}

#[derive(Debug)]
pub(crate) enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Debug)]
pub(crate) struct Repeat {
    /// Whether it is written with `fold`, and so stands for its last value.
    pub is_fold: bool,
    pub names: Pattern,
    pub first: Expr,
    pub driver: Option<(Pattern, Expr)>,
    pub condition: Option<Expr>,
    pub next: Expr,
}

#[derive(Debug)]
pub(crate) struct Search {
    pub kind: SearchKind,
    /// Whether it is `any route`, whose kind is `routes`, or `winnable`, whose kind is `shortest`.
    pub takes_any_route: bool,
    pub start: Option<Expr>,
    pub is_each: bool,
    /// What follows `of`.
    pub area: Option<Expr>,
    pub goal: Option<Expr>,
    pub until: Option<Expr>,
    /// The name of the rule set, and its arguments.
    pub using: Option<(Name, Vec<Expr>)>,
    /// What follows `following`.
    pub orders: Option<Expr>,
}

impl Search {
    /// The words that it starts with.
    pub fn name(&self) -> &'static str {
        match (self.takes_any_route, self.kind) {
            (true, SearchKind::Routes) => "any route",
            (true, _) => "winnable",
            (false, kind) => kind.name(),
        }
    }
}

impl Pattern {
    pub fn name(&self) -> Option<&Name> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// Some patterns as they are written, with commas between them.
    pub fn list(patterns: &[Self]) -> String {
        patterns.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Name(name) => name.span,
            Self::Tuple(_, span) => *span,
        }
    }

    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) => vec![name],
            Self::Tuple(parts, _) => parts.iter().flat_map(Self::names).collect(),
        }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Name(name) => out.write_str(&name.text),
            Self::Tuple(parts, _) => write!(out, "({})", Self::list(parts)),
        }
    }
}

impl Expr {
    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }
}

pub(crate) static BARE_STATES: Search = Search::bare(SearchKind::States);
pub(crate) static BARE_RUN: Search = Search::bare(SearchKind::Run);

impl Search {
    const fn bare(kind: SearchKind) -> Self {
        Self {
            kind,
            takes_any_route: false,
            start: None,
            is_each: false,
            area: None,
            goal: None,
            until: None,
            using: None,
            orders: None,
        }
    }
}

impl Test {
    pub fn input_source(&self) -> Source {
        Source::decode("the test's input", self.input.as_ref().map_or("", |input| &input.text).into())
    }
}
