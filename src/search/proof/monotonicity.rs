//! Proves that the state only ever helps.
//!
//! The state is a set `S` of bits, counting a bit that is only ever cleared as on when it is clear. For each class of
//! cell, in one approach:
//!
//! 1. every way in turns `S` into `S | gain`, with one `gain` for the class;
//! 2. more bits never block: no state that is refused holds all the bits of one that is admitted.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::stop::Result;
use crate::runtime::eval::Evaluator;
use crate::search::model::{Mask, Row, StepTable};

pub(crate) struct Monotonicity<'g> {
    table: &'g StepTable,
    /// The bits that nothing on this board changes. They count as held, and the rows for their other value never apply.
    fixed: Mask,
    inverted: Mask,
}

/// What a class asks of the walker, and what it gives.
#[derive(Default)]
pub(crate) struct Gate {
    /// A state is admitted if it holds all the bits of any one of these.
    pub needs: SmallVec<[Mask; 1]>,
    pub gain: Mask,
}

impl Gate {
    pub fn admits(&self, held: Mask) -> bool {
        self.needs.iter().any(|needs| needs & !held == 0)
    }
}

impl<'g> Monotonicity<'g> {
    /// Starts the proof. The given approaches must represent every other one.
    pub fn new(table: &'g StepTable, approaches: Range<usize>) -> Self {
        let rows = table.real_classes().flat_map(|class| approaches.clone().flat_map(move |it| table.rows(class, it)));
        let changes = rows.filter_map(|row| row.outcome.map(|it| (it.sets & !row.on, it.clears & !row.off)));
        let (set, cleared) = changes.fold((0, 0), |(set, cleared), (sets, clears)| (set | sets, cleared | clears));
        let fixed = !(set | cleared);
        Self { table, fixed, inverted: cleared & !set | fixed & !table.initial }
    }

    /// `S` before the first move.
    pub fn initial(&self) -> Mask {
        self.table.initial ^ self.inverted
    }

    pub fn rows(&self, class: usize, approach: usize) -> impl Iterator<Item = &'g Row> {
        let initial = self.table.initial;
        self.table
            .rows(class, approach)
            .iter()
            .filter(move |row| (row.on & !initial | row.off & initial) & self.fixed == 0)
    }

    fn upright(&self, on: Mask, off: Mask) -> (Mask, Mask) {
        (on & !self.inverted | off & self.inverted, off & !self.inverted | on & self.inverted)
    }

    /// A row of the class that blocks a state which the gate admits.
    pub fn stricter_row(&self, class: usize, approach: usize, gate: &Gate) -> Option<&'g Row> {
        self.rows(class, approach).find(|row| row.outcome.is_none() && gate.admits(!self.upright(row.on, row.off).1))
    }

    /// Checks the two conditions.
    pub fn gate(&self, evaluator: &Evaluator, class: usize, approach: usize) -> Result<Gate> {
        let blame = |row: &Row, reason: &str| Err(self.table.terrain.blame(evaluator, class, reason, row.cause));
        let ways_in = || {
            let upright = |row: &'g Row| Some((row, self.upright(row.on, row.off), row.outcome?));
            self.rows(class, approach)
                .filter_map(upright)
                .map(|(row, has, it)| (row, has, self.upright(it.sets, it.clears)))
        };
        let gain = ways_in().fold(0, |gain, (_, (on, _), (sets, _))| gain | sets & !on);
        for (row, (on, off), (sets, clears)) in ways_in() {
            if clears & !off != 0 {
                return blame(row, "{} takes away what another step gives");
            } else if gain & !(sets | on) != 0 {
                let giving = ways_in().find(|(_, _, (sets, _))| *sets != 0).map_or(row, |(row, ..)| row);
                return blame(giving, "what {} gives depends on the state");
            }
        }
        let gate = Gate { needs: ways_in().map(|(_, (on, _), _)| on).collect(), gain };
        match self.stricter_row(class, approach, &gate) {
            Some(row) => blame(row, "{} is shut to a walker that has gained more"),
            None => Ok(gate),
        }
    }
}
