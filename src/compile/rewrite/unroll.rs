//! Writes out each `for` among actions whose few members are known, so that the plans see plain actions in its place.

use super::inline::substitute;
use crate::compile::program::{Action, ActionKind, Expr, ExprKind, LocalId, Pattern, RuleSet, constant};
use crate::data::board::Shape;
use crate::data::builtin::Operator;

/// The most actions that one loop may become.
const MAX_ACTIONS: usize = 48;

/// Rules that the plans cannot take for some other reason are left as they are, since their loops make shorter code.
pub(super) fn unroll(rules: &mut RuleSet, shape: Shape, locals: &mut u32) {
    if !rules.has_action(|action| matches!(action, ActionKind::For(..))) {
        return;
    }
    let (mut unrolled, mut unroller) = (rules.clone(), Unroller { shape, locals: *locals });
    unrolled.lines.iter_mut().for_each(|line| unroller.actions(&mut line.actions));
    unrolled.rules.iter_mut().for_each(|rule| unroller.actions(&mut rule.actions));
    if unrolled.is_classical() {
        (*rules, *locals) = (unrolled, unroller.locals);
    }
}

struct Unroller {
    shape: Shape,
    locals: u32,
}

impl Unroller {
    fn actions(&mut self, actions: &mut Vec<Action>) {
        for mut action in std::mem::take(actions) {
            match &mut action.kind {
                ActionKind::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| self.actions(arm)),
                ActionKind::For(_, _, body) => self.actions(body),
                _ => {}
            }
            actions.extend(self.written_out(&action).unwrap_or_else(|| vec![action]));
        }
    }

    fn written_out(&mut self, action: &Action) -> Option<Vec<Action>> {
        let ActionKind::For(Pattern::Name(name), source, body) = &action.kind else { return None };
        let most_members = MAX_ACTIONS / Action::flattened(body).len().max(1);
        let mut members = self.members(source, most_members as u64).filter(|members| members.len() <= most_members)?;
        // The members are worked out before the first round can change what they read.
        let mut actions = Vec::new();
        for member in members.iter_mut().filter(|it| !matches!(it.kind, ExprKind::Const(_) | ExprKind::Local(_))) {
            let own_name = self.fresh_name();
            let value = std::mem::replace(member, Expr::new(ExprKind::Local(own_name), member.ty.clone(), member.span));
            actions.push(Action { span: value.span, kind: ActionKind::Let(Pattern::Name(own_name), value) });
        }
        for member in members {
            let mut round = body.clone();
            self.rename(&mut round, &mut Vec::new(), (*name, &member));
            actions.extend(round);
        }
        Some(actions)
    }

    fn members(&self, source: &Expr, most: u64) -> Option<Vec<Expr>> {
        let ty = source.ty.item()?;
        let values: Vec<_> = match &source.kind {
            ExprKind::Operator(Operator::MakeList, items) => return Some(items.clone()),
            ExprKind::Operator(Operator::Range, ends) => {
                let [first, last] = [0, 1].map(|end| constant(&ends[end], self.shape)?.int());
                (first?..=last?).take(most as usize + 1).map(Into::into).collect()
            }
            _ => constant(source, self.shape).filter(|set| !set.is_none())?.items().collect(),
        };
        Some(values.into_iter().map(|value| Expr::constant(value, ty.clone(), source.span)).collect())
    }

    /// Puts the member in the place of the loop's name, and gives the names that the round binds places of their own.
    fn rename(&mut self, round: &mut [Action], renamed: &mut Vec<(LocalId, LocalId)>, member: (LocalId, &Expr)) {
        for action in round {
            action.for_each_expr_mut(&mut |expr| {
                substitute(expr, &[member.0], std::slice::from_ref(member.1));
                expr.transform(&mut |part| {
                    if let ExprKind::Local(name) = &mut part.kind {
                        *name = renamed.iter().find(|(old, _)| old == name).map_or(*name, |(_, new)| *new);
                    }
                });
            });
            match &mut action.kind {
                ActionKind::Let(names, _) | ActionKind::Choose(names, _) => names.for_each_name(&mut |name| {
                    let new = self.fresh_name();
                    renamed.push((std::mem::replace(name, new), new));
                }),
                ActionKind::If(_, then, otherwise) => {
                    [then, otherwise].into_iter().for_each(|arm| self.rename(arm, renamed, member));
                }
                _ => {}
            }
        }
    }

    fn fresh_name(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }
}
