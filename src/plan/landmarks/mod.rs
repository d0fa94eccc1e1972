//! Landmarks: `shortest` as a search over only the places where something happens.
//!
//! It needs walkers that do not see one another, no waits or deadlines, and an `until` that reads no place. A *plain*
//! step neither reads nor changes the state, so it is the same whenever it is taken, and a walker can put off its plain
//! steps until just before its next other step, or until the end. So it need only stop where it starts and where such a
//! step lands it: a *landmark*. The cheapest plain walks from each landmark are found once (`atlas.rs`).
//!
//! A step that reads the state without changing it, as through an open door, can be put off too if it will then still
//! be allowed, cost the same and change nothing. With one walker nothing happens meanwhile. With several, that holds if
//! the state only ever helps (`growth.rs`), no cost depends on it, and every way into a cell leaves the same mark.
//! Then a walker stops only where it changes the state, which is what makes four of them feasible.

mod atlas;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::growth::Growth;
use super::space::StateSpace;
use super::{Answer, Planner};
use crate::board::{Bits, Cell};
use crate::diagnostic::Result;
use crate::engine::{Buckets, Flow, Offer, OnSettle, Packed, RowInterner, Search, Space};
use crate::eval::Evaluator;
use crate::meter::Effort;
use crate::program::Walkers;
use crate::step::{Game, Timing};
use crate::table::{refusal, require};
use atlas::Atlas;

/// Keeps every sum far from overflow.
const MOST_COST: i64 = 1 << 30;

pub(super) fn shortest(planner: &Planner, evaluator: &mut Evaluator, game: &Game) -> Result<Answer> {
    require(!game.start.is_empty(), "there is no walker", None)?;
    let is_team = game.rules.walkers == Walkers::Each && game.start.len() > 1;
    let passes = !is_team || only_helps(planner, evaluator, game).is_ok();
    let mut space = StateSpace::new(evaluator, game, planner.survey(game.search.rules), Walkers::One);
    space.require_fixed_moves()?;
    let starts = space.starts();
    let mut atlas = Atlas::new(&mut space, &starts)?;
    let teams = starts.chunks(if is_team { starts.len() } else { 1 });
    let mut states = RowInterner::new(1 + if is_team { starts.len() } else { 1 });
    let mut search = Search::new(OnSettle(Bits::default()), Buckets::default());
    for team in teams {
        let stops = team.iter().map(|start| atlas.landmark(Cell(start.cell)).into());
        search.offer(states.id(&[u64::from(team[0].memory)].into_iter().chain(stops).collect::<Vec<_>>()), 0, true);
    }
    let mut tour = Tour { space, atlas, passes, states, outlooks: is_team.then(HashMap::new), least: None };
    search.run(&mut tour)?;
    let effort = Effort { states: search.states, bytes: tour.states.bytes() + tour.space.bytes() };
    Ok((tour.least.into(), effort))
}

fn only_helps(planner: &Planner, evaluator: &mut Evaluator, game: &Game) -> Result<()> {
    let table = planner.table(evaluator, game)?;
    let growth = Growth::new(&table);
    for class in table.real_classes() {
        let mut mark = None;
        for setting in 0..table.settings() {
            growth.gate(evaluator, class, setting)?;
            let mut price = None;
            for (row, outcome) in growth.rows(class, setting).filter_map(|row| Some((row, row.outcome?))) {
                let is_alike =
                    (*price.get_or_insert(row.cost), *mark.get_or_insert(outcome.kind)) == (row.cost, outcome.kind);
                require(is_alike, "a cost or a mark depends on the state", row.cause)?;
            }
        }
    }
    Ok(())
}

/// Where one walker can stop next, from one landmark and with one memory.
#[derive(Default)]
struct Outlook {
    /// Each with its cost. The cell of each is a landmark's number.
    stops: Vec<(Packed, i64)>,
    /// The cost of ending on a goal cell instead.
    finish: Option<i64>,
}

