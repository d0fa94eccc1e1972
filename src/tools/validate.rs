//! Checks that an input is legal, and is laid out exactly as the file's tests are.
//!
//! The input is read as usual, written again as `generate` would write it, and compared with that.

use crate::base::diagnostic::{Code, Diagnostic, Source, SourceId, Span, brief};
use crate::base::meter::Monitor;
use crate::base::stop::Result;
use crate::compile::program::{Field, FieldKind, Program, Reading};
use crate::solve::puzzle::Puzzle;
use crate::solve::{Listener, Options, solve};
use crate::tools::generate::Generator;

/// Without queries there are no answers, and each warning is an error.
struct Unheard;

impl Listener for Unheard {
    fn answer(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn warning(&mut self, _: Diagnostic) {}
}

/// `input` has been decoded from `bytes`.
pub(crate) fn validate(puzzle: &Puzzle, bytes: &[u8], input: &Source, monitor: &dyn Monitor) -> Result<()> {
    check_bytes(bytes, &input.text)?;
    check_values(&puzzle.program, input, monitor)?;
    match Generator::with(puzzle, monitor, |generator| generator.laid_out(&input.text))? {
        Some(exact) => compare(&puzzle.program, &input.text, &exact),
        None => compare(&puzzle.program, &input.text, &(input.text.trim().to_owned() + "\n")),
    }
}

/// Checks the format, the limits and the promises, without answering the queries.
pub(crate) fn check_values(program: &Program, input: &Source, monitor: &dyn Monitor) -> Result<()> {
    let without_queries = Program { queries: Vec::new(), ..program.clone() };
    solve(&without_queries, input, Options { is_strict: true, ..Options::default() }, monitor, &mut Unheard)
}

/// Finds the first thing that decoding has tidied away.
fn check_bytes(bytes: &[u8], text: &str) -> Result<()> {
    let same = bytes.iter().zip(text.as_bytes()).take_while(|(raw, tidy)| raw == tidy).count();
    let at = text.floor_char_boundary(same);
    let Some(found) = bytes[at..].utf8_chunks().next() else { return Ok(()) };
    Err(match found.valid().chars().next() {
        Some('\r') => {
            misfit(at, 1, "this line ends in a carriage return", "save the file with LF line ends, not CRLF").into()
        }
        Some('\u{feff}') if at == 0 => {
            misfit(0, 1, "the file starts with a byte order mark", "save it as UTF-8 without a BOM").into()
        }
        Some(c) => misfit(
            at,
            1,
            &format!("the character U+{:04X} stands here", u32::from(c)),
            "use plain blanks and line breaks",
        )
        .into(),
        None => misfit(at, 1, "the file is not UTF-8", "save it as UTF-8 without a BOM").into(),
    })
}

fn misfit(at: usize, length: usize, message: &str, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::Layout, message).label(Span::new(SourceId::Input, at, at + length), "here").hint(hint)
}

/// Whether the two texts are the same, apart from what the values do not settle.
pub(crate) fn compare(program: &Program, text: &str, exact: &str) -> Result<()> {
    let has = |is_it: fn(&FieldKind) -> bool| {
        program.format.readings().into_iter().any(|it| matches!(it, Reading::Field(Field { kind, .. }) if is_it(kind)))
    };
    let (has_sets, has_reals) =
        (has(|it| matches!(it, FieldKind::Set { .. })), has(|it| matches!(it, FieldKind::Real)));
    let (mut found, mut wanted) = (text, exact);
    loop {
        let at = text.len() - found.len();
        let is_line_start = at == 0 || text.as_bytes()[at - 1] == b'\n';
        if is_line_start && program.format.comments.iter().any(|comment| found.starts_with(comment)) {
            found = found.split_once('\n').map_or("", |(_, rest)| rest);
            // A comment parts two cases as well as a blank line does.
            wanted = wanted.strip_prefix('\n').filter(|_| !found.starts_with('\n')).unwrap_or(wanted);
            continue;
        }
        // Where a blank is a symbol, a row may leave out those at its end.
        if found.starts_with('\n') && program.legend.has(' ') && wanted.trim_start_matches(' ').starts_with('\n') {
            wanted = wanted.trim_start_matches(' ');
        }
        let (own, other) = (token(found), token(wanted));
        if own != other && !(has_sets && is_anagram(own, other) || has_reals && is_same_real(own, other)) {
            return Err(difference(text, at, own, other).into());
        }
        if own.is_empty() {
            return Ok(());
        }
        (found, wanted) = (&found[own.len()..], &wanted[other.len()..]);
    }
}

/// A word or a number, or else one character.
fn token(text: &str) -> &str {
    let length = text.find(|c: char| !c.is_alphanumeric() && !"+-.".contains(c)).unwrap_or(text.len());
    &text[..text.ceil_char_boundary(length.max(1))]
}

/// A set's symbols come in any order.
fn is_anagram(a: &str, b: &str) -> bool {
    let sorted = |text: &str| {
        let mut symbols: Vec<char> = text.chars().collect();
        symbols.sort_unstable();
        symbols
    };
    sorted(a) == sorted(b)
}

/// A real has any number of decimals, but no plus, no exponent and no leading zero.
fn is_same_real(found: &str, wanted: &str) -> bool {
    let digits = found.strip_prefix('-').unwrap_or(found);
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, "0"));
    let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = are_digits(whole) && are_digits(decimals) && (whole == "0" || !whole.starts_with('0'));
    is_plain && found.parse::<f64>().is_ok_and(|real| wanted.parse() == Ok(real))
}

fn difference(text: &str, at: usize, found: &str, wanted: &str) -> Diagnostic {
    const HINT: &str = "an input is laid out as the file's tests are; `gridwright generate` shows how";
    let (before, rest) = (text[..at].chars().next_back().unwrap_or('\n'), text[at..].trim_start_matches([' ', '\t']));
    // The texts agree for as long as one word is the start of the other.
    if let Some(next) = wanted.strip_prefix(found).filter(|_| !found.is_empty()).and_then(|rest| rest.chars().next()) {
        return difference(text, at + found.len(), token(&text[at + found.len()..]), next.encode_utf8(&mut [0; 4]));
    }
    let message = match (found, wanted) {
        ("", "\n") => "the last line has no line break".into(),
        ("", _) => format!("the input ends before `{}`", brief(wanted)),
        ("\t", _) => "there is a tab".into(),
        (" ", _) if rest.is_empty() || rest.starts_with('\n') => "this line ends in a blank".into(),
        (" ", _) if before == '\n' => "this line starts with a blank".into(),
        (" ", _) if before == ' ' => "there are two blanks in a row".into(),
        ("\n", _) if before == '\n' => "there is an extra blank line".into(),
        ("\n", _) => "this line ends too early".into(),
        (_, "\n") if before == '\n' => "a blank line is missing".into(),
        (_, "\n") => "this line goes on where it should end".into(),
        (" ", _) => "there is an extra blank".into(),
        (_, " ") => "a blank is missing".into(),
        (_, "") => format!("`{}` follows the last case", brief(found)),
        _ => format!("`{}` should be written `{}`", brief(found), brief(wanted)),
    };
    misfit(at, found.len(), &message, HINT)
}
