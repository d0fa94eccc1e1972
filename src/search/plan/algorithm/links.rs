//! `regions` in one scan of the board, where every step can be walked back.
//!
//! With no state and a reversible table, two neighbours reach one another exactly if both can be entered and no edge
//! blocks between them. A cell that cannot be entered is a region by itself. So the regions are the connected parts
//! of those links, which a union-find gives without a search. The same holds where a step compares its two cells, if it
//! is allowed exactly when the step back is.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::table_search::automaton;
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::data::board::{Bits, Board, Cell, Direction, Stride};
use crate::data::value::{Labelling, Layer};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::{StepTable, Transition};
use crate::search::plan::{Answer, Facts};
use crate::search::proof::reversible::Reversible;

pub(crate) fn regions(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let proof = facts.step_table(evaluator).and_then(|table| Ok((table, Reversible::prove(evaluator, table)?)));
    match proof {
        Ok((table, proof)) => {
            let (open, meter) = (enterable(table, &proof), &mut evaluator.context.meter);
            regions_among(problem, &open, &proof.strides, &proof.barriers, meter)
        }
        Err(reason) if reason.refusal().is_none() => Err(reason),
        Err(reason) => regions_by_pairs(facts, evaluator)?.ok_or(reason),
    }
}

/// The regions, from the cells that can be entered, the moves in ascending order, and the edges that block.
pub(crate) fn regions_among(
    problem: &Problem,
    enterable: &Bits,
    strides: &[Stride],
    barriers: &Bits,
    meter: &mut Meter,
) -> Result<Answer> {
    let (area, open) = (&problem.start, enterable.combine(&problem.start.bits(), |a, b| a & b));
    Ok(listed(labelling(problem.board, area, &open, strides, barriers, meter)?, area))
}

/// For rules that compare the two cells of a step, such as their letters. `None` unless each step between two classes
/// of cell is allowed exactly if the step back is.
fn regions_by_pairs(facts: &Facts, evaluator: &mut Evaluator) -> Result<Option<Answer>> {
    let problem = facts.problem;
    let (terrain, automaton) = match automaton(facts.planner, evaluator, problem) {
        Err(reason) if reason.refusal().is_some() => return Ok(None),
        found => found?,
    };
    let is_timed = |step: &Transition| step.is_timed != [false; 2] || step.timing.latest < i64::MAX;
    if automaton.valuations.len() > 1 || !terrain.edges.is_empty() || automaton.transitions.iter().any(is_timed) {
        return Ok(None);
    }
    let (bytes, class_of_byte) = terrain.classes.as_bytes()?;
    let width = class_of_byte.len();
    // By direction, then the byte of `here`, then that of `next`.
    let mut open = BTreeMap::<Direction, Vec<bool>>::new();
    for (here, &class) in class_of_byte.iter().enumerate().filter(|(_, class)| **class > 0) {
        for way in &automaton.ways[terrain.origin_of_class[class]] {
            let pairs = open.entry(way.stride.direction).or_insert_with(|| vec![false; width * width]);
            for (next, &class) in class_of_byte.iter().enumerate() {
                pairs[here * width + next] |= automaton.transitions[way.first + class].is_open;
            }
        }
    }
    let is_mirrored = |(direction, pairs): (&Direction, &Vec<bool>)| {
        let back = open.get(&direction.opposite());
        back.is_some_and(|back| (0..pairs.len()).all(|at| pairs[at] == back[at % width * width + at / width]))
    };
    if !open.iter().all(is_mirrored) {
        return Ok(None);
    }
    let (board, area) = (problem.board, problem.start.bits());
    let mut parents = singletons(board, &problem.start);
    for (direction, pairs) in open.iter().filter(|(direction, _)| **direction > Direction::STAY) {
        evaluator.context.meter.spend(board.frame())?;
        let stride = board.stride(*direction);
        for cell in area.iter() {
            let next = board.step_or_fence(Cell(cell), &stride).0;
            if pairs[usize::from(bytes[cell as usize]) * width + usize::from(bytes[next as usize])]
                & area.contains(next)
            {
                join(&mut parents, cell, next);
            }
        }
    }
    Ok(Some(listed(Labelling::from_parents(parents, &problem.start), &problem.start)))
}

