//! One case: its promises, and then its queries.

use super::answer::{self, Answer};
use super::{Options, OutputFormat};
use crate::base::diagnostic::{Code, Diagnostic, listed};
use crate::base::meter::{Meter, Monitor};
use crate::base::pool::Pool;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::{Expr, ExprKind, Program, Query};
use crate::data::board::Confined;
use crate::data::builtin::{Context, Operator, SetOperation};
use crate::data::value::Value;
use crate::runtime::eval::{Env, Evaluator, Scope, Searcher};
use crate::runtime::input::Case;

pub(super) enum Finding {
    /// Whole lines.
    Answer(String),
    /// In place of the lines, if [`Options::is_typed`].
    Typed(Answer),
    Warning(Diagnostic),
    /// It has ended this case alone.
    Limit(Diagnostic),
}

type Tell<'t> = &'t mut dyn FnMut(Finding) -> Result<()>;

pub(super) struct Solver<'s> {
    pub program: &'s Program,
    pub options: Options,
    pub searcher: &'s dyn Searcher,
    pub pool: Pool,
}

impl Solver<'_> {
    /// Returns the work that it took.
    pub fn case(&self, case: &Case, monitor: &dyn Monitor, tell: Tell) -> Result<u64> {
        // A new attempt on a wider window finds again what has been told.
        let mut told = 0;
        on_wide_enough_board(self.program, case, monitor, &mut |case, monitor| {
            let mut found = 0;
            self.attempt(case, monitor, &mut |finding| {
                found += 1;
                case.grid.board.check_window()?;
                if found > told {
                    told = found;
                    tell(finding)?;
                }
                Ok(())
            })
        })
    }

    fn attempt(&self, case: &Case, monitor: &dyn Monitor, tell: Tell) -> Result<u64> {
        let Case { number, grid, values, warnings, .. } = case;
        let is_own_limit = |error: &Stop| self.options.limits_each_case && error.is_limit();

        let has_cases = self.program.format.cases.is_some();
        let in_case = |diagnostic: Diagnostic| if has_cases { diagnostic.within(&case.name()) } else { diagnostic };
        let mut keeps_promises = warnings.is_empty();
        warnings.iter().try_for_each(|warning| tell(Finding::Warning(in_case(warning.clone()))))?;
        let context = Context { grid, case: *number, meter: Meter::new(monitor) };
        let (mut evaluator, env) =
            (Evaluator::new(self.program, context, self.searcher), Env::new(self.program, values.iter().cloned()));
        evaluator.pool = Some(&self.pool);
        let scope = Scope::of(&env);

        let mut failure = None;
        for promise in &self.program.expects {
            match evaluator.condition(promise, &scope) {
                Ok(true) => {}
                Ok(false) => {
                    keeps_promises = false;
                    tell(Finding::Warning(in_case(broken_promise(&mut evaluator, promise, &scope))))?;
                }
                Err(error) if is_own_limit(&error) => failure = Some(error),
                Err(error) if error.is_limit() || error.is_fatal() => return Err(error.map_fault(in_case)),
                // A promise may well rely on those before it.
                Err(error) => failure = failure.or(keeps_promises.then_some(error)),
            }
        }
        match self
            .queries(&mut evaluator, &scope, case, tell)
            .and(failure.map_or(Ok(()), Err))
            .map_err(|stop| stop.map_fault(in_case))
        {
            Err(error) if is_own_limit(&error) && monitor.restart_case().is_ok() => {
                tell(Finding::Limit(error.into_report()))?
            }
            Ok(()) if self.options.limits_each_case => monitor.restart_case()?,
            result => result?,
        }
        Ok(evaluator.context.meter.spent())
    }

    fn queries(&self, evaluator: &mut Evaluator, scope: &Scope, case: &Case, tell: Tell) -> Result<()> {
        let is_wanted = |(index, _): &(usize, &Query)| self.options.query.is_none_or(|wanted| wanted == *index);
        let queries: Vec<&Query> =
            self.program.queries.iter().enumerate().filter(is_wanted).map(|(_, query)| query).collect();
        let (mut objects, mut unanswered) = (Vec::new(), queries.len());
        let result: Result<()> = queries.into_iter().try_for_each(|query| {
            let shown = evaluator.show(&query.value, scope, &mut |context, value| self.shown(context, query, value))?;
            unanswered -= 1;
            match shown {
                Shown::Object(object) => objects.push(object),
                Shown::Finding(finding) => tell(finding)?,
            }
            Ok(())
        });
        let limit = result.as_ref().err().filter(|error| self.options.limits_each_case && error.is_limit());
        let limit = limit.and_then(Stop::fault).map(|fault| fault.code.name());
        if self.options.format == OutputFormat::Json && (!objects.is_empty() || limit.is_some()) {
            let mut object = serde_json::json!({ "case": case.number, "queries": objects });
            for (key, text) in [("title", case.title.as_deref()), ("limit", limit)] {
                text.into_iter().for_each(|text| object[key] = text.into());
            }
            tell(Finding::Answer(format!("{object}\n")))?;
        } else if let Some(limit) = limit {
            tell(Finding::Answer(format!("({limit})\n").repeat(unanswered)))?;
        }
        result
    }

    fn shown(&self, context: &mut Context, query: &Query, value: &Value) -> Result<Shown> {
        let (board, ty) = (&context.grid.board, &query.written_ty);
        let value = &value.named(&ty.naming());
        let on_write = &mut |bytes: usize| context.meter.spend(1 + bytes);
        if self.options.format == OutputFormat::Json {
            let value = answer::Value::of(value, ty, board, on_write)?.into_json(board.shape.has_levels, on_write)?;
            return Ok(Shown::Object(
                serde_json::json!({ "name": query.name, "type": ty.to_string(), "value": value }),
            ));
        }
        let mut lines = String::new();
        value.write(&mut lines, board, on_write)?;
        lines += if value.is_collection() && value.len() == 0 { "" } else { "\n" };
        if !self.options.is_typed {
            return Ok(Shown::Finding(Finding::Answer(lines)));
        }
        let value = answer::Value::of(value, ty, board, on_write)?;
        let answer = Answer { case: context.case as u64, query: query.name.clone(), text: lines, value };
        Ok(Shown::Finding(Finding::Typed(answer)))
    }
}

