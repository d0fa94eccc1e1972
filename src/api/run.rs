//! A puzzle with one input.

use std::time::Duration;

use super::{Game, Limits, Pack, Route};
use crate::base::diagnostic::{Report, Source};
use crate::base::pool::with_deep_stack;
use crate::base::stop;
use crate::base::stop::unless_fatal;
use crate::runtime::input::Reader;
use crate::search::plan::Planner;
use crate::solve::answer::Answer;
use crate::solve::puzzle::Puzzle;
use crate::solve::{Collector, Engine, Options, Solution, Subject, solve};
use crate::tools::audit::{Audit, Auditor};
use crate::tools::explain::{Example, explain};
use crate::tools::paint::{self, Canvas, Edit, canvas, edited, paint};
use crate::tools::picture::Picture;
use crate::tools::play::{replay, with_game};
use crate::tools::show::{Narrator, show};

/// A puzzle with one input, from [`Puzzle::on`]. Some methods set it up, and the others do work.
///
/// Solving takes every case unless one is picked. All other work takes one case, by default the first, and fails with
/// a [`Report`] on a mistake in the input, a fault while solving, or a limit.
///
/// ```
/// let text = "input { cases { a, b: int } }\nquery sum = a + b\nquery product = a * b";
/// let puzzle = gridwright::Puzzle::compile("a.puzzle", text).unwrap();
/// let run = puzzle.on("input", "1 2\n3 4").case(2).query("product").threads(2).strict(true);
/// assert_eq!(run.solve().output, "12\n");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Run<'p> {
    puzzle: &'p Puzzle,
    input: Source,
    limits: Limits,
    options: Options,
    query: Option<String>,
    counts_runs: bool,
}

impl<'p> Run<'p> {
    pub(super) fn new(puzzle: &'p Puzzle, input: Source) -> Self {
        let options = Options { threads: Some(1), is_typed: true, ..Options::default() };
        Self { puzzle, input, limits: Limits::new(), options, query: None, counts_runs: false }
    }

    /// Says when to stop. There are no limits by default.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Takes only this case, counted from 1.
    pub fn case(mut self, number: u64) -> Self {
        self.options.case = Some(number.try_into().unwrap_or(i64::MAX));
        self
    }

    /// Takes only the query with this name.
    pub fn query(self, name: &str) -> Self {
        Self { query: Some(name.to_owned()), ..self }
    }

    /// Solves on at most this many threads, or for 0 on one a core. The default is the calling thread alone.
    pub fn threads(mut self, count: usize) -> Self {
        self.options.threads = (count > 0).then_some(count);
        self
    }

