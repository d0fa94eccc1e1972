//! Grounding: from the compiled rules to a [`Task`].
//!
//! A move is run on a board without pieces, with code that records which places it reads. Each other piece that could
//! be at one of them gives another run. What could be where is kept for each control, and grows to a fixed point as in a
//! dataflow analysis, so it covers every reachable state. So does the list of the kinds that can share a cell.
//! Only the reads are looked at, so the rules may have loops and any number of walkers. `goals.rs` grounds `until`.

use std::collections::VecDeque;

use super::goals::Goals;
use super::task::{Atom, Control, EMPTY, KindFacts, Kinds, Operator, PieceKind, Site, Task, has};
use crate::base::interner::Interner;
use crate::base::stop::{Result, unless_fatal};
use crate::compile::program::StepName;
use crate::data::board::{Bits, Cell};
use crate::data::value::{PlaceKind, Value};
use crate::runtime::eval::Evaluator;
use crate::runtime::eval::{CompiledRules, MoveCode};
use crate::runtime::layout::{FieldWidth, Layout};
use crate::runtime::step::Problem;
use crate::search::model::{refusal, refuse, require, require_fixed_moves};

/// Cells of the frame, times changing layers.
const MAX_PLACES: usize = 1 << 13;
const MAX_CONTROLS: usize = 1 << 12;
const MAX_KINDS: usize = 64;
const MAX_RUNS_PER_MOVE: usize = 1 << 10;
const MAX_COST: i64 = 1 << 12;

/// What some places have, in the order read. A place is a layer times the frame, plus a cell.
pub(super) type Assignment = Vec<(Site, PieceKind)>;

/// The places at which each kind of piece could be.
pub(super) type Possible = Vec<Bits>;

pub(super) struct ControlNode {
    pub possible: Possible,
    operators: Vec<Operator>,
    /// The places that its moves read, each with the kinds that were possible there then. `None` before the first run.
    assumed: Option<Vec<(Site, Kinds)>>,
    is_pending: bool,
}

pub(super) struct Grounder<'g, 'a> {
    pub evaluator: &'g mut Evaluator<'a>,
    pub problem: &'g Problem<'g>,
    pub code: CompiledRules<'g>,
    pub frame: usize,
    /// The layer and the value of each kind. The first stands for no piece.
    pub kinds: Interner<(usize, Value)>,
    /// For each kind: those of other layers that can be on the same cell.
    companions: [Kinds; MAX_KINDS],
    /// The cell that is kept beside the row, and the row without pieces.
    pub controls: Interner<(Cell, Vec<u64>)>,
    pub nodes: Vec<ControlNode>,
    pending: VecDeque<u32>,
}

impl Task {
    pub fn ground(evaluator: &mut Evaluator, problem: &Problem) -> Result<Self> {
        let (rules, frame) = (problem.rules, problem.board.frame());
        require(problem.opened.is_none(), "the rules act before the first move", rules.opening().map(|it| it.head))?;
        require_fixed_moves(evaluator.program, rules)?;
        let is_on_cells = rules.layers().all(|(slot, _)| rules.slot(slot).ty.place_kind() == Some(PlaceKind::Cell));
        require(is_on_cells, "a changing layer is made of edges", None)?;
        require(frame.saturating_mul(rules.layers().count()) <= MAX_PLACES, "the board is too large", None)?;
        let reads_walkers = problem.search.until.iter().any(|it| evaluator.program.reads(it).step(StepName::Walkers));
        let layout = Layout::new(problem, evaluator.context.grid, rules.walkers, reads_walkers, FieldWidth::Medium);
        let mut grounder = Grounder {
            evaluator,
            problem,
            code: CompiledRules::recording(problem, layout),
            frame,
            kinds: Interner::default(),
            companions: [0; MAX_KINDS],
            controls: Interner::default(),
            nodes: Vec::new(),
            pending: VecDeque::new(),
        };
        grounder.kinds.id((usize::MAX, Value::None));
        let initial = grounder.start()?;
        let starts = grounder.nodes.len();
        grounder.explore()?;
        grounder.finish(&initial, starts)
    }
}

pub(super) fn kinds_at(possible: &Possible, place: Site) -> Kinds {
    (0..).zip(possible).map(|(kind, places)| u64::from(places.contains(place.into())) << kind).sum()
}

