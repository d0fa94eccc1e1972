//! The algorithms that answer one search. Each file or folder opens with its conditions, and says why they suffice.

pub(super) mod flood;
pub(super) mod general;
pub(super) mod informed;
pub(super) mod landmarks;
pub(super) mod layer_flood;
pub(super) mod links;
pub(super) mod open_cells;
pub(super) mod relaxation;
pub(super) mod resource;
pub(super) mod space;
pub(super) mod steiner_tree;
pub(super) mod symmetry;
pub(super) mod table_search;
pub(super) mod tour;
pub(super) mod walking_bound;
pub(super) mod word_flood;
