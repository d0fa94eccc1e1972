//! The states of a task that a search has reached.
//!
//! The states that are kept are those just after a piece has moved. Those with the same pieces share a closed list of
//! controls, so that no walk is followed twice.

use std::ops::Range;

use super::packing::Packing;
use super::patterns::Heuristic;
use super::task::{EMPTY, Operator, PieceKind, Site, Task, Unpacked, has};
use super::walks::{NOT_CLOSED, Walks};
use crate::base::interner::RowInterner;
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;

const MAX_CLOSED_CONTROLS: usize = 512;
pub(super) const NO_PARENT: u32 = u32::MAX;

pub(super) type PackedState = smallvec::SmallVec<[u64; 8]>;

/// The cost and the states along a way to a goal, if there is one.
pub(super) type Found = Option<(i64, Vec<Unpacked>)>;

#[derive(Clone, Copy)]
pub(super) struct SearchNode {
    pub cost: u32,
    pub parent: u32,
}

/// A goal has been reached.
pub(super) struct End {
    /// The last state on the way that is kept.
    pub state: u32,
    /// The rows after it.
    pub rows: Vec<Vec<u64>>,
    pub cost: u32,
}

pub(super) struct TaskGraph<'s> {
    pub problem: &'s Problem<'s>,
    pub task: &'s Task,
    pub heuristic: &'s Heuristic,
    pub packing: Packing,
    pub has_walks: bool,
    pub states: RowInterner,
    pub nodes: Vec<SearchNode>,
    /// The arrangements of the pieces that have been expanded, unless there are no walks or too many controls.
    arrangements: Option<RowInterner>,
    /// The least cost at which each arrangement has been expanded with each control. See [`Walks::from`].
    pub closed: Vec<u16>,
    pub expansions: u64,
}

impl<'s> TaskGraph<'s> {
    pub fn new(problem: &'s Problem<'s>, task: &'s Task, heuristic: &'s Heuristic) -> Self {
        let (packing, has_walks) = (Packing::new(task), task.operators().any(|it| !it.moves_a_piece()));
        Self {
            problem,
            task,
            heuristic,
            states: RowInterner::new(packing.words),
            arrangements: (has_walks && task.controls.len() <= MAX_CLOSED_CONTROLS)
                .then(|| RowInterner::new(packing.words)),
            closed: Vec::new(),
            packing,
            has_walks,
            nodes: Vec::new(),
            expansions: 0,
        }
    }

    /// Whether the pieces of a row fit one of a control's goals.
    #[inline]
    pub fn fits_a_goal(&self, control: u32, row: &[u64]) -> bool {
        let goals = &self.task.goals[self.task.controls[control as usize].goals.clone()];
        goals.iter().any(|goal| goal.iter().all(|&(site, kinds)| has(kinds, self.packing.kind_at(row, site))))
    }

    #[inline]
    pub fn is_goal(&self, evaluator: &mut Evaluator, row: &[u64]) -> Result<bool> {
        Ok(self.fits_a_goal(self.packing.control(row), row)
            && (self.task.are_goals_exact
                || self.problem.until_holds(evaluator, &self.task.unpacked(self.problem, &self.unpacked(row)))?))
    }

    fn unpacked(&self, row: &[u64]) -> Unpacked {
        let kinds = (0..self.task.sites.len() as Site).map(|site| self.packing.kind_at(row, site));
        (self.packing.control(row), kinds.collect())
    }

    /// The part of `closed` for the pieces of a state.
    #[inline]
    pub fn closed_list(&mut self, state: u32) -> Range<usize> {
        let Some(arrangements) = &mut self.arrangements else { return 0..0 };
        let mut pieces = PackedState::from_slice(self.states.row(state));
        self.packing.set_control(&mut pieces, 0);
        let (controls, number) = (self.task.controls.len(), arrangements.id(&pieces) as usize);
        self.closed.resize(arrangements.len() * controls, NOT_CLOSED);
        number * controls..(number + 1) * controls
    }

    /// Every state from a start to the goal, with the walks filled in.
    pub fn way(&self, end: End) -> (i64, Vec<Unpacked>) {
        let kept = std::iter::successors(Some(end.state), |&it| {
            Some(self.nodes[it as usize].parent).filter(|&it| it != NO_PARENT)
        });
        let mut rows: Vec<Vec<u64>> = kept.map(|state| self.states.row(state).to_vec()).collect();
        rows.reverse();
        rows.extend(end.rows);
        let (mut way, mut walks) = (Vec::new(), Walks::new(self.task));
        for (index, row) in rows.iter().enumerate() {
            let (start, kinds) = self.unpacked(row);
            way.push((start, kinds.clone()));
            let Some(next) = rows.get(index + 1) else { break };
            walks.from(start, 0, &[&kinds[..], &[EMPTY]].concat(), &mut []);
            let leads_on = |(_, operator): &&(u32, &Operator)| {
                let mut after: Vec<PieceKind> = kinds.clone();
                operator.facts.iter().for_each(|fact| after[usize::from(fact.site)] = fact.after);
                self.packing.pack(operator.to, &after) == *next
            };
            let push = walks.pushes.iter().filter(leads_on).min_by_key(|(from, it)| walks.cost(*from) + it.cost);
            // Without a push, the next state is one that is walked to, which is added in its turn.
            let last = push.map_or_else(|| walks.before(self.packing.control(next)), |(from, _)| *from);
            let back = std::iter::successors(Some(last), |&it| Some(walks.before(it))).take_while(|&it| it != start);
            way.extend(back.collect::<Vec<u32>>().into_iter().rev().map(|control| (control, kinds.clone())));
        }
        (end.cost.into(), way)
    }
}
