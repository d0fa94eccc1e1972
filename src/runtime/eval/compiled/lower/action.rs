//! Lowers the actions of a rule.

use super::Lowerer;
use super::draft::{Meeting, Part};
use super::moves::{is_only_assignment, is_plain_cost};
use super::sink::size_of;
use super::slide::{ROUNDS_ON_TRUST, leaves_choice_point};
use super::source::Purpose;
use super::step::{Exits, Plan};
use crate::compile::program::{Action, ActionKind, Expr, Pattern, SlotId, SlotKind, StepName, Target, Update};
use crate::data::builtin::{Operator, SetOperation};
use crate::data::value::Type;
use crate::runtime::eval::compiled::code::{Kind, Op, Operand, Reg, Role};
use crate::runtime::eval::compiled::meaning::Meaning;

/// Where the actions of one step can end early.
pub(super) struct Context<'c, 'p> {
    pub plan: &'c Plan<'p>,
    pub exits: Exits,
    pub halted: Meeting,
}

impl<'p> Lowerer<'p> {
    /// The names that the actions bind last until the end of the block around them.
    pub(super) fn actions(&mut self, context: &mut Context<'_, 'p>, actions: &'p [Action]) {
        for action in actions {
            if self.is_live {
                self.at(action.span, |this| this.action(context, action));
            }
        }
    }

    fn action(&mut self, context: &mut Context<'_, 'p>, action: &'p Action) {
        let blocked = context.exits.of(&self.draft);
        match &action.kind {
            ActionKind::Require(condition) => self.jump_if(condition, false, blocked),
            ActionKind::Let(names, value) => {
                let value = self.value(value);
                self.bind(names, value);
            }
            ActionKind::If(condition, then, otherwise) => {
                let (mut after, before) = (self.meeting(), self.draft.clone());
                self.with_label(|this, no| {
                    this.jump_if(condition, false, no);
                    this.in_block(|this| this.actions(context, then));
                    this.leave_for(&mut after);
                });
                self.draft = before;
                self.in_block(|this| this.actions(context, otherwise));
                self.meet(after);
            }
            ActionKind::For(names, source, body) => self.for_loop(context, names, source, body),
            ActionKind::While(condition, body) => self.while_loop(context, condition, body),
            ActionKind::Jobs(name, first, body) => self.job_loop(context, name, first, body),
            ActionKind::Schedule(job) => {
                let (jobs, job) = (self.draft.jobs.unwrap_or(Reg::NONE), self.reg(job));
                let push = Op { merges: true, ..Op::new(Kind::Update, jobs, jobs, job) };
                self.emit_with(push, Role::Meaning(Meaning::WithItem { is_last: true }), &[jobs, job]);
            }
            ActionKind::Choose(names, options) => {
                let option = self.choose(options, context.exits);
                self.bind(names, Operand::Reg(option));
            }
            ActionKind::Jump(targets) => self.jump_to(context, action, targets),
            ActionKind::Halt => {
                (self.draft[Part::Landing], self.draft[Part::Slides]) = (self.draft[Part::Here], self.constant(false));
                self.draft[Part::JumpKey] = Reg::NONE;
                self.leave_for(&mut context.halted);
            }
            ActionKind::Slide => {
                self.touch_state();
                self.draft[Part::Slides] = self.constant(true);
            }
            ActionKind::Put { slot, at, value } => self.put(*slot, at, Some(value.as_ref()), context.exits),
            ActionKind::Remove { slot, at } => self.put(*slot, at, None, context.exits),
            ActionKind::Assign(Target::Slot(slot), update, value) => self.assign_slot(context, *slot, *update, value),
            ActionKind::Assign(Target::Step(StepName::Label), _, label) => {
                if self.draft.tracks_label {
                    self.draft[Part::Label] = self.reg(label);
                }
            }
            ActionKind::Assign(Target::Step(StepName::Dir), _, dir) => self.draft[Part::Dir] = self.reg(dir),
            ActionKind::Assign(Target::Step(_), _, cost) => {
                self.draft[Part::Cost] = self.reg(cost);
                if !is_plain_cost(cost) {
                    let spans = &mut self.code.cost_spans;
                    let index = spans.iter().position(|&span| span == action.span).unwrap_or(spans.len());
                    spans.resize(spans.len().max(index + 1), action.span);
                    self.draft[Part::CostSetAt] = self.constant(index as i64);
                }
            }
            ActionKind::WaitUntil(time) => {
                let operands = [self.draft[Part::Earliest], self.reg(time)];
                self.draft[Part::Earliest] = self.apply(Meaning::Wait, &operands, &[]);
            }
            ActionKind::ArriveBefore(time) => {
                let operands = [self.draft[Part::Deadline], self.reg(time), self.draft[Part::Earliest]];
                self.draft[Part::Deadline] = self.apply(Meaning::Deadline, &operands, &[]);
            }
        }
    }

