//! `repeat` and `run`. Each use steps through the sequence only as far as it must, and keeps only what it asks for.

mod frontier;
mod new_members;
mod orbits;
mod orders;
mod repeat;
mod run;
mod stepper;

use super::env::Prefix;
use super::{Env, Evaluator, Scope};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::compile::program::{Definition, Demand, Expr, ExprKind, GlobalId, Logic, RepeatPlan, SearchKind, Wanted};
use crate::data::builtin::{Builtin, Id};
use crate::data::value::Value;
use crate::runtime::step::Problem;
pub(super) use orbits::Orbits;
use repeat::Repeating;
pub(crate) use run::RUN;
use run::Running;
pub(super) use stepper::Step;

/// What is wanted of a sequence.
enum Need<'n> {
    Item(u64),
    /// The first so many items, of which all but the first so many may be left out if they fail.
    Prefix {
        wanted: u64,
        required: u64,
    },
    Last,
    /// Is given each item, and says whether that is enough. It may be given some a second time.
    Scan(&'n mut dyn FnMut(&mut Evaluator, Value) -> Result<bool>),
    All,
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn whole_sequence(&mut self, sequence: &Expr, scope: &Scope) -> Result<Value> {
        self.step_through(sequence, &mut Need::All, scope)
    }

    #[inline(never)]
    pub(super) fn demand(&mut self, Demand { sequence, wanted }: &Demand, scope: &Scope) -> Result<Value> {
        let mut need = match wanted {
            Wanted::Last => Need::Last,
            Wanted::Item(index) => match self.eval(index, scope)? {
                Value::Int(index @ 0..) => Need::Item(index as u64),
                _ => return Ok(Value::None),
            },
            Wanted::Prefix(count) => match self.eval(count, scope)?.int().map(|count| count.max(0) as u64) {
                Some(count) => Need::Prefix { wanted: count, required: count },
                None => return Ok(Value::None),
            },
            Wanted::Scan(fold, names, items) => {
                let mut total = fold.start();
                let take = &mut |evaluator: &mut Evaluator, member: Value| {
                    evaluator.bind(names, member);
                    evaluator.eval(items, scope)?.items().try_fold(false, |enough, item| Ok(enough || total.add(item)?))
                };
                self.satisfy(sequence, &mut Need::Scan(take), scope)?;
                return total.finish();
            }
        };
        self.satisfy(sequence, &mut need, scope)
    }

    /// Follows names, calls, `if` and `with` to the `repeat` or the `run`.
    fn satisfy(&mut self, sequence: &Expr, need: &mut Need, scope: &Scope) -> Result<Value> {
        let program = self.program;
        let memo =
            sequence.memo.filter(|&memo| !scope.overlay.iter().any(|(global, _)| program[memo].reads.global(*global)));
        let kept = memo.map(|memo| (scope.env.keeper(program, memo, true), memo));
        if let Some(list) = kept.and_then(|(keeper, memo)| keeper.known(memo)) {
            return self.take_from_list(list, need);
        }
        match &sequence.kind {
            ExprKind::Global(id) if scope.overlaid(*id).is_none() => {
                let keeper = scope.env.keeper(program, *id, !self.is_literal);
                match &program[*id].definition {
                    Definition::RuleFormula(formula) => return self.satisfy(formula, need, scope),
                    Definition::Formula(formula) if keeper.known(*id).is_none() => {
                        return self.satisfy(formula, need, &Scope::of(keeper));
                    }
                    _ => {}
                }
            }
            ExprKind::Call(function, arguments) => {
                let (body, scope) = self.enter(*function, arguments, scope)?;
                return self.satisfy(body, need, &scope);
            }
            ExprKind::Logic(Logic::If, parts) => {
                let branch = if self.condition(&parts[0], scope)? { 1 } else { 2 };
                return self.satisfy(&parts[branch], need, scope);
            }
            ExprKind::With(with) => {
                let value = self.eval(&with.value, scope)?;
                return self.under(with, value, scope, &mut |it, scope| it.satisfy(&with.body, need, scope));
            }
            ExprKind::OnBoard(parts) if !matches!(need, Need::Scan(_)) => {
                return self.on_other_board(parts, scope, &mut |it, scope| it.satisfy(&parts[1], need, scope));
            }
            kind if matches!(kind, ExprKind::Repeat(_))
                || matches!(kind, ExprKind::Search(it) if it.kind == SearchKind::Run) =>
            {
                return match (kept, &*need) {
                    (Some((keeper, memo)), &Need::Item(index)) => self.item_of_kept(sequence, index, keeper, memo),
                    _ => self.step_through(sequence, need, scope),
                };
            }
            _ => {}
        }
        let list = self.eval(sequence, scope)?;
        self.take_from_list(&list, need)
    }

    /// A sequence that is indexed again and again keeps a beginning, which doubles as needed.
    fn item_of_kept(&mut self, sequence: &Expr, index: u64, keeper: &Env, memo: GlobalId) -> Result<Value> {
        const ITEMS_PER_DEMAND: u64 = 256;
        let scope = Scope::of(keeper);
        let Prefix { mut items, demands } = keeper.with_prefix(memo, |prefix| {
            prefix.demands += 1;
            prefix.clone()
        });
        if index >= items.len() {
            if demands <= 2 || index > 4 * items.len() + ITEMS_PER_DEMAND * demands {
                return self.step_through(sequence, &mut Need::Item(index), &scope);
            }
            let need = &mut Need::Prefix { wanted: (2 * items.len()).max(index + 1), required: index + 1 };
            items = self.step_through(sequence, need, &scope)?;
            keeper.with_prefix(memo, |prefix| prefix.items = items.clone());
            if items.len() <= index {
                keeper.give(memo, items.clone());
            }
        }
        self.take_from_list(&items, &mut Need::Item(index))
    }

    fn take_from_list(&mut self, list: &Value, need: &mut Need) -> Result<Value> {
        match (need, list) {
            (Need::Item(index), Value::List(list)) => list.item(*index),
            (Need::Prefix { wanted, .. }, _) => {
                Builtin::of(Id::Take).call(&mut self.context, &[list.clone(), (*wanted as i64).into()])
            }
            (Need::Last, _) => Builtin::of(Id::Last).call(&mut self.context, std::slice::from_ref(list)),
            (Need::Scan(take), _) => {
                list.items().try_fold(false, |enough, item| Ok(enough || take(self, item)?)).map(Value::from)
            }
            (Need::All, _) => Ok(list.clone()),
            (Need::Item(_), _) => Ok(Value::None),
        }
    }

    fn step_through(&mut self, sequence: &Expr, need: &mut Need, scope: &Scope) -> Result<Value> {
        // What a scan does with an item may call the function whose parameters the sequence reads.
        let read = if let Need::Scan(_) = need { self.program.reads(sequence).locals } else { Vec::new() };
        let locals: Vec<_> = read.into_iter().map(|local| (local, self.local(local).clone())).collect();
        let result = match &sequence.kind {
            ExprKind::Search(search) => {
                let request = self.request(search, sequence.span, scope)?;
                let orders = search.orders.as_ref().map(|orders| self.eval(orders, scope)).transpose()?;
                let monitor = self.context.meter.monitor;
                Problem::new(self, request)?.solve(self, |evaluator, problem| {
                    let Some(mut run) = Running::new(evaluator, problem, orders.clone())? else {
                        return evaluator.take_from_list(&Value::list(Vec::new()), need);
                    };
                    monitor.search_begins();
                    let result = stepper::satisfy(&mut run, evaluator, need, &locals);
                    monitor.search_ends(sequence.span, result.is_ok().then(|| (RUN, run.effort())));
                    result
                })
            }
            ExprKind::Repeat(repeat)
                if let Some(RepeatPlan::Orbits(number)) = repeat.plan
                    && let Some(found) = self.by_orbits(repeat, number, need, scope).transpose() =>
            {
                found
            }
            ExprKind::Repeat(repeat) => {
                let mut repeating = Repeating::new(self, repeat, scope)?;
                let result = stepper::satisfy(&mut repeating, self, need, &locals);
                repeating.finish(self);
                result
            }
            _ => Err(internal_error("this is stepped through, and is no sequence").into()),
        };
        result.map_err(|error| error.at(sequence.span))
    }
}
