//! A trial that changes only places which the first run never read has the first run's result.
//!
//! The body is worked out once with a layer that records each place that is asked of it. The work is deterministic, so
//! with other contents elsewhere it would ask the same, be told the same, and end the same. This holds for any searches and
//! any state. It runs without plans, since those read the whole board to build their tables.

use std::sync::Arc;

use crate::base::meter::Meter;
use crate::base::stop::Result;
use crate::base::width::clamped;
use crate::compile::program::{Expr, ExprKind, With};
use crate::data::builtin::Context;
use crate::data::value::{Places, ReadLog, Type, Value};
use crate::runtime::eval::{Evaluator, FirstRun, Scope};
use crate::search::model::{refusal, require};
use crate::search::plan::Planner;

pub(in crate::search::plan) fn first_run(
    evaluator: &mut Evaluator,
    with: &With,
    scope: &Scope,
    budget: u64,
) -> Result<FirstRun> {
    const WHOLE: &str = "the changed layer is counted, gone over or changed by rules";
    let (program, Context { grid, case, meter }) = (evaluator.program, &evaluator.context);
    require(program.reads(&with.body).is_closed(), "the body itself differs from one trial to the next", None)?;
    // Which of several routes is given depends on the plan.
    let picks_a_route = |part: &Expr| matches!(&part.kind, ExprKind::Search(search) if search.demand.one_route);
    require(!program.roots().any(|root| root.any(picks_a_route)), "one of several routes is asked for", None)?;
    let holds_layers = |ty: &Type| ty.any(&mut |part: &Type| matches!(part, Type::Layer(..)));
    require(matches!(with.body.ty, Type::Layer(..)) || !holds_layers(&with.body.ty), "the result holds layers", None)?;

    let planner = Planner::without_plans(program);
    let mut tracer = Evaluator::new(program, Context { grid, case: *case, meter: Meter::new(meter.monitor) }, &planner);
    let Value::Layer(layer) = evaluator.eval(&with.before, scope)? else {
        return Err(refusal("the layer is empty", None));
    };
    let log = Arc::new(ReadLog::new());
    let traced = layer.restricted_to(Places::Traced(Arc::new(layer.places().clone()), log.clone()));
    let env = scope.env.with(program, with.target, traced.into());
    let result = tracer.within_budget(budget, |tracer| tracer.eval(&with.body, &Scope::of(&env)))?;
    evaluator.context.meter.spend(clamped(tracer.context.meter.spent()))?;
    let result = result.ok_or_else(|| refusal("the first run takes too long without plans", None))?;
    require(!matches!(result.unclipped(), Value::Layer(layer) if layer.places().is_traced()), WHOLE, None)?;
    Ok(FirstRun { result, read: log.finish().ok_or_else(|| refusal(WHOLE, None))? })
}
