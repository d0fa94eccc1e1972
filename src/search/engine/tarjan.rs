//! The strongly connected components of a graph on cells, by Tarjan's algorithm.

use crate::base::stop::Result;
use crate::data::value::Labelling;

/// A cell on the depth-first path.
struct PathEntry {
    cell: u32,
    /// The earliest place on the stack that it is known to reach.
    low: u32,
    /// Where its moves start among those still to be followed.
    first_move: usize,
}

/// The first cell of the component of each cell that the starts lead to, as [`Labelling::from_parents`] takes it.
/// `successors` appends the targets of a cell's moves.
pub(crate) fn strong_components(
    frame: usize,
    starts: impl Iterator<Item = u32>,
    mut successors: impl FnMut(u32, &mut Vec<u32>) -> Result<()>,
) -> Result<Vec<u32>> {
    const UNSEEN: u32 = u32::MAX;
    // A cell has its parent once its region is known. Until then it has its place on the stack.
    let (mut parents, mut places) = (vec![Labelling::NONE; frame], vec![UNSEEN; frame]);
    let (mut stack, mut path, mut moves) = (Vec::<u32>::new(), Vec::<PathEntry>::new(), Vec::<u32>::new());
    for start in starts {
        moves.push(start);
        loop {
            if moves.len() > path.last().map_or(0, |frame| frame.first_move) {
                let Some(cell) = moves.pop().filter(|&cell| parents[cell as usize] == Labelling::NONE) else {
                    continue;
                };
                match (places[cell as usize], path.last_mut()) {
                    (place, Some(frame)) if place != UNSEEN => frame.low = frame.low.min(place),
                    _ => {
                        places[cell as usize] = stack.len() as u32;
                        path.push(PathEntry { cell, low: stack.len() as u32, first_move: moves.len() });
                        stack.push(cell);
                        successors(cell, &mut moves)?;
                    }
                }
                continue;
            }
            let Some(PathEntry { cell, low, .. }) = path.pop() else { break };
            if low == places[cell as usize] {
                let first = stack[low as usize..].iter().fold(cell, |first, &other| first.min(other));
                stack.drain(low as usize..).for_each(|member| parents[member as usize] = first);
            }
            path.last_mut().into_iter().for_each(|outer| outer.low = outer.low.min(low));
        }
    }
    Ok(parents)
}
