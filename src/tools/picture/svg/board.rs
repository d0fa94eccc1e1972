//! One panel's board. Runs of a colour are merged, and each shape is defined once, which keeps a large board small.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::shapes::{self, UNIT};
use crate::data::board::Cell;
use crate::tools::picture::palette::Colour;
use crate::tools::picture::{Frame, Look, Mark, Panel, Sheet, Side, Tile, Tint, Wall};

/// In pixels. A board is scaled to this width or height, as far as the sizes of a square allow.
const BEST_SIDE: usize = 760;
const SQUARE_SIZES: (usize, usize) = (3, 36);
/// Smaller squares are told apart by colour alone.
const MIN_FOR_GLYPHS: usize = 6;
const FULL_SIZE_UP_TO: usize = 150;
const RULER: usize = 22;

/// Something that a film changes.
#[derive(Clone, Copy)]
pub(in crate::tools::picture) enum Part {
    Plate(Cell, u32),
    Face(Cell, u32),
    Wall(Side, Option<Wall>),
}

impl Part {
    pub fn changed_by(frame: &Frame) -> impl Iterator<Item = Self> {
        let of_tiles = frame.tiles.iter().flat_map(|&(cell, tile)| [Self::Plate(cell, tile), Self::Face(cell, tile)]);
        of_tiles.chain(frame.walls.iter().map(|&(side, wall)| Self::Wall(side, wall)))
    }
}

pub(in crate::tools::picture) struct Drawing<'p> {
    panel: &'p Panel,
    /// Keeps apart the names in the panels of one document.
    number: usize,
    pub body: String,
    /// In pixels.
    pub size: (usize, usize),
    square_size: usize,
    /// Each shape's markup and number.
    shapes: BTreeMap<String, usize>,
    /// Whether the solid tiles differ, so that their glyphs tell something.
    has_several_solids: bool,
}

/// In pixels.
fn square_size(sheet: &Sheet) -> usize {
    let (right, bottom) = shapes::corner(sheet, (sheet.width, sheet.height));
    let side = right.max(bottom).div_ceil(UNIT).max(1);
    let least = if side <= FULL_SIZE_UP_TO { 10 } else { SQUARE_SIZES.0 };
    (BEST_SIDE / side).clamp(least, SQUARE_SIZES.1)
}

/// The cell whose centre is nearest to a point of the drawing, unless that is beside the board.
pub(in crate::tools::picture) fn cell_at(sheet: &Sheet, x: f64, y: f64) -> Option<Cell> {
    let [x, y] = [x, y].map(|pixels| (pixels - RULER as f64) * UNIT as f64 / square_size(sheet) as f64);
    let distance = |cell: Cell| {
        let centre = shapes::centre(sheet, cell);
        (centre.0 as f64 - x).hypot(centre.1 as f64 - y)
    };
    let cells = sheet.rows().flatten().map(|index| Cell(index as u32));
    cells.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).filter(|&cell| distance(cell) < 0.75 * UNIT as f64)
}

impl<'p> Drawing<'p> {
    /// With `is_live`, what the film changes has a name, and the walkers are there to be moved.
    pub fn new(panel: &'p Panel, number: usize, is_live: bool) -> Self {
        let sheet = panel.sheet.clone();
        let (right, bottom) = shapes::corner(&sheet, (sheet.width, sheet.height));
        let square_size = square_size(&sheet);
        let overhang = if sheet.board.shape.is_hex { UNIT / 4 } else { 0 };
        let size = (RULER + right * square_size / UNIT + 4, RULER + (bottom + overhang) * square_size / UNIT + 4);
        let has_several_solids = panel.tiles.items.iter().filter(|tile| tile.look == Look::Solid).count() > 1;
        let (body, shapes) = Default::default();
        let mut drawing = Self { panel, number, body, size, square_size, shapes, has_several_solids };
        let (rulers, layers) = (drawing.rulers(), drawing.layers(is_live));
        let shapes = drawing.shapes.iter().map(|(markup, id)| format!("<g id=\"s{number}-{id}\">{markup}</g>\n"));
        drawing.body = format!(
            "<defs>\n{}</defs>\n{rulers}<g transform=\"translate({RULER} {RULER}) scale({})\">\n{layers}</g>\n",
            shapes.collect::<String>(),
            square_size as f32 / UNIT as f32,
        );
        drawing
    }

