//! `enum`: named values. They have a type of their own while the file is checked, and are ints from then on.

use std::sync::Arc;

use super::Checker;
use super::names::Meaning;
use crate::base::diagnostic::Span;
use crate::compile::program::Expr;
use crate::data::builtin::Operator;
use crate::data::value::{Enumeration, Type};

impl Checker<'_> {
    pub(super) fn declare_enums(&mut self) {
        for (name, values) in &self.file.enums {
            if !self.has_room_for_statements(values.len(), name.span) {
                return;
            }
            let texts = values.iter().map(|value| value.text.clone()).collect();
            let names = Arc::new(Enumeration { name: name.text.clone(), values: texts });
            self.declare(name, Meaning::Enum(names.clone(), None));
            for (index, value) in (0..).zip(values) {
                self.declare(value, Meaning::Enum(names.clone(), Some(index)));
            }
            self.program.enums.push(names);
        }
    }

    /// A value that is about to become text, with the names in the place of its named values.
    pub(super) fn as_shown(&mut self, value: Expr) -> Expr {
        let value = self.printable(value);
        let (naming, span) = (value.ty.naming(), value.span);
        if naming.is_none() {
            return value;
        }
        Expr::operator(Operator::Named, vec![value, Expr::constant(naming, Type::Unknown, span)], Type::Unknown, span)
    }

    /// Leaves the later phases only the types that they know.
    pub(super) fn erase_enums(&mut self) {
        if self.program.enums.is_empty() {
            return;
        }
        self.program.for_each_root(&mut |root| root.transform(&mut |part| part.ty = part.ty.without_enums()));
        let of_slots = self.program.rule_sets.iter_mut().flat_map(|rules| &mut rules.slots).map(|slot| &mut slot.ty);
        for ty in self.program.globals.iter_mut().map(|global| &mut global.ty).chain(of_slots) {
            *ty = ty.without_enums();
        }
    }
}

/// One named value, or without an index the list of them all.
pub(super) fn value_of(names: &Arc<Enumeration>, index: Option<i64>, span: Span) -> Expr {
    let ty = Type::Enum(names.clone());
    let value = |index: i64| Expr::constant(index, ty.clone(), span);
    let all = || (0..names.values.len() as i64).map(value).collect();
    index.map_or_else(|| Expr::operator(Operator::MakeList, all(), Type::list_of(ty.clone()), span), value)
}
