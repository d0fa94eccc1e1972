//! Lowers calls, and the things that get code of their own: a formula, a recurrence and the step of a `repeat`.

use super::sink::{as_binding, size_of};
use super::{FactKey, Lowerer};
use crate::compile::program::{Expr, ExprKind, Function, FunctionId, LocalId, Logic, Pattern, Program, Repeat};
use crate::data::builtin::Operator;
use crate::data::value::{Grid, Value};
use crate::runtime::eval::compiled::code::{Call, Code, Kind, Op, Operand, Reg, Role, Row};
use crate::runtime::eval::compiled::repeat::outcome;
use crate::runtime::eval::compiled::table::cell_parameter;

/// Helpers that use one another can grow without bound when written out. Past this many expressions, a helper keeps
/// code of its own, and is called through the evaluator.
const MAX_INLINED_SIZE: usize = 4000;

/// Code that ends with the value of the expression in its `a`.
pub fn formula(program: &Program, grid: &Grid, expr: &Expr) -> Code {
    let mut lowerer = Lowerer::new(program, grid, expr.span);
    let value = lowerer.computed(expr);
    let value = lowerer.boxed(&value);
    lowerer.end(0, &[value]);
    lowerer.finish()
}

/// The same for a call of a recurrence, whose arguments are the code's params.
pub fn recurrence(program: &Program, grid: &Grid, function: FunctionId) -> Code {
    let mut lowerer = Lowerer::new(program, grid, program[function].body.span);
    let params: Vec<Reg> = program[function].params.iter().map(|_| lowerer.register()).collect();
    let value = lowerer.tabled_call(function, &params, None);
    lowerer.end(0, &[value]);
    lowerer.code.params = params;
    lowerer.finish()
}

/// Code for one step of a `repeat`. Its params are the member of the `for`, and then the value so far, or the parts of
/// that if they have names. It ends with an [`outcome`], and hands over the new value or its parts.
pub fn repeat(program: &Program, grid: &Grid, repeat: &Repeat) -> Code {
    let mut lowerer = Lowerer::new(program, grid, repeat.next.span);
    let (preheader, resume) = (lowerer.gap(), lowerer.label());
    lowerer.place(resume);
    lowerer.preheaders.push(preheader);
    let member = lowerer.register();
    let parts =
        if let Pattern::Tuple(parts) = &repeat.names { &parts[..] } else { std::slice::from_ref(&repeat.names) };
    let state: Vec<Reg> = parts.iter().map(|_| lowerer.register()).collect();
    parts.iter().zip(&state).for_each(|(names, &reg)| lowerer.bind(names, Operand::Reg(reg)));
    repeat.driver.iter().for_each(|(names, _)| lowerer.bind(names, Operand::Reg(member)));
    lowerer.with_label(|this, ended| {
        repeat.condition.iter().for_each(|condition| this.jump_if(condition, false, ended));
        match (this.value(&repeat.next), &repeat.names) {
            (Operand::Tuple(parts), Pattern::Tuple(_)) => {
                // Copies are handed over, since a constant or an invariant must stay where it is.
                let copy = |part: &Operand| {
                    let part = this.boxed(part);
                    this.copy(part)
                };
                let parts: Vec<Reg> = parts.iter().map(copy).collect();
                this.end(outcome::PARTS, &parts);
            }
            (whole, _) => {
                let whole = this.boxed(&whole);
                let whole = this.copy(whole);
                this.end(outcome::WHOLE, &[whole]);
            }
        }
    });
    lowerer.end(outcome::ENDED, &state);
    lowerer.preheaders.pop();
    lowerer.code.params = [member].into_iter().chain(state).collect();
    lowerer.finish_resuming_at(Some(resume))
}

impl<'p> Lowerer<'p> {
    pub(super) fn end(&mut self, outcome: u32, results: &[Reg]) {
        let first = results.first().copied().unwrap_or(Reg::NONE);
        self.emit_with(Op { target: outcome, ..Op::new(Kind::End, Reg::NONE, first, Reg::NONE) }, Role::Plain, results);
    }

    /// A recurrence has been measured beforehand, and must not nest through the evaluator.
    pub(super) fn may_inline(&self, body: &Expr) -> bool {
        self.subroutine.is_some() || self.size + size_of(body) <= MAX_INLINED_SIZE
    }

    pub(super) fn call(&mut self, function: FunctionId, arguments: &'p [Expr], expr: &'p Expr) -> Operand {
        let function = &self.program[function];
        if !self.may_inline(&function.body) {
            return Operand::Reg(self.compute_by_service(expr));
        }
        let values: Vec<Operand> = arguments.iter().map(|argument| self.value(argument)).collect();
        let outer = self.sees_rules;
        self.sees_rules &= function.sees_state;
        let value = self.in_block(|this| {
            this.bindings.extend(function.params.iter().copied().zip(values));
            this.value(&function.body)
        });
        self.sees_rules = outer;
        value
    }

