//! `let`s, with parameters and without, and the settings that override them.

use hashbrown::HashMap;

use super::names::{Declared, Hiding, Meaning, Scope};
use super::recursion::{MAX_PASSES, OpenFunction};
use super::size::Named;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span, listed, nearest};
use crate::compile::program::{
    Definition, Expr, ExprKind, Function, FunctionId, GlobalId, LocalId, Logic, Pattern, RulesId, Update,
};
use crate::compile::syntax::tree::{self, Name};
use crate::data::builtin::{Builtin, Operator};
use crate::data::value::{Type, Value};

/// A `let` without parameters, or a named query.
pub(super) struct Formula<'t> {
    pub global: GlobalId,
    source: Source<'t>,
    pub rules: Option<RulesId>,
    setting: Option<&'t tree::Setting>,
    is_checked: bool,
}

#[derive(Clone, Copy)]
enum Source<'t> {
    Written(&'t tree::Expr),
    /// One of the `count` parts of another formula, which a pattern takes apart.
    Part {
        whole: usize,
        index: usize,
        count: usize,
    },
}

/// A `let` with parameters.
pub(super) struct Template<'t> {
    pub name: &'t Name,
    pub params: &'t [tree::Pattern],
    body: &'t tree::Expr,
    rules: Option<RulesId>,
    instances: HashMap<Vec<Type>, FunctionId>,
}

