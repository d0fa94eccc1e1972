//! How much memory the process holds, and whether the system's own limits leave room for more.

#[cfg(target_os = "linux")]
mod cgroup;
#[cfg(target_os = "linux")]
mod gauge;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

use bytesize::ByteSize;

#[cfg(target_os = "linux")]
pub(super) use system::exit_on_failed_allocation;
pub(super) use system::{measure, peak};

/// Units are binary however they are spelled, as in a judge's limits; to `bytesize`, `512M` is decimal.
pub(super) fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim().trim_end_matches(['b', 'B']).trim_end_matches(['i', 'I']);
    let size = format!("{text}{}", if text.ends_with(char::is_alphabetic) { "iB" } else { "" }).parse::<ByteSize>();
    let bytes = size.ok().map(|size| size.as_u64()).filter(|&bytes| bytes > 0);
    bytes.ok_or_else(|| "expected a size such as 512M or 2G".into())
}
