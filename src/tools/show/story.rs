//! A route on a panel: its lines, what happened on the way, and its film.

use super::scene::differences;
use super::{Narrator, Scene};
use crate::base::diagnostic::{listed, plural};
use crate::base::stop::Result;
use crate::compile::program::{Action, ActionKind, RuleSet, SlotId, SlotKind, StepName, Target};
use crate::data::board::{Board, Cell, Direction};
use crate::data::value::PlaceKind;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::{Hop, Position, Route, Turn};
use crate::tools::picture::{Frame, Look, Mark, Sample, Stroke, Tile, Walk};

const MAX_EVENTS_LISTED: usize = 12;
const MAX_MOVES_LISTED: usize = 500;
const MAX_WALKS_IN_KEY: usize = 6;

/// `title` says what the route is, as in "A cheapest route".
pub(super) fn tell(
    evaluator: &mut Evaluator,
    narrator: Narrator,
    scene: &mut Scene,
    route: &Route,
    title: &str,
) -> Result<()> {
    let mut opening = frame(narrator, &route.start, format!("0 of {}: the start", route.turns.len()));
    let starts: Vec<Option<Cell>> = narrator.movers(&route.start).into_iter().map(|(_, cell)| cell).collect();
    let tiles = scene.lift(&narrator.movers(&route.start), &mut opening);
    let walk = |(tile, &start): (Tile, &Option<Cell>)| Walk { tile, start, strokes: Vec::new() };
    let mut walks: Vec<Walk> = tiles.into_iter().zip(&starts).map(walk).collect();
    opening.moved = starts.iter().copied().enumerate().collect();

    let (mut film, mut events, chronicle) = (vec![opening], Vec::new(), Chronicle::new(narrator, route));
    for (number, (before, turn)) in (1..).zip(route.moves()) {
        events.extend(chronicle.event(scene, number, before, turn));
        let caption =
            format!("{number} of {}: {}", route.turns.len(), narrator.game.moves_text(std::slice::from_ref(turn)));
        let mut frame = Frame { rules: narrator.rules_fired(turn), ..frame(narrator, &turn.after, caption) };
        scene.change_to(evaluator, narrator.game, &turn.after.state, &mut frame)?;
        for (mover, ((_, from), (name, to))) in
            narrator.movers(before).into_iter().zip(narrator.movers(&turn.after)).enumerate()
        {
            frame.moved.extend((from != to).then_some((mover, to)));
            match (name, from.zip(to)) {
                (None, Some((from, _))) => {
                    walks[mover].strokes.extend(strokes(narrator, from, turn, hops_of(narrator, before, turn, mover)))
                }
                (Some(_), Some((from, to))) if from != to => {
                    walks[mover].strokes.push(straight(narrator.game.board, from, to))
                }
                _ => {}
            }
        }
        film.push(frame);
    }

    let panel = &mut scene.panel;
    for (number, (name, _)) in narrator.movers(&route.start).into_iter().enumerate().take(MAX_WALKS_IN_KEY) {
        let walker = || if route.start.walkers.len() > 1 { format!("walker {}", number + 1) } else { "route".into() };
        panel.add_to_key(Sample::Walk(number), name.map_or_else(walker, str::to_owned));
    }
    let listed_moves = &route.turns[..route.turns.len().min(MAX_MOVES_LISTED)];
    let more = if listed_moves.len() < route.turns.len() { " …" } else { "" };
    // A simulation without a walker has only one move.
    let is_alike = route.start.walkers.is_empty()
        && route.turns.iter().all(|it| it.heading == Direction::STAY && it.label == route.turns[0].label);
    let moves = if listed_moves.is_empty() || is_alike && panel.is_simulation {
        ".".into()
    } else {
        format!(": {}{more}", narrator.game.moves_text(listed_moves))
    };
    panel.notes.push(format!("{title} has {}{moves}", narrator.length(route)));
    panel.notes.extend(events.iter().take(MAX_EVENTS_LISTED).map(|(_, text)| format!("  {text}")));
    if let Some(rest @ 1..) = events.len().checked_sub(MAX_EVENTS_LISTED) {
        panel.notes.push(format!("  and {}", plural(rest, "more such move")));
    }
    let placed = chronicle.placed(route);
    panel.mark_cells(events.iter().filter_map(|(cell, _)| *cell), Mark::Event, "picked up, opened, moved or paid for");
    panel.mark_cells(placed, Mark::Placed, "where things end up");
    (panel.walks, panel.film) = (walks, film);
    Ok(())
}

