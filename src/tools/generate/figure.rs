//! Lines of one cell's width: a track, or loops. Where a promise says what each cell has round it, neither chance nor
//! small changes would draw more than a scrap. Which figures suit a puzzle is found by trying them on its promises.

use super::Generator;
use super::facts::Facts;
use super::promises::each_of;
use super::sampler::Sampler;
use super::terrain::Spot;
use crate::base::random::Rng;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Clause, Expr};
use crate::data::board::Board;
use crate::data::value::{PlaceKind, Value};

const SAMPLE_SIDE: u64 = 12;
const SAMPLES_OF_A_FIGURE: u64 = 2;
const ORDINARY_SAMPLES: u64 = 12;
/// Clockwise, and straight and slanting by turns.
const COMPASS: [[isize; 2]; 8] = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]];

#[derive(Clone, Copy)]
pub(super) struct Figure {
    /// Several loops, and not one line with two ends.
    is_closed: bool,
    /// Whether cells that share only a corner are neighbours.
    has_slants: bool,
    /// Whether the lines are walls on open ground, and not the other way round.
    is_solid: bool,
    /// Whether the lines keep off the border.
    has_margin: bool,
}

impl Figure {
    fn all() -> impl Iterator<Item = Self> {
        let flags = (0..16).map(|bits| [1, 2, 4, 8].map(|bit| bits & bit != 0));
        flags.map(|[is_closed, has_slants, is_solid, has_margin]| Self { is_closed, has_slants, is_solid, has_margin })
    }

    /// The places of a corridor that never touches itself, from one end to the other.
    pub fn corridor(rng: &mut Rng, [rows, cols]: [usize; 2], has_margin: bool) -> Vec<usize> {
        let figure = Self { is_closed: false, has_slants: false, is_solid: false, has_margin };
        Pen { figure, rng, rows, cols }.track()
    }

    /// The spots in reading order, and the places of a track's ends.
    pub fn lay(self, rng: &mut Rng, [rows, cols]: [usize; 2]) -> (Vec<Spot>, Option<[usize; 2]>) {
        let [ink, paper] = if self.is_solid { [Spot::Wall, Spot::Open] } else { [Spot::Open, Spot::Wall] };
        let (mut spots, mut pen) = (vec![paper; rows * cols], Pen { figure: self, rng, rows, cols });
        let drawn = if self.is_closed { pen.loops() } else { pen.track() };
        drawn.iter().for_each(|&place| spots[place] = ink);
        (spots, if let (false, &[first, .., last]) = (self.is_closed, &drawn[..]) { Some([first, last]) } else { None })
    }
}

struct Pen<'r> {
    figure: Figure,
    rng: &'r mut Rng,
    rows: usize,
    cols: usize,
}

impl Pen<'_> {
    fn anywhere(&mut self) -> Option<usize> {
        let margin = usize::from(self.figure.has_margin);
        let [row, col] = [self.rows, self.cols].map(|side| self.rng.choice(margin..side - margin));
        Some(row? * self.cols + col?)
    }

    /// Those that may be drawn on.
    fn neighbours(&self, place: usize) -> impl Iterator<Item = usize> + use<> {
        let (rows, cols, margin) = (self.rows, self.cols, usize::from(self.figure.has_margin));
        COMPASS.into_iter().step_by(if self.figure.has_slants { 1 } else { 2 }).filter_map(move |[down, right]| {
            let (row, col) = ((place / cols).checked_add_signed(down)?, (place % cols).checked_add_signed(right)?);
            ((margin..rows - margin).contains(&row) && (margin..cols - margin).contains(&col))
                .then_some(row * cols + col)
        })
    }

    /// The longest branch of a tree that never touches itself, from its tip to the root.
    fn track(&mut self) -> Vec<usize> {
        let Some(root) = self.anywhere() else { return Vec::new() };
        let (mut parents, mut path, mut deepest) = (vec![None; self.rows * self.cols], vec![root], (1, root));
        parents[root] = Some(root);
        while let Some(&here) = path.last() {
            let is_apart = |&next: &usize| {
                parents[next].is_none() && self.neighbours(next).all(|it| it == here || parents[it].is_none())
            };
            let onward: Vec<usize> = self.neighbours(here).filter(is_apart).collect();
            if let Some(next) = self.rng.choice(onward) {
                parents[next] = Some(here);
                path.push(next);
                deepest = deepest.max((path.len(), next));
            } else {
                path.pop();
            }
        }
        std::iter::successors(Some(deepest.1), |&place| parents[place]).take(deepest.0).collect()
    }

    /// The large ones come first, so that there may be others inside them.
    fn loops(&mut self) -> Vec<usize> {
        let area = self.rows * self.cols;
        let (mut drawn, mut is_near, tries) = (Vec::new(), vec![false; area], self.rng.usize(1..=area));
        let longest = self.rng.usize(..=(self.rows + self.cols).min(60));
        for left in (0..tries).rev() {
            for place in self.lasso(&is_near, 3 + longest * left / tries).unwrap_or_default() {
                self.neighbours(place).for_each(|it| is_near[it] = true);
                drawn.push(place);
            }
        }
        drawn
    }

    /// Wanders until it meets itself in a loop of at least this length, or gets stuck.
    fn lasso(&mut self, is_near: &[bool], least: usize) -> Option<Vec<usize>> {
        let mut path = vec![self.anywhere().filter(|&it| !is_near[it])?];
        while path.len() < 4 * least {
            let (&here, earlier) = path.split_last()?;
            let met = |next: usize| earlier.iter().rposition(|&it| self.neighbours(next).any(|near| near == it));
            let free = self.neighbours(here).filter(|it| !is_near[*it] && !earlier.contains(it));
            let onward =
                free.map(|it| (it, met(it))).filter(|(_, met)| met.is_none_or(|at| path.len() - at >= least - 1));
            let (next, met) = self.rng.choice(onward.collect::<Vec<_>>())?;
            path.push(next);
            if let Some(at) = met {
                return Some(path.split_off(at));
            }
        }
        None
    }
}

