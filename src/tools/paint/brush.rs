//! What the legend offers to paint with.

use std::collections::BTreeSet;

use crate::compile::program::{EdgeClaim, Legend, LegendLine, Program, SymbolRange};
use crate::data::board::{Board, Direction, Symbol};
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
