//! Judges another program's output by `answer` and `accept`.

use super::case::on_wide_enough_board;
use crate::base::diagnostic::{Code, Diagnostic, Source, SourceId, Span, brief};
use crate::base::meter::{Meter, Monitor};
use crate::base::pool::with_deep_stack;
use crate::base::stop::Result;
use crate::compile::program::Program;
use crate::compile::rewrite::rewrite_for_answers;
use crate::data::builtin::Context;
use crate::runtime::eval::{Env, Evaluator, Scope, Searcher};
use crate::runtime::input::{Case, Reader};
use crate::search::plan::Planner;

/// Why an output is wrong. Its places in an input are in that output.
pub(crate) struct Rejection {
    /// Counted from 1.
    pub case: i64,
    /// Where that case's output starts.
    pub offset: usize,
    pub reason: Diagnostic,
}

/// `None` if, for each case, the output has the file's own answer or one that `accept` takes.
pub(crate) fn rejection(
    written: &Program,
    input: &Source,
    output: &Source,
    monitor: &dyn Monitor,
) -> Result<Option<Rejection>> {
    with_deep_stack(|| {
        let program = &rewrite_for_answers(written, written.tuning.plans);
        let searcher = &Planner::new(program);
        let (mut reader, mut offset, mut number) = (Reader::new(program, input, searcher, monitor), 0, 1);
        while let Some(case) = reader.next_case()? {
            number = case.number;
            let judge = Judge { program, searcher, output, offset };
            match on_wide_enough_board(program, &case, monitor, &mut |case, monitor| judge.case(case, monitor))? {
                Ok(end) => offset = end,
                Err(reason) => return Ok(Some(Rejection { case: number, offset, reason: reason.into_report() })),
            }
        }
        let rest = output.text[offset..].trim_start();
        Ok(rest.split_whitespace().next().map(|word| {
            let start = output.text.len() - rest.len();
            let reason = Diagnostic::new(Code::TestFailed, format!("`{}` follows the last answer", brief(word)));
            Rejection {
                case: number,
                offset: start,
                reason: reason.at(Span::new(SourceId::Input, start, start + word.len())),
            }
        }))
    })
}

struct Judge<'j> {
    program: &'j Program,
    searcher: &'j dyn Searcher,
    output: &'j Source,
    offset: usize,
}

impl Judge<'_> {
    /// Where the case's output ends, or why it is wrong. The outer error is the file's own.
    fn case(&self, case: &Case, monitor: &dyn Monitor) -> Result<Result<usize>> {
        let Self { program, searcher, .. } = *self;
        let context = Context { grid: &case.grid, case: case.number, meter: Meter::new(monitor) };
        let (mut evaluator, env) =
            (Evaluator::new(program, context, searcher), Env::new(program, case.values.iter().cloned()));
        let (scope, mut own) = (Scope::of(&env), String::new());
        for query in &program.queries {
            own += &evaluator.show(&query.value, &scope, &mut |context, value| {
                let mut text = String::new();
                let value = value.named(&query.written_ty.naming());
                value.write(&mut text, &context.grid.board, &mut |bytes| context.meter.spend(1 + bytes))?;
                Ok(text)
            })?;
            own.push('\n');
        }
        if let Some(end) = self.after(&own) {
            return Ok(Ok(end));
        }
        let verdict =
            Reader::new(program, self.output, searcher, monitor).answer(case, self.offset).and_then(|(fields, end)| {
                fields.into_iter().for_each(|(id, value)| env.give(id, value));
                for accept in &program.accepts {
                    if !evaluator.condition(accept, &scope)? {
                        let start = self.output.text.len() - self.output.text[self.offset..].trim_start().len();
                        let error = Diagnostic::new(Code::TestFailed, "`accept` does not take this answer");
                        let place = Span::new(SourceId::Input, start.min(end), end);
                        return Err(error.at(place).label(accept.span, "this is false").into());
                    }
                }
                Ok(end)
            });
        // An answer that cannot be read, or on which `accept` fails, is a wrong one.
        match verdict {
            Err(error) if error.is_fatal() => Err(error),
            verdict => Ok(verdict),
        }
    }

    /// Where these words end, if the output has them next, up to the end of a line.
    fn after(&self, own: &str) -> Option<usize> {
        let mut rest = &self.output.text[self.offset..];
        for word in own.split_whitespace() {
            rest = rest
                .trim_start()
                .strip_prefix(word)
                .filter(|rest| rest.chars().next().is_none_or(char::is_whitespace))?;
        }
        let is_whole = !own.trim().is_empty() && rest.lines().next().is_none_or(|line| line.trim().is_empty());
        is_whole.then(|| self.output.text.len() - rest.len())
    }
}
