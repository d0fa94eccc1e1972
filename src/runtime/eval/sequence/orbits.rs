//! Kept orbits: the steps of a `repeat` that is run from many starts are worked out once.
//!
//! Its step depends on the last value alone, so the values are the nodes of a functional graph. The graph is explored only
//! as far as each run would have gone, so the same faults are met. Each node of a cycle that has been closed knows its place
//! in that, and each node from which a run has come to an end knows that end.

use indexmap::IndexSet;

use super::Need;
use crate::base::stop::Result;
use crate::compile::program::Repeat;
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Scope};

/// Keeping a step takes about as long as taking this many.
const STEPS_PER_NODE: u64 = 4;
const MAX_NODES: usize = 1 << 22;

/// What is known of one `repeat` in one environment.
#[derive(Default)]
pub(in crate::runtime::eval) struct Orbits {
    env: Option<usize>,
    runs: u32,
    /// The steps that have not had to be worked out.
    saved: u64,
    is_given_up: bool,
    values: IndexSet<Value, foldhash::fast::FixedState>,
    nodes: Vec<Node>,
    cycles: Vec<Vec<u32>>,
    /// The nodes that the present run has come to.
    path: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    next: Next,
    /// The number of its cycle, and its index there.
    on_cycle: Option<(u32, u32)>,
    last: Option<u32>,
    /// The latest run that has come here, and after how many steps.
    visit: (u32, u32),
}

#[derive(Clone, Copy, Default)]
enum Next {
    #[default]
    Unknown,
    Node(u32),
    Ended,
}

impl Evaluator<'_> {
    /// An item or the last value of a `repeat`. `None` if it must be stepped through.
    pub(super) fn by_orbits(
        &mut self,
        repeat: &Repeat,
        number: usize,
        need: &Need,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let index = match need {
            _ if !self.compiles(scope) || !scope.overlay.is_empty() => return Ok(None),
            Need::Item(index) => Some(*index),
            Need::Last => None,
            Need::Prefix { .. } | Need::Scan(_) | Need::All => return Ok(None),
        };
        self.orbits.resize_with(self.orbits.len().max(number + 1), Option::default);
        // A step may run the same `repeat` again, and that run must not meet this one's path.
        let mut orbits = self.orbits[number].take().unwrap_or_default();
        if orbits.env != Some(scope.env.serial()) || orbits.runs == u32::MAX {
            *orbits = Orbits { env: Some(scope.env.serial()), ..Orbits::default() };
        }
        orbits.runs += 1;
        let is_due = orbits.runs > self.program.tuning.runs_to_keep_orbits && !orbits.is_given_up;
        let found = if is_due { orbits.follow(self, repeat, index, scope) } else { Ok(None) };
        self.orbits[number] = Some(orbits);
        found
    }
}

impl Orbits {
    /// The item at an index, or without one the last.
    fn follow(
        &mut self,
        evaluator: &mut Evaluator,
        repeat: &Repeat,
        index: Option<u64>,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        let mut at = self.node_of(evaluator.eval(&repeat.first, scope)?);
        self.path.clear();
        let end = loop {
            let (node, steps) = (self.nodes[at as usize], self.path.len() as u32);
            match (index.map(|index| index - u64::from(steps)), node.on_cycle) {
                (Some(0), _) => break at,
                (None, _) if let Some(last) = node.last => break last,
                (Some(left), Some((cycle, place))) => {
                    let cycle = &self.cycles[cycle as usize];
                    self.saved += left.min(cycle.len() as u64);
                    break cycle[((u64::from(place) + left % cycle.len() as u64) % cycle.len() as u64) as usize];
                }
                // Only stepping through it says why a sequence has no last value.
                (None, Some((cycle, _))) if self.cycles[cycle as usize].len() > 1 => return Ok(None),
                (None, Some(_)) => break at,
                (_, None) if node.visit.0 == self.runs => self.close_cycle(node.visit.1 as usize),
                (_, None) => {
                    self.nodes[at as usize].visit = (self.runs, steps);
                    self.path.push(at);
                    match self.next_of(at, evaluator, repeat, scope)? {
                        Next::Node(next) => at = next,
                        Next::Ended if index.is_some() => return Ok(Some(Value::None)),
                        Next::Ended => break at,
                        Next::Unknown => {
                            *self = Self { env: self.env, is_given_up: true, ..Self::default() };
                            return Ok(None);
                        }
                    }
                }
            }
        };
        if index.is_none() {
            self.path.iter().for_each(|&node| self.nodes[node as usize].last = Some(end));
        }
        Ok(Some(self.values[end as usize].clone()))
    }

    fn node_of(&mut self, value: Value) -> u32 {
        let (node, _) = self.values.insert_full(value);
        self.nodes.resize(self.values.len(), Node::default());
        node as u32
    }

    /// The path has come back to its node at this index.
    fn close_cycle(&mut self, first: usize) {
        for (place, &node) in (0..).zip(&self.path[first..]) {
            self.nodes[node as usize].on_cycle = Some((self.cycles.len() as u32, place));
        }
        self.cycles.push(self.path[first..].to_vec());
    }

    /// It stays unknown if the runs have met too seldom to repay a larger graph.
    fn next_of(&mut self, node: u32, evaluator: &mut Evaluator, repeat: &Repeat, scope: &Scope) -> Result<Next> {
        evaluator.context.meter.spend(1)?;
        if let known @ (Next::Node(_) | Next::Ended) = self.nodes[node as usize].next {
            self.saved += 1;
            return Ok(known);
        }
        let room = 4 * evaluator.context.grid.board.frame() as u64 + self.saved / STEPS_PER_NODE;
        if self.nodes.len() as u64 > room || self.nodes.len() > MAX_NODES {
            return Ok(Next::Unknown);
        }
        evaluator.bind(&repeat.names, self.values[node as usize].clone());
        let next = match &repeat.condition {
            Some(condition) if !evaluator.condition(condition, scope)? => Next::Ended,
            _ => Next::Node(self.node_of(evaluator.eval(&repeat.next, scope)?)),
        };
        self.nodes[node as usize].next = next;
        Ok(next)
    }
}
