//! Lowers the moves of a rule set.
//!
//! An assignment gives its name a new operand, and overwrites no register. So a `choose` is a loop around the rest of the
//! step with no scalar to restore, and only the changes to layers need an undo log.

use hashbrown::HashMap;

use super::Lowerer;
use super::collection::OnNone;
use super::joint::Turn;
use crate::compile::program::LocalId;
use crate::compile::program::{
    Action, ActionKind, Expr, ExprKind, Influence, Rule, RuleSet, Slot, SlotId, SlotKind, StepName, Walkers,
};
use crate::data::board::Direction;
use crate::data::builtin::{Id, Operator};
use crate::data::value::Value;
use crate::runtime::machine::calculation::Calculation;
use crate::runtime::machine::code::{Label, Op, Operand, Reg, StepEnd};
use crate::runtime::machine::layout::{LayerField, Layout};
use crate::runtime::machine::scalar::{Kind, NONE};
use crate::runtime::step::Phase;

/// What one entry point of a rule set's code does.
#[derive(Clone, Copy)]
pub(in crate::runtime::machine) enum Unit<'p> {
    /// The first step of every move of one walker.
    AllMoves,
    /// The first step of one `move` line in one direction. If stateless, it bails out where it would touch the state.
    Move { line: usize, heading: Direction, is_stateless: bool },
    /// The first step of every move in the direction that [`Inputs::ORDER`] has.
    Ordered,
    /// A later step of a slide.
    Slide(Direction),
    /// Tests a search's `until`, and notes that it is blocked if that is false.
    Until(&'p Expr),
}

/// The registers that the caller fills.
pub(in crate::runtime::machine) struct Inputs;

impl Inputs {
    pub const HERE: Reg = Reg(0);
    /// In a slide: the cost, the wait and the deadline so far.
    pub const COST: Reg = Reg(1);
    /// Never used in a slide.
    pub const ORDER: Reg = Reg(1);
    pub const EARLIEST: Reg = Reg(2);
    pub const DEADLINE: Reg = Reg(3);

    pub fn variable(slot: usize) -> Reg {
        Reg(4 + slot as u16)
    }
}

/// What actions can change, besides the variables. Each is an index into [`Draft::values`].
#[derive(Clone, Copy)]
pub(super) enum Part {
    Dir,
    Cost,
    Earliest,
    Deadline,
    Landing,
    Slides,
}

pub(super) const PARTS: usize = 6;

/// A step that is being lowered.
#[derive(Clone)]
pub(super) struct Draft<'p> {
    has_walker: bool,
    pub here: Reg,
    /// Under `move all`: the walker that steps now, if any.
    pub joint: Option<Option<u16>>,
    pub heading: Operand,
    pub next: Operand,
    /// Two registers that are equal if the step is a `stay`, unless that is known.
    pub stay_test: Option<[Reg; 2]>,
    /// Whether an action may have run, so that the undo log need not be empty.
    pub has_begun: bool,
    /// The targets of a `jump to` that is put off to the end of the step, if the walker does not decide them.
    pub shared_jump: Option<(&'p Expr, Reg)>,
    /// By [`Part`], and then by variable.
    pub values: Vec<Operand>,
}

/// All that lowering a part of a step changes, so that the same part can be lowered again for another branch.
pub(super) struct Checkpoint<'p> {
    draft: Draft<'p>,
    /// Under `move all`, lowering a later walker's step binds the same names again.
    locals: HashMap<LocalId, Operand>,
}

