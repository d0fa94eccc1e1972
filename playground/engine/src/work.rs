//! What the engine does for each request.

use std::time::Duration;

use gridwright::{Game, Limits, Puzzle, Run};

use crate::convert::each;
use crate::messages::{Canvas, Change, FindRoute, Generate, Key, Language, Locate, Outlook, Pack, Paint, Play};
use crate::messages::{Report, Route, RunTest, Show, Solution, Solve, Subject, Test, View};
use crate::{Engine, Failure, answered, progressed};

/// As in the terminal. It bounds a hint, an audit, and the searches that nobody has asked for.
const PATIENCE: Duration = Duration::from_secs(5);

type Result<T> = std::result::Result<T, Failure>;

impl From<gridwright::Report> for Failure {
    fn from(report: gridwright::Report) -> Self {
        Self(each([&report]))
    }
}

impl Subject {
    fn compile(&self) -> Result<Puzzle> {
        self.compile_with(&Vec::from_iter(self.settings.iter().map(String::as_str)))
    }

    fn compile_with(&self, settings: &[&str]) -> Result<Puzzle> {
        Puzzle::compile_with(&self.name, self.puzzle.as_str(), settings).map_err(|reports| Failure(each(&reports)))
    }

    fn limits(&self) -> Limits {
        Limits::new().memory(self.memory).on_progress(|so_far| progressed(so_far.memory as f64))
    }

    fn patient_limits(&self) -> Limits {
        self.limits().time(PATIENCE)
    }
}

/// The game that was asked for last, so that the next request need only press the keys that are new.
pub struct KeptGame {
    subject: Subject,
    input: Vec<u8>,
    /// Without the hints, which the page leaves out again unless they have picked something.
    keys: Vec<Key>,
    game: Game,
}

impl Engine {
    fn on_case<T>(
        &mut self,
        subject: &Subject,
        work: impl FnOnce(Run) -> std::result::Result<T, gridwright::Report>,
    ) -> Result<T> {
        let (puzzle, input) = (subject.compile()?, std::mem::take(&mut self.input));
        Ok(work(puzzle.on("input", input).case(subject.case).limits(subject.limits()))?)
    }

    pub(crate) fn language(&mut self, Language { message }: Language) -> Result<Option<String>> {
        Ok(self.server.handle(&message))
    }

    pub(crate) fn solve(&mut self, Solve { subject, counts_runs }: Solve) -> Result<Solution> {
        let puzzle = subject.compile()?;
        let run = puzzle.on("input", std::mem::take(&mut self.input)).limits(subject.limits()).count_runs(counts_runs);
        let solution = run.solve_each(|answer| answered(answer.case as f64, &answer.text));
        let reports = each(puzzle.warnings().iter().chain(&solution.warnings).chain(&solution.error));
        Ok(Solution { reports, slow_lines: each(&solution.slow_lines) })
    }

    pub(crate) fn show(&mut self, Show { subject, answers }: Show) -> Result<String> {
        let answers = Vec::from_iter(answers.iter().map(String::as_str));
        Ok(self.on_case(&subject, |run| run.show_with(&answers))?.html())
    }

    /// Without an input, the file's first test stands in, as on the command line.
    pub(crate) fn explain(&mut self, subject: Subject) -> Result<String> {
        let is_blank = self.input.trim_ascii().is_empty();
        self.on_case(&subject, |run| run.explain()).or_else(|failure| {
            let puzzle = if is_blank { subject.compile()? } else { return Err(failure) };
            let Some((test, input)) = puzzle.tests().find_map(|test| Some((test, test.input()?))) else {
                return Ok(puzzle.explain());
            };
            let puzzle = subject.compile_with(&test.settings())?;
            Ok(puzzle.on(&format!("the test \"{}\"", test.name()), input).limits(subject.limits()).explain()?)
        })
    }

    pub(crate) fn audit(&mut self, subject: Subject) -> Result<String> {
        Ok(self.on_case(&subject, |run| run.audit(PATIENCE))?.picture.html())
    }

    pub(crate) fn pack(&mut self, subject: Subject) -> Result<Pack> {
        let puzzle = subject.compile()?;
        let pack = puzzle.on("input", std::mem::take(&mut self.input)).limits(subject.patient_limits()).pack()?;
        let reports = each(puzzle.warnings().iter().chain(&pack.reports));
        Ok(Pack { titles: pack.titles, takes_levels: pack.takes_levels, reports })
    }

