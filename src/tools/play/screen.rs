//! A game in progress as the lines of a screen.

use super::{Key, Outlook, Session, Standing, View};
use crate::solve::answer::Position;
use crate::tools::picture::{Panel, Terminal, wrap};

/// The board keeps this many lines, however much there is to say.
const MIN_BOARD_LINES: usize = 7;
/// Kept free for messages, so that the board does not jump.
const MESSAGE_LINES: usize = 3;

impl<'a: 'g, 'g> Session<'_, 'a, 'g> {
    /// At most `height` lines.
    pub fn screen(&self, terminal: Terminal, height: usize) -> Vec<String> {
        let (panel, centre) = self.board();
        let (above, room, below) = self.around_board(terminal, height, &panel);
        let lines = above.into_iter().chain(terminal.window(&panel, centre, room));
        lines.chain([String::new()]).chain(below).take(height).collect()
    }

    /// The key for a click at a column and a line of that screen.
    pub fn key_at(&self, terminal: Terminal, height: usize, (column, line): (usize, usize)) -> Option<Key> {
        let (panel, centre) = self.board();
        let (above, room, _) = self.around_board(terminal, height, &panel);
        let cell = terminal.cell_in_window(&panel, centre, room, (column, line.checked_sub(above.len())?))?;
        Some(Key::Point(Position::of(panel.sheet.board.position(cell))))
    }

    /// The lines above the board, the number of lines that it may take, and the lines below it.
    fn around_board(&self, terminal: Terminal, height: usize, panel: &Panel) -> (Vec<String>, usize, Vec<String>) {
        let view = self.view();
        let wrapped = |text: &String| wrap(text, terminal.text_width());
        let ((walker, walkers), (page, pages)) = (view.walker, view.page);
        let mut status = vec![format!("moves {}", view.moves), format!("cost {}", view.cost)];
        status.extend((walkers > 1).then(|| format!("walker {walker} of {walkers}")));
        let mut below = wrapped(
            &[status, if view.shows_details { view.variables.clone() } else { Vec::new() }].concat().join("   "),
        );
        below.extend(terminal.bold(match view.outlook {
            Outlook::Won => match &self.standing {
                None => "The goal is reached!",
                Some(Standing { is_last: true, others_left: 0, .. }) => {
                    "The goal is reached! You have won every level. Well played!"
                }
                Some(Standing { is_last: true, .. }) => {
                    "The goal is reached! Space goes to a level that is still to be won."
                }
                Some(_) => "The goal is reached! Space goes on to the next level.",
            },
            Outlook::Lost if view.moves == 0 => "The goal cannot be reached from this start.",
            Outlook::Lost => "The goal can no longer be reached: undo, or restart.",
            Outlook::Unknown | Outlook::Winnable => "",
        }));
        let end_of_message = below.len() + MESSAGE_LINES;
        below.extend(view.message.iter().flat_map(wrapped));
        below.resize(below.len().max(end_of_message), String::new());
        let choices = (1..).zip(&view.choices).map(|(number, choice)| format!("  {number}  {choice}"));
        let more = (pages > 1).then(|| format!("  0  more moves (page {page} of {pages})"));
        below.extend(choices.chain(more).flat_map(|line| wrapped(&line)));
        below.extend(terminal.faint(&self.keys(&view)));
        below.extend(terminal.key(panel));

        let level = self.standing.as_ref().map(|standing| standing.name.clone());
        let heading = Vec::from_iter(
            view.title.iter().chain(&level).chain([&panel.subject]).filter(|it| !it.is_empty()).cloned(),
        );
        let mut lines = terminal.bold(&heading.join(": "));
        lines.truncate(1);
        let instructions = view.instructions.iter().flat_map(|text| text.lines()).flat_map(|line| terminal.faint(line));
        lines.extend(instructions.take(height / 4));
        let room = height.saturating_sub(below.len() + lines.len() + 1).max(MIN_BOARD_LINES);
        (lines, room, below)
    }

    fn keys(&self, view: &View) -> String {
        let tab = match view.walker {
            (_, 2..) => "Tab walker   ",
            _ if view.has_pieces => "click or Tab piece   ",
            _ if view.has_other_starts => "Tab other start   ",
            _ => "",
        };
        let levels = if self.standing.is_some() { "n p next, previous level   " } else { "" };
        let action = if view.has_action { "Space act   " } else { "" };
        format!("arrows or WASD move   {action}{tab}u undo   r restart   h hint   i details   {levels}q quit")
    }
}
