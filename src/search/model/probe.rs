//! Runs one step without a state, asking an [`Oracle`] for each thing that the rules need to know.
//!
//! The outcome then holds wherever those questions get those answers. A step that needs more than such questions
//! can tell, such as a whole layer, is refused here and left to the general search. So is a step that fails, since that
//! reports it properly.

use std::cell::RefCell;

use super::hypothetical;
use super::look::{Look, Place, Spot};
use super::{Effect, Oracle, Question, ReadSet, Source, Timer, Write, refusal, refuse, require};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, SlotId, SlotKind, StepName, Target, Update};
use crate::data::board::{Cell, Direction};
use crate::data::builtin::{Arithmetic, Operator};
use crate::data::value::{PlaceKind, Value};
use crate::runtime::eval::{Evaluator, Scope, Situation};
use crate::runtime::step::{Phase, Problem, Timing, storable};

pub(crate) struct Probe<'p> {
    problem: &'p Problem<'p>,
    read_set: &'p ReadSet<'p>,
    oracle: RefCell<&'p mut dyn Oracle>,
    /// `None` while the moves are being picked.
    heading: Option<Direction>,
    dir: Value,
    effect: Effect,
    slides: bool,
    /// Whether the cost is `none` now, whatever `effect` says.
    has_no_cost: bool,
}

fn too_far() -> Stop {
    refusal("a rule looks at a place that is no fixed way from the walker", None)
}

impl<'p> Probe<'p> {
    pub fn new(problem: &'p Problem, read_set: &'p ReadSet, oracle: &'p mut dyn Oracle) -> Self {
        let effect = Effect {
            is_blocked: false,
            cause: None,
            writes: Vec::new(),
            cost: problem.rules.unit.one(),
            timing: Timing::FREE,
            timers: [None; 2],
        };
        Self {
            problem,
            read_set,
            oracle: RefCell::new(oracle),
            heading: None,
            dir: Value::None,
            effect,
            slides: false,
            has_no_cost: false,
        }
    }

    /// The targets of a `move` line.
    pub fn targets(self, evaluator: &mut Evaluator, line: usize) -> Result<Value> {
        hypothetical(self.eval(evaluator, &self.problem.rules.lines[line].targets))
    }

    /// A move by one line in one direction. It is refused if it slides.
    pub fn step(mut self, evaluator: &mut Evaluator, line: usize, heading: Direction) -> Result<Effect> {
        (self.heading, self.dir) = (Some(heading), heading.into());
        let is_taken = hypothetical(self.take(evaluator, line, heading))?;
        require(!(is_taken && self.slides && self.dir.direction().is_some()), "a step slides", self.effect.cause)?;
        Ok(Effect { is_blocked: !is_taken || self.has_no_cost, ..self.effect })
    }

    fn take(&mut self, evaluator: &mut Evaluator, line: usize, heading: Direction) -> Result<bool> {
        if !self.run(evaluator, &self.problem.rules.lines[line].actions)? {
            return Ok(false);
        }
        for actions in self.problem.select(evaluator, heading, Phase::Whole, &self.problem.scope(self))? {
            if !self.run(evaluator, actions)? {
                return Ok(false);
            }
        }
        let is_in_range =
            |slot: SlotId| self.written(slot).is_none_or(|value| self.problem.is_in_range(slot.index(), value));
        Ok((0..self.problem.rules.slots.len() as u32).map(SlotId).all(is_in_range))
    }

    fn eval(&self, evaluator: &mut Evaluator, expr: &Expr) -> Result<Value> {
        evaluator.eval(expr, &self.problem.scope(self))
    }

    fn ask(&self, question: &Question) -> Result<Value> {
        self.oracle.borrow_mut().answer(question)
    }

