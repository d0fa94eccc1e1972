//! Decides which layers are drawn and how, from what the rules do with them.

use std::cmp::Reverse;

use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Expr, ExprKind, GlobalId, Influence, Legend, Reads, Rule, RuleSet, SearchKind, SlotId};
use crate::data::board::Bits;
use crate::data::builtin::{Id, Operator};
use crate::data::value::{Carries, Grid, Layer, PlaceKind, Type, Value};
use crate::runtime::eval::Scope;
use crate::runtime::step::{Problem, State};
use crate::solve::Stage;
use crate::tools::picture::Look;

/// A layer that is drawn.
pub(super) struct Kind<'g> {
    pub name: String,
    /// Its place in the legend's things.
    pub thing: Option<usize>,
    pub look: Look,
    pub layer: Layer,
    pub follows: Follows<'g>,
    /// Whether any rule looks at it, or the search's `until`.
    pub is_heeded: bool,
    pub habit: Habit,
}

/// How a layer changes in a game.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Habit {
    /// It stays, or now and then one of its things is taken away.
    Stays,
    Moves,
    /// It moves, and the cells with one value are one piece.
    MovesInPieces,
    /// It covers much of the board, and only shrinks.
    WearsAway,
}

impl Habit {
    pub fn moves(self) -> bool {
        matches!(self, Self::Moves | Self::MovesInPieces)
    }
}

/// Whether the rules take the cells of a changing layer that have some value together, for a value that they work out.
pub(crate) fn names_pieces(rules: &RuleSet, slot: SlotId) -> bool {
    let is_piece = |expr: &Expr| {
        matches!(expr.operands_of(Operator::Part), Some([layer, value])
            if matches!(layer.kind, ExprKind::State(own, _) if own == slot) && !matches!(value.kind, ExprKind::Const(_)))
    };
    rules.move_exprs().into_iter().any(|expr| expr.any(is_piece))
}

#[derive(Clone, Copy)]
pub(super) enum Follows<'g> {
    Nothing,
    Slot(SlotId),
    /// A variable that holds a list of cells.
    List(SlotId),
    /// Of the state.
    Formula(&'g Expr),
    /// The values of a `repeat`.
    Film,
}

const NOTABLE: Look = Look::Thing(0);

/// On a board with fewer cells than this, a few things to pick up would pass for a cover.
const MIN_COVER: usize = 32;

