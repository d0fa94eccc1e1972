//! Says what the loops and the recurrences ask for, and how they run.

use crate::base::diagnostic::{Sources, brief, plural};
use crate::base::plan::Plan;
use crate::base::width::clamped;
use crate::compile::program::{Clause, Expr, ExprKind, FunctionId, LocalId, Logic, Program, RepeatPlan};
use crate::data::value::Type;
use crate::runtime::eval::may_run_as_columns;

/// `None` unless this is a `repeat`, or a fold that has a table.
pub(super) fn plan_of(program: &Program, site: &Expr) -> Option<String> {
    let repeat = match &site.kind {
        ExprKind::Logic(Logic::Replaced(plan @ Plan::KeptResults), _) => {
            return Some(format!(
                "{}: it is worked out once for each value of the few things that it reads",
                plan.name()
            ));
        }
        ExprKind::Logic(Logic::Tabulated(plan) | Logic::Replaced(plan), _) => {
            return Some(format!("{}: one pass over the board, and then a look-up for each cell", plan.name()));
        }
        ExprKind::Repeat(repeat) => repeat,
        _ => return None,
    };
    let steps = match repeat.driver {
        Some(_) => "one step for each item, as far as is asked for",
        None => "steps as far as is asked for; a cycle is found as it goes, and skipped",
    };
    let frontier = Plan::Frontier.name();
    let work = match repeat.plan {
        Some(RepeatPlan::Frontier(_)) => {
            format!("\n  step:   {frontier}: while few cells change, only those near a change are looked at")
        }
        Some(RepeatPlan::NewMembers) => {
            format!(
                "\n  step:   {}: while the set grows, only its latest members are gone over",
                Plan::NewMembers.name()
            )
        }
        Some(RepeatPlan::Orbits(_)) => {
            format!(
                "\n  step:   {}: runs from different starts share the steps where they meet",
                Plan::KeptOrbits.name()
            )
        }
        None if program.reads(&repeat.next).searches => "\n  step:   it has a search in it".to_owned(),
        None if repeat.next.ty == Type::CELLS => {
            format!(
                "\n  not {frontier}: the step is not seen to depend only on the last layer at fixed offsets from each cell"
            )
        }
        None => String::new(),
    };
    Some(format!("{steps}{work}"))
}

/// A loop that goes round fewer times than this is not worth an entry, unless it runs searches.
const LONG_LOOP: u64 = 10_000;

/// The outermost loops of the formulas, in source order. Those that a plan has made or has replaced are left out.
pub(super) fn outermost(program: &Program) -> Vec<&Expr> {
    fn gather<'e>(expr: &'e Expr, loops: &mut Vec<&'e Expr>) {
        match &expr.kind {
            ExprKind::Logic(Logic::Tabulated(_) | Logic::Replaced(_), _) => {}
            _ if sources(expr).next().is_some_and(|source| source.span != expr.span) => loops.push(expr),
            _ => expr.for_each_child(&mut |child| gather(child, loops)),
        }
    }
    let (formulas, mut loops) = (program.globals.iter().filter_map(|global| global.formula()), Vec::new());
    formulas.chain(program.queries.iter().map(|query| &query.value)).for_each(|root| gather(root, &mut loops));
    loops.sort_by_key(|each| each.span);
    loops.dedup_by_key(|each| each.span);
    loops
}

/// The collections that a loop goes over.
pub(super) fn sources(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let clauses = if let ExprKind::Comprehension(each) = &expr.kind { &each.clauses[..] } else { &[] };
    clauses.iter().filter_map(|clause| match clause {
        Clause::For(_, source) if clause.as_binding().is_none() => Some(source),
        _ => None,
    })
}

/// Says what a loop asks for and how it runs. `sizes` has the number of members of each source, where that is known.
pub(super) fn work_of(program: &Program, each: &Expr, sizes: &[Option<u64>], texts: Sources) -> Option<[String; 2]> {
    let repeats_a_search = each.any(|part| match &part.kind {
        ExprKind::Search(_) | ExprKind::With(_) | ExprKind::Call(..) => {
            Some(program.reads(part)).is_some_and(|reads| reads.searches && !reads.is_closed())
                && program.runs_a_search(part)
        }
        _ => false,
    });
    let rounds = sizes.iter().flatten().fold(1, |rounds: u64, &size| rounds.saturating_mul(size));
    if !repeats_a_search && rounds < LONG_LOOP {
        return None;
    }
    let members = |(source, size): (&Expr, &Option<u64>)| {
        let noun = if source.ty.item() == Some(Type::Cell) { "cell" } else { "member" };
        let text = brief(&texts.quote(source.span));
        size.map_or(format!("the {noun}s of `{text}`"), |size| format!("{} of `{text}`", plural(clamped(size), noun)))
    };
    let members: Vec<String> = sources(each).zip(sizes).map(members).collect();
    let work = if repeats_a_search { "a formula with a search" } else { "a formula" };
    let manner = match repeats_a_search {
        true => "the entry of that search says which of its runs are saved",
        false if may_run_as_columns(program, each) => "as columns, many members at a time, wherever that proves faster",
        false => "one member at a time, since each makes a collection, calls a recurrence or runs a sequence",
    };
    Some([format!("asks:   {work} for each of {}", members.join(" × ")), format!("plan:   {manner}")])
}

/// Says how the results of a recurrence are kept.
pub(super) fn table_of(program: &Program, function: FunctionId) -> String {
    let has_collection = |&param: &LocalId| {
        let is_small = |ty: &Type| matches!(ty, Type::Int | Type::Bool | Type::Cell | Type::Direction);
        program[function].body.any(|part| part.kind == ExprKind::Local(param) && !is_small(&part.ty))
    };
    let table = match program[function].params.iter().any(has_collection) {
        true => "in a hash table, which is slow since an argument is more than a number or a cell",
        false => "in arrays",
    };
    format!("each result is worked out once, when it is first asked for, and kept {table}")
}
