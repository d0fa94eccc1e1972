//! Where a walker's moves can lead, whatever the state is: an abstract interpretation of the rules.
//!
//! An expression that reads no state is simply worked out. Of any other, only some cells that it cannot go beyond may be known.
//! A test that is not known may go either way, so the actions under it are *uncertain*: they add to what the move may do, and
//! never take away from it.

use super::{refusal, refuse, require};
use crate::base::stop::{Result, internal_error, unless_fatal};
use crate::compile::program::{
    Action, ActionKind, Clause, Expr, ExprKind, Influence, LocalId, Logic, Pattern, SlotId, StepName, Target,
};
use crate::data::board::{Bits, Board, Cell, Direction};
use crate::data::builtin::{Arithmetic, Code, Fold, Id, Operator, SetOperation};
use crate::data::value::{Layer, Type, Value};
use crate::runtime::eval::{Evaluator, Situation};
use crate::runtime::step::Problem;

/// Each cell at which a move from this one may end, with a cost that it is not below. There must be one walker.
pub(crate) fn outline_of_moves(evaluator: &mut Evaluator, problem: &Problem, here: Cell) -> Result<Vec<(Cell, i64)>> {
    let (rules, mut moves) = (problem.rules, Vec::new());
    let place = Place { board: problem.board, here, heading: None, knows_dir: !rules.may(Influence::SetsDir) };
    let mut outline = Outline { evaluator, problem, place, locals: Vec::new(), landings: Bits::default(), cost: None };
    for line in rules.lines.iter().filter(|line| !line.is_opening) {
        require(!line.moves_all, "the walkers move together", Some(line.head))?;
        outline.place.heading = None;
        outline.locals.clear();
        let targets = outline.exactly(&line.targets)?;
        let targets = targets.ok_or_else(|| refusal("the moves depend on the state", Some(line.targets.span)))?;
        for target in targets.items() {
            let Some(heading) = target.direction().or_else(|| Some(problem.board.direction(here, target.cell()?)))
            else {
                continue;
            };
            let Some(next) = problem.board.step(here, heading) else { continue };
            (outline.place.heading, outline.landings, outline.cost) =
                (Some(heading), Bits::from_iter([next.0]), Some(1));
            if outline.step(&line.actions, heading)? {
                moves.extend(outline.landings.iter().map(|cell| (Cell(cell), outline.cost.unwrap_or(0).max(0))));
            }
        }
    }
    Ok(moves)
}

/// The parts of a step that are the same in every state.
struct Place<'p> {
    board: &'p Board,
    here: Cell,
    heading: Option<Direction>,
    knows_dir: bool,
}

impl Place<'_> {
    fn value(&self, name: StepName) -> Option<Value> {
        let next = || Some(self.board.step(self.here, self.heading?));
        Some(match name {
            StepName::Here => self.here.into(),
            StepName::Next => next()?.into(),
            StepName::Beyond => next()?.and_then(|next| self.board.step(next, self.heading?)).into(),
            StepName::Crossed => self.board.edge(self.here, self.heading?).into(),
            StepName::Dir => self.heading.filter(|_| self.knows_dir)?.into(),
            StepName::Cost | StepName::Label | StepName::Walkers | StepName::Others => return None,
        })
    }
}

impl Situation for Place<'_> {
    fn slot(&self, _: SlotId) -> Result<Value> {
        Err(internal_error("the outline of a move reads the state").into())
    }

    fn step(&self, name: StepName) -> Result<Value> {
        self.value(name).ok_or_else(|| internal_error("the outline of a move reads too much of the step").into())
    }
}

/// What is known of a value.
#[derive(Clone)]
enum Known {
    Exactly(Value),
    /// It is one of these cells, or a collection of them, or `none`.
    Within(Bits),
    Nothing,
}

struct Outline<'o, 'a> {
    evaluator: &'o mut Evaluator<'a>,
    problem: &'o Problem<'o>,
    place: Place<'o>,
    /// The latest entry for a name counts. The evaluator has the values of those that are known exactly.
    locals: Vec<(LocalId, Known)>,
    landings: Bits,
    /// The cost, if it is known not to be below some int.
    cost: Option<i64>,
}