    pub(crate) fn warnings(&mut self, subject: Subject) -> Result<Vec<Report>> {
        Ok(each(&self.on_case(&subject, |run| run.limits(subject.patient_limits()).warnings())?))
    }

    pub(crate) fn tests(&mut self, subject: Subject) -> Result<Vec<Test>> {
        Ok(subject.compile()?.tests().map(Test::from).collect())
    }

    pub(crate) fn test(&mut self, RunTest { subject, index }: RunTest) -> Result<Vec<Report>> {
        let puzzle = subject.compile()?;
        let Some(test) = puzzle.tests().nth(index) else { return Ok(Vec::new()) };
        let reports = test.run(&subject.limits()).err().unwrap_or_default();
        Ok(reports.iter().map(|report| Report::with_places(report, &|it| (&test.place_in_file(it)).into())).collect())
    }

    pub(crate) fn generate(&mut self, Generate { subject, seed, size, is_one_level }: Generate) -> Result<String> {
        let generate = if is_one_level { Puzzle::generate_level } else { Puzzle::generate };
        Ok(generate(&subject.compile()?, seed, size.into(), &subject.limits())?)
    }

    pub(crate) fn canvas(&mut self, subject: Subject) -> Result<Canvas> {
        Ok(self.on_case(&subject, |run| run.canvas())?.into())
    }

    pub(crate) fn paint(&mut self, Paint { subject, brush, cells }: Paint) -> Result<String> {
        self.on_case(&subject, |run| run.paint(brush, &cells))
    }

    pub(crate) fn edit(&mut self, Change { subject, edit }: Change) -> Result<String> {
        self.on_case(&subject, |run| run.edit(&edit.into()))
    }

    /// It fails where there is no goal, since that is not the same as having no route.
    pub(crate) fn route(&mut self, FindRoute { subject, is_best }: FindRoute) -> Result<Option<Route>> {
        let found = self.on_case(&subject, |run| {
            let run = run.limits(subject.patient_limits());
            match if is_best { run.route()? } else { run.any_route()? } {
                None => run.play().map(|game| game.view().has_goal.then_some(None)),
                route => Ok(Some(route)),
            }
        })?;
        let route = found.ok_or(Failure(Vec::new()))?;
        Ok(route.map(|route| Route { moves: route.moves.len(), text: route.text }))
    }

    pub(crate) fn play(&mut self, play: Play) -> Result<View> {
        Ok(View::of(self.game_after(&play)?, play.window))
    }

    pub(crate) fn locate(&mut self, Locate { game, x, y }: Locate) -> Result<Option<(i64, i64, i64)>> {
        let picture = self.game_after(&game)?.picture(game.window.0, game.window.1);
        Ok(picture.cell_at(x, y).map(|cell| (cell.level, cell.row, cell.col)))
    }

    pub(crate) fn outlook(&mut self, play: Play) -> Result<Outlook> {
        let game = self.game_after(&play)?;
        game.look_ahead()?;
        Ok(game.view().outlook.into())
    }

    fn game_after(&mut self, Play { subject, keys, .. }: &Play) -> Result<&mut Game> {
        let places = Vec::from_iter((0..keys.len()).filter(|&place| keys[place] != Key::Hint));
        let goes_on = |kept: &KeptGame| {
            (&kept.subject, &kept.input) == (subject, &self.input)
                && places.iter().map(|&place| &keys[place]).take(kept.keys.len()).eq(&kept.keys)
        };
        let kept = match self.game.take().filter(goes_on) {
            Some(kept) => kept,
            None => {
                let input = self.input.clone();
                let game = self.on_case(subject, |run| run.limits(subject.patient_limits()).play())?;
                KeptGame { subject: subject.clone(), input, keys: Vec::new(), game }
            }
        };
        let kept = self.game.insert(kept);
        for key in &keys[kept.keys.len().checked_sub(1).map_or(0, |last| places[last] + 1)..] {
            kept.game.press(key.into())?;
            kept.keys.extend((*key != Key::Hint).then(|| key.clone()));
        }
        Ok(&mut kept.game)
    }
}
