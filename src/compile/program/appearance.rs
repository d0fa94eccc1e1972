//! The `look` of a file, which only pictures and games read.

use std::sync::Arc;

use super::{Expr, RulesId};
use crate::data::value::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct Appearance {
    pub title: Option<String>,
    pub instructions: Option<String>,
    /// The rule set whose state the formulas see, which is that of the first search with a goal.
    pub rules: Option<RulesId>,
    /// Each is drawn over those before it.
    pub costumes: Vec<(Wearer, Arc<Costume>)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Wearer {
    /// A thing, a changing layer or a variable, perhaps only where it has a value.
    Named(String, Option<Value>),
    Walkers,
    /// Its value is a cell, or several.
    Formula(Expr),
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Costume {
    pub glyph: Option<String>,
    /// As red, green and blue bytes. The first is also the colour where a sprite cannot be drawn.
    pub colours: Vec<u32>,
    /// Rows of pixels, each with the number of its colour unless it is clear.
    pub sprite: Vec<Vec<Option<u8>>>,
}

impl Appearance {
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        self.costumes.iter().filter_map(|(wearer, _)| if let Wearer::Formula(it) = wearer { Some(it) } else { None })
    }

    pub fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.costumes
            .iter_mut()
            .filter_map(|(wearer, _)| if let Wearer::Formula(it) = wearer { Some(it) } else { None })
    }
}
