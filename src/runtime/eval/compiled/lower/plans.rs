//! Lowers the loops in which the planner may leave members out: by bisection, by trying one of each kind of place, or by
//! searching for `states` only as far as they are needed. The planner decides while the code runs.

use super::Lowerer;
use super::sink::{Rest, Sink, SinkKind, size_of};
use super::source::Source;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, Pattern, Program, SearchKind, With};
use crate::data::builtin::{Arithmetic, Comparison, Fold, Id, Operator};
use crate::data::value::{Type, Value};
use crate::runtime::eval::compiled::code::{Collection, Kind, Op, Operand, Reg, Task};
use crate::runtime::eval::compiled::meaning::Meaning;

/// Each beginning of a list of `states` that turns out too short is followed by one this many times as long.
const GROWTH_OF_EARLY_STATES: i64 = 8;

impl<'p> Lowerer<'p> {
    /// Returns false, having done nothing, if the fold is a plain loop.
    pub(super) fn planned_fold(&mut self, fold: Fold, each: &'p Comprehension, whole: Rest<'p>) -> bool {
        let [Clause::For(names, source), clauses @ ..] = &each.clauses[..] else { return false };
        let rest = Rest { clauses, ..whole };
        // The test that a look-up stands for is still among the clauses, so the list itself will do.
        let list = looked_up_list(source).unwrap_or(source);
        if matches!(fold, Fold::First | Fold::Any | Fold::All) && self.is_list_of_states(list) {
            self.over_early_states(fold, names, [source, list], rest);
            return true;
        }
        let ignores_order = fold == Fold::Count || matches!((fold, &each.item.ty), (Fold::Min | Fold::Max, Type::Int));
        if let (true, Some(Type::Record(fields))) = (ignores_order && self.is_list_of_states(source), source.ty.item())
        {
            self.over_states_in_any_order(names, source, fields.len(), rest);
            return true;
        }
        let is_member =
            matches!((names, &each.item.kind), (Pattern::Name(name), ExprKind::Local(item)) if name == item);
        let wants_first = clauses.len() == 1 && (fold == Fold::First || fold == Fold::Min && is_member);
        if wants_first && self.bisected(names, source, rest, true) {
            return true;
        }
        // Repeats make no difference to the least or the greatest, so trials that are alike can be left out.
        let Some(trials) = only_tried(each).filter(|_| matches!(fold, Fold::Min | Fold::Max)) else { return false };
        let Some(kind) = trials.place.ty.place_kind() else { return false };
        let places = self.collect(Collection::Places(kind), trials.before, trials.place);
        let ExprKind::With(with) = &trials.trial.kind else { return false };
        let fewer = self.representatives(with, trials.trial, trials.names, places);
        self.for_members(trials.names, &Source::Whole(fewer), Rest { clauses: trials.after, ..whole });
        true
    }

    /// Lowers a formula of `reachable from start`, such as its number of cells, so that it is worked out once for each
    /// component. Gives `None`, having done nothing, unless that search holds all its local names.
    pub(super) fn per_component(&mut self, formula: &'p Expr) -> Option<Reg> {
        if self.is_per_component || self.rules.is_some() || !matches!(formula.kind, ExprKind::Builtin(..)) {
            return None;
        }
        let (site, start) = shared_flood(self.program, formula)?;
        let start = self.reg(start);
        Some(self.service(Task::PerComponent(formula.clone(), [site, size_of(formula)]), &[formula], start))
    }

    fn representatives(&mut self, with: &With, trial: &Expr, names: &Pattern, places: Reg) -> Reg {
        self.in_block(|this| {
            this.bind(names, Operand::Reg(Reg::NONE));
            this.service(Task::Representatives(Box::new(with.clone())), &[trial], places)
        })
    }

    /// Lowers a `for` over ints whose first test runs a search. Returns false, having done nothing, for any other.
    pub(super) fn bisected(&mut self, names: &'p Pattern, source: &'p Expr, rest: Rest<'p>, wants_first: bool) -> bool {
        let (Pattern::Name(_), [Clause::If(test), clauses @ ..]) = (names, rest.clauses) else { return false };
        let is_of_ints = matches!(&source.ty, Type::List(item) | Type::Set(item) if **item == Type::Int);
        if !is_of_ints || !self.program.runs_a_search(test) {
            return false;
        }
        let all = self.reg(source);
        let passing =
            self.service(Task::Bisect { names: names.clone(), test: test.clone(), wants_first }, &[test], all);
        let members = Source::Whole(self.otherwise(passing, |_| all));
        self.each(&members, rest.purpose(), &mut |this, member, next| {
            this.bind(names, member);
            this.with_label(|this, passed| {
                this.jump_if_none(passing, false, passed);
                this.jump_if(test, false, next);
            });
            this.clauses(Rest { clauses, ..rest }, next);
        });
        true
    }

    fn otherwise(&mut self, value: Reg, other: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let mut join = self.join();
        self.with_label(|this, absent| {
            this.jump_if_none(value, true, absent);
            this.arrive(&mut join, Operand::Reg(value));
        });
        let other = other(self);
        self.arrive(&mut join, Operand::Reg(other));
        let result = self.merge(join);
        self.boxed(&result)
    }

    fn is_list_of_states(&self, list: &Expr) -> bool {
        let formula = match list.kind {
            ExprKind::Global(id) => self.program[id].formula(),
            _ => list.memo.map(|_| list),
        };
        formula.is_some_and(|it| matches!(&it.kind, ExprKind::Search(search) if search.kind == SearchKind::States))
    }

