//! Lowers `for` and `while` among actions. What a body assigns is pinned to one register for the length of the loop.

use super::Lowerer;
use super::collection::OnNone;
use super::step::{PARTS, Part, Task, in_register};
use crate::compile::program::{Action, ActionKind, Expr, Pattern, RuleSet, StepName, Target};
use crate::data::value::Type;
use crate::runtime::machine::code::{Label, Op, Operand, Reg};

/// An index into the draft's values, and its register.
type Pin = (usize, Reg);

impl<'p, 'a: 'p> Lowerer<'_, 'p, 'a> {
    pub(super) fn for_loop(
        &mut self,
        rules: &'p RuleSet,
        names: &Pattern,
        source: &'p Expr,
        body: &'p [Action],
        blocked: Label,
    ) {
        let reads = self.evaluator.program.reads(source);
        // The items are those before the first round, so they are stored if the body might change them.
        let may_change = !reads.slots.is_empty() || reads.step(StepName::Dir) || reads.step(StepName::Cost);
        let stored = may_change.then(|| self.operand(source));
        let (pins, ty) = (self.pin(rules, body), source.ty.item().unwrap_or(Type::Unknown));
        let round = &mut |this: &mut Self, member: Operand, _| {
            this.bind(names, member, &ty);
            this.round(rules, body, &pins, blocked);
        };
        match stored {
            Some(items) => self.each_of(&items, &source.ty, OnNone::EMPTY, round),
            None => self.each(source, OnNone::EMPTY, round),
        }
    }

    /// A loop that goes on for longer than a few passes over the board is left to `step/`, which tells if it never ends.
    pub(super) fn while_loop(&mut self, rules: &'p RuleSet, condition: &'p Expr, body: &'p [Action], blocked: Label) {
        let (pins, again) = (self.pin(rules, body), self.label());
        let (zero, most) = (self.constant(0), self.constant(64 + 8 * self.evaluator.context.grid.board.frame() as i64));
        let rounds = self.computed(|to| Op::Move(to, zero));
        self.with_label(|this, end| {
            this.place(again);
            this.with_scratch(|this| this.jump_if(condition, false, end));
            this.round(rules, body, &pins, blocked);
            this.emit(Op::Repeat(rounds, most, again));
            this.emit(Op::Bail);
        });
    }

    fn pin(&mut self, rules: &RuleSet, body: &[Action]) -> Vec<Pin> {
        let assigned = |action: &Action| match action.kind {
            ActionKind::Assign(Target::Slot(slot), ..) => Some(PARTS + slot.index()),
            ActionKind::Assign(Target::Step(StepName::Dir), ..) => Some(Part::Dir as usize),
            ActionKind::Assign(Target::Step(StepName::Cost), ..) => Some(Part::Cost as usize),
            ActionKind::Slide => Some(Part::Slides as usize),
            ActionKind::ArriveBefore(_) => Some(Part::Deadline as usize),
            ActionKind::WaitUntil(_) => Some(Part::Earliest as usize),
            // These change only the layers, the label or local names, and a loop cannot hold a choice or a `halt`.
            ActionKind::Assign(Target::Step(_), ..)
            | ActionKind::Require(_)
            | ActionKind::Put { .. }
            | ActionKind::Remove { .. }
            | ActionKind::Let(..)
            | ActionKind::If(..)
            | ActionKind::For(..)
            | ActionKind::While(..)
            | ActionKind::Choose(..)
            | ActionKind::Jump(_)
            | ActionKind::Halt => None,
        };
        let mut indexes: Vec<usize> = Action::flattened(body).into_iter().filter_map(assigned).collect();
        indexes.retain(|&index| index < self.draft().values.len());
        indexes.sort_unstable();
        indexes.dedup();
        let pins: Vec<Pin> = indexes.into_iter().map(|index| (index, self.copy_of(index))).collect();
        pins.iter().for_each(|&(index, reg)| self.draft().values[index] = in_register(rules, index, reg));
        pins
    }

    /// A new register with one of the draft's values.
    fn copy_of(&mut self, index: usize) -> Reg {
        let operand = self.draft().values[index].clone();
        let value = self.register_of(&operand);
        self.computed(|to| Op::Move(to, value))
    }

    fn round(&mut self, rules: &'p RuleSet, body: &'p [Action], pins: &[Pin], blocked: Label) {
        let pinned = self.draft().values.clone();
        self.with_scratch(|this| {
            this.tasks(rules, vec![Task::Actions(body)], blocked);
            // One value may be what another was before the round, so all are read before any is written.
            let values: Vec<Reg> = pins.iter().map(|&(index, _)| this.copy_of(index)).collect();
            pins.iter().zip(values).for_each(|(&(_, reg), value)| this.emit(Op::Move(reg, value)));
        });
        self.draft().values = pinned;
    }
}
