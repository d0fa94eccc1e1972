//! The CPU time of a program and its children. Where the system does not tell, it is zero.

use std::sync::Mutex;
use std::time::Duration;

use crate::base::pool::locked;

/// Adds the time of the programs that `wait` reaps. The system has one total for all of them, which grows as each is
/// reaped, so only one thread may wait at a time.
pub(super) fn adding_reaped<T>(time: &mut Duration, wait: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let (_turn, before) = (locked(&TURN), of_ended_children());
    let result = wait();
    *time += of_ended_children().saturating_sub(before);
    result
}

/// Of all the programs that this process has waited for, with the children that they waited for.
#[cfg(unix)]
fn of_ended_children() -> Duration {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let time = getrusage(UsageWho::RUSAGE_CHILDREN).map(|usage| usage.user_time() + usage.system_time());
    Duration::from_micros(time.map_or(0, |time| time.num_microseconds().unsigned_abs()))
}

#[cfg(not(unix))]
fn of_ended_children() -> Duration {
    Duration::ZERO
}

/// Of the processes in a group, with the children that they have waited for.
#[cfg(target_os = "linux")]
pub(super) fn of_running_group(leader: u32) -> Duration {
    let processes = procfs::process::all_processes().into_iter().flatten().flatten();
    let members = processes.filter_map(|it| it.stat().ok()).filter(|stat| u32::try_from(stat.pgrp) == Ok(leader));
    let ticks: u64 = members.map(|stat| stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs()).sum();
    Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn of_running_group(_: u32) -> Duration {
    Duration::ZERO
}
