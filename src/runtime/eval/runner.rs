//! Runs the body of a `for`: in the evaluator at first, and as compiled code once the loop has proved long.

use super::comprehension::{Body, Take};
use super::{Evaluator, Scope};
use crate::base::stop::Result;
use crate::compile::program::Clause;
use crate::data::value::Value;
use crate::runtime::machine::CompiledBody;

pub(super) struct Runner<'b> {
    body: Body<'b>,
    /// The members that are left, or 0 once compiling has been tried.
    left: u64,
    code: Option<Box<CompiledBody<'b>>>,
}

impl<'b> Runner<'b> {
    pub fn new(evaluator: &Evaluator, body: Body<'b>, members: u64, scope: &Scope) -> Self {
        Self { body, left: if evaluator.takes_short_cuts && scope.is_concrete() { members } else { 0 }, code: None }
    }

    /// Gives the items of one member to `take`, and returns whether no more are wanted.
    #[inline]
    pub fn run<'a: 'b>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        member: Value,
        scope: &Scope,
        take: &mut impl Take,
    ) -> Result<bool> {
        let Some(code) = &mut self.code else { return self.interpret(evaluator, member, scope, take) };
        evaluator.context.meter.spend(1)?;
        let mut given = 0_u64;
        let counting = &mut |item: Value| {
            given += 1;
            take(item)
        };
        match code.run(evaluator, scope, &member, counting)? {
            Some(is_enough) => Ok(is_enough),
            None => resume(evaluator, member, self.body, scope, given, take),
        }
    }

    /// Whether [`Self::run_on_ints`] is ready, and so quick that threads would gain nothing.
    pub fn takes_ints(&self) -> bool {
        self.code.as_ref().is_some_and(|code| code.is_light_on_records())
    }

    /// [`Self::run`] for each of some records, without making them.
    pub fn run_on_ints<'r>(
        &mut self,
        evaluator: &mut Evaluator,
        records: impl Iterator<Item = &'r [i64]>,
        scope: &Scope,
        take: &mut impl Take,
    ) -> Result<bool> {
        let Some(code) = &mut self.code else { return Ok(false) };
        for ints in records {
            evaluator.context.meter.spend(1)?;
            let mut given = 0_u64;
            let counting = &mut |item: Value| {
                given += 1;
                take(item)
            };
            let record = || Value::tuple(ints.iter().map(|&int| int.into()).collect());
            let is_enough = match code.run_on_ints(evaluator, scope, ints, counting)? {
                Some(is_enough) => is_enough,
                None => resume(evaluator, record(), self.body, scope, given, take)?,
            };
            if is_enough {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn interpret<'a: 'b>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        member: Value,
        scope: &Scope,
        take: &mut impl Take,
    ) -> Result<bool> {
        let before = evaluator.context.meter.spent();
        if evaluator.once(member, self.body, scope, take)? {
            return Ok(true);
        }
        self.left = self.left.saturating_sub(1);
        let work = evaluator.context.meter.spent() - before;
        if self.left.saturating_mul(work) > evaluator.program.tuning.loop_work_to_compile {
            let left = std::mem::take(&mut self.left);
            let Body { names, source, clauses, item } = self.body;
            let parts = clauses.iter().map(|(Clause::For(_, part) | Clause::If(part) | Clause::Let(_, part))| part);
            let is_searching = left < evaluator.program.tuning.searching_members_to_compile
                && parts.chain([item]).any(|it| evaluator.program.runs_a_search(it));
            if let Some(member_type) = source.item().filter(|_| !is_searching) {
                self.code = CompiledBody::new(evaluator, scope, (names, &member_type), clauses, item)?.map(Box::new);
            }
        }
        Ok(false)
    }
}

/// Runs a member on which the code bailed out in the evaluator, leaving out the items that the code has given.
#[inline(never)]
fn resume(
    evaluator: &mut Evaluator,
    member: Value,
    body: Body,
    scope: &Scope,
    given: u64,
    take: &mut dyn Take,
) -> Result<bool> {
    let mut met = 0;
    evaluator.once(member, body, scope, &mut |item: Value| {
        met += 1;
        Ok(met > given && take(item)?)
    })
}
