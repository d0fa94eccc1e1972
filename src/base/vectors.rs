//! Picks the vector instructions of a loop while the program runs, so that one binary suits every processor.

/// Compiles some work for the widest vector instructions that the processor has. All that it calls must be inlined.
macro_rules! vectorised {
    ($work:expr) => {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || $work,
        )
    };
}

pub(crate) use vectorised;
