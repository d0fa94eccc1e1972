//! Writes out helper `let`s where they are used.

use super::{is_cheap, is_total};
use crate::compile::program::{
    Action, ActionKind, Definition, Expr, ExprKind, Influence, LocalId, Pattern, Program, Rule, RuleSet, StepName,
};
use crate::data::board::Bits;
use crate::data::builtin::{Fold, Id, Operator, SetOperation};
use crate::data::value::Type;

/// Helpers that use one another can grow without bound when written out, so each expression has a budget of parts,
/// and so has the program.
const BUDGET_PER_EXPRESSION: usize = 500;
const BUDGET_PER_PROGRAM: usize = 50_000;

pub(super) struct Inliner<'p> {
    program: &'p Program,
    /// The layers that a search inside rules sees as they are then, but a top-level `let` does not.
    overlaid: Bits,
    /// The globals that some `with` replaces.
    replaced: Bits,
    budget: usize,
    pub locals: u32,
}

impl<'p> Inliner<'p> {
    pub fn new(program: &'p Program) -> Self {
        let (mut overlaid, mut replaced) = (Bits::default(), Bits::default());
        program.clone().for_each_root(&mut |root| {
            root.transform(&mut |expr| match &expr.kind {
                ExprKind::Search(search) => search.layers.iter().for_each(|(global, _)| _ = overlaid.insert(global.0)),
                ExprKind::With(with) => _ = replaced.insert(with.target.0),
                _ => {}
            });
        });
        Self { program, overlaid, replaced, budget: BUDGET_PER_PROGRAM, locals: program.locals }
    }

    pub fn expand(&mut self, root: &mut Expr) {
        let mut budget = self.budget.min(BUDGET_PER_EXPRESSION);
        self.budget -= budget;
        self.expand_within(root, &mut budget);
        self.budget += budget;
    }

    fn expand_within(&mut self, expr: &mut Expr, budget: &mut usize) {
        expr.for_each_child_mut(&mut |child| self.expand_within(child, budget));
        if let ExprKind::Builtin(builtin, lists) = &mut expr.kind
            && let (Some(Fold::Min | Fold::Max), [list]) = (builtin.fold(), lists.as_mut_slice())
            && let Some(trials) = self.trials_named(list)
            && let Some(size) = size_within(trials, *budget)
        {
            (*list, *budget) = (trials.clone(), *budget - size);
            self.rename_locals(list);
            return self.expand_within(list, budget);
        }
        if let Some(body) = self.with_neighbours_written_out(expr, budget) {
            *expr = Expr { ty: expr.ty.clone(), ..body };
            return;
        }
        let (params, body, arguments): (&[LocalId], &Expr, &[Expr]) = match &expr.kind {
            ExprKind::Global(id) if !self.replaced.contains(id.0) => match &self.program[*id].definition {
                Definition::RuleFormula(body) => (&[], body, &[]),
                _ => return,
            },
            ExprKind::Call(function, arguments) => match &self.program[*function] {
                function if !function.sees_state && function.reads.globals.intersects(&self.overlaid) => return,
                function => (&function.params, &function.body, arguments),
            },
            _ => return,
        };
        let Some(size) = size_within(body, *budget) else { return };
        let uses = |(param, argument): (&LocalId, &Expr)| {
            let mut uses = 0;
            body.for_each_part(&mut |part| uses += usize::from(part.kind == ExprKind::Local(*param)));
            Some(uses * size_within(argument, *budget).filter(|_| self.may_move_into(argument, *param, body))?)
        };
        let size = params.iter().zip(arguments).map(uses).sum::<Option<usize>>().map(|copied| size + copied);
        let Some(rest) = size.and_then(|size| budget.checked_sub(size)) else { return };
        let mut body = body.clone();
        self.rename_locals(&mut body);
        substitute(&mut body, params, arguments);
        *budget = rest;
        self.expand_within(&mut body, budget);
        *expr = Expr { ty: expr.ty.clone(), ..body };
    }

    /// The body of a `let` that names some neighbours of a cell, with those written out. A test goes over them
    /// faster than a layer of them is made.
    fn with_neighbours_written_out(&self, expr: &Expr, budget: &mut usize) -> Option<Expr> {
        const MAX_USES: usize = 3;
        let (&Pattern::Name(name), value, body) = expr.as_let()? else { return None };
        let mut uses = 0;
        body.for_each_part(&mut |part| uses += usize::from(part.kind == ExprKind::Local(name)));
        let is_worth_it = uses <= MAX_USES && self.is_neighbourhood(value) && is_total(self.program, value);
        (is_worth_it && !body.any(|part| changes_meanings(part, name))).then_some(())?;
        *budget = budget.checked_sub(uses * size_within(value, *budget)?)?;
        let mut body = body.clone();
        substitute(&mut body, &[name], std::slice::from_ref(value));
        Some(body)
    }

    /// Whether a set is the `around` of one cell, or a part of that which some layers pick.
    fn is_neighbourhood(&self, set: &Expr) -> bool {
        let is_at_hand =
            |layer: &Expr| matches!(layer.kind, ExprKind::Local(_)) || self.program.reads(layer).is_closed();
        match (&set.kind, set.arguments_of(Id::Around)) {
            (_, Some([cells, _])) => cells.only_member().is_some_and(|cell| is_cheap(self.program, cell)),
            (ExprKind::Operator(Operator::Sets(SetOperation::Difference | SetOperation::Intersection), sides), _) => {
                self.is_neighbourhood(&sides[0]) && is_at_hand(&sides[1])
            }
            _ => false,
        }
    }

