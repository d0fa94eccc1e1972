//! Sorts the cells into classes that the rules cannot tell apart.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use super::require;
use crate::base::interner::Interner;
use crate::base::stop;
use crate::data::board::{Bits, Cell, SymbolIds, Symbols};
use crate::data::value::{Grid, Layer, LayerValues, Places, Value};

/// A layer of cells that the classes go by.
#[derive(Clone)]
pub(crate) struct Feature {
    pub layer: Layer,
    pub wants_value: bool,
}

pub(crate) struct Classes {
    /// For each class, what each feature has there: its value, or `true`, or `none`. Class 0 is the fence.
    pub meanings: Vec<Vec<Value>>,
    symbols: Arc<Symbols>,
    by_symbol: Vec<u16>,
    /// Only where the symbols do not decide the classes.
    by_cell: Option<Vec<u16>>,
}

impl Feature {
    /// False if it goes by symbols, and may differ between these two.
    #[inline]
    fn is_alike_at(&self, id: usize, other: usize) -> bool {
        let Places::Symbols(set) = self.layer.places() else { return true };
        set.chosen[id] == set.chosen[other] && !(self.wants_value && set.chosen[id])
    }

    /// What the feature has at each symbol, if it goes by symbols alone.
    fn by_symbol(&self) -> Option<impl Fn(usize) -> Value> {
        let Places::Symbols(set) = self.layer.places() else { return None };
        let values = match self.layer.values().filter(|_| self.wants_value) {
            Some(LayerValues::OfSymbols(_, values, _)) => Some(values),
            Some(_) => return None,
            None => None,
        };
        Some(move |id: usize| {
            set.chosen[id].then(|| values.map_or(Value::Bool(true), |values| values[id].clone())).into()
        })
    }
}

impl Classes {
    pub const FENCE: u16 = 0;
    /// A table for more classes than this would cost more than it saves.
    pub const MOST: usize = 1 << 12;

    /// Fails with the index of a feature if there would be too many classes.
    pub fn new(grid: &Grid, features: &[Feature]) -> Result<Self, usize> {
        let symbolic: Vec<_> = features.iter().map(Feature::by_symbol).collect();
        let mut meanings = Interner::with_room(grid.symbols.alphabet.len().min(256));
        meanings.items.push(Vec::new());
        let (mut meaning, mut previous) = (Vec::new(), None);
        let mut class_of = |id: usize| {
            meaning.clear();
            meaning.extend(symbolic.iter().map(|feature| Value::from(feature.as_ref().map(|at| at(id)))));
            let class = Some(meanings.id_of(&meaning) as u16).filter(|&class| usize::from(class) < Self::MOST);
            class.ok_or_else(|| features.iter().position(|it| it.wants_value).unwrap_or(0))
        };
        let mut by_symbol = Vec::with_capacity(grid.symbols.alphabet.len());
        for id in 0..grid.symbols.alphabet.len() {
            // A grid of numbers may have a symbol for each cell, nearly all of one class.
            previous = match previous {
                _ if !grid.has_symbol(id) => None,
                Some(class) if features.iter().all(|feature| feature.is_alike_at(id - 1, id)) => Some(class),
                _ => Some(class_of(id)?),
            };
            by_symbol.push(previous.unwrap_or(Self::FENCE));
        }
        let mut classes = Self { meanings: meanings.items, symbols: grid.symbols.clone(), by_symbol, by_cell: None };
        for (index, feature) in features.iter().enumerate() {
            if symbolic[index].is_none() && !feature.layer.is_empty() {
                classes.split(index, feature).ok_or(index)?;
            }
        }
        Ok(classes)
    }

    /// Moves the cells of a feature into classes of their own.
    fn split(&mut self, index: usize, feature: &Feature) -> Option<()> {
        let by_cell = self.by_cell.get_or_insert_with(|| self.symbols.map(&self.by_symbol));
        if !feature.wants_value {
            return split_plainly(by_cell, &mut self.meanings, index, &feature.layer.bits());
        }
        const MAX_DIRECT: usize = 1 << 16;
        // Small values index the new classes directly; the rest are hashed.
        let (parents, mut direct, mut hashed) = (self.meanings.len(), Vec::new(), HashMap::new());
        let ints = if let Some(LayerValues::Ints(ints)) = feature.layer.values() { ints.values() } else { &[] };
        for cell in feature.layer.places().iter() {
            let class = &mut by_cell[cell as usize];
            let int = ints.get(cell as usize).map(|&int| int.into()).or_else(|| feature.layer.read(cell, Value::int));
            let small = int.and_then(|int| u16::try_from(int).ok());
            let child = match small.map(|small| usize::from(small) * parents + usize::from(*class)) {
                Some(at @ ..MAX_DIRECT) => {
                    if at >= direct.len() {
                        direct.resize(at + 1, Self::FENCE);
                    }
                    &mut direct[at]
                }
                _ => hashed.entry((*class, feature.layer.get(cell))).or_insert(Self::FENCE),
            };
            if *child == Self::FENCE {
                *child = add_child(&mut self.meanings, *class, index, feature.layer.get(cell))?;
            }
            *class = *child;
        }
        Some(())
    }

