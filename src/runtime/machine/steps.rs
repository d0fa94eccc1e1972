//! A rule set as code: the successors of a packed state.

use hashbrown::HashMap;

use super::code::Code;
use super::lower::{Entry, Inputs, Lowerer, Unit};
use super::run::{Exit, Host, Storage};
use super::scalar::{NONE, pack_direction, unpack_direction};
use super::workspace::{Successor, Workspace};
use super::{Field, Layout, Relabelling};
use crate::base::stop::Result;
use crate::compile::program::{Expr, SlotId, Walkers};
use crate::data::board::{Cell, Direction};
use crate::data::value::Value;
use crate::runtime::eval::{Evaluator, Scope};
use crate::runtime::step::{Problem, Timing};

/// A slide in more directions than this is left to `step/`, since each direction has code of its own.
const MAX_SLIDE_DIRECTIONS: usize = 64;
/// Specialising stops once the code has this many instructions, or would no longer fit the cache.
const MAX_SPECIALISED_OPS: usize = 1 << 12;

/// The code of all moves, for one combination of values of the control variables.
#[derive(Clone, Copy)]
enum Variant {
    /// With the number of runs so far.
    Generic(u32),
    Specialised(Entry),
}

/// An entry point that is compiled when it is first needed. The inner `None` is for code that would be too large.
type Lazy = Option<Option<Entry>>;

pub(crate) struct CompiledRules<'g> {
    problem: &'g Problem<'g>,
    scope: Scope<'g>,
    code: Code<'g>,
    pub(super) storage: Storage,
    /// The row that [`Self::load`] was given, or its head.
    pub(super) origin: Vec<u64>,
    /// Whether each of its variables fits a register, once they have been put there.
    pub(super) are_variables_loaded: Option<bool>,
    /// See [`Layout::control_fields`]. In specialised code they are constants, so that directions fold to offsets.
    control_fields: Vec<(SlotId, Field)>,
    variants: Vec<Variant>,
    is_recording: bool,
    all_moves: Lazy,
    ordered_moves: Lazy,
    until: Lazy,
    moves_all: bool,
    /// By `move` line, direction, and whether it is stateless.
    moves: HashMap<(usize, Direction, bool), Option<Entry>>,
    slides: Vec<(i64, Option<Entry>)>,
}

impl<'g> CompiledRules<'g> {
    pub fn new(problem: &'g Problem<'g>, layout: Layout) -> Self {
        let row = vec![0; layout.width()];
        let control_fields = layout.control_fields();
        let variants = vec![Variant::Generic(0); 1 << control_fields.iter().map(|it| it.1.bits()).sum::<u32>()];
        let mut storage = Storage::new();
        storage.work = Workspace { layout, row: row.clone(), head: row.len(), ..Workspace::default() };
        Self {
            problem,
            scope: problem.fixed_scope(),
            code: Code::default(),
            storage,
            origin: row,
            are_variables_loaded: None,
            control_fields,
            variants,
            is_recording: false,
            all_moves: None,
            ordered_moves: None,
            until: None,
            moves_all: problem.rules.lines.iter().any(|line| line.moves_all),
            moves: HashMap::new(),
            slides: Vec::new(),
        }
    }

    /// With code that records the places of changing layers that it touches, and bails out where it would touch them all.
    pub fn recording(problem: &'g Problem<'g>, layout: Layout) -> Self {
        Self { is_recording: true, ..Self::new(problem, layout) }
    }

    /// The layer and the place of each access since the last call, in order. Layers are counted from 0.
    pub fn take_accesses(&mut self) -> impl Iterator<Item = (usize, u32)> {
        self.storage.work.accesses.drain(..).filter_map(|(layer, place)| Some((layer.into(), place.try_into().ok()?)))
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.storage.work.layout
    }

    pub fn layout_mut(&mut self) -> &mut Layout {
        &mut self.storage.work.layout
    }

    pub fn into_layout(self) -> Layout {
        self.storage.work.layout
    }

    /// Takes the row whose states are expanded next. With its number, a `move to` whose targets cheaper states have
    /// stepped into already is skipped.
    #[inline]
    pub fn load(&mut self, row: &[u64], valuation: Option<u32>) {
        self.origin.iter_mut().zip(row).for_each(|(word, new)| *word = *new);
        self.storage.work.valuation = valuation.filter(|_| self.storage.work.layout.has_own_cell);
        self.restore_origin();
    }

