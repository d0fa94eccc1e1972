//! One state that its moves change in place, for a `run`. No earlier state is kept, so a step costs only what it changes.

use super::successors::movers;
use super::workspace::{Change, Successor};
use super::{Loaded, Workspace, scope_of};
use crate::base::stop::{Result, internal_error};
use crate::compile::program::{ActionKind, StepName, Target};
use crate::data::board::{Cell, Direction};
use crate::data::value::{Grid, Value};
use crate::runtime::eval::compiled::lower::Unit;
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::layout::Layout;
use crate::runtime::step::{Problem, State, Timing};

pub(in crate::runtime::eval) struct CompiledRun<'g> {
    problem: &'g Problem<'g>,
    scope: Scope<'g>,
    work: Workspace,
    /// The walker's cell, where that is kept beside the row.
    cell: Cell,
    units: Vec<(Unit, Loaded)>,
    /// The walker of each successor.
    movers: Vec<usize>,
    mover_count: usize,
    moves_all: bool,
    /// Whether a move's label is that of its direction.
    has_usual_labels: bool,
}

pub(in crate::runtime::eval) enum Outcome {
    Moved {
        timing: Timing,
        is_same: bool,
    },
    Blocked,
    /// The state is a goal, so no move is made.
    Goal,
    /// Two moves are open that differ.
    SeveralMoves,
}

impl<'g> CompiledRun<'g> {
    pub fn new(problem: &'g Problem<'g>, grid: &Grid, state: State) -> Result<Self> {
        let rules = problem.rules;
        let mut work = Workspace::new(problem, Layout::of_walkers(problem, grid));
        let cell = work
            .layout
            .pack(&state, &mut work.row)
            .ok_or_else(|| internal_error("a row has no room for the walkers"))?;
        (work.slots, work.is_in_place) = (state.slots.into_vec(), true);
        let sets_labels = rules.has_action(|it| matches!(it, ActionKind::Assign(Target::Step(StepName::Label), ..)));
        Ok(Self {
            problem,
            scope: scope_of(problem),
            mover_count: movers(problem, &work.layout),
            work,
            cell,
            units: Vec::new(),
            movers: Vec::new(),
            moves_all: rules.lines.iter().any(|line| line.moves_all),
            has_usual_labels: !sets_labels && !problem.board.shape.is_hex,
        })
    }

    pub fn state(&self) -> State {
        State { slots: self.work.slots.iter().cloned().collect(), ..self.work.layout.unpack(&self.work.row, self.cell) }
    }

    #[inline]
    pub fn is_at(&self, state: &State) -> bool {
        let walker = |index: usize| self.work.layout.walker(index, &self.work.row, self.cell);
        state.walkers.iter().enumerate().all(|(index, own)| walker(index) == (own.cell, &own.value))
            && self.work.slots[..] == state.slots[..]
    }

    /// Makes the one move that is open at this total and fits the order.
    #[inline]
    pub fn step(&mut self, evaluator: &mut Evaluator, order: Option<&Value>, total: i64) -> Result<Outcome> {
        if self.is_goal(evaluator)? {
            return Ok(Outcome::Goal);
        }
        let heading = order.and_then(|order| self.heading(order)).map(Value::from);
        let unit = match order {
            None => Unit::AllMoves,
            Some(_) if heading.is_some() => Unit::Towards,
            Some(none) if none.is_none() => return Ok(Outcome::Blocked),
            Some(_) => Unit::Labelled,
        };
        let work = &mut self.work;
        work.successors.clear();
        work.rows.clear();
        work.outcomes.clear();
        work.outcome_ranges.clear();
        work.total = total;
        self.movers.clear();
        let count = self.mover_count;
        for mover in 0..count {
            self.work.is_last_mover = mover + 1 == count;
            self.run(evaluator, unit, mover, heading.as_ref().or(order))?;
            self.movers.resize(self.work.successors.len(), mover);
        }
        if self.work.successors.is_empty() {
            return Ok(Outcome::Blocked);
        }
        if self.work.successors.len() > 1 && !self.are_all_alike() {
            return Ok(Outcome::SeveralMoves);
        }
        let has_moved = self.apply(0);
        let is_same = !has_moved && self.work.is_as_before();
        self.work.log.clear();
        self.work.turns.clear();
        self.work.kept = 0;
        Ok(Outcome::Moved { timing: self.work.successors[0].timing, is_same })
    }

