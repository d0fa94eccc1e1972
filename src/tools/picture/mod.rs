//! One model of a picture, and its three forms: text for a terminal, an SVG figure, and a page that steps through a route.
//!
//! Every text in the model is as the user wrote it. Each form escapes it for itself.

mod html;
mod palette;
mod sheet;
mod svg;
mod terminal;
mod tile;

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;

pub(crate) use palette::{Colour, HEAT_BANDS, REGION_COLOURS, REGION_LETTERS};
pub(crate) use sheet::{Sheet, Side};
pub(crate) use terminal::{Terminal, wrap};
pub(crate) use tile::{Coat, Cut, Look, Tile};

use crate::base::interner::Interner;
use crate::base::stop::Result;
use crate::data::board::{Cell, Direction, Edge};
use crate::data::value::{Layer, PlaceKind};
use crate::solve::answer::Position;

/// A board with the evidence for its answers, or with a game on it. The look is for people, and may change.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let picture = maze.on("input", "..#\n#..").show()?;
/// assert!(picture.text().contains("A cheapest route has 3 moves: RDR"));
/// assert!(picture.svg().starts_with("<svg"));
/// assert!(picture.html().starts_with("<!DOCTYPE html>"));
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone)]
pub struct Picture {
    pub(crate) title: String,
    pub(crate) panels: Vec<Panel>,
}

impl Picture {
    /// Plain lines of text.
    pub fn text(&self) -> String {
        Terminal { in_colour: false, width: None }.draw(self)
    }

    /// A figure.
    pub fn svg(&self) -> String {
        svg::svg(self)
    }

    /// One page that needs no other file, and steps through a route or a simulation. Each drawing is a `section`.
    pub fn html(&self) -> String {
        html::html(self)
    }

    /// The cell at a point of the first board of [`Self::html`], in the units of that board's `viewBox`.
    pub fn cell_at(&self, x: f64, y: f64) -> Option<Position> {
        let panel = self.panels.first()?;
        svg::cell_at(&panel.sheet, x, y).map(|cell| Position::of(panel.sheet.board.position(cell)))
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Picture").field("title", &self.title).finish_non_exhaustive()
    }
}

/// One drawing of the board.
#[derive(Clone, PartialEq)]
pub(crate) struct Panel {
    /// The answers that it is evidence for. Without any, it goes with those of the panel before.
    pub answers: Vec<String>,
    /// What is drawn, in the puzzle file's words.
    pub subject: String,
    pub sheet: Sheet,
    pub tiles: Interner<Tile>,
    /// By cell.
    pub squares: Vec<Square>,
    pub walls: BTreeMap<Side, Wall>,
    pub walks: Vec<Walk>,
    pub key: IndexMap<Sample, String>,
    pub notes: Vec<String>,
    /// The start of a route, and then each move.
    pub film: Vec<Frame>,
    /// Whether the film is a `run` or a `repeat`, of which a still picture shows the end and not the start.
    pub is_simulation: bool,
    /// Whether the rows and the columns are numbered.
    pub is_ruled: bool,
    /// Whether the file has chosen colours, which a dark page must then leave as they are.
    pub has_own_colours: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Square {
    /// A number in [`Panel::tiles`].
    pub tile: u32,
    pub tint: Option<Tint>,
    pub mark: Option<Mark>,
    /// Whether it is in the area that has [`Mark::Chosen`], which goes round any other marks.
    pub is_chosen: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Tint {
    Reached,
    DeadEnd,
    /// Gives the colour and the letter.
    Region(usize),
    /// The band, and the number to write on the cell.
    Heat(usize, i64),
}

/// Where a cell gets several, the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark {
    /// Gives the answer.
    Chosen,
    /// A step into this cell is refused.
    Refused,
    /// Something is picked up, opened or paid for here.
    Event,
    /// A thing that was moved ends up here.
    Placed,
    Goal,
    Counted,
    Missed,
    /// By a what-if.
    Changed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wall {
    Solid,
    /// With the number of its colour.
    Thing(usize),
    Marked(Mark),
}

/// The way of a walker, or of a variable that holds a cell.
#[derive(Clone, PartialEq)]
pub(crate) struct Walk {
    pub tile: Tile,
    pub start: Option<Cell>,
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stroke {
    pub from: Cell,
    pub to: Cell,
    pub heading: Direction,
    /// Whether it passes over nothing: a jump, a change of level, or a step round the board's end.
    pub is_leap: bool,
}

/// What an entry of the key shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sample {
    Tile(u32),
    Tint(Tint),
    /// The cells show either the number of their band, or their own costs.
    Heat {
        band: usize,
        is_numbered: bool,
    },
    Mark(Mark),
    Wall(Wall),
    Walk(usize),
}

/// What one move changes, and what is said about it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Frame {
    pub caption: String,
    pub cost: String,
    pub variables: Vec<String>,
    pub rules: Vec<String>,
    /// By the number of the walk.
    pub moved: Vec<(usize, Option<Cell>)>,
    pub tiles: Vec<(Cell, u32)>,
    pub walls: Vec<(Side, Option<Wall>)>,
}

impl Panel {
    /// Tile 0 is bare ground.
    pub fn new(sheet: Sheet) -> Self {
        let (mut tiles, squares) = (Interner::default(), vec![Square::default(); sheet.board.frame()]);
        tiles.id(Tile::new(".", Look::Ground));
        let (answers, subject, walls, walks, key, notes, film) = Default::default();
        Self {
            answers,
            subject,
            sheet,
            tiles,
            squares,
            walls,
            walks,
            key,
            notes,
            film,
            is_simulation: false,
            is_ruled: true,
            has_own_colours: false,
        }
    }

