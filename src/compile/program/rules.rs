//! Rule sets.

use super::{CodeCell, Expr, ExprKind, GlobalId, LocalId, Logic, Pattern, Reads, RulesId, SlotId, StepName, Update};
use crate::base::diagnostic::Span;
use crate::data::value::{CostUnit, Type};

/// A `rules` block, as checked for one kind of walker.
#[derive(Clone, Debug)]
pub(crate) struct RuleSet {
    /// `rules`, or `rules` and its name.
    pub title: String,
    pub span: Span,
    pub walkers: Walkers,
    /// The globals that stand for its parameters. Each search with these rules gives them their values by a `with`.
    pub params: Vec<GlobalId>,
    /// The head of each `action`. Their calls have been written out, so only reports and pictures need these.
    pub procedures: Vec<Span>,
    /// The variables in the order written, then the layers that the rules change.
    pub slots: Vec<Slot>,
    pub lines: Vec<MoveLine>,
    pub rules: Vec<Rule>,
    pub reads: Reads,
    /// Whether `cost` or `label` can affect anything but itself, and so whether a slide that repeats may yet end.
    pub observes_cost: bool,
    pub observes_label: bool,
    /// The variable that `time` stands for, if the rules read it. It is the last, and no action changes it.
    pub clock: Option<SlotId>,
    /// Every cost in the actions has been made an int in this unit.
    pub unit: CostUnit,
    /// The cells that a step may enter, if nothing else decides a step. See `rewrite/open_cells.rs`.
    pub open_cells: Option<Expr>,
    /// The same rules with layers that never change, if that only opens steps. See `rewrite/relaxation.rs`.
    pub relaxation: Option<RulesId>,
    pub code: CodeCell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Walkers {
    None,
    One,
    Each,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: String,
    pub ty: Type,
    /// The type as the file has it, which knows the names of named values.
    pub written_ty: Type,
    pub span: Span,
    pub initial: Expr,
    pub kind: SlotKind,
}

#[derive(Clone, Debug)]
pub(crate) enum SlotKind {
    /// A bool, a cell or a direction.
    Scalar,
    /// With its least and greatest value.
    Int(Box<[Expr; 2]>),
    /// Of ints 0..63.
    Set,
    /// Any other value, such as a list, a tuple or a text.
    Compound,
    Layer(GlobalId),
}

#[derive(Clone, Debug)]
pub(crate) struct MoveLine {
    /// What stands before the arrow.
    pub head: Span,
    /// A set of directions, or for `move to` a layer.
    pub targets: Expr,
    pub goes_to_cells: bool,
    pub moves_all: bool,
    /// Whether this is `at start`. That is a line without directions, so that every pass over the actions sees its own.
    pub is_opening: bool,
    /// Whether under `move all` its actions run for each walker, and not once before them all.
    pub is_per_walker: bool,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// What stands before the arrow.
    pub head: Span,
    /// Only a `step` rule fires for `move stay`.
    pub is_for_every_step: bool,
    /// Whether under `move all` it fires for each walker, and not once after them all.
    pub is_per_walker: bool,
    /// The values that the trigger names. They are bound before `condition` is tested.
    pub bindings: Vec<(LocalId, Expr)>,
    /// The trigger and its `if` together.
    pub condition: Expr,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub kind: ActionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ActionKind {
    /// `block` is `require false`.
    Require(Expr),
    Assign(Target, Update, Expr),
    /// Blocks if `at` is `none`.
    Put {
        slot: SlotId,
        at: Expr,
        value: Option<Expr>,
    },
    Remove {
        slot: SlotId,
        at: Expr,
    },
    Jump(Expr),
    Slide,
    ArriveBefore(Expr),
    WaitUntil(Expr),
    Choose(Pattern, Expr),
    Let(Pattern, Expr),
    If(Expr, Vec<Action>, Vec<Action>),
    /// The body of a loop has no `choose`, `jump to` or `halt`.
    For(Pattern, Expr, Vec<Action>),
    While(Expr, Vec<Action>),
    /// The loop that runs an `action` which calls itself. It keeps a stack of *jobs*, which starts with the given one,
    /// and runs its body with the name for the top job until none is left. See `check/procedure.rs`.
    Jobs(Pattern, Expr, Vec<Action>),
    /// Puts a job on the stack of the innermost such loop.
    Schedule(Expr),
    Halt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Slot(SlotId),
    /// `cost`, `dir` or `label`.
    Step(StepName),
}

/// What an action may do that an analysis must reckon with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Influence {
    SetsCost,
    SetsDir,
    Waits,
    HasDeadline,
    Slides,
    /// Each option is a move of its own.
    Branches,
    Loops,
    /// It ends the step early.
    Halts,
    /// It may give a layer a place, or a variable a value, that it did not have.
    Adds(SlotId),
}

impl ActionKind {
    /// The one place that says so for each action, so that none is taken for harmless by default.
    pub fn influence(&self) -> Option<Influence> {
        Some(match *self {
            Self::Assign(Target::Step(StepName::Cost), ..) => Influence::SetsCost,
            Self::Assign(Target::Step(StepName::Dir), ..) => Influence::SetsDir,
            Self::WaitUntil(_) => Influence::Waits,
            Self::ArriveBefore(_) => Influence::HasDeadline,
            Self::Slide => Influence::Slides,
            Self::For(..) | Self::While(..) | Self::Jobs(..) | Self::Schedule(_) => Influence::Loops,
            Self::Halt => Influence::Halts,
            Self::Choose(..) | Self::Jump(_) => Influence::Branches,
            Self::Put { slot, .. } | Self::Assign(Target::Slot(slot), Update::Set | Update::Add, _) => {
                Influence::Adds(slot)
            }
            Self::Assign(Target::Slot(_), Update::Remove, _)
            | Self::Assign(Target::Step(_), ..)
            | Self::Remove { .. }
            | Self::Require(_)
            | Self::Let(..)
            | Self::If(..) => return None,
        })
    }

