//! One test of a puzzle file.

use super::Limits;
use crate::base::diagnostic::Report;
use crate::base::diagnostic::place::Place;
use crate::base::pool::with_deep_stack;
use crate::compile::syntax::tree;
use crate::solve::Options;
use crate::solve::puzzle::Puzzle;
use crate::tools::test::failure_of;

/// A `test` in a puzzle file, from [`Puzzle::tests`].
///
/// ```
/// use gridwright::{Limits, Puzzle};
///
/// let text = r#"let k = 1; input { n: int }; query k * n
///     test "thrice" with k = 3 { input "2"; output "7" }"#;
/// let puzzle = Puzzle::compile("a.puzzle", text).unwrap();
/// let test = puzzle.tests().next().unwrap();
/// assert_eq!((test.name(), test.input(), test.settings()), ("thrice", Some("2"), vec!["k = 3"]));
/// assert_eq!(test.run(&Limits::new()).unwrap_err()[0].labels()[0].text, "expected `7`, found `6`");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Test<'p> {
    puzzle: &'p Puzzle,
    test: &'p tree::Test,
}

impl<'p> Test<'p> {
    pub(super) fn new(puzzle: &'p Puzzle, test: &'p tree::Test) -> Self {
        Self { puzzle, test }
    }

    /// What the file calls it.
    pub fn name(&self) -> &'p str {
        &self.test.name.text
    }

    /// Its input, if it has one.
    pub fn input(&self) -> Option<&'p str> {
        self.test.input.as_ref().map(|input| input.text.as_str())
    }

    /// What follows its `with`, as [`Puzzle::compile_with`] takes it.
    pub fn settings(&self) -> Vec<&'p str> {
        let sources = self.puzzle.sources(None);
        self.test.settings.iter().map(|setting| sources.text(setting.span)).collect()
    }

    /// Runs it, as `gridwright test` does.
    ///
    /// # Errors
    ///
    /// How it fails, and then the error and the warnings that may explain that.
    pub fn run(&self, limits: &Limits) -> Result<(), Vec<Report>> {
        let options = Options { threads: Some(1), ..Options::default() };
        let reports = with_deep_stack(|| failure_of(self.puzzle, self.test, options, || limits.watch()));
        if reports.is_empty() { Ok(()) } else { Err(reports) }
    }

    /// Where a place that a report gives in this test's input is written in the puzzle file. Any other place stays as it is.
    pub fn place_in_file(&self, place: &Place) -> Place {
        let sources = self.puzzle.sources(None);
        let input = self.test.input.as_ref().filter(|_| place.file == self.test.input_source().name);
        let Some((input, whole)) = input.and_then(|it| Some((it, Place::of(it.span, sources)?))) else {
            return place.clone();
        };
        // The lines of a long text stand below its opening quotes, each after some indentation.
        let moved = |(line, column): (usize, usize)| {
            let (own, written) = (input.text.lines().nth(line - 1)?, sources.text(input.span).lines().nth(line)?);
            Some((whole.start.0 + line, written.strip_suffix(own)?.chars().count() + column))
        };
        let (start, end) = moved(place.start).zip(moved(place.end)).unwrap_or((whole.start, whole.end));
        Place { start, end, ..whole }
    }
}
