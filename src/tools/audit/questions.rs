//! The questions of an audit, and the search that answers each.

use super::{Audit, DeadEnds, RuleLine, Thing, report};
use crate::base::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::{Influence, RouteDemand, RulesId, Search, SearchKind, SlotId, Walkers};
use crate::data::board::{Bits, Board, Cell};
use crate::data::value::{CostUnit, Grid, PlaceKind, RouteCount, Type, Value};
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::step::{self, Problem, Route};
use crate::search::plan::{Planner, census};
use crate::solve::Stage;
use crate::solve::answer::{self, Position};
use crate::tools::picture::{Mark, Panel, Picture, Sheet, Tint};
use crate::tools::play::replay;
use crate::tools::show::{Narrator, Scene};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Winnable,
    LeastCost,
    BestRoutes,
    /// With the least cost.
    Difficulty(i64),
    /// The dead ends and the floor that is reached, which take one pass over all states.
    Census,
    /// Whether the level can be won without a thing, which is given by its place in the legend.
    Without(usize, Cell),
    /// Whether it can be won while a changing layer stays as it is at a cell.
    Keeping(SlotId, Cell),
    /// Whether it can be won without using the rule or the `move` line with this head.
    Rule(RulesId, Span),
}

impl Question {
    pub fn is_detail(self) -> bool {
        matches!(self, Self::Without(..) | Self::Keeping(..) | Self::Rule(..))
    }

    /// Whether the level's own query would meet any fault that this question does.
    pub fn is_about_the_goal(self) -> bool {
        matches!(self, Self::Winnable | Self::LeastCost)
    }

    /// The fields of [`Audit`] that it fills.
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Winnable => &["winnable"],
            Self::LeastCost => &["least_cost"],
            Self::BestRoutes => &["best_routes"],
            Self::Without(..) => &["not_needed"],
            Self::Keeping(..) => &["never_moved"],
            Self::Rule(..) => &["rules_not_needed"],
            Self::Census => &["floor_not_reached", "dead_ends"],
            Self::Difficulty(_) => &["difficulty"],
        }
    }
}

/// An audit that is under way.
pub(super) struct Level {
    audit: Audit,
    panel: Panel,
    /// The cells without a wall, or none if there is no walker.
    floor: Bits,
    /// The questions that can be asked now.
    pub open: Vec<Question>,
    /// Those that make sense only once the level is known to be winnable.
    waiting: Vec<Question>,
    pub given_up: Vec<Question>,
}

impl Level {
    /// Lists the questions, and answers none. `own_grid` is that of the case.
    pub fn survey(stage: &mut Stage, game: &Problem, scope: &Scope, own_grid: &Grid) -> Result<Self> {
        if !game.search.has_goal() {
            let error = Diagnostic::new(Code::Usage, "there is nothing to audit, since this search has no goal");
            return Err(error
                .at(game.span)
                .hint("a level is won in a search such as `shortest from start to exit`")
                .into());
        }
        let (rules, grid) = (game.rules, stage.evaluator.context.grid);
        let scene = Scene::new(stage, Sheet::new(game.board.clone())?, scope, Some(game))?;
        let mut waiting = vec![Question::LeastCost];
        let acting = rules.rules.iter().filter(|rule| !rule.always_blocks()).map(|rule| rule.head);
        let lines = Vec::from_iter(rules.lines.iter().filter(|line| !line.is_opening).map(|line| line.head));
        let lines = if lines.len() > 1 { &lines[..] } else { &[] };
        waiting.extend(lines.iter().copied().chain(acting).map(|head| Question::Rule(game.search.rules, head)));
        for (slot, _) in rules.layers().filter(|&(slot, _)| rules.may(Influence::Adds(slot))) {
            if rules.slot(slot).ty.place_kind() == Some(PlaceKind::Cell) {
                let things = game.initial[slot.index()].to_layer(PlaceKind::Cell);
                waiting.extend(things.cells().map(|cell| Question::Keeping(slot, cell)));
            }
        }
        // A thing can be taken only off the case's own board, and not off that of a `with board`.
        let mut given_up = Vec::new();
        for (thing, layer) in scene.things_in_play(game) {
            let questions = if std::ptr::eq(grid, own_grid) { &mut waiting } else { &mut given_up };
            questions.extend(layer.cells().map(|cell| Question::Without(thing, cell)));
        }
        let has_walker = rules.walkers != Walkers::None;
        let floor = grid.cells.cells().filter(|&cell| has_walker && !scene.is_wall(cell)).map(|cell| cell.0).collect();
        let audit = Audit {
            case: stage.evaluator.context.case as u64,
            name: stage.case_name.clone(),
            winnable: None,
            least_cost: None,
            route: None,
            best_routes: None,
            not_needed: Vec::new(),
            never_moved: Vec::new(),
            rules_not_needed: Vec::new(),
            floor_not_reached: Vec::new(),
            dead_ends: None,
            difficulty: None,
            not_reached: Vec::new(),
            picture: Picture { title: stage.case_name.clone(), panels: Vec::new() },
            cost_text: String::new(),
            has_levels: game.board.shape.has_levels,
        };
        // Costs below zero leave no state a least cost before all are known.
        let census = (rules.unit != CostUnit::Signed).then_some(Question::Census);
        let open = [Question::Winnable].into_iter().chain(census).collect();
        Ok(Self { audit, panel: scene.panel, floor, open, waiting, given_up })
    }

