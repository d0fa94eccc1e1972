//! Recurrences as the tree walker runs them, with a table of their results. Compiled code has tables of its own, and comes
//! here only for a recurrence that calls itself from inside a search, a sequence or a `with`.
//!
//! The first calls nest on the machine's stack. A call deeper than that is *deferred*: the calls around it are given up, it
//! is worked out from a stack on the heap, and they start again. So a chain of a million calls runs each body about twice.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Evaluator, Scope};
use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::pool::with_deep_stack;
use crate::base::stop::Interrupt;
use crate::base::stop::Refusal;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::{Expr, ExprKind, FunctionId, LocalId, Pattern, Program};
use crate::data::board::Bits;
use crate::data::value::Value;

/// For calls that each have a table of their own, since a `with` stands between them.
const MAX_DEPTH: usize = 1000;

type Arguments = SmallVec<[Value; 3]>;
/// A function, and the serial number of the environment that keeps its results.
type Key = (FunctionId, usize);

#[derive(Default)]
pub(super) struct Recursion {
    tables: Vec<Table>,
    depth: usize,
    pub is_speculating: bool,
}

#[derive(Clone, Default)]
enum Entry {
    #[default]
    Unknown,
    Open,
    Known(Value),
    /// Kept, since the calls that wait for a deferred one are started again.
    Failed(Stop),
}

/// The results of one function in one environment.
struct Table {
    key: Key,
    entries: HashMap<Arguments, Entry>,
    /// The local names that a call may overwrite.
    locals: Vec<LocalId>,
    depth: usize,
    deferred: Option<Arguments>,
}

impl Recursion {
    /// Threads would each fill a table of their own.
    pub fn is_unused(&self) -> bool {
        self.tables.is_empty()
    }

    /// Whether some call is under way.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    /// No result holds on another board, but the calls that are under way still count towards the limit of depth.
    pub fn on_other_board(&self) -> Self {
        Self { tables: Vec::new(), depth: self.depth, is_speculating: self.is_speculating }
    }
}

impl Table {
    fn set(&mut self, arguments: &[Value], entry: Entry) {
        self.entries.insert(arguments.into(), entry);
    }
}

