//! The interpreter of one block: which lanes run which instruction, and where the results go.

use std::ops::Range;

use smallvec::SmallVec;

use super::column::{Column, Form, Tag};
use super::kernels::{self, Ints, Lane};
use super::mask::Mask;
use super::sinks::{Partial, Yield};
use crate::base::stop::Stop;
use crate::data::builtin::Id;
use crate::data::value::{List, Value};
use crate::runtime::eval::compiled::code::{Kind, Loop, Op, Reg, Role, cursor};
use crate::runtime::eval::compiled::meaning::Meaning;
use crate::runtime::eval::compiled::quick::is_known;
use crate::runtime::eval::compiled::run::Run;

/// Why a block has no result.
pub enum Setback {
    /// An int needs wider lanes.
    TooNarrow,
    /// The scalar code is better at these members.
    Unsuited,
    Stopped(Stop),
}

pub type Outcome<T = ()> = Result<T, Setback>;

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// The memory of blocks, which is kept from one to the next.
pub struct File<T> {
    /// For each register: the number of its column, or 0 if it has none yet.
    numbers: Vec<u32>,
    /// The registers that have a column, in the order of those.
    in_use: Vec<Reg>,
    /// The first column takes the result of each instruction.
    #[expect(clippy::vec_box, reason = "storing a result swaps two columns, which are large")]
    columns: Vec<Box<Column<T>>>,
    /// The lanes that wait at later instructions, the nearest last.
    waiting: Vec<(usize, Mask)>,
    /// What the lanes have given to the loop's sink, in the order in which it was run. Only the first `yielded` count.
    pub yields: Vec<Yield<T>>,
    pub yielded: usize,
    /// The parts of the tuples of the latest short lists, since an inner loop often goes over the same list again.
    pub unzipped: Vec<(List, usize, Column<T>)>,
}

impl<T: Lane> Default for File<T> {
    fn default() -> Self {
        let columns = vec![Box::default()];
        Self {
            numbers: Vec::new(),
            in_use: Vec::new(),
            columns,
            waiting: Vec::new(),
            yields: Vec::new(),
            yielded: 0,
            unzipped: Vec::new(),
        }
    }
}

impl<T: Lane> File<T> {
    pub fn clear(&mut self) {
        self.columns[..=self.in_use.len()].iter_mut().for_each(|column| column.clear());
        self.in_use.drain(..).for_each(|reg| self.numbers[reg.index()] = 0);
        self.yields[..self.yielded].iter_mut().for_each(Yield::clear);
        self.yielded = 0;
        self.waiting.clear();
    }

    /// The column of a register that [`Block::load`] has been called for.
    #[inline]
    pub fn column(&self, reg: Reg) -> &Column<T> {
        &self.columns[self.numbers[reg.index()] as usize]
    }

    #[inline]
    pub fn column_mut(&mut self, reg: Reg) -> &mut Column<T> {
        &mut self.columns[self.numbers[reg.index()] as usize]
    }

    /// The column for a result, and those of two operands.
    #[inline]
    pub fn split(&mut self, a: Reg, b: Reg) -> (&mut Column<T>, &Column<T>, &Column<T>) {
        let (result, [a, b]) = self.split_many([a, b]);
        (result, a, b)
    }

    #[inline]
    pub fn split_many<const N: usize>(&mut self, operands: [Reg; N]) -> (&mut Column<T>, [&Column<T>; N]) {
        let (result, others) = self.columns.split_at_mut(1);
        (&mut result[0], operands.map(|reg| &*others[self.numbers[reg.index()] as usize - 1]))
    }

    pub fn result(&mut self) -> &mut Column<T> {
        &mut self.columns[0]
    }

    /// The columns of two different registers, of which the first may be changed.
    pub fn pair(&mut self, changed: Reg, read: Reg) -> Option<(&mut Column<T>, &Column<T>)> {
        let [changed, read] =
            self.columns.get_disjoint_mut([changed, read].map(|it| self.numbers[it.index()] as usize)).ok()?;
        Some((changed, read))
    }
}

