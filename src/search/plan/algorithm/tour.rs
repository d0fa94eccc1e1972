//! A tour of a few targets, by the Held–Karp recurrence over their subsets.
//!
//! It needs one walker and steps that read no variable. The first entry to a *target* may mark it, turn on bits of its own
//! and cost a toll; no other step changes anything, and no price or obstacle depends on the state (`prices.rs`). So the
//! state is the set of targets entered so far, and the cheapest walk between two cells is the same in every state.
//!
//! A cheapest walk between two targets may pass through others. That does no harm if `until` stays true as more are
//! entered, and either there are no tolls or it asks for all targets. Both are checked on every subset.

use std::ops::Add;

use super::space::StateSpace;
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::{Bits, Board, Cell};
use crate::data::value::Layer;
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::FieldWidth;
use crate::runtime::step::Problem;
use crate::search::engine::{BfsQueue, BucketQueue, Costs, Flow, Frontier, Offer, Packed, Search, Space};
use crate::search::model::{StepTable, refusal, require};
use crate::search::plan::{Answer, Facts};
use crate::search::proof::prices::Prices;

const MAX_TARGETS: usize = 18;
/// A row of the recurrence is a multiple of this long, so that it is worked on in vectors.
const LANES: usize = 8;

pub(crate) fn shortest(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let table = facts.step_table(evaluator)?;
    let prices = Prices::prove(evaluator, table, true)?;
    let candidates = table.terrain.classes.plane(|class| prices.is_changed[class]);
    require(candidates.count() <= MAX_TARGETS, &format!("over {MAX_TARGETS} cells change the state"), None)?;
    require(!problem.start.is_empty(), "there is no walker", None)?;
    let map = TolledBoard::new(problem.board, table, &prices);
    let (starts, mut effort) = (Vec::from_iter(problem.start.cells()), Effort::default());
    let from_start = map.distances(&starts, &mut evaluator.context.meter, &mut effort)?;
    let targets: Vec<Cell> = candidates.iter().filter(|&cell| from_start.get(cell).is_some()).map(Cell).collect();

    let is_goal = goal_subsets(evaluator, problem, &map, &targets, &from_start)?;
    let tolls: i64 = targets.iter().map(|&target| prices.tolls[table.terrain.classes.of(target)]).sum();
    let goals = is_goal.count();
    require(tolls == 0 || goals <= 1, "a target costs something, and not all are needed", None)?;

    let mut legs = Legs::default();
    legs.add(&from_start, &starts, &targets, problem.goal.as_ref());
    for &target in targets.iter().filter(|_| goals > 0) {
        let distances = map.distances(&[target], &mut evaluator.context.meter, &mut effort)?;
        legs.add(&distances, &[target], &targets, problem.goal.as_ref());
    }
    let longest = legs.to_targets.iter().flatten().flatten().max().unwrap_or(&0) * targets.len() as i64;
    let meter = &mut evaluator.context.meter;
    let least = match longest {
        _ if goals == 0 => None,
        ..0x3FFF => legs.least(&is_goal, 0x3FFF_i16, meter)?,
        0x3FFF..0x3FFF_FFFF => legs.least(&is_goal, 0x3FFF_FFFF_i32, meter)?,
        _ => return Err(refusal("a walk costs too much", None)),
    };
    effort.states += 1 << targets.len();
    Ok((least.map(|least| least + tolls).into(), effort))
}

/// The subsets of the targets, as their bits, in which `until` holds. Is refused unless it then holds in each superset.
fn goal_subsets(
    evaluator: &mut Evaluator,
    problem: &Problem,
    map: &TolledBoard,
    targets: &[Cell],
    reached: &Costs<u32>,
) -> Result<Bits> {
    let mut space = StateSpace::new(evaluator, problem, Walkers::One, FieldWidth::Medium);
    require(space.layout().has_own_cell && space.layout().is_flat(), "the state is too large", None)?;
    let start = space.starts()?[0];
    let mut row = space.rows.row(start.valuation).to_vec();
    // Each target changes bits of the row that no other does, so a subset's row is the first with those flipped.
    let (mut flips, mut flipped) = (Vec::new(), vec![0; row.len()]);
    for &target in targets {
        let mut entered = None;
        for stride in &map.table.moves {
            let from = map.board.step(target, stride.direction.opposite());
            if let Some(from) =
                from.filter(|it| entered.is_none() && (reached.get(it.0).is_some() || problem.start.contains(it.0)))
            {
                let note = &mut |to: Packed, _: &_| entered = entered.or((to.cell == target.0).then_some(to.valuation));
                space.moves(Packed { cell: from.0, ..start }, note)?;
            }
        }
        let after = space.rows.row(entered.ok_or_else(|| refusal("a target cannot be entered", None))?);
        let flip: Vec<u64> = after.iter().zip(&row).map(|(after, before)| after ^ before).collect();
        require(
            flip.iter().zip(&flipped).all(|(own, others)| own & others == 0),
            "two cells give the same thing",
            None,
        )?;
        flipped.iter_mut().zip(&flip).for_each(|(all, own)| *all |= own);
        flips.push(flip);
    }
    let mut is_goal = Bits::with_room(1 << targets.len());
    for step in 0_u32..1 << targets.len() {
        // In the order of a Gray code, which changes one target at a time.
        if step > 0 {
            row.iter_mut().zip(&flips[step.trailing_zeros() as usize]).for_each(|(word, flip)| *word ^= flip);
        }
        if space.until_holds_in(&row, Cell(start.cell))? {
            is_goal.insert(step ^ step >> 1);
        }
    }
    let is_upward_closed =
        is_goal.iter().all(|subset| (0..targets.len()).all(|target| is_goal.contains(subset | 1 << target)));
    let until = problem.search.until.as_ref().map(|until| until.span);
    require(is_upward_closed, "collecting one thing more may spoil the goal", until).map(|()| is_goal)
}

