//! Lowers the units of a rule set: the `move` lines with their directions, and the test of an `until`.

use super::draft::{Draft, Part};
use super::sink::size_of;
use super::source::{Purpose, Source};
use super::step::{Exits, Plan};
use super::{Label, Lowerer};
use crate::compile::program::{
    ActionKind, Expr, ExprKind, Influence, MoveLine, Program, RuleSet, SlotId, SlotKind, StepName, Target, Walkers,
};
use crate::data::builtin::{Arithmetic, Comparison, Operator};
use crate::data::value::{Grid, Type, Value};
use crate::runtime::eval::compiled::code::{Code, Kind, Op, Operand, Reg, Role};
use crate::runtime::eval::compiled::meaning::Meaning;
use crate::runtime::eval::compiled::steps::ending;

/// The code of a unit counts as a loop over the states of a search, around a loop over the moves from each.
pub(super) const DEPTH_OF_A_MOVE: u32 = 2;

/// What one piece of a rule set's code does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Every move of one walker.
    AllMoves,
    /// Those in the direction that the order gives.
    Towards,
    /// Those whose label is the order.
    Labelled,
    /// Those of one `move` line in the direction that the order gives. Stateless code is refused where it would touch the
    /// state.
    Move { line: usize, is_stateless: bool },
    /// Tests a search's `until`, and is refused if that is false.
    Until,
}

/// The params of a unit's code.
pub mod param {
    /// The walker that moves, by its place in the state.
    pub const MOVER: usize = 0;
    pub const HERE: usize = 1;
    pub const ORDER: usize = 2;
}

pub fn unit(program: &Program, grid: &Grid, rules: &RuleSet, unit: Unit, until: Option<&Expr>) -> Code {
    let mut lowerer = Lowerer::new(program, grid, rules.span);
    let (before_states, resume) = (lowerer.gap(), lowerer.label());
    lowerer.place(resume);
    lowerer.preheaders.push(before_states);
    let plan = lowerer.begin_state(rules, unit);
    let before_moves = lowerer.gap();
    lowerer.preheaders.push(before_moves);
    match unit {
        Unit::Until => lowerer.with_label(|this, holds| {
            until.into_iter().for_each(|until| this.jump_if(until, true, holds));
            until.into_iter().for_each(|_| this.end(ending::REFUSED, &[]));
        }),
        Unit::Move { line, .. } => lowerer.option(&plan, &rules.lines[line], plan.order, false),
        Unit::AllMoves | Unit::Towards | Unit::Labelled => {
            (0..rules.lines.len()).for_each(|it| lowerer.line(&plan, it))
        }
    }
    lowerer.end(ending::DONE, &[]);
    lowerer.preheaders.clear();
    lowerer.finish_resuming_at(Some(resume))
}

