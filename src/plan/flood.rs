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
use super::word_flood::{Shifts, WordFlood};
use crate::board::{Bits, Cell};
use crate::diagnostic::Result;
use crate::eval::Evaluator;
use crate::meter::{Effort, Meter};
use crate::program::Walkers;
use crate::step::Game;
use crate::table::{Classes, Mask, Row, StepTable, TwoWay};
use crate::value::Layer;

pub(super) fn may_apply(game: &Game) -> bool {
    game.rules.walkers == Walkers::One
}

pub(super) fn reachable(evaluator: &mut Evaluator, game: &Game, table: &StepTable) -> Result<Option<Answer>> {
    let (board, meter) = (&evaluator.context.grid.board, &mut evaluator.context.meter);
    let Some(two_way) = TwoWay::prove(table, board) else { return Ok(None) };
    let Some((gates, initial)) = gates(table, &two_way) else { return Ok(None) };
    let is_plain = |gate: &Gate| gate.admits(initial) && gate.gain & !initial == 0;
    let [plain, special] = [true, false].map(|wanted| {
        let chosen: Vec<bool> = gates.iter().map(|gate| !gate.needs.is_empty() && is_plain(gate) == wanted).collect();
        table.classes.plane(|class| chosen[class])
    });
    // Where nothing can be gained, all the starts can share one flood.
    let has_gains = !special.is_empty();
    let words = WordFlood::new(Shifts::new(board, &two_way), &plain, &special, board.frame());
    let mut flood = Flood { words, classes: &table.classes, gates: &gates, waiting: vec![Vec::new(); gates.len()] };
    let mut covered = Bits::with_room(board.frame());
    for start in game.start.cells() {
        for stride in &two_way.strides {
            let landing = board.step_or_fence(start, stride);
            let is_admitted = || gates[table.classes.of(landing)].admits(initial);
            if !covered.contains(landing.0) && is_admitted() && !two_way.is_barred(board, start, stride) {
                flood.grow_from(landing, initial, meter)?;
                if has_gains {
                    flood.words.move_into(&mut covered);
                }
            }
        }
    }
    flood.words.move_into(&mut covered);
    covered.add_all(&game.start.bits());
    let cells = Layer::of_cells(covered);
    let effort = Effort { plan: "growing flood", states: cells.len() as u64, bytes: 5 * board.frame() / 8 };
    Ok(Some((cells.into(), effort)))
}

struct Flood<'f> {
    words: WordFlood,
    classes: &'f Classes,
    /// By class, as is `waiting`.
    gates: &'f [Gate],
    /// The cells that the flood has been refused at.
    waiting: Vec<Vec<Cell>>,
}

impl Flood<'_> {
    fn grow_from(&mut self, landing: Cell, mut held: Mask, meter: &mut Meter) -> Result<()> {
        self.waiting.iter_mut().for_each(Vec::clear);
        let mut met = vec![landing];
        while !met.is_empty() {
            let before = held;
            for cell in met.drain(..) {
                let class = self.classes.of(cell);
                if self.gates[class].admits(held) {
                    held |= self.gates[class].gain;
                    self.words.enter(cell);
                } else {
                    self.waiting[class].push(cell);
                }
            }
            for (gate, waiting) in self.gates.iter().zip(&mut self.waiting).filter(|_| held != before) {
                if gate.admits(held) {
                    met.append(waiting);
                }
            }
            self.words.spread(&mut met, meter)?;
        }
        Ok(())
    }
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
    let changes = |row: &Row| row.outcome.map(|outcome| (outcome.sets & !row.on, outcome.clears & !row.off));
    let all_changes = table.real_classes().flat_map(|class| two_way.rows(table, class)).filter_map(changes);
    let (set, cleared) = all_changes.fold((0, 0), |(set, cleared), (sets, clears)| (set | sets, cleared | clears));
    // A bit that nothing on this board changes counts as held, and the rows for its other value never apply.
    let fixed = !(set | cleared);
    let inverted = cleared | fixed & !table.initial;
    let can_apply = |row: &&Row| (row.on & !table.initial | row.off & table.initial) & fixed == 0;
    let rows = |class: usize| two_way.rows(table, class).iter().filter(can_apply);
    let upright = |on: Mask, off: Mask| (on & !inverted | off & inverted, off & !inverted | on & inverted);
    let refuses_more_than = |blocked: &Row, gate: &Gate| gate.admits(!upright(blocked.on, blocked.off).1);
    let refusals = |class: usize| rows(class).filter(|row| row.outcome.is_none());

    let mut gates = vec![Gate::default()];
    for class in table.real_classes() {
        let ways_in = || rows(class).filter_map(|row| Some((row, row.outcome?)));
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
        for outcome in rows(class).filter_map(|row| row.outcome).filter(|it| it.kind != table.kinds[class]) {
            let marked = table.class_of_kind(outcome.kind);
            let admits_the_same = !refusals(marked).any(|blocked| refuses_more_than(blocked, &gates[class]));
            (admits_the_same && gates[marked].gain & !gates[class].gain == 0).then_some(())?;
        }
    }
    Some((gates, table.initial ^ inverted))
}
