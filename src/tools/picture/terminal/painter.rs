//! The squares and the walls of one panel as characters.
//!
//! A square is its glyph and then one column for a sign: a mark, an arrow, or without colour its tint. In colour, a
//! board that would not fit does without that column.

use std::ops::Range;

use hashbrown::HashMap;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Terminal;
use super::line::{Line, Style, visible};
use crate::data::board::{Cell, Direction};
use crate::tools::picture::palette::Colour;
use crate::tools::picture::{Look, Mark, Panel, REGION_LETTERS, Sample, Side, Square, Tint, Wall};

/// In reading order of the directions, with the end of a walk in the middle, and then for a level up and down.
const ARROWS: [[char; 11]; 2] =
    [['↖', '↑', '↗', '←', '●', '→', '↙', '↓', '↘', '△', '▽'], ['⇖', '⇑', '⇗', '⇐', '○', '⇒', '⇙', '⇓', '⇘', '△', '▽']];
const END_OF_WALK: usize = 4;
/// By one bit each for a wall above, below, to the left and to the right.
const CORNERS: [char; 16] = [' ', '╵', '╷', '│', '╴', '┘', '┐', '┤', '╶', '└', '┌', '├', '─', '┴', '┬', '┼'];

pub(super) struct Painter<'p> {
    panel: &'p Panel,
    terminal: Terminal,
    /// The last walk to leave each cell, and its arrow.
    arrows: HashMap<Cell, (usize, char)>,
    glyph_width: usize,
    has_signs: bool,
    has_walls: bool,
    /// That of the row numbers.
    margin: usize,
}

impl<'p> Painter<'p> {
    pub fn new(panel: &'p Panel, terminal: Terminal) -> Self {
        let (mut arrows, is_hex) = (HashMap::new(), panel.sheet.board.shape.is_hex);
        for (number, walk) in panel.walks.iter().enumerate() {
            let arrow = |index: usize| (number, ARROWS[number % ARROWS.len()][index]);
            arrows.extend(walk.strokes.iter().map(|stroke| (stroke.from, arrow(arrow_index(stroke.heading, is_hex)))));
            arrows.extend(walk.end().map(|end| (end, arrow(END_OF_WALK))));
        }
        let width_of = |square: Square| match square.tint {
            Some(Tint::Heat(_, number)) => number.to_string().len().max(glyph(panel, square).width()),
            _ => glyph(panel, square).width(),
        };
        let glyph_width = panel.cells().map(|(_, square)| width_of(square)).fold(1, usize::max);
        // A row of hexagons lies half a square to the right of the one above, so a square has an even width.
        let glyph_width = glyph_width | usize::from(is_hex);
        let margin = panel.sheet.digits(1) + 1;
        let has_walls = !panel.walls.is_empty();
        let mut painter = Self { panel, terminal, arrows, glyph_width, has_signs: true, has_walls, margin };
        painter.has_signs = is_hex || !terminal.in_colour || painter.squares_across() >= panel.sheet.width;
        painter
    }

    /// Between walls, a small board has room to centre its glyphs.
    fn indent(&self) -> usize {
        usize::from(self.has_walls && self.has_signs && self.panel.sheet.width <= 18)
    }

    fn square_width(&self) -> usize {
        self.indent() + self.glyph_width + usize::from(self.has_signs)
    }

    /// How far the `nth` row is set in.
    fn slant(&self, nth: usize) -> usize {
        if self.panel.sheet.board.shape.is_hex { nth * self.square_width() / 2 } else { 0 }
    }

    pub fn squares_across(&self) -> usize {
        let (wall, room) = (usize::from(self.has_walls), self.terminal.width.unwrap_or(usize::MAX));
        (room.saturating_sub(self.margin + wall + self.slant(self.panel.sheet.height).min(room / 2))
            / (self.square_width() + wall))
            .max(1)
    }

