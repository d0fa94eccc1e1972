//! Rule sets: their state and their `move` lines.

use hashbrown::HashMap;

use super::Checker;
use super::action::Matched;
use super::names::{Declared, Meaning, Scope};
use super::size::Named;
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, plural};
use crate::compile::program::{
    Action, ActionKind, Definition, Expr, ExprKind, Influence, MoveLine, Reads, Rule, RuleSet, RulesId, Slot, SlotId,
    SlotKind, StepName, Target, Walkers,
};
use crate::compile::syntax::tree::{self, Name};
use crate::data::value::{CostUnit, PlaceKind, Type, Value};

/// What the checker keeps about a rule set, beside the [`RuleSet`] that it builds.
pub(super) struct Instance<'t> {
    pub tree: &'t tree::Rules,
    pub names: HashMap<&'t str, Declared>,
    pub walkers_type: Type,
    argument_types: Vec<Type>,
    /// The variables that have a type so far.
    pub ready_variables: usize,
    is_checked: bool,
    /// Whether it is for a `run`, where an int needs no range.
    is_for_run: bool,
    /// What its text has turned out to need. Until it `is_settled`, it may be given up for one that has that.
    pub wanted: Traits,
    is_settled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Traits {
    pub has_clock: bool,
    pub unit: CostUnit,
}

impl Traits {
    /// Those that the rules declare.
    fn of(tree: &tree::Rules) -> Self {
        Self { has_clock: false, unit: if tree.signed_costs.is_some() { CostUnit::Signed } else { CostUnit::Int } }
    }
}

/// Who asks for a rule set.
#[derive(Clone)]
pub(super) struct Usage {
    pub walkers: Walkers,
    pub walkers_type: Type,
    pub argument_types: Vec<Type>,
    pub is_run: bool,
    pub span: Span,
}

impl Instance<'_> {
    pub fn is_of(&self, tree: &tree::Rules) -> bool {
        std::ptr::eq(self.tree, tree) && self.is_checked
    }
}

impl<'t> Checker<'t> {
    /// The rule set that a search asks for, checked for its walkers.
    pub(super) fn rule_set(&mut self, name: Option<&Name>, usage: Usage) -> Option<RulesId> {
        let span = usage.span;
        let wanted = name.map(|name| name.text.as_str());
        let name_of = |rules: &'t tree::Rules| rules.name.as_ref().map(|name| name.text.as_str());
        if let Some(tree) = self.file.rule_sets.iter().find(|rules| name_of(rules) == wanted) {
            name.zip(tree.name.as_ref()).into_iter().for_each(|(name, declared)| self.note_rules(name, declared.span));
            if let Some(name) = name.filter(|_| tree.params.len() != usage.argument_types.len()) {
                let (wanted, found) = (plural(tree.params.len(), "argument"), usage.argument_types.len());
                let error =
                    Diagnostic::new(Code::Arguments, format!("the rules `{}` take {wanted}, found {found}", name.text));
                let params = if tree.params.is_empty() {
                    String::new()
                } else {
                    format!("({})", tree::Pattern::list(&tree.params))
                };
                self.report(error.at(name.span).hint(format!("write `using {}{params}`", name.text)));
                return None;
            }
            return self.instance(tree, usage, Traits::of(tree));
        }
        let mut named = self.file.rule_sets.iter().filter_map(name_of);
        self.report_missing(match name {
            Some(name) => Diagnostic::new(Code::UnknownName, format!("unknown rule set `{}`", name.text))
                .at(name.span)
                .hint(format!("declare it with `rules {} {{ … }}`", name.text))
                .suggest(nearest(&name.text, named)),
            None => Diagnostic::new(Code::Missing, "this search has no rules to move by")
                .at(span)
                .hint("add `rules { move orthogonal }`")
                .maybe_hint(named.next().map(|name| format!("add `using {name}`, or a `rules` block without a name"))),
        });
        None
    }

    pub(super) fn unused_rule_sets(&mut self) {
        let mut seen: HashMap<Option<&str>, Span> = HashMap::new();
        for tree in &self.file.rule_sets {
            if let Some(first) = seen.insert(tree.name.as_ref().map(|name| name.text.as_str()), tree.span) {
                let hint = "put the rules in one block, or name each and pick one with `using`";
                self.only_once("rule set of this name", hint, [first, tree.span].into_iter());
            }
            if !self.instances.iter().any(|instance| std::ptr::eq(instance.tree, tree)) {
                // After a mistake, the search that was meant to use it may have been left out.
                let ty = if self.diagnostics.is_empty() && !self.file.is_broken { Type::CELLS } else { Type::Error };
                let usage = Usage {
                    walkers: Walkers::One,
                    walkers_type: ty,
                    argument_types: vec![Type::Error; tree.params.len()],
                    is_run: false,
                    span: tree.span,
                };
                self.instance(tree, usage, Traits::of(tree));
            }
        }
    }

