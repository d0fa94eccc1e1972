//! The panel for one search.

use super::stops::Stops;
use super::{Narrator, Scene, animation, story};
use crate::base::diagnostic::{grouped, plural};
use crate::base::stop::Result;
use crate::compile::program::{Expr, ExprKind, Rule, Search, SearchKind, Walkers};
use crate::data::board::{Bits, Cell, Direction};
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::Scope;
use crate::runtime::step::{Cause, Problem, Refusal};
use crate::solve::Stage;
use crate::tools::picture::{HEAT_BANDS, Look, Mark, Panel, REGION_COLOURS, REGION_LETTERS, Sample, Sheet, Tint};

/// Larger heat maps have the number of its band on each cell, and not the cost itself.
const MAX_COLUMNS_WITH_COSTS: usize = 32;
pub(crate) const MAX_GOALS_MARKED: usize = 16;

/// `last` is the last state of a `run` that is asked for, if that is known.
pub(super) fn exhibit(
    stage: &mut Stage,
    sheet: Sheet,
    expr: &Expr,
    search: &Search,
    scope: &Scope,
    last: Option<u64>,
) -> Result<Panel> {
    // The search for a route tells whether there is one, so the least cost is not needed.
    let needs_value = !matches!(search.kind, SearchKind::Run | SearchKind::Shortest);
    let value = if needs_value { stage.evaluator.eval(expr, scope)? } else { Value::None };
    let game = &stage.game(search, expr.span, scope)?;
    let (scene, narrator) = (Scene::new(stage, sheet, scope, Some(game))?, Narrator::new(stage, game));
    let mut exhibit = Exhibit { stage, game, narrator, scene };
    match (search.kind, &value) {
        (SearchKind::Run, _) => {
            let orders = search.orders.as_ref().map(|it| exhibit.stage.evaluator.eval(it, scope)).transpose()?;
            animation::of_run(&mut exhibit.stage.evaluator, narrator, &mut exhibit.scene, orders, last)?;
        }
        (SearchKind::Longest, Value::None) => exhibit.no_route()?,
        (SearchKind::Routes, Value::Routes(routes)) if routes.cost.is_none() => exhibit.no_route()?,
        (SearchKind::Longest, _) => exhibit.route("A longest way")?,
        (SearchKind::Shortest | SearchKind::Routes, _) => {
            if let Value::Routes(routes) = &value
                && let Ok(cells) = &routes.cells
            {
                exhibit.scene.panel.tint(cells.cells(), Tint::Reached, "on some cheapest route");
            }
            exhibit.route(if search.takes_any_route { "A route" } else { "A cheapest route" })?;
        }
        (SearchKind::Reachable, _) => exhibit.reach(&value.to_layer(PlaceKind::Cell))?,
        (SearchKind::Distances, _) => heat(&mut exhibit.scene.panel, &value.to_layer(PlaceKind::Cell)),
        (SearchKind::Regions, _) => regions(&mut exhibit.scene.panel, &value),
        (SearchKind::States, _) => exhibit.states(&value, Tint::Reached, "reached", "The way to the costliest one")?,
        (SearchKind::Deadends, _) => {
            exhibit.states(&value, Tint::DeadEnd, "a walker can be stuck here", "The shortest way into one")?;
        }
    }
    let words = narrator.sources.quote(expr.span);
    let mut subject = words.strip_prefix('(').and_then(|words| words.strip_suffix(')')).unwrap_or(&words).to_owned();
    // Inside a helper or a loop, the words alone do not say where.
    let is_elsewhere = |part: &Expr| {
        !(expr.span.start..expr.span.end).contains(&part.span.start) || matches!(part.kind, ExprKind::Local(_))
    };
    if search.start.iter().chain(&search.goal).any(|end| end.any(is_elsewhere)) {
        let described = |cells: &Layer| {
            let one = cells.cells().next().filter(|_| cells.len() == 1).map(Value::from);
            one.unwrap_or_else(|| cells.clone().into()).describe(game.board)
        };
        let goal = game.goal.as_ref().map_or(String::new(), |goal| format!(" to {}", described(goal)));
        subject += &format!(", here from {}{goal}", described(&game.start));
    }
    Ok(Panel { subject, ..exhibit.scene.panel })
}

struct Exhibit<'e, 'a, 'g> {
    stage: &'e mut Stage<'a>,
    game: &'g Problem<'g>,
    narrator: Narrator<'g>,
    scene: Scene<'g>,
}

