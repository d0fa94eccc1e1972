//! Holds back a request to end the process, until whoever has something to tidy up has done so.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn hold() -> std::io::Result<Self> {
        #[cfg(unix)]
        let more = [signal_hook::consts::SIGHUP];
        #[cfg(not(unix))]
        let more = [];
        let signals = Self(Arc::default());
        for &signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&more) {
            signal_hook::flag::register_usize(signal, signals.0.clone(), signal as usize)?;
        }
        Ok(signals)
    }

    pub fn has_one(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    /// Ends the process as the signal would have, if one has come.
    pub fn obey(&self) {
        if self.has_one() {
            let _ = signal_hook::low_level::emulate_default_handler(self.0.load(Relaxed) as i32);
        }
    }
}
