//! A fold over regions, kept so that joining a few of them adjusts it instead of repeating it.

use super::Change;
use super::joins::{Joins, Piece, Unions};
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, GlobalId, LocalId, Pattern, SearchKind};
use crate::data::board::Bits;
use crate::data::builtin::{Fold, Id, Operator, SetOperation};
use crate::data::value::{Layer, Type, Value};
use crate::runtime::eval::{Evaluator, Scope};

/// How many of the best regions are kept for `min` and `max`. A trial that joins them all is worked out in full.
const BEST_KEPT: usize = 64;

/// A fold of what some comprehensions make, region by region, of a search.
pub(super) struct Chain<'c> {
    memo: GlobalId,
    fold: Fold,
    pub search: &'c Expr,
    /// Nearest to the search first. Each has one `for` and then only `if`s.
    stages: Vec<(LocalId, &'c Comprehension)>,
    drops_none: bool,
}

impl<'c> Chain<'c> {
    pub fn of(change: &Change<'c, '_>, expr: &'c Expr) -> Option<Self> {
        let ExprKind::Builtin(builtin, arguments) = &expr.kind else { return None };
        let ignores_order =
            |fold: &Fold| matches!(fold, Fold::Count | Fold::Sum | Fold::Min | Fold::Max | Fold::Any | Fold::All);
        let (fold, [list]) = (builtin.fold().filter(ignores_order)?, arguments.as_slice()) else { return None };
        // A set has the same least and greatest as the list that it is made from, once `none` is left out.
        let as_set = change
            .unfold(list)
            .operand_of(Operator::ToSet)
            .filter(|_| matches!((fold, &list.ty), (Fold::Min | Fold::Max, Type::Set(_))));
        let (mut list, mut stages, drops_none) = (as_set.unwrap_or(list), Vec::new(), as_set.is_some());
        loop {
            list = change.unfold(list);
            list = match &list.kind {
                ExprKind::Search(search) if search.kind == SearchKind::Regions => {
                    return Some(Self { memo: expr.memo?, fold, search: list, stages, drops_none });
                }
                ExprKind::Comprehension(each) => {
                    let [Clause::For(Pattern::Name(name), source), tests @ ..] = each.clauses.as_slice() else {
                        return None;
                    };
                    let is_untouched = |clause: &Clause| matches!(clause, Clause::If(test) if !change.touches(test));
                    (tests.iter().all(is_untouched) && !change.touches(&each.item)).then_some(())?;
                    stages.insert(0, (*name, &**each));
                    source
                }
                _ => list.arguments_of(Id::Sort).or(list.arguments_of(Id::Reverse))?.first()?,
            };
        }
    }
}

pub(super) struct RegionFold {
    pub memo: GlobalId,
    fold: Fold,
    stages: Vec<(LocalId, Comprehension)>,
    drops_none: bool,
    /// Where the first stage only measures a region, it is given the measures instead, which add up over a union.
    measures: Option<Vec<Measure>>,
    /// For `min` and `max`: the best regions, best first, and whether they are all that there are.
    best: (Vec<(Value, u32)>, bool),
    /// For the others: the sum of the regions' weights.
    sum: i128,
    /// The fold as things are.
    value: Value,
}

enum Measure {
    Size,
    /// An expression of the first stage's name, and its value for each region.
    Other(Expr, Vec<i64>),
}

impl RegionFold {
    pub fn new(evaluator: &mut Evaluator, scope: &Scope, chain: Chain, joins: &Joins) -> Option<Self> {
        let mut stages: Vec<_> = chain.stages.iter().map(|&(name, stage)| (name, stage.clone())).collect();
        let mut measures = match stages.first_mut() {
            Some((region, stage)) => take_measures(stage, *region),
            None => (chain.fold == Fold::Count).then(Vec::new),
        };
        let regions = 0..joins.regions.len() as u32;
        for measure in measures.iter_mut().flatten() {
            if let Measure::Other(expr, values) = measure {
                let of_region = |region: u32| {
                    measure_layer(evaluator, scope, stages[0].0, expr, joins.layer(Piece::Region(region)))
                };
                *values = regions.clone().map(of_region).collect::<Option<_>>()?;
            }
        }
        let Chain { memo, fold, drops_none, .. } = chain;
        let mut totals =
            Self { memo, fold, stages, drops_none, measures, best: (Vec::new(), true), sum: 0, value: Value::None };
        // Where only sizes count, a size that has been passed over once will be again, since the best only get better.
        let (goes_by_size, mut passed_over) = (totals.best_by_size().is_some(), Bits::default());
        for region in regions {
            let size = joins.size(Piece::Region(region)) as u32;
            if passed_over.contains(size) {
                continue;
            }
            evaluator.context.meter.spend(1).ok()?;
            match totals.term(evaluator, scope, joins, [Piece::Region(region)].into_iter())? {
                Some(term) if totals.picks_one() => {
                    let is_kept = totals.keep_if_good(term, region);
                    if goes_by_size && !is_kept {
                        passed_over.insert(size);
                    }
                }
                Some(term) => totals.sum += totals.weight(&term)?,
                None => {}
            }
        }
        totals.value = if totals.picks_one() {
            totals.best.0.first().map(|it| it.0.clone()).into()
        } else {
            totals.of_sum(totals.sum)?
        };
        Some(totals)
    }

