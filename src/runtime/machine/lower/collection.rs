//! Lowers collections to loops. A comprehension, a ray or a range is fused with what consumes it, and is never stored.

use super::Lowerer;
use crate::compile::program::{Clause, Expr, ExprKind, Logic, SlotId};
use crate::data::builtin::{Id, Operator, SetOperation};
use crate::data::value::{Layer, PlaceKind, Type, Value};
use crate::runtime::machine::code::{Buffer, Collection, Label, Op, Operand, Reg};
use crate::runtime::machine::scalar::{Kind, NONE};

/// A loop over constants is unrolled if it has at most this many, and is not copied too often already.
const MAX_UNROLLED: usize = 16;
const MAX_COPIES: usize = 160;

/// Lowers what a loop does with an item. Its label goes on with the next.
pub(super) type Body<'b, L> = &'b mut dyn FnMut(&mut L, Operand, Label);

/// Where a loop jumps instead of taking a `none` as empty.
#[derive(Clone, Copy)]
pub(super) struct OnNone {
    /// If the collection is `none`. It jumps before the first item.
    pub whole: Option<Label>,
    /// If it is a layer that was made with a place off the board.
    pub member: Option<Label>,
}

impl OnNone {
    pub const EMPTY: Self = Self { whole: None, member: None };

    pub fn whole(label: Label) -> Self {
        Self { whole: Some(label), member: None }
    }
}

impl<'p, 'a: 'p> Lowerer<'_, 'p, 'a> {
    /// The operand of a collection that is a constant or has a name.
    pub(super) fn known_collection(&mut self, expr: &'p Expr) -> Option<Operand> {
        self.leaf(expr).or_else(|| self.folded(expr).map(Operand::Const))
    }

    /// The number of a constant layer's bitset, unless the layer is so sparse that making one would not pay.
    pub(super) fn bitset(&mut self, layer: &Layer) -> Option<u16> {
        if let Some((_, number)) = self.storage.bitsets_of_layers.iter().find(|(known, _)| known.is_shared_with(layer))
        {
            return Some(*number);
        }
        let frame = self.evaluator.context.grid.board.frame();
        (!layer.places().is_traced() && (frame <= 1 << 14 || layer.len() >= frame / 2048)).then(|| {
            self.storage.bitsets.push(layer.bits().into_owned());
            self.storage.bitsets_of_layers.push((layer.clone(), (self.storage.bitsets.len() - 1) as u16));
            (self.storage.bitsets.len() - 1) as u16
        })
    }

