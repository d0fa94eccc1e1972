//! Every route that is shown or hinted at, replayed on the reference engine's own moves.

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;

use super::Budget;
use crate::Puzzle;
use crate::base::diagnostic::{Failure, Source, Span};
use crate::base::meter::{Meter, Monitor};
use crate::base::stop::Refusal;
use crate::base::stop::Result;
use crate::compile::program::{Expr, ExprKind, Program, Search, SearchKind};
use crate::compile::rewrite::rewrite;
use crate::data::builtin::Context;
use crate::runtime::eval::{Env, Evaluator, Scope};
use crate::runtime::input::Reader;
use crate::runtime::reference::{Reference, least_cost_from};
use crate::runtime::step::{Position, Problem, Route};
use crate::search::plan::{Factor, Observer, Planner};
use crate::solve::{Subject, find_case};
use crate::tools::picture::Terminal;
use crate::tools::play::replay;
use crate::tools::show::{Narrator, show};

/// The plan that was tried last, unless it gave up.
#[derive(Default)]
struct LastPlan(Mutex<Option<&'static str>>);

impl Observer for LastPlan {
    fn is_stopped(&self, _: Span) {}

    fn begins(&self, _: Span, _: &mut dyn FnMut() -> Vec<Factor>) {}

    fn tries(&self, _: Span, plan: &'static str) {
        *self.0.lock().unwrap() = Some(plan);
    }

    fn refuses(&self, _: Span, _: &Refusal) {
        *self.0.lock().unwrap() = None;
    }
}

/// The searches for a goal that need no local name and no state.
fn searches_with_goals(program: &Program) -> Vec<(&Search, Span)> {
    let mut found = Vec::new();
    for root in program.roots() {
        root.for_each_part(&mut |part: &Expr| match &part.kind {
            ExprKind::Search(search) if search.has_goal() && program.reads(part).is_closed() => {
                found.push((&**search, part.span))
            }
            _ => {}
        });
    }
    found
}

/// Checks each move against the rules as they are written.
fn assert_is_legal(reference: &mut Evaluator, game: &Problem, route: &Route) -> Result<()> {
    for (before, turn) in route.moves() {
        let is_there = game.moves(reference, &before.state)?.iter().any(|made| {
            (&made.state, made.timing.after(before.total, game.rules.unit), made.label.value())
                == (&turn.after.state, Some(turn.after.total), turn.label.clone())
                && turn.after.total <= made.timing.latest
        });
        assert!(is_there && !game.is_goal(reference, &before.state)?, "an illegal move");
    }
    Ok(())
}

fn assert_is_best(reference: &mut Evaluator, game: &Problem, starts: &[Position], route: Option<&Route>) -> Result<()> {
    let least = least_cost_from(reference, game, starts.iter().map(|it| (it.state.clone(), it.total)).collect())?;
    assert_eq!(route.map(|route| route.end().total), least);
    let Some(route) = route else { return Ok(()) };
    assert!(
        starts.iter().any(|start| start.state == route.start.state) && game.is_goal(reference, &route.end().state)?
    );
    assert_is_legal(reference, game, route)
}

/// Notes the plans that gave a route. Fails where the input, a step or the budget does.
fn check_routes(
    rng: &mut Rng,
    puzzle: &Puzzle,
    input: &Source,
    monitor: &dyn Monitor,
    used: &mut BTreeSet<&'static str>,
) -> Result<()> {
    let (written, program, last_plan) = (&puzzle.program, rewrite(&puzzle.program), LastPlan::default());
    let mut planner = Planner::new(&program);
    planner.observer = Some(&last_plan);
    let case = find_case(&mut Reader::new(written, input, &Reference, monitor), 1)?;
    let context = || Context { grid: &case.grid, case: 1, meter: Meter::new(monitor) };
    let (mut fast, mut reference) =
        (Evaluator::new(&program, context(), &planner), Evaluator::new(written, context(), &Reference));
    let envs = [&program, written].map(|program| Env::new(program, case.values.iter().cloned()));
    for (search, span) in searches_with_goals(&program) {
        let Some((as_written, _)) = searches_with_goals(written).into_iter().find(|(it, _)| it.id == search.id) else {
            continue;
        };
        let request = fast.request(search, span, &Scope::of(&envs[0]))?;
        let game = Problem::new(&mut fast, request)?;
        let request = reference.request(as_written, span, &Scope::of(&envs[1]))?;
        let literal = Problem::new(&mut reference, request)?;
        let starts: Vec<Position> = literal.starts().map(Position::new).collect();

        *last_plan.0.lock().unwrap() = None;
        let route = planner
            .route(&mut fast, &game)
            .inspect_err(|error| assert_ne!(error.clone().into_report().code.name(), "internal"))?;
        let plan = last_plan.0.lock().unwrap().unwrap_or("general search");
        if let (SearchKind::Deadends, Some(route)) = (search.kind, &route) {
            assert_is_legal(&mut reference, &literal, route)?;
            assert_is_best(&mut reference, &literal, &[route.end().clone()], None)?;
        } else if let (SearchKind::Longest, Some(route)) = (search.kind, &route) {
            assert_is_legal(&mut reference, &literal, route)?;
            assert!(literal.is_goal(&mut reference, &route.end().state)?);
            continue;
        } else if let (true, Some(route)) = (search.takes_any_route, &route) {
            assert_is_legal(&mut reference, &literal, route)?;
            assert!(starts.iter().any(|start| start.state == route.start.state));
            assert!(literal.is_goal(&mut reference, &route.end().state)?);
        } else if search.kind != SearchKind::Deadends {
            assert_is_best(&mut reference, &literal, &starts, route.as_ref())?;
            if let Some(route) = route {
                used.extend((!route.turns.is_empty()).then_some(plan));
                let narrator = Narrator { game: &game, sources: puzzle.sources(None), legend: &puzzle.program.legend };
                let replayed = replay(&mut fast, narrator, &narrator.game.moves_text(&route.turns));
                replayed.inspect_err(|error| {
                    assert!(error.fault().is_none_or(|it| it.code.failure() != Failure::Test), "{error:?}")
                })?;
            }
        }

        // A hint, after some moves at random.
        let Some(mut position) = rng.choice(starts) else { continue };
        for _ in 0..rng.usize(1..6) {
            let walker = rng.usize(..position.walkers.len().max(1));
            position =
                rng.choice(game.prospects(&mut fast, &position, walker)?.turns).map_or(position, |turn| turn.after);
        }
        let hint = planner
            .route_from(&mut fast, &game, &position, false)
            .inspect_err(|error| assert_ne!(error.clone().into_report().code.name(), "internal"))?;
        assert_is_best(&mut reference, &literal, std::slice::from_ref(&position), hint.as_ref())?;

        // Any route from there, which must exist just where a best one does.
        let any = planner
            .route_from(&mut fast, &game, &position, true)
            .inspect_err(|error| assert_ne!(error.clone().into_report().code.name(), "internal"))?;
        assert_eq!(any.is_some(), hint.is_some());
        if let Some(route) = any {
            assert!(route.start.state == position.state && literal.is_goal(&mut reference, &route.end().state)?);
            assert_is_legal(&mut reference, &literal, &route)?;
        }
    }
    Ok(())
}

/// Says which puzzle it was, if a check panics.
struct Blame<'b>(&'b str, &'b str);

impl Drop for Blame<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\n{}", self.0, self.1);
        }
    }
}