pub(super) fn kinds<'a: 'g, 'g>(
    stage: &mut Stage<'a>,
    scope: &Scope,
    game: Option<&Problem<'g>>,
) -> Result<Vec<Kind<'g>>> {
    let (program, mut heeded) = (stage.evaluator.program, Reads::default());
    if let Some(game) = game {
        game.rules.move_exprs().into_iter().chain(&game.search.until).for_each(|it| heeded.add(&program.reads(it)));
    }
    let slots: Vec<(SlotId, GlobalId)> = game.into_iter().flat_map(|game| game.rules.layers()).collect();
    let mut globals: Vec<GlobalId> = program.legend.things.iter().map(|thing| thing.global).collect();
    globals.extend(slots.iter().map(|(_, global)| *global).filter(|it| !globals.contains(it)).collect::<Vec<_>>());
    let triggers = game.into_iter().flat_map(|game| &game.rules.rules).flat_map(Rule::trigger_layers);
    // Without a legend, the layers that the rules read are all that there is to see.
    let read = heeded
        .globals
        .iter()
        .map(GlobalId)
        .filter(|&id| program.legend.things.is_empty() && matches!(program[id].ty, Type::Layer(..)));
    for id in triggers.filter_map(|(_, layer)| layer.named_global()).chain(read) {
        // One that a search makes gets a panel of its own.
        let (global, is_new) = (&program[id], !globals.contains(&id));
        let is_drawable = global.formula().is_some() && !global.reads.searches && global.ty.is_set();
        globals.extend((is_new && is_drawable).then_some(id));
    }
    let mut kinds = Vec::new();
    for (index, &id) in globals.iter().enumerate() {
        let (global, slot) = (&program[id], slots.iter().find(|(_, global)| *global == id).map(|(slot, _)| *slot));
        let value = stage.evaluator.eval(&Expr::new(ExprKind::Global(id), global.ty.clone(), global.span), scope)?;
        let layer = value.to_layer(global.ty.place_kind().unwrap_or(PlaceKind::Cell));
        let habit = match game.zip(slot) {
            Some((game, slot)) if game.rules.may(Influence::Adds(slot)) && names_pieces(game.rules, slot) => {
                Habit::MovesInPieces
            }
            Some((game, slot)) if game.rules.may(Influence::Adds(slot)) => Habit::Moves,
            Some(_)
                if layer.values().is_none()
                    && 4 * layer.len() >= stage.evaluator.context.grid.cells.len().max(MIN_COVER) =>
            {
                Habit::WearsAway
            }
            _ => Habit::Stays,
        };
        kinds.push(Kind {
            habit,
            name: global.name.clone(),
            thing: (index < program.legend.things.len()).then_some(index),
            look: NOTABLE,
            layer,
            follows: slot.map_or(Follows::Nothing, Follows::Slot),
            is_heeded: slot.is_some() || heeded.global(id),
        });
    }
    for barred in game.into_iter().flat_map(|game| game.rules.barred_layers()) {
        match globals.iter().position(|id| Some(*id) == barred.named_global()) {
            // What moves must not look like a wall, even if it blocks the way.
            Some(index) if kinds[index].habit.moves() => {}
            Some(index) => kinds[index].look = Look::Solid,
            None => kinds.extend(game.map_or(Ok(None), |game| barrier(stage, game, barred))?),
        }
    }
    for (index, (slot, first)) in
        game.into_iter().flat_map(|game| game.rules.slots.iter().zip(&game.initial)).enumerate()
    {
        if matches!(&slot.ty, Type::List(item) if **item == Type::Cell) {
            let (name, layer, follows) = (slot.name.clone(), as_cells(first), Follows::List(SlotId(index as _)));
            kinds.push(Kind { name, thing: None, look: NOTABLE, layer, follows, is_heeded: true, habit: Habit::Moves });
        }
    }
    // The formulas of the look mean nothing in the states of other rules.
    for formula in program.appearance.formulas().filter(|_| game.map(|it| it.search.rules) == program.appearance.rules)
    {
        let value = match game.and_then(|game| Some((game, game.starts().next()?))) {
            Some((game, start)) => game.value_in(&mut stage.evaluator, &start, formula),
            None if game.is_some() => continue,
            None => stage.evaluator.eval(formula, scope),
        };
        let (name, layer) = (stage.sources.quote(formula.span), as_cells(&unless_fatal(value)?.unwrap_or_default()));
        let follows = Follows::Formula(formula);
        kinds.push(Kind { name, thing: None, look: NOTABLE, layer, follows, is_heeded: true, habit: Habit::Stays });
    }
    settle_looks(stage, game, &mut kinds);
    Ok(kinds)
}

pub(crate) fn as_cells(cells: &Value) -> Layer {
    if let Value::List(_) = cells { Value::set(cells.items().collect()) } else { cells.clone() }
        .to_layer(PlaceKind::Cell)
}

/// A barred layer that is not a thing of the legend.
fn barrier<'g>(stage: &mut Stage, game: &Problem<'g>, barred: &'g Expr) -> Result<Option<Kind<'g>>> {
    let reads = stage.evaluator.program.reads(barred);
    let is_drawable = !reads.any_step() && reads.locals.is_empty() && barred.arguments_of(Id::Outside).is_none();
    let Some(place) = barred.ty.place_kind().filter(|_| is_drawable) else { return Ok(None) };
    let start = State::new([], game.initial.iter().cloned());
    // The rules may never look at it in this state.
    let layer = unless_fatal(game.value_in(&mut stage.evaluator, &start, barred))?.unwrap_or_default().to_layer(place);
    let (look, follows) =
        if reads.state() { (Look::Hazard, Follows::Formula(barred)) } else { (Look::Solid, Follows::Nothing) };
    Ok(Some(Kind {
        name: stage.sources.quote(barred.span),
        thing: None,
        look,
        layer,
        follows,
        is_heeded: true,
        habit: Habit::Stays,
    }))
}

