//! Searches.

use super::{Expr, GlobalId, LocalId, RulesId};
use crate::data::value::SearchId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchKind {
    Shortest,
    Routes,
    Reachable,
    Distances,
    States,
    Deadends,
    Regions,
    Longest,
    /// No search: the states in order of time. See `runtime/eval/sequence/`.
    Run,
}

impl SearchKind {
    pub const NAMED: [(&str, Self); 9] = [
        ("shortest", Self::Shortest),
        ("routes", Self::Routes),
        ("reachable", Self::Reachable),
        ("distances", Self::Distances),
        ("states", Self::States),
        ("deadends", Self::Deadends),
        ("regions", Self::Regions),
        ("longest", Self::Longest),
        ("run", Self::Run),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// The fields of a `routes` search, beyond `.cost`, that the program reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RouteDemand {
    /// `.count` or `.cells`.
    pub all_routes: bool,
    /// `.path`, `.moves` or `.movers`.
    pub one_route: bool,
    /// `.first`.
    pub first_route: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Search {
    pub id: SearchId,
    pub kind: SearchKind,
    pub rules: RulesId,
    /// The cells to start on, or the layer to split into regions.
    pub start: Option<Expr>,
    pub goal: Option<Expr>,
    pub until: Option<Expr>,
    /// For a `run`: the directions or the labels of its moves.
    pub orders: Option<Expr>,
    pub demand: RouteDemand,
    /// Inside rules: the layers as they are then.
    pub layers: Vec<(GlobalId, Expr)>,
    /// Inside rules: what `until` reads of the step that surrounds this search.
    pub captures: Vec<(LocalId, Expr)>,
    /// Where a search that reads local names but no state keeps its last result, and those names.
    pub site: Option<(usize, Vec<LocalId>)>,
    /// Whether a route that is not cheapest will do. It holds for `any route`, and for a `shortest` that is only compared
    /// with `none`, for which a plan may then give any int.
    pub takes_any_route: bool,
    pub threshold: Option<Threshold>,
    /// For a `distances`: the cost beyond which no cell is read, so that a plan may leave those out.
    pub radius: Option<Expr>,
}

/// An int that a `with` varies, and that only opens or closes the steps of a search. See `rewrite/threshold.rs`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threshold {
    pub name: GlobalId,
    /// 1 if a greater value opens more steps, and -1 if a smaller one does.
    pub sign: i64,
    /// The same rules without the threshold. Each step waits for the least level at which it is open.
    pub rules: RulesId,
    /// Whether the starts vary, so that the levels are worked out from the goal backwards.
    pub is_backward: bool,
    /// A global that reads all that the levels depend on, and so tells which environment keeps them, and their site there.
    pub keeper: GlobalId,
    pub site: usize,
}

impl Threshold {
    /// The level of the value 0. A step cannot wait for a negative time, so all levels are raised by this.
    pub const ZERO: i64 = 1 << 61;

    /// The level of a value, unless that is so large that its sum with another int might overflow.
    pub fn level(&self, value: i64) -> Option<i64> {
        (value.unsigned_abs() < 1 << 60).then(|| Self::ZERO + self.sign * value)
    }

    pub fn value(&self, level: i64) -> i64 {
        self.sign * (level - Self::ZERO)
    }
}

impl Search {
    /// Whether it is a `routes` of which `.path` or `.moves` is read, and neither `.count` nor `.cells`.
    pub fn wants_only_one_route(&self) -> bool {
        self.kind == SearchKind::Routes && self.demand == RouteDemand { one_route: true, ..RouteDemand::default() }
    }

    pub fn has_goal(&self) -> bool {
        self.goal.is_some() || self.until.is_some()
    }
}

/// Two searches that are written alike are equal, wherever they stand.
impl PartialEq for Search {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, self.rules, self.demand) == (other.kind, other.rules, other.demand)
            && (self.takes_any_route, &self.radius) == (other.takes_any_route, &other.radius)
            && (&self.start, &self.goal, &self.until) == (&other.start, &other.goal, &other.until)
            && (&self.layers, &self.captures, &self.orders) == (&other.layers, &other.captures, &other.orders)
    }
}