pub struct Block<'b, 'r, 'a, T> {
    pub run: &'b mut Run<'r, 'a>,
    pub file: &'b mut File<T>,
    /// The place of the loop's `Next`.
    pub end: usize,
    pub info: &'b Loop,
    /// The number of lanes that kernels go over, which is a multiple of 64.
    pub width: usize,
    /// The lanes that have a member.
    pub members: Mask,
    /// The lanes at the instruction that is being run.
    pub active: Mask,
    /// The lane at which the block is cut, or else the number of lanes.
    pub limit: usize,
    /// Whether the scalar code must run the member at the limit.
    pub is_cut_short: bool,
    /// What the lanes have given to the loop's sink, where their order makes no difference.
    pub partial: Option<Partial>,
    /// Whether some lane has been dropped because a later one is better.
    pub has_looked_ahead: bool,
    /// The numbers of instructions that were run, and of single lanes for which one was run by its meaning.
    pub effort: (usize, usize),
    /// The number of lanes that have come to each instruction, if the frame counts those. Otherwise it is empty.
    pub runs: Vec<u64>,
}

impl<'b, 'r, 'a, T: Lane> Block<'b, 'r, 'a, T> {
    pub fn new(run: &'b mut Run<'r, 'a>, file: &'b mut File<T>, end: usize, info: &'b Loop) -> Self {
        file.numbers.resize(file.numbers.len().max(run.frame.regs.len()), 0);
        let (members, active) = (Mask::EMPTY, Mask::EMPTY);
        let runs = vec![0; if run.frame.counter.is_some() { end } else { 0 }];
        Self {
            run,
            file,
            end,
            info,
            width: 0,
            members,
            active,
            limit: 0,
            is_cut_short: false,
            partial: None,
            has_looked_ahead: false,
            effort: (0, 0),
            runs,
        }
    }

    /// Runs the body for the members in up to so many lanes.
    pub fn run_members(&mut self, rest: &Range<i64>, lanes: usize) -> Outcome {
        self.load_members(rest, lanes)?;
        self.run_body()?;
        // The lanes past a cut may be in the partial total already, or have beaten earlier ones, so the others are run again without them.
        if self.is_cut_short && (self.partial.take().is_some() || self.has_looked_ahead) {
            let limit = self.limit;
            self.file.clear();
            self.runs.fill(0);
            self.load_members(rest, lanes)?;
            self.cut(limit);
            self.run_body()?;
            return if self.limit == limit { Ok(()) } else { Err(Setback::Unsuited) };
        }
        Ok(())
    }

    fn run_body(&mut self) -> Outcome {
        let mut at = self.run.ops[self.end].target as usize;
        loop {
            if let Some((_, lanes)) = self.file.waiting.pop_if(|(place, _)| *place == at) {
                self.active |= lanes;
            }
            if at >= self.end {
                return Ok(());
            }
            at = if self.active.is_empty() {
                self.file.waiting.last().map_or(self.end, |(place, _)| *place)
            } else {
                self.effort.0 += 1;
                if let Some(runs) = self.runs.get_mut(at) {
                    *runs += self.active.count() as u64;
                }
                self.run.evaluator.context.meter.place = Some(self.run.code.details[at].span);
                self.run.evaluator.context.meter.spend(4 + self.width / 128)?;
                self.step(at)?
            };
        }
    }

    /// Whether a register belongs to the code around the loop, so that it is the same in all lanes.
    pub fn is_outer(&self, reg: Reg) -> bool {
        self.run.code.depths[reg.index()] <= self.info.depth
    }

