//! A game in progress as the lines of a screen.

use super::{Outlook, Session, View};
use crate::tools::picture::{Terminal, wrap};

/// The board keeps this many lines, however much there is to say.
const MIN_BOARD_LINES: usize = 7;
/// Kept free for messages, so that the board does not jump.
const MESSAGE_LINES: usize = 3;

impl<'a: 'g, 'g> Session<'_, 'a, 'g> {
    /// At most `height` lines.
    pub fn screen(&self, terminal: Terminal, height: usize) -> Vec<String> {
        let (view, (panel, centre)) = (self.view(), self.board());
        let wrapped = |text: &String| wrap(text, terminal.text_width());
        let ((walker, walkers), (page, pages)) = (view.walker, view.page);
        let mut status = vec![format!("moves {}", view.moves), format!("cost {}", view.cost)];
        status.extend((walkers > 1).then(|| format!("walker {walker} of {walkers}")));
        let mut below = wrapped(
            &[status, if view.shows_details { view.variables.clone() } else { Vec::new() }].concat().join("   "),
        );
        below.extend(terminal.bold(match view.outlook {
            Outlook::Won if !self.is_last => "The goal is reached! Space goes on to the next level.",
            Outlook::Won if self.is_in_pack => "The goal is reached! That was the last level. Well played!",
            Outlook::Won => "The goal is reached!",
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
        below.extend(terminal.key(&panel));

        let level = self.is_in_pack.then(|| self.stage.case_name.clone());
        let heading = Vec::from_iter(
            view.title.iter().chain(&level).chain([&panel.subject]).filter(|it| !it.is_empty()).cloned(),
        );
        let mut lines = terminal.bold(&heading.join(": "));
        lines.truncate(1);
        let instructions = view.instructions.iter().flat_map(|text| text.lines()).flat_map(|line| terminal.faint(line));
        lines.extend(instructions.take(height / 4));
        let room = height.saturating_sub(below.len() + lines.len() + 1).max(MIN_BOARD_LINES);
        lines.extend(terminal.window(&panel, centre, room));
        lines.into_iter().chain([String::new()]).chain(below).take(height).collect()
    }

    fn keys(&self, view: &View) -> String {
        let tab = match view.walker {
            (_, 2..) => "Tab walker   ",
            _ if view.has_other_starts => "Tab other start   ",
            _ => "",
        };
        let levels = if self.is_in_pack { "n p next, previous level   " } else { "" };
        let action = if view.has_action { "Space act   " } else { "" };
        format!("arrows or WASD move   {action}{tab}u undo   r restart   h hint   i details   {levels}q quit")
    }
}