    /// The name of the element that shows a part, and the link to its shape.
    pub fn setting(&self, part: Part) -> [String; 2] {
        let (name, shape) = self.name_and_shape(part);
        [name, format!("#s{}-{}", self.number, self.shapes.get(&shape).unwrap_or(&0))]
    }

    pub fn walker_name(&self, walk: usize) -> String {
        format!("w{}-{walk}", self.number)
    }

    fn name_and_shape(&self, part: Part) -> (String, String) {
        let (number, tile) = (self.number, |tile: u32| &self.panel.tiles.items[tile as usize]);
        match part {
            Part::Plate(cell, shown) => {
                (format!("p{number}-{}", cell.0), shapes::plate(tile(shown), self.panel.sheet.board.shape.is_hex))
            }
            Part::Face(cell, shown) => (format!("f{number}-{}", cell.0), self.face(tile(shown))),
            Part::Wall(Side { x, y, is_upright }, wall) => {
                let shape =
                    wall.map_or(String::new(), |wall| shapes::line(&shapes::side(0, 0, is_upright, wall), wall));
                (format!("{}{number}-{x}-{y}", if is_upright { 'v' } else { 'h' }), shape)
            }
        }
    }

    fn face(&self, tile: &Tile) -> String {
        let is_told = tile.look != Look::Hazard && (tile.look != Look::Solid || self.has_several_solids);
        if is_told && self.square_size >= MIN_FOR_GLYPHS { shapes::face(tile) } else { String::new() }
    }

    fn link(&mut self, shape: String) -> String {
        let next = self.shapes.len();
        format!("#s{}-{}", self.number, self.shapes.entry(shape).or_insert(next))
    }

    /// A shape on the square at `x`, `y`. An empty one is left out, unless it has a name.
    fn place(&mut self, spot: (usize, usize), shape: String, name: Option<String>) -> String {
        if shape.is_empty() && name.is_none() {
            return String::new();
        }
        let name = name.map_or(String::new(), |name| format!(" id=\"{name}\""));
        let (x, y) = shapes::corner(&self.panel.sheet, spot);
        format!("<use{name} href=\"{}\" x=\"{x}\" y=\"{y}\"/>\n", self.link(shape))
    }

    fn place_part(&mut self, spot: (usize, usize), part: Part, is_named: bool) -> String {
        let (name, shape) = self.name_and_shape(part);
        self.place(spot, shape, is_named.then_some(name))
    }

    fn layers(&mut self, is_live: bool) -> String {
        let (panel, film) = (self.panel, if is_live { self.panel.film.as_slice() } else { &[] });
        let (mut live_cells, mut live_sides) = (BTreeSet::new(), BTreeSet::new());
        for frame in film {
            for part in Part::changed_by(frame) {
                self.link(self.name_and_shape(part).1);
            }
            live_cells.extend(frame.tiles.iter().map(|(cell, _)| *cell));
            live_sides.extend(frame.walls.iter().map(|(side, _)| *side));
        }
        let weight = (24.0 / self.square_size as f32).max(1.0);
        let (mut plates, mut faces, mut marks) = (String::new(), String::new(), String::new());
        for (cell, square) in panel.cells() {
            let (spot, is_live, look) = (panel.sheet.spot(cell), live_cells.contains(&cell), panel.tile(square).look);
            // The fills have drawn a plain wall or ground, and a tint must not be hidden by the ground.
            let is_filled = (look == Look::Solid || look <= Look::Plain) && panel.tile(square).fill().is_some();
            if is_live || !(is_filled || look <= Look::Plain && square.tint.is_some()) {
                plates += &self.place_part(spot, Part::Plate(cell, square.tile), is_live);
            }
            faces += &match (square.tint, look) {
                (Some(tint @ Tint::Heat(_, number)), Look::Outside | Look::Ground | Look::Plain) => {
                    let is_roomy = self.square_size >= UNIT;
                    let label = is_roomy.then(|| shapes::lettering(&number.to_string(), Colour::of_tint(tint), false));
                    self.place(spot, label.unwrap_or_default(), None)
                }
                (Some(tint), Look::Plain) if !is_live && self.square_size >= MIN_FOR_GLYPHS => {
                    self.place(spot, shapes::lettering(&panel.tile(square).glyph, Colour::of_tint(tint), false), None)
                }
                _ => self.place_part(spot, Part::Face(cell, square.tile), is_live),
            };
            marks += &self.place(spot, square.mark.map_or(String::new(), |it| shapes::mark(it, weight)), None);
        }
        let mut walls = self.walls(&live_sides);
        for &side in &live_sides {
            walls += &self.place_part((side.x, side.y), Part::Wall(side, panel.walls.get(&side).copied()), true);
        }
        let walks: String = (0..panel.walks.len()).map(|number| super::walk::walk(panel, number, weight)).collect();
        let marks = format!("<g class=\"marks\">\n{marks}</g>\n");
        let mut out = [self.fills(&live_cells), plates, walls, walks, faces, marks].concat();
        for (number, walk) in panel.walks.iter().enumerate().filter(|_| !film.is_empty()) {
            let disc = shapes::plate(&walk.tile, false) + &shapes::face(&walk.tile);
            let _ = writeln!(
                out,
                "<g id=\"{}\" class=\"walker\" visibility=\"hidden\">{disc}</g>",
                self.walker_name(number)
            );
        }
        out
    }

