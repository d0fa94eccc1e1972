//! `reachable` from many starts in turn, perhaps with a few cells opened, from one labelling of the board.
//!
//! With no state and a reversible table, a walker on a cell that can be entered reaches exactly that cell's connected
//! component. A start that cannot be entered, and a cell that a trial opens, add the components next to them.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::{Board, Cell};
use crate::data::value::{Labelling, Layer, RegionUnion, Value};
use crate::runtime::eval::{Evaluator, Known, Scope, Shortcut};
use crate::search::model::{StepTable, refuse, require};
use crate::search::plan::Facts;
use crate::search::plan::algorithm::links::{Links, enterable};
use crate::search::proof::reversible::Reversible;

pub(super) struct Components {
    pub links: Links,
    /// Each cell that cannot be entered is a region by itself.
    labelling: Arc<Labelling>,
}

pub(super) type Regions = SmallVec<[u32; 8]>;

pub(in crate::search::plan) fn shortcut(facts: &Facts, evaluator: &mut Evaluator) -> Result<Box<dyn Shortcut>> {
    let problem = facts.problem;
    if let Some(slot) = problem.rules.slots.first() {
        return refuse(format!("`{}` is a part of the search's state", slot.name), Some(slot.span));
    }
    require(problem.rules.walkers == Walkers::One, "it is for one walker", None)?;
    let table = facts.step_table(evaluator)?;
    let links = whole_board(evaluator, table)?;
    Ok(Box::new(Components::new(evaluator, links)?))
}

pub(super) fn whole_board(evaluator: &Evaluator, table: &StepTable) -> Result<Links> {
    let reversible = Reversible::prove(evaluator, table)?;
    Ok(Links { area: evaluator.context.grid.whole(), open: enterable(table, &reversible), reversible })
}

impl Components {
    pub fn new(evaluator: &mut Evaluator, links: Links) -> Result<Self> {
        let labelling = links.labelling(&evaluator.context.grid.board, &mut evaluator.context.meter)?;
        Ok(Self { links, labelling: Arc::new(labelling) })
    }

    /// The regions that are reached from some starts, if some more cells can be entered.
    #[inline]
    pub fn reach(&self, board: &Board, starts: &[u32], opened: &[u32]) -> Regions {
        let (Links { open, reversible, .. }, mut regions) = (&self.links, Regions::new());
        let neighbours = |cell: u32| {
            let strides = reversible.strides.iter().filter(move |it| !reversible.is_barred(board, Cell(cell), it));
            strides.map(move |stride| board.step_or_fence(Cell(cell), stride))
        };
        let label = |cell: Cell| self.labelling.label(cell);
        let enter = |regions: &mut Regions, cell: u32| {
            for region in [Cell(cell)].into_iter().chain(neighbours(cell).filter(|it| open.contains(it.0))).map(label) {
                if !regions.contains(&region) {
                    regions.push(region);
                }
            }
        };
        starts.iter().for_each(|&start| enter(&mut regions, start));
        while let Some(&cell) = opened.iter().find(|&&cell| {
            !regions.contains(&label(Cell(cell))) && neighbours(cell).any(|other| regions.contains(&label(other)))
        }) {
            enter(&mut regions, cell);
        }
        regions
    }

    pub fn count(&self, regions: &[u32]) -> Value {
        Value::Int(regions.iter().map(|&region| self.labelling.size(region) as i64).sum())
    }

    pub fn layer(&self, regions: &[u32]) -> Value {
        Layer::of_cells(RegionUnion::places(&self.labelling, regions)).into()
    }
}

impl Shortcut for Components {
    fn trial(&self, evaluator: &mut Evaluator, _: &Scope, starts: &[u32], _: &mut Known) -> Result<Option<Value>> {
        evaluator.context.meter.spend(8)?;
        Ok(Some(self.layer(&self.reach(&evaluator.context.grid.board, starts, &[]))))
    }

    fn component_of(&self, start: Cell) -> Option<u32> {
        Some(self.labelling.label(start))
    }
}
