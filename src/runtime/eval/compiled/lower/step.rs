//! Lowers one step: the actions of the `move` line, those of the rules that match, and the end of the move.

use super::action::Context;
use super::draft::{Draft, Part};
use super::moves::{Unit, is_only_assignment};
use super::{Label, Lowerer};
use crate::compile::program::{Action, Expr, Rule, RuleSet, SlotId, SlotKind, Walkers};
use crate::data::board::Direction;
use crate::data::builtin::Comparison;
use crate::data::value::Value;
use crate::runtime::eval::compiled::code::{Kind, Op, Reg, Role, Setting, StepEnd};
use crate::runtime::step::Phase;

/// What is fixed for all the code of one unit.
pub(super) struct Plan<'p> {
    pub rules: &'p RuleSet,
    pub unit: Unit,
    pub order: Reg,
    /// The draft before any move.
    pub start: Draft,
    /// See [`Lowerer::shared_jump`].
    pub shared_jump: Option<(&'p Expr, Option<&'p Expr>)>,
}

/// Where a step goes when it is blocked: with nothing to undo, or with something.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    pub clean: Label,
    pub dirty: Label,
}

impl Exits {
    pub fn of(self, draft: &Draft) -> Label {
        if draft.is_dirty { self.dirty } else { self.clean }
    }
}

/// Two registers that are equal if the step is a `stay`.
pub(super) type StayTest = [Reg; 2];

impl<'p> Lowerer<'p> {
    /// Begins a step in a direction. If that leaves the board, it jumps to `off_board` where that is given.
    pub(super) fn aim(&mut self, heading: Reg, off_board: Option<Label>) -> StayTest {
        let (here, stay) = (self.draft[Part::Here], self.constant(Direction::STAY));
        let next = if here == Reg::NONE { here } else { self.step(here, heading) };
        if let Some(label) = off_board.filter(|_| next != here) {
            self.jump_if_none(next, true, label);
        }
        self.draft[Part::Heading] = heading;
        self.aim_at(next);
        [heading, stay]
    }

    pub(super) fn aim_at(&mut self, next: Reg) -> StayTest {
        (self.draft[Part::Next], self.draft[Part::Landing]) = (next, next);
        self.draft[Part::Slides] = self.constant(false);
        [next, self.draft[Part::Here]]
    }

    /// Lowers a step of one walker, or of none, and the slide that may follow it.
    pub(super) fn whole_step(&mut self, plan: &Plan<'p>, actions: &'p [Action], stay_test: StayTest, exits: Exits) {
        self.one_step(plan, actions, Phase::Whole, stay_test, exits);
        self.slide_on(plan, Phase::Whole, exits);
    }

    /// Lowers some actions, and then those of the rules of a phase that match.
    pub(super) fn one_step(
        &mut self,
        plan: &Plan<'p>,
        actions: &'p [Action],
        phase: Phase,
        stay_test: StayTest,
        exits: Exits,
    ) {
        let before = self.draft.clone();
        let mut context = Context { plan, exits, halted: self.meeting() };
        self.actions(&mut context, actions);
        self.matching_rules(&mut context, phase, stay_test);
        self.meet(context.halted);
        match phase {
            Phase::Whole => self.check_ranges(plan, &before, exits),
            Phase::Closing => self.check_ranges(plan, &plan.start, exits),
            Phase::Line | Phase::Walker => {}
        }
    }

    /// Rules match all at once, before any of them runs. The variables of that moment are still in their registers later,
    /// so only a rule that reads a layer which an earlier one may change is matched beforehand.
    fn matching_rules(&mut self, context: &mut Context<'_, 'p>, phase: Phase, stay_test: StayTest) {
        let (rules, at_selection, bound) = (context.plan.rules, self.draft.clone(), self.bindings.len());
        let (mut changed, mut selected) = (Vec::new(), Vec::new());
        for rule in rules.rules.iter().filter(|rule| phase.selects(rule)) {
            let reads_changes = |expr: &Expr| {
                let slots = self.program.reads(expr).slots;
                rules.layers().any(|(slot, _)| slots.contains(slot.0) && changed.contains(&slot.into()))
            };
            let is_early = rule.bindings.iter().map(|(_, value)| value).chain([&rule.condition]).any(reads_changes);
            selected.push((rule, is_early.then(|| self.matches_now(rule, stay_test))));
            changed.extend(self.changed_by(&rule.actions));
        }
        for (rule, matches) in selected {
            let (mut after, before) = (self.meeting(), self.draft.clone());
            self.with_label(|this, unmatched| {
                this.in_block(|this| {
                    match matches {
                        Some(matches) => this.jump_if_true(matches, false, unmatched),
                        None => {
                            this.draft = at_selection.clone();
                            this.match_rule(rule, stay_test, unmatched);
                            this.draft = before.clone();
                        }
                    }
                    this.actions(context, &rule.actions);
                });
                this.leave_for(&mut after);
            });
            self.draft = before;
            self.meet(after);
        }
        self.bindings.truncate(bound);
    }

