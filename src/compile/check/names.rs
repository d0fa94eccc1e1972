//! Declaring names, and finding what they mean.

use std::sync::Arc;

use super::cost::decoded;
use super::{Checker, enumeration};
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest};
use crate::compile::program::{
    Expr, ExprKind, GlobalId, LocalId, Pattern, RulesId, SearchKind, SlotId, StepName, Walkers,
};
use crate::compile::syntax::out_of_scope;
use crate::compile::syntax::tree::{self, Name};
use crate::data::builtin::{BUILTINS, Builtin};
use crate::data::value::{Enumeration, Type};

const UNDECLARABLE: [&str; 4] = ["cost", "dir", "label", "at"];

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub span: Span,
    pub meaning: Meaning,
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    /// A legend thing, an input field or a parameter of a rule set.
    Global(GlobalId),
    /// By its place in `Checker::formulas`.
    Formula(usize),
    /// By its place in `Checker::templates`.
    Template(usize),
    /// One value of an `enum`, or without an index the list of them all.
    Enum(Arc<Enumeration>, Option<i64>),
    /// An `action`, by its place among those of its rule set.
    Procedure(usize),
    Variable(SlotId),
    Local(LocalId, Type),
    Step(StepName),
    Builtin(&'static Builtin),
    /// Has been reported already.
    Broken,
}

/// What is visible besides the top level.
#[derive(Default)]
pub(super) struct Scope<'t> {
    pub locals: Vec<(&'t str, Declared)>,
    /// Outermost first: perhaps a rule set's own text, then the `until` of each search that is open.
    pub frames: Vec<Frame>,
}

pub(super) struct Frame {
    pub rules: RulesId,
    pub is_until: bool,
    /// What the `until` reads of the frame around it.
    pub captures: Vec<(LocalId, Expr)>,
}

impl Scope<'_> {
    pub fn of(rules: Option<RulesId>) -> Self {
        let frames = rules.map(|rules| Frame { rules, is_until: false, captures: Vec::new() });
        Self { locals: Vec::new(), frames: frames.into_iter().collect() }
    }

    pub fn rules(&self) -> Option<RulesId> {
        self.frames.last().map(|frame| frame.rules)
    }
}

/// Whether a new local name may hide one that is visible.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hiding {
    Allowed,
    Refused,
}

impl<'t> Checker<'t> {
    pub(super) fn in_scope<T>(&mut self, scope: Scope<'t>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = check(self);
        self.scope = outer;
        result
    }