impl Exhibit<'_, '_, '_> {
    fn route(&mut self, title: &str) -> Result<()> {
        let Some(route) = self.stage.planner.route(&mut self.stage.evaluator, self.game)? else {
            return if self.game.search.kind == SearchKind::Shortest { self.no_route() } else { Ok(()) };
        };
        story::tell(&mut self.stage.evaluator, self.narrator, &mut self.scene, &route, title)
    }

    fn no_route(&mut self) -> Result<()> {
        let (game, mut stops) = (self.game, Stops::find(self.stage, self.game)?);
        let stuck = game.goal.as_ref().and_then(|goal| stops.single_out(&goal.bits()));
        let (panel, at_least) = (&mut self.scene.panel, if stops.is_whole { "" } else { "at least " });
        panel.tint(stops.reached.iter().map(Cell), Tint::Reached, "reached");
        let meets_goal = game.goal.as_ref().is_none_or(|goal| goal.bits().intersects(&stops.reached));
        let until = game.search.until.as_ref().filter(|_| meets_goal).map(|it| self.narrator.sources.quote(it.span));
        let who = match stuck.and_then(|walker| game.starts().next()?.walkers.get(walker).map(|it| it.cell)) {
            Some(start) => format!("walker from {} reaches", self.narrator.place(start)),
            None if game.start.len() > 1 && game.rules.walkers == Walkers::Each => "walkers reach".to_owned(),
            None => "walker reaches".to_owned(),
        };
        let reach = format!("The {who} {at_least}{}", plural(stops.reached.count(), "cell"));
        let why = match (&until, game.rules.walkers) {
            (until, Walkers::None) => format!("`{}` never holds", until.as_deref().unwrap_or_default()),
            _ if game.start.is_empty() => "There is no cell to start on".to_owned(),
            _ if game.goal.as_ref().is_some_and(Layer::is_empty) => "The goal has no cells".to_owned(),
            (Some(until), _) if game.goal.is_none() => format!("{reach}, but `{until}` never holds"),
            (Some(until), _) => format!("{reach}, but never ends on the goal with `{until}`"),
            (None, _) if meets_goal => format!("{reach}, but they cannot all end on the goal"),
            (None, _) => format!("{reach}, and none is the goal"),
        };
        panel.notes.push(format!("There is no route. {why}."));
        self.note_stops(&stops, meets_goal);
        if let Some(goal) = game.goal.as_ref().filter(|goal| goal.len() <= MAX_GOALS_MARKED) {
            self.scene.panel.mark_layer(goal, Mark::Goal, "the goal");
        }
        let Some(route) =
            stops.nearest_approach(game).filter(|it| !meets_goal && stuck.is_none() && !it.turns.is_empty())
        else {
            return Ok(());
        };
        story::tell(&mut self.stage.evaluator, self.narrator, &mut self.scene, &route, "The nearest approach")
    }

    /// Unless `all` are wanted, names only the rules that keep the walkers from a cell that they never reach.
    fn note_stops(&mut self, stops: &Stops, all: bool) {
        let (panel, mut lines) = (&mut self.scene.panel, Vec::new());
        for (refusal @ &Refusal { action, .. }, cells) in stops.by_action() {
            let beyond: Bits = cells.combine(&stops.reached, |refused, reached| refused & !reached);
            let places = match (beyond.iter().next().map(|first| self.narrator.place(Cell(first))), beyond.count()) {
                (None, _) if !all => continue,
                (None, _) => String::new(),
                (Some(first), 1) => format!(", at {first}"),
                (Some(first), count) => format!(", at {first} and {} more", grouped(count - 1)),
            };
            let range = match refusal.cause {
                Cause::OutOfRange(slot, _) => {
                    format!(", as `{}` would leave its range", self.game.rules.slot(slot).name)
                }
                _ => String::new(),
            };
            let line = self.narrator.sources.line_number(action);
            let is_plain_wall = |rule: &Rule| rule.head == self.game.rules.head_of(action) && rule.always_blocks();
            let is_plain_wall = self.game.rules.rules.iter().any(is_plain_wall);
            // Where all went well, walls need no mention.
            if !is_plain_wall || self.game.search.has_goal() {
                lines.push(format!("  line {line}, `{}`{range}{places}", self.narrator.quote(&[action])));
            }
            if !is_plain_wall {
                let is_open = |cell: &Cell| panel.tile(panel.squares[cell.index()]).look != Look::Solid;
                let refused: Vec<Cell> = beyond.iter().map(Cell).filter(is_open).collect();
                panel.mark_cells(refused, Mark::Refused, "a step here is refused");
            }
        }
        panel.notes.extend((!lines.is_empty()).then(|| "Stopped by:".to_owned()).into_iter().chain(lines));
    }

    fn reach(&mut self, cells: &Layer) -> Result<()> {
        self.scene.panel.tint(cells.cells(), Tint::Reached, "reached");
        let outside = cells.intersection(&self.stage.evaluator.context.grid.outside).len();
        let beyond = if outside > 0 { format!(", and {} of the outside", grouped(outside)) } else { String::new() };
        self.scene.panel.notes.push(format!("Reached: {}{beyond}.", plural(cells.len() - outside, "cell")));
        let stops = Stops::beyond(&mut self.stage.evaluator, self.game, Some(cells.bits().into_owned()))?;
        self.note_stops(&stops, false);
        Ok(())
    }

    fn states(&mut self, records: &Value, tint: Tint, meaning: &str, title: &str) -> Result<()> {
        let mut cells = Bits::default();
        for record in records.items().take_while(|_| self.game.rules.walkers != Walkers::None) {
            self.stage.evaluator.context.meter.spend(16)?;
            let at: Value = record.items().next().into();
            at.items().chain([at.clone()]).filter_map(|it| it.cell()).for_each(|cell| _ = cells.insert(cell.0));
        }
        self.scene.panel.tint(cells.iter().map(Cell), tint, meaning);
        let (count, noun) = (records.len() as usize, if tint == Tint::DeadEnd { "dead end" } else { "state" });
        self.scene.panel.notes.push(format!(
            "There {} {}.",
            if count == 1 { "is" } else { "are" },
            plural(count, noun)
        ));
        self.route(title)
    }
}

