//! What a player sees of a game, whatever shows it.

use super::hints::Knowledge;
use super::session::{MOVES_PER_PAGE, Session};
use crate::base::diagnostic::listed;
use crate::base::diagnostic::place::Place;
use crate::compile::program::SlotId;
use crate::data::board::Cell;
use crate::runtime::step::Turn;
use crate::tools::picture::{Look, Mark, Panel, Sample};
use crate::tools::show::{MAX_GOALS_MARKED, differences};

/// How a game stands, in words and numbers. The wording is for people, and may change.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let mut game = maze.on("input", "..#\n#..").play()?;
/// game.press(gridwright::Key::Down)?;
/// let view = game.view();
/// assert!(view.message[0].contains("is blocked"));
/// assert_eq!((view.moves, view.blocked_by.as_ref().unwrap().start.0), (0, 10));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// From the file's `look`.
    pub title: Option<String>,
    /// From the file's `look`.
    pub instructions: Option<String>,
    /// Whether [`Key::Details`](crate::Key::Details) has asked for what only a designer needs.
    pub shows_details: bool,
    /// Whether [`Key::Action`](crate::Key::Action) stands for a move of the rules, which may be blocked just now.
    pub has_action: bool,
    /// Whether a move is made by picking a piece, with [`Key::Point`](crate::Key::Point) or the keys for walkers.
    pub has_pieces: bool,
    /// How many moves have been made.
    pub moves: usize,
    /// What they have cost, as the rules write it.
    pub cost: String,
    /// Each as `name = value`. Layers are in the picture instead.
    pub variables: Vec<String>,
    /// The walker whose turn it is, counted from 1, and how many there are.
    pub walker: (usize, usize),
    /// Whether there is another start to pick.
    pub has_other_starts: bool,
    /// Whether the search has a `to` or an `until`.
    pub has_goal: bool,
    /// What is known about the goal.
    pub outlook: Outlook,
    /// Lines about the last key: why a move was refused, a hint, or among the details the rules that fired.
    pub message: Vec<String>,
    /// The action or the `move` line that refused the last key.
    pub blocked_by: Option<Place>,
    /// Up to nine moves that no arrow makes by itself.
    pub choices: Vec<String>,
    /// The page of choices that this is, counted from 1, and how many there are.
    pub page: (usize, usize),
    /// The moves so far, as [`Run::replay`](crate::Run::replay) reads them.
    pub played: String,
}

/// What has been proved about the goal of a game.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let mut game = maze.on("input", ".#.").play()?;
/// game.look_ahead()?;
/// assert_eq!(game.view().outlook, gridwright::Outlook::Lost);
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// Nothing so far, or there is no goal.
    Unknown,
    /// It can still be reached.
    Winnable,
    /// It is reached.
    Won,
    /// It can no longer be reached.
    Lost,
}

impl<'a: 'g, 'g> Session<'_, 'a, 'g> {
    pub fn view(&self) -> View {
        let (narrator, position, progress, listed) = (self.narrator, self.position(), &self.progress, self.listed());
        let page = listed.iter().skip(progress.page * MOVES_PER_PAGE).take(MOVES_PER_PAGE);
        let appearance = &self.stage.evaluator.program.appearance;
        View {
            title: appearance.title.clone(),
            instructions: appearance.instructions.clone(),
            shows_details: progress.shows_details,
            has_action: self.has_action(),
            has_pieces: self.has_pieces(),
            moves: progress.turns.len(),
            cost: narrator.cost(position.total),
            variables: narrator.variables(position),
            walker: (progress.walker + 1, position.walkers.len()),
            has_other_starts: progress.turns.is_empty() && self.starts.len() > 1,
            has_goal: narrator.game.search.has_goal(),
            outlook: match self.knowledge() {
                Knowledge::Unknown => Outlook::Unknown,
                Knowledge::Winnable(..) => Outlook::Winnable,
                Knowledge::Won => Outlook::Won,
                Knowledge::Lost => Outlook::Lost,
            },
            message: progress.message.clone(),
            blocked_by: progress.blocked_by.and_then(|span| Place::of(span, narrator.sources)),
            choices: page.map(|turn| self.describe(turn)).collect(),
            page: (progress.page + 1, listed.len().div_ceil(MOVES_PER_PAGE).max(1)),
            played: narrator.game.moves_text(&progress.turns),
        }
    }

