//! Lowers an expression for its value.

use smallvec::SmallVec;

use super::condition::MAX_COMPARED_ITEMS;
use super::{FactKey, Lowerer};
use crate::compile::program::{Definition, Expr, ExprKind, Logic, Reads, SlotId};
use crate::compile::rewrite::is_total;
use crate::data::builtin::{Arithmetic, Builtin, Comparison, Fold, Id, Operator, SetOperation};
use crate::data::value::{Type, Value};
use crate::runtime::eval::compiled::code::{Collection, Kind, Op, Operand, Reg, Role, Service, Task};
use crate::runtime::eval::compiled::meaning::Meaning;

impl<'p> Lowerer<'p> {
    pub(super) fn value(&mut self, expr: &'p Expr) -> Operand {
        if expr.memo.is_some() {
            return Operand::Reg(match self.literal(expr) {
                Some(value) => self.constant(value),
                None => self.fetch(expr),
            });
        }
        match expr.kind {
            ExprKind::Operator(..) | ExprKind::Comprehension(_)
                if matches!(expr.ty, Type::List(_))
                    && (self.rules.is_some() || self.invariant_depth(expr).is_none()) =>
            {
                self.at(expr.span, |this| this.loose(expr)).map_or_else(|| self.kept_or_computed(expr), Operand::List)
            }
            _ => self.kept_or_computed(expr),
        }
    }

    /// The register with the whole value of an expression.
    pub(super) fn reg(&mut self, expr: &'p Expr) -> Reg {
        let value = self.value(expr);
        self.boxed(&value)
    }

    pub(super) fn regs(&mut self, exprs: &'p [Expr]) -> SmallVec<[Reg; 4]> {
        exprs.iter().map(|expr| self.reg(expr)).collect()
    }

    /// The value of an expression that is made of constants alone.
    pub(super) fn literal(&self, expr: &Expr) -> Option<Value> {
        let (meaning, operands) = match &expr.kind {
            ExprKind::Const(value) => return Some(value.clone()),
            _ if expr.ty.has_places() => return None,
            ExprKind::Local(local) => match self.bound(*local)? {
                Operand::Reg(reg) => return self.constant_in(*reg).cloned(),
                Operand::Tuple(_) | Operand::List(_) => return None,
            },
            ExprKind::Operator(operator, operands) => (Meaning::Operator(*operator), operands),
            ExprKind::Builtin(builtin, arguments) => (Meaning::Builtin(builtin), arguments),
            _ => return None,
        };
        let values: Vec<Value> = operands.iter().map(|operand| self.literal(operand)).collect::<Option<_>>()?;
        self.folded(meaning, &values.iter().collect::<Vec<_>>())
    }

    /// Lowers the expression itself, even if it is a memo or does not change in the loop.
    pub(super) fn computed(&mut self, expr: &'p Expr) -> Operand {
        self.size += 1;
        self.at(expr.span, |this| {
            Operand::Reg(match &expr.kind {
                ExprKind::Const(value) => this.constant(value.clone()),
                ExprKind::Local(local) => return this.local(*local),
                ExprKind::State(slot, _) if this.rules.is_some() => this.slot(*slot),
                ExprKind::Step(name) if this.rules.is_some() => this.step_name(*name),
                ExprKind::Global(id)
                    if let (Definition::RuleFormula(formula), Some(_)) =
                        (&this.program[*id].definition, this.rules) =>
                {
                    if this.may_inline(formula) {
                        return this.value(formula);
                    }
                    this.compute_by_service(expr)
                }
                ExprKind::Global(_) | ExprKind::State(..) | ExprKind::Step(_) => this.fetch(expr),
                ExprKind::Operator(operator, operands) => return this.operator(*operator, operands, expr),
                ExprKind::Logic(logic, operands) => return this.logic(*logic, operands, expr),
                ExprKind::Builtin(builtin, arguments) => return this.builtin(builtin, arguments),
                ExprKind::Comprehension(each) => this.collect(Collection::List, &each.clauses, &each.item),
                ExprKind::Call(function, arguments) => return this.call(*function, arguments, expr),
                ExprKind::Recur(function, arguments) => this.recur(*function, arguments, expr),
                ExprKind::Repeat(_)
                | ExprKind::Demand(_)
                | ExprKind::OnBoard(_)
                | ExprKind::With(_)
                | ExprKind::Search(_) => this.compute_by_service(expr),
            })
        })
    }

