//! Lowers a condition to jumps.

use super::{Label, Lowerer};
use crate::compile::program::{Expr, ExprKind, Logic};
use crate::data::builtin::{Comparison, Id, Operator};
use crate::data::value::{Type, Value};
use crate::runtime::eval::compiled::code::{Kind, Op, Operand, Reg, Role};
use crate::runtime::eval::compiled::meaning::{Meaning, code_at};

/// `x in` a collection that is written out with up to this many items is a comparison with each.
pub(super) const MAX_COMPARED_ITEMS: usize = 8;

impl<'p> Lowerer<'p> {
    /// Jumps if the condition has the outcome `when`. It is an error if the condition is `none`.
    pub(super) fn jump_if(&mut self, condition: &'p Expr, when: bool, label: Label) {
        if !self.is_live {
            return;
        }
        let is_kept = condition.memo.is_some() || self.invariant_depth(condition).is_some();
        if is_kept || !self.jump_on_operation(condition, when, label) {
            let truth = self.reg(condition);
            self.at(condition.span, |this| this.jump_if_true(truth, when, label));
        }
    }

    pub(super) fn jump_if_true(&mut self, truth: Reg, when: bool, label: Label) {
        match self.constant_in(truth) {
            Some(&Value::Bool(truth)) if truth == when => self.jump(label),
            Some(Value::Bool(_)) => {}
            _ => self.emit(Op { when, target: label.0, ..Op::new(Kind::IfTrue, Reg::NONE, truth, Reg::NONE) }),
        }
    }

    /// The bool that a comparison, a membership, `not`, `and` or `or` gives.
    pub(super) fn truth_value(&mut self, condition: &'p Expr) -> Reg {
        self.one_of([true.into(), false.into()], |this, no| _ = this.jump_on_operation(condition, false, no))
    }

    /// The first of two constants if the condition holds, and else the second.
    pub(super) fn choice(&mut self, condition: &'p Expr, values: [Value; 2]) -> Reg {
        self.one_of(values, |this, no| this.jump_if(condition, false, no))
    }

    pub(super) fn one_of(&mut self, values: [Value; 2], test: impl FnOnce(&mut Self, Label)) -> Reg {
        let ([yes, no], mut join) = (values.map(|value| Operand::Reg(self.constant(value))), self.join());
        self.with_label(|this, otherwise| {
            test(this, otherwise);
            this.arrive(&mut join, yes);
        });
        self.arrive(&mut join, no);
        let result = self.merge(join);
        self.boxed(&result)
    }

