//! Plays a simulation's film on the terminal, before `show` prints its end.

use std::time::Duration;

use super::keyboard::{Event, Keyboard, Quit};
use super::screen::{Screen, unusable};
use crate::base::stop::Result;
use crate::tools::picture::{Panel, Picture, Terminal};

const LONGEST_FILM: Duration = Duration::from_secs(8);
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// More frames a second would not be seen, so a long film skips some.
const SHORTEST_FRAME: Duration = Duration::from_millis(40);

/// Plays the first panel that is a simulation.
pub(super) fn play(picture: &Picture, in_colour: bool) -> Result<()> {
    let Some(panel) = picture.panels.iter().find(|panel| panel.is_simulation && panel.film.len() > 1) else {
        return Ok(());
    };
    let quit = Quit::new();
    quit.signals.hold().map_err(unusable)?;
    let result = Screen::open().and_then(|mut screen| frames(panel, in_colour, &mut screen, &Keyboard::open(&quit)?));
    quit.signals.obey();
    result
}

fn frames(whole: &Panel, in_colour: bool, screen: &mut Screen, keyboard: &Keyboard) -> Result<()> {
    let mut panel = Panel { walks: Vec::new(), film: Vec::new(), ..whole.clone() };
    panel.squares.iter_mut().for_each(|square| (square.mark, square.is_chosen) = (None, false));
    let delay = (LONGEST_FILM / whole.film.len() as u32).clamp(SHORTEST_FRAME, LONGEST_FRAME);
    let stride = (delay * whole.film.len() as u32).div_duration_f32(LONGEST_FILM).ceil().max(1.0) as usize;
    let mut movers = vec![None; whole.walks.len()];
    for frames in whole.film.chunks(stride) {
        for frame in frames {
            panel.apply(frame);
            frame.moved.iter().for_each(|&(mover, cell)| movers[mover] = cell);
        }
        let mut shown = panel.clone();
        for (mover, cell) in movers.iter().enumerate().filter_map(|(mover, cell)| Some((mover, (*cell)?))) {
            let tile = whole.walks[mover].tile.clone();
            shown.squares[cell.index()].tile = shown.tiles.id(tile);
        }
        screen.draw(|width, height| {
            let terminal = Terminal { in_colour, width: Some(width) };
            let mut lines = terminal.faint(&format!("{}   (q skips to the end)", frames[frames.len() - 1].caption));
            lines.truncate(1);
            lines.extend(terminal.window(&shown, movers.first().copied().flatten(), height.saturating_sub(1)));
            lines
        })?;
        match keyboard.event_within(delay)? {
            Some(Event::Quit) => break,
            Some(Event::Resize) => screen.invalidate(),
            _ => {}
        }
    }
    Ok(())
}
