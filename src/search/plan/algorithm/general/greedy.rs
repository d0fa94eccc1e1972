//! The greedy search, which looks for any route: it goes on from the state that an [`Agenda`] finds most promising.
//!
//! It is exact about whether there is a route. Every state that is reached is expanded in the end, and without waits and
//! deadlines, the moves of a state do not depend on the cost at which it is reached.
//!
//! A move that changes nothing but the one walker's cell is a *walk*. The agenda holds only the states after other moves,
//! and expanding one of them follows all its walks.

use hashbrown::HashMap;

use super::General;
use super::seen::SeenStates;
use crate::base::stop::{Result, internal_error};
use crate::data::board::Cell;
use crate::runtime::step::Timing;
use crate::search::engine::{Agenda, Estimate, Features, Packed, Seen};
use crate::search::model::Condition;
use crate::search::plan::algorithm::space::StateSpace;

/// Estimating a state and putting it on the agenda takes about this long, in units of the meter.
const WORK_PER_NODE: usize = 24;

#[derive(Clone, Copy)]
struct Node {
    state: Packed,
    parent: Option<u32>,
    depth: u32,
}

/// What tells the agenda about a state.
struct Guide<'e> {
    until: Option<Condition<'e>>,
    /// The estimate for `until` in each valuation, unless that depends on the walker's cell too.
    known: Option<Vec<Option<Estimate>>>,
    first_valuation: u32,
    features: Features,
}

impl General<'_, '_> {
    /// The states of some route at which it is not walking, from its start on, and then its goal.
    pub(super) fn any_way(&mut self) -> Result<Option<Vec<Packed>>> {
        self.any_way_among(&|_, _| true)
    }

    /// The same, through only those valuations that pass a test.
    pub(super) fn any_way_among(
        &mut self,
        is_allowed: &dyn Fn(&StateSpace, Packed) -> bool,
    ) -> Result<Option<Vec<Packed>>> {
        // How long a greedy search takes varies widely, so a short dive often saves a long sweep. The sweep starts afresh,
        // since the states of the dive would have used up its novelty.
        match self.greedy_run(is_allowed, Some(self.space.problem.tuning.nodes_for_dive))? {
            Some(way) => Ok(way),
            None => self.greedy_run(is_allowed, None).map(Option::flatten),
        }
    }

    /// With a limit on its nodes it is a dive alone, and gives `None` if it reaches that.
    fn greedy_run(
        &mut self,
        is_allowed: &dyn Fn(&StateSpace, Packed) -> bool,
        most_nodes: Option<usize>,
    ) -> Result<Option<Option<Vec<Packed>>>> {
        let problem = self.space.problem;
        let [mut offered, mut expanded] = [(); 2].map(|()| SeenStates::new(self.space.layout(), self.frame()));
        let (mut agenda, mut nodes, mut walk) = (Agenda::new(most_nodes.is_none()), Vec::<Node>::new(), Vec::new());
        let (mut reached, mut parent) = (self.space.starts()?, None::<u32>);
        let mut guide = Guide {
            until: problem.search.until.as_ref().map(Condition::of),
            known: (!self.space.until_reads_cell).then(Vec::new),
            first_valuation: reached.first().map_or(0, |start| start.valuation),
            features: Features::default(),
        };
        while most_nodes.is_none_or(|most| nodes.len() < most) {
            let before = parent.map(|parent| nodes[parent as usize]);
            reached.retain(|&state| is_allowed(&self.space, state));
            for state in reached.drain(..).filter(|&state| !expanded.has(state) && offered.mark_if(true, state)) {
                let (estimate, depth) = (self.estimate(&mut guide, state)?, before.map_or(0, |it| it.depth + 1));
                self.find_features(&mut guide, state, before.map_or(state, |it| it.state));
                self.space.evaluator.context.meter.spend(WORK_PER_NODE)?;
                agenda.push(nodes.len() as u32, depth, estimate, &guide.features);
                nodes.push(Node { state, parent, depth });
            }
            parent = agenda.pop(|node| expanded.mark_if(true, nodes[node as usize].state));
            let Some(node) = parent else { return Ok(Some(None)) };
            walk.push(nodes[node as usize].state);
            while let Some(state) = walk.pop() {
                self.effort.states += 1;
                if let Some(review) = self.review.as_mut().filter(|review| self.effort.states >= review.due()) {
                    review.review(&mut self.space, 0)?;
                }
                if self.space.is_goal(state)? {
                    let back = std::iter::successors(parent, |&node| nodes[node as usize].parent);
                    let mut way = Vec::from_iter([state].into_iter().chain(back.map(|it| nodes[it as usize].state)));
                    way.reverse();
                    return Ok(Some(Some(way)));
                }
                self.space.moves(state, &mut |target: Packed, _: &Timing| {
                    if target.valuation != state.valuation {
                        reached.push(target);
                    } else if expanded.mark_if(true, target) {
                        walk.push(target);
                    }
                })?;
            }
        }
        Ok(None)
    }

    fn estimate(&mut self, guide: &mut Guide, state: Packed) -> Result<Estimate> {
        let (problem, valuation) = (self.space.problem, state.valuation as usize);
        let known = guide.known.as_ref().and_then(|known| *known.get(valuation)?);
        let of_until = match (&guide.until, known) {
            (None, _) => Estimate::default(),
            (_, Some(known)) => known,
            (Some(until), None) => {
                let state = self.space.unpack(state);
                until.estimate(self.space.evaluator, problem, &state)?
            }
        };
        if let Some(known) = &mut guide.known {
            known.resize(known.len().max(valuation + 1), None);
            known[valuation] = Some(of_until);
        }
        // A walker's distance from its `to` is left out. Walking is cheap here, and in a game the way mostly leads away first.
        let is_astray = |cell: &Cell| problem.goal.as_ref().is_some_and(|goal| !goal.contains(cell.0));
        let of_walkers = self.space.cells(state).filter(is_astray).map(|_| Estimate { unmet: 1, distance: 0 });
        Ok(of_walkers.chain([of_until]).sum())
    }

    fn find_features(&self, Guide { features, first_valuation, .. }: &mut Guide, state: Packed, parent: Packed) {
        let (layout, rows) = (self.space.layout(), &self.space.rows);
        for (facts, other) in [(&mut features.new, parent.valuation), (&mut features.all, *first_valuation)] {
            facts.clear();
            layout.add_differences(rows.row(state.valuation), rows.row(other), facts);
            facts.extend(layout.has_own_cell.then_some(u64::from(state.cell)));
        }
    }

    /// Fills the shortest walks into what [`Self::any_way`] gives.
    pub(super) fn with_walks(&mut self, way: &[Packed]) -> Result<Vec<Packed>> {
        let mut states = Vec::from_iter(way.first().copied());
        for &[from, to] in way.array_windows() {
            let (mut before, mut queue) =
                (HashMap::<_, _>::from_iter([(from, from)]), std::collections::VecDeque::from([from]));
            while !before.contains_key(&to) {
                let state = queue.pop_front().ok_or_else(|| internal_error("a walk of the greedy search is lost"))?;
                self.space.moves(state, &mut |target: Packed, _: &Timing| {
                    if (target == to || target.valuation == from.valuation) && before.try_insert(target, state).is_ok()
                    {
                        queue.push_back(target);
                    }
                })?;
            }
            let back = std::iter::successors(Some(to), |state| Some(before[state])).take_while(|&state| state != from);
            states.extend(Vec::from_iter(back).into_iter().rev());
        }
        Ok(states)
    }
}
