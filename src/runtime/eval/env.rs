//! The values of globals, as the input gives them and as `with` changes them.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread::ThreadId;

use hashbrown::HashMap;

use super::{FirstRun, Known, Levels, Shortcut, updated};
use crate::base::pool::locked;
use crate::compile::program::{Definition, Expr, GlobalId, Program, Update};
use crate::data::board::Bits;
use crate::data::value::{Type, Value};

/// What one `with` or one search keeps between its uses.
#[derive(Default)]
pub(super) struct Site {
    pub shortcut: OnceLock<Option<Box<dyn Shortcut>>>,
    /// How many times it has been worked out in full.
    pub runs: AtomicUsize,
    pub first_run: OnceLock<FirstRun>,
    /// For a search with a threshold: the work that its runs have taken, and what answers it for any value of that.
    pub work: AtomicU64,
    pub levels: OnceLock<Option<Levels>>,
    /// The values of the formulas around a `reachable`, by the formula's number and the component of the start.
    pub per_component: Mutex<HashMap<(usize, u32), Value>>,
    /// The results of a search by its start and its goal, or `None` where it has only been asked for.
    pub between_cells: Mutex<HashMap<(u32, u32), Option<Value>>>,
    /// The values of the local names that each thread last gave the search, and its result.
    pub last_search: Mutex<HashMap<ThreadId, (Vec<Value>, Value)>>,
}

/// The first items of a sequence or of a `states`, and how much they have been used.
#[derive(Clone, Default)]
pub(super) struct Prefix {
    pub items: Value,
    pub demands: u64,
}

/// A case, or a `with` inside another environment. Each keeps the values that are its own.
pub(crate) struct Env<'e> {
    /// The environment around this one, and the global that differs from it.
    change: Option<(&'e Env<'e>, GlobalId)>,
    /// What that global is made from, if it has not been given whole. A shortcut may well leave it unread.
    update: Option<(Value, Update, Value)>,
    /// By global.
    values: Vec<OnceLock<Value>>,
    sites: OnceLock<Vec<Site>>,
    /// See [`Known::searches`].
    answers: Vec<(usize, Value)>,
    /// The formulas that a `with` on another board has replaced.
    given: Bits,
    /// The beginnings of the lists that have not been worked out whole, by their memos.
    prefixes: Mutex<HashMap<GlobalId, Prefix>>,
    serial: OnceLock<usize>,
}

impl<'e> Env<'e> {
    pub fn new(program: &Program, known: impl IntoIterator<Item = (GlobalId, Value)>) -> Self {
        let mut values = Vec::from_iter((0..program.globals.len()).map(|_| OnceLock::new()));
        known.into_iter().for_each(|(id, value)| values[id.index()] = value.into());
        Self {
            change: None,
            update: None,
            values,
            sites: OnceLock::new(),
            answers: Vec::new(),
            given: Bits::default(),
            prefixes: Mutex::default(),
            serial: OnceLock::new(),
        }
    }

    /// What the input and the `with`s around have given, for a board of its own.
    pub(super) fn carried_over(&self, program: &Program, carry: impl Fn(&Value, &Type) -> Value) -> Env<'static> {
        let is_given = |id: &GlobalId| match program[*id].definition {
            Definition::Field => true,
            Definition::Formula(_) => self.replaces(*id),
            _ => false,
        };
        let ids = || (0..program.globals.len() as u32).map(GlobalId).filter(is_given);
        let value = |id: GlobalId| Some((id, carry(self.keeper(program, id, true).known(id)?, &program[id].ty)));
        Env {
            given: ids().filter(|&id| self.replaces(id)).map(|id| id.0).collect(),
            ..Env::new(program, ids().filter_map(value))
        }
    }

    /// Sets a thing or a field that has had no value so far.
    pub fn give(&self, id: GlobalId, value: Value) {
        self.value(id).get_or_init(|| value);
    }

    /// A number that no other environment has or will have.
    #[inline]
    pub fn serial(&self) -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        *self.serial.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// This environment with one global replaced.
    pub fn with(&'e self, program: &Program, target: GlobalId, value: Value) -> Self {
        Self { change: Some((self, target)), ..Self::new(program, [(target, value)]) }
    }

    /// This environment with one global updated from its old value, and some of the consequences known already.
    pub(super) fn with_update(
        &'e self,
        program: &Program,
        target: GlobalId,
        update: (Value, Update, Value),
        known: Known,
    ) -> Self {
        Self {
            change: Some((self, target)),
            update: Some(update),
            answers: known.searches,
            ..Self::new(program, known.memos)
        }
    }

    /// Whether a `with` has replaced this global, so that it no longer follows its formula.
    pub fn replaces(&self, id: GlobalId) -> bool {
        self.change.map_or_else(|| self.given.contains(id.0), |(outer, target)| target == id || outer.replaces(id))
    }

    /// What a name stands for, unless a `with` has replaced it.
    pub fn formula<'p>(&self, program: &'p Program, id: GlobalId) -> Option<&'p Expr> {
        program[id].formula().filter(|_| !self.replaces(id))
    }

    /// The environment that keeps this global's value: the outermost in which the value is the same.
    /// Without `shares`, every formula is worked out again under every `with`.
    #[inline]
    pub(super) fn keeper(&self, program: &Program, id: GlobalId, shares: bool) -> &Self {
        let (mut env, mut affected) = (self, None);
        while let Some((outer, target)) = env.change {
            if target == id {
                return env;
            }
            let global = &program[id];
            if global.reads.global(target) || !shares && global.formula().is_some() {
                affected = affected.or(Some(env));
            }
            env = outer;
        }
        affected.unwrap_or(env)
    }

    #[inline]
    pub(super) fn value(&self, id: GlobalId) -> &OnceLock<Value> {
        &self.values[id.index()]
    }

    /// The value of a global that this environment keeps, if it needs no formula.
    #[inline]
    pub(super) fn known(&self, id: GlobalId) -> Option<&Value> {
        self.value(id).get().or_else(|| {
            let (before, update, value) = self.update.as_ref().filter(|_| self.change.is_some_and(|it| it.1 == id))?;
            Some(self.value(id).get_or_init(|| updated(before, *update, value)))
        })
    }

    pub(super) fn with_prefix<T>(&self, memo: GlobalId, work: impl FnOnce(&mut Prefix) -> T) -> T {
        work(locked(&self.prefixes).entry(memo).or_default())
    }

    /// The result of the search at a site, if a shortcut has given it.
    pub(super) fn answer_at(&self, site: usize) -> Option<&Value> {
        self.answers.iter().find(|(known, _)| *known == site).map(|(_, answer)| answer)
    }

    #[inline]
    pub(super) fn site(&self, program: &Program, site: usize) -> &Site {
        &self.sites.get_or_init(|| (0..program.sites).map(|_| Site::default()).collect())[site]
    }
}
