//! Lowers the source of a loop. A range, a ray, the neighbours of a cell and a `zip` are gone over without being made,
//! and a few members get a copy of the loop's body each.

use super::members::Members;
use super::{Label, Lowerer};
use crate::compile::program::{Expr, ExprKind};
use crate::data::board::Direction;
use crate::data::builtin::{Arithmetic, Comparison, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};
use crate::runtime::eval::compiled::code::{Kind, Loop, Op, Operand, Reg, Role, cursor};
use crate::runtime::eval::compiled::meaning::Meaning;

/// A loop is unrolled only with up to this many members.
const MAX_UNROLLED: usize = super::loose::MAX_LOOSE_ITEMS;
/// The most expressions that the copies of one loop's body may have between them.
const MAX_UNROLLED_SIZE: usize = 500;

/// A collection whose operands have been worked out.
pub(super) enum Source {
    Whole(Reg),
    /// The first and the last int.
    Range([Reg; 2]),
    Items(Vec<Operand>),
    /// In ascending order, with `none` for each that is left out.
    Members(Vec<Reg>),
    /// The cells one step from a cell. The directions ascend, and so do the cells.
    Around(Reg, Vec<Value>),
    Ray {
        start: Reg,
        direction: Reg,
        obstacles: Option<Members>,
    },
    /// The first so many members of a source.
    Taken(Box<Source>, Reg),
    /// Two lists, and the last index that both have.
    Zip([Reg; 2], Reg),
    /// Those members of a source that are in a set, or those that are not.
    Filtered(Box<Source>, Members, bool),
}

impl Source {
    /// The operand that makes the whole collection a clipped `none` if it is one itself. A loop still has members then.
    pub fn clipped_with(&self) -> Option<Reg> {
        match self {
            Self::Ray { obstacles: Some(Members::Whole(obstacles)), .. } => Some(*obstacles),
            Self::Taken(members, _) => members.clipped_with(),
            _ => None,
        }
    }
}

/// Lowers the body of a loop for one member. The label leads to the next member.
pub(super) type Body<'b, 'p> = &'b mut dyn FnMut(&mut Lowerer<'p>, Operand, Label);

/// What a loop is for.
#[derive(Clone, Copy)]
pub(super) struct Purpose {
    pub sink: Option<Reg>,
    /// The number of expressions in its body.
    pub size: usize,
}

impl<'p> Lowerer<'p> {
    /// Whether the members can be gone over without making the collection.
    pub(super) fn is_fusable(&self, expr: &Expr) -> bool {
        let shape = self.program.shape;
        match &expr.kind {
            _ if expr.memo.is_some() => false,
            ExprKind::Builtin(..) if self.neighbours(expr).is_some() => true,
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Take => {
                arguments[0].arguments_of(Id::Ray).is_some() && self.is_fusable(&arguments[0])
            }
            // A ray that is cut short would not widen the window of an endless board as the whole one does.
            ExprKind::Builtin(builtin, _) => builtin.id == Id::Ray && !shape.is_endless,
            ExprKind::Operator(Operator::Sets(operation), sides) => self.fused_side(*operation, sides).is_some(),
            _ => false,
        }
    }

    /// The side of a difference or an intersection whose members are gone over.
    fn fused_side(&self, operation: SetOperation, sides: &[Expr]) -> Option<usize> {
        let candidates = match operation {
            SetOperation::Union => 0,
            SetOperation::Difference => 1,
            SetOperation::Intersection => 2,
        };
        let is_few = |side: &Expr| {
            self.literal(side).is_some_and(|set| set.len() <= MAX_UNROLLED as u64 && set.as_mask().is_none())
        };
        sides[..candidates].iter().position(|side| side.ty.is_set() && (self.is_fusable(side) || is_few(side)))
    }

