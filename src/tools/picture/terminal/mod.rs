//! A picture as lines of text, which say as much without colour as with it.

mod line;
mod painter;

pub(super) use line::visible;
pub(crate) use line::wrap;

use super::{Panel, Picture, Sample};
use crate::data::board::Cell;
use line::{Line, Style};
use painter::Painter;

/// Longer lines of prose are hard to read.
const TEXT_WIDTH: usize = 100;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub in_colour: bool,
    /// In columns; `None` for a file or a pipe.
    pub width: Option<usize>,
}

impl Terminal {
    pub fn draw(self, picture: &Picture) -> String {
        let panels: Vec<String> =
            picture.panels.iter().map(|panel| self.panel(&panel.still()).join("\n") + "\n").collect();
        panels.join("\n")
    }

    fn panel(self, panel: &Panel) -> Vec<String> {
        let mut lines: Vec<String> = panel.answers.iter().flat_map(|answer| self.bold(answer)).collect();
        lines.extend(self.faint(&panel.subject).into_iter().filter(|_| !panel.subject.is_empty()));
        let (painter, sheet) = (Painter::new(panel, self), panel.sheet.clone());
        // A board that is wider than the terminal comes in bands, since wrapped rows could not be read.
        for first in (0..sheet.width).step_by(painter.squares_across()) {
            let columns = first..sheet.width.min(first.saturating_add(painter.squares_across()));
            lines.extend([String::new()].into_iter().chain(self.finish(painter.board(columns, 0..sheet.height))));
        }
        for part in [self.key(panel), panel.notes.iter().flat_map(|note| wrap(note, self.text_width())).collect()] {
            lines.extend((!part.is_empty()).then(String::new).into_iter().chain(part));
        }
        lines
    }

    /// As much of the board around a cell as fits in this many lines.
    pub fn window(self, panel: &Panel, centre: Option<Cell>, lines: usize) -> Vec<String> {
        let painter = Painter::new(panel, self);
        let (columns, rows) = painter.part_around(centre, lines);
        self.finish(painter.board(columns, rows))
    }

    /// The cell at a column and a line of that window.
    pub fn cell_in_window(self, panel: &Panel, centre: Option<Cell>, lines: usize, at: (usize, usize)) -> Option<Cell> {
        let painter = Painter::new(panel, self);
        painter.cell_at(painter.part_around(centre, lines), at)
    }

    pub fn key(self, panel: &Panel) -> Vec<String> {
        let (painter, mut lines) = (Painter::new(panel, self), Vec::<Line>::new());
        let says_nothing =
            |sample: &Sample| !self.in_colour && matches!(sample, Sample::Heat { is_numbered: false, .. });
        for (sample, meaning) in panel.key.iter().filter(|(sample, _)| !says_nothing(sample)) {
            let mut entry = painter.sample(*sample);
            let room = self.text_width().saturating_sub(entry.width + 1);
            entry.push(&format!(" {}", wrap(meaning, room)[0]), Style::default());
            match lines.last_mut().filter(|line| line.width + 3 + entry.width <= self.text_width()) {
                Some(line) => [Line::of("   ", Style::default()), entry].into_iter().for_each(|part| line.append(part)),
                None => lines.push(entry),
            }
        }
        self.finish(lines)
    }

    pub fn bold(self, text: &str) -> Vec<String> {
        self.styled(text, Style::BOLD)
    }

    pub fn faint(self, text: &str) -> Vec<String> {
        self.styled(text, Style::FAINT)
    }

    fn styled(self, text: &str, style: Style) -> Vec<String> {
        self.finish(wrap(text, self.text_width()).iter().map(|line| Line::of(line, style)).collect())
    }

    pub fn text_width(self) -> usize {
        self.width.map_or(TEXT_WIDTH, |width| width.min(TEXT_WIDTH))
    }

    fn finish(self, lines: Vec<Line>) -> Vec<String> {
        lines.into_iter().map(|line| line.finish(self.in_colour)).collect()
    }
}
