//! Fits an expression to the type that its place wants, converting where the language does.

use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::compile::program::{Expr, ExprKind, Update};
use crate::compile::syntax::tree::{Binary, Name};
use crate::data::builtin::Operator;
use crate::data::value::{Carries, PlaceKind, Type, Value};

/// A cell, an edge or a direction, or a list of them, as a set. Anything else is left as it is.
pub(super) fn widen(expr: Expr) -> Expr {
    let member = match &expr.ty {
        Type::List(item) if item.is_open() => return expr.wrapped(Operator::ToSet, Type::set_of(Type::Unknown)),
        Type::List(item) => item,
        ty => ty,
    };
    if !matches!(member, Type::Cell | Type::Edge | Type::Direction) {
        return expr;
    }
    let ty = Type::set_of(member.clone());
    expr.wrapped(Operator::ToSet, ty)
}

pub(super) fn plain(expr: Expr) -> Expr {
    let ty = expr.ty.without_values();
    if ty == expr.ty { expr } else { expr.wrapped(Operator::DropValues, ty) }
}

/// An int as a real. Anything else is left as it is.
pub(super) fn real(expr: Expr) -> Expr {
    match expr.kind {
        ExprKind::Const(Value::Int(int)) => Expr::constant(Value::Real(int as f64), Type::Real, expr.span),
        _ if expr.ty == Type::Int => expr.wrapped(Operator::ToReal, Type::Real),
        _ => expr,
    }
}