struct Tour<'s, 'a> {
    space: StateSpace<'s, 'a>,
    atlas: Atlas,
    /// Whether a walker goes on past a step that changes nothing.
    passes: bool,
    /// A memory, and then the walkers' landmarks in ascending order.
    states: RowInterner,
    /// One walker never has the same outlook twice.
    outlooks: Option<HashMap<Packed, Rc<Outlook>>>,
    least: Option<i64>,
}

impl Space<u32> for Tour<'_, '_> {
    fn expand(&mut self, state: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        if self.least.is_some_and(|least| cost >= least) {
            return Ok(Flow::Stop);
        }
        let row = SmallVec::<[u64; 8]>::from_slice(self.states.row(state));
        let (memory, mut finish) = (row[0] as u32, Some(cost));
        for walker in 1..row.len() {
            let outlook = self.outlook(Packed { memory, cell: row[walker] as u32 })?;
            self.space.evaluator.context.meter.spend(row.len() * (1 + outlook.stops.len()))?;
            finish = finish.zip(outlook.finish).map(|(so_far, own)| so_far + own);
            for &(stop, more) in &outlook.stops {
                let mut next = row.clone();
                (next[0], next[walker]) = (stop.memory.into(), stop.cell.into());
                next[1..].sort_unstable();
                let total = cost.checked_add(more).filter(|&total| total < i64::MAX / 2);
                search.offer(
                    self.states.id(&next),
                    total.ok_or_else(|| refusal("a route costs too much", None))?,
                    true,
                );
            }
        }
        let anywhere = Packed { memory, cell: self.atlas.cell(row[1] as u32).0 };
        if let Some(finish) = finish.filter(|&finish| self.least.is_none_or(|least| finish < least))
            && self.space.until_holds(anywhere)?
        {
            self.least = Some(finish);
        }
        Ok(Flow::GoOn)
    }
}

impl Tour<'_, '_> {
    fn outlook(&mut self, from: Packed) -> Result<Rc<Outlook>> {
        if let Some(known) = self.outlooks.as_ref().and_then(|known| known.get(&from)) {
            return Ok(known.clone());
        }
        let outlook = Rc::new(self.look_from(from)?);
        self.outlooks.iter_mut().for_each(|known| _ = known.insert(from, outlook.clone()));
        Ok(outlook)
    }

    /// There are so few landmarks that a bare heap beats setting up the shared search for each outlook.
    fn look_from(&mut self, from: Packed) -> Result<Outlook> {
        let (mut outlook, mut landings) = (Outlook::default(), SmallVec::<[(Packed, i64); 2]>::new());
        let (mut pending, mut settled) = (BinaryHeap::from([(Reverse(0), from.cell)]), Bits::default());
        while let Some((Reverse(cost), landmark)) = pending.pop() {
            if !settled.insert(landmark) {
                continue;
            }
            let page = self.atlas.page(&mut self.space, landmark)?;
            self.space.evaluator.context.meter.spend(1 + page.ways.len())?;
            outlook.finish = outlook.finish.into_iter().chain(page.to_goal.map(|more| cost + more)).min();
            for way in &page.ways {
                let land = &mut |to: Packed, timing: &Timing, _| landings.push((to, timing.cost));
                self.space.move_by_trees(Packed { cell: way.from.0, ..from }, 0, way.kind, land)?;
                for (to, price) in landings.drain(..) {
                    require(price <= MOST_COST, "a step costs too much", None)?;
                    let landmark =
                        if to.cell == way.next.0 { way.landmark } else { self.atlas.landmark(Cell(to.cell)) };
                    let (stop, total) = (Packed { cell: landmark, ..to }, cost + way.cost + price);
                    if self.passes && to.memory == from.memory {
                        pending.extend((!settled.contains(landmark)).then_some((Reverse(total), landmark)));
                    } else if let Some(known) = outlook.stops.iter_mut().find(|(known, _)| *known == stop) {
                        known.1 = known.1.min(total);
                    } else {
                        outlook.stops.push((stop, total));
                    }
                }
            }
        }
        Ok(outlook)
    }
}
