//! Numbers the places that a changing layer can ever have, where those are few, so that it is one bit for each.

use crate::program::{SlotId, SlotKind};
use crate::step::Game;
use crate::value::{Grid, Layer, PlaceKind};

const MOST_PLACES: usize = 6 * 64;

#[derive(Debug)]
pub(crate) struct Roster {
    /// It has the values, if there are any: a valued layer has a roster only if it never gains a place.
    pub initial: Layer,
    places: Vec<u32>,
    /// By place, counted from 1.
    numbers: Vec<u16>,
}

impl Roster {
    pub fn of(game: &Game, grid: &Grid, id: SlotId) -> Option<Self> {
        let slot = Some(game.rules.slot(id)).filter(|slot| matches!(slot.kind, SlotKind::Layer(_)))?;
        let initial = game.initial[id.index()].to_layer(slot.ty.place_kind().unwrap_or(PlaceKind::Cell));
        let possible = match game.rules.only_shrinks(id) {
            true => initial.clone(),
            false if initial.kind() == PlaceKind::Cell && slot.ty.carried().is_none() => grid.whole(),
            false => return None,
        };
        let places: Vec<u32> = Some(possible).filter(|it| it.len() <= MOST_PLACES)?.places().iter().collect();
        let mut numbers = vec![0; places.last().map_or(0, |&last| last as usize + 1)];
        (1..).zip(&places).for_each(|(number, &place)| numbers[place as usize] = number);
        Some(Self { initial, places, numbers })
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    #[inline]
    pub fn number(&self, place: u32) -> Option<usize> {
        usize::from(*self.numbers.get(place as usize)?).checked_sub(1)
    }

    pub fn layer(&self, has_number: impl Fn(usize) -> bool) -> Layer {
        let members = self.places.iter().enumerate().filter(|(number, _)| has_number(*number));
        self.initial.restricted_to(members.map(|(_, &place)| place).collect())
    }
}
