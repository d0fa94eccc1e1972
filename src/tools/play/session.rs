//! One game in progress: what each key does to it.

use super::hints::Knowledge;
use super::no_start;
use super::pointing::Piece;
use crate::base::diagnostic::Span;
use crate::base::stop::Result;
use crate::data::board::{Cell, Direction};
use crate::runtime::eval::Scope;
use crate::runtime::step::{Position, Problem, Prospects, Route, Turn};
use crate::solve::{Stage, answer};
use crate::tools::picture::{Frame, Sheet, Tile};
use crate::tools::show::{Narrator, Scene};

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
    /// Picks another walker or piece, or before the first move another start.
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
    /// Picks the walker, the start or the piece on a cell. Otherwise it makes the move that goes there or acts there.
    Point(answer::Position),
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

/// The key or the cell that has led to several moves, so that the list holds only those.
#[derive(Clone, Copy)]
pub(super) enum Narrowing {
    Arrow(Direction),
    Cell(Cell),
}

/// All of a game that outlasts its stage.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    /// Which of the starts is picked.
    pub(super) start: usize,
    pub(super) turns: Vec<Turn<'static>>,
    /// One for the start, and one after each turn.
    pub(super) knowledge: Vec<Knowledge>,
    pub(super) walker: usize,
    /// Once a piece is picked, only its moves are offered.
    pub(super) piece: Option<Piece>,
    narrowed: Option<Narrowing>,
    pub(super) page: usize,
    /// Whether the known route has been given as a hint.
    pub(super) follows_hints: bool,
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

    pub(super) fn start_from(&mut self, start: usize) {
        (self.start, self.knowledge) = (start, vec![Knowledge::Unknown]);
    }
}

pub(crate) struct Session<'s, 'a: 'g, 'g> {
    pub(super) stage: &'s mut Stage<'a>,
    pub(super) narrator: Narrator<'g>,
    pub(super) scene: Scene<'g>,
    /// By mover.
    pub(super) tiles: Vec<Tile>,
    pub(super) starts: Vec<Position>,
    pub(super) prospects: Prospects<'g>,
    pub progress: Progress,
    /// Where this level stands among the others, if the input has others.
    pub standing: Option<Standing>,
}

pub(crate) struct Standing {
    /// Such as "level 3 of 5 (The Bridge)".
    pub name: String,
    pub is_last: bool,
    /// How many of the other levels have not been won yet.
    pub others_left: usize,
}

