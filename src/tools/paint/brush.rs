//! What the legend offers to paint with.

use std::collections::BTreeSet;

use crate::compile::program::{EdgeClaim, Expr, ExprKind, Legend, LegendLine, Program, SymbolRange, Walkers};
use crate::data::board::{Board, Direction, Symbol};
use crate::data::builtin::{Comparison, Id, Operator};
use crate::data::value::Value;

/// Enough for an alphabet. Those of a longer range that are on the board are offered too.
const MAX_SYMBOLS_OF_RANGE: usize = 26;

#[derive(Clone, Copy)]
pub(super) enum Stroke {
    Symbol(Symbol),
    /// Puts a thing on one side of a cell, or takes it away.
    Side(EdgeClaim),
}

/// In the legend's order, each with its meaning.
pub(super) fn strokes(program: &Program, board: &Board, on_board: &BTreeSet<Symbol>) -> Vec<(Stroke, String)> {
    let legend = &program.legend;
    let name = |thing: usize| program[legend.things[thing].global].name.as_str();
    let mut strokes = Vec::new();
    for line in &legend.lines {
        let thing = |(thing, given): &(usize, Option<Value>)| match given {
            Some(value) => format!("{}({})", name(*thing), legend.things[*thing].describe(value, board)),
            None => name(*thing).to_owned(),
        };
        let meaning = line.things.iter().map(thing).collect::<Vec<_>>().join(", ");
        for claim in &line.edges {
            let side = Direction::NAMED.iter().find(|(_, it)| *it == claim.side).map_or("", |(name, _)| name);
            strokes.push((Stroke::Side(*claim), format!("{}, {side} side", name(claim.thing))));
        }
        // A number that stands for walls would disagree with its neighbours.
        if line.edges.is_empty() {
            strokes.extend(symbols_of(legend, line, on_board).map(|it| (Stroke::Symbol(it), meaning.clone())));
        }
    }
    strokes
}

fn symbols_of(legend: &Legend, line: &LegendLine, on_board: &BTreeSet<Symbol>) -> impl Iterator<Item = Symbol> {
    let of_range = |range: &SymbolRange| match (range.first, range.last) {
        (Symbol::Number(first), Symbol::Number(last)) => {
            (first..=last).take(MAX_SYMBOLS_OF_RANGE).map(Symbol::Number).collect::<Vec<_>>()
        }
        _ => range.chars().take(MAX_SYMBOLS_OF_RANGE).map(Symbol::Char).collect(),
    };
    let digits = (0..10).map(Symbol::Number).filter(|_| line.symbols.is_empty());
    let all = line.symbols.iter().flat_map(of_range).chain(digits).chain(on_board.iter().copied());
    all.filter(|&symbol| legend.is_line_of(line, symbol)).collect::<BTreeSet<_>>().into_iter()
}

/// The claim of a symbol's line on one side, for one thing.
pub(super) fn claim_on(legend: &Legend, symbol: Symbol, thing: usize, side: Direction) -> Option<EdgeClaim> {
    legend.line_of(symbol)?.edges.iter().find(|claim| claim.thing == thing && claim.side == side).copied()
}

/// The symbol that differs only in whether it has a claim's bits.
pub(super) fn with_side(symbol: Symbol, claim: EdgeClaim, is_there: bool) -> Symbol {
    let number = if is_there { symbol.own_value() | claim.mask } else { symbol.own_value() & !claim.mask };
    let digit = u32::try_from(number).ok().and_then(|it| char::from_digit(it, 10));
    if let Symbol::Char(_) = symbol { digit.map_or(symbol, Symbol::Char) } else { Symbol::Number(number) }
}

/// For a space: another symbol that means the same.
pub(super) fn visible_synonym(legend: &Legend, symbol: Symbol) -> Option<Symbol> {
    let line = legend.line_of(symbol).filter(|_| symbol == Symbol::Char(' '))?;
    let mut others = line.symbols.iter().map(|range| range.first).filter(|&other| other != symbol);
    others.find(|&other| legend.things_of(other) == legend.things_of(symbol))
}

/// A thing of this symbol of which a board has just one: the file promises so, takes its `only` cell, or starts the one walker of
/// a game with state on it.
pub(super) fn single_thing_of(program: &Program, symbol: Symbol) -> Option<usize> {
    fn taken_for_one<'e>(program: &Program, expr: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Search(search) = &expr.kind else { return expr.arguments_of(Id::Only)?.first() };
        let rules = &program[search.rules];
        search.start.as_ref().filter(|_| search.has_goal() && rules.walkers == Walkers::One && !rules.slots.is_empty())
    }
    fn promised_once(expr: &Expr) -> Option<&Expr> {
        let [count, one] = expr.operands_of(Operator::Compare(Comparison::Equal))? else { return None };
        count.arguments_of(Id::Count)?.first().filter(|_| one.kind == ExprKind::Const(1.into()))
    }
    let mut singles = Vec::new();
    program.roots().for_each(|root| root.for_each_part(&mut |part| singles.extend(taken_for_one(program, part))));
    program.expects.iter().for_each(|root| root.for_each_part(&mut |part| singles.extend(promised_once(part))));
    let global = |layer: &Expr| layer.operand_of(Operator::DropValues).unwrap_or(layer).named_global();
    let is_single = |thing: &usize| singles.iter().any(|it| global(it) == Some(program.legend.things[*thing].global));
    program.legend.things_of(symbol).into_iter().map(|(thing, _)| thing).find(is_single)
}

/// The symbol for what else is on a cell, once one thing is taken from it.
pub(super) fn without(legend: &Legend, symbol: Symbol, thing: usize, ground: Symbol) -> Symbol {
    let (gone, rest): (Vec<_>, Vec<_>) = legend.things_of(symbol).into_iter().partition(|(own, _)| *own == thing);
    let mut symbols = [ground].into_iter().chain(legend.lines.iter().flat_map(|line| &line.symbols).map(|it| it.first));
    if gone.is_empty() { symbol } else { symbols.find(|&it| legend.things_of(it) == rest).unwrap_or(ground) }
}
