//! Finds the searches whose steps are only opened or closed by an int that a `with` varies, for the bottleneck search.
//!
//! Where the rules read that *threshold* only in tests such as `require height[next] <= limit`, each step is open from some
//! least value on. The search gets a second rule set, in which such a test has become `wait until height[next]`. The time
//! that a step waits for is then the *level* at which it opens, and no longer depends on the threshold.

use super::existence::tested_for_none;
use super::normal::is_never_none;
use crate::base::diagnostic::Span;
use crate::compile::program::{
    Action, ActionKind, Definition, Expr, ExprKind, GlobalId, Influence, Logic, Program, RuleSet, RulesId, Search,
    SearchKind, StepName, Threshold, Walkers,
};
use crate::data::builtin::{Arithmetic, Comparison, Operator};
use crate::data::value::Type;

pub(super) fn find(program: &mut Program) {
    let mut varied = Vec::new();
    let mut has_inner_layers = false;
    for root in program.roots() {
        root.for_each_part(&mut |part| match &part.kind {
            ExprKind::With(with) if program[with.target].ty == Type::Int && !varied.contains(&with.target) => {
                varied.push(with.target);
            }
            ExprKind::Search(search) => has_inner_layers |= !search.layers.is_empty(),
            _ => {}
        });
    }
    let has_searches = program.roots().any(|root| root.any(|part| matches!(part.kind, ExprKind::Search(_))));
    if !has_searches || has_inner_layers {
        return;
    }
    let mut finder = Finder { program: program.clone(), varied };
    let (rule_sets, globals) = (program.rule_sets.len(), program.globals.len());
    program.for_each_root(&mut |root| root.transform(&mut |expr| finder.mark(expr)));
    program.rule_sets.extend(finder.program.rule_sets.drain(rule_sets..));
    program.globals.extend(finder.program.globals.drain(globals..));
    program.sites = finder.program.sites;
}

struct Finder {
    /// A copy of the program, to which the new rule sets and globals are added.
    program: Program,
    /// The ints that some `with` replaces.
    varied: Vec<GlobalId>,
}

impl Finder {
    fn mark(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Search(search) if search.kind == SearchKind::Reachable => {
                search.threshold = self.threshold_of(search, expr.span);
            }
            _ => tested_for_none(expr).into_iter().for_each(|tested| self.mark_existence(tested)),
        }
    }

    /// Marks the `shortest` that gives an expression its value, if a plan can gain by knowing that its cost is not read.
    fn mark_existence(&mut self, expr: &mut Expr) {
        let reads_locals = || !self.program.reads(expr).locals.is_empty();
        let has_own_start = matches!(expr.kind, ExprKind::Search(_)) && reads_locals();
        match &mut expr.kind {
            ExprKind::With(with) => self.mark_existence(&mut with.body),
            ExprKind::Search(search) if search.kind == SearchKind::Shortest => {
                search.threshold = self.threshold_of(search, expr.span);
                search.takes_any_route |= search.threshold.is_some() || has_own_start;
            }
            // Other uses of the name may read the cost, so this use gets a search of its own.
            ExprKind::Global(id) if !self.varied.contains(id) => {
                let Some(formula @ Expr { kind: ExprKind::Search(_), .. }) = self.program[*id].formula() else {
                    return;
                };
                let mut own = formula.clone();
                self.mark_existence(&mut own);
                if matches!(&own.kind, ExprKind::Search(search) if search.threshold.is_some()) {
                    *expr = own;
                }
            }
            _ => {}
        }
    }

    fn threshold_of(&mut self, search: &Search, span: Span) -> Option<Threshold> {
        let (program, rules) = (&self.program, &self.program[search.rules]);
        let is_plain = rules.walkers == Walkers::One
            && rules.slots.is_empty()
            && rules.is_classical()
            && !rules.may(Influence::Slides)
            && !rules.has_action(ActionKind::is_timed);
        let start = search.start.as_ref().filter(|start| is_plain && start.ty.carried().is_none())?;
        let is_backward = !program.reads(start).is_closed();
        let mut reads = program.reads(if is_backward { search.goal.as_ref()? } else { start });
        if search.until.is_some() || !reads.is_closed() {
            return None;
        }
        let mut candidates = self.varied.iter().filter(|&&name| rules.reads.global(name) && !reads.global(name));
        let (name, sign, levelled) = candidates.find_map(|&name| {
            [1, -1].into_iter().find_map(|sign| Some((name, sign, Leveller { program, name, sign }.rules(rules)?)))
        })?;
        reads.add(&levelled.reads);
        let program = &mut self.program;
        program.rule_sets.push(levelled);
        program.sites += 1;
        let keeper = program.add_global(String::new(), Type::Unknown, span, Definition::Memo);
        program[keeper].reads = reads;
        let rules = RulesId(program.rule_sets.len() as u32 - 1);
        Some(Threshold { name, sign, rules, is_backward, keeper, site: program.sites - 1 })
    }
}

