//! What is known about one search. Each fact is worked out at most once, when the first plan asks for it.
//!
//! A fact that does not hold is a refusal with its reason, so every plan that needs it is refused for that same reason.

use std::cell::OnceCell;

use super::Planner;
use super::algorithm::table_search::Table;
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;
use crate::search::model::{ReadSet, StepTable};

pub(super) struct Facts<'f, 'p> {
    pub planner: &'f Planner<'p>,
    pub problem: &'f Problem<'f>,
    step_table: OnceCell<Result<StepTable>>,
    automaton: OnceCell<Result<Table<'f>>>,
}

impl<'f, 'p> Facts<'f, 'p> {
    pub fn new(planner: &'f Planner<'p>, problem: &'f Problem<'f>) -> Self {
        Self { planner, problem, step_table: OnceCell::new(), automaton: OnceCell::new() }
    }

    /// Which layers the rules look at, and where.
    pub fn read_set(&self) -> &'f ReadSet<'p> {
        self.planner.read_set(self.problem.search.rules)
    }

    /// What each kind of step needs of the state, and what it does to it.
    pub fn step_table(&self, evaluator: &mut Evaluator) -> Result<&StepTable> {
        lent(self.step_table.get_or_init(|| self.planner.table(evaluator, self.problem)))
    }

    /// Every step from every valuation that can occur.
    pub fn automaton(&self, evaluator: &mut Evaluator) -> Result<&Table<'f>> {
        lent(self.automaton.get_or_init(|| Table::new(self.planner, evaluator, self.problem)))
    }
}

fn lent<T>(fact: &Result<T>) -> Result<&T> {
    fact.as_ref().map_err(Clone::clone)
}
