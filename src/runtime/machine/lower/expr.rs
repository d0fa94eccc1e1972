//! Lowers an expression to an operand.

use super::Lowerer;
use super::collection::OnNone;
use crate::compile::program::{Definition, Expr, ExprKind, FunctionId, Logic};
use crate::data::builtin::{Arithmetic, Builtin, Code, Id, Operator};
use crate::data::value::{CostUnit, Type, Value};
use crate::runtime::machine::calculation::Calculation;
use crate::runtime::machine::code::{Collection, Label, Op, Operand, Reg};
use crate::runtime::machine::scalar::{Kind, NONE};

impl<'p, 'a: 'p> Lowerer<'_, 'p, 'a> {
    pub(super) fn operand(&mut self, expr: &'p Expr) -> Operand {
        if !self.goes_on() {
            return Operand::Const(Value::None);
        }
        if let Some(operand) = self.leaf(expr) {
            return operand;
        }
        let native = match &expr.kind {
            _ if let Some(inlined) = self.inlined(expr, Self::operand) => Some(inlined),
            _ if let Some(value) = self.folded(expr) => Some(Operand::Const(value)),
            ExprKind::Logic(Logic::Not | Logic::And | Logic::Or, _)
            | ExprKind::Operator(Operator::Compare(_) | Operator::In | Operator::Subset, _) => Some(self.truth(expr)),
            ExprKind::Logic(logic, operands) => self.selection(*logic, operands, &expr.ty),
            ExprKind::Operator(operator, operands) => self.operator(*operator, operands, expr),
            ExprKind::Builtin(builtin, arguments) => self.builtin(builtin, arguments, expr),
            ExprKind::Recur(function, arguments) => Some(self.recalled(*function, arguments, &expr.ty)),
            _ => None,
        };
        native.or_else(|| self.collected(expr)).unwrap_or_else(|| self.call_out(expr))
    }

    /// The operand of a name, or of an expression that is the same throughout the search or the loop.
    pub(super) fn leaf(&mut self, expr: &'p Expr) -> Option<Operand> {
        Some(match &expr.kind {
            ExprKind::Const(value) => Operand::Const(value.clone()),
            ExprKind::Local(local) => {
                self.locals.get(local).cloned().unwrap_or_else(|| Operand::Const(self.evaluator.local(*local).clone()))
            }
            ExprKind::State(slot, _) if self.step.is_some() => self.variable(*slot)?,
            ExprKind::Step(name) if self.step.is_some() => self.step_name(*name)?,
            _ if self.is_fixed(expr) => self.speculate(expr).map_or_else(|| self.call_out(expr), Operand::Const),
            _ => return None,
        })
    }

    pub(super) fn is_fixed(&self, expr: &Expr) -> bool {
        expr.memo.is_some()
            || match &expr.kind {
                ExprKind::Global(id) => self.rule_formula(*id).is_none(),
                ExprKind::State(..) | ExprKind::Step(_) => self.step.is_none(),
                _ => false,
            }
    }

