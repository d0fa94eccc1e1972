//! What each symbol puts on its cell.

use super::GlobalId;
use crate::base::diagnostic::Span;
use crate::data::board::{Board, Direction, Symbol};
use crate::data::value::{Carries, PlaceKind, Type, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Legend {
    pub lines: Vec<LegendLine>,
    pub things: Vec<Thing>,
    /// Whether the grid holds numbers rather than characters.
    pub is_numeric: bool,
    /// The letters beyond ASCII whose values count, as [`small_letter`] gives them, in ascending order.
    pub letters: Vec<char>,
    /// The value of the first of those letters.
    pub first_letter_value: i64,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct LegendLine {
    /// Empty for `int` and `other`, which take the symbols that no other line has.
    pub symbols: Vec<SymbolRange>,
    /// Each thing, by its place in [`Legend::things`], and the value if the line gives one.
    pub things: Vec<(usize, Option<Value>)>,
    pub edges: Vec<EdgeClaim>,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SymbolRange {
    pub first: Symbol,
    pub last: Symbol,
    /// Whether it is written with `..`, even if it holds one symbol.
    pub is_range: bool,
    pub span: Span,
}

/// A thing is on this side of a cell exactly if the cell's number has one of these bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EdgeClaim {
    pub thing: usize,
    pub side: Direction,
    pub mask: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Thing {
    pub global: GlobalId,
    pub kind: PlaceKind,
    /// As the file has it, with the names of named values.
    pub carries: Carries,
}

impl SymbolRange {
    pub fn contains(&self, symbol: Symbol) -> bool {
        (self.first..=self.last).contains(&symbol)
    }

    /// The characters of the range; none if it is of numbers.
    pub fn chars(&self) -> impl Iterator<Item = char> + use<> {
        let range = if let (Symbol::Char(first), Symbol::Char(last)) = (self.first, self.last) {
            Some(first..=last)
        } else {
            None
        };
        range.into_iter().flatten()
    }

    /// As it is written in a legend.
    pub fn quoted(&self) -> String {
        match self.first == self.last {
            true => self.first.quoted(),
            false => format!("{}..{}", self.first.quoted(), self.last.quoted()),
        }
    }
}

/// The form that both cases of a letter beyond ASCII share. `None` for any other character.
pub(crate) fn small_letter(c: char) -> Option<char> {
    let mut lower = c.to_lowercase();
    let small = lower.next().filter(|small| lower.len() == 0 && !small.is_ascii());
    (c.is_alphabetic() && !c.is_ascii()).then_some(small.unwrap_or(c))
}

impl Thing {
    /// One of its values, as the file writes it.
    pub fn describe(&self, value: &Value, board: &Board) -> String {
        value.describe_as(&self.carries.ty().unwrap_or(Type::Int), board)
    }
}

impl Legend {
    /// The value that a symbol gives to a thing whose line gives it none.
    pub fn value_of(&self, symbol: Symbol) -> i64 {
        let letter = if let Symbol::Char(c) = symbol { small_letter(c) } else { None };
        let place = letter.and_then(|letter| self.letters.binary_search(&letter).ok());
        place.map_or_else(|| symbol.own_value(), |place| self.first_letter_value + place as i64)
    }

    /// Whether this very line is the one that gives a symbol its meaning.
    pub fn is_line_of(&self, line: &LegendLine, symbol: Symbol) -> bool {
        self.line_of(symbol).is_some_and(|it| std::ptr::eq(it, line))
    }

    pub fn share_a_line(&self, symbol: Symbol, other: Symbol) -> bool {
        self.line_of(symbol).is_some_and(|line| self.is_line_of(line, other))
    }

    pub fn line_of(&self, symbol: Symbol) -> Option<&LegendLine> {
        let named = self.lines.iter().find(|line| line.symbols.iter().any(|range| range.contains(symbol)));
        let is_open = match symbol {
            Symbol::Number(_) => self.is_numeric,
            Symbol::Char(c) => !self.is_numeric && !c.is_whitespace() && !c.is_control(),
        };
        named.or_else(|| self.lines.iter().find(|line| line.symbols.is_empty() && is_open))
    }

    /// Whether some symbol gives the thing this value.
    pub fn may_give(&self, thing: usize, value: &Value) -> bool {
        let of_range = |range: &SymbolRange| match value.int() {
            Some(int) if matches!(range.first, Symbol::Number(_)) => range.contains(Symbol::Number(int)),
            int => int == Some(0) || range.chars().any(|c| Some(self.value_of(Symbol::Char(c))) == int),
        };
        self.lines.iter().any(|line| {
            let by_symbol = || line.symbols.is_empty() || line.symbols.iter().any(of_range);
            line.things
                .iter()
                .any(|(named, given)| *named == thing && given.as_ref().map_or_else(by_symbol, |it| it == value))
        })
    }

    /// The things that a symbol puts on its cell, in ascending order, each with its value or `none`.
    pub fn things_of(&self, symbol: Symbol) -> Vec<(usize, Value)> {
        let with_value = |(thing, given): &(usize, Option<Value>)| {
            let is_valued = self.things[*thing].carries != Carries::Nothing;
            (*thing, is_valued.then(|| given.clone().unwrap_or(Value::Int(self.value_of(symbol)))).into())
        };
        let mut things: Vec<_> =
            self.line_of(symbol).into_iter().flat_map(|line| &line.things).map(with_value).collect();
        things.sort();
        things
    }

    pub fn thing_named(&self, global: GlobalId) -> Option<usize> {
        self.things.iter().position(|thing| thing.global == global)
    }

    pub fn has(&self, c: char) -> bool {
        self.line_of(Symbol::Char(c)).is_some()
    }
}
