//! Runs code: the quick paths for as long as they apply, and each other instruction by its meaning.

use smallvec::SmallVec;

use super::code::{Code, Detail, Kind, Op, Reg, Role};
use super::frame::{Builder, Frame};
use super::meaning::Meaning;
use super::quick::{self, Surroundings};
use super::sharing::Outlet;
use super::steps::Workspace;
use crate::base::diagnostic::Code as Fault;
use crate::base::stop::{Result, Stop, internal_error};
use crate::data::builtin::{Id, Operator, Total, add_item_in_place, take_in_place};
use crate::data::value::{Tuple, Value, copy_of, set, set_to_result};
use crate::runtime::eval::{Evaluator, Scope, none_as_condition};
use crate::runtime::step::{MAX_JOBS, too_many_calls};

pub(super) struct Run<'r, 'a> {
    pub evaluator: &'r mut Evaluator<'a>,
    pub scope: &'r Scope<'r>,
    pub code: &'r Code,
    /// The code's instructions. On a helper thread, a few of them are replaced.
    pub ops: &'r [Op],
    pub frame: &'r mut Frame,
    /// On a helper thread: where the items of the shared loop go.
    pub outlet: Option<Outlet<'r>>,
    /// For the code of a rule set: the state.
    pub work: Option<&'r mut Workspace>,
}

impl Run<'_, '_> {
    /// Runs from an instruction to an `End`, and gives the place of that.
    #[inline]
    pub fn from(&mut self, mut at: usize) -> Result<usize> {
        let tuning = &self.evaluator.program.tuning;
        let outer_place = self.evaluator.context.meter.place;
        let light = tuning.members_for_columns;
        let members_to_pause = [light, if self.evaluator.pool.is_some() { light.min(3) } else { light }];
        loop {
            let Evaluator { context, compiled, .. } = &mut *self.evaluator;
            let (code, grid, meter, tables) = (self.code, context.grid, &mut context.meter, &mut compiled.tables);
            let max_depth = tuning.max_call_depth();
            at = quick::run(
                self.ops,
                at,
                self.frame,
                &mut Surroundings {
                    code,
                    grid,
                    meter,
                    tables,
                    work: self.work.as_deref_mut(),
                    members_to_pause,
                    max_depth,
                },
            );
            if self.ops[at].kind == Kind::End {
                self.evaluator.context.meter.place = outer_place;
                return Ok(at);
            }
            self.evaluator.context.meter.place = Some(self.code.details[at].span);
            at = match self.slow(at) {
                Ok(next) => next,
                Err(error) => self.recover(at, error)?,
            };
        }
    }

    /// Gives the place to go on at if the code handles the error. Otherwise the error gets the place of the instruction.
    #[cold]
    fn recover(&self, at: usize, error: Stop) -> Result<usize> {
        match self.code.details[at].on_overflow {
            Some(handler) if error.has_code(Fault::Overflow) => Ok(handler as usize),
            _ => Err(self.placed(at, error)),
        }
    }

    #[cold]
    pub fn placed(&self, at: usize, error: Stop) -> Stop {
        let detail = &self.code.details[at];
        self.scope_of(detail).place_error(error, detail.span)
    }

