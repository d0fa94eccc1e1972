//! The plans for loops over searches. Each does some work once, and then answers the rounds of the loop from that.

pub(super) mod backward;
pub(super) mod bottleneck;
mod cell_graph;
pub(super) mod components;
pub(super) mod strong_components;
pub(super) mod what_if;
