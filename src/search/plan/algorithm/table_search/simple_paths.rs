//! Simple paths: a change to a layer that cannot matter again is left out of the state.
//!
//! It needs steps that read and change layers only at the cell that they enter, an `until` that reads no layer, and
//! variables that never get better: in the sense of `dominance.rs`, each valuation covers all that it leads to.
//!
//! Take any walk, and go back from its end to the step that first entered each cell. Those steps make a path on which no
//! cell comes twice, and each finds its cell as it was at the start. What was left out took time and did the variables no
//! good, so the path can be walked, and is no dearer. The same holds where changes are forgotten, and on such paths the
//! two sets of rules agree. So the table search may run as if no layer changed.

use super::Table;
use super::dominance::Dominance;
use crate::base::stop::Result;
use crate::search::model::require;

/// Gives the dominance under which the variables never get better. A return to a cell is then covered by the first visit,
/// so a route that the search finds is a simple path.
pub(super) fn prove(table: &Table) -> Result<Dominance> {
    let dominance = Dominance::prove(table)?;
    let never_improves = (0..table.valuations()).all(|valuation| {
        let steps = table.ways(valuation).iter().flatten().flat_map(|way| table.transitions(way));
        steps.filter(|step| step.is_open).all(|step| dominance.covers(valuation, step.valuation as usize))
    });
    let reason = "a step may make the variables better, so it may pay to come back to a cell";
    require(never_improves, reason, table.problem.rules.slots.first().map(|slot| slot.span))?;
    Ok(dominance)
}