    /// Returns false if the step is blocked.
    fn run(&mut self, evaluator: &mut Evaluator, actions: &[Action]) -> Result<bool> {
        for action in actions {
            let writes = self.effect.writes.len();
            let goes_on = self.act(evaluator, &action.kind).map_err(|error| error.at(action.span))?;
            let stands_out = !goes_on || writes == 0 || self.effect.writes.len() > writes;
            if stands_out && !matches!(action.kind, ActionKind::If(..)) {
                self.effect.cause = Some(action.span);
            }
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn act(&mut self, evaluator: &mut Evaluator, action: &ActionKind) -> Result<bool> {
        match action {
            ActionKind::For(..)
            | ActionKind::While(..)
            | ActionKind::Jobs(..)
            | ActionKind::Schedule(_)
            | ActionKind::Halt => {
                return refuse("a step loops or halts", None);
            }
            ActionKind::Require(condition) => return evaluator.condition(condition, &self.problem.scope(self)),
            ActionKind::If(condition, then, otherwise) => {
                let holds = evaluator.condition(condition, &self.problem.scope(self))?;
                return self.run(evaluator, if holds { then } else { otherwise });
            }
            ActionKind::Assign(Target::Slot(slot), update, value) => self.assign(evaluator, *slot, *update, value)?,
            // Reading the label ends the probe, so it need not be kept.
            ActionKind::Assign(Target::Step(StepName::Label), ..) => {}
            ActionKind::Assign(Target::Step(StepName::Dir), _, value) => self.dir = self.eval(evaluator, value)?,
            ActionKind::Assign(Target::Step(_), _, value) => {
                let cost = self.eval(evaluator, value)?.int();
                (self.effect.cost, self.has_no_cost) = (cost.unwrap_or(0), cost.is_none());
            }
            ActionKind::Put { slot, at, value } => {
                let value = value.as_ref().map_or(Ok(Value::Bool(true)), |value| self.eval(evaluator, value))?;
                return self.change_place(evaluator, *slot, at, if value.is_none() { Value::None } else { value });
            }
            ActionKind::Remove { slot, at } => return self.change_place(evaluator, *slot, at, Value::None),
            ActionKind::Slide => self.slides = true,
            ActionKind::WaitUntil(time) if self.defer(evaluator, time, 0)? => {}
            ActionKind::ArriveBefore(time) if self.defer(evaluator, time, 1)? => {}
            ActionKind::WaitUntil(time) => {
                let timing = self.effect.timing.not_before(&self.eval(evaluator, time)?)?;
                self.effect.timing = timing.ok_or_else(|| refusal("a step waits for ever", None))?;
            }
            ActionKind::ArriveBefore(time) => {
                self.effect.timing = self.effect.timing.before(&self.eval(evaluator, time)?)?
            }
            ActionKind::Let(names, value) => {
                let value = self.eval(evaluator, value)?;
                evaluator.bind(names, value);
            }
            ActionKind::Jump(_) => return refuse("a step jumps", None),
            ActionKind::Choose(..) => return refuse("a step makes a choice", None),
        }
        Ok(true)
    }

    /// Notes a time as one of the two timers, if it can be. Returns whether it was.
    fn defer(&mut self, evaluator: &mut Evaluator, time: &Expr, role: usize) -> Result<bool> {
        let is_free = self.effect.timers[role].is_none() && self.oracle.borrow().takes_timers();
        let Some((fixed_layer, look, addend)) = self.read_set.timer(time).filter(|_| is_free) else { return Ok(false) };
        if self.look_at(evaluator, &Look { wants_value: false, ..look })? != true.into() {
            return Ok(false);
        }
        let mut plus = 0_i32;
        for (sign, part) in addend {
            let part = self.eval(evaluator, part)?.int().and_then(|int| i32::try_from(int.checked_mul(sign)?).ok());
            plus = part.and_then(|part| plus.checked_add(part)).ok_or_else(|| refusal("a time is too large", None))?;
        }
        self.effect.timers[role] = Some(Timer { fixed_layer, plus });
        Ok(true)
    }

    fn assign(&mut self, evaluator: &mut Evaluator, id: SlotId, update: Update, expr: &Expr) -> Result<()> {
        let slot = self.problem.rules.slot(id);
        let write = match (&slot.kind, update) {
            (SlotKind::Layer(_), Update::Add) if slot.ty.carried().is_none() => {
                return self.change_place(evaluator, id, expr, Value::Bool(true)).map(drop);
            }
            (SlotKind::Layer(_), Update::Remove) => {
                return self.change_place(evaluator, id, expr, Value::None).map(drop);
            }
            (SlotKind::Layer(_), _) => return refuse(format!("a rule replaces all of `{}`", slot.name), None),
            (SlotKind::Set, Update::Remove) => {
                Write::Members { slot: id, keep: !self.eval(evaluator, expr)?.to_mask(), add: 0 }
            }
            (SlotKind::Set, _) => {
                let add = storable(self.problem.rules.slot(id), self.eval(evaluator, expr)?)
                    .map_err(|it| it.at(expr.span))?
                    .to_mask();
                Write::Members { slot: id, keep: if update == Update::Add { u64::MAX } else { 0 }, add }
            }
            _ => Write::Variable(id, self.eval(evaluator, expr)?),
        };
        self.effect.writes.push(write);
        Ok(())
    }

    /// Returns whether there is such a place.
    fn change_place(&mut self, evaluator: &mut Evaluator, slot: SlotId, at: &Expr, value: Value) -> Result<bool> {
        let Some(place) = at.only_member().and_then(Place::of) else {
            require(value.is_none() || value == true.into(), "a rule puts a value far from the walker", None)?;
            let (at, kind) = (self.eval(evaluator, at)?, self.problem.rules.slot(slot).ty.place_kind());
            let places = at.to_layer(kind.unwrap_or(PlaceKind::Cell));
            self.effect.writes.push(Write::Places { slot, places, are_added: !value.is_none() });
            return Ok(!at.is_none());
        };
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
            StepName::Beyond => self.heading.and_then(|heading| heading.times(2)).ok_or_else(too_far),
            _ => self.heading.ok_or_else(too_far),
        };
        let operand = place.operand().map(|operand| self.eval(evaluator, operand)).transpose()?;
        let side = |side: Direction| side.axis().map(|_| Spot::Side(side));
        Ok(match (place, operand.and_then(|operand| operand.direction())) {
            (Place::Named(StepName::Crossed), _) => side(offset(StepName::Next)?),
            (Place::Named(name), _) => Some(Spot::Cell(offset(name)?)),
            (_, None) => None,
            (Place::Shifted(from, sign, _), Some(by)) => {
                let by = if sign == Arithmetic::Add { by } else { by.opposite() };
                Some(Spot::Cell(offset(from)?.plus(by).ok_or_else(too_far)?))
            }
            (Place::Side(StepName::Here, _), Some(towards)) => side(towards),
            (Place::Side(..), Some(back)) if Some(back.opposite()) == self.heading => side(back.opposite()),
            (Place::Side(..), _) => return Err(too_far()),
        })
    }

    fn look_at(&self, evaluator: &mut Evaluator, look: &Look) -> Result<Value> {
        let Look { layer, wants_value, .. } = *look;
        let as_answer = |value: &Value| if wants_value { value.clone() } else { Value::Bool(!value.is_none()) };
        let Some(spot) = self.spot(evaluator, look.place)? else { return Ok(as_answer(&Value::None)) };
        let source = match (&layer.kind, self.read_set.fixed_layer_for(look)) {
            (_, Some(fixed_layer)) => Source::FixedLayer(fixed_layer),
            (ExprKind::State(slot, _), _) => Source::Slot(*slot),
            (ExprKind::Step(StepName::Walkers), _) => Source::Walkers,
            (ExprKind::Step(_), _) => Source::Others,
            _ => Source::Layer(self.eval(evaluator, layer)?.to_layer(PlaceKind::Cell)),
        };
        let board = self.problem.board;
        let is_same = |other: Spot| other.coincides_with(spot, board);
        for write in self.effect.writes.iter().rev() {
            match write {
                Write::Place { slot, spot, value } if source == Source::Slot(*slot) && is_same(*spot) => {
                    return Ok(as_answer(value));
                }
                Write::Places { slot, places, are_added } if source == Source::Slot(*slot) => {
                    let here = self.ask(&Question::Here)?.cell();
                    if here.and_then(|here| spot.from(board, here)).is_some_and(|place| places.contains(place)) {
                        return Ok(as_answer(&are_added.then_some(true).into()));
                    }
                }
                _ => {}
            }
        }
        self.ask(&Question::Place { source, spot, wants_value })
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
    fn is_concrete(&self) -> bool {
        false
    }

    fn slot(&self, slot: SlotId) -> Result<Value> {
        match (&self.problem.rules.slot(slot).kind, self.masks(slot)) {
            (SlotKind::Layer(_), _) => {
                refuse(format!("a rule reads all of `{}`", self.problem.rules.slot(slot).name), None)
            }
            (SlotKind::Set, (keep, add)) => {
                Ok(Value::SmallSet(self.ask(&Question::Variable(slot))?.to_mask() & keep | add))
            }
            _ => self.written(slot).cloned().map_or_else(|| self.ask(&Question::Variable(slot)), Ok),
        }
    }

    fn step(&self, name: StepName) -> Result<Value> {
        match name {
            StepName::Dir => Ok(self.dir.clone()),
            StepName::Cost if !self.has_no_cost => Ok(self.effect.cost.into()),
            StepName::Here => self.ask(&Question::Here),
            StepName::Next | StepName::Beyond => {
                let heading = self.heading.ok_or_else(too_far)?;
                let step = |cell: Option<Cell>| self.problem.board.step(cell?, heading);
                let next = step(self.ask(&Question::Here)?.cell());
                Ok(if name == StepName::Next { next } else { step(next) }.into())
            }
            StepName::Crossed => Err(too_far()),
            _ => refuse(format!("a rule reads `{}`", name.name()), None),
        }
    }

    fn look(&self, evaluator: &mut Evaluator, expr: &Expr, scope: &Scope) -> Result<Option<Value>> {
        // Under a `with`, a layer's name may mean something else.
        if !std::ptr::eq(scope.env, self.problem.fixed_scope().env) {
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
