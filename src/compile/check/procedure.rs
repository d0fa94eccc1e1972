//! `action name(…) { … }`. Each call is written out where it stands, so the later phases know no procedures.
//!
//! One that calls itself, also through others, becomes a loop over a stack of *jobs*. A job is a tuple of a number, which
//! says what is to be done, and the values that this needs. A call becomes a job, and so do the actions that follow a
//! call: they are put on the stack first, and so come up once the call and all that it has led to are done.

use super::Checker;
use super::action::{Matched, Written};
use super::build::called;
use super::names::{Hiding, Meaning, Scope};
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, plural};
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, Influence, LocalId, Pattern, RulesId};
use crate::compile::syntax::tree::{self, Name};
use crate::data::builtin::{Comparison, Id, Operator};
use crate::data::value::Type;

/// A call with other types of arguments is written out anew. This many may be open for one `action`.
const MAX_OPEN_INSTANCES: usize = 3;

#[derive(Default)]
pub(super) struct Calls {
    /// Those that are being written out, outermost first.
    open: Vec<OpenCall>,
    /// The actions that call themselves and have been checked, but whose loop is that of a call that is still open.
    pending: Vec<JobKind>,
    kinds_so_far: i64,
    /// The names of the actions that some rule calls.
    used: Vec<Span>,
}

struct OpenCall {
    procedure: (RulesId, usize),
    types: Vec<Type>,
    /// The number of its jobs, in case it turns out to call itself.
    number: i64,
    calls_itself: bool,
    /// Whether it leads to a call of one that was open before it.
    calls_back: bool,
}

/// What the jobs with one number do.
struct JobKind {
    number: i64,
    /// The names of the job's values, and their types.
    params: Vec<(Pattern, Type)>,
    body: Vec<Action>,
}

impl<'t> Checker<'t> {
    pub(super) fn call_action(
        &mut self,
        name: &Name,
        arguments: &'t [tree::Expr],
        matched: Matched,
        out: &mut Written,
    ) {
        let arguments: Vec<Expr> = arguments.iter().map(|argument| self.expr(argument)).collect();
        let Some((rules, index)) = self.procedure_named(name) else { return };
        let params = &self.instances[rules.index()].tree.procedures[index].params;
        if params.len() != arguments.len() {
            let message =
                format!("`{}` takes {}, found {}", name.text, plural(params.len(), "argument"), arguments.len());
            let hint = format!("write `{}({})`", name.text, tree::Pattern::list(params));
            return self.report(Diagnostic::new(Code::Arguments, message).at(out.span).hint(hint));
        }
        self.write_out((rules, index), arguments, matched, out);
    }

    /// Mistakes count even in an action that nothing calls.
    pub(super) fn unused_procedures(&mut self, rules: RulesId) {
        for (index, procedure) in self.instances[rules.index()].tree.procedures.iter().enumerate() {
            if !self.calls.used.contains(&procedure.name.span) {
                let arguments = vec![Expr::error(procedure.span); procedure.params.len()];
                let used = self.calls.used.clone();
                self.write_out((rules, index), arguments, Matched::Next, &mut Written::at(procedure.span));
                self.calls.used = used;
            }
        }
    }

    pub(super) fn uncalled_procedures(&self, rules: &tree::Rules) -> Vec<Diagnostic> {
        let warning = |procedure: &tree::Procedure| {
            Diagnostic::new(Code::DeadRule, format!("no rule calls `{}`", procedure.name.text))
                .at(procedure.span)
                .hint("call it after a rule's `->`, or remove it")
        };
        rules.procedures.iter().filter(|it| !self.calls.used.contains(&it.name.span)).map(warning).collect()
    }

    fn procedure_named(&mut self, name: &Name) -> Option<(RulesId, usize)> {
        let rules = self.scope.rules()?;
        let known = self.instances[rules.index()].tree.procedures.iter().map(|procedure| procedure.name.text.as_str());
        let error = match self.lookup(&name.text) {
            Some((Meaning::Procedure(index), _)) => {
                self.note_name(&name.text, name.span, &Type::Error);
                return Some((rules, index));
            }
            Some((Meaning::Broken, _)) => return None,
            None if self.file.broken_words.contains(&name.text) => return None,
            Some(_) => Diagnostic::new(Code::Type, format!("`{}` is a value, and no action", name.text))
                .hint("test a value with `require`, add to a layer with `put`, or declare `action name(…) { … }`"),
            None => Diagnostic::new(Code::UnknownName, format!("unknown action `{}`", name.text))
                .hint(format!("declare it in these rules with `action {}(…) {{ … }}`", name.text))
                .suggest(nearest(&name.text, known)),
        };
        self.report(error.at(name.span));
        None
    }