/// The cheapest walks from the start, and then from each target.
#[derive(Default)]
struct Legs {
    to_targets: Vec<Vec<Option<i64>>>,
    to_goal: Vec<Option<i64>>,
}

impl Legs {
    fn add(&mut self, distances: &Costs<u32>, from: &[Cell], targets: &[Cell], goal: Option<&Layer>) {
        self.to_targets.push(targets.iter().map(|target| distances.get(target.0)).collect());
        self.to_goal.push(match goal.filter(|goal| !from.iter().any(|cell| goal.contains(cell.0))) {
            Some(goal) => goal.cells().filter_map(|cell| distances.get(cell.0)).min(),
            None => Some(0),
        });
    }

    /// `never` is above the cost of every tour, and twice it fits the type.
    fn least<T>(&self, is_goal: &Bits, never: T, meter: &mut Meter) -> Result<Option<i64>>
    where
        T: Copy + Ord + Add<Output = T> + TryFrom<i64> + Into<i64>,
    {
        let (targets, width) = (self.to_goal.len() - 1, (self.to_goal.len() - 1).div_ceil(LANES));
        let vectors = |legs: &Vec<Option<i64>>| -> Vec<[T; LANES]> {
            let cost = |target: usize| T::try_from((*legs.get(target)?)?).ok();
            (0..width).map(|at| std::array::from_fn(|lane| cost(at * LANES + lane).unwrap_or(never))).collect()
        };
        let between: Vec<[T; LANES]> = self.to_targets[1..].iter().flat_map(vectors).collect();
        // By subset and target: the least cost of entering that subset, and then the target.
        let mut costs = vectors(&self.to_targets[0]);
        costs.reserve(width << targets);
        let mut least = self.to_goal[0].filter(|_| is_goal.contains(0));
        for subset in 1_usize..1 << targets {
            meter.spend(2)?;
            let (mut row, mut rest) = ([[never; LANES]; MAX_TARGETS.div_ceil(LANES)], subset);
            while rest != 0 {
                let last = rest.trailing_zeros() as usize;
                let so_far = costs[(subset ^ 1 << last) * width + last / LANES][last % LANES];
                for (best, legs) in row.iter_mut().zip(&between[last * width..][..width]) {
                    *best = std::array::from_fn(|lane| best[lane].min(so_far + legs[lane]));
                }
                if is_goal.contains(subset as u32) && so_far < never {
                    least = least.into_iter().chain(self.to_goal[last + 1].map(|leg| so_far.into() + leg)).min();
                }
                rest &= rest - 1;
            }
            row[..width].iter().for_each(|&vector| costs.push(vector));
        }
        Ok(least)
    }
}

/// The board with every toll paid.
struct TolledBoard<'m> {
    board: &'m Board,
    table: &'m StepTable,
    prices: &'m Prices,
    /// The cells that can be entered and the offsets of the moves, if each step into such a cell costs 1.
    uniform: Option<(Bits, Vec<i32>)>,
}

impl<'m> TolledBoard<'m> {
    fn new(board: &'m Board, table: &'m StepTable, prices: &'m Prices) -> Self {
        let by_class: Vec<&[Option<i64>]> = prices.later.chunks(table.approaches().max(1)).collect();
        let is_uniform = table.approaches() > 0
            && by_class.iter().all(|ways| ways.iter().all(|&it| it == ways[0] && it.unwrap_or(1) == 1));
        let offsets = table.moves.iter().map(|stride| stride.offset).collect::<Option<_>>().filter(|_| is_uniform);
        let uniform =
            offsets.map(|offsets| (table.terrain.classes.plane(|class| by_class[class][0].is_some()), offsets));
        Self { board, table, prices, uniform }
    }

    /// The cost of entering each cell, which for a start takes a step away and back.
    fn distances(&self, starts: &[Cell], meter: &mut Meter, effort: &mut Effort) -> Result<Costs<u32>> {
        fn run<F: Frontier<u32>>(
            mut walk: LegSearch,
            starts: &[Cell],
            frontier: F,
            effort: &mut Effort,
        ) -> Result<Costs<u32>> {
            let mut search = Search::new(Costs::new(walk.map.board.frame()), frontier);
            starts.iter().try_for_each(|start| walk.expand(start.0, 0, &mut search).map(drop))?;
            search.run(&mut walk)?;
            effort.states += search.states;
            Ok(search.visited)
        }
        match self.uniform {
            Some(_) => run(LegSearch { map: self, meter }, starts, BfsQueue::starting_at(1), effort),
            None => run(LegSearch { map: self, meter }, starts, BucketQueue::default(), effort),
        }
    }
}

struct LegSearch<'w, 'm> {
    map: &'w TolledBoard<'w>,
    meter: &'w mut Meter<'m>,
}

impl Space<u32> for LegSearch<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(1)?;
        let TolledBoard { board, table, prices, uniform } = self.map;
        if let Some((open, offsets)) = uniform {
            let neighbours = offsets.iter().map(|&offset| cell.wrapping_add_signed(offset));
            neighbours.for_each(|next| search.offer(next, cost + 1, open.contains(next)));
            return Ok(Flow::GoOn);
        }
        require(cost < 1 << 30, "a walk costs too much", None)?;
        for (index, stride) in table.moves.iter().enumerate() {
            let next = board.step_or_fence(Cell(cell), stride);
            let price = prices.later
                [table.terrain.classes.of(next) * table.approaches() + table.approach(board, Cell(cell), index)];
            search.offer(next.0, cost + price.unwrap_or(0), price.is_some());
        }
        Ok(Flow::GoOn)
    }
}
