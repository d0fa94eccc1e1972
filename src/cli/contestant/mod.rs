//! Runs a contestant's program once, as a judge does, and leaves nothing of it behind.

mod build;
mod language;
mod usage;

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::memory::parse_size;
use super::watch::parse_seconds;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::meter::Monitor;
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::compile::program::Program;
use crate::tools::stress::{Ending, Run, usual_tolerance};
pub(super) use build::Runnable;
pub(super) use language::Sources;

/// What is kept of standard error: half from its start and half from its end, since languages name a crash at either.
const MAX_ERROR_BYTES: usize = 1 << 16;
const CHECK_INTERVAL: Duration = Duration::from_millis(2);
/// Adding up the CPU time takes a pass over all processes.
const CPU_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// Once both pipes have closed, the end is microseconds away.
const LAST_CHECK_INTERVAL: Duration = Duration::from_micros(100);
/// For the pipes to close after all that held them has been ended.
const GRACE: Duration = Duration::from_millis(500);

type Collected = Arc<Mutex<Vec<u8>>>;

/// What a solution may use in one run.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Allowance {
    /// How much CPU time a solution may take on one input
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    pub time_limit: Duration,
    /// How much memory a solution may take, such as 256M
    #[arg(long = "solution-memory", value_name = "SIZE", default_value = "2G", value_parser = parse_size)]
    pub solution_memory: u64,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Tolerance {
    /// The absolute or relative error that a number may have [default: 1e-6 if the answers are reals, or else 0]
    #[arg(long, value_name = "ERROR", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
}

impl Tolerance {
    pub fn of(self, program: &Program) -> f64 {
        self.tolerance.unwrap_or_else(|| usual_tolerance(program))
    }
}

fn parse_tolerance(text: &str) -> std::result::Result<f64, String> {
    text.parse().ok().filter(|it| (0.0..1.0).contains(it)).ok_or_else(|| "expected a small number, such as 1e-6".into())
}

/// The wall-clock time after which a program is ended, however little CPU time it has used.
pub(super) fn wall_limit(cpu_limit: Duration) -> Duration {
    cpu_limit.saturating_mul(5).saturating_add(Duration::from_secs(3))
}

/// `None` if `monitor` failed before the run ended.
pub(super) fn run(
    command: &[OsString],
    input: &str,
    Allowance { time_limit: cpu_limit, solution_memory }: Allowance,
    most_output: usize,
    monitor: &dyn Monitor,
) -> Result<Option<Run>> {
    if monitor.poll().is_err() {
        return Ok(None);
    }
    let input = input_file(input).map_err(|error| {
        Diagnostic::new(Code::File, format!("cannot write the input to a temporary file: {}", error.kind()))
    })?;
    let (mut child, started) = (start(command, input)?, Instant::now());
    let (open_pipes, pipes_closed) = channel();
    let output = collect(child.stdout().take(), most_output, false, open_pipes.clone());
    let errors = collect(child.stderr().take(), MAX_ERROR_BYTES, true, open_pipes);
    let is_endless = || locked(&output).len() > most_output;
    let (mut next_cpu_check, mut cpu_time) = (CPU_CHECK_INTERVAL, Duration::ZERO);
    let ending = loop {
        if pipes_closed.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            std::thread::sleep(LAST_CHECK_INTERVAL);
        }
        let elapsed = started.elapsed();
        match usage::adding_reaped(&mut cpu_time, || child.try_wait()) {
            Ok(Some(status)) if status.success() => break Some(Ending::Finished),
            Ok(Some(status)) => break Some(Ending::Crashed(described(status))),
            _ if monitor.poll().is_err() => break None,
            _ if is_endless() => break Some(Ending::EndlessOutput),
            _ if elapsed > wall_limit(cpu_limit) => break Some(Ending::Stalled),
            _ if elapsed < next_cpu_check => {}
            _ => match usage::of_running_group(child.id()) {
                (_, resident) if resident > solution_memory => break Some(Ending::OutOfMemory),
                (time, _) if time > cpu_limit => break Some(Ending::TimedOut),
                _ => next_cpu_check = elapsed + CPU_CHECK_INTERVAL,
            },
        }
    };
    // This fails only if the program and its children have all ended.
    let _ = usage::adding_reaped(&mut cpu_time, || child.kill());
    let _ = pipes_closed.recv_timeout(GRACE);
    let ending = ending.map(|ending| match ending {
        _ if is_endless() => Ending::EndlessOutput,
        _ if cpu_time > cpu_limit => Ending::TimedOut,
        ending => ending,
    });
    let [output, errors] = [&output, &errors].map(|bytes| String::from_utf8_lossy(&locked(bytes)).into_owned());
    Ok(ending.map(|ending| Run { ending, output, errors, cpu_time }))
}

