//! A picture as an SVG figure: each panel's answers, board, key and notes, from top to bottom.

mod board;
mod shapes;
mod walk;

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

pub(super) use board::{Drawing, Part, cell_at};
pub(super) use shapes::{UNIT, centre, sample};

use super::palette::Colour;
use super::terminal::visible;
use super::{Panel, Picture, wrap};

const MARGIN: usize = 16;
const MIN_WIDTH: usize = 560;
const LINE: usize = 20;
/// Of a column of 13px monospaced text, rounded up: fonts differ.
const COLUMN: usize = 8;
pub(super) const FONT: &str = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace";

pub(crate) fn svg(picture: &Picture) -> String {
    let stills: Vec<_> = picture.panels.iter().map(Panel::still).collect();
    let drawings = stills.iter().enumerate().map(|(number, panel)| Drawing::new(panel, number, false));
    let drawings: Vec<Drawing> = drawings.collect();
    let width = drawings.iter().map(|drawing| drawing.size.0).fold(MIN_WIDTH, usize::max);
    let mut figure = Figure { out: String::new(), width, y: 0 };
    picture.panels.iter().zip(&drawings).for_each(|(panel, drawing)| figure.panel(panel, drawing));
    let (width, height) = (width + 2 * MARGIN, figure.y + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"{FONT}\" font-size=\"13\" fill=\"{}\" role=\"img\">\n<title>{}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n{}</svg>\n",
        Colour::INK,
        escaped(&picture.title),
        Colour::PAPER,
        figure.out,
    )
}

/// For text and for attributes, in XML and in HTML.
pub(super) fn escaped(text: &str) -> String {
    // XML has no way to write these two.
    let text = visible(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    html_escape::encode_quoted_attribute(&text).into_owned()
}

struct Figure {
    out: String,
    /// Without the margins.
    width: usize,
    /// The top of what comes next.
    y: usize,
}

impl Figure {
    fn panel(&mut self, panel: &Panel, drawing: &Drawing) {
        self.y += if self.y == 0 { MARGIN / 2 } else { MARGIN };
        for answer in &panel.answers {
            self.y += 4;
            self.paragraph(answer, COLUMN + 2, " font-size=\"16\" font-weight=\"bold\"");
        }
        if !panel.subject.is_empty() {
            self.paragraph(&panel.subject, COLUMN, &format!(" fill=\"{}\"", Colour::FAINT));
        }
        let _ = write!(self.out, "<g transform=\"translate({MARGIN} {})\">\n{}</g>\n", self.y + 8, drawing.body);
        self.y += drawing.size.1 + 16;
        self.key(panel);
        panel.notes.iter().for_each(|note| self.paragraph(note, COLUMN, ""));
    }

    fn paragraph(&mut self, text: &str, column: usize, attributes: &str) {
        for line in wrap(text, self.width / column) {
            let indent = line.len() - line.trim_start().len();
            self.text(MARGIN + indent * column, line.trim_start(), attributes);
            self.y += LINE;
        }
    }

    fn text(&mut self, x: usize, text: &str, attributes: &str) {
        let _ = writeln!(self.out, "<text x=\"{x}\" y=\"{}\"{attributes}>{}</text>", self.y + 15, escaped(text));
    }

    fn key(&mut self, panel: &Panel) {
        const BESIDE_SAMPLE: usize = UNIT + 6;
        let mut x = 0;
        for (shown, meaning) in &panel.key {
            let meaning = wrap(meaning, (self.width - BESIDE_SAMPLE) / COLUMN).swap_remove(0);
            let needs = BESIDE_SAMPLE + meaning.width() * COLUMN;
            if x > 0 && x + needs > self.width {
                (x, self.y) = (0, self.y + LINE + 6);
            }
            let _ = writeln!(
                self.out,
                "<g transform=\"translate({} {})\">{}</g>",
                MARGIN + x,
                self.y,
                sample(panel, *shown)
            );
            self.text(MARGIN + x + BESIDE_SAMPLE, &meaning, "");
            x += needs + MARGIN;
        }
        self.y += if x > 0 { LINE + 8 } else { 0 };
    }
}
