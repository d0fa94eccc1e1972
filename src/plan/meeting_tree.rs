//! The meeting tree: `shortest` to fixed cells, where all that walkers leave behind is a lower price.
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

use super::Answer;
use crate::board::{Bits, Board, Cell};
use crate::diagnostic::Result;
use crate::engine::{Buckets, Costs, Flow, Offer, Search, Space, Width};
use crate::eval::Evaluator;
use crate::meter::{Effort, Meter};
use crate::program::Walkers;
use crate::step::Game;
use crate::table::{Row, StepTable};

/// There are `3^n` splits to try. Without tolls, walkers gain nothing by meeting, and there may be any number.
const MOST_WALKERS: usize = 10;
/// Keeps every sum far from overflow.
const MOST_PRICE: i64 = 1 << 26;
const NEVER: i64 = i64::MAX / 4;

/// One walker that changes nothing is as quick in the general search.
pub(super) fn may_apply(game: &Game) -> bool {
    let has_state = game.rules.walkers == Walkers::Each || !game.rules.slots.is_empty();
    has_state && game.search.until.is_none() && !game.start.is_empty()
}

pub(super) fn shortest(evaluator: &mut Evaluator, game: &Game, table: &StepTable) -> Result<Option<Answer>> {
    let (Some(prices), Some(goal)) = (Prices::prove(table), &game.goal) else { return Ok(None) };
    // Each walker, as the cells that it may start on.
    let walkers: Vec<Vec<Cell>> = match game.rules.walkers {
        Walkers::Each => game.start.cells().map(|cell| vec![cell]).collect(),
        _ => vec![game.start.cells().collect()],
    };
    let parties = walkers.chunks(if prices.most_toll == 0 { 1 } else { walkers.len() });
    if parties.clone().any(|party| party.len() > MOST_WALKERS) {
        return Ok(None);
    }
    let (board, classes, goal) = (&evaluator.context.grid.board, table.classes.of_cells(), goal.bits());
    let map = Map { board, table, classes: &classes, prices, goal: &goal };
    let mut effort = Effort { plan: "meeting tree", states: 0, bytes: 0 };
    let mut total = 0;
    for party in parties {
        let least_cost =
            if map.most_cost(party.len()) < u32::MAX.into() { Map::least_cost::<u32> } else { Map::least_cost::<u64> };
        total = NEVER.min(total + least_cost(&map, party, &mut evaluator.context.meter, &mut effort)?);
    }
    Ok(Some(((total < NEVER).then_some(total).into(), effort)))
}

struct Prices {
    /// By class and then setting: what a step costs once its toll is paid, or `None` if it is blocked.
    later: Vec<Option<i64>>,
    /// By class.
    tolls: Vec<i64>,
    most_toll: i64,
}

impl Prices {
    fn prove(table: &StepTable) -> Option<Self> {
        // The cost and the class left behind, for a step that is the same in every state; `None` if it is blocked.
        let step = |class: usize, setting: usize| match table.rows(class, setting) {
            [Row { outcome: None, .. }] => Some(None),
            &[Row { outcome: Some(it), cost, .. }] if it.sets | it.clears == 0 && cost <= MOST_PRICE => {
                Some(Some((cost, it.kind)))
            }
            _ => None,
        };
        let (mut later, mut tolls) = (vec![None; table.settings()], vec![0]);
        for class in table.real_classes() {
            let mut first_entry = None;
            let left_behind =
                (0..table.settings()).find_map(|setting| step(class, setting).flatten()).map(|(_, kind)| kind);
            let marked = left_behind.map_or(class, |kind| table.class_of_kind(kind));
            for setting in 0..table.settings() {
                later.push(match (step(class, setting)?, step(marked, setting)?) {
                    (None, None) => None,
                    (Some((first, kind)), Some((again, kind_again))) => {
                        let is_settled = kind == table.kinds[marked] && kind_again == kind;
                        let has_one_toll = *first_entry.get_or_insert(first - again) == first - again;
                        Some((is_settled && has_one_toll && first >= again).then_some(again)?)
                    }
                    _ => return None,
                });
            }
            tolls.push(first_entry.unwrap_or(0));
        }
        Some(Self { later, most_toll: tolls.iter().copied().max()?, tolls })
    }
}

struct Map<'m> {
    board: &'m Board,
    table: &'m StepTable,
    classes: &'m [u16],
    prices: Prices,
    goal: &'m Bits,
}