    /// Reads a name, a memo or a part of the state. Each has one register, so it is read once at most.
    fn fetch(&mut self, expr: &'p Expr) -> Reg {
        let is_same = |other: &Expr| other.memo == expr.memo && (expr.memo.is_some() || other.kind == expr.kind);
        let definition = match expr.kind {
            ExprKind::Global(id) if expr.memo.is_none() => Some(&self.program[id].definition),
            _ => None,
        };
        // What the input has given costs nothing and cannot fail, so it is read at the start rather than in a loop.
        let is_given = matches!(definition, Some(Definition::Thing | Definition::Field))
            || self.rules.is_some() && self.is_certain(expr, 8);
        let known = self.fetches.iter().find(|(other, sees_rules, _)| is_same(other) && *sees_rules == self.sees_rules);
        let (to, is_new) = known.map(|&(.., reg)| (reg, false)).unwrap_or_else(|| (self.register_at(0), true));
        let emit = |this: &mut Self| {
            let service =
                Service { task: Task::Look(expr.clone()), locals: Vec::new(), slots: Vec::new(), steps: Vec::new() };
            this.emit_with(Op::new(Kind::Fetch, to, Reg::NONE, Reg::NONE), Role::Service(Box::new(service)), &[]);
        };
        if is_new {
            self.fetches.push((expr, self.sees_rules, to));
            let follows_the_state =
                expr.memo.is_none() && definition.is_none_or(|it| matches!(it, Definition::RuleFormula(_)));
            if follows_the_state {
                self.code.temporaries.push(to)
            } else {
                self.code.fetched.push(to)
            }
            if is_given {
                self.fill(self.prologue, emit);
            }
        }
        if !is_given && self.known(&FactKey::Fetched(to)).is_none() {
            emit(self);
            self.note(FactKey::Fetched(to), to);
        }
        to
    }

    /// Whether a fixed expression cannot fail and takes no longer than a pass over the board, so that a search may work it
    /// out beforehand. It looks through names to this depth.
    fn is_certain(&self, expr: &Expr, depth: u32) -> bool {
        match &expr.kind {
            ExprKind::Const(_) => true,
            ExprKind::Global(id) => match &self.program[*id].definition {
                Definition::Thing | Definition::Field => true,
                Definition::Formula(formula) => depth > 0 && self.is_certain(formula, depth - 1),
                Definition::RuleFormula(_) | Definition::Memo => false,
            },
            ExprKind::Builtin(_, arguments) => arguments.is_empty() && !self.program.shape.is_endless,
            ExprKind::Operator(Operator::Sets(_) | Operator::DropValues, operands) => {
                depth > 0 && operands.iter().all(|operand| self.is_certain(operand, depth - 1))
            }
            _ => false,
        }
    }

    pub(super) fn compute_by_service(&mut self, expr: &'p Expr) -> Reg {
        self.service(Task::Compute(expr.clone()), &[expr], Reg::NONE)
    }

    /// `exprs` are those that the task works out, and `a` is its own operand.
    pub(super) fn service(&mut self, task: Task, exprs: &[&Expr], a: Reg) -> Reg {
        let mut reads = Reads::default();
        exprs.iter().for_each(|expr| reads.add(&self.program.reads(expr)));
        // Other code is given the state by its scope.
        let (slots, steps): (Vec<_>, Vec<_>) = match self.rules {
            Some(_) => (reads.slots.iter().map(SlotId).collect(), reads.step_names().collect()),
            None => Default::default(),
        };
        let mut locals = reads.locals;
        if let Task::Bisect { names, .. } = &task {
            locals.retain(|&local| !names.binds(local));
        }
        let value = |&local: &_| {
            let value = self.local(local);
            self.boxed(&value)
        };
        let mut operands: Vec<Reg> = locals.iter().map(value).collect();
        operands.extend(slots.iter().map(|&slot| self.slot(slot)));
        operands.extend(steps.iter().map(|&name| self.step_name(name)));
        let to = self.register();
        (self.heavy_parts, self.scalar_parts) = (self.heavy_parts + 1, self.scalar_parts + 1);
        let role = Role::Service(Box::new(Service { task, locals, slots, steps }));
        self.emit_with(Op::new(Kind::Service, to, a, Reg::NONE), role, &operands);
        to
    }