impl Evaluator<'_> {
    pub(super) fn recall(&mut self, function: FunctionId, arguments: &[Value], scope: &Scope) -> Result<Value> {
        if !self.is_literal
            && let Some(result) = self.run_recurrence(function, arguments, scope)?
        {
            return Ok(result);
        }
        let (program, is_speculating) = (self.program, self.recursion.is_speculating);
        let keeper = program[function].results.map_or(scope.env, |results| scope.env.keeper(program, results, true));
        let (key, scope, nested) = ((function, keeper.serial()), &Scope::of(keeper), program.tuning.nested_calls);
        let table = self.table(key);
        match (table.depth, table.entries.get(arguments).unwrap_or(&Entry::Unknown)) {
            (_, Entry::Known(value)) => Ok(value.clone()),
            (_, Entry::Failed(error)) => Err(error.clone()),
            (_, Entry::Open) => Err(self.circular(function, arguments).into()),
            // A call that nothing may need could seem to need one that is open.
            (1.., _) if is_speculating => Err(Refusal { reason: "a call is under way".into(), place: None }.into()),
            (depth, _) if depth == nested => self.with_deferred_calls(key, arguments, scope),
            (depth, _) if depth >= 2 * nested => {
                table.deferred = Some(arguments.into());
                Err(Interrupt::CallDeferred.into())
            }
            _ => self.work_out(key, arguments, scope),
        }
    }

    fn table(&mut self, key: Key) -> &mut Table {
        let index =
            self.recursion.tables.iter().position(|table| table.key == key).unwrap_or_else(|| self.add_table(key));
        &mut self.recursion.tables[index]
    }

    /// Of a function's tables that are not in use, only the first is kept.
    #[cold]
    fn add_table(&mut self, key: Key) -> usize {
        let (tables, mut is_first) = (&mut self.recursion.tables, true);
        tables.retain(|table| table.key.0 != key.0 || std::mem::take(&mut is_first) || table.depth > 0);
        tables.push(Table {
            key,
            entries: HashMap::new(),
            locals: locals_of(self.program, key.0),
            depth: 0,
            deferred: None,
        });
        tables.len() - 1
    }

    fn with_deferred_calls(&mut self, key: Key, arguments: &[Value], scope: &Scope) -> Result<Value> {
        let (mut waiting, mut current) = (Vec::<Arguments>::new(), Arguments::from(arguments));
        let tuning = &self.program.tuning;
        let error = loop {
            match (self.work_out(key, &current, scope), self.table(key).deferred.take()) {
                (Ok(value), _) => match waiting.pop() {
                    Some(earlier) => current = earlier,
                    None => return Ok(value),
                },
                (Err(_), Some(_)) if waiting.len() * tuning.nested_calls == tuning.max_call_depth() => {
                    break too_deep(tuning.max_call_depth());
                }
                (Err(_), Some(deeper)) => {
                    self.table(key).set(&current, Entry::Open);
                    waiting.push(std::mem::replace(&mut current, deeper));
                }
                (Err(error), None) => break error,
            }
        };
        let entry = self.entry_after(&Err(error.clone()));
        waiting.iter().for_each(|arguments| self.table(key).set(arguments, entry.clone()));
        Err(error)
    }

    fn entry_after(&self, result: &Result<Value>) -> Entry {
        match result {
            Ok(value) => Entry::Known(value.clone()),
            Err(error) if error.is_fatal() || self.recursion.is_speculating => Entry::Unknown,
            Err(error) => Entry::Failed(error.clone()),
        }
    }

    fn work_out(&mut self, key: Key, arguments: &[Value], scope: &Scope) -> Result<Value> {
        self.context.meter.spend(8)?;
        if self.recursion.depth >= MAX_DEPTH {
            return Err(too_deep(MAX_DEPTH));
        }
        let (function, table) = (&self.program[key.0], self.table(key));
        table.set(arguments, Entry::Open);
        table.depth += 1;
        let saved: Vec<(LocalId, Value)> =
            table.locals.clone().into_iter().map(|it| (it, self.local(it).clone())).collect();
        function.params.iter().zip(arguments).for_each(|(param, value)| self.set_local(*param, value.clone()));
        self.recursion.depth += 1;
        let result = with_deep_stack(|| self.eval(&function.body, scope));
        self.recursion.depth -= 1;
        saved.into_iter().for_each(|(local, value)| self.set_local(local, value));
        let entry = self.entry_after(&result);
        let table = self.table(key);
        table.depth -= 1;
        table.set(arguments, entry);
        result
    }

    #[cold]
    pub(super) fn circular(&self, function: FunctionId, arguments: &[Value]) -> Diagnostic {
        let name = self.program[function].results.map_or("", |results| &self.program[results].name);
        let given = listed(arguments.iter().map(|argument| argument.describe(&self.context.grid.board)), "and");
        Diagnostic::new(Code::Circular, format!("`{name}` of {given} needs its own result"))
            .hint("each call must be for a smaller case; `none + d` is `none`, so test for that first. For ways that lead back, use a search")
    }
}

pub(super) fn too_deep(limit: usize) -> Stop {
    Diagnostic::new(Code::TooDeep, format!("these calls are more than {limit} deep, which is the limit"))
        .hint("is there a case in which the `let` does not call itself, and does every call come nearer to it?")
        .into()
}

/// The parameters and the other names that a function, or one that it calls, binds.
fn locals_of(program: &Program, function: FunctionId) -> Vec<LocalId> {
    let (mut locals, mut seen, mut pending) = (Vec::new(), Bits::from_iter([function.0]), vec![function]);
    while let Some(function) = pending.pop() {
        locals.extend(&program[function].params);
        program[function].body.for_each_part(&mut |part: &Expr| match &part.kind {
            ExprKind::Call(called, _) | ExprKind::Recur(called, _) => {
                pending.extend(seen.insert(called.0).then_some(*called))
            }
            ExprKind::Search(search) => locals.extend(search.captures.iter().map(|(local, _)| *local)),
            _ => locals.extend(part.binders().into_iter().flat_map(Pattern::locals)),
        });
    }
    locals
}
