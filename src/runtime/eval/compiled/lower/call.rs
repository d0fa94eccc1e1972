//! Lowers calls, and the things that get code of their own: a formula, a recurrence and the step of a `repeat`.

use super::sink::size_of;
use super::{FactKey, Label, Lowerer};
use crate::compile::program::{Clause, Expr, ExprKind, Function, FunctionId, LocalId, Logic, Pattern, Program, Repeat};
use crate::data::builtin::Operator;
use crate::data::value::{Grid, Value};
use crate::runtime::eval::compiled::code::{Call, Code, Kind, Op, Operand, Reg, Role, Row};
use crate::runtime::eval::compiled::repeat::outcome;
use crate::runtime::eval::compiled::table::cell_parameter;

/// Helpers that use one another can grow without bound when written out. Past this many expressions, a helper keeps
/// code of its own, and is called through the evaluator.
const MAX_INLINED_SIZE: usize = 4000;

/// A recurrence gets a subroutine of its own for each combination of constant directions and bools that it is called with,
/// until the code has this many subroutines. Tests and steps on those arguments are then folded.
const MAX_SPECIALISED: usize = 16;

/// The code of a recurrence, for the calls that have the same constants as arguments.
#[derive(Clone)]
pub(super) struct Subroutine {
    entry: Label,
    /// The register of each parameter, which is a constant if the subroutine is specialised for it.
    pub params: Vec<Reg>,
}

/// Code that ends with the value of the expression in its `a`.
pub fn formula(program: &Program, grid: &Grid, expr: &Expr) -> Code {
    let mut lowerer = Lowerer::new(program, grid, expr.span);
    lowerer.is_per_component = super::plans::shared_flood(program, expr).is_some();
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
        let recurrence = self.subroutine_for(function, arguments);
        let (Subroutine { entry, params }, to) = (self.entries[recurrence].clone(), self.register());
        (self.heavy_parts, self.scalar_parts) = (self.heavy_parts + 1, self.scalar_parts + 1);
        let pairs = arguments.iter().copied().zip(params.iter().copied());
        let moves = pairs.filter(|&(from, to)| from != to && self.constant_in(to).is_none()).collect();
        let row = cell_parameter(self.program, function).and_then(|axis| {
            let others = || (0..arguments.len()).filter(|&index| index != axis);
            let varying: Vec<usize> = others().filter(|&index| self.constant_in(arguments[index]).is_none()).collect();
            let row = match varying[..] {
                [] => Row::Fixed(self.code.fixed_rows),
                _ if others().all(|index| arguments[index] == params[index]) => Row::OfCaller,
                [only] => Row::ByInt(self.code.fixed_rows, arguments[only]),
                _ => return None,
            };
            self.code.fixed_rows += usize::from(!matches!(row, Row::OfCaller));
            Some((arguments[axis], row))
        });
        let role = Role::Call(Call { recurrence, saved: Box::default(), descent, row, moves });
        let mut op = Op { target: entry.0, when: false, ..Op::new(Kind::Call, to, Reg::NONE, Reg::NONE) };
        if let Some((cell, Row::Fixed(site))) = row
            && let Ok(site) = site.try_into()
        {
            (op.when, op.a, op.slot) = (true, cell, site);
        }
        self.emit_with(op, role, arguments);
        self.note(key, to);
        to
    }

    /// The index of the subroutine for a call, among [`Code::recurrences`].
    fn subroutine_for(&mut self, function: FunctionId, arguments: &[Reg]) -> usize {
        let find = |this: &Self, constants: &[Option<Value>]| {
            (0..this.entries.len()).find(|&index| {
                let own = this.entries[index].params.iter().map(|&param| this.constant_in(param));
                this.code.recurrences[index] == function && own.eq(constants.iter().map(Option::as_ref))
            })
        };
        let has_few_values = |value: &&Value| matches!(value, Value::Direction(_) | Value::Bool(_));
        let mut constants: Vec<Option<Value>> =
            arguments.iter().map(|&argument| self.constant_in(argument).filter(has_few_values).cloned()).collect();
        let has_room = self.entries.len() < MAX_SPECIALISED && self.size <= MAX_INLINED_SIZE;
        if !has_room && find(self, &constants).is_none() {
            constants.fill(None);
        }
        find(self, &constants).unwrap_or_else(|| {
            let param = |(constant, &argument): (&Option<Value>, &Reg)| match constant {
                Some(_) => argument,
                None => self.register_at(0),
            };
            let subroutine =
                Subroutine { params: constants.iter().zip(arguments).map(param).collect(), entry: self.label() };
            self.entries.push(subroutine);
            self.code.recurrences.push(function);
            self.entries.len() - 1
        })
    }

    /// Lowers the body of each recurrence that is called, as a subroutine after the rest of the code.
    pub(super) fn subroutines(&mut self) {
        let mut lowered = 0;
        while let Some(Subroutine { entry, params }) = self.entries.get(lowered).cloned() {
            let function = &self.program[self.code.recurrences[lowered]];
            self.place(entry);
            self.facts.clear();
            (self.is_live, self.sees_rules, self.subroutine) = (true, false, Some(self.code.recurrences[lowered]));
            self.bindings = function.params.iter().copied().zip(params.into_iter().map(Operand::Reg)).collect();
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
        ExprKind::Comprehension(each) if each.clauses.iter().all(|clause| Clause::as_binding(clause).is_some()) => {
            inside
        }
        _ => 2 * inside,
    })
}