/// What is still to be lowered, the next task last.
#[derive(Clone)]
pub(super) enum Task<'p> {
    Actions(&'p [Action]),
    SelectRules(Phase),
    Joint(Turn<'p>),
    /// With the register that says whether it matches, if that had to be worked out before the rules above it ran.
    Rule(&'p Rule, Option<Reg>),
    End,
}

impl<'l, 'p, 'a: 'p> Lowerer<'l, 'p, 'a> {
    /// The code will run only where the variables in `known` have those values.
    pub fn unit(&mut self, rules: &'p RuleSet, layout: &'l Layout, unit: Unit<'p>, known: &[(SlotId, Value)]) {
        let constant = |value: Value| Operand::Const(value);
        let mut values = [Value::None, rules.unit.one().into(), 0.into(), Value::None, Value::None, false.into()]
            .map(constant)
            .to_vec();
        self.is_slide = matches!(unit, Unit::Slide(_));
        if self.is_slide {
            for (part, reg) in
                [(Part::Cost, Inputs::COST), (Part::Earliest, Inputs::EARLIEST), (Part::Deadline, Inputs::DEADLINE)]
            {
                values[part as usize] = Operand::Scalar(reg, Kind::Int);
            }
        }
        (self.is_until, self.is_ordered) = (matches!(unit, Unit::Until(_)), matches!(unit, Unit::Ordered));
        values
            .extend((0..layout.variable_count()).map(|slot| in_register(rules, PARTS + slot, Inputs::variable(slot))));
        known.iter().for_each(|(slot, value)| values[PARTS + slot.index()] = constant(value.clone()));
        self.variables_at_start = values[PARTS..].to_vec();
        let (heading, next) = (constant(Value::None), constant(Value::None));
        self.step = Some((
            Draft {
                has_walker: rules.walkers != Walkers::None,
                here: Inputs::HERE,
                joint: None,
                heading,
                next,
                stay_test: None,
                has_begun: false,
                shared_jump: None,
                values,
            },
            layout,
        ));
        let (blocked, end) = (self.label(), self.label());
        match unit {
            Unit::AllMoves | Unit::Ordered => {
                (0..rules.lines.len()).for_each(|line| self.with_scratch(|this| this.line(rules, line)))
            }
            Unit::Move { line, heading, is_stateless } => {
                self.is_stateless = is_stateless;
                self.step_towards(rules, &rules.lines[line].actions, constant(heading.into()), end);
            }
            Unit::Slide(heading) => self.step_towards(rules, &[], constant(heading.into()), blocked),
            Unit::Until(condition) => self.jump_if(condition, false, blocked),
        }
        self.emit(Op::Jump(end));
        self.place(blocked);
        self.emit(Op::NoteBlocked);
        self.place(end);
    }

    pub(super) fn draft(&mut self) -> &mut Draft<'p> {
        &mut self.step.as_mut().expect("only a step has actions").0
    }

    pub(super) fn checkpoint(&mut self) -> Checkpoint<'p> {
        Checkpoint { draft: self.draft().clone(), locals: self.locals.clone() }
    }

    pub(super) fn restore(&mut self, checkpoint: &Checkpoint<'p>) {
        self.draft().clone_from(&checkpoint.draft);
        self.locals.clone_from(&checkpoint.locals);
    }

    pub(super) fn touch_state(&mut self) {
        if self.is_stateless {
            self.emit(Op::Bail);
        }
    }

    /// A layer that only shrinks lacks, in every state, each place that it starts without. So stateless code need only bail
    /// out on the others. Returns false if this does not apply.
    pub(super) fn bails_out_if_ever_in(&mut self, place: Reg, layer: &Expr) -> bool {
        let (ExprKind::State(slot, _), true) = (&layer.kind, self.is_stateless) else { return false };
        let Some(start) = self.layer_field(*slot).and_then(|field| field.upper_bound.clone()) else { return false };
        let start = self.new_box(start.into());
        self.emit(Op::JumpInLayer(place, start, true, self.bail));
        true
    }

    /// `None` for a changing layer.
    pub(super) fn variable(&mut self, slot: SlotId) -> Option<Operand> {
        self.touch_state();
        let operand = self.draft().values.get(PARTS + slot.index()).cloned()?;
        if !self.step.as_ref()?.1.is_compound(slot) {
            return Some(operand);
        }
        let (code, to) = (self.register_of(&operand), self.new_box(Value::None));
        self.emit(Op::Extern(to, code));
        Some(Operand::Boxed(to))
    }

    pub(super) fn touch_walkers(&mut self) {
        self.touch_state();
        if let Some(mover) = self.step.as_ref().and_then(|(draft, _)| draft.joint) {
            self.emit(Op::SetMover(mover));
        }
    }

    pub(super) fn layer_index(&mut self, slot: SlotId) -> u16 {
        self.touch_state();
        (PARTS + slot.index() - self.draft().values.len()) as u16
    }

    pub(super) fn record(&mut self, layer: u16, place: Reg) {
        if self.is_recording {
            self.emit(Op::Record(layer, place));
        }
    }

    fn layer_field(&self, slot: SlotId) -> Option<&'l LayerField> {
        let layout = self.step.as_ref()?.1;
        layout.layers.get(slot.index().checked_sub(layout.variable_count())?)
    }

    pub(super) fn is_large_layer(&self, slot: SlotId) -> bool {
        self.layer_field(slot).is_some_and(LayerField::is_large)
    }

    /// Whether a variable or a name of the step has a constant operand here.
    pub(super) fn is_constant_of_step(&self, expr: &Expr) -> bool {
        let index = match expr.kind {
            ExprKind::State(slot, _) if !self.is_stateless => PARTS + slot.index(),
            ExprKind::Step(StepName::Dir) => Part::Dir as usize,
            ExprKind::Step(StepName::Cost) => Part::Cost as usize,
            _ => return false,
        };
        self.step.as_ref().is_some_and(|(draft, _)| matches!(draft.values.get(index), Some(Operand::Const(_))))
    }

    /// `None` for `walkers` and `others`.
    pub(super) fn step_name(&mut self, name: StepName) -> Option<Operand> {
        let Draft { here, heading, next, .. } = self.draft().clone();
        Some(match name {
            StepName::Here => Operand::Scalar(here, Kind::Cell),
            StepName::Next => next,
            StepName::Beyond => {
                let next = self.register_of(&next);
                Operand::Scalar(self.stepped(next, &heading, None), Kind::Cell)
            }
            StepName::Crossed => {
                let heading = self.register_of(&heading);
                Operand::Scalar(self.computed(|to| Op::Calculate(to, Calculation::Edge, here, heading)), Kind::Edge)
            }
            StepName::Dir => self.draft().values[Part::Dir as usize].clone(),
            StepName::Cost => self.draft().values[Part::Cost as usize].clone(),
            // The code keeps no label.
            StepName::Label => self.bailed_out(),
            StepName::Walkers | StepName::Others => {
                self.touch_walkers();
                return None;
            }
        })
    }

    fn line(&mut self, rules: &'p RuleSet, index: usize) {
        let line = &rules.lines[index];
        if line.moves_all {
            return self.joint_line(rules, line);
        }
        let step = |this: &mut Self, target: Operand, blocked: Label| match line.goes_to_cells {
            true if this.is_ordered => this.emit(Op::Bail),
            true => this.step_to(rules, &line.actions, target, blocked),
            false => {
                this.jump_unless_ordered(&target, blocked);
                this.step_towards(rules, &line.actions, target, blocked);
            }
        };
        let Some(key) = self.shared_targets(rules, index) else {
            return self.each_choice(rules, &line.targets, &mut { step });
        };
        // Once two cheaper states have stepped into all these cells, only the move to the walker's own cell is new.
        self.with_label(|this, end| {
            this.with_label(|this, repeated| {
                this.jump_if_none(key, end);
                this.emit(Op::JumpIfRepeated(key, key, index as u16, repeated));
                this.each_choice(rules, &line.targets, &mut { step });
                this.emit(Op::Jump(end));
            });
            this.jump_if_member(Inputs::HERE, &line.targets, false, end);
            this.undone(rules, &mut { step }, Operand::Scalar(Inputs::HERE, Kind::Cell));
        });
    }

    pub(super) fn jump_unless_ordered(&mut self, heading: &Operand, to: Label) {
        if self.is_ordered {
            let heading = self.register_of(heading);
            self.emit(Op::JumpEqual(heading, Inputs::ORDER, false, to));
        }
    }

    /// For a `move to` whose steps are the same from anywhere: a scalar that, with the valuation, decides its targets.
    fn shared_targets(&mut self, rules: &'p RuleSet, index: usize) -> Option<Reg> {
        let (program, line) = (self.evaluator.program, &rules.lines[index]);
        (line.goes_to_cells && program.ignores_origin(rules)).then_some(())?;
        let is_shared = |expr: &Expr| !program.reads(expr).any_step();
        match line.targets.operands_of(Operator::Part) {
            _ if is_shared(&line.targets) => Some(self.constant(0)),
            Some([layer, value]) if is_shared(layer) => Some(self.scalar(value)),
            _ => None,
        }
    }

    /// For the only `jump to` of a rule set: a scalar that alone decides its targets.
    pub(super) fn shared_jump(&mut self, rules: &RuleSet, action: &Action, targets: &'p Expr) -> Option<Reg> {
        let is_jump = |action: &&Action| matches!(action.kind, ActionKind::Jump(_));
        (is_jump(&action) && rules.is_classical() && rules.actions().into_iter().filter(is_jump).count() == 1)
            .then_some(())?;
        match targets.operand_of(Operator::DropValues).unwrap_or(targets).operands_of(Operator::Part) {
            _ if self.is_fixed(targets) => Some(self.constant(0)),
            Some([layer, value @ Expr { kind: ExprKind::Local(_), .. }]) if self.is_fixed(layer) => {
                let is_rebound =
                    rules.has_action(|action| matches!(action, ActionKind::Choose(..) | ActionKind::Let(..)));
                (!is_rebound).then(|| self.scalar(value))
            }
            _ => None,
        }
    }

    /// Lowers the rest of a step once for each option, and undoes it each time.
    pub(super) fn each_choice(
        &mut self,
        rules: &RuleSet,
        options: &'p Expr,
        rest: &mut dyn FnMut(&mut Self, Operand, Label),
    ) {
        // The order of the options does not matter, and the cells of a ray all differ.
        let is_ray =
            |list: &&Expr| list.arguments_of(Id::Take).map_or(*list, |of| &of[0]).arguments_of(Id::Ray).is_some();
        let options = options.operand_of(Operator::ToSet).filter(is_ray).unwrap_or(options);
        // The options are worked out as the loop goes, but always on the state as it was before the first.
        self.each(options, OnNone::EMPTY, &mut |this, option, _| this.undone(rules, rest, option));
    }

    fn undone(&mut self, rules: &RuleSet, rest: &mut dyn FnMut(&mut Self, Operand, Label), option: Operand) {
        let before = self.checkpoint();
        let Draft { has_begun, joint, .. } = before.draft;
        let mark = (has_begun && (rules.layers().next().is_some() || joint.is_some())).then(|| self.computed(Op::Mark));
        self.with_label(|this, blocked| rest(this, option, blocked));
        if mark.is_some() || !has_begun {
            self.emit(mark.map_or(Op::UndoAll, Op::Undo));
        }
        self.restore(&before);
    }

    fn step_towards(&mut self, rules: &'p RuleSet, actions: &'p [Action], heading: Operand, blocked: Label) {
        let next = match self.draft().has_walker {
            true => Operand::Scalar(self.stepped(Inputs::HERE, &heading, Some(blocked)), Kind::Cell),
            false => Operand::Const(Value::None),
        };
        let stay_test = [self.register_of(&heading), self.constant(0)];
        let is_known = matches!(heading, Operand::Const(_)) && stay_test[0] != stay_test[1];
        self.begin_step(rules, actions, [heading, next], Some(stay_test).filter(|_| !is_known), blocked);
    }

    fn step_to(&mut self, rules: &'p RuleSet, actions: &'p [Action], next: Operand, blocked: Label) {
        let cell = self.register_of(&next);
        let needs_heading =
            [StepName::Dir, StepName::Beyond, StepName::Crossed].iter().any(|&name| rules.reads.step(name))
                || rules.may(Influence::Slides);
        let heading = match needs_heading {
            true => Operand::Scalar(
                self.computed(|to| Op::Calculate(to, Calculation::Between, Inputs::HERE, cell)),
                Kind::Direction,
            ),
            false => Operand::Const(Value::None),
        };
        self.begin_step(
            rules,
            actions,
            [heading, Operand::Scalar(cell, Kind::Cell)],
            Some([cell, Inputs::HERE]),
            blocked,
        );
    }

    fn begin_step(
        &mut self,
        rules: &'p RuleSet,
        actions: &'p [Action],
        [heading, next]: [Operand; 2],
        stay_test: Option<[Reg; 2]>,
        blocked: Label,
    ) {
        let draft = self.draft();
        draft.values[Part::Dir as usize] = heading.clone();
        draft.values[Part::Landing as usize] = next.clone();
        *draft = Draft { heading, next, stay_test, has_begun: true, ..draft.clone() };
        self.tasks(rules, vec![Task::End, Task::SelectRules(Phase::Whole), Task::Actions(actions)], blocked);
    }

    pub(super) fn tasks(&mut self, rules: &'p RuleSet, mut tasks: Vec<Task<'p>>, blocked: Label) {
        while let Some(task) = tasks.pop().filter(|_| self.goes_on()) {
            match task {
                Task::End => match self.draft().shared_jump {
                    Some((targets, key)) => self.end_with_jump(rules, targets, key, blocked),
                    None => self.end_step(),
                },
                Task::SelectRules(phase) => tasks.extend(self.select_rules(rules, phase).into_iter().rev()),
                Task::Joint(turn) => self.turn(rules, turn, &mut tasks, blocked),
                Task::Rule(rule, matches) => {
                    let test = &mut |this: &mut Self, no: Label| match matches {
                        Some(matches) => this.emit(Op::JumpTrue(matches, false, no)),
                        None => this.match_rule(rule, no),
                    };
                    self.branch(rules, test, [&rule.actions, &[]], &mut tasks, blocked);
                }
                Task::Actions([]) => {}
                Task::Actions([action, rest @ ..]) => {
                    tasks.push(Task::Actions(rest));
                    self.action(rules, action, &mut tasks, blocked);
                }
            }
        }
    }

    /// Rules match all at once, so one that reads what an earlier rule may change is matched before any runs.
    fn select_rules(&mut self, rules: &'p RuleSet, phase: Phase) -> Vec<Task<'p>> {
        let (program, mut may_have_changed, mut tasks) = (self.evaluator.program, false, Vec::new());
        for rule in rules.rules.iter().filter(|rule| phase.selects(rule)) {
            let reads_changes = |expr: &Expr| {
                let reads = program.reads(expr);
                !reads.slots.is_empty() || reads.step(StepName::Dir) || reads.step(StepName::Cost)
            };
            let is_early =
                may_have_changed && rule.bindings.iter().map(|it| &it.1).chain([&rule.condition]).any(reads_changes);
            let matches = is_early.then(|| {
                let (no, yes) = (self.constant(0), self.constant(1));
                let matches = self.computed(|to| Op::Move(to, no));
                self.with_label(|this, end| {
                    this.match_rule(rule, end);
                    this.emit(Op::Move(matches, yes));
                });
                matches
            });
            may_have_changed |= !rule.actions.iter().all(|action| matches!(action.kind, ActionKind::Require(_)));
            tasks.push(Task::Rule(rule, matches));
        }
        tasks
    }

    /// Jumps unless a rule matches, and binds the names of its trigger.
    fn match_rule(&mut self, rule: &'p Rule, no: Label) {
        match self.draft().stay_test.filter(|_| !rule.is_for_every_step) {
            Some([a, b]) if a == b => return self.emit(Op::Jump(no)),
            Some([a, b]) => self.emit(Op::JumpEqual(a, b, true, no)),
            None => {}
        }
        let bind = |this: &mut Self, is_before_test: bool| {
            for (local, value) in
                rule.bindings.iter().filter(|(local, _)| rule.condition.uses(*local) == is_before_test)
            {
                let operand = this.operand(value);
                this.locals.insert(*local, operand);
            }
        };
        bind(self, true);
        self.with_scratch(|this| this.jump_if(&rule.condition, false, no));
        bind(self, false);
    }

    /// Lowers two lists of actions, the second for where `test` jumps.
    pub(super) fn branch(
        &mut self,
        rules: &'p RuleSet,
        test: &mut dyn FnMut(&mut Self, Label),
        arms: [&'p [Action]; 2],
        tasks: &mut Vec<Task<'p>>,
        blocked: Label,
    ) {
        // A choice loops over the rest of the step, so each arm needs a copy of that. Copying only the end beats merging.
        let is_last =
            matches!(&tasks[..], [Task::End, more @ ..] if more.iter().all(|it| matches!(it, Task::Actions([]))));
        let is_copied = is_last || arms.iter().any(|actions| has_choice(actions));
        let rest = if is_copied { std::mem::take(tasks) } else { Vec::new() };
        let (second, first_done, end) = (self.label(), self.label(), self.label());
        test(self, second);
        let at_test = self.checkpoint();
        let before = at_test.draft.values.clone();
        let arm = |this: &mut Self, actions: &'p [Action]| {
            this.restore(&at_test);
            this.tasks(rules, rest.iter().cloned().chain([Task::Actions(actions)]).collect(), blocked);
            this.is_live.then(|| this.draft().values.clone())
        };
        let first = arm(self, arms[0]);
        if rest.is_empty() && arms[1].is_empty() && first.as_ref().is_none_or(|values| *values == before) {
            self.place(second);
            return self.draft().values = before;
        }
        self.emit(Op::Jump(if rest.is_empty() { first_done } else { end }));
        self.place(second);
        match (first, arm(self, arms[1])) {
            (Some(first), Some(second)) if rest.is_empty() => {
                let differing: Vec<(usize, Reg)> =
                    (0..first.len()).filter(|&it| first[it] != second[it]).map(|it| (it, self.register())).collect();
                let merge = |this: &mut Self, values: &[Operand]| {
                    for &(index, to) in &differing {
                        let value = this.register_of(&values[index]);
                        this.emit(Op::Move(to, value));
                    }
                };
                merge(self, &second);
                self.emit(Op::Jump(end));
                self.place(first_done);
                merge(self, &first);
                differing.iter().for_each(|&(index, reg)| self.draft().values[index] = in_register(rules, index, reg));
            }
            (first, _) => {
                self.place(first_done);
                first.into_iter().for_each(|values| self.draft().values = values);
            }
        }
        self.place(end);
    }

    /// Once two cheaper states have jumped to the same targets at the same cost, and done nothing else, a third adds nothing.
    fn end_with_jump(&mut self, rules: &'p RuleSet, targets: &'p Expr, key: Reg, blocked: Label) {
        let (values, cost) = (self.draft().values.clone(), self.part_register(Part::Cost));
        let is_unset = |part: Part, value: Value| values[part as usize] == Operand::Const(value);
        if rules.layers().next().is_none()
            && values[PARTS..] == self.variables_at_start
            && is_unset(Part::Earliest, 0.into())
            && is_unset(Part::Deadline, Value::None)
            && is_unset(Part::Slides, false.into())
        {
            self.emit(Op::JumpIfRepeated(key, cost, rules.lines.len() as u16, blocked));
        }
        self.each_choice(rules, targets, &mut |this, target, _| {
            this.draft().values[Part::Landing as usize] = target;
            this.end_step();
        });
    }

    fn end_step(&mut self) {
        let [landing, cost, earliest, deadline] =
            [Part::Landing, Part::Cost, Part::Earliest, Part::Deadline].map(|it| self.part_register(it));
        let (values, mut slide) = (self.draft().values.clone(), self.constant(NONE));
        if values[Part::Slides as usize] != Operand::Const(false.into()) {
            let (slides, dir) = (self.part_register(Part::Slides), self.part_register(Part::Dir));
            let none = slide;
            slide = self.computed(|to| Op::Move(to, none));
            self.with_label(|this, end| {
                this.emit(Op::JumpTrue(slides, false, end));
                this.emit(Op::Move(slide, dir));
            });
        }
        let at_start = self.variables_at_start.clone();
        let changed = values[PARTS..].iter().enumerate().filter(|(slot, operand)| **operand != at_start[*slot]);
        let variables = changed.map(|(slot, operand)| (SlotId(slot as u32), self.register_of(operand))).collect();
        self.code.step_ends.push(StepEnd {
            landing,
            cost,
            earliest,
            deadline,
            slide,
            variables,
            keep: u64::MAX,
            set: 0,
        });
        self.with_label(|this, next| this.emit(Op::Emit(this.code.step_ends.len() as u32 - 1, next)));
    }
}

/// The operand for one of [`Draft::values`] that is in a register.
pub(super) fn in_register(rules: &RuleSet, index: usize, reg: Reg) -> Operand {
    const KINDS: [Kind; PARTS] = [Kind::Direction, Kind::Int, Kind::Int, Kind::Int, Kind::Cell, Kind::Bool];
    let kind = KINDS.get(index).copied().or_else(|| match &rules.slots[index - PARTS] {
        Slot { kind: SlotKind::Compound, .. } => Some(Kind::Int),
        slot => Kind::of(&slot.ty),
    });
    kind.map_or(Operand::Mask(reg), |kind| Operand::Scalar(reg, kind))
}

/// Whether the rest of the step runs more than once, or not at all, for some ways through the actions.
fn has_choice(actions: &[Action]) -> bool {
    actions.iter().any(|action| match &action.kind {
        ActionKind::If(_, then, otherwise) => has_choice(then) || has_choice(otherwise),
        kind => matches!(kind.influence(), Some(Influence::Branches | Influence::Halts)),
    })
}
