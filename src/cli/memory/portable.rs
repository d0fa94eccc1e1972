//! Memory on systems that tell only what is resident now.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::watch::Usage;

static PEAK: AtomicU64 = AtomicU64::new(0);

pub fn measure() -> Usage {
    let resident = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64);
    PEAK.fetch_max(resident, Relaxed);
    Usage { resident, ..Usage::default() }
}

/// The most that has been measured.
pub fn peak() -> u64 {
    measure().resident.max(PEAK.load(Relaxed))
}
