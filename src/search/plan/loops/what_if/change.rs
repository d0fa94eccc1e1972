//! One `with`, in the environment that it changes: what it touches, and the two step tables of a search.

use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{Expr, ExprKind, Search, SearchKind, Update, Walkers, With};
use crate::data::builtin::Operator;
use crate::data::value::{Layer, PlaceKind};
use crate::runtime::eval::{Env, Evaluator, Scope};
use crate::runtime::step::Problem;
use crate::search::model::{StepTable, refusal, refuse, require};
use crate::search::plan::{Planner, needs};

/// Formulas that share their parts could otherwise make a check take for ever.
pub(super) const MAX_PARTS: usize = 1000;

pub(super) struct Change<'c, 'p> {
    planner: &'c Planner<'p>,
    pub env: &'c Env<'c>,
    with: &'c With,
}

impl<'c, 'p> Change<'c, 'p> {
    pub fn new(planner: &'c Planner<'p>, env: &'c Env<'c>, with: &'c With) -> Self {
        Self { planner, env, with }
    }

    pub fn touches(&self, expr: &Expr) -> bool {
        self.planner.program.reads(expr).global(self.with.target)
    }

    /// The formula that a name stands for, or else the expression itself.
    pub fn unfold<'e>(&self, expr: &'e Expr) -> &'e Expr
    where
        'c: 'e,
    {
        match expr.kind {
            ExprKind::Global(id) if id != self.with.target => {
                self.env.formula(self.planner.program, id).map_or(expr, |formula| self.unfold(formula))
            }
            _ => expr,
        }
    }

    /// What the changed layer is made of.
    pub fn kind(&self) -> Result<PlaceKind> {
        self.with
            .before
            .ty
            .place_kind()
            .ok_or_else(|| refusal("what changes is not a layer", Some(self.with.before.span)))
    }

    /// Whether a layer has at each place what depends on the changed layer at that place alone.
    fn is_read_by_place(&self, layer: &Expr, budget: &mut usize) -> bool {
        let layer = self.unfold(layer);
        *budget = budget.saturating_sub(1);
        match &layer.kind {
            _ if *budget == 0 => false,
            ExprKind::Global(_) => true,
            ExprKind::Operator(Operator::Sets(_) | Operator::DropValues, parts) => {
                parts.iter().all(|part| self.is_read_by_place(part, budget))
            }
            _ => !self.touches(layer),
        }
    }

    fn check(&self, search: &Search) -> Result<()> {
        const OTHERWISE: &str = "the search reads the changed layer otherwise than place by place";
        let (rules, read_set) = (&self.planner.program[search.rules], self.planner.read_set(search.rules));
        if let Some(slot) = rules.slots.first() {
            return refuse(format!("`{}` is a part of the search's state", slot.name), Some(slot.span));
        }
        require(rules.walkers == Walkers::One, "it is for one walker", None)?;
        needs::only_a_goal(self.planner.program, rules, search)?;
        let mut budget = MAX_PARTS;
        for fact in read_set.fixed_layers.iter().filter(|fact| self.touches(fact.layer)) {
            let is_sound =
                self.is_read_by_place(fact.layer, &mut budget) && (fact.is_on_edges() || !fact.is_read_elsewhere);
            require(is_sound, OTHERWISE, Some(fact.layer.span))?;
        }
        for cells in search.start.iter().chain(&search.goal).filter(|cells| self.touches(cells)) {
            require(search.kind == SearchKind::Regions, "the starts or the goals change too", Some(cells.span))?;
            require(
                cells.ty.carried().is_none() && self.is_read_by_place(cells, &mut budget),
                OTHERWISE,
                Some(cells.span),
            )?;
        }
        let constant = read_set.constants.iter().find(|constant| self.touches(constant));
        require(read_set.is_portable && constant.is_none(), OTHERWISE, constant.map(|it| it.span))
    }

    /// Checks the conditions, and reads the search's table as things are, and with every place changed.
    pub fn before_and_after<T>(
        &self,
        evaluator: &mut Evaluator,
        search: &Search,
        span: Span,
        read: impl Fn(&Evaluator, &Problem, StepTable) -> Result<T>,
    ) -> Result<[T; 2]> {
        let (With { before, update, target, .. }, grid) = (self.with, evaluator.context.grid);
        let everything = match (update, self.kind()?) {
            (Update::Remove, kind) => Layer::empty(kind),
            (Update::Add, PlaceKind::Cell) if before.ty.carried().is_none() => grid.whole(),
            (Update::Add, kind) if before.ty.carried().is_none() => Layer::plain(kind, grid.board.all_edges().into()),
            _ => return refuse("a trial does more than take places out, or put them into a plain layer", None),
        };
        self.check(search)?;
        let all_changed = self.env.with(self.planner.program, *target, everything.into());
        let mut read_in = |env: &Env| {
            let request = evaluator.request(search, span, &Scope::of(env))?;
            let problem = Problem::new(evaluator, request)?;
            let table = self.planner.table(evaluator, &problem)?;
            read(evaluator, &problem, table)
        };
        Ok([read_in(self.env)?, read_in(&all_changed)?])
    }
}
