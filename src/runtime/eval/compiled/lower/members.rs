//! Lowers tests on sets without making them: membership in a union, an intersection, a difference or a part of a layer is
//! tested on its operands, and so is whether such a set is empty or inside another.

use super::condition::MAX_COMPARED_ITEMS;
use super::source::{Purpose, Source};
use super::{Label, Lowerer};
use crate::compile::program::{Expr, ExprKind, SlotId, StepName};
use crate::data::builtin::{Arithmetic, Comparison, Id, Operator, SetOperation};
use crate::data::value::{PlaceKind, Type, Value};
use crate::runtime::eval::compiled::code::{Kind, Op, Reg, Role};
use crate::runtime::eval::compiled::meaning::Meaning;

/// A set whose operands have been worked out.
pub(super) enum Members {
    Whole(Reg),
    /// A few that are written out. Those that are `none` are left out.
    Listed(Vec<Reg>),
    Changing(SlotId),
    Walkers(StepName),
    /// The places at which a layer has this value.
    Part(Box<Members>, Reg),
    Sets(SetOperation, Box<[Members; 2]>),
}

impl<'p> Lowerer<'p> {
    /// Whether an expression reads a layer that this code may change.
    pub(super) fn reads_changing_layer(&self, expr: &Expr) -> bool {
        self.rules.is_some() && expr.any(|part| self.changing_layer(part).is_some())
    }

    /// Works out the operands of a set that a few members are to be tested against.
    pub(super) fn members_of(&mut self, set: &'p Expr) -> Members {
        let is_split = set.memo.is_none()
            && matches!(set.ty, Type::Layer(..))
            && (self.reads_changing_layer(set) || self.invariant_depth(set).is_none());
        match &set.kind {
            _ if let Some(slot) = self.changing_layer(set) => Members::Changing(slot),
            &ExprKind::Step(name) if self.rules.is_some() && is_split => Members::Walkers(name),
            ExprKind::Operator(Operator::DropValues, layer) if is_split => self.members_of(&layer[0]),
            ExprKind::Operator(Operator::Sets(operation), sides) if is_split => {
                Members::Sets(*operation, Box::new([self.members_of(&sides[0]), self.members_of(&sides[1])]))
            }
            ExprKind::Operator(Operator::Part, sides) if is_split && is_always_a_layer(&sides[0]) => {
                Members::Part(Box::new(self.valued(&sides[0])), self.reg(&sides[1]))
            }
            ExprKind::Operator(Operator::MakeSet, members)
                if set.memo.is_none() && members.len() <= MAX_COMPARED_ITEMS =>
            {
                Members::Listed(self.regs(members).into_vec())
            }
            _ if let Some(member) = set.only_member().filter(|it| set.memo.is_none() && it.ty == Type::Direction) => {
                Members::Listed(vec![self.reg(member)])
            }
            _ => Members::Whole(self.reg(set)),
        }
    }

    /// Works out a layer whose values are to be read.
    pub(super) fn valued(&mut self, layer: &'p Expr) -> Members {
        match layer.kind {
            ExprKind::State(..) | ExprKind::Step(_) => self.members_of(layer),
            _ => Members::Whole(self.reg(layer)),
        }
    }

    /// `layer[place]`, for a layer from [`Self::valued`].
    pub(super) fn value_at(&mut self, layer: &Members, place: Reg) -> Reg {
        match *layer {
            Members::Whole(layer) => self.operate(Operator::ValueAt, &[place, layer]),
            Members::Changing(slot) => self.value_in_layer(slot, place),
            Members::Walkers(name) => self.on_walkers(Kind::WalkerAt, name, place),
            Members::Listed(_) | Members::Part(..) | Members::Sets(..) => {
                unreachable!("a layer whose values are read is not split")
            }
        }
    }