impl Grounder<'_, '_> {
    fn split(&self, place: Site) -> (usize, u32) {
        (usize::from(place) / self.frame, (usize::from(place) % self.frame) as u32)
    }

    /// The places of the other layers on the same cell.
    fn beside(&self, place: Site) -> impl Iterator<Item = Site> + use<> {
        let places = self.split(place).1 as usize..self.frame * self.problem.rules.layers().count();
        places.step_by(self.frame).map(|other| other as Site).filter(move |&other| other != place)
    }

    /// The kinds that can be at a place, given what some other places have.
    fn options(&self, possible: &Possible, place: Site, known: impl Fn(Site) -> Option<PieceKind>) -> Kinds {
        let others = self.beside(place).filter_map(known).filter(|&kind| kind != EMPTY);
        others
            .fold(kinds_at(possible, place), |kinds, other| kinds & (self.companions[usize::from(other)] | 1 << EMPTY))
    }

    /// Notes that a kind can share a cell with some others. If that is new, every move must be run again.
    fn add_companions(&mut self, kind: PieceKind, others: Kinds) {
        let new = others & !self.companions[usize::from(kind)] & !(1 << EMPTY);
        if kind == EMPTY || new == 0 {
            return;
        }
        self.companions[usize::from(kind)] |= new;
        (0..).zip(&mut self.companions).for_each(|(other, own)| *own |= u64::from(has(new, other)) << kind);
        for (control, node) in (0..).zip(&mut self.nodes) {
            node.assumed = None;
            self.pending.extend((!std::mem::replace(&mut node.is_pending, true)).then_some(control));
        }
    }

    fn add_companions_after(&mut self, operator: &Operator, possible: &Possible) {
        let fact_at = |place: Site| operator.facts.iter().find(|fact| fact.site == place);
        for fact in operator.facts.iter().filter(|fact| fact.after != fact.before) {
            for other in self.beside(fact.site) {
                let unread = || self.options(possible, other, |place| Some(fact_at(place)?.before));
                self.add_companions(fact.after, fact_at(other).map_or_else(unread, |it| 1 << it.after));
            }
        }
    }

    fn kind_at(&mut self, row: &[u64], place: Site) -> Result<PieceKind> {
        let (layer, cell) = self.split(place);
        let kind = self.code.layout().piece(row, layer, cell).map_or(0, |piece| self.kinds.id((layer, piece)));
        require((kind as usize) < MAX_KINDS, "there are too many kinds of piece", None).map(|()| kind as PieceKind)
    }

    fn control(&mut self, cell: Cell, row: &[u64]) -> Result<u32> {
        let mut row = row.to_vec();
        self.code.layout().clear_layers(&mut row);
        let control = self.controls.id((cell, row));
        if control as usize == self.nodes.len() {
            self.nodes.push(ControlNode {
                possible: Vec::new(),
                operators: Vec::new(),
                assumed: None,
                is_pending: false,
            });
        }
        require(self.nodes.len() <= MAX_CONTROLS, "the walkers and the variables take too many values", None)
            .map(|()| control)
    }

    /// Gives the kind at each place.
    fn start(&mut self) -> Result<Vec<PieceKind>> {
        let (mut row, mut initial) = (vec![0; self.code.layout().width()], Vec::new());
        for start in self.problem.starts() {
            let cell = self
                .code
                .layout_mut()
                .pack(&start, &mut row)
                .ok_or_else(|| refusal("there are too many kinds of piece", None))?;
            let places = 0..(self.frame * self.problem.rules.layers().count()) as Site;
            initial = places.map(|place| self.kind_at(&row, place)).collect::<Result<_>>()?;
            let mut possible = vec![Bits::default(); self.kinds.items.len()];
            (0..).zip(&initial).for_each(|(place, &kind)| _ = possible[usize::from(kind)].insert(place));
            for (place, &kind) in (0..).zip(&initial) {
                self.beside(place).for_each(|other| self.add_companions(kind, 1 << initial[usize::from(other)]));
            }
            let control = self.control(cell, &row)?;
            self.widen(control, &possible);
        }
        require(!initial.is_empty(), "there is no walker", None).map(|()| initial)
    }