    /// The fold after a trial, unless that needs more than is kept here.
    #[inline]
    pub fn after(&self, evaluator: &mut Evaluator, scope: &Scope, joins: &Joins, unions: &Unions) -> Option<Value> {
        if unions.0.is_empty() {
            return Some(self.value.clone());
        }
        if !self.picks_one() {
            return self.adjusted_sum(evaluator, scope, joins, unions);
        }
        let is_left = |(_, region): &&(Value, u32)| unions.0.iter().all(|(piece, _)| *piece != Piece::Region(*region));
        let mut best = self.best.0.iter().find(is_left).map(|(term, _)| term.clone());
        (best.is_some() || self.best.1).then_some(())?;
        for union in unions.iter() {
            let term = self.term(evaluator, scope, joins, union)?;
            best = term.filter(|term| best.as_ref().is_none_or(|best| self.is_better(term, best))).or(best);
        }
        Some(best.into())
    }

    fn adjusted_sum(&self, evaluator: &mut Evaluator, scope: &Scope, joins: &Joins, unions: &Unions) -> Option<Value> {
        let weight = |term: Option<Value>| term.map_or(Some(0), |term| self.weight(&term));
        let mut sum = self.sum;
        for &(lost, _) in unions.0.iter().filter(|(piece, _)| matches!(piece, Piece::Region(_))) {
            sum -= weight(self.term(evaluator, scope, joins, [lost].into_iter())?)?;
        }
        for union in unions.iter() {
            sum += weight(self.term(evaluator, scope, joins, union)?)?;
        }
        self.of_sum(sum)
    }

    /// The two best regions, if this is a `min` or a `max` that goes by their sizes alone.
    pub fn best_by_size(&self) -> Option<[u32; 2]> {
        let region = |rank: usize| self.best.0.get(rank).map_or(u32::MAX, |(_, region)| *region);
        (self.picks_one() && matches!(self.measures.as_deref(), Some([Measure::Size]))).then(|| [0, 1].map(region))
    }

    fn picks_one(&self) -> bool {
        matches!(self.fold, Fold::Min | Fold::Max)
    }

    #[inline]
    fn is_better(&self, term: &Value, other: &Value) -> bool {
        let order = term.int().zip(other.int()).map_or_else(|| term.cmp(other), |(a, b)| a.cmp(&b));
        if self.fold == Fold::Max { order.is_gt() } else { order.is_lt() }
    }

    /// Returns whether it was kept.
    fn keep_if_good(&mut self, term: Value, region: u32) -> bool {
        let is_good = self.best.0.get(BEST_KEPT - 1).is_none_or(|(worst, _)| self.is_better(&term, worst));
        if is_good {
            let place = self.best.0.partition_point(|(kept, _)| !self.is_better(&term, kept));
            self.best.0.insert(place, (term, region));
            self.best.0.truncate(BEST_KEPT);
        }
        self.best.1 = self.best.0.len() < BEST_KEPT;
        is_good
    }

    /// `any` counts the true terms, and `all` the false ones.
    fn weight(&self, term: &Value) -> Option<i128> {
        match (self.fold, term) {
            (Fold::Count, _) => Some(1),
            (Fold::Sum, &Value::Int(int)) => Some(int.into()),
            (Fold::Any | Fold::All, &Value::Bool(truth)) => Some((truth == (self.fold == Fold::Any)).into()),
            _ => None,
        }
    }

    fn of_sum(&self, sum: i128) -> Option<Value> {
        match self.fold {
            Fold::Any => Some((sum > 0).into()),
            Fold::All => Some((sum == 0).into()),
            _ => i64::try_from(sum).ok().map(Value::Int),
        }
    }

