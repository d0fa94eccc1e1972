//! One corridor with the legend's things along it in turn: a key, its door, the next key, its door, and so on. Chance
//! would never draw a long chain in which each link needs the one before.

use super::Generator;
use super::figure::Figure;
use super::sketch::Sketch;
use super::stock::{Line, Role};
use crate::base::random::Rng;
use crate::data::board::{Board, Symbol};

/// `None` if the legend has no walls or nothing to link, or the board has no room.
pub(super) fn lay(generator: &Generator, board: &Board, rng: &mut Rng) -> Option<Sketch> {
    let (stock, legend) = (&generator.stock, &generator.program.legend);
    let mut sketch = Sketch::filled(board.clone(), Some(stock.lines[stock.wall?].symbols[0]));
    let lines =
        || (0..stock.lines.len()).filter(|&it| it != stock.ground && Some(it) != stock.wall).map(|it| &stock.lines[it]);
    let (others, ends): (Vec<&Line>, Vec<&Line>) = lines().partition(|line| line.role == Role::Other);
    let (mut links, mut prizes): (Vec<&Line>, Vec<&Line>) = others.iter().partition(|line| line.symbols.len() > 1);
    if links.len() < 2 {
        (links, prizes) = (others, Vec::new());
    }
    if rng.u32(..4) == 0 {
        rng.shuffle(&mut links);
    }
    let corridor = corridor(&sketch, rng)?;
    let mut values: Vec<i64> = links.first()?.symbols.iter().map(|&symbol| legend.value_of(symbol)).collect();
    rng.shuffle(&mut values);
    let link = |value: i64| {
        let with_value = move |line: &&Line| {
            line.symbols.iter().copied().find(|&it| legend.value_of(it) == value).unwrap_or(line.symbols[0])
        };
        links.iter().map(with_value)
    };
    let room = corridor.len().checked_sub(ends.len() + prizes.len() + 1)? / links.len();
    let count = room.min(rng.usize(1..=2 * room.max(1))).min(if values.len() > 1 { values.len() } else { room });
    let firsts = |lines: &[&Line]| lines.iter().map(|line| line.symbols[0]).collect::<Vec<Symbol>>();
    let (start, goals) = ends.split_at(ends.len().min(1));
    let chain = values.iter().cycle().take(count).flat_map(|&value| link(value));
    let things: Vec<Symbol> =
        firsts(start).into_iter().chain(chain).chain(firsts(&prizes)).chain(firsts(goals)).collect();
    let mut set = |place: usize, symbol: Symbol| {
        let cell = sketch.nth(place);
        sketch.symbols[cell.index()] = symbol;
    };
    corridor.iter().for_each(|&place| set(place, stock.lines[stock.ground].symbols[0]));
    (0..).zip(&things).for_each(|(nth, &symbol)| set(corridor[nth * corridor.len() / things.len()], symbol));
    Some(sketch)
}

/// Where there is an outside, it meets the border only at its start.
fn corridor(sketch: &Sketch, rng: &mut Rng) -> Option<Vec<usize>> {
    let ([_, rows, cols], has_outside) = (sketch.sides(), sketch.board.shape.has_outside);
    (sketch.area() > 0 && (!has_outside || rows.min(cols) > 2)).then_some(())?;
    let has_margin = has_outside || rows.min(cols) > 2 && rng.bool();
    let corridor = Figure::corridor(rng, [rows, cols], has_margin);
    if !has_outside {
        return Some(corridor);
    }
    let gate = |place: usize| match (place / cols, place % cols) {
        (1, _) => Some(place - cols),
        (_, 1) => Some(place - 1),
        (row, _) if row == rows - 2 => Some(place + cols),
        (_, col) => (col == cols - 2).then_some(place + 1),
    };
    let (first, gate) = corridor.iter().enumerate().find_map(|(nth, &place)| Some((nth, gate(place)?)))?;
    Some([&[gate], &corridor[first..]].concat())
}
