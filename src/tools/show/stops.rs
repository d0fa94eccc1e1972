//! How far the walkers get, and the rules that stop them there.
//!
//! The states may be too many to visit, so those that put a walker on a new cell go first, and the rest last come,
//! first served: a walker that has just found a key goes back over the whole board with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use hashbrown::HashMap;

use crate::base::diagnostic::Span;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Search, SearchKind};
use crate::data::board::{Bits, Cell};
use crate::data::value::PlaceKind;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Cause, Position, Problem, Refusal, Route, State, Turn, Walker};
use crate::solve::Stage;

/// Some tenths of a second each.
const WORK_FOR_REACH: u64 = 8_000_000;
const WORK_FOR_STOPS: u64 = 15_000_000;
/// States that bring nothing new, beyond one for each cell.
const SPARE_STATES: usize = 50_000;

pub(super) struct Stops<'g> {
    pub reached: Bits,
    /// The cells that each was seen on.
    by_walker: Vec<Bits>,
    /// False if the walkers might get further than `reached`.
    pub is_whole: bool,
    /// By the action to blame and the walker: one refusal, and the cells that it kept the walker from.
    refusals: BTreeMap<(Span, usize), (Refusal, Bits)>,
    starts: Vec<Position>,
    /// Each move, after the number of the state that it is made from. The starts have the first numbers.
    turns: Vec<(usize, Turn<'g>)>,
}

impl<'g> Stops<'g> {
    pub fn find(stage: &mut Stage, game: &Problem<'g>) -> Result<Self> {
        let search = Search { kind: SearchKind::Reachable, goal: None, until: None, ..game.search.clone() };
        let (planner, anywhere) = (stage.planner, game.asking(&search));
        let reach = stage.evaluator.within_budget(WORK_FOR_REACH, |evaluator| planner.answer(evaluator, &anywhere));
        let reach =
            unless_fatal(reach)?.flatten().map(|(_, (cells, _))| cells.to_layer(PlaceKind::Cell).bits().into_owned());
        Self::beyond(&mut stage.evaluator, game, reach)
    }

    /// `reach` has every cell that can be reached, if that is known.
    pub fn beyond(evaluator: &mut Evaluator, game: &Problem<'g>, reach: Option<Bits>) -> Result<Self> {
        let starts: Vec<Position> = game.starts().map(Position::new).collect();
        let reached = game.start.bits().into_owned();
        let alone = |walker: &Walker| Bits::from_iter([walker.cell.0]);
        let by_walker = match starts.as_slice() {
            [team] if team.walkers.len() > 1 => team.walkers.iter().map(alone).collect(),
            _ => vec![reached.clone()],
        };
        let mut stops =
            Self { reached, by_walker, is_whole: false, refusals: BTreeMap::new(), starts, turns: Vec::new() };
        // A fault in a step that the answer did not need only cuts the look round short.
        let wanted =
            reach.as_ref().filter(|_| game.search.until.is_none() && stops.by_walker.len() == 1).map(Bits::count);
        let explored = evaluator.within_budget(WORK_FOR_STOPS, |evaluator| stops.explore(evaluator, game, wanted));
        stops.is_whole = unless_fatal(explored)? == Some(Some(true)) || reach.is_some() && stops.by_walker.len() == 1;
        stops.reached = reach.unwrap_or(stops.reached);
        Ok(stops)
    }

    /// For each action that refused a step: one refusal, and the cells that it kept walkers from.
    pub fn by_action(&self) -> Vec<(&Refusal, Bits)> {
        let mut all: Vec<(&Refusal, Bits)> = Vec::new();
        for (refusal, cells) in self.refusals.values() {
            match all.last_mut().filter(|(known, _)| known.action == refusal.action) {
                Some((_, known)) => known.add_all(cells),
                None => all.push((refusal, cells.clone())),
            }
        }
        all
    }

