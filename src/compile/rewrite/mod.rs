//! Rewrites a program into one that means the same, in the few forms that the planner recognises.
//!
//! This is what makes a plan independent of how a file is worded. The reference engine runs the program as written.

mod clock;
mod dead_variables;
mod existence;
mod fold;
mod goal;
mod index;
mod inline;
mod kept_results;
mod list_tests;
mod membership;
mod memo;
mod normal;
mod on_demand;
mod open_cells;
mod place_facts;
mod relaxation;
mod repeats;
mod suffixes;
mod tables;
mod threshold;
mod total;
mod unroll;
mod update;
mod what_if;

pub(crate) use normal::emptied;
pub(crate) use total::is_total;

use crate::base::plan::{Plan, PlanSet};
use crate::compile::program::{Definition, Expr, ExprKind, Program};
use crate::data::builtin::Id;

/// For where only the answers are wanted, and no state or evidence is shown. This may use the given plans.
pub(crate) fn rewrite_for_answers(written: &Program, plans: PlanSet) -> Program {
    // What only a picture reads must not keep a variable in the state.
    let has_formulas = written.appearance.formulas().next().is_some();
    let undrawn = has_formulas.then(|| Program { appearance: Default::default(), ..written.clone() });
    let mut program = normalised(&dead_variables::freeze(undrawn.as_ref().unwrap_or(written)));
    program.tuning.plans = plans;
    if plans.has(Plan::ClockRemoval) {
        clock::remove_clocks(&mut program);
    }
    derive_from_rules(&mut program);
    tables::look_up_folds(&mut program);
    if plans.has(Plan::RunningFold) {
        suffixes::keep_suffixes(&mut program);
    }
    if plans.has(Plan::OnDemand) {
        on_demand::narrow(&mut program);
    }
    if plans.has(Plan::KeptResults) {
        place_facts::tabulate_filters(&mut program);
        kept_results::keep_results(&mut program);
    }
    if plans.has(Plan::GreedySearch) {
        existence::mark(&mut program);
    }
    if plans.has(Plan::BottleneckSearch) {
        threshold::find(&mut program);
    }
    memo::assign(&mut program);
    repeats::plan(&mut program);
    program
}

pub(crate) fn rewrite(written: &Program) -> Program {
    let mut program = normalised(written);
    derive_from_rules(&mut program);
    memo::assign(&mut program);
    program
}

/// Adds what the plans for one search need beside the rules themselves.
fn derive_from_rules(program: &mut Program) {
    if program.tuning.plans.has(Plan::DeleteRelaxation) {
        relaxation::add_relaxations(program);
    }
    if program.tuning.plans.has(Plan::OpenCells) {
        open_cells::find(program);
    }
}

fn normalised(written: &Program) -> Program {
    let mut program = written.clone();
    let mut inliner = inline::Inliner::new(written);
    program.for_each_root(&mut |root| inliner.expand(root));
    for rules in &mut program.rule_sets {
        unroll::unroll(rules, written.shape, &mut inliner.locals);
        inline::name_places(rules);
        rules.rules.iter_mut().for_each(|rule| inline::name_times(written, rule));
        rules.for_each_action_mut(&mut update::in_action);
    }
    program.locals = inliner.locals;
    let mut locals = program.locals;
    let mut rewrite_all = |rule: &mut dyn FnMut(&mut Expr)| program.for_each_root(&mut |root| root.transform(rule));
    rewrite_all(&mut |expr| normal::normalise(written, expr));
    rewrite_all(&mut |expr| {
        update::in_what_if(expr);
        goal::from_until(written, expr);
        place_facts::as_layer(written, expr, &mut locals);
        what_if::widen(written, expr, &mut locals);
        list_tests::as_loop(written, expr, &mut locals);
        index::look_up(written, expr, &mut locals);
    });
    rewrite_all(&mut |expr| membership::push_down(written, expr));
    program.locals = locals;
    program
}

/// Takes an expression out of its place, to build something else from it.
fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::error(expr.span))
}

/// Whether an expression is so cheap that it may be worked out several times.
fn is_cheap(program: &Program, expr: &Expr) -> bool {
    const MAX_PARTS: usize = 8;
    let mut parts = 0;
    !expr.any(|part| {
        parts += 1;
        parts > MAX_PARTS
            || match &part.kind {
                ExprKind::Global(id) => matches!(program[*id].definition, Definition::RuleFormula(_)),
                ExprKind::Builtin(builtin, arguments) => !arguments.is_empty() && builtin.id != Id::Edge,
                ExprKind::Operator(..) => part.ty.is_set() || part.ty.item().is_some(),
                ExprKind::Call(..) | ExprKind::Comprehension(_) | ExprKind::With(_) | ExprKind::Search(_) => true,
                _ => part.is_opaque(),
            }
    })
}
