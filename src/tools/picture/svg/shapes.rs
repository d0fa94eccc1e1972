//! The shapes of tiles, marks and walls, each for a square whose corner is at the origin.

use unicode_width::UnicodeWidthStr;

use super::escaped;
use crate::compile::program::Costume;
use crate::data::board::Cell;
use crate::tools::picture::palette::Colour;
use crate::tools::picture::{Coat, Cut, Look, Mark, Panel, Sample, Sheet, Tile, Tint, Wall};

/// The side of a square.
pub(in crate::tools::picture) const UNIT: usize = 20;

pub(in crate::tools::picture) fn centre(sheet: &Sheet, cell: Cell) -> (usize, usize) {
    let (x, y) = corner(sheet, sheet.spot(cell));
    (x + UNIT / 2, y + UNIT / 2)
}

/// A hexagon as wide as a square, and around the same centre. Its rows are 17 apart.
pub(super) const HEXAGON: &str = "m10-1.33l10 5.66v11.34l-10 5.66l-10-5.66v-11.34z";

/// Where the shapes of a square have their origin.
pub(super) fn corner(sheet: &Sheet, (x, y): (usize, usize)) -> (usize, usize) {
    if sheet.board.shape.is_hex { (x * UNIT + y * UNIT / 2, y * 17) } else { (x * UNIT, y * UNIT) }
}

