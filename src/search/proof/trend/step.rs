//! Runs a step symbolically, to prove that a greater parameter never hinders it.
//!
//! Then every walk can be copied, step for step, at no more cost: each `require` still holds, each deadline is no earlier,
//! each wait is no later, and nothing else about a step depends on the parameter.

use super::form::{LinearForm, Slope};
use super::{Resource, TrendAnalysis};
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::compile::program::{
    Action, ActionKind, Expr, ExprKind, Influence, Pattern, RuleSet, Search, SearchKind, SlotId, SlotKind, StepName,
    Target, Update, Walkers,
};
use crate::data::builtin::Operator;
use crate::data::value::{Type, Value};
use crate::runtime::eval::WatchedBound;
use crate::search::model::{refusal, refuse, require};

const MAX_PATHS: usize = 256;
const DECIDES: &str = "the value decides what a step does, and not only whether it is allowed";

/// One way through a step so far.
#[derive(Clone)]
pub(super) struct Path {
    pub slots: Vec<LinearForm>,
    pub cost: LinearForm,
}

/// A condition, as it was when it was tested.
struct Test {
    slope: Slope,
    /// See [`TrendAnalysis::margin`].
    margin: Option<LinearForm>,
    span: Span,
}

impl<'a> TrendAnalysis<'a> {
    pub(super) fn resource(
        &mut self,
        search: &'a Search,
        slot: SlotId,
        is_more_better: bool,
        may_mirror: bool,
    ) -> Result<Resource> {
        let (rules, sign) = (&self.program[search.rules], if is_more_better { 1.0 } else { -1.0 });
        let (mut start, variable) = (self.flat_path(rules), rules.slot(slot));
        let before = self.terms.opaque(Slope::exactly(sign));
        start.slots[slot.index()] = before.clone();
        // Without waits, a variable that each step raises by its cost differs from the total by a constant.
        let mut mirrors = may_mirror && !is_more_better && !rules.may(Influence::Waits);
        let (mut may_improve, mut is_cheaper) = (false, true);
        for mut end in self.ends(rules, search, &start, 1.0)? {
            let after = std::mem::take(&mut end.slots[slot.index()]);
            let keeps_order = self.terms.slope(&after).times(sign).never_falls();
            require(
                keeps_order,
                &format!("a better `{}` before a step may be worse after it", variable.name),
                Some(variable.span),
            )?;
            self.require_flat_slots(rules, &end)?;
            let change = self.terms.sum(&after, -1, &before);
            may_improve |= change.as_constant().is_none_or(|change| change as f64 * sign > 0.0);
            is_cheaper &= self.terms.slope(&end.cost).never_rises();
            mirrors &= end.cost == change;
        }
        require(
            is_cheaper || mirrors,
            &format!("a better `{}` may make a step dearer", variable.name),
            Some(variable.span),
        )?;
        Ok(Resource { slot, is_more_better, may_improve })
    }

    /// The form of a search outside rules that depends on the parameter.
    pub(super) fn search(&mut self, search: &'a Search) -> LinearForm {
        if self.path.is_some() {
            return self.terms.opaque(Slope::ANY);
        }
        let mut helps = |sign: f64| {
            let watched = self.watched_bounds.len();
            let result = self.require_helped(search, sign);
            self.path = None;
            result.inspect_err(|_| self.watched_bounds.truncate(watched)).map(|()| Slope::RISING.times(sign))
        };
        let reach = helps(1.0).or_else(|first| helps(-1.0).map_err(|_| first));
        let reach = reach.unwrap_or_else(|reason| {
            self.obstacle.get_or_insert(reason);
            Slope::ANY
        });
        match search.kind {
            SearchKind::Shortest | SearchKind::Routes => self.terms.cost(reach.negated()),
            SearchKind::Distances => self.terms.cost(reach),
            SearchKind::Reachable => self.terms.opaque(reach),
            SearchKind::States | SearchKind::Deadends | SearchKind::Regions | SearchKind::Longest | SearchKind::Run => {
                self.terms.opaque(Slope::ANY)
            }
        }
    }

