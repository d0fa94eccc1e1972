//! Searches in which a step depends on nothing but the cell that it enters, and costs 1.
//!
//! `rewrite/open_cells.rs` has written those cells down as a layer, so no rule is run or probed and the cells are not sorted
//! into classes. That makes this the plan with the least set-up, which is what counts in a loop over many small searches.

use super::links;
use super::table_search::bfs::{self, PlainSteps};
use super::word_flood::{Shifts, WordFlood};
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::compile::program::{SearchKind, Walkers};
use crate::data::board::{Bits, Direction, Stride};
use crate::data::value::{Layer, PlaceKind, RouteCount, Routes};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::{hypothetical, refusal, require};
use crate::search::plan::{Answer, Facts, question};

/// Each is tried from every cell.
const MAX_MOVES: u64 = 1 << 10;

/// The search may come to few of the cells, so testing them all gets only this many units of the meter for each.
const WORK_PER_CELL: u64 = 16;
/// A smaller board gets as much as one with this many cells.
const LEAST_CELLS: usize = 256;

pub(crate) fn search(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let (problem, question) = (facts.problem, question(facts.problem.search));
    require(problem.rules.walkers == Walkers::One || question == SearchKind::Regions, "it is for one walker", None)?;
    let strides = strides(evaluator, problem)?;
    let formula = problem.rules.open_cells.as_ref().ok_or_else(|| refusal("the open cells are not known", None))?;
    let budget = WORK_PER_CELL * problem.board.frame().max(LEAST_CELLS) as u64;
    let open = hypothetical(evaluator.speculate_within(budget, |it| it.eval(formula, &problem.fixed_scope())))?;
    let open = open.ok_or_else(|| refusal("the test takes long for each cell", None))?.to_layer(PlaceKind::Cell);
    let (open, meter) = (open.bits(), &mut evaluator.context.meter);
    match question {
        SearchKind::Regions => {
            let has_way_back = |stride: &Stride| strides.iter().any(|it| it.direction == stride.direction.opposite());
            require(strides.iter().all(has_way_back), "some move has no opposite", None)?;
            links::regions_among(problem, &open, &strides, &Bits::default(), meter)
        }
        SearchKind::Routes => routes(problem, &open, &strides, meter),
        SearchKind::Reachable if strides.iter().all(|stride| stride.offset.is_some()) => {
            flood(problem, &open, &strides, meter)
        }
        _ => bfs::search(problem, PlainSteps { open: &open, strides: &strides, deadlines: None }, true, meter),
    }
}

/// The moves, in ascending order.
fn strides(evaluator: &mut Evaluator, problem: &Problem) -> Result<Vec<Stride>> {
    let mut directions = Vec::new();
    for line in &problem.rules.lines {
        let targets = hypothetical(evaluator.eval(&line.targets, &problem.fixed_scope()))?;
        require(targets.len() <= MAX_MOVES, "there are too many moves", Some(line.targets.span))?;
        directions.extend(targets.items().filter_map(|target| target.direction()));
    }
    directions.sort_unstable();
    // Two moves in one direction would make two routes.
    require(directions.array_windows().all(|[a, b]| a != b), "a move is written twice", None)?;
    // Few rules fire for a step in place, and those that do may meet a fault in a cell that is not open.
    require(!directions.contains(&Direction::STAY), "a move stays in place", None)?;
    Ok(directions.into_iter().map(|direction| problem.board.stride(direction)).collect())
}

fn flood(problem: &Problem, open: &Bits, strides: &[Stride], meter: &mut Meter) -> Result<Answer> {
    let shifts = Shifts::new(problem.board, strides, &Bits::default());
    let (mut flood, mut reached) =
        (WordFlood::new(&shifts, open, &Bits::default()), Bits::with_room(problem.board.frame()));
    flood.enter_all(&problem.start.bits());
    flood.spread(&mut Vec::new(), meter)?;
    flood.move_into(&mut reached);
    let cells = Layer::of_cells(reached);
    let effort = Effort::of(cells.len() as u64);
    Ok((cells.into(), effort))
}

/// `.count` and `.cells` of a `routes`. The steps of the shortest routes are found from the goals backwards.
fn routes(problem: &Problem, open: &Bits, strides: &[Stride], meter: &mut Meter) -> Result<Answer> {
    const UNSEEN: u32 = u32::MAX;
    let (demand, frame) = (problem.search.demand, problem.board.frame());
    require(!demand.one_route && !demand.first_route, "a single route is read", None)?;
    let offsets: Option<Vec<i32>> = strides.iter().map(|stride| stride.offset).collect();
    let offsets = offsets.ok_or_else(|| refusal("a move leaps, or the board wraps", None))?;
    let goal = problem.goal.as_ref().ok_or_else(|| refusal("there is no goal", None))?.bits();
    let (mut steps, mut order) = (vec![UNSEEN; frame], Vec::from_iter(problem.start.places().iter()));
    order.iter().for_each(|&start| steps[start as usize] = 0);
    let mut level = 0..order.len();
    while !level.is_empty() && !order[level.clone()].iter().any(|&cell| goal.contains(cell)) {
        meter.spend(level.len())?;
        for index in level.clone() {
            let cell = order[index];
            for next in offsets.iter().map(|&offset| cell.wrapping_add_signed(offset)) {
                if open.contains(next) && steps[next as usize] == UNSEEN {
                    steps[next as usize] = steps[cell as usize] + 1;
                    order.push(next);
                }
            }
        }
        level = level.end..order.len();
    }
    let (effort, goals) =
        (Effort::of(order.len() as u64), order[level].iter().copied().filter(|&it| goal.contains(it)));
    let (mut on_route, goals, mut links) = (Bits::from_iter(goals.clone()), Vec::from_iter(goals), Vec::new());
    let Some(&first_goal) = goals.first() else { return Ok((Routes::none().into(), effort)) };
    for &cell in order.iter().rev() {
        if let Some(fewer) = steps[cell as usize].checked_sub(1).filter(|_| on_route.contains(cell)) {
            for before in offsets.iter().map(|&offset| cell.wrapping_add_signed(-offset)) {
                if steps[before as usize] == fewer {
                    on_route.insert(before);
                    links.push((before, cell));
                }
            }
        }
    }
    links.reverse();
    let count = Ok(RouteCount::of(steps.iter().map(|&steps| steps == 0).collect(), links, goals));
    let (cost, cells) = (i64::from(steps[first_goal as usize]).into(), Ok(Layer::of_cells(on_route)));
    Ok((Routes { cost, count, cells, ..Routes::none() }.into(), effort))
}