fn heat(panel: &mut Panel, costs: &Layer) {
    let all = || costs.entries().filter_map(|(cell, cost)| Some((cell, cost.int()?)));
    let Some(most) = all().map(|(_, cost)| cost).max() else {
        return panel.notes.push("There is no cell to start on.".into());
    };
    // The bands start at 0, unless moves may earn.
    let least = all().map(|(_, cost)| cost).fold(0, i64::min);
    let width = most.abs_diff(least) / HEAT_BANDS as u64 + 1;
    let band_of = |cost: i64| cost.abs_diff(least) / width;
    let has_room = panel.sheet.width <= MAX_COLUMNS_WITH_COSTS && most < 10_000 && least > -1000;
    for (cell, cost) in all() {
        let band = band_of(cost);
        panel.squares[cell as usize].tint = Some(Tint::Heat(band as usize, if has_room { cost } else { band as i64 }));
    }
    for band in 0..=band_of(most) {
        let first = least.saturating_add_unsigned(band * width);
        let last = most.min(first.saturating_add_unsigned(width - 1));
        let costs = if first == last { first.to_string() } else { format!("{first} to {last}") };
        panel.add_to_key(
            Sample::Heat { band: band as usize, is_numbered: !has_room },
            if band == 0 { format!("cost {costs}") } else { costs },
        );
    }
    panel.notes.push(format!("Reached: {}, the farthest at a cost of {most}.", plural(costs.len(), "cell")));
}

/// With more regions than colours, those that touch still differ wherever that is possible.
fn regions(panel: &mut Panel, regions: &Value) {
    let (board, mut sizes) = (&panel.sheet.board.clone(), Vec::new());
    let around: Vec<Direction> = (0..9).map(|index| Direction::flat(index / 3 - 1, index % 3 - 1)).collect();
    for (number, region) in regions.items().map(|region| region.to_layer(PlaceKind::Cell)).enumerate() {
        let mut touches = [0; REGION_COLOURS];
        for other in region.cells().flat_map(|cell| around.iter().filter_map(move |&way| board.step(cell, way))) {
            if let Some(Tint::Region(shade)) = panel.squares[other.index()].tint {
                touches[shade % REGION_COLOURS] += 1;
            }
        }
        let shade =
            (number..number + REGION_COLOURS).min_by_key(|shade| touches[shade % REGION_COLOURS]).unwrap_or(number);
        region
            .cells()
            .for_each(|cell| panel.squares[cell.index()].tint = Some(Tint::Region(shade % REGION_LETTERS.len())));
        sizes.push(region.len());
    }
    let (count, largest) = (plural(sizes.len(), "region"), plural(sizes.iter().copied().fold(0, usize::max), "cell"));
    if (1..=REGION_COLOURS).contains(&sizes.len()) {
        for (number, &size) in sizes.iter().enumerate() {
            panel.add_to_key(Sample::Tint(Tint::Region(number)), plural(size, "cell"));
        }
    }
    panel.notes.push(if sizes.is_empty() {
        format!("{count}.")
    } else {
        format!("{count}; the largest has {largest}.")
    });
}
