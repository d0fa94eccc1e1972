//! Resource dominance: of the states that differ only in one int, a walker that comes no sooner and with a worse value
//! has nothing to add.
//!
//! `trend/` proves from the rules that a better value allows every step at no more cost, and stays better; or that the int
//! only mirrors the total cost. That holds for a range of any size, and with any moves and layers. What it cannot see is
//! the good end of the range, which blocks a step for having too much. So the search runs with that end taken away, and is
//! refused if a state passes it. The states that are left out are worse than some that are not, so they cannot pass it either.

use super::general::{self, Options};
use super::{Answer, Planner};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::runtime::eval::{Evaluator, WatchedBound};
use crate::runtime::step::Problem;
use crate::search::plan::Sketch;
use crate::search::table::{refusal, require};
use crate::search::trend::{self, Resource};

pub(super) const RESOURCE_DOMINANCE: &str = "resource dominance";

/// How good each code of a resource's field is.
#[derive(Clone, Copy)]
pub(super) struct Ranking {
    pub slot: SlotId,
    is_more_better: bool,
    /// The codes of the ends of the real range.
    ends: [u64; 2],
    variable: Span,
}

impl Ranking {
    /// From 1 for the worst value. Is refused for a value outside the real range.
    #[inline]
    pub fn merit(&self, code: u64) -> Result<u64> {
        let [least, most] = self.ends;
        let reason = "a step is blocked because the variable would be too good, so a worse value may be of use";
        require((least..=most).contains(&code), reason, Some(self.variable))?;
        Ok(if self.is_more_better { code - least } else { most - code }.saturating_add(1))
    }
}

pub(super) fn search(_: &Planner, evaluator: &mut Evaluator, problem: &Problem) -> Result<Answer> {
    search_with(widest(evaluator, problem)?, evaluator, problem)
}

/// A search that ends well has not come to the bound.
pub(super) fn search_watching(bound: WatchedBound, evaluator: &mut Evaluator, problem: &Problem) -> Result<Answer> {
    let resource = trend::resource(evaluator.program, problem.env, problem.search, bound.slot, bound.is_upper, false)?;
    search_with(resource, evaluator, problem)
}

fn search_with(resource: Resource, evaluator: &mut Evaluator, problem: &Problem) -> Result<Answer> {
    let (problem, ranking) = relaxed(problem, resource)?;
    general::answer(evaluator, &problem, Options { resource: Some(ranking), ..Options::default() })
}

pub(super) fn trail(_: &Planner, evaluator: &mut Evaluator, problem: &Problem) -> Result<Sketch> {
    let (problem, ranking) = relaxed(problem, widest(evaluator, problem)?)?;
    general::trail(evaluator, &problem, None, Options { resource: Some(ranking), ..Options::default() })
}

/// Of the ints that are proved resources, the one with the most values.
fn widest(evaluator: &Evaluator, problem: &Problem) -> Result<Resource> {
    let mut ints: Vec<(u64, SlotId)> = (0..)
        .zip(&problem.ranges)
        .filter_map(|(slot, range)| range.map(|(a, b)| (b.abs_diff(a), SlotId(slot))))
        .collect();
    ints.retain(|&(width, _)| width >= 2);
    ints.sort_by_key(|&(width, _)| std::cmp::Reverse(width));
    let mut first_reason = None;
    for (_, slot) in ints {
        let prove = |is_more_better| {
            trend::resource(evaluator.program, problem.env, problem.search, slot, is_more_better, true)
        };
        // Where both orders hold, the one in which steps only make it worse never meets the end of the range.
        match (prove(true), prove(false)) {
            (Ok(more), Ok(less)) => return Ok(if more.may_improve { less } else { more }),
            (Ok(resource), _) | (_, Ok(resource)) => return Ok(resource),
            (Err(reason), _) => _ = first_reason.get_or_insert(reason),
        }
    }
    Err(first_reason.unwrap_or_else(|| refusal("no int takes more than two values", None)))
}

/// The problem without the good end of the resource's range.
fn relaxed<'p>(problem: &Problem<'p>, resource: Resource) -> Result<(Problem<'p>, Ranking)> {
    let Resource { slot, is_more_better, may_improve } = resource;
    let (least, most) = problem.ranges[slot.index()].ok_or_else(|| refusal("the variable is no int", None))?;
    let wider = match (may_improve, is_more_better) {
        (false, _) => (least, most),
        (true, true) => (least, i64::MAX),
        (true, false) => (i64::MIN, most),
    };
    let mut relaxed = problem.clone();
    relaxed.ranges[slot.index()] = Some(wider);
    let ends = [least, most].map(|end| end.abs_diff(wider.0));
    Ok((relaxed, Ranking { slot, is_more_better, ends, variable: problem.rules.slot(slot).span }))
}