    fn widen(&mut self, control: u32, possible: &Possible) {
        let node = &mut self.nodes[control as usize];
        node.possible.resize(node.possible.len().max(possible.len()), Bits::default());
        for (known, places) in node.possible.iter_mut().zip(possible).filter(|(known, places)| !places.is_subset(known))
        {
            known.add_all(places);
            if !std::mem::replace(&mut node.is_pending, true) {
                self.pending.push_back(control);
            }
        }
    }

    fn explore(&mut self) -> Result<()> {
        let mut moves = Vec::new();
        for (line, written) in self.problem.rules.lines.iter().enumerate() {
            let targets = self.evaluator.eval(&written.targets, &self.problem.fixed_scope())?;
            for heading in targets.items().filter_map(|target| target.direction()) {
                let code = self.code.one_move(self.evaluator, line, heading, false)?;
                moves.extend((0..if written.moves_all { 1 } else { self.code.movers() }).map(|mover| (code, mover)));
            }
        }
        let mut after = Possible::new();
        while let Some(control) = self.pending.pop_front() {
            let node = &mut self.nodes[control as usize];
            node.is_pending = false;
            let possible = node.possible.clone();
            let is_current =
                |it: &Vec<(Site, Kinds)>| it.iter().all(|&(place, kinds)| kinds_at(&possible, place) == kinds);
            if !node.assumed.as_ref().is_some_and(is_current) {
                self.find_operators(control, &possible, &moves)?;
            }
            let operators = std::mem::take(&mut self.nodes[control as usize].operators);
            for operator in &operators {
                self.evaluator.context.meter.spend(possible.len() * (1 + self.frame / 256))?;
                after.resize(self.kinds.items.len(), Bits::default());
                after.iter_mut().for_each(|places| places.words_mut().fill(0));
                after.iter_mut().zip(&possible).for_each(|(after, before)| after.add_all(before));
                for fact in &operator.facts {
                    after.iter_mut().for_each(|places| places.remove(fact.site.into()));
                    after[usize::from(fact.after)].insert(fact.site.into());
                }
                self.widen(operator.to, &after);
                self.add_companions_after(operator, &possible);
            }
            self.nodes[control as usize].operators = operators;
        }
        Ok(())
    }

    fn find_operators(&mut self, control: u32, possible: &Possible, moves: &[(MoveCode, usize)]) -> Result<()> {
        let (mut operators, mut read) = (Vec::new(), Bits::default());
        for &(code, mover) in moves {
            let run = |this: &mut Self, cell: Cell| this.code.make_move_of(this.evaluator, code, mover, cell);
            self.each_path(control, possible, MAX_RUNS_PER_MOVE, &mut read, run, |this, (), filling, row| {
                for successor in this.code.successors().to_vec() {
                    let after = this.code.row_of(&successor).unwrap_or(row).to_vec();
                    let fact = |&(site, before): &(Site, PieceKind)| {
                        Ok(Atom { site, before, after: this.kind_at(&after, site)? })
                    };
                    let facts = filling.iter().map(fact).collect::<Result<_>>()?;
                    require(successor.timing.cost <= MAX_COST, "a step costs too much", None)?;
                    let cell = if this.code.layout().has_own_cell { successor.landing } else { Cell(0) };
                    operators.push(Operator {
                        to: this.control(cell, &after)?,
                        cost: successor.timing.cost as u32,
                        facts,
                    });
                }
                Ok(())
            })?;
        }
        let node = &mut self.nodes[control as usize];
        node.assumed = Some(read.iter().map(|place| (place as Site, kinds_at(possible, place as Site))).collect());
        node.operators = operators;
        Ok(())
    }

