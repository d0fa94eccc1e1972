//! How the searches arrive at their goals: from which sides, and so whether ways tie there. Programs often get one such
//! pattern wrong, and the answers alone do not tell the patterns apart.

use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, Program, Search, SearchKind, Walkers};
use crate::data::board::Cell;
use crate::data::value::{CostUnit, Layer, PlaceKind};
use crate::runtime::eval::{Evaluator, Scope};

/// A larger board is generated for its size.
const MAX_FRAME: usize = 1024;
const MAX_SEARCHES: usize = 3;

#[derive(Default)]
pub(super) struct Arrivals {
    /// A `distances` for each search that has no state.
    distances: Vec<Expr>,
    goals: Vec<Expr>,
}

impl Arrivals {
    pub fn of(program: &Program) -> Self {
        let mut arrivals = Self::default();
        let mut add = |expr: &Expr| {
            let ExprKind::Search(search) = &expr.kind else { return };
            let rules = &program[search.rules];
            let is_simple =
                rules.slots.is_empty() && rules.walkers == Walkers::One && rules.unit == CostUnit::default();
            let has_costs = matches!(search.kind, SearchKind::Shortest | SearchKind::Routes | SearchKind::Distances);
            if is_simple && has_costs && program.reads(expr).is_closed() && arrivals.distances.len() < MAX_SEARCHES {
                let (kind, demand) = (SearchKind::Distances, Default::default());
                let whole = Search { kind, demand, goal: None, until: None, site: None, ..(**search).clone() };
                arrivals.distances.push(Expr::new(ExprKind::Search(Box::new(whole)), expr.ty.clone(), expr.span));
                arrivals.goals.extend(search.goal.clone());
            }
        };
        program.roots().take_while(|_| !program.shape.is_endless).for_each(|root| root.for_each_part(&mut add));
        arrivals
    }

    /// For each search and each goal: which neighbours of the goal it reaches earlier, a bit for each side.
    pub fn patterns(&self, evaluator: &mut Evaluator, scope: &Scope) -> Result<Vec<u8>> {
        let board = &evaluator.context.grid.board;
        let mut layers = |exprs: &[Expr]| -> Result<Vec<Layer>> {
            let mut layer =
                |expr| Ok(unless_fatal(evaluator.eval(expr, scope))?.unwrap_or_default().to_layer(PlaceKind::Cell));
            exprs.iter().take_while(|_| board.frame() <= MAX_FRAME && !self.goals.is_empty()).map(&mut layer).collect()
        };
        let goals: Vec<Cell> = layers(&self.goals)?.iter().filter_map(|goal| goal.cells().next()).collect();
        let pattern = |costs: &Layer, goal: Cell| {
            let is_earlier = |way| {
                board.step(goal, way).is_some_and(|other| {
                    costs.get(other.0).int().is_some_and(|cost| Some(cost) < costs.get(goal.0).int())
                })
            };
            board.ways().fold(0, |bits, way| bits << 1 | u8::from(is_earlier(way)))
        };
        Ok(layers(&self.distances)?.iter().flat_map(|costs| goals.iter().map(|&goal| pattern(costs, goal))).collect())
    }
}
