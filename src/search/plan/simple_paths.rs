//! Simple paths: a change to a layer that cannot matter again is left out of the state.
//!
//! It needs steps that read and change layers only at the cell that they enter, an `until` that reads no layer, and
//! variables that never get better: in the sense of `dominance.rs`, each valuation covers all that it leads to.
//!
//! Take any walk, and go back from its end to the step that first entered each cell. Those steps make a path on which no
//! cell comes twice, and each finds its cell as it was at the start. What was left out took time and did the variables no
//! good, so the path can be walked, and is no dearer. The same holds where changes are forgotten, and on such paths the
//! two sets of rules agree. So the table search may run as if no layer changed.

use super::dominance::{Covered, FEW_VALUATIONS, Ladders, all_covers, search_covering};
use super::table_search::Table;
use super::{Answer, Facts};
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::plan::Sketch;
use crate::search::table::require;

/// How the valuations are ordered.
enum Order {
    /// By valuation: one bit for each that it covers.
    Covers(Vec<u64>),
    Ladders(Ladders),
}

pub(super) fn search(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let table = facts.automaton(evaluator)?;
    match prove(table, problem)? {
        Order::Covers(covers) => search_covering(table, evaluator, &covers),
        Order::Ladders(ladders) => table.search(evaluator, ladders, true),
    }
}

/// A return to a cell is covered by the first visit, so the route is a simple path.
pub(super) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    let problem = facts.problem;
    let table = facts.automaton(evaluator)?;
    match prove(table, problem)? {
        Order::Covers(covers) => table.trail(evaluator, Covered::<u64>::new(&covers, problem.board.frame())),
        Order::Ladders(ladders) => table.trail(evaluator, ladders),
    }
}

fn prove(table: &Table, problem: &Problem) -> Result<Order> {
    let order = match table.valuations() {
        ..=FEW_VALUATIONS => Order::Covers(all_covers(table)),
        _ => Order::Ladders(Ladders::fewest(table, problem)?),
    };
    let covers = |a: usize, b: usize| match &order {
        Order::Covers(covers) => covers[a] >> b & 1 == 1,
        Order::Ladders(ladders) => ladders.covers(a, b),
    };
    let never_improves = (0..table.valuations()).all(|valuation| {
        let steps = table.ways(valuation).iter().flatten().flat_map(|way| table.transitions(way));
        steps.filter(|step| step.is_open).all(|step| covers(valuation, step.valuation as usize))
    });
    let reason = "a step may make the variables better, so it may pay to come back to a cell";
    require(never_improves, reason, problem.rules.slots.first().map(|slot| slot.span)).map(|()| order)
}