    /// `game` is the level without the thing or the rule, if the question is about one.
    pub fn answer(
        &mut self,
        question: Question,
        evaluator: &mut Evaluator,
        planner: &Planner,
        game: &Problem,
        sources: Sources,
    ) -> Result<()> {
        let (narrator, board, program) =
            (Narrator { game, sources, legend: &evaluator.program.legend }, game.board, evaluator.program);
        let asked = |kind, takes_any_route| Search {
            kind,
            takes_any_route,
            demand: RouteDemand::default(),
            ..game.search.clone()
        };
        let route = |evaluator: &mut Evaluator, takes_any_route| {
            let search = asked(SearchKind::Shortest, takes_any_route);
            let route = planner.route(evaluator, &game.asking(&search))?;
            Result::Ok(
                route
                    .map(|route| (narrator.game.moves_text(&route.turns), route.end().total, kept_cells(game, &route))),
            )
        };
        // The route that is known often wins the changed level too.
        let is_winnable = |evaluator: &mut Evaluator, known: Option<&String>| match known {
            Some(moves) if unless_fatal(replay(evaluator, narrator, moves))?.is_some() => Result::Ok(true),
            _ => Ok(route(evaluator, true)?.is_some()),
        };
        let thing = |name: &str, cell| Thing { name: name.to_owned(), at: Position::of(board.position(cell)) };
        match question {
            Question::Winnable => {
                let found = route(evaluator, true)?;
                self.audit.winnable = Some(found.is_some());
                let waiting = std::mem::take(&mut self.waiting);
                for question in waiting.into_iter().take_while(|_| found.is_some()) {
                    match question {
                        Question::Keeping(slot, cell)
                            if found.as_ref().is_some_and(|it| it.2.contains(&(slot, cell))) =>
                        {
                            self.note_kept(thing(&game.rules.slot(slot).name, cell), cell);
                        }
                        _ => self.open.push(question),
                    }
                }
                self.audit.route = found.map(|(moves, ..)| moves);
            }
            Question::LeastCost => {
                let Some((moves, total, _)) = route(evaluator, false)? else { return Ok(()) };
                let cost = answer::Value::of(&game.rules.unit.decode(total), &Type::Unknown, board, &mut |_| Ok(()))?;
                (self.audit.least_cost, self.audit.route, self.audit.cost_text) =
                    (Some(cost), Some(moves), narrator.cost(total));
                if game.rules.unit != CostUnit::Signed {
                    self.open.extend([Question::BestRoutes, Question::Difficulty(total)]);
                }
            }
            Question::BestRoutes => {
                let demand = RouteDemand { all_routes: true, ..RouteDemand::default() };
                let search = Search { demand, ..asked(SearchKind::Routes, false) };
                if let (_, (Value::Routes(routes), _)) = planner.answer(evaluator, &game.asking(&search))? {
                    self.audit.best_routes = unless_fatal(routes.count.clone())?.map(|count| match count {
                        RouteCount::Int(count) => count as u64,
                        RouteCount::Huge(_) => u64::MAX,
                    });
                }
            }
            Question::Difficulty(total) => {
                let states = census::states_below(evaluator, &game.asking(&asked(SearchKind::States, false)), total)?;
                self.audit.difficulty = Some((states.max(1) as f64).log2());
            }
            Question::Census => {
                let census = census::census(evaluator, &game.asking(&asked(SearchKind::Deadends, false)))?;
                let way = census.into_dead_end.map(|trail| game.follow_from_start(evaluator, &trail)).transpose()?;
                let quickest = way.map(|way| narrator.game.moves_text(&way.turns));
                self.audit.dead_ends =
                    Some(DeadEnds { count: census.dead_ends as u64, states: census.states as u64, quickest });
                let unreached = self.unreached_floor(board, &census.cells);
                self.audit.floor_not_reached =
                    unreached.iter().map(|&cell| Position::of(board.position(cell))).collect();
                self.panel.tint(unreached, Tint::DeadEnd, "never reached");
            }
            Question::Without(index, cell) => {
                if is_winnable(evaluator, self.audit.route.as_ref())? {
                    self.audit.not_needed.push(thing(&program[program.legend.things[index].global].name, cell));
                    self.panel.mark_cells([cell], Mark::Missed, "not needed");
                }
            }
            Question::Keeping(slot, cell) => {
                if census::has_route_keeping(evaluator, game, slot, cell)? {
                    self.note_kept(thing(&game.rules.slot(slot).name, cell), cell);
                }
            }
            Question::Rule(_, head) => {
                if is_winnable(evaluator, self.audit.route.as_ref())? {
                    self.audit
                        .rules_not_needed
                        .push(RuleLine { line: sources.line_number(head), text: sources.quote(head) });
                }
            }
        }
        Ok(())
    }

