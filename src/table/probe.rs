//! Runs one step without a state, asking an [`Oracle`] for each thing that the rules need to know.
//!
//! The outcome then holds wherever those questions get those answers. A step that needs more than such questions
//! can tell, such as the walker's own coordinates or a whole layer, has no outcome here and is left to `step/`.
//! So is a step that fails, since `step/` reports that properly.

use std::cell::RefCell;

use super::Survey;
use super::look::{Look, Place, Spot};
use crate::board::{Cell, Direction};
use crate::builtin::{Arithmetic, Operator};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::eval::{Evaluator, Scope, Situation};
use crate::program::{Action, ActionKind, Expr, ExprKind, SlotId, SlotKind, StepName, Target, Update};
use crate::step::{Game, Timing};
use crate::value::{Layer, PlaceKind, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    /// The value of a variable.
    Variable(SlotId),
    /// Whether a set variable has this member.
    Member(SlotId, u8),
    /// Whether a layer has this place; or with `wants_value`, its value there or `none`.
    Place { source: Source, spot: Spot, wants_value: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// By its place in [`Survey::facts`].
    Fact(usize),
    /// A layer that the rules picked or made.
    Layer(Layer),
    Slot(SlotId),
    Walkers,
    Others,
    /// Has every place that is on the board.
    Board,
}

/// Answers as things were before the step. `None` gives up on the step.
pub(crate) trait Oracle {
    fn answer(&mut self, question: &Question) -> Option<Value>;
}

#[derive(Clone, Debug)]
pub(crate) struct Effect {
    /// In the order made.
    pub writes: Vec<Write>,
    pub cost: Cost,
    /// The waits and the deadlines; its own `cost` is 0.
    pub timing: Timing,
    pub slide: Option<Direction>,
}

#[derive(Clone, Debug)]
pub(crate) enum Write {
    Variable(SlotId, Value),
    /// The set becomes `set & keep | add`.
    Members {
        slot: SlotId,
        keep: u64,
        add: u64,
    },
    /// The value is `true` on a plain layer, and `none` to take the place out.
    Place {
        slot: SlotId,
        spot: Spot,
        value: Value,
    },
}

/// A later step of a slide does not know the cost so far.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cost {
    Becomes(i64),
    Grows(i64),
}

pub(crate) struct Probe<'p> {
    game: &'p Game<'p>,
    survey: &'p Survey<'p>,
    oracle: RefCell<&'p mut dyn Oracle>,
    /// `None` while the moves are being picked.
    heading: Option<Direction>,
    dir: Value,
    effect: Effect,
    slides: bool,
    /// Whether the cost is `none` now, whatever `effect` says.
    has_no_cost: bool,
}

/// The error never reaches a user.
fn beyond_questions<T>() -> Result<T> {
    Err(Diagnostic::new(Code::Misplaced, String::new()))
}

impl<'p> Probe<'p> {
    pub fn new(game: &'p Game, survey: &'p Survey, oracle: &'p mut dyn Oracle) -> Self {
        let effect = Effect { writes: Vec::new(), cost: Cost::Grows(0), timing: Timing::FREE, slide: None };
        Self {
            game,
            survey,
            oracle: RefCell::new(oracle),
            heading: None,
            dir: Value::None,
            effect,
            slides: false,
            has_no_cost: false,
        }
    }

    /// The targets of a `move` line.
    pub fn targets(self, evaluator: &mut Evaluator, line: usize) -> Option<Value> {
        self.eval(evaluator, &self.game.rules.lines[line].targets).ok()
    }