    pub fn tile(&self, square: Square) -> &Tile {
        &self.tiles.items[square.tile as usize]
    }

    pub fn add_to_key(&mut self, sample: Sample, meaning: impl Into<String>) {
        self.key.shift_remove(&sample);
        self.key.insert(sample, meaning.into());
    }

    /// A mark that is nowhere to be seen stays out of the key.
    pub fn mark_cells(&mut self, cells: impl IntoIterator<Item = Cell>, mark: Mark, meaning: &str) {
        for cell in cells {
            match (&mut self.squares[cell.index()], mark) {
                (square, Mark::Chosen) => square.is_chosen = true,
                (square, _) => square.mark = square.mark.max(Some(mark)),
            }
        }
        self.add_to_key(Sample::Mark(mark), meaning);
        let is_seen = |mark: Mark| self.squares.iter().any(|square| square.has(mark));
        self.key.retain(|sample, _| if let Sample::Mark(mark) = sample { is_seen(*mark) } else { true });
    }

    pub fn mark_layer(&mut self, layer: &Layer, mark: Mark, meaning: &str) {
        if layer.kind() == PlaceKind::Cell || layer.is_empty() {
            return self.mark_cells(layer.cells(), mark, meaning);
        }
        let sides = layer.places().iter().flat_map(|edge| self.sheet.sides_of(Edge(edge)));
        self.walls.extend(sides.map(|side| (side, Wall::Marked(mark))));
        self.add_to_key(Sample::Wall(Wall::Marked(mark)), meaning);
    }

    pub fn tint(&mut self, cells: impl IntoIterator<Item = Cell>, tint: Tint, meaning: &str) {
        if cells.into_iter().inspect(|cell| self.squares[cell.index()].tint = Some(tint)).count() > 0 {
            self.add_to_key(Sample::Tint(tint), meaning);
        }
    }

    pub fn apply(&mut self, frame: &Frame) {
        frame.tiles.iter().for_each(|&(cell, tile)| self.squares[cell.index()].tile = tile);
        for &(side, wall) in &frame.walls {
            match wall {
                Some(wall) => self.walls.insert(side, wall),
                None => self.walls.remove(&side),
            };
        }
    }

    /// As it is drawn without its film.
    pub fn still(&self) -> Cow<'_, Self> {
        let mut still = Cow::Borrowed(self);
        self.film.iter().filter(|_| self.is_simulation).for_each(|frame| still.to_mut().apply(frame));
        still
    }

    /// Of an endless board, keeps the rectangle around all that there is to see.
    pub fn cropped(self) -> Result<Self> {
        let board = self.sheet.board.clone();
        if !board.shape.is_endless {
            return Ok(self);
        }
        let has_thing = |square: Square| !board.shape.repeats && self.tile(square).look > Look::Ground;
        let is_of_note = |it: Square| has_thing(it) || it.tint.is_some() || it.mark.is_some() || it.is_chosen;
        let standing = self.cells().filter(|(_, square)| is_of_note(*square)).map(|(cell, _)| cell);
        let changed = self.film.iter().flat_map(|frame| frame.tiles.iter().map(|(cell, _)| *cell));
        let walked = self.walks.iter().flat_map(|walk| walk.strokes.iter().map(|it| it.to).chain(walk.start));
        let beside_walls = self.walls.keys().filter_map(|side| self.sheet.cell_at(side.x, side.y));
        let sheet = self.sheet.around(standing.chain(changed).chain(walked).chain(beside_walls))?;
        Ok(self.on(sheet))
    }

    /// The same drawing, cut to a part of its sheet.
    pub fn on(mut self, sheet: Sheet) -> Self {
        let moved = |side: Side| sheet.side_from(&self.sheet, side);
        self.walls = self.walls.iter().filter_map(|(side, wall)| Some((moved(*side)?, *wall))).collect();
        for frame in &mut self.film {
            frame.walls = frame.walls.iter().filter_map(|(side, wall)| Some((moved(*side)?, *wall))).collect();
        }
        Self { sheet, ..self }
    }

    /// Each square that is drawn, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, Square)> {
        self.sheet.rows().flatten().map(|index| (Cell(index as u32), self.squares[index]))
    }
}

impl Square {
    pub fn has(self, mark: Mark) -> bool {
        self.mark == Some(mark) || mark == Mark::Chosen && self.is_chosen
    }
}

impl Walk {
    pub fn end(&self) -> Option<Cell> {
        self.strokes.last().map(|stroke| stroke.to).or(self.start)
    }
}
