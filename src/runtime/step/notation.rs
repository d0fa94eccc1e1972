//! Moves as text.

use std::fmt::Write;

use super::{Problem, Turn};
use crate::data::value::Value;

impl Problem<'_> {
    pub fn label_text(&self, label: &Value) -> String {
        let mut text = String::new();
        let _ = label.write_inline(&mut text, self.board, &mut |_| Ok(()));
        text
    }

    /// As `play --moves` reads them: where there are several walkers, `2:` picks the second from there on.
    pub fn moves_text(&self, turns: &[Turn]) -> String {
        let labels: Vec<String> = turns.iter().map(|turn| self.label_text(&turn.label)).collect();
        let is_phrase = |label: &String| label.contains(' ') && !label.contains('(');
        let gap = if labels.iter().any(is_phrase) {
            ", "
        } else if labels.iter().all(|it| it.chars().count() <= 1) {
            ""
        } else {
            " "
        };
        let (mut text, mut walker) = (String::new(), None);
        for (turn, label) in turns.iter().zip(labels) {
            let is_alone = turn.after.walkers.len() > 1 && !self.rules.lines[turn.line].moves_all;
            let is_another = is_alone && walker.replace(turn.walker) != Some(turn.walker);
            let _ =
                if is_another { write!(text, " {}:{label}", turn.walker + 1) } else { write!(text, "{gap}{label}") };
        }
        text.strip_prefix(gap).unwrap_or(&text).trim_start().to_owned()
    }
}
