//! The reached states and the moves between them, for the searches that look backwards from the goals.

use hashbrown::HashMap;

use super::{General, Next, Visit};
use crate::base::interner::Interner;
use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::compile::program::Influence;
use crate::data::value::CostUnit;
use crate::runtime::step::Timing;
use crate::search::engine::{BucketQueue, Costs, Flow, Offer, Packed, Search, Space};
use crate::search::plan::algorithm::space::StateSpace;

pub(super) struct Graph {
    /// Cheapest first, each at its least cost. Goals are not gone beyond.
    pub states: Vec<(Packed, i64)>,
    pub goals: Vec<u32>,
    /// In the order of `from`.
    pub links: Vec<Link>,
    pub timings: Vec<Timing>,
    pub is_tight: bool,
    pub unit: CostUnit,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: u32,
    pub to: u32,
    pub timing: u32,
}

/// Which states and moves a graph is to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GraphExtent {
    Whole,
    /// Up to the cost of the cheapest goal, and of any that may tie with it.
    Cheapest,
    /// The same, with only the moves that reach their target at its least cost.
    Tight,
}

/// Each state's place in a list of them.
enum Indexes {
    /// The numbers of the states, counted from 1, for each cell and then each valuation, and the number of valuations.
    Flat(Vec<u32>, usize),
    Hashed(HashMap<Packed, u32>),
}

impl Indexes {
    fn new(states: &[(Packed, i64)]) -> Self {
        const MAX_SLOTS_PER_STATE: usize = 8;
        let end =
            |part: fn(&Packed) -> u32| states.iter().map(|(state, _)| part(state) as usize + 1).max().unwrap_or(0);
        let (cells, valuations) = (end(|it| it.cell), end(|it| it.valuation));
        if cells.saturating_mul(valuations) > MAX_SLOTS_PER_STATE * states.len() {
            return Self::Hashed(states.iter().map(|(state, _)| *state).zip(0..).collect());
        }
        let mut slots = vec![0; cells * valuations];
        (1..)
            .zip(states)
            .for_each(|(place, (it, _))| slots[it.cell as usize * valuations + it.valuation as usize] = place);
        Self::Flat(slots, valuations)
    }

    #[inline]
    fn get(&self, state: Packed) -> Option<u32> {
        match self {
            Self::Flat(_, valuations) if state.valuation as usize >= *valuations => None,
            Self::Flat(slots, valuations) => {
                slots.get(state.cell as usize * valuations + state.valuation as usize)?.checked_sub(1)
            }
            Self::Hashed(places) => places.get(&state).copied(),
        }
    }
}

struct Recorder {
    extent: GraphExtent,
    states: Vec<(Packed, i64)>,
    goals: Vec<u32>,
    /// The index of a state, the target of one of its moves, and the number of its timing.
    moves: Vec<(u32, Packed, u32)>,
    timings: Interner<Timing>,
}

impl Visit for &mut Recorder {
    fn state(&mut self, space: &mut StateSpace, state: Packed, cost: i64) -> Result<Next> {
        let last_tie = |&goal: &u32| space.problem.rules.unit.last_tie(self.states[goal as usize].1, goal as usize);
        if self.extent != GraphExtent::Whole && self.goals.first().is_some_and(|goal| cost > last_tie(goal)) {
            return Ok(Next::Stop);
        }
        let is_goal = space.is_goal(state)?;
        if is_goal {
            self.goals.push(self.states.len() as u32);
        }
        self.states.push((state, cost));
        Ok(if is_goal { Next::Skip } else { Next::Expand })
    }

    #[inline(always)]
    fn link(&mut self, target: Packed, timing: &Timing) {
        let last = self.moves.last().map(|last| last.2).filter(|&last| self.timings.items[last as usize] == *timing);
        let timing = last.unwrap_or_else(|| self.timings.id(*timing));
        self.moves.push((self.states.len() as u32 - 1, target, timing));
    }
}

