//! The layer of each legend thing.

use crate::compile::program::{Legend, LegendLine};
use crate::data::board::{Bits, Cell, Direction, Symbol};
use crate::data::value::{Carries, Grid, Layer, LayerValues, PlaceKind, Places, Value};

/// Two neighbours, only one of which has a thing on the edge between them.
pub(super) struct Disagreement {
    pub with: Cell,
    pub without: Cell,
}

/// Each symbol id's line of the legend.
type Lines<'l> = [Option<&'l LegendLine>];

/// By thing.
pub(super) fn layers(legend: &Legend, grid: &Grid) -> Vec<(Layer, Option<Disagreement>)> {
    let lines: Vec<_> = grid.symbols.alphabet.iter().map(|symbol| legend.line_of((*symbol)?)).collect();
    (0..legend.things.len()).map(|thing| layer(legend, thing, &lines, grid)).collect()
}

fn layer(legend: &Legend, thing: usize, lines: &Lines, grid: &Grid) -> (Layer, Option<Disagreement>) {
    let lines = grid.symbols.alphabet.iter().zip(lines).map(|(symbol, line)| symbol.zip(*line));
    if legend.things[thing].kind == PlaceKind::Edge {
        return on_edges(
            grid,
            &lines.map(|found| found.map_or(0, |(symbol, line)| sides(thing, symbol, line))).collect::<Vec<_>>(),
        );
    }
    let value = |(symbol, line): (Symbol, &LegendLine)| {
        let (_, given) = line.things.iter().find(|(named, _)| *named == thing)?;
        Some(given.clone().unwrap_or(Value::Int(legend.value_of(symbol))))
    };
    let values: Vec<Value> = lines.map(|found| found.and_then(value).into()).collect();
    let places = Places::of_symbols(grid.symbols.clone(), values.iter().map(|value| !value.is_none()).collect());
    let is_valued = legend.things[thing].carries != Carries::Nothing;
    (
        Layer::new(
            PlaceKind::Cell,
            places,
            is_valued.then(|| LayerValues::OfSymbols(grid.symbols.clone(), values, Default::default())),
        ),
        None,
    )
}

// What a symbol says about one axis, as four bits: the thing is ahead, is not ahead, is behind, is not behind.
const AHEAD: u16 = 1;
const NOT_AHEAD: u16 = 2;
const BEHIND_SHIFT: usize = 2;
const AXIS_SHIFT: usize = 4;

fn sides(thing: usize, symbol: Symbol, line: &LegendLine) -> u16 {
    let claims = line.edges.iter().filter(|claim| claim.thing == thing);
    claims.fold(0, |sides, claim| {
        let shift =
            AXIS_SHIFT * claim.side.axis().unwrap_or(0) + if claim.side > Direction::STAY { 0 } else { BEHIND_SHIFT };
        sides | if symbol.own_value() & claim.mask != 0 { AHEAD } else { NOT_AHEAD } << shift
    })
}

/// Works a plane at a time: one for each thing that a symbol can say about a side.
fn on_edges(grid: &Grid, sides: &[u16]) -> (Layer, Option<Disagreement>) {
    let (board, mut disagreement) = (&grid.board, None::<Disagreement>);
    let mut edges = Bits::default();
    for (axis, &forward) in board.axes().iter().enumerate() {
        let claims: Vec<u8> = sides.iter().map(|sides| (sides >> (AXIS_SHIFT * axis)) as u8).collect();
        let [ahead, not_ahead, behind, not_behind] = grid.symbols.planes(&claims);
        let [behind, not_behind] = [behind, not_behind].map(|cells| board.cells_before(&cells, forward));
        edges.add_all(&board.edges_ahead(&ahead.combine(&behind, |a, b| a | b), forward));
        let is_disputed =
            ahead.combine(&not_behind, |a, b| a & b).combine(&behind.combine(&not_ahead, |a, b| a & b), |a, b| a | b);
        let first = is_disputed.iter().next().map(Cell).and_then(|first| Some((first, board.step(first, forward)?)));
        disagreement = disagreement.or(first.map(|(first, second)| match ahead.contains(first.0) {
            true => Disagreement { with: first, without: second },
            false => Disagreement { with: second, without: first },
        }));
    }
    (Layer::plain(PlaceKind::Edge, edges.into()), disagreement)
}
