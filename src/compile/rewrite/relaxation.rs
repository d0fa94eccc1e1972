//! Makes the *delete relaxation* of a rule set: the same rules, in which no layer ever changes.
//!
//! It is made where changes can only close steps. Each layer must only lose places and be asked for by tests that want it
//! to have one, or only gain places and be asked for by tests that want it to lack one. A value of a layer may be read at a
//! place that the step has just required it to have. Every real move is then a move of the relaxation too, with the same
//! cost and the same effect on the variables. `algorithm/relaxation.rs` uses that.

use super::is_total;
use crate::compile::program::{
    Action, ActionKind, Expr, ExprKind, Influence, Logic, Program, RuleSet, RulesId, SlotId, SlotKind, Target, Update,
    Walkers,
};
use crate::data::builtin::Operator;
use crate::data::value::Type;

pub(super) fn add_relaxations(program: &mut Program) {
    for index in 0..program.rule_sets.len() {
        let rules = &program.rule_sets[index];
        if (Relaxer { program, rules }).only_closes_steps() {
            let relaxed = relaxed(program, rules);
            program.rule_sets[index].relaxation = Some(RulesId(program.rule_sets.len() as u32));
            program.rule_sets.push(relaxed);
        }
    }
}

fn relaxed(program: &Program, written: &RuleSet) -> RuleSet {
    let mut rules = RuleSet { code: Default::default(), ..written.clone() };
    rules.for_each_action_mut(&mut |action| {
        if changed_layer(written, action).is_some() {
            action.kind = ActionKind::Require(Expr::constant(true, Type::Bool, action.span));
        }
    });
    rules.slots.retain(|slot| !matches!(slot.kind, SlotKind::Layer(_)));
    rules.for_each_expr_mut(&mut |expr| {
        expr.transform(&mut |part| {
            if let ExprKind::State(_, Some(global)) = part.kind {
                part.kind = ExprKind::Global(global);
            }
        });
    });
    rules.reads = program.reads_of_rules(&rules);
    rules
}

fn changed_layer(rules: &RuleSet, action: &Action) -> Option<SlotId> {
    let (ActionKind::Put { slot, .. } | ActionKind::Remove { slot, .. } | ActionKind::Assign(Target::Slot(slot), ..)) =
        action.kind
    else {
        return None;
    };
    matches!(rules.slot(slot).kind, SlotKind::Layer(_)).then_some(slot)
}

struct Relaxer<'r> {
    program: &'r Program,
    rules: &'r RuleSet,
}

impl<'r> Relaxer<'r> {
    fn only_closes_steps(&self) -> bool {
        let rules = self.rules;
        // After a jump or a slide, `next` is no longer the place that was required.
        let is_plain = rules.walkers == Walkers::One
            && rules.layers().next().is_some()
            && rules.is_classical()
            && !rules.has_inner_until()
            && !rules.has_action(|action| matches!(action, ActionKind::Jump(_) | ActionKind::Slide))
            && !rules.may(Influence::SetsDir);
        is_plain
            && rules.setup_exprs().all(|expr| !self.reads_layers(expr))
            && rules
                .lines
                .iter()
                .all(|line| !self.reads_layers(&line.targets) && self.are_safe(&line.actions, Vec::new()))
            && rules.rules.iter().all(|rule| {
                let is_closing = rule.always_blocks() && self.is_monotone(&rule.condition, false);
                rule.bindings.iter().all(|(_, value)| !self.reads_layers(value))
                    && (is_closing || !self.reads_layers(&rule.condition))
                    && self.are_safe(&rule.actions, Vec::new())
            })
    }

    fn reads_layers(&self, expr: &Expr) -> bool {
        let reads = self.program.reads(expr);
        self.rules.layers().any(|(slot, _)| reads.slots.contains(slot.0))
    }

    /// `held` has the places and the layers that earlier actions have required.
    fn are_safe(&self, actions: &'r [Action], mut held: Vec<&'r [Expr]>) -> bool {
        actions.iter().all(|action| {
            let mut is_safe = true;
            if let Some(slot) = changed_layer(self.rules, action) {
                action.for_each_expr(&mut |expr| is_safe &= is_total(self.program, expr));
                held.clear();
                return is_safe && (self.rules.only_shrinks(slot) || self.only_grows(slot));
            }
            if let ActionKind::Require(test) = &action.kind {
                let is_about_a_step = |sides: &&[Expr]| matches!(sides[0].kind, ExprKind::Step(_));
                held.extend(test.operands_of(Operator::In).filter(is_about_a_step));
                return self.is_monotone(test, true);
            }
            action.for_each_expr(&mut |expr| is_safe &= self.reads_only_held(expr, &held));
            if let ActionKind::If(_, then, otherwise) = &action.kind {
                is_safe &= self.are_safe(then, held.clone()) && self.are_safe(otherwise, held.clone());
                held.clear();
            }
            is_safe
        })
    }

    fn only_grows(&self, layer: SlotId) -> bool {
        let may_take_out = |action: &ActionKind| match *action {
            ActionKind::Remove { slot, .. }
            | ActionKind::Assign(Target::Slot(slot), Update::Set | Update::Remove, _) => slot == layer,
            _ => false,
        };
        self.rules.slot(layer).ty.carried().is_none() && !self.rules.has_action(may_take_out)
    }

    /// Whether a test that has this truth with the layers as they are has it too with the layers as they were at the start.
    fn is_monotone(&self, test: &Expr, truth: bool) -> bool {
        match &test.kind {
            _ if !self.reads_layers(test) => true,
            ExprKind::Logic(Logic::Not, inner) => self.is_monotone(&inner[0], !truth),
            ExprKind::Logic(Logic::And | Logic::Or, sides) => sides.iter().all(|side| self.is_monotone(side, truth)),
            ExprKind::Operator(Operator::In, sides) if let ExprKind::State(slot, Some(_)) = sides[1].kind => {
                !self.reads_layers(&sides[0]) && self.rules.only_shrinks(slot) == truth
            }
            _ => false,
        }
    }

    fn reads_only_held(&self, expr: &Expr, held: &[&[Expr]]) -> bool {
        match &expr.kind {
            _ if !self.reads_layers(expr) => true,
            ExprKind::Operator(Operator::ValueAt, sides) if held.contains(&&sides[..]) => true,
            ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands) | ExprKind::Logic(_, operands) => {
                operands.iter().all(|operand| self.reads_only_held(operand, held))
            }
            _ => false,
        }
    }
}
