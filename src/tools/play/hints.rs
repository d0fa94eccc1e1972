//! What the searches of a game have found out about its goal, and the hints that come of it.

use std::sync::Arc;

use super::session::{MOVES_PER_PAGE, Session, arrow_name};
use crate::base::diagnostic::{Code, plural};
use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::runtime::step::Turn;

/// Looking ahead after each move must not hold up the next; a hint may take some seconds.
const WORK_AFTER_MOVE: u64 = 6_000_000;
const WORK_FOR_HINT: u64 = 100_000_000;

/// What is known about reaching the goal from a position.
#[derive(Clone, Default)]
pub(super) enum Knowledge {
    #[default]
    Unknown,
    Won,
    Lost,
    Winnable(KnownRoute),
}

#[derive(Clone)]
pub(super) struct KnownRoute {
    turns: Arc<[Turn<'static>]>,
    /// How many of them have been made.
    made: usize,
    is_cheapest: bool,
}

impl Knowledge {
    pub fn after(&self, turn: &Turn) -> Self {
        match self {
            Self::Lost => Self::Lost,
            Self::Winnable(route) if route.turns[route.made].after == turn.after => {
                Self::Winnable(KnownRoute { made: route.made + 1, ..route.clone() })
            }
            _ => Self::Unknown,
        }
    }
}

impl<'a: 'g, 'g> Session<'_, 'a, 'g> {
    /// Tries for a moment to learn whether the goal can still be reached.
    pub fn look_ahead(&mut self) -> Result<()> {
        match self.knowledge() {
            Knowledge::Unknown => self.solve(WORK_AFTER_MOVE, false).map(drop),
            _ => Ok(()),
        }
    }

    /// A limit ends only the search, and the game goes on. Returns the limit that was reached.
    fn solve(&mut self, work: u64, is_cheapest: bool) -> Result<Option<Code>> {
        let (game, planner, position) = (self.narrator.game, self.stage.planner, self.position().clone());
        if !game.search.has_goal() {
            return Ok(None);
        }
        let find = |evaluator: &mut Evaluator| planner.route_from(evaluator, game, &position, !is_cheapest);
        self.progress.knowledge[self.progress.turns.len()] = match self.stage.evaluator.within_budget(work, find) {
            // What lies beyond the window of an endless board has not been searched.
            Ok(Some(None)) if game.board.has_missed() => return Ok(None),
            Ok(Some(Some(route))) => {
                self.progress.follows_hints = false;
                let turns = route.turns.into_iter().map(Turn::without_account).collect();
                Knowledge::Winnable(KnownRoute { turns, made: 0, is_cheapest })
            }
            Ok(Some(None)) => Knowledge::Lost,
            Ok(None) => return Ok(None),
            Err(error) if error.is_limit() => return Ok(error.fault().map(|fault| fault.code)),
            Err(error) => return Err(error),
        };
        Ok(None)
    }

    /// Any route is looked for first, so that there is a hint even if the search for a best one meets a limit. A player
    /// who has begun to follow a route stays on it, since hints from one greedy route after another could go in circles.
    pub(super) fn hint(&mut self) -> Result<()> {
        let mut limit = None;
        if matches!(self.knowledge(), Knowledge::Unknown) {
            limit = self.solve(WORK_FOR_HINT / 2, false)?;
        }
        if matches!(self.knowledge(), Knowledge::Winnable(route) if !route.is_cheapest && !self.progress.follows_hints)
        {
            self.solve(WORK_FOR_HINT / 2, true)?;
        }
        let hint = match self.knowledge().clone() {
            _ if !self.narrator.game.search.has_goal() => "There is no goal, so there is no hint.".into(),
            Knowledge::Unknown if limit == Some(Code::MemoryLimit) => {
                "There is no hint: the search for a route would take too much memory.".into()
            }
            Knowledge::Unknown => "There is no hint: the search for a route would take too long.".into(),
            Knowledge::Won | Knowledge::Lost => "There is no move to hint at.".into(),
            Knowledge::Winnable(KnownRoute { turns: route, made, is_cheapest }) => {
                self.progress.follows_hints = true;
                let next = &route[made];
                self.progress.walker = next.walker;
                self.moved()?;
                self.progress.piece = self.piece_moved_by(next);
                let number =
                    self.listed().iter().position(|turn| turn.after == next.after && turn.heading == next.heading);
                self.progress.page = number.unwrap_or(0) / MOVES_PER_PAGE;
                let key = match number {
                    Some(it) => {
                        format!("{} for `{}`", it % MOVES_PER_PAGE + 1, self.narrator.game.label_text(&next.label))
                    }
                    None => arrow_name(next.heading).to_owned(),
                };
                let left = plural(route.len() - made, "move");
                format!(
                    "Hint: press {key}. {} has {left} to go, and ends at a cost of {}.",
                    if is_cheapest { "A best route" } else { "This route, which may not be the best," },
                    self.narrator.cost(route[route.len() - 1].after.total)
                )
            }
        };
        self.progress.message = vec![hint];
        Ok(())
    }
}