    fn instance(&mut self, tree: &'t tree::Rules, usage: Usage, traits: Traits) -> Option<RulesId> {
        let Usage { walkers, walkers_type, argument_types, is_run, span: used_at } = usage.clone();
        let is_same = |(instance, rules): (&Instance, &RuleSet)| {
            let is_for_these = rules.walkers == walkers && instance.walkers_type == walkers_type;
            instance.is_of(tree)
                && is_for_these
                && instance.argument_types == argument_types
                && (is_run || !instance.is_for_run)
        };
        if let Some(index) = self.instances.iter().zip(&self.program.rule_sets).position(is_same) {
            return Some(RulesId(index as u32));
        }
        let (id, first_formula) = (RulesId(self.instances.len() as u32), self.formulas.len());
        let name = tree.name.as_ref().map_or("rules".to_owned(), |name| format!("rules {}", name.text));
        let formulas =
            self.declaration_in_progress(name.clone(), tree.span, used_at, Scope::of(Some(id)), |checker| {
                checker.instances.push(Instance {
                    tree,
                    names: HashMap::new(),
                    walkers_type,
                    argument_types: argument_types.clone(),
                    ready_variables: 0,
                    is_checked: false,
                    is_for_run: is_run,
                    wanted: traits,
                    is_settled: false,
                });
                checker
                    .program
                    .rule_sets
                    .push(RuleSet { unit: traits.unit, ..RuleSet::new(name.clone(), tree.span, walkers) });
                checker.declare_parameters(id, &tree.params, argument_types);
                for (index, procedure) in tree.procedures.iter().enumerate() {
                    checker.declare(&procedure.name, Meaning::Procedure(index));
                }
                tree.formulas.iter().for_each(|formula| checker.declare_formula(formula));
                let formulas = first_formula..checker.formulas.len();
                checker.state(id, tree, traits.has_clock);
                checker.moves_and_rules(id, tree);
                formulas
            })?;
        self.instances[id.index()].is_checked = true;
        // What the rules themselves do not use may search with them, so it comes after.
        formulas.for_each(|formula| _ = self.force(formula, used_at));
        let instance = &mut self.instances[id.index()];
        let wanted = instance.wanted;
        (instance.is_checked, instance.is_settled) = (wanted == traits, wanted == traits);
        if wanted != traits {
            return self.instance(tree, usage, wanted);
        }
        let is_timed = traits.has_clock || self.program[id].has_action(ActionKind::is_timed);
        if let Some(allowance) = tree.signed_costs.filter(|_| is_timed) {
            let error = Diagnostic::new(
                Code::BadSearch,
                "rules whose costs may be negative have no `time`, waits or deadlines",
            );
            self.report(error.at(allowance).hint("count the time in a `var` with a range"));
        } else if traits.has_clock && traits.unit != CostUnit::Int {
            let error =
                Diagnostic::new(Code::Type, "these rules read `time`, so their costs must be ints").at(tree.span);
            self.report(error.hint("count the time in a `var` of its own"));
        }
        Some(id)
    }

    /// Each parameter is a global that has no value of its own, and that each search sets by a `with`.
    fn declare_parameters(&mut self, id: RulesId, params: &'t [tree::Pattern], types: Vec<Type>) {
        for (param, ty) in params.iter().zip(types) {
            let global = self.program.add_global(param.to_string(), ty.clone(), param.span(), Definition::Memo);
            self.program.define(global, Expr::constant(Value::None, ty, param.span()), Definition::Formula);
            self.program[id].params.push(global);
            match param.name() {
                Some(name) => self.declare(name, Meaning::Global(global)),
                None => {
                    let error = Diagnostic::new(Code::Misplaced, "a parameter of rules is one name").at(param.span());
                    self.report(error.hint(format!("take it apart inside them, with `let {param} = name`")));
                    param.names().into_iter().for_each(|name| self.declare(name, Meaning::Broken));
                }
            }
        }
    }

    /// Notes that the rules read `time`. Returns false outside them, or where it is too late to give them a clock.
    pub(super) fn asks_for_clock(&mut self) -> bool {
        let Some(frame) = self.scope.frames.first().filter(|frame| !frame.is_until) else { return false };
        let instance = &mut self.instances[frame.rules.index()];
        instance.wanted.has_clock |= !instance.is_settled;
        !instance.is_settled
    }

