//! Runs a program on one case: reads the input, works out formulas and makes steps, compiled or literally.

pub(crate) mod eval;
pub(crate) mod input;
pub(crate) mod layout;
pub(crate) mod reference;
pub(crate) mod step;
