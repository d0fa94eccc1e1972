//! Answers a search for any value of its threshold, from the levels that one bottleneck search has found.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Evaluator, Scope};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Search, SearchKind, Threshold};
use crate::data::value::{Beginning, Layer, PlaceKind, Places, Ranking, Value};

/// The least level at which each cell is joined with the starts of a search, or with its goal.
pub(crate) struct Levels {
    ranking: Arc<Ranking>,
    /// The levels of the cells in the order of their ranks, which is ascending.
    by_rank: Vec<i64>,
}

impl Levels {
    pub fn new(ranking: Ranking, by_rank: Vec<i64>) -> Self {
        Self { ranking: Arc::new(ranking), by_rank }
    }

    /// `None` if no level joins the cell.
    pub fn of(&self, cell: u32) -> Option<i64> {
        self.ranking.rank(cell).map(|rank| self.by_rank[rank as usize])
    }

    fn cells_up_to(&self, level: i64) -> Layer {
        let length = self.by_rank.partition_point(|&own| own <= level) as u32;
        Layer::of_cells(Places::Ranked(Arc::new(Beginning::new(self.ranking.clone(), length))))
    }
}

impl Evaluator<'_> {
    /// Runs the search itself until that has cost about as much as finding the levels would.
    pub(super) fn search_with_threshold(
        &mut self,
        search: &Search,
        threshold: &Threshold,
        span: Span,
        scope: &Scope,
    ) -> Result<Value> {
        let program = self.program;
        let site = scope.env.keeper(program, threshold.keeper, true).site(program, threshold.site);
        let frame = self.context.grid.board.frame() as u64;
        if site.levels.get().is_none()
            && site.work.load(Ordering::Relaxed) >= program.tuning.work_per_cell_to_sweep * frame
        {
            let request = self.request(search, span, scope)?;
            // Without a start, the goal has not been worked out.
            if request.start.as_ref().is_some_and(|start| !start.is_empty()) {
                let levels = self.searcher.levels(self, request)?;
                site.levels.get_or_init(|| levels);
            }
        }
        if let Some(Some(levels)) = site.levels.get()
            && let Some(answer) = self.answer_from_levels(search, threshold, levels, scope)?
        {
            return Ok(answer);
        }
        let before = self.context.meter.spent();
        let answer = self.search_at_site(search, span, scope);
        // Setting a search up takes a pass over the board, which the meter hardly counts.
        site.work.fetch_add(self.context.meter.spent() - before + frame, Ordering::Relaxed);
        answer
    }

    fn answer_from_levels(
        &mut self,
        search: &Search,
        threshold: &Threshold,
        levels: &Levels,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        // A threshold that is not known yet has a formula that the search may never need.
        let value = scope.env.keeper(self.program, threshold.name, true).known(threshold.name);
        let Some(level) = value.and_then(Value::int).and_then(|value| threshold.level(value)) else { return Ok(None) };
        self.context.meter.spend(8)?;
        if search.kind == SearchKind::Reachable {
            return Ok(Some(levels.cells_up_to(level).into()));
        }
        let Some(other_end) = (if threshold.is_backward { &search.start } else { &search.goal }) else {
            return Ok(None);
        };
        let least = match self.few_places(other_end, scope)? {
            Some(cells) => cells.iter().filter_map(|&cell| levels.of(cell)).min(),
            None => {
                let cells = self.eval(other_end, scope)?.to_layer(PlaceKind::Cell);
                self.context.meter.spend(cells.len())?;
                cells.places().iter().filter_map(|cell| levels.of(cell)).min()
            }
        };
        self.likely_switch = least.map(|least| threshold.value(least));
        Ok(Some(least.filter(|&least| least <= level).map(|_| 0).into()))
    }
}
