//! The cheapest plain walks from each landmark to each step that reads or changes the state.

use super::MAX_COST;
use crate::base::interner::Interner;
use crate::base::stop::Result;
use crate::data::board::{Bits, Cell, Direction};
use crate::search::engine::{BucketQueue, Costs, Flow, Offer, Packed, Search, Space};
use crate::search::model::{refuse, require};
use crate::search::plan::algorithm::space::{StateSpace, Terms};

const MAX_STEPS_WITH_STATE: usize = 1 << 12;
const TOO_MANY: &str = "too many cells read or change the state";

pub(super) struct DistanceCache {
    /// Any valuation will do to tell the plain steps from the others.
    valuation: u32,
    landmarks: Interner<Cell>,
    /// The walks from each landmark, once they have been found.
    pages: Vec<Option<WalksFromLandmark>>,
    pub entrances: Vec<Entrance>,
    /// The number of each entrance, by all that can make it differ from another.
    likenesses: Interner<(Cell, usize, bool)>,
    ignores_origin: bool,
}

#[derive(Default)]
pub(super) struct WalksFromLandmark {
    /// Each entrance, with the cost of the plain walk up to it.
    pub ways: Vec<(u32, i64)>,
    pub to_goal: Option<i64>,
    cells: usize,
}

/// A step that is not plain. Where the rules ignore where a step comes from, it stands for all those into its cell.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    pub from: Cell,
    pub kind: usize,
    pub next: Cell,
    /// The number of `next`.
    pub landmark: u32,
}

impl DistanceCache {
    /// Is refused unless the landmarks make a far smaller map than the board, and one that is quick to draw.
    pub fn new(space: &mut StateSpace, starts: &[Packed]) -> Result<Self> {
        let mut distances = Self {
            valuation: starts[0].valuation,
            landmarks: Interner::default(),
            pages: Vec::new(),
            entrances: Vec::new(),
            likenesses: Interner::default(),
            ignores_origin: space.evaluator.program.ignores_origin(space.problem.rules),
        };
        let (mut plain, mut with_state) = (0, 0);
        for cell in space.grid.board.rows(true).flatten() {
            space.evaluator.context.meter.spend(space.fixed_move_count())?;
            for kind in 0..space.fixed_move_count() {
                match space.terms_of_step(Packed { cell: cell as u32, ..starts[0] }, kind)? {
                    Terms::Blocked => {}
                    Terms::Plain(_, ..=MAX_COST) => plain += 1,
                    Terms::Plain(..) => return refuse("a step costs too much", None),
                    Terms::WithState(_) => with_state += 1,
                }
            }
            require(with_state + starts.len() <= MAX_STEPS_WITH_STATE, TOO_MANY, None)?;
        }
        require(with_state <= plain, "most steps read or change the state", None)?;

        starts.iter().try_for_each(|start| distances.landmark(Cell(start.cell)).map(drop))?;
        let (mut drawn, mut cells, mut ways) = (0, 0, 0);
        let affordable = 64 * space.grid.board.frame() as u64 + (1 << 22);
        while drawn < distances.landmarks.items.len() {
            let (page, _) = distances.page(space, drawn as u32)?;
            (drawn, cells, ways) = (drawn + 1, cells + page.cells, ways + page.ways.len());
            let is_quick = (cells / drawn) as u64 * distances.landmarks.items.len() as u64 <= affordable;
            require(is_quick && ways <= plain + MAX_STEPS_WITH_STATE, TOO_MANY, None)?;
        }
        Ok(distances)
    }

    /// Its number, which fits 16 bits.
    pub fn landmark(&mut self, cell: Cell) -> Result<u32> {
        let number = self.landmarks.id(cell);
        require(number as usize <= 2 * MAX_STEPS_WITH_STATE, TOO_MANY, None).map(|()| number)
    }

    pub fn cell(&self, landmark: u32) -> Cell {
        self.landmarks.items[landmark as usize]
    }

    /// With the number of entrances so far. A jump or a slide may land where no page has been drawn yet.
    #[inline]
    pub fn page(&mut self, space: &mut StateSpace, landmark: u32) -> Result<(&WalksFromLandmark, usize)> {
        if self.pages.get(landmark as usize).is_none_or(Option::is_none) {
            self.draw(space, landmark)?;
        }
        Ok((self.pages[landmark as usize].get_or_insert_default(), self.entrances.len()))
    }

    #[inline(never)]
    fn draw(&mut self, space: &mut StateSpace, landmark: u32) -> Result<()> {
        let mut search = Search::new(Costs::<u64>::new(space.grid.board.frame()), BucketQueue::default());
        search.offer(self.cell(landmark).0, 0, true);
        let mut drawing =
            PlainWalks { distances: self, space, page: WalksFromLandmark::default(), met: Bits::default() };
        search.run(&mut drawing)?;
        let page = WalksFromLandmark { cells: search.states as usize, ..drawing.page };
        self.pages.resize_with(self.landmarks.items.len(), || None);
        self.pages[landmark as usize] = Some(page);
        Ok(())
    }

    fn entrance(&mut self, space: &StateSpace, from: Cell, kind: usize, next: Cell) -> Result<u32> {
        let (line, heading) = space.move_of(kind);
        let likeness = if self.ignores_origin { (next, line, heading == Direction::STAY) } else { (from, kind, false) };
        let (number, landmark) = (self.likenesses.id(likeness), self.landmark(next)?);
        self.entrances.extend((number as usize == self.entrances.len()).then_some(Entrance {
            from,
            kind,
            next,
            landmark,
        }));
        Ok(number)
    }
}

struct PlainWalks<'d, 's, 'a> {
    distances: &'d mut DistanceCache,
    space: &'d mut StateSpace<'s, 'a>,
    page: WalksFromLandmark,
    /// The entrances of the page.
    met: Bits,
}

impl Space<u32> for PlainWalks<'_, '_, '_> {
    fn expand(&mut self, cell: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.space.evaluator.context.meter.spend(self.space.fixed_move_count())?;
        if self.page.to_goal.is_none() && self.space.problem.goal.as_ref().is_none_or(|goal| goal.contains(cell)) {
            self.page.to_goal = Some(cost);
        }
        for kind in 0..self.space.fixed_move_count() {
            match self.space.terms_of_step(Packed { valuation: self.distances.valuation, cell }, kind)? {
                Terms::Blocked => {}
                Terms::Plain(next, price) => search.offer(next.0, cost + price, true),
                Terms::WithState(next) => {
                    let entrance = self.distances.entrance(self.space, Cell(cell), kind, next)?;
                    self.page.ways.extend(self.met.insert(entrance).then_some((entrance, cost)));
                }
            }
        }
        Ok(Flow::GoOn)
    }
}
