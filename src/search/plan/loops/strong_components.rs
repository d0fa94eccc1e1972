//! `reachable` from many starts in turn, where some steps are one-way.
//!
//! With no state and no deadline, two cells that reach one another reach the same cells. So a formula of what a start
//! reaches is worked out once for its strongly connected component. The floods that are still needed run on the graph of
//! the steps, and cost only what they reach.

use std::sync::Mutex;

use super::cell_graph::CellGraph;
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::data::board::{Bits, Cell};
use crate::data::value::{Labelling, Layer, Places, Value};
use crate::runtime::eval::{Evaluator, Known, Scope, Shortcut};
use crate::search::engine::strong_components;
use crate::search::model::speculate;
use crate::search::plan::{Facts, needs};

struct StrongComponents {
    graph: CellGraph,
    labelling: Labelling,
    /// Empty sets with room for every cell, for the floods to mark what they have seen.
    spare_marks: Mutex<Vec<Bits>>,
}

pub(in crate::search::plan) fn shortcut(facts: &Facts, evaluator: &mut Evaluator) -> Result<Box<dyn Shortcut>> {
    let problem = facts.problem;
    needs::no_times(evaluator.program, problem.rules, problem.search)?;
    let graph = speculate(evaluator, |evaluator| CellGraph::new(evaluator, problem))?;
    let whole = evaluator.context.grid.whole();
    let parents = strong_components(problem.board.frame(), whole.places().iter(), |cell, targets| {
        targets.extend_from_slice(graph.targets(cell));
        evaluator.context.meter.spend(1)
    })?;
    let labelling = Labelling::from_parents(parents, &whole);
    Ok(Box::new(StrongComponents { graph, labelling, spare_marks: Mutex::default() }))
}

impl Shortcut for StrongComponents {
    fn trial(&self, evaluator: &mut Evaluator, _: &Scope, starts: &[u32], _: &mut Known) -> Result<Option<Value>> {
        let mut seen = locked(&self.spare_marks).pop().unwrap_or_default();
        let mut reached: smallvec::SmallVec<[u32; 10]> = starts.iter().copied().filter(|&it| seen.insert(it)).collect();
        let mut expanded = 0;
        while let Some(&cell) = reached.get(expanded) {
            for &target in self.graph.targets(cell) {
                if seen.insert(target) {
                    reached.push(target);
                }
            }
            expanded += 1;
        }
        reached.iter().for_each(|&cell| seen.remove(cell));
        locked(&self.spare_marks).push(seen);
        evaluator.context.meter.spend(8 + reached.len())?;
        Ok(Some(Layer::of_cells(Places::from_unsorted(reached)).into()))
    }

    fn component_of(&self, start: Cell) -> Option<u32> {
        self.labelling.region_of(start).filter(|&component| self.labelling.size(component) > 1)
    }
}
