//! Whole moves: picking one, sliding on, and paying for it.

use hashbrown::HashSet;

use super::draft::{Draft, Label, Phase};
use super::state::Standing;
use super::trace::{Account, Cause, Log, Trace};
use super::{Problem, State};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::stop::Result;
use crate::base::stop::internal_error;
use crate::data::board::{Board, Cell, Direction};
use crate::data::value::CostUnit;
use crate::data::value::{Value, unordered_none};
use crate::runtime::eval::Evaluator;

/// A slide that comes round again is known never to end, unless the rules look at its cost or label.
/// Such a slide is followed for this many turns.
pub(crate) const MAX_SLIDE_TURNS: usize = 1 << 20;

/// A walker, a `move` line and one of its directions.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub mover: Option<usize>,
    pub line: usize,
    pub direction: Direction,
}

#[derive(Debug)]
pub(crate) struct Move {
    pub state: State,
    pub timing: Timing,
    pub label: Label,
    /// Under `move all`, that of the first walker.
    pub landing: Option<Cell>,
    /// The number of the `move` line.
    pub line: usize,
    /// Only under `move all`: where each walker of the state before has come to.
    pub cells: Vec<Cell>,
}

/// What a move does to the total cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Timing {
    pub cost: i64,
    /// The total is raised to this.
    pub earliest: i64,
    /// The move is allowed only if the total is at most this.
    pub latest: i64,
}

impl Timing {
    pub const FREE: Self = Self { cost: 0, earliest: 0, latest: i64::MAX };

    /// `arrive before time`.
    pub fn before(self, time: &Value) -> Result<Self> {
        Ok(Self { latest: as_time(time)?.map_or(self.latest, |time| self.latest.min(time.saturating_sub(1))), ..self })
    }

    /// `wait until time`, or `None` if that is for ever.
    pub fn not_before(self, time: &Value) -> Result<Option<Self>> {
        Ok(as_time(time)?.map(|time| Self { earliest: self.earliest.max(time), ..self }))
    }

    /// The total after the move, whether or not that is in time; `None` on overflow.
    #[inline]
    pub fn after(&self, total: i64, unit: CostUnit) -> Option<i64> {
        let total = unit.add(total, self.cost)?;
        // Rules with signed costs never wait, so their totals may go below the earliest time of 0.
        Some(if unit == CostUnit::Signed { total } else { total.max(self.earliest) })
    }
}

/// `None` for a time that never comes. No total is negative, so 0 does for one that is below every int.
pub(crate) fn as_time(time: &Value) -> Result<Option<i64>> {
    match time {
        Value::MinusNone => Ok(Some(0)),
        Value::UnorderedNone => Err(unordered_none().into()),
        _ => Ok(time.int()),
    }
}

/// The turns that a slide has taken: its state and direction, and its cost and label where those matter.
type Turns = HashSet<(State, Direction, [Value; 2])>;

impl<'g> Problem<'g> {
    /// Every move from a state.
    pub fn moves(&self, evaluator: &mut Evaluator, state: &State) -> Result<Vec<Move>> {
        self.ordered_moves(evaluator, state, None)
    }

    /// The moves that fit an order, which is a direction or a label. Without one, all.
    pub fn ordered_moves(&self, evaluator: &mut Evaluator, state: &State, order: Option<&Value>) -> Result<Vec<Move>> {
        let (mut moves, heading) = (Vec::new(), order.and_then(Value::direction));
        for walker in 0..state.walkers.len().max(1) {
            let mover = (!state.walkers.is_empty()).then_some(walker);
            for line in (0..self.rules.lines.len()).filter(|&line| self.offers(line, mover)) {
                self.for_each_choice(evaluator, state, mover, line, |evaluator, choice| match heading {
                    Some(heading) if heading != choice.direction => Ok(()),
                    _ => self.make_move(evaluator, state, choice, &mut moves),
                })?;
            }
        }
        moves.retain(|made| {
            heading.is_some() || order.is_none_or(|label| !label.is_none() && made.label.value() == *label)
        });
        Ok(moves)
    }

    /// A move of all walkers counts as the first one's.
    fn offers(&self, line: usize, mover: Option<usize>) -> bool {
        !self.rules.lines[line].moves_all || mover == Some(0)
    }

    pub fn moves_of_line(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        mover: Option<usize>,
        line: usize,
        moves: &mut Vec<Move>,
    ) -> Result<()> {
        if !self.offers(line, mover) {
            return Ok(());
        }
        self.for_each_choice(evaluator, state, mover, line, |evaluator, choice| {
            self.make_move(evaluator, state, choice, moves)
        })
    }

    pub fn for_each_choice(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        mover: Option<usize>,
        line: usize,
        mut visit: impl FnMut(&mut Evaluator, Choice) -> Result<()>,
    ) -> Result<()> {
        let targets = evaluator.eval(&self.rules.lines[line].targets, &self.scope(&Standing { state, mover }))?;
        for target in targets.items() {
            let towards = || Some(self.board.direction(state.walkers[mover?].cell, target.cell()?));
            if let Some(direction) = target.direction().or_else(towards) {
                visit(evaluator, Choice { mover, line, direction })?;
            }
        }
        Ok(())
    }

    /// Adds the moves that one choice leads to: none if it is blocked, and several if the rules choose.
    pub fn make_move(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        choice: Choice,
        moves: &mut Vec<Move>,
    ) -> Result<()> {
        self.make_logged_move(evaluator, state, choice, None, moves)
    }

