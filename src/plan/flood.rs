//! The growing flood: `reachable` in one pass, where the state only ever helps.
//!
//! It needs one walker, a two-way table, and a state of marks and a set `S` of bits, counting a bit that is only
//! ever cleared as on when it is clear. For each class of cell:
//!
//! 1. every way in turns `S` into `S | gain`, with one `gain` for the class;
//! 2. more bits never block: no state that is refused holds all the bits of one that is admitted;
//! 3. the class that a mark leads to admits whoever the old one did, and gains nothing new.
//!
//! By 3 the marks change nothing that matters. By 1 and 2, a cell once entered can be entered again, so the walker can
//! go back and forth until it has every gain in reach: one walk collects all that a flood does. A start was never
//! entered, so each flood begins at a cell that a first move lands on, with a fresh `S`. A landing that an earlier
//! flood covered can do no better than that flood did.

use super::Answer;
use crate::board::{Bits, Board, Cell};
use crate::diagnostic::Result;
use crate::engine::{Flow, Levels, Marks, Offer, OnOffer, Search, Seen, Space};
use crate::eval::Evaluator;
use crate::meter::{Effort, Meter};
use crate::program::Walkers;
use crate::step::Game;
use crate::table::{Mask, Row, StepTable, TwoWay};
use crate::value::Layer;

/// With no state, the general search is a flood already.
pub(super) fn may_apply(game: &Game) -> bool {
    game.rules.walkers == Walkers::One && !game.rules.slots.is_empty()
}

pub(super) fn reachable(evaluator: &mut Evaluator, game: &Game, table: &StepTable) -> Result<Option<Answer>> {
    let board = &evaluator.context.grid.board;
    let Some(two_way) = TwoWay::prove(table, board) else { return Ok(None) };
    let Some((gates, initial)) = gates(table, &two_way) else { return Ok(None) };
    let classes = table.classes.of_cells();
    let mut flood = Flood {
        board,
        two_way: &two_way,
        classes: &classes,
        entries: vec![Entry::Never; gates.len()],
        waiting: vec![Vec::new(); gates.len()],
        gates: &gates,
        held: initial,
        span: (u32::MAX, 0),
        meter: &mut evaluator.context.meter,
    };
    let (mut search, mut covered) =
        (Search::new(OnOffer(Marks::new(board.frame())), Levels::default()), Marks::new(board.frame()));
    for (start, stride) in
        game.start.cells().flat_map(|start| two_way.strides.iter().map(move |stride| (start, stride)))
    {
        let landing = board.step_or_fence(start, stride);
        let is_admitted = || gates[usize::from(classes[landing.index()])].admits(initial);
        if !covered.has(landing.0) && is_admitted() && !two_way.is_walled(board, start, stride) {
            flood.begin(initial);
            search.offer(landing.0, 0, true);
            search.run(&mut flood)?;
            for word in flood.span.0 as usize / 64..=flood.span.1 as usize / 64 {
                covered.0[word] |= std::mem::take(&mut search.visited.0.0[word]);
            }
        }
    }
    let mut cells = Bits::from_words(covered.0);
    cells.add_all(&game.start.bits());
    let effort = Effort { plan: "growing flood", states: search.states, bytes: 2 * board.frame() + board.frame() / 4 };
    Ok(Some((Layer::of_cells(cells).into(), effort)))
}

/// What a class asks of the walker, and what it gives.
#[derive(Default)]
struct Gate {
    /// A state is admitted if it holds all the bits of any one of these.
    needs: Vec<Mask>,
    gain: Mask,
}

impl Gate {
    fn admits(&self, held: Mask) -> bool {
        self.needs.iter().any(|needs| needs & !held == 0)
    }
}

