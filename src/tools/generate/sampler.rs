//! Draws the values of one attempt at a case, all in one style.

use super::deepen::Objective;
use super::draft::{Part, set_symbols};
use super::extents::{Extent, Extents, Scale, Size};
use super::figure::Figure;
use super::repair::Order;
use super::sketch::Sketch;
use super::slope;
use super::stock::{Line, Role};
use super::terrain::{Spot, Style, Terrain};
use super::{Generator, Look, Outline, chain};
use crate::base::random::Rng;
use crate::compile::program::{Field, FieldKind, Legend};
use crate::data::board::{Bits, Board, Cell, Symbol};
use crate::data::value::PlaceKind;

const MAX_LETTERS: i64 = 1 << 20;
/// After these, the promises are taken to rule a look out.
const ATTEMPTS_IN_A_LOOK: usize = 3;
/// After these, an int that is no size is not at its limit, since it may have to fit with the others.
const ATTEMPTS_WITH_GREATEST_INTS: usize = 2;
/// An int without an upper limit takes no threshold above this, since a modulus is no likely input.
const MAX_OPEN_THRESHOLD: i64 = 1000;

pub(super) struct Sampler {
    pub rng: Rng,
    sizes: Rng,
    scale: Scale,
    pub look: Look,
    /// How many values each line of the legend uses. With few, keys meet their doors, and records one another.
    variety: usize,
    /// See [`Order::shuffle`].
    shuffle: u64,
    /// Whether there are only a few of each thing, which makes a promise about them easier to repair.
    is_sparing: bool,
    /// How many were drawn before, and came to nothing.
    attempt: usize,
}

impl Sampler {
    /// Samplers with the same `proportions` and `attempt` draw the same sizes.
    pub fn new(
        seeds: &mut Rng,
        Order { size, outline, look, shuffle, .. }: Order,
        proportions: u64,
        attempt: usize,
    ) -> Self {
        let (mut rng, mut sizes) = (seeds.fork(), Rng::with_seed(proportions.wrapping_add(attempt as u64)));
        let scale = Scale::new(&mut sizes, size, outline, attempt);
        let look = if attempt < ATTEMPTS_IN_A_LOOK { look } else { Look::Varied };
        let has_all = size == Size::Max && attempt == 0 || look == Look::Plain && rng.bool();
        let variety = if has_all { usize::MAX } else { [1, 2, 2, 3, 3, 5, usize::MAX][rng.usize(..7)] };
        Self { rng, sizes, scale, look, variety, shuffle, is_sparing: attempt % 2 == 1, attempt }
    }

    /// For a board that belongs to no case.
    pub fn for_sample(seed: u64) -> Self {
        let (header, outline, look, objective) =
            (&Part::default(), Outline::default(), Look::Varied, Objective::Nothing);
        let order = Order { header, number: 1, size: Size::Modest, outline, look, objective, effort: 0, shuffle: 0 };
        Self::new(&mut Rng::with_seed(seed), order, seed, 0)
    }

    pub fn goes_to_limits(&self) -> bool {
        self.scale.cap.is_none()
    }

    pub fn is_short_of_limits(&self) -> bool {
        self.scale.is_short
    }

    /// The same as [`Self::extent`], but a side keeps within the area that is promised.
    pub fn size(
        &mut self,
        extents: &Extents,
        extent: Extent,
        range: (i64, i64),
        largest_within: impl FnOnce(i64) -> i64,
    ) -> i64 {
        match (extent, extents.most_cells) {
            (Extent::Side(axis @ 1..), Some(most_cells)) if self.goes_to_limits() => {
                self.scale.draw_side(&mut self.sizes, axis, range, most_cells)
            }
            _ => self.extent(extent, range, largest_within),
        }
    }

    fn extent(&mut self, extent: Extent, range: (i64, i64), largest_within: impl FnOnce(i64) -> i64) -> i64 {
        if extent == Extent::Records && self.look == Look::Empty {
            return range.0.max(1).min(range.1);
        }
        self.scale.draw(&mut self.sizes, extent, range, largest_within)
    }

    /// The length of a list that the input does not announce. If the shortest that is allowed came to nothing, other
    /// promises may need it well within its limits.
    pub fn length(&mut self, (least, most): (i64, i64)) -> i64 {
        let length = self.extent(Extent::Records, (least, most), |cap| cap);
        if self.attempt == 0 || self.scale.cap.is_none_or(|cap| least <= cap) || most < least {
            return length;
        }
        let most = most.min(length.saturating_mul(4));
        self.rng.i64(least..=most).max(self.rng.i64(least..=most))
    }

