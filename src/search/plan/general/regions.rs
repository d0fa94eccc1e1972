//! `regions` under any rules, one-way steps included: the strongly connected parts, by Tarjan's algorithm.

use std::sync::Arc;

use super::General;
use crate::base::stop::Result;
use crate::data::value::{Labelling, Value};
use crate::runtime::step::Timing;
use crate::search::engine::Packed;

/// A cell on the depth-first path.
struct Frame {
    cell: u32,
    /// The earliest place on the stack that it is known to reach.
    low: u32,
    /// Where its moves start among those still to be followed.
    first_move: usize,
}

impl General<'_, '_> {
    pub(super) fn regions(&mut self) -> Result<Value> {
        const UNSEEN: u32 = u32::MAX;
        let (area, starts) = (self.space.problem.start.clone(), self.space.starts()?);
        let members = area.bits();
        // A cell has its parent once its region is known. Until then it has its place on the stack.
        let (mut parents, mut places) = (vec![Labelling::NONE; self.frame()], vec![UNSEEN; self.frame()]);
        let (mut stack, mut path, mut moves) = (Vec::<u32>::new(), Vec::<Frame>::new(), Vec::<u32>::new());
        for start in starts {
            moves.push(start.cell);
            loop {
                if moves.len() > path.last().map_or(0, |frame| frame.first_move) {
                    let Some(cell) = moves.pop().filter(|&cell| parents[cell as usize] == Labelling::NONE) else {
                        continue;
                    };
                    match (places[cell as usize], path.last_mut()) {
                        (place, Some(frame)) if place != UNSEEN => frame.low = frame.low.min(place),
                        _ => {
                            places[cell as usize] = stack.len() as u32;
                            path.push(Frame { cell, low: stack.len() as u32, first_move: moves.len() });
                            stack.push(cell);
                            self.space.moves(Packed { cell, ..start }, &mut |to: Packed, _: &Timing| {
                                moves.extend((members.contains(to.cell)).then_some(to.cell));
                            })?;
                        }
                    }
                    continue;
                }
                let Some(Frame { cell, low, .. }) = path.pop() else { break };
                if low == places[cell as usize] {
                    let first = stack[low as usize..].iter().fold(cell, |first, &other| first.min(other));
                    stack.drain(low as usize..).for_each(|member| parents[member as usize] = first);
                }
                path.last_mut().into_iter().for_each(|outer| outer.low = outer.low.min(low));
            }
        }
        self.effort.states = area.len() as u64;
        Ok(Arc::new(Labelling::from_parents(parents, &area)).into_list(area.clone()))
    }
}