    #[inline]
    fn run(&mut self, evaluator: &mut Evaluator, unit: Unit, mover: usize, order: Option<&Value>) -> Result<bool> {
        let index = self.units.iter().position(|(known, _)| *known == unit).unwrap_or(self.units.len());
        if index == self.units.len() {
            self.units.push((unit, Loaded::new(evaluator, self.problem, unit)?));
        }
        let code = &mut self.units[index].1;
        code.give_mover(mover, self.work.layout.walker(mover, &self.work.row, self.cell).0);
        if let Some(order) = order {
            code.give_order(order);
        }
        let is_done = code.run(evaluator, &self.scope, &mut self.work)?;
        code.release_layers();
        Ok(is_done)
    }

    /// The direction of the moves that fit an order, if the rules alone tell.
    #[inline]
    fn heading(&self, order: &Value) -> Option<Direction> {
        let Value::Text(label) = order else { return order.direction() };
        let letters =
            [("U", Direction::NORTH), ("D", Direction::SOUTH), ("L", Direction::WEST), ("R", Direction::EAST)];
        letters
            .into_iter()
            .find(|(letter, _)| self.has_usual_labels && *letter == &***label)
            .map(|(_, heading)| heading)
    }

    #[inline]
    fn is_goal(&mut self, evaluator: &mut Evaluator) -> Result<bool> {
        let (Workspace { layout, row, .. }, search) = (&self.work, self.problem.search);
        let mut cells = (0..layout.walker_count()).map(|walker| layout.walker(walker, row, self.cell).0);
        let may_be =
            search.has_goal() && self.problem.goal.as_ref().is_none_or(|goal| cells.all(|it| goal.contains(it.0)));
        Ok(may_be && (search.until.is_none() || self.run(evaluator, Unit::Until, 0, None)?))
    }

    /// Makes the changes of a successor, with those of the slots in the log. Returns whether a walker has moved.
    #[inline]
    fn apply(&mut self, index: usize) -> bool {
        let work = &mut self.work;
        let Successor { landing, timing, .. } = work.successors[index];
        let outcomes = std::mem::take(&mut work.outcomes);
        for change in &outcomes[work.outcome_ranges[index].clone()] {
            match *change {
                Change::Whole(slot, ref value) => work.set_whole(slot, value.clone()),
                Change::Place(slot, place, ref piece) => _ = work.write(slot, place, piece),
                Change::Turn => {}
            }
        }
        work.outcomes = outcomes;
        if let Some(clock) = self.problem.clock {
            let time = work.slots[clock.slot.index()].int().map(|time| clock.after(time, &timing));
            work.set_whole(clock.slot.index(), time.into());
        }
        if work.layout.walkers_in_row() == 0 {
            return work.layout.has_own_cell && std::mem::replace(&mut self.cell, landing) != landing;
        }
        work.move_walker_of(index, self.movers[index], self.moves_all);
        let row = &work.rows[work.successors[index].row as usize..][..work.row.len()];
        let has_moved = *row != work.row;
        work.row.copy_from_slice(row);
        has_moved
    }

    /// Whether all the successors have one state and one total.
    #[cold]
    fn are_all_alike(&mut self) -> bool {
        let (successors, rows, row) = (self.work.successors.clone(), self.work.rows.clone(), self.work.row.clone());
        let cell = self.cell;
        let mut ends = (0..successors.len()).map(|index| {
            self.apply(index);
            let end = (self.state(), successors[index].timing.after(self.work.total, self.work.unit));
            self.work.undo_to(0);
            self.work.successors.clone_from(&successors);
            self.work.rows.clone_from(&rows);
            self.work.row.clone_from(&row);
            self.cell = cell;
            end
        });
        let first = ends.next();
        ends.all(|end| first.as_ref() == Some(&end))
    }
}