impl<'s, 'a: 'g, 'g> Session<'s, 'a, 'g> {
    /// Goes on from some progress in the same game, or from none.
    pub fn new(stage: &'s mut Stage<'a>, game: &'g Problem<'g>, scope: &Scope, mut progress: Progress) -> Result<Self> {
        let (sheet, narrator) = (Sheet::new(game.board.clone())?, Narrator::new(stage, game));
        let starts: Vec<Position> = game.starts().map(Position::new).collect();
        let (mut scene, mut frame) = (Scene::new(stage, sheet, scope, Some(game))?, Frame::default());
        let tiles = scene.lift(&narrator.movers(starts.first().ok_or_else(|| no_start(game))?), &mut frame);
        scene.panel.apply(&frame);
        progress.knowledge.resize(progress.turns.len() + 1, Knowledge::Unknown);
        let prospects = Prospects::default();
        let mut session = Self { stage, narrator, scene, tiles, starts, prospects, progress, standing: None };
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
            Some(narrowing) => self.narrowed_by(narrowing),
            // Without a walker, a direction may well stand for something else, unless the file is made to be played.
            None => {
                let is_a_game = self.stage.evaluator.program.appearance.title.is_some();
                let has_subject = |it: &Turn| it.landing().is_some() || is_a_game || self.progress.piece.is_some();
                self.open_turns().filter(|it| !has_own_arrow(it) || !has_subject(it)).collect()
            }
        }
    }

    /// The moves of the picked piece, or else all.
    pub(super) fn open_turns(&self) -> impl Iterator<Item = &Turn<'g>> {
        self.prospects.turns.iter().filter(|turn| self.progress.piece.as_ref().is_none_or(|it| it.is_moved_by(turn)))
    }

    fn moves_for(&self, arrow: Direction) -> impl Iterator<Item = &Turn<'g>> {
        self.open_turns().filter(move |turn| arrow_of(turn.heading) == Some(arrow))
    }

    fn narrowed_by(&self, narrowing: Narrowing) -> Vec<&Turn<'g>> {
        match narrowing {
            Narrowing::Arrow(arrow) => self.moves_for(arrow).collect(),
            Narrowing::Cell(cell) => self.turns_about(cell),
        }
    }

    /// Whether the rules have a move on the spot, even if it is blocked just now.
    pub(super) fn has_action(&self) -> bool {
        let refused = self.prospects.refusals.iter().map(|refusal| refusal.heading);
        self.prospects.turns.iter().map(|turn| turn.heading).chain(refused).any(|heading| heading == Direction::STAY)
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        (self.progress.message, self.progress.blocked_by) = (Vec::new(), None);
        let (listed, walkers) = (self.listed(), self.position().walkers.len().max(1));
        match key {
            Key::Details => self.progress.shows_details ^= true,
            Key::Up | Key::Down | Key::Left | Key::Right | Key::Action => {
                return key.arrow().map_or(Ok(()), |arrow| self.go(arrow));
            }
            Key::Point(answer::Position { level, row, col }) => {
                return self.narrator.game.board.cell([level, row, col]).map_or(Ok(()), |cell| self.point_at(cell));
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
            Key::NextWalker | Key::PreviousWalker if self.has_pieces() && self.starts.len() == 1 => {
                self.pick_next_piece(key == Key::NextWalker);
                return self.moved();
            }
            Key::NextWalker | Key::PreviousWalker => {
                let turned =
                    |at: usize, count: usize| (at + if key == Key::NextWalker { 1 } else { count - 1 }) % count;
                if self.progress.turns.is_empty() && self.starts.len() > 1 {
                    self.progress.start_from(turned(self.progress.start, self.starts.len()));
                }
                self.progress.walker = turned(self.progress.walker, walkers);
                return self.moved();
            }
            Key::Undo | Key::Restart if self.progress.turns.is_empty() => {
                self.progress.message = vec!["This is the start.".into()]
            }
            Key::Undo | Key::Restart => {
                let kept = if key == Key::Undo { self.progress.turns.len() - 1 } else { 0 };
                (self.progress.walker, self.progress.piece) = (self.progress.turns[kept].walker, None);
                self.progress.turns.truncate(kept);
                self.progress.knowledge.truncate(kept + 1);
                return self.moved();
            }
            Key::Hint => return self.hint(),
        }
        Ok(())
    }

    fn go(&mut self, arrow: Direction) -> Result<()> {
        if self.progress.piece.is_none() && self.moves_for(arrow).next().is_none() {
            self.explain_refusal(arrow);
            return Ok(());
        }
        self.make_one_of(Narrowing::Arrow(arrow), &format!("That piece cannot go {}.", arrow_name(arrow)))
    }

    /// Makes the move if there is just one, and lists the moves if there are several.
    pub(super) fn make_one_of(&mut self, narrowing: Narrowing, if_none: &str) -> Result<()> {
        match self.narrowed_by(narrowing).as_slice() {
            [] => self.progress.message = vec![if_none.to_owned()],
            &[turn] => return self.make(turn.clone()),
            _ => {
                (self.progress.narrowed, self.progress.page) = (Some(narrowing), 0);
                let pointing = if self.has_pieces() { ", or point at the board" } else { "" };
                self.progress.message = vec![format!("Pick one of these by its number{pointing}.")];
            }
        }
        Ok(())
    }

    fn make(&mut self, turn: Turn<'g>) -> Result<()> {
        self.progress.knowledge.push(self.knowledge().after(&turn));
        if self.progress.shows_details {
            self.progress.message = self.narrator.rules_fired(&turn);
        }
        let picked = self.picked_after(&turn);
        self.progress.turns.push(turn.without_account());
        self.moved().map(|()| self.pick(picked))
    }

    pub(super) fn moved(&mut self) -> Result<()> {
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
            format!(": {}", self.narrator.game.moves_text(&self.progress.turns))
        };
        let level = if self.standing.is_some() { format!("{}: ", self.stage.case_name) } else { String::new() };
        format!("{level}{outcome} {}{moves}\n", self.narrator.length(&route))
    }
}

/// The arrow for a move that goes straight along a row or a column, however far. The action key is the arrow for `stay`.
fn arrow_of(heading: Direction) -> Option<Direction> {
    let is_straight = heading.level == 0 && (heading.row == 0 || heading.col == 0);
    is_straight.then(|| Direction::flat(heading.row.signum(), heading.col.signum()))
}

pub(super) fn arrow_name(heading: Direction) -> &'static str {
    match (heading.row.signum(), heading.col.signum()) {
        (0, 0) => "on the spot",
        (-1, _) => "↑",
        (1, _) => "↓",
        (_, -1) => "←",
        _ => "→",
    }
}
