//! One random change to a draft, aimed at what a broken promise reads.

use super::Generator;
use super::draft::{Draft, Item};
use super::sketch::Sketch;
use super::stock::Line;
use crate::base::random::Rng;
use crate::compile::program::{Field, FieldKind, Reading, Reads, Store};
use crate::data::board::{Cell, Symbol};

impl Generator<'_> {
    /// Makes the whole border of wall. Returns false if there is no wall, or no grid to change.
    pub(super) fn enclose(&self, draft: &mut Draft) -> bool {
        let sketch =
            draft.case.0.iter_mut().find_map(|item| if let Item::Grid(sketch) = item { Some(sketch) } else { None });
        let (Some(sketch), Some(wall)) = (sketch.filter(|it| !it.symbols.is_empty()), self.stock.wall) else {
            return false;
        };
        for cell in sketch.board.border() {
            sketch.symbols[cell as usize] = self.stock.lines[wall].symbols[0];
        }
        true
    }

    /// Leaves the header alone unless `may_change_header`. Returns false if there is nothing to change.
    pub(super) fn mutate(&self, draft: &mut Draft, reads: &Reads, may_change_header: bool, rng: &mut Rng) -> bool {
        let (format, lines) = (&self.program.format, &self.stock.lines);
        let mut parts = vec![(format.body(), &mut draft.case)];
        parts.extend(may_change_header.then_some((&format.header[..], &mut draft.header)));
        let mut focus: Vec<&Line> = lines.iter().filter(|line| line.things.intersects(&reads.globals)).collect();
        // A promise may look at the symbols themselves.
        focus.extend(lines.iter().filter(|_| reads.grid && rng.u32(..4) == 0));
        let is_target = |(reading, item): &(&Reading, &mut Item)| match (reading, item) {
            (Reading::Field(field @ Field { store: Store::Global(id), .. }), _) => {
                reads.global(*id) && self.extents.sized_by(self, field.store).is_empty()
            }
            (Reading::Either { stores, .. }, _) => {
                stores.iter().any(|it| matches!(it, Store::Global(id) if reads.global(*id)))
            }
            (_, Item::Grid(sketch)) => !focus.is_empty() && !sketch.symbols.is_empty() && sketch.area() > 0,
            _ => false,
        };
        let mut targets: Vec<_> =
            parts.into_iter().flat_map(|(readings, part)| readings.iter().zip(&mut part.0)).filter(is_target).collect();
        // The grid has far more to change than any field.
        let grid = targets.iter().position(|(_, item)| matches!(item, Item::Grid(_))).filter(|_| rng.u32(..4) > 0);
        let Some(target) = grid.or_else(|| rng.choice(0..targets.len())) else { return false };
        match targets.swap_remove(target) {
            (_, Item::Grid(sketch)) => Brush { generator: self, sketch, focus, rng }.stroke(),
            (reading, item) => reopen(reading, item, rng),
        }
        true
    }
}

/// Nudges an int, copies a symbol within a grid, or leaves a value to be drawn again; in a list, that of one field or one record.
fn reopen(reading: &Reading, item: &mut Item, rng: &mut Rng) {
    match (reading, &mut *item) {
        (_, Item::Int(int)) if rng.bool() => {
            let step = 1 << rng.u32(..=int.unsigned_abs().max(1).ilog2().min(62));
            *int = int.saturating_add(if rng.bool() { step } else { -step });
        }
        (Reading::Field(Field { kind: FieldKind::List(_, _, record), .. }), Item::List(records))
            if !records.is_empty() && rng.u32(..16) > 0 =>
        {
            let chosen = rng.usize(..records.len());
            match rng.choice(0..record.len()).filter(|_| rng.bool()) {
                Some(field) => reopen(&record[field], &mut records[chosen].0[field], rng),
                None => records[chosen].0.clear(),
            }
        }
        (_, Item::Rows(sketch)) if sketch.area() > 0 && !sketch.symbols.is_empty() && rng.u32(..8) > 0 => {
            let [from, to] = [(); 2].map(|()| sketch.nth(rng.usize(..sketch.area())).index());
            sketch.symbols[to] = sketch.symbols[from];
        }
        _ => *item = Item::Open,
    }
}

struct Brush<'b, 'g> {
    generator: &'b Generator<'g>,
    sketch: &'b mut Sketch,
    focus: Vec<&'b Line>,
    rng: &'b mut Rng,
}

impl Brush<'_, '_> {
    fn stroke(&mut self) {
        let symbol = self.symbol();
        // One cell at a time would get nowhere on a large board.
        let doublings = self.rng.u32(..=(self.sketch.area() / 40).max(1).ilog2());
        let repeats = if self.rng.bool() { 1 } else { 1 << doublings };
        match self.rng.u32(..16) {
            0..=3 => (0..repeats).for_each(|_| self.dab(symbol)),
            4..=5 => {
                let cell = self.notable_cell();
                self.sketch.symbols[cell.index()] = symbol;
            }
            6..=7 => {
                let (from, to) = (self.notable_cell(), self.cell());
                self.sketch.symbols.swap(from.index(), to.index());
            }
            8..=9 => self.carve(),
            10 => self.ring(symbol),
            11 => self.replace_some(symbol),
            _ => self.touch_up(),
        }
    }

    fn cell(&mut self) -> Cell {
        self.sketch.nth(self.rng.usize(..self.sketch.area()))
    }

    fn plain(&self, nth: usize) -> Option<Symbol> {
        self.generator.stock.plainest().nth(nth)
    }

