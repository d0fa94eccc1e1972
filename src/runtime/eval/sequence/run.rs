//! The states of a `run`. Compiled code changes one state in place, and the reference engine follows the literal rules.

use super::orders::PossibleOrders;
use super::stepper::{Step, Stepper};
use crate::base::diagnostic::{Code, Diagnostic, plural};
use crate::base::meter::Effort;
use crate::base::stop::{Result, internal_error};
use crate::compile::program::Walkers;
use crate::data::value::{Lap, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::eval::compiled::{CompiledRun, Outcome};
use crate::runtime::step::{Move, Problem, State};

/// What `--stats` and `explain` call it.
pub(crate) const RUN: &str = "run";

pub(super) struct Running<'g> {
    problem: &'g Problem<'g>,
    current: Current<'g>,
    orders: Option<Value>,
    /// Worked out when the first order is blocked.
    possible_orders: Option<PossibleOrders>,
    steps: u64,
    total: i64,
    blocked: i64,
}

/// The state that the run has come to.
enum Current<'g> {
    Literal(State),
    Compiled(Box<CompiledRun<'g>>),
}

impl<'g> Running<'g> {
    /// `None` if there is no cell to start on.
    pub fn new(evaluator: &mut Evaluator, problem: &'g Problem<'g>, orders: Option<Value>) -> Result<Option<Self>> {
        let mut starts = problem.starts();
        let Some(state) = starts.next() else { return Ok(None) };
        if starts.next().is_some() {
            let message = format!("a `run` has one start, and this has {}", problem.starts().count());
            let error = Diagnostic::new(Code::SeveralMoves, message).at(problem
                .search
                .start
                .as_ref()
                .map_or(problem.span, |it| it.span));
            return Err(error.hint("pick one cell, or write `from each` for a walker on every one").into());
        }
        evaluator.context.meter.spend(64)?;
        let orders =
            orders.map(|items| if let Value::List(_) = items { items } else { Value::list(items.items().collect()) });
        let current = match evaluator.is_literal {
            true => Current::Literal(state),
            false => Current::Compiled(Box::new(CompiledRun::new(problem, evaluator.context.grid, state)?)),
        };
        Ok(Some(Self { problem, current, orders, possible_orders: None, steps: 0, total: 0, blocked: 0 }))
    }

    pub fn effort(&self) -> Effort {
        Effort::of(self.steps + 1)
    }

    fn literal_step(&mut self, evaluator: &mut Evaluator, order: Option<&Value>) -> Result<Outcome> {
        let (problem, state) = (self.problem, self.key());
        if problem.search.has_goal() && problem.is_goal(evaluator, &state)? {
            return Ok(Outcome::Goal);
        }
        let mut moves = problem.ordered_moves(evaluator, &state, order)?;
        moves.retain(|made| {
            made.timing.after(self.total, problem.rules.unit).is_none_or(|total| total <= made.timing.latest)
        });
        let Some(made) = moves.pop() else { return Ok(Outcome::Blocked) };
        let differs = |other: &&Move| {
            other.state != made.state
                || other.timing.after(self.total, problem.rules.unit)
                    != made.timing.after(self.total, problem.rules.unit)
        };
        if let Some(other) = moves.iter().find(differs) {
            return Err(self.several_moves([other, &made]).into());
        }
        let is_same = made.state == state;
        self.current = Current::Literal(made.state);
        Ok(Outcome::Moved { timing: made.timing, is_same })
    }

    fn several_moves(&self, moves: [&Move; 2]) -> Diagnostic {
        let (board, rules) = (self.problem.board, self.problem.rules);
        let describe = |made: &Move| {
            let place = made.landing.map(|cell| format!(" to {}", Value::from(cell).describe(board)));
            format!("the move {}{}", made.label.value().describe(board), place.unwrap_or_default())
        };
        let message = format!(
            "after {} of this `run`, two moves are open: {} and {}",
            plural(self.steps, "step"),
            describe(moves[0]),
            describe(moves[1])
        );
        let error = Diagnostic::new(Code::SeveralMoves, message).at(self.problem.span);
        let lines = [moves[0].line].into_iter().chain((moves[1].line != moves[0].line).then_some(moves[1].line));
        lines
            .fold(error, |error, line| error.label(rules.lines[line].head, "open here"))
            .hint("make the rules leave one move, or give the moves with `following`; `states` explores them all")
    }
}

impl<'g, 'a: 'g> Stepper<'a> for Running<'g> {
    type Key = State;

    #[inline]
    fn advance(&mut self, evaluator: &mut Evaluator<'a>) -> Result<Step> {
        let order = match &self.orders {
            Some(Value::List(list)) if self.steps < list.len() => Some(list.get(self.steps)),
            Some(_) => return Ok(Step::Ended),
            None => None,
        };
        let outcome = match &mut self.current {
            Current::Compiled(code) => code.step(evaluator, order.as_ref(), self.total)?,
            Current::Literal(_) => self.literal_step(evaluator, order.as_ref())?,
        };
        let step = match outcome {
            Outcome::SeveralMoves => {
                // The report names the moves by their labels and lines, which only the literal rules keep track of.
                self.literal_step(evaluator, order.as_ref())?;
                return Err(internal_error("compiled code finds two moves where the rules give one").into());
            }
            Outcome::Goal => return Ok(Step::Ended),
            Outcome::Blocked => {
                let Some(order) = &order else { return Ok(Step::Ended) };
                let possible = match &mut self.possible_orders {
                    Some(possible) => possible,
                    unknown => unknown.insert(PossibleOrders::of(evaluator, self.problem)?),
                };
                possible.check(self.problem, order, self.steps)?;
                self.blocked += 1;
                Step::Changed
            }
            Outcome::Moved { timing, is_same } => {
                self.total = self.problem.total_after(&timing, self.total)?;
                if is_same && self.may_cycle() { Step::Same } else { Step::Changed }
            }
        };
        self.steps += 1;
        Ok(step)
    }

    /// With a wait or a deadline, what comes of a state depends on when it is met.
    fn may_cycle(&self) -> bool {
        self.orders.is_none() && !self.problem.is_timed
    }

    fn key(&self) -> State {
        match &self.current {
            Current::Literal(state) => state.clone(),
            Current::Compiled(code) => code.state(),
        }
    }

    fn item_of(&self, state: &State, total: i64) -> Value {
        let (rules, mut state) = (self.problem.rules, state.clone());
        rules.clock.into_iter().for_each(|clock| _ = state.slots.remove(clock.index()));
        state.slots.extend(self.orders.is_some().then_some(self.blocked.into()));
        state.record(rules.walkers, rules.unit.decode(total))
    }

    #[inline]
    fn is_at(&self, mark: &State) -> bool {
        match &self.current {
            Current::Literal(state) => state == mark,
            Current::Compiled(code) => code.is_at(mark),
        }
    }

    fn total(&self) -> i64 {
        self.total
    }

    fn lap(&self, since: i64) -> Option<Lap> {
        let rules = self.problem.rules;
        Some(Lap { field: (rules.walkers != Walkers::None).into(), cost: rules.unit.between(since, self.total) })
    }
}