    /// Forgets the local names that `check` declares.
    pub(super) fn in_block<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.scope.locals.len();
        let result = check(self);
        self.scope.locals.truncate(visible);
        result
    }

    /// The file's own declaration of a name, and the frame that it belongs to.
    pub(super) fn declaration(&self, name: &str) -> Option<(&Declared, Option<usize>)> {
        let local = self.scope.locals.iter().rev().find(|(local, _)| *local == name).map(|(_, found)| (found, None));
        let in_frame = |(index, frame): (usize, &Frame)| {
            self.instances[frame.rules.index()].names.get(name).map(|found| (found, Some(index)))
        };
        local
            .or_else(|| self.scope.frames.iter().enumerate().rev().find_map(in_frame))
            .or_else(|| self.names.get(name).map(|found| (found, None)))
    }

    /// What a name means here, and the frame that it belongs to.
    pub(super) fn lookup(&self, name: &str) -> Option<(Meaning, Option<usize>)> {
        if let Some((declared, frame)) = self.declaration(name) {
            return Some((declared.meaning.clone(), frame));
        }
        let Some(&(_, step)) = StepName::NAMED.iter().find(|(known, _)| *known == name) else {
            return Builtin::named(name).map(|builtin| (Meaning::Builtin(builtin), None));
        };
        // Where no frame has the name, the innermost takes it and says later why it cannot.
        let has_it = |frame: &Frame| !frame.is_until || until_sees(self.program[frame.rules].walkers, step);
        let frame = self.scope.frames.iter().rposition(has_it).or(self.scope.frames.len().checked_sub(1))?;
        Some((Meaning::Step(step), Some(frame)))
    }

    /// Whether the name is free to declare. If not, says why.
    pub(super) fn may_declare(&mut self, text: &str, span: Span, hiding: Hiding) -> bool {
        let error = if UNDECLARABLE.contains(&text) {
            Diagnostic::new(Code::Duplicate, format!("`{text}` cannot be declared"))
                .at(span)
                .hint("`cost`, `dir`, `label` and `at` belong to moves and states; pick another name")
        } else if let Some((first, _)) = self.declaration(text).filter(|_| hiding == Hiding::Refused) {
            let (earlier, later) = (first.span.min(span), first.span.max(span));
            Diagnostic::new(Code::Duplicate, format!("`{text}` is declared twice"))
                .label(later, "declared again here")
                .label(earlier, "first declared here")
                .hint("rename one of them")
        } else {
            return true;
        };
        self.report(error);
        false
    }

    /// Declares a name of the rule set that is being checked, or else of the top level.
    pub(super) fn declare(&mut self, name: &'t Name, meaning: Meaning) {
        let is_free = self.may_declare(&name.text, name.span, Hiding::Refused);
        let names = match self.scope.rules() {
            Some(rules) => &mut self.instances[rules.index()].names,
            None => &mut self.names,
        };
        // A use of a name with two declarations could mean either, so neither is held against it.
        names
            .insert(&name.text, Declared { span: name.span, meaning: if is_free { meaning } else { Meaning::Broken } });
    }

    pub(super) fn declare_local(&mut self, name: &'t str, span: Span, ty: Type, hiding: Hiding) -> LocalId {
        let local = self.program.add_local();
        let meaning =
            if self.may_declare(name, span, hiding) { Meaning::Local(local, ty.clone()) } else { Meaning::Broken };
        self.scope.locals.push((name, Declared { span, meaning }));
        self.note_name(name, span, &ty);
        local
    }

    /// Names that are bound together must differ, even where they may hide others.
    pub(super) fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        let mut seen = hashbrown::HashMap::new();
        for name in names.into_iter().filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::new(Code::Duplicate, format!("`{}` is declared twice", name.text));
                self.report(error.at(name.span).label(first, "first declared here").hint("rename one of them"));
            }
        }
    }

    pub(super) fn bind(&mut self, pattern: &'t tree::Pattern, ty: &Type, hiding: Hiding) -> Pattern {
        match pattern {
            tree::Pattern::Name(name) if name.text == "_" => Pattern::Name(self.program.add_local()),
            tree::Pattern::Name(name) => Pattern::Name(self.declare_local(&name.text, name.span, ty.clone(), hiding)),
            tree::Pattern::Tuple(parts, span) => {
                if hiding == Hiding::Allowed {
                    self.distinct(parts.iter().filter_map(tree::Pattern::name));
                }
                let types = self.tuple_parts(ty, parts.len(), *span);
                Pattern::Tuple(parts.iter().zip(&types).map(|(part, ty)| self.bind(part, ty, hiding)).collect())
            }
        }
    }

    pub(super) fn tuple_parts(&mut self, ty: &Type, count: usize, span: Span) -> Vec<Type> {
        match ty.parts() {
            Some(parts) if parts.len() == count => return parts,
            _ if ty.is_open() => return vec![ty.clone(); count],
            _ => {}
        }
        let error = Diagnostic::new(Code::Type, format!("expected a tuple of {count}, found {}", ty.with_article()));
        self.report(error.at(span).hint("write one name for each part of the tuple"));
        vec![Type::Error; count]
    }

    /// A name used as a value.
    pub(super) fn name(&mut self, name: &str, span: Span) -> Expr {
        let Some((meaning, frame)) = self.lookup(name) else {
            return if name == "time" && self.asks_for_clock() {
                Expr::error(span)
            } else {
                self.unknown_name(name, span)
            };
        };
        let expr = match meaning {
            Meaning::Global(id) => self.global(id, span),
            Meaning::Formula(formula) => self.use_formula(formula, span),
            Meaning::Variable(slot) => self.variable(frame, slot, span),
            Meaning::Local(local, ty) => Expr::new(ExprKind::Local(local), ty, span),
            Meaning::Step(step) => self.step(frame, step, span),
            Meaning::Builtin(builtin) if builtin.forms.is_empty() => self.builtin(builtin, Vec::new(), span),
            Meaning::Builtin(_) | Meaning::Template(_) => {
                let error = Diagnostic::new(Code::Arguments, format!("`{name}` needs arguments")).at(span);
                self.fail(error.hint(format!("write `{}`", self.signature(name, &meaning))))
            }
            Meaning::Enum(names, index) => enumeration::value_of(&names, index, span),
            Meaning::Procedure(_) => {
                let error = Diagnostic::new(Code::Type, format!("`{name}` is an action, and has no value")).at(span);
                self.fail(error.hint("call it among the actions after a `->`; a formula is declared with `let`"))
            }
            Meaning::Broken => Expr::error(span),
        };
        self.note_name(name, span, &expr.ty);
        match frame.and_then(|frame| self.scope.frames.get_mut(frame + 1)) {
            Some(inner) => {
                let (local, ty) = (self.program.add_local(), expr.ty.clone());
                inner.captures.push((local, expr));
                Expr::new(ExprKind::Local(local), ty, span)
            }
            None => self.as_it_is_now(expr),
        }
    }

    /// Inside rules, a layer that they change is a part of the state.
    fn as_it_is_now(&self, expr: Expr) -> Expr {
        let (ExprKind::Global(id), Some(rules)) = (&expr.kind, self.scope.rules()) else { return expr };
        let rules = &self.program[rules];
        match rules.layers().find(|(_, global)| global == id) {
            Some((slot, _)) => Expr::new(ExprKind::State(slot, Some(*id)), rules.slot(slot).ty.clone(), expr.span),
            None => expr,
        }
    }

    fn variable(&mut self, frame: Option<usize>, slot: SlotId, span: Span) -> Expr {
        let rules = self.scope.frames[frame.unwrap_or(0)].rules;
        let variable = self.program[rules].slot(slot);
        if slot.index() < self.instances[rules.index()].ready_variables {
            return Expr::new(ExprKind::State(slot, None), variable.ty.clone(), span);
        }
        let error = Diagnostic::new(Code::BadVariable, format!("`{}` has no value yet", variable.name));
        self.fail(error.at(span).hint("a variable can start from the variables above it only"))
    }

    fn step(&self, frame: Option<usize>, name: StepName, span: Span) -> Expr {
        let ty = match name {
            StepName::Here | StepName::Next | StepName::Beyond => Type::Cell,
            StepName::Crossed => Type::Edge,
            StepName::Dir => Type::Direction,
            StepName::Cost => Type::Int,
            StepName::Label => Type::Text,
            StepName::Walkers | StepName::Others => {
                self.instances[self.scope.frames[frame.unwrap_or(0)].rules.index()].walkers_type.clone()
            }
        };
        let step = Expr::new(ExprKind::Step(name), ty, span);
        if name == StepName::Cost {
            decoded(step, self.program[self.scope.frames[frame.unwrap_or(0)].rules].unit)
        } else {
            step
        }
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        if self.file.broken_words.iter().any(|word| word == name) || self.size.is_exceeded {
            return Expr::error(span);
        }
        let is_variable = |rules: &tree::Rules| rules.variables.iter().any(|it| it.name.text == name);
        let is_formula = |rules: &tree::Rules| {
            let patterns = rules.formulas.iter().map(|it| &it.pattern).chain(&rules.params);
            patterns.flat_map(tree::Pattern::names).any(|it| it.text == name)
        };
        let mut near = None;
        let hint = if StepName::NAMED.iter().any(|(known, _)| *known == name) {
            format!("`{name}` exists only inside `rules`; pass it to a top-level `let` as a parameter")
        } else if name == "time" {
            "`time` is the total cost so far, inside rules; a state has it as `.cost`".to_owned()
        } else if name == "start" && self.scope.rules().is_some() {
            "name the start in the `legend`; actions before the first move are written `at start -> actions`".to_owned()
        } else if self.file.rule_sets.iter().any(|rules| is_variable(rules) || is_formula(rules)) {
            format!("`{name}` belongs to a rule set: only its rules, and the `until` of a search with them, can see it")
        } else if ["winnable", "solvable"].contains(&name) {
            "ask it as a search: `winnable from start to goal`, or `winnable until condition`".to_owned()
        } else if let Some((word, _)) = SearchKind::NAMED.iter().find(|(word, _)| *word == name) {
            let rest = if *word == "regions" { "of floor" } else { "from start …" };
            format!("a search says where it starts, as in `{word} {rest}`")
        } else {
            near = self.suggestion(name);
            match self.scope.rules() {
                Some(_) => format!(
                    "declare it with `var`, `let`, `enum` or the `legend`, or name a cell's value as in `door({name}) ->`"
                ),
                None => "declare it in the `legend`, in the `input` or with `let`; a text needs quotes".to_owned(),
            }
        };
        self.fail(
            Diagnostic::new(Code::UnknownName, format!("unknown name `{name}`")).at(span).hint(hint).suggest(near),
        )
    }

    /// Reports a call of a name that nothing declares.
    pub(super) fn unknown_function(&mut self, name: &str, arguments: usize, span: Span) -> Expr {
        const ELSEWHERE: [(&[&str], &str); 16] = [
            (&["floor", "round", "ceil", "trunc"], "`int(x)` rounds a real down, and `int(x + 0.5)` to the nearest"),
            (&["str", "string", "text"], "insert the value in a text, as in `\"{x}\"`"),
            (&["range"], "write `a..b`, which includes both ends"),
            (&["map", "filter"], "write a comprehension, as in `[f(x) for x in xs if test]`"),
            (&["set", "unique", "distinct"], "write `{x for x in xs}`"),
            (
                &["argmin", "argmax", "min_by", "max_by", "sort_by"],
                "write `min(x for x in xs by key)`, or `max` or `sort`",
            ),
            (&["group_by", "groupby"], "write `group(x for x in xs by key)`"),
            (
                &["reduce", "fold", "accumulate"],
                "write `fold total = 0 for x in xs then total + x`; `repeat` gives every total",
            ),
            (&["find", "index_of", "position"], "write `index(xs, item)`, or `first(x for x in xs if test)`"),
            (&["rotate", "turn"], "`left(x)` and `right(x)` turn a direction, a shape, a layer or rows"),
            (&["ord", "chr"], "`code(text)` is a character's code point, and `char(n)` the character"),
            (&["bin", "hex", "popcount"], "`digits(n, 2)` is the list of the bits, and `sum` of it counts the ones"),
            (&["replace", "update", "set_at"], "write `xs with [i] = value`"),
            (&["atan2", "atan"], "`angle(direction)` gives the degrees clockwise from north"),
            (&["append", "push", "concat"], "`+` joins lists, as in `xs + [x]`"),
            (&["real", "float"], "an int becomes a real where it meets one, as in `1.0 * n`"),
        ];
        if self.file.broken_words.iter().any(|word| word == name) || self.size.is_exceeded {
            return Expr::error(span);
        }
        let declares =
            |rules: &tree::Rules| rules.formulas.iter().any(|it| it.pattern.name().is_some_and(|it| it.text == name));
        if self.file.rule_sets.iter().any(declares) {
            return self.unknown_name(name, span);
        }
        let error = Diagnostic::new(Code::UnknownName, format!("unknown name `{name}`")).at(span);
        let params = ["a", "b", "c", "d"][..arguments.min(4)].join(", ");
        let elsewhere = ELSEWHERE.iter().find(|(names, _)| names.contains(&name)).map(|(_, hint)| *hint);
        let error = match elsewhere.or(out_of_scope(name)) {
            Some(hint) => error.hint(hint),
            None => error
                .hint(format!("no built-in has this name; define it with `let {name}({params}) = …`"))
                .suggest(self.suggestion(name)),
        };
        self.fail(error)
    }

    fn suggestion(&self, name: &str) -> Option<&'t str> {
        /// Each search is over all the names, and nobody reads this many reports.
        const MAX_REPORTS: usize = 100;
        const ELSEWHERE: [(&str, &str); 13] = [
            ("len", "count"),
            ("size", "count"),
            ("sorted", "sort"),
            ("reversed", "reverse"),
            ("null", "none"),
            ("nil", "none"),
            ("inf", "none"),
            ("infinity", "none"),
            ("width", "cols"),
            ("height", "rows"),
            ("columns", "cols"),
            ("direction", "dir"),
            ("neighbors", "around"),
        ];
        (self.diagnostics.len() < MAX_REPORTS).then_some(())?;
        let in_rules = self.scope.frames.iter().flat_map(|frame| self.instances[frame.rules.index()].names.keys());
        let mut own: Vec<&str> = self.names.keys().chain(in_rules).copied().collect();
        own.sort_unstable();
        let steps = StepName::NAMED.iter().map(|(name, _)| *name).filter(|_| self.scope.rules().is_some());
        let built_in = BUILTINS.iter().map(|builtin| builtin.name).chain(steps).chain(["true", "false", "none"]);
        nearest(name, self.scope.locals.iter().map(|(local, _)| *local).chain(own).chain(built_in))
            .or_else(|| ELSEWHERE.iter().find(|(foreign, _)| *foreign == name).map(|(_, ours)| *ours))
    }
}

pub(super) fn until_sees(walkers: Walkers, name: StepName) -> bool {
    name == StepName::Walkers || name == StepName::Here && walkers == Walkers::One
}
