//! Starts helpers on other cores than their caller's.
//!
//! Linux may leave a new thread waiting behind its parent for 10 ms, which is as long as a whole contest input takes.

use rayon::{ThreadPool, ThreadPoolBuilder};

#[cfg(not(target_os = "linux"))]
pub(super) fn build(builder: ThreadPoolBuilder) -> Option<ThreadPool> {
    builder.build().ok()
}

#[cfg(target_os = "linux")]
pub(super) fn build(builder: ThreadPoolBuilder) -> Option<ThreadPool> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    use nix::unistd::Pid;

    const MAX_YIELDS: usize = 200;
    let (callers_core, started) = (sched_getcpu(), Arc::new(AtomicUsize::new(0)));
    let counter = started.clone();
    let move_away = move |_| {
        counter.fetch_add(1, SeqCst);
        // The helper is free to run anywhere again afterwards. If this fails, it only starts later.
        let this_thread = Pid::from_raw(0);
        if let (Ok(cores), Ok(callers_core)) = (sched_getaffinity(this_thread), callers_core) {
            let mut others = cores;
            let moved = others.unset(callers_core).and_then(|()| sched_setaffinity(this_thread, &others));
            let _ = moved.and_then(|()| sched_setaffinity(this_thread, &cores));
        }
    };
    let pool = builder.start_handler(move_away).build().ok()?;
    // A helper has to run once before it can move.
    (0..MAX_YIELDS)
        .take_while(|_| started.load(SeqCst) < pool.current_num_threads())
        .for_each(|_| std::thread::yield_now());
    Some(pool)
}