    /// The cell and the directions, if this is an `around` of one cell in constant directions. On a board that wraps,
    /// the neighbours would not ascend with their directions.
    fn neighbours<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, Vec<Value>)> {
        let [cells, directions] = expr.arguments_of(Id::Around)? else { return None };
        let cell = cells.operand_of(Operator::ToSet).filter(|cell| cell.ty == Type::Cell)?;
        let directions =
            self.literal(directions).filter(|it| matches!(it, Value::Set(_)) && !self.program.shape.wraps)?;
        Some((cell, directions.items().collect()))
    }

    /// Works out the operands of a collection. A fused one jumps to `absent` if it is `none`.
    pub(super) fn source(&mut self, expr: &'p Expr, absent: Label) -> Source {
        let fused = expr.memo.is_none().then(|| self.at(expr.span, |this| this.fused_source(expr, absent))).flatten();
        fused.unwrap_or_else(|| self.made(expr))
    }

    /// Works out all the members of a collection.
    pub(super) fn made(&mut self, expr: &'p Expr) -> Source {
        match self.value(expr) {
            Operand::List(items) => Source::Items(items),
            whole => {
                let whole = self.boxed(&whole);
                self.whole(whole, &expr.ty)
            }
        }
    }

    fn whole(&mut self, collection: Reg, ty: &Type) -> Source {
        match self.constant_in(collection) {
            Some(items) if items.len() <= MAX_UNROLLED as u64 => {
                let items: Vec<Value> = items.items().collect();
                Source::Items(items.into_iter().map(|item| Operand::Reg(self.constant(item))).collect())
            }
            _ if *ty == Type::Text => Source::Whole(self.apply(Meaning::Items, &[collection], &[])),
            _ => Source::Whole(collection),
        }
    }

    fn fused_source(&mut self, expr: &'p Expr, absent: Label) -> Option<Source> {
        if let Some((cell, directions)) = self.neighbours(expr) {
            let cell = self.reg(cell);
            self.jump_if_none(cell, true, absent);
            return Some(Source::Around(cell, directions));
        }
        Some(match &expr.kind {
            ExprKind::Operator(Operator::Range, ends) => Source::Range([self.reg(&ends[0]), self.reg(&ends[1])]),
            ExprKind::Operator(Operator::MakeList, items) if items.len() <= MAX_UNROLLED => {
                Source::Items(items.iter().map(|item| self.value(item)).collect())
            }
            ExprKind::Operator(Operator::MakeSet, members) if members.len() <= MAX_UNROLLED => self.members(members),
            ExprKind::Operator(Operator::Sets(operation), sides) => {
                let fused = self.fused_side(*operation, sides)?;
                let other = (fused == 1).then(|| self.members_of(&sides[0]));
                // These operations take `none` as empty, so a cell that is `none` merely has no neighbours.
                let members = match self.neighbours(&sides[fused]) {
                    Some((cell, directions)) => Source::Around(self.reg(cell), directions),
                    None => self.source(&sides[fused], absent),
                };
                let other = other.unwrap_or_else(|| self.members_of(&sides[1]));
                Source::Filtered(Box::new(members), other, *operation == SetOperation::Intersection)
            }
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Ray && self.is_fusable(expr) => {
                let regs = self.regs(&arguments[..2]);
                let obstacles = arguments.get(2).map(|layer| self.members_of(layer));
                regs.iter().for_each(|&reg| self.jump_if_none(reg, true, absent));
                if let Some(Members::Whole(reg) | Members::Part(_, reg)) = obstacles {
                    let rest = self.apply(Meaning::Unclipped, &[reg], &[]);
                    self.jump_if_none(rest, true, absent);
                }
                Source::Ray { start: regs[0], direction: regs[1], obstacles }
            }
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Take && self.is_fusable(expr) => {
                // The count may fail, so it is worked out even if the ray is `none`.
                let no_ray = self.label();
                let ray = self.with_label(|this, past| {
                    let ray = this.source(&arguments[0], no_ray);
                    this.jump(past);
                    this.place(no_ray);
                    this.reg(&arguments[1]);
                    this.jump(absent);
                    ray
                });
                let count = self.reg(&arguments[1]);
                self.jump_if_none(count, true, absent);
                Source::Taken(Box::new(ray), count)
            }
            ExprKind::Builtin(builtin, arguments) if builtin.id == Id::Zip => self.zip(arguments, absent),
            _ => return None,
        })
    }

    fn members(&mut self, members: &'p [Expr]) -> Source {
        let members = self.regs(members);
        if members.len() < 2 {
            return Source::Members(members.into_vec());
        }
        if let Some(set) = self.folded_registers(Meaning::Operator(Operator::MakeSet), &members) {
            return Source::Members(set.items().map(|member| self.constant(member)).collect());
        }
        let first = self.registers(members.len() as u32);
        let sorted: Vec<Reg> = (0..members.len() as u32).map(|index| first.plus(index)).collect();
        let op = Op { target: members.len() as u32, ..Op::new(Kind::SortMembers, first, Reg::NONE, Reg::NONE) };
        self.emit_with(op, Role::Plain, &members);
        Source::Members(sorted)
    }

    fn zip(&mut self, arguments: &'p [Expr], absent: Label) -> Source {
        let regs = self.regs(arguments);
        let lists = [0, 1].map(|side| self.apply(Meaning::Items, &[regs[side]], &[]));
        lists.iter().for_each(|&list| self.jump_if_none(list, true, absent));
        let counts = lists.map(|list| self.apply(Meaning::Length, &[list], &[]));
        let (common, one) = (self.apply(Meaning::builtin(Id::Min), &counts, &[&Type::Int; 2]), self.constant(1));
        Source::Zip(lists, self.operate(Operator::Arithmetic(Arithmetic::Subtract), &[common, one]))
    }

    /// Lowers a loop over the members of a source.
    pub(super) fn each(&mut self, source: &Source, purpose: Purpose, body: Body<'_, 'p>) {
        match source {
            Source::Whole(collection) => self.counted_loop(Kind::Begin, [*collection, Reg::NONE], purpose, body),
            Source::Range(ends) => self.counted_loop(Kind::BeginRange, *ends, purpose, body),
            Source::Items(items) if self.may_unroll(items.len(), purpose) => {
                self.unrolled(items.len(), &mut |this, index, next| body(this, items[index].clone(), next));
            }
            Source::Items(items) => {
                let list = self.boxed(&Operand::List(items.clone()));
                self.each(&Source::Whole(list), purpose, body);
            }
            Source::Members(members) => {
                let items = Source::Items(members.iter().copied().map(Operand::Reg).collect());
                self.each(&items, purpose, &mut |this, member, next| {
                    let member = this.boxed(&member);
                    this.jump_if_none(member, true, next);
                    body(this, Operand::Reg(member), next);
                });
            }
            Source::Around(cell, directions) => {
                let directions = directions.iter().map(|it| Operand::Reg(self.constant(it.clone()))).collect();
                self.each(&Source::Items(directions), purpose, &mut |this, direction, next| {
                    let direction = this.boxed(&direction);
                    let neighbour = this.step(*cell, direction);
                    this.jump_if_none(neighbour, true, next);
                    body(this, Operand::Reg(neighbour), next);
                });
            }
            Source::Ray { start, direction, obstacles } => self.ray(*start, *direction, obstacles.as_ref(), body),
            Source::Taken(members, count) => {
                let (left, [zero, one]) = (self.copy(*count), [0, 1].map(|int| self.constant(int)));
                self.with_label(|this, end| {
                    this.each(members, purpose, &mut |this, member, next| {
                        this.jump_on_comparison(Comparison::Less, [zero, left], false, end);
                        let meaning = Meaning::Operator(Operator::Arithmetic(Arithmetic::Subtract));
                        let one_fewer = Op { merges: true, ..Op::new(Kind::Subtract, left, left, one) };
                        this.emit_with(one_fewer, Role::Meaning(meaning), &[left, one]);
                        body(this, member, next);
                    });
                });
            }
            Source::Zip(lists, last) => {
                let indexes = Source::Range([self.constant(0), *last]);
                self.each(&indexes, purpose, &mut |this, index, next| {
                    let index = this.boxed(&index);
                    let items = lists.map(|list| Operand::Reg(this.operate(Operator::Index, &[list, index])));
                    body(this, Operand::Tuple(items.into()), next);
                });
            }
            Source::Filtered(members, set, are_in) => self.each(members, purpose, &mut |this, member, next| {
                let member = this.boxed(&member);
                this.jump_if_member(member, set, !are_in, next);
                body(this, Operand::Reg(member), next);
            }),
        }
    }

    fn may_unroll(&self, members: usize, purpose: Purpose) -> bool {
        members <= 1 || members <= MAX_UNROLLED && self.copies * members * purpose.size <= MAX_UNROLLED_SIZE
    }

    fn unrolled(&mut self, members: usize, body: &mut dyn FnMut(&mut Self, usize, Label)) {
        let outer = self.copies;
        self.copies *= members.max(1);
        for index in 0..members {
            self.with_label(|this, next| this.in_block(|this| body(this, index, next)));
        }
        self.copies = outer;
    }

    /// Lowers the inside of a loop, whose preheader is the gap that has just been left.
    pub(super) fn inside_loop<T>(&mut self, preheader: super::Gap, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.preheaders.push(preheader);
        let result = self.in_block(lower);
        self.preheaders.pop();
        self.heavy_parts += 1;
        result
    }

    fn counted_loop(&mut self, begin: Kind, [a, b]: [Reg; 2], purpose: Purpose, body: Body<'_, 'p>) {
        if !self.is_live {
            return;
        }
        let (preheader, cursor) = (self.gap(), self.registers(cursor::REGISTERS));
        let (start, next, before) = (self.label(), self.label(), (self.heavy_parts, self.scalar_parts));
        let (id, depth, begin_at) = (self.code.loops, self.depth(), self.pieces.len());
        self.code.loops += 1;
        self.emit(Op { target: next.0, ..Op::new(begin, cursor, a, b) });
        self.place(start);
        self.is_live = true;
        self.inside_loop(preheader, |this| {
            let member = this.register();
            body(this, Operand::Reg(member), next);
            this.place(next);
            let (is_heavy, needs_scalar_code) = (this.heavy_parts > before.0, this.scalar_parts > before.1);
            let info = Loop { id, depth, sink: purpose.sink, needs_scalar_code };
            let kind = if begin == Kind::Begin { Kind::Next } else { Kind::NextInRange };
            this.emit_with(Op { target: start.0, ..Op::new(kind, member, a, cursor) }, Role::Loop(info), &[]);
            if let super::Piece::Op(op, _) = &mut this.pieces[begin_at] {
                op.when = is_heavy;
            }
        });
    }

    fn ray(&mut self, start: Reg, direction: Reg, obstacles: Option<&Members>, body: Body<'_, 'p>) {
        let always_moves = self.constant_in(direction).is_some_and(|it| *it != Direction::STAY.into());
        let (preheader, again) = (self.gap(), self.label());
        self.with_label(|this, end| {
            this.inside_loop(preheader, |this| {
                let (cell, step) = (this.copy(start), Meaning::Operator(Operator::Geometry(Arithmetic::Add)));
                this.place(again);
                this.emit_with(Op::new(Kind::Step, cell, cell, direction), Role::Meaning(step), &[cell, direction]);
                this.jump_if_none(cell, true, end);
                if this.program.shape.wraps || !always_moves {
                    this.jump_on_comparison(Comparison::Equal, [cell, start], true, end);
                }
                obstacles.into_iter().for_each(|layer| this.jump_if_member(cell, layer, true, end));
                this.with_label(|this, next| body(this, Operand::Reg(cell), next));
                this.emit(Op { target: again.0, ..Op::new(Kind::Again, Reg::NONE, Reg::NONE, Reg::NONE) });
            });
        });
    }
}
