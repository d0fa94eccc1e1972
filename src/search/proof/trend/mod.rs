//! Monotonicity analysis: which way formulas, steps and searches go as one int, the *parameter*, grows.
//!
//! It reads the rules symbolically, so it holds for every value of a variable and for every board. An int is a linear form
//! over opaque terms, and each term has bounds on its slope. Whatever has no rule here may go either way.

mod expr;
mod form;
mod step;

use hashbrown::HashMap;

use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::{Expr, GlobalId, LocalId, Program, Search, SlotId};
use crate::runtime::eval::{Env, Monotone, WatchedBound};
use crate::search::model::{refusal, refuse};
use form::{LinearForm, Slope, Terms};
use step::Path;

/// Formulas that share their parts could otherwise make the analysis take for ever.
const MAX_VISITS: usize = 1 << 12;

struct TrendAnalysis<'a> {
    program: &'a Program,
    env: &'a Env<'a>,
    terms: Terms,
    /// The term of each expression of a step that has one value throughout it.
    steady: Vec<(&'a Expr, LinearForm)>,
    /// The names that are bound in what is analysed. All others are flat.
    locals: HashMap<LocalId, LinearForm>,
    /// What the `with`s around have replaced, the innermost last.
    globals: Vec<(GlobalId, LinearForm)>,
    /// How many calls and loops are around, in which a local name takes several values.
    depth: usize,
    /// The step so far, inside rules and `until`.
    path: Option<Path>,
    watched_bounds: Vec<WatchedBound>,
    /// Why the first search that depends on the parameter may go either way.
    obstacle: Option<Stop>,
    visits: usize,
}

/// The proof that an int variable is a resource: with a better value, and no more spent, a walker can copy every walk at no
/// more cost, unless the variable passes the good end of its range.
#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub slot: SlotId,
    pub is_more_better: bool,
    /// Whether a step may make it better, and so take it past that end.
    pub may_improve: bool,
}

impl<'a> TrendAnalysis<'a> {
    fn new(program: &'a Program, env: &'a Env<'a>) -> Self {
        Self {
            program,
            env,
            terms: Terms::new(),
            steady: Vec::new(),
            locals: HashMap::new(),
            globals: Vec::new(),
            depth: 0,
            path: None,
            watched_bounds: Vec::new(),
            obstacle: None,
            visits: 0,
        }
    }

    fn slope(&mut self, expr: &'a Expr) -> Slope {
        let form = self.form(expr);
        self.terms.slope(&form)
    }
}

/// Proves that a test changes its truth at most once as a local int grows.
pub(crate) fn monotone(program: &Program, env: &Env, name: LocalId, test: &Expr, may_watch: bool) -> Result<Monotone> {
    let mut analysis = TrendAnalysis::new(program, env);
    let parameter = analysis.terms.opaque(Slope::exactly(1.0));
    analysis.locals.insert(name, parameter);
    let (slope, at): (Slope, Option<Span>) = (analysis.slope(test), Some(test.span));
    if !slope.never_falls() && !slope.never_rises() {
        return Err(analysis.obstacle.unwrap_or_else(|| refusal("the test may change its truth more than once", at)));
    }
    if !(analysis.watched_bounds.is_empty() || may_watch && slope.never_falls()) {
        return refuse("a better start may take a variable past the end of its range", at);
    }
    Ok(Monotone { is_rising: slope.never_falls(), watched_bounds: analysis.watched_bounds })
}

/// With `may_mirror`, a variable also counts as a resource if each step costs just what it adds to it.
pub(crate) fn resource(
    program: &Program,
    env: &Env,
    search: &Search,
    slot: SlotId,
    is_more_better: bool,
    may_mirror: bool,
) -> Result<Resource> {
    TrendAnalysis::new(program, env).resource(search, slot, is_more_better, may_mirror)
}
