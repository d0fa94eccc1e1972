//! One state that its moves change in place, for a `run`. No earlier state is kept, so a step costs only what it changes.

use super::workspace::{Successor, Workspace};
use super::{CompiledRules, FieldWidth, Layout};
use crate::base::stop::Result;
use crate::compile::program::{ActionKind, Influence, StepName, Target};
use crate::data::board::{Cell, Direction};
use crate::data::value::{Grid, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Problem, State, Timing};

pub(crate) struct InPlace<'g> {
    problem: &'g Problem<'g>,
    code: CompiledRules<'g>,
    width: FieldWidth,
    cell: Cell,
    /// Whether one run of the code finds the moves of all the walkers.
    has_one_mover: bool,
    sets_labels: bool,
}

pub(crate) enum Outcome {
    Moved {
        timing: Timing,
        is_same: bool,
    },
    Blocked,
    /// The state is a goal, so no move is made.
    Goal,
}

pub(crate) struct Snapshot {
    width: FieldWidth,
    cell: Cell,
    row: Vec<u64>,
}

impl<'g> InPlace<'g> {
    pub fn new(problem: &'g Problem<'g>, grid: &Grid, state: &State) -> Self {
        let (rules, width) = (problem.rules, FieldWidth::Narrow);
        let has_one_mover = state.walkers.len() <= 1 || rules.lines.iter().all(|line| line.moves_all);
        let sets_labels =
            rules.has_action(|action| matches!(action, ActionKind::Assign(Target::Step(StepName::Label), ..)));
        let mut this =
            Self { problem, code: compiled(problem, grid, width), width, cell: Cell(0), has_one_mover, sets_labels };
        this.load(grid, state);
        this
    }

    /// Takes a state, with wider fields if it needs them.
    pub fn load(&mut self, grid: &Grid, state: &State) {
        loop {
            let Workspace { layout, row, .. } = &mut self.code.storage.work;
            match (layout.pack(state, row), self.width.wider()) {
                (None, Some(wider)) => (self.width, self.code) = (wider, compiled(self.problem, grid, wider)),
                (cell, _) => {
                    self.code.origin.iter_mut().zip(row).for_each(|(word, new)| *word = *new);
                    (self.cell, self.code.are_variables_loaded) = (cell.unwrap_or_default(), None);
                    return;
                }
            }
        }
    }

    pub fn state(&self) -> State {
        self.code.layout().unpack(self.row(), self.cell)
    }

    fn row(&self) -> &[u64] {
        &self.code.storage.work.row
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { width: self.width, cell: self.cell, row: self.row().to_vec() }
    }

    #[inline]
    pub fn is_at(&self, snapshot: &Snapshot) -> bool {
        snapshot.cell == self.cell
            && snapshot.row[0] == self.row()[0]
            && snapshot.width == self.width
            && snapshot.row == self.row()
    }

    /// Makes the one move that is open at this total and fits the order. `None` if that must be left to `step/`.
    #[inline]
    pub fn step<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        order: Option<&Value>,
        total: i64,
    ) -> Result<Option<Outcome>> {
        match self.is_goal(evaluator)? {
            Some(true) => return Ok(Some(Outcome::Goal)),
            Some(false) if self.has_one_mover => {}
            _ => return Ok(None),
        }
        self.code.storage.work.patches.clear();
        let here = self.code.layout().walker(0, self.row(), self.cell).0;
        let is_done = match order.map(|order| self.heading(order)) {
            None => self.code.all_moves(evaluator, 0, here)?,
            Some(Some(heading)) => self.code.moves_towards(evaluator, heading, here)?,
            Some(None) => false,
        };
        let is_in_time = |it: &&Successor| {
            it.timing.after(total, self.problem.rules.unit).is_none_or(|total| total <= it.timing.latest)
        };
        let mut open = self.code.successors().iter().filter(is_in_time);
        Ok(match (open.next().copied(), open.next()) {
            _ if !is_done => None,
            (None, _) => Some(Outcome::Blocked),
            (Some(only), None) => Some(Outcome::Moved { timing: only.timing, is_same: !self.commit(&only) }),
            _ => None,
        })
    }

    /// The direction of the moves that fit an order, if the rules alone tell.
    fn heading(&self, order: &Value) -> Option<Direction> {
        let Value::Text(label) = order else { return order.direction() };
        let letters =
            [("U", Direction::NORTH), ("D", Direction::SOUTH), ("L", Direction::WEST), ("R", Direction::EAST)];
        let is_usual = !self.sets_labels && !self.problem.board.shape.is_hex;
        letters.into_iter().find(|(letter, _)| is_usual && *letter == &***label).map(|(_, heading)| heading)
    }

    #[inline]
    fn is_goal<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>) -> Result<Option<bool>> {
        let (layout, search) = (self.code.layout(), self.problem.search);
        let mut cells = (0..layout.walker_count()).map(|walker| layout.walker(walker, self.row(), self.cell).0);
        let may_be =
            search.has_goal() && self.problem.goal.as_ref().is_none_or(|goal| cells.all(|cell| goal.contains(cell.0)));
        match search.until.as_ref().filter(|_| may_be) {
            Some(until) => self.code.until_holds(evaluator, until, self.cell),
            None => Ok(Some(may_be)),
        }
    }

    /// Returns whether the state has changed.
    #[inline]
    fn commit(&mut self, successor: &Successor) -> bool {
        let Workspace { layout, row, rows, patches, .. } = &mut self.code.storage.work;
        let mut is_changed =
            layout.has_own_cell && std::mem::replace(&mut self.cell, successor.landing) != successor.landing;
        if successor.row != Successor::SAME_ROW {
            for (index, (word, &new)) in self.code.origin.iter_mut().zip(&rows[successor.row as usize..]).enumerate() {
                is_changed |= *word != new;
                (*word, row[index]) = (new, new);
            }
            for &(_, index, new) in patches.iter().filter(|patch| patch.0 == successor.row) {
                is_changed |= std::mem::replace(&mut row[index], new) != new;
            }
            self.code.are_variables_loaded = None;
        }
        is_changed
    }
}

fn compiled<'g>(problem: &'g Problem<'g>, grid: &Grid, width: FieldWidth) -> CompiledRules<'g> {
    let layout = Layout::new(problem, grid, problem.rules.walkers, true, width);
    // A slide goes on from whole rows.
    let head = if problem.rules.may(Influence::Slides) { layout.width() } else { layout.head_words };
    let mut code = CompiledRules::new(problem, layout);
    code.storage.work.head = head;
    code.origin.truncate(head);
    code
}