    /// Whether going over a collection would go over a large layer.
    pub(super) fn is_large(&mut self, expr: &'p Expr) -> bool {
        let small = self.evaluator.program.tuning.small_layer;
        let is_large = |value: &Value| matches!(value.unclipped(), Value::Layer(layer) if layer.places().is_traced() || layer.len() > small);
        match &expr.kind {
            _ if !self.goes_on() || expr.ty.item().is_none() => false,
            ExprKind::Local(local) => match self.locals.get(local) {
                Some(Operand::Const(value)) => is_large(value),
                Some(operand) => matches!((operand, &expr.ty), (Operand::Boxed(_), Type::Layer(..))),
                None => is_large(self.evaluator.local(*local)),
            },
            _ if self.is_fixed(expr) => self.speculate(expr).is_none_or(|value| is_large(&value)),
            ExprKind::State(slot, _) => self.is_large_layer(*slot) && !self.is_recording,
            ExprKind::Global(id) => self.rule_formula(*id).is_some_and(|formula| self.is_large(formula)),
            ExprKind::Operator(Operator::Sets(SetOperation::Intersection), sides) => {
                sides.iter().all(|side| self.is_large(side))
            }
            ExprKind::Operator(Operator::Sets(SetOperation::Union), sides) => {
                sides.iter().any(|side| self.is_large(side))
            }
            ExprKind::Builtin(builtin, _) if builtin.id == Id::Bounds => true,
            ExprKind::Operator(Operator::Index | Operator::Item(_) | Operator::LookUp, _)
            | ExprKind::Call(..)
            | ExprKind::Recur(..)
            | ExprKind::Repeat(_)
            | ExprKind::Demand(_)
            | ExprKind::OnBoard(_)
            | ExprKind::With(_)
            | ExprKind::Search(_) => {
                matches!(expr.ty, Type::Layer(..))
            }
            ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands) => {
                operands.first().is_some_and(|it| self.is_large(it))
            }
            ExprKind::Logic(_, operands) => operands.iter().any(|it| self.is_large(it)),
            ExprKind::Comprehension(each) => {
                matches!(&each.clauses[0], Clause::For(_, source) if self.is_large(source))
            }
            ExprKind::Const(_) | ExprKind::Step(_) => false,
        }
    }

    /// Runs `body` on each item, in order.
    pub(super) fn each(&mut self, expr: &'p Expr, on_none: OnNone, body: Body<'_, Self>) {
        if !self.goes_on() {
            return;
        }
        // A call is not fused: the body may call the same function, whose parameters have one operand at a time.
        if matches!(expr.kind, ExprKind::Global(_))
            && self.inlined(expr, |this, formula| this.each(formula, on_none, body)).is_some()
        {
            return;
        }
        let operand = match self.known_collection(expr) {
            Some(operand) => operand,
            None if self.with_label(|this, end| this.fused(expr, on_none, end, body)).is_some() => return,
            None if matches!(
                expr.kind,
                ExprKind::Call(..) | ExprKind::Operator(Operator::Index | Operator::Item(_), _)
            ) =>
            {
                self.operand(expr)
            }
            None => self.sorted(expr, on_none).unwrap_or_else(|| self.call_out(expr)),
        };
        self.each_of(&operand, &expr.ty, on_none, body);
    }

    /// Lowers a loop whose items come in order without being stored. `None`, before any instruction, if there is none.
    fn fused(&mut self, expr: &'p Expr, on_none: OnNone, end: Label, body: Body<'_, Self>) -> Option<()> {
        let if_none = on_none.whole.unwrap_or(end);
        let place_kind = expr.ty.item().as_ref().and_then(Kind::of).unwrap_or(Kind::Cell);
        match &expr.kind {
            ExprKind::State(slot, _) => self.each_in_state(*slot, None, place_kind, body),
            _ if self.is_large(expr) => return None,
            ExprKind::Comprehension(each) => self.clauses(&each.clauses, &each.item, body),
            ExprKind::Logic(Logic::If, parts) => {
                self.with_label(|this, other| {
                    this.jump_if(&parts[0], false, other);
                    this.each(&parts[1], on_none, body);
                    this.emit(Op::Jump(end));
                });
                self.each(&parts[2], on_none, body);
            }
            ExprKind::Operator(operator, operands) => match (operator, &operands[..]) {
                (Operator::MakeList, _) => {
                    let items = Operand::List(operands.iter().map(|item| self.operand(item)).collect());
                    self.each_of(&items, &expr.ty, on_none, body);
                }
                (Operator::Range, [first, last]) => {
                    let ends = [self.scalar(first), self.scalar(last)];
                    ends.into_iter().for_each(|it| self.jump_if_none(it, if_none));
                    self.counted(ends, &mut |this, index, next| body(this, Operand::Scalar(index, Kind::Int), next));
                }
                (Operator::MakeSet | Operator::ToSet, [member]) if Kind::of(&member.ty).is_some() => {
                    let is_place = member.ty.place_kind().is_some();
                    let absent =
                        if *operator == Operator::ToSet { on_none.whole } else { on_none.member.filter(|_| is_place) };
                    self.single(member, place_kind, [absent.unwrap_or(end), end], body);
                }
                (Operator::DropValues, [layer]) => self.each(layer, on_none, body),
                (Operator::Part, [layer, value]) => {
                    let wanted = self.scalar(value);
                    self.jump_if_none(wanted, if_none);
                    if let (ExprKind::State(slot, _), true) = (&layer.kind, self.step.is_some()) {
                        self.each_in_state(*slot, Some(wanted), place_kind, body);
                        return Some(());
                    }
                    self.each(layer, OnNone { member: None, ..on_none }, &mut |this, place, next| {
                        let at = this.register_of(&place);
                        let found = this.value_at(layer, at);
                        this.emit(Op::JumpEqual(found, wanted, false, next));
                        body(this, place, next);
                    });
                }
                (Operator::Sets(operation @ (SetOperation::Intersection | SetOperation::Difference)), [a, b]) => {
                    expr.ty.item().as_ref().and_then(Kind::of)?;
                    let is_intersection = *operation == SetOperation::Intersection;
                    let is_swapped = is_intersection
                        && (self.is_large(a) || !self.is_large(b) && is_whole_layer(a) && !is_whole_layer(b));
                    let (driver, filter) = if is_swapped { (b, a) } else { (a, b) };
                    self.each_filtered([driver, filter], is_intersection, OnNone::EMPTY, body);
                }
                (Operator::Geometry(operation), [layer, by]) if place_kind == Kind::Cell && !self.wraps() => {
                    let by = self.signed(*operation, by);
                    let direction = self.register_of(&by);
                    self.jump_if_none(direction, if_none);
                    let mut shift = |this: &mut Self, on_none: OnNone, off_board: Option<Label>| {
                        this.each(layer, on_none, &mut |this, cell, next| {
                            let cell = this.register_of(&cell);
                            let moved = this.stepped(cell, &by, Some(off_board.unwrap_or(next)));
                            if off_board.is_none() {
                                body(this, Operand::Scalar(moved, Kind::Cell), next);
                            }
                        });
                    };
                    if on_none.whole.is_some() {
                        shift(self, on_none, on_none.whole);
                    }
                    shift(self, OnNone::EMPTY, None);
                }
                _ => return None,
            },
            ExprKind::Builtin(builtin, arguments) => match (builtin.id, &arguments[..]) {
                (Id::Ray, [start, direction, obstacles @ ..]) if obstacles.iter().all(|it| self.is_never_none(it)) => {
                    self.ray([start, direction], obstacles.first(), None, [if_none, end], body);
                }
                (Id::Take, [items, Expr { kind: ExprKind::Const(Value::Int(count @ 0..=4)), .. }])
                    if let Some([start, direction, obstacles @ ..]) = items.arguments_of(Id::Ray)
                        && self.copies <= MAX_UNROLLED
                        && obstacles.iter().all(|it| self.is_never_none(it)) =>
                {
                    self.ray([start, direction], obstacles.first(), Some(*count as usize), [if_none, end], body);
                }
                (Id::Values, [layer]) if matches!(layer.kind, ExprKind::State(_, Some(_))) => {
                    self.each(layer, on_none, &mut |this, place, next| {
                        let place = this.register_of(&place);
                        let value = this.value_at(layer, place);
                        body(this, Operand::Scalar(value, place_kind), next);
                    });
                }
                (Id::Take, [items, count]) => {
                    let (count, zero, one) = (self.scalar(count), self.constant(0), self.constant(1));
                    self.jump_if_none(count, if_none);
                    let taken = self.computed(|to| Op::Move(to, zero));
                    self.each(items, OnNone { member: None, ..on_none }, &mut |this, item, next| {
                        this.emit(Op::JumpLess(taken, count, false, end));
                        this.emit(Op::Add(taken, taken, one));
                        body(this, item, next);
                    });
                }
                (Id::Around, [center, directions]) if !self.wraps() => {
                    let cell = center.operand_of(Operator::ToSet).filter(|it| it.ty == Type::Cell)?;
                    let cell = self.scalar(cell);
                    self.jump_if_none(cell, if_none);
                    self.each(directions, OnNone { member: None, ..on_none }, &mut |this, direction, next| {
                        let neighbour = this.stepped(cell, &direction, Some(next));
                        body(this, Operand::Scalar(neighbour, Kind::Cell), next);
                    });
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    /// Runs `body` on one scalar, or jumps to `absent` if that is `none`. Each branch of a choice among constant
    /// directions gets a copy of the body, in which the step is an offset.
    fn single(&mut self, member: &'p Expr, kind: Kind, [absent, end]: [Label; 2], body: Body<'_, Self>) {
        if let ExprKind::Logic(Logic::If, parts) = &member.kind
            && kind == Kind::Direction
            && self.copies < MAX_UNROLLED
            && !self.is_constant(&parts[0])
            && self.is_constant(&parts[1])
        {
            let copies = self.copies;
            self.copies *= 2;
            self.with_label(|this, other| {
                this.jump_if(&parts[0], false, other);
                this.with_scratch(|this| this.single(&parts[1], kind, [absent, end], body));
                this.emit(Op::Jump(end));
            });
            self.single(&parts[2], kind, [absent, end], body);
            return self.copies = copies;
        }
        let operand = self.operand(member);
        let scalar = self.register_of(&operand);
        self.jump_if_none(scalar, absent);
        body(self, if let Operand::Const(_) = operand { operand } else { Operand::Scalar(scalar, kind) }, end);
    }

    /// Runs `body` on each item that is in the filter, or else on each that is not.
    pub(super) fn each_filtered(
        &mut self,
        [items, filter]: [&'p Expr; 2],
        is_in: bool,
        on_none: OnNone,
        body: Body<'_, Self>,
    ) {
        // Recording code must not read the places that a fixed filter rules out.
        if let ExprKind::State(slot, _) = items.operand_of(Operator::DropValues).unwrap_or(items).kind
            && self.is_recording
            && matches!(items.ty, Type::Layer(..))
            && let Some(Operand::Const(filter)) = self.known_collection(filter)
        {
            let (whole, filter) = (self.evaluator.context.grid.whole(), filter.to_layer(PlaceKind::Cell));
            let places = if is_in { whole.intersection(&filter) } else { whole.difference(&filter) };
            return self.each_recorded(slot, &places, None, body);
        }
        self.each(items, on_none, &mut |this, member, next| {
            let scalar = this.register_of(&member);
            this.jump_if_member(scalar, filter, !is_in, next);
            body(this, member, next);
        });
    }

    /// Goes over a changing layer by reading some places one by one, so that a loop that ends early reads few. A step
    /// that did so would have a path for nearly every state, so it bails out.
    fn each_recorded(&mut self, slot: SlotId, places: &Layer, wanted: Option<Reg>, body: Body<'_, Self>) {
        let layer = self.layer_index(slot);
        let Some(places) = self.bitset(places).filter(|_| self.is_until) else { return self.emit(Op::Bail) };
        self.each_in_bitset(places, Kind::Cell, &mut |this, member, next| {
            let place = this.register_of(&member);
            this.record(layer, place);
            this.emit(Op::JumpInState(place, layer, false, next));
            if let Some(wanted) = wanted {
                let found = this.computed(|to| Op::StateValue(to, layer, place));
                this.emit(Op::JumpEqual(found, wanted, false, next));
            }
            body(this, member, next);
        });
    }

    fn wraps(&self) -> bool {
        self.evaluator.context.grid.board.shape.wraps
    }

    fn is_never_none(&mut self, layer: &'p Expr) -> bool {
        match &layer.kind {
            _ if self.is_fixed(layer) => self.speculate(layer).is_some_and(|value| !value.is_none()),
            ExprKind::Operator(Operator::DropValues, inner) => self.is_never_none(&inner[0]),
            kind => matches!(
                kind,
                ExprKind::State(_, Some(_))
                    | ExprKind::Step(_)
                    | ExprKind::Operator(Operator::Sets(_) | Operator::MakeSet, _)
            ),
        }
    }

    /// With a `length`, it is cut off there and unrolled.
    fn ray(
        &mut self,
        [start, direction]: [&'p Expr; 2],
        obstacles: Option<&'p Expr>,
        length: Option<usize>,
        [if_none, end]: [Label; 2],
        body: Body<'_, Self>,
    ) {
        let (start, direction) = (self.scalar(start), self.operand(direction));
        let scalar = self.register_of(&direction);
        [start, scalar].into_iter().for_each(|it| self.jump_if_none(it, if_none));
        let advance = |this: &mut Self, from: Reg| {
            let cell = this.stepped(from, &direction, Some(end));
            if this.wraps() || !matches!(direction, Operand::Const(_)) || scalar == this.constant(0) {
                this.emit(Op::JumpEqual(cell, start, true, end));
            }
            obstacles.inspect(|obstacles| this.jump_if_member(cell, obstacles, true, end));
            cell
        };
        if let Some(length) = length {
            let (mut cell, copies) = (start, self.copies);
            self.copies *= length.max(1);
            for _ in 0..length {
                cell = advance(self, cell);
                self.with_scratch(|this| {
                    this.with_label(|this, next| body(this, Operand::Scalar(cell, Kind::Cell), next))
                });
            }
            return self.copies = copies;
        }
        let (cursor, again) = (self.computed(|to| Op::Move(to, start)), self.label());
        self.place(again);
        let cell = advance(self, cursor);
        self.emit(Op::Move(cursor, cell));
        body(self, Operand::Scalar(cell, Kind::Cell), again);
        self.emit(Op::Jump(again));
    }

    /// Runs `body` on each int from one register's to another's.
    fn counted(&mut self, [first, last]: [Reg; 2], body: &mut dyn FnMut(&mut Self, Reg, Label)) {
        self.with_label(|this, end| {
            this.emit(Op::JumpLess(last, first, true, end));
            let (counter, again) = (this.computed(|to| Op::Move(to, first)), this.label());
            this.place(again);
            this.with_label(|this, next| body(this, counter, next));
            this.emit(Op::Repeat(counter, last, again));
        });
    }

    fn each_in_state(&mut self, slot: SlotId, wanted: Option<Reg>, kind: Kind, body: Body<'_, Self>) {
        if self.is_recording {
            return self.each_recorded(slot, &self.evaluator.context.grid.whole(), wanted, body);
        }
        let (layer, buffer) = (self.layer_index(slot), self.buffer());
        let wanted = wanted.unwrap_or_else(|| self.constant(NONE));
        self.emit(Op::ListState(buffer, layer, wanted));
        self.each_row(buffer, &[kind], Collection::Set, body);
    }

    fn each_row(&mut self, buffer: Buffer, kinds: &[Kind], collection: Collection, body: Body<'_, Self>) {
        let ends = [self.constant(0), self.computed(|to| Op::Rows(to, buffer, kinds.len() as u8, -1))];
        self.counted(ends, &mut |this, index, next| {
            let item = this.row(buffer, kinds, collection, index);
            body(this, item, next);
        });
    }

    /// The item in one row of a buffer.
    pub(super) fn row(&mut self, buffer: Buffer, kinds: &[Kind], collection: Collection, index: Reg) -> Operand {
        let mut column = |at: usize| {
            Operand::Scalar(self.computed(|to| Op::Load(to, buffer, index, kinds.len() as u8, at as u8)), kinds[at])
        };
        if collection == Collection::ListOfTuples {
            Operand::Tuple((0..kinds.len()).map(column).collect())
        } else {
            column(0)
        }
    }

    /// Runs `body` on each item of a collection that has been worked out.
    pub(super) fn each_of(&mut self, operand: &Operand, ty: &Type, on_none: OnNone, body: Body<'_, Self>) {
        let item_type = ty.item().unwrap_or(Type::Unknown);
        let kind = Kind::of(&item_type).unwrap_or(Kind::Cell);
        let boxed = match operand {
            Operand::Const(value) => {
                let overhangs = matches!(value, Value::Layer(layer) if layer.overhangs());
                if let Some(label) = on_none.whole.filter(|_| value.is_none()).or(on_none.member.filter(|_| overhangs))
                {
                    return self.emit(Op::Jump(label));
                }
                match value.unclipped() {
                    items if items.cycle().is_some() => return self.emit(Op::Bail),
                    items if items.len() <= (MAX_COPIES / self.copies).clamp(1, MAX_UNROLLED) as u64 => {
                        return self.unrolled(items.items().map(Operand::Const).collect(), body);
                    }
                    Value::List(list)
                        if let Some((first, last)) = list.bounds()
                            && last < NONE - 1 =>
                    {
                        let ends = [self.constant(first), self.constant(last)];
                        return self.counted(ends, &mut |this, index, next| {
                            body(this, Operand::Scalar(index, Kind::Int), next)
                        });
                    }
                    Value::Layer(layer) if let Some(bitset) = self.bitset(layer) => {
                        return self.each_in_bitset(bitset, kind, body);
                    }
                    items
                        if Kind::of(&item_type).is_some()
                            && let Some(buffer) = self.constant_buffer(items) =>
                    {
                        return self.each_row(buffer, &[kind], Collection::ListOfScalars, body);
                    }
                    items => self.new_box(items.clone()),
                }
            }
            Operand::List(items) => return self.unrolled(items.clone(), body),
            Operand::Rows(buffer, kinds, collection) => return self.each_row(*buffer, kinds, *collection, body),
            Operand::Mask(mask) => {
                let buffer = self.buffer();
                self.emit(Op::ListMask(buffer, *mask));
                return self.each_row(buffer, &[Kind::Int], Collection::Set, body);
            }
            &Operand::Boxed(boxed) => {
                on_none.whole.inspect(|&label| self.emit(Op::JumpIfNone(boxed, label)));
                on_none.member.inspect(|&label| self.emit(Op::JumpIfOverhangs(boxed, label)));
                boxed
            }
            // A text in a register.
            Operand::Scalar(..) | Operand::Tuple(_) => return self.emit(Op::Bail),
        };
        if matches!(ty, Type::Layer(..) | Type::Text) {
            let buffer = self.buffer();
            self.emit(Op::List(buffer, boxed));
            return self.each_row(buffer, &[kind], Collection::ListOfScalars, body);
        }
        let (length, one) = (self.computed(|to| Op::Length(to, boxed)), self.constant(1));
        let ends = [self.constant(0), self.computed(|to| Op::Subtract(to, length, one))];
        self.counted(ends, &mut |this, index, next| {
            let item = match super::scalar_parts(&item_type) {
                Some(kinds) => {
                    let part = |(part, kind): (u8, Kind)| {
                        Operand::Scalar(this.computed(|to| Op::ScalarPart(to, boxed, index, part)), kind)
                    };
                    Operand::Tuple((0..).zip(kinds).map(part).collect())
                }
                None => this.boxed_item(boxed, index, &item_type),
            };
            body(this, item, next);
        });
    }

    fn unrolled(&mut self, items: Vec<Operand>, body: Body<'_, Self>) {
        let copies = self.copies;
        self.copies = copies.saturating_mul(items.len().max(1));
        for item in items {
            if self.goes_on() {
                self.with_scratch(|this| this.with_label(|this, next| body(this, item, next)));
            }
        }
        self.copies = copies;
    }

    fn each_in_bitset(&mut self, bitset: u16, kind: Kind, body: Body<'_, Self>) {
        let (before_first, again, end) = (self.constant(-1), self.label(), self.label());
        let cursor = self.computed(|to| Op::Move(to, before_first));
        self.emit(Op::NextInBitset(cursor, bitset, again));
        self.emit(Op::Jump(end));
        self.place(again);
        self.with_label(|this, next| body(this, Operand::Scalar(cursor, kind), next));
        self.emit(Op::NextInBitset(cursor, bitset, again));
        self.place(end);
    }

    pub(super) fn clauses(&mut self, clauses: &'p [Clause], item: &'p Expr, body: Body<'_, Self>) {
        self.with_label(|this, end| {
            for (index, clause) in clauses.iter().enumerate() {
                match clause {
                    Clause::If(test) => this.with_scratch(|this| this.jump_if(test, false, end)),
                    Clause::Let(names, value) => {
                        let operand = this.operand(value);
                        this.bind(names, operand, &value.ty);
                    }
                    Clause::For(names, source) => {
                        let ty = source.ty.item().unwrap_or(Type::Unknown);
                        return this.each(source, OnNone::EMPTY, &mut |this, member, _| {
                            this.bind(names, member, &ty);
                            this.clauses(&clauses[index + 1..], item, body);
                        });
                    }
                }
            }
            let item = this.operand(item);
            body(this, item, end);
        });
    }
}

/// Whether a layer is one of the board's, and so likely to have more places than one that is made near the walker.
fn is_whole_layer(expr: &Expr) -> bool {
    expr.memo.is_some() || matches!(expr.kind, ExprKind::Global(_) | ExprKind::State(..))
}
