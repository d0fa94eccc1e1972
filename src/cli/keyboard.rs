//! The keys of `play`. A thread of their own reads them, so that a search can learn that the player wants to quit, and
//! because crossterm never returns from reading a terminal that has been closed.

use std::io::{IsTerminal, stdin, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::screen::unusable;
use super::signals::Signals;
use crate::base::stop::Result;
use crate::tools::play::Key;

const CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub(super) enum Event {
    Key(Key),
    /// Go on to the next level for 1, or back for -1.
    Level(i64),
    /// At this column and line of the screen.
    Click(usize, usize),
    Resize,
    Quit,
}

/// The ways in which a game is ended from outside.
pub(super) struct Quit {
    pub signals: Signals,
    /// Keys from before it may still be waiting.
    key_is_pressed: Arc<AtomicBool>,
    reads_stdin: bool,
}

impl Quit {
    pub fn new() -> Self {
        Self { signals: Signals::default(), key_is_pressed: Arc::default(), reads_stdin: stdin().is_terminal() }
    }

    pub fn is_wanted(&self) -> bool {
        self.key_is_pressed.load(Relaxed) || self.is_forced()
    }

    /// A terminal that has been closed is no terminal any more, and need not send a signal.
    fn is_forced(&self) -> bool {
        self.signals.has_one() || !stdout().is_terminal() || self.reads_stdin && !stdin().is_terminal()
    }
}

pub(super) struct Keyboard<'q> {
    events: Receiver<std::io::Result<Event>>,
    quit: &'q Quit,
}

impl<'q> Keyboard<'q> {
    pub fn open(quit: &'q Quit) -> Result<Self> {
        let ((sender, events), quit_is_pressed) = (channel(), quit.key_is_pressed.clone());
        let read = move || {
            while !quit_is_pressed.load(Relaxed) {
                let event = read_event();
                quit_is_pressed.store(matches!(event, Ok(Event::Quit) | Err(_)), Relaxed);
                // Nobody receives it if the game has ended in an error.
                let _ = sender.send(event);
            }
        };
        std::thread::Builder::new().spawn(read).map_err(unusable)?;
        Ok(Self { events, quit })
    }

    pub fn waiting_event(&self) -> Result<Option<Event>> {
        self.event_within(Duration::ZERO)
    }

    pub fn next_event(&self) -> Result<Event> {
        loop {
            if let Some(event) = self.event_within(CHECK_INTERVAL)? {
                return Ok(event);
            }
        }
    }

    pub fn event_within(&self, time: Duration) -> Result<Option<Event>> {
        match self.events.recv_timeout(time) {
            _ if self.quit.is_forced() => Ok(Some(Event::Quit)),
            Ok(event) => event.map(Some).map_err(unusable),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Ok(Some(Event::Quit)),
        }
    }
}

fn read_event() -> std::io::Result<Event> {
    loop {
        match event::read()? {
            event::Event::Key(key) if let Some(event) = meaning(key) => return Ok(event),
            event::Event::Mouse(MouseEvent { kind: MouseEventKind::Down(MouseButton::Left), column, row, .. }) => {
                return Ok(Event::Click(column.into(), row.into()));
            }
            event::Event::Resize(..) => return Ok(Event::Resize),
            _ => {}
        }
    }
}

fn meaning(key: KeyEvent) -> Option<Event> {
    let code = if let KeyCode::Char(c) = key.code { KeyCode::Char(c.to_ascii_lowercase()) } else { key.code };
    Some(Event::Key(match code {
        _ if key.kind == KeyEventKind::Release => return None,
        KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CONTROL) => return Some(Event::Quit),
        KeyCode::Char('q') | KeyCode::Esc => return Some(Event::Quit),
        KeyCode::Char('n') | KeyCode::PageDown => return Some(Event::Level(1)),
        KeyCode::Char('p') | KeyCode::PageUp => return Some(Event::Level(-1)),
        KeyCode::Up | KeyCode::Char('w') => Key::Up,
        KeyCode::Down | KeyCode::Char('s') => Key::Down,
        KeyCode::Left | KeyCode::Char('a') => Key::Left,
        KeyCode::Right | KeyCode::Char('d') => Key::Right,
        KeyCode::Char('0') => Key::MoreMoves,
        KeyCode::Char(digit @ '1'..='9') => Key::Number(digit as usize - '0' as usize),
        KeyCode::Tab => Key::NextWalker,
        KeyCode::BackTab => Key::PreviousWalker,
        KeyCode::Char('u' | 'z') | KeyCode::Backspace => Key::Undo,
        KeyCode::Char(' ' | 'x') | KeyCode::Enter => Key::Action,
        KeyCode::Char('i') => Key::Details,
        KeyCode::Char('r') => Key::Restart,
        KeyCode::Char('h' | '?') => Key::Hint,
        _ => return None,
    }))
}