    /// One that is not a size. Without a lower limit it is not negative, since few problems mean that.
    pub fn int(&mut self, (least, most): (i64, i64), thresholds: &[i64], is_alone: bool) -> i64 {
        let (is_limited, near) = (least > i64::MIN && most < i64::MAX, 0.clamp(least, most));
        let reach = self.rng.i64(1..=self.scale.cap.unwrap_or(100));
        match self.rng.u32(..10) {
            _ if is_limited && is_alone && self.goes_to_limits() && self.attempt < ATTEMPTS_WITH_GREATEST_INTS => most,
            0 if is_limited => [least, least + 1, most - 1, most][self.rng.usize(..4)].clamp(least, most),
            9 if let Some(threshold) = self.threshold(least, most, thresholds) => threshold,
            draw if is_limited && if is_alone { draw <= 3 } else { self.variety > 2 } => self.rng.i64(least..=most),
            _ => {
                let low = if least == i64::MIN && most >= 0 { 0 } else { near.saturating_sub(reach).max(least) };
                self.rng.i64(low..=near.saturating_add(reach - 1 + i64::from(near == 0)).min(most))
            }
        }
    }

    fn threshold(&mut self, least: i64, most: i64, thresholds: &[i64]) -> Option<i64> {
        let range =
            if least == i64::MIN { 0 } else { least }..=if most == i64::MAX { MAX_OPEN_THRESHOLD } else { most };
        self.rng.choice(thresholds.iter().copied().filter(|it| range.contains(it)).collect::<Vec<_>>())
    }

    pub fn cell(&mut self, rows: i64, cols: i64) -> [i64; 2] {
        [rows, cols].map(|side| self.rng.i64(0..side))
    }

    /// For a word, a line, a character, a real or a set. A word's length is often one of the ints before it.
    pub fn text(&mut self, generator: &Generator, field: &Field, ints: &[i64]) -> String {
        if let FieldKind::Set { empty, .. } = &field.kind {
            let mut symbols = self.pool(
                &generator.program.legend,
                &set_symbols(&field.kind).into_iter().map(Symbol::Char).collect::<Vec<_>>(),
            );
            self.rng.shuffle(&mut symbols);
            let count = self.rng.usize(..=symbols.len()).min(self.rng.usize(..=symbols.len()));
            return symbols.iter().take(count.max(empty.is_none().into())).map(ToString::to_string).collect();
        }
        match &field.kind {
            FieldKind::Word(words) if let Some(word) = self.rng.choice(words) => return word.clone(),
            FieldKind::Real => {
                let (whole, decimals) = (self.int((i64::MIN, i64::MAX), &[], false), self.rng.usize(..4));
                return format!("{:.decimals$}", whole as f64 * self.rng.f64());
            }
            _ => {}
        }
        if let Some(symbol) = self.rng.choice(set_symbols(&field.kind)) {
            return symbol.into();
        }
        let (words, is_char) = (generator.examples.words(field), matches!(field.kind, FieldKind::Char(_)));
        let letters: Vec<char> = words.iter().flat_map(|word| word.chars()).collect();
        // A word that the puzzle file spells out is a name for something; others are strings of letters.
        if !is_char && words.iter().any(|word| word.chars().count() > 1 && generator.examples.is_name(word)) {
            return self.rng.choice(words).unwrap_or_default();
        }
        let stated = self.rng.choice(ints).filter(|int| (1..=MAX_LETTERS).contains(*int) && self.rng.bool()).copied();
        let length =
            if is_char { 1 } else { stated.unwrap_or_else(|| self.rng.i64(1..=self.scale.cap.unwrap_or(100))) };
        // A line may have blanks, but the reader would drop those at its ends.
        let visible: Vec<char> = letters.iter().copied().filter(|letter| !letter.is_whitespace()).collect();
        (1..=length)
            .filter_map(|nth| self.rng.choice(if nth == 1 || nth == length { &visible } else { &letters }))
            .collect()
    }

    /// The symbols that this style uses out of some. Symbols with one value only stand for one another.
    fn pool(&mut self, legend: &Legend, symbols: &[Symbol]) -> Vec<Symbol> {
        let mut pool = symbols.to_vec();
        let rank = |symbol: &Symbol| {
            if self.shuffle == 0 { 0 } else { Rng::with_seed(self.shuffle ^ legend.value_of(*symbol) as u64).u64(..) }
        };
        pool.sort_by_cached_key(|symbol| (rank(symbol), legend.value_of(*symbol).unsigned_abs()));
        if self.rng.u32(..4) > 0 {
            pool.dedup_by_key(|symbol| legend.value_of(*symbol));
        }
        pool.truncate(self.variety);
        pool
    }

