//! Takes the steps of a local `repeat` only at its frontier. `rewrite/repeats/frontier.rs` has the argument.

use crate::base::stop::Result;
use crate::compile::program::Frontier;
use crate::data::board::{Cell, Direction, Stride};
use crate::data::builtin::both_ways;
use crate::data::value::{Layer, Places, Value};
use crate::runtime::eval::{Evaluator, Scope};

/// A step that reads the layer at more offsets than this is always taken on the whole board.
const MAX_OFFSETS: usize = 256;

/// A step that only combines planes takes this many times less for each cell than one with a loop.
const SPEED_OF_PLANES: usize = 8;

pub(super) struct FrontierSteps<'r> {
    frontier: &'r Frontier,
    /// From a cell that has changed to each cell whose outcome may depend on it.
    strides: Vec<Stride>,
    /// With more changes than this, a step on the whole board is faster.
    most_changes: usize,
    /// The cells that the last step has added or taken out, if they are few.
    changed: Option<Vec<u32>>,
}

impl<'r> FrontierSteps<'r> {
    /// `None` if they could never pay on this board.
    pub fn new(evaluator: &mut Evaluator, frontier: &'r Frontier, scope: &Scope) -> Result<Option<Self>> {
        let (board, tuning) = (&evaluator.context.grid.board, &evaluator.program.tuning);
        let most_changes =
            board.frame() / tuning.cells_per_change / if frontier.has_loop { 1 } else { SPEED_OF_PLANES };
        if most_changes < 2 {
            return Ok(None);
        }
        let mut all = vec![Direction::STAY];
        for path in &frontier.paths {
            let mut offsets = vec![Direction::STAY];
            for steps in path {
                let Some(sums) = sums(&offsets, &both_ways(&evaluator.eval(steps, scope)?)) else { return Ok(None) };
                offsets = sums;
            }
            all.extend(offsets);
        }
        let strides = sums(&all, &[Direction::STAY]).map(|all| all.into_iter().map(|it| board.stride(it)).collect());
        Ok(strides.map(|strides| Self { frontier, strides, most_changes, changed: None }))
    }

    /// Takes note of a step on the whole board.
    pub fn follow(&mut self, before: &Value, after: &Value) {
        self.changed = plain(before).zip(plain(after)).and_then(|(before, after)| {
            (before.len().abs_diff(after.len()) <= self.most_changes).then_some(())?;
            let common = before.places().count_common(after.places());
            (before.len() + after.len() - 2 * common <= self.most_changes).then(|| {
                let (gone, come) =
                    (before.places().difference(after.places()), after.places().difference(before.places()));
                gone.iter().chain(come.iter()).collect()
            })
        });
    }

    /// Changes the layer in place, and says whether there was any change. `None` if the step must be taken as it is written.
    pub fn advance(&mut self, evaluator: &mut Evaluator, value: &mut Value, scope: &Scope) -> Result<Option<bool>> {
        let (Some(mut changed), grid) = (self.changed.take(), evaluator.context.grid) else { return Ok(None) };
        evaluator.context.meter.spend(changed.len() * self.strides.len())?;
        let mut near = smallvec::SmallVec::<[u32; 64]>::new();
        for cell in changed.drain(..) {
            near.extend(self.strides.iter().filter_map(|stride| grid.step(Cell(cell), stride)).map(|cell| cell.0));
        }
        near.sort_unstable();
        near.dedup();
        evaluator.set_local(self.frontier.cells, Layer::of_cells(Places::Listed(near[..].into())).into());
        let members = evaluator.eval(&self.frontier.next, scope)?;
        evaluator.set_local(self.frontier.layer, Value::None);
        let (Some(members), Value::Layer(layer)) = (plain(&members), value) else { return Ok(None) };
        changed.extend(near.into_iter().filter(|&cell| members.contains(cell) != layer.contains(cell)));
        changed.iter().for_each(|&cell| layer.put_at(cell, (!members.contains(cell)).then_some(&Value::None)));
        let has_changed = !changed.is_empty();
        self.changed = (changed.len() <= 2 * self.most_changes).then_some(changed);
        Ok(Some(has_changed))
    }
}

/// The layer, if its members are all that there is to it.
fn plain(value: &Value) -> Option<&Layer> {
    let Value::Layer(layer) = value else { return None };
    (layer.values().is_none() && !layer.overhangs() && !layer.places().is_traced()).then_some(layer)
}

/// Each offset plus each step, without repeats. `None` if they are too many or too long.
fn sums(offsets: &[Direction], steps: &[Direction]) -> Option<Vec<Direction>> {
    (steps.len() <= MAX_OFFSETS).then_some(())?;
    let sum = |a: Direction, b: Direction| Direction::new([0, 1, 2].map(|axis| a.parts()[axis] + b.parts()[axis]));
    let mut sums: Vec<_> =
        offsets.iter().flat_map(|&a| steps.iter().map(move |&b| sum(a, b))).collect::<Option<_>>()?;
    sums.sort_unstable();
    sums.dedup();
    (sums.len() <= MAX_OFFSETS).then_some(sums)
}