impl Generator<'_> {
    /// Of the figures that keep the promises about each cell's surroundings, those that come nearest to the rest.
    /// None if ordinary boards keep them often enough.
    pub(super) fn suitable_figures(&self) -> Result<Vec<Figure>> {
        let local: Vec<&Expr> = self.promises.iter().copied().filter(|it| self.is_about_surroundings(it)).collect();
        if local.is_empty() || self.stock.wall.is_none() {
            return Ok(Vec::new());
        }
        let misses = |figure: Option<Figure>, samples: u64, promises: &[&Expr]| {
            (0..samples).map(|seed| self.miss_of_sample(figure, seed, promises)).collect::<Result<Vec<_>>>()
        };
        if misses(None, ORDINARY_SAMPLES, &local)?.iter().filter(|miss| **miss == 0).count() as u64
            > ORDINARY_SAMPLES / 3
        {
            return Ok(Vec::new());
        }
        let mut suitable = Vec::new();
        for figure in Figure::all() {
            if misses(Some(figure), SAMPLES_OF_A_FIGURE, &local)?.iter().all(|miss| *miss == 0) {
                let miss: u64 = misses(Some(figure), SAMPLES_OF_A_FIGURE, &self.promises)?.iter().sum();
                suitable.push((miss, figure));
            }
        }
        let least = suitable.iter().map(|(miss, _)| *miss).min();
        Ok(suitable.into_iter().filter(|(miss, _)| Some(*miss) == least).map(|(_, figure)| figure).collect())
    }

    /// Whether it goes over cells, and looks at the things on the board for each.
    fn is_about_surroundings(&self, promise: &Expr) -> bool {
        each_of(promise).is_some_and(|each| {
            let globals = self.program.reads(&each.item).globals;
            matches!(each.clauses.first(), Some(Clause::For(_, it)) if it.ty.place_kind() == Some(PlaceKind::Cell))
                && self.stock.lines.iter().any(|line| line.things.intersects(&globals))
        })
    }

    /// How many of the promises a board in this style breaks. One that reads a field counts as broken.
    fn miss_of_sample(&self, figure: Option<Figure>, seed: u64, promises: &[&Expr]) -> Result<u64> {
        let Some(board) = Board::new(self.program.shape, [1, SAMPLE_SIDE, SAMPLE_SIDE]) else { return Ok(1) };
        let (mut sampler, mut facts) = (Sampler::for_sample(seed), Facts::none());
        facts.set_grid(&self.program.legend, &sampler.grid_with(self, board, figure));
        let mut broken = 0;
        for promise in promises {
            let is_kept =
                !self.reads_a_field(promise) && unless_fatal(self.value(&facts, promise))? == Some(Value::Bool(true));
            broken += u64::from(!is_kept);
        }
        Ok(broken)
    }
}