impl<'t> Checker<'t> {
    /// Returns the formula of each query that has a name.
    pub(super) fn declare_formulas(&mut self) -> Vec<Option<usize>> {
        self.file.formulas.iter().for_each(|formula| self.declare_formula(formula));
        let file = self.file;
        let declare = |query: &'t tree::Query| {
            let name = query.name.as_ref()?;
            let formula = self.add_formula(&name.text, name.span, Source::Written(&query.value))?;
            self.declare(name, Meaning::Formula(formula));
            Some(formula)
        };
        file.queries.iter().map(declare).collect()
    }

    pub(super) fn declare_formula(&mut self, formula: &'t tree::Formula) {
        let (Some(name), Some(params)) = (formula.pattern.name(), &formula.params) else {
            return self.declare_pattern(&formula.pattern, Source::Written(&formula.value));
        };
        if self.has_room_for_name(name.span) {
            self.distinct(params.iter().flat_map(tree::Pattern::names));
            self.declare(name, Meaning::Template(self.templates.len()));
            let rules = self.scope.rules();
            self.templates.push(Template { name, params, body: &formula.value, rules, instances: HashMap::new() });
        }
    }

    fn declare_pattern(&mut self, pattern: &'t tree::Pattern, source: Source<'t>) {
        match pattern {
            tree::Pattern::Name(name) if name.text == "_" => _ = self.add_formula("_", name.span, source),
            tree::Pattern::Name(name) => {
                if let Some(formula) = self.add_formula(&name.text, name.span, source) {
                    self.declare(name, Meaning::Formula(formula));
                }
            }
            tree::Pattern::Tuple(parts, span) => {
                let Some(whole) = self.add_formula("(…)", *span, source) else { return };
                for (index, part) in parts.iter().enumerate() {
                    self.declare_pattern(part, Source::Part { whole, index, count: parts.len() });
                }
            }
        }
    }

    fn add_formula(&mut self, name: &str, span: Span, source: Source<'t>) -> Option<usize> {
        self.has_room_for_name(span).then(|| {
            let global = self.program.add_global(name.to_owned(), Type::Error, span, Definition::Memo);
            self.formulas.push(Formula { global, source, rules: self.scope.rules(), setting: None, is_checked: false });
            self.formulas.len() - 1
        })
    }

    pub(super) fn use_formula(&mut self, formula: usize, span: Span) -> Expr {
        if self.force(formula, span) { self.global(self.formulas[formula].global, span) } else { Expr::error(span) }
    }

    /// Checks a formula, unless that has been done. Returns false if it is needed in the middle of its own check.
    pub(super) fn force(&mut self, index: usize, used_at: Span) -> bool {
        let Formula { global, source, rules, setting, is_checked } = self.formulas[index];
        if is_checked {
            return true;
        }
        let (name, span) = (self.program[global].name.clone(), self.program[global].span);
        let check = |checker: &mut Self| {
            let written = match source {
                Source::Written(tree) => checker.root(tree),
                Source::Part { whole, index, count } => {
                    let pattern = checker.program[checker.formulas[whole].global].span;
                    let whole = checker.use_formula(whole, span);
                    let ty = checker.tuple_parts(&whole.ty, count, pattern).swap_remove(index);
                    whole.wrapped(Operator::Item(index), ty)
                }
            };
            match setting {
                Some(setting) => checker.overridden(written, setting),
                None => written,
            }
        };
        let Some(value) = self.declaration_in_progress(name, span, used_at, Scope::of(rules), check) else {
            return false;
        };
        self.note_height(Named::Global(global), [&value]);
        self.program.define(global, value, if rules.is_some() { Definition::RuleFormula } else { Definition::Formula });
        self.formulas[index].is_checked = true;
        true
    }

    /// Runs `check` on the declaration at `span`, or reports that it depends on itself.
    pub(super) fn declaration_in_progress<T>(
        &mut self,
        name: String,
        span: Span,
        used_at: Span,
        scope: Scope<'t>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if let Some(first) = self.in_progress.iter().position(|(_, open)| *open == span) {
            self.report(cycle(&self.in_progress[first..], used_at));
            return None;
        }
        self.in_progress.push((name, span));
        let result = self.in_scope(scope, check);
        self.in_progress.pop();
        Some(result)
    }

    pub(super) fn call_template(&mut self, index: usize, arguments: Vec<Expr>, span: Span) -> Expr {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let known = self.templates[index].instances.get(&types).copied();
        let known = known.or_else(|| self.open_function(index, &types));
        let Some(function) = known.or_else(|| self.instantiate(index, types, span)) else { return Expr::error(span) };
        let kind = if self.program[function].results.is_some() { ExprKind::Recur } else { ExprKind::Call };
        Expr::new(kind(function, arguments), self.program[function].body.ty.clone(), span)
    }

    fn instantiate(&mut self, index: usize, types: Vec<Type>, used_at: Span) -> Option<FunctionId> {
        let Template { name, rules, .. } = self.templates[index];
        let (reported, is_real_call) = (self.diagnostics.len(), !types.contains(&Type::Error) && !types.is_empty());
        self.has_room_for_function(used_at).then_some(())?;
        let open = OpenFunction { template: index, types: types.clone(), depth: self.in_progress.len(), id: None };
        // Another span tells this instance from the open one of the same `let`.
        let nested = self.may_open_again(index).then(|| Span {
            end: name.span.start,
            start: name.span.start.saturating_sub(open.depth),
            ..name.span
        });
        let id = self.declaration_in_progress(
            name.text.clone(),
            nested.unwrap_or(name.span),
            used_at,
            Scope::of(rules),
            |checker| {
                checker.open_functions.push(open);
                let id = checker.function(index, &types);
                checker.open_functions.pop();
                id
            },
        )?;
        let given = listed(types.iter().map(Type::with_article), "and");
        for error in self.diagnostics[reported..]
            .iter_mut()
            .filter(|it| is_real_call && it.code == Code::Type && it.labels.len() < 3)
        {
            *error = error.clone().label(used_at, format!("`{}` is given {given} here", name.text));
        }
        self.templates[index].instances.insert(types, id);
        Some(id)
    }

    /// Checks the body of the innermost open function; several times, if it calls itself.
    fn function(&mut self, index: usize, types: &[Type]) -> FunctionId {
        let Template { name, params, body, rules, .. } = self.templates[index];
        let (reported, earlier, mut pass) = (self.diagnostics.len(), self.program.functions.len(), 0);
        loop {
            let (params, body) = self.in_block(|checker| checker.body_with_params(params, types, body));
            let Some(id) = self.open_functions.last().and_then(|open| open.id) else {
                return self.add_function(params, body, rules.is_some());
            };
            // The first pass takes the result for `none`, and its reports would call it that.
            let has_no_guess = self.program[id].body.ty == Type::Unknown && self.diagnostics.len() > reported;
            let body = match type_of_base_case(&body).filter(|_| has_no_guess) {
                Some(ty) => {
                    self.diagnostics.truncate(reported);
                    Expr::constant(Value::None, ty, body.span)
                }
                None => body,
            };
            self.note_height(Named::Function(id), [&body]);
            if self.settle(id, params, body, name.span) || self.diagnostics.len() > reported {
                return id;
            }
            pass += 1;
            if pass == MAX_PASSES {
                let error =
                    Diagnostic::new(Code::Type, format!("the result of `{}` has a new type at each call", name.text));
                self.report(error.at(name.span).hint("every call must give the same type"));
                return id;
            }
            // What was checked during this pass may rest on its guess.
            self.templates.iter_mut().for_each(|it| it.instances.retain(|_, function| function.index() < earlier));
        }
    }

    /// The names in a parameter that is a pattern become parts of that parameter, wherever the body reads them.
    fn body_with_params(
        &mut self,
        params: &'t [tree::Pattern],
        types: &[Type],
        body: &'t tree::Expr,
    ) -> (Vec<LocalId>, Expr) {
        let (mut locals, mut parts) = (Vec::new(), Vec::new());
        for (param, ty) in params.iter().zip(types) {
            locals.push(match self.bind(param, ty, Hiding::Allowed) {
                Pattern::Name(local) => local,
                names => {
                    let whole = self.program.add_local();
                    parts_of(&names, Expr::new(ExprKind::Local(whole), ty.clone(), param.span()), &mut parts);
                    whole
                }
            });
        }
        let mut body = self.root(body);
        if !parts.is_empty() {
            body.transform(&mut |expr| {
                if let Some((_, part)) = parts.iter().find(|(name, _)| expr.kind == ExprKind::Local(*name)) {
                    expr.kind = part.kind.clone();
                }
            });
        }
        (locals, body)
    }

    fn add_function(&mut self, params: Vec<LocalId>, body: Expr, sees_state: bool) -> FunctionId {
        let mut reads = self.program.reads(&body);
        reads.locals.clear();
        let id = FunctionId(self.program.functions.len() as u32);
        self.note_height(Named::Function(id), [&body]);
        self.program.functions.push(Function {
            code: Default::default(),
            params,
            body,
            sees_state,
            results: None,
            reads,
        });
        id
    }

    /// `initial(x)`: a call of an unnamed top-level `let`, whose parameters are the local names in `x`.
    pub(super) fn initial(&mut self, tree: &'t tree::Expr, span: Span) -> Expr {
        let top_level = Scope { locals: self.scope.locals.clone(), frames: Vec::new() };
        let mut body = self.in_scope(top_level, |checker| checker.expr(tree));
        let locals = self.program.reads(&body).locals;
        let params: Vec<LocalId> = locals.iter().map(|_| self.program.add_local()).collect();
        let mut arguments = vec![Expr::error(span); locals.len()];
        body.transform(&mut |part| {
            if let Some(index) = locals.iter().position(|local| part.kind == ExprKind::Local(*local)) {
                arguments[index] = part.clone();
                part.kind = ExprKind::Local(params[index]);
            }
        });
        let ty = body.ty.clone();
        let function = self.add_function(params, body, false);
        self.initials.insert(function.0);
        Expr::new(ExprKind::Call(function, arguments), ty, span)
    }

    pub(super) fn unused_templates(&mut self) {
        for index in 0..self.templates.len() {
            let Template { name, params, instances, .. } = &self.templates[index];
            if instances.is_empty() {
                self.instantiate(index, vec![Type::Error; params.len()], name.span);
            }
        }
    }

    /// Of two settings of one name, the later counts.
    pub(super) fn apply_settings(&mut self, settings: &[&'t tree::Setting]) {
        for setting in settings {
            if let Some(formula) = self.settable(&setting.name) {
                self.formulas[formula].setting = Some(setting);
            }
        }
    }

    /// Checks a test's setting without applying it.
    pub(super) fn test_setting(&mut self, setting: &'t tree::Setting) {
        if let Some(formula) = self.settable(&setting.name) {
            let written = self.use_formula(formula, setting.name.span);
            let value = self.root(&setting.value);
            self.assigned(&setting.name, &written, Update::Set, value);
        }
    }

    fn settable(&mut self, name: &Name) -> Option<usize> {
        let error = match self.names.get(name.text.as_str()).map(|declared| &declared.meaning) {
            Some(Meaning::Formula(formula)) => return Some(*formula),
            Some(Meaning::Broken) => return None,
            None if self.file.broken_words.contains(&name.text) => return None,
            Some(_) => {
                Diagnostic::new(Code::CannotChange, format!("`{}` is not a `let` without parameters", name.text))
            }
            None => Diagnostic::new(Code::UnknownName, format!("the file has no `let {}`", name.text)),
        };
        let is_formula = |declared: &Declared| matches!(declared.meaning, Meaning::Formula(_));
        let mut lets: Vec<&str> = self.names.iter().filter(|it| is_formula(it.1)).map(|it| *it.0).collect();
        lets.sort_unstable();
        let hint = match lets.is_empty() {
            true => "only a top-level `let` can be overridden, and the file has none".to_owned(),
            false => format!("what can be overridden is {}", listed(lets.iter().map(|it| format!("`{it}`")), "and")),
        };
        self.report(error.at(name.span).hint(hint).suggest(nearest(&name.text, lets)));
        None
    }

    /// The setting's value, in which the name itself means what the file says.
    fn overridden(&mut self, written: Expr, setting: &'t tree::Setting) -> Expr {
        let name = &setting.name;
        let original = self.program.add_global(name.text.clone(), Type::Error, written.span, Definition::Memo);
        self.note_height(Named::Global(original), [&written]);
        self.program.define(original, written, Definition::Formula);
        self.scope.locals.push((&name.text, Declared { span: name.span, meaning: Meaning::Global(original) }));
        let (before, value) = (self.global(original, name.span), self.root(&setting.value));
        let (_, mut value) = self.assigned(name, &before, Update::Set, value);
        if !is_error(&value) {
            value.ty = value.ty.merge(&before.ty).unwrap_or(before.ty);
        }
        value
    }
}

