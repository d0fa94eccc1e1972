//! Answers searches fast: the analyses of a step, the plans, and the one search loop that they share.

pub(crate) mod engine;
pub(crate) mod model;
pub(crate) mod plan;
pub(crate) mod proof;
