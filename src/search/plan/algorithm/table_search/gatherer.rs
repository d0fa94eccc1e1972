//! Gathers the answer from the cells that a search settles.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::compile::program::SearchKind;
use crate::data::board::Bits;
use crate::data::value::{DenseInts, Layer, LayerValues, PlaceKind};
use crate::runtime::step::Problem;
use crate::search::engine::Flow;
use crate::search::model::refusal;
use crate::search::plan::{Answer, question};

pub(super) enum Gatherer<'t> {
    Shortest {
        /// `None` if any cell will do.
        goal: Option<Cow<'t, Bits>>,
        /// Most cells can be told from the goal without a look at its plane, which would miss the cache.
        span: Range<u32>,
        least: Option<i64>,
    },
    Reachable(Bits),
    /// The costs are by cell.
    Distances(Bits, Vec<i32>),
}

impl<'t> Gatherer<'t> {
    pub fn new(problem: &'t Problem) -> Self {
        let (frame, goal) = (problem.board.frame(), problem.goal.as_ref().map(Layer::bits));
        match question(problem.search) {
            SearchKind::Reachable => Self::Reachable(Bits::with_room(frame)),
            SearchKind::Distances => Self::Distances(Bits::with_room(frame), vec![0; frame]),
            _ => {
                let span =
                    goal.as_ref().map_or(0..u32::MAX, |it| it.iter().next().unwrap_or(1)..it.last().unwrap_or(0) + 1);
                Self::Shortest { goal, span, least: None }
            }
        }
    }

    #[inline(always)]
    pub fn note(&mut self, cell: u32, cost: i64, until_holds: impl FnOnce() -> bool) -> Result<Flow> {
        match self {
            Self::Shortest { goal, span, least } => {
                if span.contains(&cell) && goal.as_ref().is_none_or(|goal| goal.contains(cell)) && until_holds() {
                    *least = Some(cost);
                    return Ok(Flow::Stop);
                }
            }
            Self::Reachable(cells) => _ = cells.insert(cell),
            Self::Distances(cells, costs) => {
                if cells.insert(cell) {
                    costs[cell as usize] = cost.try_into().map_err(|_| refusal("a cost is over 31 bits", None))?;
                }
            }
        }
        Ok(Flow::GoOn)
    }

    /// Notes all the starts at once. Returns false if they must be noted one by one.
    pub fn note_starts(&mut self, starts: &Bits) -> bool {
        let (Self::Reachable(cells) | Self::Distances(cells, _)) = self else { return false };
        cells.add_all(starts);
        true
    }

    pub fn answer(self, states: u64) -> Answer {
        let value = match self {
            Self::Shortest { least, .. } => least.into(),
            Self::Reachable(cells) => Layer::of_cells(cells).into(),
            Self::Distances(cells, costs) => {
                Layer::new(PlaceKind::Cell, cells.into(), Some(LayerValues::Ints(DenseInts::new(costs)))).into()
            }
        };
        (value, Effort::of(states))
    }
}