    #[inline]
    fn restore_origin(&mut self) {
        self.storage.work.row.iter_mut().zip(&self.origin).for_each(|(word, new)| *word = *new);
        self.are_variables_loaded = None;
    }

    /// Returns whether each variable fits a register.
    #[inline]
    fn load_variables(&mut self) -> bool {
        let Storage { registers, work, .. } = &mut self.storage;
        *self.are_variables_loaded.get_or_insert_with(|| {
            (0..work.layout.variable_count()).all(|slot| {
                work.layout.load(slot, &work.row).map(|it| registers[Inputs::variable(slot)] = it).is_some()
            })
        })
    }

    /// What the last moves led to.
    #[inline(always)]
    pub fn successors(&self) -> &[Successor] {
        &self.storage.work.successors
    }

    #[inline(never)]
    pub fn canonicalise_successors(&mut self, relabelling: &Relabelling) {
        let Workspace { layout, rows, .. } = &mut self.storage.work;
        rows.chunks_mut(self.origin.len()).for_each(|row| layout.canonicalise(relabelling, row));
    }

    /// `None` if the successor has the row that was loaded.
    #[inline(always)]
    pub fn row_of(&self, successor: &Successor) -> Option<&[u64]> {
        (successor.row != Successor::SAME_ROW)
            .then(|| &self.storage.work.rows[successor.row as usize..][..self.origin.len()])
    }