    /// Jumps if `member in set` has the truth `when`.
    pub(super) fn jump_if_member(&mut self, member: Reg, set: &Members, when: bool, label: Label) {
        match set {
            Members::Whole(set) => self.jump_if_in([member, *set], when, label),
            Members::Listed(members) => self.with_label(|this, past| {
                let (inside, outside) = if when { (label, past) } else { (past, label) };
                this.jump_if_none(member, true, outside);
                members.iter().for_each(|&own| this.jump_on_comparison(Comparison::Equal, [member, own], true, inside));
                this.jump(outside);
            }),
            Members::Changing(slot) => self.jump_if_in_layer(*slot, member, when, label),
            Members::Walkers(_) => {
                let found = self.value_at(set, member);
                self.jump_if_none(found, !when, label);
            }
            Members::Part(layer, wanted) => {
                let early = |this: &mut Self, outside: Label| this.jump_if_none(*wanted, true, outside);
                self.jump_if_any(!when, label, early, |this, ()| {
                    let found = this.value_at(layer, member);
                    this.jump_on_comparison(Comparison::Equal, [found, *wanted], when, label);
                });
            }
            Members::Sets(operation, sides) => {
                let (deciding, is_negated) =
                    (*operation == SetOperation::Union, *operation == SetOperation::Difference);
                let early = |this: &mut Self, decided: Label| this.jump_if_member(member, &sides[0], deciding, decided);
                let last = |this: &mut Self, ()| this.jump_if_member(member, &sides[1], when != is_negated, label);
                self.jump_if_any(deciding == when, label, early, last);
            }
        }
    }

    /// The slot and the value, if a set is a changing layer or the part of one that has a value.
    fn changing_part(&self, set: &'p Expr) -> Option<(SlotId, Option<&'p Expr>)> {
        match set.operand_of(Operator::DropValues).unwrap_or(set).operands_of(Operator::Part) {
            Some([layer, value]) => Some((self.changing_layer(layer)?, Some(value))),
            _ => Some((self.changing_layer(set)?, None)),
        }
    }

