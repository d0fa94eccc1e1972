//! `shortest` in a trial, from the cheapest ways to each cell and from each cell to the goal.
//!
//! If the steps that change all enter one cell or cross one edge, a best route takes at most one of them. If none of
//! them gets dearer, all that came before it and after it is still there, so the answer is the old one or
//! `from[u] + cost + to[v]` for a changed step from `u` to `v`. If steps only get dearer, and one remembered best route
//! takes none of them, the answer is the old one.

use hashbrown::HashSet;

use super::Change;
use crate::base::diagnostic::Span;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::compile::program;
use crate::data::board::{Board, Cell, Edge, Stride};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::engine::{BucketQueue, Costs, Flow, Offer, Search, Space};
use crate::search::model::{StepTable, require};

/// Keeps every sum far from overflow.
const MAX_COST: i64 = 1 << 31;
const NEVER: i64 = i64::MAX / 4;

pub(super) struct ReplacementPaths {
    kind: PlaceKind,
    before: StepCosts,
    /// With every place of the layer changed.
    after: StepCosts,
    from: Costs<u64>,
    /// It has the cells that can be left but not entered, too.
    to: Costs<u64>,
    least: i64,
    /// The steps of one best route, each as its cell and its move.
    route: HashSet<(Cell, usize)>,
}

struct StepCosts {
    table: StepTable,
    /// The opposite of each move.
    backwards: Vec<Stride>,
    /// The cost of a step, for each class and then each approach.
    costs: Vec<i64>,
    start: Layer,
    goal: Layer,
}

impl StepCosts {
    fn new(problem: &Problem, table: StepTable) -> Result<Self> {
        let rows =
            table.real_classes().flat_map(|class| (0..table.approaches()).map(move |approach| (class, approach)));
        let mut costs = vec![NEVER; table.approaches()];
        for row in rows.flat_map(|(class, approach)| table.rows(class, approach)) {
            require(row.cost <= MAX_COST, "a step costs too much", row.cause)?;
            costs.push(row.outcome.map_or(NEVER, |_| row.cost));
        }
        let backwards = table.moves.iter().map(|stride| problem.board.stride(stride.direction.opposite())).collect();
        let goal = problem.goal.clone().unwrap_or_else(|| Layer::empty(PlaceKind::Cell));
        Ok(Self { table, backwards, costs, start: problem.start.clone(), goal })
    }

    /// Where a move from a cell of the board leads, and its cost.
    #[inline]
    fn step(&self, board: &Board, from: Cell, index: usize) -> (Cell, i64) {
        let (table, to) = (&self.table, board.step_or_fence(from, &self.table.moves[index]));
        (to, self.costs[table.terrain.classes.of(to) * table.approaches() + table.approach(board, from, index)])
    }

    /// The cell of the board from which a move leads here.
    #[inline]
    fn origin(&self, board: &Board, to: Cell, index: usize) -> Option<Cell> {
        Some(board.step_or_fence(to, &self.backwards[index])).filter(|&from| self.table.terrain.classes.of(from) != 0)
    }
}

impl ReplacementPaths {
    pub fn new(evaluator: &mut Evaluator, change: &Change, search: &program::Search, span: Span) -> Result<Self> {
        let [before, after] =
            change.before_and_after(evaluator, search, span, |_, problem, it| StepCosts::new(problem, it))?;
        let (board, meter) = (&evaluator.context.grid.board, &mut evaluator.context.meter);
        let mut spread = |cells: &Layer, is_backwards: bool| {
            let mut search = Search::new(Costs::new(board.frame()), BucketQueue::default());
            cells.cells().for_each(|cell| search.offer(cell.0, 0, true));
            let mut spread = Spread { board, prices: &before, is_backwards, order: Vec::new(), meter };
            search.run(&mut spread).map(|()| (search.visited, spread.order))
        };
        let (from, (to, order)) = (spread(&before.start, false)?.0, spread(&before.goal, true)?);
        let best_start = before.start.cells().filter_map(|start| Some((to.get(start.0)?, start))).min();
        let least = best_start.map_or(NEVER, |(cost, _)| cost);
        let mut replacement_paths =
            Self { kind: change.kind()?, before, after, from, to, least, route: HashSet::new() };
        best_start.into_iter().for_each(|(_, start)| replacement_paths.remember_route(board, start, &order));
        Ok(replacement_paths)
    }

    /// Free steps may go round in circles, so the route keeps to cells that the search from the goals settled earlier.
    fn remember_route(&mut self, board: &Board, mut here: Cell, order: &[u32]) {
        let mut ranks = vec![u32::MAX; board.frame()];
        (0..).zip(order).for_each(|(rank, &cell)| ranks[cell as usize] = rank);
        while !self.before.goal.contains(here.0) {
            let steps = (0..self.before.backwards.len()).map(|index| (index, self.before.step(board, here, index)));
            let mut earlier = steps.filter(|(_, (next, _))| ranks[next.index()] < ranks[here.index()]);
            let is_tight = |next: Cell, cost: i64| self.to.get(next.0).map(|rest| cost + rest) == self.to.get(here.0);
            let Some((index, (next, _))) = earlier.find(|&(_, (next, cost))| is_tight(next, cost)) else { break };
            self.route.insert((here, index));
            here = next;
        }
    }

    /// `None` if the trial needs a search of its own.
    pub fn trial(&self, board: &Board, places: &[u32]) -> Option<Value> {
        let (mut least, mut cheaper_places, mut is_any_dearer) = (self.least, 0, false);
        for &place in places {
            let mut is_cheaper = false;
            for index in 0..self.before.backwards.len() {
                for from in self.origins(board, place, index) {
                    let ((to, was), (_, is)) =
                        (self.before.step(board, from, index), self.after.step(board, from, index));
                    (is <= was || !self.route.contains(&(from, index))).then_some(())?;
                    (is_cheaper, is_any_dearer) = (is_cheaper | (is < was), is_any_dearer | (is > was));
                    let around = self.from.get(from.0).zip(self.to.get(to.0)).filter(|_| is < was);
                    least = around.map_or(least, |(so_far, rest)| least.min(so_far + is + rest));
                }
            }
            cheaper_places += usize::from(is_cheaper);
        }
        (cheaper_places + usize::from(is_any_dearer) <= 1).then(|| (least < NEVER).then_some(least).into())
    }

    /// The cells from which a move enters the place or crosses it.
    fn origins(&self, board: &Board, place: u32, index: usize) -> impl Iterator<Item = Cell> {
        let heading = self.before.table.moves[index].direction;
        let origins = match self.kind {
            PlaceKind::Cell => [self.before.origin(board, Cell(place), index), None],
            PlaceKind::Edge => {
                board.sides(Edge(place)).map(|side| side.filter(|&it| board.edge(it, heading) == Some(Edge(place))))
            }
        };
        origins.into_iter().flatten()
    }
}

struct Spread<'s, 'm> {
    board: &'s Board,
    prices: &'s StepCosts,
    is_backwards: bool,
    /// The cells, as they were settled.
    order: Vec<u32>,
    meter: &'s mut Meter<'m>,
}

impl Space<u32> for Spread<'_, '_> {
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(2)?;
        self.order.push(cell);
        for index in 0..self.prices.backwards.len() {
            let origin =
                if self.is_backwards { self.prices.origin(self.board, Cell(cell), index) } else { Some(Cell(cell)) };
            if let Some(from) = origin {
                let (to, price) = self.prices.step(self.board, from, index);
                search.offer(if self.is_backwards { from.0 } else { to.0 }, cost + price, price < NEVER);
            }
        }
        Ok(Flow::GoOn)
    }
}
