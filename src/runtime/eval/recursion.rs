//! Functions that call themselves, with a table of their results.
//!
//! The first calls nest on the machine's stack. A call deeper than that is *deferred*: the calls around it are given up, it
//! is worked out from a stack on the heap, and they start again. So a chain of a million calls runs each body about twice.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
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
use crate::data::value::{Type, Value};
use crate::runtime::machine::CompiledBody;

const MAX_DEFERRED: usize = 1 << 20;
/// For calls that each have a table of their own, since a `with` stands between them.
const MAX_DEPTH: usize = 1000;

type Arguments = SmallVec<[Value; 3]>;
/// A function, and the serial number of the environment that keeps its results.
type Key = (FunctionId, usize);

#[derive(Default)]
pub(super) struct Recursion<'a> {
    tables: Vec<Table<'a>>,
    depth: usize,
    pub is_speculating: bool,
}

#[derive(Clone, Default)]
enum Entry {
    #[default]
    Unknown,
    Open,
    Known(Value),
    /// Kept, since compiled code repeats a call that fails, at every depth.
    Failed(Stop),
}

/// The results of one function in one environment.
struct Table<'a> {
    key: Key,
    /// For a function of one cell.
    by_cell: Vec<Entry>,
    by_arguments: IndexMap<Arguments, Entry, RandomState>,
    /// The local names that a call may overwrite.
    locals: Vec<LocalId>,
    depth: usize,
    calls: usize,
    deferred: Option<Arguments>,
    /// One for each depth that has been reached, less those that are running. `None` if the body cannot be compiled.
    #[allow(clippy::vec_box, reason = "each call takes one out and puts it back, and a box is quicker to move")]
    idle_code: Option<Vec<Box<CompiledBody<'a>>>>,
}

impl Recursion<'_> {
    /// Threads would each fill a table of their own.
    pub fn is_unused(&self) -> bool {
        self.tables.is_empty()
    }

    /// Whether some call is under way.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    /// No result holds on another board, but the calls that are under way still count towards the limit of depth.
    pub fn on_other_board<'b>(&self) -> Recursion<'b> {
        Recursion { tables: Vec::new(), depth: self.depth, is_speculating: self.is_speculating }
    }
}

/// Where a table keeps the entry of one call, so that its arguments are hashed only once.
#[derive(Clone, Copy)]
enum Slot {
    Cell(usize),
    Arguments(usize),
}

