//! A Steiner tree by the Dreyfus–Wagner recurrence: `shortest` to fixed cells, where all that walkers leave behind is a lower price.
//!
//! It needs rows that neither ask about nor change a variable, and marks that change only the price: the first entry
//! to a cell costs a toll more than later ones, whichever the move; later ones change nothing; and the same steps are
//! blocked before and after.
//!
//! Once it is settled which tolls are paid, every walker can follow one forest of cheapest walks to the goal. So
//! walkers that meet go on together, and a group `X` of them is at a cell for
//!
//! ```text
//! at[{a}][v] = the cheapest walk of `a` that enters v
//! at[X][v]   = at[Y][v] + at[Z][v] - toll(v), over the splits of X, or a step into v for |X| * price + toll(v)
//! done[X]    = the least of at[X][goal] and done[Y] + done[Z]; 0 for one walker that starts on a goal
//! ```
//!
//! A group that has spent `done[X]` and a toll could have finished by itself, so each search ends there.

mod trail;
mod walk;

use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::compile::program::Walkers;
use crate::data::board::{Bits, Board, Cell};
use crate::runtime::eval::Evaluator;
use crate::search::engine::{Costs, Frontier, Offer, Search, Width};
use crate::search::model::{StepTable, refusal, refuse};
use crate::search::plan::{Answer, Facts};
use crate::search::proof::prices::Prices;
pub(crate) use trail::trail;
use walk::GroupSearch;

/// There are `3^n` splits to try. Without tolls, walkers gain nothing by meeting, and there may be any number.
const MAX_WALKERS: usize = 10;
const NEVER: i64 = i64::MAX / 4;

pub(crate) fn shortest(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    with_map(facts, evaluator, |map, parties, meter| {
        let (mut effort, mut total) = (Effort::default(), 0);
        for party in parties {
            // Narrow costs mean fewer cache misses, so a wider type is tried only where they do not fit.
            let mut cost = None;
            for least_cost in
                [PricedBoard::least_cost::<u16>, PricedBoard::least_cost::<u32>, PricedBoard::least_cost::<u64>]
            {
                cost = cost.map_or_else(|| least_cost(map, party, meter, &mut effort), |it| Ok(Some(it)))?;
            }
            total = NEVER.min(total + cost.unwrap_or(NEVER));
        }
        Ok(((total < NEVER).then_some(total).into(), effort))
    })
}

/// Walkers that may gain by meeting, each as the cells that it may start on.
type Party = [Vec<Cell>];

/// Proves the conditions, and then does the work.
fn with_map<T>(
    facts: &Facts,
    evaluator: &mut Evaluator,
    work: impl FnOnce(&PricedBoard, &[&Party], &mut Meter) -> Result<T>,
) -> Result<T> {
    let problem = facts.problem;
    let goal = problem
        .goal
        .as_ref()
        .filter(|_| !problem.start.is_empty())
        .ok_or_else(|| refusal("there is no walker", None))?;
    let table = facts.step_table(evaluator)?;
    let prices = Prices::prove(evaluator, table, false)?;
    let walkers: Vec<Vec<Cell>> = match problem.rules.walkers {
        Walkers::Each => problem.start.cells().map(|cell| vec![cell]).collect(),
        _ => vec![problem.start.cells().collect()],
    };
    let parties: Vec<&Party> = walkers.chunks(if prices.most_toll == 0 { 1 } else { walkers.len() }).collect();
    if parties.iter().any(|party| party.len() > MAX_WALKERS) {
        return refuse(format!("there are more than {MAX_WALKERS} walkers"), None);
    }
    let (board, (bytes, class_of_byte), goal) = (problem.board, table.terrain.classes.as_bytes()?, goal.bits());
    let by_class = || prices.later.chunks(table.approaches().max(1));
    let is_by_cell = by_class().all(|ways_in| ways_in.iter().all(|price| *price == ways_in[0]))
        && table.moves.iter().all(|stride| stride.offset.is_some())
        && !table.moves.is_empty();
    let can_enter: Vec<bool> = by_class().map(|ways_in| ways_in[0].is_some()).collect();
    let open = is_by_cell.then(|| table.terrain.classes.plane(|class| can_enter[class]));
    let map = PricedBoard { board, table, bytes: &bytes, class_of_byte, prices, goal: &goal, open };
    work(&map, &parties, &mut evaluator.context.meter)
}