impl<'p> Lowerer<'p> {
    fn begin_state(&mut self, rules: &'p RuleSet, unit: Unit) -> Plan<'p> {
        self.code.params = vec![self.register(), self.register(), self.register()];
        (self.rules, self.draft) = (Some(rules), Draft::new(rules.slots.len()));
        self.draft.is_stateless = matches!(unit, Unit::Move { is_stateless: true, .. });
        self.draft.tracks_label = rules.observes_label || unit == Unit::Labelled;
        if rules.walkers == Walkers::One || rules.walkers == Walkers::Each && unit != Unit::Until {
            self.draft[Part::Mover] = self.code.params[param::MOVER];
            self.draft[Part::Here] = self.code.params[param::HERE];
        }
        self.draft[Part::Walkers] = self.register();
        self.draft[Part::Cost] = self.constant(rules.unit.one());
        (self.draft[Part::CostSetAt], self.draft[Part::Earliest]) = (self.constant(0), self.constant(0));
        self.draft[Part::Slides] = self.constant(false);
        for (id, slot) in (0..).map(SlotId).zip(&rules.slots) {
            let to = self.register();
            self.draft[id] = to;
            if !matches!(slot.kind, SlotKind::Layer(_)) {
                self.emit(Op { slot: id.0 as u16, ..Op::new(Kind::LoadVariable, to, Reg::NONE, Reg::NONE) });
            }
        }
        let order = self.code.params[param::ORDER];
        Plan { rules, unit, order, start: self.draft.clone(), shared_jump: self.shared_jump(rules) }
    }

    fn line(&mut self, plan: &Plan<'p>, index: usize) {
        let (line, is_last_line) = (&plan.rules.lines[index], index + 1 == plan.rules.lines.len());
        self.draft = plan.start.clone();
        self.with_label(|this, end| {
            // A move of all the walkers counts as the first one's.
            if line.moves_all && plan.rules.lines.iter().any(|line| !line.moves_all) {
                let first = this.constant(0);
                this.jump_on_comparison(Comparison::Equal, [this.draft[Part::Mover], first], false, end);
            }
            // Once two cheaper states have stepped into all these cells, only the move to the walker's own cell is new.
            if let Some(key) = this.shared_targets(plan, line) {
                this.with_label(|this, fresh| {
                    this.jump_if_none(key, true, end);
                    let test = Op::new(Kind::IfRepeated, Reg::NONE, key, Reg::NONE);
                    this.emit(Op { when: false, slot: index as u16, target: fresh.0, ..test });
                    let (here, targets) = (this.draft[Part::Here], this.members_of(&line.targets));
                    this.jump_if_member(here, &targets, false, end);
                    this.option(plan, line, here, false);
                    this.jump(end);
                });
                this.draft = plan.start.clone();
            }
            if let Some(targets) = this.unswept_targets(plan, index) {
                this.with_label(|this, in_full| {
                    this.jump_if_none(targets, true, in_full);
                    this.each_option(plan, line, &Source::Whole(targets), false);
                    this.jump(end);
                });
                this.draft = plan.start.clone();
            }
            let targets = this.options(&line.targets, end);
            let is_single = matches!(&targets, Source::Members(members) if members.len() == 1)
                || matches!(&targets, Source::Items(items) if items.len() == 1);
            let is_last = is_last_line && (is_single || plan.unit == Unit::Towards && !line.goes_to_cells);
            this.each_option(plan, line, &targets, is_last);
        });
    }

    fn each_option(&mut self, plan: &Plan<'p>, line: &'p MoveLine, targets: &Source, is_last: bool) {
        // Each direction gets code of its own unless the rules are long, since much in it is then a constant.
        let size = plan.rules.move_exprs().into_iter().map(size_of).sum::<usize>().div_ceil(4);
        self.each(targets, Purpose { sink: None, size }, &mut |this, target, _| {
            let (target, copies) = (this.boxed(&target), std::mem::replace(&mut this.copies, 1));
            this.draft = plan.start.clone();
            this.option(plan, line, target, is_last);
            this.copies = copies;
        });
    }

    /// For a `move to` along rays: the targets that no earlier state has had. See `steps/rays.rs`.
    fn unswept_targets(&mut self, plan: &Plan<'p>, index: usize) -> Option<Reg> {
        let rays = self.program.swept_rays(plan.rules, index).filter(|_| plan.unit == Unit::AllMoves)?;
        let operands = [
            self.reg(rays.directions),
            match rays.obstacles {
                Some(obstacles) => self.reg(obstacles),
                None => self.constant(Value::set(Vec::new())),
            },
            match rays.length {
                Some(length) => self.reg(length),
                None => self.constant(i64::MAX),
            },
        ];
        let sweep = Op::new(Kind::Sweep, self.register(), self.draft[Part::Here], Reg::NONE);
        self.emit_with(Op { slot: index as u16, ..sweep }, Role::Plain, &operands);
        Some(sweep.to)
    }

    /// The members of a set whose order does not matter. It jumps to `absent` if the set is `none`.
    pub(super) fn options(&mut self, set: &'p Expr, absent: Label) -> Source {
        match (set.only_member(), set.operand_of(Operator::ToSet)) {
            _ if set.memo.is_some() => self.source(set, absent),
            (Some(member), _) => Source::Members(vec![self.reg(member)]),
            // The cells of a ray all differ.
            (_, Some(ray)) if matches!(ray.ty, Type::List(_)) && self.is_fusable(ray) => self.source(ray, absent),
            _ => self.source(set, absent),
        }
    }

    /// Lowers the moves of a line in one direction, or to one cell, and undoes them.
    fn option(&mut self, plan: &Plan<'p>, line: &'p MoveLine, target: Reg, is_last: bool) {
        let exits = Exits { clean: self.label(), dirty: self.label() };
        self.in_block(|this| {
            let (here, is_to_cell) =
                (this.draft[Part::Here], line.goes_to_cells && !matches!(plan.unit, Unit::Move { .. }));
            let heading = if is_to_cell && this.needs_heading(plan) {
                this.operate(Operator::Geometry(Arithmetic::Subtract), &[target, here])
            } else if is_to_cell {
                Reg::NONE
            } else {
                target
            };
            if plan.unit == Unit::Towards {
                this.jump_on_comparison(Comparison::Equal, [heading, plan.order], false, exits.clean);
            }
            (this.draft[Part::Heading], this.draft[Part::Dir]) = (heading, heading);
            if this.draft.tracks_label {
                this.draft[Part::Label] = this.apply(Meaning::UsualLabel, &[heading], &[]);
            }
            if line.moves_all {
                this.joint_move(plan, line, exits);
            } else {
                let stay_test = if is_to_cell { this.aim_at(target) } else { this.aim(heading, Some(exits.clean)) };
                this.whole_step(plan, &line.actions, stay_test, exits);
            }
            this.end_move(plan, exits, is_last);
        });
        if !self.draft.is_dirty {
            self.jump(exits.clean);
        }
        self.place(exits.dirty);
        self.emit(Op::new(Kind::Retry, Reg::NONE, Reg::NONE, Reg::NONE));
        self.place(exits.clean);
    }

    /// Whether a `move to` must work out its direction.
    fn needs_heading(&self, plan: &Plan) -> bool {
        [StepName::Dir, StepName::Beyond, StepName::Crossed].iter().any(|&name| plan.rules.reads.step(name))
            || plan.rules.may(Influence::Slides)
            || plan.rules.lines.iter().any(|line| line.moves_all)
            || plan.unit == Unit::Towards
            || self.draft.tracks_label
    }

    /// For a `move to` whose steps are the same from anywhere: a value that, with the valuation, decides its targets.
    fn shared_targets(&mut self, plan: &Plan, line: &'p MoveLine) -> Option<Reg> {
        let program = self.program;
        if !(plan.unit == Unit::AllMoves && line.goes_to_cells && program.ignores_origin(plan.rules)) {
            return None;
        }
        let is_shared = |expr: &Expr| !program.reads(expr).any_step();
        match line.targets.operands_of(Operator::Part) {
            _ if is_shared(&line.targets) => Some(self.constant(0)),
            Some([layer, value]) if is_shared(layer) => Some(self.reg(value)),
            _ => None,
        }
    }

    /// The targets of the rules' only `jump to`, if the walker does not decide them: a fixed layer, with the name of a
    /// value if they are the part of it that has that value. Such a jump is put off to the end of the step.
    fn shared_jump(&self, rules: &'p RuleSet) -> Option<(&'p Expr, Option<&'p Expr>)> {
        let jumps = rules.actions().into_iter().filter_map(|action| match &action.kind {
            ActionKind::Jump(targets) => Some(targets),
            _ => None,
        });
        let [targets] = jumps.collect::<Vec<_>>()[..] else { return None };
        let is_simple = rules.is_classical()
            && rules.layers().next().is_none()
            && !rules.has_action(|action| action.is_timed() || matches!(action, ActionKind::Slide));
        let is_fixed = |expr: &Expr| self.program.reads(expr).is_closed();
        match targets.operand_of(Operator::DropValues).unwrap_or(targets).operands_of(Operator::Part) {
            _ if !is_simple || targets.only_member().is_some() => None,
            _ if is_fixed(targets) => Some((targets, None)),
            Some([layer, key @ Expr { kind: ExprKind::Local(_), .. }]) if is_fixed(layer) => Some((layer, Some(key))),
            _ => None,
        }
    }

    /// Lowers the jump that has been put off, if the step has come to it, and else nothing.
    pub(super) fn end_with_jump(&mut self, plan: &Plan<'p>, exits: Exits) {
        let (Some((layer, part)), key) = (plan.shared_jump, self.draft[Part::JumpKey]) else { return };
        self.with_label(|this, no_jump| {
            this.jump_if_none(key, true, no_jump);
            // Once two cheaper states have jumped to the same targets at the same cost, and done nothing else, a third adds
            // nothing.
            this.with_label(|this, fresh| {
                for (slot, reg) in this.changed_variables(plan) {
                    this.jump_on_comparison(Comparison::Equal, [reg, plan.start[slot]], false, fresh);
                }
                let test = Op::new(Kind::IfRepeated, Reg::NONE, key, this.draft[Part::Cost]);
                this.emit(Op { slot: plan.rules.lines.len() as u16, target: exits.of(&this.draft).0, ..test });
            });
            let layer = this.reg(layer);
            let targets = if part.is_some() { this.operate(Operator::Part, &[layer, key]) } else { layer };
            let landing = this.draft[Part::Landing];
            this.each(&Source::Whole(targets), Purpose { sink: None, size: 1 }, &mut |this, target: Operand, _| {
                this.draft[Part::Landing] = this.boxed(&target);
                this.emit_move(plan, false);
            });
            this.draft[Part::Landing] = landing;
            this.jump(exits.of(&this.draft));
        });
    }
}

/// Whether an action gives a variable its last value of the step, so that its range can be checked at once.
pub(super) fn is_only_assignment(rules: &RuleSet, slot: SlotId) -> bool {
    let assigns = |kind: &ActionKind| matches!(kind, ActionKind::Assign(Target::Slot(own), ..) if *own == slot);
    let actions = rules.actions();
    let is_in_a_loop = actions.iter().filter(|action| action.kind.influence() == Some(Influence::Loops)).any(|outer| {
        crate::compile::program::Action::flattened(outer.inner()).iter().any(|inner| assigns(&inner.kind))
    });
    actions.iter().filter(|action| assigns(&action.kind)).count() == 1
        && !is_in_a_loop
        && !rules.lines.iter().any(|line| line.moves_all)
}

/// Whether a cost is sure not to be negative.
pub(super) fn is_plain_cost(cost: &Expr) -> bool {
    matches!(cost.kind, ExprKind::Const(Value::Int(0..) | Value::None))
}