fn frame(narrator: Narrator, position: &Position, caption: String) -> Frame {
    Frame { caption, cost: narrator.cost(position.total), variables: narrator.variables(position), ..Frame::default() }
}

pub(super) fn straight(board: &Board, from: Cell, to: Cell) -> Stroke {
    let heading = board.direction(from, to);
    Stroke { from, to, heading, is_leap: heading.level != 0 }
}

/// The steps of one walker in a move, which under `move all` has those of every walker.
fn hops_of<'t>(
    narrator: Narrator,
    before: &Position,
    turn: &'t Turn,
    walker: usize,
) -> impl Iterator<Item = &'t Hop> + use<'t> {
    let own = &before.walkers[walker];
    let place = before.walkers.iter().enumerate().filter(|(other, it)| (*it, *other) < (own, walker)).count();
    let (is_mover, is_joint) = (walker == turn.walker, narrator.game.rules.lines[turn.line].moves_all);
    turn.account.hops.iter().filter(move |hop| if is_joint { hop.walker == place } else { is_mover })
}

fn strokes<'t>(narrator: Narrator, mut here: Cell, turn: &Turn, hops: impl Iterator<Item = &'t Hop>) -> Vec<Stroke> {
    let (board, mut strokes) = (narrator.game.board, Vec::new());
    let goes_straight_there = narrator.game.rules.lines[turn.line].goes_to_cells;
    for hop in hops {
        let step = straight(board, here, hop.next);
        let is_leap = step.is_leap || step.heading != hop.heading || goes_straight_there;
        strokes.extend((hop.heading != Direction::STAY).then_some(Stroke { heading: hop.heading, is_leap, ..step }));
        strokes.extend(
            (hop.landing != hop.next).then(|| Stroke { is_leap: true, ..straight(board, hop.next, hop.landing) }),
        );
        here = hop.landing;
    }
    strokes
}

/// Tells the moves that are of note from those that are routine.
struct Chronicle<'c> {
    narrator: Narrator<'c>,
    /// By slot: whether any step may change it, as one does a clock or a heading.
    is_routine: Vec<bool>,
    /// A move that costs more has paid for something.
    usual_cost: i64,
}

impl<'c> Chronicle<'c> {
    fn new(narrator: Narrator<'c>, route: &Route) -> Self {
        let costs = || route.moves().map(|(before, turn)| turn.after.total - before.total);
        let least = costs().fold(narrator.game.rules.unit.one(), i64::min);
        let dearer = costs().filter(|&cost| cost > least).count();
        let is_rare = dearer <= 3 || 2 * dearer <= route.turns.len();
        let rules = narrator.game.rules;
        let is_routine = (0..rules.slots.len() as u32).map(|slot| is_routine(rules, SlotId(slot))).collect();
        Self { narrator, is_routine, usual_cost: if is_rare { least } else { i64::MAX } }
    }

