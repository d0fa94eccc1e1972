//! Finds the successors of a task's states, with walks folded into the step that follows them.
//!
//! It only reads the graph, so several threads can each have one.

use super::graph::{NO_PARENT, SearchNode, TaskGraph};
use super::packing::Pieces;
use super::task::{EMPTY, Operator, PieceKind, Site};
use super::walks::Walks;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::search::model::require;

#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub node: SearchNode,
    pub bound: i64,
}

#[derive(Default)]
pub(super) struct Successors {
    pub each: Vec<Successor>,
    /// Their rows, end to end.
    pub rows: Vec<u64>,
}

pub(super) struct Expander<'s> {
    /// The loaded state: the kind at each site and at one more that is always empty, and its pieces.
    pub kinds: Vec<PieceKind>,
    pieces: Pieces,
    walks: Walks<'s>,
    /// Whether successors that the graph has at no more cost are left out. The caller would drop them too.
    pub drops_known: bool,
    /// What has been found since it was last emptied.
    pub found: Successors,
}

impl<'s> Expander<'s> {
    pub fn new(graph: &TaskGraph<'s>) -> Self {
        Self {
            kinds: vec![EMPTY; graph.task.sites.len() + 1],
            pieces: Pieces::new(graph.task, graph.heuristic.weights()),
            walks: Walks::new(graph.task),
            drops_known: false,
            found: Successors::default(),
        }
    }

    /// Finds the starts that are not dead.
    pub fn find_starts(&mut self, graph: &TaskGraph) {
        let TaskGraph { task, heuristic, .. } = graph;
        for control in 0..task.starts as u32 {
            let row = graph.packing.pack(control, &task.initial);
            self.load(graph, &row);
            let is_dead =
                (0..).zip(&task.initial).any(|(site, &kind)| heuristic.is_dead(control, &self.pieces, site, kind));
            if let Some(bound) = heuristic.bound(control, &self.pieces).filter(|_| !is_dead) {
                self.add(graph, &row, control, Successor { node: SearchNode { cost: 0, parent: NO_PARENT }, bound });
            }
        }
    }

    fn load(&mut self, graph: &TaskGraph, row: &[u64]) {
        self.kinds.fill(EMPTY);
        self.pieces.clear();
        graph.packing.for_each_piece(row, |site, kind| {
            self.kinds[usize::from(site)] = kind;
            self.pieces.add(site, kind);
        });
    }

    /// Moves the loaded pieces from what each site has in one of its two states to what it has in the other.
    #[inline(always)]
    fn shift(&mut self, changes: impl Iterator<Item = (Site, PieceKind, PieceKind)>) {
        for (site, old, new) in changes.filter(|(_, old, new)| old != new) {
            self.pieces.remove(site, old);
            self.pieces.add(site, new);
        }
    }

    /// Finds the successors of a state that are not dead, and what may be a goal at the end of a walk. `from` has the state's
    /// cost, and its own number as the parent. For `closed`, see [`Walks::from`].
    pub fn expand(
        &mut self,
        graph: &TaskGraph,
        row: &[u64],
        from: SearchNode,
        closed: &mut [u16],
        meter: &mut Meter,
    ) -> Result<()> {
        require(from.cost < u32::MAX / 2, "a route costs too much", None)?;
        self.load(graph, row);
        let control = graph.packing.control(row);
        self.walks.from(control, from.cost, &self.kinds, closed);
        meter.spend(16 + self.walks.reached.len() + 8 * self.walks.pushes.len())?;
        if self.walks.reached.len() > 1 && graph.heuristic.bound(control, &self.pieces) == Some(0) {
            let mut ends =
                Vec::from_iter(self.walks.reached[1..].iter().copied().filter(|&it| graph.fits_a_goal(it, row)));
            ends.sort_by_key(|&end| self.walks.cost(end));
            for end in ends.into_iter().take(if graph.task.are_goals_exact { 1 } else { usize::MAX }) {
                self.add(
                    graph,
                    row,
                    end,
                    Successor { node: SearchNode { cost: self.walks.cost(end), ..from }, bound: 0 },
                );
            }
        }
        for index in 0..self.walks.pushes.len() {
            let (walked_to, operator) = self.walks.pushes[index];
            self.shift(operator.facts.iter().map(|fact| (fact.site, fact.before, fact.after)));
            if let Some(bound) = graph.heuristic.bound(operator.to, &self.pieces) {
                let node = SearchNode { cost: self.walks.cost(walked_to) + operator.cost, ..from };
                self.add_push(graph, row, operator, Successor { node, bound });
            }
            self.shift(operator.facts.iter().map(|fact| (fact.site, fact.after, fact.before)));
        }
        Ok(())
    }

    /// The pieces must have been shifted.
    #[inline(always)]
    fn add_push(&mut self, graph: &TaskGraph, row: &[u64], operator: &Operator, successor: Successor) {
        let first = self.add(graph, row, operator.to, successor);
        let row = &mut self.found.rows[first..];
        operator.facts.iter().for_each(|fact| graph.packing.flip(row, fact.site, fact.before ^ fact.after));
        // One look-up of the state often spares those of many subsets.
        let is_useless = (self.drops_known || graph.heuristic.has_subsets())
            && match graph.states.find(row) {
                Some(known) => graph.nodes[known as usize].cost <= successor.node.cost,
                None => (operator.facts.iter().filter(|fact| fact.after != fact.before))
                    .any(|fact| graph.heuristic.is_dead(operator.to, &self.pieces, fact.site, fact.after)),
            };
        if is_useless {
            self.found.each.pop();
            self.found.rows.truncate(first);
        }
    }

    /// Gives where its row starts.
    #[inline]
    fn add(&mut self, graph: &TaskGraph, row: &[u64], control: u32, successor: Successor) -> usize {
        let first = self.found.rows.len();
        row.iter().for_each(|&word| self.found.rows.push(word));
        graph.packing.set_control(&mut self.found.rows[first..], control);
        self.found.each.push(successor);
        first
    }
}

impl Successors {
    pub fn clear(&mut self) {
        self.each.clear();
        self.rows.clear();
    }

    /// Each with its row, which has so many words.
    pub fn with_rows(&self, words: usize) -> impl Iterator<Item = (&Successor, &[u64])> {
        self.each.iter().zip(self.rows.chunks(words))
    }
}
