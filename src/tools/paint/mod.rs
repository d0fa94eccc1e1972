//! The grid of an input as something to paint on, with brushes from the legend.

mod brush;
mod edit;
mod pack;
mod reshape;
mod text;

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::base::diagnostic::{Code, Diagnostic, Source, grouped};
use crate::base::stop::{Result, unless_fatal};
use crate::data::board::{Board, Direction, Symbol};
use crate::runtime::input::{MAX_WRITTEN_CELLS, Reader, WrittenGrid};
use crate::search::plan::Planner;
use crate::solve::{Subject, find_case};
use crate::tools::picture::{Colour, Sheet};
use crate::tools::play::with_game;
use crate::tools::show::Scene;
use brush::{Stroke, claim_on, single_thing_of, strokes, visible_synonym, with_side, without};
pub use edit::Edit;
pub(crate) use edit::edited;
pub(crate) use pack::{Level, Pack};

/// Colours are not worth waiting for.
const WORK_FOR_COLOURS: u64 = 2_000_000;

/// A case's grid as it is written, and what the legend lets one paint on it.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let canvas = maze.on("input", "..#\n#..").canvas()?;
/// assert_eq!((canvas.rows.len(), canvas.rows[0][2].symbol.as_str()), (2, "#"));
/// assert_eq!(canvas.brushes.iter().map(|brush| brush.meaning.as_str()).collect::<Vec<_>>(), ["floor", "wall"]);
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Canvas {
    /// Level after level.
    pub rows: Vec<Vec<Swatch>>,
    /// How many rows a level has.
    pub rows_per_level: usize,
    /// Whether each row lies half a cell to the right of the one above it.
    pub is_hex: bool,
    /// In the legend's order. One that has a side puts a thing on that side of a cell, or takes it away.
    pub brushes: Vec<Swatch>,
}

/// How a cell or a brush looks.
///
/// ```
/// # let maze = gridwright::Puzzle::compile("maze", include_str!("../../../docs/examples/maze.puzzle")).unwrap();
/// let [floor, wall] = &maze.on("input", ".#.").canvas()?.brushes[..] else { panic!("the legend has two lines") };
/// assert!(wall.colours != floor.colours && wall.sides == [false; 4]);
/// # Ok::<(), gridwright::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swatch {
    /// As the input writes it. Empty for a brush that paints a side.
    pub symbol: String,
    /// The things that it stands for.
    pub meaning: String,
    /// Those of a picture for the cell and for its symbol, as `#rrggbb`.
    pub colours: [String; 2],
    /// Whether a thing is on its north, east, south and west side.
    pub sides: [bool; 4],
}

struct Painter<'p> {
    subject: Subject<'p>,
    grid: WrittenGrid,
    symbols: Vec<Vec<Symbol>>,
    strokes: Vec<(Stroke, String)>,
}

pub(crate) fn canvas(subject: Subject) -> Result<Canvas> {
    let (painter, legend) = (Painter::new(subject)?, &subject.program.legend);
    let of_brushes =
        painter.strokes.iter().filter_map(|it| if let Stroke::Symbol(it) = it.0 { Some(it) } else { None });
    let looks = looks(subject, of_brushes.collect())?;
    let swatch = |symbol: String, meaning: &str, colour: Option<&Colour>, sides: [bool; 4]| {
        let fill = colour.copied().unwrap_or(Colour::GROUND);
        Swatch { symbol, meaning: meaning.to_owned(), colours: [fill, fill.ink()].map(|it| it.to_string()), sides }
    };
    let of_symbol = |symbol: Symbol| {
        let claims = legend.line_of(symbol).map_or(&[][..], |line| &line.edges);
        let sides =
            Direction::SIDES.map(|side| claims.iter().any(|it| it.side == side && symbol.own_value() & it.mask != 0));
        let stroke = painter.strokes.iter().find(|(stroke, _)| matches!(stroke, Stroke::Symbol(it) if *it == symbol));
        swatch(symbol.to_string(), stroke.map_or("", |(_, meaning)| meaning), looks.get(&symbol), sides)
    };
    let of_stroke = |(stroke, meaning): &(Stroke, String)| match *stroke {
        Stroke::Symbol(symbol) => of_symbol(symbol),
        Stroke::Side(claim) => swatch(String::new(), meaning, None, Direction::SIDES.map(|side| side == claim.side)),
    };
    Ok(Canvas {
        rows: painter.symbols.iter().map(|row| row.iter().copied().map(of_symbol).collect()).collect(),
        rows_per_level: painter.grid.sides[1] as usize,
        is_hex: subject.program.written_shape().is_hex,
        brushes: painter.strokes.iter().map(of_stroke).collect(),
    })
}

/// The colours that `play` would give. A board in the making may have no game yet, and then has plainer ones.
fn looks(subject: Subject, symbols: Vec<Symbol>) -> Result<HashMap<Symbol, Colour>> {
    let of_scene =
        |scene: Scene| symbols.iter().filter_map(|&symbol| Some((symbol, scene.tile_of(symbol).colour()?))).collect();
    let looks = subject.on_stage(|stage| {
        stage.evaluator.context.meter.begin_budget(WORK_FOR_COLOURS);
        let in_game = with_game(stage, None, &mut |stage, game, scope| {
            Scene::new(stage, Sheet::new(game.board.clone())?, scope, Some(game)).map(of_scene)
        });
        let (sheet, scope) = (Sheet::new(stage.evaluator.context.grid.board.clone())?, stage.scope);
        Ok(in_game.or_else(|_| Scene::new(stage, sheet, &scope, None).map(of_scene)).unwrap_or_default())
    });
    unless_fatal(looks).map(Option::unwrap_or_default)
}