    fn operator(&mut self, operator: Operator, operands: &'p [Expr], expr: &'p Expr) -> Operand {
        let comprehension = match operands {
            [Expr { kind: ExprKind::Comprehension(each), memo: None, .. }] => Some(each),
            _ => None,
        };
        Operand::Reg(match (operator, operands) {
            (Operator::Compare(_) | Operator::In | Operator::Subset, _) => self.truth_value(expr),
            (Operator::MakeTuple, _) => return Operand::Tuple(operands.iter().map(|it| self.value(it)).collect()),
            (Operator::Item(index), [tuple]) => {
                let tuple = self.value(tuple);
                return self.part(&tuple, index);
            }
            (Operator::ValueAt, [place, layer]) => {
                let (place, layer) = (self.reg(place), self.valued(layer));
                self.value_at(&layer, place)
            }
            // The result has the values of the other side, so the layer need not be made.
            (Operator::Sets(operation @ (SetOperation::Intersection | SetOperation::Difference)), [a, b])
                if let Some((set, slot)) = self.sifting(operation, a, b) =>
            {
                let set = self.reg(set);
                self.sifted(set, slot, operation == SetOperation::Intersection)
            }
            (Operator::Slice, [items, range])
                if let Some([first, last]) = range.operands_of(Operator::Range).filter(|_| range.memo.is_none()) =>
            {
                let operands = [self.reg(items), self.reg(first), self.reg(last)];
                self.apply(Meaning::SliceBetween, &operands, &[])
            }
            (Operator::Combine, [a, b]) => {
                let (a, b) = (self.value(a), self.value(b));
                let (meaning, operands) = match (&a, &b) {
                    (_, Operand::List(last)) if last.len() == 1 => {
                        (Meaning::WithItem { is_last: true }, [&a, &last[0]])
                    }
                    (Operand::List(first), _) if first.len() == 1 => {
                        (Meaning::WithItem { is_last: false }, [&b, &first[0]])
                    }
                    _ => (Meaning::Operator(operator), [&a, &b]),
                };
                let operands = operands.map(|operand| self.boxed(operand));
                self.apply(meaning, &operands, &[])
            }
            (Operator::Index, [list, index]) => return self.index(list, index),
            (Operator::MakeLayer, _) if let Some((each, kind)) = comprehension.zip(expr.ty.place_kind()) => {
                self.collect(Collection::ValuedLayer(kind), &each.clauses, &each.item)
            }
            (Operator::ToSet, _)
                if let Some(each) = comprehension.filter(|each| matches!(each.item.ty, Type::Cell | Type::Edge))
                    && let Some(kind) = each.item.ty.place_kind() =>
            {
                self.collect(Collection::Places(kind), &each.clauses, &each.item)
            }
            (Operator::ToSet, [list]) if let (Type::List(_), &Type::Layer(kind, _)) = (&list.ty, &expr.ty) => {
                self.apply_to(Meaning::LayerOfItems(kind), operands)
            }
            (Operator::MakeSet, _) if let Type::Layer(kind, _) = expr.ty => {
                self.apply_to(Meaning::LayerOfOperands(kind), operands)
            }
            (Operator::Arithmetic(_), _) => self.arithmetic(expr),
            (Operator::Geometry(operation), [a, b]) => self.geometry(operation, a, b),
            _ => self.apply_to(Meaning::Operator(operator), operands),
        })
    }

    /// Lowers a chain such as `a + b - c` from the left. A long one would not fit a browser's stack if that were done by
    /// recursion.
    fn arithmetic(&mut self, whole: &'p Expr) -> Reg {
        let (mut first, mut links) = (whole, Vec::new());
        while let ExprKind::Operator(operator @ Operator::Arithmetic(_), sides) = &first.kind
            && (links.is_empty() || first.memo.is_none() && self.invariant_depth(first).is_none())
        {
            links.push((*operator, &sides[1], first.span));
            first = &sides[0];
        }
        self.size += links.len() - 1;
        let first = self.reg(first);
        links.into_iter().rfold(first, |left, (operator, right, span)| {
            let right = self.reg(right);
            self.at(span, |this| this.operate(operator, &[left, right]))
        })
    }

