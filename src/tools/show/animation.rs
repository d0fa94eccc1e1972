//! The film of a sequence: the states of a `run`, or the values of a `repeat` that hold cells.

use hashbrown::HashSet;

use super::kinds::as_cells;
use super::story::{straight, tell};
use super::{Narrator, Scene};
use crate::base::diagnostic::{grouped, plural};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Demand, Expr, ExprKind, Repeat, Wanted};
use crate::data::value::{Layer, PlaceKind, Type, Value};
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::step::{Position, Route, Waypoint};
use crate::solve::Stage;
use crate::tools::picture::{Frame, Look, Panel, Sample, Sheet, Stroke, Tile, Walk};

const MAX_STEPS: u64 = 1000;
/// About a second.
const WORK: u64 = 50_000_000;
/// Keeps a page to some megabytes.
const MAX_TILE_CHANGES: usize = 100_000;

/// Follows the literal rules up to the state `last`, or else to the end or the first state that comes again.
pub(super) fn of_run(
    evaluator: &mut Evaluator,
    narrator: Narrator,
    scene: &mut Scene,
    orders: Option<Value>,
    last: Option<u64>,
) -> Result<()> {
    let game = narrator.game;
    let Some(start) = game.starts().next() else {
        scene.panel.notes.push("There is no cell to start on.".into());
        return Ok(());
    };
    let mut seen: HashSet<_> = [start.clone()].into_iter().collect();
    let mut route = Route { start: Position::new(start), turns: Vec::new() };
    let mut orders = orders.as_ref().map(Value::items);
    let mut passed_over = 0;
    let followed = evaluator.within_budget(WORK, |evaluator| {
        for _ in 0..last.unwrap_or(u64::MAX) {
            let (position, order) = (route.end().clone(), orders.as_mut().map(Iterator::next));
            if order == Some(None) || game.search.has_goal() && game.is_goal(evaluator, &position.state)? {
                break;
            }
            let moves = game.ordered_moves(evaluator, &position.state, order.clone().flatten().as_ref())?;
            let mut open = moves.into_iter().filter(|it| {
                it.timing.after(position.total, game.rules.unit).is_some_and(|total| total <= it.timing.latest)
            });
            match open.next() {
                _ if route.turns.len() as u64 == MAX_STEPS || game.board.has_missed() => return Ok(false),
                None if order.is_some() => passed_over += 1,
                Some(made) if order.is_some() || last.is_some() || seen.insert(made.state.clone()) => {
                    route.turns.extend(game.follow(evaluator, position, &[Waypoint::State(made.state)])?.turns);
                }
                _ => break,
            }
        }
        Ok(true)
    });
    // A step that fails here is one that the answer did not need.
    let is_whole = unless_fatal(followed)? == Some(Some(true));
    scene.panel.is_simulation = true;
    tell(evaluator, narrator, scene, &route, if is_whole { "The run" } else { "The part of the run that is drawn" })?;
    scene.panel.notes.extend((passed_over > 0).then(|| format!("Passed over: {}.", plural(passed_over, "order"))));
    Ok(())
}

/// Whether the values of a `repeat` have something to draw.
pub(super) fn is_drawable(repeat: &Repeat) -> bool {
    part_types(&repeat.first.ty).iter().any(|ty| *ty == Type::Cell || ty.item() == Some(Type::Cell))
}

fn part_types(ty: &Type) -> Vec<Type> {
    if let Type::Tuple(parts) = ty { parts.to_vec() } else { vec![ty.clone()] }
}

