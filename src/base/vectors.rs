//! Picks the vector instructions of a loop while the program runs, so that one binary suits every processor.

/// Compiles some work for the widest vector instructions that the processor has. All that it calls must be inlined.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::base::vectors::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}

pub(crate) use vectorised;

/// The bound makes the closure one that is called once. Any other would be called through a shim that may not be inlined.
#[inline(always)]
pub(crate) fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