    /// Mostly the letters that the file spells out, if it does: a word to be found is made of those.
    fn pool_of(&mut self, generator: &Generator, line: &Line) -> Vec<Symbol> {
        let spelled: Vec<Symbol> = line.symbols.iter().copied().filter(|&it| generator.examples.spells(it)).collect();
        if spelled.len() > 1 && self.rng.u32(..4) > 0 {
            spelled
        } else if line.boundary_symbols.len() < line.symbols.len() && self.rng.u32(..5) == 0 {
            self.pool(&generator.program.legend, &line.boundary_symbols)
        } else {
            self.pool(&generator.program.legend, &line.symbols)
        }
    }

    pub fn grid(&mut self, generator: &Generator, board: Board) -> Sketch {
        // In case it is the figures that fail, some later attempts go without.
        let figure = self.rng.choice(&generator.figures).filter(|_| self.attempt % 8 != 7);
        match self.look {
            Look::Chain if let Some(sketch) = chain::lay(generator, &board, &mut self.rng) => sketch,
            // At the limits, every other later attempt has a bare board, which leaves the most room for what is promised.
            Look::Varied if self.goes_to_limits() && self.attempt % 2 == 1 && self.attempt > 1 && figure.is_none() => {
                self.look = Look::Empty;
                let sketch = self.grid_with(generator, board, None);
                self.look = Look::Varied;
                sketch
            }
            _ => self.grid_with(generator, board, figure.copied()),
        }
    }

    pub fn grid_with(&mut self, generator: &Generator, board: Board, figure: Option<Figure>) -> Sketch {
        let stock = &generator.stock;
        let mut pools: Vec<Vec<Symbol>> = stock.lines.iter().map(|line| self.pool_of(generator, line)).collect();
        let mut sketch = Sketch::filled(board.clone(), stock.plainest().next());
        if sketch.area() == 0 || pools.is_empty() {
            return sketch;
        }
        let is_varied = matches!(self.look, Look::Varied | Look::Chain);
        // Now and then some other thing is the ground or makes up the walls, as ice or doors may.
        let common: Vec<usize> = (0..pools.len())
            .filter(|&it| stock.lines[it].role == Role::Other && !self.is_sparing && figure.is_none() && is_varied)
            .collect();
        let ground = self.rng.choice(&common).filter(|_| self.rng.u32(..10) == 0).map_or(stock.ground, |it| *it);
        if self.look == Look::Uniform {
            let lines: Vec<&Line> =
                stock.lines.iter().filter(|it| matches!(it.role, Role::Other | Role::Barred)).collect();
            let symbol = self.rng.choice(lines).and_then(|line| self.rng.choice(&line.boundary_symbols));
            symbol.into_iter().for_each(|&symbol| pools[ground] = vec![symbol]);
        } else if self.look == Look::Empty {
            pools[ground].truncate(1);
        }
        let mut walls = stock
            .wall
            .map_or_else(|| pools[ground].iter().max().into_iter().copied().collect(), |it| pools[it].clone());
        if let Some(&other) = self.rng.choice(&common).filter(|_| self.rng.u32(..4) == 0) {
            walls = walls.iter().cycle().take(pools[other].len()).chain(&pools[other]).copied().collect();
        }
        let has_edges = generator.program.legend.things.iter().any(|thing| thing.kind == PlaceKind::Edge);
        let wall =
            stock.wall.filter(|&wall| figure.is_some() || !self.is_sparing || stock.lines[wall].role == Role::Barred);
        let has_walls = wall.is_some()
            || stock.wall.is_none() && !has_edges && (is_varied && self.rng.bool() || self.look == Look::Winding);
        let ([levels, rows, cols], style) = (sketch.sides(), Style::of(self.look, &mut self.rng));
        let style_of_cells = if !has_walls {
            Style::Scattered(0)
        } else if has_edges {
            Style::Scattered(if is_varied { 10 } else { 0 })
        } else {
            style
        };
        let (mut spots, mut track_ends) = (Vec::new(), None);
        for _ in 0..levels {
            let (level, ends) = match figure {
                Some(figure) => figure.lay(&mut self.rng, [rows, cols]),
                None => (Terrain::lay(&mut self.rng, style_of_cells, [rows, cols], false), None),
            };
            track_ends = track_ends.or(ends.map(|ends| ends.map(|place| sketch.nth(spots.len() + place))));
            spots.extend(level);
        }
        for (cell, spot) in sketch.cells().zip(&spots) {
            let pool = if *spot == Spot::Wall { &walls } else { &pools[ground] };
            sketch.symbols[cell.index()] = pool[self.rng.usize(..pool.len())];
        }
        let values = &stock.lines[ground].symbols;
        let has_slope = values.len() >= slope::MIN_VALUES && !has_edges && is_varied && self.rng.u32(..4) == 0;
        let line_ends = track_ends.or_else(|| has_slope.then(|| slope::lay(&mut sketch, values, &mut self.rng)));
        let places = |wanted: Spot| {
            sketch.cells().zip(&spots).filter(|(_, spot)| **spot == wanted).map(|(cell, _)| cell).collect()
        };
        let (open, gates): (Vec<Cell>, Vec<Cell>) = (places(Spot::Open), places(Spot::Gate));
        let far_ends = open
            .first()
            .zip(open.last())
            .filter(|_| open.len() > 1 && matches!(self.look, Look::Winding | Look::Empty));
        let line_ends = line_ends.or(far_ends.map(|(first, last)| [*first, *last]));
        // With an outside, a start on the border is out at once.
        let border: Bits =
            board.border().into_iter().filter(|_| board.shape.has_outside && self.rng.u32(..8) > 0).collect();
        let inner: Vec<Cell> = open.iter().copied().filter(|cell| !border.contains(cell.0)).collect();
        // Starts and goals go last, so that nothing covers them.
        let mut others: Vec<usize> = (0..pools.len()).filter(|&it| it != ground && Some(it) != wall).collect();
        self.rng.shuffle(&mut others);
        others.sort_by_key(|&line| stock.lines[line].role != Role::Other);
        let ends = others.iter().copied().filter(|&it| matches!(stock.lines[it].role, Role::End | Role::Counted));
        let on_line: Vec<(usize, Cell)> = ends.zip(line_ends.into_iter().flatten()).collect();
        for line in others {
            if let Some((_, cell)) = on_line.iter().find(|(it, _)| *it == line) {
                sketch.symbols[cell.index()] = pools[line][0];
                continue;
            }
            let in_gates = if stock.lines[line].role == Role::Other && is_varied && self.rng.bool() {
                gates.as_slice()
            } else {
                &[]
            };
            let count = self.abundance(&stock.lines[line], sketch.area());
            let room = if stock.lines[line].role == Role::Other || inner.is_empty() { &open } else { &inner };
            let scattered = (0..count)
                .map(|_| self.rng.choice(room).copied().unwrap_or_else(|| sketch.nth(self.rng.usize(..sketch.area()))));
            for cell in scattered
                .collect::<Vec<_>>()
                .into_iter()
                .chain(in_gates.iter().copied().take(if self.is_sparing { 2 } else { usize::MAX }))
            {
                sketch.symbols[cell.index()] = pools[line][self.rng.usize(..pools[line].len())];
            }
        }
        if has_edges {
            self.edges(generator, &mut sketch, style);
        }
        sketch
    }