    fn write_out(&mut self, procedure: (RulesId, usize), arguments: Vec<Expr>, matched: Matched, out: &mut Written) {
        let tree = &self.instances[procedure.0.index()].tree.procedures[procedure.1];
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        if !self.calls.used.contains(&tree.name.span) {
            self.calls.used.push(tree.name.span);
        }
        if let Some(number) = self.calls.come_back_to(procedure, &types) {
            return out.push(ActionKind::Schedule(job(number, arguments, out.span)));
        }
        if self.calls.open.iter().filter(|open| open.procedure == procedure).count() == MAX_OPEN_INSTANCES {
            let message = format!("`{}` is given new types of arguments at each call", tree.name.text);
            return self
                .report(Diagnostic::new(Code::Type, message).at(out.span).hint("every call must give the same types"));
        }
        let (number, first_pending) = (self.calls.new_number(), self.calls.pending.len());
        self.calls.open.push(OpenCall {
            procedure,
            types: types.clone(),
            number,
            calls_itself: false,
            calls_back: false,
        });
        let (names, body) = self.in_scope(Scope::of(Some(procedure.0)), |checker| {
            checker.distinct(tree.params.iter().flat_map(tree::Pattern::names));
            let bind = |(param, ty)| checker.bind(param, ty, Hiding::Allowed);
            let names: Vec<Pattern> = tree.params.iter().zip(&types).map(bind).collect();
            (names, checker.actions(&tree.actions, matched))
        });
        let Some(call) = self.calls.open.pop() else { return };
        if !call.calls_itself {
            names.into_iter().zip(arguments).for_each(|(name, argument)| out.push(ActionKind::Let(name, argument)));
            return out.actions.extend(body);
        }
        self.calls.pending.push(JobKind { number, params: names.into_iter().zip(types).collect(), body });
        let first_job = job(number, arguments, out.span);
        if call.calls_back {
            return out.push(ActionKind::Schedule(first_job));
        }
        let kinds = self.calls.pending.split_off(first_pending);
        out.push(self.job_loop(first_job, kinds));
    }

    fn job_loop(&mut self, first_job: Expr, mut unsplit: Vec<JobKind>) -> ActionKind {
        let span = first_job.span;
        let leaves = |action: &&Action| matches!(action.kind.influence(), Some(Influence::Branches | Influence::Halts));
        for action in Action::flattened(unsplit.iter().flat_map(|kind| &kind.body)).into_iter().filter(leaves) {
            let message = "an action that calls itself cannot hold `choose`, `jump to` or `halt`";
            self.report(
                Diagnostic::new(Code::Misplaced, message).at(action.span).hint("move it before or after the call"),
            );
        }
        let (name, current) = self.hidden_name(Type::Unknown, span);
        // Each kind tests for its own number, and leaves other jobs to the kinds that were written before it.
        let mut dispatch: Vec<Action> = Vec::new();
        while let Some(JobKind { number, params, body }) = unsplit.pop() {
            let (names, types): (Vec<Pattern>, Vec<Type>) =
                [(self.hidden_name(Type::Int, span).0, Type::Int)].into_iter().chain(params).unzip();
            let mut own = Written::at(span);
            own.push(ActionKind::Let(Pattern::Tuple(names), Expr { ty: Type::Tuple(types.into()), ..current.clone() }));
            own.actions.extend(self.split_at_calls(body, &mut unsplit));
            if dispatch.is_empty() {
                dispatch = own.actions;
                continue;
            }
            let sides =
                vec![current.clone().wrapped(Operator::Item(0), Type::Int), Expr::constant(number, Type::Int, span)];
            let is_own = Expr::operator(Operator::Compare(Comparison::Equal), sides, Type::Bool, span);
            dispatch = vec![Action { kind: ActionKind::If(is_own, own.actions, dispatch), span }];
        }
        ActionKind::Jobs(name, first_job, dispatch)
    }

