//! Grounds `to` and `until`.
//!
//! An `until` that decides after reading a few places is run on each way to fill those, as a move is. That is exact. One that
//! reads whole layers, such as `count(sand) == 0`, has too many ways. But it often says something about each cell by itself,
//! and that gives the kinds which a goal allows at each place. The search then tests `until` only in the states that fit.

use std::ops::Range;

use indexmap::IndexMap;

use super::ground::{Assignment, Grounder, Possible};
use super::task::{EMPTY, Goal, KindFacts, Kinds, PieceKind, Site};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Program, StepName};
use crate::compile::rewrite::is_total;
use crate::data::board::{Bits, Cell};
use crate::data::builtin::Operator;
use crate::data::value::{PlaceKind, Value};
use crate::runtime::step::State;
use crate::search::model::Condition;

const MAX_RUNS: usize = 1 << 16;
/// The same, where the goal can be told cell by cell instead.
const MAX_RUNS_WITH_FALLBACK: usize = 1 << 10;
/// The most ways in which one cell can be filled with the kinds of the layers that a part of `until` reads.
const MAX_FILLINGS: usize = 1 << 8;

pub(super) struct Goals {
    /// The goals of each control, as a range of the list.
    pub ranges: Vec<Range<usize>>,
    pub goals: Vec<Goal>,
    pub are_exact: bool,
}

impl Grounder<'_, '_> {
    pub fn find_goals(&mut self, kinds: &[KindFacts]) -> Result<Goals> {
        let state = |(cell, row): &(Cell, Vec<u64>)| self.code.layout().unpack(row, *cell);
        let has_arrived = |(_, state): &(usize, State)| {
            self.problem.goal.as_ref().is_none_or(|goal| state.walkers.iter().all(|it| goal.contains(it.cell.0)))
        };
        let arrived: Vec<(usize, State)> =
            self.controls.items.iter().map(state).enumerate().filter(has_arrived).collect();
        let Some(goal) = self.goal_by_cells(&arrived)? else { return self.exact_goals(&arrived, kinds, MAX_RUNS) };
        if let Some(goals) = unless_fatal(self.exact_goals(&arrived, kinds, MAX_RUNS_WITH_FALLBACK))? {
            return Ok(goals);
        }
        let mut ranges = vec![0..0; self.nodes.len()];
        arrived.iter().for_each(|(control, _)| ranges[*control] = 0..1);
        Ok(Goals { ranges, goals: vec![goal], are_exact: false })
    }

    /// `arrived` has the controls that `to` accepts, each with its state.
    fn exact_goals(&mut self, arrived: &[(usize, State)], kinds: &[KindFacts], max_runs: usize) -> Result<Goals> {
        let reads = self.problem.search.until.as_ref().map(|it| self.evaluator.program.reads(it)).unwrap_or_default();
        let reads_walkers = [StepName::Here, StepName::Walkers, StepName::Others].into_iter().any(|it| reads.step(it));
        // Controls that `until` cannot tell apart share their goals.
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        for (control, State { walkers, slots }) in arrived {
            groups.entry((reads_walkers.then_some(walkers), slots)).or_default().push(*control);
        }
        let (mut ranges, mut goals) = (vec![0..0; self.nodes.len()], Vec::<Goal>::new());
        for controls in groups.into_values() {
            let (mut possible, first) = (vec![Bits::default(); kinds.len()], goals.len());
            for &control in &controls {
                possible.iter_mut().zip(&self.nodes[control].possible).for_each(|(all, own)| all.add_all(own));
            }
            let run = |this: &mut Self, cell: Cell| this.code.until_holds(this.evaluator, cell);
            let take = |_: &mut Self, holds, filling: &Assignment, _: &[u64]| {
                if holds && keeps_counts(filling, &possible, kinds) {
                    goals.push(filling.iter().map(|&(place, kind)| (place, 1 << kind)).collect());
                }
                Ok(())
            };
            self.each_path(controls[0] as u32, &possible, max_runs, &mut Bits::default(), run, take)?;
            controls.into_iter().for_each(|control| ranges[control] = first..goals.len());
        }
        Ok(Goals { ranges, goals, are_exact: true })
    }

    /// What the parts of `until` that are about each cell by itself allow. `None` if they allow everything, or if `until`
    /// may fail, since it is not tested in most states.
    fn goal_by_cells(&mut self, arrived: &[(usize, State)]) -> Result<Option<Goal>> {
        let program = self.evaluator.program;
        let until = self.problem.search.until.as_ref().filter(|until| is_total(program, until));
        let Some((until, (_, state))) = until.zip(arrived.first()) else { return Ok(None) };
        let mut allowed = IndexMap::<Site, Kinds>::new();
        for part in Condition::of(until).conjuncts() {
            let subsets = match part {
                Condition::Empty(set) => vec![(set, None)],
                Condition::Subset(set, other) => vec![(set, Some(other))],
                Condition::SameSet(a, b) => vec![(a, Some(b)), (b, Some(a))],
                _ => Vec::new(),
            };
            for (set, other) in subsets {
                for (place, kinds) in self.allowed_by_subset(state, set, other)?.unwrap_or_default() {
                    *allowed.entry(place).or_insert(Kinds::MAX) &= kinds;
                }
            }
        }
        Ok((!allowed.is_empty()).then(|| allowed.into_iter().collect()))
    }

