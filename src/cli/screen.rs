//! The whole terminal, for `play`. It is handed back as it was, whether the game ends, fails, panics or gets a signal.

use std::io::{Write, stdout};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::base::stop::Stop;

/// For a terminal that does not know its size.
const USUAL_SIZE: (u16, u16) = (80, 24);

pub(super) struct Screen {
    shown: Vec<String>,
    takes_clicks: bool,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let screen = Self { shown: Vec::new(), takes_clicks: false };
        // A release build aborts on a panic, and so drops nothing.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        terminal::enable_raw_mode().map_err(unusable)?;
        execute!(stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)
            .map_err(unusable)?;
        Ok(screen)
    }

    /// From now on the terminal reports clicks, and no longer selects text by them.
    pub fn take_clicks(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.takes_clicks, true) {
            true => Ok(()),
            false => execute!(stdout(), EnableMouseCapture).map_err(unusable),
        }
    }

    /// The width and the height.
    pub fn size() -> (usize, usize) {
        let (width, height) =
            terminal::size().ok().filter(|&(width, height)| width.min(height) > 0).unwrap_or(USUAL_SIZE);
        (width.into(), height.into())
    }

    /// Makes the next [`Self::draw`] draw every line.
    pub fn invalidate(&mut self) {
        self.shown.clear();
    }

    /// `lines` is given the width and the height.
    pub fn draw(&mut self, lines: impl FnOnce(usize, usize) -> Vec<String>) -> Result<()> {
        let (width, height) = Self::size();
        let (lines, mut out) = (lines(width, height), Vec::new());
        if lines != self.shown {
            let rows = (0..height as u16).zip(lines.iter().map(String::as_str).chain(std::iter::repeat("")));
            for (row, line) in rows {
                queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine), Print(line)).map_err(unusable)?;
            }
            stdout().write_all(&out).and_then(|()| stdout().flush()).map_err(unusable)?;
        }
        self.shown = lines;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// If this fails, the terminal is gone.
fn restore() {
    let _ =
        execute!(stdout(), DisableMouseCapture, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}

pub(super) fn unusable(error: std::io::Error) -> Stop {
    Diagnostic::new(Code::File, format!("cannot use the terminal: {}", error.kind()))
        .hint("`--moves LDD` replays moves without one")
        .into()
}