    /// The cell and the words, for a move that is of note. The scene is as it was before the move.
    fn event(&self, scene: &Scene, number: usize, before: &Position, turn: &Turn) -> Option<(Option<Cell>, String)> {
        let (game, mut changes) = (self.narrator.game, Vec::new());
        let cell = turn.account.hops.last().map(|hop| hop.next);
        let differs = |(index, _): &(usize, _)| {
            !self.is_routine[*index] && before.state.slots[*index] != turn.after.state.slots[*index]
        };
        for (index, slot) in game.rules.slots.iter().enumerate().filter(differs) {
            let SlotKind::Layer(_) = slot.kind else {
                changes.push(self.narrator.variable(&turn.after, index));
                continue;
            };
            let kind = slot.ty.place_kind().unwrap_or(PlaceKind::Cell);
            let [lost, gained] =
                differences(&before.state.slots[index].to_layer(kind), &turn.after.state.slots[index].to_layer(kind));
            let places = |places: &[u32]| match places {
                [_, _, _, ..] => plural(places.len(), "place"),
                _ => listed(places.iter().map(|&place| kind.value(place).describe(game.board)), "and"),
            };
            changes.push(match (lost.as_slice(), gained.as_slice()) {
                (&[place], []) if kind == PlaceKind::Edge || Some(Cell(place)) == cell => {
                    format!("{} removed", slot.name)
                }
                (_, []) => format!("{} removed at {}", slot.name, places(&lost)),
                ([], _) => format!("{} put at {}", slot.name, places(&gained)),
                _ => format!("{} moved to {}", slot.name, places(&gained)),
            });
        }
        let cost = turn.after.total - before.total;
        // Where each cell has its price written on it, paying is no news.
        let is_priced = cell.is_some_and(|cell| scene.look_at(cell) == Look::Plain);
        let is_toll = cost > game.rules.unit.one()
            || !changes.is_empty()
            || turn.account.actions.iter().any(|it| self.is_toll(it));
        changes.extend(
            (cost > self.usual_cost && is_toll && !is_priced).then(|| format!("costs {}", self.narrator.cost(cost))),
        );
        let who = if before.walkers.len() > 1 && !game.rules.lines[turn.line].moves_all {
            format!(", walker {}", turn.walker + 1)
        } else {
            String::new()
        };
        let place = |cell: Cell| match scene.thing_at(cell) {
            Some(thing) => format!(", {thing} at {}", self.narrator.place(cell)),
            None => format!(", at {}", self.narrator.place(cell)),
        };
        let words = || format!("move {number}{who}{}: {}", cell.map_or(String::new(), place), changes.join(", "));
        (!changes.is_empty()).then(|| (cell, words()))
    }

    /// Whether a rule with a trigger sets the cost by this action.
    fn is_toll(&self, action: &Action) -> bool {
        let rules = self.narrator.game.rules;
        matches!(action.kind, ActionKind::Assign(Target::Step(StepName::Cost), ..))
            && rules.rules.iter().any(|rule| !rule.is_unconditional() && rule.head == rules.head_of(action.span))
    }

    /// The cells that some layer has gained by the end.
    fn placed(&self, route: &Route) -> Vec<Cell> {
        let layers = self.narrator.game.rules.layers().filter(|(slot, _)| !self.is_routine[slot.index()]);
        let ends = layers.map(|(slot, _)| {
            [&route.start, route.end()].map(|it| it.state.slots[slot.index()].to_layer(PlaceKind::Cell))
        });
        let of_cells = ends.filter(|[_, last]| last.kind() == PlaceKind::Cell);
        of_cells.flat_map(|[first, last]| differences(&first, &last).into_iter().skip(1).flatten()).map(Cell).collect()
    }
}

/// Whether a `move` line or a `step` rule changes a slot without an `if`.
fn is_routine(rules: &RuleSet, slot: SlotId) -> bool {
    let changes = |action: &Action| match action.kind {
        ActionKind::Assign(Target::Slot(it), ..)
        | ActionKind::Put { slot: it, .. }
        | ActionKind::Remove { slot: it, .. } => it == slot,
        _ => false,
    };
    let always = rules.rules.iter().filter(|rule| rule.is_unconditional()).map(|rule| &rule.actions);
    rules.lines.iter().map(|line| &line.actions).chain(always).flatten().any(changes)
}
