//! The rows of every step that can occur on one board. Plans test these rows, and never the rules' wording.

use std::rc::Rc;

use super::rows::StepKind;
use super::survey::is_fixed;
use super::{Classes, Column, Mask, Row, RowCache, Survey};
use crate::board::{Bits, Board, Cell, Stride};
use crate::eval::Evaluator;
use crate::program::SlotKind;
use crate::step::Game;
use crate::value::{Layer, PlaceKind, Value};

/// Probing more kinds of step than this would cost more than a plan is likely to save.
const MOST_ENTRIES: usize = 1 << 16;
const MOST_CLASSES: usize = 1 << 12;
const MOST_EDGE_LAYERS: usize = 4;

pub(crate) struct StepTable {
    pub moves: Vec<Stride>,
    pub classes: Classes,
    /// By class, those that only a mark leads to included. That of the fence means nothing.
    pub kinds: Vec<u32>,
    /// The bits that are on before the first move.
    pub initial: Mask,
    /// By class: which of the sorts of `here` that the rules can tell apart it is.
    sort_of_here: Vec<usize>,
    sorts_of_here: usize,
    /// The layers of edges that are not empty.
    pub edges: Vec<Bits>,
    /// By class, leaving out the fence, and then by setting.
    rows: Vec<Rc<[Row]>>,
}

impl StepTable {
    /// `None` if some step that can occur is more than rows can tell.
    pub fn new(evaluator: &mut Evaluator, game: &Game, survey: &Survey, cache: &mut RowCache) -> Option<Self> {
        let (grid, scope) = (evaluator.context.grid, game.fixed_scope());
        let constants = survey.constants.iter().map(|constant| evaluator.eval(constant, &scope).ok());
        // On a board that wraps, its size decides which offsets are one place.
        let sides =
            grid.board.sides.into_iter().filter(|_| grid.board.shape.wraps).map(|side| Some(Value::Int(side.into())));
        let assumed = (constants.chain(sides).collect::<Option<_>>()?, game.ranges.clone());
        if !survey.is_portable || cache.assumed != assumed {
            *cache = RowCache::assuming(assumed);
        }
        let mut moves = Vec::new();
        for (line, written) in game.rules.lines.iter().enumerate() {
            (!written.goes_to_cells && is_fixed(evaluator.program, &written.targets)).then_some(())?;
            let targets = evaluator.eval(&written.targets, &scope).ok()?;
            moves.extend(targets.items().filter_map(|target| Some((line, target.direction()?))));
        }

        let absent = Column { layer: Layer::empty(PlaceKind::Cell), wants_value: false };
        let (mut columns, mut edges) = (Vec::new(), Vec::new());
        for (index, fact) in survey.facts.iter().enumerate() {
            let layer = evaluator.eval(fact.layer, &scope).ok()?.to_layer(PlaceKind::Cell);
            edges.extend((fact.is_on_edges() && !layer.is_empty()).then(|| (index, layer.clone())));
            columns.push(if fact.is_on_edges() {
                absent.clone()
            } else {
                Column { layer, wants_value: fact.wants_value }
            });
        }
        columns.extend(game.rules.slots.iter().zip(&game.initial).map(|(slot, value)| match (&slot.kind, value) {
            (SlotKind::Layer(_), Value::Layer(layer)) if layer.kind() == PlaceKind::Cell => {
                Column { layer: layer.clone(), wants_value: slot.ty.carried().is_some() }
            }
            _ => absent.clone(),
        }));
        (edges.len() <= MOST_EDGE_LAYERS && survey.facts.len() <= 64).then_some(())?;
        let mut classes = Classes::new(grid, &columns).ok()?;
        classes.drop_empty();
        (1..=MOST_CLASSES).contains(&(classes.meanings.len() - 1)).then_some(())?;

        let (heres, sort_of_here) = sorts_of_here(&classes, survey, cache);
        let mut table = Self {
            moves: moves.iter().map(|&(_, direction)| grid.board.stride(direction)).collect(),
            kinds: classes.meanings.iter().map(|meaning| cache.kinds.id(meaning.clone())).collect(),
            classes,
            initial: 0,
            sort_of_here,
            sorts_of_here: heres.len(),
            edges: edges.iter().map(|(_, layer): &(usize, Layer)| layer.bits().into_owned()).collect(),
            rows: Vec::new(),
        };
        let facts_of = |combination: usize| {
            (0..edges.len()).filter(|layer| combination >> layer & 1 == 1).map(|layer| 1 << edges[layer].0).sum()
        };
        let mut class = 1;
        while let Some(&next) = table.kinds.get(class) {
            (table.kinds.len() * table.settings() <= MOST_ENTRIES).then_some(())?;
            for setting in 0..table.settings() {
                let (index, here, combination) = table.parts_of(setting);
                let (line, heading) = moves[index];
                let step = StepKind { line, heading, here: heres[here], next, edges: facts_of(combination) };
                let rows = cache.rows(evaluator, game, survey, step)?;
                for outcome in rows.iter().filter_map(|row| row.outcome).filter(|outcome| outcome.kind != next) {
                    table.kinds.extend((table.class_of_kind(outcome.kind) == 0).then_some(outcome.kind));
                }
                table.rows.push(rows);
            }
            class += 1;
        }
        table.initial = cache.initial(game)?;
        Some(table)
    }

    /// The classes of the cells that can be stepped into.
    pub fn real_classes(&self) -> std::ops::Range<usize> {
        1..self.kinds.len()
    }

    pub fn class_of_kind(&self, kind: u32) -> usize {
        self.real_classes().find(|&class| self.kinds[class] == kind).unwrap_or(0)
    }

    /// A setting is all that decides a step besides the class of `next` and the state: the move, the sort of `here`,
    /// and which layers the edge between them is in.
    #[inline]
    pub fn settings(&self) -> usize {
        (self.moves.len() * self.sorts_of_here) << self.edges.len()
    }

    /// A setting's move, sort of `here`, and combination of edge layers.
    pub fn parts_of(&self, setting: usize) -> (usize, usize, usize) {
        let (index, rest) = (setting % self.moves.len(), setting / self.moves.len());
        (index, rest % self.sorts_of_here, rest / self.sorts_of_here)
    }

    pub fn setting(&self, board: &Board, here: Cell, class_of_here: u16, index: usize) -> usize {
        let edge = board.edge(here, self.moves[index].direction);
        let is_in = |layer: &Bits| usize::from(edge.is_some_and(|edge| layer.contains(edge.0)));
        let combination = self.edges.iter().rev().fold(0, |bits, layer| bits << 1 | is_in(layer));
        (combination * self.sorts_of_here + self.sort_of_here[usize::from(class_of_here)]) * self.moves.len() + index
    }

    pub fn rows(&self, class: usize, setting: usize) -> &[Row] {
        &self.rows[(class - 1) * self.settings() + setting]
    }
}

/// The kinds that `here` can have, as far as the rules look at it, and which of them each class is.
fn sorts_of_here(classes: &Classes, survey: &Survey, cache: &mut RowCache) -> (Vec<u32>, Vec<usize>) {
    let (mut kinds, mut sorts) = (Vec::new(), vec![0]);
    for meaning in &classes.meanings[1..] {
        let seen =
            meaning.iter().zip(&survey.facts).map(|(value, fact)| fact.is_read_elsewhere.then(|| value.clone()).into());
        let kind = cache.kinds.id(seen.collect());
        sorts.push(kinds.iter().position(|&known| known == kind).unwrap_or(kinds.len()));
        kinds.extend((!kinds.contains(&kind)).then_some(kind));
    }
    (kinds, sorts)
}