    /// What the stages make of the union of these pieces. The inner `None` is "left out by an `if`".
    #[inline]
    fn term(
        &self,
        evaluator: &mut Evaluator,
        scope: &Scope,
        joins: &Joins,
        pieces: impl Iterator<Item = Piece> + Clone,
    ) -> Option<Option<Value>> {
        let mut total = |measure: &Measure| {
            let of_piece = |piece: Piece| match (measure, piece) {
                (Measure::Size, _) => Some(joins.size(piece) as i64),
                (Measure::Other(_, values), Piece::Region(region)) => Some(values[region as usize]),
                (Measure::Other(expr, _), _) => {
                    measure_layer(evaluator, scope, self.stages[0].0, expr, joins.layer(piece))
                }
            };
            pieces.clone().map(of_piece).try_fold(0_i64, |total, one| total.checked_add(one?)).map(Value::Int)
        };
        let mut value = match self.measures.as_deref() {
            Some([]) => Value::None,
            Some([only]) => total(only)?,
            Some(several) => Value::tuple(several.iter().map(total).collect::<Option<_>>()?),
            None => pieces.map(|piece| joins.layer(piece)).reduce(|a, b| a.union(&b)).into(),
        };
        for (name, stage) in &self.stages {
            evaluator.set_local(*name, value);
            for clause in &stage.clauses[1..] {
                if matches!(clause, Clause::If(test) if !evaluator.condition(test, scope).ok()?) {
                    return Some(None);
                }
            }
            value = evaluator.eval(&stage.item, scope).ok()?;
        }
        // Ordering such a term is an error, which the full trial reports.
        (!value.has_unordered_none()).then_some(())?;
        Some(Some(value).filter(|value| !(self.drops_none && value.is_none())))
    }
}

fn measure_layer(evaluator: &mut Evaluator, scope: &Scope, name: LocalId, measure: &Expr, layer: Layer) -> Option<i64> {
    evaluator.set_local(name, layer.into());
    evaluator.eval(measure, scope).ok()?.int()
}

/// If the stage only measures the region, rewrites it to take the measures under the region's name, and returns them.
fn take_measures(stage: &mut Comprehension, region: LocalId) -> Option<Vec<Measure>> {
    let mut found: Vec<Expr> = Vec::new();
    let mut is_only_measured = true;
    for_each_expr(stage, &mut |expr| is_only_measured &= find_measures(expr, region, &mut found));
    is_only_measured.then_some(())?;
    for_each_expr(stage, &mut |expr| {
        expr.transform(&mut |part| {
            if let Some(index) = found.iter().position(|measure| measure == part) {
                let all = Expr::new(ExprKind::Local(region), Type::Int, part.span);
                *part = if found.len() == 1 { all } else { all.wrapped(Operator::Item(index), Type::Int) };
            }
        });
    });
    let is_size = |expr: &Expr| expr.arguments_of(Id::Count).is_some_and(|of| of[0].kind == ExprKind::Local(region));
    Some(
        found
            .into_iter()
            .map(|expr| if is_size(&expr) { Measure::Size } else { Measure::Other(expr, Vec::new()) })
            .collect(),
    )
}

fn for_each_expr(stage: &mut Comprehension, visit: &mut dyn FnMut(&mut Expr)) {
    for Clause::For(_, expr) | Clause::If(expr) | Clause::Let(_, expr) in &mut stage.clauses[1..] {
        visit(expr);
    }
    visit(&mut stage.item);
}

/// Returns false if the region is used in some other way, or inside a `with`, where a measure may mean another thing.
fn find_measures(expr: &Expr, region: LocalId, found: &mut Vec<Expr>) -> bool {
    if expr.arguments_of(Id::Count).or(expr.arguments_of(Id::Sum)).is_some_and(|of| is_part_of(&of[0], region)) {
        found.extend((!found.contains(expr)).then(|| expr.clone()));
        return true;
    }
    if matches!(expr.kind, ExprKind::Local(_) | ExprKind::With(_) | ExprKind::Search(_)) {
        return !expr.uses(region);
    }
    let mut are_measures = true;
    expr.for_each_child(&mut |child| are_measures &= find_measures(child, region, found));
    are_measures
}

/// Whether this is the region, or its part in or out of a fixed layer.
fn is_part_of(layer: &Expr, region: LocalId) -> bool {
    let is_fixed = |expr: &Expr| expr.memo.is_some() || matches!(expr.kind, ExprKind::Global(_));
    match &layer.kind {
        ExprKind::Operator(
            Operator::Sets(operation @ (SetOperation::Intersection | SetOperation::Difference)),
            sides,
        ) => {
            is_part_of(&sides[0], region) && is_fixed(&sides[1])
                || *operation == SetOperation::Intersection && is_fixed(&sides[0]) && is_part_of(&sides[1], region)
        }
        kind => *kind == ExprKind::Local(region),
    }
}