    #[cold]
    fn compile<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        unit: Unit<'g>,
        known: &[(SlotId, Value)],
    ) -> Result<Option<Entry>> {
        let (mut layout, first_end) = (std::mem::take(&mut self.storage.work.layout), self.code.step_ends.len());
        let inputs = Inputs::variable(layout.variable_count()).0;
        let mut lowerer = Lowerer::new(evaluator, self.scope, &mut self.code, &mut self.storage, inputs);
        lowerer.is_recording = self.is_recording;
        lowerer.unit(self.problem.rules, &layout, unit, known);
        let entry = lowerer.finish();
        for end in &mut self.code.step_ends[first_end..] {
            end.variables.retain(|&(slot, reg)| {
                let masks = reg.is_constant().then(|| layout.assignment(slot, self.storage.registers[reg])).flatten();
                masks.inspect(|(keep, set)| (end.keep, end.set) = (end.keep & keep, end.set | set)).is_none()
            });
        }
        self.storage.work.layout = layout;
        entry
    }

    /// Runs one entry point for a walker on a cell. Returns false if the code bailed out.
    #[inline(always)]
    fn run(&mut self, evaluator: &mut Evaluator, entry: Entry, here: Cell) -> Result<bool> {
        evaluator.context.meter.spend(1 + entry.length as usize / 16)?;
        self.storage.work.here = here;
        self.storage.registers[Inputs::HERE] = here.0.into();
        let host = &mut Host { evaluator, scope: &self.scope };
        let outcome = self.storage.run(&self.code, entry.start, host);
        self.storage.work.undo_to(0);
        match outcome {
            Ok(()) => Ok(true),
            Err(Exit::Failed(error)) => Err(error),
            Err(Exit::Bail) => Ok(false),
        }
    }

    /// [`Self::run`] for code that reads the variables from their registers, if there is such code.
    #[inline]
    fn run_generic(&mut self, evaluator: &mut Evaluator, entry: Option<Entry>, here: Cell) -> Result<bool> {
        entry.filter(|_| self.load_variables()).map_or(Ok(false), |entry| self.run(evaluator, entry, here))
    }

    /// Finds every move of one walker. Returns false if they must be left to `step/`.
    #[inline(always)]
    pub fn all_moves<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>, mover: usize, here: Cell) -> Result<bool> {
        let variant = (self.control_fields.iter())
            .fold(0, |index, (_, field)| index << field.bits() | field.get(&self.origin) as usize);
        let entry = match self.variants[variant] {
            Variant::Specialised(entry) => Some(entry),
            Variant::Generic(runs) => self.code_for(evaluator, variant, runs)?,
        };
        let is_ready = matches!(self.variants[variant], Variant::Specialised(_))
            && self.control_fields.len() == self.layout().variable_count()
            || self.load_variables();
        self.moves_from(evaluator, entry.filter(|_| is_ready), mover, here)
    }

    /// As [`Self::all_moves`], for the moves in one direction.
    pub(super) fn moves_towards<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        heading: Direction,
        here: Cell,
    ) -> Result<bool> {
        if self.ordered_moves.is_none() {
            self.ordered_moves = Some(self.compile(evaluator, Unit::Ordered, &[])?);
        }
        let Some(order) = pack_direction(heading.parts()) else { return Ok(false) };
        self.storage.registers[Inputs::ORDER] = order;
        let entry = self.ordered_moves.flatten().filter(|_| self.load_variables());
        self.moves_from(evaluator, entry, 0, here)
    }

    /// The code for all moves from the loaded row, whose control values have none of their own so far.
    #[inline(never)]
    fn code_for<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>, variant: usize, runs: u32) -> Result<Option<Entry>> {
        self.variants[variant] = Variant::Generic(runs.saturating_add(1));
        let is_due = runs == self.problem.tuning.runs_to_specialise && self.code.ops.len() < MAX_SPECIALISED_OPS;
        if is_due || runs == 0 && self.control_fields.is_empty() {
            let value = |&(slot, _): &(SlotId, Field)| (slot, self.layout().value(slot, &self.origin));
            let known: Vec<_> = self.control_fields.iter().map(value).collect();
            if let Some(entry) = self.compile(evaluator, Unit::AllMoves, &known)? {
                self.variants[variant] = Variant::Specialised(entry);
                return Ok(Some(entry));
            }
        }
        if self.all_moves.is_none() {
            self.all_moves = Some(self.compile(evaluator, Unit::AllMoves, &[])?);
        }
        Ok(self.all_moves.flatten())
    }

    /// The code of one `move` line in one direction. If stateless, it bails out where it reads or changes the state.
    pub fn one_move<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        line: usize,
        heading: Direction,
        is_stateless: bool,
    ) -> Result<MoveCode> {
        if !self.moves.contains_key(&(line, heading, is_stateless)) {
            let entry = self.compile(evaluator, Unit::Move { line, heading, is_stateless }, &[])?;
            self.moves.insert((line, heading, is_stateless), entry);
        }
        Ok(MoveCode(self.moves[&(line, heading, is_stateless)], is_stateless))
    }

    /// Finds the moves of one line and direction. Returns false if they must be left to `step/`.
    #[inline(always)]
    pub fn make_move<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        MoveCode(entry, is_stateless): MoveCode,
        here: Cell,
    ) -> Result<bool> {
        let entry = entry.filter(|_| self.load_variables());
        if !is_stateless {
            return self.moves_from(evaluator, entry, 0, here);
        }
        self.storage.work.successors.clear();
        Ok(self.run_generic(evaluator, entry, here)?
            && self.successors().iter().all(|it| it.slide == NONE)
            && self.drop_void_moves())
    }

    #[inline(always)]
    fn moves_from<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        entry: Option<Entry>,
        mover: usize,
        here: Cell,
    ) -> Result<bool> {
        let (Some(entry), work) = (entry, &mut self.storage.work) else { return Ok(false) };
        work.successors.clear();
        work.rows.clear();
        (work.mover, work.is_first_walker, work.has_unfinished) = (mover, mover == 0, false);
        if !self.run(evaluator, entry, here)?
            || self.storage.work.has_unfinished && !(self.finish_slides(evaluator)? && self.drop_void_moves())
        {
            return Ok(false);
        }
        if self.layout().walkers_in_row() > 0 || self.problem.clock.is_some() {
            self.finish_rows(mover);
        }
        Ok(true)
    }

    /// Drops the moves whose cost or wait is `none`. Returns false for a negative cost, which `step/` reports.
    fn drop_void_moves(&mut self) -> bool {
        let successors = &mut self.storage.work.successors;
        let are_valid = successors.iter().all(|successor| successor.timing.cost >= 0);
        successors.retain(|successor| successor.timing.cost != NONE && successor.timing.earliest != NONE);
        are_valid
    }

    /// Moves the walker, where it is kept in the row, and the clock.
    fn finish_rows(&mut self, mover: usize) {
        let Workspace { layout, successors, rows, .. } = &mut self.storage.work;
        for successor in successors {
            if successor.row == Successor::SAME_ROW {
                successor.row = rows.len() as u32;
                rows.extend(&self.origin);
            }
            let row = &mut rows[successor.row as usize..];
            if layout.walkers_in_row() > 0 {
                layout.move_walker(row, mover, successor.landing);
            }
            if self.moves_all {
                layout.sort_walkers(row);
            }
            if let Some(clock) = self.problem.clock {
                let field = layout.field_of(clock.slot);
                field.set(row, clock.after(field.get(row) as i64, &successor.timing) as u64);
            }
        }
    }

    #[inline(never)]
    fn finish_slides<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>) -> Result<bool> {
        let mut is_done = true;
        for index in 0..self.storage.work.successors.len() {
            if is_done && self.storage.work.successors[index].slide != NONE {
                let slid = self.slide(evaluator, self.storage.work.successors[index]);
                self.restore_origin();
                match slid? {
                    Some(end) => self.storage.work.successors[index] = end,
                    None => is_done = false,
                }
            }
        }
        Ok(is_done)
    }

    /// Follows a slide to its end. `None` if it must be left to `step/`.
    fn slide<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>, mut at: Successor) -> Result<Option<Successor>> {
        let (width, own_row) = (self.origin.len(), self.storage.work.rows.len());
        // Brent's cycle detection: where the slide was at the last power of two of its steps.
        let mut milestone = None;
        let mut is_row_loaded = false;
        for steps in 1_usize.. {
            if at.slide == NONE {
                break;
            }
            if !is_row_loaded {
                let row = if at.row == Successor::SAME_ROW {
                    &self.origin
                } else {
                    &self.storage.work.rows[at.row as usize..][..width]
                };
                self.storage.work.row.copy_from_slice(row);
                self.are_variables_loaded = None;
            }
            if milestone
                .as_ref()
                .is_some_and(|(cell, by, row)| (*cell, *by) == (at.landing, at.slide) && *row == self.storage.work.row)
            {
                let endless = Successor { timing: Timing { cost: NONE, ..at.timing }, ..at };
                return Ok((!self.problem.rules.observes_cost).then_some(endless));
            }
            if steps >= 64 && steps.is_power_of_two() {
                milestone = Some((at.landing, at.slide, self.storage.work.row.clone()));
            }
            let (entry, before) = (self.slide_code(evaluator, at.slide)?, self.storage.work.successors.len());
            let Timing { cost, earliest, latest } = at.timing;
            for (reg, value) in
                [(Inputs::COST, cost), (Inputs::EARLIEST, earliest), (Inputs::DEADLINE, latest.saturating_add(1))]
            {
                self.storage.registers[reg] = value;
            }
            if !self.run_generic(evaluator, entry, at.landing)? {
                return Ok(None);
            }
            let Some(next) = self.storage.work.successors.drain(before..).next() else { break };
            is_row_loaded = next.row == Successor::SAME_ROW;
            if !is_row_loaded {
                self.storage.work.rows.copy_within(next.row as usize.., own_row);
                self.storage.work.rows.truncate(own_row + width);
            }
            at = Successor { row: if is_row_loaded { at.row } else { own_row as u32 }, ..next };
        }
        Ok(Some(at))
    }

    fn slide_code<'a: 'g>(&mut self, evaluator: &mut Evaluator<'a>, direction: i64) -> Result<Option<Entry>> {
        match self.slides.iter().find(|(known, _)| *known == direction) {
            Some((_, entry)) => Ok(*entry),
            None if self.slides.len() >= MAX_SLIDE_DIRECTIONS => Ok(None),
            None => self
                .compile(evaluator, Unit::Slide(unpack_direction(direction)), &[])
                .inspect(|&entry| self.slides.push((direction, entry))),
        }
    }

    /// Whether an `until` holds in the loaded row. `None` if that must be left to `step/`.
    pub fn until_holds<'a: 'g>(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        until: &'g Expr,
        own_cell: Cell,
    ) -> Result<Option<bool>> {
        if self.until.is_none() {
            self.until = Some(self.compile(evaluator, Unit::Until(until), &[])?);
        }
        self.storage.work.mover = if self.problem.rules.walkers == Walkers::One { 0 } else { usize::MAX };
        self.storage.work.was_blocked = false;
        let (here, _) = self.storage.work.layout.walker(0, &self.storage.work.row, own_cell);
        Ok(self.run_generic(evaluator, self.until.flatten(), here)?.then_some(!self.storage.work.was_blocked))
    }
}

/// See [`CompiledRules::one_move`].
#[derive(Clone, Copy)]
pub(crate) struct MoveCode(Option<Entry>, bool);