    /// The columns and the rows of as many squares around a cell as fit in so many lines.
    pub fn part_around(&self, centre: Option<Cell>, lines: usize) -> (Range<usize>, Range<usize>) {
        let (sheet, wall) = (&self.panel.sheet, usize::from(self.has_walls));
        let (x, y) = centre.map_or((0, 0), |cell| sheet.spot(cell));
        let around = |middle: usize, room: usize, whole: usize| {
            let first = middle.saturating_sub(room / 2).min(whole.saturating_sub(room));
            first..whole.min(first.saturating_add(room))
        };
        let squares_down = (lines.saturating_sub(1 + wall) / (1 + wall)).max(1);
        (around(x, self.squares_across(), sheet.width), around(y, squares_down, sheet.height))
    }

    /// The cell at a column and a line of what [`Self::board`] gives for these squares.
    pub fn cell_at(
        &self,
        (mut columns, mut rows): (Range<usize>, Range<usize>),
        (column, line): (usize, usize),
    ) -> Option<Cell> {
        let wall = usize::from(self.has_walls);
        let down = line.checked_sub(1)? / (1 + wall);
        let across = column.checked_sub(self.margin + self.slant(down))? / (self.square_width() + wall);
        self.panel.sheet.cell_at(columns.nth(across)?, rows.nth(down)?)
    }

    pub fn board(&self, columns: Range<usize>, rows: Range<usize>) -> Vec<Line> {
        let mut lines = vec![self.column_numbers(columns.clone())];
        for y in rows.clone() {
            lines.extend(self.has_walls.then(|| self.walls_above(columns.clone(), y)));
            lines.push(self.row(columns.clone(), y, self.slant(y - rows.start)));
        }
        lines.extend(self.has_walls.then(|| self.walls_above(columns, rows.end)));
        lines
    }

    /// The column of text in which a square begins, with its wall, when it is the `nth` in its line.
    fn offset(&self, nth: usize) -> usize {
        self.margin + nth * (self.square_width() + usize::from(self.has_walls))
    }

    fn column_numbers(&self, columns: Range<usize>) -> Line {
        let (mut line, sheet) = (Line::default(), self.panel.sheet.clone());
        let needs = sheet.digits(2) + 1;
        let every = [1, 5].into_iter().find(|&every| self.offset(every) - self.margin >= needs).unwrap_or(10) as i64;
        for (nth, x) in columns.enumerate() {
            let at = self.offset(nth) + usize::from(self.has_walls) + self.indent();
            let is_numbered = |col: &i64| self.panel.is_ruled && col % every == 0 && sheet.ruled(2).contains(col);
            if let Some(col) = sheet.column_at(x).filter(is_numbered).filter(|_| at > line.width) {
                line.pad_to(at + self.glyph_width.saturating_sub(col.to_string().len()), Style::FAINT);
                line.push(&col.to_string(), Style::FAINT);
            }
        }
        line
    }

    fn row(&self, columns: Range<usize>, y: usize, slant: usize) -> Line {
        let sheet = self.panel.sheet.clone();
        let number = sheet.row_at(y).filter(|row| self.panel.is_ruled && sheet.ruled(1).contains(row));
        let number = number.map_or(String::new(), |row| row.to_string());
        let mut line = Line::of(&format!("{number:>0$} ", self.margin - 1), Style::FAINT);
        for (nth, x) in columns.clone().enumerate() {
            line.pad_to(self.offset(nth) + slant, Style::default());
            if let Some(caption) = sheet.caption_at(x, y) {
                let room = self.offset(nth + 1 + sheet.board.sides[2] as usize) - line.width.min(self.offset(nth + 1));
                let shown =
                    if caption.len() < room { &caption } else { caption.rsplit(' ').next().unwrap_or_default() };
                line.push(shown, Style::FAINT);
            } else if sheet.row_at(y).is_some() {
                self.upright_wall(&mut line, x, y);
                if let Some(cell) = sheet.cell_at(x, y) {
                    self.square(&mut line, self.panel.squares[cell.index()], self.arrows.get(&cell).copied());
                }
            }
        }
        if sheet.row_at(y).is_some() && self.has_walls {
            line.pad_to(self.offset(columns.len()), Style::default());
            self.upright_wall(&mut line, columns.end, y);
        }
        line
    }

