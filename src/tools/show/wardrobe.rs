//! The coats of the things on a cell: those that the file's `look` gives, and otherwise ones that tell them apart.

use std::sync::Arc;

use super::kinds::{Follows, Habit, Kind};
use crate::compile::program::{Appearance, Costume, Wearer};
use crate::data::value::Value;
use crate::tools::picture::{Coat, Colour, Cut, Look, Tile};

#[derive(Clone, Copy)]
pub(super) struct Wardrobe<'g>(pub &'g Appearance);

impl<'g> Wardrobe<'g> {
    /// The last costume that fits, and its place in the order of drawing.
    fn find(self, fits: impl Fn(&Wearer) -> bool) -> Option<(usize, &'g Arc<Costume>)> {
        self.0.costumes.iter().enumerate().rfind(|(_, (wearer, _))| fits(wearer)).map(|(place, (_, it))| (place, it))
    }

    pub fn of_thing(self, kind: &Kind, value: &Value) -> Option<(usize, &'g Arc<Costume>)> {
        self.find(|wearer| match (wearer, kind.follows) {
            (Wearer::Named(name, only), _) => *name == kind.name && only.as_ref().is_none_or(|only| only == value),
            (Wearer::Formula(formula), Follows::Formula(own)) => formula.span == own.span,
            _ => false,
        })
    }

    /// That of a variable which holds a cell, or without a name that of the walkers.
    pub fn of_mover(self, variable: Option<&str>) -> Option<&'g Arc<Costume>> {
        let fits = |wearer: &Wearer| match wearer {
            Wearer::Named(name, _) => Some(name.as_str()) == variable,
            Wearer::Walkers => variable.is_none(),
            Wearer::Formula(_) => false,
        };
        self.find(fits).map(|(_, costume)| costume)
    }

    /// Gives a tile the coats of the things on it, and the glyph of the topmost one's costume. The costume of the `ground`
    /// lies under every cell, since a legend seldom says that a box stands on floor.
    pub fn dress(self, tile: &mut Tile, things: &[(&Kind, &Value)], ground: Option<&Kind>) {
        let mut things = Vec::from_iter(things.iter().map(|&(kind, value)| (kind, value, self.of_thing(kind, value))));
        // Of the things without a costume, ground is lowest and what moves is highest. The others lie under all that changes.
        let changing = things.iter().filter(|(kind, ..)| !matches!(kind.follows, Follows::Nothing));
        let first_changing = changing.filter_map(|(.., worn)| Some(worn.as_ref()?.0)).min().unwrap_or(usize::MAX);
        things.sort_by_key(|(kind, _, worn)| match (worn, kind.habit) {
            (Some((place, _)), _) => (Some(*place), true, kind.look),
            (None, habit) if kind.look <= Look::Plain || habit == Habit::WearsAway => (None, false, kind.look),
            (None, Habit::Moves | Habit::MovesInPieces) => (Some(usize::MAX), true, kind.look),
            (None, _) => (Some(first_changing), false, kind.look),
        });
        let backdrop = ground.and_then(|ground| self.of_thing(ground, &Value::None));
        tile.coats = Vec::from_iter(backdrop.and_then(|(_, costume)| Coat::dressed(costume, Cut::Whole)));
        for &(kind, value, worn) in &things {
            let usual = usual_coat(kind, value);
            // A thing that stays and is given nothing but a colour is a part of the scenery.
            let is_scenery = matches!(kind.follows, Follows::Nothing) && worn.is_some_and(|(_, it)| it.glyph.is_none());
            let cut = usual.as_ref().filter(|_| !is_scenery).map_or(Cut::Whole, |coat| coat.cut.clone());
            let coat = worn.and_then(|(_, costume)| Coat::dressed(costume, cut)).or(usual);
            if coat.as_ref().is_some_and(|coat| coat.cut == Cut::Whole) {
                tile.coats.clear();
            }
            tile.coats.extend(coat);
        }
        match things.last() {
            Some((.., Some((_, costume)))) => put_on_face(tile, costume),
            Some((kind, ..)) if kind.habit == Habit::WearsAway && kind.look != Look::Solid => tile.is_lettered = false,
            _ => {}
        }
    }
}

/// A thing that has been given a colour or a sprite needs no letter in a figure, unless it has been given a glyph too.
pub(super) fn put_on_face(tile: &mut Tile, costume: &Costume) {
    tile.is_lettered = costume.sprite.is_empty() && costume.glyph.is_some();
    tile.glyph = costume.glyph.clone().unwrap_or_else(|| tile.glyph.clone());
}

fn usual_coat(kind: &Kind, value: &Value) -> Option<Coat> {
    match (kind.look, kind.habit) {
        // The values of things that move often name them, as those of sliding blocks do.
        (Look::Thing(colour), Habit::Moves | Habit::MovesInPieces) => {
            let shade = value.int().map_or(0, |value| value.rem_euclid(1 << 16) as usize);
            Coat::of(Look::Thing(colour + shade)).map(|coat| Coat { cut: Cut::Piece, ..coat })
        }
        (Look::Thing(_), Habit::WearsAway) => Some(Coat { colour: Colour::COVER, cut: Cut::Whole }),
        (look, _) => Coat::of(look),
    }
}
