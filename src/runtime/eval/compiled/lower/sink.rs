//! Lowers a comprehension, whose items go straight into a fold or into the collection that is being built.

use super::expr::is_never_none;
use super::source::{Purpose, Source};
use super::{Label, Lowerer};
use crate::compile::program::{Clause, Comprehension, Expr, ExprKind, LocalId, Pattern};
use crate::data::builtin::{Fold, Id, Operator};
use crate::data::value::Value;
use crate::runtime::eval::compiled::code::{Collection, Kind, Op, Operand, Reg, Role};
use crate::runtime::eval::compiled::meaning::Meaning;

/// Where the items of a comprehension go.
#[derive(Clone, Copy)]
pub(super) struct Sink {
    /// For a fold: its total, followed by its number of items. For a collection: the register that gets it at the end.
    pub reg: Reg,
    pub kind: SinkKind,
}

#[derive(Clone, Copy)]
pub(super) enum SinkKind {
    /// The label is where to go once the total is settled.
    Fold(Fold, Label),
    Collect(Collection),
}

/// The part of a comprehension that is still to be lowered.
#[derive(Clone, Copy)]
pub(super) struct Rest<'p> {
    pub clauses: &'p [Clause],
    pub item: &'p Expr,
    pub sink: Sink,
}

impl Rest<'_> {
    pub fn purpose(&self) -> Purpose {
        let mut size = 0;
        self.exprs().for_each(|part| size += size_of(part));
        Purpose { sink: Some(self.sink.reg), size }
    }

    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let parts = self.clauses.iter().map(|(Clause::For(_, part) | Clause::If(part) | Clause::Let(_, part))| part);
        parts.chain([self.item])
    }

    /// Whether each part of a name is read, if nothing but its parts is.
    fn parts_read_of(&self, name: LocalId) -> Option<Vec<bool>> {
        let (mut parts, mut whole_uses) = (Vec::new(), 0);
        let mut note = |expr: &Expr| match expr.kind {
            ExprKind::Local(local) => whole_uses += i32::from(local == name),
            ExprKind::Operator(Operator::Item(index), ref of) if of[0].kind == ExprKind::Local(name) => {
                parts.resize(parts.len().max(index + 1), false);
                (parts[index], whole_uses) = (true, whole_uses - 1);
            }
            _ => {}
        };
        self.exprs().for_each(|expr| expr.for_each_part(&mut note));
        (whole_uses == 0 && !parts.is_empty()).then_some(parts)
    }
}

/// The number of parts of an expression that get code.
pub(super) fn size_of(expr: &Expr) -> usize {
    let mut size = 1;
    if expr.memo.is_none() {
        expr.for_each_child(&mut |child| size += size_of(child));
    }
    size
}

impl<'p> Lowerer<'p> {
    pub(super) fn collect(&mut self, collection: Collection, clauses: &'p [Clause], item: &'p Expr) -> Reg {
        let sink = Sink { reg: self.register(), kind: SinkKind::Collect(collection) };
        self.scalar_parts += 1;
        self.emit_with(Op::new(Kind::Open, Reg::NONE, Reg::NONE, Reg::NONE), Role::Open(collection), &[]);
        self.comprehension(Rest { clauses, item, sink });
        self.emit(Op::new(Kind::Close, sink.reg, Reg::NONE, Reg::NONE));
        sink.reg
    }

    pub(super) fn fold(&mut self, fold: Fold, each: &'p Comprehension) -> Operand {
        // `let names = value then body` is the first item of a loop over one value.
        if let (Fold::First, [clause]) = (fold, &each.clauses[..])
            && let Some((names, value)) = Clause::as_binding(clause)
        {
            return self.in_block(|this| {
                let value = this.value(value);
                this.bind(names, value);
                this.value(&each.item)
            });
        }
        let reg = self.registers(2);
        self.with_label(|this, settled| {
            let sink = Sink { reg, kind: SinkKind::Fold(fold, settled) };
            let rest = Rest { clauses: &each.clauses, item: &each.item, sink };
            this.start_fold(fold, reg);
            if !this.planned_fold(fold, each, rest) {
                this.comprehension(rest);
            }
        });
        Operand::Reg(self.finish_fold(fold, reg))
    }

    /// A fold of the members of a source themselves.
    pub(super) fn fold_members(&mut self, fold: Fold, source: &Source) -> Reg {
        let reg = self.registers(2);
        self.start_fold(fold, reg);
        self.with_label(|this, settled| {
            let sink = Sink { reg, kind: SinkKind::Fold(fold, settled) };
            this.each(source, Purpose { sink: Some(reg), size: 2 }, &mut |this, member, _| this.give(sink, &member));
        });
        self.finish_fold(fold, reg)
    }

    pub(super) fn start_fold(&mut self, fold: Fold, total: Reg) {
        let start = self.constant(summed(fold).start().into_value());
        self.emit(Op::new(Kind::Move, total, start, Reg::NONE));
        if summed(fold).counts_items() {
            let zero = self.constant(0);
            self.emit(Op::new(Kind::Move, total.plus(1), zero, Reg::NONE));
        }
    }