impl Outline<'_, '_> {
    /// Returns false if the step is blocked in every state.
    fn step(&mut self, first: &[Action], heading: Direction) -> Result<bool> {
        self.locals.clear();
        if !self.run(first, true)? {
            return Ok(false);
        }
        for rule in self.problem.rules.rules.iter().filter(|it| it.is_for_every_step || heading != Direction::STAY) {
            for (local, value) in &rule.bindings {
                let known = self.known(value)?;
                self.bind(&Pattern::Name(*local), known);
            }
            let fires = self.truth(&rule.condition)?;
            if fires != Some(false) && !self.run(&rule.actions, fires.is_some())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns false if the actions block the step in every state.
    fn run(&mut self, actions: &[Action], is_certain: bool) -> Result<bool> {
        for action in actions {
            self.evaluator.context.meter.spend(16)?;
            let goes_on = match &action.kind {
                ActionKind::Require(test) => !is_certain || self.truth(test)? != Some(false),
                ActionKind::If(test, then, otherwise) => match self.truth(test)? {
                    Some(holds) => self.run(if holds { then } else { otherwise }, is_certain)?,
                    None => self.run(then, false)? && self.run(otherwise, false)?,
                },
                ActionKind::Halt | ActionKind::Slide => return refuse("a step may slide or halt", Some(action.span)),
                _ => self.take_effect(action, is_certain).map(|()| true)?,
            };
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take_effect(&mut self, action: &Action, is_certain: bool) -> Result<()> {
        match &action.kind {
            ActionKind::Let(names, value) => {
                let known = self.known(value)?;
                self.bind(names, known);
            }
            ActionKind::Choose(names, options) => {
                let known = self.cells(options)?.map_or(Known::Nothing, Known::Within);
                self.bind(names, known);
            }
            ActionKind::Jump(targets) => {
                let cells = self.cells(targets)?;
                let cells = cells.ok_or_else(|| refusal("where a jump may land is not known", Some(action.span)))?;
                if is_certain { self.landings = cells } else { self.landings.add_all(&cells) }
            }
            ActionKind::Assign(Target::Step(StepName::Cost), _, cost) => {
                let cost = self.least(cost)?;
                self.cost = if is_certain { cost } else { cost.min(self.cost) };
            }
            // The body of a loop has no jump.
            ActionKind::For(..) | ActionKind::While(..) | ActionKind::Jobs(..) => {
                let body = Action::flattened(action.inner());
                let has = |influence| body.iter().any(|it| it.kind.influence() == Some(influence));
                require(!has(Influence::Slides), "a step may slide or halt", Some(action.span))?;
                self.cost = self.cost.filter(|_| !has(Influence::SetsCost));
            }
            ActionKind::Assign(..)
            | ActionKind::Put { .. }
            | ActionKind::Remove { .. }
            | ActionKind::ArriveBefore(_)
            | ActionKind::WaitUntil(_)
            | ActionKind::Schedule(_)
            | ActionKind::Require(_)
            | ActionKind::If(..)
            | ActionKind::Slide
            | ActionKind::Halt => {}
        }
        Ok(())
    }

    fn bind(&mut self, names: &Pattern, known: Known) {
        match (names, known) {
            (_, Known::Exactly(value)) => {
                self.evaluator.bind(names, value);
                let known = |local| (local, Known::Exactly(self.evaluator.local(local).clone()));
                self.locals.extend(names.locals().into_iter().map(known));
            }
            (Pattern::Name(local), known) => self.locals.push((*local, known)),
            (Pattern::Tuple(_), _) => self.locals.extend(names.locals().into_iter().map(|it| (it, Known::Nothing))),
        }
    }

    fn local(&self, local: LocalId) -> &Known {
        self.locals.iter().rfind(|(own, _)| *own == local).map_or(&Known::Nothing, |(_, known)| known)
    }

    /// The value of an expression that is the same in every state. One that fails is not known.
    fn exactly(&mut self, expr: &Expr) -> Result<Option<Value>> {
        let reads = self.evaluator.program.reads(expr);
        let is_known = reads.slots.is_empty()
            && reads.step_names().all(|name| self.place.value(name).is_some())
            && reads.locals.iter().all(|&local| matches!(self.local(local), Known::Exactly(_)));
        if is_known { unless_fatal(self.evaluator.eval(expr, &self.problem.scope(&self.place))) } else { Ok(None) }
    }

    fn known(&mut self, expr: &Expr) -> Result<Known> {
        Ok(match self.exactly(expr)? {
            Some(value) => Known::Exactly(value),
            None => self.cells(expr)?.map_or(Known::Nothing, Known::Within),
        })
    }

    fn truth(&mut self, test: &Expr) -> Result<Option<bool>> {
        if let Some(Value::Bool(holds)) = self.exactly(test)? {
            return Ok(Some(holds));
        }
        Ok(match &test.kind {
            ExprKind::Logic(Logic::Not, inner) => self.truth(&inner[0])?.map(|holds| !holds),
            ExprKind::Logic(logic @ (Logic::And | Logic::Or), parts) => {
                let truths = parts.iter().map(|part| self.truth(part)).collect::<Result<Vec<_>>>()?;
                let decisive = Some(*logic == Logic::Or);
                if truths.contains(&decisive) { decisive } else { truths.iter().copied().min().flatten() }
            }
            ExprKind::Operator(Operator::In, sides) if let Some(Value::Cell(cell)) = self.exactly(&sides[0])? => {
                self.sure_cells(&sides[1])?.contains(cell.0).then_some(true)
            }
            _ => None,
        })
    }

    /// An int that an expression is not below.
    fn least(&mut self, expr: &Expr) -> Result<Option<i64>> {
        Ok(match (self.exactly(expr)?, &expr.kind) {
            (Some(value), _) => value.int(),
            (_, ExprKind::Step(StepName::Cost)) => self.cost,
            (_, ExprKind::Operator(Operator::Arithmetic(Arithmetic::Add), sides)) => {
                self.least(&sides[0])?.zip(self.least(&sides[1])?).and_then(|(a, b)| a.checked_add(b))
            }
            (_, ExprKind::Logic(Logic::If, parts)) => self.least(&parts[1])?.min(self.least(&parts[2])?),
            _ => expr.arguments_of(Id::Count).map(|_| 0),
        })
    }

    /// Cells that a set has in every state.
    fn sure_cells(&mut self, set: &Expr) -> Result<Bits> {
        let mut cells = Bits::default();
        match (self.exactly(set)?, &set.kind) {
            (Some(value), _) => cells = cells_of(&value),
            (_, ExprKind::Operator(Operator::Sets(SetOperation::Union) | Operator::DropValues, sides)) => {
                for side in sides {
                    cells.add_all(&self.sure_cells(side)?);
                }
            }
            _ => {}
        }
        Ok(cells)
    }

    /// For a cell or a collection of cells: some cells that it never goes beyond.
    fn cells(&mut self, expr: &Expr) -> Result<Option<Bits>> {
        if ![&Type::Cell, &Type::CELLS].contains(&&expr.ty) && !matches!(&expr.ty, Type::List(of) if **of == Type::Cell)
        {
            return Ok(None);
        }
        if let Some(value) = self.exactly(expr)? {
            return Ok(Some(cells_of(&value)));
        }
        let sources: &[Expr] = match &expr.kind {
            ExprKind::Local(local) if let Known::Within(cells) = self.local(*local) => return Ok(Some(cells.clone())),
            ExprKind::Operator(operator, operands) => match operator {
                Operator::Combine | Operator::MakeList | Operator::MakeSet | Operator::ToSet => operands,
                Operator::Sets(SetOperation::Union) => operands,
                Operator::Sets(SetOperation::Intersection | SetOperation::Difference) => &operands[..1],
                Operator::Index | Operator::Slice => &operands[..1],
                _ => return Ok(None),
            },
            ExprKind::Logic(Logic::Otherwise, sides) => sides,
            ExprKind::Logic(Logic::If, parts) => &parts[1..],
            ExprKind::Builtin(builtin, arguments) => match (builtin.id, builtin.code) {
                (_, Code::Fold(Fold::First | Fold::Last | Fold::Only | Fold::Min | Fold::Max)) => arguments,
                (Id::Take | Id::Reverse, _) => &arguments[..1],
                // Fewer obstacles only make a ray longer.
                (Id::Ray, Code::Function(ray)) if let [start, direction, obstacles] = &arguments[..] => {
                    let Some((start, direction)) = self.exactly(start)?.zip(self.exactly(direction)?) else {
                        return Ok(None);
                    };
                    let obstacles = Layer::of_cells(self.sure_cells(obstacles)?).into();
                    return Ok(Some(cells_of(&ray(&mut self.evaluator.context, &[start, direction, obstacles])?)));
                }
                _ => return Ok(None),
            },
            ExprKind::Comprehension(each) => match (&each.clauses[..], &each.item.kind) {
                ([Clause::For(Pattern::Name(name), source), tests @ ..], ExprKind::Local(item))
                    if name == item && tests.iter().all(|test| matches!(test, Clause::If(_))) =>
                {
                    std::slice::from_ref(source)
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let mut cells = Bits::default();
        for source in sources {
            let Some(more) = self.cells(source)? else { return Ok(None) };
            cells.add_all(&more);
        }
        Ok(Some(cells))
    }
}

fn cells_of(value: &Value) -> Bits {
    match value.cell() {
        Some(cell) => Bits::from_iter([cell.0]),
        None => value.items().filter_map(|item| Some(item.cell()?.0)).collect(),
    }
}
