//! The CPU time and the memory of a program and its children. Where the system does not tell, they are zero.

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

/// The CPU time of the processes in a group, with the children that they have waited for, and their resident bytes.
#[cfg(target_os = "linux")]
pub(super) fn of_running_group(leader: u32) -> (Duration, u64) {
    let processes = procfs::process::all_processes().into_iter().flatten().flatten();
    let members = processes.filter_map(|it| it.stat().ok()).filter(|stat| u32::try_from(stat.pgrp) == Ok(leader));
    let (mut ticks, mut pages) = (0, 0);
    for stat in members {
        ticks += stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
        pages += stat.rss;
    }
    (Duration::from_millis(ticks * 1000 / procfs::ticks_per_second()), pages * procfs::page_size())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn of_running_group(_: u32) -> (Duration, u64) {
    (Duration::ZERO, 0)
}