/// Checks the three conditions. Gives the gate of each class, and `S` before the first move.
fn gates(table: &StepTable, two_way: &TwoWay) -> Option<(Vec<Gate>, Mask)> {
    let all_rows = table.real_classes().flat_map(|class| two_way.rows(table, class));
    let inverted = all_rows.filter_map(|row| Some(row.outcome?.clears & !row.off)).fold(0, |all, one| all | one);
    let upright = |on: Mask, off: Mask| (on & !inverted | off & inverted, off & !inverted | on & inverted);
    let refuses_more_than = |blocked: &Row, gate: &Gate| gate.admits(!upright(blocked.on, blocked.off).1);
    let refusals = |class: usize| two_way.rows(table, class).iter().filter(|row| row.outcome.is_none());

    let mut gates = vec![Gate::default()];
    for class in table.real_classes() {
        let ways_in = || two_way.rows(table, class).iter().filter_map(|row| Some((row, row.outcome?)));
        let gain =
            ways_in().fold(0, |gain, (row, it)| gain | upright(it.sets, it.clears).0 & !upright(row.on, row.off).0);
        let gains_just_that = ways_in().all(|(row, outcome)| {
            let ((on, off), (sets, clears)) = (upright(row.on, row.off), upright(outcome.sets, outcome.clears));
            gain & !(sets | on) == 0 && clears & !off == 0
        });
        let gate = Gate { needs: ways_in().map(|(row, _)| upright(row.on, row.off).0).collect(), gain };
        let more_never_blocks = !refusals(class).any(|blocked| refuses_more_than(blocked, &gate));
        (gains_just_that && more_never_blocks).then_some(())?;
        gates.push(gate);
    }
    for class in table.real_classes() {
        for outcome in
            two_way.rows(table, class).iter().filter_map(|row| row.outcome).filter(|it| it.kind != table.kinds[class])
        {
            let marked = table.class_of_kind(outcome.kind);
            let admits_the_same = !refusals(marked).any(|blocked| refuses_more_than(blocked, &gates[class]));
            (admits_the_same && gates[marked].gain & !gates[class].gain == 0).then_some(())?;
        }
    }
    Some((gates, table.initial ^ inverted))
}

/// How a class stands with the bits that are held now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Never,
    Open,
    NotYet,
}

struct Flood<'f, 'm> {
    board: &'f Board,
    two_way: &'f TwoWay,
    classes: &'f [u16],
    /// By class, as are `entries` and `waiting`.
    gates: &'f [Gate],
    entries: Vec<Entry>,
    /// The cells that the flood has been refused at.
    waiting: Vec<Vec<u32>>,
    held: Mask,
    /// The least and the greatest cell of this flood.
    span: (u32, u32),
    meter: &'f mut Meter<'m>,
}

impl Flood<'_, '_> {
    fn begin(&mut self, initial: Mask) {
        (self.held, self.span) = (initial, (u32::MAX, 0));
        self.waiting.iter_mut().for_each(Vec::clear);
        for (entry, gate) in self.entries.iter_mut().zip(self.gates).filter(|(_, gate)| !gate.needs.is_empty()) {
            *entry = if gate.admits(initial) { Entry::Open } else { Entry::NotYet };
        }
    }

    #[inline(never)]
    fn grow(&mut self, gain: Mask, search: &mut impl Offer<u32>) {
        self.held |= gain;
        for (class, gate) in self.gates.iter().enumerate() {
            if self.entries[class] == Entry::NotYet && gate.admits(self.held) {
                self.entries[class] = Entry::Open;
                self.waiting[class].drain(..).for_each(|cell| search.offer(cell, 0, true));
            }
        }
    }
}

impl Space<u32> for Flood<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, cell: u32, _: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.meter.spend(1)?;
        self.span = (self.span.0.min(cell), self.span.1.max(cell));
        let gain = self.gates[usize::from(self.classes[cell as usize])].gain;
        if gain & !self.held != 0 {
            self.grow(gain, search);
        }
        for stride in &self.two_way.strides {
            let next = self.board.step_or_fence(Cell(cell), stride);
            let class = usize::from(self.classes[next.index()]);
            let entry =
                if self.two_way.is_walled(self.board, Cell(cell), stride) { Entry::Never } else { self.entries[class] };
            search.offer(next.0, 0, entry == Entry::Open);
            if entry == Entry::NotYet {
                self.waiting[class].push(next.0);
            }
        }
        Ok(Flow::GoOn)
    }
}