    /// Drops the classes whose cells have all gone to others, so that a plan is not refused on their account.
    pub fn drop_empty(&mut self) {
        let Some(by_cell) = &mut self.by_cell else { return };
        let mut is_used = vec![false; self.meanings.len()];
        by_cell.iter().for_each(|&class| is_used[usize::from(class)] = true);
        if !is_used.contains(&false) {
            return;
        }
        let renumbered: Vec<u16> =
            is_used.iter().scan(0, |next, &is| Some(std::mem::replace(next, *next + u32::from(is)) as u16)).collect();
        by_cell.iter_mut().for_each(|class| *class = renumbered[usize::from(*class)]);
        let mut is_kept = is_used.into_iter();
        self.meanings.retain(|_| is_kept.next().unwrap_or(false));
    }

    #[inline]
    pub fn of(&self, cell: Cell) -> usize {
        self.by_cell
            .as_ref()
            .map_or_else(|| self.by_symbol[self.symbols.id(cell)], |by_cell| by_cell[cell.index()])
            .into()
    }

    pub fn first_cell(&self, class: usize) -> Option<Cell> {
        let has_cells = class < self.meanings.len();
        (0..self.symbols.frame() as u32).take_while(|_| has_cells).map(Cell).find(|&cell| self.of(cell) == class)
    }

    /// One byte for each index of the frame, and the class of each byte.
    pub fn as_bytes(&self) -> stop::Result<(Cow<'_, [u8]>, Vec<usize>)> {
        require(self.meanings.len() <= 256, "the rules tell over 255 kinds of cell apart", None)?;
        Ok(match (&self.by_cell, &self.symbols.ids) {
            (None, SymbolIds::Narrow(ids)) => (ids.into(), self.by_symbol.iter().map(|&class| class.into()).collect()),
            _ => (self.of_cells().iter().map(|&class| class as u8).collect(), (0..self.meanings.len()).collect()),
        })
    }

    /// The class of each index of the frame.
    fn of_cells(&self) -> Cow<'_, [u16]> {
        self.by_cell.as_deref().map_or_else(|| Cow::Owned(self.symbols.map(&self.by_symbol)), Cow::Borrowed)
    }

    /// For each of the lowest `N` bits of the classes' flags, the cells that have it.
    pub fn planes<const N: usize>(&self, flags: &[u8]) -> [Bits; N] {
        match &self.by_cell {
            Some(by_cell) => Bits::pack_each(by_cell, |class| flags[usize::from(class)]),
            None => {
                self.symbols.planes(&self.by_symbol.iter().map(|&class| flags[usize::from(class)]).collect::<Vec<_>>())
            }
        }
    }

    /// The cells of the chosen classes.
    pub fn plane(&self, is_chosen: impl Fn(usize) -> bool) -> Bits {
        match &self.by_cell {
            Some(by_cell) => Bits::pack(by_cell, |class| is_chosen(class.into())),
            None => {
                self.symbols.plane(&self.by_symbol.iter().map(|&class| is_chosen(class.into())).collect::<Vec<_>>())
            }
        }
    }
}

fn split_plainly(by_cell: &mut [u16], meanings: &mut Vec<Vec<Value>>, index: usize, cells: &Bits) -> Option<()> {
    let mut children = vec![Classes::FENCE; meanings.len()];
    for (classes, &word) in by_cell.chunks_mut(64).zip(cells.words()) {
        let mut rest = word;
        while rest != 0 {
            let class = &mut classes[rest.trailing_zeros() as usize];
            let child = &mut children[usize::from(*class)];
            if *child == Classes::FENCE {
                *child = add_child(meanings, *class, index, true.into())?;
            }
            (*class, rest) = (*child, rest & (rest - 1));
        }
    }
    Some(())
}

/// Adds a class that differs from its parent in one feature, unless there are too many.
fn add_child(meanings: &mut Vec<Vec<Value>>, parent: u16, feature: usize, value: Value) -> Option<u16> {
    // Parents may yet be dropped, since all their cells may move to their children.
    let (child, mut meaning) =
        ((meanings.len() < 4 * Classes::MOST).then_some(meanings.len() as u16)?, meanings[usize::from(parent)].clone());
    *meaning.get_mut(feature)? = value;
    meanings.push(meaning);
    Some(child)
}