    /// The names that this action binds, and the expression whose value or items they take.
    pub fn binding(&self) -> Option<(&Pattern, &Expr)> {
        match self {
            Self::Let(names, source) | Self::Choose(names, source) | Self::For(names, source, _) => {
                Some((names, source))
            }
            Self::Require(_)
            | Self::Assign(..)
            | Self::Put { .. }
            | Self::Remove { .. }
            | Self::Jump(_)
            | Self::Slide
            | Self::ArriveBefore(_)
            | Self::WaitUntil(_)
            | Self::If(..)
            | Self::While(..)
            // A job may come from any `Schedule`, and not only from the loop's own expression.
            | Self::Jobs(..)
            | Self::Schedule(_)
            | Self::Halt => None,
        }
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.influence(), Some(Influence::Waits | Influence::HasDeadline))
    }
}

/// The body of both `for_each_expr` methods of an action; `$($borrow)+` is `&` or `&mut`.
macro_rules! visit_own_exprs {
    ($action:ident, $visit:ident, $($borrow:tt)+) => {
        match $($borrow)+ $action.kind {
            ActionKind::Slide | ActionKind::Halt => {}
            ActionKind::Put { at, value, .. } => [at].into_iter().chain(value).for_each($visit),
            ActionKind::Require(expr)
            | ActionKind::Assign(_, _, expr)
            | ActionKind::Remove { at: expr, .. }
            | ActionKind::Jump(expr)
            | ActionKind::ArriveBefore(expr)
            | ActionKind::WaitUntil(expr)
            | ActionKind::Choose(_, expr)
            | ActionKind::Let(_, expr)
            | ActionKind::For(_, expr, _)
            | ActionKind::While(expr, _)
            | ActionKind::Jobs(_, expr, _)
            | ActionKind::Schedule(expr)
            | ActionKind::If(expr, ..) => $visit(expr),
        }
    };
}

impl Action {
    /// The actions directly inside an `if` or a loop.
    pub fn inner(&self) -> impl Iterator<Item = &Self> {
        let lists: [&[Self]; 2] = match &self.kind {
            ActionKind::If(_, then, otherwise) => [then, otherwise],
            ActionKind::For(.., body) | ActionKind::While(_, body) | ActionKind::Jobs(.., body) => [body, &[]],
            ActionKind::Require(_)
            | ActionKind::Assign(..)
            | ActionKind::Put { .. }
            | ActionKind::Remove { .. }
            | ActionKind::Jump(_)
            | ActionKind::Slide
            | ActionKind::ArriveBefore(_)
            | ActionKind::WaitUntil(_)
            | ActionKind::Choose(..)
            | ActionKind::Let(..)
            | ActionKind::Schedule(_)
            | ActionKind::Halt => [&[], &[]],
        };
        lists.into_iter().flatten()
    }