    fn describe(&self, turn: &Turn) -> String {
        let narrator = self.narrator;
        let (before, after) = (narrator.variables(self.position()), narrator.variables(&turn.after));
        let place = turn.landing().filter(|&cell| Some(cell) != self.position().cell_of(turn.walker));
        let place = place.map_or(String::new(), |cell| format!(" to {}", narrator.place(cell)));
        let changes = after.into_iter().filter(|variable| !before.contains(variable));
        // Without a walker, moves may differ only in what they do to the board.
        let layers = narrator.game.rules.layers().filter(|_| turn.landing().is_none());
        let changes = changes.chain(layers.filter_map(|(slot, _)| self.describe_layer(turn, slot)));
        let cost = Some(turn.after.total - self.position().total)
            .filter(|&cost| cost != narrator.game.rules.unit.one())
            .map(|it| format!("costs {}", narrator.cost(it)));
        [narrator.game.label_text(&turn.label) + &place]
            .into_iter()
            .chain(changes)
            .chain(cost)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn describe_layer(&self, turn: &Turn, slot: SlotId) -> Option<String> {
        let (game, declared) = (self.narrator.game, self.narrator.game.rules.slot(slot));
        let kind = declared.ty.place_kind()?;
        let [before, after] = [self.position(), &turn.after].map(|it| it.state.slots[slot.index()].to_layer(kind));
        let places = differences(&before, &after).concat();
        let named = places.iter().map(|&place| kind.value(place).describe(game.board));
        (!places.is_empty()).then(|| format!("changes {} at {}", declared.name, listed(named, "and")))
    }

    /// The board with the goal and the walkers on it, and the cell of the walker whose turn it is.
    pub fn board(&self) -> (Panel, Option<Cell>) {
        let (narrator, position, walker) = (self.narrator, self.position(), self.progress.walker);
        let is_ruled = self.progress.shows_details;
        let subject = if is_ruled { narrator.sources.quote(narrator.game.span) } else { String::new() };
        let mut panel = Panel { subject, is_ruled, ..self.scene.panel.clone() };
        let is_unmarked = |cell: &Cell| panel.tile(panel.squares[cell.index()]).look <= Look::Plain;
        let goal =
            narrator.game.goal.iter().filter(|goal| goal.len() <= MAX_GOALS_MARKED).flat_map(|goal| goal.cells());
        panel.mark_cells(goal.filter(is_unmarked).collect::<Vec<_>>(), Mark::Goal, "the goal");
        panel.mark_cells(self.progress.piece.iter().flat_map(|it| it.cells.iter().copied()), Mark::Chosen, "picked");
        let movers = narrator.movers(position);
        panel.key.retain(|sample, _| !matches!(sample, Sample::Tile(it) if self.tiles.iter().any(|own| own.glyph == panel.tiles.items[*it as usize].glyph)));
        // The walker whose turn it is comes last, and so on top.
        for mover in (1..=movers.len()).map(|ahead| (walker + ahead) % movers.len()) {
            let (name, is_one_of_several) =
                (movers[mover].0, mover < position.walkers.len() && position.walkers.len() > 1);
            let mut tile = self.tiles[mover].clone();
            // The numbers say whose turn it is, which does not matter where all move together.
            if is_one_of_several && !narrator.game.rules.lines.iter().all(|line| line.moves_all) {
                (tile.glyph, tile.is_lettered) = ((mover + 1).to_string(), true);
            }
            if let Some(cell) = movers[mover].1 {
                let standing = tile.on(self.scene.panel.tile(self.scene.panel.squares[cell.index()]));
                panel.squares[cell.index()].tile = panel.tiles.id(standing);
            }
            let tile = panel.tiles.id(tile);
            if name.is_some() || mover == walker {
                panel.add_to_key(Sample::Tile(tile), name.unwrap_or("you"));
            }
        }
        (panel, movers.get(walker).and_then(|(_, cell)| *cell))
    }
}