/// Leaves a colour to each thing that is worth the eye's attention.
fn settle_looks(stage: &Stage, game: Option<&Problem>, kinds: &mut [Kind]) {
    let (program, grid) = (stage.evaluator.program, stage.evaluator.context.grid);
    let area = game.filter(|game| game.search.kind == SearchKind::Regions).map(|game| &game.start);
    let on_cells = |kind: &Kind| kind.layer.kind() == PlaceKind::Cell;
    let is_open = |kind: &Kind| kind.look == NOTABLE && on_cells(kind) && matches!(kind.follows, Follows::Nothing);
    for (kind, area) in kinds.iter_mut().filter(|kind| is_open(kind)).filter_map(|kind| Some((kind, area?))) {
        let inside = kind.layer.intersection(area).len();
        if 2 * inside < kind.layer.len() {
            (kind.look, kind.layer) = (Look::Solid, kind.layer.difference(area));
        } else if inside == area.len() {
            kind.look = Look::Plain;
        }
    }
    // Rules may keep out of a thing in many wordings. One that encloses the board, and has no rule of its own, is a wall.
    let border = grid.board.border();
    let triggers = game.into_iter().flat_map(|game| &game.rules.rules).flat_map(Rule::trigger_layers);
    let triggers =
        triggers.fold(Bits::default(), |all, (_, layer)| all.combine(&program.reads(layer).globals, |a, b| a | b));
    for kind in kinds.iter_mut().filter(|kind| is_open(kind) && kind.is_heeded) {
        let encloses = 5 * border.iter().filter(|&&cell| kind.layer.contains(cell)).count() >= 4 * border.len();
        if encloses
            && kind.layer.len() < grid.cells.len()
            && !kind.thing.is_some_and(|it| triggers.contains(program.legend.things[it].global.0))
        {
            kind.look = Look::Solid;
        }
    }
    let solid: usize =
        kinds.iter().filter(|kind| kind.look == Look::Solid && on_cells(kind)).map(|it| it.layer.len()).sum();
    let room = grid.cells.len().saturating_sub(solid);
    let is_asked_about = |kind: &Kind| {
        let global = kind.thing.map(|thing| program.legend.things[thing].global);
        program.queries.iter().any(|query| global.is_some_and(|id| program.reads(&query.value).global(id)))
    };
    let is_an_end = |kind: &Kind| {
        let mut ends = game.into_iter().flat_map(|game| game.goal.iter().chain([&game.start]));
        ends.any(|end| end.len() == kind.layer.len() && kind.layer.places().is_subset(end.places()))
    };
    let may_be_ground = |kind: &&mut Kind| {
        is_open(kind) && !kind.is_heeded && (!is_asked_about(kind) || !is_an_end(kind) && 3 * kind.layer.len() >= room)
    };
    if let Some(ground) =
        kinds.iter_mut().filter(may_be_ground).min_by_key(|kind| (kind.thing != Some(0), Reverse(kind.layer.len())))
    {
        ground.look = Look::Plain;
    }
    for kind in kinds.iter_mut() {
        let is_valued = kind.thing.is_some_and(|thing| program.legend.things[thing].carries != Carries::Nothing);
        if kind.look == Look::Plain && has_one_glyph(&program.legend, grid, &kind.layer) {
            kind.look = Look::Ground;
        } else if is_open(kind) && is_valued && 3 * kind.layer.len() >= 2 * room {
            kind.look = Look::Plain;
        }
    }
    // What moves comes last, so that it is drawn over what stays.
    let mut notable: Vec<&mut Kind> = kinds.iter_mut().filter(|kind| kind.look == NOTABLE).collect();
    notable.sort_by_key(|kind| (!matches!(kind.follows, Follows::Nothing), kind.habit.moves()));
    notable.into_iter().enumerate().for_each(|(colour, kind)| kind.look = Look::Thing(colour));
}

/// Numbers that stand for walls count as one, since the walls are drawn.
fn has_one_glyph(legend: &Legend, grid: &Grid, layer: &Layer) -> bool {
    let mut symbols = layer.cells().filter_map(|cell| grid.symbol(cell));
    let first = symbols.next();
    first.and_then(|it| legend.line_of(it)).is_some_and(|line| !line.edges.is_empty())
        || symbols.all(|it| Some(it) == first)
}
