//! The growing flood: `reachable` in one pass, where the state only ever helps.
//!
//! It needs one walker, a reversible table, a set `S` of bits that meets the two conditions of `monotonicity.rs`, and a third:
//! the class that a mark leads to admits whoever the old one did, and gains nothing new.
//!
//! By the third, the marks change nothing that matters. By the others, a cell once entered can be entered again, so the
//! walker can go back and forth until it has every gain in reach: one walk collects all that a flood does. A start was
//! never entered, so each flood begins at a cell that a first move lands on, with a fresh `S`. A start or a landing
//! that an earlier flood covered can do no better than that flood did.

use smallvec::SmallVec;

use super::word_flood::{Shifts, WordFlood};
use crate::base::meter::{Effort, Meter};
use crate::base::stop::Result;
use crate::data::board::{Bits, Cell};
use crate::data::value::Layer;
use crate::runtime::eval::Evaluator;
use crate::search::model::{Classes, Mask, StepTable};
use crate::search::plan::{Answer, Facts};
use crate::search::proof::monotonicity::{Gate, Monotonicity};
use crate::search::proof::reversible::Reversible;

pub(crate) fn reachable(facts: &Facts, evaluator: &mut Evaluator) -> Result<Answer> {
    let problem = facts.problem;
    let table = facts.step_table(evaluator)?;
    let reversible = Reversible::prove(evaluator, table)?;
    let (gates, initial) = gates(evaluator, table, reversible.approach)?;
    let (board, classes, meter) = (problem.board, &table.terrain.classes, &mut evaluator.context.meter);
    let is_plain = |gate: &Gate| gate.admits(initial) && gate.gain & !initial == 0;
    let sort = |gate: &Gate| if is_plain(gate) { 1 } else { 2 * u8::from(!gate.needs.is_empty()) };
    let [plain, special] = classes.planes(&gates.iter().map(sort).collect::<Vec<_>>());
    // Where nothing can be gained, all the starts can share one flood.
    let has_gains = !special.is_empty();
    let shifts = Shifts::new(board, &reversible.strides, &reversible.barriers);
    let words = WordFlood::new(&shifts, &plain, &special);
    let mut flood = GrowingFlood { words, classes, gates: &gates, waiting: vec![SmallVec::new(); gates.len()] };
    let mut covered = Bits::with_room(board.frame());
    for start in problem.start.cells() {
        let strides = if covered.contains(start.0) { &[] } else { reversible.strides.as_slice() };
        for stride in strides {
            let landing = board.step_or_fence(start, stride);
            let is_admitted = || gates[classes.of(landing)].admits(initial);
            if !covered.contains(landing.0) && is_admitted() && !reversible.is_barred(board, start, stride) {
                flood.grow_from(landing, initial, meter)?;
                if has_gains {
                    flood.words.move_into(&mut covered);
                }
            }
        }
    }
    flood.words.move_into(&mut covered);
    covered.add_all(&problem.start.bits());
    let cells = Layer::of_cells(covered);
    let effort = Effort::of(cells.len() as u64);
    Ok((cells.into(), effort))
}

struct GrowingFlood<'f> {
    words: WordFlood<'f>,
    classes: &'f Classes,
    /// The gate of each class. `waiting` has an entry for each class too.
    gates: &'f [Gate],
    /// The cells that the flood has been refused at.
    waiting: Vec<SmallVec<[Cell; 12]>>,
}

impl GrowingFlood<'_> {
    fn grow_from(&mut self, landing: Cell, mut held: Mask, meter: &mut Meter) -> Result<()> {
        self.waiting.iter_mut().for_each(SmallVec::clear);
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
                if !waiting.is_empty() && gate.admits(held) {
                    met.extend(waiting.drain(..));
                }
            }
            self.words.spread(&mut met, meter)?;
        }
        Ok(())
    }
}

/// Checks the three conditions. Gives the gate of each class, and `S` before the first move.
fn gates(evaluator: &Evaluator, table: &StepTable, approach: usize) -> Result<(Vec<Gate>, Mask)> {
    let (monotonicity, mut gates) =
        (Monotonicity::new(table, approach..approach + 1), Vec::with_capacity(table.terrain.kinds.len()));
    gates.push(Gate::default());
    for class in table.real_classes() {
        gates.push(monotonicity.gate(evaluator, class, approach)?);
    }
    for class in table.real_classes() {
        for row in monotonicity.rows(class, approach) {
            let marked = row.outcome.filter(|it| it.kind != table.kind(class)).map(|it| table.class_of_kind(it.kind));
            let is_worse = |marked: usize| monotonicity.stricter_row(marked, approach, &gates[class]).is_some();
            if marked.is_some_and(|marked| is_worse(marked) || gates[marked].gain & !gates[class].gain != 0) {
                return Err(table.terrain.blame(evaluator, class, "{} is not the same the second time", row.cause));
            }
        }
    }
    Ok((gates, monotonicity.initial()))
}