/// The result of one group's search.
struct Group<W> {
    at: Costs<W>,
    done: i64,
}

impl Map<'_> {
    /// No cost in a search is more than all the walkers each crossing the whole board, twice over.
    fn most_cost(&self, walkers: usize) -> i64 {
        let step = self.prices.later.iter().flatten().max().unwrap_or(&0) + self.prices.most_toll;
        step.saturating_mul(2 * (walkers * (self.board.frame() + 1)) as i64)
    }

    fn least_cost<W: Width>(&self, walkers: &[Vec<Cell>], meter: &mut Meter, effort: &mut Effort) -> Result<i64> {
        let everyone: usize = (1 << walkers.len()) - 1;
        // The group of the walkers with the bits `n` is at `n - 1`.
        let mut groups: Vec<Group<W>> = Vec::new();
        for members in 1..=everyone {
            let mut search = Search::new(Costs::new(self.board.frame()), Buckets::default());
            let mut walk = Walk::new(self, members.count_ones().into(), members != everyone, meter);
            if members.is_power_of_two() {
                for &start in &walkers[members.ilog2() as usize] {
                    walk.done = if self.goal.contains(start.0) { 0 } else { walk.done };
                    walk.step_from(start, 0, &mut search);
                }
            }
            let splits = || (1..members).filter(|part| part & members == *part && *part > members ^ part);
            let halves = |part: usize| (&groups[part - 1], &groups[(members ^ part) - 1]);
            walk.done = splits().map(halves).fold(walk.done, |done, (a, b)| done.min(a.done + b.done));
            for (a, b) in splits().map(halves) {
                walk.meter.spend(self.board.frame())?;
                for (cell, both) in
                    (0..self.board.frame() as u32).filter_map(|cell| Some((cell, a.at.get(cell)? + b.at.get(cell)?)))
                {
                    let cost = both - self.prices.tolls[usize::from(self.classes[cell as usize])];
                    search.offer(cell, cost, cost < walk.done + walk.slack);
                }
            }
            search.run(&mut walk)?;
            effort.states += search.states;
            groups.push(Group { at: search.visited, done: walk.done });
        }
        effort.bytes = effort.bytes.max(self.board.frame() * (2 + size_of::<W>() * groups.len()));
        Ok(groups.last().map_or(NEVER, |everyone| everyone.done))
    }
}

/// One group of walkers on its way together.
struct Walk<'w, 'm> {
    map: &'w Map<'w>,
    /// By class and then setting: what a step costs the group, or -1 if it is blocked.
    costs: Vec<i64>,
    done: i64,
    /// How far beyond `done` the search must go for the sake of larger groups.
    slack: i64,
    meter: &'w mut Meter<'m>,
}

impl<'w, 'm> Walk<'w, 'm> {
    fn new(map: &'w Map, walkers: i64, will_meet_others: bool, meter: &'w mut Meter<'m>) -> Self {
        let Prices { later, tolls, most_toll } = &map.prices;
        let cost = |(index, price): (usize, &Option<i64>)| {
            price.map_or(-1, |price| walkers * price + tolls[index / map.table.settings()])
        };
        let (costs, slack) =
            (later.iter().enumerate().map(cost).collect(), if will_meet_others { *most_toll } else { 0 });
        Self { map, costs, done: NEVER, slack, meter }
    }

    #[inline(always)]
    fn step_from(&self, here: Cell, spent: i64, search: &mut impl Offer<u32>) {
        let Map { board, table, classes, .. } = *self.map;
        let (settings, costs) = (table.settings(), self.costs.as_slice());
        let is_plain = settings == table.moves.len();
        for (index, stride) in table.moves.iter().enumerate() {
            let next = board.step_or_fence(here, stride);
            let setting = if is_plain { index } else { table.setting(board, here, classes[here.index()], index) };
            let cost = costs[usize::from(classes[next.index()]) * settings + setting];
            search.offer(next.0, spent + cost, cost >= 0);
        }
    }
}

impl Space<u32> for Walk<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(1)?;
        if self.map.goal.contains(cell) {
            self.done = self.done.min(cost);
        }
        if cost >= self.done + self.slack {
            return Ok(Flow::Stop);
        }
        self.step_from(Cell(cell), cost, search);
        Ok(Flow::GoOn)
    }
}