    /// Calls `visit` on this action, and then on those inside it.
    pub fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        match &mut self.kind {
            ActionKind::If(_, then, otherwise) => {
                then.iter_mut().chain(otherwise).for_each(|it| it.for_each_mut(visit))
            }
            ActionKind::For(.., body) | ActionKind::While(_, body) | ActionKind::Jobs(.., body) => {
                body.iter_mut().for_each(|it| it.for_each_mut(visit));
            }
            ActionKind::Require(_)
            | ActionKind::Assign(..)
            | ActionKind::Put { .. }
            | ActionKind::Remove { .. }
            | ActionKind::Jump(_)
            | ActionKind::Slide
            | ActionKind::ArriveBefore(_)
            | ActionKind::WaitUntil(_)
            | ActionKind::Choose(..)
            | ActionKind::Let(..)
            | ActionKind::Schedule(_)
            | ActionKind::Halt => {}
        }
    }

    /// Each of some actions, and those inside them.
    pub fn flattened<'a>(actions: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        let (mut all, mut index) = (Vec::from_iter(actions), 0);
        while let Some(action) = all.get(index).copied() {
            all.extend(action.inner());
            index += 1;
        }
        all
    }

    /// Leaves out the actions inside it.
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_own_exprs!(self, visit, &);
    }

    /// Leaves out the actions inside it.
    pub fn for_each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_own_exprs!(self, visit, &mut);
    }
}

impl Rule {
    /// The condition after `if`.
    pub fn guard(&self) -> Option<&Expr> {
        match &self.condition.kind {
            _ if self.is_for_every_step => Some(&self.condition),
            ExprKind::Logic(Logic::And, sides) => Some(&sides[1]),
            _ => None,
        }
    }

    /// The layers of the trigger as it is written, each with the place at which it is tested.
    pub fn trigger_layers(&self) -> Vec<(StepName, &Expr)> {
        let (mut layers, mut pending) =
            (Vec::new(), Vec::from_iter((!self.is_for_every_step).then_some(&self.condition)));
        while let Some(test) = pending.pop() {
            match &test.kind {
                ExprKind::Logic(Logic::And, sides) => pending.push(&sides[0]),
                ExprKind::Logic(_, sides) => pending.extend(sides),
                ExprKind::Operator(_, sides) if let ExprKind::Step(place) = sides[0].kind => {
                    layers.push((place, &sides[1]))
                }
                _ => {}
            }
        }
        layers
    }

    /// The layers of the trigger, unless it is for leaving them.
    pub fn entered_layers(&self) -> Vec<&Expr> {
        self.trigger_layers()
            .into_iter()
            .filter(|(place, _)| *place != StepName::Here)
            .map(|(_, layer)| layer)
            .collect()
    }

    /// Whether this is a `step` rule without an `if`.
    pub fn is_unconditional(&self) -> bool {
        self.is_for_every_step && self.condition.kind == ExprKind::Const(true.into())
    }

    pub fn always_blocks(&self) -> bool {
        let blocks = |action: &Action| matches!(&action.kind, ActionKind::Require(it) if it.kind == ExprKind::Const(false.into()));
        self.guard().is_none() && self.actions.iter().any(blocks)
    }
}

impl RuleSet {
    pub fn new(title: String, span: Span, walkers: Walkers) -> Self {
        let (slots, lines, rules) = Default::default();
        Self {
            title,
            span,
            walkers,
            params: Vec::new(),
            procedures: Vec::new(),
            slots,
            lines,
            rules,
            reads: Reads::default(),
            observes_cost: false,
            observes_label: false,
            clock: None,
            unit: CostUnit::Int,
            open_cells: None,
            relaxation: None,
            code: CodeCell::default(),
        }
    }

    pub fn slot(&self, id: SlotId) -> &Slot {
        &self.slots[id.index()]
    }

    /// The head of the rule, the `move` line or the `action` that an action is written in.
    pub fn head_of(&self, action: Span) -> Span {
        let heads = self.lines.iter().map(|line| line.head).chain(self.rules.iter().map(|rule| rule.head));
        heads.chain(self.procedures.iter().copied()).filter(|head| *head <= action).max().unwrap_or(action)
    }

