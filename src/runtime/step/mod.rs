//! States and moves, literally as the language defines them.

mod action;
mod clock;
mod draft;
mod joint;
mod loops;
mod moves;
mod notation;
mod opening;
mod position;
mod route;
mod state;
mod trace;

pub(crate) use draft::{Label, Phase};
pub(crate) use joint::walker_of_turn;
pub(crate) use loops::{MAX_JOBS, MAX_ROUNDS, loop_too_long, too_many_calls};
pub(crate) use moves::{MAX_SLIDE_TURNS, Move, Timing, as_time, negative_cost, negative_cycle, slide_too_long};
pub(crate) use position::{Position, Prospects, Turn};
pub(crate) use route::{Route, Trail, Waypoint, first_route};
pub(crate) use state::{State, Walker};
pub(crate) use trace::{Cause, Hop, Refusal};

use std::ops::RangeInclusive;

use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::base::tuning::Tuning;
use crate::compile::program::{
    ActionKind, Expr, GlobalId, RuleSet, Search, SearchKind, Slot, SlotId, SlotKind, Walkers,
};
use crate::data::board::{Board, Cell};
use crate::data::builtin::overflow;
use crate::data::value::{Layer, PlaceKind, Value};
use crate::runtime::eval::{Env, Evaluator, Request, Scope, Situation};
use clock::Clock;
use state::Standing;

/// One search's rules on one board, with everything worked out that comes before the first move.
#[derive(Clone)]
pub(crate) struct Problem<'g> {
    pub search: &'g Search,
    pub span: Span,
    pub rules: &'g RuleSet,
    pub board: &'g Board,
    pub tuning: &'g Tuning,
    /// Empty if there is no walker.
    pub start: Layer,
    pub goal: Option<Layer>,
    /// By slot.
    pub initial: Vec<Value>,
    /// The states that `at start` leads to, if the rules have that. They take the place of the usual starts.
    pub opened: Option<Vec<State>>,
    /// By slot: the least and greatest value of each int.
    pub ranges: Vec<Option<(i64, i64)>>,
    /// See [`Request::states_wanted`].
    pub states_wanted: usize,
    /// See [`Search::radius`].
    pub radius: Option<i64>,
    pub clock: Option<Clock>,
    /// For a `run`: whether some step waits or has a deadline.
    pub is_timed: bool,
    pub env: &'g Env<'g>,
    overlay: Vec<(GlobalId, Value)>,
}

impl<'g> Problem<'g> {
    pub fn new<'a: 'g>(evaluator: &mut Evaluator<'a>, request: Request<'g>) -> Result<Self> {
        let Request { search, span, start, goal, env, overlay, states_wanted, radius } = request;
        let (rules, start) = (&evaluator.program[search.rules], start.unwrap_or_else(|| Layer::empty(PlaceKind::Cell)));
        let (initial, ranges) = (vec![Value::None; rules.slots.len()], vec![None; rules.slots.len()]);
        let board = &evaluator.context.grid.board;
        let is_timed = search.kind == SearchKind::Run && rules.has_action(ActionKind::is_timed);
        let mut problem = Self {
            search,
            span,
            rules,
            board,
            tuning: &evaluator.program.tuning,
            start,
            goal,
            initial,
            opened: None,
            ranges,
            states_wanted,
            radius,
            clock: None,
            is_timed,
            env,
            overlay,
        };
        // The layers come first, since a variable may start from one.
        let variables = rules.slots.len() - rules.layers().count();
        for index in (variables..rules.slots.len()).chain(0..variables) {
            problem.start_slot(evaluator, SlotId(index as u32))?;
        }
        problem.overlay.retain(|(global, _)| rules.layers().all(|(_, own)| own != *global));
        problem.set_clock(evaluator, evaluator.speculation_budget())?;
        problem.open(evaluator)?;
        Ok(problem)
    }

    fn set_clock(&mut self, evaluator: &mut Evaluator, budget: u64) -> Result<()> {
        if let Some(slot) = self.rules.clock {
            let clock = Clock::new(evaluator, self, slot, budget)?;
            self.clock = Some(clock);
            self.ranges[slot.index()] = Some((0, clock.most()));
        }
        Ok(())
    }

