//! Resource dominance: of the states that differ only in some ints, a walker that comes no sooner and with no better value
//! in any of them has nothing to add.
//!
//! `proof/trend/` proves from the rules that a better value allows every step at no more cost, and stays better; or that the int
//! only mirrors the total cost. That holds for a range of any size, and with any moves and layers. What it cannot see is
//! the good end of the range, which blocks a step for having too much. So the search runs with that end taken away, and is
//! refused if a state passes it. The states that are left out are worse than some that are not, so they cannot pass it either.
//! Each int is proved by itself, whatever the others hold, and so a state can be bettered in one int after another.

use super::general::{self, Options};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::SlotId;
use crate::runtime::eval::{Evaluator, WatchedBound};
use crate::runtime::step::Problem;
use crate::search::model::{refusal, require};
use crate::search::plan::Sketch;
use crate::search::plan::{Answer, Facts, escalation};
use crate::search::proof::trend;
use crate::search::proof::trend::Resource;

/// How good each code of a resource's field is.
#[derive(Clone, Copy)]
pub(crate) struct MeritScale {
    pub slot: SlotId,
    is_more_better: bool,
    /// The codes of the ends of the real range.
    ends: [u64; 2],
    variable: Span,
}

impl MeritScale {
    /// From 1 for the worst value. Is refused for a value outside the real range.
    #[inline]
    pub fn merit(&self, code: u64) -> Result<u64> {
        let [least, most] = self.ends;
        let reason = "a step is blocked because the variable would be too good, so a worse value may be of use";
        require((least..=most).contains(&code), reason, Some(self.variable))?;
        Ok(if self.is_more_better { code - least } else { most - code }.saturating_add(1))
    }
}

pub(crate) fn search(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    in_either_order(facts, evaluator, escalation::answer)
}

/// Runs a search with the resources. Where a step may change an int both ways, the rules alone do not tell which end of its
/// range is the good one. So if the search is refused for passing one end, it is run again with the other.
fn in_either_order<T>(
    facts: &Facts,
    evaluator: &mut Evaluator,
    search: impl Fn(&Facts, &mut Evaluator, &[Resource]) -> Result<(&'static str, T)>,
) -> Result<T> {
    let orders = |resources: &[Resource]| Vec::from_iter(resources.iter().map(|it| it.is_more_better));
    let first = resources(evaluator, facts.problem, true)?;
    let result = match search(facts, evaluator, &first) {
        Err(stop) if stop.refusal().is_some() => match resources(evaluator, facts.problem, false)? {
            second if orders(&second) != orders(&first) => search(facts, evaluator, &second),
            _ => Err(stop),
        },
        result => result,
    };
    result.map(|(_, found)| found)
}

/// A search that ends well has not come to the bound.
pub(crate) fn search_watching(bound: WatchedBound, evaluator: &mut Evaluator, problem: &Problem) -> Result<Answer> {
    let resource = trend::resource(evaluator.program, problem.env, problem.search, bound.slot, bound.is_upper, false)?;
    let (problem, resources) = relaxed(problem, &[resource])?;
    general::answer(evaluator, &problem, Options { resources: &resources, ..Options::default() })
}

pub(crate) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    in_either_order(facts, evaluator, escalation::trail)
}

/// The ints that are proved resources, starting with the one that has the most values. Only that one may mirror the cost,
/// or be made better by a step: each further int that may pass the end of its range would risk the whole plan.
fn resources(evaluator: &Evaluator, problem: &Problem, prefers_more: bool) -> Result<Vec<Resource>> {
    let mut ints: Vec<(u64, SlotId)> = (0..)
        .zip(&problem.ranges)
        .filter_map(|(slot, range)| range.map(|(a, b)| (b.abs_diff(a), SlotId(slot))))
        .collect();
    ints.retain(|&(width, _)| width >= 2);
    ints.sort_by_key(|&(width, _)| std::cmp::Reverse(width));
    let (mut resources, mut first_reason) = (Vec::<Resource>::new(), None);
    for (_, slot) in ints {
        let is_first = resources.is_empty();
        let prove = |is_more_better| {
            trend::resource(evaluator.program, problem.env, problem.search, slot, is_more_better, is_first)
        };
        // Where both orders hold, the one in which steps only make it worse never meets the end of the range.
        let proved = match (prove(true), prove(false)) {
            (Ok(more), Ok(less)) => {
                Ok(if more.may_improve && !(less.may_improve && prefers_more) { less } else { more })
            }
            (more, less) => more.or_else(|reason| less.map_err(|_| reason)),
        };
        match proved {
            Ok(resource) => resources.extend((is_first || !resource.may_improve).then_some(resource)),
            Err(reason) => _ = first_reason.get_or_insert(reason),
        }
    }
    match resources.is_empty() {
        true => Err(first_reason.unwrap_or_else(|| refusal("no int takes more than two values", None))),
        false => Ok(resources),
    }
}

/// The problem without the good ends of the resources' ranges.
pub(crate) fn relaxed<'p>(problem: &Problem<'p>, resources: &[Resource]) -> Result<(Problem<'p>, Vec<MeritScale>)> {
    let (mut relaxed, mut scales) = (problem.clone(), Vec::new());
    for &Resource { slot, is_more_better, may_improve } in resources {
        let (least, most) = problem.ranges[slot.index()].ok_or_else(|| refusal("the variable is no int", None))?;
        let wider = match (may_improve, is_more_better) {
            (false, _) => (least, most),
            (true, true) => (least, i64::MAX),
            (true, false) => (i64::MIN, most),
        };
        relaxed.ranges[slot.index()] = Some(wider);
        let ends = [least, most].map(|end| end.abs_diff(wider.0));
        scales.push(MeritScale { slot, is_more_better, ends, variable: problem.rules.slot(slot).span });
    }
    Ok((relaxed, scales))
}