/// Turns the tests of one threshold into waits.
struct Leveller<'p> {
    program: &'p Program,
    name: GlobalId,
    sign: i64,
}

impl Leveller<'_> {
    /// `None` if the rules read the threshold in any other way.
    fn rules(&self, written: &RuleSet) -> Option<RuleSet> {
        let mut rules = RuleSet { code: Default::default(), open_cells: None, ..written.clone() };
        let turns = written.may(Influence::SetsDir);
        for rule in &mut rules.rules {
            // `trigger if test -> block` is `trigger -> require not test`, unless an earlier rule can change what the test
            // reads: a condition is tested before any rule acts.
            let reads = self.program.reads(&rule.condition);
            let is_steady =
                !(reads.step(StepName::Cost) || reads.step(StepName::Label) || reads.step(StepName::Dir) && turns);
            if let ([action], true) = (&mut rule.actions[..], reads.global(self.name) && is_steady)
                && is_block(action)
            {
                let always = Expr::constant(true, Type::Bool, rule.head);
                let (trigger, test) = match &rule.condition.kind {
                    ExprKind::Logic(Logic::And, sides) => (sides[0].clone(), sides[1].clone()),
                    _ => (always, rule.condition.clone()),
                };
                action.kind = ActionKind::Require(Expr::condition(Logic::Not, vec![test], action.span));
                rule.condition = trigger;
            }
            rule.actions = self.actions(&rule.actions);
        }
        rules.lines.iter_mut().for_each(|line| line.actions = self.actions(&line.actions));
        rules.for_each_expr_mut(&mut |expr| expr.transform(&mut |_| ()));
        rules.reads = self.program.reads_of_rules(&rules);
        (!rules.reads.global(self.name)).then_some(rules)
    }

    fn is_read_by(&self, expr: &Expr) -> bool {
        self.program.reads(expr).global(self.name)
    }

    fn actions(&self, written: &[Action]) -> Vec<Action> {
        let mut actions = Vec::new();
        for action in written {
            let mut add = |kind: ActionKind| actions.push(Action { kind, span: action.span });
            match &action.kind {
                ActionKind::Require(test) => self.require(test, true, &mut add),
                ActionKind::If(test, then, otherwise) if matches!((&then[..], &otherwise[..]), ([only], []) if is_block(only)) =>
                {
                    self.require(test, false, &mut add);
                }
                ActionKind::If(test, then, otherwise) => {
                    add(ActionKind::If(test.clone(), self.actions(then), self.actions(otherwise)));
                }
                other => add(other.clone()),
            }
        }
        actions
    }

    /// Adds the actions that let a step go on only where a test has the wanted truth.
    fn require(&self, test: &Expr, wanted: bool, add: &mut dyn FnMut(ActionKind)) {
        let compare = |comparison: Comparison, a: &Expr, b: &Expr| {
            Expr::operator(Operator::Compare(comparison), vec![a.clone(), b.clone()], Type::Bool, test.span)
        };
        match (&test.kind, wanted) {
            _ if !self.is_read_by(test) => {}
            (ExprKind::Logic(Logic::Not, inner), _) if is_never_none(&inner[0]) => {
                return self.require(&inner[0], !wanted, add);
            }
            (ExprKind::Logic(Logic::And, sides), true) | (ExprKind::Logic(Logic::Or, sides), false) => {
                return sides.iter().for_each(|side| self.require(side, wanted, add));
            }
            (ExprKind::Operator(Operator::In, sides), true)
                if let (member, Some([first, last])) = (&sides[0], sides[1].operands_of(Operator::Range)) =>
            {
                // A range that has `none` for an end is empty, and `none` is in no range.
                for int in [member, first, last].into_iter().filter(|int| int.kind != ExprKind::Global(self.name)) {
                    add(ActionKind::Require(int.clone().compared_with_none(Comparison::NotEqual)));
                }
                self.require(&compare(Comparison::AtMost, first, member), true, add);
                return self.require(&compare(Comparison::AtMost, member, last), true, add);
            }
            (ExprKind::Operator(Operator::Compare(comparison), sides), _)
                if let Some(level) = self.level(*comparison, wanted, sides) =>
            {
                return add(ActionKind::WaitUntil(level));
            }
            _ => {}
        }
        let as_written = if wanted { test.clone() } else { Expr::condition(Logic::Not, vec![test.clone()], test.span) };
        add(ActionKind::Require(as_written));
    }

    /// The least level at which a comparison has the wanted truth. `none` gives the right level by itself: the step then
    /// waits for ever or not at all, and a `none` that has no order is a fault.
    fn level(&self, comparison: Comparison, wanted: bool, sides: &[Expr]) -> Option<Expr> {
        let (is_first_less, is_strict) = match comparison {
            Comparison::Less => (true, true),
            Comparison::AtMost => (true, false),
            Comparison::Greater => (false, true),
            Comparison::AtLeast => (false, false),
            Comparison::Equal | Comparison::NotEqual => return None,
        };
        let [less, greater] = if is_first_less == wanted { [&sides[0], &sides[1]] } else { [&sides[1], &sides[0]] };
        // The test is `less - greater + strictness <= 0`. The threshold is taken out of that sum, and the rest is the level.
        let mut terms = Vec::new();
        self.terms(less, 1, &mut terms);
        self.terms(greater, -1, &mut terms);
        let own = terms.iter().position(|(_, term)| term.kind == ExprKind::Global(self.name))?;
        if terms.remove(own).0 != -self.sign || sides.iter().any(|side| side.ty != Type::Int) {
            return None;
        }
        let span = sides[0].span.to(sides[1].span);
        let start = Expr::constant(Threshold::ZERO + i64::from(is_strict == wanted), Type::Int, span);
        let apply = |operation, a, b| Expr::operator(Operator::Arithmetic(operation), vec![a, b], Type::Int, span);
        // A term so large that the sum as written could overflow must be a fault here too, so that the plan is refused.
        let is_bare = sides.iter().any(|side| side.kind == ExprKind::Global(self.name));
        let margin = Expr::constant(2 * (terms.len() as i64 + 1), Type::Int, span);
        let checked = |term: &Expr| match is_bare {
            true => term.clone(),
            false => {
                apply(Arithmetic::Divide, apply(Arithmetic::Multiply, term.clone(), margin.clone()), margin.clone())
            }
        };
        Some(terms.into_iter().fold(start, |sum, (sign, term)| {
            apply(if sign > 0 { Arithmetic::Add } else { Arithmetic::Subtract }, sum, checked(term))
        }))
    }

    /// Takes a sum apart as far as is needed to find the threshold in it.
    fn terms<'e>(&self, expr: &'e Expr, sign: i64, terms: &mut Vec<(i64, &'e Expr)>) {
        match &expr.kind {
            ExprKind::Operator(Operator::Arithmetic(operation @ (Arithmetic::Add | Arithmetic::Subtract)), sides)
                if self.is_read_by(expr) =>
            {
                self.terms(&sides[0], sign, terms);
                self.terms(&sides[1], if *operation == Arithmetic::Add { sign } else { -sign }, terms);
            }
            _ => terms.push((sign, expr)),
        }
    }
}

fn is_block(action: &Action) -> bool {
    matches!(&action.kind, ActionKind::Require(test) if test.kind == ExprKind::Const(false.into()))
}
