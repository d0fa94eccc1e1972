//! What it means to point at a cell: a walker or a piece is picked, or the move that is about that cell is made.

use super::session::{Narrowing, Session};
use crate::base::stop::Result;
use crate::compile::program::{ActionKind, SlotId};
use crate::data::board::{Cell, Direction};
use crate::data::value::{Layer, PlaceKind, Type, Value};
use crate::runtime::step::{Position, Turn, Walker};
use crate::tools::show::{as_cells, differences, names_pieces};

/// A move that changes more cells than this is not about any one of them.
const MAX_CHANGED_CELLS: usize = 256;

/// Some cells of a changing layer, or of a variable, that move together.
#[derive(Clone)]
pub(super) struct Piece {
    slot: usize,
    value: Value,
    pub cells: Vec<Cell>,
}

fn cells_in(position: &Position, slot: usize) -> Layer {
    as_cells(&position.state.slots[slot])
}

impl Piece {
    /// Whether it is no longer on all of its cells after a move.
    pub fn is_moved_by(&self, turn: &Turn) -> bool {
        self.cells.iter().any(|&cell| !self.is_on(&turn.after, cell))
    }

    fn is_on(&self, position: &Position, cell: Cell) -> bool {
        let layer = cells_in(position, self.slot);
        layer.contains(cell.0) && layer.get(cell.0) == self.value
    }
}

impl<'a: 'g, 'g> Session<'_, 'a, 'g> {
    /// Whether a direction alone does not say what is moved.
    pub(super) fn has_pieces(&self) -> bool {
        let rules = self.narrator.game.rules;
        self.position().walkers.is_empty() && rules.has_action(|action| matches!(action, ActionKind::Choose(..)))
    }

    fn slots_with_cells(&self) -> impl Iterator<Item = usize> {
        let has_cells = |ty: &Type| {
            *ty == Type::Cell
                || ty.place_kind() == Some(PlaceKind::Cell)
                || matches!(ty, Type::List(item) if **item == Type::Cell)
        };
        self.narrator.game.rules.slots.iter().enumerate().filter(move |(_, it)| has_cells(&it.ty)).map(|it| it.0)
    }

    /// The piece on a cell, whether or not it can move now. Where there are several, it is one that can.
    fn piece_at(&self, cell: Cell) -> Option<Piece> {
        let rules = self.narrator.game.rules;
        let of_slot = |slot: usize| {
            let layer = Some(cells_in(self.position(), slot)).filter(|layer| layer.contains(cell.0))?;
            let value = layer.get(cell.0);
            let cells = match rules.slots[slot].ty {
                Type::List(_) => layer.cells().collect(),
                _ if names_pieces(rules, SlotId(slot as u32)) => layer.part(&value).cells().collect(),
                _ => vec![cell],
            };
            Some(Piece { slot, value, cells })
        };
        self.slots_with_cells().filter_map(of_slot).max_by_key(|piece| self.can_move(piece))
    }

    fn can_move(&self, piece: &Piece) -> bool {
        self.prospects.turns.iter().any(|turn| turn.heading != Direction::STAY && piece.is_moved_by(turn))
    }

    /// The piece that a move takes from its place, as it is before the move.
    pub(super) fn piece_moved_by(&self, turn: &Turn) -> Option<Piece> {
        let left =
            |slot| differences(&cells_in(self.position(), slot), &cells_in(&turn.after, slot))[0].first().copied();
        let cell =
            self.slots_with_cells().find_map(left).filter(|_| self.has_pieces() && turn.heading != Direction::STAY);
        self.piece_at(Cell(cell?))
    }

    /// A cell on which the picked piece is after a move.
    pub(super) fn picked_after(&self, turn: &Turn) -> Option<Cell> {
        let piece = self.progress.piece.as_ref()?;
        let [_, gained] = differences(&cells_in(self.position(), piece.slot), &cells_in(&turn.after, piece.slot));
        gained.into_iter().map(Cell).find(|&cell| piece.is_on(&turn.after, cell))
    }

