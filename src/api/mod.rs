//! What a Rust program calls. Each item hands over to `solve/` or to a tool, with limits and a deep stack.

mod game;
mod limits;
mod pack;
mod route;
mod run;
mod test;

pub use game::Game;
pub use limits::{Limits, Progress};
pub use pack::Pack;
pub use route::{Move, Route};
pub use run::Run;
pub use test::Test;

use crate::base::diagnostic::{Original, Report, Source, Sources, decoded};
use crate::base::pool::with_deep_stack;
use crate::solve::Solution;
use crate::solve::puzzle::{Puzzle, reports};
use crate::tools;
use crate::tools::generate::{Cases, FULL_EFFORT, Generator, Outline, Recipe, Sides, Size};

impl Puzzle {
    /// Answers every query for each case of an input, on the calling thread and without limits. `name` stands for the
    /// input in reports. It is short for [`Self::on`] and [`Run::solve`].
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.solve("input", "..#\n#..").output, "3\n");
    /// ```
    pub fn solve(&self, name: &str, input: impl Into<Vec<u8>>) -> Solution {
        self.on(name, input).solve()
    }

    /// Takes an input, to solve, draw, explain, play or paint. `name` stands for it in reports.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// let run = maze.on("input", "..#\n#..");
    /// assert_eq!((run.solve().output.as_str(), run.route()?.unwrap().moves.len()), ("3\n", 3));
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn on(&self, name: &str, input: impl Into<Vec<u8>>) -> Run<'_> {
        Run::new(self, Source::decode(name, input.into()))
    }

    /// The tests in the file.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.tests().map(|test| test.name()).collect::<Vec<_>>(), ["one bend"]);
    /// ```
    pub fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        self.file.tests.iter().map(|test| Test::new(self, test))
    }

    /// What the rules alone tell about each search. [`Run::explain`] knows more.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert!(maze.explain().contains("move orthogonal"));
    /// ```
    pub fn explain(&self) -> String {
        with_deep_stack(|| tools::explain::explain(&self.program, self.sources(None), None).0)
    }

    /// A random input that keeps the problem's limits and promises. A seed gives the same one on every machine.
    ///
    /// ```
    /// # use gridwright::{Limits, Size};
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// let input = maze.generate(7, Size::Modest, &Limits::new())?;
    /// assert!(maze.solve("generated", input).error.is_none());
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `cannot-generate` if none was found, or a limit.
    pub fn generate(&self, seed: u64, size: Size, limits: &Limits) -> Result<String, Report> {
        self.generate_by(Recipe::usual(seed, size, FULL_EFFORT), limits)
    }

    /// An input with just one case, whose sides are as long as a size with a number allows.
    ///
    /// # Errors
    ///
    /// As for [`Self::generate`].
    pub fn generate_level(&self, seed: u64, size: Size, limits: &Limits) -> Result<String, Report> {
        let sides = if size == Size::Modest { Sides::Any } else { Sides::Full };
        let outline = Outline { cases: Cases::Exactly(1), sides, ..Outline::default() };
        self.generate_by(Recipe { outline, ..Recipe::usual(seed, size, FULL_EFFORT) }, limits)
    }

    fn generate_by(&self, recipe: Recipe, limits: &Limits) -> Result<String, Report> {
        let recipe =
            Recipe { size: if recipe.size == Size::AtMost(0) { Size::AtMost(1) } else { recipe.size }, ..recipe };
        let input = with_deep_stack(|| Generator::with(self, &limits.watch(), |generator| generator.input(recipe)));
        input.map(|input| input.text).map_err(|error| Report::new(error, self.sources(None)))
    }
}

/// Writes a puzzle file in the standard style. `name` stands for it in reports.
///
/// ```
/// assert_eq!(gridwright::format("a.puzzle", "query 1+2").unwrap(), "query 1 + 2\n");
/// ```
///
/// # Errors
///
/// The file's syntax errors. Other mistakes do not matter.
pub fn format(name: &str, text: impl Into<Vec<u8>>) -> Result<String, Vec<Report>> {
    let bytes = text.into();
    let (source, original) = (Source::decode(name, bytes.clone()), Original::new(decoded(bytes).0));
    with_deep_stack(|| tools::format::format(&source, &original))
        .map_err(|errors| reports(errors, Sources { puzzle: Some(&source), ..Sources::default() }))
}