/// Each cell's parent is an earlier cell of its region, or itself.
fn singletons(board: &Board, area: &Layer) -> Vec<u32> {
    let mut parents = vec![Labelling::NONE; board.frame()];
    area.places().iter().for_each(|cell| parents[cell as usize] = cell);
    parents
}

fn listed(labelling: Labelling, area: &Layer) -> Answer {
    let effort = Effort::of(area.len() as u64);
    (Arc::new(labelling).into_list(area.clone()), effort)
}

/// The cells that can be entered, under rules without state.
pub(crate) fn enterable(table: &StepTable, reversible: &Reversible) -> Bits {
    let can_enter = |class: usize| class > 0 && reversible.rows(table, class).iter().all(|row| row.outcome.is_some());
    let by_class: Vec<bool> = (0..table.terrain.kinds.len()).map(can_enter).collect();
    table.terrain.classes.plane(|class| by_class[class])
}

pub(crate) struct Links {
    pub area: Layer,
    /// The cells of the area that can be entered.
    pub open: Bits,
    pub reversible: Reversible,
}

impl Links {
    pub fn prove(evaluator: &Evaluator, problem: &Problem, table: &StepTable) -> Result<Self> {
        let reversible = Reversible::prove(evaluator, table)?;
        let open = enterable(table, &reversible).combine(&problem.start.bits(), |a, b| a & b);
        Ok(Self { area: problem.start.clone(), open, reversible })
    }

    /// The open cells from which this step leads to another, barriers aside.
    pub fn open_pairs(&self, board: &Board, step: Direction) -> Bits {
        open_pairs(board, &self.open, step)
    }

    pub fn labelling(&self, board: &Board, meter: &mut Meter) -> Result<Labelling> {
        labelling(board, &self.area, &self.open, &self.reversible.strides, &self.reversible.barriers, meter)
    }
}

fn open_pairs(board: &Board, open: &Bits, step: Direction) -> Bits {
    let mut pairs = board.cells_before(open, step);
    pairs.keep_common(open);
    pairs
}

/// `open` has the cells of the area that can be entered.
fn labelling(
    board: &Board,
    area: &Layer,
    open: &Bits,
    strides: &[Stride],
    barriers: &Bits,
    meter: &mut Meter,
) -> Result<Labelling> {
    let (mut parents, mut linked_east) = (singletons(board, area), Bits::default());
    for stride in strides.iter().filter(|stride| stride.direction > Direction::STAY) {
        meter.spend(board.frame())?;
        let mut linked = open_pairs(board, open, stride.direction);
        if !barriers.is_empty() {
            linked = linked.combine(&board.cells_behind(barriers, stride.direction), |a, barred| a & !barred);
        }
        match stride.offset {
            // East comes first, while every cell is still alone, so a run simply takes its first cell as parent.
            Some(1) => {
                linked.iter().for_each(|cell| parents[cell as usize + 1] = parents[cell as usize]);
                linked_east = linked;
            }
            Some(offset) => {
                // Where two runs lie side by side, only the first link between them joins anything.
                let mut goes_on = linked_east.shifted_down(offset as usize);
                goes_on.keep_common(&linked_east);
                goes_on.keep_common(&linked);
                let firsts = linked.combine(&goes_on.shifted_up(1), |link, is_repeated| link & !is_repeated);
                firsts.iter().for_each(|cell| join(&mut parents, cell, cell.wrapping_add_signed(offset)));
            }
            None => linked.iter().for_each(|cell| join(&mut parents, cell, board.step_or_fence(Cell(cell), stride).0)),
        }
    }
    Ok(Labelling::from_parents(parents, area))
}

/// Rem's union, with splicing: climbs from both cells at once, and leaves shorter paths behind.
#[inline]
fn join(parents: &mut [u32], mut a: u32, mut b: u32) {
    loop {
        let (above_a, above_b) = (parents[a as usize], parents[b as usize]);
        if above_a == above_b {
            return;
        }
        let (later, other) = if above_a > above_b { (a, b) } else { (b, a) };
        parents[later as usize] = above_a.min(above_b);
        if later == above_a.max(above_b) {
            return;
        }
        (a, b) = (above_a.max(above_b), other);
    }
}
