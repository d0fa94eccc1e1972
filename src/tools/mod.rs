//! What the commands do, apart from files, the terminal and the clock.

pub(crate) mod audit;
pub(crate) mod explain;
pub(crate) mod format;
pub(crate) mod generate;
#[cfg(feature = "lsp")]
pub(crate) mod lsp;
#[cfg(feature = "cli")]
pub(crate) mod package;
pub(crate) mod paint;
pub(crate) mod picture;
pub(crate) mod play;
pub(crate) mod show;
#[cfg(feature = "cli")]
pub(crate) mod stress;
pub(crate) mod test;
#[cfg(feature = "cli")]
pub(crate) mod validate;