impl General<'_, '_> {
    pub(super) fn graph(&mut self, extent: GraphExtent) -> Result<Graph> {
        let mut recorder =
            Recorder { extent, states: Vec::new(), goals: Vec::new(), moves: Vec::new(), timings: Interner::default() };
        self.explore(&mut recorder)?;
        let Recorder { states, goals, moves, timings, .. } = recorder;
        let (timings, unit) = (timings.items, self.space.problem.rules.unit);
        let indexes = Indexes::new(if goals.is_empty() { &[] } else { &states });
        let link = |(from, target, timing): (u32, Packed, u32)| {
            let to = indexes.get(target)?;
            let is_tight =
                || timings[timing as usize].after(states[from as usize].1, unit) == Some(states[to as usize].1);
            (extent != GraphExtent::Tight || is_tight()).then_some(Link { from, to, timing })
        };
        let links = moves.into_iter().filter_map(link).collect();
        Ok(Graph { states, goals, links, timings, is_tight: extent == GraphExtent::Tight, unit })
    }

    /// [`Graph::latest`] without a horizon. Without deadlines, only overflow can keep a state from a goal that one of its
    /// successors reaches, and that must not pass for a dead end.
    pub(super) fn latest_at_all(&mut self, graph: &Graph) -> Result<Vec<Option<i64>>> {
        let latest = graph.latest(i64::MAX, &mut self.space.evaluator.context.meter)?;
        let overflows = |link: &Link| latest[link.to as usize].is_some() && latest[link.from as usize].is_none();
        if !self.space.problem.rules.may(Influence::HasDeadline) && graph.links.iter().any(overflows) {
            return Err(self.space.problem.cost_overflow());
        }
        Ok(latest)
    }

    pub(super) fn costs_to_goal(&mut self) -> Result<Vec<Option<i64>>> {
        let (graph, mut costs) = (self.graph(GraphExtent::Whole)?, vec![None; self.frame()]);
        let latest = self.latest_at_all(&graph)?;
        let initial = self.space.starts()?.first().map(|start| start.valuation);
        for ((state, _), latest) in graph.states.iter().zip(latest).filter(|((it, _), _)| Some(it.valuation) == initial)
        {
            costs[state.cell as usize] = latest.map(|latest| i64::MAX - latest);
        }
        Ok(costs)
    }

    pub(super) fn deadends(&mut self) -> Result<Vec<(Packed, i64)>> {
        let graph = self.graph(GraphExtent::Whole)?;
        let latest = self.latest_at_all(&graph)?;
        Ok(graph
            .states
            .into_iter()
            .zip(latest)
            .filter(|(_, latest)| latest.is_none())
            .map(|(state, _)| state)
            .collect())
    }
}

impl Graph {
    /// For each state, the latest total from which a goal can still be reached by `horizon`; or `None` if that is
    /// earlier than the state can be reached at all.
    pub fn latest(&self, horizon: i64, meter: &mut Meter) -> Result<Vec<Option<i64>>> {
        let mut arriving = self.links.clone();
        arriving.sort_unstable_by_key(|link| link.to);
        let mut search = Search::new(Costs::<u64>::new(self.states.len()), BucketQueue::default());
        self.goals.iter().for_each(|&goal| search.offer(goal, 0, true));
        search.run(&mut Backwards { graph: self, arriving, horizon, meter })?;
        Ok((0..self.states.len() as u32).map(|state| search.visited.get(state).map(|early| horizon - early)).collect())
    }
}

/// The cost of a state here is how long before the horizon one must be in it.
struct Backwards<'b, 'm> {
    graph: &'b Graph,
    /// In the order of `to`.
    arriving: Vec<Link>,
    horizon: i64,
    meter: &'b mut Meter<'m>,
}

impl Space<u32> for Backwards<'_, '_> {
    fn expand(&mut self, state: u32, early: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(8)?;
        let first = self.arriving.partition_point(|link| link.to < state);
        for link in self.arriving[first..].iter().take_while(|link| link.to == state) {
            let timing = self.graph.timings[link.timing as usize];
            let arrival = timing.latest.min(self.horizon - early);
            let departure = self.graph.unit.latest_before(arrival, timing.cost);
            if arrival >= timing.earliest && departure >= self.graph.states[link.from as usize].1 {
                search.offer(link.from, self.horizon - departure, true);
            }
        }
        Ok(Flow::GoOn)
    }
}