    /// Ground, wall, one that the promise reads, or one that is on the board already.
    fn symbol(&mut self) -> Symbol {
        let (line, cell) = (self.focus[self.rng.usize(..self.focus.len())], self.notable_cell());
        let (drawn, legend) = (line.symbols[self.rng.usize(..line.symbols.len())], &self.generator.program.legend);
        // Symbols with one value only stand for one another, and a board reads better with one of them.
        let of_line = if legend.value_of(drawn) == legend.value_of(line.symbols[0]) { line.symbols[0] } else { drawn };
        match self.rng.usize(..7) {
            nth @ 0..=2 => self.plain(nth / 2).unwrap_or(of_line),
            3 => self.sketch.symbols[cell.index()],
            _ => of_line,
        }
    }

    /// One with a thing that the promise reads, or else any.
    fn notable_cell(&mut self) -> Cell {
        let (line, area) = (self.focus[self.rng.usize(..self.focus.len())], self.sketch.area());
        let (first, has_it) =
            (self.rng.usize(..area), |cell: &Cell| line.symbols.contains(&self.sketch.symbols[cell.index()]));
        let found = self.sketch.cells().skip(first).chain(self.sketch.cells().take(first)).find(has_it);
        found.unwrap_or(self.sketch.nth(first))
    }

    /// Changes one cell, or one of its sides.
    fn dab(&mut self, symbol: Symbol) {
        let (cell, legend) = (self.cell(), &self.generator.program.legend);
        let claim = self.rng.choice(self.sketch.claims(legend, cell).collect::<Vec<_>>());
        match claim.filter(|_| self.generator.stock.lines.len() == 1 || self.rng.bool()) {
            Some((claim, is_there)) => self.sketch.set_side(legend, cell, claim.side, claim.thing, !is_there),
            None => self.sketch.symbols[cell.index()] = symbol,
        }
    }

    /// Opens or walls a cell or two near a corner or a thing. Most of what decides a tie lies round a start or a goal.
    fn touch_up(&mut self) {
        let corner = [0, self.sketch.area() - 1, self.sketch.area() - 1][self.rng.usize(..3)];
        let centre = if self.rng.bool() { self.sketch.nth(corner) } else { self.notable_cell() };
        let ([level, row, col], [_, rows, cols]) = (self.sketch.board.position(centre), self.sketch.board.sides);
        let (Some(ground), Some(wall)) = (self.plain(0), self.plain(1)) else {
            return self.dab(self.sketch.symbols[centre.index()]);
        };
        for _ in 0..self.rng.u32(1..=2) {
            let reach = self.rng.i64(1..=2);
            let mut near =
                |at: i64, side: u32| self.rng.i64((at - reach).max(0)..=(at + reach).min(i64::from(side) - 1));
            let place = [level, near(row, rows), near(col, cols)];
            if let Some(symbol) = self.sketch.board.cell(place).map(|cell| &mut self.sketch.symbols[cell.index()]) {
                *symbol = if *symbol == ground {
                    wall
                } else if *symbol == wall {
                    ground
                } else {
                    *symbol
                };
            }
        }
    }

    /// Clears the walls along a way between two things, corners or other cells.
    fn carve(&mut self) {
        let (stock, legend, last) = (&self.generator.stock, &self.generator.program.legend, self.sketch.area() - 1);
        let [mut here, end] =
            [0, last].map(|corner| if self.rng.u32(..3) == 0 { self.sketch.nth(corner) } else { self.notable_cell() });
        let walls = stock.wall.map_or(&[][..], |wall| &stock.lines[wall].symbols);
        let paving = if self.rng.u32(..4) > 0 { self.plain(0) } else { Some(self.symbol()) };
        while here != end {
            let away = self.sketch.board.direction(here, end).parts();
            let ways = self.sketch.board.axes().iter().zip(away.into_iter().rev()).filter(|(_, away)| *away != 0);
            let ways = ways.map(|(&axis, away)| if away > 0 { axis } else { axis.opposite() }).collect::<Vec<_>>();
            let Some((way, next)) =
                self.rng.choice(ways).and_then(|way| Some((way, self.sketch.board.step(here, way)?)))
            else {
                return;
            };
            for (claim, _) in self.sketch.claims(legend, here).filter(|(claim, _)| claim.side == way) {
                self.sketch.set_side(legend, here, way, claim.thing, false);
            }
            here = next;
            let symbol = &mut self.sketch.symbols[here.index()];
            *symbol = paving.filter(|_| walls.contains(symbol)).unwrap_or(*symbol);
        }
    }

    /// A square ring round a thing, or a straight line beside it.
    fn ring(&mut self, symbol: Symbol) {
        let (board, centre, radius) = (self.sketch.board.clone(), self.notable_cell(), self.rng.i64(1..4));
        let ([level, row, col], shape) = (board.position(centre), self.rng.u32(..4));
        for cell in self.sketch.cells() {
            let at = board.position(cell);
            let is_on = match shape {
                0 => at[1] == row + radius - 2,
                1 => at[2] == col + radius - 2,
                _ => (at[1] - row).abs().max((at[2] - col).abs()) == radius,
            };
            if is_on
                && at[0] == level
                && cell != centre
                && self.generator.stock.plainest().take(2).any(|it| it == self.sketch.symbols[cell.index()])
            {
                self.sketch.symbols[cell.index()] = symbol;
            }
        }
    }

    /// Replaces a share of one symbol, or all of it.
    fn replace_some(&mut self, symbol: Symbol) {
        let (cell, keeps_in_4) = (self.notable_cell(), self.rng.u32(..4));
        let old = self.sketch.symbols[cell.index()];
        let chosen = self.sketch.symbols.iter_mut().filter(|it| **it == old && self.rng.u32(..4) >= keeps_in_4);
        chosen.for_each(|it| *it = symbol);
    }
}