    /// The ground, the tints and the solid squares that stay, with the lines of the grid.
    fn fills(&self, live: &BTreeSet<Cell>) -> String {
        let (panel, sheet) = (self.panel, self.panel.sheet.clone());
        let fill = |cell: Cell| {
            let square = panel.squares[cell.index()];
            let (own, tint) =
                (panel.tile(square).fill().filter(|_| !live.contains(&cell)), square.tint.map(Colour::of_tint));
            match panel.tile(square).look {
                Look::Solid if own.is_some() => own,
                Look::Outside => tint,
                look => tint.or(own.filter(|_| look <= Look::Plain)).or(Some(Colour::GROUND)),
            }
        };
        let (mut paths, mut grid) = (BTreeMap::<Colour, String>::new(), String::new());
        if sheet.board.shape.is_hex {
            for (cell, colour) in panel.cells().filter_map(|(cell, _)| Some((cell, fill(cell)?))) {
                let (x, y) = shapes::corner(&sheet, sheet.spot(cell));
                let _ = write!(paths.entry(colour).or_default(), "M{x} {y}{}", shapes::HEXAGON);
            }
            let lines = format!("stroke=\"{}\" stroke-opacity=\".3\" stroke-width=\".6\"", Colour::FAINT);
            return paths
                .into_iter()
                .map(|(colour, path)| format!("<path d=\"{path}\" fill=\"{colour}\" {lines}/>\n"))
                .collect();
        }
        for row in sheet.rows() {
            let cells: Vec<Cell> = row.map(|index| Cell(index as u32)).collect();
            for run in cells.chunk_by(|&a, &b| fill(a) == fill(b)) {
                let ((x, y), Some(colour)) = (sheet.spot(run[0]), fill(run[0])) else { continue };
                let _ = write!(
                    paths.entry(colour).or_default(),
                    "M{} {}h{2}v20h-{2}z",
                    x * UNIT,
                    y * UNIT,
                    run.len() * UNIT
                );
            }
        }
        let [rows, cols] = [1, 2].map(|axis| sheet.ruled(axis).count());
        for corner in
            sheet.ruled(0).filter_map(|level| sheet.board.cell([level, sheet.ruled(1).start, sheet.ruled(2).start]))
        {
            let ((x, y), is_ruled) = (sheet.spot(corner), self.square_size >= MIN_FOR_GLYPHS);
            let lines = |count: usize| (0..=count).step_by(if is_ruled { 1 } else { count.max(1) });
            lines(rows).for_each(|row| _ = write!(grid, "M{} {}h{}", x * UNIT, (y + row) * UNIT, cols * UNIT));
            lines(cols).for_each(|col| _ = write!(grid, "M{} {}v{}", (x + col) * UNIT, y * UNIT, rows * UNIT));
        }
        let path = |(colour, path)| format!("<path d=\"{path}\" fill=\"{colour}\" shape-rendering=\"crispEdges\"/>\n");
        let grid =
            format!("<path d=\"{grid}\" stroke=\"{}\" stroke-opacity=\".22\" stroke-width=\".6\"/>\n", Colour::FAINT);
        paths.into_iter().map(path).chain([grid]).collect()
    }

