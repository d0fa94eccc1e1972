//! Searches.

use super::cost::decoded;
use super::names::{Frame, until_sees};
use super::rules::Usage;
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{
    Action, ActionKind, Expr, ExprKind, LocalId, RouteDemand, RulesId, Search, SearchKind, SlotId, Update, Walkers,
    With,
};
use crate::compile::syntax::tree;
use crate::data::builtin::Comparison;
use crate::data::value::{Carries, CostUnit, PlaceKind, SearchId, Type};

/// What the checker keeps about a search, for the places that read the fields of its routes.
#[derive(Clone, Copy)]
pub(super) struct RouteUse {
    pub demand: RouteDemand,
    pub unit: CostUnit,
    pub is_any_route: bool,
}

impl<'t> Checker<'t> {
    pub(super) fn search(&mut self, tree: &'t tree::Search, span: Span) -> Expr {
        let misshapen = wrong_shape(tree, span);
        let mut cells = |part: &'t tree::Expr| {
            let part = self.expr(part);
            self.as_layer(part, PlaceKind::Cell)
        };
        let (start, goal) = (tree.start.as_ref().or(tree.area.as_ref()).map(&mut cells), tree.goal.as_ref().map(cells));
        if let Some(error) = misshapen {
            return self.fail(error);
        }
        let start_type = match start.as_ref().map(|start| &start.ty) {
            Some(ty @ (Type::Layer(..) | Type::Error)) => ty.clone(),
            _ => Type::CELLS,
        };
        let walkers = match (&start, tree.is_each) {
            (None, _) => Walkers::None,
            (_, false) => Walkers::One,
            (_, true) => Walkers::Each,
        };
        let walkers_type = if tree.kind == SearchKind::Regions { Type::CELLS } else { start_type.clone() };
        let orders = tree.orders.as_ref().map(|orders| self.orders(orders));
        let arguments: Vec<Expr> =
            tree.using.iter().flat_map(|(_, arguments)| arguments).map(|it| self.expr(it)).collect();
        let argument_types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let usage = Usage { walkers, walkers_type, argument_types, is_run: tree.kind == SearchKind::Run, span };
        let Some(rules) = self.rule_set(tree.using.as_ref().map(|(name, _)| name), usage) else {
            return Expr::error(span);
        };
        let (until, captures) = tree.until.as_ref().map(|until| self.until(until, rules)).unzip();
        if (until.is_some() || goal.is_some()) && self.scope.frames.is_empty() {
            self.program.appearance.rules.get_or_insert(rules);
        }
        let id = SearchId(self.demands.len() as u32);
        let unit = self.program[rules].unit;
        let is_any_route = tree.takes_any_route && tree.kind == SearchKind::Routes;
        let demand = RouteDemand { one_route: is_any_route, ..RouteDemand::default() };
        self.demands.push(RouteUse { demand, unit, is_any_route });
        self.rules_suit(tree.kind, rules, span);
        let ty = match tree.kind {
            SearchKind::Shortest | SearchKind::Longest => Type::Int,
            SearchKind::Routes => Type::Routes([id].into()),
            SearchKind::Reachable => Type::CELLS,
            SearchKind::Distances => Type::Layer(PlaceKind::Cell, Carries::Int),
            SearchKind::States | SearchKind::Deadends | SearchKind::Run => {
                Type::list_of(self.state_type(rules, orders.is_some()))
            }
            SearchKind::Regions => {
                self.rules_suit_regions(rules, span);
                Type::list_of(start_type)
            }
        };
        let (demand, captures) = (RouteDemand::default(), captures.unwrap_or_default());
        let search = Search {
            id,
            kind: tree.kind,
            rules,
            start,
            goal,
            until,
            orders,
            demand,
            layers: Vec::new(),
            captures,
            site: None,
            takes_any_route: tree.takes_any_route,
            threshold: None,
            radius: None,
        };
        let search = self.with_current_layers(Expr::new(ExprKind::Search(Box::new(search)), ty, span));
        let is_cost = matches!(tree.kind, SearchKind::Shortest | SearchKind::Longest);
        self.refuse_own_parameters(&search, rules, &arguments);
        if is_cost && tree.takes_any_route {
            return self.with_arguments(search, rules, arguments).compared_with_none(Comparison::NotEqual);
        }
        self.with_arguments(if is_cost { decoded(search, unit) } else { search }, rules, arguments)
    }

    /// `search using rules(a, b)` is `search with first = a with second = b`, for the rules' own parameters.
    fn with_arguments(&mut self, search: Expr, rules: RulesId, arguments: Vec<Expr>) -> Expr {
        let (ty, span) = (search.ty.clone(), search.span);
        self.program[rules].params.clone().into_iter().zip(arguments).fold(search, |body, (target, value)| {
            self.what_ifs.push((target, value.span));
            let with =
                With { body, target, before: self.global(target, value.span), update: Update::Set, value, site: None };
            Expr::new(ExprKind::With(Box::new(with)), ty.clone(), span)
        })
    }

    /// Inside a search with the same rules, the `with` would change the outer parameter before these parts have read it.
    fn refuse_own_parameters(&mut self, search: &Expr, rules: RulesId, arguments: &[Expr]) {
        let ExprKind::Search(search) = &search.kind else { return };
        let is_inside = self.scope.frames.iter().any(|frame| frame.rules == rules);
        let captured = search.captures.iter().map(|(_, value)| value);
        let early_arguments = &arguments[..arguments.len().saturating_sub(1)];
        let mut parts =
            [&search.start, &search.goal, &search.orders].into_iter().flatten().chain(captured).chain(early_arguments);
        let reads_one =
            |part: &&Expr| self.program[rules].params.iter().any(|&param| self.program.reads(part).global(param));
        if let Some(part) = parts.find(reads_one).filter(|_| is_inside) {
            let error =
                Diagnostic::new(Code::Misplaced, "this reads a parameter that its own search gives another value");
            self.report(error.at(part.span).hint("name the value first: `let outer = size then shortest …`"));
        }
    }

    /// What follows `following`.
    fn orders(&mut self, tree: &'t tree::Expr) -> Expr {
        let orders = self.expr(tree);
        match [Type::Text, Type::list_of(Type::Text), Type::list_of(Type::Direction)]
            .iter()
            .any(|it| orders.ty.fits(it))
        {
            true => orders,
            false => self.mismatch(
                &orders,
                "a list of directions or of labels",
                Some("make one, as in `[heading[o.arrow] for o in orders]`"),
            ),
        }
    }

    fn rules_suit(&mut self, kind: SearchKind, rules: RulesId, span: Span) {
        let rules = &self.program[rules];
        let is_timed = rules.clock.is_some() || rules.has_action(ActionKind::is_timed);
        let (problem, hint) = match kind {
            SearchKind::Deadends if rules.unit == CostUnit::Signed => (
                "needs costs that are not negative",
                "which states are dead does not depend on the costs, so leave those out",
            ),
            SearchKind::Regions if rules.opening().is_some() => (
                "has no start, so it takes no rules with `at start`",
                "write a second rule set, and pick it with `using`",
            ),
            SearchKind::Distances if rules.unit.ty() != Type::Int => {
                ("needs costs that are ints", "`states` gives each state with its `.cost`")
            }
            SearchKind::States | SearchKind::Deadends if rules.clock.is_some() => {
                ("would have no end, since the rules read `time`", "count the time in a `var` with a range")
            }
            SearchKind::Longest if is_timed => {
                ("needs rules without `time`, waits or deadlines", "count the time in a `var` with a range")
            }
            SearchKind::Longest if rules.walkers != Walkers::One => {
                ("is for one walker", "write `longest from start to end`")
            }
            _ => return,
        };
        self.report(Diagnostic::new(Code::BadSearch, format!("`{}` {problem}", kind.name())).at(span).hint(hint));
    }

    /// Inside rules, hands the search those of the changing layers that it reads.
    fn with_current_layers(&self, mut expr: Expr) -> Expr {
        let Some(outer) = self.scope.rules().map(|rules| &self.program[rules]) else { return expr };
        let reads = self.program.reads(&expr);
        if let ExprKind::Search(search) = &mut expr.kind {
            for (slot, global) in outer.layers().filter(|&(_, global)| reads.global(global)) {
                let state = ExprKind::State(slot, Some(global));
                search.layers.push((global, Expr::new(state, outer.slot(slot).ty.clone(), expr.span)));
            }
        }
        expr
    }

    fn until(&mut self, tree: &'t tree::Expr, rules: RulesId) -> (Expr, Vec<(LocalId, Expr)>) {
        self.scope.frames.push(Frame { rules, is_until: true, captures: Vec::new() });
        let condition = self.expr(tree);
        let condition = match condition.ty.place_kind() {
            Some(_) => {
                self.mismatch(&condition, "a bool", Some("to end on these cells, write `to` in place of `until`"))
            }
            None => self.as_condition(condition),
        };
        let captures = self.scope.frames.pop().map(|frame| frame.captures).unwrap_or_default();
        let walkers = self.program[rules].walkers;
        let hint = "`until` sees the variables, the layers, `walkers`, and `here` after a `from` without `each`";
        self.refuse_steps(&condition, |name| !until_sees(walkers, name), "in `until`", hint);
        (condition, captures)
    }

    fn state_type(&self, rules: RulesId, has_orders: bool) -> Type {
        let rules = &self.program[rules];
        let at = match rules.walkers {
            Walkers::None => None,
            Walkers::One => Some(Type::Cell),
            Walkers::Each => Some(Type::list_of(Type::Cell)),
        };
        let own = at.map(|ty| ("at".to_owned(), ty)).into_iter().chain([("cost".to_owned(), rules.unit.ty())]);
        let slots = (0..).zip(&rules.slots).filter(|(slot, _)| rules.clock != Some(SlotId(*slot)));
        let slots = slots.map(|(_, slot)| (slot.name.clone(), slot.ty.clone()));
        let fields: Vec<_> = own.chain(slots).chain(has_orders.then(|| ("blocked".to_owned(), Type::Int))).collect();
        if rules.slots.iter().any(|slot| is_error(&slot.initial)) { Type::Error } else { Type::Record(fields.into()) }
    }

    fn rules_suit_regions(&mut self, rules: RulesId, span: Span) {
        let rules = &self.program[rules];
        let is_timed = |action: &&Action| action.kind.is_timed();
        let state = rules.slots.first().map(|slot| (format!("these change `{}`", slot.name), slot.span));
        let timing =
            || rules.actions().into_iter().find(is_timed).map(|it| ("these wait or have a deadline".into(), it.span));
        if let Some((reason, at)) = state.or_else(timing) {
            let error = Diagnostic::new(Code::BadSearch, format!("`regions` needs rules without state, and {reason}"));
            let hint = "write a second rule set, `rules plain { move orthogonal }`, and add `using plain`";
            self.report(error.at(span).label(at, "this makes moves depend on the past").hint(hint));
        }
    }
}

