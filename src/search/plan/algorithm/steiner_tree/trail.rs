//! The walks of the best tree, found by undoing its equations.

use super::{GroupCosts, NEVER, Party, PricedBoard, splits, with_map};
use crate::base::meter::Effort;
use crate::base::stop::Result;
use crate::data::board::Cell;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Trail, Waypoint};
use crate::search::engine::Traced;
use crate::search::plan::Facts;
use crate::search::plan::Sketch;

pub(crate) fn trail(facts: &Facts, evaluator: &mut Evaluator) -> Result<Sketch> {
    let problem = facts.problem;
    with_map(facts, evaluator, |map, parties, meter| {
        let (mut steps, mut effort) = (Vec::new(), Effort::default());
        for &walkers in parties {
            let mut ways = Vec::new();
            let groups = map.groups(walkers, meter, |walk, mut search, starts| {
                walk.run_by_setting(&mut search, starts, &mut effort).inspect(|_| ways.push(search.frontier))
            })?;
            if groups.last().is_none_or(|everyone| everyone.done >= NEVER) {
                return Ok((None, effort));
            }
            Tree { map, walkers, groups: &groups, ways, steps: &mut steps }.finish(groups.len());
        }
        let on_goal = || problem.start.cells().find(|start| map.goal.contains(start.0));
        let waypoints = steps.iter().map(|&step| Waypoint::Step(step, None)).collect();
        let start = steps.first().map(|[from, _]| *from).or_else(on_goal);
        Ok((start.map(|cell| Trail { start: problem.start_on(cell), waypoints }), effort))
    })
}

struct Tree<'t> {
    map: &'t PricedBoard<'t>,
    walkers: &'t Party,
    groups: &'t [GroupCosts<u64>],
    /// The frontier of each group's search, which remembers the way to each cell.
    ways: Vec<Traced<u32>>,
    /// Of one walker at a time.
    steps: &'t mut Vec<[Cell; 2]>,
}

impl Tree<'_> {
    /// Takes a group's walkers from their starts to the goal.
    fn finish(&mut self, members: usize) {
        let (done, goal) = (|members: usize| self.groups[members - 1].done, self.map.goal);
        if let Some(parts) = splits(members).find(|&[a, b]| done(a) + done(b) == done(members)) {
            parts.into_iter().for_each(|part| self.finish(part));
        } else if !self.starts(members).iter().any(|start| goal.contains(start.0)) {
            self.arrive(members, &|cell| goal.contains(cell));
        }
    }

    /// Takes a group's walkers from their starts to the cheapest of some cells.
    fn arrive(&mut self, members: usize, is_wanted: &dyn Fn(u32) -> bool) {
        let way = self.ways[members - 1].way_to(is_wanted);
        let Some(&first) = way.first() else { return };
        let at = |members: usize| self.groups[members - 1].at.get(first);
        let meet = |&[a, b]: &[usize; 2]| at(a).zip(at(b)).map(|(a, b)| a + b - self.map.toll(first)) == at(members);
        let leads_there =
            |start: &&Cell| self.map.steps_from(**start, 1).any(|step| step == (Cell(first), at(members)));
        let first_step = self.starts(members).iter().find(leads_there).map(|&start| [start, Cell(first)]);
        splits(members).find(meet).into_iter().flatten().for_each(|part| self.arrive(part, &|cell| cell == first));
        self.steps.extend(first_step);
        for _ in 0..members.count_ones() {
            self.steps.extend(way.array_windows().map(|step| step.map(Cell)));
        }
    }

    /// Empty unless the group is one walker.
    fn starts(&self, members: usize) -> &[Cell] {
        if members.is_power_of_two() { &self.walkers[members.ilog2() as usize] } else { &[] }
    }
}