    /// The first step of a move by this line, or without one a later step of a slide. The inner `None` is "blocked".
    pub fn step(
        mut self,
        evaluator: &mut Evaluator,
        line: Option<usize>,
        heading: Direction,
    ) -> Option<Option<Effect>> {
        (self.heading, self.dir) = (Some(heading), heading.into());
        if let Some(line) = line {
            self.effect.cost = Cost::Becomes(1);
            if !self.run(evaluator, &self.game.rules.lines[line].actions).ok()? {
                return Some(None);
            }
        }
        for actions in self.game.select(evaluator, heading, &self.game.scope(&self)).ok()? {
            if !self.run(evaluator, actions).ok()? {
                return Some(None);
            }
        }
        let is_in_range =
            |slot: SlotId| self.written(slot).is_none_or(|value| self.game.is_in_range(slot.index(), value));
        let are_in_range = (0..self.game.rules.slots.len() as u32).map(SlotId).all(is_in_range);
        self.effect.slide = self.dir.direction().filter(|_| self.slides);
        // A cost of `none` forbids the whole move, which is the same as blocking only where this step is all of it.
        let is_whole_move = line.is_some() && self.effect.slide.is_none();
        (is_whole_move || !self.has_no_cost).then(|| (are_in_range && !self.has_no_cost).then_some(self.effect))
    }

    fn eval(&self, evaluator: &mut Evaluator, expr: &Expr) -> Result<Value> {
        evaluator.eval(expr, &self.game.scope(self))
    }

    fn ask(&self, question: &Question) -> Result<Value> {
        self.oracle.borrow_mut().answer(question).map_or_else(beyond_questions, Ok)
    }