    /// Gives a register a column, if it has none.
    #[inline]
    pub fn load(&mut self, reg: Reg) {
        if self.file.numbers[reg.index()] == 0 {
            let File { numbers, in_use, columns, .. } = &mut *self.file;
            in_use.push(reg);
            numbers[reg.index()] = in_use.len() as u32;
            columns.resize_with(columns.len().max(in_use.len() + 1), Box::default);
            if self.is_outer(reg) {
                self.file.column_mut(reg).form = Form::Same(self.run.frame.regs[reg.index()].clone());
            }
        }
    }

    /// Leaves this lane and all later ones out of the block.
    pub fn cut(&mut self, lane: usize) {
        (self.limit, self.is_cut_short) = (lane, true);
        self.keep_below(lane);
    }

    pub fn keep_below(&mut self, end: usize) {
        let kept = Mask::below(end);
        self.active = self.active & kept;
        self.file.waiting.iter_mut().for_each(|(_, lanes)| *lanes = *lanes & kept);
    }

    /// Leaves some lanes to the scalar code, if there are any.
    pub fn cut_at_first(&mut self, lanes: Mask) {
        lanes.first().into_iter().for_each(|lane| self.cut(lane));
    }

    /// Has some of the active lanes go on at a later instruction.
    pub fn send(&mut self, lanes: Mask, target: usize) {
        let lanes = lanes & self.active;
        if target > self.end {
            return self.cut_at_first(lanes);
        }
        if !lanes.is_empty() {
            self.active = self.active - lanes;
            let waiting = &mut self.file.waiting;
            match waiting.binary_search_by(|(place, _)| target.cmp(place)) {
                Ok(index) => waiting[index].1 |= lanes,
                Err(index) => waiting.insert(index, (target, lanes)),
            }
        }
    }

    /// Moves the result to a register, in the active lanes.
    pub fn store(&mut self, to: Reg, merges: bool) {
        self.load(to);
        let number = self.file.numbers[to.index()] as usize;
        if merges && !(self.file.columns[number].written - self.active).is_empty() {
            let (result, others) = self.file.columns.split_at_mut(1);
            result[0].fill(self.width);
            if others[number - 1].blend(&result[0], self.active, self.width) {
                self.effort.1 += self.active.count();
            }
        } else {
            self.file.columns.swap(0, number);
            self.file.columns[number].written = self.active;
        }
    }

    pub fn store_same(&mut self, to: Reg, value: Value, merges: bool) {
        self.file.result().form = Form::Same(value);
        self.store(to, merges);
    }

    pub fn store_copy(&mut self, to: Reg, from: Reg, merges: bool) {
        let (result, from, _) = self.file.split(from, from);
        result.copy(from);
        self.store(to, merges);
    }

    /// Runs one instruction for the active lanes, and gives the next for those that stay active.
    fn step(&mut self, at: usize) -> Outcome<usize> {
        let (op, detail) = (&self.run.ops[at], &self.run.code.details[at]);
        self.load(op.a);
        self.load(op.b);
        let op = &match op.kind {
            Kind::IfInLayer => self.on_whole_layer(op, Kind::IfIn)?,
            Kind::ValueInLayer => self.on_whole_layer(op, Kind::ValueAt)?,
            Kind::LoadLayer => self.on_whole_layer(&Op { a: op.b, ..*op }, Kind::Move)?,
            _ => *op,
        };
        match (op.kind, &detail.role) {
            (Kind::IfWithin | Kind::IfAnyInside | Kind::IfAnyOutside, _) => self.cut_at_first(self.active),
            (Kind::StepOrJump, &Role::Meaning(meaning)) if !self.is_outer(op.to) => {
                self.compute(&Op { kind: Kind::Step, ..*op }, meaning, &detail.operands)?;
                self.store(op.to, op.merges);
                self.send(self.file.column(op.to).nones_among(self.active), op.target as usize);
            }
            (Kind::Jump, _) => self.send(self.active, op.target as usize),
            (Kind::Again, _) => return Ok(op.target as usize),
            (Kind::Fetch, _) if !self.run.frame.regs[op.to.index()].is_none() => {}
            (kind, role) if kind.is_test() => {
                let holds = self.test(op, role)?;
                let jumping = if op.when || kind == Kind::IfBeaten { holds } else { self.active - holds };
                self.send(jumping, op.target as usize);
            }
            (kind, _) if kind.is_sink() && self.is_outer(op.to) => self.yield_item(at)?,
            (Kind::Next | Kind::NextInRange, _) => return self.next_inner_member(at),
            (Kind::Begin | Kind::BeginRange, _) => self.begin_inner_loop(op)?,
            // A write to a register of the code around the loop sets an invariant, which the scalar code does once.
            _ if self.is_outer(op.to) => self.cut_at_first(self.active),
            (kind, &Role::Fold(fold)) if kind.is_sink() => self.fold_in_lanes(op, fold)?,
            (Kind::Move, _) => {
                self.store_copy(op.to, op.a, op.merges);
                if !op.merges && self.file.column(op.to).same().is_some_and(|value| !is_known(value)) {
                    self.file.column_mut(op.to).written = Mask::EMPTY;
                }
            }
            (_, &Role::Meaning(meaning)) => {
                self.compute(op, meaning, &detail.operands)?;
                self.store(op.to, op.merges);
            }
            _ => self.cut_at_first(self.active),
        }
        Ok(at + 1)
    }