/// Each kind of search takes some of `from`, `of`, `to` and `until`.
fn wrong_shape(search: &tree::Search, span: Span) -> Option<Diagnostic> {
    let (kind, has_goal) = (search.name(), search.goal.is_some() || search.until.is_some());
    let (problem, hint) = match search.kind {
        SearchKind::Regions if search.area.is_none() || search.start.is_some() || has_goal => {
            ("takes `of` and nothing else", "write `regions of floor`".into())
        }
        SearchKind::Regions if search.orders.is_none() => return None,
        _ if search.orders.is_some() && search.kind != SearchKind::Run => (
            "picks its own moves, so it takes no `following`",
            "to replay moves, write `run from start following orders`".into(),
        ),
        _ if search.area.is_some() => ("takes `from`, not `of`", format!("write `{kind} from start`")),
        SearchKind::Shortest | SearchKind::Longest | SearchKind::Routes | SearchKind::Deadends if !has_goal => {
            ("needs a goal", "add `to` and the cells to reach, or `until` and a condition".into())
        }
        SearchKind::Reachable | SearchKind::Distances | SearchKind::States if has_goal => (
            "takes no goal, since it explores everything",
            "leave out `to` and `until`, or ask `winnable from a to b`".into(),
        ),
        SearchKind::Reachable | SearchKind::Distances if search.start.is_none() => {
            ("needs a start", format!("write `{kind} from start`"))
        }
        _ if search.goal.is_some() && search.start.is_none() => {
            ("has no walker to bring `to` a goal", format!("write `{kind} from start to …`"))
        }
        _ => return None,
    };
    Some(Diagnostic::new(Code::BadSearch, format!("`{kind}` {problem}")).at(span).hint(hint))
}
