//! Walks any table, laid out by the bytes of the board so that a step is two loads.

use super::Table;
use super::tally::Tally;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Cell, Interior, Stride};
use crate::search::engine::{Flow, Frontier, Offer, Packed, Search, Space, Visited};
use crate::search::plan::Answer;
use crate::search::table::{Transition, Way};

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
    let hop = |step: &&Transition| match step.is_open {
        true => Hop { valuation: step.valuation, cost: step.timing.cost as u32 },
        false => Hop { valuation: table.valuations() as u32, cost: 1 },
    };
    let hops: Vec<Hop> = transitions.iter().map(hop).collect();
    let lane = |way: &Way| {
        let first = way.first / terrain.kinds.len() * class_of_byte.len();
        Lane { offset: way.stride.interior_offset(), hops: &hops[first..], first, stride: way.stride }
    };
    let lanes: Vec<Vec<Lane>> = automaton.ways.iter().map(|ways| ways.iter().map(lane).collect()).collect();
    let is_untimed =
        |it: &Transition| it.is_timed == [false; 2] && (it.timing.earliest, it.timing.latest) == (0, i64::MAX);
    let is_plain = terrain.edges.is_empty() && terrain.sorts() == 1 && automaton.transitions.iter().all(is_untimed);
    let times = [table.times(0)?, table.times(1)?];
    let mut walk = Walk {
        table,
        interior: table.problem.board.interior(lanes.iter().flatten().map(|lane| lane.stride)),
        bytes: &bytes,
        sort_of_byte: class_of_byte.iter().map(|&class| terrain.sort_of_here[class]).collect(),
        lanes: &lanes,
        transitions: &transitions,
        times: times.each_ref().map(|times| &**times),
        tally: Tally::new(table.problem),
        meter,
    };
    table.problem.start.cells().for_each(|start| search.offer(Packed { valuation: 0, cell: start.0 }, 0, true));
    match is_plain {
        true => search.run(&mut Walking::<true>(&mut walk))?,
        false => search.run(&mut Walking::<false>(&mut walk))?,
    }
    Ok(walk.tally.answer(search.states))
}

#[derive(Clone, Copy)]
struct Hop {
    /// A blocked step leads to the one past the last, which every visited set has seen already.
    valuation: u32,
    cost: u32,
}

/// One move from one valuation and sort of cell.
struct Lane<'l> {
    offset: i32,
    /// By combination of edge layers, and then by the byte of `next`.
    hops: &'l [Hop],
    /// Where they start among all.
    first: usize,
    stride: Stride,
}

struct Walk<'w, 'm> {
    table: &'w Table<'w>,
    interior: Interior,
    bytes: &'w [u8],
    sort_of_byte: Vec<usize>,
    lanes: &'w [Vec<Lane<'w>>],
    /// In the order of the hops.
    transitions: &'w [&'w Transition],
    times: [&'w [u32]; 2],
    tally: Tally<'w>,
    meter: &'w mut Meter<'m>,
}

/// A plain walk looks at no `here`, edge, wait or deadline.
struct Walking<'v, 'w, 'm, const IS_PLAIN: bool>(&'v mut Walk<'w, 'm>);

impl<const IS_PLAIN: bool> Space<Packed> for Walking<'_, '_, '_, IS_PLAIN> {
    #[inline(always)]
    fn expand(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        if IS_PLAIN && !self.0.interior.contains(state.cell) {
            return Walking::<false>(self.0).expand_at_the_rim(state, cost, search);
        }
        let Walk { table, bytes, lanes, transitions, times, .. } = *self.0;
        let (here, terrain, board) = (Cell(state.cell), &table.terrain, table.problem.board);
        let sort = || self.0.sort_of_byte[usize::from(bytes[here.index()])];
        for lane in &lanes
            [if IS_PLAIN { state.valuation as usize } else { state.valuation as usize * terrain.sorts() + sort() }]
        {
            let next = if IS_PLAIN {
                here.0.wrapping_add_signed(lane.offset)
            } else {
                board.step_or_fence(here, &lane.stride).0
            };
            let edges = if IS_PLAIN { 0 } else { terrain.combination(board, here, lane.stride.direction) };
            let index = edges * self.0.sort_of_byte.len() + usize::from(bytes[next as usize]);
            let hop = lane.hops[index];
            let (mut total, mut is_in_time) = (cost + i64::from(hop.cost), true);
            if !IS_PLAIN {
                let Transition { timing, is_timed, plus, .. } = transitions[lane.first + index];
                let time = |timer: usize| {
                    times[timer].get(next as usize).map_or(0, |&it| i64::from(it) + i64::from(plus[timer]))
                };
                total = total.max(timing.earliest).max(time(0) * i64::from(is_timed[0]));
                is_in_time = (total <= timing.latest) & (!is_timed[1] | (total < time(1)));
            }
            search.offer(Packed { valuation: hop.valuation, cell: next }, total, is_in_time);
        }
        self.0.meter.spend(1)?;
        self.0.tally.note(state.cell, cost, || table.is_goal[state.valuation as usize])
    }
}

impl Walking<'_, '_, '_, false> {
    #[inline(never)]
    fn expand_at_the_rim(&mut self, state: Packed, cost: i64, search: &mut impl Offer<Packed>) -> Result<Flow> {
        self.expand(state, cost, search)
    }
}