    fn state(&mut self, id: RulesId, tree: &'t tree::Rules, has_clock: bool) {
        for (index, tree::Variable { name, .. }) in (0..).zip(&tree.variables) {
            self.declare(name, Meaning::Variable(SlotId(index)));
            let (ty, initial, kind) = (Type::Error, Expr::error(name.span), SlotKind::Scalar);
            self.program[id].slots.push(Slot {
                name: name.text.clone(),
                written_ty: ty.clone(),
                ty,
                span: name.span,
                initial,
                kind,
            });
        }
        if has_clock {
            let (slot, span) = (SlotId(tree.variables.len() as u32), tree.span);
            let [zero, never] = [0.into(), Value::None].map(|end: Value| Expr::constant(end, Type::Int, span));
            let kind = SlotKind::Int(Box::new([zero.clone(), never]));
            self.instances[id.index()].names.insert("time", Declared { span, meaning: Meaning::Variable(slot) });
            self.program[id].slots.push(Slot {
                name: "time".into(),
                ty: Type::Int,
                written_ty: Type::Int,
                span,
                initial: zero,
                kind,
            });
            self.program[id].clock = Some(slot);
        }
        let of_lines = tree.lines.iter().map(|line| &line.actions);
        let of_rules = of_lines.chain(tree.rules.iter().map(|rule| &rule.actions));
        let others =
            tree.procedures.iter().map(|it| &it.actions).chain(tree.openings.iter().map(|(_, actions)| actions));
        of_rules.chain(others).for_each(|actions| self.find_changing_layers(id, actions));
        for (index, variable) in tree.variables.iter().enumerate() {
            let (ty, initial, kind) = self.variable_declaration(variable, self.instances[id.index()].is_for_run);
            let slot = &mut self.program[id].slots[index];
            (slot.written_ty, slot.ty, slot.initial, slot.kind) = (ty.clone(), ty, initial, kind);
            self.instances[id.index()].ready_variables += 1;
        }
        self.instances[id.index()].ready_variables += usize::from(has_clock);
    }

