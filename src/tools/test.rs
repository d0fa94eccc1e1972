//! Runs the tests in a puzzle file, and words their failures.

use crate::base::diagnostic::{Code, Diagnostic, Report, Source, Span, brief};
use crate::base::meter::Monitor;
use crate::base::stop::Stop;
use crate::compile::program::Program;
use crate::compile::syntax::tree::{Name, Test};
use crate::solve::puzzle::Puzzle;
use crate::solve::{Options, Solution, rejection};

/// Empty if the test passes. One without an output is an example, and passes if it runs. Each run gets a new monitor.
pub(crate) fn failure_of<M: Monitor>(
    puzzle: &Puzzle,
    test: &Test,
    options: Options,
    monitor: impl Fn() -> M,
) -> Vec<Report> {
    let (program, input) = match puzzle.program_for(test) {
        Ok(program) => (program, test.input_source()),
        Err(errors) => return errors,
    };
    let solution = puzzle.collect(&program, &input, options, &monitor());
    let name = brief(&test.name.text);
    let difference = test.output.as_ref().and_then(|output| difference(&output.text, &solution.output));
    let rejects = |output: &Name| {
        why_rejected(&program, &input, &Source::decode("the output", output.text.clone().into()), &monitor())
    };
    let difference =
        difference.filter(|_| program.accepts.is_empty() || test.output.as_ref().and_then(rejects).is_some());
    let wrong_verdict = |(output, is_right): &(Name, bool)| {
        let (verb, reason) = match (rejects(output), is_right) {
            (None, false) => ("takes", "this is a right answer".to_owned()),
            (Some(reason), _) if reason.is_fatal() => return Some(reason.into_report()),
            (Some(reason), true) => ("rejects", reason.into_report().message.clone()),
            _ => return None,
        };
        let message = format!("the test \"{name}\" fails: the file {verb} this output");
        Some(Diagnostic::new(Code::TestFailed, message).label(output.span, reason))
    };
    let failure = match (&solution.error, difference) {
        (Some(_), _) => Some(
            Diagnostic::new(Code::TestFailed, format!("the test \"{name}\" ends in the error below"))
                .at(test.name.span),
        ),
        (None, Some(difference)) => Some(difference.report(&format!("the test \"{name}\""), test.name.span)),
        (None, None) => test.verdicts.iter().find_map(wrong_verdict),
    };
    with_causes(failure.map(|failure| Report::new(failure, puzzle.sources(None))), solution)
}

/// A failure, followed by the error and the warnings that may explain it.
pub(crate) fn with_causes(failure: Option<Report>, solution: Solution) -> Vec<Report> {
    failure.map_or(Vec::new(), |failure| [failure].into_iter().chain(solution.error).chain(solution.warnings).collect())
}

/// Why an output is wrong by the file's `accept`, if it is.
pub(crate) fn why_rejected(program: &Program, input: &Source, output: &Source, monitor: &dyn Monitor) -> Option<Stop> {
    let in_case = |case: i64, reason: Diagnostic| {
        if program.format.cases.is_some() { reason.within(&format!("case {case}")) } else { reason }
    };
    rejection(program, input, output, monitor)
        .map_or_else(Some, |found| found.map(|it| in_case(it.case, it.reason).into()))
}

/// The first line on which an output differs from that of a puzzle file's own test, which also pins the line breaks.
struct Difference<'t> {
    /// Counted from 0.
    line: usize,
    expected: Option<&'t str>,
    found: Option<&'t str>,
}

/// White space at the ends of lines, and at the very end, does not count.
fn difference<'t>(expected: &'t str, found: &'t str) -> Option<Difference<'t>> {
    let [mut expected, mut found] = [expected, found].map(|text| text.trim_end().lines().map(str::trim_end));
    let pairs = std::iter::from_fn(|| Some((expected.next(), found.next())).filter(|pair| *pair != (None, None)));
    pairs.enumerate().find(|(_, (a, b))| a != b).map(|(line, (expected, found))| Difference { line, expected, found })
}

impl Difference<'_> {
    fn report(&self, what: &str, span: Span) -> Diagnostic {
        Diagnostic::new(Code::TestFailed, format!("{what} fails on line {} of its output", self.line + 1))
            .label(span, contrast(self.expected, self.found, "no more lines"))
    }
}

/// A long text is quoted from just before the first character that differs.
pub(crate) fn contrast(expected: Option<&str>, found: Option<&str>, missing: &str) -> String {
    let pairs = expected.unwrap_or_default().chars().zip(found.unwrap_or_default().chars());
    let skipped = pairs.take_while(|(a, b)| a == b).count().saturating_sub(20);
    let quote = |text: Option<&str>| match text {
        Some(text) => {
            format!(
                "`{}{}`",
                if skipped > 0 { "…" } else { "" },
                brief(&text.chars().skip(skipped).collect::<String>())
            )
        }
        None => missing.to_owned(),
    };
    format!("expected {}, found {}", quote(expected), quote(found))
}
