//! The calls of built-ins that the checker writes as other operations, so that they get the plans of those.

use super::build::{called, listed_by, naming, or_else, unless_none};
use super::{Checker, is_error};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::compile::program::{Clause, Expr, ExprKind};
use crate::compile::syntax::tree::Binary;
use crate::data::builtin::{Builtin, Comparison, Id, Operator, Param};
use crate::data::value::{List, Type, Value};

impl Checker<'_> {
    /// Checks a call whose types go beyond the built-in's forms. Gives the arguments back for any other.
    pub(super) fn beyond_forms(
        &mut self,
        builtin: &'static Builtin,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr, Vec<Expr>> {
        let is_number = |argument: &Expr| argument.ty.fits(&Type::Int) || argument.ty == Type::Real;
        let has_directions = |items: &Expr| items.ty.carried().or(items.ty.item()) == Some(Type::Direction);
        Ok(match (builtin.id, &arguments[..]) {
            (Id::Left | Id::Right, [only]) if only.ty.fits(&Type::Direction) => return Err(arguments),
            (Id::Left | Id::Right | Id::Mirror | Id::Flip | Id::Turns | Id::Symmetries, _) => {
                self.turning(builtin.id, arguments, span)
            }
            (Id::Min | Id::Max, [_, _, ..]) if !arguments.iter().all(is_number) => {
                let mut items = arguments;
                let ty = self.agree(&mut items, "the arguments", false);
                let list = Expr::operator(Operator::MakeList, items, Type::list_of(ty), span);
                self.builtin(builtin, vec![list], span)
            }
            (Id::Sum, [items]) if has_directions(items) => {
                let items = self.values_or_items(items.clone());
                called(Id::SumOfDirections, vec![items], Type::Direction, span)
            }
            (Id::Int, [named]) if matches!(named.ty, Type::Enum(_)) => Expr { ty: Type::Int, ..named.clone() },
            (Id::Blocks, [layer, height, width]) if layer.ty.is_set() => {
                let [layer, height, width] = [(Param::Cells, layer), (Param::Int, height), (Param::Int, width)]
                    .map(|(param, argument)| self.argument(builtin, param, argument.clone()));
                let ty = Type::list_of(layer.ty.clone());
                called(Id::BlocksOfLayer, vec![layer, height, width], ty, span)
            }
            (Id::Xor, [first, _]) if first.ty == Type::Bool || first.ty.is_set() => {
                self.mismatch(first, "an int", Some("on bools write `a != b`, and on sets `(a | b) - (a & b)`"))
            }
            (Id::Group, _) => {
                let error = Diagnostic::new(Code::Arguments, "`group` needs a key to group by").at(span);
                self.fail(error.hint("write `group(x for x in xs by key)`"))
            }
            _ => return Err(arguments),
        })
    }

    /// Writes out a call whose arguments have been checked against its form. Gives them back if it stays a call.
    pub(super) fn expanded(&mut self, id: Id, mut arguments: Vec<Expr>, span: Span) -> Result<Expr, Vec<Expr>> {
        Ok(match (id, &arguments[..]) {
            (Id::Past, [cell, direction, cells]) => {
                let ray = called(Id::Ray, vec![cell.clone(), direction.clone()], Type::list_of(Type::Cell), span);
                let (each, cell) = self.loop_over(ray);
                let is_past = self.binary(Binary::NotIn, [cell.clone(), cells.clone()], span);
                called(Id::First, vec![listed_by(vec![each, Clause::If(is_past)], cell, span)], Type::Cell, span)
            }
            (Id::Length, _) => called(Id::Count, arguments, Type::Int, span),
            (Id::Known, [items]) => self.known(items.clone(), span),
            (Id::Enumerate, [items]) => {
                let indexes = Expr::constant(List::range(0, i64::MAX - 1), Type::list_of(Type::Int), span);
                self.builtin(Builtin::of(Id::Zip), vec![indexes, items.clone()], span)
            }
            (Id::Index, [items, item]) => {
                arguments[1] = self.as_type(item.clone(), &items.ty.item().unwrap_or(Type::Error));
                called(Id::Index, arguments, Type::Int, span)
            }
            (Id::Product, [items, modulus]) => {
                called(Id::ProductModulo, vec![self.values_or_items(items.clone()), modulus.clone()], Type::Int, span)
            }
            (Id::Json, [value]) => {
                let json = called(Id::Json, vec![self.as_shown(value.clone())], Type::Text, span);
                or_else(json, Expr::constant(Value::text("null"), Type::Text, span))
            }
            (Id::Matrix, [layer, missing @ ..]) => {
                let value = layer.ty.carried().unwrap_or(Type::Int);
                let [zero, one] = [0, 1].map(|int| Expr::constant(int, Type::Int, span));
                let missing = missing.first().map(|missing| self.as_type(missing.clone(), &value));
                let marks = match layer.ty.carried() {
                    Some(_) => Vec::from_iter(missing),
                    None => vec![missing.unwrap_or(zero), one],
                };
                let arguments = [layer.clone()].into_iter().chain(marks).collect();
                called(Id::Matrix, arguments, Type::list_of(Type::list_of(value)), span)
            }
            _ => return Err(arguments),
        })
    }

    /// `min`, `max`, `sort` or `group` of a comprehension with `by`, which is given as a list of pairs of a key and an item.
    pub(super) fn by_key(&mut self, id: Id, pairs: Expr, span: Span) -> Expr {
        let Some(pair) = pairs.ty.item().filter(|_| !is_error(&pairs)) else { return Expr::error(span) };
        let [key, item] = <[Type; 2]>::try_from(self.tuple_parts(&pair, 2, span)).unwrap_or([Type::Error, Type::Error]);
        match id {
            Id::Sort => called(Id::SortedByKey, vec![pairs], Type::list_of(item), span),
            Id::Group => called(Id::Group, vec![pairs], Type::map_of(key, Type::list_of(item)), span),
            _ => {
                let best = if id == Id::Min { Id::LeastByKey } else { Id::GreatestByKey };
                called(best, vec![pairs], pair, span).wrapped(Operator::Item(1), item)
            }
        }
    }

    /// `cells + direction` or `cells - direction` for a list of cells: each cell by itself.
    pub(super) fn shifted_list(&mut self, sign: Binary, [list, direction]: [Expr; 2], span: Span) -> Expr {
        self.sharing(list, |checker, list| {
            checker.sharing(direction, |checker, direction| {
                let (each, item) = checker.loop_over(list.clone());
                let shifted = checker.binary(sign, [item, direction], span);
                unless_none(list, listed_by(vec![each], shifted, span))
            })
        })
    }

    /// A comprehension only gets one more test, so a fold around it is still one loop.
    fn known(&mut self, items: Expr, span: Span) -> Expr {
        let is_known = |item: &Expr| Clause::If(item.clone().compared_with_none(Comparison::NotEqual));
        if let ExprKind::Comprehension(each) = items.kind {
            let (name, item) = self.hidden_name(each.item.ty.clone(), each.item.span);
            let clauses = each.clauses.into_iter().chain([naming(name, each.item), is_known(&item)]);
            return listed_by(clauses.collect(), item, span);
        }
        let (each, item) = self.loop_over(items);
        listed_by(vec![each, is_known(&item)], item, span)
    }

    fn values_or_items(&mut self, collection: Expr) -> Expr {
        let span = collection.span;
        if collection.ty.carried().is_some() {
            self.builtin(Builtin::of(Id::Values), vec![collection], span)
        } else {
            collection
        }
    }
}