/// Programs that `mmap` or `fstat` their standard input need it to be a file.
fn input_file(input: &str) -> std::io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind().map(|()| file)
}

/// Raises this process's own limit, which the program inherits: setting only the child's would need `unsafe`.
#[cfg(unix)]
fn allow_large_stack() -> nix::Result<()> {
    use nix::sys::resource::{Resource::RLIMIT_STACK, getrlimit, setrlimit};
    const MAX_STACK_BYTES: nix::sys::resource::rlim_t = 1 << 30;
    let (soft, hard) = getrlimit(RLIMIT_STACK)?;
    setrlimit(RLIMIT_STACK, MAX_STACK_BYTES.min(hard).max(soft), hard)
}

fn start(command: &[OsString], input: File) -> Result<Box<dyn ChildWrapper>> {
    let mut process = CommandWrap::with_new(&command[0], |process| {
        process.args(&command[1..]).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    });
    #[cfg(unix)]
    {
        // Where the system refuses, the program still runs, on the usual stack.
        let _ = allow_large_stack();
        process.wrap(process_wrap::std::ProcessGroup::leader());
    }
    #[cfg(windows)]
    process.wrap(process_wrap::std::JobObject);
    process.spawn().map_err(|error| {
        let (path, name) = (Path::new(&command[0]), command[0].display());
        let hint = match path.extension().and_then(|ending| ending.to_str()) {
            _ if name.to_string().contains(' ') && !path.exists() => {
                "no shell is used: write the command and its arguments without quotes around them".into()
            }
            Some("go" | "cs" | "hs" | "js" | "rb" | "pas" | "swift" | "scala") => {
                "for this language, name the compiled program or the interpreter, as in `-- node mine.js`".into()
            }
            _ if path.exists() && path.components().count() == 1 => {
                format!("for a program in this folder, write `./{name}`")
            }
            _ => "what follows `--` is a source file or a command, as in `-- mine.cpp` or `-- ./a.out`".to_owned(),
        };
        let reason = if error.kind() == std::io::ErrorKind::NotFound {
            "there is no such program".into()
        } else {
            error.kind().to_string()
        };
        Diagnostic::new(Code::Usage, format!("cannot run `{name}`: {reason}")).hint(hint).into()
    })
}

/// Reads a pipe on a thread of its own, which holds `is_open` until it is done. Past `most` bytes it either drops the
/// middle, or stops.
fn collect(
    pipe: Option<impl Read + Send + 'static>,
    most: usize,
    keeps_reading: bool,
    is_open: Sender<()>,
) -> Collected {
    let collected = Collected::default();
    let bytes = collected.clone();
    std::thread::spawn(move || {
        let (Some(mut pipe), mut buffer, _is_open) = (pipe, [0; 1 << 14], is_open) else { return };
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            let mut bytes = locked(&bytes);
            bytes.extend(&buffer[..length]);
            match bytes.len().saturating_sub(most) {
                0 => {}
                surplus if keeps_reading => drop(bytes.drain(most / 2..most / 2 + surplus)),
                _ => return,
            }
        }
    });
    collected
}

/// "exit status 1", "signal 11 (SIGSEGV)".
fn described(status: ExitStatus) -> String {
    status.to_string().replace(':', "").replace(" (core dumped)", "")
}
