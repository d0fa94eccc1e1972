//! One game in progress: what each key does to it.

use std::sync::Arc;

use super::no_start;
use crate::base::diagnostic::{Code, Span, plural};
use crate::base::stop::Result;
use crate::data::board::Direction;
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::step::{Position, Problem, Prospects, Route, Turn};
use crate::solve::Stage;
use crate::tools::picture::{Frame, Sheet, Tile};
use crate::tools::show::{Narrator, Scene};

/// Looking ahead after each move must not hold up the next; a hint may take some seconds.
const WORK_AFTER_MOVE: u64 = 6_000_000;
const WORK_FOR_HINT: u64 = 100_000_000;
/// As many as there are digit keys.
pub(super) const MOVES_PER_PAGE: usize = 9;

/// What a player can do.
///
/// ```
/// # use gridwright::Key;
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let mut game = maze.on("input", "..#\n#..").play()?;
/// for key in [Key::Right, Key::Down, Key::Undo] {
///     game.press(key)?;
/// }
/// assert_eq!(game.view().moves, 1);
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// The move that goes straight up, however far. Where there are several, they become the choices.
    Up,
    /// The same, down.
    Down,
    /// The same, to the left.
    Left,
    /// The same, to the right.
    Right,
    /// One of [`View::choices`](crate::View::choices), counted from 1.
    Number(usize),
    /// Turns to the next page of choices.
    MoreMoves,
    /// Picks another walker, or before the first move another start.
    NextWalker,
    /// The same, the other way round.
    PreviousWalker,
    /// Takes back a move.
    Undo,
    /// Takes back all moves.
    Restart,
    /// Searches for a best route for some seconds, or else for any, and names its next move in the message.
    Hint,
    /// The move that goes nowhere, which is `move stay`. Where there are several, they become the choices.
    Action,
    /// Shows or hides what only a designer needs: the rules that fired, the variables and the coordinates.
    Details,
}

impl Key {
    fn arrow(self) -> Option<Direction> {
        match self {
            Self::Up => Some(Direction::NORTH),
            Self::Down => Some(Direction::SOUTH),
            Self::Left => Some(Direction::WEST),
            Self::Right => Some(Direction::EAST),
            Self::Action => Some(Direction::STAY),
            _ => None,
        }
    }
}

/// What is known about reaching the goal from a position.
#[derive(Clone, Default)]
pub(super) enum Knowledge {
    #[default]
    Unknown,
    Won,
    Lost,
    Winnable(KnownRoute),
}

#[derive(Clone)]
pub(super) struct KnownRoute {
    turns: Arc<[Turn<'static>]>,
    /// How many of them have been made.
    made: usize,
    is_cheapest: bool,
}

/// All of a game that outlasts its stage.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    /// Which of the starts is picked.
    start: usize,
    pub(super) turns: Vec<Turn<'static>>,
    /// One for the start, and one after each turn.
    knowledge: Vec<Knowledge>,
    pub(super) walker: usize,
    /// Where an arrow has led to several moves, the list holds only those.
    narrowed: Option<Direction>,
    pub(super) page: usize,
    /// Whether the known route has been given as a hint.
    follows_hints: bool,
    pub shows_details: bool,
    /// About the last key.
    pub message: Vec<String>,
    /// The action that refused the last key.
    pub(super) blocked_by: Option<Span>,
}

impl Progress {
    pub fn with_details(shows_details: bool) -> Self {
        Self { shows_details, ..Self::default() }
    }
}

pub(crate) struct Session<'s, 'a: 'g, 'g> {
    pub(super) stage: &'s mut Stage<'a>,
    pub(super) narrator: Narrator<'g>,
    pub(super) scene: Scene<'g>,
    /// By mover.
    pub(super) tiles: Vec<Tile>,
    pub(super) starts: Vec<Position>,
    prospects: Prospects<'g>,
    pub progress: Progress,
    /// Whether the input has other cases to go on to.
    pub is_in_pack: bool,
    /// Whether no case comes after this one.
    pub is_last: bool,
}