/// Adds each name of a pattern, with the part of the value that it stands for.
fn parts_of(names: &Pattern, value: Expr, parts: &mut Vec<(LocalId, Expr)>) {
    match names {
        Pattern::Name(name) => parts.push((*name, value)),
        Pattern::Tuple(inner) => {
            let types = value.ty.parts().unwrap_or_default();
            for (index, names) in inner.iter().enumerate() {
                let ty = types.get(index).cloned().unwrap_or(Type::Unknown);
                parts_of(names, value.clone().wrapped(Operator::Item(index), ty), parts);
            }
        }
    }
}

/// The type of the first branch of a body that has one, where another branch may have a mistake.
fn type_of_base_case(body: &Expr) -> Option<Type> {
    match &body.kind {
        _ if !body.ty.is_open() => Some(body.ty.clone()),
        ExprKind::Logic(Logic::If, parts) => parts[1..].iter().find_map(type_of_base_case),
        ExprKind::Logic(Logic::Otherwise, sides) => sides.iter().find_map(type_of_base_case),
        _ => body.as_let().and_then(|(_, _, result)| type_of_base_case(result)),
    }
}

fn cycle(members: &[(String, Span)], used_at: Span) -> Diagnostic {
    let (name, declared_at) = &members[0];
    let through = listed(members[1..].iter().map(|(name, _)| format!("`{name}`")), "and");
    let route = if through.is_empty() { String::new() } else { format!(", through {through}") };
    let hint = if members.iter().any(|(name, _)| name.split(' ').next() == Some("rules")) {
        "give the inner search a rule set of its own: `rules other { … }`, picked with `using other`".to_owned()
    } else if Builtin::named(name).is_some() {
        format!("this `{name}` hides the built-in one; pick another name")
    } else {
        "give one of these a value of its own; only a `let` with parameters may call itself, and `repeat` steps through values".to_owned()
    };
    Diagnostic::new(Code::Cycle, format!("`{name}` depends on itself{route}"))
        .label(used_at, "needed again here")
        .label(*declared_at, "declared here")
        .hint(hint)
}