    /// Each changing layer's slot, and the global that it starts from.
    pub fn layers(&self) -> impl Iterator<Item = (SlotId, GlobalId)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| match slot.kind {
            SlotKind::Layer(global) => Some((SlotId(index), global)),
            _ => None,
        })
    }

    /// Every action, those inside others too.
    pub fn actions(&self) -> Vec<&Action> {
        let of_lines = self.lines.iter().flat_map(|line| &line.actions);
        Action::flattened(of_lines.chain(self.rules.iter().flat_map(|rule| &rule.actions)))
    }

    /// The line with the actions of `at start`.
    pub fn opening(&self) -> Option<&MoveLine> {
        self.lines.iter().find(|line| line.is_opening)
    }

    pub fn is_classical(&self) -> bool {
        self.beyond_analysis().is_none()
    }

    /// What these rules have that no analysis models, and where. Only the general search can take them.
    pub fn beyond_analysis(&self) -> Option<(&'static str, Span)> {
        let action = |influence| self.find_action(&|action| action.influence() == Some(influence)).map(|it| it.span);
        let compound = self.slots.iter().find(|slot| matches!(slot.kind, SlotKind::Compound));
        [
            ("the walkers move together", self.lines.iter().find(|line| line.moves_all).map(|line| line.head)),
            ("the rules act before the first move", self.opening().map(|line| line.head)),
            ("a cost may be negative", (self.unit == CostUnit::Signed).then_some(self.span)),
            ("the rules read `time`", self.clock.map(|_| self.span)),
            ("the cost is a tuple", matches!(self.unit, CostUnit::Tuple(_)).then_some(self.span)),
            ("a variable is a list, a tuple, a text or a real", compound.map(|slot| slot.span)),
            ("a step has a loop", action(Influence::Loops)),
            ("a step may halt", action(Influence::Halts)),
        ]
        .into_iter()
        .find_map(|(reason, at)| Some((reason, at?)))
    }

    /// Whether the state has a part that is made of many others, so that a small board can have a vast number of states.
    pub fn has_many_parts(&self) -> bool {
        self.walkers == Walkers::Each
            || self.slots.iter().any(|it| !matches!(it.kind, SlotKind::Scalar | SlotKind::Int(_)))
    }

    pub fn for_each_action_mut(&mut self, visit: &mut dyn FnMut(&mut Action)) {
        let of_lines = self.lines.iter_mut().flat_map(|line| &mut line.actions);
        of_lines.chain(self.rules.iter_mut().flat_map(|rule| &mut rule.actions)).for_each(|it| it.for_each_mut(visit));
    }

    /// The expressions that are worked out once, before the first move.
    pub fn setup_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.slots.iter().flat_map(|slot| {
            let range = if let SlotKind::Int(range) = &slot.kind { &range[..] } else { &[] };
            range.iter().chain([&slot.initial])
        })
    }

    /// The expressions that decide which moves there are and which rules fire.
    pub fn choosing_exprs(&self) -> impl Iterator<Item = &Expr> {
        let of_rules = self.rules.iter().flat_map(|rule| rule.bindings.iter().map(|b| &b.1).chain([&rule.condition]));
        self.lines.iter().map(|line| &line.targets).chain(of_rules)
    }

    /// The expressions that are worked out during a move.
    pub fn move_exprs(&self) -> Vec<&Expr> {
        let mut exprs: Vec<&Expr> = self.choosing_exprs().collect();
        self.actions().into_iter().for_each(|action| action.for_each_expr(&mut |expr| exprs.push(expr)));
        exprs
    }

    pub fn for_each_expr_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for slot in &mut self.slots {
            visit(&mut slot.initial);
            if let SlotKind::Int(range) = &mut slot.kind {
                range.iter_mut().for_each(&mut *visit);
            }
        }
        self.lines.iter_mut().for_each(|line| visit(&mut line.targets));
        for rule in &mut self.rules {
            rule.bindings.iter_mut().for_each(|(_, value)| visit(value));
            visit(&mut rule.condition);
        }
        self.for_each_action_mut(&mut |action| action.for_each_expr_mut(visit));
    }

    /// Whether a step runs a search with an `until`. The state and the step that such a test reads are its own search's.
    pub fn has_inner_until(&self) -> bool {
        let has_until = |part: &Expr| matches!(&part.kind, ExprKind::Search(search) if search.until.is_some());
        self.setup_exprs().chain(self.move_exprs()).any(|expr| expr.any(has_until))
    }

    pub fn only_shrinks(&self, layer: SlotId) -> bool {
        !self.may(Influence::Adds(layer))
    }

    pub fn may(&self, influence: Influence) -> bool {
        self.has_action(|action| action.influence() == Some(influence))
    }

    pub fn has_action(&self, test: impl Fn(&ActionKind) -> bool) -> bool {
        self.find_action(&test).is_some()
    }

    /// The first action that passes a test, at any depth.
    pub fn find_action(&self, test: &impl Fn(&ActionKind) -> bool) -> Option<&Action> {
        fn find<'a>(action: &'a Action, test: &impl Fn(&ActionKind) -> bool) -> Option<&'a Action> {
            if test(&action.kind) { Some(action) } else { action.inner().find_map(|inner| find(inner, test)) }
        }
        let of_lines = self.lines.iter().flat_map(|line| &line.actions);
        of_lines.chain(self.rules.iter().flat_map(|rule| &rule.actions)).find_map(|action| find(action, test))
    }
}
