//! Compares two outputs as a judge does: word by word, whatever white space parts the words.

use crate::compile::program::{Expr, ExprKind, GlobalId, Program, Query};
use crate::data::builtin::Operator;
use crate::data::value::Type;

/// The error that most statements allow, and the decimals that it takes to print an answer within it.
const USUAL_TOLERANCE: f64 = 1e-6;
const DECIMALS_FOR_A_TOLERANCE: u8 = 6;

/// The error to allow where the user names none. An answer that is rounded to few decimals is meant exactly, and a file with
/// `accept` says itself what is right.
pub(crate) fn usual_tolerance(program: &Program) -> f64 {
    let is_real = |query: &Query| has_real(&query.written_ty) || prints_a_real(program, &query.value);
    if program.accepts.is_empty() && program.queries.iter().any(is_real) { USUAL_TOLERANCE } else { 0.0 }
}

fn has_real(ty: &Type) -> bool {
    match ty {
        Type::List(item) | Type::Set(item) => has_real(item),
        Type::Tuple(parts) => parts.iter().any(has_real),
        Type::Record(fields) => fields.iter().any(|(_, field)| has_real(field)),
        _ => *ty == Type::Real,
    }
}

/// Whether a formula, or a `let` that it uses, puts a real into a text with many decimals.
fn prints_a_real(program: &Program, formula: &Expr) -> bool {
    let has_decimals = |formula: &Expr| {
        formula.any(|it| matches!(it.kind, ExprKind::Operator(Operator::Fixed(DECIMALS_FOR_A_TOLERANCE..), _)))
    };
    let reads = program.reads(formula);
    let used = (0..).zip(&program.globals).filter(|(id, _)| reads.global(GlobalId(*id)));
    has_decimals(formula) || used.filter_map(|(_, global)| global.formula()).any(has_decimals)
}

/// With a tolerance, two numbers are the same if either their absolute or their relative difference is within it.
fn is_same(expected: &str, found: &str, tolerance: f64) -> bool {
    let number = |word: &str| word.parse().ok().filter(|it: &f64| it.is_finite());
    let is_near = |(expected, found): (f64, f64)| (expected - found).abs() <= tolerance * expected.abs().max(1.0);
    expected == found || tolerance > 0.0 && number(expected).zip(number(found)).is_some_and(is_near)
}

/// The first word in which two outputs differ. An output that has ended has `None`.
pub(crate) struct Mismatch<'t> {
    /// Counted from 1.
    pub word: usize,
    /// Where the expected word starts, or else where the last one ends.
    pub offset: usize,
    pub expected: Option<&'t str>,
    pub found: Option<&'t str>,
}

pub(crate) fn first_mismatch<'t>(expected: &'t str, found: &'t str, tolerance: f64) -> Option<Mismatch<'t>> {
    let offset_of = |word: &str| word.as_ptr().addr() - expected.as_ptr().addr();
    let (end, [mut expected, mut found]) = (expected.trim_end().len(), [expected, found].map(str::split_whitespace));
    let pairs = std::iter::from_fn(|| Some((expected.next(), found.next())).filter(|pair| *pair != (None, None)));
    let differ =
        |&(_, (a, b)): &(usize, (Option<&str>, Option<&str>))| !a.zip(b).is_some_and(|(a, b)| is_same(a, b, tolerance));
    let (word, (expected, found)) = (1..).zip(pairs).find(differ)?;
    Some(Mismatch { word, offset: expected.map_or(end, offset_of), expected, found })
}