    /// Binds the names of a rule's trigger, and gives whether it matches.
    fn matches_now(&mut self, rule: &'p Rule, stay_test: StayTest) -> Reg {
        for (local, value) in &rule.bindings {
            let value = self.value(value);
            self.bindings.push((*local, value));
        }
        self.one_of([true.into(), false.into()], |this, no| {
            this.jump_if_staying(rule, stay_test, no);
            this.jump_if(&rule.condition, false, no);
        })
    }

    /// Jumps unless a rule matches, and binds the names of its trigger.
    fn match_rule(&mut self, rule: &'p Rule, stay_test: StayTest, unmatched: Label) {
        self.jump_if_staying(rule, stay_test, unmatched);
        let bind = |this: &mut Self, is_tested: bool| {
            for (local, value) in rule.bindings.iter().filter(|(local, _)| rule.condition.uses(*local) == is_tested) {
                let value = this.value(value);
                this.bindings.push((*local, value));
            }
        };
        bind(self, true);
        self.jump_if(&rule.condition, false, unmatched);
        bind(self, false);
    }

    fn jump_if_staying(&mut self, rule: &Rule, stay_test: StayTest, label: Label) {
        if !rule.is_for_every_step {
            self.jump_on_comparison(Comparison::Equal, stay_test, true, label);
        }
    }

    /// Blocks the step if a variable that it has changed is outside its range.
    fn check_ranges(&mut self, plan: &Plan, before: &Draft, exits: Exits) {
        for slot in (0..plan.rules.slots.len() as u32).map(SlotId) {
            if self.draft[slot] != before[slot] && !is_only_assignment(plan.rules, slot) {
                self.check_range(plan, slot, exits);
            }
        }
    }

    pub(super) fn check_range(&mut self, plan: &Plan, slot: SlotId, exits: Exits) {
        if let SlotKind::Int(_) = plan.rules.slot(slot).kind {
            // The two are always asked for together, so their registers are next to each other.
            let (least, _) = (self.setting(Setting::Least(slot)), self.setting(Setting::Most(slot)));
            let test = Op::new(Kind::IfWithin, Reg::NONE, self.draft[slot], least);
            self.emit(Op { when: false, target: exits.of(&self.draft).0, ..test });
        }
    }

    pub(super) fn changed_variables(&self, plan: &Plan) -> Vec<(SlotId, Reg)> {
        let slots = (0..).map(SlotId).zip(&plan.rules.slots);
        let changed =
            slots.filter(|(id, slot)| !matches!(slot.kind, SlotKind::Layer(_)) && self.draft[*id] != plan.start[*id]);
        changed.map(|(id, _)| (id, self.draft[id])).collect()
    }

    pub(super) fn end_move(&mut self, plan: &Plan<'p>, exits: Exits, is_last: bool) {
        if plan.unit == Unit::Labelled {
            let sides = [self.draft[Part::Label], plan.order];
            self.jump_on_comparison(Comparison::Equal, sides, false, exits.of(&self.draft));
        }
        self.end_with_jump(plan, exits);
        self.emit_move(plan, is_last);
    }

    pub(super) fn emit_move(&mut self, plan: &Plan, is_last: bool) {
        let parts =
            [Part::Landing, Part::Cost, Part::CostSetAt, Part::Earliest, Part::Deadline].map(|part| self.draft[part]);
        let ([landing, cost, cost_set_at, earliest, deadline], variables) = (parts, self.changed_variables(plan));
        let is_plain = variables.is_empty()
            && plan.rules.walkers != Walkers::None
            && self.constant_in(earliest) == Some(&Value::Int(0))
            && deadline == Reg::NONE;
        let operands: Vec<Reg> = parts.into_iter().chain(variables.iter().map(|&(_, reg)| reg)).collect();
        let end = StepEnd { landing, cost, cost_set_at, earliest, deadline, variables, is_last };
        let op = Op { when: is_plain, ..Op::new(Kind::Emit, Reg::NONE, landing, cost) };
        self.emit_with(op, Role::Emit(Box::new(end)), &operands);
    }
}