    /// Putting the states that have one cost in order takes far longer than finding them. So does making whole records, and
    /// the fields that the loop does not read are left out with the other instructions whose results are not used.
    fn over_states_in_any_order(&mut self, names: &Pattern, list: &'p Expr, fields: usize, rest: Rest<'p>) {
        let (list, zero, one) = (self.reg(list), self.constant(0), self.constant(1));
        let count = self.apply(Meaning::builtin(Id::Count), &[list], &[&Type::Unknown]);
        let last = self.operate(Operator::Arithmetic(Arithmetic::Subtract), &[count, one]);
        self.each(&Source::Range([zero, last]), rest.purpose(), &mut |this, index, next| {
            let index = this.boxed(&index);
            let field = |field: usize| Operand::Reg(this.apply(Meaning::FieldInAnyOrder(field), &[list, index], &[]));
            let record = Operand::Tuple((0..fields).map(field).collect());
            this.scalar_parts += 1;
            this.bind(names, record);
            this.clauses(rest, next);
        });
    }

    /// For a constant index into `states`: a beginning of that list which is long enough.
    pub(super) fn states_up_to(&mut self, list: &'p Expr, index: &Expr) -> Option<Reg> {
        let ExprKind::Const(Value::Int(index @ 0..)) = index.kind else { return None };
        self.is_list_of_states(list).then_some(())?;
        let wanted = self.constant(index.saturating_add(1));
        let early = self.service(Task::EarlyStates(list.clone()), &[], wanted);
        Some(self.otherwise(early, |this| this.reg(list)))
    }

    /// A fold that can stop early is tried on ever longer beginnings of the list.
    fn over_early_states(&mut self, fold: Fold, names: &'p Pattern, [source, list]: [&'p Expr; 2], rest: Rest<'p>) {
        let first_wanted = self.constant(self.program.tuning.first_states as i64);
        let (wanted, again, settled, end) = (self.copy(first_wanted), self.label(), self.label(), self.label());
        self.place(again);
        let early = self.service(Task::EarlyStates(list.clone()), &[], wanted);
        let states = Source::Whole(self.otherwise(early, |this| this.reg(source)));
        let reading = self.service(Task::ReadMeter, &[], Reg::NONE);
        self.start_fold(fold, rest.sink.reg);
        self.for_members(
            names,
            &states,
            Rest { sink: Sink { kind: SinkKind::Fold(fold, settled), ..rest.sink }, ..rest },
        );
        self.jump_if_none(early, true, end);
        let count = self.apply(Meaning::builtin(Id::Count), &[early], &[&Type::Unknown]);
        self.jump_on_comparison(Comparison::Less, [count, wanted], true, end);
        self.service(Task::NoteScan(list.clone()), &[], reading);
        let growth = self.constant(GROWTH_OF_EARLY_STATES);
        let more = self.operate(Operator::Arithmetic(Arithmetic::Multiply), &[count, growth]);
        self.assign(wanted, more);
        self.emit(Op { target: again.0, ..Op::new(Kind::Again, Reg::NONE, Reg::NONE, Reg::NONE) });
        self.place(settled);
        self.jump_if_none(early, true, end);
        self.service(Task::NoteScan(list.clone()), &[], reading);
        self.place(end);
    }
}

/// The list in which rewriting has made this expression look up a key, if it is such a look-up.
fn looked_up_list(expr: &Expr) -> Option<&Expr> {
    let pairs = expr.operands_of(Operator::WithKey)?[0].operand_of(Operator::SortByKey)?;
    match &pairs.kind {
        ExprKind::Comprehension(each) if let [Clause::For(_, list)] = &each.clauses[..] => Some(list),
        _ => None,
    }
}

/// A comprehension in which each item is a `with` that depends on one place alone. Rewriting has named that place.
struct Trials<'p> {
    before: &'p [Clause],
    names: &'p Pattern,
    place: &'p Expr,
    after: &'p [Clause],
    trial: &'p Expr,
}

fn only_tried(each: &Comprehension) -> Option<Trials<'_>> {
    let (index, trial) = each.trial()?;
    let (before, [Clause::Let(names, place), after @ ..]) = each.clauses.split_at(index.checked_sub(1)?) else {
        return None;
    };
    let ExprKind::With(with) = &trial.kind else { return None };
    let is_named = matches!(with.value.only_member()?.kind, ExprKind::Local(local) if names.binds(local));
    is_named.then_some(Trials { before, names, place, after, trial })
}

/// The site of a `reachable` from one named cell, and that name, if the formula depends on nothing else that varies.
pub(super) fn shared_flood<'e>(program: &Program, formula: &'e Expr) -> Option<(usize, &'e Expr)> {
    if !matches!(formula.ty, Type::Int | Type::Bool | Type::Cell) {
        return None;
    }
    let is_flood = |part: &Expr| matches!(&part.kind, ExprKind::Search(it) if it.kind == SearchKind::Reachable && it.site.is_some());
    let flood = formula.find(&mut |part| is_flood(part))?;
    let ExprKind::Search(search) = &flood.kind else { return None };
    let start = search.start.as_ref()?.only_member()?;
    let (&ExprKind::Local(name), reads) = (&start.kind, program.reads(formula)) else { return None };
    let (mut uses, mut floods) = (0, 0);
    formula.for_each_part(&mut |part| {
        uses += usize::from(part.kind == start.kind);
        floods += usize::from(part == flood);
    });
    // Under a `with` or on another board, the search has other components.
    let changes_rules = formula.any(|part| matches!(part.kind, ExprKind::With(_) | ExprKind::OnBoard(_)));
    let is_shared = reads.locals == [name] && !reads.state() && uses == floods && !changes_rules;
    is_shared.then_some((search.site.as_ref()?.0, start))
}
