//! A cell is an index into one board's frame, so a value that goes to another board is translated by positions.

use triomphe::Arc;

use super::{Cycle, Layer, List, PlaceKind, Routes, Value};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::data::board::{Board, Cell, Edge};

impl Value {
    /// The value on another board. A place that this board lacks is off it, so it is `none` and drops out of a layer.
    pub fn translated(&self, from: &Board, to: &Board) -> Self {
        Translation { from, to, lost: None, is_strict: false }.value(self)
    }

    /// As [`Self::translated`] for the result of a `with board`, from which no place may be lost.
    pub fn brought_back(&self, from: &Board, to: &Board) -> Result<Self> {
        Translation { from, to, lost: None, is_strict: true }.checked(|translation| translation.value(self))
    }
}

#[derive(Clone)]
struct Translation<'t> {
    from: &'t Board,
    to: &'t Board,
    /// The first place that the other board lacks.
    lost: Option<Value>,
    is_strict: bool,
}

impl Translation<'_> {
    /// Translates something by itself, and fails if this is strict and that loses a place.
    fn checked<T>(&self, translate: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let mut own = Self { lost: None, ..self.clone() };
        let translated = translate(&mut own);
        let Some(lost) = own.lost.filter(|_| self.is_strict) else { return Ok(translated) };
        let message = format!("{} comes back from another board, and this board lacks it", lost.describe(self.from));
        let hint = "finish the work with such cells inside the `with`, as in `count(wall) with board = …`, \
                    or bring back their rows and columns";
        Err(Diagnostic::new(Code::OffBoard, message).hint(hint).into())
    }

    fn place(&mut self, kind: PlaceKind, place: u32) -> Option<u32> {
        let Self { from, to, .. } = *self;
        let cell = |cell: Cell| to.cell(from.position(cell));
        let edge = |edge: Edge| {
            let [first, second] = from.sides_or_fence(edge);
            let side = from.ways().find(|&side| from.edge(first, side) == Some(edge))?;
            let ahead = || to.edge(cell(first)?, side);
            ahead().or_else(|| to.edge(cell(second)?, side.opposite()))
        };
        let found = match kind {
            PlaceKind::Cell => cell(Cell(place)).map(|cell| cell.0),
            PlaceKind::Edge => edge(Edge(place)).map(|edge| edge.0),
        };
        if found.is_none() {
            self.lost.get_or_insert(kind.value(place));
        }
        found
    }

    fn layer(&mut self, layer: &Layer) -> Layer {
        let kind = layer.kind();
        let translated = match layer.values() {
            Some(_) => {
                Layer::valued(kind, layer.entries().filter_map(|(at, it)| Some((self.place(kind, at)?, it))).collect())
            }
            None => Layer::plain(kind, layer.places().iter().filter_map(|at| self.place(kind, at)).collect()),
        };
        let overhangs = layer.overhangs() || translated.len() < layer.len();
        translated.overhanging(overhangs)
    }

    fn items(&mut self, collection: &Value) -> Vec<Value> {
        collection.items().map(|item| self.value(&item)).collect()
    }

    fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::Cell(cell) => self.place(PlaceKind::Cell, cell.0).map(Cell).into(),
            Value::Edge(edge) => self.place(PlaceKind::Edge, edge.0).map(Edge).into(),
            Value::Layer(layer) => self.layer(layer).into(),
            Value::Clipped(rest) => Value::Clipped(Arc::new(self.value(rest))),
            Value::Set(_) | Value::SmallSet(_) => Value::set(self.items(value)),
            Value::Tuple(_) => Value::tuple(self.items(value)),
            Value::List(list) if list.bounds().is_some() || list.int_records().is_some() => value.clone(),
            Value::List(list) => match list.cycle() {
                Some(Cycle { lead, lap, .. }) => {
                    List::computed(Cycle { items: self.items(value), lead: *lead, lap: lap.clone() }).into()
                }
                None => Value::list(self.items(value)),
            },
            // Each field fails only if it is read.
            Value::Routes(routes) => Value::from(Routes {
                cost: routes.cost.clone(),
                count: routes.count.clone(),
                cells: routes.cells.clone().and_then(|cells| self.checked(|it| it.layer(&cells))),
                path: routes.path.clone().and_then(|path| self.checked(|it| it.value(&path))),
                moves: routes.moves.clone(),
                movers: routes.movers.clone().and_then(|movers| self.checked(|it| it.value(&movers))),
                first: routes.first.clone().and_then(|first| self.checked(|it| it.value(&first))),
            }),
            Value::None
            | Value::MinusNone
            | Value::UnorderedNone
            | Value::Int(_)
            | Value::Real(_)
            | Value::Bool(_)
            | Value::Direction(_)
            | Value::Text(_) => value.clone(),
        }
    }
}
