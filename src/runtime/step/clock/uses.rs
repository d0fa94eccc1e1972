//! Goes over each use of `time` in the rules, and widens the clock's horizon and period to suit it.

use super::{Analysis, Frame};
use crate::compile::program::{ActionKind, Clause, Definition, Expr, ExprKind, Pattern, Wanted, With};
use crate::data::builtin::{Arithmetic, Operator, lcm};
use crate::runtime::eval::{Scope, updated};

impl<'u> Analysis<'u, '_> {
    pub(super) fn note_rules(&mut self) -> Option<()> {
        let (rules, mut frame) = (self.problem.rules, self.frame_of_rules());
        let mut aliases: Vec<&Expr> = Vec::new();
        for action in rules.actions() {
            if let ActionKind::Let(Pattern::Name(local), value) = &action.kind
                && self.distance(value, &frame).is_some()
            {
                frame.names.iter_mut().find(|name| name.local == *local)?.is_time = true;
                aliases.push(value);
            }
        }
        for expr in rules.move_exprs().into_iter().chain(&self.problem.search.until) {
            if !aliases.iter().any(|alias| std::ptr::eq(*alias, expr)) {
                self.note(expr, &frame)?;
            }
        }
        Some(())
    }

    /// The frame with the names that triggers and actions bind.
    pub(super) fn frame_of_rules(&self) -> Frame<'u> {
        let (rules, mut frame) = (self.problem.rules, Frame::new(self.problem.fixed_scope()));
        for (local, value) in rules.rules.iter().flat_map(|rule| &rule.bindings) {
            frame.bind(&Pattern::Name(*local), value);
        }
        for action in rules.actions() {
            if let Some((names, source)) = action.kind.binding() {
                frame.bind(names, source);
            }
        }
        frame
    }

    /// Makes sure that the expression has one value at any two times that the clock merges.
    fn note(&mut self, expr: &Expr, frame: &Frame) -> Option<()> {
        let program = self.evaluator.program;
        self.count_part()?;
        if !self.reads_time(expr, frame) {
            return Some(());
        }
        match &expr.kind {
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Remainder), sides) if self.is_fixed(&sides[1]) => {
                let scale = self.polynomial(&sides[0], frame)?;
                let modulus = self.fixed(&sides[1], frame)?.int().filter(|&modulus| modulus != 0)?;
                self.repeats_after(0, modulus.checked_mul(scale)?)
            }
            ExprKind::Operator(Operator::Compare(_) | Operator::In, sides)
                if let Some((at, distance)) = (0..2).find_map(|at| Some((at, self.distance(&sides[at], frame)?))) =>
            {
                // `none` compares alike with every time, so only the ints on the other side count.
                self.note(&sides[1 - at], frame)?;
                let most = self.bounds(&sides[1 - at], frame)?.most.max(0);
                self.repeats_after(most.checked_add(distance)?.checked_add(1)?, 1)
            }
            ExprKind::Operator(Operator::Item(field), of)
                if let Some((list, distance)) = self.indexing(&of[0], frame) =>
            {
                self.note_index(list, distance, Some(*field), frame)
            }
            _ if let Some((list, distance)) = self.indexing(expr, frame) => {
                self.note_index(list, distance, None, frame)
            }
            ExprKind::Global(id) => match &program[*id].definition {
                Definition::RuleFormula(formula) => self.note(formula, frame),
                Definition::Thing | Definition::Field | Definition::Formula(_) | Definition::Memo => None,
            },
            ExprKind::Call(function, arguments) => {
                let mut body = frame.of_call(&program[*function], arguments);
                for name in &mut body.names {
                    name.is_time = self.distance(name.source, frame).is_some();
                    if !name.is_time {
                        self.note(name.source, frame)?;
                    }
                }
                self.note(&program[*function].body, &body)
            }
            ExprKind::Comprehension(each) => {
                let mut inner = frame.inner(frame.scope);
                for clause in &each.clauses {
                    if let Clause::For(names, source) | Clause::Let(names, source) = clause {
                        inner.bind(names, source);
                    }
                }
                self.note_children(expr, &inner)
            }
            ExprKind::With(with) => self.note_what_if(with, frame),
            // The state that an inner search's `until` reads is its own, so only what it captures can be this time.
            ExprKind::Search(search) => {
                let captured = search.captures.iter().map(|(_, value)| value);
                let mut given = [&search.start, &search.goal, &search.orders].into_iter().flatten().chain(captured);
                given.try_for_each(|part| self.note(part, frame))?;
                let reads_alias = |until: &Expr| self.reads_alias(until, frame);
                if search.until.as_ref().is_some_and(reads_alias) { None } else { Some(()) }
            }
            // The names in the body mean things on another board, so no bound from this one holds there.
            ExprKind::OnBoard(parts) if !self.reads_time(&parts[1], frame) => self.note(&parts[0], frame),
            ExprKind::Operator(..)
            | ExprKind::Logic(..)
            | ExprKind::Builtin(..)
            | ExprKind::Recur(..)
            | ExprKind::Repeat(_)
            | ExprKind::Demand(_) => self.note_children(expr, frame),
            ExprKind::State(..)
            | ExprKind::Local(_)
            | ExprKind::Const(_)
            | ExprKind::Step(_)
            | ExprKind::OnBoard(_) => None,
        }
    }

    fn note_children(&mut self, expr: &Expr, frame: &Frame) -> Option<()> {
        let mut result = Some(());
        expr.for_each_child(&mut |child| result = result.and_then(|()| self.note(child, frame)));
        result
    }

    /// A body that reads the time is analysed with the change made, so the change must be the same in every step.
    fn note_what_if(&mut self, with: &With, frame: &Frame) -> Option<()> {
        let program = self.evaluator.program;
        if !self.reads_time(&with.body, frame) {
            self.note(&with.before, frame)?;
            return self.note(&with.value, frame);
        }
        if matches!(program[with.target].definition, Definition::RuleFormula(_)) {
            return None;
        }
        let value = updated(&self.fixed(&with.before, frame)?, with.update, &self.fixed(&with.value, frame)?);
        let overlay = [frame.scope.overlay, &[(with.target, value.clone())]].concat();
        let env = frame.scope.env.with(program, with.target, value);
        self.note(&with.body, &frame.inner(Scope { env: &env, overlay: &overlay, situation: None }))
    }

    /// The list, and the index's distance from the time, if this is a list that is indexed by the time.
    fn indexing<'e>(&mut self, expr: &'e Expr, frame: &Frame) -> Option<(&'e Expr, i64)> {
        let (list, index) = match &expr.kind {
            ExprKind::Demand(demand) if let Wanted::Item(index) = &demand.wanted => (&demand.sequence, index),
            _ => expr.operands_of(Operator::Index).map(|sides| (&sides[0], &sides[1]))?,
        };
        Some((list, self.distance(index, frame)?))
    }

    /// `field` is the only field of the item that is read, if there is one. The `.cost` of a `run` never repeats.
    fn note_index(&mut self, list: &Expr, distance: i64, field: Option<usize>, frame: &Frame) -> Option<()> {
        let list = self.fixed(list, frame)?;
        let period = match list.cycle() {
            None => 1,
            Some(cycle) if cycle.lap.as_ref().is_some_and(|lap| field.is_none_or(|it| it == lap.field)) => return None,
            Some(cycle) => cycle.period().try_into().ok()?,
        };
        self.repeats_after(distance.checked_add_unsigned(list.len())?, period)
    }

    fn reads_time(&self, expr: &Expr, frame: &Frame) -> bool {
        self.evaluator.program.reads(expr).slots.contains(self.clock.slot.0) || self.reads_alias(expr, frame)
    }

    fn reads_alias(&self, expr: &Expr, frame: &Frame) -> bool {
        let locals = self.evaluator.program.reads(expr).locals;
        locals.into_iter().any(|local| frame.find(local).is_some_and(|(name, _)| name.is_time))
    }

    fn repeats_after(&mut self, horizon: i64, period: i64) -> Option<()> {
        self.clock.horizon = self.clock.horizon.max(horizon);
        self.clock.period = lcm(self.clock.period, period)?;
        Some(())
    }

    /// How far from the time a number is at most, if it is the time plus or minus bounded amounts.
    fn distance(&mut self, expr: &Expr, frame: &Frame) -> Option<i64> {
        self.count_part()?;
        if !self.reads_time(expr, frame) {
            return None;
        }
        match &expr.kind {
            ExprKind::State(slot, _) if *slot == self.clock.slot => Some(0),
            ExprKind::Local(local) => frame.find(*local).and_then(|(name, frame)| self.distance(name.source, frame)),
            ExprKind::Global(id) if let Definition::RuleFormula(formula) = &self.evaluator.program[*id].definition => {
                self.distance(formula, frame)
            }
            ExprKind::Operator(Operator::ToReal, of) => self.distance(&of[0], frame),
            ExprKind::Operator(Operator::Arithmetic(operation @ (Arithmetic::Add | Arithmetic::Subtract)), sides) => {
                let at = usize::from(*operation == Arithmetic::Add && !self.reads_time(&sides[0], frame));
                let distance = self.distance(&sides[at], frame)?;
                self.note(&sides[1 - at], frame)?;
                distance.checked_add(self.bounds(&sides[1 - at], frame)?.magnitude()?)
            }
            _ => None,
        }
    }

    /// The remainders of a polynomial in the time repeat with the modulus. Where the time is first divided by a
    /// constant, they repeat with the modulus times that. Gives the factor by which the modulus must be multiplied.
    fn polynomial(&mut self, expr: &Expr, frame: &Frame) -> Option<i64> {
        self.count_part()?;
        match &expr.kind {
            _ if !self.reads_time(expr, frame) || self.distance(expr, frame).is_some() => Some(1),
            ExprKind::Operator(Operator::Arithmetic(Arithmetic::Divide), sides)
                if self.distance(&sides[0], frame).is_some() =>
            {
                self.fixed(&sides[1], frame)?.int().filter(|&divisor| divisor > 0)
            }
            ExprKind::Operator(
                Operator::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply) | Operator::Negate,
                sides,
            ) => sides.iter().try_fold(1, |scale, side| lcm(scale, self.polynomial(side, frame)?)),
            // Any other part is a coefficient, if it is itself the same at the times that the clock merges.
            _ => self.note(expr, frame).map(|()| 1),
        }
    }
}