    /// Puts a changing layer in the column that stands for it, and gives the instruction that reads it there.
    fn on_whole_layer(&mut self, op: &Op, kind: Kind) -> Outcome<Op> {
        let (next, regs) = (&self.run.ops[self.end], &self.run.frame.regs);
        let members = match next.kind {
            Kind::Next => regs[next.a.index()].len(),
            _ => regs[next.b.plus(cursor::END).index()].int().unwrap_or_default() as u64,
        };
        let work = self.run.work.as_deref_mut().filter(|work| !work.is_dear_to_load(op.slot.into(), members));
        let layer = work.ok_or(Setback::Unsuited)?.layer(op.slot.into()).clone();
        self.file.column_mut(op.b).form = Form::Same(layer);
        Ok(Op { kind, consumes: [false; 2], ..*op })
    }

    /// Sets the result to an operation on some registers, of which the first two are also in `op`.
    pub fn compute(&mut self, op: &Op, meaning: Meaning, operands: &[Reg]) -> Outcome {
        operands.iter().for_each(|&reg| self.load(reg));
        let are_same = operands.iter().all(|&reg| self.file.column(reg).same().is_some());
        let has_kernel = !are_same
            && match op.kind {
                Kind::Step => self.step_cells(op),
                Kind::ValueAt => self.values_at(op)?,
                Kind::Coordinate => self.coordinates(op)?,
                Kind::MakeCell if op.target == 2 => self.make_cells(op)?,
                Kind::MakeCell => self.make_cells_on_levels(operands),
                Kind::MakeEdge => self.make_edges(op),
                Kind::Distance => self.distances(op)?,
                Kind::Part => self.parts(op)?,
                Kind::Index => self.items(op)?,
                Kind::LookUp => self.look_ups(op)?,
                Kind::CodeOfSymbol => self.codes_of_symbols(op),
                Kind::Leap => self.leaps(op, operands[2]),
                Kind::Apply if meaning == Meaning::builtin(Id::TotalInBox) => self.totals_in_boxes(operands)?,
                Kind::Apply if meaning == Meaning::builtin(Id::AreaOfBox) => self.areas_of_boxes(op),
                _ => self.arithmetic(op)?,
            };
        if has_kernel {
            return Ok(());
        }
        // The scalar code has a quick path for most instructions, which is several times as fast as their meaning.
        if !are_same && !matches!(op.kind, Kind::Apply | Kind::Update) {
            self.effort.1 += 2 * self.active.count();
        }
        self.by_meaning(meaning, operands, are_same)
    }

