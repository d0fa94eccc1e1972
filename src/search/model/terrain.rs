//! A board as one rule set sees it: the class of each cell, and the layers that each edge is in.

use super::{Classes, Feature, ProbeCache, ReadSet, refusal, require, speculate};
use crate::base::diagnostic::{Span, listed};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::compile::program::SlotKind;
use crate::data::board::{Bits, Board, Cell, Direction};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Problem;

const MAX_EDGE_LAYERS: usize = 4;

pub(crate) struct Terrain {
    pub classes: Classes,
    /// The kind of each class. That of the fence means nothing.
    pub kinds: Vec<u32>,
    /// The kinds that `here` can have, as far as the rules look at it. Each is an *origin*.
    pub(super) origin_kinds: Vec<u32>,
    /// The origin that the cells of each class are when a step leaves them.
    pub origin_of_class: Vec<usize>,
    /// The layers of edges that are not empty, and the fixed layer that each is.
    pub edges: Vec<Bits>,
    pub(super) edge_layers: Vec<usize>,
}

impl Terrain {
    pub(super) fn new(
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        known: &mut ProbeCache,
    ) -> Result<Self> {
        const TOO_VARIED: &str = "the rules tell too many kinds of place apart";
        let absent = Feature { layer: Layer::empty(PlaceKind::Cell), wants_value: false };
        let (mut features, mut edges, mut edge_layers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, fixed_layer) in read_set.fixed_layers.iter().enumerate() {
            let layer = speculate(evaluator, |evaluator| evaluator.eval(fixed_layer.layer, &problem.fixed_scope()))?
                .to_layer(PlaceKind::Cell);
            if fixed_layer.is_on_edges() && !layer.is_empty() {
                edges.push(layer.bits().into_owned());
                edge_layers.push(index);
            }
            let feature = Feature { layer, wants_value: fixed_layer.wants_value };
            features.push(if fixed_layer.is_on_edges() { absent.clone() } else { feature });
        }
        features.extend(problem.rules.slots.iter().zip(&problem.initial).map(|(slot, value)| {
            match (&slot.kind, value) {
                (SlotKind::Layer(_), Value::Layer(layer)) if layer.kind() == PlaceKind::Cell => {
                    Feature { layer: layer.clone(), wants_value: slot.ty.carried().is_some() }
                }
                _ => absent.clone(),
            }
        }));
        require(edges.len() <= MAX_EDGE_LAYERS && read_set.fixed_layers.len() <= 64, TOO_VARIED, None)?;
        let mut classes = Classes::new(evaluator.context.grid, &features).map_err(|feature| {
            refusal(TOO_VARIED, read_set.fixed_layers.get(feature).map(|fixed_layer| fixed_layer.layer.span))
        })?;
        classes.drop_empty();
        require(classes.meanings.len() > 1, "the board has no cell", None)?;
        require(classes.meanings.len() <= Classes::MOST, TOO_VARIED, None)?;

        let (mut origin_kinds, mut origin_of_class) = (Vec::new(), vec![0]);
        for meaning in &classes.meanings[1..] {
            if !origin_kinds.is_empty()
                && !read_set.fixed_layers.iter().any(|fixed_layer| fixed_layer.is_read_elsewhere)
            {
                origin_of_class.push(0);
                continue;
            }
            let seen = meaning
                .iter()
                .zip(&read_set.fixed_layers)
                .map(|(it, fixed_layer)| fixed_layer.is_read_elsewhere.then(|| it.clone()));
            let kind = known.kinds.id(seen.map(Value::from).collect());
            origin_of_class.push(origin_kinds.iter().position(|&known| known == kind).unwrap_or(origin_kinds.len()));
            origin_kinds.extend((!origin_kinds.contains(&kind)).then_some(kind));
        }
        let kinds = classes.meanings.iter().map(|meaning| known.kinds.id_of(meaning)).collect();
        Ok(Self { classes, kinds, origin_kinds, origin_of_class, edges, edge_layers })
    }

    pub fn origins(&self) -> usize {
        self.origin_kinds.len()
    }

    /// An *edge class* has one bit for each of [`Self::edges`].
    pub fn edge_classes(&self) -> usize {
        1 << self.edges.len()
    }

    /// The class of the edge that a step crosses.
    #[inline]
    pub fn edge_class(&self, board: &Board, here: Cell, heading: Direction) -> usize {
        if self.edges.is_empty() {
            return 0;
        }
        let edge = board.edge(here, heading);
        let is_in = |layer: &Bits| usize::from(edge.is_some_and(|edge| layer.contains(edge.0)));
        self.edges.iter().rev().fold(0, |bits, layer| bits << 1 | is_in(layer))
    }

    /// An edge class, with one bit for each fixed layer instead.
    pub(super) fn layers_of(&self, edge_class: usize) -> u64 {
        let layers = self.edge_layers.iter().enumerate();
        layers.filter(|(layer, _)| edge_class >> layer & 1 == 1).map(|(_, fixed_layer)| 1 << fixed_layer).sum()
    }

    /// A refusal on account of a class. The `{}` in the reason stands for the things on one of its cells.
    pub fn blame(&self, evaluator: &Evaluator, class: usize, reason: &str, rule: Option<Span>) -> Stop {
        let (program, grid) = (evaluator.program, evaluator.context.grid);
        let Some(cell) = self.classes.first_cell(class) else {
            return refusal(reason.replace("{}", "a cell that a rule has changed"), rule);
        };
        let line = grid.symbol(cell).and_then(|symbol| program.legend.line_of(symbol));
        let things = line.into_iter().flat_map(|line| &line.things).map(|(thing, _)| &program.legend.things[*thing]);
        let names = listed(things.map(|thing| format!("`{}`", program[thing.global].name)), "with");
        let place = Value::from(cell).describe(&grid.board);
        refusal(reason.replace("{}", &if names.is_empty() { place } else { format!("{names} at {place}") }), rule)
    }
}