    fn note_kept(&mut self, thing: Thing, cell: Cell) {
        self.audit.never_moved.push(thing);
        self.panel.mark_cells([cell], Mark::Chosen, "never has to move");
    }

    /// Leaves out the floor around the level: that which is joined to the rim of the board, and not to any cell that is reached.
    fn unreached_floor(&self, board: &Board, reached: &Bits) -> Vec<Cell> {
        let spread = |seeds: Vec<u32>| {
            let (mut joined, mut pending) = (Bits::default(), seeds);
            while let Some(cell) = pending.pop() {
                if self.floor.contains(cell) && joined.insert(cell) {
                    pending.extend(board.ways().filter_map(|way| board.step(Cell(cell), way)).map(|it| it.0));
                }
            }
            joined
        };
        let (inner, outer) = (spread(reached.iter().collect()), spread(board.border()));
        let is_missed = |&cell: &u32| !reached.contains(cell) && (inner.contains(cell) || !outer.contains(cell));
        self.floor.iter().filter(is_missed).map(Cell).collect()
    }

    pub fn finish(self) -> Audit {
        let Self { mut audit, mut panel, open, waiting, given_up, .. } = self;
        let mut unanswered = [open, waiting, given_up].concat();
        if unanswered.contains(&Question::LeastCost) {
            unanswered.extend([Question::BestRoutes, Question::Difficulty(0)]);
        }
        let is_unanswered = |name: &&str| unanswered.iter().any(|question| question.fields().contains(name));
        audit.not_reached = report::FIELDS.iter().map(|(name, _)| *name).filter(is_unanswered).collect();
        audit.not_needed.sort();
        audit.never_moved.sort();
        audit.rules_not_needed.sort();
        (panel.answers, panel.notes) = (vec![report::verdict(&audit)], report::sentences(&audit));
        audit.picture.panels = vec![panel];
        audit
    }
}

/// The cells of the changing layers that have the same after each move of a route as at its start.
fn kept_cells(game: &Problem, route: &Route) -> Vec<(SlotId, Cell)> {
    let mut kept = Vec::new();
    for (slot, _) in
        game.rules.layers().filter(|&(slot, _)| game.rules.slot(slot).ty.place_kind() == Some(PlaceKind::Cell))
    {
        let layer = |position: &step::Position| position.state.slots[slot.index()].to_layer(PlaceKind::Cell);
        let (first, later) = (layer(&route.start), Vec::from_iter(route.turns.iter().map(|turn| layer(&turn.after))));
        let stays = |cell: &Cell| later.iter().all(|it| it.contains(cell.0) && it.get(cell.0) == first.get(cell.0));
        kept.extend(first.cells().filter(stays).map(|cell| (slot, cell)));
    }
    kept
}
