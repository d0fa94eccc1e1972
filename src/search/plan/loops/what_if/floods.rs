//! `reachable` in a trial that opens or shuts some cells.
//!
//! With reversible tables and no state, all that a trial changes is which cells can be entered. So it needs no proof of
//! its own, only a flood; and not even that if it opens no cell and shuts none that is reached.

use super::Change;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::compile::program::{Expr, Search};
use crate::data::board::Bits;
use crate::data::value::{Layer, PlaceKind};
use crate::runtime::eval::{Evaluator, Scope};
use crate::search::model::require;
use crate::search::plan::algorithm::links::enterable;
use crate::search::plan::algorithm::word_flood::{Shifts, WordFlood};
use crate::search::proof::reversible::Reversible;

pub(super) struct Floods {
    shifts: Shifts,
    /// The cells that can be entered as things are, and those of which a change makes the opposite true.
    open: Bits,
    toggled: Bits,
    starts: Bits,
    /// Where the first move leads, open or not.
    landings: Bits,
    reached: Layer,
}

impl Floods {
    pub fn new(evaluator: &mut Evaluator, change: &Change, search: &Search, expr: &Expr) -> Result<Self> {
        require(change.kind()? == PlaceKind::Cell, "a trial of `reachable` changes edges", None)?;
        let [(reversible, open, start), (other_way, open_after, _)] =
            change.before_and_after(evaluator, search, expr.span, |evaluator, problem, table| {
                let reversible = Reversible::prove(evaluator, &table)?;
                let open = enterable(&table, &reversible);
                Ok((reversible, open, problem.start.clone()))
            })?;
        require(reversible.barriers.is_same(&other_way.barriers), "which edges block depends on the cells", None)?;
        let board = &evaluator.context.grid.board;
        let first_moves = start.cells().flat_map(|start| reversible.strides.iter().map(move |stride| (start, stride)));
        let unbarred = first_moves.filter(|(start, stride)| !reversible.is_barred(board, *start, stride));
        Ok(Self {
            landings: unbarred.map(|(start, stride)| board.step_or_fence(start, stride).0).collect(),
            shifts: Shifts::new(board, &reversible.strides, &reversible.barriers),
            toggled: open.combine(&open_after, |a, b| a ^ b),
            open,
            starts: start.bits().into_owned(),
            reached: evaluator.eval(expr, &Scope::of(change.env))?.to_layer(PlaceKind::Cell),
        })
    }

    pub fn trial(&self, places: &[u32], meter: &mut Meter) -> Result<Layer> {
        let toggled = || places.iter().copied().filter(|&cell| self.toggled.contains(cell));
        if toggled().all(|cell| self.open.contains(cell) && !self.reached.contains(cell)) {
            return Ok(self.reached.clone());
        }
        let mut cells = self.open.clone();
        toggled().for_each(|cell| if self.open.contains(cell) { cells.remove(cell) } else { _ = cells.insert(cell) });
        let mut flood = WordFlood::new(&self.shifts, &cells, &Bits::default());
        flood.enter_plain(&self.landings);
        flood.spread(&mut Vec::new(), meter)?;
        cells.words_mut().fill(0);
        cells.add_all(&self.starts);
        flood.move_into(&mut cells);
        Ok(Layer::of_cells(cells))
    }
}
