//! Runs a contestant's program once: directly, with a time limit, and leaving nothing of it behind.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::crew::locked;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::stress::{Ending, Run};

/// What is kept of standard error, from its end: that is where a crash is told.
const MOST_ERROR_BYTES: usize = 1 << 16;
const CHECK_INTERVAL: Duration = Duration::from_millis(2);
/// Once both pipes have closed, the end is microseconds away.
const LAST_CHECK_INTERVAL: Duration = Duration::from_micros(100);
/// For the pipes to close after all that held them has been ended.
const GRACE: Duration = Duration::from_millis(500);

type Collected = Arc<Mutex<Vec<u8>>>;

/// `None` if `should_stop` said so before the run ended.
pub(super) fn run(
    command: &[OsString],
    input: &str,
    limits: (Duration, usize),
    should_stop: &dyn Fn() -> bool,
) -> Result<Option<Run>> {
    let ((time_limit, most_output), mut child, started) = (limits, start(command)?, Instant::now());
    let (input, stdin) = (input.to_owned(), child.stdin.take());
    // The program may well end without reading it all.
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let (open_pipes, pipes_closed) = channel();
    let output = collect(child.stdout.take(), most_output, false, open_pipes.clone());
    let errors = collect(child.stderr.take(), MOST_ERROR_BYTES, true, open_pipes);
    let is_endless = || locked(&output).len() > most_output;
    let ending = loop {
        if pipes_closed.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            std::thread::sleep(LAST_CHECK_INTERVAL);
        }
        match child.try_wait() {
            Ok(Some(status)) => {
                break Some(if status.success() { Ending::Finished } else { Ending::Crashed(described(status)) });
            }
            _ if should_stop() => break None,
            _ if is_endless() => break Some(Ending::EndlessOutput),
            _ if started.elapsed() > time_limit => break Some(Ending::TimedOut),
            _ => {}
        }
    };
    end_with_children(&mut child);
    let _ = pipes_closed.recv_timeout(GRACE);
    let ending = ending.map(|ending| if is_endless() { Ending::EndlessOutput } else { ending });
    let [output, errors] = [&output, &errors].map(|bytes| String::from_utf8_lossy(&locked(bytes)).into_owned());
    Ok(ending.map(|ending| Run { ending, output, errors }))
}

fn start(command: &[OsString]) -> Result<Child> {
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut process, 0);
    process.spawn().map_err(|error| {
        let (path, name) = (Path::new(&command[0]), command[0].display());
        let hint = match path.extension().and_then(|ending| ending.to_str()) {
            _ if name.to_string().contains(' ') && !path.exists() => {
                "no shell is used: write the command and its arguments without quotes around them".into()
            }
            Some("py") => format!("name the interpreter too: `-- python3 {name}`"),
            Some("c" | "cc" | "cpp" | "rs" | "java" | "go" | "kt") => {
                "compile it first, and name the program that comes out".into()
            }
            _ if path.exists() && path.components().count() == 1 => {
                format!("for a program in this folder, write `./{name}`")
            }
            _ => "what follows `--` is run directly, as in `-- ./a.out` or `-- python3 mine.py`".to_owned(),
        };
        let reason = if error.kind() == std::io::ErrorKind::NotFound {
            "there is no such program".into()
        } else {
            error.kind().to_string()
        };
        Diagnostic::new(Code::Usage, format!("cannot run `{name}`: {reason}")).hint(hint)
    })
}

/// Reads a pipe on a thread of its own, which holds `is_open` until it is done. Past `most` bytes it either drops the
/// oldest, or stops.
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
                surplus if keeps_reading => drop(bytes.drain(..surplus)),
                _ => return,
            }
        }
    });
    collected
}

/// The program has a process group of its own, which its children are in too.
#[cfg(unix)]
fn end_with_children(child: &mut Child) {
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill().and_then(|()| child.wait());
}

#[cfg(not(unix))]
fn end_with_children(child: &mut Child) {
    if let Ok(None) = child.try_wait() {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
    let _ = child.kill().and_then(|()| child.wait());
}

/// "exit status 1", "signal 11 (SIGSEGV)".
fn described(status: ExitStatus) -> String {
    status.to_string().replace(':', "").replace(" (core dumped)", "")
}