/// Each way to part a group in two, given and returned as one bit for each walker.
fn splits(members: usize) -> impl Iterator<Item = [usize; 2]> {
    (1..members)
        .filter(move |part| part & members == *part)
        .map(move |part| [part, members ^ part])
        .filter(|[a, b]| a > b)
}

struct PricedBoard<'m> {
    board: &'m Board,
    table: &'m StepTable,
    bytes: &'m [u8],
    class_of_byte: Vec<usize>,
    prices: Prices,
    goal: &'m Bits,
    /// The cells that can be entered, if each move has an offset and neither that nor the price depends on the way in.
    open: Option<Bits>,
}

/// The result of one group's search.
struct GroupCosts<W> {
    at: Costs<W>,
    done: i64,
}

impl PricedBoard<'_> {
    /// `None` if a cost does not fit the type.
    fn least_cost<W: Width>(&self, walkers: &Party, meter: &mut Meter, effort: &mut Effort) -> Result<Option<i64>> {
        let groups = self.groups::<W, _>(walkers, meter, |walk, search, starts| walk.run(search, starts, effort))?;
        Ok(groups.last().map(|everyone| everyone.done))
    }

    /// The group of the walkers with the bits `n` is at `n - 1`. There are none if a cost does not fit the type.
    fn groups<W: Width, F: Frontier<u32> + Default>(
        &self,
        walkers: &Party,
        meter: &mut Meter,
        mut run: impl FnMut(GroupSearch, Search<Costs<W>, F>, &[Cell]) -> Result<Option<GroupCosts<W>>>,
    ) -> Result<Vec<GroupCosts<W>>> {
        let Prices { later, most_toll, .. } = &self.prices;
        let dearest = later.iter().flatten().max().unwrap_or(&0) * walkers.len() as i64 + most_toll;
        // Room for a step from the ceiling, and for two groups to meet there.
        let ceiling @ 0.. = (W::MAX / 2).min(NEVER as u64) as i64 - dearest - 1 else { return Ok(Vec::new()) };
        let everyone: usize = (1 << walkers.len()) - 1;
        let mut groups: Vec<GroupCosts<W>> = Vec::new();
        for members in 1..=everyone {
            let starts = if members.is_power_of_two() { walkers[members.ilog2() as usize].as_slice() } else { &[] };
            let halves = || splits(members).map(|parts| parts.map(|part| &groups[part - 1]));
            let on_goal = starts.iter().any(|start| self.goal.contains(start.0));
            let done = halves().fold(if on_goal { 0 } else { NEVER }, |done, [a, b]| done.min(a.done + b.done));
            let slack = if members == everyone { 0 } else { *most_toll };
            let mut search = Search::new(Costs::new(self.board.frame()), F::default());
            for [a, b] in halves() {
                meter.spend(self.board.frame())?;
                for (cell, both) in a.at.sums_with(&b.at).filter(|(_, both)| *both < done + slack + most_toll) {
                    search.offer(cell, both - self.toll(cell), true);
                }
            }
            let walk = GroupSearch { map: self, walkers: members.count_ones().into(), done, slack, ceiling, meter };
            let Some(group) = run(walk, search, starts)? else { return Ok(Vec::new()) };
            groups.push(group);
        }
        Ok(groups)
    }

    #[inline]
    fn toll(&self, cell: u32) -> i64 {
        self.prices.tolls[self.class_of_byte[usize::from(self.bytes[cell as usize])]]
    }

    /// What a step of several walkers costs, or `None` if it is blocked.
    #[inline(always)]
    fn price(&self, walkers: i64, class: usize, approach: usize) -> Option<i64> {
        Some(walkers * self.prices.later[class * self.table.approaches() + approach]? + self.prices.tolls[class])
    }

    /// The cell that each move leads to, with its price.
    #[inline(always)]
    fn steps_from(&self, here: Cell, walkers: i64) -> impl Iterator<Item = (Cell, Option<i64>)> {
        let Self { board, table, .. } = *self;
        table.moves.iter().enumerate().map(move |(index, stride)| {
            let next = board.step_or_fence(here, stride);
            (next, self.price(walkers, table.terrain.classes.of(next), table.approach(board, here, index)))
        })
    }
}
