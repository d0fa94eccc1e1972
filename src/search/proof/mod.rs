//! The proofs about a rule set that several plans rest on. Each gives what it has proved, or a refusal that points at a rule.
//!
//! `tests/properties/proofs.rs` has, for each proof, rules for which it holds and rules for which it must not.

pub(crate) mod monotonicity;
pub(crate) mod prices;
pub(crate) mod reversible;
pub(crate) mod trend;