/// Checks the routes and the hints of one input, and now and then its picture. Notes the plans that gave a route.
pub fn check(rng: &mut Rng, puzzle: &Puzzle, text: &str, input: &str, used: &mut BTreeSet<&'static str>) {
    let (_blame, source) = (Blame(text, input), Source::decode("input", input.into()));
    let _ = check_routes(rng, puzzle, &source, &Budget::new(4), used);
    if rng.usize(..4) == 0 {
        check_picture(rng, puzzle, &source);
    }
}

/// Whatever is answered can be drawn.
fn check_picture(rng: &mut Rng, puzzle: &Puzzle, input: &Source) {
    let (program, sources, monitor) = (&puzzle.program, puzzle.sources(None), &Budget::new(4));
    match (Subject { program, sources, input, case: 1, monitor }).on_stage(|stage| show(stage, None, &[])) {
        Ok((picture, Ok(()))) => {
            let width = rng.usize(12..60);
            let text = Terminal { in_colour: false, width: Some(width) }.draw(&picture);
            assert!(text.lines().all(|line| line.chars().count() <= width + 8), "{text}");
            assert!([text, picture.svg(), picture.html()].iter().all(|form| form.contains(" =")));
        }
        Ok((_, Err(error))) | Err(error) => assert_ne!(error.clone().into_report().code.name(), "internal"),
    }
}