    /// Does an operation lane by lane, or just once if its operands are the same in all.
    fn by_meaning(&mut self, meaning: Meaning, operands: &[Reg], are_same: bool) -> Outcome {
        let (File { numbers, columns, .. }, context) = (&mut *self.file, &mut self.run.evaluator.context);
        let (result, others) = columns.split_at_mut(1);
        let columns: SmallVec<[&Column<T>; 4]> =
            operands.iter().map(|reg| &*others[numbers[reg.index()] as usize - 1]).collect();
        let (mut failure, mut copies) = (None, vec![Value::None; if are_same { 0 } else { operands.len() }]);
        let mut value_at = |lane: usize| {
            if failure.is_some() {
                return Value::None;
            }
            for (copy, column) in copies.iter_mut().zip(&columns).filter(|(_, column)| column.stored(lane).is_none()) {
                *copy = column.get(lane);
            }
            let value = |index: usize| columns[index].stored(lane).unwrap_or_else(|| &copies[index]);
            let values: SmallVec<[&Value; 4]> = (0..columns.len()).map(value).collect();
            meaning.apply(context, &values).unwrap_or_else(|stop| {
                failure = Some((lane, stop));
                Value::None
            })
        };
        let mut all_fit = true;
        if are_same {
            result[0].form = Form::Same(value_at(self.active.first().unwrap_or(0)));
        } else {
            all_fit = result[0].gather(&self.active, self.width, value_at);
            self.effort.1 += self.active.count();
            context.meter.spend(self.active.count())?;
        }
        drop(columns);
        match failure {
            Some((_, stop)) if stop.is_fatal() => return Err(stop.into()),
            Some((lane, _)) => self.cut(lane),
            None => {}
        }
        self.require_width(all_fit).map(drop)
    }

    /// Passes on whether ints fit the lanes, unless wider lanes would help.
    pub fn require_width(&self, do_fit: bool) -> Outcome<bool> {
        if !do_fit && T::MAX < i64::MAX { Err(Setback::TooNarrow) } else { Ok(do_fit) }
    }

    /// The active lanes in which a test holds. Other lanes may be among them.
    fn test(&mut self, op: &Op, role: &Role) -> Outcome<Mask> {
        let by_kernel = match op.kind {
            Kind::IfIn => self.memberships(op),
            Kind::IfEqual | Kind::IfLess => self.comparison(op)?,
            _ => None,
        };
        let a = self.file.column(op.a);
        Ok(match (op.kind, role) {
            _ if let Some(holds) = by_kernel => holds,
            (Kind::IfNone, _) => a.nones_among(self.active),
            (Kind::IfKnown, _) if self.is_outer(op.a) => {
                if !a.same().is_some_and(is_known) {
                    self.cut_at_first(self.active);
                }
                self.active
            }
            (Kind::IfKnown, _) => a.written,
            (Kind::IfBeaten, _) => self.beaten(op),
            (_, &Role::Meaning(meaning)) => {
                let are_same = [op.a, op.b].into_iter().all(|reg| self.file.column(reg).same().is_some());
                self.by_meaning(meaning, &[op.a, op.b], are_same)?;
                truths(&self.file.columns[0], self.active)
            }
            _ => {
                let (holds, nones) = (truths(a, self.active), a.nones_among(self.active));
                self.cut_at_first(nones);
                holds
            }
        })
    }
}

/// The lanes that hold `true`, as far as they are active and not `none`.
pub fn truths<T: Lane>(column: &Column<T>, active: Mask) -> Mask {
    match (column.same(), column.numbers()) {
        (Some(value), _) => {
            if matches!(value, Value::Bool(true)) {
                active
            } else {
                Mask::EMPTY
            }
        }
        (_, Some(numbers)) if numbers.tag == Tag::Bool => {
            kernels::compare(numbers.ints, Ints::Same(T::default()), |a, b| a != b)
        }
        _ => active.filter(|lane| matches!(column.get(lane), Value::Bool(true))),
    }
}