    /// Returns false, having done nothing, unless the condition is one of those that [`Self::truth_value`] takes.
    fn jump_on_operation(&mut self, condition: &'p Expr, when: bool, label: Label) -> bool {
        self.size += 1;
        self.at(condition.span, |this| {
            match &condition.kind {
                ExprKind::Logic(Logic::Not, operands) => this.jump_if(&operands[0], !when, label),
                ExprKind::Logic(logic @ (Logic::And | Logic::Or), sides) => {
                    let deciding = *logic == Logic::Or;
                    this.jump_if_any(
                        deciding == when,
                        label,
                        |this, decided| {
                            this.jump_if(&sides[0], deciding, decided);
                            &sides[1]
                        },
                        |this, last| this.jump_if(last, when, label),
                    );
                }
                ExprKind::Operator(Operator::Compare(Comparison::Equal), sides)
                    if this.jump_on_emptiness(sides, when, label) => {}
                ExprKind::Operator(
                    Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)),
                    sides,
                ) if this.jump_on_values(sides, when == (*comparison == Comparison::Equal), label) => {}
                ExprKind::Operator(Operator::Subset, sides)
                    if sides[0].operands_of(Operator::MakeSet).is_none()
                        && this.jump_on_inclusion([&sides[0], &sides[1]], when, label) => {}
                ExprKind::Operator(Operator::Compare(comparison), sides)
                    if sides.iter().all(|it| this.is_character(it)) =>
                {
                    let codes = [this.code_point(&sides[0]), this.code_point(&sides[1])];
                    this.jump_on_comparison(*comparison, codes, when, label);
                }
                ExprKind::Operator(Operator::Compare(comparison), sides) => {
                    let [a, b] = [this.value(&sides[0]), this.value(&sides[1])];
                    if let Comparison::Equal | Comparison::NotEqual = comparison {
                        this.jump_if_same(&a, &b, when == (*comparison == Comparison::Equal), label);
                    } else {
                        let sides = [this.boxed(&a), this.boxed(&b)];
                        this.jump_on_comparison(*comparison, sides, when, label);
                    }
                }
                ExprKind::Operator(Operator::In, sides) => this.jump_on_membership(&sides[0], &sides[1], when, label),
                ExprKind::Operator(Operator::Subset, sides) => this.jump_on_subset(&sides[0], &sides[1], when, label),
                _ => return false,
            }
            true
        })
    }

    /// Whether an expression is a text of one character, or else `none`. Those are ordered as their code points are.
    fn is_character(&self, text: &Expr) -> bool {
        match &text.kind {
            ExprKind::Const(constant @ Value::Text(_)) => constant.len() == 1,
            ExprKind::Operator(Operator::Index, operands) => operands[0].ty == Type::Text,
            _ => text.arguments_of(Id::Symbol).is_some() && !self.program.legend.is_numeric,
        }
    }

    fn code_point(&mut self, character: &'p Expr) -> Reg {
        match &character.kind {
            ExprKind::Const(text) => self.constant(code_at(text, &Value::Int(0))),
            ExprKind::Operator(_, operands) => self.apply_to(Meaning::CodeAt, operands),
            _ => self.apply_to(Meaning::CodeOfSymbol, character.arguments_of(Id::Symbol).unwrap_or_default()),
        }
    }

    /// Lowers tests of which each may decide a condition early, and then the last test. An early decision goes to `label`
    /// if `is_wanted`, and else past the last test.
    pub(super) fn jump_if_any<T>(
        &mut self,
        is_wanted: bool,
        label: Label,
        early: impl FnOnce(&mut Self, Label) -> T,
        last: impl FnOnce(&mut Self, T),
    ) {
        self.with_label(|this, past| {
            let rest = early(this, if is_wanted { label } else { past });
            last(this, rest);
        });
    }

    pub(super) fn jump_on_comparison(&mut self, comparison: Comparison, [a, b]: [Reg; 2], when: bool, label: Label) {
        let is_none = |reg: Reg| self.constant_in(reg).is_some_and(Value::is_none);
        let when = when == matches!(comparison, Comparison::Equal | Comparison::Less | Comparison::Greater);
        let (kind, comparison, operands) = match comparison {
            Comparison::Equal | Comparison::NotEqual if a == b => {
                let truth = self.constant(true);
                return self.jump_if_true(truth, when, label);
            }
            Comparison::Equal | Comparison::NotEqual if is_none(b) => return self.jump_if_none(a, when, label),
            Comparison::Equal | Comparison::NotEqual if is_none(a) => return self.jump_if_none(b, when, label),
            Comparison::Equal | Comparison::NotEqual => (Kind::IfEqual, Comparison::Equal, [a, b]),
            Comparison::Less | Comparison::AtLeast => (Kind::IfLess, Comparison::Less, [a, b]),
            Comparison::Greater | Comparison::AtMost => (Kind::IfLess, Comparison::Less, [b, a]),
        };
        self.test(kind, Operator::Compare(comparison), operands, when, label);
    }

    /// Jumps if `a == b` has the truth `when`. Tuples that have not been made are compared part by part.
    fn jump_if_same(&mut self, a: &Operand, b: &Operand, when: bool, label: Label) {
        let length = |value: &Operand| match value {
            Operand::Tuple(parts) => Some(parts.len()),
            Operand::Reg(reg) if let Some(Value::Tuple(parts)) = self.constant_in(*reg) => Some(parts.len()),
            Operand::Reg(_) | Operand::List(_) => None,
        };
        let Some(parts) = length(a).filter(|&parts| length(b) == Some(parts)) else {
            let sides = [self.boxed(a), self.boxed(b)];
            return self.jump_on_comparison(Comparison::Equal, sides, when, label);
        };
        self.by_refutation(when, label, |this, different| {
            for index in 0..parts {
                let (a, b) = (this.part(a, index), this.part(b, index));
                this.jump_if_same(&a, &b, false, different);
            }
            true
        });
    }

    pub(super) fn jump_if_in(&mut self, operands: [Reg; 2], when: bool, label: Label) {
        self.test(Kind::IfIn, Operator::In, operands, when, label);
    }

    fn test(&mut self, kind: Kind, operator: Operator, operands: [Reg; 2], when: bool, label: Label) {
        let meaning = Meaning::Operator(operator);
        match self.folded_registers(meaning, &operands) {
            Some(truth) => {
                let truth = self.constant(truth);
                self.jump_if_true(truth, when, label);
            }
            None => {
                let op = Op { when, target: label.0, ..Op::new(kind, Reg::NONE, operands[0], operands[1]) };
                self.emit_with(op, Role::Meaning(meaning), &operands);
            }
        }
    }

    fn jump_on_membership(&mut self, member: &'p Expr, collection: &'p Expr, when: bool, label: Label) {
        let is_scalar = matches!(member.ty, Type::Int | Type::Cell | Type::Edge | Type::Direction);
        let member = self.value(member);
        let written =
            |maker: Operator| collection.operands_of(maker).filter(|_| is_scalar && collection.memo.is_none());
        let listed = match member {
            Operand::Tuple(_) => collection.operands_of(Operator::MakeList),
            _ => written(Operator::MakeList),
        };
        if let Some(items) = listed.filter(|items| items.len() <= MAX_COMPARED_ITEMS) {
            let items: Vec<Operand> = items.iter().map(|item| self.value(item)).collect();
            // Unlike a set, a list may hold `none`.
            return self.with_label(|this, past| {
                let (inside, outside) = if when { (label, past) } else { (past, label) };
                items.iter().for_each(|item| this.jump_if_same(&member, item, true, inside));
                this.jump(outside);
            });
        }
        let member = self.boxed(&member);
        if let Some(ends) = written(Operator::Range) {
            let (first, last) = (self.reg(&ends[0]), self.reg(&ends[1]));
            let early = |this: &mut Self, outside: Label| {
                [member, first, last].into_iter().for_each(|int| this.jump_if_none(int, true, outside));
                this.jump_on_comparison(Comparison::Less, [member, first], true, outside);
            };
            let last = |this: &mut Self, ()| this.jump_on_comparison(Comparison::AtMost, [member, last], when, label);
            return self.jump_if_any(!when, label, early, last);
        }
        let collection = self.members_of(collection);
        self.jump_if_member(member, &collection, when, label);
    }

    fn jump_on_subset(&mut self, set: &'p Expr, superset: &'p Expr, when: bool, label: Label) {
        // A place that is off the board is in no layer, and it makes its layer a subset of none.
        let is_of_places = set.memo.is_none() && matches!(set.ty, Type::Layer(..));
        let Some(members) = set.operands_of(Operator::MakeSet).filter(|members| is_of_places && !members.is_empty())
        else {
            let sides = [self.reg(set), self.reg(superset)];
            let truth = self.operate(Operator::Subset, &sides);
            return self.jump_if_true(truth, when, label);
        };
        let (members, superset) = (self.regs(members), self.members_of(superset));
        let early = |this: &mut Self, outside: Label| {
            members[1..].iter().for_each(|&member| this.jump_if_member(member, &superset, false, outside));
        };
        self.jump_if_any(!when, label, early, |this, ()| this.jump_if_member(members[0], &superset, when, label));
    }
}
