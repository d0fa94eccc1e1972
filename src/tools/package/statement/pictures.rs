//! Draws the samples as PNG, which is the one form of picture that both TeX and the judges' Markdown take.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use crate::base::diagnostic::Source;
use crate::base::meter::Monitor;
use crate::solve::Subject;
use crate::tools::package::Package;
use crate::tools::show::show;

/// The board of a longer sample could not be read on a page.
const MAX_INPUT_BYTES: usize = 2000;
const MAX_PICTURES: usize = 5;
/// Twice the size on a screen is sharp enough in print.
const SCALE: u32 = 2;

pub(super) struct SamplePicture {
    /// That of its sample, counted from 1.
    pub number: usize,
    pub name: String,
    pub png: Vec<u8>,
}

/// A sample that has nothing to draw is passed over.
pub(super) fn of_samples(package: &Package, monitor: &dyn Monitor) -> Vec<SamplePicture> {
    let (tests, fonts) = (package.tests.all(), FontdbResolver::system());
    let samples = (1..).zip(tests.iter().filter(|(path, _)| path.starts_with("sample/")));
    let small = samples.filter(|(_, (_, test))| test.input.len() <= MAX_INPUT_BYTES);
    let drawn = small.filter_map(|(number, (_, test))| {
        let png = png_of(&figure(package, &test.input, monitor)?, &fonts)?;
        Some(SamplePicture { number, name: format!("sample-{number}.png"), png })
    });
    drawn.take(MAX_PICTURES).collect()
}

/// The first board of the first case, without the lines that quote the puzzle file.
fn figure(package: &Package, input: &str, monitor: &dyn Monitor) -> Option<String> {
    let (puzzle, input) = (package.puzzle, &Source::decode("sample", input.into()));
    let subject = Subject { program: &puzzle.program, sources: puzzle.sources(Some(input)), input, case: 1, monitor };
    let (mut picture, _) = subject.on_stage(|stage| show(stage, None, &[])).ok()?;
    picture.panels.truncate(1);
    let panel = picture.panels.first_mut().filter(|panel| !panel.squares.is_empty())?;
    (panel.answers, panel.subject, panel.notes) = Default::default();
    Some(picture.svg())
}

fn png_of(svg: &str, font: &FontdbResolver) -> Option<Vec<u8>> {
    let tree = Tree::from_str(svg, &Options::default(), &Resolvers { font, ..Resolvers::default() }).ok()?;
    let size = tree.size().to_int_size();
    let mut pixels = Pixmap::new(size.width() * SCALE, size.height() * SCALE)?;
    resvg::render(&tree, Transform::from_scale(SCALE as f32, SCALE as f32), &mut pixels.as_mut());
    pixels.encode_png().ok()
}