    pub(super) fn pick(&mut self, cell: Option<Cell>) {
        self.progress.piece = cell.and_then(|cell| self.piece_at(cell));
    }

    /// Picks the next piece that can move, in reading order or against it.
    pub(super) fn pick_next_piece(&mut self, is_forwards: bool) {
        let mut pieces = Vec::from_iter(self.prospects.turns.iter().filter_map(|turn| self.piece_moved_by(turn)));
        pieces.sort_by_key(|piece| piece.cells[0]);
        let now = self.progress.piece.as_ref().map(|piece| piece.cells[0]);
        let next = match is_forwards {
            true => pieces.iter().find(|piece| Some(piece.cells[0]) > now).or(pieces.first()),
            false => pieces.iter().rfind(|piece| Some(piece.cells[0]) < now).or(pieces.last()),
        };
        self.progress.piece = next.cloned();
    }

    pub(super) fn point_at(&mut self, cell: Cell) -> Result<()> {
        let (position, is_here) = (self.position(), |walker: &Walker| walker.cell == cell);
        let moves_alone = self.narrator.game.rules.lines.iter().any(|line| !line.moves_all);
        let other_walker =
            position.walkers.iter().position(is_here).filter(|&it| moves_alone && it != self.progress.walker);
        let other_start = self.starts.iter().position(|start| start.walkers.iter().any(is_here));
        if let Some(walker) = other_walker {
            self.progress.walker = walker;
        } else if let Some(start) = other_start.filter(|&it| !self.has_begun() && it != self.progress.start) {
            self.progress.start_from(start);
        } else if self.has_pieces()
            && let Some(piece) = self.piece_at(cell)
            && (self.can_move(&piece) || self.turns_about(cell).is_empty())
        {
            self.progress.piece = Some(piece);
        } else {
            return self.make_one_of(Narrowing::Cell(cell), "No move goes there.");
        }
        self.moved()
    }

    /// The moves that pointing at a cell can mean, by the first of these readings that fits any: the walker or the picked piece
    /// goes there, the piece that is there moves, or what a move on the spot changes lies around it.
    pub(super) fn turns_about(&self, cell: Cell) -> Vec<&Turn<'g>> {
        let among = |fits: &dyn Fn(&Turn) -> bool| Vec::from_iter(self.open_turns().filter(|turn| fits(turn)));
        let board = self.narrator.game.board;
        let steps = |a: Cell, b: Cell| board.shape.steps(board.direction(a, b));
        if let Some(piece) = &self.progress.piece {
            // A long piece covers a cell from several places, of which the nearest is meant.
            let covering = among(&|turn| piece.is_on(&turn.after, cell)).into_iter();
            let distance = |turn: &&Turn| {
                let layer = cells_in(&turn.after, piece.slot);
                let own = layer.cells().filter(|&it| layer.get(it.0) == piece.value);
                own.map(|it| steps(it, piece.cells[0])).sum::<i64>()
            };
            return Vec::from_iter(covering.min_by_key(distance));
        }
        let middle = |turn: &Turn| {
            let changed = |slot| differences(&cells_in(self.position(), slot), &cells_in(&turn.after, slot)).concat();
            let cells = Vec::from_iter(self.slots_with_cells().flat_map(changed).map(Cell));
            let spread = |&at: &Cell| cells.iter().map(|&other| steps(at, other)).sum::<i64>();
            cells.iter().copied().filter(|_| cells.len() <= MAX_CHANGED_CELLS).min_by_key(spread)
        };
        let piece = self.piece_at(cell).filter(|_| self.position().walkers.is_empty());
        let readings: [&dyn Fn(&Turn) -> bool; 3] = [
            &|turn| turn.landing() == Some(cell),
            &|turn| turn.heading != Direction::STAY && piece.as_ref().is_some_and(|piece| piece.is_moved_by(turn)),
            &|turn| turn.heading == Direction::STAY && middle(turn) == Some(cell),
        ];
        readings.into_iter().map(among).find(|turns| !turns.is_empty()).unwrap_or_default()
    }
}