impl Table<'_> {
    #[inline]
    fn slot(&mut self, arguments: &[Value]) -> Slot {
        match arguments {
            [Value::Cell(cell)] if cell.index() < self.by_cell.len() => Slot::Cell(cell.index()),
            _ => self.hashed_slot(arguments),
        }
    }

    #[inline(never)]
    fn hashed_slot(&mut self, arguments: &[Value]) -> Slot {
        let entry = self.by_arguments.raw_entry_mut_v1().from_key(arguments);
        let index = entry.index();
        entry.or_insert_with(|| (arguments.iter().cloned().collect(), Entry::Unknown));
        Slot::Arguments(index)
    }

    #[inline]
    fn at(&mut self, slot: Slot) -> &mut Entry {
        match slot {
            Slot::Cell(index) => &mut self.by_cell[index],
            Slot::Arguments(index) => &mut self.by_arguments[index],
        }
    }

    fn entry(&mut self, arguments: &[Value]) -> &mut Entry {
        let slot = self.slot(arguments);
        self.at(slot)
    }

    /// A call for one cell may have moved to `by_cell` since its slot was found.
    #[inline]
    fn current(&mut self, slot: Slot, arguments: &[Value]) -> &mut Entry {
        if self.by_cell.is_empty() { self.at(slot) } else { self.entry(arguments) }
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn recall(&mut self, function: FunctionId, arguments: &[Value], scope: &Scope) -> Result<Value> {
        let program = self.program;
        let keeper = program[function].results.map_or(scope.env, |results| scope.env.keeper(program, results, true));
        let key = (function, keeper.serial());
        let table = self.table(key);
        let slot = table.slot(arguments);
        match table.at(slot) {
            Entry::Known(value) => Ok(value.clone()),
            _ => self.first_call(key, slot, arguments, &Scope::of(keeper)),
        }
    }

    #[inline]
    fn table(&mut self, key: Key) -> &mut Table<'a> {
        let index = self.table_index(key);
        &mut self.recursion.tables[index]
    }

    #[inline]
    fn table_index(&mut self, key: Key) -> usize {
        self.recursion.tables.iter().position(|table| table.key == key).unwrap_or_else(|| self.add_table(key))
    }

    /// Of a function's tables that are not in use, only the first is kept.
    #[cold]
    fn add_table(&mut self, key: Key) -> usize {
        let (tables, mut is_first) = (&mut self.recursion.tables, true);
        tables.retain(|table| table.key.0 != key.0 || std::mem::take(&mut is_first) || table.depth > 0);
        let (by_cell, by_arguments, locals) = (Vec::new(), IndexMap::default(), locals_of(self.program, key.0));
        let idle_code = self.takes_short_cuts.then(Vec::new);
        tables.push(Table { key, by_cell, by_arguments, locals, depth: 0, calls: 0, deferred: None, idle_code });
        tables.len() - 1
    }

    #[inline(never)]
    fn first_call(&mut self, key: Key, slot: Slot, arguments: &[Value], scope: &Scope) -> Result<Value> {
        let (is_speculating, frame) = (self.recursion.is_speculating, self.context.grid.board.frame());
        let nested = self.program.tuning.nested_calls;
        let table = self.table(key);
        if table.by_cell.is_empty() && table.calls > frame / 256 && matches!(arguments, [Value::Cell(_)]) {
            table.by_cell.resize(frame, Entry::Unknown);
            for (arguments, entry) in std::mem::take(&mut table.by_arguments) {
                *table.entry(&arguments) = entry;
            }
        }
        match (table.depth, table.current(slot, arguments)) {
            (_, Entry::Failed(error)) => Err(error.clone()),
            (_, Entry::Open) => Err(self.circular(key.0, arguments).into()),
            // A call that nothing may need could seem to need one that is open.
            (1.., _) if is_speculating => Err(Refusal { reason: "a call is under way".into(), place: None }.into()),
            (depth, _) if depth == nested => self.with_deferred_calls(key, arguments, scope),
            (depth, _) if depth >= 2 * nested => {
                table.deferred = Some(arguments.iter().cloned().collect());
                Err(Interrupt::CallDeferred.into())
            }
            _ => self.work_out(key, slot, arguments, scope),
        }
    }

    fn with_deferred_calls(&mut self, key: Key, arguments: &[Value], scope: &Scope) -> Result<Value> {
        let (mut waiting, mut current) = (Vec::<Arguments>::new(), Arguments::from(arguments));
        let error = loop {
            let slot = self.table(key).slot(&current);
            match (self.work_out(key, slot, &current, scope), self.table(key).deferred.take()) {
                (Ok(value), _) => match waiting.pop() {
                    Some(earlier) => current = earlier,
                    None => return Ok(value),
                },
                (Err(_), Some(_)) if waiting.len() == MAX_DEFERRED => {
                    break too_deep(MAX_DEFERRED * self.program.tuning.nested_calls);
                }
                (Err(_), Some(deeper)) => {
                    *self.table(key).entry(&current) = Entry::Open;
                    waiting.push(std::mem::replace(&mut current, deeper));
                }
                (Err(error), None) => break error,
            }
        };
        let entry = self.entry_after(&Err(error.clone()));
        waiting.iter().for_each(|arguments| *self.table(key).entry(arguments) = entry.clone());
        Err(error)
    }

    fn entry_after(&self, result: &Result<Value>) -> Entry {
        match result {
            Ok(value) => Entry::Known(value.clone()),
            Err(error) if error.is_fatal() || self.recursion.is_speculating => Entry::Unknown,
            Err(error) => Entry::Failed(error.clone()),
        }
    }

    fn work_out(&mut self, key: Key, slot: Slot, arguments: &[Value], scope: &Scope) -> Result<Value> {
        self.context.meter.spend(8)?;
        if self.recursion.depth >= MAX_DEPTH {
            return Err(too_deep(MAX_DEPTH));
        }
        let index = self.table_index(key);
        let table = &mut self.recursion.tables[index];
        *table.current(slot, arguments) = Entry::Open;
        (table.depth, table.calls) = (table.depth + 1, table.calls + 1);
        let saved: SmallVec<[Value; 8]> = table.locals.iter().map(|local| self.locals[local.index()].clone()).collect();
        let idle =
            table.idle_code.as_mut().filter(|_| table.calls > self.program.tuning.calls_to_compile).map(Vec::pop);
        self.recursion.depth += 1;
        let result = with_deep_stack(|| self.run_body(key, idle, arguments, scope));
        self.recursion.depth -= 1;
        let (entry, index) = (self.entry_after(&result), self.table_index(key));
        let table = &mut self.recursion.tables[index];
        table.locals.iter().zip(saved).for_each(|(local, value)| self.locals[local.index()] = value);
        table.depth -= 1;
        *table.current(slot, arguments) = entry;
        result
    }

    /// `idle` is `None` if the body is to be interpreted, and else has the code for it if some is at hand.
    fn run_body(
        &mut self,
        key: Key,
        idle: Option<Option<Box<CompiledBody<'a>>>>,
        arguments: &[Value],
        scope: &Scope,
    ) -> Result<Value> {
        let function = &self.program[key.0];
        let code = match idle {
            Some(None) => self.compile_body(key, scope)?,
            idle => idle.flatten(),
        };
        if let Some(mut code) = code {
            let result = code.value(self, scope, arguments);
            self.table(key).idle_code.iter_mut().zip([code]).for_each(|(idle, code)| idle.push(code));
            if let Some(value) = result? {
                return Ok(value);
            }
        }
        function.params.iter().zip(arguments).for_each(|(param, value)| self.set_local(*param, value.clone()));
        self.eval(&function.body, scope)
    }

    #[cold]
    fn compile_body(&mut self, key: Key, scope: &Scope) -> Result<Option<Box<CompiledBody<'a>>>> {
        let function = &self.program[key.0];
        let type_of = |param: LocalId| {
            function
                .body
                .find(&mut |part| part.kind == ExprKind::Local(param))
                .map_or(Type::Unknown, |it| it.ty.clone())
        };
        let params: Vec<(Pattern, Type)> = function.params.iter().map(|&it| (Pattern::Name(it), type_of(it))).collect();
        let code = CompiledBody::of_function(self, scope, &params, &function.body)?;
        self.table(key).idle_code.take_if(|_| code.is_none());
        Ok(code.map(Box::new))
    }

    #[cold]
    fn circular(&self, function: FunctionId, arguments: &[Value]) -> Diagnostic {
        let name = self.program[function].results.map_or("", |results| &self.program[results].name);
        let given = listed(arguments.iter().map(|argument| argument.describe(&self.context.grid.board)), "and");
        Diagnostic::new(Code::Circular, format!("`{name}` of {given} needs its own result"))
            .hint("each call must be for a smaller case; `none + d` is `none`, so test for that first. For ways that lead back, use a search")
    }
}

fn too_deep(limit: usize) -> Stop {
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
