//! Standard output for answers, and standard error for everything else.

use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Status, colour};
use crate::base::diagnostic::{Code, Diagnostic, Failure, Report, Sources, plural, printable};
use crate::base::pool::locked;
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::tools::picture::Terminal;

/// More reports than this about one file would push the first, which matters most, off the screen.
const MAX_SHOWN: usize = 8;

pub(super) struct Console {
    out: Mutex<BufWriter<Stdout>>,
    pub out_is_terminal: bool,
    err_is_terminal: bool,
    is_closed: AtomicBool,
    shows_progress: AtomicBool,
}

impl Console {
    pub fn new() -> Self {
        Self {
            out: Mutex::new(BufWriter::new(std::io::stdout())),
            out_is_terminal: std::io::stdout().is_terminal(),
            err_is_terminal: std::io::stderr().is_terminal() && !is_dumb(),
            is_closed: AtomicBool::new(false),
            shows_progress: AtomicBool::new(false),
        }
    }

    pub fn terminal_for_answers(&self) -> Terminal {
        terminal(self.out_is_terminal, colour::is_on(&std::io::stdout()))
    }

    pub fn terminal_for_notes(&self) -> Terminal {
        terminal(self.err_is_terminal, colour::is_on(&std::io::stderr()))
    }

    /// Whether the reader of standard output has gone. That is no failure: what is printed from then on is dropped.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    /// Ends work that serves only to print more answers, once nobody reads them.
    pub fn require_reader(&self) -> Result<()> {
        if self.is_closed() { Err(Diagnostic::new(Code::File, "standard output is closed").into()) } else { Ok(()) }
    }

    pub fn print(&self, text: &str) -> Result<()> {
        if self.out_is_terminal { self.print_drawn(&printable(text)) } else { self.print_drawn(text) }
    }

    /// For text whose only control characters are our own.
    pub fn print_drawn(&self, text: &str) -> Result<()> {
        if self.out_is_terminal {
            self.clear_progress();
        }
        self.check(locked(&self.out).write_all(text.as_bytes()))?;
        if self.out_is_terminal { self.flush() } else { Ok(()) }
    }

    pub fn flush(&self) -> Result<()> {
        self.check(locked(&self.out).flush())
    }

    fn check(&self, written: std::io::Result<()>) -> Result<()> {
        match written.map_err(|error| error.kind()) {
            Ok(()) => {}
            Err(ErrorKind::BrokenPipe) => self.is_closed.store(true, Relaxed),
            Err(kind) => {
                return Err(Diagnostic::new(Code::File, format!("cannot write to standard output: {kind}")).into());
            }
        }
        Ok(())
    }

    /// Writes to standard error, after the answers so far, a text whose only control characters are our own. If that
    /// fails there is nobody left to tell.
    pub fn note_drawn(&self, text: &str) {
        self.clear_progress();
        let _ = self.flush();
        let _ = std::io::stderr().write_all(text.as_bytes());
    }

    pub fn note(&self, line: &str) {
        self.note_drawn(&format!("{}\n", printable(line)));
    }

    /// Says so, if reading this file will wait for someone to type.
    pub fn ask_for_input(&self, path: &Path) {
        if path == Path::new("-") && std::io::stdin().is_terminal() {
            let keys = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
            self.note(&format!("waiting for the input on standard input: type or paste it, then press {keys}"));
        }
    }

    pub fn show(&self, report: &Report) {
        self.note_drawn(&format!("{}\n", report.render(colour::is_on(&std::io::stderr()))));
    }

    /// Fails as the first error does, if there is one.
    pub fn show_all(&self, reports: &[Report]) -> Status {
        reports.iter().take(MAX_SHOWN).for_each(|report| self.show(report));
        if let Some(rest @ 1..) = reports.len().checked_sub(MAX_SHOWN) {
            self.note(&format!("and {} not shown; `check --format json` lists more", plural(rest, "later report")));
        }
        status_of(reports)
    }

    /// For reports among which there is an error.
    pub fn fail_with(&self, reports: &[Report]) -> Failure {
        self.show_all(reports).err().unwrap_or(Failure::Puzzle)
    }

    /// Shows an error that points into no file.
    pub fn fail(&self, error: impl Into<Stop>) -> Failure {
        let report = Report::new(error, Sources::default());
        self.show(&report);
        report.failure()
    }

    /// Shows a line that the next one replaces, on a terminal only.
    pub fn progress(&self, line: &str) {
        if self.err_is_terminal {
            self.note_drawn(line);
            self.shows_progress.store(true, Relaxed);
        }
    }

    /// Progress that a log should have too, now and then.
    pub fn progress_or_note(&self, line: &str, is_milestone: bool) {
        if is_milestone && !self.err_is_terminal { self.note(line) } else { self.progress(line) }
    }

    pub fn clear_progress(&self) {
        if self.shows_progress.swap(false, Relaxed) {
            let _ = std::io::stderr().write_all(b"\r\x1b[K");
        }
    }
}

fn terminal(is_terminal: bool, in_colour: bool) -> Terminal {
    let size = is_terminal.then(crossterm::terminal::size).and_then(std::io::Result::ok);
    Terminal { in_colour, width: size.map(|(width, _)| width.into()).filter(|&it| it > 0) }
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|term| term == "dumb")
}

pub(super) fn status_of(reports: &[Report]) -> Status {
    reports.iter().find(|report| report.is_error()).map_or(Ok(()), |error| Err(error.failure()))
}