    fn position(&self, number: usize) -> &Position {
        self.starts.get(number).unwrap_or_else(|| &self.turns[number - self.starts.len()].1.after)
    }

    /// Ends once a walker has looked round from `wanted` cells. Returns whether nothing was left out.
    fn explore(&mut self, evaluator: &mut Evaluator, game: &Problem<'g>, wanted: Option<usize>) -> Result<bool> {
        let mut least: HashMap<State, i64> = self.starts.iter().map(|start| (start.state.clone(), 0)).collect();
        let mut novel: BinaryHeap<_> = (0..self.starts.len()).map(|number| Reverse((0, number))).collect();
        let (mut others, mut cells) = (Vec::new(), self.reached.count());
        loop {
            let goes_on = || wanted != Some(cells) && self.turns.len() < game.board.frame() + SPARE_STATES;
            let Some(number) = novel.pop().map(|Reverse((_, it))| it).or_else(|| others.pop_if(|_| goes_on())) else {
                return Ok(others.is_empty());
            };
            let position = self.position(number).clone();
            for walker in position.movers(0) {
                let prospects = game.prospects(evaluator, &position, walker)?;
                for refusal in prospects.refusals.into_iter().filter(|it| !matches!(it.cause, Cause::OffBoard)) {
                    let next = refusal.next;
                    let (_, cells) =
                        self.refusals.entry((refusal.action, walker)).or_insert((refusal, Bits::default()));
                    next.inspect(|cell| _ = cells.insert(cell.0));
                }
                for turn in prospects.turns {
                    let Position { state, total, .. } = &turn.after;
                    let is_novel = turn.landing().is_some_and(|cell| self.by_walker[walker].insert(cell.0));
                    if !is_novel && least.get(state).is_some_and(|known| known <= total) {
                        continue;
                    }
                    least.insert(state.clone(), *total);
                    let own_number = self.starts.len() + self.turns.len();
                    cells += usize::from(turn.landing().is_some_and(|cell| self.reached.insert(cell.0)));
                    if is_novel {
                        novel.push(Reverse((*total, own_number)));
                    } else {
                        others.push(own_number);
                    }
                    self.turns.push((number, turn));
                }
            }
        }
    }

    /// If some of a team reach the goal's cells and another was not seen to, keeps to that one, and gives its number.
    pub fn single_out(&mut self, goal: &Bits) -> Option<usize> {
        let stuck = self.by_walker.iter().position(|cells| !cells.intersects(goal));
        let stuck = stuck.filter(|_| self.by_walker.iter().any(|cells| cells.intersects(goal)))?;
        self.reached = self.by_walker[stuck].clone();
        self.refusals.retain(|(_, walker), _| *walker == stuck);
        Some(stuck)
    }

    /// The way to the state whose walkers come nearest to the goal's cells, as the crow flies.
    pub fn nearest_approach(&self, game: &Problem) -> Option<Route<'g>> {
        const MAX_GOALS: usize = 64;
        let goal = game.goal.as_ref().filter(|goal| !goal.is_empty())?;
        let goals: Vec<Cell> = goal.cells().step_by(goal.len().div_ceil(MAX_GOALS)).collect();
        let away = |cell: Cell| {
            let to = |goal: &Cell| game.board.direction(cell, *goal).parts().map(i64::abs).iter().sum::<i64>();
            if goal.contains(cell.0) { 0 } else { goals.iter().map(to).min().unwrap_or(0) }
        };
        let rank = |number: &usize| {
            let position = self.position(*number);
            (position.walkers.iter().map(|walker| away(walker.cell)).sum::<i64>(), position.total)
        };
        let (mut number, mut turns) = ((0..self.starts.len() + self.turns.len()).min_by_key(rank)?, Vec::new());
        while let Some((parent, turn)) = number.checked_sub(self.starts.len()).map(|index| &self.turns[index]) {
            turns.push(turn.clone());
            number = *parent;
        }
        turns.reverse();
        Some(Route { start: self.starts[number].clone(), turns })
    }
}