    /// The set and the changing layer, if an operation keeps or drops those members of the one that the other has.
    fn sifting(&self, operation: SetOperation, a: &'p Expr, b: &'p Expr) -> Option<(&'p Expr, SlotId)> {
        let is_plain = |layer: &Expr| layer.ty.carried().is_none();
        let is_difference = operation == SetOperation::Difference;
        match (self.changing_layer(a), self.changing_layer(b)) {
            (None, Some(slot)) if is_difference || is_plain(b) => Some((a, slot)),
            (Some(slot), None) if !is_difference && is_plain(a) => Some((b, slot)),
            _ => None,
        }
    }

    pub(super) fn apply_to(&mut self, meaning: Meaning, operands: &'p [Expr]) -> Reg {
        let (regs, types) = (self.regs(operands), operands.iter().map(|it| &it.ty).collect::<SmallVec<[_; 4]>>());
        self.apply(meaning, &regs, &types)
    }

    fn index(&mut self, list: &'p Expr, index: &'p Expr) -> Operand {
        // The items that are not picked need not be worked out if they cannot fail.
        if let Some(items) = list.operands_of(Operator::MakeList).filter(|it| it.len() <= MAX_COMPARED_ITEMS)
            && list.memo.is_none()
            && self.invariant_depth(list).is_none()
            && items.iter().all(|item| is_total(self.program, item))
        {
            let index = self.reg(index);
            return self.select(index, items.len(), &mut |this, at| this.value(&items[at]));
        }
        let list = self.states_up_to(list, index).map_or_else(|| self.value(list), Operand::Reg);
        let index = self.reg(index);
        match &list {
            Operand::List(items) if items.len() <= MAX_COMPARED_ITEMS || self.constant_in(index).is_some() => {
                self.select(index, items.len(), &mut |_, at| items[at].clone())
            }
            _ => {
                let list = self.boxed(&list);
                Operand::Reg(self.operate(Operator::Index, &[list, index]))
            }
        }
    }

    /// The item at an index among so many, or `none`, by a comparison for each.
    fn select(&mut self, index: Reg, count: usize, item: &mut dyn FnMut(&mut Self, usize) -> Operand) -> Operand {
        let mut join = self.join();
        for at in 0..count {
            self.with_label(|this, other| {
                let own = this.constant(at as i64);
                this.jump_on_comparison(Comparison::Equal, [index, own], false, other);
                if this.is_live {
                    let value = item(this, at);
                    this.arrive(&mut join, value);
                }
            });
        }
        self.arrive(&mut join, Operand::Reg(Reg::NONE));
        self.merge(join)
    }

    /// Brings the ways to write a step, and a multiple of a direction, to the one form that has an instruction.
    fn geometry(&mut self, operation: Arithmetic, a: &'p Expr, b: &'p Expr) -> Reg {
        if let (Arithmetic::Add, Type::Cell, Some(factors)) =
            (operation, &a.ty, b.operands_of(Operator::Geometry(Arithmetic::Multiply)))
            && b.memo.is_none()
            && self.invariant_depth(b).is_none()
        {
            let (cell, mut regs) = (self.reg(a), self.regs(factors));
            if factors[0].ty == Type::Direction {
                regs.reverse();
            }
            return match self.folded_registers(Meaning::Operator(Operator::Geometry(Arithmetic::Multiply)), &regs) {
                Some(direction) => {
                    let direction = self.constant(direction);
                    self.step(cell, direction)
                }
                // Only the multiplication can fail.
                None => self.at(b.span, |this| this.apply(Meaning::Leap, &[cell, regs[0], regs[1]], &[])),
            };
        }
        let (left, right) = (self.reg(a), self.reg(b));
        let meaning = Meaning::Operator(Operator::Geometry(operation));
        match (operation, &a.ty, &b.ty) {
            (Arithmetic::Subtract, Type::Cell, Type::Direction) => {
                let back = self.operate(Operator::Opposite, &[right]);
                self.step(left, back)
            }
            (Arithmetic::Add, Type::Direction, Type::Cell) | (Arithmetic::Multiply, Type::Direction, Type::Int) => {
                self.apply(meaning, &[right, left], &[&b.ty, &a.ty])
            }
            _ => self.apply(meaning, &[left, right], &[&a.ty, &b.ty]),
        }
    }

    pub(super) fn step(&mut self, cell: Reg, direction: Reg) -> Reg {
        let meaning = Meaning::Operator(Operator::Geometry(Arithmetic::Add));
        self.apply(meaning, &[cell, direction], &[&Type::Cell, &Type::Direction])
    }