    /// Returns false if the step is blocked.
    fn run(&mut self, evaluator: &mut Evaluator, actions: &[Action]) -> Result<bool> {
        for action in actions {
            if !self.act(evaluator, &action.kind)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn act(&mut self, evaluator: &mut Evaluator, action: &ActionKind) -> Result<bool> {
        match action {
            ActionKind::Require(condition) => return evaluator.condition(condition, &self.game.scope(self)),
            ActionKind::If(condition, then, otherwise) => {
                let holds = evaluator.condition(condition, &self.game.scope(self))?;
                return self.run(evaluator, if holds { then } else { otherwise });
            }
            ActionKind::Assign(Target::Slot(slot), update, value) => self.assign(evaluator, *slot, *update, value)?,
            // Reading the label ends the probe, so it need not be kept.
            ActionKind::Assign(Target::Step(StepName::Label), ..) => {}
            ActionKind::Assign(Target::Step(StepName::Dir), _, value) => self.dir = self.eval(evaluator, value)?,
            ActionKind::Assign(Target::Step(_), _, value) => {
                let cost = self.cost(evaluator, value)?;
                (self.effect.cost, self.has_no_cost) = (cost.unwrap_or(Cost::Becomes(0)), cost.is_none());
            }
            ActionKind::Put { slot, at, value } => {
                let value = value.as_ref().map_or(Ok(Value::Bool(true)), |value| self.eval(evaluator, value))?;
                return self.change_place(evaluator, *slot, at, value);
            }
            ActionKind::Remove { slot, at } => return self.change_place(evaluator, *slot, at, Value::None),
            ActionKind::Slide => self.slides = true,
            ActionKind::ArriveBefore(time) => {
                self.effect.timing = self.effect.timing.before(&self.eval(evaluator, time)?)
            }
            ActionKind::WaitUntil(time) => {
                let timing = self.effect.timing.not_before(&self.eval(evaluator, time)?);
                self.effect.timing = timing.map_or_else(beyond_questions, Ok)?;
            }
            ActionKind::Let(names, value) => {
                let value = self.eval(evaluator, value)?;
                evaluator.bind(names, value);
            }
            ActionKind::Jump(_) | ActionKind::Choose(..) => return beyond_questions(),
        }
        Ok(true)
    }

    fn cost(&self, evaluator: &mut Evaluator, value: &Expr) -> Result<Option<Cost>> {
        match (self.effect.cost, value.operands_of(Operator::Arithmetic(Arithmetic::Add))) {
            (Cost::Grows(so_far), Some([cost, more])) if cost.is_step(StepName::Cost) => {
                let more = self.eval(evaluator, more)?.int();
                more.map(|more| Arithmetic::Add.on_ints(so_far, more).map(Cost::Grows)).transpose()
            }
            _ => Ok(self.eval(evaluator, value)?.int().map(Cost::Becomes)),
        }
    }

    fn assign(&mut self, evaluator: &mut Evaluator, id: SlotId, update: Update, expr: &Expr) -> Result<()> {
        let slot = self.game.rules.slot(id);
        let write = match (&slot.kind, update) {
            (SlotKind::Layer(_), Update::Add) if slot.ty.carried().is_none() => {
                return self.change_place(evaluator, id, expr, Value::Bool(true)).map(drop);
            }
            (SlotKind::Layer(_), Update::Remove) => {
                return self.change_place(evaluator, id, expr, Value::None).map(drop);
            }
            (SlotKind::Layer(_), _) => return beyond_questions(),
            (SlotKind::Set, Update::Remove) => {
                Write::Members { slot: id, keep: !self.eval(evaluator, expr)?.to_mask(), add: 0 }
            }
            (SlotKind::Set, _) => {
                let add = self.game.storable(id, self.eval(evaluator, expr)?, expr)?.to_mask();
                Write::Members { slot: id, keep: if update == Update::Add { u64::MAX } else { 0 }, add }
            }
            _ => Write::Variable(id, self.eval(evaluator, expr)?),
        };
        self.effect.writes.push(write);
        Ok(())
    }

    /// Returns whether there is such a place.
    fn change_place(&mut self, evaluator: &mut Evaluator, slot: SlotId, at: &Expr, value: Value) -> Result<bool> {
        let place = at.only_member().and_then(Place::of).map_or_else(beyond_questions, Ok)?;
        let is_certain =
            |spot: Spot| matches!(spot, Spot::Cell(to) if to == Direction::STAY || Some(to) == self.heading);
        match self.spot(evaluator, place)? {
            Some(spot)
                if is_certain(spot)
                    || self.ask(&Question::Place { source: Source::Board, spot, wants_value: false })?
                        == true.into() =>
            {
                self.effect.writes.push(Write::Place { slot, spot, value });
                Ok(true)
            }
            // `{none}` is empty rather than `none`, so it does not block.
            _ => Ok(at.operand_of(Operator::MakeSet).is_some()),
        }
    }

    /// `None` where the place is certain to be `none`.
    fn spot(&self, evaluator: &mut Evaluator, place: Place) -> Result<Option<Spot>> {
        let offset = |name: StepName| match name {
            StepName::Here => Ok(Direction::STAY),
            StepName::Beyond => self.heading.and_then(|heading| heading.times(2)).map_or_else(beyond_questions, Ok),
            _ => self.heading.map_or_else(beyond_questions, Ok),
        };
        let operand = place.operand().map(|operand| self.eval(evaluator, operand)).transpose()?;
        let side = |side: Direction| side.axis().map(|_| Spot::Side(side));
        Ok(match (place, operand.and_then(|operand| operand.direction())) {
            (Place::Named(StepName::Crossed), _) => side(offset(StepName::Next)?),
            (Place::Named(name), _) => Some(Spot::Cell(offset(name)?)),
            (_, None) => None,
            (Place::Shifted(from, sign, _), Some(by)) => {
                let by = if sign == Arithmetic::Add { by } else { by.opposite() };
                Some(Spot::Cell(offset(from)?.plus(by).map_or_else(beyond_questions, Ok)?))
            }
            (Place::Side(StepName::Here, _), Some(towards)) => side(towards),
            (Place::Side(..), Some(back)) if Some(back.opposite()) == self.heading => side(back.opposite()),
            (Place::Side(..), _) => return beyond_questions(),
        })
    }

    fn look_at(&self, evaluator: &mut Evaluator, look: &Look) -> Result<Value> {
        let Look { layer, wants_value, .. } = *look;
        let as_answer = |value: &Value| if wants_value { value.clone() } else { Value::Bool(!value.is_none()) };
        let Some(spot) = self.spot(evaluator, look.place)? else { return Ok(as_answer(&Value::None)) };
        let source = match (&layer.kind, self.survey.fact_for(look)) {
            (_, Some(fact)) => Source::Fact(fact),
            (ExprKind::State(slot, _), _) => Source::Slot(*slot),
            (ExprKind::Step(StepName::Walkers), _) => Source::Walkers,
            (ExprKind::Step(_), _) => Source::Others,
            _ => Source::Layer(self.eval(evaluator, layer)?.to_layer(PlaceKind::Cell)),
        };
        // On a board that wraps, two offsets may be one place, and then they are so from every cell.
        let board = &evaluator.context.grid.board;
        let from_corner = |spot: Spot| spot.from(board, board.cell([0; 3]).unwrap_or(Cell(0)));
        let is_same = |other: Spot| other == spot || board.shape.wraps && from_corner(other) == from_corner(spot);
        let written = self.effect.writes.iter().rev().find_map(|write| match write {
            Write::Place { slot, spot, value } if source == Source::Slot(*slot) && is_same(*spot) => Some(value),
            _ => None,
        });
        written.map_or_else(|| self.ask(&Question::Place { source, spot, wants_value }), |value| Ok(as_answer(value)))
    }

    fn has_member(&self, slot: SlotId, member: &Value) -> Result<Value> {
        let Some(bit) = member.mask_bit() else { return Ok(false.into()) };
        match self.masks(slot) {
            (_, add) if add >> bit & 1 == 1 => Ok(true.into()),
            (keep, _) if keep >> bit & 1 == 0 => Ok(false.into()),
            _ => self.ask(&Question::Member(slot, bit)),
        }
    }

    fn written(&self, wanted: SlotId) -> Option<&Value> {
        self.effect.writes.iter().rev().find_map(|write| match write {
            Write::Variable(slot, value) if *slot == wanted => Some(value),
            _ => None,
        })
    }

    /// What has been done to a set so far, as the `keep` and `add` of one write.
    fn masks(&self, wanted: SlotId) -> (u64, u64) {
        self.effect.writes.iter().fold((u64::MAX, 0), |(kept, added), write| match *write {
            Write::Members { slot, keep, add } if slot == wanted => (kept & keep, added & keep | add),
            _ => (kept, added),
        })
    }
}

impl Situation for Probe<'_> {
    fn slot(&self, slot: SlotId) -> Result<Value> {
        match (&self.game.rules.slot(slot).kind, self.masks(slot)) {
            (SlotKind::Layer(_), _) => beyond_questions(),
            (SlotKind::Set, (keep, add)) => {
                Ok(Value::from_mask(self.ask(&Question::Variable(slot))?.to_mask() & keep | add))
            }
            _ => self.written(slot).cloned().map_or_else(|| self.ask(&Question::Variable(slot)), Ok),
        }
    }

    fn step(&self, name: StepName) -> Result<Value> {
        match (name, self.effect.cost) {
            (StepName::Dir, _) => Ok(self.dir.clone()),
            (StepName::Cost, Cost::Becomes(cost)) => Ok((!self.has_no_cost).then_some(cost).into()),
            _ => beyond_questions(),
        }
    }

    fn look(&self, evaluator: &mut Evaluator, expr: &Expr, scope: &Scope) -> Result<Option<Value>> {
        // Under a `with`, a layer's name may mean something else.
        if !std::ptr::eq(scope.env, self.game.fixed_scope().env) {
            return Ok(None);
        }
        match (Look::of(expr), expr.operands_of(Operator::In)) {
            (Some(look), _) => self.look_at(evaluator, &look).map(Some),
            (_, Some([member, Expr { kind: ExprKind::State(slot, None), .. }])) => {
                self.has_member(*slot, &self.eval(evaluator, member)?).map(Some)
            }
            _ => Ok(None),
        }
    }
}