    fn abundance(&mut self, line: &Line, area: usize) -> usize {
        let percent = |rng: &mut Rng, least: usize, most: usize| (area * rng.usize(least..most)).div_ceil(100);
        match (line.role, self.rng.u32(..20)) {
            _ if matches!(self.look, Look::Empty | Look::Uniform | Look::Winding) => 1,
            (Role::Counted, _) if self.goes_to_limits() => percent(&mut self.rng, 1, 2).max(10),
            (Role::End | Role::Counted, ..=13) => 1,
            (Role::Other | Role::Barred, ..=2) => 0,
            (Role::End | Role::Counted, ..=18) | (_, ..=8) => self.rng.usize(1..=3),
            _ if self.is_sparing => self.rng.usize(1..=4),
            (Role::End | Role::Counted, _) | (_, ..=15) => percent(&mut self.rng, 3, 12),
            _ => percent(&mut self.rng, 12, 35),
        }
    }

    /// The first thing on edges follows the style, and any others are scattered.
    fn edges(&mut self, generator: &Generator, sketch: &mut Sketch, mut style: Style) {
        let (legend, [levels, rows, cols]) = (&generator.program.legend, sketch.sides());
        for thing in (0..legend.things.len()).filter(|&thing| legend.things[thing].kind == PlaceKind::Edge) {
            let sides = [2 * rows + 1, 2 * cols + 1];
            let spots: Vec<Vec<Spot>> = (0..levels).map(|_| Terrain::lay(&mut self.rng, style, sides, true)).collect();
            for cell in sketch.cells() {
                let [level, row, col] = sketch.board.position(cell);
                for side in sketch.board.ways() {
                    let at = (2 * row + 1 + i64::from(side.row)) * sides[1] as i64 + 2 * col + 1 + i64::from(side.col);
                    let is_there = if side.is_up_or_down() {
                        self.rng.u32(..4) > 0
                    } else {
                        spots[level as usize][at as usize] == Spot::Wall
                    };
                    sketch.set_side(legend, cell, side, thing, is_there);
                }
            }
            style = Style::Scattered(self.rng.u32(..20));
        }
    }
}
