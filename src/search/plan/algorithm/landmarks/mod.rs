//! Landmarks: `shortest` as a search over only the places where something happens.
//!
//! It needs walkers that do not see one another, no waits or deadlines, and an `until` that reads no place. A *plain*
//! step neither reads nor changes the state, so it is the same whenever it is taken, and a walker can put off its plain
//! steps until just before its next other step, or until the end. So it need only stop where it starts and where such a
//! step lands it: a *landmark*. The cheapest plain walks from each landmark are found once (`distances.rs`).
//!
//! A step that reads the state without changing it, as through an open door, can be put off too if it will then still
//! be allowed, cost the same and change nothing. With one walker nothing happens meanwhile. With several, that holds if
//! the state only ever helps (`monotonicity.rs`), no cost depends on it, and every way into a cell leaves the same mark.
//! Then a walker stops only where it changes the state, which is what makes four of them feasible.

mod dijkstra;
mod distances;
mod trail;

use smallvec::SmallVec;

use super::space::StateSpace;
use crate::base::interner::RowInterner;
use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::Cell;
use crate::runtime::eval::Evaluator;
use crate::runtime::layout::FieldWidth;
use crate::search::engine::{BucketQueue, Flow, Frontier, Growing, Offer, Packed, Search, Space};
use crate::search::model::require;
use crate::search::plan::{Answer, Facts};
use crate::search::proof::monotonicity::Monotonicity;
use dijkstra::LocalDijkstra;
use distances::DistanceCache;
pub(crate) use trail::trail;

/// Keeps every sum far from overflow.
const MAX_COST: i64 = 1 << 30;

pub(crate) fn shortest(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let mut search = Search::new(Growing::default(), BucketQueue::default());
    let plan = LandmarkSearch::make(facts, evaluator, &mut search)?;
    let effort = Effort::of(search.states);
    Ok((plan.best.map(|(cost, _)| cost).into(), effort))
}

fn only_helps(facts: &Facts, evaluator: &mut Evaluator) -> Result<()> {
    let table = facts.step_table(evaluator)?;
    let monotonicity = Monotonicity::new(table, 0..table.approaches());
    for class in table.real_classes() {
        let mut mark = None;
        for approach in 0..table.approaches() {
            monotonicity.gate(evaluator, class, approach)?;
            let mut price = None;
            for (row, outcome) in monotonicity.rows(class, approach).filter_map(|row| Some((row, row.outcome?))) {
                let is_alike =
                    (*price.get_or_insert(row.cost), *mark.get_or_insert(outcome.kind)) == (row.cost, outcome.kind);
                require(is_alike, "a cost or a mark depends on the state", row.cause)?;
            }
        }
    }
    Ok(())
}

struct LandmarkSearch<'s, 'a> {
    space: StateSpace<'s, 'a>,
    dijkstra: LocalDijkstra,
    /// The words of a valuation, and then the walkers' landmarks in ascending order, four to a word.
    states: RowInterner,
    walkers: usize,
    /// The least cost of a goal so far, and the state from which the walkers finish.
    best: Option<(i64, u32)>,
}

impl<'s, 'a> LandmarkSearch<'s, 'a> {
    fn make(
        facts: &'s Facts,
        evaluator: &'s mut Evaluator<'a>,
        search: &mut Search<Growing, impl Frontier<u32>>,
    ) -> Result<Self> {
        let problem = facts.problem;
        require(!problem.start.is_empty(), "there is no walker", None)?;
        let is_team = problem.rules.walkers == Walkers::Each && problem.start.len() > 1;
        let passes = !is_team || only_helps(facts, evaluator).is_ok();
        let mut space = StateSpace::new(evaluator, problem, Walkers::One, FieldWidth::Medium);
        space.list_fixed_moves()?;
        let starts = space.starts()?;
        let (dijkstra, walkers) = (
            LocalDijkstra::new(DistanceCache::new(&mut space, &starts)?, passes),
            if is_team { starts.len() } else { 1 },
        );
        let states = RowInterner::new(space.rows.width() + walkers.div_ceil(4));
        let mut plan = LandmarkSearch { space, dijkstra, states, walkers, best: None };
        for team in starts.chunks(walkers) {
            let landmarks = team.iter().map(|start| Ok(plan.dijkstra.distances.landmark(Cell(start.cell))? as u16));
            let mut landmarks = landmarks.collect::<Result<Team>>()?;
            search.offer(pack(&mut plan.states, plan.space.rows.row(team[0].valuation), &mut landmarks), 0, true);
        }
        search.run(&mut plan).map(|()| plan)
    }

    /// The number of its valuation, and the walkers' landmarks.
    #[inline]
    fn unpack(&mut self, state: u32) -> (u32, Team) {
        let (words, fours) = self.states.row(state).split_at(self.space.rows.width());
        let team = (0..self.walkers).map(|at| (fours[at / 4] >> (at % 4 * 16)) as u16).collect();
        (self.space.rows.id(words), team)
    }
}

type Team = SmallVec<[u16; 8]>;

fn pack(states: &mut RowInterner, valuation: &[u64], team: &mut [u16]) -> u32 {
    team.sort_unstable();
    let mut row = SmallVec::<[u64; 8]>::new();
    valuation.iter().for_each(|&word| row.push(word));
    team.chunks(4).for_each(|four| row.push(four.iter().rev().fold(0, |word, &it| word << 16 | u64::from(it))));
    states.id(&row)
}

impl Space<u32> for LandmarkSearch<'_, '_> {
    fn expand(&mut self, state: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        if self.best.is_some_and(|(least, _)| cost >= least) {
            return Ok(Flow::Stop);
        }
        require(cost < i64::MAX / 4, "a route costs too much", None)?;
        let width = self.space.rows.width();
        let ((valuation, team), mut finish) = (self.unpack(state), Some(cost));
        for (walker, &landmark) in team.iter().enumerate() {
            let own_finish = self.dijkstra.look_from(&mut self.space, valuation, landmark.into())?;
            finish = finish.zip(own_finish).map(|(so_far, own)| so_far + own);
            for (stop, words) in self.dijkstra.stops.iter().zip(self.dijkstra.valuations.chunks(width)) {
                let mut next = Team::from_slice(&team);
                next[walker] = stop.landmark as u16;
                search.offer(pack(&mut self.states, words, &mut next), cost + stop.cost, true);
            }
        }
        let anywhere = Packed { valuation, cell: self.dijkstra.distances.cell(team[0].into()).0 };
        if let Some(finish) = finish.filter(|&finish| self.best.is_none_or(|(least, _)| finish < least))
            && self.space.until_holds(anywhere)?
        {
            self.best = Some((finish, state));
        }
        Ok(Flow::GoOn)
    }
}