    /// Proves that each walk can be copied once the parameter has grown, or with a sign of -1 shrunk.
    fn require_helped(&mut self, search: &'a Search, sign: f64) -> Result<()> {
        let rules = &self.program[search.rules];
        rules.beyond_analysis().map_or(Ok(()), |(reason, at)| refuse(reason, Some(at)))?;
        for cells in search.start.iter().chain(&search.goal) {
            let slope = self.slope(cells).times(sign);
            let is_helped = if rules.walkers == Walkers::One && cells.ty.carried().is_none() {
                slope.never_falls()
            } else {
                slope == Slope::FLAT
            };
            require(is_helped, "the starts or the goals depend on the value", Some(cells.span))?;
        }
        for (id, slot) in (0..).map(SlotId).zip(&rules.slots) {
            let exprs =
                [&slot.initial].into_iter().chain(if let SlotKind::Int(ends) = &slot.kind { &ends[..] } else { &[] });
            let slopes: Vec<Slope> = exprs.map(|expr| self.slope(expr).times(sign)).collect();
            // A variable may start from an earlier one.
            let is_read_at_start = rules.setup_exprs().any(|expr| self.program.reads(expr).slots.contains(id.0));
            match slopes[..] {
                _ if slopes.iter().all(|&slope| slope == Slope::FLAT) => {}
                [initial, least, most] if least.never_rises() && most.never_falls() && !is_read_at_start => {
                    self.require_better_start(search, id, initial, sign)?;
                }
                _ => return refuse(format!("`{}` depends on the value", slot.name), Some(slot.span)),
            }
        }
        let start = self.flat_path(rules);
        for end in self.ends(rules, search, &start, sign)? {
            self.require_flat_slots(rules, &end)?;
            require(self.terms.slope(&end.cost).times(sign).never_rises(), "a step may get dearer", Some(rules.span))?;
        }
        Ok(())
    }

    fn require_better_start(&mut self, search: &'a Search, slot: SlotId, initial: Slope, sign: f64) -> Result<()> {
        if initial == Slope::FLAT {
            return Ok(());
        }
        let at = Some(self.program[search.rules].slot(slot).span);
        require(initial.never_falls() || initial.never_rises(), "a variable may start higher or lower", at)?;
        let mut alone = TrendAnalysis::new(self.program, self.env);
        // What a `with` has replaced keeps its value throughout one search.
        alone.globals = self.globals.iter().map(|(id, _)| (*id, alone.terms.opaque(Slope::FLAT))).collect();
        if alone.resource(search, slot, initial.never_falls(), false)?.may_improve {
            require(sign > 0.0, "a better start may take a variable past the end of its range", at)?;
            self.watched_bounds.push(WatchedBound { search: search.id, slot, is_upper: initial.never_falls() });
        }
        Ok(())
    }

    fn flat_path(&mut self, rules: &RuleSet) -> Path {
        Path {
            slots: rules.slots.iter().map(|_| self.terms.opaque(Slope::FLAT)).collect(),
            cost: LinearForm::constant(1),
        }
    }

    fn require_flat_slots(&self, rules: &RuleSet, end: &Path) -> Result<()> {
        let varying = end.slots.iter().zip(&rules.slots).find(|(form, _)| self.terms.slope(form) != Slope::FLAT);
        varying.map_or(Ok(()), |(_, slot)| refuse(format!("`{}` depends on the value", slot.name), Some(slot.span)))
    }

    /// How each way through a step ends, once it is proved that the parameter hinders neither the step nor the goal.
    fn ends(&mut self, rules: &'a RuleSet, search: &'a Search, start: &Path, sign: f64) -> Result<Vec<Path>> {
        if let Some(until) = &search.until {
            let is_helped = self.test(start, until).slope.times(sign).never_falls();
            require(is_helped, "a better value may miss the goal", Some(until.span))?;
        }
        let mut ends = Vec::new();
        for line in &rules.lines {
            self.require_flat(start, &line.targets)?;
            for begun in self.run(&line.actions, start.clone(), sign)? {
                let mut paths = vec![begun.clone()];
                for rule in &rules.rules {
                    rule.bindings.iter().try_for_each(|(_, value)| self.require_flat(&begun, value))?;
                    let test = self.test(&begun, &rule.condition);
                    paths = self.branches(&test, [&rule.actions, &[]], paths, sign)?;
                }
                ends.extend(paths);
            }
        }
        Ok(ends)
    }

    fn in_path<T>(&mut self, path: &Path, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path = Some(path.clone());
        work(self)
    }

    fn test(&mut self, path: &Path, condition: &'a Expr) -> Test {
        self.in_path(path, |this| {
            let margin = match &condition.kind {
                ExprKind::Operator(Operator::Compare(order), sides) => this.margin(*order, &sides[0], &sides[1]),
                _ => None,
            };
            Test { slope: this.slope(condition), margin, span: condition.span }
        })
    }

    fn require_flat(&mut self, path: &Path, expr: &'a Expr) -> Result<()> {
        require(self.in_path(path, |this| this.slope(expr)) == Slope::FLAT, DECIDES, Some(expr.span))
    }

