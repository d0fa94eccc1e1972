//! Tells an order that is blocked just now from one that no move of the rules could ever have.
//!
//! The first is passed over, as the language says. The second is a mistake, such as `>` where the label is `R`, and
//! passing over it would give a wrong answer without a sign.

use indexmap::IndexSet;

use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::stop::internal_error;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{ActionKind, Expr, ExprKind, Influence, Logic, SlotId, StepName, Target};
use crate::data::board::Direction;
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Situation};
use crate::runtime::step::{Label, Problem};

/// Labels that go on growing, as under `label += "x"`, are not listed further than this.
const MAX_LABELS: usize = 256;

/// The orders that some move may fit. `None` stands for a kind of order of which nothing is known.
pub(super) struct PossibleOrders {
    directions: Option<IndexSet<Value>>,
    labels: Option<IndexSet<Value>>,
}

impl PossibleOrders {
    pub fn of(evaluator: &mut Evaluator, problem: &Problem) -> Result<Self> {
        let mut directions = Some(IndexSet::new());
        for line in &problem.rules.lines {
            let is_fixed = !line.goes_to_cells && evaluator.program.reads(&line.targets).is_closed();
            let work = |evaluator: &mut Evaluator| evaluator.eval(&line.targets, &problem.fixed_scope());
            let targets = if is_fixed { unless_fatal(evaluator.speculate(work))?.flatten() } else { None };
            directions = directions.zip(targets).map(|(known, new)| known.into_iter().chain(new.items()).collect());
        }
        let labels = possible_labels(evaluator, problem, directions.as_ref())?;
        Ok(Self { directions, labels })
    }

    /// Fails if no move can fit the order, which is the one at `index`.
    pub fn check(&self, problem: &Problem, order: &Value, index: u64) -> Result<()> {
        let nothing = IndexSet::new();
        let possible = match order {
            Value::Direction(_) => self.directions.as_ref(),
            // Directions without a name are labelled by their parts, and there is no end of those.
            Value::Text(label) if self.directions.is_none() && label.starts_with("offset(") => None,
            Value::Text(_) => self.labels.as_ref(),
            _ => Some(&nothing),
        };
        let Some(possible) = possible.filter(|possible| !possible.contains(order)) else { return Ok(()) };
        let known = listed(possible.iter().map(|order| order.describe(problem.board)), "and");
        let hint = match order {
            Value::Direction(_) => format!("the moves go {known}"),
            Value::Text(_) => format!(
                "the moves' labels are {known}; set `label` in the rules, or turn the orders into directions, as in \
                 `[heading[o] for o in orders]`"
            ),
            _ => "if a map turns the orders into directions, does it have each of them?".to_owned(),
        };
        let message = format!("order {} is {}, which no move can ever have", index + 1, order.describe(problem.board));
        let place = problem.search.orders.as_ref().map_or(problem.span, |orders| orders.span);
        Err(Diagnostic::new(Code::UnknownOrder, message).at(place).hint(hint).into())
    }
}

/// Starts from the usual labels, and adds what each assignment makes of them until nothing is new.
fn possible_labels(
    evaluator: &mut Evaluator,
    problem: &Problem,
    directions: Option<&IndexSet<Value>>,
) -> Result<Option<IndexSet<Value>>> {
    let named = Direction::NAMED.iter().chain(&Direction::HEX).map(|(_, direction)| *direction);
    let headings: Vec<Direction> = match directions {
        Some(directions) => directions.iter().filter_map(Value::direction).collect(),
        None => named.collect(),
    };
    let mut labels: IndexSet<Value> =
        headings.iter().map(|&it| Label::usual(problem.board.shape, it).value()).collect();
    let mut assigned = Vec::new();
    for action in problem.rules.actions() {
        if let ActionKind::Assign(Target::Step(StepName::Label), _, value) = &action.kind {
            add_branches(value, &mut assigned);
        }
    }
    for value in &assigned {
        let reads = evaluator.program.reads(value);
        let is_known = |name: StepName| match name {
            StepName::Label => directions.is_some(),
            StepName::Dir => directions.is_some() && !problem.rules.may(Influence::SetsDir),
            _ => false,
        };
        let mut names = StepName::NAMED.iter().map(|(_, name)| *name).chain([StepName::Crossed]);
        if !reads.locals.is_empty() || !reads.slots.is_empty() || names.any(|it| reads.step(it) && !is_known(it)) {
            return Ok(None);
        }
    }
    let mut pending: Vec<Value> = labels.iter().cloned().collect();
    while let Some(label) = pending.pop() {
        for (value, &dir) in assigned.iter().flat_map(|value| headings.iter().map(move |dir| (value, dir))) {
            let step = Labelled { label: label.clone(), dir };
            let new = unless_fatal(evaluator.speculate(|it| it.eval(value, &problem.scope(&step))))?.flatten();
            let Some(new) = new.filter(|_| labels.len() < MAX_LABELS) else { return Ok(None) };
            if labels.insert(new.clone()) {
                pending.push(new);
            }
        }
    }
    labels.retain(|label| !label.is_none());
    Ok(Some(labels))
}

/// Either branch of an `if` may be taken, whatever its condition reads.
fn add_branches<'e>(value: &'e Expr, branches: &mut Vec<&'e Expr>) {
    match &value.kind {
        ExprKind::Logic(Logic::If, parts) => parts[1..].iter().for_each(|branch| add_branches(branch, branches)),
        _ => branches.push(value),
    }
}

/// A step of which only the label and the direction are known. Nothing else is read of it.
struct Labelled {
    label: Value,
    dir: Direction,
}

impl Situation for Labelled {
    fn slot(&self, _: SlotId) -> Result<Value> {
        Err(internal_error("a label that reads the state is worked out without one").into())
    }

    fn step(&self, name: StepName) -> Result<Value> {
        Ok(if name == StepName::Label { self.label.clone() } else { self.dir.into() })
    }
}
