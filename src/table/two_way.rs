//! Proves that a cell once entered can be walked back to.
//!
//! That holds if each direction has its opposite, an edge always blocks or never matters, and the rest of a step,
//! its cost aside, depends on neither `here` nor the direction.

use super::{Row, StepTable};
use crate::board::{Bits, Board, Cell, Direction, Stride};

pub(crate) struct TwoWay {
    /// Without repeats, and without `stay`.
    pub strides: Vec<Stride>,
    /// The edges that block.
    pub barriers: Bits,
    /// A setting of the table whose rows stand for all.
    setting: usize,
}

impl TwoWay {
    pub fn prove(table: &StepTable, board: &Board) -> Option<Self> {
        let direction = |setting: usize| table.moves[table.parts_of(setting).0].direction;
        let combination = |setting: usize| table.parts_of(setting).2;
        let all_rows = |setting: usize| table.real_classes().flat_map(move |class| table.rows(class, setting));
        let (staying, moving): (Vec<usize>, Vec<usize>) =
            (0..table.settings()).partition(|&it| direction(it) == Direction::STAY);
        staying.into_iter().all(|setting| changes_nothing(table, setting)).then_some(())?;

        let crosses = |setting: usize| direction(setting).axis().is_some();
        let mut blocks = vec![!table.edges.is_empty(); 1 << table.edges.len()];
        for &setting in moving.iter().filter(|&&setting| crosses(setting)) {
            blocks[combination(setting)] &= all_rows(setting).all(|row| row.outcome.is_none());
        }
        let mut open = moving.iter().copied().filter(|&setting| !(crosses(setting) && blocks[combination(setting)]));
        let setting = open.next()?;
        let is_alike = |other: usize| {
            table.real_classes().all(|class| are_alike(table.rows(class, setting), table.rows(class, other)))
        };
        open.all(is_alike).then_some(())?;

        let mut strides: Vec<Stride> =
            table.moves.iter().copied().filter(|it| it.direction != Direction::STAY).collect();
        strides.sort_by_key(|stride| stride.direction);
        strides.dedup();
        let is_symmetric = strides.iter().zip(strides.iter().rev()).all(|(a, b)| a.direction == b.direction.opposite());
        is_symmetric.then(|| Self { strides, barriers: barriers(table, &blocks, board), setting })
    }

    /// What entering a cell of this class does, from wherever.
    pub fn rows<'t>(&self, table: &'t StepTable, class: usize) -> &'t [Row] {
        table.rows(class, self.setting)
    }

    #[inline]
    pub fn is_barred(&self, board: &Board, from: Cell, stride: &Stride) -> bool {
        !self.barriers.words().is_empty()
            && board.edge(from, stride.direction).is_some_and(|edge| self.barriers.contains(edge.0))
    }
}

fn changes_nothing(table: &StepTable, setting: usize) -> bool {
    table.real_classes().all(|class| {
        let mut outcomes = table.rows(class, setting).iter().filter_map(|row| row.outcome);
        outcomes.all(|outcome| outcome.sets | outcome.clears == 0 && outcome.kind == table.kinds[class])
    })
}

fn are_alike(a: &[Row], b: &[Row]) -> bool {
    let without_cost = |row: &Row| (row.on, row.off, row.outcome);
    a.iter().map(without_cost).eq(b.iter().map(without_cost)) || a.iter().chain(b).all(|row| row.outcome.is_none())
}

/// The edges whose combination of layers blocks.
fn barriers(table: &StepTable, blocks: &[bool], board: &Board) -> Bits {
    if !blocks.contains(&true) {
        return Bits::default();
    }
    let mut barriers = vec![0; (board.frame() * board.edges_per_cell() as usize).div_ceil(64)];
    for combination in (0..blocks.len()).filter(|&combination| blocks[combination]) {
        for (index, word) in barriers.iter_mut().enumerate() {
            let agrees = |(layer, edges): (usize, &Bits)| {
                if combination >> layer & 1 == 1 { edges.word(index) } else { !edges.word(index) }
            };
            *word |= table.edges.iter().enumerate().map(agrees).fold(u64::MAX, |all, one| all & one);
        }
    }
    Bits::from_words(barriers)
}
