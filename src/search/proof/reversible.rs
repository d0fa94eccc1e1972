//! Proves that a cell once entered can be walked back to.
//!
//! That holds if each direction has its opposite, an edge always blocks or never matters, and the rest of a step,
//! its cost aside, depends on neither `here` nor the direction.

use crate::base::stop::Result;
use crate::base::stop::Stop;
use crate::data::board::{Bits, Board, Cell, Direction, Stride};
use crate::runtime::eval::Evaluator;
use crate::search::model::{Row, StepTable, refusal, refuse};

const NO_WAY_BACK: &str = "so it is not certain that each step can be walked back";

pub(crate) struct Reversible {
    /// Without repeats, and without `stay`.
    pub strides: Vec<Stride>,
    /// The edges that block.
    pub barriers: Bits,
    /// An approach of the table whose rows stand for all.
    pub approach: usize,
}

impl Reversible {
    pub fn prove(evaluator: &Evaluator, table: &StepTable) -> Result<Self> {
        let direction = |approach: usize| table.moves[table.parts_of(approach).0].direction;
        let edge_class = |approach: usize| table.parts_of(approach).2;
        let all_rows = |approach: usize| table.real_classes().flat_map(move |class| table.rows(class, approach));
        let (staying, moving): (Vec<usize>, Vec<usize>) =
            (0..table.approaches()).partition(|&it| direction(it) == Direction::STAY);
        if let Some(row) = staying.into_iter().find_map(|approach| changing_row(table, approach)) {
            return refuse("staying in place changes the state", row.cause);
        }

        let crosses = |approach: usize| direction(approach).axis().is_some();
        let mut blocks = vec![!table.terrain.edges.is_empty(); table.terrain.edge_classes()];
        for &approach in moving.iter().filter(|&&approach| crosses(approach)) {
            blocks[edge_class(approach)] &= all_rows(approach).all(|row| row.outcome.is_none());
        }
        let mut open = moving.iter().copied().filter(|&approach| !(crosses(approach) && blocks[edge_class(approach)]));
        let approach = open.next().ok_or_else(|| refusal("no step leads anywhere", None))?;
        for other in open {
            let differs = |&class: &usize| !are_alike(table.rows(class, approach), table.rows(class, other));
            if let Some(class) = table.real_classes().find(differs) {
                return Err(one_way(evaluator, table, class, [approach, other]));
            }
        }

        let mut strides: Vec<Stride> =
            table.moves.iter().copied().filter(|it| it.direction != Direction::STAY).collect();
        strides.sort_by_key(|stride| stride.direction);
        strides.dedup();
        let lacks = |way: Direction| strides.binary_search_by_key(&way, |stride| stride.direction).is_err();
        let ways = table.moves.iter().map(|stride| stride.direction).zip(&table.lines);
        if let Some((way, line)) =
            ways.filter(|(way, _)| *way != Direction::STAY).find(|(way, _)| lacks(way.opposite()))
        {
            return refuse(format!("there is a move {way} and none {}, {NO_WAY_BACK}", way.opposite()), Some(*line));
        }
        Ok(Self { strides, barriers: barriers(table, &blocks, &evaluator.context.grid.board), approach })
    }

    /// What entering a cell of this class does, from wherever.
    pub fn rows<'t>(&self, table: &'t StepTable, class: usize) -> &'t [Row] {
        table.rows(class, self.approach)
    }

    #[inline]
    pub fn is_barred(&self, board: &Board, from: Cell, stride: &Stride) -> bool {
        !self.barriers.words().is_empty()
            && board.edge(from, stride.direction).is_some_and(|edge| self.barriers.contains(edge.0))
    }
}

fn changing_row(table: &StepTable, approach: usize) -> Option<&Row> {
    table.real_classes().find_map(|class| {
        let changes =
            |row: &&Row| row.outcome.is_some_and(|it| it.sets | it.clears != 0 || it.kind != table.kind(class));
        table.rows(class, approach).iter().find(changes)
    })
}

/// Says why a step into a class differs between two approaches.
fn one_way(evaluator: &Evaluator, table: &StepTable, class: usize, approaches: [usize; 2]) -> Stop {
    let mut rows: Vec<&Row> = approaches.iter().flat_map(|&approach| table.rows(class, approach)).collect();
    rows.sort_by_key(|row| row.outcome.is_some());
    let rule = rows.iter().find_map(|row| row.cause);
    let [(_, sort, edges), (_, other_sort, other_edges)] = approaches.map(|approach| table.parts_of(approach));
    let (class, reason) = match (sort == other_sort, edges == other_edges) {
        (true, true) => (class, "a step into {} depends on its direction"),
        (true, false) => (class, "a step into {} depends on the edge that it crosses"),
        (false, _) => {
            let left = table.terrain.origin_of_class.iter().position(|&it| it == other_sort);
            (left.unwrap_or(class), "a step out of {} differs from others")
        }
    };
    table.terrain.blame(evaluator, class, &format!("{reason}, {NO_WAY_BACK}"), rule)
}

fn are_alike(a: &[Row], b: &[Row]) -> bool {
    let without_cost = |row: &Row| (row.on, row.off, row.outcome);
    a.iter().map(without_cost).eq(b.iter().map(without_cost)) || a.iter().chain(b).all(|row| row.outcome.is_none())
}

/// The edges whose class blocks.
fn barriers(table: &StepTable, blocks: &[bool], board: &Board) -> Bits {
    if !blocks.contains(&true) {
        return Bits::default();
    }
    let mut barriers = vec![0; (board.frame() * board.edges_per_cell() as usize).div_ceil(64)];
    for edge_class in (0..blocks.len()).filter(|&edge_class| blocks[edge_class]) {
        for (index, word) in barriers.iter_mut().enumerate() {
            let agrees = |(layer, edges): (usize, &Bits)| {
                if edge_class >> layer & 1 == 1 { edges.word(index) } else { !edges.word(index) }
            };
            *word |= table.terrain.edges.iter().enumerate().map(agrees).fold(u64::MAX, |all, one| all & one);
        }
    }
    Bits::from_words(barriers)
}
