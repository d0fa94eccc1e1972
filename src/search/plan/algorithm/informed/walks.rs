//! The walks from one state, and the operators that move a piece from where they lead.
//!
//! A *walk* is a run of operators that move no piece.

use std::collections::VecDeque;
use std::ops::Range;

use super::task::{EMPTY, Operator, PieceKind, Task};

/// Stands for no cost in a row of [`Walks::from`]'s `closed`.
pub(super) const NOT_CLOSED: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct WalkStep<'t> {
    operator: &'t Operator,
    to: u32,
    cost: u32,
    /// Whether it moves no piece, and has no condition besides the first.
    is_simple: bool,
}

pub(super) struct Walks<'t> {
    /// The part of `tests` that belongs to each control.
    tests_of: Vec<Range<usize>>,
    /// A site that some operators of a control read first, and where its part of `starts` begins.
    tests: Vec<(u32, u32)>,
    /// For each test and then each kind, the index in `steps` of the first operator that needs that kind there.
    starts: Vec<u32>,
    steps: Vec<WalkStep<'t>>,
    /// For each control, the total cost at the end of the cheapest walk to it, and the control before.
    ends: Vec<(u32, u32)>,
    queue: VecDeque<u32>,
    /// The controls that the walks lead to.
    pub reached: Vec<u32>,
    /// The operators that move a piece, each with the control at which it starts.
    pub pushes: Vec<(u32, &'t Operator)>,
}

impl<'t> Walks<'t> {
    pub fn new(task: &'t Task) -> Self {
        let first = |operator: &Operator| {
            operator.facts.first().map_or((task.sites.len() as u32, EMPTY), |it| (it.site.into(), it.before))
        };
        let (mut tests_of, mut tests, mut starts, mut steps) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for control in &task.controls {
            let (mut operators, first_test) = (Vec::from_iter(&control.operators), tests.len());
            operators.sort_by_key(|operator| first(operator));
            for same in operators.chunk_by(|a, b| first(a).0 == first(b).0) {
                tests.push((first(same[0]).0, starts.len() as u32));
                for kind in 0..task.kinds.len() as PieceKind {
                    starts.push(steps.len() as u32);
                    steps.extend(same.iter().filter(|operator| first(operator).1 == kind).map(|&operator| WalkStep {
                        operator,
                        to: operator.to,
                        cost: operator.cost,
                        is_simple: operator.facts.len() <= 1 && !operator.moves_a_piece(),
                    }));
                }
            }
            tests_of.push(first_test..tests.len());
        }
        starts.push(steps.len() as u32);
        let ends = vec![(u32::MAX, 0); task.controls.len()];
        Self { tests_of, tests, starts, steps, ends, queue: VecDeque::new(), reached: Vec::new(), pushes: Vec::new() }
    }

    /// The total cost at a control that has been reached.
    #[inline]
    pub fn cost(&self, control: u32) -> u32 {
        self.ends[control as usize].0
    }

    pub fn before(&self, control: u32) -> u32 {
        self.ends[control as usize].1
    }

    /// `kinds` is by site, with one more that is empty. `closed` is empty, or has by control the least cost at which these
    /// pieces have been expanded with it: a walk that is no cheaper ends there, and the others are entered in it.
    pub fn from(&mut self, start: u32, cost: u32, kinds: &[PieceKind], closed: &mut [u16]) {
        self.reached.drain(..).for_each(|control| self.ends[control as usize].0 = u32::MAX);
        self.pushes.clear();
        self.reach(start, cost, start, closed);
        // Breadth first where walks cost alike. Otherwise a control comes again whenever its cost falls.
        while let Some(control) = self.queue.pop_front() {
            let so_far = self.cost(control);
            for test in self.tests_of[control as usize].clone() {
                let (site, first) = self.tests[test];
                let at = first as usize + usize::from(kinds[site as usize]);
                for index in self.starts[at]..self.starts[at + 1] {
                    let WalkStep { operator, to, cost, is_simple } = self.steps[index as usize];
                    if !is_simple && operator.facts.iter().any(|fact| kinds[usize::from(fact.site)] != fact.before) {
                        continue;
                    }
                    if is_simple || !operator.moves_a_piece() {
                        self.reach(to, so_far + cost, control, closed);
                    } else {
                        self.pushes.push((control, operator));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, control: u32, cost: u32, before: u32, closed: &mut [u16]) {
        let end = &mut self.ends[control as usize];
        if cost >= end.0 {
            return;
        }
        if let Some(closed) = closed.get_mut(control as usize) {
            if *closed != NOT_CLOSED && cost >= (*closed).into() {
                return;
            }
            *closed = cost.try_into().unwrap_or(NOT_CLOSED);
        }
        if end.0 == u32::MAX {
            self.reached.push(control);
        }
        *end = (cost, before);
        self.queue.push_back(control);
    }
}