impl Checker<'_> {
    /// Reports "expected …, found …", with a hint from the caller or from the types.
    pub(super) fn mismatch(&mut self, found: &Expr, wanted: &str, hint: Option<&str>) -> Expr {
        let hint = hint.map(str::to_owned).unwrap_or_else(|| self.advice(found, wanted));
        let ty = found.ty.with_article();
        let error = Diagnostic::new(Code::Type, format!("expected {wanted}, found {ty}"));
        self.fail(error.label(found.span, format!("this is {ty}")).hint(hint))
    }

    fn advice(&self, found: &Expr, wanted: &str) -> String {
        let name = self.describe(found, "`xs`");
        let name = name.trim_matches('`');
        match (&found.ty, wanted) {
            (Type::Layer(..), "a cell" | "an edge") => format!("`only({name})` is the one place of a layer"),
            (Type::Layer(_, Carries::Int), "an int") => {
                format!("`{name}[c]` is the value at a cell, and `count({name})` the number of cells")
            }
            (Type::Layer(..) | Type::Set(_) | Type::List(_), "an int") => format!("its size is `count({name})`"),
            (Type::Layer(..) | Type::Set(_) | Type::List(_), "a bool") => {
                format!("test a member with `x in {name}`, or the size with `count({name}) > 0`")
            }
            (Type::Routes(_), _) => "pick a field, such as `.cost`".to_owned(),
            (Type::Enum(_), "an int") => "`int(x)` is a named value's place in its `enum`, from 0".to_owned(),
            (Type::Real, "an int") => "`int(x)` rounds a real down".to_owned(),
            (Type::Text, "an int") => "`int(text)` reads the number in a text".to_owned(),
            (Type::Int, "a bool") => "compare it, as in `n > 0`".to_owned(),
            (Type::Bool, "an int") => "write `if condition then 1 else 0`".to_owned(),
            (Type::Text | Type::Int, _)
                if wanted.contains("layer") && !wanted.contains("list")
                    || found.ty == Type::Text && wanted.contains("cell") =>
            {
                "use the name that the legend gives the symbol".to_owned()
            }
            (Type::Tuple(_), _) if wanted.contains("cell") => "a cell is written `cell(row, col)`".to_owned(),
            (Type::Tuple(_), _) if wanted.contains("direction") => {
                "a direction is written `offset(rows, cols)`".to_owned()
            }
            (_, "text") => "insert it in a text, as in `\"{x}\"`".to_owned(),
            _ => format!("write {wanted} here"),
        }
    }

    pub(super) fn as_type(&mut self, expr: Expr, wanted: &Type) -> Expr {
        let expr = if *wanted == Type::Real { real(expr) } else { expr };
        if expr.ty.fits(wanted) { expr } else { self.mismatch(&expr, &wanted.with_article(), None) }
    }

    /// An int or a real.
    pub(super) fn as_number(&mut self, expr: Expr) -> Expr {
        if expr.ty == Type::Real { expr } else { self.as_type(expr, &Type::Int) }
    }

    pub(super) fn as_condition(&mut self, expr: Expr) -> Expr {
        self.as_type(expr, &Type::Bool)
    }

    /// Keeps the values of a valued layer.
    pub(super) fn as_layer(&mut self, expr: Expr, kind: PlaceKind) -> Expr {
        let wanted = Type::Layer(kind, Carries::Nothing);
        let layer = widen(expr.clone());
        if layer.ty.without_values().fits(&wanted) {
            return layer;
        }
        self.mismatch(&expr, &format!("{} or {}", kind.ty().with_article(), wanted.with_article()), None)
    }

    pub(super) fn as_directions(&mut self, expr: Expr, hint: Option<&str>) -> Expr {
        let set = widen(expr.clone());
        if set.ty.fits(&Type::set_of(Type::Direction)) {
            return set;
        }
        self.mismatch(&expr, "a direction or a set of directions", hint)
    }

    pub(super) fn printable(&mut self, expr: Expr) -> Expr {
        if !expr.ty.any(&mut |ty| matches!(ty, Type::Routes(_))) {
            return expr;
        }
        let error = Diagnostic::new(Code::Type, "`routes` cannot be printed as a whole").at(expr.span);
        self.fail(error.hint(
            "pick `.cost`, `.count`, `.cells`, `.path`, `.moves` or `.movers`, as in `(routes from a to b).cost`",
        ))
    }

    /// Converts the expressions to one type, and returns it.
    pub(super) fn agree(&mut self, exprs: &mut [Expr], what: &str, may_become_text: bool) -> Type {
        if exprs.iter().any(is_error) {
            return Type::Error;
        }
        let becomes_text = may_become_text && exprs.iter().any(|expr| expr.ty == Type::Text);
        let becomes_plain = exprs.iter().any(|expr| matches!(expr.ty, Type::Layer(_, Carries::Nothing)));
        let becomes_real = exprs.iter().any(|expr| expr.ty == Type::Real);
        let (mut agreed, mut decided_at) = (Type::Unknown, None);
        for slot in exprs {
            let (written, span) = (slot.ty.with_article(), slot.span);
            let expr = std::mem::replace(slot, Expr::error(span));
            *slot = match &expr.ty {
                ty if becomes_text && !ty.fits(&Type::Text) => {
                    self.as_shown(expr).wrapped(Operator::MakeText, Type::Text)
                }
                ty if becomes_plain && ty.place_kind().is_some() => plain(widen(expr)),
                _ if becomes_real => real(expr),
                _ => expr,
            };
            let Some(merged) = agreed.merge(&slot.ty) else {
                let message = format!("{what} must have one type, but are {} and {written}", agreed.with_article());
                let error = Diagnostic::new(Code::Type, message).label(span, format!("this is {written}"));
                let error = error.label(decided_at.unwrap_or(span), format!("this is {}", agreed.with_article()));
                let hint =
                    if may_become_text { "to print either, make one a text" } else { "a tuple `(a, b)` may mix types" };
                return self.fail(error.hint(hint)).ty;
            };
            decided_at = if merged == agreed { decided_at } else { Some(span) };
            agreed = merged;
        }
        agreed
    }

    /// Fits the value of `name = value`, `+=` or `-=` to the name's type. Only an update of a set stays one.
    pub(super) fn assigned(&mut self, name: &Name, before: &Expr, update: Update, value: Expr) -> (Update, Expr) {
        let (found, span) = (value.ty.clone(), name.span.to(value.span));
        let (update, value) = match (&before.ty, update) {
            (ty, _) if ty.is_set() => (update, fit_to_set(value, ty, update)),
            (Type::Real, Update::Set) => (update, real(value)),
            (_, Update::Set) => (update, value),
            (Type::List(item), Update::Add) if value.ty.fits(item) && !value.ty.fits(&before.ty) => {
                let list = value.wrapped(Operator::MakeList, before.ty.clone());
                (Update::Set, self.binary(Binary::Plus, [before.clone(), list], span))
            }
            (Type::Text, Update::Add) => {
                let pieces = vec![before.clone(), self.as_shown(value)];
                (Update::Set, Expr::operator(Operator::MakeText, pieces, Type::Text, span))
            }
            (_, Update::Add) => (Update::Set, self.binary(Binary::Plus, [before.clone(), value], span)),
            (_, Update::Remove) => (Update::Set, self.binary(Binary::Minus, [before.clone(), value], span)),
        };
        let wanted = if update == Update::Remove { before.ty.without_values() } else { before.ty.clone() };
        if value.ty.fits(&wanted) {
            return (update, value);
        }
        let found = if before.ty.is_set() { found } else { value.ty };
        // The part that `with [i] =` changes has no name.
        let subject = if name.text.is_empty() { "this part".to_owned() } else { format!("`{}`", name.text) };
        let message = format!("{subject} is {}, and cannot take {}", before.ty.with_article(), found.with_article());
        let hint = match (&before.ty, before.ty.carried()) {
            (_, Some(_)) if found.place_kind().is_some() => {
                format!("give each place a value, as in `{{c: 1}}`, or in a rule `put {}(1)`", name.text)
            }
            (Type::Set(_), _) if found.place_kind().is_some() => {
                "a variable's set holds ints; for cells, change a layer such as `let seen = {}`".to_owned()
            }
            (Type::Set(_), _) if let Type::Enum(names) = &found => {
                format!("state its type where it is declared: `{}: set of {} = {{}}`", name.text, names.name)
            }
            (Type::Text, _) => "insert it in a text, as in `\"{x}\"`".to_owned(),
            _ => "a name keeps the type that it starts with".to_owned(),
        };
        let error = Diagnostic::new(Code::Type, message).label(value.span, format!("this is {}", found.with_article()));
        (update, self.fail(error.hint(hint)))
    }
}

/// One member stands for its set, and values are dropped where they are not wanted.
pub(super) fn fit_to_set(value: Expr, set: &Type, update: Update) -> Expr {
    let member = set.item().unwrap_or(Type::Unknown);
    let value = match &value.ty {
        ty if ty.is_open() || ty.is_set() && !member.is_set() => value,
        Type::List(item) if item.fits(&member) => {
            let ty = Type::set_of((**item).clone());
            value.wrapped(Operator::ToSet, ty)
        }
        ty if ty.fits(&member) => {
            let ty = Type::set_of(ty.clone());
            value.wrapped(Operator::MakeSet, ty)
        }
        _ => value,
    };
    if update == Update::Remove || set.carried().is_none() { plain(value) } else { value }
}