    fn square(&self, line: &mut Line, square: Square, arrow: Option<(usize, char)>) {
        let (look, in_colour) = (self.panel.tile(square).look, self.terminal.in_colour);
        let is_bare = matches!(look, Look::Outside | Look::Ground);
        let tint = square.tint.filter(|_| !in_colour).and_then(tint_sign);
        let (glyph, sign) = match (arrow, square.tint, tint) {
            (Some((_, arrow)), ..) if is_bare => (arrow.into(), None),
            (Some((_, arrow)), ..) => (glyph(self.panel, square), Some(arrow)),
            (_, Some(Tint::Heat(_, number)), _) if look <= Look::Plain => (number.to_string(), None),
            (_, Some(Tint::Region(_)), Some(letter)) if is_bare => (letter.into(), None),
            (_, _, None) if is_bare && square.is_chosen && !self.has_signs => (mark_sign(Mark::Chosen).into(), None),
            (.., Some(shade)) if is_bare => (shade.to_string().repeat(self.glyph_width), tint),
            _ => (glyph(self.panel, square), tint),
        };
        let walk = arrow.map(|(walk, _)| Colour::of_walker(walk));
        let (tile, under) = (self.panel.tile(square), walk.or(square.tint.map(Colour::of_tint)));
        let own = if look <= Look::Plain { under.or(tile.colour()) } else { tile.colour() };
        // The second column shows what the topmost thing stands on.
        let (lower, sign) = (
            tile.coats.iter().rev().nth(1).map(|coat| coat.colour),
            sign.or(tile.beneath.filter(|it| it.width() == Some(1))),
        );
        let (fill, sign_fill) = match (square.mark.map(Colour::behind_mark), look) {
            (mark, Look::Solid | Look::Walker(_)) => (own, mark.or(lower).or(own)),
            (mark, _) if self.has_signs => (own.or(under), mark.or(under).or(lower).or(own)),
            (mark, _) => (mark.or(walk).or(own).or(under), None),
        };
        let style = if fill.is_none() && is_bare { Style::FAINT } else { Style::on(fill) };
        line.pad_to(line.width + self.indent() + self.glyph_width.saturating_sub(glyph.width()), style);
        line.push(&glyph, Style { is_bold: matches!(look, Look::Thing(_) | Look::Walker(_)), ..style });
        if self.has_signs {
            let chosen = square.is_chosen.then(|| mark_sign(Mark::Chosen));
            line.push(&square.mark.map(mark_sign).or(chosen).or(sign).unwrap_or(' ').to_string(), Style::on(sign_fill));
        }
    }

    fn wall(&self, x: usize, y: usize, is_upright: bool) -> Option<Wall> {
        self.panel.walls.get(&Side { x, y, is_upright }).copied()
    }

    /// A gap takes the tint of the squares around it, if they agree.
    fn gap_style(&self, wall: Option<Wall>, columns: &[usize], rows: &[usize]) -> Style {
        let tint = |x: usize, y: usize| self.panel.squares[self.panel.sheet.cell_at(x, y)?.index()].tint;
        let mut fills = columns.iter().flat_map(|&x| rows.iter().map(move |&y| tint(x, y).map(Colour::of_tint)));
        let first = fills.next().flatten();
        match wall {
            None | Some(Wall::Solid) => Style::on(first.filter(|_| fills.all(|fill| fill == first))),
            Some(wall) => Style { ink: Some(Colour::of_wall(wall)), ..Style::BOLD },
        }
    }

    fn upright_wall(&self, line: &mut Line, x: usize, y: usize) {
        if self.has_walls {
            let wall = self.wall(x, y, true);
            line.push(
                wall.map_or(" ", |wall| wall_signs(wall)[0]),
                self.gap_style(wall, &[x.wrapping_sub(1), x], &[y]),
            );
        }
    }

