//! BFS for the commonest table: no state, and a cell is either open from every side for a cost of 1, perhaps
//! until some time, or shut.
//!
//! Then a step needs only one bit of the board, which makes it about three times as fast as a look-up by class.

use super::Table;
use super::gatherer::Gatherer;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Bits, Board, Cell, Interior, Stride};
use crate::runtime::step::{Problem, Timing};
use crate::search::engine::{BfsQueue, Flow, Frontier, Offer, Search, Space, Unvisited, UnvisitedBytes, Visited};
use crate::search::model::{Classes, Transition};
use crate::search::plan::Answer;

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

pub(super) fn search_table(table: &Table, ways_in: &[Transition], meter: &mut Meter) -> Result<Answer> {
    let (classes, times) = (&table.terrain.classes, table.times(1)?);
    let plus = |step: &Transition| if step.is_timed[1] { step.plus[1].into() } else { i64::MAX / 2 };
    let (plus, least_plus) = (ways_in.iter().map(plus).collect(), ways_in.iter().map(plus).min().unwrap_or(0));
    let steps = PlainSteps {
        open: &classes.plane(|class| ways_in[class].is_open),
        strides: &Vec::from_iter(table.automaton.ways[0].iter().map(|way| way.stride)),
        deadlines: Some(Deadlines { times: &times, classes, plus, least_plus }),
    };
    search(table.problem, steps, table.is_goal[0], meter)
}

pub(crate) struct PlainSteps<'s> {
    pub open: &'s Bits,
    pub strides: &'s [Stride],
    pub deadlines: Option<Deadlines<'s>>,
}

pub(crate) struct Deadlines<'d> {
    /// The time of each cell. It is empty if there are no deadlines.
    times: &'d [u32],
    classes: &'d Classes,
    /// What each class adds to a time, which puts it out of reach where there is no deadline.
    plus: Vec<i64>,
    /// Spares most cells a look at their class.
    least_plus: i64,
}

pub(crate) fn search(problem: &Problem, steps: PlainSteps, until_holds: bool, meter: &mut Meter) -> Result<Answer> {
    let frame = problem.board.frame();
    if frame <= problem.tuning.cells_as_bytes {
        search_among(UnvisitedBytes::new(steps.open, frame), problem, steps, until_holds, meter)
    } else {
        search_among(Unvisited::new(steps.open.clone(), frame), problem, steps, until_holds, meter)
    }
}

fn search_among(
    mut unvisited: impl Visited<u32>,
    problem: &Problem,
    PlainSteps { open, strides, deadlines }: PlainSteps,
    until_holds: bool,
    meter: &mut Meter,
) -> Result<Answer> {
    let (mut levels, mut gatherer) = (BfsQueue::default(), Gatherer::new(problem));
    // A start need not be open.
    let mut begin = |start: u32| {
        unvisited.admit(start, 0, true);
        levels.push_if(true, start, 0);
    };
    match outer_starts(problem, open, strides).filter(|_| gatherer.note_starts(&problem.start.bits())) {
        Some(outer) => outer.iter().for_each(&mut begin),
        None => problem.start.places().for_each(begin),
    }
    let mut bfs = PlainBfs {
        board: problem.board,
        interior: problem.board.interior(strides.iter().copied()),
        offsets: strides.iter().map(Stride::interior_offset).collect(),
        strides,
        deadlines: deadlines.filter(|deadlines| !deadlines.times.is_empty()),
        radius: problem.radius.unwrap_or(i64::MAX),
        until_holds,
        gatherer,
        meter,
    };
    let mut search = Search::new(unvisited, levels);
    search.run(&mut bfs)?;
    Ok(bfs.gatherer.answer(search.states))
}

/// The starts from which a step leads to an open cell, if there are many starts and none of them is open. A layer that
/// grows by a search from all its cells has few of those.
fn outer_starts(problem: &Problem, open: &Bits, strides: &[Stride]) -> Option<Bits> {
    const CELLS_PER_START: usize = 64;
    (problem.start.len() * CELLS_PER_START > problem.board.frame()).then_some(())?;
    let (starts, mut outer) = (problem.start.bits(), Bits::with_room(problem.board.frame()));
    (!starts.intersects(open)).then_some(())?;
    for stride in strides {
        outer.add_shifted(open, -i64::from(stride.offset?));
    }
    outer.keep_common(&starts);
    Some(outer)
}

struct PlainBfs<'r, 'm> {
    board: &'r Board,
    interior: Interior,
    offsets: Vec<i32>,
    strides: &'r [Stride],
    deadlines: Option<Deadlines<'r>>,
    radius: i64,
    until_holds: bool,
    gatherer: Gatherer<'r>,
    meter: &'r mut Meter<'m>,
}

impl Space<u32> for PlainBfs<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(1)?;
        // The first to arrive is the earliest, so nobody else would be in time either.
        if let Some(Deadlines { times, classes, plus, least_plus }) = &self.deadlines
            && let Some(&time) = times.get(cell as usize)
            && cost > 0
            && cost >= i64::from(time) + least_plus
            && cost >= i64::from(time) + plus[classes.of(Cell(cell))]
        {
            return Ok(Flow::GoOn);
        }
        if cost >= self.radius {
            // Nothing beyond the radius is read.
        } else if self.interior.contains(cell) {
            search.offer_all(self.offsets.iter().map(|&offset| cell.wrapping_add_signed(offset)), cost + 1);
        } else {
            self.strides
                .iter()
                .for_each(|stride| search.offer(self.board.step_or_fence(Cell(cell), stride).0, cost + 1, true));
        }
        self.gatherer.note(cell, cost, || self.until_holds)
    }
}
