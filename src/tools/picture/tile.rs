//! What stands on a cell, as it is drawn.

use std::sync::Arc;

use super::Colour;
use crate::compile::program::Costume;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub glyph: String,
    pub look: Look,
    /// One for each thing that has a colour, from the bottom up.
    pub coats: Vec<Coat>,
    /// Whether a figure shows the glyph too, as a terminal always does.
    pub is_lettered: bool,
    /// The glyph of a thing that the topmost hides, where no glyph stands for both.
    pub beneath: Option<char>,
    /// Whether its piece goes on to the north, east, south and west.
    pub joins: [bool; 4],
}

/// Where a cell holds several things, the greatest look wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Look {
    Outside,
    /// Nothing of note, so the glyph may be left out or written over.
    Ground,
    /// Only the glyph matters, as with a cost on every cell.
    Plain,
    /// Blocks the way for now.
    Hazard,
    /// With the number of its colour.
    Thing(usize),
    Solid,
    Walker(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Coat {
    pub colour: Colour,
    pub cut: Cut,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Cut {
    /// Fills its cell.
    Whole,
    /// Leaves room for what lies under it.
    Plate,
    /// A plate with an outline, for a thing that moves.
    Piece,
    Disc,
    Sprite(Arc<Costume>),
}

impl Coat {
    pub fn of(look: Look) -> Option<Self> {
        let cut = match look {
            Look::Thing(_) => Cut::Plate,
            Look::Walker(_) => Cut::Disc,
            _ => Cut::Whole,
        };
        Colour::of_look(look).map(|colour| Self { colour, cut })
    }

    /// What a costume makes of a thing with this cut, unless it gives no colour.
    pub fn dressed(costume: &Arc<Costume>, cut: Cut) -> Option<Self> {
        let cut = if costume.sprite.is_empty() { cut } else { Cut::Sprite(costume.clone()) };
        costume.colours.first().map(|&colour| Self { colour: Colour::of(colour), cut })
    }
}

impl Tile {
    pub fn new(glyph: impl Into<String>, look: Look) -> Self {
        let (coats, is_lettered) = (Vec::from_iter(Coat::of(look)), look > Look::Ground);
        Self { glyph: glyph.into(), look, coats, is_lettered, beneath: None, joins: [false; 4] }
    }

    /// That of the topmost thing.
    pub fn colour(&self) -> Option<Colour> {
        self.coats.last().map(|coat| coat.colour)
    }

    /// The colour that fills the cell, if that is all there is to its coats.
    pub fn fill(&self) -> Option<Colour> {
        if let [Coat { colour, cut: Cut::Whole }] = self.coats[..] { Some(colour) } else { None }
    }

    /// A walker as it stands on another tile.
    pub fn on(&self, ground: &Self) -> Self {
        let hidden = ground.glyph.chars().next().filter(|_| matches!(ground.look, Look::Thing(_)));
        Self { coats: [&ground.coats[..], &self.coats].concat(), beneath: hidden, joins: ground.joins, ..self.clone() }
    }
}
