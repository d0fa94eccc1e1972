//! Warnings about rules that can never fire, or never matter.

use super::Checker;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compile::program::constant;
use crate::compile::program::{Expr, Influence, Rule, RuleSet, StepName, Walkers};
use crate::compile::syntax::tree;
use crate::data::board::{Direction, Shape};
use crate::data::value::{PlaceKind, Value};

/// Why a rule is dead, and what to do about it.
type Reason = (&'static str, &'static str);

impl Checker<'_> {
    /// `sets` are the rule set as each search uses it. A rule is dead only if it is so in all.
    pub(super) fn dead_rules(&self, tree: &tree::Rules, sets: &[&RuleSet]) -> Vec<Diagnostic> {
        let directions: Vec<_> = sets.iter().map(|set| fixed_directions(set, self.program.shape)).collect();
        let warning = |(index, written): (usize, &tree::Rule)| {
            let reasons = sets.iter().zip(&directions).map(|(set, directions)| match set.walkers {
                Walkers::None if matches!(written.trigger, tree::Trigger::Step) => None,
                Walkers::None => {
                    Some(("a search without `from` has no walker", "write it as a `step` rule, or add `from`"))
                }
                _ => self.why_dead(set, directions.as_deref(), set.rules.get(index)?),
            });
            let (why, hint) = *reasons.collect::<Option<Vec<Reason>>>()?.first()?;
            Some(Diagnostic::new(Code::DeadRule, format!("this rule has no effect: {why}")).at(written.span).hint(hint))
        };
        tree.rules.iter().enumerate().filter_map(warning).collect()
    }

    /// On paper, `up` is where `north` is.
    pub(super) fn moves_to_no_level(&self, set: &RuleSet) -> Option<Diagnostic> {
        let is_vertical = |expr: &Expr| {
            constant(expr, self.program.shape).and_then(|it| it.direction()).is_some_and(Direction::is_up_or_down)
        };
        let line = set.lines.iter().find(|line| !self.program.shape.has_levels && line.targets.any(is_vertical))?;
        let error = Diagnostic::new(Code::DeadRule, "`up` and `down` lead to other levels, and this board has one");
        Some(error.at(line.head).hint("on a flat board, write `north` and `south`"))
    }

    fn why_dead(&self, set: &RuleSet, directions: Option<&[Direction]>, rule: &Rule) -> Option<Reason> {
        let layers = rule.trigger_layers();
        let each = |test: &dyn Fn(&Expr) -> bool| !layers.is_empty() && layers.iter().all(|(_, layer)| test(layer));
        let each_move = |test: fn(Direction) -> bool| directions.is_some_and(|all| all.iter().copied().all(test));
        let is_blocked = |layer: &Expr| {
            let mut others = set.rules.iter().filter(|other| !std::ptr::eq(*other, rule) && other.always_blocks());
            others.any(|other| other.entered_layers().contains(&layer))
        };
        Some(if rule.guard().and_then(|guard| constant(guard, self.program.shape)) == Some(Value::Bool(false)) {
            ("its condition is always false", "change the condition, or remove the rule")
        } else if each(&|layer| !self.may_have_value(layer)) {
            (
                "no symbol of the legend has that value",
                "a letter's value is its place in the alphabet, from 0; a name in the brackets takes any value",
            )
        } else if set.walkers == Walkers::One && each(&|layer| layer.is_step(StepName::Others)) {
            ("there is only one walker", "`from a` is one walker; write `from each a` for one on every cell")
        } else if !rule.is_for_every_step && each_move(|direction| direction == Direction::STAY) {
            ("the only move is `stay`, for which only `step` rules fire", "add a move, or write `step if here in … ->`")
        } else if each(&|layer| layer.ty.place_kind() == Some(PlaceKind::Edge))
            && each_move(|direction| direction.axis().is_none())
        {
            ("no move crosses an edge", "only a step of one cell along an axis crosses one")
        } else if !rule.always_blocks() && layers.iter().all(|(place, _)| *place != StepName::Here) && each(&is_blocked)
        {
            (
                "another rule blocks every such step",
                "all the rules that match run, so narrow the blocking rule with `if`",
            )
        } else {
            return None;
        })
    }
}

/// The direction of every step, if those are known without a board. A slide may turn.
fn fixed_directions(set: &RuleSet, shape: Shape) -> Option<Vec<Direction>> {
    if set.may(Influence::Slides) || set.lines.iter().any(|line| line.moves_all) {
        return None;
    }
    let targets: Vec<Value> = set.lines.iter().map(|line| constant(&line.targets, shape)).collect::<Option<_>>()?;
    targets.iter().flat_map(Value::items).map(|target| target.direction()).collect()
}