/// The answer to one query. Those in JSON wait for the others of their case, since they share one line.
enum Shown {
    Object(serde_json::Value),
    Finding(Finding),
}

/// Does some work on a case, again with a wider window each time that its endless board has had a miss.
pub(crate) fn on_wide_enough_board<T>(
    program: &Program,
    case: &Case,
    monitor: &dyn Monitor,
    work: &mut dyn FnMut(&Case, &dyn Monitor) -> Result<T>,
) -> Result<T> {
    if !program.shape.is_endless {
        return work(case, monitor);
    }
    let mut wider = None;
    loop {
        let case = wider.as_ref().unwrap_or(case);
        let board = &case.grid.board;
        let result = work(case, &Confined { monitor, board });
        if !board.has_missed() {
            return result;
        }
        monitor.poll()?;
        // The first label of an error tells what was being worked out.
        let place =
            result.err().and_then(|error| error.span()).or(program.queries.first().map(|query| query.value.span));
        wider = Some(case.moved_to(program, board.widened().map_err(|error| error.at(place.unwrap_or_default()))?));
    }
}

/// Where the promise compares something that is worked out, says what that came to.
pub(crate) fn broken_promise(evaluator: &mut Evaluator, promise: &Expr, scope: &Scope) -> Diagnostic {
    let board = &evaluator.context.grid.board;
    let mut value = |expr: &Expr| evaluator.eval(expr, scope).unwrap_or(Value::None);
    let found = match &promise.kind {
        ExprKind::Operator(Operator::Subset, sides) if !value(&sides[0]).is_none() => {
            let missing = SetOperation::Difference.apply(&value(&sides[0]), &value(&sides[1]));
            missing.items().next().map(|first| format!("not so for {}", first.describe(board)))
        }
        ExprKind::Operator(_, sides) if sides.len() == 2 => {
            Some(format!("the left side is {}", value(&sides[0]).describe(board)))
        }
        _ => None,
    };
    let mut names: Vec<String> = Vec::new();
    promise.for_each_part(&mut |part| {
        if let ExprKind::Global(id) = part.kind {
            names.push(format!("`{}`", evaluator.program[id].name));
        }
    });
    names.sort();
    names.dedup();
    let about = if names.is_empty() { "of the problem".to_owned() } else { format!("about {}", listed(names, "and")) };
    Diagnostic::new(Code::BrokenPromise, format!("the input breaks a promise {about}"))
        .label(promise.span, found.unwrap_or_else(|| "this is false".to_owned()))
        .hint("if such inputs are allowed, loosen the `expect`")
}
