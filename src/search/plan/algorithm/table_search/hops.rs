//! Walks any table, laid out by the bytes of the board so that a step is two loads.

use super::Table;
use super::gatherer::Gatherer;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Cell, Interior, Stride};
use crate::search::engine::{Flow, Frontier, Offer, Packed, Search, Space, Visited};
use crate::search::model::{Transition, Way};
use crate::search::plan::Answer;

pub(super) fn search(
    table: &Table,
    search: &mut Search<impl Visited<Packed>, impl Frontier<Packed>>,
    meter: &mut Meter,
) -> Result<Answer> {
    let (terrain, automaton) = (&table.terrain, &table.automaton);
    let (bytes, class_of_byte) = terrain.classes.as_bytes()?;
    let by_class = automaton.transitions.chunks(terrain.kinds.len());
    let transitions: Vec<&Transition> =
        by_class.flat_map(|steps| class_of_byte.iter().map(|&class| &steps[class])).collect();
    let transition = |step: &&Transition| match step.is_open {
        true => PackedTransition { valuation: step.valuation, cost: step.timing.cost as u32 },
        false => PackedTransition { valuation: table.valuations() as u32, cost: 1 },
    };
    let hops: Vec<PackedTransition> = transitions.iter().map(transition).collect();
    let tabled_move = |way: &Way| {
        let first = way.first / terrain.kinds.len() * class_of_byte.len();
        TabledMove { offset: way.stride.interior_offset(), hops: &hops[first..], first, stride: way.stride }
    };
    let moves: Vec<Vec<TabledMove>> =
        automaton.ways.iter().map(|ways| ways.iter().map(tabled_move).collect()).collect();
    let is_untimed =
        |it: &Transition| it.is_timed == [false; 2] && (it.timing.earliest, it.timing.latest) == (0, i64::MAX);
    let is_plain = terrain.edges.is_empty() && terrain.origins() == 1 && automaton.transitions.iter().all(is_untimed);
    let times = [table.times(0)?, table.times(1)?];
    let mut walk = TableWalk {
        table,
        interior: table.problem.board.interior(moves.iter().flatten().map(|tabled_move| tabled_move.stride)),
        bytes: &bytes,
        origin_of_byte: class_of_byte.iter().map(|&class| terrain.origin_of_class[class]).collect(),
        moves: &moves,
        transitions: &transitions,
        times: times.each_ref().map(|times| &**times),
        gatherer: Gatherer::new(table.problem),
        meter,
    };
    table.problem.start.cells().for_each(|start| search.offer(Packed { valuation: 0, cell: start.0 }, 0, true));
    match is_plain {
        true => search.run(&mut TableSpace::<true>(&mut walk))?,
        false => search.run(&mut TableSpace::<false>(&mut walk))?,
    }
    Ok(walk.gatherer.answer(search.states))
}

#[derive(Clone, Copy)]
struct PackedTransition {
    /// A blocked step leads to the one past the last, which every visited set has seen already.
    valuation: u32,
    cost: u32,
}

/// One move from one valuation and origin.
struct TabledMove<'l> {
    offset: i32,
    /// The transitions for each edge class and then each byte of `next`.
    hops: &'l [PackedTransition],
    /// Where they start among all.
    first: usize,
    stride: Stride,
}

struct TableWalk<'w, 'm> {
    table: &'w Table<'w>,
    interior: Interior,
    bytes: &'w [u8],
    origin_of_byte: Vec<usize>,
    moves: &'w [Vec<TabledMove<'w>>],
    /// In the order of the hops.
    transitions: &'w [&'w Transition],
    times: [&'w [u32]; 2],
    gatherer: Gatherer<'w>,
    meter: &'w mut Meter<'m>,
}

/// A plain walk looks at no `here`, edge, wait or deadline.
struct TableSpace<'v, 'w, 'm, const IS_PLAIN: bool>(&'v mut TableWalk<'w, 'm>);

impl<const IS_PLAIN: bool> Space<Packed> for TableSpace<'_, '_, '_, IS_PLAIN> {
    #[inline(always)]
    fn expand(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        if IS_PLAIN && !self.0.interior.contains(state.cell) {
            return TableSpace::<false>(self.0).expand_at_the_rim(state, cost, search);
        }
        let TableWalk { table, bytes, moves, transitions, times, .. } = *self.0;
        let (here, terrain, board) = (Cell(state.cell), &table.terrain, table.problem.board);
        let origin = || self.0.origin_of_byte[usize::from(bytes[here.index()])];
        for tabled_move in &moves
            [if IS_PLAIN { state.valuation as usize } else { state.valuation as usize * terrain.origins() + origin() }]
        {
            let next = if IS_PLAIN {
                here.0.wrapping_add_signed(tabled_move.offset)
            } else {
                board.step_or_fence(here, &tabled_move.stride).0
            };
            let edges = if IS_PLAIN { 0 } else { terrain.edge_class(board, here, tabled_move.stride.direction) };
            let index = edges * self.0.origin_of_byte.len() + usize::from(bytes[next as usize]);
            let transition = tabled_move.hops[index];
            let (mut total, mut is_in_time) = (cost + i64::from(transition.cost), true);
            if !IS_PLAIN {
                let Transition { timing, is_timed, plus, .. } = transitions[tabled_move.first + index];
                let time = |timer: usize| {
                    times[timer].get(next as usize).map_or(0, |&it| i64::from(it) + i64::from(plus[timer]))
                };
                total = total.max(timing.earliest).max(time(0) * i64::from(is_timed[0]));
                is_in_time = (total <= timing.latest) & (!is_timed[1] | (total < time(1)));
            }
            search.offer(Packed { valuation: transition.valuation, cell: next }, total, is_in_time);
        }
        self.0.meter.spend(1)?;
        self.0.gatherer.note(state.cell, cost, || table.is_goal[state.valuation as usize])
    }
}

impl TableSpace<'_, '_, '_, false> {
    #[inline(never)]
    fn expand_at_the_rim(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        self.expand(state, cost, search)
    }
}