impl<'s, 'a: 'g, 'g> Session<'s, 'a, 'g> {
    /// Goes on from some progress in the same game, or from none.
    pub fn new(stage: &'s mut Stage<'a>, game: &'g Problem<'g>, scope: &Scope, mut progress: Progress) -> Result<Self> {
        let (sheet, narrator) = (Sheet::new(game.board.clone())?, Narrator { game, sources: stage.sources });
        let starts: Vec<Position> = game.starts().map(Position::new).collect();
        let (mut scene, mut frame) = (Scene::new(stage, sheet, scope, Some(game))?, Frame::default());
        let tiles = scene.lift(&narrator.movers(starts.first().ok_or_else(|| no_start(game))?), &mut frame);
        scene.panel.apply(&frame);
        progress.knowledge.resize(progress.turns.len() + 1, Knowledge::Unknown);
        let prospects = Prospects::default();
        let mut session =
            Self { stage, narrator, scene, tiles, starts, prospects, progress, is_in_pack: false, is_last: true };
        session.refresh().map(|()| session)
    }

    pub(super) fn position(&self) -> &Position {
        self.progress.turns.last().map_or(&self.starts[self.progress.start], |turn| &turn.after)
    }

    pub(super) fn knowledge(&self) -> &Knowledge {
        &self.progress.knowledge[self.progress.turns.len()]
    }

    /// The moves that no arrow makes by itself, or those that the last arrow left to pick from.
    pub(super) fn listed(&self) -> Vec<&Turn<'g>> {
        let has_own_arrow = |turn: &Turn| {
            arrow_of(turn.heading).is_some_and(|arrow| arrow != Direction::STAY && self.moves_for(arrow).count() == 1)
        };
        match self.progress.narrowed {
            Some(arrow) => self.moves_for(arrow).collect(),
            // Without a walker, a direction may well stand for something else, unless the file is made to be played.
            None => {
                let is_a_game = self.stage.evaluator.program.appearance.title.is_some();
                let is_listed = |it: &&Turn| !has_own_arrow(it) || it.landing().is_none() && !is_a_game;
                self.prospects.turns.iter().filter(is_listed).collect()
            }
        }
    }

    fn moves_for(&self, arrow: Direction) -> impl Iterator<Item = &Turn<'g>> {
        self.prospects.turns.iter().filter(move |turn| arrow_of(turn.heading) == Some(arrow))
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        (self.progress.message, self.progress.blocked_by) = (Vec::new(), None);
        let (listed, walkers) = (self.listed(), self.position().walkers.len().max(1));
        match key {
            Key::Details => self.progress.shows_details ^= true,
            Key::Up | Key::Down | Key::Left | Key::Right | Key::Action => {
                return key.arrow().map_or(Ok(()), |arrow| self.go(arrow));
            }
            Key::Number(number) => {
                let first = self.progress.page * MOVES_PER_PAGE;
                match (1..=MOVES_PER_PAGE).contains(&number).then(|| listed.get(first + number - 1)).flatten() {
                    Some(&turn) => return self.make(turn.clone()),
                    None => self.progress.message = vec![format!("There is no move {number} in the list.")],
                }
            }
            Key::MoreMoves => {
                self.progress.page = (self.progress.page + 1) % listed.len().div_ceil(MOVES_PER_PAGE).max(1)
            }
            Key::NextWalker | Key::PreviousWalker => {
                let turned =
                    |at: usize, count: usize| (at + if key == Key::NextWalker { 1 } else { count - 1 }) % count;
                if self.progress.turns.is_empty() && self.starts.len() > 1 {
                    (self.progress.start, self.progress.knowledge) =
                        (turned(self.progress.start, self.starts.len()), vec![Knowledge::Unknown]);
                }
                self.progress.walker = turned(self.progress.walker, walkers);
                return self.moved();
            }
            Key::Undo | Key::Restart if self.progress.turns.is_empty() => {
                self.progress.message = vec!["This is the start.".into()]
            }
            Key::Undo | Key::Restart => {
                let kept = if key == Key::Undo { self.progress.turns.len() - 1 } else { 0 };
                self.progress.walker = self.progress.turns[kept].walker;
                self.progress.turns.truncate(kept);
                self.progress.knowledge.truncate(kept + 1);
                return self.moved();
            }
            Key::Hint => return self.hint(),
        }
        Ok(())
    }

    fn go(&mut self, arrow: Direction) -> Result<()> {
        match self.moves_for(arrow).collect::<Vec<_>>().as_slice() {
            [] => self.explain_refusal(arrow),
            &[turn] => return self.make(turn.clone()),
            _ => {
                (self.progress.narrowed, self.progress.page) = (Some(arrow), 0);
                self.progress.message = vec!["Pick one of these by its number.".into()];
            }
        }
        Ok(())
    }

    fn make(&mut self, turn: Turn<'g>) -> Result<()> {
        self.progress.knowledge.push(match self.knowledge() {
            Knowledge::Lost => Knowledge::Lost,
            Knowledge::Winnable(route) if route.turns[route.made].after == turn.after => {
                Knowledge::Winnable(KnownRoute { made: route.made + 1, ..route.clone() })
            }
            _ => Knowledge::Unknown,
        });
        if self.progress.shows_details {
            self.progress.message = self.narrator.rules_fired(&turn);
        }
        self.progress.turns.push(turn.without_account());
        self.moved()
    }

    fn moved(&mut self) -> Result<()> {
        (self.progress.narrowed, self.progress.page) = (None, 0);
        self.refresh()
    }

    /// Brings the board and the moves up to date with the position.
    fn refresh(&mut self) -> Result<()> {
        let (game, position, mut frame) = (self.narrator.game, self.position().clone(), Frame::default());
        self.scene.change_to(&mut self.stage.evaluator, game, &position.state, &mut frame)?;
        self.scene.panel.apply(&frame);
        let is_won = game.search.has_goal() && game.is_goal(&mut self.stage.evaluator, &position.state)?;
        self.prospects = match game.prospects(&mut self.stage.evaluator, &position, self.progress.walker) {
            // The rules need not make sense beyond the goal.
            Err(error) if is_won && !error.is_fatal() => Prospects::default(),
            prospects => prospects?,
        };
        // Two ways to one position are one move to the player.
        let mut turns: Vec<Turn> = Vec::new();
        for turn in std::mem::take(&mut self.prospects.turns) {
            let is_twin = |it: &Turn| it.heading == turn.heading && it.after == turn.after;
            turns.extend((!turns.iter().rev().take(MOVES_PER_PAGE).any(is_twin)).then_some(turn));
        }
        self.prospects.turns = turns;
        if is_won {
            self.progress.knowledge[self.progress.turns.len()] = Knowledge::Won;
        }
        Ok(())
    }

    /// Tries for a moment to learn whether the goal can still be reached.
    pub fn look_ahead(&mut self) -> Result<()> {
        match self.knowledge() {
            Knowledge::Unknown => self.solve(WORK_AFTER_MOVE, false).map(drop),
            _ => Ok(()),
        }
    }

    /// A limit ends only the search, and the game goes on. Returns the limit that was reached.
    fn solve(&mut self, work: u64, is_cheapest: bool) -> Result<Option<Code>> {
        let (game, planner, position) = (self.narrator.game, self.stage.planner, self.position().clone());
        if !game.search.has_goal() {
            return Ok(None);
        }
        let find = |evaluator: &mut Evaluator| planner.route_from(evaluator, game, &position, !is_cheapest);
        self.progress.knowledge[self.progress.turns.len()] = match self.stage.evaluator.within_budget(work, find) {
            // What lies beyond the window of an endless board has not been searched.
            Ok(Some(None)) if game.board.has_missed() => return Ok(None),
            Ok(Some(Some(route))) => {
                self.progress.follows_hints = false;
                let turns = route.turns.into_iter().map(Turn::without_account).collect();
                Knowledge::Winnable(KnownRoute { turns, made: 0, is_cheapest })
            }
            Ok(Some(None)) => Knowledge::Lost,
            Ok(None) => return Ok(None),
            Err(error) if error.is_limit() => return Ok(error.fault().map(|fault| fault.code)),
            Err(error) => return Err(error),
        };
        Ok(None)
    }

    /// Any route is looked for first, so that there is a hint even if the search for a best one meets a limit. A player
    /// who has begun to follow a route stays on it, since hints from one greedy route after another could go in circles.
    fn hint(&mut self) -> Result<()> {
        let mut limit = None;
        if matches!(self.knowledge(), Knowledge::Unknown) {
            limit = self.solve(WORK_FOR_HINT / 2, false)?;
        }
        if matches!(self.knowledge(), Knowledge::Winnable(route) if !route.is_cheapest && !self.progress.follows_hints)
        {
            self.solve(WORK_FOR_HINT / 2, true)?;
        }
        let hint = match self.knowledge().clone() {
            _ if !self.narrator.game.search.has_goal() => "There is no goal, so there is no hint.".into(),
            Knowledge::Unknown if limit == Some(Code::MemoryLimit) => {
                "There is no hint: the search for a route would take too much memory.".into()
            }
            Knowledge::Unknown => "There is no hint: the search for a route would take too long.".into(),
            Knowledge::Won | Knowledge::Lost => "There is no move to hint at.".into(),
            Knowledge::Winnable(KnownRoute { turns: route, made, is_cheapest }) => {
                self.progress.follows_hints = true;
                let next = &route[made];
                self.progress.walker = next.walker;
                self.moved()?;
                let number =
                    self.listed().iter().position(|turn| turn.after == next.after && turn.heading == next.heading);
                self.progress.page = number.unwrap_or(0) / MOVES_PER_PAGE;
                let key = number
                    .map_or_else(|| arrow_name(next.heading).to_owned(), |it| (it % MOVES_PER_PAGE + 1).to_string());
                let (label, left) = (self.narrator.label(&next.label), plural(route.len() - made, "move"));
                format!(
                    "Hint: press {key} for `{label}`. {} has {left} to go, and ends at a cost of {}.",
                    if is_cheapest { "A best route" } else { "This route, which may not be the best," },
                    self.narrator.cost(route[route.len() - 1].after.total)
                )
            }
        };
        self.progress.message = vec![hint];
        Ok(())
    }

    fn explain_refusal(&mut self, arrow: Direction) {
        let narrator = self.narrator;
        let refusal = self.prospects.refusals.iter().find(|refusal| arrow_of(refusal.heading) == Some(arrow));
        self.progress.blocked_by = refusal.map(|refusal| refusal.action);
        self.progress.message = match refusal {
            Some(refusal) => vec![
                format!("The move {} {}:", arrow_name(arrow), narrator.reason(refusal)),
                format!(
                    "  line {}: {}",
                    narrator.sources.line_number(refusal.action),
                    narrator.quote(&[refusal.action])
                ),
            ],
            None => vec![format!("No `move` line goes {} from here.", arrow_name(arrow))],
        };
    }

    /// Shows a position that no keys have led to.
    pub fn jump_to(&mut self, position: Position) -> Result<()> {
        let mut frame = Frame::default();
        self.scene.change_to(&mut self.stage.evaluator, self.narrator.game, &position.state, &mut frame)?;
        self.scene.panel.apply(&frame);
        self.starts = vec![position];
        Ok(())
    }

    pub fn is_won(&self) -> bool {
        matches!(self.knowledge(), Knowledge::Won)
    }

    pub fn has_begun(&self) -> bool {
        !self.progress.turns.is_empty()
    }

    /// What was played, for when the screen is gone.
    pub fn summary(&self) -> String {
        let route = Route { start: self.starts[self.progress.start].clone(), turns: self.progress.turns.clone() };
        let outcome = if self.is_won() { "Reached the goal in" } else { "Stopped after" };
        let moves = if self.progress.turns.is_empty() {
            ".".to_owned()
        } else {
            format!(": {}", self.narrator.moves(&self.progress.turns))
        };
        let level = if self.is_in_pack { format!("{}: ", self.stage.case_name) } else { String::new() };
        format!("{level}{outcome} {}{moves}\n", self.narrator.length(&route))
    }
}

/// The arrow for a move that goes straight along a row or a column, however far. The action key is the arrow for `stay`.
fn arrow_of(heading: Direction) -> Option<Direction> {
    let is_straight = heading.level == 0 && (heading.row == 0 || heading.col == 0);
    is_straight.then(|| Direction::flat(heading.row.signum(), heading.col.signum()))
}

fn arrow_name(heading: Direction) -> &'static str {
    match (heading.row.signum(), heading.col.signum()) {
        (0, 0) => "on the spot",
        (-1, _) => "↑",
        (1, _) => "↓",
        (_, -1) => "←",
        _ => "→",
    }
}
