//! Which regions a trial joins.
//!
//! With reversible tables that are alike in all but the changed kind of place, a trial that loses no cell and no link only
//! joins some regions. A fold over them is then its old total less the joined regions plus their unions (`totals.rs`).

use std::sync::Arc;

use smallvec::SmallVec;

use super::Change;
use crate::base::stop::Result;
use crate::compile::program::{Expr, Search};
use crate::data::board::{Bits, Board, Cell, Direction, Edge};
use crate::data::value::{Labelling, Layer, PlaceKind, Places, Value};
use crate::runtime::eval::{Evaluator, Scope};
use crate::search::model::{refuse, require};
use crate::search::plan::algorithm::links::Links;

/// A region as it is, or a cell that a trial adds to the area.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    Region(u32),
    Added(Cell),
}

/// The pieces that a trial touches, each with the number of the union that it ends up in.
#[derive(Default)]
pub(super) struct Unions(pub SmallVec<[(Piece, u32); 8]>);

impl Unions {
    #[inline]
    fn add(&mut self, piece: Piece) -> u32 {
        let fresh = self.0.len() as u32;
        self.0.iter().find(|(known, _)| *known == piece).map(|(_, union)| *union).unwrap_or_else(|| {
            self.0.push((piece, fresh));
            fresh
        })
    }

    #[inline]
    fn link(&mut self, a: Piece, b: Piece) {
        if a != b {
            let (a, b) = (self.add(a), self.add(b));
            self.0.iter_mut().filter(|(_, union)| *union == b).for_each(|(_, union)| *union = a);
        }
    }

    /// The pieces of each union. A union has the number of one of its own pieces.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = Piece> + Clone> {
        let pieces = self.0.as_slice();
        let numbers = (0..).zip(pieces).filter(|(index, (_, union))| index == union);
        numbers
            .map(move |(number, _)| pieces.iter().filter(move |(_, union)| *union == number).map(|(piece, _)| *piece))
    }
}

pub(super) struct Joins {
    /// What the changed layer is made of.
    kind: PlaceKind,
    before: Links,
    /// With every place of the layer changed.
    after: Links,
    pub regions: Value,
    /// `None` if there is no region.
    labelling: Option<Arc<Labelling>>,
    /// The edges at which a change makes a link, and those at which it takes one away.
    joining: Bits,
    parting: Bits,
}

impl Joins {
    pub fn new(evaluator: &mut Evaluator, change: &Change, search: &Search, expr: &Expr) -> Result<Self> {
        let [before, after] = change
            .before_and_after(evaluator, search, expr.span, |it, problem, table| Links::prove(it, problem, &table))?;
        let (board, kind) = (&evaluator.context.grid.board, change.kind()?);
        let rest_is_alike = match kind {
            PlaceKind::Cell => before.reversible.barriers.is_same(&after.reversible.barriers),
            PlaceKind::Edge => before.open.is_same(&after.open),
        };
        require(rest_is_alike, "a trial changes both which cells and which edges are open", None)?;
        let regions = evaluator.eval(expr, &Scope::of(change.env))?;
        let labelling = match regions.items().next().map(|first| first.to_layer(PlaceKind::Cell).places().clone()) {
            Some(Places::Region(labelling, _)) => Some(labelling),
            Some(_) => return refuse("the regions are not of one labelling", None),
            None => None,
        };
        let mut between_open_cells = Bits::default();
        for &axis in
            board.axes().iter().filter(|&&axis| before.reversible.strides.iter().any(|it| it.direction == axis))
        {
            between_open_cells.add_all(&board.edges_ahead(&before.open_pairs(board, axis), axis));
        }
        let [joining, parting] = [(&before, &after), (&after, &before)].map(|(with, without)| {
            with.reversible
                .barriers
                .combine(&without.reversible.barriers, |a, b| a & !b)
                .combine(&between_open_cells, |a, b| a & b)
        });
        Ok(Self { kind, before, after, regions, labelling, joining, parting })
    }