    pub(super) fn recur(&mut self, function: FunctionId, arguments: &'p [Expr], expr: &'p Expr) -> Reg {
        if !self.program.recurs_directly(function) {
            return self.compute_by_service(expr);
        }
        let Function { params, body, .. } = &self.program[function];
        let descent = (self.subroutine == Some(function) && most_calls(body) == 1)
            .then(|| arguments.iter().zip(params).position(|(argument, &param)| is_tail_of(argument, param)));
        let arguments = self.regs(arguments);
        self.tabled_call(function, &arguments, descent.flatten().map(|index| arguments[index]))
    }

    fn tabled_call(&mut self, function: FunctionId, arguments: &[Reg], descent: Option<Reg>) -> Reg {
        let key = FactKey::Called(function, arguments.into());
        if let Some(result) = self.known(&key) {
            return result;
        }
        let recurrence = self.code.recurrences.iter().position(|&known| known == function).unwrap_or_else(|| {
            let (entry, first) = (self.label(), Reg(self.is_constant.len() as u32));
            arguments.iter().for_each(|_| _ = self.register_at(0));
            self.entries.push((entry, first));
            self.code.recurrences.push(function);
            self.entries.len() - 1
        });
        let ((entry, params), to) = (self.entries[recurrence], self.register());
        (self.heavy_parts, self.scalar_parts) = (self.heavy_parts + 1, self.scalar_parts + 1);
        let moves: Box<[(Reg, Reg)]> = (0..)
            .zip(arguments)
            .map(|(at, &argument)| (argument, params.plus(at)))
            .filter(|(from, to)| from != to)
            .collect();
        let row = cell_parameter(self.program, function).and_then(|axis| {
            let mut others = (0..arguments.len()).filter(|&index| index != axis);
            let row = if others.clone().all(|index| self.constant_in(arguments[index]).is_some()) {
                self.code.fixed_rows += 1;
                Row::Fixed(self.code.fixed_rows - 1)
            } else {
                others.all(|index| arguments[index] == params.plus(index as u32)).then_some(Row::OfCaller)?
            };
            Some((arguments[axis], row))
        });
        let role = Role::Call(Call { recurrence, saved: Box::default(), descent, row, moves });
        self.emit_with(Op { target: entry.0, ..Op::new(Kind::Call, to, Reg::NONE, Reg::NONE) }, role, arguments);
        self.note(key, to);
        to
    }

    /// Lowers the body of each recurrence that is called, as a subroutine after the rest of the code.
    pub(super) fn subroutines(&mut self) {
        let mut lowered = 0;
        while let Some(&(entry, params)) = self.entries.get(lowered) {
            let function = &self.program[self.code.recurrences[lowered]];
            self.place(entry);
            self.facts.clear();
            (self.is_live, self.sees_rules, self.subroutine) = (true, false, Some(self.code.recurrences[lowered]));
            self.bindings =
                (0..).zip(&function.params).map(|(at, &name)| (name, Operand::Reg(params.plus(at)))).collect();
            let result = self.reg(&function.body);
            self.emit(Op::new(Kind::Return, Reg::NONE, result, Reg::NONE));
            lowered += 1;
        }
    }
}

/// Whether an expression is a slice of a parameter that leaves out its first item.
fn is_tail_of(expr: &Expr, param: LocalId) -> bool {
    let Some([list, range]) = expr.operands_of(Operator::Slice) else { return false };
    let first = range.operands_of(Operator::Range).map(|ends| &ends[0].kind);
    list.kind == ExprKind::Local(param) && matches!(first, Some(ExprKind::Const(Value::Int(1..))))
}

/// The most calls of recurrences that working out an expression makes itself, or 2 if that is more or not known.
fn most_calls(expr: &Expr) -> usize {
    let mut inside = 0;
    if let ExprKind::Logic(Logic::If, parts) = &expr.kind {
        return 2.min(most_calls(&parts[0]) + most_calls(&parts[1]).max(most_calls(&parts[2])));
    }
    expr.for_each_child(&mut |child| inside += most_calls(child));
    2.min(match &expr.kind {
        ExprKind::Recur(..) => inside + 1,
        ExprKind::Call(..) => 2,
        ExprKind::Operator(..) | ExprKind::Builtin(..) | ExprKind::Logic(..) => inside,
        ExprKind::Comprehension(each) if each.clauses.iter().all(|clause| as_binding(clause).is_some()) => inside,
        _ => 2 * inside,
    })
}