    /// The formula of a `let` of a rule set, unless a `with` has replaced it.
    pub(super) fn rule_formula(&self, id: crate::compile::program::GlobalId) -> Option<&'p Expr> {
        let is_replaced = self.scope.overlay.iter().any(|(global, _)| *global == id);
        if let (Definition::RuleFormula(formula), false) = (&self.evaluator.program[id].definition, is_replaced) {
            Some(formula)
        } else {
            None
        }
    }

    /// Whether an expression reads only constants, as far as can be told without looking into a `let`.
    pub(super) fn is_constant(&self, expr: &Expr) -> bool {
        let mut is_so = match &expr.kind {
            _ if self.is_fixed(expr) => return true,
            ExprKind::Local(local) => self.locals.get(local).is_none_or(|operand| matches!(operand, Operand::Const(_))),
            ExprKind::State(..) | ExprKind::Step(_) => self.is_constant_of_step(expr),
            ExprKind::Const(_) | ExprKind::Operator(..) | ExprKind::Logic(..) | ExprKind::Builtin(..) => true,
            ExprKind::Call(function, _) => !self.evaluator.program[*function].reads.state(),
            ExprKind::Global(_)
            | ExprKind::Comprehension(_)
            | ExprKind::With(_)
            | ExprKind::Search(_)
            | ExprKind::Recur(..)
            | ExprKind::Repeat(_)
            | ExprKind::Demand(_)
            | ExprKind::OnBoard(_) => {
                let reads = self.evaluator.program.reads(expr);
                let is_constant = |local| self.locals.get(local).is_none_or(|it| matches!(it, Operand::Const(_)));
                return (!reads.state() || self.step.is_none()) && reads.locals.iter().all(is_constant);
            }
        };
        expr.for_each_child(&mut |child| is_so = is_so && self.is_constant(child));
        is_so
    }

    /// The value of an operation on constants.
    pub(super) fn folded(&mut self, expr: &'p Expr) -> Option<Value> {
        self.is_constant(expr).then_some(())?;
        let (ExprKind::Operator(_, operands) | ExprKind::Builtin(_, operands)) = &expr.kind else {
            return self.evaluated_now(expr);
        };
        if self.step.is_none() || !expr.any(|part| matches!(part.kind, ExprKind::State(..) | ExprKind::Step(_))) {
            return self.evaluated_now(expr);
        }
        // The evaluator does not know the step, so the operation is applied to its operands' values.
        let mut values = Vec::new();
        for operand in operands {
            values.push(match self.leaf(operand) {
                Some(Operand::Const(value)) => value,
                Some(_) => return None,
                None => self.folded(operand)?,
            });
        }
        let context = &mut self.evaluator.context;
        match (&expr.kind, &values[..]) {
            (ExprKind::Builtin(builtin, _), _) => builtin.call(context, &values).ok(),
            // Only the evaluator marks a layer that lacks a place.
            (ExprKind::Operator(Operator::MakeSet | Operator::ToSet, _), _) if matches!(expr.ty, Type::Layer(..)) => {
                None
            }
            (ExprKind::Operator(operator, _), _) if operator.is_maker() => operator.make(context, values).ok(),
            (ExprKind::Operator(operator, _), [a]) => operator.unary(context, a).ok(),
            (ExprKind::Operator(operator, _), [a, b]) => operator.binary(context, a, b).ok(),
            _ => None,
        }
    }

    /// Lowers the formula that a `let` or a call stands for, in its place.
    pub(super) fn inlined<T>(&mut self, expr: &'p Expr, lower: impl FnOnce(&mut Self, &'p Expr) -> T) -> Option<T> {
        match &expr.kind {
            ExprKind::Global(id) => self.rule_formula(*id).map(|formula| lower(self, formula)),
            ExprKind::Call(function, arguments) if expr.memo.is_none() => Some(self.call(*function, arguments, lower)),
            _ => None,
        }
    }

    fn call<T>(&mut self, id: FunctionId, arguments: &'p [Expr], lower: impl FnOnce(&mut Self, &'p Expr) -> T) -> T {
        let function = &self.evaluator.program[id];
        let operands: Vec<Operand> = arguments.iter().map(|argument| self.operand(argument)).collect();
        self.locals.extend(function.params.iter().copied().zip(operands));
        let was_top_level = self.is_top_level;
        self.is_top_level |= !function.sees_state;
        let result = lower(self, &function.body);
        self.is_top_level = was_top_level;
        result
    }

    /// A call of a function that calls itself.
    fn recalled(&mut self, function: FunctionId, arguments: &'p [Expr], ty: &Type) -> Operand {
        if let ([cell @ Expr { ty: Type::Cell, .. }], Some(kind)) = (arguments, Kind::of(ty))
            && kind != Kind::Text
        {
            let cell = self.scalar(cell);
            return Operand::Scalar(self.computed(|to| Op::Recall(to, function.0, cell)), kind);
        }
        let arguments = arguments.iter().map(|argument| self.operand(argument)).collect();
        self.code.calls.push((function, arguments));
        let to = self.new_box(Value::None);
        self.emit(Op::RecallBoxed(to, self.code.calls.len() as u32 - 1));
        Operand::Boxed(to)
    }

    fn truth(&mut self, condition: &'p Expr) -> Operand {
        let (yes, no) = (self.constant(1), self.constant(0));
        let to = self.computed(|to| Op::Move(to, no));
        self.with_label(|this, end| {
            this.with_scratch(|this| this.jump_if(condition, false, end));
            this.emit(Op::Move(to, yes));
        });
        Operand::Scalar(to, Kind::Bool)
    }

    /// `if` and `otherwise`.
    fn selection(&mut self, logic: Logic, operands: &'p [Expr], ty: &Type) -> Option<Operand> {
        if logic == Logic::If
            && let Some(holds) = self.known_condition(&operands[0])
        {
            return Some(self.operand(&operands[if holds { 1 } else { 2 }]));
        }
        if let (Logic::If, Some(kinds)) = (logic, super::scalar_parts(ty)) {
            return Some(self.choice_of_tuples(operands, &kinds, ty));
        }
        let kind = Kind::of(ty)?;
        let (to, none) = (self.register(), self.constant(NONE));
        let assign = |this: &mut Self, value: &'p Expr| {
            let value = this.with_scratch(|this| this.scalar(value));
            this.emit(Op::Move(to, value));
        };
        self.with_label(|this, end| match (logic, operands) {
            (Logic::If, [condition, then, otherwise]) => {
                this.with_label(|this, other| {
                    this.jump_if(condition, false, other);
                    assign(this, then);
                    this.emit(Op::Jump(end));
                });
                assign(this, otherwise);
            }
            (Logic::Otherwise, [first, second]) => {
                assign(this, first);
                this.emit(Op::JumpEqual(to, none, false, end));
                assign(this, second);
            }
            _ => assign(this, &operands[0]),
        });
        Some(Operand::Scalar(to, kind))
    }

    /// An `if` whose branches are tuples of scalars. It bails out on a branch that is `none`.
    fn choice_of_tuples(&mut self, operands: &'p [Expr], kinds: &[Kind], ty: &Type) -> Operand {
        let targets: Vec<Reg> = kinds.iter().map(|_| self.register()).collect();
        let assign = |this: &mut Self, branch: &'p Expr| {
            let tuple = this.operand(branch);
            match &tuple {
                Operand::Boxed(tuple) => this.emit(Op::JumpIfNone(*tuple, this.bail)),
                Operand::Const(tuple) if tuple.is_none() => this.emit(Op::Bail),
                _ => {}
            }
            for (index, &target) in targets.iter().enumerate() {
                let part = this.part(&tuple, index, &super::part_type(ty, index));
                let part = this.register_of(&part);
                this.emit(Op::Move(target, part));
            }
        };
        self.with_label(|this, end| {
            this.with_label(|this, other| {
                this.jump_if(&operands[0], false, other);
                this.with_scratch(|this| assign(this, &operands[1]));
                this.emit(Op::Jump(end));
            });
            this.with_scratch(|this| assign(this, &operands[2]));
        });
        Operand::Tuple(targets.into_iter().zip(kinds).map(|(reg, &kind)| Operand::Scalar(reg, kind)).collect())
    }

    fn calculated(&mut self, calculation: Calculation, operands: &'p [Expr]) -> Reg {
        let a = self.scalar(&operands[0]);
        let b = operands.get(1).map_or(a, |second| self.scalar(second));
        self.computed(|to| Op::Calculate(to, calculation, a, b))
    }

    fn operator(&mut self, operator: Operator, operands: &'p [Expr], expr: &'p Expr) -> Option<Operand> {
        let scalar = match (operator, operands) {
            (Operator::MakeTuple, _) => {
                return Some(Operand::Tuple(operands.iter().map(|it| self.operand(it)).collect()));
            }
            (Operator::MakeList, _) => {
                return Some(Operand::List(operands.iter().map(|it| self.operand(it)).collect()));
            }
            (Operator::Item(index), [tuple]) => {
                let tuple = self.operand(tuple);
                return Some(self.part(&tuple, index, &expr.ty));
            }
            (Operator::Index, [list, index]) => return self.index(list, index, &expr.ty),
            _ if Kind::of(&expr.ty).is_none() => return None,
            (Operator::Arithmetic(Arithmetic::Divide), _) => self.calculated(Calculation::Divide, operands),
            (Operator::Arithmetic(Arithmetic::Remainder), _) => self.calculated(Calculation::Remainder, operands),
            (Operator::Arithmetic(operation), [a, b]) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.computed(|to| match operation {
                    Arithmetic::Add => Op::Add(to, a, b),
                    Arithmetic::Subtract => Op::Subtract(to, a, b),
                    _ => Op::Multiply(to, a, b),
                })
            }
            (Operator::RealArithmetic(operation), _) => self.calculated(Calculation::Real(operation), operands),
            (Operator::ToReal, [Expr { ty: Type::Int, .. }]) => self.calculated(Calculation::ToReal, operands),
            // A real in a register is its own code as a cost.
            (Operator::ToCost(CostUnit::Real) | Operator::FromCost(CostUnit::Real), [cost]) => self.scalar(cost),
            (Operator::LookUp, [map, key]) => self.looked_up(map, key)?,
            (Operator::MakeText, [int]) if int.ty == Type::Int => {
                let int = self.scalar(int);
                self.computed(|to| Op::Print(to, int))
            }
            (Operator::Negate, [a]) => {
                let (zero, a) = (self.constant(0), self.scalar(a));
                self.computed(|to| Op::Subtract(to, zero, a))
            }
            (Operator::Opposite, [a]) => {
                let direction = self.operand(a);
                return Some(self.opposite(&direction));
            }
            (Operator::Geometry(operation), [a, b]) => self.geometry(operation, a, b)?,
            (Operator::Coordinate(axis), [of]) if of.ty == Type::Cell => {
                self.calculated(Calculation::CellPart(axis), operands)
            }
            (Operator::Coordinate(axis), _) => self.calculated(Calculation::DirectionPart(axis), operands),
            (Operator::ValueAt, [place, layer]) => {
                let place = self.scalar(place);
                self.value_at(layer, place)
            }
            _ => return None,
        };
        Some(Operand::Scalar(scalar, Kind::of(&expr.ty)?))
    }

    /// `map[key]`, where the map is a constant of scalars.
    fn looked_up(&mut self, map: &'p Expr, key: &'p Expr) -> Option<Reg> {
        const MAX_PAIRS: u64 = 1 << 10;
        (Kind::of(&key.ty).is_some() && self.is_constant(map)).then_some(())?;
        let Operand::Const(map) = self.known_collection(map)? else { return None };
        let mut row =
            |pair: Value| Some([self.storage.texts.encode(pair.part(0))?, self.storage.texts.encode(pair.part(1))?]);
        let mut rows: Vec<[i64; 2]> =
            (map.len() <= MAX_PAIRS).then(|| map.items().map(&mut row).collect::<Option<_>>())??;
        rows.sort_by_key(|row| row[0]);
        rows.dedup_by_key(|row| row[0]);
        let (buffer, key) = (self.buffer(), self.scalar(key));
        self.storage.buffers[usize::from(buffer.0)] = rows.into_flattened();
        Some(self.computed(|to| Op::Find(to, buffer, key, 2)))
    }

    pub(super) fn opposite(&mut self, direction: &Operand) -> Operand {
        if let Operand::Const(value) = direction {
            return Operand::Const(value.direction().map(|it| it.opposite()).into());
        }
        let (direction, minus_one) = (self.register_of(direction), self.constant(-1));
        Operand::Scalar(
            self.computed(|to| Op::Calculate(to, Calculation::Scale, direction, minus_one)),
            Kind::Direction,
        )
    }

    /// The direction that is added, or the opposite of one that is subtracted.
    pub(super) fn signed(&mut self, operation: Arithmetic, direction: &'p Expr) -> Operand {
        let direction = self.operand(direction);
        if operation == Arithmetic::Subtract { self.opposite(&direction) } else { direction }
    }

    fn geometry(&mut self, operation: Arithmetic, a: &'p Expr, b: &'p Expr) -> Option<Reg> {
        let (calculation, a, b) = match (&a.ty, &b.ty) {
            (Type::Cell, Type::Direction) | (Type::Direction, Type::Cell) => {
                let (cell, direction) = if a.ty == Type::Cell { (a, b) } else { (b, a) };
                let (cell, direction) = (self.scalar(cell), self.signed(operation, direction));
                return Some(self.stepped(cell, &direction, None));
            }
            (Type::Cell, Type::Cell) => (Calculation::Between, self.scalar(b), self.scalar(a)),
            (Type::Direction, Type::Direction) => {
                let (a, b) = (self.scalar(a), self.signed(operation, b));
                (Calculation::AddDirections, a, self.register_of(&b))
            }
            (Type::Direction, Type::Int) => (Calculation::Scale, self.scalar(a), self.scalar(b)),
            (Type::Int, Type::Direction) => (Calculation::Scale, self.scalar(b), self.scalar(a)),
            _ => return None,
        };
        Some(self.computed(|to| Op::Calculate(to, calculation, a, b)))
    }

    /// `cell + direction`. Where that is `none`, jumps to `off_board` if there is one.
    pub(super) fn stepped(&mut self, cell: Reg, direction: &Operand, off_board: Option<Label>) -> Reg {
        let known = if let Operand::Const(value) = direction { value.direction() } else { None };
        let grid = self.evaluator.context.grid;
        let near =
            known.and_then(|it| grid.board.stride(it).offset).and_then(|it| Some((it, self.bitset(&grid.whole())?)));
        match (near, off_board) {
            // An endless board must learn of the cell that it lacks, which the evaluator tells it.
            (Some((offset, board)), _) if grid.board.shape.is_endless => {
                let bail = self.bail;
                self.computed(|to| Op::StepInto(to, cell, offset, board, bail))
            }
            (Some((offset, board)), Some(label)) => self.computed(|to| Op::StepInto(to, cell, offset, board, label)),
            (Some((offset, board)), None) => {
                self.with_label(|this, next| this.computed(|to| Op::StepInto(to, cell, offset, board, next)))
            }
            (None, _) => {
                let direction = self.register_of(direction);
                let to = self.computed(|to| Op::Step(to, cell, direction));
                off_board.inspect(|&label| self.jump_if_none(to, label));
                to
            }
        }
    }

    fn index(&mut self, list: &'p Expr, index: &'p Expr, ty: &Type) -> Option<Operand> {
        let is_list_of_texts = *ty == Type::Text && list.ty != Type::Text;
        let (list, index) = (self.operand(list), self.operand(index));
        let at = self.register_of(&index);
        Some(match list {
            Operand::List(items) if let Operand::Const(at) = &index => {
                let item = at.int().and_then(|at| items.get(usize::try_from(at).ok()?));
                item.cloned().unwrap_or(Operand::Const(Value::None))
            }
            Operand::List(items) => {
                let (kind, none) = (Kind::of(ty)?, self.constant(NONE));
                let to = self.computed(|to| Op::Move(to, none));
                for (position, item) in (0..).zip(&items) {
                    let (position, item) = (self.constant(position), self.register_of(item));
                    self.with_label(|this, other| {
                        this.emit(Op::JumpEqual(at, position, false, other));
                        this.emit(Op::Move(to, item));
                    });
                }
                Operand::Scalar(to, kind)
            }
            Operand::Rows(buffer, kinds, collection) => {
                if collection == Collection::ListOfTuples {
                    // A tuple in registers cannot be `none`.
                    let (zero, rows) =
                        (self.constant(0), self.computed(|to| Op::Rows(to, buffer, kinds.len() as u8, 0)));
                    self.emit(Op::JumpLess(at, zero, true, self.bail));
                    self.emit(Op::JumpLess(at, rows, false, self.bail));
                }
                self.row(buffer, &kinds, collection, at)
            }
            Operand::Const(ref list @ Value::List(_))
                if let Some((kind, buffer)) =
                    Kind::of(ty).and_then(|kind| Some((kind, self.constant_buffer(list)?))) =>
            {
                self.row(buffer, &[kind], Collection::ListOfScalars, at)
            }
            Operand::Const(list) => {
                let list = self.new_box(if list.is_none() { Value::None } else { list });
                self.boxed_item(list, at, ty)
            }
            Operand::Boxed(list) if !is_list_of_texts => {
                self.emit(Op::JumpIfNone(list, self.bail));
                self.boxed_item(list, at, ty)
            }
            _ => return None,
        })
    }

    fn joined(&mut self, items: &'p Expr, separator: &'p Expr) -> Option<Operand> {
        let kind = items.ty.item().as_ref().and_then(Kind::of).filter(|kind| matches!(kind, Kind::Int | Kind::Text))?;
        let ExprKind::Const(separator) = &separator.kind else { return None };
        let (buffer, separator, to) = (self.buffer(), self.new_box(separator.clone()), self.new_box(Value::None));
        self.emit(Op::Clear(buffer));
        self.with_scratch(|this| {
            this.each(items, OnNone::EMPTY, &mut |this, item, _| {
                let item = this.register_of(&item);
                this.emit(Op::Push(buffer, item));
            });
        });
        self.emit(Op::Join(to, buffer, kind, separator));
        Some(Operand::Boxed(to))
    }

    fn builtin(&mut self, builtin: &Builtin, arguments: &'p [Expr], expr: &'p Expr) -> Option<Operand> {
        if let Code::Fold(fold) = builtin.code {
            return self.fold(fold, arguments, &expr.ty);
        }
        if let (Id::Join, [items @ Expr { kind: ExprKind::Comprehension(_), .. }, separator]) = (builtin.id, arguments)
        {
            return self.joined(items, separator);
        }
        let calculation = match (builtin.id, arguments.len()) {
            (Id::Abs, _) if expr.ty == Type::Int => Calculation::Abs,
            (Id::Sign, _) => Calculation::Sign,
            (Id::Sqrt, _) => {
                let mut real = self.scalar(&arguments[0]);
                if arguments[0].ty != Type::Real {
                    real = self.computed(|to| Op::Calculate(to, Calculation::ToReal, real, real));
                }
                return Some(Operand::Scalar(
                    self.computed(|to| Op::Calculate(to, Calculation::Sqrt, real, real)),
                    Kind::Real,
                ));
            }
            (Id::Manhattan, 2) => Calculation::Manhattan,
            (Id::Cell, 2) => Calculation::MakeCell,
            (Id::Offset, 2) => Calculation::MakeDirection,
            (Id::Left, _) => Calculation::Left,
            (Id::Right, _) => Calculation::Right,
            (Id::Edge, _) => Calculation::Edge,
            (Id::Symbol, _) => Calculation::Symbol,
            _ => return None,
        };
        Some(Operand::Scalar(self.calculated(calculation, arguments), Kind::of(&expr.ty)?))
    }
}
