//! The legend's lines, by the part that each plays on a board.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Generator;
use super::facts::Facts;
use super::promises;
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Clause, Expr, ExprKind, LegendLine, Program, SearchKind, SymbolRange};
use crate::data::board::{Bits, Symbol};
use crate::data::builtin::{Id, Operator};
use crate::data::value::Value;

#[derive(Default)]
pub(super) struct ValuePool {
    /// In the legend's order, without those that can have no symbol.
    pub lines: Vec<Line>,
    /// The line that a board is mostly made of.
    pub ground: usize,
    /// The line that stands in the way, or else any other that may be common.
    pub wall: Option<usize>,
    /// The ints that the file names, each with those to either side; ascending.
    pub thresholds: Vec<i64>,
}

pub(super) struct Line {
    /// All of its symbols, or a spread of them.
    pub symbols: Vec<Symbol>,
    /// The two at each end, and those whose values are thresholds.
    pub boundary_symbols: Vec<Symbol>,
    /// The globals of its things.
    pub things: Bits,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Barred,
    /// A promise limits how many there are.
    Counted,
    /// A search starts or ends on it.
    End,
    Other,
}

impl ValuePool {
    pub fn of(generator: &Generator) -> Result<Self> {
        let (program, legend) = (generator.program, &generator.program.legend);
        let named =
            |layers: Vec<&Expr>| layers.into_iter().filter_map(Expr::named_global).map(|id| id.0).collect::<Bits>();
        let barred = named(program.rule_sets.iter().flat_map(|rules| rules.barred_layers()).collect());
        let (mut ends, mut counted) = (Vec::new(), Vec::new());
        for root in program.roots() {
            root.for_each_part(&mut |part| match &part.kind {
                ExprKind::Search(search) if search.kind != SearchKind::Regions => {
                    ends.extend(search.start.iter().chain(&search.goal))
                }
                _ => {}
            });
        }
        for promise in &generator.promises {
            let is_count = |it: &Expr| it.arguments_of(Id::Count).is_some();
            let count = generator
                .fixed_range(promise, &is_count)?
                .filter(|(.., most)| *most < i64::MAX)
                .map(|(count, ..)| count);
            counted.extend(count.and_then(|count| count.arguments_of(Id::Count)).into_iter().flatten());
        }
        let roles = [(Role::Counted, named(counted)), (Role::Barred, barred), (Role::End, named(ends))];
        let (ints, thresholds) = (some_ints(&generator.promises), thresholds(program));
        let line = |line: &LegendLine| {
            let things: Bits = line.things.iter().map(|(thing, _)| legend.things[*thing].global.0).collect();
            let letters = ('a'..='z').chain('!'..='`').map(Symbol::Char);
            let any_other = ints.iter().copied().map(Symbol::Number).chain(letters).filter(|_| line.symbols.is_empty());
            let is_its_own = |symbol: &Symbol| legend.is_line_of(line, *symbol);
            let named = thresholds
                .iter()
                .copied()
                .map(Symbol::Number)
                .filter(|it| !line.symbols.is_empty() || it.own_value() >= 0 && it.own_value() <= 1000);
            let mut symbols: Vec<Symbol> = line
                .symbols
                .iter()
                .flat_map(some_of)
                .chain(any_other)
                .chain(named.filter(|_| legend.is_numeric))
                .filter(is_its_own)
                .filter(|&it| generator.allows(it))
                .collect();
            let mut seen = HashSet::new();
            symbols.retain(|symbol| seen.insert(*symbol));
            let mut ascending = symbols.clone();
            ascending.sort_unstable();
            let is_boundary = |(nth, symbol): &(usize, &Symbol)| {
                *nth < 2 || nth + 2 >= ascending.len() || thresholds.binary_search(&legend.value_of(**symbol)).is_ok()
            };
            let boundary_symbols =
                ascending.iter().enumerate().filter(is_boundary).map(|(_, symbol)| *symbol).collect();
            let role = roles.iter().find(|(_, globals)| globals.intersects(&things)).map_or(Role::Other, |it| it.0);
            Line { symbols, boundary_symbols, things, role }
        };
        let lines: Vec<Line> = legend.lines.iter().map(line).filter(|line| !line.symbols.is_empty()).collect();
        let first =
            |role: Role, but: Option<usize>| (0..lines.len()).find(|&it| lines[it].role == role && Some(it) != but);
        let ground = first(Role::Other, None).or(first(Role::End, None)).unwrap_or(0);
        let wall = first(Role::Barred, Some(ground)).or(first(Role::Other, Some(ground)));
        Ok(Self { lines, ground, wall, thresholds })
    }

