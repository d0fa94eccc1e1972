//! Where the walls are: the styles of a board, before any symbol is chosen.

use super::Look;
use crate::base::random::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spot {
    Open,
    Wall,
    /// A gap in a wall, which is a good place for a door.
    Gate,
}

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// With this many walls in a hundred.
    Scattered(u32),
    Maze,
    /// With whether they wind.
    Corridors(bool),
    Pockets,
    Caves,
}

impl Style {
    pub fn of(look: Look, rng: &mut Rng) -> Self {
        match look {
            Look::Varied | Look::Chain => Self::any(rng),
            Look::Plain => Self::Scattered(rng.u32(5..50)),
            Look::Empty | Look::Uniform => Self::Scattered(0),
            Look::Winding => Self::Corridors(true),
        }
    }

    fn any(rng: &mut Rng) -> Self {
        match rng.u32(..12) {
            0 => Self::Scattered(rng.u32(..12)),
            1..=4 => Self::Scattered(rng.u32(15..45)),
            5..=6 => Self::Scattered(rng.u32(45..75)),
            7 => Self::Maze,
            8 => Self::Corridors(rng.bool()),
            9..=10 => Self::Pockets,
            _ => Self::Caves,
        }
    }
}

pub(super) struct Terrain<'r> {
    rng: &'r mut Rng,
    rows: usize,
    cols: usize,
    /// Whether the spots with an odd row and column are the cells, and the walls lie between them.
    has_edges: bool,
    spots: Vec<Spot>,
}

impl<'r> Terrain<'r> {
    /// The spots in reading order. There is at least one row and one column.
    pub fn lay(rng: &'r mut Rng, style: Style, [rows, cols]: [usize; 2], has_edges: bool) -> Vec<Spot> {
        let ground = if let Style::Maze | Style::Caves = style { Spot::Wall } else { Spot::Open };
        let mut terrain = Self { rng, rows, cols, has_edges, spots: vec![ground; rows * cols] };
        match style {
            Style::Scattered(share) => {
                terrain.spots.iter_mut().filter(|_| terrain.rng.u32(..100) < share).for_each(|it| *it = Spot::Wall);
            }
            Style::Maze => terrain.maze(),
            Style::Corridors(winds) => terrain.corridors(winds),
            Style::Pockets => (0..1 + rows * cols / 30).for_each(|_| terrain.pocket()),
            Style::Caves => terrain.caves(),
        }
        let is_bare = matches!(style, Style::Scattered(0) | Style::Corridors(true));
        if rows.min(cols) >= 4 && !is_bare && terrain.rng.u32(..4) == 0 {
            terrain.enclose([0, 0], [rows - 1, cols - 1]);
        }
        terrain.spots
    }

    fn set(&mut self, [row, col]: [usize; 2], spot: Spot) {
        self.spots[row * self.cols + col] = spot;
    }

    fn step(&self, [row, col]: [usize; 2], way: usize, length: isize) -> Option<[usize; 2]> {
        let (down, right) = [(0, 1), (1, 0), (0, -1), (-1, 0)][way % 4];
        let (row, col) = (row.checked_add_signed(down * length)?, col.checked_add_signed(right * length)?);
        (row < self.rows && col < self.cols).then_some([row, col])
    }

    /// A tree of passages, sometimes with loops.
    fn maze(&mut self) {
        let inset = usize::from(self.has_edges || self.rows.min(self.cols) > 2 && self.rng.bool());
        let (mut path, loops_in_100) = (vec![[inset, inset]], [0, 0, 8, 25][self.rng.usize(..4)]);
        while let Some(&here) = path.last() {
            self.set(here, Spot::Open);
            let first = self.rng.usize(..4);
            let is_new = |[row, col]: &[usize; 2]| self.spots[row * self.cols + col] == Spot::Wall;
            let onward = (first..first + 4).find_map(|way| Some((way, self.step(here, way, 2).filter(is_new)?)));
            let has_loop = self.rng.u32(..100) < loops_in_100;
            if let Some(between) =
                onward.map(|(way, _)| way).or(has_loop.then_some(first)).and_then(|way| self.step(here, way, 1))
            {
                let spot = if self.rng.u32(..4) == 0 { Spot::Gate } else { Spot::Open };
                self.set(between, spot);
            }
            match onward {
                Some((_, next)) => path.push(next),
                None => _ = path.pop(),
            }
        }
    }

    /// Long walls, each with a gap: at alternate ends, which makes the longest way that a board can have, or anywhere.
    fn corridors(&mut self, winds: bool) {
        let is_upright = self.rng.bool();
        let (count, length) = if is_upright { (self.cols, self.rows) } else { (self.rows, self.cols) };
        let inset = usize::from(self.has_edges);
        // A winding way must reach the far corners, where goals often are, so its last line is no wall.
        for line in (1 + inset..count - usize::from(winds && !self.has_edges)).step_by(2) {
            let gap = if winds {
                [length - 1 - inset, inset][(line - inset) / 2 % 2]
            } else {
                self.rng.usize(..length) | inset
            };
            for along in 0..length {
                self.set(
                    if is_upright { [along, line] } else { [line, along] },
                    if along == gap { Spot::Gate } else { Spot::Wall },
                );
            }
        }
    }

    fn pocket(&mut self) {
        let even = if self.has_edges { !1 } else { !0 };
        let corner = [self.rows, self.cols].map(|side| self.rng.usize(..side.saturating_sub(1).max(1)) & even);
        let far = [(corner[0], self.rows), (corner[1], self.cols)]
            .map(|(near, side)| ((near + self.rng.usize(2..7)) & even).min(side - 1));
        self.enclose(corner, far);
    }

    /// A ring of wall, with up to two gates.
    fn enclose(&mut self, [top, left]: [usize; 2], [bottom, right]: [usize; 2]) {
        let across = (left..=right).flat_map(|col| [[top, col], [bottom, col]]);
        let ring: Vec<[usize; 2]> = across.chain((top..=bottom).flat_map(|row| [[row, left], [row, right]])).collect();
        ring.iter().for_each(|&place| self.set(place, Spot::Wall));
        for _ in 0..self.rng.usize(..3) {
            let place = ring[self.rng.usize(..ring.len())];
            self.set(place, Spot::Gate);
        }
    }

    /// Winding tunnels through solid rock, which need not meet.
    fn caves(&mut self) {
        let (mut here, mut way) = ([0, 0], 0);
        for step in 0..self.rows * self.cols {
            if step % (self.rows + self.cols) == 0 && self.rng.bool() {
                here = [self.rng.usize(..self.rows), self.rng.usize(..self.cols)];
            }
            let spot = if self.rng.u32(..8) == 0 { Spot::Gate } else { Spot::Open };
            self.set(here, spot);
            way = if self.rng.bool() { way } else { self.rng.usize(..4) };
            here = self.step(here, way, 1).unwrap_or(here);
        }
    }
}
