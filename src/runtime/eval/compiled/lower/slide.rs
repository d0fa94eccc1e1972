//! Lowers the moves that have several steps: a slide, and a move of all the walkers.

use super::action::Context;
use super::draft::{Meeting, Name, Part};
use super::source::{Purpose, Source};
use super::step::{Exits, Plan};
use super::{Label, Lowerer};
use crate::compile::program::{Action, ActionKind, MoveLine, SlotId, SlotKind, Walkers};
use crate::data::board::Direction;
use crate::data::builtin::Comparison;
use crate::runtime::eval::compiled::code::{Kind, Op, Reg, Role, Setting};
use crate::runtime::step::Phase;

/// A `while`, and a slide with one outcome, is first taken on trust for this many rounds or turns, since looking for a
/// cycle takes longer than most loops do. It must be a power of two.
pub(super) const ROUNDS_ON_TRUST: u16 = 64;

impl<'p> Lowerer<'p> {
    /// Lands the walker, and lowers the steps by which it slides on until it comes to rest.
    pub(super) fn slide_on(&mut self, plan: &Plan<'p>, phase: Phase, exits: Exits) {
        if self.constant_in(self.draft[Part::Slides]) == Some(&false.into()) || !self.is_live {
            return;
        }
        let actions = || plan.rules.rules.iter().filter(|rule| phase.selects(rule)).flat_map(|rule| &rule.actions);
        let branches = Action::flattened(actions()).into_iter().any(leaves_choice_point);
        let (mut at_rest, zero) = (self.meeting(), self.constant(0));
        let turns = self.copy(zero);
        self.go_on_sliding(plan, turns, branches, &mut at_rest, exits);

        let mut names = self.changed_by(actions());
        names.retain(|&name| name != Part::Slides.into());
        names.push(Part::Landing.into());
        let carried = self.carry(names);
        // The turns are noted in the log, and the steps may leave choice points.
        self.draft.is_dirty = true;
        let (preheader, again) = (self.gap(), self.label());
        self.inside_loop(preheader, |this| {
            this.place(again);
            this.resume(&carried);
            let (before, stopped, rest) = (this.draft.clone(), this.label(), this.label());
            if plan.rules.walkers != Walkers::None {
                this.draft[Part::Here] = this.draft[Part::Landing];
            }
            let stay_test = this.aim(this.draft[Part::Dir], Some(rest));
            let (mark, kind) = (this.register(), if branches { Kind::Fallback } else { Kind::Mark });
            this.emit(Op { target: rest.0, ..Op::new(kind, mark, Reg::NONE, Reg::NONE) });
            this.draft.is_dirty = branches;
            this.one_step(plan, &[], phase, stay_test, Exits { clean: rest, dirty: stopped });
            this.draft.is_dirty = true;
            this.go_on_sliding(plan, turns, branches, &mut at_rest, exits);
            this.hand_on(&carried);
            this.emit(Op { target: again.0, ..Op::new(Kind::Again, Reg::NONE, Reg::NONE, Reg::NONE) });

            this.place(stopped);
            this.emit(Op::new(if branches { Kind::Blocked } else { Kind::Undo }, Reg::NONE, mark, Reg::NONE));
            if branches {
                this.jump(exits.dirty);
            }
            this.place(rest);
            this.draft = before;
            this.come_to_rest(&mut at_rest);
        });
        self.meet(at_rest);
        self.forget_facts_since(&carried);
    }

    fn come_to_rest(&mut self, at_rest: &mut Meeting) {
        // Nothing reads these after the slide, so they need no register in which its ways meet.
        for part in [Part::Here, Part::Next, Part::Heading, Part::Dir, Part::Slides] {
            self.draft[part] = Reg::NONE;
        }
        self.leave_for(at_rest);
    }

    /// Comes after a step. It leaves for `at_rest` unless the walker slides on, and is blocked if it does so for ever.
    fn go_on_sliding(&mut self, plan: &Plan, turns: Reg, branches: bool, at_rest: &mut Meeting, exits: Exits) {
        let draft = self.draft.clone();
        self.with_label(|this, sliding| {
            this.with_label(|this, resting| {
                this.jump_if_true(draft[Part::Slides], false, resting);
                this.jump_if_none(draft[Part::Dir], false, sliding);
            });
            this.come_to_rest(at_rest);
        });
        self.draft = draft.clone();
        self.with_label(|this, straight| {
            // A slide that goes straight towards the rim must end.
            if plan.rules.walkers != Walkers::None && !this.program.shape.wraps {
                this.with_label(|this, turning| {
                    let stay = this.constant(Direction::STAY);
                    this.jump_on_comparison(
                        Comparison::Equal,
                        [draft[Part::Dir], draft[Part::Heading]],
                        false,
                        turning,
                    );
                    this.jump_on_comparison(
                        Comparison::Equal,
                        [draft[Part::Landing], draft[Part::Next]],
                        false,
                        turning,
                    );
                    this.jump_on_comparison(Comparison::Equal, [draft[Part::Dir], stay], false, straight);
                });
            }
            let mut operands = this.position(plan);
            operands.extend([draft[Part::Mover], draft[Part::Landing]]);
            let (when, slot) =
                (plan.rules.observes_cost || plan.rules.observes_label, if branches { 0 } else { ROUNDS_ON_TRUST });
            let op = Op { when, slot, target: exits.dirty.0, ..Op::new(Kind::Turn, turns, turns, Reg::NONE) };
            this.emit_with(op, Role::Plain, &operands);
        });
        self.draft.is_dirty = true;
    }