    /// The list of trials that a name stands for. Their least or greatest may be had without making them all.
    fn trials_named(&self, list: &Expr) -> Option<&'p Expr> {
        let ExprKind::Global(id) = list.kind else { return None };
        let (global, is_replaced) = (&self.program[id], self.replaced.contains(id.0));
        let Definition::Formula(formula @ Expr { kind: ExprKind::Comprehension(each), .. }) = &global.definition else {
            return None;
        };
        let are_trials = matches!(each.item.kind, ExprKind::With(_) | ExprKind::Call(..)) && global.reads.searches;
        (are_trials && !is_replaced && self.overlaid.is_empty()).then_some(formula)
    }

    /// Whether the argument means the same, and costs no more, wherever in the body its parameter stands.
    fn may_move_into(&self, argument: &Expr, param: LocalId, body: &Expr) -> bool {
        matches!(argument.kind, ExprKind::Const(_) | ExprKind::Local(_))
            || !body.any(|part| changes_meanings(part, param))
                && (is_cheap(self.program, argument) || self.program.reads(argument).is_closed())
    }

    /// Each local name has one fixed place, so each copy of a body needs names of its own.
    fn rename_locals(&mut self, body: &mut Expr) {
        let mut renamed: Vec<(LocalId, LocalId)> = Vec::new();
        let mut rename = |local: &mut LocalId| {
            renamed.push((*local, LocalId(self.locals)));
            (*local, self.locals) = (LocalId(self.locals), self.locals + 1);
        };
        body.transform(&mut |expr| expr.for_each_bound_name(&mut rename));
        body.transform(&mut |expr| {
            if let ExprKind::Local(local) = &mut expr.kind {
                *local = renamed.iter().find(|(old, _)| old == local).map_or(*local, |(_, new)| *new);
            }
        });
    }
}

/// Whether a value that is written in place of a name could mean something else inside this expression.
pub(super) fn changes_meanings(expr: &Expr, name: LocalId) -> bool {
    match &expr.kind {
        ExprKind::Search(search) => search.until.is_some() || !search.layers.is_empty(),
        ExprKind::With(with) => with.body.uses(name),
        ExprKind::OnBoard(parts) => parts[1].uses(name),
        _ => false,
    }
}

/// The number of parts, unless it is more than `most`.
fn size_within(expr: &Expr, most: usize) -> Option<usize> {
    let mut size = 0;
    let is_larger = expr.any(|_| {
        size += 1;
        size > most
    });
    (!is_larger).then_some(size)
}

pub(super) fn substitute(body: &mut Expr, params: &[LocalId], arguments: &[Expr]) {
    body.transform(&mut |expr| {
        if let Some(index) = params.iter().position(|param| expr.kind == ExprKind::Local(*param)) {
            // A name or a constant cannot fail, and the place of its use keeps what is around it in one piece.
            let is_leaf = matches!(arguments[index].kind, ExprKind::Const(_) | ExprKind::Local(_));
            *expr = Expr { span: if is_leaf { expr.span } else { arguments[index].span }, ..arguments[index].clone() };
        }
    });
}

/// Writes out each `let target = next` among actions, so that what is done at that place stays recognisable.
pub(super) fn name_places(rules: &mut RuleSet) {
    if !rules.is_classical() {
        return;
    }
    let changes_dir = rules.may(Influence::SetsDir);
    let is_fixed_for_the_step = |part: &Expr| match &part.kind {
        ExprKind::Step(name) => {
            matches!(name, StepName::Here | StepName::Next | StepName::Beyond) || *name == StepName::Dir && !changes_dir
        }
        ExprKind::Const(_) | ExprKind::Operator(..) => true,
        ExprKind::Builtin(builtin, _) => builtin.id == Id::Edge || part.ty == Type::Direction,
        _ => false,
    };
    // Under `until`, the step's names would mean those of the inner search.
    if rules.has_inner_until() || rules.move_exprs().iter().any(|expr| expr.any(Expr::is_opaque)) {
        return;
    }
    let (mut names, mut places) = (Vec::new(), Vec::new());
    rules.for_each_action_mut(&mut |action: &mut Action| {
        if let ActionKind::Let(Pattern::Name(name), value) = &mut action.kind
            && matches!(value.ty, Type::Cell | Type::Edge)
            && !value.any(|part| !is_fixed_for_the_step(part))
        {
            names.push(*name);
            places.push(value.clone());
            action.kind = ActionKind::Require(Expr::constant(true, Type::Bool, action.span));
        }
    });
    rules.for_each_expr_mut(&mut |expr| substitute(expr, &names, &places));
}

/// Writes out a trigger's value where it is used only as a time, so that it can be looked up without running the rule.
pub(super) fn name_times(program: &Program, rule: &mut Rule) {
    let is_time = |action: &Action| action.kind.is_timed();
    let [(name, value)] = rule.bindings.as_slice() else { return };
    let is_fixed = value.operands_of(Operator::ValueAt).is_some_and(|sides| program.reads(&sides[1]).is_closed());
    let mut is_used_otherwise = program.reads(&rule.condition).locals.contains(name);
    for action in &rule.actions {
        is_used_otherwise |= action.inner().next().is_some();
        action.for_each_expr(&mut |expr| {
            let is_plain_time = is_time(action)
                && !expr.any(|it| matches!(it.kind, ExprKind::With(_) | ExprKind::Search(_)) || it.is_opaque());
            is_used_otherwise |= !is_plain_time && program.reads(expr).locals.contains(name);
        });
    }
    if is_fixed && !is_used_otherwise {
        for action in &mut rule.actions {
            action.for_each_expr_mut(&mut |time| substitute(time, &[*name], std::slice::from_ref(value)));
        }
        rule.bindings.clear();
    }
}