    /// Does the search. If the clock's analysis needs a dear formula, then the search may have no end without that
    /// formula, and the formula may have no end and yet not be needed. So the two take turns, with growing budgets.
    pub fn solve<'a, T>(
        mut self,
        evaluator: &mut Evaluator<'a>,
        mut search: impl FnMut(&mut Evaluator<'a>, &Self) -> Result<T>,
    ) -> Result<T> {
        let mut budget = evaluator.speculation_budget();
        while self.clock.is_some_and(|clock| clock.is_provisional) {
            // A search fills the memory as it goes, so it gets the smaller share.
            if let Some(answer) = evaluator.within_budget(budget / 4, |evaluator| search(evaluator, &self))? {
                return Ok(answer);
            }
            budget = budget.saturating_mul(4);
            self.set_clock(evaluator, budget)?;
        }
        search(evaluator, &self)
    }

    fn start_slot(&mut self, evaluator: &mut Evaluator, id: SlotId) -> Result<()> {
        let (slot, so_far) = (self.rules.slot(id), State::new([], self.initial.iter().cloned()));
        let standing = Standing { state: &so_far, mover: None };
        let scope = self.scope(&standing);
        let value = storable(slot, evaluator.eval(&slot.initial, &scope)?).map_err(|it| it.at(slot.initial.span))?;
        if let SlotKind::Int(bounds) = &slot.kind {
            let (least, most) = (evaluator.eval(&bounds[0], &scope)?, evaluator.eval(&bounds[1], &scope)?);
            let least_int = least.int().or((least == Value::MinusNone).then_some(i64::MIN));
            let range = least_int.zip(most.int().or((most == Value::None).then_some(i64::MAX)));
            if !range.zip(value.int()).is_some_and(|((least, most), int)| (least..=most).contains(&int)) {
                let [value, least, most] = [value, least, most].map(|it| it.describe(&evaluator.context.grid.board));
                let message = format!("`{}` starts at {value}, outside its range {least}..{most}", slot.name);
                let error = Diagnostic::new(Code::OutOfRange, message).at(slot.initial.span);
                return Err(error.label(bounds[0].span.to(bounds[1].span), "the range").hint("widen the range").into());
            }
            self.ranges[id.index()] = range;
        }
        self.initial[id.index()] = value;
        Ok(())
    }

    pub fn is_in_range(&self, slot: usize, value: &Value) -> bool {
        self.ranges[slot].is_none_or(|(least, most)| value.int().is_some_and(|int| (least..=most).contains(&int)))
    }

