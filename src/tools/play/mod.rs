//! Playing a puzzle by its own rules: from a list of moves, or key by key. Nothing here touches a terminal.

mod hints;
mod pointing;
mod replay;
mod screen;
mod session;
mod view;

pub(crate) use replay::{replay, replay_to};
pub use session::Key;
pub(crate) use session::{Progress, Session, Standing};
pub use view::{Outlook, View};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stop::Result;
use crate::compile::program::{Clause, Expr, ExprKind, GlobalId, Search, SearchKind};
use crate::runtime::eval::{Scope, updated};
use crate::runtime::step::Problem;
use crate::solve::Stage;

type Play<'p, T> = &'p mut dyn FnMut(&mut Stage, &Problem, &Scope) -> Result<T>;

/// Finds the search to play in one query, or in any: the first with a goal, or else the first at all.
/// The query itself is not answered, since a person may well play a level that no search can finish.
pub(crate) fn with_game<T>(stage: &mut Stage, only: Option<usize>, play: Play<'_, T>) -> Result<T> {
    let (queries, scope) = (&stage.evaluator.program.queries, stage.scope);
    let queries = only.map_or(queries.as_slice(), |index| &queries[index..=index]);
    let preferences: [fn(&Search) -> bool; 3] = [Search::has_goal, |it| it.kind != SearchKind::Regions, |_| true];
    for is_wanted in preferences {
        let mut finder = Finder { stage, is_wanted, play, followed: Vec::new() };
        for query in queries {
            if let Some(result) = finder.find(&query.value, &scope)? {
                return Ok(result);
            }
        }
    }
    let subject = if only.is_some() { "this query has" } else { "the queries have" };
    let error = Diagnostic::new(Code::Usage, format!("there is nothing to play, since {subject} no search"));
    Err(error.at(queries[0].value.span).hint("a game is a search, such as `shortest from start to exit`").into())
}

struct Finder<'f, 'a, T> {
    stage: &'f mut Stage<'a>,
    is_wanted: fn(&Search) -> bool,
    play: Play<'f, T>,
    followed: Vec<GlobalId>,
}

impl<T> Finder<'_, '_, T> {
    /// Each `for` takes its first value. A `with` counts only if it is the same for every value, or gives rules a parameter.
    fn find(&mut self, expr: &Expr, scope: &Scope) -> Result<Option<T>> {
        let program = self.stage.evaluator.program;
        let mut parts = Vec::new();
        match &expr.kind {
            _ if !program.reads(expr).searches => {}
            ExprKind::Search(search) if (self.is_wanted)(search) => {
                let game = self.stage.game(search, expr.span, scope)?;
                return (self.play)(self.stage, &game, scope).map(Some);
            }
            ExprKind::Search(search) => parts.extend(search.start.iter().chain(&search.goal)),
            ExprKind::Global(id)
                if !self.followed.contains(id)
                    && let Some(formula) = scope.env.formula(program, *id) =>
            {
                self.followed.push(*id);
                parts.push(formula);
            }
            ExprKind::With(with) if program.reads(&with.value).is_closed() || program.is_parameter(with.target) => {
                let [before, value] = [&with.before, &with.value].map(|it| self.stage.evaluator.eval(it, scope));
                let env = scope.env.with(program, with.target, updated(&before?, with.update, &value?));
                return self.find(&with.body, &Scope::of(&env));
            }
            ExprKind::With(with) => parts.push(&with.body),
            ExprKind::OnBoard(both) => {
                let (is_wanted, play) = (self.is_wanted, &mut *self.play);
                return self.stage.on_other_board(both, scope, |stage| {
                    let scope = stage.scope;
                    Finder { stage, is_wanted, play, followed: Vec::new() }.find(&both[1], &scope)
                });
            }
            ExprKind::Demand(demand) => parts.push(&demand.sequence),
            ExprKind::Repeat(repeat) => {
                if let Some(result) = self.find(&repeat.first, scope)? {
                    return Ok(Some(result));
                }
                let first = self.stage.evaluator.eval(&repeat.first, scope)?;
                self.stage.evaluator.bind(&repeat.names, first);
                if let Some((names, items)) = &repeat.driver {
                    let item = self.stage.evaluator.eval(items, scope)?.items().next().into();
                    self.stage.evaluator.bind(names, item);
                }
                parts.push(&repeat.next);
            }
            ExprKind::Call(function, arguments) => {
                if let Some(result) = self.find_among(arguments, scope)? {
                    return Ok(Some(result));
                }
                for (param, argument) in program[*function].params.iter().zip(arguments) {
                    let value = self.stage.evaluator.eval(argument, scope)?;
                    self.stage.evaluator.set_local(*param, value);
                }
                parts.push(&program[*function].body);
            }
            ExprKind::Comprehension(each) => {
                for clause @ (Clause::For(_, part) | Clause::If(part) | Clause::Let(_, part)) in &each.clauses {
                    if let Some(result) = self.find(part, scope)? {
                        return Ok(Some(result));
                    }
                    if let Clause::For(names, _) | Clause::Let(names, _) = clause {
                        let value = self.stage.evaluator.eval(part, scope)?;
                        let first = if let Clause::For(..) = clause { value.items().next().into() } else { value };
                        self.stage.evaluator.bind(names, first);
                    }
                }
                parts.push(&each.item);
            }
            _ => expr.for_each_child(&mut |child| parts.push(child)),
        }
        self.find_among(parts, scope)
    }

    fn find_among<'x>(&mut self, parts: impl IntoIterator<Item = &'x Expr>, scope: &Scope) -> Result<Option<T>> {
        parts.into_iter().find_map(|part| self.find(part, scope).transpose()).transpose()
    }
}

fn no_start(game: &Problem) -> Diagnostic {
    let start = game.search.start.as_ref().map_or(game.span, |start| start.span);
    Diagnostic::new(Code::GoalNotReached, "there is no cell to start on").label(start, "this is empty in the input")
}
