//! What a search's states are made of, and how many values each part can take on the board at hand.

use hashbrown::HashSet;

use super::Planner;
use super::algorithm::informed::Task;
use super::algorithm::table_search;
use crate::compile::program::{SlotId, SlotKind, Walkers};
use crate::data::value::{PlaceKind, Type, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::StepTable;

pub(crate) struct Factor {
    pub name: String,
    /// The logarithm to base 2 of an upper bound, if there is one.
    pub bits: Option<f64>,
}

pub(super) fn factors(planner: &Planner, evaluator: &mut Evaluator, problem: &Problem) -> Vec<Factor> {
    let (cells, rules) = (evaluator.context.grid.whole().len() as f64, problem.rules);
    let walkers = match (rules.walkers, problem.start.len()) {
        (Walkers::None, _) => None,
        (Walkers::One, _) | (_, 1) => Some(Factor { name: "the walker's cell".into(), bits: Some(cells.log2()) }),
        (_, count) => {
            Some(Factor { name: format!("the cells of {count} walkers"), bits: Some(cells.log2() * count as f64) })
        }
    };
    let has_automaton = rules.walkers != Walkers::None && rules.layers().next().is_none();
    let automaton = has_automaton.then(|| table_search::automaton(planner, evaluator, problem).ok()).flatten();
    let members = planner.knowing(evaluator, problem, |evaluator, read_set, known| {
        let table = StepTable::new(evaluator, problem, read_set, known)?;
        Ok(Vec::from_iter((0..rules.slots.len() as u32).map(|id| table.changing_members(known, SlotId(id)))))
    });
    let has_pieces = rules.layers().any(|(slot, _)| !rules.only_shrinks(slot));
    let task = has_pieces.then(|| evaluator.speculate(|evaluator| Task::ground(evaluator, problem)).ok()?).flatten();
    let arrangements = |id: SlotId| task.as_ref()?.arrangements(rules.layers().position(|(slot, _)| slot == id)?);
    let bits = |id: SlotId| {
        let (slot, initial) = (rules.slot(id), &problem.initial[id.index()]);
        if let Some((_, automaton)) = &automaton {
            let values: HashSet<&Value> = automaton.valuations.iter().map(|valuation| &valuation[id.index()]).collect();
            return Some((values.len() as f64).log2());
        }
        match (&slot.kind, &slot.ty) {
            (SlotKind::Int(_), _) => {
                problem.ranges[id.index()].map(|(least, most)| (most.abs_diff(least) as f64 + 1.0).log2())
            }
            (SlotKind::Set, _) => Some(members.as_ref().map_or(64, |members| members[id.index()]).into()),
            (SlotKind::Layer(_), _) if let Some(bits) = arrangements(id) => Some(bits),
            (SlotKind::Layer(_), _) if rules.only_shrinks(id) => Some(initial.len() as f64),
            (SlotKind::Layer(_), ty) => {
                (ty.carried().is_none() && ty.place_kind() == Some(PlaceKind::Cell)).then_some(cells)
            }
            (_, Type::Bool) => Some(1.0),
            (_, ty) => (*ty == Type::Cell).then(|| (cells + 1.0).log2()),
        }
    };
    let slots = (0..)
        .map(SlotId)
        .zip(&rules.slots)
        .map(|(id, slot)| Factor { name: format!("`{}`", slot.name), bits: bits(id) });
    walkers.into_iter().chain(slots).collect()
}