    fn finish_fold(&mut self, fold: Fold, total: Reg) -> Reg {
        if fold == Fold::Only {
            self.emit_with(Op::new(Kind::Finish, total, Reg::NONE, Reg::NONE), Role::Fold(fold), &[]);
        }
        total
    }

    pub(super) fn comprehension(&mut self, rest: Rest<'p>) {
        self.with_label(|this, end| this.in_block(|this| this.clauses(rest, end)));
    }

    /// `next` leads to the next member of the innermost `for`.
    pub(super) fn clauses(&mut self, rest: Rest<'p>, next: Label) {
        let Some((clause, clauses)) = rest.clauses.split_first() else { return self.item(rest, next) };
        let rest = Rest { clauses, ..rest };
        match clause {
            _ if !self.is_live => return,
            _ if let Some((names, value)) = Clause::as_binding(clause) => {
                let value = self.value(value);
                self.bind(names, value);
            }
            Clause::If(test) => self.jump_if(test, false, next),
            Clause::For(names, source) | Clause::Let(names, source) => {
                return self.for_clause(names, source, rest, next);
            }
        }
        self.clauses(rest, next);
    }

    fn for_clause(&mut self, names: &'p Pattern, source: &'p Expr, rest: Rest<'p>, next: Label) {
        if self.bisected(names, source, rest, false) {
            return;
        }
        // The regions of a board know their sizes, and need not be made for those.
        if let (Pattern::Name(name), [], Some([counted])) = (names, rest.clauses, rest.item.arguments_of(Id::Count))
            && counted.kind == ExprKind::Local(*name)
            && counted.ty.place_kind().is_some()
        {
            let regions = self.reg(source);
            let sizes = Source::Whole(self.apply(Meaning::Sizes, &[regions], &[]));
            return self.each(&sizes, rest.purpose(), &mut |this, size, _| this.give(rest.sink, &size));
        }
        let source = self.source(source, next);
        self.for_members(names, &source, rest);
    }

    pub(super) fn for_members(&mut self, names: &Pattern, source: &Source, rest: Rest<'p>) {
        let parts = if let Pattern::Name(name) = names { rest.parts_read_of(*name) } else { None };
        self.each(source, rest.purpose(), &mut |this, mut member, next| {
            // Parts that are taken at once can be read from the list without a copy of the member.
            if let Some(parts) = &parts {
                let part =
                    |(index, &is_read)| if is_read { this.part(&member, index) } else { Operand::Reg(Reg::NONE) };
                member = Operand::Tuple(parts.iter().enumerate().map(part).collect());
            }
            this.bind(names, member);
            this.clauses(rest, next);
        });
    }

    fn item(&mut self, Rest { item, sink, .. }: Rest<'p>, next: Label) {
        let value = match sink.kind {
            // Only an item that settles the total has to reach it.
            SinkKind::Fold(fold @ (Fold::Any | Fold::All), _) if is_never_none(item) => {
                self.jump_if(item, fold == Fold::All, next);
                Operand::Reg(self.constant(fold == Fold::Any))
            }
            _ => self.value(item),
        };
        if let SinkKind::Fold(fold @ (Fold::Min | Fold::Max | Fold::MinByKey | Fold::MaxByKey), _) = sink.kind
            && let Some(first) = leading_register(&value)
        {
            let when = matches!(fold, Fold::Max | Fold::MaxByKey);
            self.emit(Op { when, target: next.0, ..Op::new(Kind::IfBeaten, Reg::NONE, first, sink.reg) });
        }
        self.give(sink, &value);
    }

    fn give(&mut self, Sink { reg, kind }: Sink, item: &Operand) {
        match kind {
            SinkKind::Collect(Collection::ValuedLayer(_)) => {
                let [place, value] = [0, 1].map(|index| {
                    let part = self.part(item, index);
                    self.boxed(&part)
                });
                self.emit(Op::new(Kind::Push, reg, place, value));
            }
            SinkKind::Collect(_) => {
                let item = self.boxed(item);
                self.emit(Op::new(Kind::Push, reg, item, Reg::NONE));
            }
            SinkKind::Fold(fold, settled) => {
                let item = if fold == Fold::Count { self.constant(Value::Int(1)) } else { self.boxed(item) };
                let kind = match summed(fold) {
                    Fold::Sum => Kind::Sum,
                    Fold::Min => Kind::Min,
                    Fold::Max => Kind::Max,
                    _ => Kind::Fold,
                };
                let settles = fold == Fold::First
                    || matches!(fold, Fold::Any | Fold::All)
                        && self.constant_in(item) == Some(&(fold == Fold::Any).into());
                let op = Op { merges: true, when: settles, target: settled.0, ..Op::new(kind, reg, item, Reg::NONE) };
                self.emit_with(op, Role::Fold(summed(fold)), &[]);
            }
        }
    }
}

/// A count is a sum of ones.
fn summed(fold: Fold) -> Fold {
    if fold == Fold::Count { Fold::Sum } else { fold }
}

/// The register of the part that a tuple is compared by first, if the tuple has not been made yet.
fn leading_register(tuple: &Operand) -> Option<Reg> {
    let Operand::Tuple(parts) = tuple else { return None };
    match parts.first()? {
        Operand::Reg(reg) => Some(*reg),
        inner => leading_register(inner),
    }
}