    /// Jumps if some member of `set` is in `other`, or without `inside` if one is not. If `set` is `none`, or holds a place
    /// off the board, it goes to `absent` where that is given. Returns false, having done nothing, unless one of the two
    /// is best not made.
    fn jump_if_any_member(
        &mut self,
        [set, other]: [&'p Expr; 2],
        inside: bool,
        label: Label,
        absent: Option<Label>,
    ) -> bool {
        if !matches!(set.ty, Type::Layer(..)) {
            return false;
        }
        if let Some((slot, wanted)) = self.changing_part(set) {
            self.with_label(|this, end| {
                let wanted = wanted.map(|wanted| this.reg(wanted));
                let other = this.reg(other);
                wanted.into_iter().for_each(|wanted| this.jump_if_none(wanted, true, absent.unwrap_or(end)));
                this.touch_state();
                this.scalar_parts += 1;
                let op = this.on_layer(if inside { Kind::IfAnyInside } else { Kind::IfAnyOutside }, slot, other);
                this.emit(Op { b: wanted.unwrap_or(Reg::NONE), target: label.0, ..op });
            });
            return true;
        }
        let is_fused = matches!(set.kind, ExprKind::Operator(..)) && self.is_fusable(set);
        if inside || !is_fused && !self.reads_changing_layer(other) {
            return false;
        }
        // A fused difference or intersection is never `none`, and has no place off the board.
        let members = if is_fused { self.source(set, label) } else { Source::Whole(self.reg(set)) };
        let other = self.members_of(other);
        if let (Some(absent), &Source::Whole(set)) = (absent, &members) {
            let is_whole = self.operate(Operator::Subset, &[set, set]);
            self.jump_if_true(is_whole, false, absent);
        }
        self.each(&members, Purpose { sink: None, size: 1 }, &mut |this, member, _| {
            let member = this.boxed(&member);
            this.jump_if_member(member, &other, false, label);
        });
        true
    }

    /// Lowers a test that is true unless `refute` jumps to its label. Returns what that does.
    pub(super) fn by_refutation(
        &mut self,
        when: bool,
        label: Label,
        refute: impl FnOnce(&mut Self, Label) -> bool,
    ) -> bool {
        self.with_label(|this, past| {
            let is_lowered = refute(this, if when { past } else { label });
            if is_lowered && when {
                this.jump(label);
            }
            is_lowered
        })
    }

    /// Lowers `set <= superset`. Returns false, having done nothing, if the two are best made.
    pub(super) fn jump_on_inclusion(&mut self, sides: [&'p Expr; 2], when: bool, label: Label) -> bool {
        self.by_refutation(when, label, |this, no| this.jump_if_any_member(sides, false, no, Some(no)))
    }

    /// Lowers `values(layer) == list` for a changing layer, cell by cell. The test stops at the first difference, so it
    /// reads few places, which lets informed search take such a goal apart. Returns false, having done nothing, for any other test.
    pub(super) fn jump_on_values(&mut self, sides: &'p [Expr], when: bool, label: Label) -> bool {
        let found = sides.iter().enumerate().find_map(|(side, values)| {
            let layer =
                values.arguments_of(Id::Values)?.first().filter(|it| it.ty.place_kind() == Some(PlaceKind::Cell))?;
            Some((self.changing_layer(layer)?, &sides[1 - side]))
        });
        let are_ints = sides.iter().all(|it| matches!(&it.ty, Type::List(item) if **item == Type::Int));
        let Some((slot, list)) = found.filter(|_| are_ints && !self.program.shape.is_endless) else { return false };
        self.by_refutation(when, label, |this, different| {
            let list = this.reg(list);
            this.jump_if_none(list, true, different);
            let length = this.apply(Meaning::Length, &[list], &[]);
            let parts = [Id::Cells, Id::Outside].map(|part| this.apply(Meaning::builtin(part), &[], &[]));
            let board = this.operate(Operator::Sets(SetOperation::Union), &parts);
            let [zero, one] = [0, 1].map(|int| this.constant(int));
            let index = this.copy(zero);
            this.each(&Source::Whole(board), Purpose { sink: None, size: 1 }, &mut |this, cell, next| {
                let cell = this.boxed(&cell);
                this.jump_if_member(cell, &Members::Changing(slot), false, next);
                this.jump_on_comparison(Comparison::Less, [index, length], false, different);
                let at = this.copy(index);
                let pair = [this.value_in_layer(slot, cell), this.operate(Operator::Index, &[list, at])];
                this.jump_on_comparison(Comparison::Equal, pair, false, different);
                let add = Meaning::Operator(Operator::Arithmetic(Arithmetic::Add));
                this.emit_with(
                    Op { merges: true, ..Op::new(Kind::Add, index, index, one) },
                    Role::Meaning(add),
                    &[index, one],
                );
            });
            let matched = this.copy(index);
            this.jump_on_comparison(Comparison::Equal, [matched, length], false, different);
            true
        })
    }

    /// Lowers `count(set) == 0`. Returns false, having done nothing, for any other test, or if the set is best made.
    pub(super) fn jump_on_emptiness(&mut self, sides: &'p [Expr], when: bool, label: Label) -> bool {
        let (Some([set]), ExprKind::Const(Value::Int(0))) = (sides[0].arguments_of(Id::Count), &sides[1].kind) else {
            return false;
        };
        let (ExprKind::Operator(Operator::Sets(operation), sides), None, None) = (&set.kind, set.memo, sides[0].memo)
        else {
            return false;
        };
        let (a, b) = (&sides[0], &sides[1]);
        self.by_refutation(when, label, |this, no| match operation {
            _ if this.is_fusable(set) => {
                let members = this.source(set, no);
                this.each(&members, Purpose { sink: None, size: 1 }, &mut |this, _, _| this.jump(no));
                true
            }
            SetOperation::Union => false,
            SetOperation::Difference => this.jump_if_any_member([a, b], false, no, None),
            SetOperation::Intersection => {
                this.jump_if_any_member([a, b], true, no, None) || this.jump_if_any_member([b, a], true, no, None)
            }
        })
    }
}

/// Whether an expression is never `none`. A part of such a layer is `none` only if its value is.
fn is_always_a_layer(layer: &Expr) -> bool {
    matches!(layer.kind, ExprKind::State(_, Some(_)) | ExprKind::Step(_))
}
