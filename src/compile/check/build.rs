//! Makes the expressions that the checker writes in the place of a shorter form.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, Logic, Pattern};
use crate::data::builtin::{Builtin, Comparison, Id, Operator};
use crate::data::value::{Type, Value};

/// A call of a built-in whose arguments need no checking.
pub(super) fn called(id: Id, arguments: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Builtin(Builtin::of(id), arguments), ty, span)
}

pub(super) fn listed_by(clauses: Vec<Clause>, item: Expr, span: Span) -> Expr {
    let ty = Type::list_of(item.ty.clone());
    Expr::new(ExprKind::Comprehension(Box::new(Comprehension { clauses, item })), ty, span)
}

/// A clause that names one value is a loop over a list of one.
pub(super) fn naming(names: Pattern, value: Expr) -> Clause {
    let ty = Type::list_of(value.ty.clone());
    Clause::For(names, value.wrapped(Operator::MakeList, ty))
}

/// `let names = value then body`.
pub(super) fn let_then(names: Pattern, value: Expr, body: Expr, span: Span) -> Expr {
    let ty = body.ty.clone();
    called(Id::First, vec![listed_by(vec![naming(names, value)], body, span)], ty, span)
}

/// `if tested == none then none else value`.
pub(super) fn unless_none(tested: Expr, value: Expr) -> Expr {
    let (ty, span) = (value.ty.clone(), value.span);
    let parts =
        vec![tested.compared_with_none(Comparison::Equal), Expr::constant(Value::None, ty.clone(), span), value];
    Expr::new(ExprKind::Logic(Logic::If, parts), ty, span)
}

pub(super) fn or_else(value: Expr, fallback: Expr) -> Expr {
    let (ty, span) = (value.ty.merge(&fallback.ty).unwrap_or(Type::Error), value.span);
    Expr::new(ExprKind::Logic(Logic::Otherwise, vec![value, fallback]), ty, span)
}

/// Whether an expression only reads a name, so that writing it several times costs nothing.
pub(super) fn is_name(expr: &Expr) -> bool {
    use ExprKind::{Const, Global, Local, State, Step};
    matches!(expr.kind, Const(_) | Local(_) | Global(_) | State(..) | Step(_))
}

impl Checker<'_> {
    /// A new local name that the file cannot see, as a pattern and as a value.
    pub(super) fn hidden_name(&mut self, ty: Type, span: Span) -> (Pattern, Expr) {
        let local = self.program.add_local();
        (Pattern::Name(local), Expr::new(ExprKind::Local(local), ty, span))
    }

    /// Builds an expression that uses a value several times, and works that out once.
    pub(super) fn sharing(&mut self, value: Expr, build: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        if is_name(&value) {
            return build(self, value);
        }
        let (name, shared) = self.hidden_name(value.ty.clone(), value.span);
        let body = build(self, shared);
        let span = body.span;
        let_then(name, value, body, span)
    }

    /// The clause of a loop over a collection, and its item.
    pub(super) fn loop_over(&mut self, collection: Expr) -> (Clause, Expr) {
        let (name, item) = self.hidden_name(collection.ty.item().unwrap_or(Type::Error), collection.span);
        (Clause::For(name, collection), item)
    }
}
