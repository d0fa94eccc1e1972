//! A board as one rule set sees it: the class of each cell, and the layers that each edge is in.

use super::{Classes, Column, ProbeCache, ReadSet, refusal, require, speculate};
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
    /// By class. That of the fence means nothing.
    pub kinds: Vec<u32>,
    /// The kinds that `here` can have, as far as the rules look at it. Each is a *sort*.
    pub(super) heres: Vec<u32>,
    /// By class.
    pub sort_of_here: Vec<usize>,
    /// The layers of edges that are not empty, and the fact that each is.
    pub edges: Vec<Bits>,
    pub(super) edge_facts: Vec<usize>,
}

impl Terrain {
    pub(super) fn new(
        evaluator: &mut Evaluator,
        problem: &Problem,
        read_set: &ReadSet,
        known: &mut ProbeCache,
    ) -> Result<Self> {
        const TOO_VARIED: &str = "the rules tell too many kinds of place apart";
        let absent = Column { layer: Layer::empty(PlaceKind::Cell), wants_value: false };
        let (mut columns, mut edges, mut edge_facts) = (Vec::new(), Vec::new(), Vec::new());
        for (index, fact) in read_set.facts.iter().enumerate() {
            let layer = speculate(evaluator, |evaluator| evaluator.eval(fact.layer, &problem.fixed_scope()))?
                .to_layer(PlaceKind::Cell);
            if fact.is_on_edges() && !layer.is_empty() {
                edges.push(layer.bits().into_owned());
                edge_facts.push(index);
            }
            let column = Column { layer, wants_value: fact.wants_value };
            columns.push(if fact.is_on_edges() { absent.clone() } else { column });
        }
        columns.extend(problem.rules.slots.iter().zip(&problem.initial).map(|(slot, value)| {
            match (&slot.kind, value) {
                (SlotKind::Layer(_), Value::Layer(layer)) if layer.kind() == PlaceKind::Cell => {
                    Column { layer: layer.clone(), wants_value: slot.ty.carried().is_some() }
                }
                _ => absent.clone(),
            }
        }));
        require(edges.len() <= MAX_EDGE_LAYERS && read_set.facts.len() <= 64, TOO_VARIED, None)?;
        let mut classes = Classes::new(evaluator.context.grid, &columns)
            .map_err(|column| refusal(TOO_VARIED, read_set.facts.get(column).map(|fact| fact.layer.span)))?;
        classes.drop_empty();
        require(classes.meanings.len() > 1, "the board has no cell", None)?;
        require(classes.meanings.len() <= Classes::MOST, TOO_VARIED, None)?;

        let (mut heres, mut sort_of_here) = (Vec::new(), vec![0]);
        for meaning in &classes.meanings[1..] {
            if !heres.is_empty() && !read_set.facts.iter().any(|fact| fact.is_read_elsewhere) {
                sort_of_here.push(0);
                continue;
            }
            let seen = meaning.iter().zip(&read_set.facts).map(|(it, fact)| fact.is_read_elsewhere.then(|| it.clone()));
            let kind = known.kinds.id(seen.map(Value::from).collect());
            sort_of_here.push(heres.iter().position(|&known| known == kind).unwrap_or(heres.len()));
            heres.extend((!heres.contains(&kind)).then_some(kind));
        }
        let kinds = classes.meanings.iter().map(|meaning| known.kinds.id_of(meaning)).collect();
        Ok(Self { classes, kinds, heres, sort_of_here, edges, edge_facts })
    }

    pub fn sorts(&self) -> usize {
        self.heres.len()
    }

    /// A combination has one bit for each of [`Self::edges`].
    pub fn combinations(&self) -> usize {
        1 << self.edges.len()
    }

    /// The combination of the edge that a step crosses.
    #[inline]
    pub fn combination(&self, board: &Board, here: Cell, heading: Direction) -> usize {
        if self.edges.is_empty() {
            return 0;
        }
        let edge = board.edge(here, heading);
        let is_in = |layer: &Bits| usize::from(edge.is_some_and(|edge| layer.contains(edge.0)));
        self.edges.iter().rev().fold(0, |bits, layer| bits << 1 | is_in(layer))
    }

    /// A combination, with one bit for each fact instead.
    pub(super) fn facts_of(&self, combination: usize) -> u64 {
        let layers = self.edge_facts.iter().enumerate();
        layers.filter(|(layer, _)| combination >> layer & 1 == 1).map(|(_, fact)| 1 << fact).sum()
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