    /// A move before anything has been done for it.
    pub(super) fn draft<'b>(&self, board: &'b Board, state: State, choice: Choice) -> Draft<'b, 'g> {
        let Choice { mover, line, direction } = choice;
        Draft {
            board,
            state,
            mover,
            heading: direction,
            next: None,
            landing: None,
            slides: false,
            has_halted: false,
            phase: Phase::Whole,
            line,
            dir: direction.into(),
            cost: self.rules.unit.one().into(),
            cost_set_at: self.span,
            label: Label::usual(self.board.shape, direction),
            timing: Some(Timing::FREE),
            jobs: Vec::new(),
            trace: None,
        }
    }

    pub(super) fn make_logged_move(
        &self,
        evaluator: &mut Evaluator,
        state: &State,
        choice @ Choice { line, direction, .. }: Choice,
        log: Option<&Log<'g>>,
        moves: &mut Vec<Move>,
    ) -> Result<()> {
        let trace = log.map(|log| Box::new(Trace { log, account: Account::default(), has_moved: false }));
        let mut draft = Draft { trace, ..self.draft(&evaluator.context.grid.board, state.clone(), choice) };
        if self.rules.lines[line].moves_all {
            return self.make_joint_move(evaluator, &self.rules.lines[line], draft, moves);
        }
        if !draft.aim(direction) {
            draft.note_refusal(Cause::OffBoard);
            return Ok(());
        }
        for draft in self.step(evaluator, &self.rules.lines[line].actions, draft)?.taken {
            self.slide_on(evaluator, draft, &mut |draft| self.finish(draft).map(|made| moves.extend(made)))?;
        }
        Ok(())
    }

    /// Gives `end` each way in which a walker comes to rest, once its first step has been taken.
    pub(super) fn slide_on<'b>(
        &self,
        evaluator: &mut Evaluator,
        first: Draft<'b, 'g>,
        end: &mut dyn FnMut(Draft<'b, 'g>) -> Result<()>,
    ) -> Result<()> {
        let (mut current, mut branches) = (Some((first, Turns::new())), Vec::new());
        while let Some((mut draft, mut turns)) = current.take().or_else(|| branches.pop()) {
            if let Some((mover, landing)) = draft.mover.zip(draft.landing) {
                draft.state.walkers[mover].cell = landing;
            }
            draft.note_step();
            let Some(direction) = draft.dir.direction().filter(|_| draft.slides) else {
                end(draft)?;
                continue;
            };
            if self.comes_round(&draft, direction, &mut turns)? {
                draft.note_refusal(Cause::EndlessSlide);
                continue;
            }
            let mut further = draft.clone();
            let outcomes = if further.aim(direction) { Some(self.step(evaluator, &[], further)?) } else { None };
            if outcomes.as_ref().is_none_or(|outcomes| outcomes.is_ever_blocked) {
                end(draft)?;
            }
            let mut taken = outcomes.map(|outcomes| outcomes.taken).unwrap_or_default();
            let last = taken.pop();
            branches.extend(taken.into_iter().map(|other| (other, turns.clone())));
            current = last.map(|last| (last, turns));
        }
        Ok(())
    }

    /// Notes the slide's position, unless it goes straight towards the rim, and says whether it has been there before.
    fn comes_round(&self, draft: &Draft, direction: Direction, turns: &mut Turns) -> Result<bool> {
        let is_straight = direction == draft.heading && direction != Direction::STAY && draft.landing == draft.next;
        if is_straight && draft.mover.is_some() && !draft.board.shape.wraps {
            return Ok(false);
        }
        let cost = self.rules.observes_cost.then(|| draft.cost.clone());
        let label = self.rules.observes_label.then(|| draft.label.value());
        if turns.len() >= MAX_SLIDE_TURNS && (cost.is_some() || label.is_some()) {
            return Err(slide_too_long().at(self.span).into());
        }
        Ok(!turns.insert((draft.state.clone(), direction, [cost.into(), label.into()])))
    }

    pub(super) fn finish(&self, mut draft: Draft) -> Result<Option<Move>> {
        let Some((cost, timing)) = draft.cost.int().zip(draft.timing) else {
            draft.note_refusal(Cause::Never);
            return Ok(None);
        };
        let landing = draft.here();
        if cost < 0 && self.rules.unit != CostUnit::Signed {
            return Err(negative_cost(draft.board, landing, self.rules.unit.decode(cost), draft.cost_set_at).into());
        }
        draft.note_move();
        draft.state.walkers.sort();
        let timing = Timing { cost, ..timing };
        if let Some(clock) = self.clock {
            let time = &mut draft.state.slots[clock.slot.index()];
            let before = time.int().ok_or_else(|| internal_error("the clock holds no time"))?;
            *time = clock.after(before, &timing).into();
        }
        Ok(Some(Move { state: draft.state, timing, label: draft.label, landing, line: draft.line, cells: Vec::new() }))
    }
}

pub(crate) fn slide_too_long() -> Diagnostic {
    let message = format!("a slide has not ended after {MAX_SLIDE_TURNS} turns, which is the limit");
    Diagnostic::new(Code::SlideTooLong, message)
        .hint("the rules test `cost` or `label`, so it might yet end; count its steps in a `var` instead")
}

pub(crate) fn negative_cost(board: &Board, landing: Option<Cell>, cost: Value, set_at: Span) -> Diagnostic {
    let place = landing.map_or(String::new(), |cell| format!(" to {}", Value::from(cell).describe(board)));
    Diagnostic::new(Code::NegativeCost, format!("a move{place} costs {}, which is negative", cost.describe(board)))
        .label(set_at, "last set here")
        .hint("a move costs 0 or more, and `none` forbids it; if moves may earn, add the line `allow negative cost` to the rules")
}

/// For a search whose cost has no least value.
pub(crate) fn negative_cycle() -> Diagnostic {
    Diagnostic::new(Code::NegativeCost, "there is no least cost, since some moves lead round in a circle that earns")
        .hint("keep the rules from coming back to a state: remove what has been earned, or count the moves in a `var`")
}