    fn logic(&mut self, logic: Logic, operands: &'p [Expr], expr: &'p Expr) -> Operand {
        let mut join = self.join();
        let last = self.with_label(|this, otherwise| match logic {
            Logic::Not | Logic::And | Logic::Or => {
                let truth = this.truth_value(expr);
                this.arrive(&mut join, Operand::Reg(truth));
                None
            }
            Logic::If => {
                this.jump_if(&operands[0], false, otherwise);
                this.arm(&mut join, &operands[1]);
                operands.get(2)
            }
            Logic::Otherwise | Logic::Tabulated(_) => {
                let value = this.value(&operands[0]);
                if let Operand::Reg(reg) = value {
                    this.jump_if_none(reg, true, otherwise);
                }
                this.arrive(&mut join, value);
                operands.get(1)
            }
            Logic::Replaced(_) => {
                let value = this.value(&operands[0]);
                this.arrive(&mut join, value);
                None
            }
            // Rewriting puts only a few operators here, so there is no loop or call to unwind.
            Logic::UnlessOverflow => {
                let outer = this.on_overflow.replace(otherwise);
                let value = this.written_out(&operands[0]);
                this.on_overflow = outer;
                this.arrive(&mut join, Operand::Reg(value));
                None
            }
        });
        match last {
            Some(last) => self.arm(&mut join, last),
            None => self.arrive(&mut join, Operand::Reg(Reg::NONE)),
        }
        self.merge(join)
    }

    /// Lowers plain operators and built-ins without their memos, whose errors the code would not see.
    fn written_out(&mut self, expr: &'p Expr) -> Reg {
        let (meaning, operands) = match &expr.kind {
            ExprKind::Operator(operator, operands) => (Meaning::Operator(*operator), operands),
            ExprKind::Builtin(builtin, arguments) => (Meaning::Builtin(builtin), arguments),
            _ => return self.reg(expr),
        };
        let regs: Vec<Reg> = operands.iter().map(|operand| self.written_out(operand)).collect();
        self.apply(meaning, &regs, &operands.iter().map(|operand| &operand.ty).collect::<Vec<_>>())
    }

    fn arm(&mut self, join: &mut super::Join, expr: &'p Expr) {
        if self.is_live {
            let value = self.value(expr);
            self.arrive(join, value);
        }
    }

    fn builtin(&mut self, builtin: &'static Builtin, arguments: &'p [Expr]) -> Operand {
        Operand::Reg(match (builtin.fold(), arguments) {
            (Some(fold), [Expr { kind: ExprKind::Comprehension(each), .. }]) => return self.fold(fold, each),
            (Some(fold @ (Fold::Count | Fold::First | Fold::Last)), [items]) if self.is_fusable(items) => {
                let mut join = self.join();
                self.with_label(|this, absent| {
                    let source = this.source(items, absent);
                    source.clipped_with().into_iter().for_each(|reg| this.jump_if_none(reg, true, absent));
                    let total = this.fold_members(fold, &source);
                    this.arrive(&mut join, Operand::Reg(total));
                });
                self.arrive(&mut join, Operand::Reg(Reg::NONE));
                return self.merge(join);
            }
            (Some(Fold::Count), [layer]) if let Some(slot) = self.changing_layer(layer) => self.count_of_layer(slot),
            (Some(Fold::Count), [set @ Expr { memo: None, ty: Type::Layer(..), .. }])
                if let ExprKind::Operator(Operator::Sets(operation), sides) = &set.kind
                    && !self.reads_changing_layer(set) =>
            {
                self.apply_to(Meaning::CountOf(*operation), sides)
            }
            (Some(Fold::Min | Fold::Max), [_, _, _, ..]) => {
                let (regs, types) = (self.regs(arguments), [&Type::Int; 2]);
                regs[1..]
                    .iter()
                    .fold(regs[0], |best, &next| self.apply(Meaning::Builtin(builtin), &[best, next], &types))
            }
            (_, [truth]) if builtin.id == Id::Int && is_never_none(truth) => {
                self.choice(truth, [Value::Int(1), Value::Int(0)])
            }
            _ => self.apply_to(Meaning::Builtin(builtin), arguments),
        })
    }
}

/// Whether an expression is a bool that is always true or false.
pub(super) fn is_never_none(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Const(Value::Bool(_))
            | ExprKind::Operator(Operator::Compare(_) | Operator::In | Operator::Subset, _)
            | ExprKind::Logic(Logic::Not | Logic::And | Logic::Or, _)
    )
}
