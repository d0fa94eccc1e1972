//! BFS for the commonest table: no state, and a cell is either open from every side for a cost of 1, perhaps
//! until some time, or shut.
//!
//! Then a step needs only one bit of the board, which makes it about three times as fast as a look-up by class.

use super::Table;
use super::tally::Tally;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Board, Cell, Interior, Stride};
use crate::runtime::step::Timing;
use crate::search::engine::{BfsQueue, Flow, Frontier, Offer, Search, Space, Unvisited, UnvisitedBytes, Visited};
use crate::search::plan::Answer;
use crate::search::table::{Classes, Transition};

/// The step into each class, if the table is of this kind.
pub(super) fn ways_in<'t>(table: &'t Table) -> Option<&'t [Transition]> {
    let ([ways], true) = (table.automaton.ways.as_slice(), table.terrain.edges.is_empty()) else { return None };
    let first = table.transitions(ways.first()?);
    let is_plain = |step: &Transition| step.timing == Timing { cost: 1, ..Timing::FREE } && !step.is_timed[0];
    let agrees = |(step, other): (&Transition, &Transition)| {
        (step.is_open, step.is_timed[1], step.plus[1]) == (other.is_open, other.is_timed[1], other.plus[1])
            && (!step.is_open || !table.cost_matters || is_plain(step))
    };
    ways.iter().all(|way| table.transitions(way).iter().zip(first).all(agrees)).then_some(first)
}

pub(super) fn search(table: &Table, ways_in: &[Transition], meter: &mut Meter) -> Result<Answer> {
    let (open, frame) = (table.terrain.classes.plane(|class| ways_in[class].is_open), table.problem.board.frame());
    match frame {
        _ if frame <= table.problem.tuning.cells_as_bytes => {
            search_among(UnvisitedBytes::new(&open, frame), table, ways_in, meter)
        }
        _ => search_among(Unvisited::new(open, frame), table, ways_in, meter),
    }
}

fn search_among(
    mut unvisited: impl Visited<u32>,
    table: &Table,
    ways_in: &[Transition],
    meter: &mut Meter,
) -> Result<Answer> {
    let (problem, strides) = (table.problem, Vec::from_iter(table.automaton.ways[0].iter().map(|way| way.stride)));
    let (classes, deadlines) = (&table.terrain.classes, table.times(1)?);
    let plus = |step: &Transition| if step.is_timed[1] { step.plus[1].into() } else { i64::MAX / 2 };
    let mut levels = BfsQueue::default();
    // A start need not be open.
    for start in problem.start.cells() {
        unvisited.admit(start.0, 0, true);
        levels.push_if(true, start.0, 0);
    }
    let mut bfs = PlainBfs {
        board: problem.board,
        interior: problem.board.interior(strides.iter().copied()),
        offsets: strides.iter().map(Stride::interior_offset).collect(),
        strides,
        classes,
        deadlines: &deadlines,
        plus: ways_in.iter().map(plus).collect(),
        least_plus: ways_in.iter().map(plus).min().unwrap_or(0),
        until_holds: table.is_goal[0],
        tally: Tally::new(problem),
        meter,
    };
    let mut search = Search::new(unvisited, levels);
    search.run(&mut bfs)?;
    Ok(bfs.tally.answer(search.states))
}

struct PlainBfs<'r, 'm> {
    board: &'r Board,
    interior: Interior,
    offsets: Vec<i32>,
    strides: Vec<Stride>,
    classes: &'r Classes,
    /// By cell; empty if there are none.
    deadlines: &'r [u32],
    /// By class: what is added to a deadline, which puts it out of reach where there is none.
    plus: Vec<i64>,
    /// Spares most cells a look at their class.
    least_plus: i64,
    until_holds: bool,
    tally: Tally<'r>,
    meter: &'r mut Meter<'m>,
}

impl Space<u32> for PlainBfs<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(1)?;
        // The first to arrive is the earliest, so nobody else would be in time either.
        if let Some(&deadline) = self.deadlines.get(cell as usize)
            && cost > 0
            && cost >= i64::from(deadline) + self.least_plus
            && cost >= i64::from(deadline) + self.plus[self.classes.of(Cell(cell))]
        {
            return Ok(Flow::GoOn);
        }
        if self.interior.contains(cell) {
            search.offer_all(self.offsets.iter().map(|&offset| cell.wrapping_add_signed(offset)), cost + 1);
        } else {
            self.strides
                .iter()
                .for_each(|stride| search.offer(self.board.step_or_fence(Cell(cell), stride).0, cost + 1, true));
        }
        self.tally.note(cell, cost, || self.until_holds)
    }
}