    fn find_changing_layers(&mut self, id: RulesId, actions: &'t [tree::Action]) {
        for action in actions {
            let name = match &action.kind {
                tree::ActionKind::Assign(name, ..) | tree::ActionKind::Remove(name, _) => name,
                tree::ActionKind::Put(thing, _) => &thing.name,
                tree::ActionKind::Shift(shift) => {
                    shift.layers.iter().for_each(|name| self.note_changing_layer(id, name));
                    continue;
                }
                tree::ActionKind::If(_, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|branch| self.find_changing_layers(id, branch));
                    continue;
                }
                tree::ActionKind::For(.., body) | tree::ActionKind::While(_, body) => {
                    self.find_changing_layers(id, body);
                    continue;
                }
                tree::ActionKind::Block
                | tree::ActionKind::Require(_)
                | tree::ActionKind::Jump(_)
                | tree::ActionKind::Call(..)
                | tree::ActionKind::Slide
                | tree::ActionKind::Halt
                | tree::ActionKind::ArriveBefore(_)
                | tree::ActionKind::WaitUntil(_)
                | tree::ActionKind::Choose(..)
                | tree::ActionKind::Let(..) => continue,
            };
            self.note_changing_layer(id, name);
        }
    }

    /// Gives the rules a slot for what they change by this name, if that is a layer which has none yet.
    fn note_changing_layer(&mut self, id: RulesId, name: &Name) {
        if !matches!(self.lookup(&name.text), Some((Meaning::Global(_), _) | (Meaning::Formula(_), None))) {
            return;
        }
        let initial = self.name(&name.text, name.span);
        // `let seen = {}` becomes a layer of cells when the rules change it.
        let ty = initial.ty.merge(&Type::CELLS).filter(|_| initial.ty.is_set()).unwrap_or(initial.ty.clone());
        if let (&ExprKind::Global(global), Type::Layer(..)) = (&initial.kind, &ty) {
            let (written_ty, kind) = (ty.clone(), SlotKind::Layer(global));
            self.program[id].slots.push(Slot {
                name: name.text.clone(),
                ty,
                written_ty,
                span: name.span,
                initial,
                kind,
            });
        }
    }

    fn variable_declaration(&mut self, tree: &'t tree::Variable, is_for_run: bool) -> (Type, Expr, SlotKind) {
        let range = tree.range.as_ref().map(|range| Box::new(range.each_ref().map(|bound| self.int(bound))));
        let (initial, name) = (self.expr(&tree.initial), &tree.name.text);
        for expr in range.iter().flat_map(|range| range.iter()).chain([&initial]) {
            let hint = "a variable starts from the board and the input, as in `var last = only(start)`";
            self.refuse_steps(expr, |_| true, "before the first move", hint);
        }
        let ints = Type::set_of(Type::Int);
        let (problem, hint): (&str, String) = match (&initial.ty, range) {
            (_, Some(range)) => return (Type::Int, self.as_type(initial, &Type::Int), SlotKind::Int(range)),
            (Type::Bool | Type::Cell | Type::Direction | Type::Error, _) => {
                return (initial.ty.clone(), initial, SlotKind::Scalar);
            }
            (ty @ Type::Set(_), _) if ty.fits(&ints) => return (ints, initial, SlotKind::Set),
            (Type::Set(item), _) if matches!(&**item, Type::Enum(names) if names.values.len() <= 64) => {
                return (initial.ty.clone(), initial, SlotKind::Set);
            }
            (Type::Enum(names), _) if initial.kind != ExprKind::Const(Value::None) => {
                let ends = [0, names.values.len() as i64 - 1].map(|end| Expr::constant(end, Type::Int, initial.span));
                return (initial.ty.clone(), initial, SlotKind::Int(Box::new(ends)));
            }
            (Type::Int, _) if is_for_run => {
                let ends = [Value::MinusNone, Value::None].map(|end| Expr::constant(end, Type::Int, initial.span));
                return (Type::Int, initial, SlotKind::Int(Box::new(ends)));
            }
            (Type::Int, _) => (
                "is an int, so it needs a range",
                format!("write `var {name}: 0..9 = …`, with the least and greatest value"),
            ),
            (Type::Unknown, _) => {
                ("starts as `none`, so its type is unknown", format!("state its type, as in `var {name}: cell = none`"))
            }
            (Type::Layer(..), _) => {
                ("cannot be a layer", format!("declare `let {name} = …` outside the rules; they can change that layer"))
            }
            (ty, _) if ty.any(&mut |part| matches!(part, Type::Routes(_))) => {
                ("cannot hold routes", "pick a field, such as `.cost` or `.path`".into())
            }
            (ty, _) if ty.any(&mut |part| *part == Type::Unknown) => (
                "starts with an empty list or with `none` in it, so its type is unknown",
                format!("state its type, as in `var {name}: list of cells = []`"),
            ),
            (ty, _) => return (ty.clone(), initial, SlotKind::Compound),
        };
        let error = Diagnostic::new(Code::BadVariable, format!("the variable `{name}` {problem}"));
        (Type::Error, self.fail(error.at(tree.name.span.to(initial.span)).hint(hint)), SlotKind::Scalar)
    }

    fn moves_and_rules(&mut self, id: RulesId, tree: &'t tree::Rules) {
        if tree.lines.is_empty() && !tree.is_broken {
            let error = Diagnostic::new(Code::Missing, "these rules have no `move`, so nothing can happen");
            self.report(error.at(tree.span).hint("add a line such as `move orthogonal`"));
        }
        let mut lines: Vec<MoveLine> = tree.lines.iter().map(|line| self.move_line(line)).collect();
        lines.extend(self.opening(id, tree));
        let mut rules: Vec<Rule> = tree.rules.iter().map(|rule| self.in_block(|checker| checker.rule(rule))).collect();
        let has_walker = self.program[id].walkers != Walkers::None;
        rules.retain(|rule| has_walker || rule.is_for_every_step);
        for rule in rules.iter_mut().filter(|rule| rule.is_for_every_step) {
            rule.is_per_walker = self.is_about_the_walker(Some(&rule.condition), &rule.actions);
        }
        self.unused_procedures(id);
        let procedures = tree.procedures.iter().map(|procedure| procedure.span).collect();
        let mut set = RuleSet { lines, rules, procedures, ..self.program[id].clone() };
        self.has_room_for_statements(set.lines.len() + set.rules.len() + set.actions().len(), tree.span);
        if !has_walker {
            self.refuse_walker(&set);
        }
        set.reads = self.program.reads_of_rules(&set);
        [set.observes_cost, set.observes_label] =
            [StepName::Cost, StepName::Label].map(|name| self.observes(&set, name));
        self.note_height(Named::Rules(id), set.setup_exprs().chain(set.move_exprs()));
        self.program[id] = set;
    }

    /// Whether a condition or some actions read or change the step of one walker.
    fn is_about_the_walker(&self, condition: Option<&Expr>, actions: &[Action]) -> bool {
        use StepName::{Beyond, Crossed, Here, Next, Others};
        let (mut exprs, actions) = (Vec::from_iter(condition), Action::flattened(actions));
        actions.iter().for_each(|action| action.for_each_expr(&mut |expr| exprs.push(expr)));
        let reads_it = |reads: Reads| [Here, Next, Beyond, Crossed, Others].into_iter().any(|name| reads.step(name));
        let steers = |action: &&Action| {
            matches!(action.kind, ActionKind::Jump(_))
                || matches!(action.kind.influence(), Some(Influence::SetsDir | Influence::Slides | Influence::Halts))
        };
        actions.iter().any(steers) || exprs.into_iter().any(|expr| reads_it(self.program.reads(expr)))
    }

    /// Whether anything reads `name`, other than to change it.
    fn observes(&self, rules: &RuleSet, name: StepName) -> bool {
        let mut exprs: Vec<&Expr> = rules.choosing_exprs().collect();
        for action in rules.actions() {
            if !matches!(action.kind, ActionKind::Assign(target, ..) if target == Target::Step(name)) {
                action.for_each_expr(&mut |expr| exprs.push(expr));
            }
        }
        exprs.into_iter().any(|expr| self.program.reads(expr).step(name))
    }

    fn refuse_walker(&mut self, rules: &RuleSet) {
        const HINT: &str = "give the search a start with `from`, or give it rules of its own with `using`";
        let is_place =
            |name: StepName| matches!(name, StepName::Here | StepName::Next | StepName::Beyond | StepName::Crossed);
        for expr in rules.move_exprs() {
            self.refuse_steps(expr, is_place, "in a search without `from`", HINT);
        }
        let jumps = rules
            .actions()
            .into_iter()
            .filter(|it| matches!(it.kind, ActionKind::Jump(_) | ActionKind::Halt))
            .map(|it| it.span);
        for span in rules
            .lines
            .iter()
            .filter(|line| line.goes_to_cells || line.moves_all)
            .map(|line| line.targets.span)
            .chain(jumps)
        {
            let error = Diagnostic::new(Code::Misplaced, "a search without `from` has no walker to go to a cell");
            self.report(error.at(span).hint(HINT));
        }
    }

    /// Reports the first part of `expr` that needs a step name which does not exist there.
    pub(super) fn refuse_steps(&mut self, expr: &Expr, is_refused: impl Fn(StepName) -> bool, place: &str, hint: &str) {
        let reads = self.program.reads(expr);
        let names = StepName::NAMED.iter().map(|(_, name)| *name).chain([StepName::Crossed]);
        if let Some(name) = names.into_iter().find(|&name| reads.step(name) && is_refused(name)) {
            let span = expr.find(&mut |part| part.is_step(name)).map_or(expr.span, |part| part.span);
            let error = Diagnostic::new(Code::Misplaced, format!("there is no `{}` {place}", name.name()));
            self.report(error.at(span).hint(hint));
        }
    }

    fn move_line(&mut self, line: &'t tree::MoveLine) -> MoveLine {
        let targets = self.expr(&line.targets);
        let targets = match (line.goes_to_cells, targets.ty.place_kind()) {
            (true, _) => self.as_layer(targets, PlaceKind::Cell),
            (false, place) => self.as_directions(targets, place.map(|_| "to step straight to cells, write `move to`")),
        };
        let is_known = |name: StepName| matches!(name, StepName::Here | StepName::Walkers | StepName::Others);
        let hint = "the moves may depend on `here` and the state; keep the last direction in a `var`";
        self.refuse_steps(&targets, |name| !is_known(name), "before a move is picked", hint);
        if line.moves_all {
            let (is_own, hint) = (
                |name| matches!(name, StepName::Here | StepName::Others),
                "all take one direction; to turn one walker, set `dir` after the `->`",
            );
            self.refuse_steps(&targets, is_own, "in the directions of `move all`", hint);
        }
        let actions = self.actions(&line.actions, Matched::Next);
        for jump in Action::flattened(&actions)
            .into_iter()
            .filter(|it| line.moves_all && matches!(it.kind, ActionKind::Jump(_)))
        {
            let error =
                Diagnostic::new(Code::Misplaced, "the actions of `move all` come before the step, so they cannot jump");
            self.report(error.at(jump.span).hint("set `dir` here, or jump in a rule: `step -> jump to …`"));
        }
        let is_per_walker = self.is_about_the_walker(None, &actions);
        MoveLine {
            head: line.span,
            targets,
            goes_to_cells: line.goes_to_cells,
            moves_all: line.moves_all,
            is_opening: false,
            is_per_walker,
            actions,
        }
    }
}
