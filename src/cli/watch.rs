//! The limits on time and memory, and the progress line.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::console::Console;
use super::files::read;
use super::stats::Stats;
use crate::Puzzle;
use crate::crew::locked;
use crate::diagnostic::{Code, Diagnostic, Result, Source, Span};
use crate::meter::{Effort, Monitor};

/// Asking the system for the memory in use takes some microseconds, and the first time far longer.
const CHECK_INTERVAL: Duration = Duration::from_millis(5);
const QUIET_TIME: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, clap::Args)]
pub(super) struct MemoryLimit {
    /// Stop at this much memory, such as 512M or 2G
    #[arg(long = "memory-limit", value_name = "SIZE", default_value = "4G", value_parser = parse_size)]
    bytes: u64,
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Limits {
    #[command(flatten)]
    pub memory: MemoryLimit,
    /// Stop after this long on one input [default: no limit]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub time_limit: Option<Duration>,
}

fn parse_size(text: &str) -> std::result::Result<u64, String> {
    let upper = text.trim().to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(upper.len()));
    let power =
        ["", "K", "M", "G", "T"].iter().position(|known| *known == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes =
        number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 512M or 2G".into())
}

pub(super) fn parse_seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|it| Duration::try_from_secs_f64(it).ok())
        .ok_or_else(|| "expected seconds, such as 2 or 0.5".into())
}

/// "12 KiB", "1.5 GiB".
pub(super) fn size(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(4);
    let amount = format!("{:.1}", bytes as f64 / 1024_f64.powi(power as i32));
    format!("{} {}", amount.trim_end_matches(".0"), ["B", "KiB", "MiB", "GiB", "TiB"][power as usize])
}

impl Limits {
    pub fn read_input(self, path: &Path) -> Result<Source> {
        let source = read(path, self.memory.bytes)?;
        if source.bytes_read as u64 >= self.memory.bytes {
            Err(self.out_of_memory().within("reading the input"))
        } else {
            Ok(source)
        }
    }

    /// Without a path, from standard input if the puzzle needs any.
    pub fn read_input_for(self, puzzle: &Puzzle, path: Option<&Path>, console: &Console) -> Result<Source> {
        let path = path.unwrap_or(Path::new("-"));
        if path == Path::new("-") {
            if !puzzle.program.format.needs_text() {
                return Ok(Source::decode("<stdin>", Vec::new()));
            }
            if std::io::stdin().is_terminal() {
                let keys = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
                console.note(&format!("waiting for the input on standard input: type or paste it, then press {keys}"));
            }
        }
        self.read_input(path)
    }

    fn out_of_memory(self) -> Diagnostic {
        Diagnostic::new(Code::MemoryLimit, format!("the memory limit of {} is reached", size(self.memory.bytes)))
            .hint("`--memory-limit` raises it")
    }
}

/// Watches the run of one input.
pub(super) struct Watch<'c> {
    console: &'c Console,
    limits: Limits,
    checks: Mutex<Checks>,
    pub stats: Option<Mutex<Stats>>,
}

struct Checks {
    started: Instant,
    /// As times since the start.
    next: Duration,
    next_progress: Duration,
    memory: u64,
    /// A limit that is reached stays so, even if giving up on some part of the work frees memory.
    reached: Option<Diagnostic>,
}

impl Checks {
    fn new(next_progress: Duration) -> Self {
        Self { started: Instant::now(), next: CHECK_INTERVAL, next_progress, memory: 0, reached: None }
    }
}

impl<'c> Watch<'c> {
    pub fn new(console: &'c Console, limits: Limits, keeps_stats: bool) -> Self {
        Self { console, limits, checks: Mutex::new(Checks::new(QUIET_TIME)), stats: keeps_stats.then(Mutex::default) }
    }

    /// Counts the time from now, and shows no progress from here on.
    pub fn restart_quietly(&self) {
        self.console.clear_progress();
        *locked(&self.checks) = Checks::new(Duration::MAX);
    }

    fn check(&self, checks: &mut Checks, elapsed: Duration) -> Result<()> {
        // So that Ctrl-C loses no answer.
        self.console.flush()?;
        let memory = memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64);
        checks.memory = memory;
        if memory > self.limits.memory.bytes {
            return Err(self.limits.out_of_memory());
        }
        if let Some(limit) = self.limits.time_limit.filter(|&limit| elapsed > limit) {
            let message = format!("the time limit of {} s is reached", limit.as_secs_f64());
            return Err(Diagnostic::new(Code::TimeLimit, message).hint("`--time-limit` raises it"));
        }
        if elapsed >= checks.next_progress {
            checks.next_progress = elapsed + PROGRESS_INTERVAL;
            self.console.progress(&format!(
                "working: {} s, {}; Ctrl-C keeps the answers so far ",
                elapsed.as_secs(),
                size(memory)
            ));
        }
        Ok(())
    }
}

impl Monitor for Watch<'_> {
    fn poll(&self) -> Result<()> {
        let mut checks = locked(&self.checks);
        let elapsed = checks.started.elapsed();
        if checks.reached.is_none() && elapsed >= checks.next {
            checks.next = elapsed + CHECK_INTERVAL;
            checks.reached = self.check(&mut checks, elapsed).err();
        }
        checks.reached.clone().map_or(Ok(()), Err)
    }

    fn is_short_of_memory(&self) -> bool {
        locked(&self.checks).memory > self.limits.memory.bytes / 2
    }

    fn search_begins(&self) {
        self.stats.iter().for_each(|stats| locked(stats).begin());
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.stats.iter().for_each(|stats| locked(stats).end(search, answered));
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.console.clear_progress();
    }
}