/// `asked` is the item that the query takes, with its index if it has one. The film ends on it.
pub(super) fn of_repeat(
    stage: &mut Stage,
    sheet: Sheet,
    (expr, repeat): (&Expr, &Repeat),
    scope: &Scope,
    asked: Option<(Option<u64>, Value)>,
) -> Result<Panel> {
    let (subject, types) = (stage.sources.quote(expr.span), part_types(&repeat.first.ty));
    let pattern = subject
        .split('=')
        .next()
        .unwrap_or_default()
        .trim_start_matches(['(', ' '])
        .trim_start_matches("repeat")
        .trim_start_matches("fold ");
    let names: Vec<&str> = pattern.split(',').map(|name| name.trim_matches([' ', '(', ')'])).collect();
    let name = |part: usize| {
        names.get(part).filter(|_| names.len() == types.len()).map_or(format!("part {part}"), |it| it.to_string())
    };
    let parts_of = |item: &Value| if types.len() > 1 { item.items().collect() } else { vec![item.clone()] };

    let (items, is_whole) = first_items(&mut stage.evaluator, expr, scope, asked.as_ref().and_then(|it| it.0))?;
    let (mut scene, board) = (Scene::new(stage, sheet, scope, None)?, &stage.evaluator.context.grid.board);
    let layers: Vec<usize> = (0..types.len()).filter(|&part| types[part].item() == Some(Type::Cell)).collect();
    let cells: Vec<usize> = (0..types.len()).filter(|&part| types[part] == Type::Cell).collect();
    let (first, reads) =
        (items.first().map(parts_of).unwrap_or_default(), stage.evaluator.program.reads(&repeat.first));
    let layer_of = |parts: &[Value], part: usize| parts.get(part).map_or(Layer::empty(PlaceKind::Cell), as_cells);
    let kinds: Vec<usize> =
        layers.iter().map(|&part| scene.animate(name(part), layer_of(&first, part), &reads)).collect();
    let cell_of = |parts: &[Value], part: usize| parts.get(part).and_then(Value::cell);
    let walk = |(number, &part): (usize, &usize)| Walk {
        tile: Tile::new(String::from_iter(name(part).chars().next()), Look::Walker(number)),
        start: cell_of(&first, part),
        strokes: Vec::new(),
    };
    let (mut walks, mut film, mut changes) = (cells.iter().enumerate().map(walk).collect::<Vec<_>>(), Vec::new(), 0);

    let mut add = |caption: String, item: &Value, is_next: bool| {
        let (parts, mut frame) = (parts_of(item), Frame { caption, ..Frame::default() });
        layers.iter().zip(&kinds).for_each(|(&part, &kind)| scene.replace(kind, layer_of(&parts, part), &mut frame));
        for (number, (walk, &part)) in walks.iter_mut().zip(&cells).enumerate() {
            let step = walk.end().zip(cell_of(&parts, part)).filter(|(from, to)| from != to);
            let stroke = step.map(|(from, to)| straight(board, from, to));
            walk.strokes.extend(stroke.map(|stroke| Stroke { is_leap: stroke.is_leap || !is_next, ..stroke }));
            frame.moved.push((number, cell_of(&parts, part)));
        }
        let others = parts.iter().enumerate().filter(|(part, _)| !layers.contains(part));
        frame.variables = others.map(|(part, value)| format!("{} = {}", name(part), value.describe(board))).collect();
        changes += frame.tiles.len();
        film.push(frame);
        changes <= MAX_TILE_CHANGES
    };
    let drawn = items
        .iter()
        .zip(0..)
        .position(|(item, index)| !add(format!("step {index}"), item, true))
        .map_or(items.len(), |it| it + 1);
    let steps = plural(drawn.saturating_sub(1), "step");
    let note = match asked.filter(|_| !is_whole || drawn < items.len()) {
        Some((index, item)) => {
            let caption = index.map_or("the end".to_owned(), |index| format!("step {}", grouped(index)));
            add(caption.clone(), &item, false);
            format!("The last picture is {caption}. The animation leaps there after {steps}.")
        }
        None if is_whole && drawn == items.len() => format!("The last picture is after {steps}."),
        None => format!("The last picture is after the first {steps}; the rest is not drawn."),
    };
    let mut panel = Panel { subject: subject.clone(), walks, film, is_simulation: true, ..scene.panel };
    cells.iter().enumerate().for_each(|(number, &part)| panel.add_to_key(Sample::Walk(number), name(part)));
    panel.notes.push(note);
    Ok(panel)
}

/// As many as the work allows, up to the index `last`, or else to the end or the cycle. Says whether that is all of them.
fn first_items(
    evaluator: &mut Evaluator,
    sequence: &Expr,
    scope: &Scope,
    last: Option<u64>,
) -> Result<(Vec<Value>, bool)> {
    let mut known = Vec::new();
    for steps in [1, 10, 100, MAX_STEPS].map(|steps| last.unwrap_or(u64::MAX).min(steps)) {
        let count = Expr::new(ExprKind::Const(Value::Int(steps as i64 + 1)), Type::Int, sequence.span);
        let demand = Demand { sequence: sequence.clone(), wanted: Wanted::Prefix(count) };
        let prefix = Expr::new(ExprKind::Demand(Box::new(demand)), sequence.ty.clone(), sequence.span);
        let items = unless_fatal(evaluator.within_budget(WORK, |it| it.eval(&prefix, scope)))?.flatten();
        let Some(items) = items.filter(|_| !evaluator.context.grid.board.has_missed()) else { break };
        known = items.items().collect();
        // With a `for`, a value may come again and the sequence still go on.
        if last.is_none() && matches!(&sequence.kind, ExprKind::Repeat(repeat) if repeat.driver.is_none()) {
            let mut seen = HashSet::new();
            known.truncate(known.iter().position(|item| !seen.insert(item.clone())).unwrap_or(known.len()));
        }
        if known.len() as u64 <= steps || last == Some(steps) {
            return Ok((known, true));
        }
    }
    Ok((known, false))
}