    /// Picks how searches are answered in solving.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.options.engine = engine;
        self
    }

    /// Makes every warning about the input an error in solving.
    pub fn strict(mut self, is_strict: bool) -> Self {
        self.options.is_strict = is_strict;
        self
    }

    /// Has [`Self::solve`] count how often each of the [slow lines](Solution::slow_lines) runs, which takes a little longer.
    pub fn count_runs(self, counts_runs: bool) -> Self {
        Self { counts_runs, ..self }
    }

    /// Answers the queries.
    pub fn solve(&self) -> Solution {
        self.solve_each(|_| {})
    }

    /// As [`Self::solve`], and hands over each answer as soon as it is known.
    ///
    /// ```
    /// let puzzle = gridwright::Puzzle::compile("a.puzzle", "input { cases { n: int } }\nquery n * n").unwrap();
    /// let mut seen = Vec::new();
    /// puzzle.on("input", "2 3").solve_each(|answer| seen.push(answer.text.clone()));
    /// assert_eq!(seen, ["4\n", "9\n"]);
    /// ```
    pub fn solve_each(&self, mut take: impl FnMut(&Answer) + Send) -> Solution {
        let Self { puzzle, input, limits, .. } = self;
        let sources = puzzle.sources(Some(input));
        let mut collector = Collector { solution: Solution::default(), sources, on_answer: &mut take };
        let mut watch = limits.watch();
        watch.run_counts = self.counts_runs.then(Default::default);
        let result = puzzle
            .query_named(self.query.as_deref())
            .map_err(stop::Stop::from)
            .and_then(|query| solve(&puzzle.program, input, Options { query, ..self.options }, &watch, &mut collector));
        Solution { slow_lines: watch.profile().slow_lines(sources), ..collector.finish(result) }
    }

    /// The names of the cases, such as `case 2 (The Bridge)`, up to the first that cannot be read. Nothing is solved.
    ///
    /// ```
    /// let puzzle = gridwright::Puzzle::compile("a.puzzle", "input { cases { n: int } }\nquery n").unwrap();
    /// assert_eq!(puzzle.on("input", "5 6").cases()?, ["case 1", "case 2"]);
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn cases(&self) -> Result<Vec<String>, Report> {
        self.work(|Subject { program, input, monitor, .. }, _| {
            let planner = Planner::new(program);
            let (mut reader, mut names) = (Reader::new(program, input, &planner, monitor), Vec::new());
            while let Some(case) = unless_fatal(reader.next_case())?.flatten() {
                names.push(case.name());
            }
            Ok(names)
        })
    }

    /// A best route of the search that [`Self::play`] takes. `None` if it has no goal, or none that can be reached.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.on("input", "..#\n#..").route()?.unwrap().text, "RDR");
    /// assert_eq!(maze.on("input", ".#.").route()?, None);
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn route(&self) -> Result<Option<Route>, Report> {
        self.work(|subject, query| {
            subject.on_stage(|stage| with_game(stage, query, &mut |stage, game, _| Route::find(stage, game, false)))
        })
    }

    /// Some route of that search, which need not be a best one. On a hard level it is found far sooner.
    ///
    /// # Errors
    ///
    /// As for [`Self::route`].
    pub fn any_route(&self) -> Result<Option<Route>, Report> {
        self.work(|subject, query| {
            subject.on_stage(|stage| with_game(stage, query, &mut |stage, game, _| Route::find(stage, game, true)))
        })
    }

    /// Makes some moves, written as for `gridwright play --moves`. Gives a line on how they end, if that is in a goal.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// let run = maze.on("input", "..#\n#..");
    /// assert!(run.replay("RDR").is_ok());
    /// assert_eq!(run.replay("D").unwrap_err().code(), "move-refused");
    /// ```
    pub fn replay(&self, moves: &str) -> Result<String, Report> {
        self.work(|subject, query| {
            subject.on_stage(|stage| {
                with_game(stage, query, &mut |stage, game, _| {
                    let narrator = Narrator::new(stage, game);
                    replay(&mut stage.evaluator, narrator, moves)
                })
            })
        })
    }

    /// Draws the board, with the evidence for each answer.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert!(maze.on("input", "..#\n#..").show()?.text().starts_with("steps = 3"));
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn show(&self) -> Result<Picture, Report> {
        self.show_with(&[])
    }

    /// The same, for a caller that has solved the case already. `answers` has the [`Answer::text`] of each query, in order,
    /// which saves the searches that only the answers need.
    ///
    /// # Errors
    ///
    /// As for [`Self::show`].
    pub fn show_with(&self, answers: &[&str]) -> Result<Picture, Report> {
        self.work(|subject, query| {
            subject.on_stage(|stage| show(stage, query, answers).and_then(|(picture, result)| result.map(|()| picture)))
        })
    }

    /// Runs the case for a moment, and says which plan each search gets and why no faster one applies.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert!(maze.on("input", "..#\n#..").explain()?.contains("plan: "));
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn explain(&self) -> Result<String, Report> {
        self.work(|subject, _| {
            let example = Example { subject, basis: format!("on {}", self.input.name) };
            let (text, result) = explain(subject.program, subject.sources, Some(example));
            result.map(|()| text)
        })
    }

    /// Finds out for about this long what a designer wants to know about the search that [`Self::play`] takes.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// let audit = maze.on("input", ".#.").audit(std::time::Duration::from_secs(5))?;
    /// assert_eq!(audit.winnable, Some(false));
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn audit(&self, time: Duration) -> Result<Audit, Report> {
        self.work(|subject, query| Auditor::new(subject, query, time)?.one())
    }

    /// Starts a game of the first search that has a goal, or else of the first at all. The game keeps these limits.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.on("input", "..#\n#..").play()?.view().moves, 0);
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn play(&self) -> Result<Game, Report> {
        self.work(|subject, query| Game::start(subject, query, self.limits.clone()))
    }

    /// The case's grid, and the brushes for [`Self::paint`]. A grid of over 16,384 cells is refused.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.on("input", "..#\n#..").canvas()?.brushes[1].symbol, "#");
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn canvas(&self) -> Result<Canvas, Report> {
        self.work(|subject, _| canvas(subject))
    }

    /// The whole input, after one of the canvas's brushes has been on some cells, each a row and a column.
    ///
    /// ```
    /// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../docs/examples/maze.puzzle")).unwrap();
    /// assert_eq!(maze.on("input", "..#\n#..").paint(1, &[(0, 1), (1, 1)])?, ".##\n##.");
    /// # Ok::<(), gridwright::Report>(())
    /// ```
    pub fn paint(&self, brush: usize, cells: &[(usize, usize)]) -> Result<String, Report> {
        self.work(|subject, _| paint(subject, brush, cells))
    }

    /// The levels of the input, and what is wrong with its text. It answers no query.
    ///
    /// # Errors
    ///
    /// A limit.
    pub fn pack(&self) -> Result<Pack, Report> {
        self.work(|subject, _| {
            let paint::Pack { levels, reports, .. } = paint::Pack::read(subject)?;
            Ok(Pack {
                titles: (1..).zip(&levels).map(|(number, level)| level.name(number).map(str::to_owned)).collect(),
                takes_levels: subject.program.format.cases.is_some(),
                reports: reports.into_iter().map(|report| Report::new(report, subject.sources)).collect(),
            })
        })
    }

    /// What is odd about the case, and the promises that it breaks. A promise that takes over a second or so is left out.
    ///
    /// # Errors
    ///
    /// The case cannot be read, or a limit.
    pub fn warnings(&self) -> Result<Vec<Report>, Report> {
        self.work(|subject, _| {
            subject
                .on_stage(|stage| Ok(stage.warnings().into_iter().map(|it| Report::new(it, subject.sources)).collect()))
        })
    }

    /// The whole input after a change to the case, with the sizes and the count of cases that go with it.
    ///
    /// # Errors
    ///
    /// Some case cannot be read, or the input's format does not allow the change.
    pub fn edit(&self, edit: &Edit) -> Result<String, Report> {
        self.work(|subject, _| edited(subject, edit))
    }

    fn work<T>(&self, work: impl FnOnce(Subject, Option<usize>) -> stop::Result<T>) -> Result<T, Report> {
        let (Self { puzzle, input, .. }, monitor) = (self, &self.limits.watch());
        let (sources, case) = (puzzle.sources(Some(input)), self.options.case.unwrap_or(1));
        let subject = Subject { program: &puzzle.program, sources, input, case, monitor };
        with_deep_stack(|| work(subject, puzzle.query_named(self.query.as_deref())?))
            .map_err(|error| Report::new(error, sources))
    }
}
