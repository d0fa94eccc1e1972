//! Standard output for answers, and standard error for everything else.

use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::ColorChoice;

use super::Status;
use crate::crew::locked;
use crate::diagnostic::{Code, Diagnostic, Failure, Report, Result, Sources, plural, printable};

/// More reports than this about one file would push the first, which matters most, off the screen.
const MOST_SHOWN: usize = 8;

pub(super) struct Console {
    out: Mutex<BufWriter<Stdout>>,
    out_is_terminal: bool,
    err_is_terminal: bool,
    in_colour: bool,
    is_closed: AtomicBool,
    shows_progress: AtomicBool,
}

impl Console {
    pub fn new(colour: ColorChoice) -> Self {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let err_is_terminal =
            std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self {
            out: Mutex::new(BufWriter::new(std::io::stdout())),
            out_is_terminal: std::io::stdout().is_terminal(),
            err_is_terminal,
            in_colour: colour == ColorChoice::Always
                || colour == ColorChoice::Auto && err_is_terminal && !is_set("NO_COLOR"),
            is_closed: AtomicBool::new(false),
            shows_progress: AtomicBool::new(false),
        }
    }

    /// Whether whoever was reading the answers has gone, which ends the command quietly.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    pub fn print(&self, text: &str) -> Result<()> {
        if !self.out_is_terminal {
            return self.check(locked(&self.out).write_all(text.as_bytes()));
        }
        self.clear_progress();
        self.check(locked(&self.out).write_all(printable(text).as_bytes()))?;
        self.flush()
    }

    pub fn flush(&self) -> Result<()> {
        self.check(locked(&self.out).flush())
    }

    fn check(&self, written: std::io::Result<()>) -> Result<()> {
        written.map_err(|error| {
            self.is_closed.store(error.kind() == ErrorKind::BrokenPipe, Relaxed);
            Diagnostic::new(Code::File, format!("cannot write to standard output: {}", error.kind()))
        })
    }

    /// Writes to standard error, after the answers so far. If that fails there is nobody left to tell.
    fn write_aside(&self, text: &str) {
        self.clear_progress();
        let _ = self.flush();
        if !self.is_closed() {
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }

    pub fn note(&self, line: &str) {
        self.write_aside(&format!("{}\n", printable(line)));
    }

    pub fn show(&self, report: &Report) {
        self.write_aside(&format!("{}\n", report.render(self.in_colour)));
    }

    /// Fails as the first error does, if there is one.
    pub fn show_all(&self, reports: &[Report]) -> Status {
        reports.iter().take(MOST_SHOWN).for_each(|report| self.show(report));
        if let Some(rest @ 1..) = reports.len().checked_sub(MOST_SHOWN) {
            self.note(&format!("and {} not shown; `check --format json` lists more", plural(rest, "later report")));
        }
        status_of(reports)
    }

    /// Shows an error that points into no file.
    pub fn fail(&self, error: Diagnostic) -> Failure {
        let report = Report::new(error, Sources::default());
        self.show(&report);
        report.failure()
    }

    /// Shows a line that the next one replaces, on a terminal only.
    pub fn progress(&self, line: &str) {
        if self.err_is_terminal {
            self.write_aside(line);
            self.shows_progress.store(true, Relaxed);
        }
    }

    pub fn clear_progress(&self) {
        if self.shows_progress.swap(false, Relaxed) {
            let _ = std::io::stderr().write_all(b"\r\x1b[K");
        }
    }
}

pub(super) fn status_of(reports: &[Report]) -> Status {
    reports.iter().find(|report| report.is_error()).map_or(Ok(()), |error| Err(error.failure()))
}