    /// The register that has each of the options in turn.
    fn choose(&mut self, options: &'p Expr, exits: Exits) -> Reg {
        self.touch_state();
        let whole = self.reg(options);
        let whole = if options.ty == Type::Text { self.apply(Meaning::Items, &[whole], &[]) } else { whole };
        let option = self.register();
        self.emit(Op { target: exits.of(&self.draft).0, ..Op::new(Kind::Choose, option, whole, Reg::NONE) });
        self.draft.is_dirty = true;
        option
    }

    fn jump_to(&mut self, context: &Context<'_, 'p>, action: &Action, targets: &'p Expr) {
        self.touch_state();
        let (part, reg) = match (context.plan.shared_jump, targets.only_member()) {
            (Some((_, Some(key))), _) => (Part::JumpKey, self.reg(key)),
            (Some((_, None)), _) => (Part::JumpKey, self.constant(0)),
            (None, Some(cell)) if !leaves_choice_point(action) => (Part::Landing, self.reg(cell)),
            (None, _) => return self.draft[Part::Landing] = self.choose(targets, context.exits),
        };
        self.jump_if_none(reg, true, context.exits.of(&self.draft));
        self.draft[part] = reg;
    }

    fn for_loop(&mut self, context: &mut Context<'_, 'p>, names: &Pattern, items: &'p Expr, body: &'p [Action]) {
        let (changed, slots) = (self.changed_by(body), self.program.reads(items).slots);
        // The items are those from before the loop, so they are made first if it changes a layer that they depend on.
        let is_made_first =
            context.plan.rules.layers().any(|(slot, _)| slots.contains(slot.0) && changed.contains(&slot.into()));
        let (end, before) = (self.label(), self.draft.clone());
        let carried = self.carry(changed);
        self.draft = before;
        let source = &if is_made_first { self.made(items) } else { self.source(items, end) };
        let mut size = 0;
        Action::flattened(body).iter().for_each(|action| action.for_each_expr(&mut |expr| size += 2 + size_of(expr)));
        self.each(source, Purpose { sink: None, size }, &mut |this, item, _| {
            this.resume(&carried);
            this.bind(names, item);
            this.actions(context, body);
            this.hand_on(&carried);
            this.forget_facts_since(&carried);
        });
        self.place(end);
        self.resume(&carried);
    }

    fn while_loop(&mut self, context: &mut Context<'_, 'p>, condition: &'p Expr, body: &'p [Action]) {
        let (zero, carried) = (self.constant(0), self.carry(self.changed_by(body)));
        let (rounds, preheader, again) = (self.copy(zero), self.gap(), self.label());
        self.with_label(|this, end| {
            this.inside_loop(preheader, |this| {
                this.place(again);
                this.resume(&carried);
                this.jump_if(condition, false, end);
                let (endless, position) = (context.exits.of(&this.draft), this.position(context.plan));
                let round =
                    Op { slot: ROUNDS_ON_TRUST, target: endless.0, ..Op::new(Kind::Round, rounds, rounds, Reg::NONE) };
                this.at(condition.span, |this| this.emit_with(round, Role::Plain, &position));
                this.actions(context, body);
                this.hand_on(&carried);
                this.emit(Op { target: again.0, ..Op::new(Kind::Again, Reg::NONE, Reg::NONE, Reg::NONE) });
            });
        });
        self.resume(&carried);
    }

