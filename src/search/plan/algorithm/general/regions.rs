//! `regions` under any rules, one-way steps included: the strongly connected parts.

use std::sync::Arc;

use super::General;
use crate::base::stop::Result;
use crate::data::value::{Labelling, Value};
use crate::runtime::step::Timing;
use crate::search::engine::{Packed, strong_components};

impl General<'_, '_> {
    pub(super) fn regions(&mut self) -> Result<Value> {
        let (area, starts) = (self.space.problem.start.clone(), self.space.starts()?);
        let members = area.bits();
        let parents = strong_components(self.frame(), starts.iter().map(|start| start.cell), |cell, targets| {
            self.space.moves(Packed { cell, ..starts[0] }, &mut |to: Packed, _: &Timing| {
                if members.contains(to.cell) {
                    targets.push(to.cell);
                }
            })
        })?;
        self.effort.states = area.len() as u64;
        Ok(Arc::new(Labelling::from_parents(parents, &area)).into_list(area.clone()))
    }
}
