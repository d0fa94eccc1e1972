//! One step: the `move` line's actions, then those of the rules that match.

use smallvec::SmallVec;

use super::draft::{Draft, Label, Phase};
use super::trace::Cause;
use super::{Problem, storable};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::{Action, ActionKind, Expr, SlotId, StepName, Target};
use crate::data::board::Direction;
use crate::data::value::PlaceKind;
use crate::runtime::eval::{Evaluator, Scope, updated};

/// The ways in which a step can turn out: one for each choice.
#[derive(Default)]
pub(super) struct Outcomes<'b, 'g> {
    pub taken: SmallVec<[Draft<'b, 'g>; 1]>,
    pub is_ever_blocked: bool,
}

impl Outcomes<'_, '_> {
    fn block(&mut self, draft: &Draft, cause: Cause) {
        self.is_ever_blocked = true;
        draft.note_blocked_step(cause);
    }
}

/// The actions that are still to run, the next ones last.
#[derive(Clone)]
struct Agenda<'r> {
    actions: SmallVec<[&'r [Action]; 4]>,
    has_selected_rules: bool,
}

impl<'g> Problem<'g> {
    pub(super) fn step<'b>(
        &self,
        evaluator: &mut Evaluator,
        first: &'g [Action],
        draft: Draft<'b, 'g>,
    ) -> Result<Outcomes<'b, 'g>> {
        let mut outcomes = Outcomes::default();
        let agenda = Agenda { actions: SmallVec::from_slice(&[first]), has_selected_rules: false };
        self.run(evaluator, agenda, draft, &mut outcomes)?;
        Ok(outcomes)
    }

    /// The actions of each rule that matches, in the order written.
    pub fn select(
        &self,
        evaluator: &mut Evaluator,
        heading: Direction,
        phase: Phase,
        scope: &Scope,
    ) -> Result<SmallVec<[&'g [Action]; 4]>> {
        let mut selected = SmallVec::new();
        for rule in self
            .rules
            .rules
            .iter()
            .filter(|rule| (rule.is_for_every_step || heading != Direction::STAY) && phase.selects(rule))
        {
            for (local, value) in &rule.bindings {
                let value = evaluator.eval(value, scope)?;
                evaluator.set_local(*local, value);
            }
            if evaluator.condition(&rule.condition, scope)? {
                selected.push(rule.actions.as_slice());
            }
        }
        Ok(selected)
    }

    fn run<'b>(
        &self,
        evaluator: &mut Evaluator,
        mut agenda: Agenda<'g>,
        mut draft: Draft<'b, 'g>,
        outcomes: &mut Outcomes<'b, 'g>,
    ) -> Result<()> {
        evaluator.context.meter.spend(8 + draft.state.bulk())?;
        while let Some(action) = self.next_action(evaluator, &mut agenda, &draft)? {
            draft.note_action(action);
            let mut value = |expr: &Expr| evaluator.eval(expr, &self.scope(&draft));
            match &action.kind {
                ActionKind::If(condition, then, otherwise) => {
                    agenda.actions.push(if evaluator.condition(condition, &self.scope(&draft))? {
                        then
                    } else {
                        otherwise
                    });
                }
                ActionKind::Choose(_, options) | ActionKind::Jump(options) => {
                    let options = value(options)?;
                    if options.len() == 0 {
                        outcomes.block(&draft, Cause::NoOption);
                    }
                    for option in options.items() {
                        let mut branch = draft.clone();
                        match &action.kind {
                            ActionKind::Choose(names, _) => evaluator.bind(names, option),
                            _ => branch.landing = option.cell(),
                        }
                        self.run(evaluator, agenda.clone(), branch, outcomes)?;
                    }
                    return Ok(());
                }
                ActionKind::Halt => {
                    (draft.landing, draft.slides, draft.has_halted) = (draft.here(), false, true);
                    break;
                }
                _ => {
                    if let Some(cause) = self.perform(evaluator, action, &mut draft)? {
                        outcomes.block(&draft, cause);
                        return Ok(());
                    }
                }
            }
        }
        let is_last = matches!(draft.phase, Phase::Whole | Phase::Closing);
        match (0..).zip(&draft.state.slots).find(|(slot, value)| is_last && !self.is_in_range(*slot as usize, value)) {
            None => outcomes.taken.push(draft),
            Some((slot, value)) => outcomes.block(&draft, Cause::OutOfRange(SlotId(slot), value.clone())),
        }
        Ok(())
    }

    fn next_action(
        &self,
        evaluator: &mut Evaluator,
        agenda: &mut Agenda<'g>,
        draft: &Draft,
    ) -> Result<Option<&'g Action>> {
        loop {
            match agenda.actions.pop().map(<[Action]>::split_first) {
                Some(Some((action, rest))) => {
                    agenda.actions.push(rest);
                    return Ok(Some(action));
                }
                Some(None) => {}
                None if std::mem::replace(&mut agenda.has_selected_rules, true) => return Ok(None),
                None => {
                    agenda.actions = self.select(evaluator, draft.heading, draft.phase, &self.scope(draft))?;
                    agenda.actions.reverse();
                }
            }
        }
    }

    /// Runs an action that has one outcome. Returns false if it blocks the step.
    pub(super) fn act(&self, evaluator: &mut Evaluator, action: &Action, draft: &mut Draft) -> Result<bool> {
        let mut value_of = |expr: &Expr| evaluator.eval(expr, &self.scope(draft));
        match &action.kind {
            ActionKind::Require(condition) => return evaluator.condition(condition, &self.scope(draft)),
            ActionKind::Assign(Target::Slot(slot), update, expr) => {
                let value = updated(&draft.state.slots[slot.index()], *update, &value_of(expr)?);
                draft.state.slots[slot.index()] =
                    storable(self.rules.slot(*slot), value).map_err(|it| it.at(expr.span))?;
            }
            ActionKind::Assign(Target::Step(StepName::Dir), _, expr) => draft.dir = value_of(expr)?,
            ActionKind::Assign(Target::Step(StepName::Label), _, expr) => draft.label = Label::Changed(value_of(expr)?),
            ActionKind::Assign(Target::Step(_), _, expr) => {
                (draft.cost, draft.cost_set_at) = (value_of(expr)?, action.span)
            }
            ActionKind::Put { slot, at, .. } | ActionKind::Remove { slot, at } => {
                let places = value_of(at)?;
                let layer = draft.state.slots[slot.index()].to_layer(PlaceKind::Cell);
                let at = places.to_layer(layer.kind());
                let changed = match &action.kind {
                    ActionKind::Put { value, .. } => {
                        layer.put(at.places(), value.as_ref().map(value_of).transpose()?.as_ref())
                    }
                    _ => layer.difference(&at),
                };
                draft.state.slots[slot.index()] = changed.into();
                return Ok(!places.is_none());
            }
            ActionKind::Slide => draft.slides = true,
            ActionKind::Schedule(job) => {
                let job = value_of(job)?;
                draft.jobs.push(job);
            }
            ActionKind::ArriveBefore(time) => {
                let (time, latest) = (value_of(time)?, draft.timing.map(|timing| timing.latest));
                draft.timing =
                    draft.timing.map(|timing| timing.before(&time)).transpose().map_err(|it| it.at(action.span))?;
                draft.note_deadline(action.span, latest);
            }
            ActionKind::WaitUntil(time) => {
                let time = value_of(time)?;
                draft.timing = draft
                    .timing
                    .map_or(Ok(None), |timing| timing.not_before(&time))
                    .map_err(|it| it.at(action.span))?;
            }
            ActionKind::Let(names, expr) => {
                let value = value_of(expr)?;
                evaluator.bind(names, value);
            }
            ActionKind::If(..)
            | ActionKind::Choose(..)
            | ActionKind::Jump(_)
            | ActionKind::For(..)
            | ActionKind::While(..)
            | ActionKind::Jobs(..)
            | ActionKind::Halt => {
                return Err(internal_error("an action with several outcomes is run as a plain one").into());
            }
        }
        Ok(true)
    }
}
