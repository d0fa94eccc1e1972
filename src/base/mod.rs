//! What every phase needs: errors, interning, the meter of work, and threads.

pub(crate) mod diagnostic;
pub(crate) mod interner;
pub(crate) mod meter;
pub(crate) mod plan;
pub(crate) mod pool;
pub(crate) mod random;
pub(crate) mod stop;
pub(crate) mod tuning;
pub(crate) mod vectors;
pub(crate) mod watch;
pub(crate) mod width;
