//! Memory on Linux, where `ulimit -v`, `ulimit -d`, a cgroup and the machine itself each limit it by their own measure.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use procfs::process::{Process, StatM};
use procfs::{Current, FromRead, Meminfo};

use super::cgroup;
use super::gauge::Gauge;
use crate::base::diagnostic::{Code, Diagnostic, Failure, byte_size};
use crate::base::pool::locked;
use crate::base::watch::Usage;

/// Finding the cgroup's limit takes several files, which a run that stays this small need not read.
const MAX_BYTES_WITHOUT_CGROUP: u64 = 12 << 20;

type Limit = LazyLock<Option<Mutex<Gauge>>>;

static ADDRESS_SPACE: Limit = LazyLock::new(|| rlimit(Resource::RLIMIT_AS).map(gauge));
static DATA: Limit = LazyLock::new(|| rlimit(Resource::RLIMIT_DATA).map(gauge));
static CGROUP: Limit = LazyLock::new(|| cgroup::memory_limit(&Process::myself().ok()?).map(gauge));
/// Other programs can make way for this one only as far as there is swap space.
static MACHINE: Limit = LazyLock::new(|| {
    let memory = Meminfo::current().ok()?;
    Some(gauge(memory.mem_total.min(memory.mem_available? + memory.swap_free + peak())))
});

fn gauge(limit: u64) -> Mutex<Gauge> {
    Mutex::new(Gauge::new(limit))
}

fn rlimit(resource: Resource) -> Option<u64> {
    let (soft, _) = getrlimit(resource).ok()?;
    (soft != RLIM_INFINITY).then_some(soft as _)
}

pub fn measure() -> Usage {
    let Ok(pages) = StatM::from_file("/proc/self/statm") else { return Usage::default() };
    let [mapped, data, resident] = [pages.size, pages.data, pages.resident].map(|count| count * procfs::page_size());
    let mut usage = Usage { resident, ..Usage::default() };
    let limits = [
        (&ADDRESS_SPACE, mapped, "`ulimit -v`"),
        (&DATA, data, "`ulimit -d`"),
        (&MACHINE, resident, "the machine's free memory"),
        (&CGROUP, resident, "the cgroup"),
    ];
    for &(limit, used, setter) in &limits[..if resident > MAX_BYTES_WITHOUT_CGROUP { 4 } else { 2 }] {
        let Some(mut gauge) = limit.as_ref().map(locked) else { continue };
        let needed = gauge.needed(used);
        usage.is_short |= needed > gauge.limit / 2;
        if needed > gauge.limit {
            let message = format!("the memory limit of {}, set by {setter}, is reached", byte_size(gauge.limit));
            let hint = format!(
                "{} is in use, and the next growth may not fit; `--memory-limit` cannot raise it",
                byte_size(used)
            );
            usage.exhausted = Some(Diagnostic::new(Code::MemoryLimit, message).hint(hint));
        }
    }
    usage
}

/// The most that has been resident at once.
pub fn peak() -> u64 {
    let status = Process::myself().and_then(|process| process.status());
    status.ok().and_then(|status| status.vmhwm).unwrap_or(0) << 10
}

/// Under `ulimit`, one allocation that no check foresees can fail. Rust then says so and aborts, and safe code can
/// change only the status.
pub fn exit_on_failed_allocation() {
    if ADDRESS_SPACE.is_none() && DATA.is_none() {
        return;
    }
    let is_allocation = Arc::new(AtomicBool::new(true));
    let (signal, status) = (signal_hook::consts::SIGABRT, Failure::Limit as i32);
    // If this fails, the abort stays an abort.
    let _ = signal_hook::flag::register_conditional_shutdown(signal, status, is_allocation.clone());
    // A panic aborts too, and must not pass for a limit.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        is_allocation.store(false, SeqCst);
        report_panic(panic);
    }));
}