    fn run(&mut self, actions: &'a [Action], path: Path, sign: f64) -> Result<Vec<Path>> {
        let mut paths = vec![path];
        for action in actions {
            paths = match &action.kind {
                ActionKind::Require(condition) if is_false(condition) => Vec::new(),
                // A name has one form, so it is bound only where there is one path, or where all agree that it is flat.
                ActionKind::Let(names, value) if let [path] = &paths[..] => {
                    self.in_path(path, |this| this.bind(names, value))
                        .ok_or_else(|| refusal(DECIDES, Some(action.span)))?;
                    paths
                }
                _ => {
                    let after = paths.into_iter().map(|path| self.act(action, path, sign));
                    after.collect::<Result<Vec<_>>>()?.concat()
                }
            };
            require(paths.len() <= MAX_PATHS, "a step has too many branches", Some(action.span))?;
        }
        Ok(paths)
    }

    fn act(&mut self, action: &'a Action, mut path: Path, sign: f64) -> Result<Vec<Path>> {
        let mut require_helped = |expr: &'a Expr, sign: f64| {
            let slope = self.in_path(&path, |this| this.slope(expr)).times(sign);
            require(slope.never_falls(), "a better value may block a step, or delay it", Some(action.span))
        };
        match &action.kind {
            ActionKind::For(..)
            | ActionKind::While(..)
            | ActionKind::Jobs(..)
            | ActionKind::Schedule(_)
            | ActionKind::Halt => {
                return refuse("a step loops or halts", Some(action.span));
            }
            ActionKind::Require(expr) | ActionKind::ArriveBefore(expr) => require_helped(expr, sign)?,
            ActionKind::WaitUntil(time) => require_helped(time, -sign)?,
            ActionKind::If(condition, then, otherwise) => {
                let test = self.test(&path, condition);
                return self.branches(&test, [then, otherwise], vec![path], sign);
            }
            ActionKind::Assign(Target::Slot(slot), _, value) if is_int_assignment(action) => {
                path.slots[slot.index()] = self.in_path(&path, |this| this.form(value));
            }
            ActionKind::Assign(Target::Step(StepName::Cost), _, value) => {
                path.cost = self.in_path(&path, |this| this.form(value))
            }
            ActionKind::Slide => return refuse("a step slides", Some(action.span)),
            ActionKind::Assign(..)
            | ActionKind::Put { .. }
            | ActionKind::Remove { .. }
            | ActionKind::Jump(_)
            | ActionKind::Choose(..)
            | ActionKind::Let(..) => {
                let mut exprs = Vec::new();
                action.for_each_expr(&mut |expr| exprs.push(expr));
                exprs.into_iter().try_for_each(|expr| self.require_flat(&path, expr))?;
                if let ActionKind::Let(Pattern::Name(name), _) = &action.kind {
                    self.locals.remove(name);
                }
            }
        }
        Ok(vec![path])
    }

    fn branches(&mut self, test: &Test, arms: [&'a [Action]; 2], paths: Vec<Path>, sign: f64) -> Result<Vec<Path>> {
        let mut ends = Vec::new();
        for path in paths {
            let (then, otherwise) = (self.run(arms[0], path.clone(), sign)?, self.run(arms[1], path, sign)?);
            let slope = test.slope.times(sign);
            // An arm that always blocks makes the test a `require`.
            if slope == Slope::FLAT
                || then.is_empty() && slope.never_rises()
                || otherwise.is_empty() && slope.never_falls()
            {
                ends.extend(then.into_iter().chain(otherwise));
                continue;
            }
            let only_assigns = arms.iter().flat_map(|arm| arm.iter()).all(is_int_assignment);
            let joined = match (&then[..], &otherwise[..], &test.margin) {
                ([then], [otherwise], Some(margin)) if only_assigns => self.joined(then, otherwise, margin),
                _ => None,
            };
            ends.push(joined.ok_or_else(|| refusal(DECIDES, Some(test.span)))?);
        }
        require(ends.len() <= MAX_PATHS, "a step has too many branches", Some(test.span)).map(|()| ends)
    }

    /// Two arms as one, if each int differs between them by the margin of their test or not at all: a `max` or a `min`.
    fn joined(&mut self, then: &Path, otherwise: &Path, margin: &LinearForm) -> Option<Path> {
        self.terms.slope(margin).is_finite().then_some(())?;
        let excess = self.terms.positive_part(margin);
        let mut join = |then: &LinearForm, otherwise: &LinearForm| {
            let factor = [0, 1, -1].into_iter().find(|&factor| self.terms.sum(otherwise, factor, margin) == *then)?;
            Some(self.terms.sum(otherwise, factor, &excess))
        };
        let slots = then.slots.iter().zip(&otherwise.slots).map(|(a, b)| join(a, b)).collect::<Option<_>>()?;
        Some(Path { slots, cost: join(&then.cost, &otherwise.cost)? })
    }
}

fn is_false(condition: &Expr) -> bool {
    condition.kind == ExprKind::Const(Value::Bool(false))
}

fn is_int_assignment(action: &Action) -> bool {
    matches!(&action.kind, ActionKind::Assign(_, Update::Set, value) if value.ty == Type::Int)
}