    /// What `set <= other` allows at the places where it forbids something. Without `other`, the set must be empty.
    ///
    /// Each side is worked out with the whole board filled alike, which answers for all the cells at once.
    fn allowed_by_subset(&mut self, state: &State, set: &Expr, other: Option<&Expr>) -> Result<Option<Goal>> {
        let (program, problem, sides) = (self.evaluator.program, self.problem, || [set].into_iter().chain(other));
        if !sides().all(|side| is_cell_by_cell(program, side)) {
            return Ok(None);
        }
        let (whole, mut fillings) = (self.evaluator.context.grid.whole(), vec![(state.clone(), Vec::new())]);
        for (layer, (slot, _)) in problem.rules.layers().enumerate() {
            if !sides().any(|side| program.reads(side).slots.contains(slot.0)) {
                continue;
            }
            for (kind, (_, value)) in (0..).zip(&self.kinds.items).filter(|(_, (own, _))| *own == layer) {
                let carried = problem.rules.slot(slot).ty.carried().map(|_| value);
                let full =
                    Value::from(state.slots[slot.index()].to_layer(PlaceKind::Cell).put(whole.places(), carried));
                let lacking = fillings.iter().filter(|(_, kinds)| kinds.iter().all(|&(own, _)| own != layer));
                for (mut filled, mut kinds) in lacking.cloned().collect::<Vec<(State, Vec<(usize, PieceKind)>)>>() {
                    filled.slots[slot.index()] = full.clone();
                    kinds.push((layer, kind));
                    fillings.push((filled, kinds));
                }
                if fillings.len() > MAX_FILLINGS {
                    return Ok(None);
                }
            }
            fillings
                .iter_mut()
                .filter(|it| it.1.iter().all(|it| it.0 != layer))
                .for_each(|it| it.1.push((layer, EMPTY)));
        }
        // For each place: the kinds that have been tried there, and those that pass in some filling.
        let mut tried = IndexMap::<Site, [Kinds; 2]>::new();
        for (filled, kinds) in fillings {
            let mut value = |side| problem.part_of_until(self.evaluator, &filled, side);
            let (set, other) = (value(set)?, other.map(value).transpose()?);
            if set.is_none() || other.as_ref().is_some_and(Value::is_none) {
                return Ok(None);
            }
            self.evaluator.context.meter.spend(whole.len() * kinds.len())?;
            for cell in whole.cells() {
                let passes =
                    !set.has_member(&cell.into()) || other.as_ref().is_some_and(|it| it.has_member(&cell.into()));
                for &(layer, kind) in &kinds {
                    let [all, passing] = tried.entry((layer * self.frame + cell.index()) as Site).or_default();
                    (*all, *passing) = (*all | 1 << kind, *passing | u64::from(passes) << kind);
                }
            }
        }
        Ok(Some(tried.into_iter().filter(|(_, [all, passing])| all != passing).map(|(at, it)| (at, it[1])).collect()))
    }
}

/// Whether an expression is a set of cells, each of which is in it or not by what the changing layers have at that cell alone.
fn is_cell_by_cell(program: &Program, expr: &Expr) -> bool {
    expr.ty.place_kind() == Some(PlaceKind::Cell)
        && match &expr.kind {
            _ if !program.reads(expr).state() => true,
            ExprKind::State(_, layer) => layer.is_some(),
            ExprKind::Operator(Operator::Sets(_) | Operator::DropValues, sides) => {
                sides.iter().all(|side| is_cell_by_cell(program, side))
            }
            ExprKind::Operator(Operator::Part, sides) => {
                is_cell_by_cell(program, &sides[0]) && !program.reads(&sides[1]).state()
            }
            _ => false,
        }
}

/// False if a filling needs more pieces of some kind than there can be, or leaves no room for those that there must be.
fn keeps_counts(filling: &Assignment, possible: &Possible, kinds: &[KindFacts]) -> bool {
    kinds.iter().zip(possible).enumerate().skip(1).all(|(kind, (facts, places))| {
        let placed = filling.iter().filter(|(_, found)| usize::from(*found) == kind).count();
        let open = places.count() - filling.iter().filter(|(place, _)| places.contains((*place).into())).count();
        (facts.may_appear || placed <= facts.count) && (facts.may_vanish || placed + open >= facts.count)
    })
}
