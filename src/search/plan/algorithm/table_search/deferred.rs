//! Dial's algorithm with deferred moves, for a table with no state in which the move alone decides the cost.
//!
//! The frontier holds a settled cell with the moves of one cost, at the total that those lead to. By then most of their
//! targets are settled, and the others are settled at once, so a move is one test of a byte and no cell is queued twice.

use super::Table;
use super::gatherer::Gatherer;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::data::board::{Board, Cell, Interior, Stride};
use crate::runtime::step::Timing;
use crate::search::engine::{BucketQueue, Flow, Offer, Search, Space, Trusting, UnvisitedBytes, Visited};
use crate::search::plan::Answer;

const MAX_GROUPS: usize = 3;

/// The moves that have one cost.
pub(super) struct CostGroup {
    cost: i64,
    strides: Vec<Stride>,
}

/// `None` unless the table is of this kind, and each cell is open to all moves or to none.
pub(super) fn groups(table: &Table) -> Option<Vec<CostGroup>> {
    let ([ways], true) = (table.automaton.ways.as_slice(), table.terrain.edges.is_empty()) else { return None };
    let (first, mut groups) = (table.transitions(ways.first()?), Vec::<CostGroup>::new());
    for way in ways {
        let steps = table.transitions(way);
        let cost = steps.iter().find(|step| step.is_open)?.timing.cost;
        let is_alike = steps.iter().zip(first).all(|(step, other)| {
            step.is_open == other.is_open
                && (!step.is_open || step.timing == Timing { cost, ..Timing::FREE } && step.is_timed == [false; 2])
        });
        match groups.iter_mut().find(|group| group.cost == cost) {
            _ if !is_alike => return None,
            Some(group) => group.strides.push(way.stride),
            None => groups.push(CostGroup { cost, strides: vec![way.stride] }),
        }
    }
    (groups.len() <= MAX_GROUPS).then_some(groups)
}

pub(super) fn search(table: &Table, groups: &[CostGroup], meter: &mut Meter) -> Result<Answer> {
    let (problem, ways_in) = (table.problem, table.transitions(&table.automaton.ways[0][0]));
    let open = table.terrain.classes.plane(|class| ways_in[class].is_open);
    let prepare = |group: &'_ CostGroup| {
        (
            problem.board.interior(group.strides.iter().copied()),
            group.strides.iter().map(Stride::interior_offset).collect(),
        )
    };
    let mut space = Deferred {
        board: problem.board,
        groups,
        offsets: groups.iter().map(prepare).collect(),
        unsettled: UnvisitedBytes::new(&open, problem.board.frame()),
        until_holds: table.is_goal[0],
        gatherer: Gatherer::new(problem),
        settled: 0,
        meter,
    };
    let (mut search, mut flow) = (Search::new(Trusting, BucketQueue::default()), Flow::GoOn);
    // A start need not be open.
    for start in problem.start.cells() {
        space.unsettled.admit(start.0, 0, true);
        if flow == Flow::GoOn {
            flow = space.settle(start.0, 0, &mut search)?;
        }
    }
    if flow == Flow::GoOn {
        search.run(&mut space)?;
    }
    Ok(space.gatherer.answer(space.settled))
}

/// A cell, and the number of a group.
type Pending = (u32, u32);

struct Deferred<'d, 'm> {
    board: &'d Board,
    groups: &'d [CostGroup],
    /// For each group, the cells from which its moves are plain offsets, and those offsets.
    offsets: Vec<(Interior, Vec<i32>)>,
    unsettled: UnvisitedBytes,
    until_holds: bool,
    gatherer: Gatherer<'d>,
    settled: u64,
    meter: &'d mut Meter<'m>,
}

impl Deferred<'_, '_> {
    #[inline]
    fn settle(&mut self, cell: u32, cost: i64, search: &mut impl Offer<Pending>) -> Result<Flow> {
        self.settled += 1;
        (0..).zip(self.groups).for_each(|(number, group)| search.offer((cell, number), cost + group.cost, true));
        self.gatherer.note(cell, cost, || self.until_holds)
    }
}

impl Space<Pending> for Deferred<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, (cell, group): Pending, cost: i64, search: &mut impl Offer<Pending>) -> Result<Flow> {
        self.meter.spend(1)?;
        let (strides, (interior, offsets)) = (&self.groups[group as usize].strides, &self.offsets[group as usize]);
        let is_interior = interior.contains(cell);
        // Without a branch for each target, since most moves find none.
        if is_interior && !self.unsettled.has_any(offsets.iter().map(|&offset| cell.wrapping_add_signed(offset))) {
            return Ok(Flow::GoOn);
        }
        for stride in strides {
            let next = match is_interior {
                true => cell.wrapping_add_signed(stride.interior_offset()),
                false => self.board.step_or_fence(Cell(cell), stride).0,
            };
            if self.unsettled.admit(next, cost, true) && self.settle(next, cost, search)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        Ok(Flow::GoOn)
    }
}