    /// Rewrites some actions so that nothing is left to run after a call has been scheduled. Adds the new kinds of jobs.
    fn split_at_calls(&mut self, mut actions: Vec<Action>, kinds: &mut Vec<JobKind>) -> Vec<Action> {
        let Some(at) = actions.iter().position(has_call) else { return actions };
        let rest = actions.split_off(at + 1);
        let Action { kind, span } = actions.remove(at);
        let mut out = Written { actions, span };
        if !rest.is_empty() {
            out.push(ActionKind::Schedule(self.deferred(rest, kinds, span)));
        }
        out.push(match kind {
            ActionKind::If(test, then, otherwise) => {
                ActionKind::If(test, self.split_at_calls(then, kinds), self.split_at_calls(otherwise, kinds))
            }
            // The items are known before the first round, so all rounds are scheduled at once, the first on top.
            ActionKind::For(names, items, body) => {
                let round = match &body[..] {
                    [Action { kind: ActionKind::Schedule(call), .. }] if self.is_steady(call) => call.clone(),
                    _ => self.deferred(body, kinds, span),
                };
                let ty = Type::list_of(items.ty.item().unwrap_or(Type::Error));
                let backwards = called(Id::Reverse, vec![items], ty, span);
                ActionKind::For(names, backwards, vec![Action { kind: ActionKind::Schedule(round), span }])
            }
            // A round is a job that ends with a call of itself.
            ActionKind::While(test, mut body) => {
                let whole = Action { kind: ActionKind::While(test.clone(), body.clone()), span };
                let (number, needed) = (self.calls.new_number(), self.free_names(&[whole]));
                let round = job(number, needed.clone(), span);
                body.push(Action { kind: ActionKind::Schedule(round.clone()), span });
                let body = vec![Action { kind: ActionKind::If(test, body, Vec::new()), span }];
                kinds.push(self.job_kind(number, &needed, body));
                ActionKind::Schedule(round)
            }
            call => call,
        });
        out.actions
    }

    /// Whether a value is the same whenever in the step it is worked out, and cannot fail.
    fn is_steady(&self, value: &Expr) -> bool {
        !self.program.reads(value).state() && crate::compile::rewrite::is_total(&self.program, value)
    }

    /// A job that runs some actions later, with the values that their names have now.
    fn deferred(&mut self, body: Vec<Action>, kinds: &mut Vec<JobKind>, span: Span) -> Expr {
        let (number, needed) = (self.calls.new_number(), self.free_names(&body));
        kinds.push(self.job_kind(number, &needed, body));
        job(number, needed, span)
    }

    /// A local name is bound in just one place, so the job gets names of its own for what it needs.
    fn job_kind(&mut self, number: i64, needed: &[Expr], mut body: Vec<Action>) -> JobKind {
        let own: Vec<LocalId> = needed.iter().map(|_| self.program.add_local()).collect();
        let mut rename = |part: &mut Expr| {
            if let Some(index) = needed.iter().position(|name| name.kind == part.kind) {
                part.kind = ExprKind::Local(own[index]);
            }
        };
        for action in &mut body {
            action.for_each_mut(&mut |action| action.for_each_expr_mut(&mut |expr| expr.transform(&mut rename)));
        }
        let params = own.iter().zip(needed).map(|(&local, name)| (Pattern::Name(local), name.ty.clone())).collect();
        JobKind { number, params, body }
    }

    /// The local names that some actions read and do not bind themselves, each as an expression.
    fn free_names(&self, actions: &[Action]) -> Vec<Expr> {
        let all = Action::flattened(actions);
        let is_bound = |local: LocalId| {
            all.iter().any(|action| match &action.kind {
                ActionKind::Jobs(name, ..) => name.binds(local),
                kind => kind.binding().is_some_and(|(names, _)| names.binds(local)),
            })
        };
        let mut names: Vec<Expr> = Vec::new();
        for action in &all {
            action.for_each_expr(&mut |expr| {
                for local in self.program.reads(expr).locals.into_iter().filter(|&local| !is_bound(local)) {
                    let name = expr.find(&mut |part| part.kind == ExprKind::Local(local));
                    names.extend(name.filter(|name| !names.contains(name)).cloned());
                }
            });
        }
        names
    }
}

impl Calls {
    fn new_number(&mut self) -> i64 {
        self.kinds_so_far += 1;
        self.kinds_so_far
    }

    /// The number for the jobs of an open call that takes these types, if there is one. That call is then a recursion.
    fn come_back_to(&mut self, procedure: (RulesId, usize), types: &[Type]) -> Option<i64> {
        let takes = |(own, ty): (&Type, &Type)| *ty == Type::Error || own.merge(ty).as_ref() == Some(own);
        let at =
            self.open.iter().position(|open| open.procedure == procedure && open.types.iter().zip(types).all(takes))?;
        self.open[at].calls_itself = true;
        self.open[at + 1..].iter_mut().for_each(|open| open.calls_back = true);
        Some(self.open[at].number)
    }
}

fn job(number: i64, values: Vec<Expr>, span: Span) -> Expr {
    let parts: Vec<Expr> = [Expr::constant(number, Type::Int, span)].into_iter().chain(values).collect();
    let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
    Expr::operator(Operator::MakeTuple, parts, ty, span)
}

/// Whether an action schedules a job of the loop around it. An inner loop of jobs has a stack of its own.
fn has_call(action: &Action) -> bool {
    match action.kind {
        ActionKind::Schedule(_) => true,
        ActionKind::Jobs(..) => false,
        _ => action.inner().any(has_call),
    }
}
