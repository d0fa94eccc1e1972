//! `reachable` in trials that each have a start of their own, and open some cells.

use super::Change;
use crate::base::stop::Result;
use crate::compile::program::{Expr, Search, With};
use crate::data::board::Bits;
use crate::data::builtin::Id;
use crate::data::value::{PlaceKind, Value};
use crate::runtime::eval::{Evaluator, Known, Scope};
use crate::search::model::{refusal, require};
use crate::search::plan::loops::components::{Components, Regions, whole_board};

pub(super) struct Openings {
    components: Components,
    /// The cells that can be entered once they are changed.
    open_after: Bits,
    start: Expr,
    site: usize,
    /// Whether the `with` is asked for the search's count and nothing else.
    is_counted: bool,
}

impl Openings {
    pub fn new(evaluator: &mut Evaluator, change: &Change, with: &With, search: &Search, expr: &Expr) -> Result<Self> {
        let outer_names = evaluator.program.reads(&with.body).locals;
        let site = search.site.as_ref().filter(|(_, names)| names.iter().all(|name| outer_names.contains(name)));
        let differs = || refusal("the search itself differs within one trial", Some(expr.span));
        let ((site, _), start) = site.zip(search.start.clone()).ok_or_else(differs)?;
        require(change.kind()? == PlaceKind::Cell, "a trial of `reachable` changes edges", None)?;
        let [before, after] =
            change.before_and_after(evaluator, search, expr.span, |it, _, table| whole_board(it, &table))?;
        require(
            before.reversible.barriers.is_same(&after.reversible.barriers),
            "which edges block depends on the cells",
            None,
        )?;
        require(!after.open.is_subset(&before.open), "no trial opens a cell", None)?;
        let is_counted = with.body.arguments_of(Id::Count).is_some_and(|of| of[0] == *expr);
        Ok(Self {
            components: Components::new(evaluator, before)?,
            open_after: after.open,
            start,
            site: *site,
            is_counted,
        })
    }

    /// Gives the result of the `with`, or else adds that of the search to what is known, unless the trial shuts a cell.
    #[inline]
    pub fn trial(&self, evaluator: &mut Evaluator, scope: &Scope, places: &[u32], known: &mut Known) -> Option<Value> {
        let mut opened = Regions::new();
        for &cell in places {
            match (self.components.links.open.contains(cell), self.open_after.contains(cell)) {
                (false, true) => opened.push(cell),
                (true, false) => return None,
                _ => {}
            }
        }
        let starts = evaluator.few_places(&self.start, scope).ok()??;
        let regions = self.components.reach(&evaluator.context.grid.board, &starts, &opened);
        if self.is_counted {
            return Some(self.components.count(&regions));
        }
        known.searches.push((self.site, self.components.layer(&regions)));
        None
    }
}
