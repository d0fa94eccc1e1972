//! Keeps a short list in separate registers if its length is known, as that of one made from lists that are written out.
//! A loop over it is then unrolled, and the list is never made unless something needs it whole.

use super::Lowerer;
use super::sink::size_of;
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind};
use crate::data::builtin::Operator;
use crate::data::value::{Type, Value};
use crate::runtime::eval::compiled::code::Operand;

/// A list with more items than this is made whole at once.
pub(super) const MAX_LOOSE_ITEMS: usize = 12;
/// The most expressions that the copies of a comprehension's item may have between them.
const MAX_COPIED_SIZE: usize = 200;

impl<'p> Lowerer<'p> {
    /// The length of a list, if it is short and its items are sure to be at hand one by one.
    fn known_length(&self, list: &Expr) -> Option<usize> {
        let length = match &list.kind {
            _ if !matches!(list.ty, Type::List(_)) => return None,
            _ if list.memo.is_some() => self.literal(list)?.len() as usize,
            ExprKind::Local(local) => self.items_of(self.bound(*local)?)?.1,
            ExprKind::Operator(Operator::MakeList, items) => items.len(),
            ExprKind::Operator(Operator::Combine, sides) => {
                self.known_length(&sides[0])? + self.known_length(&sides[1])?
            }
            ExprKind::Comprehension(each) => {
                let length_of = |clause: &Clause| match clause {
                    _ if Clause::as_binding(clause).is_some() => Some(1),
                    Clause::For(_, source) => self.known_length(source),
                    Clause::If(_) | Clause::Let(..) => None,
                };
                let length = each.clauses.iter().try_fold(1_usize, |so_far, it| so_far.checked_mul(length_of(it)?))?;
                (length.saturating_mul(self.copies * size_of(&each.item)) <= MAX_COPIED_SIZE).then_some(length)?
            }
            _ => return None,
        };
        (length <= MAX_LOOSE_ITEMS).then_some(length)
    }

    /// The constant that a list is, if it is one, and its length, if it is that or loose.
    fn items_of(&self, list: &Operand) -> Option<(Option<Value>, usize)> {
        match list {
            Operand::List(items) => Some((None, items.len())),
            Operand::Reg(reg) => match self.constant_in(*reg)? {
                Value::List(list) => Some((Some(list.clone().into()), list.len().try_into().ok()?)),
                _ => None,
            },
            Operand::Tuple(_) => None,
        }
    }

    /// Lowers a list to its items. `None`, having done nothing, if its length is not known.
    pub(super) fn loose(&mut self, list: &'p Expr) -> Option<Vec<Operand>> {
        self.known_length(list)?;
        let mut items = Vec::new();
        self.add_items(list, &mut items);
        Some(items)
    }

    /// The length of the list must be known.
    fn add_items(&mut self, list: &'p Expr, items: &mut Vec<Operand>) {
        match &list.kind {
            ExprKind::Operator(Operator::MakeList, own) if list.memo.is_none() => {
                own.iter().for_each(|item| items.push(self.value(item)));
            }
            ExprKind::Operator(Operator::Combine, sides) if list.memo.is_none() => {
                sides.iter().for_each(|side| self.add_items(side, items));
            }
            ExprKind::Comprehension(each) if list.memo.is_none() => self.add_each(each, &each.clauses, items),
            _ => match self.value(list) {
                Operand::List(own) => items.extend(own),
                whole => {
                    let constant = self.items_of(&whole).and_then(|(constant, _)| constant).unwrap_or_default();
                    constant.items().for_each(|item| items.push(Operand::Reg(self.constant(item))));
                }
            },
        }
    }

    fn add_each(&mut self, each: &'p Comprehension, clauses: &'p [Clause], items: &mut Vec<Operand>) {
        let (names, members, rest) = match clauses {
            [clause, rest @ ..] if let Some((names, value)) = Clause::as_binding(clause) => {
                (names, vec![self.value(value)], rest)
            }
            [Clause::For(names, source), rest @ ..] => {
                let mut members = Vec::new();
                self.add_items(source, &mut members);
                (names, members, rest)
            }
            _ => return items.push(self.value(&each.item)),
        };
        let outer = self.copies;
        self.copies *= members.len().max(1);
        for member in members {
            self.in_block(|this| {
                this.bind(names, member);
                this.add_each(each, rest, items);
            });
        }
        self.copies = outer;
    }
}
