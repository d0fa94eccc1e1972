//! Sizes and indexes that mean the same where `usize` has 32 bits, as in WebAssembly.

/// An index or a size. What is negative or does not fit is past the end of everything, where `as` would wrap it.
#[inline(always)]
pub(crate) fn clamped(int: impl Into<i128>) -> usize {
    usize::try_from(int.into() as u64).unwrap_or(usize::MAX)
}