    /// The first symbol of each line: the ground's, the wall's, and then the others'.
    pub fn plainest(&self) -> impl Iterator<Item = Symbol> {
        let others = (0..self.lines.len()).filter(|&line| line != self.ground && Some(line) != self.wall);
        [self.ground]
            .into_iter()
            .chain(self.wall)
            .chain(others)
            .filter_map(|line| Some(self.lines.get(line)?.symbols[0]))
    }
}

fn thresholds(program: &Program) -> Vec<i64> {
    const MOST: usize = 300;
    let mut named = BTreeSet::new();
    for root in program.roots() {
        root.for_each_part(&mut |part| match part.kind {
            ExprKind::Const(Value::Int(int)) if named.len() < MOST => {
                named.extend([-1, 0, 1].map(|by| int.saturating_add(by)))
            }
            _ => {}
        });
    }
    named.into_iter().collect()
}

/// For a legend's `int`: small ones, and a spread between those that the promises name. The nearest to 0 come first.
fn some_ints(promises: &[&Expr]) -> Vec<i64> {
    let mut named = vec![0];
    for promise in promises {
        promise.for_each_part(&mut |part| match (&part.kind, part.operand_of(Operator::Negate).map(|it| &it.kind)) {
            (ExprKind::Const(Value::Int(int)), _) => named.push(*int),
            (_, Some(ExprKind::Const(Value::Int(int)))) => named.push(int.wrapping_neg()),
            _ => {}
        });
    }
    named.sort_unstable();
    let between = |&[first, last]: &[i64; 2]| {
        let [first, last] = [first.saturating_sub(1), last].map(Symbol::Number);
        some_of(&SymbolRange { first, last, is_range: true, span: Span::default() })
    };
    let spread = named.array_windows().flat_map(between).map(Symbol::own_value);
    let negative = (-9..0).filter(|_| named[0] < 0);
    let mut ints: Vec<i64> =
        (0..=100).chain(negative).chain(spread.filter(|&int| int >= 0 || named[0] < 0 || named[1] == 0)).collect();
    ints.sort_unstable_by_key(|&int| (int.unsigned_abs(), int < 0));
    ints.dedup();
    ints
}

impl Generator<'_> {
    /// Whether a board of just this symbol keeps the promises that are about each value by itself.
    fn allows(&self, symbol: Symbol) -> bool {
        let is_about_each = |promise: &&&Expr| {
            let is_values =
                |clause: &Clause| matches!(clause, Clause::For(_, it) if it.arguments_of(Id::Values).is_some());
            promises::each_of(promise).is_some_and(|each| {
                matches!(&each.clauses[..], [only] if is_values(only)) && self.is_constant(&each.item)
            })
        };
        let keeps = |promise: &&Expr| {
            Facts::of_symbol(self.program, symbol)
                .is_none_or(|it| self.value(&it, promise).is_ok_and(|it| it != Value::Bool(false)))
        };
        self.promises.iter().filter(is_about_each).all(keeps)
    }
}

/// The symbols of a range that can stand in a text; of a long one, the first few, a spread, and the last two.
pub(super) fn some_of(range: &SymbolRange) -> Vec<Symbol> {
    const MOST: i128 = 128;
    let code = |symbol: Symbol| {
        if let Symbol::Char(c) = symbol { u32::from(c).into() } else { i128::from(symbol.own_value()) }
    };
    let (first, length) = (code(range.first), code(range.last) - code(range.first) + 1);
    let offset = |nth: i128| match MOST - nth {
        _ if length <= MOST || nth < MOST / 2 => nth,
        from_end @ ..=2 => length - from_end,
        _ => MOST / 2 + (length - 2 - MOST / 2) * (nth - MOST / 2) / (MOST / 2 - 2),
    };
    let symbol = |code: i128| match range.first {
        Symbol::Number(_) => Some(Symbol::Number(code as i64)),
        Symbol::Char(_) => {
            char::from_u32(code as u32).filter(|&c| c == ' ' || !c.is_whitespace() && !c.is_control()).map(Symbol::Char)
        }
    };
    (0..length.min(MOST)).filter_map(|nth| symbol(first + offset(nth))).collect()
}
