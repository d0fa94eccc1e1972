//! The result of a `routes` search.

use std::sync::Arc;

use super::{Layer, PlaceKind, Value};
use crate::base::stop::Result;

/// A field that the program never reads may be left as it is for no route, and an error in a field counts only if that
/// field is read.
#[derive(Debug)]
pub(crate) struct Routes {
    pub cost: Value,
    pub count: Result<RouteCount>,
    pub cells: Result<Layer>,
    pub path: Result<Value>,
    pub moves: Value,
    /// For each move, the cell on which its walker started.
    pub movers: Result<Value>,
    /// A record of the path and the moves.
    pub first: Result<Value>,
}

impl Routes {
    pub fn none() -> Self {
        Self {
            cost: Value::None,
            count: Ok(RouteCount::Int(0)),
            cells: Ok(Layer::empty(PlaceKind::Cell)),
            path: Ok(Value::None),
            moves: Value::None,
            movers: Ok(Value::None),
            first: Ok(Value::None),
        }
    }
}

/// The number of routes. One that is too large for an int keeps its graph, so that its remainders can still be had.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RouteCount {
    Int(i64),
    Huge(Arc<RouteGraph>),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RouteGraph {
    /// By node.
    is_start: Vec<bool>,
    /// From a node and to a node. All links into a node come before any link out of it.
    links: Vec<(u32, u32)>,
    goals: Vec<u32>,
}

impl RouteCount {
    pub fn of(is_start: Vec<bool>, links: Vec<(u32, u32)>, goals: Vec<u32>) -> Self {
        let graph = RouteGraph { is_start, links, goals };
        graph
            .count(u64::checked_add)
            .and_then(|count| count.try_into().ok())
            .map_or_else(|| Self::Huge(Arc::new(graph)), Self::Int)
    }

    /// A number that has the same remainder as the count when it is divided by `modulus`.
    pub fn congruent(&self, modulus: i64) -> i64 {
        let modulus = modulus.unsigned_abs().max(1);
        match self {
            Self::Int(count) => *count,
            Self::Huge(graph) => graph.count(|a, b| Some((a + b) % modulus)).unwrap_or_default() as i64,
        }
    }
}

impl RouteGraph {
    fn count(&self, add: impl Fn(u64, u64) -> Option<u64>) -> Option<u64> {
        let mut ways: Vec<u64> = self.is_start.iter().map(|&is| is.into()).collect();
        for &(from, to) in &self.links {
            ways[to as usize] = add(ways[to as usize], ways[from as usize])?;
        }
        self.goals.iter().try_fold(0, |routes, &goal| add(routes, ways[goal as usize]))
    }
}