    fn walls_above(&self, columns: Range<usize>, y: usize) -> Line {
        let (mut line, above) = (Line::of(&" ".repeat(self.margin), Style::default()), y.wrapping_sub(1));
        for x in columns.start..=columns.end {
            let left = x.wrapping_sub(1);
            let arms = [(x, above, true), (x, y, true), (left, y, false), (x, y, false)];
            let has_wall =
                |&(x, y, is_upright): &(usize, usize, bool)| usize::from(self.wall(x, y, is_upright).is_some());
            let corner = CORNERS[arms.iter().rev().fold(0, |bits, arm| bits << 1 | has_wall(arm))];
            line.push(&corner.to_string(), self.gap_style(None, &[left, x], &[above, y]));
            if x < columns.end {
                let wall = self.wall(x, y, false);
                let sign = wall.map_or(" ", |wall| wall_signs(wall)[1]);
                line.push(&sign.repeat(self.square_width()), self.gap_style(wall, &[x], &[above, y]));
            }
        }
        line
    }

    pub fn sample(&self, sample: Sample) -> Line {
        let on = |fill: Colour| Style::on(Some(fill));
        match sample {
            Sample::Tile(tile) => {
                let square = Square { tile, ..Square::default() };
                let glyph = Some(glyph(self.panel, square)).filter(|glyph| glyph != " ").unwrap_or("␣".into());
                Line::of(&glyph, Style::on(self.panel.tile(square).colour()))
            }
            Sample::Tint(tint) if self.terminal.in_colour => Line::of("  ", on(Colour::of_tint(tint))),
            Sample::Heat { band, is_numbered } => {
                let text = if is_numbered { format!("{band}:") } else { "  ".into() };
                Line::of(&text, on(Colour::of_tint(Tint::Heat(band, 0))))
            }
            Sample::Tint(tint) => Line::of(&String::from_iter(tint_sign(tint)), Style::default()),
            Sample::Mark(mark) => Line::of(&mark_sign(mark).to_string(), on(Colour::behind_mark(mark))),
            Sample::Wall(wall) => Line::of(wall_signs(wall)[0], self.gap_style(Some(wall), &[], &[])),
            Sample::Walk(number) => {
                let arrows = ARROWS[number % ARROWS.len()];
                Line::of(
                    &String::from_iter([arrows[END_OF_WALK + 1], arrows[END_OF_WALK]]),
                    on(Colour::of_walker(number)),
                )
            }
        }
    }
}

/// A glyph with no width of its own would shift its row.
fn glyph(panel: &Panel, square: Square) -> String {
    let glyph = visible(&panel.tile(square).glyph);
    if glyph.width() == 0 { format!("◌{glyph}") } else { glyph }
}

fn arrow_index(heading: Direction, is_hex: bool) -> usize {
    match heading {
        Direction { level: 0, row, col } if is_hex => {
            (3 * row.signum() + col.saturating_mul(2).saturating_add(row).signum() + 4) as usize
        }
        Direction { level: 0, row, col } => (3 * row.signum() + col.signum() + 4) as usize,
        _ => 9 + usize::from(heading.level > 0),
    }
}

fn tint_sign(tint: Tint) -> Option<char> {
    match tint {
        Tint::Reached => Some('░'),
        Tint::DeadEnd => Some('▒'),
        Tint::Region(shade) => Some(REGION_LETTERS[shade % REGION_LETTERS.len()].into()),
        Tint::Heat(..) => None,
    }
}

fn mark_sign(mark: Mark) -> char {
    match mark {
        Mark::Counted => '✓',
        Mark::Missed => '✗',
        Mark::Chosen => '•',
        Mark::Changed => '◂',
        Mark::Event => '✦',
        Mark::Placed => '▫',
        Mark::Refused => '⊘',
        Mark::Goal => '◎',
    }
}

/// Upright, and lying.
fn wall_signs(wall: Wall) -> [&'static str; 2] {
    match wall {
        Wall::Solid => ["│", "─"],
        Wall::Thing(_) => ["┊", "┈"],
        Wall::Marked(Mark::Changed) => ["╳", "╳"],
        Wall::Marked(Mark::Missed) => ["╎", "╌"],
        Wall::Marked(_) => ["┃", "━"],
    }
}