/// What lies under the routes. A plate that lies on another is smaller, so that both are seen.
pub(super) fn plate(tile: &Tile, is_hex: bool) -> String {
    let mut plates = 0;
    let mut shape = |(index, Coat { colour, cut }): (usize, &Coat)| {
        let is_covered = index + 1 < tile.coats.len();
        let inset = if is_covered { 1 } else { 2 } + 2 * plates.min(2);
        let outline =
            if *cut == Cut::Piece { format!(r#" stroke="{}" stroke-width=".7""#, Colour::INK) } else { String::new() };
        plates += usize::from(matches!(cut, Cut::Plate | Cut::Piece));
        match cut {
            Cut::Sprite(costume) => sprite(costume),
            Cut::Whole if is_hex => format!(r#"<path d="M0 0{HEXAGON}" fill="{colour}"/>"#),
            Cut::Whole => format!(r#"<rect width="20" height="20" fill="{colour}" shape-rendering="crispEdges"/>"#),
            Cut::Disc => format!(r#"<circle cx="10" cy="10" r="8" fill="{colour}" stroke="{}"/>"#, Colour::PAPER),
            _ if is_hex => {
                let scale = 1.0 - inset as f32 / 10.0;
                format!(
                    r#"<path d="M0 0{HEXAGON}" transform="matrix({scale:.1} 0 0 {scale:.1} {inset} {inset})" fill="{colour}"{outline}/>"#
                )
            }
            // The plate reaches far over each side on which its piece goes on, and the inner `svg` cuts it off there.
            Cut::Piece if tile.joins != [false; 4] => {
                let [top, right, bottom, left] = tile.joins.map(|joins| if joins { -8 } else { inset as i64 });
                let (width, height) = (UNIT as i64 - left - right, UNIT as i64 - top - bottom);
                format!(
                    r#"<svg x="-.3" y="-.3" width="20.6" height="20.6" viewBox="-.3 -.3 20.6 20.6"><rect x="{left}" y="{top}" width="{width}" height="{height}" rx="4" fill="{colour}"{outline}/></svg>"#
                )
            }
            _ => {
                let side = UNIT - 2 * inset;
                format!(
                    r#"<rect x="{inset}" y="{inset}" width="{side}" height="{side}" rx="4" fill="{colour}"{outline}/>"#
                )
            }
        }
    };
    tile.coats.iter().enumerate().map(&mut shape).collect()
}

/// One path for each colour.
fn sprite(costume: &Costume) -> String {
    let side = costume.sprite.iter().map(Vec::len).fold(costume.sprite.len(), usize::max);
    let paths = (0..).zip(&costume.colours).take(10).map(|(number, &colour)| {
        let pixels = costume.sprite.iter().enumerate().flat_map(|(y, row)| {
            row.iter()
                .enumerate()
                .filter(move |(_, it)| **it == Some(number))
                .map(move |(x, _)| format!("M{x} {y}h1v1h-1z"))
        });
        format!(r#"<path d="{}" fill="{}"/>"#, pixels.collect::<String>(), Colour::of(colour))
    });
    format!(
        r#"<g transform="scale({})" shape-rendering="crispEdges">{}</g>"#,
        UNIT as f32 / side as f32,
        paths.collect::<String>()
    )
}

/// What lies over the routes.
pub(super) fn face(tile: &Tile) -> String {
    let (under, is_bold) =
        (tile.colour().unwrap_or(Colour::GROUND), matches!(tile.look, Look::Thing(_) | Look::Walker(_)));
    if tile.is_lettered { lettering(&tile.glyph, under, is_bold) } else { String::new() }
}

/// Text that fits the square, on a patch that keeps it legible where a route passes.
pub(super) fn lettering(text: &str, under: Colour, is_bold: bool) -> String {
    let is_single = text.chars().count() == 1;
    let size = if is_single { 11.0 } else { (27.0 / text.width().max(1) as f32).min(10.0) };
    let (reach, baseline) = (if is_single { 5 } else { 8 }, 10.0 + size * 0.36);
    let (text, ink, weight) = (escaped(text), under.ink(), if is_bold { " font-weight=\"bold\"" } else { "" });
    format!(
        "<ellipse cx=\"10\" cy=\"10\" rx=\"{reach}\" ry=\"6\" fill=\"{under}\"/>\
         <text x=\"10\" y=\"{baseline:.1}\" font-size=\"{size:.1}\" text-anchor=\"middle\" fill=\"{ink}\"{weight}>{text}</text>"
    )
}

/// `weight` thickens the frames.
pub(super) fn mark(mark: Mark, weight: f32) -> String {
    let width = 1.5 * weight;
    let (colour, paper) = (Colour::of_mark(mark), Colour::PAPER);
    let badge = |sign: &str| {
        format!(
            r#"<circle cx="15.5" cy="4.5" r="4" fill="{colour}" stroke="{paper}" stroke-width=".6"/><path d="{sign}" fill="none" stroke="{paper}" stroke-width="1.2" stroke-linecap="round"/>"#
        )
    };
    let frame = |more: &str| {
        format!(
            r#"<rect x="1.5" y="1.5" width="17" height="17" rx="4" fill="none" stroke="{colour}" stroke-width="{width:.1}"{more}/>"#
        )
    };
    match mark {
        Mark::Counted => badge("M13.6 4.6l1.4 1.5 2.4-3"),
        Mark::Missed => badge("M13.9 2.9l3.2 3.2m0-3.2l-3.2 3.2"),
        Mark::Refused => badge("M13.3 4.5h4.4"),
        Mark::Event => frame(""),
        Mark::Placed => frame(r#" stroke-dasharray="2.5 2""#),
        Mark::Goal => {
            format!(r#"<circle cx="10" cy="10" r="8" fill="none" stroke="{colour}" stroke-width="{width:.1}"/>"#)
        }
        Mark::Chosen => line("M3 3h14v14H3z", Wall::Marked(mark)),
        Mark::Changed => format!(r#"<circle cx="10" cy="10" r="8" fill="none" stroke="{colour}" stroke-width="2.6"/>"#),
    }
}

/// The path of one wall that starts at a corner. One that a what-if changed has a ring, or it would be overlooked.
pub(super) fn side(x: usize, y: usize, is_upright: bool, wall: Wall) -> String {
    match (wall, is_upright) {
        (Wall::Marked(Mark::Changed), true) => format!("M{x} {y}v20m0-2a8 8 0 0 1 0-16a8 8 0 0 1 0 16"),
        (Wall::Marked(Mark::Changed), false) => format!("M{x} {y}h20m-2 0a8 8 0 0 1-16 0a8 8 0 0 1 16 0"),
        _ => format!("M{x} {y}{}20", if is_upright { 'v' } else { 'h' }),
    }
}

/// A path drawn as a wall.
pub(super) fn line(path: &str, wall: Wall) -> String {
    let ends = match wall {
        Wall::Solid => r#"stroke-linecap="square""#,
        Wall::Thing(_) => r#"stroke-dasharray="4 1""#,
        Wall::Marked(_) => r#"stroke-linecap="round""#,
    };
    format!(r#"<path d="{path}" fill="none" stroke="{}" stroke-width="2.2" {ends}/>"#, Colour::of_wall(wall))
}

pub(in crate::tools::picture) fn sample(panel: &Panel, sample: Sample) -> String {
    let square = |fill: Colour| format!(r##"<rect width="20" height="20" fill="{fill}" stroke="#d5d7dc"/>"##);
    match sample {
        Sample::Tile(tile) => {
            let tile = &panel.tiles.items[tile as usize];
            square(if tile.look == Look::Outside { Colour::PAPER } else { Colour::GROUND })
                + &plate(tile, panel.sheet.board.shape.is_hex)
                + &face(tile)
        }
        Sample::Tint(tint) => square(Colour::of_tint(tint)),
        Sample::Heat { band, .. } => square(Colour::of_tint(Tint::Heat(band, 0))),
        Sample::Mark(shown) => square(Colour::GROUND) + &mark(shown, 1.0),
        Sample::Wall(wall) => line(&side(0, UNIT / 2, false, wall), wall),
        Sample::Walk(number) => super::walk::sample(number),
    }
}