    /// Runs some code on each way that the places which it reads can be filled.
    pub fn each_path<T>(
        &mut self,
        control: u32,
        possible: &Possible,
        max_runs: usize,
        read: &mut Bits,
        run: impl Fn(&mut Self, Cell) -> Result<T>,
        mut take: impl FnMut(&mut Self, T, &Assignment, &[u64]) -> Result<()>,
    ) -> Result<()> {
        let (cell, empty) = self.controls.items[control as usize].clone();
        let (mut untried, mut runs) = (vec![Assignment::new()], 0);
        'paths: while let Some(mut filling) = untried.pop() {
            runs += 1;
            require(runs <= max_runs, "a step or the goal reads too many places", None)?;
            let (mut row, mut is_filled) = (empty.clone(), Bits::default());
            for &(place, kind) in &filling {
                let (layer, cell) = self.split(place);
                is_filled.insert(place.into());
                if kind != EMPTY
                    && self
                        .code
                        .layout_mut()
                        .put_piece(&mut row, layer, cell, &self.kinds.items[usize::from(kind)].1)
                        .is_none()
                {
                    return refuse("there are too many kinds of piece", None);
                }
            }
            self.evaluator.context.meter.spend(16 + filling.len())?;
            self.code.load(&row, None);
            let result = unless_fatal(run(self, cell))?;
            let frame = self.frame;
            let accesses: Vec<Site> =
                self.code.take_accesses().map(|(layer, cell)| (layer * frame + cell as usize) as Site).collect();
            for place in accesses.into_iter().filter(|&place| is_filled.insert(place.into())) {
                read.insert(place.into());
                let kinds = self.options(possible, place, |other| Some(filling.iter().find(|it| it.0 == other)?.1));
                for kind in (1..possible.len() as PieceKind).filter(|&kind| has(kinds, kind)) {
                    untried.push([&filling[..], &[(place, kind)]].concat());
                }
                if !has(kinds, EMPTY) {
                    continue 'paths;
                }
                filling.push((place, EMPTY));
            }
            take(self, result.ok_or_else(|| refusal("a step or the goal may fail", None))?, &filling, &row)?;
        }
        Ok(())
    }

    fn kind_facts(&self, initial: &[PieceKind]) -> Vec<KindFacts> {
        let facts = |(kind, (_, piece)): (usize, &(usize, Value))| KindFacts {
            value: piece.clone(),
            count: initial.iter().filter(|&&it| usize::from(it) == kind).count(),
            may_move: false,
            may_appear: false,
            may_vanish: false,
        };
        let mut kinds: Vec<KindFacts> = self.kinds.items.iter().enumerate().map(facts).collect();
        for operator in self.nodes.iter().flat_map(|node| &node.operators) {
            let origins = operator.origins();
            for (index, fact) in operator.facts.iter().enumerate() {
                kinds[usize::from(fact.after)].may_move |= origins[index].is_some_and(|origin| origin != index);
                kinds[usize::from(fact.after)].may_appear |= fact.after != EMPTY && origins[index].is_none();
                kinds[usize::from(fact.before)].may_vanish |= fact.before != EMPTY && !origins.contains(&Some(index));
            }
        }
        kinds
    }

    /// Numbers the places at which a piece can be, and drops what is said of the others.
    fn finish(mut self, initial: &[PieceKind], starts: usize) -> Result<Task> {
        let kinds = self.kind_facts(initial);
        let Goals { ranges, mut goals, are_exact } = self.find_goals(&kinds)?;
        let mut live = Bits::default();
        self.nodes.iter().flat_map(|node| node.possible.iter().skip(1)).for_each(|places| live.add_all(places));
        let places: Vec<Site> = live.iter().map(|place| place as Site).collect();
        let renumber = |site: &mut Site| places.binary_search(site).map(|number| *site = number as Site).is_ok();
        goals.iter_mut().for_each(|goal| goal.retain_mut(|(site, _)| renumber(site)));
        self.evaluator.context.meter.spend(self.nodes.len() * places.len() * kinds.len() / 8)?;
        let sites: Vec<(usize, Cell)> =
            places.iter().map(|&place| self.split(place)).map(|(layer, cell)| (layer, Cell(cell))).collect();
        let control = |((node, (cell, row)), goals): ((ControlNode, &(Cell, Vec<u64>)), _)| {
            let ControlNode { possible, mut operators, .. } = node;
            operators.iter_mut().for_each(|operator| operator.facts.retain(|fact| renumber(&mut fact.site)));
            Control {
                state: self.code.layout().unpack(row, *cell),
                operators,
                possible: places.iter().map(|&place| kinds_at(&possible, place)).collect(),
                goals,
            }
        };
        Ok(Task {
            positions: sites.iter().map(|&(_, cell)| self.problem.board.position(cell)).collect(),
            sites,
            controls: self.nodes.into_iter().zip(&self.controls.items).zip(ranges).map(control).collect(),
            initial: places.iter().map(|&place| initial[usize::from(place)]).collect(),
            kinds,
            starts,
            goals,
            are_goals_exact: are_exact,
        })
    }
}