/// The whole input, after one brush has been on these cells, each a row and a column of the canvas.
pub(crate) fn paint(subject: Subject, brush: usize, cells: &[(usize, usize)]) -> Result<String> {
    let Painter { subject, grid, mut symbols, strokes } = Painter::new(subject)?;
    let (legend, height) = (&subject.program.legend, grid.sides[1] as usize);
    let has = |symbols: &[Vec<Symbol>], (row, col): (usize, usize)| symbols.get(row).is_some_and(|it| col < it.len());
    let Some((stroke, _)) = strokes.get(brush).filter(|_| cells.iter().all(|&cell| has(&symbols, cell))) else {
        return Err(Diagnostic::new(Code::Usage, "the canvas has no such brush or cell").into());
    };
    let (mut cells, before) = (cells, symbols.clone());
    // There is only one of some things, such as the player, so painting such a thing moves it.
    if let Stroke::Symbol(symbol) = *stroke
        && let Some(thing) = single_thing_of(subject.program, symbol)
        && let [.., last] = cells
    {
        let ground = reshape::ground_of(legend, &symbols);
        symbols.iter_mut().flatten().for_each(|it| *it = without(legend, *it, thing, ground));
        cells = std::slice::from_ref(last);
    }
    // The first cell decides whether a stroke along a wall builds it or takes it away.
    let mut is_built = None;
    for &(row, col) in cells {
        let claim = match *stroke {
            Stroke::Side(claim) => claim,
            Stroke::Symbol(symbol) => {
                symbols[row][col] = symbol;
                continue;
            }
        };
        let is_there = *is_built.get_or_insert(symbols[row][col].own_value() & claim.mask == 0);
        let Direction { level, row: down, col: right } = claim.side;
        let other = (
            row.wrapping_add_signed(level as isize * height as isize + down as isize),
            col.wrapping_add_signed(right as isize),
        );
        let is_beside = has(&symbols, other) && (level != 0 || other.0 / height == row / height);
        let back = Direction { level: -level, row: -down, col: -right };
        for ((row, col), side) in [((row, col), claim.side)].into_iter().chain(is_beside.then_some((other, back))) {
            let symbol = &mut symbols[row][col];
            *symbol =
                claim_on(legend, *symbol, claim.thing, side).map_or(*symbol, |it| with_side(*symbol, it, is_there));
        }
    }
    let write = |symbols: &[Vec<Symbol>]| {
        let input = Source::decode("", text::rewritten(&subject.input.text, &grid, symbols).into());
        let painted = unless_fatal(Painter::new(Subject { input: &input, ..subject }))?;
        let is_same = painted.is_some_and(|painted| unpadded(&painted.symbols).eq(unpadded(symbols)));
        Result::Ok(is_same.then_some(input.text))
    };
    if let Some(text) = write(&symbols)? {
        return Ok(text);
    }
    // A row of nothing but spaces is a blank line, so the legend's other way to write a space stands in.
    let changed = symbols.iter_mut().zip(&before).filter(|(row, old)| row != old).flat_map(|(row, _)| row);
    changed.for_each(|it| *it = visible_synonym(legend, *it).unwrap_or(*it));
    write(&symbols)?.ok_or_else(|| {
        Diagnostic::new(Code::Usage, "with that painted, the input would not be read as the same grid")
            .hint("a row of nothing but spaces is a blank line, so use another symbol there; or else change the text")
            .into()
    })
}

/// A grid without a size is only as wide as its longest row without the spaces at its end.
fn unpadded(rows: &[Vec<Symbol>]) -> impl Iterator<Item = &[Symbol]> {
    rows.iter().map(|row| &row[..row.iter().rposition(|&it| it != Symbol::Char(' ')).map_or(0, |last| last + 1)])
}

impl<'p> Painter<'p> {
    /// Takes the largest grid of the case, or else of what precedes the cases.
    fn new(subject: Subject<'p>) -> Result<Self> {
        let Subject { program, input, monitor, .. } = subject;
        let planner = Planner::new(program);
        let mut reader = Reader::new(program, input, &planner, monitor);
        let mut grids = Vec::new();
        for _ in 1..=subject.case {
            reader.written = Some(Vec::new());
            if reader.next_case()?.is_none() {
                find_case(&mut Reader::new(program, input, &planner, monitor), subject.case)?;
            }
            grids = reader.written.take().filter(|it| !it.is_empty()).unwrap_or(grids);
        }
        let grid = grids.into_iter().max_by_key(WrittenGrid::area).filter(|grid| grid.area() > 0).ok_or_else(|| {
            Diagnostic::new(Code::Usage, "there is nothing to paint on, since the input holds no grid of symbols")
        })?;
        if grid.rows.is_empty() {
            let (cells, limit) = (grouped(grid.area()), grouped(MAX_WRITTEN_CELLS));
            let message = format!("the grid has {cells} cells, too many to paint: the limit is {limit}");
            return Err(Diagnostic::new(Code::PictureTooLarge, message).into());
        }
        let symbols = grid.symbols();
        let on_board: BTreeSet<Symbol> = symbols.iter().flatten().copied().collect();
        Ok(Self { subject, grid, symbols, strokes: strokes(program, &Board::empty_of(program.shape), &on_board) })
    }
}