    /// The walls that stay, and the outline of the chosen area.
    fn walls(&self, live: &BTreeSet<Side>) -> String {
        let (panel, mut out) = (self.panel, String::new());
        let mut kinds: Vec<Wall> = Vec::new();
        panel.walls.values().for_each(|wall| kinds.extend((!kinds.contains(wall)).then_some(wall)));
        kinds.sort_by_key(|wall| *wall != Wall::Solid);
        for kind in kinds {
            let sides = panel.walls.iter().filter(|(side, wall)| **wall == kind && !live.contains(side));
            let stroke = |(side, _): (&Side, _)| shapes::side(side.x * UNIT, side.y * UNIT, side.is_upright, kind);
            out += &(shapes::line(&sides.map(stroke).collect::<String>(), kind) + "\n");
        }
        let path: String = panel.cells().filter(|(_, it)| it.is_chosen).map(|(cell, _)| self.outline(cell)).collect();
        if path.is_empty() { out } else { out + &shapes::line(&path, Wall::Marked(Mark::Chosen)) + "\n" }
    }

    /// A square's share of the line round the chosen area, which runs a little inside so that walls stay clear.
    fn outline(&self, cell: Cell) -> String {
        const INSET: i64 = 3;
        let (panel, (x, y)) = (self.panel, self.panel.sheet.spot(cell));
        if panel.sheet.board.shape.is_hex {
            let (x, y) = shapes::centre(&panel.sheet, cell);
            return format!("M{x} {y}m0-8l7 4v8l-7 4l-7-4v-8z");
        }
        let has = |dx: i64, dy: i64| {
            let other = panel.sheet.cell_at(x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize));
            other.is_some_and(|other| panel.squares[other.index()].is_chosen)
        };
        let (centre, reach) = (shapes::centre(&panel.sheet, cell), UNIT as i64 / 2 - INSET);
        let side = |(dx, dy): (i64, i64)| {
            let end = |sign: i64| {
                let (ax, ay) = (sign * dy, sign * dx);
                let length = if !has(ax, ay) {
                    reach
                } else if has(ax + dx, ay + dy) {
                    reach + 2 * INSET
                } else {
                    reach + INSET
                };
                format!("{} {}", centre.0 as i64 + dx * reach + ax * length, centre.1 as i64 + dy * reach + ay * length)
            };
            format!("M{}L{}", end(-1), end(1))
        };
        [(0, -1), (1, 0), (0, 1), (-1, 0)].into_iter().filter(|&(dx, dy)| !has(dx, dy)).map(side).collect()
    }

    /// The numbers of the rows and the columns, and the captions of the levels. They keep their size at any scale.
    fn rulers(&self) -> String {
        let (sheet, size) = (&self.panel.sheet, self.square_size);
        let every = [1, 5, 10].into_iter().find(|every| every * size >= 22).unwrap_or(50) as i64;
        let is_shown =
            |axis: usize| move |at: &i64| self.panel.is_ruled && at % every == 0 && sheet.ruled(axis).contains(at);
        let mut out = format!("<g font-size=\"10\" fill=\"{}\">\n", Colour::FAINT);
        let mut text = |x: usize, y: usize, anchor: &str, text: String| {
            let _ = writeln!(out, "<text x=\"{x}\" y=\"{y}\" text-anchor=\"{anchor}\">{text}</text>");
        };
        for (x, col) in (0..sheet.width).filter_map(|x| Some((x, sheet.column_at(x).filter(is_shown(2))?))) {
            text(RULER + x * size + size / 2, RULER - 6, "middle", col.to_string());
        }
        for y in 0..sheet.height {
            if let Some(row) = sheet.row_at(y).filter(is_shown(1)) {
                let (left, top) = shapes::corner(sheet, (0, y));
                text(RULER + left * size / UNIT - 5, RULER + top * size / UNIT + size / 2 + 4, "end", row.to_string());
            }
            for (x, caption) in (0..sheet.width).filter_map(|x| Some((x, sheet.caption_at(x, y)?))) {
                text(RULER + x * size, RULER + (y + 1) * size - size / 6, "start", caption);
            }
        }
        out + "</g>\n"
    }
}
