//! The whole terminal, for `play`. It is handed back as it was, whether the game ends, fails, panics or gets a signal.

use std::io::{Write, stdout};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use super::signals::Signals;
use crate::board::Direction;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::play::Key;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// For a terminal that does not know its size.
const USUAL_SIZE: (u16, u16) = (80, 24);

pub(super) enum Event {
    Key(Key),
    Redraw,
    Quit,
}

pub(super) struct Screen {
    signals: Signals,
    shown: Vec<String>,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let screen = Self { signals: Signals::hold().map_err(unusable)?, shown: Vec::new() };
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

    /// `lines` is given the width and the height.
    pub fn draw(&mut self, lines: impl FnOnce(usize, usize) -> Vec<String>) -> Result<()> {
        let (width, height) =
            terminal::size().ok().filter(|&(width, height)| width.min(height) > 0).unwrap_or(USUAL_SIZE);
        let (lines, mut out) = (lines(width.into(), height.into()), Vec::new());
        if lines != self.shown {
            let rows = (0..height).zip(lines.iter().map(String::as_str).chain(std::iter::repeat("")));
            for (row, line) in rows {
                queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine), Print(line)).map_err(unusable)?;
            }
            stdout().write_all(&out).and_then(|()| stdout().flush()).map_err(unusable)?;
        }
        self.shown = lines;
        Ok(())
    }

    pub fn has_event(&self) -> Result<bool> {
        event::poll(Duration::ZERO).map_err(unusable)
    }

    pub fn next_event(&mut self) -> Result<Event> {
        while !self.signals.has_one() {
            match event::poll(SIGNAL_CHECK_INTERVAL)
                .and_then(|has_one| has_one.then(event::read).transpose())
                .map_err(unusable)?
            {
                Some(event::Event::Key(key)) if let Some(event) = meaning(key) => return Ok(event),
                Some(event::Event::Resize(..)) => {
                    self.shown.clear();
                    return Ok(Event::Redraw);
                }
                _ => {}
            }
        }
        Ok(Event::Quit)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
        self.signals.obey();
    }
}

/// If this fails, the terminal is gone.
fn restore() {
    let _ = execute!(stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
    let _ = terminal::disable_raw_mode();
}

fn meaning(key: KeyEvent) -> Option<Event> {
    let code = if let KeyCode::Char(c) = key.code { KeyCode::Char(c.to_ascii_lowercase()) } else { key.code };
    Some(Event::Key(match code {
        _ if key.kind == KeyEventKind::Release => return None,
        KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(Event::Quit),
        KeyCode::Char('q') | KeyCode::Esc => return Some(Event::Quit),
        KeyCode::Up | KeyCode::Char('w') => Key::Arrow(Direction::NORTH),
        KeyCode::Down | KeyCode::Char('s') => Key::Arrow(Direction::SOUTH),
        KeyCode::Left | KeyCode::Char('a') => Key::Arrow(Direction::WEST),
        KeyCode::Right | KeyCode::Char('d') => Key::Arrow(Direction::EAST),
        KeyCode::Char('0') => Key::MoreMoves,
        KeyCode::Char(digit @ '1'..='9') => Key::Number(digit as usize - '0' as usize),
        KeyCode::Tab => Key::NextWalker,
        KeyCode::BackTab => Key::PreviousWalker,
        KeyCode::Char('u' | 'z') | KeyCode::Backspace => Key::Undo,
        KeyCode::Char('r') => Key::Restart,
        KeyCode::Char('h' | '?') => Key::Hint,
        _ => return None,
    }))
}

fn unusable(error: std::io::Error) -> Diagnostic {
    Diagnostic::new(Code::File, format!("cannot use the terminal: {}", error.kind()))
        .hint("`--moves LDD` replays moves without one")
}
