//! `repeat` and `fold`, and the uses of a sequence that need only a part of it.

use super::build::{called, let_then};
use super::names::Hiding;
use super::{Checker, is_error};
use crate::base::diagnostic::Span;
use crate::compile::program::{Clause, Comprehension, Demand, Expr, ExprKind, Repeat, Wanted};
use crate::compile::syntax::tree;
use crate::data::builtin::{Arithmetic, Fold, Id, Operator};
use crate::data::value::Type;

/// A first value such as `{}` or `none` gets its type from the next, which is then checked again with that type.
const MAX_PASSES: usize = 4;

impl<'t> Checker<'t> {
    pub(super) fn repeat(&mut self, tree: &'t tree::Repeat, span: Span) -> Expr {
        let mut first = self.expr(&tree.first);
        for pass in 1.. {
            let (ty, reported) = (first.ty.clone(), self.diagnostics.len());
            let (names, driver, condition, next) = self.in_block(|checker| {
                let driver =
                    tree.driver.as_ref().map(|(names, source)| checker.each_of(names, source, Hiding::Allowed));
                let names = checker.bind(&tree.names, &ty, Hiding::Allowed);
                (names, driver, tree.condition.as_ref().map(|it| checker.condition(it)), checker.expr(&tree.next))
            });
            let mut both = [first, next];
            let agreed = self.agree(&mut both, "the first value and the next", false);
            let next;
            [first, next] = both;
            if agreed == Type::Error || is_error(&next) || self.diagnostics.len() > reported {
                break;
            }
            first.ty = agreed.clone();
            if agreed == ty {
                let repeat = Repeat { code: Default::default(), plan: None, names, first, driver, condition, next };
                let sequence = Expr::new(ExprKind::Repeat(Box::new(repeat)), Type::list_of(ty.clone()), span);
                return if tree.is_fold {
                    self.on_demand(called(Id::Last, vec![sequence], ty, span))
                } else {
                    sequence
                };
            }
            if pass == MAX_PASSES {
                return self.mismatch(
                    &next,
                    &ty.with_article(),
                    Some("each value must have the type of the one before"),
                );
            }
        }
        Expr::error(span)
    }

    /// `let names = value then body` is the first item of a loop over that one value.
    pub(super) fn local_name(
        &mut self,
        names: &'t tree::Pattern,
        [value, body]: &'t [tree::Expr; 2],
        span: Span,
    ) -> Expr {
        let value = self.expr(value);
        self.in_block(|checker| {
            let (names, item) = (checker.bind(names, &value.ty, Hiding::Allowed), checker.expr(body));
            let_then(names, value, item, span)
        })
    }

    /// Makes an index, a slice, `first`, `last`, `take`, `any` or `all` of a sequence ask for no more than it needs.
    pub(super) fn on_demand(&self, mut expr: Expr) -> Expr {
        let is_sequence = |list: &Expr| self.program.is_sequence(list);
        let (span, one) = (expr.span, Expr::constant(1, Type::Int, expr.span));
        let (sequence, wanted) = match &mut expr.kind {
            ExprKind::Operator(Operator::Index, sides) if is_sequence(&sides[0]) => {
                (sides[0].clone(), Wanted::Item(sides[1].clone()))
            }
            ExprKind::Operator(Operator::Slice, sides) if is_sequence(&sides[0]) => {
                if let Some([_, last]) = sides[1].operands_of(Operator::Range) {
                    let plus = Operator::Arithmetic(Arithmetic::Add);
                    let wanted = Wanted::Prefix(Expr::operator(plus, vec![last.clone(), one], Type::Int, span));
                    sides[0].kind = ExprKind::Demand(Box::new(Demand { sequence: sides[0].clone(), wanted }));
                }
                return expr;
            }
            ExprKind::Builtin(builtin, arguments) => match (builtin.id, builtin.fold(), &arguments[..]) {
                (Id::Last, _, [list]) if is_sequence(list) => (list.clone(), Wanted::Last),
                (Id::First, _, [list]) if is_sequence(list) => {
                    (list.clone(), Wanted::Item(Expr::constant(0, Type::Int, span)))
                }
                (Id::Take, _, [list, count]) if is_sequence(list) => (list.clone(), Wanted::Prefix(count.clone())),
                (
                    _,
                    Some(fold @ (Fold::First | Fold::Any | Fold::All)),
                    [list @ Expr { kind: ExprKind::Comprehension(each), .. }],
                ) if let [Clause::For(names, source), rest @ ..] = &each.clauses[..]
                    && is_sequence(source) =>
                {
                    let (clauses, item) = (rest.to_vec(), each.item.clone());
                    let items = match clauses.is_empty() {
                        true => item.wrapped(Operator::MakeList, list.ty.clone()),
                        false => Expr::new(
                            ExprKind::Comprehension(Box::new(Comprehension { clauses, item })),
                            list.ty.clone(),
                            span,
                        ),
                    };
                    (source.clone(), Wanted::Scan(fold, names.clone(), items))
                }
                _ => return expr,
            },
            _ => return expr,
        };
        Expr { kind: ExprKind::Demand(Box::new(Demand { sequence, wanted })), ..expr }
    }
}