    pub fn scope_of(&self, detail: &Detail) -> Scope<'_> {
        if detail.sees_rules { *self.scope } else { Scope::of(self.scope.env) }
    }

    /// Runs one instruction, and gives the next.
    #[inline(always)]
    fn slow(&mut self, at: usize) -> Result<usize> {
        let (op, detail) = (&self.ops[at], &self.code.details[at]);
        let result = match (op.kind, &detail.role) {
            (Kind::Update, &Role::Meaning(meaning)) if self.update_in_place(op, meaning)? => return Ok(at + 1),
            (_, &Role::Meaning(Meaning::Operator(maker @ (Operator::MakeTuple | Operator::MakeList)))) => {
                let items = detail.operands.iter().map(|reg| copy_of(&self.frame.regs[reg.index()]));
                let made = if maker == Operator::MakeTuple {
                    Value::Tuple(Tuple::new(items))
                } else {
                    Value::list(items.collect())
                };
                set(&mut self.frame.regs[op.to.index()], made);
                return Ok(at + 1);
            }
            (_, &Role::Meaning(meaning)) => {
                let (regs, context) = (&mut self.frame.regs, &mut self.evaluator.context);
                let result = match detail.operands[..] {
                    [a] => meaning.apply(context, &[&regs[a.index()]]),
                    [a, b] => meaning.apply(context, &[&regs[a.index()], &regs[b.index()]]),
                    [a, b, c] => meaning.apply(context, &[&regs[a.index()], &regs[b.index()], &regs[c.index()]]),
                    ref all => {
                        meaning.apply(context, &all.iter().map(|reg| &regs[reg.index()]).collect::<SmallVec<[_; 8]>>())
                    }
                };
                let jumps = if op.kind.is_test() {
                    result.map(|value| matches!(value, Value::Bool(truth) if truth == op.when))?
                } else {
                    result.map(|value| set_to_result(&mut regs[op.to.index()], value))?;
                    op.kind == Kind::StepOrJump && regs[op.to.index()].is_none()
                };
                return Ok(if jumps { op.target as usize } else { at + 1 });
            }
            (Kind::NextJob, _) => return self.next_job(at),
            (Kind::IfTrue, _) => return Err(none_as_condition(detail.span).into()),
            (Kind::Again, _) => return self.evaluator.context.meter.spend(1).map(|()| op.target as usize),
            (_, Role::Loop(info)) => return self.next_member(at, info),
            (Kind::Finish, &Role::Fold(fold)) => {
                let items = self.frame.regs[op.to.plus(1).index()].int().unwrap_or_default();
                Total::resume(fold, std::mem::take(&mut self.frame.regs[op.to.index()]), items as u64).finish()
            }
            (kind, _) if kind.is_sink() => {
                let [item, value] = [op.a, op.b].map(|reg| copy_of(&self.frame.regs[reg.index()]));
                return Ok(if self.give(at, item, value)? { op.target as usize } else { at + 1 });
            }
            (_, &Role::Open(collection)) => {
                self.frame.builders.push(Builder::new(collection, self.evaluator.context.grid.board.frame()));
                return Ok(at + 1);
            }
            (Kind::Close, _) if let Some(builder) = self.frame.builders.pop() => Ok(builder.finish()),
            (_, Role::Service(service)) => self.serve(op, detail, service),
            (_, Role::Call(call)) => return self.prepare_call(call, detail).map(|()| at),
            _ if let Some(work) = &mut self.work => {
                return work.instruction(&mut self.evaluator.context, self.code, at, &mut self.frame.regs);
            }
            _ => return Err(internal_error("an instruction has operands that it cannot take").into()),
        };
        result.map(|value| set_to_result(&mut self.frame.regs[op.to.index()], value)).map(|()| at + 1)
    }

    fn next_job(&mut self, at: usize) -> Result<usize> {
        let (op, regs) = (&self.ops[at], &mut self.frame.regs);
        self.evaluator.context.meter.spend(4)?;
        let done = regs[op.b.index()].int().unwrap_or_default();
        if done == i64::from(MAX_JOBS) {
            return Err(too_many_calls().into());
        }
        regs[op.b.index()] = Value::Int(done + 1);
        let jobs = if let Value::List(jobs) = &mut regs[op.a.index()] { jobs.stored_mut() } else { None };
        let Some(job) = jobs.ok_or_else(|| internal_error("a stack of jobs is shared"))?.pop() else {
            return Ok(op.target as usize);
        };
        set(&mut regs[op.to.index()], job);
        Ok(at + 1)
    }

    /// Gives an item to the sink at this place. Returns whether the loop is to be left for the sink's target.
    pub fn give(&mut self, at: usize, item: Value, value: Value) -> Result<bool> {
        let op = &self.ops[at];
        match &mut self.outlet {
            Some(outlet) if op.kind == Kind::Divert => outlet.add(item, value).map(|()| false),
            _ => self.frame.take_item(op, &self.code.details[at].role, item, value),
        }
    }

    /// Does an operation in the memory of one of its operands, or of its last result. Returns false if none is free for that.
    fn update_in_place(&mut self, op: &Op, meaning: Meaning) -> Result<bool> {
        let (regs, context) = (&mut self.frame.regs, &mut self.evaluator.context);
        let Ok([a, b]) = regs.get_disjoint_mut([op.a.index(), op.b.index()]) else { return Ok(false) };
        let updated = match meaning {
            Meaning::Operator(operator) if op.consumes[0] && operator.apply_in_place(context, a, b)? => op.a,
            Meaning::Operator(Operator::Combine) if op.consumes[1] && Operator::prepend_in_place(context, a, b)? => {
                op.b
            }
            Meaning::Builtin(builtin) if builtin.id == Id::Take && op.consumes[0] && take_in_place(a, b) => op.a,
            Meaning::WithItem { is_last } if op.consumes[0] && add_item_in_place(context, a, b, is_last)? => op.a,
            Meaning::Operator(Operator::Sets(operation))
                if let Ok([Value::Layer(result), Value::Layer(a), Value::Layer(b)]) =
                    regs.get_disjoint_mut([op.to, op.a, op.b].map(Reg::index))
                    && operation.apply_into(result, a, b) =>
            {
                return context.meter.spend(operation.work(a, b)).map(|()| true);
            }
            _ => return Ok(false),
        };
        if updated != op.to {
            regs.swap(updated.index(), op.to.index());
            set(&mut regs[updated.index()], Value::None);
        }
        Ok(true)
    }
}