    /// Where only sizes count, two trials are alike if their unions are equally large and both leave the best
    /// region alone, or both take it in and leave the next best alone.
    pub fn representatives(&self, board: &Board, places: &Layer, [best, second]: [u32; 2]) -> Option<Layer> {
        let labelling = self.labelling.as_ref()?;
        if places.kind() == PlaceKind::Cell {
            return self.representative_cells(board, labelling, &places.bits(), [best, second]);
        }
        let places = places.bits();
        let idle = places.combine(&self.joining, |a, b| a & !b).combine(&self.parting, |a, b| a & !b);
        let mut kept: Vec<u32> = places.combine(&self.parting, |a, b| a & b).iter().chain(idle.iter().next()).collect();
        // Nearly every union is small and takes in neither, and is passed over after one look-up.
        const SMALL: u32 = 1 << 12;
        let weight =
            |region: u32| if region == best || region == second { SMALL } else { labelling.size(region) as u32 };
        let weights: Vec<u16> =
            (0..labelling.regions() as u32).map(|region| weight(region).min(SMALL) as u16).collect();
        let (mut seen, mut is_dull) = (Bits::default(), [false; 2 * SMALL as usize + 1]);
        for edge in places.combine(&self.joining, |a, b| a & b).iter() {
            let [a, b] = board.sides_or_fence(Edge(edge)).map(|side| labelling.label(side));
            let weight = usize::from(weights.get(a as usize)? + weights.get(b as usize)?) * usize::from(a != b);
            if is_dull[weight] {
                continue;
            }
            is_dull[weight] = weight < SMALL as usize;
            let (has_best, has_second) = ((a == best) | (b == best), (a == second) | (b == second));
            let size = (labelling.size(a) + labelling.size(b)) as u32;
            if seen.insert((4 * size + 2 * u32::from(has_best) + u32::from(has_best & has_second)) * u32::from(a != b))
            {
                kept.push(edge);
            }
        }
        Some(Layer::plain(PlaceKind::Edge, kept.into_iter().collect()))
    }

    /// Picks among the trials that add an open cell to the area, and keeps all others.
    fn representative_cells(
        &self,
        board: &Board,
        labelling: &Labelling,
        cells: &Bits,
        [best, second]: [u32; 2],
    ) -> Option<Layer> {
        let strides = &self.before.reversible.strides;
        (self.before.reversible.barriers.is_empty()
            && strides.iter().all(|it| it.direction != Direction::STAY)
            && !board.shape.wraps)
            .then_some(())?;
        let added = cells.combine(&self.after.open, |a, b| a & b).combine(&self.before.area.bits(), |a, b| a & !b);
        let (mut kept, mut seen, mut regions) = (cells.combine(&added, |a, b| a & !b), Bits::default(), Vec::new());
        for cell in added.iter() {
            regions.clear();
            for other in strides.iter().map(|stride| board.step_or_fence(Cell(cell), stride)) {
                if self.before.open.contains(other.0) && !regions.contains(&labelling.label(other)) {
                    regions.push(labelling.label(other));
                }
            }
            let size: usize = regions.iter().map(|&region| labelling.size(region)).sum();
            let has_best = regions.contains(&best);
            if has_best && regions.contains(&second) || seen.insert(2 * size as u32 + u32::from(has_best)) {
                kept.insert(cell);
            }
        }
        Some(Layer::of_cells(kept))
    }

    /// Gives `None` if the trial loses a cell or a link.
    #[inline]
    pub fn of_trial(&self, board: &Board, places: &[u32], unions: &mut Unions) -> Option<()> {
        places.iter().try_for_each(|&place| match self.kind {
            PlaceKind::Edge => self.change_edge(board, Edge(place), unions),
            PlaceKind::Cell => self.change_cell(board, Cell(place), places, unions),
        })
    }

    fn change_edge(&self, board: &Board, edge: Edge, unions: &mut Unions) -> Option<()> {
        if self.joining.contains(edge.0) {
            let [a, b] = board.sides_or_fence(edge).map(|side| self.piece(side));
            unions.link(a, b);
        }
        (!self.parting.contains(edge.0)).then_some(())
    }

    fn change_cell(&self, board: &Board, cell: Cell, changed: &[u32], unions: &mut Unions) -> Option<()> {
        let [was_in, is_in] = [&self.before, &self.after].map(|links| links.area.contains(cell.0));
        let [was_open, is_open] = [&self.before, &self.after].map(|links| links.open.contains(cell.0));
        (is_in >= was_in && is_open >= was_open).then_some(())?;
        if is_in && !was_in {
            unions.add(Piece::Added(cell));
        }
        for stride in self.before.reversible.strides.iter().filter(|_| is_open && !was_open) {
            let other = board.step_or_fence(cell, stride);
            let links = if changed.contains(&other.0) { &self.after } else { &self.before };
            if links.open.contains(other.0) && !links.reversible.is_barred(board, cell, stride) {
                unions.link(self.piece(cell), self.piece(other));
            }
        }
        Some(())
    }

    #[inline]
    fn piece(&self, cell: Cell) -> Piece {
        self.labelling
            .as_ref()
            .and_then(|labelling| labelling.region_of(cell))
            .map_or(Piece::Added(cell), Piece::Region)
    }

    #[inline]
    pub fn size(&self, piece: Piece) -> usize {
        match (piece, &self.labelling) {
            (Piece::Region(region), Some(labelling)) => labelling.size(region),
            _ => 1,
        }
    }

    pub fn layer(&self, piece: Piece) -> Layer {
        match (piece, &self.labelling) {
            (Piece::Region(region), Some(labelling)) => {
                self.before.area.restricted_to(Places::Region(labelling.clone(), region))
            }
            (Piece::Added(cell), _) => Layer::of_cells(Places::one(cell.0)),
            (Piece::Region(_), None) => Layer::empty(PlaceKind::Cell),
        }
    }
}