    /// For expressions that read no state.
    pub fn fixed_scope(&self) -> Scope<'_> {
        Scope { env: self.env, overlay: &self.overlay, situation: None }
    }

    pub fn scope<'s>(&'s self, situation: &'s dyn Situation) -> Scope<'s> {
        Scope { situation: Some(situation), ..self.fixed_scope() }
    }

    pub fn starts(&self) -> impl Iterator<Item = State> {
        let walkers = || self.start.entries().map(|(place, value)| Walker { value, cell: Cell(place) });
        let slots = || self.initial.iter().cloned();
        let [is_single, is_team, is_absent] = [Walkers::One, Walkers::Each, Walkers::None]
            .map(|kind| self.opened.is_none() && self.rules.walkers == kind);
        let has_joint_start = is_absent || is_team && !self.start.is_empty();
        let singly = walkers().take_while(move |_| is_single).map(move |walker| State::new([walker], slots()));
        singly
            .chain(has_joint_start.then(|| State::new(walkers(), slots())))
            .chain(self.opened.iter().flatten().cloned())
    }

    /// The same problem, begun in another state. `None` if two walkers share a cell, which no start can say.
    pub fn resumed(&self, state: &State) -> Option<Self> {
        let start = Standing { state, mover: None }.layer(true);
        (start.len() == state.walkers.len()).then(|| Self {
            start,
            initial: state.slots.to_vec(),
            opened: None,
            ..self.clone()
        })
    }

    /// The same problem, with another question about it.
    pub fn asking<'s>(&self, search: &'s Search) -> Problem<'s>
    where
        'g: 's,
    {
        Problem { search, goal: self.goal.clone().filter(|_| search.goal.is_some()), ..self.clone() }
    }

    pub fn is_goal(&self, evaluator: &mut Evaluator, state: &State) -> Result<bool> {
        let has_arrived = |walker: &Walker| self.goal.as_ref().is_none_or(|goal| goal.contains(walker.cell.0));
        Ok(state.walkers.iter().all(has_arrived) && self.until_holds(evaluator, state)?)
    }

    /// Works out an expression of the rules that reads the state, but no step.
    pub fn value_in(&self, evaluator: &mut Evaluator, state: &State, expr: &Expr) -> Result<Value> {
        evaluator.eval(expr, &self.scope(&Standing { state, mover: None }))
    }

    /// The state as `until` sees it.
    fn at_rest<'s>(&self, state: &'s State) -> Standing<'s> {
        Standing { state, mover: (self.rules.walkers == Walkers::One).then_some(0) }
    }

    /// Works out a part of `until`.
    pub fn part_of_until(&self, evaluator: &mut Evaluator, state: &State, part: &Expr) -> Result<Value> {
        evaluator.eval(part, &self.scope(&self.at_rest(state)))
    }

    pub fn until_holds(&self, evaluator: &mut Evaluator, state: &State) -> Result<bool> {
        let standing = self.at_rest(state);
        self.search.until.as_ref().map_or(Ok(true), |until| evaluator.condition(until, &self.scope(&standing)))
    }

    /// The total after a move, whether or not that is in time.
    #[inline]
    pub fn total_after(&self, timing: &Timing, total: i64) -> Result<i64> {
        timing
            .after(total, self.rules.unit)
            .filter(|total| total & self.rules.unit.guard_bits() == 0)
            .ok_or_else(|| self.cost_overflow())
    }

    pub fn cost_overflow(&self) -> Stop {
        overflow("the total cost".into()).at(self.span)
    }

    /// Fails if the cheapest routes have no `.count` on account of a move that one of them makes at this total.
    /// `cheapest` has the totals at which those routes end.
    pub fn check_countable(&self, timing: &Timing, total: i64, cheapest: &RangeInclusive<i64>) -> Result<()> {
        let unit = self.rules.unit;
        let is_free = unit.add(*cheapest.start(), timing.cost).is_some_and(|it| cheapest.contains(&it));
        let waits = unit.add(total, timing.cost).is_some_and(|arrival| unit.last_tie(arrival, 0) < timing.earliest);
        let (kind, hint) = match (is_free, waits) {
            (true, _) => ("that costs nothing", "give every move a cost of at least 1, and scale the others up"),
            (false, true) => ("that waits", "write waiting as a move of its own: `move stay`"),
            (false, false) => return Ok(()),
        };
        let message = format!("the routes cannot be counted, since one has a move {kind}");
        Err(Diagnostic::new(Code::Uncountable, message).hint(hint).into())
    }
}

/// A value as a slot holds it: a set or a layer is empty rather than `none`.
pub(crate) fn storable(slot: &Slot, value: Value) -> Result<Value> {
    match slot.kind {
        SlotKind::Layer(_) => {
            Ok(value.to_layer(slot.ty.place_kind().unwrap_or(PlaceKind::Cell)).overhanging(false).into())
        }
        SlotKind::Set => match value.items().find(|member| member.mask_bit().is_none()).and_then(|it| it.int()) {
            Some(member) => {
                let message = format!("`{}` cannot hold {member}, since a set variable holds 0..63", slot.name);
                let hint = "number the members from 0, or keep them as the cells of a layer";
                Err(Diagnostic::new(Code::OutOfRange, message).hint(hint).into())
            }
            None => Ok(Value::SmallSet(value.to_mask())),
        },
        SlotKind::Scalar | SlotKind::Int(_) | SlotKind::Compound => Ok(value),
    }
}