    fn job_loop(&mut self, context: &mut Context<'_, 'p>, name: &Pattern, first: &'p Expr, body: &'p [Action]) {
        let (first_job, zero, jobs) = (self.reg(first), self.constant(0), self.register());
        let make_list = Role::Meaning(Meaning::Operator(Operator::MakeList));
        self.emit_with(Op::new(Kind::Apply, jobs, first_job, Reg::NONE), make_list, &[first_job]);
        let outer_jobs = self.draft.jobs.replace(jobs);
        let carried = self.carry(self.changed_by(body));
        let (done, preheader, again) = (self.copy(zero), self.gap(), self.label());
        self.with_label(|this, end| {
            this.inside_loop(preheader, |this| {
                this.place(again);
                this.resume(&carried);
                let job = this.register();
                this.at(first.span, |this| this.emit(Op { target: end.0, ..Op::new(Kind::NextJob, job, jobs, done) }));
                this.bind(name, Operand::Reg(job));
                this.actions(context, body);
                this.hand_on(&carried);
                this.emit(Op { target: again.0, ..Op::new(Kind::Again, Reg::NONE, Reg::NONE, Reg::NONE) });
            });
        });
        self.resume(&carried);
        self.draft.jobs = outer_jobs;
    }

    /// Lowers a `put`, with its value if the layer has values, or without `put` a `remove`.
    fn put(&mut self, slot: SlotId, at: &'p Expr, put: Option<Option<&'p Expr>>, exits: Exits) {
        self.touch_state();
        let written = at.operands_of(Operator::MakeSet).filter(|_| at.memo.is_none());
        let (kind, places) = match (written, at.only_member()) {
            (Some(members), _) => (Kind::Write, self.regs(members)),
            (None, Some(member)) if at.memo.is_none() => (Kind::Write, [self.reg(member)][..].into()),
            (None, _) => (Kind::WriteAll, [self.reg(at)][..].into()),
        };
        let value = match put {
            Some(Some(value)) => self.reg(value),
            Some(None) => self.constant(true),
            None => Reg::NONE,
        };
        for place in places {
            self.with_label(|this, skipped| {
                // A set that is written out leaves out `none`, and is never `none` itself.
                this.jump_if_none(place, true, if written.is_some() { skipped } else { exits.of(&this.draft) });
                this.change(kind, slot, place, value);
            });
        }
    }

    fn change(&mut self, kind: Kind, slot: SlotId, a: Reg, value: Reg) {
        let is_valued = self.rules.is_some_and(|rules| rules.slot(slot).ty.carried().is_some());
        self.emit(Op { when: is_valued, b: value, ..self.on_layer(kind, slot, a) });
        self.note_change(slot);
    }

    fn assign_slot(&mut self, context: &Context<'_, 'p>, id: SlotId, update: Update, expr: &'p Expr) {
        self.touch_state();
        let slot = context.plan.rules.slot(id);
        if let SlotKind::Layer(_) = slot.kind {
            return self.assign_layer(id, slot.ty.carried().is_some(), update, expr);
        }
        let (before, value) = (self.draft[id], self.reg(expr));
        let mut value = match update {
            Update::Set => value,
            Update::Add => self.operate(Operator::Sets(SetOperation::Union), &[before, value]),
            Update::Remove => self.operate(Operator::Sets(SetOperation::Difference), &[before, value]),
        };
        if matches!(slot.kind, SlotKind::Set) || matches!(slot.ty, Type::Layer(..)) {
            let (op, role) =
                (Op::new(Kind::Storable, self.register(), value, Reg::NONE), Role::Slot(Box::new(slot.clone())));
            self.at(expr.span, |this| this.emit_with(op, role, &[]));
            value = op.to;
        }
        self.draft[id] = value;
        if is_only_assignment(context.plan.rules, id) {
            self.check_range(context.plan, id, context.exits);
        }
    }

    fn assign_layer(&mut self, slot: SlotId, is_valued: bool, update: Update, expr: &'p Expr) {
        let piece = if update == Update::Remove { Reg::NONE } else { self.constant(true) };
        let is_streamed = expr.memo.is_none()
            && (expr.only_member().is_some() || self.is_fusable(expr.operand_of(Operator::ToSet).unwrap_or(expr)))
            && !self.program.reads(expr).slots.contains(slot.0);
        let kind = match update {
            Update::Set => Kind::StoreLayer,
            Update::Add if is_valued => Kind::AddAll,
            _ if is_streamed => {
                self.with_label(|this, absent| {
                    let places = this.options(expr, absent);
                    this.each(&places, Purpose { sink: None, size: 2 }, &mut |this, place, _| {
                        let place = this.boxed(&place);
                        this.change(Kind::Write, slot, place, piece);
                    });
                });
                return self.note_change(slot);
            }
            _ => Kind::WriteAll,
        };
        let places = self.reg(expr);
        self.change(kind, slot, places, piece);
    }
}