    /// The registers that, with the layers and the walkers, decide how a loop or a slide goes on.
    pub(super) fn position(&self, plan: &Plan) -> Vec<Reg> {
        let slots = (0..).map(SlotId).zip(&plan.rules.slots);
        let mut names: Vec<Name> =
            slots.filter(|(_, slot)| !matches!(slot.kind, SlotKind::Layer(_))).map(|(id, _)| id.into()).collect();
        let parts =
            [(Part::Dir, true), (Part::Cost, plan.rules.observes_cost), (Part::Label, plan.rules.observes_label)];
        names.extend(parts.into_iter().filter(|(_, matters)| *matters).map(|(part, _)| Name::from(part)));
        names.into_iter().map(|name| self.draft[name]).collect()
    }

    /// Lowers a `move all`, in which each walker in turn takes its step.
    pub(super) fn joint_move(&mut self, plan: &Plan<'p>, line: &'p MoveLine, exits: Exits) {
        let (once, each) = if line.is_per_walker { (&[][..], &line.actions[..]) } else { (&line.actions[..], &[][..]) };
        let direction = self.draft[Part::Heading];
        let stay_test = self.take_no_walker(direction);
        self.one_step(plan, once, Phase::Line, stay_test, exits);

        let of_rules = plan.rules.rules.iter().filter(|rule| rule.is_per_walker).flat_map(|rule| &rule.actions);
        let mut names = self.changed_by(each.iter().chain(of_rules));
        names.retain(|&name| name != Part::Dir.into() && name != Part::Slides.into());
        names.push(Part::Walkers.into());
        let (carried, turns) = (self.carry(names), [self.constant(0), self.setting(Setting::LastWalker)]);
        self.each(&Source::Range(turns), Purpose { sink: None, size: 1 }, &mut |this, turn, _| {
            this.resume(&carried);
            let (turn, mover, here) = (this.boxed(&turn), this.register(), this.register());
            this.emit(Op::new(Kind::TakeTurn, mover, turn, direction));
            this.emit(Op::new(Kind::WalkerCell, here, mover, Reg::NONE));
            (this.draft[Part::Mover], this.draft[Part::Here], this.draft[Part::Dir]) = (mover, here, direction);
            this.turn_of_walker(plan, each, exits);
            this.emit(Op::new(Kind::PlaceWalker, Reg::NONE, mover, this.draft[Part::Landing]));
            this.hand_on(&carried);
        });
        self.resume(&carried);

        let stay_test = self.take_no_walker(direction);
        self.one_step(plan, &[], Phase::Closing, stay_test, exits);
        let (first, landing) = (self.constant(0), self.register());
        self.emit(Op::new(Kind::WalkerCell, landing, first, Reg::NONE));
        self.draft[Part::Landing] = landing;
    }

    fn take_no_walker(&mut self, direction: Reg) -> [Reg; 2] {
        (self.draft[Part::Mover], self.draft[Part::Here], self.draft[Part::Dir]) = (Reg::NONE, Reg::NONE, direction);
        self.aim(direction, None)
    }

    /// Lowers the step of one walker of a `move all`. At the rim it stays.
    fn turn_of_walker(&mut self, plan: &Plan<'p>, actions: &'p [Action], exits: Exits) {
        let here = self.draft[Part::Here];
        self.aim(self.draft[Part::Dir], None);
        let mut context = Context { plan, exits, halted: self.meeting() };
        self.actions(&mut context, actions);
        let (before, mut ended) = (self.draft.clone(), context.halted);
        self.with_label(|this, staying: Label| {
            let stay_test = this.aim(before[Part::Dir], Some(staying));
            this.draft[Part::Slides] = before[Part::Slides];
            this.one_step(plan, &[], Phase::Walker, stay_test, exits);
            this.slide_on(plan, Phase::Walker, exits);
            this.leave_for(&mut ended);
        });
        self.draft = before;
        self.draft[Part::Landing] = here;
        self.meet(ended);
    }
}

/// Whether an action may have several outcomes.
pub(super) fn leaves_choice_point(action: &Action) -> bool {
    match &action.kind {
        ActionKind::Jump(targets) => targets.only_member().is_none(),
        kind => matches!(kind, ActionKind::Choose(..)),
    }
}
