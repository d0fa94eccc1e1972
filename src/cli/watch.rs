//! The flags that limit time and memory, and the progress line.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use super::console::Console;
use super::files::{bytes, name_of};
use super::memory::{self, parse_size};
use super::stats::Stats;
use crate::Puzzle;
use crate::base::diagnostic::{Source, Span, byte_size};
use crate::base::meter::{Effort, Monitor};
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::base::watch::{self, Host, Limit, Usage};

const QUIET_TIME: Duration = Duration::from_secs(1);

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

pub(super) fn parse_seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|it| Duration::try_from_secs_f64(it).ok())
        .ok_or_else(|| "expected seconds, such as 2 or 0.5".into())
}

impl Limits {
    pub fn read_input(self, path: &Path) -> Result<Source> {
        Ok(Source::decode(name_of(path), self.read_bytes(path)?))
    }

    pub fn read_bytes(self, path: &Path) -> Result<Vec<u8>> {
        let bytes = bytes(path, self.memory.bytes)?;
        if bytes.len() as u64 >= self.memory.bytes {
            Err(Limit::Memory(self.memory.bytes).reached::<Process>().within("reading the input").into())
        } else {
            Ok(bytes)
        }
    }

    /// Without a path, from standard input if the puzzle needs any.
    pub fn read_input_for(self, puzzle: &Puzzle, path: Option<&Path>, console: &Console) -> Result<Source> {
        let path = path.unwrap_or(Path::new("-"));
        if path == Path::new("-") && !puzzle.program.format.needs_text() {
            return Ok(Source::decode("<stdin>", Vec::new()));
        }
        console.ask_for_input(path);
        self.read_input(path)
    }
}

pub(super) type Watch<'c> = watch::Watch<Process<'c>>;

/// The whole process counts against the memory limit.
pub(super) struct Process<'c> {
    console: &'c Console,
    pub stats: Option<Mutex<Stats>>,
}

impl<'c> Watch<'c> {
    pub fn new(console: &'c Console, limits: Limits, keeps_stats: bool) -> Self {
        let process = Process { console, stats: keeps_stats.then(Mutex::default) };
        Self::start(process, Some(limits.memory.bytes), limits.time_limit)
    }

    pub fn restart_quietly(&self) {
        self.host.console.clear_progress();
        self.restart();
    }
}

impl Host for Process<'_> {
    fn memory(&self) -> Usage {
        memory::measure()
    }

    fn progress(&self, elapsed: Duration, bytes: u64) {
        if elapsed >= QUIET_TIME {
            let (seconds, size) = (elapsed.as_secs(), byte_size(bytes));
            self.console.progress(&format!("working: {seconds} s, {size}; Ctrl-C keeps the answers so far "));
        }
    }

    fn hint(limit: Limit) -> Option<String> {
        let flag = match limit {
            Limit::Memory(_) => "--memory-limit",
            Limit::Time(_) => "--time-limit",
            Limit::CaseTime(_) => "--case-time-limit",
        };
        Some(format!("`{flag}` raises it"))
    }
}

impl Monitor for Process<'_> {
    fn poll(&self) -> Result<()> {
        // So that Ctrl-C loses no answer.
        self.console.flush()?;
        self.console.require_reader()
    }

    fn search_begins(&self) {
        self.stats.iter().for_each(|stats| locked(stats).begin());
    }

    fn search_ends(&self, search: Span, answered: Option<(&'static str, Effort)>) {
        self.stats.iter().for_each(|stats| locked(stats).end(search, answered));
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.console.clear_progress();
    }
}
